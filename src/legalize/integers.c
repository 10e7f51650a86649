// Integer operations of any width, one lane at a time.
#include "legalize/legalizer.h"

typedef struct Integers {
    Builder *builder;
    Lane *lane;
    unsigned bits, container;
} Integers;

// An operand whose bits above its width may be anything.
static Scalar loose(const Integers *in, unsigned index) {
    Scalar operand = in->lane->operands[index];
    return in->bits == 1 ? int_extend(in->builder, operand, 1, 32, false) : operand;
}

static Scalar extended(const Integers *in, unsigned index, bool is_signed) {
    return int_extend(in->builder, in->lane->operands[index], in->bits, in->container, is_signed);
}

// With its top bit at the top of the container, and zeros below.
static Scalar raised(const Integers *in, unsigned index) {
    return int_shift_by(in->builder, IR_SHL, in->container, loose(in, index),
                        in->container - in->bits);
}

static Scalar lowered(const Integers *in, Scalar value, bool is_signed) {
    return int_shift_by(in->builder, is_signed ? IR_ASHR : IR_LSHR, in->container, value,
                        in->container - in->bits);
}

static Scalar apply(const Integers *in, IrOp op, Scalar a, Scalar b) {
    return int_op(in->builder, op, in->container, a, b);
}

static Scalar number(const Integers *in, int64_t value) {
    return int_const(in->builder, in->container, value);
}

static IrValue test(const Integers *in, unsigned predicate, Scalar a, Scalar b) {
    return int_compare(in->builder, predicate, in->container, a, b);
}

static Scalar sign_of(const Integers *in, Scalar value) {
    return int_shift_by(in->builder, IR_ASHR, in->container, value, in->container - 1);
}

static Scalar from_word(const Integers *in, IrValue word) {
    return int_extend(in->builder, (Scalar){word, 0}, 32, in->container, false);
}

static bool is_extended(const Integers *in, unsigned index, bool is_signed) {
    IrValue value = in->lane->operands[index].low;
    return is_const(in->builder, value) ||
           (is_signed ? known_signed_bits(in->builder->function, value, 16)
                      : known_unsigned_bits(in->builder->function, value, 16));
}

// The vector unit's 16-bit instructions save extending the operands.
static bool use_16_bits(const Integers *in, unsigned count, bool is_signed) {
    const Scalar *operands = in->lane->operands;
    if (in->bits != 16 ||
        !(is_vector(in->builder, operands[0].low) || is_vector(in->builder, operands[1].low)))
        return false;
    return !is_extended(in, 0, is_signed) || (count > 1 && !is_extended(in, 1, is_signed));
}

static Scalar in_16_bits(const Integers *in) {
    const Scalar *operands = in->lane->operands;
    return (Scalar){
        build2(in->builder, in->lane->inst->op, IR_I16, operands[0].low, operands[1].low), 0};
}

// Addresses are taken apart by these flags, which hold only if the value fills its container.
static Scalar arithmetic(const Integers *in, IrOp op) {
    Scalar a = loose(in, 0), b = loose(in, 1);
    const IrInst *inst = in->lane->inst;
    if (in->bits != 32 && in->bits != 64)
        return apply(in, op, a, b);
    uint16_t flags = op == IR_ADD || op == IR_MUL ? inst->flags & (IR_NUW | IR_NSW) : 0;
    if (op == IR_OR && (inst->flags & IR_EXACT) && is_const(in->builder, b.low) &&
        const_of(in->builder, b.low) < 1 << 16) {
        op = IR_ADD;
        flags = IR_NUW | IR_NSW;
    }
    // Staying within an object, an address doesn't wrap.
    if (inst->op == IR_PTRADD && (flags & IR_NSW) &&
        known_unsigned_bits(in->builder->function, b.low, in->bits - 1))
        flags |= IR_NUW | (inst->flags & IR_EXACT);
    IrInst made = {.op = (uint16_t)op,
                   .flags = flags,
                   .type = ir_words_type(in->bits / 32),
                   .count = 2,
                   .args = {a.low, b.low}};
    return (Scalar){build_inst(in->builder, &made), 0};
}

