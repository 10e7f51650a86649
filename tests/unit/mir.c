// MIR's text form, its verifier, and the passes that choose encodings.
#include "finish/passes.h"
#include "inline_asm/passes.h"
#include "isa_samples.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct Fixture {
    Diag diag;
    Arena arena;
    Target target;
} Fixture;

static Fixture fixture; // static, so that it is intact after a longjmp

static void open_fixture(const char *cpu) {
    arena_free(&fixture.arena);
    fixture.arena = (Arena){.diag = &fixture.diag};
    fixture.target = target_default(processor_named(string_from(cpu)));
}

static MirFunction *read_text(const char *text) {
    MirFunctions functions = mir_parse(&fixture.arena, &fixture.target, string_from(text));
    assert_int_equal(functions.count, 1);
    mir_verify(functions.items[0], &fixture.arena);
    return functions.items[0];
}

static const char *text_of(const MirFunction *function) {
    Buffer out = {.arena = &fixture.arena};
    mir_print(&out, function);
    buffer_char(&out, 0);
    return out.items;
}

// Each instruction as assembly, with a semicolon after it.
static const char *assembly_of(const MirFunction *function) {
    Buffer out = {.arena = &fixture.arena};
    MirInstVector insts = function->blocks.items[0].insts;
    for (uint32_t i = 0; i < insts.count; i++) {
        IsaInst pair[2];
        mir_to_isa(insts.items[i], &pair[0]);
        if (pair[0].form == FORM_DUAL_X)
            mir_to_isa(insts.items[++i], &pair[1]);
        isa_print(&out, &fixture.target, pair, STRING(""));
        buffer_char(&out, ';');
    }
    buffer_char(&out, 0);
    return out.items;
}

static MirFunction *new_function(void) {
    return read_text("name: f\nbody: |\n  bb.0:\n");
}

static void append(MirFunction *function, const IsaInst pair[2]) {
    for (unsigned i = 0; i <= (pair->form == FORM_DUAL_X); i++) {
        MirInst *inst = mir_from_isa(function, &pair[i]);
        PUSH(&fixture.arena, function->blocks.items[0].insts, inst);
    }
}

static bool holds_constants(const IsaInst *inst) {
    return mir_holds_constant(inst->srcs[0].constant) &&
           mir_holds_constant(inst->srcs[1].constant) && mir_holds_constant(inst->srcs[2].constant);
}

static void every_row_survives_printing_and_reading(void **state) {
    (void)state;
    if (setjmp(fixture.diag.escape))
        fail_msg("%s", fixture.diag.message);
    static const char *const cpus[] = {"gfx942", "gfx950", "gfx1100"};
    for (unsigned cpu = 0; cpu < COUNT_OF(cpus); cpu++) {
        open_fixture(cpus[cpu]);
        Sampler sampler = {&fixture.target};
        MirFunction *function = new_function();
        for (unsigned opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++) {
            for (IsaForm form = FORM_PLAIN; form <= FORM_DUAL_Y; form++) {
                if ((isa_table[opcode].flags & ISA_BRANCH) ||
                    !isa_has_form(&fixture.target, opcode, form))
                    continue;
                assert_true(first_sample(&sampler, opcode, form));
                do
                    next_sample(&sampler);
                while (!holds_constants(sampler.inst));
                append(function, sampler.inst);
            }
        }
        MirFunction *again = read_text(text_of(function));
        const char *before = assembly_of(function), *after = assembly_of(again);
        for (size_t length; *before; before += length, after += length)
            if (strncmp(before, after, length = strcspn(before, ";") + 1) != 0)
                fail_msg("%.*s became %.*s", (int)length, before, (int)strcspn(after, ";"), after);
    }
}

static void virtual_code_survives_reading_and_printing(void **state) {
    static const char text[] =
        "---\n"
        "name: \"a\\x22b\"\n"
        "machineFunctionInfo:\n"
        "  isEntryFunction: true\n"
        "# gfxc mode 0 3 1 1\n"
        "# gfxc registers 100 128 0 96\n"
        "# gfxc frame 24\n"
        "# gfxc inputs 9 6\n"
        "registers:\n"
        "  - { id: 0, class: vreg_64 }\n"
        "  - { id: 2, class: vgpr_32 }\n"
        "  - { id: 3, class: vgpr_32 } # gfxc variable\n"
        "stack:\n"
        "  - { id: 0, offset: 16, size: 8, alignment: 4 }\n"
        "body: |\n"
        "  bb.0:\n"
        "    successors: %bb.1\n"
        "    %0:vreg_64 = REG_SEQUENCE $vgpr0, %subreg.sub0, -7, %subreg.sub1\n"
        "\n"
        "  bb.1:\n"
        "    successors: %bb.1\n"
        "    ; gfxc lanes-from %bb.0, %bb.1\n"
        "    ; gfxc loop 1 2\n"
        "    %2:vgpr_32 = PHI %0.sub0, %bb.0, %3, %bb.1\n"
        "    %3:vgpr_32 = nsz nofpexcept V_ADD_F32_e64 1, %2, 2, %0.sub1, 1, 0, implicit $mode, implicit $exec\n"
        "    SCRATCH_STORE_DWORD_SADDR %3, %stack.0, 4, 0, implicit $exec, implicit $flat_scr ; gfxc volatile\n"
        "    $sgpr0 = S_MOV_B32 target-flags(amdgpu-rel32-hi) @2 + 12\n"
        "    S_BRANCH %bb.1 ; gfxc block-end\n"
        "...\n";
    (void)state;
    if (setjmp(fixture.diag.escape))
        fail_msg("%s", fixture.diag.message);
    open_fixture("gfx1100");
    assert_string_equal(text_of(read_text(text)), text);
}

