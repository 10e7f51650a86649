#include "machine_code.h"

static void with_vgprs(uint32_t vgprs, const char *code) {
    check_pass((MachineCase){"gfx1100", .pass = machine_insert_hints, .vgprs = vgprs}, code);
}

static void delays_name_the_producer(void **state) {
    (void)state;
    with_vgprs(
        8, "v_mov_b32 v0, 0; v_mov_b32 v1, 0; +s_delay_alu instid0(VALU_DEP_2); v_mov_b32 v2, v0");
    with_vgprs(8, "v_rcp_f32 v0, v1; +s_delay_alu instid0(TRANS32_DEP_1); v_mov_b32 v2, v0");
    with_vgprs(8, "s_mov_b32 s0, 0; +s_delay_alu instid0(SALU_CYCLE_1); v_mov_b32 v2, s0");
    with_vgprs(8, "v_mov_b32 v0, 0; ds_store_b32 v1, v1; v_mov_b32 v2, v0");
}

static void one_delay_serves_two_instructions(void **state) {
    (void)state;
    with_vgprs(8, "v_mov_b32 v0, 0;"
                  "+s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2);"
                  "v_mov_b32 v1, v0; v_mov_b32 v3, 0; v_mov_b32 v2, v1");
}

static void loads_of_one_kind_make_a_clause(void **state) {
    (void)state;
    with_vgprs(8, "+s_clause 1; s_load_b32 s2, s[0:1], 0; s_load_b32 s3, s[0:1], 4;"
                  "+s_clause 2; global_load_b32 v1, v0, s[0:1]; global_load_b32 v2, v0, s[0:1];"
                  "global_load_b32 v3, v0, s[0:1]; flat_load_b32 v4, v[6:7]");
}

static void vgprs_are_released_where_they_limit_occupancy(void **state) {
    (void)state;
    with_vgprs(200, "global_store_b32 v0, v1, s[0:1]; +s_nop 0; +s_sendmsg 3; s_endpgm");
    with_vgprs(8, "global_store_b32 v0, v1, s[0:1]; s_endpgm");
    with_vgprs(200, "scratch_store_b32 v0, v1, off; global_store_b32 v0, v1, s[0:1]; s_endpgm");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delays_name_the_producer),
        cmocka_unit_test(one_delay_serves_two_instructions),
        cmocka_unit_test(loads_of_one_kind_make_a_clause),
        cmocka_unit_test(vgprs_are_released_where_they_limit_occupancy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
