// The addressing modes of each memory format.
#include "emu/memory/places.h"

#include "emu/execute/vectorized.h"

#include <inttypes.h>

static uint64_t source(Wave *wave, int lane, const Step *step, unsigned index) {
    const IsaOperand *operand = &step->inst[0].srcs[index];
    return operand_is_vector(operand) ? operand_bits(wave, lane, operand, 0, 2)
                                      : emu_read_scalar(wave, operand);
}

// A register that is added to another address.
static uint64_t register_offset(Wave *wave, int lane, const Step *step, unsigned index,
                                bool is_signed) {
    uint64_t offset = source(wave, lane, step, index);
    offset = is_signed ? (uint64_t)sign_extend(offset, 32) : offset;
    return step->inst[0].fields.flags & FIELD_SCALED ? offset * step->access.bytes : offset;
}

static uint64_t wide_address(Wave *wave, int lane, const Step *step) {
    if (!step->inst[0].srcs[2].kind)
        return source(wave, lane, step, 0);
    bool is_signed = target_has(&wave->machine->target, FEATURE_SIGNED_VECTOR_OFFSET);
    return source(wave, lane, step, 2) + register_offset(wave, lane, step, 0, is_signed);
}

static Place global_scratch_place(Wave *wave, int lane, uint64_t address, unsigned bytes) {
    uint64_t offset = address - GLOBAL_SCRATCH_BASE - ((uint64_t)lane << GLOBAL_SCRATCH_LANE_SHIFT);
    if (offset >> GLOBAL_SCRATCH_LANE_SHIFT)
        emu_fault(wave, lane, "the flat address 0x%" PRIx64 " is not in this lane's scratch",
                  address);
    return (Place){SPACE_SCRATCH, offset, bytes};
}

// The aperture is chosen before the offset is added.
static Place flat_place(Wave *wave, int lane, uint64_t base, int64_t offset, unsigned bytes) {
    bool is_global = target_has(&wave->machine->target, FEATURE_GLOBAL_SCRATCH);
    if (is_global && !((base ^ GLOBAL_SCRATCH_BASE) >> GLOBAL_SCRATCH_TAG_SHIFT))
        return global_scratch_place(wave, lane, base + (uint64_t)offset, bytes);
    if (base >> 32 != APERTURE_SHARED && (is_global || base >> 32 != APERTURE_PRIVATE))
        return (Place){SPACE_GLOBAL, base + (uint64_t)offset, bytes};
    return (Place){base >> 32 == APERTURE_SHARED ? SPACE_LDS : SPACE_SCRATCH,
                   (uint32_t)base + (uint64_t)offset, bytes};
}

// Before gfx12 registers are unsigned here, so a negative one is out of bounds even if the sum is
// not.
static Place scratch_place(Wave *wave, int lane, const Step *step) {
    const IsaInst *inst = step->inst;
    bool is_signed = wave->machine->target.generation >= GEN_GFX12;
    uint64_t vector = register_offset(wave, lane, step, 0, is_signed);
    uint64_t scalar = source(wave, lane, step, 2);
    scalar =
        (is_signed ? (uint64_t)sign_extend(scalar, 32) : scalar) + (uint64_t)inst->fields.immediate;
    bool has_both = inst->srcs[0].kind && inst->srcs[2].kind;
    if (has_both && wave->machine->target.generation == GEN_GFX11 && vector % 4 + scalar % 4 >= 4)
        emu_fault(wave, lane,
                  "hazard: the two lowest bits of its VGPR and its SGPR plus offset "
                  "carry, which gfx11 swizzles wrongly");
    return (Place){SPACE_SCRATCH, vector + scalar, step->access.bytes};
}

typedef struct Resource {
    uint64_t base;
    uint32_t stride;
    uint64_t records;
    bool checks_index; // or else the offset
} Resource;

// gfx1250's has 57 bits of address, 45 of size, and after a gap 14 of stride.
static Resource wide_resource(Wave *wave, uint64_t low, uint64_t high, bool is_indexed) {
    if (high >> 58)
        emu_fault(wave, NO_LANE, "the emulator does not support this buffer resource's flags");
    uint32_t stride = (uint32_t)(high >> 44);
    return (Resource){low & low_mask(57), stride, (low >> 57 | high << 7) & low_mask(45),
                      is_indexed && stride};
}

