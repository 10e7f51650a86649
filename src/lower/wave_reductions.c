// Joins a value over the active lanes of a wave, in a scalar loop that reads one lane at a time.
#include "lower/passes.h"
#include "lower/wave_scan.h"

static uint64_t identity_of(IrOp op, unsigned bits) {
    switch (op) {
    case IR_AND:
    case IR_UMIN:
    case IR_MINNUM: // a quiet NaN
    case IR_MAXNUM: return UINT64_MAX;
    case IR_SMIN: return low_mask(bits - 1);
    case IR_SMAX:
    case IR_FADD: return UINT64_C(1) << (bits - 1);
    default: return 0;
    }
}

static IrValue create_identity(IrFunction *function, IrOp op, IrType type) {
    return ir_create_const(function, type, identity_of(op, ir_type(function, type)->bits));
}

static WaveScan put_loop(IrCursor *at, IrOp op, IrValue value, IrValue lanes, IrValue rank) {
    IrFunction *function = at->function;
    IrValue identity = create_identity(function, op, ir_type_of(function, value));
    IrLoop loop = ir_start_loop(at);
    IrValue left = ir_put_loop_phi(at, loop, lanes), so_far = ir_put_loop_phi(at, loop, identity);
    WaveScan scan = {0};
    if (rank) {
        IrValue turn = ir_put_loop_phi(at, loop, ir_create_const(function, IR_I32, 0));
        IrValue below = ir_put_loop_phi(at, loop, identity);
        scan.below = ir_put_select(at, ir_put_compare(at, CMP_EQ, rank, turn), so_far, below);
        ir_set_next(at, below, scan.below);
        ir_set_next(at, turn, ir_put_with_const(at, IR_ADD, turn, 1));
    }
    IrValue lane = ir_put_resize(
        at, ir_put_binary(at, IR_CTTZ, left, ir_create_const(function, IR_I1, 1)), IR_I32);
    scan.total = ir_put_binary(at, op, so_far, ir_put_binary(at, IR_READLANE, value, lane));
    IrValue rest = ir_put_binary(at, IR_AND, left, ir_put_with_const(at, IR_SUB, left, 1));
    ir_set_next(at, left, rest);
    ir_set_next(at, so_far, scan.total);
    ir_end_loop(
        at, loop,
        ir_put_compare(at, CMP_NE, rest, ir_create_const(function, ir_type_of(function, rest), 0)));
    return scan;
}

static bool is_idempotent(IrOp op) {
    return op == IR_AND || op == IR_OR || op == IR_UMIN || op == IR_UMAX || op == IR_SMIN ||
           op == IR_SMAX;
}

// What `count` copies of an integer join to, by a sum, a difference or an exclusive or.
static IrValue put_multiple(IrCursor *at, IrOp op, IrValue value, IrValue count) {
    count = ir_put_resize(at, count, ir_type_of(at->function, value));
    if (op != IR_ADD)
        count = op == IR_XOR ? ir_put_with_const(at, IR_AND, count, 1)
                             : ir_put_with_const(at, IR_MUL, count, UINT64_MAX);
    return ir_put_binary(at, IR_MUL, value, count);
}

IrValue put_active_lanes(IrCursor *at, const Target *target) {
    IrValue yes = ir_create_const(at->function, IR_I1, 1);
    return ir_put(at, IR_BALLOT, ir_words_type(target->wave_size / 32), &yes, 1);
}

WaveScan put_wave_scan(IrCursor *at, IrOp op, IrValue value, IrValue lanes, IrValue rank) {
    IrFunction *function = at->function;
    IrType type = ir_type_of(function, value);
    if ((ir_inst(function, value)->flags & IR_DIVERGENT) ||
        ir_type(function, type)->kind == KIND_FLOAT)
        return put_loop(at, op, value, lanes, rank);
    if (!is_idempotent(op)) {
        IrValue count = ir_put(at, IR_CTPOP, ir_type_of(function, lanes), &lanes, 1);
        IrValue total = put_multiple(at, op, value, count);
        return (WaveScan){total, rank ? put_multiple(at, op, value, rank) : 0};
    }
    if (!rank)
        return (WaveScan){value};
    IrValue is_first = ir_put_compare(at, CMP_EQ, rank, ir_create_const(function, IR_I32, 0));
    return (WaveScan){value,
                      ir_put_select(at, is_first, create_identity(function, op, type), value)};
}

static IrValue expand_reduction(IrCursor *at, IrInst inst, const void *target) {
    return put_wave_scan(at, inst.aux, inst.args[0], put_active_lanes(at, target), 0).total;
}

void lower_wave_reductions(IrFunction *function, const Target *target, Arena *scratch) {
    ir_expand(function,
              &(IrExpander){IR_WAVE_REDUCE, IR_WAVE_REDUCE, NULL, expand_reduction, target},
              scratch);
}
