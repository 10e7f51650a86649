// Source lines from !dbg. As in LLVM, debug information that is wrong is dropped and not refused.
#include "base/bits.h"
#include "read/text/scan.h"
#include "read/text/text.h"

enum { MAX_SCOPE_DEPTH = 64 }; // of scopes that name no file

typedef enum Field {
    FIELD_LINE,
    FIELD_COLUMN,
    FIELD_SCOPE,
    FIELD_FILE,
    FIELD_FILENAME,
    FIELD_DIRECTORY,
    FIELD_COUNT
} Field;

// Where the value of each field starts, or null.
typedef struct Fields {
    const char *values[FIELD_COUNT];
} Fields;

typedef struct Resolver {
    Reader *reader;
    Names lines; // for a node's number, the first mark that has its line, plus one
    Names files; // for that of a scope or a file, its file, plus one
} Resolver;

void begin_lines(Reader *reader, Location function) {
    PUSH(reader->scratch, reader->line_uses, (LineUse){function});
}

void note_line(Reader *reader, Location location, Reference node) {
    if (node.number != NOT_DEFINED && LAST(reader->line_uses).node.location &&
        node.number == LAST(reader->line_uses).node.number)
        return;
    reader->line_uses.count -= LAST(reader->line_uses).location == location;
    PUSH(reader->scratch, reader->line_uses, (LineUse){location, node});
    reader->has_lines = true;
}

static bool is_letter(char character) {
    return (unsigned char)((character | 32) - 'a') < 26;
}

// The name is the letters before the colon.
static void note_field(Fields *fields, const char *start, const char *colon) {
    const char *first = colon, *value = colon + 1;
    while (first > start && is_letter(first[-1]))
        first--;
    while (*value == ' ' || *value == '\t')
        value++;
    String name = {first, (uint32_t)(colon - first)};
    Field field = string_is(name, "line")        ? FIELD_LINE
                  : string_is(name, "column")    ? FIELD_COLUMN
                  : string_is(name, "scope")     ? FIELD_SCOPE
                  : string_is(name, "file")      ? FIELD_FILE
                  : string_is(name, "filename")  ? FIELD_FILENAME
                  : string_is(name, "directory") ? FIELD_DIRECTORY
                                                 : FIELD_COUNT;
    if (field != FIELD_COUNT)
        fields->values[field] = value;
}

// Takes the text that comes before a field's value, and then the value's digits.
static bool take_field(const char **at, const char *before, const char **value) {
    if (strncmp(*at, before, strlen(before)) != 0)
        return false;
    *value = *at += strlen(before);
    while (**at >= '0' && **at <= '9')
        ++*at;
    return true;
}

// Of the node such as !DIFile(...) that is spelt here. Its tokens are many, and of kinds that IR
// has nowhere else, so the lexer is no use.
static Fields read_fields(const Lexer *lexer, const char *start) {
    Fields fields = {0};
    const char *next = start; // most are locations, as LLVM spells them
    if (start && take_field(&next, "!DILocation(line: ", &fields.values[FIELD_LINE]) &&
        take_field(&next, ", column: ", &fields.values[FIELD_COLUMN]) &&
        take_field(&next, ", scope: ", &fields.values[FIELD_SCOPE]))
        return fields;
    int depth = 0;
    for (const char *at = start; at && at < lexer->last; at++) {
        Chunk chunk = chunk_at(lexer, at);
        unsigned plain = chunk_first(chunk_marks(chunk) | (chunk == ':'));
        at += MIN(plain, CHUNK_SIZE - 1);
        if (plain == CHUNK_SIZE)
            continue;
        if (*at == ':' && depth == 1) {
            note_field(&fields, start, at);
        } else if (*at == '"' || *at == ';') {
            at = memchr(at + 1, *at == '"' ? '"' : '\n', (size_t)(lexer->last - at));
            if (!at)
                break;
        } else if (*at == '(' || *at == '{') {
            depth++;
        } else if ((*at == ')' || *at == '}') && --depth <= 0) {
            break;
        }
    }
    return fields;
}

