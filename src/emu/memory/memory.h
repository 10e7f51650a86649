// The global address space of a launch.
#ifndef GFXC_EMU_MEMORY_MEMORY_H
#define GFXC_EMU_MEMORY_MEMORY_H

#include "emu/load/code_object.h"
#include "emu/step.h"

// Flat addresses whose high half is one of these reach LDS and scratch.
enum { APERTURE_SHARED = GFXC_LDS_APERTURE >> 32, APERTURE_PRIVATE = GFXC_SCRATCH_APERTURE >> 32 };

// On gfx1250 a flat address of scratch is this base, plus the lane's number, plus the private one.
#define GLOBAL_SCRATCH_BASE UINT64_C(0x0400000012340000)
enum { GLOBAL_SCRATCH_LANE_SHIFT = 52, GLOBAL_SCRATCH_TAG_SHIFT = 58 };

typedef struct Region {
    uint64_t address, size;
    uint8_t *bytes;
    bool writable;
    char name[32];
} Region;

typedef VECTOR(Region) AddressSpace;

enum { HOST_REGION_COUNT = 8 };

// The host's allocations that were found last.
typedef struct HostRegions {
    uint64_t version; // the host's `memory_version` at the time
    unsigned count;   // of those ever found; the oldest is replaced
    Region regions[HOST_REGION_COUNT];
} HostRegions;

// The first region of a space is the code object's image.
void emu_map_code(Arena *arena, AddressSpace *space, const LoadedCode *code);
// Returns its address.
uint64_t emu_map_region(Arena *arena, AddressSpace *space, void *bytes, uint64_t size,
                        bool writable, const char *name);

// These fault unless all the bytes are there. A store that is part of a fault writes nothing.
// A load returns how many of its bytes were there, before the garbage that widening it added.
unsigned emu_load_global(Wave *wave, int lane, uint64_t address, void *data, unsigned size);
unsigned emu_load_lds(Wave *wave, int lane, uint64_t address, void *data, unsigned size);
// `undefined` has the bits of the data that are, and may be null if none is.
void emu_store_lds(Wave *wave, int lane, uint64_t address, const void *data, const void *undefined,
                   unsigned size);
uint8_t *emu_global_for_store(Wave *wave, int lane, uint64_t address, unsigned size);
// Null unless one buffer has all these bytes, and allows the access.
uint8_t *emu_global_span(Wave *wave, uint64_t address, uint64_t size, bool is_store);
// The undefined bits of these bytes are the machine's `lds_size` or `scratch_size` further on.
uint8_t *emu_lds_bytes(Wave *wave, int lane, uint64_t address, unsigned size);
uint8_t *emu_scratch_bytes(Wave *wave, int lane, uint64_t address, unsigned size);

// Other threads and the host may be using global memory. An aligned access of a dword or two may be
// the kernel's atomic one, so it is one access here too, which memcpy doesn't promise.
static inline void emu_read_shared(void *data, const uint8_t *bytes, unsigned size) {
    if (size == 4 && (uintptr_t)bytes % 4 == 0)
        memcpy(data, &(uint32_t){__atomic_load_n((const uint32_t *)bytes, __ATOMIC_ACQUIRE)}, 4);
    else if (size == 8 && (uintptr_t)bytes % 8 == 0)
        memcpy(data, &(uint64_t){__atomic_load_n((const uint64_t *)bytes, __ATOMIC_ACQUIRE)}, 8);
    else
        memcpy(data, bytes, size);
}

static inline void emu_write_shared(uint8_t *bytes, const uint32_t *dwords, unsigned size) {
    if (size == 4 && (uintptr_t)bytes % 4 == 0)
        __atomic_store_n((uint32_t *)bytes, dwords[0], __ATOMIC_RELEASE);
    else if (size == 8 && (uintptr_t)bytes % 8 == 0)
        __atomic_store_n((uint64_t *)bytes, dwords[0] | (uint64_t)dwords[1] << 32,
                         __ATOMIC_RELEASE);
    else if (size == 2 && (uintptr_t)bytes % 2 == 0)
        __atomic_store_n((uint16_t *)bytes, (uint16_t)dwords[0], __ATOMIC_RELEASE);
    else
        memcpy(bytes, dwords, size);
}

// Compare and swap, of 1 to 4 bytes, or 8. If they are not `*expected`, that gets what they are.
bool emu_swap_shared(uint8_t *bytes, uint64_t *expected, uint64_t desired, unsigned size);

// The same bytes for the same seed, and unlikely to be what a kernel wants.
void emu_fill_garbage(void *bytes, size_t size, uint32_t seed);

#endif