static IrValue shift_amount(const Integers *in, unsigned index) {
    Scalar amount = in->bits < 8 ? extended(in, index, false) : in->lane->operands[index];
    return int_narrow(in->builder, amount, in->container, 32).low;
}

static Scalar shift(const Integers *in, IrOp op) {
    IrValue amount = shift_amount(in, 1);
    if (op != IR_SHL && !is_const(in->builder, amount) && use_16_bits(in, 1, op == IR_ASHR))
        return in_16_bits(in);
    Scalar value = op == IR_SHL ? loose(in, 0) : extended(in, 0, op == IR_ASHR);
    return int_shift(in->builder, op, in->container, value, amount);
}

static IrValue compare(const Integers *in, unsigned predicate) {
    const Scalar *operands = in->lane->operands;
    bool is_equality = predicate == CMP_EQ || predicate == CMP_NE;
    if (in->bits == 1 && is_equality) {
        IrValue differ = build2(in->builder, IR_XOR, IR_I1, operands[0].low, operands[1].low);
        return build_with(in->builder, IR_XOR, IR_I1, differ, predicate == CMP_EQ);
    }
    bool is_signed = predicate & CMP_SIGNED;
    if (use_16_bits(in, 2, is_signed))
        return build_compare(in->builder, predicate, IR_I16, operands[0].low, operands[1].low);
    Scalar a = extended(in, 0, is_signed);
    return test(in, predicate, a, extended(in, 1, is_signed));
}

static Scalar extreme(const Integers *in, IrOp op) {
    bool is_signed = op == IR_SMIN || op == IR_SMAX;
    if (use_16_bits(in, 2, is_signed))
        return in_16_bits(in);
    Scalar a = extended(in, 0, is_signed), b = extended(in, 1, is_signed);
    if (in->container == 32)
        return apply(in, op, a, b);
    unsigned predicate =
        (op == IR_UMIN || op == IR_SMIN ? CMP_LT : CMP_GT) | (is_signed ? CMP_SIGNED : 0);
    return int_select(in->builder, test(in, predicate, a, b), a, b);
}

static Scalar absolute(const Integers *in) {
    Scalar value = extended(in, 0, true);
    if (in->container == 32)
        return (Scalar){build1(in->builder, IR_ABS, IR_I32, value.low), 0};
    return int_apply_sign(in->builder, in->container, value, sign_of(in, value));
}

static Scalar count_ones(const Integers *in) {
    IrValue words[MAX_INTEGER_WORDS], count = build_word(in->builder, 0);
    int_split(in->builder, in->container, extended(in, 0, false), words);
    for (unsigned i = 0; i < in->container / 32; i++)
        count = build2(in->builder, IR_ADD, IR_I32, build1(in->builder, IR_CTPOP, IR_I32, words[i]),
                       count);
    return from_word(in, count);
}

static Scalar count_zeros(const Integers *in, bool leading) {
    bool zero_is_poison = const_of(in->builder, in->lane->operands[1].low);
    Scalar value = leading ? raised(in, 0) : loose(in, 0);
    return from_word(in, int_count_zeros(in->builder, leading ? IR_FFBH : IR_FFBL, in->container,
                                         value, zero_is_poison ? 0 : in->bits));
}

static Scalar reverse(const Integers *in, IrOp op) {
    IrValue words[MAX_INTEGER_WORDS], reversed[MAX_INTEGER_WORDS];
    unsigned length = in->container / 32;
    int_split(in->builder, in->container, loose(in, 0), words);
    if (op == IR_BITREVERSE) {
        for (unsigned i = 0; i < length; i++)
            reversed[i] = build1(in->builder, op, IR_I32, words[length - 1 - i]);
        return lowered(in, int_join(in->builder, in->container, reversed), false);
    }
    for (unsigned i = 0; i < length; i++) {
        ByteSource bytes[4];
        for (unsigned j = 0; j < 4; j++) {
            unsigned from = in->bits / 8 - 1 - (4 * i + j);
            bytes[j] = 4 * i + j < in->bits / 8 ? (ByteSource){words[from / 4], from % 4}
                                                : (ByteSource){0};
        }
        reversed[i] = build_bytes(in->builder, bytes);
    }
    return int_join(in->builder, in->container, reversed);
}

