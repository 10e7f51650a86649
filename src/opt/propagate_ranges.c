// Value range propagation: the rewrites that the intervals of analysis/ranges.h justify.
#include "analysis/costs.h"
#include "opt/passes.h"

// Gives an operation the flags that its operands' ranges prove, or its unsigned form.
static void strengthen(IrInst *inst, const ValueFacts *facts, unsigned width) {
    Range a = facts[inst->args[0]].range, b = facts[inst->args[1]].range;
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL: inst->flags |= proven_wrap_flags(inst->op, a, b, width); break;
    case IR_ASHR:
        if (a.low >= 0 && b.low >= 0 && b.high < MIN(width, 63))
            inst->op = IR_LSHR;
        break;
    case IR_SDIV:
    case IR_SREM:
        if (a.low >= 0 && b.low >= 0)
            inst->op = inst->op == IR_SDIV ? IR_UDIV : IR_UREM;
        break;
    case IR_ZEXT:
    case IR_SEXT:
        if (a.low >= 0) {
            inst->op = IR_ZEXT;
            inst->flags |= IR_EXACT;
        }
        break;
    default: break;
    }
}

const ValueFacts *propagate_ranges(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                                   Arena *arena) {
    uint32_t count = function->insts.count;
    VECTOR(ValueFacts) facts = {find_ranges(function, flow, plan, arena), count, count};
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            IrInst *inst = ir_inst(function, value);
            unsigned width = range_width(function, value);
            if (!width || !is_pure(inst) || ir_is_pooled(inst))
                continue;
            ValueFacts own = facts.items[value];
            if (own.range.low != own.range.high) {
                strengthen(inst, facts.items, width);
                continue;
            }
            IrValue constant = ir_create_const(function, inst->type, (uint64_t)own.range.low);
            ir_replace(function, value, constant);
            PUSH(arena, facts, own);
        }
    }
    return facts.items;
}
