// The tokens of LLVM's text. There is one token at a time, and it points into the source.
#ifndef GFXC_READ_TEXT_LEXER_H
#define GFXC_READ_TEXT_LEXER_H

#include "ir/ir.h"

// Punctuation is its own character.
typedef enum TokenKind {
    TOKEN_END = 128,
    // Each of these has a `text`, without its sigil or quotes. If that is all digits, it also has
    // a `number`.
    TOKEN_LOCAL,    // %name
    TOKEN_GLOBAL,   // @name
    TOKEN_METADATA, // !name
    TOKEN_HASH,     // #0, or a debug record
    TOKEN_COMDAT,   // $name
    TOKEN_LABEL,    // name:
    TOKEN_STRING,
    TOKEN_INTEGER, // of up to 18 digits; `number` is its two's complement
    TOKEN_NUMBER,  // any other
    TOKEN_DOTS,
    // From here on they are words, with a `payload` that keywords.def explains.
    TOKEN_WORD,
    TOKEN_TYPE,
    TOKEN_ODD_INTEGER_TYPE, // the payload is its width
    TOKEN_PTR,
    TOKEN_ADDRSPACE,
    TOKEN_ALIGN,
    TOKEN_X,
    TOKEN_TO,
    TOKEN_LABEL_TYPE,
    TOKEN_UNSIZED_TYPE,
    TOKEN_WIDE_FLOAT_TYPE,
    TOKEN_BINARY,
    TOKEN_UNARY,
    TOKEN_CAST,
    TOKEN_COMPARE,
    TOKEN_GETELEMENTPTR,
    TOKEN_LANE_OPERATION,
    TOKEN_INSTRUCTION, // one that is never a constant expression
    TOKEN_TAIL,
    TOKEN_FLAG,
    TOKEN_PREDICATE,
    TOKEN_BOOLEAN,
    TOKEN_NULL,
    TOKEN_UNDEF,
    TOKEN_ZERO,
    TOKEN_SPLAT,
    TOKEN_C,
    TOKEN_ASM,
    TOKEN_VOLATILE,
    TOKEN_ATOMIC,
    TOKEN_SYNCSCOPE,
    TOKEN_ORDERING,
    TOKEN_PARAM_FLAG,
    TOKEN_PARAM_POINTEE,
    TOKEN_RANGE,
    TOKEN_DEFINE,
    TOKEN_DECLARE,
    TOKEN_ATTRIBUTES,
    TOKEN_TARGET,
    TOKEN_SOURCE_FILENAME,
    TOKEN_MODULE,
    TOKEN_VARIABLE,
    TOKEN_VISIBILITY,
    TOKEN_LINKAGE
} TokenKind;

enum { TAIL_NEVER, TAIL_MAY, TAIL_MUST };
enum { LINKAGE_ODR = 1 << 9 };
enum { LINKAGE_DECLARES = 1 << 8 }; // a variable with this linkage has no initialiser

typedef struct Token {
    uint8_t kind; // TokenKind
    bool numbered;
    uint16_t payload;
    Location location;
    uint64_t number;
    String text; // with its escapes undone
} Token;

enum { RECENT_WORD_BITS = 8, RECENT_WORD_SIZE = 16 };

typedef struct RecentWord {
    uint64_t spelling[RECENT_WORD_SIZE / 8]; // and what followed it
    uint8_t length, kind;
    uint16_t payload;
} RecentWord;

// A run of tokens that was read once, and what its reader made of it.
typedef struct Phrase {
    uint32_t offset, length;
    uint32_t meaning;
} Phrase;

typedef struct Lexer {
    Token token;
    const char *at;           // just past the token
    const char *previous_end; // and past the one before
    // The source ends with a newline, at `last`. So only loops that cross lines test for the end.
    const char *source, *last;
    char ending[48]; // the 16 bytes before `last`, and then newlines, for scan.h
    Arena *arena;
    RecentWord recent[1 << RECENT_WORD_BITS]; // by their first bytes
} Lexer;

