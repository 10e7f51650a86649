// A phi reads each of its sources at the end of the predecessor that the source is for. Passes
// that walk the code block by block find those reads here.
#ifndef GFXC_MIR_PHIS_H
#define GFXC_MIR_PHIS_H

#include "mir/mir.h"

typedef struct PhiInput {
    const MirInst *phi;
    MirOperand *source;
} PhiInput;

typedef VECTOR(PhiInput) PhiInputs;

// For each block, what it hands to the phis of its successors.
PhiInputs *find_phi_inputs(const MirFunction *function, Arena *arena);

// The index of the first instruction that hands exec or control to the next block, or the length.
uint32_t mir_block_end(const MirBlock *block);

#endif
