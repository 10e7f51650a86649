// Operations on vectors: lane by lane, two 16-bit lanes at a time, or moving lanes about.
#include "isa/isa.h"
#include "legalize/legalizer.h"
#include "rewrite/log.h"

static uint16_t float_flags(const Legalizer *legalizer, const IrInst *inst) {
    return (inst->flags & FAST_MATH_FLAGS) | (legalizer->contract_all ? IR_CONTRACT : 0);
}

static Scalar legalize_lane(Legalizer *legalizer, Lane *lane) {
    Scalar result = {0};
    const IrInst *inst = lane->inst;
    legalizer->builder.flags = float_flags(legalizer, inst);
    bool is_arithmetic = legal_is_float(lane->operand_type)
                             ? legalize_float(legalizer, lane, &result)
                             : legalize_integer(legalizer, lane, &result);
    if (!is_arithmetic && !legalize_conversion(legalizer, lane, &result))
        refuse(legalizer, ir_op_spelling(inst->op), lane->type);
    legalizer->builder.flags = 0;
    // The claim: unless the operation gives poison, the result and its second part have its bits.
    const Scalar *in = lane->operands;
    LOG_REWRITE(&legalizer->builder, "expansion", inst->op, inst->aux, inst->flags, lane->bits,
                lane->operand_bits, lane->extra.low, result.low, result.high, in[0].low, in[0].high,
                in[1].low, in[1].high, in[2].low, in[2].high);
    return result;
}

static bool has_packed_form(const Legalizer *legalizer, const IrInst *inst, IrType element,
                            bool on_vector_unit) {
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UADD_SAT:
    case IR_SADD_SAT:
    case IR_USUB_SAT:
    case IR_SSUB_SAT:
    case IR_ABS: return element == IR_I16 && on_vector_unit;
    case IR_FMULADD: return element == IR_F16 && !legalizer->contract_none;
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FNEG:
    case IR_FABS:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_CANONICALIZE: return element == IR_F16;
    default: return false;
    }
}

static IrValue packed_word(Builder *builder, IrOp op, IrType type, const IrValue operands[3]) {
    if (op == IR_ABS) {
        IrValue negated = build2(builder, IR_SUB, type, build_word(builder, 0), operands[0]);
        return build2(builder, IR_SMAX, type, operands[0], negated);
    }
    return build3(builder, op == IR_FMULADD ? IR_FMA : op, type, operands[0], operands[1],
                  operands[2]);
}

// Four bytes take two packed instructions, each of which has a byte in the top of either half.
// The low bytes of the first operand change nothing above them, but a sum's second must be zero.
static IrValue packed_bytes(Builder *builder, IrOp op, IrValue a, IrValue b) {
    static const uint32_t odd_bytes = 0xff00ff00, top_bytes = 0x07030501;
    IrValue halves[2];
    for (unsigned is_odd = 0; is_odd < 2; is_odd++) {
        unsigned shift = is_odd ? 0 : 8;
        IrValue first = build_with(builder, IR_SHL, IR_I32, a, shift);
        IrValue second = build_with(builder, IR_SHL, IR_I32, b, shift);
        if (op != IR_UMIN && op != IR_UMAX && op != IR_SMIN && op != IR_SMAX)
            second = build_with(builder, IR_AND, IR_I32, second, odd_bytes);
        halves[is_odd] = build2(builder, op, IR_V2I16, first, second);
    }
    return build3(builder, IR_PERM, IR_I32, halves[1], halves[0], build_word(builder, top_bytes));
}

static bool has_byte_form(IrOp op) {
    return op == IR_ADD || op == IR_SUB || op == IR_UMIN || op == IR_UMAX || op == IR_SMIN ||
           op == IR_SMAX || op == IR_UADD_SAT || op == IR_SADD_SAT || op == IR_USUB_SAT ||
           op == IR_SSUB_SAT;
}

// The type is i8 for four bytes a dword.
static Parts legalize_wordwise(Legalizer *legalizer, const IrInst *inst, const Parts *operands,
                               IrType type) {
    unsigned count = words_in(info_of(legalizer, inst->type));
    unsigned operand_count = inst->op == IR_ABS ? 1 : inst->count;
    const IrValue *words[3] = {0};
    for (unsigned i = 0; i < operand_count; i++)
        words[i] = words_at(legalizer, operands[i], inst->type);
    IrValue *result = NEW_UNSET(legalizer->arena, IrValue, count);
    legalizer->builder.flags = float_flags(legalizer, inst);
    for (unsigned word = 0; word < count; word++) {
        IrValue values[3] = {0};
        for (unsigned i = 0; i < operand_count; i++)
            values[i] = words[i][word];
        result[word] = type == IR_I8
                           ? packed_bytes(&legalizer->builder, inst->op, values[0], values[1])
                           : packed_word(&legalizer->builder, inst->op, type, values);
    }
    return parts_from_words(legalizer, result, inst->type);
}

