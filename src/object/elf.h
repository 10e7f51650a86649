// What relocatable and linked ELF files have in common. Sections are added in the file's order,
// then placed, then written.
#ifndef GFXC_OBJECT_ELF_H
#define GFXC_OBJECT_ELF_H

#include "object/parts.h"

#include <elf.h>

typedef struct ElfSection {
    Elf64_Shdr header;
    const void *contents; // null if they are written in place
} ElfSection;

typedef struct ElfFile {
    const ObjectLayout *layout;
    Arena *arena;
    VECTOR(ElfSection) sections;
    uint32_t *numbers; // for each of the layout's sections, the file's, or 0
    Buffer section_names;
    uint64_t size; // of what has been placed
} ElfFile;

// A symbol table, as a list of the module's symbols.
typedef struct ElfSymbols {
    IndexVector order;
    uint32_t local_count;
    uint32_t *numbers;      // for each of the module's symbols, the table's, or 0
    uint32_t *name_offsets; // in the table's order
    Buffer names;
    uint32_t section; // the table's; its names are in the section that it links to
} ElfSymbols;

ElfFile elf_start(const ObjectLayout *layout);
// Returns the section's number.
uint32_t elf_add(ElfFile *file, String name, Elf64_Shdr header, const void *contents);
void elf_add_layout_section(ElfFile *file, uint32_t index);
// Returns 0 if the module has no metadata.
uint32_t elf_add_note(ElfFile *file);

// Numbers and names the symbols in `table->order`.
void elf_index_symbols(ElfFile *file, ElfSymbols *table);
// Adds .symtab and .strtab. In a linked file hidden symbols are local.
ElfSymbols elf_add_symbol_table(ElfFile *file, bool linked);
uint64_t elf_symbol_address(const ElfFile *file, const ObjectSymbol *symbol);

// Gives the section the next offset in the file.
void elf_place(ElfFile *file, uint32_t section);
// Places the sections from `first_unplaced` on, and writes the header, the section table and all
// contents that it has. Program headers, if any, are left for the caller, after the header.
void elf_write(ElfFile *file, uint32_t first_unplaced, uint32_t segment_count, Buffer *out);
void elf_write_symbols(const ElfFile *file, const ElfSymbols *table, Buffer *out);

static inline Elf64_Shdr *elf_header(const ElfFile *file, uint32_t section) {
    return &file->sections.items[section].header;
}

// Where a section's contents are in the written file.
static inline void *elf_contents(const ElfFile *file, uint32_t section, const Buffer *out) {
    return out->items + elf_header(file, section)->sh_offset;
}

#endif
