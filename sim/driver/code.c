// Loaded code, and the emulators that run it. Each keeps what it has decoded, and queues that run
// the same code at once have one each.
#include "driver/driver.h"

#include <elf.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

Code *new_code(uint64_t address, const void *file, size_t file_size) {
    Code *code = malloc(sizeof *code + file_size);
    if (!code)
        return NULL;
    *code = (Code){.image.address = address, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (file) {
        code->file = memcpy(code + 1, file, file_size);
        code->file_size = file_size;
    }
    return code;
}

static void free_lease(Lease *lease) {
    gfxc_emulator_destroy(lease->emulator);
    free(lease);
}

void free_code(Code *code) {
    if (!code)
        return;
    while (code->idle) {
        Lease *lease = code->idle;
        code->idle = lease->next;
        free_lease(lease);
    }
    tdestroy(code->warnings, free);
    free(code);
}

// Returns why not, or null.
static const char *attach(GfxcEmulator *emulator, const Code *code, const char *cpu) {
    // It would pass for the runtime's own code, and go unchecked.
    if (!code->file && memcmp(code->image.bytes, ELFMAG, SELFMAG) == 0)
        return "the runtime has not told its tools of this code object";
    GfxcRunStatus status =
        code->file ? gfxc_emulator_attach(emulator, code->file, code->file_size, &code->image)
                   : gfxc_emulator_attach_bare(emulator, cpu, &code->image);
    return status == GFXC_RUN_OK ? NULL : gfxc_emulator_message(emulator);
}

static Lease *new_lease(const Code *code, const char *cpu) {
    Lease *lease = malloc(sizeof *lease);
    GfxcEmulator *emulator = gfxc_emulator_create();
    const char *problem = lease && emulator ? attach(emulator, code, cpu) : "out of memory";
    if (lease && !problem) {
        *lease = (Lease){emulator};
        return lease;
    }
    fprintf(stderr, "gfxc-sim: error: %s\n", problem);
    gfxc_emulator_destroy(emulator);
    free(lease);
    return NULL;
}

Lease *borrow_emulator(Code *code, const char *cpu) {
    pthread_mutex_lock(&code->lock);
    Lease *lease = code->idle;
    if (lease)
        code->idle = lease->next;
    pthread_mutex_unlock(&code->lock);
    return lease ? lease : new_lease(code, cpu);
}

void return_emulator(Code *code, Lease *lease) {
    pthread_mutex_lock(&code->lock);
    lease->next = code->idle;
    code->idle = lease;
    pthread_mutex_unlock(&code->lock);
}

static int compare_text(const void *a, const void *b) {
    return strcmp(a, b);
}

// A warning names its instruction first, and then the workgroup, which may vary.
static bool remember_warning(Code *code, const char *line, size_t length) {
    const char *workgroup = memmem(line, length, ", workgroup ", strlen(", workgroup "));
    char *key = strndup(line, workgroup ? (size_t)(workgroup - line) : length);
    char **kept = key ? tsearch(key, &code->warnings, compare_text) : NULL;
    if (kept && *kept == key)
        return true;
    free(key);
    return !kept;
}

bool has_new_warning(Code *code, const char *warnings) {
    bool is_new = false;
    pthread_mutex_lock(&code->lock);
    for (const char *line = warnings; *line;) {
        size_t length = strcspn(line, "\n");
        is_new |= remember_warning(code, line, length);
        line += length + (line[length] == '\n');
    }
    pthread_mutex_unlock(&code->lock);
    return is_new;
}
