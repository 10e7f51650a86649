// Integer division, which the machine lacks. Each method starts from an estimate that is never too
// high, for any reciprocal within its documented error, and corrects it upwards.
#include "legalize/legalizer.h"
#include "rewrite/log.h"

__extension__ typedef unsigned __int128 Unsigned128;

typedef struct Division {
    Scalar quotient, remainder;
} Division;

// Up to here a float quotient is never rounded up to the next whole number.
enum { FLOAT_DIVISION_BITS = 20 };

static Division from_quotient(Builder *builder, unsigned container, Scalar a, Scalar b,
                              Scalar quotient) {
    return (Division){quotient, int_op(builder, IR_SUB, container, a,
                                       int_op(builder, IR_MUL, container, quotient, b))};
}

static Division correct(Builder *builder, unsigned container, Division estimate, Scalar b,
                        unsigned times) {
    for (unsigned i = 0; i < times; i++) {
        IrValue is_low = int_compare(builder, CMP_GE, container, estimate.remainder, b);
        Scalar more =
            int_op(builder, IR_ADD, container, estimate.quotient, int_const(builder, container, 1));
        Scalar less = int_op(builder, IR_SUB, container, estimate.remainder, b);
        estimate.quotient = int_select(builder, is_low, more, estimate.quotient);
        if (container == 32) // a difference that wraps is the greater
            estimate.remainder = int_op(builder, IR_UMIN, container, less, estimate.remainder);
        else
            estimate.remainder = int_select(builder, is_low, less, estimate.remainder);
    }
    return estimate;
}

// Multiplies by a fixed-point reciprocal, as Granlund and Montgomery describe. `length` bounds the
// dividend's bits.
static Scalar quotient_by_constant(Builder *builder, unsigned container, Scalar a, uint64_t divisor,
                                   unsigned length) {
    unsigned log = bit_length(divisor) - 1;
    if (is_power_of_two(divisor))
        return int_shift_by(builder, IR_LSHR, container, a, log);
    for (unsigned shift = 0; shift <= log; shift++) {
        Unsigned128 scale = (Unsigned128)1 << (container + shift), factor = scale / divisor + 1;
        if (factor * divisor - scale <= scale >> length) {
            Scalar high = int_multiply_high(builder, container, a,
                                            int_const(builder, container, (int64_t)factor), false);
            return int_shift_by(builder, IR_LSHR, container, high, shift);
        }
    }
    // The factor needs one bit more than the container has.
    Unsigned128 excess = ((Unsigned128)2 << log) - divisor;
    Scalar factor = int_const(builder, container, (int64_t)((excess << container) / divisor + 1));
    Scalar high = int_multiply_high(builder, container, a, factor, false);
    Scalar half =
        int_shift_by(builder, IR_LSHR, container, int_op(builder, IR_SUB, container, a, high), 1);
    return int_shift_by(builder, IR_LSHR, container, int_op(builder, IR_ADD, container, half, high),
                        log);
}

static IrValue scalar_if_uniform(Builder *builder, IrValue value, Scalar divisor) {
    return is_vector(builder, divisor.low) ? value : build1(builder, IR_TO_SCALAR, IR_I32, value);
}

static Division divide_small(Builder *builder, Scalar a, Scalar b) {
    IrValue dividend = build1(builder, IR_F32_FROM_U32, IR_F32, a.low);
    IrValue divisor = build1(builder, IR_F32_FROM_U32, IR_F32, b.low);
    IrValue ratio =
        build2(builder, IR_FMUL, IR_F32, dividend, build1(builder, IR_RCP, IR_F32, divisor));
    IrValue estimate = build1(builder, IR_U32_FROM_F32, IR_I32, ratio);
    IrValue product = build2(builder, IR_MUL_U24, IR_I32, estimate, b.low);
    Division first = {{estimate, 0}, {build2(builder, IR_SUB, IR_I32, a.low, product), 0}};
    return correct(builder, 32, first, b, 1);
}

