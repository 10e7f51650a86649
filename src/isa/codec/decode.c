// Dwords to instructions. What comes out is what the bits say: isa_check tells whether it is legal.
#include "base/bits.h"
#include "isa/codec/image.h"
#include "isa/codec/layout.h"
#include "isa/codec/matrix_bits.h"
#include "isa/codec/tensor.h"
#include "isa/table/index.h"

typedef struct Decoder {
    const IsaIndex *index;
    const Target *target;
    const uint32_t *words;
    size_t available;
    unsigned length; // without the literal
    bool has_literal, has_literal64, failed;
} Decoder;

static uint32_t word_at(Decoder *decoder, unsigned position) {
    decoder->failed |= position >= decoder->available;
    return position < decoder->available ? decoder->words[position] : 0;
}

static uint32_t next_word(Decoder *decoder) {
    return word_at(decoder, decoder->length++);
}

// Returns the row's description, or null if the index had none.
static const IsaInfo *choose_row(Decoder *decoder, IsaInst *inst, unsigned row, IsaForm form) {
    decoder->failed |= !row;
    if (!row)
        return NULL;
    inst->opcode = (uint16_t)(row - 1);
    inst->form = (uint8_t)form;
    return &isa_table[inst->opcode];
}

static IsaOperand scalar(Decoder *decoder, unsigned code, IsaType type) {
    unsigned reg = isa_scalar_with_code(decoder->target, code);
    decoder->failed |= reg == REG_COUNT;
    return register_operand(reg, isa_type_dwords(decoder->target, type));
}

static IsaOperand vector(const Decoder *decoder, unsigned number, IsaType type, bool agpr) {
    return register_operand((agpr ? REG_AGPR0 : REG_VGPR0) + (number & 255),
                            isa_type_dwords(decoder->target, type));
}

// Keeps the modifiers that srcs[index] already has, because they can change a constant's type.
static void decode_source(Decoder *decoder, IsaInst *inst, unsigned index, unsigned code) {
    const IsaInfo *info = &isa_table[inst->opcode];
    IsaType type = info->srcs[index];
    if (!type)
        inst->srcs[index].modifiers = 0;
    if (!type || is_implied_source(inst->opcode, index))
        return;
    IsaOperand operand;
    if (is_immediate_source(inst->opcode, index)) {
        operand = (IsaOperand){ISA_CONSTANT, 1, 0, 0, code};
    } else if ((code == CODE_LITERAL64 || is_k_source(info, index)) &&
               isa_takes_literal64(decoder->target, inst, index)) {
        decoder->has_literal = decoder->has_literal64 = true;
        uint64_t high = word_at(decoder, decoder->length + 1);
        operand = isa_literal64_operand(decoder->target, inst, index,
                                        high << 32 | word_at(decoder, decoder->length));
    } else if (code == CODE_LITERAL || is_k_source(info, index)) {
        decoder->has_literal = true;
        operand =
            isa_literal_operand(decoder->target, inst, index, word_at(decoder, decoder->length));
    } else if (code >= CODE_VGPR0) {
        operand = vector(decoder, code, type, false);
    } else if ((code >= CODE_ZERO && code <= CODE_MINUS_16) ||
               (code >= CODE_FIRST_FLOAT && code <= CODE_LAST_FLOAT)) {
        operand =
            (IsaOperand){ISA_CONSTANT, (uint8_t)isa_type_dwords(decoder->target, type), 0, 0,
                         isa_inline_value(isa_constant_type(decoder->target, inst, index), code)};
    } else {
        operand = scalar(decoder, code, type);
    }
    operand.modifiers |= inst->srcs[index].modifiers;
    inst->srcs[index] = operand;
}

