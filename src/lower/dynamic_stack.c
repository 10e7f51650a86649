// Allocas of a variable size or in a loop, with stacksave and stackrestore.
//
// The top of the stack is a variable, so each lane has its own. The stack pointer is the wave's,
// and a callee writes above it even in inactive lanes. So it follows the highest top that any lane
// has had, and falls only when the function returns.
#include "base/bits.h"
#include "ir/variables.h"
#include "lower/passes.h"

typedef struct DynamicStack {
    IrVariables variables;
    uint32_t top;
    bool has_calls;
} DynamicStack;

static bool is_dynamic(const IrFunction *function, const Flow *flow, const IrInst *inst) {
    return inst->op == IR_ALLOCA && inst->block != IR_NO_BLOCK &&
           (ir_inst(function, ir_resolve(function, inst->args[0]))->op != IR_CONST ||
            flow->blocks[inst->block].loop != IR_NO_BLOCK);
}

static IrValue put_rounded_up(IrCursor *at, IrValue value, uint64_t alignment) {
    return ir_put_with_const(at, IR_AND, ir_put_with_const(at, IR_ADD, value, alignment - 1),
                             -alignment);
}

static IrValue put_allocation(DynamicStack *stack, IrCursor *at, const IrInst *alloca) {
    IrValue start = ir_variable_read(&stack->variables, at, stack->top);
    if (UINT64_C(1) << alloca->aux > STACK_ALIGNMENT)
        start = put_rounded_up(at, start, UINT64_C(1) << alloca->aux);
    IrValue end =
        ir_put_binary(at, IR_ADD, start, put_rounded_up(at, alloca->args[0], STACK_ALIGNMENT));
    ir_variable_write(&stack->variables, at, stack->top, end);
    if (stack->has_calls) {
        IrValue highest = ir_put(at, IR_WAVE_REDUCE, IR_I32, &end, 1);
        ir_inst(at->function, highest)->aux = IR_UMAX;
        ir_put(at, IR_RAISE_STACK, IR_VOID, &highest, 1);
    }
    return ir_put_reinterpret(at, start, alloca->type);
}

static void rewrite_block(DynamicStack *stack, const Flow *flow, IrBlockId block) {
    IrFunction *function = stack->variables.function;
    IrType pointer = ir_pointer_type(SPACE_PRIVATE);
    IrCursor at = {function, block};
    IrValue value = ir_take_insts(function, block);
    if (!block)
        ir_variable_write(&stack->variables, &at, stack->top,
                          ir_put(&at, IR_FRAME_END, IR_I32, NULL, 0));
    for (IrValue next; value; value = next) {
        IrInst inst = *ir_inst(function, value);
        next = inst.next;
        at.location = inst.location;
        if (inst.op == IR_STACK_RESTORE) {
            IrValue top = ir_put_cast(&at, IR_ADDRSPACECAST, inst.args[0], pointer);
            ir_variable_write(&stack->variables, &at, stack->top,
                              ir_put_reinterpret(&at, top, IR_I32));
            ir_discard(function, value);
            continue;
        }
        if (inst.op == IR_STACK_SAVE) {
            IrValue top = ir_variable_read(&stack->variables, &at, stack->top);
            top = ir_put_reinterpret(&at, top, pointer);
            ir_replace(function, value, ir_put_cast(&at, IR_ADDRSPACECAST, top, inst.type));
        } else if (is_dynamic(function, flow, &inst) && inst.aux <= IR_MAX_STACK_ALIGNMENT_LOG2) {
            ir_replace(function, value, put_allocation(stack, &at, &inst));
        }
        ir_append(function, block, value);
    }
}

// With no dynamic alloca there is nothing to give back.
static IrValue drop_save_or_restore(IrCursor *at, IrInst inst, const void *context) {
    (void)context;
    return inst.op == IR_STACK_SAVE ? ir_create_const(at->function, inst.type, 0) : 0;
}

void lower_dynamic_stack(IrFunction *function, const Flow *flow, Arena *scratch) {
    DynamicStack stack = {0};
    bool is_needed = false;
    FOR_EACH (const IrInst, inst, function->insts) {
        is_needed |= is_dynamic(function, flow, inst);
        stack.has_calls |= inst->op == IR_CALL;
    }
    if (!is_needed) {
        ir_expand(function,
                  &(IrExpander){IR_STACK_SAVE, IR_STACK_RESTORE, NULL, drop_save_or_restore},
                  scratch);
        return;
    }
    stack.variables = ir_variables_start(function, scratch);
    stack.top = ir_variable_create(&stack.variables, IR_I32);
    for (uint32_t i = 0; i < stack.variables.dominators.count; i++)
        rewrite_block(&stack, flow, stack.variables.order[i]);
    ir_variables_finish(&stack.variables);
}
