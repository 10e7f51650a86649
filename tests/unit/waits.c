#include "machine_code.h"

static void on_gfx942(const char *code) {
    check_pass((MachineCase){"gfx942", .pass = machine_insert_waits}, code);
}

static void on_gfx1100(const char *code) {
    check_pass((MachineCase){"gfx1100", .pass = machine_insert_waits}, code);
}

static void loads_in_order_are_counted(void **state) {
    (void)state;
    on_gfx1100("global_load_b32 v1, v0, s[0:1]; global_load_b64 v[2:3], v0, s[0:1];"
               "global_load_b32 v4, v0, s[0:1]; v_mov_b32 v9, v0;"
               "+s_waitcnt vmcnt(1); v_mov_b32 v9, v3; v_mov_b32 v9, v1;"
               "+s_waitcnt vmcnt(0); v_mov_b32 v4, 0");
    on_gfx1100("ds_load_b32 v1, v0; ds_store_b32 v0, v0; +s_waitcnt lgkmcnt(1); v_mov_b32 v2, v1");
}

static void stores_count_with_loads_before_gfx10(void **state) {
    (void)state;
    on_gfx942("global_load_dword v1, v0, s[0:1]; global_store_dword v0, v0, s[0:1];"
              "+s_waitcnt vmcnt(1); v_mov_b32 v2, v1");
    on_gfx1100("global_load_b32 v1, v0, s[0:1]; global_store_b32 v0, v0, s[0:1];"
               "+s_waitcnt vmcnt(0); v_mov_b32 v2, v1");
}

static void loads_out_of_order_drain_the_counter(void **state) {
    (void)state;
    on_gfx942("s_load_dword s2, s[0:1], 0; s_load_dword s3, s[0:1], 4;"
              "+s_waitcnt lgkmcnt(0); s_mov_b32 s4, s2; s_mov_b32 s4, s3");
    on_gfx942(
        "ds_read_b32 v1, v0; s_load_dword s3, s[0:1], 4; +s_waitcnt lgkmcnt(0); v_mov_b32 v2, v1");
    on_gfx942("flat_load_dword v2, v[0:1]; global_load_dword v3, v[0:1], off;"
              "+s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32 v4, v2");
    on_gfx942(
        "s_load_dwordx2 vcc, s[0:1], 0; +s_waitcnt lgkmcnt(0); v_div_fmas_f32 v0, v1, v2, v3");
}

static void a_load_overwrites_only_its_own_kind_unwaited(void **state) {
    (void)state;
    on_gfx1100("global_load_b32 v1, v0, s[0:1]; global_load_b32 v1, v0, s[2:3];"
               "+s_waitcnt vmcnt(0); ds_load_b32 v1, v0;"
               "+s_waitcnt lgkmcnt(0); global_load_b32 v1, v0, s[2:3];"
               "global_load_d16_hi_b16 v1, v0, s[2:3];"
               "+s_waitcnt vmcnt(0); global_load_d16_hi_b16 v1, v1, s[2:3];"
               "+s_waitcnt vmcnt(0); ds_load_b32 v1, v0;"
               "+s_waitcnt lgkmcnt(0); global_load_d16_hi_b16 v1, v0, s[2:3]");
}

static void a_store_waits_for_a_scalar_load_of_the_old_value(void **state) {
    (void)state;
    on_gfx1100("s_load_b32 s2, s[0:1], 0; +s_waitcnt lgkmcnt(0); global_store_b32 v0, v1, s[0:1]");
}

static void the_nearest_load_wins_at_a_join(void **state) {
    (void)state;
    on_gfx1100("global_load_b32 v1, v0, s[0:1]; global_load_b32 v2, v0, s[0:1]; s_cbranch_scc1 B2;"
               "1:; global_load_b32 v3, v0, s[0:1];"
               "2:; +s_waitcnt vmcnt(1); v_mov_b32 v4, v1");
}

