// What each vector instruction on floats computes in a lane. Sources and results of every type
// pass as doubles, so a conversion is just `same`, and one function serves every format.
#include "emu/execute/vector/vector.h"

#include <float.h>
#include <math.h>

#define FUNCTION(name, value)                                                                      \
    static double name(const FloatContext *context, double a, double b, double c) {                \
        FloatMode mode = context->mode;                                                            \
        (void)mode, (void)b, (void)c;                                                              \
        return value;                                                                              \
    }

static FloatMode single_mode(const FloatContext *context) {
    return emu_float_mode(context->lanes->wave, TYPE_F32);
}

// In turns. Reducing to a quarter turn is exact, so the zeros and the peaks are too.
static double sine_of_turns(double turns) {
    const double turn = 6.283185307179586476925;
    double reduced = remainder(turns, 1);
    if (fabs(reduced) > 0.25)
        reduced = copysign(0.5, reduced) - reduced;
    return reduced == 0 && turns != 0 ? 0 : sin(reduced * turn);
}

static double fraction_of(FloatMode mode, double a) {
    double fraction = emu_float_round(mode, emu_float_fma(mode, floor(a), -1, a));
    double below_one = 1 - ldexp(1, -float_shape(mode.format).fraction_bits - 1);
    return fraction > below_one ? below_one : fraction;
}

static double exponent_of(double a) {
    return isfinite(a) && a != 0 ? ilogb(a) + 1 : 0;
}

static double median_of(FloatMode mode, double a, double b, double c) {
    if (isnan(a) || isnan(b) || isnan(c))
        return emu_float_min(mode, emu_float_min(mode, a, b), c);
    double most = emu_float_max(mode, emu_float_max(mode, a, b), c);
    return most == a ? emu_float_max(mode, b, c) : emu_float_max(mode, a, most == b ? c : b);
}

// v_mad's arithmetic: the product is rounded too, and f32 denormals are always flushed.
static double unfused_singles(FloatMode mode, double a, double b, double c) {
    mode.flush_input = mode.flush_output = true;
    double product = emu_float_round(mode, emu_float_multiply(mode, a, b));
    return emu_float_round(mode, emu_float_fma(mode, product, 1, c));
}

// The old rule of graphics: zero times anything is zero.
static double legacy_fma_of(FloatMode mode, double a, double b, double c) {
    if (a == 0 || b == 0)
        return c;
    if (isnan(a) || isnan(b) || isnan(c))
        return float_quiet(isnan(a) ? a : isnan(b) ? b : c);
    double result = emu_float_fma(mode, a, b, c);
    return isnan(result) ? float_default_nan() : result;
}

// The product for a specular highlight, or the lowest float where the surface faces away.
static double lighting_product(FloatMode mode, double a, double b, double c) {
    return b > -FLT_MAX && c > 0 ? legacy_fma_of(mode, a, b, 0) : -FLT_MAX;
}

