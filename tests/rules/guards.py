"""Evaluates guards and computed constants.

Macros and enumerators come from the compiler's own text. Only the words that reach into its data
are given meanings here.
"""

from dataclasses import dataclass, field
from functools import cache

import c_integers
import sources
import z3
from c_integers import Integer, choose, literal, truth
from c_syntax import INTEGER_TYPES, parse_expression, substitute
from floats import Unit
from rule_syntax import RuleError
from value_types import TYPES, Type
from world import FAST_MATH, TRUE, WRAP, Node, Value, World, element_of, field_of, number, resize

# Words that only say whether a rewrite is worth while. The rule must hold whatever they answer.
ADVICE = {
    "HAS",
    "IS_CONST",
    "IS_OP",
    "IS_VECTOR",
    "NEGATES_FREELY",
    "ON_BUS",
    "PICKED",
    "RULE_AVAILABLE",
    "VECTOR_UNIT",
}
LIMITS = {
    "true": "1",
    "false": "0",
    "INT32_MAX": "0x7fffffff",
    "INT32_MIN": "-0x7fffffff - 1",
    "UINT16_MAX": "0xffff",
    "UINT32_MAX": "0xffffffff",
    "INT64_MAX": "0x7fffffffffffffff",
    "UINT64_MAX": "0xffffffffffffffff",
}


@dataclass
class Named:
    """A value that a pattern names, or its root."""

    name: str
    value: Value
    flags: dict[str, z3.BoolRef] = field(default_factory=dict)
    type: Type | None = None


def unsigned(bits) -> Integer:
    return Integer(bits, False)


def low_mask(width):
    return (1 << resize(width, 64)) - 1


def bit_length(bits):
    length = number(0, 32)
    for step in (32, 16, 8, 4, 2, 1):
        is_longer = z3.LShR(bits, step) != 0
        bits, length = (
            z3.If(is_longer, z3.LShR(bits, step), bits),
            length | z3.If(is_longer, number(step, 32), 0),
        )
    return length + resize(bits, 32)


def sign_extend(value: Integer, width: Integer) -> Integer:
    spare = 64 - width.wide & 63
    return Integer(value.wide << spare >> spare, True)


# The functions of src/base/bits.h.
FUNCTIONS = {
    "low_mask": lambda n: unsigned(low_mask(n.cast(32, False).bits)),
    "bit_length": lambda x: unsigned(bit_length(x.wide)),
    "trailing_zeros": lambda x: unsigned(bit_length(~x.wide & x.wide - 1)),
    "population": lambda x: unsigned(sum(resize(field_of(x.wide, i, 1), 32) for i in range(64))),
    "is_power_of_two": lambda x: truth(z3.And(x.wide != 0, x.wide & x.wide - 1 == 0)),
    "sign_extend": sign_extend,
    "UINT64_C": lambda x: x.cast(64, False),
    "UINT32_C": lambda x: x.cast(32, False),
}


