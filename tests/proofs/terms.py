"""Turns logged values into Z3 terms, with the meanings that rules are checked by.

Only some values are expanded. Any other is an unknown, of which its known bits and its sign bits
are assumed: check_facts.py proves those. An unknown is more general than what it stands for, so a
proof holds however few are expanded."""

import z3
from guards import constant
from legal_floats import LEGAL
from rewrite_log import Inst
from value_types import I1, I16, I32, I64
from world import TRUE, WRAP, Node, Value, World, field_of, join, number, resize

MOST_VALUES = 400  # under one side of a claim
# Each bit of the result is one operand's bit, or follows from the same bit of each.
BITWISE = ("and", "or", "xor", "shl", "lshr", "ashr", "alignbit", "perm")


def width_of(inst: Inst) -> int:
    if inst.op in ("cmp", "carry", "class"):
        return 1
    return 32 if inst.op == "frexp_exp" else inst.type.width


def has_meaning(inst: Inst) -> bool:
    if inst.op in ("const", "undef", "part", "tuple"):
        return True
    return (
        inst.type in (I1, I16, I32, I64)
        and inst.type in LEGAL.get(inst.op, ())
        and "_from_" not in inst.op
        and inst.op != "keep"
    )


def below(insts: list[Inst], roots, ends=frozenset(), depth: int = MOST_VALUES) -> set[int]:
    """The values that the roots are made of, nearest first, as far as the `ends`."""
    found, level = set(roots), set(roots)
    while level and depth and len(found) < MOST_VALUES:
        inner = (insts[x] for x in level - ends)
        level = {x for inst in inner if has_meaning(inst) for x in inst.operands} - found
        found, depth = found | level, depth - 1
    return found


def expansions(insts: list[Inst], before, after):
    """Sets of values to expand, each larger than the last. The first has what is new, and what lies
    between the old values and those that the new ones are made of."""
    old = below(insts, before)
    new = below(insts, after, old)
    sources, between = new & old, set()
    for value in sorted(old):
        if has_meaning(insts[value]) and any(
            (x in sources or x in between) and insts[x].op != "const" for x in insts[value].operands
        ):
            between.add(value)
    expanded = new - old | between
    yield expanded
    for depth in (2, 5, 12):
        yield expanded | below(insts, {*before, *between, *sources}, depth=depth)


class Recipe:
    """The values that a claim reads, numbered afresh, so that claims of one form are equal."""

    def __init__(self, insts: list[Inst], expanded: set[int], reads_flags: bool = False):
        self.insts, self.expanded, self.numbers, self.steps = insts, expanded, {}, []
        self.flag_mask = sum(map(constant, WRAP)) if reads_flags else 0

    def add(self, value: int) -> int:
        if value not in self.numbers:
            inst = self.insts[value]
            if inst.op in ("const", "undef") or (value in self.expanded and has_meaning(inst)):
                operands = tuple(map(self.add, inst.operands))
                step = (
                    inst.op,
                    inst.type,
                    inst.aux or inst.bits,
                    inst.flags & self.flag_mask,
                    operands,
                )
            else:
                step = ("unknown", width_of(inst), inst.zero, inst.one, inst.sign_bits)
            self.numbers[value] = len(self.steps)
            self.steps.append(step)
        return self.numbers[value]


def unknown(world: World, width: int, zero: int, one: int, sign_bits: int) -> Value:
    """What is known is built into the term, where Z3's simplifier sees it."""
    bits = world.unknown("value", width - sign_bits + 1)
    bits = z3.SignExt(sign_bits - 1, bits) if sign_bits > 1 else bits
    if width > 64 or not (zero | one) % (1 << width):
        return Value(bits)
    return Value(bits & number(~(zero | one), width) | number(one, width))


def apply(world: World, op: str, type, aux: int, flags: int, operands: list[Value]) -> Value:
    """Undefined bits stay free where they are only moved or masked."""
    if op == "tuple":
        free = (
            join([x.free_bits for x in operands])
            if any(x.free is not None for x in operands)
            else None
        )
        return Value(join([x.bits for x in operands]), free, z3.Or([x.poison for x in operands]))
    if op == "part":
        (x,) = operands
        free = None if x.free is None else field_of(x.free, 32 * aux, type.width)
        return Value(field_of(x.bits, 32 * aux, type.width), free, x.poison)
    (operation,) = LEGAL[op][type]
    node = Node(world, number(aux, 32), {x: TRUE for x in WRAP if flags & constant(x)})
    value = operation.apply(node, operands)
    if op in BITWISE and any(x.free is not None for x in operands):
        zeros = operation.apply(node, [Value(x.bits & ~x.free_bits) for x in operands])
        ones = operation.apply(node, [Value(x.bits | x.free_bits) for x in operands])
        value.free = zeros.bits ^ ones.bits
    return value


def evaluate(steps: tuple, world: World) -> list[Value]:
    values = []
    for op, *fields in steps:
        if op == "unknown":
            values.append(unknown(world, *fields))
            continue
        type, aux, flags, operands = fields
        if op == "const":
            values.append(Value(number(aux, type.width)))
        elif op == "undef":
            values.append(Value(world.unknown("undef", type.width), number(-1, type.width)))
        else:
            values.append(apply(world, op, type, aux, flags, [values[x] for x in operands]))
    return values


def differs(expected: Value, actual: Value, mask: int = -1):
    """In the simplest form that will do, since that decides how hard the proof is."""
    a, b = (resize(x.bits, mask.bit_length()) if mask > 0 else x.bits for x in (expected, actual))
    if expected.free is None and (mask < 0 or not mask & mask + 1):
        return a != b
    return (a ^ b) & ~resize(expected.free_bits, a.size()) & mask != 0
