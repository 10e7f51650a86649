#include "read/text/lexer.h"

#include "base/bits.h"
#include "read/text/scan.h"

#define NOINLINE __attribute__((noinline))

typedef struct Keyword {
    char spelling[24];
    uint8_t length, kind;
    uint16_t payload;
} Keyword;

static const Keyword keywords[] = {
#define KEYWORD(spelling, kind, payload) {spelling, sizeof(spelling) - 1, TOKEN_##kind, payload},
#include "read/text/keywords.def"
#undef KEYWORD
};

// A byte for each keyword, so that memchr finds the few that a word may be.
#define DIGEST(text, length) (char)((text)[0] * 37 + (text)[(length) - 1] * 11 + (length))
static const char keyword_digests[] = {
#define KEYWORD(spelling, kind, payload) DIGEST(spelling, sizeof(spelling) - 1),
#include "read/text/keywords.def"
#undef KEYWORD
};

enum { LONGEST_EXACT_INTEGER = 18, LONGEST_QUOTATION = 40 };

// A row for every 32 characters. 'w' starts a word, and 'n' may only continue one or a name.
// '(' and ')' are brackets, ',' is other punctuation, and '!' starts a string or a comment.
static const char character_classes[256] = "................................"
                                           "..!.n...(),.,nn.nnnnnnnnnn.!,,,."
                                           ".wwwwwwwwwwwwwwwwwwwwwwwwww(.).w"
                                           ".wwwwwwwwwwwwwwwwwwwwwwwwww(,)..";

static char class_of(char character) {
    return character_classes[(unsigned char)character];
}

static bool is_name_character(char character) {
    return class_of(character) >= 'n';
}

static bool is_digit(char character) {
    return (unsigned)(character - '0') < 10;
}

static const char *find(const Lexer *lexer, const char *from, char wanted) {
    return memchr(from, wanted, (size_t)(lexer->last + 1 - from));
}

// A lone carriage return ends a line too, or one comment would swallow such a file.
static const char *line_end(const Lexer *lexer, const char *at) {
    for (unsigned length = CHUNK_SIZE; length == CHUNK_SIZE; at += length) {
        Chunk chunk = chunk_at(lexer, at);
        length = chunk_first((chunk == '\n') | (chunk == '\r'));
    }
    return at;
}

static const char *name_end(const Lexer *lexer, const char *at) {
    for (unsigned length = CHUNK_SIZE; length == CHUNK_SIZE; at += length) {
        Chunk chunk = chunk_at(lexer, at), folded = chunk | 0x20;
        length = chunk_first(~(((folded >= 'a') & (folded <= 'z')) |
                               ((chunk >= '-') & (chunk <= '9') & (chunk != '/')) | (chunk == '_') |
                               (chunk == '$')));
    }
    return at;
}

// Returns the end of the digits.
static inline const char *read_decimal(const char *at, uint64_t *result) {
    uint64_t number = 0;
    for (unsigned digit; (digit = (unsigned char)*at - '0') < 10; at++)
        number = 10 * number + digit;
    *result = number;
    return at;
}

static void classify_word(Token *token) {
    String word = token->text;
    const char *digests_end = keyword_digests + sizeof keyword_digests;
    for (const char *at = keyword_digests;
         (at = memchr(at, DIGEST(word.data, word.length), (size_t)(digests_end - at))); at++) {
        const Keyword *keyword = &keywords[at - keyword_digests];
        if (string_equal(word, (String){keyword->spelling, keyword->length})) {
            token->kind = keyword->kind;
            token->payload = keyword->payload;
            return;
        }
    }
    uint32_t end = 1, width = 0;
    for (; end < word.length && is_digit(word.data[end]); end++)
        width = MIN(10 * width + (uint32_t)(word.data[end] - '0'), UINT16_MAX);
    bool is_type = word.data[0] == 'i' && end > 1 && end == word.length;
    token->kind = is_type ? TOKEN_ODD_INTEGER_TYPE : TOKEN_WORD;
    token->payload = (uint16_t)width;
}

static RecentWord *recent_word(Lexer *lexer, const char *start) {
    uint32_t bytes;
    memcpy(&bytes, start, sizeof bytes);
    return &lexer->recent[bytes * 0x9e3779b1 >> (32 - RECENT_WORD_BITS)];
}

