#include "account.h"

#include "gfxc/json.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const struct {
    const char *json, *words;
} outcomes[] = {[OUTCOME_GFXC] = {"\"gfxc\"", "compiled by gfxc"},
                [OUTCOME_LLVM] = {"\"llvm\"", "compiled by LLVM"},
                [OUTCOME_FAILED] = {"null", "failed"}};

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Not with %f, since the program that this runs in may have set a locale with a decimal comma.
static void print_seconds(FILE *out, double seconds) {
    long long milliseconds = (long long)(seconds * 1000 + 0.5);
    fprintf(out, "%lld.%03lld", milliseconds / 1000, milliseconds % 1000);
}

static void print_words(FILE *out, const Module *module, Outcome outcome, double seconds) {
    fprintf(out, "gfxc-wrap: %s for %s: %s in ", module->name, module->cpu,
            outcomes[outcome].words);
    print_seconds(out, seconds);
    if (module->front_end_seconds > 0) {
        fputs(" s, after clang's ", out);
        print_seconds(out, module->front_end_seconds);
    }
    fputs(" s\n", out);
}

static void print_json(FILE *out, const Module *module, Outcome outcome, double seconds) {
    fputs("{\"module\": ", out);
    json_string(out, module->name);
    fputs(", \"cpu\": ", out);
    json_string(out, module->cpu);
    fprintf(out, ", \"compiler\": %s, \"optimize\": %s, \"seconds\": ", outcomes[outcome].json,
            module->optimize && outcome == OUTCOME_GFXC ? "true" : "false");
    print_seconds(out, seconds);
    if (module->front_end_seconds > 0) {
        fputs(", \"clang_seconds\": ", out);
        print_seconds(out, module->front_end_seconds);
    }
    if (module->refused) {
        fputs(", \"reason\": ", out);
        json_string(out, module->refusal);
    }
    fputs("}\n", out);
}

typedef void Printer(FILE *out, const Module *module, Outcome outcome, double seconds);

// In one write, so that the lines of a parallel build don't mix.
static bool write_line(int file, Printer *print, const Module *module, Outcome outcome,
                       double seconds) {
    char *line = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&line, &size);
    if (!out)
        return false;
    print(out, module, outcome, seconds);
    bool written = fclose(out) == 0 && write(file, line, size) == (ssize_t)size;
    free(line);
    return written;
}

void account_for(const Module *module, Outcome outcome, double seconds) {
    enum { NEW_FILE_MODE = 0666 };
    if (setting_is_on(SETTING_VERBOSE))
        write_line(STDERR_FILENO, print_words, module, outcome, seconds);
    const char *path = getenv(SETTING_LOG);
    if (!path)
        return;
    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, NEW_FILE_MODE);
    if (log < 0 || !write_line(log, print_json, module, outcome, seconds))
        fprintf(stderr, "gfxc-wrap: warning: cannot write %s: %s\n", path, strerror(errno));
    if (log >= 0)
        close(log);
}