// `wanted` is the assembly after asm statements are expanded, or a part of the error.
static void check_mir(const char *cpu, const char *header, const char *body, const char *wanted) {
    open_fixture(cpu);
    if (setjmp(fixture.diag.escape)) {
        if (!strstr(fixture.diag.message, wanted) || !fixture.diag.location)
            fail_msg("%s: %s", body, fixture.diag.message);
        return;
    }
    Buffer text = {.arena = &fixture.arena};
    buffer_format(&text, "name: f\r\n%s\r\nbody: |\r\n  bb.0:\r\n    %s%c", header, body, 0);
    MirFunction *function = read_text(text.items);
    machine_expand_asm(function, &(IsaIndexCache){&fixture.arena});
    mir_verify(function, &fixture.arena);
    assert_string_equal(assembly_of(function), wanted);
}

static void bad_machine_code_is_refused(void **state) {
    (void)state;
    check_mir("gfx942", "", "%0:vgpr_32 = V_WOBBLE_e32 0", "unknown machine instruction");
    check_mir("gfx942", "", "%0:vgpr_32 = V_ADD_U32_e64 1, 2", "expected a comma");
    check_mir("gfx942", "", "%0:vgpr(s32) = COPY $vgpr0", "generic machine IR");
    check_mir("gfx942", "", "$vgpr0 = COPY %1:vgpr_32", "never defined");
    check_mir("gfx942", "", "%0:vgpr_32 = COPY 1\n    %0 = COPY 2", "defined twice");
    check_mir("gfx942", "", "%0:vreg_64 = COPY $vgpr0", "changes the size");
    check_mir("gfx942", "", "%0:sreg_32 = V_MOV_B32_e32 0", "cannot be a scalar register");
    check_mir("gfx942", "",
              "%0:sreg_64 = COPY 0\n    %1:vgpr_32 = V_ADD_U32_e64 %0.sub0, %0.sub1, 0",
              "constant bus");
    check_mir("gfx942", "",
              "%0:vreg_128 = IMPLICIT_DEF\n    %1:vreg_64 = V_MOV_B64_e32 %0.sub1_sub2",
              "even register");
    check_mir("gfx942", "", "S_BRANCH %bb.0", "no successor");
}

static void asm_statements_become_instructions(void **state) {
    const char *statement = "$vgpr2_vgpr3, $vgpr9 = ASM $sgpr4, -8";
    (void)state;
    check_mir(
        "gfx942",
        "# gfxc asm 1 2 \"v_lshlrev_b64 ${0}, ${1}, -8 ; $$\\x0a\\x0a\\x09s_nop /* c */ 8 // d\"",
        statement, "v_lshlrev_b64 v[2:3], s4, -8;s_nop 8;");
    check_mir("gfx942", "# gfxc asm 1 2 \"\"", statement, "");
    check_mir("gfx942", "# gfxc asm 1 2 \"s_nop ${2}\"", statement, "names no register");
    check_mir("gfx942", "# gfxc asm 1 2 \"s_nop ${3}\"", statement, "names no register");
    check_mir("gfx942", "# gfxc asm 1 2 \"s_nop $\"", statement, "names no register");
    check_mir("gfx942", "# gfxc asm 1 2 \"v_mov_b32 ${0}, 0\"", statement, "wrong size");
    check_mir("gfx942", "# gfxc asm 1 2 \"v_rcp_f64 ${0}, 0.15915494309189532\"", statement,
              "64-bit constant");
    check_mir("gfx942", "# gfxc asm 1 2 \"s_branch 4\"", statement, "no instruction");
}

// A `wanted` of null means no change.
__attribute__((noinline)) static void check_pass(const char *cpu, void (*pass)(MirFunction *),
                                                 const char *code, const char *wanted) {
    open_fixture(cpu);
    MirFunction *function = new_function();
    const IsaIndex *index = isa_index(&fixture.arena, &fixture.target);
    for (uint32_t length; *code; code += length + 1) {
        IsaParsed parsed = isa_parse(index, (String){code, length = (uint32_t)strcspn(code, ";")});
        if (parsed.error)
            fail_msg("%s: %s", code, parsed.error);
        append(function, parsed.inst);
    }
    wanted = wanted ? wanted : assembly_of(function);
    pass(function);
    mir_verify(function, &fixture.arena);
    assert_string_equal(assembly_of(function), wanted);
}

