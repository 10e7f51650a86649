// `module asm`, as far as it only sets names for inline assembly, or describes the file.
#include "inline_asm/passes.h"
#include "inline_asm/source.h"
#include "isa/syntax/scanner.h"

static void require_no_contents(void *context, String line) {
    static const char ignored[][12] = {".ident", ".file", ".text", ".addrsig"};
    const Assembler *assembler = context;
    String word = scanner_word(&(Scanner){line});
    for (unsigned i = 0; i < COUNT_OF(ignored); i++)
        if (string_is(word, ignored[i]))
            return;
    refuse_asm(assembler, line,
               "'module asm' can set names, but code, data and symbols are not supported in it");
}

void read_module_asm(Assembler *assembler) {
    for_each_asm_line(assembler, assembler->function->module_asm, require_no_contents, assembler);
}

void check_module_asm(Arena *arena, String text, Location location) {
    read_module_asm(&(Assembler){&(MirFunction){arena, .module_asm = text}, location});
}
