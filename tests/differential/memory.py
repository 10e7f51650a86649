"""Loads, stores, copies and atomics, on bytes of each address space that a work-item owns."""

from operations import below
from values import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    Value,
    constant,
    integer,
    integer_bits,
    random_constant,
    random_type,
)

SIZE = 96
ROW = integer(32, 4)
FAR = (4, 64, 255, 1020, 2048, 4092, 4096, 8192, 65532, 65536, 1 << 20, 1 << 23, 1 << 30)
ATOMICS = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap".split()


class Array:
    """A private array of one type, which may be kept in registers; or a constant table."""

    def __init__(self, f, kind):
        self.f, self.kind, self.length = f, kind, f.random.choice((1, 2, 3, 4, 5, 8, 13, 16, 40))
        self.type = f"[{self.length} x {kind}]"
        self.is_constant = f.random.random() < 0.2
        if self.is_constant:
            name = f"@table{len(f.case.declarations)}"
            items = ", ".join(str(random_constant(f.random, kind)) for _ in range(self.length))
            table = f"{name} = internal addrspace(4) constant {self.type} [{items}]"
            f.case.declarations.add(table)
            self.base = Value("ptr addrspace(4)", name)
            return
        self.base = f.alloca(self.type)
        for index in range(self.length):
            f.put(f"store {f.source(kind, 'ducc')}, {self.at(constant(I32, index))}")

    def at(self, index):
        text = f"getelementptr inbounds {self.type}, {self.base}, i32 0, {index}"
        return self.f.make(self.base.type, text)

    def step(self, get):
        f = self.f
        address = self.at(below(f, get(f.random.choice((I32, I64))), self.length))
        if self.is_constant or f.random.random() < 0.5:
            return [f.make(self.kind, f"load {self.kind}, {address}")]
        f.put(f"store {get(self.kind)}, {address}")
        return []

    def emit(self):
        for index in range(0, self.length, 1 + self.length // 8):
            address = self.at(constant(I32, index))
            self.f.emit(self.f.make(self.kind, f"load {self.kind}, {address}"), "array")


class Optional:
    """A variable that is undefined until it is written, which leaves phis of `undef`."""

    def __init__(self, f, kind):
        self.f, self.kind, self.slot, self.is_set = f, kind, f.alloca(kind), f.alloca(I1)
        f.put(f"store i1 false, {self.is_set}")

    def read(self):
        f = self.f
        is_set = f.make(I1, f"load i1, {self.is_set}")
        return f.select(is_set, f.make(self.kind, f"load {self.kind}, {self.slot}"), 0)

    def step(self, get):
        if self.f.random.random() < 0.4:
            return [self.read()]
        self.f.put(f"store {get(self.kind)}, {self.slot}")
        self.f.put(f"store i1 true, {self.is_set}")
        return []

    def emit(self):
        self.f.emit(self.read(), "optional")


class Memory:
    def __init__(self, f, spaces):
        self.f, self.random = f, f.random
        self.regions = [self.make_region(space) for space in spaces]
        for region in self.regions:
            for at in range(0, SIZE, ROW.size):
                f.put(f"store {f.source(ROW)}, {f.offset(region, at)}, align 16")
        # A private region whose address goes nowhere may be kept in registers.
        self.is_direct = spaces == ["private"] and self.random.random() < 0.7
        if not self.is_direct:
            self.cursor = f.alloca("ptr")
            self.move_cursor(None)

    def make_region(self, space):
        f, case = self.f, self.f.case
        if space == "private":
            return f.alloca(f"[{SIZE} x i8]", "align 16, ")
        if space == "aligned":
            return f.alloca(f"[{SIZE} x i8]", "align 128, ")
        if space == "global":
            slot = case.add_slot(I8, SIZE, "global memory")
            return f.element(f.output, f.item, SIZE, slot.offset)
        name = "@" + f.fresh("shared")
        case.declarations.add(
            f"{name} = internal addrspace(3) global [{SIZE * case.block} x i8] poison, align 16"
        )
        lds = Value("ptr addrspace(3)", name)
        return lds if case.block == 1 else f.element(lds, f.lane, SIZE, 0)

    def emit(self):
        for region in self.regions:
            for at in range(0, SIZE, ROW.size):
                row = self.f.make(ROW, f"load {ROW}, {self.f.offset(region, at)}, align 16")
                self.f.emit(row, f"{region.type} at {at}:")

    def flat_region(self):
        return self.f.cast("addrspacecast", self.random.choice(self.regions), "ptr")

    def detour(self, region, get):
        """The same address, by way of an integer, a comparison or a vector of pointers."""
        f, way = self.f, self.random.randrange(3)
        if way == 0:
            return f.cast("inttoptr", f.cast("ptrtoint", region, I64), region.type)
        if way == 1:
            later = f.offset(region, f.binary("and", get(I32), 3), "inbounds")
            test = self.random.choice(("eq", "ule"))
            return f.select(f.make(I1, f"icmp {test} {later}, {region.name}"), later, region)
        offsets = f.binary("and", get(integer(32, 2)), constant(integer(32, 2), [0, 7]))
        both = f.make(f"<2 x {region.type}>", f"getelementptr i8, {region}, {offsets}")
        return f.make(region.type, f"extractelement {both}, i32 0")

    def base(self, get):
        f = self.f
        region = self.random.choice(self.regions)
        if self.is_direct or self.random.random() < 0.7:
            return region
        if self.random.random() < 0.25:
            return self.detour(region, get)
        flat = f.cast("addrspacecast", region, "ptr")
        if self.random.random() < 0.2:
            return f.cast("addrspacecast", flat, region.type)
        if self.random.random() < 0.3:
            return f.make("ptr", f"load ptr, {self.cursor}")
        return f.select(get(I1), flat, self.flat_region())

    def hidden(self, kind, number):
        """The number, where the compiler can't see it, with other bits above it."""
        f = self.f
        cell = self.random.getrandbits(128 - kind.bits) << kind.bits | number % (1 << kind.bits)
        start = f.case.add_input(cell.to_bytes(16, "little") * f.case.items)
        address = f.element(f.input, self.random.choice((f.item, f.group)), 16, start)
        return f.cast("trunc", f.make(I64, f"load i64, {address}, align 8"), kind)

    def computed(self, wanted):
        """An offset from a sum of a narrow type, flagged only if it does not wrap."""
        f, kind = self.f, self.random.choice((I8, I16, I32, I32, I32, I64))
        limit = 1 << kind.bits
        term = integer_bits(self.random, kind.bits)
        factor = self.random.choice([n for n in (1, 2, 3, 4, 8, 12) if wanted % n == 0])
        rest = (wanted // factor - term) % limit
        term = (term + limit // 2) % limit - limit // 2
        flags = ["nuw"] * (rest + term % limit < limit)
        flags += ["nsw"] * ((rest + limit // 2) % limit - limit // 2 + term == wanted // factor)
        flags = " ".join(flag for flag in flags if self.random.random() < 0.7)
        total = f.binary(f"add {flags}", self.hidden(kind, rest), term)
        if self.random.random() < 0.5:
            total = f.resize(total, self.random.choice((32, 64)))
        return f.binary(self.random.choice(("mul", "mul nuw", "mul nsw")), total, factor)

    def address(self, base, size, alignment, get):
        f, room = self.f, (SIZE - size) // alignment
        if room and self.random.random() < 0.35:
            steps = self.random.randint(1, room)
            index = below(f, get(self.random.choice((I32, I32, I64))), steps + 1)
            base = f.make(base.type, f"getelementptr inbounds [{alignment} x i8], {base}, {index}")
            room -= steps
        at = self.random.randint(0, room) * alignment
        if self.random.random() < 0.2:
            return f.offset(base, self.computed(at), self.random.choice(("", "inbounds")))
        if self.random.random() < 0.75:
            return f.offset(base, at, self.random.choice(("", "inbounds", "inbounds nuw")))
        far = self.random.choice(FAR) * self.random.choice((1, -1))
        return f.offset(f.offset(base, self.hidden(self.random.choice((I32, I64)), -far)), far + at)

    def alignment(self):
        return 1 << self.random.randrange(2 * self.is_direct, 5)

    def access_type(self):
        while True:
            kind = random_type(self.random, 0.4, self.is_direct)
            if kind.is_bytes and kind.size <= 64:
                return kind

    def move(self, kind, address, alignment, get, is_store):
        volatile = "volatile " * (self.random.random() < 0.05 and not self.is_direct)
        if is_store:
            self.f.put(f"store {volatile}{self.f.settle(get(kind))}, {address}, align {alignment}")
            return []
        return [self.f.make(kind, f"load {volatile}{kind}, {address}, align {alignment}")]

    def single(self, get):
        kind = self.access_type()
        alignment = self.alignment()
        address = self.address(self.base(get), kind.size, alignment, get)
        return self.move(kind, address, alignment, get, self.random.random() < 0.5)

    def neighbours(self, get, base=None):
        """Accesses that could be merged, with others among them that may alias."""
        alignment = self.alignment()
        may_store = base is None
        start = self.address(base or self.base(get), 48, alignment, get)
        is_store, loaded = may_store and self.random.random() < 0.5, []
        kind = self.access_type()
        places = list(range(0, 48 - kind.size + 1, kind.size))[: self.random.randint(2, 8)]
        if self.random.random() < 0.4:
            places = self.random.choices(places or [0], k=len(places))
        for at in places:
            known = min(alignment, at & -at or alignment)
            address = self.f.offset(start, at, "inbounds")
            loaded += self.move(kind, address, known, get, is_store)
            if may_store and self.random.random() < 0.15:
                self.move(I8, self.f.offset(start, self.random.randrange(48)), 1, get, True)
            if may_store and self.random.random() < 0.15:
                loaded += self.single(get)
        return loaded

    def crowd(self, get):
        """Loads and stores in any order, on a few bytes from one base."""
        start, loaded = self.address(self.base(get), 32, 16, get), []
        kinds = self.random.choices((I8, I16, I32, I32, I32, I64), k=self.random.randint(1, 2))
        for kind in self.random.choices(kinds, k=self.random.randint(4, 12)):
            at = self.random.randrange(4) * kind.size
            address = self.f.offset(start, at, "inbounds")
            loaded += self.move(kind, address, at & -at & 15 or 16, get, self.random.random() < 0.5)
        return loaded

    def move_cursor(self, _):
        self.f.put(f"store {self.flat_region()}, {self.cursor}")
        return []

    def read_only(self, get):
        f = self.f
        start = f.case.add_input(self.random.randbytes(SIZE + 16 * f.case.groups))
        return self.neighbours(get, f.element(f.input, f.group, 16, start))

    def copy(self, get):
        f = self.f
        size, alignment = self.random.randint(1, 70), self.alignment()
        length = constant(I32, size) if self.random.random() < 0.6 else below(f, get(I32), size + 1)
        to, source = (self.address(self.base(get), size, alignment, get) for _ in range(2))
        spaces = ["p0" if end.type == "ptr" else f"p{end.type[-2]}" for end in (to, source)]
        if self.random.random() < 0.4:
            f.call("void", f"llvm.memset.{spaces[0]}.i32", to, get(I8), length, constant(I1, 0))
        else:
            name = f"llvm.memmove.{spaces[0]}.{spaces[1]}.i32"
            f.call("void", name, to, source, length, constant(I1, 0))
        return []

    def atomic(self, get):
        f, kind = self.f, integer(self.random.choice((8, 16, 32, 32, 32, 64, 64)))
        address = self.address(self.base(get), kind.size, kind.size, get)
        order = self.random.choice(("monotonic", 'syncscope("agent") monotonic', "seq_cst"))
        if self.random.random() < 0.8:
            op = self.random.choice(ATOMICS)
            return [f.make(kind, f"atomicrmw {op} {address}, {get(kind)} {order}")]
        expected = f.select(get(I1), f.make(kind, f"load {kind}, {address}"), get(kind))
        text = f"cmpxchg {address}, {expected}, {get(kind)} {order} monotonic"
        pair = f.make(f"{{ {kind}, i1 }}", text)
        return [f.make(member, f"extractvalue {pair}, {i}") for i, member in enumerate((kind, I1))]

    def float_atomic(self, get):
        """On short numbers, which no memory system flushes or rounds differently."""
        f = self.f
        kind = self.random.choice((HALF, HALF.with_lanes(2), FLOAT, FLOAT, DOUBLE))
        address = self.address(self.base(get), kind.size, kind.size, get)
        old, operand = (f.cast("sitofp", get(kind.integer(8)), kind) for _ in range(2))
        f.put(f"store {old}, {address}")
        op = self.random.choice(("fadd", "fadd", "fsub", "fmax", "fmin", "xchg"))
        op = "fadd" if kind.lanes else op
        hint = self.random.choice(("", ", !amdgpu.no.fine.grained.memory !{}"))
        text = f'atomicrmw {op} {address}, {operand} syncscope("agent") monotonic{hint}'
        return [f.make(kind, text)]

    def step(self, get):
        """Does something, and returns what that loaded."""
        steps = [self.single] * 6 + [self.neighbours, self.crowd] * 3
        steps += [self.read_only, self.copy, self.atomic, self.float_atomic]
        steps += [] if self.is_direct else [self.move_cursor]
        return self.random.choice(steps)(get)
