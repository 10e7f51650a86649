"""Runs the kernels of tensors.ll on several descriptors, and checks both memories afterwards."""

import itertools
import random
import subprocess
import sys
from pathlib import Path

code, stem = sys.argv[1:]
LDS_SIZE, TENSOR_SIZE, LDS_START = 1024, 4096, 16
# The group and the first bit of each dimension's field, the innermost first.
EXTENTS = [(1, 48), (1, 80), (2, 0), (2, 32), (3, 48)]
TILE = [(1, 112), (1, 128), (1, 144), (2, 112), (3, 80)]
STRIDES = [(1, 160), (1, 208), (2, 64), (3, 0)]

CASES = [
    {"size": 4, "tile": [7], "extents": [5], "strides": []},
    {"size": 2, "tile": [8, 4], "extents": [6, 3], "strides": [20]},
    {"size": 1, "tile": [24, 5], "extents": [99, 99], "strides": [50], "pad": (16, 8)},
    {"size": 8, "tile": [2, 3, 2], "extents": [2, 2, 9], "strides": [5, 40]},
    {"size": 2, "tile": [3, 2, 2, 2, 3], "extents": [3, 2, 1, 2, 2], "strides": [4, 10, 50, 200]},
    {"size": 4, "tile": [4, 3], "extents": [4, 9], "strides": [10], "rows": (16, [8, 0, 9])},
    {
        "size": 4,
        "tile": [4, 6],
        "extents": [3, 9],
        "strides": [10],
        "rows": (32, [5, 1, 2, 7, 3, 0]),
    },
    {"size": 2, "tile": [4, 2], "extents": [4, 2], "strides": [6], "iterate": (3, 100, 11)},
]


def descriptor(size, tile, extents, strides, pad=None, rows=None, iterate=None):
    groups = [1 | LDS_START << 32, (size.bit_length() - 1) << 16, 0, 0]
    for places, values in ((TILE, tile), (EXTENTS, extents), (STRIDES, strides)):
        for (group, first), value in zip(places, values, strict=False):
            groups[group] |= value << first
    if pad:
        groups[1] |= 1 << 20 | (pad[0].bit_length() - 4) << 22 | (pad[1] // 4 - 1) << 25
    if rows:
        width, numbers = rows
        groups[0] |= 1 << 31 | (width == 32) << 30
        groups[3], groups[2] = divmod(sum(n << width * i for i, n in enumerate(numbers)), 1 << 128)
    if iterate:
        count, tensor_step, lds_step = iterate
        groups[1] |= 1 << 19
        groups[2] |= lds_step << 32 | tensor_step << 64 | (count - 1) << 112
    return [g.to_bytes(n, "little") for g, n in zip(groups, (16, 32, 16, 16), strict=True)]


def byte_pairs(loads, size, tile, extents, strides, pad=None, rows=None, iterate=None):
    """Each byte's place in LDS, and in the tensor or None."""
    count, tensor_step, lds_step = iterate or (1, 0, 0)
    for turn, byte in itertools.product(range(count), range(size)):
        for number, outer_first in enumerate(itertools.product(*map(range, reversed(tile)))):
            index = list(reversed(outer_first))
            if rows:
                index[1] = rows[1][index[1]]
            offset = (turn * lds_step + number) * size + byte
            if pad and loads:
                offset += offset // pad[0] * pad[1]
            element = sum(i * s for i, s in zip(index, [1, *strides], strict=True))
            is_inside = all(i < e for i, e in zip(index, extents, strict=True))
            place = (turn * tensor_step + element) * size + byte
            yield LDS_START + offset, place if is_inside else None


files = Path(stem + ".tensor"), Path(stem + ".lds")
for case, kernel in itertools.product(CASES, ("load", "store")):
    tensor, lds = (bytearray(random.Random(n).randbytes(n)) for n in (TENSOR_SIZE, LDS_SIZE))
    files[0].write_bytes(tensor)
    files[1].write_bytes(lds)
    words = [f"hex:{group.hex()}" for group in descriptor(**case)] + [f"inout:{f}" for f in files]
    launch = ["--kernel", kernel, "--strict", "--grid", "32", "--block", "32"]
    subprocess.run(["gfxc-run", code, *launch, "--stats", stem + ".json", *words], check=True)
    for in_lds, in_tensor in byte_pairs(kernel == "load", **case):
        if kernel == "load":
            lds[in_lds] = 0 if in_tensor is None else tensor[in_tensor]
        elif in_tensor is not None:
            tensor[in_tensor] = lds[in_lds]
    assert [file.read_bytes() for file in files] == [tensor, lds], (kernel, case)
