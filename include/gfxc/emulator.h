// Runs AMD GPU code objects on the CPU, more strictly than hardware does.
//
//     GfxcEmulator *emulator = gfxc_emulator_create();
//     GfxcArgument argument = {GFXC_ARGUMENT_BUFFER, data, sizeof data};
//     GfxcLaunch launch = {.struct_size = sizeof launch, .kernel = "scale", .dimensions = 1,
//                           .grid = {1024}, .block = {64},
//                           .arguments = &argument, .argument_count = 1};
//     if (gfxc_emulator_load(emulator, code, code_size) ||
//         gfxc_emulator_run(emulator, &launch, NULL))
//         puts(gfxc_emulator_message(emulator));
//     gfxc_emulator_destroy(emulator);
//
// No function exits, aborts, prints or touches a file. Emulators share no state: each emulator
// serves one thread at a time, and any number may run at once. A kernel can reach no host memory
// but the buffers it is given, or those that its GfxcHost finds. The host's floating-point
// environment is neither used nor changed.
//
// Later versions add fields only at the end of a struct that begins with `struct_size`. Zero such
// a struct, set `struct_size` to its sizeof, and fill in what you need: zero is always the default.
#ifndef GFXC_EMULATOR_H
#define GFXC_EMULATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct GfxcEmulator GfxcEmulator;

typedef enum GfxcRunStatus {
    GFXC_RUN_OK = 0,
    // The code object or the launch is wrong or unsupported, or memory ran out.
    GFXC_RUN_ERROR = 1,
    // The kernel broke a rule, trapped, or reached the instruction limit. The buffers hold what it
    // had written until then.
    GFXC_RUN_FAULT = 3
} GfxcRunStatus;

typedef enum GfxcArgumentKind {
    GFXC_ARGUMENT_VALUE = 0,  // the `size` bytes at `data`, passed by value
    GFXC_ARGUMENT_BUFFER = 1, // a pointer to `data`, which the kernel reads and writes in place
    GFXC_ARGUMENT_CONST_BUFFER = 2, // the same, but a write is a fault
    GFXC_ARGUMENT_LDS = 3,          // a pointer to `size` bytes of each workgroup's LDS
    GFXC_ARGUMENT_NULL = 4,         // a null pointer
    GFXC_ARGUMENT_IMAGE = 5,        // `data` points at a GfxcImage
    GFXC_ARGUMENT_SAMPLER = 6,      // `data` points at a GfxcSampler
    // A struct by value. `data` points at its `size` fields, which are GfxcArguments of the other
    // kinds. Each is aligned to the largest power of two, up to 8, that divides its size, and
    // the struct is padded as in C.
    GFXC_ARGUMENT_STRUCT = 7,
    // A pointer `size` bytes into the buffer that the GfxcArgument at `data` describes. Pointers
    // into one buffer are as far apart as on the host, and are the same as there modulo 64.
    GFXC_ARGUMENT_POINTER = 8
} GfxcArgumentKind;

// One explicit argument of a kernel. This struct never grows: new kinds point at what they need.
typedef struct GfxcArgument {
    GfxcArgumentKind kind;
    void *data;
    size_t size;
} GfxcArgument;

typedef enum GfxcChannelType {
    GFXC_CHANNEL_F32 = 0,
    GFXC_CHANNEL_F16 = 1,
    GFXC_CHANNEL_UNORM8 = 2, // an unsigned integer that stands for 0.0 to 1.0
    GFXC_CHANNEL_UNORM16 = 3,
    GFXC_CHANNEL_U8 = 4,
    GFXC_CHANNEL_U16 = 5,
    GFXC_CHANNEL_U32 = 6,
    GFXC_CHANNEL_I8 = 7,
    GFXC_CHANNEL_I16 = 8,
    GFXC_CHANNEL_I32 = 9
} GfxcChannelType;

// OpenCL's image2d_t.
typedef struct GfxcImage {
    size_t struct_size;
    void *pixels; // row after row, with no gaps
    size_t size;  // in bytes
    uint32_t width, height;
    uint32_t channels; // 1, 2 or 4
    GfxcChannelType type;
    uint64_t writable; // if zero, a write is a fault
} GfxcImage;

