// Waterfall loops. Some operands must be in scalar registers: a buffer's resource, a callee's
// address. Where one may differ between lanes, its instruction goes in a loop that runs once for
// each value.
#include "ir/edit.h"
#include "lower/passes.h"

// A bit for each such operand.
static unsigned scalar_operands(const IrInst *inst) {
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS))
        return 1U << BUFFER_RESOURCE | 1U << BUFFER_SCALAR_OFFSET;
    if (inst->op == IR_IMAGE_READ || inst->op == IR_IMAGE_WRITE)
        return 1U << IMAGE_RESOURCE | 1U << IMAGE_SAMPLER;
    return inst->op == IR_CALL;
}

static unsigned divergent_scalar_operands(const IrFunction *function, const IrInst *inst) {
    unsigned found = 0;
    for (unsigned wanted = scalar_operands(inst), i = 0; wanted >> i; i++)
        if (wanted >> i & 1 &&
            ir_inst(function, ir_operands(function, inst)[i])->flags & IR_DIVERGENT)
            found |= 1U << i;
    return found;
}

static bool needs_loop(const IrFunction *function, const IrInst *inst, const void *context) {
    (void)context;
    return scalar_operands(inst) && divergent_scalar_operands(function, inst);
}

static IrValue and_equal(IrCursor *at, IrValue so_far, IrValue a, IrValue b) {
    const IrTypeInfo *info = ir_type(at->function, ir_type_of(at->function, a));
    if (info->kind != KIND_VECTOR)
        return ir_put_binary(at, IR_AND, so_far, ir_put_compare(at, CMP_EQ, a, b));
    for (uint32_t lane = 0; lane < info->count; lane++) {
        IrValue member = ir_put_member(at, a, lane);
        so_far = and_equal(at, so_far, member, ir_put_member(at, b, lane));
    }
    return so_far;
}

// The lanes that match leave at the latch, so that the instruction is inside the loop, where the
// first lane's value is uniform.
static IrValue put_loop(IrCursor *at, IrInst inst, const void *context) {
    (void)context;
    IrFunction *function = at->function;
    if (inst.op == IR_CALL && function->calls.items[inst.aux].must_tail)
        diag_fail(
            function->arena->diag, inst.location,
            "a musttail call through a pointer that may differ between lanes is not supported");
    IrBlockId header = ir_create_block(function), body = ir_create_block(function),
              latch = ir_create_block(function), after = ir_create_block(function);
    unsigned divergent = divergent_scalar_operands(function, &inst);
    IrValue *operands =
        arena_copy(function->arena, ir_operands(function, &inst), inst.count * sizeof(IrValue));
    ir_put_jump(at, header);
    at->block = header;
    IrValue matches = ir_create_const(function, IR_I1, 1);
    for (unsigned i = 0; divergent >> i; i++) {
        if (!(divergent >> i & 1))
            continue;
        IrValue own = operands[i];
        operands[i] = ir_put(at, IR_READFIRSTLANE, ir_type_of(function, own), &own, 1);
        matches = and_equal(at, matches, own, operands[i]);
    }
    ir_put_branch(at, matches, body, latch);
    at->block = body;
    IrValue made = ir_put(at, inst.op, inst.type, operands, inst.count), result = 0;
    ir_inst(function, made)->aux = inst.aux;
    ir_put_jump(at, latch);
    at->block = latch;
    if (inst.type != IR_VOID) {
        result = ir_put_phi(at, inst.type, 2);
        ir_set_incoming(function, result, 0, ir_create_undef(function, inst.type), header);
        ir_set_incoming(function, result, 1, made, body);
    }
    ir_put_branch(at, matches, after, header);
    at->block = after;
    return result;
}

void lower_waterfalls(IrFunction *function, Arena *scratch) {
    ir_expand(function, &(IrExpander){IR_CALL, IR_IMAGE_WRITE, needs_loop, put_loop}, scratch);
}
