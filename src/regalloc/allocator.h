// What the steps of register allocation share.
#ifndef GFXC_REGALLOC_ALLOCATOR_H
#define GFXC_REGALLOC_ALLOCATOR_H

#include "mir/liveness.h"

// Registers of one bank.
typedef struct RegisterSet {
    uint64_t words[MIR_MAX_REGISTERS / 64];
} RegisterSet;

typedef struct SpillGoal {
    MirBank bank;
    unsigned limit; // of the registers that are live at once
    bool is_urgent; // an earlier try fell short, so the cost counts for less
} SpillGoal;

// Where a unit's value is as one block hands over to the next.
typedef enum Home { HOME_NONE, HOME_REGISTER, HOME_SLOT } Home;

// A Home for each unit.
uint8_t *choose_homes(const MirFunction *function, const Liveness *liveness, SpillGoal goal,
                      Arena *scratch);

// Meets the goal as far as single instructions allow. Its slots start at `first_slot`, and it
// returns their end.
uint32_t spill_registers(MirFunction *function, const Liveness *liveness, SpillGoal goal,
                         uint32_t first_slot, Arena *scratch);

// Such a value is made again rather than stored.
static inline bool mir_makes_constant(const MirFunction *function, const MirInst *inst) {
    return inst->opcode == MIR_COPY && mir_is_const(mir_srcs(inst)[0]) &&
           mir_defs(inst)[0].kind == MIR_VIRTUAL &&
           !(function->units.items[mir_defs(inst)[0].value].flags & UNIT_VARIABLE);
}

// Joins the two sides of copies wherever they never hold different values at once. The result gives
// each unit a leader: the leader's tuple is what gets registers, and its range covers them all.
// Without `joins` only tied operands are joined, which is the easiest to assign.
uint32_t *coalesce_registers(const MirFunction *function, Liveness *liveness, MirBank bank,
                             bool joins, Arena *scratch);

// Turns phis into copies, and gives each tied source a copy of its own.
void leave_ssa(MirFunction *function, Arena *scratch);

// whole_wave.c, for the instructions that ignore exec. The first gives each that runs while lanes
// wait a result which no other block reads, and returns whether there is any.
bool isolate_whole_wave_results(MirFunction *function, Arena *scratch);
void keep_waiting_values_live(const MirFunction *function, Liveness *liveness, MirBank bank,
                              Arena *scratch);
// Those that they write, in allocated code.
IndexVector whole_wave_registers(const MirFunction *function);

// Leaves `liveness` out of date.
void merge_variables(MirFunction *function, Liveness *liveness, MirBank bank, Arena *scratch);
// After that, moves about `wanted` dwords of accumulators to AGPRs, and returns how many.
unsigned move_accumulators_to_agprs(MirFunction *function, unsigned wanted);

// Gives each unit of the bank one of the `allowed` registers and rewrites the operands, or changes
// nothing and returns false. `used` gets every register that the code then writes. It tries
// harder if it has gone past the first `goal` registers.
bool assign_registers(MirFunction *function, const Liveness *liveness, MirBank bank,
                      const uint32_t *leaders, RegisterSet allowed, unsigned goal,
                      RegisterSet *used, Arena *scratch);

// Those that hold the stack's state or the return address throughout, a bit each.
uint64_t sgprs_set_aside(const MirFunction *function);
bool call_destroys(const MirFunction *function, unsigned reg);

// What is wrong with an instruction's registers, or null. `original` is it before allocation. Given
// that twice, it finds what no allocation could mend.
const char *broken_constraint(const MirInst *inst, const MirInst *original);

#endif
