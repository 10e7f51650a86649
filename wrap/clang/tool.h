// What the stand-ins for clang's tools share.
#ifndef GFXC_WRAP_TOOL_H
#define GFXC_WRAP_TOOL_H

#include <stddef.h>

// Prints an error, and exits with status 1.
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

// Fails if memory runs out. A tool is short-lived, and frees none of this.
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);
void *allocate(size_t count, size_t size);

// The tool that a stand-in replaces, as clang would have found it: the path of the one that lies
// beside the clang which ran this program, or else a name to look for on PATH.
char *find_real_tool(const char *stand_in);
_Noreturn void become_tool(char **argv);

#endif
