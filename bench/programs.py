"""The programs of the comparison, as IR that clang or Triton makes once for each processor."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import piglit
from commands import (
    CACHE,
    LLVM,
    ROOT,
    TRIPLE,
    Command,
    debian_files,
    device_libraries,
    in_parallel,
    must,
    run,
    triton_python,
)
from piglit import Launch

RAW = "raw-"  # before a group's name: clang's IR as it is before any optimiser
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
    cpu: str
    ir: Path
    flags: list[str]  # for both compilers
    is_raw: bool = False
    launches: Callable[[], list[Launch]] = list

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


def blender_sources() -> list[Source]:
    """The Cycles renderer, which Blender builds as one module with no host code."""
    root = debian_files("blender-data", "*/cycles/source/*")
    root /= "usr/share/blender/scripts/addons/cycles/source"
    options = [
        "--offload-device-only", "-ffast-math", "-DHIPCC", "-DCCL_NAMESPACE_BEGIN=",
        "-DCCL_NAMESPACE_END=", f"-I{root}", "-include", f"{ROOT}/tests/sim/programs/fence.h",
        "-D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph", "-D__llvm_amdgcn_rcp_2f16(x)=(x)",
    ]  # fmt: skip
    return [Source("cycles", '#include "kernel/device/hip/kernel.cpp"', options)]


def opencl_clang(cpu: str) -> Command:
    return [
        LLVM / "clang", "-x", "cl", "-cl-std=CL1.2", "-target", TRIPLE, f"-mcpu={cpu}", "-O3",
        "-w", "-Wno-incompatible-pointer-types", "-mllvm", "-amdgpu-internalize-symbols",
        f"--rocm-device-lib-path={device_libraries()}",
    ]  # fmt: skip


def hip_clang(cpu: str) -> Command:
    """Debian's headers are older than clang 22, which no longer defines the wave's size."""
    headers = debian_files("libamdhip64-dev", "*/include/*") / "usr"
    wave = 64 if cpu.startswith("gfx9") else 32
    return [
        LLVM / "clang++", "-x", "hip", "-std=c++17", "-O3", "-w", f"--offload-arch={cpu}",
        f"--rocm-device-lib-path={device_libraries()}", f"--hip-path={headers}",
        "--hip-version=5.2.0", f"-I{headers}/include",
        f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", f"-D__AMDGCN_WAVEFRONT_SIZE__={wave}",
    ]  # fmt: skip


CLANG_GROUPS = {
    "piglit": (opencl_clang, piglit_sources),
    "hashcat": (opencl_clang, hashcat_sources),
    "darktable": (opencl_clang, darktable_sources),
    "blender": (hip_clang, blender_sources),
}
TRITON_GROUPS = ["triton", "triton-tiles"]
GROUPS = [*CLANG_GROUPS, *TRITON_GROUPS, *(RAW + name for name in CLANG_GROUPS)]


@dataclass(frozen=True)
class Sampling:
    every: int = 1
    most: int = 1_000_000

    def step(self, count: int) -> int:
        return max(self.every, -(-count // self.most))


def has_images(cpu: str) -> bool:
    return not re.match("gfx(94|95|125)", cpu)


def clang_programs(group: str, cpu: str, sampling: Sampling) -> list[Program]:
    name, is_raw = group.removeprefix(RAW), group.startswith(RAW)
    if name in ("darktable", "blender") and not has_images(cpu):
        return []
    front_end, find_sources = CLANG_GROUPS[name]
    folder = CACHE / "ir" / cpu / group
    (folder / "sources").mkdir(parents=True, exist_ok=True)
    clang = [*front_end(cpu), "-S", "-emit-llvm", *(["-Xclang", "-disable-llvm-passes"] * is_raw)]
    flags = ["-amdgpu-internalize-symbols"] * is_raw

    def build(source: Source) -> Program | None:
        ir, text = folder / f"{source.name}.ll", folder / "sources" / f"{source.name}.input"
        if not ir.exists():
            text.write_text(source.text)
            run([*clang, *source.options, text, "-o", ir])
        launches = source.test.launches if source.test else list
        return Program(cpu, ir, flags, is_raw, launches) if ir.exists() else None

    sources = find_sources()
    built = in_parallel(build, sources[:: sampling.step(len(sources))])
    return [program for program in built if program]


def triton_programs(group: str, cpu: str, sampling: Sampling) -> list[Program]:
    folder = CACHE / "ir" / cpu / group
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        must([triton_python(), ROOT / "bench/triton_ir.py", group, cpu, folder])
        (folder / "complete").touch()

    def read(ir: Path) -> Program:
        kernel = json.loads(ir.with_suffix(".json").read_text())
        options = [
            "--grid",
            kernel["threads"],
            "--block",
            kernel["threads"],
            "--lds",
            kernel["lds"],
        ]
        buffers: list[bytes | str] = [bytes(size) for size in kernel["buffers"]]
        launch = Launch(kernel["name"], options, [*buffers, f"i32:{kernel['n']}", "null", "null"])
        return Program(cpu, ir, ["-fp-contract=fast"], launches=lambda: [launch])

    files = sorted(folder.glob("*.ll"))
    return [read(ir) for ir in files[:: sampling.step(len(files))]]


def programs(group: str, cpu: str, sampling: Sampling) -> list[Program]:
    """A sample of a group, less those that its front end rejects."""
    return (triton_programs if group in TRITON_GROUPS else clang_programs)(group, cpu, sampling)
