#include "driver/messages.h"

#include "base/bits.h"
#include "linker/linker.h"

#include <stdio.h>

// A line of IR can be megabytes long, so only this much is shown on each side of the caret.
enum { CONTEXT_SIZE = 120, LONGEST_FILE_NAME = 1024, LONGEST_SYMBOL = 256 };

typedef struct Excerpt {
    uint32_t line, column;
    char text[2 * CONTEXT_SIZE + sizeof "......\n..." + CONTEXT_SIZE + sizeof "^\n"];
} Excerpt;

// The input must not be able to steer the user's terminal.
static char printable(char character) {
    bool is_control = ((uint8_t)character < ' ' && character != '\t') || character == 0x7f;
    return is_control ? '?' : character;
}

static char *append(char *to, const char *text) {
    size_t length = strlen(text);
    memcpy(to, text, length + 1);
    return to + length;
}

static bool continues_character(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static void quote_line(Excerpt *excerpt, String line, uint32_t caret) {
    uint32_t start = caret > CONTEXT_SIZE ? caret - CONTEXT_SIZE : 0;
    uint32_t end = MIN(line.length, caret + CONTEXT_SIZE);
    char *next = append(excerpt->text, start ? "..." : "");
    for (uint32_t i = start; i < end; i++)
        *next++ = printable(line.data[i]);
    next = append(next, end < line.length ? "...\n" : "\n");
    next = append(next, start ? "   " : "");
    for (uint32_t i = start; i < caret; i++)
        if (!continues_character(line.data[i]))
            *next++ = line.data[i] == '\t' ? '\t' : ' ';
    append(next, "^\n");
}

static void locate(Excerpt *excerpt, String source, uint32_t offset) {
    uint32_t start = 0;
    excerpt->line = 1;
    for (uint32_t i = 0; i < offset; i++) {
        if (source.data[i] == '\n') {
            excerpt->line++;
            start = i + 1;
        }
    }
    uint32_t end = offset;
    while (end < source.length && source.data[end] != '\n')
        end++;
    if (end > start && source.data[end - 1] == '\r')
        end--;
    uint32_t caret = MIN(offset, end) - start;
    excerpt->column = caret + 1;
    quote_line(excerpt, (String){source.data + start, end - start}, caret);
}

// Writes `file:line:column: `, if the symbol has a line table. The search is linear, since the
// marks are sorted only when all the bodies have been read. An instruction's line follows it in the
// bitcode, so the reader's own errors have only that of the instruction before.
static void name_source_line(char *place, size_t size, const Source *source, const IrSymbol *symbol,
                             Location location, bool is_reading) {
    const SourceLines *lines = &source->module->lines;
    const LineMark *found = NULL;
    FOR_EACH (const LineMark, mark, lines->marks)
        if (mark->location <= location && (!found || mark->location >= found->location))
            found = mark;
    if (!found || !found->line.file || !found->line.line ||
        bitcode_symbol_at(source->bitcode, found->location) != symbol)
        return;
    SourceFile file = lines->files.items[found->line.file - 1];
    String folder = string_starts_with(file.name, "/") ? STRING("") : file.directory;
    char path[LONGEST_FILE_NAME];
    (void)snprintf(path, sizeof path, "%.*s%s%.*s", STRING_ARGS(folder), folder.length ? "/" : "",
                   STRING_ARGS(file.name));
    (void)snprintf(place, size,
                   found->line.column ? "%s%s:%u:%u: " : "%s%s:%u: ", is_reading ? "near " : "",
                   path, found->line.line, found->line.column);
}

static bool opens_with_name(const char *text, String name) {
    String rest = string_from(text);
    return string_take(&rest, "'") && rest.length > name.length &&
           memcmp(rest.data, name.data, name.length) == 0 && rest.data[name.length] == '\'';
}

// Bitcode has no lines of its own, so its errors name the program's, and a function or a variable.
static void name_place(char *place, size_t size, const Source *source, Location location,
                       bool is_reading, const char *text) {
    const IrSymbol *symbol = source->bitcode ? bitcode_symbol_at(source->bitcode, location) : NULL;
    if (!symbol) {
        (void)snprintf(place, size, "at byte %u: ", location - 1);
        return;
    }
    name_source_line(place, size, source, symbol, location, is_reading);
    size_t used = strlen(place);
    if (!symbol->name.length || !opens_with_name(text, symbol->name))
        (void)snprintf(place + used, size - used,
                       "in '@%.*s': ", (int)MIN(symbol->name.length, LONGEST_SYMBOL),
                       symbol->name.data);
}

static void send_located(const GfxcOptions *options, const Sources *sources, GfxcSeverity severity,
                         Location location, const char *text) {
    if (!options->handler)
        return;
    const Source *source = source_at(sources, &location);
    const char *file = source->name;
    char position[32] = "";
    char message[LONGEST_FILE_NAME + sizeof position + LONGEST_SYMBOL +
                 sizeof "near in '@': " + sizeof(Diag){0}.message] = "";
    Excerpt excerpt = {0};
    if (location != NO_LOCATION && is_bitcode(source->bytes)) {
        name_place(message, sizeof message, source, location, sources->reading != NULL, text);
    } else if (location != NO_LOCATION && !is_elf(source->bytes)) {
        locate(&excerpt, source->bytes, MIN(location - 1, source->bytes.length));
        (void)snprintf(position, sizeof position, ":%u:%u", excerpt.line, excerpt.column);
    }
    append(message + strlen(message), text);
    for (size_t i = 0; message[i]; i++)
        message[i] = printable(message[i]);
    char rendered[LONGEST_FILE_NAME + sizeof position + sizeof ": warning: \n" + sizeof message +
                  sizeof excerpt.text];
    (void)snprintf(rendered, sizeof rendered, "%.*s%s: %s: %s\n%s", LONGEST_FILE_NAME, file,
                   position, severity == GFXC_SEVERITY_ERROR ? "error" : "warning", message,
                   excerpt.text);
    GfxcDiagnostic diagnostic = {severity, file, excerpt.line, excerpt.column, message, rendered};
    options->handler(options->handler_context, &diagnostic);
}

void send_error(const GfxcOptions *options, const Sources *sources, const Diag *diag) {
    send_located(options, sources, GFXC_SEVERITY_ERROR, diag->location, diag->message);
}

void send_warning(const GfxcOptions *options, const Sources *sources, Location location,
                  const char *text) {
    send_located(options, sources, GFXC_SEVERITY_WARNING, location, text);
}

void send_log(const GfxcOptions *options, const char *file, Buffer *log) {
    if (!log->count)
        return;
    // With no room for a terminator it takes the last newline's place, because this must not fail.
    log->items[MIN(log->count, log->capacity - 1)] = '\0';
    log->count = 0;
    GfxcDiagnostic diagnostic = {GFXC_SEVERITY_LOG, file, 0, 0, log->items, log->items};
    if (options->handler)
        options->handler(options->handler_context, &diagnostic);
}
