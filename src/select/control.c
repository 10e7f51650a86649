// Turns the flow that analysis/flow.h describes into exec masks and branches.
//
// A block where lanes wait gets a gate: a block of the wave's alone, which turns those lanes on and
// moves on if there are none. Its lanes are, from cheapest to dearest: all that left its anchor;
// those that took one side of its anchor's branch; or a mask that each edge to it adds to.
#include "select/selector.h"

// Each is live throughout its loop, so more would only be spilled again.
enum { MAX_HOISTED = 48 };

typedef enum Gate { GATE_NONE, GATE_OPEN, GATE_REJOIN, GATE_SIDE, GATE_GATHER } Gate;

typedef struct BlockControl {
    uint32_t body; // the machine block; its gate is the one before
    Gate gate;
    bool saves_exec;
    MirOperand saved_exec; // as it ends
    MirOperand gathered;
    IrBlockId first_gathering, next_gathering; // the gathering blocks that it anchors; 0 ends it
    uint32_t hoisted;                          // SGPRs, from the loop that follows it
} BlockControl;

struct Control {
    BlockControl *blocks;
};

static const FlowBlock *flow_of(const Selector *selector, IrBlockId block) {
    return &selector->function->flow.blocks[block];
}

static const IrBlock *block_of(const Selector *selector, IrBlockId block) {
    return ir_block(&selector->function->ir, block);
}

static BlockControl *control_of(const Selector *selector, IrBlockId block) {
    return &selector->control->blocks[block];
}

static Gate choose_gate(const Selector *selector, IrBlockId id) {
    const IrBlock *block = block_of(selector, id);
    const IrInst *first = inst_of(selector, block->first);
    if (!flow_of(selector, id)->waits)
        return GATE_NONE;
    if (selector->mir->is_entry && first->op == IR_RETURN && !first->count)
        return GATE_OPEN; // the wave only ends
    if (flow_of(selector, id)->rejoins)
        return GATE_REJOIN;
    IrBlockId anchor = flow_of(selector, id)->anchor;
    bool is_side = block->preds.count == 1 && block->preds.items[0] == anchor &&
                   block_of(selector, anchor)->succs.count == 2;
    return is_side ? GATE_SIDE : GATE_GATHER;
}

MirBlock *machine_block(const Selector *selector, IrBlockId block) {
    return &selector->mir->blocks.items[control_of(selector, block)->body];
}

void start_control_flow(Selector *selector) {
    uint32_t count = selector->function->flow.count, machine_count = 0;
    selector->control = NEW(selector->scratch, Control);
    selector->control->blocks = NEW_ARRAY(selector->scratch, BlockControl, count);
    for (IrBlockId id = 0; id < count; id++) {
        BlockControl *block = control_of(selector, id);
        block->gate = choose_gate(selector, id);
        machine_count += block->gate != GATE_NONE;
        block->body = machine_count++;
        BlockControl *anchor = id ? control_of(selector, flow_of(selector, id)->anchor) : block;
        anchor->saves_exec |= block->gate == GATE_REJOIN || block->gate == GATE_SIDE;
        if (block->gate == GATE_GATHER) {
            block->next_gathering = anchor->first_gathering;
            anchor->first_gathering = id;
        }
    }
    MirFunction *mir = selector->mir;
    mir->blocks.items = NEW_ARRAY(mir->arena, MirBlock, machine_count);
    mir->blocks.count = mir->blocks.capacity = machine_count;
}

static uint32_t entrance(const Selector *selector, IrBlockId block) {
    return control_of(selector, block)->body - (control_of(selector, block)->gate != GATE_NONE);
}

static void branch(Selector *selector, uint32_t from, IsaOpcode opcode, uint32_t to) {
    if (opcode != S_BRANCH || to != from + 1)
        emit_inst(selector, opcode, 0, 0)->fields.control = to;
    mir_add_wave_edge(selector->mir, from, to);
}

static void close_machine_block(Selector *selector, uint32_t index) {
    MirBlock *block = &selector->mir->blocks.items[index];
    uint32_t count = selector->insts.count;
    block->insts = (MirInstVector){
        arena_copy(selector->mir->arena, selector->insts.items, count * sizeof(MirInst *)), count,
        count};
    block->loop_depth = flow_of(selector, selector->block)->loop_depth;
    selector->insts.count = 0;
    selector->flags = 0;
    selector->scc = 0;
}

// The lanes that take an edge are those where `mask` is set, or with `inverted` clear.
typedef struct EdgeCondition {
    IrValue mask; // 0 if all do
    bool inverted;
} EdgeCondition;

