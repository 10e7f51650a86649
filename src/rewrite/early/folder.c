#include "rewrite/early/folder.h"

#include "analysis/costs.h"
#include "base/bits.h"

enum { MAX_FOLD_DEPTH = 8 };

Folder folder_start(IrFunction *function, uint32_t expected_values, Arena *scratch) {
    ir_compute_predecessors(function);
    Folder folder = {function, scratch, ir_dominators(function, scratch)};
    folder.order = ir_dominator_preorder(&folder.dominators, scratch);
    folder.table = ir_value_table(function, expected_values, scratch);
    return folder;
}

// `home` is the instruction's own value, or 0 if it has none yet.
static inline IrValue place(Folder *folder, const IrInst *inst, IrValue home) {
    IrFunction *function = folder->function;
    if (!home) {
        PUSH(function->arena, function->insts, *inst);
        home = function->insts.count - 1;
    }
    if (!ir_op_has(inst->op, OP_FLOATING))
        ir_append(function, folder->block, home);
    return home;
}

static IrValue number(Folder *folder, const IrInst *inst, IrValue home) {
    IrValue *slot = ir_value_slot(&folder->table, inst);
    IrInst *earlier = ir_inst(folder->function, *slot);
    if (*slot && (earlier->block == IR_NO_BLOCK || earlier->block == folder->block ||
                  (!ir_op_has(inst->op, OP_CONVERGENT) &&
                   ir_dominates(&folder->dominators, earlier->block, folder->block)))) {
        earlier->flags &= inst->flags;
        return *slot;
    }
    home = place(folder, inst, home);
    ir_fill_value_slot(&folder->table, slot, home);
    return home;
}

IrValue fold_constants(Folder *folder, const IrInst *inst) {
    const IrInst *first = folded(folder, inst->args[0]), *second = folded(folder, inst->args[1]);
    uint64_t bits;
    return (inst->count == 1 || second->op == IR_CONST) &&
                   ir_evaluate(folder->function, inst, ir_const_bits(first),
                               inst->count == 1 ? 0 : ir_const_bits(second), &bits)
               ? fold_const(folder, inst->type, bits)
               : 0;
}

static unsigned constant_rank(const Folder *folder, IrValue value) {
    unsigned op = folded(folder, value)->op;
    return op == IR_CONST ? 2 : ir_op_has(op, OP_CONSTANT);
}

// A constant goes on the right, and otherwise the later value does, so that equals look alike.
static void order_operands(const Folder *folder, IrInst *inst) {
    IrValue a = inst->args[0], b = inst->args[1];
    unsigned left = constant_rank(folder, a), right = constant_rank(folder, b);
    if (left != right ? left < right : a <= b || inst->op == IR_ICMP)
        return;
    inst->args[0] = b;
    inst->args[1] = a;
    if (inst->op == IR_ICMP)
        inst->aux = predicate_swapped(inst->aux);
}

static IrValue simplify(Folder *folder, IrInst *inst) {
    if (!inst->count || folder->depth == MAX_FOLD_DEPTH)
        return 0;
    folder->depth++;
    IrValue simpler =
        folded(folder, inst->args[0])->op == IR_CONST ? fold_constants(folder, inst) : 0;
    if (ir_op_has(inst->op, OP_COMMUTATIVE) || inst->op == IR_ICMP)
        order_operands(folder, inst);
    simpler = simpler ? simpler : fold_integers(folder, inst);
    simpler = simpler ? simpler : fold_identities(folder, inst);
    folder->depth--;
    return simpler;
}

IrValue fold_value(Folder *folder, IrValue value) {
    const IrInst *own = folded(folder, value);
    if (ir_op_has(own->op, OP_PINNED | OP_TERMINATOR | OP_READS | OP_WRITES) ||
        own->count > IR_INLINE_OPERANDS || (ir_op_has(own->op, OP_CONVERGENT) && !own->count))
        return place(folder, own, value);
    // Convergent ones are only shared within a block, whose instructions all have the same lanes.
    if (ir_op_has(own->op, OP_CONVERGENT | OP_FLOATING))
        return number(folder, own, value);
    IrInst inst = *own;
    IrValue simpler = simplify(folder, &inst);
    if (simpler)
        return simpler;
    *ir_inst(folder->function, value) = inst;
    return number(folder, &inst, value);
}

IrValue fold_new_inst(Folder *folder, IrInst inst) {
    inst.block = IR_NO_BLOCK;
    inst.location = folder->location;
    IrValue simpler = simplify(folder, &inst);
    return simpler ? simpler : number(folder, &inst, 0);
}

IrValue fold_new(Folder *folder, IrOp op, IrType type, IrValue a, IrValue b) {
    return fold_new_inst(
        folder,
        (IrInst){.op = (uint16_t)op, .type = type, .count = (a != 0) + (b != 0U), .args = {a, b}});
}

IrValue fold_const(Folder *folder, IrType type, uint64_t bits) {
    bits &= low_mask(ir_type(folder->function, type)->bits);
    IrInst constant = {.op = IR_CONST,
                       .type = type,
                       .args = {(uint32_t)bits, (uint32_t)(bits >> 32)},
                       .block = IR_NO_BLOCK};
    return number(folder, &constant, 0);
}
