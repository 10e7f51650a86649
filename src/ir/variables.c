// Phis go at the iterated dominance frontier of a variable's writes, found by Sreedhar and Gao's
// walk of the dominator tree. It visits only blocks where the variable is live, so the time for a
// variable follows the size of its live range.
#include "ir/variables.h"

#include "base/heap.h"

typedef struct PlacedPhi {
    uint32_t variable;
    IrValue phi;
} PlacedPhi;

typedef struct BlockState {
    VECTOR(PlacedPhi) phis;
    uint32_t filled;       // operands of those phis
    IrBlockId last_filled; // the predecessor that gave the last, plus one
    // Each is the variable for which it holds, plus one.
    uint32_t writes, live, has_phi, visited, has_live_child;
    IrBlockId live_child, live_sibling; // in the dominator tree; 0 ends the list
} BlockState;

// A definition that holds for as long as the walk is under its block.
typedef struct Shadow {
    uint32_t variable;
    IrValue hidden;
    IrBlockId block;
} Shadow;

typedef struct Construction {
    IrVariables *all;
    BlockState *blocks;
    IndexVector work;
    IndexVector roots; // a heap of the blocks that define the variable, by inverted tree index
    VECTOR(Shadow) shadows;
} Construction;

IrVariables ir_variables_start(IrFunction *function, Arena *scratch) {
    ir_compute_predecessors(function);
    IrVariables variables = {function, scratch, ir_dominators(function, scratch)};
    variables.order = ir_dominator_preorder(&variables.dominators, scratch);
    return variables;
}

uint32_t ir_variable_create(IrVariables *variables, IrType type) {
    PUSH(variables->scratch, variables->variables, (IrLocalVariable){type});
    return variables->variables.count - 1;
}

static void note_access(IrVariables *variables, IrVariableAccess access) {
    IrLocalVariable *variable = &variables->variables.items[access.variable];
    access.previous = variable->last_access;
    PUSH(variables->scratch, variables->accesses, access);
    variable->last_access = variables->accesses.count;
}

IrValue ir_variable_read(IrVariables *variables, IrCursor *at, uint32_t variable) {
    const IrLocalVariable *known = &variables->variables.items[variable];
    if (known->last_access && variables->accesses.items[known->last_access - 1].block == at->block)
        return variables->accesses.items[known->last_access - 1].value;
    IrValue copy = ir_put(at, IR_COPY, known->type, NULL, 1);
    note_access(variables, (IrVariableAccess){variable, at->block, copy});
    return copy;
}

void ir_variable_write(IrVariables *variables, const IrCursor *at, uint32_t variable,
                       IrValue value) {
    uint32_t last = variables->variables.items[variable].last_access;
    IrVariableAccess *previous = last ? &variables->accesses.items[last - 1] : NULL;
    if (previous && previous->block == at->block && previous->writes)
        previous->value = value;
    else
        note_access(variables, (IrVariableAccess){variable, at->block, value, true});
}

static void push_root(Construction *construction, IrBlockId block) {
    const IrVariables *all = construction->all;
    heap_push(all->scratch, &construction->roots, ~all->dominators.tree_index[block]);
}

// The last in the tree's preorder, so a block comes before those that dominate it.
static IrBlockId pop_root(Construction *construction) {
    return construction->all->order[~heap_pop(&construction->roots)];
}

static void mark_live(Construction *construction, IrBlockId block, uint32_t stamp) {
    IrBlockId above = construction->all->dominators.parent[block];
    construction->blocks[block].live = stamp;
    if (above == IR_NO_BLOCK)
        return;
    BlockState *parent = &construction->blocks[above];
    construction->blocks[block].live_sibling =
        parent->has_live_child == stamp ? parent->live_child : 0;
    parent->has_live_child = stamp;
    parent->live_child = block;
    PUSH(construction->all->scratch, construction->work, block);
}

// A read is noted only when it is its block's first access, so it makes the variable live there.
static void find_live_blocks(Construction *construction, uint32_t variable) {
    const IrVariables *all = construction->all;
    uint32_t stamp = variable + 1;
    for (uint32_t index = all->variables.items[variable].last_access; index;) {
        const IrVariableAccess *access = &all->accesses.items[index - 1];
        if (access->writes) {
            construction->blocks[access->block].writes = stamp;
            push_root(construction, access->block);
        } else {
            mark_live(construction, access->block, stamp);
        }
        index = access->previous;
    }
    while (construction->work.count) {
        IrBlockId block = construction->work.items[--construction->work.count];
        FOR_EACH (IrBlockId, from, ir_block(all->function, block)->preds)
            if (construction->blocks[*from].live != stamp &&
                construction->blocks[*from].writes != stamp)
                mark_live(construction, *from, stamp);
    }
}