// The low half of high:low >> amount, for a whole container.
static Scalar funnel_by_constant(const Integers *in, unsigned amount) {
    IrValue words[2 * MAX_INTEGER_WORDS], result[MAX_INTEGER_WORDS];
    unsigned length = in->container / 32;
    int_split(in->builder, in->container, in->lane->operands[1], words);
    int_split(in->builder, in->container, in->lane->operands[0], words + length);
    for (unsigned i = 0; i < length; i++) {
        const IrValue *low = words + i + amount / 32;
        result[i] = amount % 32 ? build3(in->builder, IR_ALIGNBIT, IR_I32, low[1], low[0],
                                         build_word(in->builder, amount % 32))
                                : low[0];
    }
    return int_join(in->builder, in->container, result);
}

// A funnel shift's amount, modulo the width. A wide one is first folded into a dword that leaves
// the same remainder: each of its 16-bit digits counts for its own weight's remainder.
static IrValue funnel_amount(const Integers *in) {
    Builder *builder = in->builder;
    Scalar amount = extended(in, 2, false);
    unsigned container = in->container;
    if (container > 64) {
        IrValue words[MAX_INTEGER_WORDS], sum = build_word(builder, 0);
        int_split(builder, container, amount, words);
        // A digit times a weight has 27 bits, and so four such terms fit in a dword.
        for (unsigned i = 0, weight = 1; 16 * i < in->bits && weight; i++) {
            IrValue digit =
                build_with(builder, IR_LSHR, IR_I32, words[i / 2], UINT64_C(16) * (i % 2));
            digit = build_with(builder, IR_AND, IR_I32, digit, 0xffff);
            sum = build2(builder, IR_ADD, IR_I32, sum,
                         build_with(builder, IR_MUL, IR_I32, digit, weight));
            if (i % 4 == 3)
                sum = int_divide(builder, IR_UREM, 32, (Scalar){sum, 0},
                                 int_const(builder, 32, in->bits))
                          .low;
            weight = (weight << 16) % in->bits;
        }
        amount = (Scalar){sum, 0};
        container = 32;
    }
    amount =
        int_divide(builder, IR_UREM, container, amount, int_const(builder, container, in->bits));
    return int_narrow(builder, amount, container, 32).low;
}

static Scalar funnel_shift(const Integers *in, bool left) {
    Builder *builder = in->builder;
    IrValue amount = funnel_amount(in);
    if (is_const(builder, amount) && in->bits == in->container) {
        unsigned by = (unsigned)const_of(builder, amount);
        return funnel_by_constant(in, left ? in->bits - by : by);
    }
    Scalar high = loose(in, 0), low = extended(in, 1, false);
    if (in->bits == 32 && (!left || high.low == low.low)) {
        if (left)
            amount = build2(builder, IR_SUB, IR_I32, build_word(builder, 0), amount);
        return (Scalar){build3(builder, IR_ALIGNBIT, IR_I32, high.low, low.low, amount), 0};
    }
    // The other operand moves in two steps, because it may have to move by its whole width.
    IrValue rest = build2(builder, IR_SUB, IR_I32, build_word(builder, in->bits - 1), amount);
    if (left)
        low = int_shift_by(builder, IR_LSHR, in->container, low, 1);
    else
        high = int_shift_by(builder, IR_SHL, in->container, high, 1);
    high = int_shift(builder, IR_SHL, in->container, high, left ? amount : rest);
    return apply(in, IR_OR, high,
                 int_shift(builder, IR_LSHR, in->container, low, left ? rest : amount));
}

// Of operands that fill the container.
static IrValue overflows(const Integers *in, IrOp op, bool is_signed, Scalar a, Scalar b,
                         Scalar result) {
    if (!is_signed)
        return op == IR_ADD ? test(in, CMP_LT, result, a) : test(in, CMP_LT, a, b);
    IrValue should_fall = test(in, op == IR_ADD ? CMP_SLT : CMP_SGT, b, number(in, 0));
    return build2(in->builder, IR_XOR, IR_I1, should_fall, test(in, CMP_SLT, result, a));
}

static Scalar add_with_overflow(const Integers *in, IrOp op, bool is_signed) {
    Scalar a = raised(in, 0), b = raised(in, 1), result = apply(in, op, a, b);
    in->lane->extra.low = overflows(in, op, is_signed, a, b, result);
    return lowered(in, result, false);
}

