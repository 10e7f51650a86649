"""What the machine's float instructions do, after the pseudocode of AMD's manuals.

They share IEEE arithmetic with the meanings of legal IR, and nothing else.
"""

import z3
from floats import Unit, any_nan, magnitude, negate
from guards import constant
from machine_integers import MACHINE, OPTIONS, has_option
from value_types import BF16, F16, F32, F64, I1, I16, I32, V2BF16, V2F16, V2F32, Type
from world import Operation, field_of, number, resize

__all__ = ["MACHINE", "OMOD", "OPTIONS"]

SCALES = {"OMOD_MUL2": 2.0, "OMOD_MUL4": 4.0, "OMOD_DIV2": 0.5}


def output_modifier(node, bits):
    """It acts on the rounded result, and makes -0 into +0. It is ignored in IEEE mode, and where
    denormal results are kept."""
    unit = Unit(node, node.result)
    node.require(z3.Or([node.aux == constant(x) for x in SCALES]), "omod has no such factor")
    scale = number(0, bits.size())
    for name, real in SCALES.items():
        scale = z3.If(node.aux == constant(name), unit.constant(real), scale)
    scaled = unit.multiply(bits, scale)
    is_ignored = z3.Or(unit.ieee, unit.keeps_denormals("outputs"))
    return z3.If(is_ignored, bits, z3.If(magnitude(scaled) == 0, 0, scaled))


# Rules write it as an operation, since any float instruction may have it.
OMOD = {type: [Operation((type,), type, output_modifier)] for type in (F16, BF16, F32, F64)}


def with_clamp(unit: Unit, bits):
    node, zero, one = unit.node, unit.constant(0), unit.constant(1)
    if z3.is_false(z3.simplify(has_option(node, "CLAMP"))):
        return bits
    clamped = z3.If(bits < 0, zero, z3.If(bits > one, one, bits))
    clamped = z3.If(unit.is_nan(bits), z3.If(node.world.mode("dx10_clamp"), zero, bits), clamped)
    return z3.If(has_option(node, "CLAMP"), clamped, bits)


def define(name: str, sources, result: Type, function) -> None:
    def meaning(node, *elements):
        unit = Unit(node, result if result.is_float else sources[0])
        bits = function(unit, *elements)
        return any_nan(with_clamp(unit, bits), result) if result.is_float else bits

    MACHINE[name] = Operation(tuple(sources), result, meaning)
    OPTIONS[name] = ("CLAMP",) if result.is_float else ()


def extreme(greatest: bool, unit: Unit, a, b):
    """Before gfx12 a signalling NaN wins in IEEE mode. From gfx12 on it loses, and two NaNs give a
    quiet one."""
    is_old = unit.node.world.mode("before_gfx12")
    signals = z3.And(is_old, unit.ieee, z3.Or(unit.is_signalling(a), unit.is_signalling(b)))
    of_nans = z3.If(z3.And(is_old, z3.Not(unit.ieee)), a, unit.some_nan())
    value = z3.If(z3.And(unit.is_nan(a), unit.is_nan(b)), of_nans, unit.extreme(greatest, a, b))
    return z3.If(signals, unit.some_nan(), value)


def least(unit: Unit, a, b):
    return extreme(False, unit, a, b)


def most(unit: Unit, a, b):
    return extreme(True, unit, a, b)


def median(unit: Unit, a, b, c):
    top = most(unit, most(unit, a, b), c)
    is_a, is_b = (unit.outcome(top, unit.flush(x, "outputs")) == 1 for x in (a, b))
    value = z3.If(is_a, most(unit, b, c), z3.If(is_b, most(unit, a, c), most(unit, a, b)))
    has_nan = z3.Or([unit.is_nan(x) for x in (a, b, c)])
    return z3.If(has_nan, least(unit, least(unit, a, b), c), value)


def with_nan_winning(greatest: bool):
    return lambda unit, a, b: unit.write(unit.extreme(greatest, a, b), a, b)


def function(name: str):
    return lambda unit, a: unit.function(name, a)


# By the middle of the instruction's name: the number of sources, and the meaning.
PACKABLE = {
    "ADD": (2, Unit.add),
    "MUL": (2, Unit.multiply),
    "FMA": (3, Unit.fused),
    "MIN": (2, least),
    "MAX": (2, most),
    "MIN_NUM": (2, lambda unit, a, b: unit.write(unit.extreme(False, a, b))),
    "MAX_NUM": (2, lambda unit, a, b: unit.write(unit.extreme(True, a, b))),
    "MINIMUM": (2, with_nan_winning(False)),
    "MAXIMUM": (2, with_nan_winning(True)),
}
UNPACKED = {
    "SUB": (2, lambda unit, a, b: unit.add(a, negate(b))),
    "MIN3": (3, lambda unit, a, b, c: least(unit, least(unit, a, b), c)),
    "MAX3": (3, lambda unit, a, b, c: most(unit, most(unit, a, b), c)),
    "MAXMIN": (3, lambda unit, a, b, c: least(unit, most(unit, a, b), c)),
    "MINMAX": (3, lambda unit, a, b, c: most(unit, least(unit, a, b), c)),
    "MED3": (3, median),
    "MED3_NUM": (3, median),
    "FLOOR": (1, lambda unit, a: unit.whole(False, a)),
    "CEIL": (1, lambda unit, a: unit.whole(True, a)),
    "TRUNC": (1, function("truncate")),
    "RNDNE": (1, function("nearest")),
    "FRACT": (1, function("fraction")),
    "FREXP_MANT": (1, function("mantissa")),
    "RCP": (1, function("reciprocal")),
    "RSQ": (1, function("reciprocal_root")),
    "SQRT": (1, function("square_root")),
    "EXP": (1, function("exp2")),
    "LOG": (1, function("log2")),
    "SIN": (1, function("sine")),
    "COS": (1, Unit.cosine),
    "TANH": (1, function("tanh")),
    "DIV_FIXUP": (3, lambda unit, *x: unit.opaque("div_fixup", *((y, unit.type) for y in x))),
}

