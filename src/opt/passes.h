// The optimisations on the IR as it was read. Each may leave copies and dead instructions, and none
// keeps predecessors current. `scratch` is for side tables.
#ifndef GFXC_OPT_PASSES_H
#define GFXC_OPT_PASSES_H

#include "ir/ir.h"

// Turns allocas whose addresses don't escape into SSA values. Those with variable indices become
// vectors of i32, of `vgpr_budget` registers in all. Needs lower_memory_intrinsics to have run.
void promote_allocas(IrFunction *function, unsigned vgpr_budget, Arena *scratch);

#endif
