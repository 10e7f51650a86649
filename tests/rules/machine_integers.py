"""What the machine's integer instructions do, after the pseudocode of AMD's manuals.

Nothing here is shared with the meanings of legal IR.
"""

from functools import reduce

import z3
from guards import constant
from value_types import I1, I16, I32, I64, V2I16
from world import Operation, field_of, join, number, resize

MACHINE: dict[str, Operation] = {}
# The options that each instruction has, beyond none.
OPTIONS: dict[str, tuple[str, ...]] = {}


def has_option(node, name: str):
    return node.aux & constant(name) != 0


def define(names: str, function, sources=None, result=I32, options=()) -> None:
    """The sources are all of the result's type unless they are given."""
    sources = tuple(sources or [result] * (function.__code__.co_argcount - 1))
    for name in names.split():
        MACHINE[name], OPTIONS[name] = Operation(sources, result, function), options


def shift(k, like):
    return resize(field_of(k, 0, like.size().bit_length() - 1), like.size())


def add(signed: bool):
    def meaning(node, a, b):
        total = a + b
        wraps = (a ^ total) & (b ^ total) < 0 if signed else z3.ULT(total, a)
        limit = (a >> a.size() - 1) ^ (1 << a.size() - 1) - 1 if signed else -1
        return z3.If(z3.And(has_option(node, "CLAMP"), wraps), limit, total)

    return meaning


def subtract(signed: bool):
    def meaning(node, a, b):
        difference = a - b
        wraps = (a ^ b) & (a ^ difference) < 0 if signed else z3.ULT(a, b)
        limit = (a >> a.size() - 1) ^ (1 << a.size() - 1) - 1 if signed else 0
        return z3.If(z3.And(has_option(node, "CLAMP"), wraps), limit, difference)

    return meaning


def times(node, a, b, bits: int, signed: bool):
    a, b = (resize(field_of(x, 0, bits), 64, signed) for x in (a, b))
    return node.world.multiply(a, b)


def define_ordering(suffix: str, type, signed: bool) -> None:
    def least(a, b):
        return z3.If(a <= b if signed else z3.ULE(a, b), a, b)

    def most(a, b):
        return z3.If(a >= b if signed else z3.UGE(a, b), a, b)

    def median(node, a, b, c):
        top = most(most(a, b), c)
        return z3.If(top == a, most(b, c), z3.If(top == b, most(a, c), most(a, b)))

    prefix = "V_PK" if type == V2I16 else "V"
    define(f"{prefix}_MIN_{suffix}", lambda n, a, b: least(a, b), result=type)
    define(f"{prefix}_MAX_{suffix}", lambda n, a, b: most(a, b), result=type)
    define(f"{prefix}_ADD_{suffix}", add(signed), result=type, options=("CLAMP",))
    define(f"{prefix}_SUB_{suffix}", subtract(signed), result=type, options=("CLAMP",))
    if type != V2I16:
        define(f"V_MIN3_{suffix}", lambda n, a, b, c: least(least(a, b), c), result=type)
        define(f"V_MAX3_{suffix}", lambda n, a, b, c: most(most(a, b), c), result=type)
        define(f"V_MED3_{suffix}", median, result=type)
    if type == I32:
        define(f"V_MAXMIN_{suffix}", lambda n, a, b, c: least(most(a, b), c))
        define(f"V_MINMAX_{suffix}", lambda n, a, b, c: most(least(a, b), c))
        define(f"S_MIN_{suffix}", lambda n, a, b: least(a, b))
        define(f"S_MAX_{suffix}", lambda n, a, b: most(a, b))


def define_products(letter: str, signed: bool) -> None:
    def word(index: int, bits: int):
        return lambda n, a, b: field_of(times(n, a, b, bits, signed), 32 * index, 32)

    def mad64(node, a, b, c):
        return times(node, a, b, 32, signed) + c

    define(f"V_MUL_HI_{letter}32 S_MUL_HI_{letter}32", word(1, 32))
    define(f"V_MUL_{letter}32_{letter}24", word(0, 24))
    define(f"V_MUL_HI_{letter}32_{letter}24", word(1, 24))
    define(f"V_MAD_{letter}32_{letter}24", lambda n, a, b, c: word(0, 24)(n, a, b) + c)
    define(f"V_MAD_{letter}64_{letter}32", mad64, [I32, I32, I64], I64)


