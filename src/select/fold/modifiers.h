// Applies modifiers.rules to a machine instruction.
#ifndef GFXC_SELECT_FOLD_MODIFIERS_H
#define GFXC_SELECT_FOLD_MODIFIERS_H

#include "mir/mir.h"

// An instruction gives what the one that makes its `source` would give, with `omod` and its clamp.
typedef struct Modification {
    const char *rule; // null if none applies
    IsaType type;
    uint8_t source;
    uint8_t uses; // how many of its two sources are that register
    uint8_t omod;
} Modification;

// Whether a rule might apply: the instruction is a float sum, product or clamped maximum.
bool may_be_modifier(const MirFunction *function, const MirInst *inst);
// `sources` are the instruction's two, with a constant in place of a register that holds one. The
// answer holds only if a float instruction of the same type makes the source.
Modification match_modifier(const MirFunction *function, const MirInst *inst,
                            const MirOperand sources[2]);

#endif
