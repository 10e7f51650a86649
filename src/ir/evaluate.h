// The constant evaluator.
#ifndef GFXC_IR_EVALUATE_H
#define GFXC_IR_EVALUATE_H

#include "base/bits.h"
#include "ir/ir.h"

// The widths of a float's fields. Both are 0 for any type but half, float and double.
typedef struct IrFloatFields {
    unsigned exponent, fraction;
} IrFloatFields;

static inline IrFloatFields ir_float_fields(IrType type) {
    return type == IR_F16   ? (IrFloatFields){5, 10}
           : type == IR_F32 ? (IrFloatFields){8, 23}
           : type == IR_F64 ? (IrFloatFields){11, 52}
                            : (IrFloatFields){0, 0};
}

// The bits of a whole number from -2 to 2, in one of those types.
static inline uint64_t ir_small_float(IrType type, int number) {
    IrFloatFields fields = ir_float_fields(type);
    uint64_t size = (uint64_t)(number < 0 ? -number : number);
    uint64_t exponent = size ? low_mask(fields.exponent - 1) + size - 1 : 0;
    return ((uint64_t)(number < 0) << fields.exponent | exponent) << fields.fraction;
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
