#include "mir/text/syntax.h"

#include "isa/codec/image.h"

// clang-format off
const NamedValue mir_pseudo_names[] = {
    {"COPY", MIR_COPY}, {"PHI", MIR_PHI}, {"REG_SEQUENCE", MIR_REG_SEQUENCE},
    {"IMPLICIT_DEF", MIR_IMPLICIT_DEF}, {"LIVE_IN", MIR_LIVE_IN}, {"SPILL", MIR_SPILL},
    {"RELOAD", MIR_RELOAD}, {"FRAME_ADDRESS", MIR_FRAME_ADDRESS},
    {"SYMBOL_ADDRESS", MIR_SYMBOL_ADDRESS}, {"ASM", MIR_INLINE_ASM}, {"CALL", MIR_CALL},
    {"RETURN", MIR_RETURN}, {"WAIT_FOR", MIR_WAIT_FOR}, {"SCHED_BARRIER", MIR_SCHED_BARRIER}, {"SCHED_GROUP_BARRIER", MIR_SCHED_GROUP},
    {"ASYNC_MARK", MIR_ASYNC_MARK}, {"ASYNC_WAIT", MIR_ASYNC_WAIT}, {""}};

// LLVM's names for them from gfx10 on.
const NamedValue mir_renamed_rows[] = {{"V_ADD_NC_U16", V_ADD_U16}, {"V_SUB_NC_U16", V_SUB_U16}, {""}};

const NamedValue mir_llvm_flags[] = {
    {"nnan", MIR_NO_NANS}, {"ninf", MIR_NO_INFS}, {"nsz", MIR_NO_SIGNED_ZEROS}, {""}};

const NamedValue mir_own_flags[] = {
    {"early-clobber", MIR_EARLY_CLOBBER}, {"volatile", MIR_VOLATILE}, {"invariant", MIR_INVARIANT},
    {"may-raise", MIR_MAY_RAISE}, {"glued", MIR_GLUED}, {"from-asm", MIR_FROM_ASM},
    {"block-end", MIR_BLOCK_END}, {"orders-only-lds", MIR_ORDERS_ONLY_LDS}, {"async", MIR_ASYNC},
    {""}};

const NamedValue mir_unit_flags[] = {
    {"lane-mask", UNIT_LANE_MASK}, {"variable", UNIT_VARIABLE}, {"half", UNIT_HALF},
    {"ballot", UNIT_BALLOT}, {""}};

const NamedValue mir_relocation_names[] = {
    {"amdgpu-rel32-lo", RELOCATION_REL32_LO}, {"amdgpu-rel32-hi", RELOCATION_REL32_HI},
    {"amdgpu-gotprel32-lo", RELOCATION_GOTPCREL32_LO},
    {"amdgpu-gotprel32-hi", RELOCATION_GOTPCREL32_HI}, {"amdgpu-abs32-lo", RELOCATION_ABS32_LO},
    {"amdgpu-abs32-hi", RELOCATION_ABS32_HI}, {""}};
// clang-format on

MirShape mir_shape(const MirInst *inst) {
    MirShape shape = {inst->opcode, inst->form, 0,
                      inst->fields.flags & (FIELD_OFFEN | FIELD_IDXEN)};
    shape.returns = inst->def_count && mir_defs(inst)[0].kind;
    shape.vgpr_result = shape.returns && mir_defs(inst)[0].bank == BANK_VGPR;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (i >= inst->src_count || !mir_srcs(inst)[i].kind)
            shape.absent |= (uint8_t)(1 << i);
    for (unsigned i = 0; i < 2; i++)
        shape.factor_bits[i] = (uint8_t)matrix_format_bits(matrix_format(inst->fields.control, i));
    if (mir_format(inst) == FORMAT_IMAGE && inst->src_count > IMAGE_SRC_DATA) {
        shape.image_dwords[0] =
            (shape.returns ? mir_defs(inst)[0] : mir_srcs(inst)[IMAGE_SRC_DATA]).size;
        shape.image_dwords[1] = mir_srcs(inst)[IMAGE_SRC_ADDRESS].size;
    }
    return shape;
}

