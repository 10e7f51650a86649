// Turns each MIR_ASYNC_WAIT into waits on the counters, and keeps the tensor counter low.
//
// A forward dataflow analysis finds the distance of each recent mark: the fewest operations, on any
// path, that have issued since the mark and that complete after those of its stage. Once the
// counter is down to that distance, all that the stage had before the mark is complete.
//
// A wave runs both sides of a divergent branch, so it may pass more marks than one lane does. Its
// Nth last mark is then later than the lane's, which only makes the wait stronger.
#include "finish/waits/async.h"

#include "mir/insertions.h"

enum {
    TRACKED_MARKS = 16,   // a wait that spares more is made as one that spares fewer
    MOST_DISTANCE = 62,   // the largest count that is still a wait
    COMPLETE = UINT8_MAX, // the distance of a mark that needs no wait
    // gfx1250 must not start a tensor transfer with more in flight (LLVM's NeedsTDMDrain).
    MOST_TENSORS = 10,
    MOST_SWEEPS = 40, // after which a loop that hasn't settled starts with the worst state
    ALL_STAGES = (1 << STAGE_COUNT) - 1
};

typedef struct AsyncState {
    uint8_t distances[STAGE_COUNT][TRACKED_MARKS]; // the last mark first
    uint8_t started;                               // the stages that may have had a transfer
    uint8_t tensors;                               // the most that are in flight
} AsyncState;

typedef struct AsyncBlock {
    AsyncState start;
    bool is_reached, settled;
} AsyncBlock;

static unsigned stages_of_target(const Target *target) {
    if (isa_available(target, S_WAIT_ASYNCCNT))
        return ALL_STAGES & ~(1u << STAGE_VMEM_LOAD);
    return target->generation < GEN_GFX11 ? 1u << STAGE_VMEM_LOAD : 0;
}

// A bit for the stage of a transfer, or 0.
static unsigned own_stage(const MirInst *inst) {
    if (mir_loads_to_lds(inst))
        return 1u << STAGE_VMEM_LOAD;
    if (!mir_is(inst, ISA_ASYNC) || mir_format(inst) == FORMAT_DS)
        return 0;
    if (mir_format(inst) == FORMAT_TENSOR)
        return 1u << STAGE_TENSOR;
    if (!mir_is(inst, ISA_TO_LDS))
        return 1u << STAGE_STORE;
    return 1u << (mir_is(inst, ISA_READS_M0) ? STAGE_CLUSTER_LOAD : STAGE_LOAD);
}

// The stages whose earlier transfers complete before it, on the same counter. Asynchronous loads
// and stores share a counter, but keep no order with each other.
static unsigned stages_before(const Target *target, const MirInst *inst) {
    enum { LOAD_STAGES = 1 << STAGE_LOAD | 1 << STAGE_CLUSTER_LOAD };
    unsigned own = own_stage(inst);
    if (own)
        return own & LOAD_STAGES ? LOAD_STAGES : own;
    bool counts = inst->def_count || !target_has(target, FEATURE_STORE_COUNTER);
    return mir_is_vmem(inst) && mir_format(inst) != FORMAT_FLAT &&
                   mir_is(inst, ISA_LOADS | ISA_STORES) && counts
               ? 1u << STAGE_VMEM_LOAD
               : 0;
}

static void pass_operation(AsyncState *state, unsigned stages) {
    for (; stages; stages &= stages - 1) {
        uint8_t *distances = state->distances[trailing_zeros(stages)];
        for (unsigned mark = 0; mark < TRACKED_MARKS; mark++)
            distances[mark] += distances[mark] < MOST_DISTANCE;
    }
}

static void pass_mark(AsyncState *state, unsigned stages) {
    for (; stages; stages &= stages - 1) {
        unsigned stage = trailing_zeros(stages);
        uint8_t *distances = state->distances[stage];
        memmove(distances + 1, distances, TRACKED_MARKS - 1);
        distances[0] = state->started >> stage & 1 ? 0 : COMPLETE;
    }
}

// Returns the count to wait for, or COMPLETE.
static unsigned retire_marks(AsyncState *state, const MirInst *wait, MirAsyncStage stage) {
    if (!(wait->fields.immediate >> stage & 1))
        return COMPLETE;
    uint8_t *distances = state->distances[stage];
    unsigned count = COMPLETE;
    for (unsigned mark = MIN(wait->fields.control, TRACKED_MARKS - 1u); mark < TRACKED_MARKS;
         mark++) {
        count = MIN(count, distances[mark]);
        distances[mark] = COMPLETE;
    }
    return count;
}

// Where a scan puts the waits that it finds. The analysis has no `insertions`.
typedef struct Place {
    MirFunction *function;
    Insertions *insertions;
    uint32_t index;
} Place;

static void add_wait(Place place, IsaOpcode opcode, unsigned count) {
    if (!place.insertions || count == COMPLETE)
        return;
    if (opcode == S_WAITCNT) {
        IsaWaitCounts counts = isa_wait_maximum(place.function->target);
        counts.vm = (uint8_t)count;
        count = isa_wait_encode(place.function->target, counts);
    }
    insert_control(place.function, place.insertions, place.index, opcode, count);
}

