"""Z3 can't reason about a wide multiplier's circuit, so here a product is an unknown."""

import random

import z3
from solving import SHORT_EFFORT, solve
from symbolic import bit_length, trailing_zeros
from world import World, join, number, resize


def bounds(a, b, product):
    """A product is no longer than its factors together, and has the trailing zeros of both."""
    zeros = trailing_zeros(a) + trailing_zeros(b)
    return z3.And(
        z3.ULE(bit_length(product), bit_length(a) + bit_length(b)),
        z3.Or(product == 0, z3.UGE(trailing_zeros(product), zeros)),
    )


def congruence(first, second):
    """Two products agree in the low bits that their factors agree in."""
    (a, b, product), (c, d, other) = first, second
    differences = (a ^ c) | (b ^ d)
    return (product ^ other) & (differences - 1) & ~differences == 0


class LemmaWorld(World):
    """Knows those two lemmas, which test_faults.py proves of real products at a small width."""

    def __init__(self, has_bounds: bool = False):
        super().__init__(0, True)
        self.has_bounds, self.products = has_bounds, []

    def multiply(self, a, b):
        new = (resize(a, 64), resize(b, 64), z3.BitVec(f"product.{len(self.products)}", 64))
        self.facts += [congruence(old, new) for old in self.products]
        self.facts += [bounds(*new)] if self.has_bounds else []
        self.products.append(new)
        return resize(new[2], a.size())


class MatchingWorld(World):
    """For sums of products, of which the low `length` bits are read. Products whose factors Z3
    proves equal in those bits are one unknown, so that its simplifier can sort both sums alike."""

    def __init__(self, length: int):
        super().__init__(0, True)
        self.length, self.products = length, []
        self.random, self.sample = random.Random(0), []

    def unknown(self, purpose: str, bits: int):
        variable = super().unknown(purpose, bits)
        self.sample.append((variable, number(self.random.getrandbits(bits), bits)))
        return variable

    def factor(self, bits):
        """With its value on a random sample, which tells most factors apart at once."""
        bits = z3.simplify(resize(bits, self.length))
        return bits, z3.simplify(z3.substitute(bits, *self.sample))

    def multiply(self, a, b):
        self.multiplies = True
        if a.size() < self.length:
            return a * b
        zero, x, y = map(self.factor, (number(0, a.size()), a, b))
        if are_equal(x, zero) or are_equal(y, zero):
            low = zero[0]
        else:
            matches = (p for u, v, p in self.products if are_equal(x, u) and are_equal(y, v))
            if (low := next(matches, None)) is None:
                low = self.unknown("product", self.length)
                self.products += [(x, y, low), (y, x, low)]
        spare = a.size() - self.length
        return join([low, self.unknown("high", spare)]) if spare else low


def are_equal(first, second) -> bool:
    (a, a_sample), (b, b_sample) = first, second
    return a_sample.eq(b_sample) and (a.eq(b) or solve(a != b, SHORT_EFFORT)[0] == z3.unsat)
