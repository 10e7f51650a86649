// The quick way through the usual loads and stores.
#ifndef GFXC_EMU_MEMORY_WAVE_ACCESS_H
#define GFXC_EMU_MEMORY_WAVE_ACCESS_H

#include "emu/machine.h"

// Whether it only moves data between vector registers and memory.
bool emu_is_plain_access(const Step *step);
// For such a step. Returns false, having done nothing, if its lanes must go one at a time.
bool emu_access_at_once(Wave *wave, const Step *step);

#endif
