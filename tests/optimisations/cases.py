"""Kernels that make %r from the dwords %w0 to %w7, with what each must compute and contain."""

import math
import struct
from collections.abc import Callable
from typing import NamedTuple

WORDS = 8
EDGES = (0, 0xFFFFFFFF, 0x80808080, 0x7F7F7F7F, 0x00800000, 0x007FFFFF, 0x88888888, 0x80008000)
FLUSH = '"denormal-fp-math"="preserve-sign,preserve-sign"'
WITHOUT_FMA_MIX = ("gfx900", "gfx902", "gfx909", "gfx90c")
WITHOUT_DOTS = (*WITHOUT_FMA_MIX, "gfx904", "gfx1010")
MIXED_SIGNS = ("gfx11", "gfx12")
NO_IEEE = '"amdgpu-ieee"="false"'


def integer_inputs(chance):
    return [
        chance.choice(EDGES) if chance.random() < 0.3 else chance.getrandbits(32)
        for _ in range(WORDS)
    ]


class Case(NamedTuple):
    lines: list
    type: str
    accepts: Callable
    wanted: str = ""
    unwanted: str = ""
    inputs: Callable = integer_inputs
    attributes: str = ""


def exactly(bits, compute):
    return lambda row, got: (got - compute(row)) % (1 << bits) == 0


def extend(value, bits, is_signed):
    value %= 1 << bits
    return value - (value >> bits - 1 << bits) if is_signed else value


def field_lines(name, field, bits):
    word, first, width, is_signed = field
    return [
        f"{name}.s = lshr i32 %w{word}, {first}",
        f"{name}.t = trunc i32 {name}.s to i{width}",
        f"{name} = {'bitcast' if width == bits else 'sext' if is_signed else 'zext'} "
        f"i{width} {name}.t to i{bits}",
    ]


def sum_of_products(chance, pairs, bits, **checks):
    """The terms are added in any order and association."""
    lines, terms = (
        [f"%start = {'bitcast' if bits == 32 else 'trunc'} i32 %w5 to i{bits}"],
        ["%start"],
    )
    for i, pair in enumerate(pairs):
        lines += field_lines(f"%a{i}", pair[0], bits) + field_lines(f"%b{i}", pair[1], bits)
        lines.append(f"%m{i} = mul i{bits} " + ", ".join(chance.sample([f"%a{i}", f"%b{i}"], 2)))
        terms.append(f"%m{i}")
    while len(terms) > 1:
        chance.shuffle(terms)
        name = "%r" if len(terms) == 2 else f"%s{len(terms)}"
        lines.append(f"{name} = add i{bits} {terms.pop()}, {terms.pop()}")
        terms.append(name)

    def compute(row):
        factors = [[extend(row[w] >> first, n, s) for w, first, n, s in pair] for pair in pairs]
        return row[5] + sum(a * b for a, b in factors)

    return Case(lines, f"i{bits}", exactly(bits, compute), **checks)


def dots(chance, cpu):
    has_dots, has_mixed = cpu not in WITHOUT_DOTS, cpu.startswith(MIXED_SIGNS)

    def pairs(width, places, signs, words=(0, 1), others=None):
        return [
            ((words[0], width * i, width, signs[0]), (words[1], width * j, width, signs[1]))
            for i, j in zip(places, others or places, strict=True)
        ]

    for signs in ((False, False), (True, True), (True, False), (False, True)):
        forms = has_dots and (signs[0] == signs[1] or has_mixed)
        for bits in (32, 16, 8):
            for count in (2, 3, 4):
                chosen = pairs(
                    8, chance.sample(range(4), count), signs, others=chance.sample(range(4), count)
                )
                yield sum_of_products(chance, chosen, bits, wanted="v_dot4" * forms)
        chain = pairs(8, range(4), signs) + pairs(8, range(4), signs, (2, 3))
        yield sum_of_products(chance, chain, 32, wanted=r"(?s)v_dot4.*v_dot4" * forms)
        gathered = pairs(8, (0, 3), signs) + pairs(8, (1, 2), signs, (2, 1))
        yield sum_of_products(chance, gathered, 32, wanted=r"(?s)v_perm.*v_dot4" * forms)
        yield sum_of_products(chance, pairs(4, range(8), signs), 32, wanted="v_dot8" * forms)
        has_dot2 = forms and not has_mixed
        yield sum_of_products(chance, pairs(16, range(2), signs), 32, wanted="v_dot2" * has_dot2)
    nine_bits = [((0, 7 * i, 9, False), (1, 8 * i, 8, False)) for i in range(4)]
    yield sum_of_products(chance, nine_bits, 32, unwanted="v_dot4")
    for _ in range(12):

        def field():
            width = chance.choice((4, 7, 8, 8, 8, 9, 16))
            return chance.randrange(3), chance.choice((0, 4, 8, 16)), width, chance.random() < 0.5

        yield sum_of_products(
            chance, [(field(), field()) for _ in range(chance.randrange(2, 10))], 32
        )


