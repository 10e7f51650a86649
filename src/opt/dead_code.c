// Mark-and-sweep dead code elimination: keeps each instruction that has an effect, and all that
// those use. It also replaces each use of a copy by the copy's source.
#include "analysis/costs.h"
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

static bool *find_live(const IrFunction *function, IrValue *work, Arena *scratch) {
    bool *live = NEW_ARRAY(scratch, bool, function->insts.count);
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

static void unlink_dead(IrFunction *function, const IrValue *numbers) {
    FOR_EACH (IrBlock, block, function->blocks) {
        IrValue *link = &block->first;
        for (IrValue value = block->first; value; value = ir_inst(function, value)->next) {
            if (numbers[value]) {
                *link = numbers[value];
                link = &ir_inst(function, value)->next;
            }
        }
        block->last = numbers[block->last];
    }
}

static void renumber_alias_scopes(IrFunction *function, const IrValue *numbers) {
    uint32_t kept = 0;
    FOR_EACH (const IrAliasScopes, entry, function->alias_scopes)
        if (numbers[entry->value])
            function->alias_scopes.items[kept++] =
                (IrAliasScopes){numbers[entry->value], entry->excludes, entry->list};
    function->alias_scopes.count = kept;
}

// A value outside its declared range is poison. So an instruction that has come to stand for
// another keeps its range only if the other declared no wider a one. Such another is now a copy,
// unless the folder shared an operation while it built a new one, which it does only with pure
// ones.
static void renumber_ranges(IrFunction *function, const IrValue *numbers, Arena *scratch) {
    const IrRange **declared = NEW_ARRAY(scratch, const IrRange *, function->insts.count);
    bool *is_lost = NEW_ARRAY(scratch, bool, function->insts.count);
    FOR_EACH (const IrRange, range, function->ranges)
        declared[range->value] = range;
    for (IrValue value = function->param_count + 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        is_lost[value] |= is_pure(inst) && inst->count;
        IrValue source = resolve(function, value);
        const IrRange *own = declared[value], *shared = declared[source];
        if (shared && source > function->param_count)
            is_lost[source] |= !own || own->low < shared->low || own->high > shared->high;
    }
    uint32_t kept = 0;
    FOR_EACH (const IrRange, range, function->ranges)
        if (numbers[range->value] && !is_lost[range->value])
            function->ranges.items[kept++] =
                (IrRange){numbers[range->value], range->low, range->high};
    function->ranges.count = kept;
}

void remove_dead_code(IrFunction *function, Arena *scratch) {
    uint32_t count = 0;
    IrValue *numbers = NEW_UNSET(scratch, IrValue, function->insts.count);
    const bool *live = find_live(function, numbers, scratch);
    for (IrValue value = 0; value < function->insts.count; value++)
        numbers[value] = live[value] ? count++ : 0;
    unlink_dead(function, numbers);
    if (function->ranges.count)
        renumber_ranges(function, numbers, scratch);
    for (IrValue value = 1; value < function->insts.count; value++) {
        if (!live[value])
            continue;
        IrInst *inst = ir_inst(function, numbers[value]);
        *inst = *ir_inst(function, value);
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            operands[i] = numbers[operands[i]];
    }
    function->insts.count = count;
    renumber_alias_scopes(function, numbers);
}
