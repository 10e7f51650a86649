// Puts the sections and symbols of resolved objects into one module, whose relocations all name the
// definitions that prevail.
#include "base/bits.h"
#include "linker/linker.h"

#include <elf.h>

typedef struct Merger {
    const Resolution *resolution;
    ObjectModule module;
    uint32_t *firsts; // for each file, where its symbols start in the module
} Merger;

static Location location_of(const LinkFile *file) {
    return file->object.symbols.items->location;
}

// From version 4 on, a setting of "any" gives way to "on" or "off".
static void merge_header(ObjectModule *module, const LinkFile *file, const char *first_name) {
    static const struct {
        char name[8];
        uint8_t shift;
    } settings[] = {{"xnack", ELF_FLAGS_XNACK_SHIFT}, {"sramecc", ELF_FLAGS_SRAMECC_SHIFT}};
    const ObjectModule *object = &file->object;
    Diag *diag = module->arena->diag;
    // Versions 5 and 6 have the same hidden arguments.
    if (object->system != module->system || MIN(object->version, 5) != MIN(module->version, 5))
        diag_fail(diag, location_of(file),
                  "the object is for another system or code object version than %s", first_name);
    uint32_t flags = object->elf_flags;
    for (unsigned i = 0; i < COUNT_OF(settings) && module->version >= 4; i++) {
        uint32_t mask = 3U << settings[i].shift, any = (uint32_t)SETTING_ANY << settings[i].shift;
        if ((module->elf_flags & mask) == any)
            module->elf_flags = (module->elf_flags & ~mask) | (flags & mask);
        else if ((flags & mask) == any)
            flags = (flags & ~mask) | (module->elf_flags & mask);
        if ((uint8_t)flags == (uint8_t)module->elf_flags && ((flags ^ module->elf_flags) & mask))
            diag_fail(diag, location_of(file), "the object's %s setting differs from another's",
                      settings[i].name);
    }
    if (flags != module->elf_flags)
        diag_fail(diag, location_of(file), "the object is for another processor than %s",
                  first_name);
}

static uint32_t add_symbol(Merger *merger, ObjectSymbol symbol) {
    PUSH(merger->module.arena, merger->module.symbols, symbol);
    return merger->module.symbols.count - 1;
}

static void admit_section(const Merger *merger, ObjectSymbol *section) {
    uint32_t flags = section->elf.flags;
    bool is_loaded = flags & SHF_ALLOC;
    if ((flags & SHF_EXCLUDE) || string_is(section->name, ".note.GNU-stack") ||
        (!is_loaded && section->elf.type == SHT_NOBITS))
        section->kind = OBJECT_ABSENT;
    else if ((flags & SHF_TLS) || ((flags & SHF_EXECINSTR) && (flags & SHF_WRITE)))
        diag_fail(merger->module.arena->diag, section->location,
                  "the section '%.*s' is thread-local or writable code, which is not supported",
                  STRING_ARGS(section->name));
}

static void copy_symbols(Merger *merger, uint32_t file) {
    uint32_t first = merger->firsts[file] = merger->module.symbols.count;
    FOR_EACH (const ObjectSymbol, own, merger->resolution->files[file].object.symbols) {
        ObjectSymbol symbol = *own;
        symbol.aliasee += first;
        if (symbol.kind == OBJECT_SECTION)
            admit_section(merger, &symbol);
        add_symbol(merger, symbol);
    }
}

// Gives a common symbol its zeros. Its value is its alignment.
static void allocate_common(Merger *merger, uint32_t index) {
    ObjectSymbol common = merger->module.symbols.items[index];
    if (!is_power_of_two(common.alias_offset) || common.alias_offset > INT32_MAX)
        diag_fail(merger->module.arena->diag, common.location, "'%.*s' has no valid alignment",
                  STRING_ARGS(common.name));
    common.aliasee = add_symbol(
        merger, (ObjectSymbol){STRING(".bss"), .location = common.location, .kind = OBJECT_SECTION,
                               .alignment = (uint32_t)common.alias_offset, .size = common.size,
                               .elf = {SHT_NOBITS, SHF_ALLOC | SHF_WRITE}});
    common.kind = OBJECT_LABEL;
    common.alias_offset = 0;
    common.elf = (ObjectElf){STT_OBJECT};
    merger->module.symbols.items[index] = common;
}

// Of the symbols with one name that is not local, all but one become absent.
static void settle_symbol(Merger *merger, uint32_t index) {
    ObjectSymbol *symbols = merger->module.symbols.items, *symbol = &symbols[index];
    bool is_dropped =
        symbol->kind == OBJECT_LABEL && symbols[symbol->aliasee].kind != OBJECT_SECTION;
    if (object_is_local(symbol)) {
        if (is_dropped || symbol->kind == OBJECT_UNDEFINED)
            symbol->kind = OBJECT_ABSENT;
    } else {
        const LinkName *name = resolved_name(merger->resolution, symbol->name);
        symbol->visibility = name->visibility;
        if (merger->firsts[name->file] + name->symbol != index)
            symbol->kind = OBJECT_ABSENT;
        else if (is_dropped)
            symbol->kind = OBJECT_UNDEFINED;
        if (symbol->kind == OBJECT_UNDEFINED && name->is_needed)
            symbol->binding = BINDING_GLOBAL;
    }
    if (symbol->kind != OBJECT_VALUE || symbol->elf.special_section == SHN_ABS)
        return;
    if (symbol->elf.special_section != SHN_COMMON)
        diag_fail(merger->module.arena->diag, symbol->location,
                  "'%.*s' is in LDS or another special section, and can't be linked",
                  STRING_ARGS(symbol->name));
    allocate_common(merger, index);
}

