// What the API keeps from one compilation to the next.
#ifndef GFXC_DRIVER_CONTEXT_H
#define GFXC_DRIVER_CONTEXT_H

#include "gfxc/gfxc.h"
#include "read/link/library.h"

#include <fenv.h>

// What a call that compiles, links or assembles sets up for itself.
typedef struct ApiCall {
    Pool *pool; // for its arenas, but not the result's: that of the options, or `own`
    Pool own;
    fenv_t callers; // constants are read and folded with the host's arithmetic
} ApiCall;

void begin_call(ApiCall *call, const GfxcOptions *options);
void end_call(ApiCall *call); // once its arenas are freed

// The open library that has these bytes, which lasts as long as the context. Null if they are not
// sound bitcode, or if the context has no room.
const OpenLibrary *context_library(GfxcContext *context, String bytes);

#endif