// 53 bits of 2/pi, from where they matter to the range reduction of `a`.
static double bits_of_two_over_pi(FloatMode mode, double a, unsigned segment) {
    static const uint64_t words[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    int exponent = emu_float_biased_exponent(FLOAT_DOUBLE, a);
    unsigned first = segment * 53 + (unsigned)MAX(exponent - 1077, 0);
    uint64_t bits = 0;
    for (unsigned i = first; i < first + 53; i++)
        bits = bits << 1 | (i / 64 < COUNT_OF(words) ? words[i / 64] >> (63 - i % 64) & 1 : 0);
    mode.rounding = ROUND_TO_ZERO;
    return emu_float_ldexp(mode, (double)bits, (exponent >= 1968 ? 128 : 0) - 53 - (int)first);
}

static double divide_scale(const FloatContext *context, double a, double b, double c) {
    bool rescale;
    double scaled = emu_float_divide_scale(context->mode, a, b, c, &rescale);
    context->lanes->mask_out |= (uint64_t)rescale << context->lane;
    return scaled;
}

static double dot2(const FloatContext *context, double a, double b, double c) {
    const Lanes *lanes = context->lanes;
    FloatMode factors = emu_float_mode(lanes->wave, lanes->plan->source_types[0]);
    double x = emu_float_widen(factors, lanes->high[0][context->lane]);
    double y = emu_float_widen(factors, lanes->high[1][context->lane]);
    FloatMode sums = single_mode(context);
    return emu_float_fma(sums, x, y, emu_float_round(sums, emu_float_fma(sums, a, b, c)));
}

// gfx120x sums in f32, and drops the low half of that.
static double dot2_to_bf16(const FloatContext *context, double a, double b, double c) {
    double sum = dot2(context, a, b, c);
    if (!target_has(&context->lanes->wave->machine->target, FEATURE_TRUNCATING_DOT_BUG))
        return sum;
    FloatMode truncating = context->mode;
    truncating.rounding = ROUND_TO_ZERO;
    return emu_float_round(truncating, emu_float_round(single_mode(context), sum));
}

typedef struct CubeFace {
    double id, s, t, major;
} CubeFace;

static CubeFace cube_face(double x, double y, double z) {
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (CubeFace){4 + (z < 0), z < 0 ? -x : x, -y, 2 * z};
    if (fabs(y) >= fabs(x))
        return (CubeFace){2 + (y < 0), x, y < 0 ? -z : z, 2 * y};
    return (CubeFace){x < 0, x < 0 ? z : -z, -y, 2 * x};
}

static double insert_byte(double value, uint32_t index, uint32_t old) {
    uint32_t byte = isnan(value) ? 0 : (uint32_t)fmin(fmax(rint(value), 0), 255);
    unsigned shift = 8 * (index & 3);
    return (old & ~(0xffu << shift)) | byte << shift;
}

FUNCTION(same, a)
FUNCTION(add, emu_float_fma(mode, a, 1, b))
FUNCTION(subtract, emu_float_fma(mode, a, 1, -b))
FUNCTION(subtract_reversed, emu_float_fma(mode, b, 1, -a))
FUNCTION(multiply, emu_float_multiply(mode, a, b))
FUNCTION(fused, emu_float_fma(mode, a, b, c))
FUNCTION(unfused, emu_float_fma(mode, emu_float_round(mode, emu_float_multiply(mode, a, b)), 1, c))
FUNCTION(mixed, emu_float_round(single_mode(context), emu_float_fma(single_mode(context), a, b, c)))
FUNCTION(mixed_unfused, unfused_singles(single_mode(context), a, b, c))
FUNCTION(legacy_mad, legacy_fma_of(mode, 1, emu_float_round(mode, legacy_fma_of(mode, a, b, 0)), c))
FUNCTION(legacy_fma, legacy_fma_of(mode, a, b, c))
FUNCTION(legacy_multiply, legacy_fma_of(mode, a, b, 0))
FUNCTION(lighting, lighting_product(mode, a, b, c))
FUNCTION(scale, emu_float_ldexp(mode, a, (int)b))
FUNCTION(minimum, emu_float_min(mode, a, b))
FUNCTION(maximum, emu_float_max(mode, a, b))
FUNCTION(minimum3, emu_float_min(mode, emu_float_min(mode, a, b), c))
FUNCTION(maximum3, emu_float_max(mode, emu_float_max(mode, a, b), c))
FUNCTION(min_then_max, emu_float_max(mode, emu_float_min(mode, a, b), c))
FUNCTION(max_then_min, emu_float_min(mode, emu_float_max(mode, a, b), c))
FUNCTION(median, median_of(mode, a, b, c))
FUNCTION(round_down, floor(a))
FUNCTION(round_up, ceil(a))
FUNCTION(round_to_zero, trunc(a))
FUNCTION(round_to_even, rint(a))
FUNCTION(round_half_up, floor(a + 0.5))
FUNCTION(fraction, fraction_of(mode, a))
FUNCTION(significand_part, isfinite(a) ? frexp(a, &(int){0}) : a)
FUNCTION(exponent_part, exponent_of(a))
FUNCTION(reciprocal, 1 / a)
FUNCTION(square_root, sqrt(a))
FUNCTION(reciprocal_root, 1 / sqrt(a))
FUNCTION(power_of_two, a > 1000 && isfinite(a) ? 0x1p1000 : exp2(a))
FUNCTION(hyperbolic_tangent, tanh(a))
FUNCTION(logarithm, log2(a))
FUNCTION(sine, sine_of_turns(a))
FUNCTION(cosine, sine_of_turns(0.25 - fabs(remainder(a, 1))))
FUNCTION(two_over_pi, bits_of_two_over_pi(mode, a, (unsigned)(int)b & 31))
FUNCTION(divide_fmas,
         emu_float_divide_fmas(mode, a, b, c, context->lanes->mask_in >> context->lane & 1))
FUNCTION(divide_fixup, emu_float_divide_fixup(mode, a, b, c))
FUNCTION(byte0, (uint32_t)a & 0xff)
FUNCTION(byte1, (uint32_t)a >> 8 & 0xff)
FUNCTION(byte2, (uint32_t)a >> 16 & 0xff)
FUNCTION(byte3, (uint32_t)a >> 24)
FUNCTION(sixteenths, (double)sign_extend((uint32_t)a, 4) / 16)
FUNCTION(signed_normalised, rint(fmin(fmax(a, -1), 1) * INT16_MAX))
FUNCTION(unsigned_normalised, rint(fmin(fmax(a, 0), 1) * UINT16_MAX))
FUNCTION(pack_byte, insert_byte(a, (uint32_t)b, (uint32_t)c))
FUNCTION(cube_id, cube_face(a, b, c).id)
FUNCTION(cube_s, cube_face(a, b, c).s)
FUNCTION(cube_t, cube_face(a, b, c).t)
FUNCTION(cube_major, cube_face(a, b, c).major)

enum {
    PACKED = OPERATION_PACKED,
    PAIRS = OPERATION_PAIRS,
    UNSIGNED = OPERATION_UNSIGNED,
    SEES_NAN = OPERATION_SEES_NAN,
    APPROXIMATE = OPERATION_APPROXIMATE,
    FLUSHES = OPERATION_FLUSHES
};

#define ROW(name, function, flags) [name] = {emu_compute_floats, function, flags}
#define NARROW(stem, function, flags)                                                              \
    ROW(stem##_F16, function, flags), ROW(stem##_F32, function, flags)
#define ALL(stem, function, flags) NARROW(stem, function, flags), ROW(stem##_F64, function, flags)
// The f32 forms of these take no heed of the denormal mode.
#define TRANSCENDENTAL(stem, function)                                                             \
    ROW(stem##_F16, function, APPROXIMATE), ROW(stem##_F32, function, APPROXIMATE | FLUSHES)
#define BYTES(stem, ending, compute)                                                               \
    [stem##FP8##ending] = {compute}, [stem##BF8##ending] = {compute, NULL, OPERATION_BF8}

const VectorOperation emu_float_operations[ISA_OPCODE_COUNT] = {
    [V_ADD_F32] = {emu_add_singles, add},
    [V_SUB_F32] = {emu_subtract_singles, subtract},
    [V_MUL_F32] = {emu_multiply_singles, multiply},
    [V_FMA_F32] = {emu_fma_singles, fused},
    [V_FMAC_F32] = {emu_fma_singles, fused},
    [V_FMAAK_F32] = {emu_fma_singles, fused},
    [V_FMAMK_F32] = {emu_fma_singles, fused},
    [V_PK_ADD_F32] = {emu_add_singles, add, PACKED},
    [V_PK_MUL_F32] = {emu_multiply_singles, multiply, PACKED},
    [V_PK_FMA_F32] = {emu_fma_singles, fused, PACKED},
    [V_ADD_F16] = {emu_add_halves, add},
    [V_ADD_F64] = {emu_add_doubles, add},
    [V_PK_ADD_F16] = {emu_add_halves, add, PACKED},
    [V_SUB_F16] = {emu_subtract_halves, subtract},
    NARROW(V_SUBREV, subtract_reversed, 0),
    [V_MUL_F16] = {emu_multiply_halves, multiply},
    [V_MUL_F64] = {emu_multiply_doubles, multiply},
    [V_PK_MUL_F16] = {emu_multiply_halves, multiply, PACKED},
    [V_FMA_F16] = {emu_fma_halves, fused},
    [V_FMA_LEGACY_F16] = {emu_fma_halves, fused},
    [V_FMAC_F16] = {emu_fma_halves, fused},
    [V_FMAAK_F16] = {emu_fma_halves, fused},
    [V_FMAMK_F16] = {emu_fma_halves, fused},
    [V_FMA_F64] = {emu_fma_doubles, fused},
    [V_FMAC_F64] = {emu_fma_doubles, fused},
    [V_FMAAK_F64] = {emu_fma_doubles, fused},
    [V_FMAMK_F64] = {emu_fma_doubles, fused},
    [V_PK_FMA_F16] = {emu_fma_halves, fused, PACKED},
    ROW(V_PK_ADD_BF16, add, PACKED),
    ROW(V_PK_MUL_BF16, multiply, PACKED),
    ROW(V_PK_FMA_BF16, fused, PACKED),
    [V_PK_FMAC_F16] = {emu_fma_halves, fused, PACKED},
    ROW(V_FMA_MIX_F32, fused, 0),
    ROW(V_FMA_MIXLO_F16, mixed, 0),
    ROW(V_FMA_MIXHI_F16, mixed, 0),
    ROW(V_FMA_MIX_F32_BF16, fused, 0),
    ROW(V_FMA_MIXLO_BF16, mixed, 0),
    ROW(V_FMA_MIXHI_BF16, mixed, 0),
    ROW(V_MAD_F16, unfused, FLUSHES),
    ROW(V_MAD_LEGACY_F16, unfused, FLUSHES),
    ROW(V_MAC_F16, unfused, FLUSHES),
    ROW(V_MADAK_F16, unfused, FLUSHES),
    ROW(V_MADMK_F16, unfused, FLUSHES),
    ROW(V_MAD_F32, unfused, FLUSHES),
    ROW(V_MAC_F32, unfused, FLUSHES),
    ROW(V_MADAK_F32, unfused, FLUSHES),
    ROW(V_MADMK_F32, unfused, FLUSHES),
    ROW(V_MAD_MIX_F32, unfused, FLUSHES),
    ROW(V_MAD_MIXLO_F16, mixed_unfused, FLUSHES),
    ROW(V_MAD_MIXHI_F16, mixed_unfused, FLUSHES),
    ROW(V_MAD_LEGACY_F32, legacy_mad, SEES_NAN | FLUSHES),
    ROW(V_MAC_LEGACY_F32, legacy_mad, SEES_NAN | FLUSHES),
    ROW(V_MUL_LEGACY_F32, legacy_multiply, SEES_NAN),
    ROW(V_MULLIT_F32, lighting, SEES_NAN),
    ROW(V_FMA_LEGACY_F32, legacy_fma, SEES_NAN),
    ROW(V_FMAC_LEGACY_F32, legacy_fma, SEES_NAN),
    ROW(V_DOT2_F32_F16, dot2, 0),
    ROW(V_DOT2C_F32_F16, dot2, 0),
    ROW(V_DOT2_F16_F16, dot2, 0),
    ROW(V_DOT2_F32_BF16, dot2, 0),
    ROW(V_DOT2C_F32_BF16, dot2, 0),
    ROW(V_DOT2_BF16_BF16, dot2_to_bf16, 0),
    ALL(V_LDEXP, scale, 0),

    ALL(V_MIN, minimum, SEES_NAN),
    ALL(V_MAX, maximum, SEES_NAN),
    ROW(V_PK_MIN_F16, minimum, SEES_NAN | PACKED),
    ROW(V_PK_MAX_F16, maximum, SEES_NAN | PACKED),
    NARROW(V_MIN3, minimum3, SEES_NAN),
    NARROW(V_MAX3, maximum3, SEES_NAN),
    NARROW(V_MED3, median, SEES_NAN),
    NARROW(V_MED3_NUM, median, SEES_NAN),
    NARROW(V_MINMAX, min_then_max, SEES_NAN),
    NARROW(V_MAXMIN, max_then_min, SEES_NAN),

    ROW(V_MIN_NUM_F64, minimum, SEES_NAN),
    ROW(V_MAX_NUM_F64, maximum, SEES_NAN),
    ROW(V_PK_MIN_NUM_BF16, minimum, SEES_NAN | PACKED),
    ROW(V_PK_MAX_NUM_BF16, maximum, SEES_NAN | PACKED),
    ROW(V_PK_MIN3_NUM_F16, minimum3, SEES_NAN | PACKED),
    ROW(V_PK_MAX3_NUM_F16, maximum3, SEES_NAN | PACKED),
    // These give a NaN if any source is one.
    ALL(V_MINIMUM, minimum, 0),
    ALL(V_MAXIMUM, maximum, 0),
    NARROW(V_MINIMUM3, minimum3, 0),
    NARROW(V_MAXIMUM3, maximum3, 0),
    NARROW(V_MINIMUMMAXIMUM, min_then_max, 0),
    NARROW(V_MAXIMUMMINIMUM, max_then_min, 0),
    ROW(V_PK_MINIMUM_F16, minimum, PACKED),
    ROW(V_PK_MAXIMUM_F16, maximum, PACKED),
    ROW(V_PK_MINIMUM3_F16, minimum3, PACKED),
    ROW(V_PK_MAXIMUM3_F16, maximum3, PACKED),

    ALL(V_FLOOR, round_down, 0),
    ALL(V_CEIL, round_up, 0),
    ALL(V_TRUNC, round_to_zero, 0),
    ALL(V_RNDNE, round_to_even, 0),
    ALL(V_FRACT, fraction, 0),
    ALL(V_FREXP_MANT, significand_part, 0),
    ROW(V_FREXP_EXP_I16_F16, exponent_part, 0),
    ROW(V_FREXP_EXP_I32_F32, exponent_part, 0),
    ROW(V_FREXP_EXP_I32_F64, exponent_part, 0),

    TRANSCENDENTAL(V_RCP, reciprocal),
    TRANSCENDENTAL(V_SQRT, square_root),
    TRANSCENDENTAL(V_RSQ, reciprocal_root),
    TRANSCENDENTAL(V_EXP, power_of_two),
    TRANSCENDENTAL(V_LOG, logarithm),
    ROW(V_RCP_IFLAG_F32, reciprocal, APPROXIMATE | FLUSHES),
    ROW(V_EXP_LEGACY_F32, power_of_two, APPROXIMATE | FLUSHES),
    ROW(V_LOG_LEGACY_F32, logarithm, APPROXIMATE | FLUSHES),
    ROW(V_RCP_F64, reciprocal, APPROXIMATE),
    ROW(V_SQRT_F64, square_root, APPROXIMATE),
    ROW(V_RSQ_F64, reciprocal_root, APPROXIMATE),
    NARROW(V_SIN, sine, APPROXIMATE),
    NARROW(V_COS, cosine, APPROXIMATE),
    NARROW(V_TANH, hyperbolic_tangent, APPROXIMATE),
    ROW(V_TANH_BF16, hyperbolic_tangent, APPROXIMATE),
    ROW(V_RCP_BF16, reciprocal, APPROXIMATE),
    ROW(V_SQRT_BF16, square_root, APPROXIMATE),
    ROW(V_RSQ_BF16, reciprocal_root, APPROXIMATE),
    ROW(V_EXP_BF16, power_of_two, APPROXIMATE),
    ROW(V_LOG_BF16, logarithm, APPROXIMATE),
    ROW(V_SIN_BF16, sine, APPROXIMATE),
    ROW(V_COS_BF16, cosine, APPROXIMATE),
    ROW(V_TRIG_PREOP_F64, two_over_pi, SEES_NAN),

    ROW(V_DIV_SCALE_F32, divide_scale, SEES_NAN),
    ROW(V_DIV_SCALE_F64, divide_scale, SEES_NAN),
    ROW(V_DIV_FMAS_F32, divide_fmas, OPERATION_KEEPS_DENORMAL_SOURCES),
    ROW(V_DIV_FMAS_F64, divide_fmas, OPERATION_KEEPS_DENORMAL_SOURCES),
    ALL(V_DIV_FIXUP, divide_fixup, SEES_NAN),
    ROW(V_DIV_FIXUP_LEGACY_F16, divide_fixup, SEES_NAN),

    [V_CVT_F16_F32] = {emu_halves_of_singles, same},
    [V_CVT_F32_F16] = {emu_singles_of_halves, same},
    ROW(V_CVT_F32_BF16, same, 0),
    ROW(V_CVT_PK_BF16_F32, same, PAIRS),
    ROW(V_CVT_PK_F16_F32, same, PAIRS),
    ROW(V_CVT_F32_F64, same, 0),
    ROW(V_CVT_F64_F32, same, 0),
    ROW(V_CVT_F16_I16, same, 0),
    ROW(V_CVT_F32_I32, same, 0),
    ROW(V_CVT_F64_I32, same, 0),
    ROW(V_CVT_F16_U16, same, UNSIGNED),
    ROW(V_CVT_F32_U32, same, UNSIGNED),
    ROW(V_CVT_F64_U32, same, UNSIGNED),
    ROW(V_CVT_I16_F16, same, 0),
    ROW(V_CVT_I32_F32, same, 0),
    ROW(V_CVT_I32_F64, same, 0),
    ROW(V_CVT_U16_F16, same, UNSIGNED),
    ROW(V_CVT_U32_F32, same, UNSIGNED),
    ROW(V_CVT_U32_F64, same, UNSIGNED),
    ROW(V_CVT_FLR_I32_F32, round_down, 0),
    ROW(V_CVT_RPI_I32_F32, round_half_up, 0),
    ROW(V_CVT_F32_UBYTE0, byte0, UNSIGNED),
    ROW(V_CVT_F32_UBYTE1, byte1, UNSIGNED),
    ROW(V_CVT_F32_UBYTE2, byte2, UNSIGNED),
    ROW(V_CVT_F32_UBYTE3, byte3, UNSIGNED),
    ROW(V_CVT_OFF_F32_I4, sixteenths, UNSIGNED),
    ROW(V_CVT_NORM_I16_F16, signed_normalised, 0),
    ROW(V_CVT_NORM_U16_F16, unsigned_normalised, UNSIGNED),
    NARROW(V_CVT_PKNORM_I16, signed_normalised, PAIRS),
    NARROW(V_CVT_PKNORM_U16, unsigned_normalised, PAIRS | UNSIGNED),
    ROW(V_CVT_PK_I16_F32, same, PAIRS),
    ROW(V_CVT_PK_U16_F32, same, PAIRS | UNSIGNED),
    ROW(V_CVT_PKRTZ_F16_F32, same, PAIRS | OPERATION_TRUNCATES),
    ROW(V_PACK_B32_F16, same, PAIRS | SEES_NAN),
    ROW(V_CVT_PK_U8_F32, pack_byte, UNSIGNED | SEES_NAN),
    BYTES(V_CVT_F32_, , emu_unpack_byte_floats),
    BYTES(V_CVT_F32_, _GFX12, emu_unpack_byte_floats),
    BYTES(V_CVT_F16_, , emu_unpack_byte_floats),
    BYTES(V_CVT_PK_F32_, , emu_unpack_byte_floats),
    BYTES(V_CVT_PK_F32_, _GFX12, emu_unpack_byte_floats),
    BYTES(V_CVT_PK_F16_, , emu_unpack_byte_floats),
    BYTES(V_CVT_PK_, _F32, emu_pack_byte_floats),
    BYTES(V_CVT_PK_, _F16, emu_pack_byte_floats),
    BYTES(V_CVT_SR_, _F32, emu_round_byte_float_randomly),
    BYTES(V_CVT_SR_, _F16, emu_round_byte_float_randomly),
    BYTES(V_DOT4_F32_, _FP8, emu_dot_byte_floats),
    [V_DOT4_F32_FP8_BF8] = {emu_dot_byte_floats, NULL, OPERATION_SECOND_BF8},
    [V_DOT4_F32_BF8_BF8] = {emu_dot_byte_floats, NULL, OPERATION_BF8 | OPERATION_SECOND_BF8},
    [V_CVT_SR_F16_F32] = {emu_round_half_randomly},
    [V_CVT_SR_BF16_F32] = {emu_round_half_randomly},
    [V_CVT_SR_PK_F16_F32] = {emu_round_pair_randomly},
    [V_CVT_SR_PK_BF16_F32] = {emu_round_pair_randomly},

    ROW(V_CUBEID_F32, cube_id, SEES_NAN),
    ROW(V_CUBESC_F32, cube_s, SEES_NAN),
    ROW(V_CUBETC_F32, cube_t, SEES_NAN),
    ROW(V_CUBEMA_F32, cube_major, SEES_NAN),
};
