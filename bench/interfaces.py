"""Times each feature through each interface, on a small and a large module, beside LLVM's tools.

The modules are darktable's and hashcat's. Each figure is the least of several runs, in processor
milliseconds with start-up, and with how many times longer LLVM takes to do the same.
"""

import argparse
import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from commands import LLVM, ROOT, TRIPLE, Command, device_libraries, must, table
from programs import Source, darktable_sources, hashcat_sources, opencl_clang

CPU = "gfx1100"
FAMILIES = ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1201", "gfx1250"]
MODULES = ["rgbcurve", "extended"]
WITHOUT_IMAGES = ["m03200-pure", "m15400_a3-optimized"]  # hashcat's, which every family compiles
GFXC_RUNS, LLVM_RUNS = 9, 2

Timer = Callable[[], float]


def timer(*steps: Command) -> Timer:
    return lambda: sum(must(step).seconds for step in steps)


@dataclass
class Module:
    source: Source
    folder: Path
    binaries: Path

    def ir(self, name: str, *options: str, cpu: str = CPU) -> Path:
        path, text = self.folder / name, self.folder / "source"
        text.write_text(self.source.text)
        form = "-c" if path.suffix == ".bc" else "-S"
        must(
            [
                *opencl_clang(cpu),
                *self.source.options,
                *options,
                form,
                "-emit-llvm",
                text,
                "-o",
                path,
            ]
        )
        return path

    def gfxc(self, *words: object, cpu: str = CPU) -> Timer:
        return timer([self.binaries / "gfxc", f"-mcpu={cpu}", *words, "-o", self.folder / "out"])

    def llc(self, ir: Path, output: str, *options: str, cpu: str = CPU) -> Command:
        kind = "asm" if output.endswith(".s") else "obj"
        words = [f"-mtriple={TRIPLE}", f"-mcpu={cpu}", f"-filetype={kind}", *(options or ["-O3"])]
        return [LLVM / "llc", *words, ir, "-o", self.folder / output]

    def lld(self, name: str) -> Command:
        return [LLVM / "ld.lld", "-shared", self.folder / name, "-o", self.folder / "out"]

    def both(self, ir: Path, *options: str, cpu: str = CPU) -> tuple[Timer, Timer]:
        """gfxc and LLVM, from IR to a code object."""
        theirs = timer(self.llc(ir, "llc.o", *options, cpu=cpu), self.lld("llc.o"))
        return self.gfxc("-filetype=hsaco", *options, ir, cpu=cpu), theirs

    def optimizing(self, raw: Path, libraries: list[Path]) -> tuple[Timer, Timer]:
        linked, optimized = self.folder / "linked.bc", self.folder / "optimized.bc"
        link = [LLVM / "llvm-link", "--only-needed", "--internalize", raw, *libraries, "-o", linked]
        optimize = [
            LLVM / "opt",
            f"-mcpu={CPU}",
            "-O3",
            linked if libraries else raw,
            "-o",
            optimized,
        ]
        theirs = [
            *[link] * bool(libraries),
            optimize,
            self.llc(optimized, "llc.o"),
            self.lld("llc.o"),
        ]
        links = [f"--link={library}" for library in libraries]
        return self.gfxc("-filetype=hsaco", "--optimize", *links, raw), timer(*theirs)


def in_python(ir: Path, libraries: list[Path]) -> Timer:
    """A call in a warm process. The C API, with a context, costs the same."""
    gfxc, text = importlib.import_module("gfxc"), ir.read_bytes()

    def once() -> float:
        start = time.process_time()
        gfxc.compile(text, CPU, link=libraries)
        return time.process_time() - start

    return once


def opencl_libraries() -> list[Path]:
    controls = ["unsafe_math_on", "finite_only_on", "correctly_rounded_sqrt_off", "daz_opt_off"]
    controls += ["wavefrontsize64_off", "abi_version_600", f"isa_version_{CPU.removeprefix('gfx')}"]
    names = ["opencl", "ocml", "ockl", *(f"oclc_{name}" for name in controls)]
    return [device_libraries() / f"{name}.bc" for name in names]


