// What the reader makes of LLVM's text, and how it and the verifier refuse.
#include "read/read.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct Fixture {
    Diag diag;
    Arena arena;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    fixture->arena.diag = &fixture->diag;
    return 0;
}

static int tear_down(void **state) {
    arena_free(&((Fixture *)*state)->arena);
    test_free(*state);
    return 0;
}

// Null if it is refused. The copy has no terminator, so a sanitizer sees any read past its end.
static IrModule *try_to_read(Fixture *fixture, String text) {
    if (setjmp(fixture->diag.escape))
        return NULL;
    String copy = {arena_copy(&fixture->arena, text.data, text.length), text.length};
    IrModule *module = read_text(&fixture->arena, copy);
    FOR_EACH (IrSymbol, symbol, module->symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            ir_verify(symbol->function, &fixture->arena);
    return module;
}

static IrModule *read_well(Fixture *fixture, const char *text) {
    IrModule *module = try_to_read(fixture, string_from(text));
    if (!module)
        fail_msg("%s, at offset %u of:\n%s", fixture->diag.message, fixture->diag.location, text);
    return module;
}

static const char *printed(Fixture *fixture, const char *text) {
    Buffer out = {.arena = &fixture->arena};
    const IrModule *module = read_well(fixture, text);
    FOR_EACH (IrSymbol, symbol, module->symbols)
        if (symbol->kind == SYMBOL_FUNCTION)
            ir_print_function(&out, symbol->function);
    buffer_char(&out, 0);
    return out.items;
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("no \"%s\" in:\n%s", part, text);
}

static const char sample[] =
    "%pair = type { i8, %inner }\n"
    "%inner = type [4 x i32]\n"
    "@table = addrspace(4) constant [2 x i16] [i16 1, i16 -2], align 4\n"
    "define amdgpu_kernel void @k(ptr addrspace(1) noalias align 8 %p, i32 %i) #0\n"
    "    !reqd_work_group_size !0 !kernel_arg_type !1 { ; a comment with a \" and a }\n"
    "  %q = getelementptr inbounds nuw %pair, ptr addrspace(1) %p, i32 %i, i32 1, i64 2\n"
    "  %x = tail call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x() #1\n"
    "  call void @llvm.assume(i1 true) [ \"align\"(ptr addrspace(1) %p, i64 8) ]\n"
    "    #dbg_value(i32 %x, !9, !DIExpression(), !9)\n"
    "  switch i32 %x, label %\"the end\" [ i32 1, label %loop  i32 2, label %loop ]\n"
    "loop:\n"
    "  %sum = phi float [ 1.5, %0 ], [ 1.5, %0 ], [ %next, %loop ]\n"
    "  %t = load i16, ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @table, i64 1), !range !2\n"
    "  %next = fdiv arcp float %sum, 0x3FB99999A0000000, !fpmath !{float 2.5}\n"
    "  %old = atomicrmw fadd ptr addrspace(1) %q, float %next syncscope(\"agent-one-as\") acquire,\n"
    "      !amdgpu.no.fine.grained.memory !{}\n"
    "  br i1 undef, label %loop, label %loop\n"
    "\"the end\":\n"
    "  fence syncscope(\"workgroup\") release, !mmra !3\n"
    "  ret void\n"
    "}\n"
    "attributes #0 = { nounwind memory(argmem: read) \"target-cpu\"=\"gfx\\39\\342\" }\n"
    "!llvm.module.flags = !{!4}\n"
    "!0 = !{i32 64, i32 2, i32 1}\n"
    "!1 = !{!\"float*\", !\"int\"}\n"
    "!2 = !{i16 1, i16 3, i16 7, i16 9}\n"
    "!3 = !{!\"amdgpu-synchronize-as\", !\"local\"}\n"
    "!4 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n";

static void instructions_become_operations(void **state) {
    const char *text = printed(*state, sample);
    assert_has(text, "= sext i64 %2\n");
    assert_has(text, "= mul nuw nsw i64 %5, 20\n");
    assert_has(text, "= ptradd nuw nsw exact ptr addrspace(1) %8, 12\n");
    assert_has(text, "b0:\n  %20 = ptradd ptr addrspace(4) @table, 2\n");
    assert_has(text, "= phi float [0x3fc00000, b0], [%23, b1]\n");
    assert_has(text, ", 0x3dcccccd, aux 5\n");
    assert_has(text, "space 1 align 4 acquire agent one-as no-fine-grained\n  jump -> b1\n");
    assert_has(text, "release workgroup skip-global\n");
    assert_has(text, "; 0 <= %11 < 64\n");
    assert_has(text, "; 1 <= %21 < 9\n");
    assert_null(strstr(text, "assume"));
}

static void attributes_and_metadata_reach_their_fields(void **state) {
    const IrModule *module = read_well(*state, sample);
    const IrFunction *kernel = module->symbols.items[1].function;
    assert_int_equal(module->code_object_version, 5);
    assert_int_equal(kernel->convention, CONVENTION_KERNEL);
    assert_memory_equal(kernel->required_size, ((uint32_t[]){64, 2, 1}),
                        sizeof kernel->required_size);
    assert_true(string_is(*ir_attribute(kernel->attributes, "target-cpu"), "gfx942"));
    assert_true(string_is(*ir_attribute(kernel->attributes, "memory"), "argmem: read"));
    assert_true(string_is(kernel->argument_infos[0].type_name, "float*"));
    assert_true(string_is(kernel->params[1].name, "i"));
    assert_int_equal(kernel->params[0].flags, PARAM_NOALIAS);
    assert_int_equal(kernel->params[0].alignment, 8);
}

static void the_way_a_file_is_saved_changes_nothing(void **state) {
    Fixture *fixture = *state;
    Buffer saved = {.arena = &fixture->arena};
    buffer_text(&saved, "\xef\xbb\xbf; \xc3\xa9\r\n");
    for (const char *at = sample; at[1]; at++) {
        if (*at == '\n')
            buffer_text(&saved, " \r\n\t");
        else
            buffer_char(&saved, *at);
    }
    buffer_char(&saved, 0);
    assert_string_equal(printed(fixture, saved.items), printed(fixture, sample));
    assert_has(printed(fixture, "; only carriage returns\rdeclare void @f()\r"), "@f()");
}

static void older_and_looser_spellings_are_read(void **state) {
    const char *text = printed(
        *state, "%node = type { %node*, void (%node)* }\n"
                "define float @f(float addrspace(3)* nocapture, i8* %bytes) nounwind readnone {\n"
                "  %slot = alloca %node\n"
                "  %2 = load float, float addrspace(3)* %0\n"
                "  call float @llvm.exp2.float(float %2);\n"
                "  %4 = call float (float, i32) @llvm.amdgcn.ldexp.f32(float %3, i32 2)\n"
                "  call void @llvm.memset.p0i8.i64(i8* %bytes, i8 0, i64 9, i32 4, i1 true)\n"
                "  ret float %4 }");
    assert_has(text, "alloca ptr addrspace(5) 16, aux 3\n  %5 = addrspacecast ptr %4\n");
    assert_has(text, "= llvm.exp2 float %6\n");
    assert_has(text, "= llvm.ldexp float %7, 2\n");
    assert_has(text, "llvm.memset %2, 0, 9, space 0 align 4 volatile\n");
}

// p + 4 may be in range where p + i is not.
static void a_reordered_address_promises_less(void **state) {
    const char *text = printed(
        *state, "define ptr @f(ptr %p, i64 %i) {\n"
                "  %q = getelementptr inbounds { i32, [0 x i8] }, ptr %p, i64 0, i32 1, i64 %i\n"
                "  ret ptr %q }");
    assert_has(text, "= ptradd ptr %1, %2\n");
    assert_null(strstr(text, "nsw"));
}

static void initialisers_become_bytes_and_relocations(void **state) {
    const IrModule *module = read_well(
        *state,
        "@a = global <{ i8, half, [2 x i8], ptr, <4 x i2>, i128, ptr addrspace(3), bfloat }> <{\n"
        "  i8 -1, half 0x3E70000000000000, [2 x i8] c\"\\0Az\", ptr getelementptr (i32, ptr @b, i64 3),\n"
        "  <4 x i2> <i2 1, i2 0, i2 -1, i2 2>, i128 18446744073709551618,\n"
        "  ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)), bfloat -2.5e-1 }>\n"
        "@c = alias i32, ptr @b\n"
        "@b = global [2 x i32] [i32 0, i32 0]\n");
    const IrVariable *a = module->symbols.items[0].variable;
    const uint8_t bytes[] = {0xff,     1,           0,    10,   'z',  [13] = 0xb1, 2,
                             [22] = 1, [30] = 0xff, 0xff, 0xff, 0xff, 0x80,        0xbe};
    assert_int_equal(module->types.infos.items[a->type].size, sizeof bytes);
    assert_memory_equal(a->bytes, bytes, sizeof bytes);
    assert_int_equal(a->relocations.count, 1);
    assert_int_equal(a->relocations.items->offset, 5);
    assert_int_equal(a->relocations.items->addend, 12);
    assert_int_equal(a->relocations.items->symbol, 2);
    assert_int_equal(module->symbols.items[1].aliasee, 2);
    assert_null(module->symbols.items[2].variable->bytes);
}

// The error must point at the character after the '^', which is not part of the input.
static void assert_refused(Fixture *fixture, const char *marked, const char *message) {
    Buffer text = {.arena = &fixture->arena};
    size_t mark = strcspn(marked, "^");
    buffer_append(&text, marked, mark);
    buffer_text(&text, marked + mark + (marked[mark] != 0));
    if (try_to_read(fixture, buffer_contents(&text)))
        fail_msg("accepted: %s", marked);
    assert_has(fixture->diag.message, message);
    if (fixture->diag.location != (marked[mark] ? mark + 1 : NO_LOCATION))
        fail_msg("the error is at %u in: %s", fixture->diag.location, marked);
}

#define BODY(text) "define void @f(i32 %i, float %x, ptr %p, i1 %c) { " text " ret void }"

static void the_reader_refuses_with_a_place(void **state) {
    static const char *const cases[][2] = {
        {"\177ELF", "ELF"},
        {"^#include <stdio.h>", "C source"},
        {"^// saxpy\nkernel void f() {}", "C source"},
        {"@s = global [1 x i8] c^\"a", "no closing quote"},
        {"@g = global ^i2049 0", "1 to 2048 bits"},
        {"@g = global ^x86_fp80 0", "'x86_fp80' is not supported"},
        {"@g = global ^[1099511627776 x i8] undef", "fewer than 2^32"},
        {"@g = global ^<2147483648 x i8> undef", "1024 lanes"},
        {"%t = type { %t }\n@g = global ^%t undef", "no size"},
        {"@g = global float ^0x3FB999999999999A", "not exactly"},
        {"@g = global [2 x i8] ^[i8 1]", "has 2 members"},
        {"@g = global ptr ^@h", "'@h' is not defined"},
        {"@g = global i8 0\n^@g = global i8 0", "defined twice"},
        {"^@a = alias i8, ptr @a", "cycle"},
        {"@g = ^thread_local global i8 0", "'thread_local' is not supported"},
        {"define ^amdgpu_cs_chain void @f() { ret void }", "'amdgpu_cs_chain' is not supported"},
        {BODY("^callbr void @f()"), "instruction 'callbr'"},
        {BODY("^call token @llvm.amdgcn.log.clamp.f32()"),
         "'llvm.amdgcn.log.clamp.f32' is not supported"},
        {BODY("%a = add i32 ^%b, 1"), "'%b' is not defined"},
        {BODY("%a = add i64 ^%i, 1"), "has type i32, but is used as i64"},
        {BODY("^%i = add i32 1, 1"), "defined twice"},
        {BODY("%5 = add i32 1, 1 ^%4 = add i32 1, 1"), "'%6' or higher"},
        {BODY("%a = add ^exact i32 1, 1"), "does not apply"},
        {BODY("br label ^%nowhere"), "not defined as a label"},
        {BODY("%a = add i32 1, 1 ^next:"), "no terminator"},
        {BODY("load i8, ptr %p, align ^3"), "power of two"},
        {BODY("load i8, ptr %p, !range ^!7"), "'!7' is not defined"},
        {BODY("load i8, ptr addrspace(1) ^@f"), "is used as ptr addrspace(1)"},
        {BODY("fence syncscope(^\"galaxy\") acquire"), "galaxy"},
        {BODY("^getelementptr { i8 }, ptr %p, i32 0, i32 %i"), "names no field"},
        {BODY("extractvalue { i8 } undef, ^1"), "has no member 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
}

static void the_verifier_refuses_with_a_place(void **state) {
    static const char *const cases[][2] = {
        {BODY("^fadd i32 %i, 1"), "fadd can't take (i32, i32) and give i32"},
        {BODY("^trunc i32 %i to i64"), "trunc can't take"},
        {BODY("^bitcast ptr %p to i64"), "bitcast can't take"},
        {BODY("^load i8, i32 %i"), "load can't take"},
        {BODY("^select i32 %i, i8 1, i8 2"), "select can't take"},
        {BODY("^call float @llvm.fma.f32(float %x, float %x)"), "llvm.fma can't take"},
        {BODY("^call i32 @llvm.ctlz.i32(i32 %i, i1 %c)"),
         "argument 2 of llvm.ctlz must be a constant"},
        {BODY("^atomicrmw fadd ptr %p, i32 1 monotonic"), "atomicrmw can't take"},
        {BODY("^load atomic i32, ptr %p release, align 4"), "ordering"},
        {BODY("^shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>"), "picks a lane"},
        {BODY("^ret i32 0"), "returns i32 from a function that returns void"},
        {BODY("%a = ^add i32 %a, 1"), "not defined on every path"},
        {BODY("br i1 %c, label %a, label %b a: %v = add i32 1, 1 br label %b b: ^add i32 %v, 1"),
         "not defined on every path"},
        {BODY("^br label %0"), "entry block"},
        {BODY("br label %a a: ^phi i32 [ 1, %a ]"), "not a predecessor"},
        {BODY("br i1 %c, label %a, label %b a: br label %b b: ^phi i32 [ 1, %a ]"),
         "1 values for 2 predecessors"},
        {BODY("br label %a a: add i32 1, 1 ^phi i32 [ 1, %0 ]"), "phis must come first"},
        {BODY("^switch i32 %i, label %a [ i32 1, label %a i32 1, label %a ] a:"), "a case twice"},
        {"define amdgpu_kernel i32 ^@k() { ret i32 0 }", "must return void"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i][0], cases[i][1]);
}

static void deep_nesting_is_refused(void **state) {
    static const char *const openings[][2] = {
        {"@g = global ", "[1 x "}, {"@g = global ", "i8 ("}, {"@g = global i64 ", "add (i64 "}};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        Buffer text = {.arena = &fixture->arena};
        buffer_text(&text, openings[i][0]);
        for (unsigned depth = 0; depth < 1000000; depth++)
            buffer_text(&text, openings[i][1]);
        assert_null(try_to_read(fixture, buffer_contents(&text)));
        assert_has(fixture->diag.message, "nest at most");
    }
}

// Each prefix of the sample, and the sample with each byte left out or changed.
static void damaged_input_is_read_or_refused_with_a_place(void **state) {
    static const char replacements[] = "\"%,0}!\n";
    Fixture *fixture = *state;
    for (uint32_t at = 0; at < sizeof sample - 1; at++) {
        for (size_t damage = 0; damage < sizeof replacements + 2; damage++) {
            Buffer text = {.arena = &fixture->arena};
            buffer_append(&text, sample, at);
            if (damage < sizeof replacements)
                buffer_char(&text, replacements[damage]);
            if (damage <= sizeof replacements)
                buffer_text(&text, sample + at + 1);
            if (!try_to_read(fixture, buffer_contents(&text)))
                assert_in_range(fixture->diag.location, 1, text.count + 1);
            arena_reset(&fixture->arena);
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(instructions_become_operations),
                                       TEST(attributes_and_metadata_reach_their_fields),
                                       TEST(the_way_a_file_is_saved_changes_nothing),
                                       TEST(older_and_looser_spellings_are_read),
                                       TEST(a_reordered_address_promises_less),
                                       TEST(initialisers_become_bytes_and_relocations),
                                       TEST(the_reader_refuses_with_a_place),
                                       TEST(the_verifier_refuses_with_a_place),
                                       TEST(deep_nesting_is_refused),
                                       TEST(damaged_input_is_read_or_refused_with_a_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
