// Identities of the IR as it was read. A result is never more poisonous than what it replaces: new
// instructions have no flags, and a rewritten one keeps only those that still hold.
#include "base/bits.h"
#include "rewrite/early/folder.h"

enum { LONGEST_INSERT_CHAIN = 32, DEEPEST_SELECT = 4, ONE_ULP = 2 };

static bool is_const(const Folder *folder, IrValue value) {
    return folded(folder, value)->op == IR_CONST;
}

static uint64_t bits_of(const Folder *folder, IrValue value) {
    return ir_const_bits(folded(folder, value));
}

static const IrTypeInfo *info_of(const Folder *folder, IrValue value) {
    return ir_type(folder->function, folded(folder, value)->type);
}

static bool is_extension(const IrInst *inst) {
    return inst->op == IR_ZEXT || inst->op == IR_SEXT;
}

// A constant goes on the right, and otherwise the later value does, so that equals look alike.
static void order_operands(const Folder *folder, IrInst *inst) {
    IrValue a = inst->args[0], b = inst->args[1];
    bool swaps = is_const(folder, a) != is_const(folder, b) ? is_const(folder, a)
                                                            : a > b && inst->op != IR_ICMP;
    if (!swaps)
        return;
    inst->args[0] = b;
    inst->args[1] = a;
    if (inst->op == IR_ICMP)
        inst->aux = predicate_swapped(inst->aux);
}

// (x + a) + b is x + (a + b), for a pointer too.
static IrValue add_constant(Folder *folder, IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]);
    uint64_t b = bits_of(folder, inst->args[1]);
    if (!b)
        return inst->args[0];
    if (inner.op != inst->op || !is_const(folder, inner.args[1]))
        return 0;
    uint64_t a = bits_of(folder, inner.args[1]);
    uint64_t sign = UINT64_C(1) << (info_of(folder, inner.args[1])->bits - 1);
    inst->flags &= (a ^ (a + b)) & (b ^ (a + b)) & sign ? 0 : inner.flags;
    inst->args[0] = inner.args[0];
    inst->args[1] = fold_const(folder, folded(folder, inner.args[1])->type, a + b);
    return bits_of(folder, inst->args[1]) ? 0 : inner.args[0];
}

static IrValue with_constant(Folder *folder, IrInst *inst) {
    IrValue x = inst->args[0], constant = inst->args[1];
    uint64_t c = bits_of(folder, constant), ones = low_mask(info_of(folder, constant)->bits);
    switch (inst->op) {
    case IR_SUB:
        inst->op = IR_ADD;
        inst->flags &= c == ones / 2 + 1 ? 0 : IR_NSW;
        inst->args[1] = fold_const(folder, inst->type, -c);
        return add_constant(folder, inst);
    case IR_PTRADD: return add_constant(folder, inst);
    case IR_MUL: return c == 0 ? constant : c == 1 ? x : 0;
    case IR_SDIV: return c == 1 ? x : 0;
    case IR_AND: return c == 0 ? constant : c == ones ? x : 0;
    case IR_OR: return c == ones ? constant : c == 0 ? x : 0;
    default: return c == 0 ? x : 0; // xor and the shifts
    }
}

static IrValue compare(Folder *folder, unsigned predicate, IrValue a, IrValue b) {
    return fold_new_inst(folder, (IrInst){IR_ICMP, 0, IR_I1, {predicate}, 2, {a, b}});
}

// The one of two constants that a condition picks, where both are known.
static IrValue choose(Folder *folder, IrValue condition, IrValue if_true, IrValue if_false) {
    if (!is_const(folder, if_true) || !is_const(folder, if_false))
        return 0;
    if (bits_of(folder, if_true) == bits_of(folder, if_false))
        return if_true;
    return bits_of(folder, if_true)
               ? condition
               : fold_new(folder, IR_XOR, IR_I1, condition, fold_const(folder, IR_I1, 1));
}

// CMP_LT if nothing is less than the constant, CMP_GT if nothing is greater, and otherwise 0.
static unsigned extreme_of(const Folder *folder, IrValue constant, bool is_signed) {
    uint64_t ones = low_mask(info_of(folder, constant)->bits);
    uint64_t bits = bits_of(folder, constant) ^ (is_signed ? ones / 2 + 1 : 0);
    return bits == 0 ? CMP_LT : bits == ones ? CMP_GT : 0;
}

