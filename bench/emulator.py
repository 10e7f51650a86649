#!/usr/bin/env python3
"""Measures the emulator in wave instructions a second of processor time, with every lane active.

With --baseline it runs an older gfxc-run in turn with this one, and gives the ratios too.
Needs llvm-mc and ld.lld on the PATH. Fails if the mixed arithmetic is under 10 million a second.
"""

import argparse
import json
import math
import re
import resource
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_RATE = 10e6

# Loop bodies. v1 is four times the lane, s[2:3] a buffer, and v2 to v5 are floats near 1.
INTEGERS = """
    v_xor_b32 v6, v0, v7
    v_add3_u32 v7, v6, v8, s5
    v_alignbit_b32 v8, v7, v7, 25
    v_bfi_b32 v9, v6, v7, v8
    v_lshl_add_u32 v10, v9, 3, v0
    v_cmp_lt_u32_e32 v9, v10
    v_mul_lo_u32 v11, v10, v7
    v_and_b32 v6, 0xffff, v11
    v_cndmask_b32_e32 v7, v6, v9
"""
SINGLES = """
    v_fma_f32 v12, v2, v3, v4
    v_mul_f32 v13, v12, v5
    v_add_f32 v14, v13, v2
    v_fmac_f32 v14, v3, v5
    v_sub_f32 v15, v14, v12
    v_fma_f32 v12, -v15, v3, 1.0
"""
# A step of a tiled matrix product: four waves fill a tile in LDS, and multiply fragments of it.
TILE = """
    v_lshlrev_b32 v6, 4, v0
    v_xor_b32 v7, 0x400, v6
    global_load_dwordx4 v[8:11], v6, s[2:3]
    s_waitcnt 0
    s_barrier
    ds_write_b128 v6, v[8:11]
    s_waitcnt 0
    s_barrier
    ds_read_b128 v[16:19], v6
    ds_read_b128 v[20:23], v7
    ds_read_b128 v[24:27], v7
    ds_read_b128 v[28:31], v6
    s_waitcnt 0
    .if RDNA
        v_wmma_f32_16x16x16_f16 v[32:39], v[16:23], v[24:31], v[32:39]
        v_wmma_f32_16x16x16_f16 v[40:47], v[24:31], v[16:23], v[40:47]
    .else
        v_mfma_f32_32x32x8_f16 v[32:47], v[16:17], v[24:25], v[32:47]
        v_mfma_f32_32x32x8_f16 v[32:47], v[18:19], v[26:27], v[32:47]
        v_mfma_f32_32x32x8_f16 v[32:47], v[20:21], v[28:29], v[32:47]
        v_mfma_f32_32x32x8_f16 v[32:47], v[22:23], v[30:31], v[32:47]
    .endif
"""
BYTE_TILE = re.sub(r"f32_32x32x8_f16", "i32_32x32x16_i8", TILE)
BYTE_TILE = re.sub(
    r"f32_16x16x16_f16 (\S+) \S+ \S+", r"i32_16x16x16_iu8 \1 v[16:19], v[24:27],", BYTE_TILE
)
# Each with the number of turns that takes a fraction of a second.
LOOPS = {
    "mixed arithmetic": (INTEGERS + SINGLES, 200),
    "integers": (INTEGERS, 300),
    "f32 add, multiply, fma": (SINGLES, 400),
    "undefined integers": (INTEGERS.replace("v0", "v15"), 100),
    "other f32": ("v_max_f32 v12, v2, v3\nv_cvt_i32_f32 v13, v4\nv_exp_f32 v14, v5", 300),
    "f64": ("v_fma_f64 v[12:13], v[2:3], v[4:5], 1.0\nv_add_f64 v[14:15], v[2:3], v[4:5]", 500),
    "packed f16": ("v_pk_fma_f16 v14, v2, v3, v4\nv_pk_mul_f16 v15, v2, v5", 300),
    "memory": ("global_load_dword v6, v1, s[2:3]\nds_write_b32 v1, v0\ns_waitcnt 0", 300),
    "f16 matrix tiles": (TILE, 20),
    "i8 matrix tiles": (BYTE_TILE, 20),
}
CPUS = ("gfx1100", "gfx942")
KERNEL = """
.include "kernel.inc"
kernel loop, vgprs=48, lds=4096
    load_buffer
    v_cvt_f32_u32 v6, v0
    .irp register, v2, v3, v4, v5
        v_mul_f32 v6, 0x3d123456, v6
        v_add_f32 \\register, 1.0, v6
    .endr
    .irp register, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47
        v_mov_b32 v\\register, 0
    .endr
    v_mov_b32 v7, v0
    v_mov_b32 v8, v1
    s_mov_b32 s5, {turns}
again:
    .rept 4
        {body}
    .endr
    s_sub_u32 s5, s5, 1
    s_cbranch_scc0 again
    s_endpgm
"""


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rates(runners: list[Path], cpu: str, body: str, turns: int, folder: Path) -> list[float]:
    code, stats, data = folder / "loop", folder / "stats", folder / "data"
    assemble = ["llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj"]
    assemble += ["-I", str(ROOT / "tests/lit/emulator/Inputs"), "-o", f"{code}.o"]
    subprocess.run(assemble, input=KERNEL.format(turns=turns, body=body), text=True, check=True)
    subprocess.run(["ld.lld", "-shared", f"{code}.o", "-o", code], check=True)
    data.write_bytes(struct.pack("<2048e", *(math.sin(i) for i in range(2048))))
    launch = [str(code), "--grid", "4096", "--block", "256", f"in:{data}"]
    # Apart from the timed runs, since the statistics bring in the model of a compute unit.
    subprocess.run([runners[0], *launch, "--stats", stats], check=True)
    count = float(json.loads(stats.read_text())["instructions"])
    best = [math.inf] * len(runners)
    for _ in range(3):
        for index, runner in enumerate(runners):
            start = child_seconds()
            subprocess.run([runner, *launch], check=True)
            best[index] = min(best[index], child_seconds() - start)
    return [count / seconds for seconds in best]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build", help="the folder of gfxc-run")
    parser.add_argument("--baseline", type=Path, help="the folder of an older gfxc-run")
    options = parser.parse_args()
    runners = [folder / "gfxc-run" for folder in (options.bin, options.baseline) if folder]
    print(f"{'millions a second':24}" + "".join(f"{cpu:>18}" for cpu in CPUS))
    is_slow = False
    with tempfile.TemporaryDirectory() as folder:
        for name, (body, turns) in LOOPS.items():
            cells = []
            for cpu in CPUS:
                new, *old = rates(runners, cpu, body, turns, Path(folder))
                cells.append(f"{new / 1e6:.1f}" + "".join(f" ({new / x:4.1f} times)" for x in old))
                is_slow |= name == "mixed arithmetic" and new < TARGET_RATE
            print(f"{name:24}" + "".join(f"{cell:>18}" for cell in cells), flush=True)
    return int(is_slow)


if __name__ == "__main__":
    sys.exit(main())
