"""Stops a compilation after each machine pass, and carries on from the MIR that it wrote.

usage: stop_after.py FILE FLAG...
"""

import difflib
import re
import subprocess
import sys
from pathlib import Path

source, flags = Path(sys.argv[1]).read_text(), sys.argv[2:]


def gfxc(text, *options):
    command = ["gfxc", *flags, "-verify-machineinstrs", *options, "-", "-o", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return done


def same(wanted, got, what):
    if wanted != got:
        lines = difflib.unified_diff(wanted.splitlines(), got.splitlines(), "wanted", what)
        sys.exit("\n".join(line.rstrip() for line in lines))


log = gfxc(source, "-print-after-all").stderr
passes = list(dict.fromkeys(re.findall(r"Machine IR after (\S+)", log)))
assert passes[0] == "instruction-select" and "allocate" in passes, passes
final = gfxc(source, f"-stop-after={passes[-1]}").stdout

for count, name in enumerate(passes, 1):
    mir = gfxc(source, f"-stop-after={name}").stdout
    same(mir, gfxc(mir, "-x", "mir", "-run-pass=none").stdout, f"read back after {name}")
    if rest := ",".join(passes[count:]):
        same(final, gfxc(mir, "-x", "mir", f"-run-pass={rest}").stdout, f"resumed after {name}")
