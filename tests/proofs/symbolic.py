"""Symbolic execution of LLVM IR. A number is a Python int or a Z3 term, and every address is an
int. At a branch on a term both ways run to the end of the function, where their states merge."""

import operator
import re
from collections import defaultdict
from functools import cache

import z3
from llvm_text import Module, split, typed
from world import as_bit, field_of, join, number, resize

STACK = 1 << 40  # the variables lie below it

# Each for terms, and for ints.
ARITHMETIC = {
    "add": (operator.add,) * 2,
    "sub": (operator.sub,) * 2,
    "mul": (operator.mul,) * 2,
    "and": (operator.and_,) * 2,
    "or": (operator.or_,) * 2,
    "xor": (operator.xor,) * 2,
    "shl": (operator.lshift,) * 2,
    "lshr": (z3.LShR, operator.rshift),
    "ashr": (operator.rshift,) * 2,
    "udiv": (z3.UDiv, operator.floordiv),
    "urem": (z3.URem, operator.mod),
    "eq": (operator.eq,) * 2,
    "ne": (operator.ne,) * 2,
    **{
        f"u{x}": (getattr(z3, f"U{x.upper()}"), getattr(operator, x)) for x in "lt le gt ge".split()
    },
    **{f"s{x}": (getattr(operator, x),) * 2 for x in "lt le gt ge".split()},
}
ON_SIGNED = ("ashr", "slt", "sle", "sgt", "sge")


@cache
def width_of(type: str) -> int:
    return 64 if type == "ptr" else int(type[1:])


def signed(value: int, width: int) -> int:
    return value - (value >> width - 1 << width)


def term(value, width: int):
    return number(value, width) if isinstance(value, int) else value


def settled(value):
    """An int, if the term is plainly one."""
    simple = value if isinstance(value, int) else z3.simplify(value)
    return simple.as_long() if z3.is_bv_value(simple) else value


def is_same(a, b) -> bool:
    return a is b or (isinstance(a, int) and isinstance(b, int) and a == b)


def merged(condition, a, b, width: int):
    if isinstance(a, tuple):  # the ABI returns a struct as two i64
        return tuple(merged(condition, x, y, 64) for x, y in zip(a, b, strict=True))
    return a if is_same(a, b) else z3.If(condition, term(a, width), term(b, width))


def bit_length(bits):
    """By binary search, which makes a small term."""
    if bits.size() == 1:
        return resize(bits, 8)
    half = bits.size() // 2
    low, high = field_of(bits, 0, half), field_of(bits, half, bits.size() - half)
    return z3.If(high == 0, bit_length(low), bit_length(high) + half)


def trailing_zeros(bits):
    if bits.size() == 1:
        return resize(~bits, 8)
    half = bits.size() // 2
    low, high = field_of(bits, 0, half), field_of(bits, half, bits.size() - half)
    return z3.If(low == 0, trailing_zeros(high) + half, trailing_zeros(low))


COUNTS = {
    "ctlz": lambda x: x.size() - bit_length(x),
    "cttz": trailing_zeros,
    "ctpop": lambda x: sum(resize(field_of(x, i, 1), 32) for i in range(x.size())),
}


def byte_term(cell):
    """A byte of memory is an int, or a term with the number of a byte in it."""
    return number(cell, 8) if isinstance(cell, int) else field_of(cell[0], 8 * cell[1], 8)


