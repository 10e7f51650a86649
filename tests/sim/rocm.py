"""ROCm from packages: conda-forge's runtime and device libraries, and Debian's HIP headers."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("GFXC_BUILD", HERE.parents[1] / "build")).resolve()
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gfxc-rocm"
RUNTIME, LIBRARIES, HEADERS = CACHE / "runtime", CACHE / "device-libs", CACHE / "headers"
HIP_LIBRARIES = ["-no-hip-rt", f"-L{RUNTIME}/lib", "-lamdhip64", "-lhiprtc"]
ENVIRONMENT = {**os.environ, "LD_LIBRARY_PATH": str(RUNTIME / "lib")}


def must(*command, **options):
    subprocess.run(command, check=True, **options)


def install():
    create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p"]
    if not RUNTIME.exists():
        must(*create, RUNTIME, "hip-runtime-amd=6.3.3", "rocr-runtime=6.3.3", "rocm-comgr=6.3.3")
    if not LIBRARIES.exists():
        must(*create, LIBRARIES, "--no-deps", "rocm-device-libs=6.4.3")
    if not HEADERS.exists():  # Installing the package would bring a second runtime.
        with tempfile.TemporaryDirectory() as folder:
            must("apt-get", "download", "libamdhip64-dev", cwd=folder)
            must("dpkg-deb", "-x", *Path(folder).glob("*.deb"), f"{folder}/files")
            shutil.move(f"{folder}/files/usr", HEADERS)


def hip_flags(cpu):
    """Debian's HIP 5.2 headers are older than clang 22 and the device libraries."""
    return [
        "-std=c++17", "-w", f"--rocm-device-lib-path={LIBRARIES}/lib/amdgcn/bitcode",
        f"--hip-path={HEADERS}", "--hip-version=5.2.0", f"-I{HEADERS}/include",
        "-include", f"{HERE}/programs/fence.h",
        f"-D__AMDGCN_WAVEFRONT_SIZE={64 if cpu.startswith('gfx9') else 32}",
        "-fhip-new-launch-api", "-mcode-object-version=5",
    ]  # fmt: skip


def clang(cpu, source):
    command = [LLVM / "clang++", "-x", "hip", source, "-O2", "-g", "-cuid=test"]
    return [*command, f"--offload-arch={cpu}", *hip_flags(cpu)]


def build(name, cpu, program, back_end):
    """With gfxc, the steps are those of docs/hip.md."""
    command = clang(cpu, HERE / f"programs/{name}.hip")
    if back_end == "gfxc":
        must(*command, "--offload-device-only", "-emit-llvm", "-c", "-o", f"{program}.bc")
        must(BUILD / "gfxc", "-filetype=hsaco", f"{program}.bc", "-o", f"{program}.hsaco")
        targets = f"-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--{cpu}"
        files = ["-input=/dev/null", f"-input={program}.hsaco", f"-output={program}.hipfb"]
        must(LLVM / "clang-offload-bundler", "-type=o", "-bundle-align=4096", targets, *files)
        command += ["--offload-host-only", "-Xclang", "-fcuda-include-gpubinary"]
        command += ["-Xclang", f"{program}.hipfb"]
    must(*command, *HIP_LIBRARIES, "-o", program)
