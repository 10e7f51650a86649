#include "object/descriptor.h"

#include "base/bits.h"

// Where the descriptor's words start, in bits.
enum {
    GROUP_SIZE = 0 * 8,
    PRIVATE_SIZE = 4 * 8,
    KERNARG_SIZE = 8 * 8,
    RSRC3 = 44 * 8,
    RSRC1 = 48 * 8,
    RSRC2 = 52 * 8,
    PROPERTIES = 56 * 8,
    PRELOAD = 58 * 8,
    COUNTED = DESCRIPTOR_SIZE * 8
};

typedef enum Owners {
    OWNERS_ALL,
    OWNERS_SCRATCH_SET_UP,
    OWNERS_SCRATCH_ARCHITECTED,
    OWNERS_PRELOADING,
    OWNERS_UNIFIED_AGPRS,
    OWNERS_IEEE_MODE,
    OWNERS_WORKGROUP_PROCESSORS,
    OWNERS_FROM_GFX10,
    OWNERS_GFX10_AND_GFX11,
    OWNERS_FROM_GFX11,
    OWNERS_FROM_GFX12,
    OWNERS_GFX1250
} Owners;

const DescriptorRow descriptor_fields[DESCRIPTOR_FIELD_COUNT] = {
#define FIELD(enumerator, name, position, width, owners) {name, position, width, OWNERS_##owners},
#include "object/descriptor_fields.def"
};

bool descriptor_has(const Target *target, DescriptorField field) {
    Generation generation = target->generation;
    switch (descriptor_fields[field].owners) {
    case OWNERS_SCRATCH_SET_UP: return !target_has(target, FEATURE_ARCHITECTED_SCRATCH);
    case OWNERS_SCRATCH_ARCHITECTED: return target_has(target, FEATURE_ARCHITECTED_SCRATCH);
    case OWNERS_PRELOADING: return target_has(target, FEATURE_KERNARG_PRELOAD);
    case OWNERS_UNIFIED_AGPRS: return target_has(target, FEATURE_UNIFIED_AGPRS);
    case OWNERS_IEEE_MODE: return target_has(target, FEATURE_IEEE_MODE);
    case OWNERS_WORKGROUP_PROCESSORS: return generation >= GEN_GFX10 && generation != GEN_GFX1250;
    case OWNERS_FROM_GFX10: return generation >= GEN_GFX10;
    case OWNERS_GFX10_AND_GFX11: return generation == GEN_GFX10 || generation == GEN_GFX11;
    case OWNERS_FROM_GFX11: return generation >= GEN_GFX11;
    case OWNERS_FROM_GFX12: return generation >= GEN_GFX12;
    case OWNERS_GFX1250: return generation == GEN_GFX1250;
    default: return true;
    }
}

unsigned descriptor_width(const Target *target, DescriptorField field) {
    if ((field == KD_USER_SGPR_COUNT && target->generation == GEN_GFX1250) ||
        (field == KD_INST_PREF_SIZE && target->generation == GEN_GFX11))
        return 6;
    return descriptor_fields[field].width;
}

static void put_bits(uint8_t *bytes, unsigned position, uint32_t value) {
    uint8_t *byte = bytes + position / 8;
    for (uint64_t rest = (uint64_t)value << position % 8; rest; rest >>= 8)
        *byte++ |= (uint8_t)rest;
}

// Registers are counted in granules, less one.
const char *descriptor_encode(const Target *target, const uint32_t *values,
                              uint8_t zeroed[DESCRIPTOR_SIZE]) {
    enum { SGPR_GRANULE = 8, ACCUMULATOR_GRANULE = 4, MOST_VGPR_GRANULES = 64 };
    for (unsigned field = 0; field < DESCRIPTOR_FIELD_COUNT; field++)
        if (values[field] && descriptor_fields[field].position != COUNTED &&
            descriptor_has(target, field))
            put_bits(zeroed, descriptor_fields[field].position, values[field]);
    bool unified = target_has(target, FEATURE_UNIFIED_AGPRS);
    bool is_wave32 = target->generation >= GEN_GFX10 && values[KD_WAVEFRONT_SIZE32];
    uint32_t granule = target->generation == GEN_GFX1250 ? 16 : unified || is_wave32 ? 8 : 4;
    uint32_t granules = (uint32_t)divide_up(MAX(values[KD_NEXT_FREE_VGPR], 1), granule);
    if (granules > MOST_VGPR_GRANULES)
        return "the kernel has more VGPRs than its descriptor can hold";
    if (values[KD_USER_SGPR_COUNT] > low_mask(descriptor_width(target, KD_USER_SGPR_COUNT)))
        return "the kernel has too many user SGPRs";
    put_bits(zeroed, RSRC1, granules - 1);
    if (unified)
        put_bits(zeroed, RSRC3, values[KD_ACCUM_OFFSET] / ACCUMULATOR_GRANULE - 1);
    if (target->generation >= GEN_GFX10)
        return NULL;
    if (values[KD_NEXT_FREE_SGPR] > target->processor->sgprs)
        return "the kernel has more SGPRs than the processor";
    uint32_t sgprs =
        values[KD_NEXT_FREE_SGPR] + target_extra_sgprs(target, values[KD_RESERVE_VCC],
                                                       values[KD_RESERVE_FLAT_SCRATCH],
                                                       target_has(target, FEATURE_XNACK));
    put_bits(zeroed, RSRC1 + 6, (MAX(sgprs, 1) - 1) / SGPR_GRANULE);
    return NULL;
}
