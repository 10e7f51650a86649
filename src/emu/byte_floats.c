// CDNA 3's two 8-bit floats: fp8 has three bits of fraction and bf8 two. Neither has infinities or
// a negative zero, whose place the one NaN takes.
#include "emu/vector.h"

#include <math.h>

enum { BYTE_NAN = 0x80, BYTE_SIGN = 0x80, BYTE_LARGEST = 0x7f };

static FloatShape byte_shape(bool is_bf8) {
    return is_bf8 ? (FloatShape){8, 2, 16} : (FloatShape){8, 3, 8};
}

double emu_widen_byte_float(uint8_t bits, bool is_bf8) {
    if (bits == BYTE_NAN)
        return float_default_nan();
    FloatShape shape = byte_shape(is_bf8);
    int field = (bits & BYTE_LARGEST) >> shape.fraction_bits;
    unsigned significand = (bits & low_mask(shape.fraction_bits)) | (field != 0)
                                                                        << shape.fraction_bits;
    double magnitude = ldexp(significand, MAX(field, 1) - shape.bias - shape.fraction_bits);
    return bits & BYTE_SIGN ? -magnitude : magnitude;
}

// Rounds to nearest if `noise` is negative; otherwise adds that part of a unit, and truncates.
static uint32_t narrow(const Lanes *lanes, uint32_t single, bool is_bf8, double noise) {
    FloatShape shape = byte_shape(is_bf8);
    double value = emu_float_widen(emu_float_mode(lanes->wave, TYPE_F32), single);
    if (!isfinite(value) || value == 0)
        return value == 0 ? 0 : BYTE_NAN;
    int exponent = MAX(ilogb(value), 1 - shape.bias);
    double units = ldexp(fabs(value), shape.fraction_bits - exponent);
    uint32_t bits = (uint32_t)(noise < 0 ? rint(units) : floor(units + noise)) +
                    ((uint32_t)(exponent + shape.bias - 1) << shape.fraction_bits);
    if (bits > BYTE_LARGEST && !(lanes->wave->mode & MODE_F16_SATURATES))
        return BYTE_NAN;
    return bits ? MIN(bits, BYTE_LARGEST) | (value < 0 ? BYTE_SIGN : 0) : 0;
}

static bool is_bf8(const Lanes *lanes) {
    return lanes->plan->operation->flags & OPERATION_BF8;
}

void emu_unpack_byte_floats(Lanes *lanes) {
    FloatMode mode = {.format = FLOAT_SINGLE};
    FOR_EACH_LANE (lane, lanes->active)
        for (unsigned i = 0; i < 2; i++)
            lanes->result[i][lane] = (uint32_t)emu_float_narrow(
                mode, emu_widen_byte_float((uint8_t)(lanes->low[0][lane] >> 8 * i), is_bf8(lanes)));
}

void emu_pack_byte_floats(Lanes *lanes) {
    unsigned shift = lanes->inst->defs[0].modifiers & MOD_HIGH ? 16 : 0;
    FOR_EACH_LANE (lane, lanes->active) {
        uint32_t pair = narrow(lanes, lanes->low[0][lane], is_bf8(lanes), -1) |
                        narrow(lanes, lanes->low[1][lane], is_bf8(lanes), -1) << 8;
        lanes->result[0][lane] = (lanes->low[2][lane] & ~(0xffffu << shift)) | pair << shift;
    }
}

// The second source is the random number, of which as many top bits count as the rounding drops.
void emu_round_byte_float_randomly(Lanes *lanes) {
    unsigned shift = (lanes->inst->defs[0].modifiers & MOD_HIGH ? 16 : 0) +
                     (lanes->inst->srcs[2].modifiers & MOD_HIGH ? 8 : 0);
    int dropped = float_shape(FLOAT_SINGLE).fraction_bits - byte_shape(is_bf8(lanes)).fraction_bits;
    FOR_EACH_LANE (lane, lanes->active) {
        double noise = ldexp(lanes->low[1][lane] >> (32 - dropped), -dropped);
        uint32_t byte = narrow(lanes, lanes->low[0][lane], is_bf8(lanes), noise);
        lanes->result[0][lane] = (lanes->low[2][lane] & ~(0xffu << shift)) | byte << shift;
    }
}
