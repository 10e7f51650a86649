// Comments and statements.
#include "assembler/source/preprocess.h"

static String after(String text, uint32_t at) {
    return (String){text.data + at, text.length - at};
}

static uint32_t skip_to(String text, uint32_t at, const char *end) {
    while (at < text.length && !(text.data[at] == *end && string_starts_with(after(text, at), end)))
        at++;
    return at;
}

// To its closing quote, or to the end of its line.
static uint32_t skip_string(String text, uint32_t at) {
    for (at++; at < text.length && text.data[at] != '"' && text.data[at] != '\n'; at++)
        at += text.data[at] == '\\' && at + 1 < text.length && text.data[at + 1] != '\n';
    return at < text.length && text.data[at] == '"' ? at : at - 1;
}

// To the closing quote of a constant such as ';', if one starts here.
static uint32_t skip_character(String text, uint32_t at) {
    uint32_t end = at + 2 + string_starts_with(after(text, at), "'\\");
    return end < text.length && text.data[end] == '\'' && text.data[end - 1] >= ' ' ? end : at;
}

// YAML has its own quotes and comments, so metadata stays as it is.
String asm_without_comments(const Preprocessor *preprocessor, String text) {
    static const bool may_matter[UINT8_MAX + 1] = {[';'] = true,  ['/'] = true,  ['"'] = true,
                                                   ['\''] = true, ['\r'] = true, ['\n'] = true};
    char *out = text.length ? arena_copy(preprocessor->arena, text.data, text.length) : NULL;
    bool starts_line = true;
    for (uint32_t at = 0; at < text.length; at++) {
        char next = text.data[at];
        if (!starts_line && !may_matter[(uint8_t)next])
            continue;
        uint32_t end = at;
        if (next == ';' || (next == '/' && string_starts_with(after(text, at), "//")) ||
            (next == '#' && starts_line)) {
            end = skip_to(text, at, "\n");
        } else if (next == '/' && string_starts_with(after(text, at), "/*")) {
            end = skip_to(text, at + 2, "*/") + 2;
            if (end > text.length)
                preprocess_refuse(preprocessor, after(preprocessor->text, at),
                                  "a comment has no end");
        } else if (next == '"') {
            at = skip_string(text, at);
        } else if (next == '\'') {
            at = skip_character(text, at);
        } else if (next == '\r') {
            next = out[at] = '\n';
        } else if (next == '.' && starts_line &&
                   string_starts_with(after(text, at), ".amdgpu_metadata")) {
            at = skip_to(text, at, ".end_amdgpu_metadata") - 1;
        }
        if (end > at) {
            memset(out + at, ' ', end - at);
            at = end - 1;
        } else {
            starts_line = next == '\n' || (starts_line && (uint8_t)next <= ' ');
        }
    }
    return (String){out ? out : "", text.length};
}

String asm_trimmed(String text) {
    while (text.length && (uint8_t)text.data[text.length - 1] <= ' ')
        text.length--;
    while (text.length && (uint8_t)text.data[0] <= ' ')
        text = after(text, 1);
    return text;
}

// With its colon, or 0 if the text starts with none.
static uint32_t label_length(String text) {
    Scanner scanner = {text};
    if (!scanner_name(&scanner).length)
        while (scanner.at < text.length && text.data[scanner.at] >= '0' &&
               text.data[scanner.at] <= '9')
            scanner.at++;
    return scanner.at && scanner_accept(&scanner, ":") ? scanner.at : 0;
}

String asm_take_statement(String *text) {
    while (text->length && (uint8_t)text->data[0] <= ' ')
        *text = after(*text, 1);
    uint32_t label = label_length(*text);
    return label ? string_take_bytes(text, label) : asm_trimmed(string_take_up_to(text, '\n'));
}
