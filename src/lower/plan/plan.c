// Finds the symbols that a module keeps, and what each function's own body needs.
#include "lower/plan/steps.h"

typedef struct Survey {
    ModulePlan *plan;
    Arena *arena;
    IndexVector pending; // kept, and not yet looked into
    uint32_t *last_user; // for each symbol, the last that named it, plus one
    uint32_t *last_caller;
    bool is_ordinary[IR_OP_COUNT]; // it has been met, and asks for nothing
} Survey;

// "amdgpu-agpr-alloc" gives the least that the function needs, and perhaps the most.
static bool rules_out_agprs(const IrAttribute *attribute) {
    uint32_t counts[2];
    return string_is(attribute->key, "amdgpu-agpr-alloc") &&
           plan_parse_numbers(attribute->value, counts, 2) && !counts[0];
}

uint32_t plan_inputs_allowed(IrAttributes attributes) {
    static const char names[][16] = {"dispatch-ptr",   "queue-ptr",      "implicitarg-ptr",
                                     "dispatch-id",    "workgroup-id-x", "workgroup-id-y",
                                     "workgroup-id-z", "workitem-id-x",  "workitem-id-y",
                                     "workitem-id-z",  "lds-kernel-id",  "agpr"};
    uint32_t inputs = NEEDS_ALL_INPUTS;
    for (uint32_t i = 0; i < attributes.count; i++) {
        String name = attributes.items[i].key;
        if (rules_out_agprs(&attributes.items[i]))
            inputs &= ~(uint32_t)NEEDS_AGPRS;
        if (!string_take(&name, "amdgpu-no-"))
            continue;
        for (unsigned input = 0; input < COUNT_OF(names); input++)
            if (string_is(name, names[input]))
                inputs &= ~(1u << input);
    }
    return inputs;
}

uint32_t plan_indirect_inputs(const ModulePlan *plan, IrAttributes call) {
    return plan_inputs_allowed(call) | (plan->has_lds_kernel_ids ? NEEDS_LDS_KERNEL_ID : 0);
}

uint32_t plan_resolve_alias(const IrModule *module, uint32_t symbol) {
    const IrSymbol *named = &module->symbols.items[symbol];
    return named->kind == SYMBOL_ALIAS ? named->aliasee : symbol;
}

static bool has_definition(const IrSymbol *symbol) {
    return symbol->kind == SYMBOL_ALIAS ||
           (symbol->is_defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY);
}

static FunctionPlan *function_plan(Survey *survey, uint32_t symbol) {
    SymbolPlan *plan = &survey->plan->symbols[symbol];
    if (!plan->function) {
        IrFunction *function = survey->plan->module->symbols.items[symbol].function;
        plan->function = NEW(survey->arena, FunctionPlan);
        plan->function->function = function;
        plan->function->is_kernel = function->convention == CONVENTION_KERNEL;
        plan->function->is_entry = ir_is_entry(function);
    }
    return plan->function;
}

static void keep(Survey *survey, uint32_t index) {
    SymbolPlan *plan = &survey->plan->symbols[index];
    if (plan->used)
        return;
    plan->used = true;
    PUSH(survey->arena, survey->pending, index);
}

static void note_use(Survey *survey, uint32_t user, uint32_t symbol) {
    if (survey->last_user[symbol] == user + 1)
        return;
    survey->last_user[symbol] = user + 1;
    PUSH(survey->arena, survey->plan->symbols[user].uses, symbol);
    keep(survey, symbol);
}

static void note_address(Survey *survey, uint32_t symbol) {
    symbol = plan_resolve_alias(survey->plan->module, symbol);
    if (survey->plan->module->symbols.items[symbol].kind != SYMBOL_FUNCTION)
        return;
    FunctionPlan *function = function_plan(survey, symbol);
    if (!function->address_taken && !function->is_entry)
        PUSH(survey->arena, survey->plan->address_taken, symbol);
    function->address_taken = true;
}

