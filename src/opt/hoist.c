// Loop-invariant code motion. Moves instructions to the loop's preheader, but only while that keeps
// register pressure low.
#include "analysis/alias.h"
#include "analysis/costs.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "opt/passes.h"

enum { MOST_VGPRS = 32, MOST_SGPRS = 32, MOST_WRITES = 16, MOST_LEVELS = 8 };

typedef struct Loop {
    IrValue tail; // the preheader's last instruction before its jump
    int held[2];  // scalar and vector registers that hoisted values take
    IrPlace *writes;
    uint32_t write_count; // past MOST_WRITES, they are not all there
    IrBlockId first_exit; // the first block after which an iteration may not go on
} Loop;

typedef struct Hoister {
    IrFunction *function;
    const Flow *flow;
    const ValueFacts *facts;
    Arena *scratch;
    Loop *loops;    // by header
    uint32_t *uses; // that have not been hoisted
} Hoister;

static void add_write(const Hoister *hoister, Loop *loop, IrPlace place) {
    if (!loop->writes)
        loop->writes = NEW_UNSET(hoister->scratch, IrPlace, MOST_WRITES);
    if (loop->write_count < MOST_WRITES)
        loop->writes[loop->write_count] = place;
    loop->write_count++;
}

static bool may_not_return(const IrInst *inst) {
    return ir_op_has(inst->op, OP_WRITES) && inst->op != IR_STORE && inst->op != IR_ATOMIC &&
           inst->op != IR_CMPXCHG && inst->op != IR_FENCE && inst->op != IR_BARRIER &&
           !ir_is_lifetime_marker(inst->op);
}

static void survey_block(const Hoister *hoister, IrBlockId block) {
    const IrFunction *function = hoister->function;
    IrBlockId header = hoister->flow->blocks[block].loop;
    Loop *loop = &hoister->loops[header == IR_NO_BLOCK ? 0 : header];
    if (!loop->first_exit)
        loop->first_exit = block;
    FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs)
        if (hoister->flow->blocks[*successor].loop != header)
            loop->first_exit = block;
    IR_FOR_EACH_INST (value, function, block) {
        const IrInst *inst = ir_inst(function, value);
        for (uint32_t i = 0; i < inst->count; i++)
            hoister->uses[ir_operands(function, inst)[i]]++;
        if (header != IR_NO_BLOCK && ir_changes_memory(inst))
            add_write(hoister, loop, ir_place_of(function, inst));
        if (header != IR_NO_BLOCK && may_not_return(inst))
            loop->first_exit = block - 1;
    }
}

// Backwards, so that an inner loop is complete when its header hands its writes to the outer one.
static void survey(const Hoister *hoister) {
    const Flow *flow = hoister->flow;
    for (IrBlockId block = flow->count; block-- > 0;) {
        survey_block(hoister, block);
        if (!flow->blocks[block].loop_end)
            continue;
        Loop *loop = &hoister->loops[block];
        loop->tail = ir_before_terminator(hoister->function, block - 1);
        IrBlockId outer = flow_outer_loop(flow, block);
        for (uint32_t i = 0; outer != IR_NO_BLOCK && i < MIN(loop->write_count, MOST_WRITES + 1);
             i++)
            add_write(hoister, &hoister->loops[outer],
                      i < MOST_WRITES ? loop->writes[i] : (IrPlace){0});
    }
}

// A load may fault, so it leaves only a loop that would have run it.
static bool can_load_early(const Hoister *hoister, const IrInst *load, IrBlockId block,
                           IrBlockId header) {
    const Loop *loop = &hoister->loops[header];
    if (block > loop->first_exit ||
        !flow_reaches(hoister->flow, block, hoister->flow->blocks[header].loop_end - 1))
        return false;
    IrPlace place = ir_place_of(hoister->function, load);
    if (place.base && ir_is_invariant(hoister->function, load, &place))
        return true;
    for (uint32_t i = 0; i < loop->write_count; i++)
        if (i == MOST_WRITES || ir_may_alias(hoister->function, &place, &loop->writes[i]))
            return false;
    return true;
}

static void count_registers(const Hoister *hoister, IrValue value, int sign, int registers[2]) {
    const IrInst *inst = ir_inst(hoister->function, value);
    const IrTypeInfo *type = ir_type(hoister->function, inst->type);
    if (inst->block == IR_NO_BLOCK || !estimated_cost(hoister->function, inst))
        return;
    if (inst->type == IR_I1)
        registers[0] += 2 * sign;
    else
        registers[hoister->facts[value].is_divergent || type->kind == KIND_FLOAT] +=
            sign * (int)divide_up(MIN(type->size, UINT16_MAX), 4);
}

static bool can_leave(const Hoister *hoister, const IrInst *inst, IrBlockId block, IrBlockId header,
                      const int registers[2]) {
    const IrValue *operands = ir_operands(hoister->function, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        if (flow_loop_holds(hoister->flow, header, ir_inst(hoister->function, operands[i])->block))
            return false;
    const int *held = hoister->loops[header].held;
    if ((registers[0] > 0 && held[0] + registers[0] > MOST_SGPRS) ||
        (registers[1] > 0 && held[1] + registers[1] > MOST_VGPRS))
        return false;
    return inst->op != IR_LOAD || can_load_early(hoister, inst, block, header);
}

// Returns whether it has left its block.
static bool hoist(const Hoister *hoister, IrValue value, IrBlockId block) {
    IrFunction *function = hoister->function;
    const IrInst *inst = ir_inst(function, value);
    IrBlockId header = hoister->flow->blocks[block].loop;
    int registers[2] = {0};
    if ((!is_pure(inst) && (inst->op != IR_LOAD || !ir_is_plain_access(inst))) ||
        !can_leave(hoister, inst, block, header, registers))
        return false;
    const IrValue *operands = ir_operands(function, inst);
    count_registers(hoister, value, 1, registers);
    for (uint32_t i = 0; i < inst->count; i++)
        if (hoister->uses[operands[i]] == 1)
            count_registers(hoister, operands[i], -1, registers);
    Loop *left = NULL;
    for (unsigned level = 0; level < MOST_LEVELS && header != IR_NO_BLOCK &&
                             can_leave(hoister, inst, block, header, registers);
         level++) {
        left = &hoister->loops[header];
        left->held[0] += registers[0];
        left->held[1] += registers[1];
        block = header - 1;
        header = flow_outer_loop(hoister->flow, header);
    }
    if (!left)
        return false;
    for (uint32_t i = 0; i < inst->count; i++)
        hoister->uses[operands[i]]--;
    ir_insert(function, block, left->tail, value);
    left->tail = value;
    return true;
}

void hoist_invariants(IrFunction *function, const Flow *flow, const ValueFacts *facts,
                      Arena *scratch) {
    if (!flow_has_loop(flow))
        return;
    Hoister hoister = {function,
                       flow,
                       facts,
                       scratch,
                       NEW_ARRAY(scratch, Loop, flow->count),
                       NEW_ARRAY(scratch, uint32_t, function->insts.count)};
    survey(&hoister);
    for (IrBlockId block = 0; block < flow->count; block++) {
        if (flow->blocks[block].loop == IR_NO_BLOCK)
            continue;
        IrValue before_last = 0;
        for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
            next = ir_inst(function, value)->next;
            before_last = ir_block(function, block)->last;
            if (!hoist(&hoister, value, block))
                ir_append(function, block, value);
        }
        if (block + 1 < flow->count && flow->blocks[block + 1].loop_end)
            hoister.loops[block + 1].tail = before_last;
    }
}
