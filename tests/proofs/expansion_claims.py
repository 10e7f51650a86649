"""The claim of an integer operation's expansion into legal IR, and a module that has every one."""

from dataclasses import dataclass, replace
from itertools import product

import z3
from guards import constant
from numbering import OPERATIONS
from rewrite_claims import Claim
from solving import LONG_EFFORT
from source_integers import CASTS, SOURCE, apply, integer
from world import TRUE, WRAP, Node, Value, join, number, resize

DIVISIONS = ("udiv", "sdiv", "urem", "srem")  # by constants, they have a claim of their own

PRODUCTS = ("mul", "umul_overflow", "smul_overflow")
WIDEST_PRODUCT = 7  # Z3 can't decide those that are much wider
WIDEST = 128
LONG = ("ctpop", "fshl", "fshr", "ushl_sat", "sshl_sat")  # nor these above 64 bits
FLAGGED = ("abs", "ctlz", "cttz")  # the second operand is an i1


def is_decidable(name: str, bits: int) -> bool:
    if name in ("fshl", "fshr") and bits & bits - 1:  # these take a remainder
        return bits <= WIDEST_PRODUCT
    return bits <= (WIDEST_PRODUCT if name in PRODUCTS else 64 if name in LONG else WIDEST)


@dataclass(frozen=True)
class Expansion(Claim):
    name: str
    aux: int
    flags: int
    bits: int
    operand_bits: int
    result: tuple[int, ...]  # its parts, lowest first, as each operand has
    overflow: tuple[int, ...]
    operands: tuple[tuple[int, ...], ...]

    effort = LONG_EFFORT

    @classmethod
    def read(cls, op, aux, flags, bits, operand_bits, overflow, *values):
        """None for an operation that has no meaning here, or another kind of claim."""
        name = OPERATIONS[op] if op < len(OPERATIONS) else ""
        widest = max(bits, operand_bits)
        if name not in SOURCE or name in ("ptradd", *DIVISIONS):
            return None
        if not is_decidable(name, widest):
            return None
        result, *operands = (tuple(filter(None, values[i : i + 2])) for i in range(0, 8, 2))
        flags &= sum(map(constant, WRAP))
        overflow = (overflow,) * name.endswith("_overflow")
        operands = tuple(filter(None, operands))
        return cls(name, aux, flags, bits, operand_bits, result, overflow, operands)

    def sides(self, insts):
        return [x for parts in self.operands for x in parts], [*self.result, *self.overflow]

    def renumbered(self, recipe):
        *operands, result, overflow = (
            tuple(map(recipe.add, x)) for x in (*self.operands, self.result, self.overflow)
        )
        return replace(self, result=result, overflow=overflow, operands=tuple(operands))

    def failure(self, world, values):
        def whole(parts, bits: int):
            return resize(join([values[x].bits for x in parts]), bits)

        widths = (self.operand_bits, 1 if self.name in FLAGGED else self.operand_bits)
        operands = [Value(whole(x, widths[i == 1])) for i, x in enumerate(self.operands)]
        flags = {x: TRUE for x in WRAP if self.flags & constant(x)}
        node = Node(world, number(self.aux, 32), flags, result=integer(self.bits))
        expected = apply(self.name, node, operands)
        actual = join([whole(self.result, self.bits), *(values[x].bits for x in self.overflow)])
        return z3.And(z3.Not(expected.poison), expected.bits != actual)


def spellings(name: str, bits: int):
    """The type of the result, and the instruction, for each form of the operation."""
    t = f"i{bits}"
    if name in CASTS:
        others = (x for x in (1, 8, 32, 64, 128) if x != bits and (x < bits) == (name == "trunc"))
        yield from ((f"i{x}", f"{name} {t} %a to i{x}") for x in others)
    elif name == "icmp":
        yield from (
            ("i1", f"icmp {x} {t} %a, %b") for x in ("eq", "ne", "ult", "uge", "sgt", "sle")
        )
    elif name in ("add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"):
        yield t, f"{name} {t} %a, %b"
    elif name in FLAGGED:
        yield from ((t, f"call {t} @llvm.{name}.{t}({t} %a, i1 {x})") for x in (0, 1))
    elif name in ("ucmp", "scmp"):
        yield "i8", f"call i8 @llvm.{name}.i8.{t}({t} %a, {t} %b)"
    elif name != "bswap" or bits % 16 == 0:
        result = f"{{{t}, i1}}" if name.endswith("_overflow") else t
        count = 1 if name in ("ctpop", "bswap", "bitreverse") else 3 if "fsh" in name else 2
        intrinsic = name.replace("_overflow", ".with.overflow").replace("_", ".")
        arguments = ", ".join(f"{t} %{x}" for x in "abc"[:count])
        yield result, f"call {result} @llvm.{intrinsic}.{t}({arguments})"


def every_expansion() -> str:
    """Each operation at each kind of width, on the scalar unit and on the vector unit."""
    names = sorted(SOURCE.keys() - {"copy", "ptradd", *DIVISIONS})
    functions = []
    for name, bits, unit in product(names, (1, 7, 16, 32, 48, 64, 128), ("inreg", "")):
        parameters = ", ".join(f"i{bits} {unit} %{x}" for x in "abc")
        for result, instruction in spellings(name, bits) if is_decidable(name, bits) else ():
            functions.append(
                f"define {result} @f{len(functions)}({parameters}) {{\n"
                f"  %r = {instruction}\n  ret {result} %r\n}}\n"
            )
    return "".join(functions)