def features(module: Module) -> dict[str, tuple[Timer, Timer]]:
    skip = ["-Xclang", "-disable-llvm-passes"]
    text, unlinked = module.ir("plain.ll"), module.ir("unlinked.bc", *skip, "-nogpulib")
    assembly, relocatable = module.folder / "given.s", module.folder / "given.o"
    must(module.llc(text, assembly.name))
    must(module.llc(text, relocatable.name))
    assemble = [LLVM / "llvm-mc", f"-triple={TRIPLE}", f"-mcpu={CPU}", "-filetype=obj", assembly]
    plain, linking = module.both(text), module.optimizing(unlinked, opencl_libraries())
    explain = f"--explain={module.folder / 'page.html'}"
    return {
        "Text to a code object": plain,
        "Bitcode to a code object": module.both(module.ir("plain.bc")),
        "Text to an object": (module.gfxc("-filetype=obj", text), timer(module.llc(text, "llc.o"))),
        "Text to assembly": (module.gfxc(text), timer(module.llc(text, "llc.s"))),
        "Text with `-g`": module.both(module.ir("debug.ll", "-g")),
        "Bitcode with `-g`": module.both(module.ir("debug.bc", "-g")),
        "`-O0`": module.both(text, "-O0"),
        "`--explain`, beside a plain compile": (
            module.gfxc("-filetype=hsaco", explain, text),
            plain[1],
        ),
        "`--optimize`": module.optimizing(module.ir("raw.ll", *skip), []),
        "`--link` of the device libraries": linking,
        "Assembling": (module.gfxc(assembly), timer([*assemble, "-o", module.folder / "out"])),
        "Linking an object": (module.gfxc(relocatable), timer(module.lld(relocatable.name))),
        "Python": (in_python(text, []), plain[1]),
        "Python, with the device libraries": (in_python(unlinked, opencl_libraries()), linking[1]),
    }


def families(module: Module) -> dict[str, tuple[Timer, Timer]]:
    return {cpu: module.both(module.ir(f"{cpu}.ll", cpu=cpu), cpu=cpu) for cpu in FAMILIES}


def least_milliseconds(once: Timer, runs: int) -> float:
    return 1000 * min(once() for _ in range(runs))


def cell(ours: Timer, theirs: Timer) -> str:
    milliseconds = least_milliseconds(ours, GFXC_RUNS)
    return f"{milliseconds:.1f} ({least_milliseconds(theirs, LLVM_RUNS) / milliseconds:.0f}×)"


def measure(
    cases: Callable[[Module], dict[str, tuple[Timer, Timer]]],
    sources: list[Source],
    names: list[str],
    *,
    title: str,
    binaries: Path,
) -> str:
    columns = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            source = next(source for source in sources if source.name == name)
            timers = cases(Module(source, Path(folder), binaries))
            columns.append({label: cell(*pair) for label, pair in timers.items()})
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    return table(title, ["", *(f"`{name}`" for name in names)], rows)


def start_ups(binaries: Path) -> str:
    commands: dict[str, Command] = {
        "An empty program": [],
        "The same under `gfxc-wrap`": [binaries / "gfxc-wrap"],
        "The same under `gfxc-sim`": [binaries / "gfxc-sim", f"-mcpu={CPU}"],
    }
    rows = [
        [label, f"{least_milliseconds(timer([*words, 'true']), GFXC_RUNS):.1f}"]
        for label, words in commands.items()
    ]
    return table("Start-up", ["", "Milliseconds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build", help="CMake's build folder")
    binaries = parser.parse_args().bin.resolve()
    with tempfile.TemporaryDirectory() as packages:
        must(["cmake", "--install", binaries, "--component", "python", "--prefix", packages])
        sys.path.insert(0, packages)
        timed = partial(measure, binaries=binaries)
        print(timed(features, darktable_sources(), MODULES, title="Features"), flush=True)
        print(timed(families, hashcat_sources(), WITHOUT_IMAGES, title="Processors"))
    print(start_ups(binaries))


if __name__ == "__main__":
    main()
