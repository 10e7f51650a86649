// Each kernel runs with the wait states that its hazard needs, and faults with one fewer.
// RUN: %assemble -mcpu=gfx906 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx906 --defsym SHORT=1 && %link && %each-kernel | FileCheck %s
// CURED: status 0
.include "kernel.inc"

// CHECK-DAG: sgpr_to_memory: status 3 {{.*}} hazard: vector memory reads an SGPR that the VALU wrote
kernel sgpr_to_memory
    load_buffer
    v_mov_b32 v2, s2
    v_readfirstlane_b32 s2, v2
    wait_states 5
    global_load_dword v3, v1, s[2:3]
    s_endpgm

// CHECK-DAG: exec_to_dpp: status 3 {{.*}} hazard: lanes exchange data after the VALU wrote exec
kernel exec_to_dpp
    v_cmpx_eq_u32 vcc, v0, v0
    wait_states 5
    v_mov_b32_dpp v1, v0 row_shl:1
    s_endpgm

// CHECK-DAG: store_data: status 3 {{.*}} hazard: the data of a wide store is overwritten
kernel store_data
    load_buffer
    v_mov_b32 v1, 0
    global_store_dwordx3 v1, v[3:5], s[2:3]
    wait_states 1
    v_mov_b32 v4, 0
    s_endpgm

// CHECK-DAG: only_on_cdna: status 0
kernel only_on_cdna
    v_cmpx_eq_u32 vcc, v0, v0
    v_readfirstlane_b32 s4, v0
    v_rcp_f32 v1, s4
    v_dot4_u32_u8 v2, v1, v1, v1
    v_readfirstlane_b32 s4, v2
    s_endpgm
