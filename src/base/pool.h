// Memory that arenas share. Touching a page for the first time takes as long as compiling an
// instruction, so what one arena frees is the first that another gets. Any thread may use a pool.
#ifndef GFXC_BASE_POOL_H
#define GFXC_BASE_POOL_H

#include <stddef.h>

typedef struct Pool Pool;

typedef struct PoolChunk {
    struct PoolChunk *next;
    size_t size; // with this header
    char data[];
} PoolChunk;

// Returns `pool` with one more holder, or a new pool if it is null. Null if memory ran out.
Pool *pool_hold(Pool *pool);
// The pool lasts until it has no holder and all its chunks are back. Takes null too.
void pool_release(Pool *pool);

// These two go straight to malloc if the pool is null. `size` is a multiple of 8.
PoolChunk *pool_take(Pool *pool, size_t size); // null if memory ran out
void pool_return(Pool *pool, PoolChunk *list);

#endif
