// How a wave goes through a function.
//
// Blocks are numbered in the order in which a wave meets them: each edge but a loop's back edge
// leads forwards, a loop's blocks are consecutive, and so are the blocks that one block dominates.
// A wave never passes a block where some of its lanes may be waiting. So any reducible graph runs
// with no restructuring, and a branch stays a plain branch unless lanes part at it.
#ifndef GFXC_ANALYSIS_FLOW_H
#define GFXC_ANALYSIS_FLOW_H

#include "ir/ir.h"

typedef struct FlowBlock {
    // The immediate dominator, or if that is in a loop that this block is outside of, the preheader
    // of the outermost such loop. Anchors form a tree, and a subtree is a run of blocks.
    IrBlockId anchor;
    IrBlockId subtree_end;
    IrBlockId loop;     // the header of the innermost loop that holds it, or IR_NO_BLOCK
    IrBlockId loop_end; // for a header, the block after the latch; the one before is the preheader
    uint32_t loop_depth;

    // Found by the uniformity analysis.
    IrBlockId skip;         // the first later block with waiting lanes, as this one starts
    IrBlockId next_waiting; // and as it ends; either is IR_NO_BLOCK if there is none
    bool waits;             // lanes may arrive here at different times
    bool rejoins;           // and then they are all those that left the anchor
    bool divergent_branch;
    bool divergent_loop; // of a header: lanes may leave in different iterations
} FlowBlock;

typedef struct Flow {
    FlowBlock *blocks;
    uint32_t count;
} Flow;

// Gives the function at most one exit, which comes last, and each loop a preheader and one latch,
// drops unreachable blocks, and numbers the rest. Needs a reducible graph with no switch; leaves
// predecessors current.
Flow lower_block_order(IrFunction *function, Arena *arena);

// Sets IR_DIVERGENT, and the rest of the flow. A value that leaves a divergent loop goes through an
// IR_KEEP in the loop, so that each lane has the value of its own last iteration.
void lower_uniformity(IrFunction *function, Flow *flow, bool is_kernel, Arena *arena);
// Checks that nothing is taken for uniform which reads a divergent value, or one that has left a
// divergent loop.
void verify_uniformity(const IrFunction *function, const Flow *flow, Diag *diag);
// For -stress: makes the code trap where a value that is taken for uniform is not. The analysis
// must then run again.
void add_uniformity_checks(IrFunction *function, Arena *scratch);
// Comes before lower_uniformity, where a flat address of scratch holds its lane's number.
void lower_mark_scratch_casts(IrFunction *function);

// Whether what `from` computes can be used again in `to`, by every lane that gets there.
static inline bool flow_reaches(const Flow *flow, IrBlockId from, IrBlockId to) {
    return from <= to && to < flow->blocks[from].subtree_end;
}

static inline bool flow_has_loop(const Flow *flow) {
    for (IrBlockId block = 0; block < flow->count; block++)
        if (flow->blocks[block].loop_end)
            return true;
    return false;
}

static inline IrBlockId flow_outer_loop(const Flow *flow, IrBlockId header) {
    return flow->blocks[header - 1].loop;
}

static inline bool flow_loop_holds(const Flow *flow, IrBlockId header, IrBlockId block) {
    return header <= block && block < flow->blocks[header].loop_end;
}

#endif
