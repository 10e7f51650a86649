// The optimisations on the IR as it was read. Each may leave copies and dead instructions, and none
// keeps predecessors current. `scratch` is for side tables. docs/optimize.md gives their order.
#ifndef GFXC_OPT_PASSES_H
#define GFXC_OPT_PASSES_H

#include "analysis/ranges.h"
#include "ir/bodies.h"

// Makes each function local but the kernels and shaders, for a module that is a whole program.
void internalize_functions(IrModule *module);
// For a whole module, before it is planned; the plan then drops the local functions that are no
// longer called. Also simplifies each function that calls or can be called, and leaves it in
// `bodies`, which the caller frees.
void inline_calls(IrModule *module, const PlanOptions *options, bool whatever_the_cost,
                  IrTeam *team, IrBodies *bodies);
// For a whole module as it was read, of this code object version. Empties `scratch` if it has any.
void lower_printf_calls(IrModule *module, unsigned version, Arena *scratch);

// Turns allocas whose addresses don't escape into SSA values. Those with variable indices become
// vectors of i32, of `vgpr_budget` registers in all. Needs lower_memory_intrinsics to have run.
// Returns whether any did.
bool promote_allocas(IrFunction *function, unsigned vgpr_budget, Arena *scratch);
// Returns whether it changed the function.
bool speculate_loads(IrFunction *function, Arena *scratch);
// Needs the blocks in reverse postorder.
void infer_address_spaces(IrFunction *function, Arena *scratch);
// Folds, numbers values, and drops redundant loads and stores. Needs all blocks to be reachable,
// and simplify_control and remove_dead_code to follow.
void fold_values(IrFunction *function, Arena *scratch);
// Drops unreachable blocks and phis' operands for edges that are gone, joins blocks, and turns
// short branches into selects. Leaves the blocks in reverse postorder.
void simplify_control(IrFunction *function, Arena *scratch);
// Leaves no copy and no unused value, and numbers the rest again. Needs all blocks to be reachable.
void remove_dead_code(IrFunction *function, Arena *scratch);

// The last three. It empties `scratch`, and so does the next.
void simplify(IrFunction *function, Arena *scratch);
// All of these, for any function, until no more allocas go.
void simplify_variables(IrFunction *function, Arena *scratch);

// Needs remove_dead_code to have run.
void relax_roots(IrFunction *function, Arena *scratch);

// For a module that is not otherwise optimised.
void fold_control_constants(IrModule *module, Arena *scratch);

// These return whether they changed the function, and with it the flow.
typedef enum Unrolling { UNROLL_WHOLE, UNROLL_ANY } Unrolling;
bool thread_jumps(IrFunction *function, const Flow *flow, Arena *scratch);
bool rotate_loops(IrFunction *function, const Flow *flow, Arena *scratch);
bool promote_stores(IrFunction *function, const Flow *flow, Arena *scratch);
bool unroll_at_run_time(IrFunction *function, const Flow *flow, Arena *scratch);
bool unroll_loops(IrFunction *function, const Flow *flow, Unrolling how, Arena *scratch);

// Finds the ranges and puts them to use: adds wrap flags, makes signed operations unsigned, and
// replaces what can have only one value. Returns the facts, with those of the constants it made.
const ValueFacts *propagate_ranges(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                                   Arena *arena);
// For -stress: makes the code trap where a value that is not poison is outside its range.
void add_range_checks(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                      Arena *scratch);

void split_addresses(IrFunction *function, const Flow *flow, const ValueFacts *facts,
                     const Target *target, Arena *scratch);
// This one runs with or without --optimize. It leaves the flow as it was.
void reduce_strength(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                     Arena *scratch);
void hoist_invariants(IrFunction *function, const Flow *flow, const ValueFacts *facts,
                      Arena *scratch);
// More than `vgprs` registers are too many.
void sink_values(IrFunction *function, const Flow *flow, const ValueFacts *facts, unsigned vgprs,
                 Arena *scratch);
void reorder_blocks(IrFunction *function, const Flow *flow, const ValueFacts *facts, unsigned vgprs,
                    Arena *scratch);
// Needs the blocks in an order in which values come before their uses.
void pair_lanes(IrFunction *function, const Target *target, const ValueFacts *facts,
                Arena *scratch);

#endif
