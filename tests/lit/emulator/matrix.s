// Matrix products, of an A that holds its row's number and a B that holds its column's.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s --check-prefix=CDNA
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel | FileCheck %s --check-prefix=RDNA
.include "kernel.inc"

.if RDNA
// Row i, column j is 16ij + 1. Dword 3 of lane 21 is row 7, column 5.
// RDNA: wmma: status 0
kernel wmma, vgprs=32
    v_and_b32 v1, 15, v0
    v_mul_u32_u24 v4, 0x010101, v1
    v_lshl_or_b32 v4, v1, 24, v4
    .irp register, v5, v6, v7
        v_mov_b32 \register, v4
    .endr
    v_wmma_i32_16x16x16_iu8 v[16:23], v[4:7], v[4:7], 1
    expect_lane v19, 21, (16*7*5+1)
    s_endpgm
.else
// Row i, column j is 4ij + 1. Dword 3 of lane 21 is row 7, column 5.
// CDNA: mfma: status 0
kernel mfma, agprs=8
    v_and_b32 v1, 15, v0
    v_cvt_f32_u32 v2, v1
    settle
    v_mfma_f32_16x16x4_f32 a[0:3], v2, v2, 1.0
    settle
    v_accvgpr_read_b32 v4, a3
    v_cvt_u32_f32 v4, v4
    expect_lane v4, 21, (4*7*5+1)
    s_endpgm

// With doubles, the second of lane 21 is row 5, column 5.
// CDNA: mfma_of_doubles: status 0
kernel mfma_of_doubles
    v_and_b32 v1, 15, v0
    v_cvt_f64_u32 v[2:3], v1
    settle
    v_mfma_f64_16x16x4_f64 v[8:15], v[2:3], v[2:3], 1.0
    settle
    v_cvt_u32_f64 v4, v[10:11]
    expect_lane v4, 21, (4*5*5+1)
    s_endpgm
.endif
