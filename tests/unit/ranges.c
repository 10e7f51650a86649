// The transfer functions of value ranges, and the rewrites that rest on them. At 1 to 4 bits every
// pair of intervals is tried with every pair of values in them. At wider types, the ends of the
// intervals and the values are the numbers at which arithmetic is apt to go wrong.
#include "analysis/ranges.h"
#include "ir/edit.h"
#include "opt/passes.h"
#include "read/read.h"

#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

__extension__ typedef __int128 Wide;

enum { MOST_NUMBERS = 16 };

// A function of one block, whose operation reads two parameters that are clamped to intervals.
typedef struct Fixture {
    Diag diag;
    Arena arena, scratch;
    IrFunction *function;
    Flow flow;
    FunctionPlan plan;
    IrValue ends[2][2], operands[2], result;
    unsigned width, count;
    int64_t numbers[MOST_NUMBERS]; // in order
} Fixture;

static void choose_numbers(Fixture *fixture) {
    unsigned width = fixture->width;
    int64_t most = (int64_t)low_mask(width - 1), root = INT64_C(1) << width / 2;
    const int64_t edges[] = {-most - 1, -most, -root, -1, 0, 1, 2, width - 1, root, most - 1, most};
    fixture->count = width <= 4 ? 1U << width : COUNT_OF(edges);
    for (unsigned i = 0; i < fixture->count; i++)
        fixture->numbers[i] = width <= 4 ? i - most - 1 : edges[i];
}

static Fixture *read_fixture(const char *text) {
    Fixture *fixture = test_calloc(1, sizeof *fixture);
    fixture->arena.diag = fixture->scratch.diag = &fixture->diag;
    if (setjmp(fixture->diag.escape))
        fail_msg("%s\n%s", fixture->diag.message, text);
    fixture->function = read_text(&fixture->arena, string_from(text))->symbols.items->function;
    fixture->flow = lower_block_order(fixture->function, &fixture->arena);
    return fixture;
}

static void finish(Fixture *fixture) {
    arena_free(&fixture->arena);
    arena_free(&fixture->scratch);
    test_free(fixture);
}

static IrValue returned_value(const IrFunction *function) {
    return ir_inst(function, LAST(function->blocks).last)->args[0];
}

static Fixture *start(unsigned width, unsigned result_width) {
    char text[128];
    (void)snprintf(text, sizeof text, "define void @f(i%u %%a, i%u %%b, i%u %%r) {\nret void\n}",
                   width, width, result_width);
    Fixture *fixture = read_fixture(text);
    IrFunction *function = fixture->function;
    IrValue end = ir_take_insts(function, 0);
    IrCursor at = {function};
    for (unsigned i = 0; i < 2; i++) {
        IrValue *ends = fixture->ends[i];
        ends[0] = ir_create_const(function, ir_type_of(function, 1), 0);
        ends[1] = ir_create_const(function, ir_type_of(function, 1), 0);
        fixture->operands[i] =
            ir_put_binary(&at, IR_SMIN, ir_put_binary(&at, IR_SMAX, i + 1, ends[0]), ends[1]);
    }
    fixture->result = ir_put(&at, IR_COPY, ir_type_of(function, 3), fixture->operands, 2);
    ir_append(function, 0, end);
    fixture->width = width;
    choose_numbers(fixture);
    return fixture;
}

static bool fits_signed(Wide exact, unsigned width) {
    return exact == sign_extend((uint64_t)exact, width);
}

static bool keeps_promises(const IrInst *inst, Wide as_signed, bool fits_unsigned, unsigned width) {
    return (!(inst->flags & IR_NSW) || fits_signed(as_signed, width)) &&
           (!(inst->flags & IR_NUW) || fits_unsigned);
}

