// What the stand-ins for clang's tools share.
#ifndef GFXC_WRAP_TOOL_H
#define GFXC_WRAP_TOOL_H

#include "launcher/launcher.h"

#include <stddef.h>

// Fails if memory runs out.
void *allocate(size_t count, size_t size);

// The tool that a stand-in replaces, as clang would have found it: the path of the one that lies
// beside the clang which ran this program, or else a name to look for on PATH.
char *find_real_tool(const char *stand_in);

#endif
