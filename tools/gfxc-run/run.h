// What the files of gfxc-run share. Whatever goes wrong in them ends the program.
#ifndef GFXC_TOOLS_RUN_H
#define GFXC_TOOLS_RUN_H

#include "gfxc/emulator.h"

enum { STATUS_ERROR = 1, STATUS_USAGE = 2 };

// common.c
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *need(void *memory);
void *must_read(const char *path, size_t *size);
void must_write(const char *path, const void *bytes, size_t size);
// Decimal, or hexadecimal after 0x. Returns where it ends, or null if it is none or too large.
const char *scan_number(const char *text, uint64_t most, uint64_t *number);
uint64_t parse_number(const char *what, const char *text, uint64_t least, uint64_t most);

// words.c. `contents` gets what is to be written to `output_path`, if that is set.
GfxcArgument parse_word(char *word, size_t padding, GfxcArgument *contents, char **output_path);

#endif
