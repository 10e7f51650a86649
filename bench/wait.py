"""Prints the whole wait for real programs' GPU code, from source, with and without gfxc-wrap.

Each command runs once in each way, one after the other. Times are processor seconds, of all its
processes. A file that LLVM can't compile is left out; one that gfxc refuses ends the run.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from commands import CACHE, LLVM, Command, debian_files, device_libraries, must, run
from programs import HASHCAT_DEFINES, HASHCAT_MODULES

ROOT = Path(__file__).resolve().parents[1]
HASHCAT_ON_HIP = ["VENDOR_ID=256", "HAS_VPERM=1", "HAS_VADD3=1", "HAS_VBFE=1"]


def clang(options: argparse.Namespace, headers: Path, version: str) -> list[object]:
    """The headers are older than clang 22, which no longer defines the wave's size."""
    wave = 64 if options.cpu.startswith("gfx9") else 32
    return [
        LLVM / "clang++", "-x", "hip", "-std=c++17", "-O3", "-w", "-c",
        "-o", options.scratch / "out",
        f"--offload-arch={options.cpu}", f"--rocm-device-lib-path={device_libraries()}",
        f"--hip-path={headers}", f"--hip-version={version}", f"-I{headers}/include",
        f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", f"-D__AMDGCN_WAVEFRONT_SIZE__={wave}",
    ]  # fmt: skip


def blender(options: argparse.Namespace) -> list[Command]:
    """The Cycles renderer, which Blender builds as one module with no host code."""
    headers = debian_files("libamdhip64-dev", "*/include/*") / "usr"
    root = debian_files("blender-data", "*/cycles/source/*")
    sources = root / "usr/share/blender/scripts/addons/cycles/source"
    flags = [
        "--offload-device-only", "-ffast-math", "-DHIPCC", "-DCCL_NAMESPACE_BEGIN=",
        "-DCCL_NAMESPACE_END=", f"-I{sources}", "-include", ROOT / "tests/sim/programs/fence.h",
        "-D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph", "-D__llvm_amdgcn_rcp_2f16(x)=(x)",
    ]  # fmt: skip
    return [[*clang(options, headers, "5.2.0"), *flags, sources / "kernel/device/hip/kernel.cpp"]]


def hashcat(options: argparse.Namespace) -> list[Command]:
    """Through ROCm 6.3's hipRTC, whose LLVM is 19."""
    runtime = CACHE / "packages/rocm-runtime"
    if not runtime.exists():
        packages = ["hip-runtime-amd=6.3.3", "rocm-comgr=6.3.3"]
        must(["micromamba", "create", "-qy", "-p", runtime, "-c", "conda-forge", *packages])
    root = debian_files("hashcat-data", "*/OpenCL/*") / "usr/share/hashcat/OpenCL"
    flags = [f"--offload-arch={options.cpu}", "-w", f"-DINCLUDE_PATH={root}", f"-I{root}"]
    flags += [f"-D{text}" for text in HASHCAT_DEFINES + HASHCAT_ON_HIP]
    flags += ["--gpu-max-threads-per-block=256"]
    hiprtc = [sys.executable, "-S", ROOT / "bench/hiprtc.py", runtime / "lib/libhiprtc.so"]
    return [[*hiprtc, root / f"{name}.cl", *flags] for name in HASHCAT_MODULES]


def llama(options: argparse.Namespace) -> list[Command]:
    """The device's half of ggml's files."""
    if not (options.ggml and options.hip):
        sys.exit("llama.cpp needs --ggml and --hip")
    flags = ["--offload-device-only", "-DNDEBUG", "-DGGML_USE_HIP", "-DGGML_HIP_NO_VMM"]
    flags += ["-D__HIP_PLATFORM_AMD__", f"-I{options.ggml}/include", f"-I{options.ggml}/src"]
    paths = sorted((options.ggml / "src/ggml-cuda").rglob("*.cu"))[:: options.every]
    return [[*clang(options, options.hip, "6.2.0"), *flags, path] for path in paths]


PROGRAMS: dict[str, Callable[[argparse.Namespace], list[Command]]] = {
    "Blender": blender,
    "hashcat": hashcat,
    "llama.cpp": llama,
}


def measure(name: str, options: argparse.Namespace) -> str:
    log = options.scratch / "log"
    wrap = [options.bin / "gfxc-wrap", "--log", log]
    files, llvm, back_end, optimized = 0, 0.0, 0.0, 0.0
    for command in PROGRAMS[name](options):
        alone = run(command)
        if not alone.ok:
            print(f"left out: {alone.output.strip()[:200]}", file=sys.stderr)
            continue
        files, llvm = files + 1, llvm + alone.seconds
        back_end += must([*wrap, *command]).seconds
        optimized += must([*wrap, "--optimize", *command]).seconds
        if not log.read_text():
            sys.exit(f"gfxc got nothing of {command[-1]}")
    if not files:
        sys.exit(f"LLVM compiled none of {name}'s files")
    times = [f"{seconds:.1f} ({llvm / seconds:.1f}×)" for seconds in (back_end, optimized)]
    return f"| {name} | {files} | {llvm:.1f} | {' | '.join(times)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", choices=PROGRAMS)
    parser.add_argument("--bin", type=Path, default=ROOT / "build", help="folder of gfxc-wrap")
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("--ggml", type=Path, help="the ggml folder of a checkout of llama.cpp")
    parser.add_argument("--hip", type=Path, help="a folder whose include/ has HIP 6 and hipBLAS")
    parser.add_argument("--every", type=int, default=1, help="take every so many of ggml's files")
    options = parser.parse_args()
    print("| Program | Files | LLVM | `gfxc-wrap` | With `--optimize` |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.programs:
            print(measure(name, options), flush=True)


if __name__ == "__main__":
    main()
