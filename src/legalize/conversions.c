// Conversions between integers, floats and pointers. Each result is rounded once.
#include "isa/isa.h"
#include "legalize/legalizer.h"

#include <math.h>

enum { BF16_QUIET_BIT = 1 << 22 };

static IrValue round_to_bf16(Builder *builder, IrValue x) {
    if (isa_available(builder->function->target, V_CVT_PK_BF16_F32))
        return build1(builder, IR_BF16_FROM_F32, IR_BF16, x);
    IrValue odd =
        build_with(builder, IR_AND, IR_I32, build_with(builder, IR_LSHR, IR_I32, x, 16), 1);
    IrValue rounded =
        build_with(builder, IR_ADD, IR_I32, build2(builder, IR_ADD, IR_I32, x, odd), 0x7fff);
    IrValue is_nan = build_compare(builder, CMP_UNORDERED, IR_F32, x, x);
    IrValue quiet = build_with(builder, IR_OR, IR_I32, x, BF16_QUIET_BIT);
    return build_with(builder, IR_LSHR, IR_I32, build_select(builder, is_nan, quiet, rounded), 16);
}

// An inexact result is made odd, so that a second rounding sees which side of a tie it was on.
static IrValue round_to_odd_f32(Builder *builder, IrValue x) {
    IrValue near = build1(builder, IR_F32_FROM_F64, IR_F32, x);
    IrValue back = build1(builder, IR_FABS, IR_F64, build1(builder, IR_F64_FROM_F32, IR_F64, near));
    IrValue size = build1(builder, IR_FABS, IR_F64, x);
    IrValue step = build_select_words(builder, build_compare(builder, CMP_GT, IR_F64, back, size),
                                      UINT32_MAX, 0);
    IrValue odd =
        build_with(builder, IR_OR, IR_I32, build2(builder, IR_ADD, IR_I32, near, step), 1);
    return build_select(builder, build_compare(builder, CMP_NE, IR_F64, back, size), odd, near);
}

// The same with one slow operation in place of four, for a half, which takes all f32 denormals to
// 0: the bits that an f32 has no room for are gathered in the last that it keeps.
static IrValue round_to_odd_normal_f32(Builder *builder, IrValue x) {
    const uint32_t dropped = (1U << 29) - 1;
    IrValue low = build_low(builder, x);
    IrValue carry = build_with(builder, IR_ADD, IR_I32,
                               build_with(builder, IR_AND, IR_I32, low, dropped), dropped);
    low = build_with(builder, IR_AND, IR_I32, build2(builder, IR_OR, IR_I32, low, carry), ~dropped);
    return build1(builder, IR_F32_FROM_F64, IR_F32,
                  build_pair(builder, low, build_high(builder, x)));
}

IrValue float_convert(Builder *builder, IrValue x, IrType from, IrType to) {
    if (from == to)
        return x;
    if (from == IR_F16)
        x = build1(builder, IR_F32_FROM_F16, IR_F32, x);
    else if (from == IR_BF16)
        x = build_with(builder, IR_SHL, IR_I32, x, 16);
    else if (from == IR_F64 && to == IR_F32)
        x = build1(builder, IR_F32_FROM_F64, IR_F32, x);
    else if (from == IR_F64)
        x = (to == IR_F16 ? round_to_odd_normal_f32 : round_to_odd_f32)(builder, x);
    switch (to) {
    case IR_F16:
        return build1(builder, IR_F16_FROM_F32, IR_F16, float_without_denormals(builder, x));
    case IR_BF16: return round_to_bf16(builder, x);
    case IR_F64: return build1(builder, IR_F64_FROM_F32, IR_F64, x);
    default: return x;
    }
}

// Every finite number of the type is less than 2 to this power.
static unsigned integer_bits_of(IrType type) {
    return type == IR_F64 ? 1024 : 128;
}

