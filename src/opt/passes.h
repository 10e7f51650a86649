// The optimisations on the IR as it was read. Each may leave copies and dead instructions, and none
// keeps predecessors current. `scratch` is for side tables.
#ifndef GFXC_OPT_PASSES_H
#define GFXC_OPT_PASSES_H

#include "ir/ir.h"

// Turns allocas whose addresses don't escape into SSA values. Those with variable indices become
// vectors of i32, of `vgpr_budget` registers in all. Needs lower_memory_intrinsics to have run.
void promote_allocas(IrFunction *function, unsigned vgpr_budget, Arena *scratch);

// Drops unreachable blocks and phis' operands for edges that are gone, joins blocks, and turns
// short branches into selects. Leaves the blocks in reverse postorder.
void simplify_control(IrFunction *function, Arena *scratch);
// Leaves no copy and no unused value. Needs all blocks to be reachable.
void remove_dead_code(IrFunction *function, Arena *scratch);
// Needs the blocks in reverse postorder, and no dead code.
void infer_address_spaces(IrFunction *function, Arena *scratch);

#endif
