// The passes that finish allocated code, one a file.
#ifndef GFXC_FINISH_PASSES_H
#define GFXC_FINISH_PASSES_H

#include "mir/mir.h"

// Before the last three, in this order.
void machine_simplify_branches(MirFunction *function, Arena *scratch);
void machine_unpack_in_shadows(MirFunction *function);
void machine_shrink(MirFunction *function);
void machine_pair(MirFunction *function);

// The last three passes, in this order. They need allocated code, with no pseudo instructions but
// those that emit nothing.
void machine_insert_waits(MirFunction *function);
void machine_fix_hazards(MirFunction *function);
void machine_insert_hints(MirFunction *function);

// After them, since the kernel's own code must not count on it.
void machine_add_preload_header(MirFunction *function);

#endif
