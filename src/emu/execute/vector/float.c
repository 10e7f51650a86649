// Runs a float operation in each lane: widens its sources, handles NaNs, rounds its result, and
// applies omod and clamp.
#include "emu/execute/vector/vector.h"

#include <float.h>
#include <math.h>

FloatMode emu_float_mode(const Wave *wave, IsaType type) {
    enum { KEEPS_INPUT = 1, KEEPS_OUTPUT = 2 };
    FloatFormat format = type == TYPE_F16    ? FLOAT_HALF
                         : type == TYPE_BF16 ? FLOAT_BRAIN
                         : type == TYPE_F64  ? FLOAT_DOUBLE
                                             : FLOAT_SINGLE;
    uint32_t fields = wave->mode >> (format == FLOAT_HALF || format == FLOAT_DOUBLE ? 2 : 0);
    return (FloatMode){.format = format,
                       .rounding = fields >> MODE_ROUND_SHIFT & 3,
                       .flush_input = !(fields >> MODE_DENORMAL_SHIFT & KEEPS_INPUT),
                       .flush_output = !(fields >> MODE_DENORMAL_SHIFT & KEEPS_OUTPUT),
                       .ieee = (wave->mode & MODE_IEEE) != 0,
                       .quiets = !target_has(&wave->machine->target, FEATURE_IEEE_MODE),
                       .saturate = format == FLOAT_HALF && wave->mode & MODE_F16_SATURATES};
}

static FloatMode operation_mode(const Lanes *lanes, IsaType type) {
    unsigned flags = lanes->plan->operation->flags;
    FloatMode mode = emu_float_mode(lanes->wave, type);
    // The mix instructions are f32 arithmetic, whose conversions of halves heed the mode.
    if (flags & OPERATION_FLUSHES &&
        !(type == TYPE_F16 && isa_table[lanes->inst->opcode].traits & TRAIT_MIXED))
        mode.flush_input = mode.flush_output = true;
    if (flags & OPERATION_KEEPS_DENORMAL_SOURCES)
        mode.flush_input = false;
    if (flags & (OPERATION_TRUNCATES | OPERATION_APPROXIMATE))
        mode.rounding = flags & OPERATION_TRUNCATES ? ROUND_TO_ZERO : ROUND_NEAREST;
    return mode;
}

static void widen_source(const Lanes *lanes, unsigned source, double *values) {
    IsaType type = lanes->plan->source_types[source];
    const uint32_t *low = lanes->low[source], *high = lanes->high[source];
    if (isa_type_is_float(type)) {
        FloatMode mode = operation_mode(lanes, type);
        FOR_EACH_LANE (lane, lanes->active)
            values[lane] = emu_float_widen(mode, (uint64_t)high[lane] << 32 | low[lane]);
        return;
    }
    bool is_unsigned = lanes->plan->operation->flags & OPERATION_UNSIGNED;
    FOR_EACH_LANE (lane, lanes->active)
        values[lane] = is_unsigned ? low[lane] : sign_extend(low[lane], type == TYPE_I16 ? 16 : 32);
}

// Adds what the documented error leaves over once rounding has had its half unit. A result that is
// exact stays so, as the manuals' examples show. The error depends only on the seed and the source.
static double perturbed(const Lanes *lanes, FloatMode mode, double source, double result) {
    if (!isfinite(result) || result == 0)
        return result;
    int exponent;
    bool is_double = mode.format == FLOAT_DOUBLE;
    double fraction = fabs(frexp(result, &exponent));
    if (is_double ? fraction == 0.5 : emu_float_round(mode, result) == result)
        return result;
    // No Newton step can mend the reciprocal of a significand of all ones. The manuals' division
    // sequence is exact, so the machine must get that one right.
    int precision = float_shape(mode.format).fraction_bits + 1, source_exponent;
    if (fabs(frexp(source, &source_exponent)) == 1 - ldexp(1, -precision))
        return result;
    double units = is_double ? 0x1p29 - 2 : mode.format == FLOAT_SINGLE ? 0.499 : 0.01;
    uint64_t hash = bits_of_double(source) ^ lanes->wave->machine->launch.perturb_seed;
    for (unsigned round = 0; round < 2; round++)
        hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return result + ldexp(hash >> 63 ? units : -units, exponent - precision);
}

