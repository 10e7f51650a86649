// The encoder, decoder, printer and parser agree with each other, and refuse what is wrong.
#include "isa_samples.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct Fixture {
    Diag diag;
    Arena arena;
    Target target;
    IsaIndex *index;
    IsaShapes accepted;
} Fixture;

static void open_fixture(Fixture *fixture, const char *cpu, const char *features) {
    *fixture = (Fixture){.arena = {.diag = &fixture->diag}};
    fixture->target = target_default(processor_named(string_from(cpu)));
    assert_null(target_apply_features(&fixture->target, string_from(features)));
    fixture->index = isa_index(&fixture->arena, &fixture->target);
}

static bool encodes_to(const Target *target, const IsaInst *inst, const uint32_t *words,
                       unsigned count) {
    uint32_t again[ISA_MAX_WORDS];
    return !isa_check(target, inst) && isa_encode(target, inst, again) == count &&
           !memcmp(words, again, count * sizeof *words);
}

static void check_sample(Fixture *fixture, const IsaInst *inst, Buffer *text) {
    uint32_t words[ISA_MAX_WORDS];
    unsigned count = isa_encode(&fixture->target, inst, words);
    text->count = 0;
    isa_print(text, &fixture->target, inst, STRING(""));
    String line = buffer_contents(text);
    IsaInst decoded[2];
    if (isa_decode(fixture->index, words, count, decoded) != count ||
        !encodes_to(&fixture->target, decoded, words, count))
        fail_msg("%.*s: decodes to something else", STRING_ARGS(line));
    assert_int_equal(isa_decode(fixture->index, words, count - 1, decoded), 0);
    IsaParsed parsed = isa_parse(fixture->index, line);
    if (parsed.error || !encodes_to(&fixture->target, parsed.inst, words, count))
        fail_msg("%.*s: %s", STRING_ARGS(line),
                 parsed.error ? parsed.error : "reads as something else");
    // No part of a line may upset the parser.
    line.length = words[0] % line.length;
    parsed = isa_parse(fixture->index, line);
    assert_true(parsed.error ? parsed.error_column <= line.length
                             : !isa_check(&fixture->target, parsed.inst));
}

// Each register and constant in turn takes values that the checks tell apart.
static void check_remembered(Fixture *fixture, const IsaInst sample[2]) {
    static const uint16_t numbers[] = {0,   1,   2,   4,   101, 104, 106, 124,  125, 126,
                                       253, 256, 257, 383, 384, 510, 511, 1280, 1281};
    for (unsigned place = 0; place < ISA_MAX_DEFS + ISA_MAX_SRCS; place++) {
        IsaInst inst[2] = {sample[0], sample[1]};
        IsaOperand *operand =
            place < ISA_MAX_DEFS ? &inst->defs[place] : &inst->srcs[place - ISA_MAX_DEFS];
        for (unsigned i = 0; operand->kind && i < COUNT_OF(numbers); i++) {
            operand->reg = operand->kind == ISA_REGISTER ? numbers[i] : 0;
            operand->constant = operand->kind == ISA_REGISTER ? 0 : (uint64_t)numbers[i] * 8 - 16;
            if (isa_check(&fixture->target, inst) !=
                isa_check_among(&fixture->target, inst, &fixture->accepted))
                fail_msg("%s passes as a known shape, with %u in place %u", isa_name(inst->opcode),
                         numbers[i], place);
        }
    }
}

static void check_rows(const char *cpu, const char *features) {
    Fixture fixture;
    open_fixture(&fixture, cpu, features);
    Sampler sampler = {&fixture.target};
    Buffer text = {.arena = &fixture.arena};
    for (unsigned opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++) {
        for (IsaForm form = FORM_PLAIN; form <= FORM_DUAL_Y; form++) {
            if (!isa_has_form(&fixture.target, opcode, form))
                continue;
            if (!first_sample(&sampler, opcode, form))
                fail_msg("isa_check accepts no %s in form %d", isa_name(opcode), form);
            for (unsigned i = 0; i < 6; i++, next_sample(&sampler))
                check_sample(&fixture, sampler.inst, &text);
            check_remembered(&fixture, sampler.inst);
        }
    }
    arena_free(&fixture.arena);
}

static void every_row_survives_bytes_and_text(void **state) {
    (void)state;
    check_rows("gfx942", "");
    check_rows("gfx908", "");
    check_rows("gfx950", "");
    check_rows("gfx1201", "+wavefrontsize64");
    check_rows("gfx1151", "");
    check_rows("gfx1201", "+real-true16");
    check_rows("gfx1250", "+real-true16");
    check_rows("gfx1100", "-real-true16,+wavefrontsize64");
}

