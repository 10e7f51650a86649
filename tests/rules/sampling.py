"""Tests a claim on edge values and seeded random ones, and on every value of a 16-bit float."""

from itertools import product

import numpy as np
import reals
import z3
from arrays import WORD, Program
from claims import Claim
from rule_syntax import RuleError
from value_types import Type

BATCH = 1 << 12
RANDOM_BATCHES = 16
FEWEST_HITS = 256


def random_words(random, count: int):
    return random.integers(0, 1 << 64, count, WORD)


def mixed(random, *arrays):
    return np.choose(random.integers(0, len(arrays), len(arrays[0])), arrays)


def integers(random, width: int, count: int):
    """Of every length and either sign, so that range guards often hold."""
    lengths = random.integers(0, width + 1, count).astype(WORD)
    ones = np.where(lengths == 0, WORD(0), ~WORD(0) >> (WORD(64) - lengths) % WORD(64))
    short = random_words(random, count) & ones
    anything = random_words(random, count)
    values = mixed(random, short, short, ~short, ones, ~ones, ones + WORD(1), anything)
    return values & WORD((1 << width) - 1)


def float_edges(type: Type) -> list[int]:
    exact = [reals.real_bits(type, x) for x in (0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4)]
    normal, whole = type.fraction + 1, reals.real_bits(type, 2.0**type.fraction_bits)
    marks = [1, normal >> 1, normal, 2 * normal, whole, type.infinity - normal, type.infinity]
    around = {
        mark + step for mark in (*exact, *marks, type.infinity | type.quiet) for step in (-1, 0, 1)
    }
    return sorted(around) + [0, type.infinity] * 4 + [type.sign - 1]


def floats(random, type: Type, count: int):
    edges = random.choice(np.array(float_edges(type), WORD), count)
    anything = random_words(random, count) & WORD(type.sign - 1)
    near_one = reals.encode(random.uniform(0, 4, count), type)
    signs = random_words(random, count) & WORD(type.sign)
    return mixed(random, edges, edges, anything, near_one) | signs


def values_of(random, type: Type, count: int):
    if not type.is_float:
        return integers(random, type.width, count)
    lanes = range(0, type.width, type.element_bits)
    return sum((floats(random, type.element, count) << WORD(at) for at in lanes), WORD(0))


class Tester:
    def __init__(self, claim: Claim):
        self.claim, self.hits = claim, 0
        self.program = Program(claim.fires, claim.is_right, claim.expected, claim.actual)
        self.random = np.random.default_rng(1)
        self.solver = z3.Solver()
        self.solver.add(claim.fires)
        truths = {name: x for name, x in self.program.variables.items() if z3.is_bool(x)}
        self.forced = {
            name: value
            for name, truth in truths.items()
            for value in (False, True)
            if self.solver.check(z3.Not(truth) if value else truth) == z3.unsat
        }
        self.modes = [x for x in truths if x.startswith("mode.") and x not in self.forced]
        inputs = claim.world.inputs.items()
        self.types = {name: type for name, (_, type) in inputs if name in self.program.variables}

    def draw(self, name: str, variable, count: int):
        if name in self.forced:
            return np.full(count, self.forced[name])
        if z3.is_bool(variable):  # most flags only excuse the rule, so they are mostly off
            return self.random.random(count) < (0.25 if ".IR_" in name else 0.5)
        if name in self.types:
            return values_of(self.random, self.types[name], count)
        bits = integers(self.random, variable.size(), count)
        return mixed(self.random, bits, bits & WORD(0)) if name.endswith("unknown_bits") else bits

    def batch(self, count: int) -> dict:
        inputs = {name: self.draw(name, x, count) for name, x in self.program.variables.items()}
        for first, second in product(self.types, repeat=2):
            type = self.types[first]
            if first < second and type.is_float and type == self.types[second]:
                # Equal and opposite operands, which chance alone would not give.
                signs = random_words(self.random, count) & WORD(type.in_each_lane(type.sign))
                alike = self.random.random(count) < 0.05
                inputs[second] = np.where(alike, inputs[first] ^ signs, inputs[second])
        return inputs

    def run(self, inputs: dict) -> None:
        fires, is_right, expected, actual = self.program.run(inputs)
        self.hits += int(np.count_nonzero(fires))
        for at in np.flatnonzero(fires & ~is_right)[:1]:
            values = {name: array[at].item() for name, array in inputs.items()}
            raise RuleError(counterexample(values, int(expected[at]), int(actual[at])))

    def replay(self, model) -> None:
        """A model that Z3 found with opaque functions may be a real counterexample."""
        inputs = {}
        for name, variable in self.program.variables.items():
            value = model.eval(variable, model_completion=True)
            is_truth = z3.is_bool(value)
            inputs[name] = (
                np.array([z3.is_true(value)]) if is_truth else np.array([value.as_long()], WORD)
            )
        self.run(inputs)

    def sweep(self, name: str) -> None:
        """Every value of one 16-bit operand, in every mode."""
        shift = WORD(16 * self.claim.world.lane if self.types[name].lanes > 1 else 0)
        inputs = self.batch(1 << 16)
        inputs[name] = (
            inputs[name] & ~(WORD(0xFFFF) << shift) | np.arange(1 << 16, dtype=WORD) << shift
        )
        for flag in inputs:
            if ".IR_" in flag and flag not in self.forced:
                inputs[flag] = np.full(1 << 16, False)
        for settings in product((False, True), repeat=len(self.modes)):
            modes = {x: np.full(1 << 16, y) for x, y in zip(self.modes, settings, strict=True)}
            self.run(inputs | modes)

    def test(self) -> str:
        """Says how it was tested."""
        for _ in range(RANDOM_BATCHES):
            self.run(self.batch(BATCH))
        halves = [x for x, type in self.types.items() if type.is_float and type.element_bits == 16]
        for name in halves:
            self.sweep(name)
        if self.hits < FEWEST_HITS:
            raise RuleError("it has no proof, and random values seldom satisfy its guard")
        return "random" if not halves else "exhaustive" if len(self.types) == 1 else "swept"


def counterexample(values: dict[str, int | bool], expected: int, actual: int) -> str:
    operands = [f"{x} = {y:#x}" for x, y in sorted(values.items()) if "." not in x]
    truths = [
        x.removeprefix("mode.") if y else "no " + x.removeprefix("mode.")
        for x, y in sorted(values.items())
        if x.startswith("mode.") or (".IR_" in x and y)
    ]
    given = "poison" if actual == expected else hex(actual)
    return f"it gives {given} for {expected:#x} with {', '.join(operands + truths)}"
