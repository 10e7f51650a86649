// Gives each loop one entry. Where a strongly connected set of blocks has several, every edge to
// any of them goes to a new dispatch block, with a number that says which was meant. The rest of
// the set is then searched for inner loops. The time is the function's size times the loops' depth.
//
// A tangle such as a state machine would so become loops within loops, with a lane mask waiting at
// many of its states. There, each block that no other of the set dominates counts as an entry.
//
// Only phis need mending: a block that dominates one entry from outside dominates them all, and no
// block inside dominates any.
#include "ir/dominators.h"
#include "ir/edit.h"
#include "lower/passes.h"

enum { TANGLED = 16 }; // blocks that no other of the set dominates

typedef struct Node {
    uint32_t region; // blocks are searched together while they share this; 0 for none
    uint32_t next_successor;
    uint32_t edge; // its edge to the entry at hand, as an operand of the dispatch's phis
    bool visited;
} Node;

// Entries share the dispatch block's phis, since each edge needs only one entry's.
typedef struct SharedPhis {
    IrBlockId dispatch; // where they are
    IndexVector phis;
    IrBlockId user; // the entry that has taken the first `taken`
    uint32_t taken;
} SharedPhis;

typedef struct Search {
    IrFunction *function;
    Arena *scratch;
    const IrDominators *dominators;
    Node *nodes;
    uint32_t node_count, region_count;
    IndexVector stack, postorder, entries;
    IndexVector sources;         // of the edges to the dispatch block
    VECTOR(IndexVector) regions; // that are still to be searched
    SharedPhis *shared;          // for each type
} Search;

static bool is_in(const Search *search, IrBlockId block, uint32_t region) {
    return block < search->node_count && search->nodes[block].region == region;
}

// A block that branches to two entries needs two edges, so one gets a block of its own.
static void redirect_edge(Search *search, IrBlockId from, IrBlockId entry, IrBlockId dispatch) {
    IrFunction *function = search->function;
    IndexVector successors = ir_block(function, from)->succs;
    IrCursor source = {function, from, ir_inst(function, ir_block(function, from)->last)->location};
    if (successors.items[0] == dispatch || LAST(successors) == dispatch) {
        source.block = ir_create_block(function);
        ir_put_jump(&source, dispatch);
    }
    successors.items[successors.items[0] != entry] = source.block == from ? dispatch : source.block;
    PUSH(search->scratch, search->sources, source.block);
}

static IrValue put_dispatch_phi(Search *search, IrCursor *at, IrType type) {
    IrValue undef = ir_create_undef(at->function, type);
    IrValue phi = ir_put_phi(at, type, search->sources.count);
    for (uint32_t i = 0; i < search->sources.count; i++)
        ir_set_incoming(at->function, phi, i, undef, search->sources.items[i]);
    return phi;
}

static IrValue take_shared_phi(Search *search, IrCursor *at, IrType type, IrBlockId entry) {
    SharedPhis *shared = &search->shared[type];
    if (shared->dispatch != at->block)
        shared->phis.count = 0;
    if (shared->user != entry)
        shared->taken = 0;
    shared->dispatch = at->block;
    shared->user = entry;
    if (shared->taken == shared->phis.count) {
        IrValue phi = put_dispatch_phi(search, at, type);
        PUSH(search->scratch, shared->phis, phi);
    }
    return shared->phis.items[shared->taken++];
}

static void move_phis(Search *search, IrCursor *at, IrBlockId entry) {
    IrFunction *function = search->function;
    IR_FOR_EACH_INST (value, function, entry) {
        if (ir_inst(function, value)->op != IR_PHI)
            break;
        IrValue shared = take_shared_phi(search, at, ir_type_of(function, value), entry);
        const IrInst *phi = ir_inst(function, value);
        IrValue *incoming = ir_operands(function, ir_inst(function, shared));
        for (uint32_t i = 0; i < phi->count; i++)
            incoming[search->nodes[ir_phi_blocks(function, phi)[i]].edge] =
                ir_operands(function, phi)[i];
        ir_replace(function, value, shared);
    }
}

static void add_dispatch(Search *search) {
    IrFunction *function = search->function;
    IndexVector entries = search->entries;
    IrCursor at = {function, ir_create_block(function),
                   ir_inst(function, ir_block(function, entries.items[0])->first)->location};
    search->sources.count = 0;
    FOR_EACH (IrBlockId, entry, entries)
        FOR_EACH (IrBlockId, from, ir_block(function, *entry)->preds)
            redirect_edge(search, *from, *entry, at.block);
    IrValue selector = put_dispatch_phi(search, &at, IR_I32);
    IrValue *cases = NEW_UNSET(search->scratch, IrValue, entries.count);
    for (uint32_t number = 0, edge = 0; number < entries.count; number++) {
        cases[number] = ir_create_const(function, IR_I32, number);
        FOR_EACH (IrBlockId, from, ir_block(function, entries.items[number])->preds) {
            ir_operands(function, ir_inst(function, selector))[edge] = cases[number];
            search->nodes[*from].edge = edge++;
        }
        move_phis(search, &at, entries.items[number]);
    }
    cases[0] = selector; // the first entry is the default
    ir_put(&at, IR_SWITCH, IR_VOID, cases, entries.count);
    entries.items = arena_copy(function->arena, entries.items, entries.count * sizeof(IrBlockId));
    entries.capacity = entries.count;
    ir_block(function, at.block)->succs = entries;
}

