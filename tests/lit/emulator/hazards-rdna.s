// Each kernel runs with the cure for its hazard, and faults without it.
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx1100 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' 
// RUN: %assemble -mcpu=gfx1100 -mattr=+wavefrontsize64 --defsym WAVE64=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx1100 -mattr=+wavefrontsize64 --defsym WAVE64=1 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' --check-prefixes=CHECK,WAVE64
// CURED: status 0
.include "kernel.inc"

// CHECK: transcendental: status 3 {{.*}} hazard: reads v1 too soon after the transcendental `v_rcp_f32
kernel transcendental
    v_rcp_f32 v1, v0
    cure s_waitcnt_depctr 0x0fff
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: transcendental_by_distance: status 3 {{.*}} hazard: reads v1 too soon
kernel transcendental_by_distance
    v_rcp_f32 v1, v0
    .rept 6 - SHORT
        v_nop
    .endr
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: transcendental_by_others: status 3 {{.*}} hazard: reads v1 too soon
kernel transcendental_by_others
    v_rcp_f32 v1, v0
    v_rcp_f32 v3, v0
    cure v_rcp_f32 v4, v0
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: cmpx_to_permlane: status 3 {{.*}} hazard: no vector instruction separates it from `v_cmpx
kernel cmpx_to_permlane
    v_cmpx_eq_u32 v0, v0
    v_nop
    cure v_mov_b32 v0, v0
    v_permlane16_b32 v1, v0, 0, 0
    s_endpgm

// CHECK: wmma_factor: status 3 {{.*}} hazard: a factor is the result of `v_wmma
kernel wmma_factor, vgprs=32
    .if WAVE64
        v_wmma_i32_16x16x16_iu4 v[8:11], v[0:1], v[0:1], 0
        cure v_nop
        v_wmma_i32_16x16x16_iu4 v[16:19], v[8:9], v[0:1], 0
    .else
        v_wmma_i32_16x16x16_iu4 v[8:15], v[0:1], v[0:1], 0
        cure v_nop
        v_wmma_i32_16x16x16_iu4 v[16:23], v[8:9], v[0:1], 0
    .endif
    s_endpgm

// CHECK: wide_multiply: status 3 {{.*}} hazard: its result overlaps its source v3
kernel wide_multiply
    v_mad_u64_u32 v[2:3], null, v0, v[4 - SHORT], 0
    s_endpgm

// CHECK: scratch_swizzle: status 3 {{.*}} lane 0: hazard: the two lowest bits
kernel scratch_swizzle, scratch=16
    s_mov_b32 s4, 1 + SHORT
    v_mov_b32 v1, 2
    scratch_store_b8 v1, v0, s4
    s_endpgm

// CHECK: release_needs_nop: status 3 {{.*}} hazard: the release of the VGPRs needs an s_nop
kernel release_needs_nop
    cure s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm

// CHECK: release_under_scratch_store: status 3 {{.*}} hazard: the VGPRs are released while a store
kernel release_under_scratch_store, scratch=16
    scratch_store_b32 off, v0, off
    cure s_waitcnt_vscnt null, 0
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm

// CHECK: clause_too_long: status 3 {{.*}} hazard: an s_clause covers it
kernel clause_too_long
    s_clause 1 + SHORT
    s_load_b32 s4, s[0:1], 0
    s_load_b32 s5, s[0:1], 4
    s_endpgm

.if WAVE64
// WAVE64: partial_forwarding: status 3 {{.*}} hazard: its sources come from either side of a write to exec
kernel partial_forwarding
    v_mov_b32 v1, 0
    s_mov_b64 exec, -1
    v_mov_b32 v2, 0
    cure s_waitcnt_depctr 0x0fff
    v_or_b32 v3, v1, v2
    s_endpgm

// WAVE64: rewritten_mask: status 3 {{.*}} hazard: reads s4, which the SALU wrote after the VALU read it as a lane mask
kernel rewritten_mask
    v_cndmask_b32 v1, 0, 1, s[4:5]
    s_mov_b64 s[4:5], 0
    cure s_waitcnt_depctr 0xfffe
    s_mov_b32 s6, s4
    s_endpgm

// WAVE64: mask_rewritten_by_valu: status 3 {{.*}} hazard: reads vcc_lo, which the VALU wrote {{.*}} depctr_va_vcc(0)
kernel mask_rewritten_by_valu
    v_cndmask_b32 v1, 0, v0, vcc
    v_cmp_eq_u32 vcc, v0, v0
    cure s_waitcnt_depctr depctr_va_vcc(0)
    v_cndmask_b32 v1, 0, v0, vcc
    s_endpgm
.endif
