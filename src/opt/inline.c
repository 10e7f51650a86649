// Inlines calls, callees first, and simplifies each function before it is copied. A call on a GPU
// costs registers and scratch, so the limits are there only to bound the code's growth.
//
// It takes the call graph a level at a time. The choices are made in turn, and so never depend on
// threads; the functions of a level are then simplified side by side.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "lower/plan/plan.h"
#include "opt/call_levels.h"
#include "opt/inlined_body.h"
#include "opt/library_calls.h"
#include "opt/passes.h"

// In instructions. Only the module's budgets bind alwaysinline and a local function's one call.
enum {
    SMALL_CALLEE = 32,
    LARGEST_CALLEE = 2000,
    LARGEST_CALLEE_WITH_ALLOCA = 16000, // its caller's variable may then leave scratch
    LARGEST_CALLER = 1 << 16,
    MOST_BLOCKS = 1000,  // code with so many branches, as an interpreter has, gains little
    SMALLEST_ARRAY = 16, // in bytes, as is the next
    LARGE_FRAME = 512,
    LEAST_BUDGET = 1 << 20,
    BUDGET_FOR_EACH = 16,
    MOST_VALUES_RESERVED = 1 << 20, // a budget may run out before all the calls are inlined
    BATCH_FOR_A_THREAD = 1 << 20,   // each extra thread lets so many wait to be simplified
    MOST_ROUNDS = 3 // after the first come the calls through pointers that have become known
};

// Unused bodies are looked for each time that all have grown by so many bytes, and by such a part.
enum { BYTES_WORTH_A_SWEEP = 4 << 20, PART_WORTH_A_SWEEP = 8 };

typedef struct Callee {
    bool is_ready; // it is simplified, and can be inlined
    bool is_forced, is_barred, has_calls, has_allocas, is_power;
    uint32_t calls, size, cost;
    uint64_t frame; // the bytes of its allocas
} Callee;

// In instructions. Long chains of wrappers use up only the second.
typedef struct Budgets {
    uint64_t to_copy, to_move; // a function moves when its one call is inlined
} Budgets;

typedef struct FunctionTarget {
    String cpu, features;
} FunctionTarget;

// The latest targets that were found to suit the processor.
typedef struct Compatible {
    FunctionTarget targets[8];
    uint32_t count;
} Compatible;

typedef struct Inliner {
    IrModule *module;
    const PlanOptions *options;
    IrTeam *team;
    IrBodies *bodies;
    size_t *survivors; // the bytes of the bodies, when the unused ones were last dropped
    Arena *scratch;
    Callee *callees;
    Budgets *budgets;
    Compatible *compatible;
    bool heeds_noinline, ignores_cost;
} Inliner;

// The size of the largest alloca that it passes, or 0.
static uint64_t passed_alloca(const IrFunction *caller, const IrInst *call) {
    uint64_t largest = 0;
    for (uint32_t i = 1; i < call->count; i++) {
        const IrInst *object = ir_inst(caller, ir_object_of(caller, ir_operands(caller, call)[i]));
        if (object->op == IR_ALLOCA)
            largest = MAX(largest, MAX(ir_inst(caller, object->args[0])->args[0], 1));
    }
    return largest;
}

static bool suits(const IrFunction *caller, const IrInst *call, const IrFunction *callee) {
    if (call->type != callee->result.type || call->count != callee->param_count + 1)
        return false;
    for (uint32_t i = 0; i < callee->param_count; i++)
        if (ir_type_of(caller, ir_operands(caller, call)[i + 1]) != callee->params[i].type)
            return false;
    return true;
}

static bool is_only_call(const Inliner *inliner, const IrFunction *callee) {
    return inliner->callees[callee->symbol].calls == 1 &&
           inliner->module->symbols.items[callee->symbol].linkage >= LINKAGE_LINKONCE;
}

// The one that pays for a call of this function, or null if neither can.
static uint64_t *budget_for(const Inliner *inliner, const IrFunction *callee) {
    const Callee *facts = &inliner->callees[callee->symbol];
    Budgets *budgets = inliner->budgets;
    bool moves = is_only_call(inliner, callee);
    if (moves && facts->size <= budgets->to_move)
        return &budgets->to_move;
    return facts->size <= budgets->to_copy && (!moves || facts->cost <= LARGEST_CALLEE)
               ? &budgets->to_copy
               : NULL;
}

