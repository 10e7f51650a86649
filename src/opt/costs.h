// What the optimiser may do with an instruction, and roughly what the machine pays for it.
#ifndef GFXC_OPT_COSTS_H
#define GFXC_OPT_COSTS_H

#include "ir/ir.h"

// Its result depends on its operands alone, and it can run anywhere. That holds for a division too:
// its expansion gives some value for a zero divisor, and never traps.
static inline bool is_pure(const IrInst *inst) {
    return !ir_op_has(inst->op, OP_PINNED | OP_TERMINATOR | OP_READS | OP_WRITES | OP_CONVERGENT);
}

// In machine instructions.
unsigned estimated_cost(const IrFunction *function, const IrInst *inst);

#endif
