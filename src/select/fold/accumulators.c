// gfx908's matrix instructions accumulate only in AGPRs, and the selector copies each result to
// VGPRs. This takes the copies out of chains and loops, so that a value leaves the AGPRs only where
// another kind of instruction reads it.
#include "mir/insertions.h"
#include "select/fold/folder.h"
#include "select/fold/passes.h"

typedef struct Origin {
    uint32_t unit;       // the AGPR that a VGPR is a copy of, plus one; or 0
    uint32_t loop_depth; // of the copy
} Origin;

typedef struct Keeper {
    MirFunction *function;
    Origin *origins; // for the units that there were at first
    uint32_t unit_count;
    Insertions copies;
} Keeper;

static void note_copy(const Keeper *keeper, const MirInst *copy, const MirBlock *block) {
    MirOperand to = mir_defs(copy)[0], from = mir_srcs(copy)[0];
    if (to.kind != MIR_VIRTUAL || to.bank != BANK_VGPR || from.kind != MIR_VIRTUAL ||
        from.bank != BANK_AGPR || mir_is_variable(keeper->function, to.value) ||
        mir_is_variable(keeper->function, from.value))
        return;
    for (unsigned i = 0; i < to.size; i++)
        keeper->origins[to.value + i] = (Origin){from.value + i + 1, block->loop_depth};
}

// The AGPRs that it is a copy of. Its kind is MIR_NONE if there are none.
static MirOperand origin_of(const Keeper *keeper, MirOperand operand) {
    if (operand.kind != MIR_VIRTUAL || operand.value >= keeper->unit_count)
        return (MirOperand){0};
    const Origin *origins = &keeper->origins[operand.value];
    for (unsigned i = 0; i < operand.size; i++)
        if (!origins[i].unit || origins[i].unit != origins->unit + i ||
            (i && !keeper->function->units.items[origins[i].unit - 1].offset))
            return (MirOperand){0};
    return (MirOperand){origins->unit - 1, MIR_VIRTUAL, operand.size, 0, BANK_AGPR};
}

static bool takes_from_agprs(const Keeper *keeper, const MirInst *phi) {
    for (uint32_t i = 0; mir_defs(phi)[0].bank == BANK_VGPR && i < phi->src_count; i++)
        if (origin_of(keeper, mir_srcs(phi)[i]).kind)
            return true;
    return false;
}

static void move_phis(Keeper *keeper, MirBlock *block) {
    MirFunction *function = keeper->function;
    FOR_EACH (MirInst *, phi, block->phis) {
        if (!takes_from_agprs(keeper, *phi))
            continue;
        MirOperand old = mir_defs(*phi)[0];
        mir_defs(*phi)[0] = mir_new_register(function, BANK_AGPR, old.size);
        MirInst *copy = mir_create_copy(function, old, mir_defs(*phi)[0], (*phi)->location);
        note_copy(keeper, copy, block);
        PUSH(function->arena, keeper->copies, (Insertion){0, copy});
    }
    apply_insertions(function, block, &keeper->copies);
}

static void read_origins(const Keeper *keeper, MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand origin = origin_of(keeper, mir_srcs(inst)[i]);
        if (origin.kind && !mir_srcs(inst)[i].modifiers)
            mir_srcs(inst)[i] = origin;
    }
}

// What is read after a loop is copied there. Some instructions read lanes that may be off by then.
static void copy_after_loops(Keeper *keeper, const MirBlock *block, uint32_t at) {
    MirFunction *function = keeper->function;
    MirInst *inst = block->insts.items[at];
    if ((inst->flags & (MIR_BLOCK_END | MIR_GLUED)) || mir_is(inst, ISA_CROSS_LANE | ISA_MATRIX) ||
        inst->opcode == MIR_INLINE_ASM || inst->form > FORM_SDWA)
        return;
    for (MirOperand *source = mir_srcs(inst); source != mir_srcs(inst) + inst->src_count;
         source++) {
        MirOperand origin = origin_of(keeper, *source);
        if (!origin.kind || keeper->origins[source->value].loop_depth <= block->loop_depth)
            continue;
        MirOperand copy = mir_new_register(function, BANK_VGPR, source->size);
        PUSH(function->arena, keeper->copies,
             (Insertion){at, mir_create_copy(function, copy, origin, inst->location)});
        source->value = copy.value;
    }
}

static void bypass_copies(Keeper *keeper, MirBlock *block) {
    FOR_EACH (MirInst *, phi, block->phis)
        if (mir_defs(*phi)[0].bank == BANK_AGPR)
            read_origins(keeper, *phi);
    for (uint32_t at = 0; at < block->insts.count; at++) {
        MirInst *inst = block->insts.items[at];
        if (inst->opcode == MIR_COPY && mir_defs(inst)[0].bank == BANK_AGPR)
            read_origins(keeper, inst);
        else
            copy_after_loops(keeper, block, at);
    }
    apply_insertions(keeper->function, block, &keeper->copies);
}

void keep_accumulators_in_agprs(MirFunction *function, Arena *scratch) {
    Keeper keeper = {function, NEW_ARRAY(scratch, Origin, function->units.count),
                     function->units.count};
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            if ((*inst)->opcode == MIR_COPY)
                note_copy(&keeper, *inst, block);
    // The second sweep is for outer loops, whose phis take from those that follow inner ones.
    for (unsigned sweep = 0; sweep < 2; sweep++)
        FOR_EACH (MirBlock, block, function->blocks)
            move_phis(&keeper, block);
    FOR_EACH (MirBlock, block, function->blocks)
        bypass_copies(&keeper, block);
    machine_remove_dead_code(function, scratch);
}
