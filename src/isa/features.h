// Applies LLVM's lists of target features, such as "+wavefrontsize64,-packed-fp32-ops".
// features.def says what each name does. Names are read in any letter case.
#ifndef GFXC_ISA_FEATURES_H
#define GFXC_ISA_FEATURES_H

#include "isa/processor.h"

typedef struct FeatureReport {
    const char *wave_problem; // why the wave size can't be as asked, or null
    const char *refused;      // the first feature that can't be as asked, or null
    char refused_sign;
    bool asks_for_more; // instructions that the processor lacks are turned on
    bool has_unknown;
} FeatureReport;

// The last mention of a feature decides, and `flags` comes after `own`. If `is_retargeted`, `own`
// describes another processor than this one, and so only its settings count.
FeatureReport target_choose_features(Target *target, String own, String flags, bool is_retargeted);
// Takes items from the front of a list, up to one whose name is unknown. Empty if there is none.
String target_next_unknown_feature(String *list);
// Null past the last.
const char *target_feature_name(unsigned index);

#endif
