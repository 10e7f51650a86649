#include "schedule/graph.h"

struct UnitState {
    // Stamps of nodes. Those from before the region in hand mean nothing.
    uint32_t writer, last_reader;
    uint32_t value;    // if it has a reader in the region: the Value that it is in, plus one, or 0
    uint32_t arrival;  // when the result of an earlier region is there
    uint32_t replaces; // the unit of a loop's phi that it goes round to, plus one
};

static bool is_variable(const MirFunction *function, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL && mir_is_variable(function, operand.value);
}

static void note_back_edges(const Graph *graph, const MirBlock *header, uint32_t index) {
    for (uint32_t pred = 0; header->phis.count && pred < header->lane_preds.count; pred++) {
        if (header->lane_preds.items[pred] < index)
            continue;
        FOR_EACH (MirInst *, phi, header->phis) {
            MirOperand to = mir_defs(*phi)[0], from = mir_srcs(*phi)[pred];
            for (unsigned i = 0; from.kind == MIR_VIRTUAL && from.bank == to.bank && i < to.size;
                 i++)
                graph->units[from.value + i].replaces = to.value + i + 1;
        }
    }
}

Graph graph_start(MirFunction *function, const Measures *measures, Arena *scratch) {
    Graph graph = {function,
                   scratch,
                   timing_table(function->target),
                   measures,
                   NEW_ARRAY(scratch, UnitState, function->units.count),
                   .stamp = 1};
    for (uint32_t block = 0; block < function->blocks.count; block++)
        note_back_edges(&graph, &function->blocks.items[block], block);
    return graph;
}

static bool is_vcc_or_m0(MirOperand operand) {
    return operand.value == REG_VCC || operand.value == REG_M0;
}

// Side effects that arithmetic may pass.
static bool only_orders_memory(const MirInst *inst) {
    return mir_is(inst, ISA_LOADS | ISA_STORES | ISA_WAIT) || mir_is_vmem(inst) ||
           inst->opcode == S_BARRIER || inst->opcode == S_BARRIER_SIGNAL ||
           inst->opcode == S_BARRIER_WAIT;
}

// A physical register is taken from its write to its read, so neither may move.
bool ends_region(const MirFunction *function, const MirInst *inst) {
    if (inst->flags & MIR_BLOCK_END)
        return true;
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand def = mir_defs(inst)[i];
        if (def.kind == MIR_PHYSICAL ? !is_vcc_or_m0(def) && def.value != REG_NULL
                                     : is_variable(function, def))
            return true;
    }
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (mir_srcs(inst)[i].kind == MIR_PHYSICAL &&
            (inst->opcode == MIR_COPY || mir_srcs(inst)[i].value == REG_SCC))
            return true;
    if (inst->opcode == MIR_SCHED_BARRIER)
        return !inst->fields.immediate;
    return stops_all_motion(inst) || (mir_is(inst, ISA_SIDE_EFFECTS) && !only_orders_memory(inst));
}

unsigned sched_class_of(const MirInst *inst) {
    if (mir_is(inst, ISA_MATRIX))
        return SCHED_MATRIX;
    if (mir_is_valu(inst))
        return mir_is(inst, ISA_TRANSCENDENTAL) ? SCHED_TRANSCENDENTAL : SCHED_VECTOR;
    if (mir_is_salu(inst))
        return SCHED_SCALAR;
    if (mir_format(inst) == FORMAT_DS)
        return mir_is(inst, ISA_STORES) ? SCHED_LDS_WRITE : SCHED_LDS_READ;
    if (mir_is_vmem(inst) && mir_is(inst, ISA_LOADS | ISA_STORES))
        return mir_is(inst, ISA_STORES) ? SCHED_MEMORY_WRITE : SCHED_MEMORY_READ;
    return 0;
}

void graph_note_arrival(const Graph *graph, const MirInst *inst, uint32_t time) {
    MirOperand def = mir_defs(inst)[0];
    for (unsigned i = 0; def.kind == MIR_VIRTUAL && i < def.size; i++)
        graph->units[def.value + i].arrival = time;
}

