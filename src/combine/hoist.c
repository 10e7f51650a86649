// Loop-invariant code motion on legal IR. An optimiser has moved what it could see, but
// legalisation brings more: scaled indices, and the reciprocal of an invariant divisor.
#include "combine/passes.h"
#include "ir/edit.h"

// The registers that moved values may take all through a loop, beyond those that they free.
enum { MOST_SGPRS = 12, MOST_VGPRS = 4 };

typedef struct Loop {
    IrValue tail; // the preheader's last instruction before its jump
    int held[2];  // scalar and vector registers
} Loop;

typedef struct Hoister {
    LegalFunction *function;
    Loop *loops;          // by header
    uint32_t *moved_uses; // of each value
} Hoister;

// Comparisons and changes of sign cost nothing where their users are.
static bool may_move(const IrInst *inst) {
    return !ir_op_has(inst->op, OP_PINNED | OP_TERMINATOR | OP_READS | OP_WRITES | OP_CONVERGENT) &&
           inst->count && legal_shape(inst) != IR_I1 && legal_words(inst) <= 2 &&
           inst->op != IR_FNEG && inst->op != IR_FABS && inst->op < IR_BEFORE_MACHINE_OPS;
}

static bool is_invariant(const LegalFunction *function, const IrInst *inst, IrBlockId header) {
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrInst *operand = legal_inst(function, ir_operands(&function->ir, inst)[i]);
        if (flow_loop_holds(&function->flow, header, operand->block) ||
            legal_shape(operand) == IR_I1)
            return false;
    }
    return true;
}

static void count_registers(const IrInst *inst, int sign, int registers[2]) {
    if (inst->block != IR_NO_BLOCK)
        registers[(inst->flags & IR_VECTOR) != 0] += sign * (int)legal_words(inst);
}

// Returns whether it has left its block.
static bool hoist(const Hoister *hoister, IrValue value, IrBlockId header) {
    LegalFunction *function = hoister->function;
    const IrInst *inst = legal_inst(function, value);
    if (!function->uses[value] || !may_move(inst) || !is_invariant(function, inst, header))
        return false;
    const IrValue *operands = ir_operands(&function->ir, inst);
    Loop *loop = &hoister->loops[header];
    int held[2] = {loop->held[0], loop->held[1]};
    count_registers(inst, 1, held);
    for (uint32_t i = 0; i < inst->count; i++)
        if (hoister->moved_uses[operands[i]] + 1 == function->uses[operands[i]])
            count_registers(legal_inst(function, operands[i]), -1, held);
    if (held[0] > MOST_SGPRS || held[1] > MOST_VGPRS)
        return false;
    for (uint32_t i = 0; i < inst->count; i++)
        hoister->moved_uses[operands[i]]++;
    ir_insert(&function->ir, header - 1, loop->tail, value);
    *loop = (Loop){value, {held[0], held[1]}};
    return true;
}

void hoist_legal_invariants(LegalFunction *function, Arena *scratch) {
    IrFunction *ir = &function->ir;
    const Flow *flow = &function->flow;
    Hoister hoister = {function};
    for (IrBlockId block = 0; block < flow->count; block++) {
        IrBlockId header = flow->blocks[block].loop;
        if (header == IR_NO_BLOCK)
            continue;
        if (!hoister.loops) {
            hoister.loops = NEW_ARRAY(scratch, Loop, flow->count);
            hoister.moved_uses = NEW_ARRAY(scratch, uint32_t, ir->insts.count);
        }
        if (block == header)
            hoister.loops[header].tail = ir_before_terminator(ir, header - 1);
        // A branch's first arm is taken to run often, but only uniform values leave it.
        IrBlockId latch = flow->blocks[header].loop_end - 1;
        bool always_runs = flow_reaches(flow, block, latch);
        if (!always_runs && !flow_reaches(flow, block - 1, latch))
            continue;
        IrValue *link = &ir_block(ir, block)->first;
        while (*link) {
            IrValue next = ir_inst(ir, *link)->next;
            if ((always_runs || !(ir_inst(ir, *link)->flags & IR_DIVERGENT)) &&
                hoist(&hoister, *link, header))
                *link = next;
            else
                link = &ir_inst(ir, *link)->next;
        }
    }
}
