#include "assembler/yaml.h"

typedef struct YamlReader {
    const Preprocessor *preprocessor;
    Arena *arena;
    String rest;
    const char *line; // where the line that `rest` is in starts
} YamlReader;

static _Noreturn void refuse(const YamlReader *reader, const char *problem) {
    preprocess_refuse(reader->preprocessor, reader->rest, problem);
}

// 0 past the end.
static char peek(const YamlReader *reader, uint32_t ahead) {
    return ahead < reader->rest.length ? reader->rest.data[ahead] : 0;
}

static bool is_blank(char character) {
    return (uint8_t)character <= ' ';
}

// The assembler's comments count too.
static bool is_comment(const YamlReader *reader, uint32_t ahead) {
    char next = peek(reader, ahead);
    return next == '#' || next == ';' || (next == '/' && peek(reader, ahead + 1) == '/');
}

static bool at_word(const YamlReader *reader, const char *word) {
    return string_starts_with(reader->rest, word) && is_blank(peek(reader, (uint32_t)strlen(word)));
}

// Returns the column of what comes next, from 1, or 0 at the document's end.
static uint32_t skip_blanks(YamlReader *reader) {
    while (reader->rest.length) {
        if (is_comment(reader, 0) || peek(reader, 0) == '\n') {
            string_take_up_to(&reader->rest, '\n');
            reader->line = reader->rest.data;
        } else if (is_blank(peek(reader, 0))) {
            string_take_bytes(&reader->rest, 1);
        } else {
            return at_word(reader, "...") ? 0 : (uint32_t)(reader->rest.data - reader->line) + 1;
        }
    }
    return 0;
}

