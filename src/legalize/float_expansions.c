// Division, square roots, exponentials and logarithms, from the machine's approximations. Those are
// good to one ulp in f32, where they also flush denormals, and to about 24 bits in f64.
#include "legalize/legalizer.h"

// What !fpmath must allow, in half ulps, for the shorter sequences.
enum { ONE_ULP = 2, OPENCL_DIVISION_ULPS = 5 };

static bool keeps_f32_denormals(const Builder *builder) {
    const FunctionPlan *plan = builder->function->plan;
    return plan->denormals_f32 != DENORMALS_FLUSH || plan->dynamic_f32;
}

static IrValue multiply(Builder *builder, IrType type, IrValue a, IrValue b) {
    return build2(builder, IR_FMUL, type, a, b);
}

static IrValue multiply_by(Builder *builder, IrType type, IrValue a, double factor) {
    return multiply(builder, type, a, build_real(builder, type, factor));
}

static IrValue multiply_add(Builder *builder, IrType type, IrValue a, IrValue b, IrValue c) {
    return build3(builder, IR_FMA, type, a, b, c);
}

// c - a * b, rounded once.
static IrValue residual(Builder *builder, IrType type, IrValue a, IrValue b, IrValue c) {
    return multiply_add(builder, type, build1(builder, IR_FNEG, type, a), b, c);
}

static IrValue is_below(Builder *builder, IrType type, IrValue x, double bound) {
    return build_compare(builder, CMP_LT, type, x, build_real(builder, type, bound));
}

static IrValue scale_if(Builder *builder, IrValue condition, IrType type, IrValue x, int exponent) {
    return build2(builder, IR_LDEXP, type, x,
                  build_select_words(builder, condition, (uint32_t)exponent, 0));
}

static IrValue improve_reciprocal(Builder *builder, IrType type, IrValue x, IrValue inverse) {
    IrValue error = residual(builder, type, x, inverse, build_real(builder, type, 1));
    return multiply_add(builder, type, error, inverse, inverse);
}

IrValue float_reciprocal_f64(Builder *builder, IrValue x) {
    IrValue inverse = improve_reciprocal(builder, IR_F64, x, build1(builder, IR_RCP, IR_F64, x));
    return improve_reciprocal(builder, IR_F64, x, inverse);
}

// The operands of the last step, a fused multiply-add: the remainder, the reciprocal, the quotient.
static void refine_quotient(Builder *builder, IrType type, IrValue a, IrValue b, IrValue steps[3]) {
    const FunctionPlan *plan = builder->function->plan;
    if (type == IR_F32 && (plan->denormals_f32 != DENORMALS_KEEP || plan->dynamic_f32)) {
        IrValue all = build3(builder, IR_REFINE_QUOTIENT, ir_words_type(3), b, a,
                             build1(builder, IR_RCP, type, b));
        for (unsigned i = 0; i < 3; i++)
            steps[i] = build_part(builder, all, i, 1);
        return;
    }
    IrValue inverse = type == IR_F64
                          ? float_reciprocal_f64(builder, b)
                          : improve_reciprocal(builder, type, b, build1(builder, IR_RCP, type, b));
    IrValue quotient = multiply(builder, type, a, inverse);
    if (type == IR_F32)
        quotient =
            multiply_add(builder, type, residual(builder, type, b, quotient, a), inverse, quotient);
    steps[0] = residual(builder, type, b, quotient, a);
    steps[1] = inverse;
    steps[2] = quotient;
}

static IrValue divide_exactly(Builder *builder, IrType type, IrValue a, IrValue b) {
    IrValue denominator = build3(builder, IR_DIV_SCALE, type, b, b, a);
    IrValue numerator = build3(builder, IR_DIV_SCALE, type, a, b, a), steps[4];
    steps[3] = build1(builder, IR_SCALE_FLAG, IR_I1, numerator);
    refine_quotient(builder, type, numerator, denominator, steps);
    return build3(builder, IR_DIV_FIXUP, type, build_list(builder, IR_DIV_FMAS, type, 0, steps, 4),
                  b, a);
}

