// The state of a launch and of its waves, and the parts of the emulator that work on it.
#ifndef GFXC_EMU_MACHINE_H
#define GFXC_EMU_MACHINE_H

#include "base/bits.h"
#include "emu/check/hazards/hazards.h"
#include "emu/load/code_object.h"
#include "emu/memory/memory.h"
#include "gfxc/emulator.h"

enum { MAX_LANES = 64, NO_LANE = -1, QUEUE_DEPTH = 64 };

// Fields of the mode register. The two-bit ones are for f32, and the next two bits for the rest.
enum {
    MODE_ROUND_SHIFT = 0,
    MODE_DENORMAL_SHIFT = 4,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_F16_SATURATES = 1 << 23,
    MODE_INDEXING = 1 << 27
};

// What the kernel descriptor says.
typedef struct KernelSetup {
    uint32_t lds_size, scratch_size, kernarg_size;
    uint32_t entry; // in the image
    uint32_t mode;
    uint16_t sgprs, vgprs, agprs;      // that instructions may name
    uint16_t sgprs_below_flat_scratch; // and once one has named flat_scratch
    uint16_t allocated_sgprs;          // before gfx10
    uint16_t preload_offset, preload_count;
    uint8_t user_inputs; // a bit for each optional user SGPR input, in their order
    uint8_t user_sgprs;
    uint8_t workitem_ids;
    uint8_t named_barriers;
    bool workgroup_id[3], workgroup_info;
    bool has_scratch, has_dynamic_stack;
} KernelSetup;

// The kinds of warning. A launch gives each at most once.
typedef enum Suspicion {
    SUSPECT_UNDEFINED,
    SUSPECT_RACE,
    SUSPECT_ENTRY_SEQUENCE,
    SUSPECT_MODE_WRITE,
    SUSPECT_PAIR,
    SUSPECT_PAIR_IN_SHADOW,
    SUSPECT_SKIPPED_JUMP,
    SUSPECT_INACTIVE_LANES,
    SUSPECT_SHARED_SOURCE,
    SUSPECT_PARITY,
    SUSPECT_LAST_VGPR,
    SUSPECT_BYTE_FLOAT,
    SUSPECT_OP_SEL,
    SUSPECT_CONSTANT,
    SUSPECT_M0_RESULT,
    SUSPECT_TENSORS,
    SUSPECT_TRANSFER_REPLAY,
    SUSPECT_SYSTEM_STORE,
    SUSPECT_SYSTEM_STORE_UNLESS_ATOMIC,
    SUSPICION_COUNT
} Suspicion;

enum { MAX_WARNINGS_SIZE = 1024 * SUSPICION_COUNT };

typedef struct LdsLoad LdsLoad;
typedef struct Arrival Arrival;
typedef struct Cluster Cluster;
typedef struct Races Races;
typedef struct Sample Sample;
typedef struct WaveTrace WaveTrace;
typedef struct HostCalls HostCalls;
typedef struct Grid Grid;
typedef struct DecodedKernel DecodedKernel;

enum { MAX_NAMED_BARRIERS = 16 };

typedef struct NamedBarrier {
    uint8_t members, signals;
} NamedBarrier;

// What a workgroup runs on. A launch fills one in, down to `sample`, and each resident workgroup
// gets a copy of that. What they all share and change is in the Grid.
typedef struct Machine {
    Arena *arena; // of the thread
    Grid *grid;
    GfxcLaunch launch; // with its defaults filled in
    GfxcHost host;     // all zeros unless the launch has one
    const LoadedCode *code;
    const LoadedKernel *kernel;
    Target target; // with the kernel's wave size
    KernelSetup setup;
    uint32_t code_end;
    AddressSpace space;
    const uint8_t *preloaded; // the arguments that arrive in SGPRs
    uint8_t *kernarg;
    uint32_t *printf_buffer; // null unless the kernel asks for one, as is the next
    HostCalls *host_calls;
    uint64_t kernarg_address, packet_address, queue_address;
    uint32_t lds_size, scratch_size;
    Sample *sample; // null unless the launch counts clocks

    DecodedKernel *decoded;
    Step **steps; // for each dword of the image up to `code_end`, once it has been decoded
    HostRegions host_regions;
    uint32_t group[3]; // the workgroup's id
    Wave *waves;
    unsigned wave_count;
    uint8_t *lds;             // and after it, as many bytes with its undefined bits
    LdsLoad *lds_loads;       // for each byte, once the launch has loaded into LDS
    VECTOR(Arrival) arrivals; // of transfers at barriers in LDS, which no wave has yet seen
    unsigned barrier_signals; // of the workgroup's own barrier
    NamedBarrier named_barriers[MAX_NAMED_BARRIERS];
    Cluster *cluster; // null if the launch has none
    uint64_t instructions_left;
    GfxcRunStats stats;
    Buffer text; // for a line of the trace, or a fault
    GfxcFaultKind *fault;
    bool has_warned[SUSPICION_COUNT];
    Races *races;
    float *small_floats[5]; // the values of each format that a matrix product has met
    WaveTrace *traces;      // for each wave, if the workgroup is in the sample
    struct Trial *trial;
} Machine;

