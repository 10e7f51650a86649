// Where the binary encodings keep their fields. The encoder and the decoder both read these.
#ifndef GFXC_ISA_CODEC_LAYOUT_H
#define GFXC_ISA_CODEC_LAYOUT_H

#include "isa/table/operands.h"

// Bits of an instruction's first two dwords. A field that a processor lacks has no width.
typedef struct Field {
    uint8_t shift, width;
} Field;

static inline uint64_t field_put(Field field, uint64_t value) {
    return (value & ((UINT64_C(1) << field.width) - 1)) << field.shift;
}

static inline unsigned field_get(Field field, uint64_t bits) {
    return (unsigned)(bits >> field.shift & ((UINT64_C(1) << field.width) - 1));
}

#define FIELD(shift, width) ((Field){shift, width})

// The scalar formats.
#define SOP1_PREFIX 0xbe800000u
#define SOP2_PREFIX 0x80000000u
#define SOPK_PREFIX 0xb0000000u
#define SOPC_PREFIX 0xbf000000u
#define SOPP_PREFIX 0xbf800000u
#define SOP1_OPCODE FIELD(8, 8)
#define SOP2_OPCODE FIELD(23, 7)
#define SOPK_OPCODE FIELD(23, 5)
#define SOPC_OPCODE FIELD(16, 7) // and SOPP's
#define SOP_DST FIELD(16, 7)
#define SOP_SRC(index) FIELD(8 * (index), 8)
#define SOP_IMMEDIATE FIELD(0, 16)

// The 32-bit vector formats. VOP2's prefix is a clear top bit.
#define VOP1_PREFIX 0x7e000000u
#define VOPC_PREFIX 0x7c000000u
#define VOP1_OPCODE FIELD(9, 8)
#define VOP2_OPCODE FIELD(25, 6)
#define VOPC_OPCODE FIELD(17, 8)
#define VOP_DST FIELD(17, 8)
#define VOP_SRC0 FIELD(0, 9)
#define VOP_SRC1 FIELD(9, 8)

// VOP3, and what VOP3P and MFMA change in it.
#define VOP3_OPCODE FIELD(16, 10)
#define VOP3_DST FIELD(0, 8)
#define VOP3_CARRY FIELD(8, 7)
#define VOP3_ABS FIELD(8, 3) // VOP3P's neg_hi
#define VOP3_OP_SEL FIELD(11, 3)
#define VOP3_DST_HIGH FIELD(14, 1)
#define VOP3_CLAMP FIELD(15, 1)
#define VOP3_SRC(index) FIELD(32 + 9 * (index), 9)
#define VOP3_OMOD FIELD(59, 2)
#define VOP3_NEG FIELD(61, 3)
#define VOP3_SELECT FIELD(11, 4) // op_sel and the bit after it, as one number
#define VOP3P_OPCODE(target) FIELD(16, (target)->generation < GEN_GFX10 ? 7 : 8)
#define VOP3P_OP_SEL_HI(index) FIELD((index) == 2 ? 14 : 59 + (index), 1)
#define MFMA_CBSZ FIELD(8, 3)
#define MFMA_ABID FIELD(11, 4)
#define MFMA_DST_AGPR FIELD(15, 1)
#define MFMA_SRC_AGPR(index) FIELD(59 + (index), 1)
#define MFMA_BLGP FIELD(61, 3)

// v_cvt_f32_fp8 has its byte's number in op_sel, with the two bits exchanged.
static inline unsigned reverse_two_bits(unsigned bits) {
    return (bits & 1) << 1 | (bits >> 1 & 1);
}

// The dword that SDWA or DPP adds.
#define EXTRA_SRC0 FIELD(0, 8)
#define SDWA_DST_SEL FIELD(8, 3)
#define SDWA_DST_UNUSED FIELD(11, 2)
#define SDWA_CLAMP FIELD(13, 1)
#define SDWA_OMOD FIELD(14, 2)
#define SDWA_MASK FIELD(8, 7)
#define SDWA_HAS_MASK FIELD(15, 1)
#define SDWA_SEL(index) FIELD(16 + 8 * (index), 3)
#define SDWA_SEXT(index) FIELD(19 + 8 * (index), 1)
#define SDWA_NEG_ABS(index) FIELD(20 + 8 * (index), 2)
#define SDWA_SCALAR(index) FIELD(23 + 8 * (index), 1)
#define DPP_CONTROL FIELD(8, 24)
#define DPP_NEG_ABS(index) FIELD(20 + 2 * (index), 2)
#define DPP_MODIFIERS FIELD(20, 4)
_Static_assert(MOD_NEG == 1 && MOD_ABS == 2, "SDWA and DPP hold them in this order");

