// Executes memory instructions: moves each lane's data, and its undefined bits.
#include "emu/memory/access.h"
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"
#include "emu/check/undefined.h"
#include "emu/execute/vector/vector.h"
#include "emu/memory/buffer_formats.h"
#include "emu/memory/places.h"
#include "emu/memory/wave_access.h"
#include "emu/timing/sample.h"

#include <inttypes.h>

enum { MAX_ACCESS_DWORDS = 16 };

static uint8_t *bytes_at(Wave *wave, int lane, Place place) {
    switch (place.space) {
    case SPACE_LDS: return emu_lds_bytes(wave, lane, place.address, place.bytes);
    case SPACE_SCRATCH: return emu_scratch_bytes(wave, lane, place.address, place.bytes);
    default: return emu_global_for_store(wave, lane, place.address, place.bytes);
    }
}

// From a byte of LDS or scratch to the one with its undefined bits.
static uint32_t shadow_distance(const Wave *wave, Space space) {
    return space == SPACE_LDS ? wave->machine->lds_size : wave->machine->scratch_size;
}

static uint64_t undefined_bits(Wave *wave, int lane, const IsaOperand *operand, unsigned first,
                               unsigned dwords) {
    uint64_t bits = 0;
    if (operand->kind != ISA_REGISTER || operand->reg == REG_NULL)
        return 0;
    unsigned slot = machine_slot(wave->machine, operand->reg) + first;
    for (unsigned i = 0; i < dwords && first + i < operand->size; i++)
        bits |= (uint64_t)wave_undefined_bits(wave, slot + i, (unsigned)lane) << 32 * i;
    return bits;
}

typedef struct Data {
    uint32_t dwords[MAX_ACCESS_DWORDS], undefined[MAX_ACCESS_DWORDS];
} Data;

static void put_result(Wave *wave, int lane, const IsaOperand *operand, unsigned first,
                       const uint32_t *dwords, const uint32_t *undefined, unsigned count) {
    if (operand->kind != ISA_REGISTER || operand->reg == REG_NULL)
        return;
    unsigned slot = machine_slot(wave->machine, operand->reg) + first;
    for (unsigned i = 0; i < count && first + i < operand->size; i++) {
        if (operand_is_vector(operand))
            wave->vectors[slot + i - SLOT_VECTOR0][lane] = dwords[i];
        else
            wave->scalars[slot + i] = dwords[i];
        wave_set_undefined_bits(wave, slot + i, (unsigned)lane, undefined[i]);
    }
}

static uint32_t with_half(uint32_t old, unsigned half, uint32_t value) {
    return half == HALF_HIGH ? (old & 0xffff) | value << 16 : (old & 0xffff0000) | (value & 0xffff);
}

// With SRAM ECC, hardware writes whole registers, so a 16-bit load zeroes the other half.
static void add_other_half(Wave *wave, int lane, const Step *step, Data *data) {
    unsigned kept = !target_has(&wave->machine->target, FEATURE_SRAMECC), half = step->access.half;
    const IsaOperand *result = step->inst[0].defs;
    *data->dwords =
        with_half((uint32_t)operand_bits(wave, lane, result, 0, kept), half, *data->dwords);
    *data->undefined =
        with_half((uint32_t)undefined_bits(wave, lane, result, 0, kept), half, *data->undefined);
}

static void read_memory(Wave *wave, int lane, Place place, Data *data) {
    unsigned present = place.bytes;
    if (place.space == SPACE_GLOBAL) {
        present = emu_load_global(wave, lane, place.address, data->dwords, place.bytes);
    } else if (place.space == SPACE_LDS) {
        const Machine *machine = wave->machine;
        present = emu_load_lds(wave, lane, place.address, data->dwords, place.bytes);
        if (present)
            memcpy(data->undefined, machine->lds + machine->lds_size + place.address, present);
    } else {
        const uint8_t *bytes = bytes_at(wave, lane, place);
        memcpy(data->dwords, bytes, present);
        memcpy(data->undefined, bytes + shadow_distance(wave, place.space), present);
    }
    if (present < place.bytes)
        memset((uint8_t *)data->undefined + present, 0xff, place.bytes - present);
}

void emu_read_for_lane(Wave *wave, int lane, const Step *step, uint32_t *dwords,
                       uint32_t *undefined) {
    Data data = {0};
    Place place = emu_place_of(wave, lane, step, false);
    emu_sample_place(wave, lane, place, false);
    read_memory(wave, lane, place, &data);
    memcpy(dwords, data.dwords, step->access.bytes);
    memcpy(undefined, data.undefined, step->access.bytes);
}

