// Run-time unrolling, for a loop of one block whose trip count is unknown: where `#pragma unroll`
// asks for it, or a long loop does little but wait for a load. A new loop does several iterations
// at a time while more than so many remain, and the old one then does the rest.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "analysis/induction.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { USUAL_COPIES = 8, LARGEST_USUAL_BODY = 300, LARGEST_BODY = 4096, LONGEST_STEP = 1 << 16 };

// The loop goes on while `predicate` holds of the next counter and the bound.
typedef struct CountedLoop {
    IrValue counter, bound;
    unsigned predicate;
    uint64_t step;
} CountedLoop;

// Invariants are hoisted only later, so one may still be worked out in the loop.
static bool is_invariant(const IrFunction *function, IrBlockId header, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->block != header)
        return true;
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_inst(function, ir_operands(function, inst)[i])->block == header)
            return false;
    return is_pure(inst);
}

static bool find_count(const IrFunction *function, const Flow *flow, IrBlockId header,
                       CountedLoop *loop) {
    const IrBlock *block = ir_block(function, header);
    const IrInst *test = ir_inst(function, ir_inst(function, block->last)->args[0]);
    if (block->succs.count != 2 || test->op != IR_ICMP)
        return false;
    const IrInst *next = ir_inst(function, test->args[0]);
    if (next->op != IR_ADD || (next->type != IR_I32 && next->type != IR_I64))
        return false;
    const IrInst *phi = ir_inst(function, next->args[0]), *step = ir_inst(function, next->args[1]);
    *loop = (CountedLoop){next->args[0], test->args[1],
                          block->succs.items[0] == header ? test->aux : test->aux ^ CMP_ORDERED,
                          ir_const_bits(step)};
    unsigned order = loop->predicate & CMP_ORDERED;
    return phi->op == IR_PHI && phi->block == header && step->op == IR_CONST &&
           loop->step <= LONGEST_STEP && is_invariant(function, header, loop->bound) &&
           find_induction(function, flow, loop->counter).next == test->args[0] &&
           (order == CMP_LT || order == CMP_LE || order == CMP_NE);
}

// As in `for (i = lane; i < 8192; i += 64) tile[i] = in[i]`.
static bool is_long_copy(const IrFunction *function, IrBlockId header, const CountedLoop *loop) {
    enum { LARGEST_COPY = 16 };
    const IrInst *bound = ir_inst(function, loop->bound);
    if (bound->op == IR_CONST && ir_const_bits(bound) < loop->step * 2 * USUAL_COPIES)
        return false;
    bool gains = false; // loads overlap, and narrow stores merge
    unsigned cost = 0;
    IR_FOR_EACH_INST (value, function, header) {
        const IrInst *inst = ir_inst(function, value);
        gains |= ir_is_plain_access(inst) && inst->access.space == SPACE_GLOBAL &&
                 (inst->op == IR_LOAD || ir_place_of(function, inst).size < 4);
        cost += estimated_cost(function, inst);
    }
    return gains && cost <= LARGEST_COPY;
}

// Lanes that ran a convergent operation together would be split between the two loops.
static uint32_t choose_copies(const IrFunction *function, IrBlockId header, uint32_t asked) {
    uint64_t cost = 1, values = 0;
    IR_FOR_EACH_INST (value, function, header) {
        const IrInst *inst = ir_inst(function, value);
        if (ir_op_has(inst->op, OP_CONVERGENT) || inst->op == IR_CALL || inst->op == IR_ASM ||
            inst->op == IR_ALLOCA || ir_type(function, inst->type)->kind == KIND_OTHER)
            return 1;
        cost += estimated_cost(function, inst);
        values++;
    }
    if (asked != IR_UNROLL_ALL)
        return asked * values <= LARGEST_BODY ? asked : 1;
    uint32_t copies = USUAL_COPIES;
    while (copies > 1 && copies * cost > LARGEST_USUAL_BODY)
        copies /= 2;
    return copies;
}