def dot_intrinsics(chance, cpu):
    def case(name, width, signs, clamps):
        kind = "<2 x i16>" if width == 16 else "i32"
        marks = [f"i1 {int(sign)}, " if name.startswith("su") else "" for sign in signs]
        lines = [f"%v{i} = bitcast i32 %w{i} to {kind}" for i in range(2)]
        lines.append(
            f"%r = call i32 @llvm.amdgcn.{name}({marks[0]}{kind} %v0, {marks[1]}{kind} %v1, "
            f"i32 %w2, i1 {int(clamps)})"
        )

        def compute(row):
            total = extend(row[2], 32, any(signs)) + sum(
                extend(row[0] >> at, width, signs[0]) * extend(row[1] >> at, width, signs[1])
                for at in range(0, 32, width)
            )
            low = -(1 << 31) if any(signs) else 0
            return max(low, min(total, low + (1 << 32) - 1)) if clamps else total

        return Case(lines, "i32", exactly(32, compute), wanted="v_dot")

    has_mixed = cpu.startswith(MIXED_SIGNS)
    for width in () if cpu in WITHOUT_DOTS else (4, 8) if has_mixed else (4, 8, 16):
        for clamps in (False, True):
            yield case(f"udot{32 // width}", width, (False, False), clamps)
            yield case(f"sdot{32 // width}", width, (True, True), clamps)
            if has_mixed:
                yield case(f"sudot{32 // width}", width, chance.choice(((1, 0), (0, 1))), clamps)


def multiplies(chance, cpu):
    for is_signed, letter in ((False, "u"), (True, "i")):

        def product(row, width=24, is_signed=is_signed):
            return extend(row[0], width, is_signed) * extend(row[1], width, is_signed)

        def factors(bits, width=24, is_signed=is_signed):
            return [
                line
                for i in range(2)
                for line in field_lines(f"%f{i}", (i, 0, width, is_signed), bits)
            ]

        low, high, masks = (
            f"v_mul_{letter}32_{letter}24",
            f"v_mul_hi_{letter}32_{letter}24",
            "v_and|v_bfe",
        )
        unwanted = rf"(?s)global_load.*({masks})"
        call = f"%r = call i32 @llvm.amdgcn.mulhi.{letter}24(i32 %f0, i32 %f1)"
        yield Case(
            [*factors(32), call],
            "i32",
            exactly(32, lambda row, f=product: f(row) >> 32),
            high,
            unwanted,
        )
        yield Case(
            [*factors(32), "%r = mul i32 %f0, %f1"], "i32", exactly(32, product), low, unwanted
        )
        lines = [*factors(32), "%m = mul i32 %f0, %f1", "%r = add i32 %m, %w2"]
        yield Case(
            lines,
            "i32",
            exactly(32, lambda row, f=product: f(row) + row[2]),
            f"v_mad_{letter}32_{letter}24",
            unwanted,
        )
        lines = [
            *factors(64),
            "%m = mul i64 %f0, %f1",
            "%h = lshr i64 %m, 32",
            "%r = trunc i64 %h to i32",
        ]
        yield Case(lines, "i32", exactly(32, lambda row, f=product: f(row) >> 32), high, unwanted)
        yield Case(
            [*factors(64), "%r = mul i64 %f0, %f1"], "i64", exactly(64, product), high, unwanted
        )
        yield Case(
            [*factors(32, 25), "%r = mul i32 %f0, %f1"],
            "i32",
            exactly(32, lambda row, f=product: f(row, 25)),
            unwanted="24 |24_",
        )


