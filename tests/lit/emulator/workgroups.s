// Waves of a workgroup meet at barriers, and one that spins lets the others run.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel --strict --grid 256 --block 256 | FileCheck %s 
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel --strict --grid 256 --block 256 | FileCheck %s 
.include "kernel.inc"

// CHECK: barrier: status 0
kernel barrier, lds=256
    ds_write_b8 v0, v0
    s_waitcnt lgkmcnt(0)
    s_barrier
    v_xor_b32 v1, 255, v0
    ds_read_u8 v2, v1
    settle
    v_xor_b32 v2, v2, v1
    expect v2, 0
    s_endpgm

// CHECK: ended_waves_leave_barriers: status 0
kernel ended_waves_leave_barriers
    v_readfirstlane_b32 s4, v0
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 1
    s_barrier
    s_endpgm

// Every wave waits for the last work-item's store.
// CHECK: spin_wait: status 0
kernel spin_wait
    load_buffer
    global_store_dword v1, v0, s[2:3]
    v_mov_b32 v2, 1020
spin:
    global_load_dword v3, v2, s[2:3]
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32_e32 255, v3
    s_cbranch_vccnz spin
    s_endpgm
