"""Runs every kernel of a code object, in the order of the source, and prints how each one ended."""

import subprocess
import sys

code, *options = sys.argv[1:]
symbols = subprocess.run(["llvm-nm", "-n", "-j", code], capture_output=True, text=True, check=True)
for kernel in [name.removesuffix(".kd") for name in symbols.stdout.split() if name.endswith(".kd")]:
    command = ["gfxc-run", code, "--kernel", kernel, "--grid", "64", "--block", "64", *options]
    result = subprocess.run([*command, f"out:{code}.bin:1024"], capture_output=True, text=True)
    print(f"{kernel}: status {result.returncode} {result.stderr}".strip())
