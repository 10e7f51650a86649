"""Kernels whose lanes read each other's values. The host has no waves, so llc is the judge."""

from kernel import Case, Function
from programs import Program
from values import FLOAT, I1, I32, I64, constant

# quad_perm, row_shl, row_shr, row_ror, row_mirror and row_half_mirror, which every processor has.
DPP = (*range(0, 0x100, 0x1B), 0x101, 0x104, 0x111, 0x112, 0x118, 0x123, 0x128, 0x140, 0x141)
# Not a subtraction or a shift: llc 22 permutes the wrong source of their reversed forms.
COMBINERS = ("add", "and", "or", "xor")


def number(value):
    return constant(I32, value)


def dpp(program):
    f, random = program.f, program.random
    masks = [random.choice((15, 15, random.getrandbits(4))) for _ in range(2)]
    old = random.choice((program.get(I32), number(0), number(-1)))
    controls = map(number, (random.choice(DPP), *masks))
    moved = f.call(I32, "llvm.amdgcn.update.dpp.i32", old, program.get(I32), *controls, f.flag())
    if random.random() < 0.3:
        total = f.binary("fadd", f.cast("bitcast", moved, FLOAT), program.get(FLOAT))
        return f.bits_of(total)
    return f.binary(random.choice(COMBINERS), moved, program.get(I32))


def read_lane(program):
    lane = program.f.binary("and", program.f.source(I32, "uc"), 31)
    return program.f.call(I32, "llvm.amdgcn.readlane.i32", program.get(I32), lane)


def first_lane(program):
    kind = program.random.choice((I32, I64))
    return program.f.call(kind, f"llvm.amdgcn.readfirstlane.{kind}", program.get(kind))


def write_lane(program):
    f = program.f
    lane = f.binary("and", f.source(I32, "uc"), 31)
    return f.call(I32, "llvm.amdgcn.writelane.i32", f.source(I32, "uc"), lane, program.get(I32))


def permute(program):
    address = program.f.binary("and", program.get(I32), 31 * 4)
    return program.f.call(I32, "llvm.amdgcn.ds.bpermute", address, program.get(I32))


def shuffle(program):
    """A permute by a pattern that follows from the lane's number, as HIP's __shfl_xor has."""
    f, random = program.f, program.random
    lane = f.call(I32, "llvm.amdgcn.mbcnt.lo", number(-1), number(0))
    source = lane = f.call(I32, "llvm.amdgcn.mbcnt.hi", number(-1), lane)
    width = random.choice((2, 4, 8, 16, 16, 32, 64))
    for op in random.choices(("xor", "xor", "add", "sub", "and", "or"), k=random.choice((1, 1, 2))):
        amount = random.choice((random.randrange(width), width // 2, width - 1))
        source = f.binary(op, source, amount)
    source = f.binary("or", f.binary("and", source, width - 1), f.binary("and", lane, -width))
    return f.call(I32, "llvm.amdgcn.ds.bpermute", f.binary("shl", source, 2), program.get(I32))


def swizzle(program):
    pattern = program.random.choice((program.random.getrandbits(15), 0x8000 | 0xB1, 0x8000 | 0x4E))
    return program.f.call(I32, "llvm.amdgcn.ds.swizzle", program.get(I32), number(pattern))


def ballot(program):
    return program.f.call(I64, "llvm.amdgcn.ballot.i64", program.get(I1))


def reduce(program):
    name = program.random.choice(("umin", "umax", "and", "or"))
    return program.f.call(I32, f"llvm.amdgcn.wave.reduce.{name}.i32", program.get(I32), number(1))


def in_some_lanes(program):
    """Only what ignores the lanes that are off."""
    f = program.f
    taken, join = f.fresh("taken"), f.fresh("join")
    program.branch(f.read(I1, False), taken, join)
    f.label(taken)
    f.emit(program.random.choice((first_lane, ballot, reduce))(program))
    f.put(f"br label %{join}")
    f.label(join)


def lanes(random, _):
    f = Function(Case(random, 64, 3))
    f.case.needs_wave = True
    program = Program(f, [I32], "dddu")
    for _ in range(24):
        others = (read_lane, first_lane, write_lane, permute, swizzle, ballot, reduce)
        step = random.choice((dpp, dpp, dpp, shuffle, shuffle, shuffle, *others))
        program.keep([step(program)], 0.7)
        program.pool.append(f.binary(random.choice(COMBINERS), program.get(I32), program.get(I32)))
        if random.random() < 0.2:
            in_some_lanes(program)
    f.finish_kernel()
    return f.case