// Whether it may be an atomic load or store, which only its cache controls tell from a plain one.
static bool may_order(const Step *step, Place place) {
    return step->inst[0].fields.cache && place.space == SPACE_GLOBAL;
}

static void load(Wave *wave, int lane, const Step *step, Place place, bool second) {
    const Access *access = &step->access;
    Data data = {0};
    unsigned count = (unsigned)divide_up(access->bytes, 4);
    if (place.bytes)
        read_memory(wave, lane, place, &data);
    if (may_order(step, place))
        emu_acquire(wave, place.address);
    if (access->is_signed) {
        *data.dwords = (uint32_t)sign_extend(*data.dwords, 8u * access->bytes);
        *data.undefined = (uint32_t)sign_extend(*data.undefined, 8u * access->bytes);
    }
    if (access->into_lds) {
        emu_load_into_lds(wave, lane, step, data.dwords, data.undefined);
        return;
    }
    if (access->half)
        add_other_half(wave, lane, step, &data);
    put_result(wave, lane, step->inst[0].defs, second * count, data.dwords, data.undefined, count);
}

static const IsaOperand *data_operand(const Step *step, bool second) {
    return &step->inst[0].srcs[second || step->unit == UNIT_SCALAR_MEMORY ? 2 : 1];
}

// Global memory has no undefined bits, so this is as far as they can be followed.
static void check_stored(Wave *wave, int lane, const IsaOperand *operand, const uint32_t *undefined,
                         unsigned bytes) {
    for (unsigned i = 0; 4 * i < bytes; i++)
        if (undefined[i] & low_mask(8 * (bytes - 4 * i)))
            emu_report_undefined(wave, lane, machine_slot(wave->machine, operand->reg) + i,
                                 "what it stores");
}

static void store(Wave *wave, int lane, const Step *step, Place place, bool second) {
    const IsaOperand *operand = data_operand(step, second);
    unsigned shift = step->access.half == HALF_HIGH ? 16 : 0;
    Data data;
    if (!place.bytes)
        return;
    for (unsigned i = 0; i < divide_up(place.bytes, 4); i++) {
        data.dwords[i] = (uint32_t)operand_bits(wave, lane, operand, i, 1) >> shift;
        data.undefined[i] = (uint32_t)undefined_bits(wave, lane, operand, i, 1) >> shift;
    }
    if (place.space == SPACE_LDS) {
        emu_store_lds(wave, lane, place.address, data.dwords, data.undefined, place.bytes);
        return;
    }
    uint8_t *bytes = bytes_at(wave, lane, place);
    if (place.space == SPACE_GLOBAL)
        check_stored(wave, lane, operand, data.undefined, place.bytes);
    else
        memcpy(bytes + shadow_distance(wave, place.space), data.undefined, place.bytes);
    emu_write_shared(bytes, data.dwords, place.bytes);
    if (may_order(step, place))
        emu_release(wave, place.address);
}

typedef uint64_t OperandReader(Wave *wave, int lane, const IsaOperand *operand, unsigned first,
                               unsigned dwords);

typedef struct AtomicInputs {
    uint64_t old, data, other;
} AtomicInputs;

static AtomicInputs atomic_inputs(Wave *wave, int lane, const Step *step, bool second,
                                  OperandReader *read) {
    unsigned count = step->access.bytes / 4u;
    AtomicInputs inputs = {.data = read(wave, lane, data_operand(step, second), 0, count)};
    inputs.other = step->unit == UNIT_LDS
                       ? read(wave, lane, data_operand(step, true), 0, count)
                       : read(wave, lane, data_operand(step, false), count, count);
    return inputs;
}

// Only LDS heeds the denormal mode, and only for f32.
static uint64_t atomic_result(const Wave *wave, const Access *access, Space space,
                              AtomicInputs in) {
    FloatMode mode =
        space == SPACE_LDS && access->bytes == 4 ? emu_float_mode(wave, TYPE_F32) : (FloatMode){0};
    return access->compares_first ? emu_atomic_result(access, mode, in.old, in.other, in.data)
                                  : emu_atomic_result(access, mode, in.old, in.data, in.other);
}

static void order_atomic(Wave *wave, int lane, const Step *step, Place place) {
    if (step->write_count)
        emu_acquire(wave, place.address);
    if (place.space == SPACE_LDS) {
        emu_touch_lds(wave, lane, (uint32_t)place.address, place.bytes, TOUCH_ATOMIC);
        emu_check_lds_loads(wave, lane, (uint32_t)place.address, place.bytes, "updates");
    }
    emu_release(wave, place.address);
}

