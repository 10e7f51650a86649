// GfxcContext: what the API keeps from one compilation to the next.
#include "driver/options.h"

// A context is just its pool of memory.
GfxcContext *gfxc_context_create(void) {
    return (GfxcContext *)arena_pool_create();
}

void gfxc_context_destroy(GfxcContext *context) {
    if (context)
        arena_pool_release((ArenaPool *)context);
}

void gfxc_options_set_context(GfxcOptions *options, GfxcContext *context) {
    options->pool = (ArenaPool *)context;
}
