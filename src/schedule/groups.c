// llvm.amdgcn.sched.group.barrier. Each call makes a group of some instructions of given classes,
// and the groups issue in the order of the calls. A group takes the first instructions that stand
// before its call and that no earlier group has. llvm.amdgcn.iglp.opt takes their place.
#include "schedule/graph.h"

// The first node of a class that no group has, from `*cursor` on; or the count of nodes.
static uint32_t next_in_class(const Graph *graph, unsigned sched_class, uint32_t *cursor) {
    while (*cursor < graph->count &&
           sched_class_of(graph->nodes.items[*cursor].inst) != sched_class)
        ++*cursor;
    return *cursor;
}

static void fill_group(const Graph *graph, uint32_t call, uint32_t cursors[SCHED_CLASS_COUNT],
                       IndexVector *members) {
    IsaFields fields = graph->nodes.items[call].inst->fields;
    for (uint32_t taken = 0; taken < fields.control; taken++) {
        uint32_t first = call, *owner = NULL;
        for (unsigned classes = (unsigned)fields.immediate; classes; classes &= classes - 1) {
            uint32_t *cursor = &cursors[trailing_zeros(classes)];
            if (next_in_class(graph, classes & -classes, cursor) < first) {
                first = *cursor;
                owner = cursor;
            }
        }
        if (!owner)
            return;
        PUSH(graph->scratch, *members, first);
        ++*owner;
    }
}

// The accesses are spread evenly, and keep a few ahead so that their latency is hidden.
static IndexVector interleave(const Graph *graph) {
    enum { LEAD = 4 };
    IndexVector accesses = {0}, products = {0}, members = {0};
    for (uint32_t index = 0; index < graph->count; index++) {
        Pipe pipe = graph->nodes.items[index].timing.pipe;
        if (pipe == PIPE_LDS)
            PUSH(graph->scratch, accesses, index);
        else if (pipe == PIPE_MATRIX)
            PUSH(graph->scratch, products, index);
    }
    for (uint32_t product = 0, access = 0; product < products.count; product++) {
        uint64_t due = LEAD + (uint64_t)product * accesses.count / products.count;
        while (access < MIN(due, accesses.count))
            PUSH(graph->scratch, members, accesses.items[access++]);
        PUSH(graph->scratch, members, products.items[product]);
    }
    return members;
}

IndexVector find_scheduling_groups(const Graph *graph) {
    IndexVector members = {0};
    uint32_t cursors[SCHED_CLASS_COUNT] = {0};
    for (uint32_t index = 0; index < graph->count; index++) {
        const MirInst *inst = graph->nodes.items[index].inst;
        if (inst->opcode != MIR_SCHED_GROUP)
            continue;
        if (inst->fields.control == SCHED_INTERLEAVED)
            return interleave(graph);
        fill_group(graph, index, cursors, &members);
    }
    return members;
}
