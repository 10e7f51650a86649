// Failure, files and numbers.
#include "run.h"

#include "files/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("gfxc-run: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void *need(void *memory) {
    if (!memory)
        fail(STATUS_ERROR, "out of memory");
    return memory;
}

void *must_read(const char *path, size_t *size) {
    void *bytes = read_file(path, SIZE_MAX / 2, size);
    if (!bytes)
        fail(STATUS_ERROR, "cannot read %s: %s", path, strerror(errno));
    return bytes;
}

void must_write(const char *path, const void *bytes, size_t size) {
    if (!write_file(path, bytes, size))
        fail(STATUS_ERROR, "cannot write %s: %s", path, strerror(errno));
}

const char *scan_number(const char *text, uint64_t most, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return *text < '0' || *text > '9' || errno || *number > most ? NULL : end;
}

uint64_t parse_number(const char *what, const char *text, uint64_t least, uint64_t most) {
    uint64_t number;
    const char *end = scan_number(text, most, &number);
    if (!end || *end || number < least)
        fail(STATUS_USAGE, "%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
             least, most, text);
    return number;
}
