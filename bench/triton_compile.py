"""Prints the processor milliseconds of `triton.compile`, with LLVM and with gfxc.

    ~/.cache/gfxc-clients/bin/python bench/triton_compile.py gfx942 gfx1100

`make test-clients` makes that Python. Each figure is the least of --runs compilations in one warm
process, each with an empty cache. It counts all threads, and any child process.
"""

import argparse
import resource
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import gfxc
import triton
import triton_kernels as kernels
from triton.backends.amd import compiler

OWN_LLVM = compiler.llvm
OWN_METHODS = {
    name: vars(compiler.HIPBackend)[name] for name in ("make_amdgcn", "make_hsaco", "hash")
}

CASES = [
    (kernels.add, 1024),
    (kernels.tanh, 1024),
    (kernels.softmax, 4096),
    (kernels.matmul, 64),
    (kernels.matmul, 128),
    (kernels.attention, 128),
]


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def milliseconds(kernel: Any, cpu: str, block: int) -> tuple[float, float]:
    """Of the whole compilation, and of its last two stages, which are those that gfxc replaces."""
    ends: dict[str, float] = {}

    def time_stages(_backend: Any, stages: dict[str, Any], *_: Any) -> None:
        def timed(name: str, stage: Any, *arguments: Any) -> Any:
            result = stage(*arguments)
            ends[name] = processor_seconds()
            return result

        stages.update({name: partial(timed, name, stage) for name, stage in stages.items()})

    triton.knobs.runtime.add_stages_inspection_hook = time_stages
    with tempfile.TemporaryDirectory() as triton.knobs.cache.dir:
        start = processor_seconds()
        kernels.compile_kernel(kernel, cpu, block)
        return 1000 * (processor_seconds() - start), 1000 * (ends["hsaco"] - ends["llir"])


def use_llvm() -> None:
    for name, method in OWN_METHODS.items():
        setattr(compiler.HIPBackend, name, method)
    compiler.llvm = OWN_LLVM


def least_times(case: tuple[Any, str, int], runs: int) -> list[tuple[float, float]]:
    """With LLVM, with gfxc and with its optimiser. They take turns, so that all meet one load."""
    choices: list[Callable[[], None]] = [
        use_llvm,
        gfxc.use_in_triton,
        partial(gfxc.use_in_triton, optimize=True),
    ]
    times: list[list[tuple[float, float]]] = [[] for _ in choices]
    for _ in range(runs):
        for choose, own in zip(choices, times, strict=True):
            choose()
            own.append(milliseconds(*case))
    return [min(own) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    cases = [(kernel, cpu, block) for cpu in arguments.cpus for kernel, block in CASES]

    measured = [least_times(case, arguments.runs) for case in cases]
    with_llvm, with_gfxc, optimizing = (
        [*times, (sum(whole for whole, _ in times), sum(last for _, last in times))]
        for times in zip(*measured, strict=True)
    )
    rows = [f"{kernel.__name__}, block {block} | {cpu}" for kernel, cpu, block in cases]
    print("| Kernel | Processor | Whole, LLVM | Whole, gfxc | Whole, `optimize` ", end="")
    print("| Back end, LLVM | Back end, gfxc |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for row, llvm, ours, own in zip(
        [*rows, "All |"], with_llvm, with_gfxc, optimizing, strict=True
    ):
        wholes = f"{llvm[0]:.0f} | {ours[0]:.0f} | {own[0]:.0f}"
        print(f"| {row} | {wholes} | {llvm[1]:.0f} | {ours[1]:.1f} |")


if __name__ == "__main__":
    main()
