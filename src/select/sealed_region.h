// A run of instructions that turns every lane on, and back off. It is given registers at once and
// becomes a statement of inline assembly, so that no copy or spill can be put inside it.
#ifndef GFXC_SELECT_SEALED_REGION_H
#define GFXC_SELECT_SEALED_REGION_H

#include "select/selector.h"

typedef struct SealedRegion {
    uint32_t first; // among the selector's instructions
    // The units of the VGPRs that it reads as they are. Any other that it reads and doesn't write
    // must be uniform, and is copied to every lane.
    IndexVector per_lane_inputs;
} SealedRegion;

SealedRegion start_sealed_region(Selector *selector);
// Seals what has been emitted since, whose first instruction turns the lanes on. Returns a copy of
// `result`.
MirOperand finish_sealed_region(Selector *selector, const SealedRegion *region, MirOperand result);

#endif
