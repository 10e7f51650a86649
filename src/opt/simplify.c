// The two runs of passes that come again and again.
#include "lower/passes.h"
#include "opt/passes.h"

// A round frees the variables whose addresses were kept in those of the round before.
enum { MOST_ROUNDS = 6 };

void simplify(IrFunction *function, Arena *scratch) {
    fold_values(function, scratch);
    arena_reset(scratch);
    simplify_control(function, scratch);
    remove_dead_code(function, scratch);
    arena_reset(scratch);
}

static bool has_alloca(const IrFunction *function) {
    FOR_EACH (const IrInst, inst, function->insts)
        if (inst->op == IR_ALLOCA)
            return true;
    return false;
}

void simplify_variables(IrFunction *function, Arena *scratch) {
    lower_memory_intrinsics(function, scratch);
    simplify_control(function, scratch);
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        if (round && !has_alloca(function))
            return;
        if (round && speculate_loads(function, scratch))
            remove_dead_code(function, scratch);
        if (!promote_allocas(function, 0, scratch) && round)
            return;
        arena_reset(scratch);
        infer_address_spaces(function, scratch);
        simplify(function, scratch);
    }
}
