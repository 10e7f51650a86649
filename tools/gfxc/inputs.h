// The command's input files, and the libraries that -l names.
#ifndef GFXC_TOOLS_GFXC_INPUTS_H
#define GFXC_TOOLS_GFXC_INPUTS_H

#include "gfxc/gfxc.h"

#include <stdbool.h>

typedef enum Language { LANGUAGE_BY_NAME, LANGUAGE_IR, LANGUAGE_ASSEMBLY } Language;

typedef struct Input {
    const char *word; // a path, or what follows -l
    bool is_searched; // it is what follows -l
    char *path;       // from malloc, once it has been found
} Input;

// Each array has room for every word of the command.
typedef struct Inputs {
    Input *given;
    GfxcInput *items;
    size_t count;
    const char **folders; // of -L
    size_t folder_count;
    Language language; // of -x
    bool takes_whole_archives;
} Inputs;

// Returns false if memory ran out.
bool inputs_create(Inputs *inputs, size_t most);
void inputs_destroy(Inputs *inputs);
void inputs_add(Inputs *inputs, const char *word, bool is_searched);
// Reads them all. Returns false once it has printed an error.
bool inputs_read(Inputs *inputs);
// Of inputs that have been read.
bool inputs_are_one_module(const Inputs *inputs);
bool inputs_are_one_assembly(const Inputs *inputs);

#endif
