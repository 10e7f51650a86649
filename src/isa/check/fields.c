// Whether an instruction's controls, offset and cache bits are ones that its processor has.
#include "base/bits.h"
#include "isa/check/checker.h"
#include "isa/codec/image.h"
#include "isa/codec/layout.h"
#include "isa/table/operands.h"

static bool dpp_pattern_exists(const Checker *checker, unsigned pattern) {
    bool gfx9 = checker->target->generation < GEN_GFX10;
    if (checker->inst->defs[0].size == 2 && !(checker->info->flags & ISA_SCALAR_RESULT) &&
        (pattern & ~15u) != DPP_ROW_SHARE)
        return false;
    if (checker->inst->srcs[0].size == 2 && (pattern & ~15u) != DPP_ROW_SHARE)
        return false;
    switch (pattern & ~15u) {
    case DPP_ROW_SHL:
    case DPP_ROW_SHR:
    case DPP_ROW_ROR: return pattern & 15;
    case DPP_WAVE_SHL: return gfx9 && pattern % 4 == 0;
    case DPP_ROW_MIRROR: return pattern <= (gfx9 ? DPP_ROW_BCAST31 : DPP_ROW_HALF_MIRROR);
    case DPP_ROW_SHARE: return checker->target->generation != GEN_GFX9;
    case DPP_ROW_XMASK: return !gfx9;
    default: return pattern < DPP_ROW_SHL;
    }
}

static bool sdwa_control_is_valid(const IsaInfo *info, uint32_t control) {
    uint8_t dst = (uint8_t)(control >> SDWA_DST_SHIFT),
            unused = (uint8_t)(control >> SDWA_UNUSED_SHIFT);
    if ((info->traits & TRAIT_NO_DST_SEL) && (dst != SDWA_DWORD || unused))
        return false;
    return dst <= SDWA_DWORD && unused <= SDWA_UNUSED_PRESERVE &&
           (uint8_t)(control >> SDWA_SRC0_SHIFT) <= SDWA_DWORD &&
           control >> SDWA_SRC1_SHIFT <= SDWA_DWORD;
}

// fp4 takes any scale, the others only powers of two; two scales that are not must be alike.
static bool scales_suit_formats(const IsaInfo *info, uint32_t control) {
    unsigned scales[2];
    for (unsigned i = 0; i < 2; i++) {
        scales[i] = control >> (MATRIX_SCALE_FORMAT_SHIFT + 2 * i) & 3;
        bool is_fp4 = !(info->traits & TRAIT_FORMATS) || matrix_format(control, i) == MATRIX_FP4;
        if (scales[i] > (is_fp4 ? SCALE_E4M3 : SCALE_E8M0))
            return false;
    }
    return !scales[0] || !scales[1] || scales[0] == scales[1];
}

static bool matrix_control_is_valid(const Checker *checker, uint32_t control) {
    const IsaInfo *info = checker->info;
    uint32_t known = info->traits & TRAIT_REUSE ? 3u << MATRIX_REUSE_SHIFT : 0;
    if (info->traits & TRAIT_FORMATS) {
        if (matrix_format(control, 0) > MATRIX_FP4 || matrix_format(control, 1) > MATRIX_FP4)
            return false;
        known |= 7u << MATRIX_A_FORMAT_SHIFT | 7u << MATRIX_B_FORMAT_SHIFT;
    } else if (is_mfma_row(info)) {
        known |= 7u << MFMA_CBSZ_SHIFT | 15u << MFMA_ABID_SHIFT |
                 (info->flags & ISA_TIED ? 0 : 7u << MFMA_BLGP_SHIFT);
    } else if (info->flags & ISA_TIED) {
        known |= isa_last_index_key(checker->target, checker->inst->opcode)
                 << MATRIX_INDEX_KEY_SHIFT;
    }
    if (is_scaled_row(info) && !is_mfma_row(info))
        known |= 3u << MATRIX_SCALE_ROW_SHIFT | 15u << MATRIX_SCALE_FORMAT_SHIFT;
    return !(control & ~known) && scales_suit_formats(info, control);
}

static bool control_is_valid(const Checker *checker) {
    uint32_t control = checker->inst->fields.control;
    IsaForm form = checker->inst->form;
    if (form == FORM_SDWA)
        return sdwa_control_is_valid(checker->info, control);
    if (is_dpp8(form))
        return control < 2 * DPP8_FETCH_INACTIVE;
    if (is_dpp16(form)) {
        uint32_t known = DPP_PATTERN_MASK | DPP_BOUND_CTRL | 0xffu << DPP_BANK_MASK_SHIFT |
                         (checker->target->generation >= GEN_GFX10 ? DPP_FETCH_INACTIVE : 0);
        return !(control & ~known) && dpp_pattern_exists(checker, control & DPP_PATTERN_MASK);
    }
    uint32_t traits = checker->info->traits;
    if (checker->info->flags & ISA_MATRIX)
        return matrix_control_is_valid(checker, control);
    return control <= (!is_long_form(checker->inst)                      ? 0u
                       : traits & (TRAIT_LANE_CONTROLS | TRAIT_BYTE_SEL) ? 3u
                       : traits & TRAIT_SCALE_SEL                        ? 15u
                                                                         : 0u);
}

