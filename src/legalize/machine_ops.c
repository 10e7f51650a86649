// Intrinsics that stand for one instruction. Each argument becomes one legal value, and an address
// two: its base and its offset.
#include "legalize/legalizer.h"
#include "lower/passes.h"
#include "rewrite/access.h"

enum { MAX_ARGUMENTS = 16 };

IrValue one_value_of(Legalizer *legalizer, IrValue source) {
    IrType type = type_of(legalizer, source);
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY || words_in(info) > IR_MAX_WORDS)
        refuse(legalizer, "an operand of this instruction", type);
    const IrValue *words = words_at(legalizer, parts_of(legalizer, source), type);
    return build_tuple(&legalizer->builder, words, words_in(info));
}

Parts parts_of_one_value(Legalizer *legalizer, IrValue value, IrType type) {
    unsigned count = words_in(info_of(legalizer, type));
    IrValue *words = NEW_UNSET(legalizer->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = build_part(&legalizer->builder, value, i, 1);
    return parts_from_words(legalizer, words, type);
}

static _Noreturn void refuse_call(const Legalizer *legalizer, const IrInst *inst) {
    diag_fail(legalizer->arena->diag, inst->location, "%s has the wrong arguments or result",
              ir_op_spelling(inst->op));
}

// Two results are a dword each.
static unsigned result_words(const Legalizer *legalizer, const IrInst *inst) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    if (info->kind == KIND_STRUCT && info->count == 2 && info->fields[0] == IR_I32 &&
        info->fields[1] == IR_I32)
        return 2;
    if (info->kind >= KIND_ARRAY || words_in(info) > IR_MAX_WORDS)
        refuse_call(legalizer, inst);
    return words_in(info);
}

static IrValue constant_argument(Legalizer *legalizer, const IrInst *inst, uint32_t index) {
    if (index >= inst->count)
        return build_word(&legalizer->builder, 0);
    IrValue source = ir_resolve(legalizer->source, ir_operands(legalizer->source, inst)[index]);
    if (source_inst(legalizer, source)->op != IR_CONST)
        diag_fail(legalizer->arena->diag, inst->location, "argument %u of %s must be a constant",
                  index + 1, ir_op_spelling(inst->op));
    return build_word(&legalizer->builder, (uint32_t)ir_const_bits(source_inst(legalizer, source)));
}

// m0 has a named barrier's number in its low bits, and its count of members from bit 16.
static IrValue build_barrier_field(Builder *builder, char place, IrValue argument) {
    enum { FIELD_MASK = 63, MEMBERS_SHIFT = 16 };
    if (place == 'n')
        argument =
            build2(builder, IR_LSHR, IR_I32, argument, build_word(builder, NAMED_BARRIER_SHIFT));
    IrValue field = build2(builder, IR_AND, IR_I32, argument, build_word(builder, FIELD_MASK));
    return place == 'n'
               ? field
               : build2(builder, IR_SHL, IR_I32, field, build_word(builder, MEMBERS_SHIFT));
}

static unsigned gather_arguments(Legalizer *legalizer, const IrInst *inst, const char *places,
                                 IrValue *values) {
    Builder *builder = &legalizer->builder;
    unsigned count = 0;
    if (inst->count > strlen(places))
        refuse_call(legalizer, inst);
    for (uint32_t i = 0; places[i]; i++) {
        bool is_address = places[i] == 'L' || places[i] == 'G';
        if (!strchr("LGmMnNq", places[i]) && !ir_place_is_source(places[i])) {
            values[count++] = constant_argument(legalizer, inst, i);
            continue;
        }
        if (i >= inst->count)
            refuse_call(legalizer, inst);
        IrValue source = ir_operands(legalizer->source, inst)[i];
        values[count++] = one_value_of(legalizer, source);
        if (places[i] == 'M' && type_of(legalizer, source) != ir_pointer_type(SPACE_LDS))
            refuse(legalizer, ir_op_spelling(inst->op), type_of(legalizer, source));
        if (strchr("mnNq", places[i]) && legal_words(built(builder, values[count - 1])) != 1)
            refuse_call(legalizer, inst);
        if (places[i] == 'n' || places[i] == 'N')
            values[count - 1] = build_barrier_field(builder, places[i], values[count - 1]);
        if (places[i] == 'N')
            values[count - 1] =
                build2(builder, IR_OR, IR_I32, values[count - 2], values[count - 1]);
        if (!is_address)
            continue;
        AddressSpace space = places[i] == 'L' ? SPACE_LDS : SPACE_GLOBAL;
        if (type_of(legalizer, source) != ir_pointer_type(space))
            refuse_call(legalizer, inst);
        Address address = split_address(builder, values[count - 1], space);
        values[count - 1] = address.base;
        values[count++] = build_const(builder, IR_I64, (uint64_t)address.offset);
    }
    return count;
}

