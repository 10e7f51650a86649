// Makes varied instructions of a row and form: it searches for one that isa_check accepts, and then
// keeps each random change that isa_check accepts too. So the samples test isa_check as well.
#ifndef GFXC_TESTS_ISA_SAMPLES_H
#define GFXC_TESTS_ISA_SAMPLES_H

#include "isa/codec/image.h"
#include "isa/table/operands.h"

typedef struct Sampler {
    const Target *target;
    uint64_t seed;
    IsaInst inst[2];
} Sampler;

enum {
    CHOOSE_VGPR,
    CHOOSE_SGPR,
    CHOOSE_NONE,
    CHOOSE_SPECIAL,
    CHOOSE_CONSTANT,
    CHOOSE_AGPR,
    CHOICES
};

static inline uint32_t below(Sampler *sampler, uint32_t limit) {
    sampler->seed = sampler->seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(sampler->seed >> 32) % limit;
}

// C leaves open the order of two calls in one expression, and the samples must not depend on it.
static inline uint32_t shifted_word(Sampler *sampler, unsigned shift) {
    return below(sampler, UINT32_MAX) >> shift;
}

static inline IsaOperand random_constant(Sampler *sampler, const IsaInst *inst, unsigned index) {
    IsaType type = isa_constant_type(sampler->target, inst, index);
    unsigned kind = below(sampler, 4);
    if (kind == 0)
        return isa_literal_operand(sampler->target, inst, index,
                                   shifted_word(sampler, below(sampler, 4) * 9));
    unsigned code =
        kind == 1 ? CODE_FIRST_FLOAT + below(sampler, 9) : CODE_ZERO + below(sampler, 81);
    return (IsaOperand){ISA_CONSTANT, 1, 0, 0, isa_inline_value(type, code)};
}

// `place` counts the defs and then the sources.
static inline void choose_operand(Sampler *sampler, IsaInst *inst, unsigned place,
                                  unsigned choice) {
    static const uint16_t specials[] = {REG_VCC,  REG_VCC,          REG_VCC,        REG_VCC + 1,
                                        REG_EXEC, REG_M0,           REG_NULL,       REG_TTMP0 + 4,
                                        REG_SCC,  REG_FLAT_SCRATCH, REG_SHARED_BASE};
    const IsaInfo *info = &isa_table[inst->opcode];
    bool is_def = place < ISA_MAX_DEFS;
    unsigned index = is_def ? place : place - ISA_MAX_DEFS;
    IsaOperand *operand = is_def ? &inst->defs[index] : &inst->srcs[index];
    unsigned size = is_def ? isa_type_dwords(sampler->target, info->defs[index])
                           : isa_source_dwords(sampler->target, inst, index);
    if (is_def && size && info->format == FORMAT_IMAGE)
        size = isa_image_data_dwords(inst);
    unsigned number = below(sampler, 256);
    number &= below(sampler, 2) ? 255 : 124;
    unsigned reg = choice == CHOOSE_VGPR   ? REG_VGPR0 + number
                   : choice == CHOOSE_AGPR ? REG_AGPR0 + number
                   : choice == CHOOSE_SGPR ? number % 104
                                           : specials[number % COUNT_OF(specials)];
    if (choice == CHOOSE_NONE || !size)
        *operand = (IsaOperand){ISA_NONE};
    else if (choice == CHOOSE_CONSTANT && !is_def)
        *operand = random_constant(sampler, inst, index);
    else
        *operand = (IsaOperand){ISA_REGISTER, (uint8_t)size, 0, (uint16_t)reg};
}

static inline bool is_accepted(const Sampler *sampler, IsaInst pair[2]) {
    isa_fill_implied_sources(&pair[0]);
    isa_fill_implied_sources(&pair[1]);
    return !isa_check(sampler->target, pair);
}

