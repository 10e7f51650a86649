// Looks at 16 bytes of the source at a time.
#ifndef GFXC_READ_TEXT_SCAN_H
#define GFXC_READ_TEXT_SCAN_H

#include "read/text/lexer.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHUNK_SIZE = 16 };

// A comparison of these gives -1 in each byte for which it holds, and 0 in the others.
typedef signed char Chunk __attribute__((vector_size(CHUNK_SIZE)));

static inline Chunk chunk_from(const void *bytes) {
    Chunk chunk;
    memcpy(&chunk, bytes, sizeof chunk);
    return chunk;
}

// Past the source's end come newlines.
static inline Chunk chunk_at(const Lexer *lexer, const char *at) {
    ptrdiff_t left = lexer->last - at;
    return chunk_from(left >= CHUNK_SIZE ? at : lexer->ending + CHUNK_SIZE - left);
}

// A bit for each byte of a comparison's result.
static inline unsigned chunk_mask(Chunk tests) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)tests);
#else
    unsigned mask = 0;
    for (unsigned i = 0; i < CHUNK_SIZE; i++)
        mask |= (tests[i] & 1U) << i;
    return mask;
#endif
}

// The first byte for which a comparison holds, or CHUNK_SIZE.
static inline unsigned chunk_first(Chunk tests) {
    return (unsigned)__builtin_ctz(chunk_mask(tests) | 1U << CHUNK_SIZE);
}

// Brackets, and the starts of strings and comments.
static inline Chunk chunk_marks(Chunk chunk) {
    Chunk folded = chunk | 0x20; // which makes a square bracket a brace
    return ((chunk | 1) == ')') | (folded == '{') | (folded == '}') | (chunk == '"') |
           (chunk == ';');
}

// A hash of so many bits, of the text up to a character, to any metadata or to the line's end.
static inline uint32_t hash_up_to(const Lexer *lexer, const char *at, signed char stop,
                                  unsigned bits) {
    enum { MOST_CHUNKS = 12 };
    static const Chunk places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Chunk mixed = {0};
    for (unsigned i = 0, length = CHUNK_SIZE; length == CHUNK_SIZE && i < MOST_CHUNKS; i++) {
        Chunk chunk = chunk_at(lexer, at + i * CHUNK_SIZE);
        length = chunk_first((chunk == stop) | (chunk == '!') | (chunk == '\n'));
        mixed ^= chunk & (places < (signed char)length);
    }
    uint64_t halves[2];
    memcpy(halves, &mixed, sizeof halves);
    return (uint32_t)((halves[0] * 0xd6e8feb86659fd93 + halves[1]) * 0x9e3779b97f4a7c15 >>
                      (64 - bits));
}

// Whether the text at `at` repeats so many bytes from an earlier place in the source.
static inline bool repeats_text(const Lexer *lexer, const char *at, uint32_t earlier,
                                uint32_t length) {
    if (lexer->last - at < (ptrdiff_t)length + CHUNK_SIZE)
        return false;
    for (uint32_t done = 0;; done += CHUNK_SIZE) {
        unsigned same =
            chunk_first(chunk_from(at + done) != chunk_from(lexer->source + earlier + done));
        if (done + same >= length)
            return true;
        if (same < CHUNK_SIZE)
            return false;
    }
}

#endif