// VOPD. Each dword has one half's VOP_SRC0 and VOP_SRC1.
#define VOPD_PREFIX 0xc8000000u
#define VOPD_OPCODE_X FIELD(22, 4)
#define VOPD_OPCODE_Y FIELD(17, 5)
#define VOPD_DST_X FIELD(56, 8)
#define VOPD_DST_Y FIELD(49, 7) // without its lowest bit, which is the opposite of X's

// VOPD3. Each half has a byte for src1 and one for src2, or for a truth table.
#define LONG_PAIR_PREFIX 0xcf000000u
#define LONG_PAIR_OPCODE(half) FIELD((half) ? 12 : 18, 6)
#define LONG_PAIR_SRC0(half) FIELD(32 * (half), 9)
#define LONG_PAIR_NEG(half) FIELD(41 + 3 * (half), 3)
#define LONG_PAIR_FIRST_SOURCES FIELD(48, 16)
#define LONG_PAIR_SECOND_SOURCES FIELD(8, 16)     // of the third dword
#define LONG_PAIR_DST(half) FIELD(24 * (half), 8) // of the third dword

// v_bitop3's truth table takes the places of neg, abs and omod.
static inline uint64_t truth_table_put(uint64_t table) {
    return field_put(VOP3_NEG, table) | field_put(VOP3_ABS, table >> 3) |
           field_put(VOP3_OMOD, table >> 6);
}

static inline unsigned truth_table_get(uint64_t bits) {
    return field_get(VOP3_NEG, bits) | field_get(VOP3_ABS, bits) << 3 |
           field_get(VOP3_OMOD, bits) << 6;
}

#define PREFIX_MASK 0xfc000000u // of the formats that take two dwords

static inline uint32_t vop3_prefix(const Target *target) {
    return target->generation < GEN_GFX10 ? 0xd0000000u : 0xd4000000u;
}

static inline uint32_t vop3p_prefix(const Target *target) {
    return target->generation < GEN_GFX10 ? 0xd3800000u : 0xcc000000u;
}

// What VOP3 adds to the opcode of a shorter format.
static inline unsigned vop3_opcode_base(const Target *target, IsaFormat format) {
    return format == FORMAT_VOP2            ? 0x100
           : format != FORMAT_VOP1          ? 0
           : target->generation < GEN_GFX10 ? 0x140
                                            : 0x180;
}

typedef enum MemoryKind {
    MEMORY_SMEM,
    MEMORY_DS,
    MEMORY_FLAT,
    MEMORY_MUBUF,
    MEMORY_MTBUF, // before gfx12
    MEMORY_KIND_COUNT
} MemoryKind;

enum { SEGMENT_FLAT, SEGMENT_SCRATCH, SEGMENT_GLOBAL, GFX9_NO_SADDR = 0x7f };

// The memory formats move their fields from one generation to the next.
typedef struct MemoryLayout {
    uint32_t prefix;
    Field opcode, offset, dst, srcs[ISA_MAX_SRCS];
    Field glc, slc, dlc, scc;
    Field offen, idxen, gds, lds;
    Field segment;
    Field agpr;                    // the data are AGPRs
    Field has_vaddr;               // of a scratch instruction
    Field has_offset, has_soffset; // of a scalar one
    Field scope, non_volatile, scaled;
    Field format; // of a buffer's data, which is 1 where it is not used
    Field opcode_high;
    bool has_third_dword; // which is where `offset` and srcs[0] are
} MemoryLayout;

const MemoryLayout *isa_memory_layout(const Target *target, MemoryKind kind);

// Of srcs[1].
static inline Field data_field(const MemoryLayout *layout, const IsaInfo *info) {
    return has_source_in_result_field(info) ? layout->dst : layout->srcs[1];
}

static inline MemoryKind memory_kind(IsaFormat format) {
    return format == FORMAT_SMEM    ? MEMORY_SMEM
           : format == FORMAT_DS    ? MEMORY_DS
           : format == FORMAT_MUBUF ? MEMORY_MUBUF
                                    : MEMORY_FLAT;
}

static inline const MemoryLayout *layout_of_row(const Target *target, IsaOpcode opcode) {
    bool is_apart = isa_is_typed_buffer_access(opcode) && target->generation < GEN_GFX12;
    return isa_memory_layout(target,
                             is_apart ? MEMORY_MTBUF : memory_kind(isa_table[opcode].format));
}

#endif
