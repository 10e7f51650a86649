// gfx1250 has 1024 VGPRs, and an instruction's fields hold 8 bits of each number. s_set_vgpr_msb
// gives two more bits to each of four fields: three sources, and then the result.
#ifndef GFXC_MIR_HIGH_VGPRS_H
#define GFXC_MIR_HIGH_VGPRS_H

#include "mir/mir.h"

// What instructions need of that setting: the bits in `mask` must be as in `bits`.
typedef struct HighBits {
    uint8_t mask, bits;
} HighBits;

// Whether a field gives the operand more bits. `index` counts defs and then sources.
bool mir_may_be_high_vgpr(const MirInst *inst, uint32_t index);
// Of an allocated instruction.
HighBits mir_high_bits(const MirInst *inst);

static inline bool high_bits_agree(HighBits a, HighBits b) {
    return !((a.bits ^ b.bits) & a.mask & b.mask);
}

static inline HighBits high_bits_of_both(HighBits a, HighBits b) {
    return (HighBits){a.mask | b.mask, a.bits | b.bits};
}

#endif
