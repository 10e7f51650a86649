// Memory that arenas share. Touching a page for the first time takes as long as compiling an
// instruction, so what one arena frees is the first that another gets. Any thread may use a pool.
#ifndef GFXC_BASE_POOL_H
#define GFXC_BASE_POOL_H

#include <pthread.h>
#include <stddef.h>

// An empty one is `{PTHREAD_MUTEX_INITIALIZER}`.
typedef struct Pool {
    pthread_mutex_t lock;
    struct Slab *slabs;
    size_t size; // of those
} Pool;

typedef struct PoolChunk {
    struct PoolChunk *next;
    size_t size; // with this header
    char data[];
} PoolChunk;

// These two go straight to malloc if the pool is null. `size` is a multiple of 8.
PoolChunk *pool_take(Pool *pool, size_t size); // null if memory ran out
void pool_return(Pool *pool, PoolChunk *list);
// Frees the unused memory past the first `kept` bytes.
void pool_trim(Pool *pool, size_t kept);

#endif
