// Bump allocation, and vectors that grow in an arena. Running out of memory is a diag_fail.
#ifndef GFXC_BASE_ARENA_H
#define GFXC_BASE_ARENA_H

#include "base/diag.h"
#include "base/pool.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// An empty arena is `(Arena){.diag = diag}`.
typedef struct Arena {
    char *next, *end;
    PoolChunk *chunks;
    size_t size; // of those
    Diag *diag;
    Pool *pool; // or null
} Arena;

void *arena_allocate_slowly(Arena *arena, size_t size);
// Gives an empty arena one chunk, for blocks whose rounded sizes come to `size`.
void arena_reserve(Arena *arena, size_t size);
// Both end every allocation, whose memory may go at once to another arena or thread.
void arena_reset(Arena *arena); // may keep a little
void arena_free(Arena *arena);

static inline size_t arena_rounded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

// Uninitialised, aligned to 8 bytes, never null.
static inline void *arena_allocate(Arena *arena, size_t size) {
    size = arena_rounded(size);
#ifndef __SANITIZE_ADDRESS__ // which wants a guarded block for each allocation
    if (size < (size_t)(arena->end - arena->next)) {
        void *memory = arena->next;
        arena->next += size;
        return memory;
    }
#endif
    return arena_allocate_slowly(arena, size);
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size);

#define NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (size_t)(count)))
#define NEW_UNSET(arena, Type, count)                                                              \
    ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

// A vector starts as all zeros. Growth moves the items, so hold indices across a push.
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef VECTOR(uint32_t) IndexVector;

void *vector_grow(Arena *arena, const void *items, size_t item_size, uint32_t count, size_t wanted,
                  uint32_t *capacity);

// Makes room for `extra` more items.
#define RESERVE(arena, vector, extra)                                                              \
    ((size_t)(vector).count + (extra) > (vector).capacity                                          \
         ? (void)((vector).items =                                                                 \
                      vector_grow(arena, (vector).items, sizeof *(vector).items, (vector).count,   \
                                  (size_t)(vector).count + (extra), &(vector).capacity))           \
         : (void)0)
// Gives a vector items of its own, and room for at least one more.
#define UNSHARE(arena, vector, extra) ((vector).capacity = 0, RESERVE(arena, vector, extra))
// The item must not read the vector's count or push to the same vector.
#define PUSH(arena, vector, ...)                                                                   \
    (RESERVE(arena, vector, 1), (void)((vector).items[(vector).count++] = (__VA_ARGS__)))
#define LAST(vector) ((vector).items[(vector).count - 1])
// `item` points at each item in turn. The vector must not grow meanwhile.
#define FOR_EACH(Type, item, vector)                                                               \
    for (__typeof__(Type) *item = (vector).items,                                                  \
                          *item##_end = (vector).count ? item + (vector).count : item;             \
         item != item##_end; item++)

// The index of the first of some ascending numbers that is at least `wanted`, or else `count`.
static inline uint32_t lower_bound(const uint32_t *numbers, uint32_t count, uint32_t wanted) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (numbers[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
