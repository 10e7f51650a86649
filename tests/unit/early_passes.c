// Each early pass on generated functions: it must keep what they compute, keep them valid, and
// leave nothing of what it removes.
#include "ir/dominators.h"
#include "ir_interpreter.h"
#include "lower/passes.h"
#include "opt/passes.h"
#include "read/read.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct Trial {
    Diag diag;
    Arena arena;
    Buffer text;
    uint64_t seed;
    Target target;
    unsigned budget; // for promote_allocas
    IrFunction *before, *after;
} Trial;

#define WRITE(trial, ...) buffer_format(&(trial)->text, __VA_ARGS__)

static unsigned pick(Trial *trial, size_t count) {
    trial->seed = trial->seed * 6364136223846793005 + 1442695040888963407;
    return (unsigned)((trial->seed >> 33) % count);
}

static IrFunction *read_function(Trial *trial) {
    IrFunction *function =
        read_text(&trial->arena, buffer_contents(&trial->text))->symbols.items->function;
    ir_verify(function, &trial->arena);
    return function;
}

static unsigned count_of(const IrFunction *function, IrOp op) {
    unsigned count = 0;
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        IR_FOR_EACH_INST (value, function, block)
            count += ir_inst(function, value)->op == op;
    return count;
}

static bool is_reducible(IrFunction *function, Arena *arena) {
    ir_compute_predecessors(function);
    IrDominators tree = ir_dominators(function, arena);
    for (uint32_t i = 0; i < tree.count; i++)
        FOR_EACH (IrBlockId, successor, ir_block(function, tree.order[i])->succs)
            if (tree.position[*successor] <= i && !ir_dominates(&tree, *successor, tree.order[i]))
                return false;
    return true;
}

static void lower(Trial *trial) {
    trial->before = read_function(trial);
    IrFunction *function = trial->after = read_function(trial);
    lower_memory_intrinsics(function, &trial->arena);
    ir_verify(function, &trial->arena);
    lower_atomics(function, &trial->target, &trial->arena);
    ir_verify(function, &trial->arena);
    promote_allocas(function, trial->budget, &trial->arena);
    ir_verify(function, &trial->arena);
    lower_switches(function, &trial->arena);
    ir_verify(function, &trial->arena);
    lower_irreducible(function, &trial->arena);
    ir_verify(function, &trial->arena);
    for (IrOp op = IR_MEMCPY; op <= IR_MEMSET; op++)
        DIAG_CHECK(&trial->diag, count_of(function, op) == 0);
    DIAG_CHECK(&trial->diag, count_of(function, IR_SWITCH) == 0);
    DIAG_CHECK(&trial->diag, is_reducible(function, &trial->arena));
}

// The bytes are small, so as floats they are finite, and comparisons of them go both ways.
static void compare_runs(Trial *trial, const uint64_t *arguments, uint64_t interference) {
    Machine *before = NEW(&trial->arena, Machine), *after = NEW(&trial->arena, Machine);
    for (unsigned i = 0; i < SHARED_SIZE; i++)
        before->memory[i] = (uint8_t)(pick(trial, 64) * 2 % 127);
    before->interference = interference;
    *after = *before;
    before->function = trial->before;
    after->function = trial->after;
    uint64_t expected = interpret(before, arguments, &trial->arena);
    DIAG_CHECK(&trial->diag, interpret(after, arguments, &trial->arena) == expected);
    DIAG_CHECK(&trial->diag, memcmp(before->memory, after->memory, SHARED_SIZE) == 0);
}

// Returns whether the function was reducible.
static bool run_trial(void (*body)(Trial *), unsigned seed) {
    Trial *trial = test_calloc(1, sizeof *trial);
    trial->arena.diag = &trial->diag;
    trial->text.arena = &trial->arena;
    trial->seed = seed;
    trial->target =
        target_default(processor_named(seed % 2 ? STRING("gfx942") : STRING("gfx1100")));
    if (setjmp(trial->diag.escape))
        fail_msg("seed %u: %s\n%.*s", seed, trial->diag.message, (int)trial->text.count,
                 trial->text.items);
    body(trial);
    bool reducible = is_reducible(trial->before, &trial->arena);
    arena_free(&trial->arena);
    test_free(trial);
    return reducible;
}

// Returns how many of the functions were irreducible.
static unsigned run_trials(void (*body)(Trial *), unsigned count) {
    unsigned irreducible = 0;
    for (unsigned seed = 0; seed < count; seed++)
        irreducible += !run_trial(body, seed);
    return irreducible;
}

