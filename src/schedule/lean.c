// Orders a region to need few registers.
//
// Nodes are met in a given sequence. One that would add to the pressure is passed over until
// another needs it, and one that frees as many registers as it takes goes as soon as it can. Two
// sequences are tried. The code's own finishes one result before it starts the next. That by depth
// in the graph takes independent chains in step, which suits a tile of sums that share factors.
#include "schedule/graph.h"

enum { VECTOR_WEIGHT = 4 }; // a scalar register's is 1

typedef struct Orderer {
    Graph *graph;
    IndexVector candidates; // nodes that may have stopped adding to the pressure
    VECTOR(Visit) path;
    MirInst **placed;
    uint32_t placed_count;
    int32_t *pressure[FILE_COUNT]; // as a Region's
} Orderer;

// A MIR_SCHED_GROUP waits for the end, so that its members still stand before it.
static bool adds_pressure(const Graph *graph, uint32_t index) {
    if (graph->nodes.items[index].inst->opcode == MIR_SCHED_GROUP)
        return true;
    int32_t growth[FILE_COUNT];
    graph_growth(graph, index, growth);
    return growth[FILE_SCALAR] + VECTOR_WEIGHT * growth[FILE_VECTOR] > 0;
}

static void place(Orderer *orderer, uint32_t index) {
    Graph *graph = orderer->graph;
    Node *node = &graph->nodes.items[index];
    int32_t growth[FILE_COUNT];
    graph_growth(graph, index, growth);
    uint32_t at = orderer->placed_count++;
    for (unsigned file = 0; file < FILE_COUNT; file++)
        orderer->pressure[file][at + 1] = orderer->pressure[file][at] + growth[file];
    orderer->placed[at] = node->inst;
    node->has_issued = true;
    for (uint32_t i = node->first_value; i < node[1].first_value; i++) {
        Value *value = &graph->values.items[graph->reads.items[i]];
        value->readers ^= index;
        if (--value->readers_left == 1)
            PUSH(graph->scratch, orderer->candidates, value->readers);
    }
    for (uint32_t i = node->leaving; i; i = graph->edges.items[i - 1].next_edge)
        if (!--graph->nodes.items[graph->edges.items[i - 1].to].waits_for)
            PUSH(graph->scratch, orderer->candidates, graph->edges.items[i - 1].to);
}

static void place_candidates(Orderer *orderer) {
    while (orderer->candidates.count) {
        uint32_t index = orderer->candidates.items[--orderer->candidates.count];
        const Node *node = &orderer->graph->nodes.items[index];
        if (!node->has_issued && !node->waits_for && !adds_pressure(orderer->graph, index))
            place(orderer, index);
    }
}

static void place_with_predecessors(Orderer *orderer, uint32_t index) {
    const Graph *graph = orderer->graph;
    PUSH(graph->scratch, orderer->path, (Visit){index, graph->nodes.items[index].first_edge});
    while (orderer->path.count) {
        uint32_t top = LAST(orderer->path).node;
        uint32_t needed = graph_next_needed(graph, top, &LAST(orderer->path).edge);
        if (needed != top) {
            PUSH(graph->scratch, orderer->path,
                 (Visit){needed, graph->nodes.items[needed].first_edge});
            continue;
        }
        orderer->path.count--;
        if (!graph->nodes.items[top].has_issued)
            place(orderer, top);
        place_candidates(orderer);
    }
}

// A counting sort. A store or a barrier comes after all that it came after, or it would call for
// every load before it while their readers still wait.
static uint32_t *sequence_by_depth(const Graph *graph) {
    uint32_t *depths = NEW_ARRAY(graph->scratch, uint32_t, graph->count);
    uint32_t *starts = NEW_ARRAY(graph->scratch, uint32_t, graph->count + 1), deepest = 0;
    for (uint32_t index = 0; index < graph->count; index++) {
        const Node *node = &graph->nodes.items[index];
        uint32_t depth = node->is_ordered ? deepest : 0;
        for (uint32_t i = node->first_edge; i < node[1].first_edge; i++)
            depth = MAX(depth, depths[graph->edges.items[i].from] + 1);
        depths[index] = depth;
        deepest = MAX(deepest, depth);
        starts[depth + 1]++;
    }
    for (uint32_t depth = 1; depth <= deepest; depth++)
        starts[depth] += starts[depth - 1];
    uint32_t *sequence = NEW_UNSET(graph->scratch, uint32_t, graph->count);
    for (uint32_t index = 0; index < graph->count; index++)
        sequence[starts[depths[index]]++] = index;
    return sequence;
}

// The products of a tile are not passed over, or each chain of them would wait to be needed whole.
// Going by depth, that is any float arithmetic or dot product which joins two results.
static bool is_product(const Node *node, bool by_depth) {
    const IsaInfo *info = &isa_table[node->inst->opcode];
    bool joins_results = node[1].first_edge - node->first_edge > 1;
    return node->timing.pipe == PIPE_MATRIX ||
           (by_depth && joins_results && ((info->traits & TRAIT_MODE) || (info->flags & ISA_DOT)));
}

static void place_all(Orderer *orderer, bool by_depth) {
    const Graph *graph = orderer->graph;
    const uint32_t *sequence = by_depth ? sequence_by_depth(graph) : NULL;
    orderer->placed_count = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        uint32_t index = by_depth ? sequence[i] : i;
        const Node *node = &graph->nodes.items[index];
        if (!node->has_issued && (is_product(node, by_depth) || !adds_pressure(graph, index)))
            place_with_predecessors(orderer, index);
    }
    for (uint32_t index = 0; index < graph->count; index++)
        if (!graph->nodes.items[index].has_issued)
            place_with_predecessors(orderer, index);
}

static int32_t excess(int32_t *const pressure[FILE_COUNT], uint32_t count,
                      const int32_t goals[FILE_COUNT]) {
    return MAX(highest(pressure[FILE_SCALAR], count + 1) - goals[FILE_SCALAR], 0) +
           VECTOR_WEIGHT * MAX(highest(pressure[FILE_VECTOR], count + 1) - goals[FILE_VECTOR], 0);
}

void order_for_pressure(Graph *graph, const Region *region, const int32_t goals[FILE_COUNT]) {
    int32_t best = excess(region->pressure, region->count, goals);
    if (!best)
        return;
    Orderer orderer = {graph, .placed = NEW_UNSET(graph->scratch, MirInst *, region->count)};
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        orderer.pressure[file] = NEW_UNSET(graph->scratch, int32_t, region->count + 1);
        orderer.pressure[file][0] = region->pressure[file][0];
    }
    Region given = *region;
    given.insts = arena_copy(graph->scratch, region->insts, region->count * sizeof(MirInst *));
    for (unsigned by_depth = 0; by_depth < 2 && best; by_depth++) {
        graph_build(graph, &given, -1);
        place_all(&orderer, by_depth);
        int32_t found = excess(orderer.pressure, region->count, goals);
        if (found >= best)
            continue;
        best = found;
        memcpy(region->insts, orderer.placed, region->count * sizeof(MirInst *));
        for (unsigned file = 0; file < FILE_COUNT; file++)
            memcpy(region->pressure[file], orderer.pressure[file], region->count * sizeof(int32_t));
    }
}
