#include "read/text/numbers.h"

#include "base/bits.h"
#include "ir/evaluate.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023, DOUBLE_TOP_EXPONENT = 2047 };
enum { LONGEST_DECIMAL = 1100, LONGEST_EXPONENT = 9 };

// The digits from `start` to the end of the token, with any minus sign that is before them. They
// wrap to so many limbs.
static inline void read_limbs(const Lexer *lexer, uint32_t start, unsigned base, const char *what,
                              uint64_t *limbs, unsigned count) {
    String text = lexer->token.text;
    if (start == text.length)
        lexer_fail_expected(lexer, what);
    memset(limbs, 0, count * sizeof *limbs);
    for (uint32_t at = start; at < text.length; at++) {
        unsigned __int128 carry = hex_digit(text.data[at]);
        if (carry >= base)
            lexer_fail_expected(lexer, what);
        for (unsigned i = 0; i < count; i++, carry >>= 64)
            limbs[i] = (uint64_t)(carry += (unsigned __int128)limbs[i] * base);
    }
    bool carries = true;
    for (unsigned i = 0; start && text.data[start - 1] == '-' && i < count; i++) {
        limbs[i] = ~limbs[i] + carries;
        carries &= !limbs[i];
    }
}

static uint64_t read_digits(const Lexer *lexer, uint32_t start, unsigned base, const char *what) {
    uint64_t number;
    read_limbs(lexer, start, base, what, &number, 1);
    return number;
}

bool looking_at_hex_integer(const Lexer *lexer) {
    return lexer->token.kind == TOKEN_WORD && string_starts_with(lexer->token.text, "u0x");
}

void take_limbs(Lexer *lexer, unsigned width, uint64_t *limbs) {
    const Token *token = &lexer->token;
    unsigned count = ir_limb_count(width);
    if (token->kind == TOKEN_INTEGER) {
        limbs[0] = token->number;
        for (unsigned i = 1; i < count; i++)
            limbs[i] = (int64_t)token->number < 0 ? UINT64_MAX : 0;
    } else if (token->kind == TOKEN_NUMBER) {
        read_limbs(lexer, token->text.data[0] == '-', 10, "an integer", limbs, count);
    } else if (looking_at_hex_integer(lexer)) {
        read_limbs(lexer, 3, 16, "an integer", limbs, count);
    } else {
        lexer_fail_expected(lexer, "an integer");
    }
    lexer_next(lexer);
}

uint64_t take_integer(Lexer *lexer) {
    uint64_t number;
    take_limbs(lexer, 64, &number);
    return number;
}

// A tie is left as it is, and so refused: the digits may have lain on either side of it.
static double round_to_16_bits(double value, IrType type) {
    int lowest = 2 - (1 << (ir_float_fields(type).exponent - 1));
    int scale =
        (int)ir_float_fields(type).fraction - (value != 0 ? MAX(ilogb(value), lowest) : lowest);
    double scaled = ldexp(value, scale), nearest = round(scaled);
    return fabs(nearest - scaled) == 0.5 ? value : ldexp(nearest, -scale);
}

