// The loops that each block is in.
#ifndef GFXC_MIR_LOOPS_H
#define GFXC_MIR_LOOPS_H

#include "mir/mir.h"

// Both are headers, or 0 for none.
typedef struct MirNesting {
    uint32_t loop;       // the innermost that holds the block
    uint32_t outer_loop; // for a header, the one around its own
} MirNesting;

const MirNesting *find_nesting(const MirFunction *function, Arena *arena);

#endif