static Scalar multiply_with_overflow(const Integers *in, bool is_signed) {
    Scalar a = raised(in, 0), b = extended(in, 1, is_signed), low = apply(in, IR_MUL, a, b);
    Scalar high = int_multiply_high(in->builder, in->container, a, b, is_signed);
    in->lane->extra.low = test(in, CMP_NE, high, is_signed ? sign_of(in, low) : number(in, 0));
    return lowered(in, low, false);
}

// The greatest signed value, or with `sign` all ones the least.
static Scalar signed_limit(const Integers *in, Scalar sign) {
    return apply(in, IR_XOR, sign, int_mask(in->builder, in->container, in->container - 1));
}

static Scalar saturate(const Integers *in, IrOp op, bool is_signed) {
    const Scalar *operands = in->lane->operands;
    bool on_vector_unit =
        is_vector(in->builder, operands[0].low) || is_vector(in->builder, operands[1].low);
    if (on_vector_unit && in->bits == 16)
        return in_16_bits(in);
    if (in->bits < 32 && in->bits > 1) {
        Scalar a = extended(in, 0, is_signed), exact = apply(in, op, a, extended(in, 1, is_signed));
        int64_t most = (int64_t)low_mask(in->bits - is_signed);
        if (is_signed || op == IR_SUB)
            exact = apply(in, IR_SMAX, exact, number(in, is_signed ? -most - 1 : 0));
        return is_signed || op == IR_ADD
                   ? apply(in, is_signed ? IR_SMIN : IR_UMIN, exact, number(in, most))
                   : exact;
    }
    Scalar a = raised(in, 0), b = raised(in, 1);
    if (on_vector_unit && in->bits == 32)
        return apply(in, in->lane->inst->op, a, b);
    Scalar result = apply(in, op, a, b);
    Scalar limit = is_signed ? signed_limit(in, sign_of(in, a)) : number(in, op == IR_ADD ? -1 : 0);
    return lowered(
        in, int_select(in->builder, overflows(in, op, is_signed, a, b, result), limit, result),
        false);
}

static Scalar saturating_shift(const Integers *in, bool is_signed) {
    IrValue amount = shift_amount(in, 1);
    Scalar value = raised(in, 0),
           result = int_shift(in->builder, IR_SHL, in->container, value, amount);
    Scalar back =
        int_shift(in->builder, is_signed ? IR_ASHR : IR_LSHR, in->container, result, amount);
    Scalar limit = is_signed ? signed_limit(in, sign_of(in, value)) : number(in, -1);
    return lowered(in, int_select(in->builder, test(in, CMP_NE, back, value), limit, result),
                   false);
}

static Scalar three_way_compare(const Integers *in, unsigned signedness) {
    IrValue above = build_select_words(in->builder, compare(in, CMP_GT | signedness), 1, 0);
    IrValue below = compare(in, CMP_LT | signedness);
    Scalar order = {build_select(in->builder, below, build_word(in->builder, UINT32_MAX), above),
                    0};
    return int_extend(in->builder, order, 32, container_of(in->lane->bits), true);
}

static Scalar divide(const Integers *in, IrOp op) {
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    Scalar a = extended(in, 0, is_signed);
    return int_divide(in->builder, op, in->container, a, extended(in, 1, is_signed));
}

// As the instructions have it, the offset and the width are taken modulo 32.
static Scalar extract_field(const Integers *in, bool is_signed) {
    Builder *builder = in->builder;
    const Scalar *operands = in->lane->operands;
    if (!is_const(builder, operands[1].low) || !is_const(builder, operands[2].low))
        return (Scalar){build3(builder, in->lane->inst->op, IR_I32, operands[0].low,
                               operands[1].low, operands[2].low),
                        0};
    unsigned width = const_of(builder, operands[2].low) % 32;
    Scalar field =
        int_shift(builder, is_signed ? IR_ASHR : IR_LSHR, 32, operands[0], operands[1].low);
    if (width == 1)
        field = int_narrow(builder, field, 32, 1);
    return width ? int_extend(builder, field, width, 32, is_signed) : number(in, 0);
}

