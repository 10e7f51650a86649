// An instruction, decoded once, with all that can be worked out before it runs.
#ifndef GFXC_EMU_STEP_H
#define GFXC_EMU_STEP_H

#include "emu/execute/matrix_shapes.h"
#include "emu/timing/costs.h"

typedef struct Wave Wave;
typedef struct Step Step;
typedef struct VectorOperation VectorOperation;

typedef enum Unit {
    UNIT_CONTROL, // branches, waits, messages
    UNIT_SCALAR,
    UNIT_VECTOR,
    UNIT_SCALAR_MEMORY,
    UNIT_VECTOR_MEMORY,
    UNIT_LDS
} Unit;

// Memory operations that are in flight wait in queues. Those of an ordered queue complete in the
// order of their issue. A counter of s_waitcnt adds up several queues.
typedef enum Queue {
    QUEUE_NONE,
    QUEUE_VECTOR,
    QUEUE_ASYNC_LOAD, // gfx1250 has this and the next two
    QUEUE_ASYNC_STORE,
    QUEUE_TENSOR,
    QUEUE_VECTOR_UNORDERED, // flat accesses before gfx10
    QUEUE_STORE,
    QUEUE_SAMPLE, // from gfx12 on
    QUEUE_LDS,
    QUEUE_SCALAR, // unordered: scalar loads, messages, GDS, and flat accesses before gfx10
    QUEUE_COUNT
} Queue;

// The queues from QUEUE_VECTOR on that may hold transfers between memory and LDS.
enum { TRANSFER_QUEUES = QUEUE_TENSOR - QUEUE_VECTOR + 1 };

// Slots number all the registers of a wave: the scalar ones as isa.h does, then its VGPRs, then
// its AGPRs.
enum { SLOT_VECTOR0 = 256 };
enum { ROLE_IMPLICIT = ISA_MAX_SRCS, ROLE_PRESERVED };

enum { HALF_NONE, HALF_LOW, HALF_HIGH, BOTH_HALVES };

// Consecutive slots that an instruction reads or writes.
typedef struct Span {
    uint16_t slot;
    uint8_t count;
    uint8_t role;   // the operand's index, or ROLE_*
    uint8_t halves; // HALF_LOW, HALF_HIGH or both
} Span;

typedef enum MatrixUnit { MATRIX_SINGLE, MATRIX_DOUBLE, MATRIX_XDL } MatrixUnit;

// Of a scaled conversion.
typedef struct Conversion {
    uint8_t to, from; // MatrixElement
    uint8_t count;
    uint8_t sources; // that hold the elements in turn
    bool is_random;
} Conversion;

typedef enum AccessKind { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_OTHER } AccessKind;

typedef struct Access {
    uint8_t kind;  // AccessKind
    uint8_t bytes; // for each address
    uint8_t half;  // of the register, for a 16-bit access
    bool is_signed;
    bool compares_first;  // the value to compare with comes before the new one
    bool adds_lane;       // each lane's address is 4 more than the last
    bool into_lds;        // a load that writes LDS and no register
    uint8_t channels;     // that a formatted access converts
    bool has_halves;      // and each is 16 bits in the registers
    uint8_t atomic;       // AtomicOperation
    uint16_t pair_stride; // what a unit of the offsets is, if there are two addresses
} Access;

// What a vector ALU instruction, or one of a VOPD pair, computes.
typedef struct VectorPlan {
    const VectorOperation *operation;
    uint8_t source_types[3], result_type; // IsaType; of one element if it is packed
    uint8_t source_count;
    uint8_t modified_sources; // a bit for each that is not simply its dwords
    uint8_t odd_constants;    // a bit for each that emu_odd_constant gives
    bool places_result;       // in part of a dword
    uint8_t outcomes;         // of a comparison: those for which it is true
    uint8_t result_half;      // where a 16-bit result goes if the other half is kept, or HALF_NONE
} VectorPlan;

