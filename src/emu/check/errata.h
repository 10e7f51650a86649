// Forms of an instruction that real processors get wrong, whatever comes before or after.
#ifndef GFXC_EMU_CHECK_ERRATA_H
#define GFXC_EMU_CHECK_ERRATA_H

#include "emu/machine.h"

// Warns of them. Needs the step's registers as s_set_vgpr_msb makes them.
void emu_check_errata(Wave *wave, const Step *step);

// Whether hardware hands srcs[index] an inline constant in other bits than its type suggests.
bool emu_has_odd_constant(const Target *target, const IsaInst *inst, unsigned index);
uint32_t emu_odd_constant(const Target *target, const IsaInst *inst, unsigned index);
bool emu_reads_lane_into_m0(const IsaInst *inst);

#endif
