// Vector instructions on integers and bits.
#include "emu/execute/integers.h"
#include "emu/execute/vector/vector.h"

static inline int64_t i16(uint32_t value) {
    return (int16_t)value;
}

static inline int64_t i24(uint32_t value) {
    return (int32_t)(value << 8) >> 8;
}

static inline int64_t u24(uint32_t value) {
    return value & 0xffffff;
}

static inline int64_t i32(uint32_t value) {
    return (int32_t)value;
}

static inline int64_t u32(uint32_t value) {
    return value;
}

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t median(int64_t a, int64_t b, int64_t c) {
    return greatest(least(a, b), least(greatest(a, b), c));
}

static inline uint64_t joined(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static uint32_t permute_bytes(uint64_t bytes, uint32_t selectors) {
    enum { FIRST_SIGN = 8, ZERO = 12 };
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xff;
        uint8_t byte = selector < FIRST_SIGN ? (uint8_t)(bytes >> 8 * selector)
                       : selector < ZERO     ? (uint8_t)-(bytes >> (16 * (selector & 3) + 15) & 1)
                       : selector > ZERO     ? 0xff
                                             : 0;
        result |= (uint32_t)byte << shift;
    }
    return result;
}

static uint32_t by_truth_table(uint64_t table, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static inline int64_t element(uint32_t value, unsigned shift, unsigned width, bool is_signed) {
    return is_signed ? sign_extend(value >> shift, width)
                     : (int64_t)(value >> shift & low_mask(width));
}

static inline int64_t dot(uint32_t a, bool a_signed, uint32_t b, bool b_signed, unsigned width) {
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += element(a, shift, width, a_signed) * element(b, shift, width, b_signed);
    return sum;
}

static inline bool is_negated(const Lanes *lanes, unsigned source) {
    return lanes->inst->srcs[source].modifiers & MOD_NEG;
}

static inline bool selects_high(const Lanes *lanes, unsigned source) {
    return lanes->inst->srcs[source].modifiers & MOD_HIGH;
}

static int64_t differences(uint32_t a, uint32_t b, unsigned width, bool skips_zeros) {
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width) {
        int64_t x = element(a, shift, width, false), y = element(b, shift, width, false);
        sum += skips_zeros && !y ? 0 : greatest(x - y, y - x);
    }
    return sum;
}

static uint64_t four_differences(uint64_t a, uint32_t b, uint64_t sums, bool skips_zeros) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum = (sums >> 16 * i) + differences((uint32_t)(a >> 8 * i), b, 8, skips_zeros);
        result |= (sum & 0xffff) << 16 * i;
    }
    return result;
}

static uint32_t saturated_nibbles(uint32_t bytes, bool is_signed) {
    uint32_t nibbles = 0;
    for (unsigned i = 0; i < 4; i++, bytes >>= 8) {
        int64_t value = is_signed ? clamp_integer((int8_t)bytes, -8, 7) : MIN(bytes & 255, 15u);
        nibbles |= (uint32_t)(value & 15) << 4 * i;
    }
    return nibbles;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (c >> shift & 1)) >> 1 << shift;
    return result;
}

// The carry out is the 65th bit of the sum.
static uint64_t multiply_add_wide(Lanes *lanes, size_t lane, int64_t a, int64_t b, uint64_t c,
                                  bool is_signed) {
    uint64_t product = (uint64_t)a * (uint64_t)b, sum = product + c;
    const IsaInst *inst = lanes->inst;
    if (inst->srcs[2].reg + 1 == inst->defs[0].reg && operand_is_vector(&inst->srcs[2]) &&
        target_has(&lanes->wave->machine->target, FEATURE_MAD_U64_FORWARDING_BUG))
        return sum ^ (uint64_t)~sum << 32; // the addend's upper dword is already overwritten
    bool carry = sum < c;
    if (is_signed)
        carry ^= (product ^ c) >> 63;
    lanes->mask_out |= (uint64_t)carry << lane;
    if (!lanes->inst->fields.clamp || carry == (is_signed && sum >> 63))
        return sum;
    return !is_signed ? UINT64_MAX : carry ? (uint64_t)INT64_MIN : INT64_MAX;
}

