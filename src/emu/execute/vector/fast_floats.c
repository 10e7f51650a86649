// The commonest float operations, on all lanes at once with the host's arithmetic. Each marks the
// lanes in which that may differ from the GPU's, and only those go the long way, through float.c.
#include "emu/execute/vector/vector.h"
#include "emu/execute/vectorized.h"

enum { LEAST_NORMAL_BITS = 0x00800000, INFINITY_BITS = 0x7f800000 };

// A loop over the lanes. It returns whether it marked any.
typedef bool FastLoop(const Lanes *lanes, FloatMode mode, uint32_t *restrict result,
                      uint32_t *restrict marks);

static inline void run(Lanes *lanes, FastLoop *loop, FloatMode mode, bool is_possible) {
    uint32_t marks[MAX_LANES];
    uint64_t active = lanes->active;
    if (is_possible && mode.rounding == ROUND_NEAREST && !lanes->inst->fields.omod &&
        !lanes->inst->fields.clamp) {
        if (!loop(lanes, mode, (uint32_t *)lanes->result, marks))
            return;
        lanes->active &= emu_gather_mask(marks, lanes->count);
    }
    emu_compute_floats(lanes);
    lanes->active = active;
}

static inline float flushed(uint32_t bits, int32_t smallest) {
    uint32_t kept = -(uint32_t)((int32_t)(bits & INT32_MAX) >= smallest) | 0x80000000;
    return single_of_bits(bits & kept);
}

static inline uint32_t mark_if(bool condition) {
    return -(uint32_t)condition;
}

// A NaN, or so small that it is or was rounded as a denormal.
static inline uint32_t is_unusual(float value) {
    int32_t magnitude = (int32_t)(bits_of_single(value) & INT32_MAX);
    return mark_if(magnitude > INFINITY_BITS) |
           (mark_if(magnitude <= LEAST_NORMAL_BITS) & mark_if(magnitude != 0));
}

// Rounding to a double first can mislead only if it lands midway between two singles.
static inline float fma_by_double(float a, float b, float c, uint32_t *doubtful) {
    enum { EXTRA_BITS = DBL_MANT_DIG - FLT_MANT_DIG };
    double sum = (double)a * b + c;
    *doubtful = mark_if((uint32_t)bits_of_double(sum) << (32 - EXTRA_BITS) == 0x80000000);
    return (float)sum;
}

#define LOOP(name, ...)                                                                            \
    VECTORIZED static bool loop_##name(const Lanes *lanes, FloatMode mode,                         \
                                       uint32_t *restrict result, uint32_t *restrict marks) {      \
        const uint32_t *first = lanes->low[0], *second = lanes->low[1], *third = lanes->low[2];    \
        uint32_t any = 0;                                                                          \
        int32_t smallest = mode.flush_input ? LEAST_NORMAL_BITS : 0;                               \
        (void)second, (void)third, (void)smallest;                                                 \
        FOR_ALL_LANES (lane, lanes) {                                                              \
            __VA_ARGS__;                                                                           \
            any |= marks[lane];                                                                    \
        }                                                                                          \
        return any;                                                                                \
    }

