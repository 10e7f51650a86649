// Follows each branch of a long function through the encoded words, to see where it lands.
#include "machine_code.h"
#include "object/object.h"

enum { BLOCK_COUNT = 400, BLOCK_LENGTH = 500, STRIDE = 131 };

static uint32_t target_of(uint32_t block) {
    return block % 3 ? block * STRIDE % BLOCK_COUNT : BLOCK_COUNT - 1;
}

static void append(MirFunction *function, IsaOpcode opcode, int32_t immediate, uint32_t target) {
    MirInst *inst = mir_create(function, opcode, 0, 0);
    inst->fields = (IsaFields){immediate, target};
    PUSH(function->arena, LAST(function->blocks).insts, inst);
}

// The first instruction from there on that is no jump.
static uint32_t follow(const IsaIndex *index, const ObjectSymbol *code, uint32_t word,
                       IsaInst *inst) {
    for (unsigned hops = 0;; hops++) {
        assert_in_range(hops, 0, 100);
        assert_in_range(word, 0, code->size / 4 - 1);
        assert_int_equal(isa_decode(index, (const uint32_t *)code->bytes + word, 1, inst), 1);
        if (inst->opcode != S_BRANCH)
            return word;
        word += (uint32_t)(1 + (int16_t)inst->fields.immediate);
    }
}

// Returns how many waits for stores the code passes as it falls through.
static unsigned check_branches(const char *cpu) {
    static Diag diag;
    if (setjmp(diag.escape))
        fail_msg("%s", diag.message);
    Arena arena = {.diag = &diag};
    Target target = target_default(processor_named(string_from(cpu)));
    MirFunction function = {&arena, &target};
    for (uint32_t block = 0; block < BLOCK_COUNT; block++) {
        PUSH(&arena, function.blocks, (MirBlock){0});
        append(&function, S_SLEEP, (int32_t)block, 0);
        for (unsigned i = 0; i < BLOCK_LENGTH; i++)
            append(&function, S_NOP, 0, 0);
        append(&function, S_CBRANCH_SCC1, 0, target_of(block));
    }
    ObjectModule module = {&arena, &target, OBJECT_RELOCATABLE};
    PUSH(&arena, module.symbols, (ObjectSymbol){.kind = OBJECT_FUNCTION});
    object_add_function(&module, 0, &function);

    const IsaIndex *index = isa_index(&arena, &target);
    IsaInst inst[2], landing[2];
    unsigned waits = 0;
    for (uint32_t block = 0, word = 0; block < BLOCK_COUNT; block++) {
        for (unsigned i = 0; i < BLOCK_LENGTH + 2; i++) {
            word = follow(index, module.symbols.items, word, inst) + 1;
            if (inst->opcode == S_WAITCNT_VSCNT) {
                waits++;
                word = follow(index, module.symbols.items, word, inst) + 1;
            }
            assert_int_equal(inst->opcode, !i                  ? S_SLEEP
                                           : i <= BLOCK_LENGTH ? S_NOP
                                                               : S_CBRANCH_SCC1);
        }
        follow(index, module.symbols.items, word + (uint32_t)(int16_t)inst->fields.immediate,
               landing);
        assert_int_equal(landing->opcode, S_SLEEP);
        assert_int_equal(landing->fields.immediate, target_of(block));
    }
    arena_free(&arena);
    return waits;
}

// On RDNA 1 the jump over each of the 16 islands must not part an LDS access from a vector one.
static void every_branch_reaches_its_block(void **state) {
    (void)state;
    assert_int_equal(check_branches("gfx1100"), 0);
    assert_int_equal(check_branches("gfx1010"), 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_branch_reaches_its_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
