#include "launcher/launcher.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: error: ", launcher_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        fail(STATUS_ERROR, "out of memory");
    va_end(arguments);
    return text;
}

const char *checked_count(const char *option, const char *text, unsigned long long most) {
    errno = 0;
    unsigned long long count = strtoull(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || errno || count < 1 || count > most)
        fail(STATUS_USAGE, "%s needs a number from 1 to %llu, not '%s'", option, most, text);
    return text;
}

char *absolute_path(const char *path) {
    char *whole = realpath(path, NULL);
    if (!whole)
        fail(STATUS_ERROR, "cannot find %s: %s", path, strerror(errno));
    return whole;
}

char *start_shared_file(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file || fclose(file) != 0)
        fail(STATUS_ERROR, "cannot write %s: %s", path, strerror(errno));
    return absolute_path(path);
}

void set_variable(const char *name, const char *value) {
    if ((value ? setenv(name, value, true) : unsetenv(name)) != 0)
        fail(STATUS_ERROR, "cannot set %s: %s", name, strerror(errno));
}

void append_to_list(const char *name, const char *item) {
    const char *earlier = getenv(name);
    if (!earlier || !*earlier)
        set_variable(name, item);
    else if (!strstr(formatted(":%s:", earlier), formatted(":%s:", item)))
        set_variable(name, formatted("%s:%s", earlier, item));
}

void preload_library(const char *library) {
    if (strpbrk(library, " :"))
        fail(STATUS_ERROR, "cannot preload %s: LD_PRELOAD takes no path with a space or a colon",
             library);
    append_to_list("LD_PRELOAD", library);
    // gcc's AddressSanitizer would refuse to start behind a preloaded library. It fears for its own
    // malloc, which ours don't replace.
    append_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void become_command(char **words) {
    execvp(words[0], words);
    fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", words[0],
         strerror(errno));
}
