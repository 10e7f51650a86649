// Whether an instruction can be encoded, and means on the hardware what its fields say.
#include "isa/table/operands.h"
#include "base/bits.h"
#include "isa/check/checker.h"
#include "isa/codec/image.h"
#include "isa/codec/layout.h"
#include "isa/codec/tensor.h"

// What an operand may be.
enum {
    TAKES_SGPR = 1,
    TAKES_VGPR = 2,
    TAKES_AGPR = 4,
    TAKES_INLINE = 8,
    TAKES_LITERAL = 16,
    TAKES_NONE = 32,
    TAKES_CONSTANT = TAKES_INLINE | TAKES_LITERAL
};

static unsigned memory_data(const Checker *checker) {
    return TAKES_VGPR | (target_has(checker->target, FEATURE_UNIFIED_AGPRS) ? TAKES_AGPR : 0);
}

// llvm-mc 22 refuses these with an AGPR result, or drops their sc1.
static bool returns_only_to_vgprs(IsaOpcode opcode) {
    return opcode == GLOBAL_ATOMIC_ADD_F32 || opcode == GLOBAL_ATOMIC_PK_ADD_F16 ||
           opcode == GLOBAL_ATOMIC_ADD_F64 || opcode == GLOBAL_ATOMIC_MIN_F64 ||
           opcode == GLOBAL_ATOMIC_MAX_F64 || opcode == FLAT_ATOMIC_ADD_F64 ||
           opcode == FLAT_ATOMIC_MIN_F64 || opcode == FLAT_ATOMIC_MAX_F64;
}

// gfx908's float additions in memory.
static bool cannot_return(const Checker *checker) {
    return is_atomic_row(checker->info) &&
           isa_cell(checker->target, checker->inst->opcode) >> CELL_SUBSET_SHIFT == SUBSET_GFX908;
}

static unsigned def_choices(const Checker *checker, unsigned index) {
    const IsaInfo *info = checker->info;
    IsaOpcode opcode = checker->inst->opcode;
    unsigned optional = is_atomic_row(info) ? TAKES_NONE : 0;
    if (!info->defs[index] || lacks_mask_def(checker->target, info) || cannot_return(checker) ||
        (checker->inst->fields.flags & FIELD_LDS))
        return TAKES_NONE;
    if (info->format <= FORMAT_SMEM || info->defs[index] == TYPE_MASK ||
        (info->flags & ISA_SCALAR_RESULT))
        return TAKES_SGPR | optional;
    if (opcode == V_ACCVGPR_WRITE_B32 || opcode == V_ACCVGPR_MOV_B32)
        return TAKES_AGPR;
    if (is_mfma_row(info))
        return TAKES_AGPR | (target_has(checker->target, FEATURE_UNIFIED_AGPRS) ? TAKES_VGPR : 0);
    return optional |
           (is_valu_row(info) || returns_only_to_vgprs(opcode) ? TAKES_VGPR : memory_data(checker));
}

static unsigned matrix_source_choices(const Checker *checker, unsigned index) {
    if (index < 2)
        return TAKES_VGPR | (is_mfma_row(checker->info) ? TAKES_AGPR : 0);
    if (index > 2) // a scale
        return TAKES_VGPR | (is_mfma_row(checker->info) ? 0 : TAKES_SGPR | TAKES_INLINE);
    if (checker->info->flags & ISA_TIED) // the indices of a sparse matrix
        return TAKES_VGPR;
    if (checker->target->generation == GEN_GFX9) // gfx908 gets a constant wrong
        return TAKES_AGPR;
    return TAKES_INLINE | (is_agpr(checker->inst->defs[0]) ? TAKES_AGPR : TAKES_VGPR);
}

static unsigned first_scalar_dpp_source(const Checker *checker) {
    return checker->target->generation >= GEN_GFX12 && is_long_form(checker->inst) &&
                   checker->info->format != FORMAT_VOP3P
               ? 1
               : 2;
}

