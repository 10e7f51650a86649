// The hazards of gfx12 and gfx1250, but for those that have files of their own.
#include "base/bits.h"
#include "finish/hazards/hazards.h"

enum { CAUSE_TRANSCENDENTAL = 1 << 0, CAUSE_UNKNOWN = 1 << 1 };
enum { HWREG_REPLAY_MODE = HWREG_BITS(HWREG_MODE, 25, 1) };
enum { ENTRY_SGPR = 64, MODE_VGPR_BANKS = 0xff000 };

// Only inline assembly can hold these. Their counters or their hazards have no rules here.
static bool lacks_rules(const MirInst *inst) {
    switch (inst->opcode) {
    case V_PERM_PK16_B4_U4:
    case V_PERM_PK16_B6_U4:
    case V_PERM_PK16_B8_U4:
    case S_ALLOC_VGPR:
    case S_SET_VGPR_MSB:
    case S_ADD_PC_I64: return true;
    default: return false;
    }
}

// Any VALU instruction ends the hazard, even v_nop.
static HazardEffect coexecution_effect_of(const History *history, const MirInst *inst) {
    (void)history;
    return (HazardEffect){mir_is(inst, ISA_TRANSCENDENTAL) ? CAUSE_TRANSCENDENTAL : 0, 1,
                          mir_is_valu(inst)};
}

static bool collides(const Recent *recent, const MirInst *inst) {
    if (inst->opcode == S_SWAPPC_B64 || inst->opcode == S_SETPC_B64)
        return true; // the code that it leads to can't know
    if (!mir_is_valu(inst) || mir_is(inst, ISA_TRANSCENDENTAL))
        return false;
    if (recent->causes & CAUSE_UNKNOWN)
        return true;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (reads_register(recent->inst, mir_defs(inst)[i]))
            return true;
    return valu_reads(inst, mir_defs(recent->inst)[0]);
}

static void fix_coexecution(History *history, const MirBlock *block, uint32_t index,
                            Insertions *insertions) {
    MirInst *const *insts = block->insts.items + index;
    FOR_EACH (const Recent, recent, history->recent) {
        if (collides(recent, insts[0]) ||
            (insts[0]->form == FORM_DUAL_X && collides(recent, insts[1]))) {
            insert_control(history->function, insertions, index, V_NOP, 0);
            history_age(history, 1);
            return;
        }
    }
}

// These hazards are rare enough to be cured without a look at what came before.
static void guard_special_registers(MirFunction *function, const MirInst *inst, uint32_t index,
                                    Insertions *insertions) {
    unsigned number = (unsigned)inst->fields.immediate & HWREG_ID_MASK;
    if (reads_register(inst, mir_physical(REG_SCRATCH_BASE, 2))) {
        require_gap_before(function, inst);
        insert_control(function, insertions, index, S_WAITCNT_DEPCTR,
                       DEPENDENCY_NONE & ~(DEPENDENCY_SALU_SGPR | DEPENDENCY_VALU_SGPR));
    } else if (inst->opcode == DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64) {
        for (uint32_t side = 0; side < 2; side++)
            insert_control(function, insertions, index + side, S_WAITCNT_DEPCTR,
                           DEPENDENCY_NONE & ~DEPENDENCY_MEMORY_SOURCES);
    } else if (inst->opcode == S_GETREG_B32 && number != HWREG_MODE && number != HWREG_IB_STS2) {
        insert_control(function, insertions, index, S_WAITCNT_DEPCTR, 0);
    } else if ((inst->opcode == S_SETREG_B32 || inst->opcode == S_SETREG_IMM32_B32) &&
               number == HWREG_MODE) {
        insert_control(function, insertions, index, V_NOP, 0);
        insert_control(function, insertions, index, V_NOP, 0);
        const MirOperand *value = mir_srcs(inst);
        if (value->kind != MIR_CONST || value->value & MODE_VGPR_BANKS) {
            insert_control(function, insertions, index + 1, S_NOP, 0);
            insert_control(function, insertions, index + 1, S_SET_VGPR_MSB, 0);
        }
    }
}

static void fix_special_registers(MirFunction *function) {
    Insertions insertions = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t i = 0; i < block->insts.count; i++)
            guard_special_registers(function, block->insts.items[i], i, &insertions);
        apply_insertions(function, block, &insertions);
    }
}

// The first instruction turns on the replay mode that s_wait_xcnt assumes. The others work around a
// fault of the hardware's; no input arrives in their SGPRs.
static void insert_entry_sequence(MirFunction *function) {
    MirOperand address = mir_physical(ENTRY_SGPR, 2);
    MirInst *mode = mir_create(function, S_SETREG_IMM32_B32, 0, 1);
    mode->fields.immediate = HWREG_REPLAY_MODE;
    mir_srcs(mode)[0] = mir_const(1);
    MirInst *prefetch = mir_create(function, GLOBAL_PREFETCH_B8, 0, 3);
    prefetch->fields.cache = CACHE_SCOPE_SE;
    mir_srcs(prefetch)[0] = mir_physical(REG_VGPR0, 1);
    mir_srcs(prefetch)[2] = address;

    Insertions insertions = {0};
    PUSH(function->arena, insertions, (Insertion){0, mode});
    insert_move(function, &insertions, 0, S_MOV_B64, address, (MirOperand){0, MIR_CONST, 2});
    insert_control(function, &insertions, 0, V_NOP, 0);
    PUSH(function->arena, insertions, (Insertion){0, prefetch});
    for (uint32_t i = 1; i < insertions.count; i++)
        insertions.items[i].inst->flags |= MIR_GLUED;
    apply_insertions(function, function->blocks.items, &insertions);
    function->resources.sgprs = MAX(function->resources.sgprs, ENTRY_SGPR + 2);
}

void fix_gfx12_hazards(MirFunction *function) {
    const Target *target = function->target;
    bool crosses_lanes = false, has_transcendentals = false, has_matrix = false;
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            if (lacks_rules(*inst))
                diag_fail(function->arena->diag, (*inst)->location,
                          "%s is not supported on %s: gfxc doesn't know its hazards",
                          isa_name((*inst)->opcode), target->processor->name);
            crosses_lanes |= mir_is(*inst, ISA_CROSS_LANE);
            has_matrix |= mir_is(*inst, ISA_MATRIX);
            has_transcendentals |= mir_is(*inst, ISA_TRANSCENDENTAL);
        }
    }
    if (has_matrix && target_has(target, FEATURE_COEXECUTION))
        fix_wmma_hazards(function);
    if (crosses_lanes)
        fix_neighbour_hazards(function);
    if (has_transcendentals && target_has(target, FEATURE_COEXECUTION))
        fix_everywhere(&(History){function, coexecution_effect_of, 1, {NULL, CAUSE_UNKNOWN, 0, 1}},
                       fix_coexecution);
    if (target_has(target, FEATURE_GLOBAL_SCRATCH))
        fix_special_registers(function);
    if (target_has(target, FEATURE_SGPR_READ_HAZARD))
        fix_sgpr_read_hazards(function);
    if (target_has(target, FEATURE_REPLAY_COUNTER))
        insert_replay_waits(function);
    if (function->is_entry && target_has(target, FEATURE_ENTRY_SEQUENCE))
        insert_entry_sequence(function);
    if (function->high_vgprs)
        reach_high_registers(function);
}