static void pass_wait(AsyncState *state, const MirInst *wait, Place place) {
    unsigned tensors = retire_marks(state, wait, STAGE_TENSOR), transfers = COMPLETE;
    for (MirAsyncStage stage = STAGE_LOAD; stage <= STAGE_STORE; stage++) {
        unsigned count = retire_marks(state, wait, stage);
        transfers = MIN(transfers, count);
    }
    state->tensors = (uint8_t)MIN(state->tensors, tensors);
    add_wait(place, S_WAIT_TENSORCNT, tensors);
    add_wait(place, S_WAIT_ASYNCCNT, transfers);
    add_wait(place, S_WAITCNT, retire_marks(state, wait, STAGE_VMEM_LOAD));
}

// Another function may leave any transfer in flight. Its marks are its own.
static void pass_call_boundary(AsyncState *state, const Target *target) {
    state->started = (uint8_t)stages_of_target(target);
    state->tensors = MOST_TENSORS + 1;
}

static void pass_inst(AsyncState *state, const MirInst *inst, Place place) {
    const Target *target = place.function->target;
    switch (inst->opcode) {
    case MIR_ASYNC_MARK: pass_mark(state, (unsigned)inst->fields.immediate & ALL_STAGES); return;
    case MIR_ASYNC_WAIT: pass_wait(state, inst, place); return;
    case S_SWAPPC_B64: pass_call_boundary(state, target); return;
    case S_WAIT_TENSORCNT:
        state->tensors = (uint8_t)MIN(state->tensors, (uint16_t)inst->fields.immediate);
        return;
    default: break;
    }
    if (mir_format(inst) == FORMAT_TENSOR && state->tensors > MOST_TENSORS)
        add_wait(place, S_WAIT_TENSORCNT, MOST_TENSORS);
    else if (mir_format(inst) == FORMAT_TENSOR)
        state->tensors++;
    state->started |= (uint8_t)own_stage(inst);
    pass_operation(state, stages_before(target, inst));
}

static AsyncState scan_block(MirFunction *function, uint32_t block, AsyncState state,
                             Insertions *insertions) {
    MirInstVector insts = function->blocks.items[block].insts;
    for (uint32_t i = 0; i < insts.count; i++)
        pass_inst(&state, insts.items[i], (Place){function, insertions, i});
    return state;
}

// Returns whether that changed the block.
static bool merge_into(AsyncBlock *block, AsyncState state) {
    const AsyncState *known = &block->start;
    if (block->is_reached) {
        for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
            for (unsigned mark = 0; mark < TRACKED_MARKS; mark++)
                state.distances[stage][mark] =
                    MIN(state.distances[stage][mark], known->distances[stage][mark]);
        state.started |= known->started;
        state.tensors = MAX(state.tensors, known->tensors);
        if (memcmp(&state, known, sizeof state) == 0)
            return false;
    }
    *block = (AsyncBlock){state, .is_reached = true};
    return true;
}

static AsyncState worst_state(const Target *target) {
    AsyncState state;
    pass_call_boundary(&state, target);
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
        memset(state.distances[stage], state.started >> stage & 1 ? 0 : COMPLETE, TRACKED_MARKS);
    return state;
}

// Returns whether a loop has to be scanned again.
static bool sweep(MirFunction *function, AsyncBlock *blocks, bool is_last) {
    bool again = false;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        FOR_EACH (const uint32_t, pred, function->blocks.items[i].wave_preds)
            if (is_last && *pred >= i)
                merge_into(&blocks[i], worst_state(function->target));
        if (!blocks[i].is_reached || blocks[i].settled)
            continue;
        blocks[i].settled = true;
        AsyncState end = scan_block(function, i, blocks[i].start, NULL);
        FOR_EACH (const uint32_t, successor, function->blocks.items[i].wave_succs)
            again |= merge_into(&blocks[*successor], end) && *successor <= i;
    }
    return again;
}

void insert_async_waits(MirFunction *function) {
    AsyncBlock *blocks = NEW_ARRAY(function->arena, AsyncBlock, function->blocks.count);
    memset(blocks->start.distances, COMPLETE, sizeof blocks->start.distances);
    blocks->is_reached = true;
    if (!function->is_entry)
        pass_call_boundary(&blocks->start, function->target);
    for (unsigned count = 1; sweep(function, blocks, count == MOST_SWEEPS); count++)
        continue;
    Insertions insertions = {0};
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        MirBlock *block = &function->blocks.items[i];
        if (blocks[i].is_reached)
            scan_block(function, i, blocks[i].start, &insertions);
        apply_insertions(function, block, &insertions);
        FOR_EACH (MirInst *, inst, block->insts)
            if ((*inst)->opcode == MIR_ASYNC_MARK || (*inst)->opcode == MIR_ASYNC_WAIT)
                (*inst)->opcode = MIR_REMOVED;
    }
    mir_drop_removed(function);
}