static void decode_scalar(Decoder *decoder, IsaInst *inst, IsaFormat format, Field opcode,
                          uint32_t bits) {
    const IsaInfo *info = choose_row(
        decoder, inst, decoder->index->rows[format][field_get(opcode, bits)], FORM_PLAIN);
    if (!info)
        return;
    if (info->defs[0])
        inst->defs[0] = scalar(decoder, field_get(SOP_DST, bits), info->defs[0]);
    if (format == FORMAT_SOPK || format == FORMAT_SOPP) {
        unsigned immediate = field_get(SOP_IMMEDIATE, bits);
        inst->fields.immediate =
            isa_immediate_is_signed(inst->opcode) ? (int16_t)immediate : (int32_t)immediate;
        decode_source(decoder, inst, 0, field_get(SOP_DST, bits));

    } else {
        for (unsigned i = 0; i < 3; i++)
            decode_source(decoder, inst, i, field_get(SOP_SRC(!!i), bits));
    }
}

// True16's short encodings spend a VGPR number's top bit on the half.
static void split_half(const Decoder *decoder, const IsaInfo *info, IsaOperand *operand,
                       IsaType type) {
    if (names_half(decoder->target, info, type) && is_vgpr(*operand) &&
        (operand->reg & CODE_HIGH_HALF)) {
        operand->reg -= CODE_HIGH_HALF;
        operand->modifiers |= MOD_HIGH;
    }
}

static void decode_result(Decoder *decoder, IsaInst *inst, unsigned number) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (!info->defs[0] || lacks_mask_def(decoder->target, info))
        return;
    bool agpr = inst->opcode == V_ACCVGPR_WRITE_B32 || inst->opcode == V_ACCVGPR_MOV_B32;
    inst->defs[0] = info->flags & ISA_SCALAR_RESULT ? scalar(decoder, number, info->defs[0])
                                                    : vector(decoder, number, info->defs[0], agpr);
}

static void move_to_agprs(IsaOperand *operand, bool wanted) {
    if (wanted && is_vgpr(*operand))
        operand->reg += REG_AGPR0 - REG_VGPR0;
}

static void decode_short_operands(Decoder *decoder, IsaInst *inst, unsigned dst, unsigned src0,
                                  unsigned src1) {
    const IsaInfo *info = &isa_table[inst->opcode];
    decode_result(decoder, inst, dst);
    if (info->traits & TRAIT_SWAPS)
        inst->defs[1] = vector(decoder, src0, info->defs[1], false);
    else if (info->defs[1])
        inst->defs[1] = scalar(decoder, REG_VCC, TYPE_MASK);
    for (unsigned i = 0; i < 3; i++) {
        decode_source(decoder, inst, i, info->srcs[i] == TYPE_MASK ? REG_VCC : i ? src1 : src0);
        split_half(decoder, info, &inst->srcs[i], info->srcs[i]);
    }
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        split_half(decoder, info, &inst->defs[i], info->defs[i]);
    move_to_agprs(&inst->srcs[0], inst->opcode == V_ACCVGPR_MOV_B32);
}

static void decode_sdwa(Decoder *decoder, IsaInst *inst, unsigned dst, unsigned src1) {
    uint32_t extra = next_word(decoder), control = 0;
    unsigned codes[2] = {field_get(EXTRA_SRC0, extra), src1};
    if (isa_table[inst->opcode].format != FORMAT_VOPC) {
        control = field_get(SDWA_DST_SEL, extra) << SDWA_DST_SHIFT |
                  field_get(SDWA_DST_UNUSED, extra) << SDWA_UNUSED_SHIFT;
        inst->fields.clamp = field_get(SDWA_CLAMP, extra);
        inst->fields.omod = (uint8_t)field_get(SDWA_OMOD, extra);
    } else if (field_get(SDWA_HAS_MASK, extra)) {
        dst = field_get(SDWA_MASK, extra);
    }
    for (unsigned i = 0; i < 2 && isa_table[inst->opcode].srcs[i]; i++) {
        control |= field_get(SDWA_SEL(i), extra) << (i ? SDWA_SRC1_SHIFT : SDWA_SRC0_SHIFT);
        codes[i] += field_get(SDWA_SCALAR(i), extra) ? 0 : CODE_VGPR0;
        inst->srcs[i].modifiers = (uint8_t)(field_get(SDWA_NEG_ABS(i), extra) |
                                            field_get(SDWA_SEXT(i), extra) * MOD_SEXT);
    }
    inst->form = FORM_SDWA;
    inst->fields.control = control;
    decode_short_operands(decoder, inst, dst, codes[0], codes[1]);
}