static inline bool first_half(Sampler *sampler, IsaInst *inst, IsaOpcode opcode, IsaForm form) {
    *inst = (IsaInst){(uint16_t)opcode, (uint8_t)form};
    inst->fields.flags = isa_table[opcode].traits & TRAIT_GWS ? FIELD_GDS : 0;
    uint32_t pattern = sampler->target->generation == GEN_GFX9 ? DPP_ROW_MIRROR : DPP_ROW_SHARE;
    inst->fields.control = is_dpp16(form) ? pattern
                           : form == FORM_SDWA && isa_table[opcode].format != FORMAT_VOPC
                               ? SDWA_DWORD
                               : isa_table[opcode].format == FORMAT_IMAGE; // a dmask
    for (unsigned attempt = 0; attempt < 100000; attempt++) {
        for (unsigned place = 0; place < ISA_MAX_DEFS + ISA_MAX_SRCS; place++)
            choose_operand(sampler, inst, place,
                           below(sampler, 2) ? below(sampler, CHOICES) : below(sampler, 2));
        for (unsigned i = 0; i < 2 && (isa_table[opcode].flags & ISA_DOT); i++)
            inst->srcs[i].modifiers |= MOD_OP_SEL_HI;
        isa_fill_implied_sources(inst);
        if (!isa_check(sampler->target, inst))
            return true;
    }
    return false;
}

// A row's FORM_DUAL_Y is sampled behind a move, and its FORM_DUAL_X before an add.
static inline bool first_sample(Sampler *sampler, IsaOpcode opcode, IsaForm form) {
    IsaInst *pair = sampler->inst;
    pair[1] = (IsaInst){0};
    if (!is_dual(form))
        return first_half(sampler, pair, opcode, form);
    for (unsigned attempt = 0; attempt < 1000; attempt++) {
        first_half(sampler, &pair[0], form == FORM_DUAL_X ? opcode : V_MOV_B32, FORM_DUAL_Y);
        first_half(sampler, &pair[1], form == FORM_DUAL_Y ? opcode : V_ADD_F32, FORM_DUAL_Y);
        pair[0].form = FORM_DUAL_X;
        if (is_accepted(sampler, pair))
            return true;
    }
    return false;
}

static inline void change_image_controls(Sampler *sampler, IsaInst *inst) {
    inst->fields.control = below(sampler, 2 * IMAGE_NARROW);
    for (unsigned place = 0; place < ISA_MAX_DEFS + IMAGE_SRC_SAMPLER; place++)
        choose_operand(sampler, inst, place, CHOOSE_VGPR);
}

static inline void change_something(Sampler *sampler, IsaInst *inst) {
    unsigned place = below(sampler, ISA_MAX_DEFS + ISA_MAX_SRCS);
    IsaOperand *operand =
        place < ISA_MAX_DEFS ? &inst->defs[place] : &inst->srcs[place - ISA_MAX_DEFS];
    switch (below(sampler, 12)) {
    case 0:
        inst->fields.immediate = (int32_t)below(sampler, UINT32_MAX);
        inst->fields.immediate >>= 10 + below(sampler, 22);
        break;
    case 1:
        inst->fields.control ^= 1u << below(sampler, 32);
        for (unsigned i = 0; i < 2 && (isa_table[inst->opcode].traits & TRAIT_FORMATS); i++)
            inst->srcs[i].size = (uint8_t)isa_source_dwords(sampler->target, inst, i);
        if (isa_table[inst->opcode].format == FORMAT_IMAGE)
            change_image_controls(sampler, inst);
        break;
    case 2: inst->fields.cache ^= (uint8_t)(1 << below(sampler, 5)); break;
    case 3: inst->fields.omod = (uint8_t)below(sampler, 4); break;
    case 4: inst->fields.clamp ^= true; break;
    case 5:
        inst->fields.flags ^= (uint8_t)(1 << below(sampler, 5));
        choose_operand(sampler, inst, ISA_MAX_DEFS, CHOOSE_VGPR);
        break;
    case 6:
    case 7:
    case 8: operand->modifiers ^= (uint8_t)(operand->kind ? 1 << below(sampler, 6) : 0); break;
    default:
        choose_operand(sampler, inst, place, below(sampler, CHOICES));
        if (inst->srcs[0].size != isa_source_dwords(sampler->target, inst, 0))
            choose_operand(sampler, inst, ISA_MAX_DEFS, CHOOSE_VGPR);
    }
}

static inline void next_sample(Sampler *sampler) {
    for (unsigned attempt = 0; attempt < 50; attempt++) {
        IsaInst pair[2] = {sampler->inst[0], sampler->inst[1]};
        change_something(sampler, &pair[pair[0].form == FORM_DUAL_X ? below(sampler, 2) : 0]);
        if (is_accepted(sampler, pair))
            memcpy(sampler->inst, pair, sizeof pair);
    }
}

#endif
