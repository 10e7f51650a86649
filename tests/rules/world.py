"""The unknowns of one claim, and what it means to apply an operation to values."""

from collections.abc import Callable
from dataclasses import dataclass, field

import z3
from value_types import Type

TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)
FAST_MATH = ("IR_NNAN", "IR_NINF", "IR_NSZ", "IR_CONTRACT")
WRAP = ("IR_NUW", "IR_NSW", "IR_EXACT")


def any_of(*conditions):
    conditions = [condition for condition in conditions if condition is not FALSE]
    return z3.Or(conditions) if len(conditions) > 1 else conditions[0] if conditions else FALSE


def number(value: int, bits: int):
    return z3.BitVecVal(value, bits)


def field_of(bits, first: int, count: int):
    return bits if count == bits.size() else z3.Extract(first + count - 1, first, bits)


def resize(bits, width: int, signed: bool = False):
    if width <= bits.size():
        return field_of(bits, 0, width)
    return (z3.SignExt if signed else z3.ZeroExt)(width - bits.size(), bits)


def join(parts):
    """The parts end to end, lowest first."""
    return z3.Concat(*reversed(parts)) if len(parts) > 1 else parts[0]


def as_bit(condition):
    return z3.If(condition, number(1, 1), number(0, 1))


def in_order(a, b):
    """So that an uninterpreted function of the two is commutative."""
    swap = z3.ULT(a, b)
    return z3.If(swap, b, a), z3.If(swap, a, b)


@dataclass
class Value:
    bits: z3.BitVecRef
    free: z3.BitVecRef | None = None  # the bits that a replacement may change
    poison: z3.BoolRef = FALSE  # a flag's promise is broken, in the lane that is being checked
    factors: tuple | None = None  # of a float product: its type, a, b and its contract flag

    @property
    def free_bits(self):
        return number(0, self.bits.size()) if self.free is None else self.free


class World:
    def __init__(self, lane: int, opaque_products: bool):
        self.lane = lane
        self.opaque_products = opaque_products
        self.multiplies = self.rounds = False
        self.facts = []  # true of every match
        self.choices = []  # what the pattern leaves open: any one assignment may justify a result
        self.inputs = {}  # by name: the variable, and the type that it is read as
        self.constants = []  # the inputs that are `#name` or an aux
        self.requirements = []  # what must hold of a match, each with its complaint
        self.lane_number = z3.BitVec("lane_number", 6)
        self.count = 0

    def unknown(self, purpose: str, bits: int):
        self.count += 1
        return z3.BitVec(f"{purpose}.{self.count}", bits)

    def unknown_truth(self, purpose: str):
        self.count += 1
        return z3.Bool(f"{purpose}.{self.count}")

    def input(self, name: str, type: Type):
        self.inputs[name] = (z3.BitVec(name, type.width), type)
        return self.inputs[name][0]

    def mode(self, name: str):
        return z3.Bool(f"mode.{name}")

    def multiply(self, a, b):
        """Opaque products know only that they commute, and that the low dword of a product
        depends on the low dwords alone."""
        self.multiplies = True
        if not self.opaque_products:
            return a * b
        dword, pair = z3.BitVecSort(32), z3.BitVecSort(64)
        low = z3.Function("product_low", dword, dword, dword)
        high = z3.Function("product_high", pair, pair, dword)
        halves = [low(*in_order(resize(a, 32), resize(b, 32)))]
        if a.size() > 32:
            halves.append(high(*in_order(resize(a, 64), resize(b, 64))))
        return resize(join(halves), a.size())


@dataclass
class Node:
    """One use of an operation."""

    world: World
    aux: z3.BitVecRef
    flags: dict[str, z3.BoolRef] = field(default_factory=dict)
    # The rule discards this instruction, so what it leaves open may be settled in the rule's
    # favour. One that lives on, or is new, may settle it any way.
    is_replaced: bool = False
    is_new: bool = False
    operands: tuple[Value, ...] = ()
    result: Type | None = None
    lane: int = 0
    chosen: dict[str, z3.BoolRef] = field(default_factory=dict)
    poison: z3.BoolRef = FALSE

    def flag(self, name: str):
        return self.flags.get(name, FALSE)

    def choice(self, purpose: str):
        # Lanes are checked one at a time, so they can share a choice.
        if purpose not in self.chosen:
            self.chosen[purpose] = self.world.unknown_truth(purpose)
            if self.is_replaced:
                self.world.choices.append(self.chosen[purpose])
        return self.chosen[purpose]

    def require(self, condition, complaint: str) -> None:
        """For what makes an instruction well formed, as the pattern's are."""
        if self.is_new:
            self.world.requirements.append((condition, complaint))
        else:
            self.world.facts.append(condition)

    def promise(self, flag: str, is_broken: Callable[[], z3.BoolRef]) -> None:
        if flag in self.flags and self.lane == self.world.lane:
            self.poison = any_of(self.poison, z3.And(self.flags[flag], is_broken()))


def element_of(bits, type: Type, lane: int):
    return field_of(bits, lane * type.element_bits if type.lanes > 1 else 0, type.element_bits)


@dataclass
class Operation:
    """`meaning` takes a Node and an element of each source, and gives an element of the result:
    its bits, or a Value. With `is_whole` it takes and gives whole Values."""

    sources: tuple[Type, ...]
    result: Type
    meaning: Callable
    is_whole: bool = False

    def apply(self, node: Node, operands: list[Value]) -> Value:
        node.operands, node.result = tuple(operands), self.result
        if self.is_whole:
            return self.meaning(node, *operands)
        parts = [self.apply_to_lane(node, lane) for lane in range(self.result.lanes)]
        factors = parts[node.world.lane % len(parts)].factors
        if spare := self.result.width - self.result.bits:
            parts.append(Value(node.world.unknown("high_half", spare), number(-1, spare)))
        is_exact = all(part.free is None for part in parts)
        return Value(
            join([part.bits for part in parts]),
            None if is_exact else join([part.free_bits for part in parts]),
            any_of(node.poison, *(operand.poison for operand in operands)),
            factors,
        )

    def apply_to_lane(self, node: Node, lane: int) -> Value:
        node.lane = lane if self.result.lanes > 1 else node.world.lane
        pairs = zip(node.operands, self.sources, strict=True)
        part = self.meaning(node, *(element_of(value.bits, type, lane) for value, type in pairs))
        return part if isinstance(part, Value) else Value(part)