// One correction leaves the f32 quotient exact where it is a tie between halves, and far from one
// where it is not.
static IrValue divide_halves(Builder *builder, IrValue a, IrValue b) {
    IrValue numerator = float_convert(builder, a, IR_F16, IR_F32);
    IrValue denominator = float_convert(builder, b, IR_F16, IR_F32);
    IrValue inverse = build1(builder, IR_RCP, IR_F32, denominator);
    IrValue quotient = multiply(builder, IR_F32, numerator, inverse);
    quotient =
        multiply_add(builder, IR_F32, residual(builder, IR_F32, denominator, quotient, numerator),
                     inverse, quotient);
    return build3(builder, IR_DIV_FIXUP, IR_F16, float_convert(builder, quotient, IR_F32, IR_F16),
                  b, a);
}

// Divides the significands, which keeps the reciprocal clear of denormals.
static IrValue divide_significands(Builder *builder, IrValue a, IrValue b, bool is_reciprocal) {
    IrValue quotient = build1(builder, IR_RCP, IR_F32, build1(builder, IR_FREXP_MANT, IR_F32, b));
    IrValue exponent = build_word(builder, 0);
    if (!is_reciprocal) {
        quotient = multiply(builder, IR_F32, build1(builder, IR_FREXP_MANT, IR_F32, a), quotient);
        exponent = build1(builder, IR_FREXP_EXP, IR_F32, a);
    }
    exponent = build2(builder, IR_SUB, IR_I32, exponent, build1(builder, IR_FREXP_EXP, IR_F32, b));
    return build2(builder, IR_LDEXP, IR_F32, quotient, exponent);
}

static IrValue divide_roughly(Builder *builder, IrType type, IrValue a, IrValue b,
                              bool is_reciprocal) {
    if (type != IR_F64) {
        IrInst divisor = *built(builder, b);
        IrValue inverse = divisor.op == IR_HW_SQRT && divisor.type == type
                              ? build1(builder, IR_RSQ, type, divisor.args[0])
                              : build1(builder, IR_RCP, type, b);
        return is_reciprocal ? inverse : multiply(builder, type, a, inverse);
    }
    builder->flags = 0;
    IrValue steps[3];
    refine_quotient(builder, type, a, b, steps);
    return multiply_add(builder, type, steps[0], steps[1], steps[2]);
}

IrValue float_divide(Builder *builder, IrType type, IrValue a, IrValue b, unsigned half_ulps) {
    bool is_reciprocal = legal_const_is(built(builder, a), type, legal_real_bits(type, 1));
    if (builder->flags & IR_AFN)
        return divide_roughly(builder, type, a, b, is_reciprocal);
    builder->flags = 0;
    if (type == IR_F16)
        return divide_halves(builder, a, b);
    if (type == IR_F32 && is_reciprocal && half_ulps >= ONE_ULP && !keeps_f32_denormals(builder))
        return build1(builder, IR_RCP, type, b);
    if (type == IR_F32 && half_ulps >= (is_reciprocal ? ONE_ULP : OPENCL_DIVISION_ULPS))
        return divide_significands(builder, a, b, is_reciprocal);
    return divide_exactly(builder, type, a, b);
}

// Goldschmidt's iteration, on a value that is scaled up if its residuals could be denormal.
static IrValue sqrt_f64_exactly(Builder *builder, IrValue x) {
    const IrType type = IR_F64;
    const int scale = 256;
    IrValue is_small = is_below(builder, type, x, 0x1p-767);
    x = scale_if(builder, is_small, type, x, scale);
    IrValue inverse = build1(builder, IR_RSQ, type, x);
    IrValue root = multiply(builder, type, x, inverse),
            half = multiply_by(builder, type, inverse, 0.5);
    IrValue error = residual(builder, type, half, root, build_real(builder, type, 0.5));
    root = multiply_add(builder, type, root, error, root);
    half = multiply_add(builder, type, half, error, half);
    for (unsigned step = 0; step < 2; step++)
        root = multiply_add(builder, type, residual(builder, type, root, root, x), half, root);
    root = scale_if(builder, is_small, type, root, -scale / 2);
    return build_select(
        builder, float_test_class(builder, type, x, CLASS_ZERO | CLASS_POSITIVE_INFINITY), x, root);
}

