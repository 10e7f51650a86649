// What the passes that prepare for VOPD pairs, and the one that makes them, agree on.
#ifndef GFXC_MIR_VOPD_H
#define GFXC_MIR_VOPD_H

#include "mir/mir.h"

// The later instruction of a pair is fewer than this many places after the earlier.
enum { VOPD_WINDOW = 12 };

static inline bool makes_vopd_pairs(const Target *target) {
    return isa_has_form(target, V_MOV_B32, FORM_DUAL_X) && !target_has(target, FEATURE_NO_PAIRING);
}

#endif
