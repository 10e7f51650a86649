// Each allocation fails in turn. The linker sends the library's calls of malloc and calloc here.
// Under AddressSanitizer every small allocation in an arena is one of those.
#include "gfxc/emulator.h"
#include "gfxc/gfxc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include <cmocka.h>

static atomic_long countdown, live;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *memory);

void *__wrap_malloc(size_t size) {
    if (--countdown == 0)
        return NULL;
    live++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    void *memory = __wrap_malloc(count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void __wrap_free(void *memory) {
    live -= memory != NULL;
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

static const char library[] = "define i32 @twice(i32 %x) noinline {\n"
                              "  %y = call i32 asm \"v_lshlrev_b32 $0, 1, $1\", \"=v,v\"(i32 %x)\n"
                              "  ret i32 %y\n"
                              "}\n";
static const char kernel[] = "declare i32 @twice(i32)\n"
                             "define amdgpu_kernel void @fill(ptr addrspace(1) %out) {\n"
                             "entry:\n"
                             "  br label %loop\n"
                             "loop:\n"
                             "  %i = phi i32 [0, %entry], [%next, %loop]\n"
                             "  %value = call i32 @twice(i32 %i)\n"
                             "  store i32 %value, ptr addrspace(1) %out\n"
                             "  %next = add i32 %i, 1\n"
                             "  %more = icmp ult i32 %next, 100\n"
                             "  br i1 %more, label %loop, label %done\n"
                             "done:\n"
                             "  ret void\n"
                             "}\n";

static void count_memory_errors(void *context, const GfxcDiagnostic *diagnostic) {
    if (diagnostic->severity == GFXC_SEVERITY_ERROR)
        *(unsigned *)context += strstr(diagnostic->message, "out of memory") ? 1 : 100;
}

// Null if memory ran out.
static GfxcResult *compile(const char *const *flags, size_t count) {
    GfxcOptions *options = gfxc_options_create();
    GfxcResult *result = NULL;
    if (!options)
        return NULL;
    if (gfxc_options_parse(options, count, flags) != GFXC_OK ||
        gfxc_options_add_library(options, "library", library, strlen(library)) != GFXC_OK) {
        assert_string_equal(gfxc_options_error(options), "out of memory");
    } else {
        unsigned errors = 0;
        gfxc_options_set_handler(options, count_memory_errors, &errors);
        GfxcStatus status = gfxc_compile(options, NULL, kernel, strlen(kernel), &result);
        assert_int_equal(errors, status != GFXC_OK);
        assert_true(!result == (status != GFXC_OK));
    }
    gfxc_options_destroy(options);
    return result;
}

static void fail_each_in_compiling(const char *const *flags, size_t count) {
    for (long failing = 1;; failing++) {
        countdown = failing;
        GfxcResult *result = compile(flags, count);
        bool has_failed = countdown <= 0;
        assert_true(has_failed == !result);
        gfxc_result_destroy(result);
        assert_int_equal(live, 0);
        if (!has_failed) {
            assert_true(failing > 2);
            return;
        }
    }
}

static void the_compiler_fails_cleanly(void **state) {
    (void)state;
    fail_each_in_compiling((const char *[]){"-mcpu=gfx1100", "-filetype=hsaco", "-j2"}, 3);
    fail_each_in_compiling((const char *[]){"-mcpu=gfx942", "-listing", "-report-rules"}, 3);
}

static void the_linker_and_the_assembler_fail_cleanly(void **state) {
    (void)state;
    static const char assembly[] = ".globl more\nmore: s_branch more\n.data\n.quad more";
    const GfxcInput inputs[] = {{"kernel", kernel, strlen(kernel)},
                                {"assembly", assembly, strlen(assembly), GFXC_INPUT_ASSEMBLY},
                                {"library", library, strlen(library)}};
    countdown = 0;
    GfxcOptions *options = gfxc_options_create();
    gfxc_options_parse(options, 2, (const char *[]){"-mcpu=gfx1100", "-filetype=hsaco"});
    long before = live, failing = 0;
    for (bool has_linked = false; !has_linked;) {
        unsigned errors = 0;
        gfxc_options_set_handler(options, count_memory_errors, &errors);
        countdown = ++failing;
        GfxcResult *result;
        has_linked = gfxc_link(options, inputs, 3, &result) == GFXC_OK;
        assert_true(has_linked == (countdown > 0));
        assert_int_equal(errors, !has_linked);
        gfxc_result_destroy(result);
        assert_int_equal(live, before);
    }
    assert_true(failing > 2);
    gfxc_options_destroy(options);
}

// Returns whether it ran.
static bool emulate(const void *code, size_t size) {
    GfxcEmulator *emulator = gfxc_emulator_create();
    if (!emulator)
        return false;
    uint32_t out = 0;
    GfxcLaunch launch = {sizeof launch,
                         .dimensions = 1,
                         .grid = {1},
                         .block = {1},
                         .arguments = &(GfxcArgument){GFXC_ARGUMENT_BUFFER, &out, sizeof out},
                         .argument_count = 1};
    GfxcRunStatus status = gfxc_emulator_load(emulator, code, size);
    if (status == GFXC_RUN_OK)
        status = gfxc_emulator_run(emulator, &launch, NULL);
    if (status == GFXC_RUN_OK) {
        assert_int_equal(out, 198);
    } else {
        assert_int_equal(status, GFXC_RUN_ERROR);
        assert_string_equal(gfxc_emulator_message(emulator), "out of memory");
    }
    gfxc_emulator_destroy(emulator);
    return status == GFXC_RUN_OK;
}

static void the_emulator_fails_cleanly(void **state) {
    (void)state;
    countdown = 0;
    GfxcResult *result = compile((const char *[]){"-mcpu=gfx1100", "-filetype=hsaco"}, 2);
    size_t size;
    const void *code = gfxc_result_output(result, &size);
    long before = live, failing = 0;
    for (bool has_run = false; !has_run;) {
        countdown = ++failing;
        has_run = emulate(code, size);
        assert_true(has_run == (countdown > 0));
        assert_int_equal(live, before);
    }
    assert_true(failing > 3);
    gfxc_result_destroy(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_compiler_fails_cleanly),
                                       cmocka_unit_test(the_linker_and_the_assembler_fail_cleanly),
                                       cmocka_unit_test(the_emulator_fails_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
