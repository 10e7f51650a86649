#include "json.h"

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

void json_bytes(FILE *out, const char *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    (void)putc('"', out);
    for (size_t i = 0, length; i < size; i += length ? length : 1) {
        length = bytes[i] < 0x80 ? 1 : character_size(bytes + i, size - i);
        if (!length)
            (void)fputs("\\ufffd", out);
        else if (bytes[i] == '"' || bytes[i] == '\\')
            (void)fprintf(out, "\\%c", bytes[i]);
        else if (bytes[i] < ' ' || strchr("<>&\x7f", bytes[i]))
            (void)fprintf(out, "\\u%04x", bytes[i]);
        else
            (void)fwrite(bytes + i, 1, length, out);
    }
    (void)putc('"', out);
}

void json_string(FILE *out, const char *text) {
    json_bytes(out, text, strlen(text));
}
