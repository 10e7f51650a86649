// Reads a relocatable ELF of any compiler, and checks every offset and index in it. The module has
// a symbol for each of the file's sections, in order, and then one for each of its symbols.
#include "base/bits.h"
#include "linker/linker.h"

#include <elf.h>

typedef struct ObjectReader {
    ObjectModule module;
    String bytes;
    Location location;
    Elf64_Shdr *sections;
    uint32_t section_count, symbol_count;
} ObjectReader;

#define REFUSE(reader, ...) diag_fail((reader)->module.arena->diag, (reader)->location, __VA_ARGS__)

bool is_elf(String bytes) {
    return string_starts_with(bytes, ELFMAG);
}

static void require(const ObjectReader *reader, bool is_valid, const char *part) {
    if (!is_valid)
        REFUSE(reader, "the object is damaged or cut short, in %s", part);
}

static String bytes_at(const ObjectReader *reader, uint64_t offset, uint64_t size) {
    require(reader, offset <= reader->bytes.length && size <= reader->bytes.length - offset,
            "a section or the table of them");
    return (String){reader->bytes.data + offset, (uint32_t)size};
}

static String contents_of(const ObjectReader *reader, uint32_t section) {
    require(reader, section < reader->section_count, "a section's number");
    return bytes_at(reader, reader->sections[section].sh_offset, reader->sections[section].sh_size);
}

// A copy, because an archive's members are not aligned.
static void *table_of(const ObjectReader *reader, uint32_t section, size_t entry_size,
                      uint32_t *count) {
    String contents = contents_of(reader, section);
    require(reader, contents.length % entry_size == 0, "a table's size");
    *count = (uint32_t)(contents.length / entry_size);
    return arena_copy(reader->module.arena, contents.data, contents.length);
}

static String name_at(const ObjectReader *reader, uint32_t table, uint32_t offset) {
    String names = contents_of(reader, table);
    require(reader, offset < names.length && !names.data[names.length - 1], "a name");
    return string_from(names.data + offset);
}

