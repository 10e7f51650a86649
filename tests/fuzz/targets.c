// libFuzzer's entry for each parser. GFXC_FUZZ names one. An input's last byte picks the options.
// A finding is a crash, a leak, a hang, or an error that blames gfxc.
#include "gfxc/emulator.h"
#include "gfxc/gfxc.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void FuzzTarget(const uint8_t *data, size_t size, unsigned choice);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_diagnostic(void *context, const GfxcDiagnostic *diagnostic) {
    const char *message = diagnostic->message;
    const bool *is_mir = context; // which may itself be bad machine code
    if (strstr(message, "internal error") == message ||
        (!*is_mir && strstr(message, "bad machine code") == message)) {
        (void)fputs(diagnostic->rendered, stderr);
        abort();
    }
}

// seeds.py has the processors in the same order.
static const char *const cpus[] = {"gfx1100", "gfx942",  "gfx900",  "gfx90a",
                                   "gfx950",  "gfx1030", "gfx1201", "gfx1250"};

static void compile(const void *data, size_t size, unsigned choice, const char *passes) {
    static const char *const levels[] = {"-O3", "-O0", "--optimize", "-listing"};
    static const char *const formats[] = {"hsaco", "asm"};
    const char *flags[] = {"-mtriple=amdgcn-amd-amdhsa",
                           "-mcpu",
                           cpus[choice % 8],
                           "-filetype",
                           formats[choice / 32 % 2],
                           levels[choice / 8 % 4],
                           "-verify-machineinstrs",
                           passes};
    GfxcOptions *options = gfxc_options_create();
    if (gfxc_options_parse(options, passes ? 8 : 7, flags) != GFXC_OK)
        abort();
    bool is_mir = passes != NULL;
    gfxc_options_set_handler(options, check_diagnostic, &is_mir);
    GfxcResult *result;
    gfxc_compile(options, "fuzz", data, size, &result);
    gfxc_result_destroy(result);
    gfxc_options_destroy(options);
}

static void fuzz_ir(const uint8_t *data, size_t size, unsigned choice) {
    compile(data, size, choice, NULL);
}

static void fuzz_mir(const uint8_t *data, size_t size, unsigned choice) {
    static const char *const passes[] = {
        "-run-pass=none",
        "-run-pass=dead-code,si-fold-operands,schedule,allocate,branches,shrink,pair,waits,hazards,hints",
        "-run-pass=shrink,pair,waits,hazards,hints", "-run-pass=instruction-select"};
    compile(data, size, choice % 8, passes[choice / 8 % 4]);
}

static void fuzz_assembly(const uint8_t *data, size_t size, unsigned choice) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    (void)fputs("define amdgpu_kernel void @test(ptr addrspace(1) %p, i32 %x) {\n"
                "  %y = call i32 asm sideeffect \"",
                out);
    for (size_t i = 0; i < size; i++)
        (void)fprintf(out, "\\%02X", data[i]);
    (void)fputs("\", \"=v,s,v,n\"(i32 %x, ptr addrspace(1) %p, i32 7)\n"
                "  store i32 %y, ptr addrspace(1) %p\n  ret void\n}\n",
                out);
    (void)fclose(out);
    compile(text, length, choice, NULL);
    free(text);
}

static void link_inputs(const GfxcInput *inputs, size_t count, const char *cpu,
                        const char *format) {
    GfxcOptions *options = gfxc_options_create();
    if (gfxc_options_parse(options, 4, (const char *[]){"-mcpu", cpu, "-filetype", format}) !=
        GFXC_OK)
        abort();
    bool is_mir = false;
    gfxc_options_set_handler(options, check_diagnostic, &is_mir);
    GfxcResult *result;
    if (inputs->flags & GFXC_INPUT_ASSEMBLY)
        gfxc_assemble(options, "fuzz", inputs->data, inputs->size, &result);
    else
        gfxc_link(options, inputs, count, &result);
    gfxc_result_destroy(result);
    gfxc_options_destroy(options);
}

static void fuzz_assembler(const uint8_t *data, size_t size, unsigned choice) {
    link_inputs(&(GfxcInput){"fuzz", data, size, GFXC_INPUT_ASSEMBLY}, 1, cpus[choice % 8],
                choice & 8 ? "hsaco" : "obj");
}

// An object or an archive, alone or before a second copy from which members are taken as needed.
static void fuzz_linker(const uint8_t *data, size_t size, unsigned choice) {
    GfxcInput inputs[] = {{"first", data, size, GFXC_INPUT_WHOLE_ARCHIVE}, {"second", data, size}};
    link_inputs(inputs, choice & 8 ? 2 : 1, cpus[choice % 8], "hsaco");
}

// Each buffer is an allocation of its own, so the sanitizer sees a kernel that gets out of one.
static void fuzz_loader(const uint8_t *data, size_t size, unsigned choice) {
    enum { BUFFER_SIZE = 1024, MOST_BUFFERS = 4 };
    GfxcArgument arguments[MOST_BUFFERS];
    for (unsigned i = 0; i < MOST_BUFFERS; i++)
        arguments[i] = (GfxcArgument){GFXC_ARGUMENT_BUFFER, calloc(1, BUFFER_SIZE), BUFFER_SIZE};
    GfxcEmulator *emulator = gfxc_emulator_create();
    if (gfxc_emulator_load(emulator, data, size) == GFXC_RUN_OK) {
        GfxcLaunch launch = {.struct_size = sizeof launch,
                             .kernel = gfxc_emulator_kernel_name(emulator, 0),
                             .dimensions = 1,
                             .grid = {choice & 8 ? 70 : 64},
                             .block = {64},
                             .arguments = arguments,
                             .argument_count = choice % 8 % (MOST_BUFFERS + 1),
                             .instruction_limit = 2000,
                             .stack_size = 256};
        gfxc_emulator_run(emulator, &launch, NULL);
    }
    gfxc_emulator_destroy(emulator);
    for (unsigned i = 0; i < MOST_BUFFERS; i++)
        free(arguments[i].data);
}

static FuzzTarget *chosen_target(void) {
    static const struct {
        const char *name;
        FuzzTarget *run;
    } targets[] = {
        {"text", fuzz_ir},           {"bitcode", fuzz_ir},          {"mir", fuzz_mir},
        {"assembly", fuzz_assembly}, {"assembler", fuzz_assembler}, {"linker", fuzz_linker},
        {"loader", fuzz_loader}};
    const char *name = getenv("GFXC_FUZZ");
    for (size_t i = 0; name && i < sizeof targets / sizeof *targets; i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    (void)fputs("GFXC_FUZZ must name a target\n", stderr);
    abort();
}

// The copy ends where the input does, so the sanitizer sees a read past that.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    uint8_t *copy = malloc(size - 1);
    if (!copy)
        abort();
    chosen_target()(memcpy(copy, data, size - 1), size - 1, data[size - 1]);
    free(copy);
    return 0;
}
