"""Faults to plant in the compiler: faults.py FOLDER writes a copy of each source that has one.
In a program built of those, the variable GFXC_FAULT names the one fault that is live."""

import sys
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parents[2] / "src"
PRELUDE = """#include <stdlib.h>
#include <string.h>
#define IS_LIVE(name) (getenv("GFXC_FAULT") && strcmp(getenv("GFXC_FAULT"), name) == 0)
"""


class Fault(NamedTuple):
    path: str
    right: str  # an expression that the source has once
    wrong: str

    def plant(self, text: str, replacement: str) -> str:
        return text.replace(self.right, replacement) if text.count(self.right) == 1 else text


# By the kind of claim that must catch each.
REWRITE_FAULTS = {
    "address": Fault(
        "rewrite/access.c", "most <= (exactness == NO_SIGNED_WRAP ? INT32_MAX : UINT32_MAX)", "true"
    ),
    "bytes": Fault("rewrite/bytes.c", "field == 0xff", "field != 0"),
    "division": Fault("legalize/division.c", "scale >> length", "scale >> (length - 1)"),
    "dots": Fault("combine/dot.c", "~low_mask(width)", "~low_mask(width + 1)"),
    "expansion": Fault("legalize/integers.c", "op == IR_ADD ? -1 : 0", "op == IR_ADD ? -2 : 0"),
    "merge": Fault(
        "combine/merge_accesses.c", "any_may_alias(&merger->stores_passed, &load)", "false"
    ),
    "narrowing": Fault("combine/combine.c", "demanded >> 24", "demanded >> 25"),
    "shuffle": Fault("legalize/shuffles.c", "DPP_ROW_ROR + ROW - first", "DPP_ROW_ROR + first"),
}
RANGE_FAULTS = {
    "remainder": Fault("analysis/ranges.c", "1 - b.high", "2 - b.high"),
    "trips": Fault("analysis/ranges.c", "(int64_t)sweep->trips - 1", "(int64_t)sweep->trips - 2"),
    "nuw": Fault("analysis/ranges.c", "exact.low >= 0", "true"),
}
ILLEGAL_IR = Fault(
    "combine/combine.c",
    "build2(builder, IR_MUL_U24, IR_I32, a, b)",
    "build2(builder, IR_MUL_U24, IR_I64, a, b)",
)

if __name__ == "__main__":
    texts = {}
    for name, fault in (REWRITE_FAULTS | RANGE_FAULTS | {"illegal": ILLEGAL_IR}).items():
        text = texts.get(fault.path) or PRELUDE + (SOURCES / fault.path).read_text()
        either = f'(IS_LIVE("{name}") ? {fault.wrong} : {fault.right})'
        texts[fault.path] = fault.plant(text, either)
    for path, text in texts.items():
        copy = Path(sys.argv[1], path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text)
