// Cytron's construction, pruned by liveness. The time for a variable follows the size of its live
// range and of its definitions' dominance frontiers.
#include "ir/variables.h"

typedef struct PlacedPhi {
    uint32_t variable;
    IrValue phi;
} PlacedPhi;

typedef struct BlockState {
    IndexVector frontier;
    VECTOR(PlacedPhi) phis;
    uint32_t filled;                // operands of those phis
    IrBlockId last_filled;          // the predecessor that gave the last, plus one
    uint32_t writes, live, has_phi; // each is the variable for which it holds, plus one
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
    IndexVector live_work, phi_work;
    VECTOR(Shadow) shadows;
} Construction;

IrVariables ir_variables_start(IrFunction *function, Arena *scratch) {
    ir_compute_predecessors(function);
    IrVariables variables = {function, scratch, ir_dominators(function, scratch)};
    const IrDominators *dominators = &variables.dominators;
    variables.order = NEW_UNSET(scratch, IrBlockId, dominators->count);
    for (uint32_t i = 0; i < dominators->count; i++)
        variables.order[dominators->tree_index[dominators->order[i]]] = dominators->order[i];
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

static void find_frontiers(const Construction *construction) {
    const IrVariables *all = construction->all;
    const IrDominators *dominators = &all->dominators;
    for (uint32_t i = 0; i < dominators->count; i++) {
        IrBlockId join = dominators->order[i];
        FOR_EACH (IrBlockId, from, ir_block(all->function, join)->preds) {
            if (dominators->position[*from] == IR_NO_BLOCK)
                continue;
            for (IrBlockId up = *from; up != dominators->parent[join];
                 up = dominators->parent[up]) {
                IndexVector *frontier = &construction->blocks[up].frontier;
                if (frontier->count && LAST(*frontier) == join)
                    break;
                PUSH(all->scratch, *frontier, join);
            }
        }
    }
}

static void mark_live(Construction *construction, IrBlockId block, uint32_t stamp) {
    construction->blocks[block].live = stamp;
    PUSH(construction->all->scratch, construction->live_work, block);
}

// A read is noted only when it is its block's first access, so it makes the variable live there.
static void find_live_blocks(Construction *construction, uint32_t variable) {
    const IrVariables *all = construction->all;
    uint32_t stamp = variable + 1;
    for (uint32_t index = all->variables.items[variable].last_access; index;) {
        const IrVariableAccess *access = &all->accesses.items[index - 1];
        if (access->writes) {
            construction->blocks[access->block].writes = stamp;
            PUSH(all->scratch, construction->phi_work, access->block);
        } else {
            mark_live(construction, access->block, stamp);
        }
        index = access->previous;
    }
    while (construction->live_work.count) {
        IrBlockId block = construction->live_work.items[--construction->live_work.count];
        FOR_EACH (IrBlockId, from, ir_block(all->function, block)->preds)
            if (construction->blocks[*from].live != stamp &&
                construction->blocks[*from].writes != stamp)
                mark_live(construction, *from, stamp);
    }
}

static void place_phis(Construction *construction, uint32_t variable) {
    const IrVariables *all = construction->all;
    uint32_t stamp = variable + 1;
    while (construction->phi_work.count) {
        IrBlockId block = construction->phi_work.items[--construction->phi_work.count];
        FOR_EACH (IrBlockId, join, construction->blocks[block].frontier) {
            BlockState *state = &construction->blocks[*join];
            if (state->has_phi == stamp || state->live != stamp)
                continue;
            const IrBlock *list = ir_block(all->function, *join);
            IrCursor at = {all->function, *join, ir_inst(all->function, list->first)->location};
            IrValue phi = ir_put_phi(&at, all->variables.items[variable].type, list->preds.count);
            state->has_phi = stamp;
            PUSH(all->scratch, state->phis, (PlacedPhi){variable, phi});
            PUSH(all->scratch, construction->phi_work, *join);
        }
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
        for (; next < all->accesses.count && all->accesses.items[next].block == block; next++) {
            const IrVariableAccess *access = &all->accesses.items[next];
            if (access->writes)
                define(construction, block, access->variable, access->value);
            else
                ir_replace(all->function, access->value, current_value(all, access->variable));
        }
        fill_successors(construction, block);
    }
    for (IrBlockId block = 0; block < all->function->blocks.count; block++) {
        if (all->dominators.position[block] == IR_NO_BLOCK) {
            enter_block(construction, block);
            fill_successors(construction, block);
        }
    }
}

void ir_variables_finish(IrVariables *variables) {
    Construction construction = {variables};
    construction.blocks =
        NEW_ARRAY(variables->scratch, BlockState, variables->function->blocks.count);
    find_frontiers(&construction);
    for (uint32_t variable = 0; variable < variables->variables.count; variable++) {
        find_live_blocks(&construction, variable);
        place_phis(&construction, variable);
    }
    rename_variables(&construction);
}
