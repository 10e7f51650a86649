// Reads what attributes and flags say of each function: its floating-point modes, and the
// workgroups and occupancy that it must suit.
#include "base/bits.h"
#include "lower/plan/steps.h"

static String attribute_or(const IrFunction *function, const char *key, String otherwise) {
    const String *value = ir_attribute(function->attributes, key);
    return value && value->length ? *value : otherwise;
}

static _Noreturn void fail_attribute(const IrFunction *function, const char *key, String value) {
    diag_fail(function->module->arena->diag, symbol_of(function)->location,
              "\"%.*s\" is not a valid value for \"%s\"", STRING_ARGS(value), key);
}

void plan_read_numbers(const IrFunction *function, const char *key, uint32_t numbers[2]) {
    const String *value = ir_attribute(function->attributes, key);
    if (value && !plan_parse_numbers(*value, numbers, 2))
        fail_attribute(function, key, *value);
}

unsigned plan_parse_numbers(String text, uint32_t *numbers, unsigned most) {
    unsigned count = 0;
    uint64_t number = 0;
    bool has_digits = false;
    for (uint32_t i = 0; i <= text.length; i++) {
        char character = i < text.length ? text.data[i] : ',';
        if (character >= '0' && character <= '9' && number <= UINT32_MAX) {
            number = number * 10 + (uint64_t)(character - '0');
            has_digits = true;
        } else if (character == ',' && has_digits && number <= UINT32_MAX && count < most) {
            numbers[count++] = (uint32_t)number;
            number = 0;
            has_digits = false;
        } else if (character != ' ') {
            return 0;
        }
    }
    return count;
}

bool plan_parse_denormals(String text, uint8_t *mode, bool *dynamic) {
    const char *comma = text.length ? memchr(text.data, ',', text.length) : NULL;
    String output = {text.data, comma ? (uint32_t)(comma - text.data) : text.length};
    String input = comma ? (String){comma + 1, text.length - output.length - 1} : output;
    *mode = DENORMALS_FLUSH;
    *dynamic = false;
    for (unsigned bit = DENORMALS_KEEP_IN; bit <= DENORMALS_KEEP_OUT; bit *= 2) {
        String word = bit == DENORMALS_KEEP_IN ? input : output;
        if (string_is(word, "preserve-sign"))
            continue;
        // The hardware can't flush to positive zero, and not to flush is always allowed.
        *mode |= (uint8_t)bit;
        if (string_is(word, "dynamic"))
            *dynamic = true;
        else if (word.length && !string_is(word, "ieee") && !string_is(word, "positive-zero"))
            return false;
    }
    return true;
}

static bool read_switch(const IrFunction *function, const char *key, bool otherwise) {
    const String *value = ir_attribute(function->attributes, key);
    return value && value->length ? string_is(*value, "true") : otherwise;
}

static String general_denormals(const IrFunction *function, const PlanOptions *options) {
    return attribute_or(function, "denormal-fp-math", options->denormals);
}

static String single_denormals(const IrFunction *function, const PlanOptions *options) {
    return attribute_or(function, "denormal-fp-math-f32",
                        options->denormals_f32.length ? options->denormals_f32
                                                      : general_denormals(function, options));
}

IrDenormals plan_f32_denormals(const IrFunction *function, const PlanOptions *options) {
    uint8_t mode;
    bool is_dynamic;
    if (!plan_parse_denormals(single_denormals(function, options), &mode, &is_dynamic) ||
        is_dynamic)
        return IR_DENORMALS_UNKNOWN;
    return mode == DENORMALS_KEEP    ? IR_DENORMALS_KEPT
           : mode == DENORMALS_FLUSH ? IR_DENORMALS_FLUSHED
                                     : IR_DENORMALS_UNKNOWN;
}

