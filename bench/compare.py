#!/usr/bin/env python3
"""Compares gfxc with LLVM on programs from public packages: time, memory and code.

Writes tables.md and compile-time.svg. Fails if gfxc can't compile a program that LLVM can.
"""

import argparse
import re
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean, median

import plot
import quality
from commands import LLVM, Command, in_parallel, must, peak_megabytes, run, table
from programs import GROUPS, Program, Sampling, programs

GFXC_RUNS, START_UP_RUNS, WORST_SHOWN = 3, 9, 1
QUICK_LEVELS = ["-O1", "-O0"]  # of LLVM, which impatient users would try first


@dataclass
class Sample:
    program: Program
    size: int  # in IR instructions
    llvm_seconds: float
    quick_seconds: list[float]  # LLVM's, at each of QUICK_LEVELS; none for raw IR
    gfxc_seconds: float
    phases: dict[str, float]  # in microseconds
    ratios: dict[str, float] = field(default_factory=dict)


@dataclass
class Group:
    label: str
    samples: list[Sample]
    llvm_start: float  # seconds on an empty module
    gfxc_start: float
    largest: Sample
    llvm_megabytes: float
    gfxc_megabytes: float


@dataclass
class Bench:
    binaries: Path
    scratch: Path
    failures: list[str] = field(default_factory=list)

    def output(self, ir: Path, compiler: str) -> Path:
        return self.scratch / f"{ir.stem}.{compiler}"

    def llvm_steps(self, program: Program, level: str) -> list[Command]:
        """To a loadable code object."""
        options = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={program.cpu}", level, *program.flags]
        ir = self.scratch / "opt.bc" if program.is_raw else program.ir
        optimize = [LLVM / "opt", *options, "-disable-verify", program.ir, "-o", ir]
        compile_ = [LLVM / "llc", *options, "-filetype=obj", ir, "-o", self.scratch / "llc.o"]
        code = self.output(program.ir, f"llvm{level}")
        link = [LLVM / "ld.lld", "-shared", self.scratch / "llc.o", "-o", code]
        return [*[optimize] * program.is_raw, compile_, link]

    def gfxc(self, program: Program) -> Command:
        options = [f"-mcpu={program.cpu}", "-O3", "-filetype=hsaco", *program.flags]
        options += ["--optimize"] * program.is_raw
        return [self.binaries / "gfxc", *options, program.ir, "-o", self.output(program.ir, "gfxc")]

    def llvm_seconds(self, program: Program, level: str = "-O3") -> float | None:
        """None if LLVM rejects the program."""
        seconds = 0.0
        for step in self.llvm_steps(program, level):
            if not (result := run(step)).ok:
                return None
            seconds += result.seconds
        return seconds

    def gfxc_seconds(self, program: Program, runs: int) -> float:
        return median(must(self.gfxc(program)).seconds for _ in range(runs))

    def time(self, program: Program) -> Sample | None:
        """Both compilers in turn, so that a change in the machine's load meets them both."""
        size = program.instruction_count()
        if not size or (theirs := self.llvm_seconds(program)) is None:
            return None
        timed = run([*self.gfxc(program), "-time-passes"])
        if not timed.ok:
            self.failures.append(f"{program.ir}: {timed.output}")
            return None
        found = re.findall(r"^ *([\d.]+) +[\d.]+%  (.*)", timed.output, re.M)
        phases = {name: float(microseconds) for microseconds, name in found}
        ours = self.gfxc_seconds(program, GFXC_RUNS)
        levels = [] if program.is_raw else QUICK_LEVELS
        quick = [self.llvm_seconds(program, level) or theirs for level in levels]
        return Sample(program, size, theirs, quick, ours, phases)

    def judge(self, sample: Sample) -> None:
        ir, runner = sample.program.ir, self.binaries / "gfxc-run"
        ours, theirs = self.output(ir, "gfxc"), self.output(ir, "llvm-O3")
        try:
            sample.ratios = quality.compare(sample.program, runner, ours, theirs)
        except RuntimeError as error:
            self.failures.append(f"{ir}: {error}")

    def measure(self, cpu: str, name: str, sampling: Sampling) -> Group | None:
        print(f"{cpu} {name}", file=sys.stderr)
        samples = [sample for item in programs(name, cpu, sampling) if (sample := self.time(item))]
        if not samples:
            return None
        largest = max(samples, key=lambda sample: sample.size)
        empty = replace(largest.program, ir=self.scratch / "empty module.ll")
        empty.ir.touch()
        llvm_start = median(self.llvm_seconds(empty) or 0 for _ in range(START_UP_RUNS))
        gfxc_start = self.gfxc_seconds(empty, START_UP_RUNS)
        llvm_peak = max(map(peak_megabytes, self.llvm_steps(largest.program, "-O3")))
        gfxc_peak = peak_megabytes(self.gfxc(largest.program))
        in_parallel(self.judge, samples)
        return Group(
            f"{cpu} {name}", samples, llvm_start, gfxc_start, largest, llvm_peak, gfxc_peak
        )


