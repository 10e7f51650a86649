// The instruction table as arrays, and the questions that it answers. No array holds a pointer, so
// loading the library touches none of them.
#include "isa/table/table.h"

// The short names that rows use.
// clang-format off
enum {
    NONE = TYPE_NONE, I16 = TYPE_I16, F16 = TYPE_F16, BF16 = TYPE_BF16, V2I16 = TYPE_V2I16,
    V2F16 = TYPE_V2F16, V2BF16 = TYPE_V2BF16, I32 = TYPE_I32, F32 = TYPE_F32, I64 = TYPE_I64,
    F64 = TYPE_F64, V2F32 = TYPE_V2F32, MASK = TYPE_MASK, ADDRESS = TYPE_ADDRESS, B96 = TYPE_B96,
    B128 = TYPE_B128, B256 = TYPE_B256, B512 = TYPE_B512, B1024 = TYPE_B1024,
    B192 = TYPE_B192, WAVE_B64 = TYPE_WAVE_B64, WAVE_B128 = TYPE_WAVE_B128,
    WAVE_B256 = TYPE_WAVE_B256
};

enum {
    READS_SCC = ISA_READS_SCC, WRITES_SCC = ISA_WRITES_SCC, READS_EXEC = ISA_READS_EXEC,
    WRITES_EXEC = ISA_WRITES_EXEC, READS_M0 = ISA_READS_M0, READS_VCC = ISA_READS_VCC,
    LOADS = ISA_LOADS, STORES = ISA_STORES, ATOMIC = LOADS | STORES, BRANCH = ISA_BRANCH,
    EFFECTS = ISA_SIDE_EFFECTS, COMMUTES = ISA_COMMUTATIVE, TIED = ISA_TIED,
    TRANS = ISA_TRANSCENDENTAL, CLAMP = ISA_HAS_CLAMP, OMOD = ISA_HAS_OMOD,
    NEG_ABS = ISA_HAS_NEG_ABS, FLOAT = CLAMP | OMOD | NEG_ABS, CROSS_LANE = ISA_CROSS_LANE,
    SCALAR_RESULT = ISA_SCALAR_RESULT, MATRIX = ISA_MATRIX, DOT = ISA_DOT,
    FLOAT_ATOMIC = ATOMIC | ISA_FLOAT_ATOMIC, PERMLANE = CROSS_LANE | ISA_PERMLANE,
    WAIT = EFFECTS | ISA_WAIT, F16_MATRIX = MATRIX | ISA_F16_ACCUMULATOR,
    BF16_MATRIX = MATRIX | ISA_BF16_ACCUMULATOR, ASYNC = LOADS | STORES | ISA_ASYNC,
    ASYNC_TO_LDS = ASYNC | ISA_TO_LDS
};

enum {
    K_SRC0 = TRAIT_K_SRC0, K_SRC1 = TRAIT_K_SRC1, K_SRC2 = TRAIT_K_SRC2,
    REGISTER_SRC0 = TRAIT_REGISTER_SRC0, SCALAR_SRC0 = TRAIT_SCALAR_SRC0,
    SCALAR_SRC1 = TRAIT_SCALAR_SRC1, IMMEDIATE_SRC = TRAIT_IMMEDIATE_SRC,
    NO_IMMEDIATE = TRAIT_NO_IMMEDIATE, DS_PAIR = TRAIT_DS_PAIR, NO_GDS = TRAIT_NO_GDS,
    MIXED = TRAIT_MIXED, OP_SEL = TRAIT_OP_SEL, NO_E64 = TRAIT_NO_E64,
    NO_E64_SINCE_GFX10 = TRAIT_NO_E64_SINCE_GFX10, SDWA = TRAIT_SDWA, DPP = TRAIT_DPP,
    TRUE16 = TRAIT_TRUE16, MODE = TRAIT_MODE, MODS = TRAIT_MODS, GFX9_NAME = TRAIT_GFX9_NAME,
    SIGNED64 = TRAIT_SIGNED64, LANE_CONTROLS = TRAIT_LANE_CONTROLS, SWAPS = TRAIT_SWAPS,
    NO_DST_SEL = TRAIT_NO_DST_SEL, PICKS_PARTS = TRAIT_PICKS_PARTS, BYTE_SEL = TRAIT_BYTE_SEL,
    SCALE_SEL = TRAIT_SCALE_SEL, WMMA = TRAIT_WMMA, FORMATS = TRAIT_FORMATS, REUSE = TRAIT_REUSE,
    GWS = TRAIT_GWS
};

