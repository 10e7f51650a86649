// Matrix multiplication: CDNA's MFMA and RDNA's WMMA. D = A * B + C, for each of a few blocks.
// Both work on all lanes, whatever exec holds.
//
// The manuals don't say in what order or precision the products are summed. Here f32 and f64 take
// a chain of fused steps, and narrower factors are summed in a double and rounded once.
#include "emu/integers.h"
#include "emu/vector.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DEPTH = 32, MAX_SIDE = 32, MAX_RESULT_DWORDS = 32 };

static const struct {
    const char *name;
    uint8_t bits;
} element_kinds[] = {
    [ELEMENT_F64] = {"F64", 64}, [ELEMENT_F32] = {"F32", 32},   [ELEMENT_XF32] = {"XF32", 32},
    [ELEMENT_F16] = {"F16", 16}, [ELEMENT_BF16] = {"BF16", 16}, [ELEMENT_FP8] = {"FP8", 8},
    [ELEMENT_BF8] = {"BF8", 8},  [ELEMENT_I32] = {"I32", 32},   [ELEMENT_I8] = {"I8", 8},
    [ELEMENT_IU8] = {"IU8", 8},  [ELEMENT_IU4] = {"IU4", 4}};

// A constant stands for every element of the accumulator.
static uint64_t element_bits(Wave *wave, const IsaOperand *operand, unsigned lane, unsigned item,
                             unsigned bits) {
    if (!operand_is_vector(operand))
        return emu_read_scalar(wave, operand) & low_mask(bits);
    uint64_t dwords = wave_row(wave, operand, item * bits / 32)[lane];
    if (bits == 64)
        dwords |= (uint64_t)wave_row(wave, operand, 2 * item + 1)[lane] << 32;
    return dwords >> item * bits % 32 & low_mask(bits);
}

static FloatMode element_mode(MatrixElement kind) {
    return (FloatMode){.format = kind == ELEMENT_F64    ? FLOAT_DOUBLE
                                 : kind == ELEMENT_F16  ? FLOAT_HALF
                                 : kind == ELEMENT_BF16 ? FLOAT_BRAIN
                                                        : FLOAT_SINGLE};
}

// neg makes an IU8 or an IU4 signed.
static double element_value(Wave *wave, const IsaOperand *operand, MatrixElement kind,
                            unsigned lane, unsigned item) {
    enum { XF32_DROPPED_BITS = 13 };
    unsigned width = element_kinds[kind].bits;
    uint64_t bits = element_bits(wave, operand, lane, item, width);
    switch (kind) {
    case ELEMENT_I32:
    case ELEMENT_I8: return (double)sign_extend(bits, width);
    case ELEMENT_IU8:
    case ELEMENT_IU4:
        return operand->modifiers & MOD_NEG ? (double)sign_extend(bits, width) : (double)bits;
    case ELEMENT_FP8:
    case ELEMENT_BF8: return emu_widen_byte_float((uint8_t)bits, kind == ELEMENT_BF8);
    case ELEMENT_XF32:
        return emu_float_widen(element_mode(kind), bits & ~low_mask(XF32_DROPPED_BITS));
    default: return emu_float_widen(element_mode(kind), bits);
    }
}

static uint64_t sum_of_products(const Step *step, const double *a, const double *b, double sum) {
    const MatrixShape *shape = &step->matrix;
    FloatMode mode = element_mode(shape->result);
    bool is_chain = shape->factors[0] == ELEMENT_F32 || shape->factors[0] == ELEMENT_F64;
    for (unsigned k = 0; k < shape->depth; k++)
        sum = is_chain ? emu_float_round(mode, emu_float_fma(mode, a[k], b[k], sum))
                       : sum + a[k] * b[k];
    if (shape->result != ELEMENT_I32)
        return emu_float_narrow(mode, isnan(sum) ? float_default_nan() : sum);
    return (uint32_t)(step->inst[0].fields.clamp ? clamp_integer((int64_t)sum, INT32_MIN, INT32_MAX)
                                                 : (int64_t)sum);
}

static void write_result(Wave *wave, const Step *step, uint32_t (*result)[MAX_LANES]) {
    const IsaOperand *def = step->inst[0].defs;
    memcpy(wave_row(wave, def, 0), result, def->size * sizeof *result);
}

