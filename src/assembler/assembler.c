// The passes over the text, and the statement that each line is.
#include "assembler/state.h"

#include <elf.h>

// Another pass is needed only if something has grown, which compilers' output hardly ever makes it.
enum { MOST_PASSES = 16 };

void asm_check(const Assembly *assembly, const Scanner *scanner) {
    if (!scanner->error)
        return;
    Location location =
        assembly->is_finishing
            ? assembly->place.location
            : preprocess_location(&assembly->preprocessor, scanner->line.data + scanner->error_at);
    diag_fail(assembly->arena->diag, location, "%s", scanner->error);
}

static void refuse(void *context, String line, const char *problem) {
    const Assembly *assembly = context;
    diag_fail(assembly->arena->diag, preprocess_location(&assembly->preprocessor, line.data), "%s",
              problem);
}

// Hints for the linker, and the call frames that only a debugger reads.
static bool is_ignored(String word) {
    return string_starts_with(word, ".cfi_") || string_starts_with(word, ".addrsig") ||
           string_is(word, ".cg_profile");
}

static void obey_directive(Assembly *assembly, Scanner *scanner) {
    String word = scanner_word(scanner);
    if (is_ignored(word))
        return;
    if (assembly->is_in_kernel) {
        asm_kernel_directive(assembly, word, scanner);
    } else if (string_is(word, ".error") || string_is(word, ".err")) {
        String text = scanner_peek(scanner) ? asm_read_string(assembly, scanner) : word;
        ASM_FAIL(assembly, "%.*s", STRING_ARGS(text));
    } else if (string_is(word, ".include") || string_is(word, ".incbin")) {
        ASM_FAIL(assembly, "%.*s is not supported: the assembler opens no file", STRING_ARGS(word));
    } else if (!asm_line_directive(assembly, word, scanner) &&
               !asm_data_directive(assembly, word, scanner) &&
               !asm_symbol_directive(assembly, word, scanner) &&
               !asm_section_directive(assembly, word, scanner) &&
               !asm_target_directive(assembly, word, scanner)) {
        ASM_FAIL(assembly, "the directive '%.*s' is not supported", STRING_ARGS(word));
    }
    if (scanner_rest(scanner).length)
        scanner_fail(scanner, "unexpected text after the directive");
}

static void read_statement(void *context, String line) {
    Assembly *assembly = context;
    assembly->preprocessor.changes++;
    assembly->place = (AsmPlace){assembly->place.statement + 1, assembly->section,
                                 asm_offset(assembly), assembly->preprocessor.place};
    Scanner scanner = {line, .symbols = &assembly->names}, ahead = scanner;
    String name = scanner_label(&ahead);
    bool may_assign = scanner_peek(&ahead) == '=' || string_starts_with(name, ".");
    if (name.length && scanner_accept(&ahead, ":") && !assembly->is_in_kernel)
        asm_define_label(assembly, asm_symbol(assembly, name));
    else if (may_assign && (name = scanner_assigned_name(&scanner)).length)
        asm_assign(assembly, name, &scanner);
    else if (line.data[0] == '.' || assembly->is_in_kernel)
        obey_directive(assembly, &scanner);
    else
        asm_instruction(assembly, line);
    asm_check(assembly, &scanner);
}

static void run_pass(Assembly *assembly, String text) {
    Arena *arena = assembly->arena;
    assembly->symbol_numbers = assembly->section_numbers = assembly->section_keys =
        (StringMap){arena};
    assembly->names = (IsaSymbols){asm_find, assembly, asm_relocation_suffixes, &assembly->target};
    assembly->module =
        (ObjectModule){arena, .system = OBJECT_SYSTEM_HSA, .version = assembly->options->version,
                       .has_whole_sections = true};
    asm_add_symbol(assembly, STRING(""));
    assembly->section = assembly->previous_section = asm_section(
        assembly, STRING(".text"), (ObjectElf){SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR});
    asm_align(assembly, 4);
    if (assembly->options->cpu.length)
        asm_choose_target(assembly, assembly->options->cpu, STRING(""));
    assembly->preprocessor =
        (Preprocessor){arena, &assembly->names, assembly, read_statement, refuse, .is_file = true};
    preprocess(&assembly->preprocessor, text);
    if (assembly->is_in_kernel)
        diag_fail(arena->diag, LAST(assembly->kernels).name.place.location,
                  "the directive has no end");
    assembly->place.location = NO_LOCATION;
    asm_require_target(assembly);
    assembly->is_finishing = true;
    asm_resolve_definitions(assembly);
    asm_apply_fixups(assembly);
}

ObjectModule assemble_file(Arena *arena, String text, const AssemblerOptions *options) {
    IndexVector growths = {0};
    Assembly assembly;
    unsigned passes = 0;
    do {
        if (passes++ == MOST_PASSES)
            diag_fail(arena->diag, NO_LOCATION,
                      "the sizes of branches and LEB128 numbers don't settle in %d passes",
                      MOST_PASSES);
        assembly = (Assembly){arena, options, .growths = &growths};
        run_pass(&assembly, text);
    } while (assembly.has_grown);
    asm_finish_kernels(&assembly);
    asm_finish_lines(&assembly);
    asm_finish_symbols(&assembly);
    assembly.module.target = &assembly.target;
    assembly.module.elf_flags = object_elf_flags(&assembly.module);
    assembly.module.target = NULL;
    return assembly.module;
}