static unsigned vector_source_choices(const Checker *checker, unsigned index) {
    const IsaInst *inst = checker->inst;
    const IsaInfo *info = checker->info;
    if (info->srcs[index] == TYPE_MASK)
        return TAKES_SGPR;
    if (info->flags & ISA_MATRIX)
        return matrix_source_choices(checker, index);
    if (inst->opcode == V_ACCVGPR_READ_B32 || inst->opcode == V_ACCVGPR_MOV_B32)
        return TAKES_AGPR;
    if (inst->opcode == V_ACCVGPR_WRITE_B32 && checker->target->generation == GEN_GFX9)
        return TAKES_VGPR | TAKES_INLINE;
    if ((index == 0 && (info->traits & TRAIT_REGISTER_SRC0)) || info->srcs[index] >= TYPE_B96)
        return TAKES_VGPR;
    if (inst->opcode == V_PK_FMAC_F16) // generations differ on which halves a constant fills
        return TAKES_VGPR | (index ? 0 : TAKES_SGPR);
    if (inst->form == FORM_SDWA)
        return TAKES_VGPR | TAKES_SGPR | TAKES_INLINE;
    if (is_dpp16(inst->form) || is_dpp8(inst->form))
        return TAKES_VGPR |
               (index >= first_scalar_dpp_source(checker) ? TAKES_SGPR | TAKES_INLINE : 0);
    if (!is_long_form(inst))
        return index ? TAKES_VGPR : TAKES_VGPR | TAKES_SGPR | TAKES_CONSTANT;
    bool is_scalar = info->traits & (index ? TRAIT_SCALAR_SRC1 : TRAIT_SCALAR_SRC0);
    bool is_lane =
        index == 1 && (inst->opcode == V_READLANE_B32 || inst->opcode == V_WRITELANE_B32);
    bool literal = target_has(checker->target, FEATURE_VOP3_LITERAL) && !is_lane &&
                   !(info->traits & TRAIT_MIXED);
    return TAKES_SGPR | TAKES_INLINE | (is_scalar ? 0 : TAKES_VGPR) | (literal ? TAKES_LITERAL : 0);
}

static unsigned memory_source_choices(const Checker *checker, unsigned index) {
    IsaFormat format = checker->info->format;
    if (format == FORMAT_SMEM)
        return TAKES_SGPR | (index == 1 ? TAKES_NONE : 0);
    if (format == FORMAT_TENSOR)
        return index < TENSOR_SHORT_GROUPS || checker->inst->srcs[TENSOR_SHORT_GROUPS].kind
                   ? TAKES_SGPR
                   : TAKES_NONE;
    if (index == 0 && !isa_source_dwords(checker->target, checker->inst, 0))
        return TAKES_NONE;
    if (index == 0)
        return TAKES_VGPR | (format == FORMAT_SCRATCH ? TAKES_NONE : 0);
    if (index == 1 || format == FORMAT_DS)
        return memory_data(checker);
    if (format != FORMAT_MUBUF)
        return TAKES_SGPR | TAKES_NONE;
    return TAKES_SGPR | (index == 2 && checker->target->generation < GEN_GFX12 ? TAKES_INLINE : 0);
}

static unsigned source_choices(const Checker *checker, unsigned index) {
    const IsaInfo *info = checker->info;
    if (index == 2 && has_flat_base(checker->inst) && checker->target->generation == GEN_GFX1250)
        return TAKES_SGPR;
    if (!info->srcs[index])
        return TAKES_NONE;
    if (is_k_source(info, index) || is_immediate_source(checker->inst->opcode, index))
        return TAKES_CONSTANT;
    if (is_valu_row(info))
        return vector_source_choices(checker, index);
    if (info->format > FORMAT_SOPP)
        return memory_source_choices(checker, index);
    bool register_only = info->format == FORMAT_SOPK || (info->traits & TRAIT_REGISTER_SRC0);
    return TAKES_SGPR | (register_only ? 0 : TAKES_CONSTANT);
}

static const char *check_scalar_register(const Target *target, IsaOperand operand) {
    unsigned reg = operand.reg, last = reg + operand.size - 1;
    if (!isa_scalar_exists(target, reg))
        return "this processor has no such register";
    if (reg == REG_NULL || reg >= REG_READ_ONLY)
        return operand.size <= 2 ? NULL : "a special register is too small for this operand";
    unsigned end = reg < REG_VCC                      ? target->processor->sgprs
                   : reg >= REG_TTMP0 && reg < REG_M0 ? REG_M0
                   : reg == REG_M0                    ? REG_M0 + 1u
                                                      : (reg | 1) + 1;
    if (reg >= REG_TTMP0 && operand.size == 3)
        return "there is no tuple of three of these registers";
    if (last >= end)
        return "a register tuple runs past the last register";
    return reg % (operand.size > 2 ? 4 : operand.size) ? "an SGPR tuple is not aligned" : NULL;
}

