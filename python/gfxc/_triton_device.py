"""A driver for Triton whose GPU is the emulator, and whose tensors are the CPU's."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
import triton
from numpy.typing import NDArray
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from gfxc._compiler import cpus
from gfxc._emulator import Argument, Emulator, Field, Pointer, RunError

SCALARS: dict[str, type[np.generic]] = {
    "i1": np.int8,
    "u1": np.uint8,
    **{f"i{bits}": np.dtype(f"int{bits}").type for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}").type for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": np.dtype(f"float{bits}").type for bits in (16, 32, 64)},
    "f32": np.float32,
}
LDS_KIB = {"gfx950": 160, "gfx1250": 320, "gfx1251": 320}  # the others have 64
COMPUTE_UNITS = 4  # few, since persistent kernels size their grids by it
MAX_WORKGROUP_SIZE = 1024
CLOCKS_PER_MILLISECOND = 1_000_000
# A compute unit's registers, without AGPRs, and its work-items, as HIP gives them.
REGISTERS, RESIDENT_WORK_ITEMS = 65536, 2048
MEMORY_BUS_BITS = 256

# While the autotuner times a call, the modelled clocks of its launches.
_timed: ContextVar[list[float] | None] = ContextVar("timed", default=None)


def _host_bytes(start: int, end: int) -> NDArray[np.uint8]:
    return np.ctypeslib.as_array((ctypes.c_uint8 * (end - start)).from_address(start))


def _pointer(tensor: Any) -> Pointer | None:
    """At the tensor's first element, within its whole storage."""
    if tensor is None or (isinstance(tensor, int) and not tensor):
        return None
    while isinstance(tensor, triton.TensorWrapper):
        tensor = tensor.base
    if not hasattr(tensor, "untyped_storage") or tensor.device.type != "cpu":
        raise TypeError("a pointer argument must be a torch tensor on the CPU")
    storage = tensor.untyped_storage()
    if not tensor.data_ptr() or not storage.nbytes():
        return None
    start = storage.data_ptr()
    return Pointer(_host_bytes(start, start + storage.nbytes()), tensor.data_ptr() - start)


def _join_storages(arguments: Sequence[Argument]) -> list[Argument]:
    """Makes one buffer of storages that overlap, as those from views of a numpy array do."""
    fields = [
        field for each in arguments for field in (each if isinstance(each, tuple) else [each])
    ]
    arrays = [field.array for field in fields if isinstance(field, Pointer)]
    spans: list[range] = []
    for start, size in sorted((array.ctypes.data, array.nbytes) for array in arrays):
        earlier = spans.pop() if spans and start in spans[-1] else range(start, start)
        spans.append(range(earlier.start, max(earlier.stop, start + size)))

    def joined(field: Field) -> Field:
        if not isinstance(field, Pointer):
            return field
        start = field.array.ctypes.data
        span = next(span for span in spans if start in span)
        return Pointer(_host_bytes(span.start, span.stop), start - span.start + field.offset)

    return [
        tuple(map(joined, each)) if isinstance(each, tuple) else joined(each) for each in arguments
    ]