// blgp lets B come from other lanes.
static unsigned lane_of_b(unsigned pattern, unsigned lane) {
    return pattern == 0   ? lane
           : pattern < 3  ? lane % 32 + 32 * (pattern - 1)
           : pattern == 3 ? (lane + 16) % MAX_LANES
                          : lane % 16 + 16 * (pattern & 3);
}

typedef struct ResultPlace {
    unsigned lane, item;
} ResultPlace;

// A lane holds a column's rows in runs of four, or singly for f64.
static ResultPlace mfma_place(const MatrixShape *shape, unsigned block, unsigned i, unsigned j) {
    unsigned side = shape->side, run = shape->result == ELEMENT_F64 ? 1 : 4;
    if (side == 4)
        return run == 1 ? (ResultPlace){16 * i + 4 * block + j, 0}
                        : (ResultPlace){4 * block + j, i};
    unsigned runs = MAX_LANES / side;
    return (ResultPlace){j + side * (i / run % runs),
                         i % run + i / (run * runs) * run + block * side / runs};
}

static void multiply_block(Wave *wave, const Step *step, unsigned block, unsigned blocks,
                           uint32_t (*result)[MAX_LANES]) {
    const MatrixShape *shape = &step->matrix;
    const IsaOperand *sources = step->inst[0].srcs;
    uint32_t control = step->inst[0].fields.control;
    bool is_double = shape->result == ELEMENT_F64; // for which blgp negates the three sources
    unsigned blgp = control >> MFMA_BLGP_SHIFT & 7, negated = is_double ? blgp : 0;
    unsigned shared = is_double ? 0 : ((1u << (control >> MFMA_CBSZ_SHIFT & 7)) - 1) & (blocks - 1);
    unsigned block_of_a = (block & ~shared) | (control >> MFMA_ABID_SHIFT & shared);
    unsigned side = shape->side, per_lane = shape->depth * side * blocks / MAX_LANES;
    double a[MAX_SIDE][MAX_DEPTH], b[MAX_SIDE][MAX_DEPTH];
    for (unsigned i = 0; i < side; i++) {
        for (unsigned k = 0; k < shape->depth; k++) {
            unsigned lane = i + side * blocks * (k / per_lane), item = k % per_lane;
            a[i][k] = element_value(wave, &sources[0], shape->factors[0], lane + side * block_of_a,
                                    item) *
                      (negated & 1 ? -1 : 1);
            b[i][k] = element_value(wave, &sources[1], shape->factors[1],
                                    lane_of_b(is_double ? 0 : blgp, lane + side * block), item) *
                      (negated & 2 ? -1 : 1);
        }
    }
    for (unsigned i = 0; i < side; i++) {
        for (unsigned j = 0; j < side; j++) {
            ResultPlace at = mfma_place(shape, block, i, j);
            double c = element_value(wave, &sources[2], shape->result, at.lane, at.item);
            uint64_t bits = sum_of_products(step, a[i], b[j], negated & 4 ? -c : c);
            result[at.item << is_double][at.lane] = (uint32_t)bits;
            if (is_double)
                result[2 * at.item + 1][at.lane] = (uint32_t)(bits >> 32);
        }
    }
}

static void execute_mfma(Wave *wave, const Step *step) {
    const MatrixShape *shape = &step->matrix;
    uint32_t result[MAX_RESULT_DWORDS][MAX_LANES];
    unsigned blocks = step->inst[0].defs[0].size * MAX_LANES * 32u /
                      (element_kinds[shape->result].bits * shape->side * shape->side);
    for (unsigned block = 0; block < blocks; block++)
        multiply_block(wave, step, block, blocks, result);
    write_result(wave, step, result);
}

static void read_wmma_factor(Wave *wave, const Step *step, unsigned source, unsigned lane,
                             double *values) {
    const IsaOperand *operand = &step->inst[0].srcs[source];
    bool is_float = step->matrix.result != ELEMENT_I32;
    for (unsigned k = 0; k < step->matrix.depth; k++) {
        values[k] = element_value(wave, operand, step->matrix.factors[source], lane, k);
        if (is_float && operand->modifiers & (k % 2 ? MOD_NEG_HI : MOD_NEG))
            values[k] = -values[k];
    }
}

