// gfx1250's VOPD pairs of three dwords. The bytes and the text are llvm-mc's.
#include "isa/isa.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void check_pair(const IsaIndex *index, const Target *target, Buffer *text,
                       const uint32_t words[3], const char *wanted) {
    IsaInst pair[2];
    uint32_t again[ISA_MAX_WORDS];
    assert_int_equal(isa_decode(index, words, 3, pair), 3);
    assert_null(isa_check(target, pair));
    assert_int_equal(isa_encode(target, pair, again), 3);
    assert_memory_equal(again, words, 3 * sizeof *words);
    text->count = 0;
    isa_print(text, target, pair, STRING(""));
    buffer_char(text, '\0');
    assert_string_equal(text->items, wanted);
}

static void pairs_survive_bytes_and_print(void **unused) {
    (void)unused;
    Diag diag = {0};
    Arena arena = {.diag = &diag};
    Buffer text = {.arena = &arena};
    Target target = target_default(processor_named(STRING("gfx1250")));
    const IsaIndex *index = isa_index(&arena, &target);
    check_pair(index, &target, &text, (uint32_t[]){0xcf512102, 0x00030105, 0x04140601},
               "v_dual_sub_nc_u32 v1, v2, v3 :: v_dual_bitop2_b32 v4, v5, v6 bitop3:0x14");
    check_pair(index, &target, &text, (uint32_t[]){0xcf4c9102, 0x08032b05, 0x04090601},
               "v_dual_fma_f32 v1, -v2, v3, -v8 :: v_dual_cndmask_b32 v4, v5, -v6, s9");
    check_pair(index, &target, &text, (uint32_t[]){0xcf848102, 0x00040111, 0x0e000000},
               "v_dual_add_f64 v[0:1], v[2:3], v[4:5] :: v_dual_mov_b32 v14, v17");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_survive_bytes_and_print)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
