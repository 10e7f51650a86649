"""Rounded arithmetic on arrays of float bit patterns, for testing."""

from fractions import Fraction

import numpy as np
from value_types import F64, Type


def decode(bits, type: Type):
    if type == F64:
        return bits.view(np.float64)
    if type.name == "f16":
        return bits.astype(np.uint16).view(np.float16).astype(np.float64)
    return (bits.astype(np.uint32) << np.uint32(32 - type.bits)).view(np.float32).astype(np.float64)


def encode(reals, type: Type, rounding=np.rint):
    if type == F64:
        return reals.view(np.uint64)
    last_place = np.maximum(np.frexp(reals)[1] - 1, 1 - type.bias) - type.fraction_bits
    reals = np.ldexp(rounding(np.ldexp(reals, -last_place)), last_place)
    if type.name == "f16":
        return reals.astype(np.float16).view(np.uint16).astype(np.uint64)
    return reals.astype(np.float32).view(np.uint32).astype(np.uint64) >> np.uint64(32 - type.bits)


def real_bits(type: Type, real: float) -> int:
    return type.in_each_lane(int(encode(np.array([real], np.float64), type.element)[0]))


def exact_fused(a: float, b: float, c: float) -> float:
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


def fused(a, b, c, type: Type):
    """a * b + c, near enough that rounding it to the type rounds only once."""
    product = a * b
    total = product + c
    if type == F64:
        finite_factors = np.isfinite(a) & np.isfinite(b)
        total = np.where(finite_factors & np.isinf(c), c, total)
        finite = finite_factors & np.isfinite(c)
        triples = zip(a[finite].tolist(), b[finite].tolist(), c[finite].tolist(), strict=True)
        total[finite] = [exact_fused(*triple) for triple in triples]
        return total
    # The product is exact in a double. The sum is rounded to odd, by way of its exact error.
    share = total - product
    error = (product - (total - share)) + (c - share)
    is_even = total.view(np.uint64) & np.uint64(1) == 0
    nudged = np.nextafter(total, np.copysign(np.inf, error))
    return np.where(np.isfinite(total) & (error != 0) & is_even, nudged, total)


def cancels(a, b, c, type: Type):
    """Whether a * b is exactly c."""
    equal = a * b == c
    if type == F64:
        at = equal & np.isfinite(c)
        triples = zip(a[at].tolist(), b[at].tolist(), c[at].tolist(), strict=True)
        equal[at] = [Fraction(x) * Fraction(y) == z for x, y, z in triples]
    return equal & np.isfinite(c)