static bool is_entry(const Search *search, IrBlockId block) {
    FOR_EACH (IrBlockId, from, ir_block(search->function, block)->preds)
        if (ir_is_reachable(search->dominators, *from) &&
            !is_in(search, *from, search->nodes[block].region))
            return true;
    return false;
}

static bool is_dominated_from_outside(const Search *search, IrBlockId block) {
    return !is_in(search, search->dominators->parent[block], search->nodes[block].region);
}

// What is left without the entries becomes a region, in the same storage.
static void handle_loop(Search *search, IndexVector blocks) {
    uint32_t undominated = 0;
    FOR_EACH (IrBlockId, block, blocks)
        undominated += is_dominated_from_outside(search, *block);
    IndexVector inner = {blocks.items};
    search->entries.count = 0;
    FOR_EACH (IrBlockId, block, blocks) {
        if (undominated >= TANGLED ? is_dominated_from_outside(search, *block)
                                   : is_entry(search, *block))
            PUSH(search->scratch, search->entries, *block);
        else
            inner.items[inner.count++] = *block;
    }
    FOR_EACH (IrBlockId, entry, search->entries)
        search->nodes[*entry].region = 0;
    if (search->entries.count > 1)
        add_dispatch(search);
    if (inner.count > 1)
        PUSH(search->scratch, search->regions, inner);
}

static void visit(Search *search, IrBlockId block, uint32_t region) {
    if (!is_in(search, block, region) || search->nodes[block].visited)
        return;
    search->nodes[block].visited = true;
    search->nodes[block].next_successor = 0;
    PUSH(search->scratch, search->stack, block);
}

static void find_postorder(Search *search, IndexVector blocks, uint32_t region) {
    search->postorder.count = 0;
    FOR_EACH (IrBlockId, root, blocks) {
        visit(search, *root, region);
        while (search->stack.count) {
            IrBlockId block = LAST(search->stack);
            IndexVector successors = ir_block(search->function, block)->succs;
            Node *node = &search->nodes[block];
            if (node->next_successor < successors.count) {
                visit(search, successors.items[node->next_successor++], region);
            } else {
                search->stack.count--;
                PUSH(search->scratch, search->postorder, block);
            }
        }
    }
}

// The blocks of the region that reach the root. They move to a region of their own.
static IndexVector collect_component(Search *search, IrBlockId root, IrBlockId *storage) {
    uint32_t region = search->nodes[root].region;
    IndexVector component = {storage, 1};
    Node fresh = {.region = ++search->region_count};
    storage[0] = root;
    search->nodes[root] = fresh;
    for (uint32_t i = 0; i < component.count; i++) {
        FOR_EACH (IrBlockId, from, ir_block(search->function, storage[i])->preds) {
            if (is_in(search, *from, region)) {
                search->nodes[*from] = fresh;
                storage[component.count++] = *from;
            }
        }
    }
    return component;
}

// Kosaraju's algorithm.
static void search_region(Search *search, IndexVector blocks) {
    uint32_t region = search->nodes[blocks.items[0]].region;
    find_postorder(search, blocks, region);
    for (uint32_t i = search->postorder.count; i-- > 0;) {
        if (!is_in(search, search->postorder.items[i], region))
            continue;
        IndexVector component = collect_component(search, search->postorder.items[i], blocks.items);
        blocks.items += component.count;
        if (component.count > 1)
            handle_loop(search, component);
    }
}

static bool may_have_loop(const IrFunction *function) {
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs)
            if (*successor < block)
                return true;
    return false;
}

static bool is_reducible(const IrFunction *function, const IrDominators *dominators) {
    for (uint32_t i = 0; i < dominators->count; i++)
        FOR_EACH (IrBlockId, successor, ir_block(function, dominators->order[i])->succs)
            if (dominators->position[*successor] < i &&
                !ir_dominates(dominators, *successor, dominators->order[i]))
                return false;
    return true;
}

void lower_irreducible(IrFunction *function, Arena *scratch) {
    if (!may_have_loop(function))
        return;
    ir_compute_predecessors(function);
    IrDominators dominators = ir_dominators(function, scratch);
    if (is_reducible(function, &dominators))
        return;
    Search search = {function, scratch, &dominators, .region_count = 1};
    search.node_count = function->blocks.count;
    search.nodes = NEW_ARRAY(scratch, Node, search.node_count);
    search.shared = NEW_ARRAY(scratch, SharedPhis, function->module->types.infos.count);
    for (uint32_t i = 0; i < dominators.count; i++)
        search.nodes[dominators.order[i]].region = 1;
    search_region(&search, (IndexVector){dominators.order, dominators.count});
    while (search.regions.count)
        search_region(&search, search.regions.items[--search.regions.count]);
    lower_switches(function, scratch);
}
