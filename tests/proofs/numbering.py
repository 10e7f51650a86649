"""The numbers that the compiler gives to operations, types and address spaces."""

import re
from functools import cache
from itertools import accumulate

from sources import ROOT, definitions
from value_types import TYPES, Type


def read_operations(name: str) -> list[str]:
    names = []
    for line in (ROOT / "src/ir" / name).read_text().splitlines():
        if row := re.match(r"IR_OP\((\w+),", line):
            names.append(row[1].lower())
        elif line == '#include "ir/legal_ops.def"':
            names += read_operations("legal_ops.def")
    return names


# By number, with the names that rules use. Those of machine_ops.def come after these.
OPERATIONS = read_operations("ops.def")
I8 = Type("i8", 8)


def read_enumerators(first: str) -> list[str]:
    """Of src/ir/type.h, from this one to the first that is given a value."""
    text = re.sub("//.*", "", (ROOT / "src/ir/type.h").read_text())
    return re.findall(r"\w+", re.search(rf"\b{first},[^=}}]*", text)[0])


SPACES, TYPE_NAMES = read_enumerators("SPACE_FLAT"), read_enumerators("IR_VOID")


def type_number(type: Type) -> int:
    if type.bits > 64:  # the tuples follow a pointer for each address space
        first = TYPE_NAMES.index("IR_FIRST_POINTER") + SPACES.index("SPACE_COUNT")
        return first + type.bits // 32 - 2
    return TYPE_NAMES.index(f"IR_{type.name.upper()}")


def words_type(count: int) -> Type:
    return TYPES[f"i{32 * count}"] if count <= 2 else Type(f"v{count}i32", 32 * count)


TYPE_OF_NUMBER = {type_number(x): x for x in (I8, *TYPES.values(), *map(words_type, range(1, 33)))}


@cache
def access_fields() -> dict[str, tuple[int, int]]:
    """The place and the width of each field of an IrAccess."""
    body = re.search(r"struct IrAccess \{(.*?)\}", definitions(), re.S)[1]
    names, widths = zip(*((x, int(y)) for x, y in re.findall(r"(\w+) : (\d+)", body)), strict=True)
    return dict(zip(names, zip(accumulate(widths, initial=0), widths, strict=False), strict=True))


def access_field(aux: int, name: str) -> int:
    place, width = access_fields()[name]
    return aux >> place & (1 << width) - 1
