// What the steps of register assignment share.
#ifndef GFXC_REGALLOC_ASSIGN_ASSIGNER_H
#define GFXC_REGALLOC_ASSIGN_ASSIGNER_H

#include "mir/insertions.h"
#include "regalloc/assign/interference.h"

// The VGPRs that share the high bits of their numbers. Other banks have one page.
typedef struct Page {
    InterferenceTree interference;
    RegisterSet allowed, cheap; // a cheap register needn't be saved for the caller
} Page;

enum { MAX_PAGES = (REG_AGPR0 - REG_VGPR0) / MIR_MAX_REGISTERS };

typedef struct Assigner {
    MirFunction *function;
    const Liveness *liveness;
    const uint32_t *leaders;
    MirBank bank;
    Arena *scratch;
    Page pages[MAX_PAGES];
    unsigned page_count;
    RegisterSet clobbered; // by a call
    unsigned goal;         // the most registers that cost no wave
    bool may_split;
    unsigned margin;     // as the pool has it
    bool *is_global;     // of each leading tuple: some of it is live into some block
    bool *lasts;         // of each leading tuple: it is not one short segment
    const bool *is_low;  // of each leading tuple, if there are several pages: it needs the first
    MirOperand *hints;   // of each leading tuple: where its first dword had best be
    IndexVector tuples;  // those that lead, as they are first met
    uint16_t *numbers;   // of each leader
    bool *was_left_over; // for each tuple, in some earlier try
    bool *needs_split;   // of each position, in the second try: its block has a value without room

    // pairs.c. All are null if no pair is planned.
    uint32_t *parities;     // the forest: a node for each tuple, and a last one for register 0
    bool *wants_parity;     // of each node: it is in a tree with another
    uint8_t *root_parities; // of each root, plus one, once a tuple of its tree has registers
} Assigner;

static inline uint32_t tuple_of(const Assigner *assigner, uint32_t unit) {
    uint32_t leader = assigner->leaders[unit];
    return leader - assigner->function->units.items[leader].offset;
}

static inline unsigned size_of_tuple(const Assigner *assigner, uint32_t tuple) {
    return assigner->function->units.items[tuple].size;
}

// pairs.c
void plan_pairs(Assigner *assigner);
// Starts a try.
void forget_parities(Assigner *assigner);
// A word of a RegisterSet: where the tuple would spoil its pairs.
uint64_t unwanted_starts(const Assigner *assigner, uint32_t tuple);
void note_parity(const Assigner *assigner, uint32_t tuple, unsigned number);

// An operand that is in another register than its value's own.
typedef struct Placement {
    MirOperand *operand;
    uint16_t number;
} Placement;

typedef struct SplitMove {
    uint32_t block, before;
    uint16_t to, from;
} SplitMove;

typedef struct Splits {
    VECTOR(Placement) placements;
    VECTOR(SplitMove) moves; // in order
    RegisterSet used;
    uint64_t cost; // the moves, by how often they run
} Splits;

// homes.c: gives a tuple that lives between blocks registers which are free as those start and end.
bool assign_between_blocks(Assigner *assigner, uint32_t tuple);

// split.c: moves values about within the blocks that need it, so that all have room. Changes no
// code.
bool split_live_ranges(const Assigner *assigner, Splits *splits);
void apply_splits(const Assigner *assigner, const Splits *splits);

#endif