// The right root is the machine's or a neighbour, and the signs of two residuals tell which.
static IrValue sqrt_f32_exactly(Builder *builder, IrValue x) {
    IrValue is_small = is_below(builder, IR_F32, x, 0x1p-64), zero = build_real(builder, IR_F32, 0);
    x = scale_if(builder, is_small, IR_F32, x, 96);
    IrValue near = build1(builder, IR_HW_SQRT, IR_F32, x);
    IrValue down = build_with(builder, IR_ADD, IR_I32, near, UINT32_MAX),
            up = build_with(builder, IR_ADD, IR_I32, near, 1);
    IrValue is_high =
        build_compare(builder, CMP_LE, IR_F32, residual(builder, IR_F32, down, near, x), zero);
    IrValue is_low =
        build_compare(builder, CMP_GT, IR_F32, residual(builder, IR_F32, up, near, x), zero);
    IrValue root = build_select(builder, is_low, up, build_select(builder, is_high, down, near));
    root = scale_if(builder, is_small, IR_F32, root, -48);
    return build_select(builder,
                        float_test_class(builder, IR_F32, x, CLASS_ZERO | CLASS_POSITIVE_INFINITY),
                        x, root);
}

IrValue float_sqrt(Builder *builder, IrType type, IrValue x, unsigned half_ulps) {
    bool is_rough = builder->flags & IR_AFN;
    builder->flags = 0;
    if (type == IR_F64)
        return sqrt_f64_exactly(builder, x);
    // The root of a half may lie within an f32's ulp of a tie, so v_sqrt_f32 would do no better.
    if (is_rough || type == IR_F16 || (half_ulps >= ONE_ULP && !keeps_f32_denormals(builder)))
        return build1(builder, IR_HW_SQRT, type, x);
    if (half_ulps < ONE_ULP)
        return sqrt_f32_exactly(builder, x);
    IrValue is_small = is_below(builder, type, x, 0x1p-126);
    IrValue root = build1(builder, IR_HW_SQRT, type, scale_if(builder, is_small, type, x, 32));
    return scale_if(builder, is_small, type, root, -16);
}

static IrValue exp2_f32(Builder *builder, IrValue x) {
    if (!keeps_f32_denormals(builder))
        return build1(builder, IR_HW_EXP2, IR_F32, x);
    IrValue is_tiny = is_below(builder, IR_F32, x, -126);
    IrValue lift = build_select_words(builder, is_tiny, (uint32_t)legal_real_bits(IR_F32, 64), 0);
    IrValue power = build1(builder, IR_HW_EXP2, IR_F32, build2(builder, IR_FADD, IR_F32, x, lift));
    return scale_if(builder, is_tiny, IR_F32, power, -64);
}

// The folder gives the same value for the same steps, so building them again tells their origin.
IrValue float_without_denormals(Builder *builder, IrValue value) {
    const IrInst *scaled = built(builder, value);
    if (scaled->op != IR_LDEXP || scaled->type != IR_F32)
        return value;
    const IrInst *power = built(builder, scaled->args[0]);
    if (power->op != IR_HW_EXP2 || built(builder, power->args[0])->op != IR_FADD)
        return value;
    IrInst lifted = *built(builder, power->args[0]);
    uint16_t flags = builder->flags;
    builder->flags = 0;
    for (unsigned i = 0; i < 2; i++)
        if (built(builder, lifted.args[!i])->op == IR_SELECT &&
            exp2_f32(builder, lifted.args[i]) == value)
            value = build1(builder, IR_HW_EXP2, IR_F32, lifted.args[i]);
    builder->flags = flags;
    return value;
}

