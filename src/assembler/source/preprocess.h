// Cuts assembly into statements, and obeys the directives that only make text: repetitions,
// conditions and macros. Whole files and inline assembly share it.
#ifndef GFXC_ASSEMBLER_SOURCE_PREPROCESS_H
#define GFXC_ASSEMBLER_SOURCE_PREPROCESS_H

#include "base/string_map.h"
#include "isa/syntax/scanner.h"

typedef struct MacroParameter {
    String name, value; // in a definition, the default
    bool is_required, takes_rest;
} MacroParameter;

typedef struct Macro {
    VECTOR(MacroParameter) parameters;
    String body;
} Macro;

typedef struct Preprocessor {
    Arena *arena;
    const IsaSymbols *symbols;
    void *context;
    // Gets each statement that is left. A label with its colon is one. So is the YAML after
    // .amdgpu_metadata, together with that word.
    void (*read)(void *context, String line);
    void (*refuse)(void *context, String line, const char *problem); // does not return
    bool is_file;     // and not an asm statement, which has no macros
    uint64_t changes; // `read` counts here what may change the value of a name

    String text;    // without comments, at the offsets of the original
    Location place; // of the last statement that stood in `text`, and not in an expansion
    uint64_t bytes, most_bytes; // that have been looked at, which bounds the work
    VECTOR(Macro) macros;
    StringMap macro_numbers; // plus one
    uint32_t expansions, open_macros;
    bool is_leaving_macro;
} Preprocessor;

void preprocess(Preprocessor *preprocessor, String text);
// In the original text; for an expansion, where it was asked for.
Location preprocess_location(const Preprocessor *preprocessor, const char *at);

// The size of each value of a directive such as .long.
extern const NamedValue asm_data_sizes[];

// The rest is for this folder.

_Noreturn void preprocess_refuse(const Preprocessor *preprocessor, String line,
                                 const char *problem);
void preprocess_charge(Preprocessor *preprocessor, String line, uint64_t bytes);

// lines.c
String asm_without_comments(const Preprocessor *preprocessor, String text);
String asm_trimmed(String text);
String asm_take_statement(String *text); // empty at the end

// macros.c
String asm_take_argument(String *list);
// Puts each parameter's value for its \name.
String asm_substituted(Preprocessor *preprocessor, String body, const MacroParameter *parameters,
                       uint32_t count);
void define_macro(Preprocessor *preprocessor, Scanner *scanner, String body);
String expand_macro(Preprocessor *preprocessor, const Macro *macro, Scanner *scanner);

#endif
