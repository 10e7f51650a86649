// The operands of vector ALU instructions: constants and SGPRs, halves, packed pairs, SDWA, DPP,
// neg and abs on the way in; halves, SDWA and lane masks on the way out.
#include "emu/execute/vector/vector.h"
#include "emu/check/errata.h"
#include "emu/execute/vectorized.h"

#define EIGHT_BITS(first)                                                                          \
    1u << (first), 2u << (first), 4u << (first), 8u << (first), 16u << (first), 32u << (first),    \
        64u << (first), 128u << (first)
// Testing against a table vectorises where shifting by the lane does not.
static const uint32_t lane_bits[32] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16),
                                       EIGHT_BITS(24)};

void emu_expand_mask(uint64_t mask, uint32_t *restrict lanes) {
    for (unsigned half = 0; half < 2; half++, lanes += 32, mask >>= 32)
        for (unsigned i = 0; i < 32; i++)
            lanes[i] = (uint32_t)mask & lane_bits[i] ? UINT32_MAX : 0;
}

uint64_t emu_gather_mask(const uint32_t *lanes, unsigned count) {
    uint64_t mask = 0;
    for (unsigned first = 0; first < count; first += 32) {
        uint32_t bits = 0;
        for (size_t i = 0; i < (size_t)MIN(count - first, 32) / 8 * 8; i++)
            bits |= lanes[first + i] & lane_bits[i];
        mask |= (uint64_t)bits << first;
    }
    return mask;
}

void emu_write_lanes(uint32_t *restrict row, const uint32_t *restrict values, uint64_t mask) {
    for (; mask; mask >>= 32, row += 32, values += 32) {
        if ((uint32_t)mask == UINT32_MAX) {
            memcpy(row, values, 32 * sizeof *row);
            continue;
        }
        for (unsigned i = 0; i < 32; i++) {
            uint32_t chosen = (uint32_t)mask & lane_bits[i] ? UINT32_MAX : 0;
            row[i] = (row[i] & ~chosen) | (values[i] & chosen);
        }
    }
}

static bool is_pair_of_halves(IsaType type) {
    return type >= TYPE_V2I16 && type <= TYPE_V2BF16;
}

static IsaType element_type(IsaType type) {
    return type == TYPE_V2F32        ? TYPE_F32
           : is_pair_of_halves(type) ? type - TYPE_V2I16 + TYPE_I16
                                     : type;
}

// How to get an element out of a dword.
typedef struct Extraction {
    unsigned shift, width;
    bool extends_sign;
    uint32_t keep, flip; // applied last: the element's size, abs and neg
} Extraction;

static Extraction extraction(IsaType type, bool high_half, bool absolute, bool negated) {
    bool is_half = isa_type_is_16_bit(type);
    uint32_t sign = is_half ? 0x8000 : 0x80000000;
    return (Extraction){is_half && high_half ? 16 : 0, is_half ? 16 : 32, false,
                        (sign - 1) | (absolute ? 0 : sign), negated ? sign : 0};
}

static const uint32_t *extract(const Lanes *lanes, const uint32_t *from, uint32_t *to,
                               Extraction how) {
    if (how.width == 32 && how.keep == UINT32_MAX && !how.flip)
        return from;
    uint32_t field = (uint32_t)low_mask(how.width), copy[MAX_LANES];
    uint32_t sign = how.extends_sign ? 1u << (how.width - 1) : 0;
    FOR_ALL_LANES (i, lanes)
        copy[i] = ((((from[i] >> how.shift & field) ^ sign) - sign) & how.keep) ^ how.flip;
    return memcpy(to, copy, sizeof copy);
}

static const uint32_t *broadcast(const Lanes *lanes, uint32_t *restrict to, uint32_t value) {
    FOR_ALL_LANES (i, lanes)
        to[i] = value;
    return to;
}

static void apply_dpp(Lanes *lanes, unsigned index) {
    int8_t sources[MAX_LANES];
    lanes->active &= emu_dpp_sources(lanes->wave, lanes->inst, sources);
    for (unsigned dword = 0; dword < MIN(lanes->inst->srcs[index].size, 2); dword++) {
        const uint32_t *from = wave_row(lanes->wave, &lanes->inst->srcs[index], dword);
        uint32_t *to = lanes->staging[index][dword];
        FOR_ALL_LANES (i, lanes)
            to[i] = sources[i] == NO_LANE ? 0 : from[sources[i]];
        (dword ? lanes->high : lanes->low)[index] = to;
    }
}

