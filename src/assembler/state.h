// What the files of this folder share. A pass over the text gives every byte its place. An
// expression that names what comes later is kept as text, and is read again at the end.
#ifndef GFXC_ASSEMBLER_STATE_H
#define GFXC_ASSEMBLER_STATE_H

#include "assembler/assembler.h"
#include "assembler/source/preprocess.h"

// Where a statement stands: what `.`, `1b` and a name that is set again mean to it.
typedef struct AsmPlace {
    uint32_t statement; // counted from 1
    uint32_t section;
    uint64_t offset;
    Location location;
} AsmPlace;

typedef struct AsmExpression {
    String text;
    AsmPlace place;
} AsmExpression;

typedef struct AsmDefinition {
    IsaValue value;
    AsmExpression expression; // with no text for a label
} AsmDefinition;

// It goes with the ObjectSymbol of the same number. A section is a symbol too.
typedef struct AsmSymbol {
    VECTOR(AsmDefinition) definitions; // in the text's order
    AsmExpression size;
    Buffer bytes;     // of a section
    bool has_binding; // from a directive
    bool is_label, is_used;
} AsmSymbol;

typedef enum FixupKind {
    FIXUP_DATA,
    FIXUP_LITERAL,
    FIXUP_BRANCH,
    FIXUP_ULEB,
    FIXUP_SLEB
} FixupKind;

// Bytes that get the value of an expression.
typedef struct Fixup {
    AsmExpression expression;
    uint64_t offset; // in the expression's section
    uint8_t kind, size;
    uint32_t growth; // for one that may need more room, its number among those
} Fixup;

typedef struct KernelField {
    uint32_t field; // DescriptorField
    AsmExpression expression;
} KernelField;

// An .amdhsa_kernel block.
typedef struct AsmKernel {
    AsmExpression name;
    VECTOR(KernelField) fields;
} AsmKernel;

// Of the two sizes of wave, and the two spellings of 16-bit operands.
enum { DIALECT_COUNT = 4 };

typedef struct Assembly {
    Arena *arena;
    const AssemblerOptions *options;
    Preprocessor preprocessor;
    IsaSymbols names;
    ObjectModule module;
    VECTOR(AsmSymbol) symbols; // number 0 is none
    StringMap symbol_numbers, section_numbers, section_keys;
    AsmPlace place;    // of the statement, or of the expression that is being read again
    bool is_finishing; // all statements have been read
    unsigned depth;    // of definitions that wait for others

    uint32_t section, previous_section;
    IndexVector section_stack;
    uint64_t byte_count; // in all sections
    VECTOR(Fixup) fixups;
    // Lasts from pass to pass: the bytes that each LEB128 or branch has been found to need more.
    IndexVector *growths;
    uint32_t growth_count;
    bool has_grown;

    Target target; // its processor is null until it is known
    const IsaIndex *dialects[DIALECT_COUNT];
    unsigned dialect;      // that of the last instruction
    uint32_t next_free[2]; // the symbols that count the VGPRs and the SGPRs

    VECTOR(AsmKernel) kernels;
    bool is_in_kernel;

    SourceLines lines; // only its files
    SourceFile root_file;
    ObjectLine next_line;
    bool has_next_line;
} Assembly;

#define ASM_FAIL(assembly, ...)                                                                    \
    diag_fail((assembly)->arena->diag, (assembly)->place.location, __VA_ARGS__)

// Each of these returns whether the directive is one of its own. The scanner is past its word.
bool asm_symbol_directive(Assembly *assembly, String word, Scanner *scanner);
bool asm_section_directive(Assembly *assembly, String word, Scanner *scanner);
bool asm_data_directive(Assembly *assembly, String word, Scanner *scanner);
bool asm_target_directive(Assembly *assembly, String word, Scanner *scanner);
bool asm_line_directive(Assembly *assembly, String word, Scanner *scanner);

// assembler.c. Fails if the scanner has.
void asm_check(const Assembly *assembly, const Scanner *scanner);

// symbols.c
static inline ObjectSymbol *asm_object_symbol(const Assembly *assembly, uint32_t symbol) {
    return &assembly->module.symbols.items[symbol];
}
uint32_t asm_add_symbol(Assembly *assembly, String name);
uint32_t asm_symbol(Assembly *assembly, String spelling); // adds it if it is new
uint32_t asm_read_symbol(Assembly *assembly, Scanner *scanner);
bool asm_find(void *assembly, String spelling, IsaValue *value); // for IsaSymbols
void asm_define_label(Assembly *assembly, uint32_t symbol);
void asm_define_number(Assembly *assembly, uint32_t symbol, uint64_t number);
void asm_assign(Assembly *assembly, String name, Scanner *scanner);
// `value` gets what is known of it so far.
AsmExpression asm_read_expression(Assembly *assembly, Scanner *scanner, IsaValue *value);
// Once all statements have been read.
IsaValue asm_evaluate(Assembly *assembly, const AsmExpression *expression);
uint64_t asm_evaluate_number(Assembly *assembly, const AsmExpression *expression);
void asm_resolve_definitions(Assembly *assembly);
void asm_finish_symbols(Assembly *assembly); // after the fixups

// sections.c
uint32_t asm_section(Assembly *assembly, String name, ObjectElf elf); // adds it if it is new
uint64_t asm_offset(const Assembly *assembly);
// These add to the current section. Null bytes are zeros.
void asm_emit(Assembly *assembly, const void *bytes, uint64_t size);
void asm_align(Assembly *assembly, uint64_t alignment); // with zeros

// data.c
String asm_read_string(Assembly *assembly, Scanner *scanner);

// fixups.c
extern const NamedValue asm_relocation_suffixes[];
void asm_add_fixup(Assembly *assembly, Fixup fixup);
// The number of the next thing that may grow. `*bytes` is how much it has, in earlier passes.
uint32_t asm_next_growth(Assembly *assembly, uint32_t *bytes);
void asm_apply_fixups(Assembly *assembly);
void asm_relocate(Assembly *assembly, uint32_t section, uint64_t offset, IsaValue value,
                  ObjectRelocationType type);

// target.c
void asm_choose_target(Assembly *assembly, String cpu, String settings);
void asm_require_target(const Assembly *assembly);
void asm_instruction(Assembly *assembly, String line);

// kernels.c
void asm_start_kernel(Assembly *assembly, Scanner *scanner);
void asm_kernel_directive(Assembly *assembly, String word, Scanner *scanner);
void asm_finish_kernels(Assembly *assembly);

// metadata.c
void asm_metadata(Assembly *assembly, String yaml);

// debug_lines.c
void asm_place_line(Assembly *assembly); // the last .loc is of what comes next
void asm_finish_lines(Assembly *assembly);

#endif
