#include "emu/buffer_formats.h"

#include "emu/floats.h"

typedef enum Number { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, REAL = 7 } Number;

enum { SELECT_ONE = 1, SELECT_FIRST = 4, IN_ORDER = 07654, SELECTORS_MASK = 07777 };
enum { RESOURCE_FORMAT_SHIFT = 12 };

// Sets of Numbers.
enum { FIXED = 0x3f, ANY = FIXED | 1 << REAL, WIDE = 1 << UINT | 1 << SINT | 1 << REAL };

// gfx9 has a field for the row, from 1, and one for the Number. Later generations count through the
// pairs that exist. A row with no channels has fields that are not whole bytes.
static const struct {
    uint8_t channels, channel_size;
    uint8_t numbers[2]; // before gfx11, and since
} layouts[] = {{1, 1, {FIXED, FIXED}},   {1, 2, {ANY, ANY}},    {2, 1, {FIXED, FIXED}},
               {1, 4, {WIDE, WIDE}},     {2, 2, {ANY, ANY}},    {0, 0, {ANY, 1 << REAL}},
               {0, 0, {ANY, 1 << REAL}}, {0, 0, {FIXED, 0x33}}, {0, 0, {FIXED, FIXED}},
               {4, 1, {FIXED, FIXED}},   {2, 4, {WIDE, WIDE}},  {4, 2, {ANY, ANY}},
               {3, 4, {WIDE, WIDE}},     {4, 4, {WIDE, WIDE}}};

// It has no channels if there is no such format.
static ElementFormat format_numbered(Generation generation, unsigned code) {
    for (unsigned row = 0, counted = 1; row < COUNT_OF(layouts); row++) {
        FOR_EACH_LANE (number, layouts[row].numbers[generation >= GEN_GFX11]) {
            if (code == (generation < GEN_GFX10 ? number << 4 | (row + 1) : counted++))
                return (ElementFormat){layouts[row].channels, layouts[row].channel_size,
                                       (uint8_t)number};
        }
    }
    return (ElementFormat){0};
}

static unsigned resource_format(Generation generation, uint32_t last_dword) {
    unsigned field = last_dword >> RESOURCE_FORMAT_SHIFT & (generation >= GEN_GFX11 ? 63 : 127);
    return generation < GEN_GFX10 ? (field & 7) << 4 | field >> 3 : field;
}

ElementFormat emu_buffer_format(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    Generation generation = wave->machine->target.generation;
    uint32_t last_dword = wave->scalars[inst->srcs[3].reg + 3];
    bool is_typed = isa_is_typed_buffer_access(inst->opcode);
    unsigned code = is_typed ? inst->fields.control : resource_format(generation, last_dword);
    ElementFormat format = format_numbered(generation, code);
    if (!format.channels)
        emu_fault(wave, NO_LANE, "the emulator does not support the buffer format %u", code);
    format.selectors = (uint16_t)(last_dword & SELECTORS_MASK);
    uint16_t present = (uint16_t)low_mask(3U * format.channels);
    if (is_typed)
        format.selectors = (IN_ORDER & present) | (SELECT_ONE << 9 & ~present);
    if (step->access.kind == ACCESS_STORE &&
        (step->access.channels < format.channels || (format.selectors ^ IN_ORDER) & present))
        emu_fault(wave, NO_LANE,
                  "the emulator supports a formatted store only of all the channels, in order");
    return format;
}

static bool holds_integers(ElementFormat format) {
    return format.number == UINT || format.number == SINT;
}

static bool is_signed(ElementFormat format) {
    return format.number & 1;
}

static double largest(ElementFormat format) {
    return (double)low_mask(8U * format.channel_size - is_signed(format));
}

static FloatMode float_mode(bool is_half) {
    return (FloatMode){.format = is_half ? FLOAT_HALF : FLOAT_SINGLE};
}

static double channel_value(ElementFormat format, const uint8_t *element, unsigned channel) {
    uint32_t bits = 0;
    if (element && channel < format.channels)
        memcpy(&bits, element + (size_t)channel * format.channel_size, format.channel_size);
    if (format.number == REAL)
        return emu_float_widen(float_mode(format.channel_size == 2), bits);
    double value = is_signed(format) ? (double)sign_extend(bits, 8U * format.channel_size) : bits;
    return format.number <= SNORM ? fmax(value / largest(format), -1) : value;
}

void emu_unpack_element(ElementFormat format, const Access *access, const uint8_t *element,
                        uint32_t *registers) {
    unsigned size = access->has_halves ? 2 : 4;
    for (unsigned i = 0; i < access->channels; i++) {
        unsigned selector = format.selectors >> 3 * i & 7;
        double value = selector >= SELECT_FIRST
                           ? channel_value(format, element, selector - SELECT_FIRST)
                           : selector == SELECT_ONE;
        uint32_t bits = holds_integers(format)
                            ? (uint32_t)(int64_t)value
                            : (uint32_t)emu_float_narrow(float_mode(access->has_halves), value);
        memcpy((uint8_t *)registers + (size_t)i * size, &bits, size);
    }
}

static uint32_t channel_bits(ElementFormat format, double value) {
    if (format.number == REAL)
        return (uint32_t)emu_float_narrow(float_mode(format.channel_size == 2), value);
    double most = largest(format), least = is_signed(format) ? -most - (format.number != SNORM) : 0;
    value = isnan(value) ? 0 : format.number <= SNORM ? value * most : value;
    return (uint32_t)(int64_t)rint(fmin(fmax(value, least), most));
}

void emu_pack_element(ElementFormat format, const Access *access, const uint32_t *registers,
                      uint8_t *element) {
    unsigned size = access->has_halves ? 2 : 4;
    for (unsigned i = 0; i < format.channels; i++) {
        uint32_t bits = 0;
        memcpy(&bits, (const uint8_t *)registers + (size_t)i * size, size);
        double value = !holds_integers(format) ? emu_float_widen(float_mode(size == 2), bits)
                       : is_signed(format)     ? (double)sign_extend(bits, 8 * size)
                                               : bits;
        bits = channel_bits(format, value);
        memcpy(element + (size_t)i * format.channel_size, &bits, format.channel_size);
    }
}