// If src0 is a marker of DPP, reads the dword that follows. Returns the true src0.
static unsigned decode_dpp(Decoder *decoder, IsaInst *inst, unsigned src0) {
    if (src0 != CODE_DPP16 && src0 != CODE_DPP8 && src0 != CODE_DPP8_FETCH_INACTIVE)
        return src0;
    uint64_t extra = next_word(decoder);
    bool is_long = is_long_form(inst);
    if (src0 == CODE_DPP16) {
        inst->form = is_long ? FORM_E64_DPP16 : FORM_DPP16;
        for (unsigned i = 0; i < 2 && !is_long; i++)
            inst->srcs[i].modifiers = (uint8_t)field_get(DPP_NEG_ABS(i), extra);
        extra &= ~field_put(DPP_MODIFIERS, UINT64_MAX);
    } else {
        inst->form = is_long ? FORM_E64_DPP8 : FORM_DPP8;
    }
    inst->fields.control = field_get(DPP_CONTROL, extra) |
                           (src0 == CODE_DPP8_FETCH_INACTIVE ? DPP8_FETCH_INACTIVE : 0);
    return CODE_VGPR0 + field_get(EXTRA_SRC0, extra);
}

static void decode_short_vector(Decoder *decoder, IsaInst *inst, IsaFormat format, Field opcode,
                                uint32_t bits) {
    if (!choose_row(decoder, inst, decoder->index->rows[format][field_get(opcode, bits)],
                    FORM_PLAIN))
        return;
    unsigned dst = format == FORMAT_VOPC ? REG_VCC : field_get(VOP_DST, bits);
    unsigned src0 = field_get(VOP_SRC0, bits), src1 = field_get(VOP_SRC1, bits);
    if (src0 == CODE_SDWA)
        decode_sdwa(decoder, inst, dst, src1);
    else
        decode_short_operands(decoder, inst, dst, decode_dpp(decoder, inst, src0),
                              CODE_VGPR0 + src1);
}

static void decode_dual(Decoder *decoder, IsaInst pair[2], uint64_t bits) {
    unsigned dst = field_get(VOPD_DST_X, bits);
    for (unsigned i = 0; i < 2; i++) {
        unsigned row =
            decoder->index->dual_rows[field_get(i ? VOPD_OPCODE_Y : VOPD_OPCODE_X, bits)];
        if (!choose_row(decoder, &pair[i], row, FORM_DUAL_X + i))
            return;
        uint64_t half = bits >> (32 * i);
        decode_short_operands(decoder, &pair[i],
                              i ? field_get(VOPD_DST_Y, bits) << 1 | (~dst & 1) : dst,
                              field_get(VOP_SRC0, half), CODE_VGPR0 + field_get(VOP_SRC1, half));
    }
    isa_fill_implied_sources(&pair[1]);
}

static void mark_sources(IsaInst *inst, unsigned sources, unsigned modifier) {
    for (unsigned i = 0; i < 3; i++)
        if (sources >> i & 1)
            inst->srcs[i].modifiers |= (uint8_t)modifier;
}

static void decode_long_pair(Decoder *decoder, IsaInst pair[2], uint64_t bits) {
    uint32_t third = next_word(decoder);
    for (unsigned half = 0; half < 2; half++) {
        IsaInst *inst = &pair[half];
        unsigned row = decoder->index->long_pair_rows[field_get(LONG_PAIR_OPCODE(half), bits)];
        const IsaInfo *info = choose_row(decoder, inst, row, FORM_DUAL_X + half);
        if (!info)
            return;
        unsigned sources = half ? field_get(LONG_PAIR_SECOND_SOURCES, third)
                                : field_get(LONG_PAIR_FIRST_SOURCES, bits);
        unsigned last = sources >> 8;
        inst->fields.flags = FIELD_LONG_PAIR;
        mark_sources(inst, field_get(LONG_PAIR_NEG(half), bits), MOD_NEG);
        decode_result(decoder, inst, field_get(LONG_PAIR_DST(half), third));
        decode_source(decoder, inst, 0, field_get(LONG_PAIR_SRC0(half), bits));
        decode_source(decoder, inst, 1, CODE_VGPR0 + (uint8_t)sources);
        decode_source(decoder, inst, 2,
                      is_truth_table(inst->opcode, 3) ? CODE_ZERO
                      : info->srcs[2] == TYPE_MASK    ? last
                                                      : CODE_VGPR0 + last);
        decode_source(decoder, inst, 3, last);
    }
    isa_fill_implied_sources(&pair[1]);
}

