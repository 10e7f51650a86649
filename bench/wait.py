"""Prints the whole wait for real programs' GPU code, from source, with and without gfxc-wrap.

Each command runs once in each way, one after the other. Times are processor seconds, of all its
processes. A file that LLVM can't compile is left out; one that gfxc refuses ends the run.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from commands import ROOT, Command, debian_files, must, rocm_runtime, run, table
from programs import HASHCAT_DEFINES, HASHCAT_MODULES, blender_sources, hip_clang

HASHCAT_ON_HIP = ["VENDOR_ID=256", "HAS_VPERM=1", "HAS_VADD3=1", "HAS_VBFE=1"]

Job = tuple[Command, Path | None]  # and the folder that it runs in


def blender(cpu: str, scratch: Path) -> list[Job]:
    (source,) = blender_sources()
    (scratch / source.name).write_text(source.text)
    return [([*hip_clang(cpu), *source.options, "-c", source.name, "-o", "out"], scratch)]


def hashcat(cpu: str) -> list[Job]:
    """Through ROCm 6.3's hipRTC, whose LLVM is 19."""
    root = debian_files("hashcat-data", "*/OpenCL/*") / "usr/share/hashcat/OpenCL"
    flags = [f"--offload-arch={cpu}", "-w", f"-DINCLUDE_PATH={root}", f"-I{root}"]
    flags += [f"-D{text}" for text in HASHCAT_DEFINES + HASHCAT_ON_HIP]
    flags += ["--gpu-max-threads-per-block=256"]
    hiprtc = [sys.executable, "-S", ROOT / "bench/hiprtc.py", rocm_runtime() / "lib/libhiprtc.so"]
    return [([*hiprtc, root / f"{name}.cl", *flags], None) for name in HASHCAT_MODULES]


def project(database: Path) -> list[Job]:
    """The commands of a compile_commands.json that compile for a GPU."""
    jobs = [
        (entry.get("arguments") or shlex.split(entry["command"]), Path(entry["directory"]))
        for entry in json.loads(database.read_text("utf-8-sig"))
    ]
    return [job for job in jobs if any(word.startswith("--offload-arch") for word in job[0])]


def measure(name: str, jobs: list[Job], wrapper: Path, log: Path) -> list[str]:
    wrap = [wrapper, "--log", log]
    files, llvm, back_end, optimized = 0, 0.0, 0.0, 0.0
    for command, folder in jobs:
        alone = run(command, folder)
        if not alone.ok:
            print(f"left out: {alone.output.strip()[:200]}", file=sys.stderr)
            continue
        files, llvm = files + 1, llvm + alone.seconds
        back_end += must([*wrap, *command], folder).seconds
        optimized += must([*wrap, "--optimize", *command], folder).seconds
        if not log.read_text():
            sys.exit(f"gfxc got nothing of {shlex.join(map(str, command))}")
    if not files:
        sys.exit(f"LLVM compiled none of {name}'s files")
    times = [f"{seconds:.1f} ({llvm / seconds:.1f}×)" for seconds in (back_end, optimized)]
    return [name, str(files), f"{llvm:.1f}", *times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path, help="more compile_commands.json files")
    parser.add_argument("--bin", type=Path, default=ROOT / "build", help="folder of gfxc-wrap")
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("--every", type=int, default=1, help="take every so many of their files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, wrapper = Path(name), options.bin.resolve() / "gfxc-wrap"
        chosen = {"Blender": blender(options.cpu, scratch), "hashcat": hashcat(options.cpu)}
        chosen |= {str(path): project(path)[:: options.every] for path in options.projects}
        rows = [measure(title, jobs, wrapper, scratch / "log") for title, jobs in chosen.items()]
    print(
        table(
            "The whole wait", ["Program", "Files", "LLVM", "`gfxc-wrap`", "With `--optimize`"], rows
        )
    )


if __name__ == "__main__":
    main()
