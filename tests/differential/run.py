#!/usr/bin/env python3
"""Compiles generated kernels, runs them in gfxc-run, and compares with the same IR on the host."""

import argparse
import concurrent.futures
import pathlib
import random
import re
import shutil
import subprocess
import sys
import tempfile

import folds
import idioms
import lanes
import loops
import matrices
import programs
import shrink
import small
import steering
import sweeps
from trial import Failure, Folder, Trial

# Each family, and how many of its seeds the quick slice takes.
FAMILIES = {
    sweeps.integers: 13,
    sweeps.wide: 6,
    sweeps.floats: 4,
    sweeps.flushed: 9,
    sweeps.patterns: 4,
    sweeps.approximations: 2,
    sweeps.vectors: 16,
    sweeps.shapes: 16,
    sweeps.arguments: 2,
    programs.expressions: 8,
    programs.memory: 8,
    programs.control: 12,
    programs.graphs: 6,
    steering.steered: 6,
    loops.loops: 6,
    programs.exchanges: 2,
    programs.pressure: 6,
    programs.calls: 6,
    programs.linked: 4,
    lanes.lanes: 8,
    matrices.matrices: 4,
    idioms.intrinsics: 6,
    folds.folds: 6,
    small.small: 160,
}
TARGETS = (
    "-mcpu=gfx1100",
    "-mcpu=gfx942",
    "-mcpu=gfx1201",
    "-mcpu=gfx1250",
    "-mcpu=gfx900",
    "-mcpu=gfx906",
    "-mcpu=gfx908",
    "-mcpu=gfx1151",
    "-mcpu=gfx90a",
    "-mcpu=gfx950",
    "-mcpu=gfx1030",
    "-mcpu=gfx1010",
    "-mcpu=gfx1011 -mattr=+wavefrontsize64,+cumode",
    "-mcpu=gfx1100 -mattr=+wavefrontsize64",
    "-mcpu=gfx1100 -mattr=-real-true16",
    "-mcpu=gfx1100 -mattr=+real-true16",
)
SMALL_BATCH = 40  # for one run of lli
SOURCES = pathlib.Path(__file__).resolve().parents[2] / "src"


def configurations(options, case, seed):
    """By default the first two targets, and one of the others in turn. A small case gets one."""
    if options.flags:
        return [options.flags.split()]
    # The emulator lacks instructions of gfx1250 that only llc uses, such as v_bitop3_b16.
    # Where s[0:3] lead to the stack, llc's kernels overwrite them with inreg arguments.
    unlinkable = re.compile("gfx(1250|10|90)")
    targets = [name for name in TARGETS if not (case.links_with_llc and unlinkable.search(name))]
    targets = [name for name in targets if re.search(case.targets, name)]
    stress = f"-O3 -stress={case.random.randint(1, 1000)}"
    levels = ("-O0", "-O3", "-O3 --optimize", stress, f"{stress} --optimize")
    if case.is_raw:
        levels = ("-O3 --optimize", f"{stress} --optimize")
    if options.every_target:
        return [f"{name} {level}".split() for name in targets for level in levels]
    if case.is_small:
        return [f"{case.random.choice(targets)} {case.random.choice(levels)}".split()]
    chosen = [*targets[:2], targets[2 + seed % (len(targets) - 2)]]
    return [
        f"{name} {levels[(seed // 3 + i) % len(levels)]}".split() for i, name in enumerate(chosen)
    ]


def generate(family, seed):
    name = f"{family.__name__}-{seed}"
    return name, family(random.Random(name), seed)


