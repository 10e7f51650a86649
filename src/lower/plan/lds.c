// Gives LDS variables their addresses. Each kernel has its own layout, with only the variables that
// it or its callees use: first those whose address the IR states, then the others, and then
// dynamic LDS. A called function uses a constant for a variable that has one address in all its
// kernels, and looks any other up (lds_table.c).
#include "base/bits.h"
#include "ir/edit.h"
#include "isa/isa.h"
#include "lower/plan/steps.h"

#include <stdlib.h>

typedef struct LdsVariable {
    uint32_t symbol, alignment;
    uint64_t size;       // 0 for dynamic LDS
    uint64_t address;    // if it is pinned
    bool is_pinned;      // it has the same address in every kernel, whatever room that wastes
    bool is_common;      // a called function uses it
    bool is_barrier;     // it holds named barriers, which have addresses but take no LDS
    IndexVector kernels; // the positions in the plan's order of those that reach it
} LdsVariable;

typedef VECTOR(LdsVariable *) LdsVariables;

typedef struct LdsLayout {
    ModulePlan *plan;
    Arena *arena;
    LdsVariable **variables; // by symbol; an alias has its aliasee's
    LdsVariables common;
    LdsVariables *reached; // by each kernel, at its position in the plan's order
    uint32_t *seen_by;     // for each function, the last kernel's position, plus one
    IndexVector pending;
    IndexVector exported; // the functions that another object may call by name
} LdsLayout;

static bool holds_named_barriers(const IrModule *module, const IrTypeInfo *type) {
    while (!type->opaque &&
           (type->kind == KIND_ARRAY || (type->kind == KIND_STRUCT && type->count)))
        type = &module->types.infos.items[ir_member_type(type, 0)];
    return type->opaque == OPAQUE_NAMED_BARRIER;
}

static LdsVariable *variable_for(LdsLayout *layout, uint32_t used) {
    const IrModule *module = layout->plan->module;
    uint32_t index = plan_resolve_alias(module, used);
    const IrSymbol *symbol = &module->symbols.items[index];
    if (symbol->kind != SYMBOL_VARIABLE || symbol->space != SPACE_LDS)
        return NULL;
    if (symbol->is_defined && !symbol->variable->is_undef)
        diag_fail(layout->arena->diag, symbol->location,
                  "the LDS variable '%.*s' has an initialiser, which the hardware can't apply",
                  STRING_ARGS(symbol->name));
    if (!layout->variables[index]) {
        const IrTypeInfo *type = &module->types.infos.items[symbol->variable->type];
        layout->variables[index] = NEW(layout->arena, LdsVariable);
        *layout->variables[index] =
            (LdsVariable){index,
                          symbol->alignment ? symbol->alignment : 1u << type->align_log2,
                          MIN(type->size, UINT32_MAX),
                          symbol->offset,
                          symbol->is_absolute,
                          .is_barrier = holds_named_barriers(module, type)};
    }
    return layout->variables[used] = layout->variables[index];
}

static void visit(LdsLayout *layout, uint32_t kernel, const IndexVector *functions) {
    FOR_EACH (const uint32_t, function, *functions) {
        if (layout->seen_by[*function] != kernel + 1)
            PUSH(layout->arena, layout->pending, *function);
        layout->seen_by[*function] = kernel + 1;
    }
}

// A pointer, or foreign code that is given one, may lead to any function whose address is taken.
// A function of another object may also call back by name.
static void find_reached(LdsLayout *layout, uint32_t kernel) {
    const ModulePlan *plan = layout->plan;
    PUSH(layout->arena, layout->pending, plan->order.items[kernel]);
    if (layout->common.count && plan_in_order(plan, kernel)->calls_unknown)
        visit(layout, kernel, &plan->address_taken);
    bool leaves_object = false;
    while (layout->pending.count) {
        const SymbolPlan *symbol = &plan->symbols[layout->pending.items[--layout->pending.count]];
        FOR_EACH (const uint32_t, used, symbol->uses) {
            LdsVariable *variable = layout->variables[*used];
            if (variable && (!variable->kernels.count || LAST(variable->kernels) != kernel)) {
                PUSH(layout->arena, variable->kernels, kernel);
                PUSH(layout->arena, layout->reached[kernel], variable);
            }
        }
        if (layout->common.count)
            visit(layout, kernel, &symbol->function->callees);
        if (!leaves_object && !symbol->function->is_entry &&
            !(symbol->emitted && ir_is_final(symbol_of(symbol->function->function)))) {
            leaves_object = true;
            visit(layout, kernel, &layout->exported);
        }
    }
}

