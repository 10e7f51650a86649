// ds_bpermute goes through the LDS unit and needs an address. Where that address follows from the
// lane's number alone, as in HIP's __shfl_xor, DPP or a swizzle can often do the same. All of them
// give 0 for a source lane that is off.
#include "isa/isa.h"
#include "legalize/legalizer.h"
#include "lower/passes.h"
#include "rewrite/log.h"

enum { MOST_STEPS = 24, ROW = 16, BANK = 4, HALF_WAVE = 32, LARGEST_WAVE = 64 };
enum { ALL_ROWS = 15 << DPP_ROW_MASK_SHIFT, ALL_BANKS = 15 << DPP_BANK_MASK_SHIFT };

// The values that an address is made of, each worked out for every lane.
typedef struct Evaluation {
    const LegalFunction *function;
    IrValue values[MOST_STEPS];
    uint64_t bits[MOST_STEPS][LARGEST_WAVE];
    unsigned count;
} Evaluation;

static bool evaluate_in_lane(const IrInst *inst, unsigned lane,
                             const uint64_t operands[IR_INLINE_OPERANDS], uint64_t *bits) {
    if (inst->op == IR_CONST) {
        *bits = ir_const_bits(inst);
    } else if (inst->op == IR_MBCNT_LO || inst->op == IR_MBCNT_HI) {
        uint64_t below = low_mask(lane) >> (inst->op == IR_MBCNT_HI ? HALF_WAVE : 0);
        *bits = population(operands[0] & below & UINT32_MAX) + operands[1];
    } else if (!evaluate_operation(inst, operands, bits)) {
        return false;
    }
    *bits &= low_mask(legal_bits(legal_shape(inst)));
    return true;
}

// Null if the value depends on anything else, or takes too many steps.
static const uint64_t *evaluate_lanes(Evaluation *evaluation, IrValue value) {
    for (unsigned i = 0; i < evaluation->count; i++)
        if (evaluation->values[i] == value)
            return evaluation->bits[i];
    const IrInst *inst = legal_inst(evaluation->function, value);
    if (evaluation->count == MOST_STEPS || ir_is_pooled(inst))
        return NULL;
    evaluation->values[evaluation->count] = value;
    uint64_t *bits = evaluation->bits[evaluation->count++];
    const uint64_t *sources[IR_INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < inst->count; i++) {
        sources[i] = evaluate_lanes(evaluation, inst->args[i]);
        if (!sources[i])
            return NULL;
    }
    for (unsigned lane = 0; lane < evaluation->function->target->wave_size; lane++) {
        uint64_t operands[IR_INLINE_OPERANDS] = {0};
        for (uint32_t i = 0; i < inst->count; i++)
            operands[i] = sources[i][lane];
        if (!evaluate_in_lane(inst, lane, operands, &bits[lane]))
            return NULL;
    }
    return bits;
}

// The lane that each lane reads.
typedef struct Shuffle {
    uint8_t sources[LARGEST_WAVE];
    unsigned lanes;
} Shuffle;

// Whether each group of so many lanes reads only itself, and as the first group does.
static bool repeats_every(const Shuffle *shuffle, unsigned size) {
    for (unsigned lane = 0; lane < shuffle->lanes; lane++)
        if (shuffle->sources[lane % size] >= size ||
            shuffle->sources[lane] != lane - lane % size + shuffle->sources[lane % size])
            return false;
    return true;
}

// The first lanes' sources, side by side.
static uint32_t packed_sources(const Shuffle *shuffle, unsigned count) {
    uint32_t packed = 0;
    for (unsigned lane = 0; lane < count; lane++)
        packed |= (uint32_t)shuffle->sources[lane] << lane * trailing_zeros(count);
    return packed;
}

// Whether each lane reads (lane & kept) ^ flipped.
static bool is_bitwise(const Shuffle *shuffle, unsigned kept, unsigned flipped) {
    for (unsigned lane = 0; lane < shuffle->lanes; lane++)
        if (shuffle->sources[lane] != ((lane & kept) ^ flipped))
            return false;
    return true;
}

static bool is_rotation(const Shuffle *shuffle) {
    for (unsigned lane = 0; lane < ROW; lane++)
        if (shuffle->sources[lane] != (lane + shuffle->sources[0]) % ROW)
            return false;
    return true;
}

