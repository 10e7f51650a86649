// What the inliner knows of the device libraries' power functions: with some constant exponents
// they are one operation, where their bodies are hundreds.
#ifndef GFXC_OPT_LIBRARY_CALLS_H
#define GFXC_OPT_LIBRARY_CALLS_H

#include "ir/edit.h"

bool is_power_function(const IrFunction *function);
// These are for a call of one.
bool is_simple_power(const IrFunction *caller, const IrInst *call);
IrValue put_simple_power(IrCursor *at, const IrInst *call);

#endif
