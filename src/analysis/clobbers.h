// Clobber analysis. Finds the global loads that can go through the scalar cache, which vector
// stores don't update: those of memory that the kernel cannot have written before.
#ifndef GFXC_ANALYSIS_CLOBBERS_H
#define GFXC_ANALYSIS_CLOBBERS_H

#include "analysis/flow.h"

// For each value.
bool *find_unclobbered_loads(const IrFunction *kernel, const Flow *flow, Arena *arena);

#endif