static const char *check_register(const Target *target, IsaOperand operand, unsigned choices,
                                  unsigned size) {
    unsigned bank = is_agpr(operand) ? TAKES_AGPR : is_vgpr(operand) ? TAKES_VGPR : TAKES_SGPR;
    if (!(choices & bank))
        return bank == TAKES_AGPR   ? "an operand cannot be an AGPR"
               : bank == TAKES_VGPR ? "an operand cannot be a VGPR"
                                    : "an operand cannot be a scalar register";
    if (operand.size != size)
        return "a register has the wrong size for its operand";
    if (bank == TAKES_SGPR)
        return check_scalar_register(target, operand);
    unsigned number = operand.reg - (bank == TAKES_AGPR ? REG_AGPR0 : REG_VGPR0);
    if (number + size > (target_has(target, FEATURE_HIGH_VGPRS) ? REG_AGPR0 - REG_VGPR0 : 256))
        return "a register tuple runs past the last register";
    if (size > 1 && number % 2 && target_has(target, FEATURE_ALIGNED_TUPLES))
        return "a vector register tuple must start at an even register";
    return NULL;
}

static const char *check_constant(const Checker *checker, unsigned index, unsigned choices) {
    IsaOperand operand = checker->inst->srcs[index];
    if (!(choices & TAKES_CONSTANT))
        return "an operand cannot be a constant";
    if (is_immediate_source(checker->inst->opcode, index))
        return operand.constant < (checker->info->format == FORMAT_SOPC ? 16u : CODE_LITERAL)
                   ? NULL
                   : "the immediate is out of range";
    IsaType type = isa_constant_type(checker->target, checker->inst, index);
    if (type == TYPE_V2F32 && operand.constant >> 32 &&
        (int64_t)operand.constant != (int32_t)operand.constant)
        return "a constant fills only the low dword of a packed operand";
    unsigned code = isa_constant_code(checker->target, checker->inst, index);
    if (code == CODE_LAST_FLOAT && isa_type_is_16_bit(type) && (checker->info->flags & ISA_MATRIX))
        return "an operand cannot be a literal";
    if (code != CODE_LITERAL)
        return NULL;
    // The hardware has these, but assembly cannot spell them.
    if (operand.modifiers & (type == TYPE_F64                  ? MOD_NEG | MOD_ABS
                             : operand.modifiers & MOD_LITERAL ? MOD_ABS
                                                               : 0))
        return "a modifier must be folded into this literal";
    if (!(choices & TAKES_LITERAL))
        return "an operand cannot be a literal";
    if (isa_takes_literal64(checker->target, checker->inst, index))
        return NULL;
    if (target_has(checker->target, FEATURE_LITERAL64) && (type == TYPE_F64 || type == TYPE_I64) &&
        ((operand.modifiers & MOD_LITERAL) ||
         !isa_fits_literal(checker->target, type, operand.constant)))
        return "a 64-bit constant does not fit this form's literal";
    bool wide = type == TYPE_F64 || (type == TYPE_I64 && !(operand.modifiers & MOD_LITERAL));
    if (wide && isa_literal_value(checker->info, type, isa_literal_dword(type, operand.constant)) !=
                    operand.constant)
        return "a 64-bit constant does not fit a literal";
    return NULL;
}

static const char *check_operand(const Checker *checker, IsaOperand operand, unsigned choices,
                                 unsigned size) {
    if (operand.kind == ISA_NONE)
        return choices & TAKES_NONE ? NULL : "an operand is missing";
    if (choices == TAKES_NONE)
        return "an operand is too many";
    if (operand.kind == ISA_CONSTANT)
        return "a result must be a register";
    // Fields of seven bits hold only the registers that can be written.
    if (is_scalar_register(operand) && operand.reg >= REG_READ_ONLY && !(choices & TAKES_INLINE))
        return "an operand cannot be this special register";
    return check_register(checker->target, operand, choices, size);
}

