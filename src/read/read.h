// Reading LLVM IR.
#ifndef GFXC_READ_READ_H
#define GFXC_READ_READ_H

#include "ir/ir.h"

// The module lives in the arena, and its strings may point into the source. Symbols and blocks are
// in the order of the source, and predecessors are computed. Each function must pass ir_verify
// before anything else looks at it.
IrModule *read_text(Arena *arena, String source);

#endif
