// Scalar promotion. Where each iteration of an innermost loop stores to one place, and nothing else
// in the loop can touch that place, its value stays in a register and is stored once, afterwards.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "analysis/induction.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { MOST_ACCESSES = 64, DEEPEST_ADDRESS = 8 };

typedef struct Loop {
    IrFunction *function;
    const Flow *flow;
    IrBlockId header, latch;
    IrValue accesses[MOST_ACCESSES];
    unsigned count;
    IrBlockId exit; // a block of its own on the way out, once it has one
} Loop;

// False unless only the latch leaves the loop, and plain accesses are all that touch memory.
static bool survey(Loop *loop) {
    const IrFunction *function = loop->function;
    for (IrBlockId block = loop->header; block <= loop->latch; block++) {
        if (loop->flow->blocks[block].loop != loop->header)
            return false;
        FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs)
            if (block != loop->latch && !flow_loop_holds(loop->flow, loop->header, *successor))
                return false;
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (!ir_op_has(inst->op, OP_READS | OP_WRITES))
                continue;
            if (!ir_is_plain_access(inst) || loop->count == MOST_ACCESSES)
                return false;
            loop->accesses[loop->count++] = value;
        }
    }
    return ir_block(function, loop->latch)->succs.count == 2;
}

static bool is_outside(const Loop *loop, IrValue value) {
    return !flow_loop_holds(loop->flow, loop->header, ir_inst(loop->function, value)->block);
}

static bool is_invariant(const Loop *loop, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(loop->function, value);
    if (is_outside(loop, value))
        return true;
    bool invariant = depth < DEEPEST_ADDRESS && is_pure(inst) && inst->count <= 2;
    for (uint32_t i = 0; invariant && i < inst->count; i++)
        invariant = is_invariant(loop, inst->args[i], depth + 1);
    return invariant;
}

static IrValue put_invariant(const Loop *loop, IrCursor *at, IrValue value) {
    if (is_outside(loop, value))
        return value;
    IrInst inst = *ir_inst(loop->function, value);
    for (uint32_t i = 0; i < inst.count; i++)
        inst.args[i] = put_invariant(loop, at, inst.args[i]);
    return ir_put_copy(at, &inst);
}

// Each access of the place must have its address and its type, and run in every iteration.
static bool can_promote(const Loop *loop, const IrInst *store) {
    const IrFunction *function = loop->function;
    if (store->op != IR_STORE || !is_invariant(loop, store->args[0], 0))
        return false;
    IrPlace place = ir_place_of(function, store);
    for (unsigned i = 0; i < loop->count; i++) {
        const IrInst *other = ir_inst(function, loop->accesses[i]);
        if (!ir_is_plain_access(other))
            continue; // it has been promoted
        IrPlace other_place = ir_place_of(function, other);
        if (other->args[0] == store->args[0]
                ? ir_accessed_type(function, other) != ir_accessed_type(function, store) ||
                      !flow_reaches(loop->flow, other->block, loop->latch)
                : ir_may_alias(function, &place, &other_place))
            return false;
    }
    return true;
}

static void make_exit(Loop *loop, Arena *scratch, IrEdgeMoves *moves) {
    const IrBlockId *ways = ir_block(loop->function, loop->latch)->succs.items;
    IrBlockId after = ways[ways[0] == loop->header];
    loop->exit = ir_create_block(loop->function);
    ir_put_jump(&(IrCursor){loop->function, loop->exit}, after);
    ir_retarget(loop->function, loop->latch, after, loop->exit);
    PUSH(scratch, *moves, (IrEdgeMove){after, loop->latch, loop->exit});
}

static void promote(const Loop *loop, IrInst store) {
    IrFunction *function = loop->function;
    IrCursor at = {function, loop->header - 1, store.location};
    IrValue jump = ir_take_terminator(function, at.block);
    IrValue address = put_invariant(loop, &at, store.args[0]);
    IrType type = ir_accessed_type(function, &store);
    IrValue first = ir_put_access(&at, IR_LOAD, store.access, type, &address, 1);
    ir_append(function, at.block, jump);
    at.block = loop->header;
    IrValue phi = ir_put_phi(&at, type, 2), current = phi;
    for (unsigned i = 0; i < loop->count; i++) {
        IrInst *access = ir_inst(function, loop->accesses[i]);
        if (!ir_is_plain_access(access) || access->args[0] != store.args[0])
            continue;
        if (access->op == IR_STORE)
            current = access->args[1];
        access->type = type;
        ir_replace(function, loop->accesses[i], current);
    }
    ir_set_incoming(function, phi, 0, first, loop->header - 1);
    ir_set_incoming(function, phi, 1, current, loop->latch);
    ir_insert(function, loop->exit, 0,
              ir_create(function, IR_STORE, IR_VOID, (IrValue[]){address, current}, 2));
    IrInst *last = ir_inst(function, ir_block(function, loop->exit)->first);
    last->access = store.access;
    last->location = store.location;
}

bool promote_stores(IrFunction *function, const Flow *flow, Arena *scratch) {
    IrEdgeMoves moves = {0};
    for (IrBlockId header = 0; header < flow->count; header++) {
        if (!flow->blocks[header].loop_end)
            continue;
        Loop loop = {function, flow, header, latch_of(flow, header)};
        if (!survey(&loop))
            continue;
        for (unsigned i = 0; i < loop.count; i++) {
            if (!can_promote(&loop, ir_inst(function, loop.accesses[i])))
                continue;
            if (!loop.exit)
                make_exit(&loop, scratch, &moves);
            promote(&loop, *ir_inst(function, loop.accesses[i]));
        }
    }
    ir_move_edges(function, moves, scratch);
    return moves.count;
}
