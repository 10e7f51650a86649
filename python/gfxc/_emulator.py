"""Running code objects on the CPU."""

import ctypes
import itertools
import operator
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gfxc import _library
from gfxc._library import Error, api, c_string, text

VALUE, BUFFER, CONST_BUFFER, LDS, NULL = range(5)
STRUCT, POINTER = 7, 8
STATUS_FAULT = 3


class RunError(Error):
    """The code object or the launch is wrong or unsupported."""


class Fault(RunError):
    """The kernel broke a rule or trapped. The arrays hold what it had written until then."""


class KernelWarning(RuntimeWarning):
    """The emulator found something wrong, and didn't stop for it."""


@dataclass(frozen=True)
class Lds:
    """An argument that points at `size` bytes of each workgroup's LDS."""

    size: int


@dataclass(frozen=True, eq=False)
class Pointer:
    """An argument that points `offset` bytes into an array, all of which the kernel may reach."""

    array: NDArray[Any]
    offset: int


@dataclass(frozen=True)
class Usage:
    """What a kernel's metadata says that it uses."""

    vgprs: int
    scratch_size: int


@dataclass(frozen=True)
class Stats:
    instructions: int
    cycles: int
    waves: int
    clocks: float | None = None  # if the launch had count_clocks


Field: TypeAlias = NDArray[Any] | np.generic | bytes | Lds | Pointer | None
Argument: TypeAlias = Field | tuple[Field, ...]
Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def _unsigned(name: str, value: SupportsIndex, bits: int) -> int:
    """ctypes would wrap a number that doesn't fit."""
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be from 0 to 2**{bits} - 1, and not {number}")
    return number


def _sizes(name: str, sizes: Sizes, bits: int) -> tuple[int, ...]:
    items = sizes if isinstance(sizes, Sequence) else [sizes]
    if not 1 <= len(items) <= 3:
        raise ValueError(f"{name} has one to three numbers")
    return tuple(_unsigned(name, item, bits) for item in items)


def _argument(position: int, value: Argument, alive: list[object]) -> _library.Argument:
    if value is None:
        return _library.Argument(NULL)
    if isinstance(value, tuple):
        fields = [_argument(position, field, alive) for field in value]
        array = (_library.Argument * len(fields))(*fields)
        alive.append(array)
        return _library.Argument(STRUCT, ctypes.addressof(array), len(fields))
    if isinstance(value, Pointer):
        buffer = _argument(position, value.array, alive)
        alive.append(buffer)
        offset = _unsigned("a pointer's offset", value.offset, 64)
        return _library.Argument(POINTER, ctypes.addressof(buffer), offset)
    if isinstance(value, Lds):
        return _library.Argument(LDS, None, _unsigned("the size of LDS", value.size, 32))
    if isinstance(value, np.ndarray | np.generic) and value.dtype.hasobject:
        raise TypeError(f"argument {position} holds Python objects")
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.isnative:
        raise ValueError(f"argument {position} is not in the machine's byte order")
    if isinstance(value, np.ndarray):
        if not value.flags.forc:
            raise ValueError(f"argument {position} is not contiguous in memory")
        kind = BUFFER if value.flags.writeable else CONST_BUFFER
        return _library.Argument(kind, value.ctypes.data, value.nbytes)
    if not isinstance(value, np.generic | bytes):
        raise TypeError(
            f"argument {position} is of type {type(value).__name__}; pass an array, or a number "
            "that has a size, such as np.int32(5) or np.float32(1.5)"
        )
    data = np.frombuffer(value if isinstance(value, bytes) else value.tobytes(), np.uint8)
    alive.append(data)
    return _library.Argument(VALUE, data.ctypes.data, data.nbytes)