def define_shifts(type, prefix: str) -> None:
    bits, count = type.element_bits, I32 if type == I64 else type
    left, right, signed = (
        lambda a, k: a << shift(k, a),
        lambda a, k: z3.LShR(a, shift(k, a)),
        lambda a, k: a >> shift(k, a),
    )
    for name, letter, f in (("LSHL", "B", left), ("LSHR", "B", right), ("ASHR", "I", signed)):
        define(
            f"{prefix}_{name}REV_{letter}{bits}", lambda n, k, a, f=f: f(a, k), [count, type], type
        )
        if bits >= 32:
            define(f"S_{name}_{letter}{bits}", lambda n, a, k, f=f: f(a, k), [type, count], type)


for letter, is_signed in (("U", False), ("I", True)):
    define_products(letter, is_signed)
    for type in (I16, I32, V2I16):
        define_ordering(f"{letter}{type.element_bits}", type, is_signed)
for type in (I16, I32, I64, V2I16):
    define_shifts(type, "V_PK" if type == V2I16 else "V")

define("S_ADD_I32 S_ADD_U32", lambda n, a, b: a + b)
define("S_SUB_I32 S_SUB_U32", lambda n, a, b: a - b)
define("S_ABS_I32", lambda n, a: (a ^ a >> 31) - (a >> 31))
define("S_MUL_I32 V_MUL_LO_U32", lambda n, a, b: n.world.multiply(a, b))
for prefix, type in (("V", I16), ("V_PK", V2I16)):
    define(f"{prefix}_MUL_LO_U16", lambda n, a, b: n.world.multiply(a, b), result=type)
    define(f"{prefix}_MAD_U16", lambda n, a, b, c: n.world.multiply(a, b) + c, result=type)
for by in range(1, 5):
    define(f"S_LSHL{by}_ADD_U32", lambda n, a, b, by=by: (a << by) + b, [I32, I32])
define("V_ADD3_U32", lambda n, a, b, c: a + b + c)
define("V_XAD_U32", lambda n, a, b, c: (a ^ b) + c)
define("V_LSHL_ADD_U32", lambda n, a, k, b: (a << shift(k, a)) + b)
define("V_ADD_LSHL_U32", lambda n, a, b, k: a + b << shift(k, a))


def shift_and_add_pairs(node, a, k, b):
    node.require(z3.ULE(k & 7, 4), "v_lshl_add_u64 shifts by at most 4")
    return (a << resize(k & 7, 64)) + b


define("S_ADD_U64", lambda n, a, b: a + b, [I64, I64], I64)
define("S_SUB_U64", lambda n, a, b: a - b, [I64, I64], I64)
define("V_LSHL_ADD_U64", shift_and_add_pairs, [I64, I32, I64], I64)
define("V_ADD_U64 S_ADD_U64", lambda n, a, b: a + b, result=I64)
define("V_SUB_U64 S_SUB_U64", lambda n, a, b: a - b, result=I64)
define("V_MUL_U64 S_MUL_U64", lambda n, a, b: n.world.multiply(a, b), result=I64)

define("S_AND_B32 V_AND_B32", lambda n, a, b: a & b)
define("S_OR_B32 V_OR_B32", lambda n, a, b: a | b)
define("S_XOR_B32 V_XOR_B32", lambda n, a, b: a ^ b)
define("S_NOT_B32 V_NOT_B32", lambda n, a: ~a)
define("S_XNOR_B32 V_XNOR_B32", lambda n, a, b: ~(a ^ b))
define("S_NAND_B32", lambda n, a, b: ~(a & b))
define("S_NOR_B32", lambda n, a, b: ~(a | b))
define("S_ANDN2_B32", lambda n, a, b: a & ~b)
define("S_ORN2_B32", lambda n, a, b: a | ~b)
define("V_OR3_B32", lambda n, a, b, c: a | b | c)
define("V_XOR3_B32", lambda n, a, b, c: a ^ b ^ c)
define("V_AND_OR_B32", lambda n, a, b, c: a & b | c)
define("V_LSHL_OR_B32", lambda n, a, k, b: a << shift(k, a) | b)
define("V_BFI_B32", lambda n, m, a, b: m & a | ~m & b)
define("V_CNDMASK_B32", lambda n, a, b, mask: z3.If(mask == 0, a, b), [I32, I32, I1])


def halves(first: int, second: int):
    return lambda n, a, b: join([field_of(a, 16 * first, 16), field_of(b, 16 * second, 16)])


def extract(x, offset, width, signed: bool):
    bits = (x >> offset if signed else z3.LShR(x, offset)) & (1 << width) - 1
    top = 1 << width - 1
    return (bits ^ top) - top if signed else bits


def scalar_extract(signed: bool):
    def meaning(node, x, control):
        width = z3.LShR(control, 16) & 0x7F
        node.require(z3.ULT(width, 32), "s_bfe's width is under 32")
        return extract(x, control & 31, width, signed)

    return meaning