// 0 if it is none, or too large.
static uint32_t number_at(const char *at) {
    uint64_t number = 0;
    for (; at && *at >= '0' && *at <= '9' && number <= INT32_MAX; at++)
        number = 10 * number + (uint64_t)(*at - '0');
    return number <= INT32_MAX ? (uint32_t)number : 0;
}

// Whether the node is named, as !7 is, and not spelt out.
static bool read_name(const char *at, Token *name) {
    *name = (Token){.numbered = true, .number = number_at(at + 1)};
    return at[1] >= '0' && at[1] <= '9';
}

// Null if there is no such node.
static const char *body_of(Reader *reader, const char *at) {
    Token name;
    if (!at || *at != '!')
        return NULL;
    if (!read_name(at, &name))
        return at[1] == 'D' ? at : NULL;
    Location body = *names_find(&reader->node_names, &name);
    at = body ? reader->lexer.source + body - 1 : NULL;
    return at && at[1] == 'D' ? at : NULL;
}

static String string_at(Reader *reader, const char *at) {
    if (!at || *at != '"')
        return STRING("");
    lexer_seek(&reader->lexer, (Location)(at - reader->lexer.source) + 1);
    return token_of(reader)->text;
}

static uint32_t file_in(Resolver *resolver, const Fields *fields, unsigned depth);

static uint32_t file_of(Resolver *resolver, const char *node, unsigned depth) {
    Reader *reader = resolver->reader;
    const char *body = body_of(reader, node);
    Token name;
    if (!body || depth == MAX_SCOPE_DEPTH)
        return 0;
    bool is_named = read_name(node, &name);
    if (is_named && *names_find(&resolver->files, &name))
        return *names_find(&resolver->files, &name) - 1;
    Fields fields = read_fields(&reader->lexer, body);
    uint32_t file = file_in(resolver, &fields, depth + 1);
    if (is_named)
        *names_find(&resolver->files, &name) = file + 1;
    return file;
}

static uint32_t file_in(Resolver *resolver, const Fields *fields, unsigned depth) {
    Reader *reader = resolver->reader;
    const char *const *values = fields->values;
    if (!values[FIELD_FILENAME])
        return file_of(resolver, values[values[FIELD_FILE] ? FIELD_FILE : FIELD_SCOPE], depth);
    SourceFile file = {string_at(reader, values[FIELD_FILENAME])};
    file.directory = string_at(reader, values[FIELD_DIRECTORY]);
    PUSH(reader->arena, reader->module->lines.files, file);
    return reader->module->lines.files.count;
}

// A function's node has a line and a file too.
static SourceLine line_of(Resolver *resolver, const LineUse *use) {
    Reader *reader = resolver->reader;
    const SourceLines *lines = &reader->module->lines;
    if (!use->node.location)
        return (SourceLine){0};
    if (use->node.number != NOT_DEFINED) {
        uint32_t *known = names_find_number(&resolver->lines, use->node.number);
        if (*known)
            return lines->marks.items[*known - 1].line;
        *known = lines->marks.count + 1;
    }
    Fields fields =
        read_fields(&reader->lexer, body_of(reader, reader->lexer.source + use->node.location - 1));
    return (SourceLine){file_in(resolver, &fields, 0), number_at(fields.values[FIELD_LINE]),
                        number_at(fields.values[FIELD_COLUMN])};
}

void resolve_lines(Reader *reader) {
    if (!reader->has_lines)
        return;
    Names names = names_create(reader->scratch, reader->node_names.number_limit);
    Resolver resolver = {reader, names, names};
    SourceLines *lines = &reader->module->lines;
    RESERVE(reader->arena, lines->marks, reader->line_uses.count);
    FOR_EACH (const LineUse, use, reader->line_uses) {
        LineMark mark = {use->location, line_of(&resolver, use)};
        PUSH(reader->arena, lines->marks, mark);
    }
}
