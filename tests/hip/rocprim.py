#!/usr/bin/python3
"""Compiles rocprim.hip with clang and gfxc, runs each kernel, and checks it with numpy.

Needs the headers of HIP and rocPRIM (Debian's librocprim-dev) and AMD's device libraries.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
GROUPS, BLOCK, ITEMS, WARP = 2, 128, 4, 32
TYPES = ["uint8", "int32", "int64", "float32", "float64"]


def by_warps(x):
    return x.reshape(GROUPS, BLOCK // WARP, WARP, ITEMS)


def running_maximum(x):
    return np.maximum.accumulate(np.insert(x, 0, 0, axis=1), axis=1)[:, :-1]


# Each takes a row for each workgroup. A reduction's result is the first of its row.
REDUCTIONS = {"sum": lambda x: x.sum(1, dtype=x.dtype), "minimum": lambda x: x.min(1)}
EXPECTED = {
    **REDUCTIONS,
    "scan": lambda x: x.cumsum(1, dtype=x.dtype),
    "running_maximum": running_maximum,
    "radix_sort": np.sort,
    "bitonic_sort": lambda x: np.sort(x.reshape(GROUPS, BLOCK, ITEMS), axis=1),
    "exchange": lambda x: x.reshape(GROUPS, ITEMS, BLOCK).transpose(0, 2, 1),
    "warp_scan": lambda x: by_warps(x).cumsum(2, dtype=x.dtype),
    "warp_sum": lambda x: by_warps(x).sum(2, dtype=x.dtype, keepdims=True).repeat(WARP, axis=2),
    "warp_sort": lambda x: np.sort(by_warps(x), axis=2),
}


def compile_kernels(options, cpu, folder):
    # Debian's HIP is older than clang 22, and wants a macro that it no longer has.
    wave = 64 if cpu.startswith("gfx9") else 32
    source = ["-x", "hip", HERE / "rocprim.hip", f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", "-std=c++17"]
    device = [f"--offload-arch={cpu}", "--offload-device-only", f"--rocm-path={options.rocm}"]
    libraries = f"--rocm-device-lib-path={options.device_libs}"
    output = [f"-O{options.level}", "-w", "-emit-llvm", "-c", "-o", folder / "k.bc"]
    subprocess.run([options.clang, *source, *device, libraries, *output], check=True)
    flags = ["-verify-machineinstrs", "-filetype=hsaco", "-o", folder / "k.hsaco"]
    subprocess.run([options.build / "gfxc", folder / "k.bc", *flags], check=True)


def is_right(options, folder, algorithm, dtype):
    # Whole numbers, so that the order of a float sum doesn't matter.
    most = 2**40 if dtype.endswith("64") else 1000
    x = np.random.default_rng(0).integers(-most, most, (GROUPS, BLOCK * ITEMS)).astype(dtype)
    x.tofile(folder / "in")
    launch = [f"--kernel={algorithm}_{dtype}", f"--grid={GROUPS * BLOCK}", f"--block={BLOCK}"]
    buffers = [f"in:{folder}/in", f"out:{folder}/out:{x.nbytes}"]
    command = [options.build / "gfxc-run", folder / "k.hsaco", *launch, *buffers]
    if subprocess.run(command, check=False).returncode:
        return False
    got = np.fromfile(folder / "out", dtype).reshape(x.shape)
    got = got[:, 0] if algorithm in REDUCTIONS else got
    return np.array_equal(got.ravel(), EXPECTED[algorithm](x).ravel())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="+")
    parser.add_argument("--device-libs", required=True, help="the folder of ocml.bc")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--rocm", default="/usr", help="the folder above include/hip")
    parser.add_argument("--level", default="3", help="clang's optimisation level")
    options = parser.parse_args()
    failed = False
    for cpu in options.cpus:
        with tempfile.TemporaryDirectory() as name:
            compile_kernels(options, cpu, Path(name))
            cases = [(algorithm, dtype) for algorithm in EXPECTED for dtype in TYPES]
            wrong = [case for case in cases if not is_right(options, Path(name), *case)]
        print(f"{cpu}: {len(cases) - len(wrong)} of {len(cases)} right", *wrong, flush=True)
        failed |= bool(wrong)
    sys.exit(failed)


main()
