// The dependence graph's edges that stand for no value: through memory, fixed registers and
// scheduling barriers.
#include "schedule/graph.h"

// The most stores that a load is compared with, and the most loads that stay free of a store.
enum { STORES_PASSED = 32, LOADS_PASSED = 32 };

// A wait lasts until the accesses of LDS before it are done. A load to LDS reads m0 some wait
// states after it is written.
static uint32_t order_latency(const Graph *graph, uint32_t from, uint32_t to) {
    Timing earlier = graph->nodes.items[from].timing, later = graph->nodes.items[to].timing;
    if (earlier.pipe == PIPE_LDS && later.blocks)
        return earlier.latency;
    if (earlier.pipe == later.pipe)
        return earlier.busy;
    bool sets_up = earlier.pipe == PIPE_ALU && later.pipe == PIPE_MEMORY && !earlier.blocks;
    return sets_up ? 2U * graph->table->issue : 0;
}

static void keep_order(Graph *graph, uint32_t from, uint32_t to) {
    graph_add_edge(graph, from, to, order_latency(graph, from, to));
}

// Readers of a resource pass each other, and nothing passes a writer.
static void use_resources(Graph *graph, uint32_t index, unsigned reads, unsigned writes) {
    for (unsigned used = reads | writes; used; used &= used - 1) {
        unsigned resource = trailing_zeros(used);
        IndexVector *readers = &graph->readers[resource];
        if (graph->writers[resource])
            keep_order(graph, graph->writers[resource] - 1, index);
        if (!(writes >> resource & 1)) {
            PUSH(graph->scratch, *readers, index);
            continue;
        }
        FOR_EACH (const uint32_t, reader, *readers)
            keep_order(graph, *reader, index);
        readers->count = 0;
        graph->writers[resource] = index + 1;
    }
}

static const Footprint *footprint_at(const Graph *graph, uint32_t index) {
    return &mir_access(graph->function, graph->nodes.items[index].inst)->footprint;
}

// A plain access of one address space, whose bytes are known.
static bool is_located(const Graph *graph, uint32_t index, unsigned spaces) {
    return spaces && !(spaces & (spaces - 1)) && footprint_at(graph, index)->base;
}

// Stores keep their order, so a load needs to follow only the last that may reach it.
static void use_located_load(Graph *graph, uint32_t index, unsigned resource) {
    uint32_t store = graph->writers[resource];
    for (unsigned passed = 0; store && passed < STORES_PASSED; passed++) {
        const Node *node = &graph->nodes.items[store - 1];
        if (!node->is_located ||
            footprints_may_overlap(footprint_at(graph, store - 1), footprint_at(graph, index)))
            break;
        store = node->earlier_store;
    }
    if (store)
        keep_order(graph, store - 1, index);
    PUSH(graph->scratch, graph->readers[resource], index);
}

// The loads that it cannot reach stay readers, for the next store to follow.
static void use_located_store(Graph *graph, uint32_t index, unsigned resource) {
    Node *node = &graph->nodes.items[index];
    node->earlier_store = graph->writers[resource];
    if (node->earlier_store)
        keep_order(graph, node->earlier_store - 1, index);
    graph->writers[resource] = index + 1;
    IndexVector *readers = &graph->readers[resource];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < readers->count; i++) {
        uint32_t load = readers->items[i];
        if (readers->count - i > LOADS_PASSED || !graph->nodes.items[load].is_located ||
            footprints_may_overlap(footprint_at(graph, load), footprint_at(graph, index)))
            keep_order(graph, load, index);
        else
            readers->items[kept++] = load;
    }
    readers->count = kept;
}

static void use_access(Graph *graph, uint32_t index, unsigned spaces, unsigned groups) {
    Node *node = &graph->nodes.items[index];
    bool stores = mir_is(node->inst, ISA_STORES);
    node->is_located = is_located(graph, index, spaces);
    if (!node->is_located) {
        use_resources(graph, index, groups | (stores ? 0 : spaces), stores ? spaces : 0);
        return;
    }
    use_resources(graph, index, groups, 0);
    (stores ? use_located_store : use_located_load)(graph, index, trailing_zeros(spaces));
}

static bool orders_memory(const MirInst *inst) {
    if (inst->opcode == MIR_SCHED_BARRIER)
        return !(inst->fields.immediate & SCHED_ANY_ACCESS);
    if (inst->opcode == MIR_SCHED_GROUP)
        return false;
    return (inst->flags & MIR_VOLATILE) ||
           mir_is(inst, ISA_SIDE_EFFECTS | ISA_READS_M0 | ISA_ASYNC) ||
           (!inst->def_count && !mir_is(inst, ISA_STORES | ISA_WRITES_SCC));
}

