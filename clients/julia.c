// libamdgpu, which AMDGPU.jl and GPUCompiler.jl call to compile and to link. Its interface is that
// of AMDGPU_LLVM_Backend_jll 23. A buffer is a GfxcResult.
#include "gfxc/gfxc.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JULIA_ERROR, JULIA_WARNING, JULIA_REMARK };
enum { JULIA_ASSEMBLY, JULIA_OBJECT };
enum { MOST_NAMES = 1024 };

typedef void JuliaHandler(int severity, const char *message, void *context);

typedef struct JuliaOptions {
    const char *cpu, *features;
    int level, file_type;
} JuliaOptions;

// NOLINTBEGIN(readability-identifier-naming): the names are the client's.
// The first two return 0 and a buffer, or 1 and a message.
GFXC_API int AMDGPUCompile(const char *ir, size_t size, const JuliaOptions *given,
                           JuliaHandler *handler, void *context, GfxcResult **buffer,
                           char **message);
GFXC_API int AMDGPULink(const char *object, size_t size, GfxcResult **buffer, char **message);
GFXC_API const char **AMDGPUGetProcessors(size_t *count);
GFXC_API const char **AMDGPUGetFeatures(size_t *count);
GFXC_API const char *AMDGPUGetDataLayout(void);
GFXC_API void AMDGPUGetLLVMVersion(unsigned *major, unsigned *minor, unsigned *patch);
GFXC_API const char *AMDGPUGetBufferStart(GfxcResult *buffer);
GFXC_API size_t AMDGPUGetBufferSize(GfxcResult *buffer);
GFXC_API void AMDGPUDisposeMemoryBuffer(GfxcResult *buffer);
GFXC_API void AMDGPUDisposeMessage(char *message);
// NOLINTEND(readability-identifier-naming)

typedef struct Call {
    JuliaHandler *handler;
    void *context;
    GfxcOptions *options;
    GfxcResult *result;
    char *error;
} Call;

static char *without_last_newline(const char *text) {
    size_t length = strlen(text);
    return strndup(text, length - (length && text[length - 1] == '\n'));
}

static bool fail(Call *call, const char *message) {
    if (!call->error)
        call->error = without_last_newline(message);
    return false;
}

static void take_diagnostic(void *context, const GfxcDiagnostic *diagnostic) {
    Call *call = context;
    int severity = diagnostic->severity == GFXC_SEVERITY_WARNING ? JULIA_WARNING : JULIA_REMARK;
    if (diagnostic->severity == GFXC_SEVERITY_ERROR) {
        severity = JULIA_ERROR;
        fail(call, diagnostic->rendered);
    }
    char *text = without_last_newline(diagnostic->rendered);
    if (text && call->handler)
        call->handler(severity, text, call->context);
    else if (severity != JULIA_ERROR)
        (void)fputs(diagnostic->rendered, stderr);
    free(text);
}

static bool start(Call *call) {
    call->options = gfxc_options_create();
    if (!call->options)
        return fail(call, "out of memory");
    gfxc_options_set_context(call->options, gfxc_process_context());
    gfxc_options_set_handler(call->options, take_diagnostic, call);
    return true;
}

static bool set(Call *call, const char *name, const char *value) {
    return gfxc_options_set(call->options, name, value) == GFXC_OK ||
           fail(call, gfxc_options_error(call->options));
}

static int finish(const Call *call, GfxcResult **buffer, char **message) {
    int status = !call->result;
    gfxc_options_destroy(call->options);
    if (buffer)
        *buffer = call->result;
    else
        gfxc_result_destroy(call->result);
    if (message)
        *message = call->error;
    else
        free(call->error);
    return status;
}

// A name that ends in * stands for a family.
static bool is_feature(const char *name, size_t length) {
    const char *known;
    for (unsigned i = 0; (known = gfxc_feature_name(i)); i++) {
        size_t stem = strcspn(known, "*");
        if ((known[stem] ? length >= stem : length == stem) && strncmp(known, name, stem) == 0)
            return true;
    }
    return false;
}

// The client relies on an unknown feature being an error, where llc only warns.
static bool check_features(Call *call, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length && (!strchr("+-", *list) || !is_feature(list + 1, length - 1))) {
            char message[160];
            (void)snprintf(message, sizeof message, "'%.*s' is not a feature that gfxc knows",
                           length < 100 ? (int)length : 100, list);
            return fail(call, message);
        }
    }
    return true;
}

static bool configure(Call *call, const JuliaOptions *given) {
    if (!given || !given->cpu || !*given->cpu)
        return fail(call, "no processor is named");
    if (given->file_type != JULIA_ASSEMBLY && given->file_type != JULIA_OBJECT)
        return fail(call, "the file type is neither assembly nor an object");
    char level[16];
    (void)snprintf(level, sizeof level, "%d", given->level);
    const char *features = given->features ? given->features : "";
    return check_features(call, features) && set(call, "mtriple", "amdgcn-amd-amdhsa") &&
           set(call, "mcpu", given->cpu) && set(call, "mattr", features) && set(call, "O", level) &&
           set(call, "filetype", given->file_type == JULIA_OBJECT ? "obj" : "asm");
}

int AMDGPUCompile(const char *ir, size_t size, const JuliaOptions *given, JuliaHandler *handler,
                  void *context, GfxcResult **buffer, char **message) {
    Call call = {handler, context};
    if (start(&call) && configure(&call, given))
        gfxc_compile(call.options, NULL, ir, size, &call.result);
    return finish(&call, buffer, message);
}

int AMDGPULink(const char *object, size_t size, GfxcResult **buffer, char **message) {
    Call call = {0};
    if (start(&call) && set(&call, "filetype", "hsaco") && set(&call, "allow-undefined", NULL))
        gfxc_link(call.options, &(GfxcInput){NULL, object, size}, 1, &call.result);
    return finish(&call, buffer, message);
}

typedef struct Names {
    const char *items[MOST_NAMES];
    size_t count;
} Names;

static Names processors, features;

static void list_names(Names *names, const char *(*name_at)(unsigned)) {
    for (unsigned i = 0; name_at(i) && names->count < MOST_NAMES; i++)
        if (!strchr(name_at(i), '*'))
            names->items[names->count++] = name_at(i);
}

static void make_lists(void) {
    list_names(&processors, gfxc_cpu_name);
    list_names(&features, gfxc_feature_name);
}

static const char **hand_over(Names *names, size_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_lists);
    if (count)
        *count = names->count;
    return names->items;
}

const char **AMDGPUGetProcessors(size_t *count) {
    return hand_over(&processors, count);
}

const char **AMDGPUGetFeatures(size_t *count) {
    return hand_over(&features, count);
}

// Both are those of LLVM 22, beside which gfxc is tested.
const char *AMDGPUGetDataLayout(void) {
    return "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32"
           "-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128"
           "-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";
}

void AMDGPUGetLLVMVersion(unsigned *major, unsigned *minor, unsigned *patch) {
    if (major)
        *major = 22;
    if (minor)
        *minor = 1;
    if (patch)
        *patch = 0;
}

const char *AMDGPUGetBufferStart(GfxcResult *buffer) {
    size_t size;
    return gfxc_result_output(buffer, &size);
}

size_t AMDGPUGetBufferSize(GfxcResult *buffer) {
    size_t size;
    gfxc_result_output(buffer, &size);
    return size;
}

void AMDGPUDisposeMemoryBuffer(GfxcResult *buffer) {
    gfxc_result_destroy(buffer);
}

void AMDGPUDisposeMessage(char *message) {
    free(message);
}
