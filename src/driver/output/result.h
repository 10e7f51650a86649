// What a compilation hands back.
#ifndef GFXC_DRIVER_OUTPUT_RESULT_H
#define GFXC_DRIVER_OUTPUT_RESULT_H

#include "driver/output/emit.h"

struct GfxcResult {
    Arena arena; // which holds this structure too
    String output, assembly;
    VECTOR(GfxcKernel) kernels;
    VECTOR(Listing) listings;
    VECTOR(const char *) source_files;
};

// It lives in the output's arena, which the caller puts in `arena` once nothing more can fail.
GfxcResult *result_create(Buffer *output);
// The kernels' reports, and any listings. The object must have been written.
void result_add_functions(GfxcResult *result, Arena *arena, const IrModule *module,
                          const Emitted *emitted);

#endif
