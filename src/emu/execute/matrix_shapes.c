// The layouts are those of AMD's Matrix Instruction Calculator, and for gfx950 and gfx1250 those of
// AMD's simulator, rocjitsu. Where A and B are laid out alike, the order of the depth is of no
// account, and the plainest is used.
#include "emu/execute/matrix_shapes.h"

#include "base/bits.h"

#include <stdlib.h>

static const struct {
    char name[5];
    uint8_t bits;
} elements[] = {
    [ELEMENT_F64] = {"F64", 64}, [ELEMENT_F32] = {"F32", 32},   [ELEMENT_XF32] = {"XF32", 32},
    [ELEMENT_F16] = {"F16", 16}, [ELEMENT_BF16] = {"BF16", 16}, [ELEMENT_FP8] = {"FP8", 8},
    [ELEMENT_BF8] = {"BF8", 8},  [ELEMENT_FP6] = {"FP6", 6},    [ELEMENT_BF6] = {"BF6", 6},
    [ELEMENT_FP4] = {"FP4", 4},  [ELEMENT_I32] = {"I32", 32},   [ELEMENT_I8] = {"I8", 8},
    [ELEMENT_IU8] = {"IU8", 8},  [ELEMENT_IU4] = {"IU4", 4}};

unsigned emu_element_bits(MatrixElement kind) {
    return elements[kind].bits;
}

FloatMode emu_element_mode(MatrixElement kind) {
    return (FloatMode){.format = kind == ELEMENT_F64    ? FLOAT_DOUBLE
                                 : kind == ELEMENT_F16  ? FLOAT_HALF
                                 : kind == ELEMENT_BF16 ? FLOAT_BRAIN
                                                        : FLOAT_SINGLE};
}

bool emu_take_element(const char **name, uint8_t *kind) {
    const char *start = *name + (**name == '_');
    for (unsigned i = 0; i < COUNT_OF(elements); i++) {
        if (string_starts_with(string_from(start), elements[i].name)) {
            *name = start + strlen(elements[i].name);
            *kind = (uint8_t)i;
            return true;
        }
    }
    return false;
}

static uint8_t take_size(const char **name) {
    char *end;
    uint8_t size = (uint8_t)strtoul(*name + 1, &end, 10);
    *name = end;
    return size;
}

static bool read_factors(const char *name, uint32_t control, MatrixShape *shape) {
    if (!strcmp(name, "_F8F6F4") || !strcmp(name, "_F4")) {
        bool is_fixed = !strcmp(name, "_F4");
        for (unsigned i = 0; i < 2; i++) {
            unsigned format = control >> (i ? MATRIX_B_FORMAT_SHIFT : MATRIX_A_FORMAT_SHIFT) & 7;
            shape->factors[i] =
                (uint8_t)(is_fixed ? ELEMENT_FP4 : ELEMENT_FP8 + MIN(format, MATRIX_FP4));
        }
        return true;
    }
    if (!emu_take_element(&name, &shape->factors[0]))
        return false;
    if (!emu_take_element(&name, &shape->factors[1]))
        shape->factors[1] = shape->factors[0];
    return !*name || !strcmp(name, "_1K") || !strcmp(name, "_GFX12");
}

// A name is such as V_MFMA_F32_32X32X16_FP8_BF8: the result, the sizes, and one or two factors.
static bool read_name(const IsaInst *inst, MatrixShape *shape) {
    const char *name = strchr(isa_name(inst->opcode) + strlen("V_"), '_');
    if (string_starts_with(string_from(name), "_SCALE"))
        name = strchr(name + 1, '_');
    if (!emu_take_element(&name, &shape->result))
        return false;
    shape->addend = shape->result;
    if (name[0] != '_' && (shape->is_sparse || !emu_take_element(&name, &shape->addend)))
        return false;
    shape->rows = take_size(&name);
    shape->columns = take_size(&name);
    shape->depth = take_size(&name);
    return read_factors(name, inst->fields.control, shape);
}

// Each group in turn gets a run of this many elements.
static FactorLayout in_runs(unsigned run, unsigned groups) {
    return (FactorLayout){{(uint8_t)(groups > 1 ? run : 0), (uint8_t)(groups > 2 ? 2 * run : 0)}};
}