static bool is_true16(const Target *target, const IsaInfo *info) {
    return (info->traits & TRAIT_TRUE16) && target_has(target, FEATURE_REAL_TRUE16);
}

bool mir_spells_half(const Target *target, unsigned opcode, IsaType type) {
    return opcode < ISA_OPCODE_COUNT && is_true16(target, &isa_table[opcode]) &&
           isa_type_is_16_bit(type);
}

static const char *form_suffix(MirShape shape) {
    static const char suffixes[][10] = {"_e32",     "_e64",      "_sdwa", "_dpp", "_dpp8",
                                        "_e64_dpp", "_e64_dpp8", "_e32",  "_e32"};
    const IsaInfo *info = &isa_table[shape.opcode];
    if (info->format == FORMAT_VOPC && shape.form == FORM_DPP16)
        return "_e32_dpp";
    if (info->format <= FORMAT_VOPC)
        return info->traits & TRAIT_NO_E64 ? "" : suffixes[shape.form];
    if (shape.form != FORM_PLAIN)
        return suffixes[shape.form];
    if (info->format == FORMAT_VOP3)
        return shape.opcode == V_READLANE_B32 || shape.opcode == V_WRITELANE_B32 ? "" : "_e64";
    if (is_mfma_row(info))
        return shape.vgpr_result && !(info->flags & ISA_TIED) ? "_vgprcd_e64" : "_e64";
    return info->traits & (TRAIT_MODS | TRAIT_WMMA) ? "" : "_e64";
}

static const char *addressing_suffix(MirShape shape) {
    static const char buffers[][8] = {"_OFFSET", "_OFFEN", "_IDXEN", "_BOTHEN"};
    bool vaddr = !(shape.absent & 1), saddr = !(shape.absent & 4);
    if (!isa_source_count(shape.opcode))
        return "";
    switch (isa_table[shape.opcode].format) {
    case FORMAT_SMEM: return shape.absent & 2 ? "_IMM" : "_SGPR_IMM";
    case FORMAT_GLOBAL: return saddr ? "_SADDR" : "";
    case FORMAT_SCRATCH: return saddr ? (vaddr ? "_SVS" : "_SADDR") : vaddr ? "" : "_ST";
    case FORMAT_MUBUF: return buffers[shape.flags];
    case FORMAT_TENSOR: return saddr ? "" : "_D2";
    default: return "";
    }
}

static bool has_generation_suffix(const Target *target, IsaOpcode opcode) {
    return target->generation >= GEN_GFX12 &&
           (opcode == V_CVT_F32_FP8_GFX12 || opcode == V_CVT_F32_BF8_GFX12 ||
            opcode == V_CVT_SR_FP8_F32 || opcode == V_CVT_SR_BF8_F32);
}

// With a clamp, which the table doesn't allow, these take a third format.
static bool has_e5m3_form(const Target *target, IsaOpcode opcode) {
    return target->generation == GEN_GFX1250 &&
           (opcode == V_CVT_F32_FP8_GFX12 || opcode == V_CVT_SR_FP8_F32);
}

