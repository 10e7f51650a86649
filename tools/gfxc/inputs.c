#include "gfxc/inputs.h"

#include "files/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool inputs_create(Inputs *inputs, size_t most) {
    *inputs = (Inputs){.given = calloc(most, sizeof(Input)),
                       .items = calloc(most, sizeof(GfxcInput)),
                       .folders = (const char **)calloc(most, sizeof(char *))};
    return inputs->given && inputs->items && inputs->folders;
}

void inputs_destroy(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->given[i].path);
        free((void *)inputs->items[i].data);
    }
    free(inputs->given);
    free(inputs->items);
    free((void *)inputs->folders);
}

void inputs_add(Inputs *inputs, const char *word, bool is_searched) {
    inputs->given[inputs->count] = (Input){word, is_searched};
    inputs->items[inputs->count++].flags =
        inputs->takes_whole_archives ? GFXC_INPUT_WHOLE_ARCHIVE : 0;
}

// -lNAME is libNAME.a, and -l:FILE is FILE, in the first folder that has it.
static char *search(const Inputs *inputs, const char *name) {
    for (size_t i = 0; i < inputs->folder_count; i++) {
        size_t size = strlen(inputs->folders[i]) + strlen(name) + sizeof "/lib.a";
        char *path = malloc(size);
        if (!path)
            return NULL;
        bool is_whole = name[0] == ':';
        (void)snprintf(path, size, "%s/%s%s%s", inputs->folders[i], is_whole ? "" : "lib",
                       name + is_whole, is_whole ? "" : ".a");
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static bool is_machine_code(const GfxcInput *input) {
    return (input->size >= 4 && memcmp(input->data, "\177ELF", 4) == 0) ||
           (input->size >= 2 && memcmp(input->data, "!<", 2) == 0);
}

bool inputs_read(Inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        Input *given = &inputs->given[i];
        GfxcInput *input = &inputs->items[i];
        if (given->is_searched && !(given->path = search(inputs, given->word))) {
            (void)fprintf(stderr, "gfxc: error: no folder of -L has the library -l%s\n",
                          given->word);
            return false;
        }
        const char *path = given->path ? given->path : given->word, *suffix = strrchr(path, '.');
        input->name = strcmp(path, "-") == 0 ? "<stdin>" : path;
        input->data = read_file(path, INT32_MAX, &input->size);
        if (!input->data) {
            (void)fprintf(stderr, "gfxc: error: can't read '%s': %s\n", path, strerror(errno));
            return false;
        }
        bool is_named_so = suffix && (strcmp(suffix, ".s") == 0 || strcmp(suffix, ".amdgcn") == 0);
        if ((inputs->language ? inputs->language == LANGUAGE_ASSEMBLY : is_named_so) &&
            !is_machine_code(input))
            input->flags |= GFXC_INPUT_ASSEMBLY;
    }
    return true;
}

bool inputs_are_one_assembly(const Inputs *inputs) {
    return inputs->count == 1 && (inputs->items->flags & GFXC_INPUT_ASSEMBLY);
}

bool inputs_are_one_module(const Inputs *inputs) {
    return inputs->count == 1 && !inputs_are_one_assembly(inputs) &&
           !is_machine_code(inputs->items);
}