static void fetch_dwords(Lanes *lanes, unsigned index) {
    const IsaOperand *operand = &lanes->inst->srcs[index];
    if (operand_is_vector(operand)) {
        lanes->low[index] = wave_row(lanes->wave, operand, 0);
        lanes->high[index] = lanes->low[index] + (operand->size > 1 ? MAX_LANES : 0);
        if (lanes->inst->form >= FORM_DPP16 && lanes->inst->form <= FORM_E64_DPP8 &&
            index == isa_dpp_source(&lanes->wave->machine->target, lanes->inst->opcode))
            apply_dpp(lanes, index);
        return;
    }
    uint64_t value = lanes->plan->odd_constants >> index & 1
                         ? emu_odd_constant(&lanes->wave->machine->target, lanes->inst, index)
                         : emu_read_scalar(lanes->wave, operand);
    lanes->high[index] = lanes->low[index] =
        broadcast(lanes, lanes->staging[index][0], (uint32_t)value);
    if (operand->size > 1)
        lanes->high[index] = broadcast(lanes, lanes->staging[index][1], (uint32_t)(value >> 32));
}

VECTORIZED static void select_pair(Lanes *lanes, unsigned index, IsaType type) {
    unsigned modifiers = lanes->inst->srcs[index].modifiers;
    if (isa_table[lanes->inst->opcode].format != FORMAT_VOP3P)
        modifiers = (modifiers & MOD_ABS) | MOD_OP_SEL_HI |
                    (modifiers & MOD_NEG ? MOD_NEG | MOD_NEG_HI : 0);
    if (!isa_type_is_float(type))
        modifiers &= MOD_HIGH | MOD_OP_SEL_HI;
    const uint32_t *dwords[2] = {lanes->low[index], lanes->high[index]};
    uint32_t selected[2][MAX_LANES];
    for (unsigned element = 0; element < 2; element++) {
        bool high = modifiers & (element ? MOD_OP_SEL_HI : MOD_HIGH);
        Extraction how = extraction(element_type(type), high, modifiers & MOD_ABS,
                                    modifiers & (element ? MOD_NEG_HI : MOD_NEG));
        const uint32_t *from = dwords[type == TYPE_V2F32 && high];
        if (extract(lanes, from, selected[element], how) == from)
            memcpy(selected[element], from, sizeof *selected);
    }
    memcpy(lanes->staging[index], selected, sizeof selected);
    lanes->low[index] = lanes->staging[index][0];
    lanes->high[index] = lanes->staging[index][1];
}

static void sdwa_field(unsigned selector, unsigned *shift, unsigned *width) {
    *width = selector >= SDWA_DWORD ? 32 : selector >= SDWA_WORD0 ? 16 : 8;
    *shift = selector >= SDWA_DWORD ? 0 : selector % 4 * *width;
}

static void modify_source(Lanes *lanes, unsigned index) {
    const IsaInst *inst = lanes->inst;
    const IsaInfo *info = &isa_table[inst->opcode];
    IsaType type = lanes->plan->source_types[index];
    unsigned modifiers = inst->srcs[index].modifiers;
    if (info->srcs[index] != type && !(info->traits & TRAIT_MIXED)) {
        select_pair(lanes, index, info->srcs[index]);
        return;
    }
    if (lanes->plan->operation->flags & OPERATION_OWN_MODIFIERS)
        modifiers = 0;
    bool absolute = modifiers & (info->traits & TRAIT_MIXED ? MOD_ABS | MOD_NEG_HI : MOD_ABS);
    Extraction how = extraction(type, modifiers & MOD_HIGH, absolute, modifiers & MOD_NEG);
    if (inst->form == FORM_SDWA && index < 2) {
        sdwa_field((uint8_t)(inst->fields.control >> (index ? SDWA_SRC1_SHIFT : SDWA_SRC0_SHIFT)),
                   &how.shift, &how.width);
        how.extends_sign = modifiers & MOD_SEXT;
    }
    if (type == TYPE_F64)
        lanes->high[index] = extract(lanes, lanes->high[index], lanes->staging[index][1], how);
    else
        lanes->low[index] = extract(lanes, lanes->low[index], lanes->staging[index][0], how);
}

