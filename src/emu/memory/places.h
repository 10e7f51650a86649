// Where a lane of a memory instruction points.
#ifndef GFXC_EMU_MEMORY_PLACES_H
#define GFXC_EMU_MEMORY_PLACES_H

#include "emu/machine.h"

typedef enum Space { SPACE_GLOBAL, SPACE_LDS, SPACE_SCRATCH } Space;

typedef struct Place {
    Space space;
    uint64_t address;
    unsigned bytes; // of the access, less what a buffer's range cuts off
} Place;

// Up to two dwords of an operand, which is 0 if it is absent.
static inline uint64_t operand_bits(Wave *wave, int lane, const IsaOperand *operand, unsigned first,
                                    unsigned dwords) {
    uint64_t bits = 0;
    if (operand->kind != ISA_REGISTER || operand->reg == REG_NULL)
        return operand->constant;
    for (unsigned i = 0; i < dwords && first + i < operand->size; i++) {
        uint32_t dword = operand_is_vector(operand) ? wave_row(wave, operand, first + i)[lane]
                                                    : wave->scalars[operand->reg + first + i];
        bits |= (uint64_t)dword << 32 * i;
    }
    return bits;
}

// `second` asks for the second address of an LDS pair.
Place emu_place_of(Wave *wave, int lane, const Step *step, bool second);
Place emu_buffer_place(Wave *wave, int lane, const Step *step, unsigned bytes);

typedef struct WavePlaces {
    Space space;
    uint64_t lanes; // those that are active, and in a buffer's range
    uint64_t addresses[MAX_LANES];
} WavePlaces;

// The same for all lanes at once. False for scratch, a mixture of spaces, or part of an access.
bool emu_wave_places(Wave *wave, const Step *step, bool second, WavePlaces *places);

#endif
