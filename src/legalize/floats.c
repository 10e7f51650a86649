// Floating-point operations, one lane at a time. bfloat is worked on as float.
#include "isa/isa.h"
#include "legalize/legalizer.h"

IrValue float_copy_sign(Builder *builder, IrType type, IrValue size, IrValue sign) {
    if (type == IR_F64) {
        IrValue size_high = build_high(builder, size);
        IrValue high = float_copy_sign(builder, IR_F32, size_high, build_high(builder, sign));
        return build_pair(builder, build_low(builder, size), high);
    }
    uint64_t rest = legal_sign_bits(type) - 1;
    size = build_with(builder, IR_AND, IR_I32, size, rest);
    return build2(builder, IR_OR, IR_I32, size, build_with(builder, IR_AND, IR_I32, sign, ~rest));
}

IrValue float_test_class(Builder *builder, IrType type, IrValue x, unsigned classes) {
    return build2(builder, IR_CLASS, type, x, build_word(builder, classes));
}

// Halves go away from zero.
IrValue float_round(Builder *builder, IrType type, IrValue x) {
    builder->flags = 0;
    IrValue whole = build1(builder, IR_FTRUNC, type, x);
    IrValue rest = build1(builder, IR_FABS, type, build2(builder, IR_FSUB, type, x, whole));
    IrValue goes_up = build_compare(builder, CMP_GE, type, rest, build_real(builder, type, 0.5));
    IrValue one = build_real(builder, type, 1);
    IrValue step = build_select(builder, goes_up, one, build_real(builder, type, 0));
    return build2(builder, IR_FADD, type, whole, float_copy_sign(builder, type, step, x));
}

static uint64_t quiet_nan(IrType type) {
    return type == IR_F16 ? 0x7e00 : type == IR_F32 ? 0x7fc00000 : UINT64_C(0x7ff8) << 48;
}

static IrValue quieted(Builder *builder, IrType type, IrValue x) {
    uint64_t infinity = quiet_nan(type) & (quiet_nan(type) - 1);
    bool is_number =
        is_const(builder, x) && (const_of(builder, x) & (legal_sign_bits(type) - 1)) <= infinity;
    return is_number ? x : build1(builder, IR_CANONICALIZE, type, x);
}

static IrValue extreme(Builder *builder, IrOp op, IrType type, IrValue a, IrValue b) {
    IrOp plain = op == IR_MINIMUM || op == IR_MINIMUMNUM ? IR_MINNUM : IR_MAXNUM;
    if (builder->flags & IR_NNAN)
        return build2(builder, plain, type, a, b);
    if (op == IR_MINIMUMNUM || op == IR_MAXIMUMNUM) { // a signalling NaN would win
        a = quieted(builder, type, a);
        return build2(builder, plain, type, a, quieted(builder, type, b));
    }
    IrValue number = build2(builder, plain, type, a, b),
            nan = build_const(builder, type, quiet_nan(type));
    return build_select(builder, build_compare(builder, CMP_UNORDERED, type, a, b), nan, number);
}

// An exponent beyond what the instruction takes gives the same result as its limit.
static IrValue clamped_exponent(Legalizer *legalizer, const Lane *lane, IrType type) {
    Builder *builder = &legalizer->builder;
    unsigned bits = info_of(legalizer, type_of(legalizer, lane->inst->args[1]))->bits;
    unsigned container = container_of(bits), room = type == IR_F16 ? 16 : 32;
    Scalar exponent = int_extend(builder, lane->operands[1], bits, container, true);
    for (unsigned i = 0; i < 2 && bits > room; i++) {
        Scalar limit = int_const(builder, container, i ? INT16_MIN : INT16_MAX);
        IrValue is_within = int_compare(builder, i ? CMP_SGT : CMP_SLT, container, exponent, limit);
        exponent = int_select(builder, is_within, exponent, limit);
    }
    return int_narrow(builder, exponent, container, 32).low;
}

static Scalar exponent_of(Builder *builder, IrType type, IrValue x, unsigned bits) {
    Scalar exponent = {build1(builder, IR_FREXP_EXP, type, x), 0};
    return int_narrow(
        builder, int_extend(builder, exponent, type == IR_F16 ? 16 : 32, container_of(bits), true),
        container_of(bits), bits);
}