// Variables live in allocas here, so promoting them makes the phis that the other passes must mend.
static void write_block(Trial *trial, unsigned block, unsigned count) {
    unsigned from = pick(trial, 3), to = pick(trial, 3);
    WRITE(trial, "b%u:\n  store i32 %u, ptr %%v%u\n", block, block, pick(trial, 3));
    WRITE(trial,
          "  %%x%1$u = load i32, ptr %%v%2$u\n  %%old%1$u = load i32, ptr %%hash\n"
          "  %%m%1$u = mul i32 %%old%1$u, 1103515245\n  %%n%1$u = add i32 %%m%1$u, %%x%1$u\n"
          "  %%h%1$u = add i32 %%n%1$u, %1$u\n  store i32 %%h%1$u, ptr %%hash\n"
          "  store i32 %%%4$c%1$u, ptr %%v%3$u\n"
          "  %%f%1$u = load i8, ptr %%fuel\n  %%g%1$u = sub i8 %%f%1$u, 1\n"
          "  store i8 %%g%1$u, ptr %%fuel\n  %%empty%1$u = icmp eq i8 %%g%1$u, 0\n"
          "  br i1 %%empty%1$u, label %%end, label %%c%1$u\n"
          "c%1$u:\n  %%top%1$u = lshr i32 %%h%1$u, 20\n",
          block, from, to, pick(trial, 2) ? 'n' : 'x');
    unsigned width = 1 + pick(trial, 4), targets[3];
    for (unsigned i = 0; i < COUNT_OF(targets); i++)
        targets[i] = pick(trial, count);
    WRITE(trial, "  %%s%1$u = trunc i32 %%top%1$u to i%2$u\n", block, width);
    bool complete = pick(trial, 4) == 0;
    if (complete)
        WRITE(trial, "  switch i%u %%s%u, label %%never [", width, block);
    else
        WRITE(trial, "  switch i%u %%s%u, label %%b%u [", width, block, targets[0]);
    for (unsigned value = 1U << width; value-- > 0;)
        if (complete || pick(trial, 3))
            WRITE(trial, " i%u %u, label %%b%u", width, value, targets[pick(trial, 3)]);
    WRITE(trial, " ]\n");
}

static void try_control_flow(Trial *trial) {
    unsigned count = 2 + pick(trial, 14);
    WRITE(trial, "define i32 @f(i32 %%seed) {\n  %%hash = alloca i32\n  %%fuel = alloca i8\n");
    for (unsigned i = 0; i < 3; i++)
        WRITE(trial, "  %%v%1$u = alloca i32\n  store i32 %1$u, ptr %%v%1$u\n", i);
    WRITE(trial, "  store i32 %%seed, ptr %%hash\n  store i8 60, ptr %%fuel\n  br label %%b0\n");
    for (unsigned block = 0; block < count; block++)
        write_block(trial, block, count);
    WRITE(trial, "never:\n  unreachable\nend:\n  %%r = load i32, ptr %%hash\n  ret i32 %%r\n}\n");
    lower(trial);
    DIAG_CHECK(&trial->diag, count_of(trial->after, IR_ALLOCA) == 0);
    for (unsigned run = 0; run < 3; run++)
        compare_runs(trial, (uint64_t[]){pick(trial, UINT32_MAX)}, 0);
}

static void control_flow_keeps_its_path(void **state) {
    (void)state;
    assert_in_range(run_trials(try_control_flow, 400), 100, 400);
}

static void try_memory_intrinsic(Trial *trial) {
    static const char *const names[] = {"memcpy", "memmove", "memset"};
    static const unsigned spaces[] = {0, 1, 3};
    unsigned kind = pick(trial, 3), alignment = 1U << pick(trial, 5);
    unsigned size = pick(trial, 2) ? pick(trial, 40) : pick(trial, 600);
    unsigned to = spaces[pick(trial, 3)], from = pick(trial, 2) ? to : 0;
    WRITE(
        trial,
        "define i32 @f(ptr addrspace(%u) %%to, ptr addrspace(%u) %%from, i64 %%size, i8 %%byte) {\n",
        to, from);
    WRITE(trial, "  call void @llvm.%s(ptr addrspace(%u) align %u %%to, ", names[kind], to,
          alignment);
    if (kind == 2)
        WRITE(trial, "i8 %s, ", pick(trial, 2) ? "%byte" : "-125");
    else
        WRITE(trial, "ptr addrspace(%u) align 16 %%from, ", from);
    if (pick(trial, 2))
        WRITE(trial, "i64 %u", size);
    else
        WRITE(trial, "i64 %%size");
    WRITE(trial, ", i1 false)\n  ret i32 0\n}\n");
    lower(trial);
    uint64_t source = kind == 1 ? 1024 : 2048;
    compare_runs(trial, (uint64_t[]){1024 + (pick(trial, 21) - 10) * alignment, source, size, 0xc7},
                 0);
}

