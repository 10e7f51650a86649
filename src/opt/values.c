// Dominator-based value numbering. One walk down the dominator tree folds each instruction,
// replaces it by an equal one that dominates it, removes redundant loads (accesses.c), and folds
// branches on known conditions, which include those that dominating branches have tested. It skips
// the blocks that those branches cut off.
#include "opt/accesses.h"
#include "opt/passes.h"

// What a value equals in the blocks that one block dominates.
typedef struct Equality {
    IrBlockId block;
    IrValue constant; // 0 for nothing
} Equality;

enum { PHIS_COMPARED = 32, LIST_TABLE_BITS = 7 };

typedef struct Walk {
    Folder folder;
    Accesses *accesses;
    bool *is_entered;     // a block that may run leads to it
    IrBlockId *only_way;  // of a block that is done: the one successor that is left, if it has one
    Equality *equalities; // of the values that there were at the start
    uint32_t value_count;
    IrValue phis[PHIS_COMPARED]; // the block's latest
    uint32_t phi_count;
} Walk;

enum { ANY_WAY = 0, DEEPEST_CONDITION = 4 };

static void resolve_operand(const Walk *walk, const IrInst *inst, IrValue *operand) {
    const Folder *folder = &walk->folder;
    IrValue value = *operand = ir_resolve(folder->function, *operand);
    const Equality *known = &walk->equalities[value < walk->value_count ? value : 0];
    // Lanes that did not take the branch have other values.
    if (known->constant && ir_dominates(&folder->dominators, known->block, folder->block) &&
        !ir_op_has(inst->op, OP_CONVERGENT) && inst->op != IR_CALL && inst->op != IR_ASM)
        *operand = known->constant;
}

