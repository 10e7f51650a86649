// Loop rotation. Moves a loop's test from its start to its end, with a copy of it before the loop.
// An iteration then has one branch, and the body is known to run, so loads can be hoisted from it.
#include "analysis/costs.h"
#include "analysis/induction.h"
#include "opt/clone.h"
#include "opt/passes.h"

enum { LARGEST_HEADER = 16 };

static bool is_worth_rotating(const IrFunction *function, const Flow *flow, IrBlockId header) {
    IndexVector ways = ir_block(function, header)->succs;
    if (!flow->blocks[header].loop_end || ways.count != 2 ||
        ir_block(function, latch_of(flow, header))->succs.count != 1 ||
        (flow_loop_holds(flow, header, ways.items[0]) &&
         flow_loop_holds(flow, header, ways.items[1])))
        return false;
    unsigned cost = 0;
    IR_FOR_EACH_INST (value, function, header) {
        const IrInst *inst = ir_inst(function, value);
        cost += estimated_cost(function, inst);
        // Lanes that ran it together would be split between the two copies.
        if (cost > LARGEST_HEADER || ir_op_has(inst->op, OP_CONVERGENT) || inst->op == IR_CALL ||
            inst->op == IR_ASM || inst->op == IR_ALLOCA)
            return false;
    }
    return true;
}

// A step that stayed in the header would become a second variable, one iteration ahead.
static void step_in_latch(IrFunction *function, const Flow *flow, IrBlockId header) {
    IrBlockId latch = latch_of(flow, header);
    IrValue after = ir_before_terminator(function, latch);
    IR_FOR_EACH_PHI (phi, function, header) {
        IrInst sum = *ir_inst(function, find_induction(function, flow, phi).next);
        if (!sum.count || sum.block != header)
            continue;
        PUSH(function->arena, function->insts, sum);
        ir_insert(function, latch, after, function->insts.count - 1);
        *phi_operand(function, phi, latch) = after = function->insts.count - 1;
    }
}

bool rotate_loops(IrFunction *function, const Flow *flow, Arena *scratch) {
    IndexVector headers = {0};
    for (IrBlockId block = 0; block < flow->count; block++) {
        if (is_worth_rotating(function, flow, block)) {
            PUSH(scratch, headers, block);
            step_in_latch(function, flow, block);
        }
    }
    if (!headers.count)
        return false;
    Cloner cloner = cloner_start(function, scratch);
    FOR_EACH (IrBlockId, header, headers) {
        IrBlockId copy = clone_blocks(&cloner, *header, *header + 1, *header - 1, *header - 1);
        ir_block(function, *header - 1)->succs.items[0] = copy;
        uint32_t copies = copies_asked_for(function, flow, *header);
        ir_inst(function, ir_block(function, *header)->last)->aux = copies; // the new back edge
    }
    cloner_finish(&cloner);
    simplify_control(function, scratch);
    remove_dead_code(function, scratch);
    return true;
}
