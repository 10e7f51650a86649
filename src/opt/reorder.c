// Generated code tends to load everything, and then compute. Where that takes too many registers, a
// block is put in an order that takes fewer: a value is computed when a result needs it, or as soon
// as that frees as many registers as it takes. Then loads move up again, as far as there is room.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { MOST_LOADS_PASSED = 64, MOST_USERS_TRIED = 256, DEEPEST_LOOK = 3, LEAST_ROOM = 12 };

// Of a value. Lanes that are taken from a vector, and its casts, live in the vector's registers.
typedef struct Node {
    IrValue home;  // whose registers it is in
    uint32_t uses; // in the function; for a home, of all that it holds
    uint32_t uses_left;
    uint32_t first_user; // in the block in hand, plus one
    uint32_t height;     // of the longest chain of the block's instructions that leads to it
    uint32_t depth;      // and of the longest that leads on from it
    uint16_t words;
    bool is_waiting; // it is in the block in hand, and has no place yet
} Node;

typedef struct Use {
    IrValue user;
    uint32_t next;
} Use;

typedef struct Orderer {
    IrFunction *function;
    Arena *scratch;
    Node *nodes;
    VECTOR(Use) uses;
    IndexVector old, placed, wanted, loads;
    uint32_t followed; // of `placed`: those whose users have been tried
} Orderer;

// A vector that is being filled takes only the registers of the lanes that it has so far.
static void count_values(const Orderer *orderer, const Flow *flow, const ValueFacts *facts) {
    const IrFunction *function = orderer->function;
    Node *nodes = orderer->nodes;
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            nodes[value].home = is_view(function, inst) ? nodes[inst->args[0]].home : value;
            nodes[value].words =
                (uint16_t)estimated_vgprs(function, value, facts[value].is_divergent);
            if (inst->op != IR_INSERT_ELEMENT || !nodes[value].words)
                continue;
            const IrTypeInfo *type = ir_type(function, inst->type);
            uint64_t lane = MIN(ir_const_bits(ir_inst(function, inst->args[2])), type->count - 1);
            nodes[value].words =
                (uint16_t)MAX(divide_up((lane + 1) * type->bits, 32), nodes[inst->args[0]].words);
        }
    }
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            for (uint32_t i = 0; i < inst->count && nodes[value].home == value; i++)
                nodes[nodes[ir_operands(function, inst)[i]].home].uses++;
        }
    }
}

// The most registers that an order takes, beyond those of values that only pass through the block.
static int peak_of(const Orderer *orderer, IndexVector order, IrBlockId block) {
    const IrFunction *function = orderer->function;
    Node *nodes = orderer->nodes;
    int now = 0, peak = 0;
    FOR_EACH (IrValue, value, order) {
        const IrInst *inst = ir_inst(function, *value);
        if (nodes[*value].home != *value)
            continue;
        for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI; i++) {
            IrValue home = nodes[ir_operands(function, inst)[i]].home;
            if (ir_inst(function, home)->block == block && !--nodes[home].uses_left)
                now -= nodes[home].words;
        }
        nodes[*value].uses_left = nodes[*value].uses;
        now += nodes[*value].words;
        peak = MAX(peak, now);
    }
    return peak;
}

static bool is_free(const IrInst *inst) {
    return !ir_op_has(inst->op, OP_PINNED | OP_TERMINATOR | OP_READS | OP_WRITES);
}

static bool is_load(const Orderer *orderer, IrValue value) {
    const IrInst *inst = ir_inst(orderer->function, value);
    return inst->op == IR_LOAD && ir_is_plain_access(inst);
}

static void place(Orderer *orderer, IrValue value) {
    const IrInst *inst = ir_inst(orderer->function, value);
    Node *nodes = orderer->nodes;
    nodes[value].is_waiting = false;
    for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI && nodes[value].home == value; i++)
        nodes[nodes[ir_operands(orderer->function, inst)[i]].home].uses_left--;
    PUSH(orderer->scratch, orderer->placed, value);
}

// Places it, after all that it waits for, the longest chain first.
static void demand(Orderer *orderer, IrValue root, void (*then)(Orderer *)) {
    uint32_t bottom = orderer->wanted.count;
    if (!orderer->nodes[root].is_waiting)
        return;
    PUSH(orderer->scratch, orderer->wanted, root);
    while (orderer->wanted.count > bottom) {
        IrValue value = LAST(orderer->wanted), next = 0;
        const IrInst *inst = ir_inst(orderer->function, value);
        for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI; i++) {
            IrValue operand = ir_operands(orderer->function, inst)[i];
            if (orderer->nodes[operand].is_waiting &&
                orderer->nodes[operand].height > orderer->nodes[next].height)
                next = operand;
        }
        if (next) {
            PUSH(orderer->scratch, orderer->wanted, next);
            continue;
        }
        orderer->wanted.count--;
        if (orderer->nodes[value].is_waiting)
            place(orderer, value);
        if (then)
            then(orderer);
    }
}

