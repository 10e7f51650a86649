// Known answers for gfx1250's permutes and packed conversions.
// RUN: %assemble -mcpu=gfx1250 && %link && %each-kernel --strict --grid 32 --block 32 | FileCheck %s
.include "gfx12.inc"

.macro expect_lane register, lane, value
    v_nop
    v_readlane_b32 s20, \register, \lane
    expect_scalar s20, \value
.endm

// CHECK: groups: status 0{{$}}
kernel groups
    v_permlane_bcast_b32 v1, v0, 10, 8
    expect_lane v1, 21, 18
    v_permlane_up_b32 v1, v0, 3, 8
    expect_lane v1, 11, 8
    expect_lane v1, 10, 10
    v_permlane_down_b32 v1, v0, 3, 8
    expect_lane v1, 12, 15
    expect_lane v1, 13, 13
    v_permlane_xor_b32 v1, v0, 9, 8
    expect_lane v1, 10, 3
    expect_lane v1, 3, 3
    v_mov_b32 v2, 13
    v_permlane_idx_gen_b32 v1, v2, 4
    expect_lane v1, 22, 84
    s_endpgm

// CHECK: odd_group: status 3 {{.*}} a group of 6 lanes is not a power of two
kernel odd_group
    v_permlane_up_b32 v1, v0, 1, 6
    s_endpgm

// Entry n of each table is 15 - n, or for 6 bits 63 - n. The indices are 0, 10, 15, 1, and then zeros.
// CHECK: tables: status 0{{$}}
kernel tables
    v_mov_b64 v[2:3], 0x1fa0
    v_mov_b32 v4, 0x01234567
    v_mov_b32 v5, 0x89abcdef
    v_perm_pk16_b4_u4 v[8:9], v4, v5, v[2:3]
    expect v8, 0xffffe05f
    expect v9, 0xffffffff
    v_mov_b32 v4, 0xc31cb3d3
    v_mov_b32 v6, 0xbbf3dfbf
    v_mov_b32 v7, 0x5db7e39e
    v_perm_pk16_b6_u4 v[8:10], v4, v[6:7], v[2:3]
    expect v8, 0xfffb0d7f
    v_mov_b64 v[4:5], 0x0001020304050607
    v_mov_b64 v[6:7], 0x08090a0b0c0d0e0f
    v_perm_pk16_b8_u4 v[8:11], v[4:5], v[6:7], v[2:3]
    expect v8, 0x0e00050f
    expect v11, 0x0f0f0f0f
    s_endpgm

// CHECK: nibbles: status 0{{$}}
kernel nibbles
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0x80fe0910
    v_sat_pk4_i4_i8 v1, v2
    expect v1, 0x8e77
    v_sat_pk4_u4_u8 v1, v2
    expect v1, 0xff9f
    s_endpgm

// The scales' bytes are 2^0 to 2^3 in the first half of the wave, and 2^4 to 2^7 in the second.
// CHECK: scales: status 0{{$}}
kernel scales
    v_lshrrev_b32 v1, 4, v0
    v_mul_lo_u32 v1, 0x04040404, v1
    v_add_nc_u32 v1, 0x8281807f, v1
    v_mov_b32 v2, 0x30000002 // fp4: 1.0 first, and 1.5 last
    v_cvt_scale_pk8_f32_fp4 v[8:15], v2, v1
    expect_lane v8, 0, 1.0
    expect_lane v15, 16, 3.0
    v_cvt_scale_pk8_f32_fp4 v[8:15], v2, v1 scale_sel:3
    expect_lane v8, 0, 64.0
    expect_lane v8, 16, 128.0
    v_mov_b64 v[2:3], 0x38 // fp8: 1.0
    v_cvt_scale_pk8_f16_fp8 v[8:11], v[2:3], v1 scale_sel:2
    expect_lane v8, 0, 0x4400
    expect_lane v8, 16, 0x4400
    s_endpgm

// CHECK: reserved_scale: status 3 {{.*}} scale_sel:8 is reserved
kernel reserved_scale
    v_cvt_scale_pk8_f32_fp4 v[8:15], v0, v0 scale_sel:8
    s_endpgm

// Both are halfway between two halves. The first random number is over a half, and the next one is not.
// CHECK: random_pair: status 0{{$}}
kernel random_pair
    v_mov_b32 v2, 0x3f801000
    v_mov_b32 v3, 0x90000000
    v_cvt_sr_pk_f16_f32 v1, v2, v2, v3
    expect v1, 0x3c003c01
    v_mov_b32 v2, 0x3f808000
    v_cvt_sr_pk_bf16_f32 v1, v2, v2, v3
    expect v1, 0x3f803f81
    s_endpgm

// Each sum has 128 products of 1.0 and 1.0, and the scales are 2 and 4.
.macro scalar_scales name, first, prefix
kernel \name, vgprs=32
    .irp register, v8, v9, v10, v11, v12, v13, v14, v15
        v_mov_b32 \register, 0x22222222
    .endr
    s_mov_b32 s4, \first
    s_mov_b32 s5, 0x81818181
    .ifb \prefix
        v_wmma_scale_f32_16x16x128_f8f6f4 v[16:23], v[8:15], v[8:15], 0, s4, s5 matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4
    .else
        .quad \prefix
        v_wmma_f32_16x16x128_f8f6f4 v[16:23], v[8:15], v[8:15], 0 matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4
    .endif
    .rept 8
        v_nop
    .endr
    expect v23, 1024.0
    s_endpgm
.endm

// CHECK: equal_scales: status 0{{$}}
// CHECK: unequal_scales: status 3 {{.*}} a scalar scale whose bytes differ
scalar_scales equal_scales, 0x80808080
scalar_scales unequal_scales, 0x80
// LLVM 23 has the constant 0 in the prefix's unused source, where LLVM 22 and gfxc have v0.
// CHECK: other_unused_source: status 0{{$}}
scalar_scales other_unused_source, 0x80808080, 0x02000a04cc350000
