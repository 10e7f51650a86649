// One function's way from IR to final machine code. docs/architecture.md tells the same story.
#include "driver/pipeline.h"
#include "combine/passes.h"
#include "driver/options.h"
#include "finish/passes.h"
#include "inline_asm/passes.h"
#include "legalize/passes.h"
#include "lower/passes.h"
#include "opt/passes.h"
#include "read/intrinsics/intrinsics.h"
#include "regalloc/regalloc.h"
#include "schedule/schedule.h"
#include "select/fold/passes.h"
#include "select/select.h"

// A called function has to save the registers that it uses beyond the first few.
enum { CALLED_FUNCTION_ARRAY_VGPRS = 16 };

enum { MOST_LEVELS_UNROLLED = 8, MOST_THREADINGS = 3 };

// The flow lasts until the next call.
static Flow find_loops(Compilation *compilation, IrFunction *function) {
    arena_reset(&compilation->interim);
    return lower_block_order(function, &compilation->interim);
}

// An array's indices may have become constants.
static Flow after_unrolling(Compilation *compilation, IrFunction *function) {
    after_ir_pass(compilation, "unroll", function);
    simplify(function, &compilation->scratch);
    if (promote_allocas(function, 0, &compilation->scratch))
        simplify_variables(function, &compilation->scratch);
    after_ir_pass(compilation, "simplify", function);
    return find_loops(compilation, function);
}

// Without those that hold only spills.
static unsigned working_vgprs(const FunctionPlan *plan, unsigned waves) {
    unsigned vgprs = target_vgprs_for_waves(&plan->target, waves);
    return target_has(&plan->target, FEATURE_HIGH_VGPRS) ? MIN(vgprs, MIR_MAX_REGISTERS) : vgprs;
}

// What --optimize does to each function, once calls are inlined.
static void optimize(Compilation *compilation, IrFunction *function) {
    const FunctionPlan *plan = plan_of(compilation->plan, function);
    Arena *scratch = &compilation->scratch;
    for (unsigned axis = 0; axis < 3; axis++)
        function->workitem_counts[axis] = plan->max_workitem_id[axis] + 1;
    if (!function->is_simplified)
        simplify_variables(function, scratch);
    after_ir_pass(compilation, "simplify", function);
    lower_switches(function, scratch);
    lower_irreducible(function, scratch);
    Flow flow = find_loops(compilation, function);
    for (unsigned round = 0; round < MOST_THREADINGS && thread_jumps(function, &flow, scratch);
         round++) {
        simplify(function, scratch);
        after_ir_pass(compilation, "thread-jumps", function);
        flow = find_loops(compilation, function);
    }
    if (rotate_loops(function, &flow, scratch)) {
        after_ir_pass(compilation, "rotate", function);
        flow = find_loops(compilation, function);
    }
    for (unsigned level = 0;
         level < MOST_LEVELS_UNROLLED && unroll_loops(function, &flow, UNROLL_WHOLE, scratch);
         level++)
        flow = after_unrolling(compilation, function);
    if (promote_stores(function, &flow, scratch)) {
        after_ir_pass(compilation, "promote-stores", function);
        simplify(function, scratch);
        flow = find_loops(compilation, function);
    }
    if (unroll_loops(function, &flow, UNROLL_ANY, scratch))
        flow = after_unrolling(compilation, function);
    if (unroll_at_run_time(function, &flow, scratch)) {
        flow = after_unrolling(compilation, function);
        if (rotate_loops(function, &flow, scratch))
            flow = find_loops(compilation, function);
    }
    if (checks_at_run_time(compilation, CHECK_RANGES))
        add_range_checks(function, &flow, plan, scratch);
    split_addresses(function, &flow, propagate_ranges(function, &flow, plan, scratch),
                    &plan->target, scratch);
    after_ir_pass(compilation, "addresses", function);
    simplify(function, scratch);
    relax_roots(function, scratch);
    after_ir_pass(compilation, "simplify", function);
    flow = find_loops(compilation, function);
    const ValueFacts *facts = propagate_ranges(function, &flow, plan, &compilation->interim);
    hoist_invariants(function, &flow, facts, scratch);
    after_ir_pass(compilation, "hoist", function);
    sink_values(function, &flow, facts,
                MIN(working_vgprs(plan, plan->min_waves), MIR_MAX_REGISTERS) * 3 / 4, scratch);
    after_ir_pass(compilation, "sink", function);
    reorder_blocks(function, &flow, facts, working_vgprs(plan, plan_useful_waves(plan)) * 3 / 4,
                   scratch);
    after_ir_pass(compilation, "reorder", function);
    pair_lanes(function, &plan->target, facts, scratch);
    after_ir_pass(compilation, "pair-lanes", function);
}

