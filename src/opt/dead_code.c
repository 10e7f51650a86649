// Keeps what has an effect and what that uses. Operands are led past copies on the way.
#include "ir/edit.h"
#include "opt/passes.h"

// Only of a plain load is it known that reading is all it does.
static bool has_effect(const IrInst *inst) {
    if (inst->op == IR_LOAD)
        return inst->access.is_volatile || inst->access.ordering;
    return ir_op_has(inst->op, OP_TERMINATOR | OP_READS | OP_WRITES);
}

// Shortens the chain of copies too, so that none is walked twice.
static IrValue resolve(const IrFunction *function, IrValue value) {
    IrValue end = ir_resolve(function, value);
    while (value != end) {
        IrValue *source = &ir_inst(function, value)->args[0];
        value = *source;
        *source = end;
    }
    return end;
}

static bool *find_live(const IrFunction *function, Arena *scratch) {
    bool *live = NEW_ARRAY(scratch, bool, function->insts.count);
    IrValue *work = NEW_UNSET(scratch, IrValue, function->insts.count);
    uint32_t pending = 0;
    memset(live, true, function->param_count + 1);
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            live[value] = has_effect(ir_inst(function, value));
            work[pending] = value;
            pending += live[value];
        }
    }
    while (pending) {
        const IrInst *inst = ir_inst(function, work[--pending]);
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++) {
            if (live[operands[i]])
                continue;
            IrValue operand = operands[i] = resolve(function, operands[i]);
            if (!live[operand])
                work[pending++] = operand;
            live[operand] = true;
        }
    }
    return live;
}

void remove_dead_code(IrFunction *function, Arena *scratch) {
    const bool *live = find_live(function, scratch);
    FOR_EACH (IrBlock, block, function->blocks) {
        IrValue *link = &block->first;
        for (IrValue value = block->first; value; value = ir_inst(function, value)->next) {
            if (live[value]) {
                *link = value;
                link = &ir_inst(function, value)->next;
            }
        }
    }
    for (IrValue value = 0; value < function->insts.count; value++)
        if (!live[value] && ir_inst(function, value)->op != IR_NOTHING)
            ir_discard(function, value);
    function->ranges.count = 0; // a value may now stand for another, of which they don't speak
}
