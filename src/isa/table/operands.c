// Register numbers, inline constants and literals.
#include "isa/table/operands.h"

#include "base/bits.h"
#include "isa/codec/image.h"

enum { GFX9_FLAT_SCRATCH = 102, GFX9_SPECIALS_END = 106, FLOAT_COUNT = 9 };

unsigned isa_register_code(const Target *target, unsigned reg) {
    if (reg < REG_M0 || reg > REG_XNACK_MASK + 1)
        return (reg >= REG_VGPR0 ? CODE_VGPR0 : 0) | (reg & 255);
    if (reg <= REG_NULL) // gfx11 exchanged the two
        return target->generation >= GEN_GFX11 ? reg ^ 1 : reg;
    return reg >= REG_FLAT_SCRATCH ? reg - REG_FLAT_SCRATCH + GFX9_FLAT_SCRATCH : reg;
}

bool isa_scalar_exists(const Target *target, unsigned reg) {
    if (reg < REG_VCC)
        return reg < target->processor->sgprs;
    if (reg == REG_NULL)
        return target_has(target, FEATURE_NULL_REGISTER);
    if (reg >= REG_FLAT_SCRATCH && reg <= REG_XNACK_MASK + 1)
        return target->generation < GEN_GFX10;
    if (reg == REG_SCRATCH_BASE || reg == REG_SCRATCH_BASE + 1)
        return target_has(target, FEATURE_GLOBAL_SCRATCH);
    if (reg == REG_VCCZ || reg == REG_EXECZ)
        return target->generation < GEN_GFX11;
    return reg <= REG_EXEC + 1 || (reg >= REG_SHARED_BASE && reg <= REG_PRIVATE_LIMIT) ||
           reg == REG_SCC;
}

unsigned isa_scalar_with_code(const Target *target, unsigned code) {
    unsigned reg = code;
    if (target->generation < GEN_GFX10 && code >= GFX9_FLAT_SCRATCH && code < GFX9_SPECIALS_END)
        return code - GFX9_FLAT_SCRATCH + REG_FLAT_SCRATCH;
    if (code == REG_M0 || code == REG_NULL)
        reg = isa_register_code(target, code);
    bool is_constant = code >= CODE_ZERO && code <= CODE_MINUS_16;
    return !is_constant && isa_scalar_exists(target, reg) ? reg : REG_COUNT;
}

static const uint64_t inline_floats[][FLOAT_COUNT] = {
    {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118},
    {0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22},
    {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000,
     0x3e22f983},
    {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000, 0xbff0000000000000,
     0x4000000000000000, 0xc000000000000000, 0x4010000000000000, 0xc010000000000000,
     0x3fc45f306dc9c882}};

// A 16-bit integer operand gets the low bits of the f32, so no float is of use to it.
static const uint64_t *floats_of_type(IsaType type) {
    switch (type) {
    case TYPE_F16:
    case TYPE_V2F16: return inline_floats[0];
    case TYPE_BF16:
    case TYPE_V2BF16: return inline_floats[1];
    case TYPE_I64:
    case TYPE_F64: return inline_floats[3];
    default: return inline_floats[2];
    }
}

// A constant fills only the low dword of a pair of f32s, and each dword of a matrix.
static unsigned constant_width(IsaType type) {
    return isa_type_is_16_bit(type) ? 16 : type == TYPE_I64 || type == TYPE_F64 ? 64 : 32;
}

unsigned isa_inline_code(IsaType type, uint64_t bits) {
    unsigned width = constant_width(type);
    int64_t integer = sign_extend(bits, width);
    if (integer >= -16 && integer <= 64)
        return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_64 - integer);
    const uint64_t *floats = floats_of_type(type);
    bits &= low_mask(width);
    if ((bits & 0x7f) && bits != floats[FLOAT_COUNT - 1]) // the others are powers of two
        return CODE_LITERAL;
    for (unsigned i = 0; i < FLOAT_COUNT; i++)
        if (bits == floats[i])
            return CODE_FIRST_FLOAT + i;
    return CODE_LITERAL;
}

