// Writes a relocatable ELF, for a linker or for a loader that applies relocations itself.
#include "object/elf.h"

static void add_relocations(ElfFile *file, uint32_t index, const ElfSymbols *table) {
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
                         .sh_flags = SHF_INFO_LINK,
                         .sh_size = section->relocation_count * sizeof *entries,
                         .sh_link = table->section,
                         .sh_info = file->numbers[index],
                         .sh_addralign = 8,
                         .sh_entsize = sizeof *entries};
    elf_add(file, buffer_contents(&name), header, entries);
}

void object_write_relocatable(const ObjectLayout *layout, Buffer *out) {
    ElfFile file = elf_start(layout);
    for (uint32_t i = 0; i < layout->sections.count; i++)
        elf_add_layout_section(&file, i);
    elf_add(&file, STRING(".note.GNU-stack"),
            (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1}, NULL);
    elf_add_note(&file);
    ElfSymbols table = elf_add_symbol_table(&file, false);
    for (uint32_t i = 0; i < layout->sections.count; i++)
        if (layout->sections.items[i].relocation_count)
            add_relocations(&file, i, &table);
    elf_write(&file, 1, 0, out);
    elf_write_symbols(&file, &table, out);
}
