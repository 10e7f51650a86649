"""Evaluates Z3 terms of up to 64 bits on many inputs at once, with numpy."""

import operator
from functools import reduce

import numpy as np
import z3
from floats import PRIMITIVES
from rule_syntax import RuleError

WORD = np.uint64


def subterms(*roots) -> list:
    """Each once, after its operands, as (id, term, the ids of its operands)."""
    found, order, stack = set(), [], [(root, None) for root in roots]
    while stack:
        term, operands = stack.pop()
        if operands is not None:
            order.append((term.get_id(), term, [x.get_id() for x in operands]))
        elif term.get_id() not in found:
            found.add(term.get_id())
            operands = term.children()
            stack += [(term, operands), *((x, None) for x in operands)]
    return order


def is_variable(term) -> bool:
    return term.num_args() == 0 and term.decl().kind() == z3.Z3_OP_UNINTERPRETED


def signed(array, width: int):
    return (array << WORD(64 - width)).view(np.int64) >> (64 - width)


ON_UNSIGNED = {
    z3.Z3_OP_AND: operator.and_,
    z3.Z3_OP_OR: operator.or_,
    z3.Z3_OP_IMPLIES: lambda a, b: ~a | b,
    z3.Z3_OP_EQ: operator.eq,
    z3.Z3_OP_DISTINCT: operator.ne,
    z3.Z3_OP_BAND: operator.and_,
    z3.Z3_OP_BOR: operator.or_,
    z3.Z3_OP_BXOR: operator.xor,
    z3.Z3_OP_BADD: operator.add,
    z3.Z3_OP_BSUB: operator.sub,
    z3.Z3_OP_BMUL: operator.mul,
    z3.Z3_OP_BUDIV: lambda a, b: np.where(b == 0, ~WORD(0), a // b),
    z3.Z3_OP_BUREM: lambda a, b: np.where(b == 0, a, a % b),
    z3.Z3_OP_BSHL: lambda a, b: np.where(b < 64, a << (b & WORD(63)), WORD(0)),
    z3.Z3_OP_BLSHR: lambda a, b: np.where(b < 64, a >> (b & WORD(63)), WORD(0)),
    z3.Z3_OP_ULT: operator.lt,
    z3.Z3_OP_ULEQ: operator.le,
    z3.Z3_OP_UGT: operator.gt,
    z3.Z3_OP_UGEQ: operator.ge,
}
ON_SIGNED = {
    z3.Z3_OP_SLT: operator.lt,
    z3.Z3_OP_SLEQ: operator.le,
    z3.Z3_OP_SGT: operator.gt,
    z3.Z3_OP_SGEQ: operator.ge,
}


def compile_term(term):
    """A function of the operands' arrays. The caller drops the bits above the term's width."""
    declaration = term.decl()
    kind = declaration.kind()
    widths = [x.size() for x in term.children() if z3.is_bv(x)]
    if kind in ON_UNSIGNED:
        return lambda *x: reduce(ON_UNSIGNED[kind], x)
    if kind in ON_SIGNED:
        return lambda a, b: ON_SIGNED[kind](signed(a, widths[0]), signed(b, widths[0]))
    match kind:
        case z3.Z3_OP_ITE:
            return np.where
        case z3.Z3_OP_NOT | z3.Z3_OP_BNOT:
            return operator.invert
        case z3.Z3_OP_BNEG:
            return operator.neg
        case z3.Z3_OP_ZERO_EXT:
            return lambda a: a
        case z3.Z3_OP_SIGN_EXT:
            return lambda a: signed(a, widths[0]).view(WORD)
        case z3.Z3_OP_BASHR:
            return lambda a, b: (signed(a, widths[0]) >> np.minimum(b, 63).view(np.int64)).view(
                WORD
            )
        case z3.Z3_OP_EXTRACT:
            first = WORD(term.params()[1])
            return lambda a: a >> first
        case z3.Z3_OP_CONCAT:
            places = [WORD(sum(widths[i + 1 :])) for i in range(len(widths))]
            return lambda *x: reduce(operator.or_, map(operator.lshift, x, places))
    if declaration.name() in PRIMITIVES:
        return lambda *x: PRIMITIVES[declaration.name()](*map(np.array, np.broadcast_arrays(*x)))
    raise RuleError(f"it has no proof, and '{declaration.name()}' can't be computed for a test")


class Program:
    def __init__(self, *roots):
        self.roots = roots
        self.variables, self.constants, self.steps = {}, {}, []
        for key, term, operands in subterms(*roots):
            if z3.is_bv(term) and term.size() > 64:
                raise RuleError("it has no proof, and it is too wide for a test")
            if is_variable(term):
                self.variables[str(term)] = term
            elif z3.is_bv_value(term):
                self.constants[key] = np.array([term.as_long()], WORD)
            elif not operands:
                self.constants[key] = np.array([z3.is_true(term) or z3.is_and(term)])
            else:
                mask = WORD((1 << term.size()) - 1) if z3.is_bv(term) else None
                self.steps.append((key, compile_term(term), operands, mask))

    def run(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        values = self.constants | {x.get_id(): inputs[name] for name, x in self.variables.items()}
        with np.errstate(all="ignore"):
            for key, function, operands, mask in self.steps:
                value = function(*(values[operand] for operand in operands))
                values[key] = value if mask is None else value & mask
        return np.broadcast_arrays(*(values[root.get_id()] for root in self.roots))