static bool is_on_vector_unit(const Legalizer *legalizer, Parts parts) {
    IrValue first = parts.form == PARTS_WORDS      ? parts.words[0]
                    : parts.form == PARTS_ELEMENTS ? parts.elements[0].low
                                                   : parts.scalar.low;
    return is_vector(&legalizer->builder, first);
}

// The type in which whole dwords of these vectors can be worked on, or void.
static IrType wordwise_type(const Legalizer *legalizer, const IrInst *inst, const Parts *operands) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    if (info->kind != KIND_VECTOR || info->count == 1 || (info->bits != 8 && info->bits != 16))
        return IR_VOID;
    if (inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR) {
        bool packed = operands[0].form == PARTS_WORDS || operands[1].form == PARTS_WORDS;
        return packed ? IR_I32 : IR_VOID;
    }
    bool on_vector_unit = is_on_vector_unit(legalizer, operands[0]) ||
                          (inst->count > 1 && is_on_vector_unit(legalizer, operands[1]));
    if (info->element == IR_I8)
        return on_vector_unit && info->count > 2 && has_byte_form(inst->op) &&
                       (operands[0].form == PARTS_WORDS || operands[1].form == PARTS_WORDS)
                   ? IR_I8
                   : IR_VOID;
    if (!has_packed_form(legalizer, inst, info->element, on_vector_unit))
        return IR_VOID;
    return info->element == IR_F16 ? IR_V2F16 : IR_V2I16;
}

static bool has_float_pairs(const Legalizer *legalizer, const IrInst *inst) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    return info->element == IR_F32 && info->count > 1 &&
           (inst->op == IR_FADD || inst->op == IR_FSUB || inst->op == IR_FMUL ||
            inst->op == IR_FMA || (inst->op == IR_FMULADD && !legalizer->contract_none)) &&
           isa_available(&legalizer->plan->target, V_PK_FMA_F32);
}

// Returns how many lanes it has done.
static uint32_t legalize_float_pairs(Legalizer *legalizer, const IrInst *inst,
                                     const Parts *operands, Scalar *results) {
    Builder *builder = &legalizer->builder;
    uint32_t count = info_of(legalizer, inst->type)->count & ~1U;
    for (uint32_t at = 0; at < count; at += 2) {
        IrValue pairs[3] = {0};
        for (uint32_t i = 0; i < inst->count; i++) {
            IrValue low = element_at(legalizer, operands[i], inst->type, at).low;
            pairs[i] = build_pair(builder, low,
                                  element_at(legalizer, operands[i], inst->type, at + 1).low);
        }
        builder->flags = float_flags(legalizer, inst);
        IrValue both = packed_word(builder, inst->op, IR_V2F32, pairs);
        results[at] = (Scalar){build_low(builder, both), 0};
        results[at + 1] = (Scalar){build_high(builder, both), 0};
    }
    return count;
}

static Lane first_lane(const Legalizer *legalizer, const IrInst *inst, IrType result,
                       IrType operand) {
    const IrTypeInfo *info = info_of(legalizer, result),
                     *operand_info = info_of(legalizer, operand);
    return (Lane){inst, info->element, operand_info->element, info->bits, operand_info->bits};
}

static Parts legalize_scalar(Legalizer *legalizer, const IrInst *inst, const IrValue *args) {
    Lane lane = first_lane(legalizer, inst, inst->type, type_of(legalizer, args[0]));
    for (uint32_t i = 0; i < inst->count; i++)
        lane.operands[i] =
            element_at(legalizer, parts_of(legalizer, args[i]), type_of(legalizer, args[i]), 0);
    return scalar_parts(legalize_lane(legalizer, &lane));
}

