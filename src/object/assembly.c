// Writes a module as assembly, from which llvm-mc makes the same sections as relocatable.c.
#include "base/bits.h"
#include "object/parts.h"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_identifier(String name) {
    for (uint32_t i = 0; i < name.length; i++) {
        char character = name.data[i];
        if (!((character | 32) >= 'a' && (character | 32) <= 'z') && character != '_' &&
            !(i && (is_digit(character) || character == '.' || character == '$')))
            return false;
    }
    return name.length;
}

// Whether the assembler might take it for a register or a modifier.
static bool is_operand_word(String name) {
    static const char numbered[][5] = {"v", "s", "a", "acc", "ttmp", "m"};
    static const char prefixes[][13] = {"vcc",          "exec",       "src_",
                                        "flat_scratch", "xnack_mask", "shared_",
                                        "private_",     "pops_",      "lds_direct"};
    static const char words[][7] = {"scc", "null",   "off",    "pc",     "tba",
                                    "tma", "tba_lo", "tba_hi", "tma_lo", "tma_hi",
                                    "abs", "neg",    "sext",   "lit",    "lit64"};
    String stem = {name.data, 0};
    while (stem.length < name.length && !is_digit(name.data[stem.length]))
        stem.length++;
    for (unsigned i = 0; i < COUNT_OF(numbered); i++)
        if (stem.length < name.length && string_is(stem, numbered[i]))
            return true;
    for (unsigned i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(name, prefixes[i]))
            return true;
    for (unsigned i = 0; i < COUNT_OF(words); i++)
        if (string_is(name, words[i]))
            return true;
    return false;
}

static void print_quoted(Buffer *out, const char *prefix, String text) {
    buffer_char(out, '"');
    buffer_text(out, prefix);
    for (uint32_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buffer_char(out, '\\');
        buffer_char(out, text.data[i]);
    }
    buffer_char(out, '"');
}

void object_print_name(Buffer *out, const ObjectSymbol *symbol) {
    // A private name must not turn into one of the labels of blocks and ends.
    bool is_label = symbol->binding == BINDING_PRIVATE && !string_starts_with(symbol->name, "BB") &&
                    !string_starts_with(symbol->name, "func_end");
    const char *prefix = is_label ? ".L" : "";
    if (is_identifier(symbol->name) && (is_label || !is_operand_word(symbol->name))) {
        buffer_text(out, prefix);
        buffer_string(out, symbol->name);
    } else {
        print_quoted(out, prefix, symbol->name);
    }
}

void object_print_addend(Buffer *out, int64_t addend) {
    if (addend > 0)
        buffer_char(out, '+');
    if (addend)
        buffer_decimal(out, addend);
}

static void print_about(Buffer *out, const char *before, const ObjectSymbol *symbol,
                        const char *after) {
    buffer_text(out, before);
    object_print_name(out, symbol);
    buffer_text(out, after);
}

static void print_number(Buffer *out, const char *before, uint64_t number) {
    buffer_text(out, before);
    buffer_decimal(out, (int64_t)number);
    buffer_char(out, '\n');
}

static void print_section(Buffer *out, const ObjectLayout *layout, uint32_t index) {
    const ObjectSection *section = &layout->sections.items[index];
    if (index == SECTION_TEXT) {
        buffer_text(out, "\t.text\n");
        return;
    }
    buffer_text(out, "\t.section\t");
    if (index < USUAL_SECTIONS)
        buffer_string(out, section->name);
    else
        print_quoted(out, "", section->name);
    buffer_text(out, section->is_debug      ? ",\"\""
                     : section->is_code     ? ",\"ax\""
                     : section->is_writable ? ",\"aw\""
                                            : ",\"a\"");
    buffer_text(out, index == SECTION_BSS ? ",@nobits\n" : ",@progbits\n");
}

static void print_linkage(Buffer *out, const ObjectSymbol *symbol, ObjectVisibility visibility) {
    if (visibility != OBJECT_DEFAULT)
        print_about(out, visibility == OBJECT_HIDDEN ? "\t.hidden\t" : "\t.protected\t", symbol,
                    "\n");
    if (!object_is_local(symbol))
        print_about(out, symbol->binding == BINDING_WEAK ? "\t.weak\t" : "\t.globl\t", symbol,
                    "\n");
}

