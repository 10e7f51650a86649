"""Plants faults and sees each one caught. Its sound twin must pass, so the fault is the cause."""

import unittest

from check import check_rule, property_rule
from rule_syntax import parse_rules
from sources import macros, read_rules

WRONG = r"it gives \w+ for 0x\w+ with"


def verdict_of(text, path):
    (rule,) = parse_rules(text, path)
    return check_rule(rule)


def real_rule(part):
    (text,) = (rule.text for rule in read_rules() if part in rule.text)
    return text


class Faults(unittest.TestCase):
    path = "planted.rules"

    def passes(self, text):
        self.assertEqual(verdict_of(text, self.path).error, "")

    def fails(self, text, complaint=WRONG):
        self.assertRegex(verdict_of(text, self.path).error, complaint)

    def needs(self, text, *parts, complaint=WRONG):
        """The rule is right, and wrong when any one of the parts is taken out."""
        self.passes(text)
        for part in parts:
            with self.subTest(without=part):
                self.assertIn(part, text)
                self.fails(text.replace(part, ""), complaint)


class OptimiserFaults(Faults):
    path = "early/planted.rules"

    def test_a_sum_that_keeps_flags_which_no_longer_hold(self):
        rule = real_rule("(add inner@(add x #a) #b)")
        self.needs(rule, "FLAGS_OF(inner) &", "& root->flags")
        self.fails(rule.replace("SUM_FITS(a, b)", "1"))

    def test_a_select_that_no_longer_stops_poison(self):
        self.passes("(and.i1 c x) => (select c x 0)")
        self.fails("(select.i1 c x 0) => (and c x)")

    def test_a_freeze_that_is_dropped(self):
        self.fails("(freeze x) => x")

    def test_a_cast_to_the_wrong_width(self):
        self.fails("(trunc (zext.any x)) => (zext x)", "can't have operands")


class FoundingFaults(Faults):
    def test_mulhi24_called_associative(self):
        for name in ("mulhi_u24", "mulhi_i24"):
            self.assertEqual(check_rule(property_rule("ops.def", 1, name, "COMMUTATIVE")).error, "")
            verdict = check_rule(property_rule("ops.def", 1, name, "ASSOCIATIVE"))
            self.assertRegex(verdict.error, WRONG)

    def test_dot4_without_its_range_guard(self):
        self.needs(
            "(add.i32 (mul a b) c) if FITS_UNSIGNED(a, 8) && FITS_UNSIGNED(b, 8) => (dot4:0 a b c)",
            "FITS_UNSIGNED(a, 8) &&",
            "&& FITS_UNSIGNED(b, 8)",
        )

    def test_dot4_of_the_wrong_sign(self):
        rule = """(add.i32 (mul a b) c) if FITS_SIGNED(a, 8) && FITS_UNSIGNED(b, 8)
                  => (dot4:SIGNS (and a 0xff) b c)"""
        self.passes(rule.replace("SIGNS", "DOT_SIGNED_A"))
        self.fails(rule.replace("SIGNS", "3"))

    def test_omod_without_nsz(self):
        rule = real_rule("x 2.0) if IS_RESULT(x) && CAN_USE_OMOD")
        self.needs(
            rule.replace("CAN_USE_OMOD", macros()["CAN_USE_OMOD"][1]),
            "(root->flags & IR_NSZ) &&",
            "!MACHINE_MODE->ieee &&",
            "&& FLUSHES_OUTPUTS",
        )

    def test_clamp_from_max_with_an_absolute_value(self):
        rule = real_rule("x x) if IS_RESULT(x) && READS_WHAT_IT_WRITES")
        self.needs(rule, "IS_RESULT(x) &&", "&& READS_WHAT_IT_WRITES")
        self.fails(rule.replace("x x)", "x (fabs x))"))
        whole = """(V_MAX_F32:CLAMP x@(V_ADD_F32! a b) SECOND) if READS_WHAT_IT_WRITES
                   => (V_ADD_F32:CLAMP a b)"""
        self.passes(whole.replace("SECOND", "x"))
        self.fails(whole.replace("SECOND", "(fabs x)"))

    def test_zero_minus_x_taken_for_a_negation(self):
        rule = real_rule(" 0.0 x) if KEEPS_DENORMALS && HAS_FLAG(IR_NSZ)")
        self.needs(rule, "&& HAS_FLAG(IR_NSZ)", complaint=r"gives 0x\w*8000 for 0x(0|\w+0000) ")