static void compute_pair(Lanes *lanes) {
    const VectorOperation *operation = lanes->plan->operation;
    uint32_t first[MAX_LANES];
    operation->compute(lanes);
    memcpy(first, lanes->result[0], sizeof first);
    if (operation->flags & OPERATION_PAIRS)
        lanes->low[0] = lanes->low[1];
    else
        memcpy(lanes->low, lanes->high, sizeof lanes->low);
    operation->compute(lanes);
    if (lanes->inst->defs[0].size > 1) {
        memcpy(lanes->result[1], lanes->result[0], sizeof first);
        memcpy(lanes->result[0], first, sizeof first);
        return;
    }
    FOR_ALL_LANES (i, lanes)
        lanes->result[0][i] = (first[i] & 0xffff) | lanes->result[0][i] << 16;
}

static void compute(Lanes *lanes, Wave *wave, const IsaInst *inst, const VectorPlan *plan,
                    uint64_t active) {
    const IsaInfo *info = &isa_table[inst->opcode];
    lanes->wave = wave;
    lanes->inst = inst;
    lanes->plan = plan;
    lanes->active = active;
    lanes->count = (unsigned)align_up(bit_length(lanes->active), 8);
    lanes->mask_out = 0;
    if (info->srcs[2] == TYPE_MASK)
        lanes->mask_in = emu_read_scalar(wave, &inst->srcs[2]);
    else
        lanes->mask_in = info->flags & ISA_READS_VCC ? wave_mask_at(wave, REG_VCC) : 0;
    for (unsigned i = 0; i < 3; i++) {
        if (i >= plan->source_count) { // so that an operation may load what it doesn't use
            lanes->low[i] = lanes->high[i] = lanes->low[0];
            continue;
        }
        fetch_dwords(lanes, i);
        if (plan->modified_sources >> i & 1)
            modify_source(lanes, i);
    }
    if (plan->operation->flags & (OPERATION_PACKED | OPERATION_PAIRS))
        compute_pair(lanes);
    else
        plan->operation->compute(lanes);
}

// Puts a result that is less than a dword in its place, with what belongs around it.
static void place_result(Lanes *lanes, const uint32_t *restrict old) {
    const VectorPlan *plan = lanes->plan;
    unsigned shift = plan->result_half == HALF_HIGH ? 16 : 0, width = 16;
    unsigned rest = plan->result_half ? SDWA_UNUSED_PRESERVE : SDWA_UNUSED_PAD;
    if (lanes->inst->form == FORM_SDWA) {
        sdwa_field((uint8_t)(lanes->inst->fields.control >> SDWA_DST_SHIFT), &shift, &width);
        rest = (uint8_t)(lanes->inst->fields.control >> SDWA_UNUSED_SHIFT);
    }
    uint32_t field =
        (uint32_t)low_mask(isa_type_is_16_bit(plan->result_type) ? MIN(width, 16) : width);
    uint32_t sign = rest == SDWA_UNUSED_SEXT ? 1u << (width - 1) : 0;
    uint32_t kept = rest == SDWA_UNUSED_PRESERVE ? ~((uint32_t)low_mask(width) << shift) : 0;
    FOR_ALL_LANES (i, lanes)
        lanes->result[0][i] =
            (((lanes->result[0][i] & field) ^ sign) - sign) << shift | (old[i] & kept);
}

static void commit(Lanes *lanes) {
    Wave *wave = lanes->wave;
    const IsaInst *inst = lanes->inst;
    const IsaInfo *info = &isa_table[inst->opcode];
    uint64_t mask = lanes->mask_out & lanes->active;
    if (info->defs[0] == TYPE_MASK) {
        emu_write_scalar(wave, &inst->defs[0], mask);
        if (info->flags & ISA_WRITES_EXEC)
            memcpy(&wave->scalars[REG_EXEC], &mask, wave->size / 8);
        return;
    }
    uint32_t *row = wave_row(wave, &inst->defs[0], 0);
    if (lanes->plan->places_result)
        place_result(lanes, row);
    emu_write_lanes(row, lanes->result[0], lanes->active);
    if (inst->defs[0].size > 1)
        emu_write_lanes(row + MAX_LANES, lanes->result[1], lanes->active);
    if (info->defs[1] == TYPE_MASK)
        emu_write_scalar(wave, &inst->defs[1], mask);
}