// Adds up the registers that placing it now would free. False if it waits for more than a few
// instructions that it alone needs.
static bool count_freed(const Orderer *orderer, IrValue value, unsigned depth, unsigned *freed) {
    const IrInst *inst = ir_inst(orderer->function, value);
    if (!is_free(inst) || depth == DEEPEST_LOOK)
        return false;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrValue operand = ir_operands(orderer->function, inst)[i];
        const Node *node = &orderer->nodes[operand], *home = &orderer->nodes[node->home];
        if (!home->is_waiting)
            *freed += home->uses_left == 1 ? home->words : 0;
        else if (home->uses != 1 || !count_freed(orderer, node->home, depth + 1, freed))
            return false;
    }
    return true;
}

// Tries the user, and then the one user of that, which may free what the first takes.
static void try_user(Orderer *orderer, IrValue user) {
    for (unsigned depth = 0; depth < DEEPEST_LOOK && orderer->nodes[user].is_waiting; depth++) {
        const Node *node = &orderer->nodes[user];
        unsigned freed = 0;
        if (!count_freed(orderer, user, 0, &freed))
            return;
        if (node->home != user || freed >= MAX(node->words, 1U)) {
            demand(orderer, user, NULL);
            return;
        }
        if (node->uses != 1 || !node->first_user)
            return;
        user = orderer->uses.items[node->first_user - 1].user;
    }
}

static void follow_users(Orderer *orderer) {
    for (; orderer->followed < orderer->placed.count; orderer->followed++) {
        uint32_t use = orderer->nodes[orderer->placed.items[orderer->followed]].first_user;
        for (unsigned tried = 0; use && tried < MOST_USERS_TRIED; tried++) {
            try_user(orderer, orderer->uses.items[use - 1].user);
            use = orderer->uses.items[use - 1].next;
        }
    }
}

static void link_users(Orderer *orderer) {
    const IrFunction *function = orderer->function;
    orderer->uses.count = 0;
    FOR_EACH (IrValue, value, orderer->old) {
        const IrInst *inst = ir_inst(function, *value);
        Node *node = &orderer->nodes[*value];
        *node = (Node){node->home, node->uses, node->uses, 0, 1, 0, node->words, true};
        for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI; i++) {
            Node *operand = &orderer->nodes[ir_operands(function, inst)[i]];
            if (!operand->is_waiting)
                continue;
            node->height = MAX(node->height, operand->height + 1);
            PUSH(orderer->scratch, orderer->uses, (Use){*value, operand->first_user});
            operand->first_user = orderer->uses.count;
        }
    }
}

// The loads that it must not overtake go first.
static void place_effect(Orderer *orderer, IrValue value) {
    const IrFunction *function = orderer->function;
    const IrInst *inst = ir_inst(function, value);
    for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI; i++)
        demand(orderer, ir_operands(function, inst)[i], follow_users);
    IrPlace written = ir_place_of(function, inst);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < orderer->loads.count; i++) {
        IrValue load = orderer->loads.items[i];
        if (!orderer->nodes[load].is_waiting)
            continue;
        IrPlace read = ir_place_of(function, ir_inst(function, load));
        if (kept == MOST_LOADS_PASSED || ir_may_alias(function, &read, &written))
            demand(orderer, load, follow_users);
        else
            orderer->loads.items[kept++] = load;
    }
    orderer->loads.count = kept;
    place(orderer, value);
}

// Takes all the chains before the first effect a step at a time, furthest from their ends first.
// Sums of products then use up each factor soon after it is loaded.
static void place_abreast(Orderer *orderer, uint32_t first) {
    const IrValue *old = orderer->old.items;
    uint32_t end = first, deepest = 0;
    while (is_free(ir_inst(orderer->function, old[end])) || is_load(orderer, old[end]))
        end++;
    uint32_t *last_at_depth = NEW_ARRAY(orderer->scratch, uint32_t, orderer->old.count + 1);
    uint32_t *next_at_depth = NEW_UNSET(orderer->scratch, uint32_t, end);
    for (uint32_t i = end; i-- > first;) {
        Node *node = &orderer->nodes[old[i]];
        for (uint32_t use = node->first_user; use; use = orderer->uses.items[use - 1].next) {
            IrValue user = orderer->uses.items[use - 1].user;
            bool is_step = ir_inst(orderer->function, user)->op != IR_INSERT_ELEMENT;
            node->depth = MAX(node->depth, orderer->nodes[user].depth + is_step);
        }
        if (!node->words || node->home != old[i] || is_load(orderer, old[i]))
            continue; // it comes when a chain needs it
        next_at_depth[i] = last_at_depth[node->depth];
        last_at_depth[node->depth] = i + 1;
        deepest = MAX(deepest, node->depth);
    }
    for (uint32_t depth = deepest + 1; depth-- > 0;)
        for (uint32_t at = last_at_depth[depth]; at; at = next_at_depth[at - 1])
            demand(orderer, old[at - 1], follow_users);
}

