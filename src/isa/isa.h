// Physical instructions: the table that describes them, and their binary and text forms.
#ifndef GFXC_ISA_ISA_H
#define GFXC_ISA_ISA_H

#include "isa/processor.h"

// One numbering for every register of every generation.
enum {
    REG_SGPR0 = 0,
    REG_VCC = 106, // and 107
    REG_TTMP0 = 108,
    REG_M0 = 124,
    REG_NULL = 125,
    REG_EXEC = 126,         // and 127
    REG_FLAT_SCRATCH = 128, // and 129
    REG_XNACK_MASK = 130,   // and 131
    REG_READ_ONLY = 230,    // and the other scalar ones after it
    REG_SCRATCH_BASE = 230, // and 231: the flat address of the wave's scratch
    REG_SHARED_BASE = 235,
    REG_SHARED_LIMIT = 236,
    REG_PRIVATE_BASE = 237,
    REG_PRIVATE_LIMIT = 238,
    REG_VCCZ = 251,
    REG_EXECZ = 252,
    REG_SCC = 253,
    REG_VGPR0 = 256,
    REG_AGPR0 = 1280,
    REG_COUNT = 1536
};

// Named as LLVM names its pseudo instructions, without the suffix of the form: V_ADD_U32 is
// v_add_nc_u32 on gfx11, GLOBAL_LOAD_DWORDX2 is global_load_b64, DS_READ_B32 is ds_load_b32.
typedef enum IsaOpcode {
#define ISA_INST(name, ...) name,
#include "isa/table/instructions.def"
#undef ISA_INST
    ISA_OPCODE_COUNT
} IsaOpcode;

// An instruction's shortest format, and the places of its operands. What it lacks is ISA_NONE.
//   SOP*     defs: sdst           srcs: in order; SOPK's and SOPP's simm16 is `immediate`; a SOPK
//                                       that reads its sdst field has it in srcs[0]
//   SMEM     defs: sdata          srcs: sbase, soffset
//   VOP*     defs: result, carry  srcs: in order. A compare's mask and readlane's SGPR are defs[0].
//                                       vcc is explicit in every form: the mask of cndmask and the
//                                       carry in are srcs[2], as is the accumulator of fmac and the
//                                       old value of writelane. fmaak's and fmamk's K is a source.
//   DS       defs: vdst           srcs: address, data0, data1
//   FLAT...  defs: vdst           srcs: vaddr, vdata, saddr; an atomic returns if it has a def
//                                       An ISA_ASYNC one has its address in LDS for vdata.
//   MUBUF    defs: vdata          srcs: vaddr, vdata, soffset, resource
//   TENSOR                        srcs: the descriptor's four groups, or only the first two
typedef enum IsaFormat {
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SMEM,
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_DS,
    FORMAT_FLAT,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
    FORMAT_MUBUF,
    FORMAT_IMAGE,
    FORMAT_TENSOR,
    FORMAT_PSEUDO // machine IR's own instructions
} IsaFormat;

typedef enum IsaForm {
    FORM_PLAIN, // the row's own format
    FORM_E64,   // a VOP1, VOP2 or VOPC row in the VOP3 encoding
    FORM_SDWA,
    FORM_DPP16,
    FORM_DPP8,
    FORM_E64_DPP16,
    FORM_E64_DPP8,
    FORM_DUAL_X, // the first of a VOPD pair: the next instruction is its FORM_DUAL_Y
    FORM_DUAL_Y
} IsaForm;