// In debug information a dropped address is 0, or 1 in the lists that a pair of zeros would end.
static void redirect_relocations(Merger *merger, uint32_t first, uint32_t index, uint32_t zero) {
    const ObjectSymbol *symbols = merger->module.symbols.items, *section = &symbols[index];
    FOR_EACH (ObjectRelocation, relocation, section->relocations) {
        const ObjectSymbol *symbol = &symbols[relocation->symbol += first];
        if (!object_is_local(symbol)) {
            const LinkName *name = resolved_name(merger->resolution, symbol->name);
            relocation->symbol = merger->firsts[name->file] + name->symbol;
        } else if (symbol->kind == OBJECT_ABSENT) {
            if (section->elf.flags & SHF_ALLOC)
                diag_fail(merger->module.arena->diag, section->location,
                          "'%.*s' uses '%.*s', which is in a section that was dropped",
                          STRING_ARGS(section->name), STRING_ARGS(symbol->name));
            relocation->symbol = zero;
            relocation->addend =
                string_is(section->name, ".debug_loc") || string_is(section->name, ".debug_ranges");
        }
    }
}

// The kernels that run constructors and destructors find them between these symbols.
static const struct {
    char symbol[20], section[16];
    uint8_t type;
} bounds[] = {{"__init_array_start", ".init_array.0", SHT_INIT_ARRAY},
              {"__fini_array_start", ".fini_array.0", SHT_FINI_ARRAY},
              {"__init_array_end", ".init_array", SHT_INIT_ARRAY},
              {"__fini_array_end", ".fini_array", SHT_FINI_ARRAY}};

// Returns an empty section for the symbol to stand in, or 0 if it is not wanted.
static uint32_t add_bound(Merger *merger, unsigned bound) {
    const LinkName *name = resolved_name(merger->resolution, string_from(bounds[bound].symbol));
    if (!name || !name->is_mentioned || name->strength)
        return 0;
    return add_symbol(merger, (ObjectSymbol){string_from(bounds[bound].section),
                                             .kind = OBJECT_SECTION, .alignment = 8,
                                             .elf = {bounds[bound].type, SHF_ALLOC | SHF_WRITE}});
}

static void define_bound(Merger *merger, unsigned bound, uint32_t section) {
    String text = string_from(bounds[bound].symbol);
    const LinkName *name = resolved_name(merger->resolution, text);
    merger->module.symbols.items[merger->firsts[name->file] + name->symbol] =
        (ObjectSymbol){text, .kind = OBJECT_LABEL, .binding = BINDING_GLOBAL,
                       .visibility = OBJECT_HIDDEN, .aliasee = section};
}

ObjectModule merge_objects(const Resolution *resolution) {
    Arena *arena = resolution->arena;
    const LinkFile *files = resolution->files, *first = &files[resolution->order.items[0]];
    uint32_t file_count = 0;
    FOR_EACH (const uint32_t, file, resolution->order)
        file_count = MAX(file_count, *file + 1);
    Merger merger = {resolution,
                     {arena, .format = OBJECT_LINKED, .system = first->object.system,
                      .version = first->object.version, .elf_flags = first->object.elf_flags,
                      .has_whole_sections = true},
                     NEW_ARRAY(arena, uint32_t, file_count)};
    uint32_t zero = add_symbol(
        &merger, (ObjectSymbol){STRING(""), .kind = OBJECT_VALUE, .elf.special_section = SHN_ABS});
    uint32_t bound_sections[COUNT_OF(bounds)] = {add_bound(&merger, 0)};
    bound_sections[1] = add_bound(&merger, 1);
    FOR_EACH (const uint32_t, file, resolution->order) {
        merge_header(&merger.module, &files[*file], first->name);
        copy_symbols(&merger, *file);
    }
    bound_sections[2] = add_bound(&merger, 2);
    bound_sections[3] = add_bound(&merger, 3);
    for (uint32_t i = 0, count = merger.module.symbols.count; i < count; i++)
        settle_symbol(&merger, i);
    for (unsigned i = 0; i < COUNT_OF(bounds); i++)
        if (bound_sections[i])
            define_bound(&merger, i, bound_sections[i]);
    FOR_EACH (const uint32_t, file, resolution->order) {
        uint32_t start = merger.firsts[*file];
        for (uint32_t i = start; i < start + files[*file].object.symbols.count; i++) {
            if (merger.module.symbols.items[i].kind == OBJECT_SECTION)
                redirect_relocations(&merger, start, i, zero);
            else
                merger.module.symbols.items[i].relocations.count = 0;
        }
    }
    return merger.module;
}