// C turns truth values into integers, and tests those.
static IrValue fold_compare(Folder *folder, const IrInst *inst) {
    IrValue a = inst->args[0], b = inst->args[1];
    IrInst left = *folded(folder, a);
    if (a == b)
        return fold_const(folder, IR_I1, inst->aux & CMP_EQ);
    if (!is_const(folder, b))
        return fold_launch_test(folder, inst);
    unsigned excluded = extreme_of(folder, b, inst->aux & CMP_SIGNED);
    if (excluded && (inst->aux & CMP_ORDERED) == excluded)
        return fold_const(folder, IR_I1, 0);
    IrValue outcomes[2];
    if (is_extension(&left) && folded(folder, left.args[0])->type == IR_I1) {
        outcomes[0] = fold_const(folder, left.type, left.op == IR_ZEXT ? 1 : UINT64_MAX);
        outcomes[1] = fold_const(folder, left.type, 0);
    } else if (left.op == IR_SELECT && is_const(folder, left.args[1]) &&
               is_const(folder, left.args[2])) {
        memcpy(outcomes, left.args + 1, sizeof outcomes);
    } else {
        return 0;
    }
    IrValue if_true = compare(folder, inst->aux, outcomes[0], b);
    return choose(folder, left.args[0], if_true, compare(folder, inst->aux, outcomes[1], b));
}

// Whether a choice between the floats that `test` compares gives a constant number beside a NaN,
// as minimumnum and maximumnum do.
static bool prefers_number(const Folder *folder, const IrInst *choice, const IrInst *test) {
    IrValue otherwise = choice->args[test->aux & CMP_UNORDERED ? 1 : 2];
    if ((choice->type != IR_F32 && choice->type != IR_F16) || !is_const(folder, otherwise))
        return false;
    bool is_single = choice->type == IR_F32;
    uint64_t size = bits_of(folder, otherwise) & low_mask(is_single ? 31 : 15);
    return size <= (is_single ? 0x7f800000 : 0x7c00) &&
           (size || ((choice->flags | test->flags) & IR_NSZ));
}

static IrValue select_extreme(Folder *folder, const IrInst *inst) {
    IrInst test = *folded(folder, inst->args[0]);
    bool is_straight = test.args[0] == inst->args[1] && test.args[1] == inst->args[2];
    if ((test.op != IR_ICMP && test.op != IR_FCMP) ||
        !(test.aux & CMP_LT) == !(test.aux & CMP_GT) ||
        (!is_straight && (test.args[0] != inst->args[2] || test.args[1] != inst->args[1])))
        return 0;
    bool is_least = is_straight == !!(test.aux & CMP_LT);
    if (test.op == IR_FCMP)
        return prefers_number(folder, inst, &test)
                   ? fold_new(folder, is_least ? IR_MINIMUMNUM : IR_MAXIMUMNUM, inst->type,
                              test.args[0], test.args[1])
                   : 0;
    if (ir_type(folder->function, info_of(folder, inst->args[1])->element)->kind != KIND_INTEGER)
        return 0;
    IrOp op = test.aux & CMP_SIGNED ? (is_least ? IR_SMIN : IR_SMAX) : is_least ? IR_UMIN : IR_UMAX;
    return fold_new(folder, op, inst->type, test.args[0], test.args[1]);
}

// The two parts of a rotation have no bit in common, and the legaliser knows them by their `or`.
static void fold_shifted_sum(const Folder *folder, IrInst *inst) {
    const IrInst *a = folded(folder, inst->args[0]), *b = folded(folder, inst->args[1]);
    if (((a->op == IR_SHL && b->op == IR_LSHR) || (a->op == IR_LSHR && b->op == IR_SHL)) &&
        is_const(folder, a->args[1]) && is_const(folder, b->args[1]) &&
        bits_of(folder, a->args[1]) + bits_of(folder, b->args[1]) ==
            info_of(folder, a->args[1])->bits) {
        inst->op = IR_OR;
        inst->flags = 0;
    }
}

// 0 unless the value is surely a power of two.
static IrValue logarithm_of(Folder *folder, IrValue value, unsigned depth) {
    IrInst inst = *folded(folder, value);
    if (inst.op == IR_CONST)
        return is_power_of_two(ir_const_bits(&inst))
                   ? fold_const(folder, inst.type, trailing_zeros(ir_const_bits(&inst)))
                   : 0;
    if (inst.op != IR_SELECT || depth == DEEPEST_SELECT)
        return 0;
    for (unsigned i = 1; i < 3; i++)
        if (!(inst.args[i] = logarithm_of(folder, inst.args[i], depth + 1)))
            return 0;
    return fold_new_inst(folder, inst);
}

