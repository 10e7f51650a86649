// Each kernel runs with its wait, and faults without it.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx942 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' --check-prefixes=CHECK,CDNA
// RUN: %assemble -mcpu=gfx1100 -mattr=-real-true16 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx1100 -mattr=-real-true16 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' --check-prefixes=CHECK,RDNA
// CURED: status 0
.include "kernel.inc"

// CHECK: scalar_load: status 3 {{.*}} missing wait: reads s4 before `s_load_{{.*}} has completed; it needs lgkmcnt(0)
kernel scalar_load
    s_load_dword s4, s[0:1], 0
    cure s_waitcnt lgkmcnt(0)
    s_mov_b32 s5, s4
    s_endpgm

// CHECK: scalar_loads_out_of_order: status 3 {{.*}} reads s4 {{.*}} lgkmcnt(0)
kernel scalar_loads_out_of_order
    s_load_dword s4, s[0:1], 0
    s_load_dword s5, s[0:1], 4
    s_waitcnt lgkmcnt(1)
    cure s_waitcnt lgkmcnt(0)
    s_mov_b32 s6, s4
    s_endpgm

// CHECK: vector_loads_in_order: status 3 {{.*}} reads v3 {{.*}} vmcnt(1)
kernel vector_loads_in_order
    load_buffer
    global_load_dword v2, v1, s[2:3]
    global_load_dword v3, v1, s[2:3]
    global_load_dword v4, v1, s[2:3]
    s_waitcnt vmcnt(2)
    v_mov_b32 v5, v2
    cure s_waitcnt vmcnt(1)
    v_mov_b32 v5, v3
    s_endpgm

// A later load of the same kind may overwrite it, but nothing else may.
// CHECK: overwritten_load: status 3 {{.*}} `v_mov_b32{{.*}} missing wait: writes v2
kernel overwritten_load
    load_buffer
    global_load_dword v2, v1, s[2:3]
    global_load_dword v2, v1, s[2:3]
    cure s_waitcnt vmcnt(0)
    v_mov_b32 v2, 0
    s_endpgm

// CHECK: loads_of_two_kinds: status 3 {{.*}} missing wait: writes v2 {{.*}} vmcnt(0)
kernel loads_of_two_kinds, lds=256
    load_buffer
    global_load_dword v2, v1, s[2:3]
    cure s_waitcnt vmcnt(0)
    ds_read_b32 v2, v1
    s_endpgm

// The scalar load may be the one that has finished.
// CHECK: lds_beside_scalar_load: status 3 {{.*}} reads v2 {{.*}} lgkmcnt(0)
kernel lds_beside_scalar_load, lds=256
    ds_read_u8 v2, v0
    s_load_dword s4, s[0:1], 0
    s_waitcnt lgkmcnt(1)
    cure s_waitcnt lgkmcnt(0)
    v_mov_b32 v3, v2
    s_endpgm

// CHECK: flat_on_two_counters: status 3 {{.*}} reads v4 {{.*}} lgkmcnt(0)
kernel flat_on_two_counters
    load_buffer
    v_mov_b32 v2, s2
    v_mov_b32 v3, s3
    flat_load_dword v4, v[2:3]
    s_waitcnt vmcnt(0)
    cure s_waitcnt lgkmcnt(0)
    v_mov_b32 v5, v4
    s_endpgm

.if RDNA
// RDNA: stores_count_apart: status 3 {{.*}} reads v2 {{.*}} vmcnt(0)
kernel stores_count_apart
    load_buffer
    global_load_dword v2, v1, s[2:3]
    global_store_dword v1, v0, s[2:3]
    s_waitcnt vmcnt(1)
    cure s_waitcnt vmcnt(0)
    v_mov_b32 v3, v2
    s_endpgm

// RDNA: half_load_holds_its_register: status 3 {{.*}} reads v2 {{.*}} vmcnt(0)
kernel half_load_holds_its_register
    load_buffer
    global_load_short_d16_hi v2, v1, s[2:3]
    cure s_waitcnt vmcnt(0)
    v_cvt_f32_f16 v3, v2
    s_endpgm
.else
// CDNA: stores_count_with_loads: status 3 {{.*}} reads v2 {{.*}} vmcnt(1)
kernel stores_count_with_loads
    load_buffer
    global_load_dword v2, v1, s[2:3]
    s_nop 0
    global_store_dword v1, v0, s[2:3]
    cure s_waitcnt vmcnt(1)
    v_mov_b32 v3, v2
    s_endpgm
.endif
