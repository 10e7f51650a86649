// The words that stand for a kernel's arguments.
#include "run.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static uint64_t parse_integer(const char *word, const char *text, bool is_signed, unsigned bits) {
    uint64_t most = UINT64_MAX >> (64 - bits), number;
    bool negative = is_signed && *text == '-';
    const char *end = scan_number(text + negative, negative ? most / 2 + 1 : most, &number);
    if (!end || *end)
        fail(STATUS_USAGE, "'%s' is no integer that fits its type", word);
    return negative ? -number : number;
}

static uint64_t half_bits(double value) {
    enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET = 0x7e00, LOWEST = -14, FRACTION_BITS = 10 };
    unsigned sign = signbit(value) ? SIGN : 0;
    if (!(fabs(value) < 65536))
        return sign | (isnan(value) ? QUIET : INFINITE);
    int exponent = fabs(value) < ldexp(1, LOWEST) ? LOWEST : ilogb(value);
    long significand = lrint(ldexp(fabs(value), FRACTION_BITS - exponent));
    return sign | (uint64_t)(((exponent - LOWEST) << FRACTION_BITS) + significand);
}

static uint64_t parse_float(const char *word, const char *text, unsigned bits) {
    char *end;
    double value = strtod(text, &end);
    float single = strtof(text, NULL);
    if (end == text || *end)
        fail(STATUS_USAGE, "'%s' is no floating-point number", word);
    uint64_t result = 0;
    memcpy(&result, bits == 32 ? (void *)&single : (void *)&value, bits == 32 ? 4 : 8);
    return bits == 16 ? half_bits(value) : result;
}

static GfxcArgument parse_typed(const char *word) {
    static const char *const types[] = {
        "i8:", "i16:", "i32:", "i64:", "u8:", "u16:", "u32:", "u64:", "f16:", "f32:", "f64:"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strncmp(word, types[i], strlen(types[i])) != 0)
            continue;
        const char *text = word + strlen(types[i]);
        unsigned bits = (unsigned)strtoul(types[i] + 1, NULL, 10);
        uint64_t value = *word == 'f' ? parse_float(word, text, bits)
                                      : parse_integer(word, text, *word == 'i', bits);
        return (GfxcArgument){GFXC_ARGUMENT_VALUE, memcpy(need(malloc(8)), &value, 8), bits / 8};
    }
    fail(STATUS_USAGE, "'%s' is no kind of argument; --help lists them", word);
}

static GfxcArgument parse_hex(const char *digits) {
    size_t length = strlen(digits);
    if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
        fail(STATUS_USAGE, "hex: needs pairs of hexadecimal digits, not '%s'", digits);
    unsigned char *bytes = need(malloc(length / 2 + 1));
    for (size_t i = 0; i < length; i += 2)
        bytes[i / 2] = (unsigned char)strtoul((char[]){digits[i], digits[i + 1], 0}, NULL, 16);
    return (GfxcArgument){GFXC_ARGUMENT_VALUE, bytes, length / 2};
}

