// Floats of 8, 6 and 4 bits, and the formats of their scales.
#ifndef GFXC_EMU_BYTE_FLOATS_H
#define GFXC_EMU_BYTE_FLOATS_H

#include "emu/machine.h"

// The first five are the Open Compute Project's, and are numbered as MatrixFormat is. CDNA 3's own
// two have no infinities and no negative zero, whose place the one NaN takes.
typedef enum SmallFloat {
    SMALL_FP8,
    SMALL_BF8,
    SMALL_FP6,
    SMALL_BF6,
    SMALL_FP4,
    SMALL_CDNA3_FP8,
    SMALL_CDNA3_BF8
} SmallFloat;

// What the processor means by that name.
SmallFloat emu_small_float_on(const Target *target, SmallFloat format);
double emu_widen_small_float(SmallFloat format, uint32_t bits);

// Rounds to nearest if `noise` is negative; otherwise adds that part of a unit, and truncates.
uint32_t emu_narrow_small_float(const Wave *wave, SmallFloat format, double value, double noise);
// As many top bits of the random number count as the rounding drops.
double emu_rounding_noise(uint32_t random, int source_fraction_bits, SmallFloat format);

double emu_widen_scale(ScaleFormat format, uint8_t bits);

// Bits of one lane of a vector operand, counted from its first dword. At most 32, or an aligned 64.
static inline uint64_t wave_bits_at(const Wave *wave, const IsaOperand *operand, unsigned lane,
                                    unsigned first, unsigned width) {
    const uint32_t *row = wave_row(wave, operand, first / 32);
    uint64_t dwords = row[lane];
    if (first % 32 + width > 32)
        dwords |= (uint64_t)row[MAX_LANES + lane] << 32;
    return dwords >> first % 32 & low_mask(width);
}

// The reverse, into rows that are yet to be written back.
static inline void rows_put_bits(uint32_t (*rows)[MAX_LANES], unsigned lane, unsigned first,
                                 unsigned width, uint64_t bits) {
    uint64_t field = low_mask(width) << first % 32;
    bits = bits << first % 32 & field;
    for (unsigned row = first / 32; field; row++, field >>= 32, bits >>= 32)
        rows[row][lane] = (rows[row][lane] & ~(uint32_t)field) | (uint32_t)bits;
}

#endif