static void add_phi(Construction *construction, IrBlockId join, uint32_t variable) {
    const IrVariables *all = construction->all;
    BlockState *state = &construction->blocks[join];
    if (state->has_phi == variable + 1 || state->live != variable + 1)
        return;
    const IrBlock *list = ir_block(all->function, join);
    IrCursor at = {all->function, join, ir_inst(all->function, list->first)->location};
    IrValue phi = ir_put_phi(&at, all->variables.items[variable].type, list->preds.count);
    state->has_phi = variable + 1;
    PUSH(all->scratch, state->phis, (PlacedPhi){variable, phi});
    if (state->writes != variable + 1)
        push_root(construction, join);
}

// Looks for edges that leave the part of the tree below the root.
static void place_phis_for(Construction *construction, IrBlockId root, uint32_t variable) {
    const IrVariables *all = construction->all;
    PUSH(all->scratch, construction->work, root);
    while (construction->work.count) {
        IrBlockId block = construction->work.items[--construction->work.count];
        BlockState *state = &construction->blocks[block];
        if (state->visited == variable + 1)
            continue;
        state->visited = variable + 1;
        FOR_EACH (IrBlockId, successor, ir_block(all->function, block)->succs)
            if (*successor == root || !ir_dominates(&all->dominators, root, *successor))
                add_phi(construction, *successor, variable);
        IrBlockId child = state->has_live_child == variable + 1 ? state->live_child : 0;
        for (; child; child = construction->blocks[child].live_sibling)
            PUSH(all->scratch, construction->work, child);
    }
}

static IrValue current_value(const IrVariables *all, uint32_t index) {
    const IrLocalVariable *variable = &all->variables.items[index];
    return variable->current ? variable->current : ir_create_undef(all->function, variable->type);
}

static void define(Construction *construction, IrBlockId block, uint32_t index, IrValue value) {
    IrLocalVariable *variable = &construction->all->variables.items[index];
    PUSH(construction->all->scratch, construction->shadows,
         (Shadow){index, variable->current, block});
    variable->current = ir_resolve(construction->all->function, value);
}

// Undoes the definitions that don't reach the block.
static void enter_block(Construction *construction, IrBlockId block) {
    const IrVariables *all = construction->all;
    while (construction->shadows.count &&
           !ir_dominates(&all->dominators, LAST(construction->shadows).block, block)) {
        Shadow shadow = construction->shadows.items[--construction->shadows.count];
        all->variables.items[shadow.variable].current = shadow.hidden;
    }
    FOR_EACH (PlacedPhi, placed, construction->blocks[block].phis)
        define(construction, block, placed->variable, placed->phi);
}

static void fill_successors(const Construction *construction, IrBlockId block) {
    const IrVariables *all = construction->all;
    FOR_EACH (IrBlockId, successor, ir_block(all->function, block)->succs) {
        BlockState *state = &construction->blocks[*successor];
        if (state->last_filled == block + 1)
            continue;
        FOR_EACH (PlacedPhi, placed, state->phis)
            ir_set_incoming(all->function, placed->phi, state->filled,
                            current_value(all, placed->variable), block);
        state->last_filled = block + 1;
        state->filled++;
    }
}

static void rename_variables(Construction *construction) {
    const IrVariables *all = construction->all;
    for (uint32_t i = 0, next = 0; i < all->dominators.count; i++) {
        IrBlockId block = all->order[i];
        enter_block(construction, block);
        // Reads go first: a write that took an earlier one's place may store what they give.
        const IrVariableAccess *accesses = all->accesses.items;
        uint32_t first = next;
        for (; next < all->accesses.count && accesses[next].block == block; next++)
            if (!accesses[next].writes)
                ir_replace(all->function, accesses[next].value,
                           current_value(all, accesses[next].variable));
        for (; first < next; first++)
            if (accesses[first].writes)
                define(construction, block, accesses[first].variable, accesses[first].value);
        fill_successors(construction, block);
    }
    for (IrBlockId block = 0; block < all->function->blocks.count; block++) {
        if (!ir_is_reachable(&all->dominators, block)) {
            enter_block(construction, block);
            fill_successors(construction, block);
        }
    }
}

void ir_variables_finish(IrVariables *variables) {
    Construction construction = {variables};
    construction.blocks =
        NEW_ARRAY(variables->scratch, BlockState, variables->function->blocks.count);
    for (uint32_t variable = 0; variable < variables->variables.count; variable++) {
        find_live_blocks(&construction, variable);
        while (construction.roots.count)
            place_phis_for(&construction, pop_root(&construction), variable);
    }
    rename_variables(&construction);
}
