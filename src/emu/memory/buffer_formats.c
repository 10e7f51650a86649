#include "emu/memory/buffer_formats.h"

#include "isa/buffer_formats.h"

enum { RESOURCE_FORMAT_SHIFT = 12 };

ElementFormat emu_format_numbered(Generation generation, unsigned code) {
    for (unsigned row = 0; row < BUFFER_LAYOUT_COUNT; row++) {
        const BufferLayout *layout = &isa_buffer_layouts[row];
        FOR_EACH_LANE (number, layout->numbers[generation >= GEN_GFX11]) {
            if (code == isa_buffer_format_code(generation, row, number))
                return (ElementFormat){layout->channels, {(uint8_t)number, layout->channel_size}};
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
    ElementFormat format = emu_format_numbered(generation, code);
    if (!format.channels)
        emu_fault(wave, NO_LANE, "the emulator does not support the buffer format %u", code);
    format.selectors = (uint16_t)(last_dword & SELECTORS_MASK);
    uint16_t present = (uint16_t)low_mask(3U * format.channels);
    if (is_typed)
        format.selectors = selectors_in_order(format.channels);
    if (step->access.kind == ACCESS_STORE &&
        (step->access.channels < format.channels || (format.selectors ^ IN_ORDER) & present))
        emu_fault(wave, NO_LANE,
                  "the emulator supports a formatted store only of all the channels, in order");
    return format;
}

static double channel_value(ElementFormat format, const uint8_t *element, unsigned index) {
    uint32_t bits = 0;
    if (element && index < format.channels)
        memcpy(&bits, element + (size_t)index * format.channel.size, format.channel.size);
    return emu_channel_value(format.channel, bits);
}

void emu_unpack_element(ElementFormat format, const Access *access, const uint8_t *element,
                        uint32_t *registers) {
    unsigned size = access->has_halves ? 2 : 4;
    for (unsigned i = 0; i < access->channels; i++) {
        unsigned selector = format.selectors >> 3 * i & 7;
        double value = selector >= SELECT_FIRST
                           ? channel_value(format, element, selector - SELECT_FIRST)
                           : selector == SELECT_ONE;
        uint32_t bits = emu_register_bits(format.channel, access->has_halves, value);
        memcpy((uint8_t *)registers + (size_t)i * size, &bits, size);
    }
}

void emu_pack_element(ElementFormat format, const Access *access, const uint32_t *registers,
                      uint8_t *element) {
    unsigned size = access->has_halves ? 2 : 4;
    for (unsigned i = 0; i < format.channels; i++) {
        uint32_t bits = 0;
        memcpy(&bits, (const uint8_t *)registers + (size_t)i * size, size);
        double value = emu_register_value(format.channel, access->has_halves, bits);
        bits = emu_channel_bits(format.channel, value);
        memcpy(element + (size_t)i * format.channel.size, &bits, format.channel.size);
    }
}
