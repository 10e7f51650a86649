"""The claim that merged loads and stores give the same values, and leave the same memory, as those
that they replace. Two bases may be any distance apart, unless their accesses are marked apart."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import z3
from fact_claims import spread
from guards import constant
from numbering import SPACES, access_field
from rewrite_claims import Claim, byte_of
from rewrite_log import Access
from terms import below, differs
from world import Value, join, resize

FLAT, GLOBAL, CONSTANT = (SPACES.index(f"SPACE_{x}") for x in ("FLAT", "GLOBAL", "CONSTANT"))


class Transfer(NamedTuple):
    is_load: bool
    base: tuple[int, int]  # an address space and a value
    offset: int
    size: int
    data: int
    detail: int  # an old load's demanded bits, or whether a new one extends its sign
    object: int
    is_invariant: int

    @property
    def places(self):
        return [(self.base, self.offset + i) for i in range(self.size)]


def transfer(is_load: bool, base: int, offset: int, size: int, aux: int, data: int, detail: int):
    space, object, is_invariant = (access_field(aux, x) for x in ("space", "object", "invariant"))
    offset -= offset >> 63 << 64
    return Transfer(is_load, (space, base), offset, size, data, detail, object, is_invariant)


def new_transfer(insts, value: int) -> Transfer:
    inst = insts[value]
    base, offset, data = (*inst.operands, value)[:3]
    size, is_signed = inst.type.bits // 8, inst.flags & constant("IR_NSW")
    return transfer(inst.op == "load", base, insts[offset].bits, size, inst.aux, data, is_signed)


@cache
def is_distance(first, second, distance: int):
    return z3.BitVec(f"distance.{first}.{second}", 64) == distance


class Memory:
    def __init__(self, old: tuple[Transfer, ...]):
        self.objects = {place: x.object for x in old if x.object for place in x.places}
        self.invariant = {place for x in old if x.is_load and x.is_invariant for place in x.places}
        self.writes = []

    def are_apart(self, first, second) -> bool:
        spaces = {first[0][0], second[0][0]}
        if len(spaces) > 1:
            return first in self.invariant or (FLAT not in spaces and spaces != {GLOBAL, CONSTANT})
        objects = {self.objects.get(first), self.objects.get(second)}
        return first in self.invariant or (len(objects) > 1 and None not in objects)

    def writes_to(self, place) -> list[int]:
        """The writes that may have given a byte its value, in order."""
        found = []
        for at, (written, _) in enumerate(self.writes):
            if written == place:
                found = [at]
            elif written[0] != place[0] and not self.are_apart(place, written):
                found.append(at)
        return found

    def read(self, place) -> Value:
        value = Value(z3.BitVec(f"memory.{place}", 8))
        for written, data in (self.writes[at] for at in self.writes_to(place)):
            if written == place:
                value = data
                continue
            is_same = is_distance(place[0], written[0], place[1] - written[1])
            is_exact = data.free is None and value.free is None
            free = None if is_exact else z3.If(is_same, data.free_bits, value.free_bits)
            value = Value(z3.If(is_same, data.bits, value.bits), free)
        return value

    def run(self, transfers, values):
        """Gives each load with its bytes."""
        for x in transfers:
            if x.is_load:
                yield x, [self.read(place) for place in x.places]
            else:
                self.writes += [(p, byte_of(values[x.data], i)) for i, p in enumerate(x.places)]


def differences(before: Memory, after: Memory):
    """Where the same places are written in the same order, it is enough to compare the data."""
    pairs = set()
    for place in dict.fromkeys(place for place, _ in before.writes + after.writes):
        old, new = before.writes_to(place), after.writes_to(place)
        if [before.writes[at][0] for at in old] == [after.writes[at][0] for at in new]:
            pairs |= set(zip(old, new, strict=True))
        else:
            yield differs(before.read(place), after.read(place))
    yield from (differs(before.writes[x][1], after.writes[y][1]) for x, y in sorted(pairs))


@dataclass(frozen=True)
class Merge(Claim):
    old: tuple[Transfer, ...]
    new: tuple[Transfer, ...]

    @classmethod
    def read(cls, insts, accesses: tuple[Access, ...]):
        """A load that the builder shared with an earlier one is taken to come first."""
        old = [transfer(x.is_load, *x[2:8]) for x in accesses]
        first, end = accesses[0].built.start, accesses[-1].built.stop
        shared = sorted(x for x in below(insts, [x.data for x in old if x.is_load]) if x < first)
        values = [x for x in (*shared, *range(first, end)) if insts[x].op in ("load", "store")]
        values = [x for x in values if not access_field(insts[x].aux, "is_volatile")]
        return cls(tuple(old), tuple(new_transfer(insts, x) for x in values))

    def sides(self, insts):
        before = [x.data for x in self.old if not x.is_load] + [
            x.data for x in self.new if x.is_load
        ]
        return before, [x.data for x in self.old if x.is_load] + [x.data for x in self.new]

    def renumbered(self, recipe):
        origins = {}

        def renumber(x: Transfer) -> Transfer:
            number, origin = origins.setdefault(x.base, (len(origins), x.offset))
            base = (x.base[0], number)
            return x._replace(base=base, offset=x.offset - origin, data=recipe.add(x.data))

        return Merge(tuple(map(renumber, self.old)), tuple(map(renumber, self.new)))

    def failure(self, world, values):
        before, after, facts, wrong = Memory(self.old), Memory(self.old), [], []
        for load, parts in after.run(self.new, values):
            loaded, bits = values[load.data].bits, join([x.bits for x in parts])
            facts.append(loaded == resize(bits, loaded.size(), bool(load.detail)))
        for load, parts in before.run(self.old, values):
            actual = values[load.data]
            width = actual.bits.size()
            bits, free = join([x.bits for x in parts]), join([x.free_bits for x in parts])
            mask = z3.simplify(spread(load.detail, width)).as_long()
            wrong.append(differs(Value(resize(bits, width), resize(free, width)), actual, mask))
        return z3.And(*facts, z3.Or([*wrong, *differences(before, after)]))