static void a_load_is_followed_round_a_loop(void **state) {
    (void)state;
    on_gfx1100("s_nop 0; 1:; +s_waitcnt vmcnt(1); v_mov_b32 v4, v1;"
               "global_load_b32 v1, v0, s[0:1]; global_load_b32 v2, v0, s[0:1]; s_cbranch_scc1 B1;"
               "2:; +s_waitcnt vmcnt(0); v_mov_b32 v4, v2");
}

// Each sweep carries the load one block further back, until the pass gives up and waits at each.
static void loops_that_settle_slowly_wait_for_everything(void **state) {
    (void)state;
    on_gfx942("s_nop 0; 1:; +s_waitcnt 0; v_mov_b32 v2, v1;"
              "2:; +s_waitcnt 0; s_cbranch_scc1 B1; 3:; +s_waitcnt 0; s_cbranch_scc1 B2;"
              "4:; +s_waitcnt 0; s_cbranch_scc1 B3; 5:; +s_waitcnt 0; s_cbranch_scc1 B4;"
              "6:; +s_waitcnt 0; s_cbranch_scc1 B5; 7:; +s_waitcnt 0; s_cbranch_scc1 B6;"
              "8:; global_load_dword v1, v0, s[0:1]; s_cbranch_scc1 B7");
}

static void requests_wait_only_for_what_is_pending(void **state) {
    (void)state;
    on_gfx1100("-wait_for 15; global_store_b32 v0, v1, s[0:1]; ds_store_b32 v0, v1; -wait_for 7;"
               "+s_waitcnt lgkmcnt(0); +s_waitcnt_vscnt null, 0; s_barrier; -wait_for 7; s_endpgm");
    on_gfx942("buffer_wbl2 sc1; -wait_for 2; +s_waitcnt vmcnt(0)");
}

static void written_waits_count(void **state) {
    (void)state;
    on_gfx942("global_load_dword v1, v0, s[0:1]; global_load_dword v2, v0, s[0:1];"
              "s_waitcnt vmcnt(1); v_mov_b32 v3, v1; +s_waitcnt vmcnt(0); v_mov_b32 v3, v2");
    on_gfx942("s_load_dword s2, s[0:1], 0; s_load_dword s3, s[0:1], 4; s_waitcnt lgkmcnt(1);"
              "+s_waitcnt lgkmcnt(0); s_mov_b32 s4, s2");
}

static void functions_wait_as_they_start_and_return(void **state) {
    (void)state;
    check_pass(
        (MachineCase){"gfx1100", .pass = machine_insert_waits, .is_callable = true},
        "+s_waitcnt 0; -wait_for 2; +s_waitcnt_vscnt null, 0; global_load_b32 v1, v0, s[0:1];"
        "s_load_b64 s[2:3], s[0:1], 0; +s_waitcnt lgkmcnt(0); s_swappc_b64 s[30:31], s[2:3];"
        "v_mov_b32 v2, v1; ds_load_b32 v0, v0; +s_waitcnt lgkmcnt(0); s_setpc_b64 s[30:31]");
}

static void glued_instructions_stay_together(void **state) {
    (void)state;
    on_gfx1100("s_load_b32 s4, s[0:1], 0; +s_waitcnt lgkmcnt(0); s_getpc_b64 s[2:3];"
               "&s_add_u32 s2, s2, s4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_in_order_are_counted),
        cmocka_unit_test(stores_count_with_loads_before_gfx10),
        cmocka_unit_test(loads_out_of_order_drain_the_counter),
        cmocka_unit_test(a_load_overwrites_only_its_own_kind_unwaited),
        cmocka_unit_test(a_store_waits_for_a_scalar_load_of_the_old_value),
        cmocka_unit_test(the_nearest_load_wins_at_a_join),
        cmocka_unit_test(a_load_is_followed_round_a_loop),
        cmocka_unit_test(loops_that_settle_slowly_wait_for_everything),
        cmocka_unit_test(requests_wait_only_for_what_is_pending),
        cmocka_unit_test(written_waits_count),
        cmocka_unit_test(functions_wait_as_they_start_and_return),
        cmocka_unit_test(glued_instructions_stay_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
