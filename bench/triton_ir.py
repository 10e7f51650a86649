"""Writes the LLVM IR that Triton makes of a group of kernels, each with a launch as JSON.

programs.py runs this in a Python that has Triton.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import triton
from triton_kernels import POINTERS, add, attention, compile_kernel, matmul, softmax, tanh

LDS_BYTES = 64 << 10
N = 512  # a matrix's side, or a sequence's length: enough turns of a loop to outweigh its start

# The kernel, its block, and its other constants and Triton's options.
GROUPS: dict[str, list[tuple[Any, int, dict[str, int]]]] = {
    "triton": [
        (add, 1024, {}),
        (tanh, 1024, {}),
        (softmax, 1024, {}),
        (softmax, 4096, {}),
        (matmul, 32, {}),
        (matmul, 64, {}),
        (attention, 32, {}),
        (attention, 64, {}),
    ],
    "triton-tiles": [
        (matmul, 128, {"STEP": 64, "num_warps": 4}),
        (matmul, 128, {"STEP": 64, "num_warps": 8}),
        (matmul, 256, {"STEP": 32, "num_warps": 4}),
        (matmul, 256, {"STEP": 64, "num_warps": 8}),
        (attention, 128, {"WIDTH": 64, "num_warps": 4}),
        (attention, 128, {"WIDTH": 128, "num_warps": 4}),
        (attention, 256, {"WIDTH": 128, "num_warps": 8}),
    ],
}


def main() -> None:
    group, cpu, folder = sys.argv[1:]
    for kernel, block, settings in GROUPS[group]:
        with tempfile.TemporaryDirectory() as triton.knobs.cache.dir:
            compiled = compile_kernel(kernel, cpu, block, **settings)
        metadata = compiled.metadata
        if metadata.shared > LDS_BYTES:
            continue
        name = "-".join(map(str, [kernel.__name__, block, *settings.values()]))
        launch = {
            "name": kernel.__name__,
            "threads": str(metadata.num_warps * metadata.warp_size),
            "lds": str(metadata.shared),
            "buffers": [4 * N * N] * len(POINTERS[kernel]),
            "n": N,
        }
        Path(folder, f"{name}.ll").write_text(compiled.asm["llir"])
        Path(folder, f"{name}.json").write_text(json.dumps(launch))


if __name__ == "__main__":
    main()
