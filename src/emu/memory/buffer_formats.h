// The elements that formatted and typed buffer instructions convert, to and from registers.
#ifndef GFXC_EMU_MEMORY_BUFFER_FORMATS_H
#define GFXC_EMU_MEMORY_BUFFER_FORMATS_H

#include "emu/machine.h"
#include "emu/memory/channels.h"

enum { ELEMENT_CHANNELS = 4 };
enum { SELECT_ONE = 1, SELECT_FIRST = 4, IN_ORDER = 07654, SELECTORS_MASK = 07777 };

typedef struct ElementFormat {
    uint8_t channels;
    Channel channel;
    uint16_t selectors; // three bits for each register: the channel or the constant that it gets
} ElementFormat;

// The channels that are lacking are 0, but for alpha.
static inline uint16_t selectors_in_order(unsigned channels) {
    uint16_t present = (uint16_t)low_mask(3U * channels);
    return (IN_ORDER & present) | (SELECT_ONE << 9 & ~present);
}

// It has no channels if there is no such format. On gfx9 the code is the ChannelNumber above four
// bits for the layout.
ElementFormat emu_format_numbered(Generation generation, unsigned code);
// The instruction's own, if it is typed, or else its resource's.
ElementFormat emu_buffer_format(Wave *wave, const Step *step);
// `element` is null for one that is out of range.
void emu_unpack_element(ElementFormat format, const Access *access, const uint8_t *element,
                        uint32_t *registers);
void emu_pack_element(ElementFormat format, const Access *access, const uint32_t *registers,
                      uint8_t *element);

#endif
