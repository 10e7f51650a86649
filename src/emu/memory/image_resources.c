// The bits of an image's resource, which differ between generations.
#include "emu/memory/images.h"

// Bits are numbered through the whole resource.
typedef struct Bits {
    uint8_t first, count;
} Bits;

static const Bits address_bits = {0, 40}, selector_bits = {96, 12}, tiling_bits = {116, 5},
                  type_bits = {124, 4};
enum { ADDRESS_SHIFT = 8, FIRST_IMAGE_TYPE = 8 }; // the types then follow ImageDimension

// Sizes are held less one.
typedef struct Layout {
    Bits format, number; // the second is gfx9's ChannelNumber
    Bits width, height, last_level, depth;
    Bits pitch;           // of a linear image. From gfx10 on, only one with no depth has it
    uint16_t row_granule; // in bytes, for a linear image that has no pitch
} Layout;

static const Layout *layout_of(Generation generation) {
    static const Layout gfx9 = {{52, 6},  {58, 4},   {64, 14},  {78, 14},
                                {112, 4}, {128, 13}, {141, 16}, 256},
                        gfx10 = {{52, 9},  {0},       {62, 14},  {78, 14},
                                 {112, 4}, {128, 13}, {128, 14}, 256},
                        gfx11 = {{52, 8},  {0},       {62, 14},  {78, 14},
                                 {112, 4}, {128, 13}, {128, 14}, 256},
                        gfx12 = {{49, 8},  {0},       {62, 16},  {78, 16},
                                 {111, 5}, {128, 14}, {128, 16}, 128};
    return generation < GEN_GFX10    ? &gfx9
           : generation == GEN_GFX10 ? &gfx10
           : generation == GEN_GFX11 ? &gfx11
                                     : &gfx12;
}

static uint64_t get(const uint32_t *resource, Bits bits) {
    uint64_t pair;
    memcpy(&pair, resource + bits.first / 32, sizeof pair);
    return pair >> bits.first % 32 & low_mask(bits.count);
}

static void put(uint32_t *resource, Bits bits, uint64_t value) {
    uint64_t pair;
    memcpy(&pair, resource + bits.first / 32, sizeof pair);
    pair |= (value & low_mask(bits.count)) << bits.first % 32;
    memcpy(resource + bits.first / 32, &pair, sizeof pair);
}

static const uint32_t *resource_of(const Wave *wave, const IsaInst *inst) {
    return wave->scalars + inst->srcs[IMAGE_SRC_RESOURCE].reg;
}

ImageDimension emu_gfx9_image_dimension(const Wave *wave, const IsaInst *inst) {
    bool has_layer = isa_image_dimension(inst) >= DIMENSION_CUBE;
    switch (get(resource_of(wave, inst), type_bits) - FIRST_IMAGE_TYPE) {
    case DIMENSION_1D:
    case DIMENSION_1D_ARRAY: return has_layer ? DIMENSION_1D_ARRAY : DIMENSION_1D;
    case DIMENSION_3D: return DIMENSION_3D;
    default: return has_layer ? DIMENSION_2D_ARRAY : DIMENSION_2D;
    }
}

static ElementFormat read_format(Wave *wave, const uint32_t *resource) {
    enum { GFX9_LAYOUTS = 16 };
    Generation generation = wave->machine->target.generation;
    const Layout *layout = layout_of(generation);
    unsigned code = (unsigned)get(resource, layout->format);
    ElementFormat format = {0};
    if (generation >= GEN_GFX10 || code < GFX9_LAYOUTS)
        format =
            emu_format_numbered(generation, get(resource, layout->number) * GFX9_LAYOUTS + code);
    if (!format.channels)
        emu_fault(wave, NO_LANE, "the emulator does not support this image's format");
    format.selectors = (uint16_t)get(resource, selector_bits);
    return format;
}

// Only image instructions know where a tiled image has its pixels, so any order will do that takes
// no more room.
static uint32_t read_pitch(Generation generation, const uint32_t *resource, const Image *image,
                           bool has_depth) {
    const Layout *layout = layout_of(generation);
    if (get(resource, tiling_bits))
        return image->sizes[0];
    uint32_t given =
        has_depth && generation >= GEN_GFX10 ? 0 : (uint32_t)get(resource, layout->pitch);
    unsigned pixel_size = (unsigned)image->format.channels * image->format.channel.size;
    return given
               ? given + 1
               : (uint32_t)align_up(image->sizes[0] * pixel_size, layout->row_granule) / pixel_size;
}

Image emu_read_image_resource(Wave *wave, const IsaInst *inst) {
    Generation generation = wave->machine->target.generation;
    const Layout *layout = layout_of(generation);
    const uint32_t *resource = resource_of(wave, inst);
    if (get(resource, type_bits) < FIRST_IMAGE_TYPE)
        emu_fault(wave, NO_LANE, "its resource describes no image");
    ImageDimension dimension = (ImageDimension)(get(resource, type_bits) - FIRST_IMAGE_TYPE);
    if (dimension == DIMENSION_CUBE || dimension >= DIMENSION_2D_MSAA ||
        get(resource, layout->last_level))
        emu_fault(wave, NO_LANE,
                  "the emulator supports no cubes, and no images of several samples or levels");
    bool has_depth = dimension >= DIMENSION_3D;
    Image image = {get(resource, address_bits) << ADDRESS_SHIFT,
                   dimension,
                   {(uint32_t)get(resource, layout->width) + 1,
                    (uint32_t)get(resource, layout->height) + 1,
                    has_depth ? (uint32_t)get(resource, layout->depth) + 1 : 1},
                   .format = read_format(wave, resource)};
    image.pitch = read_pitch(generation, resource, &image, has_depth);
    return image;
}

static unsigned code_of(Generation generation, ElementFormat wanted) {
    for (unsigned code = 0;; code++) {
        ElementFormat format = emu_format_numbered(generation, code);
        if (format.channels == wanted.channels && format.channel.size == wanted.channel.size &&
            format.channel.number == wanted.channel.number)
            return code;
    }
}

void emu_write_image_resource(Generation generation, const Image *image,
                              uint32_t resource[IMAGE_RESOURCE_DWORDS]) {
    enum { GFX9_NUMBER_SHIFT = 4, SOME_TILING = 1 };
    const Layout *layout = layout_of(generation);
    unsigned code = code_of(generation, image->format);
    memset(resource, 0, IMAGE_RESOURCE_DWORDS * sizeof *resource);
    put(resource, address_bits, image->address >> ADDRESS_SHIFT);
    put(resource, layout->format,
        generation < GEN_GFX10 ? code & low_mask(GFX9_NUMBER_SHIFT) : code);
    put(resource, layout->number, code >> GFX9_NUMBER_SHIFT);
    put(resource, layout->width, image->sizes[0] - 1);
    put(resource, layout->height, image->sizes[1] - 1);
    put(resource, selector_bits, image->format.selectors);
    put(resource, tiling_bits, SOME_TILING);
    put(resource, type_bits, FIRST_IMAGE_TYPE + DIMENSION_2D);
}