enum { NO_SLOT = UINT16_MAX };

// The first instruction to read what a register's undefined bits come from.
typedef struct Origin {
    uint32_t offset;
    uint16_t slot; // or NO_SLOT for memory
    bool is_known; // or else the register itself was never written
} Origin;

// What is known of a register beside its value.
typedef struct SlotState {
    uint64_t ready_cycle;
    // The load that may still be writing it: its place in each of its queues.
    const Step *load;
    uint64_t tickets[2];
    // The last access that reads it, which may be issued again until its address is translated.
    const Step *reader;
    uint64_t translation;
    Origin origin;
} SlotState;

typedef struct QueueState {
    uint64_t issued, completed; // tickets, which start at 1
    uint64_t observed;          // the last that a barrier in LDS has shown to be complete
    uint64_t done_cycle[QUEUE_DEPTH];
    uint64_t translations[QUEUE_DEPTH];
} QueueState;

// What s_wait_xcnt counts: tickets of accesses, which are all scalar or all vector.
typedef struct Translations {
    uint64_t issued, completed;
    bool are_scalar;
} Translations;

typedef enum WaveStatus {
    WAVE_RUNNING,
    WAVE_YIELDING,
    WAVE_AT_BARRIER,
    WAVE_AT_NAMED_BARRIER,
    WAVE_BLOCKED, // until a wave of any workgroup releases it: see dispatch/grid.h
    WAVE_ENDED
} WaveStatus;

// What a blocked wave waits for.
typedef struct Blockage {
    bool (*is_over)(Wave *wave); // called with the grid's lock held
    uint32_t resource, ticket;   // for that function
} Blockage;

struct Wave {
    Machine *machine;
    const Step *step; // the one being executed, if it could be decoded
    uint32_t offset, next_offset;
    WaveStatus status;
    Blockage blockage;
    uint64_t last_poll; // a hash of the last step that may poll, and of what it read
    bool is_polling;    // it has read the same from the same place twice running
    unsigned number;    // in its workgroup
    unsigned size;      // lanes
    uint32_t mode;
    bool scc;
    uint32_t scalars[SLOT_VECTOR0];
    uint32_t (*vectors)[MAX_LANES];
    // For each slot, the undefined bits of a scalar register, or the lanes of a vector one that
    // have some. Only in those lanes do the rows say which.
    uint64_t *undefined;
    uint32_t (*undefined_rows)[MAX_LANES];
    uint8_t *scratch; // for each lane its bytes, and then as many with their undefined bits
    uint32_t scratch_filled[MAX_LANES]; // how much of each holds garbage or data
    SlotState *slots;
    QueueState queues[QUEUE_COUNT];
    unsigned busy_queues; // a bit for each that may have yet to write a register
    uint64_t scratch_store_ticket;
    Translations translations;
    uint8_t vgpr_banks; // two high bits of the VGPR's number, for each source and then the result
    bool has_signalled; // the workgroup's barrier, and has yet to wait for it
    uint8_t joined_barrier;    // the number of a named one, from 1, or 0
    bool is_joined_complete;   // it has opened, and the wave has yet to wait for it
    uint32_t cluster_openings; // of the cluster's barrier, that the wave has waited for
    uint32_t exceptions;       // the flags that it has written; arithmetic raises none here
    HazardState hazards;
    Step *indexed_steps; // a ring, for emu_resolve_indices
    uint64_t indexed_count;
    uint64_t cycle, transcendental_free, matrix_free;
};

#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint64_t lanes_left = (mask), lane; lane = trailing_zeros(lanes_left), lanes_left;        \
         lanes_left &= lanes_left - 1)

static inline uint64_t wave_pair_at(const Wave *wave, unsigned reg) {
    return wave->scalars[reg] | (uint64_t)wave->scalars[reg + 1] << 32;
}

static inline uint64_t wave_mask_at(const Wave *wave, unsigned reg) {
    return wave->scalars[reg] | (wave->size == 64 ? (uint64_t)wave->scalars[reg + 1] << 32 : 0);
}

static inline uint64_t wave_exec(const Wave *wave) {
    return wave_mask_at(wave, REG_EXEC);
}

static inline unsigned machine_slot(const Machine *machine, unsigned reg) {
    return reg < REG_AGPR0 ? reg : reg - REG_AGPR0 + SLOT_VECTOR0 + machine->setup.vgprs;
}

// The lanes of one dword of a VGPR or AGPR operand.
static inline uint32_t *wave_row(const Wave *wave, const IsaOperand *operand, unsigned dword) {
    return wave->vectors[machine_slot(wave->machine, operand->reg) - SLOT_VECTOR0 + dword];
}

