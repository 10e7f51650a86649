// How operands are numbered in the binary form, and what each place in an instruction takes.
#ifndef GFXC_ISA_TABLE_OPERANDS_H
#define GFXC_ISA_TABLE_OPERANDS_H

#include "isa/table/table.h"

// What a source field holds, where it isn't a register.
enum {
    CODE_ZERO = 128,
    CODE_64 = 192, // then -1 to -16
    CODE_MINUS_16 = 208,
    CODE_DPP8 = 233,
    CODE_DPP8_FETCH_INACTIVE = 234,
    CODE_FIRST_FLOAT = 240, // 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1 / 2 pi
    CODE_LAST_FLOAT = 248,
    CODE_SDWA = 249,
    CODE_DPP16 = 250,
    CODE_LITERAL64 = 254,
    CODE_LITERAL = 255,
    CODE_VGPR0 = 256,
    CODE_HIGH_HALF = 128 // added to a VGPR's number, in true16's short encodings
};

static inline IsaOperand register_operand(unsigned reg, unsigned size) {
    return (IsaOperand){ISA_REGISTER, (uint8_t)size, 0, (uint16_t)reg};
}

static inline bool is_vgpr(IsaOperand operand) {
    return operand.kind == ISA_REGISTER && operand.reg >= REG_VGPR0 && operand.reg < REG_AGPR0;
}

static inline bool is_agpr(IsaOperand operand) {
    return operand.kind == ISA_REGISTER && operand.reg >= REG_AGPR0;
}

static inline bool is_scalar_register(IsaOperand operand) {
    return operand.kind == ISA_REGISTER && operand.reg < REG_VGPR0;
}

static inline bool is_valu_row(const IsaInfo *info) {
    return info->format >= FORMAT_VOP1 && info->format <= FORMAT_VOP3P;
}

static inline bool is_atomic_row(const IsaInfo *info) {
    return (info->flags & ISA_LOADS) && (info->flags & ISA_STORES) && info->defs[0] &&
           info->format != FORMAT_DS;
}

// Whether its temporal hints are a store's.
static inline bool stores_to_memory(const IsaInfo *info) {
    return (info->flags & (ISA_STORES | ISA_TO_LDS)) == ISA_STORES;
}

// An asynchronous load has its address in LDS where another load has its result.
static inline bool has_source_in_result_field(const IsaInfo *info) {
    return info->format == FORMAT_GLOBAL && (info->flags & ISA_TO_LDS);
}

// WMMA is much like any VOP3P; CDNA's matrix instructions have a layout of their own.
static inline bool is_mfma_row(const IsaInfo *info) {
    return (info->flags & ISA_MATRIX) && !(info->traits & TRAIT_WMMA);
}

static inline bool is_scaled_row(const IsaInfo *info) {
    return (info->flags & ISA_MATRIX) && info->srcs[4];
}

// Of A, which is srcs[0], or of B, in a TRAIT_FORMATS row.
static inline MatrixFormat matrix_format(uint32_t control, unsigned factor) {
    return (uint8_t)(control >> (factor ? MATRIX_B_FORMAT_SHIFT : MATRIX_A_FORMAT_SHIFT));
}

static inline unsigned matrix_format_bits(MatrixFormat format) {
    return format >= MATRIX_FP4 ? 4 : format >= MATRIX_FP6 ? 6 : 8;
}

// Whether VOP3's field for a carry out holds defs[1].
static inline bool has_carry_field(const IsaInfo *info) {
    return info->defs[1] && !(info->traits & TRAIT_SWAPS);
}

// The stochastic conversions to 8 bits. MOD_HIGH on the old value (1) and on the def (2) number
// the byte that changes, which gfx12's text calls byte_sel.
static inline bool writes_numbered_byte(IsaOpcode opcode) {
    return opcode == V_CVT_SR_FP8_F32 || opcode == V_CVT_SR_BF8_F32 || opcode == V_CVT_SR_FP8_F16 ||
           opcode == V_CVT_SR_BF8_F16;
}

static inline bool writes_byte_pair(IsaOpcode opcode) {
    return opcode == V_CVT_PK_FP8_F32 || opcode == V_CVT_PK_BF8_F32;
}

static inline bool is_dpp16(IsaForm form) {
    return form == FORM_DPP16 || form == FORM_E64_DPP16;
}

static inline bool is_dpp8(IsaForm form) {
    return form == FORM_DPP8 || form == FORM_E64_DPP8;
}

static inline bool is_dual(IsaForm form) {
    return form == FORM_DUAL_X || form == FORM_DUAL_Y;
}

static inline bool is_long_pair(const IsaInst *inst) {
    return is_dual(inst->form) && (inst->fields.flags & FIELD_LONG_PAIR);
}

// On gfx1250 a flat access may have a scalar base in srcs[2], which its row doesn't list.
static inline bool has_flat_base(const IsaInst *inst) {
    return isa_table[inst->opcode].format == FORMAT_FLAT && inst->srcs[2].kind;
}

// Whether srcs[index] is v_bitop3's truth table.
static inline bool is_truth_table(IsaOpcode opcode, unsigned index) {
    return (opcode == V_BITOP3_B16 || opcode == V_BITOP3_B32) && index == 3;
}

