// Transfers between memory and LDS that pass through no register, such as global_load_lds_dword.
#ifndef GFXC_EMU_CHECK_LDS_LOADS_H
#define GFXC_EMU_CHECK_LDS_LOADS_H

#include "emu/machine.h"

// Writes one lane's data where m0 says. No wave may then touch it until the load has been waited
// for.
void emu_load_into_lds(Wave *wave, int lane, const Step *step, const uint32_t *dwords,
                       const uint32_t *undefined);
// The same for any bytes of the wave's step. `undefined` may be null if no bit is.
void emu_transfer_into_lds(Wave *wave, int lane, uint32_t address, const void *data,
                           const void *undefined, unsigned size);
// Returns the bytes, which no wave may then change until the wave's step has been waited for.
const uint8_t *emu_transfer_from_lds(Wave *wave, int lane, uint32_t address, unsigned size);

// The wave's step arrives at the barrier in LDS at this address, once it and the earlier transfers
// of its queue are complete. They count as complete when some wave has read the barrier.
void emu_note_arrival(Wave *wave, uint32_t address);

// Faults if a transfer forbids the access. `verb` says what the wave does to the bytes: "reads"
// them, or changes them in some way.
void emu_check_lds_loads(Wave *wave, int lane, uint32_t address, unsigned size, const char *verb);

void emu_forget_lds_loads(Machine *machine); // as a workgroup starts

#endif
