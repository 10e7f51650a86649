#include "mir/phis.h"

PhiInputs *find_phi_inputs(const MirFunction *function, Arena *arena) {
    PhiInputs *inputs = NEW_ARRAY(arena, PhiInputs, function->blocks.count);
    FOR_EACH (const MirBlock, block, function->blocks) {
        for (uint32_t i = 0; block->phis.count && i < block->lane_preds.count; i++) {
            PhiInputs *list = &inputs[block->lane_preds.items[i]];
            RESERVE(arena, *list, block->phis.count);
            FOR_EACH (MirInst *, phi, block->phis)
                list->items[list->count++] = (PhiInput){*phi, &mir_srcs(*phi)[i]};
        }
    }
    return inputs;
}

uint32_t mir_block_end(const MirBlock *block) {
    uint32_t end = block->insts.count;
    while (end && ((block->insts.items[end - 1]->flags & MIR_BLOCK_END) ||
                   mir_is(block->insts.items[end - 1], ISA_BRANCH)))
        end--;
    return end;
}
