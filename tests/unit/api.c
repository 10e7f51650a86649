// The public API, used as a client would.
#include "gfxc/gfxc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const char kernel[] =
    "@tile = addrspace(3) global [64 x i32] poison\n"
    "define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %value) {\n"
    "  store volatile i32 %value, ptr addrspace(3) @tile\n"
    "  store i32 %value, ptr addrspace(1) %out\n"
    "  ret void\n"
    "}";

typedef struct Seen {
    unsigned errors, logs;
    uint32_t line, column;
    char rendered[512];
} Seen;

static void collect(void *context, const GfxcDiagnostic *diagnostic) {
    Seen *seen = context;
    *(diagnostic->severity == GFXC_SEVERITY_ERROR ? &seen->errors : &seen->logs) += 1;
    seen->line = diagnostic->line;
    seen->column = diagnostic->column;
    (void)snprintf(seen->rendered, sizeof seen->rendered, "%s", diagnostic->rendered);
}

static GfxcOptions *options_for(const char *filetype, Seen *seen) {
    GfxcOptions *options = gfxc_options_create();
    const char *flags[] = {"--mcpu", "gfx942", "-O3"};
    assert_int_equal(gfxc_options_parse(options, 3, flags), GFXC_OK);
    assert_int_equal(gfxc_options_set(options, "filetype", filetype), GFXC_OK);
    gfxc_options_set_handler(options, collect, seen);
    return options;
}

static void a_result_outlives_its_options(void **state) {
    (void)state;
    Seen seen = {0};
    GfxcOptions *options = options_for("hsaco", &seen);
    GfxcResult *result;
    assert_int_equal(gfxc_compile(options, NULL, kernel, strlen(kernel), &result), GFXC_OK);
    gfxc_options_destroy(options);
    size_t size;
    assert_memory_equal(gfxc_result_output(result, &size), "\177ELF", 4);
    const GfxcKernel *fill = gfxc_result_kernel(result, 0);
    assert_string_equal(fill->name, "fill");
    assert_int_equal(fill->lds_size, 256);
    assert_int_equal(fill->kernarg_size, 16 + 256);
    assert_int_equal(fill->wave_size, 64);
    assert_int_equal(fill->occupancy, 8);
    assert_null(gfxc_result_kernel(result, 1));
    assert_int_equal(seen.errors + seen.logs, 0);
    gfxc_result_destroy(result);
}

static void assembly_is_a_string_and_logs_go_to_the_handler(void **state) {
    (void)state;
    Seen seen = {0};
    GfxcOptions *options = options_for("asm", &seen);
    assert_int_equal(gfxc_options_set(options, "time-passes", NULL), GFXC_OK);
    GfxcResult *result;
    assert_int_equal(gfxc_compile(options, NULL, kernel, strlen(kernel), &result), GFXC_OK);
    size_t size;
    const char *text = gfxc_result_output(result, &size);
    assert_int_equal(strlen(text), size);
    assert_non_null(strstr(text, "s_endpgm"));
    assert_int_equal(seen.logs, 1);
    gfxc_result_destroy(result);
    gfxc_options_destroy(options);
}

static void an_error_is_the_same_however_the_file_was_saved(void **state) {
    (void)state;
    static const char *const sources[] = {"\tnonsense\n", "\xef\xbb\xbf\tnonsense\r\n",
                                          "\tnonsense"};
    for (unsigned i = 0; i < sizeof sources / sizeof *sources; i++) {
        Seen seen = {0};
        GfxcOptions *options = options_for("obj", &seen);
        GfxcResult *result;
        assert_int_equal(gfxc_compile(options, "a.ll", sources[i], strlen(sources[i]), &result),
                         GFXC_ERROR_INPUT);
        assert_null(result);
        assert_int_equal(seen.errors, 1);
        assert_int_equal(seen.line, 1);
        assert_int_equal(seen.column, 2);
        assert_memory_equal(seen.rendered, "a.ll:1:2: error: ", 17);
        assert_string_equal(strchr(seen.rendered, '\n'), "\n\tnonsense\n\t^\n");
        gfxc_options_destroy(options);
    }
}

static void a_wrong_option_changes_nothing(void **state) {
    (void)state;
    Seen seen = {0};
    GfxcOptions *options = options_for("asm", &seen);
    assert_int_equal(gfxc_options_set(options, "mcpu", "gfx803"), GFXC_ERROR_OPTIONS);
    assert_non_null(strstr(gfxc_options_error(options), "gfx803"));
    assert_int_equal(gfxc_options_set(options, "filetype", NULL), GFXC_ERROR_OPTIONS);
    GfxcResult *result;
    assert_int_equal(gfxc_compile(options, NULL, NULL, 0, &result), GFXC_OK);
    size_t size;
    assert_non_null(strstr(gfxc_result_output(result, &size), "amdgcn-amd-amdhsa--gfx942"));
    gfxc_result_destroy(result);
    gfxc_options_destroy(options);
}

static void a_context_changes_no_byte_and_results_outlive_it(void **state) {
    (void)state;
    static const char text[] =
        "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}";
    Seen seen = {0};
    GfxcOptions *options = options_for("hsaco", &seen);
    GfxcContext *context = gfxc_context_create();
    GfxcResult *results[3];
    for (unsigned i = 0; i < 3; i++) {
        assert_int_equal(gfxc_compile(options, NULL, text, strlen(text), &results[i]), GFXC_OK);
        gfxc_options_set_context(options, context);
        GfxcResult *refused;
        assert_int_equal(gfxc_compile(options, NULL, text, 20, &refused), GFXC_ERROR_INPUT);
    }
    gfxc_options_destroy(options);
    gfxc_context_destroy(context);
    size_t size, other_size;
    const void *without = gfxc_result_output(results[0], &size);
    for (unsigned i = 3; i-- > 0;) {
        const void *output = gfxc_result_output(results[i], &other_size);
        assert_int_equal(other_size, size);
        assert_memory_equal(output, without, size);
        gfxc_result_destroy(results[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_outlives_its_options),
        cmocka_unit_test(assembly_is_a_string_and_logs_go_to_the_handler),
        cmocka_unit_test(an_error_is_the_same_however_the_file_was_saved),
        cmocka_unit_test(a_wrong_option_changes_nothing),
        cmocka_unit_test(a_context_changes_no_byte_and_results_outlive_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
