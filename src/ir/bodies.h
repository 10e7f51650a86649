// Memory for functions that grow and shrink many times, as they do under the inliner. One arena
// would keep every stage of each. So a body is edited in a draft arena, and what is left of it is
// then copied to a block of its own, which can be freed.
#ifndef GFXC_IR_BODIES_H
#define GFXC_IR_BODIES_H

#include "ir/team.h"

// All zeros is one that has not been started.
typedef struct IrBodies {
    Arena *drafts; // for each worker of the team
    Arena *homes;  // for each symbol
    uint32_t draft_count, home_count;
    size_t size;    // of all the homes, in bytes
    Arena new_home; // of a body that is on the move
} IrBodies;

void ir_start_bodies(IrBodies *bodies, const IrModule *module, uint32_t workers);
// Lets the function grow in a worker's draft arena, which reports errors as `scratch` does.
void ir_draft_body(IrBodies *bodies, IrFunction *function, uint32_t worker, const Arena *scratch);
// For all the functions that have drafts. Their blocks lose their predecessors.
void ir_keep_bodies(IrBodies *bodies, IrFunctions functions);
// Leaves it with no instruction or block, and no pointer to where those were.
void ir_forget_body(IrFunction *function);
// Makes a declaration of a function that nothing names.
void ir_drop_body(IrBodies *bodies, IrFunction *function);
// For a function that has been compiled, on any thread.
void ir_free_body(const IrBodies *bodies, uint32_t symbol);
void ir_free_bodies(IrBodies *bodies);

#endif