// What an operand holds. It decides the size, the inline constants and the modifiers.
typedef enum IsaType {
    TYPE_NONE,
    TYPE_I16,
    TYPE_F16,
    TYPE_BF16,
    TYPE_V2I16,
    TYPE_V2F16,
    TYPE_V2BF16,
    TYPE_I32,
    TYPE_F32,
    TYPE_I64,
    TYPE_F64,
    TYPE_V2F32,
    TYPE_MASK,    // a lane mask: one or two SGPRs
    TYPE_ADDRESS, // one or two VGPRs, by the addressing mode
    TYPE_B96,
    TYPE_B128,
    TYPE_B192,
    TYPE_B256,
    TYPE_B512,
    TYPE_B1024,
    TYPE_WAVE_B64, // a WMMA's matrices have these sizes in wave32, and half of them in wave64
    TYPE_WAVE_B128,
    TYPE_WAVE_B256
} IsaType;

typedef enum IsaFlag {
    ISA_READS_SCC = 1 << 0,
    ISA_WRITES_SCC = 1 << 1,
    ISA_WRITES_EXEC = 1 << 2, // without naming it: saveexec, cmpx
    ISA_READS_M0 = 1 << 3,
    ISA_READS_VCC = 1 << 4, // without naming it: v_div_fmas, s_cbranch_vccz
    ISA_LOADS = 1 << 5,
    ISA_STORES = 1 << 6,       // an atomic does both
    ISA_BRANCH = 1 << 7,       // `immediate` is a distance in dwords
    ISA_SIDE_EFFECTS = 1 << 8, // neither moved nor removed
    ISA_COMMUTATIVE = 1 << 9,  // in srcs[0] and srcs[1]
    ISA_TIED = 1 << 10,        // defs[0] is also read: fmac, writelane, s_addk, d16 loads
    ISA_TRANSCENDENTAL = 1 << 11,
    ISA_HAS_CLAMP = 1 << 12,
    ISA_HAS_OMOD = 1 << 13,
    ISA_HAS_NEG_ABS = 1 << 14,   // on float sources, and on cndmask's
    ISA_CROSS_LANE = 1 << 15,    // reads or writes other lanes than its own
    ISA_SCALAR_RESULT = 1 << 16, // a vector instruction whose defs[0] is an SGPR
    ISA_MATRIX = 1 << 17,
    ISA_DOT = 1 << 18,
    ISA_READS_EXEC = 1 << 19, // a scalar instruction, without naming it
    ISA_FLOAT_ATOMIC = 1 << 20,
    ISA_PERMLANE = 1 << 21,        // moves data between lanes without DPP or LDS
    ISA_WAIT = 1 << 22,            // on a counter, or for all to be idle
    ISA_F16_ACCUMULATOR = 1 << 23, // of a dense WMMA, whose constants there have that type
    ISA_BF16_ACCUMULATOR = 1 << 24,
    ISA_ASYNC = 1 << 25, // counts on asynccnt or tensorcnt, which only the program waits for
    ISA_TO_LDS = 1 << 26 // an ISA_ASYNC transfer that reads memory and writes LDS
} IsaFlag;