#define EACH_LANE(statement)                                                                       \
    FOR_ALL_LANES (lane, lanes) {                                                                  \
        uint32_t a = first[lane], b = second[lane], c = third[lane];                               \
        (void)a, (void)b, (void)c;                                                                 \
        statement;                                                                                 \
    }
// The sources are parameters so that `restrict` lets the loops vectorise.
#define KERNEL(name, flags, body)                                                                  \
    static inline void loop_##name(Lanes *lanes, uint32_t *restrict result, const uint32_t *first, \
                                   const uint32_t *second, const uint32_t *third) {                \
        body                                                                                       \
    }                                                                                              \
    static void compute_##name(Lanes *lanes) {                                                     \
        loop_##name(lanes, lanes->result[0], lanes->low[0], lanes->low[1], lanes->low[2]);         \
    }
#define WORD(name, value) KERNEL(name, 0, EACH_LANE(result[lane] = (uint32_t)(value)))
#define SATURATING_BODY(value, low, high)                                                          \
    if (lanes->inst->fields.clamp) {                                                               \
        EACH_LANE(result[lane] = (uint32_t)clamp_integer(value, low, high))                        \
    } else {                                                                                       \
        EACH_LANE(result[lane] = (uint32_t)(value))                                                \
    }
#define SATURATING(name, range, value)                                                             \
    KERNEL(name, 0, SATURATING_BODY(value, range##_LOW, range##_MAX))
#define MIXED_DOT(name, width)                                                                     \
    KERNEL(name, OPERATION_OWN_MODIFIERS,                                                          \
           SATURATING_BODY(dot(a, is_negated(lanes, 0), b, is_negated(lanes, 1), width) + i32(c),  \
                           INT32_MIN, INT32_MAX))
#define PAIR(name, value) KERNEL(name, OPERATION_PAIRS, EACH_LANE(result[lane] = (uint32_t)(value)))
// clang-format off
#define SELECT(name) KERNEL(name, 0,                                                               \
    uint32_t chosen[MAX_LANES];                                                                    \
    emu_expand_mask(lanes->mask_in, chosen);                                                       \
    EACH_LANE(result[lane] = (a & ~chosen[lane]) | (b & chosen[lane])))
#define CARRYING(name, value, carries, saturated) KERNEL(name, 0,                                  \
    uint32_t in[MAX_LANES];                                                                        \
    uint32_t out[MAX_LANES];                                                                       \
    uint32_t clamp = lanes->inst->fields.clamp ? UINT32_MAX : 0;                                   \
    emu_expand_mask(lanes->mask_in, in);                                                           \
    EACH_LANE(                                                                                     \
        uint32_t carry = in[lane] & 1;                                                             \
        out[lane] = -(uint32_t)(carries);                                                          \
        result[lane] = out[lane] & clamp ? (saturated) : (value))                                  \
    lanes->mask_out = emu_gather_mask(out, lanes->count);)
#define WIDE(name, value) KERNEL(name, 0, EACH_LANE(                                               \
    uint64_t wide_a = joined(lanes->high[0][lane], a);                                             \
    uint64_t wide_b = joined(lanes->high[1][lane], b);                                             \
    uint64_t wide_c = joined(lanes->high[2][lane], c);                                             \
    (void)wide_a; (void)wide_b; (void)wide_c;                                                      \
    uint64_t wide = (uint64_t)(value);                                                             \
    result[lane] = (uint32_t)wide;                                                                 \
    lanes->result[1][lane] = (uint32_t)(wide >> 32)))
// clang-format on
#define INT16_LOW INT16_MIN
#define INT32_LOW INT32_MIN
#define UINT16_LOW 0
#define UINT32_LOW 0

#define SAME(name, model, flags)
#include "emu/execute/vector/integer_operations.def"
#undef KERNEL
#undef SAME

const VectorOperation emu_integer_operations[ISA_OPCODE_COUNT] = {
#define KERNEL(name, flags, body) [name] = {compute_##name, NULL, flags},
#define SAME(name, model, flags) [name] = {compute_##model, NULL, flags},
#include "emu/execute/vector/integer_operations.def"
};
