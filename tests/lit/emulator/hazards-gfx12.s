// Each kernel runs with its wait or its cure, and faults without it.
// RUN: %assemble -mcpu=gfx1201 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx1201 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' --check-prefixes=CHECK,RDNA4
// RUN: %assemble -mcpu=gfx1250 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}' --implicit-check-not=warning
// RUN: %assemble -mcpu=gfx1250 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' --check-prefixes=CHECK,GFX1250
// CURED: status 0
.include "gfx12.inc"

// CHECK: scalar_counter: status 3 {{.*}} it needs kmcnt(0)
kernel scalar_counter
    s_load_b32 s2, s[0:1], 0
    s_wait_dscnt 0
    cure s_wait_kmcnt 0
    s_mov_b32 s3, s2
    s_endpgm

// CHECK: lds_counter: status 3 {{.*}} it needs dscnt(1)
kernel lds_counter
    ds_load_u8 v1, v0
    ds_load_u8 v2, v0
    s_wait_kmcnt 0
    cure s_wait_loadcnt_dscnt 0x3f01
    v_mov_b32 v3, v1
    s_endpgm

// CHECK: loads_in_any_order: status 3 {{.*}} writes v2 {{.*}} it needs loadcnt(0)
kernel loads_in_any_order
    load_buffer
    global_load_b32 v2, v1, s[2:3]
    cure s_wait_loadcnt 0
    global_load_b32 v2, v1, s[2:3]
    s_endpgm

// CHECK: barrier: status 3 {{.*}} waits for a barrier that it has not signalled
kernel barrier
    cure s_barrier_signal -1
    s_barrier_wait -1
    s_endpgm

.if !GFX1250
// RDNA4: salu_write: status 3 {{.*}} reads s5, which the SALU wrote {{.*}} depctr_sa_sdst(0)
kernel salu_write
    v_mov_b32 v1, s4
    s_mov_b32 s5, 1
    cure s_wait_alu 0xfffe
    s_mov_b32 s6, s5
    s_endpgm

// RDNA4: valu_write: status 3 {{.*}} reads s4, which the VALU wrote {{.*}} depctr_va_sdst(0)
kernel valu_write
    v_mov_b32 v1, s4
    v_readfirstlane_b32 s4, v0
    cure s_wait_alu 0xf1ff
    v_mov_b32 v1, s4
    s_endpgm

// RDNA4: vcc_write: status 3 {{.*}} depctr_va_vcc(0)
kernel vcc_write
    v_cndmask_b32 v1, 0, v0, vcc_lo
    v_cmp_eq_u32 vcc_lo, 0, v0
    cure s_wait_alu 0xfffd
    v_cndmask_b32 v1, 0, v0, vcc_lo
    s_endpgm
.else
// GFX1250: replayed_data: status 3 {{.*}} writes v0 while `global_store_b32 {{.*}} may be replayed
kernel replayed_data
    load_buffer
    global_store_b32 v1, v0, s[2:3]
    global_store_b32 v1, v1, s[2:3]
    cure s_wait_xcnt 1
    v_mov_b32 v0, 0
    s_endpgm

// GFX1250: replayed_exec: status 3 {{.*}} writes exec_lo while `global_load_b32
kernel replayed_exec
    load_buffer
    global_load_b32 v2, v1, s[2:3]
    cure s_wait_loadcnt 0
    s_mov_b32 exec_lo, 1
    s_endpgm

// GFX1250: replayed_scalar: status 3 {{.*}} writes s0 while `s_load_b32
kernel replayed_scalar
    s_load_b32 s2, s[0:1], 0
    cure s_wait_xcnt 0
    s_mov_b32 s0, 0
    s_endpgm

// GFX1250: transcendental_result: status 3 {{.*}} runs beside the transcendental
kernel transcendental_result
    v_rcp_f32 v1, v0
    cure v_nop
    v_mov_b32 v2, v1
    s_endpgm

// GFX1250: transcendental_source: status 3 {{.*}} runs beside the transcendental
kernel transcendental_source
    v_rcp_f32 v1, v0
    cure v_nop
    v_mov_b32 v0, 0
    s_endpgm
.endif