// A node's edges are all added before the next node's, so a repeated one is the last to leave.
void graph_add_edge(Graph *graph, uint32_t from, uint32_t to, uint32_t latency) {
    Node *earlier = &graph->nodes.items[from];
    if (earlier->leaving && graph->edges.items[earlier->leaving - 1].to == to) {
        Edge *edge = &graph->edges.items[earlier->leaving - 1];
        edge->latency = MAX(edge->latency, latency);
    } else if (from != to) {
        PUSH(graph->scratch, graph->edges, (Edge){from, to, latency, earlier->leaving});
        earlier->leaving = graph->edges.count;
        graph->nodes.items[to].waits_for++;
    }
}

// A matrix instruction takes its accumulator straight from the pipe, and a load into half of a
// register need not wait for that of the other half.
static uint32_t latency_to(const Graph *graph, const Node *writer, const Node *reader,
                           uint32_t source) {
    if (writer->timing.pipe == PIPE_MATRIX && reader->timing.pipe == PIPE_MATRIX && source >= 2)
        return writer->timing.busy;
    if (writer->timing.pipe == PIPE_ALU)
        return MAX(writer->timing.latency, writer->timing.issue ? reader->timing.setup : 0);
    bool is_other_half = reader->timing.pipe != PIPE_ALU && source + 1 == reader->inst->src_count &&
                         isa_fills_half_in_turn(graph->function->target, reader->inst->opcode);
    return is_other_half ? 0 : writer->timing.latency;
}

static bool dies_in(const Graph *graph, const Region *region, uint32_t unit) {
    uint32_t last = region->position + region->count - 1;
    if (graph->measures->lives)
        return graph->measures->lives[unit].end <= last || mir_is_variable(graph->function, unit);
    return !is_live_at(graph->measures->liveness.ranges[unit], last);
}

// Values are single units, but for a tuple that its first reader in the region takes whole. A later
// reader of a part keeps all of that live, which overstates the pressure a little.
static uint32_t start_value(Graph *graph, const Region *region, MirOperand source, unsigned part) {
    uint32_t unit = source.value + part;
    unsigned size = 0;
    while (part + size < source.size && graph->units[unit + size].last_reader < graph->stamp &&
           dies_in(graph, region, unit + size))
        size++;
    uint32_t writer = MAX(graph->units[unit].writer + 1, graph->stamp) - graph->stamp;
    if (size)
        PUSH(graph->scratch, graph->values,
             (Value){.writer = writer, .file = source.bank != BANK_SGPR, .size = (uint8_t)size});
    for (unsigned i = 0; i < MAX(size, 1); i++) {
        graph->units[unit + i].value = size ? graph->values.count : 0;
        graph->units[unit + i].last_reader = graph->stamp;
    }
    return graph->units[unit].value;
}

static void read_value(Graph *graph, uint32_t number, uint32_t index) {
    Value *value = &graph->values.items[number];
    if (value->readers_left && value->last_reader == index)
        return;
    value->readers_left++;
    value->readers ^= index;
    value->last_reader = index;
    PUSH(graph->scratch, graph->reads, number);
}

static void read_source(Graph *graph, const Region *region, uint32_t index, uint32_t at) {
    Node *node = &graph->nodes.items[index];
    MirOperand source = mir_srcs(node->inst)[at];
    uint32_t last_writer = 0, last_value = 0;
    for (unsigned part = 0; part < source.size; part++) {
        UnitState *unit = &graph->units[source.value + part];
        if (unit->writer < graph->stamp) {
            node->ready_time = MAX(node->ready_time, unit->arrival);
        } else if (unit->writer != last_writer) {
            uint32_t from = (last_writer = unit->writer) - graph->stamp;
            graph_add_edge(graph, from, index,
                           latency_to(graph, &graph->nodes.items[from], node, at));
        }
        if (graph->has_values) {
            uint32_t value = unit->last_reader < graph->stamp
                                 ? start_value(graph, region, source, part)
                                 : unit->value;
            if (value && value != last_value)
                read_value(graph, (last_value = value) - 1, index);
        }
        unit->last_reader = graph->stamp + index;
    }
}

