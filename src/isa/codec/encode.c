// Instructions to dwords.
#include "isa/codec/image.h"
#include "isa/codec/layout.h"
#include "isa/codec/matrix_bits.h"
#include "isa/codec/tensor.h"

typedef struct Encoder {
    const Target *target;
    uint32_t literal; // or the third dword of a longer instruction
    uint32_t literal_high;
    bool has_literal, has_literal64;
} Encoder;

static inline unsigned register_code(const Encoder *encoder, IsaOperand operand) {
    return isa_register_code(encoder->target, operand.reg * (operand.kind == ISA_REGISTER));
}

// Also takes note of a literal.
static unsigned constant_code(Encoder *encoder, const IsaInst *inst, unsigned index) {
    IsaOperand operand = inst->srcs[index];
    unsigned code = isa_constant_code(encoder->target, inst, index);
    if (code == CODE_LITERAL && isa_is_literal64(encoder->target, inst, index)) {
        encoder->has_literal = encoder->has_literal64 = true;
        encoder->literal = (uint32_t)operand.constant;
        encoder->literal_high = (uint32_t)(operand.constant >> 32);
        return CODE_LITERAL64;
    }
    if (code == CODE_LITERAL) {
        encoder->has_literal = true;
        encoder->literal =
            isa_literal_dword(isa_constant_type(encoder->target, inst, index), operand.constant);
    }
    return code;
}

static inline unsigned source_code(Encoder *encoder, const IsaInst *inst, unsigned index) {
    if (is_implied_source(inst->opcode, index))
        return 0;
    return inst->srcs[index].kind == ISA_CONSTANT ? constant_code(encoder, inst, index)
                                                  : register_code(encoder, inst->srcs[index]);
}

static uint32_t encode_scalar(Encoder *encoder, const IsaInst *inst, unsigned opcode) {
    const IsaInfo *info = &isa_table[inst->opcode];
    uint64_t immediate = field_put(SOP_IMMEDIATE, (uint32_t)inst->fields.immediate);
    if (info->format == FORMAT_SOPP)
        return (uint32_t)(SOPP_PREFIX | field_put(SOPC_OPCODE, opcode) | immediate);
    uint64_t dst = field_put(SOP_DST, register_code(encoder, inst->defs[0]));
    unsigned src0 = source_code(encoder, inst, 0);
    if (info->format == FORMAT_SOPK) {
        if (!info->defs[0] && !encoder->has_literal)
            dst = field_put(SOP_DST, src0);
        return (uint32_t)(SOPK_PREFIX | field_put(SOPK_OPCODE, opcode) | dst | immediate);
    }
    uint64_t bits = dst | field_put(SOP_SRC(0), src0);
    if (info->format == FORMAT_SOP1)
        return (uint32_t)(bits | SOP1_PREFIX | field_put(SOP1_OPCODE, opcode));
    unsigned src1 = source_code(encoder, inst, 1), src2 = source_code(encoder, inst, 2);
    bits |= field_put(SOP_SRC(1), info->traits & TRAIT_K_SRC1 ? src2 : src1);
    if (info->format == FORMAT_SOPC)
        return (uint32_t)(bits | SOPC_PREFIX | field_put(SOPC_OPCODE, opcode));
    return (uint32_t)(bits | SOP2_PREFIX | field_put(SOP2_OPCODE, opcode));
}

static unsigned half_bit(IsaOperand operand) {
    return operand.modifiers & MOD_HIGH ? CODE_HIGH_HALF : 0;
}

// The two source fields of a 32-bit vector instruction, or of half a VOPD pair.
static uint32_t short_sources(Encoder *encoder, const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->traits & TRAIT_SWAPS)
        return register_code(encoder, inst->defs[1]) | half_bit(inst->defs[1]);
    unsigned second = info->traits & TRAIT_K_SRC1 ? 2 : 1;
    if (info->traits & (TRAIT_K_SRC1 | TRAIT_K_SRC2))
        source_code(encoder, inst, 3 - second);
    return (uint32_t)(field_put(VOP_SRC0, source_code(encoder, inst, 0) | half_bit(inst->srcs[0])) |
                      field_put(VOP_SRC1,
                                source_code(encoder, inst, second) | half_bit(inst->srcs[second])));
}

static uint32_t encode_short_vector(Encoder *encoder, const IsaInst *inst, unsigned opcode) {
    IsaFormat format = isa_table[inst->opcode].format;
    uint64_t bits = short_sources(encoder, inst);
    if (format == FORMAT_VOPC)
        return (uint32_t)(bits | VOPC_PREFIX | field_put(VOPC_OPCODE, opcode));
    bits |= field_put(VOP_DST, register_code(encoder, inst->defs[0]) | half_bit(inst->defs[0]));
    return (uint32_t)(format == FORMAT_VOP1 ? bits | VOP1_PREFIX | field_put(VOP1_OPCODE, opcode)
                                            : bits | field_put(VOP2_OPCODE, opcode));
}