class Emulator:
    """A loaded code object. Its global variables keep their values from one run to the next."""

    def __init__(self, code: bytes) -> None:
        self._handle = api.gfxc_emulator_create()
        if not self._handle:
            raise MemoryError
        finalizer: Any = weakref.finalize(self, api.gfxc_emulator_destroy, self._handle)
        finalizer.atexit = False  # when a daemon thread may still be running a kernel
        self._lock = threading.Lock()
        data = bytes(memoryview(code))
        self._check(api.gfxc_emulator_load(self._handle, data, len(data)))
        names = (api.gfxc_emulator_kernel_name(self._handle, index) for index in itertools.count())
        self.kernels = [text(name) for name in itertools.takewhile(bool, names)]

    def usage(self, kernel: str) -> Usage:
        found = _library.KernelUsage(ctypes.sizeof(_library.KernelUsage))
        api.gfxc_emulator_kernel_usage(self._handle, self.kernels.index(kernel), found)
        return Usage(found.vgprs, found.scratch_size)

    def _check(self, status: int) -> None:
        if status:
            message = text(api.gfxc_emulator_message(self._handle))
            raise (Fault if status == STATUS_FAULT else RunError)(message)

    def run(
        self,
        *arguments: Argument,
        grid: Sizes,
        block: Sizes,
        kernel: str | None = None,
        offset: Sizes = 0,
        cluster: Sizes = 0,
        lds: int = 0,
        stack_size: int = 0,
        instruction_limit: int = 0,
        perturb_seed: int = 0,
        strict: bool = False,
        count_clocks: bool = False,
        threads: int = 1,
        unchecked: bool = False,
        print: Callable[[str], object] | None = None,
    ) -> Stats:
        """Runs a kernel, which need not be named if it is the only one.

        An array is a buffer, changed in place; a write to a read-only one is a Fault. A numpy
        scalar or bytes is passed by value, a tuple is a struct of its items, and None is a null
        pointer. `grid` counts work-items, and `lds` is bytes of dynamic LDS. `print` gets the text
        of each printf. The rest are GfxcLaunch's, where 0 is the default.
        """
        grid_sizes, block_sizes = _sizes("grid", grid, 32), _sizes("block", block, 32)
        offsets = _sizes("offset", offset, 64)
        if max(len(block_sizes), len(offsets)) > len(grid_sizes):
            raise ValueError("block and offset can't have more dimensions than grid")
        alive: list[object] = []
        items = [_argument(index + 1, value, alive) for index, value in enumerate(arguments)]
        launch = _library.Launch(
            struct_size=ctypes.sizeof(_library.Launch),
            kernel=None if kernel is None else c_string(kernel),
            dimensions=len(grid_sizes),
            grid=grid_sizes,
            block=(*block_sizes, 1, 1)[:3],
            offset=offsets,
            cluster=_sizes("cluster", cluster, 32),
            arguments=(_library.Argument * len(items))(*items),
            argument_count=len(items),
            dynamic_lds=_unsigned("lds", lds, 32),
            stack_size=_unsigned("stack_size", stack_size, 32),
            instruction_limit=_unsigned("instruction_limit", instruction_limit, 64),
            perturb_seed=_unsigned("perturb_seed", perturb_seed, 64),
            strict=bool(strict),
            count_clocks=bool(count_clocks),
            threads=_unsigned("threads", threads, 32),
            unchecked=bool(unchecked),
        )
        if print:
            launch.print = _library.Printer(
                lambda _, data, size: print(ctypes.string_at(data, size).decode(errors="replace"))
            )
        stats = _library.RunStats(ctypes.sizeof(_library.RunStats))
        with self._lock:
            self._check(api.gfxc_emulator_run(self._handle, launch, stats))
            found = text(api.gfxc_emulator_warning(self._handle))
        for line in found.splitlines():
            warnings.warn(line, KernelWarning, stacklevel=2)
        return Stats(
            stats.instructions, stats.cycles, stats.waves, stats.clocks if count_clocks else None
        )


def run(code: bytes, *arguments: Argument, grid: Sizes, block: Sizes, **options: Any) -> Stats:
    """Loads a code object, and runs one kernel. The parameters are those of Emulator.run."""
    return Emulator(code).run(*arguments, grid=grid, block=block, **options)
