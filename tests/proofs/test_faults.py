#!/usr/bin/python3
"""Plants a fault in the subject of each check, and sees it caught: test_faults.py BUILD LLVM

BUILD is the folder of faulty-gfxc and faulty-ranges, and LLVM that of clang."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).resolve().parents[1] / "rules"))

import check_facts
import check_rewrites
import z3
from faults import RANGE_FAULTS, REWRITE_FAULTS, SOURCES, Fault
from products import bounds, congruence
from rewrite_proofs import KINDS
from solving import LONG_EFFORT, solve

BUILD, LLVM = map(Path, sys.argv[1:3])
KNOWN, DEMANDED, EVALUATOR = check_facts.SUBJECTS


class TransferFunctions(unittest.TestCase):
    def machine_with(self, fault: Fault):
        text = (SOURCES / fault.path).read_text()
        self.assertEqual(text.count(fault.right), 1)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, fault.path)
            copy.parent.mkdir()
            copy.write_text(fault.plant(text, fault.wrong))
            return check_facts.load(LLVM, [folder])

    def catches(self, subject: str, operation: str, fault: Fault):
        claims = check_facts.all_claims(self.machine_with(fault), [operation])
        found = (check_facts.fault_in(failure) for name, _, failure in claims if name == subject)
        self.assertTrue(any(text.startswith("wrong") for text in found))

    def test_a_difference_without_its_carry(self):
        self.catches("known bits", "sub", Fault(KNOWN, "b.zero}, 1)", "b.zero}, 0)"))

    def test_a_product_that_is_too_short(self):
        self.catches(
            "known bits", "mul_u24", Fault(KNOWN, "~low_mask(length)", "~low_mask(length - 1)")
        )

    def test_known_bits_that_are_wider_than_their_value(self):
        self.catches("known bits", "shl", Fault(KNOWN, "masked(known, masks[shape])", "known"))

    def test_a_sum_that_keeps_all_its_sign_bits(self):
        self.catches(
            "sign bits", "add", Fault(KNOWN, "inst->args, depth) - 1", "inst->args, depth)")
        )

    def test_a_shift_that_forgets_the_sign(self):
        self.catches(
            "demanded bits", "ashr", Fault(DEMANDED, "(uint64_t)reads_sign", "UINT64_C(0)")
        )

    def test_a_long_minimum_of_the_low_dwords(self):
        fault = Fault(EVALUATOR, "compare(CMP_SLT, a, b, width)", "signed_a < signed_b")
        self.catches("constants folded", "smin", fault)

    def test_a_transfer_function_without_a_meaning(self):
        machine = self.machine_with(
            Fault(KNOWN, "case IR_USUB_SAT:", "case IR_UDIV: case IR_USUB_SAT:")
        )
        list(check_facts.all_claims(machine, ["udiv", "usub_sat"]))
        complaints = "\n".join(check_facts.unproved_code(machine))
        self.assertIn("case udiv in of_integer", complaints)
        self.assertNotIn("case usub_sat in of_integer", complaints)

    def test_the_lemmas_of_products(self):
        a, b, c, d = z3.BitVecs("a b c d", 6)
        for lemma in (bounds(a, b, a * b), congruence((a, b, a * b), (c, d, c * d))):
            self.assertEqual(solve(z3.Not(lemma), LONG_EFFORT)[0], z3.unsat)


class Ranges(unittest.TestCase):
    def test_each_fault(self):
        for name in RANGE_FAULTS:
            with self.subTest(name):
                environment = os.environ | {"GFXC_FAULT": name}
                command = [BUILD / "faulty-ranges"]
                done = subprocess.run(command, env=environment, capture_output=True, text=True)
                self.assertIn("a wrong r", done.stdout + done.stderr)
                self.assertNotEqual(done.returncode, 0)


class Rewrites(unittest.TestCase):
    def counts_with(self, fault: str):
        with mock.patch.dict(os.environ, GFXC_FAULT=fault):
            return check_rewrites.check(BUILD / "faulty-gfxc", check_rewrites.KERNELS)

    def test_no_fault(self):
        self.assertEqual(self.counts_with("none")[1], [])

    def test_each_fault(self):
        self.assertEqual(sorted(REWRITE_FAULTS), KINDS)
        for kind in KINDS:
            with self.subTest(kind):
                self.assertGreater(self.counts_with(kind)[0][kind, "wrong"], 0)

    def test_the_verifier_runs_after_combine(self):
        lines = self.counts_with("illegal")[1]
        self.assertRegex(lines[0], "internal error in legal IR: .* a type that it can't have")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