static void decode_long_operands(Decoder *decoder, IsaInst *inst, uint64_t bits) {
    decode_result(decoder, inst, field_get(VOP3_DST, bits));
    decode_source(decoder, inst, 0, decode_dpp(decoder, inst, field_get(VOP3_SRC(0), bits)));
    for (unsigned i = 1; i < 3; i++)
        decode_source(decoder, inst, i, field_get(VOP3_SRC(i), bits));
}

static void decode_vop3(Decoder *decoder, IsaInst *inst, uint64_t bits) {
    const IsaInfo *info = choose_row(
        decoder, inst, decoder->index->vop3_rows[field_get(VOP3_OPCODE, bits)], FORM_E64);
    if (!info)
        return;
    if (info->format == FORMAT_VOP3)
        inst->form = FORM_PLAIN;
    if (is_truth_table(inst->opcode, 3)) {
        decode_source(decoder, inst, 3, truth_table_get(bits));
        bits &= ~truth_table_put(UINT8_MAX);
    }
    inst->fields.clamp = field_get(VOP3_CLAMP, bits);
    inst->fields.omod = (uint8_t)field_get(VOP3_OMOD, bits);
    mark_sources(inst, field_get(VOP3_NEG, bits), MOD_NEG);
    if (has_carry_field(info)) {
        inst->defs[1] = scalar(decoder, field_get(VOP3_CARRY, bits), TYPE_MASK);
    } else if (info->traits & TRAIT_LANE_CONTROLS) {
        inst->fields.control = field_get(VOP3_OP_SEL, bits);
    } else if (info->traits & TRAIT_SCALE_SEL) {
        inst->fields.control = field_get(VOP3_SELECT, bits);
    } else if (info->traits & TRAIT_BYTE_SEL) {
        inst->fields.control = reverse_two_bits(field_get(VOP3_OP_SEL, bits));
    } else {
        mark_sources(inst, field_get(VOP3_ABS, bits), MOD_ABS);
        mark_sources(inst, field_get(VOP3_OP_SEL, bits), MOD_HIGH);
    }
    decode_long_operands(decoder, inst, bits);
    if (info->traits & TRAIT_SWAPS)
        inst->defs[1] = vector(decoder, field_get(VOP3_SRC(0), bits), info->defs[1], false);
    if (!info->defs[1] && !(info->traits & TRAIT_SCALE_SEL) && field_get(VOP3_DST_HIGH, bits))
        inst->defs[0].modifiers |= MOD_HIGH;
}

static void decode_matrix(Decoder *decoder, IsaInst *inst, uint64_t bits) {
    const IsaInfo *info = &isa_table[inst->opcode];
    isa_read_matrix_bits(inst, bits);
    decode_long_operands(decoder, inst, bits);
    for (unsigned i = 0; i < 2; i++)
        inst->srcs[i].size = (uint8_t)isa_source_dwords(decoder->target, inst, i);
    if (!is_mfma_row(info))
        return;
    bool accumulates_in_agprs =
        field_get(MFMA_DST_AGPR, bits) || !target_has(decoder->target, FEATURE_UNIFIED_AGPRS);
    move_to_agprs(&inst->defs[0], accumulates_in_agprs);
    move_to_agprs(&inst->srcs[2], accumulates_in_agprs && !(info->flags & ISA_TIED));
    for (unsigned i = 0; i < 2; i++)
        move_to_agprs(&inst->srcs[i], field_get(MFMA_SRC_AGPR(i), bits));
}

static bool is_packed_encoding(const Target *target, uint64_t bits) {
    Field opcode = VOP3P_OPCODE(target);
    return ((uint32_t)bits ^ vop3p_prefix(target)) >> (opcode.shift + opcode.width) == 0;
}

