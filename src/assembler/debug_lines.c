// .file and .loc, of which DWARF's line table is made.
#include "assembler/state.h"

#include <elf.h>

enum { MOST_FILES = 1 << 16 };

// A number, a folder, a name, and a checksum or the source, which are not kept. Number 0 asks for
// DWARF 5. With no number it only names the text.
static void read_file_name(Assembly *assembly, Scanner *scanner) {
    if (scanner_peek(scanner) == '"') {
        asm_read_string(assembly, scanner);
        return;
    }
    uint32_t number = (uint32_t)scanner_in_range(scanner, 0, MOST_FILES);
    SourceFile file = {asm_read_string(assembly, scanner)};
    if (scanner_peek(scanner) == '"')
        file = (SourceFile){asm_read_string(assembly, scanner), file.name};
    if (scanner_accept_word(scanner, "md5") || scanner_accept_word(scanner, "source"))
        scanner->at = scanner->line.length;
    while (assembly->lines.files.count < number)
        PUSH(assembly->arena, assembly->lines.files, (SourceFile){0});
    *(number ? &assembly->lines.files.items[number - 1] : &assembly->root_file) = file;
}

static void read_location(Assembly *assembly, Scanner *scanner) {
    static const NamedValue flags[] = {{"prologue_end", LINE_ENDS_PROLOGUE},
                                       {"epilogue_begin", LINE_STARTS_EPILOGUE},
                                       {"basic_block", LINE_STARTS_BLOCK},
                                       {""}};
    asm_place_line(assembly);
    ObjectLine *row = &assembly->next_line;
    *row = (ObjectLine){.flags = row->flags & LINE_IS_NO_STATEMENT};
    uint64_t file = scanner_literal(scanner);
    row->line.file = (uint32_t)file;
    row->line.line = (uint32_t)scanner_literal(scanner);
    uint64_t column = scanner_at_integer(scanner) ? scanner_literal(scanner) : 0;
    row->line.column = column <= UINT16_MAX ? (uint32_t)column : 0;
    if (file > assembly->lines.files.count ||
        !(file ? assembly->lines.files.items[file - 1] : assembly->root_file).name.data)
        ASM_FAIL(assembly, "no .file has this number");
    while (scanner_peek(scanner)) {
        if (scanner_accept_word(scanner, "is_stmt"))
            row->flags = scanner_in_range(scanner, 0, 1) ? row->flags & ~LINE_IS_NO_STATEMENT
                                                         : row->flags | LINE_IS_NO_STATEMENT;
        else if (scanner_accept_word(scanner, "discriminator") ||
                 scanner_accept_word(scanner, "isa"))
            scanner_literal(scanner);
        else
            row->flags |= scanner_named(scanner, flags, 0);
    }
    assembly->has_next_line = true;
}

bool asm_line_directive(Assembly *assembly, String word, Scanner *scanner) {
    if (string_is(word, ".loc"))
        read_location(assembly, scanner);
    else if (string_is(word, ".file"))
        read_file_name(assembly, scanner);
    else
        return false;
    return true;
}

void asm_place_line(Assembly *assembly) {
    if (!assembly->has_next_line)
        return;
    assembly->has_next_line = false;
    assembly->next_line.offset = (uint32_t)asm_offset(assembly);
    ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    PUSH(assembly->arena, section->lines, assembly->next_line);
}

// It follows whatever the text has put in the section, which is usually just a label.
void asm_finish_lines(Assembly *assembly) {
    if (!assembly->lines.files.count && !assembly->root_file.name.data)
        return;
    assembly->module.lines = &assembly->lines;
    ObjectSymbol table = object_line_table(
        &assembly->module, assembly->root_file.name.data ? &assembly->root_file : NULL);
    assembly->module.lines = NULL;
    assembly->section = asm_section(assembly, STRING(".debug_line"), (ObjectElf){SHT_PROGBITS});
    ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    FOR_EACH (ObjectRelocation, relocation, table.relocations) {
        relocation->offset += section->size;
        PUSH(assembly->arena, section->relocations, *relocation);
    }
    asm_emit(assembly, table.bytes, table.size);
}
