// Orders functions callees first, with Tarjan's algorithm, and hands each one's needs to its
// callers. One extra node stands between indirect calls and the functions whose address is taken.
#include "base/bits.h"
#include "lower/plan/steps.h"

typedef struct CallNode {
    uint32_t number; // in the order of the visit, from 1
    uint32_t lowest; // number that it can reach among the open nodes
    uint32_t next_edge;
    bool open; // visited, and in no component yet
} CallNode;

typedef struct CallWalk {
    ModulePlan *plan;
    Arena *arena;
    CallNode *nodes;
    uint32_t pointer_node;
    FunctionPlan pointer_plan;
    uint32_t visited;
    IndexVector path, open;
} CallWalk;

static FunctionPlan *plan_at(CallWalk *walk, uint32_t node) {
    return node == walk->pointer_node ? &walk->pointer_plan : walk->plan->symbols[node].function;
}

static uint32_t edge_count(const FunctionPlan *function) {
    return function->callees.count + function->calls_indirectly;
}

static uint32_t edge_at(const CallWalk *walk, const FunctionPlan *function, uint32_t edge) {
    return edge < function->callees.count ? function->callees.items[edge] : walk->pointer_node;
}

static void enter(CallWalk *walk, uint32_t node) {
    walk->visited++;
    walk->nodes[node] = (CallNode){walk->visited, walk->visited, 0, true};
    PUSH(walk->arena, walk->path, node);
    PUSH(walk->arena, walk->open, node);
}

static void close_component(CallWalk *walk, uint32_t root) {
    uint32_t start = walk->open.count - 1;
    while (walk->open.items[start] != root)
        start--;
    uint32_t inputs = 0, hidden_reads = 0;
    bool unknown = false, recursive = walk->open.count - start > 1;
    for (uint32_t i = start; i < walk->open.count; i++) {
        const FunctionPlan *member = plan_at(walk, walk->open.items[i]);
        inputs |= member->callee_inputs;
        hidden_reads |= member->hidden_reads;
        unknown |= member->calls_unknown;
        FOR_EACH (const uint32_t, callee, member->callees) {
            inputs |= plan_at(walk, *callee)->callee_inputs;
            hidden_reads |= plan_at(walk, *callee)->hidden_reads;
            unknown |= plan_at(walk, *callee)->calls_unknown;
            recursive |= *callee == root;
        }
    }
    for (uint32_t i = start; i < walk->open.count; i++) {
        uint32_t node = walk->open.items[i];
        FunctionPlan *member = plan_at(walk, node);
        member->callee_inputs = inputs;
        member->hidden_reads = hidden_reads;
        member->calls_unknown = unknown;
        member->is_recursive = recursive;
        member->component = root;
        walk->nodes[node].open = false;
        if (node != walk->pointer_node && walk->plan->symbols[node].emitted)
            PUSH(walk->arena, walk->plan->order, node);
    }
    walk->open.count = start;
}

static void walk_from(CallWalk *walk, uint32_t start) {
    enter(walk, start);
    while (walk->path.count) {
        uint32_t index = LAST(walk->path);
        CallNode *node = &walk->nodes[index];
        const FunctionPlan *function = plan_at(walk, index);
        if (node->next_edge < edge_count(function)) {
            uint32_t callee = edge_at(walk, function, node->next_edge);
            if (!walk->nodes[callee].number) {
                enter(walk, callee); // and the edge is looked at again afterwards
                continue;
            }
            if (walk->nodes[callee].open)
                node->lowest = MIN(node->lowest, walk->nodes[callee].lowest);
            node->next_edge++;
            continue;
        }
        walk->path.count--;
        if (node->lowest == node->number)
            close_component(walk, index);
    }
}

void plan_order_calls(ModulePlan *plan) {
    const IrModule *module = plan->module;
    uint32_t count = module->symbols.count;
    CallWalk walk = {.plan = plan,
                     .arena = module->arena,
                     .nodes = NEW_ARRAY(module->arena, CallNode, count + 1),
                     .pointer_node = count,
                     .pointer_plan.callees = plan->address_taken};
    for (uint32_t i = 0; i < count; i++)
        if (module->symbols.items[i].kind == SYMBOL_FUNCTION && plan->symbols[i].emitted &&
            !walk.nodes[i].number)
            walk_from(&walk, i);
}
