"""Compares each target's conversions of small floats with a search through all their values."""

import re
import subprocess
import sys

import numpy as np
from one_wave import WIDTHS, Wave, decode, encode, pack, registers, small_float_values, unpack

SOURCE, SECOND, RANDOM, SCALE, RESULT = 8, 40, 2, 3, 72
NAME = re.compile(r"v_cvt_(scalef32_)?(sr_)?(?:(2x)?(pk)(\d*)_)?(b?f\w+?)_(b?f\w+?)(_e32)?")
SMALL = re.compile("[bf][fp][468]")
random = np.random.default_rng(0)


def same(got, wanted):
    return ((got == wanted) | (np.isnan(got) & np.isnan(wanted))).all()


def rounded(kind, values, goes_up):
    """Up or down in magnitude, or if `goes_up` is None to the nearest, with ties to even."""
    table = small_float_values(kind)
    table = table[: len(table) // 2]
    table = table[np.isfinite(table)]
    below = np.searchsorted(table, abs(values), "right") - 1
    above = np.searchsorted(table, abs(values))
    nearer = np.sign(2 * abs(values) - table[below] - table[above])
    if goes_up is None:
        goes_up = (nearer > 0) | ((nearer == 0) & (below % 2 == 1))
    return np.copysign(table[np.where(goes_up, above, below)], values)


def part_control(op, part, count):
    """The text that picks one of a dword's `count` parts, of the source or of the result."""
    low, high = part % 2, part // 2
    if count == 1 or not part:
        return ""
    if not op.is_scaled and op.is_widening and op.wave.is_gfx9:
        return f"src0_sel:{'BYTE' if count == 4 else 'WORD'}_{part}"
    if not op.is_scaled and count == 4 and not op.wave.is_gfx9:
        return f"byte_sel:{part}"
    if op.is_widening:
        return f"op_sel:{[low, high] + [0] * op.is_scaled}"
    sources = op.sources + op.is_random + op.is_scaled
    return f"op_sel:{[0, 0, low, high] if count == 4 else [0] * sources + [low]}"


class Conversion:
    def __init__(self, wave, mnemonic):
        scaled, stochastic, twice, packed, count, *kinds, _ = NAME.fullmatch(mnemonic).groups()
        self.wave, self.mnemonic = wave, mnemonic.removesuffix("_e32")
        self.is_scaled, self.is_random = bool(scaled), bool(stochastic)
        self.is_widening = bool(SMALL.fullmatch(kinds[1]))
        self.wide, self.small = kinds if self.is_widening else kinds[::-1]
        self.small += "_cdna3" * (wave.cpu == "gfx942")
        self.count = int(count or (2 if packed else 1)) * (2 if twice else 1)
        is_two_singles = (self.count, self.wide) == (2, "f32") and not stochastic
        self.sources = 2 if twice or (is_two_singles and not self.is_widening) else 1
        self.parts = max(32 // (self.count * WIDTHS[self.small]), 1)
        self.part = int(random.integers(self.parts))
        self.chosen = np.s_[:, self.part * self.count : (self.part + 1) * self.count]
        self.scale = 2.0 ** (random.integers(-2, 1, (wave.size, 1)) * self.is_scaled)
        # The fraction of a scale is of no account.
        self.inputs = {SCALE: pack(encode("f32", self.scale * 1.5), 32)}

    def add(self, sources, dwords, check):
        operands = [registers(RESULT, dwords)]
        operands += [registers(first, len(self.inputs[first])) for first in sources]
        operands += [f"v{SCALE}"] * self.is_scaled
        line = f"{self.mnemonic} {', '.join(operands)} {part_control(self, self.part, self.parts)}"
        self.wave.add([line], self.inputs, RESULT, dwords, check)

    def add_widening(self):
        width = WIDTHS[self.small]
        bits = random.integers(1 << width, size=(self.wave.size, self.count * self.parts))
        self.inputs[SOURCE] = pack(bits, width)
        self.inputs[RESULT] = np.zeros((1, self.wave.size))
        wanted = decode(self.small, bits[self.chosen]) * self.scale

        def check(rows):
            return same(decode(self.wide, unpack(rows, WIDTHS[self.wide]))[:, : self.count], wanted)

        self.add([SOURCE], max(self.count * WIDTHS[self.wide] // 32, 1), check)

    def add_narrowing(self):
        width, shape = WIDTHS[self.small], (self.wave.size, self.count)
        table = small_float_values(self.small)
        largest = table[np.isfinite(table)].max()
        values = random.integers(-63, 64, shape) * 2.0 ** random.integers(-12, 4, shape)
        values = np.clip(values, -largest, largest)
        for number, first in enumerate((SOURCE, SECOND)[: self.sources]):
            items = encode(self.wide, (values * self.scale)[:, number :: self.sources])
            self.inputs[first] = pack(items, 32 if self.count == 1 else WIDTHS[self.wide])
        # With all ones, the rounding goes up. Only the first element gets the number as it is.
        goes_up = random.integers(2, size=(self.wave.size, 1)) * (self.count == 1)
        self.inputs[RANDOM] = pack(goes_up * 0xFFFFFFFF, 32)
        wanted = rounded(self.small, values, goes_up if self.is_random else None)
        old = random.integers(1 << width, size=(self.wave.size, self.count * self.parts))
        self.inputs[RESULT] = pack(old, width)

        def check(rows):
            bits = unpack(rows, width)
            got = decode(self.small, bits[self.chosen])
            bits[self.chosen] = old[self.chosen]
            return same(got, wanted) and (bits == old).all()

        sources = [SOURCE, SECOND][: self.sources] + [RANDOM] * self.is_random
        self.add(sources, len(self.inputs[RESULT]), check)


def main():
    failures = []
    for target in sys.argv[1:]:
        wave = Wave(target)
        command = ["isa-samples", wave.cpu, f"+wavefrontsize{wave.size}", "1"]
        words = subprocess.check_output(command, text=True).split()
        names = (word for word in words if NAME.fullmatch(word) and SMALL.search(word))
        for mnemonic in sorted(
            {name for name in names if not name.endswith(("dpp", "sdwa", "e64"))}
        ):
            for _ in range(2):
                case = Conversion(wave, mnemonic)
                case.add_widening() if case.is_widening else case.add_narrowing()
        failures += wave.failures()
    return "\n".join(failures) or 0


sys.exit(main())
