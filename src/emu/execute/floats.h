// Floating point in every format, rounding mode and denormal mode.
//
// A value of any format travels as a double, which holds it exactly, a NaN's payload included. An
// operation returns a double that emu_float_narrow then rounds as if it were the exact result. The
// host must be in its default environment.
#ifndef GFXC_EMU_EXECUTE_FLOATS_H
#define GFXC_EMU_EXECUTE_FLOATS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum FloatFormat { FLOAT_HALF, FLOAT_BRAIN, FLOAT_SINGLE, FLOAT_DOUBLE } FloatFormat;
// Numbered as in the mode register.
typedef enum Rounding { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO } Rounding;

// Bit fields, so that it travels in one register.
typedef struct FloatMode {
    unsigned format : 2;   // FloatFormat
    unsigned rounding : 2; // Rounding
    unsigned flush_input : 1, flush_output : 1;
    unsigned ieee : 1;     // min and max heed signalling NaNs
    unsigned quiets : 1;   // or else, of two NaNs, they give a quiet one
    unsigned saturate : 1; // overflow gives the largest finite number
} FloatMode;

typedef struct FloatShape {
    int width, fraction_bits, bias;
} FloatShape;

static inline FloatShape float_shape(FloatFormat format) {
    static const FloatShape shapes[] = {{16, 10, 15}, {16, 7, 127}, {32, 23, 127}, {64, 52, 1023}};
    return shapes[format];
}

typedef union DoubleBits {
    double value;
    uint64_t bits;
} DoubleBits;

typedef union SingleBits {
    float value;
    uint32_t bits;
} SingleBits;

static inline uint64_t bits_of_double(double value) {
    return (DoubleBits){.value = value}.bits;
}

static inline double double_of_bits(uint64_t bits) {
    return (DoubleBits){.bits = bits}.value;
}

static inline uint32_t bits_of_single(float value) {
    return (SingleBits){.value = value}.bits;
}

static inline float single_of_bits(uint32_t bits) {
    return (SingleBits){.bits = bits}.value;
}

// With no branch, so that a loop of these vectorises.
static inline float single_of_half(uint32_t half) {
    uint32_t magnitude = half & 0x7fff, rebased = (magnitude << 13) + ((127 - 15) << 23);
    uint32_t denormal = bits_of_single((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t is_small = -(uint32_t)(magnitude < 0x400),
             is_special = -(uint32_t)(magnitude >= 0x7c00);
    return single_of_bits((denormal & is_small) | (rebased & ~is_small) |
                          (is_special & 0x7f800000) | (half & 0x8000) << 16);
}

#define DOUBLE_QUIET_BIT (UINT64_C(1) << 51)

static inline double float_quiet(double nan) {
    return double_of_bits(bits_of_double(nan) | DOUBLE_QUIET_BIT);
}

static inline bool float_is_signalling(double value) {
    return value != value && !(bits_of_double(value) & DOUBLE_QUIET_BIT);
}

// What an invalid operation gives.
static inline double float_default_nan(void) {
    return double_of_bits(UINT64_C(0xfff8) << 48);
}

double emu_float_widen_slowly(FloatMode mode, uint64_t bits);
uint64_t emu_float_narrow_slowly(FloatMode mode, double value);

// Bits above the format's width are ignored.
static inline double emu_float_widen(FloatMode mode, uint64_t bits) {
    if (mode.format == FLOAT_SINGLE && isnormal(single_of_bits((uint32_t)bits)))
        return single_of_bits((uint32_t)bits);
    if (mode.format == FLOAT_DOUBLE && !mode.flush_input)
        return double_of_bits(bits);
    return emu_float_widen_slowly(mode, bits);
}

static inline uint64_t emu_float_narrow(FloatMode mode, double value) {
    if (mode.format == FLOAT_SINGLE && mode.rounding == ROUND_NEAREST && fabs(value) >= FLT_MIN &&
        fabs(value) <= FLT_MAX)
        return bits_of_single((float)value);
    if (mode.format == FLOAT_DOUBLE && !mode.flush_output)
        return bits_of_double(value);
    return emu_float_narrow_slowly(mode, value);
}

// Narrows and widens again: the rounding of an intermediate result.
double emu_float_round(FloatMode mode, double value);

// (a * b + c) * 2^scale. The factors have the mode's format, or at most 24 bits.
double emu_float_fma_scaled(FloatMode mode, double a, double b, double c, int scale);
double emu_float_fma(FloatMode mode, double a, double b, double c);
double emu_float_multiply(FloatMode mode, double a, double b);
double emu_float_ldexp(FloatMode mode, double a, int exponent);

double emu_float_min(FloatMode mode, double a, double b);
double emu_float_max(FloatMode mode, double a, double b);
// The exponent field that the value has in its format.
int emu_float_biased_exponent(FloatFormat format, double value);
// The number of the bit that v_cmp_class tests for it.
unsigned emu_float_class(FloatFormat format, uint64_t bits);

// The three steps of IEEE division that have instructions of their own.
double emu_float_divide_scale(FloatMode mode, double value, double denominator, double numerator,
                              bool *rescale);
double emu_float_divide_fmas(FloatMode mode, double a, double b, double c, bool rescale);
double emu_float_divide_fixup(FloatMode mode, double quotient, double denominator,
                              double numerator);

#endif
