// Writes a loadable code object: a shared ELF with the segments and tables that ld.lld gives one.
#include "base/bits.h"
#include "object/elf.h"

enum { PAGE_SIZE = 0x1000, BLOOM_SHIFT = 26, MOST_DYNAMIC_ENTRIES = 12 };
enum { LOAD_READ_ONLY, LOAD_CODE, LOAD_RELRO, LOAD_DATA, LOAD_COUNT };

typedef struct Link {
    ElfFile file;
    const ObjectModule *module;

    ElfSymbols exports;
    uint32_t import_count; // undefined symbols, which come first and are not in the GNU hash table
    uint32_t bucket_count, bloom_count;

    IndexVector got;
    uint32_t *got_slots; // for each symbol, its slot plus one
    // Dynamic relocations. Those that need no symbol come first.
    uint32_t relative_count, symbolic_count;
    Elf64_Rela *next_relative, *next_symbolic;

    uint32_t note, gnu_hash, hash, relocations, dynamic, got_section; // sections, or 0
    uint32_t load_starts[LOAD_COUNT + 1];                             // sections
    VECTOR(Elf64_Phdr) segments;
} Link;

static const ObjectSymbol *symbol_at(const Link *link, uint32_t index) {
    return &link->module->symbols.items[index];
}

// Whether the loader decides its address. ROCr rejects a module for a weak symbol that it cannot
// find, so one that is undefined here is null.
static bool is_preemptible(const Link *link, const ObjectSymbol *symbol) {
    return !object_is_local(symbol) && symbol->visibility == OBJECT_DEFAULT &&
           (symbol->kind != OBJECT_UNDEFINED ||
            (link->module->allow_undefined && symbol->binding != BINDING_WEAK));
}

static bool goes_through_got(const ObjectRelocation *relocation) {
    return relocation->type == RELOCATE_GOTPCREL || relocation->type == RELOCATE_GOTPCREL32_LO ||
           relocation->type == RELOCATE_GOTPCREL32_HI;
}

static bool is_absolute(const ObjectRelocation *relocation) {
    return relocation->type == RELOCATE_ABS32 || relocation->type <= RELOCATE_ABS64;
}

// Whether its value depends on where the code object is loaded. A missing weak symbol is null.
static bool moves(const ObjectSymbol *symbol) {
    return symbol->kind != OBJECT_UNDEFINED && symbol->kind != OBJECT_VALUE;
}

static bool is_in_debug_section(const Link *link, const ObjectSymbol *symbol) {
    return link->file.layout->sections.items[symbol->section].is_debug;
}

static uint32_t gnu_hash_of(String name) {
    uint32_t hash = 5381;
    for (uint32_t i = 0; i < name.length; i++)
        hash = hash * 33 + (uint8_t)name.data[i];
    return hash;
}

static uint32_t system_v_hash_of(String name) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < name.length; i++) {
        hash = (hash << 4) + (uint8_t)name.data[i];
        hash ^= hash >> 24 & 0xf0;
    }
    return hash & 0x0fffffff;
}

// The GNU hash table wants the defined symbols sorted by bucket.
static void choose_exports(Link *link) {
    Arena *arena = link->file.arena;
    IndexVector *order = &link->exports.order, defined = {0};
    for (uint32_t i = 0; i < link->module->symbols.count; i++) {
        const ObjectSymbol *symbol = symbol_at(link, i);
        if (symbol->kind == OBJECT_UNDEFINED && is_preemptible(link, symbol))
            PUSH(arena, *order, i);
        if (symbol->kind > OBJECT_UNDEFINED && !object_is_local(symbol) &&
            symbol->visibility != OBJECT_HIDDEN)
            PUSH(arena, defined, i);
    }
    link->import_count = order->count;
    link->bucket_count = MAX(defined.count / 4, 1);
    link->bloom_count = 1u << bit_length(defined.count * UINT64_C(12) / 64);
    uint32_t *starts = NEW_ARRAY(arena, uint32_t, link->bucket_count + 1);
    FOR_EACH (const uint32_t, index, defined)
        starts[gnu_hash_of(symbol_at(link, *index)->name) % link->bucket_count + 1]++;
    for (uint32_t i = 0; i < link->bucket_count; i++)
        starts[i + 1] += starts[i];
    RESERVE(arena, *order, defined.count);
    FOR_EACH (const uint32_t, index, defined) {
        uint32_t bucket = gnu_hash_of(symbol_at(link, *index)->name) % link->bucket_count;
        order->items[link->import_count + starts[bucket]++] = *index;
    }
    order->count += defined.count;
    elf_index_symbols(&link->file, &link->exports);
}

