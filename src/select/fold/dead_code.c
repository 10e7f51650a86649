// Removes instructions whose results nothing reads, and second results that nothing reads.
// Needs blocks in their order, so that a register is read only further on or round a loop.
#include "select/fold/folder.h"
#include "select/fold/passes.h"

static bool must_stay(const MirInst *inst) {
    switch (inst->opcode) {
    case MIR_COPY:
    case MIR_PHI:
    case MIR_IMPLICIT_DEF:
    case MIR_SYMBOL_ADDRESS: return false;
    default:
        return mir_is_pseudo(inst) || (inst->flags & MIR_VOLATILE) ||
               mir_is(inst, ISA_STORES | ISA_BRANCH | ISA_SIDE_EFFECTS | ISA_WRITES_EXEC) ||
               (!inst->def_count && !mir_is(inst, ISA_WRITES_SCC));
    }
}

static bool is_read(const MirFunction *function, const uint32_t *uses, MirOperand def) {
    if (def.kind != MIR_VIRTUAL || uses[def.value] ||
        (function->units.items[def.value].flags & UNIT_VARIABLE))
        return true;
    for (unsigned i = 1; i < def.size; i++)
        if (uses[def.value + i])
            return true;
    return false;
}

static bool is_needed(const MirFunction *function, const uint32_t *uses, const MirInst *inst,
                      bool scc_is_read) {
    for (unsigned i = 0; i < inst->def_count; i++)
        if (is_read(function, uses, mir_defs(inst)[i]))
            return true;
    return must_stay(inst) || (scc_is_read && mir_is(inst, ISA_WRITES_SCC));
}

// What comes round a loop is met before its phi is, so it is taken to be needed.
static void count_back_edges(const MirBlock *block, uint32_t index, uint32_t *uses) {
    for (uint32_t i = 0; block->phis.count && i < block->lane_preds.count; i++)
        if (block->lane_preds.items[i] >= index)
            FOR_EACH (MirInst *, phi, block->phis)
                count_uses(uses, mir_srcs(*phi)[i], 1);
}

static void sweep_phis(MirFunction *function, uint32_t index, uint32_t *uses) {
    MirBlock *block = &function->blocks.items[index];
    uint32_t kept = 0;
    FOR_EACH (MirInst *, phi, block->phis) {
        bool stays = is_read(function, uses, mir_defs(*phi)[0]);
        for (uint32_t i = 0; i < (*phi)->src_count; i++) {
            bool is_counted = block->lane_preds.items[i] >= index;
            count_uses(uses, mir_srcs(*phi)[i], stays - is_counted);
        }
        if (stays)
            block->phis.items[kept++] = *phi;
    }
    block->phis.count = kept;
}

static void sweep(MirFunction *function, MirInstVector *insts, uint32_t *uses) {
    bool scc_is_read = false, has_null = target_has(function->target, FEATURE_NULL_REGISTER);
    uint32_t first_kept = insts->count;
    for (uint32_t at = insts->count; at-- > 0;) {
        MirInst *inst = insts->items[at];
        if (!is_needed(function, uses, inst, scc_is_read))
            continue;
        insts->items[--first_kept] = inst;
        scc_is_read = mir_is(inst, ISA_READS_SCC) || (scc_is_read && !mir_is(inst, ISA_WRITES_SCC));
        if (has_null && inst->def_count == 2 && mir_is_valu(inst) &&
            !is_read(function, uses, mir_defs(inst)[1]))
            mir_defs(inst)[1] = mir_physical(REG_NULL, mir_defs(inst)[1].size);
        for (uint32_t i = 0; i < inst->src_count; i++)
            count_uses(uses, mir_srcs(inst)[i], 1);
    }
    insts->items += first_kept;
    insts->count -= first_kept;
    insts->capacity -= first_kept;
}

uint32_t *machine_remove_dead_code(MirFunction *function, Arena *arena) {
    uint32_t *uses = NEW_ARRAY(arena, uint32_t, function->units.count);
    for (uint32_t block = 0; block < function->blocks.count; block++)
        count_back_edges(&function->blocks.items[block], block, uses);
    for (uint32_t block = function->blocks.count; block-- > 0;) {
        sweep(function, &function->blocks.items[block].insts, uses);
        sweep_phis(function, block, uses);
    }
    return uses;
}