static bool is_worth_it(const Inliner *inliner, const IrFunction *caller, const IrInst *call,
                        const IrFunction *callee) {
    const Callee *facts = &inliner->callees[callee->symbol];
    IrAttributes attributes = caller->calls.items[call->aux].attributes;
    if (facts->is_forced || ir_attribute(attributes, "alwaysinline"))
        return true;
    if (facts->is_barred || ir_attribute(attributes, "noinline"))
        return false;
    if (facts->cost <= SMALL_CALLEE || inliner->ignores_cost)
        return true;
    if (is_only_call(inliner, callee))
        return callee->blocks.count <= MOST_BLOCKS || ir_is_entry(caller);
    // A frame on top of its caller's cannot share that one's slots.
    if (facts->frame >= LARGE_FRAME && !facts->has_calls && callee->blocks.count <= MOST_BLOCKS)
        return caller->insts.count < LARGEST_CALLER && facts->cost <= LARGEST_CALLEE_WITH_ALLOCA;
    uint64_t passed = passed_alloca(caller, call);
    bool may_free_array = passed >= SMALLEST_ARRAY && passed < LARGE_FRAME;
    if (callee->blocks.count > 1 && caller->blocks.count + callee->blocks.count > MOST_BLOCKS &&
        facts->cost > SMALL_CALLEE * 4 && !may_free_array)
        return false;
    return caller->insts.count < LARGEST_CALLER &&
           facts->cost <= (passed ? LARGEST_CALLEE_WITH_ALLOCA : LARGEST_CALLEE);
}

// Whether it is so small that it will be inlined wherever it is called.
static bool is_wrapper(const Inliner *inliner, const IrFunction *function) {
    return function->insts.count <= SMALL_CALLEE / 2 && !inliner->ignores_cost &&
           inliner->module->symbols.items[function->symbol].linkage >= LINKAGE_LINKONCE;
}

static bool wants(const IrFunction *caller, const IrInst *call, const void *context) {
    const Inliner *inliner = context;
    const IrFunction *callee = function_at(caller, ir_operands(caller, call)[0]);
    if (!callee || !inliner->callees[callee->symbol].is_ready || !suits(caller, call, callee))
        return false;
    if (inliner->callees[callee->symbol].is_power) {
        if (is_simple_power(caller, call))
            return true;
        if (is_wrapper(inliner, caller)) // whose callers may know the exponent
            return false;
    }
    return budget_for(inliner, callee) && is_worth_it(inliner, caller, call, callee);
}

static void count_calls(const Inliner *inliner, const IrFunction *function) {
    FOR_EACH (const IrInst, inst, function->insts) {
        const IrFunction *callee =
            inst->op == IR_CALL ? function_at(function, ir_operands(function, inst)[0]) : NULL;
        if (callee)
            inliner->callees[callee->symbol].calls++;
    }
}

static IrValue inline_call(IrCursor *at, IrInst call, const void *context) {
    const Inliner *inliner = context;
    IrFunction *caller = at->function;
    const IrFunction *callee = function_at(caller, ir_operands(caller, &call)[0]);
    const Callee *facts = &inliner->callees[callee->symbol];
    if (facts->is_power && is_simple_power(caller, &call))
        return put_simple_power(at, &call);
    *budget_for(inliner, callee) -= facts->size;
    if (facts->has_calls && !is_only_call(inliner, callee))
        count_calls(inliner, callee);
    return put_inlined_body(at, &call, callee, facts->has_allocas, inliner->scratch);
}

// Returns whether the body can stand in a caller: it doesn't call itself or jump to another
// function, and its allocas can go to the entry.
static bool measure(const IrFunction *function, Callee *facts) {
    bool fits = true;
    facts->size = function->insts.count;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            facts->cost += MIN(estimated_cost(function, inst), UINT32_MAX - facts->cost);
            if (inst->op == IR_CALL) {
                facts->has_calls = true;
                fits &= function_at(function, ir_operands(function, inst)[0]) != function &&
                        !function->calls.items[inst->aux].must_tail;
            } else if (inst->op == IR_ALLOCA) {
                facts->has_allocas = true;
                facts->frame += ir_inst(function, inst->args[0])->args[0];
                fits &= !block && ir_inst(function, inst->args[0])->op == IR_CONST;
            }
        }
    }
    for (uint32_t i = 0; i < function->param_count; i++)
        fits &= !(function->params[i].flags & PARAM_BYVAL) ||
                (ir_type(function, function->params[i].pointee)->size <= UINT16_MAX &&
                 function->params[i].type == ir_pointer_type(SPACE_PRIVATE));
    return fits;
}