// Only another object's kernel can call such a function, and that has no room for its variables.
// It cannot be refused, because clang leaves a callable copy of each OpenCL kernel.
static void trap_if_unplaced(const LdsLayout *layout, uint32_t index) {
    const SymbolPlan *symbol = &layout->plan->symbols[index];
    FOR_EACH (const uint32_t, used, symbol->uses) {
        const LdsVariable *variable = layout->variables[*used];
        if (variable && !variable->is_pinned) {
            IrFunction *function = symbol->function->function;
            function->arena = layout->arena;
            IrValue trap = ir_create(function, IR_TRAP, IR_VOID, NULL, 0);
            ir_inst(function, trap)->location = symbol_of(symbol->function->function)->location;
            ir_insert(function, 0, 0, trap);
            return;
        }
    }
}

// The width of the widest access that the variable can hold, as llc raises it to.
static uint32_t raised_alignment(const LdsVariable *variable) {
    uint64_t size = variable->size;
    return MAX(variable->alignment, size > 8 ? 16u : size > 4 ? 8u : size > 2 ? 4u : 1u);
}

static int compare_sizes(const LdsVariable *a, const LdsVariable *b) {
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

// The common variables that most kernels share go lowest, so that they have the same address in
// each. Then the most aligned go first, to leave the fewest gaps.
static int compare_for_speed(const void *left, const void *right) {
    const LdsVariable *a = *(LdsVariable *const *)left, *b = *(LdsVariable *const *)right;
    uint32_t a_users = a->is_common ? a->kernels.count : 0,
             b_users = b->is_common ? b->kernels.count : 0;
    if (a_users != b_users)
        return a_users > b_users ? -1 : 1;
    if (raised_alignment(a) != raised_alignment(b))
        return raised_alignment(a) > raised_alignment(b) ? -1 : 1;
    return compare_sizes(a, b);
}

// Among those of one alignment, the variables that leave no gap after them go first.
static int compare_for_room(const void *left, const void *right) {
    const LdsVariable *a = *(LdsVariable *const *)left, *b = *(LdsVariable *const *)right;
    if (a->alignment != b->alignment)
        return a->alignment > b->alignment ? -1 : 1;
    uint64_t a_gap = -a->size % a->alignment, b_gap = -b->size % b->alignment;
    if (a_gap != b_gap)
        return a_gap < b_gap ? -1 : 1;
    return compare_sizes(a, b);
}

static int compare_symbols(const void *left, const void *right) {
    const PlanLdsVariable *a = left, *b = right;
    return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

// What the IR itself lays out for a kernel: all from address 0 to `end`. Static LDS must not grow
// past `limit`, where the IR takes dynamic LDS to start.
typedef struct LdsFrame {
    uint64_t end, limit;
} LdsFrame;

static LdsFrame find_frame(const FunctionPlan *kernel, LdsVariables reached) {
    uint32_t sizes[2] = {0, UINT32_MAX};
    plan_read_numbers(kernel->function, "amdgpu-lds-size", sizes);
    LdsFrame frame = {sizes[0], sizes[1]};
    uint64_t dynamic_start = UINT32_MAX;
    FOR_EACH (LdsVariable *, item, reached) {
        const LdsVariable *variable = *item;
        if (variable->is_barrier)
            continue;
        if (variable->is_pinned)
            frame.end = MAX(frame.end, variable->address + variable->size);
        if (variable->is_pinned && !variable->size)
            dynamic_start = MIN(dynamic_start, variable->address);
    }
    frame.limit = MIN(frame.limit, MAX(dynamic_start, frame.end));
    return frame;
}

// Returns where dynamic LDS starts.
static uint64_t pack(const LdsLayout *layout, uint32_t position, uint64_t end, bool for_room) {
    FunctionPlan *kernel = plan_in_order(layout->plan, position);
    LdsVariables reached = layout->reached[position];
    if (reached.count > 1)
        qsort(reached.items, reached.count, sizeof *reached.items,
              for_room ? compare_for_room : compare_for_speed);
    uint32_t dynamic_alignment = 1;
    kernel->lds.count = 0;
    FOR_EACH (LdsVariable *, item, reached) {
        const LdsVariable *variable = *item;
        uint64_t address = variable->is_pinned ? variable->address : NO_LDS_ADDRESS;
        if (!variable->is_pinned && variable->size) {
            address = align_up(end, for_room ? variable->alignment : raised_alignment(variable));
            end = address + variable->size;
        } else if (!variable->is_pinned) {
            dynamic_alignment = MAX(dynamic_alignment, variable->alignment);
        }
        kernel->uses_dynamic_lds |= !variable->size;
        PUSH(layout->arena, kernel->lds, (PlanLdsVariable){variable->symbol, (uint32_t)address});
    }
    return align_up(end, dynamic_alignment);
}

static void set_size(FunctionPlan *kernel, uint64_t size) {
    const Processor *processor = kernel->target.processor;
    if (size > processor->lds_size)
        diag_fail(kernel->function->module->arena->diag, symbol_of(kernel->function)->location,
                  "'%.*s' needs at least %llu bytes of LDS, and %s has %u",
                  STRING_ARGS(symbol_of(kernel->function)->name), (unsigned long long)size,
                  processor->name, processor->lds_size);
    kernel->lds_size = (uint32_t)size;
}

static bool has_lds_argument(const IrFunction *kernel) {
    for (uint32_t i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].type == ir_pointer_type(SPACE_LDS))
            return true;
    return false;
}

static void lay_out_kernel(const LdsLayout *layout, uint32_t position) {
    FunctionPlan *kernel = plan_in_order(layout->plan, position);
    LdsFrame frame = find_frame(kernel, layout->reached[position]);
    uint64_t size = pack(layout, position, frame.end, false);
    if (size > MIN(frame.limit, kernel->target.processor->lds_size))
        size = pack(layout, position, frame.end, true);
    set_size(kernel, size);
    if (size > frame.limit)
        diag_fail(layout->arena->diag, symbol_of(kernel->function)->location,
                  "'%.*s' needs %u bytes of static LDS, and its IR has room for %llu",
                  STRING_ARGS(symbol_of(kernel->function)->name), kernel->lds_size,
                  (unsigned long long)frame.limit);
    kernel->uses_dynamic_lds |= frame.limit != UINT32_MAX || has_lds_argument(kernel->function);
    if (kernel->lds.count > 1)
        qsort(kernel->lds.items, kernel->lds.count, sizeof *kernel->lds.items, compare_symbols);
}

// The first address that is free in every kernel that reaches the variable.
static uint64_t first_free_address(const LdsLayout *layout, const LdsVariable *variable) {
    uint64_t end = 0;
    FOR_EACH (const uint32_t, kernel, variable->kernels)
        end = MAX(end, plan_in_order(layout->plan, *kernel)->lds_size);
    return end;
}

static void pin(const LdsLayout *layout, LdsVariable *variable, uint64_t address) {
    variable->is_pinned = true;
    variable->address = address;
    FOR_EACH (const uint32_t, kernel, variable->kernels)
        set_size(plan_in_order(layout->plan, *kernel), address + variable->size);
}

// Two of them overlap only if no kernel reaches both.
static void pin_common_static(const LdsLayout *layout) {
    for (uint32_t i = 0; i < layout->plan->order.count; i++)
        if (plan_in_order(layout->plan, i)->is_entry)
            set_size(plan_in_order(layout->plan, i),
                     find_frame(plan_in_order(layout->plan, i), layout->reached[i]).end);
    qsort(layout->common.items, layout->common.count, sizeof *layout->common.items,
          compare_for_speed);
    FOR_EACH (LdsVariable *, variable, layout->common)
        if ((*variable)->size && !(*variable)->is_pinned)
            pin(layout, *variable,
                align_up(first_free_address(layout, *variable), raised_alignment(*variable)));
}

// Every dynamic variable is the same memory, so they all get one address.
static void pin_common_dynamic(const LdsLayout *layout) {
    uint64_t end = 0;
    uint32_t alignment = 1;
    FOR_EACH (LdsVariable *, common, layout->common)
        if (!(*common)->size && !(*common)->is_pinned)
            end = MAX(end, first_free_address(layout, *common));
    for (uint32_t i = 0; i < layout->plan->module->symbols.count; i++)
        if (layout->variables[i] && !layout->variables[i]->size)
            alignment = MAX(alignment, layout->variables[i]->alignment);
    FOR_EACH (LdsVariable *, common, layout->common)
        if (!(*common)->size && !(*common)->is_pinned)
            pin(layout, *common, align_up(end, alignment));
}

// Each gets the first numbers that are free in all the kernels that reach it.
static void number_barriers(const LdsLayout *layout, LdsVariable *variable) {
    uint64_t first = 1, count = divide_up(variable->size, 1 << NAMED_BARRIER_SHIFT);
    FOR_EACH (const uint32_t, kernel, variable->kernels)
        first = MAX(first, plan_in_order(layout->plan, *kernel)->named_barriers + 1u);
    if (variable->is_pinned)
        first = (variable->address - NAMED_BARRIER_BASE) >> NAMED_BARRIER_SHIFT;
    const IrSymbol *symbol = &layout->plan->module->symbols.items[variable->symbol];
    const Target *target = &layout->plan->target;
    if (!isa_available(target, S_WAKEUP_BARRIER))
        diag_fail(layout->arena->diag, symbol->location, "named barriers are not supported on %s",
                  target->processor->name);
    if (!count || first + count - 1 > MAX_NAMED_BARRIERS)
        diag_fail(layout->arena->diag, symbol->location,
                  "'%.*s' is not among the %d named barriers that a workgroup can have",
                  STRING_ARGS(symbol->name), MAX_NAMED_BARRIERS);
    variable->is_pinned = true;
    variable->address = NAMED_BARRIER_BASE + (first << NAMED_BARRIER_SHIFT);
    FOR_EACH (const uint32_t, kernel, variable->kernels) {
        uint8_t *highest = &plan_in_order(layout->plan, *kernel)->named_barriers;
        *highest = (uint8_t)MAX(*highest, first + count - 1);
    }
}

// Those whose numbers the IR states go first.
static void number_all_barriers(const LdsLayout *layout) {
    for (unsigned round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < layout->plan->module->symbols.count; i++) {
            LdsVariable *variable = layout->variables[i];
            if (variable && variable->is_barrier && variable->is_pinned == !round)
                number_barriers(layout, variable);
        }
    }
}

