// The steps that one thread has decoded, kept from launch to launch.
#ifndef GFXC_EMU_EXECUTE_STEP_CACHE_H
#define GFXC_EMU_EXECUTE_STEP_CACHE_H

#include "emu/machine.h"

// A step depends on the descriptor, so kernels that call one function each have their own of it.
struct DecodedKernel {
    Arena *arena;
    KernelSetup setup;
    bool has_costs; // for the throughput model
    const IsaIndex *index;
    uint16_t sgprs; // that instructions may name: fewer once one has named flat_scratch
    VECTOR(Step *) steps;
};

typedef struct StepCache {
    Arena arena;
    VECTOR(DecodedKernel *) kernels;
    DecodedKernel *current;
    Step **table; // the current kernel's steps, for each dword of the code
} StepCache;

// Makes the machine's kernel the current one.
void emu_select_steps(StepCache *cache, const Machine *machine);

#endif