// exp2(y log2 x), which is as exact as llc's.
static IrValue power(Builder *builder, IrValue x, IrValue y) {
    IrValue logarithm = float_transcendental(builder, IR_LOG2, x);
    IrValue product = build2(builder, IR_FMUL, IR_F32, y, logarithm),
            zero = build_real(builder, IR_F32, 0);
    IrValue is_one = build_compare(builder, CMP_EQ, IR_F32, y, zero);
    is_one = build2(builder, IR_OR, IR_I1, is_one,
                    build_compare(builder, CMP_EQ, IR_F32, logarithm, zero));
    return float_transcendental(builder, IR_EXP2, build_select(builder, is_one, zero, product));
}

// A negative base gives a number for a whole exponent, with the sign of an odd one.
static IrValue signed_power(Builder *builder, IrValue x, IrValue y) {
    IrValue size = power(builder, build1(builder, IR_FABS, IR_F32, x), y);
    IrValue half = build2(builder, IR_FMUL, IR_F32, y, build_real(builder, IR_F32, 0.5));
    IrValue is_whole =
        build_compare(builder, CMP_EQ, IR_F32, y, build1(builder, IR_FTRUNC, IR_F32, y));
    IrValue is_uneven =
        build_compare(builder, CMP_NE, IR_F32, half, build1(builder, IR_FTRUNC, IR_F32, half));
    IrValue is_odd = build2(builder, IR_AND, IR_I1, is_whole, is_uneven);
    IrValue result = build_select(builder, is_odd, float_copy_sign(builder, IR_F32, size, x), size);
    IrValue is_negative = float_test_class(builder, IR_F32, x, CLASS_NEGATIVE_FINITE);
    IrValue is_complex = build2(builder, IR_AND, IR_I1, is_negative,
                                build_with(builder, IR_XOR, IR_I1, is_whole, 1));
    return build_select(builder, is_complex, build_word(builder, 0x7fc00000), result);
}

static IrValue by_way_of_f32(Builder *builder, const Lane *lane, IrType type, IrValue a,
                             IrValue b) {
    IrOp op = lane->inst->op;
    if (type == IR_F64)
        return 0;
    if (type == IR_F16 && (op == IR_EXP2 || op == IR_LOG2))
        return build1(builder, op == IR_EXP2 ? IR_HW_EXP2 : IR_HW_LOG2, type, a);
    IrValue x = float_convert(builder, a, type, IR_F32), result = 0;
    if (op == IR_POW)
        result = signed_power(builder, x, float_convert(builder, b, type, IR_F32));
    else
        result = float_transcendental(builder, op, x);
    return float_convert(builder, result, IR_F32, type);
}

// Whether it is a constant so large that adding an f32 denormal leaves it as it is.
static bool absorbs_denormals(const Builder *builder, IrValue x) {
    return is_const(builder, x) &&
           (const_of(builder, x) & INT32_MAX) >= legal_real_bits(IR_F32, 0x1p-100);
}

// Those whose result is a float of the operands' type. 0 if it is not one of them.
static IrValue float_result(Legalizer *legalizer, Lane *lane, IrType type) {
    Builder *builder = &legalizer->builder;
    const IrInst *inst = lane->inst;
    IrValue a = lane->operands[0].low, b = lane->operands[1].low, c = lane->operands[2].low;
    switch (inst->op) {
    case IR_FADD:
    case IR_FSUB:
        if (type == IR_F32 && absorbs_denormals(builder, a))
            b = float_without_denormals(builder, b);
        if (type == IR_F32 && absorbs_denormals(builder, b))
            a = float_without_denormals(builder, a);
        return build2(builder, inst->op, type, a, b);
    case IR_FMUL:
    case IR_FMA:
    case IR_FNEG:
    case IR_FABS:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_CANONICALIZE:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUNDEVEN:
    case IR_RCP:
    case IR_RSQ:
    case IR_HW_SQRT:
    case IR_HW_EXP2:
    case IR_HW_LOG2:
    case IR_HW_SIN:
    case IR_HW_COS:
    case IR_HW_TANH:
    case IR_FRACT:
    case IR_FREXP_MANT:
    case IR_FMED3:
    case IR_TRIG_PREOP:
    case IR_DIV_FIXUP: return build3(builder, inst->op, type, a, b, c);
    case IR_FMULADD:
        if (!legalizer->contract_none)
            return build3(builder, IR_FMA, type, a, b, c);
        builder->flags &= ~IR_CONTRACT;
        return build2(builder, IR_FADD, type, build2(builder, IR_FMUL, type, a, b), c);
    case IR_FDIV: return float_divide(builder, type, a, b, inst->aux);
    case IR_SQRT: return float_sqrt(builder, type, a, inst->aux);
    case IR_COPYSIGN: return float_copy_sign(builder, type, a, b);
    case IR_ROUND: return float_round(builder, type, a);
    case IR_MINIMUM:
    case IR_MAXIMUM:
    case IR_MINIMUMNUM:
    case IR_MAXIMUMNUM: return extreme(builder, inst->op, type, a, b);
    case IR_LDEXP:
        return build2(builder, IR_LDEXP, type, a, clamped_exponent(legalizer, lane, type));
    case IR_FREXP:
        lane->extra = exponent_of(
            builder, type, a, info_of(legalizer, info_of(legalizer, inst->type)->fields[1])->bits);
        return build1(builder, IR_FREXP_MANT, type, a);
    case IR_DIV_SCALE: {
        IrValue scaled = build3(builder, IR_DIV_SCALE, type, const_of(builder, c) ? a : b, b, a);
        lane->extra.low = build1(builder, IR_SCALE_FLAG, IR_I1, scaled);
        return scaled;
    }
    case IR_DIV_FMAS:
        return build_list(builder, IR_DIV_FMAS, type, 0,
                          (IrValue[]){a, b, c, lane->operands[3].low}, 4);
    case IR_EXP:
    case IR_EXP2:
    case IR_EXP10:
    case IR_LOG:
    case IR_LOG2:
    case IR_LOG10:
    case IR_SIN:
    case IR_COS:
    case IR_POW: return by_way_of_f32(builder, lane, type, a, b);
    default: return 0;
    }
}

