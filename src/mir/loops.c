#include "mir/loops.h"

const MirNesting *find_nesting(const MirFunction *function, Arena *arena) {
    const MirBlock *blocks = function->blocks.items;
    MirNesting *nesting = NEW_UNSET(arena, MirNesting, function->blocks.count);
    for (uint32_t index = 0, loop = 0; index < function->blocks.count; index++) {
        while (loop && blocks[loop].loop_end <= index)
            loop = nesting[loop].outer_loop;
        nesting[index] = (MirNesting){blocks[index].loop_end ? index : loop, loop};
        loop = nesting[index].loop;
    }
    return nesting;
}
