// A kernel descriptor's fields, and their encoding, for the compiler and the assembler alike.
#ifndef GFXC_OBJECT_DESCRIPTOR_H
#define GFXC_OBJECT_DESCRIPTOR_H

#include "isa/processor.h"

enum { DESCRIPTOR_SIZE = 64, DESCRIPTOR_ENTRY_OFFSET = 16 };

typedef enum DescriptorField {
#define FIELD(enumerator, ...) KD_##enumerator,
#include "object/descriptor_fields.def"
#undef FIELD
    DESCRIPTOR_FIELD_COUNT
} DescriptorField;

typedef struct DescriptorRow {
    char name[46];
    uint16_t position;
    uint8_t width, owners;
} DescriptorRow;

extern const DescriptorRow descriptor_fields[DESCRIPTOR_FIELD_COUNT];

bool descriptor_has(const Target *target, DescriptorField field);
unsigned descriptor_width(const Target *target, DescriptorField field);
// Takes a value for each field, and passes over those that the target lacks. Returns null, or what
// doesn't fit.
const char *descriptor_encode(const Target *target, const uint32_t *values,
                              uint8_t zeroed[DESCRIPTOR_SIZE]);

#endif
