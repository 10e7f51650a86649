// Selects sums with carries. One instruction gives both a sum and its carry, which legal IR has as
// two operations on the same operands.
#include "select/selector.h"

enum { REACH = 24 }; // the operations after a sum that may be its carry

static bool is_zero(const Selector *selector, IrValue value) {
    return !value ||
           (inst_of(selector, value)->op == IR_CONST && !inst_of(selector, value)->args[0]);
}

// A dword that has not been selected may still be known as a part of a pair.
static Source word_of(Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    bool is_part = inst->op == IR_PART && selector->operands[inst->args[0]].kind == MIR_VIRTUAL;
    return resolved(selector, is_part ? source_part(selector, from_value(inst->args[0]), inst->aux)
                                      : from_value(value));
}

static bool is_word(Selector *selector, IrValue value, Source word) {
    Source own = word_of(selector, value);
    word = resolved(selector, word);
    if (own.is_constant || word.is_constant)
        return own.is_constant == word.is_constant && (uint32_t)own.bits == (uint32_t)word.bits;
    return own.operand.kind == MIR_VIRTUAL && word.operand.kind == MIR_VIRTUAL &&
           own.operand.value == word.operand.value;
}

// The operation after `value` that gives the carry of these three, or 0.
static IrValue find_carry(Selector *selector, IrValue value, Source a, Source b, IrValue carry_in) {
    if (selector->selects_alone)
        return 0;
    for (unsigned met = 0; value && met < REACH; value = inst_of(selector, value)->next, met++) {
        const IrInst *inst = inst_of(selector, value);
        if (legal_has_effect(inst) && inst->op != IR_STORE)
            break;
        if (inst->op != IR_CARRY || !selector->function->uses[value] ||
            selector->operands[value].kind ||
            (carry_in != inst->args[2] &&
             !(is_zero(selector, carry_in) && is_zero(selector, inst->args[2]))))
            continue;
        for (unsigned first = 0; first < 2; first++)
            if (is_word(selector, inst->args[first], a) && is_word(selector, inst->args[!first], b))
                return value;
    }
    return 0;
}

// Leaves the carry out in `second_result`. A carry in of no value is none.
static void emit_sum(Selector *selector, MirOperand result, Source a, Source b, IrValue carry_in) {
    emit_alu_to(selector, result, is_zero(selector, carry_in) ? V_ADD_CO_U32 : V_ADDC_U32, 0,
                (Source[]){a, b, from_value(carry_in)});
}

MirOperand select_with_carry(Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    Source a = from_value(inst->args[0]), b = from_value(inst->args[1]);
    IrValue carry_in = inst->op == IR_ADD ? 0 : inst->args[2];
    IrValue carry = inst->op == IR_CARRY ? value : find_carry(selector, value, a, b, carry_in);
    if (!carry && inst->op == IR_ADD)
        return (MirOperand){0};
    MirOperand sum = mir_new_register(selector->mir, BANK_VGPR, 1);
    emit_sum(selector, sum, a, b, carry_in);
    if (carry)
        selector->operands[carry] = selector->second_result;
    return inst->op == IR_CARRY ? selector->second_result : sum;
}

MirOperand select_pair_with_carry(Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    Source a = from_value(inst->args[0]), b = from_value(inst->args[1]);
    IrValue low_carry =
        find_carry(selector, value, source_part(selector, a, 0), source_part(selector, b, 0), 0);
    if (!low_carry)
        return (MirOperand){0};
    MirOperand sum = mir_new_register(selector->mir, BANK_VGPR, 2);
    emit_sum(selector, mir_part(sum, 0, 1), source_part(selector, a, 0),
             source_part(selector, b, 0), 0);
    selector->operands[low_carry] = selector->second_result;
    Source high_a = source_part(selector, a, 1), high_b = source_part(selector, b, 1);
    emit_sum(selector, mir_part(sum, 1, 1), high_a, high_b, low_carry);
    IrValue carry = find_carry(selector, low_carry, high_a, high_b, low_carry);
    if (carry)
        selector->operands[carry] = selector->second_result;
    return sum;
}
