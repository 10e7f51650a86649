#include "json.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Of the character of two to four bytes that starts here; 0 if none does.
static size_t character_size(const uint8_t *bytes, size_t left) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || !size || size > left)
        return 0;
    uint32_t code = bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= least[size] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? size : 0;
}

// What HTML gives a meaning is among these, since a page's script may hold the string.
static bool needs_escape(uint8_t byte) {
    return byte < ' ' || byte == '"' || byte == '\\' || byte == '<' || byte == '>' || byte == '&' ||
           byte == 0x7f;
}

void json_bytes(FILE *out, const char *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    (void)putc('"', out);
    size_t written = 0;
    for (size_t i = 0, length; i < size; i += length ? length : 1) {
        length = bytes[i] < 0x80 ? 1 : character_size(bytes + i, size - i);
        if (length && !needs_escape(bytes[i]))
            continue;
        (void)fwrite(bytes + written, 1, i - written, out);
        written = i + 1;
        if (!length)
            (void)fputs("\\ufffd", out);
        else
            (void)fprintf(out, bytes[i] == '"' || bytes[i] == '\\' ? "\\%c" : "\\u%04x", bytes[i]);
    }
    (void)fwrite(bytes + written, 1, size - written, out);
    (void)putc('"', out);
}

void json_string(FILE *out, const char *text) {
    json_bytes(out, text, strlen(text));
}
