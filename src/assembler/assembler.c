#include "assembler/assembler.h"

ObjectModule assemble_file(Arena *arena, String text, const AssemblerOptions *options) {
    (void)text, (void)options;
    diag_fail(arena->diag, NO_LOCATION, "assembling is not supported");
}