static bool may_be_high(const Checker *checker, IsaOperand operand, IsaType type) {
    const IsaInfo *info = checker->info;
    const IsaInst *inst = checker->inst;
    if (names_half(checker->target, info, type) && target_has(checker->target, FEATURE_REAL_TRUE16))
        return is_vgpr(operand) ||
               (is_long_form(inst) && inst->opcode != V_CNDMASK_B16 && inst->opcode != V_FMAC_F16);
    if (!(info->traits & TRAIT_OP_SEL) || !is_long_form(inst))
        return false;
    if (info->traits & TRAIT_PICKS_PARTS)
        return type != TYPE_V2F32;
    if (info->format < FORMAT_VOP3 && !(isa_cell(checker->target, inst->opcode) & CELL_LONG))
        return false;
    return isa_type_is_16_bit(type);
}

// An integer dot product or matrix multiply takes neg_lo to say that a factor is signed.
static unsigned matrix_modifiers(const IsaInfo *info, unsigned index) {
    if (index > 2)
        return is_mfma_row(info) ? MOD_HIGH : 0;
    if (!(info->flags & ISA_HAS_NEG_ABS))
        return 0;
    if (info->flags & ISA_HAS_CLAMP)
        return index < 2 ? MOD_NEG : 0;
    if (index < 2 && info == &isa_table[V_WMMA_F32_16X16X4_F32])
        return MOD_NEG;
    if (index < 2 ? !(info->traits & TRAIT_MODS) : info->flags & ISA_TIED)
        return 0;
    return MOD_NEG | MOD_NEG_HI | (index == 2 && (info->traits & TRAIT_OP_SEL) ? MOD_HIGH : 0);
}

static unsigned packed_modifiers(const Checker *checker, unsigned index) {
    const IsaInfo *info = checker->info;
    unsigned allowed = MOD_LITERAL | MOD_OP_SEL_HI;
    if (info->flags & ISA_MATRIX)
        return allowed | matrix_modifiers(info, index);
    if ((info->traits & TRAIT_OP_SEL) && has_op_sel_hi(info, index))
        allowed |= MOD_HIGH;
    if (!(info->flags & ISA_HAS_NEG_ABS))
        return allowed;
    if (info->srcs[0] == TYPE_I32)
        return allowed | (index < 2 ? MOD_NEG : 0);
    return allowed | MOD_NEG | (info->traits & TRAIT_MIXED ? MOD_ABS : MOD_NEG_HI);
}

static unsigned source_modifiers(const Checker *checker, unsigned index) {
    const IsaInst *inst = checker->inst;
    const IsaInfo *info = checker->info;
    IsaType type = info->srcs[index];
    if (!is_valu_row(info))
        return MOD_LITERAL;
    if (info->format == FORMAT_VOP3P)
        return packed_modifiers(checker, index);
    // Outside VOP3P a packed operand is read whole, which is what op_sel_hi says.
    unsigned allowed = MOD_LITERAL | MOD_OP_SEL_HI |
                       (may_be_high(checker, inst->srcs[index], type) ? MOD_HIGH : 0);
    bool is_float =
        isa_type_is_float(type) || (info->srcs[2] == TYPE_MASK && !info->defs[1] && index < 2);
    bool has_bits = is_long_form(inst) || inst->form == FORM_SDWA || inst->form == FORM_DPP16;
    if (is_float && has_bits && (info->flags & ISA_HAS_NEG_ABS))
        allowed |= info->defs[1] ? MOD_NEG : MOD_NEG | MOD_ABS;
    bool extends = !is_float && type != TYPE_MASK && !(info->traits & TRAIT_NO_DST_SEL);
    return allowed | (inst->form == FORM_SDWA && extends ? MOD_SEXT : 0);
}

static const char *check_short_operand(const Checker *checker, IsaOperand operand, IsaType type) {
    if (!is_valu_row(checker->info) || is_long_form(checker->inst) || operand.kind != ISA_REGISTER)
        return NULL;
    bool any_mask = checker->inst->form == FORM_SDWA && checker->info->format == FORMAT_VOPC;
    if (type == TYPE_MASK && operand.reg != REG_VCC && !any_mask)
        return "a 32-bit encoding's lane mask must be vcc";
    if (names_half(checker->target, checker->info, type) &&
        operand.reg >= REG_VGPR0 + CODE_HIGH_HALF)
        return "a 32-bit encoding's 16-bit operands reach only v0 to v127";
    return NULL;
}