static Flow find_flow(Compilation *compilation, IrFunction *function) {
    Flow flow = lower_block_order(function, &compilation->ir);
    lower_uniformity(function, &flow, plan_of(compilation->plan, function)->is_kernel,
                     &compilation->ir);
    return flow;
}

// A wave's operands are joined before the atomic may become a loop of cmpxchg.
static void finish_atomics(Compilation *compilation, IrFunction *function, Flow *flow) {
    const FunctionPlan *plan = plan_of(compilation->plan, function);
    uint32_t old_count = function->insts.count;
    if (plan->max_workgroup_size > 1 && function->convention != CONVENTION_PIXEL_SHADER &&
        compilation->options->optimization_level > 0)
        lower_wave_atomics(function, flow, &plan->target, &compilation->scratch);
    lower_atomics(function, &plan->target, &compilation->scratch);
    if (function->insts.count > old_count)
        *flow = find_flow(compilation, function);
}

// Small arrays go to LDS or to registers.
static void place_arrays(Compilation *compilation, IrFunction *function) {
    FunctionPlan *plan = plan_of(compilation->plan, function);
    Arena *scratch = &compilation->scratch;
    if (has_array_for_lds(plan)) {
        lower_switches(function, scratch);
        lower_irreducible(function, scratch);
        Flow flow = find_loops(compilation, function);
        lower_allocas_to_lds(plan, &flow, scratch);
    }
    unsigned vgprs = working_vgprs(plan, plan->min_waves);
    promote_allocas(function, plan->is_entry ? vgprs / 4 : CALLED_FUNCTION_ARRAY_VGPRS, scratch);
    after_ir_pass(compilation, "promote-allocas", function);
}

