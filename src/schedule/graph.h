// The dependence graph of a region: a run of a block's instructions that holds nothing which must
// stay in place. Nodes are numbered in the order that the code has, so every edge leads forwards.
#ifndef GFXC_SCHEDULE_GRAPH_H
#define GFXC_SCHEDULE_GRAPH_H

#include "schedule/order.h"
#include "schedule/timing.h"

// Pressure is counted in two files: SGPRs, and VGPRs with AGPRs.
enum { FILE_SCALAR, FILE_VECTOR, FILE_COUNT };

typedef struct Edge {
    uint32_t from, to;
    uint32_t latency;   // 0 if it only keeps their order
    uint32_t next_edge; // of those that leave `from`, plus one
} Edge;

// A run of units that dies in the region, once all its readers there have issued.
typedef struct Value {
    uint32_t readers_left;
    uint32_t readers;     // those that are left, xored, so that the last of them is known
    uint32_t last_reader; // in the code's order
    uint32_t writer;      // of its first unit, plus one; 0 if that is outside the region
    uint8_t file, size;
} Value;

typedef struct Node {
    MirInst *inst;
    uint32_t first_edge,
        first_value;    // its runs in `edges` and `reads` end where the next node's start
    uint32_t leaving;   // the first edge that leaves it, plus one
    uint32_t waits_for; // predecessors that have not issued
    uint32_t ready_time;
    uint32_t earlier_store; // for a located store, what wrote its address space before, plus one
    Timing timing;
    uint8_t defined[FILE_COUNT];
    bool is_ordered; // it writes memory, or keeps its order with all accesses
    bool is_located; // an access whose footprint may free it from others
    bool has_issued;
} Node;

// What is known of the function's registers: exactly, or where `lives` is set, by an estimate.
typedef struct Measures {
    Liveness liveness; // of an estimate, only the positions
    Life *lives;
    Pressure pressure;
} Measures;

typedef struct UnitState UnitState;

typedef struct Graph {
    MirFunction *function;
    Arena *scratch;
    const TimingTable *table;
    const Measures *measures;
    UnitState *units;
    uint32_t stamp; // numbers each node of each region that has been built
    bool has_masked_barriers, has_groups, has_loads_to_lds, has_matrices, has_values;

    uint32_t count;
    VECTOR(Node) nodes; // and one more, which ends the last one's runs
    VECTOR(Edge) edges; // by the node that they lead to
    VECTOR(Value) values;
    IndexVector reads;        // of values, by node
    VECTOR(bool) scc_is_read; // after each node
    IndexVector readers[RESOURCE_COUNT];
    uint32_t writers[RESOURCE_COUNT]; // plus one
} Graph;

// The instructions of a region, with the pressure before each of them and after the last.
typedef struct Region {
    MirInst **insts;
    uint32_t count;
    uint32_t position; // of the first
    int32_t *pressure[FILE_COUNT];
    bool scc_is_read; // after it
    bool is_in_loop;
} Region;

void graph_add_edge(Graph *graph, uint32_t from, uint32_t to, uint32_t latency);
// resources.c. `names_fixed` says that the node has a physical operand.
void graph_order_resources(Graph *graph, uint32_t index, bool names_fixed, bool scc_is_read);

Graph graph_start(MirFunction *function, const Measures *measures, Arena *scratch);
bool ends_region(const MirFunction *function, const MirInst *inst);
// It has no values, and so frees no registers, if all the region's results fit in `spare_vgprs`.
void graph_build(Graph *graph, const Region *region, int32_t spare_vgprs);
// When the results of an instruction arrive, for the readers in later regions.
void graph_note_arrival(const Graph *graph, const MirInst *inst, uint32_t time);
// The SchedClass that it is in, or 0.
unsigned sched_class_of(const MirInst *inst);

// The registers that it would take in each file if it issued now, less those that it would free.
// A value that is not yet made holds none.
static inline void graph_growth(const Graph *graph, uint32_t index, int32_t growth[FILE_COUNT]) {
    const Node *node = &graph->nodes.items[index];
    growth[FILE_SCALAR] = node->defined[FILE_SCALAR];
    growth[FILE_VECTOR] = node->defined[FILE_VECTOR];
    for (uint32_t i = node->first_value; i < node[1].first_value; i++) {
        const Value *value = &graph->values.items[graph->reads.items[i]];
        if (value->readers_left == 1 &&
            (!value->writer || graph->nodes.items[value->writer - 1].has_issued))
            growth[value->file] -= value->size;
    }
}

// The next predecessor of a node that has not issued, from edge `*edge` on; or the node itself.
static inline uint32_t graph_next_needed(const Graph *graph, uint32_t index, uint32_t *edge) {
    for (; *edge < graph->nodes.items[index + 1].first_edge; ++*edge)
        if (!graph->nodes.items[graph->edges.items[*edge].from].has_issued)
            return graph->edges.items[*edge].from;
    return index;
}

// A place in a depth-first walk over predecessors.
typedef struct Visit {
    uint32_t node, edge;
} Visit;

// lean.c: puts a region in an order that needs fewer registers, if it needs more than the goals.
void order_for_pressure(Graph *graph, const Region *region, const int32_t goals[FILE_COUNT]);

// list.c: orders a region for time, within the limits. `time` runs on from one region to the next.
// The most vector registers that the list scheduler may keep live, in code that needs so many.
int32_t vector_limit(const MirFunction *function, int32_t needed);

typedef struct ListScheduler ListScheduler;
ListScheduler *list_scheduler_start(Graph *graph, uint32_t longest_region,
                                    const int32_t limits[FILE_COUNT]);
void order_for_time(ListScheduler *scheduler, const Region *region);

// groups.c: the nodes that the region's MIR_SCHED_GROUPs ask for, in the order that they give.
IndexVector find_scheduling_groups(const Graph *graph);

#endif