// In the fp8 conversions, the op_sel bits of the def and of its old value say which bytes change.
static bool picks_part_of_result(const IsaInfo *info) {
    return info->format == FORMAT_VOP3 && (info->flags & ISA_TIED) && (info->traits & TRAIT_OP_SEL);
}

// The scalar registers that memory instructions and lane reads cannot name.
static bool is_reserved_here(const Checker *checker, IsaOperand operand, bool is_data) {
    IsaFormat format = checker->info->format;
    if (!is_scalar_register(operand) || operand.reg < REG_M0)
        return false;
    if (format == FORMAT_GLOBAL || format == FORMAT_SCRATCH)
        return operand.reg >= REG_NULL && operand.reg <= REG_EXEC + 1;
    if (format == FORMAT_SMEM || format == FORMAT_MUBUF)
        return is_data ? operand.reg != REG_NULL
                       : operand.reg == REG_NULL && (format == FORMAT_SMEM || operand.size > 1);
    return is_data && operand.reg == REG_M0 && (checker->info->flags & ISA_SCALAR_RESULT) &&
           format != FORMAT_VOPC;
}

static const char *check_def(const Checker *checker, unsigned index) {
    IsaOperand def = checker->inst->defs[index];
    IsaType type = checker->info->defs[index];
    TRY(check_operand(checker, def, def_choices(checker, index),
                      checker->info->format == FORMAT_IMAGE
                          ? isa_image_data_dwords(checker->inst)
                          : isa_type_dwords(checker->target, type)));
    bool high = checker->info->format < FORMAT_VOP3P &&
                (may_be_high(checker, def, type) || picks_part_of_result(checker->info));
    if (def.modifiers & ~(high ? MOD_HIGH : 0))
        return "the result cannot have this modifier";
    if (is_reserved_here(checker, def, true))
        return "the result cannot be this special register";
    if ((checker->info->flags & ISA_TRANSCENDENTAL) && def.kind && (def.reg | 1) == REG_EXEC + 1)
        return "a transcendental cannot write exec";
    return check_short_operand(checker, def, type);
}

static const char *check_implied_source(const Checker *checker, unsigned index) {
    IsaInst filled = *checker->inst;
    isa_fill_implied_sources(&filled);
    IsaOperand given = checker->inst->srcs[index], wanted = filled.srcs[index];
    if (given.kind && (given.kind != ISA_REGISTER || given.reg != wanted.reg))
        return "a tied source must be the result's register";
    if (given.kind && isa_type_is_16_bit(checker->info->srcs[index]) &&
        ((given.modifiers ^ wanted.modifiers) & MOD_HIGH))
        return "a tied source must be the result's half";
    bool high =
        isa_type_is_16_bit(checker->info->srcs[index]) ||
        (picks_part_of_result(checker->info) && index < isa_op_sel_sources(checker->inst->opcode));
    return given.modifiers & ~(MOD_OP_SEL_HI | (high ? MOD_HIGH : 0))
               ? "a tied source can have no modifier"
               : NULL;
}

static bool must_be_null(const Checker *checker) {
    IsaOpcode opcode = checker->inst->opcode;
    return checker->target->generation >= GEN_GFX11 &&
           (opcode == S_WAITCNT_VSCNT || opcode == S_WAITCNT_VMCNT || opcode == S_WAITCNT_EXPCNT ||
            opcode == S_WAITCNT_LGKMCNT);
}

static bool lacks_op_sel(const Checker *checker) {
    return checker->target->generation == GEN_GFX942 && checker->info->format == FORMAT_VOP3P &&
           (checker->info->flags & ISA_DOT);
}

static bool names_barrier(IsaOpcode opcode) {
    return opcode == S_BARRIER_SIGNAL || opcode == S_BARRIER_SIGNAL_ISFIRST ||
           opcode == S_GET_BARRIER_STATE || opcode == S_BARRIER_INIT || opcode == S_BARRIER_JOIN ||
           opcode == S_WAKEUP_BARRIER;
}

