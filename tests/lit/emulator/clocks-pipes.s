// Each pipe reaches its peak rate. A figure is the workgroup's operations over AMD's published
// operations a clock, for a CDNA compute unit or an RDNA workgroup processor, unless it says otherwise.
// RUN: %assemble -mcpu=gfx942 && %link && %expect-clocks gfx942
// RUN: %assemble -mcpu=gfx950 --defsym GFX950=1 && %link && %expect-clocks gfx950
// RUN: %assemble -mcpu=gfx1100 && %link && %expect-clocks gfx1100
// RUN: %assemble -mcpu=gfx1100 -mattr=+wavefrontsize64 --defsym WAVE64=1 && %link && %expect-clocks wave64
// RUN: %assemble -mcpu=gfx1201 && %link && %expect-clocks gfx1201
// RUN: %assemble -mcpu=gfx1250 && %link && %expect-clocks gfx1250
.include "clocks.inc"

// Each depends on the last, so on RDNA only other waves can fill the pipe.
// CLOCKS fma: gfx942=2**19/128 gfx950=2**19/128 gfx1100=2**19/256 wave64=2**19/512 gfx1201=2**19/256 gfx1250=2**19/256
repeat fma, v_fma_f32 v1, v2, v3, v1

// CLOCKS two_fmas: gfx942=2**20/256 gfx950=2**20/256 gfx1100=2**20/512 gfx1201=2**20/512 gfx1250=2**20/512
.if CDNA
    repeat two_fmas, v_pk_fma_f32 v[2:3], v[4:5], v[6:7], v[2:3]
.elseif !WAVE64
    repeat two_fmas, v_dual_fmac_f32 v2, v4, v5 :: v_dual_fmac_f32 v3, v7, v6
.endif

// CLOCKS double_fma: gfx942=2**19/128 gfx950=2**19/128 gfx1100=2**19/8 wave64=2**19/8 gfx1201=2**19/8
repeat double_fma, v_fma_f64 v[2:3], v[4:5], v[6:7], v[2:3]

// A quarter of the lanes a clock, or half on gfx950.
// CLOCKS exponential: gfx942=2**18/16 gfx950=2**18/32 gfx1100=2**18/32 wave64=2**18/32 gfx1201=2**18/32
repeat exponential, v_exp_f32 v1, v2

// One instruction a clock on a CDNA compute unit, and on each SIMD of RDNA.
// CLOCKS scalar: gfx942=4*1048 gfx1100=8*1048/4 wave64=4*1048/4 gfx1201=8*1048/4
repeat scalar, s_mov_b32 s4, 1

// The scalar pipe works beside the vector one, and on RDNA so does the transcendental one.
.macro mixture
    v_exp_f32 v1, v2
    v_add_f32 v3, v4, v5
    s_mov_b32 s4, 1
.endm
// CLOCKS mixed: gfx942=1024*(16+4) gfx1100=2*1024*4 gfx1201=2*1024*4
repeat mixed, mixture

.macro product
    .ifdef GFX950
        v_mfma_f32_16x16x32_f16 v[8:11], v[4:7], v[4:7], v[8:11]
    .elseif CDNA
        v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[4:5], v[8:11]
    .elseif GFX1250
        v_wmma_f32_16x16x32_f16 v[8:15], v[0:7], v[0:7], v[8:15]
    .elseif GENERATION == 12
        v_wmma_f32_16x16x16_f16 v[8:15], v[4:7], v[4:7], v[8:15]
    .elseif WAVE64
        v_wmma_f32_16x16x16_f16 v[8:11], v[0:7], v[0:7], v[8:11]
    .else
        v_wmma_f32_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15]
    .endif
.endm

// 256 products a wave, of 2**13 operations at depth 16. gfx1250's rate is LLVM's.
// CLOCKS matrix: gfx942=2**23/2048 gfx950=2**24/4096 gfx1100=2**24/1024 wave64=2**23/1024 gfx1201=2**24/2048 gfx1250=2*256*8
kernel matrix
    loop
    .rept 32
        product
    .endr
    until 8
    s_endpgm

// Packed f32 arithmetic does not run beside one.
// CLOCKS matrix_and_packed: gfx942=256*(16+4)
.if CDNA
    kernel matrix_and_packed
        loop
        .rept 32
            product
            v_pk_add_f32 v[16:17], v[4:5], v[4:5]
        .endr
        until 8
        s_endpgm
.endif

// Vector instructions run beside an MFMA, but not beside RDNA's WMMA.
// CLOCKS matrix_and_vector: gfx942=256*16 gfx1100=2*256*(32+2) gfx1201=2*256*(16+2)
kernel matrix_and_vector
    loop
    .rept 32
        product
        v_mov_b32 v16, 0
        v_mov_b32 v17, 0
    .endr
    until 8
    s_endpgm