Scalar float_to_words(Builder *builder, IrType type, IrValue x, unsigned container) {
    IrOp convert = type == IR_F64 ? IR_U32_FROM_F64 : IR_U32_FROM_F32;
    IrValue words[MAX_INTEGER_WORDS];
    for (unsigned i = container / 32 - 1; i > 0; i--) {
        if (32 * i >= integer_bits_of(type)) {
            words[i] = build_word(builder, 0);
            continue;
        }
        double weight = ldexp(1, 32 * (int)i);
        IrValue scaled = build2(builder, IR_FMUL, type, x, build_real(builder, type, 1 / weight));
        IrValue digit = build1(builder, IR_FTRUNC, type, scaled);
        x = build3(builder, IR_FMA, type, digit, build_real(builder, type, -weight), x);
        words[i] = build1(builder, convert, IR_I32, digit);
    }
    words[0] = build1(builder, convert, IR_I32, x);
    return int_join(builder, container, words);
}

// `x` is an f32 or an f64. The result fills its container.
static Scalar float_to_int(Builder *builder, IrType type, IrValue x, unsigned container,
                           bool is_signed) {
    if (container == 32) {
        IrOp op = type == IR_F64 ? (is_signed ? IR_I32_FROM_F64 : IR_U32_FROM_F64)
                                 : (is_signed ? IR_I32_FROM_F32 : IR_U32_FROM_F32);
        return (Scalar){build1(builder, op, IR_I32, x), 0};
    }
    if (!is_signed)
        return float_to_words(builder, type, x, container);
    Scalar size = float_to_words(builder, type, build1(builder, IR_FABS, type, x), container);
    IrValue sign =
        build_with(builder, IR_ASHR, IR_I32, type == IR_F64 ? build_high(builder, x) : x, 31);
    return int_apply_sign(builder, container, size,
                          int_extend(builder, (Scalar){sign, 0}, 32, container, true));
}

static Scalar saturate_to_int(Builder *builder, IrType type, IrValue x, unsigned bits,
                              bool is_signed) {
    unsigned container = container_of(bits), value_bits = bits - is_signed;
    Scalar result = float_to_int(builder, type, x, container, is_signed);
    Scalar most = int_mask(builder, container, value_bits), zero = int_const(builder, container, 0);
    Scalar least = is_signed
                       ? int_op(builder, IR_XOR, container, most, int_const(builder, container, -1))
                       : zero;
    if (bits == 32)
        return result;
    if (bits < 32) {
        result = is_signed ? int_op(builder, IR_SMAX, 32, result, least) : result;
        return int_op(builder, is_signed ? IR_SMIN : IR_UMIN, 32, result, most);
    }
    // The power that the type cannot hold comes out as its infinity, which is the right bound.
    double bound = ldexp(1, (int)MIN(value_bits, integer_bits_of(type)));
    IrValue is_high = build_compare(builder, CMP_GE, type, x, build_real(builder, type, bound));
    IrValue is_low =
        build_compare(builder, CMP_LE, type, x, build_real(builder, type, is_signed ? -bound : 0));
    result = int_select(builder, is_low, least, int_select(builder, is_high, most, result));
    return int_select(builder, build_compare(builder, CMP_UNORDERED, type, x, x), zero, result);
}

// A number out of the result's range gives poison, but programs rely on what llc makes of it. llc
// converts to 16, 32 or 64 bits, with a sign unless the result fills those, and drops the top ones.
// It goes by 16 bits only from a half, and never by 64 from one.
static Scalar wrap_to_int(Builder *builder, const Lane *lane, IrType type, IrValue x,
                          bool is_signed) {
    IrOp op = lane->inst->op;
    bool from_half = lane->operand_type == IR_F16;
    unsigned container = container_of(lane->bits), through = from_half ? 32 : container;
    is_signed |= lane->bits != 16 && lane->bits < container && container <= 64;
    if (from_half && lane->bits <= 16 && lane->bits > 1 && (op == IR_FPTOUI || op == IR_FPTOSI))
        return (Scalar){build1(builder, is_signed ? IR_I16_FROM_F16 : IR_U16_FROM_F16, IR_I16,
                               lane->operands[0].low),
                        0};
    Scalar result = float_to_int(builder, type, x, through, is_signed);
    return int_extend(builder, result, through, container, is_signed);
}

