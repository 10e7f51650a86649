"""Tiles of integer accumulators in loops and branches, on CDNA. llc is the judge."""

from kernel import Case, Function
from values import FLOAT, I1, I32, constant

# Every processor with an MFMA has these.
SHAPES = {4: "4x4x4i8", 16: "16x16x4i8", 32: "32x32x4i8"}


class Tiles:
    def __init__(self, f, dwords):
        self.f, self.random, self.slots = f, f.random, []
        while dwords > 0:
            kind = I32.with_lanes(self.random.choice(list(SHAPES)))
            self.slots.append((f.alloca(kind), kind))
            first = "zeroinitializer" if self.random.random() < 0.6 else self.splat(kind).name
            f.put(f"store {kind} {first}, {self.slots[-1][0]}")
            dwords -= kind.lanes

    def splat(self, kind):
        f = self.f
        first = f.make(kind, f"insertelement {kind} poison, {f.source(I32)}, i32 0")
        return f.make(kind, f"shufflevector {first}, {kind} poison, {kind} zeroinitializer")

    def update(self, slot, kind):
        f, chance = self.f, self.random.random()
        # Now and then one tile goes on from another, which so has two readers.
        alike = [other for other, other_kind in self.slots if other_kind == kind]
        old = f.make(kind, f"load {kind}, {self.random.choice(alike) if chance < 0.1 else slot}")
        if chance < 0.75:
            name = f"llvm.amdgcn.mfma.i32.{SHAPES[kind.lanes]}"
            new = f.call(kind, name, f.source(I32), f.source(I32), old, *[constant(I32, 0)] * 3)
        elif chance < 0.85:  # as packed f32, which is split in an MFMA's shadow
            floats = FLOAT.with_lanes(kind.lanes)
            x, y = (
                f.cast("sitofp", f.binary("and", v, 255), floats) for v in (old, self.splat(kind))
            )
            new = f.cast("fptosi", f.binary("fsub", f.binary("fmul", x, y), x), kind)
        elif chance < 0.9:
            new = f.binary("xor", old, self.splat(kind))
        else:
            place = self.random.randrange(kind.lanes)
            new = f.make(kind, f"insertelement {old}, {f.source(I32)}, i32 {place}")
        f.put(f"store {new}, {slot}")

    def statements(self, depth):
        for _ in range(self.random.randint(1, 3)):
            for slot, kind in self.random.sample(self.slots, (len(self.slots) + 1) // 2):
                self.update(slot, kind)
            if depth:
                self.random.choice((self.loop, self.loop, self.choice))(depth - 1)

    def choice(self, depth):
        f = self.f
        taken, join = f.fresh("taken"), f.fresh("join")
        f.put(f"br {f.read(I1, True)}, label %{taken}, label %{join}")
        f.label(taken)
        self.statements(depth)
        f.put(f"br label %{join}")
        f.label(join)

    def loop(self, depth):
        f = self.f
        body, after, counter = f.fresh("body"), f.fresh("after"), f.alloca(I32)
        f.put(f"store {f.binary('and', f.read(I32, True), 1)}, {counter}")
        f.put(f"br label %{body}")
        f.label(body)
        self.statements(depth)
        turn = f.binary("add", f.make(I32, f"load i32, {counter}"), 1)
        f.put(f"store {turn}, {counter}")
        f.put(f"br {f.compare('ult', turn, 3)}, label %{body}, label %{after}")
        f.label(after)


def matrices(random, seed):
    """From tiles that fit in VGPRs to more than both banks hold."""
    f = Function(Case(random, 64, 2))
    f.case.needs_wave = True
    f.case.targets = "gfx9(08|0a|42|50)"
    f.case.passes = "mem2reg"
    f.case.attributes = f'"amdgpu-flat-work-group-size"="1,{random.choice((64, 64, 512, 1024))}"'
    tiles = Tiles(f, (40, 230, 330, 560)[seed % 4])
    tiles.statements(2)
    for slot, kind in tiles.slots:
        f.emit(f.make(kind, f"load {kind}, {slot}"))
    f.finish_kernel()
    return f.case