// What an instruction's encodings and spellings allow.
typedef enum IsaTrait {
    TRAIT_K_SRC0 = 1 << 0, // that source is always the literal dword
    TRAIT_K_SRC1 = 1 << 1,
    TRAIT_K_SRC2 = 1 << 2,
    TRAIT_REGISTER_SRC0 = 1 << 3, // no constant; in a vector instruction, no SGPR either
    TRAIT_SCALAR_SRC0 = 1 << 4,   // no VGPR
    TRAIT_SCALAR_SRC1 = 1 << 5,   // no VGPR, there or in a later source that isn't tied
    TRAIT_IMMEDIATE_SRC = 1 << 6, // the last source is a constant whose bits fill its field
    TRAIT_NO_IMMEDIATE = 1 << 7,
    TRAIT_DS_PAIR = 1 << 8, // two offsets, in units of the element
    TRAIT_NO_GDS = 1 << 9,
    TRAIT_MIXED = 1 << 10,  // MOD_OP_SEL_HI makes a source an f16, and MOD_HIGH picks the half
    TRAIT_OP_SEL = 1 << 11, // VOP3's op_sel works even without FEATURE_TRUE16_ENCODING
    TRAIT_NO_E64 = 1 << 12,
    TRAIT_NO_E64_SINCE_GFX10 = 1 << 13,
    TRAIT_SDWA = 1 << 14,
    TRAIT_DPP = 1 << 15,
    TRAIT_TRUE16 = 1 << 16,        // its 16-bit operands are halves under FEATURE_TRUE16_ENCODING
    TRAIT_MODE = 1 << 17,          // reads the mode register
    TRAIT_MODS = 1 << 18,          // LLVM's MIR gives its sources modifier operands
    TRAIT_GFX9_NAME = 1 << 19,     // LLVM's name for it has _gfx9
    TRAIT_SIGNED64 = 1 << 20,      // a literal is sign-extended to 64 bits, not zero-extended
    TRAIT_LANE_CONTROLS = 1 << 21, // `control` holds PERMLANE_* bits
    TRAIT_SWAPS = 1 << 22,         // both sources are tied: see isa_swapped_def
    TRAIT_NO_DST_SEL = 1 << 23,    // in SDWA, whose dst_sel must be SDWA_DWORD
    TRAIT_PICKS_PARTS = 1 << 24,   // any operand may have MOD_HIGH: those bits number a part
    TRAIT_BYTE_SEL = 1 << 25,      // in VOP3, `control` is the byte of srcs[0] that it reads
    TRAIT_SCALE_SEL = 1 << 26,     // `control` tells which lanes and bytes hold the scales
    TRAIT_WMMA = 1 << 27,          // a matrix instruction, but no MFMA
    TRAIT_FORMATS = 1 << 28,       // `control` holds the MatrixFormats of A and B
    TRAIT_REUSE = 1 << 29,         // `control` has the bits at MATRIX_REUSE_SHIFT
    TRAIT_GWS = 1 << 30            // global wave sync: it needs FIELD_GDS, and srcs[0] is its data
} IsaTrait;

enum { ISA_MAX_DEFS = 2, ISA_MAX_SRCS = 5, ISA_MAX_WORDS = 5 };

typedef struct IsaInfo {
    uint32_t flags;             // IsaFlag
    uint8_t format;             // IsaFormat
    uint8_t defs[ISA_MAX_DEFS]; // IsaType
    uint8_t srcs[ISA_MAX_SRCS];
    uint32_t traits; // IsaTrait
} IsaInfo;

// Rows of FORMAT_PSEUDO follow, so that machine IR can look up its own opcodes too.
enum { ISA_PSEUDO_ROWS = 20 };
extern const IsaInfo isa_table[ISA_OPCODE_COUNT + ISA_PSEUDO_ROWS];

// The places that its sources span, empty ones included.
static inline unsigned isa_source_count(IsaOpcode opcode) {
    const uint8_t *srcs = isa_table[opcode].srcs;
    return srcs[4] ? 5 : srcs[3] ? 4 : srcs[2] ? 3 : srcs[1] ? 2 : srcs[0] ? 1 : 0;
}

// Where an ISA_TIED row has the old value of defs[0]: its last source, or a buffer load's vdata.
static inline unsigned isa_tied_source(IsaOpcode opcode) {
    return isa_table[opcode].format == FORMAT_MUBUF ? 1 : isa_source_count(opcode) - 1;
}

// The def that is in a register with srcs[index] of a TRAIT_SWAPS row.
static inline unsigned isa_swapped_def(IsaOpcode opcode, unsigned index) {
    return isa_table[opcode].flags & ISA_CROSS_LANE ? index : 1 - index;
}

// The type of a TRAIT_MIXED row's 16-bit operands.
static inline IsaType isa_mixed_half(IsaOpcode opcode) {
    return opcode == V_FMA_MIX_F32_BF16 || opcode == V_FMA_MIXLO_BF16 || opcode == V_FMA_MIXHI_BF16
               ? TYPE_BF16
               : TYPE_F16;
}

