// Puts symbols into sections, the same way for every format, and hands over to the format's writer.
#include "base/bits.h"
#include "object/parts.h"

#include <elf.h>

enum { LARGEST_FILE = 1 << 30, LARGEST_ALIGNMENT = 1 << 24 };
#define LARGEST_BSS (UINT64_C(1) << 44)
#define ENCODED_S_CODE_END UINT32_C(0xbf9f0000)

static CodePadding padding_for(const ObjectModule *module) {
    Generation generation = module->target->generation;
    if (generation == GEN_GFX9 ||
        (module->system != OBJECT_SYSTEM_HSA && module->system != OBJECT_SYSTEM_PAL))
        return (CodePadding){0};
    uint32_t line = generation >= GEN_GFX11 ? 128 : 64; // of the instruction cache
    if (generation < GEN_GFX10)
        return (CodePadding){ENCODED_S_NOP, line, 16 * line};
    return (CodePadding){ENCODED_S_CODE_END, line, 3 * line};
}

static void check_descriptor_names(const ObjectModule *module) {
    FOR_EACH (const ObjectSymbol, symbol, module->symbols) {
        if (symbol->kind == OBJECT_ABSENT || !object_names_descriptor(symbol->name))
            continue;
        String stem = {symbol->name.data, symbol->name.length - 3};
        FOR_EACH (const ObjectSymbol, kernel, module->symbols)
            if (kernel->kernel && string_equal(kernel->name, stem))
                diag_fail(module->arena->diag, symbol->location,
                          "'%.*s' is the name of a kernel's descriptor", STRING_ARGS(symbol->name));
    }
}

static void add_descriptor(ObjectModule *module, uint32_t index) {
    Arena *arena = module->arena;
    ObjectSymbol *kernel = &module->symbols.items[index];
    Buffer name = {.arena = arena};
    buffer_string(&name, kernel->name);
    buffer_text(&name, ".kd");
    uint8_t *bytes = arena_zeroed(arena, DESCRIPTOR_SIZE);
    const char *problem = object_encode_descriptor(kernel, bytes);
    if (problem)
        diag_fail(arena->diag, kernel->location, "%s", problem);
    ObjectSymbol descriptor = {.name = buffer_contents(&name),
                               .location = kernel->location,
                               .kind = OBJECT_DESCRIPTOR,
                               .binding = kernel->binding,
                               .visibility = kernel->visibility,
                               .alignment = DESCRIPTOR_SIZE,
                               .size = DESCRIPTOR_SIZE,
                               .bytes = bytes};
    PUSH(arena, descriptor.relocations,
         (ObjectRelocation){DESCRIPTOR_ENTRY_OFFSET, DESCRIPTOR_ENTRY_OFFSET, index,
                            RELOCATE_REL64});
    // HIP refuses a module unless the loader finds each descriptor that the metadata names. That of
    // a local kernel is weak, so that two objects with kernels of one name still link.
    if (object_is_local(kernel))
        descriptor.binding = BINDING_WEAK;
    if (object_is_local(kernel) || kernel->visibility == OBJECT_HIDDEN)
        descriptor.visibility = OBJECT_PROTECTED;
    // The descriptor holds the distance to the code, which therefore must not be preempted.
    if (kernel->visibility == OBJECT_DEFAULT)
        kernel->visibility = OBJECT_PROTECTED;
    PUSH(arena, module->symbols, descriptor);
}

static bool is_reserved_section(String name) {
    static const char prefixes[][12] = {".note",     ".rela",  ".dyn",    ".hash",
                                        ".gnu.hash", ".got",   ".symtab", ".strtab",
                                        ".shstrtab", ".tdata", ".tbss"};
    for (unsigned i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(name, prefixes[i]))
            return true;
    for (uint32_t i = 0; i < name.length; i++)
        if ((uint8_t)name.data[i] < ' ' || name.data[i] == '"' || name.data[i] == '\\')
            return true;
    return false;
}