static EdgeCondition condition_of(const Selector *selector, IrBlockId from, IrBlockId to) {
    const IrBlock *block = block_of(selector, from);
    if (block->succs.count == 1)
        return (EdgeCondition){0};
    EdgeCondition condition = {inst_of(selector, block->last)->args[0],
                               block->succs.items[0] != to};
    IrValue complement = complement_of(selector, condition.mask);
    return complement ? (EdgeCondition){complement, !condition.inverted} : condition;
}

static void restrict_mask(Selector *selector, MirOperand result, MirOperand lanes,
                          EdgeCondition condition) {
    if (!condition.mask)
        emit_alu_to(selector, result, MASK_OP(selector, S_MOV), 0, &(Source){.operand = lanes});
    else
        emit_alu_to(selector, result,
                    condition.inverted ? MASK_OP(selector, S_ANDN2) : MASK_OP(selector, S_AND), 0,
                    (Source[]){from_operand(lanes), from_value(condition.mask)});
}

static void open_gate(Selector *selector) {
    IrBlockId id = selector->block;
    const BlockControl *block = control_of(selector, id),
                       *anchor = control_of(selector, flow_of(selector, id)->anchor);
    uint32_t gate = block->body - 1;
    selector->flags = MIR_BLOCK_END;
    if (block->gate == GATE_SIDE)
        restrict_mask(selector, exec_mask(selector), anchor->saved_exec,
                      condition_of(selector, flow_of(selector, id)->anchor, id));
    else if (block->gate != GATE_OPEN)
        restrict_mask(selector, exec_mask(selector),
                      block->gate == GATE_REJOIN ? anchor->saved_exec : block->gathered,
                      (EdgeCondition){0});
    if (block->gate >= GATE_SIDE && flow_of(selector, id)->skip != IR_NO_BLOCK)
        branch(selector, gate, S_CBRANCH_EXECZ, entrance(selector, flow_of(selector, id)->skip));
    branch(selector, gate, S_BRANCH, block->body);
    close_machine_block(selector, gate);
}

void start_block(Selector *selector) {
    IrBlockId id = selector->block, loop_end = flow_of(selector, id)->loop_end;
    MirBlock *block = machine_block(selector, id);
    if (control_of(selector, id)->gate != GATE_NONE)
        open_gate(selector);
    if (loop_end)
        block->loop_end = control_of(selector, loop_end - 1)->body + 1;
    FOR_EACH (uint32_t, pred, block_of(selector, id)->preds) {
        PUSH(selector->mir->arena, block->lane_preds, control_of(selector, *pred)->body);
    }
}

IrBlockId outside_loops(const Selector *selector) {
    IrBlockId home = selector->block;
    while (flow_of(selector, home)->loop != IR_NO_BLOCK && !selector->function->has_calls)
        home = flow_of(selector, home)->loop - 1;
    return home;
}

IrBlockId hoist_from_loops(Selector *selector, uint32_t first, unsigned sgprs) {
    IrBlockId home = outside_loops(selector);
    if (home == selector->block || (control_of(selector, home)->hoisted += sgprs) > MAX_HOISTED)
        return selector->block;
    MirInstVector *insts = &machine_block(selector, home)->insts;
    for (uint32_t i = first; i < selector->insts.count; i++) {
        PUSH(selector->mir->arena, *insts, NULL);
        uint32_t at = insts->count - 1;
        for (; at && (insts->items[at - 1]->flags & MIR_BLOCK_END); at--)
            insts->items[at] = insts->items[at - 1];
        insts->items[at] = selector->insts.items[i];
        insts->items[at]->flags = 0;
    }
    selector->insts.count = first;
    return home;
}

static bool is_successor(const IrBlock *block, IrBlockId target) {
    return block->succs.items[0] == target || LAST(block->succs) == target;
}

bool is_within_exec(const Selector *selector, IrValue mask) {
    const IrInst *inst = inst_of(selector, mask);
    return inst->op == IR_CMP && (inst->flags & IR_VECTOR) && inst->block == selector->block;
}