// Shaders and amdgpu_gfx functions hand on no kernel's id, so nothing can be looked up.
static bool must_pin_common(const ModulePlan *plan) {
    for (uint32_t i = 0; i < plan->order.count; i++) {
        unsigned convention = plan_in_order(plan, i)->function->convention;
        if (convention != CONVENTION_C && convention != CONVENTION_KERNEL)
            return true;
    }
    return false;
}

static uint32_t address_in(const FunctionPlan *kernel, uint32_t symbol) {
    PlanLdsVariable key = {symbol};
    const PlanLdsVariable *found =
        kernel->lds.count
            ? bsearch(&key, kernel->lds.items, kernel->lds.count, sizeof key, compare_symbols)
            : NULL;
    return found && found->address != NO_LDS_ADDRESS ? found->address : kernel->lds_size;
}

// Gives a common variable its one address, or else a column of the table.
static void publish(ModulePlan *plan, const LdsVariable *variable) {
    uint32_t address = (uint32_t)variable->address;
    for (uint32_t i = 0; i < variable->kernels.count && !variable->is_pinned; i++) {
        uint32_t own =
            address_in(plan_in_order(plan, variable->kernels.items[i]), variable->symbol);
        if (i && own != address) {
            plan->symbols[variable->symbol].lds_column = plan->lds_columns++;
            return;
        }
        address = own;
    }
    plan->symbols[variable->symbol].lds_address = address;
}

