// Assembles the text of one asm statement, once its operands are filled in.
#ifndef GFXC_INLINE_ASM_SOURCE_H
#define GFXC_INLINE_ASM_SOURCE_H

#include "mir/mir.h"

typedef struct AsmName {
    String name;
    uint64_t value;
} AsmName;

// What a function's statements share. It starts as its function and its cache.
typedef struct Assembler {
    MirFunction *function;
    Location location; // the statement's
    IsaIndexCache *cache;
    const IsaIndex *index; // taken from that for the first instruction
    VECTOR(AsmName) names; // of .set
    IsaSymbols symbols;    // which finds them
} Assembler;

// A branch's `control` is the index of the instruction that it goes to, or their count.
MirInstVector assemble_statement(Assembler *assembler, String text);

// module.c: sets the names that the module gives every function.
void read_module_asm(Assembler *assembler);

// directives.c: what is left without comments, once directives that repeat, choose and name things
// have had their effect
typedef void AsmLineReader(void *context, String line);
void for_each_asm_line(Assembler *assembler, String text, AsmLineReader *read, void *context);
_Noreturn void refuse_asm(const Assembler *assembler, String text, const char *problem);

#endif