// A value for the loop's next turn follows the last read of the one that it replaces. The two can
// then share a register.
static void write_result(Graph *graph, uint32_t index, MirOperand def) {
    for (UnitState *unit = graph->units + def.value, *end = unit + def.size; unit != end; unit++) {
        unit->writer = graph->stamp + index;
        if (!unit->replaces)
            continue;
        const UnitState *old = &graph->units[unit->replaces - 1];
        if (old->last_reader >= graph->stamp)
            graph_add_edge(graph, old->last_reader - graph->stamp, index, 0);
    }
}

// Returns the vector registers that the region defines.
static int32_t start_nodes(Graph *graph, const Region *region, bool *scc_is_read) {
    graph->has_masked_barriers = graph->has_groups = graph->has_loads_to_lds = graph->has_matrices =
        false;
    bool is_read = region->scc_is_read;
    int32_t defined = 0;
    for (uint32_t index = region->count; index-- > 0;) {
        MirInst *inst = region->insts[index];
        Node *node = &graph->nodes.items[index];
        *node = (Node){inst, .timing = timing_of(graph->function, graph->table, inst)};
        for (const MirOperand *def = mir_defs(inst); def != mir_srcs(inst); def++)
            node->defined[def->bank != BANK_SGPR] += def->kind == MIR_VIRTUAL ? def->size : 0;
        defined += node->defined[FILE_VECTOR];
        scc_is_read[index] = is_read;
        is_read = scc_is_live_before(inst, is_read);
        if (node->timing.pipe == PIPE_MATRIX)
            graph->has_matrices = true;
        else if (node->timing.pipe == PIPE_MEMORY)
            graph->has_loads_to_lds |= mir_loads_to_lds(inst);
        else if (inst->opcode == MIR_SCHED_GROUP)
            graph->has_groups = true;
        else if (inst->opcode == MIR_SCHED_BARRIER && inst->fields.immediate != SCHED_ANY_ALU)
            graph->has_masked_barriers = true;
    }
    return defined;
}

static void add_node(Graph *graph, const Region *region, uint32_t index, bool scc_is_read) {
    Node *node = &graph->nodes.items[index];
    const MirInst *inst = node->inst;
    node->first_edge = graph->edges.count;
    node->first_value = graph->reads.count;
    bool names_fixed = false;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        names_fixed |= mir_srcs(inst)[i].kind == MIR_PHYSICAL;
        if (mir_srcs(inst)[i].kind == MIR_VIRTUAL)
            read_source(graph, region, index, i);
    }
    for (unsigned i = 0; i < inst->def_count; i++) {
        names_fixed |= mir_defs(inst)[i].kind == MIR_PHYSICAL;
        if (mir_defs(inst)[i].kind == MIR_VIRTUAL)
            write_result(graph, index, mir_defs(inst)[i]);
    }
    graph_order_resources(graph, index, names_fixed, scc_is_read);
}

void graph_build(Graph *graph, const Region *region, int32_t spare_vgprs) {
    graph->stamp += graph->count;
    graph->count = region->count;
    graph->nodes.count = graph->edges.count = graph->values.count = graph->reads.count =
        graph->scc_is_read.count = 0;
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        graph->readers[resource].count = graph->writers[resource] = 0;
    RESERVE(graph->scratch, graph->nodes, region->count + 1);
    RESERVE(graph->scratch, graph->scc_is_read, region->count);
    graph->has_values = start_nodes(graph, region, graph->scc_is_read.items) > spare_vgprs;
    for (uint32_t index = 0; index < region->count; index++)
        add_node(graph, region, index, graph->scc_is_read.items[index]);
    graph->nodes.items[region->count] =
        (Node){.first_edge = graph->edges.count, .first_value = graph->reads.count};
}
