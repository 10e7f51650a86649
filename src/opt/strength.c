// Strength reduction of addresses. Where a loop works out a 64-bit address from its counters in
// each iteration, a pointer that steps takes the place of that work:
//
//     stepping pointer + zext(lane's offset) + constant
//
// The lane's offset is there if the rest is uniform, so that the pointer steps in scalar registers.
// Accesses that differ only in those two parts share a pointer.
#include "analysis/induction.h"
#include "base/bits.h"
#include "opt/address_sums.h"
#include "opt/passes.h"

// Each pointer takes two registers all through its loop.
enum { MOST_POINTERS = 12, MOST_VECTOR_POINTERS = 6, MOST_STEPPING_TERMS = 6, NEAR_OFFSET = 2048 };

// A term that does not change in the loop, or a counter, or a counter times an invariant.
typedef struct LinearTerm {
    Term term;
    Induction counter; // `next` is 0 for an invariant
    IrValue factor;    // 0 for none
} LinearTerm;

typedef struct Stepper {
    IrValue base;
    LinearTerm terms[MOST_STEPPING_TERMS];
    unsigned count;
    bool is_divergent;
    uint64_t constant;
    IrValue phi, step;
} Stepper;

typedef struct Reducer {
    IrFunction *function;
    const Flow *flow;
    Folder folder;
    Sum sum;
    IrBlockId header;
    IrValue preheader_jump; // once the preheader has been opened
    Stepper steppers[MOST_POINTERS];
    unsigned count, vector_count;
} Reducer;

static bool is_invariant(const Reducer *reducer, IrValue value) {
    return !flow_loop_holds(reducer->flow, reducer->header,
                            ir_inst(reducer->function, value)->block);
}

// Where the counter would wrap it is poison, and so was the address.
static bool find_counter(const Reducer *reducer, IrValue value, LinearTerm *linear) {
    const IrInst *phi = ir_inst(reducer->function, value);
    if (phi->op != IR_PHI || phi->block != reducer->header)
        return false;
    linear->counter = find_induction(reducer->function, reducer->flow, value);
    unsigned flags = ir_inst(reducer->function, linear->counter.next)->flags;
    Term *term = &linear->term;
    if ((~flags & term->extension) && !linear->factor && reducer->sum.facts[value].range.low >= 0)
        term->extension = term->extension == SIGNED ? UNSIGNED : SIGNED;
    return linear->counter.next && !(~flags & term->extension);
}

static bool make_linear(const Reducer *reducer, Term term, LinearTerm *linear) {
    *linear = (LinearTerm){term};
    const IrInst *inst = ir_inst(reducer->function, term.value);
    if (is_invariant(reducer, term.value))
        return true;
    if (inst->op != IR_MUL)
        return find_counter(reducer, term.value, linear);
    bool counter_is_second = is_invariant(reducer, inst->args[0]);
    linear->factor = inst->args[!counter_is_second];
    return is_invariant(reducer, linear->factor) &&
           extension_passes(&reducer->sum, &linear->term) &&
           find_counter(reducer, inst->args[counter_is_second], linear);
}

static bool is_lane_offset(const Reducer *reducer, const Term *term) {
    return term->rank % 2 && term->is_narrow && is_invariant(reducer, term->value);
}

