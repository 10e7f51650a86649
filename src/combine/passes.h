// The passes that rewrite a whole function of legal IR.
#ifndef GFXC_COMBINE_PASSES_H
#define GFXC_COMBINE_PASSES_H

#include "rewrite/builder.h"

// Builds the function again now that its uses are known: drops what nothing needs, down to single
// bits, and merges neighbouring loads and stores. Counts the uses of the result's values. The
// result shares no memory with the old function, or with `scratch`.
LegalFunction *combine(LegalFunction *function, Arena *arena, Arena *scratch);

// For -stress: makes the code trap where a value differs from what is known of its bits.
void add_known_bits_checks(LegalFunction *function, Arena *arena, Arena *scratch);

// Needs the uses counted, and keeps them.
void hoist_legal_invariants(LegalFunction *function, Arena *scratch);

#endif
