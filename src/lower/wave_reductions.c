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

// What the loop carries from lane to lane. The last two are 0 where no lane's share is wanted.
typedef struct Progress {
    IrValue total, below, turn;
} Progress;

typedef struct Scan {
    IrOp op;
    IrValue value, rank;
} Scan;

// Goes through the lanes of a dword that is not 0, whose first bit is `first_lane`.
static Progress put_half_loop(IrCursor *at, const Scan *scan, IrValue lanes, unsigned first_lane,
                              Progress start) {
    IrFunction *function = at->function;
    IrLoop loop = ir_start_loop(at);
    IrValue left = ir_put_loop_phi(at, loop, lanes),
            so_far = ir_put_loop_phi(at, loop, start.total);
    Progress end = {0};
    if (scan->rank) {
        IrValue turn = ir_put_loop_phi(at, loop, start.turn);
        IrValue below = ir_put_loop_phi(at, loop, start.below);
        end.below = ir_put_select(at, ir_put_compare(at, CMP_EQ, scan->rank, turn), so_far, below);
        end.turn = ir_put_with_const(at, IR_ADD, turn, 1);
        ir_set_next(at, below, end.below);
        ir_set_next(at, turn, end.turn);
    }
    IrValue bit = ir_put_binary(at, IR_CTTZ, left, ir_create_const(function, IR_I1, 1));
    IrValue lane = ir_put_with_const(at, IR_OR, bit, first_lane);
    end.total =
        ir_put_binary(at, scan->op, so_far, ir_put_binary(at, IR_READLANE, scan->value, lane));
    IrValue rest = ir_put_binary(at, IR_AND, left, ir_put_with_const(at, IR_SUB, left, 1));
    ir_set_next(at, left, rest);
    ir_set_next(at, so_far, end.total);
    ir_end_loop(at, loop, ir_put_compare(at, CMP_NE, rest, ir_create_const(function, IR_I32, 0)));
    return end;
}

static IrValue put_either(IrCursor *at, const IrBlockId from[2], IrValue skipped, IrValue done) {
    if (!done)
        return 0;
    IrValue phi = ir_put_phi(at, ir_type_of(at->function, done), 2);
    ir_set_incoming(at->function, phi, 0, skipped, from[0]);
    ir_set_incoming(at->function, phi, 1, done, from[1]);
    return phi;
}

// A wave of 64 goes a half at a time, since a dword's bits are cheaper to find and to clear.
static WaveScan put_loop(IrCursor *at, IrOp op, IrValue value, IrValue lanes, IrValue rank) {
    IrFunction *function = at->function;
    Scan scan = {op, value, rank};
    IrValue identity = create_identity(function, op, ir_type_of(function, value));
    IrValue zero = ir_create_const(function, IR_I32, 0);
    Progress progress = {identity, identity, zero};
    if (ir_type_of(function, lanes) == IR_I32)
        progress = put_half_loop(at, &scan, lanes, 0, progress);
    for (unsigned first = 0; first < 64 && ir_type_of(function, lanes) == IR_I64; first += 32) {
        IrValue half = ir_put_resize(at, ir_put_with_const(at, IR_LSHR, lanes, first), IR_I32);
        IrBlockId from[2] = {at->block, ir_create_block(function)},
                  after = ir_create_block(function);
        ir_put_branch(at, ir_put_compare(at, CMP_NE, half, zero), from[1], after);
        at->block = from[1];
        Progress end = put_half_loop(at, &scan, half, first, progress);
        from[1] = at->block;
        ir_put_jump(at, after);
        at->block = after;
        progress.total = put_either(at, from, progress.total, end.total);
        progress.below = put_either(at, from, progress.below, end.below);
        progress.turn = put_either(at, from, progress.turn, end.turn);
    }
    return (WaveScan){.total = progress.total, .below = progress.below};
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
