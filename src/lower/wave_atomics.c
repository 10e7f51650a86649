// Where all lanes aim an integer atomic at one address, the memory would take them in turn. So the
// wave combines their operands, and its first lane does one atomic for all. A lane's result is the
// old value, joined with the operands of the lanes below it.
#include "lower/passes.h"
#include "lower/wave_scan.h"

typedef struct Context {
    const Target *target;
    const Flow *flow;
} Context;

// What joins two operands, or IR_NOTHING.
static IrOp joining_op(IrAtomicOp op) {
    static const uint16_t ops[] = {
        [ATOMIC_ADD] = IR_ADD,  [ATOMIC_SUB] = IR_ADD,   [ATOMIC_AND] = IR_AND,
        [ATOMIC_OR] = IR_OR,    [ATOMIC_XOR] = IR_XOR,   [ATOMIC_MAX] = IR_SMAX,
        [ATOMIC_MIN] = IR_SMIN, [ATOMIC_UMAX] = IR_UMAX, [ATOMIC_UMIN] = IR_UMIN};
    return op < COUNT_OF(ops) ? ops[op] : IR_NOTHING;
}

static bool is_divergent(const IrFunction *function, IrValue value) {
    return ir_inst(function, value)->flags & IR_DIVERGENT;
}

// As under `if (threadIdx.x == 0)`, or under a test of some of its bits.
static bool seems_to_have_one_lane(const IrFunction *function, const Flow *flow, IrBlockId block) {
    enum { FURTHEST = 4 };
    for (unsigned step = 0; block && step < FURTHEST; step++, block = flow->blocks[block].anchor) {
        IndexVector preds = ir_block(function, block)->preds;
        const IrBlock *before = ir_block(function, preds.items[0]);
        if (preds.count != 1 || before->succs.count != 2)
            continue;
        const IrInst *test = ir_inst(function, ir_inst(function, before->last)->args[0]);
        if (test->op != IR_ICMP || test->aux != (before->succs.items[0] == block ? CMP_EQ : CMP_NE))
            continue;
        const IrInst *tested = ir_inst(function, test->args[0]);
        tested = tested->op == IR_AND ? ir_inst(function, tested->args[0]) : tested;
        if (tested->op == IR_WORKITEM_ID_X || tested->op == IR_MBCNT_HI ||
            tested->op == IR_MBCNT_LO)
            return true;
    }
    return false;
}

// LDS takes a wave's operands in less time than a loop over its lanes would.
static bool is_worth_combining(const IrFunction *function, const IrInst *inst,
                               const void *context) {
    IrAccess access = inst->access;
    bool is_global =
        access.space == SPACE_GLOBAL || (access.space == SPACE_FLAT && access.not_private);
    return (inst->type == IR_I32 || inst->type == IR_I64) && joining_op(access.atomic_op) &&
           !access.is_volatile && !is_divergent(function, inst->args[0]) &&
           (is_global || (access.space == SPACE_LDS && !is_divergent(function, inst->args[1]))) &&
           !seems_to_have_one_lane(function, ((const Context *)context)->flow, inst->block);
}

// The number of active lanes below each.
static IrValue put_rank(IrCursor *at, IrValue lanes) {
    IrValue low = ir_put_resize(at, lanes, IR_I32);
    IrValue rank = ir_put_binary(at, IR_MBCNT_LO, low, ir_create_const(at->function, IR_I32, 0));
    if (ir_type_of(at->function, lanes) == IR_I32)
        return rank;
    IrValue high = ir_put_resize(at, ir_put_with_const(at, IR_LSHR, lanes, 32), IR_I32);
    return ir_put_binary(at, IR_MBCNT_HI, high, rank);
}

// Returns the old value, in the first lane.
static IrValue put_one_atomic(IrCursor *at, const IrInst *inst, IrValue is_first, IrValue total) {
    IrFunction *function = at->function;
    IrCursor alone = *at;
    alone.block = ir_create_block(function);
    IrBlockId before = at->block, after = ir_create_block(function);
    ir_put_branch(at, is_first, alone.block, after);
    IrValue old = ir_put_access(&alone, IR_ATOMIC, inst->access, inst->type,
                                (IrValue[]){inst->args[0], total}, 2);
    ir_put_jump(&alone, after);
    at->block = after;
    IrValue phi = ir_put_phi(at, inst->type, 2);
    ir_set_incoming(function, phi, 0, old, alone.block);
    ir_set_incoming(function, phi, 1, ir_create_undef(function, inst->type), before);
    return phi;
}

static IrValue expand_atomic(IrCursor *at, IrInst inst, const void *context) {
    IrValue lanes = put_active_lanes(at, ((const Context *)context)->target);
    IrValue rank = put_rank(at, lanes);
    IrOp op = joining_op(inst.access.atomic_op);
    bool is_unused = inst.flags & IR_RESULT_UNUSED;
    WaveScan scan = put_wave_scan(at, op, inst.args[1], lanes, is_unused ? 0 : rank);
    IrValue is_first = ir_put_compare(at, CMP_EQ, rank, ir_create_const(at->function, IR_I32, 0));
    IrValue old = put_one_atomic(at, &inst, is_first, scan.total);
    if (is_unused)
        return old;
    old = ir_put(at, IR_READFIRSTLANE, inst.type, &old, 1);
    return ir_put_binary(at, inst.access.atomic_op == ATOMIC_SUB ? IR_SUB : op, old, scan.below);
}

void lower_wave_atomics(IrFunction *function, const Flow *flow, const Target *target,
                        Arena *scratch) {
    Context context = {target, flow};
    ir_expand(function,
              &(IrExpander){IR_ATOMIC, IR_ATOMIC, is_worth_combining, expand_atomic, &context},
              scratch);
}
