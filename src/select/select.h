// Instruction selection: legal IR to machine IR on virtual registers.
#ifndef GFXC_SELECT_SELECT_H
#define GFXC_SELECT_SELECT_H

#include "mir/mir.h"
#include "rewrite/builder.h"

// The code is in SSA form, but for masks that gather lanes and inline assembly's tied operands.
// What a rule absorbed into a larger instruction is left behind dead.
MirFunction *select_instructions(const LegalFunction *function, Arena *arena, Arena *scratch);

#endif