#define SINGLES(name, expression)                                                                  \
    LOOP(name, float a = flushed(first[lane], smallest), b = flushed(second[lane], smallest),      \
         c = flushed(third[lane], smallest);                                                       \
         uint32_t doubtful = 0; float value = (expression); (void)c;                               \
         result[lane] = bits_of_single(value); marks[lane] = doubtful | is_unusual(value))         \
    void name(Lanes *lanes) {                                                                      \
        run(lanes, loop_##name, emu_float_mode(lanes->wave, TYPE_F32), true);                      \
    }

SINGLES(emu_add_singles, a + b)
SINGLES(emu_subtract_singles, a - b)
SINGLES(emu_multiply_singles, (a * b))
SINGLES(emu_fma_singles, fma_by_double(a, b, c, &doubtful))

// Arithmetic gives only quiet NaNs, which the high dword tells from infinity.
static inline uint32_t is_nan(double value) {
    return mark_if((int32_t)(bits_of_double(value) >> 32 & INT32_MAX) > 0x7ff00000);
}

static inline double double_at(const uint32_t *low, const uint32_t *high, size_t lane) {
    return double_of_bits((uint64_t)high[lane] << 32 | low[lane]);
}

static bool keeps_denormals(FloatMode mode) {
    return !mode.flush_input && !mode.flush_output && !mode.saturate;
}

#define DOUBLES(name, expression)                                                                  \
    LOOP(name, double a = double_at(first, lanes->high[0], lane),                                  \
         b = double_at(second, lanes->high[1], lane), c = double_at(third, lanes->high[2], lane),  \
         value = (expression);                                                                     \
         (void)c; result[lane] = (uint32_t)bits_of_double(value);                                  \
         result[MAX_LANES + lane] = (uint32_t)(bits_of_double(value) >> 32);                       \
         marks[lane] = is_nan(value))                                                              \
    void name(Lanes *lanes) {                                                                      \
        FloatMode mode = emu_float_mode(lanes->wave, TYPE_F64);                                    \
        run(lanes, loop_##name, mode, keeps_denormals(mode));                                      \
    }

DOUBLES(emu_add_doubles, a + b)
DOUBLES(emu_multiply_doubles, (a * b))
DOUBLES(emu_fma_doubles, fma(a, b, c))

// Of a number. Adding a power of two that is 2^42 times as large rounds it to a half's precision.
static inline uint32_t half_of_double(double value) {
    enum { LEAST_HALF_EXPONENT = 1023 - 14, MOST_HALF_EXPONENT = 1023 + 15, DROPPED_BITS = 42 };
    uint32_t high = (uint32_t)(bits_of_double(value) >> 32);
    int32_t exponent = (int32_t)(high >> 20 & 0x7ff);
    exponent += (LEAST_HALF_EXPONENT - exponent) & (exponent - LEAST_HALF_EXPONENT) >> 31;
    double large = double_of_bits((uint64_t)(exponent + DROPPED_BITS) << 52);
    uint32_t units = (uint32_t)bits_of_double(fabs(value) + large);
    uint32_t magnitude = ((uint32_t)(exponent - LEAST_HALF_EXPONENT) << 10) + units;
    uint32_t overflows = mark_if(exponent > MOST_HALF_EXPONENT);
    return (high >> 16 & 0x8000) | (overflows & 0x7c00) | (~overflows & magnitude);
}

// Where a double can't hold a * b + c exactly, what it loses can't reach a half's rounding.
#define HALVES(name, expression)                                                                   \
    LOOP(name, double a = single_of_half(first[lane]), b = single_of_half(second[lane]),           \
         c = single_of_half(third[lane]), value = (expression);                                    \
         (void)c; result[lane] = half_of_double(value); marks[lane] = is_nan(value))               \
    void name(Lanes *lanes) {                                                                      \
        FloatMode mode = emu_float_mode(lanes->wave, TYPE_F16);                                    \
        run(lanes, loop_##name, mode, keeps_denormals(mode));                                      \
    }

HALVES(emu_add_halves, a + b)
HALVES(emu_subtract_halves, a - b)
HALVES(emu_multiply_halves, (a * b))
HALVES(emu_fma_halves, (a * b + c))

// A denormal single is too small for any half, so it makes no difference whether it is flushed.
LOOP(narrowing, float value = single_of_bits(first[lane]); result[lane] = half_of_double(value);
     marks[lane] = mark_if(isnan(value)))
LOOP(widening, float value = single_of_half(first[lane]); result[lane] = bits_of_single(value);
     marks[lane] = mark_if(isnan(value)))

void emu_halves_of_singles(Lanes *lanes) {
    FloatMode mode = emu_float_mode(lanes->wave, TYPE_F16);
    run(lanes, loop_narrowing, mode, keeps_denormals(mode));
}

void emu_singles_of_halves(Lanes *lanes) {
    FloatMode mode = emu_float_mode(lanes->wave, TYPE_F16);
    run(lanes, loop_widening, mode, keeps_denormals(mode));
}
