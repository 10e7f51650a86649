// v_cvt_scalef32_*: a run of elements to or from small floats. Only the exponent of the scale
// counts. It multiplies what is widened, and divides what is narrowed. gfx1250's v_cvt_scale_* only
// widen, and take the exponent from a byte that may be another lane's.
#include "emu/execute/small_floats.h"
#include "emu/execute/vector/vector.h"

#include <stdlib.h>

enum { MAX_RESULT_DWORDS = 32 };

static bool is_small(MatrixElement kind) {
    return kind >= ELEMENT_FP8 && kind <= ELEMENT_FP4;
}

static unsigned op_sel_of(const IsaOperand *operand) {
    return operand->modifiers & MOD_HIGH ? 1 : 0;
}

static uint32_t source_bits(Wave *wave, const IsaOperand *operand, unsigned lane, unsigned first,
                            unsigned width) {
    return (uint32_t)(operand_is_vector(operand)
                          ? wave_bits_at(wave, operand, lane, first, width)
                          : emu_read_scalar(wave, operand) >> first & low_mask(width));
}

static double scale_in(Wave *wave, const IsaOperand *operand, unsigned lane) {
    return emu_widen_scale(SCALE_E8M0, (uint8_t)source_bits(wave, operand, lane, 23, 8));
}

// scale_sel picks one half of the wave, whose scales serve both halves, and a byte for each half.
// The rows are those of the CDNA 5 manual's two tables.
static double selected_scale(Wave *wave, const Step *step, unsigned lane) {
    enum { HALF_WAVE = 16 };
    typedef struct Choice {
        uint8_t half, bytes[2];
    } Choice;
    static const Choice under_8_bits[] = {{0, {0, 1}}, {1, {0, 1}}, {0, {2, 3}}, {1, {2, 3}},
                                          {0, {0, 2}}, {1, {0, 2}}, {0, {1, 3}}, {1, {1, 3}}};
    static const Choice at_8_bits[] = {{0, {0, 0}}, {1, {0, 0}}, {0, {2, 2}}, {1, {2, 2}},
                                       {0, {1, 1}}, {1, {1, 1}}, {0, {3, 3}}, {1, {3, 3}},
                                       {0, {0, 1}}, {0, {0, 1}}, {1, {2, 3}}, {1, {2, 3}}};
    unsigned row = step->inst[0].fields.control;
    bool has_8_bits = emu_element_bits(step->conversion.from) == 8;
    if (row >= (has_8_bits ? COUNT_OF(at_8_bits) : COUNT_OF(under_8_bits)))
        emu_fault(wave, NO_LANE, "scale_sel:%u is reserved", row);
    Choice choice = (has_8_bits ? at_8_bits : under_8_bits)[row];
    return emu_widen_scale(SCALE_E8M0,
                           (uint8_t)source_bits(wave, step->inst[0].srcs + 1,
                                                choice.half * HALF_WAVE + lane % HALF_WAVE,
                                                8 * choice.bytes[lane / HALF_WAVE], 8));
}

// Where a run of less than a dword starts: op_sel's two bits number the bytes, or one the halves.
static unsigned first_bit(unsigned run_bits, unsigned byte, unsigned half) {
    return run_bits == 8 ? 8 * byte : run_bits == 16 ? 16 * half : 0;
}

static void widen_lane(Wave *wave, const Step *step, unsigned lane, uint32_t (*result)[MAX_LANES]) {
    const IsaOperand *sources = step->inst[0].srcs;
    Conversion shape = step->conversion;
    unsigned from = emu_element_bits(shape.from), to = emu_element_bits(shape.to);
    unsigned first = first_bit(shape.count * from, op_sel_of(sources) + 2 * op_sel_of(sources + 1),
                               op_sel_of(sources));
    unsigned place = first_bit(shape.count * to, 0, op_sel_of(step->inst[0].defs));
    double scale = isa_table[step_opcode(step)].traits & TRAIT_SCALE_SEL
                       ? selected_scale(wave, step, lane)
                       : scale_in(wave, sources + 1, lane);
    FloatMode mode = emu_element_mode(shape.to);
    mode.saturate = mode.format == FLOAT_HALF && wave->mode & MODE_F16_SATURATES;
    for (unsigned i = 0; i < shape.count; i++) {
        double value =
            emu_widen_small_float(shape.from - ELEMENT_FP8,
                                  source_bits(wave, sources, lane, first + i * from, from)) *
            scale;
        rows_put_bits(result, lane, place + i * to, to,
                      emu_float_narrow(mode, isnan(value) ? float_default_nan() : value));
    }
}

