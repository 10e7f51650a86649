// Images of one level, whose pixels lie row after row.
#ifndef GFXC_EMU_MEMORY_IMAGES_H
#define GFXC_EMU_MEMORY_IMAGES_H

#include "emu/memory/buffer_formats.h"
#include "isa/codec/image.h"

enum { IMAGE_RESOURCE_DWORDS = 8 };

enum { AXES = 3 };

typedef struct Image {
    uint64_t address;
    ImageDimension dimension;
    uint32_t sizes[AXES]; // the last is the depth, or the count of layers
    uint32_t pitch;       // pixels from one row to the next
    ElementFormat format;
} Image;

// The fields of a sampler, which every generation has in the same places.
enum { SAMPLER_AXIS_SHIFT = 3, SAMPLER_COMPARISON_SHIFT = 12 }; // of its first dword
enum { SAMPLER_UNNORMALIZED = 1 << 15, SAMPLER_TRUNCATES = 1 << 27 };
enum { SAMPLER_MAGNIFY_SHIFT = 20, SAMPLER_MINIFY_SHIFT = 22 }; // of its third
enum { SAMPLER_BORDER_SHIFT = 30 };                             // of its fourth
enum { EDGE_REPEAT, EDGE_MIRROR, EDGE_CLAMP, EDGE_BORDER = 6 };

// image_resources.c. The first faults on what it does not support. The second is for a 2D image
// with no gaps between its rows.
Image emu_read_image_resource(Wave *wave, const IsaInst *inst);
void emu_write_image_resource(Generation generation, const Image *image,
                              uint32_t resource[IMAGE_RESOURCE_DWORDS]);
// On gfx9 an instruction says only whether its address has a layer, and the resource says the rest.
ImageDimension emu_gfx9_image_dimension(const Wave *wave, const IsaInst *inst);

// image_arguments.c. These return the address of what a kernel's argument points at.
uint64_t emu_map_image(Machine *machine, const GfxcImage *given, size_t argument);
uint64_t emu_map_sampler(Machine *machine, const GfxcSampler *given, size_t argument);

// images.c
bool emu_prepare_image(Step *step);

#endif
