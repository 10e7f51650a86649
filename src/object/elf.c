#include "object/elf.h"

#include "base/bits.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are written as they lie");

enum { NOTE_AMDGPU_METADATA = 32, FLAGS_GENERIC_VERSION_1 = 1 << 24 };

ElfFile elf_start(const ObjectLayout *layout) {
    enum { USUAL_COUNT = 16, USUAL_NAMES_SIZE = 160 };
    Arena *arena = layout->module->arena;
    ElfFile file = {.layout = layout,
                    .arena = arena,
                    .numbers = NEW_ARRAY(arena, uint32_t, layout->sections.count),
                    .section_names = {.arena = arena},
                    .size = sizeof(Elf64_Ehdr)};
    RESERVE(arena, file.sections, USUAL_COUNT);
    RESERVE(arena, file.section_names, USUAL_NAMES_SIZE);
    elf_add(&file, STRING(""), (Elf64_Shdr){0}, NULL);
    return file;
}

uint32_t elf_add(ElfFile *file, String name, Elf64_Shdr header, const void *contents) {
    header.sh_name = file->section_names.count;
    buffer_string(&file->section_names, name);
    buffer_char(&file->section_names, 0);
    PUSH(file->arena, file->sections, (ElfSection){header, contents});
    return file->sections.count - 1;
}

void elf_add_layout_section(ElfFile *file, uint32_t index) {
    const ObjectSection *section = &file->layout->sections.items[index];
    if ((!section->symbols.count && index != SECTION_TEXT) || file->numbers[index])
        return;
    Elf64_Shdr header = {.sh_type = index == SECTION_BSS ? SHT_NOBITS : SHT_PROGBITS,
                         .sh_flags = (section->is_debug ? 0 : SHF_ALLOC) |
                                     (section->is_code ? SHF_EXECINSTR : 0) |
                                     (section->is_writable ? SHF_WRITE : 0),
                         .sh_size = section->size,
                         .sh_addralign = section->alignment};
    if (section->elf.type) {
        header.sh_type = section->elf.type;
        header.sh_flags |= section->elf.flags;
        header.sh_entsize = section->elf.entry_size;
    }
    file->numbers[index] = elf_add(file, section->name, header, NULL);
}

void object_write_note(Buffer *out, String metadata) {
    struct {
        Elf64_Nhdr header;
        char owner[8];
    } start = {{sizeof "AMDGPU", metadata.length, NOTE_AMDGPU_METADATA}, "AMDGPU"};
    RESERVE(out->arena, *out, sizeof start + align_up(metadata.length, 4));
    buffer_append(out, &start, sizeof start);
    buffer_string(out, metadata);
    buffer_append(out, "\0\0\0", -metadata.length % 4);
}

static uint32_t add_given_note(ElfFile *file) {
    for (uint32_t i = 0; i < file->layout->sections.count; i++) {
        const ObjectSection *section = &file->layout->sections.items[i];
        if (section->elf.type == SHT_NOTE && string_is(section->name, ".note") &&
            !section->is_debug && !section->is_code && !section->is_writable) {
            elf_add_layout_section(file, i);
            return file->numbers[i];
        }
    }
    return 0;
}

uint32_t elf_add_note(ElfFile *file) {
    enum { USUAL_SIZE = 2048 };
    if (file->layout->module->has_whole_sections)
        return add_given_note(file);
    if (file->layout->module->system != OBJECT_SYSTEM_HSA)
        return 0;
    Buffer metadata = {.arena = file->arena}, note = {.arena = file->arena};
    RESERVE(file->arena, metadata, USUAL_SIZE);
    object_write_metadata(&metadata, file->layout->module, false);
    object_write_note(&note, buffer_contents(&metadata));
    Elf64_Shdr header = {
        .sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_size = note.count, .sh_addralign = 4};
    return elf_add(file, STRING(".note"), header, note.items);
}

