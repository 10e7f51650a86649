// What gfx1250's asynchronous transfers must wait for.
// RUN: %assemble -mcpu=gfx1250 && %link && %each-kernel --strict | FileCheck %s --check-prefix=CURED
// RUN: %assemble -mcpu=gfx1250 --defsym SHORT=1 && %link && %each-kernel --strict | FileCheck %s
// CURED-COUNT-12: status 0{{$}}
.include "gfx12.inc"

.macro meet
    s_barrier_signal -1
    s_barrier_wait -1
.endm

// Leaves the first wave, with a descriptor in s[8:19] for the buffer's first 64 bytes.
.macro describe_tensor barrier=0
    load_buffer
    v_readfirstlane_b32 s4, v0
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 1
    s_endpgm
    .irp register, s9, s14, s15, s16, s17, s18, s19
        s_mov_b32 \register, 0
    .endr
    s_mov_b32 s8, 1
    s_mov_b64 s[10:11], s[2:3]
    s_mov_b32 s12, (\barrier != 0 && 1) << 18
    s_mov_b32 s13, 64 << 16 | \barrier / 8
    s_mov_b32 s15, 64 << 16
.endm

// CHECK: own_load: status 3 {{.*}} missing wait: reads LDS at offset 0 before `global_load_async_to_lds_b32{{.*}} it needs asynccnt(0)
kernel own_load
    load_buffer
    global_load_async_to_lds_b32 v1, v1, s[2:3]
    s_wait_loadcnt 0
    cure s_wait_asynccnt 0
    ds_load_b32 v2, v1
    s_endpgm

// CHECK: other_waves_load: status 3 {{.*}} in wave 1; that wave needs to wait on asynccnt, and then a barrier
kernel other_waves_load
    load_buffer
    global_load_async_to_lds_b32 v1, v1, s[2:3]
    cure s_wait_asynccnt 0
    meet
    s_wait_asynccnt 0
    v_xor_b32 v2, 128, v1
    ds_load_b32 v2, v2
    s_endpgm

// A later store may complete first, so it proves nothing of a load.
// CHECK: load_and_store: status 3 {{.*}} missing wait: reads LDS at offset 0
kernel load_and_store
    load_buffer
    ds_store_b32 v1, v0
    s_wait_dscnt 0
    global_load_async_to_lds_b8 v1, v1, s[2:3]
    global_store_async_from_lds_b8 v1, v1, s[2:3] offset:1
    s_wait_asynccnt 1
    cure s_wait_asynccnt 0
    ds_load_u8 v2, v1
    s_endpgm

// CHECK: own_store: status 3 {{.*}} missing wait: writes LDS at offset 0 before `global_store_async_from_lds_b32
kernel own_store
    load_buffer
    ds_store_b32 v1, v0
    s_wait_dscnt 0
    global_store_async_from_lds_b32 v1, v1, s[2:3]
    ds_load_b32 v2, v1
    cure s_wait_asynccnt 0
    ds_store_b32 v1, v1
    s_endpgm

// CHECK: undefined_store: status 3 {{.*}} undefined value: it stores the byte at offset 0 of LDS
kernel undefined_store
    load_buffer
    cure ds_store_b32 v1, v0
    s_wait_dscnt 0
    global_store_async_from_lds_b32 v1, v1, s[2:3]
    s_endpgm

// A lane is masked by an address that no LDS has, and not by one just past the workgroup's.
// CHECK: masked_lanes: status 3 {{.*}} accesses 4 bytes at offset 256 of LDS
kernel masked_lanes
    load_buffer
    v_mov_b32 v2, 256
    cure v_mov_b32 v2, 0x7fffffff
    global_load_async_to_lds_b32 v2, v1, s[2:3]
    s_endpgm

// CHECK: tensor: status 3 {{.*}} missing wait: reads LDS at offset 0 before `tensor_load_to_lds{{.*}} it needs tensorcnt(0)
kernel tensor
    describe_tensor
    tensor_load_to_lds s[8:11], s[12:19]
    s_wait_asynccnt 0
    cure s_wait_tensorcnt 0
    ds_load_u8 v2, v0
    s_endpgm

// One arrival is awaited, so the tensor's turns the phase from 0 to 7.
// CHECK: tensor_barrier: status 3 {{.*}} missing wait: reads LDS at offset 0
kernel tensor_barrier
    describe_tensor barrier=128
    v_mov_b64 v[4:5], 0
    ds_store_b64 v4, v[4:5] offset:128
    s_wait_dscnt 0
    tensor_load_to_lds s[8:11], s[12:19]
    .if !SHORT
        ds_load_b32 v2, v4 offset:128
        s_wait_dscnt 0
        expect v2, 0xe0000000
    .endif
    ds_load_u8 v2, v0
    s_endpgm

// CHECK: many_tensors: status 0 {{.*}}warning: {{.*}} hazard: too many tensor transfers
kernel many_tensors
    describe_tensor
    .rept 11
        tensor_load_to_lds s[8:11], s[12:19]
    .endr
    cure s_wait_tensorcnt 10
    tensor_load_to_lds s[8:11], s[12:19]
    s_endpgm

// CHECK: replay: status 0 {{.*}}warning: {{.*}} hazard: writes v1 while an asynchronous transfer
kernel replay
    load_buffer
    global_load_async_to_lds_b32 v1, v1, s[2:3]
    cure s_wait_xcnt 0
    v_mov_b32 v1, 0
    s_endpgm

.macro arrival name, before, after
kernel \name
    v_mov_b64 v[4:5], 0
    ds_store_b64 v4, v[4:5]
    s_wait_dscnt 0
    meet
    \before s_wait_alu depctr_vm_vsrc(0)
    ds_atomic_async_barrier_arrive_b64 v4
    \after s_wait_alu depctr_vm_vsrc(0)
    s_endpgm
.endm

// CHECK: before_arrival: status 3 {{.*}} hazard: an asynchronous arrival
// CHECK: after_arrival: status 3 {{.*}} hazard: an asynchronous arrival
arrival before_arrival, before=cure
arrival after_arrival, after=cure
