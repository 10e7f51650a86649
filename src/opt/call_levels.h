// The functions that the inliner works on, by their heights in the call graph.
#ifndef GFXC_OPT_CALL_LEVELS_H
#define GFXC_OPT_CALL_LEVELS_H

#include "ir/team.h"

typedef struct CallLevels {
    IrFunctions all;
    VECTOR(IrFunctions) levels;
} CallLevels;

// A function's level is above those of the functions that it names, but for one edge of each cycle.
// It leaves out what nothing can reach, and kernels that make no call.
CallLevels find_call_levels(const IrModule *module);

// Marks all that the marked symbols name, directly or through others.
void mark_named_symbols(const IrModule *module, bool *is_marked, Arena *scratch);

// Null unless the value is the address of a function with a body.
IrFunction *function_at(const IrFunction *user, IrValue value);

#endif
