// The syntax of inline assembly's constraints. What they ask of the machine is the legaliser's.
#ifndef GFXC_IR_CONSTRAINTS_H
#define GFXC_IR_CONSTRAINTS_H

#include "base/text.h"

typedef enum AsmRole { ASM_OUTPUT, ASM_INPUT, ASM_CLOBBER } AsmRole;

typedef struct IrConstraint {
    String text;
    AsmRole role;
    bool is_in_memory, is_early;
    String codes; // any of which will do
} IrConstraint;

// The first of a list with commas.
IrConstraint ir_take_constraint(String *list);
// A letter, ^ and two, a number, or a register in braces.
String ir_take_constraint_code(String *codes);

// Whether no output can be in a vector register.
bool ir_has_scalar_outputs(String list);
bool ir_names_a_vgpr(String list);

#endif