// As the language reference defines it. False for poison and for undefined behaviour.
static bool run(const IrInst *inst, Wide a, Wide b, unsigned width, Wide *result) {
    uint64_t mask = low_mask(width), x = (uint64_t)a & mask, y = (uint64_t)b & mask;
    bool is_less = inst->aux & CMP_SIGNED ? a < b : x < y;
    switch (inst->op) {
    case IR_ADD: return keeps_promises(inst, *result = a + b, x <= mask - y, width);
    case IR_SUB: return keeps_promises(inst, *result = a - b, x >= y, width);
    case IR_MUL: return keeps_promises(inst, *result = a * b, !y || x <= mask / y, width);
    case IR_SHL:
        return y < width &&
               keeps_promises(inst, *result = a * ((Wide)1 << y), x <= mask >> y, width);
    case IR_LSHR: *result = x >> y % width; return y < width;
    case IR_ASHR: *result = a >> y % width; return y < width;
    case IR_UDIV: *result = y ? x / y : 0; return y;
    case IR_UREM: *result = y ? x % y : 0; return y;
    case IR_SDIV: *result = b ? a / b : 0; return b && fits_signed(a / b, width);
    case IR_SREM: *result = b ? a % b : 0; return b && fits_signed(a / b, width);
    case IR_AND: *result = a & b; return true;
    case IR_OR: *result = a | b; return true;
    case IR_XOR: *result = a ^ b; return true;
    case IR_UMIN: *result = MIN(x, y); return true;
    case IR_UMAX: *result = MAX(x, y); return true;
    case IR_SMIN: *result = MIN(a, b); return true;
    case IR_SMAX: *result = MAX(a, b); return true;
    case IR_ICMP:
        *result = !!(inst->aux & (a == b ? CMP_EQ : is_less ? CMP_LT : CMP_GT));
        return true;
    case IR_SELECT: *result = inst->aux ? a : b; return true; // the aux stands for the condition
    case IR_ZEXT: *result = x; return !(inst->flags & IR_EXACT) || a >= 0;
    case IR_COPY:
    case IR_TRUNC:
    case IR_SEXT: *result = a; return true;
    default: fail_msg("%s has a transfer function, but no meaning here", ir_op_spelling(inst->op));
    }
    return false;
}

// The first and the last of a fixture's numbers, for each operand.
typedef struct Intervals {
    unsigned ends[2][2];
} Intervals;

// The range must hold each result, and what the instruction has become must give the same.
static void check_values(const Fixture *fixture, Intervals intervals, const IrInst *before,
                         const IrInst *after, Range range) {
    unsigned width = range_width(fixture->function, fixture->result);
    for (unsigned i = intervals.ends[0][0]; i <= intervals.ends[0][1]; i++) {
        for (unsigned j = intervals.ends[1][0]; j <= intervals.ends[1][1]; j++) {
            int64_t a = fixture->numbers[i], b = fixture->numbers[j];
            Wide exact = 0, again = 0;
            if (!run(before, a, b, fixture->width, &exact))
                continue;
            int64_t result = sign_extend((uint64_t)exact, width);
            bool is_same = !after || (run(after, a, b, fixture->width, &again) &&
                                      sign_extend((uint64_t)again, width) == result);
            if (result < range.low || result > range.high || !is_same)
                fail_msg("%s: %s i%u %lld, %lld, with flags %u and aux %u, and [%lld, %lld]",
                         is_same ? "a wrong range" : "a wrong rewrite", ir_op_spelling(before->op),
                         fixture->width, (long long)a, (long long)b, before->flags, before->aux,
                         (long long)range.low, (long long)range.high);
        }
    }
}

static void set_intervals(const Fixture *fixture, Intervals intervals) {
    for (unsigned i = 0; i < 4; i++) {
        uint64_t bits = (uint64_t)fixture->numbers[intervals.ends[i / 2][i % 2]];
        bits &= low_mask(fixture->width);
        IrInst *end = ir_inst(fixture->function, fixture->ends[i / 2][i % 2]);
        end->args[0] = (uint32_t)bits;
        end->args[1] = (uint32_t)(bits >> 32);
    }
}