static void count_dynamic_address(Link *link, const ObjectSymbol *symbol) {
    if (is_preemptible(link, symbol))
        link->symbolic_count++;
    else if (moves(symbol))
        link->relative_count++;
}

static void plan_relocation(Link *link, const ObjectSymbol *user,
                            const ObjectRelocation *relocation) {
    Arena *arena = link->file.arena;
    const ObjectSymbol *symbol = symbol_at(link, relocation->symbol);
    if (is_in_debug_section(link, user) && !goes_through_got(relocation))
        return;
    if (symbol->kind == OBJECT_VALUE && is_absolute(relocation) &&
        relocation->type != RELOCATE_ABS64)
        return;
    bool missing = symbol->kind == OBJECT_UNDEFINED && !is_preemptible(link, symbol);
    bool through_got = goes_through_got(relocation);
    bool absolute = relocation->type == RELOCATE_ABS64;
    if (missing && symbol->binding == BINDING_WEAK && relocation->type == RELOCATE_ABS32)
        return;
    if (missing && !(symbol->binding == BINDING_WEAK && (through_got || absolute)))
        diag_fail(arena->diag, symbol->location, "'%.*s' is used by '%.*s', and is not defined",
                  STRING_ARGS(symbol->name), STRING_ARGS(user->name));
    if (through_got && !link->got_slots[relocation->symbol]) {
        PUSH(arena, link->got, relocation->symbol);
        link->got_slots[relocation->symbol] = link->got.count;
        count_dynamic_address(link, symbol);
    } else if (absolute) {
        count_dynamic_address(link, symbol);
    } else if (!through_got && !is_absolute(relocation) && !moves(symbol)) {
        diag_fail(arena->diag, user->location,
                  "the distance to '%.*s' is not known until it is loaded",
                  STRING_ARGS(symbol->name));
    } else if (is_absolute(relocation)) {
        diag_fail(arena->diag, user->location,
                  "the 32-bit address of '%.*s' is not supported in a linked code object",
                  STRING_ARGS(symbol->name));
    }
}

static uint32_t add_table(Link *link, const char *name, uint32_t type, uint64_t size,
                          uint32_t entry_size, uint32_t linked_section) {
    bool writable = type == SHT_DYNAMIC || type == SHT_PROGBITS;
    Elf64_Shdr header = {.sh_type = type,
                         .sh_flags = SHF_ALLOC | (writable ? SHF_WRITE : 0),
                         .sh_size = size,
                         .sh_link = linked_section,
                         .sh_info = type == SHT_DYNSYM, // the first that isn't local
                         .sh_addralign = type == SHT_STRTAB ? 1
                                         : type == SHT_HASH ? 4
                                                            : 8,
                         .sh_entsize = entry_size};
    return elf_add(&link->file, string_from(name), header, NULL);
}

static uint32_t list_dynamic_entries(const Link *link, Elf64_Dyn *entries) {
    const ElfFile *file = &link->file;
    const Elf64_Shdr *symbols = elf_header(file, link->exports.section);
    Elf64_Dyn *next = entries;
    if (link->relocations) {
        *next++ = (Elf64_Dyn){DT_RELA, {elf_header(file, link->relocations)->sh_addr}};
        *next++ = (Elf64_Dyn){DT_RELASZ, {elf_header(file, link->relocations)->sh_size}};
        *next++ = (Elf64_Dyn){DT_RELAENT, {sizeof(Elf64_Rela)}};
    }
    if (link->relative_count)
        *next++ = (Elf64_Dyn){DT_RELACOUNT, {link->relative_count}};
    *next++ = (Elf64_Dyn){DT_SYMTAB, {symbols->sh_addr}};
    *next++ = (Elf64_Dyn){DT_SYMENT, {sizeof(Elf64_Sym)}};
    *next++ = (Elf64_Dyn){DT_STRTAB, {elf_header(file, symbols->sh_link)->sh_addr}};
    *next++ = (Elf64_Dyn){DT_STRSZ, {link->exports.names.count}};
    *next++ = (Elf64_Dyn){DT_GNU_HASH, {elf_header(file, link->gnu_hash)->sh_addr}};
    *next++ = (Elf64_Dyn){DT_HASH, {elf_header(file, link->hash)->sh_addr}};
    *next++ = (Elf64_Dyn){DT_NULL};
    return (uint32_t)(next - entries);
}

