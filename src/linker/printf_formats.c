// Each object numbers its OpenCL printf formats from 1, and has the numbers in its code. Linked
// with a second such object, it would print that one's formats. HIP's all have the number 0, and a
// hash.
#include "linker/linker.h"

#include <elf.h>

// Of a MessagePack array or string, whose first byte says how many more hold its length.
static void skip_header(String *pack) {
    enum { STRING_8 = 0xd9, STRING_16, STRING_32, ARRAY_16, ARRAY_32 };
    static const uint8_t length_sizes[UINT8_MAX + 1] = {
        [STRING_8] = 1, [STRING_16] = 2, [STRING_32] = 4, [ARRAY_16] = 2, [ARRAY_32] = 4};
    if (pack->length)
        string_take_bytes(pack, 1U + length_sizes[(uint8_t)pack->data[0]]);
}

static bool has_numbered_formats(const ObjectSymbol *section) {
    static const char key[] = "\255amdhsa.printf"; // with its header
    if (section->kind != OBJECT_SECTION || section->elf.type != SHT_NOTE || !section->bytes)
        return false;
    String rest = {section->bytes, (uint32_t)section->size};
    while (rest.length && !string_take(&rest, key))
        string_take_bytes(&rest, 1);
    skip_header(&rest); // the list's
    skip_header(&rest); // and its first format's
    return rest.length && rest.data[0] >= '1' && rest.data[0] <= '9';
}

void check_printf_formats(const Resolution *resolution) {
    const LinkFile *first = NULL;
    FOR_EACH (const uint32_t, index, resolution->order) {
        const LinkFile *file = &resolution->files[*index];
        FOR_EACH (const ObjectSymbol, section, file->object.symbols) {
            if (first == file || !has_numbered_formats(section))
                continue;
            if (first)
                diag_fail(resolution->arena->diag, section->location,
                          "only one object may call OpenCL's printf, and %s does too", first->name);
            first = file;
        }
    }
}