// x times a constant to twice the precision: the rounded product, and in `tail` the rest.
static IrValue long_product(Builder *builder, IrValue x, double constant, IrValue *tail) {
    float head = (float)constant;
    IrValue factor = build_real(builder, IR_F32, head),
            product = multiply(builder, IR_F32, x, factor);
    IrValue lost =
        multiply_add(builder, IR_F32, x, factor, build1(builder, IR_FNEG, IR_F32, product));
    *tail = multiply_add(builder, IR_F32, x, build_real(builder, IR_F32, (float)(constant - head)),
                         lost);
    return product;
}

static IrValue exp_f32(Builder *builder, IrValue x, double log2_of_base, bool is_rough) {
    if (is_rough)
        return exp2_f32(builder, multiply_by(builder, IR_F32, x, (float)log2_of_base));
    IrValue tail = 0, product = long_product(builder, x, log2_of_base, &tail);
    IrValue whole = build1(builder, IR_ROUNDEVEN, IR_F32, product);
    IrValue fraction =
        build2(builder, IR_FADD, IR_F32, build2(builder, IR_FSUB, IR_F32, product, whole), tail);
    IrValue power = build1(builder, IR_HW_EXP2, IR_F32, fraction);
    power =
        build2(builder, IR_LDEXP, IR_F32, power, build1(builder, IR_I32_FROM_F32, IR_I32, whole));
    // Far out, the fraction is no number.
    IrValue vanishes = is_below(builder, IR_F32, product, -160);
    power = build_select(builder, vanishes, build_real(builder, IR_F32, 0), power);
    IrValue overflows =
        build_compare(builder, CMP_GT, IR_F32, product, build_real(builder, IR_F32, 160));
    return build_select(builder, overflows, build_real(builder, IR_F32, 0x1p128), power);
}

static IrValue log_f32(Builder *builder, IrValue x, double log_of_two, bool is_rough) {
    IrValue is_tiny = keeps_f32_denormals(builder) ? is_below(builder, IR_F32, x, 0x1p-126) : 0;
    IrValue result = build1(builder, IR_HW_LOG2, IR_F32,
                            is_tiny ? scale_if(builder, is_tiny, IR_F32, x, 32) : x);
    if (log_of_two != 1 && is_rough) {
        result = multiply_by(builder, IR_F32, result, (float)log_of_two);
    } else if (log_of_two != 1) {
        IrValue tail = 0, product = long_product(builder, result, log_of_two, &tail);
        IrValue sum = build2(builder, IR_FADD, IR_F32, product, tail);
        result = build_select(builder, float_test_class(builder, IR_F32, result, CLASS_INFINITY),
                              result, sum);
    }
    if (!is_tiny)
        return result;
    uint32_t lift = (uint32_t)legal_real_bits(IR_F32, (float)(32 * log_of_two));
    return build2(builder, IR_FSUB, IR_F32, result, build_select_words(builder, is_tiny, lift, 0));
}

IrValue float_transcendental(Builder *builder, IrOp op, IrValue x) {
    const double ln_2 = 0.693147180559945309417, log10_2 = 0.301029995663981195214;
    const double turns_per_radian = 0.159154943091895335769;
    uint16_t flags = builder->flags;
    bool is_rough = flags & IR_AFN;
    builder->flags = 0;
    IrValue result = 0;
    switch (op) {
    case IR_EXP2: result = exp2_f32(builder, x); break;
    case IR_EXP: result = exp_f32(builder, x, 1 / ln_2, is_rough); break;
    case IR_EXP10: result = exp_f32(builder, x, 1 / log10_2, is_rough); break;
    case IR_LOG2: result = log_f32(builder, x, 1, is_rough); break;
    case IR_LOG: result = log_f32(builder, x, ln_2, is_rough); break;
    case IR_LOG10: result = log_f32(builder, x, log10_2, is_rough); break;
    default:
        result = build1(builder, op == IR_SIN ? IR_HW_SIN : IR_HW_COS, IR_F32,
                        multiply_by(builder, IR_F32, x, (float)turns_per_radian));
    }
    builder->flags = flags;
    return result;
}
