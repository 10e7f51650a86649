// The unscaled instructions on 8-bit floats, and stochastic rounding to 16 bits.
#include "emu/execute/small_floats.h"
#include "emu/execute/vector/vector.h"

#include <math.h>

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
static uint32_t round_to_half(const Lanes *lanes, uint32_t single, uint32_t random) {
    FloatMode mode = emu_float_mode(lanes->wave, lanes->plan->result_type);
    FloatShape shape = float_shape(mode.format);
    int dropped = float_shape(FLOAT_SINGLE).fraction_bits - shape.fraction_bits;
    mode.rounding = ROUND_NEAREST;
    double value = emu_float_widen(emu_float_mode(lanes->wave, TYPE_F32), single);
    if (isfinite(value) && value != 0) {
        int unit = MAX(ilogb(value), 1 - shape.bias) - shape.fraction_bits;
        double units = ldexp(fabs(value), -unit) + emu_noise_of_bits(random, dropped);
        value = copysign(ldexp(floor(units), unit), value);
    }
    return (uint32_t)emu_float_narrow(mode, value);
}

void emu_round_half_randomly(Lanes *lanes) {
    FOR_EACH_LANE (lane, lanes->active)
        lanes->result[0][lane] = round_to_half(lanes, lanes->low[0][lane], lanes->low[1][lane]);
}

// The second element takes the next number of v_prng_b32's sequence.
void emu_round_pair_randomly(Lanes *lanes) {
    FOR_EACH_LANE (lane, lanes->active) {
        uint32_t random = lanes->low[2][lane];
        lanes->result[0][lane] = round_to_half(lanes, lanes->low[0][lane], random) |
                                 round_to_half(lanes, lanes->low[1][lane], next_random(random))
                                     << 16;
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
