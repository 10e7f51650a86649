// Turns a kernel's addresses into host memory. Nothing else in the emulator does.
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

// Each region has a slot of the address space to itself, so an overrun never lands in another.
enum {
    SLOT_BITS = 36,
    MAX_REGIONS = 2000,
    BUFFER_ALIGNMENT = 256,
    SCRATCH_CHUNK = 64,
    WIDENING = 16
};
#define MAX_REGION_SIZE (UINT64_C(1) << (SLOT_BITS - 1))

void emu_map_code(Arena *arena, AddressSpace *space, const LoadedCode *code) {
    PUSH(arena, *space,
         (Region){code->address, code->image_size, code->image, true, "the code object"});
}

uint64_t emu_map_region(Arena *arena, AddressSpace *space, void *bytes, uint64_t size,
                        bool writable, const char *name) {
    if (space->count == MAX_REGIONS)
        diag_fail(arena->diag, NO_LOCATION, "a launch may have at most %d buffers", MAX_REGIONS);
    if (size > MAX_REGION_SIZE)
        diag_fail(arena->diag, NO_LOCATION, "%s is larger than %" PRIu64 " bytes", name,
                  MAX_REGION_SIZE);
    Region region = {(uint64_t)(space->count + 1) << SLOT_BITS, size, bytes, writable};
    // A buffer lies across a multiple of 2^32, where address arithmetic that drops a carry fails.
    region.address += MAX_REGION_SIZE / 2 - size / 2 / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
    snprintf(region.name, sizeof region.name, "%s", name);
    PUSH(arena, *space, region);
    return region.address;
}

void emu_fill_garbage(void *bytes, size_t size, uint32_t seed) {
    uint8_t *next = bytes;
    uint64_t state = (seed + UINT64_C(1)) * UINT64_C(0xd1342543de82ef95);
    for (; size >= 8; size -= 8, next += 8) {
        state += UINT64_C(0x9e3779b97f4a7c15);
        memcpy(next, &state, 8);
    }
    memset(next, 0xa5, size);
}

// The host has no atomic instruction for a misaligned word, or for a part of one.
static bool swap_with_lock(uint8_t *bytes, uint64_t *expected, uint64_t desired, unsigned size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_same = memcmp(bytes, expected, size) == 0;
    for (unsigned i = 0; is_same && i < size; i++)
        if (bytes[i] != (uint8_t)(desired >> 8 * i)) // another thread may be storing to the others
            bytes[i] = (uint8_t)(desired >> 8 * i);
    if (!is_same)
        memcpy(expected, bytes, size);
    pthread_mutex_unlock(&lock);
    return is_same;
}