void mir_print_opcode(Buffer *out, const Target *target, MirShape shape) {
    if (shape.opcode >= ISA_OPCODE_COUNT) {
        const char *name = named_value_name(mir_pseudo_names, shape.opcode);
        buffer_text(out, name ? name : "UNKNOWN");
        return;
    }
    const IsaInfo *info = &isa_table[shape.opcode];
    const char *renamed =
        target->generation >= GEN_GFX10 ? named_value_name(mir_renamed_rows, shape.opcode) : NULL;
    buffer_string(out, renamed ? string_from(renamed) : isa_plain_name(shape.opcode));
    buffer_text(out, info->traits & TRAIT_GFX9_NAME ? "_gfx9" : "");
    if (info->format == FORMAT_IMAGE)
        buffer_format(out, "_V%u_V%u%s", shape.image_dwords[0], shape.image_dwords[1],
                      target->generation == GEN_GFX10   ? "_gfx10"
                      : target->generation == GEN_GFX11 ? "_gfx11"
                                                        : "");
    if (!is_valu_row(info)) {
        buffer_text(out, addressing_suffix(shape));
        buffer_text(out, is_atomic_row(info) && shape.returns ? "_RTN" : "");
        return;
    }
    if ((shape.opcode == V_MAD_U64_U32 || shape.opcode == V_MAD_I64_I32) &&
        target_has(target, FEATURE_MAD_U64_FORWARDING_BUG))
        buffer_text(out, "_gfx11");
    if ((info->traits & TRAIT_TRUE16) && target_has(target, FEATURE_TRUE16_ENCODING))
        buffer_text(out, is_true16(target, info) ? "_t16" : "_fake16");
    else if (shape.opcode == V_ALIGNBIT_B32 || shape.opcode == V_ALIGNBYTE_B32)
        buffer_text(out, "_opsel");
    buffer_text(out, lacks_mask_def(target, info) ? "_nosdst" : "");
    if (info->traits & TRAIT_FORMATS)
        buffer_format(out, "_f%u_f%u", shape.factor_bits[0], shape.factor_bits[1]);
    if ((info->traits & TRAIT_WMMA) && !target_has_gfx12_matrices(target))
        buffer_format(out, "_threeaddr_w%u", target->wave_size);
    else if (info->traits & TRAIT_WMMA)
        buffer_format(out, "_w%u_%s", target->wave_size,
                      info->flags & ISA_TIED ? "twoaddr" : "threeaddr");
    if (has_generation_suffix(target, shape.opcode))
        buffer_text(out, has_e5m3_form(target, shape.opcode)  ? "_gfx1250"
                         : writes_numbered_byte(shape.opcode) ? "_gfx12"
                                                              : "_OP_SEL");
    buffer_text(out, form_suffix(shape));
}

static void add(MirItems *items, ItemKind kind, unsigned index) {
    items->items[items->count++] = (MirItem){(uint8_t)kind, (uint8_t)index};
}

static void add_if(MirItems *items, bool wanted, ItemKind kind) {
    if (wanted)
        add(items, kind, 0);
}

static void add_control(MirItems *items, unsigned shift, unsigned width) {
    items->items[items->count++] = (MirItem){ITEM_CONTROL, (uint8_t)shift, (uint8_t)width};
}

static void add_lane_controls(MirItems *items, const IsaInfo *info, IsaForm form) {
    if (form == FORM_SDWA) {
        if (info->format != FORMAT_VOPC) {
            add_control(items, SDWA_DST_SHIFT, 8);
            add_control(items, SDWA_UNUSED_SHIFT, 8);
        }
        add_control(items, SDWA_SRC0_SHIFT, 8);
        if (info->srcs[1])
            add_control(items, SDWA_SRC1_SHIFT, 8);
    } else if (is_dpp16(form)) {
        add_control(items, 0, 11);
        add_control(items, DPP_ROW_MASK_SHIFT, 4);
        add_control(items, DPP_BANK_MASK_SHIFT, 4);
        add_control(items, 11, 1);
    } else if (is_dpp8(form)) {
        add_control(items, 0, 24);
        add_control(items, 24, 1);
    } else if ((info->traits & TRAIT_SWAPS) && form == FORM_E64) {
        add_control(items, 0, 1);
        add_control(items, 1, 1);
    } else if (info->format == FORMAT_VOP3 || form == FORM_E64) {
        if (info->traits & (TRAIT_LANE_CONTROLS | TRAIT_BYTE_SEL | TRAIT_SCALE_SEL))
            add_control(items, 0, info->traits & TRAIT_SCALE_SEL ? 4 : 2);
    }
}

static void add_mfma_items(MirItems *items, const IsaInfo *info) {
    for (unsigned i = 0; i < 3; i++)
        add(items, ITEM_SOURCE, i);
    add_control(items, MFMA_CBSZ_SHIFT, 8);
    if (!(info->traits & TRAIT_FORMATS))
        add_control(items, MFMA_ABID_SHIFT, 8);
    if (!(info->flags & ISA_TIED))
        add_control(items, MFMA_BLGP_SHIFT, 8);
    for (unsigned i = 3; i < items->source_count; i++)
        add(items, ITEM_SOURCE, i);
    for (unsigned i = 3; i < items->source_count && is_scaled_row(info); i++)
        add(items, ITEM_MODIFIERS, i);
}

