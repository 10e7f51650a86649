// In a kernel with a barrier in a loop, limits the fences around barriers to LDS where the waves of
// a workgroup cannot be passing anything through global memory. On RDNA those fences would wait for
// every prefetch, and empty the vector cache.
//
// A barrier's fences matter to global memory if a write there may come before the barrier, or may
// come after it with no other fenced barrier between. The second is because a wave's loads must be
// done before another wave overwrites what they read. This reasoning needs all waves to meet the
// same barriers in the same order, so it is done only where that is plain to see.
#include "analysis/alias.h"
#include "lower/passes.h"

// A release fence, a barrier and an acquire fence, with nothing between them that has an effect.
typedef struct FencedBarrier {
    IrInst *release, *acquire;
} FencedBarrier;

static bool is_workgroup_fence(const IrInst *inst, IrOrdering ordering) {
    return inst->op == IR_FENCE && inst->access.scope == SCOPE_WORKGROUP &&
           inst->access.ordering == ordering && !inst->access.skip_global &&
           !inst->access.skip_lds && !inst->access.one_space;
}

static IrInst *next_effect(const IrFunction *function, const IrInst *inst) {
    IrInst *next = ir_inst(function, inst->next);
    while (!ir_op_has(next->op, OP_READS | OP_WRITES | OP_TERMINATOR))
        next = ir_inst(function, next->next);
    return next;
}

// Its `release` is null if none starts here.
static FencedBarrier fenced_barrier_at(const IrFunction *function, IrInst *inst) {
    if (!is_workgroup_fence(inst, ORDER_RELEASE) || next_effect(function, inst)->op != IR_BARRIER)
        return (FencedBarrier){0};
    IrInst *acquire = next_effect(function, next_effect(function, inst));
    return (FencedBarrier){is_workgroup_fence(acquire, ORDER_ACQUIRE) ? inst : NULL, acquire};
}

// What shows another workgroup's writes, or lets it make some, counts too.
static bool may_write_global_memory(const IrInst *inst) {
    if (inst->op == IR_FENCE)
        return inst->access.scope > SCOPE_WORKGROUP;
    if (ir_op_has(inst->op, OP_POINTER_ACCESS))
        return ir_changes_memory(inst) &&
               ((inst->access.space != SPACE_LDS && inst->access.space != SPACE_PRIVATE) ||
                (inst->access.scope > SCOPE_WORKGROUP && inst->access.ordering > ORDER_RELAXED));
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS) && inst->buffer.is_volatile)
        return true;
    return ir_op_has(inst->op, OP_WRITES) && !ir_op_has(inst->op, OP_SPARES_MEMORY);
}

static bool may_synchronize(const IrInst *inst) {
    if (ir_op_has(inst->op, OP_POINTER_ACCESS))
        return !ir_is_plain_access(inst);
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS))
        return inst->buffer.is_volatile ||
               (ir_op_has(inst->op, OP_READS) && ir_op_has(inst->op, OP_WRITES));
    return inst->op > IR_BEFORE_MACHINE_OPS && ir_op_has(inst->op, OP_WRITES);
}

// Whether all waves of a workgroup get the same from it, if they give it the same operands.
// Waves that take turns by atomics can load different values from one address.
static bool is_alike_in_all_waves(const IrInst *inst, bool has_atomics) {
    switch (inst->op) {
    case IR_PARAM:
    case IR_WORKGROUP_ID_X:
    case IR_WORKGROUP_ID_Y:
    case IR_WORKGROUP_ID_Z:
    case IR_DISPATCH_PTR:
    case IR_KERNARG_PTR:
    case IR_IMPLICITARG_PTR: return true;
    case IR_LOAD:
        return ir_is_plain_access(inst) && (!has_atomics || inst->access.space == SPACE_CONSTANT);
    default:
        return ir_op_has(inst->op, OP_CONSTANT) ||
               (inst->count && inst->op < IR_BEFORE_MACHINE_OPS &&
                !ir_op_has(inst->op, OP_READS | OP_WRITES | OP_CONVERGENT | OP_UNIFORM));
    }
}

// Of the branches where lanes don't part.
static bool waves_branch_alike(const IrFunction *function, const Flow *flow, bool has_atomics,
                               Arena *scratch) {
    bool *is_seen = NEW_ARRAY(scratch, bool, function->insts.count);
    IndexVector pending = {0};
    for (IrBlockId block = 0; block < flow->count; block++)
        if (!flow->blocks[block].divergent_branch && ir_block(function, block)->succs.count > 1)
            PUSH(scratch, pending, ir_inst(function, ir_block(function, block)->last)->args[0]);
    while (pending.count) {
        IrValue value = pending.items[--pending.count];
        const IrInst *inst = ir_inst(function, value);
        if (is_seen[value])
            continue;
        is_seen[value] = true;
        if (!is_alike_in_all_waves(inst, has_atomics))
            return false;
        for (uint32_t i = 0; i < inst->count; i++)
            PUSH(scratch, pending, ir_operands(function, inst)[i]);
    }
    return true;
}

