#include "analysis/ranges.h"

#include "analysis/costs.h"
#include "analysis/induction.h"
#include "base/bits.h"

typedef struct Sweep {
    const IrFunction *function;
    const Flow *flow;
    const FunctionPlan *plan;
    ValueFacts *facts;
    uint64_t trips; // of the loop whose header is in hand, or 0
} Sweep;

static const Range anything = {INT64_MIN, INT64_MAX};

static Range whole_range(unsigned width) {
    return (Range){-(int64_t)low_mask(width - 1) - 1, (int64_t)low_mask(width - 1)};
}

static Range either(Range a, Range b) {
    return (Range){MIN(a.low, b.low), MAX(a.high, b.high)};
}

// A value whose ranges don't meet is poison, of which either is true.
static Range both(Range a, Range b) {
    Range common = {MAX(a.low, b.low), MIN(a.high, b.high)};
    return common.low <= common.high ? common : a;
}

static Range range_of(const Sweep *sweep, IrValue value) {
    return sweep->facts[value].range;
}

static unsigned width_of(const Sweep *sweep, IrValue value) {
    return range_width(sweep->function, value);
}

// These three are exact, or give `anything`.
static Range sum(Range a, Range b) {
    Range result;
    bool overflows = __builtin_add_overflow(a.low, b.low, &result.low);
    return overflows || __builtin_add_overflow(a.high, b.high, &result.high) ? anything : result;
}

static Range difference(Range a, Range b) {
    return b.low == INT64_MIN ? anything : sum(a, (Range){-b.high, -b.low});
}

static Range product(Range a, Range b) {
    Range result = {INT64_MAX, INT64_MIN};
    for (unsigned i = 0; i < 4; i++) {
        int64_t corner;
        if (__builtin_mul_overflow(i & 1 ? a.high : a.low, i & 2 ? b.high : b.low, &corner))
            return anything;
        result = either(result, (Range){corner, corner});
    }
    return result;
}

static bool fits(Range range, unsigned width) {
    Range whole = whole_range(width);
    return range.low >= whole.low && range.high <= whole.high &&
           (range.low != INT64_MIN || range.high != INT64_MAX);
}

static bool is_shift_amount(Range amount, unsigned width) {
    return amount.low >= 0 && amount.high < MIN(width, 63);
}

// What an add, a sub, a mul or a shl would give if it never wrapped.
static Range exact_result(IrOp op, Range a, Range b, unsigned width) {
    switch (op) {
    case IR_ADD: return sum(a, b);
    case IR_SUB: return difference(a, b);
    case IR_MUL: return product(a, b);
    default:
        return is_shift_amount(b, width)
                   ? product(a, (Range){INT64_C(1) << b.low, INT64_C(1) << b.high})
                   : anything;
    }
}

uint16_t proven_wrap_flags(IrOp op, Range a, Range b, unsigned width) {
    Range exact = exact_result(op, a, b, width);
    if (!fits(exact, width))
        return 0;
    return a.low >= 0 && b.low >= 0 && exact.low >= 0 ? IR_NSW | IR_NUW : IR_NSW;
}

static Range of_arithmetic(const IrInst *inst, Range a, Range b, unsigned width) {
    Range exact = exact_result(inst->op, a, b, width), whole = whole_range(width);
    if (fits(exact, width))
        return exact;
    if (!(inst->flags & IR_NSW) || exact.low > whole.high || exact.high < whole.low)
        return whole;
    return (Range){MAX(exact.low, whole.low), MIN(exact.high, whole.high)};
}

static Range of_right_shift(const IrInst *inst, Range a, Range amount, unsigned width) {
    if (!is_shift_amount(amount, width))
        return anything;
    if (inst->op == IR_LSHR && a.low < 0)
        return amount.low ? (Range){0, (int64_t)(low_mask(width) >> amount.low)} : anything;
    return either((Range){a.low >> amount.low, a.high >> amount.low},
                  (Range){a.low >> amount.high, a.high >> amount.high});
}