uint64_t isa_inline_value(IsaType type, unsigned code) {
    uint64_t bits = code >= CODE_FIRST_FLOAT ? floats_of_type(type)[code - CODE_FIRST_FLOAT]
                    : code <= CODE_64        ? code - CODE_ZERO
                                             : (uint64_t)CODE_64 - code;
    return type == TYPE_V2F32 ? bits : bits & low_mask(constant_width(type));
}

static IsaType resolve_mask(const Target *target, IsaType type) {
    return type != TYPE_MASK ? type : target->wave_size == 64 ? TYPE_I64 : TYPE_I32;
}

bool isa_is_inline_constant(const Target *target, IsaType type, uint64_t bits) {
    if (type == TYPE_V2F32 && bits >> 32 && (int64_t)bits != (int32_t)bits)
        return false;
    return isa_inline_code(resolve_mask(target, type), bits) != CODE_LITERAL;
}

// gfx1250 gives a bf16 operand a float's f32 bits, whose low half is 0. RDNA 3 puts any inline
// constant in both halves of a dot product's factor.
bool isa_inline_is_unsafe(IsaOpcode opcode, IsaType type, uint64_t bits) {
    bool is_bf16 = type == TYPE_BF16 || type == TYPE_V2BF16;
    bool is_factor =
        (type == TYPE_V2F16 || type == TYPE_V2BF16) && (isa_table[opcode].flags & ISA_DOT);
    if (!is_bf16 && !is_factor)
        return false;
    unsigned code = isa_inline_code(type, bits);
    return code != CODE_LITERAL && (is_factor ? code != CODE_ZERO : code >= CODE_FIRST_FLOAT);
}

bool isa_fits_literal(const Target *target, IsaType type, uint64_t bits) {
    type = resolve_mask(target, type);
    // With 64-bit literals, assembly can't ask for a dword that looks like an inline integer.
    if (type == TYPE_F64 && target_has(target, FEATURE_LITERAL64) && bits >> 32 <= 64)
        return false;
    if (type == TYPE_F64)
        return !(uint32_t)bits;
    return type == TYPE_I64 || type == TYPE_V2F32 ? bits <= INT32_MAX : type <= TYPE_F32;
}

IsaType isa_constant_type(const Target *target, const IsaInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if ((info->traits & TRAIT_MIXED) && (inst->srcs[index].modifiers & MOD_OP_SEL_HI))
        return TYPE_F16;
    if ((info->flags & ISA_MATRIX) && info->srcs[0] == TYPE_F64)
        return TYPE_F64;
    if ((info->traits & TRAIT_WMMA) && index == 2) {
        if (info->flags & ISA_F16_ACCUMULATOR)
            return TYPE_F16;
        return info->flags & ISA_BF16_ACCUMULATOR ? TYPE_BF16 : TYPE_F32;
    }
    return inst->opcode == V_PK_MOV_B32 ? TYPE_V2F32 : resolve_mask(target, info->srcs[index]);
}

unsigned isa_constant_code(const Target *target, const IsaInst *inst, unsigned index) {
    const IsaOperand *operand = &inst->srcs[index];
    if (is_immediate_source(inst->opcode, index))
        return (uint8_t)operand->constant;
    if ((operand->modifiers & MOD_LITERAL) || is_k_source(&isa_table[inst->opcode], index))
        return CODE_LITERAL;
    return isa_inline_code(isa_constant_type(target, inst, index), operand->constant);
}

uint32_t isa_literal_dword(IsaType type, uint64_t bits) {
    return (uint32_t)(type == TYPE_F64 ? bits >> 32 : bits & low_mask(constant_width(type)));
}

uint64_t isa_literal_value(const IsaInfo *info, IsaType type, uint32_t dword) {
    if (type == TYPE_F64)
        return (uint64_t)dword << 32;
    if (type == TYPE_I64 && (info->traits & TRAIT_SIGNED64))
        return (uint64_t)sign_extend(dword, 32);
    return dword & low_mask(constant_width(type));
}