// What gfx12 and gfx1250 forbid beyond an operand's kind.
static const char *check_gfx12_source(const Checker *checker, unsigned index) {
    IsaOperand source = checker->inst->srcs[index];
    if (names_barrier(checker->inst->opcode) && index == 0 &&
        (source.kind == ISA_REGISTER
             ? source.reg != REG_M0
             : isa_constant_code(checker->target, checker->inst, 0) > CODE_MINUS_16))
        return "a barrier is named by m0 or by a small integer";
    IsaOpcode opcode = checker->inst->opcode;
    if ((opcode == V_PERMLANE16_VAR_B32 || opcode == V_PERMLANEX16_VAR_B32) && index == 1 &&
        !is_vgpr(source))
        return "the lane selects must be a VGPR";
    if (checker->info->format == FORMAT_VOP3P && checker->info->srcs[index] == TYPE_V2F32 &&
        is_scalar_register(source) && (source.modifiers & (MOD_HIGH | MOD_OP_SEL_HI)))
        return "a packed operand reads only the first of its SGPRs";
    return NULL;
}

static const char *check_source(const Checker *checker, unsigned index) {
    if (checker->target->generation >= GEN_GFX12)
        TRY(check_gfx12_source(checker, index));
    if (is_implied_source(checker->inst->opcode, index))
        return check_implied_source(checker, index);
    IsaOperand source = checker->inst->srcs[index];
    unsigned choices = source_choices(checker, index);
    if (source.kind == ISA_CONSTANT)
        TRY(check_constant(checker, index, choices));
    else
        TRY(check_operand(checker, source, choices,
                          isa_source_dwords(checker->target, checker->inst, index)));
    if (is_reserved_here(checker, source, checker->info->format == FORMAT_SMEM && index == 2))
        return "an operand cannot be this special register";
    if (must_be_null(checker) && source.kind && source.reg != REG_NULL)
        return "the register must be null";
    if (source.kind && lacks_op_sel(checker) && has_op_sel_hi(checker->info, index) &&
        (source.modifiers & (MOD_HIGH | MOD_OP_SEL_HI)) != MOD_OP_SEL_HI)
        return "this processor's dot products have no op_sel";
    if (source.kind && (source.modifiers & ~source_modifiers(checker, index)))
        return "an operand cannot have this modifier";
    return check_short_operand(checker, source, checker->info->srcs[index]);
}

// The scalar values that an instruction or a VOPD pair reads.
typedef struct Bus {
    uint32_t values[2 * (ISA_MAX_SRCS + 1)]; // a register or CODE_LITERAL, and its size
    unsigned count;
    uint64_t literal;
    bool has_literal, is_literal64, has_two_literals;
} Bus;

static void bus_add(Bus *bus, unsigned reg, unsigned size) {
    uint32_t value = reg << 8 | size;
    for (unsigned i = 0; i < bus->count; i++)
        if (bus->values[i] == value)
            return;
    bus->values[bus->count++] = value;
}

static void bus_add_sources(Bus *bus, const Target *target, const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        IsaOperand source = inst->srcs[i];
        if (source.kind == ISA_NONE || is_vgpr(source))
            continue;
        bool is_free = source.reg == REG_NULL ||
                       (inst->opcode == V_WRITELANE_B32 && i == 1 && source.reg == REG_M0);
        if (is_scalar_register(source) && !is_free)
            bus_add(bus, source.reg,
                    is_valu_row(info) && !is_long_form(inst) && i == 2 ? 2
                                                                       : source.size); // all of vcc
        if (source.kind != ISA_CONSTANT || isa_constant_code(target, inst, i) != CODE_LITERAL)
            continue;
        bool is_literal64 = isa_is_literal64(target, inst, i);
        uint64_t literal =
            is_literal64 ? source.constant
                         : isa_literal_dword(isa_constant_type(target, inst, i), source.constant);
        bus->has_two_literals |=
            bus->has_literal && (bus->literal != literal || bus->is_literal64 != is_literal64);
        bus->is_literal64 = is_literal64;
        bus->has_literal = true;
        bus->literal = literal;
        bus_add(bus, CODE_LITERAL, isa_type_dwords(target, info->srcs[i]));
    }
    if (info->flags & (ISA_READS_VCC | ISA_READS_M0))
        bus_add(bus, info->flags & ISA_READS_VCC ? REG_VCC : REG_M0,
                info->flags & ISA_READS_VCC ? 2 : 1);
}

// The distinct scalar registers and literals that a vector instruction may read.
static unsigned constant_bus_limit(const Target *target, IsaOpcode opcode) {
    bool shifts_64 = opcode == V_LSHLREV_B64 || opcode == V_LSHRREV_B64 || opcode == V_ASHRREV_I64;
    return shifts_64 ? 1 : target->processor->constant_bus_limit;
}

