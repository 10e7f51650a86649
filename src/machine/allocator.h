// What the steps of register allocation share.
#ifndef GFXC_MACHINE_ALLOCATOR_H
#define GFXC_MACHINE_ALLOCATOR_H

#include "machine/liveness.h"

// Registers of one bank.
typedef struct RegisterSet {
    uint64_t words[MIR_MAX_REGISTERS / 64];
} RegisterSet;

// Spills until no more than `limit` of the bank's registers are live at once, as far as single
// instructions allow. Its slots start at `first_slot`, and it returns their end.
uint32_t spill_registers(MirFunction *function, const Liveness *liveness, MirBank bank,
                         unsigned limit, uint32_t first_slot, Arena *scratch);

// Joins the two sides of copies wherever they never hold different values at once. The result gives
// each unit a leader: the leader's tuple is what gets registers, and its range covers them all.
// Without `joins` only tied operands are joined, which is the easiest to assign.
uint32_t *coalesce_registers(const MirFunction *function, Liveness *liveness, MirBank bank,
                             bool joins, Arena *scratch);

// Gives each unit of the bank one of the `allowed` registers and rewrites the operands, or changes
// nothing and returns false. `used` gets every register that the code then writes.
bool assign_registers(MirFunction *function, const Liveness *liveness, MirBank bank,
                      const uint32_t *leaders, RegisterSet allowed, RegisterSet *used,
                      Arena *scratch);

#endif
