// The constant evaluator.
#ifndef GFXC_IR_EVALUATE_H
#define GFXC_IR_EVALUATE_H

#include "ir/ir.h"

// The floats that are evaluated and folded: all but bfloat.
static inline bool ir_is_ieee_float(IrType type) {
    return type == IR_F16 || type == IR_F32 || type == IR_F64;
}

// The widths of a float's fields.
typedef struct IrFloatFields {
    unsigned exponent, fraction;
} IrFloatFields;

static inline IrFloatFields ir_float_fields(IrType type) {
    switch (type) {
    case IR_F16: return (IrFloatFields){5, 10};
    case IR_BF16: return (IrFloatFields){8, 7};
    case IR_F32: return (IrFloatFields){8, 23};
    default: return (IrFloatFields){11, 52};
    }
}

// Finds the bits that a scalar operation of one or two operands would give, if they were `a` and
// `b`. False where that is poison, depends on the float mode, or is not worked out.
bool ir_evaluate(const IrFunction *function, const IrInst *inst, uint64_t a, uint64_t b,
                 uint64_t *bits);
// The same for a * b + c, rounded once.
bool ir_evaluate_fma(IrType type, uint64_t a, uint64_t b, uint64_t c, uint64_t *bits);

// For the operations of legal IR, and those of the IR as it was read that mean the same. Shift
// amounts are modulo the width, and bits past the result's width may be set.
bool ir_evaluate_integer(IrOp op, uint32_t aux, unsigned width,
                         const uint64_t values[IR_INLINE_OPERANDS], uint64_t *bits);

#endif