bool emu_swap_shared(uint8_t *bytes, uint64_t *expected, uint64_t desired, unsigned size) {
    if (size < 4 || (uintptr_t)bytes % size)
        return swap_with_lock(bytes, expected, desired, size);
    if (size == 8)
        return __atomic_compare_exchange_n((uint64_t *)bytes, expected, desired, false,
                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    uint32_t found = (uint32_t)*expected;
    bool is_same = __atomic_compare_exchange_n((uint32_t *)bytes, &found, (uint32_t)desired, false,
                                               __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    *expected = found;
    return is_same;
}

static const Region *host_region_near(Machine *machine, uint64_t address) {
    const GfxcHost *host = &machine->host;
    HostRegions *known = &machine->host_regions;
    uint64_t version =
        host->memory_version ? __atomic_load_n(host->memory_version, __ATOMIC_ACQUIRE) : 0;
    if (version != known->version)
        *known = (HostRegions){version};
    if (address - machine->code->address < machine->code->image_size)
        return machine->space.items;
    for (const Region *region = known->regions; region < known->regions + HOST_REGION_COUNT;
         region++)
        if (address - region->address < region->size)
            return region;
    GfxcMemory found;
    if (!host->find_memory(host->context, address, &found))
        return NULL;
    Region *region = &known->regions[known->count++ % HOST_REGION_COUNT];
    *region = (Region){found.address, found.size, found.bytes, found.writable};
    snprintf(region->name, sizeof region->name, "the buffer at 0x%" PRIx64, found.address);
    return region;
}

static const Region *find_region(Machine *machine, uint64_t address) {
    uint64_t index = (address >> SLOT_BITS) - 1;
    return machine->launch.host           ? host_region_near(machine, address)
           : index < machine->space.count ? &machine->space.items[index]
                                          : NULL;
}

uint8_t *emu_global_span(Wave *wave, uint64_t address, uint64_t size, bool is_store) {
    Machine *machine = wave->machine;
    const Region *region = find_region(machine, address);
    if (!region || region == machine->space.items || (is_store && !region->writable))
        return NULL;
    uint64_t offset = address - region->address;
    return offset < region->size && size <= region->size - offset ? region->bytes + offset : NULL;
}

static const Region *region_near(Wave *wave, int lane, uint64_t address, unsigned size,
                                 const char *verb) {
    const Region *region = find_region(wave->machine, address);
    if (!region)
        emu_address_fault(wave, lane, "%s %u bytes at 0x%" PRIx64 ", which is in no buffer", verb,
                          size, address);
    return region;
}

static _Noreturn void out_of_bounds(Wave *wave, int lane, const Region *region, uint64_t offset,
                                    unsigned size, const char *verb) {
    emu_address_fault(wave, lane,
                      "%s %u bytes at offset %" PRId64 " of %s, which has %" PRIu64 " bytes", verb,
                      size, (int64_t)offset, region->name, region->size);
}

static const ImageSegment *image_segment(Wave *wave, int lane, uint64_t offset, unsigned size,
                                         const char *verb) {
    const ImageSegment *segment = emu_segment_at(wave->machine->code, offset, size);
    if (!segment)
        emu_address_fault(wave, lane,
                          "%s %u bytes at 0x%" PRIx64 " of the code object, in no segment", verb,
                          size, offset);
    return segment;
}

// Compilers widen and merge loads within what they know of the alignment, so a load may go on to
// the end of an aligned block that it has a right to part of. It gets garbage there.
// `start` is the kernel's address of the first byte.
static bool read_widened(const uint8_t *bytes, uint64_t start, uint64_t limit, uint64_t offset,
                         void *data, unsigned size) {
    if (offset <= limit && size <= limit - offset) {
        emu_read_shared(data, bytes + offset, size);
        return true;
    }
    bool is_aligned = is_power_of_two(size) && (start + offset) % size == 0;
    uint64_t end = align_up(start + limit, is_aligned ? MAX(size, WIDENING) : WIDENING) - start;
    if (offset >= end || size > end - offset)
        return false;
    emu_fill_garbage(data, size, (uint32_t)offset);
    if (offset < limit)
        memcpy(data, bytes + offset, limit - offset);
    return true;
}

static unsigned bytes_before(uint64_t limit, uint64_t offset, unsigned size) {
    return offset < limit ? (unsigned)MIN(size, limit - offset) : 0;
}

unsigned emu_load_global(Wave *wave, int lane, uint64_t address, void *data, unsigned size) {
    const Region *region = region_near(wave, lane, address, size, "reads");
    uint64_t offset = address - region->address, limit = region->size;
    if (region == wave->machine->space.items)
        limit = image_segment(wave, lane, offset, 1, "reads")->end;
    if (!read_widened(region->bytes, region->address, limit, offset, data, size))
        out_of_bounds(wave, lane, region, offset, size, "reads");
    return bytes_before(limit, offset, size);
}

uint8_t *emu_global_for_store(Wave *wave, int lane, uint64_t address, unsigned size) {
    const Region *region = region_near(wave, lane, address, size, "writes");
    uint64_t offset = address - region->address;
    if (offset >= region->size || size > region->size - offset)
        out_of_bounds(wave, lane, region, offset, size, "writes");
    bool writable = region->writable;
    if (region == wave->machine->space.items) {
        const ImageSegment *segment = image_segment(wave, lane, offset, size, "writes");
        writable = segment->writable && !segment->executable;
    }
    if (!writable)
        emu_address_fault(wave, lane, "writes at offset %" PRIu64 " of %s, which is read-only",
                          offset, region->name);
    return region->bytes + offset;
}

uint8_t *emu_lds_bytes(Wave *wave, int lane, uint64_t address, unsigned size) {
    Machine *machine = wave->machine;
    if (address > machine->lds_size || size > machine->lds_size - address)
        emu_fault(wave, lane,
                  "accesses %u bytes at offset %" PRIu64 " of LDS, of which the workgroup has %u",
                  size, address, machine->lds_size);
    return machine->lds + address;
}

unsigned emu_load_lds(Wave *wave, int lane, uint64_t address, void *data, unsigned size) {
    if (!read_widened(wave->machine->lds, 0, wave->machine->lds_size, address, data, size))
        memcpy(data, emu_lds_bytes(wave, lane, address, size), size);
    size = bytes_before(wave->machine->lds_size, address, size);
    emu_touch_lds(wave, lane, (uint32_t)address, size, TOUCH_READ);
    emu_check_lds_loads(wave, lane, (uint32_t)address, size, "reads");
    return size;
}

void emu_store_lds(Wave *wave, int lane, uint64_t address, const void *data, const void *undefined,
                   unsigned size) {
    uint8_t *bytes = emu_lds_bytes(wave, lane, address, size);
    uint8_t *shadow = bytes + wave->machine->lds_size;
    if (wave->machine->races) {
        bool is_same = memcmp(bytes, data, size) == 0;
        for (unsigned i = 0; is_same && i < size; i++)
            is_same = shadow[i] == (undefined ? ((const uint8_t *)undefined)[i] : 0);
        emu_touch_lds(wave, lane, (uint32_t)address, size, is_same ? TOUCH_REWRITE : TOUCH_WRITE);
    }
    emu_check_lds_loads(wave, lane, (uint32_t)address, size, "writes");
    memcpy(bytes, data, size);
    if (undefined)
        memcpy(shadow, undefined, size);
    else
        memset(shadow, 0, size);
}

uint8_t *emu_scratch_bytes(Wave *wave, int lane, uint64_t address, unsigned size) {
    uint32_t limit = wave->machine->scratch_size;
    if (address > limit || size > limit - address)
        emu_fault(wave, lane,
                  "accesses %u bytes at offset %" PRId64 " of scratch, of which a lane has %u",
                  size, (int64_t)address, limit);
    uint8_t *bytes = wave->scratch + (size_t)lane * 2 * limit;
    // Most of a large stack is never touched, so it gets its garbage as it is reached.
    uint32_t *filled = &wave->scratch_filled[lane];
    if (address + size > *filled) {
        uint32_t end = (uint32_t)MIN(align_up(address + size, SCRATCH_CHUNK), limit);
        emu_fill_garbage(bytes + *filled, end - *filled, *filled + (uint32_t)lane);
        memset(bytes + limit + *filled, 0xff, end - *filled);
        *filled = end;
    }
    return bytes + address;
}
