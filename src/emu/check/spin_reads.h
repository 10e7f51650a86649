// Tells a load that waits for a flag from a load of data.
#ifndef GFXC_EMU_CHECK_SPIN_READS_H
#define GFXC_EMU_CHECK_SPIN_READS_H

#include "emu/machine.h"

// Whether the instruction at this offset is the load of a spin loop, or the copy of that load which
// a compiler has put before the loop.
bool emu_is_spin_read(const Machine *machine, uint32_t offset);

#endif