static void memory_intrinsics_move_the_same_bytes(void **state) {
    (void)state;
    run_trials(try_memory_intrinsic, 1000);
}

static void check_atomics_are_whole_words(Trial *trial) {
    FOR_EACH (IrInst, inst, trial->after->insts) {
        if (inst->op != IR_ATOMIC && inst->op != IR_CMPXCHG)
            continue;
        const IrTypeInfo *info = ir_type(trial->after, ir_inst(trial->after, inst->args[1])->type);
        DIAG_CHECK(&trial->diag, info->size >= 4 && inst->access.space != SPACE_PRIVATE);
        DIAG_CHECK(&trial->diag, inst->op == IR_ATOMIC || info->kind == KIND_INTEGER);
        DIAG_CHECK(&trial->diag,
                   inst->access.atomic_op != ATOMIC_NAND && inst->access.atomic_op != ATOMIC_FSUB);
        DIAG_CHECK(&trial->diag,
                   info->size == 4 || inst->access.space != SPACE_FLAT || inst->access.not_private);
    }
}

static void write_compare_exchange(Trial *trial, const char *pointer, unsigned width) {
    WRITE(trial,
          "  %%seen = load i%1$u, %2$s\n"
          "  %%pair = cmpxchg %2$s, i%1$u %3$s, i%1$u %%v seq_cst acquire\n"
          "  %%first = extractvalue { i%1$u, i1 } %%pair, 0\n"
          "  %%same = extractvalue { i%1$u, i1 } %%pair, 1\n"
          "  %%old = select i1 %%same, i%1$u 77, i%1$u %%first\n",
          width, pointer, pick(trial, 3) ? "%seen" : "3");
}

static void try_atomic(Trial *trial) {
    static const char *const pointers[] = {"ptr %p", "ptr addrspace(1) %p", "ptr addrspace(3) %p",
                                           "ptr addrspace(5) %p"};
    unsigned space = pick(trial, COUNT_OF(pointers)), op = pick(trial, ATOMIC_USUB_SAT + 1);
    bool is_float = op >= ATOMIC_FADD && op <= ATOMIC_FMIN;
    bool as_float = is_float || (op == ATOMIC_XCHG && pick(trial, 2));
    unsigned width = as_float ? 32U << pick(trial, 2) : 8U << pick(trial, 4);
    WRITE(trial, "define i%1$u @f(%2$s, i%1$u %%v) {\n", width, pointers[space]);
    if (op == ATOMIC_FMAXIMUM || op == ATOMIC_FMINIMUM) { // their share goes to cmpxchg
        write_compare_exchange(trial, pointers[space], width);
    } else {
        char integer[] = {'i', (char)('0' + width / 10), (char)('0' + width % 10), 0};
        const char *type = !as_float ? integer : width == 32 ? "float" : "double";
        WRITE(trial,
              "  %%operand = bitcast i%1$u %%v to %2$s\n"
              "  %%result = atomicrmw %3$s %4$s, %2$s %%operand %5$s monotonic\n"
              "  %%old = bitcast %2$s %%result to i%1$u\n",
              width, type, ir_atomic_spelling(op), pointers[space],
              pick(trial, 2) ? "syncscope(\"agent\")" : "");
    }
    WRITE(trial, "  ret i%u %%old\n}\n", width);
    lower(trial);
    check_atomics_are_whole_words(trial);
    for (unsigned run = 0; run < 6; run++) {
        uint64_t operand = 0;
        for (unsigned i = 0; i < 8; i++)
            operand = operand << 8 | (is_float ? pick(trial, 127) : pick(trial, 256));
        bool in_scratch = space == 0 && run == 0;
        uint64_t address = (in_scratch ? SHARED_SIZE : 64) + pick(trial, 64 / width) * width / 8;
        compare_runs(trial, (uint64_t[]){address, operand},
                     space == 3 || in_scratch ? 0 : 64 + pick(trial, 8));
    }
}

static void atomics_keep_their_effect_under_interference(void **state) {
    (void)state;
    run_trials(try_atomic, 1000);
}

enum { SLOT_SIZE = 48 };