static Resource read_resource(Wave *wave, const IsaOperand *operand, bool is_indexed) {
    enum { ADDS_LANE = 1 << 23, RANGE_SHIFT = 28, RANGE_RAW = 3, RANGE_NONE = 2 };
    uint64_t low = operand_bits(wave, 0, operand, 0, 2),
             high = operand_bits(wave, 0, operand, 2, 2);
    uint32_t flags = (uint32_t)(high >> 32);
    if (wave->machine->target.generation == GEN_GFX1250)
        return wide_resource(wave, low, high, is_indexed);
    if (low >> 63 || flags & ADDS_LANE)
        emu_fault(wave, NO_LANE,
                  "the emulator does not support swizzled buffers, other than scratch");
    Resource resource = {low & low_mask(48), low >> 48 & low_mask(14), (uint32_t)high};
    resource.checks_index = is_indexed && resource.stride;
    if (wave->machine->target.generation >= GEN_GFX10) {
        unsigned range = flags >> RANGE_SHIFT & 3;
        resource.checks_index = range != RANGE_RAW;
        if (range == RANGE_NONE && resource.records)
            resource.records = UINT32_MAX;
    }
    return resource;
}

// The bytes of an access that are in a buffer's range: whole dwords, or all of a smaller access.
static unsigned bytes_in_range(uint64_t offset, unsigned bytes, uint64_t size) {
    uint64_t room = offset < size ? size - offset : 0;
    return room >= bytes ? bytes : (unsigned)room / 4 * 4;
}

Place emu_buffer_place(Wave *wave, int lane, const Step *step, unsigned bytes) {
    const IsaInst *inst = step->inst;
    bool is_indexed = inst->fields.flags & FIELD_IDXEN;
    uint64_t index = is_indexed ? operand_bits(wave, lane, inst->srcs, 0, 1) : 0;
    uint32_t offset = (uint32_t)inst->fields.immediate;
    if (inst->fields.flags & FIELD_OFFEN)
        offset += (uint32_t)operand_bits(wave, lane, inst->srcs, is_indexed, 1);
    if (emu_is_stack_buffer(wave, &inst->srcs[3]))
        return (Place){SPACE_SCRATCH, emu_stack_buffer_address(wave, lane, step, offset), bytes};
    Resource resource = read_resource(wave, &inst->srcs[3], is_indexed);
    if (!resource.checks_index)
        bytes = bytes_in_range(offset, bytes, resource.records);
    else if (index >= resource.records)
        bytes = 0;
    return (Place){SPACE_GLOBAL,
                   resource.base + source(wave, lane, step, 2) + index * resource.stride + offset,
                   bytes};
}

static Place scalar_place(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    uint64_t offset = register_offset(wave, 0, step, 1, false) + (uint64_t)inst->fields.immediate;
    Place place = {SPACE_GLOBAL, source(wave, 0, step, 0) + offset, step->access.bytes};
    if (inst->srcs[0].size == 4) {
        Resource resource = read_resource(wave, inst->srcs, false);
        place.address = resource.base + offset;
        place.bytes = bytes_in_range(offset, place.bytes,
                                     (uint64_t)resource.records * MAX(resource.stride, 1));
    }
    if (place.bytes && place.address % MIN(place.bytes, 4))
        emu_fault(wave, NO_LANE, "the address 0x%" PRIx64 " is not aligned to a dword",
                  place.address);
    return place;
}