static void decode_scaled(Decoder *decoder, IsaInst *inst, uint64_t prefix, unsigned kind) {
    uint64_t bits = next_word(decoder);
    bits |= (uint64_t)next_word(decoder) << 32;
    unsigned number = kind - CELL_SCALED + field_get(VOP3P_OPCODE(decoder->target), bits);
    decoder->failed |= !is_packed_encoding(decoder->target, bits);
    if (!choose_row(decoder, inst, decoder->index->scaled_rows[number], FORM_PLAIN))
        return;
    isa_read_scale_prefix_bits(inst, prefix);
    decode_matrix(decoder, inst, bits);
    for (unsigned i = 0; i < 2; i++)
        decode_source(decoder, inst, 3 + i, field_get(VOP3_SRC(i), prefix));
}

static void decode_packed(Decoder *decoder, IsaInst *inst, uint64_t bits) {
    unsigned number = field_get(VOP3P_OPCODE(decoder->target), bits);
    unsigned row = decoder->index->rows[FORMAT_VOP3P][number];
    for (unsigned kind = CELL_SCALED; !row && kind <= CELL_SCALED16; kind *= 2) {
        if (number == isa_scale_prefix_opcode(decoder->target, kind)) {
            decode_scaled(decoder, inst, bits, kind);
            return;
        }
    }
    const IsaInfo *info = choose_row(decoder, inst, row, FORM_PLAIN);
    if (!info)
        return;
    if (info->flags & ISA_MATRIX) {
        decode_matrix(decoder, inst, bits);
        return;
    }
    inst->fields.clamp = field_get(VOP3_CLAMP, bits);
    mark_sources(inst, field_get(VOP3_NEG, bits), MOD_NEG);
    mark_sources(inst, field_get(VOP3_ABS, bits),
                 info->traits & TRAIT_MIXED ? MOD_ABS : MOD_NEG_HI);
    mark_sources(inst, field_get(VOP3_OP_SEL, bits), MOD_HIGH);
    for (unsigned i = 0; i < 3; i++)
        if (has_op_sel_hi(info, i))
            mark_sources(inst, field_get(VOP3P_OP_SEL_HI(i), bits) << i, MOD_OP_SEL_HI);
    decode_long_operands(decoder, inst, bits);
    move_to_agprs(&inst->srcs[0], inst->opcode == V_ACCVGPR_READ_B32);
}

static void decode_scalar_memory(Decoder *decoder, IsaInst *inst, const MemoryLayout *layout,
                                 uint64_t bits) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->defs[0])
        inst->defs[0] = scalar(decoder, field_get(layout->dst, bits), info->defs[0]);
    if (!info->srcs[0])
        return;
    inst->srcs[0] = scalar(decoder, field_get(layout->srcs[0], bits) << 1, info->srcs[0]);
    decode_source(decoder, inst, 2, field_get(layout->srcs[2], bits));
    unsigned offset = field_get(layout->offset, bits), soffset = field_get(layout->srcs[1], bits);
    bool has_modes = layout->has_offset.width;
    if (!has_modes || field_get(layout->has_offset, bits))
        inst->fields.immediate = (int32_t)sign_extend(offset, layout->offset.width);
    else if (!field_get(layout->has_soffset, bits))
        inst->srcs[1] = scalar(decoder, offset, TYPE_I32);
    if (has_modes ? field_get(layout->has_soffset, bits)
                  : soffset != isa_register_code(decoder->target, REG_NULL))
        inst->srcs[1] = scalar(decoder, soffset, TYPE_I32);
}