NOINLINE static void spell_word(Lexer *lexer, const char *start) {
    Token *token = &lexer->token;
    const char *at = name_end(lexer, start + 1);
    uint32_t length = (uint32_t)(at - start);
    token->text = (String){start, length};
    lexer->at = at;
    if (*at == ':') {
        token->kind = TOKEN_LABEL;
        token->numbered = false;
        lexer->at++;
        return;
    }
    classify_word(token);
    if (lexer->last - start >= RECENT_WORD_SIZE && length < RECENT_WORD_SIZE) {
        RecentWord *recent = recent_word(lexer, start);
        *recent = (RecentWord){.length = (uint8_t)length, token->kind, token->payload};
        memcpy(recent->spelling, start, sizeof recent->spelling);
    }
}

// A word is mostly the one that last began with the same four bytes, which takes no loop to see.
NOINLINE static void read_word(Lexer *lexer, const char *start) {
    static const unsigned char ones[2 * RECENT_WORD_SIZE] =
        "\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377";
    if (lexer->last - start < RECENT_WORD_SIZE) {
        spell_word(lexer, start);
        return;
    }
    const RecentWord *recent = recent_word(lexer, start);
    uint64_t text[2], mask[2];
    memcpy(text, start, sizeof text);
    memcpy(mask, ones + RECENT_WORD_SIZE - recent->length, sizeof mask);
    const char *end = start + recent->length;
    if (((text[0] ^ recent->spelling[0]) & mask[0]) | ((text[1] ^ recent->spelling[1]) & mask[1]) ||
        is_name_character(*end) || *end == ':') {
        spell_word(lexer, start);
        return;
    }
    lexer->token.kind = recent->kind;
    lexer->token.payload = recent->payload;
    lexer->token.text = (String){start, recent->length};
    lexer->at = end;
}

// Also makes a line break inside a string the same however the file was saved.
static String unescape(Arena *arena, String text) {
    char *plain = arena_allocate(arena, text.length);
    uint32_t length = 0;
    for (const char *at = text.data, *end = at + text.length; at < end; at++) {
        // The closing quote stops each look ahead.
        if (*at == '\\' && hex_digit(at[1]) < 16 && hex_digit(at[2]) < 16) {
            plain[length++] = (char)(hex_digit(at[1]) << 4 | hex_digit(at[2]));
            at += 2;
        } else {
            at += (*at == '\\' && at[1] == '\\') || (*at == '\r' && at[1] == '\n');
            plain[length++] = *at;
        }
    }
    return (String){plain, length};
}

static const char *closing_quote(const Lexer *lexer, const char *quote) {
    const char *end = find(lexer, quote + 1, '"');
    if (!end)
        LEXER_FAIL(lexer, lexer_location(lexer, quote), "this string has no closing quote");
    return end;
}

NOINLINE static void read_quoted(Lexer *lexer, const char *quote, TokenKind kind) {
    const char *end = quote + 1; // or the first character that needs more care
    for (unsigned length = CHUNK_SIZE; length == CHUNK_SIZE; end += length) {
        Chunk chunk = chunk_at(lexer, end);
        length = chunk_first((chunk == '"') | (chunk == '\\') | (chunk == '\r') | (chunk == '\n'));
    }
    bool is_plain = *end == '"';
    end = is_plain ? end : closing_quote(lexer, quote);
    String text = {quote + 1, (uint32_t)(end - quote - 1)};
    if (!is_plain)
        text = unescape(lexer->arena, text);
    bool is_label = kind == TOKEN_STRING && end[1] == ':';
    lexer->token.kind = is_label ? TOKEN_LABEL : kind;
    lexer->token.text = text;
    lexer->token.numbered = false;
    lexer->at = end + 1 + is_label;
}

// One that is not just a number.
NOINLINE static void read_spelt_name(Lexer *lexer, const char *sigil, TokenKind kind) {
    Token *token = &lexer->token;
    const char *start = sigil + 1, *at = name_end(lexer, start);
    token->numbered = false;
    token->text = (String){start, (uint32_t)(at - start)};
    lexer->at = at;
    if (at != start)
        return;
    if (kind == TOKEN_METADATA)
        token->kind = '!';
    else if (*at == '"')
        read_quoted(lexer, at, kind);
    else
        LEXER_FAIL(lexer, token->location, "expected a name after '%c'", *sigil);
}