// Leaves only what the legaliser takes: no switch, memory intrinsic, irreducible loop or atomic
// that the processor lacks.
static Flow prepare(Compilation *compilation, IrFunction *function) {
    const FunctionPlan *plan = plan_of(compilation->plan, function);
    Arena *scratch = &compilation->scratch;
    unsigned constructs = compilation->plan->constructs;
    if (constructs & HAS_MEMORY_INTRINSICS)
        lower_memory_intrinsics(function, scratch);
    if (constructs & HAS_ATOMICS)
        lower_mark_atomics(function, plan, scratch);
    lower_atomics_but_global(function, &plan->target, scratch);
    if (constructs & HAS_FAT_POINTERS)
        lower_fat_pointers(function, &plan->target, scratch);
    if (constructs & HAS_MACHINE_STATE)
        lower_machine_state(function, &plan->target, scratch);
    after_ir_pass(compilation, "lower-memory", function);
    if (compilation->options->optimization_level > 0)
        place_arrays(compilation, function);
    if (constructs & HAS_REMAINDERS)
        lower_float_remainders(function, scratch);
    if (constructs & HAS_POWERS)
        lower_integer_powers(function, scratch);
    if (constructs & HAS_WIDE_INTEGERS)
        lower_wide_divisions(function, scratch);
    if ((constructs & HAS_LONG_DIVISIONS) && compilation->options->optimization_level > 0)
        lower_short_divisions(function, scratch);
    lower_switches(function, scratch);
    lower_irreducible(function, scratch);
    after_ir_pass(compilation, "lower-control", function);
    Flow flow = lower_block_order(function, &compilation->ir);
    if (constructs & HAS_LIFETIMES)
        lower_stack_slots(function, scratch);
    if (constructs & HAS_DYNAMIC_STACK)
        lower_dynamic_stack(function, &flow, scratch);
    after_ir_pass(compilation, "block-order", function);
    if (compilation->options->optimization_level > 0)
        reduce_strength(function, &flow, plan, scratch);
    if (target_has(&plan->target, FEATURE_GLOBAL_SCRATCH))
        lower_mark_scratch_casts(function);
    lower_uniformity(function, &flow, plan->is_kernel, &compilation->ir);
    if (checks_at_run_time(compilation, CHECK_UNIFORMITY)) {
        add_uniformity_checks(function, scratch);
        lower_uniformity(function, &flow, plan->is_kernel, &compilation->ir);
    }
    if (constructs & HAS_ATOMICS)
        finish_atomics(compilation, function, &flow);
    lower_waterfalls(function, scratch);
    if (constructs & (HAS_DYNAMIC_STACK | HAS_WAVE_REDUCTIONS))
        lower_wave_reductions(function, &plan->target, scratch);
    if (function->blocks.count > flow.count)
        flow = find_flow(compilation, function);
    if (constructs & HAS_LOADS_TO_LDS)
        lower_group_lds_loads(function, scratch);
    if (compilation->options->optimization_level > 0)
        lower_number_objects(function);
    if ((constructs & HAS_BARRIERS) && plan->is_kernel && plan->target.generation >= GEN_GFX10 &&
        compilation->options->optimization_level > 0)
        lower_localize_fences(function, &flow, scratch);
    after_pass(compilation, "uniformity");
    if (compilation->options->verify) {
        verify_uniformity(function, &flow, scratch->diag);
        after_pass(compilation, "verify");
    }
    return flow;
}

static MirFunction *select_code(Compilation *compilation, IrFunction *function, Arena *arena) {
    function->arena = &compilation->ir;
    if (runs_optimizer(compilation->options))
        optimize(compilation, function);
    if (compilation->plan->constructs & HAS_DEFERRED_REFUSALS)
        raise_deferred_refusals(function);
    Flow flow = prepare(compilation, function);
    LegalOptions options = {.contract_all = compilation->options->fp_contract == CONTRACT_FAST,
                            .contract_none = compilation->options->fp_contract == CONTRACT_OFF,
                            .enforces_bounds = checks_at_run_time(compilation, CHECK_EARLY_BITS),
                            .log = compilation->rules,
                            .rewrites =
                                compilation->options->print_rewrites ? compilation->log : NULL};
    arena_reset(&compilation->interim);
    LegalFunction *legal = legalize(function, &flow, compilation->plan, options,
                                    &compilation->interim, &compilation->scratch);
    arena_reset(&compilation->scratch);
    if (checks_at_run_time(compilation, CHECK_EARLY_BITS))
        add_known_bits_checks(legal, &compilation->interim, &compilation->scratch);
    after_legal_pass(compilation, "legalize", &legal->ir);
    legal = combine(legal, &compilation->ir, &compilation->scratch);
    arena_reset(&compilation->interim);
    if (compilation->options->optimization_level > 0)
        hoist_legal_invariants(legal, &compilation->scratch);
    if (checks_at_run_time(compilation, CHECK_FINAL_BITS))
        add_known_bits_checks(legal, &compilation->ir, &compilation->scratch);
    arena_reset(&compilation->scratch);
    after_legal_pass(compilation, "combine", &legal->ir);
    MirFunction *code = select_instructions(legal, arena, &compilation->scratch);
    arena_reset(&compilation->ir);
    after_mir_pass(compilation, machine_passes[PASS_SELECT].name, code);
    return code;
}

