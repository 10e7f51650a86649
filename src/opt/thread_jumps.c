// Jump threading. A block that only tests a phi is copied for each edge on which that phi is a
// constant, and value numbering then settles the copy's branch. clang makes such blocks for each
// `break`, `continue` and `return` that leaves a scope, and inlining makes them of results.
#include "analysis/alias.h"
#include "analysis/induction.h"
#include "opt/clone.h"
#include "opt/passes.h"

enum { MOST_EDGES = 16, MOST_PHIS = 32, WIDEST_PHI = 64 };

// The phi that the block tests against a constant, if it does nothing else; or 0.
static IrValue tested_phi(const IrFunction *function, IrBlockId block) {
    const IrInst *branch = ir_inst(function, ir_block(function, block)->last);
    if (branch->op != IR_BRANCH || ir_block(function, block)->preds.count > MOST_EDGES)
        return 0;
    IrValue tested = branch->args[0], value = ir_block(function, block)->first;
    for (unsigned count = 0; ir_inst(function, value)->op == IR_PHI && count < MOST_PHIS; count++)
        value = ir_inst(function, value)->next;
    const IrInst *inst = ir_inst(function, value);
    if (value == tested && inst->op == IR_ICMP &&
        ir_inst(function, inst->args[1])->op == IR_CONST) {
        tested = inst->args[0];
        inst = ir_inst(function, inst->next);
    }
    const IrInst *phi = ir_inst(function, tested);
    return inst == branch && phi->op == IR_PHI && phi->block == block && phi->count > 1 ? tested
                                                                                        : 0;
}

// Threading can move blocks out of their loop, where they run once all lanes have left it. That
// changes which lanes meet in a convergent operation, and can make a lock's holder wait for ever.
static bool must_keep_loops(const IrFunction *function) {
    FOR_EACH (const IrInst, inst, function->insts)
        if (ir_op_has(inst->op, OP_CONVERGENT) ||
            (ir_op_has(inst->op, OP_READS | OP_WRITES) && !ir_is_plain_access(inst) &&
             !ir_is_lifetime_marker(inst->op) && inst->op != IR_IMAGE_READ &&
             inst->op != IR_IMAGE_WRITE))
            return true;
    return false;
}

// Each copy adds an operand to the phis that follow it.
static bool leads_to_wide_phi(const IrFunction *function, IrBlockId block) {
    FOR_EACH (const IrBlockId, successor, ir_block(function, block)->succs) {
        const IrInst *first = ir_inst(function, ir_block(function, *successor)->first);
        if (first->op == IR_PHI && first->count > WIDEST_PHI)
            return true;
    }
    return false;
}

typedef struct Edge {
    IrBlockId from, to;
} Edge;

bool thread_jumps(IrFunction *function, const Flow *flow, Arena *scratch) {
    VECTOR(Edge) edges = {0};
    bool keeps_loops = must_keep_loops(function);
    bool *is_copied = NEW_ARRAY(scratch, bool, flow->count);
    for (IrBlockId block = 1; block < flow->count; block++) {
        IrValue phi = flow->blocks[block].loop_end ? 0 : tested_phi(function, block);
        if (!phi || (keeps_loops && flow->blocks[block].loop_depth) ||
            leads_to_wide_phi(function, block))
            continue;
        bool follows_copy = false;
        FOR_EACH (const IrBlockId, from, ir_block(function, block)->preds)
            follows_copy |= is_copied[*from];
        FOR_EACH (const IrBlockId, from, ir_block(function, block)->preds) {
            if (follows_copy ||
                ir_inst(function, *phi_operand(function, phi, *from))->op != IR_CONST)
                continue;
            PUSH(scratch, edges, (Edge){*from, block});
            is_copied[block] = true;
        }
    }
    if (!edges.count)
        return false;
    Cloner cloner = cloner_start(function, scratch);
    FOR_EACH (const Edge, edge, edges) {
        IrBlockId copy = clone_blocks(&cloner, edge->to, edge->to + 1, edge->from, edge->from);
        ir_retarget(function, edge->from, edge->to, copy);
    }
    cloner_finish(&cloner);
    simplify_control(function, scratch);
    return true;
}