static inline void read_name(Lexer *lexer, const char *sigil, TokenKind kind) {
    Token *token = &lexer->token;
    const char *start = sigil + 1, *at = read_decimal(start, &token->number);
    token->kind = kind;
    if (at == start || at - start > LONGEST_EXACT_INTEGER || is_name_character(*at)) {
        read_spelt_name(lexer, sigil, kind);
        return;
    }
    token->numbered = true;
    token->text = (String){start, (uint32_t)(at - start)};
    lexer->at = at;
}

void lexer_read_local(Lexer *lexer, const char *at) {
    lexer->token.location = lexer_location(lexer, at);
    read_name(lexer, at, TOKEN_LOCAL);
}

NOINLINE static void read_number(Lexer *lexer, const char *start) {
    Token *token = &lexer->token;
    uint64_t number;
    const char *digits = start + !is_digit(*start), *digits_end = read_decimal(digits, &number);
    const char *at = digits_end;
    while (is_name_character(*at) || (*at == '+' && (at[-1] | 0x20) == 'e'))
        at++;
    bool plain = at == digits_end && at != digits && at - digits <= LONGEST_EXACT_INTEGER;
    bool is_label = *at == ':';
    token->kind = is_label ? TOKEN_LABEL : plain ? TOKEN_INTEGER : TOKEN_NUMBER;
    token->numbered = plain && digits == start;
    token->number = *start == '-' ? -number : number;
    token->text = (String){start, (uint32_t)(at - start)};
    lexer->at = at + is_label;
}

static const char *skip_block_comment(const Lexer *lexer, const char *start) {
    if (start[1] == '/')
        LEXER_FAIL(lexer, lexer_location(lexer, start), C_SOURCE_MESSAGE);
    if (start[1] != '*')
        LEXER_FAIL(lexer, lexer_location(lexer, start), "unexpected character '/'");
    for (const char *star = start + 1; (star = find(lexer, star + 1, '*'));)
        if (star[1] == '/')
            return star + 2;
    LEXER_FAIL(lexer, lexer_location(lexer, start), "this comment has no end");
}

NOINLINE static void read_rare_token(Lexer *lexer, const char *at) {
    if (*at == '.' && at[1] == '.' && at[2] == '.' && !is_name_character(at[3])) {
        lexer->token.kind = TOKEN_DOTS;
        lexer->at = at + 3;
    } else if (*at == '$') {
        read_name(lexer, at, TOKEN_COMDAT);
        if (*lexer->at == ':')
            read_word(lexer, at);
    } else if (*at == '.') {
        read_word(lexer, at);
    } else if (*at > ' ' && *at <= '~') {
        LEXER_FAIL(lexer, lexer->token.location, "unexpected character '%c'", *at);
    } else {
        LEXER_FAIL(lexer, lexer->token.location, "unexpected byte 0x%02x", (unsigned char)*at);
    }
}

static bool is_blank(char character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t' ||
           character == '\f';
}

NOINLINE static void read_after_comment(Lexer *lexer, const char *at) {
    while (at != lexer->last && (is_blank(*at) || *at == ';' || *at == '/'))
        at = *at == ';' ? line_end(lexer, at) : *at == '/' ? skip_block_comment(lexer, at) : at + 1;
    const char *previous_end = lexer->previous_end;
    lexer->at = at;
    lexer_next(lexer);
    lexer->previous_end = previous_end;
}

// Every call here is the function's last act, so it needs no stack frame.
void lexer_next(Lexer *lexer) {
    lexer->previous_end = lexer->at;
    const char *at = lexer->at + (*lexer->at == ' ');
    while ((unsigned char)*at <= ' ' && is_blank(*at) && at != lexer->last)
        at++;
    char first = *at;
    lexer->token.location = lexer_location(lexer, at);
    if (first == '%') {
        read_name(lexer, at, TOKEN_LOCAL);
    } else if (class_of(first) == 'w') {
        read_word(lexer, at);
    } else if (class_of(first) >= '(' && class_of(first) <= ',') {
        lexer->token.kind = (uint8_t)first;
        lexer->at = at + 1;
    } else if (is_digit(first) || first == '-' || first == '+') {
        read_number(lexer, at);
    } else if (first == '!' || first == '@' || first == '#') {
        read_name(lexer, at,
                  first == '!'   ? TOKEN_METADATA
                  : first == '@' ? TOKEN_GLOBAL
                                 : TOKEN_HASH);
    } else if (first == '"') {
        read_quoted(lexer, at, TOKEN_STRING);
    } else if (first == ';' || first == '/') {
        read_after_comment(lexer, at);
    } else if (first == '\n') {
        lexer->token.kind = TOKEN_END;
        lexer->at = at;
    } else {
        read_rare_token(lexer, at);
    }
}