static inline bool isa_is_typed_buffer_access(unsigned opcode) {
    return opcode >= TBUFFER_LOAD_FORMAT_X && opcode <= TBUFFER_STORE_FORMAT_D16_XYZW;
}

static inline bool isa_converts_elements(unsigned opcode) {
    return opcode >= BUFFER_LOAD_FORMAT_X && opcode <= TBUFFER_STORE_FORMAT_D16_XYZW;
}

static inline bool isa_type_is_16_bit(IsaType type) {
    return type >= TYPE_I16 && type <= TYPE_BF16;
}

static inline bool isa_type_is_float(IsaType type) {
    return (1u << TYPE_F16 | 1u << TYPE_BF16 | 1u << TYPE_V2F16 | 1u << TYPE_V2BF16 |
            1u << TYPE_F32 | 1u << TYPE_F64 | 1u << TYPE_V2F32) >>
               type &
           1;
}

typedef enum IsaOperandKind { ISA_NONE, ISA_REGISTER, ISA_CONSTANT } IsaOperandKind;

typedef enum IsaOperandModifier {
    MOD_NEG = 1 << 0, // for a packed operand, neg_lo
    MOD_ABS = 1 << 1,
    MOD_HIGH = 1 << 2, // op_sel: the high half of a 16-bit operand; for a packed one, the low lane
                       // reads the high half
    MOD_OP_SEL_HI = 1 << 3, // as encoded, so an ordinary packed operand has it
    MOD_NEG_HI = 1 << 4,
    MOD_SEXT = 1 << 5,    // SDWA
    MOD_LITERAL = 1 << 6, // a constant that takes a literal dword even if it could be inline
} IsaOperandModifier;

typedef struct IsaOperand {
    uint8_t kind;      // IsaOperandKind
    uint8_t size;      // in dwords
    uint8_t modifiers; // IsaOperandModifier
    uint16_t reg;
    // The bits that the instruction reads, at the operand's width, before modifiers: 1.0 is 0x3c00
    // for an f16 and 0x3ff0000000000000 for an f64. The encoder picks inline or literal.
    uint64_t constant;
} IsaOperand;

// Cache controls. gfx942 calls them sc0, nt and sc1. A returning atomic's bit is implied by its
// def.
enum { CACHE_GLC = 1, CACHE_SLC = 2, CACHE_DLC = 4, CACHE_SCC = 16 };
enum { CACHE_SC0 = CACHE_GLC, CACHE_NT = CACHE_SLC, CACHE_SC1 = CACHE_SCC };
// From gfx12 on, the low three bits are a temporal hint, and the next two a scope.
enum {
    CACHE_HINT_MASK = 7,
    CACHE_HINT_NT = 1, // of a load or a store
    CACHE_SCOPE_SHIFT = 3,
    CACHE_SCOPE_SE = 1 << CACHE_SCOPE_SHIFT,
    CACHE_SCOPE_DEVICE = 2 << CACHE_SCOPE_SHIFT,
    CACHE_SCOPE_SYSTEM = 3 << CACHE_SCOPE_SHIFT,
    CACHE_NON_VOLATILE = 32
};
enum { OMOD_NONE, OMOD_MUL2, OMOD_MUL4, OMOD_DIV2 };
enum { FIELD_OFFEN = 1, FIELD_IDXEN = 2, FIELD_GDS = 4, FIELD_LDS = 8, FIELD_TFE = 16 };
enum { FIELD_LONG_PAIR = 64 };  // both halves of a VOPD3 pair have it
enum { FIELD_SCALED = 32 };     // the offset in a register counts in units of the access's size
enum { FIELD_SCATTERED = 128 }; // an image's address, as image.h explains

// Everything in an instruction but its opcode and operands. All zeros is the plain case.
typedef struct IsaFields {
    int32_t immediate; // simm16, or a memory offset (offset0 of a DS pair)
    uint32_t
        control; // offset1 of a DS pair; a typed access's format; the controls of DPP, SDWA or MFMA
    uint8_t cache;
    uint8_t omod;
    bool clamp;
    uint8_t flags; // FIELD_*
} IsaFields;