static IrValue build_operation(Builder *builder, IrOp op, IrType shape, const IrValue *values,
                               unsigned count) {
    if (count > IR_INLINE_OPERANDS)
        return build_list(builder, op, shape, 0, values, count);
    return build3(builder, op, shape, values[0], values[1], values[2]);
}

// The arguments of the result's type are taken apart, and the others serve for each dword.
static Parts legalize_wordwise(Legalizer *legalizer, const IrInst *inst, const IrValue *values,
                               unsigned count) {
    Builder *builder = &legalizer->builder;
    unsigned words = result_words(legalizer, inst);
    if (!words || info_of(legalizer, inst->type)->kind == KIND_STRUCT)
        refuse_call(legalizer, inst);
    IrValue *results = NEW_UNSET(legalizer->arena, IrValue, words);
    for (unsigned word = 0; word < words; word++) {
        IrValue parts[MAX_ARGUMENTS] = {0};
        for (unsigned i = 0; i < count; i++)
            parts[i] = legal_words(built(builder, values[i])) == words
                           ? build_part(builder, values[i], word, 1)
                           : values[i];
        results[word] = build_operation(builder, inst->op, IR_I32, parts, count);
    }
    return parts_from_words(legalizer, results, inst->type);
}

static bool is_truncating_dot(const Legalizer *legalizer, const IrInst *inst) {
    return target_has(&legalizer->plan->target, FEATURE_TRUNCATING_DOT_BUG) &&
           inst->type == IR_BF16 && inst->op == machine_op_of(V_DOT2_BF16_BF16);
}

// Takes the sum as an f32, and rounds that to nearest, as the manual says v_dot2_bf16_bf16 does.
static IrValue build_rounded_dot(Builder *builder, const IrValue *values) {
    IrValue arguments[] = {values[0], values[1], float_convert(builder, values[2], IR_BF16, IR_F32),
                           build_word(builder, 0)};
    IrValue sum = build_operation(builder, machine_op_of(V_DOT2_F32_BF16), IR_I32, arguments,
                                  COUNT_OF(arguments));
    return float_convert(builder, sum, IR_F32, IR_BF16);
}

Parts legalize_machine_op(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    IrValue values[MAX_ARGUMENTS] = {0};
    unsigned count = gather_arguments(legalizer, inst, ir_machine_places(inst->op), values);
    if (ir_op_signature(inst->op)[1] == '*')
        return legalize_wordwise(legalizer, inst, values, count);
    if (is_truncating_dot(legalizer, inst))
        return parts_of_one_value(legalizer, build_rounded_dot(builder, values), inst->type);
    unsigned words = result_words(legalizer, inst);
    IrValue made = inst->op == machine_op_of(DS_BPERMUTE_B32) && words == 1
                       ? build_constant_shuffle(builder, values[0], values[1])
                       : 0;
    if (!made)
        made = build_operation(builder, inst->op, words ? ir_words_type(words) : IR_VOID, values,
                               count);
    if (info_of(legalizer, inst->type)->kind != KIND_STRUCT)
        return words ? parts_of_one_value(legalizer, made, inst->type) : (Parts){PARTS_NONE};
    Parts both = new_fields(legalizer, inst->type);
    for (unsigned i = 0; i < 2; i++)
        both.fields[i] = value_parts(build_part(builder, made, i, 1));
    return both;
}
