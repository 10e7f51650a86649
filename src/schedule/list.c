// Top-down list scheduling by earliest deadline, under a limit on registers.
//
// A node's deadline is the time at which it would issue if nothing stalled, brought forward by the
// latencies of all that follows from it. So loads go as early as their readers need, and no
// earlier.
//
// The oldest node that has not issued is the frontier. The profile holds the pressure that the
// code would have if the rest went in its given order, and a node may pass the frontier only if
// that stays within the limit. So the scheduler makes no spill that the given order avoids, unless
// loads would otherwise wait for each other many times over.
#include "schedule/graph.h"
#include "schedule/profile.h"

enum { REACH = 1024 }; // the most nodes that one may pass
#define NO_NODE UINT32_MAX

// A binary heap of nodes. Each entry has a time above the node's number, and the least is on top.
typedef struct Heap {
    uint64_t *entries;
    uint32_t count;
} Heap;

struct ListScheduler {
    Graph *graph;
    int32_t limits[FILE_COUNT];
    uint32_t time, pipe_free[PIPE_COUNT];

    const Region *region;
    uint32_t *ideal_times, *deadlines;
    Heap waiting;               // for their operands to arrive, by when they do
    Heap available[PIPE_COUNT]; // by deadline
    unsigned filled_pipes;      // a bit for each of those heaps that may hold any
    Profile profile;            // of vector registers
    int32_t scalar_room;        // less what the nodes that are past the frontier define
    uint32_t frontier, issued;
    uint32_t ideal_time;  // of the region
    uint32_t last_matrix; // its ideal time
    uint32_t progress;    // the ideal time of the matrix instruction that is next, or 0
    VECTOR(Visit) path;
};