static char *after(char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static GfxcArgument parse_argument(char *word, char **output_path) {
    GfxcArgument argument = {.kind = GFXC_ARGUMENT_BUFFER};
    char *rest;
    if ((rest = after(word, "in:"))) {
        argument.kind = GFXC_ARGUMENT_CONST_BUFFER;
        argument.data = must_read(rest, &argument.size);
    } else if ((rest = after(word, "inout:"))) {
        argument.data = must_read(*output_path = rest, &argument.size);
    } else if ((rest = after(word, "out:"))) {
        char *colon = strrchr(rest, ':');
        if (!colon)
            fail(STATUS_USAGE, "'%s' needs a size: out:FILE:BYTES", word);
        argument.size = parse_number("out:", colon + 1, 0, PTRDIFF_MAX - 1);
        argument.data = need(calloc(argument.size + 1, 1));
        *colon = '\0';
        *output_path = rest;
    } else if ((rest = after(word, "lds:"))) {
        argument.kind = GFXC_ARGUMENT_LDS;
        argument.size = parse_number("lds:", rest, 0, UINT32_MAX);
    } else if ((rest = after(word, "struct:"))) {
        argument.kind = GFXC_ARGUMENT_STRUCT;
        argument.size = parse_number("struct:", rest, 1, UINT32_MAX);
    } else if (strcmp(word, "null") == 0) {
        argument.kind = GFXC_ARGUMENT_NULL;
    } else {
        argument = (rest = after(word, "hex:")) ? parse_hex(rest) : parse_typed(word);
    }
    return argument;
}

static void pad_buffer(GfxcArgument *argument, size_t padding) {
    if (!padding ||
        (argument->kind != GFXC_ARGUMENT_BUFFER && argument->kind != GFXC_ARGUMENT_CONST_BUFFER))
        return;
    argument->data = need(realloc(argument->data, argument->size + padding));
    memset((char *)argument->data + argument->size, 0, padding);
    argument->size += padding;
}

// Takes `FORMAT:WxH:` from the front of the text.
static GfxcImage parse_image_shape(const char *word, char **text) {
    static const char *const orders[] = {[1] = "r", [2] = "rg", [4] = "rgba"};
    static const char *const types[] = {
        [GFXC_CHANNEL_F32] = "32f:",    [GFXC_CHANNEL_F16] = "16f:", [GFXC_CHANNEL_UNORM8] = "8:",
        [GFXC_CHANNEL_UNORM16] = "16:", [GFXC_CHANNEL_U8] = "8ui:",  [GFXC_CHANNEL_U16] = "16ui:",
        [GFXC_CHANNEL_U32] = "32ui:",   [GFXC_CHANNEL_I8] = "8i:",   [GFXC_CHANNEL_I16] = "16i:",
        [GFXC_CHANNEL_I32] = "32i:"};
    for (uint32_t channels = 1; channels <= 4; channels *= 2) {
        char *rest = after(*text, orders[channels]);
        for (unsigned type = 0; rest && type < sizeof types / sizeof *types; type++) {
            uint64_t width, height;
            const char *next = after(rest, types[type]);
            if (next && (next = scan_number(next, UINT32_MAX, &width)) && *next == 'x' &&
                (next = scan_number(next + 1, UINT32_MAX, &height)) && *next == ':') {
                *text += next + 1 - *text;
                return (GfxcImage){sizeof(GfxcImage), .width = (uint32_t)width,
                                   .height = (uint32_t)height, channels, type};
            }
        }
    }
    fail(STATUS_USAGE,
         "'%s' does not start as image:rgba32f:640x480: does; --help lists the formats", word);
}

static GfxcArgument parse_image(char *word, GfxcArgument *buffer, char **output_path) {
    char *rest = after(word, "image:");
    GfxcImage *image = need(malloc(sizeof *image));
    *image = parse_image_shape(word, &rest);
    *buffer = parse_argument(rest, output_path);
    if (buffer->kind != GFXC_ARGUMENT_BUFFER && buffer->kind != GFXC_ARGUMENT_CONST_BUFFER)
        fail(STATUS_USAGE, "'%s' must end in a buffer: in:, inout: or out:", word);
    image->pixels = buffer->data;
    image->size = buffer->size;
    image->writable = buffer->kind == GFXC_ARGUMENT_BUFFER;
    return (GfxcArgument){GFXC_ARGUMENT_IMAGE, image, sizeof *image};
}

static GfxcArgument parse_sampler(char *list) {
    enum { NEAREST = GFXC_EDGE_MIRROR + 1, LINEAR, NORMALIZED };
    static char *const words[] = {"clamp",   "border", "repeat",     "mirror",
                                  "nearest", "linear", "normalized", NULL};
    GfxcSampler *sampler = need(calloc(1, sizeof *sampler));
    sampler->struct_size = sizeof *sampler;
    for (char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        unsigned found = 0;
        while (words[found] && strcmp(words[found], word) != 0)
            found++;
        if (!words[found])
            fail(STATUS_USAGE, "a sampler cannot be '%s'; --help lists the words", word);
        sampler->edge = found < NEAREST ? found : sampler->edge;
        sampler->linear |= found == LINEAR;
        sampler->normalized |= found == NORMALIZED;
    }
    return (GfxcArgument){GFXC_ARGUMENT_SAMPLER, sampler, sizeof *sampler};
}

GfxcArgument parse_word(char *word, size_t padding, GfxcArgument *contents, char **output_path) {
    if (after(word, "image:"))
        return parse_image(word, contents, output_path);
    char *list = after(word, "sampler:");
    GfxcArgument argument = list ? parse_sampler(list) : parse_argument(word, output_path);
    size_t size = argument.size;
    pad_buffer(&argument, padding);
    *contents = (GfxcArgument){argument.kind, argument.data, size};
    return argument;
}
