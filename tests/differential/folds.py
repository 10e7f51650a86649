"""What the optimiser folds: wide arithmetic on narrow floats, constants, and identities."""

from kernel import Case, Function
from operations import FLOAT_PREDICATES
from values import (
    DOUBLE,
    FLOAT,
    FRACTION_BITS,
    HALF,
    I1,
    I32,
    I64,
    constant,
    random_bits,
    real_bits,
)

ROUNDINGS = ("floor", "ceil", "trunc", "roundeven", "round")
EXTREMES = ("minimum", "maximum")


def widened(f, narrow, wide, depth=0):
    """A wide number that is also a narrow one."""
    way = f.random.randrange(12 if depth < 5 else 4)
    if way < 4:
        return f.cast("fpext", f.settle(f.source(narrow, "ddduc")), wide)
    if way == 4:
        return constant(
            wide, real_bits(wide, f.random.choice((0.5, -3, 0.0, -0.0, 0.1, 1e-7, 1e6)))
        )
    a = widened(f, narrow, wide, depth + 1)
    if way == 5:
        return f.make(wide, f"fneg {a}")
    if way == 6:
        return f.intrinsic(f.random.choice(EXTREMES), a, widened(f, narrow, wide, depth + 1))
    if way == 7:
        return f.select(f.source(I1, "d"), a, widened(f, narrow, wide, depth + 1))
    return f.intrinsic(f.random.choice(("fabs", *ROUNDINGS)), a)


def wide_arithmetic(f):
    narrow, wide = f.random.choice(((FLOAT, DOUBLE),) * 3 + ((HALF, FLOAT), (HALF, DOUBLE)))
    value = widened(f, narrow, wide)
    op = f.random.choice(("fadd", "fsub", "fmul", "fdiv", "sqrt", "sitofp", "uitofp", None))
    if op == "sqrt":
        value = f.intrinsic(op, value)
    elif op in ("sitofp", "uitofp"):
        value = f.cast(op, f.source(I32.integer(f.random.choice((16, 32, 64))), "d"), wide)
    elif op:
        value = f.binary(op, value, widened(f, narrow, wide))
    return f.cast("fptrunc", value, narrow)


def wide_comparison(f):
    """The constant is a float, or the double on either side, and the operand is next to it."""
    bits = random_bits(f.random, FLOAT) & 0xBFFFFFFF  # finite
    near = f.binary("add", f.binary("and", f.source(I32, "d"), 3), max(bits, 1) - 1)
    value = f.cast("fpext", f.cast("bitcast", near, FLOAT), DOUBLE)
    wide = int(constant(FLOAT, bits).name, 16) + f.random.choice((0, 1, 1, -1, -1))
    other = f.random.choice((constant(DOUBLE, wide),) * 3 + (widened(f, FLOAT, DOUBLE),))
    return f.compare(f.random.choice(FLOAT_PREDICATES), value, other)


def chain_comparison(f):
    """Chains of each length end in a whole number that is often the constant."""
    value = f.cast("fpext", f.cast("uitofp", f.binary("and", f.source(I32, "d"), 3), FLOAT), DOUBLE)
    for i in range(f.random.randrange(6)):
        value = (
            f.intrinsic("fabs", value)
            if i % 2
            else f.intrinsic("minimum", value, constant(DOUBLE, real_bits(DOUBLE, 9 - i)))
        )
    return f.compare(f.random.choice(FLOAT_PREDICATES), value, real_bits(DOUBLE, 2))


def float_choice(f):
    """The flags of a comparison don't free the sign of a zero that is chosen by it."""
    a, b = (
        f.intrinsic("copysign", constant(FLOAT, 0), f.settle(f.source(FLOAT, "dc")))
        for _ in range(2)
    )
    predicate = f.random.choice(("olt", "ole", "ogt", "uge"))
    return f.select(f.compare(f"nnan nsz {predicate}", a, b), *f.random.sample((a, b), 2))


def rejoined(f):
    """A double's words, one of which replaces a word of another."""
    pair = I32.with_lanes(2)
    first, second = (f.cast("bitcast", f.source(I64, "c"), pair) for _ in range(2))
    word = f.make(I32, f"extractelement {first}, i32 {f.random.randrange(2)}")
    both = f.make(pair, f"insertelement {second}, {word}, i32 {f.random.randrange(2)}")
    return f.cast("bitcast", both, DOUBLE)


def on_constants(f):
    kind = f.random.choice((HALF, FLOAT, FLOAT, DOUBLE))
    a, b = (f.source(kind, "c") for _ in range(2))
    way = f.random.randrange(9)
    if way == 8:
        return f.intrinsic("fma", a, b, f.source(kind, "c"))
    if way == 7:
        other = f.random.choice((HALF, FLOAT, DOUBLE))
        return f.cast("fpext" if other.bits > kind.bits else "fptrunc", a, other)
    if way == 6:
        return f.binary(f.random.choice(("fadd", "fsub", "fmul", "fdiv")), a, b)
    if way == 5:
        return rejoined(f)
    if way == 0:
        mask = constant(I32, f.random.getrandbits(10))
        return f.call(I1, f"llvm.is.fpclass.{kind.suffix}", a, mask)
    if way == 1:
        power = constant(I32, f.random.randint(-2, 2) * FRACTION_BITS[kind.element])
        return f.call(kind, f"llvm.ldexp.{kind.suffix}.i32", a, power)
    if way == 2:
        return f.intrinsic(f.random.choice(("copysign", *EXTREMES)), a, b)
    return f.intrinsic(f.random.choice(ROUNDINGS + ("sqrt",) * (kind != HALF)), a)


def float_identity(f):
    kind = f.random.choice((HALF, FLOAT, DOUBLE))
    x, y = (f.source(kind, "du") for _ in range(2))
    unit = constant(kind, real_bits(kind, f.random.choice((1, 1, -1, 0.0, -0.0, -0.0))))
    way = f.random.randrange(4)
    if way == 0:
        return f.intrinsic("fma", *f.random.sample((x, y, unit), 3))
    if way == 1:
        whole = f.random.choice(
            (f.cast("sitofp", f.source(I32, "d"), kind), f.intrinsic("ceil", x))
        )
        return f.intrinsic(f.random.choice(ROUNDINGS), whole)
    return f.binary(f.random.choice(("fadd", "fsub", "fmul", "fdiv")), x, unit)


def integer_identity(f):
    kind = f.random.choice((I32, I64))
    x, y = (f.source(kind, "du") for _ in range(2))
    way = f.random.randrange(4)
    if way == 0:
        power = f.binary("shl", constant(kind, 1), f.binary("and", y, kind.bits - 1))
        return f.binary(f.random.choice(("mul", "udiv", "urem")), x, power)
    if way == 1:
        rest = f.binary("srem", x, 1 << f.random.randrange(kind.bits - 1))
        return f.compare(f.random.choice(("eq", "ne")), rest, 0)
    test = f.compare(f.random.choice(("slt", "sle", "sgt", "sge")), x, 0)
    if way == 2:
        return f.select(test, *f.random.sample((x, f.binary("sub", constant(kind, 0), x)), 2))
    capped = f.intrinsic(f.random.choice(("smin", "smax")), x, f.source(kind, "c"))
    return f.select(test, constant(kind, 0), capped)


def folds(random, _):
    f = Function(Case(random, 64, 3))
    f.case.is_raw = True
    shapes = (wide_arithmetic, wide_comparison, chain_comparison, float_choice)
    shapes += (on_constants, float_identity, integer_identity)
    for _ in range(8):
        for shape in shapes:
            f.emit(shape(f), shape.__name__)
    f.finish_kernel()
    return f.case
