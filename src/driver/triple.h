// Target triples, as flags and modules spell them.
#ifndef GFXC_DRIVER_TRIPLE_H
#define GFXC_DRIVER_TRIPLE_H

#include "lower/module.h"

typedef struct Triple {
    String parts[4]; // architecture, vendor, system, environment
    PlanSystem system;
} Triple;

// Fails unless gfxc makes code for it.
Triple parse_triple(Diag *diag, Location location, String text);

#endif
