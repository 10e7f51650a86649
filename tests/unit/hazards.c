// A case for each row of docs/hazards.md. The counts are those that llc 22 inserts, but where that
// page says that gfxc does more.
#include "machine_code.h"

static void on_gfx942(const char *code) {
    check_pass((MachineCase){"gfx942", .pass = machine_fix_hazards}, code);
}

static void on_gfx1100(const char *code) {
    check_pass((MachineCase){"gfx1100", .pass = machine_fix_hazards}, code);
}

static void in_wave64(const char *code) {
    check_pass((MachineCase){"gfx1100", "+wavefrontsize64", machine_fix_hazards}, code);
}

static void scalar_results_of_the_valu(void **state) {
    (void)state;
    on_gfx942("v_readfirstlane_b32 s1, v0; +s_nop 4; global_load_dword v1, v0, s[0:1]");
    on_gfx942(
        "v_readfirstlane_b32 s1, v0; s_nop 1; s_mov_b32 s5, s1; +s_nop 1; global_load_dword v1, v0, s[0:1]");
    on_gfx942("v_readfirstlane_b32 s2, v0; global_load_dword v1, v0, s[0:1]");
    on_gfx942("v_cmpx_eq_u32 vcc, v0, v1; +s_nop 4; global_load_dword v1, v0, s[0:1]");
    on_gfx942("v_readfirstlane_b32 s1, v0; +s_nop 3; v_readlane_b32 s2, v0, s1");
    on_gfx942("v_cmp_eq_u32 vcc, v0, v1; +s_nop 3; v_div_fmas_f32 v0, v1, v2, v3");
    on_gfx942("v_cmp_eq_u32 vcc, v0, v1; +s_nop 1; v_cndmask_b32 v0, v1, v2, vcc");
    on_gfx942("v_cmpx_eq_u32 vcc, v0, v1; +s_nop 3; v_readfirstlane_b32 s0, v0");
    on_gfx942("v_cmpx_eq_u32 vcc, v0, v1; +s_nop 4; v_mov_b32_dpp v2, v3 row_shr:1");
    on_gfx942("v_cmp_eq_u32 vcc, v0, v1; +s_nop 4; v_mov_b32 v0, src_vccz");
}

static void vector_results(void **state) {
    (void)state;
    on_gfx942("v_mov_b32 v3, 0; +s_nop 1; v_mov_b32_dpp v2, v3 row_shr:1");
    on_gfx942("v_mov_b32 v3, 0; +s_nop 0; v_readfirstlane_b32 s0, v3");
    on_gfx942("v_rcp_f32 v0, v1; +s_nop 0; v_mov_b32 v2, v0");
    on_gfx942("v_rcp_f32 v0, v1; v_rcp_f32 v2, v0");
    on_gfx942(
        "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD; +s_nop 0; v_mov_b32 v0, 0");
    on_gfx942("v_pk_add_f16 v0, v1, v2; +s_nop 0; v_mov_b32 v3, v0");
    on_gfx942("v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]; +s_nop 0; v_mov_b32 v3, v0");
    on_gfx942("global_store_dwordx4 v0, v[4:7], s[0:1]; +s_nop 1; v_mov_b32 v5, 0");
    on_gfx942("global_store_dwordx2 v0, v[4:5], s[0:1]; v_mov_b32 v5, 0");
    on_gfx942("v_dot4c_i32_i8 v0, v1, v2; v_dot4c_i32_i8 v0, v3, v4; +s_nop 2; v_mov_b32 v5, v0");
}

static void scalar_state(void **state) {
    (void)state;
    on_gfx942("s_setreg_b32 hwreg(1, 0, 4), s0; +s_nop 1; s_getreg_b32 s1, hwreg(1, 0, 4)");
    on_gfx942("s_setreg_b32 hwreg(1, 28, 1), s0; +s_nop 1; v_mov_b32 v0, 0");
    on_gfx942("s_setreg_b32 hwreg(1, 4, 2), s0; v_mov_b32 v0, 0");
    on_gfx942("s_mov_b32 m0, s0; +s_nop 0; s_movrels_b32 s1, s2");
    on_gfx942("s_mov_b32 vcc_lo, s0; +s_mov_b64 vcc, vcc; s_cbranch_vccz B1; 1:");
    on_gfx942("s_and_b64 vcc, exec, s[0:1]; s_cbranch_vccz B1; 1:");
}

static void clauses_can_be_replayed(void **state) {
    (void)state;
    on_gfx942(
        "s_load_dword s2, s[0:1], 0; s_load_dword s3, s[0:1], 4; +s_nop 0; s_load_dword s0, s[0:1], 8");
    on_gfx942("global_load_dword v0, v0, s[0:1]; 1:; +s_nop 0; global_load_dword v1, v2, s[0:1]");
    on_gfx942("global_load_dword v1, v0, s[0:1]; +s_nop 0; global_store_dword v0, v2, s[0:1]");
    check_pass((MachineCase){"gfx942", "-xnack", machine_fix_hazards},
               "s_load_dword s2, s[0:1], 0; s_load_dword s0, s[0:1], 8");
}

#define DENSE "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[16:31];"

