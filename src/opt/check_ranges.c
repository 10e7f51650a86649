// For -stress: checks each integer against its range as the code runs.
//
// A range holds unless its value is poison, and ranges rely on the poison of nsw and of declared
// ranges. So each integer has a shadow, which says whether a breach of either has gone into it.
#include "ir/edit.h"
#include "opt/passes.h"

typedef struct Checker {
    const ValueFacts *facts;
    const IrRange **declared; // of each value, or null
    IrValue *shadows;         // of each value; 0 if it is never poison
    uint32_t count;           // of the values that there were
} Checker;

static IrValue shadow_of(const Checker *checker, IrValue value) {
    return value < checker->count ? checker->shadows[value] : 0;
}

static IrValue put_either(IrCursor *at, IrValue a, IrValue b) {
    return a && b ? ir_put_binary(at, IR_OR, a, b) : a | b;
}

// The same operation on twice the bits is exact.
static IrValue put_overflows(IrCursor *at, IrValue value) {
    IrInst inst = *ir_inst(at->function, value);
    if (inst.op != IR_ADD && inst.op != IR_SUB && inst.op != IR_MUL && inst.op != IR_SHL)
        return 0;
    IrType wide = range_width(at->function, value) <= 32 ? IR_I64 : IR_I128;
    IrValue a = ir_put_cast(at, IR_SEXT, inst.args[0], wide);
    IrValue exact = ir_put_binary(at, inst.op, a, ir_put_cast(at, IR_SEXT, inst.args[1], wide));
    IrValue wrapped = ir_put(at, IR_OPAQUE, inst.type, &value, 1);
    return ir_put_compare(at, CMP_NE, exact, ir_put_cast(at, IR_SEXT, wrapped, wide));
}

// Reads an opaque copy, so that the facts cannot fold their own test away.
static IrValue put_is_outside(IrCursor *at, IrValue value, uint64_t low, uint64_t span) {
    IrType type = ir_type_of(at->function, value);
    IrValue distance = ir_put_with_const(at, IR_SUB, ir_put(at, IR_OPAQUE, type, &value, 1), low);
    return ir_put_compare(at, CMP_GT, distance, ir_create_const(at->function, type, span));
}

static IrValue put_breach(IrCursor *at, const Checker *checker, IrValue value) {
    const IrRange *range = checker->declared[value];
    return range ? put_is_outside(at, value, range->low, range->high - 1 - range->low) : 0;
}

static void check_value(IrCursor *at, IrValue value, void *context) {
    Checker *checker = context;
    IrFunction *function = at->function;
    unsigned width = value < checker->count ? range_width(function, value) : 0;
    if (!width)
        return;
    IrInst inst = *ir_inst(function, value);
    IrValue *shadow = &checker->shadows[value];
    for (uint32_t i = 0; !ir_is_pooled(&inst) && inst.op != IR_FREEZE && i < inst.count; i++)
        *shadow = put_either(at, *shadow, shadow_of(checker, inst.args[i]));
    *shadow = put_either(at, *shadow, put_breach(at, checker, value));
    if (inst.flags & IR_NSW)
        *shadow = put_either(at, *shadow, put_overflows(at, value));
    Range range = checker->facts[value].range;
    uint64_t span = (uint64_t)range.high - (uint64_t)range.low;
    if (span >= low_mask(width))
        return;
    IrValue is_wrong = put_is_outside(at, value, (uint64_t)range.low, span);
    if (*shadow)
        is_wrong = ir_put_select(at, *shadow, ir_create_const(function, IR_I1, 0), is_wrong);
    ir_put(at, IR_TRAP_IF, IR_VOID, &is_wrong, 1);
}

static void start_shadow_parameters(const Checker *checker, IrFunction *function) {
    IrValue first = ir_take_insts(function, 0);
    IrCursor at = {function, 0, ir_inst(function, first)->location};
    for (IrValue value = 1; value <= function->param_count; value++)
        checker->shadows[value] = put_breach(&at, checker, value);
    for (IrValue value = first, next; value; value = next) {
        next = ir_inst(function, value)->next;
        ir_append(function, 0, value);
    }
}

// A phi's shadow is a phi, which is filled in once its operands have theirs.
static void start_shadow_phis(const Checker *checker, IrFunction *function) {
    for (IrValue value = 1; value < checker->count; value++) {
        IrInst phi = *ir_inst(function, value);
        if (phi.op != IR_PHI || phi.block == IR_NO_BLOCK || !range_width(function, value))
            continue;
        checker->shadows[value] = ir_create(function, IR_PHI, IR_I1, NULL, phi.count);
        ir_insert(function, phi.block, 0, checker->shadows[value]);
    }
}

static void fill_shadow_phis(const Checker *checker, IrFunction *function) {
    IrValue never = ir_create_const(function, IR_I1, 0);
    for (IrValue value = 1; value < checker->count; value++) {
        const IrInst *phi = ir_inst(function, value);
        for (uint32_t i = 0; phi->op == IR_PHI && checker->shadows[value] && i < phi->count; i++) {
            IrValue shadow = shadow_of(checker, ir_operands(function, phi)[i]);
            ir_set_incoming(function, checker->shadows[value], i, shadow ? shadow : never,
                            ir_phi_blocks(function, phi)[i]);
        }
    }
}

void add_range_checks(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                      Arena *scratch) {
    ir_zero_undefined(function);
    uint32_t count = function->insts.count;
    const IrRange **declared = NEW_ARRAY(scratch, const IrRange *, count);
    FOR_EACH (const IrRange, range, function->ranges)
        declared[range->value] = range;
    Checker checker = {find_ranges(function, flow, plan, scratch), declared,
                       NEW_ARRAY(scratch, IrValue, count), count};
    start_shadow_parameters(&checker, function);
    start_shadow_phis(&checker, function);
    ir_put_after_each(function, check_value, &checker, scratch);
    fill_shadow_phis(&checker, function);
}
