// Macros for small kernels of gfx12 and gfx1250. Those of kernel.inc have the same meaning.

.set GFX1250, .amdgcn.gfx_generation_minor == 5
.ifndef SHORT
.set SHORT, 0
.endif

.macro kernel name, vgprs=16, denormals=3, enters=1
    .rodata
    .p2align 6
    .amdhsa_kernel \name
        .amdhsa_next_free_vgpr \vgprs
        .amdhsa_next_free_sgpr 66
        .amdhsa_kernarg_size 8
        .amdhsa_group_segment_fixed_size 256
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_float_denorm_mode_32 \denormals
        .amdhsa_float_denorm_mode_16_64 \denormals
        .amdhsa_wavefront_size32 1
    .end_amdhsa_kernel
    .text
    .protected \name
    .globl \name
    .type \name, @function
    .p2align 8
\name:
    .if GFX1250 && \enters
        s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
        s_mov_b64 s[64:65], 0
        v_nop
        global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
    .endif
.endm

.macro load_buffer
    s_load_b64 s[2:3], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_wait_kmcnt 0
.endm

.macro cure instruction:vararg
    .if !SHORT
        \instruction
    .endif
.endm

// Traps unless the SGPR, or the VGPR's first lane, holds the value.
.macro expect_scalar register, value
    s_wait_alu 0
    s_cmp_eq_u32 \register, \value
    s_cbranch_scc1 1
    s_trap 2
.endm

.macro expect register, value
    v_nop
    v_readfirstlane_b32 s20, \register
    expect_scalar s20, \value
.endm
