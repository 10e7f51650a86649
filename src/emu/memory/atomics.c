// What each atomic operation leaves in memory.
#include "emu/memory/access.h"

#include "base/bits.h"

#include <math.h>

static uint64_t add_floats(FloatMode mode, uint64_t old, uint64_t data) {
    double a = emu_float_widen(mode, old), b = emu_float_widen(mode, data);
    if (isnan(a) || isnan(b))
        return emu_float_narrow(mode, float_quiet(isnan(a) ? a : b));
    double sum = emu_float_fma(mode, a, 1, b);
    return emu_float_narrow(mode, isnan(sum) ? float_default_nan() : sum);
}

static uint64_t add_pairs(FloatFormat format, uint64_t old, uint64_t data) {
    FloatMode mode = {.format = format};
    return add_floats(mode, old, data) | add_floats(mode, old >> 16, data >> 16) << 16;
}

static uint64_t float_result(const Access *access, FloatMode mode, uint64_t old, uint64_t data,
                             uint64_t second) {
    mode.format = access->bytes == 8 ? FLOAT_DOUBLE : FLOAT_SINGLE;
    mode.rounding = ROUND_NEAREST;
    double a = emu_float_widen(mode, old), b = emu_float_widen(mode, data);
    switch (access->atomic) {
    case ATOMIC_FLOAT_COMPARE_SWAP: return a == emu_float_widen(mode, second) ? data : old;
    case ATOMIC_FLOAT_MIN: return emu_float_narrow(mode, emu_float_min(mode, a, b));
    case ATOMIC_FLOAT_MAX: return emu_float_narrow(mode, emu_float_max(mode, a, b));
    case ATOMIC_ADD_HALVES: return add_pairs(FLOAT_HALF, old, data);
    case ATOMIC_ADD_BRAINS: return add_pairs(FLOAT_BRAIN, old, data);
    default: return add_floats(mode, old, data);
    }
}

// A barrier in LDS has the arrivals that it still awaits, less one, in its low 29 bits, and its
// phase in the next three. The borrow out of the count changes the phase, and the count starts
// again from bits 32 to 47.
static uint64_t after_arrivals(uint64_t state, uint32_t arrivals) {
    enum { COUNT_BITS = 29 };
    uint32_t low = (uint32_t)state - arrivals;
    if (low >> (COUNT_BITS - 1) & 1)
        low = (low & ~(uint32_t)low_mask(COUNT_BITS)) | (uint16_t)(state >> 32);
    return (state & ~low_mask(32)) | low;
}

uint64_t emu_atomic_result(const Access *access, FloatMode mode, uint64_t old, uint64_t data,
                           uint64_t second) {
    bool is_less = sign_extend(data, 8u * access->bytes) < sign_extend(old, 8u * access->bytes);
    switch ((AtomicOperation)access->atomic) {
    case ATOMIC_SWAP: return data;
    case ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUBTRACT: return old - data;
    case ATOMIC_SUBTRACT_REVERSED: return data - old;
    case ATOMIC_SUBTRACT_CLAMPED: return old < data ? 0 : old - data;
    case ATOMIC_SUBTRACT_IF_ENOUGH: return old < data ? old : old - data;
    case ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    case ATOMIC_WRAP: return old >= data ? old - data : old + second;
    case ATOMIC_SIGNED_MIN: return is_less ? data : old;
    case ATOMIC_SIGNED_MAX: return is_less ? old : data;
    case ATOMIC_UNSIGNED_MIN: return MIN(old, data);
    case ATOMIC_UNSIGNED_MAX: return MAX(old, data);
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASK_OR: return (old & ~data) | second;
    case ATOMIC_BARRIER_ARRIVE: return after_arrivals(old, (uint32_t)data);
    default: return float_result(access, mode, old, data, second);
    }
}
