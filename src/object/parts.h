// What the files of this folder share.
#ifndef GFXC_OBJECT_PARTS_H
#define GFXC_OBJECT_PARTS_H

#include "object/descriptor.h"
#include "object/object.h"

// The sections that every module has, though they may be empty. Named ones follow.
enum { SECTION_TEXT, SECTION_RODATA, SECTION_RELRO, SECTION_DATA, SECTION_BSS, USUAL_SECTIONS };

typedef struct ObjectSection {
    String name;
    bool is_code, is_writable;
    uint32_t alignment;
    uint64_t size;
    uint32_t relocation_count;
    bool is_debug;
    IndexVector symbols; // in order
    ObjectElf elf;       // if it is made of whole sections
} ObjectSection;

// What follows the last instruction, so that prefetching stays within the segment.
typedef struct CodePadding {
    uint32_t word, alignment, size;
} CodePadding;

typedef struct ObjectLayout {
    ObjectModule *module;
    VECTOR(ObjectSection) sections;
    CodePadding padding; // zeros if there is none
} ObjectLayout;

// sections.c
void object_place_sections(ObjectLayout *layout);

// layout.c
enum { MOST_SECTIONS = 4096 };
void object_place(ObjectLayout *layout, uint32_t index, uint32_t section_index); // at its end
void object_copy_section(const ObjectLayout *layout, uint32_t index, char *zeroed);

// code.c. That of a pair is its first half's.
uint32_t object_size_in_words(const MirFunction *function, MirInst *const *inst);

// align.c. What a loop's header should be aligned to, if it would start at `start`; in dwords.
uint32_t object_loop_alignment(const MirFunction *function, uint32_t header, uint32_t start);

// relax.c. Leaves no branch too far from its target.
// `block_starts` has where each block starts, and then the end, in dwords.
void object_relax_branches(MirFunction *function, const uint32_t *block_starts);
// Leaves none at the distance that FEATURE_BRANCH_DISTANCE_BUG gets wrong.
void object_pad_branches(MirFunction *function);

// descriptor.c. The first returns null, or what doesn't fit.
const char *object_encode_descriptor(const ObjectSymbol *kernel, uint8_t zeroed[DESCRIPTOR_SIZE]);
void object_print_descriptor(Buffer *out, const ObjectSymbol *kernel);

// dwarf.c
void object_add_debug_sections(ObjectModule *module); // if any function has lines
SourceFile object_source_file(const ObjectModule *module, uint32_t file);

// metadata.c
void object_write_metadata(Buffer *out, const ObjectModule *module, bool as_yaml);
void object_print_target(Buffer *out, const ObjectModule *module);

// assembly.c
void object_print_name(Buffer *out, const ObjectSymbol *symbol);
void object_print_addend(Buffer *out, int64_t addend);
void object_write_assembly(const ObjectLayout *layout, Buffer *out);

// relocatable.c and linked.c
void object_write_relocatable(const ObjectLayout *layout, Buffer *out);
void object_write_linked(const ObjectLayout *layout, Buffer *out);

#endif
