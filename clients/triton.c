// The code generator that Triton loads from TRITON_AMD_CODEGEN_PATH: version 1 of its interface.
#include "gfxc/gfxc.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Triton lays it out so. The two lists have commas between the names of LLVM's switches.
typedef struct TritonOptions {
    uint32_t version;
    const char *triple, *processor, *features, *abi;
    const char *switches, *disabled_passes;
    uint8_t fuses, is_unoptimized, canonicalizes_addresses, dumps_ir, times_passes;
} TritonOptions;

// They return 0, or 1 and a message. The caller frees the output or the message.
GFXC_API int triton_amdgpu_compile(const char *ir, size_t size, const TritonOptions *given,
                                   char **output, size_t *output_size, char **error);
GFXC_API int triton_amdgpu_assemble(const char *text, size_t size, const char *triple,
                                    const char *processor, const char *features, char **output,
                                    size_t *output_size, char **error);
GFXC_API void triton_amdgpu_free(void *memory);
GFXC_API const char *triton_amdgpu_revision(void);

typedef GfxcStatus Translator(const GfxcOptions *options, const char *name, const void *input,
                              size_t size, GfxcResult **result);

typedef struct Call {
    GfxcOptions *options;
    char **output, **error;
    size_t *output_size;
} Call;

static bool fail(const Call *call, const char *message) {
    if (call->error && !*call->error)
        *call->error = strdup(message);
    return false;
}

static void take_diagnostic(void *call, const GfxcDiagnostic *diagnostic) {
    if (diagnostic->severity == GFXC_SEVERITY_ERROR)
        fail(call, diagnostic->rendered);
    else
        (void)fputs(diagnostic->rendered, stderr);
}

static bool start(Call *call) {
    if (call->error)
        *call->error = NULL;
    if (!call->output || !call->output_size)
        return fail(call, "there is no place for the output");
    *call->output = NULL;
    *call->output_size = 0;
    call->options = gfxc_options_create();
    if (!call->options)
        return fail(call, "out of memory");
    gfxc_options_set_context(call->options, gfxc_process_context());
    gfxc_options_set_handler(call->options, take_diagnostic, call);
    return true;
}

static bool set(const Call *call, const char *name, const char *value) {
    return gfxc_options_set(call->options, name, value) == GFXC_OK ||
           fail(call, gfxc_options_error(call->options));
}

static bool set_target(const Call *call, const char *triple, const char *cpu,
                       const char *features) {
    return set(call, "mtriple", triple) && set(call, "mcpu", cpu) && set(call, "mattr", features);
}

// Like Triton's own library, it passes over a switch that it doesn't know.
static void set_switches(const Call *call, const char *list) {
    while (list && *list) {
        char name[128];
        size_t length = strcspn(list, ",");
        if (length < sizeof name) {
            (void)snprintf(name, length + 1, "%s", list);
            gfxc_options_set(call->options, name, "true");
        }
        list += length + (list[length] == ',');
    }
}

static bool translate(const Call *call, Translator *translator, const char *name, const char *input,
                      size_t size) {
    GfxcResult *result;
    if (!input)
        return fail(call, "there is no input");
    if (translator(call->options, name, input, size, &result) != GFXC_OK)
        return false;
    const void *output = gfxc_result_output(result, &size);
    *call->output = malloc(size + 1);
    if (*call->output) {
        memcpy(*call->output, output, size + 1);
        *call->output_size = size;
    }
    gfxc_result_destroy(result);
    return *call->output || fail(call, "out of memory");
}

static bool configure(const Call *call, const TritonOptions *given) {
    if (!given || given->version != 1)
        return fail(call, "gfxc has only version 1 of Triton's interface to a code generator");
    set_switches(call, given->switches);
    return set_target(call, given->triple, given->processor, given->features) &&
           set(call, "amdgpu-function-calls", "0") && // Triton's own inlines all but noinline
           set(call, "O", given->is_unoptimized ? "0" : "3") &&
           set(call, "fp-contract", given->fuses ? "fast" : "on") &&
           set(call, "print-after-all", given->dumps_ir ? "1" : "0") &&
           set(call, "time-passes", given->times_passes ? "1" : "0");
}

int triton_amdgpu_compile(const char *ir, size_t size, const TritonOptions *given, char **output,
                          size_t *output_size, char **error) {
    Call call = {NULL, output, error};
    call.output_size = output_size;
    bool succeeded = start(&call) && configure(&call, given) &&
                     translate(&call, gfxc_compile, "<Triton's llir>", ir, size);
    gfxc_options_destroy(call.options);
    return !succeeded;
}

int triton_amdgpu_assemble(const char *text, size_t size, const char *triple, const char *processor,
                           const char *features, char **output, size_t *output_size, char **error) {
    Call call = {NULL, output, error};
    call.output_size = output_size;
    bool succeeded = start(&call) && set_target(&call, triple, processor, features) &&
                     set(&call, "filetype", "obj") &&
                     translate(&call, gfxc_assemble, "<Triton's amdgcn>", text, size);
    gfxc_options_destroy(call.options);
    return !succeeded;
}

void triton_amdgpu_free(void *memory) {
    free(memory);
}

// It is a part of Triton's cache key, and two builds of one version may write different code.
const char *triton_amdgpu_revision(void) {
    return "gfxc-" GFXC_VERSION "-"
#include "library_hash.inc"
        ;
}
