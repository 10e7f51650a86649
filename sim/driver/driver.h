// The driver of a virtual GPU, which serves the process that it is loaded in.
#ifndef GFXC_SIM_DRIVER_DRIVER_H
#define GFXC_SIM_DRIVER_DRIVER_H

#include "driver/kfd.h"
#include "gfxc/emulator.h"
#include "library.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { GPU_ID = 1, RENDER_MINOR = 128, DRM_MAJOR_VERSION = 3, MAX_QUEUES = 1024 };
enum { NANOSECONDS = 1000000000 }; // in a second, and the ticks of every clock here
#define DEVICE_MEMORY_SIZE (UINT64_C(16) << 30)
#define GPU_NAME "gfxc virtual GPU"

typedef struct Settings {
    char cpu[16];
    uint32_t threads;
    uint64_t instruction_limit;
    bool strict, unchecked, is_deterministic;
    FILE *stats; // or null
} Settings;

typedef struct Allocation Allocation;
typedef struct Code Code;
typedef struct Event Event;
typedef struct Queue Queue;

typedef struct AddressSpace {
    pthread_mutex_t lock;
    Allocation **allocations; // by address
    size_t count, capacity;
    uint64_t next_offset; // in the device's file
    uint64_t device_bytes;
    uint64_t version;  // for GfxcHost
    unsigned launches; // that are running
    Allocation *freed; // while they were
} AddressSpace;

typedef struct Events {
    pthread_mutex_t lock;
    pthread_cond_t changed, awaited;
    Event *items; // by id
} Events;

typedef struct Queues {
    pthread_mutex_t lock;
    pthread_cond_t nudged;
    Queue *items[MAX_QUEUES]; // by id
} Queues;

typedef struct Device {
    Settings settings;
    int file; // a sparse memfd that holds all memory; both /dev/kfd and the render node are it
    uint64_t file_size;
    uint64_t clock; // for GfxcHost
    AddressSpace memory;
    Events events;
    Queues queues;
} Device;

// Functions that serve a request return 0, or a value of errno.

// device.c
// The process's device, which the first call makes. Null, with errno set, if that fails.
Device *open_device(void);
// Null if the process has not opened it. The child of a fork has not.
Device *current_device(void);
// These two return what open and ioctl would.
int open_device_file(void);
int serve_ioctl(Device *device, unsigned long request, void *arguments);
uint64_t clock_now(void);
// For pthread_cond_clockwait on CLOCK_MONOTONIC.
struct timespec time_after(uint64_t nanoseconds);

// topology.c
enum { TOPOLOGY_NODES = 2 };
// As fopen, for reading a path under the topology's folder.
FILE *open_topology_file(const char *cpu, const char *path);
// Fills in libdrm's amdgpu_gpu_info.
void describe_gpu(const char *cpu, void *info);

// memory.c
// The first bytes of the device's file are the queues' doorbells.
enum { DOORBELLS_SIZE = 8 * MAX_QUEUES };
int allocate_memory(Device *device, KfdAllocate *request);
int free_memory(Device *device, uint64_t handle);
int map_memory(Device *device, KfdMap *request, bool is_mapped);
uint64_t available_memory(Device *device);
// Records how much of an allocation's pages the program asked for.
void set_requested_size(Device *device, uint64_t address, uint64_t size);
// As GfxcHost's find_memory. Without `is_exact` an allocation has all its pages.
bool find_memory(Device *device, uint64_t address, bool is_exact, GfxcMemory *memory);
// Memory that is freed between these two stays mapped, so that a kernel can't crash the process.
void begin_launch(Device *device);
void end_launch(Device *device);
// Gives the allocation at the code's address its code, which it then owns.
void attach_code(Device *device, Code *code);
// The code in the allocation that holds the address. One with none gets bare code. Null if there is
// no such allocation. Valid until end_launch.
Code *code_at(Device *device, uint64_t address);

// code.c
// A loaded code object, or a runtime's own kernel with no file.
struct Code {
    GfxcMemory image;
    void *file; // a copy, or null
    size_t file_size;
    pthread_mutex_t lock; // over the rest
    struct Lease *idle;
    void *warnings; // a tsearch tree of those that have been printed
};

// An emulator that is attached to the code, and serves one launch at a time.
typedef struct Lease {
    GfxcEmulator *emulator;
    struct Lease *next;
} Lease;

// Null if memory ran out.
Code *new_code(uint64_t address, const void *file, size_t file_size);
void free_code(Code *code);
// Says why, and returns null, if the emulator refuses the code.
Lease *borrow_emulator(Code *code, const char *cpu);
void return_emulator(Code *code, Lease *lease);
// Whether any of these lines is about an instruction that no earlier one was.
bool has_new_warning(Code *code, const char *warnings);

// events.c
bool prepare_events(Events *events);
int create_event(Device *device, KfdCreateEvent *request);
int destroy_event(Device *device, uint32_t id);
int set_event(Device *device, uint32_t id, bool is_set);
int wait_for_events(Device *device, KfdWait *request);
// Sets the events that a kernel's interrupt may mean.
void interrupt_host(Device *device, uint32_t data);

// queues.c
int create_queue(Device *device, KfdCreateQueue *request);
int destroy_queue(Device *device, uint32_t id);
// Makes idle queues look for work now.
void nudge_queues(Device *device);

#endif
