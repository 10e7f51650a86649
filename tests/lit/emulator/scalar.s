// The scalar ALU. Each line is: result, SCC, a, b, instruction.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s 
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel | FileCheck %s 
.include "kernel.inc"

// CHECK: sums: status 0
kernel sums
    scalar 0, 1, 0xffffffff, 1, s_add_u32 s4, s6, s8
    scalar 0, 0, 0xffffffff, 1, s_add_i32 s4, s6, s8
    scalar 0x80000000, 1, 0x7fffffff, 1, s_add_i32 s4, s6, s8
    scalar 0xffffffff, 1, 1, 2, s_sub_u32 s4, s6, s8
    scalar 0x7fffffff, 1, 0x80000000, 1, s_sub_i32 s4, s6, s8
    scalar 0, 1, 0xffffffff, 0, s_addc_u32 s4, s6, s8
    scalar 0xffffffff, 1, 5, 5, s_subb_u32 s4, s6, s8
    scalar 0xaaaabbba, 0, 0, 0, s_addk_i32 s4, 0xffff
    scalar 3, 1, 0x40000000, 3, s_lshl2_add_u32 s4, s6, s8
    scalar 0xfffffffe, 1, 0xffffffff, 0xffffffff, s_mul_hi_u32 s4, s6, s8
    scalar 0xffffffff, 1, 0xfffffffe, 3, s_mul_hi_i32 s4, s6, s8
    scalar 0x80000000, 1, 0x80000000, 0, s_abs_i32 s4, s6
    scalar 0x7fffffff, 1, 0x80000000, 1, s_absdiff_i32 s4, s6, s8
    scalar 0xffffffff, 1, 0xffffffff, 1, s_min_i32 s4, s6, s8
    scalar 1, 0, 0xffffffff, 1, s_min_u32 s4, s6, s8
    s_endpgm

// CHECK: bits: status 0
kernel bits
    scalar 0, 0, 0x80000000, 33, s_lshl_b32 s4, s6, s8
    scalar 0x200000000, 1, 1, 33, s_lshl_b64 s[4:5], s[6:7], s8
    scalar 0xffffffff80000000, 1, 0x8000000000000000, 32, s_ashr_i64 s[4:5], s[6:7], s8
    scalar 0, 0, 0xffffffff, 0, s_not_b32 s4, s6
    scalar 0x23, 1, 0x1234, 0x80004, s_bfe_u32 s4, s6, s8
    scalar 0, 0, 0x1234, 4, s_bfe_i32 s4, s6, s8
    scalar 0xffffffff80000000, 1, 0x80000000, 0x200000, s_bfe_i64 s[4:5], s[6:7], s8
    scalar 0xf00000000, 1, 4, 32, s_bfm_b64 s[4:5], s6, s8
    scalar 0xaaaabbbf, 1, 34, 0, s_bitset1_b32 s4, s6
    scalar 0x8000000000000000, 1, 1, 0, s_brev_b64 s[4:5], s[6:7]
    scalar 60, 1, 0x300000003, 0, s_bcnt0_i32_b64 s4, s[6:7]
    scalar 0xffffffff, 1, 0, 0, s_ff1_i32_b32 s4, s6
    scalar 31, 1, 0x100000000, 0, s_flbit_i32_b64 s4, s[6:7]
    scalar 16, 1, 0xffff3333, 0, s_flbit_i32 s4, s6
    scalar 0xf0f, 1, 0x104, 0, s_wqm_b32 s4, s6
    scalar 5, 1, 0x104, 0, s_quadmask_b32 s4, s6
    scalar 0xc000000000000033, 1, 0x80000005, 0, s_bitreplicate_b64_b32 s[4:5], s6
    scalar 0x33332222, 1, 0x11112222, 0x33334444, s_pack_lh_b32_b16 s4, s6, s8
    s_endpgm

// CHECK: comparisons: status 0
kernel comparisons
    scalar 0xaaaabbbb, 0, 0xffffffff, 1, s_cmp_lt_u32 s6, s8
    scalar 0xaaaabbbb, 1, 0xffffffff, 1, s_cmp_lt_i32 s6, s8
    scalar 0xaaaabbbb, 0, 0x100000001, 1, s_cmp_eq_u64 s[6:7], s[8:9]
    scalar 0xaaaabbbb, 0, 0xffffffff, 0, s_cmpk_eq_u32 s6, 0xffff
    scalar 0xaaaabbbb, 1, 0xffffffff, 0, s_cmpk_eq_i32 s6, 0xffff
    scalar 0xaaaabbbb, 0, 0x100000000, 32, s_bitcmp0_b64 s[6:7], s8
    scalar 7, 1, 7, 0, s_cmov_b32 s4, s6
    s_endpgm

// CHECK: exec_masks: status 0
kernel exec_masks
    s_mov_b64 exec, 12
    scalar 12, 1, 6, 0, s_andn2_saveexec_b64 s[4:5], s[6:7]
    expect_scalar exec_lo, 2
    scalar 0, 0, 2, 0, s_andn1_wrexec_b64 s[4:5], s[6:7]
    s_cbranch_execz 1
    s_trap 2
    s_endpgm

// CHECK: indexed: status 0
kernel indexed
    s_mov_b32 m0, 2
    scalar 9, 1, 5, 9, s_movrels_b32 s4, s6
    scalar 5, 1, 5, 9, s_movreld_b32 s2, s6
    s_endpgm
