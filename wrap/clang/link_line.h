// Reads the command line that clang gives lld for a GPU's link.
#ifndef GFXC_WRAP_LINK_LINE_H
#define GFXC_WRAP_LINK_LINE_H

#include "module/module.h"

// The flag by which a configuration file says that LLVM's optimiser was left out. lld lacks it.
#define OPTIMIZE_FLAG "--gfxc-optimize"

typedef struct LinkLine {
    const char *output;
    GfxcInput *inputs; // read from their files
    size_t input_count;
} LinkLine;

// Replaces each @FILE by the words in the file. Both lists end with null.
char **expand_response_files(char **words);

// Sets the module's name, processor and options. A flag that would change the code object in a way
// that gfxc can't, or an input that can't be read, refuses the module.
LinkLine read_link_line(char **words, Module *module);

#endif