// At most, for one instruction.
static unsigned bus_reads(const IsaInst *inst) {
    uint32_t flags = isa_table[inst->opcode].flags;
    unsigned count = (flags & (ISA_READS_VCC | ISA_READS_M0)) != 0;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        count += (inst->srcs[i].kind != ISA_NONE) & !is_vgpr(inst->srcs[i]);
    return count;
}

static const char *check_bus(const Checker *checker, unsigned inst_count) {
    if (bus_reads(checker->inst) + (inst_count > 1 ? bus_reads(checker->inst + 1) : 0) <= 1)
        return NULL;
    Bus bus;
    bus.count = 0;
    bus.has_literal = bus.has_two_literals = false;
    for (unsigned i = 0; i < inst_count; i++)
        bus_add_sources(&bus, checker->target, checker->inst + i);
    if (bus.has_two_literals)
        return "an instruction can have only one literal";
    if (is_valu_row(checker->info) &&
        bus.count > constant_bus_limit(checker->target, checker->inst->opcode))
        return "too many scalar operands for the constant bus";
    return NULL;
}

static const char *check_operands(const Checker *checker) {
    const IsaInst *inst = checker->inst;
    if (!isa_available(checker->target, inst->opcode))
        return "this processor has no such instruction";
    if (!isa_has_form(checker->target, inst->opcode, inst->form))
        return "the instruction has no such form on this processor";
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (checker->info->defs[i] || inst->defs[i].kind || inst->defs[i].modifiers)
            TRY(check_def(checker, i));
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (checker->info->srcs[i] || inst->srcs[i].kind || inst->srcs[i].modifiers)
            TRY(check_source(checker, i));
    return NULL;
}

static const char *check_alone(const Target *target, const IsaInst *inst, IsaShapes *accepted) {
    if (inst->opcode >= ISA_OPCODE_COUNT)
        return "this processor has no such instruction";
    Checker checker = {target, inst, &isa_table[inst->opcode]};
    uint64_t shape = accepted ? isa_shape(&checker) : 0;
    uint64_t *place = shape ? &accepted->hashes[(shape >> 40) % COUNT_OF(accepted->hashes)] : NULL;
    if (!place || *place != shape)
        TRY(check_operands(&checker));
    if (place)
        *place = shape;
    return isa_check_fields(&checker);
}

// Each half of a VOPD3 pair is held to the rules of its own long form.
static const char *check_long_pair(const Target *target, const IsaInst pair[2]) {
    Bus bus = {0};
    for (unsigned half = 0; half < 2; half++) {
        IsaInst alone = pair[half];
        if (target->generation != GEN_GFX1250 || !is_long_pair(&alone) ||
            isa_long_pair_number(alone.opcode) == LONG_PAIR_COUNT)
            return "the instruction has no such form on this processor";
        alone.form = isa_table[alone.opcode].format == FORMAT_VOP3 ? FORM_PLAIN : FORM_E64;
        alone.fields.flags = 0;
        TRY(check_alone(target, &alone, NULL));
        bus_add_sources(&bus, target, &alone);
    }
    if (bus.has_literal)
        return "an operand cannot be a literal";
    if (bus.count > target->processor->constant_bus_limit)
        return "too many scalar operands for the constant bus";
    return NULL;
}

const char *isa_check_encoding(const Target *target, const IsaInst *inst, IsaShapes *accepted) {
    if (is_long_pair(inst))
        return check_long_pair(target, inst);
    TRY(check_alone(target, inst, accepted));
    if (inst->form == FORM_DUAL_X) {
        if (inst[1].form != FORM_DUAL_Y)
            return "the first half of a VOPD pair has no second";
        TRY(check_alone(target, inst + 1, accepted));
    }
    Checker checker = {target, inst, &isa_table[inst->opcode]};
    return check_bus(&checker, inst->form == FORM_DUAL_X ? 2 : 1);
}

// Of the processors whose VOPD halves can share a source, llvm-mc 22 knows only gfx1250.
const char *isa_check_among(const Target *target, const IsaInst *inst, IsaShapes *accepted) {
    TRY(isa_check_encoding(target, inst, accepted));
    return isa_check_conflicts(target, inst, target->generation == GEN_GFX1250);
}

const char *isa_check(const Target *target, const IsaInst *inst) {
    return isa_check_among(target, inst, NULL);
}
