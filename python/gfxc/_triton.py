"""Replaces the two stages of Triton's AMD back end that follow `llir`.

Triton has a hook for changing stages, but it is no part of the cache key, and there is only one,
which is left to the user.
"""

from typing import Any

from triton import knobs
from triton.backends.amd.compiler import HIPBackend

import gfxc
from gfxc._library import cache_key

_triton_make_hsaco = HIPBackend.make_hsaco
_triton_hash = HIPBackend.hash


class Listing(str):
    """Assembly for people and tools to read. The code object is made from the IR again."""

    ir: str


def _compile(ir: str, metadata: dict[str, Any], options: Any, filetype: str) -> gfxc.Code:
    flags = [
        f"-fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
        f"--dynamic-lds={metadata.get('shared', 0)}",
    ]
    return gfxc.compile(ir, options.arch, filetype=filetype, flags=flags, name="<Triton's llir>")


def _make_amdgcn(ir: str, metadata: dict[str, Any], options: Any) -> str:
    code = _compile(ir, metadata, options, "asm")
    (metadata["name"],) = code.kernels
    listing = Listing(code.decode())
    listing.ir = ir
    if knobs.amd.dump_amdgcn:
        print(listing)
    return listing


def _make_hsaco(assembly: str, metadata: dict[str, Any], options: Any) -> bytes:
    if isinstance(assembly, Listing):
        return bytes(_compile(assembly.ir, metadata, options, "hsaco"))
    return bytes(_triton_make_hsaco(assembly, metadata, options))  # the user has overridden it


def _hash(backend: Any) -> str:
    return f"{_triton_hash(backend)}-{cache_key()}"


def install() -> None:
    HIPBackend.make_amdgcn = staticmethod(_make_amdgcn)
    HIPBackend.make_hsaco = staticmethod(_make_hsaco)
    HIPBackend.hash = _hash
