// The numbers by which typed buffer accesses and resources name the format of an element.
#ifndef GFXC_ISA_BUFFER_FORMATS_H
#define GFXC_ISA_BUFFER_FORMATS_H

#include "isa/processor.h"

// What the hardware calls a data format.
typedef struct BufferLayout {
    char name[12];
    uint8_t channels, channel_size; // 0 where the fields are not whole bytes
    uint8_t numbers[2];             // the set of its number formats before gfx11, and since
} BufferLayout;

enum { BUFFER_LAYOUT_COUNT = 14 };
extern const BufferLayout isa_buffer_layouts[BUFFER_LAYOUT_COUNT];

// The code of a row of that table with a number format, or 0 if the generation lacks the pair.
unsigned isa_buffer_format_code(Generation generation, unsigned layout, unsigned number);

#endif