// An object that calls a linkonce function has a copy of its own. clang leaves a callable copy of
// each OpenCL kernel, but OpenCL does not define a call of one that has LDS variables.
static bool may_be_called_back(const ModulePlan *plan, const FunctionPlan *function) {
    const IrSymbol *symbol = symbol_of(function->function);
    return !plan->is_linked && !function->is_entry &&
           (symbol->linkage <= LINKAGE_WEAK || (function->has_alias && !symbol->is_odr)) &&
           !string_starts_with(symbol->name, "__clang_ocl_kern_imp_");
}

static void find_variables(LdsLayout *layout) {
    const ModulePlan *plan = layout->plan;
    FOR_EACH (const uint32_t, function, plan->order) {
        if (may_be_called_back(plan, plan->symbols[*function].function))
            PUSH(layout->arena, layout->exported, *function);
        FOR_EACH (const uint32_t, used, plan->symbols[*function].uses) {
            LdsVariable *variable = variable_for(layout, *used);
            if (variable && !variable->is_common && !plan->symbols[*function].function->is_entry) {
                variable->is_common = true;
                PUSH(layout->arena, layout->common, variable);
            }
        }
    }
    for (uint32_t i = 0; i < plan->order.count; i++)
        if (plan_in_order(plan, i)->is_entry)
            find_reached(layout, i);
    number_all_barriers(layout);
    for (uint32_t i = 0; i < plan->order.count && layout->common.count; i++)
        if (!plan_in_order(plan, i)->is_entry && !layout->seen_by[plan->order.items[i]])
            trap_if_unplaced(layout, plan->order.items[i]);
}

void plan_lay_out_lds(ModulePlan *plan) {
    Arena *arena = plan->module->arena;
    uint32_t count = plan->module->symbols.count;
    LdsLayout layout = {plan, arena, NEW_ARRAY(arena, LdsVariable *, count),
                        .reached = NEW_ARRAY(arena, LdsVariables, plan->order.count),
                        .seen_by = NEW_ARRAY(arena, uint32_t, count)};
    find_variables(&layout);
    bool pins = layout.common.count && must_pin_common(plan);
    if (pins)
        pin_common_static(&layout);
    for (uint32_t i = 0; i < plan->order.count; i++)
        if (plan_in_order(plan, i)->is_entry)
            lay_out_kernel(&layout, i);
    if (pins)
        pin_common_dynamic(&layout);
    FOR_EACH (LdsVariable *, variable, layout.common)
        publish(plan, *variable);
}

uint32_t plan_lds_address(const ModulePlan *plan, const FunctionPlan *function, uint32_t symbol) {
    return function->is_entry ? address_in(function, symbol) : plan->symbols[symbol].lds_address;
}
