// Macros for small kernels that check their own results.

.set RDNA, .amdgcn.gfx_generation_number >= 10
.set GCN, .amdgcn.gfx_generation_number == 9 && .amdgcn.gfx_generation_minor == 0
.ifndef WAVE64
.set WAVE64, !RDNA
.endif
.ifndef SHORT
.set SHORT, 0
.endif

.macro descriptor name, vgprs, sgprs, lds, scratch, dynamic_stack, ieee, particular:vararg
    .amdhsa_kernel \name
        .amdhsa_next_free_vgpr \vgprs
        .amdhsa_next_free_sgpr \sgprs
        .amdhsa_kernarg_size 32
        .amdhsa_group_segment_fixed_size \lds
        .amdhsa_private_segment_fixed_size \scratch
        .amdhsa_enable_private_segment \scratch > 0 && 1
        .amdhsa_uses_dynamic_stack \dynamic_stack
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_user_sgpr_count 15
        .amdhsa_float_denorm_mode_32 3
        .amdhsa_ieee_mode \ieee
        \particular
    .end_amdhsa_kernel
.endm

.macro gcn_descriptor name, vgprs, sgprs
    .amdhsa_kernel \name
        .amdhsa_next_free_vgpr \vgprs
        .amdhsa_next_free_sgpr \sgprs
        .amdhsa_kernarg_size 32
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_user_sgpr_count 15
        .amdhsa_float_denorm_mode_32 3
    .end_amdhsa_kernel
.endm

// s[0:1] points at the arguments, s15 is the workgroup and v0 the work-item.
.macro kernel name, vgprs=16, agprs=0, sgprs=32, lds=0, scratch=0, dynamic_stack=0, ieee=1
    .rodata
    .p2align 6
    .if RDNA
        descriptor \name, \vgprs, \sgprs, \lds, \scratch, \dynamic_stack, \ieee, .amdhsa_wavefront_size32 !WAVE64
    .elseif GCN
        gcn_descriptor \name, \vgprs, \sgprs
    .else
        descriptor \name, (\vgprs+\agprs), \sgprs, \lds, \scratch, \dynamic_stack, \ieee, .amdhsa_accum_offset \vgprs
    .endif
    .text
    .protected \name
    .globl \name
    .type \name, @function
    .p2align 8
\name:
.endm

// Puts the first argument in s[2:3], and four times the work-item in v1.
.macro load_buffer
    s_load_dwordx2 s[2:3], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
.endm

// The wait states that a hazard needs, or one too few if SHORT is 1.
.macro wait_states count
    .rept \count - SHORT
        s_nop 0
    .endr
.endm

// An instruction that a hazard or a load needs, unless SHORT is 1.
.macro cure instruction:vararg
    .if !SHORT
        \instruction
    .endif
.endm

// Outlasts every load and every hazard.
.macro settle
    s_waitcnt 0
    s_nop 15
    s_nop 3
    .if RDNA
        s_waitcnt_depctr 0
    .endif
.endm

// Traps unless the VGPR holds the value in every active lane.
.macro expect register, value
    settle
    v_cmp_ne_u32_e32 \value, \register
    s_cbranch_vccz 1
    s_trap 2
.endm

.macro expect_scalar register, value
    settle
    s_cmp_eq_u32 \register, \value
    s_cbranch_scc1 1
    s_trap 2
.endm

.macro expect_lane register, lane, value
    settle
    v_readlane_b32 s20, \register, \lane
    expect_scalar s20, \value
.endm

.macro set_pair move, low, high, value
    \move \low, (\value) & 0xffffffff
    \move \high, ((\value) >> 32) & 0xffffffff
.endm

// Runs an instruction with a, b and c in v[6:7], v[8:9] and v[10:11], and 0xaaaabbbb in v4 and 0 in
// v5, then expects the result in v[4:5].
.macro vector result, a, b, c, instruction:vararg
    set_pair v_mov_b32, v4, v5, 0xaaaabbbb
    set_pair v_mov_b32, v6, v7, \a
    set_pair v_mov_b32, v8, v9, \b
    set_pair v_mov_b32, v10, v11, \c
    settle
    \instruction
    expect v4, ((\result)&0xffffffff)
    expect v5, (((\result)>>32)&0xffffffff)
.endm

// The same for the SALU, with s[6:7], s[8:9], s[4:5] and SCC, which is 1 beforehand.
.macro scalar result, scc, a, b, instruction:vararg
    set_pair s_mov_b32, s4, s5, 0xaaaabbbb
    set_pair s_mov_b32, s6, s7, \a
    set_pair s_mov_b32, s8, s9, \b
    s_cmp_eq_u32 0, 0
    \instruction
    s_cselect_b32 s10, 1, 0
    expect_scalar s10, \scc
    expect_scalar s4, ((\result)&0xffffffff)
    expect_scalar s5, (((\result)>>32)&0xffffffff)
.endm

// Rounding is 0 nearest, 1 up, 2 down, 3 to zero; denormals are 0 flushed, 3 kept.
.macro float_mode rounding, denormals
    settle
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), \rounding * 5 + \denormals * 0x50
.endm
