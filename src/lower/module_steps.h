// The steps of plan_module, in the order that it takes them.
#ifndef GFXC_LOWER_MODULE_STEPS_H
#define GFXC_LOWER_MODULE_STEPS_H

#include "lower/module.h"

void plan_add_constructors(IrModule *module);
void plan_order_calls(ModulePlan *plan);
void plan_read_attributes(ModulePlan *plan, const PlanOptions *options);
void plan_kernel_arguments(const ModulePlan *plan, FunctionPlan *kernel);
void plan_lay_out_lds(ModulePlan *plan);

#endif