static void matrix_instructions(void **state) {
    (void)state;
    on_gfx942(DENSE "+s_nop 10; v_accvgpr_read_b32 v0, a3");
    on_gfx942(DENSE "+s_nop 10; v_accvgpr_write_b32 a3, 0");
    on_gfx942(DENSE "+s_nop 6; v_accvgpr_write_b32 a17, 0");
    on_gfx942(DENSE "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]");
    on_gfx942(DENSE "+s_nop 8; v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]");
    on_gfx942(DENSE "+s_nop 10; v_mfma_f32_16x16x16_f16 a[32:35], a[0:1], v[2:3], 0");
    on_gfx942("v_mov_b32 v1, 0; +s_nop 1;" DENSE);
    on_gfx942("v_cmpx_eq_u32 vcc, v0, v1; +s_nop 3;" DENSE);
    on_gfx942(
        "v_mfma_f32_32x32x2_f32 v[0:15], v16, v17, 0; +s_nop 15; +s_nop 1; ds_write_b32 v16, v1");
    on_gfx942("v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], 0; +s_nop 8; ds_write_b32 v16, v1");
    on_gfx942(
        "v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], 0; +s_nop 1; v_fma_f64 v[6:7], v[2:3], v[2:3], v[2:3]");
}

static void wait_states_cross_blocks_and_calls(void **state) {
    (void)state;
    on_gfx942(
        "v_readfirstlane_b32 s0, v0; s_cbranch_scc1 B2; 1:; s_nop 7; 2:; +s_nop 3; global_load_dword v1, v0, s[0:1]");
    on_gfx942(
        "s_nop 0; 1:; +s_nop 3; global_load_dword v1, v0, s[0:1]; v_readfirstlane_b32 s0, v0; s_cbranch_scc1 B1");
    on_gfx942(
        "v_readfirstlane_b32 s0, v0; s_cbranch_scc1 B1; s_branch B2; 1:; +s_nop 3; global_load_dword v1, v0, s[0:1]; 2:");
    on_gfx942(
        "v_readfirstlane_b32 s0, v0; +s_nop 2; s_swappc_b64 s[30:31], s[2:3]; +s_nop 1; v_mov_b32 v1, v0");
    on_gfx942(DENSE "+s_nop 9; s_setpc_b64 s[30:31]");
    on_gfx942("v_mov_b32 v0, 0; s_setpc_b64 s[30:31]");
    on_gfx942(
        "v_cmp_eq_u32 vcc, v0, v1; +s_nop 1; s_mov_b32 s0, 0; &v_cndmask_b32 v0, v1, v2, vcc");
}

#define WAIT_FOR_VALU "+s_waitcnt_depctr 0x0f9f;"
#define OTHER "v_mov_b32 v9, 0;"

static void transcendental_results(void **state) {
    (void)state;
    on_gfx1100("v_rcp_f32 v0, v1;" OTHER OTHER OTHER OTHER OTHER WAIT_FOR_VALU "v_mov_b32 v2, v0");
    on_gfx1100("v_rcp_f32 v0, v1;" OTHER OTHER OTHER OTHER OTHER OTHER "v_mov_b32 v2, v0");
    on_gfx1100("v_rcp_f32 v0, v1; ds_store_b32 v3, v3; v_mov_b32 v2, v0");
    on_gfx1100("s_nop 0; 1:;" WAIT_FOR_VALU
               "v_mov_b32 v2, v0; v_rcp_f32 v0, v1; s_cbranch_scc1 B1");
    on_gfx1100("v_rcp_f32 v0, v1;" WAIT_FOR_VALU
               "s_swappc_b64 s[30:31], s[2:3];" OTHER WAIT_FOR_VALU "v_mov_b32 v2, v0");
}

static void neighbouring_valu_instructions(void **state) {
    (void)state;
    on_gfx1100(
        "v_cmpx_eq_u32 v0, v1; v_nop; 1:; +v_mov_b32 v3, v3; v_permlane16_b32 v2, v3, s0, s1");
    on_gfx1100("v_cmpx_eq_u32 v0, v1;" OTHER "v_permlane16_b32 v2, v3, s0, s1");
    on_gfx1100("v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7];"
               "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]; +v_nop;"
               "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]");
}

#define WRITES_AROUND_EXEC "v_mov_b32 v0, 0; s_mov_b32 exec_lo, s0; v_mov_b32 v1, 0;"
#define READS_MASK "v_cndmask_b32 v0, v1, v2, s[2:3];"

static void wave64_has_more(void **state) {
    (void)state;
    in_wave64(WRITES_AROUND_EXEC WAIT_FOR_VALU "v_add_f32 v2, v0, v1");
    in_wave64(WRITES_AROUND_EXEC "v_add_f32 v2, v3, v1");
    on_gfx1100(WRITES_AROUND_EXEC "v_add_f32 v2, v0, v1");
    in_wave64(READS_MASK "1:; s_mov_b64 s[2:3], 0; +s_waitcnt_depctr 0xff9e; s_mov_b64 s[2:3], 0");
    in_wave64(READS_MASK "v_readfirstlane_b32 s2, v0; +s_waitcnt_depctr 0xf19f");
    in_wave64("v_cndmask_b32 v0, v1, v2, vcc; v_cmp_eq_u32 vcc, v0, v1; +s_waitcnt_depctr 0xff9d");
    in_wave64(
        READS_MASK
        "+s_mov_b64 s[2:3], 0; +s_waitcnt_depctr 0xff9e; s_getpc_b64 s[2:3]; &s_add_u32 s2, s2, 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalar_results_of_the_valu),
        cmocka_unit_test(vector_results),
        cmocka_unit_test(scalar_state),
        cmocka_unit_test(clauses_can_be_replayed),
        cmocka_unit_test(matrix_instructions),
        cmocka_unit_test(wait_states_cross_blocks_and_calls),
        cmocka_unit_test(transcendental_results),
        cmocka_unit_test(neighbouring_valu_instructions),
        cmocka_unit_test(wave64_has_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