static bool runs_with_all_lanes(const Flow *flow, IrBlockId block) {
    for (IrBlockId loop = flow->blocks[block].loop; loop != IR_NO_BLOCK;
         loop = flow_outer_loop(flow, loop))
        if (flow->blocks[loop].divergent_loop)
            return false;
    return flow->blocks[block].skip == IR_NO_BLOCK;
}

// What a wave meets first from the start of a block.
typedef enum Event { EVENT_NONE, EVENT_BARRIER, EVENT_WRITE } Event;

typedef struct Survey {
    uint8_t *first_events;  // Event, of each block
    IrBlockId first_writer; // no write comes before or in the blocks before it
    bool has_loop_barrier, has_atomics;
} Survey;

// Returns whether all waves meet the block's barriers, if they branch alike.
static bool survey_block(const IrFunction *function, const Flow *flow, IrBlockId block,
                         Survey *survey) {
    IR_FOR_EACH_INST (value, function, block) {
        IrInst *inst = ir_inst(function, value);
        if (!ir_op_has(inst->op, OP_READS | OP_WRITES))
            continue;
        if (inst->op == IR_CALL || inst->op == IR_ASM ||
            (inst->op > IR_BEFORE_MACHINE_OPS && ir_op_has(inst->op, OP_SPARES_MEMORY)) ||
            (inst->op == IR_BARRIER && !runs_with_all_lanes(flow, block)))
            return false;
        Event event = fenced_barrier_at(function, inst).release ? EVENT_BARRIER : EVENT_NONE;
        survey->has_atomics |= may_synchronize(inst);
        survey->has_loop_barrier |= event && flow->blocks[block].loop_depth;
        if (may_write_global_memory(inst)) {
            event = EVENT_WRITE;
            survey->first_writer = MIN(survey->first_writer, block);
        }
        if (!survey->first_events[block])
            survey->first_events[block] = (uint8_t)event;
    }
    return true;
}

// Whether every way on from a loop's header meets a fenced barrier before any write.
static bool meets_barrier_first(const IrFunction *function, const Survey *survey,
                                IrBlockId header) {
    enum { FURTHEST = 256 };
    IrBlockId reached = header; // the last block that some way has got to
    for (IrBlockId block = header; block <= reached; block++) {
        if (survey->first_events[block] == EVENT_WRITE || block > header + FURTHEST)
            return false;
        if (survey->first_events[block] == EVENT_BARRIER)
            continue;
        FOR_EACH (const uint32_t, successor, ir_block(function, block)->succs) {
            if (*successor < header)
                return false;
            reached = MAX(reached, *successor);
        }
    }
    return true;
}

// Needs the first events of later blocks to take in those of their successors.
static bool leads_to_write(const IrFunction *function, const Survey *survey, IrBlockId block) {
    FOR_EACH (const uint32_t, successor, ir_block(function, block)->succs)
        if (*successor <= block ? !meets_barrier_first(function, survey, *successor)
                                : survey->first_events[*successor] == EVENT_WRITE)
            return true;
    return false;
}

static void limit_fences(const IrFunction *function, IrBlockId block, bool spares_last) {
    FencedBarrier last = {0};
    IR_FOR_EACH_INST (value, function, block) {
        FencedBarrier next = fenced_barrier_at(function, ir_inst(function, value));
        if (next.release && last.release)
            last.release->access.skip_global = true;
        if (next.release) {
            next.acquire->access.skip_global = true;
            last = next;
        }
    }
    if (last.release && !spares_last)
        last.release->access.skip_global = true;
}

void lower_localize_fences(IrFunction *function, const Flow *flow, Arena *scratch) {
    Survey survey = {NEW_ARRAY(scratch, uint8_t, flow->count), flow->count};
    for (IrBlockId block = 0; block < flow->count; block++)
        if (!survey_block(function, flow, block, &survey))
            return;
    if (!survey.has_loop_barrier ||
        !waves_branch_alike(function, flow, survey.has_atomics, scratch))
        return;
    while (survey.first_writer < flow->count && flow->blocks[survey.first_writer].loop_depth)
        survey.first_writer = flow->blocks[survey.first_writer].loop - 1;
    for (IrBlockId block = flow->count; block-- > 0;) {
        bool writes_next = leads_to_write(function, &survey, block);
        if (block < survey.first_writer)
            limit_fences(function, block, writes_next);
        if (writes_next && !survey.first_events[block])
            survey.first_events[block] = EVENT_WRITE;
    }
}
