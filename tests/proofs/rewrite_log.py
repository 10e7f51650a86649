"""Reads what -print-rewrites writes, which src/rewrite/log.h describes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from numbering import OPERATIONS, SPACES, TYPE_OF_NUMBER, access_field
from value_types import Type


class Inst(NamedTuple):
    op: str  # as rules name it; a machine operation has its number
    type: Type | None
    aux: int
    flags: int
    zero: int
    one: int
    sign_bits: int
    operands: tuple[int, ...]
    bits: int  # of a constant


def read_inst(op, type, aux, flags, zero, one, sign_bits, *rest) -> Inst:
    name = OPERATIONS[op] if op < len(OPERATIONS) else str(op)
    operands, bits = ((), rest[0]) if name == "const" else (rest, 0)
    return Inst(name, TYPE_OF_NUMBER.get(type), aux, flags, zero, one, sign_bits, operands, bits)


class Access(NamedTuple):
    """A load or a store of the function before it was combined."""

    is_load: bool
    group: int
    base: int
    offset: int
    size: int
    aux: int
    data: int
    demanded: int
    built: range  # the values that were made since the access before it


@dataclass
class Entry:
    kind: str
    arguments: tuple
    insts: list[Inst]  # as they were when it was logged, until the next entry is read


def merges_in(run: list[Access], insts: list[Inst]):
    """The shortest stretches of accesses that hold whole groups."""
    last = {access.group: at for at, access in enumerate(run) if access.group}
    start = end = -1
    for at, access in enumerate(run):
        if access.group:
            start, end = at if at > end else start, max(end, last[access.group])
        if at == end:
            yield Entry("merge", tuple(run[start : end + 1]), insts)


def may_alias(plain: int, volatile: int) -> bool:
    """Of two IrAccess, by their address spaces."""
    spaces = {SPACES[access_field(x, "space")] for x in (plain, volatile)}
    is_apart = len(spaces) == 2 and "SPACE_FLAT" not in spaces and "SPACE_CONSTANT" not in spaces
    return not is_apart and not access_field(plain, "invariant")


@dataclass
class Function:
    insts: list[Inst] = field(default_factory=list)
    run: list[Access] = field(default_factory=list)  # since the last barrier
    groups: set[int] = field(default_factory=set)  # before it
    passed: set[int] = field(default_factory=set)  # before a volatile access
    seen: int = 0  # the values that there were at the last access or barrier

    def add_access(self, kind: str, numbers: list[int]) -> None:
        built, self.seen = range(self.seen, len(self.insts)), len(self.insts)
        self.run.append(Access(kind == "load", *numbers, built))
        if self.run[-1].group in self.passed:
            self.groups.add(self.run[-1].group)

    def add_volatile(self, aux: int) -> None:
        self.seen = len(self.insts)
        self.passed |= {x.group for x in self.run if x.group and may_alias(x.aux, aux)}

    def add_barrier(self):
        groups = {access.group for access in self.run if access.group}
        if groups & self.groups:
            yield Entry("merge across a barrier", (), self.insts)
        yield from merges_in(self.run, self.insts)
        self.run, self.seen = [], len(self.insts)
        self.groups |= groups


def read_log(text: str):
    for line in text.splitlines():
        if not line.startswith("rewrite "):
            continue
        _, kind, *words = line.split()
        numbers = list(map(int, words))
        if kind == "start":
            function = Function()
        elif kind == "value":
            function.insts[numbers[0] : numbers[0] + 1] = [read_inst(*numbers[1:])]
        elif kind in ("load", "store"):
            function.add_access(kind, numbers)
        elif kind == "volatile":
            function.add_volatile(*numbers)
        elif kind == "barrier":
            yield from function.add_barrier()
        else:
            yield Entry(kind, tuple(numbers), function.insts)
