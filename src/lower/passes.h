// The passes that lower the IR as it was read. Each may leave copies and dead instructions, and
// none keeps predecessors current. `scratch` is for side tables.
#ifndef GFXC_LOWER_PASSES_H
#define GFXC_LOWER_PASSES_H

#include "ir/ir.h"
#include "isa/processor.h"

// memcpy, memmove and memset become loads and stores. Run it before promote_allocas.
void lower_memory_intrinsics(IrFunction *function, Arena *scratch);
// Afterwards each atomicrmw and cmpxchg is one instruction of the processor, on i32 or i64 unless
// it is float arithmetic, and no access to private memory is atomic.
void lower_atomics(IrFunction *function, const Target *target, Arena *scratch);
// frem becomes a loop, or with afn a division.
void lower_float_remainders(IrFunction *function, Arena *scratch);
// Switches become branches.
void lower_switches(IrFunction *function, Arena *scratch);
// Gives every loop one entry. Needs the switches gone.
void lower_irreducible(IrFunction *function, Arena *scratch);
// Needs uniformity to be known. Returns whether it added loops, after which it is known no longer.
bool lower_waterfalls(IrFunction *function, Arena *scratch);

#endif