// omod works only where denormal results are flushed, and not in IEEE mode. It is not known which
// of the two denormal modes a bf16 heeds in this, so both must flush.
static bool omod_works(const Wave *wave, FloatMode mode) {
    return mode.flush_output && !mode.ieee &&
           (mode.format != FLOAT_BRAIN || emu_float_mode(wave, TYPE_F16).flush_output);
}

static double with_output_modifiers(const Lanes *lanes, FloatMode mode, double value) {
    static const int exponents[] = {[OMOD_MUL2] = 1, [OMOD_MUL4] = 2, [OMOD_DIV2] = -1};
    const IsaFields *fields = &lanes->inst->fields;
    if (fields->omod && omod_works(lanes->wave, mode) && !isnan(value)) {
        value = emu_float_round(mode, value);
        value = emu_float_round(mode, emu_float_ldexp(mode, value, exponents[fields->omod]));
        value = value == 0 ? 0 : value;
    }
    if (!fields->clamp)
        return value;
    if (isnan(value))
        return lanes->wave->mode & MODE_DX10_CLAMP ||
                       !target_has(&lanes->wave->machine->target, FEATURE_IEEE_MODE)
                   ? 0
                   : value;
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static uint32_t saturated_integer(const Lanes *lanes, double value) {
    double range = lanes->plan->result_type == TYPE_I16 ? 0x1p16 : 0x1p32;
    double least = lanes->plan->operation->flags & OPERATION_UNSIGNED ? 0 : -range / 2;
    double most = least + range - 1;
    return isnan(value) ? 0
                        : (uint32_t)(int64_t)(value < least  ? least
                                              : value > most ? most
                                                             : value);
}

static double evaluate(const FloatContext *context, double a, double b, double c) {
    const VectorOperation *operation = context->lanes->plan->operation;
    if (operation->flags & OPERATION_SEES_NAN)
        return operation->function(context, a, b, c);
    if (isnan(a) || isnan(b) || isnan(c))
        return float_quiet(isnan(a) ? a : isnan(b) ? b : c);
    double result = operation->function(context, a, b, c);
    if (operation->flags & OPERATION_APPROXIMATE &&
        context->lanes->wave->machine->launch.perturb_seed)
        result = perturbed(context->lanes, context->mode, a, result);
    return isnan(result) ? float_default_nan() : result;
}

void emu_compute_floats(Lanes *lanes) {
    const VectorPlan *plan = lanes->plan;
    unsigned count = plan->operation->flags & OPERATION_PAIRS ? 1 : plan->source_count;
    double values[3][MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        widen_source(lanes, i, values[i]);
    bool gives_float = isa_type_is_float(plan->result_type);
    bool is_modified = lanes->inst->fields.omod || lanes->inst->fields.clamp;
    FloatContext context = {
        operation_mode(lanes, gives_float ? plan->result_type : plan->source_types[0]), lanes};
    FOR_EACH_LANE (lane, lanes->active) {
        context.lane = (unsigned)lane;
        double value = evaluate(&context, values[0][lane], count > 1 ? values[1][lane] : 0,
                                count > 2 ? values[2][lane] : 0);
        if (gives_float && is_modified)
            value = with_output_modifiers(lanes, context.mode, value);
        uint64_t bits =
            gives_float ? emu_float_narrow(context.mode, value) : saturated_integer(lanes, value);
        lanes->result[0][lane] = (uint32_t)bits;
        lanes->result[1][lane] = (uint32_t)(bits >> 32);
    }
}