static uint32_t named_section(ObjectLayout *layout, const ObjectSymbol *symbol) {
    Arena *arena = layout->module->arena;
    String name = symbol->section_name;
    bool is_code = symbol->kind == OBJECT_FUNCTION;
    bool is_writable = !is_code && symbol->kind != OBJECT_DEBUG &&
                       (!symbol->is_constant || symbol->relocations.count);
    bool is_debug = symbol->kind == OBJECT_DEBUG;
    uint32_t index = 0;
    while (index < layout->sections.count &&
           !string_equal(layout->sections.items[index].name, name))
        index++;
    if (index == MOST_SECTIONS)
        diag_fail(arena->diag, symbol->location, "more than %d sections are not supported",
                  MOST_SECTIONS);
    if (index == layout->sections.count)
        PUSH(arena, layout->sections,
             (ObjectSection){name, is_code, is_writable, 1, .is_debug = is_debug});
    ObjectSection *section = &layout->sections.items[index];
    if (is_reserved_section(name) || section->is_code != is_code || section->is_debug != is_debug ||
        (index == SECTION_RODATA && is_writable) ||
        (index == SECTION_BSS && (symbol->bytes || symbol->relocations.count)))
        diag_fail(arena->diag, symbol->location, "'%.*s' can't be put in the section '%.*s'",
                  STRING_ARGS(symbol->name), STRING_ARGS(name));
    section->is_writable |= is_writable;
    return index;
}

static uint32_t section_for(ObjectLayout *layout, const ObjectSymbol *symbol) {
    if (symbol->section_name.length)
        return named_section(layout, symbol);
    if (symbol->kind != OBJECT_DATA)
        return symbol->kind == OBJECT_FUNCTION ? SECTION_TEXT : SECTION_RODATA;
    if (symbol->is_constant)
        return symbol->relocations.count ? SECTION_RELRO : SECTION_RODATA;
    return symbol->bytes || symbol->relocations.count ? SECTION_DATA : SECTION_BSS;
}

void object_place(ObjectLayout *layout, uint32_t index, uint32_t section_index) {
    ObjectModule *module = layout->module;
    ObjectSymbol *symbol = &module->symbols.items[index];
    symbol->section = section_index;
    ObjectSection *section = &layout->sections.items[symbol->section];
    symbol->offset = align_up(section->size, symbol->alignment);
    uint64_t limit = symbol->section == SECTION_BSS || section->elf.type == SHT_NOBITS
                         ? LARGEST_BSS
                         : LARGEST_FILE;
    if (symbol->size > limit || symbol->offset + symbol->size > limit)
        diag_fail(module->arena->diag, symbol->location,
                  "'%.*s' makes %.*s larger than the limit of %llu bytes",
                  STRING_ARGS(symbol->name), STRING_ARGS(section->name), (unsigned long long)limit);
    if (symbol->alignment > LARGEST_ALIGNMENT)
        diag_fail(module->arena->diag, symbol->location,
                  "an alignment above %d bytes is not supported", LARGEST_ALIGNMENT);
    section->size = symbol->offset + symbol->size;
    section->alignment = MAX(section->alignment, symbol->alignment);
    section->relocation_count += symbol->relocations.count;
    PUSH(module->arena, section->symbols, index);
}

static void place_all(ObjectLayout *layout, ObjectSymbolKind kind) {
    for (uint32_t i = 0; i < layout->module->symbols.count; i++)
        if (layout->module->symbols.items[i].kind == kind)
            object_place(layout, i, section_for(layout, &layout->module->symbols.items[i]));
}

// ROCr finds a symbol's segment by its address, and crashes on one that lies at the very end.
static void enclose_empty_symbols(ObjectLayout *layout) {
    FOR_EACH (const ObjectSymbol, symbol, layout->module->symbols) {
        ObjectSection *section = &layout->sections.items[symbol->section];
        bool is_placed = symbol->kind == OBJECT_LABEL
                             ? !object_is_local(symbol) && symbol->visibility != OBJECT_HIDDEN
                             : symbol->kind > OBJECT_UNDEFINED && symbol->kind < OBJECT_SECTION;
        if (is_placed && !section->is_code && !section->is_debug && symbol->offset == section->size)
            section->size++;
    }
}

