// Matrix multiplication: MFMA, WMMA and their sparse and scaled forms. D = A * B + C, for each of a
// few blocks. All lanes take part, whatever exec holds.
//
// The manuals don't say in what order or precision the products are summed. Here f32 and f64 take
// a chain of fused steps, and narrower factors are summed in a double and rounded once.
#include "emu/execute/integers.h"
#include "emu/execute/small_floats.h"
#include "emu/execute/vector/vector.h"
#include "isa/table/operands.h"

#include <math.h>

enum { MAX_DEPTH = 128, MAX_SIDE = 32, MAX_RESULT_DWORDS = 32, FIRST_SCALE = 3 };

typedef struct Product {
    Wave *wave;
    const IsaInst *inst;
    const MatrixShape *shape;
    unsigned broadcast, b_pattern, negated; // what cbsz and blgp mean to this instruction
    double a[MAX_SIDE][MAX_DEPTH], b[MAX_SIDE][MAX_DEPTH];
    uint8_t depths[MAX_SIDE][MAX_DEPTH / 2]; // of the elements of a sparse A
    uint32_t result[MAX_RESULT_DWORDS][MAX_LANES];
} Product;

// A constant stands for every element of the accumulator. neg makes an IU8 or an IU4 signed.
static double element_value(Wave *wave, const IsaOperand *operand, MatrixElement kind,
                            MatrixPlace at) {
    enum { XF32_DROPPED_BITS = 13 };
    unsigned width = emu_element_bits(kind);
    uint64_t bits = operand_is_vector(operand)
                        ? wave_bits_at(wave, operand, at.lane, at.item * width, width)
                        : emu_read_scalar(wave, operand) & low_mask(width);
    if (kind >= ELEMENT_IU8 && !(operand->modifiers & MOD_NEG))
        return (double)bits;
    if (kind >= ELEMENT_I32)
        return (double)sign_extend(bits, width);
    if (kind >= ELEMENT_FP8)
        return emu_widen_small_float(emu_small_float_on(&wave->machine->target, kind - ELEMENT_FP8),
                                     (uint32_t)bits);
    return emu_float_widen(emu_element_mode(kind),
                           kind == ELEMENT_XF32 ? bits & ~low_mask(XF32_DROPPED_BITS) : bits);
}

// blgp lets B come from other lanes.
static unsigned lane_of_b(unsigned pattern, unsigned lane) {
    return pattern == 0   ? lane
           : pattern < 3  ? lane % 32 + 32 * (pattern - 1)
           : pattern == 3 ? (lane + 16) % MAX_LANES
                          : lane % 16 + 16 * (pattern & 3);
}

// Sources differ on which byte of a WMMA's scalar scale serves which part of the depth.
static uint8_t uniform_scale(Wave *wave, const IsaOperand *scales) {
    uint64_t bytes = low_mask(32u * scales->size), bits = emu_read_scalar(wave, scales) & bytes;
    if (bits != bytes / UINT8_MAX * (uint8_t)bits)
        emu_fault(wave, NO_LANE, "the emulator does not support a scalar scale whose bytes differ");
    return (uint8_t)bits;
}

// An MFMA has a line's scales in several lanes, and a WMMA in the bytes of one.
static double scale_of(const Product *product, unsigned factor, unsigned line, unsigned depth) {
    const IsaOperand *scales = &product->inst->srcs[FIRST_SCALE + factor];
    uint32_t control = product->inst->fields.control;
    unsigned part = depth / (32u / scales->size), lane = line, byte = part;
    if (product->shape->family == FAMILY_MFMA) {
        lane += part * product->shape->columns;
        byte = (scales->modifiers & MOD_HIGH ? 1 : 0) + (scales->modifiers & MOD_OP_SEL_HI ? 2 : 0);
    } else if (factor || product->shape->rows == 16) {
        lane += 16 * (control >> (MATRIX_SCALE_ROW_SHIFT + factor) & 1);
    }
    return emu_widen_scale(control >> (MATRIX_SCALE_FORMAT_SHIFT + 2 * factor) & 3,
                           operand_is_vector(scales)
                               ? (uint8_t)wave_bits_at(product->wave, scales, lane, 8 * byte, 8)
                               : uniform_scale(product->wave, scales));
}