static Parts legalize_vector(Legalizer *legalizer, const IrInst *inst, const IrValue *args) {
    Parts operands[MAX_LANE_OPERANDS] = {0};
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = parts_of(legalizer, args[i]);
    IrType word_type = wordwise_type(legalizer, inst, operands);
    if (word_type != IR_VOID)
        return legalize_wordwise(legalizer, inst, operands, word_type);

    const IrTypeInfo *info = info_of(legalizer, inst->type);
    bool has_two_results = info->kind == KIND_STRUCT;
    IrType type = has_two_results ? info->fields[0] : inst->type;
    uint32_t count = inst->op == IR_CVT_PKRTZ ? 1 : info_of(legalizer, type)->count;
    Parts result = count > 1 ? new_elements(legalizer, count) : value_parts(0);
    Parts extra = count > 1 && has_two_results ? new_elements(legalizer, count) : value_parts(0);
    Lane lane = first_lane(legalizer, inst, type, type_of(legalizer, args[0]));
    uint32_t done = has_float_pairs(legalizer, inst)
                        ? legalize_float_pairs(legalizer, inst, operands, result.elements)
                        : 0;
    for (uint32_t at = done; at < count; at++) {
        for (uint32_t i = 0; i < inst->count; i++)
            lane.operands[i] = element_at(legalizer, operands[i], type_of(legalizer, args[i]), at);
        *(count > 1 ? &result.elements[at] : &result.scalar) = legalize_lane(legalizer, &lane);
        *(extra.form == PARTS_ELEMENTS ? &extra.elements[at] : &extra.scalar) = lane.extra;
    }
    if (inst->op == IR_CVT_PKRTZ)
        return parts_from_words(legalizer, arena_copy(legalizer->arena, &result.scalar.low, 4),
                                type);
    if (!has_two_results)
        return result;
    Parts both = new_fields(legalizer, inst->type);
    both.fields[0] = result;
    both.fields[1] = extra;
    return both;
}

Parts legalize_lanewise(Legalizer *legalizer, const IrInst *inst) {
    if (inst->count == 0 || inst->count > MAX_LANE_OPERANDS)
        refuse(legalizer, ir_op_spelling(inst->op), inst->type);
    const IrValue *args = ir_operands(legalizer->source, inst);
    return info_of(legalizer, inst->type)->kind < KIND_VECTOR
               ? legalize_scalar(legalizer, inst, args)
               : legalize_vector(legalizer, inst, args);
}

static IrValue lane_index(Legalizer *legalizer, IrValue index) {
    Scalar scalar = element_at(legalizer, parts_of(legalizer, index), type_of(legalizer, index), 0);
    unsigned bits = info_of(legalizer, type_of(legalizer, index))->bits;
    return int_extend(&legalizer->builder, scalar, bits, 32, false).low;
}

// A tree of choices, with a level for each bit of the index from `bit` up.
static Scalar choose(Builder *builder, Scalar *choices, uint32_t count, IrValue index,
                     unsigned bit) {
    for (; count > 1; count = (count + 1) / 2, bit++) {
        IrValue tested = build_with(builder, IR_AND, IR_I32, index, UINT64_C(1) << bit);
        IrValue is_odd = build_compare_with(builder, CMP_NE, IR_I32, tested, 0);
        for (uint32_t i = 0; i < count; i += 2)
            choices[i / 2] = i + 1 < count ? int_select(builder, is_odd, choices[i + 1], choices[i])
                                           : choices[i];
    }
    return choices[0];
}

static void copy_elements(Legalizer *legalizer, Parts vector, IrType type, Scalar *copy) {
    uint32_t count = info_of(legalizer, type)->count;
    if (vector.form == PARTS_ELEMENTS)
        memcpy(copy, vector.elements, count * sizeof *copy);
    else
        for (uint32_t i = 0; i < count; i++)
            copy[i] = element_at(legalizer, vector, type, i);
}

static Parts extract_element(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    IrType type = type_of(legalizer, inst->args[0]);
    const IrTypeInfo *info = info_of(legalizer, type);
    Parts vector = parts_of(legalizer, inst->args[0]);
    IrValue index = lane_index(legalizer, inst->args[1]);
    if (is_const(builder, index))
        return scalar_parts(
            element_at(legalizer, vector, type, (uint32_t)const_of(builder, index) % info->count));
    Scalar *choices = new_elements(legalizer, info->count).elements;
    if (info->bits != 8 && info->bits != 16) {
        copy_elements(legalizer, vector, type, choices);
        return scalar_parts(choose(builder, choices, info->count, index, 0));
    }
    const IrValue *words = words_at(legalizer, vector, type);
    for (uint32_t i = 0; i < words_in(info); i++)
        choices[i] = (Scalar){words[i], 0};
    IrValue word = choose(builder, choices, words_in(info), index, info->bits == 8 ? 2 : 1).low;
    IrValue shift = build_with(builder, IR_MUL, IR_I32, index, info->bits);
    return value_parts(build2(builder, IR_LSHR, IR_I32, word, shift));
}