// Runs the pass on a copy of the instructions.
static void check_intervals(Fixture *fixture, Intervals intervals) {
    set_intervals(fixture, intervals);
    IrFunction copy = *fixture->function;
    copy.arena = &fixture->scratch;
    copy.insts.items = arena_copy(copy.arena, copy.insts.items, copy.insts.count * sizeof(IrInst));
    copy.insts.capacity = copy.insts.count;
    const ValueFacts *facts = propagate_ranges(&copy, &fixture->flow, &fixture->plan, copy.arena);
    const IrInst *after = ir_inst(&copy, fixture->result);
    Range range = facts[fixture->result].range;
    const IrInst *replacement = ir_inst(&copy, after->args[0]);
    bool is_replaced = after->op == IR_COPY && replacement->op == IR_CONST;
    if (is_replaced)
        range.low = range.high =
            sign_extend(ir_const_bits(replacement), range_width(&copy, fixture->result));
    check_values(fixture, intervals, ir_inst(fixture->function, fixture->result),
                 is_replaced ? NULL : after, range);
    arena_reset(&fixture->scratch);
}

static void set_operation(Fixture *fixture, IrOp op, unsigned flags, unsigned aux) {
    IrInst *inst = ir_inst(fixture->function, fixture->result);
    inst->op = (uint16_t)op;
    inst->flags = (uint16_t)flags;
    inst->aux = aux;
    inst->count = op == IR_SELECT ? 3 : 2;
    inst->args[0] = 3;
    memcpy(inst->args + inst->count - 2, fixture->operands, sizeof fixture->operands);
}

static void check_operation(unsigned width, unsigned result_width, IrOp op, unsigned flags,
                            unsigned aux) {
    Fixture *fixture = start(width, result_width);
    set_operation(fixture, op, flags, aux);
    unsigned count = fixture->count;
    for (unsigned a = 0; a < count * count; a++)
        for (unsigned b = 0; b < count * count; b++)
            if (a / count <= a % count && b / count <= b % count)
                check_intervals(fixture,
                                (Intervals){{{a / count, a % count}, {b / count, b % count}}});
    finish(fixture);
}

// Whether some operands give it less than the whole range. It is asked of every operation, so
// that a new transfer function can't go untested.
static bool has_transfer_function(IrOp op) {
    Fixture *fixture = start(2, 2);
    set_operation(fixture, op, 0, CMP_EQ);
    bool has_one = false;
    for (unsigned i = 0; i < 16; i++) {
        set_intervals(fixture, (Intervals){{{i / 4, i / 4}, {i % 4, i % 4}}});
        Range range = find_ranges(fixture->function, &fixture->flow, &fixture->plan,
                                  &fixture->scratch)[fixture->result]
                          .range;
        has_one |= range.high - range.low < 3;
    }
    finish(fixture);
    return has_one;
}

static void check_at_width(IrOp op, unsigned width) {
    switch (op) {
    case IR_ICMP:
        for (unsigned predicate = CMP_EQ; predicate < (CMP_SIGNED | CMP_NE); predicate++)
            if (predicate < CMP_ORDERED || predicate > (CMP_SIGNED | CMP_EQ))
                check_operation(width, 1, op, 0, predicate);
        break;
    case IR_TRUNC: check_operation(width, (width + 1) / 2, op, 0, 0); break;
    case IR_ZEXT:
    case IR_SEXT: check_operation(MIN(width, 63), MIN(2 * width, 64), op, 0, 0); break;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
        check_operation(width, width, op, 0, 0);
        check_operation(width, width, op, IR_NSW, 0);
        break;
    case IR_SELECT:
        check_operation(width, width, op, 0, 0);
        check_operation(width, width, op, 0, 1);
        break;
    default: check_operation(width, width, op, 0, 0);
    }
}

// These take no operands' ranges, or those of other blocks. Later tests have them.
static bool is_tested_apart(IrOp op) {
    return op == IR_PHI || op == IR_WAVEFRONT_SIZE ||
           (op >= IR_WORKITEM_ID_X && op <= IR_WORKITEM_ID_Z);
}

static void operations(void **state) {
    (void)state;
    static const unsigned widths[] = {1, 2, 3, 4, 32, 64};
    unsigned tested = 0;
    for (IrOp op = 0; op < IR_OP_COUNT; op++) {
        if (is_tested_apart(op) || !has_transfer_function(op))
            continue;
        for (unsigned i = 0; i < COUNT_OF(widths); i++)
            check_at_width(op, widths[i]);
        tested++;
    }
    assert_true(tested >= 23);
}