static Scalar other_result(Builder *builder, const Lane *lane, IrType type) {
    IrValue a = lane->operands[0].low, b = lane->operands[1].low;
    unsigned predicate = lane->inst->aux;
    switch (lane->inst->op) {
    case IR_FCMP:
        if (predicate == 0 || predicate == (CMP_ORDERED | CMP_UNORDERED))
            return (Scalar){build_const(builder, IR_I1, predicate != 0), 0};
        return (Scalar){build_compare(builder, predicate, type, a, b), 0};
    case IR_IS_FPCLASS:
    case IR_CLASS: return (Scalar){build2(builder, IR_CLASS, type, a, b), 0};
    case IR_FREXP_EXP: return exponent_of(builder, type, a, lane->bits);
    case IR_CVT_PKRTZ: return (Scalar){build2(builder, IR_CVT_PKRTZ, IR_V2F16, a, b), 0};
    default: return (Scalar){0};
    }
}

static bool is_approximation(IrOp op) {
    switch (op) {
    case IR_RCP:
    case IR_RSQ:
    case IR_HW_SQRT:
    case IR_HW_EXP2:
    case IR_HW_LOG2:
    case IR_HW_SIN:
    case IR_HW_COS:
    case IR_HW_TANH: return true;
    default: return false;
    }
}

static Scalar legalize_bfloat(Legalizer *legalizer, Lane *lane) {
    Builder *builder = &legalizer->builder;
    const IrInst *inst = lane->inst;
    if (inst->op == IR_FNEG || inst->op == IR_FABS ||
        inst->op == IR_COPYSIGN) // its sign is a half's
        return (Scalar){float_result(legalizer, lane, IR_F16), 0};
    if (is_approximation(inst->op) || ((inst->op == IR_FADD || inst->op == IR_FMUL) &&
                                       isa_available(builder->function->target, V_PK_MUL_BF16)))
        return (Scalar){float_result(legalizer, lane, IR_BF16), 0};
    Lane wide = *lane;
    for (uint32_t i = 0; i < inst->count; i++) {
        // A reduction's step has no source operands.
        if (!inst->args[0] ||
            info_of(legalizer, type_of(legalizer, ir_operands(legalizer->source, inst)[i]))
                    ->element == IR_BF16)
            wide.operands[i].low = float_convert(builder, lane->operands[i].low, IR_BF16, IR_F32);
    }
    builder->flags &= ~IR_CONTRACT;
    IrValue result = float_result(legalizer, &wide, IR_F32);
    lane->extra = wide.extra;
    if (!result)
        return other_result(builder, &wide, IR_F32);
    return (Scalar){float_convert(builder, result, IR_F32, IR_BF16), 0};
}

bool legalize_float(Legalizer *legalizer, Lane *lane, Scalar *result) {
    IrType type = lane->operand_type;
    if (type == IR_BF16)
        *result = legalize_bfloat(legalizer, lane);
    else if (!(result->low = float_result(legalizer, lane, type)))
        *result = other_result(&legalizer->builder, lane, type);
    return result->low != 0;
}
