#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char data[];
};

enum { FIRST_CHUNK_SIZE = 64 << 10, LARGEST_CHUNK_SIZE = 16 << 20 };

static ArenaChunk *take_spare(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->older;
            return chunk;
        }
    }
    return NULL;
}

static size_t next_chunk_size(const Arena *arena, size_t size) {
#ifdef __SANITIZE_ADDRESS__
    (void)arena;
    return size;
#else
    size_t usual = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK_SIZE;
    usual = usual < LARGEST_CHUNK_SIZE ? usual : LARGEST_CHUNK_SIZE;
    return size > usual ? size : usual;
#endif
}

// Faults on small pages take a third of the time of a very large function.
static void ask_for_huge_pages(void *memory, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t gap = -(uintptr_t)memory % HUGE_PAGE;
    (void)madvise((char *)memory + gap, (size - gap) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *arena_allocate_slowly(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_spare(arena, size);
    if (!chunk) {
        size_t chunk_size = next_chunk_size(arena, size);
        chunk = chunk_size < SIZE_MAX / 2 ? malloc(sizeof *chunk + chunk_size) : NULL;
        if (!chunk)
            diag_fail(arena->diag, NO_LOCATION, "out of memory");
        if (chunk_size >= LARGEST_CHUNK_SIZE / 4)
            ask_for_huge_pages(chunk, chunk_size);
        chunk->size = chunk_size;
    }
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->data + size;
    arena->end = chunk->data + chunk->size;
    return chunk->data;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena) {
#ifdef __SANITIZE_ADDRESS__
    arena_free(arena);
#endif
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
    }
    arena->next = arena->end = NULL;
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunks);
    free_chunks(arena->spare);
    *arena = (Arena){.diag = arena->diag};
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
