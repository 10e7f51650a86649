// Computes in a narrow float type what the source widens and narrows again. C makes a double of
// `x * 0.5`, and most GPUs are 16 times slower at those.
//
// A sum, product, quotient or square root is rounded twice that way. That gives what one rounding
// does if the wide type has at least twice the digits, and two more (Figueroa, "When is double
// rounding innocuous?", 1995), as double has of float, and float of half.
#include "base/bits.h"
#include "rewrite/early/folder.h"

enum { DEEPEST_OPERAND = 3 };

typedef struct Narrowed {
    bool fits;     // it is a zero, an infinity, or within the narrow type's normal numbers
    bool is_exact; // otherwise it is cut towards zero
    uint64_t bits;
} Narrowed;

static Narrowed narrow_constant(const IrInst *constant, IrType type) {
    IrFloatFields from = ir_float_fields(constant->type), to = ir_float_fields(type);
    uint64_t bits = ir_const_bits(constant), fraction = bits & low_mask(from.fraction);
    uint64_t field = bits >> from.fraction & low_mask(from.exponent);
    uint64_t sign = bits >> (from.fraction + from.exponent) << (to.fraction + to.exponent);
    if (!field || field == low_mask(from.exponent))
        return (Narrowed){!fraction, true, sign | (field & low_mask(to.exponent)) << to.fraction};
    uint64_t exponent = field - low_mask(from.exponent - 1) + low_mask(to.exponent - 1);
    unsigned lost = from.fraction - to.fraction;
    return (Narrowed){exponent - 1 < low_mask(to.exponent) - 1, !(fraction & low_mask(lost)),
                      sign | exponent << to.fraction | fraction >> lost};
}

// Whether it gives a narrow type's number whenever its float operands are such.
static bool keeps_narrow(IrOp op) {
    switch (op) {
    case IR_SELECT:
    case IR_FNEG:
    case IR_FABS:
    case IR_COPYSIGN:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_MINIMUM:
    case IR_MAXIMUM:
    case IR_MINIMUMNUM:
    case IR_MAXIMUMNUM: return true;
    default: return rounds_to_whole(op);
    }
}

static unsigned first_float_operand(const IrInst *inst) {
    return inst->op == IR_SELECT;
}

static bool is_narrow(const Folder *folder, IrValue value, IrType type, unsigned depth);

static bool has_narrow_operands(const Folder *folder, const IrInst *inst, IrType type,
                                unsigned depth) {
    for (unsigned i = first_float_operand(inst); i < inst->count; i++)
        if (!is_narrow(folder, inst->args[i], type, depth))
            return false;
    return true;
}

// Whether it is known to be one of a narrower type's numbers.
static bool is_narrow(const Folder *folder, IrValue value, IrType type, unsigned depth) {
    const IrInst *inst = folded(folder, value);
    if (inst->op == IR_CONST) {
        Narrowed constant = narrow_constant(inst, type);
        return constant.fits && constant.is_exact;
    }
    if (inst->op == IR_FPEXT)
        return folded(folder, inst->args[0])->type == type;
    return depth < DEEPEST_OPERAND && keeps_narrow(inst->op) &&
           has_narrow_operands(folder, inst, type, depth + 1);
}

static IrValue narrowed(Folder *folder, IrValue value, IrType type);

static IrInst with_narrow_operands(Folder *folder, IrInst inst, IrType type) {
    for (unsigned i = first_float_operand(&inst); i < inst.count; i++)
        inst.args[i] = narrowed(folder, inst.args[i], type);
    return inst;
}

// For a value of which is_narrow holds.
static IrValue narrowed(Folder *folder, IrValue value, IrType type) {
    IrInst inst = *folded(folder, value);
    if (inst.op == IR_CONST)
        return fold_const(folder, type, narrow_constant(&inst, type).bits);
    if (inst.op == IR_FPEXT)
        return inst.args[0];
    inst = with_narrow_operands(folder, inst, type);
    inst.type = type;
    return fold_new_inst(folder, inst);
}

// The machine's square root of a half may be out by a little more than half an ulp.
static bool is_rounded_correctly(IrOp op, IrType type) {
    return op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FDIV ||
           (op == IR_SQRT && type != IR_F16);
}

IrValue fold_float_truncation(Folder *folder, const IrInst *cast) {
    IrInst wide = *folded(folder, cast->args[0]);
    IrType type = cast->type;
    if (!ir_is_ieee_float(type) || !ir_is_ieee_float(wide.type))
        return 0;
    if (is_narrow(folder, cast->args[0], type, 0))
        return narrowed(folder, cast->args[0], type);
    if (wide.op == IR_SITOFP || wide.op == IR_UITOFP) {
        unsigned bits = ir_type(folder->function, folded(folder, wide.args[0])->type)->bits;
        return bits <= ir_float_fields(wide.type).fraction
                   ? fold_new(folder, wide.op, type, wide.args[0], 0)
                   : 0;
    }
    if (!is_rounded_correctly(wide.op, type) || !has_narrow_operands(folder, &wide, type, 0))
        return 0;
    IrInst inst = with_narrow_operands(folder, wide, type);
    inst.type = type;
    // The narrow result may overflow where the wide one would not, and it must still be rounded.
    inst.flags &= cast->flags & ~IR_CONTRACT;
    inst.aux = 0;
    return fold_new_inst(folder, inst);
}

// No narrow number equals a constant that lies between two. So the one nearer to zero takes its
// place, and the test's answer for equality becomes that for the side on which it lies.
static IrValue compare_with_neighbour(Folder *folder, IrInst test, IrType type) {
    const IrInst *constant = folded(folder, test.args[1]);
    Narrowed neighbour = narrow_constant(constant, type);
    if (!neighbour.fits || neighbour.is_exact || !is_narrow(folder, test.args[0], type, 0))
        return 0;
    bool is_negative = neighbour.bits >> (ir_type(folder->function, type)->bits - 1);
    bool holds_if_equal = test.aux & (is_negative ? CMP_GT : CMP_LT);
    test.aux = (test.aux & ~(uint32_t)CMP_EQ) | (holds_if_equal ? CMP_EQ : 0);
    test.args[0] = narrowed(folder, test.args[0], type);
    test.args[1] = fold_const(folder, type, neighbour.bits);
    return fold_new_inst(folder, test);
}

IrValue fold_wide_float_use(Folder *folder, const IrInst *user) {
    const IrType type = IR_F32;
    if (folded(folder, user->args[0])->type != IR_F64)
        return 0;
    if (has_narrow_operands(folder, user, type, 0))
        return fold_new_inst(folder, with_narrow_operands(folder, *user, type));
    return user->op == IR_FCMP && is_scalar_const(folder, user->args[1])
               ? compare_with_neighbour(folder, *user, type)
               : 0;
}
