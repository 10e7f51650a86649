"""Counted loops over arrays, as a front end writes them: the kernels that --optimize works on."""

import operator

from kernel import Case, Function
from values import I32, I64, Value, constant

WORDS = 64
MOST_TRIPS = 40
FURTHEST_COUNTER = 200  # that a strided load uses
HINTS = ('disable"', 'enable"', 'full"', 'count", i32 3')
TESTS = {"ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt}


def signed(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def plan_geometric_loop(random):
    op, step, test = random.choice(
        (("ashr", 1, "sgt"), ("sdiv", 3, "ne"), ("lshr", 2, "ugt"), ("shl", 1, "slt"))
    )
    start, bound = (random.randint(1, 5), 20) if op == "shl" else (random.randint(1, 40), 0)
    values = [start]
    while 0 < values[-1] < bound or values[-1] > bound == 0:
        last = values[-1]
        values.append(last << step if op == "shl" else last // (3 if op == "sdiv" else 1 << step))
    return 32, op, step, test, bound, values


def wrap_flags(random, bits, step, values):
    """Some of those that every step keeps."""
    pairs = list(zip(values, values[1:], strict=False))
    mask = (1 << bits) - 1
    holds = {
        "nsw": all(a + step == b for a, b in pairs),
        "nuw": all((a & mask) + (step & mask) <= mask for a, _ in pairs),
    }
    return " ".join(flag for flag in holds if holds[flag] and random.random() < 0.8)


def plan_loop(random, most_trips):
    """A counter's width, operation, step, test, bound and values. Some wrap round on the way."""
    if most_trips > 6 and random.random() < 0.15:
        return plan_geometric_loop(random)
    while True:
        bits = random.choice((8, 32, 32, 32, 64))
        near = random.choice((0, 0, 0, 1 << bits - 1))
        start, bound = (signed(near + random.randint(-20, 40), bits) for _ in range(2))
        step = random.choice((1, 1, 1, -1, 2, 3, -5, 100))
        name, sign = random.choice(list(TESTS)), random.choice("su")
        mask = -1 if sign == "s" else (1 << bits) - 1
        values = [start]
        while len(values) <= most_trips and TESTS[name](values[-1] & mask, bound & mask):
            values.append(signed(values[-1] + step, bits))
        if len(values) <= most_trips and (len(values) > 2 or random.random() < 0.05):
            op = f"add {wrap_flags(random, bits, step, values)}"
            return bits, op, step, name if name == "ne" else sign + name, bound, values


class Nest:
    def __init__(self, f):
        self.f, self.random = f, f.random
        self.counters = []  # each enclosing loop's value, and the least and greatest that it has
        self.exits = []
        self.sums = [f.alloca(I32) for _ in range(3)]
        for slot in self.sums:
            f.put(f"store {f.source(I32)}, {slot}")
        rows = [f.case.add_slot(I32, 4 * WORDS, "array") for _ in range(2)]
        self.arrays = [f.element(f.output, f.item, row.stride, row.offset) for row in rows]
        self.arrays.append(f.alloca(f"[{WORDS} x i32]"))
        for array in self.arrays:
            f.put(f"store [{WORDS} x i32] zeroinitializer, {array}, align 4")
        self.arrays += [f.cast("addrspacecast", array, "ptr") for array in self.arrays[1:]]
        self.table = f.case.add_input(self.random.randbytes(4 * (WORDS + f.case.items)))
        reach = 4 * 4 * FURTHEST_COUNTER
        self.middle = reach + f.case.add_input(self.random.randbytes(2 * reach + 8 * f.case.items))
        self.factors = [f.binary("and", f.source(I32, classes), 3) for classes in "ud"]

    def index(self):
        """Less than WORDS: by the counters' own values if it can be, and else by a mask."""
        f, random = self.f, self.random
        total, low, high, flag = constant(I32, 0), 0, 0, "nsw"
        for value, least, most in random.sample(self.counters, min(len(self.counters), 2)):
            scale = random.choice((1, 1, 2, -1))
            if max(-least, most) >= 1000:  # this sum may wrap, and so may the next
                flag = ""
            term = f.cast("trunc" if value.type.bits > 32 else "sext", value, I32)
            total = f.binary(f"add {flag}", f.binary(f"mul {flag}", term, scale % 2**32), total)
            low += min(least * scale, most * scale) - (0 if flag else WORDS)
            high += max(least * scale, most * scale)
        if high - low >= WORDS:
            return f.binary("and", total, WORDS - 1)
        return f.binary("add nsw", total, (random.randrange(WORDS - high + low) - low) % 2**32)

    def address(self):
        array = self.random.choice(self.arrays)
        return self.f.make(array.type, f"getelementptr inbounds i32, {array}, {self.index()}")

    def strided_load(self, value, least):
        """From counter * factor + a work-item's offset, in either width, with flags that hold."""
        f, random = self.f, self.random
        is_unsigned = least >= 0 and random.random() < 0.4
        flag, extend = ("nuw", "zext") if is_unsigned else ("nsw", "sext")
        kind = I64 if value.type.bits == 64 else random.choice((I32, I32, I64))
        factor = random.choice((*self.factors, constant(I32, 1), constant(I32, 3)))
        terms = (value, factor, random.choice((f.item, f.lane, f.group)))
        value, factor, offset = (f.cast(extend, term, kind) for term in terms)
        index = f.binary(f"add {flag}", f.binary(f"mul {flag}", value, factor), offset)
        index = f.cast(extend, f.binary(f"add {flag}", index, random.randrange(9)), I64)
        return f.make(I32, f"load i32, {f.element(f.input, index, 4, self.middle)}")

    def number(self):
        f, random = self.f, self.random
        if self.counters and random.random() < 0.3:
            value, least, most = self.counters[-1]
            if max(-least, most) <= FURTHEST_COUNTER:
                return self.strided_load(value, least)
        choice = random.randrange(5)
        if choice == 0:
            return f.make(I32, f"load i32, {random.choice(self.sums)}")
        if choice == 1:
            index = f.binary("add nsw", self.index(), random.choice((f.item, f.lane, f.group)))
            return f.make(I32, f"load i32, {f.element(f.input, index, 4, self.table)}")
        if choice == 2 or not self.counters:
            return f.make(I32, f"load {random.choice(('', '', 'volatile'))} i32, {self.address()}")
        value, least, most = random.choice(self.counters)
        if choice == 3:
            op = random.choice(("sdiv", "udiv", "srem", "urem", "ashr", "lshr", "shl", "and"))
            return f.resize(f.binary(op, value, random.randint(1, 7)), 32)
        test = random.choice(("slt", "ult", "sge", "ugt", "eq"))
        edge = (random.choice((least, most)) + random.randint(-1, 1)) % (1 << value.type.bits)
        return f.resize(f.compare(test, value, edge), 32)

    def assign(self, _):
        f, random = self.f, self.random
        fixed = f.offset(random.choice(self.arrays), 4 * random.randrange(WORDS))
        target = random.choice((self.address(), self.address(), fixed, *self.sums))
        old = f.binary("mul", f.make(I32, f"load i32, {target}"), 3)
        new = f.binary(random.choice(("add", "xor", "sub")), old, self.number())
        f.put(f"store {new}, {target}")

    def choose(self, trips):
        f = self.f
        arm, end = f.fresh("arm"), f.fresh("end")
        test = f.compare("eq", f.binary("and", self.number(), self.random.choice((1, 3, 15))), 0)
        f.put(f"br {test}, label %{arm}, label %{end}")
        f.label(arm)
        self.statements(trips, 1)
        leaves = self.exits and self.random.random() < 0.3
        f.put(f"br label %{self.random.choice(self.exits) if leaves else end}")
        f.label(end)

    def hint(self):
        if self.random.random() < 0.5:
            return ""
        node = f"!{9000 + self.f.names}"
        wish = f'!{{!"llvm.loop.unroll.{self.random.choice(HINTS)}}}'
        self.f.case.declarations.add(f"{node} = distinct !{{{node}, {wish}}}")
        return f", !llvm.loop {node}"

    def walk(self, _):
        """A pointer steps through an array, as C++ runs its elements' constructors."""
        f, random = self.f, self.random
        array, step, count = (
            random.choice(self.arrays),
            random.choice((4, 8, -4)),
            random.randint(1, 9),
        )
        start, last = (f.offset(array, at, "inbounds") for at in (64, 64 + step * count))
        before, body, end = (f.fresh(name) for name in ("before", "walk", "end"))
        after = Value(array.type, "%" + f.fresh())
        f.put(f"br label %{before}")
        f.label(before)
        f.put(f"br label %{body}")
        f.label(body)
        edges = f"[{start.name}, %{before}], [{after.name}, %{body}]"
        pointer = f.make(array.type, f"phi {array.type} {edges}")
        f.put(f"store {f.binary('add', f.make(I32, f'load i32, {pointer}'), 5)}, {pointer}")
        f.put(f"{after.name} = getelementptr inbounds i8, {pointer}, i64 {step}")
        done = f.make(I32.integer(1), f"icmp eq {after}, {last.name}")
        f.put(f"br {done}, label %{end}, label %{body}{self.hint()}")
        f.label(end)

    def loop(self, trips):
        f = self.f
        bits, op, step, test, bound, values = plan_loop(self.random, min(trips, MOST_TRIPS))
        kind, size = I32.integer(bits), 1 << bits
        slot, limit = f.alloca(kind), constant(kind, bound % size)
        if self.random.random() < 0.4:  # a count that only the run shows
            place = f.offset(f.input, f.case.add_input((bound % size).to_bytes(8, "little")))
            limit = f.make(kind, f"load {kind}, {place}")
        head, body, latch, end = (f.fresh(name) for name in ("head", "body", "latch", "end"))
        tests_first = len(values) == 1 or self.random.random() < 0.6
        f.put(f"store {constant(kind, values[0] % size)}, {slot}")
        f.put(f"br label %{head if tests_first else body}")
        f.label(head)
        goes_on = f.compare(test, f.make(kind, f"load {kind}, {slot}"), limit)
        f.put(f"br {goes_on}, label %{body}, label %{end}")
        f.label(body)
        value = f.make(kind, f"load {kind}, {slot}")
        self.counters.append((value, min(values), max(values)))
        self.exits += [latch, end]
        self.statements(trips // len(values), self.random.randint(1, 3))
        del self.counters[-1], self.exits[-2:]
        f.put(f"br label %{latch}")
        f.label(latch)
        f.put(f"store {f.binary(op, value, step % size)}, {slot}")
        f.put(f"br label %{head}{self.hint()}")
        f.label(end)
        last = f.resize(f.make(kind, f"load {kind}, {slot}"), 32)
        total = self.sums[0]
        f.put(f"store {f.binary('add', f.make(I32, f'load i32, {total}'), last)}, {total}")

    def statements(self, trips, count):
        kinds = [self.assign] * 4 + [self.choose] + [self.loop] * (2 if trips > 3 else 0)
        kinds += [self.walk] * (trips > 9)
        for _ in range(count):
            self.random.choice(kinds)(trips)


def loops(random, _):
    case = Case(random, random.choice((1, 3, 40)), 2)
    case.is_raw = random.random() < 0.6
    case.passes = None if case.is_raw else "mem2reg,loop-mssa(licm)"
    f = Function(case)
    nest = Nest(f)
    for _ in range(4):
        nest.loop(200)
    for slot in nest.sums:
        f.emit(f.make(I32, f"load i32, {slot}"))
    f.finish_kernel()
    return case
