"""The C API, as gfxc.h and emulator.h declare it."""

import ctypes
import functools
import hashlib
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class Error(Exception):
    """The base of gfxc's exceptions."""


class Diagnostic(ctypes.Structure):
    _fields_ = [
        ("severity", c_int),
        ("file", c_char_p),
        ("line", c_uint32),
        ("column", c_uint32),
        ("message", c_char_p),
        ("rendered", c_char_p),
    ]


KERNEL_NUMBERS = (
    "sgprs",
    "vgprs",
    "agprs",
    "sgpr_spills",
    "vgpr_spills",
    "lds_size",
    "scratch_size",
    "uses_dynamic_stack",
    "kernarg_size",
    "wave_size",
    "max_workgroup_size",
    "occupancy",
    "code_size",
    "max_occupancy",
    "occupancy_limits",
    "valu_count",
    "matrix_count",
    "salu_count",
    "vmem_count",
    "smem_count",
    "lds_count",
    "branch_count",
    "wait_count",
)


class Kernel(ctypes.Structure):
    _fields_ = [("name", c_char_p), *((name, c_uint32) for name in KERNEL_NUMBERS)]


class Argument(ctypes.Structure):
    _fields_ = [("kind", c_int), ("data", c_void_p), ("size", c_size_t)]


Printer = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)


class Launch(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("kernel", c_char_p),
        ("dimensions", c_uint32),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("offset", c_uint64 * 3),
        ("arguments", POINTER(Argument)),
        ("argument_count", c_size_t),
        ("dynamic_lds", c_uint32),
        ("stack_size", c_uint32),
        ("instruction_limit", c_uint64),
        ("perturb_seed", c_uint64),
        ("trace", c_void_p),
        ("trace_context", c_void_p),
        ("strict", c_uint64),
        ("print", Printer),
        ("print_context", c_void_p),
        ("count_clocks", c_uint64),
        ("threads", c_uint32),
        ("unchecked", c_uint32),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("host", c_void_p),
        ("cluster", c_uint32 * 3),
    ]


class RunStats(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("instructions", c_uint64),
        ("cycles", c_uint64),
        ("waves", c_uint64),
        ("clocks", ctypes.c_double),
    ]


class KernelUsage(ctypes.Structure):
    _fields_ = [("struct_size", c_size_t), ("vgprs", c_uint32), ("scratch_size", c_uint32)]


Handler = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Diagnostic))

# The result, then the parameters.
SIGNATURES: dict[str, list[Any]] = {
    "gfxc_version": [c_char_p],
    "gfxc_cpu_name": [c_char_p, c_uint],
    "gfxc_options_create": [c_void_p],
    "gfxc_options_destroy": [None, c_void_p],
    "gfxc_options_parse": [c_int, c_void_p, c_size_t, POINTER(c_char_p)],
    "gfxc_options_add_library": [c_int, c_void_p, c_char_p, c_char_p, c_size_t],
    "gfxc_options_error": [c_char_p, c_void_p],
    "gfxc_options_set_handler": [None, c_void_p, Handler, c_void_p],
    "gfxc_options_set_context": [None, c_void_p, c_void_p],
    "gfxc_context_create": [c_void_p],
    "gfxc_context_destroy": [None, c_void_p],
    "gfxc_compile": [c_int, c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_void_p)],
    "gfxc_assemble": [c_int, c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_void_p)],
    "gfxc_result_assembly": [c_void_p, c_void_p, POINTER(c_size_t)],
    "gfxc_result_destroy": [None, c_void_p],
    "gfxc_result_output": [c_void_p, c_void_p, POINTER(c_size_t)],
    "gfxc_result_kernel": [POINTER(Kernel), c_void_p, c_size_t],
    "gfxc_emulator_create": [c_void_p],
    "gfxc_emulator_destroy": [None, c_void_p],
    "gfxc_emulator_load": [c_int, c_void_p, c_char_p, c_size_t],
    "gfxc_emulator_kernel_name": [c_char_p, c_void_p, c_size_t],
    "gfxc_emulator_kernel_usage": [c_int, c_void_p, c_size_t, POINTER(KernelUsage)],
    "gfxc_emulator_run": [c_int, c_void_p, POINTER(Launch), POINTER(RunStats)],
    "gfxc_emulator_message": [c_char_p, c_void_p],
    "gfxc_emulator_warning": [c_char_p, c_void_p],
}

PATH = Path(__file__).with_name("libgfxc.so")
api = ctypes.CDLL(str(PATH))
for _name, (_result, *_parameters) in SIGNATURES.items():
    getattr(api, _name).restype = _result
    getattr(api, _name).argtypes = _parameters


def text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def c_string(value: str) -> bytes:
    if "\0" in value:
        raise ValueError(f"{value!r} holds a null character")
    return value.encode(errors="surrogateescape")


def version() -> str:
    return text(api.gfxc_version())


@functools.cache
def cache_key() -> str:
    """Names this very build, since two builds of one version may write different code."""
    return f"gfxc_{version()}_{hashlib.sha256(PATH.read_bytes()).hexdigest()[:16]}"
