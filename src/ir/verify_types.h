// The part of the verifier that looks at one instruction alone.
#ifndef GFXC_IR_VERIFY_TYPES_H
#define GFXC_IR_VERIFY_TYPES_H

#include "ir/ir.h"

void ir_verify_types(const IrFunction *function, const IrInst *inst, Arena *scratch);
// The same for legal IR.
void ir_verify_legal_inst(const IrFunction *function, IrValue value, Arena *scratch);
// Whether that looks at no more of such an instruction than its IrShape.
bool ir_shape_settles_types(IrOp op);

#endif
