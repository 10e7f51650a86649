// Block merging and if-conversion, in one sweep from the last block to the first: joins blocks that
// follow each other, and turns short branches into selects. Then numbers the blocks that are left.
#include "analysis/costs.h"
#include "base/bits.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "opt/passes.h"

// A divergent branch costs about four instructions, and its lanes mostly run both sides anyway.
enum { LARGEST_ARM = 6, MOST_SELECTS = 8, WIDEST_JOIN = 32 };

typedef struct Graph {
    IrFunction *function;
    IrDominators dominators; // only their order
    uint32_t *entries;       // how many blocks lead to each
    IrBlockId *owner;        // the block that each has become part of, or a step towards it
} Graph;

static IrBlockId owner_of(const Graph *graph, IrBlockId block) {
    while (graph->owner[block] != block)
        block = graph->owner[block] = graph->owner[graph->owner[block]];
    return block;
}

static IrInst *terminator_of(const Graph *graph, IrBlockId block) {
    return ir_inst(graph->function, ir_block(graph->function, block)->last);
}

// Returns whether any phi has an operand for an edge that is gone.
static bool count_entries(Graph *graph, Arena *scratch) {
    const IrFunction *function = graph->function;
    IrBlockId *last_entry = ir_new_block_table(scratch, function->blocks.count);
    for (uint32_t i = 0; i < graph->dominators.count; i++) {
        IrBlockId block = graph->dominators.order[i];
        FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs) {
            graph->entries[*successor] += last_entry[*successor] != block;
            last_entry[*successor] = block;
        }
    }
    for (uint32_t i = 1; i < graph->dominators.count; i++)
        IR_FOR_EACH_PHI (value, function, graph->dominators.order[i])
            if (ir_inst(function, value)->count != graph->entries[graph->dominators.order[i]])
                return true;
    return false;
}

static void drop_lost_operands(const Graph *graph, Arena *scratch) {
    IrFunction *function = graph->function;
    IrBlockId *leads_to = NEW_ARRAY(scratch, IrBlockId, function->blocks.count);
    ir_compute_predecessors(function);
    for (uint32_t i = 1; i < graph->dominators.count; i++) {
        IrBlockId block = graph->dominators.order[i];
        IR_FOR_EACH_PHI (value, function, block) {
            IrInst *phi = ir_inst(function, value);
            if (phi->count == graph->entries[block])
                continue;
            FOR_EACH (IrBlockId, from, ir_block(function, block)->preds)
                if (ir_is_reachable(&graph->dominators, *from))
                    leads_to[*from] = block;
            for (uint32_t k = phi->count; k-- > 0;)
                if (leads_to[ir_phi_blocks(function, phi)[k]] != block)
                    ir_phi_blocks(function, phi)[k] = IR_NO_BLOCK;
            ir_drop_incoming(function, phi);
        }
    }
}

// Moves all that `from` has to the end of `to`, in place of its terminator. The instructions learn
// of their new block at the end.
static void append_block(Graph *graph, IrBlockId to, IrBlockId from) {
    IrFunction *function = graph->function;
    IrBlock *head = ir_block(function, to), *tail = ir_block(function, from);
    IrValue first = tail->first;
    for (IrValue value = first; ir_inst(function, value)->op == IR_PHI;
         value = ir_inst(function, value)->next)
        ir_replace(function, value, ir_operands(function, ir_inst(function, value))[0]);
    *ir_inst(function, head->last) = (IrInst){.op = IR_NOTHING, .next = first};
    head->last = tail->last;
    head->succs = tail->succs;
    graph->owner[from] = to;
}

static bool is_arm(const Graph *graph, IrBlockId block) {
    unsigned op = terminator_of(graph, block)->op;
    return graph->entries[block] == 1 && (op == IR_JUMP || op == IR_BRANCH);
}

// Whether the block can run for lanes that would have passed it by.
static bool is_short(const Graph *graph, IrBlockId block) {
    unsigned cost = 0, length = 0;
    IR_FOR_EACH_INST (value, graph->function, block) {
        const IrInst *inst = ir_inst(graph->function, value);
        if (!inst->next)
            return true;
        cost += estimated_cost(graph->function, inst);
        if (cost > LARGEST_ARM || ++length > 16 * LARGEST_ARM ||
            (inst->op != IR_NOTHING && !is_pure(inst)))
            break;
    }
    return false;
}

static uint32_t incoming_index(const Graph *graph, const IrInst *phi, IrBlockId from) {
    uint32_t index = 0;
    while (owner_of(graph, ir_phi_blocks(graph->function, phi)[index]) != from)
        index++;
    return index;
}

static bool can_select(const Graph *graph, IrBlockId join, const IrBlockId from[2]) {
    const IrFunction *function = graph->function;
    if (graph->entries[join] > WIDEST_JOIN)
        return false;
    uint64_t words = 0;
    IR_FOR_EACH_PHI (value, function, join) {
        const IrInst *phi = ir_inst(function, value);
        const IrValue *operands = ir_operands(function, phi);
        if (operands[incoming_index(graph, phi, from[0])] !=
            operands[incoming_index(graph, phi, from[1])])
            words += divide_up(ir_type(function, phi->type)->size, 4);
    }
    return words <= MOST_SELECTS;
}

// Opens the block for instructions that go before its terminator, which is returned.
static IrValue reopen(const Graph *graph, IrBlockId block) {
    IrFunction *function = graph->function;
    IrValue old = ir_block(function, block)->last, moved = ir_create(function, 0, 0, NULL, 0);
    *ir_inst(function, moved) = *ir_inst(function, old);
    *ir_inst(function, old) = (IrInst){.op = IR_NOTHING};
    return moved;
}

