// Sections, the directives that choose one, and adding bytes to it.
#include "assembler/state.h"
#include "base/bits.h"

#include <elf.h>

enum { MOST_BYTES = 256 << 20, LARGEST_ALIGNMENT = 1 << 24 };

// One name may have several sections, which differ in their group or in `unique`.
static uint32_t find_section(Assembly *assembly, String name, ObjectElf elf, uint64_t unique) {
    Buffer key = {.arena = assembly->arena};
    buffer_append(&key, (uint64_t[]){elf.group, unique}, 2 * sizeof unique);
    buffer_string(&key, name);
    uint32_t *number = string_map_at(&assembly->section_keys, buffer_contents(&key));
    if (*number)
        return *number;
    uint32_t section = *number = asm_add_symbol(assembly, name);
    ObjectSymbol *object = asm_object_symbol(assembly, section);
    object->kind = OBJECT_SECTION;
    object->alignment = 1;
    object->elf = elf;
    number = string_map_at(&assembly->section_numbers, name);
    *number = *number ? *number : section;
    return section;
}

uint32_t asm_section(Assembly *assembly, String name, ObjectElf elf) {
    return find_section(assembly, name, elf, 0);
}

uint64_t asm_offset(const Assembly *assembly) {
    return asm_object_symbol(assembly, assembly->section)->size;
}

void asm_emit(Assembly *assembly, const void *bytes, uint64_t size) {
    ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    if (section->elf.type == SHT_NOBITS) {
        for (uint64_t i = 0; bytes && i < size; i++)
            if (((const char *)bytes)[i])
                ASM_FAIL(assembly, "'%.*s' can hold only zeros", STRING_ARGS(section->name));
        if (size > INT64_MAX - section->size)
            ASM_FAIL(assembly, "the size is out of range");
    } else if (size) {
        if (size > MOST_BYTES - assembly->byte_count)
            ASM_FAIL(assembly, "the sections grow past the limit of %d MiB", MOST_BYTES >> 20);
        assembly->byte_count += size;
        Buffer *buffer = &assembly->symbols.items[assembly->section].bytes;
        RESERVE(buffer->arena, *buffer, size);
        if (bytes)
            memcpy(buffer->items + buffer->count, bytes, size);
        else
            memset(buffer->items + buffer->count, 0, size);
        buffer->count += (uint32_t)size;
    }
    section->size += size;
}

void asm_align(Assembly *assembly, uint64_t alignment) {
    if (!is_power_of_two(alignment) || alignment > LARGEST_ALIGNMENT)
        ASM_FAIL(assembly, "an alignment must be a power of two, up to %d", LARGEST_ALIGNMENT);
    ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    section->alignment = MAX(section->alignment, (uint32_t)alignment);
    asm_emit(assembly, NULL, align_up(section->size, alignment) - section->size);
}

