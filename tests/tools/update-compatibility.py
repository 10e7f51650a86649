#!/usr/bin/python3
"""Rewrites the lists in docs/compatibility.md from the code; --check fails if they are stale."""

import argparse
import itertools
import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
PAGE = ROOT / "docs/compatibility.md"


def paragraph(words):
    return textwrap.fill(", ".join(f"`{word}`" for word in words), 110, break_on_hyphens=False)


def intrinsics(gfxc):
    names = subprocess.check_output([gfxc, "--list-intrinsics"], text=True).split()

    def group(name):
        if not name.startswith("llvm.amdgcn."):
            return 0, "llvm.", "General"
        is_matrix = any(word in name for word in ("mfma", "wmma"))
        return 1 + is_matrix, "llvm.amdgcn.", "Matrices" if is_matrix else "AMD's"

    groups = itertools.groupby(sorted(set(names), key=lambda name: (group(name), name)), group)
    return "\n\n".join(
        f"{title}, after `{prefix}`:\n\n" + paragraph(name.removeprefix(prefix) for name in members)
        for (_, prefix, title), members in groups
    )


def ignored_flags():
    source = (ROOT / "src/driver/ignored_options.def").read_text()
    rows = re.findall(r'IGNORED_(\w+)\("(.*)"\)', source)
    return paragraph(sorted(f"-{name}" + "=" * (kind == "VALUE") for kind, name in rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--gfxc", default=ROOT / "build/gfxc")
    options = parser.parse_args()
    old = new = PAGE.read_text()
    for name, text in {"flags": ignored_flags(), "intrinsics": intrinsics(options.gfxc)}.items():
        start, end = f"<!-- {name} -->\n", f"\n<!-- end of {name} -->"
        new = new[: new.index(start)] + start + text + new[new.index(end) :]
    if not options.check:
        PAGE.write_text(new)
    elif new != old:
        sys.exit("docs/compatibility.md is stale: run tests/tools/update-compatibility.py")


main()
