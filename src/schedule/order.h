// What the scheduler's steps share: which instructions may move, and past what.
#ifndef GFXC_SCHEDULE_ORDER_H
#define GFXC_SCHEDULE_ORDER_H

#include "mir/liveness.h"

// What instructions depend on each other through, besides virtual registers.
typedef enum Resource {
    USES_GLOBAL,
    USES_LDS,
    USES_PRIVATE,
    USES_VECTOR_COUNT, // of accesses in flight, which a user's waits may count on
    USES_LDS_COUNT,
    USES_FIRST_GROUP, // one for each group of loads to LDS, and one for those in none
    USES_SCC = USES_FIRST_GROUP + MIR_LDS_GROUP_COUNT + 1,
    USES_FIXED,       // the other physical registers
    USES_FIRST_CLASS, // one for each SchedClass
    RESOURCE_COUNT = USES_FIRST_CLASS + SCHED_CLASS_COUNT
} Resource;

enum { ALL_SPACES = (1 << USES_VECTOR_COUNT) - 1, ALL_ORDERED = (1 << USES_FIRST_GROUP) - 1 };

// Whether nothing may pass it, as where exec or the float mode may change.
bool stops_all_motion(const MirInst *inst);
// Whether its results depend on nothing but its virtual operands, and if it is a load, on memory.
bool is_pure(const MirFunction *function, const MirInst *inst, bool scc_is_read);

static inline bool scc_is_live_before(const MirInst *inst, bool is_live_after) {
    return mir_is(inst, ISA_READS_SCC) || (is_live_after && !mir_is(inst, ISA_WRITES_SCC));
}

// A bit for each Resource that an access touches; none for memory that nothing writes.
unsigned memory_resources(const MirInst *inst);

// The registers that are live after each instruction, from liveness's positions. AGPRs count as
// vector registers.
typedef struct Pressure {
    int32_t *scalar, *vector;
} Pressure;

static inline int32_t highest(const int32_t *pressure, uint32_t count) {
    int32_t most = 0;
    for (uint32_t i = 0; i < count; i++)
        most = MAX(most, pressure[i]);
    return most;
}

// The positions of a unit's write and of its last read, or of the end of a loop that it lives
// through. Both are 0 until it is written.
typedef struct Life {
    uint32_t start, end;
} Life;

// estimate.c. `lives` has an entry of zeros for each unit, and is filled in.
Pressure estimate_pressure(const MirFunction *function, const uint32_t *block_start, Life *lives,
                           Arena *scratch);
// sink.c. Returns whether anything moved.
bool sink_to_later_blocks(MirFunction *function, Arena *scratch);

#endif
