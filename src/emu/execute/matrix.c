// Matrix multiplication: MFMA, WMMA and their sparse and scaled forms. D = A * B + C, for each of a
// few blocks. All lanes take part, whatever exec holds.
//
// The manuals don't say in what order or precision the products are summed. Here f32 and f64 take
// a chain of fused steps, and narrower factors are summed in a double and rounded once.
#include "emu/execute/integers.h"
#include "emu/execute/small_floats.h"
#include "emu/execute/vector/vector.h"
#include "emu/execute/vectorized.h"
#include "isa/table/operands.h"

#include <math.h>

enum { MAX_DEPTH = 128, MAX_SIDE = 32, MAX_RESULT_DWORDS = 32, FIRST_SCALE = 3 };
enum { ROWS_AT_ONCE = 4, COLUMNS_AT_ONCE = 8 };

// gcc would unroll so short a loop before it tries to vectorise it, and then fail to.
#define FOR_EACH_COLUMN(i, count) _Pragma("GCC unroll 1") for (size_t i = 0; (i) < (count); (i)++)

typedef struct Product {
    Wave *wave;
    const IsaInst *inst;
    const MatrixShape *shape;
    unsigned broadcast, b_pattern, negated; // what cbsz and blgp mean to this instruction
    // By depth, and then by row or column: the elements of one depth lie in neighbouring lanes.
    _Alignas(64) double a[MAX_DEPTH][MAX_SIDE], b[MAX_DEPTH][MAX_SIDE];
    uint8_t depths[MAX_DEPTH / 2][MAX_SIDE]; // of the elements of a sparse A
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

// Every value of a small float's format. The machine keeps them.
static const float *small_float_values(Machine *machine, MatrixElement kind) {
    SmallFloat format = kind - ELEMENT_FP8;
    if (!machine->small_floats[format]) {
        float *values = machine->small_floats[format] = NEW_UNSET(machine->arena, float, 256);
        for (uint32_t bits = 0; bits < 1U << emu_element_bits(kind); bits++)
            values[bits] =
                (float)emu_widen_small_float(emu_small_float_on(&machine->target, format), bits);
    }
    return machine->small_floats[format];
}

// As element_value, for `count` lanes from `at` on.
SPECIALIZED void read_run(Wave *wave, const IsaOperand *operand, MatrixElement kind, MatrixPlace at,
                          unsigned count, double *restrict values) {
    unsigned width = emu_element_bits(kind), shift = at.item * width % 32;
    const uint32_t *row =
        operand_is_vector(operand) ? wave_row(wave, operand, at.item * width / 32) + at.lane : NULL;
    if (row && kind == ELEMENT_F32) {
        FOR_EACH_COLUMN (i, count)
            values[i] = single_of_bits(row[i]);
    } else if (row && kind == ELEMENT_F16) {
        FOR_EACH_COLUMN (i, count)
            values[i] = single_of_half(row[i] >> shift);
    } else if (row && kind == ELEMENT_BF16) {
        FOR_EACH_COLUMN (i, count)
            values[i] = single_of_bits(row[i] >> shift << 16);
    } else if (row && (kind == ELEMENT_FP8 || kind == ELEMENT_BF8 || kind == ELEMENT_FP4)) {
        const float *table = small_float_values(wave->machine, kind);
        FOR_EACH_COLUMN (i, count)
            values[i] = table[row[i] >> shift & low_mask(width)];
    } else if (row && kind >= ELEMENT_I32) {
        uint32_t field = (uint32_t)low_mask(width);
        uint32_t sign = kind >= ELEMENT_IU8 && !(operand->modifiers & MOD_NEG) ? 0 : field / 2 + 1;
        FOR_EACH_COLUMN (i, count)
            values[i] = (int32_t)(((row[i] >> shift & field) ^ sign) - sign);
    } else {
        for (unsigned i = 0; i < count; i++)
            values[i] =
                i && !row ? values[0]
                          : element_value(wave, operand, kind, (MatrixPlace){at.lane + i, at.item});
    }
}

static bool is_scaled(const Product *product, unsigned factor) {
    return product->inst->srcs[FIRST_SCALE + 1].kind &&
           product->inst->srcs[FIRST_SCALE + factor].kind == ISA_REGISTER;
}

// One depth of A or B, for as many lines as there are columns, from `first` on.
SPECIALIZED void read_lines(const Product *product, unsigned count, unsigned factor, unsigned block,
                            unsigned first, unsigned depth, double *values) {
    const MatrixShape *shape = product->shape;
    const IsaOperand *operand = &product->inst->srcs[factor];
    MatrixElement kind = shape->factors[factor];
    MatrixPlace at = emu_factor_place(shape, shape->layouts[factor], block, first, depth);
    if (factor && product->b_pattern)
        for (unsigned i = 0; i < count; i++)
            values[i] =
                element_value(product->wave, operand, kind,
                              (MatrixPlace){lane_of_b(product->b_pattern, at.lane + i), at.item});
    else
        read_run(product->wave, operand, kind, at, count, values);
    unsigned negation = emu_element_bits(kind) == 16 && at.item % 2 ? MOD_NEG_HI : MOD_NEG;
    if ((kind < ELEMENT_I32 && operand->modifiers & negation) || product->negated >> factor & 1)
        for (unsigned i = 0; i < count; i++)
            values[i] = -values[i];
}

// A scale serves 16 or 32 depths in a row.
static void apply_scales(Product *product, unsigned factor, unsigned lines) {
    enum { SHORTEST_RUN = 16 };
    double (*values)[MAX_SIDE] = factor ? product->b : product->a, scales[MAX_SIDE];
    for (unsigned k = 0; k < product->shape->depth; k++) {
        for (unsigned i = 0; i < lines && k % SHORTEST_RUN == 0; i++)
            scales[i] = scale_of(product, factor, i, k);
        for (unsigned i = 0; i < lines; i++)
            values[k][i] *= scales[i];
    }
}

SPECIALIZED void read_factors(Product *product, unsigned count, unsigned block) {
    const MatrixShape *shape = product->shape;
    unsigned block_of_a = (block & ~product->broadcast) |
                          (product->inst->fields.control >> MFMA_ABID_SHIFT & product->broadcast);
    for (unsigned k = 0; k < (unsigned)shape->depth >> shape->is_sparse; k++) {
        for (unsigned i = 0; i < shape->rows; i += shape->columns)
            read_lines(product, count, 0, block_of_a, i, k, product->a[k] + i);
        for (unsigned i = 0; i < shape->rows && shape->is_sparse; i++)
            product->depths[k][i] = (uint8_t)sparse_depth(product, i, k);
    }
    for (unsigned k = 0; k < shape->depth; k++)
        read_lines(product, count, 1, block, 0, k, product->b[k]);
    for (unsigned factor = 0; factor < 2; factor++)
        if (is_scaled(product, factor))
            apply_scales(product, factor, factor ? shape->columns : shape->rows);
}

// Each product is exact, so it makes no difference whether the host fuses it with its sum. The sums
// of several rows stay in the host's registers meanwhile.
SPECIALIZED void add_narrow_products(const Product *product, unsigned count, const unsigned *rows,
                                     double (*restrict sums)[MAX_SIDE]) {
    const MatrixShape *shape = product->shape;
    typedef double Run __attribute__((vector_size(32), may_alias)); // of four columns
    for (unsigned j = 0; j < count && !shape->is_sparse; j += COLUMNS_AT_ONCE) {
        unsigned runs = MIN(count, COLUMNS_AT_ONCE) / 4;
        Run kept[ROWS_AT_ONCE][COLUMNS_AT_ONCE / 4];
        for (unsigned r = 0; r < ROWS_AT_ONCE; r++)
            for (unsigned n = 0; n < runs; n++)
                kept[r][n] = ((Run *)&sums[r][j])[n];
        for (size_t k = 0; k < shape->depth; k++)
            for (unsigned r = 0; r < ROWS_AT_ONCE; r++)
                for (unsigned n = 0; n < runs; n++)
                    kept[r][n] += product->a[k][rows[r]] * ((const Run *)&product->b[k][j])[n];
        for (unsigned r = 0; r < ROWS_AT_ONCE; r++)
            for (unsigned n = 0; n < runs; n++)
                ((Run *)&sums[r][j])[n] = kept[r][n];
    }
    for (size_t k = 0; k < shape->depth / 2U && shape->is_sparse; k++)
        for (unsigned r = 0; r < ROWS_AT_ONCE; r++)
            for (unsigned j = 0; j < count; j++)
                sums[r][j] += product->a[k][rows[r]] * product->b[product->depths[k][rows[r]]][j];
}

SPECIALIZED void add_fused_products(const Product *product, unsigned count, unsigned i,
                                    double *restrict sums) {
    const MatrixShape *shape = product->shape;
    for (unsigned k = 0; k < shape->depth && shape->factors[0] == ELEMENT_F64; k++)
        FOR_EACH_COLUMN (j, count)
            sums[j] = fma(product->a[k][i], product->b[k][j], sums[j]);
    for (unsigned k = 0; k < shape->depth && shape->factors[0] == ELEMENT_F32; k++)
        FOR_EACH_COLUMN (j, count)
            sums[j] = fmaf((float)product->a[k][i], (float)product->b[k][j], (float)sums[j]);
}

SPECIALIZED void write_run(Product *product, unsigned count, MatrixPlace at,
                           const double *restrict sums) {
    const MatrixShape *shape = product->shape;
    if (shape->result == ELEMENT_F32) {
        uint32_t *restrict row = product->result[at.item] + at.lane;
        FOR_EACH_COLUMN (j, count) {
            uint32_t bits = bits_of_single((float)sums[j]);
            row[j] = (int32_t)(bits & INT32_MAX) > 0x7f800000 ? 0xffc00000 : bits;
        }
        return;
    }
    if (shape->result == ELEMENT_I32 && !product->inst->fields.clamp) {
        uint32_t *restrict row = product->result[at.item] + at.lane;
        FOR_EACH_COLUMN (j, count) // the addition leaves the integer in the low bits
            row[j] = (uint32_t)bits_of_double(sums[j] + 0x1.8p52);
        return;
    }
    unsigned width = emu_element_bits(shape->result);
    for (unsigned j = 0; j < count; j++) {
        double sum = sums[j];
        uint64_t bits = shape->result == ELEMENT_I32
                            ? (uint32_t)clamp_integer((int64_t)sum, INT32_MIN, INT32_MAX)
                            : emu_float_narrow(emu_element_mode(shape->result),
                                               isnan(sum) ? float_default_nan() : sum);
        rows_put_bits(product->result, at.lane + j, at.item * width, width, bits);
    }
}

// One row of the result, whose columns lie in neighbouring lanes. On gfx11 a 16-bit result takes
// the half of each dword that op_sel names.
SPECIALIZED MatrixPlace read_addends(const Product *product, unsigned count, unsigned block,
                                     unsigned i, double *restrict sums) {
    const MatrixShape *shape = product->shape;
    const IsaOperand *addend = &product->inst->srcs[shape->is_sparse ? 3 : 2];
    MatrixPlace at = emu_result_place(shape, product->wave->size, block, i, 0);
    if (shape->family == FAMILY_GFX11_WMMA && emu_element_bits(shape->result) == 16)
        at.item = 2 * at.item + (addend->modifiers & MOD_HIGH ? 1 : 0);
    read_run(product->wave, addend, shape->addend, at, count, sums);
    for (unsigned j = 0; j < count && addend->modifiers & MOD_NEG_HI; j++)
        sums[j] = fabs(sums[j]);
    for (unsigned j = 0; j < count && (addend->modifiers & MOD_NEG || product->negated & 4); j++)
        sums[j] = -sums[j];
    return at;
}

// Rows `first`, `first + step` and so on.
SPECIALIZED void accumulate(Product *product, unsigned count, unsigned block, unsigned first,
                            unsigned step) {
    _Alignas(64) double sums[ROWS_AT_ONCE][MAX_SIDE];
    MatrixPlace places[ROWS_AT_ONCE];
    unsigned rows[ROWS_AT_ONCE];
    for (unsigned r = 0; r < ROWS_AT_ONCE; r++) {
        rows[r] = first + r * step;
        places[r] = read_addends(product, count, block, rows[r], sums[r]);
    }
    bool is_fused = product->shape->factors[0] <= ELEMENT_F32;
    if (!is_fused)
        add_narrow_products(product, count, rows, sums);
    for (unsigned r = 0; r < ROWS_AT_ONCE; r++) {
        if (is_fused)
            add_fused_products(product, count, rows[r], sums[r]);
        write_run(product, count, places[r], sums[r]);
    }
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

static bool repeats_factors(const Product *product, unsigned block) {
    for (const IsaOperand *factor = product->inst->srcs; factor < product->inst->srcs + 2;
         factor++) {
        for (unsigned dword = 0; dword < factor->size && operand_is_vector(factor); dword++) {
            const uint32_t *lanes = wave_row(product->wave, factor, dword) + (size_t)16 * block;
            if (memcmp(lanes, lanes - 16, 16 * sizeof *lanes) != 0)
                return false;
        }
    }
    return true;
}

// On gfx11 each 16 lanes must hold the same A and B. Each uses its own copy here for its share of
// the rows, so a kernel that forgets goes wrong.
SPECIALIZED void multiply_blocks(Product *product, unsigned columns) {
    const MatrixShape *shape = product->shape;
    unsigned shares = shape->family == FAMILY_GFX11_WMMA ? shape->blocks : 1;
    for (unsigned block = 0; block < shape->blocks; block++) {
        if (!block || shares == 1 || !repeats_factors(product, block))
            read_factors(product, columns, block);
        for (unsigned i = block % shares; i < shape->rows; i += shares * ROWS_AT_ONCE)
            accumulate(product, columns, block, i, shares);
    }
}

// Each number of columns has its own copy of the code, whose loops over them are then unrolled.
VECTORIZED static void multiply(Product *product) {
    if (product->shape->columns == 32)
        multiply_blocks(product, 32);
    else if (product->shape->columns == 16)
        multiply_blocks(product, 16);
    else
        multiply_blocks(product, 4);
}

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
    multiply(&product);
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