// The scalar sources and the offset, which tell whether there is a vector address.
static bool decode_addressing(Decoder *decoder, IsaInst *inst, const MemoryLayout *layout,
                              uint64_t bits, unsigned offset) {
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned third = field_get(layout->srcs[2], bits);
    inst->fields.immediate = (int32_t)offset;
    if (info->format == FORMAT_MUBUF) {
        decode_source(decoder, inst, 2, third);
        decode_source(decoder, inst, 3, field_get(layout->srcs[3], bits) << 2);
        return inst->fields.flags & (FIELD_OFFEN | FIELD_IDXEN);
    }
    if (info->traits & TRAIT_DS_PAIR) {
        inst->fields.immediate = (int32_t)(offset & 255);
        inst->fields.control = offset >> 8;
    } else if (info->format == FORMAT_GLOBAL || info->format == FORMAT_SCRATCH ||
               layout->has_third_dword) {
        inst->fields.immediate = (int32_t)sign_extend(offset, layout->offset.width);
        bool has_base =
            third != GFX9_NO_SADDR && isa_scalar_with_code(decoder->target, third) != REG_NULL;
        if (has_base && info->format == FORMAT_FLAT)
            inst->srcs[2] = scalar(decoder, third, TYPE_I64);
        else if (has_base)
            decode_source(decoder, inst, 2, third);
    }
    if (info->format != FORMAT_SCRATCH || layout->has_vaddr.width)
        return info->format != FORMAT_SCRATCH || field_get(layout->has_vaddr, bits);
    return !inst->srcs[2].kind &&
           (third != GFX9_NO_SADDR || !target_has(decoder->target, FEATURE_NULL_REGISTER));
}

static void decode_vector_memory(Decoder *decoder, IsaInst *inst, const MemoryLayout *layout,
                                 uint64_t bits) {
    const IsaInfo *info = &isa_table[inst->opcode];
    bool agpr = field_get(layout->agpr, bits);
    uint64_t address = layout->has_third_dword ? next_word(decoder) : bits;
    if (decode_addressing(decoder, inst, layout, bits, field_get(layout->offset, address)) &&
        info->srcs[0])
        inst->srcs[0] = register_operand(REG_VGPR0 + field_get(layout->srcs[0], address),
                                         isa_source_dwords(decoder->target, inst, 0));
    decoder->failed |= agpr && info->traits & TRAIT_GWS;
    if (info->srcs[1])
        inst->srcs[1] =
            vector(decoder, field_get(data_field(layout, info), bits), info->srcs[1], agpr);
    if (info->srcs[2] && info->format == FORMAT_DS)
        inst->srcs[2] = vector(decoder, field_get(layout->srcs[2], bits), info->srcs[2], agpr);
    if (info->defs[0] && !(inst->fields.flags & FIELD_LDS))
        inst->defs[0] = vector(decoder, field_get(layout->dst, bits), info->defs[0], agpr);
}

static void decode_memory(Decoder *decoder, IsaInst *inst, MemoryKind kind, uint64_t bits) {
    static const uint8_t formats[MEMORY_KIND_COUNT][4] = {
        {FORMAT_SMEM},
        {FORMAT_DS},
        {FORMAT_FLAT, FORMAT_SCRATCH, FORMAT_GLOBAL, FORMAT_PSEUDO},
        {FORMAT_MUBUF},
        {FORMAT_MUBUF}};
    const MemoryLayout *layout = isa_memory_layout(decoder->target, kind);
    IsaFormat format = formats[kind][field_get(layout->segment, bits)];
    unsigned number = field_get(layout->opcode, bits) | (kind == MEMORY_MTBUF ? CELL_TYPED : 0) |
                      field_get(layout->opcode_high, bits) << layout->opcode.width;
    unsigned row = format == FORMAT_PSEUDO ? 0 : decoder->index->rows[format][number];
    const IsaInfo *info = choose_row(decoder, inst, row, FORM_PLAIN);
    if (!info)
        return;
    inst->fields.cache = (uint8_t)(field_get(layout->glc, bits) * CACHE_GLC |
                                   field_get(layout->slc, bits) * CACHE_SLC |
                                   field_get(layout->dlc, bits) * CACHE_DLC |
                                   field_get(layout->scc, bits) * CACHE_SCC |
                                   field_get(layout->scope, bits) << CACHE_SCOPE_SHIFT |
                                   field_get(layout->non_volatile, bits) * CACHE_NON_VOLATILE);
    // llc sets the bits of gfx942's scope here too, where they mean nothing and have no spelling.
    if (inst->opcode == BUFFER_WBL2 && decoder->target->generation == GEN_GFX90A)
        inst->fields.cache = 0;
    inst->fields.flags = (uint8_t)(field_get(layout->offen, bits) * FIELD_OFFEN |
                                   field_get(layout->idxen, bits) * FIELD_IDXEN |
                                   field_get(layout->gds, bits) * FIELD_GDS |
                                   field_get(layout->lds, bits) * FIELD_LDS |
                                   field_get(layout->scaled, bits) * FIELD_SCALED);
    decoder->failed |= layout != layout_of_row(decoder->target, inst->opcode);
    if (isa_is_typed_buffer_access(inst->opcode))
        inst->fields.control = field_get(layout->format, bits);
    if (kind == MEMORY_SMEM)
        decode_scalar_memory(decoder, inst, layout, bits);
    else
        decode_vector_memory(decoder, inst, layout, bits);
    if (is_atomic_row(info)) {
        if (!(inst->fields.cache & CACHE_GLC))
            inst->defs[0] = (IsaOperand){ISA_NONE};
        inst->fields.cache &= (uint8_t)~CACHE_GLC;
    }
}