static double factor_value(const Product *product, unsigned factor, unsigned block, unsigned line,
                           unsigned depth) {
    const MatrixShape *shape = product->shape;
    const IsaOperand *operand = &product->inst->srcs[factor];
    MatrixElement kind = shape->factors[factor];
    MatrixPlace at = emu_factor_place(shape, shape->layouts[factor], block, line, depth);
    at.lane = factor ? lane_of_b(product->b_pattern, at.lane) : at.lane;
    double value = element_value(product->wave, operand, kind, at);
    unsigned negation = emu_element_bits(kind) == 16 && at.item % 2 ? MOD_NEG_HI : MOD_NEG;
    if ((kind < ELEMENT_I32 && operand->modifiers & negation) || product->negated >> factor & 1)
        value = -value;
    return product->inst->srcs[FIRST_SCALE + 1].kind &&
                   product->inst->srcs[FIRST_SCALE + factor].kind == ISA_REGISTER
               ? value * scale_of(product, factor, line, depth)
               : value;
}

// Each element of A has two bits that tell its place among four. A register may hold several sets.
static unsigned sparse_depth(const Product *product, unsigned row, unsigned held) {
    const MatrixShape *shape = product->shape;
    FactorLayout layout = shape->index_layout;
    uint32_t control = product->inst->fields.control;
    unsigned set_bits = shape->depth >> (!!layout.group_bits[0] + !!layout.group_bits[1]);
    unsigned key =
        control >> MFMA_CBSZ_SHIFT & 3 ? 0 : (uint8_t)(control >> MATRIX_INDEX_KEY_SHIFT);
    MatrixPlace at = emu_factor_place(shape, layout, 0, row, held);
    return held / 2 * 4 + (unsigned)wave_bits_at(product->wave, &product->inst->srcs[2], at.lane,
                                                 key * set_bits % 32 + 2 * at.item, 2);
}

static void read_factors(Product *product, unsigned block) {
    const MatrixShape *shape = product->shape;
    unsigned block_of_a = (block & ~product->broadcast) |
                          (product->inst->fields.control >> MFMA_ABID_SHIFT & product->broadcast);
    for (unsigned i = 0; i < shape->rows; i++) {
        for (unsigned k = 0; k < (unsigned)shape->depth >> shape->is_sparse; k++) {
            product->a[i][k] = factor_value(product, 0, block_of_a, i, k);
            if (shape->is_sparse)
                product->depths[i][k] = (uint8_t)sparse_depth(product, i, k);
        }
    }
    for (unsigned j = 0; j < shape->columns; j++)
        for (unsigned k = 0; k < shape->depth; k++)
            product->b[j][k] = factor_value(product, 1, block, j, k);
}

static uint64_t sum_of_products(const Product *product, unsigned i, unsigned j, double sum) {
    const MatrixShape *shape = product->shape;
    const double *a = product->a[i], *b = product->b[j];
    FloatMode mode = emu_element_mode(shape->result);
    if (shape->is_sparse)
        for (unsigned k = 0; k < shape->depth / 2u; k++)
            sum += a[k] * b[product->depths[i][k]];
    else if (shape->factors[0] == ELEMENT_F32 || shape->factors[0] == ELEMENT_F64)
        for (unsigned k = 0; k < shape->depth; k++)
            sum = emu_float_round(mode, emu_float_fma(mode, a[k], b[k], sum));
    else
        for (unsigned k = 0; k < shape->depth; k++)
            sum += a[k] * b[k];
    if (shape->result != ELEMENT_I32)
        return emu_float_narrow(mode, isnan(sum) ? float_default_nan() : sum);
    return (uint32_t)(product->inst->fields.clamp
                          ? clamp_integer((int64_t)sum, INT32_MIN, INT32_MAX)
                          : (int64_t)sum);
}

