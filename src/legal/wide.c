// Integer arithmetic in containers of 32, 64 and 128 bits, so that each expansion is written once.
#include "legal/legalizer.h"

static IrType part_type(unsigned container) {
    return container == 32 ? IR_I32 : IR_I64;
}

static Scalar single(IrValue value) {
    return (Scalar){value, 0};
}

static IrValue zero_extended(Builder *builder, IrValue word) {
    return build_pair(builder, word, build_word(builder, 0));
}

Scalar int_const(Builder *builder, unsigned container, int64_t value) {
    IrValue low = build_const(builder, part_type(container), (uint64_t)value);
    return (Scalar){low,
                    container > 64 ? build_const(builder, IR_I64, value < 0 ? UINT64_MAX : 0) : 0};
}

Scalar int_mask(Builder *builder, unsigned container, unsigned bits) {
    IrValue low = build_const(builder, part_type(container), low_mask(bits));
    return (Scalar){low, container > 64
                             ? build_const(builder, IR_I64, bits > 64 ? low_mask(bits - 64) : 0)
                             : 0};
}

void int_split(Builder *builder, unsigned container, Scalar a, IrValue words[4]) {
    for (unsigned i = 0; i < container / 32; i++)
        words[i] = build_part(builder, i < 2 ? a.low : a.high, i % 2, 1);
}

Scalar int_join(Builder *builder, unsigned container, const IrValue *words) {
    IrValue low = container == 32 ? words[0] : build_pair(builder, words[0], words[1]);
    return (Scalar){low, container > 64 ? build_pair(builder, words[2], words[3]) : 0};
}

// Schoolbook multiplication: `product` gets the low `count` dwords.
static void multiply_words(Builder *builder, unsigned container, Scalar a, Scalar b,
                           IrValue *product, unsigned count) {
    IrValue left[4], right[4], zero = build_word(builder, 0);
    unsigned length = container / 32;
    int_split(builder, container, a, left);
    int_split(builder, container, b, right);
    for (unsigned i = 0; i < count; i++)
        product[i] = zero;
    for (unsigned i = 0; i < length; i++) {
        IrValue carry = zero;
        for (unsigned j = 0; j < length && i + j < count; j++) {
            IrValue addend = zero_extended(builder, product[i + j]);
            addend = build2(builder, IR_ADD, IR_I64, addend, zero_extended(builder, carry));
            IrValue sum = build3(builder, IR_MAD_U64, IR_I64, left[i], right[j], addend);
            product[i + j] = build_low(builder, sum);
            carry = build_high(builder, sum);
        }
        if (i + length < count)
            product[i + length] = carry;
    }
}

static Scalar add_or_subtract(Builder *builder, IrOp op, Scalar a, Scalar b) {
    IrValue low = build2(builder, op, IR_I64, a.low, b.low);
    IrValue carries = op == IR_ADD ? build_compare(builder, CMP_LT, IR_I64, low, a.low)
                                   : build_compare(builder, CMP_LT, IR_I64, a.low, b.low);
    IrValue carry = zero_extended(builder, build_select_words(builder, carries, 1, 0));
    return (Scalar){
        low, build2(builder, op, IR_I64, build2(builder, op, IR_I64, a.high, b.high), carry)};
}

Scalar int_op(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b) {
    if (container <= 64)
        return single(build2(builder, op, part_type(container), a.low, b.low));
    if (op == IR_ADD || op == IR_SUB)
        return add_or_subtract(builder, op, a, b);
    if (op == IR_MUL) {
        IrValue product[4];
        multiply_words(builder, container, a, b, product, 4);
        return int_join(builder, container, product);
    }
    IrValue low = build2(builder, op, IR_I64, a.low, b.low);
    return (Scalar){low, build2(builder, op, IR_I64, a.high, b.high)};
}

Scalar int_select(Builder *builder, IrValue condition, Scalar a, Scalar b) {
    IrValue low = build_select(builder, condition, a.low, b.low);
    return (Scalar){low, a.high ? build_select(builder, condition, a.high, b.high) : 0};
}

Scalar int_shift(Builder *builder, IrOp op, unsigned container, Scalar a, IrValue amount) {
    if (container <= 64)
        return single(build2(builder, op, part_type(container), a.low, amount));
    // Bits leave the `from` half for the `to` half, by way of two shifts so that 0 works.
    bool left = op == IR_SHL;
    IrValue from = left ? a.low : a.high, to = left ? a.high : a.low;
    IrOp back = left ? IR_LSHR : IR_SHL;
    IrValue rest = build_with(builder, IR_XOR, IR_I32, amount, 63);
    IrValue crossing =
        build2(builder, back, IR_I64, build_with(builder, back, IR_I64, from, 1), rest);
    to = build2(builder, IR_OR, IR_I64,
                build2(builder, left ? IR_SHL : IR_LSHR, IR_I64, to, amount), crossing);
    IrValue fill = op == IR_ASHR ? build_with(builder, IR_ASHR, IR_I64, from, 63)
                                 : build_const(builder, IR_I64, 0);
    from = build2(builder, op, IR_I64, from, amount);
    IrValue is_far = build_compare_with(builder, CMP_NE, IR_I32,
                                        build_with(builder, IR_AND, IR_I32, amount, 64), 0);
    return left ? int_select(builder, is_far, (Scalar){fill, from}, (Scalar){from, to})
                : int_select(builder, is_far, (Scalar){from, fill}, (Scalar){to, from});
}

