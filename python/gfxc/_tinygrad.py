"""Gives tinygrad's AMD devices a renderer of LLVM IR whose compiler is gfxc."""

from typing import Any

from tinygrad import device, helpers
from tinygrad.renderer import llvmir
from tinygrad.runtime import ops_amd
from tinygrad.runtime.support import compiler_llvm

import gfxc
from gfxc._library import cache_key

FLAGS = ["-mattr=+cumode"]


class Compiler(device.Compiler):
    def __init__(self, arch: str) -> None:
        super().__init__(f"compile_{cache_key()}_{arch}")
        self.arch = arch

    def compile(self, src: str) -> bytes:
        try:
            return bytes(gfxc.compile(src, self.arch, filetype="obj", optimize=True, flags=FLAGS))
        except (gfxc.CompileError, ValueError) as error:
            raise device.CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        helpers.amdgpu_disassemble(lib)


class AMDLLVMRenderer(llvmir.AMDLLVMRenderer):
    """tinygrad knows a renderer by its class: DEV=AMD:LLVM by the name, its cache of programs by
    the identity, and its worker processes by importing it, without running the user's script."""

    suffix = "gfxc"  # in the key of what beam search has timed

    def __init__(self, target: Any) -> None:
        compiler_llvm.AMDLLVMCompiler = Compiler  # or the base class would load LLVM
        super().__init__(target)


def _select_renderer(amd: Any) -> Any:
    """Puts ours first, in place of LLVM's. DEV=AMD:HIP still chooses another."""
    if amd.renderers[0] is not AMDLLVMRenderer:
        others = [kind for kind in amd.renderers if kind is not llvmir.AMDLLVMRenderer]
        amd.renderers = [AMDLLVMRenderer, *others]
    return device.Compiled._select_renderer(amd)


def install() -> None:
    ops_amd.AMDDevice._select_renderer = _select_renderer
