"""Checks the transposing loads and the lane swaps, each as a reordering of numpy's axes."""

import sys

import numpy as np
from one_wave import Wave, pack, registers, unpack

ADDRESS, DATA, RESULT = 2, 8, 16
# What the lanes read is an array of that shape, whose last axis is within a lane. They get it with
# the axes in that order. Before each is its element's bits.
TRANSPOSES = {
    "gfx950": {
        "ds_read_b64_tr_b16": (16, (4, 4, 4, 4), (0, 2, 3, 1)),
        "ds_read_b64_tr_b8": (8, (4, 8, 2, 8), (0, 2, 3, 1)),
        "ds_read_b96_tr_b6": (6, (4, 16, 16), (0, 2, 1)),
        "ds_read_b64_tr_b4": (4, (4, 16, 16), (0, 2, 1)),
    },
    "gfx1201": {
        "global_load_tr_b128": (16, (4, 8, 8), (0, 2, 1)),
        "global_load_tr_b64": (8, (4, 8, 8), (0, 2, 1)),
    },
    "gfx1201/64": {
        "global_load_tr_b128": (16, (4, 2, 4, 8), (1, 0, 3, 2)),
        "global_load_tr_b64": (8, (4, 2, 4, 8), (1, 0, 3, 2)),
    },
    "gfx1250": {
        "ds_load_tr16_b128": (16, (4, 8, 8), (0, 2, 1)),
        "ds_load_tr8_b64": (8, (2, 2, 2, 4, 8), (0, 2, 4, 1, 3)),
        "ds_load_tr6_b96": (6, (4, 2, 4, 16), (1, 3, 0, 2)),
        "global_load_tr4_b64": (4, (2, 2, 8, 16), (1, 3, 0, 2)),
    },
}
random = np.random.default_rng(0)


def add_transpose(wave, mnemonic, width, shape, order):
    elements = random.integers(1 << width, size=shape)
    wanted = elements.transpose(order).reshape(wave.size, -1)
    read = pack(elements.reshape(-1, shape[-1]), width)
    memory = np.zeros((4, wave.size), np.uint32)
    memory[: len(read), : read.shape[1]] = read
    addresses = np.arange(wave.size) * 16
    dwords = wanted.shape[1] * width // 32
    load = f"{mnemonic} {registers(RESULT, dwords)}, v{ADDRESS}"
    if mnemonic.startswith("global"):
        addresses += len(wave.rows) * wave.size * 4
        wave.rows += list(memory.T.reshape(4, -1))
        lines = [f"{load}, s[2:3]"]
    else:
        lines = [f"ds_write_b128 v{ADDRESS}, {registers(DATA, 4)}", load]
    inputs = {ADDRESS: [addresses], DATA: memory}
    wave.add(lines, inputs, RESULT, dwords, lambda rows: (unpack(rows, width) == wanted).all())


def add_swap(wave, lanes):
    before = random.integers(1 << 32, size=(2, wave.size))
    wanted = before.reshape(2, -1, 2, lanes).transpose(2, 1, 0, 3).reshape(2, -1)
    line = f"v_permlane{lanes}_swap_b32 v{DATA}, v{DATA + 1}"
    wave.add([line], {DATA: before}, DATA, 2, lambda rows: (rows == wanted).all())


def main():
    failures = []
    for target, loads in TRANSPOSES.items():
        wave = Wave(target)
        for mnemonic, pattern in loads.items():
            add_transpose(wave, mnemonic, *pattern)
        for lanes in {"gfx950": (16, 32), "gfx1250": (16,)}.get(target, ()):
            add_swap(wave, lanes)
        failures += wave.failures()
    return "\n".join(failures) or 0


sys.exit(main())
