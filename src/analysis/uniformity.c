// Divergence analysis. Finds which values and branches may differ between the lanes of a wave, and
// where lanes wait. The two depend on each other, so one sweep in block order works out both,
// starting from the guess that all is uniform. Only what comes round a loop calls for another
// sweep.
#include "analysis/flow.h"
#include "base/bits.h"
#include "base/heap.h"
#include "ir/constraints.h"

// After this many, all that comes round a loop is taken to be divergent.
enum { MAX_SWEEPS = 8 };

typedef struct Analysis {
    IrFunction *function;
    Flow *flow;
    Arena *arena;
    IndexVector waiting; // a heap of the blocks ahead where lanes may wait
    bool *is_waiting;
    IrBlockId *first_exit;         // of each divergent loop: the earliest block that it leaves for
    IrBlockId *divergent_loop_end; // of each block: the end of its innermost divergent loop
    bool has_divergent_loop, changed;
} Analysis;

static IrBlockId first_waiting(const Analysis *analysis) {
    return analysis->waiting.count ? analysis->waiting.items[0] : IR_NO_BLOCK;
}

static void wait_at(Analysis *analysis, IrBlockId block) {
    if (analysis->is_waiting[block])
        return;
    analysis->is_waiting[block] = true;
    heap_push(analysis->arena, &analysis->waiting, block);
}

static bool leaves_divergent_loop(const Analysis *analysis, IrValue value, IrBlockId user) {
    IrBlockId block = ir_inst(analysis->function, value)->block;
    return block != IR_NO_BLOCK && user >= analysis->divergent_loop_end[block];
}

static bool is_divergent_in(const Analysis *analysis, IrValue value, IrBlockId user) {
    return (ir_inst(analysis->function, value)->flags & IR_DIVERGENT) ||
           leaves_divergent_loop(analysis, value, user);
}

// What comes round a loop has passed its latch, and so has left the loops inside it.
static bool is_divergent_phi(const Analysis *analysis, const IrInst *phi) {
    const IrValue *operands = ir_operands(analysis->function, phi);
    const IrBlockId *from = ir_phi_blocks(analysis->function, phi);
    for (uint32_t i = 0; i < phi->count; i++)
        if (is_divergent_in(analysis, operands[i], MAX(phi->block, from[i])))
            return true;
    return analysis->flow->blocks[phi->block].waits;
}

static inline bool is_divergent(const Analysis *analysis, const IrInst *inst) {
    if (inst->op == IR_ASM)
        return !ir_has_scalar_outputs(analysis->function->calls.items[inst->aux].constraints);
    if (ir_op_has(inst->op, OP_DIVERGENT | OP_UNIFORM))
        return ir_op_has(inst->op, OP_DIVERGENT);
    // Each lane has private memory of its own, which a flat address may name.
    if (inst->op == IR_LOAD &&
        (inst->access.space == SPACE_PRIVATE || inst->access.space == SPACE_FLAT))
        return true;
    if (inst->op == IR_PHI)
        return is_divergent_phi(analysis, inst);
    if (!analysis->has_divergent_loop && !ir_is_pooled(inst)) {
        unsigned flags = 0;
        for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++)
            flags |= ir_inst(analysis->function, ir_operand_or_0(inst, i))->flags;
        return flags & IR_DIVERGENT;
    }
    const IrValue *operands = ir_operands(analysis->function, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        if (is_divergent_in(analysis, operands[i], inst->block))
            return true;
    return false;
}

// Lanes take this edge without the rest of the wave, or behind lanes that wait at `first`. Either
// way, each loop that keeps other lanes meanwhile is divergent.
static void defer_edge(Analysis *analysis, IrBlockId from, IrBlockId to, IrBlockId first) {
    Flow *flow = analysis->flow;
    wait_at(analysis, to);
    for (IrBlockId loop = flow->blocks[from].loop;
         loop != IR_NO_BLOCK && !flow_loop_holds(flow, loop, to);
         loop = flow_outer_loop(flow, loop)) {
        if (first < flow->blocks[loop].loop_end && to < analysis->first_exit[loop]) {
            analysis->first_exit[loop] = to;
            analysis->changed = true;
        }
    }
}

static void follow_edges(Analysis *analysis, IrBlockId id) {
    FlowBlock *state = &analysis->flow->blocks[id];
    const IrBlock *block = ir_block(analysis->function, id);
    const IrInst *last = ir_inst(analysis->function, block->last);
    state->divergent_branch = last->op == IR_BRANCH && (last->flags & IR_DIVERGENT);
    IrBlockId first = first_waiting(analysis);
    FOR_EACH (uint32_t, target, block->succs) {
        if (*target <= id)
            continue;
        if (!state->divergent_branch) {
            // A divergent loop's exits all gather lanes, though this one is the first in line.
            if (*target > first || *target >= analysis->divergent_loop_end[id])
                defer_edge(analysis, id, *target, MIN(first, *target));
        } else if (*target == id + 1 && ir_block(analysis->function, *target)->preds.count == 1 &&
                   analysis->flow->blocks[id].subtree_end > *target) {
            continue; // the wave goes straight on with these lanes
        } else {
            defer_edge(analysis, id, *target, id);
        }
    }
    state->next_waiting = first_waiting(analysis);
}

static void recheck_header(Analysis *analysis, IrBlockId header) {
    IR_FOR_EACH_INST (value, analysis->function, header) {
        IrInst *phi = ir_inst(analysis->function, value);
        if (phi->op == IR_PHI && !(phi->flags & IR_DIVERGENT) && is_divergent(analysis, phi)) {
            phi->flags |= IR_DIVERGENT;
            analysis->changed = true;
        }
    }
}