// A module's functions have few targets between them.
static bool may_be_incompatible(const Inliner *inliner, const IrFunction *function) {
    Compatible *known = inliner->compatible;
    FunctionTarget own = {ir_attribute_value(function->attributes, "target-cpu"),
                          ir_attribute_value(function->attributes, "target-features")};
    for (uint32_t i = 0; i < MIN(known->count, COUNT_OF(known->targets)); i++)
        if (string_equal(known->targets[i].features, own.features) &&
            string_equal(known->targets[i].cpu, own.cpu))
            return false;
    if (plan_may_be_incompatible(function, inliner->options))
        return true;
    known->targets[known->count++ % COUNT_OF(known->targets)] = own;
    return false;
}

static void simplify_function(IrFunction *function, Arena *scratch, uint32_t worker, void *bodies) {
    ir_draft_body(bodies, function, worker, scratch);
    simplify_variables(function, scratch);
    function->is_simplified = true;
}

// Functions that wait to be simplified. One thread takes them singly, while they are in its cache.
typedef struct Batch {
    IrFunctions functions;
    uint64_t size;
} Batch;

static void finish_batch(const Inliner *inliner, Batch *batch) {
    ir_team_run(inliner->team, batch->functions, simplify_function, inliner->bodies);
    ir_keep_bodies(inliner->bodies, batch->functions);
    batch->size = batch->functions.count = 0;
}

static void add_to_batch(const Inliner *inliner, Batch *batch, IrFunction *function) {
    PUSH(inliner->module->arena, batch->functions, function);
    batch->size += function->insts.count;
    if (batch->size >= (uint64_t)BATCH_FOR_A_THREAD * (inliner->team->size - 1))
        finish_batch(inliner, batch);
}

// Frees the functions that have been inlined everywhere, by mark and sweep. One that is not yet
// ready stays, so no choice depends on when this is done.
static void drop_unused_bodies(const Inliner *inliner) {
    const IrModule *module = inliner->module;
    bool *is_needed = NEW_UNSET(inliner->scratch, bool, module->symbols.count);
    for (uint32_t i = 0; i < module->symbols.count; i++)
        is_needed[i] =
            !inliner->callees[i].is_ready || module->symbols.items[i].linkage < LINKAGE_LINKONCE;
    mark_named_symbols(module, is_needed, inliner->scratch);
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (!is_needed[i])
            ir_drop_body(inliner->bodies, module->symbols.items[i].function);
    arena_reset(inliner->scratch);
    *inliner->survivors = inliner->bodies->size;
}

// An arena keeps what a vector outgrows, so the caller grows once, with some room to be simplified.
// Returns whether there is anything to inline.
static bool make_room(const Inliner *inliner, IrFunction *caller) {
    uint64_t values = 0, blocks = 0;
    FOR_EACH (const IrInst, inst, caller->insts) {
        if (inst->op != IR_CALL || !wants(caller, inst, inliner))
            continue;
        const IrFunction *callee = function_at(caller, ir_operands(caller, inst)[0]);
        values += callee->insts.count + 2;
        blocks += callee->blocks.count + 1;
    }
    if (!values)
        return false;
    values = MIN(values, MOST_VALUES_RESERVED);
    ir_draft_body(inliner->bodies, caller, 0, inliner->scratch);
    RESERVE(caller->arena, caller->insts, values + (values + caller->insts.count) / 8);
    RESERVE(caller->arena, caller->blocks, MIN(blocks, values));
    return true;
}

// Returns the functions that have changed, simplified again.
static IrFunctions inline_into(const Inliner *inliner, IrFunctions callers) {
    IrExpander expander = {IR_CALL, IR_CALL, wants, inline_call, inliner};
    IrFunctions changed = {0};
    Batch batch = {0};
    for (uint32_t i = 0; i < callers.count; i++) {
        size_t survivors = *inliner->survivors;
        if (inliner->bodies->size >
            survivors + survivors / PART_WORTH_A_SWEEP + BYTES_WORTH_A_SWEEP)
            drop_unused_bodies(inliner);
        if (!make_room(inliner, callers.items[i]))
            continue;
        ir_expand(callers.items[i], &expander, inliner->scratch);
        arena_reset(inliner->scratch);
        PUSH(inliner->module->arena, changed, callers.items[i]);
        add_to_batch(inliner, &batch, callers.items[i]);
    }
    finish_batch(inliner, &batch);
    return changed;
}