static Scalar legalize_to_int(Builder *builder, const Lane *lane, IrOp op) {
    IrType type = lane->operand_type == IR_F64 ? IR_F64 : IR_F32;
    IrValue x = float_convert(builder, lane->operands[0].low, lane->operand_type, type);
    bool is_signed = op != IR_FPTOUI && op != IR_FPTOUI_SAT;
    if (op == IR_LROUND || op == IR_LRINT)
        x = op == IR_LRINT ? build1(builder, IR_ROUNDEVEN, type, x) : float_round(builder, type, x);
    Scalar result = op == IR_FPTOUI_SAT || op == IR_FPTOSI_SAT
                        ? saturate_to_int(builder, type, x, lane->bits, is_signed)
                        : wrap_to_int(builder, lane, type, x, is_signed);
    // llc's truth value is false for all that is out of range.
    if (lane->bits == 1 && (op == IR_FPTOUI || op == IR_FPTOSI))
        return (Scalar){
            build_compare_with(builder, CMP_EQ, IR_I32, result.low, is_signed ? UINT32_MAX : 1), 0};
    return int_narrow(builder, result, container_of(lane->bits), lane->bits);
}

static IrValue pair_to_f64(Builder *builder, IrValue pair, bool is_signed) {
    IrValue high = build1(builder, is_signed ? IR_F64_FROM_I32 : IR_F64_FROM_U32, IR_F64,
                          build_high(builder, pair));
    IrValue low = build1(builder, IR_F64_FROM_U32, IR_F64, build_low(builder, pair));
    return build3(builder, IR_FMA, IR_F64, high, build_real(builder, IR_F64, 0x1p32), low);
}

// Converts the leading bits, with the lowest of them set if any bit below them is. `for_bf16` keeps
// so few that the f32 is exact.
static IrValue unsigned_to_float(Builder *builder, IrType type, Scalar value, unsigned container,
                                 bool for_bf16) {
    unsigned kept = type == IR_F64 ? 2 : 1, length = container / 32;
    IrValue zeros = int_count_zeros(builder, IR_FFBH, container, value, container - 1);
    IrValue words[MAX_INTEGER_WORDS];
    int_split(builder, container, int_shift(builder, IR_SHL, container, value, zeros), words);
    IrValue *top = words + length - kept, lost = build_word(builder, 0);
    for (unsigned i = 0; i < length - kept; i++)
        lost = build2(builder, IR_OR, IR_I32, words[i], lost);
    *top = build2(builder, IR_OR, IR_I32, *top, build_with(builder, IR_UMIN, IR_I32, lost, 1));
    if (for_bf16) {
        IrValue sticky = build_with(builder, IR_ADD, IR_I32,
                                    build_with(builder, IR_AND, IR_I32, *top, 0xff), 0xff);
        *top = build_with(builder, IR_AND, IR_I32, build2(builder, IR_OR, IR_I32, *top, sticky),
                          ~UINT64_C(0xff));
    }
    IrValue leading = type == IR_F64
                          ? pair_to_f64(builder, build_pair(builder, top[0], top[1]), false)
                          : build1(builder, IR_F32_FROM_U32, IR_F32, *top);
    IrValue exponent =
        build2(builder, IR_SUB, IR_I32, build_word(builder, container - 32 * kept), zeros);
    return build2(builder, IR_LDEXP, type, leading, exponent);
}

