// What the files of operand folding share.
#ifndef GFXC_SELECT_FOLD_FOLDER_H
#define GFXC_SELECT_FOLD_FOLDER_H

#include "mir/mir.h"

typedef struct Unit {
    MirInst *def;   // once it is met, if it is the only one
    uint32_t block; // of the def
    uint32_t stretch;
    uint32_t uses;
    uint32_t replacement; // the unit to read in its place, plus one
} Unit;

typedef struct Folder {
    MirFunction *function;
    Unit *units;
    uint32_t block;
    uint32_t stretch; // within one, neither exec nor the float mode changes
    bool has_removed;
} Folder;

// The instruction that makes just this operand, or null.
MirInst *def_of(const Folder *folder, MirOperand operand);
// What a move reads, as the source that read the move's result; or MIR_NONE.
MirOperand through_move(const Folder *folder, MirOperand source);
void count_uses(const Folder *folder, MirOperand operand, int change);
void remove_inst(Folder *folder, MirInst *inst);

// forms.c: returns the instruction to stand in its place, which may be the same.
MirInst *fold_into_form(Folder *folder, MirInst *inst);

// accumulators.c
void keep_accumulators_in_agprs(MirFunction *function, Arena *scratch);

#endif
