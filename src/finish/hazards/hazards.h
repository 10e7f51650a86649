// What the hazard rules of every family share: a history of the recent instructions that can start
// a hazard, along every path of the wave to the present one. docs/hazards.md lists the rules.
#ifndef GFXC_FINISH_HAZARDS_HAZARDS_H
#define GFXC_FINISH_HAZARDS_HAZARDS_H

#include "mir/insertions.h"
#include "mir/mfma.h"

// What one instruction means to the history.
typedef struct HazardEffect {
    uint16_t causes; // the family's own set of the hazards that it can start
    uint8_t window;  // the age from which none of them can occur
    uint8_t ages;    // by how much it ages those before it
} HazardEffect;

typedef struct Recent {
    const MirInst *inst;
    uint16_t causes;
    uint8_t age, window;
} Recent;

typedef struct History History;
struct History {
    MirFunction *function;
    HazardEffect (*effect_of)(const History *history, const MirInst *inst);
    unsigned horizon; // the longest window, at most 32
    // Stands for all that lies beyond a search that has gone on too long.
    Recent unknown;

    VECTOR(Recent) recent;
    uint16_t causes;      // of them all
    bool *leaves_nothing; // of each block that has been passed, or null
    struct HistoryVisit *visits;
    IndexVector pending;
};

// Looks back along the wave's edges. No-ops that earlier blocks have yet to get only make it safer.
void history_start_block(History *history, uint32_t block);
void history_age(History *history, unsigned ages);

static inline void history_add(History *history, const MirInst *inst, HazardEffect effect) {
    if (history->recent.count && effect.ages)
        history_age(history, effect.ages);
    if (!effect.causes)
        return;
    history->causes |= effect.causes;
    PUSH(history->function->arena, history->recent,
         (Recent){inst, effect.causes, 0, effect.window});
}

typedef void Fix(History *history, const MirBlock *block, uint32_t index, Insertions *insertions);

static inline void fix_everywhere(History *history, Fix *fix) {
    MirFunction *function = history->function;
    Insertions insertions = {0};
    history->leaves_nothing = NEW_ARRAY(function->arena, bool, function->blocks.count);
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        MirBlock *block = &function->blocks.items[b];
        bool branches_with_causes = false;
        history_start_block(history, b);
        for (uint32_t i = 0; i < block->insts.count; i++) {
            if (history->causes) {
                branches_with_causes |= mir_is(block->insts.items[i], ISA_BRANCH);
                fix(history, block, i, &insertions);
            }
            history_add(history, block->insts.items[i],
                        history->effect_of(history, block->insts.items[i]));
        }
        history->leaves_nothing[b] = !history->causes && !branches_with_causes;
        apply_insertions(function, block, &insertions);
    }
}

static inline bool is_vector_register(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL && operand.value >= REG_VGPR0;
}

static inline bool is_scalar_register(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL && operand.value < REG_VGPR0;
}

// Implicit writes of exec count.
static inline bool writes_register(const MirInst *inst, MirOperand reg) {
    for (unsigned i = 0; i < inst->def_count; i++)
        if (mir_overlap(mir_defs(inst)[i], reg))
            return true;
    return mir_is(inst, ISA_WRITES_EXEC) && mir_overlap(mir_physical(REG_EXEC, 2), reg);
}

static inline bool reads_register(const MirInst *inst, MirOperand reg) {
    for (unsigned i = 0; i < inst->src_count; i++)
        if (mir_overlap(mir_srcs(inst)[i], reg))
            return true;
    return mir_is(inst, ISA_READS_VCC) && mir_overlap(mir_physical(REG_VCC, 2), reg);
}

// DPP and SDWA may keep some of the result's old lanes or bytes, and so read it.
static inline bool valu_reads(const MirInst *inst, MirOperand reg) {
    bool keeps = inst->form >= FORM_SDWA && inst->form <= FORM_E64_DPP8;
    return reads_register(inst, reg) || (keeps && writes_register(inst, reg));
}

void fix_gfx9_hazards(MirFunction *function);
void fix_gfx10_hazards(MirFunction *function);
void fix_gfx11_hazards(MirFunction *function);
// Those of gfx11's rules that look back one VALU instruction, which RDNA 1 and gfx12 have too.
void fix_neighbour_hazards(MirFunction *function);
void fix_gfx12_hazards(MirFunction *function);
void fix_sgpr_read_hazards(MirFunction *function);
void insert_replay_waits(MirFunction *function);
// Comes after all that adds vector instructions.
void reach_high_registers(MirFunction *function);

void fix_wmma_hazards(MirFunction *function);
void fix_wide_shifts(MirFunction *function);

// matrix.c: the wait states that must lie between an MFMA and a later instruction.
unsigned wait_states_after_matrix(Cdna cdna, const MirInst *matrix, const MirInst *later);
// The most that it can be.
unsigned matrix_hazard_window(Cdna cdna, const MirInst *matrix);

#endif