// Edges add their lanes to a mask in the wave's order, which no phi can express.
static void gather_lanes(Selector *selector) {
    IrBlockId id = selector->block;
    const IrBlock *block = block_of(selector, id);
    for (IrBlockId later = control_of(selector, id)->first_gathering; later;
         later = control_of(selector, later)->next_gathering) {
        MirOperand mask = control_of(selector, later)->gathered =
            mir_new_variable(selector->mir, BANK_SGPR, mask_size(selector));
        if (is_successor(block, later))
            restrict_mask(selector, mask, exec_mask(selector), condition_of(selector, id, later));
        else
            emit_copy(selector, mask, from_bits(0));
    }
    FOR_EACH (uint32_t, target, block->succs) {
        if (control_of(selector, *target)->gate != GATE_GATHER ||
            flow_of(selector, *target)->anchor == id)
            continue;
        EdgeCondition condition = condition_of(selector, id, *target);
        Source lanes =
            condition.mask ? from_value(condition.mask) : from_operand(exec_mask(selector));
        if (condition.mask && (condition.inverted || !is_within_exec(selector, condition.mask))) {
            lanes = from_operand(new_mask(selector));
            restrict_mask(selector, lanes.operand, exec_mask(selector), condition);
        }
        MirOperand mask = control_of(selector, *target)->gathered;
        emit_alu_to(selector, mask, MASK_OP(selector, S_OR), 0,
                    (Source[]){from_operand(mask), lanes});
    }
}

// The successor that the wave goes on to with fewer lanes, if it is not left to wait.
static IrBlockId narrowed_successor(const Selector *selector) {
    IrBlockId id = selector->block;
    FOR_EACH (uint32_t, target, block_of(selector, id)->succs) {
        if (flow_of(selector, id)->divergent_branch && !flow_of(selector, *target)->waits)
            return *target;
    }
    return IR_NO_BLOCK;
}

static void change_exec(Selector *selector, IrBlockId narrowed) {
    BlockControl *block = control_of(selector, selector->block);
    EdgeCondition condition = narrowed == IR_NO_BLOCK
                                  ? (EdgeCondition){0}
                                  : condition_of(selector, selector->block, narrowed);
    if (block->saves_exec)
        block->saved_exec = mir_new_register(selector->mir, BANK_SGPR, mask_size(selector));
    if (block->saves_exec && condition.mask)
        emit_alu_to(selector, block->saved_exec,
                    condition.inverted ? MASK_OP(selector, S_ANDN1_SAVEEXEC)
                                       : MASK_OP(selector, S_AND_SAVEEXEC),
                    0, &(Source){.value = condition.mask});
    else if (block->saves_exec || condition.mask)
        restrict_mask(selector, block->saves_exec ? block->saved_exec : exec_mask(selector),
                      exec_mask(selector), condition);
}

// The wave never passes waiting lanes.
static uint32_t destination(const Selector *selector, IrBlockId target) {
    return entrance(selector, MIN(target, flow_of(selector, selector->block)->next_waiting));
}

static void branch_uniformly(Selector *selector, uint32_t body) {
    const IrBlock *block = block_of(selector, selector->block);
    uint32_t taken = destination(selector, block->succs.items[0]),
             other = destination(selector, LAST(block->succs));
    if (taken != other) {
        EdgeCondition condition = condition_of(selector, selector->block, block->succs.items[0]);
        if (taken == body + 1 || other <= body) {
            uint32_t swapped = taken;
            taken = other;
            other = swapped;
            condition.inverted = !condition.inverted;
        }
        selector->scc = 0;
        set_scc(selector, condition.mask);
        branch(selector, body, condition.inverted ? S_CBRANCH_SCC0 : S_CBRANCH_SCC1, taken);
    }
    branch(selector, body, S_BRANCH, other);
}

void finish_block(Selector *selector, const IrInst *terminator) {
    IrBlockId id = selector->block;
    uint32_t body = control_of(selector, id)->body;
    if (terminator->op == IR_RETURN || terminator->op == IR_UNREACHABLE) {
        select_return(selector, terminator);
        close_machine_block(selector, body);
        return;
    }
    feed_phis(selector);
    selector->flags = MIR_BLOCK_END;
    gather_lanes(selector);
    IrBlockId narrowed = narrowed_successor(selector),
              waiting = flow_of(selector, id)->next_waiting;
    change_exec(selector, narrowed);
    if (!flow_of(selector, id)->divergent_branch) {
        branch_uniformly(selector, body);
    } else if (narrowed == id + 1) {
        branch(selector, body, S_CBRANCH_EXECZ, entrance(selector, waiting));
        branch(selector, body, S_BRANCH, body + 1);
    } else {
        if (narrowed != IR_NO_BLOCK)
            branch(selector, body, S_CBRANCH_EXECNZ, entrance(selector, narrowed));
        branch(selector, body, S_BRANCH, entrance(selector, waiting));
    }
    close_machine_block(selector, body);
}
