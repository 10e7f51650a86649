"""Shapes that one rewrite each looks for, and that random operations seldom make."""

from kernel import Case, Function
from sweeps import DENORMAL_MODES
from values import DOUBLE, FLOAT, HALF, I1, I16, I32, I64, constant, real_bits


def either_order(f, op, a, b):
    return f.binary(op, *f.random.sample((a, b), 2))


def maybe_negated(f, value):
    return f.make(value.type, f"fneg {value}") if f.random.random() < 0.3 else value


def short(f, kind, get):
    """A number so short that sums and products of a few are exact."""
    return f.cast("sitofp", f.cast("trunc", get(kind.integer(8)), kind.integer(4)), kind)


def without_negative_zero(f, value):
    return f.select(f.compare("une", value, 0), value, 0)


def bit_select(f, get):
    mask = get(I32)
    chosen = either_order(f, "and", mask, get(I32))
    others = either_order(f, "and", f.binary("xor", mask, -1), get(I32))
    return either_order(f, "or", chosen, others)


def conditions(f, get):
    if f.random.getrandbits(1):
        return f.binary("xor", f.compare("slt", get(I32), 0), f.compare("slt", get(I32), 0))
    predicate = f.random.choice("oeq ogt oge olt one ord ueq ugt ule une uno".split())
    return f.binary("xor", f.compare(predicate, get(FLOAT), get(FLOAT)), constant(I1, 1))


def scaled_index(f, get):
    narrow = f.cast("zext", get(I16), I64)
    return f.binary(
        "shl", either_order(f, "add", narrow, f.source(I64, "u")), f.random.randrange(20)
    )


def packed_halves(f, get):
    def half():
        word = get(I32)
        word = f.random.choice((word, f.binary("lshr", word, 16), f.binary("and", word, 0xFFFF)))
        return f.cast("trunc", word, I16)

    pair = get(I16.with_lanes(2))
    for lane in range(2):
        pair = f.make(pair.type, f"insertelement {pair}, {half()}, i32 {lane}")
    return pair


def carry_chain(f, get):
    """A sum of several words, with each carry spelt in one of the usual ways."""
    kind = f.random.choice((I32, I32, I64))

    def add(a, b):
        total = either_order(f, "add", a, b)
        term = f.random.choice((a, b))
        if f.random.getrandbits(1):
            return total, f.compare("ult", total, term)
        return total, f.compare("ugt", term, total)

    total, carry = add(get(kind), get(kind))
    for _ in range(f.random.randrange(1, 4)):
        f.emit(total)
        terms = f.random.sample((get(kind), f.cast("zext", carry, kind)), 2)
        total, first = add(get(kind), terms[0])
        total, second = add(total, terms[1])
        carry = either_order(f, "or", first, second)
    f.emit(total)
    return carry


def long_division(f, get):
    """The operands fit in 32 bits in some lanes only."""
    a, b = (f.binary("lshr", get(I64), f.binary("and", get(I64), 48)) for _ in range(2))
    b = f.binary("or", f.binary("and", b, -3), 1)  # neither 0 nor -1
    sign = f.random.choice("su")
    f.emit(f.binary(f"{sign}div", a, b))
    return f.binary(f"{sign}rem", a, b)


def swizzled_product(f, get):
    kind = f.random.choice((HALF, I16)).with_lanes(2)
    a, b = (short(f, kind, get) if kind.is_float else get(kind) for _ in range(2))
    mask = ", ".join(f"i32 {f.random.getrandbits(1)}" for _ in range(2))
    a = f.make(kind, f"shufflevector {a}, {kind} poison, <2 x i32> <{mask}>")
    if not kind.is_float:
        return either_order(f, f.random.choice(("mul", "sub")), a, b)
    return either_order(f, f.random.choice(("fmul", "fsub")), maybe_negated(f, a), b)


def product_and_sum(f, get):
    kind = f.random.choice((HALF, FLOAT, FLOAT, DOUBLE)).with_lanes(f.random.choice((0, 0, 2)))
    flags = f.random.choice(("contract", "contract", ""))
    product = f.binary(f"fmul {flags}", short(f, kind, get), maybe_negated(f, short(f, kind, get)))
    op = f.random.choice(("fadd", "fsub"))
    return either_order(f, f"{op} {flags}", product, short(f, kind, get))


