// Address-ordered first fit with coalescing, in slabs from malloc. The oldest slab is tried first.
#include "base/pool.h"

#include "base/bits.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SMALLEST_SLAB = 1 << 20, LARGEST_SLAB = 64 << 20, MOST_KEPT = 256 << 20 };

#ifdef __SANITIZE_ADDRESS__ // which must see each block freed
enum { SHARES_MEMORY = false };
#else
enum { SHARES_MEMORY = true };
#endif

typedef struct Slab {
    struct Slab *newer;
    PoolChunk *free; // by address
    size_t size;     // of the data
    char data[];
} Slab;

struct Pool {
    pthread_mutex_t lock;
    Slab *slabs;
    size_t size; // of those
    size_t holders;
};

Pool *pool_hold(Pool *pool) {
    if (!pool) {
        pool = malloc(sizeof *pool);
        if (pool)
            *pool = (Pool){PTHREAD_MUTEX_INITIALIZER, .holders = 1};
        return pool;
    }
    pthread_mutex_lock(&pool->lock);
    pool->holders++;
    pthread_mutex_unlock(&pool->lock);
    return pool;
}

// Frees the unused slabs that end past the first `kept` bytes.
static void trim(Pool *pool, size_t kept) {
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
}

static void unlock_or_free(Pool *pool) {
    if (!pool->holders)
        trim(pool, 0);
    bool is_finished = !pool->holders && !pool->slabs;
    pthread_mutex_unlock(&pool->lock);
    if (is_finished)
        free(pool);
}

void pool_release(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->holders--;
    trim(pool, MOST_KEPT);
    unlock_or_free(pool);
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
    if (!pool || !SHARES_MEMORY) {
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
    if (!pool || !SHARES_MEMORY || !list) {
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
    unlock_or_free(pool);
}
