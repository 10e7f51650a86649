// Tables of LDS addresses, with LLVM's convention: each kernel has an id, which calls hand on in
// s15, and which picks a row of a table in constant memory. gfxc makes a table for the variables
// whose addresses differ between kernels. IR that LLVM has lowered brings its own tables and ids.
#include "lower/plan/steps.h"

void plan_fold_lds_addresses(const IrModule *module, const IrSymbol *symbol) {
    IrVariable *variable = symbol->variable;
    uint64_t size = module->types.infos.items[variable->type].size;
    if (size >> 30)
        diag_fail(module->arena->diag, symbol->location,
                  "an initialiser that is not all zeros holds less than 1 GiB");
    uint8_t *bytes = variable->bytes ? arena_copy(module->arena, variable->bytes, size)
                                     : arena_zeroed(module->arena, size);
    uint32_t kept = 0;
    FOR_EACH (const IrRelocation, relocation, variable->relocations) {
        const IrSymbol *named = &module->symbols.items[relocation->symbol];
        if (module->symbols.items[plan_resolve_alias(module, relocation->symbol)].space !=
            SPACE_LDS) {
            variable->relocations.items[kept++] = *relocation;
            continue;
        }
        uint32_t address = (uint32_t)(named->offset + (uint64_t)relocation->addend);
        if (!named->is_absolute || relocation->is_relative || relocation->size != sizeof address)
            diag_fail(module->arena->diag, symbol->location,
                      "the address of an LDS variable in an initialiser is not supported");
        memcpy(bytes + relocation->offset, &address, sizeof address);
    }
    variable->relocations.count = kept;
    variable->bytes = bytes;
}

// Whether the kernel reaches a variable that has a column.
static bool needs_row(const ModulePlan *plan, const FunctionPlan *kernel) {
    FOR_EACH (const PlanLdsVariable, variable, kernel->lds)
        if (plan->symbols[variable->symbol].lds_column != NO_LDS_COLUMN)
            return true;
    return false;
}

static void add_table(ModulePlan *plan, const IndexVector *entries) {
    IrModule *module = plan->module;
    IrVariable *table = NEW(module->arena, IrVariable);
    *table = (IrVariable){ir_array_type(&module->types, IR_I32, entries->count),
                          .is_constant = true, .bytes = (const uint8_t *)entries->items};
    plan->lds_table = module->symbols.count;
    plan->symbols[plan->lds_table] = (SymbolPlan){.emitted = true, .used = true};
    PUSH(module->arena, module->symbols,
         (IrSymbol){STRING("llvm.lds.addresses"), .kind = SYMBOL_VARIABLE, LINKAGE_PRIVATE,
                    .space = SPACE_CONSTANT, .is_defined = true, .alignment = 4,
                    .variable = table});
}

static void make_table(ModulePlan *plan) {
    IndexVector entries = {0};
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *kernel = plan_in_order(plan, i);
        if (!needs_row(plan, kernel))
            continue;
        kernel->lds_kernel_id = entries.count / plan->lds_columns;
        RESERVE(plan->module->arena, entries, plan->lds_columns);
        uint32_t *row = memset(entries.items + entries.count, 0, plan->lds_columns * sizeof *row);
        entries.count += plan->lds_columns;
        FOR_EACH (const PlanLdsVariable, variable, kernel->lds) {
            uint32_t column = plan->symbols[variable->symbol].lds_column;
            if (column != NO_LDS_COLUMN)
                row[column] = plan_lds_address(plan, kernel, variable->symbol);
        }
    }
    add_table(plan, &entries);
}

void plan_tabulate_lds(ModulePlan *plan) {
    const IrModule *module = plan->module;
    FOR_EACH (const uint32_t, index, plan->order) {
        FunctionPlan *kernel = plan->symbols[*index].function;
        if (!kernel->function->lds_kernel_id)
            continue;
        if (plan->lds_columns)
            diag_fail(module->arena->diag, module->symbols.items[*index].location,
                      "LLVM has laid out this kernel's LDS, so every LDS variable that a called "
                      "function uses needs !absolute_symbol");
        kernel->lds_kernel_id = kernel->function->lds_kernel_id - 1;
        plan->has_lds_kernel_ids = true;
    }
    if (plan->lds_columns) {
        make_table(plan);
        plan->has_lds_kernel_ids = true;
    }
    for (uint32_t i = 0; i < plan->order.count && plan->has_lds_kernel_ids; i++)
        plan_in_order(plan, i)->callee_inputs |= NEEDS_LDS_KERNEL_ID;
}
