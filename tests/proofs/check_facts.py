#!/usr/bin/python3
"""Proves the transfer functions of known bits, sign bits and demanded bits, and the folding of
constants, by running their C code symbolically: check_facts.py [-v] [OPERATION...]"""

import argparse
import re
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "rules"))

import z3
from fact_claims import claims_of, claims_of_is_sign_of, claims_of_sign_bits
from fact_operations import all_cases
from llvm_text import Module
from numbering import OPERATIONS
from solving import LONG_EFFORT, solve, values_in
from sources import ROOT
from symbolic import Machine

LLVM = Path("/usr/lib/llvm-22/bin")
SUBJECTS = ("rewrite/known_bits.c", "combine/demanded_bits.c", "ir/evaluate_integer.c")
# What the hardware's inputs hold, and the walks that apply the transfer functions.
UNPROVED = {"of_input", "known_sign_bits", "demand_loop_values", "find_demanded_bits"}


def load(llvm: Path, folders=()) -> Machine:
    """A source in one of the folders takes the place of the compiler's own."""
    harness = Path(__file__).with_name("transfer_functions.c")
    return Machine(Module(llvm, harness, [*folders, ROOT / "src"]))


def all_claims(machine: Machine, names):
    cases = all_cases()
    for case in cases:
        if case.name in names or not names:
            for subject, failure in claims_of(machine, case):
                yield subject, f"{case.name}.{case.type.name}", failure
    if not names:
        for subject, failure in (
            *claims_of_sign_bits(machine),
            *claims_of_is_sign_of(machine, cases),
        ):
            yield subject, "any value", failure


def fault_in(failure) -> str:
    if z3.is_false(z3.simplify(failure)):
        return ""
    answer, model = solve(failure, LONG_EFFORT)
    if answer != z3.sat:
        return "" if answer == z3.unsat else "Z3 can't decide it"
    values = sorted(values_in(model, failure).items())
    return "wrong with " + ", ".join(f"{name} = {value:#x}" for name, value in values)


def unproved_code(machine: Machine):
    """Each way through the C code that no claim has taken, such as a new operation's case."""
    for path in SUBJECTS:
        for name in re.findall(
            r"^\w.*?(\w+)\([^;]*?\) \{", (ROOT / "src" / path).read_text(), re.M
        ):
            function = machine.module.function(name)
            for label, way in sorted(function.edges() - machine.taken[name]):
                what = f"case {OPERATIONS[int(way)]}" if way.isdigit() else f"{label} {way}"
                if name not in UNPROVED:
                    yield f"src/{path}: error: no proof covers {what} in {name}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operations", nargs="*", help="only these, by the names that rules use")
    parser.add_argument("--llvm", type=Path, default=LLVM, help="where clang and opt are")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each proof")
    options = parser.parse_args()
    if unknown := set(options.operations) - set(OPERATIONS):
        parser.error(f"no operation is called {', '.join(sorted(unknown))}")
    machine, proofs, errors = load(options.llvm), Counter(), []
    for subject, operation, failure in all_claims(machine, options.operations):
        start = time.process_time()
        if fault := fault_in(failure):
            errors.append(f"{subject} of {operation}: error: {fault}")
        proofs[subject] += not fault
        if options.verbose:
            print(f"{subject} of {operation} ({time.process_time() - start:.2f} s)", flush=True)
    errors += [] if options.operations else unproved_code(machine)
    print(*errors, *(f"{count:5}  proofs of {name}" for name, count in proofs.items()), sep="\n")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