// A little under 2^container / b, good to 19 bits.
static Scalar first_reciprocal(Builder *builder, unsigned container, Scalar b) {
    const double just_under_one = 1 - 0x1p-20;
    IrValue words[4];
    int_split(builder, container, b, words);
    IrValue divisor = build1(builder, IR_F32_FROM_U32, IR_F32, words[0]);
    if (container == 64) {
        IrValue high = build1(builder, IR_F32_FROM_U32, IR_F32, words[1]);
        divisor =
            build3(builder, IR_FMA, IR_F32, high, build_real(builder, IR_F32, 0x1p32), divisor);
    }
    IrValue inverse = build1(builder, IR_RCP, IR_F32, divisor);
    inverse =
        build2(builder, IR_FMUL, IR_F32, inverse,
               build_real(builder, IR_F32, (container == 64 ? 0x1p64 : 0x1p32) * just_under_one));
    int_split(builder, container, float_to_words(builder, IR_F32, inverse, container), words);
    for (unsigned i = 0; i < container / 32; i++)
        words[i] = scalar_if_uniform(builder, words[i], b);
    return int_join(builder, container, words);
}

// Each of Newton's steps doubles the good bits, and leaves the reciprocal less than 2 too low.
static Division divide_by_newton(Builder *builder, unsigned container, Scalar a, Scalar b) {
    Scalar inverse = first_reciprocal(builder, container, b);
    Scalar negated = int_op(builder, IR_SUB, container, int_const(builder, container, 0), b);
    for (unsigned step = 0; step < container / 32; step++) {
        Scalar error = int_op(builder, IR_MUL, container, negated, inverse);
        inverse = int_op(builder, IR_ADD, container, inverse,
                         int_multiply_high(builder, container, inverse, error, false));
    }
    Scalar quotient = int_multiply_high(builder, container, a, inverse, false);
    return correct(builder, container, from_quotient(builder, container, a, b, quotient), b, 2);
}

static IrValue roughly_as_double(Builder *builder, Scalar wide) {
    IrValue words[4];
    int_split(builder, 128, wide, words);
    IrValue total = build1(builder, IR_F64_FROM_U32, IR_F64, words[3]);
    for (unsigned i = 3; i-- > 0;) {
        IrValue word = build1(builder, IR_F64_FROM_U32, IR_F64, words[i]);
        total = build3(builder, IR_FMA, IR_F64, total, build_real(builder, IR_F64, 0x1p32), word);
    }
    return total;
}

// Long division with digits of 45 bits, each estimated in double precision.
static Division divide_128(Builder *builder, Scalar a, Scalar b) {
    IrValue inverse = float_reciprocal_f64(builder, roughly_as_double(builder, b));
    inverse = build2(builder, IR_FMUL, IR_F64, inverse, build_real(builder, IR_F64, 1 - 0x1p-46));
    Division division = {int_const(builder, 128, 0), a};
    for (unsigned step = 0; step < 3; step++) {
        IrValue ratio = build2(builder, IR_FMUL, IR_F64,
                               roughly_as_double(builder, division.remainder), inverse);
        Scalar digit = float_to_words(builder, IR_F64, ratio, 128);
        division.remainder = from_quotient(builder, 128, division.remainder, b, digit).remainder;
        division.quotient = int_op(builder, IR_ADD, 128, division.quotient, digit);
    }
    return correct(builder, 128, division, b, 1);
}

// The bits that an unsigned value may need.
static unsigned length_of(const Builder *builder, Scalar value) {
    unsigned high = value.high ? bit_length(known_maximum(builder->function, value.high)) : 0;
    return high ? 64 + high : bit_length(known_maximum(builder->function, value.low));
}

// Neither operand has more than `length` bits.
static Division divide_unsigned(Builder *builder, unsigned container, Scalar a, Scalar b,
                                unsigned length) {
    if (container_of(length) < container) {
        unsigned smaller = container_of(length);
        a = int_narrow(builder, a, container, smaller);
        Division narrow = divide_unsigned(builder, smaller, a,
                                          int_narrow(builder, b, container, smaller), length);
        narrow.quotient = int_extend(builder, narrow.quotient, smaller, container, false);
        narrow.remainder = int_extend(builder, narrow.remainder, smaller, container, false);
        return narrow;
    }
    if (container == 128)
        return divide_128(builder, a, b);
    uint64_t divisor = is_const(builder, b.low) ? const_of(builder, b.low) : 0;
    if (divisor)
        return from_quotient(builder, container, a, b,
                             quotient_by_constant(builder, container, a, divisor, length));
    return length <= FLOAT_DIVISION_BITS ? divide_small(builder, a, b)
                                         : divide_by_newton(builder, container, a, b);
}

