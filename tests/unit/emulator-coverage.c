// Every instruction of the table has a meaning in the emulator, but for those that the manual
// lists.
#include "emu/machine.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool is_listed_as_unsupported(IsaOpcode opcode) {
    static const char *const prefixes[] = {"V_MQSAD_U32_U8", "V_CVT_PKACCUM_", "DS_CONDXCHG32_",
                                           "S_RFE_B64",      "S_SETKILL",      "S_DCACHE_DISCARD",
                                           "S_GET_WAVEID_",  "S_ALLOC_VGPR",   "V_SWMMAC_BF16F32_"};
    for (unsigned i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(string_from(isa_name(opcode)), prefixes[i]))
            return true;
    return false;
}

static void check_processor(const char *name) {
    Machine machine = {.target = target_default(processor_named(string_from(name)))};
    unsigned wrong = 0;
    for (IsaOpcode opcode = 0; opcode < ISA_OPCODE_COUNT; opcode++) {
        Step step = {.inst = {{.opcode = opcode}}};
        if (isa_available(&machine.target, opcode) &&
            emu_choose_executor(&machine, &step) == is_listed_as_unsupported(opcode)) {
            print_error("%s on %s\n", isa_name(opcode), name);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void knows_each_instruction(void **unused) {
    (void)unused;
    check_processor("gfx900");
    check_processor("gfx906");
    check_processor("gfx908");
    check_processor("gfx90a");
    check_processor("gfx942");
    check_processor("gfx950");
    check_processor("gfx1012");
    check_processor("gfx1030");
    check_processor("gfx1100");
    check_processor("gfx1170");
    check_processor("gfx1250");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(knows_each_instruction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
