#!/usr/bin/env python3
"""Shrinks a failed kernel with llvm-reduce, which calls this file to judge each candidate.

A candidate must fail in the same way, while llc's code for it runs strictly and agrees with the
host. That keeps the reducer from making a program whose results are not defined.
"""

import pathlib
import pickle
import re
import shutil
import subprocess
import sys
import tempfile

from trial import Failure, Trial, compare


def kind_of(failure):
    return "wrong result" if failure.slot else re.sub(r"[^a-z ]|\w*\d\w*", "", str(failure))[:60]


def shrink(options, case, flags, failure, folder):
    """Leaves reduced.ll in the folder."""
    if case.links_with_llc:
        return
    (folder / "failure.pickle").write_bytes(pickle.dumps((options, case, flags, kind_of(failure))))
    command = [options.llvm / "llvm-reduce", f"--test={__file__}", "--test-arg=failure.pickle"]
    subprocess.run([*command, "test.ll", "-o", "reduced.ll"], cwd=folder, capture_output=True)


def still_fails(record, candidate):
    options, case, flags, kind = pickle.loads(pathlib.Path(record).read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(options, case, pathlib.Path(folder))
        text = pathlib.Path(shutil.copy(candidate, trial.path / "test.ll")).read_text()
        try:
            trial.compile(flags, 0)
        except Failure as failure:
            return kind_of(failure) == kind
        try:
            got, fault = trial.emulate(0), None
        except Failure as failure:
            got, fault = None, kind_of(failure)
        try:
            wanted = trial.run_with_llc(flags)
            if not case.needs_wave:
                compare(case, *trial.run_on_host([(case, text)]), wanted)
        except Failure:
            return False
        return fault == kind if fault else got != wanted


if __name__ == "__main__":
    sys.exit(not still_fails(*sys.argv[1:]))
