#include "isa/buffer_formats.h"

#include "base/bits.h"

// Sets of number formats: UNORM, SNORM, USCALED, SSCALED, UINT, SINT, a reserved one and FLOAT.
enum { NORMS = 0x03, INTEGERS = 0x30, FIXED = 0x3f, REAL = 0x80 };
enum { ANY = FIXED | REAL, WIDE = INTEGERS | REAL };

const BufferLayout isa_buffer_layouts[] = {
    {"8", 1, 1, {FIXED, FIXED}},          {"16", 1, 2, {ANY, ANY}},
    {"8_8", 2, 1, {FIXED, FIXED}},        {"32", 1, 4, {WIDE, WIDE}},
    {"16_16", 2, 2, {ANY, ANY}},          {"10_11_11", 0, 0, {ANY, REAL}},
    {"11_11_10", 0, 0, {ANY, REAL}},      {"10_10_10_2", 0, 0, {FIXED, NORMS | INTEGERS}},
    {"2_10_10_10", 0, 0, {FIXED, FIXED}}, {"8_8_8_8", 4, 1, {FIXED, FIXED}},
    {"32_32", 2, 4, {WIDE, WIDE}},        {"16_16_16_16", 4, 2, {ANY, ANY}},
    {"32_32_32", 3, 4, {WIDE, WIDE}},     {"32_32_32_32", 4, 4, {WIDE, WIDE}}};

// gfx9 has a field for the row, from 1, and one for the number. Later generations count through the
// pairs that exist.
unsigned isa_buffer_format_code(Generation generation, unsigned layout, unsigned number) {
    unsigned era = generation >= GEN_GFX11, numbers = isa_buffer_layouts[layout].numbers[era];
    if (!(numbers >> number & 1))
        return 0;
    if (generation < GEN_GFX10)
        return number << 4 | (layout + 1);
    unsigned code = 1 + population(numbers & low_mask(number));
    for (unsigned row = 0; row < layout; row++)
        code += population(isa_buffer_layouts[row].numbers[era]);
    return code;
}