// `wanted` is what is printed, or a part of the error.
static void check_line(const char *cpu, const char *line, const char *wanted) {
    Fixture fixture;
    open_fixture(&fixture, cpu, "");
    IsaParsed parsed = isa_parse(fixture.index, string_from(line));
    Buffer text = {.arena = &fixture.arena};
    if (!parsed.error)
        isa_print(&text, &fixture.target, parsed.inst, parsed.label);
    buffer_char(&text, 0);
    if (parsed.error ? !strstr(parsed.error, wanted) : strcmp(text.items, wanted) != 0)
        fail_msg("%s: got '%s'", line, parsed.error ? parsed.error : text.items);
    arena_free(&fixture.arena);
}

static void the_shortest_form_is_chosen(void **state) {
    (void)state;
    check_line("gfx942", "v_add_f32 v0, 1.5, v1", "v_add_f32_e32 v0, 0x3fc00000, v1");
    check_line("gfx942", "V_ADD_F32\tv0,v1,s2\r", "v_add_f32_e64 v0, v1, s2");
    check_line("gfx942", "v_add_f16 v0, 0.1, v1", "v_add_f16_e32 v0, 0x2e66, v1");
    check_line("gfx942", "v_mov_b32 v0, v1 row_shr:1",
               "v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf");
    check_line("gfx1100", "v_add_f16 v200.h, v1.l, v2.l", "v_add_f16_e64 v200.h, v1.l, v2.l");
    check_line("gfx1100", "global_load_dword v0, v[1:2], off", "global_load_b32 v0, v[1:2], off");
    check_line("gfx1100", "s_waitcnt lgkmcnt(1) & vmcnt(0)", "s_waitcnt vmcnt(0) lgkmcnt(1)");
    check_line("gfx1100", "s_cbranch_scc0 .Lnext", "s_cbranch_scc0 .Lnext");
}

static void what_cannot_be_encoded_is_refused(void **state) {
    (void)state;
    check_line("gfx942", "v_add_f32 v0, s0, s1", "constant bus");
    check_line("gfx1100", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus");
    check_line("gfx942", "v_fma_f32 v0, v1, v2, 0x1234", "cannot be a literal");
    check_line("gfx1100", "s_add_u32 s0, 100, 200", "only one literal");
    check_line("gfx942", "v_add_f64 v[1:2], v[2:3], v[4:5]", "even register");
    check_line("gfx942", "v_add_f64 v[0:1], 0.1, v[4:5]", "literal");
    check_line("gfx1100", "s_mov_b64 s[1:2], 0", "not aligned");
    check_line("gfx1201", "v_wmma_f16_16x16x16_f16 v[0:3], v[2:5], v[8:11], 0", "overlap a factor");
    check_line("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[0:7], 0 cbsz:4",
               "wrong size");
    check_line("gfx908", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", "cannot be a constant");
    check_line("gfx1100", "v_mov_b32 v256, 0", "no such register");
    check_line("gfx1100", "global_load_b32 v0, v[0:1], off offset:4096", "out of range");
    check_line("gfx1100", "v_accvgpr_read_b32 v0, a0", "no such instruction");
    check_line("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v5", "different banks");
    check_line("gfx1100", "v_mov_b32 v0, v1 wobble", "no such operand or modifier");
}

static void registers_and_lds_limit_occupancy(void **state) {
    (void)state;
    Target rdna = target_default(processor_named(STRING("gfx1100")));
    Target cdna = target_default(processor_named(STRING("gfx942")));
    assert_int_equal(target_waves_with_vgprs(&rdna, 96), 16);
    assert_int_equal(target_waves_with_vgprs(&rdna, 97), 12);
    assert_int_equal(target_vgprs_for_waves(&rdna, 12), 120);
    assert_int_equal(target_vgprs_for_waves(&cdna, 1), 512);
    assert_int_equal(target_waves_with_vgprs(&cdna, 65), 7);
    assert_int_equal(target_waves_for_workgroup(&cdna, 1024), 4);
    assert_int_equal(target_waves_with_lds(&cdna, 32768, 256), 2);
    assert_non_null(target_apply_features(&cdna, STRING("+wavefrontsize32")));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_survives_bytes_and_text),
                                       cmocka_unit_test(the_shortest_form_is_chosen),
                                       cmocka_unit_test(what_cannot_be_encoded_is_refused),
                                       cmocka_unit_test(registers_and_lds_limit_occupancy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
