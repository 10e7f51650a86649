// What compiling shares with linking and assembling.
#ifndef GFXC_DRIVER_COMPILE_H
#define GFXC_DRIVER_COMPILE_H

#include "driver/options.h"

// Fails if it is too large. Text loses its byte order mark.
String admit_input(Diag *diag, const void *data, size_t size);

// The IR of gfxc_link. `pinned` is as in Sources.
GfxcStatus compile_inputs(const GfxcOptions *options, const Source *inputs, uint32_t count,
                          const StringMap *pinned, GfxcResult **result);

// Lets a code object leave symbols to the loader, with a warning, unless an option decides.
void admit_undefined_symbols(const GfxcOptions *options, const Sources *sources,
                             ObjectModule *object);

#endif
