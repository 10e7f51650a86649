// Splits live ranges around calls. A value that lives across any call needs a register that calls
// preserve, and keeps it all its life. The spiller sees to it that those are enough at each call,
// but between two calls the values of both may be live. So some of them get another register for
// the time of each call.
#include "regalloc/allocator.h"
#include "schedule/order.h"

#include <stdlib.h>

enum { MOST_TRIED = 4096 };

typedef struct Crosser {
    uint32_t unit;
    uint64_t calls; // that it lives across, by how often they run
} Crosser;

typedef VECTOR(Crosser) Crossers;

// For each call and then the end, how often the earlier ones run.
static const uint64_t *sum_frequencies(const MirFunction *function, const Liveness *liveness,
                                       Arena *scratch) {
    uint64_t *sums = NEW_ARRAY(scratch, uint64_t, liveness->calls.count + 1);
    for (uint32_t i = 0, block = 0; i < liveness->calls.count; i++) {
        while (liveness->block_start[block + 1] <= liveness->calls.items[i])
            block++;
        sums[i + 1] = sums[i] + block_frequency(&function->blocks.items[block]);
    }
    return sums;
}

static uint32_t first_call_from(const Liveness *liveness, uint32_t position) {
    return lower_bound(liveness->calls.items, liveness->calls.count, position);
}

static int compare_calls(const void *left, const void *right) {
    const Crosser *a = left, *b = right;
    if (a->calls != b->calls)
        return a->calls < b->calls ? -1 : 1;
    return a->unit < b->unit ? -1 : a->unit > b->unit;
}

// Those that would need the fewest moves come first.
static Crossers find_crossers(const MirFunction *function, const Liveness *liveness, bool *crosses,
                              Arena *scratch) {
    const uint64_t *sums = sum_frequencies(function, liveness, scratch);
    Crossers crossers = {0};
    FOR_EACH (const uint32_t, unit, liveness->order) {
        if (function->units.items[*unit].bank != BANK_VGPR)
            continue;
        uint64_t calls = 0;
        FOR_EACH (const Segment, segment, liveness->ranges[*unit])
            calls += sums[first_call_from(liveness, segment->end)] -
                     sums[first_call_from(liveness, segment->start)];
        crosses[*unit] = calls;
        if (calls)
            PUSH(scratch, crossers, (Crosser){*unit, calls});
    }
    if (crossers.count)
        qsort(crossers.items, crossers.count, sizeof(Crosser), compare_calls);
    return crossers;
}

static bool is_crowded(const Profile *profile, Range range, int32_t room) {
    FOR_EACH (const Segment, segment, range)
        if (profile_exceeds(profile, segment->start, segment->end - 1, room))
            return true;
    return false;
}

// `moved` has the units to move for each call.
static void insert_moves(MirFunction *function, const IndexVector *moved) {
    Insertions copies = {0}, returns = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t at = 0; at < block->insts.count; at++) {
            if (block->insts.items[at]->opcode != MIR_CALL)
                continue;
            Location location = block->insts.items[at]->location;
            returns.count = 0;
            FOR_EACH (const uint32_t, unit, *moved) {
                MirOperand value = {*unit, MIR_VIRTUAL, 1, 0, BANK_VGPR},
                           shelter = mir_new_register(function, BANK_VGPR, 1);
                PUSH(function->arena, copies,
                     (Insertion){at, mir_create_copy(function, shelter, value, location)});
                PUSH(function->arena, returns,
                     (Insertion){at + 1, mir_create_copy(function, value, shelter, location)});
            }
            FOR_EACH (const Insertion, copy, returns)
                PUSH(function->arena, copies, *copy);
            moved++;
        }
        apply_insertions(function, block, &copies);
    }
}

bool split_around_calls(MirFunction *function, const Liveness *liveness, unsigned margin,
                        Arena *scratch) {
    int32_t room = -(int32_t)margin;
    for (unsigned number = 0; number < function->limit[BANK_VGPR]; number++)
        room += mir_survives_calls(function, REG_VGPR0 + number);
    bool *crosses = NEW_ARRAY(scratch, bool, function->units.count), has_any = false;
    Crossers crossers = find_crossers(function, liveness, crosses, scratch);
    Profile profile = profile_create(scratch, liveness->position_count);
    profile_set(&profile, find_pressure(function, liveness, BANK_VGPR, 0, crosses, scratch),
                liveness->position_count);
    IndexVector *moved = NEW_ARRAY(scratch, IndexVector, liveness->calls.count);
    for (uint32_t i = 0; i < MIN(crossers.count, MOST_TRIED); i++) {
        uint32_t unit = crossers.items[i].unit;
        if (!is_crowded(&profile, liveness->ranges[unit], room))
            continue;
        has_any = true;
        MirUnit *first = &function->units.items[unit - function->units.items[unit].offset];
        for (unsigned part = 0; part < first->size; part++)
            first[part].flags |= UNIT_VARIABLE;
        FOR_EACH (const Segment, segment, liveness->ranges[unit]) {
            profile_add(&profile, segment->start, segment->end - 1, -1);
            for (uint32_t call = first_call_from(liveness, segment->start);
                 call < first_call_from(liveness, segment->end); call++)
                PUSH(scratch, moved[call], unit);
        }
    }
    insert_moves(function, moved);
    return has_any;
}
