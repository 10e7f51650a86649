"""Turns one of the optimiser's rules into a claim for each assignment of widths.

Every operand may be poison and every node may have any flags. The result must be the pattern's
value, and no poison, unless the pattern is poison."""

from itertools import product

import z3
from c_integers import Integer, truth
from claims import Claim
from guards import Evaluator, Named, constant, unsigned
from rule_syntax import Rule, RuleError, Term
from solving import LONG_EFFORT, solve
from source_integers import CASTS, SOURCE, apply, integer
from world import TRUE, WRAP, Node, Value, World, number, resize

WIDTHS = (1, 3, 8, 32, 64)  # these stand for all


def operand_widths(term: Term, width: int) -> list[tuple[int, ...]]:
    if term.text not in (*SOURCE, "select", "freeze"):
        raise RuleError(f"'{term.text}' has no meaning: add it to tests/rules/source_integers.py")
    if term.text == "icmp":
        return [(x, x) for x in WIDTHS if width == 1]
    if term.text in CASTS:
        return [(x,) for x in WIDTHS if (x > width if term.text == "trunc" else x < width)]
    return [(1, width, width) if term.text == "select" else (width,) * len(term.operands)]


def widths_below(term: Term, width: int):
    """A node's stated type is heeded. That an untyped one has its parent's is not relied on."""
    if term.kind != "node":
        yield {term: width}
    elif term.types in ([], ["any"]) or f"i{width}" in term.types:
        for widths in operand_widths(term, width):
            for parts in product(*map(widths_below, term.operands, widths)):
                yield {term: width} | {k: v for part in parts for k, v in part.items()}


def typings(pattern: Term):
    for typing in (x for width in WIDTHS for x in widths_below(pattern, width)):
        names = {}
        named = ((x.binding or x.text, y) for x, y in typing.items() if is_name(x) or x.binding)
        if all(names.setdefault(name, width) == width for name, width in named):
            yield typing


def is_name(term: Term) -> bool:
    return term.kind == "variable" and term.text != "_"


class EarlyEvaluator(Evaluator):
    """The words of src/rewrite/early/integers.c that read the compiler's data."""

    def __init__(self, world: World, names: dict, widths: dict[str, int]):
        super().__init__(world, names)
        self.widths = widths

    def of_name(self, name: str) -> Integer:
        if name in self.widths:
            return unsigned(number(self.widths[name], 32))
        return super().of_name(name)

    def of_call(self, name: str, *arguments: tuple) -> Integer:
        if name == "WIDTH_OF":
            return unsigned(number(self.named(*arguments).value.bits.size(), 32))
        return truth(TRUE) if name == "IS_INTEGER" else super().of_call(name, *arguments)


class Builder:
    def __init__(self, rule: Rule, typing: dict[Term, int]):
        self.typing, self.world, self.names = typing, World(0, False), {}
        self.root_width = typing[rule.pattern]
        widths = {"RESULT_WIDTH": self.root_width, "WIDTH": typing[rule.pattern.operands[-1]]}
        self.evaluator = EarlyEvaluator(self.world, self.names, widths)

    def bind_constant(self, name: str, width: int):
        bits = z3.BitVec(name, width)
        self.world.constants.append(bits)
        self.names[name] = Integer(resize(bits, 64), False)
        return bits

    def predicate(self, aux: Term):
        if not aux.text[0].islower():
            return resize(self.evaluator.evaluate(aux.text).wide, 32)
        bits = self.bind_constant(aux.text, 32)
        self.world.facts.append(z3.Or([bits == x for x in (*range(1, 7), *range(10, 14))]))
        return bits

    def match(self, term: Term, name: str = "") -> Value:
        width, name = self.typing[term], name or term.binding or term.text * is_name(term)
        if term.kind == "constant":
            return Value(self.bind_constant(term.text, width))
        if term.kind not in ("node", "variable"):
            return Value(resize(self.evaluator.evaluate(term.text).wide, width))
        if name in self.names and term.kind == "variable":
            return self.names[name].value
        flags = {}
        if term.kind == "variable":
            bits = z3.BitVec(name, width) if name else self.world.unknown("ignored", width)
            value = Value(bits, poison=self.world.unknown_truth(f"{name}.poison"))
        else:
            flags = {flag: self.world.unknown_truth(flag) for flag in WRAP}
            node = Node(self.world, term.aux and self.predicate(term.aux), flags)
            node.result = integer(width)
            value = apply(term.text, node, [self.match(x) for x in term.operands])
        if name in self.names:
            raise RuleError(f"'{name}' must name its node before it is used")
        self.names.update({name: Named(name, value, flags)} if name else {})
        return value

    def build(self, term: Term):
        """A Value, or the 64 bits of a constant. It gives types as integers.c's `build` does."""
        if term.kind != "node":
            named = self.names.get(term.text)
            return named.value if isinstance(named, Named) else self.word(term.text, 64)
        parts = [self.build(x) for x in term.operands]
        typed = [x.bits.size() for x in parts[term.text == "select" :] if isinstance(x, Value)]
        width = typed[-1] if typed else self.root_width
        operands = [x if isinstance(x, Value) else Value(resize(x, width)) for x in parts]
        aux = self.word(term.aux.text if term.aux else "0", 32)
        flags = {} if term.text == "icmp" else {x: aux & constant(x) != 0 for x in WRAP}
        node = Node(self.world, aux, flags, result=integer(self.root_width))
        widths = tuple(x.bits.size() for x in operands)
        is_resized = term.text == "icmp" or len(parts) == 1
        if widths not in operand_widths(term, self.root_width if is_resized else width):
            raise RuleError(f"'{term.text}' can't have operands of {widths} bits")
        return apply(term.text, node, operands)

    def word(self, text: str, width: int):
        return resize(self.evaluator.evaluate(text).wide, width)


def make_claim(rule: Rule, typing: dict[Term, int]) -> Claim | None:
    """None if the rule can't fire at these widths."""
    builder = Builder(rule, typing)
    world, expected = builder.world, builder.match(rule.pattern, "root")
    guard = builder.evaluator.evaluate(rule.guard or "1").is_true
    fires = z3.And(*world.facts, guard)
    if solve(fires, LONG_EFFORT)[0] == z3.unsat:
        return None
    of_guard, world.requirements = world.requirements, []
    actual = builder.build(rule.result)
    actual = actual if isinstance(actual, Value) else Value(resize(actual, builder.root_width))
    if actual.bits.size() != builder.root_width:
        raise RuleError(f"the result has {actual.bits.size()} bits")
    of_result = [(z3.Implies(guard, x), complaint) for x, complaint in world.requirements]
    is_right = z3.Or(expected.poison, z3.And(z3.Not(actual.poison), expected.bits == actual.bits))
    return Claim(world, fires, is_right, of_guard + of_result, expected.bits, actual.bits)
