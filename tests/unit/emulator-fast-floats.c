// Each fast path of the emulator's floats gives the bits that the general path gives.
#include "emu/execute/vector/vector.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { ROUNDS = 4000, KEEPS_ALL_DENORMALS = 15 << MODE_DENORMAL_SHIFT };

static uint32_t next(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*state >> 32);
}

// Few bits are set in some, so that ties, zeros and denormals are common; and most in others.
static uint32_t pick(uint64_t *state, IsaType type) {
    uint32_t bits = next(state), kind = next(state) % 4;
    for (unsigned i = 0; i < 2 && kind < 2; i++)
        bits = kind ? bits & next(state) : bits | next(state);
    if (kind == 2 && type == TYPE_F32) // near the range of a half
        bits = (bits & 0x87fff000) + (next(state) % 2 ? 0x32000000 : 0x41000000);
    return type == TYPE_F16 ? bits & 0xffff : bits;
}

static void compare(IsaOpcode opcode, IsaType source, IsaType result, unsigned count) {
    static Machine machine;
    static Wave wave = {&machine};
    VectorPlan plan = {&emu_float_operations[opcode], {source, source, source}, result, count};
    IsaInst inst = {.opcode = opcode};
    uint64_t state = opcode;
    assert_true(plan.operation->compute != emu_compute_floats);
    for (unsigned round = 0; round < ROUNDS; round++) {
        wave.mode = round % 4 ? KEEPS_ALL_DENORMALS : next(&state) & 0xff;
        Lanes fast = {&wave, &inst, &plan, UINT64_MAX, .count = MAX_LANES};
        for (unsigned i = 0; i < 3; i++) {
            for (unsigned lane = 0; lane < 2 * MAX_LANES; lane++)
                fast.staging[i][lane / MAX_LANES][lane % MAX_LANES] = pick(&state, source);
            fast.low[i] = fast.staging[i][0];
            fast.high[i] = fast.staging[i][source == TYPE_F64];
        }
        Lanes slow = fast;
        plan.operation->compute(&fast);
        emu_compute_floats(&slow);
        assert_memory_equal(fast.result, slow.result,
                            sizeof *fast.result * (result == TYPE_F64 ? 2 : 1));
    }
}

static void arithmetic(void **state) {
    (void)state;
    static const IsaOpcode opcodes[3][3] = {{V_ADD_F16, V_MUL_F16, V_FMA_F16},
                                            {V_ADD_F32, V_MUL_F32, V_FMA_F32},
                                            {V_ADD_F64, V_MUL_F64, V_FMA_F64}};
    static const IsaType types[] = {TYPE_F16, TYPE_F32, TYPE_F64};
    for (unsigned type = 0; type < COUNT_OF(types); type++)
        for (unsigned i = 0; i < 3; i++)
            compare(opcodes[type][i], types[type], types[type], i == 2 ? 3 : 2);
    compare(V_SUB_F16, TYPE_F16, TYPE_F16, 2);
    compare(V_SUB_F32, TYPE_F32, TYPE_F32, 2);
}

static void conversions(void **state) {
    (void)state;
    compare(V_CVT_F16_F32, TYPE_F32, TYPE_F16, 1);
    compare(V_CVT_F32_F16, TYPE_F16, TYPE_F32, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arithmetic), cmocka_unit_test(conversions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