static void decode_two_dwords(Decoder *decoder, IsaInst inst[2], uint64_t bits) {
    uint32_t prefix = bits & PREFIX_MASK;
    for (MemoryKind kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
        if (prefix && prefix == isa_memory_layout(decoder->target, kind)->prefix) {
            decode_memory(decoder, inst, kind, bits);
            return;
        }
    }
    if (is_packed_encoding(decoder->target, bits))
        decode_packed(decoder, inst, bits);
    else if (prefix == vop3_prefix(decoder->target))
        decode_vop3(decoder, inst, bits);
    else if ((uint32_t)bits >> 24 == LONG_PAIR_PREFIX >> 24)
        decode_long_pair(decoder, inst, bits);
    else if (prefix == VOPD_PREFIX)
        decode_dual(decoder, inst, bits);
    else
        decoder->failed = true;
}

static bool has_prefix(uint32_t word, uint32_t prefix, unsigned width) {
    return (word ^ prefix) >> (32 - width) == 0;
}

unsigned isa_decode(const IsaIndex *index, const uint32_t *words, size_t count, IsaInst inst[2]) {
    Decoder decoder = {index, &index->target, words, count};
    inst[0] = inst[1] = (IsaInst){0};
    uint32_t word = next_word(&decoder);
    if (isa_begins_image(decoder.target, word))
        return isa_decode_image(index, words, count, inst);
    if (isa_begins_tensor(decoder.target, word))
        return isa_decode_tensor(index, words, count, inst);
    if (has_prefix(word, VOP1_PREFIX, 7))
        decode_short_vector(&decoder, inst, FORMAT_VOP1, VOP1_OPCODE, word);
    else if (has_prefix(word, VOPC_PREFIX, 7))
        decode_short_vector(&decoder, inst, FORMAT_VOPC, VOPC_OPCODE, word);
    else if (has_prefix(word, 0, 1))
        decode_short_vector(&decoder, inst, FORMAT_VOP2, VOP2_OPCODE, word);
    else if (has_prefix(word, SOPP_PREFIX, 9))
        decode_scalar(&decoder, inst, FORMAT_SOPP, SOPC_OPCODE, word);
    else if (has_prefix(word, SOPC_PREFIX, 9))
        decode_scalar(&decoder, inst, FORMAT_SOPC, SOPC_OPCODE, word);
    else if (has_prefix(word, SOP1_PREFIX, 9))
        decode_scalar(&decoder, inst, FORMAT_SOP1, SOP1_OPCODE, word);
    else if (has_prefix(word, SOPK_PREFIX, 4))
        decode_scalar(&decoder, inst, FORMAT_SOPK, SOPK_OPCODE, word);
    else if (has_prefix(word, SOP2_PREFIX, 2))
        decode_scalar(&decoder, inst, FORMAT_SOP2, SOP2_OPCODE, word);
    else
        decode_two_dwords(&decoder, inst, word | (uint64_t)next_word(&decoder) << 32);
    if (decoder.failed ||
        !(is_long_pair(inst) || isa_has_form(decoder.target, inst->opcode, inst->form)))
        return 0;
    isa_fill_implied_sources(inst);
    return decoder.length + decoder.has_literal + decoder.has_literal64;
}
