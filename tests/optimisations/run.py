#!/usr/bin/env python3
"""Runs the five founding optimisations in the emulator, on each processor, against Python's
arithmetic. Each case also says which instruction must, or must not, be in the code."""

import argparse
import concurrent.futures
import pathlib
import random
import re
import struct
import subprocess
import sys
import tempfile

from cases import FAMILIES, WORDS

ITEMS = 256
# Each processor is run as it comes, and these in both spellings of 16-bit operands.
SPELLINGS = [f"{cpu} -mattr={sign}real-true16" for cpu in ("gfx1100", "gfx1250") for sign in "+-"]
# These have the instructions of another processor.
TWINS = re.compile("gfx(101[23]|103[1-6]|1251|.*-generic)")


def kernel_text(name, case):
    loads = "".join(
        f"  %p{i} = getelementptr [{WORDS} x i32], ptr addrspace(1) %in, i32 %id, i32 {i}\n"
        f"  %w{i} = load i32, ptr addrspace(1) %p{i}\n"
        for i in range(WORDS)
    )
    return (
        f"define amdgpu_kernel void @{name}(ptr addrspace(1) %in, ptr addrspace(1) %out) "
        f"{case.attributes} {{\n  %id = call i32 @llvm.amdgcn.workitem.id.x()\n{loads}"
        + "".join(f"  {line}\n" for line in case.lines)
        + "  %to = getelementptr i64, ptr addrspace(1) %out, i32 %id\n"
        f"  store {case.type} %r, ptr addrspace(1) %to\n  ret void\n}}\n"
    )


def check_case(options, folder, name, case, code):
    if case.wanted and not re.search(case.wanted, code):
        return f"no {case.wanted} in the code"
    if case.unwanted and re.search(case.unwanted, code):
        return f"{case.unwanted} is in the code"
    chance = random.Random(name)
    rows = [case.inputs(chance) for _ in range(ITEMS)]
    (folder / "in").write_bytes(b"".join(struct.pack(f"<{WORDS}I", *row) for row in rows))
    launch = ["--kernel", name, "--grid", str(ITEMS), "--block", str(ITEMS)]
    command = [options.build / "gfxc-run", "code", "--strict", *launch]
    command += ["in:in", f"out:out:{8 * ITEMS}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        return done.stderr.strip()
    for row, (got,) in zip(
        rows, struct.iter_unpack("<Q", (folder / "out").read_bytes()), strict=True
    ):
        if not case.accepts(row, got):
            return f"{got:#x} is wrong for {[hex(word) for word in row]}"
    return None


def check_target(options, target):
    """Returns the number of cases, and their failures."""
    cpu, *flags = target.split()
    cases = {
        f"{family.__name__}_{index}": case
        for family in FAMILIES
        for index, case in enumerate(family(random.Random(f"{target} {options.seed}"), cpu))
    }
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "test.ll").write_text("".join(kernel_text(*item) for item in cases.items()))
        gfxc = [options.build / "gfxc", f"-mcpu={cpu}", *flags, "-verify-machineinstrs", "test.ll"]
        subprocess.run([*gfxc, "-filetype=hsaco", "-o", "code"], cwd=folder, check=True)
        assembly = subprocess.check_output([*gfxc, "-o", "-"], cwd=folder, text=True)
        bodies = dict(re.findall(r"^(\w+):$(.*?)s_endpgm", assembly, re.M | re.S))
        failures = [
            f"{target} {kernel}: {problem}\n  " + "\n  ".join(case.lines)
            for kernel, case in cases.items()
            if (problem := check_case(options, folder, kernel, case, bodies[kernel]))
        ]
    return len(cases), failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda text: pathlib.Path(text).resolve(), default="build")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the targets whose names have this")
    options = parser.parse_args()
    cpus = subprocess.check_output([options.build / "gfxc", "--list-cpus"], text=True).split()
    cpus = [cpu for cpu in cpus if not any(cpu in spelling for spelling in SPELLINGS)]
    cpus = [cpu for cpu in cpus if not TWINS.fullmatch(cpu)]
    targets = [target for target in cpus + SPELLINGS if options.only in target]
    with concurrent.futures.ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(check_target, [options] * len(targets), targets))
    failures = [failure for _, found in outcomes for failure in found]
    print(*failures, sep="\n")
    print(f"{sum(count for count, _ in outcomes) - len(failures)} passed, {len(failures)} failed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
