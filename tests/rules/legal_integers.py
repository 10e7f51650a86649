"""What the integer and structural operations of legal IR mean, after src/ir/legal.h."""

from collections import defaultdict

import z3
from value_types import I1, I16, I32, I64, INTEGERS, TUPLES, V2I16, WORDS, Type
from world import Operation, Value, any_of, as_bit, field_of, join, number, resize

# By name, then by the instruction's type. There are several where an operand's size is open.
LEGAL: dict[str, dict[Type, list[Operation]]] = defaultdict(lambda: defaultdict(list))
SHAPES = (I1, I32, *TUPLES)


def define(name: str, types, arity: int, meaning) -> None:
    for type in types:
        LEGAL[name][type].append(Operation((type,) * arity, type, meaning))


def define_as(name: str, type: Type, sources, result: Type, meaning, is_whole=False) -> None:
    LEGAL[name][type].append(Operation(tuple(sources), result, meaning, is_whole))


def select(node, condition, a, b):
    chosen = condition.bits == 1
    poison = any_of(condition.poison, z3.If(chosen, a.poison, b.poison))
    return Value(z3.If(chosen, a.bits, b.bits), z3.If(chosen, a.free_bits, b.free_bits), poison)


def pair(node, low, high):
    free = join([low.free_bits, high.free_bits])
    return Value(join([low.bits, high.bits]), free, any_of(low.poison, high.poison))