// The edges from the two blocks become one. Its values are chosen at `at`.
static void select_incoming(Graph *graph, IrCursor *at, IrValue condition, IrBlockId join,
                            const IrBlockId from[2]) {
    IrFunction *function = graph->function;
    IR_FOR_EACH_PHI (value, function, join) {
        uint32_t kept = incoming_index(graph, ir_inst(function, value), from[0]);
        uint32_t dropped = incoming_index(graph, ir_inst(function, value), from[1]);
        const IrValue *operands = ir_operands(function, ir_inst(function, value));
        IrValue chosen = operands[kept] == operands[dropped]
                             ? operands[kept]
                             : ir_put_select(at, condition, operands[kept], operands[dropped]);
        IrInst *phi = ir_inst(function, value);
        ir_operands(function, phi)[kept] = chosen;
        ir_phi_blocks(function, phi)[dropped] = IR_NO_BLOCK;
        ir_drop_incoming(function, phi);
    }
    graph->entries[join]--;
}

// The block's branch has an arm on `side` that may go on to where the other side leads.
static bool absorb_arm(Graph *graph, IrBlockId block, unsigned side) {
    IrFunction *function = graph->function;
    const IrBlockId *targets = ir_block(function, block)->succs.items;
    IrBlockId arm = targets[side], other = targets[!side], from[2];
    if (!is_arm(graph, arm))
        return false;
    IndexVector onward = ir_block(function, arm)->succs;
    bool is_diamond = onward.items[0] != other && LAST(onward) != other;
    if (is_diamond &&
        (onward.count != 1 || !is_arm(graph, other) || terminator_of(graph, other)->op != IR_JUMP ||
         ir_block(function, other)->succs.items[0] != onward.items[0]))
        return false;
    IrBlockId join = is_diamond ? onward.items[0] : other;
    from[side] = arm;
    from[!side] = is_diamond ? other : block;
    if (!is_short(graph, arm) || (is_diamond && !is_short(graph, other)) ||
        !can_select(graph, join, from))
        return false;
    IrValue condition = terminator_of(graph, block)->args[0];
    IrCursor at = {function, arm, terminator_of(graph, block)->location};
    IrValue last = reopen(graph, arm);
    select_incoming(graph, &at, condition, join, from);
    if (onward.count == 2) {
        IrValue choices[2];
        choices[side] = ir_inst(function, last)->args[0];
        choices[!side] = ir_create_const(function, IR_I1, onward.items[0] == join);
        IrValue both = ir_put_select(&at, condition, choices[0], choices[1]);
        ir_inst(function, last)->args[0] = both;
    }
    ir_append(function, arm, last);
    if (is_diamond)
        append_block(graph, block, other);
    append_block(graph, block, arm);
    return true;
}

static bool grow_block(Graph *graph, IrBlockId block) {
    IrOp op = terminator_of(graph, block)->op;
    if (op == IR_BRANCH)
        return absorb_arm(graph, block, 0) || absorb_arm(graph, block, 1);
    if (op != IR_JUMP)
        return false;
    IrBlockId next = ir_block(graph->function, block)->succs.items[0];
    if (graph->entries[next] != 1)
        return false;
    append_block(graph, block, next);
    return true;
}

static void renumber_block(const Graph *graph, IrBlock *block, IrBlockId id,
                           const uint32_t *number) {
    const IrFunction *function = graph->function;
    FOR_EACH (IrBlockId, successor, block->succs)
        *successor = number[*successor];
    IrValue *link = &block->first;
    for (IrValue value = block->first; value; value = ir_inst(function, value)->next) {
        IrInst *inst = ir_inst(function, value);
        inst->block = inst->op == IR_NOTHING ? IR_NO_BLOCK : id;
        if (inst->op == IR_NOTHING)
            continue;
        *link = value;
        link = &inst->next;
        for (uint32_t i = 0; inst->op == IR_PHI && i < inst->count; i++) {
            IrBlockId *from = &ir_phi_blocks(function, inst)[i];
            *from = number[owner_of(graph, *from)];
        }
    }
}

static void renumber(const Graph *graph, Arena *scratch) {
    IrFunction *function = graph->function;
    uint32_t *number = NEW_UNSET(scratch, uint32_t, function->blocks.count), count = 0;
    IrBlock *old =
        arena_copy(scratch, function->blocks.items, function->blocks.count * sizeof(IrBlock));
    for (uint32_t i = 0; i < graph->dominators.count; i++) {
        IrBlockId block = graph->dominators.order[i];
        if (graph->owner[block] == block) {
            *ir_block(function, count) = old[block];
            number[block] = count++;
        }
    }
    function->blocks.count = count;
    for (IrBlockId block = 0; block < count; block++)
        renumber_block(graph, ir_block(function, block), block, number);
}

void simplify_control(IrFunction *function, Arena *scratch) {
    uint32_t count = function->blocks.count;
    if (count == 1)
        return;
    Graph graph = {function, ir_reverse_postorder(function, scratch),
                   NEW_ARRAY(scratch, uint32_t, count), NEW_UNSET(scratch, IrBlockId, count)};
    for (IrBlockId block = 0; block < count; block++)
        graph.owner[block] = block;
    if (count_entries(&graph, scratch))
        drop_lost_operands(&graph, scratch);
    bool has_changed = graph.dominators.count != count;
    for (uint32_t i = graph.dominators.count; i-- > 0;) {
        has_changed |= graph.dominators.order[i] != i;
        while (grow_block(&graph, graph.dominators.order[i]))
            has_changed = true;
    }
    if (has_changed)
        renumber(&graph, scratch);
}
