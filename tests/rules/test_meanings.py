"""Compares what the proofs take for granted with the host's own arithmetic."""

import operator
import unittest
from fractions import Fraction

import numpy as np
import reals
import z3
from arrays import ON_SIGNED, Program
from floats import Unit
from sampling import floats, integers
from value_types import BF16, F16, F32, F64
from world import Node, World, number

COUNT = 20000
HOST_TYPES = {
    F16: (np.float16, np.uint16),
    F32: (np.float32, np.uint32),
    F64: (np.float64, np.uint64),
}


def run(type, meaning, operands, keeps_denormals=True):
    variables = [z3.BitVec(f"x{i}", type.bits) for i in range(len(operands))]
    program = Program(meaning(Unit(Node(World(0, False), number(0, 32)), type), *variables))
    count = len(operands[0])
    inputs = {
        name: np.full(count, keeps_denormals) if z3.is_bool(x) else np.zeros(count, np.uint64)
        for name, x in program.variables.items()
    }
    return program.run(inputs | dict(zip(map(str, variables), operands, strict=True)))[0]


def operands_of(type, arity, count=COUNT):
    random = np.random.default_rng(2)
    return [floats(random, type, count) for _ in range(arity)]


class FloatMeanings(unittest.TestCase):
    def compare(self, meaning, on_host, arity):
        for type, (real, integer) in HOST_TYPES.items():
            operands = operands_of(type, arity)
            with np.errstate(all="ignore"):
                wanted = on_host(*(x.astype(integer).view(real) for x in operands))
            got = run(type, meaning, operands).astype(integer)
            np.testing.assert_array_equal(np.isnan(got.view(real)), np.isnan(wanted))
            numbers = ~np.isnan(wanted)
            np.testing.assert_array_equal(got[numbers], wanted.view(integer)[numbers])

    def test_sums_and_products(self):
        self.compare(Unit.add, operator.add, 2)
        self.compare(Unit.multiply, operator.mul, 2)

    def test_fusing_with_one_or_zero(self):
        self.compare(lambda unit, a, b: unit.fused(a, unit.constant(1), b), operator.add, 2)
        self.compare(lambda unit, a, b: unit.fused(a, b, unit.constant(-0.0)), operator.mul, 2)

    def test_fusing_rounds_once(self):
        for type in (F16, BF16, F32, F64):
            operands = operands_of(type, 3, 2000)
            got = run(type, Unit.fused, operands)
            neighbours = (got, got + np.uint64(1), got - np.uint64(1))
            with np.errstate(all="ignore"):
                rows = np.array([reals.decode(x, type) for x in (*operands, *neighbours)]).T
            rows = rows[np.isfinite(rows).all(axis=1)]
            self.assertGreater(len(rows), 500)
            for a, b, c, *candidates in (map(Fraction, row) for row in rows):
                errors = [abs(a * b + c - x) for x in candidates]
                self.assertEqual(errors[0], min(errors))

    def test_rounding_to_whole_numbers(self):
        self.compare(lambda unit, a: unit.whole(False, a), np.floor, 1)
        self.compare(lambda unit, a: unit.whole(True, a), np.ceil, 1)
        self.compare(lambda unit, a: unit.function("truncate", a), np.trunc, 1)
        self.compare(lambda unit, a: unit.function("nearest", a), np.rint, 1)

    def test_comparisons(self):
        for type in HOST_TYPES:
            operands = operands_of(type, 2)
            with np.errstate(all="ignore"):
                a, b = (reals.decode(x, type) for x in operands)
            wanted = np.select([a == b, a > b, a < b], [1, 2, 4], 8)
            np.testing.assert_array_equal(run(type, Unit.outcome, operands), wanted)

    def test_flushing_keeps_the_sign(self):
        a = np.array([0x00000001, 0x807FFFFF, 0x80800000, 0x3F800000], np.uint64)
        b = np.array([0x7F000000, 0x7F000000, 0x3F000000, 0x00800000], np.uint64)
        got = run(F32, Unit.multiply, [a, b], keeps_denormals=False)
        self.assertEqual(got.tolist(), [0, 0x80000000, 0x80000000, 0x00800000])


class Arrays(unittest.TestCase):
    def test_they_agree_with_z3(self):
        random = np.random.default_rng(3)
        for width in (8, 32, 64):
            a, b = z3.BitVecs("a b", width)
            terms = [a + b, a - b, a * b, -a, ~a, a << b, a >> b, z3.LShR(a, b), z3.UDiv(a, b)]
            terms += [z3.URem(a, b), z3.ULT(a, b), *(f(a, b) for f in ON_SIGNED.values())]
            terms += [z3.Concat(z3.Extract(6, 2, a), z3.SignExt(9, z3.Extract(7, 1, b)))]
            inputs = {"a": integers(random, width, 40), "b": integers(random, width, 40)}
            for term, array in zip(terms, Program(*terms).run(inputs), strict=True):
                for x, y, got in zip(*inputs.values(), array, strict=True):
                    pairs = ((a, number(int(x), width)), (b, number(int(y), width)))
                    wanted = z3.simplify(z3.substitute(term, *pairs))
                    self.assertEqual(
                        int(got), wanted.as_long() if z3.is_bv(term) else z3.is_true(wanted)
                    )
