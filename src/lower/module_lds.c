// Gives LDS variables their addresses.
//
// A variable that a callable function uses is "common": it has one address in the whole module, so
// the function needs no table to find it. Two common variables overlap only if no kernel reaches
// both. Each kernel's other variables follow its common ones, and dynamic LDS follows those.
#include "base/bits.h"
#include "lower/module_steps.h"

#include <stdlib.h>

typedef struct LdsVariable {
    uint32_t symbol, alignment;
    uint64_t size;
    bool is_dynamic, is_common;
    IndexVector kernels; // the positions in the plan's order of those that reach a common one
} LdsVariable;

typedef VECTOR(LdsVariable *) LdsVariables;

typedef struct LdsLayout {
    ModulePlan *plan;
    Arena *arena;
    LdsVariable **variables; // by symbol
    LdsVariables common;
    uint32_t *seen_by; // for each function, the last kernel's position, plus one
    IndexVector pending;
} LdsLayout;

// Raised to the width of the widest access that the variable can hold, as llc does.
static uint32_t alignment_of(const IrSymbol *symbol, const IrTypeInfo *type) {
    uint32_t asked = symbol->alignment ? symbol->alignment : 1u << type->align_log2;
    uint32_t useful = type->size > 8 ? 16 : type->size > 4 ? 8 : type->size > 2 ? 4 : 1;
    return MAX(asked, useful);
}

static LdsVariable *variable_for(LdsLayout *layout, uint32_t index) {
    const IrModule *module = layout->plan->module;
    const IrSymbol *symbol = &module->symbols.items[index];
    if (symbol->kind != SYMBOL_VARIABLE || symbol->space != SPACE_LDS)
        return NULL;
    if (layout->variables[index])
        return layout->variables[index];
    if (symbol->is_defined && !symbol->variable->is_undef)
        diag_fail(layout->arena->diag, symbol->location,
                  "the LDS variable '%.*s' has an initialiser, which the hardware can't apply",
                  STRING_ARGS(symbol->name));
    const IrTypeInfo *type = &module->types.infos.items[symbol->variable->type];
    LdsVariable *variable = layout->variables[index] = NEW(layout->arena, LdsVariable);
    *variable = (LdsVariable){index, alignment_of(symbol, type), MIN(type->size, UINT32_MAX),
                              .is_dynamic = !type->size};
    return variable;
}

static void visit(LdsLayout *layout, uint32_t kernel, const IndexVector *functions) {
    FOR_EACH (const uint32_t, function, *functions) {
        if (layout->seen_by[*function] != kernel + 1)
            PUSH(layout->arena, layout->pending, *function);
        layout->seen_by[*function] = kernel + 1;
    }
}

static void find_common_users(LdsLayout *layout, uint32_t kernel) {
    const ModulePlan *plan = layout->plan;
    bool followed_pointers = false;
    PUSH(layout->arena, layout->pending, plan->order.items[kernel]);
    while (layout->pending.count) {
        const SymbolPlan *symbol = &plan->symbols[layout->pending.items[--layout->pending.count]];
        FOR_EACH (const uint32_t, used, symbol->uses) {
            LdsVariable *variable = layout->variables[*used];
            if (variable && variable->is_common &&
                (!variable->kernels.count || LAST(variable->kernels) != kernel))
                PUSH(layout->arena, variable->kernels, kernel);
        }
        visit(layout, kernel, &symbol->function->callees);
        if (symbol->function->calls_indirectly && !followed_pointers) {
            followed_pointers = true;
            visit(layout, kernel, &plan->address_taken);
        }
    }
}

