// RUN: %assemble -mcpu=gfx1250 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status {{[^0]}}' --implicit-check-not=warning
.include "gfx12.inc"

// llvm-mc 22 has no omod on these, so they are spelt by opcode: v1 = f(v2), scaled.
.macro with_omod opcode, omod
    .long 0xd5800001 | \opcode << 16, 0x102 | \omod << 27
.endm

.macro brain result, source, instruction:vararg
    v_mov_b32 v1, 0
    v_mov_b32 v2, \source
    \instruction
    expect v1, \result
.endm

// CHECK: transcendentals: status 0
kernel transcendentals, denormals=0
    brain 0x3e80, 0x4080, v_rcp_bf16 v1, v2
    brain 0x4000, 0x4080, v_sqrt_bf16 v1, v2
    brain 0x3f00, 0x4080, v_rsq_bf16 v1, v2
    brain 0x4000, 0x4080, v_log_bf16 v1, v2
    brain 0x4180, 0x4080, v_exp_bf16 v1, v2
    brain 0x3f80, 0x3e80, v_sin_bf16 v1, v2
    brain 0xbf80, 0x3f00, v_cos_bf16 v1, v2
    brain 0x3f43, 0x3f80, v_tanh_bf16 v1, v2
    brain 0xc000, 0x3f00, with_omod 0x7f, 1 // cos, mul:2
    brain 0x4280, 0x4080, with_omod 0x7d, 2 // exp, mul:4
    brain 0x3ec3, 0x3f80, with_omod 0x4a, 3 // tanh, div:2
    s_endpgm

// CHECK: three_sources: status 0
kernel three_sources
    brain 0x7fffffff, 0x7fffffff, v_add_max_i32 v1, v2, 1, 5
    brain 5, -2, v_add_min_u32 v1, v2, 3, 5
    brain 0x0001fffe, 0x0007fffe, v_pk_min3_i16 v1, v2, v2, 1 op_sel_hi:[1,1,0]
    brain 0x7fff0005, 0x70000001, v_pk_add_max_i16 v1, v2, v2, 5 op_sel_hi:[1,1,0]
    brain 0x40e00000, 0x40404000, v_fma_mix_f32_bf16 v1, v2, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]
    brain 0x40e00000, 0x40404000, v_fma_mixhi_bf16 v1, v2, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]
    s_endpgm

// CHECK: omod_needs_flushing: status 0
kernel omod_needs_flushing
    brain 0xbf80, 0x3f00, with_omod 0x7f, 1
    s_endpgm

// CHECK: scalar_floats: status 0
kernel scalar_floats
    s_add_f32 s4, 1.0, 0.5
    expect_scalar s4, 0x3fc00000
    s_cvt_f16_f32 s5, s4
    expect_scalar s5, 0x3e00
    v_s_rcp_f32 s6, 4.0
    expect_scalar s6, 0x3e800000
    s_cmp_lt_f32 s6, s4
    s_cselect_b32 s7, 1, 0
    expect_scalar s7, 1
    s_minimum_f32 s8, 0x7fc00000, s4
    expect_scalar s8, 0x7fc00000
    s_min_num_f32 s8, 0x7fc00000, s4
    expect_scalar s8, 0x3fc00000
    s_endpgm

// CHECK: encodings: status 0
kernel encodings, vgprs=512
    s_mov_b64 s[4:5], 0x123456789
    expect_scalar s4, 0x23456789
    expect_scalar s5, 1
    v_dual_mov_b32 v1, 12 :: v_dual_mov_b32 v3, 10
    v_dual_sub_nc_u32 v4, 20, v1 :: v_dual_bitop2_b32 v6, v1, v3 bitop3:0x14
    expect v4, 8
    expect v6, 6
    v_bitop3_b32 v7, v1, v3, v4 bitop3:0x7e
    expect v7, 6
    s_set_vgpr_msb 0x40
    v_mov_b32 v1, 33 // v257
    s_set_vgpr_msb 0x01
    v_add_nc_u32 v2, v1, v1
    s_set_vgpr_msb 0
    expect v2, 45
    v_nop
    v_nop
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), 0x4000
    v_add_nc_u32 v2, v1, v4 // v257 + v4
    s_set_vgpr_msb 0
    expect v2, 41
    s_endpgm

// CHECK: addresses: status 0
kernel addresses
    load_buffer
    v_mov_b32 v2, 77
    global_store_b32 v0, v2, s[2:3] offset:8 scale_offset
    s_add_nc_u64 s[4:5], s[2:3], 16
    v_mov_b32 v3, -8
    flat_load_b32 v4, v3, s[4:5]
    s_wait_loadcnt_dscnt 0
    expect v4, 77
    s_endpgm

// CHECK: stored_data_is_in_the_results_bank: status 0
kernel stored_data_is_in_the_results_bank, vgprs=512
    load_buffer
    s_mov_b64 s[8:9], s[2:3]
    s_mov_b64 s[10:11], 8
    v_mov_b32 v2, 1
    s_set_vgpr_msb 0x40
    v_mov_b32 v2, 55 // v258
    buffer_store_b32 v2, v1, s[8:11], null offen
    s_set_vgpr_msb 0
    global_load_b32 v3, v1, s[2:3]
    s_wait_loadcnt 0
    expect v3, 55
    s_endpgm

// CHECK: bare: status 0 gfxc-run: warning: the kernel lacks the entry sequence
kernel bare, enters=0
    s_endpgm
