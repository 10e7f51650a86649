// Address-ordered first fit with coalescing, in slabs from malloc. The oldest slab is tried first.
#include "base/pool.h"

#include "base/bits.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { SMALLEST_SLAB = 1 << 20, LARGEST_SLAB = 64 << 20 };

typedef struct Slab {
    struct Slab *newer;
    PoolChunk *free; // by address
    size_t size;     // of the data
    char data[];
} Slab;

void pool_trim(Pool *pool, size_t kept) {
    pthread_mutex_lock(&pool->lock);
    pool->size = 0;
    for (Slab **link = &pool->slabs; *link;) {
        Slab *slab = *link;
        if (pool->size + slab->size > kept && slab->free && slab->free->size == slab->size) {
            *link = slab->newer;
            free(slab);
        } else {
            pool->size += slab->size;
            link = &slab->newer;
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

// Faults on small pages take a third of the time of a very large function. Smaller compilations do
// without: an idle virtual machine can take 5 ms over a huge page's first touch.
static void ask_for_huge_pages(void *memory, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t gap = -(uintptr_t)memory % HUGE_PAGE;
    (void)madvise((char *)memory + gap, (size - gap) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

static Slab *new_slab(Pool *pool, size_t least) {
    size_t size = MAX(least, MIN(2 * pool->size + SMALLEST_SLAB, LARGEST_SLAB));
    Slab *slab = malloc(sizeof *slab + size);
    if (!slab)
        return NULL;
    if (size >= LARGEST_SLAB)
        ask_for_huge_pages(slab, size);
    *slab = (Slab){.free = (PoolChunk *)slab->data, .size = size};
    *slab->free = (PoolChunk){.size = size};
    pool->size += size;
    return slab;
}

static PoolChunk *take_from_slab(Slab *slab, size_t size) {
    for (PoolChunk **link = &slab->free; *link; link = &(*link)->next) {
        PoolChunk *chunk = *link;
        if (chunk->size < size)
            continue;
        *link = chunk->next;
        if (chunk->size - size >= sizeof *chunk) {
            PoolChunk *rest = (PoolChunk *)((char *)chunk + size);
            *rest = (PoolChunk){chunk->next, chunk->size - size};
            *link = rest;
            chunk->size = size;
        }
        return chunk;
    }
    return NULL;
}

PoolChunk *pool_take(Pool *pool, size_t size) {
    PoolChunk *chunk = NULL;
    if (!pool) {
        chunk = malloc(size);
        if (chunk)
            chunk->size = size;
        return chunk;
    }
    pthread_mutex_lock(&pool->lock);
    for (Slab **link = &pool->slabs; !chunk; link = &(*link)->newer) {
        if (!*link)
            *link = new_slab(pool, size);
        if (!*link)
            break;
        chunk = take_from_slab(*link, size);
    }
    pthread_mutex_unlock(&pool->lock);
    return chunk;
}

static void join_to_next(PoolChunk *chunk) {
    if ((char *)chunk + chunk->size == (char *)chunk->next)
        *chunk = (PoolChunk){chunk->next->next, chunk->size + chunk->next->size};
}

static void return_to_slab(Slab *slab, PoolChunk *chunk) {
    PoolChunk *before = NULL, **link = &slab->free;
    for (; *link && *link < chunk; link = &before->next)
        before = *link;
    chunk->next = *link;
    *link = chunk;
    join_to_next(chunk);
    if (before)
        join_to_next(before);
}

void pool_return(Pool *pool, PoolChunk *list) {
    if (!pool || !list) {
        for (PoolChunk *next; list; list = next) {
            next = list->next;
            free(list);
        }
        return;
    }
    pthread_mutex_lock(&pool->lock);
    for (PoolChunk *next; list; list = next) {
        next = list->next;
        Slab *slab = pool->slabs;
        while ((uintptr_t)list - (uintptr_t)slab->data >= slab->size)
            slab = slab->newer;
        return_to_slab(slab, list);
    }
    pthread_mutex_unlock(&pool->lock);
}