// Returns the section of the symbols' names.
static uint32_t add_lookup_tables(Link *link) {
    uint64_t count = link->exports.order.count + 1, hashed = count - 1 - link->import_count;
    uint32_t symbols = link->file.sections.count, names = symbols + 3;
    link->exports.section =
        add_table(link, ".dynsym", SHT_DYNSYM, count * sizeof(Elf64_Sym), sizeof(Elf64_Sym), names);
    uint64_t gnu_words = 4 + 2 * (uint64_t)link->bloom_count + link->bucket_count + hashed;
    link->gnu_hash = add_table(link, ".gnu.hash", SHT_GNU_HASH, 4 * gnu_words, 0, symbols);
    link->hash = add_table(link, ".hash", SHT_HASH, 4 * (2 + 2 * count), 4, symbols);
    add_table(link, ".dynstr", SHT_STRTAB, link->exports.names.count, 0, 0);
    LAST(link->file.sections).contents = link->exports.names.items;
    uint64_t relocations = (uint64_t)link->relative_count + link->symbolic_count;
    if (relocations)
        link->relocations = add_table(link, ".rela.dyn", SHT_RELA, relocations * sizeof(Elf64_Rela),
                                      sizeof(Elf64_Rela), symbols);
    return names;
}

static void add_layout_sections(Link *link, bool code, bool writable) {
    const ObjectLayout *layout = link->file.layout;
    for (uint32_t i = 0; i < layout->sections.count; i++)
        if (i != SECTION_RELRO && i != SECTION_BSS && layout->sections.items[i].is_code == code &&
            layout->sections.items[i].is_writable == writable &&
            !layout->sections.items[i].is_debug)
            elf_add_layout_section(&link->file, i);
}

static void add_loaded_sections(Link *link) {
    ElfFile *file = &link->file;
    link->load_starts[LOAD_READ_ONLY] = file->sections.count;
    link->note = elf_add_note(file);
    uint32_t names = add_lookup_tables(link);
    add_layout_sections(link, false, false);

    link->load_starts[LOAD_CODE] = file->sections.count;
    add_layout_sections(link, true, false);

    link->load_starts[LOAD_RELRO] = file->sections.count;
    elf_add_layout_section(file, SECTION_RELRO);
    Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES];
    uint64_t size = list_dynamic_entries(link, entries) * sizeof *entries;
    link->dynamic = add_table(link, ".dynamic", SHT_DYNAMIC, size, sizeof *entries, names);
    if (link->got.count)
        link->got_section =
            add_table(link, ".got", SHT_PROGBITS, 8 * (uint64_t)link->got.count, 0, 0);

    link->load_starts[LOAD_DATA] = file->sections.count;
    add_layout_sections(link, false, true);
    elf_add_layout_section(file, SECTION_BSS);
    link->load_starts[LOAD_COUNT] = file->sections.count;
}

static bool is_loaded(const Link *link, unsigned load) {
    for (uint32_t i = link->load_starts[load]; i < link->load_starts[load + 1]; i++)
        if (elf_header(&link->file, i)->sh_size)
            return true;
    return false;
}