// Adds a symbol for each kernel's descriptor, and gives every symbol its place.
static void place_compiled_symbols(ObjectLayout *layout) {
    ObjectModule *module = layout->module;
    layout->padding = padding_for(module);
    if (module->system == OBJECT_SYSTEM_HSA) {
        check_descriptor_names(module);
        for (uint32_t i = 0, count = module->symbols.count; i < count; i++)
            if (module->symbols.items[i].kernel)
                add_descriptor(module, i);
    }
    object_add_debug_sections(module);
    place_all(layout, OBJECT_DEBUG); // first, so that no other symbol can take their sections
    place_all(layout, OBJECT_FUNCTION);
    place_all(layout, OBJECT_DESCRIPTOR); // first in .rodata, where some loaders look for it
    place_all(layout, OBJECT_DATA);
    FOR_EACH (ObjectSection, section, layout->sections) {
        if (section->is_code && section->symbols.count && layout->padding.size) {
            section->size =
                align_up(section->size, layout->padding.alignment) + layout->padding.size;
            section->alignment = MAX(section->alignment, layout->padding.alignment);
        }
    }
    FOR_EACH (ObjectSymbol, symbol, module->symbols) {
        if (symbol->kind == OBJECT_ALIAS) {
            const ObjectSymbol *aliasee = &module->symbols.items[symbol->aliasee];
            symbol->section = aliasee->section;
            symbol->offset = aliasee->offset + symbol->alias_offset;
            symbol->size = aliasee->size - symbol->alias_offset;
        }
    }
}

static ObjectLayout lay_out(ObjectModule *module) {
    Arena *arena = module->arena;
    ObjectLayout layout = {.module = module};
    RESERVE(arena, layout.sections, USUAL_SECTIONS);
    PUSH(arena, layout.sections, (ObjectSection){STRING(".text"), true, false, 4});
    PUSH(arena, layout.sections, (ObjectSection){STRING(".rodata"), false, false, 1});
    PUSH(arena, layout.sections, (ObjectSection){STRING(".data.rel.ro"), false, true, 1});
    PUSH(arena, layout.sections, (ObjectSection){STRING(".data"), false, true, 1});
    PUSH(arena, layout.sections, (ObjectSection){STRING(".bss"), false, true, 1});

    if (module->has_whole_sections)
        object_place_sections(&layout);
    else
        place_compiled_symbols(&layout);
    if (module->format == OBJECT_LINKED)
        enclose_empty_symbols(&layout);
    return layout;
}

static void fill_words(char *start, const char *end, uint32_t word) {
    for (; start < end; start += sizeof word)
        memcpy(start, &word, sizeof word);
}

void object_copy_section(const ObjectLayout *layout, uint32_t index, char *zeroed) {
    const ObjectSection *section = &layout->sections.items[index];
    bool is_padded = section->is_code && !layout->module->has_whole_sections;
    uint64_t end = 0;
    FOR_EACH (const uint32_t, item, section->symbols) {
        const ObjectSymbol *symbol = &layout->module->symbols.items[*item];
        if (is_padded)
            fill_words(zeroed + end, zeroed + symbol->offset, ENCODED_S_NOP);
        if (symbol->bytes)
            memcpy(zeroed + symbol->offset, symbol->bytes, symbol->size);
        end = symbol->offset + symbol->size;
    }
    if (is_padded)
        fill_words(zeroed + end, zeroed + section->size, layout->padding.word);
}

void object_write(ObjectModule *module, Buffer *out) {
    ObjectLayout layout = lay_out(module);
    if (module->format == OBJECT_ASSEMBLY)
        object_write_assembly(&layout, out);
    else if (module->format == OBJECT_RELOCATABLE)
        object_write_relocatable(&layout, out);
    else if (module->format == OBJECT_LINKED)
        object_write_linked(&layout, out);
}