// Compilers make an atomic of 8 or 16 bits from one of these on its whole dword, of which the end
// of a buffer may cut off a part. Returns how many of the bytes must be there.
static unsigned bytes_needed(Wave *wave, const Access *access, Place place) {
    enum {
        KEEPS_NEIGHBOURS = 1 << ATOMIC_COMPARE_SWAP | 1 << ATOMIC_AND | 1 << ATOMIC_OR |
                           1 << ATOMIC_XOR | 1 << ATOMIC_ADD_HALVES | 1 << ATOMIC_ADD_BRAINS
    };
    if (place.space != SPACE_GLOBAL || place.bytes != 4 ||
        !(KEEPS_NEIGHBOURS >> access->atomic & 1))
        return place.bytes;
    unsigned count = place.bytes;
    while (count && !emu_global_span(wave, place.address, count, true))
        count--;
    return count ? count : place.bytes;
}

// Puts what memory held in its place in `old`.
static void update(Wave *wave, int lane, const Step *step, Place place, bool second, Data *old) {
    const Access *access = &step->access;
    if (place.bytes < access->bytes)
        return;
    if (place.address % access->bytes)
        emu_fault(wave, lane, "the atomic's address 0x%" PRIx64 " is not aligned to %u bytes",
                  place.address, access->bytes);
    if (place.space == SPACE_SCRATCH && access->bytes > 4)
        emu_fault(wave, lane, "a 64-bit atomic cannot work on scratch");
    unsigned size = bytes_needed(wave, access, place);
    uint8_t *bytes = bytes_at(wave, lane, (Place){place.space, place.address, size});
    uint8_t *shadow =
        place.space == SPACE_GLOBAL ? NULL : bytes + shadow_distance(wave, place.space);
    AtomicInputs in = atomic_inputs(wave, lane, step, second, operand_bits);
    AtomicInputs undefined = atomic_inputs(wave, lane, step, second, undefined_bits);
    // Past the end, a comparison finds what it expects, and the rest find garbage.
    uint64_t outside = low_mask(8 * access->bytes) & ~low_mask(8 * size);
    if (access->atomic == ATOMIC_COMPARE_SWAP) {
        in.old = in.other & outside;
        undefined.old = undefined.other & outside;
    } else {
        emu_fill_garbage(&in.old, outside ? access->bytes : 0, 0);
    }
    emu_read_shared(&in.old, bytes, size);
    if (shadow)
        memcpy(&undefined.old, shadow, access->bytes);
    AtomicInputs inverted = {in.old ^ undefined.old, in.data ^ undefined.data,
                             in.other ^ undefined.other};
    uint64_t result = atomic_result(wave, access, place.space, in);
    uint64_t changed = result ^ atomic_result(wave, access, place.space, inverted);
    if ((result ^ in.old) & outside)
        bytes_at(wave, lane, place); // which faults
    if (shadow)
        memcpy(shadow, &changed, access->bytes);
    else if (changed & low_mask(8 * size))
        emu_require_defined(wave, step, 0, "what it stores");
    order_atomic(wave, lane, step, place);
    if (shadow)
        memcpy(bytes, &result, access->bytes);
    else
        while (!emu_swap_shared(bytes, &in.old, result, size))
            result = atomic_result(wave, access, place.space, in);
    memcpy(old->dwords + second * access->bytes / 4, &in.old, access->bytes);
    memcpy(old->undefined + second * access->bytes / 4, &undefined.old, access->bytes);
}

static void access_lane(Wave *wave, int lane, const Step *step) {
    const Access *access = &step->access;
    unsigned count = access->pair_stride ? 2 : 1;
    Place places[2]; // all found first, since a result may overwrite the address
    for (unsigned i = 0; i < count; i++)
        places[i] = emu_place_of(wave, lane, step, i);
    if (wave->machine->sample)
        for (unsigned i = 0; i < count; i++)
            emu_sample_place(wave, lane, places[i], i);
    if (places[0].space == SPACE_SCRATCH && step_format(step) != FORMAT_MUBUF)
        emu_check_flat_scratch(wave, lane);
    if (places[0].space == SPACE_LDS && places[0].bytes > 4 &&
        target_needs_aligned_lds(&wave->machine->target) &&
        places[0].address % (places[0].bytes > 8 ? 16 : 8))
        emu_fault(wave, lane, "hazard: in WGP mode an LDS access of %u bytes must be aligned",
                  places[0].bytes);
    if (access->kind == ACCESS_ATOMIC) {
        Data old = {0};
        for (unsigned i = 0; i < count; i++)
            update(wave, lane, step, places[i], i, &old);
        put_result(wave, lane, step->inst[0].defs, 0, old.dwords, old.undefined,
                   count * access->bytes / 4);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        if (access->kind == ACCESS_LOAD)
            load(wave, lane, step, places[i], i);
        else
            store(wave, lane, step, places[i], i);
    }
}