def check(options, name, case, seed, on_host):
    """Returns the number of runs, the rules that fired, and what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        trial, flags, runs = Trial(options, case, pathlib.Path(folder)), [], 0
        try:
            trial.write_modules()
            if on_host is None:
                on_host = trial.ask_host(case.text(case.functions))
            if on_host is None and not case.needs_wave:
                print(f"{name}: the host crashed, so llc's code is the judge", flush=True)
            for runs, flags in enumerate(configurations(options, case, seed), 1):
                trial.compile(flags, (seed + runs) % 2)
                got = trial.emulate(seed + runs if (seed + runs) % 2 else 0)
                if on_host is None:
                    trial.judge_by_llc(flags, got)
                else:
                    trial.judge(flags, on_host, got)
        except Failure as failure:
            if options.keep:
                kept = shutil.copytree(folder, options.keep / name, dirs_exist_ok=True)
                if options.shrink and flags:
                    shrink.shrink(options, case, flags, failure, kept)
            return runs, trial.rules, f"{name} {' '.join(flags)}: {failure}"
    return runs, trial.rules, None


def run_together(options, cases):
    """What the host makes of each, or None for each if they have to go alone."""
    with tempfile.TemporaryDirectory() as path:
        try:
            modules = [(case, case.text(case.functions)) for case in cases]
            return Folder(options, pathlib.Path(path)).run_on_host(modules)
        except Failure:
            return [None] * len(cases)


def check_batch(options, family, seeds):
    names, cases = zip(*(generate(family, seed) for seed in seeds), strict=True)
    outputs = run_together(options, cases) if len(cases) > 1 else [None]
    return [check(options, *each) for each in zip(names, cases, seeds, outputs, strict=True)]


def batches(options):
    for family, quick in FAMILIES.items():
        if family.__name__ in options.families or not options.families:
            seeds = range(options.first, options.first + (options.count or quick))
            size = SMALL_BATCH if family is small.small else 1
            yield from ((family, seeds[at : at + size]) for at in range(0, len(seeds), size))


def print_unfired(fired):
    fired = {"".join(text.split()) for text in fired}
    for path in sorted(SOURCES.glob("*/*.rules")):
        for rule in re.findall(r"^\(.*(?:\n +.*)*", re.sub(" *//.*", "", path.read_text()), re.M):
            if "".join(rule.split()) not in fired:
                print(f"never fired: {path.name}:", *rule.split())


def parse_options():
    def path(text):
        return pathlib.Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    names = [family.__name__ for family in FAMILIES]
    parser.add_argument("families", nargs="*", help=f"of {', '.join(names)}; all by default")
    parser.add_argument("--build", type=path, default="build", help="where gfxc and gfxc-run are")
    parser.add_argument("--llvm", type=path, default="/usr/lib/llvm-22/bin", help="LLVM's tools")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, help="seeds of each family; a quick slice by default")
    parser.add_argument("--every-target", action="store_true", help="each at every level")
    parser.add_argument("--flags", help="compile with these flags alone")
    parser.add_argument("--llc", action="store_true", help="test llc in gfxc's place")
    parser.add_argument("--keep", type=path, help="a folder for the files of failed cases")
    parser.add_argument("--shrink", action="store_true", help="run llvm-reduce on what is kept")
    parser.add_argument("--rules", action="store_true", help="list the rules that never fired")
    parser.add_argument("--jobs", type=int, help="cases at a time; one for each core by default")
    options = parser.parse_args()
    if unknown := set(options.families) - set(names):
        parser.error(f"no family is called {', '.join(sorted(unknown))}")
    query = [options.llvm / "clang", "--rtlib=compiler-rt", "-print-libgcc-file-name"]
    options.builtins = subprocess.check_output(query, text=True).strip()
    return options


def main():
    options = parse_options()
    kernels = total = failures = 0
    fired = set()
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        for pending in [pool.submit(check_batch, options, *batch) for batch in batches(options)]:
            for runs, rules, message in pending.result():
                kernels, total, failures = kernels + 1, total + runs, failures + bool(message)
                fired |= rules
                if message:
                    print(message, flush=True)
    if options.rules:
        print_unfired(fired)
    print(f"{kernels} kernels, {total} runs, {failures} failed")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
