"""Random programs: expressions, control flow, memory and calls."""

import re

from kernel import Case, Function
from memory import Array, Memory, Optional
from operations import INTEGER_PREDICATES, SHAPE_OPERATIONS, operations_on
from values import (
    I1,
    I8,
    I16,
    I32,
    I64,
    Aggregate,
    Value,
    constant,
    random_aggregate,
    random_constant,
    random_type,
)

CHEAP = "add sub xor and or field merge_fields nested nested resize resize compare select".split()
CHEAP += "fadd fmul fused negate convert choose_by_comparing chain dot_product".split()
PASSES = ("mem2reg", "mem2reg", "mem2reg,simplifycfg", "mem2reg,instcombine<no-verify-fixpoint>")
PASSES += (None, "default<O2>")
PRIVATE_SPACES = ("private", "private", "private", "aligned")
# Each is an exclusive or, which the host does in its place.
ASSEMBLY = (
    '"v_xor_b32 $0, $1, $2", "=v,v,v"',
    '"v_xor_b32 $0, $0, $2", "=v,0,v"',
    '"v_xor_b32 $0, $1, $2", "={v5},{v1},{v0}"',
    '"v_mov_b32 $0, $1\\0Av_xor_b32 $0, $0, $2", "=&v,v,v"',
    '"v_mov_b32 v2, $1\\0As_mov_b32 s4, 0\\0Av_xor_b32 $0, v2, $2", "=v,v,v,~{v2},~{s4}"',
)
SPACES = ("global", "lds") * 4 + PRIVATE_SPACES


def spell_parameter(kind, mark, name):
    if mark == "byval":
        return f"ptr addrspace(5) byval({kind}) {name}"
    return f"{kind} {mark} {name}"


