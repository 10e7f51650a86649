// Removes instructions whose results nothing reads, and second results that nothing reads.
// Needs blocks in their order, so that a register is read only further on or round a loop.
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

static bool is_read(const MirFunction *function, const bool *read, MirOperand def) {
    if (def.kind != MIR_VIRTUAL || read[def.value] ||
        (function->units.items[def.value].flags & UNIT_VARIABLE))
        return true;
    for (unsigned i = 1; i < def.size; i++)
        if (read[def.value + i])
            return true;
    return false;
}

static bool is_needed(const MirFunction *function, const bool *read, const MirInst *inst,
                      bool scc_is_read) {
    for (unsigned i = 0; i < inst->def_count; i++)
        if (is_read(function, read, mir_defs(inst)[i]))
            return true;
    return must_stay(inst) || (scc_is_read && mir_is(inst, ISA_WRITES_SCC));
}

static void mark_read(bool *read, MirOperand source) {
    if (source.kind != MIR_VIRTUAL)
        return;
    read[source.value] = true;
    for (unsigned unit = 1; unit < source.size; unit++)
        read[source.value + unit] = true;
}

// What comes round a loop is met before its phi is, so it is taken to be needed.
static void mark_back_edges(const MirBlock *block, uint32_t index, bool *read) {
    for (uint32_t i = 0; block->phis.count && i < block->lane_preds.count; i++)
        if (block->lane_preds.items[i] >= index)
            FOR_EACH (MirInst *, phi, block->phis)
                mark_read(read, mir_srcs(*phi)[i]);
}

static void sweep(MirFunction *function, MirInstVector *insts, bool *read) {
    bool scc_is_read = false, has_null = target_has(function->target, FEATURE_NULL_REGISTER);
    uint32_t first_kept = insts->count;
    for (uint32_t at = insts->count; at-- > 0;) {
        MirInst *inst = insts->items[at];
        if (!is_needed(function, read, inst, scc_is_read))
            continue;
        insts->items[--first_kept] = inst;
        scc_is_read = mir_is(inst, ISA_READS_SCC) || (scc_is_read && !mir_is(inst, ISA_WRITES_SCC));
        if (has_null && inst->def_count == 2 && mir_is_valu(inst) &&
            !is_read(function, read, mir_defs(inst)[1]))
            mir_defs(inst)[1] = mir_physical(REG_NULL, mir_defs(inst)[1].size);
        for (uint32_t i = 0; i < inst->src_count; i++)
            mark_read(read, mir_srcs(inst)[i]);
    }
    insts->items += first_kept;
    insts->count -= first_kept;
    insts->capacity -= first_kept;
}

void machine_remove_dead_code(MirFunction *function, Arena *scratch) {
    bool *read = NEW_ARRAY(scratch, bool, function->units.count);
    for (uint32_t block = 0; block < function->blocks.count; block++)
        mark_back_edges(&function->blocks.items[block], block, read);
    for (uint32_t block = function->blocks.count; block-- > 0;) {
        sweep(function, &function->blocks.items[block].insts, read);
        if (function->blocks.items[block].phis.count)
            sweep(function, &function->blocks.items[block].phis, read);
    }
}
