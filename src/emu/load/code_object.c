// Loads the ELF file of a code object. Every offset and size in it is checked before use.
#include "emu/load/code_object.h"

#include "base/bits.h"

#include <elf.h>

enum {
    MAX_IMAGE_SIZE = 1 << 30,
    MAX_SEGMENTS = 64,
    OS_ABI_AMDHSA = 64,
    ABI_VERSION_V4 = 2,
    ABI_VERSION_V6 = 4,
    NOTE_METADATA = 32,
    FLAGS_MACHINE_MASK = 0xff,
    FLAGS_XNACK_SHIFT = 8,
    FLAGS_SRAMECC_SHIFT = 10
};

enum {
    RELOCATION_NONE = 0,
    RELOCATION_ABS32_LO = 1,
    RELOCATION_ABS32_HI = 2,
    RELOCATION_ABS64 = 3,
    RELOCATION_RELATIVE64 = 13
};

typedef struct Loader {
    Arena *arena;
    const uint8_t *file;
    size_t size;
    Elf64_Ehdr header;
    LoadedCode *code;
} Loader;

#define REFUSE(loader, ...) diag_fail((loader)->arena->diag, NO_LOCATION, __VA_ARGS__)

static const uint8_t *file_bytes(const Loader *loader, uint64_t offset, uint64_t size) {
    if (offset > loader->size || size > loader->size - offset)
        REFUSE(loader, "the code object is cut short or damaged: it refers past its end");
    return loader->file + offset;
}

static void read_entry(const Loader *loader, uint64_t table, uint64_t index, void *entry,
                       size_t size) {
    memcpy(entry, file_bytes(loader, table, (index + 1) * size) + index * size, size);
}

static Elf64_Shdr section_at(const Loader *loader, unsigned index) {
    if (index >= loader->header.e_shnum)
        REFUSE(loader, "the code object is damaged: it has no section %u", index);
    Elf64_Shdr section;
    read_entry(loader, loader->header.e_shoff, index, &section, sizeof section);
    return section;
}

static void read_header(Loader *loader) {
    Elf64_Ehdr *header = &loader->header;
    if (loader->size < SELFMAG || memcmp(loader->file, ELFMAG, SELFMAG) != 0)
        REFUSE(loader, "not a code object: it is no ELF file");
    read_entry(loader, 0, 0, header, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_AMDGPU)
        REFUSE(loader, "not a code object: this ELF file is for another kind of processor");
    if (header->e_type != ET_DYN)
        REFUSE(loader, "the object is not linked: use gfxc -filetype=hsaco, or ld.lld -shared");
    if (header->e_ident[EI_OSABI] != OS_ABI_AMDHSA)
        REFUSE(loader, "the code object is not for the amdhsa runtime");
    unsigned version = header->e_ident[EI_ABIVERSION];
    if (version < ABI_VERSION_V4 || version > ABI_VERSION_V6)
        REFUSE(loader, "code object version %u is not supported, only 4 to 6", version + 2);
}

static Target widest_target(const Processor *processor) {
    Target target = target_default(processor);
    target_apply_features(&target, STRING("+real-true16")); // which any compiler may have used
    return target;
}

static Target read_target(const Loader *loader) {
    uint32_t flags = loader->header.e_flags;
    const Processor *processor = processor_with_elf_machine(flags & FLAGS_MACHINE_MASK);
    if (!processor)
        REFUSE(loader, "the processor 0x%x is not supported", flags & FLAGS_MACHINE_MASK);
    Target target = widest_target(processor);
    if ((flags >> FLAGS_XNACK_SHIFT & 3) == SETTING_OFF)
        target_apply_features(&target, STRING("-xnack"));
    if ((flags >> FLAGS_SRAMECC_SHIFT & 3) == SETTING_OFF)
        target_apply_features(&target, STRING("-sramecc"));
    return target;
}

static void list_segments(Loader *loader) {
    LoadedCode *code = loader->code;
    Elf64_Phdr header;
    for (unsigned i = 0; i < loader->header.e_phnum; i++) {
        read_entry(loader, loader->header.e_phoff, i, &header, sizeof header);
        if (header.p_type != PT_LOAD)
            continue;
        if (header.p_vaddr > MAX_IMAGE_SIZE || header.p_memsz > MAX_IMAGE_SIZE - header.p_vaddr)
            REFUSE(loader, "the code object needs more than %d bytes of memory", MAX_IMAGE_SIZE);
        if (header.p_filesz > header.p_memsz || code->segments.count == MAX_SEGMENTS)
            REFUSE(loader, "the code object is damaged: its segments are malformed");
        ImageSegment segment = {(uint32_t)header.p_vaddr,
                                (uint32_t)(header.p_vaddr + header.p_memsz), header.p_flags & PF_W,
                                header.p_flags & PF_X};
        PUSH(loader->arena, code->segments, segment);
        code->image_size = MAX(code->image_size, segment.end);
    }
}