uint32_t emu_compute_uniform(Wave *wave, const IsaInst *inst, const VectorPlan *plan) {
    Lanes lanes;
    compute(&lanes, wave, inst, plan, 1);
    if (isa_table[inst->opcode].defs[0] == TYPE_MASK)
        return lanes.mask_out & 1;
    return plan->places_result ? (uint16_t)lanes.result[0][0] : lanes.result[0][0];
}

static void execute_single(Wave *wave, const Step *step) {
    Lanes lanes;
    compute(&lanes, wave, step->inst, step->plans, wave_exec(wave));
    commit(&lanes);
}

// Both instructions of a VOPD pair read before either writes.
static void execute_dual(Wave *wave, const Step *step) {
    Lanes lanes[2];
    for (unsigned i = 0; i < 2; i++)
        compute(&lanes[i], wave, &step->inst[i], &step->plans[i], wave_exec(wave));
    for (unsigned i = 0; i < 2; i++)
        commit(&lanes[i]);
}

// Since gfx10 every 16-bit result leaves the other half alone. On gfx9 those of the two-operand
// and "legacy" instructions zero it.
static unsigned result_half(const Machine *machine, const IsaInst *inst) {
    switch (inst->opcode) {
    case V_FMA_MIXLO_BF16:
    case V_FMA_MIXLO_F16:
    case V_MAD_MIXLO_F16:
    case V_MAC_F16:
    case V_MADAK_F16:
    case V_MADMK_F16: return HALF_LOW;
    case V_FMA_MIXHI_BF16:
    case V_MAD_MIXHI_F16:
    case V_FMA_MIXHI_F16: return HALF_HIGH;
    case V_ASHR_PK_I8_I32:
    case V_ASHR_PK_U8_I32: return inst->defs[0].modifiers & MOD_HIGH ? HALF_HIGH : HALF_LOW;
    default: break;
    }
    const IsaInfo *info = &isa_table[inst->opcode];
    if (!isa_type_is_16_bit(info->defs[0]) ||
        (machine->target.generation < GEN_GFX10 &&
         (info->format != FORMAT_VOP3 || !(info->traits & TRAIT_OP_SEL))))
        return HALF_NONE;
    return inst->defs[0].modifiers & MOD_HIGH ? HALF_HIGH : HALF_LOW;
}

bool emu_plan_vector(const Machine *machine, const IsaInst *inst, VectorPlan *plan) {
    const IsaInfo *info = &isa_table[inst->opcode];
    plan->operation = emu_integer_operations[inst->opcode].compute
                          ? &emu_integer_operations[inst->opcode]
                          : &emu_float_operations[inst->opcode];
    emu_plan_comparison(inst->opcode, plan);
    for (unsigned i = 0; i < 3 && info->srcs[i] && info->srcs[i] != TYPE_MASK; i++) {
        unsigned modifiers = inst->srcs[i].modifiers & ~MOD_LITERAL;
        bool is_mixed_half = info->traits & TRAIT_MIXED && modifiers & MOD_OP_SEL_HI;
        IsaType type = is_mixed_half ? isa_mixed_half(inst->opcode) : element_type(info->srcs[i]);
        plan->source_types[plan->source_count++] = type;
        if (modifiers || inst->form == FORM_SDWA || type != info->srcs[i] ||
            isa_type_is_16_bit(type))
            plan->modified_sources |= 1 << i;
        plan->odd_constants |= emu_has_odd_constant(&machine->target, inst, i) << i;
    }
    plan->result_half = (uint8_t)result_half(machine, inst);
    bool is_half = isa_type_is_16_bit(info->defs[0]) || plan->result_half;
    plan->places_result = is_half || (inst->form == FORM_SDWA && inst->defs[0].size == 1);
    plan->result_type = element_type(info->defs[0]);
    if (info->defs[0] == TYPE_I32 && (is_half || inst->opcode == V_PACK_B32_F16))
        plan->result_type = isa_mixed_half(inst->opcode);
    return plan->operation->compute;
}

bool emu_prepare_vector(const Machine *machine, Step *step) {
    bool is_dual = step->inst[0].form == FORM_DUAL_X;
    step->execute = is_dual ? execute_dual : execute_single;
    return emu_plan_vector(machine, step->inst, step->plans) &&
           (!is_dual || emu_plan_vector(machine, step->inst + 1, step->plans + 1));
}
