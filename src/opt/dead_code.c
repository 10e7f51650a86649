// Mark-and-sweep dead code elimination: keeps each instruction that has an effect, and all that
// those use. It also replaces each use of a copy by the copy's source.
#include "analysis/costs.h"
#include "opt/passes.h"

// Only of a plain load is it known that reading is all it does.
static bool has_effect(const IrInst *inst) {
    bool is_plain_load = (inst->op == IR_LOAD) & !inst->access.is_volatile & !inst->access.ordering;
    return ir_op_has(inst->op, OP_TERMINATOR | OP_READS | OP_WRITES) & !is_plain_load;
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

typedef struct Marker {
    const IrFunction *function;
    bool *live;
    IrValue *work; // the live instructions, in the order in which they were found
    uint32_t count;
} Marker;

// `value` is the operand, or 0 if there is none.
static inline void mark_operand(Marker *marker, IrValue *operand, IrValue value) {
    if (ir_inst(marker->function, value)->op == IR_COPY)
        value = *operand = resolve(marker->function, value);
    marker->work[marker->count] = value;
    marker->count += !marker->live[value];
    marker->live[value] = true;
}

static bool *find_live(const IrFunction *function, IrValue *work, Arena *scratch) {
    Marker marker = {function, NEW_ARRAY(scratch, bool, function->insts.count), work};
    memset(marker.live, true, function->param_count + 1);
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            marker.live[value] = has_effect(ir_inst(function, value));
            work[marker.count] = value;
            marker.count += marker.live[value];
        }
    }
    for (uint32_t done = 0; done < marker.count; done++) {
        IrInst *inst = ir_inst(function, work[done]);
        if (ir_is_pooled(inst)) {
            IrValue *operands = ir_operands(function, inst);
            for (uint32_t i = 0; i < inst->count; i++)
                mark_operand(&marker, &operands[i], operands[i]);
        } else {
            mark_operand(&marker, &inst->args[0], ir_operand_or_0(inst, 0));
            mark_operand(&marker, &inst->args[1], ir_operand_or_0(inst, 1));
            if (inst->count > 2)
                mark_operand(&marker, &inst->args[2], inst->args[2]);
        }
    }
    return marker.live;
}

static void unlink_dead(IrFunction *function, const IrValue *numbers) {
    FOR_EACH (IrBlock, block, function->blocks) {
        IrValue *link = &block->first;
        for (IrValue value = block->first; value; value = ir_inst(function, value)->next) {
            *link = numbers[value]; // the terminator is live, so the last of these is right
            link = numbers[value] ? &ir_inst(function, value)->next : link;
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
    FOR_EACH (const IrRange, range, function->ranges) {
        const IrInst *inst = ir_inst(function, range->value);
        declared[range->value] = range;
        is_lost[range->value] = is_pure(inst) && inst->count;
    }
    for (IrValue value = function->param_count + 1; value < function->insts.count; value++) {
        if (ir_inst(function, value)->op != IR_COPY)
            continue;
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
    IrValue *kept = NEW_UNSET(scratch, IrValue, function->insts.count);
    for (IrValue value = 0; value < function->insts.count; value++) {
        numbers[value] = count & -(uint32_t)live[value];
        kept[count] = value;
        count += live[value];
    }
    if (count < function->insts.count)
        unlink_dead(function, numbers);
    if (function->ranges.count)
        renumber_ranges(function, numbers, scratch);
    for (IrValue value = 1; value < count && count < function->insts.count; value++) {
        IrInst *inst = ir_inst(function, value);
        *inst = *ir_inst(function, kept[value]);
        ir_map_operands(function, inst, numbers);
    }
    function->insts.count = count;
    renumber_alias_scopes(function, numbers);
}
