// comgr's actions, with gfxc as the code generator. An action that would make machine code is run
// with -emit-llvm, so that comgr's own clang stops at IR, and gfxc compiles that.
#include "comgr.h"
#include "module/account.h"
#include "settings.h"

#include <stdlib.h>
#include <string.h>

typedef struct ActionKind {
    unsigned in_version_2, in_version_3; // its number
    DataKind output;
    const char *filetype; // null where the output is IR anyway
    bool whole_program;   // comgr itself gives it -amdgpu-internalize-symbols
} ActionKind;

enum { ABSENT = 0xffff };

// The others, which link, assemble and unbundle, go to comgr as they are.
static const ActionKind kinds[] = {
    {2, 2, DATA_BITCODE},                    // COMPILE_SOURCE_TO_BC
    {15, 12, DATA_BITCODE},                  // COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC
    {6, 4, DATA_RELOCATABLE, "obj"},         // CODEGEN_BC_TO_RELOCATABLE
    {7, 5, DATA_SOURCE, "asm"},              // CODEGEN_BC_TO_ASSEMBLY
    {16, 13, DATA_RELOCATABLE, "obj", true}, // COMPILE_SOURCE_TO_RELOCATABLE
    {17, 14, DATA_EXECUTABLE, "hsaco"},      // COMPILE_SOURCE_TO_EXECUTABLE
    {ABSENT, 16, DATA_RELOCATABLE, "obj"},   // COMPILE_SPIRV_TO_RELOCATABLE
};

typedef struct Action {
    const Comgr *comgr;
    const ActionKind *kind;
    unsigned number;
    ActionInfo info;
    DataSet inputs, outputs;
    ClangOptions options;
    char isa[256];
    bool optimize; // LLVM's optimiser is left out
} Action;

static const char *const no_options[] = {NULL};

static const ActionKind *find_kind(const Comgr *comgr, unsigned number) {
    for (const ActionKind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++)
        if (number == (comgr->major_version == 2 ? kind->in_version_2 : kind->in_version_3))
            return kind;
    return NULL;
}

static Status run_clang(const Action *action, DataSet outputs, const char *const *further) {
    return run_with_options(action->comgr, action->number, action->info, action->inputs, outputs,
                            &action->options, further);
}

