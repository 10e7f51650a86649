"""usage: every.py every.ll FOLDER"""

import math
import struct
import subprocess
import sys
from pathlib import Path

source, folder = sys.argv[1], Path(sys.argv[2])
ITEMS, SEED = 128, 27
SINCE_LLVM_23 = {"gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx11-7-generic", "gfx12-5-generic"}
VARIANTS = ["gfx1010 -mattr=+wavefrontsize64,+cumode,-xnack", "gfx1030 -mattr=+wavefrontsize64"]


def collatz(item):
    n, steps = item + SEED, 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return 1000003 // steps


def floats(item):
    (ratio,) = struct.unpack("f", struct.pack("f", item * 3.5 / SEED))
    return int.from_bytes(struct.pack("<f", math.sqrt(ratio)), "little")


def shared(item):
    return sum((item % 100 + i) ** 2 for i in range(1, 5)) + SEED + sum(range(ITEMS))


def stack(item):
    return sum((item % SEED + i) * item for i in range(1, 5))


def run(*command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def code_and_descriptors(file):
    return run("llvm-readelf", "-x", ".text", "-x", ".rodata", file)


def check(cpu, *features):
    flags = [f"-mcpu={cpu}", *features]
    for kind in ("asm", "obj", "hsaco"):
        run("gfxc", *flags, "-verify-machineinstrs", f"-filetype={kind}", source, "-o", kind)
    if cpu not in SINCE_LLVM_23:
        run("llvm-mc", "-triple=amdgcn-amd-amdhsa", *flags, "-filetype=obj", "asm", "-o", "mc")
        if code_and_descriptors("obj") != code_and_descriptors("mc"):
            yield "llvm-mc makes other bytes"
    for kernel in (collatz, floats, shared, stack):
        launch = ["--kernel", kernel.__name__, "--grid", str(ITEMS), "--block", str(ITEMS)]
        run("gfxc-run", "hsaco", *launch, f"out:out:{4 * ITEMS}", f"i32:{SEED}")
        wanted = struct.pack(f"<{ITEMS}I", *map(kernel, range(ITEMS)))
        if (folder / "out").read_bytes() != wanted:
            yield f"{kernel.__name__} gives wrong results"


folder.mkdir(exist_ok=True)
targets = run("gfxc", "--list-cpus").split() + VARIANTS
failures = [f"{target}: {failure}" for target in targets for failure in check(*target.split())]
sys.exit("\n".join(failures) or 0)