static void attach_image(Arena *arena, LoadedCode *code, const GfxcMemory *image) {
    if (image->size < code->image_size)
        diag_fail(arena->diag, NO_LOCATION, "the image is smaller than the code object's segments");
    code->is_attached = true;
    code->address = image->address;
    code->image = image->bytes;
}

static void copy_segments(Loader *loader) {
    LoadedCode *code = loader->code;
    Elf64_Phdr header;
    code->address = IMAGE_ADDRESS;
    code->image = arena_zeroed(loader->arena, code->image_size);
    for (unsigned i = 0; i < loader->header.e_phnum; i++) {
        read_entry(loader, loader->header.e_phoff, i, &header, sizeof header);
        if (header.p_type == PT_LOAD)
            memcpy(code->image + header.p_vaddr,
                   file_bytes(loader, header.p_offset, header.p_filesz), header.p_filesz);
    }
}

// A copy of a symbol table's names that is sure to end in a null.
static String symbol_names(const Loader *loader, const Elf64_Shdr *symbols) {
    Elf64_Shdr strings = section_at(loader, symbols->sh_link);
    const uint8_t *bytes = file_bytes(loader, strings.sh_offset, strings.sh_size);
    char *copy = arena_zeroed(loader->arena, strings.sh_size + 1);
    return (String){memcpy(copy, bytes, strings.sh_size), (uint32_t)strings.sh_size};
}

static const char *name_of(String names, const Elf64_Sym *symbol) {
    return names.data + MIN(symbol->st_name, names.length);
}

static void add_kernel(Loader *loader, const char *symbol, uint64_t descriptor) {
    if (!emu_segment_at(loader->code, descriptor, DESCRIPTOR_SIZE) || descriptor % DESCRIPTOR_SIZE)
        REFUSE(loader, "the descriptor %s is misaligned or outside the loaded segments", symbol);
    size_t length = strlen(symbol) - strlen(".kd");
    char *name = memcpy(arena_zeroed(loader->arena, length + 1), symbol, length);
    PUSH(loader->arena, loader->code->kernels,
         (LoadedKernel){.name = name, .descriptor = (uint32_t)descriptor});
}