static uint64_t encode_dual(Encoder *encoder, const IsaInst *x, const IsaInst *y) {
    return VOPD_PREFIX | field_put(VOPD_OPCODE_X, isa_dual_number(x->opcode)) |
           field_put(VOPD_OPCODE_Y, isa_dual_number(y->opcode)) | short_sources(encoder, x) |
           (uint64_t)short_sources(encoder, y) << 32 | field_put(VOPD_DST_X, x->defs[0].reg) |
           field_put(VOPD_DST_Y, y->defs[0].reg >> 1);
}

static uint64_t encode_long_pair(Encoder *encoder, const IsaInst pair[2]) {
    uint64_t bits = LONG_PAIR_PREFIX, third = 0;
    unsigned sources[2];
    for (unsigned half = 0; half < 2; half++) {
        const IsaInst *inst = &pair[half];
        unsigned last = source_code(encoder, inst, is_truth_table(inst->opcode, 3) ? 3 : 2);
        sources[half] = (uint8_t)source_code(encoder, inst, 1) | last << 8;
        bits |= field_put(LONG_PAIR_OPCODE(half), isa_long_pair_number(inst->opcode)) |
                field_put(LONG_PAIR_SRC0(half), source_code(encoder, inst, 0)) |
                field_put(LONG_PAIR_NEG(half), isa_sources_with(inst, MOD_NEG));
        third |= field_put(LONG_PAIR_DST(half), inst->defs[0].reg);
    }
    encoder->has_literal = true;
    encoder->literal = (uint32_t)(third | field_put(LONG_PAIR_SECOND_SOURCES, sources[1]));
    return bits | field_put(LONG_PAIR_FIRST_SOURCES, sources[0]);
}

static uint64_t vop3_controls(const Encoder *encoder, const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    uint64_t bits = field_put(VOP3_CLAMP, inst->fields.clamp) |
                    field_put(VOP3_OMOD, inst->fields.omod) |
                    field_put(VOP3_NEG, isa_sources_with(inst, MOD_NEG));
    if (is_truth_table(inst->opcode, 3))
        bits |= truth_table_put(inst->srcs[3].constant);
    if (has_carry_field(info))
        return bits | field_put(VOP3_CARRY, register_code(encoder, inst->defs[1]));
    if (lacks_mask_def(encoder->target, info))
        bits |= field_put(VOP3_DST, REG_EXEC);
    if (info->traits & TRAIT_SWAPS)
        bits |= field_put(VOP3_SRC(0), register_code(encoder, inst->defs[1]));
    unsigned op_sel = info->traits & (TRAIT_LANE_CONTROLS | TRAIT_SCALE_SEL) ? inst->fields.control
                      : info->traits & TRAIT_BYTE_SEL ? reverse_two_bits(inst->fields.control)
                                                      : isa_op_sel(inst);
    return bits | field_put(VOP3_ABS, isa_sources_with(inst, MOD_ABS)) |
           field_put(VOP3_SELECT, op_sel) | field_put(VOP3_DST_HIGH, !!half_bit(inst->defs[0]));
}

static uint64_t packed_controls(const IsaInst *inst) {
    uint64_t bits = field_put(VOP3_CLAMP, inst->fields.clamp) |
                    field_put(VOP3_NEG, isa_sources_with(inst, MOD_NEG)) |
                    field_put(VOP3_ABS, isa_sources_with(inst, MOD_NEG_HI | MOD_ABS)) |
                    field_put(VOP3_OP_SEL, isa_op_sel(inst));
    unsigned op_sel_hi = isa_op_sel_hi(inst);
    for (unsigned i = 0; i < 3; i++)
        bits |= field_put(VOP3P_OP_SEL_HI(i), op_sel_hi >> i);
    return bits;
}

static uint64_t encode_scale_prefix(Encoder *encoder, const IsaInst *inst, unsigned cell) {
    const Target *target = encoder->target;
    return vop3p_prefix(target) |
           field_put(VOP3P_OPCODE(target), isa_scale_prefix_opcode(target, cell)) |
           field_put(VOP3_SRC(0), source_code(encoder, inst, 3)) |
           field_put(VOP3_SRC(1), source_code(encoder, inst, 4)) | isa_scale_prefix_bits(inst);
}

