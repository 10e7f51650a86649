// The passes on machine IR, one a file.
#ifndef GFXC_MACHINE_PASSES_H
#define GFXC_MACHINE_PASSES_H

#include "mir/mir.h"

// The checker of register allocation. Record after phis have become copies and before spilling;
// check when every operand is physical, and before copies are lowered.
typedef struct AllocationRecord AllocationRecord;
AllocationRecord *machine_record_virtual_code(const MirFunction *function);
void machine_check_allocation(const MirFunction *function, const AllocationRecord *record);

// The last three passes, in this order. They need allocated code, with no pseudo instructions but
// those that emit nothing.
void machine_insert_waits(MirFunction *function);
void machine_fix_hazards(MirFunction *function);
void machine_insert_hints(MirFunction *function);

#endif