// The runtime finds kernels in the dynamic table. Functions serve only to say where a fault is.
static void read_symbols(Loader *loader, const Elf64_Shdr *table) {
    String names = symbol_names(loader, table);
    for (uint64_t i = 0; i < table->sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        read_entry(loader, table->sh_offset, i, &symbol, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = name_of(names, &symbol);
        const char *suffix = strrchr(name, '.');
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
            PUSH(loader->arena, loader->code->functions,
                 (ImageSymbol){name, (uint32_t)symbol.st_value});
        else if (table->sh_type == SHT_DYNSYM && suffix && strcmp(suffix, ".kd") == 0)
            add_kernel(loader, name, symbol.st_value);
    }
}

static uint64_t symbol_address(const Loader *loader, const Elf64_Shdr *table, uint64_t index) {
    if (index >= table->sh_size / sizeof(Elf64_Sym))
        REFUSE(loader, "the code object is damaged: a relocation names no symbol");
    Elf64_Sym symbol;
    read_entry(loader, table->sh_offset, index, &symbol, sizeof symbol);
    if (symbol.st_shndx == SHN_ABS)
        return symbol.st_value;
    if (symbol.st_shndx != SHN_UNDEF)
        return IMAGE_ADDRESS + symbol.st_value;
    if (index && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
        REFUSE(loader, "the symbol %s is undefined", name_of(symbol_names(loader, table), &symbol));
    return 0;
}

static void relocate(Loader *loader, const Elf64_Shdr *section) {
    Elf64_Shdr symbols = section_at(loader, section->sh_link);
    for (uint64_t i = 0; i < section->sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela entry;
        read_entry(loader, section->sh_offset, i, &entry, sizeof entry);
        unsigned type = ELF64_R_TYPE(entry.r_info), size = 8;
        uint64_t value = (uint64_t)entry.r_addend;
        value += type == RELOCATION_RELATIVE64
                     ? IMAGE_ADDRESS
                     : symbol_address(loader, &symbols, ELF64_R_SYM(entry.r_info));
        switch (type) {
        case RELOCATION_NONE: continue;
        case RELOCATION_ABS64:
        case RELOCATION_RELATIVE64: break;
        case RELOCATION_ABS32_LO: size = 4; break;
        case RELOCATION_ABS32_HI: size = 4, value >>= 32; break;
        default: REFUSE(loader, "relocation type %u is not one that a loader applies", type);
        }
        if (!emu_segment_at(loader->code, entry.r_offset, size))
            REFUSE(loader, "the code object is damaged: a relocation is outside its segments");
        memcpy(loader->code->image + entry.r_offset, &value, size);
    }
}

static void read_notes(Loader *loader, const Elf64_Shdr *section) {
    static const char owner[] = "AMDGPU";
    file_bytes(loader, section->sh_offset, section->sh_size);
    uint64_t at = section->sh_offset, end = at + section->sh_size;
    while (at + sizeof(Elf64_Nhdr) <= end) {
        Elf64_Nhdr note;
        read_entry(loader, at, 0, &note, sizeof note);
        uint64_t name = at + sizeof note, contents = name + align_up(note.n_namesz, 4);
        if (note.n_type == NOTE_METADATA && note.n_namesz == sizeof owner &&
            memcmp(file_bytes(loader, name, sizeof owner), owner, sizeof owner) == 0)
            emu_read_metadata(loader->arena, loader->code,
                              file_bytes(loader, contents, note.n_descsz), note.n_descsz);
        at = contents + align_up(note.n_descsz, 4);
    }
}

// A runtime reads neither these nor their names, so nothing about them is a reason to refuse.
static String contents_or_nothing(const Loader *loader, const Elf64_Shdr *section) {
    if (section->sh_offset > loader->size || section->sh_size > loader->size - section->sh_offset ||
        section->sh_size > MAX_IMAGE_SIZE || section->sh_flags & SHF_COMPRESSED)
        return (String){0};
    return (String){(const char *)loader->file + section->sh_offset, (uint32_t)section->sh_size};
}

static void keep_if_debug(Loader *loader, const Elf64_Shdr *section) {
    if (loader->header.e_shstrndx >= loader->header.e_shnum)
        return;
    Elf64_Shdr table = section_at(loader, loader->header.e_shstrndx);
    String names = contents_or_nothing(loader, &table);
    if (section->sh_name >= names.length)
        return;
    String name = {names.data + section->sh_name, 0};
    name.length = (uint32_t)strnlen(name.data, names.length - section->sh_name);
    DebugSections *debug = &loader->code->debug;
    String *kept = string_is(name, ".debug_line")       ? &debug->lines
                   : string_is(name, ".debug_line_str") ? &debug->line_strings
                   : string_is(name, ".debug_str")      ? &debug->strings
                                                        : NULL;
    String contents = contents_or_nothing(loader, section);
    if (kept && contents.length)
        *kept =
            (String){arena_copy(loader->arena, contents.data, contents.length), contents.length};
}

LoadedCode *emu_load_code(Arena *arena, const uint8_t *file, size_t size, const GfxcMemory *image) {
    Loader loader = {.arena = arena, .file = file, .size = size, .code = NEW(arena, LoadedCode)};
    read_header(&loader);
    loader.code->target = read_target(&loader);
    list_segments(&loader);
    if (image)
        attach_image(arena, loader.code, image);
    else
        copy_segments(&loader);
    for (unsigned i = 0; i < loader.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&loader, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            read_symbols(&loader, &section);
        else if (section.sh_type == SHT_RELA && section.sh_flags & SHF_ALLOC && !image)
            relocate(&loader, &section);
        else if (section.sh_type == SHT_PROGBITS)
            keep_if_debug(&loader, &section);
    }
    // The metadata describes kernels that the symbols have named.
    for (unsigned i = 0; i < loader.header.e_shnum; i++) {
        Elf64_Shdr section = section_at(&loader, i);
        if (section.sh_type == SHT_NOTE)
            read_notes(&loader, &section);
    }
    return loader.code;
}

LoadedCode *emu_bare_code(Arena *arena, const char *cpu, const GfxcMemory *image) {
    const Processor *processor = processor_named(string_from(cpu));
    if (!processor)
        diag_fail(arena->diag, NO_LOCATION, "the processor '%s' is not supported", cpu);
    LoadedCode *code = NEW(arena, LoadedCode);
    code->target = widest_target(processor);
    code->image_size = (uint32_t)MIN(image->size, MAX_IMAGE_SIZE);
    PUSH(arena, code->segments, (ImageSegment){0, code->image_size, .executable = true});
    attach_image(arena, code, image);
    return code;
}

const LoadedKernel *emu_kernel_at(const LoadedCode *code, uint64_t descriptor_address) {
    FOR_EACH (const LoadedKernel, kernel, code->kernels)
        if (code->address + kernel->descriptor == descriptor_address)
            return kernel;
    return NULL;
}

const ImageSegment *emu_segment_at(const LoadedCode *code, uint64_t start, uint64_t size) {
    FOR_EACH (const ImageSegment, segment, code->segments)
        if (start >= segment->start && start <= segment->end && size <= segment->end - start)
            return segment;
    return NULL;
}

// Assembly written by hand often gives no sizes, so the nearest start decides.
const ImageSymbol *emu_function_at(const LoadedCode *code, uint64_t offset) {
    const ImageSymbol *nearest = NULL;
    FOR_EACH (const ImageSymbol, function, code->functions)
        if (function->start <= offset && (!nearest || function->start > nearest->start))
            nearest = function;
    return nearest;
}
