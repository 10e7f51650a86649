// What the files of operand folding share.
#ifndef GFXC_SELECT_FOLD_FOLDER_H
#define GFXC_SELECT_FOLD_FOLDER_H

#include "mir/mir.h"

// What a unit's def offers to the instructions that read it. Most offer nothing, and their readers
// are then passed over quickly.
typedef enum UnitState {
    DEF_IS_KNOWN = 1, // the def has been met, and is the only one
    DEF_IS_MOVE = 2,
    DEF_IS_FORM = 4, // it may be one that SDWA or DPP can do the work of
    DEF_IS_REPLACED = 8
} UnitState;

typedef struct Unit {
    // With DEF_IS_KNOWN:
    MirInst *def;
    uint32_t stretch;
    uint32_t replacement; // with DEF_IS_REPLACED: the unit to read in its place
} Unit;

typedef struct Folder {
    MirFunction *function;
    uint8_t *states; // of each unit: UnitState
    uint32_t *uses;  // of each unit
    Unit *units;
    uint32_t stretch;       // within one, neither exec nor the float mode changes
    uint32_t first_stretch; // of the block in hand
    bool has_removed;
} Folder;

// The instruction that makes just this operand, or null.
static inline MirInst *def_of(const Folder *folder, MirOperand operand) {
    if (operand.kind != MIR_VIRTUAL || !(folder->states[operand.value] & DEF_IS_KNOWN))
        return NULL;
    MirInst *def = folder->units[operand.value].def;
    return mir_defs(def)[0].value == operand.value && mir_defs(def)[0].size == operand.size ? def
                                                                                            : NULL;
}

static inline void count_uses(uint32_t *uses, MirOperand operand, int change) {
    if (operand.kind != MIR_VIRTUAL)
        return;
    uses[operand.value] += (uint32_t)change;
    for (unsigned i = 1; i < operand.size; i++)
        uses[operand.value + i] += (uint32_t)change;
}

// What a move reads, as the source that read the move's result; or MIR_NONE.
MirOperand through_move(const Folder *folder, MirOperand source);
void remove_inst(Folder *folder, MirInst *inst);

// forms.c: returns the instruction to stand in its place, which may be the same.
MirInst *fold_into_form(Folder *folder, MirInst *inst);

// The instructions that forms.c looks for behind a source.
static inline bool may_become_form(const MirInst *def) {
    return def->form == FORM_DPP16 || def->opcode == V_LSHRREV_B32 ||
           def->opcode == V_ASHRREV_I32 || def->opcode == V_BFE_U32 || def->opcode == V_BFE_I32 ||
           def->opcode == V_AND_B32;
}

// accumulators.c
void keep_accumulators_in_agprs(MirFunction *function, Arena *scratch);

#endif