class Program:
    """Writes statements. `pool` holds the values that dominate the next one."""

    def __init__(self, f, types, classes):
        self.f, self.random = f, f.random
        self.types, self.classes = types, classes
        self.pool, self.variables, self.callees = [], [], []
        self.exits = []  # labels that a statement may leave for
        self.memory = None
        self.cheap = 0.7

    def get(self, kind):
        chance = self.random.random()
        if chance < 0.15:
            return random_constant(self.random, kind)
        slots = [slot for slot, held in self.variables if held == kind]
        if slots and chance < 0.5:
            return self.f.make(kind, f"load {kind}, {self.random.choice(slots)}")
        same = [value for value in self.pool if value.type == kind]
        if same and chance < 0.85:
            return self.random.choice(same[-self.random.choice((1, 3, 50)) :])
        near = [v for v in self.pool if v.type.lanes == kind.lanes and not v.type.is_float]
        if near and not kind.is_float and chance < 0.95:
            return self.f.resize(self.random.choice(near[-8:]), kind.bits)
        return self.f.source(kind, self.classes)

    def keep(self, values, chance):
        for value in values:
            self.pool += self.f.leaves(value)
            if self.random.random() < chance:
                self.f.emit(value)

    def compute(self, kind=None):
        kind = kind or self.random.choice(self.types)
        operations = SHAPE_OPERATIONS if self.random.random() < 0.1 else operations_on(kind)
        names = [name for name in CHEAP if name in operations]
        is_cheap = names and self.random.random() < self.cheap
        name = self.random.choice(names if is_cheap else list(operations))
        self.keep([operations[name](self.f, kind, self.get)], 0.25)

    def add_variables(self, count):
        for _ in range(count):
            kind = self.random.choice(self.types + [I1])
            self.variables.append((self.f.alloca(kind), kind))
            self.f.put(f"store {self.f.source(kind, 'duucc')}, {self.variables[-1][0]}")

    def emit_variables(self):
        for slot, kind in self.variables:
            self.f.emit(self.f.make(kind, f"load {kind}, {slot}"), "variable")

    def assign(self):
        f = self.f
        slot, kind = self.random.choice(self.variables)
        value = self.get(kind)
        if self.random.random() < 0.6:
            op = "fadd" if kind.is_float else self.random.choice(("add", "xor", "sub"))
            value = f.binary(op, f.make(kind, f"load {kind}, {slot}"), value)
        f.put(f"store {value}, {slot}")

    def call(self):
        names, result, parameters = self.random.choice(self.callees)
        f = self.f
        callee = Value("ptr", names[-1])
        if len(names) > 1:
            callee = f.select(f.cast("trunc", f.group, I1), Value("ptr", names[0]), callee)
        arguments = [str(f.input), str(f.output)] + [self.argument(*each) for each in parameters]
        self.keep([f.make(result, f"call {result} {callee.name}({', '.join(arguments)})")], 0.7)

    def argument(self, kind, mark):
        f = self.f
        if mark == "inreg":
            group = f.binary("mul", f.cast("zext", f.group, kind), self.random.getrandbits(64))
            return spell_parameter(kind, mark, group.name)
        value = f.assemble(kind, self.get)
        if mark != "byval":
            return spell_parameter(kind, mark, value.name)
        slot = f.alloca(kind)
        f.put(f"store {value}, {slot}")
        return spell_parameter(kind, mark, slot.name)

    def cross_lanes(self):
        """Uses of a ballot whose results are the same in a wave of any size."""
        f = self.f
        votes = f.call(I64, "llvm.amdgcn.ballot.i64", self.condition())
        everyone = f.call(I64, "llvm.amdgcn.ballot.i64", constant(I1, 1))
        lane = f.call(I32, "llvm.amdgcn.mbcnt.lo", constant(I32, -1), constant(I32, 0))
        lane = f.call(I32, "llvm.amdgcn.mbcnt.hi", constant(I32, -1), lane)
        lane = f.binary("and", f.cast("zext", lane, I64), 63)
        own = f.cast("trunc", f.binary("lshr", votes, lane), I1)
        self.keep([own, f.binary("and", votes, f.binary("xor", everyone, -1))], 0.8)

    def simple(self):
        chance = self.random.random()
        if self.random.random() < 0.02:
            self.cross_lanes()
        elif self.random.random() < 0.02:
            text = f"call i32 asm {self.random.choice(ASSEMBLY)}({self.get(I32)}, {self.get(I32)})"
            self.keep([self.f.make(I32, text)], 0.8)
        elif self.memory and chance < 0.25:
            self.keep(self.memory.step(self.get), 0.6)
        elif self.callees and chance > 0.85:
            self.call()
        elif self.variables and chance < 0.65:
            self.assign()
        else:
            self.compute()

    def condition(self):
        f, chance = self.f, self.random.random()
        if chance < 0.5:
            return f.read(I1, chance < 0.3)
        if chance < 0.7:
            return self.get(I1)
        return f.compare(self.random.choice(INTEGER_PREDICATES), self.get(I32), self.get(I32))

    def branch(self, condition, if_true, if_false):
        self.f.put(f"br {condition}, label %{if_true}, label %{if_false}")

    def arm(self, label, depth, then):
        kept = len(self.pool)
        self.f.label(label)
        self.statements(depth - 1)
        self.f.put(f"br label %{then}")
        del self.pool[kept:]

    def choice(self, depth):
        first, second, join = (self.f.fresh(name) for name in ("then", "else", "join"))
        has_else = self.random.random() < 0.5
        targets = self.random.sample((first, second if has_else else join), 2)
        self.branch(self.condition(), *targets)
        self.arm(first, depth, join)
        if has_else:
            self.arm(second, depth, join)
        self.f.label(join)

    def jump_by_value(self, targets):
        f, kind = self.f, self.random.choice((I8, I32, I32, I64))
        value = f.read(kind, True) if self.random.random() < 0.4 else self.get(kind)
        start = self.random.choice((0, 0, -3, 100))
        value = f.binary("add", f.binary("and", value, 7), start)
        numbers = self.random.sample(range(start, start + 9), self.random.randint(1, 8))
        cases = [f"{constant(kind, n)}, label %{self.random.choice(targets)}" for n in numbers]
        f.put(f"switch {value}, label %{self.random.choice(targets)} [ {' '.join(cases)} ]")

    def switch(self, depth):
        labels = [self.f.fresh("case") for _ in range(self.random.randint(2, 4))]
        self.jump_by_value(labels + self.exits[-1:])
        for index, label in enumerate(labels[:-1]):
            self.arm(label, depth, self.random.choice((labels[index + 1], labels[-1])))
        self.f.label(labels[-1])

    def counter(self):
        slot = self.f.alloca(I32)
        self.f.put(f"store i32 0, {slot}")
        return slot

    def count(self, slot, limit):
        """Adds one, and says whether the count is still under the limit."""
        number = self.f.binary("add", self.f.make(I32, f"load i32, {slot}"), 1)
        self.f.put(f"store {number}, {slot}")
        self.pool.append(number)
        return self.f.compare("ult", number, limit)

    def loop(self, depth):
        f = self.f
        header, body, latch, done = (f.fresh(name) for name in ("loop", "body", "latch", "done"))
        slot, limit = self.counter(), f.binary("and", f.source(I32, "dduuc"), 3)
        f.put(f"br label %{header}")
        f.label(header)
        for _ in range(self.random.randrange(3)):
            self.simple()
        tests_first = self.random.random() < 0.4
        if tests_first:
            self.branch(self.count(slot, f.binary("add", limit, 1)), body, done)
            f.label(body)
        kept = len(self.pool)
        self.exits += [header if tests_first else latch, done]
        self.statements(depth - 1)
        del self.exits[-2:], self.pool[kept:]
        f.put(f"br label %{latch}")
        f.label(latch)
        if tests_first:
            f.put(f"br label %{header}")
        else:
            self.branch(self.count(slot, limit), header, done)
            del self.pool[kept:]
        f.label(done)

    def leave(self, depth):
        away, stay = self.f.fresh("leave"), self.f.fresh("stay")
        target = self.random.choice(self.exits[-self.random.choice((2, 9)) :])
        condition = self.f.binary("and", self.condition(), self.condition())
        if self.random.random() < 0.5:
            self.branch(condition, target, stay)
        else:
            self.branch(condition, away, stay)
            self.arm(away, min(depth, 1), target)
        self.f.label(stay)

    def assertion(self, _):
        """A branch that no work-item takes."""
        f = self.f
        fails, holds = f.fresh("fails"), f.fresh("holds")
        number = self.random.choice((f.group, f.item))
        self.branch(f.compare("eq", number, 1000), fails, holds)
        f.label(fails)
        if self.random.random() < 0.5:
            f.call("void", "llvm.trap")
        f.put("unreachable")
        f.label(holds)

    def tangle(self, depth, most=7):
        """Any graph at all. A count bounds the jumps backwards."""
        f = self.f
        labels = [f.fresh("node") for _ in range(self.random.randint(most // 2, most))]
        slot, kept = self.counter(), len(self.pool)
        other = self.random.choice(labels[:1] * len(labels) + labels)
        if most > 7:
            self.jump_by_value(labels)
        else:
            self.branch(self.condition(), labels[0], other)
        for index, label in enumerate(labels[:-1]):
            f.label(label)
            self.assign()
            self.statements(min(depth - 1, self.random.randrange(2)))
            later, chance = labels[index + 1 :], self.random.random()
            if chance < 0.45:
                again = f.binary("and", self.count(slot, 5), self.condition())
                earlier = self.random.choices(labels[: index + 1], k=2)
                if chance < 0.1:
                    self.branch(again, label + "back", later[0])
                    f.label(label + "back")
                    self.branch(self.condition(), *earlier)
                else:
                    self.branch(again, earlier[0], later[0])
            elif chance < 0.85:
                self.branch(self.condition(), later[0], self.random.choice(later))
            else:
                self.jump_by_value(later)
            del self.pool[kept:]
        f.label(labels[-1])

    def statements(self, depth):
        kinds = [self.choice, self.choice, self.loop, self.loop, self.switch, self.tangle] * 2
        kinds.append(self.assertion)
        for _ in range(self.random.randint(0, 4)):
            chance = self.random.random()
            if depth > 0 and chance < 0.45:
                self.random.choice(kinds)(depth)
            elif self.exits and chance > 0.85:
                self.leave(depth)
            else:
                self.simple()


def start(random, block=None):
    block = block or random.choice((1, 37, 64, 70))
    f = Function(Case(random, block, 24 if block == 1 else 8))
    f.case.passes = random.choice(PASSES)
    if random.random() < 0.3:  # which allows more registers
        f.case.attributes = f'"amdgpu-flat-work-group-size"="1,{block}"'
    return f


def widen_frame(f):
    """Puts what follows in the frame beyond the reach of an instruction's offset."""
    padding = f.alloca(f"[{f.random.choice((4000, 4200, 9000))} x i8]")
    f.put(f"store volatile i8 0, {padding}")


def some_types(random, vectors=0.2):
    return [I32] + [random_type(random, vectors) for _ in range(random.randint(1, 4))]


def limit_registers(case):
    vector, scalar = case.random.choice((24, 32, 48, 64)), case.random.choice((32, 40, 48, 102))
    case.attributes = f'"amdgpu-num-vgpr"="{vector}" "amdgpu-num-sgpr"="{scalar}"'


def expressions(random, seed):
    f = start(random, 35)
    types = [I8, I16, I32, I32, I32, I64] if seed % 2 else some_types(random, 0.3)
    program = Program(f, types, random.choice(("d", "dddu", "duu", "u")))
    for _ in range(150):
        program.compute()
    f.finish_kernel()
    return f.case


def memory(random, seed):
    f = start(random)
    program = Program(f, [I32], random.choice(("dddu", "duu")))
    spaces = random.choices(SPACES, k=random.randint(1, 3))
    program.memory = Memory(f, spaces if seed % 4 else ["private"])
    step = program.memory.step if seed % 3 else program.memory.crowd
    for _ in range(25):
        program.keep(step(program.get), 0.9)
    program.memory.emit()
    f.finish_kernel()
    return f.case


def write_body(program, variables, statements, depth, may_return=False):
    f = program.f
    program.add_variables(variables)
    end, early = f.fresh("end"), f.fresh("early")
    program.exits = [early, end] if may_return else [end]
    kept = len(program.pool)
    for _ in range(statements):
        program.statements(depth)
    del program.pool[kept:]
    f.put(f"br label %{end}")
    if may_return:
        f.label(early)
        program.emit_variables()
        f.put("ret void")
    f.label(end)
    program.emit_variables()
    if program.memory:
        program.memory.emit()


def control(random, seed):
    f = start(random)
    program = Program(f, some_types(random), "dduu")
    program.cheap = 0.95
    if seed % 4 == 0:
        program.memory = Memory(f, random.choices(SPACES, k=random.randint(1, 2)))
    elif seed % 4 == 1:
        program.memory = Optional(f, random.choice(program.types))
    elif seed % 4 == 2:
        program.memory = Array(f, random_type(random, 0.15, is_plain=True))
    write_body(program, random.randint(2, 8), random.randint(1, 3), random.randint(1, 3), True)
    f.finish_kernel()
    return f.case


def graphs(random, _):
    """Graphs of any shape, the last as large as a state machine, with little in their blocks."""
    f = start(random, 37)
    program = Program(f, [I32], "dduu")
    program.cheap = 1
    program.add_variables(3)
    for most in [7] * 7 + [120]:
        program.exits = [f.fresh("after")]
        program.tangle(random.randrange(2) if most == 7 else 0, most)
        f.put(f"br label %{program.exits[0]}")
        f.label(program.exits[0])
        program.emit_variables()
        for slot, kind in program.variables:
            f.put(f"store {f.source(kind, 'uc')}, {slot}")
    f.finish_kernel()
    return f.case


def pressure(random, seed):
    f = start(random)
    if seed % 4:
        limit_registers(f.case)
    if seed % 3 == 0:
        widen_frame(f)
    program = Program(f, some_types(random, 0.3) + [I64], random.choice(("dddu", "duuu")))
    program.cheap = 0.9
    count = 50 if seed % 4 else 250
    program.pool = [f.source(random.choice(program.types), "duu") for _ in range(count)]
    held = list(program.pool)
    write_body(program, random.randint(20, 60), 4, 2)
    for value in held:
        f.emit(value)
    f.finish_kernel()
    return f.case


def exchange(program, index):
    f, random = program.f, program.random
    kind = random_type(random, 0, is_plain=True)
    if random.random() < 0.6:
        name = f"@shared{index}"
        array = f"addrspace(3) global [{f.case.block * 8} x i8] poison, align 8"
        f.case.declarations.add(f"{name} = internal {array}")
        base = Value("ptr addrspace(3)", name)
    else:
        kind = I32  # whose bytes are all defined, since they are compared too
        slot = f.case.add_slot(kind, 8, "exchanged")
        base = f.element(f.output, f.group, 8 * f.case.block, slot.offset)
    f.put(f"store {f.source(kind, 'd')}, {f.element(base, f.lane, 8, 0)}")
    program.compute()
    f.put('fence syncscope("workgroup") release')
    f.call("void", "llvm.amdgcn.s.barrier")
    f.put('fence syncscope("workgroup") acquire')
    for _ in range(2):
        other = f.binary("urem", f.source(I32, "duc"), f.case.block)
        f.emit(f.make(kind, f"load {kind}, {f.element(base, other, 8, 0)}"))


def exchanges(random, _):
    f = start(random, random.choice((96, 130, 200)))
    f.case.host_rounds = 2
    program = Program(f, some_types(random), "ddu")
    for index in range(8):
        exchange(program, index)
    f.finish_kernel()
    return f.case


def random_parameter(case):
    random = case.random
    kind = random_aggregate(random) if random.random() < 0.12 else random_type(random)
    # llc disagrees with itself on an i1 on the stack, and drops bits of vectors of odd integers.
    if case.links_with_llc and re.search(r"i1 ?[,}\]>]|x i(7|24|31|33|48|65|100)>", str(kind)):
        kind = I1
    if isinstance(kind, Aggregate):
        return kind, random.choice(("", "", "byval"))
    if case.links_with_llc and kind == I1:
        return kind, random.choice(("zeroext", "signext"))
    if not kind.is_float and not kind.lanes and kind.bits < 32:
        return kind, random.choice(("", "zeroext", "signext"))
    return kind, "inreg" if kind in (I32, I64) and random.random() < 0.2 else ""


def recurse(program, name, result, parameters):
    """Calls the function itself, until its first parameter has no low bits."""
    f = program.f
    again, done = f.fresh("again"), f.fresh("done")
    depth = f.binary("and", Value(I32, "%p0"), 3)
    program.branch(f.compare("ne", depth, 0), again, done)
    f.label(again)
    arguments = [str(f.input), str(f.output), str(f.binary("sub", depth, 1))]
    arguments += [program.argument(*each) for each in parameters[1:]]
    f.emit(f.make(result, f"call {result} {name}({', '.join(arguments)})"))
    f.put(f"br label %{done}")
    f.label(done)


def write_callee(case, callees, result, parameters, depth, is_small):
    random, name = case.random, f"@function{len(case.functions)}"
    f = Function(case)
    program = Program(f, some_types(random), "dduu")
    program.callees, program.cheap = list(callees), 1
    if random.random() < 0.1:
        widen_frame(f)
    for index, (kind, mark) in enumerate(parameters):
        value = Value(kind, f"%p{index}")
        if mark == "byval":
            value = f.make(kind, f"load {kind}, ptr addrspace(5) {value.name}")
        program.keep([value], 0.8)
    if random.random() < 0.4 and not case.links_with_llc:
        program.memory = Memory(f, [random.choice(PRIVATE_SPACES)])
    if parameters[:1] == [(I32, "")] and not callees:
        recurse(program, name, result, parameters)
    write_body(program, random.choice((1,) if is_small else (1, 4, 30)), 1, depth)
    f.put(f"ret {f.assemble(result, program.get)}")
    listed = [str(f.input), str(f.output)]
    listed += [spell_parameter(*each, f"%p{index}") for index, each in enumerate(parameters)]
    f.finish(f"hidden {result} {name}({', '.join(listed)})")
    return name


def add_callee(case, callees, depth, is_small=False):
    """Two functions of one type are called through a pointer."""
    random = case.random
    parameters = [(I32, "")] * (random.random() < 0.3)
    counts = (1, 3) if is_small else (0, 2, 5, 12, 30)
    parameters += [random_parameter(case) for _ in range(random.choice(counts))]
    result, _ = random_parameter(case)
    count = random.choice((1, 1, 2))
    names = [write_callee(case, callees, result, parameters, depth, is_small) for _ in range(count)]
    callees.append((names, result, parameters))


def calls(random, _, links_with_llc=False):
    f = start(random)
    f.case.links_with_llc = links_with_llc
    if links_with_llc:  # no kernel can know how another object divides the register file
        f.case.attributes = '"amdgpu-agpr-alloc"="0"'
    program = Program(f, some_types(random), "dduu")
    program.cheap = 1
    depth = 0 if links_with_llc else 2
    for _ in range(random.randint(1, 3)):
        add_callee(f.case, program.callees, depth)
    program.pool = [f.source(random.choice(program.types)) for _ in range(random.choice((2, 40)))]
    held = list(program.pool)
    program.call()
    write_body(program, random.randint(2, 10), 2, depth)
    program.call()
    for value in held:
        f.emit(value)
    f.finish_kernel()
    return f.case


def linked(random, seed):
    """Calls between llc's code and ours."""
    return calls(random, seed, True)