// It keeps its place among all vector accesses, since users count them in their waits. Accesses of
// LDS pass it if they touch nothing that its group writes.
static void use_memory_to_lds(Graph *graph, uint32_t index, const MirInst *inst) {
    unsigned own = mir_access(graph->function, inst)->lds_groups;
    unsigned group = own ? trailing_zeros(own) : MIR_LDS_GROUP_COUNT;
    use_resources(graph, index, 0,
                  1U << USES_GLOBAL | 1U << USES_PRIVATE | 1U << USES_VECTOR_COUNT |
                      1U << (USES_FIRST_GROUP + group));
}

static void use_memory(Graph *graph, uint32_t index) {
    Node *node = &graph->nodes.items[index];
    const MirInst *inst = node->inst;
    unsigned spaces = memory_resources(inst), groups = 0;
    if (graph->has_loads_to_lds && (spaces >> USES_LDS & 1))
        groups = (~mir_access(graph->function, inst)->lds_groups &
                  (unsigned)low_mask(MIR_LDS_GROUP_COUNT + 1))
                 << USES_FIRST_GROUP;
    node->is_ordered = true;
    if (mir_loads_to_lds(inst) && !(inst->flags & MIR_VOLATILE))
        use_memory_to_lds(graph, index, inst);
    else if ((inst->flags & MIR_ORDERS_ONLY_LDS) && mir_format(inst) == FORMAT_DS &&
             !graph->has_loads_to_lds)
        use_resources(graph, index, 0, 1U << USES_LDS | 1U << USES_LDS_COUNT);
    else if (orders_memory(inst))
        use_resources(graph, index, 0, ALL_ORDERED);
    else if (mir_is(inst, ISA_STORES))
        use_access(graph, index, spaces, groups);
    else
        node->is_ordered = false;
    if (node->is_ordered || (!spaces && mir_format(inst) == FORMAT_SMEM))
        return;
    if (spaces && !(inst->flags & MIR_UNCLOBBERED)) {
        use_access(graph, index, spaces, groups);
        return;
    }
    // No earlier store reaches it, though a later one may. It still keeps its place among waits,
    // whose counts take it in.
    use_resources(
        graph, index,
        groups | 1U << (mir_format(inst) == FORMAT_DS ? USES_LDS_COUNT : USES_VECTOR_COUNT), 0);
    for (; spaces; spaces &= spaces - 1)
        PUSH(graph->scratch, graph->readers[trailing_zeros(spaces)], index);
}

// A write of scc that nothing reads has only to stay out from between another write and its
// readers. So it counts as a reader, and those count as writers.
static void use_fixed_registers(Graph *graph, uint32_t index, bool scc_is_read) {
    const MirInst *inst = graph->nodes.items[index].inst;
    unsigned reads = (unsigned)(mir_is(inst, ISA_READS_VCC) || mir_reads_m0(inst)) << USES_FIXED,
             writes = 0;
    if (mir_is(inst, ISA_READS_SCC) || (mir_is(inst, ISA_WRITES_SCC) && scc_is_read))
        writes |= 1U << USES_SCC;
    else if (mir_is(inst, ISA_WRITES_SCC) || inst->opcode == MIR_SYMBOL_ADDRESS)
        reads |= 1U << USES_SCC;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if (inst->operands[i].kind == MIR_PHYSICAL && inst->operands[i].value != REG_NULL)
            *(i < inst->def_count ? &writes : &reads) |= 1U << USES_FIXED;
    use_resources(graph, index, reads, writes);
}

// Each class of instruction is a resource, which a barrier writes unless it lets the class pass.
static void use_class(Graph *graph, uint32_t index) {
    const MirInst *inst = graph->nodes.items[index].inst;
    unsigned stopped =
        inst->opcode == MIR_SCHED_BARRIER ? SCHED_ANY & ~(unsigned)inst->fields.immediate : 0;
    use_resources(graph, index, sched_class_of(inst) << USES_FIRST_CLASS,
                  stopped << USES_FIRST_CLASS);
}

void graph_order_resources(Graph *graph, uint32_t index, bool names_fixed, bool scc_is_read) {
    const MirInst *inst = graph->nodes.items[index].inst;
    if (names_fixed || inst->opcode == MIR_SYMBOL_ADDRESS ||
        mir_is(inst, ISA_READS_SCC | ISA_WRITES_SCC | ISA_READS_VCC) || mir_reads_m0(inst))
        use_fixed_registers(graph, index, scc_is_read);
    if (!inst->def_count || (inst->flags & MIR_VOLATILE) ||
        mir_is(inst, ISA_LOADS | ISA_STORES | ISA_SIDE_EFFECTS | ISA_READS_M0) ||
        mir_format(inst) == FORMAT_DS)
        use_memory(graph, index);
    if (graph->has_masked_barriers)
        use_class(graph, index);
}