// `copies` has each of the loop's values as the new loop last made it.
static IrValue copy_of(const IrValue *copies, const IrFunction *function, IrBlockId header,
                       IrValue value) {
    return ir_inst(function, value)->block == header ? copies[value] : value;
}

static void put_iteration(IrCursor *at, IrBlockId header, IrValue *copies, Arena *scratch) {
    IrFunction *function = at->function;
    IR_FOR_EACH_INST (value, function, header) {
        IrInst inst = *ir_inst(function, value);
        if (inst.op == IR_PHI || !inst.next)
            continue;
        copies[value] = ir_put_copy(at, &inst);
        IrValue *operands = ir_operands(function, ir_inst(function, copies[value]));
        for (uint32_t i = 0; i < inst.count; i++)
            operands[i] = copy_of(copies, function, header, operands[i]);
    }
    IndexVector nexts = {0}; // one phi may feed another
    IR_FOR_EACH_PHI (phi, function, header)
        PUSH(scratch, nexts,
             copy_of(copies, function, header, *phi_operand(function, phi, header)));
    uint32_t index = 0;
    IR_FOR_EACH_PHI (phi, function, header)
        copies[phi] = nexts.items[index++];
}

static IrValue put_has_more(IrCursor *at, IrBlockId header, const CountedLoop *loop,
                            IrValue counter, uint32_t iterations) {
    IrType type = ir_type_of(at->function, counter);
    IrInst inst = *ir_inst(at->function, loop->bound);
    IrValue bound = inst.block == header ? ir_put_copy(at, &inst) : loop->bound;
    IrValue far = ir_put_compare(at, CMP_GT, ir_put_binary(at, IR_SUB, bound, counter),
                                 ir_create_const(at->function, type, iterations * loop->step));
    if ((loop->predicate & CMP_ORDERED) == CMP_NE)
        return far;
    return ir_put_binary(at, IR_AND, far, ir_put_compare(at, loop->predicate, counter, bound));
}

static void unroll(IrFunction *function, IrBlockId header, const CountedLoop *loop, uint32_t count,
                   IrValue *copies, Arena *scratch) {
    IrBlock *old = ir_block(function, header);
    ir_inst(function, old->last)->aux = IR_UNROLL_NEVER;
    IrCursor at = {function, .location = ir_inst(function, old->last)->location};
    IrBlockId test = at.block = ir_create_block(function), body = ir_create_block(function);
    ir_retarget(function, header - 1, header, test);
    IR_FOR_EACH_PHI (phi, function, header) {
        copies[phi] = ir_put_phi(&at, ir_type_of(function, phi), 2);
        ir_set_incoming(function, copies[phi], 0, *phi_operand(function, phi, header - 1),
                        header - 1);
        ir_set_incoming(function, phi, phi_index(function, phi, header - 1), copies[phi], test);
    }
    ir_put_branch(&at, put_has_more(&at, header, loop, copies[loop->counter], count), body, header);
    at.block = body;
    for (uint32_t i = 0; i < count; i++)
        put_iteration(&at, header, copies, scratch);
    IR_FOR_EACH_PHI (phi, function, header)
        ir_set_incoming(function, *phi_operand(function, phi, test), 1, copies[phi], body);
    ir_put_jump(&at, test);
}

bool unroll_at_run_time(IrFunction *function, const Flow *flow, Arena *scratch) {
    IrValue *copies = NULL;
    for (IrBlockId header = 0; header < flow->count; header++) {
        CountedLoop loop;
        if (flow->blocks[header].loop_end != header + 1 ||
            find_trip_count(function, flow, header).count ||
            !find_count(function, flow, header, &loop))
            continue;
        uint32_t asked = copies_asked_for(function, flow, header);
        if (!asked)
            asked = is_long_copy(function, header, &loop) ? IR_UNROLL_ALL : IR_UNROLL_NEVER;
        uint32_t count = choose_copies(function, header, asked);
        if (count == 1)
            continue;
        copies = copies ? copies : NEW_UNSET(scratch, IrValue, function->insts.count);
        unroll(function, header, &loop, count, copies, scratch);
    }
    return copies != NULL;
}