Place emu_place_of(Wave *wave, int lane, const Step *step, bool second) {
    const Access *access = &step->access;
    const IsaFields *fields = &step->inst[0].fields;
    uint64_t offset = (uint64_t)fields->immediate + (access->adds_lane ? 4u * (unsigned)lane : 0);
    switch (step_format(step)) {
    case FORMAT_SMEM: return scalar_place(wave, step);
    case FORMAT_MUBUF: return emu_buffer_place(wave, lane, step, access->bytes);
    case FORMAT_SCRATCH: return scratch_place(wave, lane, step);
    case FORMAT_FLAT:
        return flat_place(wave, lane, wide_address(wave, lane, step), fields->immediate,
                          access->bytes);
    case FORMAT_GLOBAL:
        return (Place){SPACE_GLOBAL, wide_address(wave, lane, step) + offset, access->bytes};
    default:
        if (access->pair_stride)
            offset = (second ? fields->control : offset) * access->pair_stride;
        offset += access->adds_lane ? (uint16_t)wave->scalars[REG_M0] : source(wave, lane, step, 0);
        return (Place){SPACE_LDS, (uint32_t)offset, access->bytes};
    }
}

// Each lane's address is the first lane's, moved by the difference between their registers.
VECTORIZED static void spread_offsets(const Wave *wave, const uint32_t *row, bool is_signed,
                                      uint64_t scale, unsigned first, WavePlaces *places) {
    uint32_t flip = is_signed ? 0x80000000 : 0;
    uint64_t base = places->addresses[first] - (row[first] ^ flip) * scale;
    for (size_t lane = 0, end = wave->size; lane < end; lane++)
        places->addresses[lane] = base + (row[lane] ^ flip) * scale;
}

static bool spread_buffer(Wave *wave, const Step *step, WavePlaces *places) {
    const IsaInst *inst = step->inst;
    if ((inst->fields.flags & (FIELD_IDXEN | FIELD_OFFEN)) != FIELD_OFFEN ||
        emu_is_stack_buffer(wave, &inst->srcs[3]))
        return false;
    Resource resource = read_resource(wave, &inst->srcs[3], false);
    if (resource.checks_index)
        return false;
    uint64_t base = resource.base + source(wave, 0, step, 2);
    const uint32_t *row = wave_row(wave, inst->srcs, 0);
    places->space = SPACE_GLOBAL;
    FOR_EACH_LANE (lane, places->lanes) {
        uint32_t offset = (uint32_t)inst->fields.immediate + row[lane];
        unsigned bytes = bytes_in_range(offset, step->access.bytes, resource.records);
        if (bytes && bytes < step->access.bytes)
            return false;
        places->lanes ^= (uint64_t)!bytes << lane;
    }
    for (size_t lane = 0, end = wave->size; lane < end; lane++)
        places->addresses[lane] = base + ((uint32_t)inst->fields.immediate + row[lane]);
    return true;
}

bool emu_wave_places(Wave *wave, const Step *step, bool second, WavePlaces *places) {
    const IsaInst *inst = step->inst;
    IsaFormat format = step_format(step);
    places->lanes = wave_exec(wave);
    if (format == FORMAT_SCRATCH || !operand_is_vector(inst->srcs) || !places->lanes)
        return false;
    if (format == FORMAT_MUBUF)
        return spread_buffer(wave, step, places);
    unsigned first = trailing_zeros(places->lanes);
    Place place = emu_place_of(wave, (int)first, step, second);
    const uint32_t *row = wave_row(wave, inst->srcs, 0);
    places->space = place.space;
    places->addresses[first] = place.address;
    if (format == FORMAT_DS) {
        uint32_t base = (uint32_t)place.address - row[first];
        for (size_t lane = 0, end = wave->size; lane < end; lane++)
            places->addresses[lane] = base + row[lane];
    } else if (inst->srcs[2].kind) {
        spread_offsets(wave, row, target_has(&wave->machine->target, FEATURE_SIGNED_VECTOR_OFFSET),
                       inst->fields.flags & FIELD_SCALED ? step->access.bytes : 1, first, places);
    } else {
        for (size_t lane = 0, end = wave->size; lane < end; lane++)
            places->addresses[lane] = (row[lane] | (uint64_t)row[MAX_LANES + lane] << 32) +
                                      (uint64_t)inst->fields.immediate;
    }
    // No buffer reaches into an aperture, so lanes that share one with the first are global too.
    return format == FORMAT_DS || place.space == SPACE_GLOBAL;
}
