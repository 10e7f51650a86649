// Brings one bank's register pressure down to a limit, by Braun and Hack's algorithm ("Register
// Spilling and Live-Range Splitting for SSA-Form Programs", 2009). It departs from theirs thus:
//
// - It runs after coalescing, so a phi and its sources share a slot. A value keeps its name when it
//   is reloaded, and the pieces of its range become registers of their own at the end.
// - Next uses come from the blocks' order and their loops, with no data-flow analysis.
// - A loop starts with all that is in registers. What it has to evict before touching it is then
//   taken to have left before the loop.
// - No edge is split. A value is reloaded on an edge only where that is its block's one way out, or
//   a back edge.
#ifndef GFXC_REGALLOC_SPILL_SPILLER_H
#define GFXC_REGALLOC_SPILL_SPILLER_H

#include "mir/loops.h"
#include "regalloc/allocator.h"

#define NEVER UINT32_MAX

// A dword that is in a register. Any other that is live is in its slot, or can be made again.
typedef struct Resident {
    uint32_t unit;
    uint32_t web;
    bool is_stored; // its slot is up to date, on every path here
} Resident;

typedef VECTOR(Resident) Residents;

// Writes and reads of a tuple that have to be in the same registers. Webs form a union-find forest.
typedef struct Web {
    uint32_t parent;
    uint32_t first, end; // the units that it spans
    uint32_t renamed;    // the new unit for `first`, plus one
    bool is_read, has_many_writes;
} Web;

typedef enum TransferKind { TRANSFER_STORE, TRANSFER_RELOAD, TRANSFER_CANCELLED } TransferKind;

// A dword's store or reload. A constant's reload makes it again.
typedef struct Transfer {
    uint32_t before; // an index into its block
    uint32_t unit, web;
    TransferKind kind;
} Transfer;

typedef struct SpillBlock {
    Residents at_start, at_end; // the first only if an edge leads back to it
    VECTOR(Transfer) transfers;
    IndexVector back_edges; // the blocks that they lead to
    uint32_t handover;      // the index at which code for its edges goes
    uint32_t successor_count;
} SpillBlock;

// The positions after `start` and up to `end`, where a unit turned out not to be in a register.
typedef struct Absence {
    uint32_t start, end;
    uint32_t earlier; // the same unit's, plus one
} Absence;

typedef struct SpillUnit {
    IndexVector reads, writes;           // positions
    const MirInst *constant;             // its only write, if that needs no operand
    uint32_t write_block;                // of its last write
    uint32_t place;                      // among the residents, plus one
    uint32_t in_use;                     // it can't be evicted while this is the spiller's stamp
    uint32_t last_touch;                 // the position of its last operand or transfer so far
    uint32_t stored_from, stored_until;  // between these its slot is up to date, whatever the path
    uint32_t store_block, store_number;  // of its first store; the second is plus one
    uint32_t last_absence;               // plus one
    uint32_t next_use, next_use_loop;    // 0, or as found in this loop
    uint32_t holders, branching_holders; // at a join: the predecessors that have it in a register
    bool is_invariant;                   // in next_use_loop
} SpillUnit;

// An operand that is to name its web's register.
typedef struct Occurrence {
    MirOperand *operand;
    uint32_t web;
} Occurrence;

typedef struct Spiller {
    MirFunction *function;
    const Liveness *liveness;
    SpillGoal goal;
    Arena *scratch;
    bool *is_pinned;  // of each unit: its tuple is live only where the pressure is low enough
    SpillUnit *units; // of the others, which the spiller manages
    SpillBlock *blocks;
    int32_t *pinned;       // at each position: the registers that are taken by what isn't managed
    uint32_t *next_excess; // of each position: the first from there on with too high a pressure
    VECTOR(Web) webs;
    VECTOR(Occurrence) occurrences;
    VECTOR(Absence) absences;

    Residents residents;
    uint32_t block, before; // where transfers go
    uint32_t position;
    uint32_t loop; // the header of the loop whose next uses count, or 0
    uint32_t stamp;
    const MirNesting *nesting;
} Spiller;

static inline bool is_managed(const Spiller *spiller, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL && !spiller->is_pinned[operand.value];
}

static inline Resident *resident_of(const Spiller *spiller, uint32_t unit) {
    uint32_t place = spiller->units[unit].place;
    return place ? &spiller->residents.items[place - 1] : NULL;
}

static inline IndexVector predecessors(const Spiller *spiller, uint32_t block) {
    const MirBlock *given = &spiller->function->blocks.items[block];
    return spiller->goal.bank == BANK_SGPR ? given->wave_preds : given->lane_preds;
}

static inline uint32_t start_of(const Spiller *spiller, uint32_t block) {
    return spiller->liveness->block_start[block];
}

// The position after the loop's last.
static inline uint32_t end_of_loop(const Spiller *spiller, uint32_t header) {
    return start_of(spiller, spiller->function->blocks.items[header].loop_end);
}

static inline bool is_too_wide_for_calls(const Spiller *spiller, uint32_t unit) {
    return spiller->goal.widest_kept &&
           spiller->function->units.items[unit].size > spiller->goal.widest_kept;
}

static inline bool is_live(const Spiller *spiller, uint32_t unit, uint32_t position) {
    return is_live_at(spiller->liveness->ranges[unit], position);
}

// next_uses.c
// Fills in all that is known of the units and the blocks before the walk.
void survey_function(Spiller *spiller);
// The first of some positions that is at or after `position`, or NEVER.
uint32_t first_from(IndexVector positions, uint32_t position);
bool is_written_in_loop(const Spiller *spiller, uint32_t unit, uint32_t header);
// Where it is next read, as if the loop in hand were unrolled. Leaving a loop is a long way.
uint32_t find_next_use(Spiller *spiller, uint32_t index);

// residents.c
uint32_t new_web(Spiller *spiller, uint32_t first, uint32_t end);
uint32_t root_of_web(const Spiller *spiller, uint32_t web);
void unite_webs(const Spiller *spiller, uint32_t a, uint32_t b);
void add_resident(Spiller *spiller, Resident resident);
void remove_resident(Spiller *spiller, uint32_t unit);
// Whether it needs no store at the end of a block, or in the block in hand.
bool is_clean(const Spiller *spiller, Resident resident, uint32_t block);
// Sees to it that it doesn't, as far out of loops as can be.
void store_resident(Spiller *spiller, Resident resident, uint32_t block);
// Returns the new web, and leaves the residents alone.
uint32_t add_reload(Spiller *spiller, uint32_t unit, uint32_t block);
// Evicts until `size` more dwords fit at a position, but none that is in use or is next read within
// `horizon`. Returns whether they fit.
bool make_room(Spiller *spiller, unsigned size, uint32_t position, uint32_t horizon);
void evict_wide_tuples(Spiller *spiller); // at a call
// Whether a state that was saved at a position is wrong to list the unit.
bool was_absent(const Spiller *spiller, uint32_t unit, uint32_t position);

// edges.c
void enter_block(Spiller *spiller, uint32_t block);
void leave_block(Spiller *spiller);

// rewrite.c: renames the webs and puts in the transfers.
typedef struct SpillInst {
    MirInst *inst;
    uint32_t unit, position;
    uint32_t frequency;
} SpillInst;

typedef VECTOR(SpillInst) SpillInsts;
SpillInsts rewrite_spilled_code(Spiller *spiller);

// slots.c: gives the spills and reloads their slots, and returns the end of those in memory.
uint32_t assign_slots(const Spiller *spiller, SpillInsts transfers);

#endif