def part_of(width: int):
    def part(node, whole):
        size = whole.bits.size()
        node.require(z3.ULE(node.aux, (size - width) // 32), "a part lies outside its tuple")
        first = 32 * resize(node.aux, size)
        bits, free = (resize(z3.LShR(x, first), width) for x in (whole.bits, whole.free_bits))
        return Value(bits, free, whole.poison)

    return part


def undefined(width: int):
    return lambda node: Value(node.world.unknown("undef", width), number(-1, width))


for shape in SHAPES:
    for name in ("copy", "to_scalar", "keep"):
        define_as(name, shape, [shape], shape, lambda node, x: x, True)
    define_as("select", shape, [I1, shape, shape], shape, select, True)
for shape in (I32, *TUPLES):
    define_as("undef", shape, [], shape, undefined(shape.width), True)
    for whole in TUPLES:
        if whole.width >= shape.width:
            define_as("part", shape, [whole], shape, part_of(shape.width), True)
define_as("tuple", I64, [I32, I32], I64, pair, True)


def overflows(function, a, b, signed: bool):
    wide = 2 * a.size()
    exact = function(resize(a, wide, signed), resize(b, wide, signed))
    return exact != resize(resize(exact, a.size()), wide, signed)


def wrapping(function):
    def meaning(node, a, b):
        node.promise("IR_NUW", lambda: overflows(function, a, b, False))
        node.promise("IR_NSW", lambda: overflows(function, a, b, True))
        return function(a, b)

    return meaning


def multiply(node, a, b):
    node.promise("IR_NUW", lambda: overflows(lambda x, y: x * y, a, b, False))
    node.promise("IR_NSW", lambda: overflows(lambda x, y: x * y, a, b, True))
    return node.world.multiply(a, b)


def inclusive_or(node, a, b):
    node.promise("IR_EXACT", lambda: a & b != 0)
    return a | b


def amount(a, k):
    return resize(k, a.size()) & a.size() - 1


def shift_left(node, a, k):
    k = amount(a, k)
    node.promise("IR_NUW", lambda: z3.LShR(a << k, k) != a)
    node.promise("IR_NSW", lambda: a << k >> k != a)
    return a << k


def shift_right(signed: bool):
    def meaning(node, a, k):
        k = amount(a, k)
        node.promise("IR_EXACT", lambda: a >> k << k != a)
        return a >> k if signed else z3.LShR(a, k)

    return meaning


def saturating(function, signed: bool):
    def meaning(node, a, b):
        bits = a.size()
        exact = function(resize(a, bits + 2, signed), resize(b, bits + 2, signed))
        low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)
        return resize(z3.If(exact < low, low, z3.If(exact > high, high, exact)), bits)

    return meaning


def compare(node, a, b):
    greater = z3.If(node.aux & 8 != 0, a > b, z3.UGT(a, b))
    return as_bit(node.aux & z3.If(a == b, 1, z3.If(greater, number(2, 32), 4)) != 0)


define("add", INTEGERS, 2, wrapping(lambda a, b: a + b))
define("sub", INTEGERS, 2, wrapping(lambda a, b: a - b))
define("mul", INTEGERS, 2, multiply)
define("and", (I1, *WORDS), 2, lambda node, a, b: a & b)
define("or", (I1, *WORDS), 2, inclusive_or)
define("xor", (I1, *WORDS), 2, lambda node, a, b: a ^ b)
define("umin", INTEGERS, 2, lambda node, a, b: z3.If(z3.ULT(a, b), a, b))
define("umax", INTEGERS, 2, lambda node, a, b: z3.If(z3.UGT(a, b), a, b))
define("smin", INTEGERS, 2, lambda node, a, b: z3.If(a < b, a, b))
define("smax", INTEGERS, 2, lambda node, a, b: z3.If(a > b, a, b))
define("abs", INTEGERS, 1, lambda node, a: z3.If(a < 0, -a, a))
for letter, is_signed in (("u", False), ("s", True)):
    define(f"{letter}add_sat", INTEGERS, 2, saturating(lambda a, b: a + b, is_signed))
    define(f"{letter}sub_sat", INTEGERS, 2, saturating(lambda a, b: a - b, is_signed))
for type in INTEGERS:
    sources = [type, type if type == V2I16 else I32]
    define_as("shl", type, sources, type, shift_left)
    define_as("lshr", type, sources, type, shift_right(False))
    define_as("ashr", type, sources, type, shift_right(True))
for type in (I16, I32, I64):
    define_as("cmp", type, [type, type], I1, compare)


def sum_of_three(a, b, carry):
    return resize(a, 33) + resize(b, 33) + resize(carry, 33)


define_as("add_carry", I32, [I32, I32, I1], I32, lambda node, *xs: resize(sum_of_three(*xs), 32))
define_as("carry", I32, [I32, I32, I1], I1, lambda node, *xs: field_of(sum_of_three(*xs), 32, 1))


# These exist only before lowering. The result is the value, then the overflow bit as a dword.
def with_overflow(function, signed: bool):
    return lambda node, a, b: join(
        [function(a, b), resize(as_bit(overflows(function, a, b, signed)), 32)]
    )


for letter, is_signed in (("u", False), ("s", True)):
    for name, function in (("add", lambda a, b: a + b), ("mul", lambda a, b: a * b)):
        meaning = with_overflow(function, is_signed)
        define_as(f"{letter}{name}_overflow", I32, [I32, I32], I64, meaning)


def whole_product(node, a, b, bits: int, signed: bool):
    return node.world.multiply(*(resize(resize(x, bits), 64, signed) for x in (a, b)))


def product_word(index: int, bits: int, signed: bool):
    return lambda node, a, b: field_of(whole_product(node, a, b, bits, signed), 32 * index, 32)


def multiply_add(signed: bool):
    return lambda node, a, b, c: whole_product(node, a, b, 32, signed) + c


def dot(count: int):
    """Bit 0 of aux makes a's elements signed, bit 1 makes b's, and bit 2 saturates the sum."""

    def meaning(node, a, b, c):
        node.require(z3.ULT(node.aux, 8), "a dot product's aux has three bits")
        is_signed = node.aux & 3 != 0

        def extend(bits, width: int, signed):
            return z3.If(signed, resize(bits, width, True), resize(bits, width))

        total = extend(c, 36, is_signed)
        for first in range(0, 32, 32 // count):
            x = extend(field_of(a, first, 32 // count), 32, node.aux & 1 != 0)
            y = extend(field_of(b, first, 32 // count), 32, node.aux & 2 != 0)
            total += extend(node.world.multiply(x, y), 36, is_signed)
        fits = extend(resize(total, 32), 36, is_signed) == total
        limit = z3.If(is_signed, z3.If(total < 0, number(1 << 31, 32), (1 << 31) - 1), -1)
        return z3.If(z3.Or(fits, node.aux & 4 == 0), resize(total, 32), limit)

    return meaning


for letter, is_signed in (("u", False), ("i", True)):
    define(f"mul_{letter}24", [I32], 2, product_word(0, 24, is_signed))
    define(f"mulhi_{letter}24", [I32], 2, product_word(1, 24, is_signed))
    define(f"mulhi_{letter}", [I32], 2, product_word(1, 32, is_signed))
    define_as(f"mad_{letter}64", I64, [I32, I32, I64], I64, multiply_add(is_signed))
for count in (2, 4, 8):
    define(f"dot{count}", [I32], 3, dot(count))


def population(bits):
    return sum(resize(field_of(bits, i, 1), 32) for i in range(bits.size()))


def reverse(bits):
    return z3.Concat(*(field_of(bits, i, 1) for i in range(bits.size())))


def leading_zeros_or_minus_one(bits):
    count = number(-1, 32)
    for length in range(1, 33):
        count = z3.If(z3.UGE(bits, 1 << length - 1), 32 - length, count)
    return count


def funnel(high, low, by):
    return z3.If(by == 0, low, high << 32 - by | z3.LShR(low, by))


def bit_field(signed: bool):
    def meaning(node, x, offset, width):
        spare = 32 - (width & 31)
        raised = (x >> (offset & 31) if signed else z3.LShR(x, offset & 31)) << spare
        return raised >> spare if signed else z3.LShR(raised, spare)

    return meaning


def permute(node, high, low, selectors):
    source, parts = join([low, high]), []
    for first in range(0, 32, 8):
        selector = resize(field_of(selectors, first, 8), 64)
        byte = resize(z3.LShR(source, 8 * selector), 8)
        sign = resize(z3.LShR(source, 16 * (selector - 8) + 8), 8) >> 7
        fixed = z3.If(selector == 12, number(0, 8), 0xFF)
        parts.append(z3.If(selector < 8, byte, z3.If(selector < 12, sign, fixed)))
    return join(parts)


def permute_with_open_bits(node, high, low, selectors):
    """Bits that are left open stay so, if the selector takes no byte twice."""
    bits, known = permute(node, high, low, selectors), z3.simplify(selectors)
    picks = known.as_long().to_bytes(4, "little") if z3.is_bv_value(known) else b""
    if len(set(picks)) < 4 or max(picks) >= 8:
        return bits
    return Value(bits, permute(node, *(x.free_bits for x in node.operands[:2]), selectors))


def count_lanes_below(first_lane: int):
    def meaning(node, mask, count):
        lane = node.world.lane_number
        below = [as_bit(z3.UGT(lane, first_lane + i)) for i in range(32)]
        return count + population(mask & join(below))

    return meaning


define("ctpop", [I32], 1, lambda node, a: population(a))
define("bitreverse", [I32], 1, lambda node, a: reverse(a))
define("ffbh", [I32], 1, lambda node, a: leading_zeros_or_minus_one(a))
define("ffbl", [I32], 1, lambda node, a: leading_zeros_or_minus_one(reverse(a)))
define("ffbh_i32", [I32], 1, lambda node, a: leading_zeros_or_minus_one(a ^ a >> 31))
define("alignbit", [I32], 3, lambda node, high, low, k: funnel(high, low, k & 31))
define("alignbyte", [I32], 3, lambda node, high, low, k: funnel(high, low, 8 * k & 31))
define("ubfe", [I32], 3, bit_field(False))
define("sbfe", [I32], 3, bit_field(True))
define("perm", [I32], 3, permute_with_open_bits)
define("mbcnt_lo", [I32], 2, count_lanes_below(0))
define("mbcnt_hi", [I32], 2, count_lanes_below(32))
