// What the API keeps from one compilation to the next.
#ifndef GFXC_DRIVER_CONTEXT_H
#define GFXC_DRIVER_CONTEXT_H

#include "gfxc/gfxc.h"
#include "read/link/library.h"

// The open library that has these bytes, which lasts as long as the context. Null if they are not
// sound bitcode, or if the context has no room.
const OpenLibrary *context_library(GfxcContext *context, String bytes);

#endif
