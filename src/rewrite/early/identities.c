// The optimiser's folds that are no rules: of pointer casts, vectors and aggregates. A
// result is never more poisonous than what it replaces.
#include "base/bits.h"
#include "rewrite/early/folder.h"

enum { LONGEST_INSERT_CHAIN = 32 };

static const IrTypeInfo *info_of(const Folder *folder, IrValue value) {
    return ir_type(folder->function, folded(folder, value)->type);
}

static IrValue find_member(Folder *folder, IrValue *whole, uint64_t index, IrType type);

// A scalar from the bits of two constants, as the device libraries put a double together.
static IrValue join_constant_pair(Folder *folder, const IrInst *cast) {
    IrTypeInfo pair = *info_of(folder, cast->args[0]);
    unsigned kind = ir_type(folder->function, cast->type)->kind;
    if (pair.kind != KIND_VECTOR || pair.count != 2 || pair.element != IR_I32 || kind > KIND_FLOAT)
        return 0;
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < 2; lane++) {
        IrValue member = find_member(folder, &(IrValue){cast->args[0]}, lane, pair.element);
        if (!is_scalar_const(folder, member))
            return 0;
        bits |= scalar_bits(folder, member) << 32 * lane;
    }
    return fold_const(folder, cast->type, bits);
}

static IrValue fold_cast(Folder *folder, const IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]);
    if (inner.type == inst->type)
        return inst->args[0];
    if (inner.op == IR_INSERT_ELEMENT && inst->op == IR_BITCAST)
        return join_constant_pair(folder, inst);
    if (inner.op != inst->op)
        return 0;
    if (inst->op == IR_BITCAST)
        return fold_new(folder, IR_BITCAST, inst->type, inner.args[0], 0);
    bool is_whole = info_of(folder, inst->args[0])->space == SPACE_FLAT;
    return is_whole && folded(folder, inner.args[0])->type == inst->type ? inner.args[0] : 0;
}

// A pointer that was kept in a copied struct has been through its bits.
static IrValue fold_integer_to_pointer(Folder *folder, const IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]);
    const IrTypeInfo *to = ir_type(folder->function, inst->type);
    if (inner.op != IR_PTRTOINT || to->kind != KIND_POINTER ||
        info_of(folder, inst->args[0])->bits != to->bits)
        return 0;
    if (folded(folder, inner.args[0])->type == inst->type)
        return inner.args[0];
    return ir_is_wide_space(to->space) && ir_is_wide_space(info_of(folder, inner.args[0])->space)
               ? fold_new(folder, IR_ADDRSPACECAST, inst->type, inner.args[0], 0)
               : 0;
}

// The vector whose lanes a chain of insertions puts back in their places, last lane last; or 0.
static IrValue find_rebuilt_vector(const Folder *folder, const IrInst *inst) {
    IrValue whole = folded(folder, inst->args[1])->args[0];
    IrType type = inst->type;
    for (uint32_t lane = ir_type(folder->function, type)->count; lane-- > 0;) {
        if (inst->op != IR_INSERT_ELEMENT || !is_scalar_const(folder, inst->args[2]) ||
            scalar_bits(folder, inst->args[2]) != lane)
            return 0;
        const IrInst *member = folded(folder, inst->args[1]);
        if (member->op != IR_EXTRACT_ELEMENT || member->args[0] != whole ||
            !is_scalar_const(folder, member->args[1]) ||
            scalar_bits(folder, member->args[1]) != lane)
            return 0;
        inst = folded(folder, inst->args[0]);
    }
    return folded(folder, whole)->type == type ? whole : 0;
}

// Insertions that fill every lane in turn need nothing of the vector that they started from.
static IrValue fold_insertions(Folder *folder, const IrInst *last) {
    IrValue same = find_rebuilt_vector(folder, last);
    uint32_t count = ir_type(folder->function, last->type)->count;
    if (same || count > LONGEST_INSERT_CHAIN)
        return same;
    IrInst chain[LONGEST_INSERT_CHAIN];
    const IrInst *inst = last;
    for (uint32_t lane = count; lane-- > 0; inst = folded(folder, inst->args[0])) {
        if (inst->op != IR_INSERT_ELEMENT || !is_scalar_const(folder, inst->args[2]) ||
            scalar_bits(folder, inst->args[2]) != lane)
            return 0;
        chain[lane] = *inst;
    }
    if (ir_op_has(inst->op, OP_CONSTANT) || inst->op == IR_UNDEF)
        return 0;
    IrValue vector = fold_new(folder, IR_UNDEF, last->type, 0, 0);
    for (uint32_t lane = 0; lane < count; lane++) {
        chain[lane].args[0] = vector;
        vector = fold_new_inst(folder, chain[lane]);
    }
    return vector;
}