class Float(NamedTuple):
    name: str
    code: str
    bits: int

    def decode(self, bits):
        if self.name == "bfloat":
            return F32.decode(bits % 0x10000 << 16)
        return struct.unpack(
            self.code, (bits % (1 << self.bits)).to_bytes(self.bits // 8, "little")
        )[0]

    def encode(self, value):
        if self.name == "bfloat":
            return F32.encode(value) >> 16
        return int.from_bytes(struct.pack(self.code, value), "little")

    def case(self, lines, compute, ignores_zero_sign=False, numbers=None, **checks):
        """%x, %y and %z have so few bits that every result is exact."""
        numbers = numbers or [0.0, -0.0, *(n / 4 for n in range(-12, 13))]

        def inputs(chance):
            values = [self.encode(chance.choice(numbers)) for _ in range(3)]
            return [value >> 32 * half & 0xFFFFFFFF for value in values for half in range(2)] + [
                0,
                0,
            ]

        def accepts(row, got):
            wanted = compute(*(self.decode(row[2 * i] | row[2 * i + 1] << 32) for i in range(3)))
            found = self.decode(got)
            return found == wanted and (
                ignores_zero_sign or self.encode(found) == self.encode(wanted)
            )

        head = []
        for i, name in enumerate(("%x", "%y", "%z")):
            head += [
                f"{name}.a = insertelement <2 x i32> poison, i32 %w{2 * i}, i32 0",
                f"{name}.b = insertelement <2 x i32> {name}.a, i32 %w{2 * i + 1}, i32 1",
                f"{name}.c = bitcast <2 x i32> {name}.b to <{64 // self.bits} x {self.name}>",
                f"{name} = extractelement <{64 // self.bits} x {self.name}> {name}.c, i32 0",
            ]
        suffix = "bf16" if self.name == "bfloat" else f"f{self.bits}"
        body = [line.replace("T", self.name).replace("SUFFIX", suffix) for line in lines]
        return Case(head + body, self.name, accepts, inputs=inputs, **checks)


F16, F32, F64, BF16 = (
    Float("half", "<e", 16),
    Float("float", "<f", 32),
    Float("double", "<d", 64),
    Float("bfloat", "", 16),
)


def intrinsic(name, *operands):
    return f"call T @llvm.{name}.SUFFIX({', '.join('T ' + operand for operand in operands)})"


def negations(chance, cpu):
    pushed = (
        (intrinsic("minnum", "%x", "%y"), lambda x, y, z: min(x, y), True),
        (intrinsic("maxnum", "%x", "2.0"), lambda x, y, z: max(x, 2), True),
        ("fmul T %x, %y", lambda x, y, z: x * y, False),
        ("fadd nsz T %x, %y", lambda x, y, z: x + y, True),
        (
            intrinsic("fma", "%x", "%y", "%z").replace("call", "call nsz"),
            lambda x, y, z: x * y + z,
            True,
        ),
        (intrinsic("floor", "%x"), lambda x, y, z: math.copysign(math.floor(x), x), False),
        (intrinsic("trunc", "%x"), lambda x, y, z: math.copysign(math.trunc(x), x), False),
    )
    for kind in (F16, F32, F64):
        for text, compute, loose in pushed:
            lines = [f"%v = {text}", "%r = fneg T %v"]
            yield kind.case(
                lines, lambda *values, f=compute: -float(f(*values)), loose, unwanted="v_xor"
            )
        lines = ["%v = fadd T %x, %y", "%r = fneg T %v"]
        yield kind.case(lines, lambda x, y, z: -(x + y), wanted="v_xor")
        lines = ["%v = " + intrinsic("minnum", "%x", "0.0"), "%r = fneg T %v"]
        yield kind.case(lines, lambda x, y, z: -min(x, 0.0), True, wanted="v_xor")
        yield kind.case(["%r = fsub T 0.0, %x"], lambda x, y, z: 0.0 - x, unwanted="v_xor")
    lines = [f"%v{i} = bitcast i32 %w{2 * i} to <2 x half>" for i in range(2)]
    lines += ["%m = call <2 x half> @llvm.maxnum.v2f16(<2 x half> %v0, <2 x half> %v1)"]
    lines += ["%n = fneg <2 x half> %m", "%r = extractelement <2 x half> %n, i32 0"]
    yield F16.case(lines, lambda x, y, z: -max(x, y), True, wanted="v_pk_min", unwanted="v_xor")


def folds(chance, cpu):
    def clamped(value):
        return [
            "%low = " + intrinsic("maxnum", value, "0.0"),
            "%r = " + intrinsic("minnum", "%low", "1.0"),
        ]

    for kind in (F16, F32, F64):
        lines = ["%v = fmul T %x, %y", *clamped("%v")]
        yield kind.case(
            lines,
            lambda x, y, z: min(max(x * y, 0), 1),
            True,
            wanted=r"v_mul_f\d+.* clamp",
            unwanted="v_max",
        )
        lines = [
            "%v = fmul T %x, %y",
            "%a = " + intrinsic("fabs", "%v"),
            "%m = " + intrinsic("maxnum", "%v", "%a"),
        ]
        yield kind.case(
            [*lines, *clamped("%m")],
            lambda x, y, z: min(abs(x * y), 1),
            True,
            unwanted=r"v_mul.*clamp",
        )

    def halves(chance):
        return [
            sum(F16.encode(chance.randrange(-40, 40) / 8) << at for at in (0, 16))
            for _ in range(WORDS)
        ]

    lines = ["%s = lshr i32 %w0, 16", "%t = trunc i32 %s to i16", "%h = bitcast i16 %t to half"]
    lines += ["%u = trunc i32 %w1 to i16", "%l = bitcast i16 %u to half"]
    lines += ["%a = fpext half %h to float", "%b = fpext half %l to float"]
    lines += ["%r = call float @llvm.fma.f32(float %a, float %b, float 1.0)"]
    compute = exactly(32, lambda row: F32.encode(F16.decode(row[0] >> 16) * F16.decode(row[1]) + 1))
    yield Case(
        lines, "float", compute, "v_fma_mix_f32" * (cpu not in WITHOUT_FMA_MIX), inputs=halves
    )


def output_modifiers(chance, cpu):
    modes, scaled = f"{FLUSH} {NO_IEEE}", r"(mul|div):[24]"
    for kind in (F16, F32, F64):

        def case(line, factor, kind=kind, **checks):
            return kind.case(
                ["%v = fsub T %x, %y", line], lambda x, y, z: (x - y) * factor, True, **checks
            )

        for factor, name in ((2.0, "mul:2"), (4.0, "mul:4"), (0.5, "div:2")):
            operands = ", ".join(chance.sample(["%v", str(factor)], 2))
            yield case(f"%r = fmul nsz T {operands}", factor, wanted=name, attributes=modes)
        yield case("%r = fadd nsz T %v, %v", 2, wanted="mul:2", attributes=modes)
        yield case("%r = fmul T %v, 2.0", 2, unwanted=scaled, attributes=modes)
        yield case("%r = fmul nsz T %v, 8.0", 8, unwanted=scaled, attributes=modes)
        yield case("%r = fmul nsz T %v, 2.0", 2, unwanted=scaled, attributes=FLUSH)
        yield case("%r = fmul nsz T %v, 2.0", 2, unwanted=scaled, attributes=NO_IEEE)
    exact = {"rcp": lambda x: 1 / x, "sqrt": math.sqrt, "rsq": lambda x: x**-0.5, "log": math.log2}
    for name, function in exact.items() if cpu == "gfx1250" else ():
        lines = ["%v = " + intrinsic(f"amdgcn.{name}", "%x"), "%r = fmul nsz T %v, 4.0"]
        for attributes, checks in (
            (modes, {"wanted": r"_bf16.* mul:4"}),
            ("", {"unwanted": scaled}),
        ):
            yield BF16.case(
                lines,
                lambda x, y, z, f=function: 4 * f(x),
                True,
                [0.25, 1, 4, 16],
                attributes=attributes,
                **checks,
            )


FAMILIES = (dots, dot_intrinsics, multiplies, negations, folds, output_modifiers)
