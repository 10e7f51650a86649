// Memory instructions: loads, stores and atomics, in every address space.
#ifndef GFXC_EMU_MEMORY_ACCESS_H
#define GFXC_EMU_MEMORY_ACCESS_H

#include "emu/execute/floats.h"
#include "emu/step.h"

typedef enum AtomicOperation {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_REVERSED,
    ATOMIC_SUBTRACT_CLAMPED,
    ATOMIC_SUBTRACT_IF_ENOUGH,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_WRAP,
    ATOMIC_SIGNED_MIN,
    ATOMIC_SIGNED_MAX,
    ATOMIC_UNSIGNED_MIN,
    ATOMIC_UNSIGNED_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASK_OR,
    ATOMIC_FLOAT_COMPARE_SWAP,
    ATOMIC_FLOAT_ADD,
    ATOMIC_FLOAT_MIN,
    ATOMIC_FLOAT_MAX,
    ATOMIC_ADD_HALVES,
    ATOMIC_ADD_BRAINS,
    ATOMIC_BARRIER_ARRIVE
} AtomicOperation;

// Reads what an instruction does from its name. Returns false if it is no access that is known.
bool emu_classify_access(IsaOpcode opcode, Access *access);

// What one lane of a load reads, and which bits of that are undefined.
void emu_read_for_lane(Wave *wave, int lane, const Step *step, uint32_t *dwords,
                       uint32_t *undefined);

// The new contents of memory. `second` is the value to compare with, or the second operand of an
// LDS atomic. `mode` gives the handling of denormals.
uint64_t emu_atomic_result(const Access *access, FloatMode mode, uint64_t old, uint64_t data,
                           uint64_t second);

#endif
