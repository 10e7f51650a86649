"""Runs the outside tools, and fetches the public packages that the comparison needs."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gfxc-bench"
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
TRIPLE = "amdgcn-amd-amdhsa"

Command = Sequence[object]
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    ok: bool
    output: str
    seconds: float  # of processor time, so that threads flatter nobody


def run(command: Command, cwd: Path | None = None) -> Run:
    with tempfile.TemporaryFile() as log:
        words = [str(word) for word in command]
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=cwd)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    return Run(child.returncode == 0, output, usage.ru_utime + usage.ru_stime)


def must(command: Command, cwd: Path | None = None) -> Run:
    result = run(command, cwd)
    if not result.ok:
        sys.exit(f"{' '.join(map(str, command))}\n{result.output}")
    return result


def peak_megabytes(command: Command) -> float:
    """Through GNU time, because a child of Python starts with Python's own peak."""
    return int(must(["time", "-f", "%M", *command]).output.split()[-1]) * 1024 / 1e6


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def debian_files(package: str, pattern: str) -> Path:
    """Unpacks the matching files of a Debian package, without installing it."""
    root = CACHE / "packages" / package
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as name:
            must(["apt-get", "download", package], Path(name))
            unpack = 'mkdir files && dpkg-deb --fsys-tarfile *.deb | tar -xC files --wildcards "$0"'
            must(["sh", "-c", unpack, pattern], Path(name))
            shutil.move(Path(name) / "files", root)
    return root


def conda_prefix(name: str, packages: Sequence[str], bare: Sequence[str] = ()) -> Path:
    """An environment of conda-forge's packages. The bare ones come without their dependencies."""
    prefix = CACHE / "packages" / name
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        options = ["-qy", "-p", prefix, "-c", "conda-forge"]
        must(["micromamba", "create", *options, *packages])
        if bare:
            must(["micromamba", "install", *options, "--no-deps", *bare])
        (prefix / "complete").touch()
    return prefix


def device_libraries() -> Path:
    """AMD's OpenCL and math libraries as bitcode."""
    folder = conda_prefix("rocm-device-libs", [], ["rocm-device-libs=6.4.3"]) / "lib/amdgcn/bitcode"
    newest = folder / "oclc_isa_version_1250.bc"  # which they are too old to have
    if not newest.exists():
        text = newest.with_suffix(".ll")
        constant = "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 12500"
        text.write_text(f'target triple = "{TRIPLE}"\n{constant}\n')
        must([LLVM / "opt", text, "-o", newest])
    return folder


def rocm_runtime() -> Path:
    return conda_prefix("rocm-runtime", ["hip-runtime-amd=6.3.3", "rocm-comgr=6.3.3"])


def triton_python() -> Path:
    """Triton's other dependencies are CUDA's and ROCm's tools."""
    packages = ["python=3.13", "setuptools", "zstd", "libstdcxx"]
    bare = ["triton=3.6.0", "rocm-device-libs=6.4.3"]
    return conda_prefix("triton", packages, bare) / "bin/python"


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [head, *rows]]
    return "\n".join([f"## {title}\n", lines[0], "|---" * len(head) + "|", *lines[1:], ""])