static uint32_t input_of(IrOp op) {
    switch (op) {
    case IR_DISPATCH_PTR: return NEEDS_DISPATCH_PTR;
    case IR_QUEUE_PTR: return NEEDS_QUEUE_PTR;
    case IR_IMPLICITARG_PTR: return NEEDS_IMPLICITARG_PTR;
    case IR_DISPATCH_ID: return NEEDS_DISPATCH_ID;
    case IR_LDS_KERNEL_ID: return NEEDS_LDS_KERNEL_ID;
    case IR_CLUSTER_ID_X: // which arrives in the workgroup id's place
    case IR_WORKGROUP_ID_X: return NEEDS_WORKGROUP_ID_X;
    case IR_CLUSTER_ID_Y:
    case IR_WORKGROUP_ID_Y: return NEEDS_WORKGROUP_ID_Y;
    case IR_CLUSTER_ID_Z:
    case IR_WORKGROUP_ID_Z: return NEEDS_WORKGROUP_ID_Z;
    case IR_WORKITEM_ID_X: return NEEDS_WORKITEM_ID_X;
    case IR_WORKITEM_ID_Y: return NEEDS_WORKITEM_ID_Y;
    case IR_WORKITEM_ID_Z: return NEEDS_WORKITEM_ID_Z;
    default: return 0;
    }
}

static uint16_t construct_of(IrOp op) {
    if (ir_op_has(op, OP_WAVE_STATE))
        return HAS_MACHINE_STATE;
    if (ir_is_lifetime_marker(op))
        return HAS_LIFETIMES;
    if (ir_loads_to_lds(op))
        return HAS_LOADS_TO_LDS;
    if (op == IR_ATOMIC)
        return HAS_ATOMICS;
    if (op >= IR_UDIV && op <= IR_SREM)
        return HAS_LONG_DIVISIONS;
    if (op == IR_BARRIER)
        return HAS_BARRIERS;
    if (op == IR_ALLOCA || op == IR_STACK_SAVE || op == IR_STACK_RESTORE)
        return HAS_DYNAMIC_STACK;
    if (op == IR_FREM)
        return HAS_REMAINDERS;
    if (op >= IR_MEMCPY && op <= IR_MEMSET)
        return HAS_MEMORY_INTRINSICS;
    return op == IR_WAVE_REDUCE ? HAS_WAVE_REDUCTIONS : 0;
}

// Whether it is not of its operation's construct after all.
static bool is_harmless(const IrFunction *function, const IrInst *inst) {
    if (inst->op >= IR_UDIV && inst->op <= IR_SREM)
        return ir_type(function, inst->type)->element != IR_I64;
    return inst->op == IR_ALLOCA && !inst->block &&
           ir_inst(function, inst->args[0])->op == IR_CONST;
}

static void survey_call(Survey *survey, FunctionPlan *caller, const IrInst *call) {
    const IrFunction *function = caller->function;
    const IrModule *module = function->module;
    const IrInst *target = ir_inst(function, ir_operands(function, call)[0]);
    uint32_t callee = target->op == IR_GLOBAL ? plan_resolve_alias(module, target->aux) : 0;
    if (function->calls.items[call->aux].text.length) { // it will be removed or refused
        survey->plan->constructs |= HAS_DEFERRED_REFUSALS;
        return;
    }
    if (target->op != IR_GLOBAL || module->symbols.items[callee].kind != SYMBOL_FUNCTION) {
        caller->calls_indirectly = caller->calls_unknown = true;
        caller->callee_inputs |= plan_inputs_allowed(function->calls.items[call->aux].attributes);
        return;
    }
    if (ir_is_entry(module->symbols.items[callee].function))
        diag_fail(survey->arena->diag, call->location,
                  "'%.*s' is a kernel or a shader, which no function can call",
                  STRING_ARGS(module->symbols.items[callee].name));
    if (string_is(module->symbols.items[callee].name, "printf") &&
        !module->symbols.items[callee].is_defined)
        diag_fail(survey->arena->diag, call->location,
                  "'printf' is not defined, and only OpenCL's, for amdhsa, needs no definition");
    if (survey->last_caller[callee] != function->symbol + 1)
        PUSH(survey->arena, caller->callees, callee);
    survey->last_caller[callee] = function->symbol + 1;
}

static void survey_addresses(Survey *survey, const IrFunction *function) {
    FOR_EACH (const IrInst, inst, function->insts) {
        const IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = inst->op == IR_CALL; i < inst->count; i++)
            if (ir_inst(function, operands[i])->op == IR_GLOBAL)
                note_address(survey, ir_inst(function, operands[i])->aux);
    }
}