// Those that most kernels share go lowest, and then the most aligned, to leave the fewest gaps.
static int compare_for_layout(const void *left, const void *right) {
    const LdsVariable *a = *(LdsVariable *const *)left, *b = *(LdsVariable *const *)right;
    if (a->kernels.count != b->kernels.count)
        return a->kernels.count > b->kernels.count ? -1 : 1;
    if (a->alignment != b->alignment)
        return a->alignment > b->alignment ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

static int compare_symbols(const void *left, const void *right) {
    const PlanLdsVariable *a = left, *b = right;
    return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

static void grow_to(const LdsLayout *layout, FunctionPlan *kernel, uint64_t size) {
    const IrSymbol *symbol = &layout->plan->module->symbols.items[kernel->function->symbol];
    const Processor *processor = kernel->target.processor;
    if (size > processor->lds_size)
        diag_fail(layout->arena->diag, symbol->location,
                  "'%.*s' needs at least %llu bytes of LDS, and %s has %u",
                  STRING_ARGS(symbol->name), (unsigned long long)size, processor->name,
                  processor->lds_size);
    kernel->lds_size = (uint32_t)size;
}

// The first address that is free in every kernel that reaches the variable.
static uint64_t common_top(const LdsLayout *layout, const LdsVariable *variable) {
    uint64_t top = 0;
    FOR_EACH (const uint32_t, kernel, variable->kernels)
        top = MAX(top, plan_in_order(layout->plan, *kernel)->lds_size);
    return top;
}

static void place_common(LdsLayout *layout, const LdsVariable *variable, uint64_t address) {
    layout->plan->symbols[variable->symbol].lds_address = (uint32_t)address;
    FOR_EACH (const uint32_t, position, variable->kernels) {
        FunctionPlan *kernel = plan_in_order(layout->plan, *position);
        grow_to(layout, kernel, address + variable->size);
        kernel->uses_dynamic_lds |= variable->is_dynamic;
    }
}

// Returns the alignment that its dynamic variables want.
static uint32_t place_own(LdsLayout *layout, FunctionPlan *kernel) {
    LdsVariables own = {0};
    uint32_t dynamic_alignment = 1;
    FOR_EACH (const uint32_t, used, layout->plan->symbols[kernel->function->symbol].uses) {
        LdsVariable *variable = layout->variables[*used];
        if (!variable || variable->is_common)
            continue;
        if (variable->is_dynamic) {
            kernel->uses_dynamic_lds = true;
            dynamic_alignment = MAX(dynamic_alignment, variable->alignment);
        } else {
            PUSH(layout->arena, own, variable);
        }
    }
    if (!own.count)
        return dynamic_alignment;
    qsort(own.items, own.count, sizeof *own.items, compare_for_layout);
    FOR_EACH (LdsVariable *, variable, own) {
        uint64_t address = align_up(kernel->lds_size, (*variable)->alignment);
        grow_to(layout, kernel, address + (*variable)->size);
        PUSH(layout->arena, kernel->lds, (PlanLdsVariable){(*variable)->symbol, (uint32_t)address});
    }
    qsort(kernel->lds.items, kernel->lds.count, sizeof *kernel->lds.items, compare_symbols);
    return dynamic_alignment;
}

// Every dynamic variable is the same memory, so all the common ones get one address.
static void place_common_dynamic(LdsLayout *layout, uint32_t alignment) {
    uint64_t top = 0;
    FOR_EACH (LdsVariable *, variable, layout->common) {
        if ((*variable)->is_dynamic) {
            top = MAX(top, common_top(layout, *variable));
            alignment = MAX(alignment, (*variable)->alignment);
        }
    }
    FOR_EACH (LdsVariable *, variable, layout->common)
        if ((*variable)->is_dynamic)
            place_common(layout, *variable, align_up(top, alignment));
}

static void place_common_static(LdsLayout *layout) {
    const ModulePlan *plan = layout->plan;
    layout->seen_by = NEW_ARRAY(layout->arena, uint32_t, plan->module->symbols.count);
    for (uint32_t i = 0; i < plan->order.count; i++)
        if (plan_in_order(plan, i)->is_entry)
            find_common_users(layout, i);
    qsort(layout->common.items, layout->common.count, sizeof *layout->common.items,
          compare_for_layout);
    FOR_EACH (LdsVariable *, item, layout->common) {
        const LdsVariable *variable = *item;
        if (!variable->is_dynamic)
            place_common(layout, variable,
                         align_up(common_top(layout, variable), variable->alignment));
    }
}

void plan_lay_out_lds(ModulePlan *plan) {
    Arena *arena = plan->module->arena;
    LdsLayout layout = {plan, arena, NEW_ARRAY(arena, LdsVariable *, plan->module->symbols.count)};
    FOR_EACH (const uint32_t, function, plan->order) {
        FOR_EACH (const uint32_t, used, plan->symbols[*function].uses) {
            LdsVariable *variable = variable_for(&layout, *used);
            if (variable && !variable->is_common && !plan->symbols[*function].function->is_entry) {
                variable->is_common = true;
                PUSH(arena, layout.common, variable);
            }
        }
    }
    if (layout.common.count)
        place_common_static(&layout);
    uint32_t dynamic_alignment = 1;
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *kernel = plan_in_order(plan, i);
        if (!kernel->is_entry)
            continue;
        uint32_t alignment = place_own(&layout, kernel);
        grow_to(&layout, kernel, align_up(kernel->lds_size, alignment));
        dynamic_alignment = MAX(dynamic_alignment, alignment);
    }
    place_common_dynamic(&layout, dynamic_alignment);
}

uint32_t plan_lds_address(const ModulePlan *plan, const FunctionPlan *function, uint32_t symbol) {
    if (plan->symbols[symbol].lds_address != NO_LDS_ADDRESS)
        return plan->symbols[symbol].lds_address;
    PlanLdsVariable key = {symbol};
    const PlanLdsVariable *found =
        function->lds.count
            ? bsearch(&key, function->lds.items, function->lds.count, sizeof key, compare_symbols)
            : NULL;
    return found ? found->address : function->lds_size; // the rest are dynamic
}
