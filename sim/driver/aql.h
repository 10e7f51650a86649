// HSA's architected queuing language: the packets, queues and signals that a runtime shares with
// the GPU's command processor.
#ifndef GFXC_SIM_DRIVER_AQL_H
#define GFXC_SIM_DRIVER_AQL_H

#include <stddef.h>
#include <stdint.h>

// amd_signal_t
typedef struct Signal {
    int64_t kind;
    _Atomic int64_t value;
    uint64_t *mailbox; // null unless a change is to set the event
    uint32_t event_id, reserved;
    uint64_t start_time, end_time;
} Signal;

enum { PACKET_VENDOR, PACKET_INVALID, PACKET_DISPATCH, PACKET_BARRIER_AND, PACKET_BARRIER_OR = 5 };
enum { VENDOR_PM4 = 1, VENDOR_BARRIER_VALUE = 2 };
enum { CONDITION_EQUAL, CONDITION_NOT_EQUAL, CONDITION_LESS, CONDITION_AT_LEAST };
enum { BARRIER_SIGNALS = 5 };

typedef struct Packet {
    union {
        _Atomic uint16_t header; // its low byte is the packet's type
        struct {
            uint16_t header, dimensions, block[3], reserved;
            uint32_t grid[3], scratch_size, lds_size;
            uint64_t descriptor;
        } dispatch;
        struct {
            uint64_t header;
            const Signal *signals[BARRIER_SIGNALS];
        } barrier;
        struct {
            uint16_t header;
            uint8_t format;
            const Signal *signal; // the rest are of VENDOR_BARRIER_VALUE
            int64_t value, mask;
            uint32_t condition;
        } vendor;
    };
    uint64_t reserved;
    Signal *completion;
} Packet;
_Static_assert(sizeof(Packet) == 64, "the layout is the ABI's");

enum { QUEUE_IS_PROFILED = 1 << 3 };

// amd_queue_t
typedef struct QueueHeader {
    uint8_t unused0[56];
    _Atomic uint64_t write_index;
    uint8_t unused1[64];
    _Atomic uint64_t read_index;
    uint8_t unused2[44];
    uint32_t properties;
    uint64_t unused3;
    Signal *inactive; // gets a QueueError when the queue stops
} QueueHeader;
_Static_assert(offsetof(QueueHeader, inactive) == 192, "the layout is the ABI's");

// What the runtime reports for each, after HSA_STATUS_ERROR_.
typedef uint32_t QueueError;
#define ERROR_INVALID_CODE_OBJECT UINT32_C(0x8)
#define ERROR_INVALID_PACKET_FORMAT UINT32_C(0x20)
#define ERROR_INVALID_ARGUMENT UINT32_C(0x40)
#define ERROR_MEMORY_APERTURE_VIOLATION UINT32_C(0x20000000)
#define ERROR_EXCEPTION UINT32_C(0x80000000)

#endif