// A run is 16 bytes at the most, or 32 elements of less than a byte. A group fills a dword.
static FactorLayout factor_layout(unsigned depth, unsigned bits, unsigned groups) {
    groups = MIN(groups, depth * bits / 32);
    return in_runs(MIN(depth / groups, bits < 8 ? 32 : 128 / bits), groups);
}

static void choose_layouts(const Target *target, MatrixShape *shape) {
    unsigned groups = target->wave_size / (shape->columns * shape->blocks);
    for (unsigned i = 0; i < 2; i++)
        shape->layouts[i] = factor_layout(shape->depth >> (shape->is_sparse && !i),
                                          emu_element_bits(shape->factors[i]), groups);
    shape->index_layout = shape->layouts[0];
    if (!shape->is_sparse || shape->family == FAMILY_MFMA)
        return;
    if (target->generation == GEN_GFX1250) {
        shape->layouts[0] = in_runs(shape->depth / 8, groups);
        shape->layouts[1] = shape->index_layout = in_runs(shape->depth / 4, groups);
    } else if (groups == 4 && !shape->layouts[0].group_bits[1]) { // A fills only half of the lanes
        shape->layouts[1] = (FactorLayout){{16, 8}};
    } else {
        shape->layouts[1] = in_runs(shape->depth / groups, groups);
    }
}

bool emu_read_matrix_shape(const Target *target, const IsaInst *inst, MatrixShape *shape) {
    *shape = (MatrixShape){.family = target->generation < GEN_GFX10       ? FAMILY_MFMA
                                     : !target_has_gfx12_matrices(target) ? FAMILY_GFX11_WMMA
                                                                          : FAMILY_GFX12_WMMA,
                           .blocks = 1,
                           .is_sparse = isa_table[inst->opcode].flags & ISA_TIED};
    if (!read_name(inst, shape))
        return false;
    unsigned result_bits = isa_type_dwords(target, isa_table[inst->opcode].defs[0]) * 32 * 64;
    if (shape->family == FAMILY_MFMA)
        shape->blocks = (uint8_t)(result_bits /
                                  (emu_element_bits(shape->result) * shape->rows * shape->columns));
    else if (shape->family == FAMILY_GFX11_WMMA) // each 16 lanes have their own A and B
        shape->blocks = target->wave_size / shape->columns;
    choose_layouts(target, shape);
    return true;
}

static unsigned without_bit(unsigned value, unsigned bit) {
    return bit ? (value & (bit - 1)) | (value >> 1 & ~(bit - 1)) : value;
}

MatrixPlace emu_factor_place(const MatrixShape *shape, FactorLayout layout, unsigned block,
                             unsigned line, unsigned depth) {
    unsigned low = layout.group_bits[0], high = layout.group_bits[1], side = shape->columns;
    unsigned group = (depth & low ? 1 : 0) + (depth & high ? 2 : 0);
    unsigned item = without_bit(without_bit(depth, MAX(low, high)), MIN(low, high));
    // The rows of a tall A that find no lane come after the others.
    return (MatrixPlace){line % side + side * (block + shape->blocks * group),
                         item + line / side * shape->depth / 2};
}

// A lane holds a column's rows in runs of four, or singly for f64.
static MatrixPlace mfma_place(const MatrixShape *shape, unsigned block, unsigned i, unsigned j) {
    unsigned side = shape->columns, run = shape->result == ELEMENT_F64 ? 1 : 4;
    if (side == 4)
        return run == 1 ? (MatrixPlace){16 * i + 4 * block + j, 0}
                        : (MatrixPlace){4 * block + j, i};
    unsigned runs = 64 / side;
    return (MatrixPlace){j + side * (i / run % runs),
                         i % run + i / (run * runs) * run + block * side / runs};
}

MatrixPlace emu_result_place(const MatrixShape *shape, unsigned wave_size, unsigned block,
                             unsigned row, unsigned column) {
    if (shape->family == FAMILY_MFMA)
        return mfma_place(shape, block, row, column);
    if (shape->family == FAMILY_GFX11_WMMA)
        return (MatrixPlace){column + 16 * (row % shape->blocks), row / shape->blocks};
    if (wave_size == 64)
        return (MatrixPlace){column + 16 * (row / 8) + 32 * (row / 4 % 2), row % 4};
    return (MatrixPlace){column + 16 * (row / 8 % 2), row % 8 + row / 16 * 8};
}