static int find_order(Orderer *orderer, IrBlockId block) {
    const IrFunction *function = orderer->function;
    orderer->placed.count = orderer->loads.count = orderer->followed = 0;
    link_users(orderer);
    uint32_t first = 0;
    while (ir_inst(function, orderer->old.items[first])->op == IR_PHI)
        place(orderer, orderer->old.items[first++]);
    place_abreast(orderer, first);
    for (uint32_t i = first; i + 1 < orderer->old.count; i++) {
        IrValue value = orderer->old.items[i];
        const IrInst *inst = ir_inst(function, value);
        if (is_load(orderer, value))
            PUSH(orderer->scratch, orderer->loads, value);
        else if (!is_free(inst))
            place_effect(orderer, value);
    }
    FOR_EACH (IrValue, value, orderer->old)
        if (!orderer->nodes[*value].first_user)
            demand(orderer, *value, follow_users);
    return peak_of(orderer, orderer->placed, block);
}

// Keeps up to `room` registers' worth of loads ahead of their places, but behind the last effect.
static void load_early(Orderer *orderer, unsigned room) {
    IndexVector late = orderer->placed;
    orderer->placed = orderer->old;
    orderer->old = late;
    orderer->placed.count = 0;
    FOR_EACH (IrValue, value, late)
        orderer->nodes[*value].is_waiting = true;
    for (uint32_t at = 0, next = 0, ahead = 0; at < late.count; at++) {
        for (; next < late.count; next++) {
            IrValue value = late.items[next];
            bool loads = is_load(orderer, value);
            if (next > at && (loads ? ahead + orderer->nodes[value].words > room
                                    : !is_free(ir_inst(orderer->function, value))))
                break;
            ahead += loads ? orderer->nodes[value].words : 0;
            if (loads || next == at)
                demand(orderer, value, NULL);
        }
        ahead -= is_load(orderer, late.items[at]) ? orderer->nodes[late.items[at]].words : 0;
        demand(orderer, late.items[at], NULL);
    }
}

// Such as a change of mode, of priority or of the active lanes, which arithmetic must not cross.
static bool steers_the_wave(const IrInst *inst) {
    return inst->op == IR_SCHED_BARRIER || inst->op == IR_ASM ||
           (inst->op > IR_BEFORE_MACHINE_OPS && ir_op_has(inst->op, OP_WRITES));
}

// Whether any block's values would take so many registers if all were live at once.
static bool may_take(const IrFunction *function, uint64_t vgprs) {
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        uint64_t words = 0;
        IR_FOR_EACH_INST (value, function, block)
            words += divide_up(ir_type(function, ir_type_of(function, value))->size, 4);
        if (words >= vgprs)
            return true;
    }
    return false;
}

void reorder_blocks(IrFunction *function, const Flow *flow, const ValueFacts *facts, unsigned vgprs,
                    Arena *scratch) {
    if (!may_take(function, vgprs + LEAST_ROOM))
        return;
    Orderer orderer = {function, scratch, NEW_ARRAY(scratch, Node, function->insts.count)};
    count_values(&orderer, flow, facts);
    for (IrBlockId block = 0; block < flow->count; block++) {
        bool is_scheduled = false; // by its author
        orderer.old.count = 0;
        IR_FOR_EACH_INST (value, function, block) {
            PUSH(scratch, orderer.old, value);
            is_scheduled |= steers_the_wave(ir_inst(function, value));
        }
        int before = peak_of(&orderer, orderer.old, block);
        if (is_scheduled || before <= (int)vgprs + LEAST_ROOM)
            continue;
        int after = find_order(&orderer, block);
        // In a loop, loads that wait for registers cost more than a few registers do.
        if (after + LEAST_ROOM >= before ||
            (flow->blocks[block].loop_depth && 4 * after > 3 * before))
            continue;
        load_early(&orderer, (unsigned)MAX((int)vgprs - after, LEAST_ROOM));
        ir_take_insts(function, block);
        FOR_EACH (IrValue, value, orderer.placed)
            ir_append(function, block, *value);
    }
}
