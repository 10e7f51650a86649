#!/usr/bin/python3
"""Proves each instance of the rewrites that are written in C, as gfxc -print-rewrites logs them."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "rules"))

from expansion_claims import every_expansion
from rewrite_log import read_log
from rewrite_proofs import KINDS, VERDICTS, verdict_of

KERNELS = Path(__file__).with_name("rewrites.ll")
DEFAULT_FLAGS = "-mcpu=gfx1100"


def generate(options, folder: str) -> list[tuple[Path, str]]:
    """Each kernel's file, with its flags."""
    count = [str(options.count)] if options.count else []
    writer = Path(__file__).with_name("write_kernels.py")
    subprocess.run([sys.executable, writer, folder, str(options.first), *count], check=True)
    Path(folder, "expansions.ll").write_text(f"; {DEFAULT_FLAGS}\n{every_expansion()}")
    return [(x, x.read_text().split("\n")[0][2:]) for x in sorted(Path(folder).iterdir())]


def check(gfxc: Path, path: Path, flags: str = DEFAULT_FLAGS) -> tuple[Counter, list[str]]:
    """Gives the count of each kind and verdict, and the lines to print."""
    command = [gfxc, *flags.split(), "-print-rewrites", "-verify-machineinstrs", "-filetype=null"]
    done = subprocess.run([*command, path], capture_output=True)
    log, place = done.stderr.decode(errors="replace"), f"{path.name} {flags}"
    counts, lines = Counter(), []
    if done.returncode:
        lines += [f"{place}: {x}" for x in log.splitlines() if not x.startswith("rewrite ")]
        counts["gfxc", "wrong"] += 1
    for entry in read_log(log):
        start = time.process_time()
        verdict, fault = verdict_of(entry)
        counts[entry.kind, verdict] += 1
        counts[entry.kind, "seconds"] += time.process_time() - start
        lines += [f"{place}: {entry.kind}: {verdict}: {fault}"] if fault else []
    return counts, lines


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="IR; by default, generated kernels")
    parser.add_argument("--gfxc", type=Path, default="build/gfxc", help="the compiler")
    parser.add_argument("--flags", help="compile with these flags")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, help="seeds of every family; a quick slice by default")
    parser.add_argument("--jobs", type=int, help="inputs at a time; one for each core by default")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    totals = Counter()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(options.jobs) as pool:
        inputs = [(path, DEFAULT_FLAGS) for path in options.files or [KERNELS]]
        inputs += [] if options.files else generate(options, folder)
        for pending in [pool.submit(check, options.gfxc, x, options.flags or y) for x, y in inputs]:
            counts, lines = pending.result()
            totals.update(counts)
            print(*lines, sep="\n", end="\n" * bool(lines), flush=True)
    columns = (*VERDICTS, "seconds")
    print(" " * 10, *(f"{column:>10}" for column in columns))
    for kind in KINDS:
        print(f"{kind:10}", *(f"{totals[kind, column]:10.0f}" for column in columns))
    missing = [] if options.files else [kind for kind in KINDS if not totals[kind, "proved"]]
    if missing:
        print(f"error: no kernel has a rewrite of these kinds: {', '.join(missing)}")
    return int(bool(missing) or any(column in ("undecided", "wrong") for _, column in +totals))


if __name__ == "__main__":
    sys.exit(main())
