// Slow-division bypass. A 64-bit division takes four times the instructions of a 32-bit one, and
// its operands are mostly small. So it first tests whether both fit in 32 bits.
#include "ir/edit.h"
#include "lower/passes.h"

// The last that was expanded. A quotient and a remainder of the same operands share it.
typedef struct Bypass {
    IrValue dividend, divisor;
    IrValue results[2]; // the quotient, and the remainder
    IrBlockId block;    // in which they are known
    bool is_signed;
} Bypass;

// The legaliser finds the short way by itself where both operands are plainly narrow.
static bool is_narrow(const IrFunction *function, const IrInst *inst) {
    if (inst->op == IR_CONST)
        return ir_const_bits(inst) <= UINT32_MAX;
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT)
        return ir_type(function, ir_type_of(function, inst->args[0]))->bits <= 32;
    if (inst->op != IR_AND && inst->op != IR_LSHR)
        return false;
    const IrInst *last = ir_inst(function, inst->args[1]);
    return last->op == IR_CONST &&
           (inst->op == IR_AND ? ir_const_bits(last) <= UINT32_MAX : ir_const_bits(last) >= 32);
}

// As the last step of a hash is.
static bool seems_wide(const IrFunction *function, const IrInst *inst) {
    const IrInst *factor = inst->op == IR_MUL ? ir_inst(function, inst->args[1]) : inst;
    return inst->op == IR_XOR || (factor->op == IR_CONST && !is_narrow(function, factor));
}

static bool may_be_short(const IrFunction *function, const IrInst *inst, const void *context) {
    (void)context;
    const IrInst *a = ir_inst(function, ir_resolve(function, inst->args[0])),
                 *b = ir_inst(function, ir_resolve(function, inst->args[1]));
    return ir_type(function, inst->type)->element == IR_I64 && !ir_op_has(b->op, OP_CONSTANT) &&
           !seems_wide(function, a) && !seems_wide(function, b) &&
           !(is_narrow(function, a) && is_narrow(function, b));
}

static void put_both(IrCursor *at, bool is_signed, IrValue a, IrValue b, IrValue results[2]) {
    results[0] = ir_put_resize(at, ir_put_binary(at, is_signed ? IR_SDIV : IR_UDIV, a, b), IR_I64);
    results[1] = ir_put_resize(at, ir_put_binary(at, is_signed ? IR_SREM : IR_UREM, a, b), IR_I64);
}

static void put_bypass(IrCursor *at, Bypass *bypass) {
    IrFunction *function = at->function;
    // Dividing poison is no fault, though branching on it would be.
    IrValue a = ir_put(at, IR_FREEZE, IR_I64, &bypass->dividend, 1), b = bypass->divisor;
    IrValue high = ir_put_with_const(at, IR_LSHR, ir_put_binary(at, IR_OR, a, b), 32);
    IrValue fits = ir_put_compare(at, CMP_EQ, ir_put_resize(at, high, IR_I32),
                                  ir_create_const(function, IR_I32, 0));
    IrCursor quick = *at, slow = *at;
    quick.block = ir_create_block(function);
    slow.block = ir_create_block(function);
    ir_put_branch(at, fits, quick.block, slow.block);
    at->block = bypass->block = ir_create_block(function);
    IrValue if_quick[2], if_slow[2], low = ir_put_resize(&quick, a, IR_I32);
    put_both(&quick, false, low, ir_put_resize(&quick, b, IR_I32), if_quick);
    put_both(&slow, bypass->is_signed, a, b, if_slow);
    ir_put_jump(&quick, at->block);
    ir_put_jump(&slow, at->block);
    for (unsigned i = 0; i < 2; i++) {
        bypass->results[i] = ir_put_phi(at, IR_I64, 2);
        ir_set_incoming(function, bypass->results[i], 0, if_quick[i], quick.block);
        ir_set_incoming(function, bypass->results[i], 1, if_slow[i], slow.block);
    }
}

static IrValue result_of(const Bypass *bypass, IrOp op) {
    return bypass->results[op == IR_UREM || op == IR_SREM];
}

static IrValue put_lane(IrCursor *at, IrOp op, IrValue a, IrValue b) {
    Bypass bypass = {a, b, .is_signed = op == IR_SDIV || op == IR_SREM};
    put_bypass(at, &bypass);
    return result_of(&bypass, op);
}

// A divisor that is no dword is larger than a dividend that is one, so this needs no branch.
static IrValue put_short_dividend(IrCursor *at, const IrInst *inst) {
    IrValue a = ir_put_resize(at, inst->args[0], IR_I32), b = inst->args[1];
    IrValue zero = ir_create_const(at->function, IR_I32, 0);
    IrValue high = ir_put_resize(at, ir_put_with_const(at, IR_LSHR, b, 32), IR_I32);
    IrValue fits = ir_put_compare(at, CMP_EQ, high, zero);
    IrValue result = ir_put_binary(at, inst->op, a, ir_put_resize(at, b, IR_I32));
    return ir_put_resize(at, ir_put_select(at, fits, result, inst->op == IR_UDIV ? zero : a),
                         IR_I64);
}

static IrValue expand_division(IrCursor *at, IrInst inst, const void *context) {
    if (inst.type != IR_I64)
        return ir_put_lane_by_lane(at, &inst, put_lane);
    const IrInst *dividend = ir_inst(at->function, ir_resolve(at->function, inst.args[0]));
    if ((inst.op == IR_UDIV || inst.op == IR_UREM) && dividend->op == IR_ZEXT &&
        ir_type(at->function, ir_type_of(at->function, dividend->args[0]))->bits <= 32)
        return put_short_dividend(at, &inst);
    Bypass *last = *(Bypass *const *)context;
    Bypass wanted = {ir_resolve(at->function, inst.args[0]), ir_resolve(at->function, inst.args[1]),
                     .is_signed = inst.op == IR_SDIV || inst.op == IR_SREM};
    if (last->block != at->block || last->dividend != wanted.dividend ||
        last->divisor != wanted.divisor || last->is_signed != wanted.is_signed) {
        *last = wanted;
        put_bypass(at, last);
    }
    return result_of(last, inst.op);
}

void lower_short_divisions(IrFunction *function, Arena *scratch) {
    Bypass *last = &(Bypass){0};
    ir_expand(function, &(IrExpander){IR_UDIV, IR_SREM, may_be_short, expand_division, &last},
              scratch);
}
