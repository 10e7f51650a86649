// The vector ALU on integers. Each line is: result, a, b, c, instruction.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s --check-prefixes=CHECK,CDNA
// RUN: %assemble -mcpu=gfx1100 -mattr=+real-true16 && %link && %each-kernel | FileCheck %s --check-prefixes=CHECK,RDNA
.include "kernel.inc"

// CHECK: words: status 0
kernel words
    vector 0xffffff80, 0x8000, 8, 8, v_bfe_i32 v4, v6, v8, v10
    vector 0, 0xffffffff, 0, 32, v_bfe_u32 v4, v6, v8, v10
    vector 0x00ffff11, 0x80443322, 0x77665511, 0x0c0d0b00, v_perm_b32 v4, v6, v8, v10
    vector 0x23456789, 0x2, 0x3456789a, 0, v_alignbit_b32 v4, v6, v8, 4
    vector 0xffffffff, 0, 0, 0, v_ffbh_u32 v4, v6
    vector 0xffffffff, 0xffffffff, 0, 0, v_ffbh_i32 v4, v6
    vector 0xffffffff, 0x12800000, 2, 0, v_mul_hi_i32_i24 v4, v6, v8
    vector 0xffff, 0xffffffff, 0xffffffff, 0, v_mul_hi_u32_u24 v4, v6, v8
    vector 0x7fffffff, 0x7fffff, 0x7fffff, 0, v_mad_i32_i24 v4, v6, v8, v10 clamp
    vector 0xffffffff, 0xfffffff0, 0xffffffff, 5, v_med3_i32 v4, v6, v8, v10
    vector 0xfffffff0, 0xfffffff0, 0xffffffff, 5, v_med3_u32 v4, v6, v8, v10
    vector 0x103, 0x010000ff, 0x00020100, 0, v_sad_u8 v4, v6, v8, v10
    vector 0x7fff8000, 0xfff00000, 0x100000, 0, v_cvt_pk_i16_i32 v4, v6, v8
    vector 0x3f805, 0xffffffff, 0xffffffff, 1, v_dot4_u32_u8 v4, v6, v8, v10
    vector 0xffffffff, 0xffffffff, 0xffffffff, 0xffffff00, v_dot4_u32_u8 v4, v6, v8, v10 clamp
    vector 0xffffffffffffffff, 63, 0x8000000000000000, 0, v_ashrrev_i64 v[4:5], v6, v[8:9]
    s_endpgm

// CHECK: pairs: status 0
kernel pairs
    vector 0x00040006, 0x00010002, 0x00030004, 0, v_pk_add_u16 v4, v6, v8
    vector 0x00050005, 0x00010002, 0x00030004, 0, v_pk_add_u16 v4, v6, v8 op_sel:[1,0] op_sel_hi:[0,1]
    vector 0x7fff8000, 0x7fff8000, 0x0001ffff, 0, v_pk_add_i16 v4, v6, v8 clamp
    vector 0x00010003, 0x00010002, 0, 0, v_pk_add_u16 v4, v6, 1
    vector 0xc000ffff, 0x0011000f, 0x80008000, 0, v_pk_ashrrev_i16 v4, v6, v8
    s_endpgm

.if RDNA
// RDNA: carries: status 0
kernel carries
    vector 0, 0xffffffff, 1, 0, v_add_co_u32 v4, s4, v6, v8
    expect_scalar s4, 0xffffffff
    vector 0xffffffff, 5, 5, 0, v_sub_co_ci_u32 v4, s6, v6, v8, s4
    expect_scalar s6, 0xffffffff
    vector 0, 1, 2, 0, v_sub_nc_u32 v4, v6, v8 clamp
    vector 0xfffffffe00000000, 0xffffffff, 0xffffffff, 0xffffffffffffffff, v_mad_u64_u32 v[4:5], s4, v6, v8, v[10:11]
    expect_scalar s4, 0xffffffff
    s_endpgm

// RDNA: halves: status 0
kernel halves
    vector 0xaaaa0005, 0x00010002, 0x00030004, 0, v_add_nc_u16 v4.l, v6.l, v8.h
    vector 0x0005bbbb, 0x00010002, 0x00030004, 0, v_add_nc_u16 v4.h, v6.h, v8.l
    vector 0x1111bbbb, 0x11112222, 0, 0, v_mov_b16 v4.h, v6.h
    vector 0xaaaa1111, 0x11112222, 0, 0, v_swap_b16 v4.l, v6.h
    expect v6, 0xbbbb2222
    vector 0xffff8000, 0x80001111, 0, 0, v_cvt_i32_i16 v4, v6.h
    s_endpgm

