// Lays out a module that is made of whole sections, as the assembler's and the linker's are.
#include "object/parts.h"

#include <elf.h>
#include <stdlib.h>

// Each may need two more, for its relocations and its group, and ELF's own numbers end at 65280.
enum { MOST_UNLINKED_SECTIONS = 21000, LOWEST_PRIORITY = 65536 };

static bool is_or_extends(String name, const char *stem) {
    return string_take(&name, stem) && (!name.length || name.data[0] == '.');
}

// As ld.lld has it, .text.f goes into .text.
static String linked_name(const ObjectSymbol *symbol) {
    static const char stems[][13] = {".text",       ".rodata",     ".data.rel.ro",
                                     ".init_array", ".fini_array", ".data"};
    if (symbol->elf.type == SHT_NOBITS)
        return STRING(".bss");
    for (unsigned i = 0; i < COUNT_OF(stems); i++)
        if (is_or_extends(symbol->name, stems[i]))
            return string_from(stems[i]);
    return symbol->name;
}

static uint32_t choose_section(ObjectLayout *layout, const ObjectSymbol *symbol) {
    Arena *arena = layout->module->arena;
    bool is_linked = layout->module->format == OBJECT_LINKED;
    bool is_bss = is_linked && symbol->elf.type == SHT_NOBITS;
    ObjectSection wanted = {is_linked ? linked_name(symbol) : symbol->name,
                            .is_code = !is_bss && (symbol->elf.flags & SHF_EXECINSTR),
                            .is_writable = is_bss || (symbol->elf.flags & SHF_WRITE),
                            .alignment = 1,
                            .is_debug = !is_bss && !(symbol->elf.flags & SHF_ALLOC),
                            .elf = is_linked ? (ObjectElf){symbol->elf.type} : symbol->elf};
    uint32_t count = layout->sections.count;
    for (uint32_t i = 0; i < (is_linked ? count : USUAL_SECTIONS); i++) {
        ObjectSection *section = &layout->sections.items[i];
        uint32_t type = i == SECTION_BSS     ? SHT_NOBITS
                        : i < USUAL_SECTIONS ? SHT_PROGBITS
                                             : section->elf.type;
        if (string_equal(section->name, wanted.name) && section->is_code == wanted.is_code &&
            section->is_writable == wanted.is_writable && section->is_debug == wanted.is_debug &&
            type == wanted.elf.type && (is_linked || !section->symbols.count)) {
            section->elf = wanted.elf;
            return i;
        }
    }
    uint32_t most = is_linked ? MOST_SECTIONS : MOST_UNLINKED_SECTIONS;
    if (count == most)
        diag_fail(arena->diag, symbol->location, "more than %u sections are not supported", most);
    PUSH(arena, layout->sections, wanted);
    return count;
}

// Constructors and destructors are sorted by the number that ends their section's name.
static uint64_t priority_of(String name) {
    if (!string_take(&name, ".init_array.") && !string_take(&name, ".fini_array."))
        return LOWEST_PRIORITY;
    uint32_t priority = 0;
    for (uint32_t i = 0; i < name.length; i++) {
        priority = priority * 10 + (uint8_t)name.data[i] - '0';
        if (name.data[i] < '0' || name.data[i] > '9' || priority > LOWEST_PRIORITY)
            return LOWEST_PRIORITY;
    }
    return priority;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void object_place_sections(ObjectLayout *layout) {
    ObjectModule *module = layout->module;
    uint64_t *keys = NEW_UNSET(module->arena, uint64_t, module->symbols.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (module->symbols.items[i].kind == OBJECT_SECTION)
            keys[count++] = priority_of(module->symbols.items[i].name) << 32 | i;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)keys[i];
        object_place(layout, index, choose_section(layout, &module->symbols.items[index]));
    }
    FOR_EACH (ObjectSymbol, symbol, module->symbols) {
        if (symbol->kind != OBJECT_LABEL)
            continue;
        symbol->section = module->symbols.items[symbol->aliasee].section;
        symbol->offset = module->symbols.items[symbol->aliasee].offset + symbol->alias_offset;
    }
}
