// The steps of plan_module, in the order that it takes them.
#ifndef GFXC_LOWER_PLAN_STEPS_H
#define GFXC_LOWER_PLAN_STEPS_H

#include "lower/plan/plan.h"

void plan_add_constructors(IrModule *module);
void plan_export_runtime_handles(IrModule *module);
void plan_order_calls(ModulePlan *plan);
void plan_choose_targets(ModulePlan *plan, const PlanOptions *given);
void plan_read_attributes(ModulePlan *plan, const PlanOptions *options);
void plan_kernel_arguments(const ModulePlan *plan, FunctionPlan *kernel);
uint32_t plan_hidden_reads(const IrFunction *function);
void plan_lay_out_lds(ModulePlan *plan);
void plan_tabulate_lds(ModulePlan *plan);

static inline const IrSymbol *symbol_of(const IrFunction *function) {
    return &function->module->symbols.items[function->symbol];
}

// Reads an attribute's "a" or "a,b". What is absent keeps its value.
void plan_read_numbers(const IrFunction *function, const char *key, uint32_t numbers[2]);
// Puts the addresses of absolute LDS variables in an initialiser's bytes, and refuses any other.
void plan_fold_lds_addresses(const IrModule *module, const IrSymbol *symbol);

#endif
