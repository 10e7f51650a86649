#include "isa/syntax/scanner.h"

#include "base/bits.h"

#include <math.h>

void scanner_fail(Scanner *scanner, const char *error) {
    if (scanner->error)
        return;
    scanner->error = error;
    scanner->error_at = scanner->at;
}

static char character_at(const Scanner *scanner, uint32_t at) {
    return at < scanner->line.length && !scanner->error ? scanner->line.data[at] : 0;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

// The bits of a run of characters, in their word of a bit set.
#define CHARACTERS(first, last) ((UINT64_C(2) << (last) % 64) - (UINT64_C(1) << (first) % 64))

static bool is_in_word(char character) {
    static const uint64_t set[4] = {
        CHARACTERS('$', '$') | CHARACTERS('.', '.') | CHARACTERS('0', '9'),
        CHARACTERS('A', 'Z') | CHARACTERS('_', '_') | CHARACTERS('a', 'z')};
    return bitset_has(set, (uint8_t)character);
}

static bool starts_word(char character) {
    return is_in_word(character) && !is_digit(character);
}

char scanner_peek(Scanner *scanner) {
    char next;
    while ((next = character_at(scanner, scanner->at)) <= ' ' &&
           (next == ' ' || next == '\t' || next == '\r'))
        scanner->at++;
    return next;
}

bool scanner_accept(Scanner *scanner, const char *punctuation) {
    if (scanner_peek(scanner) != punctuation[0])
        return false;
    uint32_t length = 1;
    for (; punctuation[length]; length++)
        if (character_at(scanner, scanner->at + length) != punctuation[length])
            return false;
    scanner->at += length;
    return true;
}

void scanner_expect(Scanner *scanner, char character) {
    if (scanner_peek(scanner) == character)
        scanner->at++;
    else
        scanner_fail(scanner, character == ','   ? "expected a comma and another operand"
                              : character == ':' ? "expected a colon"
                                                 : "a bracket or bar is missing");
}

String scanner_word(Scanner *scanner) {
    if (!starts_word(scanner_peek(scanner)))
        return (String){0};
    String rest = {scanner->line.data + scanner->at, scanner->line.length - scanner->at};
    uint32_t length = 1;
    while (length < rest.length && is_in_word(rest.data[length]))
        length++;
    scanner->at += length;
    return (String){rest.data, length};
}

String scanner_name(Scanner *scanner) {
    if (!scanner_accept(scanner, "\""))
        return scanner_word(scanner);
    uint32_t start = scanner->at;
    for (char next; (next = character_at(scanner, scanner->at)) != '"'; scanner->at++) {
        scanner->at += next == '\\' && character_at(scanner, scanner->at + 1) >= ' ';
        if (!next || next == '\n') {
            scanner_fail(scanner, "the string has no end");
            return (String){0};
        }
    }
    return (String){scanner->line.data + start, scanner->at++ - start};
}

String scanner_label(Scanner *scanner) {
    if (!is_digit(scanner_peek(scanner)))
        return scanner_name(scanner);
    uint32_t start = scanner->at;
    while (is_digit(character_at(scanner, scanner->at)))
        scanner->at++;
    return (String){scanner->line.data + start, scanner->at - start};
}

String scanner_assigned_name(Scanner *scanner) {
    Scanner ahead = *scanner;
    String name = scanner_name(&ahead);
    bool is_directive = string_is(name, ".set") || string_is(name, ".equ");
    if (is_directive)
        name = scanner_name(&ahead);
    if (!name.length || !scanner_accept(&ahead, is_directive ? "," : "="))
        return (String){0};
    *scanner = ahead;
    return name;
}

String scanner_rest(Scanner *scanner) {
    scanner_peek(scanner);
    return (String){scanner->line.data + scanner->at, scanner->line.length - scanner->at};
}

bool scanner_accept_word(Scanner *scanner, const char *word) {
    uint32_t start = scanner->at;
    if (scanner_peek(scanner) == word[0] && string_is(scanner_word(scanner), word))
        return true;
    scanner->at = start;
    return false;
}

static unsigned digit_value(char character) {
    return is_digit(character)       ? (unsigned)(character - '0')
           : (character | 32) >= 'a' ? (unsigned)((character | 32) - 'a' + 10)
                                     : 16;
}

static bool at_hex_prefix(const Scanner *scanner, uint32_t at) {
    return character_at(scanner, at) == '0' && (character_at(scanner, at + 1) | 32) == 'x';
}

bool scanner_at_float(Scanner *scanner) {
    bool negative = scanner_peek(scanner) == '-';
    uint32_t start = scanner->at + negative, at = start;
    if (at_hex_prefix(scanner, start)) {
        for (at += 2; digit_value(character_at(scanner, at)) < 16;)
            at++;
        return character_at(scanner, at) == '.' || (character_at(scanner, at) | 32) == 'p';
    }
    while (is_digit(character_at(scanner, at)))
        at++;
    if (at == start)
        return character_at(scanner, at) == '.' && is_digit(character_at(scanner, at + 1));
    return character_at(scanner, at) == '.' || (character_at(scanner, at) | 32) == 'e';
}

// Not strtod, which follows the locale of the program that embeds the library.
double scanner_float(Scanner *scanner) {
    bool negative = scanner_accept(scanner, "-"), in_fraction = false;
    bool is_hex = at_hex_prefix(scanner, scanner->at);
    scanner->at += is_hex ? 2 : 0;
    // A hex float's exponent counts bits, four to a digit.
    unsigned base = is_hex ? 16 : 10;
    int digit_exponent = is_hex ? 4 : 1, most_power = is_hex ? 1200 : 400;
    long double digits = 0, radix = is_hex ? 2 : 10;
    int exponent = 0;
    for (char next; digit_value(next = character_at(scanner, scanner->at)) < base ||
                    (next == '.' && !in_fraction);
         scanner->at++) {
        exponent -= in_fraction ? digit_exponent : 0;
        in_fraction |= next == '.';
        if (next != '.')
            digits = digits * base + digit_value(next);
    }
    if ((character_at(scanner, scanner->at) | 32) == (is_hex ? 'p' : 'e')) {
        scanner->at++;
        bool is_fraction = !scanner_accept(scanner, "+") && scanner_accept(scanner, "-");
        int power = 0;
        if (!is_digit(character_at(scanner, scanner->at)))
            scanner_fail(scanner, "expected a number");
        for (char next; is_digit(next = character_at(scanner, scanner->at)); scanner->at++)
            if ((power = power * 10 + next - '0') > most_power)
                scanner_fail(scanner, "the number is out of range");
        exponent += is_fraction ? -power : power;
    } else if (is_hex) {
        scanner_fail(scanner, "a hex float needs an exponent, such as p0");
    }
    digits = exponent < 0 ? digits / powl(radix, -exponent) : digits * powl(radix, exponent);
    return (double)(negative ? -digits : digits);
}

// After the opening quote. A backslash before any other character is dropped.
static uint64_t read_character(Scanner *scanner) {
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    bool is_escaped = character_at(scanner, scanner->at) == '\\';
    char character = character_at(scanner, scanner->at + is_escaped);
    if (character <= 0 || character_at(scanner, scanner->at + is_escaped + 1) != '\'') {
        scanner_fail(scanner, "expected one ASCII character in single quotes");
        return 0;
    }
    scanner->at += is_escaped + 2U;
    const char *letter = is_escaped ? strchr(letters, character) : NULL;
    return (uint64_t)(letter ? meanings[letter - letters] : character);
}

uint64_t scanner_literal(Scanner *scanner) {
    if (scanner_accept(scanner, "'"))
        return read_character(scanner);
    bool negative = scanner_accept(scanner, "-");
    unsigned base = scanner_accept(scanner, "0x") || scanner_accept(scanner, "0X") ? 16
                    : scanner_accept(scanner, "0b")                                ? 2
                    : scanner_peek(scanner) == '0'                                 ? 8
                                                                                   : 10;
    if (digit_value(character_at(scanner, scanner->at)) >= base)
        scanner_fail(scanner, "expected a number");
    uint64_t value = 0;
    for (unsigned digit; (digit = digit_value(character_at(scanner, scanner->at))) < base;
         scanner->at++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            scanner_fail(scanner, "the number is too large");
    return negative ? -value : value;
}

bool scanner_accept_plain_number(Scanner *scanner, uint64_t *value) {
    enum { MOST_DIGITS = 15 };
    if (!is_digit(scanner_peek(scanner)))
        return false;
    bool is_hex = at_hex_prefix(scanner, scanner->at);
    uint32_t start = scanner->at + (is_hex ? 2 : 0), at = start;
    unsigned base = is_hex ? 16 : 10;
    *value = 0;
    for (unsigned digit; (digit = digit_value(character_at(scanner, at))) < base; at++)
        *value = *value * base + digit;
    char next = character_at(scanner, at);
    bool is_octal = !is_hex && at > start + 1 && scanner->line.data[start] == '0';
    if (at == start || at - start > MOST_DIGITS || is_octal ||
        (next && next != ',' && next != ':' && next != ']' && next != ')'))
        return false;
    scanner->at = at;
    return true;
}

int32_t scanner_in_range(Scanner *scanner, int64_t low, int64_t high) {
    int64_t value = (int64_t)scanner_integer(scanner);
    if (value < low || value > high)
        scanner_fail(scanner, "the number is out of range");
    return (int32_t)(scanner->error ? low : value);
}

unsigned scanner_named(Scanner *scanner, const NamedValue *table, unsigned high) {
    if (scanner_at_integer(scanner))
        return (unsigned)scanner_in_range(scanner, 0, high);
    const NamedValue *found = named_value_find(table, scanner_word(scanner));
    if (!found)
        scanner_fail(scanner, "unknown name");
    return found ? found->value : 0;
}
