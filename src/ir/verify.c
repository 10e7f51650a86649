// Checks a function's blocks and its SSA form: as it is read, as the early passes leave it, and as
// legal IR.
#include "ir/dominators.h"
#include "ir/verify_types.h"

#include "base/bits.h"

typedef struct Verifier {
    const IrFunction *function;
    Diag *diag;
    IrDominators dominators;
    uint64_t *defined; // the instructions of the blocks so far
    IrValue *marks;    // for each block, the last phi that may still name it
} Verifier;

static void check_phi(const Verifier *verifier, IrValue value) {
    const IrFunction *function = verifier->function;
    const IrInst *phi = ir_inst(function, value);
    const IrBlock *block = ir_block(function, phi->block);
    FOR_EACH (IrBlockId, predecessor, block->preds)
        verifier->marks[*predecessor] = value;
    for (uint32_t i = 0; i < phi->count; i++) {
        IrBlockId from = ir_phi_blocks(function, phi)[i];
        if (from >= function->blocks.count || verifier->marks[from] != value)
            diag_fail(verifier->diag, phi->location,
                      "this phi names a block that is not a predecessor");
        verifier->marks[from] = 0;
    }
    if (phi->count != block->preds.count)
        diag_fail(verifier->diag, phi->location, "this phi has %u values for %u predecessors",
                  phi->count, block->preds.count);
}

static bool may_lack_operands(const IrInst *inst) {
    return inst->op == IR_IMAGE_READ || inst->op == IR_IMAGE_WRITE;
}

// A phi uses its operands at the ends of their blocks. Code that can't be reached may use anything.
static void check_operands(const Verifier *verifier, const IrInst *inst) {
    const IrFunction *function = verifier->function;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrValue operand = ir_operands(function, inst)[i];
        DIAG_CHECK(verifier->diag, operand < function->insts.count);
        const IrInst *definition = ir_inst(function, operand);
        DIAG_CHECK(verifier->diag, definition->op != IR_NOTHING || may_lack_operands(inst));
        if (definition->block == IR_NO_BLOCK) {
            DIAG_CHECK(verifier->diag, ir_op_has(definition->op, OP_FLOATING));
            continue;
        }
        IrBlockId user = inst->op == IR_PHI ? ir_phi_blocks(function, inst)[i] : inst->block;
        bool available = definition->block == user && inst->op != IR_PHI
                             ? bitset_has(verifier->defined, operand)
                             : ir_dominates(&verifier->dominators, definition->block, user);
        if (!available && ir_is_reachable(&verifier->dominators, user))
            diag_fail(verifier->diag, inst->location,
                      "operand %u of this %s is not defined on every path to it", i + 1,
                      ir_op_spelling(inst->op));
    }
}

static void check_successors(const Verifier *verifier, const IrBlock *block) {
    const IrInst *last = ir_inst(verifier->function, block->last);
    uint32_t expected = last->op == IR_SWITCH   ? last->count
                        : last->op == IR_BRANCH ? 2
                                                : last->op == IR_JUMP;
    DIAG_CHECK(verifier->diag, ir_op_has(last->op, OP_TERMINATOR));
    DIAG_CHECK(verifier->diag, block->succs.count == expected);
    DIAG_CHECK(verifier->diag,
               last->op != IR_BRANCH || block->succs.items[0] != block->succs.items[1]);
    FOR_EACH (IrBlockId, successor, block->succs)
        if (*successor == 0)
            diag_fail(verifier->diag, last->location, "nothing may branch to the entry block");
}

static void check_block(const Verifier *verifier, IrBlockId block, Arena *scratch) {
    const IrFunction *function = verifier->function;
    bool among_phis = true;
    check_successors(verifier, ir_block(function, block));
    IR_FOR_EACH_INST (value, function, block) {
        const IrInst *inst = ir_inst(function, value);
        DIAG_CHECK(verifier->diag, inst->block == block && !bitset_has(verifier->defined, value));
        DIAG_CHECK(verifier->diag, ir_op_has(inst->op, OP_TERMINATOR) ==
                                       (value == ir_block(function, block)->last));
        if (inst->op == IR_PHI && !among_phis)
            diag_fail(verifier->diag, inst->location, "phis must come first in their block");
        among_phis = inst->op == IR_PHI;
        if (among_phis)
            check_phi(verifier, value);
        check_operands(verifier, inst);
        if (function->is_legal)
            ir_verify_legal_inst(function, value, scratch);
        else
            ir_verify_types(function, inst, scratch);
        bitset_add(verifier->defined, value);
    }
}

// Passes need not keep predecessors, so they are found again in a copy of the blocks.
static IrFunction with_predecessors(const IrFunction *function, Arena *scratch) {
    IrFunction copy = *function;
    copy.arena = scratch;
    copy.blocks.items = arena_copy(scratch, copy.blocks.items, copy.blocks.count * sizeof(IrBlock));
    FOR_EACH (IrBlock, block, copy.blocks)
        block->preds = (IndexVector){0};
    ir_compute_predecessors(&copy);
    return copy;
}

void ir_verify(const IrFunction *function, Arena *scratch) {
    Diag *diag = scratch->diag;
    if (function->convention == CONVENTION_KERNEL && function->result.type != IR_VOID)
        diag_fail(diag, function->module->symbols.items[function->symbol].location,
                  "a kernel must return void");
    IrFunction copy = with_predecessors(function, scratch);
    Verifier verifier = {&copy, diag, ir_dominators(&copy, scratch)};
    verifier.defined = NEW_ARRAY(scratch, uint64_t, bitset_words(function->insts.count));
    verifier.marks = NEW_ARRAY(scratch, IrValue, function->blocks.count);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        check_block(&verifier, block, scratch);
}
