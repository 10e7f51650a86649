"""Decides whether a rule is right, by the strongest method that finishes."""

from dataclasses import dataclass, field

import early_claims
import z3
from claims import Claim, make_claim
from legal_floats import LEGAL
from rule_syntax import Rule, RuleError, parse_rules
from sampling import Tester, counterexample
from solving import LONG_EFFORT, SHORT_EFFORT, solve, values_in
from sources import declared_properties
from typings import Typing, typings
from world import field_of, join, resize

# From strongest to weakest.
METHODS = {
    "exact": "proved",
    "products": "proved, with products as opaque functions",
    "rounding": "proved, with the rounding of floats as opaque functions",
    "exhaustive": "tested on every 16-bit value, in every mode",
    "short": "proved at the smaller widths",
    "narrow": "proved for narrow factors, and tested on edge and random values",
    "swept": "tested on every value of each 16-bit operand in turn, in every mode",
    "random": "tested on edge and random values, in random modes",
}
PROOFS = ("exact", "products", "rounding")
MOST_CASES, NARROW_BITS = 64, 3


@dataclass
class Verdict:
    rule: Rule
    methods: list[tuple[str, str]] = field(default_factory=list)  # a type's name, and its method
    error: str = ""

    @property
    def weakest(self) -> str:
        return max((method for _, method in self.methods), key=list(METHODS).index)


def failure(claim: Claim):
    return z3.And(claim.fires, z3.Not(claim.is_right))


def prove(claim: Claim, formula, effort: int) -> bool:
    """For a formula with nothing opaque in it, whose model is a counterexample."""
    answer, model = solve(formula, effort)
    if answer == z3.sat:
        results = (model.eval(x, True).as_long() for x in (claim.expected, claim.actual))
        raise RuleError(counterexample(values_in(model, formula), *results))
    return answer == z3.unsat


def check_requirements(claim: Claim) -> None:
    for condition, complaint in claim.requirements:
        if z3.is_true(z3.simplify(condition)):
            continue
        broken = z3.And(*claim.world.facts, z3.Not(condition))
        answer, model = solve(broken, LONG_EFFORT)
        if answer != z3.unsat:
            values = values_in(model, broken).items() if model else []
            raise RuleError(
                ", ".join([complaint, *(f"{x} = {y:#x}" for x, y in values if "." not in x)])
            )


def cases_of(claim: Claim) -> list | None:
    """The values that the guard allows the rule's constants, if they are few."""
    solver, cases = z3.Solver(), []
    solver.add(claim.fires)
    while claim.world.constants and len(cases) <= MOST_CASES:
        if solver.check() == z3.unsat:
            return cases
        cases.append([(x, solver.model().eval(x, True)) for x in claim.world.constants])
        solver.add(z3.Or([x != value for x, value in cases[-1]]))
    return None


def prove_by_cases(claim: Claim, formula) -> bool:
    cases = cases_of(claim)
    return cases is not None and all(
        solve(z3.simplify(z3.substitute(formula, *case)), SHORT_EFFORT)[0] == z3.unsat
        for case in cases
    )


def narrowed(claim: Claim):
    """The failure, where each dword of each operand has only its low bits."""
    replacements = []
    for bits, _ in claim.world.inputs.values():
        if bits.size() >= 32 and not any(bits.eq(x) for x in claim.world.constants):
            words = [field_of(bits, first, NARROW_BITS) for first in range(0, bits.size(), 32)]
            replacements.append((bits, join([resize(word, 32) for word in words])))
    return z3.substitute(failure(claim), *replacements)


def check_products(opaque: Claim, exact: Claim) -> str:
    if solve(failure(opaque), SHORT_EFFORT)[0] == z3.unsat:
        return "products"
    if prove(exact, failure(exact), SHORT_EFFORT):
        return "exact"
    if prove_by_cases(exact, failure(exact)):
        return "exact"
    if prove_by_cases(opaque, failure(opaque)):
        return "products"
    Tester(exact).test()
    if solve(narrowed(exact), LONG_EFFORT)[0] != z3.unsat:
        raise RuleError("it has no proof even for narrow factors")
    return "narrow"


def check_floats(claim: Claim) -> str:
    answer, model = solve(failure(claim), SHORT_EFFORT)
    if answer == z3.unsat:
        return "rounding"
    tester = Tester(claim)
    if model:
        tester.replay(model)
    return tester.test()


def check_typing(rule: Rule, typing: Typing, lane: int) -> str | None:
    """The method that showed it, or None if the rule never fires at these types."""
    claim = make_claim(rule, typing, lane, opaque_products=True)
    if claim is None:
        return None
    check_requirements(claim)
    if claim.world.multiplies:
        return check_products(claim, make_claim(rule, typing, lane, opaque_products=False))
    if claim.world.rounds:
        return check_floats(claim)
    if not prove(claim, failure(claim), LONG_EFFORT):
        raise RuleError("Z3 can't decide it: split it into simpler rules")
    return "exact"


def check_widths(rule: Rule, typing: dict) -> str | None:
    claim = early_claims.make_claim(rule, typing)
    if claim is None:
        return None
    check_requirements(claim)
    if prove(claim, failure(claim), SHORT_EFFORT):
        return "exact"
    if max(typing.values()) < 32:
        raise RuleError("Z3 can't decide it: split it into simpler rules")
    return "short"


def check_rule(rule: Rule) -> Verdict:
    verdict, where = Verdict(rule), ""
    try:
        for typing in early_claims.typings(rule.pattern) if rule.is_early else ():
            name = f"i{max(typing.values())}"
            where = f"for {name}, "
            if method := check_widths(rule, typing):
                verdict.methods.append((name, method))
        for typing in () if rule.is_early else typings(rule.pattern):
            type, root = typing[rule.pattern]
            where = f"for {type.name}, "
            for lane in range(root.result.lanes):
                if method := check_typing(rule, typing, lane):
                    verdict.methods.append((type.name, method))
        if not verdict.methods:
            verdict.error = "it can never fire"
    except RuleError as error:
        verdict.error = f"{where}{error}"
    return verdict


def property_rule(path: str, line: int, name: str, law: str) -> Rule:
    """A declared property, as a rule."""
    text = f"({name} ({name} a b) c) => ({name} a ({name} b c))"
    if law == "COMMUTATIVE":
        third = " c" if arity(name) == 3 else ""
        text = f"({name} a b{third}) => ({name} b a{third})"
    (rule,) = parse_rules(text, path)
    rule.line = line
    return rule


def arity(name: str) -> int:
    return len(next(iter(LEGAL[name].values()))[0].sources) if name in LEGAL else 2


def property_rules() -> list[Rule]:
    return [property_rule(*row) for row in declared_properties()]
