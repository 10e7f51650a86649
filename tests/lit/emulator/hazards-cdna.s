// Each kernel runs with the wait states that its hazard needs, and faults with one fewer.
// RUN: %assemble -mcpu=gfx942 && %link && %each-kernel \
// RUN:   | FileCheck %s --check-prefix=CURED --implicit-check-not='status {{[^0]}}'
// RUN: %assemble -mcpu=gfx942 --defsym SHORT=1 && %link && %each-kernel \
// RUN:   | FileCheck %s --implicit-check-not='status 0' 
// CURED: status 0
.include "kernel.inc"

// CHECK: sgpr_to_memory: status 3 {{.*}} hazard: vector memory reads an SGPR that the VALU wrote
kernel sgpr_to_memory
    load_buffer
    v_mov_b32 v2, s2
    s_nop 0
    v_readfirstlane_b32 s2, v2
    wait_states 5
    global_load_dword v3, v1, s[2:3]
    s_endpgm

// CHECK: vcc_to_div_fmas: status 3 {{.*}} hazard: v_div_fmas reads a vcc
kernel vcc_to_div_fmas
    v_cmp_eq_u32 vcc, v0, v0
    wait_states 4
    v_div_fmas_f32 v1, v0, v0, v0
    s_endpgm

// CHECK: lane_select: status 3 {{.*}} hazard: a lane is selected by an SGPR
kernel lane_select
    v_readfirstlane_b32 s4, v0
    wait_states 4
    v_readlane_b32 s5, v0, s4
    s_endpgm

// CHECK: exec_to_dpp: status 3 {{.*}} hazard: lanes exchange data after the VALU wrote exec
kernel exec_to_dpp
    v_cmpx_eq_u32 vcc, v0, v0
    wait_states 5
    v_mov_b32_dpp v1, v0 row_shl:1
    s_endpgm

// CHECK: exec_to_readlane: status 3 {{.*}} hazard: lanes exchange data after the VALU wrote exec
kernel exec_to_readlane
    v_cmpx_eq_u32 vcc, v0, v0
    wait_states 4
    v_readfirstlane_b32 s4, v0
    s_endpgm

// CHECK: sgpr_to_valu: status 3 {{.*}} hazard: the VALU reads an SGPR that it wrote
kernel sgpr_to_valu
    v_cmp_eq_u32 vcc, v0, v0
    wait_states 2
    v_cndmask_b32 v1, v0, v0, vcc
    s_endpgm

// CHECK: vgpr_to_dpp: status 3 {{.*}} hazard: DPP reads a VGPR
kernel vgpr_to_dpp
    v_mov_b32 v1, 0
    wait_states 2
    v_mov_b32_dpp v2, v1 row_shl:1
    s_endpgm

// CHECK: vgpr_to_readlane: status 3 {{.*}} hazard: a lane is read of a VGPR
kernel vgpr_to_readlane
    v_mov_b32 v1, 0
    wait_states 1
    v_readlane_b32 s4, v1, 0
    s_endpgm

// CHECK: transcendental: status 3 {{.*}} hazard: a transcendental result is read
kernel transcendental
    v_rcp_f32 v1, v0
    wait_states 1
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: sdwa_result: status 3 {{.*}} hazard: a partly written VGPR is read
kernel sdwa_result
    v_mov_b32_sdwa v1, v0 dst_sel:WORD_1
    wait_states 1
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: op_sel_result: status 3 {{.*}} hazard: a partly written VGPR is read
kernel op_sel_result
    v_add_i16 v1, v0, v0 op_sel:[0,0,1]
    wait_states 1
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: store_data: status 3 {{.*}} hazard: the data of a wide store is overwritten
kernel store_data
    load_buffer
    global_store_dwordx3 v1, v[4:6], s[2:3]
    wait_states 2
    v_mov_b32 v5, 0
    s_endpgm

// CHECK: dot_result: status 3 {{.*}} hazard: a dot product's result is used
kernel dot_result
    v_dot4_u32_u8 v1, v0, v0, 0
    v_dot4_u32_u8 v1, v0, v0, v1
    wait_states 3
    v_mov_b32 v2, v1
    s_endpgm

// CHECK: setreg: status 3 {{.*}} hazard: a hardware register is used after s_setreg
kernel setreg
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
    wait_states 2
    s_getreg_b32 s4, hwreg(HW_REG_MODE)
    s_endpgm

// CHECK: m0_to_movrel: status 3 {{.*}} hazard: m0 is read after the SALU wrote it
kernel m0_to_movrel
    s_mov_b32 m0, 0
    wait_states 1
    s_movrels_b32 s4, s5
    s_endpgm

// CHECK: valu_to_matrix: status 3 {{.*}} hazard: a matrix instruction reads what the VALU wrote
kernel valu_to_matrix
    v_mov_b32 v1, 0
    wait_states 2
    v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0
    s_endpgm

// CHECK: matrix_result: status 3 {{.*}} hazard: a matrix instruction's registers are used
kernel matrix_result
    v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[0:1], 0
    wait_states 7
    v_mov_b32 v2, v5
    s_endpgm

// CHECK: matrix_accumulator: status 3 {{.*}} hazard: a matrix instruction's registers are used
kernel matrix_accumulator
    v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[0:1], v[8:11]
    wait_states 3
    v_mov_b32 v9, 0
    s_endpgm

// CHECK: matrix_to_matrix: status 3 {{.*}} hazard: a matrix instruction reads another's result
kernel matrix_to_matrix
    v_mfma_f32_16x16x4_f32 v[4:7], v0, v0, 0
    v_mfma_f32_16x16x4_f32 v[4:7], v0, v0, v[4:7]
    wait_states 10
    v_mfma_f32_16x16x4_f32 v[8:11], v4, v0, 0
    s_endpgm

// CHECK: replayed_scalar_loads: status 3 {{.*}} hazard: XNACK may replay {{.*}} overwrites the source s0
kernel replayed_scalar_loads
    s_load_dword s4, s[0:1], 0
    wait_states 1
    s_load_dword s0, s[0:1], 4
    s_endpgm

// CHECK: replayed_vector_loads: status 3 {{.*}} hazard: XNACK may replay {{.*}} overwrites the source v1
kernel replayed_vector_loads
    load_buffer
    global_load_dword v2, v1, s[2:3]
    wait_states 1
    global_load_dword v1, v1, s[2:3]
    s_endpgm

// CHECK: store_after_load: status 3 {{.*}} hazard: a store directly follows loads
kernel store_after_load
    load_buffer
    global_load_dword v2, v1, s[2:3]
    wait_states 1
    global_store_dword v1, v0, s[2:3]
    s_endpgm
