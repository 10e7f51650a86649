// A priority queue of numbers in a vector, whose first item is the least.
#ifndef GFXC_BASE_HEAP_H
#define GFXC_BASE_HEAP_H

#include "base/arena.h"

static inline void heap_push(Arena *arena, IndexVector *heap, uint32_t key) {
    uint32_t at = heap->count;
    PUSH(arena, *heap, key);
    for (; at && heap->items[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

static inline uint32_t heap_pop(IndexVector *heap) {
    uint32_t least = heap->items[0], key = heap->items[--heap->count], at = 0;
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = key;
    return least;
}

#endif
