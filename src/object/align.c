// Where a small loop should start, for the sake of instruction fetch.
#include "object/parts.h"

// In dwords.
enum { FETCH_WINDOW = 8, CACHE_LINE = 16, LINES_KEPT = 3 };

// Past `most`, any number that is greater.
static uint32_t loop_size(const MirFunction *function, uint32_t header, uint32_t most) {
    const MirBlock *blocks = function->blocks.items;
    uint32_t size = 0;
    for (uint32_t block = header; block < blocks[header].loop_end && size <= most; block++) {
        if (blocks[block].insts.count > 2 * most || block > header + most)
            return most + 1;
        FOR_EACH (MirInst *, inst, blocks[block].insts)
            size += object_size_in_words(function, inst);
    }
    return size;
}

static uint32_t first_size(const MirFunction *function, const MirBlock *block) {
    FOR_EACH (MirInst *, inst, block->insts)
        if (object_has_code(*inst))
            return object_size_in_words(function, inst);
    return 0;
}

uint32_t object_loop_alignment(const MirFunction *function, uint32_t header, uint32_t start) {
    if (target_has(function->target, FEATURE_FETCH_WINDOWS))
        return start % FETCH_WINDOW + first_size(function, &function->blocks.items[header]) >
                       FETCH_WINDOW
                   ? FETCH_WINDOW
                   : 1;
    if (!target_has(function->target, FEATURE_LOOP_BUFFER))
        return 1;
    uint32_t size = loop_size(function, header, LINES_KEPT * CACHE_LINE);
    bool saves_a_line =
        divide_up(start % CACHE_LINE + size, CACHE_LINE) > divide_up(size, CACHE_LINE);
    return size > CACHE_LINE && size <= LINES_KEPT * CACHE_LINE && saves_a_line ? CACHE_LINE : 1;
}