static const char *check_vector_fields(const Checker *checker) {
    const IsaInst *inst = checker->inst;
    uint32_t flags = checker->info->flags;
    bool has_bits =
        is_long_form(inst) || (inst->form == FORM_SDWA && checker->info->format != FORMAT_VOPC);
    if (inst->fields.clamp && !(has_bits && (inst->form == FORM_SDWA || (flags & ISA_HAS_CLAMP))))
        return "this form of the instruction has no clamp";
    bool scales = (flags & ISA_HAS_OMOD) &&
                  (inst->form != FORM_SDWA || isa_type_is_float(checker->info->defs[0]));
    if (inst->fields.omod > (has_bits && scales ? OMOD_DIV2 : OMOD_NONE))
        return "this form of the instruction has no output modifier";
    if (!control_is_valid(checker))
        return "a DPP, SDWA or matrix control is not valid here";
    return NULL;
}

// What the field can hold, which is more than isa_offset_fits promises to work.
static bool offset_is_encodable(const Checker *checker, const MemoryLayout *layout) {
    const IsaInfo *info = checker->info;
    IsaFields fields = checker->inst->fields;
    if (info->traits & TRAIT_DS_PAIR)
        return (uint32_t)fields.immediate < 256 && fields.control < 256;
    bool has_offset = isa_source_count(checker->inst->opcode) || info->traits & TRAIT_GWS ||
                      (info->format == FORMAT_DS && info->defs[0]);
    if (isa_is_typed_buffer_access(checker->inst->opcode))
        fields.control >>= layout->format.width;
    if (fields.control || !has_offset)
        return !fields.control && !fields.immediate;
    bool is_signed = info->format == FORMAT_SCRATCH ||
                     (info->format == FORMAT_FLAT && layout->has_third_dword) ||
                     (info->format == FORMAT_SMEM && info->srcs[0] == TYPE_I64);
    if (is_signed &&
        fields.immediate == sign_extend((uint32_t)fields.immediate, layout->offset.width))
        return true;
    return isa_offset_fits(checker->target, info->format, fields.immediate);
}

static bool adds_register_offset(const IsaInst *inst) {
    IsaFormat format = isa_table[inst->opcode].format;
    return format == FORMAT_SMEM
               ? inst->srcs[0].size == 2
               : inst->srcs[0].kind && (format == FORMAT_SCRATCH || inst->srcs[2].kind);
}

// Those that assembly can spell.
static bool hint_exists(const IsaInst *inst) {
    enum { RETURNING_NT = 3, CASCADE = 4, LAST_HINT = 7 };
    const IsaInfo *info = &isa_table[inst->opcode];
    unsigned hint = inst->fields.cache & CACHE_HINT_MASK;
    if (!is_atomic_row(info))
        return hint != LAST_HINT || stores_to_memory(info);
    bool is_system = (inst->fields.cache & CACHE_SCOPE_SYSTEM) == CACHE_SCOPE_SYSTEM;
    return !inst->defs[0].kind ||
           (hint < CASCADE && !(is_system && (hint | CACHE_GLC) == RETURNING_NT));
}

static const char *check_early_scratch(const Target *target, const IsaInst *inst) {
    bool is_rdna1 = target->subsets >> SUBSET_GFX101 & 1;
    if (inst->srcs[0].kind && inst->srcs[2].kind)
        return "a scratch address cannot have both a VGPR and an SGPR on this processor";
    if (!isa_scratch_needs_no_register(target) && !inst->srcs[0].kind && !inst->srcs[2].kind)
        return "a scratch address needs a register on this processor";
    if (is_rdna1 && inst->fields.immediate < 0 && inst->fields.immediate % 4)
        return "a negative scratch offset must be a multiple of 4 on this processor";
    return NULL;
}

static bool may_load_to_lds(const Checker *checker) {
    const IsaInfo *info = checker->info;
    IsaOpcode opcode = checker->inst->opcode;
    if (opcode == BUFFER_LOAD_DWORDX3 || opcode == BUFFER_LOAD_DWORDX4)
        return isa_available(checker->target, GLOBAL_LOAD_LDS_DWORDX4);
    return !(info->flags & (ISA_STORES | ISA_TIED)) && info->defs[0] == TYPE_I32 &&
           info->format != FORMAT_FLAT && info->srcs[0] && !isa_converts_elements(opcode);
}

static const char *check_tensor_fields(const IsaInst *inst) {
    if (inst->fields.immediate || inst->fields.control || inst->fields.flags)
        return "this instruction has no such modifier";
    unsigned known = CACHE_HINT_MASK | CACHE_SCOPE_SYSTEM | CACHE_NON_VOLATILE;
    return (inst->fields.cache & ~known) || !hint_exists(inst)
               ? "this instruction has no such cache control"
               : NULL;
}

// From gfx90a on, CDNA has no GDS memory.
static bool may_name_gds(const Checker *checker) {
    if (target_has(checker->target, FEATURE_UNIFIED_AGPRS))
        return checker->info->traits & TRAIT_GWS;
    return !(checker->info->traits & TRAIT_NO_GDS);
}

