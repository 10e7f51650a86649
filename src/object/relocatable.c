// Writes a relocatable ELF, for a linker or for a loader that applies relocations itself.
#include "object/elf.h"

// Returns their section.
static uint32_t add_relocations(ElfFile *file, uint32_t index, const ElfSymbols *table) {
    const ObjectSection *section = &file->layout->sections.items[index];
    Elf64_Rela *entries = NEW_UNSET(file->arena, Elf64_Rela, section->relocation_count);
    Elf64_Rela *entry = entries;
    FOR_EACH (const uint32_t, item, section->symbols) {
        const ObjectSymbol *symbol = &file->layout->module->symbols.items[*item];
        FOR_EACH (const ObjectRelocation, relocation, symbol->relocations)
            *entry++ =
                (Elf64_Rela){symbol->offset + relocation->offset,
                             ELF64_R_INFO(table->numbers[relocation->symbol], relocation->type),
                             relocation->addend};
    }
    Buffer name = {.arena = file->arena};
    buffer_text(&name, ".rela");
    buffer_string(&name, section->name);
    Elf64_Shdr header = {.sh_type = SHT_RELA,
                         .sh_flags = SHF_INFO_LINK | (section->elf.flags & SHF_GROUP),
                         .sh_size = section->relocation_count * sizeof *entries,
                         .sh_link = table->section,
                         .sh_info = file->numbers[index],
                         .sh_addralign = 8,
                         .sh_entsize = sizeof *entries};
    return elf_add(file, buffer_contents(&name), header, entries);
}

// A COMDAT group's section, which lists its members and comes before them.
typedef struct Group {
    uint32_t section;
    IndexVector words;
} Group;

// Returns a Group for each symbol, of which those that name one are filled; or null for no groups.
static Group *add_groups(ElfFile *file) {
    Group *groups = NULL;
    FOR_EACH (const ObjectSection, section, file->layout->sections) {
        if (!section->elf.group)
            continue;
        if (!groups)
            groups = NEW_ARRAY(file->arena, Group, file->layout->module->symbols.count);
        Group *group = &groups[section->elf.group - 1];
        if (group->section)
            continue;
        Elf64_Shdr header = {.sh_type = SHT_GROUP, .sh_addralign = 4, .sh_entsize = 4};
        group->section = elf_add(file, STRING(".group"), header, NULL);
        PUSH(file->arena, group->words, GRP_COMDAT);
    }
    return groups;
}

static void join_group(ElfFile *file, Group *groups, uint32_t signature, const ElfSymbols *table,
                       uint32_t member) {
    Group *group = &groups[signature];
    PUSH(file->arena, group->words, member);
    ElfSection *section = &file->sections.items[group->section];
    section->contents = group->words.items;
    section->header.sh_size = group->words.count * sizeof(uint32_t);
    section->header.sh_link = table->section;
    section->header.sh_info = table->numbers[signature];
}

void object_write_relocatable(const ObjectLayout *layout, Buffer *out) {
    ElfFile file = elf_start(layout);
    Group *groups = add_groups(&file);
    for (uint32_t i = 0; i < layout->sections.count; i++)
        elf_add_layout_section(&file, i);
    if (!layout->module->has_whole_sections)
        elf_add(&file, STRING(".note.GNU-stack"),
                (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1}, NULL);
    elf_add_note(&file);
    ElfSymbols table = elf_add_symbol_table(&file, false);
    for (uint32_t i = 0; i < layout->sections.count; i++) {
        const ObjectSection *section = &layout->sections.items[i];
        uint32_t relocations = section->relocation_count ? add_relocations(&file, i, &table) : 0;
        if (!groups || !section->elf.group)
            continue;
        join_group(&file, groups, section->elf.group - 1, &table, file.numbers[i]);
        if (relocations)
            join_group(&file, groups, section->elf.group - 1, &table, relocations);
    }
    elf_write(&file, 1, 0, out);
    elf_write_symbols(&file, &table, out);
}
