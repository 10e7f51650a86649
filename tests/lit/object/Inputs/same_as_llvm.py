"""Checks gfxc's three outputs for a file against llvm-mc's, ld.lld's and llc's.

usage: same_as_llvm.py FILE CPU DIRECTORY
"""

import difflib
import pprint
import re
import subprocess
import sys
from pathlib import Path

source, cpu, directory = sys.argv[1], sys.argv[2], Path(sys.argv[3])
directory.mkdir(exist_ok=True)
TARGET = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}"]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def make(name, *command):
    run(*command, "-o", directory / name)
    return directory / name


def same(what, ours, theirs):
    if ours != theirs:
        sides = (pprint.pformat(side).splitlines() for side in (theirs, ours))
        sys.exit(
            "\n".join(difflib.unified_diff(*sides, f"LLVM's {what}", f"our {what}", lineterm=""))
        )


def contents(file):
    names = re.findall(r"\] (\S+) +(?:PROGBITS|NOTE) .* W?AX? ", run("llvm-readelf", "-S", file))
    return {name: run("llvm-readelf", "-x", name, file) for name in names}


def global_symbols(file, table, with_values):
    rows = [line.split(None, 7) for line in run("llvm-readelf", table, file).splitlines()]
    return sorted(
        row[7:] + row[2:6] + row[1:2] * with_values
        for row in rows
        if row[4:5] in (["GLOBAL"], ["WEAK"])
    )


def dynamic_relocations(file):
    return sorted(re.findall(r"(R_AMDGPU_\w+) +(?:\w{16} (.*))?", run("llvm-readelf", "-r", file)))


def segments(file):
    return re.findall(r"^  ([A-Z_]+) +0x.* ([RWE ]{3}) 0x", run("llvm-readelf", "-l", file), re.M)


def metadata(file):
    """Without what depends on the code."""
    lines = run("llvm-readelf", "--notes", file).partition("---")[2].splitlines()
    return [
        line
        for line in lines
        if not re.search(r"gpr_count|spill_count|private_segment_fixed", line)
    ]


def header(file):
    return re.findall(r"(?:Flags|ABI|ABI Version): .*", run("llvm-readelf", "-h", file))


text, ours, linked = (
    make(f"gfxc.{kind}", "gfxc", *TARGET, "-verify-machineinstrs", f"-filetype={kind}", source)
    for kind in ("asm", "obj", "hsaco")
)
assembled = make(
    "mc.o", "llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj", text
)
same("sections", contents(ours), contents(assembled))
same("symbols", global_symbols(ours, "-s", True), global_symbols(assembled, "-s", True))

by_lld = make("lld.hsaco", "ld.lld", "-shared", ours)
same(
    "exports",
    global_symbols(linked, "--dyn-syms", False),
    global_symbols(by_lld, "--dyn-syms", False),
)
same("dynamic relocations", dynamic_relocations(linked), dynamic_relocations(by_lld))
same("segments", segments(linked), segments(by_lld))
# This lists the symbols by walking each of the two hash tables.
hashed = run("llvm-readelf", "--hash-symbols", linked)
for name, *_ in global_symbols(linked, "--dyn-syms", False):
    same(f"hash tables with {name}", hashed.count(f" {name}\n"), 2)

by_llc = make("llc.o", "llc", *TARGET, "-filetype=obj", source)
same("header", header(linked), header(by_llc))
same("metadata", metadata(linked), metadata(by_llc))
