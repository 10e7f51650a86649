// Whole files in and out. The name "-" is standard input or output. Failures set errno.
#ifndef GFXC_TOOLS_FILES_H
#define GFXC_TOOLS_FILES_H

#include <stdbool.h>
#include <stddef.h>

// Returns memory from malloc, or null. It stops after `limit` bytes, with EFBIG.
char *read_file(const char *path, size_t limit, size_t *size);
// A regular file is replaced whole or not at all. Devices, pipes and links are written through.
bool write_file(const char *path, const void *data, size_t size);
// A closed pipe or a limit on the size of files then gives an error, and doesn't end the process.
void let_writes_fail(void);

#endif