void lexer_start(Lexer *lexer, Arena *arena, String source) {
    if (!source.length || source.data[source.length - 1] != '\n') {
        Buffer copy = {.arena = arena};
        RESERVE(arena, copy, (size_t)source.length + 1);
        buffer_string(&copy, source);
        buffer_char(&copy, '\n');
        source = buffer_contents(&copy);
    }
    lexer->arena = arena;
    lexer->source = source.data;
    lexer->last = source.data + source.length - 1;
    size_t kept = MIN(source.length - 1, CHUNK_SIZE);
    memset(lexer->ending, '\n', sizeof lexer->ending);
    memcpy(lexer->ending + CHUNK_SIZE - kept, lexer->last - kept, kept);
    lexer_seek(lexer, string_starts_with(source, "\xef\xbb\xbf") ? 4 : 1);
}

void lexer_seek(Lexer *lexer, Location location) {
    lexer->at = lexer_text_at(lexer, location);
    lexer_next(lexer);
}

void lexer_pass_equals(Lexer *lexer) {
    bool is_plain = lexer->at[0] == ' ' && lexer->at[1] == '=';
    lexer->at += is_plain ? 2 : 0;
    lexer_next(lexer);
    if (!is_plain)
        lexer_expect(lexer, '=');
}

const char *lexer_skip_brackets(Lexer *lexer) {
    uint32_t depth = 1;
    const char *at = lexer->at;
    for (; depth && at <= lexer->last; at++) {
        unsigned plain = chunk_first(chunk_marks(chunk_at(lexer, at)));
        if (plain == CHUNK_SIZE) {
            at += MIN(CHUNK_SIZE - 1, lexer->last - at);
            continue;
        }
        at += plain;
        char kind = class_of(*at);
        if (kind == '!')
            at = *at == '"' ? closing_quote(lexer, at) : line_end(lexer, at);
        else if (kind == '(')
            depth++;
        else if (kind == ')')
            depth--;
    }
    if (depth)
        LEXER_FAIL(lexer, lexer->token.location, "this '%c' is never closed", lexer->token.kind);
    lexer->at = at;
    lexer_next(lexer);
    return at - 1;
}

void lexer_note_phrase(const Lexer *lexer, Phrase *phrase, Location start, uint32_t meaning) {
    enum { LONGEST_PHRASE = 64 };
    uint32_t length = lexer->token.location - start;
    const char *text = lexer_text_at(lexer, start);
    length -= length > 1 && text[length - 1] == ' ' && class_of(text[length - 2]) < 'n';
    if (length > LONGEST_PHRASE || is_name_character(text[length - 1]))
        return;
    for (uint32_t i = 0; i < length; i++)
        if (text[i] < ' ' || text[i] == ';' || text[i] == '/')
            return;
    *phrase = (Phrase){start - 1, length, meaning};
}

bool lexer_accept_phrase(Lexer *lexer, const Phrase *phrase) {
    const char *start = lexer_text_at(lexer, lexer->token.location);
    if (!phrase->length || start < lexer->source + phrase->offset ||
        !repeats_text(lexer, start, phrase->offset, phrase->length))
        return false;
    lexer->at = start + phrase->length;
    lexer_next(lexer);
    return true;
}

bool lexer_starts_line(const Lexer *lexer) {
    const char *at = lexer_text_at(lexer, lexer->token.location);
    while (at != lexer->source && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == lexer->source || at[-1] == '\n' || at[-1] == '\r';
}

void lexer_fail_expected(const Lexer *lexer, const char *what) {
    Location location = lexer->token.location;
    if (lexer->token.kind == TOKEN_END)
        LEXER_FAIL(lexer, location, "expected %s, but the file ends", what);
    const char *start = lexer_text_at(lexer, location);
    ptrdiff_t length = MIN(MIN(lexer->at, line_end(lexer, start)) - start, LONGEST_QUOTATION);
    LEXER_FAIL(lexer, location, "expected %s, but found '%.*s'", what, (int)length, start);
}

void lexer_fail_expected_mark(const Lexer *lexer, char mark) {
    lexer_fail_expected(lexer, (char[]){'\'', mark, '\'', 0});
}
