// From the IR as it was read to legal IR, which ir/legal.h describes.
#ifndef GFXC_LEGALIZE_PASSES_H
#define GFXC_LEGALIZE_PASSES_H

#include "rewrite/builder.h"

typedef struct LegalOptions {
    bool contract_all;  // any multiply may be fused with an add
    bool contract_none; // not even llvm.fmuladd's
    // For checks of known bits: a value outside its declared range, which is poison, is cut to fit.
    bool enforces_bounds;
    RuleLog *log;     // or null
    Buffer *rewrites; // for rewrite/log.h, or null
} LegalOptions;

// Needs the flow with its uniformity, and no switch or memory intrinsic.
LegalFunction *legalize(const IrFunction *source, const Flow *flow, const ModulePlan *module,
                        LegalOptions options, Arena *arena, Arena *scratch);

#endif