// DPP16's `control` is the upper 24 bits of its dword, less the source modifiers. DPP8's is eight
// lane numbers of three bits each, and DPP8_FETCH_INACTIVE.
enum {
    DPP_QUAD_PERM = 0x000, // plus four lane numbers of two bits each
    DPP_ROW_SHL = 0x100,   // plus 1 to 15, as are the next two
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150, // plus 0 to 15, as is the next; CDNA calls it row_newbcast
    DPP_ROW_XMASK = 0x160,
    DPP_PATTERN_MASK = 0x1ff,
    DPP_FETCH_INACTIVE = 1 << 10,
    DPP_BOUND_CTRL = 1 << 11,
    DPP_BANK_MASK_SHIFT = 16,
    DPP_ROW_MASK_SHIFT = 20,
    DPP8_FETCH_INACTIVE = 1 << 24
};

// SDWA's `control` has a byte for each of these, from the lowest: dst_sel, dst_unused, src0_sel,
// src1_sel. What an instruction lacks (a compare's dst_sel, a VOP1's src1_sel) is 0.
enum { SDWA_BYTE0, SDWA_BYTE1, SDWA_BYTE2, SDWA_BYTE3, SDWA_WORD0, SDWA_WORD1, SDWA_DWORD };
enum { SDWA_UNUSED_PAD, SDWA_UNUSED_SEXT, SDWA_UNUSED_PRESERVE };
enum { SDWA_DST_SHIFT = 0, SDWA_UNUSED_SHIFT = 8, SDWA_SRC0_SHIFT = 16, SDWA_SRC1_SHIFT = 24 };

// The immediate of s_getreg and s_setreg: a register, the first bit, and the number of bits less
// one.
enum { HWREG_ID_MASK = 63, HWREG_OFFSET_SHIFT = 6, HWREG_SIZE_SHIFT = 11 };
enum { HWREG_MODE = 1, HWREG_IB_STS2 = 28 };
#define HWREG_BITS(id, first, count)                                                               \
    ((id) | (first) << HWREG_OFFSET_SHIFT | ((count) - 1) << HWREG_SIZE_SHIFT)

// From gfx12 on a barrier has a number. Named ones count from 1, and 0 is none.
enum { BARRIER_CLUSTER = -3, BARRIER_WORKGROUP = -1 };

// s_delay_alu's immediate.
enum { DELAY_SKIP_SHIFT = 4, DELAY_SECOND_SHIFT = 7 };

// An MFMA's `control` has a byte for each of cbsz, abid and blgp.
enum { MFMA_CBSZ_SHIFT = 0, MFMA_ABID_SHIFT = 8, MFMA_BLGP_SHIFT = 16 };

// Any matrix instruction may have these in its `control`. A scaled one's scales are srcs[3] and
// srcs[4]. An MFMA reads the byte of each that MOD_HIGH (1) and MOD_OP_SEL_HI (2) number.
enum {
    MATRIX_A_FORMAT_SHIFT = MFMA_CBSZ_SHIFT,
    MATRIX_INDEX_KEY_SHIFT = MFMA_ABID_SHIFT, // which part of a sparse one's indices it reads
    MATRIX_B_FORMAT_SHIFT = MFMA_BLGP_SHIFT,
    MATRIX_REUSE_SHIFT = 24,       // a bit for A and one for B: the next WMMA reads the same
    MATRIX_SCALE_ROW_SHIFT = 26,   // likewise: the scales are in lanes 16 to 31
    MATRIX_SCALE_FORMAT_SHIFT = 28 // two bits for A and two for B: a ScaleFormat
};
typedef enum MatrixFormat {
    MATRIX_FP8,
    MATRIX_BF8,
    MATRIX_FP6,
    MATRIX_BF6,
    MATRIX_FP4
} MatrixFormat;
typedef enum ScaleFormat { SCALE_E8M0, SCALE_E5M3, SCALE_E4M3 } ScaleFormat;

