// Which registers of a bank are taken at each position.
#ifndef GFXC_REGALLOC_ASSIGN_INTERFERENCE_H
#define GFXC_REGALLOC_ASSIGN_INTERFERENCE_H

#include "regalloc/allocator.h"

enum { SET_WORDS = MIR_MAX_REGISTERS / 64, MAX_LEVELS = 12 };

// A segment tree: a node stands for several of the level below, so a range of any length touches
// few. A leaf stands for a run of positions within which nothing that is taken starts or ends.
typedef struct InterferenceTree {
    const uint32_t *leaves; // of each position
    uint32_t leaf_count;
    RegisterSet *somewhere[MAX_LEVELS];  // taken at some position under the node
    RegisterSet *throughout[MAX_LEVELS]; // taken by a range that covers the node
    unsigned levels;
} InterferenceTree;

static inline void include(RegisterSet *set, const RegisterSet *more) {
    _Static_assert(SET_WORDS % 2 == 0, "words are taken in pairs");
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8), may_alias));
    for (unsigned i = 0; i < SET_WORDS; i += 2)
        *(Pair *)&set->words[i] |= *(const Pair *)&more->words[i];
}

// By 1 to 63.
static inline RegisterSet shifted_down(RegisterSet set, unsigned distance) {
    for (unsigned i = 0; i < SET_WORDS; i++)
        set.words[i] = set.words[i] >> distance |
                       (i + 1 < SET_WORDS ? set.words[i + 1] : UINT64_MAX) << (64 - distance);
    return set;
}

enum { NO_REGISTER = UINT16_MAX };

// The first start that is not blocked and has `size` registers of `within` from it on. The
// alignment is a power of two.
unsigned lowest_start(const RegisterSet *blocked, const RegisterSet *within, unsigned size,
                      unsigned alignment);

// Empties the tree. `leaves` ascend from 0, in steps of at most 1. The first call needs all zeros.
void interference_clear(InterferenceTree *tree, const uint32_t *leaves, uint32_t positions,
                        Arena *arena);
// Short ranges gain nothing from the upper levels, so once only those are left, the tree is cut.
void interference_flatten(InterferenceTree *tree);
// Adds the registers that are taken anywhere in the segment.
void interference_find(const InterferenceTree *tree, Segment segment, RegisterSet *taken);
// Takes `count` registers from `number` on.
void interference_take(InterferenceTree *tree, Segment segment, unsigned number, unsigned count);
void interference_take_at(InterferenceTree *tree, uint32_t position, const RegisterSet *set);

#endif
