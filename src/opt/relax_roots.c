// An approximate quotient needs no more than an approximate root to divide by, so a square root
// that has no other kind of user may be out by one ulp.
#include "opt/passes.h"

enum { ONE_ULP = 2 }; // as an IR_SQRT's aux

void relax_roots(IrFunction *function, Arena *scratch) {
    bool *must_be_exact = NULL;
    FOR_EACH (const IrInst, inst, function->insts)
        if (inst->op == IR_SQRT && inst->aux < ONE_ULP && !must_be_exact)
            must_be_exact = NEW_ARRAY(scratch, bool, function->insts.count);
    if (!must_be_exact)
        return;
    FOR_EACH (const IrInst, inst, function->insts)
        for (uint32_t i = 0; i < inst->count; i++)
            must_be_exact[ir_operands(function, inst)[i]] |=
                inst->op != IR_FDIV || i == 0 || !(inst->flags & IR_AFN);
    for (IrValue value = 1; value < function->insts.count; value++) {
        IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_SQRT && !must_be_exact[value])
            inst->aux = MAX(inst->aux, ONE_ULP);
    }
}
