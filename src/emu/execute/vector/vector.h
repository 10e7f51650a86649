// The vector ALU. vector.c gathers an instruction's sources, with their modifiers applied, and
// scatters its results. In between, an operation sees only plain arrays of lanes.
#ifndef GFXC_EMU_EXECUTE_VECTOR_VECTOR_H
#define GFXC_EMU_EXECUTE_VECTOR_VECTOR_H

#include "emu/execute/floats.h"
#include "emu/machine.h"

typedef struct Lanes {
    Wave *wave;
    const IsaInst *inst;
    const VectorPlan *plan;
    uint64_t active;            // the lanes whose results will be kept
    uint64_t mask_in, mask_out; // a condition or the carries
    unsigned count;             // a multiple of 8 that covers the active lanes
    // A 16-bit source is zero-extended. `high` is the upper dword, or the second of a packed pair.
    const uint32_t *low[3], *high[3];
    _Alignas(32) uint32_t result[2][MAX_LANES];
    uint32_t staging[3][2][MAX_LANES];
} Lanes;

// What a float operation knows beside its sources.
typedef struct FloatContext {
    FloatMode mode; // of its result, or of its first source if the result is an integer
    Lanes *lanes;
    unsigned lane;
} FloatContext;

typedef double FloatFunction(const FloatContext *context, double a, double b, double c);

typedef enum OperationFlag {
    OPERATION_PACKED = 1 << 0,   // done to each of two elements
    OPERATION_PAIRS = 1 << 1,    // done to srcs[0] and to srcs[1], and the results packed
    OPERATION_UNSIGNED = 1 << 2, // its integers are
    OPERATION_SEES_NAN = 1 << 3, // or else a NaN source is the result
    OPERATION_APPROXIMATE = 1 << 4,
    OPERATION_FLUSHES = 1 << 5, // denormals, whatever the mode
    OPERATION_KEEPS_DENORMAL_SOURCES = 1 << 6,
    OPERATION_TRUNCATES = 1 << 7,     // whatever the mode
    OPERATION_BF8 = 1 << 8,           // its 8-bit floats are not fp8
    OPERATION_SECOND_BF8 = 1 << 9,    // nor are those of its second source
    OPERATION_OWN_MODIFIERS = 1 << 10 // neg and op_sel mean something else to it
} OperationFlag;

struct VectorOperation {
    void (*compute)(Lanes *lanes);
    FloatFunction *function; // for emu_compute_floats
    uint16_t flags;          // OperationFlag
};

extern const VectorOperation emu_integer_operations[ISA_OPCODE_COUNT];
extern const VectorOperation emu_float_operations[ISA_OPCODE_COUNT];
// Fills in the operation and the outcomes, if the instruction is a comparison.
void emu_plan_comparison(IsaOpcode opcode, VectorPlan *plan);

// For an instruction whose sources are all scalar. Its result is one element, or a comparison's
// bit.
bool emu_plan_vector(const Machine *machine, const IsaInst *inst, VectorPlan *plan);
uint32_t emu_compute_uniform(Wave *wave, const IsaInst *inst, const VectorPlan *plan);

// Applies the operation's function to each active lane.
void emu_compute_floats(Lanes *lanes);
// fast_floats.c: the same results, and many times faster in the usual modes.
void emu_add_singles(Lanes *lanes);
void emu_subtract_singles(Lanes *lanes);
void emu_multiply_singles(Lanes *lanes);
void emu_fma_singles(Lanes *lanes);
void emu_add_doubles(Lanes *lanes);
void emu_multiply_doubles(Lanes *lanes);
void emu_fma_doubles(Lanes *lanes);
void emu_add_halves(Lanes *lanes);
void emu_subtract_halves(Lanes *lanes);
void emu_multiply_halves(Lanes *lanes);
void emu_fma_halves(Lanes *lanes);
void emu_halves_of_singles(Lanes *lanes);
void emu_singles_of_halves(Lanes *lanes);

void emu_unpack_byte_floats(Lanes *lanes);
void emu_pack_byte_floats(Lanes *lanes);
void emu_round_byte_float_randomly(Lanes *lanes);
void emu_round_half_randomly(Lanes *lanes);
void emu_round_pair_randomly(Lanes *lanes);
void emu_dot_byte_floats(Lanes *lanes);

static inline uint32_t next_random(uint32_t state) {
    return state << 1 ^ (state >> 31 ? 197 : 0);
}

FloatMode emu_float_mode(const Wave *wave, IsaType type);

// Where DPP gets each lane's first source from: a lane, or NO_LANE for zero. Returns the lanes that
// it lets write.
uint64_t emu_dpp_sources(Wave *wave, const IsaInst *inst, int8_t sources[MAX_LANES]);

// Between a lane mask and an array with all ones or all zeros in each lane.
void emu_expand_mask(uint64_t mask, uint32_t *lanes);
uint64_t emu_gather_mask(const uint32_t *lanes, unsigned count);
// Writes the lanes of the mask, and leaves the rest.
void emu_write_lanes(uint32_t *row, const uint32_t *values, uint64_t mask);

// Bits of one lane of a vector operand, counted from its first dword. At most 32, or an aligned 64.
static inline uint64_t wave_bits_at(const Wave *wave, const IsaOperand *operand, unsigned lane,
                                    unsigned first, unsigned width) {
    const uint32_t *row = wave_row(wave, operand, first / 32);
    uint64_t dwords = row[lane];
    if (first % 32 + width > 32)
        dwords |= (uint64_t)row[MAX_LANES + lane] << 32;
    return dwords >> first % 32 & low_mask(width);
}

// The reverse, into rows that are yet to be written back.
static inline void rows_put_bits(uint32_t (*rows)[MAX_LANES], unsigned lane, unsigned first,
                                 unsigned width, uint64_t bits) {
    uint64_t field = low_mask(width) << first % 32;
    bits = bits << first % 32 & field;
    for (unsigned row = first / 32; field; row++, field >>= 32, bits >>= 32)
        rows[row][lane] = (rows[row][lane] & ~(uint32_t)field) | (uint32_t)bits;
}

// Counts in a way that tells the compiler that the loop needs no remainder.
#define FOR_ALL_LANES(lane, lanes)                                                                 \
    for (size_t lane = 0, lane##_end = (size_t)(lanes)->count / 8 * 8; lane < lane##_end; lane++)

#endif