static Parts insert_in_words(Legalizer *legalizer, IrType type, Parts vector, IrValue element,
                             IrValue index) {
    Builder *builder = &legalizer->builder;
    const IrTypeInfo *info = info_of(legalizer, type);
    IrValue *words = arena_copy(legalizer->arena, words_at(legalizer, vector, type),
                                words_in(info) * sizeof(IrValue));
    IrValue shift = build_with(builder, IR_MUL, IR_I32, index, info->bits);
    IrValue mask =
        build2(builder, IR_SHL, IR_I32, build_word(builder, (uint32_t)low_mask(info->bits)), shift);
    IrValue placed = build2(builder, IR_SHL, IR_I32, element, shift);
    IrValue word_index = build_with(builder, IR_LSHR, IR_I32, shift, 5);
    for (uint32_t i = 0; i < words_in(info); i++) {
        IrValue is_here = build_compare_with(builder, CMP_EQ, IR_I32, word_index, i);
        IrValue here = build_select(builder, is_here, mask, build_word(builder, 0));
        IrValue difference = build2(builder, IR_XOR, IR_I32, words[i], placed);
        words[i] = build2(builder, IR_XOR, IR_I32, words[i],
                          build2(builder, IR_AND, IR_I32, difference, here));
    }
    return parts_from_words(legalizer, words, type);
}

static Parts insert_element(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    Parts vector = parts_of(legalizer, inst->args[0]);
    Scalar element = element_at(legalizer, parts_of(legalizer, inst->args[1]), info->element, 0);
    IrValue index = lane_index(legalizer, inst->args[2]);
    bool is_known = is_const(builder, index);
    if (!is_known && (info->bits == 8 || info->bits == 16))
        return insert_in_words(legalizer, inst->type, vector, element.low, index);
    Parts result = new_elements(legalizer, info->count);
    if (is_known) {
        copy_elements(legalizer, vector, inst->type, result.elements);
        if (const_of(builder, index) < info->count)
            result.elements[const_of(builder, index)] = element;
        return result;
    }
    for (uint32_t i = 0; i < info->count; i++) {
        Scalar old = element_at(legalizer, vector, inst->type, i);
        result.elements[i] = int_select(
            builder, build_compare_with(builder, CMP_EQ, IR_I32, index, i), element, old);
    }
    return result;
}

static Parts shuffle(Legalizer *legalizer, const IrInst *inst) {
    IrType type = type_of(legalizer, inst->args[0]);
    uint32_t width = info_of(legalizer, type)->count, count = info_of(legalizer, inst->type)->count;
    Parts vectors[2];
    for (unsigned i = 0; i < 2; i++)
        vectors[i] = parts_of(legalizer, inst->args[i]);
    Parts mask = parts_of(legalizer, inst->args[2]), result = new_elements(legalizer, count);
    Scalar undefined = undefined_scalar(legalizer, info_of(legalizer, type)->bits);
    for (uint32_t i = 0; i < count; i++) {
        IrValue index = element_at(legalizer, mask, type_of(legalizer, inst->args[2]), i).low;
        uint64_t from = is_const(&legalizer->builder, index) ? const_of(&legalizer->builder, index)
                                                             : UINT64_MAX;
        if (from < 2 * (uint64_t)width)
            result.elements[i] =
                element_at(legalizer, vectors[from / width], type, (uint32_t)from % width);
        else
            result.elements[i] = undefined;
    }
    return result;
}

static Parts reduce(Legalizer *legalizer, const IrInst *inst) {
    IrValue source = inst->args[inst->count - 1];
    IrType type = type_of(legalizer, source);
    Parts vector = parts_of(legalizer, source);
    IrInst step = {.op = (uint16_t)inst->aux,
                   .flags = inst->flags & FAST_MATH_FLAGS,
                   .type = inst->type,
                   .count = 2};
    Lane lane = first_lane(legalizer, &step, type, type);
    bool has_start = inst->count == 2;
    Scalar total =
        element_at(legalizer, has_start ? parts_of(legalizer, inst->args[0]) : vector, type, 0);
    for (uint32_t i = !has_start; i < info_of(legalizer, type)->count; i++) {
        lane.operands[0] = total;
        lane.operands[1] = element_at(legalizer, vector, type, i);
        total = legalize_lane(legalizer, &lane);
    }
    return scalar_parts(total);
}

static Parts bitcast(Legalizer *legalizer, const IrInst *inst) {
    IrType from = type_of(legalizer, inst->args[0]);
    Parts parts = parts_of(legalizer, inst->args[0]);
    if (info_of(legalizer, from)->bits == info_of(legalizer, inst->type)->bits)
        return parts;
    return parts_from_words(legalizer, words_at(legalizer, parts, from), inst->type);
}

Parts legalize_vector_access(Legalizer *legalizer, const IrInst *inst) {
    switch (inst->op) {
    case IR_EXTRACT_ELEMENT: return extract_element(legalizer, inst);
    case IR_INSERT_ELEMENT: return insert_element(legalizer, inst);
    case IR_SHUFFLE: return shuffle(legalizer, inst);
    case IR_REDUCE: return reduce(legalizer, inst);
    default: return bitcast(legalizer, inst);
    }
}