static void heap_push(Heap *heap, uint32_t time, uint32_t index) {
    uint64_t entry = (uint64_t)time << 32 | index;
    uint32_t at = heap->count++;
    for (; at && heap->entries[(at - 1) / 2] > entry; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
}

static void heap_pop(Heap *heap) {
    uint64_t entry = heap->entries[--heap->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->entries[child + 1] < heap->entries[child];
        if (entry <= heap->entries[child])
            break;
        heap->entries[at] = heap->entries[child];
        at = child;
    }
    heap->entries[at] = entry;
}

// Nodes that have issued are dropped as they come to the top.
static uint32_t heap_top(const ListScheduler *scheduler, Heap *heap) {
    while (heap->count && scheduler->graph->nodes.items[(uint32_t)heap->entries[0]].has_issued)
        heap_pop(heap);
    return heap->count ? (uint32_t)heap->entries[0] : NO_NODE;
}

ListScheduler *list_scheduler_start(Graph *graph, uint32_t longest_region,
                                    const int32_t limits[FILE_COUNT]) {
    Arena *scratch = graph->scratch;
    ListScheduler *scheduler = NEW(scratch, ListScheduler);
    *scheduler = (ListScheduler){graph,
                                 {limits[FILE_SCALAR], limits[FILE_VECTOR]},
                                 .ideal_times = NEW_UNSET(scratch, uint32_t, longest_region),
                                 .deadlines = NEW_UNSET(scratch, uint32_t, longest_region),
                                 .waiting = {NEW_UNSET(scratch, uint64_t, longest_region)},
                                 .profile = profile_create(scratch, longest_region + 1)};
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        scheduler->available[pipe].entries = NEW_UNSET(scratch, uint64_t, longest_region);
    return scheduler;
}

// When each node would issue in the given order, if nothing stalled. These times start far from 0,
// so that a deadline can lie before the region. Returns its end.
static uint32_t find_ideal_times(ListScheduler *scheduler) {
    const Graph *graph = scheduler->graph;
    uint32_t time = UINT32_MAX / 2, pipe_free[PIPE_COUNT] = {0};
    scheduler->progress = 0;
    for (uint32_t index = 0; index < graph->count; index++) {
        Timing timing = graph->nodes.items[index].timing;
        if (timing.pipe == PIPE_MATRIX || !graph->has_matrices)
            time = MAX(time, pipe_free[timing.pipe]);
        scheduler->ideal_times[index] = time;
        if (timing.pipe == PIPE_MATRIX && !scheduler->progress)
            scheduler->progress = time;
        if (timing.pipe == PIPE_MATRIX)
            scheduler->last_matrix = time;
        pipe_free[timing.pipe] = time + timing.busy;
        time += timing.issue;
    }
    return time;
}

// Where there are matrix instructions, they set the pace, and the rest is due as they need it. A
// result that is read after the region is wanted at its end.
static void find_deadlines(ListScheduler *scheduler) {
    const Graph *graph = scheduler->graph;
    uint32_t end = find_ideal_times(scheduler);
    scheduler->ideal_time = end - scheduler->ideal_times[0];
    bool paced = graph->has_matrices;
    for (uint32_t index = 0; index < graph->count; index++)
        scheduler->deadlines[index] =
            paced && graph->nodes.items[index].timing.pipe != PIPE_MATRIX
                ? MAX(scheduler->last_matrix, scheduler->ideal_times[index])
                : scheduler->ideal_times[index];
    for (uint32_t index = graph->count; index-- > 0;) {
        const Node *node = &graph->nodes.items[index];
        uint32_t *deadline = &scheduler->deadlines[index];
        if (mir_is(node->inst, ISA_LOADS) || mir_loads_to_lds(node->inst))
            *deadline = MIN(*deadline, MAX(end - node->timing.latency, scheduler->progress));
        if (graph->function->chance)
            *deadline = scheduler->ideal_times[0] - mir_chance(graph->function, graph->count);
        for (uint32_t i = node->first_edge; i < node[1].first_edge; i++) {
            const Edge *edge = &graph->edges.items[i];
            uint32_t *earlier = &scheduler->deadlines[edge->from];
            *earlier = MIN(*earlier, *deadline - MIN(*deadline, edge->latency));
        }
        // What is done before a wait is done while it would have lasted.
        if (node->timing.blocks && paced)
            *deadline += graph->table->wait_slack;
    }
}

static void release(ListScheduler *scheduler, uint32_t index) {
    const Node *node = &scheduler->graph->nodes.items[index];
    if (index == scheduler->frontier) // which is always a candidate
        return;
    if (node->ready_time > scheduler->time) {
        heap_push(&scheduler->waiting, node->ready_time, index);
        return;
    }
    heap_push(&scheduler->available[node->timing.pipe], scheduler->deadlines[index], index);
    scheduler->filled_pipes |= 1U << node->timing.pipe;
}

static uint32_t start_time(const ListScheduler *scheduler, uint32_t index) {
    const Node *node = &scheduler->graph->nodes.items[index];
    return MAX(MAX(scheduler->time, node->ready_time), scheduler->pipe_free[node->timing.pipe]);
}

// Its results are now live from the frontier on, and the values that it is the last to read are
// not.
static void update_pressure(ListScheduler *scheduler, uint32_t index) {
    const Graph *graph = scheduler->graph;
    const Node *node = &graph->nodes.items[index];
    uint32_t frontier = scheduler->frontier;
    int32_t growth = node->defined[FILE_VECTOR];
    for (uint32_t i = node->first_value; i < node[1].first_value; i++) {
        Value *value = &graph->values.items[graph->reads.items[i]];
        if (--value->readers_left || value->file != FILE_VECTOR)
            continue;
        if (value->last_reader == index)
            growth -= value->size;
        else if (value->last_reader <= frontier + REACH)
            profile_add(&scheduler->profile, frontier, value->last_reader, -value->size);
    }
    if (growth && index != frontier && index <= frontier + REACH)
        profile_add(&scheduler->profile, frontier, index, growth);
}

static void issue(ListScheduler *scheduler, uint32_t index) {
    const Graph *graph = scheduler->graph;
    Node *nodes = graph->nodes.items, *node = &nodes[index];
    uint32_t start = start_time(scheduler, index);
    scheduler->time = start + node->timing.issue;
    scheduler->pipe_free[node->timing.pipe] = start + node->timing.busy;
    scheduler->region->insts[scheduler->issued++] = node->inst;
    node->has_issued = true;
    if (node->timing.pipe == PIPE_MATRIX && scheduler->progress)
        scheduler->progress =
            MAX(scheduler->progress, scheduler->ideal_times[index] + node->timing.busy);
    scheduler->scalar_room -= node->defined[FILE_SCALAR];
    if (graph->has_values)
        update_pressure(scheduler, index);
    if (node->timing.pipe != PIPE_ALU && node->inst->def_count)
        graph_note_arrival(graph, node->inst, start + node->timing.latency);
    for (; nodes[scheduler->frontier].has_issued; scheduler->frontier++)
        scheduler->scalar_room += nodes[scheduler->frontier].defined[FILE_SCALAR];
    for (uint32_t i = node->leaving; i; i = graph->edges.items[i - 1].next_edge) {
        const Edge *edge = &graph->edges.items[i - 1];
        nodes[edge->to].ready_time = MAX(nodes[edge->to].ready_time, start + edge->latency);
        if (!--nodes[edge->to].waits_for)
            release(scheduler, edge->to);
    }
}

// A node that is not wanted soon would only take registers from those that are.
static bool may_pass_frontier(const ListScheduler *scheduler, uint32_t index, uint32_t horizon) {
    if (index > scheduler->frontier + REACH || scheduler->deadlines[index] > horizon)
        return false;
    int32_t growth[FILE_COUNT];
    graph_growth(scheduler->graph, index, growth);
    if (growth[FILE_SCALAR] > MAX(scheduler->scalar_room, 0))
        return false;
    return growth[FILE_VECTOR] <= 0 || !scheduler->graph->has_values ||
           !profile_exceeds(&scheduler->profile, scheduler->frontier, index,
                            scheduler->limits[FILE_VECTOR] - growth[FILE_VECTOR]);
}

// The matrix pipe is the scarcest, so it is never left idle.
static bool is_more_urgent(const ListScheduler *scheduler, uint32_t index, uint32_t rival) {
    if (rival == NO_NODE)
        return true;
    return scheduler->graph->nodes.items[rival].timing.pipe != PIPE_MATRIX &&
           (scheduler->graph->nodes.items[index].timing.pipe == PIPE_MATRIX ||
            scheduler->deadlines[index] < scheduler->deadlines[rival]);
}

// The best node that can start now. If there is none, lets time pass until there may be.
static uint32_t choose(ListScheduler *scheduler) {
    const Node *nodes = scheduler->graph->nodes.items;
    uint32_t next = heap_top(scheduler, &scheduler->waiting);
    for (; next != NO_NODE && nodes[next].ready_time <= scheduler->time;
         next = heap_top(scheduler, &scheduler->waiting)) {
        heap_pop(&scheduler->waiting);
        release(scheduler, next);
    }
    uint32_t frontier = scheduler->frontier, later = start_time(scheduler, frontier);
    uint32_t stall = later - scheduler->time, best = stall ? NO_NODE : frontier;
    uint32_t horizon = MAX(scheduler->ideal_times[frontier], scheduler->progress) +
                       scheduler->graph->table->lookahead + stall;
    for (unsigned pipes = scheduler->filled_pipes; pipes; pipes &= pipes - 1) {
        Pipe pipe = trailing_zeros(pipes);
        uint32_t index = heap_top(scheduler, &scheduler->available[pipe]);
        scheduler->filled_pipes ^= (unsigned)(index == NO_NODE) << pipe;
        if (index == NO_NODE || index == frontier)
            continue;
        if (scheduler->pipe_free[pipe] > scheduler->time)
            later = MIN(later, scheduler->pipe_free[pipe]);
        else if (is_more_urgent(scheduler, index, best) &&
                 may_pass_frontier(scheduler, index, horizon))
            best = index;
    }
    if (best == NO_NODE)
        scheduler->time = next == NO_NODE ? later : MIN(later, nodes[next].ready_time);
    return best;
}

static void issue_with_predecessors(ListScheduler *scheduler, uint32_t index) {
    const Graph *graph = scheduler->graph;
    PUSH(graph->scratch, scheduler->path, (Visit){index, graph->nodes.items[index].first_edge});
    while (scheduler->path.count) {
        uint32_t top = LAST(scheduler->path).node;
        uint32_t needed = graph_next_needed(graph, top, &LAST(scheduler->path).edge);
        if (needed != top) {
            PUSH(graph->scratch, scheduler->path,
                 (Visit){needed, graph->nodes.items[needed].first_edge});
            continue;
        }
        scheduler->path.count--;
        if (!graph->nodes.items[top].has_issued)
            issue(scheduler, top);
    }
}

// The order that a user asked for holds, whatever it costs in registers. Arithmetic that no group
// takes goes in as the frontier reaches it.
static void follow_groups(ListScheduler *scheduler) {
    IndexVector members = find_scheduling_groups(scheduler->graph);
    if (!members.count)
        return;
    bool *is_member = NEW_ARRAY(scheduler->graph->scratch, bool, scheduler->graph->count);
    FOR_EACH (const uint32_t, index, members)
        is_member[*index] = true;
    FOR_EACH (const uint32_t, index, members) {
        while (scheduler->frontier < *index && !is_member[scheduler->frontier])
            issue(scheduler, scheduler->frontier);
        issue_with_predecessors(scheduler, *index);
    }
}

// Where a wave issues no faster than its ALUs answer, plain arithmetic never stalls.
static bool may_stall(const Graph *graph, const Region *region) {
    if (graph->table->vector_latency > graph->table->issue || graph->function->chance)
        return true;
    for (uint32_t i = 0; i < region->count; i++) {
        const MirInst *inst = region->insts[i];
        Timing timing = timing_of(graph->function, graph->table, inst);
        if (inst->opcode == MIR_SCHED_GROUP ||
            MAX(timing.latency, timing.setup) > graph->table->issue)
            return true;
    }
    return false;
}

// Returns the time that the region takes. `extra` is the VGPRs that it may take past the limit, or
// past what it needs already.
static uint32_t order_region(ListScheduler *scheduler, const Region *region, int32_t extra) {
    Graph *graph = scheduler->graph;
    int32_t limit = scheduler->limits[FILE_VECTOR], *pressure = region->pressure[FILE_VECTOR];
    uint32_t start = scheduler->time;
    graph_build(graph, region, limit - highest(pressure, region->count + 1));
    scheduler->region = region;
    scheduler->frontier = scheduler->issued = scheduler->waiting.count = 0;
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        scheduler->available[pipe].count = 0;
    scheduler->scalar_room =
        scheduler->limits[FILE_SCALAR] - highest(region->pressure[FILE_SCALAR], region->count + 1);
    if (extra) {
        pressure = NEW_UNSET(graph->scratch, int32_t, region->count + 1);
        for (uint32_t i = 0; i <= region->count; i++)
            pressure[i] = MIN(region->pressure[FILE_VECTOR][i], limit) - extra;
    }
    if (graph->has_values)
        profile_set(&scheduler->profile, pressure, region->count + 1);
    find_deadlines(scheduler);
    for (uint32_t index = 0; index < region->count; index++)
        if (!graph->nodes.items[index].waits_for)
            release(scheduler, index);
    if (graph->has_groups)
        follow_groups(scheduler);
    while (scheduler->issued < region->count) {
        uint32_t index = choose(scheduler);
        if (index != NO_NODE)
            issue(scheduler, index);
    }
    return scheduler->time - start;
}

static MirInst **saved_order(const ListScheduler *scheduler, const Region *region) {
    return arena_copy(scheduler->graph->scratch, region->insts, region->count * sizeof(MirInst *));
}

// With no registers to spare, loads wait for each other. A few more spills cost far less than that.
static void order_crowded_region(ListScheduler *scheduler, const Region *region) {
    enum { ROUND_TRIPS = 8, EXTRA_VGPRS = 24 };
    size_t size = region->count * sizeof(MirInst *);
    MirInst **given = saved_order(scheduler, region);
    uint32_t time = order_region(scheduler, region, 0);
    if (time < ROUND_TRIPS * (uint32_t)scheduler->graph->table->memory_latency)
        return;
    MirInst **within_limit = saved_order(scheduler, region);
    memcpy(region->insts, given, size);
    if (order_region(scheduler, region, EXTRA_VGPRS) > time / 2)
        memcpy(region->insts, within_limit, size);
}

// The waves of a SIMD hide each other's stalls. Where they are too few for that, because loads wait
// for registers, fewer waves with more registers may be faster.
static void order_loop_region(ListScheduler *scheduler, const Region *region) {
    enum { MORE_VGPRS = 24 };
    const MirFunction *function = scheduler->graph->function;
    int32_t *limit = &scheduler->limits[FILE_VECTOR], tight = *limit;
    MirInst **given = saved_order(scheduler, region);
    uint32_t time = order_region(scheduler, region, 0) / mir_waves_with(function, (unsigned)tight);
    if (time <= scheduler->ideal_time || !scheduler->graph->has_values)
        return;
    size_t size = region->count * sizeof(MirInst *);
    MirInst **with_more_waves = saved_order(scheduler, region);
    memcpy(region->insts, given, size);
    *limit = MAX(
        tight, vector_limit(function, MIN(tight + MORE_VGPRS, (int32_t)mir_vgpr_limit(function))));
    uint32_t other =
        order_region(scheduler, region, 0) / mir_waves_with(function, (unsigned)*limit);
    if (3 * MAX(other, scheduler->ideal_time) > 2 * time) {
        *limit = tight;
        memcpy(region->insts, with_more_waves, size);
    }
}

void order_for_time(ListScheduler *scheduler, const Region *region) {
    enum { NEAR_THE_LIMIT = 16 };
    const Graph *graph = scheduler->graph;
    if (!may_stall(graph, region))
        return;
    int32_t peak = highest(region->pressure[FILE_VECTOR], region->count + 1);
    if (peak + NEAR_THE_LIMIT >
        MAX(scheduler->limits[FILE_VECTOR], (int32_t)mir_vgpr_limit(graph->function)))
        order_crowded_region(scheduler, region);
    else if (region->is_in_loop && graph->function->is_entry)
        order_loop_region(scheduler, region);
    else
        order_region(scheduler, region, 0);
}
