// Copies runs of blocks within a function, and at the end mends SSA form for all of them at once.
#ifndef GFXC_OPT_CLONE_H
#define GFXC_OPT_CLONE_H

#include "ir/edit.h"

typedef struct Cloner {
    IrFunction *function;
    Arena *scratch;
    uint32_t old_count;  // of values; any that is made later and is no copy must stay in its block
    IrValue *latest;     // of each old value: its last copy, or 0
    IndexVector origins; // of each new value: the old one that it copies, or 0
    IndexVector regions; // of each block: the first of the run that it is in or copies, or 0
} Cloner;

Cloner cloner_start(IrFunction *function, Arena *scratch);
// Copies the blocks from `first` up to `end`, which are entered only at `first`, and returns the
// copy of that. It is for an edge from `from` that stands for the one from `old_from`; the caller
// moves that edge. The copy's edges to `first` and out of the run lead where the originals do, and
// phis outside the run get operands for them. Runs don't overlap, and one's copies are made in a
// row.
IrBlockId clone_blocks(Cloner *cloner, IrBlockId first, IrBlockId end, IrBlockId old_from,
                       IrBlockId from);
// The last copy of a value of the run that starts at `first`. Any other value is itself.
IrValue latest_copy(const Cloner *cloner, IrBlockId first, IrValue value);
// Each use outside a run takes the copy that ran last. Run simplify_control next.
void cloner_finish(Cloner *cloner);

#endif
