#!/usr/bin/env python3
"""Runs libFuzzer on the parsers. `make fuzz` builds what it needs, and calls this."""

import argparse
import concurrent.futures
import os
import pathlib
import re
import subprocess
import sys

import seeds

TARGETS = {
    "text": seeds.text,
    "bitcode": seeds.bitcode,
    "mir": seeds.mir,
    "assembly": seeds.assembly,
    "assembler": seeds.assembly_files,
    "linker": seeds.objects,
    "loader": seeds.code_objects,
}
LIMITS = ["-timeout=20", "-rss_limit_mb=4096", f"-max_len={seeds.LONGEST}"]


def prepare(options, target):
    folder = options.build / "corpus" / target
    if not folder.exists():
        inputs = list(TARGETS[target](seeds.Tools(options.build, options.llvm)))
        folder.mkdir(parents=True)
        for index, (data, choice) in enumerate(inputs):
            if len(data) < seeds.LONGEST:
                (folder / f"seed-{index}").write_bytes(data + bytes([choice]))
    words = options.build / "corpus" / f"{target}.dict"
    words.write_text("".join(f'"{word}"\n' for word in seeds.words(target, folder)))
    return folder, words


def fuzz(options, target):
    """Returns whether there was a finding, and a line about the run."""
    corpus, words = prepare(options, target)
    findings = options.build / "findings"
    findings.mkdir(exist_ok=True)
    command = [options.build / "fuzz-targets", corpus, *LIMITS, f"-dict={words}"]
    command += [f"-max_total_time={options.seconds}", f"-artifact_prefix={findings}/{target}-"]
    if options.keep_going:
        command += ["-fork=1", "-ignore_crashes=1"]
    log = findings / f"{target}.log"
    with log.open("w") as out:
        environment = os.environ | {"GFXC_FUZZ": target}
        status = subprocess.run(command, stderr=out, env=environment).returncode
    lines = re.findall(r"^#(\d+)\W.*?cov: (\d+)", log.read_text(errors="replace"), re.M)
    runs, edges = lines[-1] if lines else (0, 0)
    found = len(list(findings.glob(f"{target}-*")))
    return status or found, f"{target}: {runs} inputs, {edges} edges, {found} findings"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--build", type=pathlib.Path, default="build-fuzz")
    parser.add_argument("--llvm", type=pathlib.Path, default="/usr/lib/llvm-22/bin")
    parser.add_argument("--seconds", type=int, default=1200, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--keep-going", action="store_true", help="go on after a finding")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no target is called {', '.join(sorted(unknown))}")
    failed = False
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for found, line in pool.map(lambda name: fuzz(options, name), options.targets or TARGETS):
            print(line, flush=True)
            failed |= bool(found)
    return failed


if __name__ == "__main__":
    sys.exit(main())
