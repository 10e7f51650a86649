// Counted strings, and a buffer for building text or bytes.
#ifndef GFXC_BASE_TEXT_H
#define GFXC_BASE_TEXT_H

#include "base/arena.h"

// Not terminated, and may hold any byte.
typedef struct String {
    const char *data;
    uint32_t length;
} String;

#define STRING(literal) ((String){literal, sizeof(literal) - 1})
#define STRING_ARGS(string) (int)(string).length, ((string).data ? (string).data : "") // for %.*s

static inline String string_from(const char *text) {
    return (String){text, (uint32_t)strlen(text)};
}

static inline bool string_equal(String a, String b) {
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool string_is(String string, const char *text) {
    return string_equal(string, string_from(text));
}

static inline bool string_starts_with(String string, const char *prefix) {
    return string.length >= strlen(prefix) && memcmp(string.data, prefix, strlen(prefix)) == 0;
}

// These three take from the front, no further than the end.
static inline String string_take_bytes(String *text, uint32_t count) {
    String taken = {text->data, count < text->length ? count : text->length};
    if (taken.length)
        *text = (String){text->data + taken.length, text->length - taken.length};
    return taken;
}

static inline bool string_take(String *text, const char *prefix) {
    return string_starts_with(*text, prefix) &&
           string_take_bytes(text, (uint32_t)strlen(prefix)).length;
}

// Drops the mark too.
static inline String string_take_up_to(String *text, char mark) {
    const char *end = memchr(text->data, mark, text->length);
    String taken = string_take_bytes(text, end ? (uint32_t)(end - text->data) : text->length);
    string_take_bytes(text, 1);
    return taken;
}

// An empty buffer is `(Buffer){.arena = arena}`.
typedef struct Buffer {
    char *items;
    uint32_t count, capacity;
    Arena *arena;
} Buffer;

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
    if (!size)
        return;
    RESERVE(buffer->arena, *buffer, size);
    memcpy(buffer->items + buffer->count, data, size);
    buffer->count += (uint32_t)size;
}

static inline void buffer_char(Buffer *buffer, char character) {
    PUSH(buffer->arena, *buffer, character);
}

static inline void buffer_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_string(Buffer *buffer, String string) {
    buffer_append(buffer, string.data, string.length);
}

static inline String buffer_contents(const Buffer *buffer) {
    return (String){buffer->items, buffer->count};
}

void buffer_decimal(Buffer *buffer, int64_t number);
void buffer_hex(Buffer *buffer, uint64_t number); // with 0x
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
