#include "driver/output/result.h"

GfxcResult *result_create(Buffer *output) {
    buffer_char(output, '\0');
    GfxcResult *result = NEW(output->arena, GfxcResult);
    result->output = (String){output->items, output->count - 1};
    return result;
}

void result_add_functions(GfxcResult *result, Arena *arena, const IrModule *module,
                          const Emitted *emitted) {
    const ObjectSymbol *symbols = emitted->object.symbols.items;
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (symbols[i].kernel)
            PUSH(arena, result->kernels, report_kernel(arena, &symbols[i], &emitted->mixes[i]));
    if (!emitted->listings)
        return;
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (emitted->listings[i].rows.count)
            PUSH(arena, result->listings,
                 copy_listing(arena, &emitted->listings[i], module->symbols.items[i].name));
    FOR_EACH (const SourceFile, file, module->lines.files)
        PUSH(arena, result->source_files, source_path(arena, *file));
}

void gfxc_result_destroy(GfxcResult *result) {
    if (!result)
        return;
    Arena arena = result->arena;
    arena_free(&arena);
}

const void *gfxc_result_output(const GfxcResult *result, size_t *size) {
    *size = result->output.length;
    return result->output.data;
}

const char *gfxc_result_assembly(const GfxcResult *result, size_t *size) {
    *size = result->assembly.length;
    return result->assembly.data;
}

const GfxcKernel *gfxc_result_kernel(const GfxcResult *result, size_t index) {
    return index < result->kernels.count ? &result->kernels.items[index] : NULL;
}

const GfxcListing *gfxc_result_listing(const GfxcResult *result, size_t index) {
    return index < result->listings.count ? &result->listings.items[index].head : NULL;
}

const char *gfxc_result_source_file(const GfxcResult *result, uint32_t file) {
    return file && file <= result->source_files.count ? result->source_files.items[file - 1] : NULL;
}