def first_position(bits, order, wanted):
    """How far along `order` the first bit that is `wanted` lies, or -1."""
    steps = reversed(list(enumerate(order)))
    return reduce(
        lambda rest, step: z3.If(field_of(bits, step[1], 1) == wanted, step[0], rest),
        steps,
        number(-1, 32),
    )


def count_ones(bits):
    return sum(z3.LShR(bits, i) & 1 for i in range(32))


def count_masked(half: int):
    def meaning(node, mask, count):
        thread_mask = (1 << resize(node.world.lane_number, 64)) - 1
        return count + count_ones(mask & field_of(thread_mask, 32 * half, 32))

    return meaning


def permute(node, a, b, selectors):
    data = [field_of(x, first, 8) for x in (b, a) for first in range(0, 32, 8)]
    table = [*data, *(byte >> 7 for byte in data[1::2]), number(0, 8)]

    def look_up(selector):
        return reduce(
            lambda rest, row: z3.If(selector == row[0], row[1], rest), enumerate(table), 0xFF
        )

    return join([look_up(field_of(selectors, first, 8)) for first in range(0, 32, 8)])


def align(a, b, by):
    return resize(z3.LShR(z3.Concat(a, b), resize(by, 64)), 32)


DOWNWARD = range(31, -1, -1)
define("S_PACK_LL_B32_B16", halves(0, 0))
define("S_PACK_LH_B32_B16", halves(0, 1))
define("S_PACK_HL_B32_B16", halves(1, 0))
define("S_PACK_HH_B32_B16", halves(1, 1))
define("S_SEXT_I32_I8", lambda n, a: z3.SignExt(24, field_of(a, 0, 8)))
define("S_SEXT_I32_I16", lambda n, a: z3.SignExt(16, field_of(a, 0, 16)))
define("S_BFE_U32", scalar_extract(False))
define("S_BFE_I32", scalar_extract(True))
define("V_BFE_U32", lambda n, x, offset, width: extract(x, offset & 31, width & 31, False))
define("V_BFE_I32", lambda n, x, offset, width: extract(x, offset & 31, width & 31, True))
define("V_ALIGNBIT_B32", lambda n, a, b, k: align(a, b, k & 31))
define("V_ALIGNBYTE_B32", lambda n, a, b, k: align(a, b, (k & 3) * 8))
define("V_PERM_B32", permute)
define("S_BCNT1_I32_B32", lambda n, a: count_ones(a))
define("V_BCNT_U32_B32", lambda n, a, b: count_ones(a) + b)
define("V_MBCNT_LO_U32_B32", count_masked(0))
define("V_MBCNT_HI_U32_B32", count_masked(1))
define("S_BREV_B32 V_BFREV_B32", lambda n, a: join([field_of(a, i, 1) for i in DOWNWARD]))
define("S_FLBIT_I32_B32 V_FFBH_U32", lambda n, a: first_position(a, DOWNWARD, 1))
define("S_FLBIT_I32 V_FFBH_I32", lambda n, a: first_position(a, DOWNWARD, ~field_of(a, 31, 1)))
define("S_FF1_I32_B32 V_FFBL_B32", lambda n, a: first_position(a, range(32), 1))


def define_dot(bits: int, kind: str) -> None:
    """The kind is U, I, or IU, whose options say which sources are signed."""
    signed = kind != "U"

    def elements(node, source, option: str):
        for first in range(0, 32, bits):
            field = field_of(source, first, bits)
            extends = has_option(node, option) if kind == "IU" else signed
            yield z3.If(extends, z3.SignExt(32 - bits, field), z3.ZeroExt(32 - bits, field))

    def meaning(node, a, b, c):
        pairs = zip(elements(node, a, "SIGNED_SRC0"), elements(node, b, "SIGNED_SRC1"), strict=True)
        total = resize(c, 36, signed)
        for x, y in pairs:
            total += resize(node.world.multiply(x, y), 36, signed)
        low, high = (-(2**31), 2**31 - 1) if signed else (0, 2**32 - 1)
        saturated = z3.If(total < low, low, z3.If(total > high, high, total))
        return resize(z3.If(has_option(node, "CLAMP"), saturated, total), 32)

    options = ("CLAMP", "SIGNED_SRC0", "SIGNED_SRC1") if kind == "IU" else ("CLAMP",)
    define(f"V_DOT{32 // bits}_{kind[0]}32_{kind}{bits}", meaning, options=options)


for element_bits in (4, 8, 16):
    for dot_kind in ("U", "I", "IU")[: 2 if element_bits == 16 else 3]:
        define_dot(element_bits, dot_kind)