#define ONLY(subset) subset = SUBSET_##subset << CELL_SUBSET_SHIFT
enum {
    NO = SUBSET_NONE << CELL_SUBSET_SHIFT, LONG = CELL_LONG,
    SCALED = CELL_SCALED, SCALED16 = CELL_SCALED16, TYPED = CELL_TYPED,
    ONLY(MAD_MIX), ONLY(FMA_MIX), ONLY(GFX906), ONLY(GFX908), ONLY(XF32), ONLY(GFX950),
    ONLY(FP8), ONLY(GFX101), ONLY(GFX1011), ONLY(GFX103), ONLY(GFX115), ONLY(HALVES),
    ONLY(BEFORE_117), ONLY(GFX117), ONLY(GFX125)
};
// clang-format on

#define BRACED(...) {__VA_ARGS__}

#define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

const IsaInfo isa_table[] = {
#define ISA_INST(name, format, defs, srcs, opcodes, flags, traits, spellings)                      \
    {flags, FORMAT_##format, BRACED defs, BRACED srcs, traits},
#include "isa/table/instructions.def"
#undef ISA_INST
    FOUR_TIMES(FOUR_TIMES({.format = FORMAT_PSEUDO}), {.format = FORMAT_PSEUDO})};

// By generation first, so that compiling for one processor reads one page.
#define UNPACKED(...) __VA_ARGS__
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define CELLS(name, gfx9, gfx90a, gfx942, gfx10, gfx11, gfx12, gfx1250)                            \
    [GEN_GFX9][name] = gfx9, [GEN_GFX90A][name] = gfx90a, [GEN_GFX942][name] = gfx942,             \
    [GEN_GFX10][name] = gfx10, [GEN_GFX11][name] = gfx11, [GEN_GFX12][name] = gfx12,               \
    [GEN_GFX1250][name] = gfx1250,

const uint16_t isa_cells[GENERATION_COUNT][ISA_OPCODE_COUNT] = {
#define ISA_INST(name, format, defs, srcs, opcodes, ...) APPLY(CELLS, name, UNPACKED opcodes)
#include "isa/table/instructions.def"
#undef ISA_INST
};

// A row's text is its name, then each spelling behind the digit of its first generation.
#define GFX9(text) "0" text "\0"
#define GFX90A(text) "1" text "\0"
#define GFX942(text) "2" text "\0"
#define GFX10(text) "3" text "\0"
#define GFX11(text) "4" text "\0"
#define GFX12(text) "5" text "\0"
#define GFX1250(text) "6" text "\0"

typedef struct RowTexts {
#define ISA_INST(name, format, defs, srcs, opcodes, flags, traits, spellings)                      \
    char name[sizeof(#name "\0" spellings)];
#include "isa/table/instructions.def"
#undef ISA_INST
} RowTexts;

static const RowTexts row_texts = {
#define ISA_INST(name, format, defs, srcs, opcodes, flags, traits, spellings) #name "\0" spellings,
#include "isa/table/instructions.def"
#undef ISA_INST
};

_Static_assert(sizeof row_texts <= UINT16_MAX, "offsets need a wider type");

static const uint16_t row_text_offsets[ISA_OPCODE_COUNT] = {
#define ISA_INST(name, ...) offsetof(RowTexts, name),
#include "isa/table/instructions.def"
#undef ISA_INST
};

const char *isa_name(IsaOpcode opcode) {
    return (const char *)&row_texts + row_text_offsets[opcode];
}

static String without_generation(const char *name) {
    static const char suffix[] = "_GFX12";
    String text = string_from(name);
    uint32_t length = sizeof suffix - 1;
    if (text.length > length && !memcmp(name + text.length - length, suffix, length))
        text.length -= length;
    return text;
}

String isa_plain_name(IsaOpcode opcode) {
    return without_generation(isa_name(opcode));
}

unsigned isa_mnemonic(Generation generation, IsaOpcode opcode, char text[MNEMONIC_SIZE]) {
    const char *chosen = isa_name(opcode);
    for (const char *next = chosen + strlen(chosen) + 1; *next && *next <= '0' + (int)generation;
         next += strlen(next) + 1)
        chosen = next + 1;
    unsigned length = without_generation(chosen).length;
    for (unsigned i = 0; i < length; i++, chosen++)
        text[i] = *chosen >= 'A' && *chosen <= 'Z' ? (char)(*chosen - 'A' + 'a') : *chosen;
    return length;
}

bool isa_is_respelt(IsaOpcode opcode) {
    const char *name = isa_name(opcode);
    return name[strlen(name) + 1];
}

bool isa_available(const Target *target, IsaOpcode opcode) {
    return target->subsets >> (isa_cell(target, opcode) >> CELL_SUBSET_SHIFT) & 1 &&
           !(target->withheld && target_withholds(target, opcode));
}

unsigned isa_dual_number(IsaOpcode opcode) {
#define DUAL(number) (DUAL_COUNT - (number))
    static const uint8_t from_end[ISA_OPCODE_COUNT] = {[V_FMAC_F32] = DUAL(0),
                                                       [V_FMAAK_F32] = DUAL(1),
                                                       [V_FMAMK_F32] = DUAL(2),
                                                       [V_MUL_F32] = DUAL(3),
                                                       [V_ADD_F32] = DUAL(4),
                                                       [V_SUB_F32] = DUAL(5),
                                                       [V_SUBREV_F32] = DUAL(6),
                                                       [V_MUL_LEGACY_F32] = DUAL(7),
                                                       [V_MOV_B32] = DUAL(8),
                                                       [V_CNDMASK_B32] = DUAL(9),
                                                       [V_MAX_F32] = DUAL(10),
                                                       [V_MIN_F32] = DUAL(11),
                                                       [V_DOT2C_F32_F16] = DUAL(12),
                                                       [V_ADD_U32] = DUAL(16),
                                                       [V_LSHLREV_B32] = DUAL(17),
                                                       [V_AND_B32] = DUAL(18),
                                                       [V_SUB_U32] = DUAL(FIRST_GFX1250_DUAL),
                                                       [V_LSHRREV_B32] = DUAL(21),
                                                       [V_ASHRREV_I32] = DUAL(22),
                                                       [V_MAX_I32] = DUAL(23),
                                                       [V_MIN_I32] = DUAL(24)};
#undef DUAL
    return DUAL_COUNT - from_end[opcode];
}

unsigned isa_long_pair_number(IsaOpcode opcode) {
    switch (opcode) {
    case V_BITOP3_B32: return 18; // with no third source
    case V_FMA_F32: return 19;
    case V_FMA_F64: return 32;
    case V_ADD_F64: return 33;
    case V_MUL_F64: return 34;
    case V_MAX_NUM_F64: return 35;
    case V_MIN_NUM_F64: return 36;
    case V_FMAAK_F32:
    case V_FMAMK_F32:
    case V_DOT2C_F32_F16:
    case V_AND_B32: return LONG_PAIR_COUNT;
    default:
        return isa_dual_number(opcode) < DUAL_COUNT ? isa_dual_number(opcode) : LONG_PAIR_COUNT;
    }
}

static bool has_dpp(const Target *target, const IsaInfo *info) {
    // Only CDNA moves 64-bit values between lanes, and gfx10 has no DPP compares.
    bool wide = info->defs[0] == TYPE_F64 || info->defs[0] == TYPE_I64 || info->srcs[0] == TYPE_F64;
    return (info->traits & TRAIT_DPP) && (!wide || target_has(target, FEATURE_UNIFIED_AGPRS)) &&
           (info->format != FORMAT_VOPC || target->generation >= GEN_GFX11);
}

static bool is_short_row(const IsaInfo *info) {
    return info->format >= FORMAT_VOP1 && info->format <= FORMAT_VOPC;
}

static bool has_vop3(const Target *target, const IsaInfo *info) {
    return !(info->traits &
             (TRAIT_NO_E64 | (target->generation >= GEN_GFX10 ? TRAIT_NO_E64_SINCE_GFX10 : 0)));
}

static bool has_dual_form(const Target *target, IsaOpcode opcode, IsaForm form) {
    unsigned number = isa_dual_number(opcode);
    if (number >= (form == FORM_DUAL_X ? DUAL_X_COUNT : DUAL_COUNT))
        return false;
    // gfx117x spells these two differently, and only in a pair is the old name no alias.
    if ((opcode == V_MAX_F32 || opcode == V_MIN_F32) && target->subsets >> SUBSET_GFX117 & 1)
        return false;
    return (target->generation == GEN_GFX1250 ? opcode != V_AND_B32
                                              : number < FIRST_GFX1250_DUAL) &&
           target_has(target, FEATURE_VOPD) && target->wave_size == 32;
}

static bool has_extended_form(const Target *target, IsaOpcode opcode, IsaForm form) {
    const IsaInfo *info = &isa_table[opcode];
    bool has_e32 = is_short_row(info) && !(isa_cell(target, opcode) & CELL_LONG);
    switch (form) {
    case FORM_SDWA:
        return has_e32 && (info->traits & TRAIT_SDWA) && target_has(target, FEATURE_SDWA);
    case FORM_DPP16: return has_e32 && has_dpp(target, info);
    case FORM_DPP8: return has_e32 && has_dpp(target, info) && target->generation >= GEN_GFX10;
    case FORM_E64_DPP16:
    case FORM_E64_DPP8:
        return has_vop3(target, info) && has_dpp(target, info) && target->generation >= GEN_GFX11;
    default: return false;
    }
}

// Small enough to inline, after which little is left of it for a constant form.
bool isa_has_form(const Target *target, IsaOpcode opcode, IsaForm form) {
    const IsaInfo *info = &isa_table[opcode];
    return isa_available(target, opcode) &&
           (form == FORM_PLAIN ? !(isa_cell(target, opcode) & CELL_LONG)
            : form == FORM_E64 ? is_short_row(info) && has_vop3(target, info)
            : form == FORM_DUAL_X || form == FORM_DUAL_Y ? has_dual_form(target, opcode, form)
                                                         : has_extended_form(target, opcode, form));
}

unsigned isa_type_dwords(const Target *target, IsaType type) {
    static const uint8_t dwords[] = {
        [I16] = 1,      [F16] = 1,       [BF16] = 1,     [V2I16] = 1, [V2F16] = 1, [V2BF16] = 1,
        [I32] = 1,      [F32] = 1,       [I64] = 2,      [F64] = 2,   [V2F32] = 2, [ADDRESS] = 2,
        [B96] = 3,      [B128] = 4,      [B192] = 6,     [B256] = 8,  [B512] = 16, [B1024] = 32,
        [WAVE_B64] = 2, [WAVE_B128] = 4, [WAVE_B256] = 8};
    return type == TYPE_MASK       ? target->wave_size / 32u
           : type >= TYPE_WAVE_B64 ? dwords[type] * 32u / target->wave_size
                                   : dwords[type];
}

bool isa_immediate_is_signed(IsaOpcode opcode) {
    switch (opcode) {
    case S_MOVK_I32:
    case S_CMOVK_I32:
    case S_ADDK_I32:
    case S_MULK_I32:
    case S_CMPK_EQ_I32:
    case S_CMPK_LG_I32:
    case S_CMPK_GT_I32:
    case S_CMPK_GE_I32:
    case S_CMPK_LT_I32:
    case S_CMPK_LE_I32: return true;
    default: return isa_table[opcode].flags & ISA_BRANCH;
    }
}

// Each is the other with its first two sources exchanged. Entries are the opcode plus one.
#define MIRROR(a, b) [a] = (b) + 1, [b] = (a) + 1,
#define MIRROR_ORDER(prefix, type)                                                                 \
    MIRROR(prefix##LT_##type, prefix##GT_##type) MIRROR(prefix##LE_##type, prefix##GE_##type)
#define MIRROR_INTEGER(type) MIRROR_ORDER(V_CMP_, type) MIRROR_ORDER(V_CMPX_, type)
#define MIRROR_FLOAT(type)                                                                         \
    MIRROR_INTEGER(type) MIRROR_ORDER(V_CMP_N, type) MIRROR_ORDER(V_CMPX_N, type)

// clang-format off
static const uint16_t mirrors[ISA_OPCODE_COUNT] = {
    MIRROR(V_SUB_F16, V_SUBREV_F16) MIRROR(V_SUB_F32, V_SUBREV_F32)
    MIRROR(V_SUB_U16, V_SUBREV_U16) MIRROR(V_SUB_U32, V_SUBREV_U32)
    MIRROR(V_SUB_CO_U32, V_SUBREV_CO_U32) MIRROR(V_SUBB_U32, V_SUBBREV_U32)
    MIRROR_INTEGER(I16) MIRROR_INTEGER(I32) MIRROR_INTEGER(I64)
    MIRROR_INTEGER(U16) MIRROR_INTEGER(U32) MIRROR_INTEGER(U64)
    MIRROR_FLOAT(F16) MIRROR_FLOAT(F32) MIRROR_FLOAT(F64)
    MIRROR_ORDER(S_CMP_, I32) MIRROR_ORDER(S_CMP_, U32)
    MIRROR_ORDER(S_CMP_, F16) MIRROR_ORDER(S_CMP_N, F16)
    MIRROR_ORDER(S_CMP_, F32) MIRROR_ORDER(S_CMP_N, F32)
};
// clang-format on

// The manuals don't say so: see docs/hazards.md.
unsigned isa_dpp_source(const Target *target, IsaOpcode opcode) {
    switch (opcode) {
    case V_SUBREV_U16:
    case V_SUBREV_U32:
    case V_SUBREV_CO_U32:
    case V_SUBBREV_U32: return 1;
    case V_LSHLREV_B16:
    case V_LSHRREV_B16:
    case V_ASHRREV_I16:
    case V_LSHLREV_B32:
    case V_LSHRREV_B32:
    case V_ASHRREV_I32: return target->generation < GEN_GFX11;
    default: return 0;
    }
}

IsaOpcode isa_commuted(const Target *target, IsaOpcode opcode) {
    if (isa_table[opcode].flags & ISA_COMMUTATIVE)
        return opcode;
    unsigned mirror = mirrors[opcode];
    return mirror && isa_available(target, mirror - 1) ? mirror - 1 : ISA_OPCODE_COUNT;
}
