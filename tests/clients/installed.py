"""Compiles and runs a kernel with the package that is installed, wherever the checkout is."""

import subprocess
import sys
from pathlib import Path

import gfxc
import numpy as np

KERNEL = """
define amdgpu_kernel void @triple(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %old = load i32, ptr addrspace(1) %place
  %new = mul i32 %old, 3
  store i32 %new, ptr addrspace(1) %place
  ret void
}
"""

assert gfxc.__file__.startswith(sys.prefix), gfxc.__file__
data = np.arange(64, dtype=np.int32)
gfxc.run(gfxc.compile(KERNEL, cpu="gfx1100"), data, grid=64, block=64)
assert np.array_equal(data, 3 * np.arange(64))

source = Path(__file__).resolve().parents[1] / "lit/wrap/Inputs/triple.cl"
clang = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", source]
wrap = [f"{sys.prefix}/bin/gfxc-wrap", "-v", *clang, "-o", "/dev/null"]
assert b"compiled by gfxc" in subprocess.run(wrap, capture_output=True, check=True).stderr
