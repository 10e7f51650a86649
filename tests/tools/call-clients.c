// Calls the libraries of clients/ as their clients do: through dlsym, with its own idea of the
// types.
//
//     call-clients triton LIBRARY CPU FEATURES IR ASSEMBLY OBJECT
//     call-clients julia LIBRARY CPU FEATURES IR ASSEMBLY CODE_OBJECT
#include "files/files.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Request {
    void *library;
    const char *cpu, *features, *assembly_path, *binary_path;
    char *ir;
    size_t size;
} Request;

static void *find(const Request *request, const char *name) {
    void *symbol = dlsym(request->library, name);
    if (!symbol)
        abort();
    return symbol;
}

static int call_as_triton(const Request *request) {
    struct {
        uint32_t abi_version;
        const char *triple, *processor, *features, *abi, *flags, *disabled_passes;
        uint8_t fuse, unoptimized, canonicalize, dump, time;
    } options = {1,
                 "amdgcn-amd-amdhsa",
                 request->cpu,
                 request->features,
                 "",
                 "amdgpu-use-amdgpu-trackers,no-such-switch",
                 "",
                 1};
    int (*compile)(const char *, size_t, const void *, char **, size_t *, char **) =
        find(request, "triton_amdgpu_compile");
    int (*assemble)(const char *, size_t, const char *, const char *, const char *, char **,
                    size_t *, char **) = find(request, "triton_amdgpu_assemble");
    void (*release)(void *) = find(request, "triton_amdgpu_free");
    const char *(*revision)(void) = find(request, "triton_amdgpu_revision");
    printf("revision %s\n", revision());
    char *text = NULL, *object = NULL, *error = NULL;
    size_t text_size, object_size;
    // Triton gives the assembler none of the features that it gave the compiler.
    bool failed = compile(request->ir, request->size, &options, &text, &text_size, &error) ||
                  assemble(text, text_size, options.triple, request->cpu, "", &object, &object_size,
                           &error) ||
                  !write_file(request->assembly_path, text, text_size) ||
                  !write_file(request->binary_path, object, object_size);
    if (error)
        printf("failed: %s\n", error);
    release(text);
    release(object);
    release(error);
    return failed;
}

static void print_diagnostic(int severity, const char *message, void *context) {
    printf("%s %d: %s\n", (const char *)context, severity, message);
}

static void print_julia_queries(const Request *request) {
    static const char *const lists[] = {"AMDGPUGetProcessors", "AMDGPUGetFeatures"};
    for (unsigned i = 0; i < 2; i++) {
        const char **(*list)(size_t *) = find(request, lists[i]);
        size_t count;
        const char **names = list(&count);
        for (size_t j = 0; j < count; j++)
            printf("%s%c", names[j], j + 1 < count ? ' ' : '\n');
    }
    const char *(*layout)(void) = find(request, "AMDGPUGetDataLayout");
    void (*version)(unsigned *, unsigned *, unsigned *) = find(request, "AMDGPUGetLLVMVersion");
    unsigned major;
    version(&major, NULL, NULL);
    printf("LLVM %u\ntarget datalayout = \"%s\"\n", major, layout());
}

static int call_as_julia(const Request *request) {
    struct {
        const char *cpu, *features;
        int level, file_type;
    } for_text = {request->cpu, request->features, 2, 0}, for_object = for_text;
    for_object.file_type = 1;
    int (*compile)(const char *, size_t, const void *, void (*)(int, const char *, void *), void *,
                   void **, char **) = find(request, "AMDGPUCompile");
    int (*link)(const char *, size_t, void **, char **) = find(request, "AMDGPULink");
    const char *(*start)(void *) = find(request, "AMDGPUGetBufferStart");
    size_t (*size)(void *) = find(request, "AMDGPUGetBufferSize");
    void (*dispose)(void *) = find(request, "AMDGPUDisposeMemoryBuffer");
    void (*dispose_message)(char *) = find(request, "AMDGPUDisposeMessage");
    print_julia_queries(request);
    void *text = NULL, *object = NULL, *code = NULL;
    char *error = NULL, context[] = "severity";
    bool failed =
        compile(request->ir, request->size, &for_text, print_diagnostic, context, &text, &error) ||
        compile(request->ir, request->size, &for_object, NULL, NULL, &object, &error) ||
        link(start(object), size(object), &code, &error) ||
        !write_file(request->assembly_path, start(text), size(text)) ||
        !write_file(request->binary_path, start(code), size(code));
    if (error)
        printf("failed: %s\n", error);
    dispose(text);
    dispose(object);
    dispose(code);
    dispose_message(error);
    return failed;
}

int main(int argc, char **argv) {
    if (argc != 8)
        return 2;
    Request request = {dlopen(argv[2], RTLD_NOW | RTLD_LOCAL), argv[3], argv[4], argv[6], argv[7]};
    request.ir = read_file(argv[5], INT32_MAX, &request.size);
    int status = !request.library || !request.ir  ? 2
                 : strcmp(argv[1], "triton") == 0 ? call_as_triton(&request)
                                                  : call_as_julia(&request);
    free(request.ir);
    return status;
}
