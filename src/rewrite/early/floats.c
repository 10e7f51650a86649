// The optimiser's folds of scalar floats. As in LLVM, arithmetic need neither flush a denormal nor
// quiet a NaN, so an operation that would do no more than that is dropped.
#include "base/bits.h"
#include "ir/legal.h"
#include "rewrite/early/folder.h"

static bool is_bits(const Folder *folder, IrValue value, uint64_t bits) {
    return is_scalar_const(folder, value) && scalar_bits(folder, value) == bits;
}

static bool has_flags(const IrInst *inst, unsigned flags) {
    return !(~inst->flags & flags);
}

// A select that was made of a branch has no flags, but its function may speak for it.
static bool may_swap_zeros(const Folder *folder, const IrInst *choice, const IrInst *test) {
    return has_flags(choice, IR_NSZ) ||
           (has_flags(test, IR_NSZ) &&
            string_is(ir_attribute_value(folder->function->attributes, "no-signed-zeros-fp-math"),
                      "true"));
}

// Whether a choice between the floats that `test` compares gives a constant number beside a NaN,
// as minimumnum and maximumnum do.
static bool prefers_number(const Folder *folder, const IrInst *choice, const IrInst *test) {
    IrValue otherwise = choice->args[test->aux & CMP_UNORDERED ? 1 : 2];
    if (choice->type == IR_F64 || !is_scalar_const(folder, otherwise))
        return false;
    IrFloatFields fields = ir_float_fields(choice->type);
    uint64_t size = scalar_bits(folder, otherwise) & ~legal_sign_bits(choice->type);
    return size <= low_mask(fields.exponent) << fields.fraction &&
           (size || may_swap_zeros(folder, choice, test));
}

static IrValue select_extreme(Folder *folder, const IrInst *inst) {
    IrInst test = *folded(folder, inst->args[0]);
    bool is_straight = test.args[0] == inst->args[1] && test.args[1] == inst->args[2];
    if (test.op != IR_FCMP || !(test.aux & CMP_LT) == !(test.aux & CMP_GT) ||
        (!is_straight && (test.args[0] != inst->args[2] || test.args[1] != inst->args[1])))
        return 0;
    bool is_least = is_straight == !!(test.aux & CMP_LT);
    if (has_flags(&test, IR_NNAN) && may_swap_zeros(folder, inst, &test)) {
        test.op = is_least ? IR_MINNUM : IR_MAXNUM;
        test.type = inst->type;
        test.aux = 0;
        return fold_new_inst(folder, test);
    }
    return prefers_number(folder, inst, &test)
               ? fold_new(folder, is_least ? IR_MINIMUMNUM : IR_MAXIMUMNUM, inst->type,
                          test.args[0], test.args[1])
               : 0;
}

// x / y is x * (1 / y) if the reciprocal is exact, or if the flags allow it. The reciprocal can
// then be shared, and leave a loop.
static bool multiply_by_reciprocal(Folder *folder, IrInst *inst) {
    bool is_single = inst->type == IR_F32;
    if (!is_single && inst->type != IR_F64)
        return false;
    IrInst reciprocal = *inst;
    reciprocal.args[0] = fold_const(folder, inst->type, legal_real_bits(inst->type, 1));
    IrValue inverse = 0;
    if (is_scalar_const(folder, inst->args[1]) &&
        ((inst->flags & IR_ARCP) ||
         !(scalar_bits(folder, inst->args[1]) & low_mask(ir_float_fields(inst->type).fraction))))
        inverse = fold_constants(folder, &reciprocal);
    else if (is_single && has_flags(inst, IR_AFN | IR_ARCP) && inst->args[0] != reciprocal.args[0])
        inverse = fold_new_inst(folder, reciprocal);
    if (!inverse)
        return false;
    inst->op = IR_FMUL;
    inst->aux = 0;
    inst->args[1] = inverse;
    return true;
}

// Adding -0 changes nothing. Adding +0 changes only -0.
static bool adds_nothing(const Folder *folder, const IrInst *inst, IrValue term) {
    uint64_t neutral = inst->op == IR_FSUB ? 0 : legal_sign_bits(inst->type);
    return is_bits(folder, term, neutral) ||
           (has_flags(inst, IR_NSZ) &&
            is_bits(folder, term, neutral ^ legal_sign_bits(inst->type)));
}