static void resolve_operands(const Walk *walk, IrInst *inst) {
    IrValue *operands = ir_operands(walk->folder.function, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        resolve_operand(walk, inst, &operands[i]);
}

static void note_equality(Walk *walk, IrValue value, IrValue constant) {
    if (value < walk->value_count && !ir_op_has(folded(&walk->folder, value)->op, OP_CONSTANT))
        walk->equalities[value] = (Equality){walk->folder.block, constant};
}

static bool is_truth(const Folder *folder, IrValue value, bool truth) {
    return folded(folder, value)->op == IR_CONST && ir_const_bits(folded(folder, value)) == truth;
}

static void note_condition(Walk *walk, IrValue condition, bool holds, unsigned depth) {
    Folder *folder = &walk->folder;
    note_equality(walk, condition, fold_const(folder, IR_I1, holds));
    IrInst inst = *folded(folder, condition);
    if (inst.op == IR_ICMP && inst.aux == (holds ? CMP_EQ : CMP_NE) &&
        folded(folder, inst.args[1])->op == IR_CONST &&
        ir_type(folder->function, folded(folder, inst.args[1])->type)->kind == KIND_INTEGER)
        note_equality(walk, inst.args[0], inst.args[1]);
    // Both sides of a conjunction hold, and neither of a disjunction that fails.
    bool is_choice = inst.op == IR_SELECT && is_truth(folder, inst.args[holds ? 2 : 1], !holds);
    if (depth == DEEPEST_CONDITION || !(is_choice || inst.op == (holds ? IR_AND : IR_OR)))
        return;
    note_condition(walk, inst.args[0], holds, depth + 1);
    note_condition(walk, inst.args[is_choice && !holds ? 2 : 1], holds, depth + 1);
}

static void note_way_in(Walk *walk) {
    const IrFunction *function = walk->folder.function;
    IndexVector preds = ir_block(function, walk->folder.block)->preds;
    if (preds.count != 1)
        return;
    const IrBlock *from = ir_block(function, preds.items[0]);
    const IrInst *branch = ir_inst(function, from->last);
    if (branch->op == IR_BRANCH)
        note_condition(walk, branch->args[0], from->succs.items[0] == walk->folder.block, 0);
}

static bool have_same_operands(const IrFunction *function, const IrInst *a, const IrInst *b) {
    if (a->type != b->type || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (ir_resolve(function, ir_operands(function, a)[i]) !=
            ir_resolve(function, ir_operands(function, b)[i]))
            return false;
    return true;
}

// The folder's table has no room for a list's members, so a small one remembers the latest lists.
static IrValue first_like_list(const IrFunction *function, IrValue *lists, IrValue value) {
    const IrInst *list = ir_inst(function, value);
    uint32_t hash = list->count;
    for (uint32_t i = 0; i < list->count; i++)
        hash = (hash + ir_resolve(function, ir_operands(function, list)[i])) * 0x9e3779b1U;
    IrValue *slot = &lists[hash >> (32 - LIST_TABLE_BITS)];
    if (!have_same_operands(function, ir_inst(function, *slot), list))
        *slot = value;
    return *slot;
}

static void merge_constants(Folder *folder) {
    IrFunction *function = folder->function;
    IrValue lists[1 << LIST_TABLE_BITS] = {0};
    for (IrValue value = function->param_count + 1; value < function->insts.count; value++) {
        unsigned op = ir_inst(function, value)->op;
        if (!ir_op_has(op, OP_CONSTANT))
            continue;
        IrValue first = op == IR_CONST_LIST ? first_like_list(function, lists, value)
                                            : fold_value(folder, value);
        if (first != value)
            ir_replace(function, value, first);
    }
}

static bool is_done(const Walk *walk, IrBlockId block) {
    const uint32_t *index = walk->folder.dominators.tree_index;
    return index[block] < index[walk->folder.block];
}

// Only in an irreducible graph can the way in be a block that is still to come.
static bool may_run(const Walk *walk, IrBlockId block) {
    if (!block || walk->is_entered[block])
        return true;
    FOR_EACH (IrBlockId, from, ir_block(walk->folder.function, block)->preds)
        if (!is_done(walk, *from) && !ir_dominates(&walk->folder.dominators, block, *from) &&
            ir_is_reachable(&walk->folder.dominators, *from))
            return true;
    return false;
}

// The one value that a phi can have, or 0.
static IrValue sole_value(const Walk *walk, IrValue value) {
    const IrFunction *function = walk->folder.function;
    const IrInst *phi = ir_inst(function, value);
    IrValue sole = 0;
    bool is_defined = false;
    for (uint32_t i = 0; i < phi->count; i++) {
        IrBlockId from = ir_phi_blocks(function, phi)[i];
        if (walk->only_way[from] != ANY_WAY && walk->only_way[from] != walk->folder.block)
            continue;
        IrValue operand = ir_resolve(function, ir_operands(function, phi)[i]);
        if (operand == value)
            continue;
        if (sole && operand != sole)
            return 0;
        sole = operand;
        is_defined |= is_done(walk, from);
    }
    return is_defined ? sole : 0;
}

static bool are_same_phi(const IrFunction *function, const IrInst *a, const IrInst *b) {
    return a->flags == b->flags && have_same_operands(function, a, b) &&
           !memcmp(ir_phi_blocks(function, a), ir_phi_blocks(function, b),
                   a->count * sizeof(IrBlockId));
}

// A recent phi of the block that has the same operands, or 0.
static IrValue equal_phi(Walk *walk, IrValue value) {
    const IrFunction *function = walk->folder.function;
    for (uint32_t i = 0; i < MIN(walk->phi_count, PHIS_COMPARED); i++)
        if (are_same_phi(function, ir_inst(function, walk->phis[i]), ir_inst(function, value)))
            return walk->phis[i];
    walk->phis[walk->phi_count++ % PHIS_COMPARED] = value;
    return 0;
}

static void settle_branch(Walk *walk) {
    IrFunction *function = walk->folder.function;
    IrBlockId block = walk->folder.block;
    const IrInst *inst = ir_inst(function, ir_block(function, block)->last);
    const IrValue *operands = ir_operands(function, inst);
    if ((inst->op != IR_BRANCH && inst->op != IR_SWITCH) ||
        ir_inst(function, operands[0])->op != IR_CONST)
        return;
    uint32_t way = inst->op == IR_BRANCH && !ir_const_bits(ir_inst(function, operands[0]));
    for (uint32_t i = 1; i < inst->count; i++)
        way = operands[i] == operands[0] ? i : way;
    ir_keep_one_way(function, block, way);
    walk->only_way[block] = ir_block(function, block)->succs.items[0];
}

static void visit_block(Walk *walk) {
    Folder *folder = &walk->folder;
    IrFunction *function = folder->function;
    accesses_enter_block(walk->accesses);
    note_way_in(walk);
    walk->phi_count = 0;
    for (IrValue value = ir_take_insts(function, folder->block), next; value; value = next) {
        IrInst *inst = ir_inst(function, value);
        next = inst->next;
        if (inst->op == IR_COPY) {
            resolve_operand(walk, inst, &inst->args[0]);
            continue;
        }
        folder->location = inst->location;
        IrValue result = 0;
        if (inst->op == IR_PHI)
            result = sole_value(walk, value);
        else
            resolve_operands(walk, inst);
        if (inst->op == IR_PHI && !result)
            result = equal_phi(walk, value);
        if (ir_op_has(inst->op, OP_READS | OP_WRITES))
            result = accesses_visit(walk->accesses, value);
        result = result ? result : fold_value(folder, value);
        if (result != value)
            ir_replace(function, value, result);
    }
    settle_branch(walk);
    FOR_EACH (IrBlockId, successor, ir_block(function, folder->block)->succs)
        walk->is_entered[*successor] = true;
}

void fold_values(IrFunction *function, Arena *scratch) {
    Walk walk = {folder_start(function, function->insts.count / 4 * 3, scratch),
                 .is_entered = NEW_ARRAY(scratch, bool, function->blocks.count),
                 .only_way = NEW_ARRAY(scratch, IrBlockId, function->blocks.count),
                 .equalities = NEW_ARRAY(scratch, Equality, function->insts.count),
                 .value_count = function->insts.count};
    Folder *folder = &walk.folder;
    walk.accesses = accesses_start(folder);
    merge_constants(folder);
    for (uint32_t i = 0; i < folder->dominators.count; i++) {
        folder->block = folder->order[i];
        if (may_run(&walk, folder->block))
            visit_block(&walk);
        else
            walk.only_way[folder->block] = IR_NO_BLOCK;
    }
}
