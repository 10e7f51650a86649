// The passes that turn asm statements into instructions. They need allocated code, and run in this
// order.
#ifndef GFXC_INLINE_ASM_PASSES_H
#define GFXC_INLINE_ASM_PASSES_H

#include "mir/mir.h"

void machine_expand_asm(MirFunction *function, IsaIndexCache *cache);
void machine_avoid_asm_errata(MirFunction *function); // needs the registers counted
// Fails if it holds what is not supported.
void check_module_asm(Arena *arena, String text, Location location);

#endif
