// Chooses the processor, and each function's features. Finds the functions that are for another
// processor, as a device library's are whose callers pick one by a constant.
#include "isa/features.h"
#include "lower/plan/steps.h"

// Beyond these, more warnings tell nothing new.
enum { MOST_UNKNOWN_FEATURES = 32 };

// What one list of features makes of the processor.
typedef struct Choice {
    String features;
    bool is_retargeted; // the list's function names another processor
    Target target;
    FeatureReport report;
} Choice;

// Empty if no function names one.
static String processor_of_functions(const ModulePlan *plan, Location *location) {
    String name = {0};
    for (uint32_t i = 0; i < plan->order.count; i++) {
        const IrFunction *function = plan_in_order(plan, i)->function;
        String own = ir_attribute_value(function->attributes, "target-cpu");
        if (!name.length) {
            name = own;
            *location = symbol_of(function)->location;
        } else if (own.length && !string_equal(own, name)) {
            diag_fail(plan->module->arena->diag, symbol_of(function)->location,
                      "this function is for %.*s and another for %.*s; choose one with -mcpu",
                      STRING_ARGS(own), STRING_ARGS(name));
        }
    }
    return name;
}

static const Processor *find_processor(const ModulePlan *plan, const PlanOptions *options) {
    Diag *diag = plan->module->arena->diag;
    Location location = NO_LOCATION;
    String name = options->cpu.length ? options->cpu : processor_of_functions(plan, &location);
    if (!name.length && options->subarch.processor)
        return options->subarch.processor;
    if (!name.length && !plan->order.count)
        return processor_at(0); // there is no code that it could matter to
    if (!name.length)
        diag_fail(diag, location,
                  "no processor is named; give -mcpu or a \"target-cpu\" attribute");
    const Processor *processor = processor_named(name);
    if (!processor)
        diag_fail(diag, location, "the processor '%.*s' %s", STRING_ARGS(name),
                  processor_refusal(name));
    if (!subarch_admits(&options->subarch, processor))
        diag_fail(diag, location,
                  "the triple is for amdgpu%.*s, and not for %s; -mtriple overrides a module's",
                  STRING_ARGS(options->subarch.version), processor->name);
    return processor;
}

// As in llc, the flag's features come after the function's own, and so win.
static Choice choose(const Processor *processor, const PlanOptions *options, String features,
                     bool is_retargeted) {
    Choice choice = {features, is_retargeted, target_default(processor)};
    choice.report =
        target_choose_features(&choice.target, features, options->features, is_retargeted);
    for (unsigned i = 0; i < COUNT_OF(options->requested.words); i++)
        choice.target.features.words[i] |= options->requested.words[i];
    return choice;
}

static bool names_another(const IrFunction *function, const Processor *processor) {
    String name = ir_attribute_value(function->attributes, "target-cpu");
    return name.length && !string_is(name, processor->name);
}

static void require_obeyed(Diag *diag, Location location, const Choice *choice,
                           bool with_wave_size) {
    const char *name = choice->target.processor->name;
    if (choice->report.refused)
        diag_fail(diag, location, "the target feature %c%s is not supported on %s",
                  choice->report.refused_sign, choice->report.refused, name);
    if (choice->report.wave_problem && with_wave_size)
        diag_fail(diag, location, "the target features don't suit %s: %s", name,
                  choice->report.wave_problem);
}

Target plan_target_of_flags(Diag *diag, const Processor *processor, const PlanOptions *options) {
    Choice choice = choose(processor, options, STRING(""), false);
    require_obeyed(diag, NO_LOCATION, &choice, true);
    return choice.target;
}

static bool is_noted(const ModulePlan *plan, String feature) {
    FOR_EACH (const PlanUnknownFeature, noted, plan->unknown_features)
        if (string_equal(noted->feature, feature))
            return true;
    return false;
}

static void note_unknown_features(ModulePlan *plan, String list, Location location) {
    while (plan->unknown_features.count < MOST_UNKNOWN_FEATURES) {
        String feature = target_next_unknown_feature(&list);
        if (!feature.length)
            return;
        if (!is_noted(plan, feature))
            PUSH(plan->module->arena, plan->unknown_features,
                 (PlanUnknownFeature){feature, location});
    }
}

// A code object has one setting, so a function that names one decides for the others.
static void merge_setting(const IrFunction *function, const char *name, uint8_t *whole,
                          uint8_t own) {
    if (*whole == SETTING_ANY)
        *whole = own;
    else if (own != SETTING_ANY && own != *whole)
        diag_fail(function->module->arena->diag, symbol_of(function)->location,
                  "this function's %s setting differs from another's", name);
}

// Most functions have the same features as the one before.
static void choose_for(Choice *last, const PlanOptions *options, const IrFunction *function) {
    const Processor *processor = last->target.processor;
    String features = ir_attribute_value(function->attributes, "target-features");
    bool is_retargeted = names_another(function, processor);
    if (!string_equal(features, last->features) || is_retargeted != last->is_retargeted)
        *last = choose(processor, options, features, is_retargeted);
}