// Segments follow each other closely in the file, and a page further apart in memory, where each
// has its own protection. `bias` is an address minus its offset.
static Elf64_Phdr place_load(Link *link, unsigned load, uint64_t *bias) {
    static const uint8_t permissions[LOAD_COUNT] = {PF_R, PF_R | PF_X, PF_R | PF_W, PF_R | PF_W};
    ElfFile *file = &link->file;
    uint32_t first = link->load_starts[load], end = link->load_starts[load + 1];
    Elf64_Phdr segment = {.p_type = PT_LOAD, .p_flags = permissions[load], .p_align = PAGE_SIZE};
    for (uint32_t i = first; i < end; i++)
        segment.p_align = MAX(segment.p_align, elf_header(file, i)->sh_addralign);
    if (load != LOAD_READ_ONLY && first < end) {
        *bias = align_up(*bias + PAGE_SIZE, segment.p_align);
        segment.p_offset = file->size = align_up(file->size, elf_header(file, first)->sh_addralign);
    }
    segment.p_vaddr = segment.p_paddr = segment.p_offset + *bias;
    for (uint32_t i = first; i < end; i++) {
        elf_place(file, i);
        Elf64_Shdr *section = elf_header(file, i);
        section->sh_addr = align_up(section->sh_offset + *bias, section->sh_addralign);
        segment.p_filesz = file->size - segment.p_offset;
        segment.p_memsz = section->sh_addr + section->sh_size - segment.p_vaddr;
    }
    return segment;
}

static Elf64_Phdr segment_of(const Link *link, uint32_t type, uint32_t flags, uint32_t section) {
    const Elf64_Shdr *header = elf_header(&link->file, section);
    return (Elf64_Phdr){type,
                        flags,
                        header->sh_offset,
                        header->sh_addr,
                        header->sh_addr,
                        header->sh_size,
                        header->sh_size,
                        header->sh_addralign};
}

static void place_segments(Link *link) {
    Arena *arena = link->file.arena;
    uint64_t count = link->note ? 5 : 4; // those that aren't loads
    for (unsigned load = 0; load < LOAD_COUNT; load++)
        count += is_loaded(link, load);
    uint64_t start = link->file.size, size = count * sizeof(Elf64_Phdr), bias = 0;
    link->file.size += size;
    RESERVE(arena, link->segments, count);
    PUSH(arena, link->segments, (Elf64_Phdr){PT_PHDR, PF_R, start, start, start, size, size, 8});
    Elf64_Phdr loads[LOAD_COUNT];
    for (unsigned load = 0; load < LOAD_COUNT; load++) {
        loads[load] = place_load(link, load, &bias);
        if (is_loaded(link, load))
            PUSH(arena, link->segments, loads[load]);
    }
    PUSH(arena, link->segments, segment_of(link, PT_DYNAMIC, PF_R | PF_W, link->dynamic));
    Elf64_Phdr relro = loads[LOAD_RELRO];
    relro.p_type = PT_GNU_RELRO;
    relro.p_flags = PF_R;
    relro.p_align = 1;
    PUSH(arena, link->segments, relro);
    PUSH(arena, link->segments, (Elf64_Phdr){PT_GNU_STACK, PF_R | PF_W});
    if (link->note)
        PUSH(arena, link->segments, segment_of(link, PT_NOTE, PF_R, link->note));
}

static void write_hash_tables(const Link *link, const Buffer *out) {
    uint32_t count = link->exports.order.count + 1, first = link->import_count + 1;
    uint32_t *plain = elf_contents(&link->file, link->hash, out);
    uint32_t *gnu = elf_contents(&link->file, link->gnu_hash, out);
    plain[0] = plain[1] = count;
    memcpy(gnu, (uint32_t[]){link->bucket_count, first, link->bloom_count, BLOOM_SHIFT}, 16);
    uint64_t *bloom = (uint64_t *)(gnu + 4);
    uint32_t *buckets = (uint32_t *)(bloom + link->bloom_count);
    uint32_t *chains = buckets + link->bucket_count;
    for (uint32_t i = count - 1; i; i--) {
        String name = symbol_at(link, link->exports.order.items[i - 1])->name;
        uint32_t *head = &plain[2 + system_v_hash_of(name) % count];
        plain[2 + count + i] = *head;
        *head = i;
        if (i < first)
            continue;
        uint32_t hash = gnu_hash_of(name), *bucket = &buckets[hash % link->bucket_count];
        bloom[hash / 64 % link->bloom_count] |=
            UINT64_C(1) << hash % 64 | UINT64_C(1) << (hash >> BLOOM_SHIFT) % 64;
        chains[i - first] = (hash & ~1u) | !*bucket; // the low bit ends a chain
        *bucket = i;
    }
}

