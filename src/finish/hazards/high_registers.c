// Inserts s_set_vgpr_msb (mir/high_vgprs.h). A block is cut into the longest runs of instructions
// that agree on one setting. The setting is zero as a block starts and ends.
#include "finish/hazards/hazards.h"
#include "mir/high_vgprs.h"

static const HighBits all_zero = {UINT8_MAX, 0};

static bool is_setreg(const MirInst *inst) {
    return inst->opcode == S_SETREG_B32 || inst->opcode == S_SETREG_IMM32_B32;
}

// The setting is a part of the mode, which s_setreg may write.
static HighBits needs_of_group(const MirBlock *block, uint32_t index) {
    HighBits needed = {0};
    for (uint32_t end = group_end(block, index); index < end; index++) {
        const MirInst *inst = block->insts.items[index];
        bool leaves = mir_is(inst, ISA_BRANCH) || inst->opcode == S_SETPC_B64 ||
                      inst->opcode == S_SWAPPC_B64 || mir_falls_into_epilogue(inst);
        needed =
            high_bits_of_both(needed, leaves || is_setreg(inst) || inst->opcode == S_SET_VGPR_MSB
                                          ? all_zero
                                          : mir_high_bits(inst));
    }
    return needed;
}

// The hardware drops an s_set_vgpr_msb that comes straight after a write of the mode.
static bool may_follow_setreg(const MirBlock *block, uint32_t index) {
    while (index && mir_is_pseudo(block->insts.items[index - 1]))
        index--;
    return !index || is_setreg(block->insts.items[index - 1]);
}

static void set_bits(MirFunction *function, const MirBlock *block, Insertions *insertions,
                     uint32_t before, unsigned old, unsigned bits) {
    if (bits == old)
        return;
    if (may_follow_setreg(block, before))
        insert_control(function, insertions, before, S_NOP, 0);
    insert_control(function, insertions, before, S_SET_VGPR_MSB, old << MSB_OLD_SHIFT | bits);
}

static void reach_in_block(MirFunction *function, const MirBlock *block, Insertions *insertions) {
    HighBits run = all_zero;
    unsigned setting = 0;
    for (uint32_t at = 0, start = 0;; at = group_end(block, at)) {
        bool is_end = at == block->insts.count;
        HighBits needed = is_end ? all_zero : needs_of_group(block, at);
        if (!is_end && high_bits_agree(run, needed)) {
            run = high_bits_of_both(run, needed);
            continue;
        }
        unsigned next = (setting & ~run.mask) | run.bits;
        set_bits(function, block, insertions, start, setting, next);
        setting = next;
        if (is_end)
            break;
        run = needed;
        start = at;
    }
    if (block->wave_succs.count)
        set_bits(function, block, insertions, block->insts.count, setting, 0);
}

void reach_high_registers(MirFunction *function) {
    Insertions insertions = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        reach_in_block(function, block, &insertions);
        apply_insertions(function, block, &insertions);
    }
}