static Range of_division(const IrInst *inst, Range a, Range b, unsigned width) {
    bool is_remainder = inst->op == IR_UREM || inst->op == IR_SREM;
    bool is_signed = (inst->op == IR_SDIV || inst->op == IR_SREM) && (a.low < 0 || b.low < 0);
    if (b.low < 1)
        return a.low >= 0 && (is_remainder || !is_signed) ? (Range){0, a.high} : anything;
    if (is_remainder)
        return (Range){is_signed ? 1 - b.high : 0,
                       a.low >= 0 ? MIN(a.high, b.high - 1) : b.high - 1};
    if (a.low < 0 && !is_signed)
        return b.low > 1 ? (Range){0, (int64_t)(low_mask(width) / (uint64_t)b.low)} : anything;
    return either((Range){a.low / b.low, a.high / b.low}, (Range){a.low / b.high, a.high / b.high});
}

// True is -1, as the one bit of an i1 is its sign.
static Range of_comparison(unsigned predicate, Range a, Range b) {
    if (!(predicate & CMP_SIGNED) && predicate != CMP_EQ && predicate != CMP_NE &&
        (a.low < 0 || b.low < 0))
        return anything;
    unsigned outcomes = (a.low < b.high ? CMP_LT : 0) | (a.high > b.low ? CMP_GT : 0) |
                        (a.low <= b.high && b.low <= a.high ? CMP_EQ : 0);
    return (Range){outcomes & predicate ? -1 : 0, outcomes & ~predicate ? 0 : -1};
}

static Range of_bits(IrOp op, Range a, Range b) {
    if (op == IR_AND || op == IR_UMIN)
        return a.low < 0 && b.low < 0 ? anything
                                      : (Range){0, MIN(a.low < 0 ? INT64_MAX : a.high,
                                                       b.low < 0 ? INT64_MAX : b.high)};
    return a.low < 0 || b.low < 0
               ? anything
               : (Range){0, (int64_t)low_mask(bit_length((uint64_t)(a.high | b.high)))};
}

static Range of_phi(const Sweep *sweep, IrValue value) {
    const IrFunction *function = sweep->function;
    const IrInst *phi = ir_inst(function, value);
    if (!sweep->flow->blocks[phi->block].loop_end) {
        Range range = range_of(sweep, ir_operands(function, phi)[0]);
        for (uint32_t i = 1; i < phi->count; i++)
            range = either(range, range_of(sweep, ir_operands(function, phi)[i]));
        return range;
    }
    Induction induction = find_induction(function, sweep->flow, value);
    if (!induction.next)
        return anything;
    Range start = range_of(sweep, induction.start), step = range_of(sweep, induction.step);
    Range all = sum(start, product(step, (Range){0, (int64_t)sweep->trips - 1}));
    unsigned width = width_of(sweep, value);
    if (sweep->trips && fits(all, width) && fits(step, 62))
        return all;
    Range whole = whole_range(width);
    if (!(ir_inst(function, induction.next)->flags & IR_NSW))
        return whole;
    return (Range){step.low >= 0 ? start.low : whole.low, step.high <= 0 ? start.high : whole.high};
}

static Range of_resize(const IrInst *inst, Range a, unsigned from) {
    return inst->op == IR_ZEXT && a.low < 0 ? (Range){0, (int64_t)low_mask(from)} : a;
}

// May be wider than the type.
static Range of_integer(const Sweep *sweep, IrValue value, unsigned width) {
    const IrInst *inst = ir_inst(sweep->function, value);
    if (inst->op == IR_PHI)
        return of_phi(sweep, value);
    if (inst->count > IR_INLINE_OPERANDS)
        return anything;
    Range a = range_of(sweep, inst->args[0]), b = range_of(sweep, inst->args[1]);
    switch (inst->op) {
    case IR_COPY: return a;
    case IR_SELECT: return either(b, range_of(sweep, inst->args[2]));
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL: return of_arithmetic(inst, a, b, width);
    case IR_LSHR:
    case IR_ASHR: return of_right_shift(inst, a, b, width);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return of_division(inst, a, b, width);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_UMIN:
    case IR_UMAX: return of_bits(inst->op, a, b);
    case IR_SMIN: return (Range){MIN(a.low, b.low), MIN(a.high, b.high)};
    case IR_SMAX: return (Range){MAX(a.low, b.low), MAX(a.high, b.high)};
    case IR_ICMP: return width_of(sweep, inst->args[0]) ? of_comparison(inst->aux, a, b) : anything;
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return width_of(sweep, inst->args[0]) ? of_resize(inst, a, width_of(sweep, inst->args[0]))
                                              : anything;
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z:
        return (Range){0, sweep->plan->max_workitem_id[inst->op - IR_WORKITEM_ID_X]};
    case IR_WAVEFRONT_SIZE:
        return (Range){sweep->plan->target.wave_size, sweep->plan->target.wave_size};
    default: return anything;
    }
}