// Each 16 lanes must hold the same A and B, and each uses its own copy here, so a kernel that
// forgets goes wrong. The rows of D are dealt to them in turn. A 16-bit D takes half of each dword.
static void execute_wmma(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    const MatrixShape *shape = &step->matrix;

    uint32_t result[MAX_RESULT_DWORDS][MAX_LANES] = {0};
    double a[MAX_LANES][MAX_DEPTH], b[MAX_DEPTH];
    unsigned groups = wave->size / 16, modifiers = inst->srcs[2].modifiers;
    bool is_half = element_kinds[shape->result].bits == 16,
         is_high = is_half && modifiers & MOD_HIGH;
    for (unsigned lane = 0; lane < wave->size; lane++)
        read_wmma_factor(wave, step, 0, lane, a[lane]);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        read_wmma_factor(wave, step, 1, lane, b);
        for (unsigned dword = 0; dword < inst->defs[0].size; dword++) {
            double c = element_value(wave, &inst->srcs[2], shape->result, lane,
                                     (dword << is_half) + is_high);
            c = modifiers & MOD_NEG_HI ? fabs(c) : c;
            unsigned row = dword * groups + lane / 16;
            uint32_t bits = (uint32_t)sum_of_products(step, a[lane / 16 * 16 + row], b,
                                                      modifiers & MOD_NEG ? -c : c);
            uint32_t kept = !is_half ? 0 : is_high ? 0xffff : 0xffff0000;
            result[dword][lane] =
                bits << 16 * is_high | (wave_row(wave, inst->defs, dword)[lane] & kept);
        }
    }
    write_result(wave, step, result);
}

static bool take_element(const char **name, uint8_t *kind) {
    const char *start = *name + (**name == '_');
    for (unsigned i = 0; i < COUNT_OF(element_kinds); i++) {
        if (string_starts_with(string_from(start), element_kinds[i].name)) {
            *name = start + strlen(element_kinds[i].name);
            *kind = (uint8_t)i;
            return true;
        }
    }
    return false;
}

// A name is such as V_MFMA_F32_32X32X16_FP8_BF8: the result, the sizes, and one or two factors.
static bool read_shape(const char *name, MatrixShape *shape) {
    char *end;
    if (!take_element(&name, &shape->result))
        return false;
    shape->side = (uint8_t)strtoul(name + 1, &end, 10);
    shape->depth = (uint8_t)strtoul(strchr(end + 1, 'X') + 1, &end, 10);
    name = end;
    if (!take_element(&name, &shape->factors[0]))
        return false;
    if (!take_element(&name, &shape->factors[1]))
        shape->factors[1] = shape->factors[0];
    return (!*name || strcmp(name, "_1K") == 0) && shape->depth <= MAX_DEPTH;
}

// In turns of four clocks, from LLVM's SISchedule.td and, for WMMA, AMD's figures of throughput.
static unsigned passes_of(const Step *step, bool is_wmma) {
    const MatrixShape *shape = &step->matrix;
    if (is_wmma)
        return shape->factors[0] == ELEMENT_IU4 ? 4 : 8;
    if (shape->result == ELEMENT_F64)
        return shape->side == 4 ? 4 : 8;
    bool is_slow = shape->depth <= 4 && shape->factors[0] != ELEMENT_XF32;
    return shape->side == 4 ? 2 : shape->side / 4u * (is_slow ? 2 : 1);
}

bool emu_prepare_matrix(Step *step) {
    String name = string_from(isa_name(step_opcode(step)));
    MatrixShape *shape = &step->matrix;
    bool is_wmma = string_starts_with(name, "V_WMMA_");
    if ((!is_wmma && !string_starts_with(name, "V_MFMA_")) ||
        !read_shape(name.data + strlen("V_MFMA_"), shape))
        return false;
    step->execute = is_wmma ? execute_wmma : execute_mfma;
    step->passes = (uint8_t)passes_of(step, is_wmma);
    step->matrix_unit = shape->factors[0] == ELEMENT_F64   ? MATRIX_DOUBLE
                        : shape->factors[0] == ELEMENT_F32 ? MATRIX_SINGLE
                                                           : MATRIX_XDL;
    return true;
}
