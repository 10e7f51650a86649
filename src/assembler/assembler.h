// Assembles a whole file, as llvm-mc does.
#ifndef GFXC_ASSEMBLER_ASSEMBLER_H
#define GFXC_ASSEMBLER_ASSEMBLER_H

#include "object/object.h"

typedef struct AssemblerOptions {
    String cpu;       // empty if .amdgcn_target decides
    String features;  // as in -mattr
    unsigned version; // of the code object, unless the text names one
} AssemblerOptions;

// A module of whole sections, for object_write or the linker. Its locations are in the text.
ObjectModule assemble_file(Arena *arena, String text, const AssemblerOptions *options);

#endif
