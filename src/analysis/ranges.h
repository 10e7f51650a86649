// Value range analysis: an interval for each integer, from one sweep in block order. Beside those
// are guesses, which may guide a choice but never justify a rewrite.
#ifndef GFXC_ANALYSIS_RANGES_H
#define GFXC_ANALYSIS_RANGES_H

#include "analysis/flow.h"
#include "lower/plan/plan.h"

// Signed, with both ends included.
typedef struct Range {
    int64_t low, high;
} Range;

typedef struct ValueFacts {
    Range range;       // of a scalar integer of up to 64 bits, unless it is poison
    uint16_t level;    // the depth of the innermost loop in which it seems to vary
    bool is_divergent; // it seems to differ between lanes
    bool is_loaded;    // it seems to come from memory
} ValueFacts;

// Of each value. Beside the operations it relies on nsw flags and on the function's declared
// ranges, whose breach gives poison, and so it knows nothing of a freeze.
ValueFacts *find_ranges(const IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                        Arena *scratch);

// Those of IR_NSW and IR_NUW that hold of an add, a sub, a mul or a shl of such operands.
uint16_t proven_wrap_flags(IrOp op, Range a, Range b, unsigned width);

// 0 for all but the integers that have ranges.
static inline unsigned range_width(const IrFunction *function, IrValue value) {
    const IrTypeInfo *type = ir_type(function, ir_inst(function, value)->type);
    return type->kind == KIND_INTEGER && type->bits <= 64 ? type->bits : 0;
}

#endif