#define REFUSE_LAUNCH(machine, ...) diag_fail((machine)->arena->diag, NO_LOCATION, __VA_ARGS__)

// load/descriptor.c, load/arguments.c, load/packet.c: a launch.
void emu_read_descriptor(Machine *machine);
void emu_pass_arguments(Machine *machine);
void emu_reserve_lds(Machine *machine, uint64_t start, uint64_t size);
// Returns the address of a copy that the kernel may only read.
uint64_t emu_map_copy(Machine *machine, const void *data, size_t size, const char *name);

// execute/execute.c
void emu_run_wave(Wave *wave, unsigned quantum);

// report.c
_Noreturn void emu_fault(Wave *wave, int lane, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
// The same for GFXC_FAULT_ADDRESS.
_Noreturn void emu_address_fault(Wave *wave, int lane, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
// For what LLVM's own code does, so never a fault. The second says where the wave is.
void emu_warn(Machine *machine, Suspicion kind, String message);
void emu_caution(Wave *wave, Suspicion kind, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
// For what a correct program may do too, though seldom. It is a fault if the launch is strict.
void emu_suspect(Wave *wave, int lane, Suspicion kind, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));
void emu_trace(Wave *wave, const Step *step);
typedef struct SlotName {
    char text[16];
} SlotName;
SlotName emu_slot_name(const Machine *machine, unsigned slot);
// "`s_nop 0` at 0x1600", for a fault that involves an earlier instruction.
const char *emu_describe(Machine *machine, const Step *step);

// execute/prepare.c
Step *emu_decode(Wave *wave);
// Returns the instruction's size in bytes, or 0 if there is none.
unsigned emu_decode_at(const Machine *machine, uint32_t offset, IsaInst inst[2]);
// The step with M0 added to the registers that it indexes.
const Step *emu_resolve_indices(Wave *wave, const Step *step);

// The step at the wave's offset, with the wave's `vgpr_banks` added to its VGPRs.
Step *emu_resolve_banks(Wave *wave);
// The step with as long an address as its image has.
Step *emu_resolve_dimension(Wave *wave, Step *step);
// The checks that depend on which VGPRs a step names, so they follow that.
void emu_check_operands(Wave *wave, Step *step);

// Each of these fills in `execute`, and says whether it knows the instruction.
bool emu_choose_executor(const Machine *machine, Step *step); // by trying the rest
bool emu_prepare_control(Step *step);
bool emu_prepare_scalar(Step *step);
bool emu_prepare_scalar_float(const Machine *machine, Step *step);
bool emu_prepare_vector(const Machine *machine, Step *step);
bool emu_prepare_cross_lane(Step *step);
bool emu_prepare_matrix(const Machine *machine, Step *step);
bool emu_prepare_scaled_conversion(Step *step);
bool emu_prepare_table_lookup(Step *step);
bool emu_prepare_transpose(Step *step);
bool emu_prepare_access(Step *step);
bool emu_prepare_wave_sync(Step *step);
bool emu_prepare_barrier(Step *step);
bool emu_prepare_transfer(Step *step);

// execute/scalar.c. An operand has 64 bits if its size is 2.
uint64_t emu_read_scalar(Wave *wave, const IsaOperand *operand);
void emu_write_scalar(Wave *wave, const IsaOperand *operand, uint64_t value);

// memory/stack_buffer.c
uint32_t emu_scratch_wave_offset(const Wave *wave);
void emu_put_stack_buffer(const Wave *wave, uint32_t resource[4]);
uint64_t emu_flat_scratch_input(void);
bool emu_is_stack_buffer(const Wave *wave, const IsaOperand *resource);
// Where in the lane's own scratch an access to that buffer lands.
uint64_t emu_stack_buffer_address(Wave *wave, int lane, const Step *step, uint32_t offset);
void emu_check_flat_scratch(Wave *wave, int lane);

// check/waits.c
void emu_choose_queues(const Machine *machine, Step *step);
void emu_check_loads(Wave *wave, const Step *step);
void emu_enqueue(Wave *wave, const Step *step, uint64_t done_cycle);
void emu_wait(Wave *wave, const Step *step);

void emu_wait_split(Wave *wave, const Step *step);

// check/replay.c
void emu_check_replay(Wave *wave, const Step *step);
void emu_wait_for_translations(Wave *wave, const Step *step);

// timing/cycles.c
CostClass emu_cost_class(const Step *step);
void emu_choose_timing(const Machine *machine, Step *step);
// Moves the wave's clock past the step's issue, and returns when its results will be ready.
uint64_t emu_issue(Wave *wave, const Step *step);
void emu_charge_taken_branch(Wave *wave);

// emu/timing/throughput.c: replays the sample of a launch that has ended.
double emu_launch_clocks(const Machine *machine);

#endif
