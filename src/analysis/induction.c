#include "analysis/induction.h"

#include "analysis/alias.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "ir/evaluate.h"

// Counting is done in int64_t, on numbers that leave room for their sums.
static const int64_t largest_count = INT64_C(1) << 60;

// The loop's preheader and latch may each have been given a phi of one operand.
static IrValue past_lone_phi(const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    return inst->op == IR_PHI && inst->count == 1 ? ir_operands(function, inst)[0] : value;
}

Induction find_induction(const IrFunction *function, const Flow *flow, IrValue phi) {
    IrBlockId header = ir_inst(function, phi)->block;
    Induction induction = {past_lone_phi(function, *phi_operand(function, phi, header - 1))};
    IrValue next = past_lone_phi(function, *phi_operand(function, phi, latch_of(flow, header)));
    const IrInst *sum = ir_inst(function, next);
    if ((sum->op != IR_ADD && sum->op != IR_PTRADD) || (sum->args[0] != phi && sum->args[1] != phi))
        return induction;
    IrValue step = sum->args[sum->args[0] == phi];
    if (flow_loop_holds(flow, header, ir_inst(function, step)->block))
        return induction;
    return (Induction){induction.start, next, step};
}

// How many of first, first + step... pass the test before one fails it, or -1 if they pass `most`.
static int64_t count_upwards(unsigned test, int64_t first, int64_t step, int64_t bound,
                             int64_t most) {
    int64_t count = 0;
    if (!(test & (first < bound ? CMP_LT : first == bound ? CMP_EQ : CMP_GT)))
        return 0;
    if (first < bound)
        count = (bound - first + step - 1) / step;
    if (first + count * step == bound && (test & CMP_EQ))
        count++;
    int64_t last = first + count * step;
    return (last > bound && (test & CMP_GT)) || last > most ? -1 : count;
}

static bool is_countable(int64_t number) {
    return number > -largest_count && number < largest_count;
}

static int64_t count_passes(unsigned test, uint64_t first_bits, int64_t step, uint64_t bound_bits,
                            unsigned width) {
    bool is_signed = (test & CMP_SIGNED) || test == CMP_EQ || test == CMP_NE;
    int64_t first =
        is_signed ? sign_extend(first_bits, width) : (int64_t)(first_bits & low_mask(width));
    int64_t bound = is_signed ? sign_extend(bound_bits, width) : (int64_t)bound_bits;
    if (!step || !is_countable(first) || !is_countable(bound) || !is_countable(step) ||
        (!is_signed && (first < 0 || bound < 0)))
        return -1;
    int64_t most = (int64_t)low_mask(MIN(width - is_signed, 62));
    if (step > 0)
        return count_upwards(test, first, step, bound, most);
    return count_upwards(predicate_swapped(test), -first, -step, -bound, is_signed ? most : 0);
}

// Steps through a loop whose counter is multiplied, divided or shifted, as a reduction's stride is.
static uint64_t count_by_stepping(const IrFunction *function, const Flow *flow, IrValue phi,
                                  const IrInst *test, unsigned way_out) {
    enum { MOST_STEPS = 65 };
    IrBlockId header = ir_inst(function, phi)->block;
    IrValue next = past_lone_phi(function, *phi_operand(function, phi, latch_of(flow, header)));
    const IrInst *step = ir_inst(function, next),
                 *start = ir_inst(function, find_induction(function, flow, phi).start);
    if (start->op != IR_CONST || step->count != 2 || step->op == IR_PHI || step->args[0] != phi ||
        ir_inst(function, step->args[1])->op != IR_CONST ||
        (test->args[0] != phi && test->args[0] != next))
        return 0;
    uint64_t counter = ir_const_bits(start), after, passes;
    uint64_t amount = ir_const_bits(ir_inst(function, step->args[1])),
             bound = ir_const_bits(ir_inst(function, test->args[1]));
    for (uint64_t count = 1; count <= MOST_STEPS; count++) {
        if (!ir_evaluate(function, step, counter, amount, &after) ||
            !ir_evaluate(function, test, test->args[0] == phi ? counter : after, bound, &passes))
            break;
        if (passes != way_out)
            return count;
        counter = after;
    }
    return 0;
}

static bool is_phi_of(const IrFunction *function, IrValue value, IrBlockId header) {
    return ir_inst(function, value)->op == IR_PHI && ir_inst(function, value)->block == header;
}

