// Operations on the lanes of a wave together: reads of one lane, DPP, ballots and whole-wave mode.
#include "isa/isa.h"
#include "legalize/legalizer.h"

static uint32_t constant_at(const Legalizer *legalizer, const IrInst *inst, uint32_t index) {
    IrValue value = ir_resolve(legalizer->source, ir_operands(legalizer->source, inst)[index]);
    return (uint32_t)ir_const_bits(source_inst(legalizer, value));
}

static uint32_t dpp_control(const Legalizer *legalizer, const IrInst *inst) {
    if (inst->op == IR_MOV_DPP8)
        return constant_at(legalizer, inst, 1) & (DPP8_FETCH_INACTIVE - 1);
    uint32_t first = inst->count - 4;
    return (constant_at(legalizer, inst, first) & DPP_PATTERN_MASK) |
           (constant_at(legalizer, inst, first + 1) & 15) << DPP_ROW_MASK_SHIFT |
           (constant_at(legalizer, inst, first + 2) & 15) << DPP_BANK_MASK_SHIFT |
           (constant_at(legalizer, inst, first + 3) ? DPP_BOUND_CTRL : 0);
}

static const IrValue *words_of_operand(Legalizer *legalizer, const IrInst *inst, uint32_t index) {
    IrValue operand = ir_operands(legalizer->source, inst)[index];
    return words_at(legalizer, parts_of(legalizer, operand), inst->type);
}

// Bits move between lanes a dword at a time.
static Parts legalize_lane_move(Legalizer *legalizer, const IrInst *inst) {
    if (info_of(legalizer, inst->type)->kind >= KIND_ARRAY)
        refuse(legalizer, ir_op_spelling(inst->op), inst->type);
    bool is_dpp = inst->op == IR_UPDATE_DPP || inst->op == IR_MOV_DPP || inst->op == IR_MOV_DPP8;
    unsigned count = words_in(info_of(legalizer, inst->type));
    const IrValue *first = words_of_operand(legalizer, inst, 0);
    const IrValue *second = inst->op == IR_UPDATE_DPP || inst->op == IR_SET_INACTIVE
                                ? words_of_operand(legalizer, inst, 1)
                                : first;
    IrValue lane = inst->op == IR_READLANE ? scalar_of(legalizer, inst->args[1]) : 0;
    IrOp op = inst->op == IR_MOV_DPP ? IR_UPDATE_DPP : inst->op;
    IrValue *moved = NEW_UNSET(legalizer->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++)
        moved[i] = is_dpp ? build_aux(&legalizer->builder, op, IR_I32, dpp_control(legalizer, inst),
                                      first[i], second[i], 0)
                          : build2(&legalizer->builder, op, IR_I32, first[i],
                                   op == IR_SET_INACTIVE ? second[i] : lane);
    return parts_from_words(legalizer, moved, inst->type);
}

static Parts legalize_ballot(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    unsigned lanes = legalizer->plan->target.wave_size;
    if (inst->type != IR_I32 && inst->type != IR_I64)
        refuse(legalizer, ir_op_spelling(inst->op), inst->type);
    IrValue mask =
        build1(builder, IR_BALLOT, ir_words_type(lanes / 32), scalar_of(legalizer, inst->args[0]));
    return scalar_parts(
        int_extend(builder, (Scalar){mask, 0}, lanes, legal_bits(inst->type), false));
}

static Parts legalize_inverse_ballot(Legalizer *legalizer, const IrInst *inst) {
    IrType type = type_of(legalizer, inst->args[0]);
    if (type != ir_words_type(legalizer->plan->target.wave_size / 32))
        refuse(legalizer, "in this wave size, llvm.amdgcn.inverse.ballot", type);
    return value_parts(
        build1(&legalizer->builder, inst->op, IR_I1, scalar_of(legalizer, inst->args[0])));
}

Parts legalize_lanes(Legalizer *legalizer, const IrInst *inst) {
    if (inst->op == IR_INVERSE_BALLOT)
        return legalize_inverse_ballot(legalizer, inst);
    return inst->op == IR_BALLOT ? legalize_ballot(legalizer, inst)
                                 : legalize_lane_move(legalizer, inst);
}
