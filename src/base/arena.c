#include "base/arena.h"

#include "base/bits.h"

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20 };

#ifdef __SANITIZE_ADDRESS__ // which must see each block allocated and freed
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

static Pool *pool_of(const Arena *arena) {
    return IS_SANITIZED ? NULL : arena->pool;
}

static PoolChunk *add_chunk(Arena *arena, size_t size) {
    PoolChunk *chunk = size < SIZE_MAX / 2 ? pool_take(pool_of(arena), sizeof *chunk + size) : NULL;
    if (!chunk)
        diag_fail(arena->diag, NO_LOCATION, "out of memory");
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->size += chunk->size;
    return chunk;
}

// arena_allocate never fills a chunk to its last byte.
void arena_reserve(Arena *arena, size_t size) {
    PoolChunk *chunk = add_chunk(arena, size + arena_rounded(1));
    arena->next = chunk->data;
    arena->end = (char *)chunk + chunk->size;
}

// A large block gets a chunk of its own, and leaves the rest of the present one for small blocks.
void *arena_allocate_slowly(Arena *arena, size_t size) {
    size_t usual = MIN(MAX(arena->size / 4 & ~(size_t)7, SMALLEST_CHUNK), LARGEST_CHUNK);
    if (size > usual / 4 || IS_SANITIZED)
        return add_chunk(arena, size)->data;
    arena_reserve(arena, usual - sizeof(PoolChunk) - arena_rounded(1));
    arena->next += size;
    return arena->chunks->data;
}

void arena_reset(Arena *arena) {
    // Between the passes of a small function, the one chunk is not worth a visit to the pool.
    if (arena->end && arena->size == SMALLEST_CHUNK)
        arena->next = arena->chunks->data;
    else
        arena_free(arena);
}

void arena_free(Arena *arena) {
    pool_return(pool_of(arena), arena->chunks);
    *arena = (Arena){.diag = arena->diag, .pool = arena->pool};
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void *vector_grow(Arena *arena, const void *items, size_t item_size, uint32_t count, size_t wanted,
                  uint32_t *capacity) {
    if (wanted > UINT32_MAX / 2)
        diag_fail(arena->diag, NO_LOCATION, "the input is too large");
    size_t doubled = *capacity ? 2 * (size_t)*capacity : 4;
    *capacity = (uint32_t)(wanted > doubled ? wanted : doubled);
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
