// The directives that make bytes: numbers, strings, fills and alignment.
#include "assembler/state.h"
#include "base/bits.h"

#include <elf.h>

static unsigned hex_value(char character) {
    const char *digits = "0123456789abcdef", *found = strchr(digits, character | 32);
    return found && character >= '0' ? (unsigned)(found - digits) : 16;
}

// What follows a backslash, as in C.
static char take_escape(const Assembly *assembly, String *text) {
    static const char letters[] = "bfnrt\"\\", meanings[] = "\b\f\n\r\t\"\\";
    unsigned base = string_take(text, "x") || string_take(text, "X") ? 16 : 8, value = 0, count = 0;
    for (; text->length && hex_value(text->data[0]) < base && (base == 16 || count < 3); count++)
        value = value * base + hex_value(string_take_bytes(text, 1).data[0]);
    if (count && (base == 16 || value <= UINT8_MAX))
        return (char)value;
    const char *letter = text->length ? memchr(letters, text->data[0], sizeof letters - 1) : NULL;
    if (!letter || count || base == 16)
        ASM_FAIL(assembly, "the string has an escape that is not valid");
    string_take_bytes(text, 1);
    return meanings[letter - letters];
}

String asm_read_string(Assembly *assembly, Scanner *scanner) {
    if (scanner_peek(scanner) != '"')
        scanner_fail(scanner, "expected a string");
    String text = scanner_name(scanner);
    asm_check(assembly, scanner);
    if (!memchr(text.data, '\\', text.length))
        return text;
    Buffer out = {.arena = assembly->arena};
    while (text.length) {
        char next = string_take_bytes(&text, 1).data[0];
        buffer_char(&out, next == '\\' ? take_escape(assembly, &text) : next);
    }
    return buffer_contents(&out);
}

static void read_number(Assembly *assembly, Scanner *scanner, FixupKind kind, unsigned size) {
    IsaValue value;
    Fixup fixup = {asm_read_expression(assembly, scanner, &value), asm_offset(assembly),
                   (uint8_t)kind, (uint8_t)size};
    if (kind != FIXUP_DATA) {
        uint8_t bytes[LONGEST_LEB128];
        uint32_t growth;
        fixup.growth = asm_next_growth(assembly, &growth);
        uint64_t known = isa_value_is_number(value) ? value.number : 0;
        fixup.size = (uint8_t)object_encode_leb128(bytes, known, kind == FIXUP_SLEB, 1 + growth);
    }
    if (kind == FIXUP_DATA && isa_value_is_number(value) && value.number <= low_mask(8 * size)) {
        asm_emit(assembly, &value.number, size);
        return;
    }
    asm_emit(assembly, NULL, fixup.size);
    asm_add_fixup(assembly, fixup);
}

// Reads `inf`, `infinity` or `nan` in any case, with its sign, if one is next.
static bool read_non_finite(Scanner *scanner, double *value) {
    Scanner ahead = *scanner;
    uint64_t bits = scanner_accept(&ahead, "-") ? UINT64_C(1) << 63 : 0;
    String word = scanner_word(&ahead);
    char lower[sizeof "infinity"] = "";
    for (uint32_t i = 0; word.length < sizeof lower && i < word.length; i++)
        lower[i] = (char)(word.data[i] | 32);
    if (strcmp(lower, "nan") == 0)
        bits |= low_mask(63); // llvm-mc's has every bit of the payload set
    else if (strcmp(lower, "inf") == 0 || strcmp(lower, "infinity") == 0)
        bits |= low_mask(11) << 52;
    else
        return false;
    memcpy(value, &bits, sizeof bits);
    *scanner = ahead;
    return true;
}

static void read_float(Assembly *assembly, Scanner *scanner, bool is_double) {
    double wide;
    if (scanner_at_float(scanner))
        wide = scanner_float(scanner);
    else if (!read_non_finite(scanner, &wide))
        wide = (double)(int64_t)scanner_literal(scanner);
    float narrow = (float)wide;
    if (is_double)
        asm_emit(assembly, &wide, sizeof wide);
    else
        asm_emit(assembly, &narrow, sizeof narrow);
}

// Overwrites the section from `start` to its end with copies of a number.
static void fill_from(Assembly *assembly, uint64_t start, uint64_t value, unsigned size) {
    Buffer *bytes = &assembly->symbols.items[assembly->section].bytes;
    if (!(value & low_mask(8 * size)) || start >= asm_offset(assembly))
        return;
    if (!bytes->count)
        ASM_FAIL(assembly, "this section can hold only zeros");
    for (uint64_t at = start; at + size <= bytes->count; at += size)
        memcpy(bytes->items + at, &value, size);
}

