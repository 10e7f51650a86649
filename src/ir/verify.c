// Checks a function's blocks and its SSA form: as it is read, as the early passes leave it, and as
// legal IR.
#include "ir/dominators.h"
#include "ir/verify_types.h"

#include "base/bits.h"

// The blocks, by their indices in the dominator tree, in which a value may be used from now on.
typedef struct Span {
    uint32_t first, count;
} Span;

typedef struct Verifier {
    const IrFunction *function;
    Diag *diag;
    IrValidShapes *shapes;
    IrDominators dominators;
    Span *spans;    // for each value
    IrValue *marks; // for each block, the last phi that may still name it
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
            verifier->spans[operand].count = definition->op == IR_NOTHING ? 0 : UINT32_MAX;
            continue;
        }
        IrBlockId user = inst->op == IR_PHI ? ir_phi_blocks(function, inst)[i] : inst->block;
        bool available = definition->block == user && inst->op != IR_PHI
                             ? verifier->spans[operand].count
                             : ir_dominates(&verifier->dominators, definition->block, user);
        if (!available && ir_is_reachable(&verifier->dominators, user))
            diag_fail(verifier->diag, inst->location,
                      "operand %u of this %s is not defined on every path to it", i + 1,
                      ir_op_spelling(inst->op));
    }
}

// Most operands are known to be good from their spans. `place` is the block's index in the tree.
static bool has_known_operands(const Verifier *verifier, const IrInst *inst, uint32_t place) {
    bool are_known = true;
    for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++) {
        IrValue operand = ir_operand_or_0(inst, i);
        Span span = verifier->spans[operand < verifier->function->insts.count ? operand : 0];
        are_known &= (i >= inst->count) | (place - span.first < span.count);
    }
    return are_known;
}

static void check_types(const Verifier *verifier, const IrInst *inst, Arena *scratch) {
    const IrFunction *function = verifier->function;
    if (ir_is_pooled(inst)) {
        ir_verify_types(function, inst, scratch);
        return;
    }
    IrShape shape = {inst->op | inst->count << 16, inst->aux, inst->type};
    uint32_t hash = shape.op_and_count + shape.aux * 61 + (shape.type << 10);
    for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++) {
        shape.operands[i] = ir_inst(function, ir_operand_or_0(inst, i))->type;
        hash = hash * 31 + shape.operands[i];
    }
    IrShape *slot = &verifier->shapes->slots[hash * 0x9e3779b1 >> (32 - IR_SHAPE_BITS)];
    if (inst->op != IR_NOTHING && memcmp(slot, &shape, sizeof shape) == 0)
        return;
    ir_verify_types(function, inst, scratch);
    if (ir_shape_settles_types(inst->op))
        *slot = shape;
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
    // A block that can't be reached shares one index with the others like it.
    Span span = {verifier->dominators.tree_index[block],
                 MAX(verifier->dominators.tree_size[block], 1)};
    check_successors(verifier, ir_block(function, block));
    IR_FOR_EACH_INST (value, function, block) {
        const IrInst *inst = ir_inst(function, value);
        DIAG_CHECK(verifier->diag, inst->block == block && !verifier->spans[value].count);
        DIAG_CHECK(verifier->diag, ir_op_has(inst->op, OP_TERMINATOR) ==
                                       (value == ir_block(function, block)->last));
        if (inst->op == IR_PHI && !among_phis)
            diag_fail(verifier->diag, inst->location, "phis must come first in their block");
        among_phis = inst->op == IR_PHI;
        if (among_phis)
            check_phi(verifier, value);
        if (ir_is_pooled(inst) || !has_known_operands(verifier, inst, span.first))
            check_operands(verifier, inst);
        if (function->is_legal)
            ir_verify_legal_inst(function, value, scratch);
        else
            check_types(verifier, inst, scratch);
        verifier->spans[value] = span;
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

void ir_verify_with(const IrFunction *function, IrValidShapes *shapes, Arena *scratch) {
    Diag *diag = scratch->diag;
    if (function->convention == CONVENTION_KERNEL && function->result.type != IR_VOID)
        diag_fail(diag, function->module->symbols.items[function->symbol].location,
                  "a kernel must return void");
    IrFunction copy = with_predecessors(function, scratch);
    Verifier verifier = {&copy, diag, shapes, ir_dominators(&copy, scratch)};
    verifier.spans = NEW_ARRAY(scratch, Span, function->insts.count);
    verifier.marks = NEW_ARRAY(scratch, IrValue, function->blocks.count);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        check_block(&verifier, block, scratch);
}

void ir_verify(const IrFunction *function, Arena *scratch) {
    ir_verify_with(function, &(IrValidShapes){0}, scratch);
}
