// Decides which float operations had best give the negative of their result. A negation is free
// where a user takes it as a modifier, and an instruction anywhere else. So it is pushed into its
// operand if some user of it can't take it, and all the operand's other users can. The rules that
// do the pushing are in fold.rules.
#include "combine/combine.h"

static bool takes_negation(const IrInst *user, unsigned index, IrType type) {
    switch (user->op) {
    case IR_I16_FROM_F16:
    case IR_U16_FROM_F16:
    case IR_F32_FROM_F16: return type == IR_F16;
    case IR_F16_FROM_F32:
    case IR_F64_FROM_F32:
    case IR_I32_FROM_F32:
    case IR_U32_FROM_F32:
    case IR_CVT_PKRTZ: return type == IR_F32;
    case IR_F32_FROM_F64:
    case IR_I32_FROM_F64:
    case IR_U32_FROM_F64: return type == IR_F64;
    case IR_F32_FROM_I32:
    case IR_F32_FROM_U32:
    case IR_F64_FROM_I32:
    case IR_F64_FROM_U32:
    case IR_ATOMIC: return false;
    case IR_SELECT: return type == IR_F32 && (user->flags & IR_VECTOR);
    case IR_LDEXP:
    case IR_CLASS:
    case IR_TRIG_PREOP: return index == 0 && user->type == type;
    default: return user->type == type;
    }
}

IrType *choose_negations(const LegalFunction *function, const Survey *survey, Arena *arena) {
    const IrFunction *ir = &function->ir;
    if (!survey->negations.count)
        return NULL;
    IrType *negated = NEW_ARRAY(arena, IrType, ir->insts.count);
    bool *is_involved = NEW_ARRAY(arena, bool, ir->insts.count); // a negation, or its operand
    FOR_EACH (const IrValue, value, survey->negations) {
        const IrInst *negation = ir_inst(ir, *value);
        negated[negation->args[0]] = negation->type;
        is_involved[*value] = is_involved[negation->args[0]] = true;
    }
    enum { WANTS_NEGATIVE = 1, WANTS_POSITIVE = 2 };
    uint8_t *wants = NEW_ARRAY(arena, uint8_t, ir->insts.count);
    FOR_EACH (const IrValue, value, survey->live) {
        const IrInst *user = ir_inst(ir, *value);
        if (!ir_is_pooled(user) && !is_involved[user->args[0]] && !is_involved[user->args[1]] &&
            !is_involved[user->args[2]])
            continue;
        for (uint32_t i = 0; i < user->count; i++) {
            IrValue operand = ir_operands(ir, user)[i];
            const IrInst *inst = ir_inst(ir, operand);
            if (inst->op == IR_FNEG && !takes_negation(user, i, inst->type))
                wants[inst->args[0]] |= WANTS_NEGATIVE;
            else if (negated[operand] && !takes_negation(user, i, negated[operand]))
                wants[operand] |= WANTS_POSITIVE;
        }
    }
    FOR_EACH (const IrValue, value, survey->negations)
        if (wants[ir_inst(ir, *value)->args[0]] != WANTS_NEGATIVE)
            negated[ir_inst(ir, *value)->args[0]] = IR_VOID;
    return negated;
}