// What a name implies, alone or with a dot and more after it.
static ObjectElf usual_attributes(String name) {
    static const struct {
        char stem[12];
        uint8_t type, flags;
    } usual[] = {{".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
                 {".rodata", SHT_PROGBITS, SHF_ALLOC},
                 {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
                 {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
                 {".init_array", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
                 {".fini_array", SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
                 {".note", SHT_NOTE, 0}};
    for (unsigned i = 0; i < COUNT_OF(usual); i++) {
        String rest = name;
        if (string_take(&rest, usual[i].stem) && (!rest.length || rest.data[0] == '.'))
            return (ObjectElf){usual[i].type, usual[i].flags};
    }
    return (ObjectElf){SHT_PROGBITS};
}

// As letters in quotes, or as words such as #alloc.
static uint32_t read_flags(Assembly *assembly, Scanner *scanner) {
    static const NamedValue words[] = {
        {"alloc", SHF_ALLOC}, {"write", SHF_WRITE}, {"execinstr", SHF_EXECINSTR}, {""}};
    static const char letters[] = "awxMSGRe";
    static const uint32_t bits[] = {SHF_ALLOC,   SHF_WRITE, SHF_EXECINSTR,  SHF_MERGE,
                                    SHF_STRINGS, SHF_GROUP, SHF_GNU_RETAIN, SHF_EXCLUDE};
    uint32_t flags = 0;
    if (scanner_peek(scanner) == '#') {
        while (scanner_accept(scanner, "#")) {
            flags |= scanner_named(scanner, words, 0);
            scanner_accept(scanner, ",");
        }
        return flags;
    }
    String text = asm_read_string(assembly, scanner);
    for (uint32_t i = 0; i < text.length; i++) {
        const char *letter = memchr(letters, text.data[i], COUNT_OF(bits));
        if (!letter)
            ASM_FAIL(assembly, "a section's flags must be among '%s'", letters);
        flags |= bits[letter - letters];
    }
    return flags;
}

static void read_attributes(Assembly *assembly, Scanner *scanner, ObjectElf *elf) {
    static const NamedValue types[] = {
        {"progbits", SHT_PROGBITS},     {"nobits", SHT_NOBITS},         {"note", SHT_NOTE},
        {"init_array", SHT_INIT_ARRAY}, {"fini_array", SHT_FINI_ARRAY}, {""}};
    elf->flags |= read_flags(assembly, scanner);
    if (scanner_accept(scanner, ",")) {
        if (!scanner_accept(scanner, "@"))
            scanner_accept(scanner, "%");
        const NamedValue *type = named_value_find(types, scanner_name(scanner));
        if (!type)
            ASM_FAIL(assembly, "this type of section is not supported");
        elf->type = type->value;
    }
    if (elf->flags & SHF_MERGE) {
        scanner_expect(scanner, ',');
        elf->entry_size = (uint32_t)scanner_in_range(scanner, 1, INT32_MAX);
    }
    if (elf->flags & SHF_GROUP) {
        scanner_expect(scanner, ',');
        elf->group = asm_read_symbol(assembly, scanner) + 1;
        if (!scanner_accept(scanner, ",") || !scanner_accept_word(scanner, "comdat"))
            ASM_FAIL(assembly, "a group is supported only with 'comdat'");
    }
}

static uint32_t read_section(Assembly *assembly, Scanner *scanner) {
    String name = scanner_rest(scanner);
    if (scanner_peek(scanner) == '"') {
        name = asm_read_string(assembly, scanner);
    } else {
        name = asm_trimmed(string_take_up_to(&name, ','));
        scanner->at += name.length;
    }
    if (!name.length)
        ASM_FAIL(assembly, "expected a section's name");
    ObjectElf elf = usual_attributes(name);
    bool is_described = scanner_accept(scanner, ",");
    uint64_t unique = 0;
    if (is_described)
        read_attributes(assembly, scanner, &elf);
    if (scanner_accept(scanner, ",") && scanner_accept_word(scanner, "unique")) {
        scanner_expect(scanner, ',');
        unique = scanner_integer(scanner) + 1;
    }
    asm_check(assembly, scanner);
    uint32_t section = find_section(assembly, name, elf, unique);
    const ObjectElf *first = &asm_object_symbol(assembly, section)->elf;
    if (is_described && (first->type != elf.type || first->flags != elf.flags))
        ASM_FAIL(assembly, "'%.*s' had another type or other flags before", STRING_ARGS(name));
    return section;
}

static void switch_to(Assembly *assembly, uint32_t section) {
    assembly->previous_section = assembly->section;
    assembly->section = section;
}

// The strings of .comment follow an empty one.
static void add_comment(Assembly *assembly, String text) {
    uint32_t outer = assembly->section;
    assembly->section = asm_section(assembly, STRING(".comment"),
                                    (ObjectElf){SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1});
    asm_emit(assembly, NULL, !asm_offset(assembly));
    asm_emit(assembly, text.data, text.length);
    asm_emit(assembly, NULL, 1);
    assembly->section = outer;
}

bool asm_section_directive(Assembly *assembly, String word, Scanner *scanner) {
    IndexVector *stack = &assembly->section_stack;
    if (string_is(word, ".text") || string_is(word, ".data") || string_is(word, ".bss") ||
        string_is(word, ".rodata")) {
        switch_to(assembly, asm_section(assembly, word, usual_attributes(word)));
    } else if (string_is(word, ".section")) {
        switch_to(assembly, read_section(assembly, scanner));
    } else if (string_is(word, ".pushsection")) {
        PUSH(assembly->arena, *stack, assembly->previous_section);
        PUSH(assembly->arena, *stack, assembly->section);
        switch_to(assembly, read_section(assembly, scanner));
    } else if (string_is(word, ".popsection")) {
        if (!stack->count)
            ASM_FAIL(assembly, "no section has been pushed");
        assembly->section = stack->items[--stack->count];
        assembly->previous_section = stack->items[--stack->count];
    } else if (string_is(word, ".previous")) {
        switch_to(assembly, assembly->previous_section);
    } else if (string_is(word, ".ident")) {
        add_comment(assembly, asm_read_string(assembly, scanner));
    } else {
        return false;
    }
    return true;
}
