// Plain loads and stores of global memory and LDS, for all lanes at once. Anything that may fault,
// warn or need undefined bits is left to access.c, which goes lane by lane.
#include "emu/memory/wave_access.h"
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"
#include "emu/check/undefined.h"
#include "emu/execute/vectorized.h"
#include "emu/timing/sample.h"

enum { MOST_DWORDS = 4 };

// One address for each lane. An LDS pair is two of these.
typedef struct Transfer {
    Wave *wave;
    WavePlaces places;
    uint8_t *origin; // the host's address for the lowest
    uint64_t lowest;
    unsigned bytes;
} Transfer;

static uint64_t any_set(const uint8_t *bytes, unsigned size) {
    uint64_t words[MOST_DWORDS / 2] = {0};
    memcpy(words, bytes, size);
    return words[0] | words[1];
}

static inline uint8_t *bytes_of(const Transfer *transfer, uint64_t lane) {
    return transfer->origin + (transfer->places.addresses[lane] - transfer->lowest);
}

// Each size gets a copy of the loop, in which it is a constant.
#define WITH_SIZE(size, loop, ...)                                                                 \
    ((size) == 16   ? loop(16, __VA_ARGS__)                                                        \
     : (size) == 12 ? loop(12, __VA_ARGS__)                                                        \
     : (size) == 8  ? loop(8, __VA_ARGS__)                                                         \
     : (size) == 4  ? loop(4, __VA_ARGS__)                                                         \
     : (size) == 2  ? loop(2, __VA_ARGS__)                                                         \
                    : loop(1, __VA_ARGS__))

SPECIALIZED bool reads_undefined(unsigned size, const Transfer *transfer) {
    uint32_t shadow = transfer->wave->machine->lds_size;
    uint64_t any = 0;
    FOR_EACH_LANE (lane, transfer->places.lanes)
        any |= any_set(bytes_of(transfer, lane) + shadow, size);
    return any;
}

// Whether all the bytes are there, and in LDS defined.
VECTORIZED static bool locate(Transfer *transfer, const Step *step, bool second) {
    Wave *wave = transfer->wave;
    if (!emu_wave_places(wave, step, second, &transfer->places))
        return false;
    uint64_t lowest = UINT64_MAX, highest = 0, all = 0;
    for (uint64_t lane = 0, lanes = transfer->places.lanes, end = wave->size; lane < end; lane++) {
        uint64_t is_in = -(lanes >> lane & 1), address = transfer->places.addresses[lane] & is_in;
        lowest = MIN(lowest, address | ~is_in);
        highest = MAX(highest, address);
        all |= address;
    }
    bool is_store = step->access.kind == ACCESS_STORE;
    transfer->lowest = lowest;
    if (!transfer->places.lanes)
        return true;
    if (transfer->places.space == SPACE_GLOBAL) {
        transfer->origin =
            highest - lowest < UINT32_MAX
                ? emu_global_span(wave, lowest, highest - lowest + transfer->bytes, is_store)
                : NULL;
        return transfer->origin;
    }
    if (highest + transfer->bytes > wave->machine->lds_size ||
        (transfer->bytes > 4 && all % (transfer->bytes > 8 ? 16 : 8) &&
         target_needs_aligned_lds(&wave->machine->target)))
        return false;
    transfer->origin = wave->machine->lds + lowest;
    return is_store || !WITH_SIZE(transfer->bytes, reads_undefined, transfer);
}

SPECIALIZED void gather(unsigned size, const Transfer *restrict transfer,
                        uint32_t (*restrict rows)[MAX_LANES]) {
    FOR_EACH_LANE (lane, transfer->places.lanes) {
        uint32_t dwords[MOST_DWORDS] = {0};
        emu_read_shared(dwords, bytes_of(transfer, lane), size);
        for (unsigned i = 0; 4 * i < size; i++)
            rows[i][lane] = dwords[i];
    }
}

// With SRAM ECC, hardware writes whole registers, so a 16-bit load zeroes the other half.
static void add_other_halves(Wave *wave, const Step *step, unsigned slot, const uint32_t *old) {
    unsigned shift = step->access.half == HALF_HIGH ? 16 : 0;
    uint32_t kept = target_has(&wave->machine->target, FEATURE_SRAMECC) ? 0 : 0xffff0000U >> shift;
    uint32_t *row = wave->vectors[slot - SLOT_VECTOR0];
    FOR_EACH_LANE (lane, wave_exec(wave))
        row[lane] = (old[lane] & kept) | (row[lane] & 0xffff) << shift;
    FOR_EACH_LANE (lane, wave_exec(wave) & wave->undefined[slot])
        wave_set_undefined_bits(wave, slot, (unsigned)lane,
                                wave_undefined_bits(wave, slot, (unsigned)lane) & kept);
}

