"""C's integer arithmetic on Z3 terms: promotions, conversions and undefined behaviour."""

import operator
import re
from dataclasses import dataclass

import z3
from rule_syntax import RuleError
from world import TRUE, number, resize


@dataclass
class Integer:
    """Already promoted, so it has 32 or 64 bits."""

    bits: z3.BitVecRef
    signed: bool

    def cast(self, width: int, signed: bool) -> "Integer":
        bits = resize(self.bits, width, self.signed)
        return Integer(resize(bits, 32, signed), True) if width < 32 else Integer(bits, signed)

    @property
    def wide(self):
        return self.cast(64, False).bits

    @property
    def is_true(self):
        return self.bits != 0


def truth(condition) -> Integer:
    return Integer(z3.If(condition, number(1, 32), 0), True)


def literal(text: str) -> Integer:
    match = re.fullmatch(r"(0x[\da-f]+|\d+)(u?)(l*)(u?)", text.lower())
    if not match:
        raise RuleError(f"'{text}' is not an integer")
    digits, is_unsigned = match[1], match[2] or match[4]
    base = 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10
    value = int(digits, base)
    for width in (64,) if match[3] else (32, 64):
        if not is_unsigned and value < 1 << width - 1:
            return Integer(number(value, width), True)
        if (is_unsigned or base != 10) and value < 1 << width:
            return Integer(number(value, width), False)
    raise RuleError(f"'{text}' is too large")


def balance(a: Integer, b: Integer) -> tuple[Integer, Integer]:
    width = max(a.bits.size(), b.bits.size())
    signed = all(x.signed for x in (a, b) if x.bits.size() == width)
    return a.cast(width, signed), b.cast(width, signed)


def choose(condition, a: Integer, b: Integer) -> Integer:
    a, b = balance(a, b)
    return Integer(z3.If(condition, a.bits, b.bits), a.signed)


# For signed operands, then for unsigned ones.
COMPARISONS = {
    "==": (operator.eq, operator.eq),
    "!=": (operator.ne, operator.ne),
    "<": (operator.lt, z3.ULT),
    "<=": (operator.le, z3.ULE),
    ">": (operator.gt, z3.UGT),
    ">=": (operator.ge, z3.UGE),
}
DIVISIONS = {"/": (operator.truediv, z3.UDiv), "%": (z3.SRem, z3.URem)}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def shift(symbol: str, a: Integer, b: Integer):
    by = b.cast(a.bits.size(), False).bits
    is_defined = z3.ULT(b.bits, a.bits.size())
    if symbol == ">>":
        return Integer(a.bits >> by if a.signed else z3.LShR(a.bits, by), a.signed), is_defined
    if a.signed:
        is_defined = z3.And(is_defined, a.bits >= 0, a.bits << by >> by == a.bits)
    return Integer(a.bits << by, a.signed), is_defined


def binary(symbol: str, a: Integer, b: Integer):
    """The result, and the condition for C to define it."""
    if symbol in ("<<", ">>"):
        return shift(symbol, a, b)
    a, b = balance(a, b)
    x, y, signed = a.bits, b.bits, a.signed
    if symbol in COMPARISONS:
        return truth(COMPARISONS[symbol][not signed](x, y)), TRUE
    if symbol in BITWISE:
        return Integer(BITWISE[symbol](x, y), signed), TRUE
    if symbol in DIVISIONS:
        overflows = z3.And(signed, x == 1 << x.size() - 1, y == -1)
        return Integer(DIVISIONS[symbol][not signed](x, y), signed), z3.And(
            y != 0, z3.Not(overflows)
        )
    function, wide = ARITHMETIC[symbol], 2 * x.size()
    result = function(x, y)
    if not signed:
        return Integer(result, False), TRUE
    exact = function(resize(x, wide, True), resize(y, wide, True))
    return Integer(result, True), exact == resize(result, wide, True)