static IrValue fold_unsigned_division(Folder *folder, const IrInst *inst) {
    IrValue amount = logarithm_of(folder, inst->args[1], 0);
    return amount ? fold_new(folder, IR_LSHR, inst->type, inst->args[0], amount) : 0;
}

// low < x and x < high is one unsigned comparison, of the distance from the least x.
static IrValue fold_range_test(Folder *folder, const IrInst *inst) {
    IrInst above = *folded(folder, inst->args[0]), below = *folded(folder, inst->args[1]);
    if (above.op != IR_ICMP || below.op != IR_ICMP || above.args[0] != below.args[0] ||
        !is_const(folder, above.args[1]) || !is_const(folder, below.args[1]) ||
        info_of(folder, above.args[1])->kind != KIND_INTEGER)
        return 0;
    if (above.aux == (CMP_SIGNED | CMP_LT)) {
        above = below;
        below = *folded(folder, inst->args[0]);
    }
    IrType type = folded(folder, above.args[0])->type;
    unsigned width = info_of(folder, above.args[0])->bits;
    uint64_t low = bits_of(folder, above.args[1]), high = bits_of(folder, below.args[1]);
    if (above.aux != (CMP_SIGNED | CMP_GT) || below.aux != (CMP_SIGNED | CMP_LT) ||
        sign_extend(low, width) >= sign_extend(high, width))
        return 0;
    IrValue distance =
        fold_new(folder, IR_ADD, type, above.args[0], fold_const(folder, type, ~low));
    return compare(folder, CMP_LT, distance, fold_const(folder, type, high - low - 1));
}

static IrValue fold_select(Folder *folder, const IrInst *inst) {
    if (is_const(folder, inst->args[0]))
        return inst->args[bits_of(folder, inst->args[0]) ? 1 : 2];
    if (inst->args[1] == inst->args[2])
        return inst->args[1];
    return inst->type == IR_I1 ? choose(folder, inst->args[0], inst->args[1], inst->args[2])
                               : select_extreme(folder, inst);
}

static IrValue fold_resize(Folder *folder, const IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]);
    if (!is_extension(&inner) && inner.op != IR_TRUNC)
        return 0;
    IrValue source = inner.args[0];
    if (inst->op != IR_TRUNC)
        return inner.op == IR_ZEXT || inner.op == inst->op
                   ? fold_new(folder, inner.op, inst->type, source, 0)
                   : 0;
    unsigned from = info_of(folder, source)->bits, to = ir_type(folder->function, inst->type)->bits;
    return from == to ? source
                      : fold_new(folder, from > to ? IR_TRUNC : inner.op, inst->type, source, 0);
}

static IrValue fold_cast(Folder *folder, const IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]);
    if (inner.type == inst->type)
        return inst->args[0];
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
        if (inst->op != IR_INSERT_ELEMENT || !is_const(folder, inst->args[2]) ||
            bits_of(folder, inst->args[2]) != lane)
            return 0;
        const IrInst *member = folded(folder, inst->args[1]);
        if (member->op != IR_EXTRACT_ELEMENT || member->args[0] != whole ||
            !is_const(folder, member->args[1]) || bits_of(folder, member->args[1]) != lane)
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
        if (inst->op != IR_INSERT_ELEMENT || !is_const(folder, inst->args[2]) ||
            bits_of(folder, inst->args[2]) != lane)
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

static IrValue fold_space_test(Folder *folder, const IrInst *inst) {
    const IrInst *pointer = folded(folder, inst->args[0]);
    if (pointer->op != IR_ADDRSPACECAST)
        return 0;
    unsigned wanted = inst->op == IR_IS_SHARED ? SPACE_LDS : SPACE_PRIVATE;
    // In the wanted space it may be null, which is in no aperture.
    return info_of(folder, pointer->args[0])->space == wanted ? 0 : fold_const(folder, IR_I1, 0);
}