static const char *check_memory_fields(const Checker *checker) {
    const IsaInst *inst = checker->inst;
    const IsaInfo *info = checker->info;
    if (info->format == FORMAT_IMAGE)
        return isa_check_image(checker->target, inst);
    if (info->format == FORMAT_TENSOR)
        return check_tensor_fields(inst);
    const MemoryLayout *layout = layout_of_row(checker->target, inst->opcode);
    if (!offset_is_encodable(checker, layout))
        return "the offset is out of range";
    if (info->format == FORMAT_SCRATCH && !layout->has_vaddr.width)
        TRY(check_early_scratch(checker->target, inst));
    bool accesses = info->flags & (ISA_LOADS | ISA_STORES);
    unsigned cache = layout->glc.width * CACHE_GLC | layout->slc.width * CACHE_SLC |
                     layout->dlc.width * CACHE_DLC | layout->scc.width * CACHE_SCC;
    if (layout->scope.width)
        cache |= CACHE_SCOPE_SYSTEM | layout->non_volatile.width * CACHE_NON_VOLATILE;
    if (!accesses && layout->has_third_dword) // a prefetch, or a cache control
        cache &= info->srcs[0] ? cache : CACHE_SCOPE_SYSTEM;
    else if (!accesses)
        cache &= (inst->opcode == BUFFER_WBL2 || inst->opcode == BUFFER_INV) && layout->scc.width
                     ? CACHE_SC0 | CACHE_SC1
                     : 0;
    if (is_atomic_row(info) && !inst->defs[0].kind)
        cache &= ~(unsigned)CACHE_GLC;
    if (is_atomic_row(info) && info->format == FORMAT_MUBUF &&
        checker->target->generation == GEN_GFX10)
        cache &= ~(unsigned)CACHE_DLC;
    if ((inst->fields.cache & ~cache) || (layout->scope.width && !hint_exists(inst)))
        return "this instruction has no such cache control";
    unsigned flags = (accesses && layout->offen.width ? FIELD_OFFEN | FIELD_IDXEN : 0) |
                     (layout->scaled.width && adds_register_offset(inst) ? FIELD_SCALED : 0) |
                     (layout->lds.width && may_load_to_lds(checker) ? FIELD_LDS : 0) |
                     (layout->gds.width && may_name_gds(checker) ? FIELD_GDS : 0);
    if (inst->fields.flags & ~flags)
        return "this instruction has no such modifier";
    if (info->traits & TRAIT_GWS && !(inst->fields.flags & FIELD_GDS))
        return "global wave sync needs the gds modifier";
    if (info->traits & TRAIT_GWS && inst->srcs[0].kind && inst->srcs[0].reg % 2 &&
        target_has(checker->target, FEATURE_ALIGNED_TUPLES))
        return "the data of global wave sync must be in an even register";
    const IsaOperand data[] = {inst->defs[0], inst->srcs[1], inst->srcs[2]};
    if ((is_agpr(data[0]) || is_agpr(data[1]) || is_agpr(data[2])) &&
        (is_vgpr(data[0]) || is_vgpr(data[1]) || is_vgpr(data[2])))
        return "the data and the result must all be VGPRs, or all AGPRs";
    bool shares_field =
        is_atomic_row(info) && (info->format == FORMAT_MUBUF || info->format == FORMAT_SMEM);
    if (shares_field && data[0].kind &&
        data[0].reg != data[info->format == FORMAT_SMEM ? 2 : 1].reg)
        return "this atomic returns its result in its data's registers";
    return NULL;
}

const char *isa_check_fields(const Checker *checker) {
    IsaFields fields = checker->inst->fields;
    IsaFormat format = checker->info->format;
    if (format >= FORMAT_VOP1 && format <= FORMAT_VOP3 &&
        !memcmp(&fields, &(IsaFields){0}, sizeof fields) &&
        (checker->inst->form <= FORM_E64 || is_dual(checker->inst->form)))
        return NULL;
    bool is_vector = is_valu_row(checker->info), is_memory = !is_vector && format > FORMAT_SOPP;
    bool has_simm16 = (format == FORMAT_SOPK || format == FORMAT_SOPP) &&
                      !(checker->info->traits & TRAIT_NO_IMMEDIATE);
    if ((!is_vector && (fields.clamp || fields.omod)) ||
        (!is_memory && (fields.cache || fields.flags)) ||
        (!is_memory && !has_simm16 && fields.immediate) ||
        (!is_memory && !is_vector && fields.control))
        return "this instruction has no such modifier";
    if (checker->inst->opcode == S_SET_GPR_IDX_MODE && (uint32_t)fields.immediate > 15)
        return "the immediate is out of range";
    if (has_simm16 && (fields.immediate < INT16_MIN || fields.immediate > UINT16_MAX))
        return "the immediate does not fit 16 bits";
    return is_vector   ? check_vector_fields(checker)
           : is_memory ? check_memory_fields(checker)
                       : NULL;
}
