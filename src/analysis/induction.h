// Induction variables, and how often a loop runs. Loops are those of analysis/flow.h.
#ifndef GFXC_ANALYSIS_INDUCTION_H
#define GFXC_ANALYSIS_INDUCTION_H

#include "analysis/flow.h"

// A header's phi that goes up by `step` each time round. `next` is the sum, or 0 for any other phi.
typedef struct Induction {
    IrValue start, next, step;
} Induction;

Induction find_induction(const IrFunction *function, const Flow *flow, IrValue phi);

// The branch that ends `block` leaves the loop in its `count`th iteration, if no other does sooner.
typedef struct TripCount {
    uint64_t count; // 0 if there is no such branch
    IrBlockId block;
    unsigned way_out; // which of its successors
} TripCount;

TripCount find_trip_count(const IrFunction *function, const Flow *flow, IrBlockId header);

// What the loop's !llvm.loop asks for: see IR_UNROLL_ALL.
uint32_t copies_asked_for(const IrFunction *function, const Flow *flow, IrBlockId header);

// The index of a phi's operand for the edge from `from`.
static inline uint32_t phi_index(const IrFunction *function, IrValue phi, IrBlockId from) {
    uint32_t index = 0;
    while (ir_phi_blocks(function, ir_inst(function, phi))[index] != from)
        index++;
    return index;
}

static inline IrValue *phi_operand(const IrFunction *function, IrValue phi, IrBlockId from) {
    return &ir_operands(function, ir_inst(function, phi))[phi_index(function, phi, from)];
}

static inline IrBlockId latch_of(const Flow *flow, IrBlockId header) {
    return flow->blocks[header].loop_end - 1;
}

#endif
