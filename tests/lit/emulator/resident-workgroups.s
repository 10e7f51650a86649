// Workgroups wait for one another, on one thread and on several.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel --strict --grid 5120 --block 128 | FileCheck %s
// RUN: %each-kernel --strict --grid 5120 --block 128 --threads 3 | FileCheck %s
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel --strict --grid 5120 --block 128 | FileCheck %s
// RUN: %each-kernel --strict --grid 5120 --block 128 --threads 3 | FileCheck %s
// RUN: not gfxc-run %t --kernel barrier_of_too_many --grid 8192 --block 1 null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL
.include "kernel.inc"
.set GROUPS, 40

.macro returning instruction:vararg
    .if RDNA
        \instruction glc
    .else
        \instruction sc0
    .endif
    settle
.endm

// Leaves the first work-item of each workgroup, with v1 0 and v2 1.
.macro begin name
kernel \name
    load_buffer
    v_cmpx_eq_u32_e32 0, v0
    settle
    s_cbranch_execnz 1
    s_endpgm
    v_mov_b32 v2, 1
    s_mov_b32 m0, 0
    settle
.endm

// The first workgroup sets up resource 3, and the others wait until it has.
.macro set_up value
    s_cmp_eq_u32 s15, 0
    s_cbranch_scc0 1f
    v_mov_b32 v4, \value
    ds_gws_init v4 offset:3 gds
    settle
    global_store_dword v1, v2, s[2:3] offset:512
1:  returning global_load_dword v3, v1, s[2:3] offset:512
    v_cmp_eq_u32_e32 0, v3
    s_cbranch_vccnz 1b
.endm

// CHECK: barrier_of_atomics: status 0{{$}}
begin barrier_of_atomics
    global_atomic_add v1, v2, s[2:3]
1:  s_sleep 1
    returning global_load_dword v3, v1, s[2:3]
    v_cmp_ne_u32_e32 GROUPS, v3
    s_cbranch_vccnz 1b
    s_endpgm

// The first workgroup spins on a plain load, which only its time slice ends.
// CHECK: plain_spin: status 0{{$}}
begin plain_spin
    s_cmp_eq_u32 s15, 0
    s_cbranch_scc1 1f
    global_store_dword v1, v2, s[2:3]
    s_endpgm
1:  s_load_dword s4, s[2:3], 0
    s_waitcnt lgkmcnt(0)
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 1b
    s_endpgm

// No addition is lost, and each workgroup sees them all after each of two barriers.
// CHECK: wave_sync_barrier: status 0{{$}}
begin wave_sync_barrier
    set_up (GROUPS-1)
    v_mov_b32 v4, GROUPS - 1
    .irp offset, 0, 4
        s_mov_b32 s4, 500
2:      global_atomic_add v1, v2, s[2:3] offset:\offset
        s_sub_u32 s4, s4, 1
        s_cmp_eq_u32 s4, 0
        s_cbranch_scc0 2b
        s_mov_b32 m0, 2 << 16
        settle
        ds_gws_barrier v4 offset:1 gds
        settle
        returning global_load_dword v3, v1, s[2:3] offset:\offset
        expect v3, (500*GROUPS)
    .endr
    s_endpgm

// All wait for the last workgroup, which gives out one unit and then the rest.
// CHECK: semaphore: status 0{{$}}
begin semaphore
    set_up 0
    s_cmp_eq_u32 s15, GROUPS - 1
    s_cbranch_scc1 2f
    ds_gws_sema_p offset:3 gds
    settle
    returning global_load_dword v3, v1, s[2:3]
    expect v3, 1
    s_endpgm
2:  global_store_dword v1, v2, s[2:3]
    v_mov_b32 v4, GROUPS - 2
    settle
    ds_gws_sema_v offset:3 gds
    ds_gws_sema_br v4 offset:3 gds
    s_endpgm

// CHECK: semaphore_one_short: status 3 {{.*}} `ds_gws_sema_p offset:3 gds` {{.*}} deadlock: it waits for other workgroups, and they have all ended or are waiting too
begin semaphore_one_short
    set_up (GROUPS-1)
    ds_gws_sema_p offset:3 gds
    s_endpgm

// CHECK: not_set_up: status 3 {{.*}} no ds_gws_init has set up resource 5
begin not_set_up
    ds_gws_barrier v2 offset:5 gds
    s_endpgm

// CHECK: barrier_of_too_many: status 3 {{.*}} deadlock: {{.*}} they have all ended or are waiting too
// FULL: deadlock: it waits for other workgroups, and there is no room for any more to start
begin barrier_of_too_many
    v_mov_b32 v4, 8191
    ds_gws_init v4 gds
    settle
    ds_gws_barrier v4 gds
    s_endpgm
