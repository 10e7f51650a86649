// Bits that were never written may be copied and computed with, but not decide anything.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel --strict | FileCheck %s
// RUN: %assemble -mcpu=gfx1100 && %link && %each-kernel --strict | FileCheck %s
// RUN: gfxc-run %t --kernel stored out:%t.bin:4 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: not gfxc-run %t --kernel jump out:%t.bin:4
.include "kernel.inc"

.macro store register
    settle
    global_store_dword v1, \register, s[2:3]
    s_endpgm
.endm

// WARNING: gfxc-run: warning: `global_store{{.*}} lane 0: undefined value:
// CHECK: stored: status 3 {{.*}} lane 0: undefined value: what it stores depends on v5, which was never written
kernel stored
    load_buffer
    store v5

// CHECK: computed: status 3 {{.*}} depends on v3, which comes from s20, never written before `v_add{{.*}} v2, s20, v0` at 0x{{.*}} read it
kernel computed
    load_buffer
    v_add_f32 v2, s20, v0
    v_mul_f32 v3, v2, v2
    store v3

// CHECK: inactive_lane: status 3 {{.*}} lane 7: undefined value: what it stores depends on v2, which was never written
kernel inactive_lane
    load_buffer
    s_mov_b32 exec_lo, ~0x80
    v_mov_b32 v2, 1
    s_mov_b32 exec_lo, -1
    store v2

// CHECK: masked_away: status 0{{$}}
kernel masked_away
    load_buffer
    v_lshl_or_b32 v2, v5, 16, v0
    v_cmp_eq_u32_e32 v0, v0
    settle
    v_cndmask_b32_e32 v3, v6, v2
    global_store_short v1, v3, s[2:3]
    v_and_b32 v4, 0xffff, v3
    store v4

// CHECK: one_bit_left: status 3 {{.*}} what it stores depends on v4, which comes from v5
kernel one_bit_left
    load_buffer
    v_lshl_or_b32 v2, v5, 16, v0
    v_and_b32 v4, 0x1ffff, v2
    store v4

// CHECK: packed_half: status 3 {{.*}}d16_hi{{.*}} what it stores depends on v3
kernel packed_half
    load_buffer
    v_lshl_or_b32 v2, v5, 16, v0
    v_pk_add_u16 v3, v2, v2
    settle
    global_store_short v1, v3, s[2:3]
    global_store_short_d16_hi v1, v3, s[2:3]

// CHECK: scalar_branch: status 3 {{.*}} the branch depends on scc, which comes from s20
kernel scalar_branch
    s_cmp_eq_u32 s20, 1234
    s_cbranch_scc1 0

// CHECK: vector_branch: status 3 {{.*}} the branch depends on vcc_lo, which comes from v5
kernel vector_branch
    v_cmp_eq_u32_e32 v0, v5
    s_cbranch_vccz 0

// CHECK: known_comparison: status 0{{$}}
kernel known_comparison
    v_or_b32 v2, 1, v5
    v_cmp_eq_u32_e32 0, v2
    s_cbranch_vccz 0
    s_endpgm

// CHECK: lanes: status 3 {{.*}} the choice of lanes depends on exec_lo, which comes from v5
kernel lanes
    v_cmpx_lt_i32_e32 0, v5

// CHECK: address: status 3 {{.*}} its address depends on v2, which comes from v5
kernel address, lds=256
    v_and_b32 v2, 4, v5
    ds_read_b32 v3, v2

// CHECK: jump: status 3 {{.*}} the jump depends on s20, which was never written
kernel jump
    s_setpc_b64 s[20:21]

// CHECK: lds: status 3 {{.*}} depends on v2, which comes from undefined memory that `ds_{{.*}}` at
kernel lds, lds=256
    load_buffer
    ds_write_b16 v1, v0
    ds_read_b32 v2, v1
    store v2

// CHECK: counter_never_cleared: status 3 {{.*}} what it stores depends on v2
kernel counter_never_cleared, lds=256
    load_buffer
    ds_add_u32 v1, v0
    ds_read_b32 v2, v1
    store v2

// CHECK: swapped_in: status 0{{$}}
kernel swapped_in, lds=256
    load_buffer
    ds_wrxchg_rtn_b32 v3, v1, v0
    ds_read_b32 v2, v1
    store v2

// CHECK: saved_and_restored: status 0{{$}}
kernel saved_and_restored, scratch=16
    load_buffer
    s_mov_b32 s8, 0
    v_writelane_b32 v5, s20, 0
    v_writelane_b32 v5, s2, 1
    scratch_store_dword off, v5, s8
    settle
    scratch_load_dword v6, off, s8
    settle
    v_readlane_b32 s2, v6, 1
    store v0

// CHECK: restored_and_used: status 3 {{.*}} what it stores depends on v6
kernel restored_and_used, scratch=16
    load_buffer
    s_mov_b32 s8, 0
    scratch_store_dword off, v5, s8
    settle
    scratch_load_dword v6, off, s8
    store v6

// CHECK: from_another_lane: status 3 {{.*}} lane 4: undefined value: what it stores depends on v3
kernel from_another_lane
    load_buffer
    v_mov_b32 v2, 0
    v_mov_b32 v3, 0
    v_writelane_b32 v2, s20, 3
    settle
    v_mov_b32_dpp v3, v2 row_shr:1
    store v3