IsaOperand isa_literal_operand(const Target *target, const IsaInst *inst, unsigned index,
                               uint32_t dword) {
    const IsaInfo *info = &isa_table[inst->opcode];
    IsaType type = isa_constant_type(target, inst, index);
    uint64_t bits = isa_literal_value(info, type, dword);
    bool marked = !is_k_source(info, index) && (isa_inline_code(type, bits) != CODE_LITERAL ||
                                                !isa_fits_literal(target, type, bits));
    return (IsaOperand){ISA_CONSTANT, (uint8_t)isa_type_dwords(target, info->srcs[index]),
                        marked ? MOD_LITERAL : 0, 0, bits};
}

bool isa_takes_literal64(const Target *target, const IsaInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    return target_has(target, FEATURE_LITERAL64) && !is_long_form(inst) &&
           (info->srcs[index] == TYPE_I64 || info->srcs[index] == TYPE_F64);
}

bool isa_is_literal64(const Target *target, const IsaInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    IsaOperand operand = inst->srcs[index];
    return isa_takes_literal64(target, inst, index) &&
           (is_k_source(info, index) || (operand.modifiers & MOD_LITERAL) ||
            !isa_fits_literal(target, info->srcs[index], operand.constant));
}

IsaOperand isa_literal64_operand(const Target *target, const IsaInst *inst, unsigned index,
                                 uint64_t bits) {
    const IsaInfo *info = &isa_table[inst->opcode];
    bool marked =
        !is_k_source(info, index) && (isa_inline_code(info->srcs[index], bits) != CODE_LITERAL ||
                                      isa_fits_literal(target, info->srcs[index], bits));
    return (IsaOperand){ISA_CONSTANT, 2, marked ? MOD_LITERAL : 0, 0, bits};
}

unsigned isa_source_dwords(const Target *target, const IsaInst *inst, unsigned index) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->format == FORMAT_IMAGE && index == IMAGE_SRC_ADDRESS)
        return inst->fields.flags & FIELD_SCATTERED ? 1 : isa_image_address_dwords(inst);
    if (info->format == FORMAT_IMAGE && index == IMAGE_SRC_DATA && info->srcs[index])
        return isa_image_data_dwords(inst);
    if (has_flat_base(inst) && (index == 0 || index == 2))
        return index ? 2 : 1;
    if ((info->traits & TRAIT_FORMATS) && index < 2)
        return isa_type_dwords(target, info->srcs[index]) / 8 *
               matrix_format_bits(matrix_format(inst->fields.control, index));
    if (info->srcs[index] != TYPE_ADDRESS)
        return isa_type_dwords(target, info->srcs[index]);
    if (info->format == FORMAT_MUBUF)
        return population(inst->fields.flags & (FIELD_OFFEN | FIELD_IDXEN));
    return inst->srcs[2].kind == ISA_NONE ? 2 : 1;
}

void isa_fill_implied_sources(IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    if (!(info->flags & ISA_TIED))
        return;
    unsigned tied = isa_tied_source(inst->opcode);
    uint8_t modifiers = inst->srcs[tied].modifiers;
    inst->srcs[tied] = inst->defs[0];
    if (!isa_type_is_16_bit(info->srcs[tied]))
        inst->srcs[tied].modifiers = modifiers;
    for (unsigned i = 0; i < 2 && (info->traits & TRAIT_SWAPS); i++)
        inst->srcs[i] = inst->defs[isa_swapped_def(inst->opcode, i)];
}

unsigned isa_last_index_key(const Target *target, IsaOpcode opcode) {
    bool is_wide = target->wave_size == 64;
    if (opcode == V_SWMMAC_I32_16X16X64_IU4)
        return is_wide;
    return is_wide && opcode != V_SWMMAC_I32_16X16X32_IU4 ? 3 : 1;
}

unsigned isa_op_sel_sources(IsaOpcode opcode) {
    // A tied source has an entry too, but for these.
    switch (opcode) {
    case V_CVT_PK_FP8_F32:
    case V_CVT_PK_BF8_F32:
    case V_CVT_SCALEF32_PK_FP8_F16:
    case V_CVT_SCALEF32_PK_BF8_F16:
    case V_CVT_SCALEF32_PK_FP8_BF16:
    case V_CVT_SCALEF32_PK_BF8_BF16: return 2;
    default: break;
    }
    unsigned count = isa_source_count(opcode);
    return count < 3 ? count : 3;
}
