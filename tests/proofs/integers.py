"""Int-blasting: restates a formula of bit vectors in linear integer arithmetic, where Z3 can prove
what a multiplication by a constant does. What has no such form becomes an unknown. So the answer
"unsat" carries over, but a model must be tried on the first formula."""

import operator
import re
from functools import reduce
from typing import NamedTuple

import z3
from arrays import ON_SIGNED, is_variable

ORDERS = {
    z3.Z3_OP_EQ: operator.eq,
    z3.Z3_OP_DISTINCT: operator.ne,
    z3.Z3_OP_ULT: operator.lt,
    z3.Z3_OP_ULEQ: operator.le,
    z3.Z3_OP_UGT: operator.gt,
    z3.Z3_OP_UGEQ: operator.ge,
    **ON_SIGNED,
}
# a | b and a ^ b are a + b, less a & b so many times.
BITWISE = {z3.Z3_OP_BAND: 0, z3.Z3_OP_BOR: 1, z3.Z3_OP_BXOR: 2}


class Number(NamedTuple):
    """An integer that equals a bit vector modulo its size, with its least and its most."""

    term: z3.ArithRef
    low: int
    high: int

    def plus(self, other: "Number") -> "Number":
        low, high = self.low + other.low, self.high + other.high
        return exactly(low) if low == high else Number(self.term + other.term, low, high)

    def times(self, factor: int) -> "Number":
        low, high = sorted((self.low * factor, self.high * factor))
        return exactly(low) if low == high else Number(self.term * factor, low, high)

    @property
    def is_constant(self) -> bool:
        return self.low == self.high


def exactly(value: int) -> Number:
    return Number(z3.IntVal(value), value, value)