// The same in two's complement: the shift leaves one copy of the sign.
static IrValue signed_pair_to_f32(Builder *builder, IrValue pair) {
    IrValue low = build_low(builder, pair), high = build_high(builder, pair);
    IrValue differs =
        build_with(builder, IR_ASHR, IR_I32, build2(builder, IR_XOR, IR_I32, low, high), 31);
    IrValue signs = build1(builder, IR_FFBH_I32, IR_I32, high); // -1 if all its bits are
    IrValue spare = build_with(builder, IR_SUB, IR_I32, signs, 1);
    IrValue count =
        build2(builder, IR_UMIN, IR_I32, spare, build_with(builder, IR_ADD, IR_I32, differs, 32));
    IrValue shifted = build2(builder, IR_SHL, IR_I64, pair, count);
    IrValue lost = build_with(builder, IR_UMIN, IR_I32, build_low(builder, shifted), 1);
    IrValue top = build2(builder, IR_OR, IR_I32, build_high(builder, shifted), lost);
    IrValue rounded = build1(builder, IR_F32_FROM_I32, IR_F32, top);
    return build2(builder, IR_LDEXP, IR_F32, rounded,
                  build2(builder, IR_SUB, IR_I32, build_word(builder, 32), count));
}

static IrValue int_to_float(Builder *builder, const Lane *lane, bool is_signed) {
    IrType type = lane->type == IR_F64 ? IR_F64 : IR_F32;
    unsigned container = container_of(lane->operand_bits);
    Scalar value = int_extend(builder, lane->operands[0], lane->operand_bits, container, is_signed);
    if (container == 64 &&
        (is_signed ? known_signed_bits : known_unsigned_bits)(builder->function, value.low, 32)) {
        value = int_narrow(builder, value, 64, 32);
        container = 32;
    }
    bool for_bf16 = lane->type == IR_BF16 && lane->operand_bits > 24;
    if (container == 32 && !for_bf16) {
        IrOp op = type == IR_F64 ? (is_signed ? IR_F64_FROM_I32 : IR_F64_FROM_U32)
                                 : (is_signed ? IR_F32_FROM_I32 : IR_F32_FROM_U32);
        return build1(builder, op, type, value.low);
    }
    if (container == 64 && type == IR_F64)
        return pair_to_f64(builder, value.low, is_signed);
    if (!is_signed)
        return unsigned_to_float(builder, type, value, container, for_bf16);
    if (container == 64 && !for_bf16)
        return signed_pair_to_f32(builder, value.low);
    Scalar sign = int_shift_by(builder, IR_ASHR, container, value, container - 1);
    IrValue size = unsigned_to_float(builder, type, int_apply_sign(builder, container, value, sign),
                                     container, for_bf16);
    return float_copy_sign(builder, type, size,
                           int_narrow(builder, sign, container, legal_bits(type)).low);
}

bool legalize_conversion(Legalizer *legalizer, Lane *lane, Scalar *result) {
    Builder *builder = &legalizer->builder;
    IrOp op = lane->inst->op;
    Scalar operand = lane->operands[0];
    builder->flags = 0;
    switch (op) {
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
        if (lane->bits <= lane->operand_bits)
            *result = int_narrow(builder, operand, container_of(lane->operand_bits), lane->bits);
        else
            *result = int_extend(builder, operand, lane->operand_bits, container_of(lane->bits),
                                 op == IR_SEXT);
        return true;
    case IR_ADDRSPACECAST:
        result->low =
            cast_address(legalizer, operand.low, info_of(legalizer, lane->operand_type)->space,
                         info_of(legalizer, lane->type)->space);
        return true;
    case IR_FPTRUNC:
    case IR_FPEXT:
        builder->flags = lane->inst->flags & IR_NNAN;
        if (lane->operand_type == IR_F32 && lane->type == IR_F16 && !legalizer->contract_none)
            builder->flags |= lane->inst->flags & IR_CONTRACT;
        result->low = float_convert(builder, operand.low, lane->operand_type, lane->type);
        return true;
    case IR_FPTOUI:
    case IR_FPTOSI:
    case IR_FPTOUI_SAT:
    case IR_FPTOSI_SAT:
    case IR_LROUND:
    case IR_LRINT: *result = legalize_to_int(builder, lane, op); return true;
    case IR_UITOFP:
    case IR_SITOFP:
        result->low = float_convert(builder, int_to_float(builder, lane, op == IR_SITOFP),
                                    lane->type == IR_F64 ? IR_F64 : IR_F32, lane->type);
        return true;
    default: return false;
    }
}
