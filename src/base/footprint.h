// What a machine access touches, in the terms that are left once pointers have become integers.
#ifndef GFXC_BASE_FOOTPRINT_H
#define GFXC_BASE_FOOTPRINT_H

#include <stdbool.h>
#include <stdint.h>

// All zeros is anything at all.
typedef struct Footprint {
    int64_t start, end; // in bytes from the base
    uint32_t base;      // a value of legal IR, or 0 if it is not known
    uint8_t object;     // as IrAccess has it
} Footprint;

// Of two accesses of one address space, by one work-item.
static inline bool footprints_may_overlap(const Footprint *a, const Footprint *b) {
    if (a->base && a->base == b->base)
        return a->start < b->end && b->start < a->end;
    return !a->object || !b->object || a->object == b->object;
}

#endif