static double wide_element(Wave *wave, const Step *step, unsigned lane, unsigned index) {
    Conversion shape = step->conversion;
    const IsaOperand *source = &step->inst[0].srcs[index % shape.sources];
    unsigned width = emu_element_bits(shape.from);
    unsigned first =
        index / shape.sources * width + first_bit(shape.count * width, 0, op_sel_of(source));
    double value = emu_float_widen(emu_element_mode(shape.from),
                                   source_bits(wave, source, lane, first, width));
    value = source->modifiers & MOD_ABS ? fabs(value) : value;
    return source->modifiers & MOD_NEG ? -value : value;
}

// Each element after the first takes the next number of v_prng_b32's sequence.
static void narrow_lane(Wave *wave, const Step *step, unsigned lane,
                        uint32_t (*result)[MAX_LANES]) {
    const IsaInst *inst = step->inst;
    Conversion shape = step->conversion;
    SmallFloat format = shape.to - ELEMENT_FP8;
    unsigned to = emu_element_bits(shape.to), half = op_sel_of(inst->defs);
    unsigned place = first_bit(shape.count * to, op_sel_of(inst->srcs + 2) + 2 * half, half);
    double scale = scale_in(wave, &inst->srcs[shape.sources + shape.is_random], lane);
    uint32_t random = shape.is_random ? source_bits(wave, inst->srcs + 1, lane, 0, 32) : 0;
    int precision = float_shape(emu_element_mode(shape.from).format).fraction_bits;
    for (unsigned i = 0; i < shape.count; i++, random = next_random(random)) {
        double noise = shape.is_random ? emu_rounding_noise(random, precision, format) : -1;
        rows_put_bits(
            result, lane, place + i * to, to,
            emu_narrow_small_float(wave, format, wide_element(wave, step, lane, i) / scale, noise));
    }
}

static void execute(Wave *wave, const Step *step) {
    const IsaOperand *def = step->inst[0].defs;
    uint32_t result[MAX_RESULT_DWORDS][MAX_LANES];
    memcpy(result, wave_row(wave, def, 0), def->size * sizeof *result);
    FOR_EACH_LANE (lane, wave_exec(wave))
        (is_small(step->conversion.to) ? narrow_lane : widen_lane)(wave, step, (unsigned)lane,
                                                                   result);
    memcpy(wave_row(wave, def, 0), result, def->size * sizeof *result);
}

// A name is such as V_CVT_SCALEF32_SR_PK32_FP6_F16: the rounding, the count, and the two formats.
bool emu_prepare_scaled_conversion(Step *step) {
    const char *name = isa_name(step_opcode(step));
    Conversion shape = {.count = 1};
    if (!take_prefix(&name, "V_CVT_SCALEF32_") && !take_prefix(&name, "V_CVT_SCALE_"))
        return false;
    shape.is_random = take_prefix(&name, "SR_");
    shape.sources = take_prefix(&name, "2X") ? 2 : 1;
    if (take_prefix(&name, "PK")) {
        char *end;
        unsigned count = (unsigned)strtoul(name, &end, 10);
        shape.count = (uint8_t)(count ? count * shape.sources : 2);
        name = end;
    }
    if (!emu_take_element(&name, &shape.to) || !emu_take_element(&name, &shape.from))
        return false;
    if (shape.count == 2 && isa_table[step_opcode(step)].srcs[0] == TYPE_F32)
        shape.sources = 2;
    step->conversion = shape;
    step->plans[0].places_result = shape.count * emu_element_bits(shape.to) < 32;
    step->execute = execute;
    return true;
}