// A pointer that steps from one place in an array until it meets another, as C++ runs constructors.
static uint64_t count_of_pointer_exit(const IrFunction *function, const Flow *flow,
                                      IrBlockId header, const IrInst *test, unsigned way_out) {
    IrPlace tested = ir_follow_pointer(function, test->args[0]),
            end = ir_follow_pointer(function, test->args[1]);
    if (test->aux != (way_out ? CMP_NE : CMP_EQ) || !is_phi_of(function, tested.base, header))
        return 0;
    Induction induction = find_induction(function, flow, tested.base);
    IrPlace start = ir_follow_pointer(function, induction.start);
    const IrInst *step = ir_inst(function, induction.step);
    if (step->op != IR_CONST || start.base != end.base)
        return 0;
    unsigned width = ir_type(function, step->type)->bits;
    return (uint64_t)(1 + count_passes(CMP_NE, start.offset + tested.offset,
                                       sign_extend(ir_const_bits(step), width), end.offset, width));
}

// How many values from 0 up a work-item's id can have; 0 for anything else.
static uint32_t workitem_count(const IrFunction *function, const IrInst *id) {
    if (id->op == IR_ZEXT || id->op == IR_SEXT)
        id = ir_inst(function, id->args[0]);
    return id->op >= IR_WORKITEM_ID_X && id->op <= IR_WORKITEM_ID_Z
               ? function->workitem_counts[id->op - IR_WORKITEM_ID_X]
               : 0;
}

static uint64_t count_of_exit(const IrFunction *function, const Flow *flow, IrBlockId header,
                              const IrInst *test, unsigned way_out) {
    if (test->op != IR_ICMP)
        return 0;
    if (ir_type(function, ir_type_of(function, test->args[0]))->kind == KIND_POINTER)
        return count_of_pointer_exit(function, flow, header, test, way_out);
    if (ir_inst(function, test->args[1])->op != IR_CONST)
        return 0;
    IrValue phi = test->args[0];
    uint64_t lead = 0;
    const IrInst *tested = ir_inst(function, phi);
    if (tested->op != IR_PHI && tested->count == 2 &&
        ir_inst(function, tested->args[1])->op == IR_CONST) {
        lead = ir_const_bits(ir_inst(function, tested->args[1]));
        phi = tested->args[0];
    }
    const IrTypeInfo *type = ir_type(function, tested->type);
    if (!is_phi_of(function, phi, header) || type->kind != KIND_INTEGER ||
        ir_type_of(function, phi) != tested->type)
        return 0;
    Induction induction = find_induction(function, flow, phi);
    if (!induction.next || (phi != test->args[0] && tested->op != IR_ADD))
        return count_by_stepping(function, flow, phi, test, way_out);
    const IrInst *start = ir_inst(function, induction.start),
                 *step = ir_inst(function, induction.step);
    if (step->op != IR_CONST)
        return 0;
    unsigned predicate = way_out ? test->aux : test->aux ^ CMP_ORDERED;
    int64_t stride = sign_extend(ir_const_bits(step), type->bits);
    uint64_t bound = ir_const_bits(ir_inst(function, test->args[1]));
    if (start->op == IR_CONST)
        return (uint64_t)(1 + count_passes(predicate, ir_const_bits(start) + lead, stride, bound,
                                           type->bits));
    // As in `for (i = id; i < 1024; i += 64)`: the first and the last work-item may agree.
    uint32_t ids = workitem_count(function, start);
    if (!ids || stride <= 0 || lead > INT32_MAX / 2 || type->bits < 32 ||
        (predicate & (CMP_LT | CMP_GT)) != CMP_LT)
        return 0;
    int64_t passes = count_passes(predicate, lead, stride, bound, type->bits);
    // No counter between theirs can wrap, since none gets further than a stride past the bound.
    return bound < INT32_MAX / 2 && stride < INT32_MAX / 2 &&
                   passes == count_passes(predicate, lead + ids - 1, stride, bound, type->bits)
               ? (uint64_t)(1 + passes)
               : 0;
}

TripCount find_trip_count(const IrFunction *function, const Flow *flow, IrBlockId header) {
    for (IrBlockId block = latch_of(flow, header);; block = flow->blocks[block].anchor) {
        const IrBlock *list = ir_block(function, block);
        const IrInst *last = ir_inst(function, list->last);
        for (unsigned way = 0; way < 2 && last->op == IR_BRANCH; way++) {
            if (flow_loop_holds(flow, header, list->succs.items[way]))
                continue;
            uint64_t count =
                count_of_exit(function, flow, header, ir_inst(function, last->args[0]), way);
            if (count)
                return (TripCount){count, block, way};
        }
        if (block == header)
            return (TripCount){0};
    }
}

uint32_t copies_asked_for(const IrFunction *function, const Flow *flow, IrBlockId header) {
    for (IrBlockId block = flow->blocks[header].loop_end; block-- > header;) {
        const IrInst *last = ir_inst(function, ir_block(function, block)->last);
        IrBlockId loop = flow->blocks[block].loop;
        if (loop != header)
            block = loop; // past an inner loop
        else if (last->aux)
            return last->aux;
    }
    return 0;
}