// Returns the section that holds the sections' names.
static uint32_t read_header(ObjectReader *reader) {
    Elf64_Ehdr header;
    require(reader, reader->bytes.length >= sizeof header, "its header");
    memcpy(&header, reader->bytes.data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != EM_AMDGPU)
        REFUSE(reader, "the object is not for an AMD GPU");
    if (header.e_type != ET_REL)
        REFUSE(reader, "the file is linked already, and only relocatable objects can be linked");
    if (!header.e_shnum || header.e_shnum >= SHN_LORESERVE)
        REFUSE(reader, "an object must have from 1 to %d sections", SHN_LORESERVE - 1);
    require(reader, header.e_shentsize == sizeof(Elf64_Shdr), "its header");
    String table = bytes_at(reader, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    reader->sections = arena_copy(reader->module.arena, table.data, table.length);
    reader->section_count = header.e_shnum;
    reader->module.system = header.e_ident[EI_OSABI];
    reader->module.version = header.e_ident[EI_ABIVERSION] + 2U;
    reader->module.elf_flags = header.e_flags;
    return header.e_shstrndx;
}

static ObjectSymbol read_section(const ObjectReader *reader, uint32_t index, uint32_t names) {
    const Elf64_Shdr *header = &reader->sections[index];
    uint32_t type = header->sh_type;
    ObjectSymbol section = {name_at(reader, names, header->sh_name), .location = reader->location};
    if (type == SHT_REL || (header->sh_flags & SHF_COMPRESSED))
        REFUSE(reader, "'%.*s' is not supported: it %s", STRING_ARGS(section.name),
               type == SHT_REL ? "has relocations without addends" : "is compressed");
    if (type != SHT_PROGBITS && type != SHT_NOBITS && type != SHT_NOTE && type != SHT_INIT_ARRAY &&
        type != SHT_FINI_ARRAY) {
        bool is_known = type < SHT_NUM || (header->sh_flags & SHF_EXCLUDE);
        if (!is_known || (header->sh_flags & SHF_ALLOC))
            REFUSE(reader, "the section '%.*s' has the type 0x%x, which is not supported",
                   STRING_ARGS(section.name), type);
        return section;
    }
    require(reader,
            header->sh_addralign <= INT32_MAX && is_power_of_two(MAX(header->sh_addralign, 1)),
            "a section's alignment");
    section.kind = OBJECT_SECTION;
    section.alignment = (uint32_t)MAX(header->sh_addralign, 1);
    section.size = header->sh_size;
    section.bytes = type == SHT_NOBITS ? NULL : contents_of(reader, index).data;
    section.elf = (ObjectElf){type, (uint32_t)header->sh_flags};
    return section;
}

static ObjectSymbol read_symbol(const ObjectReader *reader, const Elf64_Sym *entry,
                                uint32_t names) {
    unsigned binding = ELF64_ST_BIND(entry->st_info), type = ELF64_ST_TYPE(entry->st_info);
    unsigned visibility = ELF64_ST_VISIBILITY(entry->st_other);
    ObjectSymbol symbol = {name_at(reader, names, entry->st_name),
                           .location = reader->location,
                           .binding = binding == STB_LOCAL    ? BINDING_LOCAL
                                      : binding == STB_GLOBAL ? BINDING_GLOBAL
                                                              : BINDING_WEAK,
                           .visibility =
                               (uint8_t)(visibility == STV_INTERNAL ? OBJECT_HIDDEN : visibility),
                           .alias_offset = entry->st_value,
                           .size = entry->st_size,
                           .elf = {type}};
    if (entry->st_shndx == SHN_UNDEF) {
        symbol.kind = OBJECT_UNDEFINED;
    } else if (entry->st_shndx >= SHN_LORESERVE) {
        symbol.kind = OBJECT_VALUE;
        symbol.elf.special_section = entry->st_shndx;
    } else {
        require(reader, entry->st_shndx < reader->section_count, "a symbol's section");
        symbol.kind = OBJECT_LABEL;
        symbol.aliasee = entry->st_shndx;
        if (type == STT_SECTION)
            symbol.name = reader->module.symbols.items[symbol.aliasee].name;
    }
    return symbol;
}

static void read_symbols(ObjectReader *reader, uint32_t section) {
    require(reader, !reader->symbol_count, "its second symbol table");
    const Elf64_Sym *entries = table_of(reader, section, sizeof *entries, &reader->symbol_count);
    RESERVE(reader->module.arena, reader->module.symbols, reader->symbol_count);
    for (uint32_t i = 0; i < reader->symbol_count; i++) {
        ObjectSymbol symbol =
            i ? read_symbol(reader, &entries[i], reader->sections[section].sh_link)
              : (ObjectSymbol){STRING(""), .kind = OBJECT_VALUE, .elf.special_section = SHN_ABS};
        PUSH(reader->module.arena, reader->module.symbols, symbol);
    }
}

static ObjectSymbol *section_at(const ObjectReader *reader, uint32_t index) {
    require(reader, index < reader->section_count, "a section's number");
    return &reader->module.symbols.items[index];
}

static uint32_t symbol_number(const ObjectReader *reader, uint64_t index) {
    require(reader, index < reader->symbol_count, "a symbol's number");
    return reader->section_count + (uint32_t)index;
}

static void read_relocations(const ObjectReader *reader, uint32_t index) {
    ObjectSymbol *section = section_at(reader, reader->sections[index].sh_info);
    if (section->kind != OBJECT_SECTION)
        return;
    require(reader, section->bytes && !section->relocations.count, "a table of relocations");
    uint32_t count;
    const Elf64_Rela *entries = table_of(reader, index, sizeof *entries, &count);
    RESERVE(reader->module.arena, section->relocations, count);
    for (const Elf64_Rela *entry = entries; entry < entries + count; entry++) {
        uint32_t type = ELF64_R_TYPE(entry->r_info), size = object_relocation_size(type);
        if (!type)
            continue;
        if (!size)
            REFUSE(reader, "the relocation type %u is not supported", type);
        require(reader, size <= section->size && entry->r_offset <= section->size - size,
                "a relocation's offset");
        PUSH(reader->module.arena, section->relocations,
             (ObjectRelocation){entry->r_offset, entry->r_addend,
                                symbol_number(reader, ELF64_R_SYM(entry->r_info)), type});
    }
}

static void read_group(const ObjectReader *reader, uint32_t index) {
    uint32_t count;
    const uint32_t *words = table_of(reader, index, sizeof *words, &count);
    for (uint32_t i = 1; i < count && (words[0] & GRP_COMDAT); i++)
        section_at(reader, words[i])->elf.group =
            symbol_number(reader, reader->sections[index].sh_info) + 1;
}

ObjectModule read_object(Arena *arena, String bytes, Location location) {
    ObjectReader reader = {{arena, .has_whole_sections = true}, bytes, location};
    uint32_t names = read_header(&reader);
    for (uint32_t i = 0; i < reader.section_count; i++) {
        ObjectSymbol section = read_section(&reader, i, names);
        PUSH(arena, reader.module.symbols, section);
    }
    for (uint32_t i = 0; i < reader.section_count; i++)
        if (reader.sections[i].sh_type == SHT_SYMTAB)
            read_symbols(&reader, i);
    for (uint32_t i = 0; i < reader.section_count; i++) {
        if (reader.sections[i].sh_type == SHT_RELA)
            read_relocations(&reader, i);
        else if (reader.sections[i].sh_type == SHT_GROUP)
            read_group(&reader, i);
    }
    return reader.module;
}
