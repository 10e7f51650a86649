// gfx1250's asynchronous transfers between memory and LDS. Each takes effect as it is issued, and
// check/lds_loads.c keeps the waves away from its bytes until they have waited for it.
#ifndef GFXC_EMU_MEMORY_TRANSFERS_H
#define GFXC_EMU_MEMORY_TRANSFERS_H

#include "emu/machine.h"

// Copies bytes for the wave's step, in its direction.
void emu_transfer(Wave *wave, int lane, uint64_t global, uint32_t lds, unsigned size);
// Makes the step count as one arrival at the barrier in LDS at this address.
void emu_arrive_on_completion(Wave *wave, int lane, uint32_t address);

// tensors.c
void emu_transfer_tensor(Wave *wave, const Step *step);

#endif
