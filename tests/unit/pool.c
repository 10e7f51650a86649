// The pool under arenas: chunks never overlap, and what is returned is joined and used again.
#include "base/pool.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static PoolChunk *take_filled(Pool *pool, size_t size, int byte) {
    PoolChunk *chunk = pool_take(pool, size);
    assert_non_null(chunk);
    assert_true(chunk->size >= size);
    chunk->next = NULL;
    memset(chunk->data, byte, chunk->size - sizeof *chunk);
    return chunk;
}

static void return_filled(Pool *pool, PoolChunk *chunk, int byte) {
    assert_int_equal((unsigned char)chunk->data[0], byte);
    assert_memory_equal(chunk->data, chunk->data + 1, chunk->size - sizeof *chunk - 1);
    pool_return(pool, chunk);
}

static void chunks_keep_their_contents(void **state) {
    (void)state;
    enum { PLACES = 64, TURNS = 4000 };
    Pool *pool = &(Pool){PTHREAD_MUTEX_INITIALIZER};
    PoolChunk *chunks[PLACES] = {0};
    uint32_t random = 1;
    for (unsigned turn = 0; turn < TURNS; turn++) {
        random = random * 1664525 + 1013904223;
        int place = (int)(random >> 26);
        if (chunks[place])
            return_filled(pool, chunks[place], place);
        size_t words = 4 + (random >> 8 & 0x3ffff) % (1U << turn % 18);
        chunks[place] = take_filled(pool, 8 * words, place);
    }
    pool_trim(pool, 0);
    for (int place = 0; place < PLACES; place++)
        return_filled(pool, chunks[place], place);
    pool_trim(pool, 0);
    assert_int_equal(pool->size, 0);
}

static void neighbours_are_joined(void **state) {
    (void)state;
    enum { COUNT = 3, SIZE = 4096 };
    Pool *pool = &(Pool){PTHREAD_MUTEX_INITIALIZER};
    PoolChunk *chunks[COUNT];
    for (int i = 0; i < COUNT; i++)
        chunks[i] = take_filled(pool, SIZE, i);
    PoolChunk *fence = take_filled(pool, SIZE, COUNT);
    uintptr_t start = (uintptr_t)chunks[0];
    for (int i = 0; i < COUNT; i++) // the middle one last
        return_filled(pool, chunks[2 * i % COUNT], 2 * i % COUNT);
    PoolChunk *whole = take_filled(pool, (size_t)COUNT * SIZE, 0);
    assert_int_equal((uintptr_t)whole, start);
    return_filled(pool, whole, 0);
    return_filled(pool, fence, COUNT);
    pool_trim(pool, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_keep_their_contents),
        cmocka_unit_test(neighbours_are_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