static void read_modes(const PlanOptions *options, FunctionPlan *plan) {
    const IrFunction *function = plan->function;
    String general = general_denormals(function, options);
    String single = single_denormals(function, options);
    if (!plan_parse_denormals(general, &plan->denormals_f16_f64, &plan->dynamic_f16_f64))
        fail_attribute(function, "denormal-fp-math", general);
    if (!plan_parse_denormals(single, &plan->denormals_f32, &plan->dynamic_f32))
        fail_attribute(function, "denormal-fp-math-f32", single);
    plan->ieee = plan->is_kernel || !plan->is_entry;
    plan->system = options->system;
    plan->dynamic_lds = options->dynamic_lds;
    plan->dx10_clamp = true;
    plan->ieee =
        read_switch(function, "amdgpu-ieee", plan->ieee); // with no such bit, it allows omod
    if (target_has(&plan->target, FEATURE_IEEE_MODE)) {
        plan->dx10_clamp = read_switch(function, "amdgpu-dx10-clamp", true);
    }
}

// A request that can't be met is passed over, as llc does.
static void read_limits(FunctionPlan *plan) {
    const IrFunction *function = plan->function;
    bool graphics = function->convention == CONVENTION_PIXEL_SHADER ||
                    function->convention == CONVENTION_OTHER_SHADER;
    uint32_t usual = graphics ? plan->target.wave_size : PLAN_LARGEST_WORKGROUP;
    uint32_t sizes[2] = {1, usual};
    plan_read_numbers(function, "amdgpu-flat-work-group-size", sizes);
    bool valid = sizes[0] >= 1 && sizes[0] <= sizes[1] && sizes[1] <= PLAN_LARGEST_WORKGROUP;
    plan->max_workgroup_size = valid ? sizes[1] : usual;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t required = function->required_size[axis];
        plan->max_workitem_id[axis] =
            (required ? MIN(required, PLAN_LARGEST_WORKGROUP) : plan->max_workgroup_size) - 1;
    }

    uint32_t least = target_waves_for_workgroup(&plan->target, plan->max_workgroup_size);
    uint32_t most = plan->target.processor->max_waves;
    uint32_t waves[2] = {least, most};
    plan_read_numbers(function, "amdgpu-waves-per-eu", waves);
    waves[1] = waves[1] ? waves[1] : most;
    valid = waves[0] >= least && waves[0] <= waves[1] && waves[1] <= most;
    plan->min_waves = valid ? waves[0] : least;
    plan->max_waves = valid ? waves[1] : most;

    uint32_t vgprs[2] = {0}, sgprs[2] = {0};
    plan_read_numbers(function, "amdgpu-num-vgpr", vgprs);
    plan_read_numbers(function, "amdgpu-num-sgpr", sgprs);
    plan->max_vgprs = vgprs[0];
    plan->max_sgprs = sgprs[0];
}

unsigned plan_least_waves(const FunctionPlan *plan) {
    if (!plan->is_kernel)
        return plan->min_waves;
    unsigned waves = target_waves_with_lds(&plan->target, plan->lds_size, plan->max_workgroup_size);
    return MIN(plan->min_waves,
               MAX(waves, target_waves_for_workgroup(&plan->target, plan->max_workgroup_size)));
}

// Smaller workgroups than the largest would have fewer waves for the same LDS.
unsigned plan_useful_waves(const FunctionPlan *plan) {
    uint32_t bytes = plan->is_kernel ? plan->lds_size + plan->dynamic_lds : 0;
    unsigned waves = target_waves_with_lds(&plan->target, bytes, plan->max_workgroup_size);
    bool is_bound = waves < target_waves_with_lds(&plan->target, 0, plan->max_workgroup_size);
    return is_bound ? MIN(MAX(waves, plan_least_waves(plan)), plan->max_waves) : plan->max_waves;
}

static uint32_t tighter(uint32_t a, uint32_t b) {
    return a && b ? MIN(a, b) : a | b;
}

static void suit_caller(FunctionPlan *callee, const FunctionPlan *caller) {
    callee->max_workgroup_size = MAX(callee->max_workgroup_size, caller->max_workgroup_size);
    for (unsigned axis = 0; axis < 3; axis++)
        callee->max_workitem_id[axis] =
            MAX(callee->max_workitem_id[axis], caller->max_workitem_id[axis]);
    callee->min_waves = MAX(callee->min_waves, caller->min_waves);
    callee->max_waves = MAX(callee->max_waves, callee->min_waves);
    callee->max_vgprs = tighter(callee->max_vgprs, caller->max_vgprs);
    callee->max_sgprs = tighter(callee->max_sgprs, caller->max_sgprs);
    callee->meets_foreign_code |= caller->meets_foreign_code;
}

