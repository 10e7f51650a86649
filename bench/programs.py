"""The programs of the comparison, as IR that clang makes once for each processor."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import piglit
from commands import CACHE, LLVM, TRIPLE, debian_files, device_libraries, in_parallel, run

HASHCAT_MODULES = """m00000_a3-optimized m00100_a0-optimized m01000_a3-optimized m01400_a3-optimized
m01500_a3-pure m03200-pure m06100_a3-optimized m08900-pure m10100_a3-optimized m15400_a3-optimized
m17400_a3-optimized m00400-pure""".split()
HASHCAT_DEFINES = """KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=1 DEVICE_TYPE=4
LOCAL_MEM_TYPE=1 VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0
ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3 FIXED_LOCAL_SIZE=8 SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1
SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8 DESCRYPT_SALT=1024 _unroll""".split()


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    options: list[str]
    test: piglit.Test | None = None


@dataclass(frozen=True)
class Program:
    source: Source
    cpu: str
    ir: Path

    def instruction_count(self) -> int:
        return len(re.findall(r"^  [%a-z]", self.ir.read_text(), re.M))


def piglit_sources() -> list[Source]:
    root = debian_files("piglit", "*/cl/*")
    paths = sorted([*root.rglob("*.cl"), *root.rglob("*.program_test")])
    tests = {path.stem: test for path in paths if (test := piglit.read(path))}
    return [Source(name, test.source, test.options, test) for name, test in tests.items()]


def hashcat_sources() -> list[Source]:
    root = debian_files("hashcat-data", "*/OpenCL/*") / "usr/share/hashcat/OpenCL"
    options = [f"-I{root}", f"-DINCLUDE_PATH={root}", *(f"-D{text}" for text in HASHCAT_DEFINES)]
    return [Source(name, f'#include "{name}.cl"', options) for name in HASHCAT_MODULES]


def darktable_sources() -> list[Source]:
    root = debian_files("darktable", "*/kernels/*") / "usr/share/darktable/kernels"
    options = ["-cl-fast-relaxed-math", "-DAMD=1", f"-I{root}"]
    paths = sorted(root.glob("*.cl"))
    return [Source(path.stem, f'#include "{path.name}"', options) for path in paths]


GROUPS: dict[str, Callable[[], list[Source]]] = {
    "piglit": piglit_sources,
    "hashcat": hashcat_sources,
    "darktable": darktable_sources,
}


def programs(group: str, cpu: str, every: int) -> list[Program]:
    """Every so many of a group, less those that clang rejects."""
    if group == "darktable" and re.match("gfx(94|95|125)", cpu):  # which have no images
        return []
    folder = CACHE / "ir" / cpu / group
    (folder / "sources").mkdir(parents=True, exist_ok=True)
    clang = [LLVM / "clang", "-x", "cl", "-cl-std=CL1.2", "-target", TRIPLE, f"-mcpu={cpu}", "-O3"]
    clang += ["-w", "-Wno-incompatible-pointer-types", "-mllvm", "-amdgpu-internalize-symbols"]
    clang += [f"--rocm-device-lib-path={device_libraries()}", "-S", "-emit-llvm"]

    def build(source: Source) -> Program | None:
        ir, text = folder / f"{source.name}.ll", folder / "sources" / f"{source.name}.input"
        if not ir.exists():
            text.write_text(source.text)
            run([*clang, *source.options, text, "-o", ir])
        return Program(source, cpu, ir) if ir.exists() else None

    return [program for program in in_parallel(build, GROUPS[group]()[::every]) if program]
