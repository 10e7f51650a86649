// Reads the inputs, and takes from libraries the functions and variables that they need.
#ifndef GFXC_READ_LINK_LINK_H
#define GFXC_READ_LINK_LINK_H

#include "base/string_map.h"
#include "read/link/library.h"

// In the linked module, locations run through the sources as if they lay end to end.
typedef struct Source {
    const char *name;
    String bytes;
    Location base;           // what is added to its own locations
    IrModule *module;        // as it was read
    Bitcode *bitcode;        // null for text
    Exports exports;         // of a library
    const OpenLibrary *kept; // the same library, if it is open already
} Source;

typedef struct Sources {
    Source *items; // the inputs, then the libraries
    uint32_t count, input_count;
    const StringMap *pinned; // the names that objects have, or null if none will be linked
    const Source *reading;   // while one is read, an error has that source's own location
} Sources;

// A name means its first definition, in the order of the sources, but among the inputs a weak one
// gives way to one that is not. What comes from a library becomes
// internal, and what nothing needs is left out, unread if it is bitcode.
IrModule *link_sources(Arena *arena, Sources *sources, IrTeam *team);

// For link_sources. This one joins the inputs' flags and lists, such as llvm.used.
void join_inputs(IrModule *module, Sources *sources);
SourceLines link_lines(Arena *arena, const Sources *sources);

// The source that an error is in. `*location` becomes that source's own.
const Source *source_at(const Sources *sources, Location *location);

#endif
