// What the steps of register allocation share.
#ifndef GFXC_REGALLOC_ALLOCATOR_H
#define GFXC_REGALLOC_ALLOCATOR_H

#include "mir/insertions.h"
#include "mir/liveness.h"
#include "regalloc/regalloc.h"
#include "schedule/profile.h"

// Registers of one bank.
typedef struct RegisterSet {
    uint64_t words[MIR_MAX_REGISTERS / 64];
} RegisterSet;

// How often a block is taken to run, for each time that the function does.
static inline uint32_t block_frequency(const MirBlock *block) {
    enum { TURNS_LOG = 3, DEEPEST_WEIGHED = 6 };
    return 1U << TURNS_LOG * MIN(block->loop_depth, DEEPEST_WEIGHED);
}

static inline RegisterSet first_registers(unsigned count) {
    RegisterSet set = {0};
    for (unsigned word = 0; word < COUNT_OF(set.words) && 64 * word < count; word++)
        set.words[word] = low_mask(count - 64 * word);
    return set;
}

static inline Profile pressure_profile(const MirFunction *function, const Liveness *liveness,
                                       MirBank bank, Arena *arena) {
    Profile profile = profile_create(arena, liveness->position_count);
    profile_set(&profile,
                find_pressure(function, liveness, bank, bank == BANK_AGPR ? MIR_MAX_REGISTERS : 0,
                              NULL, arena),
                liveness->position_count);
    return profile;
}

typedef struct SpillGoal {
    MirBank bank;
    unsigned limit;       // of the registers that are live at once
    unsigned other_limit; // the same for the other vector bank, with those that serve as slots
    unsigned lead;        // how many instructions before its reader a reload should start
    uint32_t first_slot;  // in memory, or in lanes
    unsigned widest_kept; // wider tuples are evicted at every call; 0 if none are
} SpillGoal;

// Meets the goal as far as single instructions allow, and returns the end of the slots. Needs
// merged copies, and leaves `liveness` out of date.
uint32_t spill_registers(MirFunction *function, const Liveness *liveness, SpillGoal goal,
                         Arena *scratch);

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
// Returns whether any of them writes the bank while lanes wait.
bool keep_waiting_values_live(const MirFunction *function, Liveness *liveness, MirBank bank,
                              Arena *scratch);
// Those that they write, in allocated code.
IndexVector whole_wave_registers(const MirFunction *function);

// Coalesces, renames each value for its leader, and removes the copies that vanish. Leaves
// `liveness` out of date.
void merge_copies(MirFunction *function, Liveness *liveness, MirBank bank, Arena *scratch);
// After that, brings the VGPRs that are live at once down towards `vgprs`. Returns whether it has
// changed anything.
bool move_tuples_to_agprs(MirFunction *function, const Liveness *liveness, unsigned vgprs,
                          unsigned agprs, Arena *scratch);

// calls.c. Needs merged copies, and returns whether it has changed anything. `margin` of the VGPRs
// that calls preserve are to stay free between calls.
bool split_around_calls(MirFunction *function, const Liveness *liveness, unsigned margin,
                        Arena *scratch);

// halves.c. The first is a quick test. The second needs merged copies, and returns whether it has
// changed anything.
bool has_many_halves(const MirFunction *function);
bool pack_halves(MirFunction *function, const Liveness *liveness, Arena *scratch);

// low_operands.c. The first marks the tuples that need one of the first 256 VGPRs; `leaders` may be
// null. The second needs merged copies, and returns whether it has changed anything.
bool *find_low_units(const MirFunction *function, const uint32_t *leaders, Arena *scratch);
bool isolate_low_operands(MirFunction *function, const Liveness *liveness, Arena *scratch);

// copy_operands.c. `index` counts defs and then sources, and `at` is the instruction's own.
typedef bool OperandTest(const MirInst *inst, uint32_t index);
void copy_operands(MirFunction *function, MirInst *inst, uint32_t at, OperandTest *is_chosen,
                   Insertions *copies);
bool is_tied_to(const MirInst *inst, unsigned def, const MirOperand *source);

// The registers that a bank's values may have.
typedef struct RegisterPool {
    MirBank bank;
    RegisterSet allowed;
    unsigned high;   // and so many from REG_HIGH_VGPR0 on
    bool may_split;  // live ranges, with moves
    unsigned margin; // that spills have left unused, after tries that failed
} RegisterPool;

typedef enum Assignment { ASSIGNED, TOO_MANY_MOVES, NO_ROOM } Assignment;

// Gives each unit of the bank a register and rewrites the operands, or changes nothing and says
// why. `used` gets each of the first 256 that the code then writes. It tries harder if it has
// gone past the first `goal` registers.
Assignment assign_registers(MirFunction *function, const Liveness *liveness,
                            const uint32_t *leaders, RegisterPool pool, unsigned goal,
                            RegisterSet *used, Arena *scratch);

// reserved.c. Lane registers are the VGPRs whose lanes hold spilled SGPRs.
RegisterSet without_lane_registers(const MirFunction *function, const Liveness *liveness,
                                   unsigned count);
void choose_lane_registers(MirFunction *function, MirFrame *frame, unsigned count,
                           const RegisterSet *used);
// Adds those of a bank that the function overwrites and its caller counts on.
void note_saved(MirFunction *function, IndexVector *saved, MirBank bank, const RegisterSet *used);
// Those that hold the stack's state or the return address throughout, a bit each.
uint64_t sgprs_set_aside(const MirFunction *function);
bool call_destroys(const MirFunction *function, unsigned reg);

// What is wrong with an instruction's registers, or null. `original` is it before allocation. Given
// that twice, it finds what no allocation could mend.
const char *broken_constraint(const MirInst *inst, const MirInst *original);

#endif
