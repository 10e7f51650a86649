"""Compares two code objects. LLVM's tools read them both, so that gfxc doesn't grade itself."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from commands import LLVM, must, run
from piglit import Launch
from programs import Program

COLUMNS = ["Instructions", "Executed", "Cycles", "Clocks", "VGPRs", "Waves", "Scratch"]
LAUNCHES_A_PROGRAM = 8
SCRATCH_ADDED = 16  # to both sides, so that none has a ratio

# Waits, hints and padding: leaving them out of the count gives no reward for dropping them.
BOOKKEEPING = re.compile(
    r"s_(wait|nop|delay_alu|clause|code_end|(set_)?inst_prefetch)|v_(nop|illegal)"
)
# Vector registers that a lane has on one SIMD, their allocation step, and the most waves.
REGISTER_FILES = {
    r"gfx9(0a|4|5)": (512, 8, 8),
    r"gfx9": (256, 4, 10),
    r"gfx101": (1024, 8, 20),
    r"gfx(1100|1101|1151|120)": (1536, 24, 16),
    r"gfx": (1024, 16, 16),
}


@dataclass(frozen=True)
class Kernel:
    vgprs: int
    scratch: int

    def waves(self, cpu: str) -> int:
        total, step, most = next(
            file for name, file in REGISTER_FILES.items() if re.match(name, cpu)
        )
        return min(most, total // step // -(-self.vgprs // step))


def kernels(code: Path) -> dict[str, Kernel]:
    notes = must([LLVM / "llvm-readelf", "--notes", code]).output
    listed = notes.partition("amdhsa.kernels:")[2].partition("\namdhsa.")[0]
    found = {}
    for text in listed.split("\n  - ")[1:]:
        fields = dict(re.findall(r"^    \.(\w+): +(\S+)", "    " + text, re.M))
        vgprs, scratch = int(fields["vgpr_count"]), int(fields["private_segment_fixed_size"])
        found[fields["name"]] = Kernel(max(vgprs, 1), scratch + SCRATCH_ADDED)
    return found


def instruction_count(code: Path) -> int:
    listing = must([LLVM / "llvm-objdump", "-d", code]).output
    return sum(not BOOKKEEPING.match(name) for name in re.findall(r"^\t([a-z]\w+)", listing, re.M))


def emulate(runner: Path, code: Path, launch: Launch) -> dict[str, int] | None:
    """The emulator's statistics; None if the launch is refused or faults."""
    with tempfile.TemporaryDirectory() as name:
        stats, words = Path(name) / "stats", []
        for index, argument in enumerate(launch.arguments):
            if isinstance(argument, bytes):
                (Path(name) / str(index)).write_bytes(argument)
            words.append(argument if isinstance(argument, str) else f"inout:{name}/{index}")
        options = ["--kernel", launch.kernel, "--stats", stats, *launch.options]
        return json.loads(stats.read_text()) if run([runner, code, *options, *words]).ok else None


def compare(program: Program, runner: Path, ours: Path, theirs: Path) -> dict[str, float]:
    """gfxc's figures over LLVM's, by column. Empty for a module with no kernel."""
    our_kernels = kernels(ours)
    pairs = [(our_kernels[name], kernel) for name, kernel in kernels(theirs).items()]
    if not pairs:
        return {}
    figures = {
        "Instructions": instruction_count(ours) / instruction_count(theirs),
        "VGPRs": geometric_mean(a.vgprs / b.vgprs for a, b in pairs),
        "Waves": geometric_mean(a.waves(program.cpu) / b.waves(program.cpu) for a, b in pairs),
        "Scratch": geometric_mean(a.scratch / b.scratch for a, b in pairs),
    }
    runs = []
    for launch in program.launches()[:LAUNCHES_A_PROGRAM]:
        if their_run := emulate(runner, theirs, launch):
            if not (our_run := emulate(runner, ours, launch)):
                raise RuntimeError(f"only LLVM's code for {launch.kernel} runs to its end")
            runs.append((our_run, their_run))
    for column, key in ("Executed", "instructions"), ("Cycles", "cycles"), ("Clocks", "clocks"):
        if runs:
            figures[column] = sum(a[key] for a, _ in runs) / sum(b[key] for _, b in runs)
    return figures
