// Loads, stores and atomics in each address space.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel | FileCheck %s 
// RUN: %assemble -mcpu=gfx1100 -mattr=-real-true16 && %link && %each-kernel | FileCheck %s 
.include "kernel.inc"

// A returning atomic on the lane's own dword: what it leaves there, given the old value and data.
.macro atomic result, old, data, name
    v_mov_b32 v6, \old
    v_mov_b32 v8, \data
    global_store_dword v1, v6, s[2:3]
    .if RDNA
        \name v4, v1, v8, s[2:3] glc
    .else
        \name v4, v1, v8, s[2:3] sc0
    .endif
    expect v4, \old
    global_load_dword v4, v1, s[2:3]
    expect v4, \result
.endm

// CHECK: global: status 0
kernel global
    load_buffer
    v_mov_b32 v6, 0x8081f2f3
    global_store_dword v1, v6, s[2:3] offset:4
    vector 0xfffffff2, 0, 0, 0, global_load_sbyte v4, v1, s[2:3] offset:5
    vector 0x8081, 0, 0, 0, global_load_ushort v4, v1, s[2:3] offset:6
    // gfx942 has SRAM ECC, which makes it write whole registers.
    .if RDNA
        vector 0xfff2bbbb, 0, 0, 0, global_load_sbyte_d16_hi v4, v1, s[2:3] offset:5
    .else
        vector 0xfff20000, 0, 0, 0, global_load_sbyte_d16_hi v4, v1, s[2:3] offset:5
    .endif
    vector 0xaaaabbbb, 0x12345678, 0, 0, global_store_byte_d16_hi v1, v6, s[2:3] offset:4
    vector 0x8081f234, 0, 0, 0, global_load_dword v4, v1, s[2:3] offset:4
    s_endpgm

// CHECK: atomics: status 0
kernel atomics
    load_buffer
    atomic 0, 7, 7, global_atomic_inc
    atomic 7, 0, 7, global_atomic_dec
    atomic 0xffffffff, 1, 0xffffffff, global_atomic_smin
    atomic 1, 1, 0xffffffff, global_atomic_umin
    atomic 0x40400000, 0x3f800000, 0x40000000, global_atomic_add_f32
    s_endpgm

// CHECK: lds: status 0
kernel lds, lds=1020
    v_lshlrev_b32 v1, 2, v0
    vector 0xaaaabbbb, 1, 2, 0, ds_write2st64_b32 v1, v6, v8 offset0:1 offset1:2
    vector 0x100000002, 0, 0, 0, ds_read2_b32 v[4:5], v1 offset0:128 offset1:64
    // The generations take the value to compare with in opposite places.
    .if RDNA
        vector 1, 1, 9, 0, ds_cmpstore_rtn_b32 v4, v1, v8, v6 offset:256
    .else
        vector 1, 1, 9, 0, ds_cmpst_rtn_b32 v4, v1, v6, v8 offset:256
    .endif
    vector 9, 8, 6, 0, ds_mskor_rtn_b32 v4, v1, v6, v8 offset:256
    vector 7, 0, 0, 0, ds_read_b32 v4, v1 offset:256
    // A load may be wider than what is left, within its alignment.
    vector 0xaaaabbbb, 0, 0, 0, ds_read_b128 v[12:15], v6 offset:1008
    s_endpgm

// CHECK: apertures: status 0
kernel apertures, lds=256, scratch=16
    s_mov_b64 s[4:5], src_private_base
    v_mov_b32 v2, 8
    v_mov_b32 v3, s5
    flat_store_dword v[2:3], v0 offset:4
    settle
    scratch_load_dword v4, v2, off offset:4
    s_mov_b64 s[4:5], src_shared_base
    v_lshlrev_b32 v2, 2, v0
    v_mov_b32 v3, s5
    settle
    flat_store_dword v[2:3], v4
    settle
    ds_read_b32 v5, v2
    settle
    v_xor_b32 v5, v5, v0
    expect v5, 0
    s_endpgm

// Past a buffer resource's range, loads give zero and stores do nothing, a dword at a time.
// CHECK: buffer_resource: status 0
kernel buffer_resource
    load_buffer
    s_mov_b64 s[8:9], s[2:3]
    s_mov_b32 s10, 8
    s_mov_b32 s11, 0x30020000
    vector 0xaaaabbbb, 0x200000001, 4, 0, buffer_store_dwordx2 v[6:7], v8, s[8:11], 0 offen
    vector 1, 0, 4, 0, global_load_dwordx2 v[4:5], v8, s[2:3]
    vector 0, 0, 0x7ffffff0, 0, buffer_load_dword v4, v8, s[8:11], 0 offen
    vector 0x100000000, 0, 0, 0, buffer_load_dwordx2 v[4:5], off, s[8:11], 0
    s_endpgm

// A variable and a function, each reached through a relocated entry of the GOT.
// CHECK: relocations: status 0
kernel relocations
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, callee@gotpcrel32@lo+4
    s_addc_u32 s5, s5, callee@gotpcrel32@hi+12
    s_load_dwordx2 s[6:7], s[4:5], 0
    s_waitcnt lgkmcnt(0)
    s_swappc_b64 s[30:31], s[6:7]
    expect_scalar s8, 42
    s_endpgm

.globl callee
.type callee, @function
callee:
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, pointer@rel32@lo+4
    s_addc_u32 s5, s5, pointer@rel32@hi+12
    s_load_dwordx2 s[6:7], s[4:5], 0
    s_waitcnt lgkmcnt(0)
    s_load_dword s8, s[6:7], 0
    s_setpc_b64 s[30:31]

.data
pointer: .quad answer
answer: .long 42