// The pattern of DPP16 that does it, or DPP_PATTERN_MASK.
static uint32_t pattern_for(const Target *target, const Shuffle *shuffle) {
    unsigned first = shuffle->sources[0];
    bool is_rdna = target->generation >= GEN_GFX10;
    if (repeats_every(shuffle, BANK))
        return DPP_QUAD_PERM + packed_sources(shuffle, BANK);
    if (!repeats_every(shuffle, ROW))
        return DPP_PATTERN_MASK;
    if (is_rotation(shuffle))
        return DPP_ROW_ROR + ROW - first;
    if (is_rdna && is_bitwise(shuffle, ~(ROW - 1U), first))
        return DPP_ROW_SHARE + first;
    if (!is_bitwise(shuffle, ~0U, first))
        return DPP_PATTERN_MASK;
    if (is_rdna)
        return DPP_ROW_XMASK + first;
    if (first == ROW - 1)
        return DPP_ROW_MIRROR;
    return first == ROW / 2 - 1 ? DPP_ROW_HALF_MIRROR : DPP_PATTERN_MASK;
}

static IrValue build_dpp(Builder *builder, uint32_t control, IrValue old, IrValue value) {
    return build_aux(builder, IR_UPDATE_DPP, IR_I32, control | ALL_ROWS | DPP_BOUND_CTRL, old,
                     value, 0);
}

// The even banks read upwards, and the odd ones downwards.
static IrValue exchange_banks(Builder *builder, IrValue value) {
    enum { EVEN_BANKS = 5 << DPP_BANK_MASK_SHIFT, ODD_BANKS = 10 << DPP_BANK_MASK_SHIFT };
    IrValue even =
        build_dpp(builder, (DPP_ROW_SHL + BANK) | EVEN_BANKS, build_undef(builder, IR_I32), value);
    return build_dpp(builder, (DPP_ROW_SHR + BANK) | ODD_BANKS, even, value);
}

// ds_swizzle ands a lane's number with five bits, and then ors and xors it with five more each.
static IrValue build_swizzle(Builder *builder, const Shuffle *shuffle, IrValue value) {
    enum { XOR_SHIFT = 10 };
    unsigned flipped = shuffle->sources[0], kept = 0;
    for (unsigned bit = 1; bit < HALF_WAVE; bit *= 2)
        kept |= (shuffle->sources[bit] ^ flipped) & bit;
    if (flipped >= HALF_WAVE || !is_bitwise(shuffle, kept | HALF_WAVE, flipped))
        return 0;
    return build2(builder, machine_op_of(DS_SWIZZLE_B32), IR_I32, value,
                  build_word(builder, kept | flipped << XOR_SHIFT));
}

static IrValue build_shuffle(Builder *builder, const Shuffle *shuffle, IrValue value) {
    const Target *target = builder->function->target;
    uint32_t pattern = pattern_for(target, shuffle);
    if (pattern != DPP_PATTERN_MASK)
        return build_dpp(builder, pattern | ALL_BANKS, build_undef(builder, IR_I32), value);
    if (target->generation >= GEN_GFX10 && repeats_every(shuffle, ROW / 2))
        return build_aux(builder, IR_MOV_DPP8, IR_I32, packed_sources(shuffle, ROW / 2), value,
                         value, 0);
    return is_bitwise(shuffle, ~0U, BANK) ? exchange_banks(builder, value)
                                          : build_swizzle(builder, shuffle, value);
}

IrValue build_constant_shuffle(Builder *builder, IrValue address, IrValue value) {
    const Target *target = builder->function->target;
    Evaluation evaluation;
    evaluation.function = builder->function;
    evaluation.count = 0;
    const uint64_t *addresses = evaluate_lanes(&evaluation, address);
    if (!addresses)
        return 0;
    Shuffle shuffle = {.lanes = target->wave_size};
    for (unsigned lane = 0; lane < shuffle.lanes; lane++)
        shuffle.sources[lane] = (uint8_t)(addresses[lane] / 4 % shuffle.lanes);
    IrValue moved = build_shuffle(builder, &shuffle, value);
    // The claim "shuffle": a value is the ds_bpermute of this address and data, in so wide a wave.
    // Last comes the number of the operation that stands for ds_swizzle.
    if (moved)
        LOG_REWRITE(builder, "shuffle", moved, address, value, shuffle.lanes,
                    machine_op_of(DS_SWIZZLE_B32));
    return moved;
}
