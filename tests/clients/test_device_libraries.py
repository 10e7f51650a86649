"""OpenCL kernels that call AMD's device libraries, linked by gfxc, beside numpy."""

import subprocess
import sys
import unittest
from pathlib import Path

import gfxc
import numpy as np

FOLDER = Path(sys.prefix) / "lib/amdgcn/bitcode"
SOURCE = """
kernel void functions(global const float *x, global float *single, global double *twice) {
    size_t i = get_global_id(0), n = get_global_size(0);
    float a = x[i];
    float results[] = {sin(a * 1e6f), tanh(a), pow(fabs(a), 2.5f), sin(a), cos(a),
                       cbrt(a), log1p(fabs(a)), work_group_reduce_max(a)};
    for (int k = 0; k < 8; k++)
        single[k * n + i] = results[k];
    twice[i] = exp((double)a);
    twice[n + i] = atan2((double)a, 0.75);
}
"""


def libraries(cpu):
    controls = ["abi_version_600", "daz_opt_off", "finite_only_off", "unsafe_math_off"]
    controls += ["correctly_rounded_sqrt_off", f"isa_version_{cpu.removeprefix('gfx')}"]
    controls += [f"wavefrontsize64_{'on' if cpu.startswith('gfx9') else 'off'}"]
    names = ["opencl", "ocml", "ockl", *(f"oclc_{control}" for control in controls)]
    return [FOLDER / f"{name}.bc" for name in names]


def bitcode(cpu, level):
    command = ["clang-22", "-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", level]
    command += [f"-mcpu={cpu}", "-nogpulib", "-c", "-emit-llvm", "-o", "-", "-"]
    return subprocess.check_output(command, input=SOURCE.encode())


class DeviceLibraries(unittest.TestCase):
    def check(self, cpu, level):
        code = gfxc.compile(bitcode(cpu, level), link=libraries(cpu))
        x = np.linspace(-9, 9, 256, dtype=np.float32)
        single, twice = np.zeros((8, 256), np.float32), np.zeros((2, 256))
        gfxc.run(code, x, single, twice, grid=256, block=128)
        a = x.astype(float)
        expected = [np.sin((x * np.float32(1e6)).astype(float)), np.tanh(a), abs(a) ** 2.5]
        expected += [np.sin(a), np.cos(a), np.cbrt(a), np.log1p(abs(a))]
        expected += [a.reshape(2, 128).max(1).repeat(128)]
        np.testing.assert_allclose(single, expected, rtol=1e-6)
        np.testing.assert_allclose(twice, [np.exp(a), np.arctan2(a, 0.75)], rtol=1e-15)

    def test_optimised_and_unoptimised_kernels(self):
        for cpu in ("gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"):
            for level in ("-O0", "-O2"):
                with self.subTest(cpu=cpu, level=level):
                    self.check(cpu, level)
