// Waves that share LDS need a barrier or an atomic between a write and any other access.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel --strict --grid 256 --block 128 | FileCheck %s
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel --strict --grid 256 --block 128 | FileCheck %s
// RUN: gfxc-run %t --kernel both_kinds --grid 128 --block 128 out:%t.bin:512 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARNINGS
.include "kernel.inc"

// v1 is the work-item's dword, v2 that of one in another wave, and v3 is 0.
.macro begin name
kernel \name, lds=1024
    load_buffer
    v_xor_b32 v2, 256, v1
    v_mov_b32 v3, 0
.endm

.macro meet
    s_waitcnt lgkmcnt(0)
    s_barrier
.endm

// CHECK: write_after_read: status 3 {{.*}} race: writes LDS at offset 256, which wave 0 read with `ds_{{.*}} v4, v2` at 0x{{.*}}, and no barrier is between
begin write_after_read
    ds_write_b32 v1, v0
    meet
    ds_read_b32 v4, v2
    v_cmpx_le_u32_e32 64, v0
    settle
    ds_write_b32 v1, v2
    s_endpgm

// CHECK: read_after_write: status 3 {{.*}} race: reads LDS at offset 0, which wave 0 wrote with
begin read_after_write
    ds_write_b32 v1, v0
    s_sleep 1
    v_cmpx_le_u32_e32 64, v0
    settle
    ds_read_b32 v4, v2
    s_endpgm

// CHECK: two_writes: status 3 {{.*}} race: writes LDS at offset 0, which wave 0 wrote with
begin two_writes
    ds_write_b8 v3, v0
    s_endpgm

// CHECK: separated: status 0{{$}}
begin separated
    ds_write_b32 v1, v0
    meet
    ds_read_b32 v4, v2
    meet
    ds_write_b32 v1, v2
    s_endpgm

// CHECK: same_value: status 0{{$}}
begin same_value
    ds_write_b32 v3, v3
    ds_read_b32 v4, v3
    s_endpgm

// CHECK: bytes_of_one_dword: status 0{{$}}
begin bytes_of_one_dword
    v_lshrrev_b32 v4, 5 + WAVE64, v0
    ds_write_b8 v4, v0
    ds_read_u8 v5, v4
    s_endpgm

// CHECK: counter_cleared_late: status 3 {{.*}}`ds_add_u32{{.*}} race: writes LDS at offset 0, which wave 0 wrote
begin counter_cleared_late
    v_readfirstlane_b32 s4, v0
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc0 1f
    ds_write_b32 v3, v3
    s_endpgm
1:  ds_add_u32 v3, v0
    s_endpgm

// Each wave takes a lock to add to the dword after it.
.macro add_under_lock take:vararg
    ds_write_b32 v1, v3
    meet
    v_mov_b32 v6, 1
1:  \take
    settle
    v_readfirstlane_b32 s4, v4
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc0 1b
    ds_read_b32 v5, v3 offset:4
    settle
    s_sleep 1
    v_or_b32 v5, v5, v0
    ds_write_b32 v3, v5 offset:4
    ds_write_b32 v3, v3
    s_endpgm
.endm

// CHECK: lock: status 0{{$}}
begin lock
    add_under_lock ds_wrxchg_rtn_b32 v4, v3, v6

// CHECK: no_lock: status 3 {{.*}} race: writes LDS at offset 4
begin no_lock
    add_under_lock v_mov_b32 v4, 0

// WARNINGS: gfxc-run: warning: {{.*}} undefined value: what it stores
// WARNINGS-NEXT: gfxc-run: warning: {{.*}} race: writes LDS
// CHECK: both_kinds: status 3
begin both_kinds
    ds_write_b32 v3, v0
    global_store_dword v1, v9, s[2:3]
    s_endpgm
