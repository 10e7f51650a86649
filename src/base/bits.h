// Arithmetic on bits, and bit sets as plain arrays of words.
#ifndef GFXC_BASE_BITS_H
#define GFXC_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t low_mask(unsigned width) {
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

// The width is 1 to 64.
static inline int64_t sign_extend(uint64_t value, unsigned width) {
    return (int64_t)(value << ((64 - width) & 63)) >> ((64 - width) & 63);
}

static inline unsigned trailing_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

// The position of the highest set bit, plus one.
static inline unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline unsigned population(uint64_t value) {
    return (unsigned)__builtin_popcountll(value);
}

static inline bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

// The alignment is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t bitset_words(size_t bits) {
    return (bits + 63) / 64;
}

static inline bool bitset_has(const uint64_t *set, uint32_t bit) {
    return set[bit / 64] >> (bit % 64) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t bit) {
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void bitset_remove(uint64_t *set, uint32_t bit) {
    set[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

#endif