class Evaluator:
    def __init__(self, world: World, names: dict[str, Named | Integer]):
        self.world, self.names = world, names
        self.path = TRUE  # what must hold for C to evaluate the current expression

    def evaluate(self, text: str) -> Integer:
        return self.integer(parse_expression(text))

    def integer(self, expression: tuple) -> Integer:
        return getattr(self, f"of_{expression[0]}")(*expression[1:])

    def under(self, condition, expression: tuple) -> Integer:
        outer, self.path = self.path, z3.And(self.path, condition)
        value = self.integer(expression)
        self.path = outer
        return value

    def require(self, condition, complaint: str) -> None:
        if condition is not TRUE:
            self.world.requirements.append((z3.Implies(self.path, condition), complaint))

    def of_number(self, text: str) -> Integer:
        return literal(text)

    def of_real(self, text: str) -> Integer:
        raise RuleError(f"'{text}' is not an integer")

    def of_cast(self, name: str, operand: tuple) -> Integer:
        return self.integer(operand).cast(*INTEGER_TYPES[name])

    def of_conditional(self, condition: tuple, a: tuple, b: tuple) -> Integer:
        holds = self.integer(condition).is_true
        return choose(holds, self.under(holds, a), self.under(z3.Not(holds), b))

    def of_unary(self, symbol: str, operand: tuple) -> Integer:
        if symbol == "-":
            return self.of_binary("-", ("number", "0"), operand)
        value = self.integer(operand)
        return truth(value.bits == 0) if symbol == "!" else Integer(~value.bits, value.signed)

    def of_binary(self, symbol: str, left: tuple, right: tuple) -> Integer:
        a = self.integer(left)
        if symbol == "&&":
            return truth(z3.And(a.is_true, self.under(a.is_true, right).is_true))
        if symbol == "||":
            return truth(z3.Or(a.is_true, self.under(a.bits == 0, right).is_true))
        value, is_defined = c_integers.binary(symbol, a, self.integer(right))
        self.require(is_defined, f"C leaves a '{symbol}' undefined")
        return value

    def of_name(self, name: str) -> Integer:
        if isinstance(self.names.get(name), Integer):
            return self.names[name]
        if name in self.names:
            raise RuleError(f"'{name}' is a value, and its number means nothing: write #{name}")
        if name == "WIDTH":
            return unsigned(number(self.names["root"].type.bits, 32))
        if name == "SIGNS":
            type = self.names["root"].type
            return unsigned(number(type.in_each_lane(type.sign), 64))
        if name.removeprefix("IR_").lower() in TYPES:
            return type_number(TYPES[name.removeprefix("IR_").lower()])
        if name in LIMITS:
            return self.evaluate(LIMITS[name])
        if name in sources.enumerators():
            return Integer(number(constant(name), 32), True)
        return self.of_call(name)

    def of_call(self, name: str, *arguments: tuple) -> Integer:
        if name in ADVICE:
            return truth(self.world.unknown_truth(name))
        if name in FUNCTIONS:
            return FUNCTIONS[name](*map(self.integer, arguments))
        if name in WORDS:
            return WORDS[name](self, *arguments)
        if name not in sources.macros():
            raise RuleError(
                f"'{name}' has no meaning: in tests/rules/guards.py, add it or the macro that uses "
                "it to WORDS or FUNCTIONS, or to ADVICE if it has no bearing on the result"
            )
        parameters, body = sources.macros()[name]
        replacements = dict(zip(parameters, arguments, strict=True))
        return self.integer(substitute(parse_expression(body), replacements))

    def of_member(self, member: str, owner: tuple) -> Integer:
        if owner in (("name", "MODE"), ("name", "MACHINE_MODE")):
            return self.mode(member, owner[1] == "MODE")
        named = self.named(owner)
        if member == "type" and named.type:
            return type_number(named.type)
        if member != "flags":
            raise RuleError(f"'->{member}' has no meaning: add it to tests/rules/guards.py")
        bits = z3.BitVec(f"{named.name}.other_flags", 32)
        for flag in (*FAST_MATH, *WRAP):
            is_set = named.flags.get(flag, z3.Bool(f"{named.name}.{flag}"))
            bits = z3.If(is_set, bits | constant(flag), bits & ~constant(flag))
        return Integer(bits & 0xFFFF, True)

    def mode(self, member: str, may_be_dynamic: bool) -> Integer:
        if member in ("ieee", "dx10_clamp", "dynamic_f32", "dynamic_f16_f64"):
            return truth(self.world.mode(member))
        if member not in ("denormals_f32", "denormals_f16_f64"):
            raise RuleError(f"'MODE->{member}' has no meaning: add it to tests/rules/guards.py")
        types = member.removeprefix("denormals_")
        inputs, outputs = (self.world.mode(f"{types}_keeps_{x}") for x in ("inputs", "outputs"))
        bits = truth(inputs).bits * constant("DENORMALS_KEEP_IN")
        bits |= truth(outputs).bits * constant("DENORMALS_KEEP_OUT")
        if not may_be_dynamic:
            return Integer(bits, True)
        # A dynamic mode is the caller's, whatever the plan says.
        planned = resize(z3.BitVec(f"planned.{member}", 2), 32)
        return Integer(z3.If(self.world.mode(f"dynamic_{types}"), planned, bits), True)

    def named(self, expression: tuple) -> Named:
        if expression[:2] == ("call", "RULE_INST"):
            expression = expression[2]
        named = self.names.get(expression[1]) if expression[0] == "name" else None
        if not isinstance(named, Named):
            raise RuleError(f"expected the name of a value, not '{expression[1]}'")
        return named

    def known_bits(self, expression: tuple):
        """The value, and a mask of those of its bits that the compiler doesn't know."""
        named = self.named(expression)
        if named.value.bits.size() > 64:
            return number(0, 64), number(-1, 64)
        unknown = z3.BitVec(f"{named.name}.unknown_bits", named.value.bits.size())
        return resize(named.value.bits, 64), resize(unknown, 64)

    def maybe_set(self, value: tuple) -> Integer:
        bits, unknown = self.known_bits(value)
        return unsigned(bits | unknown)

    def surely_set(self, value: tuple) -> Integer:
        bits, unknown = self.known_bits(value)
        return unsigned(bits & ~unknown)

    def fits(self, signed: bool, value: tuple, width: tuple) -> Integer:
        """If the compiler says so it is so, but it may not know."""
        bits, count = self.named(value).value.bits, self.integer(width).cast(32, False).bits
        self.require(z3.ULE(count, 64), "a number of bits is over 64")
        bits, count = resize(bits, 64, signed), resize(count, 64)
        spare = 64 - count
        fits = (
            z3.And(count != 0, bits << spare >> spare == bits)
            if signed
            else z3.LShR(bits, count) == 0
        )
        return truth(z3.And(self.world.unknown_truth("is_known"), fits))

    def is_result(self, value: tuple) -> Integer:
        """A float instruction of the root's type made it, so it is flushed if results are."""
        type, bits = self.names["root"].type, self.named(value).value.bits
        unit = Unit(Node(self.world, number(0, 32)), type)
        elements = [element_of(bits, type, lane) for lane in range(type.lanes)]
        flushed = (unit.flush(x, "outputs") == x for x in elements)
        return truth(z3.And(self.world.unknown_truth("is_known"), *flushed))


WORDS = {
    "IS_RESULT": Evaluator.is_result,
    "MAYBE_SET": Evaluator.maybe_set,
    "SURELY_SET": Evaluator.surely_set,
    "FITS_UNSIGNED": lambda self, value, width: self.fits(False, value, width),
    "FITS_SIGNED": lambda self, value, width: self.fits(True, value, width),
    "DISJOINT": lambda self, a, b: truth(self.maybe_set(a).bits & self.maybe_set(b).bits == 0),
    "legal_words": lambda self, x: unsigned(number(-(-self.named(x).value.bits.size() // 32), 32)),
}


def type_number(type: Type) -> Integer:
    return unsigned(number(list(TYPES).index(type.name), 32))


@cache
def constant(name: str) -> int:
    """The value of an enumerator."""
    text = sources.enumerators()[name]
    return z3.simplify(Evaluator(World(0, False), {}).evaluate(text).bits).as_signed_long()
