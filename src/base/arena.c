#include "base/arena.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char data[];
};

enum { FIRST_CHUNK_SIZE = 64 << 10, LARGEST_CHUNK_SIZE = 16 << 20 };

#ifdef __SANITIZE_ADDRESS__ // which must see each block freed
enum { MOST_POOLED = 0 };
#else
enum { MOST_POOLED = 256 << 20 };
#endif

struct ArenaPool {
    pthread_mutex_t lock;
    ArenaChunk *chunks;
    size_t size;    // of those
    size_t holders; // its creator, and each arena that has a chunk
};

// The smallest that is large enough, or null.
static ArenaChunk *take_chunk(ArenaChunk **list, size_t size) {
    ArenaChunk **best = NULL;
    for (ArenaChunk **link = list; *link; link = &(*link)->older)
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
    ArenaChunk *chunk = best ? *best : NULL;
    if (chunk)
        *best = chunk->older;
    return chunk;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

ArenaPool *arena_pool_create(void) {
    ArenaPool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (ArenaPool){PTHREAD_MUTEX_INITIALIZER, .holders = 1};
    return pool;
}

// One holder lets go, and hands back its chunks.
static void return_to_pool(ArenaPool *pool, ArenaChunk *chunks) {
    pthread_mutex_lock(&pool->lock);
    while (chunks && MOST_POOLED && pool->size + chunks->size <= MOST_POOLED) {
        ArenaChunk *chunk = chunks;
        chunks = chunk->older;
        chunk->older = pool->chunks;
        pool->chunks = chunk;
        pool->size += chunk->size;
    }
    bool is_last = --pool->holders == 0;
    pthread_mutex_unlock(&pool->lock);
    free_chunks(chunks);
    if (is_last) {
        free_chunks(pool->chunks);
        free(pool);
    }
}

void arena_pool_release(ArenaPool *pool) {
    return_to_pool(pool, NULL);
}

static ArenaChunk *take_from_pool(ArenaPool *pool, size_t size) {
    pthread_mutex_lock(&pool->lock);
    ArenaChunk *chunk = take_chunk(&pool->chunks, size);
    pool->size -= chunk ? chunk->size : 0;
    pthread_mutex_unlock(&pool->lock);
    return chunk;
}

static void hold_pool(ArenaPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->holders++;
    pthread_mutex_unlock(&pool->lock);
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

static ArenaChunk *new_chunk(const Arena *arena, size_t size) {
    ArenaChunk *chunk = arena->pool ? take_from_pool(arena->pool, size) : NULL;
    if (!chunk) {
        chunk = size < SIZE_MAX / 2 ? malloc(sizeof *chunk + size) : NULL;
        if (!chunk)
            diag_fail(arena->diag, NO_LOCATION, "out of memory");
        if (size >= LARGEST_CHUNK_SIZE / 4)
            ask_for_huge_pages(chunk, size);
        chunk->size = size;
    }
    if (arena->pool && !arena->chunks && !arena->spare)
        hold_pool(arena->pool);
    return chunk;
}

void *arena_allocate_slowly(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_chunk(&arena->spare, size);
    if (!chunk)
        chunk = new_chunk(arena, next_chunk_size(arena, size));
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->data + size;
    arena->end = chunk->data + chunk->size;
    return chunk->data;
}

static void make_all_spare(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
    }
    arena->next = arena->end = NULL;
}

void arena_reset(Arena *arena) {
#ifdef __SANITIZE_ADDRESS__
    arena_free(arena);
#else
    make_all_spare(arena);
#endif
}

void arena_free(Arena *arena) {
    make_all_spare(arena);
    if (arena->pool && arena->spare)
        return_to_pool(arena->pool, arena->spare);
    else
        free_chunks(arena->spare);
    arena->spare = NULL;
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
