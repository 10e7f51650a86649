// Turns variables that are read and written into SSA values, with phis only where a variable is
// live. The caller goes through the reachable blocks in `order`, and notes each access in turn.
#ifndef GFXC_IR_VARIABLES_H
#define GFXC_IR_VARIABLES_H

#include "ir/dominators.h"
#include "ir/edit.h"

typedef struct IrVariableAccess {
    uint32_t variable;
    IrBlockId block;
    IrValue value; // what is written, or the copy that stands for what is read
    bool writes;
    uint32_t previous; // the variable's access before this one, plus one
} IrVariableAccess;

typedef struct IrLocalVariable {
    IrType type;
    uint32_t last_access; // plus one
    IrValue current;
} IrLocalVariable;

typedef struct IrVariables {
    IrFunction *function;
    Arena *scratch;
    IrDominators dominators;
    IrBlockId *order; // a preorder of the dominator tree, of `dominators.count` blocks
    VECTOR(IrLocalVariable) variables;
    VECTOR(IrVariableAccess) accesses;
} IrVariables;

// Computes predecessors. No edge may change until the end.
IrVariables ir_variables_start(IrFunction *function, Arena *scratch);
uint32_t ir_variable_create(IrVariables *variables, IrType type);
// Undefined before the first write.
IrValue ir_variable_read(IrVariables *variables, IrCursor *at, uint32_t variable);
void ir_variable_write(IrVariables *variables, const IrCursor *at, uint32_t variable,
                       IrValue value);
void ir_variables_finish(IrVariables *variables);

#endif