// What a sampler finds outside an image.
typedef enum GfxcEdge {
    GFXC_EDGE_CLAMP = 0,  // the nearest pixel
    GFXC_EDGE_BORDER = 1, // zeros
    GFXC_EDGE_REPEAT = 2,
    GFXC_EDGE_MIRROR = 3
} GfxcEdge;

// OpenCL's sampler_t.
typedef struct GfxcSampler {
    size_t struct_size;
    GfxcEdge edge;
    uint16_t linear;     // if not zero, it blends four pixels
    uint16_t normalized; // if not zero, coordinates run from 0 to 1
} GfxcSampler;

// Flat addresses from these on reach LDS and scratch, for 4 GiB each.
#define GFXC_LDS_APERTURE UINT64_C(0x1000000000000)
#define GFXC_SCRATCH_APERTURE UINT64_C(0x2000000000000)

// An allocation that kernels may use.
typedef struct GfxcMemory {
    uint64_t address, size; // as kernels see it
    void *bytes;            // where the host has it, at the same alignment
    uint64_t writable;
} GfxcMemory;

// The counters of global wave sync, which outlast a launch. All zeros at first.
typedef struct GfxcWaveSync {
    uint32_t state[256];
} GfxcWaveSync;

// What a driver gives a launch in place of arguments: an HSA dispatch packet, and the address space
// in which a runtime has prepared it. The callbacks may come from several threads at once.
typedef struct GfxcHost {
    size_t struct_size;
    uint64_t packet, queue; // the addresses of an hsa_kernel_dispatch_packet_t and its amd_queue_t
    uint64_t dispatch_id;
    void *context;
    // Finds the allocation that holds the address or, failing that, one that the address has just
    // missed, for the fault to name. Returns 0 if there is neither.
    int (*find_memory)(void *context, uint64_t address, GfxcMemory *memory);
    // If not null, a counter that grows whenever an earlier answer of find_memory becomes wrong.
    const uint64_t *memory_version;
    // If not null, is called for s_sendmsg's interrupt, with M0.
    void (*interrupt)(void *context, uint32_t data);
    // If not null, stands in for the emulator's own. One launch at a time may use it.
    GfxcWaveSync *wave_sync;
    // If not null, stands in for the emulator's own clock, from which kernels' clocks count. A
    // launch adds its longest wave's cycles, atomically, so several emulators may share one.
    uint64_t *clock;
} GfxcHost;

typedef struct GfxcProgress {
    uint64_t finished_workgroups, workgroups;
    uint64_t instructions; // as the instruction limit counts them
} GfxcProgress;

#define GFXC_MAX_THREADS 256
#define GFXC_DEFAULT_INSTRUCTION_LIMIT UINT64_C(1000000000)
#define GFXC_DEFAULT_STACK_SIZE 16384

typedef struct GfxcLaunch {
    size_t struct_size;
    const char *kernel;  // may be null if the code object has just one
    uint32_t dimensions; // 1 to 3; later entries of the next three arrays are not read
    uint32_t grid[3];    // in work-items, not necessarily a multiple of `block`
    uint32_t block[3];   // the work-items of a workgroup
    uint64_t offset[3];  // OpenCL's global offset
    const GfxcArgument *arguments;
    size_t argument_count;
    uint32_t dynamic_lds;       // bytes, placed after the kernel's own LDS
    uint32_t stack_size;        // bytes a lane gets for recursion and dynamic allocas
    uint64_t instruction_limit; // wave instructions, over all waves
    // If not zero, approximate instructions such as v_rcp_f32 err by as much as their
    // documentation allows, in directions that this seed chooses.
    uint64_t perturb_seed;
    // If not null, gets a line, with no newline, for each instruction that a wave executes.
    void (*trace)(void *context, const char *line);
    void *trace_context;
    // If not zero, a race in LDS or a use of an undefined value is a fault and not a warning.
    uint64_t strict;
    // If not null, gets the text of each call of printf: at once if it is a host call, and
    // otherwise when the kernel has ended without a fault.
    void (*print)(void *context, const char *text, size_t size);
    void *print_context;
    // If not zero, the statistics get `clocks`, which takes more time and memory.
    uint64_t count_clocks;
    // Workgroups run on up to this many threads. With 0 or 1 they run on the caller's, and every
    // run is the same. So do those of a launch that traces, counts clocks or prints by host calls.
    uint32_t threads;
    // If not zero, waits, hazards, races and undefined values go unchecked. Addresses never do.
    uint32_t unchecked;
    // If not null, is called now and then on the caller's thread. A result other than 0 ends the
    // launch with GFXC_RUN_ERROR.
    int (*progress)(void *context, const GfxcProgress *progress);
    void *progress_context;
    // If not null, its packet gives the kernel, the sizes and the arguments, and the fields from
    // `kernel` to `stack_size` are not read. The code must have been attached, not loaded.
    const GfxcHost *host;
    // The workgroups of a cluster, on gfx1250. Zeros mean what the kernel requires, or else none.
    uint32_t cluster[3];
} GfxcLaunch;