static Status make_ir(const Action *action, DataSet made) {
    static const char *const optimized[] = {"-c", "-emit-llvm", NULL};
    static const char *const raw[] = {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", NULL};
    size_t first = action->kind->output == DATA_EXECUTABLE ? 0 : 1; // the others have -c or -S
    return run_clang(action, made, (action->optimize ? raw : optimized) + first);
}

// Of clang's options, these reach its code generator without leaving a mark in the IR.
static void take_options(const Action *action, Module *module) {
    static const char version[] = "-mcode-object-version=";
    module_set(module, "O", "3");
    if (action->kind->whole_program)
        module_set(module, "amdgpu-internalize-symbols", NULL);
    bool cumode = false, wave64 = false;
    for (char *const *word = action->options.words; *word; word++) {
        if (strcmp(*word, "-mllvm") == 0 && word[1])
            module_take_llvm_flag(module, *++word);
        else if (strncmp(*word, "-O", 2) == 0 && (*word)[2] >= '0' && (*word)[2] <= '3')
            module_set(module, "O", *word + 2);
        else if (strncmp(*word, version, strlen(version)) == 0)
            module_set(module, "amdhsa-code-object-version", *word + strlen(version));
        else if (strcmp(*word, "-mcumode") == 0 || strcmp(*word, "-mno-cumode") == 0)
            cumode = !strstr(*word, "no-");
        else if (strcmp(*word, "-mwavefrontsize64") == 0 ||
                 strcmp(*word, "-mno-wavefrontsize64") == 0)
            wave64 = !strstr(*word, "no-");
    }
    if (cumode)
        module_set(module, "mattr", "+cumode");
    if (wave64)
        module_set(module, "mattr", "+wavefrontsize64");
}

// The action's log has one object, of which clients read only the first.
static Status fail_with_log(const Action *action, const Module *module, DataSet made) {
    module_print_refusal(module, stderr);
    bool logging;
    char *text = NULL;
    size_t size = 0;
    FILE *log;
    if (action->comgr->action_info_get_logging(action->info, &logging) || !logging ||
        !(log = open_memstream(&text, &size)))
        return STATUS_ERROR;
    Contents earlier;
    if (!comgr_read(action->comgr, made, DATA_LOG, 0, &earlier))
        fputs(earlier.bytes, log);
    contents_free(&earlier);
    module_print_refusal(module, log);
    if (fclose(log) == 0)
        comgr_add(action->comgr, action->outputs, DATA_LOG, "comgr.log", text, size);
    free(text);
    return STATUS_ERROR;
}

static Status fall_back(const Action *action, const Module *module) {
    double start = seconds_now();
    Status status = run_clang(action, action->outputs, no_options);
    account_for(module, status ? OUTCOME_FAILED : OUTCOME_LLVM, seconds_now() - start);
    return status;
}

// Settles the whole action.
static Status handle_refusal(const Action *action, const Module *module, DataSet made,
                             double seconds) {
    if (setting_is_on(SETTING_FALL_BACK)) {
        module_print_fall_back(module);
        return fall_back(action, module);
    }
    account_for(module, OUTCOME_FAILED, seconds);
    return fail_with_log(action, module, made);
}

// The ISA's name is a triple and a target ID: amdgcn-amd-amdhsa--gfx942:xnack-.
static const char *target_id(const Action *action) {
    const char *dashes = strstr(action->isa, "--");
    return dashes ? dashes + 2 : action->isa;
}

// Compiles one object of `made` into `compiled`. A refusal sets `*settled`.
static Status compile_one(const Action *action, DataSet made, size_t index, DataSet compiled,
                          double front_end_seconds, bool *settled) {
    const ActionKind *kind = action->kind;
    Contents ir;
    Status status = comgr_read(action->comgr, made, kind->output, index, &ir);
    if (status) {
        contents_free(&ir);
        return status;
    }
    Module module;
    module_begin(&module);
    module.name = ir.name;
    module.cpu = target_id(action);
    module.optimize = action->optimize;
    module.front_end_seconds = front_end_seconds;
    take_options(action, &module);
    if (kind->output == DATA_EXECUTABLE)
        module_set(&module, "no-undefined", NULL);
    double start = seconds_now();
    GfxcInput input = {.name = ir.name, .data = ir.bytes, .size = ir.size};
    GfxcResult *result = module_compile(&module, kind->filetype, &input, 1);
    if (result) {
        size_t size;
        const void *code = gfxc_result_output(result, &size);
        status = comgr_add(action->comgr, compiled, kind->output, ir.name, code, size);
    } else {
        *settled = true;
        status = handle_refusal(action, &module, made, seconds_now() - start);
    }
    gfxc_result_destroy(result);
    module_end(&module);
    contents_free(&ir);
    return status;
}

// The client's set gets nothing until every module is compiled, since LLVM may yet take them all.
static Status compile_all(const Action *action, DataSet made, double front_end_seconds) {
    const Comgr *comgr = action->comgr;
    DataSet compiled;
    Status status = comgr->create_data_set(&compiled);
    if (status)
        return status;
    bool settled = false;
    size_t count = comgr_count(comgr, made, action->kind->output);
    for (size_t i = 0; i < count && !status && !settled; i++)
        status =
            compile_one(action, made, i, compiled, front_end_seconds / (double)count, &settled);
    if (!status && !settled)
        status = comgr_share(comgr, compiled, action->outputs, action->kind->output);
    if (!status && !settled)
        status = comgr_share(comgr, made, action->outputs, DATA_LOG);
    comgr->destroy_data_set(compiled);
    return status;
}

static Status run(const Action *action) {
    const Comgr *comgr = action->comgr;
    DataSet made;
    Status status = comgr->create_data_set(&made);
    if (status)
        return status;
    double start = seconds_now();
    status = make_ir(action, made);
    if (!status && action->kind->filetype) {
        status = compile_all(action, made, seconds_now() - start);
    } else {
        if (!status)
            status = comgr_share(comgr, made, action->outputs, action->kind->output);
        comgr_share(comgr, made, action->outputs, DATA_LOG);
    }
    comgr->destroy_data_set(made);
    return status;
}

// A client may use a code generator's action to run LLVM's optimiser.
static bool asks_for_ir(const Action *action) {
    for (char *const *word = action->options.words; *word; word++)
        if (strcmp(*word, "-emit-llvm") == 0)
            return action->kind->filetype != NULL;
    return false;
}

// False unless the action is for an AMD GPU. It may be for SPIR-V, or have no ISA.
static bool read_isa(Action *action) {
    size_t size;
    return !action->comgr->action_info_get_isa_name(action->info, &size, NULL) &&
           size < sizeof action->isa &&
           !action->comgr->action_info_get_isa_name(action->info, &size, action->isa) &&
           strncmp(action->isa, "amdg", strlen("amdg")) == 0;
}

Status do_action_with_gfxc(const Comgr *comgr, unsigned kind, ActionInfo info, DataSet inputs,
                           DataSet outputs) {
    Action action = {.comgr = comgr,
                     .kind = find_kind(comgr, kind),
                     .number = kind,
                     .info = info,
                     .inputs = inputs,
                     .outputs = outputs,
                     .optimize = setting_is_on(SETTING_OPTIMIZE)};
    if (!action.kind || !read_isa(&action))
        return comgr->do_action(kind, info, inputs, outputs);
    Status status = clang_options_read(comgr, info, &action.options);
    if (!status)
        status = asks_for_ir(&action) ? run_clang(&action, outputs, no_options) : run(&action);
    clang_options_free(&action.options);
    return status;
}
