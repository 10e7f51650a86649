"""Runs single instructions on one wave of the emulator, with registers given as numpy arrays."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

# Bits of exponent and of fraction, and the bias. CDNA 3's have names of their own here.
SMALL_FLOATS = {
    "fp8": (4, 3, 7),
    "bf8": (5, 2, 15),
    "fp6": (2, 3, 1),
    "bf6": (3, 2, 3),
    "fp4": (2, 1, 1),
    "fp8_cdna3": (4, 3, 8),
    "bf8_cdna3": (5, 2, 16),
}
WIDTHS = {"f64": 64, "f32": 32, "xf32": 32, "i32": 32, "f16": 16, "bf16": 16, "i8": 8, "iu8": 8}
WIDTHS |= {"iu4": 4, **{name: 1 + shape[0] + shape[1] for name, shape in SMALL_FLOATS.items()}}


def small_float_values(name):
    """The value of each bit pattern."""
    exponent_bits, fraction_bits, bias = SMALL_FLOATS[name]
    exponents, fractions = np.divmod(
        np.arange(1 << exponent_bits + fraction_bits), 1 << fraction_bits
    )
    values = (fractions / 2**fraction_bits + (exponents > 0)) * 2.0 ** (
        np.maximum(exponents, 1) - bias
    )
    if name == "fp8":
        values[-1] = np.nan
    if name == "bf8":
        values[-4:] = np.inf, np.nan, np.nan, np.nan
    both = np.concatenate([values, -values])
    if name.endswith("cdna3"):
        both[128] = np.nan
    return both


def decode(kind, bits):
    bits = np.asarray(bits, np.uint64)
    if kind in SMALL_FLOATS:
        return small_float_values(kind)[bits]
    if kind == "bf16":
        return decode("f32", bits << np.uint64(16))
    size = WIDTHS[kind] // 8
    return bits.astype(f"u{size}").view(f"{'i' if kind[0] == 'i' else 'f'}{size}").astype(float)


def encode(kind, values):
    """For values that a wide format holds exactly."""
    if kind == "bf16":
        return encode("f32", values) >> np.uint64(16)
    size = WIDTHS[kind] // 8
    typed = np.asarray(values).astype(f"{'i' if kind[0] == 'i' else 'f'}{size}")
    return typed.view(f"u{size}").astype(np.uint64)


def pack(items, width):
    """From [lane, item] to [register, lane]."""
    bits = np.asarray(items, np.uint64)[:, :, None] >> np.arange(
        width, dtype=np.uint64
    ) & np.uint64(1)
    stream = bits.reshape(len(items), -1).astype(np.uint8)
    return np.packbits(stream, axis=1, bitorder="little").view(np.uint32).T


def unpack(rows, width):
    stream = np.unpackbits(np.ascontiguousarray(rows.T).view(np.uint8), axis=1, bitorder="little")
    bits = stream.reshape(len(stream), -1, width).astype(np.uint64)
    return (bits << np.arange(width, dtype=np.uint64)).sum(axis=2, dtype=np.uint64)


def registers(first, count, bank="v"):
    return f"{bank}{first}" if count == 1 else f"{bank}[{first}:{first + count - 1}]"


class Wave:
    """Collects cases, and then runs them all in one kernel. v0, v1 and s0 to s3 are its own."""

    def __init__(self, target):
        self.cpu, _, size = target.partition("/")
        self.is_gfx9 = self.cpu.startswith("gfx9")
        self.size = int(size or (64 if self.is_gfx9 else 32))
        self.lines, self.rows, self.cases = [], [], []

    def settle(self):
        waits = "s_waitcnt 0" if self.cpu < "gfx12" or self.is_gfx9 else "s_wait_idle"
        pause = ["s_nop 15", "s_nop 7"] if self.is_gfx9 else ["v_nop"] * 17
        self.lines += [waits, *pause]

    def transfer(self, is_store, first, rows):
        for number, row in enumerate(rows, first):
            self.lines.append(f"v_add_u32 v1, {len(self.rows) * self.size * 4}, v0")
            load = f"global_load_dword v{number}, v1, s[2:3]"
            self.lines.append(f"global_store_dword v1, v{number}, s[2:3]" if is_store else load)
            self.lines += ["s_wait_xcnt 0"] * self.cpu.startswith("gfx125")
            self.rows.append(row)

    def add(self, lines, inputs, first, count, check):
        """`inputs` are rows by their first VGPR. `check` judges the result's rows."""
        for number, rows in inputs.items():
            self.transfer(False, number, rows)
        for line in lines:
            self.settle()
            self.lines.append(line)
        self.settle()
        self.cases.append((lines, len(self.rows), count, check))
        self.transfer(True, first, np.zeros((count, self.size)))

    def assembly(self):
        is_unified = self.is_gfx9 and self.cpu != "gfx908"
        body = "\n".join(self.lines)
        return f"""
            .globl test
            .protected test
            .p2align 8
            test: s_load_dwordx2 s[2:3], s[0:1], 0
            v_lshlrev_b32 v0, 2, v0
            {"s_wait_idle" if self.cpu.startswith("gfx12") else "s_waitcnt 0"}
            {body if self.is_gfx9 else body.replace("v_add_u32", "v_add_nc_u32")}
            s_endpgm
            .rodata
            .p2align 6
            .amdhsa_kernel test
            .amdhsa_next_free_vgpr {256 if is_unified else 128}
            .amdhsa_next_free_sgpr 8
            .amdhsa_kernarg_size 8
            .amdhsa_group_segment_fixed_size 1024
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_user_sgpr_count 15
            .amdhsa_float_denorm_mode_32 3
            {".amdhsa_accum_offset 128" * is_unified}
            {f".amdhsa_wavefront_size32 {int(self.size == 32)}" * (not self.is_gfx9)}
            .end_amdhsa_kernel
            """

    def failures(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "s").write_text(self.assembly())
            np.array(self.rows, np.uint32).tofile(folder / "data")
            for command in (
                f"llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={self.cpu} -filetype=obj s -o o"
                f" -mattr=+wavefrontsize{self.size}",
                "ld.lld -shared o -o code",
                f"gfxc-run code --kernel test --grid {self.size} --block {self.size} inout:data",
            ):
                subprocess.run(command.split(), cwd=folder, check=True)
            rows = np.fromfile(folder / "data", np.uint32).reshape(-1, self.size)
        return [
            f"{self.cpu}, wave{self.size}: {'; '.join(lines)}"
            for lines, start, count, check in self.cases
            if not check(rows[start : start + count])
        ] or ([] if self.cases else [f"{self.cpu} has no cases"])