static void print_start(Buffer *out, const ObjectLayout *layout, const ObjectSymbol *symbol,
                        ObjectVisibility visibility) {
    print_section(out, layout, symbol->section);
    print_linkage(out, symbol, visibility);
    print_number(out, "\t.p2align\t", trailing_zeros(symbol->alignment));
    print_about(out, "\t.type\t", symbol,
                symbol->kind == OBJECT_FUNCTION ? ",@function\n" : ",@object\n");
    print_about(out, "", symbol, ":\n");
}

static void print_function(Buffer *out, const ObjectLayout *layout, uint32_t index,
                           const ObjectSymbol *descriptor) {
    const ObjectSymbol *symbol = &layout->module->symbols.items[index];
    // .amdhsa_kernel gives the descriptor the code's binding and visibility, and then protects the
    // code. Directives after it say how the descriptor differs from that.
    bool is_exposed =
        descriptor && (object_is_local(symbol) || symbol->visibility == OBJECT_HIDDEN);
    print_start(out, layout, symbol, (descriptor && !is_exposed ? descriptor : symbol)->visibility);
    buffer_string(out, symbol->assembly);
    buffer_text(out, ".Lfunc_end");
    buffer_decimal(out, index);
    buffer_text(out, ":\n");
    print_about(out, "\t.size\t", symbol, ", .Lfunc_end");
    buffer_decimal(out, index);
    print_about(out, "-", symbol, "\n");
    if (descriptor) {
        print_section(out, layout, SECTION_RODATA);
        print_number(out, "\t.p2align\t", trailing_zeros(descriptor->alignment));
        object_print_descriptor(out, symbol);
        if (is_exposed)
            print_linkage(out, descriptor, descriptor->visibility);
    }
    buffer_char(out, '\n');
}

static void print_bytes(Buffer *out, const uint8_t *bytes, uint64_t start, uint64_t end) {
    enum { BYTES_A_LINE = 32 };
    while (start < end) {
        uint64_t zeros_end = bytes ? start : end;
        while (zeros_end < end && !bytes[zeros_end])
            zeros_end++;
        if (zeros_end == end || zeros_end - start >= BYTES_A_LINE) {
            print_number(out, "\t.zero\t", zeros_end - start);
            start = zeros_end;
            continue;
        }
        unsigned size = end - start >= 4 ? 4 : 1;
        uint64_t line_end = MIN(end, start + BYTES_A_LINE);
        const char *before = size == 4 ? "\t.long\t" : "\t.byte\t";
        for (; start + size <= line_end; start += size, before = ", ") {
            uint32_t value = 0;
            memcpy(&value, bytes + start, size);
            buffer_text(out, before);
            buffer_hex(out, value);
        }
        buffer_char(out, '\n');
    }
}

static void print_data(Buffer *out, const ObjectLayout *layout, const ObjectSymbol *symbol) {
    print_start(out, layout, symbol, symbol->visibility);
    uint64_t done = 0;
    FOR_EACH (const ObjectRelocation, relocation, symbol->relocations) {
        bool wide = relocation->type == RELOCATE_ABS64 || relocation->type == RELOCATE_REL64;
        print_bytes(out, symbol->bytes, done, relocation->offset);
        print_about(out, wide ? "\t.quad\t" : "\t.long\t",
                    &layout->module->symbols.items[relocation->symbol], "");
        object_print_addend(out, relocation->addend);
        buffer_text(out, relocation->type == RELOCATE_REL32 || relocation->type == RELOCATE_REL64
                             ? "-.\n"
                             : "\n");
        done = relocation->offset + (wide ? 8 : 4);
    }
    print_bytes(out, symbol->bytes, done, symbol->size);
    print_about(out, "\t.size\t", symbol, "");
    print_number(out, ", ", symbol->size);
    buffer_char(out, '\n');
}

static void print_alias(Buffer *out, const ObjectModule *module, const ObjectSymbol *alias) {
    print_linkage(out, alias, alias->visibility);
    print_about(out, "\t.set\t", alias, ", ");
    object_print_name(out, &module->symbols.items[alias->aliasee]);
    object_print_addend(out, (int64_t)alias->alias_offset);
    buffer_char(out, '\n');
    if (alias->alias_offset) {
        print_about(out, "\t.size\t", alias, "");
        print_number(out, ", ", alias->size);
    }
}