static uint64_t encode_long_vector(Encoder *encoder, const IsaInst *inst, unsigned cell) {
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned opcode = cell & CELL_NUMBER_MASK;
    uint64_t bits = field_put(VOP3_DST, register_code(encoder, inst->defs[0]));
    for (unsigned i = 0; i < 3; i++)
        bits |= field_put(VOP3_SRC(i), source_code(encoder, inst, i));
    if (info->format == FORMAT_VOP3P)
        return bits | vop3p_prefix(encoder->target) |
               field_put(VOP3P_OPCODE(encoder->target), opcode) |
               (info->flags & ISA_MATRIX ? isa_matrix_bits(encoder->target, inst)
                                         : packed_controls(inst));
    if (!(cell & CELL_LONG))
        opcode += vop3_opcode_base(encoder->target, info->format);
    return bits | vop3_prefix(encoder->target) | field_put(VOP3_OPCODE, opcode) |
           vop3_controls(encoder, inst);
}

static uint32_t sdwa_dword(const Encoder *encoder, const IsaInst *inst) {
    uint32_t control = inst->fields.control;
    uint64_t bits = 0;
    if (isa_table[inst->opcode].format != FORMAT_VOPC)
        bits = field_put(SDWA_DST_SEL, control >> SDWA_DST_SHIFT) |
               field_put(SDWA_DST_UNUSED, control >> SDWA_UNUSED_SHIFT) |
               field_put(SDWA_CLAMP, inst->fields.clamp) | field_put(SDWA_OMOD, inst->fields.omod);
    else if (inst->defs[0].kind && inst->defs[0].reg != REG_VCC)
        bits = field_put(SDWA_HAS_MASK, 1) |
               field_put(SDWA_MASK, register_code(encoder, inst->defs[0]));
    for (unsigned i = 0; i < 2 && inst->srcs[i].kind; i++)
        bits |= field_put(SDWA_SEL(i), control >> (i ? SDWA_SRC1_SHIFT : SDWA_SRC0_SHIFT)) |
                field_put(SDWA_SEXT(i), !!(inst->srcs[i].modifiers & MOD_SEXT)) |
                field_put(SDWA_NEG_ABS(i), inst->srcs[i].modifiers) |
                field_put(SDWA_SCALAR(i), !is_vgpr(inst->srcs[i]));
    return (uint32_t)bits;
}

// SDWA and DPP move src0 into a dword of their own, and leave a marker in its place.
static uint32_t extra_dword(const Encoder *encoder, const IsaInst *inst, uint64_t *bits) {
    Field src0 = is_long_form(inst) ? VOP3_SRC(0) : VOP_SRC0;
    uint64_t extra = field_put(EXTRA_SRC0, field_get(src0, *bits));
    unsigned marker = inst->form == FORM_SDWA ? CODE_SDWA : CODE_DPP16;
    if (is_dpp8(inst->form))
        marker = inst->fields.control & DPP8_FETCH_INACTIVE ? CODE_DPP8_FETCH_INACTIVE : CODE_DPP8;
    *bits = (*bits & ~field_put(src0, UINT64_MAX)) | field_put(src0, marker);
    if (inst->form == FORM_DPP16)
        extra |= field_put(DPP_NEG_ABS(0), inst->srcs[0].modifiers) |
                 field_put(DPP_NEG_ABS(1), inst->srcs[1].modifiers);
    return (uint32_t)(extra |
                      (inst->form == FORM_SDWA ? sdwa_dword(encoder, inst)
                                               : field_put(DPP_CONTROL, inst->fields.control)));
}

static uint64_t memory_flags(const MemoryLayout *layout, const IsaInst *inst) {
    unsigned cache = inst->fields.cache, flags = inst->fields.flags;
    if (inst->defs[0].kind && is_atomic_row(&isa_table[inst->opcode]))
        cache |= CACHE_GLC;
    if (!(cache | flags))
        return 0;
    return field_put(layout->glc, !!(cache & CACHE_GLC)) |
           field_put(layout->slc, !!(cache & CACHE_SLC)) |
           field_put(layout->dlc, !!(cache & CACHE_DLC)) |
           field_put(layout->scc, !!(cache & CACHE_SCC)) |
           field_put(layout->scope, cache >> CACHE_SCOPE_SHIFT) |
           field_put(layout->non_volatile, !!(cache & CACHE_NON_VOLATILE)) |
           field_put(layout->scaled, !!(flags & FIELD_SCALED)) |
           field_put(layout->offen, !!(flags & FIELD_OFFEN)) |
           field_put(layout->idxen, !!(flags & FIELD_IDXEN)) |
           field_put(layout->gds, !!(flags & FIELD_GDS)) |
           field_put(layout->lds, !!(flags & FIELD_LDS));
}