static void enter_block(Analysis *analysis, IrBlockId id) {
    FlowBlock *state = &analysis->flow->blocks[id];
    state->waits = first_waiting(analysis) == id;
    if (state->waits)
        analysis->is_waiting[heap_pop(&analysis->waiting)] = false;
    state->divergent_loop = analysis->first_exit[id] != IR_NO_BLOCK;
    if (state->divergent_loop) {
        analysis->has_divergent_loop = true;
        wait_at(analysis, analysis->first_exit[id]); // lanes of earlier iterations are there
        analysis->divergent_loop_end[id] = state->loop_end;
    } else {
        analysis->divergent_loop_end[id] =
            id ? analysis->divergent_loop_end[state->anchor] : IR_NO_BLOCK;
    }
    state->skip = first_waiting(analysis);
}

static void sweep(Analysis *analysis) {
    IrFunction *function = analysis->function;
    analysis->changed = false;
    for (IrBlockId id = 0; id < analysis->flow->count; id++) {
        enter_block(analysis, id);
        IR_FOR_EACH_INST (value, function, id) {
            IrInst *inst = ir_inst(function, value);
            if (!(inst->flags & IR_DIVERGENT) && is_divergent(analysis, inst))
                inst->flags |= IR_DIVERGENT;
        }
        follow_edges(analysis, id);
        FOR_EACH (uint32_t, target, ir_block(function, id)->succs) {
            if (*target <= id)
                recheck_header(analysis, *target);
        }
    }
}

static void give_up_on_loops(Analysis *analysis) {
    for (IrBlockId id = 0; id < analysis->flow->count; id++) {
        if (analysis->flow->blocks[id].loop == IR_NO_BLOCK)
            continue;
        IR_FOR_EACH_INST (value, analysis->function, id) {
            IrInst *inst = ir_inst(analysis->function, value);
            if (inst->op == IR_PHI || inst->op == IR_BRANCH)
                inst->flags |= IR_DIVERGENT;
        }
    }
}

// All the anchor's lanes come to a block unless an edge from between the two passes over it.
static void find_rejoins(const Analysis *analysis) {
    typedef struct Edge {
        IrBlockId from, to;
    } Edge;
    VECTOR(Edge) passing = {0};
    for (IrBlockId id = 0; id < analysis->flow->count; id++) {
        FlowBlock *state = &analysis->flow->blocks[id];
        while (passing.count && LAST(passing).to <= id)
            passing.count--;
        state->rejoins = state->waits && (!passing.count || LAST(passing).from < state->anchor);
        FOR_EACH (uint32_t, target, ir_block(analysis->function, id)->succs) {
            PUSH(analysis->arena, passing, (Edge){id, *target});
        }
    }
}

static IrValue keep(IrFunction *function, IrValue value) {
    IrValue kept = ir_create(function, IR_KEEP, ir_inst(function, value)->type, &value, 1);
    IrValue after = value;
    while (ir_inst(function, ir_inst(function, after)->next)->op == IR_PHI)
        after = ir_inst(function, after)->next;
    ir_inst(function, kept)->flags = IR_DIVERGENT;
    ir_inst(function, kept)->location = ir_inst(function, value)->location;
    ir_insert(function, ir_inst(function, value)->block, after, kept);
    return kept;
}

// A phi reads its operand as the predecessor ends, which may be inside the loop.
static void keep_leaving_values(const Analysis *analysis) {
    IrFunction *function = analysis->function;
    IrValue *kept = NEW_ARRAY(analysis->arena, IrValue, function->insts.count);
    for (IrBlockId id = 0; id < analysis->flow->count; id++) {
        IR_FOR_EACH_INST (user, function, id) {
            for (uint32_t i = 0; i < ir_inst(function, user)->count; i++) {
                const IrInst *inst = ir_inst(function, user);
                IrValue value = ir_operands(function, inst)[i];
                IrBlockId place = inst->op == IR_PHI ? ir_phi_blocks(function, inst)[i] : id;
                if (!leaves_divergent_loop(analysis, value, place))
                    continue;
                if (!kept[value])
                    kept[value] = keep(function, value);
                ir_operands(function, ir_inst(function, user))[i] = kept[value];
            }
        }
    }
}

void lower_mark_scratch_casts(IrFunction *function) {
    FOR_EACH (IrInst, inst, function->insts)
        if (inst->op == IR_ADDRSPACECAST &&
            ir_type(function, ir_inst(function, inst->args[0])->type)->space == SPACE_PRIVATE)
            inst->flags |= IR_DIVERGENT;
}

void lower_uniformity(IrFunction *function, Flow *flow, bool is_kernel, Arena *arena) {
    Analysis analysis = {function, flow, arena};
    analysis.is_waiting = NEW_ARRAY(arena, bool, flow->count);
    analysis.first_exit = NEW_UNSET(arena, IrBlockId, flow->count);
    analysis.divergent_loop_end = NEW_UNSET(arena, IrBlockId, flow->count);
    for (IrBlockId id = 0; id < flow->count; id++)
        analysis.first_exit[id] = analysis.divergent_loop_end[id] = IR_NO_BLOCK;
    for (uint32_t i = 0; i < function->param_count; i++)
        if (!is_kernel && !(function->params[i].flags & PARAM_INREG))
            ir_inst(function, i + 1)->flags |= IR_DIVERGENT;

    for (unsigned sweeps = 1; sweep(&analysis), analysis.changed; sweeps++)
        if (sweeps == MAX_SWEEPS)
            give_up_on_loops(&analysis);

    find_rejoins(&analysis);
    if (analysis.has_divergent_loop)
        keep_leaving_values(&analysis);
}