static void put_utf8(Buffer *out, uint32_t code) {
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_char(out, (char)((more ? 0xff80 >> more : 0) | code >> 6 * more));
    while (more--)
        buffer_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static uint32_t read_escape(YamlReader *reader) {
    static const char letters[] = "0abtnvfre \"/\\N_LP";
    static const uint16_t codes[] = {0,  7,   8,   9,    10,   11,   12,     13,    27,
                                     32, '"', '/', '\\', 0x85, 0xa0, 0x2028, 0x2029};
    char kind = peek(reader, 0), digits[sizeof "0x12345678"] = "0x";
    string_take_bytes(&reader->rest, 1);
    const char *letter = memchr(letters, kind, COUNT_OF(codes));
    if (letter)
        return codes[letter - letters];
    String given = string_take_bytes(&reader->rest, kind == 'x' ? 2 : kind == 'u' ? 4 : 8);
    memcpy(digits + 2, given.data, given.length);
    Scanner scanner = {{digits, 2 + given.length}};
    uint64_t code = scanner_literal(&scanner);
    if ((kind != 'x' && kind != 'u' && kind != 'U') || scanner.error ||
        scanner_rest(&scanner).length || code > 0x10ffff)
        refuse(reader, "the string has an escape that is not valid");
    return (uint32_t)code;
}

static String read_quoted(YamlReader *reader) {
    char quote = string_take_bytes(&reader->rest, 1).data[0];
    Buffer out = {.arena = reader->arena};
    for (;;) {
        char next = peek(reader, 0);
        if (!next || next == '\n')
            refuse(reader, "a string must end on its line");
        string_take_bytes(&reader->rest, 1);
        if (next == quote && !(quote == '\'' && string_take(&reader->rest, "'")))
            return buffer_contents(&out);
        if (next == '\\' && quote == '"')
            put_utf8(&out, read_escape(reader));
        else
            buffer_char(&out, next);
    }
}

static YamlNode read_scalar(YamlReader *reader, bool in_brackets) {
    YamlNode node = {.location = preprocess_location(reader->preprocessor, reader->rest.data)};
    node.is_string = at_word(reader, "!str") || at_word(reader, "!!str");
    if (node.is_string) {
        string_take_bytes(&reader->rest, peek(reader, 1) == '!' ? 5 : 4);
        skip_blanks(reader);
    }
    if (peek(reader, 0) == '"' || peek(reader, 0) == '\'') {
        node.text = read_quoted(reader);
        return node;
    }
    if (strchr("!&*|>[]{},", peek(reader, 0)))
        refuse(reader, "expected a plain value; anchors, tags and block scalars are not supported");
    uint32_t length = 0;
    for (char next; (next = peek(reader, length)) && next != '\n'; length++)
        if ((next == ':' && is_blank(peek(reader, length + 1))) ||
            (is_blank(next) && is_comment(reader, length + 1)) ||
            (in_brackets && strchr(",]}", next)))
            break;
    node.text = asm_trimmed(string_take_bytes(&reader->rest, length));
    return node;
}

static bool accept_colon(YamlReader *reader) {
    while (peek(reader, 0) == ' ' || peek(reader, 0) == '\t')
        string_take_bytes(&reader->rest, 1);
    return string_take(&reader->rest, ":");
}

static String read_key(YamlReader *reader, bool in_brackets) {
    String key = read_scalar(reader, in_brackets).text;
    if (!accept_colon(reader))
        refuse(reader, "expected a key and a colon");
    return key;
}

static YamlNode start_node(const YamlReader *reader, YamlKind kind, unsigned room) {
    if (!room)
        refuse(reader, "the metadata is nested too deeply");
    return (YamlNode){(uint8_t)kind,
                      .location = preprocess_location(reader->preprocessor, reader->rest.data)};
}

static YamlNode read_bracketed(YamlReader *reader, unsigned room) {
    skip_blanks(reader);
    bool is_map = peek(reader, 0) == '{';
    if (!is_map && peek(reader, 0) != '[')
        return read_scalar(reader, true);
    YamlNode node = start_node(reader, is_map ? YAML_MAP : YAML_LIST, room);
    const char *end = is_map ? "}" : "]";
    string_take_bytes(&reader->rest, 1);
    while (skip_blanks(reader), !string_take(&reader->rest, end)) {
        String key = is_map ? read_key(reader, true) : (String){0};
        YamlNode child = read_bracketed(reader, room - 1);
        child.key = key;
        PUSH(reader->arena, node.children, child);
        skip_blanks(reader);
        if (!string_take(&reader->rest, ",") && peek(reader, 0) != *end)
            refuse(reader, "expected a comma or a closing bracket");
    }
    return node;
}

// A list may stand in the column of its key.
static YamlNode read_node(YamlReader *reader, uint32_t least_column, unsigned room) {
    uint32_t column = skip_blanks(reader);
    if (column < least_column)
        refuse(reader, "expected a value");
    if (peek(reader, 0) == '{' || peek(reader, 0) == '[')
        return read_bracketed(reader, room);
    bool is_list = at_word(reader, "-");
    if (!is_list) {
        YamlReader ahead = *reader;
        read_scalar(&ahead, false);
        if (!accept_colon(&ahead))
            return read_scalar(reader, false);
    }
    YamlNode node = start_node(reader, is_list ? YAML_LIST : YAML_MAP, room);
    do {
        String key = is_list ? string_take_bytes(&reader->rest, 1) : read_key(reader, false);
        skip_blanks(reader);
        YamlNode child = read_node(reader, column + (is_list || !at_word(reader, "-")), room - 1);
        child.key = key;
        PUSH(reader->arena, node.children, child);
    } while (skip_blanks(reader) == column && at_word(reader, "-") == is_list);
    return node;
}

YamlNode read_yaml(const Preprocessor *preprocessor, String text, unsigned deepest) {
    YamlReader reader = {preprocessor, preprocessor->arena, text, text.data};
    skip_blanks(&reader);
    if (at_word(&reader, "---"))
        string_take_bytes(&reader.rest, 3);
    YamlNode root = read_node(&reader, 1, deepest);
    if (skip_blanks(&reader))
        refuse(&reader, "this line's indentation matches no map or list");
    return root;
}