// Turns the sources' codes into what their fields hold, and returns the bits that tell the mode.
static uint64_t addressing_mode(const Target *target, const MemoryLayout *layout,
                                const IsaInst *inst, unsigned codes[ISA_MAX_SRCS]) {
    IsaFormat format = isa_table[inst->opcode].format;
    bool has_null = target_has(target, FEATURE_NULL_REGISTER);
    switch (format) {
    case FORMAT_SMEM:
        codes[0] >>= 1;
        if (!inst->srcs[0].kind)
            return 0;
        if (!inst->srcs[1].kind && has_null)
            codes[1] = isa_register_code(target, REG_NULL);
        return field_put(layout->has_offset, 1) |
               field_put(layout->has_soffset, !!inst->srcs[1].kind);
    case FORMAT_DS: return field_put(layout->offset, inst->fields.control << 8);
    case FORMAT_MUBUF:
        codes[3] >>= 2;
        return field_put(layout->format,
                         isa_is_typed_buffer_access(inst->opcode) ? inst->fields.control : 1);
    default:
        if (!inst->srcs[2].kind)
            codes[2] = has_null                ? isa_register_code(target, REG_NULL)
                       : format == FORMAT_FLAT ? 0
                                               : GFX9_NO_SADDR;
        // With no bit for the vector address, a second code for "no scalar" says there is neither.
        if (format == FORMAT_SCRATCH && !layout->has_vaddr.width && !inst->srcs[0].kind &&
            !inst->srcs[2].kind)
            codes[2] = GFX9_NO_SADDR;
        if (format == FORMAT_SCRATCH)
            return field_put(layout->segment, SEGMENT_SCRATCH) |
                   field_put(layout->has_vaddr, !!inst->srcs[0].kind);
        return field_put(layout->segment, format == FORMAT_GLOBAL ? SEGMENT_GLOBAL : SEGMENT_FLAT);
    }
}

static uint64_t encode_memory(Encoder *encoder, const IsaInst *inst, unsigned opcode) {
    const MemoryLayout *layout = layout_of_row(encoder->target, inst->opcode);
    unsigned codes[ISA_MAX_SRCS];
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        codes[i] = source_code(encoder, inst, i);
    uint64_t bits = layout->prefix | field_put(layout->opcode, opcode) |
                    field_put(layout->opcode_high, opcode >> layout->opcode.width) |
                    field_put(layout->dst, register_code(encoder, inst->defs[0])) |
                    field_put(layout->agpr, is_agpr(inst->defs[0]) || is_agpr(inst->srcs[1])) |
                    memory_flags(layout, inst) |
                    addressing_mode(encoder->target, layout, inst, codes);
    bits |= field_put(data_field(layout, &isa_table[inst->opcode]), codes[1]);
    for (unsigned i = 2; i < ISA_MAX_SRCS; i++)
        bits |= field_put(layout->srcs[i], codes[i]);
    uint64_t address = field_put(layout->srcs[0], codes[0]) |
                       field_put(layout->offset, (uint32_t)inst->fields.immediate);
    if (!layout->has_third_dword)
        return bits | address;
    encoder->has_literal = true;
    encoder->literal = (uint32_t)address;
    return bits;
}

unsigned isa_encode(const Target *target, const IsaInst *inst, uint32_t words[ISA_MAX_WORDS]) {
    Encoder encoder = {target};
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned cell = isa_cell(target, inst->opcode), opcode = cell & CELL_NUMBER_MASK, count = 2;
    uint64_t bits;
    if (info->format >= FORMAT_IMAGE)
        return (info->format == FORMAT_IMAGE ? isa_encode_image : isa_encode_tensor)(target, inst,
                                                                                     words);
    if (info->format <= FORMAT_SOPP) {
        bits = encode_scalar(&encoder, inst, opcode);
        count = 1;
    } else if (!is_valu_row(info)) {
        bits = encode_memory(&encoder, inst, opcode);
    } else if (inst->form == FORM_DUAL_X) {
        bits = is_long_pair(inst) ? encode_long_pair(&encoder, inst)
                                  : encode_dual(&encoder, inst, inst + 1);
    } else if (is_scaled_row(info)) {
        bits = encode_scale_prefix(&encoder, inst, cell);
        uint64_t rest = encode_long_vector(&encoder, inst, cell);
        encoder.has_literal = encoder.has_literal64 = true;
        encoder.literal = (uint32_t)rest;
        encoder.literal_high = (uint32_t)(rest >> 32);
    } else if (is_long_form(inst)) {
        bits = encode_long_vector(&encoder, inst, cell);
    } else {
        bits = encode_short_vector(&encoder, inst, opcode);
        count = 1;
    }
    bool has_extra = inst->form >= FORM_SDWA && inst->form <= FORM_E64_DPP8;
    uint32_t last = has_extra ? extra_dword(&encoder, inst, &bits) : encoder.literal;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    words[count] = last;
    words[count + 1] = encoder.literal_high;
    return count + (has_extra || encoder.has_literal) + encoder.has_literal64;
}
