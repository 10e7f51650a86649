// Copies a function's body into the place of a call.
#ifndef GFXC_OPT_INLINED_BODY_H
#define GFXC_OPT_INLINED_BODY_H

#include "ir/edit.h"

// The callee has no dead instruction, and any allocas are in its entry block. Returns its result,
// or 0 if it has none.
IrValue put_inlined_body(IrCursor *at, const IrInst *call, const IrFunction *callee,
                         bool has_allocas, Arena *scratch);

#endif