static unsigned magnitude_length(const Builder *builder, unsigned container, Scalar value) {
    unsigned signs = known_sign_bits(builder->function, value.high ? value.high : value.low);
    return container + 1 - signs;
}

static Scalar magnitude(Builder *builder, unsigned container, Scalar value, Scalar sign) {
    if (container == 32)
        return (Scalar){build1(builder, IR_ABS, IR_I32, value.low), 0};
    return int_apply_sign(builder, container, value, sign);
}

// The product rounds down, so a negative dividend's gets one more. The divisor is positive, and no
// power of two.
static Scalar signed_quotient_by_constant(Builder *builder, Scalar a, Scalar sign,
                                          uint64_t divisor) {
    unsigned shift = 0;
    while (divisor - (UINT64_C(1) << (32 + shift)) % divisor > UINT64_C(2) << shift)
        shift++;
    uint64_t factor = (UINT64_C(1) << (32 + shift)) / divisor + 1;
    Scalar high = int_multiply_high(builder, 32, a, int_const(builder, 32, (int64_t)factor), true);
    if (factor > INT32_MAX) // it was read as negative
        high = int_op(builder, IR_ADD, 32, high, a);
    return int_op(builder, IR_SUB, 32, int_shift_by(builder, IR_ASHR, 32, high, shift), sign);
}

static Scalar divide_signed(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b) {
    Scalar a_sign = int_shift_by(builder, IR_ASHR, container, a, container - 1);
    Scalar b_sign = int_shift_by(builder, IR_ASHR, container, b, container - 1);
    if (container <= 64 && is_const(builder, b.low) && is_power_of_two(const_of(builder, b.low)) &&
        known_unsigned_bits(builder->function, b.low, container - 1)) {
        unsigned log = trailing_zeros(const_of(builder, b.low));
        Scalar bias = int_op(builder, IR_AND, container, a_sign, int_mask(builder, container, log));
        Scalar quotient = int_shift_by(builder, IR_ASHR, container,
                                       int_op(builder, IR_ADD, container, a, bias), log);
        return op == IR_SDIV ? quotient
                             : from_quotient(builder, container, a, b, quotient).remainder;
    }
    if (container == 32 && is_const(builder, b.low) && const_of(builder, b.low) - 1 < INT32_MAX) {
        Scalar quotient = signed_quotient_by_constant(builder, a, a_sign, const_of(builder, b.low));
        return op == IR_SDIV ? quotient : from_quotient(builder, 32, a, b, quotient).remainder;
    }
    unsigned length =
        MAX(magnitude_length(builder, container, a), magnitude_length(builder, container, b));
    a = magnitude(builder, container, a, a_sign);
    Division division =
        divide_unsigned(builder, container, a, magnitude(builder, container, b, b_sign), length);
    if (op == IR_SREM)
        return int_apply_sign(builder, container, division.remainder, a_sign);
    return int_apply_sign(builder, container, division.quotient,
                          int_op(builder, IR_XOR, container, a_sign, b_sign));
}

static Scalar divide(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b) {
    unsigned length = MAX(length_of(builder, a), length_of(builder, b));
    if ((op == IR_SDIV || op == IR_SREM) && length == container)
        return divide_signed(builder, op, container, a, b);
    bool wants_quotient = op == IR_UDIV || op == IR_SDIV;
    if (!wants_quotient && is_const(builder, b.low) && length_of(builder, b) <= 64 &&
        is_power_of_two(const_of(builder, b.low)))
        return int_op(builder, IR_AND, container, a,
                      int_mask(builder, container, trailing_zeros(const_of(builder, b.low))));
    Division division = divide_unsigned(builder, container, a, b, length);
    return wants_quotient ? division.quotient : division.remainder;
}

Scalar int_divide(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b) {
    builder->flags = 0;
    Scalar result = divide(builder, op, container, a, b);
    // The claim "division": a value is this operation on a dividend and a constant.
    if (container <= 64 && is_const(builder, b.low) && const_of(builder, b.low))
        LOG_REWRITE(builder, "division", result.low, op, a.low, const_of(builder, b.low));
    return result;
}
