// What the spiller knows before it starts: where each dword is read and written, and the loops.
#include "mir/phis.h"
#include "regalloc/spill/spiller.h"

enum { LOOP_EXIT_DISTANCE = 1 << 20 };

static void find_excess(Spiller *spiller) {
    const Liveness *liveness = spiller->liveness;
    const int32_t *pressure = find_pressure(spiller->function, liveness, spiller->goal.bank,
                                            spiller->goal.limit, NULL, spiller->scratch);
    uint32_t *next = spiller->next_excess =
        NEW_UNSET(spiller->scratch, uint32_t, liveness->position_count + 1);
    next[liveness->position_count] = NEVER;
    for (uint32_t at = liveness->position_count; at-- > 0;)
        next[at] = pressure[at] > (int32_t)spiller->goal.limit ? at : next[at + 1];
}

static bool meets_excess(const Spiller *spiller, uint32_t unit) {
    FOR_EACH (const Segment, segment, spiller->liveness->ranges[unit])
        if (spiller->next_excess[segment->start] < segment->end)
            return true;
    return false;
}

static bool must_leave_at_a_call(const Spiller *spiller, uint32_t unit) {
    if (!is_too_wide_for_calls(spiller, unit))
        return false;
    FOR_EACH (const Segment, segment, spiller->liveness->ranges[unit])
        if (first_from(spiller->liveness->calls, segment->start) < segment->end)
            return true;
    return false;
}

static void choose_managed_units(Spiller *spiller) {
    const MirFunction *function = spiller->function;
    bool *is_pinned = spiller->is_pinned = NEW_UNSET(spiller->scratch, bool, function->units.count);
    spiller->units = NEW_UNSET(spiller->scratch, SpillUnit, function->units.count);
    memset(is_pinned, true, function->units.count);
    FOR_EACH (const uint32_t, unit, spiller->liveness->order) {
        MirUnit info = function->units.items[*unit];
        if (info.bank != spiller->goal.bank || !is_pinned[*unit] ||
            !(meets_excess(spiller, *unit) || must_leave_at_a_call(spiller, *unit)))
            continue;
        for (uint32_t first = *unit - info.offset, i = 0; i < info.size; i++) {
            is_pinned[first + i] = false;
            spiller->units[first + i] = (SpillUnit){0};
        }
    }
    spiller->pinned = find_pressure(function, spiller->liveness, spiller->goal.bank,
                                    spiller->goal.limit, is_pinned, spiller->scratch);
}

static bool needs_no_operand(const MirInst *inst) {
    return inst->opcode == MIR_IMPLICIT_DEF ||
           (inst->opcode == MIR_COPY && mir_is_const(mir_srcs(inst)[0]));
}

// Returns whether it has any that are managed.
static bool note_operands(Spiller *spiller, const MirInst *inst, uint32_t block,
                          uint32_t position) {
    bool has_any = false;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        MirOperand operand = inst->operands[i];
        if (!is_managed(spiller, operand))
            continue;
        has_any = true;
        for (unsigned part = 0; part < operand.size; part++) {
            SpillUnit *unit = &spiller->units[operand.value + part];
            if (i >= inst->def_count) {
                PUSH(spiller->scratch, unit->reads, position);
                continue;
            }
            unit->constant = !unit->writes.count && needs_no_operand(inst) ? inst : NULL;
            unit->write_block = block;
            PUSH(spiller->scratch, unit->writes, position);
        }
    }
    return has_any;
}

// Vector transfers must come before exec changes. Scalar ones need only come before the branches.
static void survey_block(Spiller *spiller, uint32_t index) {
    const MirBlock *block = &spiller->function->blocks.items[index];
    uint32_t handover = mir_block_end(block);
    while (spiller->goal.bank == BANK_SGPR && handover < block->insts.count &&
           !mir_is(block->insts.items[handover], ISA_BRANCH))
        handover++;
    for (uint32_t at = 0; at < block->insts.count; at++)
        if (note_operands(spiller, block->insts.items[at], index,
                          start_of(spiller, index) + 1 + at))
            handover = MAX(handover, at + 1);
    spiller->blocks[index].handover = handover;
    FOR_EACH (const uint32_t, pred, predecessors(spiller, index)) {
        spiller->blocks[*pred].successor_count++;
        if (*pred >= index)
            PUSH(spiller->scratch, spiller->blocks[*pred].back_edges, index);
    }
}

void survey_function(Spiller *spiller) {
    find_excess(spiller);
    choose_managed_units(spiller);
    spiller->nesting = find_nesting(spiller->function, spiller->scratch);
    for (uint32_t index = 0; index < spiller->function->blocks.count; index++)
        survey_block(spiller, index);
}

uint32_t first_from(IndexVector positions, uint32_t position) {
    uint32_t low = lower_bound(positions.items, positions.count, position);
    return low < positions.count ? positions.items[low] : NEVER;
}

bool is_written_in_loop(const Spiller *spiller, uint32_t unit, uint32_t header) {
    return first_from(spiller->units[unit].writes, start_of(spiller, header)) <
           end_of_loop(spiller, header);
}

static uint64_t unrolled_next_use(const Spiller *spiller, uint32_t unit) {
    IndexVector reads = spiller->units[unit].reads;
    uint64_t ahead = first_from(reads, spiller->position), exits = 0;
    for (uint32_t loop = spiller->loop; loop && ahead >= end_of_loop(spiller, loop);
         loop = spiller->nesting[loop].outer_loop) {
        uint32_t start = start_of(spiller, loop), end = end_of_loop(spiller, loop);
        uint32_t next_turn = first_from(reads, start);
        if (next_turn < end && is_live(spiller, unit, start))
            return exits + end + (next_turn - start);
        exits += LOOP_EXIT_DISTANCE;
    }
    return exits + ahead;
}

uint32_t find_next_use(Spiller *spiller, uint32_t index) {
    SpillUnit *unit = &spiller->units[index];
    if (unit->next_use < MAX(spiller->position, 1) || unit->next_use_loop != spiller->loop) {
        unit->next_use = (uint32_t)MIN(unrolled_next_use(spiller, index), NEVER);
        unit->next_use_loop = spiller->loop;
        unit->is_invariant = spiller->loop && !is_written_in_loop(spiller, index, spiller->loop);
    }
    return unit->next_use;
}
