// A depth-first search from the functions that are visible outside or stand in tables.
#include "opt/call_levels.h"

#include "base/bits.h"
#include "lower/plan/plan.h"

typedef struct Node {
    bool is_entered, has_calls;
    uint32_t next_value; // where the search for the functions that it names has got to
    uint32_t level;      // the least that it can have
    uint32_t above;      // the least that its users can have; 0 until it is finished
} Node;

typedef struct Search {
    const IrModule *module;
    Node *nodes;
    IndexVector path;
    uint32_t above_tables; // a call through a table may turn out to be of any function in one
    CallLevels result;
} Search;

IrFunction *function_at(const IrFunction *user, IrValue value) {
    const IrModule *module = user->module;
    const IrInst *inst = ir_inst(user, value);
    if (inst->op != IR_GLOBAL)
        return NULL;
    const IrSymbol *symbol = &module->symbols.items[inst->aux];
    if (symbol->kind == SYMBOL_ALIAS && ir_is_final(symbol))
        symbol = &module->symbols.items[plan_resolve_alias(module, inst->aux)];
    return ir_has_body(symbol) ? symbol->function : NULL;
}

static void enter(Search *search, uint32_t symbol) {
    search->nodes[symbol].is_entered = true;
    PUSH(search->module->arena, search->path, symbol);
}

// Goes through the function's values up to a function that is not yet entered, and returns that.
static const IrFunction *next_named(const Search *search, const IrFunction *function, Node *node) {
    for (; node->next_value < function->insts.count; node->next_value++) {
        const IrInst *inst = ir_inst(function, node->next_value);
        node->has_calls |= inst->op == IR_CALL;
        if (inst->op != IR_GLOBAL)
            continue;
        const IrSymbol *symbol = &search->module->symbols.items[inst->aux];
        const IrFunction *named = function_at(function, node->next_value);
        if (named && !search->nodes[named->symbol].is_entered)
            return named;
        if (named)
            node->level = MAX(node->level, search->nodes[named->symbol].above);
        else if (symbol->kind == SYMBOL_VARIABLE && symbol->variable->relocations.count)
            node->level = MAX(node->level, search->above_tables);
    }
    return NULL;
}

static void finish(Search *search, IrFunction *function, Node *node) {
    Arena *arena = search->module->arena;
    CallLevels *result = &search->result;
    if (ir_is_entry(function) && !node->has_calls)
        return;
    node->above = node->level + 1;
    if (node->level == result->levels.count)
        PUSH(arena, result->levels, (IrFunctions){0});
    PUSH(arena, result->levels.items[node->level], function);
    PUSH(arena, result->all, function);
}

static void search_from(Search *search, uint32_t root) {
    if (!search->nodes[root].is_entered)
        enter(search, root);
    while (search->path.count) {
        IrFunction *function = search->module->symbols.items[LAST(search->path)].function;
        Node *node = &search->nodes[function->symbol];
        const IrFunction *named = next_named(search, function, node);
        if (named) {
            enter(search, named->symbol);
        } else {
            finish(search, function, node);
            search->path.count--;
        }
    }
}

static void search_from_table(Search *search, const IrVariable *table) {
    FOR_EACH (const IrRelocation, entry, table->relocations) {
        if (!ir_has_body(&search->module->symbols.items[entry->symbol]))
            continue;
        search_from(search, entry->symbol);
        search->above_tables = MAX(search->above_tables, search->nodes[entry->symbol].above);
    }
}

CallLevels find_call_levels(const IrModule *module) {
    Search search = {module, NEW_ARRAY(module->arena, Node, module->symbols.count)};
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        const IrSymbol *symbol = &module->symbols.items[i];
        if (ir_has_body(symbol) &&
            (symbol->linkage <= LINKAGE_WEAK || ir_is_entry(symbol->function)))
            search_from(&search, i);
        if (symbol->kind == SYMBOL_VARIABLE)
            search_from_table(&search, symbol->variable);
    }
    return search.result;
}

static void mark(uint32_t symbol, bool *is_marked, IndexVector *pending) {
    if (!is_marked[symbol])
        pending->items[pending->count++] = symbol;
    is_marked[symbol] = true;
}

void mark_named_symbols(const IrModule *module, bool *is_marked, Arena *scratch) {
    IndexVector pending = {NEW_UNSET(scratch, uint32_t, module->symbols.count)};
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (is_marked[i])
            pending.items[pending.count++] = i;
    while (pending.count) {
        const IrSymbol *symbol = &module->symbols.items[pending.items[--pending.count]];
        if (symbol->kind == SYMBOL_ALIAS) {
            mark(symbol->aliasee, is_marked, &pending);
        } else if (symbol->kind == SYMBOL_VARIABLE) {
            FOR_EACH (const IrRelocation, entry, symbol->variable->relocations)
                mark(entry->symbol, is_marked, &pending);
        } else {
            FOR_EACH (const IrInst, inst, symbol->function->insts)
                if (inst->op == IR_GLOBAL)
                    mark(inst->aux, is_marked, &pending);
        }
    }
}
