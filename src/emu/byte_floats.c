// The small floats' values, and the unscaled instructions on 8-bit ones.
#include "emu/byte_floats.h"

#include "emu/vector.h"

#include <math.h>

typedef struct SmallShape {
    int width, fraction_bits, bias;
    uint32_t largest; // the bits of the largest finite number
} SmallShape;

static const SmallShape shapes[] = {
    [SMALL_FP8] = {8, 3, 7, 0x7e},       [SMALL_BF8] = {8, 2, 15, 0x7b},
    [SMALL_FP6] = {6, 3, 1, 0x1f},       [SMALL_BF6] = {6, 2, 3, 0x1f},
    [SMALL_FP4] = {4, 1, 1, 0x7},        [SMALL_CDNA3_FP8] = {8, 3, 8, 0x7f},
    [SMALL_CDNA3_BF8] = {8, 2, 16, 0x7f}};

enum { CDNA3_NAN = 0x80, OCP_NAN = 0x7f, BF8_INFINITY = 0x7c };

SmallFloat emu_small_float_on(const Target *target, SmallFloat format) {
    bool is_cdna3 = target->generation == GEN_GFX942 && !(target->subsets >> SUBSET_GFX950 & 1);
    return is_cdna3 ? format - SMALL_FP8 + SMALL_CDNA3_FP8 : format;
}

static double magnitude_of(uint32_t bits, int fraction_bits, int bias) {
    int field = (int)(bits >> fraction_bits);
    uint32_t significand = (bits & low_mask(fraction_bits)) | (field != 0) << fraction_bits;
    return ldexp(significand, MAX(field, 1) - bias - fraction_bits);
}

double emu_widen_small_float(SmallFloat format, uint32_t bits) {
    SmallShape shape = shapes[format];
    uint32_t sign = 1u << (shape.width - 1), rest = bits & (sign - 1);
    double magnitude = magnitude_of(rest, shape.fraction_bits, shape.bias);
    if (format == SMALL_BF8 && rest == BF8_INFINITY)
        magnitude = INFINITY;
    else if (rest > shape.largest || (format >= SMALL_CDNA3_FP8 && (uint8_t)bits == CDNA3_NAN))
        return float_default_nan();
    return bits & sign ? -magnitude : magnitude;
}

// The formats that have no NaN always saturate.
static uint32_t beyond_range(SmallFloat format, bool is_nan) {
    return format >= SMALL_CDNA3_FP8        ? CDNA3_NAN
           : shapes[format].width < 8       ? shapes[format].largest
           : format == SMALL_BF8 && !is_nan ? BF8_INFINITY
                                            : OCP_NAN;
}

uint32_t emu_narrow_small_float(const Wave *wave, SmallFloat format, double value, double noise) {
    SmallShape shape = shapes[format];
    uint32_t sign = signbit(value) ? 1u << (shape.width - 1) : 0, bits = 0;
    if (!isfinite(value))
        return beyond_range(format, isnan(value)) | sign;
    if (value != 0) {
        int exponent = MAX(ilogb(value), 1 - shape.bias);
        double units = ldexp(fabs(value), shape.fraction_bits - exponent);
        bits = (uint32_t)(noise < 0 ? rint(units) : floor(units + noise)) +
               ((uint32_t)(exponent + shape.bias - 1) << shape.fraction_bits);
    }
    if (bits > shape.largest)
        bits = wave->mode & MODE_F16_SATURATES ? shape.largest : beyond_range(format, false);
    return bits || format < SMALL_CDNA3_FP8 ? bits | sign : 0;
}

static double noise_of(uint32_t random, int dropped_bits) {
    return ldexp(random >> (32 - dropped_bits), -dropped_bits);
}

double emu_rounding_noise(uint32_t random, int source_fraction_bits, SmallFloat format) {
    return noise_of(random, source_fraction_bits - shapes[format].fraction_bits);
}

double emu_widen_scale(ScaleFormat format, uint8_t bits) {
    if (format == SCALE_E4M3)
        return emu_widen_small_float(SMALL_FP8, bits);
    if (bits == UINT8_MAX)
        return float_default_nan();
    return format == SCALE_E5M3 ? magnitude_of(bits, 3, 15) : ldexp(1, bits - 127);
}

static SmallFloat format_of(const Lanes *lanes, OperationFlag if_bf8) {
    return emu_small_float_on(&lanes->wave->machine->target,
                              lanes->plan->operation->flags & if_bf8 ? SMALL_BF8 : SMALL_FP8);
}

