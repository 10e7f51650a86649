// The account of what compiled each module: a line for --verbose, and one of JSON for --log.
#ifndef GFXC_WRAP_ACCOUNT_H
#define GFXC_WRAP_ACCOUNT_H

#include "module.h"

typedef enum Outcome {
    OUTCOME_GFXC,
    OUTCOME_LLVM,
    OUTCOME_FAILED // gfxc refused it, and LLVM didn't get it or failed too
} Outcome;

// On a clock that never goes back.
double seconds_now(void);

void account_for(const Module *module, Outcome outcome, double seconds);

#endif