// The `control` of v_permlane16, v_permlanex16 and the lane swaps.
enum { PERMLANE_FETCH_INACTIVE = 1, PERMLANE_BOUND_CTRL = 2 };

typedef struct IsaInst {
    uint16_t opcode; // IsaOpcode
    uint8_t form;    // IsaForm
    IsaFields fields;
    IsaOperand defs[ISA_MAX_DEFS];
    IsaOperand srcs[ISA_MAX_SRCS];
} IsaInst;

bool isa_available(const Target *target, IsaOpcode opcode);
// Whether it exists in this form: v_fmaak has no FORM_E64, and few rows have FORM_DUAL_X.
bool isa_has_form(const Target *target, IsaOpcode opcode, IsaForm form);
const char *isa_name(IsaOpcode opcode); // the enumerator's
unsigned isa_type_dwords(const Target *target, IsaType type);
bool isa_is_inline_constant(const Target *target, IsaType type, uint64_t bits);
// Whether the bits have an inline constant that processors read in different ways, in an operand of
// this type of this instruction. They must then be a literal with MOD_LITERAL, or in a register.
bool isa_inline_is_unsafe(IsaOpcode opcode, IsaType type, uint64_t bits);
// For a 64-bit integer, only what reads the same whether it is zero-extended or sign-extended.
bool isa_fits_literal(const Target *target, IsaType type, uint64_t bits);
// The row that gives the same result with srcs[0] and srcs[1] exchanged (itself, sub and subrev,
// lt and gt), or ISA_OPCODE_COUNT.
IsaOpcode isa_commuted(const Target *target, IsaOpcode opcode);
// The source that DPP takes from another lane: srcs[0], but for some reversed integer operations.
unsigned isa_dpp_source(const Target *target, IsaOpcode opcode);
// A load whose last source is the half that it keeps, and which need not wait for an earlier load
// of that half.
static inline bool isa_fills_half_in_turn(const Target *target, unsigned opcode) {
    return opcode == GLOBAL_LOAD_SHORT_D16_HI && target->generation == GEN_GFX11;
}
// Whether a scratch_* instruction's address may be its offset alone.
static inline bool isa_scratch_needs_no_register(const Target *target) {
    return target->generation >= GEN_GFX942 && !(target->subsets >> SUBSET_GFX101 & 1);
}
// Whether its other forms are unreliable on this processor.
static inline bool isa_needs_sdwa(const Target *target, unsigned opcode) {
    return (opcode == V_CVT_F32_FP8 || opcode == V_CVT_F32_BF8) &&
           target_has(target, FEATURE_FP8_CONVERSION_BUG);
}
// Whether a SOPK's or SOPP's simm16 is sign-extended. The decoder extends it so.
bool isa_immediate_is_signed(IsaOpcode opcode);
// Whether a memory instruction can hold this offset in bytes, the processor's faults considered.
bool isa_offset_fits(const Target *target, IsaFormat format, int64_t offset);

// In all of these a FORM_DUAL_X instruction is followed by its partner in memory.

// Null if it can be encoded, or else what is wrong: operand kinds and sizes, tuple alignment, the
// constant bus, literals, modifiers, offsets, VOPD's banks.
const char *isa_check(const Target *target, const IsaInst *inst);
// The same, and faster for a run of instructions on one target. `accepted` starts as all zeros.
typedef struct IsaShapes {
    uint64_t hashes[512];
} IsaShapes;
const char *isa_check_among(const Target *target, const IsaInst *inst, IsaShapes *accepted);
// Its two parts, for code whose VGPRs s_set_vgpr_msb moves. The first judges what the fields hold.
// The second judges overlaps and banks, so it wants the registers that are really used. With
// `may_share`, the halves of a VOPD pair may read one VGPR in the same place.
const char *isa_check_encoding(const Target *target, const IsaInst *inst, IsaShapes *accepted);
const char *isa_check_conflicts(const Target *target, const IsaInst *inst, bool may_share);
// Needs an instruction that isa_check accepts. Returns the number of dwords; a literal is the last.
unsigned isa_encode(const Target *target, const IsaInst *inst, uint32_t words[ISA_MAX_WORDS]);