# This names some instructions that no processor has. A rule that uses one doesn't compile.
for type in (F16, BF16, F32, F64):
    for middle, (count, meaning) in (PACKABLE | UNPACKED).items():
        define(f"V_{middle}_{type.name.upper()}", [type] * count, type, meaning)
for type in (V2F16, V2BF16, V2F32):
    for middle, (count, meaning) in PACKABLE.items():
        define(f"V_PK_{middle}_{type.element.name.upper()}", [type] * count, type, meaning)

for type, integer in ((F16, I16), (F32, I32), (F64, I32)):
    suffix = type.name.upper()
    define(f"V_CMP_CLASS_{suffix}", [type, I32], I1, Unit.is_in_classes)
    define(
        f"V_LDEXP_{suffix}", [type, integer], type, lambda u, a, k: u.scale(a, resize(k, 32, True))
    )
    define(
        f"V_FREXP_EXP_I{integer.bits}_{suffix}",
        [type],
        integer,
        lambda unit, a: resize(unit.exponent(a), min(a.size(), 32)),
    )

for suffix, type in (("F32", F32), ("F64", F64)):
    define(f"V_CVT_{suffix}_I32", [I32], type, lambda unit, a: unit.from_integer(True, a))
    define(f"V_CVT_{suffix}_U32", [I32], type, lambda unit, a: unit.from_integer(False, a))
    define(f"V_CVT_I32_{suffix}", [type], I32, lambda unit, a: unit.to_integer(True, a))
    define(f"V_CVT_U32_{suffix}", [type], I32, lambda unit, a: unit.to_integer(False, a))


def from_byte(index: int):
    return lambda unit, a: unit.from_integer(False, resize(field_of(a, 8 * index, 8), 32))


def pack_toward_zero(unit: Unit, a, b):
    return unit.from_float(F32, b if unit.node.lane else a, toward_zero=True)


def pack_to_nearest(unit: Unit, a, b):
    return unit.from_float(F32, b if unit.node.lane else a)


def dot_of_halves(unit: Unit, a, b, c):
    return unit.opaque("dot2", (a, I32), (b, I32), (c, F32))


def unfused(unit: Unit, a, b, c):
    """It rounds twice, and flushes denormals whatever the mode."""

    def flushed(x):
        return z3.If(x & unit.type.infinity == 0, unit.sign(x), x)

    return flushed(unit.add(flushed(unit.multiply(flushed(a), flushed(b))), flushed(c)))


define("V_MAD_F32", [F32] * 3, F32, unfused)
for byte in range(4):
    define(f"V_CVT_F32_UBYTE{byte}", [I32], F32, from_byte(byte))
define("V_CVT_I16_F16", [F16], I16, lambda unit, a: unit.to_integer(True, a, 16))
define("V_CVT_U16_F16", [F16], I16, lambda unit, a: unit.to_integer(False, a, 16))
define("V_CVT_F32_F16", [F16], F32, lambda unit, a: unit.from_float(F16, a))
define("V_CVT_F32_F64", [F64], F32, lambda unit, a: unit.from_float(F64, a))
define("V_CVT_F16_F32", [F32], F16, lambda unit, a: unit.from_float(F32, a))
define(
    "V_FMA_MIXLO_F16",
    [F32] * 3,
    F16,
    lambda unit, *xs: unit.from_float(F32, Unit(unit.node, F32).fused(*xs)),
)
define("V_CVT_F64_F32", [F32], F64, lambda unit, a: unit.from_float(F32, a))
define("V_CVT_PKRTZ_F16_F32", [F32, F32], V2F16, pack_toward_zero)
for type in (V2F16, V2BF16):
    define(f"V_CVT_PK_{type.element.name.upper()}_F32", [F32, F32], type, pack_to_nearest)
define("V_DOT2_F32_F16", [I32, I32, F32], F32, dot_of_halves)
define("V_TRIG_PREOP_F64", [F64, I32], F64, lambda u, a, k: u.opaque("trig", (a, F64), (k, I32)))

# The scalar unit's float instructions are its vector ones, without modifiers.
SCALAR_TWINS = {
    f"S_{name}_{type}": f"V_{name.replace('FMAC', 'FMA')}_{type}"
    for name in ("ADD", "SUB", "MUL", "FMAC", "MIN", "MAX", "FLOOR", "CEIL", "TRUNC", "RNDNE")
    for type in ("F16", "F32")
} | {
    f"S_CVT_{types}": f"V_CVT_{types}"
    for types in ("F32_F16", "F16_F32", "F32_I32", "F32_U32", "I32_F32", "U32_F32")
}
for scalar, vector in SCALAR_TWINS.items():
    MACHINE[scalar], OPTIONS[scalar] = MACHINE[vector], ()