// The lexer must be zeroed. Reads the first token.
void lexer_start(Lexer *lexer, Arena *arena, String source);
void lexer_next(Lexer *lexer);
// Reads on from a token that was met before.
void lexer_seek(Lexer *lexer, Location location);
// Reads the token that starts with this '%'.
void lexer_read_local(Lexer *lexer, const char *at);
// Passes over the name at hand and the '=' that must follow it.
void lexer_pass_equals(Lexer *lexer);
// Passes over the opening bracket at hand and all up to its partner, whose place it returns.
const char *lexer_skip_brackets(Lexer *lexer);
// Notes the text from `start` up to the token at hand, if it is short and on one line.
void lexer_note_phrase(const Lexer *lexer, Phrase *phrase, Location start, uint32_t meaning);
// Passes over the same text, if it starts at the token at hand.
bool lexer_accept_phrase(Lexer *lexer, const Phrase *phrase);
bool lexer_starts_line(const Lexer *lexer);
// "expected WHAT, but found ..."
_Noreturn void lexer_fail_expected(const Lexer *lexer, const char *what);
_Noreturn void lexer_fail_expected_mark(const Lexer *lexer, char mark);

#define C_SOURCE_MESSAGE "this looks like C source, not LLVM IR; clang -S -emit-llvm makes IR of it"
#define LEXER_FAIL(lexer, location, ...) diag_fail((lexer)->arena->diag, location, __VA_ARGS__)

static inline Location lexer_location(const Lexer *lexer, const char *at) {
    return (Location)(at - lexer->source) + 1;
}

static inline const char *lexer_text_at(const Lexer *lexer, Location location) {
    return lexer->source + location - 1;
}

static inline bool lexer_accept(Lexer *lexer, unsigned kind) {
    if (lexer->token.kind != kind)
        return false;
    lexer_next(lexer);
    return true;
}

static inline void lexer_expect(Lexer *lexer, char mark) {
    if (!lexer_accept(lexer, (unsigned char)mark))
        lexer_fail_expected_mark(lexer, mark);
}

// Returns the token's payload.
static inline unsigned lexer_take(Lexer *lexer, TokenKind kind, const char *what) {
    unsigned payload = lexer->token.payload;
    if (!lexer_accept(lexer, kind))
        lexer_fail_expected(lexer, what);
    return payload;
}

static inline bool lexer_accept_word(Lexer *lexer, const char *word) {
    return lexer->token.kind >= TOKEN_WORD && string_is(lexer->token.text, word) &&
           lexer_accept(lexer, lexer->token.kind);
}

static inline String lexer_take_string(Lexer *lexer) {
    String text = lexer->token.text;
    lexer_take(lexer, TOKEN_STRING, "a string");
    return text;
}

static inline uint64_t lexer_take_count(Lexer *lexer) {
    uint64_t number = lexer->token.number;
    if ((int64_t)number < 0 || !lexer_accept(lexer, TOKEN_INTEGER))
        lexer_fail_expected(lexer, "a count");
    return number;
}

// 16 if it is none.
static inline unsigned hex_digit(char character) {
    // Digits and letters come at random, so a table is faster than branches. It holds 16 less each.
    static const uint8_t from_16[UINT8_MAX + 1] = {
        ['0'] = 16, ['1'] = 15, ['2'] = 14, ['3'] = 13, ['4'] = 12, ['5'] = 11,
        ['6'] = 10, ['7'] = 9,  ['8'] = 8,  ['9'] = 7,  ['a'] = 6,  ['b'] = 5,
        ['c'] = 4,  ['d'] = 3,  ['e'] = 2,  ['f'] = 1,  ['A'] = 6,  ['B'] = 5,
        ['C'] = 4,  ['D'] = 3,  ['E'] = 2,  ['F'] = 1};
    return 16U - from_16[(uint8_t)character];
}

#endif
