// How the hazards of RDNA 1, RDNA 4 and gfx1250 cross blocks and calls. tests/lit/hazards has each
// hazard by itself.
#include "machine_code.h"

static void on(const char *cpu, const char *code) {
    check_pass((MachineCase){cpu, .pass = machine_fix_hazards}, code);
}

#define STORE "global_store_dword v0, v1, s[4:5];"
#define WAIT_FOR_SOURCES "+s_waitcnt_depctr 0xffe3;"

static void rdna1_hazards_stay_open(void **state) {
    (void)state;
    on("gfx1010",
       STORE "s_nop 15; s_cbranch_scc1 B2; 1:; v_nop; 2:;" WAIT_FOR_SOURCES "s_mov_b32 s5, 0");
    on("gfx1010", "s_nop 0; 1:;" WAIT_FOR_SOURCES "s_add_u32 s4, s4, 4;" STORE "s_cbranch_scc1 B1");
    on("gfx1010", "s_nop 0; 1:; s_add_u32 s4, s4, 4;" STORE "v_nop; s_cbranch_scc1 B1");
    on("gfx1010", STORE WAIT_FOR_SOURCES "s_and_saveexec_b32 s0, s1");
    on("gfx1010", STORE WAIT_FOR_SOURCES "s_getpc_b64 s[0:1]; &s_add_u32 s4, s0, 4");
    on("gfx1010",
       "v_nop; 1:; +s_waitcnt_vscnt null, 0; ds_write_b32 v0, v1; flat_store_dword v[0:1], v1;"
       "s_cbranch_scc1 B1");
    on("gfx1010", "s_swappc_b64 s[30:31], s[2:3];" WAIT_FOR_SOURCES "s_mov_b32 s5, 0;"
                  "+s_waitcnt_vscnt null, 0; ds_write_b32 v0, v1");
}

static void later_processors_lack_them(void **state) {
    (void)state;
    on("gfx1030", STORE "s_mov_b32 s5, 0; v_cmpx_eq_u32 v0, v1; v_permlane16_b32 v2, v3, s0, s1");
    on("gfx1151", "v_rcp_f32 v0, v1; v_mov_b32 v2, v0");
}

static void dpp_reads_its_old_result(void **state) {
    (void)state;
    on("gfx1100", "v_rcp_f32 v0, v1; +s_waitcnt_depctr 0x0f9f; v_mov_b32_dpp v0, v2 row_shr:1");
}

static void sgpr_writes_end_before_a_loop_or_a_call(void **state) {
    (void)state;
    on("gfx1201",
       "s_nop 0; 1:; v_mov_b32 v0, s4; s_mov_b32 s5, 0; +s_wait_alu 0xff9e; s_cbranch_scc1 B1");
    on("gfx1201",
       "v_mov_b32 v0, s4; s_mov_b32 s5, 0; +s_wait_alu 0xff9e; s_swappc_b64 s[30:31], s[2:3]");
}

static void replays_end_before_a_jump(void **state) {
    (void)state;
    check_pass(
        (MachineCase){"gfx1250", .pass = machine_fix_hazards, .is_callable = true},
        "global_store_b32 v0, v1, s[4:5]; +s_wait_xcnt 0; s_cbranch_scc1 B1; 1:; v_mov_b32 v0, 0");
}

static void a_clause_keeps_its_sources_under_xnack(void **state) {
    (void)state;
    check_pass((MachineCase){"gfx1010", .pass = machine_insert_hints},
               "+s_clause 1; global_load_dword v1, v0, s[4:5]; global_load_dword v2, v0, s[4:5];"
               "global_load_dword v0, v0, s[4:5]");
    check_pass((MachineCase){"gfx1030", .pass = machine_insert_hints},
               "+s_clause 1; global_load_dword v1, v0, s[4:5]; global_load_dword v0, v0, s[4:5]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rdna1_hazards_stay_open),
        cmocka_unit_test(later_processors_lack_them),
        cmocka_unit_test(dpp_reads_its_old_result),
        cmocka_unit_test(sgpr_writes_end_before_a_loop_or_a_call),
        cmocka_unit_test(replays_end_before_a_jump),
        cmocka_unit_test(a_clause_keeps_its_sources_under_xnack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