static Range range_of_result(Fixture *fixture) {
    return find_ranges(fixture->function, &fixture->flow, &fixture->plan,
                       &fixture->scratch)[returned_value(fixture->function)]
        .range;
}

// A counter of 3 bits, which is tested before or after its step. `code` has 3 bits for each of the
// start, the step and the bound, and then the two choices.
static void check_loop(const char *predicate, unsigned test, unsigned code) {
    int64_t first = sign_extend(code, 3), step = sign_extend(code >> 3, 3);
    int64_t bound = sign_extend(code >> 6, 3);
    bool has_nsw = code >> 9 & 1, tests_next = code >> 10 & 1;
    char text[320];
    (void)snprintf(text, sizeof text,
                   "define i3 @f() {\nentry:\nbr label %%loop\nloop:\n"
                   "%%i = phi i3 [%d, %%entry], [%%next, %%loop]\n%%next = add %s i3 %%i, %d\n"
                   "%%again = icmp %s i3 %%%s, %d\nbr i1 %%again, label %%loop, label %%exit\n"
                   "exit:\nret i3 %%i\n}",
                   (int)first, has_nsw ? "nsw" : "", (int)step, predicate,
                   tests_next ? "next" : "i", (int)bound);
    Fixture *fixture = read_fixture(text);
    Range range = range_of_result(fixture);
    finish(fixture);
    Wide again = 1;
    for (int64_t counter = first, turn = 0; again && turn <= 8; turn++) {
        if (counter < range.low || counter > range.high)
            fail_msg("a wrong range: the counter reaches %d in\n%s", (int)counter, text);
        int64_t next = sign_extend((uint64_t)(counter + step), 3);
        if (has_nsw && next != counter + step)
            break;
        run(&(IrInst){.op = IR_ICMP, .aux = test}, tests_next ? next : counter, bound, 3, &again);
        counter = next;
    }
}

static void loop_counters(void **state) {
    (void)state;
    static const char *const predicates[] = {NULL, "eq", "ugt", "uge", "ult", "ule", "ne",
                                             NULL, NULL, NULL,  "sgt", "sge", "slt", "sle"};
    for (unsigned test = 0; test < COUNT_OF(predicates); test++)
        for (unsigned code = 0; predicates[test] && code < 1 << 11; code++)
            check_loop(predicates[test], test, code);
}

static void expect_range(const char *body, int64_t low, int64_t high) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "define i32 @f(i32 range(i32 2, 9) %%n, i1 %%c, ptr %%p) {\n%s\nret i32 %%r\n}\n"
                   "!0 = !{i32 4, i32 100}\n!1 = !{i32 1, i32 -5}\n!2 = !{i32 -9, i32 -5}",
                   body);
    Fixture *fixture = read_fixture(text);
    fixture->plan.max_workitem_id[1] = 15;
    fixture->plan.target.wave_size = 32;
    Range range = range_of_result(fixture);
    finish(fixture);
    assert_int_equal(range.low, low);
    assert_int_equal(range.high, high);
}

static void joins_and_inputs(void **state) {
    (void)state;
    expect_range("br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n"
                 "%r = phi i32 [-3, %0], [%n, %a]",
                 -3, 8);
    expect_range("%r = call i32 @llvm.amdgcn.workitem.id.y()", 0, 15);
    expect_range("%r = call i32 @llvm.amdgcn.wavefrontsize()", 32, 32);
}

static void declared_ranges(void **state) {
    (void)state;
    expect_range("%r = add i32 %n, 1", 3, 9);
    expect_range("%r = load i32, ptr %p, !range !0", 4, 99);
    expect_range("%r = load i32, ptr %p, !range !1", INT32_MIN, INT32_MAX);
    expect_range("%r = load i32, ptr %p, !range !2", -9, -6);
    expect_range("%r = call range(i32 3, 64) i32 @llvm.amdgcn.workitem.id.y()", 3, 15);
    expect_range("%r = freeze i32 %n", INT32_MIN, INT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations), cmocka_unit_test(loop_counters),
        cmocka_unit_test(joins_and_inputs), cmocka_unit_test(declared_ranges)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