// An element is in range whole, or not at all.
static void convert_lane(Wave *wave, int lane, const Step *step) {
    const Access *access = &step->access;
    ElementFormat format = emu_buffer_format(wave, step);
    unsigned size = (unsigned)format.channels * format.channel.size;
    Place place = emu_buffer_place(wave, lane, step, size);
    if (place.space != SPACE_GLOBAL)
        emu_fault(wave, lane, "the emulator does not support formatted access to scratch");
    emu_sample_place(wave, lane, place, false);
    Data data = {0};
    unsigned used = access->has_halves ? 2 : 4;
    if (access->kind == ACCESS_LOAD) {
        uint8_t element[4 * ELEMENT_CHANNELS];
        if (place.bytes == size && emu_load_global(wave, lane, place.address, element, size) < size)
            memset(data.undefined, 0xff, sizeof data.undefined);
        emu_unpack_element(format, access, place.bytes == size ? element : NULL, data.dwords);
        used *= access->channels;
        data.undefined[used / 4] |= UINT32_MAX << 8 * (used % 4);
        put_result(wave, lane, step->inst[0].defs, 0, data.dwords, data.undefined,
                   ELEMENT_CHANNELS);
    } else if (place.bytes == size) {
        const IsaOperand *operand = data_operand(step, false);
        for (unsigned i = 0; i < operand->size; i++) {
            data.dwords[i] = (uint32_t)operand_bits(wave, lane, operand, i, 1);
            data.undefined[i] = (uint32_t)undefined_bits(wave, lane, operand, i, 1);
        }
        check_stored(wave, lane, operand, data.undefined, used * format.channels);
        emu_pack_element(format, access, data.dwords, bytes_at(wave, lane, place));
    }
}

static void access_for_lanes(Wave *wave, const Step *step) {
    if (wave_exec(wave))
        emu_require_defined(wave, step, step->unit == UNIT_LDS ? 1 << 1 | 1 << 2 : 1 << 1,
                            "its address");
    if (emu_is_plain_access(step) && emu_access_at_once(wave, step))
        return;
    FOR_EACH_LANE (lane, wave_exec(wave))
        (step->access.channels ? convert_lane : access_lane)(wave, (int)lane, step);
}

static void access_for_wave(Wave *wave, const Step *step) {
    emu_require_defined(wave, step, 1 << 2, "its address");
    access_lane(wave, NO_LANE, step);
}

// ds_append and ds_consume count the active lanes into or out of a dword of LDS.
static void count_lanes(Wave *wave, const Step *step) {
    uint64_t exec = wave_exec(wave);
    uint32_t address = (uint16_t)wave->scalars[REG_M0] + (uint32_t)step->inst[0].fields.immediate;
    uint8_t *bytes = emu_lds_bytes(wave, NO_LANE, address, 4);
    uint32_t old, undefined;
    memcpy(&old, bytes, 4);
    memcpy(&undefined, bytes + shadow_distance(wave, SPACE_LDS), 4);
    order_atomic(wave, NO_LANE, step, (Place){SPACE_LDS, address, 4});
    uint32_t sum = step_opcode(step) == DS_APPEND ? old + population(exec) : old - population(exec);
    memcpy(bytes, &sum, 4);
    FOR_EACH_LANE (lane, exec)
        put_result(wave, (int)lane, step->inst[0].defs, 0, &old, &undefined, 1);
}

bool emu_prepare_access(Step *step) {
    IsaOpcode opcode = step_opcode(step);
    if (step->inst[0].fields.flags & (FIELD_GDS | FIELD_TFE))
        return false;
    step->tracking = TRACK_ITSELF;
    if (opcode == DS_APPEND || opcode == DS_CONSUME) {
        step->execute = count_lanes;
        return true;
    }
    step->execute = step->unit == UNIT_SCALAR_MEMORY ? access_for_wave : access_for_lanes;
    bool known = emu_classify_access(opcode, &step->access);
    step->access.into_lds |= (step->inst[0].fields.flags & FIELD_LDS) != 0;
    return known;
}