static void shrinking_picks_the_shortest_form(void **state) {
    static const char *const cases[][3] = {
        {"gfx942", "v_sub_f32_e64 v0, v1, s2;", "v_subrev_f32_e32 v0, s2, v1;"},
        {"gfx942", "v_cmp_lt_i32_e64 vcc, v1, 5;", "v_cmp_gt_i32_e32 vcc, 5, v1;"},
        {"gfx942",
         "v_cmp_lt_i32_e64 s[0:1], v1, v2;v_lshlrev_b32_e64 v0, v1, 1;v_add_f32_e64 v0, -v1, v2;"},
        {"gfx942", "v_addc_co_u32_e64 v0, vcc, v1, v2, s[0:1];v_cndmask_b32_e64 v0, v1, 0, vcc;"},
        {"gfx942", "v_fma_f64 v[0:1], v[2:3], s[0:1], v[0:1];",
         "v_fmac_f64_e32 v[0:1], s[0:1], v[2:3];"},
        {"gfx942", "v_mov_b32 v0, 0x80000000;v_mov_b32 v0, -17;",
         "v_bfrev_b32_e32 v0, 1;v_not_b32_e32 v0, 16;"},
        {"gfx1100",
         "v_add_co_u32 v0, vcc_lo, v1, v2;v_fma_f32 v0, v1, v2, v0 clamp;v_fma_f32 v0, v1, v2, v3;"},
        {"gfx1100", "v_fma_f32 v0, v1, s2, 1.5;", "v_fmaak_f32 v0, s2, v1, 0x3fc00000;"},
        {"gfx1100", "v_fma_f32 v0, 1.5, v1, v2;", "v_fmamk_f32 v0, v1, 0x3fc00000, v2;"},
        {"gfx1100", "v_add_f16_e64 v0.h, v127.h, v2.l;", "v_add_f16_e32 v0.h, v127.h, v2.l;"},
        {"gfx1100", "v_add_f16_e64 v0.h, v128.l, v2.l;v_fma_f16 v0.h, v1.l, v2.l, v0.l;"},
        {"gfx1100", "s_mov_b32 s0, -200;s_add_i32 s0, 100, s0;",
         "s_movk_i32 s0, 0xff38;s_addk_i32 s0, 0x64;"},
        {"gfx1100", "s_cmp_lt_u32 0x9000, s1;s_cmp_eq_u32 s1, -99;",
         "s_cmpk_gt_u32 s1, 0x9000;s_cmpk_eq_i32 s1, 0xff9d;"},
        {"gfx1100",
         "s_cmp_lt_i32 s1, 0x9000;s_cmp_lt_u32 s1, -99;s_add_u32 s0, s0, 100;s_mov_b32 s0, 0x9001;"}};
    (void)state;
    if (setjmp(fixture.diag.escape))
        fail_msg("%s", fixture.diag.message);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_pass(cases[i][0], machine_shrink, cases[i][1], cases[i][2]);
}

static void independent_instructions_are_paired(void **state) {
    static const char *const cases[][2] = {
        {"v_add_f32 v0, v4, v5;s_mov_b32 s0, 1;v_sub_f32 v1, v8, v9;",
         "v_dual_add_f32 v0, v4, v5 :: v_dual_subrev_f32 v1, v9, v8;s_mov_b32 s0, 1;"},
        {"v_and_b32 v0, 1, v4;v_mov_b32 v1, 0;",
         "v_dual_mov_b32 v1, 0 :: v_dual_and_b32 v0, 1, v4;"},
        {"v_mov_b32 v0, 0;v_mov_b32 v2, 0;"},
        {"v_mov_b32 v0, 0;v_mov_b32 v1, v0;"},
        {"v_mov_b32 v0, v4;v_mov_b32 v1, v8;"},
        {"v_mov_b32 v0, 100;v_mov_b32 v1, 200;"},
        {"v_cndmask_b32 v0, s0, v4, vcc_lo;v_mov_b32 v1, s1;"},
        {"v_mov_b32 v0, 0;s_mov_b32 exec_lo, s0;v_mov_b32 v1, 0;"},
        {"v_mov_b32 v0, 0;s_mov_b32 s0, 1;v_mov_b32 v1, s0;"},
        {"v_mov_b32 v0, 0;ds_store_b64 v9, v[2:3];v_mov_b32 v3, 0;"},
        {"ds_load_b32 v5, v9;v_mov_b32 v0, 0;v_not_b32 v8, v8;v_mov_b32 v1, v5;"}};
    (void)state;
    if (setjmp(fixture.diag.escape))
        fail_msg("%s", fixture.diag.message);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_pass("gfx1100", machine_pair, cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_survives_printing_and_reading),
                                       cmocka_unit_test(virtual_code_survives_reading_and_printing),
                                       cmocka_unit_test(bad_machine_code_is_refused),
                                       cmocka_unit_test(asm_statements_become_instructions),
                                       cmocka_unit_test(shrinking_picks_the_shortest_form),
                                       cmocka_unit_test(independent_instructions_are_paired)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&fixture.arena);
    return failures;
}