static void offer_as_callee(const Inliner *inliner, const IrFunction *function) {
    Callee *facts = &inliner->callees[function->symbol];
    facts->is_forced = ir_attribute(function->attributes, "alwaysinline");
    facts->is_barred = inliner->heeds_noinline && ir_attribute(function->attributes, "noinline");
    facts->is_power = is_power_function(function);
    facts->is_ready = measure(function, facts) &&
                      ir_is_final(&inliner->module->symbols.items[function->symbol]) &&
                      !may_be_incompatible(inliner, function);
}

static void finish_level(const Inliner *inliner, IrFunctions level) {
    IrFunctions changed = level;
    for (unsigned round = 0; round < MOST_ROUNDS && changed.count; round++)
        changed = inline_into(inliner, changed);
    for (uint32_t i = 0; i < level.count; i++)
        if (!ir_is_entry(level.items[i]))
            offer_as_callee(inliner, level.items[i]);
}

// No kernel can be inlined, so noinline on one shows a front end that puts it on every function, as
// clang does at -O0.
static void survey(Inliner *inliner, const IrFunction *function) {
    if (function->convention == CONVENTION_KERNEL && ir_attribute(function->attributes, "noinline"))
        inliner->heeds_noinline = false;
    inliner->budgets->to_copy += (uint64_t)BUDGET_FOR_EACH * function->insts.count;
    inliner->budgets->to_move = inliner->budgets->to_copy;
    count_calls(inliner, function);
}

// A function runs in the float mode of its kernel, so its own counts only if no kernel has another.
static void note_denormal_modes(const IrModule *module, const PlanOptions *options) {
    unsigned modes_of_entries = 0;
    FOR_EACH (const IrSymbol, symbol, module->symbols) {
        if (!ir_has_body(symbol))
            continue;
        IrFunction *function = symbol->function;
        function->f32_denormals = (uint8_t)plan_f32_denormals(function, options);
        modes_of_entries |= (unsigned)ir_is_entry(function) << function->f32_denormals;
    }
    FOR_EACH (const IrSymbol, symbol, module->symbols)
        if (ir_has_body(symbol) && !ir_is_entry(symbol->function) &&
            (modes_of_entries & ~(1U << symbol->function->f32_denormals)))
            symbol->function->f32_denormals = IR_DENORMALS_UNKNOWN;
}

void internalize_functions(IrModule *module) {
    FOR_EACH (IrSymbol, symbol, module->symbols)
        if (ir_has_body(symbol) && !ir_is_entry(symbol->function))
            ir_make_internal(symbol);
}

void inline_calls(IrModule *module, const PlanOptions *options, bool whatever_the_cost,
                  IrTeam *team, IrBodies *bodies) {
    ir_start_bodies(bodies, module, team->size);
    size_t survivors = 0;
    Budgets budgets = {LEAST_BUDGET, LEAST_BUDGET};
    Compatible compatible = {.count = 0};
    Inliner inliner = {module,
                       options,
                       team,
                       bodies,
                       &survivors,
                       team->scratch,
                       NEW_ARRAY(module->arena, Callee, module->symbols.count),
                       &budgets,
                       &compatible,
                       true,
                       whatever_the_cost};
    FOR_EACH (const IrSymbol, symbol, module->symbols)
        if (ir_has_body(symbol))
            survey(&inliner, symbol->function);
    note_denormal_modes(module, options);
    CallLevels levels = find_call_levels(module);
    Batch batch = {0};
    for (uint32_t i = 0; i < levels.all.count; i++)
        add_to_batch(&inliner, &batch, levels.all.items[i]);
    finish_batch(&inliner, &batch);
    FOR_EACH (const IrFunctions, level, levels.levels)
        finish_level(&inliner, *level);
    if (bodies->size > BYTES_WORTH_A_SWEEP)
        drop_unused_bodies(&inliner);
}
