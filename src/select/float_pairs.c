// Does two f32 operations as one packed one, where their operands already lie side by side, as a
// matrix instruction's results and a wide load's do. The result is such a pair too, so whole chains
// follow. Nothing is moved to make a pair.
#include "select/selector.h"

enum { REACH = 6 }; // the operations after the first that may be its partner

// An operation as the rules would select it alone.
typedef struct Operation {
    IsaOpcode packed;
    unsigned count;
    IrValue sources[3];
    bool is_negated[3];
} Operation;

static bool is_fused(const Selector *selector, const IrInst *sum, unsigned index) {
    const IrInst *product = inst_of(selector, sum->args[index]);
    return product->op == IR_FMUL && product->type == IR_F32 &&
           selector->function->uses[sum->args[index]] == 1 &&
           (sum->flags & product->flags & IR_CONTRACT);
}

// Its count is 0 if it has no packed form.
static Operation describe(const Selector *selector, const IrInst *inst) {
    const IrValue *args = inst->args;
    bool subtracts = inst->op == IR_FSUB;
    if (inst->type != IR_F32 || !(inst->flags & IR_VECTOR))
        return (Operation){0};
    if (inst->op == IR_FMUL)
        return (Operation){V_PK_MUL_F32, 2, {args[0], args[1]}};
    if (inst->op == IR_FMA)
        return (Operation){V_PK_FMA_F32, 3, {args[0], args[1], args[2]}};
    if (inst->op != IR_FADD && !subtracts)
        return (Operation){0};
    for (unsigned i = 0; i < 2; i++) {
        const IrValue *factors = inst_of(selector, args[i])->args;
        if (is_fused(selector, inst, i))
            return (Operation){V_PK_FMA_F32,
                               3,
                               {factors[0], factors[1], args[!i]},
                               {subtracts && i, false, subtracts && !i}};
    }
    return (Operation){V_PK_ADD_F32, 2, {args[0], args[1]}, {false, subtracts}};
}

// A part has its register as soon as its tuple has.
static MirOperand register_of(const Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    if (inst->op == IR_PART && selector->operands[inst->args[0]].kind == MIR_VIRTUAL)
        return part_of_value(selector, inst);
    return selector->operands[value];
}

// Whether they are the two dwords of an aligned pair of VGPRs, in this order.
static bool lie_side_by_side(const Selector *selector, IrValue low, IrValue high) {
    MirOperand a = register_of(selector, low), b = register_of(selector, high);
    return a.kind == MIR_VIRTUAL && b.kind == MIR_VIRTUAL && a.bank == BANK_VGPR &&
           b.value == a.value + 1 && selector->mir->units.items[b.value].offset % 2;
}

// One that both operations share must not have been better off as a modifier or in a mix
// instruction.
static bool may_be_shared(const Selector *selector, IrValue value) {
    IrOp op = inst_of(selector, value)->op;
    return op == IR_CONST || (selector->operands[value].kind == MIR_VIRTUAL && op != IR_FNEG &&
                              op != IR_FABS && op != IR_F32_FROM_F16);
}

static bool make_a_pair(const Selector *selector, const Operation *low, const Operation *high) {
    if (low->packed != high->packed || !high->count ||
        memcmp(low->is_negated, high->is_negated, sizeof low->is_negated) != 0)
        return false;
    for (unsigned i = 0; i < low->count; i++)
        if (low->sources[i] == high->sources[i]
                ? !may_be_shared(selector, low->sources[i])
                : !lie_side_by_side(selector, low->sources[i], high->sources[i]))
            return false;
    return true;
}

static void emit_pair(Selector *selector, const Operation operations[2], const IrValue results[2]) {
    Source sources[3];
    for (unsigned i = 0; i < operations->count; i++) {
        IrValue low = operations[0].sources[i];
        sources[i] = low == operations[1].sources[i]
                         ? splat_float(selector, low)
                         : (Source){.operand = mir_part(register_of(selector, low), 0, 2),
                                    .modifiers = MOD_OP_SEL_HI};
        sources[i].modifiers |= operations->is_negated[i] ? MOD_NEG | MOD_NEG_HI : 0;
    }
    log_rule(selector->function->log, "two f32 operations side by side => a packed one");
    MirOperand pair = emit_alu(selector, operations->packed, 0, sources);
    for (unsigned i = 0; i < 2; i++)
        selector->operands[results[i]] = mir_part(pair, i, 1);
}

static bool reads_part_of_a_pair(const Selector *selector, const Operation *operation) {
    for (unsigned i = 0; i < operation->count; i++) {
        MirOperand source = selector->operands[operation->sources[i]];
        if (source.kind == MIR_VIRTUAL && selector->mir->units.items[source.value].size > 1)
            return true;
    }
    return false;
}

bool select_with_neighbour(Selector *selector, IrValue value) {
    if (selector->selects_alone || !isa_available(selector->target, V_PK_FMA_F32))
        return false;
    const IrInst *inst = inst_of(selector, value);
    Operation operation = describe(selector, inst);
    if (!reads_part_of_a_pair(selector, &operation))
        return false;
    IrValue later = inst->next;
    for (unsigned met = 0; met < REACH; later = inst_of(selector, later)->next) {
        const IrInst *other = inst_of(selector, later);
        if (legal_has_effect(other))
            return false;
        if (other->op == IR_PART || !selector->function->uses[later] ||
            selector->operands[later].kind)
            continue;
        met++;
        Operation partner = describe(selector, other);
        if (make_a_pair(selector, &operation, &partner)) {
            emit_pair(selector, (Operation[]){operation, partner}, (IrValue[]){value, later});
            return true;
        }
    }
    return false;
}