// As in `if (result) *result = x`. Only as a flat address can an alloca's not be null.
static IrValue fold_null_test(Folder *folder, const IrInst *test) {
    const IrInst *pointer = folded(folder, test->args[0]);
    if (pointer->type != ir_pointer_type(SPACE_FLAT) || scalar_bits(folder, test->args[1]) ||
        (test->aux != CMP_EQ && test->aux != CMP_NE))
        return 0;
    if (pointer->op == IR_PTRADD && (pointer->flags & IR_EXACT))
        pointer = folded(folder, pointer->args[0]);
    if (pointer->op != IR_ADDRSPACECAST)
        return 0;
    pointer = folded(folder, pointer->args[0]);
    if (pointer->op == IR_PTRADD && (pointer->flags & IR_EXACT))
        pointer = folded(folder, pointer->args[0]);
    return pointer->op == IR_ALLOCA ? fold_const(folder, IR_I1, test->aux == CMP_NE) : 0;
}

// As a range-based `for` tests whether its array is empty.
static IrValue fold_pointer_test(Folder *folder, const IrInst *test) {
    if (info_of(folder, test->args[0])->kind != KIND_POINTER ||
        (test->aux != CMP_EQ && test->aux != CMP_NE))
        return 0;
    IrPlace a = ir_follow_pointer(folder->function, test->args[0]),
            b = ir_follow_pointer(folder->function, test->args[1]);
    // The low 32 bits are those that every address space has.
    return a.base == b.base && (uint32_t)(a.offset - b.offset)
               ? fold_const(folder, IR_I1, test->aux == CMP_NE)
               : 0;
}

static IrValue fold_space_test(Folder *folder, const IrInst *inst) {
    const IrInst *pointer = folded(folder, inst->args[0]);
    if (pointer->op != IR_ADDRSPACECAST)
        return 0;
    unsigned wanted = inst->op == IR_IS_SHARED ? SPACE_LDS : SPACE_PRIVATE;
    // In the wanted space it may be null, which is in no aperture.
    return info_of(folder, pointer->args[0])->space == wanted ? 0 : fold_const(folder, IR_I1, 0);
}

// Of the two parts of a float, or of the lanes that a scalar's bits are cast to.
static IrValue member_of_constant(Folder *folder, const IrInst *whole, uint64_t index,
                                  IrType type) {
    if (whole->op == IR_BITCAST)
        return fold_const(folder, type,
                          scalar_bits(folder, whole->args[0]) >>
                              index * ir_type(folder->function, type)->bits);
    IrInst part = {.op = index ? IR_FREXP_EXP : IR_FREXP_MANT,
                   .type = type,
                   .count = 1,
                   .args = {whole->args[0]}};
    return fold_constants(folder, &part);
}

// Where it finds none, it moves `*whole` past the insertions of other members.
static IrValue find_member(Folder *folder, IrValue *whole, uint64_t index, IrType type) {
    if (index >= info_of(folder, *whole)->count)
        return 0;
    const IrInst *inst = folded(folder, *whole);
    for (unsigned step = 0; step < LONGEST_INSERT_CHAIN; step++) {
        bool is_lane = inst->op == IR_INSERT_ELEMENT && is_scalar_const(folder, inst->args[2]);
        if (!is_lane && inst->op != IR_INSERT_VALUE)
            break;
        if ((is_lane ? scalar_bits(folder, inst->args[2]) : inst->aux) == index)
            return inst->args[1];
        *whole = inst->args[0];
        inst = folded(folder, *whole);
    }
    if (inst->op == IR_LOAD && ir_type(folder->function, inst->type)->kind == KIND_VECTOR)
        return fold_loaded_lane(folder, inst, index, type);
    if ((inst->op == IR_FREXP || inst->op == IR_BITCAST) && is_scalar_const(folder, inst->args[0]))
        return member_of_constant(folder, inst, index, type);
    if (inst->op == IR_CONST_LIST)
        return ir_resolve(folder->function, ir_operands(folder->function, inst)[index]);
    const IrTypeInfo *member = ir_type(folder->function, type);
    return inst->op == IR_ZERO && member->kind < KIND_VECTOR && member->bits <= 64
               ? fold_const(folder, type, 0)
               : 0;
}

IrValue fold_identities(Folder *folder, IrInst *inst) {
    IrValue b = inst->args[1];
    switch (inst->op) {
    case IR_ICMP:
        if (inst->type != IR_I1)
            return 0;
        if (is_scalar_const(folder, b))
            return fold_null_test(folder, inst);
        b = fold_pointer_test(folder, inst);
        return b ? b : fold_launch_test(folder, inst);
    case IR_BITCAST:
    case IR_ADDRSPACECAST: return fold_cast(folder, inst);
    case IR_INTTOPTR: return fold_integer_to_pointer(folder, inst);
    case IR_INSERT_ELEMENT: return fold_insertions(folder, inst);
    case IR_IS_SHARED:
    case IR_IS_PRIVATE: return fold_space_test(folder, inst);
    case IR_EXTRACT_ELEMENT:
        return is_scalar_const(folder, b)
                   ? find_member(folder, &inst->args[0], scalar_bits(folder, b), inst->type)
                   : 0;
    case IR_EXTRACT_VALUE: return find_member(folder, &inst->args[0], inst->aux, inst->type);
    default: return fold_floats(folder, inst);
    }
}