// Moves all but the lane's offset from the sum to the stepper. Returns whether that would pay.
static bool plan_stepper(Reducer *reducer, Stepper *stepper) {
    Sum *sum = &reducer->sum;
    bool steps = false, is_narrow = true;
    int64_t span = 0;
    stepper->is_divergent = rank_of(sum, stepper->base) % 2;
    for (unsigned i = 0; i < sum->count; i++) {
        const Term *term = &sum->terms[i];
        stepper->is_divergent |= term->rank % 2 && !is_lane_offset(reducer, term);
        is_narrow &= term->is_narrow || (term->rank % 2 == 0 && is_invariant(reducer, term->value));
        if (is_lane_offset(reducer, term))
            span += MAX(term->range.high, 0) - MIN(term->range.low, 0);
    }
    stepper->is_divergent |= span > INT32_MAX;
    unsigned kept = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        if (!stepper->is_divergent && sum->terms[i].rank % 2) {
            sum->terms[kept++] = sum->terms[i];
            continue;
        }
        if (stepper->count == MOST_STEPPING_TERMS ||
            !make_linear(reducer, sum->terms[i], &stepper->terms[stepper->count]))
            return false;
        steps |= stepper->terms[stepper->count++].counter.next != 0;
    }
    sum->count = kept;
    // A narrow sum beside a scalar base takes one instruction as it is.
    return steps && !(is_narrow && rank_of(sum, stepper->base) % 2 == 0 && stepper->is_divergent);
}

static bool is_same_stepper(const Stepper *a, const Stepper *b) {
    if (a->base != b->base || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++) {
        const Term *first = &a->terms[i].term, *second = &b->terms[i].term;
        if (first->value != second->value || first->extension != second->extension ||
            first->scale != second->scale)
            return false;
    }
    return true;
}

// Adds the term to `total`, with `value` in its counter's place.
static IrValue put_linear(Folder *folder, IrValue total, const LinearTerm *linear, IrValue value) {
    Term term = linear->term;
    term.value = value;
    if (linear->factor) {
        Term both[] = {{value, term.extension, 1}, {linear->factor, term.extension, 1}};
        IrValue counter = put_terms(folder, 0, &both[0], 1, IR_I64);
        term.value =
            fold_new(folder, IR_MUL, IR_I64, counter, put_terms(folder, 0, &both[1], 1, IR_I64));
    }
    return put_terms(folder, total, &term, 1, IR_I64);
}

// The phi's second operand is left for the latch.
static void start_stepper(Reducer *reducer, Stepper *stepper) {
    Folder *folder = &reducer->folder;
    IrValue offset = fold_const(folder, IR_I64, stepper->constant);
    for (unsigned i = 0; i < stepper->count; i++) {
        const LinearTerm *linear = &stepper->terms[i];
        offset = put_linear(folder, offset, linear,
                            linear->counter.next ? linear->counter.start : linear->term.value);
        if (linear->counter.next)
            stepper->step = put_linear(folder, stepper->step, linear, linear->counter.step);
    }
    IrType type = ir_type_of(reducer->function, stepper->base);
    IrValue start = fold_new(folder, IR_PTRADD, type, stepper->base, offset);
    stepper->phi =
        ir_put_phi(&(IrCursor){reducer->function, reducer->header, folder->location}, type, 2);
    ir_set_incoming(reducer->function, stepper->phi, 0, start, reducer->header - 1);
}

// Null if the loop has no room for another.
static const Stepper *find_stepper(Reducer *reducer, const Stepper *wanted) {
    for (unsigned i = 0; i < reducer->count; i++)
        if (is_same_stepper(&reducer->steppers[i], wanted))
            return &reducer->steppers[i];
    if (reducer->count == MOST_POINTERS ||
        (wanted->is_divergent && reducer->vector_count == MOST_VECTOR_POINTERS))
        return NULL;
    if (!reducer->folder.function)
        reducer->folder = folder_start(reducer->function, 64, reducer->folder.scratch);
    reducer->folder.block = reducer->header - 1;
    if (!reducer->preheader_jump)
        reducer->preheader_jump = ir_take_terminator(reducer->function, reducer->header - 1);
    reducer->folder.location = ir_inst(reducer->function, reducer->preheader_jump)->location;
    Stepper *stepper = &reducer->steppers[reducer->count++];
    *stepper = *wanted;
    stepper->constant = reducer->sum.constant < NEAR_OFFSET ? 0 : reducer->sum.constant;
    reducer->vector_count += stepper->is_divergent;
    start_stepper(reducer, stepper);
    return stepper;
}