static void survey_body(Survey *survey, FunctionPlan *plan) {
    const IrFunction *function = plan->function;
    bool names_functions = false;
    FOR_EACH (const IrInst, inst, function->insts) {
        if (inst->type == ir_pointer_type(SPACE_BUFFER_FAT))
            survey->plan->constructs |= HAS_FAT_POINTERS;
        if (survey->is_ordinary[inst->op])
            continue;
        if (inst->op == IR_GLOBAL) {
            note_use(survey, function->symbol, inst->aux);
            names_functions |= function->module->symbols.items[inst->aux].kind != SYMBOL_VARIABLE;
        } else if (inst->op == IR_CALL) {
            survey_call(survey, plan, inst);
        } else if (inst->op == IR_POWI) {
            survey->plan->constructs |= HAS_POWERS;
        } else {
            plan->callee_inputs |= input_of(inst->op);
            survey->plan->constructs |= is_harmless(function, inst) ? 0 : construct_of(inst->op);
            survey->is_ordinary[inst->op] = !input_of(inst->op) && !construct_of(inst->op);
        }
    }
    if (names_functions)
        survey_addresses(survey, function);
    if (survey->plan->infers_inputs && (plan->callee_inputs & NEEDS_IMPLICITARG_PTR))
        plan->hidden_reads = plan_hidden_reads(function);
}

// llvm.used and its like are lists for the compiler, and no data. LLVM's tables of LDS are data.
static bool is_directive(const IrSymbol *symbol) {
    return (string_starts_with(symbol->name, "llvm.") &&
            !string_starts_with(symbol->name, "llvm.amdgcn.")) ||
           string_is(symbol->section, "llvm.metadata");
}

static bool is_in_lds(const IrModule *module, uint32_t symbol) {
    return module->symbols.items[plan_resolve_alias(module, symbol)].space == SPACE_LDS;
}

static void survey_variable(Survey *survey, uint32_t index) {
    const IrModule *module = survey->plan->module;
    const IrSymbol *symbol = &module->symbols.items[index];
    bool is_data = !is_directive(symbol), names_lds = false;
    if (!is_data || symbol->space == SPACE_LDS)
        survey->plan->symbols[index].emitted = false;
    else if (symbol->space == SPACE_REGION || symbol->space == SPACE_PRIVATE ||
             symbol->space > SPACE_CONSTANT32)
        diag_fail(survey->arena->diag, symbol->location,
                  "a global variable in address space %u is not supported", symbol->space);
    if (!has_definition(symbol))
        return;
    FOR_EACH (const IrRelocation, relocation, symbol->variable->relocations) {
        note_use(survey, index, relocation->symbol);
        if (is_data)
            note_address(survey, relocation->symbol);
        names_lds |= is_in_lds(module, relocation->symbol);
    }
    if (is_data && names_lds)
        plan_fold_lds_addresses(module, symbol);
}

// Only the attributes say what foreign code needs.
static void may_be_foreign(FunctionPlan *plan) {
    plan->callee_inputs |= plan_inputs_allowed(plan->function->attributes);
    plan->calls_unknown = true;
}

// Null if there is none.
static const char *problem_with_alias(const IrModule *module, const IrSymbol *alias) {
    const IrSymbol *aliasee = &module->symbols.items[alias->aliasee];
    if (!has_definition(aliasee) || is_directive(aliasee))
        return "must name a function or a variable that is defined";
    bool is_wide = alias->space == SPACE_GLOBAL || alias->space == SPACE_CONSTANT;
    if (alias->space != aliasee->space && alias->space != SPACE_FLAT &&
        (!is_wide || aliasee->space == SPACE_LDS))
        return "is in an address space that does not hold what it names";
    uint64_t size = aliasee->kind == SYMBOL_VARIABLE
                        ? module->types.infos.items[aliasee->variable->type].size
                        : 0;
    return alias->offset > size ? "must lie in a variable, or at the start of a function" : NULL;
}

static void survey_alias(Survey *survey, uint32_t index) {
    const IrModule *module = survey->plan->module;
    const IrSymbol *alias = &module->symbols.items[index];
    SymbolPlan *plan = &survey->plan->symbols[index];
    const char *problem = problem_with_alias(module, alias);
    if (problem)
        diag_fail(survey->arena->diag, alias->location, "the alias '%.*s' %s",
                  STRING_ARGS(alias->name), problem);
    keep(survey, alias->aliasee);
    plan->emitted = !is_in_lds(module, index);
    if (module->symbols.items[alias->aliasee].kind != SYMBOL_FUNCTION)
        return;
    plan->function = function_plan(survey, alias->aliasee);
    plan->function->has_alias = true;
    if (!ir_is_final(alias) && !plan->function->is_entry)
        may_be_foreign(plan->function);
}

