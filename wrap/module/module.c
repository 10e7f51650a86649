#include "module.h"

#include "account.h"
#include "settings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool setting_is_on(const char *name) {
    const char *value = getenv(name);
    return value && *value && strcmp(value, "0") != 0;
}

void module_refuse(Module *module, const char *format, ...) {
    if (module->refused)
        return;
    module->refused = true;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(module->refusal, sizeof module->refusal, format, arguments);
    va_end(arguments);
}

static void take_diagnostic(void *context, const GfxcDiagnostic *diagnostic) {
    if (diagnostic->severity != GFXC_SEVERITY_ERROR)
        fputs(diagnostic->rendered, stderr);
    else if (diagnostic->line)
        module_refuse(context, "line %u: %s", diagnostic->line, diagnostic->message);
    else
        module_refuse(context, "%s", diagnostic->message);
}

void module_begin(Module *module) {
    *module = (Module){.name = "", .cpu = "", .options = gfxc_options_create()};
    if (!module->options) {
        module_refuse(module, "out of memory");
        return;
    }
    gfxc_options_set_context(module->options, gfxc_process_context());
    gfxc_options_set_handler(module->options, take_diagnostic, module);
    // IR that is meant for a link doesn't yet say which hidden arguments its kernels need.
    module_set(module, "amdgpu-attributor-enable", NULL);
    const char *threads = getenv(SETTING_THREADS);
    if (threads)
        module_set(module, "j", threads);
}

void module_end(Module *module) {
    gfxc_options_destroy(module->options);
}

void module_set(Module *module, const char *name, const char *value) {
    if (!module->refused && gfxc_options_set(module->options, name, value) != GFXC_OK)
        module_refuse(module, "%s", gfxc_options_error(module->options));
}

void module_take_llvm_flag(Module *module, const char *flag) {
    static const char unknown[] = "unknown option";
    if (module->refused || gfxc_options_parse(module->options, 1, &flag) == GFXC_OK)
        return;
    const char *error = gfxc_options_error(module->options);
    if (strncmp(error, unknown, strlen(unknown)) == 0)
        fprintf(stderr, "gfxc-wrap: warning: gfxc's passes ignore -mllvm %s\n", flag);
    else
        module_refuse(module, "%s", error);
}

GfxcResult *module_compile(Module *module, const char *filetype, const GfxcInput *inputs,
                           size_t count) {
    module_set(module, "filetype", filetype);
    if (*module->cpu)
        module_set(module, "mcpu", module->cpu);
    if (module->optimize)
        module_set(module, "optimize", NULL);
    if (module->refused)
        return NULL;
    double start = seconds_now();
    GfxcResult *result;
    if (gfxc_link(module->options, inputs, count, &result) != GFXC_OK) {
        module_refuse(module, "out of memory"); // unless the handler had a better reason
        return NULL;
    }
    account_for(module, OUTCOME_GFXC, seconds_now() - start);
    return result;
}

void module_print_refusal(const Module *module, FILE *out) {
    fprintf(out, "gfxc-wrap: error: %s for %s: %s\n", module->name, module->cpu, module->refusal);
    fputs("gfxc-wrap: note: with --fall-back, LLVM gets the modules that gfxc refuses\n", out);
}

void module_print_fall_back(const Module *module) {
    fprintf(stderr, "gfxc-wrap: %s for %s goes to LLVM: %s\n", module->name, module->cpu,
            module->refusal);
}
