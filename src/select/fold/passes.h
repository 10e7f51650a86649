// The passes that tidy selected code. They need virtual registers.
#ifndef GFXC_SELECT_FOLD_PASSES_H
#define GFXC_SELECT_FOLD_PASSES_H

#include "mir/mir.h"

// Returns how often each unit is then read, in an array from `arena`.
uint32_t *machine_remove_dead_code(MirFunction *function, Arena *arena);
// `uses` are those counts, which it changes; or null.
void machine_fold_operands(MirFunction *function, uint32_t *uses, Arena *scratch);

#endif