static Scalar multiply_24(const Integers *in, IrOp low_op, IrOp high_op) {
    const Scalar *operands = in->lane->operands;
    IrValue low = build2(in->builder, low_op, IR_I32, operands[0].low, operands[1].low);
    if (in->lane->bits == 32)
        return (Scalar){low, 0};
    return (Scalar){
        build_pair(in->builder, low,
                   build2(in->builder, high_op, IR_I32, operands[0].low, operands[1].low)),
        0};
}

// Those whose result is as wide as their operands. No value means that it is not one of them.
static Scalar same_width(const Integers *in, IrOp op) {
    switch (op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return arithmetic(in, op);
    case IR_PTRADD: return arithmetic(in, IR_ADD);
    case IR_PTRMASK: return arithmetic(in, IR_AND);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(in, op);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(in, op);
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return extreme(in, op);
    case IR_ABS: return absolute(in);
    case IR_CTPOP: return count_ones(in);
    case IR_CTLZ:
    case IR_CTTZ: return count_zeros(in, op == IR_CTLZ);
    case IR_BSWAP:
    case IR_BITREVERSE: return reverse(in, op);
    case IR_FSHL:
    case IR_FSHR: return funnel_shift(in, op == IR_FSHL);
    case IR_UADD_SAT:
    case IR_SADD_SAT: return saturate(in, IR_ADD, op == IR_SADD_SAT);
    case IR_USUB_SAT:
    case IR_SSUB_SAT: return saturate(in, IR_SUB, op == IR_SSUB_SAT);
    case IR_USHL_SAT:
    case IR_SSHL_SAT: return saturating_shift(in, op == IR_SSHL_SAT);
    case IR_UADD_OVERFLOW:
    case IR_SADD_OVERFLOW: return add_with_overflow(in, IR_ADD, op == IR_SADD_OVERFLOW);
    case IR_USUB_OVERFLOW:
    case IR_SSUB_OVERFLOW: return add_with_overflow(in, IR_SUB, op == IR_SSUB_OVERFLOW);
    case IR_UMUL_OVERFLOW:
    case IR_SMUL_OVERFLOW: return multiply_with_overflow(in, op == IR_SMUL_OVERFLOW);
    case IR_UBFE:
    case IR_SBFE: return in->bits == 32 ? extract_field(in, op == IR_SBFE) : (Scalar){0};
    default: return (Scalar){0};
    }
}

bool legalize_integer(Legalizer *legalizer, Lane *lane, Scalar *result) {
    Builder *builder = &legalizer->builder;
    Integers in = {builder, lane, lane->operand_bits, container_of(lane->operand_bits)};
    const Scalar *operands = lane->operands;
    IrOp op = lane->inst->op;
    if ((op == IR_PTRADD || op == IR_PTRMASK) && in.bits > 64)
        return false;
    switch (op) {
    case IR_SELECT:
        *result = int_select(builder, operands[0].low, operands[1], operands[2]);
        return true;
    case IR_ICMP: result->low = compare(&in, lane->inst->aux); return true;
    case IR_UCMP:
    case IR_SCMP: *result = three_way_compare(&in, op == IR_SCMP ? CMP_SIGNED : 0); return true;
    case IR_MUL_U24:
        *result = multiply_24(&in, op, IR_MULHI_U24);
        return lane->bits == 32 || lane->bits == 64;
    case IR_MUL_I24:
        *result = multiply_24(&in, op, IR_MULHI_I24);
        return lane->bits == 32 || lane->bits == 64;
    case IR_MULHI_U24:
    case IR_MULHI_I24:
    case IR_FFBH_I32:
    case IR_PERM:
    case IR_ALIGNBYTE:
    case IR_MBCNT_LO:
    case IR_MBCNT_HI:
        result->low =
            build3(builder, op, IR_I32, operands[0].low, operands[1].low, operands[2].low);
        return true;
    default: break;
    }
    if (in.bits == 1 && (op == IR_AND || op == IR_OR || op == IR_XOR)) {
        result->low = build2(builder, op, IR_I1, operands[0].low, operands[1].low);
        return true;
    }
    *result = same_width(&in, op);
    if (result->low && in.bits == 1)
        *result = int_narrow(builder, *result, 32, 1);
    return result->low != 0;
}
