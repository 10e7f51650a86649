// Whether an instruction can be encoded, and means on the hardware what its fields say.
#include "base/bits.h"
#include "isa/image.h"
#include "isa/layout.h"
#include "isa/operands.h"

typedef struct Checker {
    const Target *target;
    const IsaInst *inst;
    const IsaInfo *info;
} Checker;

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

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const char *problem = call;                                                                \
        if (problem)                                                                               \
            return problem;                                                                        \
    } while (0)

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
    // On gfx1250 a tuple may run on into the registers that only s_set_vgpr_msb can name.
    if (number + (target->generation == GEN_GFX1250 ? 1 : size) > 256)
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
           opcode == S_GET_BARRIER_STATE || opcode == S_BARRIER_INIT || opcode == S_WAKEUP_BARRIER;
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

unsigned isa_constant_bus_limit(const Target *target, IsaOpcode opcode) {
    bool shifts_64 = opcode == V_LSHLREV_B64 || opcode == V_LSHRREV_B64 || opcode == V_ASHRREV_I64;
    return shifts_64 ? 1 : target->processor->constant_bus_limit;
}

static const char *check_bus(const Checker *checker, unsigned inst_count) {
    Bus bus;
    bus.count = 0;
    bus.has_literal = bus.has_two_literals = false;
    for (unsigned i = 0; i < inst_count; i++)
        bus_add_sources(&bus, checker->target, checker->inst + i);
    if (bus.has_two_literals)
        return "an instruction can have only one literal";
    if (is_valu_row(checker->info) &&
        bus.count > isa_constant_bus_limit(checker->target, checker->inst->opcode))
        return "too many scalar operands for the constant bus";
    return NULL;
}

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
    // A large MFMA reads its accumulator while it writes its result.
    IsaOperand def = inst->defs[0], accumulator = inst->srcs[2];
    if (is_mfma_row(checker->info) && !(flags & ISA_TIED) && def.size > 4 &&
        accumulator.kind == ISA_REGISTER && def.reg != accumulator.reg &&
        def.reg < accumulator.reg + def.size && accumulator.reg < def.reg + def.size)
        return "the result must not partly overlap the accumulator";
    for (unsigned i = 0; i < 2 && (checker->info->traits & TRAIT_WMMA); i++)
        if (def.reg < inst->srcs[i].reg + inst->srcs[i].size &&
            inst->srcs[i].reg < def.reg + def.size)
            return "the result must not overlap a factor";
    return NULL;
}

// What the field can hold, which is more than isa_offset_fits promises to work.
static bool offset_is_encodable(const Checker *checker, const MemoryLayout *layout) {
    const IsaInfo *info = checker->info;
    IsaFields fields = checker->inst->fields;
    if (info->traits & TRAIT_DS_PAIR)
        return (uint32_t)fields.immediate < 256 && fields.control < 256;
    bool has_offset =
        isa_source_count(checker->inst->opcode) || (info->format == FORMAT_DS && info->defs[0]);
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
        return hint != LAST_HINT || (info->flags & ISA_STORES);
    bool is_system = (inst->fields.cache & CACHE_SCOPE_SYSTEM) == CACHE_SCOPE_SYSTEM;
    return !inst->defs[0].kind ||
           (hint < CASCADE && !(is_system && (hint | CACHE_GLC) == RETURNING_NT));
}