bool plan_may_be_incompatible(const IrFunction *function, const PlanOptions *options) {
    String features = ir_attribute_value(function->attributes, "target-features");
    String name =
        options->cpu.length ? options->cpu : ir_attribute_value(function->attributes, "target-cpu");
    if (!features.length)
        return false;
    const Processor *processor = name.length ? processor_named(name) : options->subarch.processor;
    if (!processor)
        return false;
    FeatureReport report =
        choose(processor, options, features, names_another(function, processor)).report;
    return report.asks_for_more || report.wave_problem;
}

static void mark_callees(const IrFunction *function, IrBlockId block, bool *is_certain) {
    IR_FOR_EACH_INST (value, function, block) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op != IR_CALL)
            continue;
        const IrInst *callee = ir_inst(function, ir_operands(function, inst)[0]);
        if (callee->op == IR_GLOBAL)
            is_certain[plan_resolve_alias(function->module, callee->aux)] = true;
    }
}

// Marks what each marked function calls before it first chooses a way. Callers come last in the
// order.
static bool *find_certain_calls(const ModulePlan *plan) {
    const IrModule *module = plan->module;
    bool *is_certain = NEW_ARRAY(module->arena, bool, module->symbols.count);
    for (uint32_t i = plan->order.count; i-- > 0;) {
        const IrFunction *function = plan_in_order(plan, i)->function;
        is_certain[function->symbol] |= ir_is_entry(function);
        if (!is_certain[function->symbol])
            continue;
        IrBlockId block = 0;
        for (uint32_t steps = 0; steps < function->blocks.count; steps++) {
            mark_callees(function, block, is_certain);
            if (ir_block(function, block)->succs.count != 1)
                break;
            block = ir_block(function, block)->succs.items[0];
        }
    }
    return is_certain;
}

// A function is not excused if it is sure to run, or if the whole module is for another processor.
static void excuse_incompatible_functions(const ModulePlan *plan, const PlanOptions *options,
                                          Choice last) {
    bool has_entry = false, has_misfit_entry = false;
    for (uint32_t i = 0; i < plan->order.count; i++) {
        const FunctionPlan *function = plan_in_order(plan, i);
        has_entry |= function->is_entry;
        has_misfit_entry |= function->is_entry && function->fit != FIT_COMPATIBLE;
    }
    const bool *is_certain = find_certain_calls(plan);
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *function = plan_in_order(plan, i);
        choose_for(&last, options, function->function);
        if (!has_misfit_entry && !is_certain[function->function->symbol] &&
            (has_entry || !last.is_retargeted))
            continue;
        require_obeyed(plan->module->arena->diag, symbol_of(function->function)->location, &last,
                       true);
        function->fit = FIT_COMPATIBLE;
    }
}

// Module flags act as features in front of -mattr's, on a processor that has the choice.
static String with_module_flags(const IrModule *module, const Processor *processor,
                                String features) {
    Target target = target_default(processor);
    Buffer text = {.arena = module->arena};
    if (module->xnack && target_has(&target, FEATURE_XNACK))
        buffer_text(&text, module->xnack == FLAG_ON ? "+xnack," : "-xnack,");
    if (module->sramecc && target_has(&target, FEATURE_SRAMECC))
        buffer_text(&text, module->sramecc == FLAG_ON ? "+sramecc," : "-sramecc,");
    buffer_string(&text, features);
    return buffer_contents(&text);
}

void plan_choose_targets(ModulePlan *plan, const PlanOptions *given) {
    Diag *diag = plan->module->arena->diag;
    const Processor *processor = find_processor(plan, given);
    PlanOptions options = *given;
    options.features = with_module_flags(plan->module, processor, options.features);
    Choice last = choose(processor, &options, STRING(""), false);
    require_obeyed(diag, NO_LOCATION, &last, true);
    if (last.report.has_unknown)
        note_unknown_features(plan, options.features, NO_LOCATION);
    plan->target = last.target;
    for (uint32_t i = 0; i < plan->module->symbols.count; i++)
        if (plan->symbols[i].function)
            plan->symbols[i].function->target = plan->target;
    bool all_fit = true;
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *function = plan_in_order(plan, i);
        Location location = symbol_of(function->function)->location;
        choose_for(&last, &options, function->function);
        require_obeyed(diag, location, &last, false);
        if (last.report.has_unknown)
            note_unknown_features(plan, last.features, location);
        last.report.has_unknown = false;
        function->target = last.target;
        function->fit = last.report.wave_problem                          ? FIT_NEVER
                        : last.report.asks_for_more || last.is_retargeted ? FIT_DOUBTFUL
                                                                          : FIT_COMPATIBLE;
        if (function->fit == FIT_DOUBTFUL)
            function->refusal = NEW(plan->module->arena, Diag);
        all_fit &= function->fit == FIT_COMPATIBLE;
        merge_setting(function->function, "xnack", &plan->target.xnack, last.target.xnack);
        merge_setting(function->function, "sramecc", &plan->target.sramecc, last.target.sramecc);
    }
    if (!all_fit)
        excuse_incompatible_functions(plan, &options, last);
}
