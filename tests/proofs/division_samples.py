"""Tests a division on the dividends at which a fixed-point reciprocal goes wrong first: those
beside the last multiple of the divisor below each power of two."""

import random

import numpy as np
from arrays import WORD, Program

RANDOM_SAMPLES = 512


def dividends(divisor: int, width: int) -> list[int]:
    sizes, source = (divisor, (1 << width) - divisor), random.Random(0)
    tops = [1 << length for length in range(width + 1)]
    tops += [source.getrandbits(source.randint(1, width)) for _ in range(RANDOM_SAMPLES)]
    multiples = [(top - less) // size * size for top in tops for size in sizes for less in (0, 1)]
    return [
        sign * (x + step) % (1 << 64)
        for x in (*tops, *multiples)
        for step in (-1, 0, 1)
        for sign in (1, -1)
    ]


def failing_sample(failure, divisor: int, width: int) -> dict[str, int] | None:
    """The unknowns are the dividend's dwords from the lowest, or the whole of it."""
    program, samples = Program(failure), np.array(dividends(divisor, width), WORD)
    inputs = {}
    for name in sorted(program.variables, key=lambda name: int(name.split(".")[1])):
        inputs[name] = samples & WORD((1 << program.variables[name].size()) - 1)
        samples = samples >> WORD(32) | samples << WORD(32)
    (fails,) = program.run(inputs)
    at = np.flatnonzero(fails)
    return {name: int(values[at[0]]) for name, values in inputs.items()} if at.size else None