class Translation:
    def __init__(self):
        self.facts, self.inputs = [], []
        self.numbers, self.divisions = {}, {}  # by a term's id, and with the term, to keep that id

    def unknown(self, low: int, high: int) -> Number:
        if low == high:
            return exactly(low)
        term = z3.Int(f"n{len(self.facts)}")
        self.facts.append(z3.And(term >= low, term <= high))
        return Number(term, low, high)

    def divide(self, x: Number, divisor: int) -> tuple[Number, Number]:
        """The quotient, rounded down, and the remainder."""
        key = (x.term.get_id(), divisor)
        if key not in self.divisions:
            quotient = self.unknown(x.low // divisor, x.high // divisor)
            rest = x.plus(quotient.times(-divisor)) if quotient.low or quotient.high else x
            if not quotient.is_constant:
                rest = Number(rest.term, 0, divisor - 1)
                self.facts.append(z3.And(rest.term >= 0, rest.term < divisor))
            self.divisions[key] = quotient, rest, x
        return self.divisions[key][:2]

    def field(self, x: Number, first: int, count: int) -> Number:
        return self.divide(self.divide(x, 1 << first)[0], 1 << count)[1]

    def unsigned(self, bits) -> Number:
        return self.divide(self.number(bits), 1 << bits.size())[1]

    def signed(self, bits) -> Number:
        half = 1 << bits.size() - 1
        raised = self.divide(self.number(bits).plus(exactly(half)), 2 * half)[1]
        return raised.plus(exactly(-half))

    def common_bits(self, a: Number, b: Number, width: int) -> Number:
        """a & b, which is exact where one is a constant, zero or all ones."""
        a, b = (b, a) if a.is_constant else (a, b)
        if b.is_constant:
            runs = re.finditer("1+", f"{b.low:b}"[::-1])
            fields = (self.field(a, x.start(), len(x[0])).times(1 << x.start()) for x in runs)
            return reduce(Number.plus, fields, exactly(0))
        both = self.unknown(0, min(a.high, b.high))
        self.facts += [both.term <= a.term, both.term <= b.term]
        self.facts.append(a.term + b.term - both.term < 1 << width)
        return both

    def shift(self, kind: int, bits, amount: int) -> Number:
        if kind == z3.Z3_OP_BSHL:
            return self.number(bits).times(1 << min(amount, bits.size()))
        whole = self.signed(bits) if kind == z3.Z3_OP_BASHR else self.unsigned(bits)
        return self.divide(whole, 1 << min(amount, bits.size()))[0]

    def choose(self, condition, a, b) -> Number:
        condition = z3.simplify(self.truth(condition))
        if z3.is_true(condition) or z3.is_false(condition):
            return self.number(a if z3.is_true(condition) else b)
        a, b = self.number(a), self.number(b)
        return Number(z3.If(condition, a.term, b.term), min(a.low, b.low), max(a.high, b.high))

    def translate(self, bits) -> Number:
        kind, width, operands = bits.decl().kind(), bits.size(), bits.children()
        match kind:
            case z3.Z3_OP_BNUM:
                return exactly(bits.as_long())
            case z3.Z3_OP_BADD:
                return reduce(Number.plus, map(self.number, operands))
            case z3.Z3_OP_BSUB:
                return self.number(operands[0]).plus(self.number(operands[1]).times(-1))
            case z3.Z3_OP_BNEG:
                return self.number(operands[0]).times(-1)
            case z3.Z3_OP_BNOT:
                return self.number(operands[0]).times(-1).plus(exactly((1 << width) - 1))
            case z3.Z3_OP_ZERO_EXT:
                return self.unsigned(operands[0])
            case z3.Z3_OP_SIGN_EXT:
                return self.signed(operands[0])
            case z3.Z3_OP_EXTRACT:
                return self.divide(self.number(operands[0]), 1 << bits.params()[1])[0]
            case z3.Z3_OP_CONCAT:
                total = self.number(operands[0])
                for part in operands[1:]:
                    total = total.times(1 << part.size()).plus(self.unsigned(part))
                return total
            case z3.Z3_OP_ITE:
                return self.choose(*operands)
            case _ if kind in BITWISE:
                a, b = map(self.unsigned, operands)
                both = self.common_bits(a, b, width)
                return a.plus(b).plus(both.times(-BITWISE[kind])) if BITWISE[kind] else both
            case z3.Z3_OP_BMUL:
                for a, b in (operands, operands[::-1]):
                    if self.number(b).is_constant:
                        return self.number(a).times(self.signed(b).low)
            case z3.Z3_OP_BUDIV if self.number(operands[1]).is_constant:
                return self.divide(self.unsigned(operands[0]), self.unsigned(operands[1]).low)[0]
            case z3.Z3_OP_BSHL | z3.Z3_OP_BLSHR | z3.Z3_OP_BASHR if self.number(
                operands[1]
            ).is_constant:
                return self.shift(kind, operands[0], self.unsigned(operands[1]).low)
        anything = self.unknown(0, (1 << width) - 1)
        self.inputs += [(bits, anything.term)] if is_variable(bits) else []
        return anything

    def number(self, bits) -> Number:
        if bits.get_id() not in self.numbers:
            self.numbers[bits.get_id()] = self.translate(bits), bits
        return self.numbers[bits.get_id()][0]

    def truth(self, formula):
        kind, operands = formula.decl().kind(), formula.children()
        if operands and z3.is_bv(operands[0]):
            a, b = map(self.signed if kind in ON_SIGNED else self.unsigned, operands)
            return ORDERS[kind](a.term, b.term)
        connective = {z3.Z3_OP_AND: z3.And, z3.Z3_OP_OR: z3.Or}.get(kind, formula.decl())
        return connective(*map(self.truth, operands)) if operands else formula


def solve_with_integers(formula, effort: int):
    """The answer, and with "sat" the value of each variable."""
    translation, solver = Translation(), z3.SimpleSolver()
    solver.set("rlimit", effort)
    solver.set("arith.solver", 2)  # the older simplex, which does better here
    solver.add(translation.truth(formula), *translation.facts)
    answer = solver.check()
    if answer != z3.sat:
        return answer, None
    model = solver.model()
    values = [
        (x, z3.BitVecVal(model.eval(y, True).as_long(), x.size())) for x, y in translation.inputs
    ]
    is_real = z3.is_true(z3.simplify(z3.substitute(formula, *values)))
    return (z3.sat, {str(x): y.as_long() for x, y in values}) if is_real else (z3.unknown, None)