// How undefined bits get from a step's sources to its results.
typedef enum Tracking {
    TRACK_OPAQUE,    // it acts on more than registers, and its results are defined
    TRACK_WHOLE,     // it replaces its results in the active lanes
    TRACK_PARTS,     // it may keep a part of them
    TRACK_ALL_LANES, // it may also reach inactive lanes, or spare active ones
    TRACK_ITSELF     // `execute` sees to it
} Tracking;

enum { MAX_READS = 12, MAX_WRITES = 4 };

struct Step {
    void (*execute)(Wave *wave, const Step *step);
    uint32_t offset;                       // in the image
    uint32_t flags;                        // IsaFlag
    uint32_t hazards_begun, hazards_ended; // sets of the rules of emu/check/hazards/cdna.c
    uint8_t size;                          // in bytes
    uint8_t unit;                          // Unit
    uint8_t tracking;                      // Tracking
    uint8_t queues[2];
    uint8_t read_count, write_count;
    uint8_t wait_states;         // that it puts between its neighbours
    uint8_t matrix_unit, passes; // of a matrix instruction: a MatrixUnit, and its time there
    uint8_t cdna;                // the processor's generation of CDNA, from 1 to 4, or 0
    bool is_counted;             // in the statistics
    bool has_literal;
    bool precedes_jump; // it is a branch, and an s_branch follows it
    bool may_poll;      // it reads global memory as an atomic load or an atomic does
    bool are_operands_checked;
    bool is_indexed;      // M0 is added to register numbers
    bool lacks_dimension; // it is an image instruction of gfx9
    // The same instruction under other settings of s_set_vgpr_msb, or for images of other
    // dimensions, as far as they have been met.
    Step *next_variant;
    uint8_t vgpr_banks;
    uint16_t issue, latency;
    uint16_t side_unit_time; // that it keeps the transcendental or the matrix unit busy
    IssueCost cost;          // if the launch counts clocks
    Span reads[MAX_READS], writes[MAX_WRITES];
    Access access;
    MatrixShape matrix;
    Conversion conversion;
    VectorPlan plans[2];
    IsaInst inst[2];
};

// For reading an instruction's name, a part at a time.
static inline bool take_prefix(const char **name, const char *prefix) {
    bool found = string_starts_with(string_from(*name), prefix);
    *name += found ? strlen(prefix) : 0;
    return found;
}

static inline bool span_is_vector(Span span) {
    return span.slot >= SLOT_VECTOR0;
}

static inline bool spans_overlap(Span a, Span b) {
    return a.slot < b.slot + b.count && b.slot < a.slot + a.count && a.halves & b.halves;
}

static inline bool step_writes(const Step *step, Span span) {
    for (unsigned i = 0; i < step->write_count; i++)
        if (spans_overlap(step->writes[i], span))
            return true;
    return false;
}

// The registers of srcs[index], or null.
static inline const Span *step_source(const Step *step, unsigned index) {
    for (unsigned i = 0; i < step->read_count; i++)
        if (step->reads[i].role == index)
            return &step->reads[i];
    return NULL;
}

static inline bool step_writes_source(const Step *writer, const Step *reader, unsigned index) {
    const Span *span = step_source(reader, index);
    return span && step_writes(writer, *span);
}

// The first of the later step's reads that the earlier one writes, or null.
static inline const Span *step_dependence(const Step *earlier, const Step *later, bool vector) {
    for (const Span *read = later->reads; read < later->reads + later->read_count; read++)
        if (span_is_vector(*read) == vector && step_writes(earlier, *read))
            return read;
    return NULL;
}

static inline Span whole_slots(unsigned slot, unsigned count) {
    return (Span){(uint16_t)slot, (uint8_t)count, ROLE_IMPLICIT, BOTH_HALVES};
}

static inline IsaOpcode step_opcode(const Step *step) {
    return (IsaOpcode)step->inst[0].opcode;
}

static inline IsaFormat step_format(const Step *step) {
    return (IsaFormat)isa_table[step->inst[0].opcode].format;
}

static inline bool operand_is_vector(const IsaOperand *operand) {
    return operand->kind == ISA_REGISTER && operand->reg >= REG_VGPR0;
}

#endif