// Null if a function for one can call a function for the other.
static const char *convention_difference(const Target *a, const Target *b) {
    if (a->wave_size != b->wave_size)
        return "wave size";
    return target_stack_is_buffer(a) != target_stack_is_buffer(b) ? "setting of enable-flat-scratch"
                                                                  : NULL;
}

static void suit_callees(const ModulePlan *plan, const FunctionPlan *caller) {
    FOR_EACH (const uint32_t, index, caller->callees) {
        FunctionPlan *callee = plan->symbols[*index].function;
        const char *difference = convention_difference(&callee->target, &caller->target);
        if (plan->symbols[*index].emitted && difference)
            diag_fail(plan->module->arena->diag, symbol_of(caller->function)->location,
                      "this function calls '%.*s', which has another %s",
                      STRING_ARGS(symbol_of(callee->function)->name), difference);
        suit_caller(callee, caller);
    }
}

// A pointer may also lead elsewhere, but one that suits none of the functions here is a mistake.
static void check_indirect_calls(const ModulePlan *plan, const FunctionPlan *caller) {
    const char *difference = NULL;
    FOR_EACH (const uint32_t, index, plan->address_taken) {
        const SymbolPlan *callee = &plan->symbols[*index];
        difference = callee->emitted
                         ? convention_difference(&callee->function->target, &caller->target)
                         : NULL;
        if (!difference)
            return;
    }
    if (difference)
        diag_fail(plan->module->arena->diag, symbol_of(caller->function)->location,
                  "this function calls through a pointer, and each function that it may reach has "
                  "another %s",
                  difference);
}

uint32_t plan_foreign_registers(const Target *target) {
    enum { ADDRESSABLE_VGPRS = 256 };
    uint32_t all =
        target_vgprs_for_waves(target, target_waves_for_workgroup(target, PLAN_LARGEST_WORKGROUP));
    return target_has(target, FEATURE_UNIFIED_AGPRS) ? all / 2 : MIN(all, ADDRESSABLE_VGPRS);
}

// Foreign code runs if a function here calls it, or if there may be kernels elsewhere. It can then
// call what is visible outside, or has its address taken.
static void find_foreign_contacts(const ModulePlan *plan) {
    bool has_entry = false, calls_unknown = false;
    for (uint32_t i = 0; i < plan->order.count; i++) {
        has_entry |= plan_in_order(plan, i)->is_entry;
        calls_unknown |= plan_in_order(plan, i)->calls_unknown;
    }
    if (plan->is_linked && has_entry && !calls_unknown)
        return;
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *function = plan_in_order(plan, i);
        bool is_visible = symbol_of(function->function)->linkage < LINKAGE_INTERNAL ||
                          function->address_taken || function->has_alias;
        function->meets_foreign_code =
            function->calls_unknown || (is_visible && !function->is_entry);
    }
}

// Callers come first, a cycle of calls at a time.
static void hand_limits_down(const ModulePlan *plan) {
    FunctionPlan through_pointers = {0};
    for (uint32_t end = plan->order.count, start; end; end = start) {
        FunctionPlan cycle = {0};
        uint32_t component = plan_in_order(plan, end - 1)->component;
        for (start = end; start && plan_in_order(plan, start - 1)->component == component;
             start--) {
            const FunctionPlan *member = plan_in_order(plan, start - 1);
            suit_caller(&cycle, member);
            if (member->address_taken && !member->is_entry)
                suit_caller(&cycle, &through_pointers);
        }
        for (uint32_t i = start; i < end; i++) {
            FunctionPlan *member = plan_in_order(plan, i);
            suit_caller(member, &cycle);
            suit_callees(plan, member);
            if (member->calls_indirectly) {
                check_indirect_calls(plan, member);
                suit_caller(&through_pointers, member);
            }
        }
    }
}

void plan_read_attributes(ModulePlan *plan, const PlanOptions *options) {
    for (uint32_t i = 0; i < plan->order.count; i++) {
        FunctionPlan *function = plan_in_order(plan, i);
        read_modes(options, function);
        read_limits(function);
    }
    find_foreign_contacts(plan);
    hand_limits_down(plan);
}