static void write_dynamic_address(Link *link, uint64_t place, uint32_t index, int64_t addend) {
    const ObjectSymbol *symbol = symbol_at(link, index);
    if (is_preemptible(link, symbol))
        *link->next_symbolic++ =
            (Elf64_Rela){place, ELF64_R_INFO(link->exports.numbers[index], RELOCATE_ABS64), addend};
    else if (moves(symbol))
        *link->next_relative++ =
            (Elf64_Rela){place, RELOCATE_RELATIVE64,
                         (int64_t)(elf_symbol_address(&link->file, symbol) + (uint64_t)addend)};
}

static uint64_t got_address(const Link *link, uint32_t symbol) {
    return elf_header(&link->file, link->got_section)->sh_addr +
           8 * ((uint64_t)link->got_slots[symbol] - 1);
}

static void apply_relocation(Link *link, const ObjectSymbol *user,
                             const ObjectRelocation *relocation, const Buffer *out) {
    const ElfFile *file = &link->file;
    uint64_t place = elf_symbol_address(file, user) + relocation->offset;
    uint32_t type = relocation->type;
    const ObjectSymbol *symbol = symbol_at(link, relocation->symbol);
    // No loader changes an address in debug information.
    if (type == RELOCATE_ABS64 && !is_in_debug_section(link, user) &&
        (moves(symbol) || is_preemptible(link, symbol))) {
        write_dynamic_address(link, place, relocation->symbol, relocation->addend);
        return;
    }
    uint64_t value = goes_through_got(relocation) ? got_address(link, relocation->symbol)
                                                  : elf_symbol_address(file, symbol);
    value += (uint64_t)relocation->addend - (is_absolute(relocation) ? 0 : place);
    if (type == RELOCATE_GOTPCREL32_HI || type == RELOCATE_REL32_HI || type == RELOCATE_ABS32_HI)
        value >>= 32;
    if (type == RELOCATE_REL16) { // in dwords, from the next instruction
        int64_t distance = (int64_t)(value - 4) / 4;
        if (distance < INT16_MIN || distance > INT16_MAX)
            diag_fail(file->arena->diag, user->location, "'%.*s' is too far away for a branch",
                      STRING_ARGS(symbol->name));
        value = (uint64_t)distance;
    }
    char *contents = elf_contents(file, file->numbers[user->section], out);
    memcpy(contents + user->offset + relocation->offset, &value, object_relocation_size(type));
}

static void write_got(Link *link, const Buffer *out) {
    uint64_t *slots = elf_contents(&link->file, link->got_section, out);
    for (uint32_t i = 0; i < link->got.count; i++) {
        uint32_t index = link->got.items[i];
        if (!moves(symbol_at(link, index)))
            slots[i] = elf_symbol_address(&link->file, symbol_at(link, index));
        write_dynamic_address(link, got_address(link, index), index, 0);
    }
}

void object_write_linked(const ObjectLayout *layout, Buffer *out) {
    const ObjectModule *module = layout->module;
    Link link = {.file = elf_start(layout),
                 .module = module,
                 .got_slots = NEW_ARRAY(module->arena, uint32_t, module->symbols.count)};
    choose_exports(&link);
    FOR_EACH (const ObjectSymbol, user, module->symbols)
        FOR_EACH (const ObjectRelocation, relocation, user->relocations)
            plan_relocation(&link, user, relocation);
    add_loaded_sections(&link);
    for (uint32_t i = 0; i < layout->sections.count; i++)
        if (layout->sections.items[i].is_debug)
            elf_add_layout_section(&link.file, i);
    ElfSymbols table = elf_add_symbol_table(&link.file, true);
    place_segments(&link);

    elf_write(&link.file, link.load_starts[LOAD_COUNT], link.segments.count, out);
    memcpy(out->items + sizeof(Elf64_Ehdr), link.segments.items,
           link.segments.count * sizeof(Elf64_Phdr));
    elf_write_symbols(&link.file, &table, out);
    elf_write_symbols(&link.file, &link.exports, out);
    write_hash_tables(&link, out);
    list_dynamic_entries(&link, elf_contents(&link.file, link.dynamic, out));
    link.next_relative = elf_contents(&link.file, link.relocations, out);
    link.next_symbolic = link.next_relative + link.relative_count;
    write_got(&link, out);
    FOR_EACH (const ObjectSymbol, user, module->symbols)
        FOR_EACH (const ObjectRelocation, relocation, user->relocations)
            apply_relocation(&link, user, relocation, out);
}