// From gfx12 on.
static void add_wmma_items(MirItems *items, const Target *target, IsaOpcode opcode) {
    const IsaInfo *info = &isa_table[opcode];
    bool is_sparse = info->flags & ISA_TIED, is_integer = info->flags & ISA_HAS_CLAMP;
    for (unsigned i = 0; i < items->source_count; i++) {
        if (i < 2 ? info->traits & TRAIT_MODS : i == 2 && !is_sparse && !is_integer)
            add(items, ITEM_MODIFIERS, i);
        add(items, ITEM_SOURCE, is_sparse && i >= 2 ? i ^ 1 : i);
    }
    if (is_sparse && isa_last_index_key(target, opcode))
        add_control(items, MATRIX_INDEX_KEY_SHIFT, 2);
    add_if(items, is_integer, ITEM_CLAMP);
    for (const WmmaControl *part = isa_wmma_controls; part->name[0]; part++) {
        bool is_format =
            part->shift == MATRIX_A_FORMAT_SHIFT || part->shift == MATRIX_B_FORMAT_SHIFT;
        if (is_format ? info->traits & TRAIT_FORMATS
            : part->shift >= MATRIX_SCALE_ROW_SHIFT
                ? is_scaled_row(info)
                : part->shift >= MATRIX_REUSE_SHIFT && (info->traits & TRAIT_REUSE))
            add_control(items, part->shift, part->width);
    }
    add_if(items, info->flags & ISA_HAS_NEG_ABS, ITEM_ZERO);
    add_if(items, (info->flags & ISA_HAS_NEG_ABS) && !is_integer, ITEM_ZERO);
}

static void add_vector_sources(MirItems *items, const Target *target, MirShape shape,
                               bool is_long) {
    const IsaInfo *info = &isa_table[shape.opcode];
    bool has_slots = (info->traits & TRAIT_MODS) && (is_long || shape.form == FORM_DPP16);
    // Without true16, LLVM keeps the slots of 16-bit integers only where there is an op_sel.
    if ((info->traits & TRAIT_TRUE16) && !is_true16(target, info) &&
        !(info->flags & ISA_HAS_NEG_ABS))
        has_slots &= (info->traits & TRAIT_OP_SEL) &&
                     (info->format == FORMAT_VOP3 || target->generation >= GEN_GFX10);
    has_slots |= shape.form == FORM_SDWA;
    for (unsigned i = 0; i < 3 && info->srcs[i]; i++) {
        bool is_mask = info->srcs[i] == TYPE_MASK;
        if (is_mask && !is_long) {
            items->source_count = i;
            return;
        }
        bool is_class =
            info->format == FORMAT_VOPC && i && info->srcs[0] != info->srcs[1] &&
            !((info->traits & TRAIT_TRUE16) && target_has(target, FEATURE_TRUE16_ENCODING));
        bool is_old = i >= isa_op_sel_sources(shape.opcode);
        if (has_slots && !is_mask && !is_old && (!is_class || shape.form == FORM_SDWA))
            add(items, ITEM_MODIFIERS, i);
        add(items, ITEM_SOURCE, i);
    }
}

// gfx12's stochastic conversions.
static void add_numbered_byte_items(MirItems *items, const Target *target, IsaOpcode opcode) {
    bool from_half = isa_table[opcode].srcs[0] == TYPE_F16;
    for (unsigned i = 0; i < 2; i++) {
        add(items, ITEM_MODIFIERS, i);
        add(items, ITEM_SOURCE, i);
    }
    add_if(items, has_e5m3_form(target, opcode), ITEM_CLAMP);
    add(items, ITEM_SOURCE, 2);
    add(items, ITEM_RESULT_BYTE, 2);
    add_if(items, from_half, ITEM_ZERO);
}

// LLVM gives them an operand for the half of the register that stays.
static bool names_kept_half(IsaOpcode opcode) {
    return opcode == V_CVT_SCALEF32_F16_FP8 || opcode == V_CVT_SCALEF32_F16_BF8 ||
           opcode == V_CVT_SR_F16_F32 || opcode == V_CVT_SR_BF16_F32;
}

