// Forms that real processors get wrong are warnings, even with --strict, and their safe forms are not.
// DEFINE: %{check} = %link && %each-kernel --strict | FileCheck %s --implicit-check-not=warning --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx942 && %{check} --check-prefixes=CDNA,GFX942
// RUN: %assemble -mcpu=gfx950 && %{check} --check-prefixes=CDNA,GFX950
// RUN: %assemble -mcpu=gfx1100 -mattr=-real-true16 && %{check} --check-prefix=GFX11
// RUN: %assemble -mcpu=gfx1201 && %{check} --check-prefix=GFX12
// RUN: %assemble -mcpu=gfx1250 && %{check} --check-prefix=GFX1250
.set GENERATION, .amdgcn.gfx_generation_number
.if GENERATION < 12
    .include "kernel.inc"
.else
    .include "gfx12.inc"
.endif

.macro alone name, instruction:vararg
kernel \name
    \instruction
    s_endpgm
.endm

// v1 gets the result, from a source in v2.
.macro computes name, result, source, instruction:vararg
kernel \name
    v_mov_b32 v1, 0
    v_mov_b32 v2, \source
    \instruction
    expect v1, \result
    s_endpgm
.endm

.if GENERATION == 9
// CDNA: shift: status 0 {{.*}}warning: {{.*}} erratum: a 64-bit shift's amount is in the wave's last VGPR
alone shift, v_lshlrev_b64 v[2:3], v15, v[2:3]
alone safe_shift, v_lshlrev_b64 v[2:3], v7, v[14:15]
// GFX942: conversion: status 0 {{.*}}warning: {{.*}} erratum: the conversion is unreliable without SDWA
alone conversion, v_cvt_f32_bf8_e32 v1, v0
alone safe_conversion, v_cvt_f32_fp8_sdwa v1, v0 src0_sel:BYTE_0
// GFX950: packed: status 0 {{.*}}warning: {{.*}} erratum: with op_sel:[0,1] the low result is dropped
alone packed, v_pk_fma_f32 v[2:3], v[4:5], v[6:7], v[8:9] op_sel:[0,1,0]
alone safe_packed, v_pk_add_f32 v[2:3], v[4:5], v[6:7] op_sel:[1,0]
// CDNA: lane_into_m0: status 0 {{.*}}warning: `v_readfirstlane_b32 m0, v0`{{.*}} erratum: only the scalar unit is sure to write m0
kernel lane_into_m0
    v_mov_b32 v0, 7
    s_nop 0
    .long 0x7ef80500 // llvm-mc refuses it
    expect_scalar m0, 7
    s_endpgm

.elseif GENERATION == 11
// GFX11: first_sources: status 0 {{.*}}warning: {{.*}} erratum: the two src0 are VGPRs of one parity
alone first_sources, v_dual_mov_b32 v2, v4 :: v_dual_mov_b32 v3, v6
// GFX11: second_sources: status 0 {{.*}}warning: {{.*}} erratum: the two src1 are VGPRs of one parity
alone second_sources, v_dual_add_f32 v2, v4, v5 :: v_dual_add_f32 v3, v5, v7
alone safe_pair, v_dual_add_f32 v2, v4, v5 :: v_dual_add_f32 v3, v5, v6
kernel pair_after_wait
    s_waitcnt_depctr depctr_va_vdst(0)
    v_dual_mov_b32 v2, v4 :: v_dual_mov_b32 v3, v6
    s_endpgm

// (2, 3) . (1, 1) is 5, where (2, 3) . (1, 0) would be 2.
// GFX11: halves: status 0 {{.*}}warning: {{.*}} erratum: the inline constant fills both halves
computes halves, 0x4500, 0x42004000, v_dot2_f16_f16 v1, v2, 1.0, 0
// GFX11: brains: status 0 {{.*}}warning: {{.*}} erratum: the inline constant fills both halves
computes brains, 0x40a0, 0x40404000, v_dot2_bf16_bf16 v1, 1.0, v2, 0
computes wide_sum, 0x40000000, 0x42004000, v_dot2_f32_f16 v1, v2, 1.0, 0
// The square is 0x4017.99, and only gfx120x truncates it.
computes rounded, 0x4018, 0x3fc5, v_dot2_bf16_bf16 v1, v2, v2, 0

.elseif !GFX1250
computes truncated, 0x4017, 0x3fc5, v_dot2_bf16_bf16 v1, v2, v2, 0

.macro store_after_load name, waits, store:vararg
kernel \name
    load_buffer
    s_movk_i32 s6, 1024
    s_mov_b32 s7, 0x30000000
    s_mov_b64 s[4:5], s[2:3]
    global_load_b32 v2, v1, s[2:3]
    .if \waits
        s_wait_loadcnt 0
    .endif
    \store
    s_endpgm
.endm
// GFX12: buffer: status 0 {{.*}}warning: {{.*}} erratum: a store of system scope must wait
store_after_load buffer, 0, buffer_store_b32 v0, v1, s[4:7], null offen scope:SCOPE_SYS
// GFX12: global: status 0 {{.*}}warning: {{.*}} unless it is atomic, a store of system scope must wait
store_after_load global, 0, global_store_b32 v1, v0, s[2:3] scope:SCOPE_SYS
store_after_load waited, 1, buffer_store_b32 v0, v1, s[4:7], null offen scope:SCOPE_SYS
store_after_load device, 0, global_store_b32 v1, v0, s[2:3] scope:SCOPE_DEV

.else
// (2, 3) + 1.0 adds 0 to the low half and 1 to the high one.
// GFX1250: low_half: status 0 {{.*}}warning: {{.*}} erratum: the inline constant has an f32's bits
computes low_half, 0x40804000, 0x40404000, v_pk_add_bf16 v1, v2, 1.0
computes high_half, 0x40804040, 0x40404000, v_pk_add_bf16 v1, v2, 1.0 op_sel:[0,1]
// GFX1250: single: status 0 {{.*}}warning: {{.*}} erratum: the inline constant has an f32's bits
computes single, 0, 0, v_cvt_f32_bf16 v1, 1.0
computes mixed, 0x40000000, 0x4000, v_fma_mix_f32_bf16 v1, v2, 1.0, 0 op_sel:[0,1,0] op_sel_hi:[1,1,0]
computes not_bf16, 0x44004200, 0x42004000, v_pk_add_f16 v1, v2, 1.0 op_sel_hi:[1,0]

// GFX1250: wide_pair: status 0 {{.*}}warning: {{.*}} erratum: beside an f64 operation, the wave's last VGPR is misread
alone wide_pair, v_dual_add_f64 v[2:3], v[4:5], v[8:9] :: v_dual_add_f32 v1, v6, v15
alone safe_wide_pair, v_dual_add_f64 v[2:3], v[4:5], v[14:15] :: v_dual_add_f32 v1, v6, v13
alone narrow_pair, v_dual_add_f32 v2, v4, v8 :: v_dual_add_f32 v1, v6, v15
.endif