def magnitude(f, get):
    kind = f.random.choice((HALF, FLOAT, DOUBLE))
    value, other = short(f, kind, get), f.random.choice((HALF, FLOAT, DOUBLE))
    if other == kind:
        value = f.binary("fmul nnan", value, short(f, kind, get))
    else:
        value = f.cast("fpext nnan" if other.bits > kind.bits else "fptrunc nnan", value, other)
    return f.intrinsic("fabs", value)


def scaled_result(f, get):
    kind = f.random.choice((HALF, FLOAT, DOUBLE))
    value = f.binary(f.random.choice(("fadd", "fmul")), short(f, kind, get), short(f, kind, get))
    factor = f.random.choice((0.5, 2, 4, None))
    if factor:
        value = f.binary("fmul nsz", value, real_bits(kind, factor))
    else:
        value = f.binary("fadd nsz", value, value)
    if f.random.random() < 0.3:
        value = f.intrinsic(
            "minnum",
            f.intrinsic("maxnum", value, constant(kind, 0)),
            constant(kind, real_bits(kind, 1)),
        )
    return without_negative_zero(f, value)


def integer_idioms(program):
    for _ in range(3):
        idiom = program.random.choice(
            (bit_select, conditions, scaled_index, packed_halves, carry_chain, long_division)
        )
        program.f.emit(idiom(program.f, program.get))


def float_idioms(program):
    """No denormal arises, so the host agrees in every mode."""
    f = program.f
    f.case.attributes = f.random.choice(("", *DENORMAL_MODES))
    for _ in range(3):
        idiom = f.random.choice(
            (product_and_sum, product_and_sum, magnitude, scaled_result, swizzled_product)
        )
        f.emit(idiom(f, lambda kind: f.source(kind, "dddu")))


def float_intrinsic(f):
    kind = f.random.choice((HALF, FLOAT, FLOAT, DOUBLE))
    names = ["fract", "rcp", "rsq", "sqrt"] + ["sin", "cos", "fmed3"] * (kind != DOUBLE)
    name = f.random.choice(names)

    def operand():
        value = f.settle(f.source(kind, "dddu"))
        return maybe_negated(f, f.intrinsic("fabs", value) if f.random.random() < 0.2 else value)

    def number():  # beside a NaN, llc's rewrites of fmed3 are not the instruction
        value = operand()
        return f.select(f.compare("ord", value, value), value, 0)

    operands = [number() for _ in range(3)] if name == "fmed3" else [operand()]
    value = f.intrinsic(f"amdgcn.{name}", *operands, flags="nsz" * (name == "sin"))
    value = f.intrinsic("canonicalize", value) if f.random.random() < 0.2 else value
    value = maybe_negated(f, value)
    # llc takes the sine for odd, but it is +0 at every whole turn.
    return without_negative_zero(f, value) if name in ("fmed3", "sin") else value


def bit_intrinsic(f):
    name = f.random.choice(("alignbyte", "ubfe.i32", "sbfe.i32"))
    word = f.source(I32, "dddu")
    return f.call(I32, f"llvm.amdgcn.{name}", word, f.source(I32, "d"), f.source(I32, "du"))


def pair_intrinsic(f):
    pair = HALF.with_lanes(2)
    if f.random.getrandbits(1):
        return f.intrinsic("canonicalize", maybe_negated(f, f.source(pair, "d")))
    operands = [maybe_negated(f, f.source(FLOAT, "dddu")) for _ in range(2)]
    return f.call(pair, "llvm.amdgcn.cvt.pkrtz", *operands)


def intrinsics(random, _):
    """The machine's own operations, with modifiers round them. llc is the judge."""
    f = Function(Case(random, 64, 3))
    f.case.needs_wave, f.case.is_exact = True, True
    for _ in range(24):
        f.emit(random.choice((float_intrinsic,) * 4 + (bit_intrinsic, pair_intrinsic))(f))
    f.finish_kernel()
    return f.case