// Where it finds none, it moves `*whole` past the insertions of other members.
static IrValue find_member(Folder *folder, IrValue *whole, uint64_t index, IrType type) {
    if (index >= info_of(folder, *whole)->count)
        return 0;
    const IrInst *inst = folded(folder, *whole);
    for (unsigned step = 0; step < LONGEST_INSERT_CHAIN; step++) {
        bool is_lane = inst->op == IR_INSERT_ELEMENT && is_const(folder, inst->args[2]);
        if (!is_lane && inst->op != IR_INSERT_VALUE)
            break;
        if ((is_lane ? bits_of(folder, inst->args[2]) : inst->aux) == index)
            return inst->args[1];
        *whole = inst->args[0];
        inst = folded(folder, *whole);
    }
    if (inst->op == IR_LOAD && ir_type(folder->function, inst->type)->kind == KIND_VECTOR)
        return fold_loaded_lane(folder, inst, index, type);
    if (inst->op == IR_CONST_LIST)
        return ir_resolve(folder->function, ir_operands(folder->function, inst)[index]);
    const IrTypeInfo *member = ir_type(folder->function, type);
    return inst->op == IR_ZERO && member->kind < KIND_VECTOR && member->bits <= 64
               ? fold_const(folder, type, 0)
               : 0;
}

// An approximate quotient needs no more than an approximate root to divide by.
static void relax_root(Folder *folder, IrInst *division) {
    IrInst root = *folded(folder, division->args[1]);
    if (!(division->flags & IR_AFN) || root.op != IR_SQRT || root.aux >= ONE_ULP)
        return;
    root.aux = ONE_ULP;
    division->args[1] = fold_new_inst(folder, root);
}

// x / y is x * (1 / y) if the reciprocal is exact, or if the flags allow it. The reciprocal can
// then be shared, and leave a loop.
static void fold_float_division(Folder *folder, IrInst *inst) {
    relax_root(folder, inst);
    bool is_single = inst->type == IR_F32;
    if (!is_single && inst->type != IR_F64)
        return;
    IrInst reciprocal = *inst;
    reciprocal.args[0] =
        fold_const(folder, inst->type, is_single ? 0x3f800000 : UINT64_C(0x3ff) << 52);
    IrValue inverse = 0;
    if (is_const(folder, inst->args[1]) &&
        ((inst->flags & IR_ARCP) ||
         !(bits_of(folder, inst->args[1]) & low_mask(is_single ? 23 : 52))))
        inverse = fold_constants(folder, &reciprocal);
    else if (is_single && !(~inst->flags & (IR_AFN | IR_ARCP)) &&
             inst->args[0] != reciprocal.args[0])
        inverse = fold_new_inst(folder, reciprocal);
    if (!inverse)
        return;
    inst->op = IR_FMUL;
    inst->aux = 0;
    inst->args[1] = inverse;
}

IrValue fold_identities(Folder *folder, IrInst *inst) {
    if (ir_op_has(inst->op, OP_COMMUTATIVE) || inst->op == IR_ICMP)
        order_operands(folder, inst);
    IrValue a = inst->args[0], b = inst->args[1];
    switch (inst->op) {
    case IR_COPY: return a;
    case IR_FREEZE: return is_const(folder, a) ? a : 0;
    case IR_AND:
        return a == b                ? a
               : is_const(folder, b) ? with_constant(folder, inst)
                                     : fold_range_test(folder, inst);
    case IR_UDIV: return fold_unsigned_division(folder, inst);
    case IR_OR: return a == b ? a : is_const(folder, b) ? with_constant(folder, inst) : 0;
    case IR_ADD:
        fold_shifted_sum(folder, inst);
        return is_const(folder, b) ? add_constant(folder, inst) : 0;
    case IR_SUB:
    case IR_MUL:
    case IR_SDIV:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_PTRADD: return is_const(folder, b) ? with_constant(folder, inst) : 0;
    case IR_ICMP: return inst->type == IR_I1 ? fold_compare(folder, inst) : 0;
    case IR_SELECT: return fold_select(folder, inst);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT: return fold_resize(folder, inst);
    case IR_BITCAST:
    case IR_ADDRSPACECAST: return fold_cast(folder, inst);
    case IR_INTTOPTR: return fold_integer_to_pointer(folder, inst);
    case IR_INSERT_ELEMENT: return fold_insertions(folder, inst);
    case IR_IS_SHARED:
    case IR_IS_PRIVATE: return fold_space_test(folder, inst);
    case IR_EXTRACT_ELEMENT:
        return is_const(folder, b)
                   ? find_member(folder, &inst->args[0], bits_of(folder, b), inst->type)
                   : 0;
    case IR_EXTRACT_VALUE: return find_member(folder, &inst->args[0], inst->aux, inst->type);
    case IR_FDIV: fold_float_division(folder, inst); return 0;
    default: return 0;
    }
}
