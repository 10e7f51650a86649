// Register allocation, its checker, and the passes that expand what it leaves.
#ifndef GFXC_REGALLOC_REGALLOC_H
#define GFXC_REGALLOC_REGALLOC_H

#include "mir/mir.h"

// What register allocation leaves for the stack frame to hold.
typedef struct MirFrame {
    uint32_t scalar_slots, vector_slots;  // dwords
    IndexVector lane_registers;           // whose lanes hold the scalar slots, then the saved SGPRs
    IndexVector saved_sgprs, saved_vgprs; // the caller's, which the function overwrites
    IndexVector whole_wave_registers;     // those that it overwrites even in lanes that are off
} MirFrame;

typedef struct AllocationRecord AllocationRecord;

// Resets `scratch` as it goes. Leaves every copy in place, even of a register to itself. `record`
// is for the checker, and may be null.
MirFrame machine_allocate_registers(MirFunction *function, AllocationRecord **record,
                                    Arena *scratch);
void machine_tidy_moves(MirFunction *function, Arena *scratch);
void machine_expand_pseudos(MirFunction *function, const MirFrame *frame);
// Raises the function's resources to the registers that its code names, or only its pseudo
// instructions.
void machine_count_registers(MirFunction *function, bool of_pseudos);

// The checker of register allocation. Record after phis have become copies and before spilling;
// check when every operand is physical, and before copies are lowered.
AllocationRecord *machine_record_virtual_code(const MirFunction *function);
void machine_check_allocation(const MirFunction *function, const AllocationRecord *record);
// Refuses a user's code that names registers in a way that the allocator can't keep to.
void machine_require_allocatable(const MirFunction *function);

#endif