void elf_index_symbols(ElfFile *file, ElfSymbols *table) {
    const ObjectModule *module = file->layout->module;
    table->numbers = NEW_ARRAY(file->arena, uint32_t, module->symbols.count);
    table->name_offsets = NEW_UNSET(file->arena, uint32_t, table->order.count);
    table->names = (Buffer){.arena = file->arena};
    buffer_char(&table->names, 0);
    for (uint32_t i = 0; i < table->order.count; i++) {
        table->numbers[table->order.items[i]] = i + 1;
        table->name_offsets[i] = table->names.count;
        const ObjectSymbol *symbol = &module->symbols.items[table->order.items[i]];
        if (symbol->kind != OBJECT_SECTION)
            buffer_string(&table->names, symbol->name);
        buffer_char(&table->names, 0);
    }
}

static bool is_for_relocations(const ObjectSymbol *symbol) {
    return symbol->kind == OBJECT_DEBUG || symbol->kind == OBJECT_SECTION ||
           symbol->elf.type == STT_SECTION || !symbol->name.length;
}

ElfSymbols elf_add_symbol_table(ElfFile *file, bool linked) {
    const ObjectModule *module = file->layout->module;
    ElfSymbols table = {0};
    for (int locals = 1; locals >= 0; locals--) {
        table.local_count = table.order.count;
        for (uint32_t i = 0; i < module->symbols.count; i++) {
            const ObjectSymbol *symbol = &module->symbols.items[i];
            bool is_local =
                object_is_local(symbol) || (linked && symbol->visibility == OBJECT_HIDDEN);
            bool wanted =
                symbol->kind == OBJECT_UNDEFINED
                    ? !linked || (module->allow_undefined && !is_local)
                    : symbol->kind != OBJECT_ABSENT && !(linked && is_for_relocations(symbol));
            if (wanted && is_local == locals)
                PUSH(file->arena, table.order, i);
        }
    }
    elf_index_symbols(file, &table);
    Elf64_Shdr header = {.sh_type = SHT_SYMTAB,
                         .sh_size = (table.order.count + 1) * sizeof(Elf64_Sym),
                         .sh_link = file->sections.count + 1,
                         .sh_info = table.local_count + 1,
                         .sh_addralign = 8,
                         .sh_entsize = sizeof(Elf64_Sym)};
    table.section = elf_add(file, STRING(".symtab"), header, NULL);
    header = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = table.names.count, .sh_addralign = 1};
    elf_add(file, STRING(".strtab"), header, table.names.items);
    return table;
}

uint64_t elf_symbol_address(const ElfFile *file, const ObjectSymbol *symbol) {
    if (symbol->kind == OBJECT_UNDEFINED)
        return 0;
    if (symbol->kind == OBJECT_VALUE)
        return symbol->alias_offset;
    return elf_header(file, file->numbers[symbol->section])->sh_addr + symbol->offset;
}

void elf_write_symbols(const ElfFile *file, const ElfSymbols *table, Buffer *out) {
    Elf64_Sym *entries = elf_contents(file, table->section, out);
    for (uint32_t i = 0; i < table->order.count; i++) {
        const ObjectSymbol *symbol = &file->layout->module->symbols.items[table->order.items[i]];
        bool defined = symbol->kind != OBJECT_UNDEFINED;
        bool is_code = file->layout->sections.items[symbol->section].is_code;
        unsigned binding = i < table->local_count            ? STB_LOCAL
                           : symbol->binding == BINDING_WEAK ? STB_WEAK
                                                             : STB_GLOBAL;
        unsigned type = !defined ? STT_NOTYPE : is_code ? STT_FUNC : STT_OBJECT;
        if (file->layout->module->has_whole_sections)
            type = symbol->kind == OBJECT_SECTION ? STT_SECTION : symbol->elf.type;
        uint32_t section = symbol->kind == OBJECT_VALUE ? symbol->elf.special_section
                           : defined                    ? file->numbers[symbol->section]
                                                        : SHN_UNDEF;
        entries[i + 1] = (Elf64_Sym){.st_name = table->name_offsets[i],
                                     .st_info = (uint8_t)ELF64_ST_INFO(binding, type),
                                     .st_other = symbol->visibility,
                                     .st_shndx = (uint16_t)section,
                                     .st_value = elf_symbol_address(file, symbol),
                                     .st_size = symbol->kind == OBJECT_SECTION ? 0 : symbol->size};
    }
}