def time_row(group: Group) -> list[str]:
    count = len(group.samples)
    ours = sum(sample.gfxc_seconds for sample in group.samples)
    our_work = ours - count * group.gfxc_start

    def net(seconds: float) -> str:
        return f"{(seconds - count * group.llvm_start) / our_work:.0f}×" if our_work > 0 else ""

    theirs = sum(sample.llvm_seconds for sample in group.samples)
    each = [sample.llvm_seconds / sample.gfxc_seconds for sample in group.samples]
    ratios = [net(theirs), f"{geometric_mean(each):.0f}×", f"{min(each):.0f}×"]
    by_level = zip(*(sample.quick_seconds for sample in group.samples), strict=True)
    quick = [net(sum(seconds)) for seconds in by_level] or [""] * len(QUICK_LEVELS)
    return [group.label, str(count), f"{theirs:.2f}", f"{ours:.3f}", *ratios, *quick]


def phase_rows(groups: list[Group]) -> list[list[str]]:
    costs: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(groups))
    for column, group in enumerate(groups):
        size = sum(sample.size for sample in group.samples)
        for sample in group.samples:
            for name, microseconds in sample.phases.items():
                costs[name][column] += microseconds / size
    names = sorted(costs, key=lambda name: name == "total")
    return [[name, *(f"{cost:.3f}" for cost in costs[name])] for name in names]


def memory_row(group: Group) -> list[str]:
    theirs, ours = group.llvm_megabytes, group.gfxc_megabytes
    module = [group.largest.program.ir.stem, f"{group.largest.size:,}"]
    return [group.label, *module, f"{theirs:.0f}", f"{ours:.1f}", f"{ours / theirs:.2f}"]


def means(samples: list[Sample]) -> list[str]:
    columns = ([s.ratios[name] for s in samples if name in s.ratios] for name in quality.COLUMNS)
    return [f"{geometric_mean(values):.2f}" if values else "" for values in columns]


def worst_rows(group: Group) -> list[list[str]]:
    def cost(sample: Sample) -> float:
        return sample.ratios.get("Clocks") or sample.ratios.get("Instructions", 1)

    worst = sorted(group.samples, key=cost, reverse=True)[:WORST_SHOWN]
    return [[group.label, s.program.ir.stem, *means([s])] for s in worst if cost(s) > 1]


def tables(groups: list[Group]) -> str:
    times = ["Group", "Files", "LLVM", "gfxc", "Net", "Whole", "Worst"]
    times += [f"Net, to `{level}`" for level in QUICK_LEVELS]
    phases = ["Phase", *(group.label for group in groups)]
    memory = ["Group", "Largest module", "IR instructions", "LLVM", "gfxc", "Ratio"]
    code = [[group.label, *means(group.samples)] for group in groups]
    worst = [row for group in groups for row in worst_rows(group)]
    parts = [
        table("Compile time, in processor seconds", times, map(time_row, groups)),
        table("Microseconds an IR instruction", phases, phase_rows(groups)),
        table("Peak resident memory, in MB", memory, map(memory_row, groups)),
        table("Code: gfxc over LLVM", ["Group", *quality.COLUMNS], code),
        table("Where LLVM is furthest ahead", ["Group", "Program", *quality.COLUMNS], worst),
    ]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default="build", help="folder of gfxc and gfxc-run")
    parser.add_argument("--cpu", nargs="+", default=["gfx1100", "gfx942"])
    parser.add_argument("--group", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth program")
    parser.add_argument("--most", type=int, default=1000, metavar="N", help="programs of a group")
    parser.add_argument("--out", type=Path, default="build/bench", help="folder for the results")
    options = parser.parse_args()
    if min(options.every, options.most) < 1:
        parser.error("--every and --most must be at least 1")
    sampling = Sampling(options.every, options.most)

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.bin.resolve(), Path(scratch))
        choices = [(cpu, name) for cpu in options.cpu for name in options.group]
        groups = [group for choice in choices if (group := bench.measure(*choice, sampling))]
    if groups:
        samples = [sample for group in groups for sample in group.samples]
        ours = [(sample.size, sample.gfxc_seconds) for sample in samples]
        theirs = [(sample.size, sample.llvm_seconds) for sample in samples]
        options.out.mkdir(parents=True, exist_ok=True)
        (options.out / "compile-time.svg").write_text(plot.draw({"LLVM": theirs, "gfxc": ours}))
        (options.out / "tables.md").write_text(tables(groups), "utf-8")
        print(tables(groups), f"The tables and the plot are in {options.out}.", sep="\n")
    if bench.failures or not groups:
        sys.exit("\n".join(bench.failures) or "no program could be built for these processors")


if __name__ == "__main__":
    main()
