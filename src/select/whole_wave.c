// Whole-wave mode: the operand of an IR_WHOLE_WAVE is computed with every lane on.
//
// Its backward slice, as far as the IR_SET_INACTIVEs and the uniform values, is selected once more
// into a sealed region (sealed_region.h), which no later pass can move anything into or out of. The
// slice's first selection serves any other users, and is otherwise dead.
#include "select/sealed_region.h"

#include <stdlib.h>

enum { READS_INACTIVE_LANES = 1, IN_SLICE = 2 }; // a value's marks

// Whether a value reads lanes that are off, itself or through its operands.
static uint8_t *mark_inactive_reads(const Selector *selector) {
    const IrFunction *function = &selector->function->ir;
    uint8_t *marks = NEW_ARRAY(selector->scratch, uint8_t, function->insts.count);
    for (bool changed = true; changed;) { // again for the phis of loops
        changed = false;
        for (IrValue value = 1; value < function->insts.count; value++) {
            const IrInst *inst = ir_inst(function, value);
            bool reads = inst->op == IR_SET_INACTIVE || inst->op == IR_READLANE;
            for (uint32_t i = 0; inst->op != IR_WHOLE_WAVE && i < inst->count; i++)
                reads |= marks[ir_operands(function, inst)[i]];
            changed |= reads && !marks[value];
            marks[value] = reads ? READS_INACTIVE_LANES : 0;
        }
    }
    return marks;
}

static bool can_repeat(const IrInst *inst) {
    bool is_input = inst->op == IR_HARDWARE_INPUT || inst->op == IR_LIVE_IN || inst->op == IR_KEEP;
    return !is_input && !ir_op_has(inst->op, OP_FLOATING | OP_PINNED | OP_READS | OP_WRITES);
}

// Whether the lanes that run the later block are just those that ran the earlier one.
static bool has_same_lanes(const Selector *selector, IrBlockId earlier, IrBlockId later) {
    const FlowBlock *blocks = selector->function->flow.blocks;
    while (later > earlier) {
        const FlowBlock *block = &blocks[later];
        IndexVector preds = ir_block(&selector->function->ir, later)->preds;
        bool follows_whole = !block->waits && preds.count == 1 && preds.items[0] == block->anchor &&
                             !blocks[block->anchor].divergent_branch;
        if (!follows_whole && !(block->waits && block->rejoins))
            return false;
        later = block->anchor;
    }
    return later == earlier;
}

static _Noreturn void refuse_operand(const Selector *selector, const char *which) {
    diag_fail(selector->scratch->diag, selector->location, "whole-wave mode is not supported on %s",
              which);
}

// Whether the region computes it. If not, its register holds what every lane needs.
static bool is_in_slice(const Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    if (inst->op == IR_SET_INACTIVE && !has_same_lanes(selector, inst->block, selector->block))
        refuse_operand(selector, "a llvm.amdgcn.set.inactive that other lanes may have run");
    bool reads_inactive = selector->whole_wave_marks[value] & READS_INACTIVE_LANES;
    bool is_mask = legal_shape(inst) == IR_I1, is_vector = inst->flags & IR_VECTOR;
    if (can_repeat(inst))
        return reads_inactive || is_vector || is_mask;
    if (reads_inactive)
        refuse_operand(selector, "a value that it carries through a phi, a call or memory");
    if ((inst->flags & IR_DIVERGENT) || (is_mask && is_vector))
        refuse_operand(
            selector,
            "a value that differs between lanes, unless llvm.amdgcn.set.inactive has completed it");
    return false;
}

static int compare_values(const void *left, const void *right) {
    IrValue a = *(const IrValue *)left, b = *(const IrValue *)right;
    return (a > b) - (a < b);
}

// With each value after its operands.
static IndexVector find_slice(Selector *selector, IrValue root) {
    uint8_t *marks = selector->whole_wave_marks;
    IndexVector slice = {0};
    PUSH(selector->scratch, slice, root);
    for (uint32_t next = 0; next < slice.count; next++) {
        const IrInst *inst = inst_of(selector, slice.items[next]);
        for (uint32_t i = inst->op == IR_SET_INACTIVE; i < inst->count; i++) {
            IrValue operand = ir_operands(&selector->function->ir, inst)[i];
            if ((marks[operand] & IN_SLICE) || !is_in_slice(selector, operand))
                continue;
            marks[operand] |= IN_SLICE;
            PUSH(selector->scratch, slice, operand);
        }
    }
    FOR_EACH (const IrValue, value, slice)
        marks[*value] &= (uint8_t)~IN_SLICE;
    qsort(slice.items, slice.count, sizeof *slice.items, compare_values);
    return slice;
}

static MirOperand select_in_region(Selector *selector, IrValue value, MirOperand active,
                                   MirOperand lanes) {
    const IrInst *inst = inst_of(selector, value);
    selector->flags = machine_flags(inst);
    if (inst->op == IR_SET_INACTIVE)
        return emit_alu(
            selector, V_CNDMASK_B32, 0,
            (Source[]){from_value(inst->args[1]), from_operand(active), from_operand(lanes)});
    if (inst->op != IR_WHOLE_WAVE)
        return select_inst(selector, value);
    MirOperand copy =
        mir_new_register(selector->mir, inst->flags & IR_VECTOR ? BANK_VGPR : BANK_SGPR, 1);
    emit_copy(selector, copy, from_value(inst->args[0]));
    return copy;
}

MirOperand select_whole_wave(Selector *selector, IrValue root) {
    if (!selector->whole_wave_marks)
        selector->whole_wave_marks = mark_inactive_reads(selector);
    IndexVector slice = find_slice(selector, root);
    MirOperand *outside = NEW_UNSET(selector->scratch, MirOperand, slice.count);
    SealedRegion region = start_sealed_region(selector);
    for (uint32_t i = 0; i < slice.count; i++) {
        outside[i] = selector->operands[slice.items[i]];
        selector->operands[slice.items[i]] = (MirOperand){0};
        if (inst_of(selector, slice.items[i])->op == IR_SET_INACTIVE)
            PUSH(selector->scratch, region.per_lane_inputs, outside[i].value);
    }
    MirOperand lanes = new_mask(selector);
    emit_alu_to(selector, lanes, MASK_OP(selector, S_OR_SAVEEXEC), 0,
                (Source[]){from_bits(UINT64_MAX)});
    selector->selects_alone = true;
    for (uint32_t i = 0; i < slice.count; i++)
        selector->operands[slice.items[i]] =
            select_in_region(selector, slice.items[i], outside[i], lanes);
    selector->selects_alone = false;
    emit_alu_to(selector, exec_mask(selector), MASK_OP(selector, S_MOV), 0,
                (Source[]){from_operand(lanes)});
    MirOperand result = selector->operands[root];
    for (uint32_t i = 0; i < slice.count; i++)
        selector->operands[slice.items[i]] = outside[i];
    return finish_sealed_region(selector, &region, result);
}
