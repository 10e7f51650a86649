// One function's way from IR to final machine code. docs/architecture.md tells the same story.
#include "driver/pipeline.h"
#include "legal/passes.h"
#include "lower/passes.h"
#include "machine/passes.h"
#include "opt/passes.h"
#include "select/select.h"

// A called function has to save the registers that it uses beyond the first few.
enum { CALLED_FUNCTION_ARRAY_VGPRS = 16 };

// Leaves only what the legaliser takes: no switch, memory intrinsic, irreducible loop or atomic
// that the processor lacks.
static Flow prepare(Compilation *compilation, IrFunction *function) {
    const FunctionPlan *plan = plan_of(compilation->plan, function);
    Arena *scratch = &compilation->scratch;
    lower_memory_intrinsics(function, scratch);
    lower_atomics(function, &plan->target, scratch);
    after_ir_pass(compilation, "lower-memory", function);
    if (compilation->optimization_level > 0) {
        unsigned vgprs = target_vgprs_for_waves(&plan->target, plan->min_waves);
        promote_allocas(function, plan->is_entry ? vgprs / 4 : CALLED_FUNCTION_ARRAY_VGPRS,
                        scratch);
        after_ir_pass(compilation, "promote-allocas", function);
    }
    lower_float_remainders(function, scratch);
    lower_switches(function, scratch);
    lower_irreducible(function, scratch);
    after_ir_pass(compilation, "lower-control", function);
    Flow flow = lower_block_order(function, &compilation->legal);
    after_ir_pass(compilation, "block-order", function);
    lower_uniformity(function, &flow, plan->is_kernel, &compilation->legal);
    after_pass(compilation, "uniformity");
    return flow;
}

static MirFunction *select_code(Compilation *compilation, IrFunction *function, Arena *arena) {
    Flow flow = prepare(compilation, function);
    LegalOptions options = {.contract_all = compilation->fp_contract == CONTRACT_FAST,
                            .contract_none = compilation->fp_contract == CONTRACT_OFF,
                            .log = compilation->rules};
    LegalFunction *legal =
        legalize(function, &flow, compilation->plan, options, &compilation->scratch);
    after_legal_pass(compilation, "legalize", &legal->ir);
    legal = combine(legal, &compilation->legal, &compilation->scratch);
    arena_reset(&compilation->scratch);
    after_legal_pass(compilation, "combine", &legal->ir);
    MirFunction *code = select_instructions(legal, arena, &compilation->scratch);
    arena_reset(&compilation->legal);
    after_mir_pass(compilation, "instruction-select", code);
    return code;
}

static void allocate(Compilation *compilation, MirFunction *code) {
    const AllocationRecord *record = compilation->verify ? machine_record_virtual_code(code) : NULL;
    MirFrame frame = machine_allocate_registers(code, &compilation->scratch);
    if (record)
        machine_check_allocation(code, record);
    after_mir_pass(compilation, "allocate", code);
    machine_expand_asm(code);
    machine_expand_pseudos(code, &frame);
    after_mir_pass(compilation, "expand", code);
}

MirFunction *compile_function(Compilation *compilation, IrFunction *function,
                              Arena *function_arena) {
    bool optimizes = compilation->optimization_level > 0;
    MirFunction *code = select_code(compilation, function, function_arena);
    machine_remove_dead_code(code, &compilation->scratch);
    after_mir_pass(compilation, "dead-code", code);
    if (optimizes) {
        machine_fold_operands(code, &compilation->scratch);
        after_mir_pass(compilation, "si-fold-operands", code);
        machine_schedule(code, &compilation->scratch);
        after_mir_pass(compilation, "schedule", code);
    }
    allocate(compilation, code);
    machine_simplify_branches(code, &compilation->scratch);
    after_mir_pass(compilation, "branches", code);
    machine_shrink(code);
    after_mir_pass(compilation, "shrink", code);
    if (optimizes) {
        machine_pair(code);
        after_mir_pass(compilation, "pair", code);
    }
    machine_insert_waits(code);
    after_mir_pass(compilation, "waits", code);
    machine_fix_hazards(code);
    after_mir_pass(compilation, "hazards", code);
    if (optimizes) {
        machine_insert_hints(code);
        after_mir_pass(compilation, "hints", code);
    }
    return code;
}
