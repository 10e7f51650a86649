// Plants faults in a small function of legal IR, and sees the verifier name each.
#include "ir/legal.h"
#include "read/read.h"

#include <stdarg.h>

#include <cmocka.h>

enum { ADDRESS = 1, OFFSET, PAIR, HIGH, SUM, TEST, STORE, END, VALUE_COUNT };

static const IrInst sound[VALUE_COUNT] = {
    [ADDRESS] = {IR_HARDWARE_INPUT, .type = IR_I64},
    [OFFSET] = {IR_CONST, .type = IR_I64, .block = IR_NO_BLOCK},
    [PAIR] = {IR_LOAD, .type = IR_I64, .count = 2, .args = {ADDRESS, OFFSET}},
    [HIGH] = {IR_PART, .type = IR_I32, .aux = 1, .count = 1, .args = {PAIR}},
    [SUM] = {IR_ADD, .type = IR_I32, .count = 2, .args = {HIGH, HIGH}},
    [TEST] = {IR_CMP, .type = IR_I32, .aux = CMP_EQ, .count = 2, .args = {HIGH, SUM}},
    [STORE] = {IR_STORE, .type = IR_I16, .count = 3, .args = {ADDRESS, OFFSET, SUM}},
    [END] = {IR_UNREACHABLE}};

// Gives the verifier's message for the function with one value replaced, or "".
static const char *verdict(IrValue replaced, IrInst replacement) {
    static Diag diag;
    static Arena arena;
    diag.message[0] = 0;
    arena = (Arena){.diag = &diag};
    if (!setjmp(diag.escape)) {
        IrFunction *function = read_text(&arena, string_from("define void @f() {\nunreachable\n}"))
                                   ->symbols.items->function;
        function->is_legal = true;
        function->insts.count = 1;
        function->blocks.items->first = function->blocks.items->last = 0;
        for (IrValue value = 1; value < VALUE_COUNT; value++) {
            PUSH(&arena, function->insts, value == replaced ? replacement : sound[value]);
            if (sound[value].block != IR_NO_BLOCK)
                ir_append(function, 0, value);
        }
        ir_verify(function, &arena);
    }
    arena_free(&arena);
    return diag.message;
}

#define EXPECT(words, value, field, ...)                                                           \
    do {                                                                                           \
        IrInst changed = sound[value];                                                             \
        changed.field = __VA_ARGS__;                                                               \
        assert_non_null(strstr(verdict(value, changed), words));                                   \
    } while (0)

static void sound_function(void **state) {
    (void)state;
    assert_string_equal(verdict(0, (IrInst){0}), "");
}

static void planted_faults(void **state) {
    (void)state;
    EXPECT("no operation of legal IR", SUM, op, IR_UDIV);
    EXPECT("a type that it can't have", SUM, type, IR_I8);
    EXPECT("a type that it can't have", SUM, type, IR_F32);
    EXPECT("a type that it can't have", OFFSET, type, IR_F64);
    EXPECT("the wrong operands", SUM, args[1], PAIR);
    EXPECT("the wrong operands", SUM, count, 1);
    EXPECT("the wrong operands", STORE, args[2], TEST);
    EXPECT("the wrong operands", STORE, args[1], ADDRESS);
    EXPECT("the wrong operands", STORE, access.space, SPACE_LDS);
    EXPECT("doesn't fit its operands", HIGH, aux, 2);
    EXPECT("not defined on every path", SUM, args[0], SUM);
    EXPECT("is divergent, but", SUM, flags, IR_DIVERGENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sound_function),
                                       cmocka_unit_test(planted_faults)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