static void print_code(Buffer *out, const ObjectLayout *layout) {
    const ObjectModule *module = layout->module;
    const uint32_t *next_descriptor = layout->sections.items[SECTION_RODATA].symbols.items;
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        const ObjectSymbol *symbol = &module->symbols.items[i];
        bool described = symbol->kernel && module->system == OBJECT_SYSTEM_HSA;
        if (symbol->kind == OBJECT_FUNCTION)
            print_function(out, layout, i,
                           described ? &module->symbols.items[*next_descriptor++] : NULL);
    }
    for (uint32_t i = 0; i < layout->sections.count && layout->padding.size; i++) {
        if (!layout->sections.items[i].is_code || !layout->sections.items[i].symbols.count)
            continue;
        print_section(out, layout, i);
        buffer_format(out, "\t.p2alignl %u, %u\n\t.fill %u, 4, %u\n\n",
                      trailing_zeros(layout->padding.alignment), layout->padding.word,
                      layout->padding.size / 4, layout->padding.word);
    }
}

// Unlike a symbol's name, a string has escapes.
static void print_string(Buffer *out, String text) {
    buffer_text(out, " \"");
    for (uint32_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            buffer_format(out, "\\%03o", byte);
        else
            buffer_char(out, (char)byte);
    }
    buffer_char(out, '"');
}

static void print_files(Buffer *out, const ObjectModule *module) {
    for (uint32_t i = 1; module->lines && i <= module->lines->files.count; i++) {
        SourceFile file = object_source_file(module, i);
        buffer_format(out, "\t.file\t%u", i);
        if (file.directory.length)
            print_string(out, file.directory);
        print_string(out, file.name);
        buffer_char(out, '\n');
    }
}

// To an assembler these are a section's own symbol, and the place where it has got to.
static bool is_taken(const ObjectLayout *layout, String name) {
    FOR_EACH (const ObjectSection, section, layout->sections) {
        if (string_equal(section->name, name))
            return true;
    }
    return string_is(name, ".") || string_is(name, ".note") || string_is(name, ".note.GNU-stack");
}

// Returns about how long the text will be.
static size_t check_symbols(const ObjectLayout *layout) {
    const ObjectModule *module = layout->module;
    enum { TEXT_A_KERNEL = 4096 };
    size_t size = 0;
    FOR_EACH (const ObjectSymbol, symbol, module->symbols) {
        size += symbol->assembly.length + (symbol->kernel ? TEXT_A_KERNEL : 0);
        if (symbol->kind != OBJECT_ABSENT &&
            (memchr(symbol->name.data, '\n', symbol->name.length) ||
             memchr(symbol->name.data, '\r', symbol->name.length) ||
             (string_starts_with(symbol->name, ".L") && symbol->binding != BINDING_PRIVATE)))
            diag_fail(module->arena->diag, symbol->location,
                      "assembly can't hold a name that has a line break or starts with '.L'");
        if (symbol->kind != OBJECT_ABSENT && symbol->kind != OBJECT_DEBUG &&
            symbol->binding != BINDING_PRIVATE && is_taken(layout, symbol->name))
            diag_fail(module->arena->diag, symbol->location,
                      "assembly can't hold a name that is '.' or a section's");
    }
    return size;
}

void object_write_assembly(const ObjectLayout *layout, Buffer *out) {
    const ObjectModule *module = layout->module;
    size_t expected_size = check_symbols(layout);
    RESERVE(out->arena, *out, expected_size);
    if (module->system == OBJECT_SYSTEM_HSA) {
        buffer_text(out, "\t.amdgcn_target \"");
        object_print_target(out, module);
        print_number(out, "\"\n\t.amdhsa_code_object_version ", module->version);
    }
    print_files(out, module);
    print_code(out, layout);
    FOR_EACH (const ObjectSymbol, symbol, module->symbols) {
        if (symbol->kind == OBJECT_DATA || symbol->kind == OBJECT_DEBUG)
            print_data(out, layout, symbol);
        else if (symbol->kind == OBJECT_UNDEFINED)
            print_linkage(out, symbol, symbol->visibility);
        else if (symbol->kind == OBJECT_ALIAS)
            print_alias(out, module, symbol);
    }
    buffer_text(out, "\t.section\t\".note.GNU-stack\",\"\",@progbits\n");
    if (module->system == OBJECT_SYSTEM_HSA) {
        buffer_text(out, "\t.amdgpu_metadata\n---");
        object_write_metadata(out, module, true);
        buffer_text(out, "\n...\n\n\t.end_amdgpu_metadata\n");
    }
}