static void add_vector_items(MirItems *items, const Target *target, MirShape shape) {
    const IsaInfo *info = &isa_table[shape.opcode];
    bool is_long = is_long_form(&(IsaInst){shape.opcode, shape.form}),
         is_sdwa = shape.form == FORM_SDWA;
    if (lacks_mask_def(target, info) || (info->format == FORMAT_VOPC && !is_long && !is_sdwa))
        items->def_count = 0;
    else if (info->defs[1] == TYPE_MASK && !is_long)
        items->def_count = 1;
    add_if(items,
           (is_dpp16(shape.form) || is_dpp8(shape.form)) && info->format != FORMAT_VOPC &&
               !(info->flags & ISA_TIED),
           ITEM_OLD);
    add_vector_sources(items, target, shape, is_long);
    bool has_slots =
        items->count && items->items[items->items[0].kind == ITEM_OLD].kind == ITEM_MODIFIERS;
    bool idle_clamp = shape.opcode == V_ALIGNBIT_B32 || shape.opcode == V_ALIGNBYTE_B32 ||
                      (is_long && has_e5m3_form(target, shape.opcode));
    add_if(items, is_sdwa || idle_clamp || (is_long && (info->flags & ISA_HAS_CLAMP)), ITEM_CLAMP);
    add_if(items,
           (info->flags & ISA_HAS_OMOD) && (is_sdwa ? isa_type_is_float(info->defs[0]) : is_long),
           ITEM_OMOD);
    if (info->srcs[3])
        add(items, ITEM_SOURCE, 3);
    add_if(items, names_kept_half(shape.opcode), ITEM_OLD);
    bool is_packed = info->format == FORMAT_VOP3P && has_slots;
    add_if(items,
           is_long && has_slots && ((info->traits & TRAIT_OP_SEL) || is_true16(target, info)),
           ITEM_ZERO);
    add_if(items, is_packed && (info->traits & TRAIT_OP_SEL), ITEM_ZERO);
    for (unsigned i = 0; i < 2; i++)
        add_if(items, is_packed && !(info->traits & TRAIT_MIXED), ITEM_ZERO);
    add_lane_controls(items, info, shape.form);
}

static void add_memory_items(MirItems *items, MirShape shape) {
    const IsaInfo *info = &isa_table[shape.opcode];
    bool is_load = !info->srcs[1] || (info->flags & ISA_TIED);
    const char *order = info->format == FORMAT_SMEM        ? "201"
                        : info->format == FORMAT_MUBUF     ? "1032"
                        : info->format == FORMAT_SCRATCH   ? "102"
                        : has_source_in_result_field(info) ? "120"
                        : info->format == FORMAT_GLOBAL && (is_load || info->flags & ISA_ASYNC)
                            ? "201"
                            : "0123";
    for (; *order; order++) {
        unsigned index = (unsigned)(*order - '0');
        if (info->srcs[index] && !(shape.absent >> index & 1) &&
            !is_implied_source(shape.opcode, index))
            add(items, ITEM_SOURCE, index);
    }
    bool has_address = items->source_count || (info->format == FORMAT_DS && info->defs[0]);
    add_if(items, has_address || info->traits & TRAIT_GWS, ITEM_IMMEDIATE);
    if (info->traits & TRAIT_DS_PAIR)
        add_control(items, 0, 8);
    if (isa_is_typed_buffer_access(shape.opcode))
        add_control(items, 0, 7);
    if (info->format == FORMAT_DS)
        add_if(items, !(info->traits & TRAIT_NO_GDS), ITEM_GDS);
    else
        add_if(items, has_address || shape.opcode == BUFFER_WBL2 || shape.opcode == BUFFER_INV,
               ITEM_CACHE);
    add_if(items, info->format == FORMAT_MUBUF && has_address && !is_atomic_row(info), ITEM_ZERO);
    if (info->flags & ISA_TIED)
        add(items, ITEM_SOURCE, isa_tied_source(shape.opcode));
    if (is_atomic_row(info) && !shape.returns)
        items->def_count = 0;
}