def _tdm_descriptor(tensor: Any, layout: dict[str, Any], waves: int) -> Argument:
    """The first two groups of gfx1250's descriptor. Each wave moves its own share of the block."""
    if len(tensor.shape) != 2:
        raise RunError("a host's TDM descriptor must have two dimensions")
    rows, columns = layout["block_size"]
    size = layout["elem_bits"] // 8
    down = min(waves, rows)
    group = (size.bit_length() - 1) << 16
    for interval, amount in layout.get("interval_padding_pairs", []):
        group |= 1 << 20 | ((interval * size).bit_length() - 4) << 22
        group |= (amount * size // 4 - 1) << 25
    group |= tensor.shape[1] << 48 | tensor.shape[0] << 80 | tensor.strides[0] << 160
    group |= columns * down // waves << 112 | rows // down << 128
    return np.uint64(0), _pointer(tensor.base), group.to_bytes(32, "little")


def _arguments(kind: Any, value: Any, layouts: Iterator[Any], waves: int) -> Iterator[Argument]:
    """What a parameter of Triton's becomes in the kernel. Each descriptor takes the next layout."""
    if isinstance(kind, tuple):
        for pair in zip(kind, value, strict=True):
            yield from _arguments(*pair, layouts, waves)
    elif kind.startswith("tensordesc"):
        if layout := next(layouts, None):
            yield _tdm_descriptor(value, layout, waves)
        else:
            yield _pointer(value.base)
            yield from map(np.int64, [*value.shape, *value.strides])
            yield np.int8(value.padding == "nan")
        yield from map(np.int32, value.shape)
        yield from map(np.int64, value.strides)
    elif kind.startswith("*"):
        yield _pointer(value)
    elif kind == "bf16":  # Triton's own launcher truncates too.
        yield np.float32(value).tobytes()[2:]
    elif kind != "constexpr":
        yield np.array(value).astype(SCALARS[kind]).tobytes()


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        _stream: int,
        emulator: Emulator,
        _packed_metadata: Any,
        launch_metadata: Any,
        enter_hook: Callable[[Any], None] | None,
        exit_hook: Callable[[Any], None] | None,
        *values: Any,
    ) -> None:
        if enter_hook:
            enter_hook(launch_metadata)
        if x * y * z:
            self._run(emulator, (x, y, z), values)
        if exit_hook:
            exit_hook(launch_metadata)

    def _run(self, emulator: Emulator, programs: Sequence[int], values: Sequence[Any]) -> None:
        block = self._metadata.num_warps * self._metadata.warp_size
        timed = _timed.get()
        layouts = iter(getattr(self._metadata, "tensordesc_meta", None) or [])
        arguments = list(_arguments(self._kinds, values, layouts, self._metadata.num_warps))
        stats = emulator.run(
            *_join_storages(arguments),
            None,  # Triton's global scratch, which its AMD back end doesn't use
            None,  # and its profiler's
            grid=(programs[0] * self._metadata.num_ctas * block, *programs[1:]),
            block=block,
            cluster=self._metadata.num_ctas,
            lds=self._metadata.shared,
            count_clocks=timed is not None,
            print=sys.stdout.write,
            **triton.runtime.driver.active.options,
        )
        if timed is not None:
            timed.append(stats.clocks or 0)


def _benchmark(call: Callable[[], Any], quantiles: Sequence[float] = (), **_: Any) -> Any:
    """The autotuner's milliseconds are those of the throughput model."""
    clocks: list[float] = []
    token = _timed.set(clocks)
    try:
        call()
    finally:
        _timed.reset(token)
    time = sum(clocks) / COMPUTE_UNITS / CLOCKS_PER_MILLISECOND
    return [time] * len(quantiles) if quantiles else time


class Driver(DriverBase):
    launcher_cls = Launcher

    def __init__(self, cpu: str, options: dict[str, Any]) -> None:
        if cpu not in cpus() or cpu.endswith("generic"):
            raise ValueError(f"there is no GPU {cpu!r}; gfxc.cpus() names them")
        self.utils = self
        self.options = {"threads": len(os.sched_getaffinity(0)), **options}
        self._target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
        # Triton keeps kernels by the device's number, so each processor has its own.
        self._number = cpus().index(cpu)

    @staticmethod
    def is_active() -> bool:
        return True

    def map_python_to_cpp_type(self, kind: str) -> str:
        return str(ty_to_cpp(kind))

    def get_current_target(self) -> Any:
        return self._target

    def get_current_device(self) -> int:
        return self._number

    def get_current_stream(self, _device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_benchmarker(self) -> Callable[..., Any]:
        return _benchmark

    def get_device_properties(self, _device: int | None) -> dict[str, Any]:
        return {
            "arch": self._target.arch,
            "warpSize": self._target.warp_size,
            "max_shared_mem": LDS_KIB.get(self._target.arch, 64) << 10,
            "multiprocessor_count": COMPUTE_UNITS,
            "max_num_regs": REGISTERS,
            "max_threads_per_sm": RESIDENT_WORK_ITEMS,
            "sm_clock_rate": CLOCKS_PER_MILLISECOND,
            "mem_clock_rate": CLOCKS_PER_MILLISECOND,
            "mem_bus_width": MEMORY_BUS_BITS,
        }

    def load_binary(self, name: str, code: bytes, _lds: int, _device: int) -> tuple[Any, ...]:
        """A module, its kernel, its VGPRs and dwords of scratch, and its largest workgroup."""
        emulator = Emulator(code)
        usage = emulator.usage(name)
        return emulator, emulator, usage.vgprs, usage.scratch_size // 4, MAX_WORKGROUP_SIZE


def install(cpu: str, options: dict[str, Any]) -> None:
    triton.runtime.driver.set_active(Driver(cpu, options))
