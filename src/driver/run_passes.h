// -run-pass: MIR in, the named passes, MIR out.
#ifndef GFXC_DRIVER_RUN_PASSES_H
#define GFXC_DRIVER_RUN_PASSES_H

#include "driver/options.h"

MachinePass machine_pass_named(Diag *diag, String name);
// Fails unless each name in the list, which has commas, is a pass that can run alone.
void check_pass_names(Diag *diag, String names);
void run_named_passes(Compilation *compilation, String source, Buffer *out);

#endif