static void load(const Transfer *transfer, const Step *step, bool second) {
    Wave *wave = transfer->wave;
    uint64_t exec = wave_exec(wave);
    unsigned count = (unsigned)divide_up(transfer->bytes, 4);
    unsigned slot = machine_slot(wave->machine, step->inst[0].defs[0].reg) + second * count;
    uint32_t (*rows)[MAX_LANES] = wave->vectors + (slot - SLOT_VECTOR0);
    uint32_t old[MAX_LANES];
    if (step->access.half)
        memcpy(old, rows, sizeof old);
    WITH_SIZE(transfer->bytes, gather, transfer, rows);
    for (unsigned i = 0; i < count; i++) {
        wave->undefined[slot + i] &= step->access.half ? UINT64_MAX : ~exec;
        FOR_EACH_LANE (lane, exec & ~transfer->places.lanes)
            rows[i][lane] = 0;
    }
    FOR_EACH_LANE (lane, step->access.is_signed ? exec : 0)
        rows[0][lane] = (uint32_t)sign_extend(rows[0][lane], 8 * transfer->bytes);
    if (step->access.half)
        add_other_halves(wave, step, slot, old);
    if (transfer->places.space == SPACE_LDS)
        emu_touch_lds_lanes(wave, &transfer->places, transfer->bytes, TOUCH_READ, 0);
}

// Returns the lanes that wrote to LDS what was there already.
SPECIALIZED uint64_t scatter(unsigned size, const Transfer *transfer, const uint32_t *rows,
                             unsigned shift) {
    uint32_t shadow = transfer->wave->machine->lds_size;
    uint64_t unchanged = 0;
    FOR_EACH_LANE (lane, transfer->places.lanes) {
        uint32_t dwords[MOST_DWORDS];
        uint8_t *bytes = bytes_of(transfer, lane);
        for (unsigned i = 0; 4 * i < size; i++)
            dwords[i] = rows[i * MAX_LANES + lane] >> shift;
        if (transfer->places.space == SPACE_GLOBAL) {
            emu_write_shared(bytes, dwords, size);
            continue;
        }
        unchanged |= (uint64_t)(!memcmp(bytes, dwords, size) && !any_set(bytes + shadow, size))
                     << lane;
        memcpy(bytes, dwords, size);
        memset(bytes + shadow, 0, size);
    }
    return unchanged;
}

static void store(const Transfer *transfer, const Step *step, bool second) {
    Wave *wave = transfer->wave;
    uint64_t unchanged = WITH_SIZE(transfer->bytes, scatter, transfer,
                                   wave_row(wave, &step->inst[0].srcs[1 + second], 0),
                                   step->access.half == HALF_HIGH ? 16 : 0);
    if (transfer->places.space == SPACE_LDS)
        emu_touch_lds_lanes(wave, &transfer->places, transfer->bytes, TOUCH_WRITE, unchanged);
}

static bool stores_defined_data(const Wave *wave, const Step *step, unsigned index) {
    const IsaOperand *data = &step->inst[0].srcs[1 + index];
    if (!operand_is_vector(data))
        return false;
    for (unsigned i = 0; i < data->size; i++)
        if (wave->undefined[machine_slot(wave->machine, data->reg) + i] & wave_exec(wave))
            return false;
    return true;
}

// Whether one lane's second address may be a later lane's first, which must then win.
static bool crosses(const Transfer transfers[2]) {
    enum { FILTER_BITS = 4096 };
    uint64_t seconds[FILTER_BITS / 64] = {0}, met = 0;
    unsigned size = transfers->bytes;
    FOR_EACH_LANE (lane, transfers->places.lanes) {
        uint64_t first = transfers[0].places.addresses[lane],
                 second = transfers[1].places.addresses[lane];
        met |= (first | second) & (size - 1);
        first = first >> trailing_zeros(size) & (FILTER_BITS - 1);
        second = second >> trailing_zeros(size) & (FILTER_BITS - 1);
        met |= seconds[first / 64] >> first % 64 & 1;
        seconds[second / 64] |= UINT64_C(1) << second % 64;
    }
    return met;
}

bool emu_is_plain_access(const Step *step) {
    const Access *access = &step->access;
    return (access->kind == ACCESS_STORE ||
            (access->kind == ACCESS_LOAD && operand_is_vector(step->inst[0].defs))) &&
           !access->into_lds && !access->channels && !access->adds_lane;
}

bool emu_access_at_once(Wave *wave, const Step *step) {
    const Access *access = &step->access;
    Machine *machine = wave->machine;
    unsigned count = access->pair_stride ? 2 : 1;
    bool is_store = access->kind == ACCESS_STORE;
    if (step->inst[0].fields.cache && machine->races) // it may order other accesses
        return false;
    Transfer transfers[2]; // all found first, since a result may overwrite the address
    for (unsigned i = 0; i < count; i++) {
        transfers[i].wave = wave;
        transfers[i].bytes = access->bytes;
        if (!locate(&transfers[i], step, i) || (is_store && !stores_defined_data(wave, step, i)))
            return false;
    }
    if (is_store && count == 2 && crosses(transfers))
        return false;
    for (unsigned i = 0; i < count; i++) {
        const WavePlaces *places = &transfers[i].places;
        FOR_EACH_LANE (lane, places->space == SPACE_LDS && machine->lds_loads ? places->lanes : 0)
            emu_check_lds_loads(wave, (int)lane, (uint32_t)places->addresses[lane], access->bytes,
                                is_store ? "writes" : "reads");
        FOR_EACH_LANE (lane, emu_is_recording(machine) ? places->lanes : 0)
            emu_record_place(wave, (int)lane,
                             (Place){places->space, places->addresses[lane], access->bytes}, i);
        (is_store ? store : load)(&transfers[i], step, i);
    }
    return true;
}