// Inline assembly is expanded here too, so that the registers which it names are counted.
static void allocate(Compilation *compilation, MirFunction *code) {
    AllocationRecord *record = NULL;
    MirFrame frame = machine_allocate_registers(code, compilation->options->verify ? &record : NULL,
                                                &compilation->scratch);
    if (record)
        machine_check_allocation(code, record);
    machine_count_registers(code, true); // inputs and clobbers, which no instruction may name
    machine_expand_asm(code, &compilation->asm_indexes);
    if (compilation->options->optimization_level > 0)
        machine_tidy_moves(code, &compilation->scratch);
    machine_expand_pseudos(code, &frame);
    machine_count_registers(code, false);
    machine_avoid_asm_errata(code);
}

const MachinePassInfo machine_passes[PASS_COUNT] = {
    [PASS_SELECT] = {"instruction-select"},
    [PASS_DEAD_CODE] = {"dead-code", TAKES_VIRTUAL},
    [PASS_FOLD_OPERANDS] = {"si-fold-operands", TAKES_VIRTUAL, .is_optional = true},
    [PASS_SCHEDULE] = {"schedule", TAKES_VIRTUAL, .is_optional = true},
    [PASS_ALLOCATE] = {"allocate", TAKES_VIRTUAL},
    [PASS_BRANCHES] = {"branches", TAKES_REAL},
    [PASS_SHRINK] = {"shrink", TAKES_ALLOCATED},
    [PASS_PAIR] = {"pair", TAKES_REAL, .is_optional = true},
    [PASS_WAITS] = {"waits", TAKES_REAL},
    [PASS_HAZARDS] = {"hazards", TAKES_REAL},
    [PASS_HINTS] = {"hints", TAKES_REAL, .is_optional = true},
    [PASS_PRELOAD] = {"preload-header", TAKES_REAL}};

uint32_t *run_machine_pass(Compilation *compilation, MachinePass pass, MirFunction *code,
                           uint32_t *use_counts) {
    Arena *scratch = &compilation->scratch;
    uint32_t *new_counts = NULL;
    switch (pass) {
    case PASS_DEAD_CODE: new_counts = machine_remove_dead_code(code, code->arena); break;
    case PASS_FOLD_OPERANDS: machine_fold_operands(code, use_counts, scratch); break;
    case PASS_SCHEDULE: machine_schedule(code, scratch); break;
    case PASS_ALLOCATE: allocate(compilation, code); break;
    case PASS_BRANCHES: machine_simplify_branches(code, scratch); break;
    case PASS_SHRINK:
        machine_unpack_in_shadows(code);
        machine_shrink(code);
        break;
    case PASS_PAIR: machine_pair(code); break;
    case PASS_WAITS: machine_insert_waits(code); break;
    case PASS_HAZARDS: machine_fix_hazards(code); break;
    case PASS_HINTS: machine_insert_hints(code); break;
    case PASS_PRELOAD: machine_add_preload_header(code); break;
    default: DIAG_CHECK(scratch->diag, pass != PASS_SELECT && pass != PASS_COUNT);
    }
    after_mir_pass(compilation, machine_passes[pass].name, code);
    return new_counts;
}

MirFunction *compile_function(Compilation *compilation, IrFunction *function,
                              Arena *function_arena) {
    MirFunction *code = select_code(compilation, function, function_arena);
    apply_stress(compilation, code);
    choose_clobbers(compilation, function, code);
    uint32_t *use_counts = NULL;
    for (MachinePass pass = PASS_SELECT + 1;
         pass < PASS_COUNT && pass <= compilation->options->stop_after; pass++)
        if (!machine_passes[pass].is_optional ||
            (compilation->options->optimization_level > 0 && mir_chance(code, 8) != 1))
            use_counts = run_machine_pass(compilation, pass, code, use_counts);
    note_clobbers(compilation, function, code);
    return code;
}