static const char *check_early_scratch(const Target *target, const IsaInst *inst) {
    bool is_rdna1 = target->subsets >> SUBSET_GFX101 & 1;
    if (inst->srcs[0].kind && inst->srcs[2].kind)
        return "a scratch address cannot have both a VGPR and an SGPR on this processor";
    if ((is_rdna1 || target->generation < GEN_GFX10) && !inst->srcs[0].kind && !inst->srcs[2].kind)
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

static const char *check_memory_fields(const Checker *checker) {
    const IsaInst *inst = checker->inst;
    const IsaInfo *info = checker->info;
    if (info->format == FORMAT_IMAGE)
        return isa_check_image(checker->target, inst);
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
                     (layout->gds.width && !(info->traits & TRAIT_NO_GDS) ? FIELD_GDS : 0);
    if (inst->fields.flags & ~flags)
        return "this instruction has no such modifier";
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

static const char *check_fields(const Checker *checker) {
    IsaFields fields = checker->inst->fields;
    IsaFormat format = checker->info->format;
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

// Whether any VGPR will do for each of its 32-bit operands.
static bool is_ordinary_arithmetic(const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    return info->format >= FORMAT_VOP1 && info->format <= FORMAT_VOP3 &&
           !(info->flags & (ISA_TIED | ISA_CROSS_LANE)) &&
           (!(info->flags & ISA_SCALAR_RESULT) || info->format == FORMAT_VOPC) &&
           !(info->traits & (TRAIT_K_SRC0 | TRAIT_K_SRC1 | TRAIT_K_SRC2 | TRAIT_SCALAR_SRC0 |
                             TRAIT_SCALAR_SRC1 | TRAIT_IMMEDIATE_SRC)) &&
           inst->opcode != V_ACCVGPR_MOV_B32;
}

// Most operands are these, and every instruction that is compiled comes this way.
static bool is_plainly_right(IsaOperand operand, IsaType type, bool is_ordinary) {
    if (operand.modifiers || !type)
        return !operand.modifiers && operand.kind == ISA_NONE;
    return is_ordinary && (type == TYPE_I32 || type == TYPE_F32) && operand.kind == ISA_REGISTER &&
           operand.size == 1 && operand.reg - (unsigned)REG_VGPR0 < 256;
}

static const char *check_alone(const Target *target, const IsaInst *inst) {
    if (inst->opcode >= ISA_OPCODE_COUNT || !isa_available(target, inst->opcode))
        return "this processor has no such instruction";
    if (!isa_has_form(target, inst->opcode, inst->form))
        return "the instruction has no such form on this processor";
    Checker checker = {target, inst, &isa_table[inst->opcode]};
    bool is_ordinary = is_ordinary_arithmetic(inst);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (!is_plainly_right(inst->defs[i], checker.info->defs[i], is_ordinary))
            TRY(check_def(&checker, i));
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        if (!is_plainly_right(inst->srcs[i], checker.info->srcs[i], is_ordinary))
            TRY(check_source(&checker, i));
    return check_fields(&checker);
}

static const char *check_pair(const Target *target, const IsaInst *x, const IsaInst *y) {
    if (y->form != FORM_DUAL_Y)
        return "the first half of a VOPD pair has no second";
    TRY(check_alone(target, y));
    if (x->defs[0].reg % 2 == y->defs[0].reg % 2)
        return "one result of a VOPD pair must be even, and the other odd";
    if (target->generation >= GEN_GFX12 && x->opcode == V_MOV_B32 && y->opcode == V_MOV_B32)
        return NULL; // the second move reads through another port
    IsaInst filled[2] = {*x, *y};
    isa_fill_implied_sources(&filled[0]);
    isa_fill_implied_sources(&filled[1]);
    for (unsigned i = 0; i < 3; i++) {
        IsaOperand a = filled[0].srcs[i], b = filled[1].srcs[i];
        if (target->generation == GEN_GFX1250 && a.reg == b.reg)
            continue;
        if (is_vgpr(a) && is_vgpr(b) && (a.reg ^ b.reg) % (i == 2 ? 2 : 4) == 0)
            return "the sources of a VOPD pair must be in different banks";
    }
    return NULL;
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
        TRY(check_alone(target, &alone));
        bus_add_sources(&bus, target, &alone);
    }
    if (bus.has_literal)
        return "an operand cannot be a literal";
    if (bus.count > target->processor->constant_bus_limit)
        return "too many scalar operands for the constant bus";
    IsaOperand x = pair[0].defs[0], y = pair[1].defs[0];
    return x.reg < y.reg + y.size && y.reg < x.reg + x.size
               ? "the results of a VOPD pair must not overlap"
               : NULL;
}

const char *isa_check(const Target *target, const IsaInst *inst) {
    if (is_long_pair(inst))
        return check_long_pair(target, inst);
    TRY(check_alone(target, inst));
    if (inst->form == FORM_DUAL_X)
        TRY(check_pair(target, inst, inst + 1));
    Checker checker = {target, inst, &isa_table[inst->opcode]};
    return check_bus(&checker, inst->form == FORM_DUAL_X ? 2 : 1);
}
