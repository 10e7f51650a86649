"""Replaces the two stages of Triton's AMD back end that follow `llir`.

Triton has a hook for changing stages, but it is no part of the cache key, and there is only one,
which is left to the user.
"""

from functools import partial
from typing import Any

from triton import knobs
from triton.backends.amd import compiler
from triton.backends.amd.compiler import HIPBackend

import gfxc
from gfxc._library import cache_key

_triton_hash = HIPBackend.hash
_triton_llvm = compiler.llvm


class Listing(str):
    """Assembly for people and tools to read, with the code object of the same compilation."""

    code: bytes


class _WithoutOptimizer:
    """Triton's bindings of LLVM, for its AMD back end alone, less the optimiser."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_triton_llvm, name)

    def optimize_module(self, *_arguments: Any, **_keywords: Any) -> None:
        pass


def _make_amdgcn(optimize: bool, ir: str, metadata: dict[str, Any], options: Any) -> str:
    flags = [
        f"-fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
        f"--dynamic-lds={metadata.get('shared', 0)}",
        "-amdgpu-function-calls=0",  # Triton inlines all that is not noinline at this stage.
        "-keep-assembly",
    ]
    code = gfxc.compile(ir, options.arch, optimize=optimize, flags=flags, name="<Triton's llir>")
    (metadata["name"],) = code.kernels
    listing = Listing(code.assembly)
    listing.code = bytes(code)
    if knobs.amd.dump_amdgcn:
        print(listing)
    return listing


def _make_hsaco(assembly: str, _metadata: dict[str, Any], options: Any) -> bytes:
    if isinstance(assembly, Listing):
        return assembly.code
    # The user has overridden it.
    return bytes(gfxc.assemble(assembly, options.arch, name="<Triton's amdgcn>"))


def install(optimize: bool) -> None:
    def hash_with_gfxc(backend: Any) -> str:
        return f"{_triton_hash(backend)}-{cache_key()}{'-optimize' if optimize else ''}"

    compiler.llvm = _WithoutOptimizer() if optimize else _triton_llvm
    HIPBackend.make_amdgcn = staticmethod(partial(_make_amdgcn, optimize))
    HIPBackend.make_hsaco = staticmethod(_make_hsaco)
    HIPBackend.hash = hash_with_gfxc