class Machine:
    def __init__(self, module: Module):
        self.module = module
        self.addresses, self.constants, self.end = {}, {}, 64
        self.memory, self.top = {}, STACK
        self.replacements = {}  # Python functions that stand for those of the module
        self.multiply = operator.mul  # of two terms
        self.taken = defaultdict(set)  # the edges of each function that have run

    def address_of(self, name: str) -> int:
        if name not in self.addresses:
            type, value = typed(self.module.variables[name])
            start = self.addresses[name] = self.end
            self.end += self.module.layout(type)[0] + 64
            self.initialise(start, type, value)
        return self.addresses[name]

    def initialise(self, address: int, type: str, value: str) -> None:
        if value.startswith('c"'):
            for at, text in enumerate(re.findall(r"\\\\|\\..|.", value[2:-1]), address):
                self.constants[at] = int(text[1:], 16) if len(text) == 3 else ord(text[0])
        elif value[0] in "[{<":
            items = split(value.strip("<>")[1:-1])
            for (offset, _), item in zip(self.module.layout(type)[2], items, strict=True):
                self.initialise(address + offset, *typed(item))
        elif value != "zeroinitializer":
            for i in range(width_of(type) // 8):
                self.constants[address + i] = int(value) >> 8 * i & 255

    def cell(self, address: int):
        return self.memory.get(address, self.constants.get(address, 0))

    def load(self, address: int, size: int):
        cells = [self.cell(address + i) for i in range(size)]
        if all(isinstance(x, int) for x in cells):
            return int.from_bytes(bytes(cells), "little")
        whole = cells[0][0] if isinstance(cells[0], tuple) else None
        if all(isinstance(x, tuple) and x[0] is whole and x[1] == i for i, x in enumerate(cells)):
            return resize(whole, 8 * size)
        return join([byte_term(x) for x in cells])

    def store(self, address: int, size: int, value) -> None:
        for i in range(size):
            self.memory[address + i] = (
                value >> 8 * i & 255 if isinstance(value, int) else (value, i)
            )

    def operand(self, names: dict, type: str, text: str):
        if text[0] in "%@":
            return names[text] if text[0] == "%" else self.address_of(text)
        if text.startswith("getelementptr"):
            return self.element_address(names, split(text[text.index("(") + 1 : -1]))
        if type[0] in "[{":
            return (0, 0)
        words = {"true": 1, "false": 0, "null": 0, "undef": 0, "poison": 0}
        return words[text] if text in words else int(text) % (1 << width_of(type))

    def read(self, names: dict, text: str):
        return self.operand(names, *typed(text))

    def element_address(self, names: dict, arguments: list[str]) -> int:
        type, base, first, *indices = arguments
        address = self.read(names, base) + self.read(names, first) * self.module.layout(type)[0]
        for index in indices:
            offset, type = self.module.layout(type)[2][self.read(names, index)]
            address += offset
        return address % (1 << 64)

    def compute(self, name: str, names: dict, first: str, second: str, is_test: bool):
        type = typed(first)[0]
        width, a, b = width_of(type), self.read(names, first), self.operand(names, type, second)
        on_terms, on_ints = ARITHMETIC[name]
        if isinstance(a, int) and isinstance(b, int):
            a, b = (signed(a, width), signed(b, width)) if name in ON_SIGNED else (a, b)
            return int(on_ints(a, b)) % (1 << width)
        if name == "mul" and not isinstance(a, int) and not isinstance(b, int):
            return self.multiply(a, b)
        result = on_terms(term(a, width), term(b, width))
        return as_bit(result) if is_test else result

    def convert(self, opcode: str, names: dict, text: str):
        source, target = text.split(" to ")
        value, width = self.read(names, source), width_of(target)
        if not isinstance(value, int):
            return resize(value, width, opcode == "sext")
        extended = signed(value, width_of(source.split()[0])) if opcode == "sext" else value
        return extended % (1 << width)

    def invoke(self, names: dict, text: str):
        type, name, arguments = parse_call(text)
        values = [self.read(names, x) for x in arguments]
        if name in self.replacements:
            return self.replacements[name](*values)
        if not name.startswith("llvm."):
            return self.call(name, *values)
        name = name.split(".")[1]
        if name in COUNTS:
            return settled(resize(COUNTS[name](term(values[0], width_of(type))), width_of(type)))
        target, source, size, _ = values
        cell = {"memcpy": lambda i: self.cell(source + i), "memset": lambda i: source}[name]
        self.memory.update({target + i: cell(i) for i in range(size)})
        return None

    def step(self, opcode: str, arguments: list[str], names: dict):
        match opcode:
            case "load":
                return self.load(self.read(names, arguments[1]), width_of(arguments[0]) // 8)
            case "store":
                value, address = (self.read(names, x) for x in arguments)
                return self.store(address, width_of(arguments[0].split()[0]) // 8, value)
            case "getelementptr":
                return self.element_address(names, arguments)
            case "alloca":
                self.top += self.module.layout(arguments[0])[0]
                return self.top - self.module.layout(arguments[0])[0]
            case "zext" | "sext" | "trunc":
                return self.convert(opcode, names, arguments[0])
            case "icmp":
                predicate, first = arguments[0].split(" ", 1)
                return self.compute(predicate, names, first, arguments[1], True)
            case "select":
                condition, a, b = (self.read(names, x) for x in arguments)
                if isinstance(condition, int):
                    return a if condition else b
                return merged(condition == 1, a, b, width_of(arguments[1].split()[0]))
            case "call":
                return self.invoke(names, arguments[0])
            case "extractvalue":
                return self.read(names, arguments[0])[int(arguments[1])]
            case "insertvalue":
                members = list(self.read(names, arguments[0]))
                members[int(arguments[2])] = self.read(names, arguments[1])
                return tuple(members)
        return self.compute(opcode, names, *arguments, False)

    def call(self, name: str, *values):
        function, frame = self.module.function(name), self.top
        names = dict(zip(function.parameters, values, strict=True))
        result, _ = self.run(name, None, next(iter(function.blocks)), names)
        for address in range(frame, self.top):
            self.memory.pop(address, None)
        self.top = frame
        return result

    def enter(self, block: list, origin: str, names: dict) -> None:
        arriving = {}
        for result, opcode, arguments in block:
            if opcode == "phi":
                type, first = typed(arguments[0])
                ways = {label: x for x, label in (split(y[1:-1]) for y in [first, *arguments[1:]])}
                arriving[result] = self.operand(names, type, ways[origin])
        names |= arriving
        for result, opcode, arguments in block[:-1]:
            if opcode != "phi":
                names[result] = self.step(opcode, arguments, names)

    def run(self, name: str, origin: str | None, label: str, names: dict):
        """From a block to the function's end. Gives the result and its type."""
        block = self.module.function(name).blocks[label]
        self.enter(block, origin, names)
        _, opcode, arguments = block[-1]
        if opcode == "ret":
            type = arguments[0].split()[0]
            return None if type == "void" else self.read(names, arguments[0]), type
        if len(arguments) == 1:
            return self.run(name, label, arguments[0].split()[1], names)
        value = settled(self.read(names, arguments[0]))
        if opcode == "switch":
            cases = dict(re.findall(r"(-?\d+), label (\S+)", arguments[1]))
            self.taken[name].add((label, str(value)))
            return self.run(name, label, cases.get(str(int(value)), arguments[1].split()[1]), names)

        def go(way: str):
            self.taken[name].add((label, way))
            return self.run(name, label, arguments[1 + (way == "false")].split()[1], dict(names))

        if isinstance(value, int):
            return go("true" if value else "false")
        return self.go_both_ways(value == 1, go)

    def go_both_ways(self, condition, go):
        before = dict(self.memory)
        a, type = go("true")
        if_true, self.memory = self.memory, before
        b, _ = go("false")
        for address in if_true.keys() | self.memory.keys():
            x, y = if_true.get(address, 0), self.memory.get(address, 0)
            if not is_same(x, y):
                self.memory[address] = (z3.If(condition, byte_term(x), byte_term(y)), 0)
        return merged(condition, a, b, width_of(type) if type[0] == "i" else 64), type


@cache
def parse_call(text: str):
    type, name, arguments = re.fullmatch(r"(.*?) @([\w.]+)\((.*)\)", text).groups()
    return type, name, split(arguments)
