#!/usr/bin/env python3
"""Compares build/ with a build by clang under ThreadSanitizer. `make test-builds` makes both."""

import os
import pathlib
import random
import shutil
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/differential"))

from run import FAMILIES  # noqa: E402

OTHER = ROOT / "build-threads"
CPUS = "gfx900 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250".split()
LEVELS = ("-O3", "--optimize", "-O0")


def modules():
    for path in sorted(ROOT.glob("tests/**/*.ll")):
        yield path.name, path.read_bytes()
    for family, count in FAMILIES.items():
        for seed in range(count):
            case = family(random.Random(seed), seed)
            text = case.text(case.functions) + "attributes #0 = { noinline convergent }\n"
            yield f"{family.__name__} {seed}", text.encode()


def outcome(build, data, flags):
    command = [build / "gfxc", "-mtriple=amdgcn-amd-amdhsa", *flags]
    done = subprocess.run(command, input=data, capture_output=True)
    return done.returncode, done.stdout, done.stderr


def compare_compilers():
    count = differences = 0
    for count, (name, data) in enumerate(modules(), 1):
        flags = [f"-mcpu={CPUS[count % len(CPUS)]}", LEVELS[count % len(LEVELS)]]
        flags.append("-filetype=hsaco" if count % 5 == 0 else "-filetype=asm")
        if outcome(ROOT / "build", data, flags) != outcome(OTHER, data, [*flags, "-j4"]):
            differences += 1
            print(f"the builds differ on {name} with", *flags)
    print(f"{count} modules, {differences} differences")
    return differences


def compile_on_many_threads(clang):
    inputs = ROOT / "tests/library/Inputs"
    with tempfile.TemporaryDirectory() as folder:
        host = pathlib.Path(folder, "host")
        sources = [f"-I{ROOT}/include", inputs / "host.c", OTHER / "libgfxc.a", "-lm"]
        subprocess.run([clang, "-fsanitize=thread", *sources, "-o", host], check=True)
        for module in (inputs / "numbers.ll", ROOT / "examples/matmul.ll"):
            flags = ["-mcpu=gfx1100", "--optimize", "-listing", "-j2"]
            subprocess.run([host, "threads", module, *flags], check=True)


def build_with_a_compiler_alone():
    """The path has a C compiler, its binutils, CMake and make, and nothing else."""
    with tempfile.TemporaryDirectory() as folder:
        for tool in "ar as cc cmake ld make objcopy ranlib".split():
            os.symlink(shutil.which(tool), f"{folder}/{tool}")
        flags = ["-DBUILD_TESTING=OFF", "-DGFXC_LTO=OFF", "-DCMAKE_BUILD_TYPE=Debug"]
        flags.append("-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF")
        build = f"{folder}/build"
        for words in (["-S", ROOT, "-B", build, *flags], ["--build", build, f"-j{os.cpu_count()}"]):
            subprocess.run(
                ["cmake", *words], env={"PATH": folder}, check=True, stdout=subprocess.DEVNULL
            )
        command = [f"{build}/gfxc", "-mcpu=gfx1100", "-filetype=hsaco", ROOT / "examples/matmul.ll"]
        assert subprocess.check_output([*command, "-o", "-"]).startswith(b"\x7fELF")


if __name__ == "__main__":
    build_with_a_compiler_alone()
    os.environ["TSAN_OPTIONS"] = "halt_on_error=1"
    compile_on_many_threads(sys.argv[1])
    sys.exit(compare_compilers() > 0)