static double byte_at(const Lanes *lanes, OperationFlag if_bf8, uint32_t dword, unsigned byte) {
    return emu_widen_small_float(format_of(lanes, if_bf8), (uint8_t)(dword >> 8 * byte));
}

void emu_unpack_byte_floats(Lanes *lanes) {
    const IsaInfo *info = &isa_table[lanes->inst->opcode];
    bool is_single = lanes->plan->result_type == TYPE_F32;
    FloatMode mode = {.format = is_single ? FLOAT_SINGLE : FLOAT_HALF};
    unsigned first = info->traits & TRAIT_BYTE_SEL ? lanes->inst->fields.control : 0;
    FOR_EACH_LANE (lane, lanes->active) {
        uint32_t dword = lanes->low[0][lane] >> 8 * first;
        for (unsigned i = 0; i < 2; i++)
            lanes->result[i][lane] =
                (uint32_t)emu_float_narrow(mode, byte_at(lanes, OPERATION_BF8, dword, i));
        if (info->defs[0] == TYPE_V2F16)
            lanes->result[0][lane] |= lanes->result[1][lane] << 16;
    }
}

static uint32_t narrow(const Lanes *lanes, uint32_t bits, double noise) {
    FloatMode mode = emu_float_mode(lanes->wave, lanes->plan->source_types[0]);
    return emu_narrow_small_float(lanes->wave, format_of(lanes, OPERATION_BF8),
                                  emu_float_widen(mode, bits), noise);
}

// Two f32s go to half of the old value; a packed pair gives a 16-bit result.
void emu_pack_byte_floats(Lanes *lanes) {
    bool is_packed = lanes->plan->source_count == 1;
    const uint32_t *second = is_packed ? lanes->high[0] : lanes->low[1];
    unsigned shift = !is_packed && lanes->inst->defs[0].modifiers & MOD_HIGH ? 16 : 0;
    FOR_EACH_LANE (lane, lanes->active) {
        uint32_t pair = narrow(lanes, lanes->low[0][lane], -1) | narrow(lanes, second[lane], -1)
                                                                     << 8;
        lanes->result[0][lane] = (lanes->low[2][lane] & ~(0xffffu << shift)) | pair << shift;
    }
}

// The second source is the random number.
void emu_round_byte_float_randomly(Lanes *lanes) {
    unsigned shift = (lanes->inst->defs[0].modifiers & MOD_HIGH ? 16 : 0) +
                     (lanes->inst->srcs[2].modifiers & MOD_HIGH ? 8 : 0);
    FloatShape source =
        float_shape(emu_float_mode(lanes->wave, lanes->plan->source_types[0]).format);
    FOR_EACH_LANE (lane, lanes->active) {
        double noise = emu_rounding_noise(lanes->low[1][lane], source.fraction_bits,
                                          format_of(lanes, OPERATION_BF8));
        uint32_t byte = narrow(lanes, lanes->low[0][lane], noise);
        lanes->result[0][lane] = (lanes->low[2][lane] & ~(0xffu << shift)) | byte << shift;
    }
}

// The same for an f16 or a bf16 result.
void emu_round_half_randomly(Lanes *lanes) {
    FloatMode single = emu_float_mode(lanes->wave, TYPE_F32);
    FloatMode mode = emu_float_mode(lanes->wave, lanes->plan->result_type);
    FloatShape shape = float_shape(mode.format);
    int dropped = float_shape(FLOAT_SINGLE).fraction_bits - shape.fraction_bits;
    mode.rounding = ROUND_NEAREST;
    FOR_EACH_LANE (lane, lanes->active) {
        double value = emu_float_widen(single, lanes->low[0][lane]);
        if (isfinite(value) && value != 0) {
            int unit = MAX(ilogb(value), 1 - shape.bias) - shape.fraction_bits;
            double units = ldexp(fabs(value), -unit) + noise_of(lanes->low[1][lane], dropped);
            value = copysign(ldexp(floor(units), unit), value);
        }
        lanes->result[0][lane] = (uint32_t)emu_float_narrow(mode, value);
    }
}

void emu_dot_byte_floats(Lanes *lanes) {
    FloatMode mode = {.format = FLOAT_SINGLE};
    FOR_EACH_LANE (lane, lanes->active) {
        double sum = emu_float_widen(mode, lanes->low[2][lane]);
        for (unsigned i = 0; i < 4; i++)
            sum += byte_at(lanes, OPERATION_BF8, lanes->low[0][lane], i) *
                   byte_at(lanes, OPERATION_SECOND_BF8, lanes->low[1][lane], i);
        lanes->result[0][lane] =
            (uint32_t)emu_float_narrow(mode, isnan(sum) ? float_default_nan() : sum);
    }
}