typedef struct GfxcRunStats {
    size_t struct_size;
    uint64_t instructions; // wave instructions executed, without waits, no-ops and hints
    uint64_t cycles;       // each wave's modelled time, summed
    uint64_t waves;
    // The modelled time of the workgroups on one compute unit that is kept full of them, or 0
    // unless the launch has `count_clocks`.
    double clocks;
} GfxcRunStats;

// From a kernel's metadata. Zeros if it has none.
typedef struct GfxcKernelUsage {
    size_t struct_size;
    uint32_t vgprs;        // with the AGPRs, where they share a file
    uint32_t scratch_size; // bytes a lane
} GfxcKernelUsage;

typedef enum GfxcFaultKind {
    GFXC_FAULT_NONE = 0,
    GFXC_FAULT_ADDRESS = 1, // an access to global memory that is not there, or is read-only
    GFXC_FAULT_OTHER = 2
} GfxcFaultKind;

// Returns null if memory ran out.
GfxcEmulator *gfxc_emulator_create(void);
// Accepts null.
void gfxc_emulator_destroy(GfxcEmulator *emulator);

// Copies and relocates a linked code object, of version 5 or 6, in place of any earlier one.
GfxcRunStatus gfxc_emulator_load(GfxcEmulator *emulator, const void *code, size_t size);

// The same for a code object that a runtime's loader has put in `image`, where it must stay. The
// emulator reads only names, metadata and source lines from the file.
GfxcRunStatus gfxc_emulator_attach(GfxcEmulator *emulator, const void *code, size_t size,
                                   const GfxcMemory *image);
// The same for descriptors and instructions that have no file, such as a runtime's own.
GfxcRunStatus gfxc_emulator_attach_bare(GfxcEmulator *emulator, const char *cpu,
                                        const GfxcMemory *image);

// The name of the kernel whose descriptor is at this address, or null. Valid until the next load.
const char *gfxc_emulator_kernel_at(const GfxcEmulator *emulator, uint64_t descriptor);

// The name of a kernel of the loaded code object, or null past the last. Valid until the next load.
const char *gfxc_emulator_kernel_name(const GfxcEmulator *emulator, size_t index);

// Fills in what that kernel uses. Returns 0 past the last.
int gfxc_emulator_kernel_usage(const GfxcEmulator *emulator, size_t index, GfxcKernelUsage *usage);

// Runs a kernel to its end. The code object's global variables keep their values from one launch
// to the next, and the clock runs on. `stats` may be null, and is filled in only on success.
GfxcRunStatus gfxc_emulator_run(GfxcEmulator *emulator, const GfxcLaunch *launch,
                                GfxcRunStats *stats);

// Why the last load or run failed, or "" if it didn't. Valid until the next of either.
const char *gfxc_emulator_message(const GfxcEmulator *emulator);

// What ended the last run, if that was a fault.
GfxcFaultKind gfxc_emulator_fault_kind(const GfxcEmulator *emulator);

// What the last run found wrong without stopping for it, a line for each kind, or "" if nothing.
const char *gfxc_emulator_warning(const GfxcEmulator *emulator);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
