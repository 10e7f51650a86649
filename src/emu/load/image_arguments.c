// Describes images and samplers to a kernel, as the HSA runtime does.
#include "emu/memory/images.h"

#include <stdio.h>

enum { LARGEST_SIDE = 16384 };

// What the device library reads. The type and the order have HSA's numbers.
typedef struct ImageObject {
    uint32_t resource[IMAGE_RESOURCE_DWORDS];
    uint32_t channel_type, channel_order, width, unused;
} ImageObject;

static const struct {
    Channel channel;
    uint8_t hsa_number;
} channel_types[] = {[GFXC_CHANNEL_F32] = {{CHANNEL_REAL, 4}, 15},
                     [GFXC_CHANNEL_F16] = {{CHANNEL_REAL, 2}, 14},
                     [GFXC_CHANNEL_UNORM8] = {{CHANNEL_UNORM, 1}, 2},
                     [GFXC_CHANNEL_UNORM16] = {{CHANNEL_UNORM, 2}, 3},
                     [GFXC_CHANNEL_U8] = {{CHANNEL_UINT, 1}, 11},
                     [GFXC_CHANNEL_U16] = {{CHANNEL_UINT, 2}, 12},
                     [GFXC_CHANNEL_U32] = {{CHANNEL_UINT, 4}, 13},
                     [GFXC_CHANNEL_I8] = {{CHANNEL_SINT, 1}, 8},
                     [GFXC_CHANNEL_I16] = {{CHANNEL_SINT, 2}, 9},
                     [GFXC_CHANNEL_I32] = {{CHANNEL_SINT, 4}, 10}};

static void copy_struct(Machine *machine, void *zeroed, size_t size, const size_t *given,
                        size_t argument) {
    if (!given || *given < sizeof *given)
        REFUSE_LAUNCH(machine, "argument %zu has no data, or its struct_size is not set", argument);
    memcpy(zeroed, given, MIN(*given, size));
}

static uint64_t map_object(Machine *machine, const void *object, size_t size, size_t argument) {
    char name[32];
    snprintf(name, sizeof name, "argument %zu", argument);
    return emu_map_copy(machine, object, size, name);
}

uint64_t emu_map_image(Machine *machine, const GfxcImage *given, size_t argument) {
    static const uint8_t hsa_orders[] = {[1] = 1, [2] = 3, [4] = 8};
    GfxcImage known = {0};
    copy_struct(machine, &known, sizeof known, (const size_t *)given, argument);
    if (known.width - 1 >= LARGEST_SIDE || known.height - 1 >= LARGEST_SIDE)
        REFUSE_LAUNCH(machine, "argument %zu: an image's sides are 1 to %d", argument,
                      LARGEST_SIDE);
    if (known.channels > 4 || !hsa_orders[known.channels] ||
        (unsigned)known.type >= COUNT_OF(channel_types))
        REFUSE_LAUNCH(machine,
                      "argument %zu: an image has 1, 2 or 4 channels, of a GfxcChannelType",
                      argument);
    Image image = {.sizes = {known.width, known.height, 1},
                   .format = {(uint8_t)known.channels, channel_types[known.type].channel,
                              selectors_in_order(known.channels)}};
    size_t size = (size_t)known.width * known.height * known.channels * image.format.channel.size;
    if (known.size != size || !known.pixels)
        REFUSE_LAUNCH(machine, "argument %zu: the image needs %zu bytes, and has %zu", argument,
                      size, known.pixels ? known.size : 0);
    char name[32];
    snprintf(name, sizeof name, "the image of argument %zu", argument);
    image.address =
        emu_map_region(machine->arena, &machine->space, known.pixels, size, known.writable, name);
    ImageObject object = {.channel_type = channel_types[known.type].hsa_number,
                          .channel_order = hsa_orders[known.channels],
                          .width = known.width};
    emu_write_image_resource(machine->target.generation, &image, object.resource);
    return map_object(machine, &object, sizeof object, argument);
}

uint64_t emu_map_sampler(Machine *machine, const GfxcSampler *given, size_t argument) {
    static const uint8_t edges[] = {[GFXC_EDGE_CLAMP] = EDGE_CLAMP,
                                    [GFXC_EDGE_BORDER] = EDGE_BORDER,
                                    [GFXC_EDGE_REPEAT] = EDGE_REPEAT,
                                    [GFXC_EDGE_MIRROR] = EDGE_MIRROR};
    GfxcSampler known = {0};
    copy_struct(machine, &known, sizeof known, (const size_t *)given, argument);
    if ((unsigned)known.edge >= COUNT_OF(edges))
        REFUSE_LAUNCH(machine, "argument %zu: the sampler's edge is no GfxcEdge", argument);
    uint32_t edge = edges[known.edge], words[4] = {0};
    words[0] = edge | edge << SAMPLER_AXIS_SHIFT | (known.normalized ? 0 : SAMPLER_UNNORMALIZED);
    words[2] = known.linear ? 1 << SAMPLER_MAGNIFY_SHIFT | 1 << SAMPLER_MINIFY_SHIFT : 0;
    return map_object(machine, words, sizeof words, argument);
}
