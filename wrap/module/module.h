// One module's way through gfxc, for either stand-in: its options, its refusal and its account.
#ifndef GFXC_WRAP_MODULE_H
#define GFXC_WRAP_MODULE_H

#include "gfxc/gfxc.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Module {
    const char *name, *cpu; // for the account; the stand-in owns them
    bool optimize;          // LLVM's optimiser was left out
    GfxcOptions *options;
    // The first reason that gfxc can't compile it, as one line. Nothing is printed until it is
    // known whether LLVM takes over.
    bool refused;
    char refusal[1024];
    double front_end_seconds; // in comgr's clang, before gfxc began
} Module;

// Whether one of the switches in settings.h is on.
bool setting_is_on(const char *name);

// The module must not move until module_end.
void module_begin(Module *module);
void module_end(Module *module);

// Sets an option as gfxc_options_set does. A bad one refuses the module.
void module_set(Module *module, const char *name, const char *value);
// Takes a flag that was meant for LLVM's passes, as after -mllvm. One that gfxc doesn't know tunes
// a pass that it doesn't have, and earns a warning. A bad value refuses the module.
void module_take_llvm_flag(Module *module, const char *flag);
__attribute__((format(printf, 2, 3))) void module_refuse(Module *module, const char *format, ...);

// Compiles and links the inputs, and accounts for it. Null if the module is refused.
GfxcResult *module_compile(Module *module, const char *filetype, const GfxcInput *inputs,
                           size_t count);

// Writes the refusal as an error, or as the line that says that LLVM takes over.
void module_print_refusal(const Module *module, FILE *out);
void module_print_fall_back(const Module *module);

#endif
