"""Compiling."""

import ctypes
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gfxc import _library
from gfxc._library import Error, api, c_string, text

SEVERITY_ERROR, SEVERITY_LOG, SEVERITY_WARNING = 0, 1, 2
LIMITS = ("vgprs", "sgprs", "lds", "workgroup", "attribute")  # GfxcLimit's bits


class CompileError(Error):
    """The IR is wrong or unsupported. `line` and `column` are 0 where there is no such place."""

    def __init__(self, rendered: str, message: str, file: str, line: int, column: int) -> None:
        super().__init__(rendered, message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        return str(self.args[0]).rstrip("\n")


@dataclass(frozen=True)
class Kernel:
    """What a kernel needs, with all that it may call. The fields are GfxcKernel's."""

    name: str
    sgprs: int
    vgprs: int
    agprs: int
    sgpr_spills: int
    vgpr_spills: int
    lds_size: int
    scratch_size: int
    uses_dynamic_stack: bool
    kernarg_size: int
    wave_size: int
    max_workgroup_size: int
    occupancy: int
    code_size: int
    max_occupancy: int = 0
    occupancy_limits: tuple[str, ...] = ()  # of LIMITS
    valu_count: int = 0
    matrix_count: int = 0
    salu_count: int = 0
    vmem_count: int = 0
    smem_count: int = 0
    lds_count: int = 0
    branch_count: int = 0
    wait_count: int = 0


class Code(bytes):
    """The compiler's output, with its kernels by name."""

    kernels: dict[str, Kernel]
    assembly: str | None  # with the flag "-keep-assembly"


def cpus() -> list[str]:
    """The processors that `compile` takes."""
    names = (api.gfxc_cpu_name(index) for index in itertools.count())
    return [text(name) for name in itertools.takewhile(bool, names)]


def compile(
    ir: str | bytes,
    cpu: str | None = None,
    *,
    filetype: str = "hsaco",
    optimize: bool = False,
    link: Iterable[str | os.PathLike[str] | bytes] = (),
    flags: Iterable[str] = (),
    name: str = "<input>",
    log: Callable[[str], object] | None = None,
) -> Code:
    """Compiles LLVM IR, as text or bitcode, to a loadable code object ("hsaco"), "obj" or "asm".

    With no `cpu`, the functions' target-cpu decides. `link` has libraries, as paths or as their
    bytes. `flags` are the command's, such as "-mattr=+cumode". `name` is for error messages, and
    `log` gets what flags such as "-time-passes" print, which otherwise goes to standard error.
    Raises CompileError for bad IR, and ValueError for a bad option. Other threads run meanwhile.
    """
    if isinstance(link, str | bytes | os.PathLike) or isinstance(flags, str):
        raise TypeError("link and flags are lists")
    words = [f"-filetype={filetype}", f"-optimize={optimize:d}", f"-mcpu={cpu or ''}", *flags]
    libraries = [
        (f"<library {index}>", item)
        if isinstance(item, bytes)
        else (os.fspath(item), Path(item).read_bytes())
        for index, item in enumerate(link)
    ]
    return _translate(api.gfxc_compile, ir, words, libraries, name, log)


def assemble(
    assembly: str | bytes,
    cpu: str | None = None,
    *,
    filetype: str = "hsaco",
    flags: Iterable[str] = (),
    name: str = "<input>",
) -> Code:
    """Assembles a whole file to a loadable code object ("hsaco") or "obj", and raises as `compile`.

    With no `cpu`, the text's .amdgcn_target decides. The result describes no kernels.
    """
    if isinstance(flags, str):
        raise TypeError("flags is a list")
    words = [f"-filetype={filetype}", f"-mcpu={cpu or ''}", *flags]
    return _translate(api.gfxc_assemble, assembly, words, [], name, None)


def _translate(
    function: Any,
    given: str | bytes,
    words: list[str],
    libraries: list[tuple[str, bytes]],
    name: str,
    log: Callable[[str], object] | None,
) -> Code:
    source = (
        given.encode(errors="surrogateescape")
        if isinstance(given, str)
        else bytes(memoryview(given))
    )
    options = api.gfxc_options_create()
    if not options:
        raise MemoryError
    try:
        _set_options(options, words, libraries)
        return _call(function, options, name, source, log or sys.stderr.write)
    finally:
        api.gfxc_options_destroy(options)


def _set_options(options: int, words: list[str], libraries: list[tuple[str, bytes]]) -> None:
    array = (ctypes.c_char_p * len(words))(*map(c_string, words))
    if api.gfxc_options_parse(options, len(words), array) or any(
        api.gfxc_options_add_library(options, c_string(name), data, len(data))
        for name, data in libraries
    ):
        raise ValueError(text(api.gfxc_options_error(options)))


class _Context:
    def __init__(self) -> None:
        self.pointer: int | None = api.gfxc_context_create()

    def __del__(self) -> None:
        api.gfxc_context_destroy(self.pointer)


_threads = threading.local()


def _own_context() -> _Context:
    """Each thread has its own, so that a forked child never meets a lock that another held."""
    if not hasattr(_threads, "context"):
        _threads.context = _Context()
    context: _Context = _threads.context
    return context


def _call(
    function: Any, options: int, name: str, source: bytes, log: Callable[[str], object]
) -> Code:
    errors: list[CompileError] = []
    logged: list[str] = []  # ctypes would swallow an exception that `log` raised in the handler

    def handle(_context: int, pointer: Any) -> None:
        found = pointer.contents
        if found.severity in (SEVERITY_LOG, SEVERITY_WARNING):
            logged.append(text(found.rendered))
        elif found.severity == SEVERITY_ERROR:
            strings = text(found.rendered), text(found.message), text(found.file)
            errors.append(CompileError(*strings, found.line, found.column))

    handler = _library.Handler(handle)
    api.gfxc_options_set_handler(options, handler, None)
    context = _own_context()
    api.gfxc_options_set_context(options, context.pointer)
    result = ctypes.c_void_p()
    try:
        failed = function(options, c_string(name), source, len(source), result)
        for piece in logged:
            log(piece)
        if failed:
            raise errors.pop()
        size = ctypes.c_size_t()
        output = api.gfxc_result_output(result, size)
        code = Code(ctypes.string_at(output, size.value))
        assembly = api.gfxc_result_assembly(result, size)
        code.assembly = text(ctypes.string_at(assembly, size.value)) if assembly else None
        found = (api.gfxc_result_kernel(result, index) for index in itertools.count())
        kernels = (_kernel(pointer.contents) for pointer in itertools.takewhile(bool, found))
        code.kernels = {kernel.name: kernel for kernel in kernels}
        return code
    finally:
        api.gfxc_result_destroy(result)


def _kernel(kernel: _library.Kernel) -> Kernel:
    numbers = {name: getattr(kernel, name) for name in _library.KERNEL_NUMBERS}
    numbers["uses_dynamic_stack"] = bool(kernel.uses_dynamic_stack)
    numbers["occupancy_limits"] = tuple(
        name for bit, name in enumerate(LIMITS) if kernel.occupancy_limits >> bit & 1
    )
    return Kernel(text(kernel.name), **numbers)
