// Compiles a function that the plan has found to be for another processor. llc deletes such a
// function. Here it keeps its code if this processor can run that, and otherwise becomes a trap.
#include "driver/pipeline.h"
#include "ir/edit.h"

// Null if the function is refused.
static MirFunction *try_to_compile(Compilation *compilation, IrFunction *function, Arena *arena) {
    Diag *diag = arena->diag;
    const Diag outer = *diag;
    if (setjmp(diag->escape)) {
        Diag *refusal = plan_of(compilation->plan, function)->refusal;
        *refusal = *diag;
        *diag = outer;
        // Only what is wrong with the function has a place in the source.
        if (!refusal->location || strstr(refusal->message, "internal error"))
            diag_fail(diag, refusal->location, "%s", refusal->message);
        return NULL;
    }
    MirFunction *code = compile_function(compilation, function, arena);
    *diag = outer;
    return code;
}

static void replace_body_by_trap(IrFunction *function) {
    ir_forget_body(function);
    ir_create(function, IR_NOTHING, IR_VOID, NULL, 0);
    for (uint32_t i = 0; i < function->param_count; i++) {
        IrValue param = ir_create(function, IR_PARAM, function->params[i].type, NULL, 0);
        ir_inst(function, param)->aux = i;
    }
    IrCursor at = {function, ir_create_block(function),
                   function->module->symbols.items[function->symbol].location};
    ir_put(&at, IR_TRAP, IR_VOID, NULL, 0);
    ir_put(&at, IR_UNREACHABLE, IR_VOID, NULL, 0);
}

MirFunction *compile_incompatible(Compilation *compilation, IrFunction *function,
                                  Arena *function_arena) {
    MirFunction *code = plan_of(compilation->plan, function)->fit == FIT_DOUBTFUL
                            ? try_to_compile(compilation, function, function_arena)
                            : NULL;
    if (code)
        return code;
    free_pass_arenas(compilation);
    replace_body_by_trap(function);
    return compile_function(compilation, function, function_arena);
}
