#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

static void buffer_digits(Buffer *buffer, uint64_t number, unsigned base) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_decimal(Buffer *buffer, int64_t number) {
    if (number < 0)
        buffer_char(buffer, '-');
    buffer_digits(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number, 10);
}

void buffer_hex(Buffer *buffer, uint64_t number) {
    buffer_text(buffer, "0x");
    buffer_digits(buffer, number, 16);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    for (size_t length = 0;;) { // twice, if it does not fit in the room that is there
        RESERVE(buffer->arena, *buffer, length + 1);
        size_t room = buffer->capacity - buffer->count;
        va_start(arguments, format);
        length = (size_t)vsnprintf(buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            buffer->count += (uint32_t)length;
            return;
        }
    }
}
