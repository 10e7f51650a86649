// The dominator tree, and the reverse postorder of the blocks.
#ifndef GFXC_IR_DOMINATORS_H
#define GFXC_IR_DOMINATORS_H

#include "ir/ir.h"

typedef struct IrDominators {
    IrBlockId *order; // the reachable blocks in reverse postorder
    uint32_t count;
    uint32_t *position; // of each block in `order`, or IR_NO_BLOCK
    IrBlockId *parent;  // the immediate dominator; IR_NO_BLOCK for the entry and the unreachable
    // A block's number in a preorder walk of the tree, and how many blocks it dominates, itself
    // among them. Children are numbered in the order of `order`.
    uint32_t *tree_index, *tree_size;
} IrDominators;

// Needs predecessors.
IrDominators ir_dominators(const IrFunction *function, Arena *arena);

// Finds only `order`, `count` and `position`, and needs no predecessors.
IrDominators ir_reverse_postorder(const IrFunction *function, Arena *arena);

// The reachable blocks, by their tree indices.
IrBlockId *ir_dominator_preorder(const IrDominators *dominators, Arena *arena);

static inline bool ir_is_reachable(const IrDominators *dominators, IrBlockId block) {
    return dominators->position[block] != IR_NO_BLOCK;
}

// A reachable block dominates itself. False if either block is unreachable.
static inline bool ir_dominates(const IrDominators *dominators, IrBlockId a, IrBlockId b) {
    return dominators->tree_index[b] - dominators->tree_index[a] < dominators->tree_size[a];
}

#endif