// Copies a value of some type between the alloca and shared memory, one way or the other.
static void write_alloca_access(Trial *trial, unsigned index, bool may_vary, unsigned only_type) {
    static const struct {
        const char *name;
        unsigned size, alignment;
    } types[] = {{"i32", 4, 4},
                 {"i16", 2, 2},
                 {"<2 x float>", 8, 4},
                 {"i8", 1, 1},
                 {"double", 8, 4},
                 {"half", 2, 2},
                 {"<3 x i16>", 6, 2},
                 {"<4 x i8>", 4, 1},
                 {"ptr", 8, 4},
                 {"<4 x i32>", 16, 4},
                 {"[2 x i16]", 4, 2},
                 {"{ i16, i8, i8, float }", 8, 4},
                 {"ptr addrspace(3)", 4, 4}};
    unsigned type = only_type < COUNT_OF(types) ? only_type : pick(trial, COUNT_OF(types));
    unsigned step = type == only_type ? types[type].size : types[type].alignment;
    unsigned offset = pick(trial, (SLOT_SIZE - types[type].size) / step + 1) * step;
    if (may_vary && pick(trial, 2)) // %minus is -1, so this too comes to `offset`
        WRITE(trial,
              "  %%q%1$u = getelementptr inbounds [%2$u x i8], ptr %%slot, i32 %%minus, i32 %3$u\n",
              index, step, offset + step);
    else
        WRITE(trial, "  %%q%u = getelementptr i8, ptr %%slot, i32 %u\n", index, offset);
    bool stores = pick(trial, 2);
    WRITE(trial,
          "  %%s%1$u = getelementptr [16 x i8], ptr %%shared, i32 %1$u\n"
          "  %%x%1$u = load %2$s, ptr %%%3$c%1$u, align %5$u\n"
          "  store %2$s %%x%1$u, ptr %%%4$c%1$u, align %5$u\n",
          index, types[type].name, stores ? 's' : 'q', stores ? 'q' : 's', types[type].alignment);
}

static void try_alloca(Trial *trial) {
    bool may_vary = pick(trial, 2);
    unsigned only_type = pick(trial, 26);
    WRITE(trial,
          "define i32 @f(ptr %%shared, i32 %%minus) {\n  %%slot = alloca [%d x i8], align 16\n",
          SLOT_SIZE);
    WRITE(
        trial,
        "  call void @llvm.memcpy(ptr align 16 %%slot, ptr align 16 %%shared, i32 %d, i1 false)\n",
        SLOT_SIZE);
    for (unsigned i = 0; i < 12; i++)
        write_alloca_access(trial, i, may_vary, only_type);
    WRITE(
        trial,
        "  call void @llvm.memcpy(ptr align 16 %%shared, ptr align 16 %%slot, i32 %d, i1 false)\n",
        SLOT_SIZE);
    WRITE(trial, "  ret i32 0\n}\n");
    trial->budget = SLOT_SIZE / 4;
    lower(trial);
    DIAG_CHECK(&trial->diag, count_of(trial->after, IR_ALLOCA) == 0);
    compare_runs(trial, (uint64_t[]){256, UINT32_MAX}, 0);
}

static void promoted_allocas_hold_the_same_bytes(void **state) {
    (void)state;
    run_trials(try_alloca, 1000);
}

static void try_allocas_that_stay(Trial *trial) {
    WRITE(trial, "define i32 @f(ptr %%out, i32 %%i) {\n"
                 "  %%escapes = alloca i32\n  store ptr %%escapes, ptr %%out\n"
                 "  %%watched = alloca i32\n  store volatile i32 1, ptr %%watched\n"
                 "  %%small = alloca [4 x i32]\n  %%large = alloca [8 x i32]\n"
                 "  %%p = getelementptr i32, ptr %%small, i32 %%i\n  store i32 5, ptr %%p\n"
                 "  %%q = getelementptr i32, ptr %%large, i32 %%i\n  store i32 6, ptr %%q\n"
                 "  %%r = load i32, ptr %%p\n  ret i32 %%r\n}\n");
    trial->budget = 11;
    lower(trial);
    DIAG_CHECK(&trial->diag, count_of(trial->after, IR_ALLOCA) == 3);
    DIAG_CHECK(&trial->diag, count_of(trial->after, IR_LOAD) == 0);
    compare_runs(trial, (uint64_t[]){64, 3}, 0);
}

static void allocas_stay_when_seen_or_over_budget(void **state) {
    (void)state;
    run_trials(try_allocas_that_stay, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_flow_keeps_its_path),
        cmocka_unit_test(memory_intrinsics_move_the_same_bytes),
        cmocka_unit_test(atomics_keep_their_effect_under_interference),
        cmocka_unit_test(promoted_allocas_hold_the_same_bytes),
        cmocka_unit_test(allocas_stay_when_seen_or_over_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