// (x * a) * b is x * (a * b) where both may be reassociated, and likewise for sums.
static IrValue gather_constants(Folder *folder, const IrInst *inst) {
    IrInst inner = *folded(folder, inst->args[0]), joined = *inst;
    joined.flags &= inner.flags;
    if (inner.op != inst->op || !has_flags(&joined, IR_REASSOC | IR_NSZ) ||
        !is_scalar_const(folder, inner.args[1]) || !is_scalar_const(folder, inst->args[1]))
        return 0;
    joined.args[0] = inner.args[1];
    joined.args[1] = fold_constants(folder, &joined);
    joined.args[0] = inner.args[0];
    return joined.args[1] ? fold_new_inst(folder, joined) : 0;
}

static IrValue fold_product(Folder *folder, const IrInst *inst) {
    if (is_bits(folder, inst->args[1], legal_real_bits(inst->type, 1)))
        return inst->args[0];
    if (has_flags(inst, IR_NNAN | IR_NSZ) && is_bits(folder, inst->args[1], 0))
        return inst->args[1];
    return gather_constants(folder, inst);
}

static IrValue fold_multiply_add(Folder *folder, const IrInst *inst) {
    const IrValue *args = inst->args;
    uint64_t bits;
    if (is_scalar_const(folder, args[0]) && is_scalar_const(folder, args[1]) &&
        is_scalar_const(folder, args[2]) &&
        ir_evaluate_fma(inst->type, scalar_bits(folder, args[0]), scalar_bits(folder, args[1]),
                        scalar_bits(folder, args[2]), &bits))
        return fold_const(folder, inst->type, bits);
    if (inst->op == IR_FMA && !has_flags(inst, IR_CONTRACT)) // what is left could be fused
        return 0;
    IrInst rest = {.flags = inst->flags,
                   .type = inst->type,
                   .count = 2,
                   .args = {inst->args[0], inst->args[1]}};
    if (is_bits(folder, inst->args[1], legal_real_bits(inst->type, 1))) {
        rest.op = IR_FADD;
        rest.args[1] = inst->args[2];
    } else if (adds_nothing(folder, inst, inst->args[2])) {
        rest.op = IR_FMUL;
    }
    return rest.op ? fold_new_inst(folder, rest) : 0;
}

// The device libraries ask whether denormals are flushed by canonicalising one.
static IrValue canonicalize_denormal(Folder *folder, const IrInst *inst) {
    IrValue x = inst->args[0];
    if (inst->type != IR_F32 || !is_scalar_const(folder, x) ||
        (scalar_bits(folder, x) & ~legal_sign_bits(IR_F32)) >> ir_float_fields(IR_F32).fraction)
        return 0;
    switch (folder->function->f32_denormals) {
    case IR_DENORMALS_KEPT: return x;
    case IR_DENORMALS_FLUSHED:
        return fold_const(folder, IR_F32, scalar_bits(folder, x) & legal_sign_bits(IR_F32));
    default: return 0;
    }
}

static IrValue fold_rounding(const Folder *folder, const IrInst *inst) {
    IrOp source = folded(folder, inst->args[0])->op;
    return source == IR_SITOFP || source == IR_UITOFP || rounds_to_whole(source) ? inst->args[0]
                                                                                 : 0;
}

IrValue fold_floats(Folder *folder, IrInst *inst) {
    IrValue a = inst->args[0], b = inst->args[1];
    if (inst->op == IR_FCMP || inst->op == IR_FPTOSI || inst->op == IR_FPTOUI)
        return fold_wide_float_use(folder, inst);
    if (!ir_is_ieee_float(inst->type))
        return 0;
    switch (inst->op) {
    case IR_SELECT: return select_extreme(folder, inst);
    case IR_FADD: return adds_nothing(folder, inst, b) ? a : gather_constants(folder, inst);
    case IR_FSUB: return adds_nothing(folder, inst, b) ? a : 0;
    case IR_FDIV: return multiply_by_reciprocal(folder, inst) ? fold_product(folder, inst) : 0;
    case IR_FMUL: return fold_product(folder, inst);
    case IR_FMA:
    case IR_FMULADD: return fold_multiply_add(folder, inst);
    case IR_LDEXP: return is_bits(folder, b, 0) ? a : 0;
    case IR_CANONICALIZE: return canonicalize_denormal(folder, inst);
    case IR_FPTRUNC: return fold_float_truncation(folder, inst);
    default: return rounds_to_whole(inst->op) ? fold_rounding(folder, inst) : 0;
    }
}