// .fill takes a count, a size and a value of at most 4 bytes. The others take no size.
static void read_fill(Assembly *assembly, Scanner *scanner, bool has_size) {
    uint64_t count = scanner_integer(scanner), start = asm_offset(assembly);
    unsigned size =
        has_size && scanner_accept(scanner, ",") ? (unsigned)scanner_in_range(scanner, 0, 8) : 1;
    uint32_t value = scanner_accept(scanner, ",") ? (uint32_t)scanner_integer(scanner) : 0;
    asm_check(assembly, scanner);
    if (count > INT64_MAX / 8)
        ASM_FAIL(assembly, "the count is out of range");
    asm_emit(assembly, NULL, count * size);
    fill_from(assembly, start, value, size);
}

enum { ALIGNS_BY_POWER = 8 }; // added to the size of the fill

// An alignment, a value to fill with and the most bytes to add. Code is filled with no-ops.
static void read_alignment(Assembly *assembly, Scanner *scanner, unsigned form) {
    uint64_t alignment = form & ALIGNS_BY_POWER ? UINT64_C(1) << scanner_in_range(scanner, 0, 31)
                                                : scanner_integer(scanner);
    unsigned size = form % ALIGNS_BY_POWER;
    bool has_value = scanner_accept(scanner, ",") && scanner_peek(scanner) != ',';
    uint64_t value = has_value ? scanner_integer(scanner) : 0;
    uint64_t most = scanner_accept(scanner, ",") ? scanner_integer(scanner) : UINT64_MAX;
    asm_check(assembly, scanner);
    ObjectSymbol *section = asm_object_symbol(assembly, assembly->section);
    Buffer *bytes = &assembly->symbols.items[assembly->section].bytes;
    uint64_t start = section->size;
    asm_align(assembly, MAX(alignment, 1));
    if (section->size - start > most) {
        section->size = start;
        bytes->count = (uint32_t)MIN(bytes->count, start);
    } else if (!has_value && (section->elf.flags & SHF_EXECINSTR)) {
        fill_from(assembly, align_up(start, 4), ENCODED_S_NOP, 4);
    } else if ((section->size - start) % size) {
        ASM_FAIL(assembly, "the padding is no multiple of the fill's size");
    } else {
        fill_from(assembly, start, value, size);
    }
}

// Returns whether the directive takes a list of values, of which it has read one.
static bool read_item(Assembly *assembly, String word, Scanner *scanner) {
    const NamedValue *size = named_value_find(asm_data_sizes, word);
    if (size) {
        read_number(assembly, scanner, FIXUP_DATA, size->value);
    } else if (string_is(word, ".uleb128") || string_is(word, ".sleb128")) {
        read_number(assembly, scanner, word.data[1] == 'u' ? FIXUP_ULEB : FIXUP_SLEB, 0);
    } else if (string_is(word, ".ascii") || string_is(word, ".asciz") ||
               string_is(word, ".string")) {
        String text = asm_read_string(assembly, scanner);
        asm_emit(assembly, text.data, text.length);
        asm_emit(assembly, NULL, !string_is(word, ".ascii"));
    } else if (string_is(word, ".float") || string_is(word, ".single") ||
               string_is(word, ".double")) {
        read_float(assembly, scanner, string_is(word, ".double"));
    } else {
        return false;
    }
    return true;
}

bool asm_data_directive(Assembly *assembly, String word, Scanner *scanner) {
    static const NamedValue alignments[] = {{".align", 1},
                                            {".balign", 1},
                                            {".balignw", 2},
                                            {".balignl", 4},
                                            {".p2align", ALIGNS_BY_POWER + 1},
                                            {".p2alignw", ALIGNS_BY_POWER + 2},
                                            {".p2alignl", ALIGNS_BY_POWER + 4},
                                            {""}};
    if (read_item(assembly, word, scanner)) {
        while (scanner_accept(scanner, ","))
            read_item(assembly, word, scanner);
        return true;
    }
    const NamedValue *alignment = named_value_find(alignments, word);
    if (alignment)
        read_alignment(assembly, scanner, alignment->value);
    else if (string_is(word, ".zero") || string_is(word, ".space") || string_is(word, ".skip") ||
             string_is(word, ".fill"))
        read_fill(assembly, scanner, string_is(word, ".fill"));
    else
        return false;
    return true;
}