// In the order that LLVM has for gfx10 and gfx11.
static void add_image_items(MirItems *items, IsaOpcode opcode) {
    static const uint8_t order[] = {IMAGE_SRC_DATA, IMAGE_SRC_ADDRESS, IMAGE_SRC_RESOURCE,
                                    IMAGE_SRC_SAMPLER};
    for (unsigned i = 0; i < COUNT_OF(order); i++)
        if (isa_table[opcode].srcs[order[i]])
            add(items, ITEM_SOURCE, order[i]);
    add_control(items, 0, 4);
    add_control(items, IMAGE_DIMENSION_SHIFT, 3);
    add_control(items, IMAGE_UNNORMALIZED_SHIFT, 1);
    add(items, ITEM_CACHE, 0);
    add_control(items, 0, 0); // r128, which must be 0 as tfe and lwe must
    add_control(items, IMAGE_NARROW_SHIFT, 1);
    add_control(items, 0, 0);
    add_control(items, 0, 0);
    if (opcode != IMAGE_GET_RESINFO)
        add_control(items, IMAGE_HALVES_SHIFT, 1);
}

MirItems mir_items(const Target *target, MirShape shape) {
    const IsaInfo *info = &isa_table[shape.opcode];
    MirItems items = {.def_count = !!info->defs[0] + !!info->defs[1],
                      .source_count = isa_source_count(shape.opcode)};
    if (is_mfma_row(info)) {
        add_mfma_items(&items, info);
    } else if ((info->traits & TRAIT_WMMA) && target_has_gfx12_matrices(target)) {
        add_wmma_items(&items, target, shape.opcode);
    } else if (writes_numbered_byte(shape.opcode) && target_has_gfx12_matrices(target) &&
               shape.form == FORM_PLAIN) {
        add_numbered_byte_items(&items, target, shape.opcode);
    } else if (is_valu_row(info)) {
        add_vector_items(&items, target, shape);
    } else if (info->format == FORMAT_IMAGE) {
        add_image_items(&items, shape.opcode);
    } else if (info->format > FORMAT_SOPP) {
        add_memory_items(&items, shape);
    } else {
        for (unsigned i = 0; i < items.source_count; i++)
            add(&items, ITEM_SOURCE, i);
        add_if(&items,
               (info->format == FORMAT_SOPK || info->format == FORMAT_SOPP) &&
                   !(info->traits & TRAIT_NO_IMMEDIATE),
               info->flags & ISA_BRANCH ? ITEM_BLOCK : ITEM_IMMEDIATE);
    }
    return items;
}

void mir_print_fixed_operands(Buffer *out, unsigned opcode) {
    const IsaInfo *info = &isa_table[opcode];
    bool is_vector =
        info->format > FORMAT_SMEM && opcode != V_READLANE_B32 && opcode != V_WRITELANE_B32;
    bool writes_mode = opcode == S_SETREG_B32 || opcode == S_SETREG_IMM32_B32 ||
                       opcode == S_DENORM_MODE || opcode == S_ROUND_MODE ||
                       opcode == S_SET_VGPR_MSB;
    buffer_text(out, info->flags & ISA_WRITES_EXEC ? ", implicit-def $exec" : "");
    buffer_text(out, info->flags & ISA_WRITES_SCC ? ", implicit-def $scc" : "");
    buffer_text(out, writes_mode ? ", implicit-def $mode" : "");
    buffer_text(out, info->flags & ISA_READS_SCC ? ", implicit $scc" : "");
    buffer_text(out, info->traits & TRAIT_MODE ? ", implicit $mode" : "");
    buffer_text(out, info->flags & ISA_READS_VCC ? ", implicit $vcc" : "");
    buffer_text(out, info->flags & ISA_READS_M0 ? ", implicit $m0" : "");
    buffer_text(out, is_vector || (info->flags & ISA_READS_EXEC) ? ", implicit $exec" : "");
    buffer_text(out, info->format == FORMAT_FLAT || info->format == FORMAT_SCRATCH
                         ? ", implicit $flat_scr"
                         : "");
}
