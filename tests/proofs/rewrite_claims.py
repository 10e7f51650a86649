"""What each kind of logged rewrite claims. A claim is made from the numbers of its entry."""

from dataclasses import dataclass

import z3
from numbering import OPERATIONS, TYPE_OF_NUMBER
from solving import SHORT_EFFORT
from terms import Recipe, apply, differs
from world import Value, World, field_of, number, resize

ANY_BYTE = 4  # as in src/rewrite/builder.h


class Claim:
    reads_flags = False
    effort = SHORT_EFFORT
    length = None  # of the low bits that are read, if products may have been rearranged
    is_linear = False  # it is about multiplication by constants

    def sides(self, insts) -> tuple[list[int], list[int]]:
        """The values that were there before the rewrite, and those that it gave."""
        raise NotImplementedError

    def renumbered(self, recipe: Recipe) -> "Claim":
        """The same claim, of the recipe's steps."""
        raise NotImplementedError

    def failure(self, world: World, values: list[Value]) -> z3.BoolRef:
        raise NotImplementedError


@dataclass(frozen=True)
class Dots(Claim):
    before: int
    after: int
    demanded: int

    @property
    def length(self):
        return self.demanded.bit_length()

    def sides(self, insts):
        return [self.before], [self.after]

    def renumbered(self, recipe):
        return Dots(recipe.add(self.before), recipe.add(self.after), self.demanded)

    def failure(self, world, values):
        return differs(values[self.before], values[self.after], self.demanded)


@dataclass(frozen=True)
class Narrowing(Claim):
    after: int
    demanded: int
    op: int
    type: int
    operands: tuple[int, ...]

    @classmethod
    def read(cls, after, demanded, op, type, *operands):
        return cls(after, demanded, op, type, tuple(filter(None, operands)))

    @property
    def length(self):
        return self.demanded.bit_length()

    def sides(self, insts):
        return self.operands, [self.after]

    def renumbered(self, recipe):
        operands = tuple(map(recipe.add, self.operands))
        return Narrowing(recipe.add(self.after), self.demanded, self.op, self.type, operands)

    def failure(self, world, values):
        operands = [values[x] for x in self.operands]
        expected = apply(world, OPERATIONS[self.op], TYPE_OF_NUMBER[self.type], 0, 0, operands)
        return differs(expected, values[self.after], self.demanded)


@dataclass(frozen=True)
class Bytes(Claim):
    after: int
    sources: tuple[tuple[int | None, int], ...]  # a value, or None, and a byte of it

    @classmethod
    def read(cls, after, *pairs):
        return cls(
            after, tuple((x or None, y) for x, y in zip(pairs[::2], pairs[1::2], strict=True))
        )

    def sides(self, insts):
        return [value for value, _ in self.sources if value], [self.after]

    def renumbered(self, recipe):
        sources = tuple((value and recipe.add(value), byte) for value, byte in self.sources)
        return Bytes(recipe.add(self.after), sources)

    def failure(self, world, values):
        wrong = []
        for place, (value, byte) in enumerate(self.sources):
            if value is not None or byte != ANY_BYTE:
                expected = Value(number(0, 8)) if value is None else byte_of(values[value], byte)
                wrong.append(differs(expected, byte_of(values[self.after], place)))
        return z3.Or(wrong)


def byte_of(value: Value, byte: int) -> Value:
    free = None if value.free is None else field_of(value.free, 8 * byte, 8)
    return Value(field_of(value.bits, 8 * byte, 8), free)


@dataclass(frozen=True)
class Address(Claim):
    before: int
    base: int
    offset: int
    may_wrap: int

    reads_flags = is_linear = True

    def sides(self, insts):
        return [self.before], [self.base]

    def renumbered(self, recipe):
        return Address(recipe.add(self.before), recipe.add(self.base), self.offset, self.may_wrap)

    def failure(self, world, values):
        before, base = values[self.before], values[self.base]
        width = before.bits.size() if self.may_wrap else 65
        is_wrong = resize(base.bits, width) + self.offset != resize(before.bits, width)
        return z3.And(z3.Not(before.poison), z3.Or(is_wrong, base.poison))


@dataclass(frozen=True)
class Division(Claim):
    after: int
    op: int
    dividend: int
    divisor: int

    is_linear = True

    def sides(self, insts):
        return [self.dividend], [self.after]

    def renumbered(self, recipe):
        dividend = recipe.add(self.dividend)
        return Division(recipe.add(self.after), self.op, dividend, self.divisor)

    def failure(self, world, values):
        a, name = values[self.dividend].bits, OPERATIONS[self.op]
        b = number(self.divisor, a.size())
        if name in ("udiv", "urem"):
            quotient = z3.UDiv(a, b)
        else:
            size = number(abs(b.as_signed_long()), a.size())
            quotient = z3.If(a < 0, -z3.UDiv(-a, size), z3.UDiv(a, size))
            quotient = -quotient if b.as_signed_long() < 0 else quotient
        return values[self.after].bits != (quotient if name.endswith("div") else a - quotient * b)