Scalar int_shift_by(Builder *builder, IrOp op, unsigned container, Scalar a, unsigned amount) {
    return amount ? int_shift(builder, op, container, a, build_word(builder, amount)) : a;
}

IrValue int_compare(Builder *builder, unsigned predicate, unsigned container, Scalar a, Scalar b) {
    if (container <= 64)
        return build_compare(builder, predicate, part_type(container), a.low, b.low);
    IrValue by_low = build_compare(builder, predicate & CMP_ORDERED, IR_I64, a.low, b.low);
    IrValue by_high = build_compare(builder, predicate, IR_I64, a.high, b.high);
    if (predicate == CMP_EQ || predicate == CMP_NE)
        return build2(builder, predicate == CMP_EQ ? IR_AND : IR_OR, IR_I1, by_low, by_high);
    return build_select(builder, build_compare(builder, CMP_EQ, IR_I64, a.high, b.high), by_low,
                        by_high);
}

static IrValue extend_word(Builder *builder, IrValue word, unsigned bits, bool is_signed) {
    if (bits >= 32)
        return word;
    if (!is_signed)
        return build_with(builder, IR_AND, IR_I32, word, low_mask(bits));
    return build_with(builder, IR_ASHR, IR_I32,
                      build_with(builder, IR_SHL, IR_I32, word, 32 - bits), 32 - bits);
}

Scalar int_extend(Builder *builder, Scalar a, unsigned bits, unsigned container, bool is_signed) {
    if (bits == container)
        return a;
    if (bits > container)
        return int_narrow(builder, a, container_of(bits), container);
    IrValue words[4];
    unsigned top = (bits - 1) / 32;
    if (bits == 1) {
        words[0] = build_select_words(builder, a.low, is_signed ? UINT32_MAX : 1, 0);
    } else {
        int_split(builder, container_of(bits), a, words);
        words[top] = extend_word(builder, words[top], bits - 32 * top, is_signed);
    }
    for (unsigned i = top + 1; i < container / 32; i++)
        words[i] = is_signed ? build_with(builder, IR_ASHR, IR_I32, words[top], 31)
                             : build_word(builder, 0);
    return int_join(builder, container, words);
}

Scalar int_narrow(Builder *builder, Scalar a, unsigned container, unsigned bits) {
    if (bits > 32)
        return bits > 64 ? a : single(a.low);
    IrValue word = container > 32 ? build_low(builder, a.low) : a.low;
    if (bits > 1)
        return single(word);
    return single(build_compare_with(builder, CMP_NE, IR_I32,
                                     build_with(builder, IR_AND, IR_I32, word, 1), 0));
}

Scalar int_apply_sign(Builder *builder, unsigned container, Scalar a, Scalar sign) {
    return int_op(builder, IR_SUB, container, int_op(builder, IR_XOR, container, a, sign), sign);
}

Scalar int_multiply_high(Builder *builder, unsigned container, Scalar a, Scalar b, bool is_signed) {
    if (container == 32)
        return single(build2(builder, is_signed ? IR_MULHI_I : IR_MULHI_U, IR_I32, a.low, b.low));
    IrValue product[8];
    multiply_words(builder, container, a, b, product, container / 16);
    Scalar high = int_join(builder, container, product + container / 32);
    // A negative operand was taken for 2^container more than it is.
    for (unsigned i = 0; is_signed && i < 2; i++) {
        Scalar sign = int_shift_by(builder, IR_ASHR, container, i ? a : b, container - 1);
        high = int_op(builder, IR_SUB, container, high,
                      int_op(builder, IR_AND, container, sign, i ? b : a));
    }
    return high;
}

// A word with no set bit counts as -1, which loses to every other count.
IrValue int_count_zeros(Builder *builder, IrOp op, unsigned container, Scalar a, unsigned most) {
    IrValue words[4], count = 0;
    unsigned length = container / 32;
    int_split(builder, container, a, words);
    for (unsigned i = 0; i < length; i++) {
        IrValue found = build1(builder, op, IR_I32, words[op == IR_FFBL ? i : length - 1 - i]);
        found = build_with(builder, IR_OR, IR_I32, found, UINT64_C(32) * i);
        count = count ? build2(builder, IR_UMIN, IR_I32, count, found) : found;
    }
    return most ? build_with(builder, IR_UMIN, IR_I32, count, most) : count;
}
