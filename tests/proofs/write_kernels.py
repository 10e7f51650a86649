"""Writes generated kernels as IR: write_kernels.py FOLDER FIRST_SEED [COUNT]

Each file's first line is a comment with the flags to compile it with. This is a program of its own
because the generator and the check of rules each have a module called `sources`."""

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "differential"))

from run import FAMILIES, TARGETS, generate
from trial import TRIPLE

# How many seeds of each family the quick slice takes.
SLICE = {
    "integers": 3,
    "patterns": 2,
    "shapes": 2,
    "expressions": 2,
    "memory": 4,
    "lanes": 12,
    "loops": 3,
    "small": 80,
}


def write(folder: Path, family, seed: int) -> None:
    name, case = generate(family, seed)
    targets = [x for x in TARGETS if re.search(case.targets, x)]
    flags = targets[seed % len(targets)] + " --optimize" * (case.is_raw or seed % 3 == 2)
    attributes = f"attributes #0 = {{ nounwind noinline convergent {case.attributes} }}\n"
    (folder / f"{name}.ll").write_text(
        f"; {flags}\n{TRIPLE}{case.text(case.functions)}{attributes}"
    )


def main(folder: str, first: str, count: str = "") -> None:
    for family in FAMILIES:
        for seed in range(int(count or SLICE.get(family.__name__, 0))):
            write(Path(folder), family, int(first) + seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
