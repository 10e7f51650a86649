// GfxcContext: a pool of memory, and the libraries that have been opened.
#include "driver/context.h"

#include "driver/options.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_LIBRARIES = 128, MOST_LIBRARY_BYTES = 32 << 20, MOST_POOLED_BYTES = 256 << 20 };

typedef struct KeptLibrary {
    Arena arena;
    const OpenLibrary *library;
} KeptLibrary;

struct GfxcContext {
    Pool pool;
    pthread_mutex_t lock; // over the rest
    KeptLibrary libraries[MOST_LIBRARIES];
    uint32_t library_count;
    size_t library_bytes;
};

GfxcContext *gfxc_context_create(void) {
    GfxcContext *context = malloc(sizeof *context);
    if (context)
        *context = (GfxcContext){{PTHREAD_MUTEX_INITIALIZER}, PTHREAD_MUTEX_INITIALIZER};
    return context;
}

GfxcContext *gfxc_process_context(void) {
    static GfxcContext context = {{PTHREAD_MUTEX_INITIALIZER}, PTHREAD_MUTEX_INITIALIZER};
    return &context;
}

void gfxc_context_destroy(GfxcContext *context) {
    if (!context)
        return;
    for (uint32_t i = 0; i < context->library_count; i++)
        arena_free(&context->libraries[i].arena);
    pool_trim(&context->pool, 0);
    free(context);
}

void gfxc_options_set_context(GfxcOptions *options, GfxcContext *context) {
    options->context = context;
    options->pool = context ? &context->pool : NULL;
}

void begin_call(ApiCall *call, const GfxcOptions *options) {
    call->own = (Pool){PTHREAD_MUTEX_INITIALIZER};
    call->pool = options->pool ? options->pool : &call->own;
    fegetenv(&call->callers);
    fesetenv(FE_DFL_ENV);
}

void end_call(ApiCall *call) {
    fesetenv(&call->callers);
    pool_trim(call->pool, call->pool == &call->own ? 0 : MOST_POOLED_BYTES);
}

static const OpenLibrary *try_to_open(Arena *arena, String bytes) {
    if (setjmp(arena->diag->escape))
        return NULL;
    return library_open(arena, bytes);
}

// The compilation meets any error again when it reads the library itself, and reports it then.
static const OpenLibrary *keep_library(GfxcContext *context, String bytes) {
    if (context->library_count == MOST_LIBRARIES ||
        context->library_bytes + bytes.length > MOST_LIBRARY_BYTES)
        return NULL;
    Diag diag = {0};
    KeptLibrary *kept = &context->libraries[context->library_count];
    kept->arena = (Arena){.diag = &diag};
    kept->library = try_to_open(&kept->arena, bytes);
    kept->arena.diag = NULL;
    if (kept->library) {
        context->library_count++;
        context->library_bytes += bytes.length;
    } else {
        arena_free(&kept->arena);
    }
    return kept->library;
}

// Among those from `first` up to `end`.
static const OpenLibrary *find_library(const GfxcContext *context, uint32_t first, uint32_t end,
                                       String bytes) {
    for (uint32_t i = first; i < end; i++)
        if (string_equal(context->libraries[i].library->bytes, bytes))
            return context->libraries[i].library;
    return NULL;
}

// A library is known by its bytes, since callers may read a file again or reuse a buffer. Those
// that are kept never change, so the long comparison needs no lock.
const OpenLibrary *context_library(GfxcContext *context, String bytes) {
    if (!is_bitcode(bytes))
        return NULL;
    pthread_mutex_lock(&context->lock);
    uint32_t seen = context->library_count;
    pthread_mutex_unlock(&context->lock);
    const OpenLibrary *library = find_library(context, 0, seen, bytes);
    if (library)
        return library;
    pthread_mutex_lock(&context->lock);
    library = find_library(context, seen, context->library_count, bytes);
    library = library ? library : keep_library(context, bytes);
    pthread_mutex_unlock(&context->lock);
    return library;
}