// RDNA: signed_dots: status 0
kernel signed_dots
    vector 0xfffffc04, 0xffffffff, 0xffffffff, 0, v_dot4_i32_iu8 v4, v6, v8, v10 neg_lo:[1,0,0]
    vector 4, 0xffffffff, 0xffffffff, 0, v_dot4_i32_iu8 v4, v6, v8, v10 neg_lo:[1,1,0]
    s_endpgm

// Both of a pair read before either writes.
// RDNA: dual: status 0
kernel dual
    vector 0xaaaabbbb00000000, 0, 0, 0, v_dual_mov_b32 v4, v5 :: v_dual_mov_b32 v5, v4
    s_endpgm

// RDNA: indexed: status 0
kernel indexed
    s_mov_b32 m0, 2
    vector 9, 5, 9, 0, v_movrels_b32 v4, v6
    vector 5, 5, 9, 0, v_movreld_b32 v2, v6
    s_endpgm
.else
// CDNA: carries: status 0
kernel carries
    vector 0, 0xffffffff, 1, 0, v_add_co_u32 v4, s[4:5], v6, v8
    expect_scalar s5, 0xffffffff
    vector 0xffffffff, 5, 5, 0, v_subb_co_u32 v4, s[6:7], v6, v8, s[4:5]
    expect_scalar s7, 0xffffffff
    vector 0x7fffffff, 0x7fffffff, 2, 0, v_add_i32 v4, v6, v8 clamp
    vector 0xfffffffffffffffb, 0xfffffffe, 3, 1, v_mad_i64_i32 v[4:5], s[4:5], v6, v8, v[10:11]
    vector 0x100000001, 0x10000000, 4, 1, v_lshl_add_u64 v[4:5], v[6:7], v8, v[10:11]
    s_endpgm

// The short instructions zero the other half, and those with op_sel keep it.
// CDNA: halves: status 0
kernel halves
    vector 0x00000006, 0x00010002, 0x00030004, 0, v_add_u16 v4, v6, v8
    vector 0x00000009, 0x00010002, 0x00030004, 1, v_mad_legacy_u16 v4, v6, v8, v10
    vector 0xaaaa0009, 0x00010002, 0x00030004, 1, v_mad_u16 v4, v6, v8, v10
    vector 0x0005bbbb, 0x00010002, 0x00030004, 1, v_mad_u16 v4, v6, v8, v10 op_sel:[1,0,0,1]
    s_endpgm

// CDNA: sdwa: status 0
kernel sdwa
    vector 0xffffff81, 0x8000, 0x10000, 0, v_add_u32_sdwa v4, sext(v6), v8 src0_sel:BYTE_1 src1_sel:WORD_1
    vector 0xaa34bbbb, 0x1234, 0, 0, v_mov_b32_sdwa v4, v6 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE
    vector 0x00340000, 0x1234, 0, 0, v_mov_b32_sdwa v4, v6 dst_sel:BYTE_2 dst_unused:UNUSED_PAD
    vector 0xffff8000, 0x80, 0, 0, v_mov_b32_sdwa v4, v6 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT
    vector 0x0000ffc0, 1, 0x80, 0, v_ashrrev_i16_sdwa v4, v6, sext(v8) dst_sel:DWORD dst_unused:UNUSED_PAD src1_sel:BYTE_0
    s_endpgm

// CDNA: accumulation_registers: status 0
kernel accumulation_registers, agprs=8
    v_accvgpr_write_b32 a4, 7
    v_accvgpr_mov_b32 a6, a4
    vector 7, 0, 0, 0, v_accvgpr_read_b32 v4, a6
    vector 0x300000002, 0x200000001, 0x400000003, 0, v_pk_mov_b32 v[4:5], v[6:7], v[8:9] op_sel:[1,0]
    s_endpgm

// CDNA: indexed: status 0
kernel indexed
    s_mov_b32 s4, 2
    v_mov_b32 v8, 9
    s_set_gpr_idx_on s4, gpr_idx(SRC0)
    v_mov_b32 v4, v6
    s_set_gpr_idx_mode gpr_idx(DST)
    s_set_gpr_idx_idx 3
    v_mov_b32 v2, 5
    s_set_gpr_idx_off
    expect v4, 9
    expect v5, 5
    s_endpgm
.endif
