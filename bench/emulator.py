#!/usr/bin/env python3
"""Measures the emulator in wave instructions a second of processor time, with every lane active.

Needs llvm-mc and ld.lld on the PATH. Fails if the mixed arithmetic is under 10 million a second.
"""

import argparse
import json
import resource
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
LOOPS = {
    "mixed arithmetic": INTEGERS + SINGLES,
    "integers": INTEGERS,
    "f32 add, multiply, fma": SINGLES,
    "undefined integers": INTEGERS.replace("v0", "v15"),
    "other f32": "v_max_f32 v12, v2, v3\nv_cvt_i32_f32 v13, v4\nv_exp_f32 v14, v5",
    "f64 and packed f16": "v_fma_f64 v[12:13], v[2:3], v[4:5], 1.0\nv_pk_fma_f16 v14, v2, v3, v4",
    "memory": "global_load_dword v6, v1, s[2:3]\nds_write_b32 v1, v0\ns_waitcnt 0",
}
KERNEL = """
.include "kernel.inc"
kernel loop, lds=256
    load_buffer
    v_cvt_f32_u32 v6, v0
    .irp register, v2, v3, v4, v5
        v_mul_f32 v6, 0x3d123456, v6
        v_add_f32 \\register, 1.0, v6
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


def rate(runner: Path, cpu: str, body: str, folder: Path) -> float:
    code, stats = folder / "loop", folder / "stats"
    source = KERNEL.format(turns=300_000 // len(body), body=body)
    assemble = ["llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj"]
    assemble += ["-I", str(ROOT / "tests/lit/emulator/Inputs"), "-o", f"{code}.o"]
    subprocess.run(assemble, input=source, text=True, check=True)
    subprocess.run(["ld.lld", "-shared", f"{code}.o", "-o", code], check=True)
    launch: list[str | Path] = [
        runner,
        code,
        "--grid",
        "1024",
        "--block",
        "64",
        "--stats",
        stats,
        f"out:{code}.bin:256",
    ]
    times = []
    for _ in range(3):
        start = child_seconds()
        subprocess.run(launch, check=True)
        times.append(child_seconds() - start)
    return float(json.loads(stats.read_text())["instructions"]) / min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build", help="the folder of gfxc-run")
    runner = parser.parse_args().bin / "gfxc-run"
    print(f"{'millions a second':24}{'gfx1100':>9}{'gfx942':>9}")
    rates = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, body in LOOPS.items():
            rates[name] = [rate(runner, cpu, body, Path(folder)) for cpu in ("gfx1100", "gfx942")]
            print(
                f"{name:24}" + "".join(f"{value / 1e6:9.1f}" for value in rates[name]), flush=True
            )
    return 0 if min(rates["mixed arithmetic"]) >= TARGET_RATE else 1


if __name__ == "__main__":
    sys.exit(main())