class OtherFaults(Faults):
    def test_a_negation_in_a_sum_needs_nsz(self):
        self.needs(
            "(fneg.f32 x@(fadd a b)) if FLAG_OF(x, IR_NSZ) => (fsub (fneg a) b)",
            "if FLAG_OF(x, IR_NSZ)",
        )

    def test_a_negation_in_a_median_needs_nnan(self):
        self.needs(
            """(fneg.f32 x@(fmed3 a b c)) if FLAG_OF(x, IR_NNAN) && FLAG_OF(x, IR_NSZ)
               => (fmed3 (fneg a) (fneg b) (fneg c))""",
            "FLAG_OF(x, IR_NNAN) &&",
        )

    def test_results_inherit_flags(self):
        # The new maxnum would promise what the old one, which had no flag, did not.
        self.passes("(fmul.f32 a b) => (fmul b a)")
        self.fails("(minnum.f32 (maxnum a b) b) => (minnum (maxnum b a) b)", r"root\.IR_N")

    def test_fusing_needs_contract_on_both(self):
        self.needs(
            """(fadd.f32 p@(fmul a b) c) if HAS_FLAG(IR_CONTRACT) && FLAG_OF(p, IR_CONTRACT)
               => (V_FMA_F32 a b c)""",
            "HAS_FLAG(IR_CONTRACT) &&",
            "&& FLAG_OF(p, IR_CONTRACT)",
        )

    def test_denormals_may_be_flushed(self):
        self.needs("(fmul.f16 x 1.0) if KEEPS_DENORMALS => x", "if KEEPS_DENORMALS")

    def test_a_negation_keeps_the_bits_of_a_nan(self):
        self.fails("(fneg.f32 x) if KEEPS_DENORMALS => (fsub -0.0 x)")

    def test_one_lane_of_a_pair(self):
        self.fails("(fneg.v2f16 a) => (V_XOR_B32 a 0x8000)")

    def test_a_high_half_is_undefined(self):
        self.passes("(umin.i16 a b) => (V_MIN_U32 (V_AND_B32 a 0xffff) (V_AND_B32 b 0xffff))")
        self.fails("(umin.i16 a b) => (V_MIN_U32 a b)")
        self.fails("(and.i32 (umin.i16 a b) 0xffff) => (umin.i16 a b)")

    def test_shift_amounts_wrap(self):
        self.fails("(shl.i32 x #k) if k >= 32 => 0")

    def test_known_bits_may_be_unknown(self):
        self.passes("(lshr.i32 x 31) if SURELY_SET(x) >> 31 => 1")
        self.fails("(lshr.i32 x 31) if MAYBE_SET(x) >> 31 => 1")
        self.fails("(lshr.i32 x 31) if !FITS_UNSIGNED(x, 31) => 1")

    def test_advice_proves_nothing(self):
        self.fails("(add.i32 a b) if IS_VECTOR(a) && !VECTOR_UNIT => (or a b)")

    def test_wrap_flags(self):
        self.needs("(lshr.i32 x@(shl a 3) 3) if FLAG_OF(x, IR_NUW) => a", "if FLAG_OF(x, IR_NUW)")

    def test_a_range_that_is_one_bit_too_wide(self):
        self.fails("(mul.i32 a b) if FITS_UNSIGNED(a, 25) && FITS_UNSIGNED(b, 24) => (mul_u24 a b)")
        self.fails("(mulhi_u a b) if FITS_SIGNED(a, 24) && FITS_SIGNED(b, 24) => (mulhi_i24 a b)")


class GuardsAreC(Faults):
    def test_constants_are_unsigned(self):
        self.needs("(smin.i32 x #c) if FITS_UNSIGNED(x, 8) && (int32_t)c > 255 => x", "(int32_t)")

    def test_an_int_is_sign_extended(self):
        self.passes("(and.i64 x #c) if c == ~0 => x")
        self.fails("(and.i64 x #c) if c == ~0U => x")

    def test_an_undefined_shift(self):
        self.needs(
            "(and.i32 (shl x #k) #m) if k < 32 && m >> k == 0 => 0",
            "k < 32 &&",
            complaint="C leaves a '>>' undefined",
        )


class RulesWithNoCheck(Faults):
    def test_an_unknown_operation(self):
        self.fails("(udiv.i32 x 1) => x", "'udiv' has no meaning: add it to .*legal_integers.py")

    def test_an_unknown_instruction(self):
        self.fails("(add.i32 a b) => (V_SAD_U8 a b 0)", "'V_SAD_U8' has no meaning: add it to")

    def test_an_unknown_word(self):
        self.fails("(add.i32 a 0) if IS_EVEN(a) => a", "'IS_EVEN' has no meaning: in .*guards.py")

    def test_an_unknown_option(self):
        self.fails("(and.i32 a b) => (V_AND_B32:CLAMP a b)", "V_AND_B32 has no such option")

    def test_a_rule_that_never_fires(self):
        self.fails("(shl.i32 x #k) if k < 8 && k > 8 => 0", "it can never fire")

    def test_a_rule_that_leans_on_an_earlier_one(self):
        self.fails("(fneg a) => (V_XOR_B32 a [SIGNS])", "for f64, 'a' has 64 bits where 32")