static void survey_symbol(Survey *survey, uint32_t index) {
    const IrSymbol *symbol = &survey->plan->module->symbols.items[index];
    SymbolPlan *plan = &survey->plan->symbols[index];
    plan->emitted = has_definition(symbol);
    // dso_local is not enough: ld.lld takes no pc-relative use of a symbol that can be preempted.
    // Nor can null, the address of a missing weak symbol, be relative to the pc.
    plan->via_got =
        symbol->linkage < LINKAGE_INTERNAL && (symbol->visibility == VISIBILITY_DEFAULT ||
                                               (symbol->linkage == LINKAGE_WEAK && !plan->emitted));
    keep(survey, plan->call_target);
    if (symbol->kind == SYMBOL_VARIABLE) {
        survey_variable(survey, index);
    } else if (symbol->kind == SYMBOL_ALIAS) {
        survey_alias(survey, index);
    } else {
        FunctionPlan *function = function_plan(survey, index);
        if (plan->emitted)
            survey_body(survey, function);
        if (!plan->emitted || (!ir_is_final(symbol) && !function->is_entry))
            may_be_foreign(function);
    }
}

static bool is_root(const IrSymbol *symbol) {
    if (!has_definition(symbol))
        return false;
    if (symbol->kind == SYMBOL_FUNCTION && ir_is_entry(symbol->function))
        return true;
    return symbol->linkage == LINKAGE_EXTERNAL || symbol->linkage == LINKAGE_WEAK ||
           symbol->linkage == LINKAGE_APPENDING;
}

// The linker may pick another object's copy of a weak_odr or linkonce_odr function. That means the
// same, but may need other inputs, registers and stack. So calls go to this copy, through a private
// alias, and what is known of its body holds.
static uint32_t choose_call_target(IrModule *module, uint32_t index) {
    IrSymbol symbol = module->symbols.items[index];
    uint32_t body = plan_resolve_alias(module, index);
    if (!symbol.is_odr || !ir_has_body(&module->symbols.items[body]) ||
        ir_is_entry(module->symbols.items[body].function))
        return index;
    Buffer name = {.arena = module->arena};
    buffer_format(&name, "%.*s$local", STRING_ARGS(symbol.name));
    PUSH(module->arena, module->symbols,
         (IrSymbol){buffer_contents(&name), .location = symbol.location, SYMBOL_ALIAS,
                    LINKAGE_PRIVATE, .space = symbol.space, .is_defined = true, .aliasee = body,
                    .offset = symbol.offset});
    return module->symbols.count - 1;
}

// There is room for one more, the table of LDS addresses.
static SymbolPlan *start_symbol_plans(IrModule *module) {
    uint32_t count = module->symbols.count + 1;
    FOR_EACH (const IrSymbol, symbol, module->symbols)
        count += symbol->is_odr;
    SymbolPlan *plans = NEW_ARRAY(module->arena, SymbolPlan, count);
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        plans[i].lds_address = NO_LDS_ADDRESS;
        plans[i].lds_column = NO_LDS_COLUMN;
        plans[i].call_target = choose_call_target(module, i);
    }
    return plans;
}

ModulePlan *plan_module(IrModule *module, const PlanOptions *options) {
    Arena *arena = module->arena;
    plan_add_constructors(module);
    plan_export_runtime_handles(module);
    ModulePlan *plan = NEW(arena, ModulePlan);
    *plan = (ModulePlan){.module = module,
                         .system = options->system,
                         .version = options->version,
                         .is_linked = options->is_linked,
                         .infers_inputs = options->infers_inputs,
                         .symbols = start_symbol_plans(module)};
    uint32_t count = module->symbols.count;
    Survey survey = {.plan = plan,
                     .arena = arena,
                     .last_user = NEW_ARRAY(arena, uint32_t, count),
                     .last_caller = NEW_ARRAY(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        if (is_root(&module->symbols.items[i]))
            keep(&survey, i);
    for (uint32_t i = 0; i < survey.pending.count; i++)
        survey_symbol(&survey, survey.pending.items[i]);

    FOR_EACH (const IrTypeInfo, type, module->types.infos)
        if (type->kind == KIND_INTEGER && type->bits > 128)
            plan->constructs |= HAS_WIDE_INTEGERS;

    plan_order_calls(plan);
    plan_choose_targets(plan, options);
    plan_read_attributes(plan, options);
    for (uint32_t i = 0; i < plan->order.count; i++)
        if (plan_in_order(plan, i)->is_kernel)
            plan_kernel_arguments(plan, plan_in_order(plan, i));
    plan_lay_out_lds(plan);
    plan_tabulate_lds(plan);
    return plan;
}
