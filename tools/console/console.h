// What gfxc-run and gfxc-sim say on standard error about a launch.
#ifndef GFXC_TOOLS_CONSOLE_H
#define GFXC_TOOLS_CONSOLE_H

#include "gfxc/emulator.h"

#include <stdbool.h>

// A line that shows how far a launch has come, once it has taken a second, and only on a terminal.
typedef struct Meter {
    const char *program, *kernel; // the second may be null
    double start, next_update;    // in seconds
    bool is_shown;
} Meter;

Meter start_meter(const char *program, const char *kernel);
// For GfxcLaunch's `progress`, with a Meter for its context.
int update_meter(void *meter, const GfxcProgress *progress);
void erase_meter(Meter *meter);

// Prints why the last run failed, if it did, and then its warnings if they are wanted. The kernel's
// name may be null.
void print_findings(const char *program, const char *kernel, const GfxcEmulator *emulator,
                    GfxcRunStatus status, bool with_warnings);

#endif
