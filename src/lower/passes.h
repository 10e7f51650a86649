// The passes that lower the IR as it was read. Each may leave copies and dead instructions, and
// none keeps predecessors current. `scratch` is for side tables.
#ifndef GFXC_LOWER_PASSES_H
#define GFXC_LOWER_PASSES_H

#include "analysis/flow.h"
#include "ir/ir.h"
#include "isa/isa.h"
#include "lower/plan/plan.h"

// memcpy, memmove and memset become loads and stores. Run it before promote_allocas.
void lower_memory_intrinsics(IrFunction *function, Arena *scratch);
// Afterwards each atomicrmw and cmpxchg is one instruction of the processor, on i32 or i64 unless
// it is float arithmetic, and no access to private memory is atomic.
void lower_atomics(IrFunction *function, const Target *target, Arena *scratch);
// No value of address space 7 is left. Comes after the two above, which may make accesses.
void lower_fat_pointers(IrFunction *function, const Target *target, Arena *scratch);
// The operations from IR_CYCLES to IR_WAVE_SHUFFLE become the machine's.
void lower_machine_state(IrFunction *function, const Target *target, Arena *scratch);
// The operation of machine_ops.def for a row that is there, and is the first to have its name.
IrOp machine_op_of(IsaOpcode opcode);
// frem becomes a loop, or with afn a division.
void lower_float_remainders(IrFunction *function, Arena *scratch);
// llvm.powi becomes products, and division of more than 128 bits a loop.
void lower_integer_powers(IrFunction *function, Arena *scratch);
void lower_wide_divisions(IrFunction *function, Arena *scratch);
// Allocas whose lifetimes don't meet become one. No lifetime marker is left. Needs the blocks in
// order, and keeps them.
void lower_stack_slots(IrFunction *function, Arena *scratch);
// Sets the IR_LDS_GROUPS flags, for the waits. No pass may add a load to LDS afterwards.
void lower_group_lds_loads(IrFunction *function, Arena *scratch);
// Sets IrAccess.object. No pass may give an access another pointer afterwards.
void lower_number_objects(IrFunction *function);
// Needs a kernel whose uniformity is known.
void lower_localize_fences(IrFunction *function, const Flow *flow, Arena *scratch);
// Gives 64-bit divisions a quick way for operands that fit in 32 bits.
void lower_short_divisions(IrFunction *function, Arena *scratch);
// Needs uniformity to be known.
void lower_wave_atomics(IrFunction *function, const Flow *flow, const Target *target,
                        Arena *scratch);
// Switches become branches.
void lower_switches(IrFunction *function, Arena *scratch);
// Gives every loop one entry. Needs the switches gone.
void lower_irreducible(IrFunction *function, Arena *scratch);
// Leaves only allocas of a constant size, outside loops. Needs the blocks in order, and keeps them.
void lower_dynamic_stack(IrFunction *function, const Flow *flow, Arena *scratch);
// These need uniformity to be known. It is known no longer if they add blocks.
void lower_waterfalls(IrFunction *function, Arena *scratch);
void lower_wave_reductions(IrFunction *function, const Target *target, Arena *scratch);

// The second comes only where the first holds. It adds to the plan's LDS and inputs.
bool has_array_for_lds(const FunctionPlan *plan);
void lower_allocas_to_lds(FunctionPlan *plan, const Flow *flow, Arena *scratch);

// Marks the atomics whose results are unused, and those that may flush denormals.
void lower_mark_atomics(IrFunction *function, const FunctionPlan *plan, Arena *scratch);
// As lower_atomics, but it leaves an atomicrmw of global memory for lower_wave_atomics to see
// first.
void lower_atomics_but_global(IrFunction *function, const Target *target, Arena *scratch);

#endif
