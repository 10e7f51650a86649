"""What the integer operations of the IR as it was read mean, after LLVM's language reference.

A meaning takes a Node and the operands' bits, and gives the result's. It notes on the Node when
the result is poison, which also stands for undefined behaviour."""

import z3
from legal_integers import (
    compare,
    inclusive_or,
    overflows,
    population,
    reverse,
    saturating,
    wrapping,
)
from value_types import Type
from world import Node, Value, any_of, as_bit, field_of, join, number, resize

CASTS = ("trunc", "zext", "sext")


def integer(bits: int) -> Type:
    return Type(f"i{bits}", bits)


def poison_if(node: Node, condition) -> None:
    node.poison = any_of(node.poison, condition)


def check_amount(node: Node, amount) -> None:
    poison_if(node, z3.UGE(resize(amount, amount.size() + 8), amount.size()))


def shift_left(node, a, k):
    check_amount(node, k)
    node.promise("IR_NUW", lambda: z3.LShR(a << k, k) != a)
    node.promise("IR_NSW", lambda: a << k >> k != a)
    return a << k


def shift_right(signed: bool):
    def meaning(node, a, k):
        check_amount(node, k)
        node.promise("IR_EXACT", lambda: a >> k << k != a)
        return a >> k if signed else z3.LShR(a, k)

    return meaning


def check_divisor(node: Node, a, b, signed: bool) -> None:
    poison_if(node, z3.Or(b == 0, z3.And(signed, a == 1 << a.size() - 1, b == -1)))


def divide(signed: bool):
    def meaning(node, a, b):
        check_divisor(node, a, b, signed)
        node.promise("IR_EXACT", lambda: (z3.SRem if signed else z3.URem)(a, b) != 0)
        return a / b if signed else z3.UDiv(a, b)

    return meaning


def remainder(signed: bool):
    def meaning(node, a, b):
        check_divisor(node, a, b, signed)
        return (z3.SRem if signed else z3.URem)(a, b)

    return meaning


def pointer_add(node, pointer, offset):
    """nusw is IR_NSW, and inbounds IR_EXACT. All the pointers of a claim have one object."""
    wide = pointer.size() + 2
    exact = resize(pointer, wide) + resize(offset, wide, True)
    start, end = (resize(z3.BitVec(x, pointer.size()), wide) for x in ("start", "end"))
    outside = z3.Or([z3.Or(x < start, x > end) for x in (resize(pointer, wide), exact)])
    node.promise("IR_NUW", lambda: z3.ULT(pointer + offset, pointer))
    node.promise("IR_NSW", lambda: exact != resize(pointer + offset, wide))
    node.promise("IR_EXACT", lambda: outside)
    return pointer + offset


def icmp(node, a, b):
    node.promise("IR_EXACT", lambda: a ^ b < 0)  # samesign
    return compare(node, a, b)


def truncate(node, a):
    narrow = resize(a, node.result.bits)
    node.promise("IR_NUW", lambda: resize(narrow, a.size()) != a)
    node.promise("IR_NSW", lambda: resize(narrow, a.size(), True) != a)
    return narrow


def zero_extend(node, a):
    node.promise("IR_EXACT", lambda: a < 0)  # nneg
    return resize(a, node.result.bits)


def absolute(node, a, least_is_poison):
    poison_if(node, z3.And(least_is_poison == 1, a == 1 << a.size() - 1))
    return z3.If(a < 0, -a, a)


def leading_zeros(node, a, zero_is_poison):
    poison_if(node, z3.And(zero_is_poison == 1, a == 0))
    count = number(a.size(), a.size())
    for bit in range(a.size()):
        count = z3.If(field_of(a, bit, 1) == 1, a.size() - 1 - bit, count)
    return count


def mirrored(a):
    return reverse(a) if a.size() > 1 else a


def funnel(left: bool):
    def meaning(node, high, low, amount):
        bits = high.size()
        by = z3.URem(resize(amount, 2 * bits), bits)
        both = z3.Concat(high, low)
        return field_of(both << by, bits, bits) if left else resize(z3.LShR(both, by), bits)

    return meaning


def saturating_shift(signed: bool):
    def meaning(node, a, k):
        check_amount(node, k)
        back = a << k >> k if signed else z3.LShR(a << k, k)
        most = number((1 << a.size() - signed) - 1, a.size())
        return z3.If(back == a, a << k, z3.If(z3.And(signed, a < 0), ~most, most))

    return meaning


def three_way(signed: bool):
    def meaning(node, a, b):
        below = a < b if signed else z3.ULT(a, b)
        return z3.If(below, -1, resize(as_bit(a != b), node.result.bits))

    return meaning


def with_overflow(function, signed: bool):
    """The overflow bit lies above the value."""
    return lambda node, a, b: z3.Concat(as_bit(overflows(function, a, b, signed)), function(a, b))


SOURCE = {
    "copy": lambda node, a: a,
    "add": wrapping(lambda a, b: a + b),
    "sub": wrapping(lambda a, b: a - b),
    "mul": wrapping(lambda a, b: a * b),
    "ptradd": pointer_add,
    "udiv": divide(False),
    "sdiv": divide(True),
    "urem": remainder(False),
    "srem": remainder(True),
    "and": lambda node, a, b: a & b,
    "or": inclusive_or,
    "xor": lambda node, a, b: a ^ b,
    "shl": shift_left,
    "lshr": shift_right(False),
    "ashr": shift_right(True),
    "icmp": icmp,
    "umin": lambda node, a, b: z3.If(z3.ULT(a, b), a, b),
    "umax": lambda node, a, b: z3.If(z3.UGT(a, b), a, b),
    "smin": lambda node, a, b: z3.If(a < b, a, b),
    "smax": lambda node, a, b: z3.If(a > b, a, b),
    "trunc": truncate,
    "zext": zero_extend,
    "sext": lambda node, a: resize(a, node.result.bits, True),
    "abs": absolute,
    "ctpop": lambda node, a: resize(population(a), a.size()),
    "ctlz": leading_zeros,
    "cttz": lambda node, a, zero_is_poison: leading_zeros(node, mirrored(a), zero_is_poison),
    "bitreverse": lambda node, a: mirrored(a),
    "bswap": lambda node, a: join([field_of(a, x, 8) for x in range(0, a.size(), 8)][::-1]),
    "fshl": funnel(True),
    "fshr": funnel(False),
}
for letter, is_signed in (("u", False), ("s", True)):
    SOURCE[f"{letter}cmp"] = three_way(is_signed)
    SOURCE[f"{letter}shl_sat"] = saturating_shift(is_signed)
    SOURCE[f"{letter}mul_overflow"] = with_overflow(lambda a, b: a * b, is_signed)
    for name, function in (("add", lambda a, b: a + b), ("sub", lambda a, b: a - b)):
        SOURCE[f"{letter}{name}_sat"] = saturating(function, is_signed)
        SOURCE[f"{letter}{name}_overflow"] = with_overflow(function, is_signed)


def apply(name: str, node: Node, operands: list[Value]) -> Value:
    """Poison spreads from every operand, but for select's and freeze's."""
    if name == "select":
        condition, a, b = operands
        chosen = condition.bits == 1
        poison = any_of(condition.poison, z3.If(chosen, a.poison, b.poison))
        return Value(z3.If(chosen, a.bits, b.bits), poison=poison)
    if name == "freeze":
        (x,) = operands
        return Value(z3.If(x.poison, node.world.unknown("frozen", x.bits.size()), x.bits))
    bits = SOURCE[name](node, *(x.bits for x in operands))
    return Value(bits, poison=any_of(node.poison, *(x.poison for x in operands)))