// On gfx11 a 16-bit result takes the half of each dword that op_sel names.
static void accumulate(Product *product, unsigned block, unsigned i, unsigned j) {
    const MatrixShape *shape = product->shape;
    const IsaOperand *addend = &product->inst->srcs[shape->is_sparse ? 3 : 2];
    unsigned width = emu_element_bits(shape->result);
    MatrixPlace at = emu_result_place(shape, product->wave->size, block, i, j);
    if (shape->family == FAMILY_GFX11_WMMA && width == 16)
        at.item = 2 * at.item + (addend->modifiers & MOD_HIGH ? 1 : 0);
    double c = element_value(product->wave, addend, shape->addend, at);
    c = addend->modifiers & MOD_NEG_HI ? fabs(c) : c;
    c = addend->modifiers & MOD_NEG || product->negated & 4 ? -c : c;
    rows_put_bits(product->result, at.lane, at.item * width, width,
                  sum_of_products(product, i, j, c));
}

// Since gfx942 blgp negates the three sources of an f64 product, which has no other use for it.
static void read_controls(Product *product) {
    const MatrixShape *shape = product->shape;
    uint32_t control = product->inst->fields.control;
    unsigned blgp = control >> MFMA_BLGP_SHIFT & 7;
    product->broadcast = product->b_pattern = product->negated = 0;
    if (shape->family != FAMILY_MFMA || isa_table[product->inst->opcode].traits & TRAIT_FORMATS)
        return;
    if (shape->result == ELEMENT_F64) {
        product->negated = product->wave->machine->target.generation == GEN_GFX942 ? blgp : 0;
        return;
    }
    product->broadcast = (unsigned)low_mask(control >> MFMA_CBSZ_SHIFT & 7) & (shape->blocks - 1u);
    product->b_pattern = blgp;
}

// On gfx11 each 16 lanes must hold the same A and B. Each uses its own copy here for its share of
// the rows, so a kernel that forgets goes wrong.
static void execute(Wave *wave, const Step *step) {
    const MatrixShape *shape = &step->matrix;
    const IsaOperand *def = step->inst[0].defs;
    if (wave_exec(wave) && wave_exec(wave) != low_mask(wave->machine->target.wave_size))
        emu_warn(
            wave->machine, SUSPECT_INACTIVE_LANES,
            STRING(
                "a matrix instruction ran with some lanes inactive, and wrote their registers too"));
    Product product;
    product.wave = wave;
    product.inst = step->inst;
    product.shape = shape;
    read_controls(&product);
    memcpy(product.result, wave_row(wave, def, 0), def->size * sizeof *product.result);
    unsigned shares = shape->family == FAMILY_GFX11_WMMA ? shape->blocks : 1;
    for (unsigned block = 0; block < shape->blocks; block++) {
        read_factors(&product, block);
        for (unsigned i = block % shares; i < shape->rows; i += shares)
            for (unsigned j = 0; j < shape->columns; j++)
                accumulate(&product, block, i, j);
    }
    memcpy(wave_row(wave, def, 0), product.result, def->size * sizeof *product.result);
}

static bool is_scale_of_one(const Target *target, const IsaOperand *scale) {
    return target->generation == GEN_GFX1250 && scale->kind == ISA_CONSTANT && !scale->constant &&
           !(scale->modifiers & MOD_LITERAL);
}

// No public source says what these mean.
static bool is_undocumented(const Target *target, const IsaInst *inst) {
    if (is_scaled_row(&isa_table[inst->opcode]))
        for (unsigned i = FIRST_SCALE; i < FIRST_SCALE + 2; i++)
            if (inst->srcs[i].kind && !operand_is_vector(&inst->srcs[i]) &&
                !(target->generation == GEN_GFX1250 && inst->srcs[i].kind == ISA_REGISTER) &&
                !is_scale_of_one(target, &inst->srcs[i]))
                return true;
    return target->generation == GEN_GFX1250 &&
           (uint8_t)(inst->fields.control >> MATRIX_INDEX_KEY_SHIFT);
}

bool emu_prepare_matrix(const Machine *machine, Step *step) {
    step->execute = execute;
    return emu_read_matrix_shape(&machine->target, step->inst, &step->matrix) &&
           !is_undocumented(&machine->target, step->inst);
}
