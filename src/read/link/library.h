// A library's index of names, and libraries that stay open from one compilation to the next.
#ifndef GFXC_READ_LINK_LIBRARY_H
#define GFXC_READ_LINK_LIBRARY_H

#include "read/read.h"

// A hash table of the symbols that a library defines for others. A slot is a symbol plus one.
typedef struct Exports {
    uint32_t *slots;
    uint32_t mask;
    uint32_t constructors; // its llvm.global_ctors or llvm.global_dtors, likewise; or 0
} Exports;

Exports find_exports(const IrModule *library);
// The symbol plus one, or 0.
uint32_t export_named(const IrModule *library, Exports exports, String name);

// Bitcode whose tables have been read. Nothing changes it, so any number of threads may link it.
typedef struct OpenLibrary {
    String bytes; // its own copy
    IrModule module;
    const Bitcode *bitcode;
    Exports exports;
} OpenLibrary;

OpenLibrary *library_open(Arena *arena, String bitcode);

#endif
