"""Prints the processor milliseconds of `triton.compile`, with LLVM and with gfxc.

    ~/.cache/gfxc-clients/bin/python bench/triton_compile.py gfx942 gfx1100

`make test-clients` makes that Python. Each figure is the least of --runs compilations in one warm
process, each with an empty cache. It counts all threads, and any child process.
"""

import argparse
import resource
import tempfile
from functools import partial
from typing import Any

import gfxc
import triton
import triton_kernels as kernels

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    cases = [(kernel, cpu, block) for cpu in arguments.cpus for kernel, block in CASES]

    def measure() -> list[tuple[float, float]]:
        times = [min(milliseconds(*case) for _ in range(arguments.runs)) for case in cases]
        return [*times, (sum(whole for whole, _ in times), sum(last for _, last in times))]

    with_llvm = measure()
    gfxc.use_in_triton()
    with_gfxc = measure()
    gfxc.use_in_triton(optimize=True)
    optimizing = measure()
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