// ROCr takes the largest offset for the file's size, so that of .bss is not aligned past the end.
void elf_place(ElfFile *file, uint32_t section) {
    Elf64_Shdr *header = elf_header(file, section);
    header->sh_offset = file->size;
    if (header->sh_type == SHT_NOBITS)
        return;
    header->sh_offset = align_up(file->size, header->sh_addralign);
    file->size = header->sh_offset + header->sh_size;
}

uint32_t object_elf_flags(const ObjectModule *module) {
    enum { LEGACY_XNACK = 0x100, LEGACY_SRAMECC = 0x200 };
    const Target *target = module->target;
    uint32_t flags = target->processor->elf_machine;
    if (module->system != OBJECT_SYSTEM_HSA)
        return flags | (target_has(target, FEATURE_XNACK) ? LEGACY_XNACK : 0) |
               (target_has(target, FEATURE_SRAMECC) ? LEGACY_SRAMECC : 0);
    if (target_has(target, FEATURE_GENERIC))
        flags |= FLAGS_GENERIC_VERSION_1;
    return flags | (uint32_t)target->xnack << ELF_FLAGS_XNACK_SHIFT |
           (uint32_t)target->sramecc << ELF_FLAGS_SRAMECC_SHIFT;
}

static Elf64_Ehdr file_header(const ElfFile *file, uint32_t segment_count, uint64_t table_offset) {
    const ObjectModule *module = file->layout->module;
    uint8_t abi_version = module->system == OBJECT_SYSTEM_HSA ? (uint8_t)(module->version - 2) : 0;
    return (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                    EV_CURRENT, module->system, abi_version},
                        .e_type = segment_count ? ET_DYN : ET_REL,
                        .e_machine = EM_AMDGPU,
                        .e_version = EV_CURRENT,
                        .e_phoff = segment_count ? sizeof(Elf64_Ehdr) : 0,
                        .e_shoff = table_offset,
                        .e_flags = module->has_whole_sections ? module->elf_flags
                                                              : object_elf_flags(module),
                        .e_ehsize = sizeof(Elf64_Ehdr),
                        .e_phentsize = segment_count ? sizeof(Elf64_Phdr) : 0,
                        .e_phnum = (uint16_t)segment_count,
                        .e_shentsize = sizeof(Elf64_Shdr),
                        .e_shnum = (uint16_t)file->sections.count,
                        .e_shstrndx = (uint16_t)(file->sections.count - 1)};
}

void elf_write(ElfFile *file, uint32_t first_unplaced, uint32_t segment_count, Buffer *out) {
    elf_add(file, STRING(".shstrtab"), (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1},
            NULL);
    LAST(file->sections).header.sh_size = file->section_names.count;
    LAST(file->sections).contents = file->section_names.items;
    for (uint32_t i = first_unplaced; i < file->sections.count; i++)
        elf_place(file, i);
    uint64_t table_offset = align_up(file->size, 8);
    uint64_t size = table_offset + file->sections.count * sizeof(Elf64_Shdr);

    RESERVE(out->arena, *out, size + 1); // so that a terminator needs no copy
    out->count = (uint32_t)size;
    memset(out->items, 0, size);
    *(Elf64_Ehdr *)out->items = file_header(file, segment_count, table_offset);
    for (uint32_t i = 0; i < file->sections.count; i++) {
        const ElfSection *section = &file->sections.items[i];
        ((Elf64_Shdr *)(out->items + table_offset))[i] = section->header;
        if (section->contents)
            memcpy(elf_contents(file, i, out), section->contents, section->header.sh_size);
    }
    for (uint32_t i = 0; i < file->layout->sections.count; i++)
        if (file->numbers[i] && elf_header(file, file->numbers[i])->sh_type != SHT_NOBITS)
            object_copy_section(file->layout, i, elf_contents(file, file->numbers[i], out));
}