static bool seems_divergent(const Sweep *sweep, IrValue value) {
    const IrInst *inst = ir_inst(sweep->function, value);
    if (inst->op != IR_PHI)
        return ir_op_has(inst->op, OP_DIVERGENT) ||
               (inst->op == IR_LOAD &&
                (inst->access.space == SPACE_PRIVATE || inst->access.space == SPACE_FLAT));
    if (!sweep->flow->blocks[inst->block].loop_end)
        return inst->count > 1;
    Induction induction = find_induction(sweep->function, sweep->flow, value);
    return !induction.next || sweep->facts[induction.step].is_divergent;
}

static void inherit(ValueFacts *facts, const ValueFacts *operand) {
    facts->level = MAX(facts->level, operand->level);
    facts->is_loaded |= operand->is_loaded;
    facts->is_divergent |= operand->is_divergent;
}

static ValueFacts guess(const Sweep *sweep, IrValue value) {
    const IrInst *inst = ir_inst(sweep->function, value);
    uint16_t depth = (uint16_t)MIN(sweep->flow->blocks[inst->block].loop_depth, UINT16_MAX);
    ValueFacts facts = {anything, is_pure(inst) ? 0 : depth, seems_divergent(sweep, value),
                        inst->op == IR_LOAD};
    ValueFacts inherited = {0};
    if (ir_is_pooled(inst)) {
        for (uint32_t i = 0; i < inst->count; i++)
            inherit(&inherited, &sweep->facts[ir_operands(sweep->function, inst)[i]]);
    } else {
        for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++)
            inherit(&inherited, &sweep->facts[ir_operand_or_0(inst, i)]);
    }
    facts.level = MAX(facts.level, MIN(inherited.level, depth));
    facts.is_loaded |= inherited.is_loaded;
    facts.is_divergent |= inherited.is_divergent & !ir_op_has(inst->op, OP_UNIFORM);
    return facts;
}

static void visit(Sweep *sweep, IrValue value) {
    ValueFacts facts = guess(sweep, value);
    unsigned width = width_of(sweep, value);
    if (width) {
        facts.range = of_integer(sweep, value, width);
        facts.range = fits(facts.range, width) ? facts.range : whole_range(width);
        facts.range = both(facts.range, range_of(sweep, value));
    }
    if (facts.range.low == facts.range.high && is_pure(ir_inst(sweep->function, value)))
        facts = (ValueFacts){facts.range};
    sweep->facts[value] = facts;
}

static ValueFacts of_floating(const Sweep *sweep, IrValue value) {
    const IrInst *inst = ir_inst(sweep->function, value);
    unsigned width = width_of(sweep, value);
    ValueFacts facts = {width ? whole_range(width) : anything};
    if (inst->op == IR_CONST && width)
        facts.range.low = facts.range.high = sign_extend(ir_const_bits(inst), width);
    facts.is_divergent = inst->op == IR_PARAM && !sweep->plan->is_kernel &&
                         !(sweep->function->params[inst->aux].flags & PARAM_INREG);
    return facts;
}

// What !range and range attributes declare is unsigned, and so no interval here if it spans the
// sign bit. Each value's own visit narrows it further.
static void start_from_declared_ranges(const Sweep *sweep) {
    FOR_EACH (const IrRange, declared, sweep->function->ranges) {
        unsigned width = width_of(sweep, declared->value);
        if (!width)
            continue;
        Range range = {sign_extend(declared->low, width), sign_extend(declared->high - 1, width)};
        if (range.low <= range.high)
            sweep->facts[declared->value].range = range;
    }
}

ValueFacts *find_ranges(const IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                        Arena *scratch) {
    uint32_t count = function->insts.count;
    Sweep sweep = {function, flow, plan, NEW_UNSET(scratch, ValueFacts, count)};
    for (IrValue value = 0; value < count; value++)
        sweep.facts[value] = ir_inst(function, value)->block == IR_NO_BLOCK
                                 ? of_floating(&sweep, value)
                                 : (ValueFacts){anything};
    start_from_declared_ranges(&sweep);
    for (IrBlockId block = 0; block < flow->count; block++) {
        sweep.trips =
            flow->blocks[block].loop_end ? find_trip_count(function, flow, block).count : 0;
        IR_FOR_EACH_INST (value, function, block)
            visit(&sweep, value);
    }
    return sweep.facts;
}
