#include "object/document.h"

#include <strings.h>

// MessagePack's tags. Each wider form is the next number.
enum {
    PACK_SHORT_MAP = 0x80,
    PACK_SHORT_ARRAY = 0x90,
    PACK_SHORT_STRING = 0xa0,
    PACK_FALSE = 0xc2,
    PACK_NUMBER_8 = 0xcc,
    PACK_STRING_8 = 0xd9,
    PACK_ARRAY_16 = 0xdc,
    PACK_MAP_16 = 0xde
};

enum { YAML_VALUE_COLUMN = 16 };

static void put_big_endian(char *to, uint32_t number, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        to[i] = (char)(number >> 8 * (size - 1 - i));
}

static void pack_sized(Buffer *out, unsigned tag_8, uint32_t number) {
    unsigned size_log2 = number > UINT16_MAX ? 2 : number > UINT8_MAX;
    char bytes[5] = {(char)(tag_8 + size_log2)};
    put_big_endian(bytes + 1, number, 1u << size_log2);
    buffer_append(out, bytes, 1 + (1u << size_log2));
}

static void pack_string(Buffer *out, String string) {
    if (string.length < 32)
        buffer_char(out, (char)(PACK_SHORT_STRING | string.length));
    else
        pack_sized(out, PACK_STRING_8, string.length);
    buffer_string(out, string);
}

// The header was given one byte, which is enough for up to 15 values.
static void pack_header(Buffer *out, DocumentLevel level) {
    if (level.count < 16) {
        out->items[level.start] =
            (char)((level.is_map ? PACK_SHORT_MAP : PACK_SHORT_ARRAY) | level.count);
        return;
    }
    bool wide = level.count > UINT16_MAX;
    unsigned size = wide ? 4 : 2;
    RESERVE(out->arena, *out, size);
    char *header = out->items + level.start;
    memmove(header + 1 + size, header + 1, out->count - level.start - 1);
    out->count += size;
    header[0] = (char)((level.is_map ? PACK_MAP_16 : PACK_ARRAY_16) + wide);
    put_big_endian(header + 1, level.count, size);
}

static void put_spaces(Buffer *out, size_t count) {
    while (count--)
        buffer_char(out, ' ');
}

static void begin_value(Document *document, const char *key, bool is_scalar) {
    Buffer *out = document->out;
    if (!document->depth)
        return;
    document->levels[document->depth - 1].count++;
    if (!document->as_yaml) {
        if (key)
            pack_string(out, string_from(key));
        return;
    }
    if (!document->after_dash) {
        buffer_char(out, '\n');
        put_spaces(out, 2 * ((size_t)document->depth - 1));
    }
    document->after_dash = !key && !is_scalar;
    buffer_text(out, key ? key : "- ");
    if (key)
        buffer_char(out, ':');
    if (key && is_scalar)
        put_spaces(out, strlen(key) < YAML_VALUE_COLUMN ? YAML_VALUE_COLUMN - strlen(key) : 1);
}

void document_open(Document *document, const char *key, bool is_map) {
    begin_value(document, key, false);
    document->levels[document->depth++] = (DocumentLevel){is_map, document->out->count};
    if (!document->as_yaml)
        buffer_char(document->out, 0);
}

void document_close(Document *document) {
    DocumentLevel level = document->levels[--document->depth];
    if (!document->as_yaml)
        pack_header(document->out, level);
    else if (!level.count)
        buffer_text(document->out, level.is_map ? " {}" : " []");
    document->after_dash = false;
}

void document_number(Document *document, const char *key, uint32_t number) {
    begin_value(document, key, true);
    if (document->as_yaml)
        buffer_decimal(document->out, number);
    else if (number <= INT8_MAX)
        buffer_char(document->out, (char)number);
    else
        pack_sized(document->out, PACK_NUMBER_8, number);
}

void document_boolean(Document *document, const char *key, bool value) {
    begin_value(document, key, true);
    if (document->as_yaml)
        buffer_text(document->out, value ? "true" : "false");
    else
        buffer_char(document->out, (char)(PACK_FALSE + value));
}

static bool is_letter(char character) {
    return ((character | 32) >= 'a' && (character | 32) <= 'z') || character == '_';
}

static bool is_word_character(char character) {
    return is_letter(character) || (character >= '0' && character <= '9') || character == '.' ||
           character == '-' || character == ' ';
}

// Whether it is read as this very string without quotes and a tag.
static bool is_plain_yaml(String string) {
    static const char other_types[][9] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                          "true", "false", "null", "inf", "nan", "infinity"};
    if (!string.length || !is_letter(string.data[0]) || string.data[string.length - 1] == ' ')
        return false;
    for (uint32_t i = 0; i < string.length; i++)
        if (!is_word_character(string.data[i]))
            return false;
    for (unsigned i = 0; i < COUNT_OF(other_types); i++)
        if (string.length == strlen(other_types[i]) &&
            strncasecmp(string.data, other_types[i], string.length) == 0)
            return false;
    return true;
}

// The assembler's lexer sees the text before YAML's does, so comment marks are escaped too.
static void quote_yaml(Buffer *out, String string) {
    buffer_text(out, "!str \"");
    for (uint32_t i = 0; i < string.length; i++) {
        uint8_t byte = (uint8_t)string.data[i];
        if (byte < ' ' || byte == 0x7f || strchr("\"'\\;#/", byte))
            buffer_format(out, "\\x%02x", byte);
        else
            buffer_char(out, (char)byte);
    }
    buffer_char(out, '"');
}

void document_string(Document *document, const char *key, String string) {
    begin_value(document, key, true);
    if (!document->as_yaml)
        pack_string(document->out, string);
    else if (is_plain_yaml(string))
        buffer_string(document->out, string);
    else
        quote_yaml(document->out, string);
}
