"""Builds a test's IR, its input and the map of its output."""

from typing import NamedTuple

import sources
from values import (
    FRACTION_BITS,
    I1,
    I32,
    Aggregate,
    Type,
    Value,
    constant,
    power_of_two_above,
    random_bits,
    random_constant,
)

COLUMNS_OF_A_TYPE = 4


class Slot(NamedTuple):
    """A result: `stride` bytes for each work-item, from `offset` in the output."""

    offset: int
    stride: int
    type: Type
    label: str
    ulps: int


class Case:
    """A module with one kernel, which reads `%in` and writes `%out`."""

    def __init__(self, random, block, groups):
        self.random, self.block, self.groups = random, block, groups
        self.items = block * groups
        self.input = bytearray(16)
        self.input_type = random.choice(("ptr addrspace(1)", "ptr addrspace(4)"))
        self.columns = {}
        self.slots = []
        self.cell = None  # see sources.own_cell
        self.output_size = 0
        self.declarations = set()
        self.functions = []  # the kernel is the last
        self.arguments = []  # after the two buffers: each constant, and its bytes
        self.attributes = ""
        self.passes = None  # what opt makes of it first
        self.targets = ""  # a pattern that their flags match
        self.links_with_llc = False
        self.is_raw = False  # every run is with --optimize
        self.is_small = False  # it runs once, on any target
        self.needs_wave = False  # its lanes work together, so llc's code stands in for the host
        self.is_exact = False  # approximate instructions must give the same bits in each run
        self.host_rounds = 1  # with two, a work-item sees what later ones of its group store

    @property
    def buffer_size(self):
        return self.output_size + 64

    def text(self, functions):
        return "\n".join(sorted(self.declarations) + functions) + "\n"

    def add_input(self, data):
        self.input += bytes(-len(self.input) % 64)
        self.input += data
        return len(self.input) - len(data)

    def column(self, kind, cell, is_uniform):
        """The offset of an array of values, whose lanes are padded with noise to `cell` bytes."""
        key = (kind, cell, is_uniform, self.random.randrange(COLUMNS_OF_A_TYPE))
        if key not in self.columns:
            count = (self.groups if is_uniform else self.items) * power_of_two_above(kind.count)
            noise = 8 * cell - kind.bits
            numbers = [
                random_bits(self.random, kind) | self.random.getrandbits(noise) << kind.bits
                for _ in range(min(count, 300))
            ]
            cells = [number.to_bytes(cell, "little") for number in numbers]
            self.columns[key] = self.add_input(b"".join(self.random.choices(cells, k=count)))
        return self.columns[key]

    def add_slot(self, kind, stride, label, ulps=0):
        self.slots.append(Slot(self.output_size, stride, kind, label, ulps))
        self.output_size += -(-stride * self.items // 64) * 64
        return self.slots[-1]


class Function:
    def __init__(self, case):
        self.case, self.random = case, case.random
        self.lines, self.allocas = [], []
        self.names = 0
        self.lane = self.call(I32, "llvm.amdgcn.workitem.id.x")
        self.group = self.call(I32, "llvm.amdgcn.workgroup.id.x")
        first = self.binary("mul", self.group, case.block)
        # A group of one gives uniform addresses that no other work-item writes.
        self.item = first if case.block == 1 else self.binary("add", first, self.lane)
        self.input = Value(case.input_type, "%in")
        self.output = Value("ptr addrspace(1)", "%out")

    def finish(self, header):
        body = "\n".join(self.allocas + self.lines)
        self.case.functions.append(f"define {header} #0 {{\n{body}\n}}\n")

    def finish_kernel(self):
        self.put("ret void")
        parameters = [f"{self.input.type} noalias %in", f"{self.output.type} %out"]
        parameters += [f"{value.type} %p{i}" for i, (value, _) in enumerate(self.case.arguments)]
        self.finish(f"amdgpu_kernel void @test({', '.join(parameters)})")

    def fresh(self, prefix="v"):
        self.names += 1
        return f"{prefix}{self.names}"

    def put(self, text):
        self.lines.append("  " + text)

    def label(self, name):
        self.lines.append(name + ":")

    def make(self, kind, text):
        value = Value(kind, "%" + self.fresh())
        self.put(f"{value.name} = {text}")
        return value

    def alloca(self, kind, alignment=""):
        value = Value("ptr addrspace(5)", "%" + self.fresh("slot"))
        self.allocas.append(f"  {value.name} = alloca {kind}, {alignment}addrspace(5)")
        return value

    def call(self, kind, name, *arguments, flags="", tail=""):
        types = ", ".join(str(argument.type) for argument in arguments)
        self.case.declarations.add(f"declare {kind} @{name}({types})")
        text = f"call {flags} {kind} @{name}({', '.join(map(str, arguments))}){tail}"
        return self.put(text) if kind == "void" else self.make(kind, text)

    def intrinsic(self, name, first, *others, **extras):
        return self.call(first.type, f"llvm.{name}.{first.type.suffix}", first, *others, **extras)

    def binary(self, op, a, b, tail=""):
        b = constant(a.type, b) if isinstance(b, int) else b
        return self.make(a.type, f"{op} {a}, {b.name}{tail}")

    def compare(self, predicate, a, b):
        b = constant(a.type, b) if isinstance(b, int) else b
        op = "fcmp" if a.type.is_float else "icmp"
        return self.make(a.type.integer(1), f"{op} {predicate} {a}, {b.name}")

    def select(self, condition, a, b):
        b = constant(a.type, b) if isinstance(b, int) else b
        return self.make(a.type, f"select {condition}, {a}, {b}")

    def cast(self, op, value, kind):
        return value if value.type == kind else self.make(kind, f"{op} {value} to {kind}")

    def resize(self, value, bits):
        op = "trunc" if bits < value.type.bits else self.random.choice(("zext", "sext"))
        return self.cast(op, value, value.type.integer(bits))

    def member(self, aggregate, index):
        return self.make(aggregate.type.fields[index], f"extractvalue {aggregate}, {index}")

    def offset(self, pointer, amount, flags=""):
        amount = f"i64 {amount}" if isinstance(amount, int) else amount
        return self.make(pointer.type, f"getelementptr {flags} i8, {pointer}, {amount}")

    def element(self, pointer, index, stride, start):
        row = self.make(pointer.type, f"getelementptr inbounds [{stride} x i8], {pointer}, {index}")
        return self.offset(row, start, "inbounds")

    def bits_of(self, value):
        """Its bits, with every NaN the same one, since their signs and payloads are not defined."""
        kind = value.type
        if not kind.is_float:
            return value
        width, magnitude = FRACTION_BITS[kind.element], (1 << kind.bits - 1) - 1
        infinity = magnitude >> width << width
        bits = self.cast("bitcast", value, kind.integer())
        is_number = self.compare("ule", self.binary("and", bits, magnitude), infinity)
        return self.select(is_number, bits, infinity | 1 << width - 1)

    def settle(self, value):
        return self.cast("bitcast", self.bits_of(value), value.type)

    def read(self, kind, is_uniform):
        cell = power_of_two_above(max(kind.bits, 8)) // 8
        if cell < 4 and not kind.lanes and self.random.random() < 0.5:
            cell = 4
        start = self.case.column(kind, cell, is_uniform)
        stride = cell * power_of_two_above(kind.count)
        loaded = kind if 8 * cell == kind.bits else kind.integer(8 * cell)
        value = sources.load(self, loaded, self.group if is_uniform else self.item, stride, start)
        if loaded == kind:
            return value
        return self.cast("bitcast", self.cast("trunc", value, kind.integer()), kind)

    def source(self, kind, classes="ddduuc"):
        """A new value: divergent, uniform or constant, by a random letter of `classes`."""
        letter = self.random.choice(classes)
        if letter == "c":
            return random_constant(self.random, kind)
        if not kind.is_float and not kind.lanes and self.random.random() < 0.2:
            return sources.derived_integer(self, kind, letter == "u")
        return self.read(kind, letter == "u")

    def assemble(self, kind, operand):
        """A value of any type, whose scalars and vectors come from `operand`."""
        if not isinstance(kind, Aggregate):
            return operand(kind)
        value = Value(kind, "poison")
        for index, field in enumerate(kind.fields):
            member = self.assemble(field, operand)
            value = self.make(kind, f"insertvalue {value}, {member}, {index}")
        return value

    def leaves(self, value):
        if not isinstance(value.type, Aggregate):
            return [value]
        members = [self.member(value, index) for index in range(len(value.type.fields))]
        return [leaf for member in members for leaf in self.leaves(member)]

    def emit(self, value, label="", ulps=0):
        """Stores a result, to be compared."""
        for leaf in self.leaves(value):
            bits = self.bits_of(leaf)
            if not bits.type.is_bytes or (self.random.random() < 0.2 and not leaf.type.is_float):
                least = power_of_two_above(max(bits.type.bits, 8))
                bits = self.resize(
                    bits, max(least, min(128, least * self.random.choice((1, 1, 2, 4))))
                )
            stride = power_of_two_above(bits.type.size)
            slot = self.case.add_slot(leaf.type, stride, f"{label} {leaf}".strip(), ulps)
            address = self.element(self.output, self.item, stride, slot.offset)
            self.put(f"store {bits}, {address}, align {min(stride, 16)} ; result {slot.offset}")

    def flag(self):
        return constant(I1, self.random.getrandbits(1))
