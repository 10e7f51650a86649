// Hands errors and logs to the caller's handler.
#ifndef GFXC_DRIVER_MESSAGES_H
#define GFXC_DRIVER_MESSAGES_H

#include "driver/options.h"

// Allocates nothing, so it can say that memory ran out.
void send_error(const GfxcOptions *options, const Sources *sources, const Diag *diag);
void send_warning(const GfxcOptions *options, const Sources *sources, Location location,
                  const char *text);
// Empties the log.
void send_log(const GfxcOptions *options, const char *file, Buffer *log);

#endif