// Where the digits and the power of ten are both exact doubles, one operation rounds correctly.
static bool is_short_decimal(const char *digits, const char *end, long exponent, double *value) {
    static const double powers[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    if (end - digits > DBL_DIG || labs(exponent) >= (long)COUNT_OF(powers))
        return false;
    int64_t whole = 0;
    for (const char *at = digits + (*digits == '-' || *digits == '+'); at < end; at++)
        whole = 10 * whole + (*at - '0');
    double size =
        exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
    *value = *digits == '-' ? -size : size;
    return true;
}

// strtod gets the digits without their point, whose spelling depends on the locale.
// The result is a double's bits, but a float is rounded straight from the digits.
static uint64_t read_decimal(const Lexer *lexer, IrType type) {
    const char *at = lexer->token.text.data, *end = at + lexer->token.text.length;
    if (end - at > LONGEST_DECIMAL)
        LEXER_FAIL(lexer, lexer->token.location, "a number has at most %d characters",
                   LONGEST_DECIMAL);
    char digits[LONGEST_DECIMAL + 16], *out = digits;
    if (*at == '-' || *at == '+')
        *out++ = *at++;
    while (hex_digit(*at) < 10)
        *out++ = *at++;
    if (*at != '.' || hex_digit(at[-1]) >= 10)
        lexer_fail_expected(lexer, "a floating-point number");
    long exponent = 0;
    for (at++; hex_digit(*at) < 10; exponent--)
        *out++ = *at++;
    if ((*at | 0x20) == 'e') {
        at += 1 + (at[1] == '-' || at[1] == '+');
        uint32_t start = (uint32_t)(at - lexer->token.text.data);
        if (end - at > LONGEST_EXPONENT)
            lexer_fail_expected(lexer, "a floating-point number");
        exponent += (long)read_digits(lexer, start, 10, "a floating-point number");
    } else if (at != end) {
        lexer_fail_expected(lexer, "a floating-point number");
    }
    double value = 0;
    if (!is_short_decimal(digits, out, exponent, &value) ||
        (type == IR_F32 && value != (float)value)) {
        (void)snprintf(out, 16, "e%ld", exponent);
        value = type == IR_F32 ? strtof(digits, NULL) : strtod(digits, NULL);
    }
    if (isinf(value))
        LEXER_FAIL(lexer, lexer->token.location, "the number is too large for its type");
    if (type == IR_F16 || type == IR_BF16)
        value = round_to_16_bits(value, type);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// False if the double has no exact equal in the narrower format.
static bool narrow(uint64_t *bits, unsigned exponent_bits, unsigned fraction_bits) {
    int top_exponent = (1 << exponent_bits) - 1;
    int exponent = (int)(*bits >> DOUBLE_FRACTION_BITS & DOUBLE_TOP_EXPONENT);
    uint64_t fraction = *bits & low_mask(DOUBLE_FRACTION_BITS);
    unsigned shift = DOUBLE_FRACTION_BITS - fraction_bits;
    if (exponent == DOUBLE_TOP_EXPONENT) {
        exponent = top_exponent;
    } else if (exponent || fraction) {
        exponent += top_exponent / 2 - DOUBLE_BIAS;
        if (exponent >= top_exponent || exponent <= -(int)fraction_bits)
            return false;
        if (exponent <= 0) {
            fraction |= UINT64_C(1) << DOUBLE_FRACTION_BITS;
            shift += (unsigned)(1 - exponent);
            exponent = 0;
        }
    }
    uint64_t sign_and_exponent = *bits >> 63 << exponent_bits | (uint64_t)exponent;
    *bits = sign_and_exponent << fraction_bits | fraction >> shift;
    return !(fraction & low_mask(shift));
}

static uint64_t read_hex(const Lexer *lexer, uint32_t start, uint32_t most_digits) {
    if (lexer->token.text.length > start + most_digits)
        lexer_fail_expected(lexer, "a floating-point number");
    return read_digits(lexer, start, 16, "a floating-point number");
}

// +inf, -qnan, +nan(0x1), +snan(0x1): a payload stands below the quiet bit.
static uint64_t take_special(Lexer *lexer, IrType type) {
    String text = lexer->token.text, name = {text.data + 1, text.length - 1};
    uint64_t quiet = UINT64_C(1) << (ir_float_fields(type).fraction - 1), payload = 0;
    bool signals = string_is(name, "snan"), is_infinite = string_is(name, "inf");
    bool has_payload = signals || string_is(name, "nan");
    if (!has_payload && !is_infinite && !string_is(name, "qnan"))
        lexer_fail_expected(lexer, "a floating-point number");
    lexer_next(lexer);
    if (has_payload) {
        lexer_take(lexer, '(', "'('");
        if (lexer->token.kind != TOKEN_NUMBER || !string_starts_with(lexer->token.text, "0x") ||
            (payload = read_hex(lexer, 2, 16)) >= quiet || (signals && !payload))
            lexer_fail_expected(lexer, "a payload that a NaN of this type can have");
        lexer_next(lexer);
        lexer_take(lexer, ')', "')'");
    }
    uint64_t top = low_mask(ir_float_fields(type).exponent + (text.data[0] == '-'));
    return top << ir_float_fields(type).fraction | (signals || is_infinite ? 0 : quiet) | payload;
}

bool looking_at_float(const Lexer *lexer) {
    return lexer->token.kind == TOKEN_NUMBER ||
           (lexer->token.kind == TOKEN_WORD && string_starts_with(lexer->token.text, "f0x"));
}

uint64_t take_float_bits(Lexer *lexer, IrType type) {
    const Token *token = &lexer->token;
    if (!looking_at_float(lexer))
        lexer_fail_expected(lexer, "a floating-point number");
    uint64_t bits;
    bool exact;
    if (token->kind == TOKEN_WORD) {
        bits = read_hex(lexer, 3, 16);
        exact = 4 * (token->text.length - 3) ==
                1 + ir_float_fields(type).exponent + ir_float_fields(type).fraction;
    } else if (hex_digit(token->text.data[0]) >= 10 && token->text.data[1] >= 'a') {
        return take_special(lexer, type);
    } else if (string_starts_with(token->text, "0xH") || string_starts_with(token->text, "0xR")) {
        bits = read_hex(lexer, 3, 4);
        exact = type == (token->text.data[2] == 'H' ? IR_F16 : IR_BF16);
    } else {
        bits = string_starts_with(token->text, "0x") ? read_hex(lexer, 2, 16)
                                                     : read_decimal(lexer, type);
        exact = type == IR_F64 ||
                narrow(&bits, ir_float_fields(type).exponent, ir_float_fields(type).fraction);
    }
    if (!exact)
        LEXER_FAIL(lexer, token->location, "%.*s is not exactly a value of its type",
                   STRING_ARGS(token->text));
    lexer_next(lexer);
    return bits;
}

// After 0xL the low limb comes first, and after f0x the high one.
void take_fp128(Lexer *lexer, uint64_t limbs[2]) {
    enum { PREFIX = 3, LIMB_DIGITS = 16 };
    String text = lexer->token.text;
    bool is_high_first = string_starts_with(text, "f0x");
    if ((!is_high_first && !string_starts_with(text, "0xL")) ||
        text.length != PREFIX + 2 * LIMB_DIGITS)
        lexer_fail_expected(lexer, "an fp128 in 32 hexadecimal digits");
    limbs[0] = limbs[1] = 0;
    for (unsigned i = 0; i < 2 * LIMB_DIGITS; i++) {
        unsigned digit = hex_digit(text.data[PREFIX + i]);
        if (digit >= 16)
            lexer_fail_expected(lexer, "an fp128 in 32 hexadecimal digits");
        uint64_t *limb = &limbs[i / LIMB_DIGITS ^ is_high_first];
        *limb = *limb << 4 | digit;
    }
    lexer_next(lexer);
}