// Puts pointer + offset after `*place`, which then moves past it.
static IrValue insert_sum(IrFunction *function, IrBlockId block, IrValue *place, IrValue pointer,
                          IrValue offset) {
    IrValue sum = ir_create(function, IR_PTRADD, ir_type_of(function, pointer),
                            (IrValue[]){pointer, offset}, 2);
    while (ir_inst(function,
                   *place ? ir_inst(function, *place)->next : ir_block(function, block)->first)
               ->op == IR_PHI)
        *place = *place ? ir_inst(function, *place)->next : ir_block(function, block)->first;
    ir_insert(function, block, *place, sum);
    *place = sum;
    return sum;
}

static void reduce_access(Reducer *reducer, IrValue access, IrValue previous) {
    IrFunction *function = reducer->function;
    Sum *sum = &reducer->sum;
    Stepper wanted = {collect_address(sum, ir_inst(function, access)->args[0])};
    sort_terms(sum->terms, sum->count);
    if (!is_invariant(reducer, wanted.base) || !plan_stepper(reducer, &wanted))
        return;
    const Stepper *stepper = find_stepper(reducer, &wanted);
    if (!stepper)
        return;
    IrBlockId block = ir_inst(function, access)->block;
    IrValue pointer = stepper->phi;
    join_narrow_terms(&reducer->folder, sum, 0);
    if (sum->count)
        pointer = insert_sum(function, block, &previous, pointer,
                             put_terms(&reducer->folder, 0, sum->terms, sum->count, IR_I64));
    pointer = insert_sum(function, block, &previous, pointer,
                         fold_const(&reducer->folder, IR_I64, sum->constant - stepper->constant));
    ir_inst(function, access)->args[0] = pointer;
}

static bool is_candidate(const IrFunction *function, const IrInst *inst) {
    return has_summed_address(function, inst) && inst->access.space != SPACE_LDS;
}

static void reduce_loop(Reducer *reducer) {
    IrFunction *function = reducer->function;
    IrBlockId latch = latch_of(reducer->flow, reducer->header);
    reducer->count = reducer->vector_count = reducer->preheader_jump = 0;
    reducer->sum.depth = reducer->flow->blocks[reducer->header].loop_depth;
    for (IrBlockId block = reducer->header; block <= latch; block++) {
        while (block != reducer->header && block <= latch && reducer->flow->blocks[block].loop_end)
            block = reducer->flow->blocks[block].loop_end; // past an inner loop
        if (block > latch)
            break;
        IrValue previous = 0;
        IR_FOR_EACH_INST (value, function, block) {
            if (is_candidate(function, ir_inst(function, value)))
                reduce_access(reducer, value, previous);
            previous = value;
        }
    }
    if (!reducer->count)
        return;
    ir_append(function, reducer->header - 1, reducer->preheader_jump);
    IrValue place = ir_before_terminator(function, latch);
    for (const Stepper *stepper = reducer->steppers; reducer->count; reducer->count--, stepper++)
        ir_set_incoming(function, stepper->phi, 1,
                        insert_sum(function, latch, &place, stepper->phi, stepper->step), latch);
}

static bool has_candidate(const IrFunction *function, const Flow *flow) {
    for (IrBlockId block = 0; block < flow->count; block++) {
        if (flow->blocks[block].loop == IR_NO_BLOCK)
            continue;
        IR_FOR_EACH_INST (value, function, block)
            if (is_candidate(function, ir_inst(function, value)))
                return true;
    }
    return false;
}

void reduce_strength(IrFunction *function, const Flow *flow, const FunctionPlan *plan,
                     Arena *scratch) {
    if (!has_candidate(function, flow))
        return;
    Reducer *reducer = NEW(scratch, Reducer);
    reducer->function = function;
    reducer->flow = flow;
    reducer->folder.scratch = scratch;
    reducer->sum.function = function;
    reducer->sum.facts = propagate_ranges(function, flow, plan, scratch);
    for (reducer->header = 0; reducer->header < flow->count; reducer->header++)
        if (flow->blocks[reducer->header].loop_end)
            reduce_loop(reducer);
}
