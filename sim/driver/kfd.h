// The interface of Linux's amdkfd driver, version 1.11, as far as the virtual GPU has it. A struct
// ends at its last field that is used. linux/kfd_ioctl.h would need libdrm's headers.
#ifndef GFXC_SIM_DRIVER_KFD_H
#define GFXC_SIM_DRIVER_KFD_H

#include <stdint.h>

enum { KFD_IOCTL_TYPE = 'K', KFD_MAJOR_VERSION = 1, KFD_MINOR_VERSION = 11 };

typedef enum KfdRequest {
    KFD_GET_VERSION = 0x01,
    KFD_CREATE_QUEUE = 0x02,
    KFD_DESTROY_QUEUE = 0x03,
    KFD_SET_MEMORY_POLICY = 0x04,
    KFD_GET_CLOCK_COUNTERS = 0x05,
    KFD_UPDATE_QUEUE = 0x07,
    KFD_CREATE_EVENT = 0x08,
    KFD_DESTROY_EVENT = 0x09,
    KFD_SET_EVENT = 0x0a,
    KFD_RESET_EVENT = 0x0b,
    KFD_WAIT_EVENTS = 0x0c,
    KFD_SET_SCRATCH_BACKING = 0x11,
    KFD_GET_TILE_CONFIG = 0x12,
    KFD_SET_TRAP_HANDLER = 0x13,
    KFD_GET_APERTURES = 0x14,
    KFD_ACQUIRE_VM = 0x15,
    KFD_ALLOCATE_MEMORY = 0x16,
    KFD_FREE_MEMORY = 0x17,
    KFD_MAP_MEMORY = 0x18,
    KFD_UNMAP_MEMORY = 0x19,
    KFD_SET_CU_MASK = 0x1a,
    KFD_ALLOCATE_QUEUE_GWS = 0x1e,
    KFD_SET_XNACK_MODE = 0x21,
    KFD_AVAILABLE_MEMORY = 0x23
} KfdRequest;

typedef struct KfdVersion {
    uint32_t major, minor;
} KfdVersion;

typedef struct KfdClocks {
    uint64_t gpu, cpu, system, system_frequency;
} KfdClocks;

typedef struct KfdApertures {
    uint64_t lds_base, lds_limit, scratch_base, scratch_limit, global_base, global_limit;
    uint32_t gpu_id, padding;
} KfdApertures;

typedef struct KfdGetApertures {
    KfdApertures *apertures;
    uint32_t count;
} KfdGetApertures;

typedef struct KfdTileConfig {
    uint32_t *tiles, *macro_tiles;
    uint32_t tile_count, macro_tile_count, gpu_id, address_config, banks, ranks;
} KfdTileConfig;

#define KFD_MEMORY_IS_DEVICES (UINT32_C(1) << 0)
#define KFD_MEMORY_IS_USERS (UINT32_C(1) << 2) // `offset` is where the process already has it
#define KFD_MEMORY_IS_WRITABLE (UINT32_C(1) << 31)

typedef struct KfdAllocate {
    uint64_t address, size, handle, offset;
    uint32_t gpu_id, flags;
} KfdAllocate;

typedef struct KfdMap {
    uint64_t handle;
    const uint32_t *gpu_ids;
    uint32_t gpu_count, done_count;
} KfdMap;

enum { KFD_EVENT_SIGNAL = 0, KFD_SIGNAL_EVENT_LIMIT = 4096 };

typedef struct KfdCreateEvent {
    uint64_t page_offset;
    uint32_t trigger_data, type, auto_reset, node, id, slot;
} KfdCreateEvent;

typedef struct KfdAwaitedEvent {
    uint64_t exception[4], extension;
    uint32_t id, padding;
} KfdAwaitedEvent;

enum { KFD_WAIT_COMPLETE = 0, KFD_WAIT_TIMEOUT = 1 };
#define KFD_WAIT_FOREVER UINT32_MAX

typedef struct KfdWait {
    const KfdAwaitedEvent *events;
    uint32_t count, needs_all, milliseconds, result;
} KfdWait;

enum { KFD_QUEUE_AQL = 2 };

typedef struct KfdCreateQueue {
    void *ring;
    uint64_t *write_index, *read_index;
    uint64_t doorbell_offset;
    uint32_t ring_size, gpu_id, type, percentage, priority, id;
} KfdCreateQueue;

#endif