// An index from opcode numbers and mnemonics to rows, for those who read instructions.
typedef struct IsaIndex IsaIndex;
IsaIndex *isa_index(Arena *arena, const Target *target);

// An index takes as long to make as a small function takes to compile. Starts as `{arena}`.
typedef struct IsaIndexCache {
    Arena *arena;
    VECTOR(const IsaIndex *) indexes;
} IsaIndexCache;

const IsaIndex *isa_cached_index(IsaIndexCache *cache, const Target *target);
// Returns the number of dwords, or 0 if they are no instruction of this processor.
unsigned isa_decode(const IsaIndex *index, const uint32_t *words, size_t count, IsaInst inst[2]);

// One line as llvm-mc reads it, with no indent or newline. A `symbol` that isn't empty is written
// for the branch distance, or for the operand that has MOD_LITERAL.
void isa_print(Buffer *out, const Target *target, const IsaInst *inst, String symbol);
void isa_print_register(Buffer *out, unsigned reg, unsigned size);

typedef struct IsaParsed {
    IsaInst inst[2];
    String label;        // a branch's target, if it is a name
    String late_literal; // the expression that the literal is left zero for, if it isn't known yet
    uint8_t late_literal_size;
    const char *error;     // null on success
    uint32_t error_column; // from 0
} IsaParsed;
// Reads one instruction, and picks the shortest form where the mnemonic names none. What it
// accepts, isa_check accepts.
IsaParsed isa_parse(const IsaIndex *index, String line);

// The value of an expression. In a whole file it may be an address, or the distance between two
// sections, which are numbered from 1. A name that the file doesn't define is a section of its own.
typedef struct IsaValue {
    uint64_t number;          // from the start of `section`, less the start of `subtracted`
    uint32_t section, symbol; // and the name that the address came from
    uint32_t subtracted;
    uint8_t relocation; // what a suffix such as @rel32@lo asks for
    bool is_unknown;    // it names what has not been defined yet
    bool uses_labels;
} IsaValue;

static inline bool isa_value_is_number(IsaValue value) {
    return !value.is_unknown && !value.section && !value.subtracted && !value.relocation;
}

typedef struct IsaSymbols {
    bool (*find)(void *context, String name, IsaValue *value); // false if it is not defined
    void *context;
    // Only a whole file has these, and only there may a name be used before it is defined.
    const struct NamedValue *suffixes;
    const Target *target;
} IsaSymbols;
// The same, where expressions may use these names.
IsaParsed isa_parse_with(const IsaIndex *index, String line, const IsaSymbols *symbols);

// s_waitcnt_depctr's immediate with nothing waited for, and the fields to clear in it.
enum {
    DEPENDENCY_NONE = 0xff9f,
    DEPENDENCY_SALU_SGPR = 1 << 0,
    DEPENDENCY_VALU_VCC = 1 << 1,
    DEPENDENCY_MEMORY_SOURCES = 7 << 2,
    DEPENDENCY_VALU_SGPR = 7 << 9,
    DEPENDENCY_VALU_VGPR = 15 << 12
};

// What s_waitcnt's immediate says. A counter at its maximum is not waited for.
typedef struct IsaWaitCounts {
    uint8_t vm, exp, lgkm;
} IsaWaitCounts;
IsaWaitCounts isa_wait_maximum(const Target *target);
uint16_t isa_wait_encode(const Target *target, IsaWaitCounts counts);
IsaWaitCounts isa_wait_decode(const Target *target, uint16_t immediate);

#endif