// Whether a vector instruction is in the VOP3 or VOP3P encoding.
static inline bool is_long_form(const IsaInst *inst) {
    return isa_table[inst->opcode].format >= FORMAT_VOP3 || inst->form == FORM_E64 ||
           inst->form == FORM_E64_DPP16 || inst->form == FORM_E64_DPP8;
}

// Whether srcs[index] only repeats a def, so that neither the bytes nor the text have it.
static inline bool is_implied_source(IsaOpcode opcode, unsigned index) {
    const IsaInfo *info = &isa_table[opcode];
    return (info->flags & ISA_TIED) &&
           (index == isa_tied_source(opcode) || (info->traits & TRAIT_SWAPS));
}

static inline bool is_k_source(const IsaInfo *info, unsigned index) {
    return index < 3 && (info->traits & TRAIT_K_SRC0 << index);
}

static inline bool is_immediate_source(IsaOpcode opcode, unsigned index) {
    return (isa_table[opcode].traits & TRAIT_IMMEDIATE_SRC) &&
           index + 1 == isa_source_count(opcode);
}

// Whether an operand of this type names a half of its VGPR.
static inline bool names_half(const Target *target, const IsaInfo *info, IsaType type) {
    return (info->traits & TRAIT_TRUE16) && isa_type_is_16_bit(type) &&
           target_has(target, FEATURE_TRUE16_ENCODING);
}

// From gfx10 on, v_cmpx writes nothing but exec.
static inline bool lacks_mask_def(const Target *target, const IsaInfo *info) {
    return info->format == FORMAT_VOPC && (info->flags & ISA_WRITES_EXEC) &&
           target->generation >= GEN_GFX10;
}

// Whether VOP3P's op_sel_hi bit means anything for a source. If not, it is encoded as 1.
static inline bool has_op_sel_hi(const IsaInfo *info, unsigned index) {
    IsaType type = info->srcs[index];
    if (info->flags & ISA_MATRIX)
        return index > 2 && is_scaled_row(info) && is_mfma_row(info);
    return (info->traits & TRAIT_MIXED) || (type >= TYPE_V2I16 && type <= TYPE_V2BF16) ||
           ((info->traits & TRAIT_OP_SEL) && (type == TYPE_V2F32 || type == TYPE_I64));
}

// A bit for each of the first three sources that has the modifier.
static inline unsigned isa_sources_with(const IsaInst *inst, unsigned modifier) {
    unsigned sources = 0;
    for (unsigned i = 0; i < 3; i++)
        if (inst->srcs[i].modifiers & modifier)
            sources |= 1u << i;
    return sources;
}

// The sources' bits of op_sel. A 16-bit accumulator's half is the def's, and has no bit.
static inline unsigned isa_op_sel(const IsaInst *inst) {
    bool follows_def =
        is_implied_source(inst->opcode, 2) && isa_type_is_16_bit(isa_table[inst->opcode].srcs[2]);
    return isa_sources_with(inst, MOD_HIGH) & (follows_def ? 3 : 7);
}

static inline unsigned isa_op_sel_hi(const IsaInst *inst) {
    unsigned sources = isa_sources_with(inst, MOD_OP_SEL_HI);
    for (unsigned i = 0; i < 3; i++)
        if (!has_op_sel_hi(&isa_table[inst->opcode], i))
            sources |= 1u << i;
    return sources;
}

// A VGPR's and an AGPR's are CODE_VGPR0 plus the number.
unsigned isa_register_code(const Target *target, unsigned reg);
// Returns REG_COUNT if the code names no register of this processor.
unsigned isa_scalar_with_code(const Target *target, unsigned code);
bool isa_scalar_exists(const Target *target, unsigned reg);

// The type by which a constant in srcs[index] is read.
IsaType isa_constant_type(const Target *target, const IsaInst *inst, unsigned index);
unsigned isa_inline_code(IsaType type, uint64_t bits); // or CODE_LITERAL
uint64_t isa_inline_value(IsaType type, unsigned code);
// The source field of a constant in srcs[index].
unsigned isa_constant_code(const Target *target, const IsaInst *inst, unsigned index);
uint32_t isa_literal_dword(IsaType type, uint64_t bits);
uint64_t isa_literal_value(const IsaInfo *info, IsaType type, uint32_t dword);
// The operand that a literal dword in srcs[index] gives, marked if it must stay a literal.
IsaOperand isa_literal_operand(const Target *target, const IsaInst *inst, unsigned index,
                               uint32_t dword);

// Whether srcs[index] can be a literal of two dwords; and whether, if it is a literal, it is one.
bool isa_takes_literal64(const Target *target, const IsaInst *inst, unsigned index);
bool isa_is_literal64(const Target *target, const IsaInst *inst, unsigned index);
IsaOperand isa_literal64_operand(const Target *target, const IsaInst *inst, unsigned index,
                                 uint64_t bits);

// The dwords of a register in srcs[index], which for an address depends on the other operands.
unsigned isa_source_dwords(const Target *target, const IsaInst *inst, unsigned index);
// The highest index key of a sparse WMMA.
unsigned isa_last_index_key(const Target *target, IsaOpcode opcode);
// The entries of an op_sel list that stand for sources. In VOP3 the next one is the def's.
unsigned isa_op_sel_sources(IsaOpcode opcode);
// Copies defs into the sources that only repeat them. A 32-bit one keeps its own modifiers.
void isa_fill_implied_sources(IsaInst *inst);

#endif
