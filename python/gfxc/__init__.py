"""Compiles LLVM IR for AMD GPUs, and runs the code on the CPU.

    code = gfxc.compile(ir, cpu="gfx1100")
    gfxc.run(code, np.float32(2), x, y, grid=1024, block=64)

`use_in_triton()` and `use_in_tinygrad()` make those frameworks compile with gfxc.
`emulate_in_triton("gfx942")` makes the emulator Triton's device.
"""

from gfxc._compiler import Code, CompileError, Kernel, assemble, compile, cpus
from gfxc._emulator import Emulator, Fault, KernelWarning, Lds, Pointer, RunError, Stats, run
from gfxc._library import Error, version

__all__ = [
    "Code",
    "CompileError",
    "Emulator",
    "Error",
    "Fault",
    "Kernel",
    "KernelWarning",
    "Lds",
    "Pointer",
    "RunError",
    "Stats",
    "assemble",
    "compile",
    "cpus",
    "emulate_in_triton",
    "run",
    "use_in_tinygrad",
    "use_in_triton",
]
__version__ = version()


def use_in_triton(*, optimize: bool = False) -> None:
    """From now on Triton compiles for AMD GPUs with gfxc, from its `llir` stage on.

    With `optimize`, gfxc takes the place of LLVM's optimiser in that stage too.
    """
    from gfxc import _triton

    _triton.install(optimize)


def emulate_in_triton(cpu: str, **options: int) -> None:
    """From now on Triton runs its kernels in the emulator, as that processor, on CPU tensors.

    The options are those of Emulator.run, such as `strict` and `threads`.
    """
    from gfxc import _triton_device

    _triton_device.install(cpu, options)


def use_in_tinygrad() -> None:
    """From now on tinygrad's AMD devices render LLVM IR, and compile it with gfxc."""
    from gfxc import _tinygrad

    _tinygrad.install()
