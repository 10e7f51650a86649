// Selects operations on registers: by the rules where one result is all there is to it, and by hand
// where carries, scc or vcc come in.
#include "select/selector.h"

typedef Selector RuleContext;
typedef Source RuleResult;

static MirBank bank_of(const Selector *selector, Source source) {
    source = resolved(selector, source);
    return source.is_constant ? BANK_SGPR : source.operand.bank;
}

// What a rule's result may have besides instructions.
static Source arrange(Selector *selector, IrOp op, uint64_t aux, const Source sources[2]) {
    if (op == IR_PART)
        return source_part(selector, sources[0], (unsigned)aux);
    if (op == IR_FNEG) {
        Source negated = sources[0];
        negated.modifiers ^= MOD_NEG;
        return negated;
    }
    MirOperand pair = mir_new_register(
        selector->mir, MAX(bank_of(selector, sources[0]), bank_of(selector, sources[1])), 2);
    for (unsigned i = 0; i < 2; i++)
        emit_copy(selector, mir_part(pair, i, 1), sources[i]);
    return from_operand(pair);
}

// Whether one instruction can read all three with no copy to a vector register.
static bool fit_on_bus(const Selector *selector, IrValue a, IrValue b, IrValue c) {
    unsigned scalars = 0, literals = 0;
    const IrValue values[] = {a, b, c};
    for (unsigned i = 0; i < COUNT_OF(values); i++) {
        Source source = resolved(selector, from_value(values[i]));
        if (source.is_constant)
            literals += !isa_is_inline_constant(selector->target, TYPE_I32, source.bits);
        else
            scalars += source.operand.bank == BANK_SGPR;
    }
    return literals <= 1 && scalars + literals <= selector->target->processor->constant_bus_limit;
}

#define RULE_FUNCTION (context->function)
#define RULE_VALUE(value) from_value(value)
#define RULE_CONST(type, bits) from_bits(bits)
#define RULE_BUILD(op, type, aux, count, ...) arrange(context, op, aux, (Source[2]){__VA_ARGS__})
#define RULE_MACHINE(opcode, type, options, count, ...)                                            \
    from_operand(emit_alu(context, opcode, options, (Source[]){__VA_ARGS__}))
#define ON_BUS(a, b, c) fit_on_bus(context, a, b, c)
#define IS_HALF(value) IS_OP(value, IR_F32_FROM_F16)
#define CONTRACTS(product) (HAS_FLAG(IR_CONTRACT) && FLAG_OF(product, IR_CONTRACT))
// v_mad_f32 rounds its product as a multiply does, but always flushes denormals. Where an fma is
// allowed too, the one that has a mix form is taken.
#define SUITS_MAD(product)                                                                         \
    (MODE->denormals_f32 == DENORMALS_FLUSH && !MODE->dynamic_f32 &&                               \
     (!CONTRACTS(product) || RULE_AVAILABLE(V_MAD_MIX_F32)))
#include "rewrite/guards.h"

#define RULE_NAME(name) scalar_##name
#include "select/scalar.inc"
#undef RULE_NAME
#define RULE_NAME(name) vector_##name
#include "select/vector.inc"

MirOperand add_pairs(Selector *selector, IrOp op, MirBank bank, Source a, Source b) {
    static const uint16_t opcodes[2][2][2] = {
        {{S_ADD_U32, S_ADDC_U32}, {S_SUB_U32, S_SUBB_U32}},
        {{V_ADD_CO_U32, V_ADDC_U32}, {V_SUB_CO_U32, V_SUBB_U32}}};
    MirOperand result = mir_new_register(selector->mir, bank, 2);
    for (unsigned i = 0; i < 2; i++) {
        Source sources[] = {source_part(selector, a, i), source_part(selector, b, i),
                            from_operand(selector->second_result)};
        emit_alu_to(selector, mir_part(result, i, 1), opcodes[bank][op == IR_SUB][i], 0, sources);
    }
    return result;
}

#define INTEGER_COMPARES(prefix, ne, type)                                                         \
    {0,                                                                                            \
     prefix##EQ_##type,                                                                            \
     prefix##GT_##type,                                                                            \
     prefix##GE_##type,                                                                            \
     prefix##LT_##type,                                                                            \
     prefix##LE_##type,                                                                            \
     prefix##ne##_##type}
#define FLOAT_COMPARES(prefix, type)                                                               \
    {0,                                                                                            \
     prefix##EQ_##type,                                                                            \
     prefix##GT_##type,                                                                            \
     prefix##GE_##type,                                                                            \
     prefix##LT_##type,                                                                            \
     prefix##LE_##type,                                                                            \
     prefix##LG_##type,                                                                            \
     prefix##O_##type},                                                                            \
    {                                                                                              \
        prefix##U_##type, prefix##NLG_##type, prefix##NLE_##type, prefix##NLT_##type,              \
            prefix##NGE_##type, prefix##NGT_##type, prefix##NEQ_##type                             \
    }

static IsaOpcode vector_compare(IrType type, unsigned predicate) {
    static const uint16_t opcodes[IR_F64 + 1][2][8] = {
        [IR_I16] = {INTEGER_COMPARES(V_CMP_, NE, U16), INTEGER_COMPARES(V_CMP_, NE, I16)},
        [IR_I32] = {INTEGER_COMPARES(V_CMP_, NE, U32), INTEGER_COMPARES(V_CMP_, NE, I32)},
        [IR_I64] = {INTEGER_COMPARES(V_CMP_, NE, U64), INTEGER_COMPARES(V_CMP_, NE, I64)},
        [IR_F16] = {FLOAT_COMPARES(V_CMP_, F16)},
        [IR_F32] = {FLOAT_COMPARES(V_CMP_, F32)},
        [IR_F64] = {FLOAT_COMPARES(V_CMP_, F64)}};
    return opcodes[type][predicate / 8][predicate % 8];
}

static void compare_scalars(Selector *selector, const IrInst *compare) {
    static const uint16_t opcodes[2][8] = {INTEGER_COMPARES(S_CMP_, LG, U32),
                                           INTEGER_COMPARES(S_CMP_, LG, I32)};
    static const uint16_t of_floats[2][2][8] = {{FLOAT_COMPARES(S_CMP_, F16)},
                                                {FLOAT_COMPARES(S_CMP_, F32)}};
    IsaOpcode opcode =
        (legal_is_float(compare->type) ? of_floats[compare->type == IR_F32]
                                       : opcodes)[compare->aux / 8][compare->aux % 8];
    if (compare->type == IR_I64)
        opcode = compare->aux == CMP_EQ ? S_CMP_EQ_U64 : S_CMP_LG_U64;
    emit_alu(selector, opcode, 0,
             (Source[]){from_value(compare->args[0]), from_value(compare->args[1])});
}

// A lane mask says nothing of the lanes that are off. Comparing again is cheaper than keeping one.
void set_scc(Selector *selector, IrValue condition) {
    if (selector->scc == condition)
        return;
    const IrInst *inst = inst_of(selector, condition);
    if (inst->op == IR_CMP && !(inst->flags & IR_VECTOR))
        compare_scalars(selector, inst);
    else
        emit_alu(selector, MASK_OP(selector, S_AND), 0,
                 (Source[]){from_value(condition), from_operand(exec_mask(selector))});
    selector->scc = condition;
}

static MirOperand select_compare(Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    if (inst->flags & IR_VECTOR)
        return emit_alu(selector, vector_compare(inst->type, inst->aux), 0,
                        (Source[]){from_value(inst->args[0]), from_value(inst->args[1])});
    set_scc(selector, value);
    return emit_alu(selector, MASK_OP(selector, S_CSELECT), 0,
                    (Source[]){from_bits(UINT64_MAX), from_bits(0)});
}

IrValue complement_of(const Selector *selector, IrValue mask) {
    const IrInst *inst = inst_of(selector, mask);
    return inst->op == IR_XOR && inst_of(selector, inst->args[1])->op == IR_CONST ? inst->args[0]
                                                                                  : 0;
}

static MirOperand select_mask_logic(Selector *selector, const IrInst *inst) {
    IsaOpcode opcode = inst->op == IR_AND  ? MASK_OP(selector, S_AND)
                       : inst->op == IR_OR ? MASK_OP(selector, S_OR)
                                           : MASK_OP(selector, S_XOR);
    IrValue a = inst->args[0], b = inst->args[1];
    if (inst->op != IR_XOR && (complement_of(selector, a) || complement_of(selector, b))) {
        opcode = inst->op == IR_AND ? MASK_OP(selector, S_ANDN2) : MASK_OP(selector, S_ORN2);
        unsigned inverted = complement_of(selector, b) != 0;
        a = inst->args[!inverted];
        b = complement_of(selector, inst->args[inverted]);
    }
    MirOperand result = new_mask(selector);
    emit_alu_to(selector, result, opcode, 0, (Source[]){from_value(a), from_value(b)});
    return result;
}

static MirOperand select_scalar_choice(Selector *selector, const IrInst *inst) {
    set_scc(selector, inst->args[0]);
    return emit_alu(selector, inst->type == IR_I64 ? S_CSELECT_B64 : S_CSELECT_B32, 0,
                    (Source[]){from_value(inst->args[1]), from_value(inst->args[2])});
}

static MirOperand select_div_scale(Selector *selector, const IrInst *inst) {
    Source sources[] = {from_value(inst->args[0]), from_value(inst->args[1]),
                        from_value(inst->args[2])};
    return emit_alu(selector, inst->type == IR_F64 ? V_DIV_SCALE_F64 : V_DIV_SCALE_F32, 0, sources);
}

// The div_scale is just before, since each one is made with its flag and neither is ever shared.
static MirOperand select_scale_flag(const Selector *selector, const IrInst *inst) {
    for (uint32_t i = selector->insts.count;; i--) {
        const MirInst *scale = selector->insts.items[i - 1];
        if (scale->def_count == 2 &&
            mir_overlap(mir_defs(scale)[0], selector->operands[inst->args[0]]))
            return mir_defs(scale)[1];
    }
}

static MirOperand select_div_fmas(Selector *selector, const IrInst *inst) {
    const IrValue *operands = ir_operands(&selector->function->ir, inst);
    emit_copy(selector, mir_physical(REG_VCC, mask_size(selector)), from_value(operands[3]));
    Source sources[] = {from_value(operands[0]), from_value(operands[1]), from_value(operands[2])};
    return emit_alu(selector, inst->type == IR_F64 ? V_DIV_FMAS_F64 : V_DIV_FMAS_F32, 0, sources);
}

// The mode register's denormal fields: two bits for f32, then two for f16 and f64.
enum { F32_DENORMAL_FIELD = HWREG_BITS(HWREG_MODE, 4, 2) };

static void set_f32_denormals(Selector *selector, Source mode) {
    const FunctionPlan *plan = selector->function->plan;
    if (mode.is_constant && !plan->dynamic_f16_f64 &&
        isa_available(selector->target, S_DENORM_MODE)) {
        emit_inst(selector, S_DENORM_MODE, 0, 0)->fields.immediate =
            (int32_t)mode.bits | plan->denormals_f16_f64 << 2;
        return;
    }
    MirInst *inst = emit_inst(selector, mode.is_constant ? S_SETREG_IMM32_B32 : S_SETREG_B32, 0, 1);
    mir_srcs(inst)[0] = mode.is_constant ? mir_const((uint32_t)mode.bits) : mode.operand;
    inst->fields.immediate = F32_DENORMAL_FIELD;
}

static MirOperand select_refine_quotient(Selector *selector, const IrInst *inst) {
    Source mode = from_bits(selector->function->plan->denormals_f32);
    if (selector->function->plan->dynamic_f32) {
        MirInst *read = emit_inst(selector, S_GETREG_B32, 1, 0);
        mode = from_operand(mir_defs(read)[0] = mir_new_register(selector->mir, BANK_SGPR, 1));
        read->fields.immediate = F32_DENORMAL_FIELD;
    }
    set_f32_denormals(selector, from_bits(DENORMALS_KEEP));
    MirOperand result = mir_new_register(selector->mir, BANK_VGPR, 3);
    Source negated = {.value = inst->args[0], .modifiers = MOD_NEG},
           numerator = from_value(inst->args[1]);
    Source rough = from_value(inst->args[2]), inverse = from_operand(mir_part(result, 1, 1)),
           quotient = from_operand(mir_part(result, 2, 1));
    Source error = from_operand(emit_alu(
        selector, V_FMA_F32, 0, (Source[]){negated, rough, from_bits(legal_real_bits(IR_F32, 1))}));
    emit_alu_to(selector, inverse.operand, V_FMA_F32, 0, (Source[]){error, rough, rough});
    Source first = from_operand(emit_alu(selector, V_MUL_F32, 0, (Source[]){numerator, inverse}));
    error = from_operand(emit_alu(selector, V_FMA_F32, 0, (Source[]){negated, first, numerator}));
    emit_alu_to(selector, quotient.operand, V_FMA_F32, 0, (Source[]){error, inverse, first});
    emit_alu_to(selector, mir_part(result, 0, 1), V_FMA_F32, 0,
                (Source[]){negated, quotient, numerator});
    set_f32_denormals(selector, mode);
    return result;
}

// Arithmetic gives no signalling NaN. Only here is it sure to stay arithmetic.
static bool is_needless_canonicalize(const Selector *context, const IrInst *root) {
    if (root->op != IR_CANONICALIZE)
        return false;
    const IrInst *x = inst_of(context, root->args[0]);
    return KEEPS_DENORMALS && x->type == root->type &&
           context->operands[root->args[0]].bank == BANK_VGPR &&
           (x->op == IR_FADD || x->op == IR_FSUB || x->op == IR_FMUL || x->op == IR_FMA ||
            x->op == IR_F16_FROM_F32);
}

MirOperand select_arithmetic(Selector *selector, IrValue value) {
    if (is_needless_canonicalize(selector, inst_of(selector, value)))
        return selector->operands[inst_of(selector, value)->args[0]];
    const IrInst *inst = inst_of(selector, value);
    bool is_vector = inst->flags & IR_VECTOR;
    switch (inst->op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
        if (select_with_neighbour(selector, value))
            return selector->operands[value];
        break;
    case IR_ADD_CARRY:
    case IR_CARRY: return select_with_carry(selector, value);
    case IR_ADD:
        if (is_vector && selector->function->has_carries &&
            (inst->type == IR_I32 || inst->type == IR_I64)) {
            MirOperand sum = (inst->type == IR_I32 ? select_with_carry
                                                   : select_pair_with_carry)(selector, value);
            if (sum.kind)
                return sum;
        }
        break;
    case IR_CMP: return select_compare(selector, value);
    case IR_DIV_SCALE: return select_div_scale(selector, inst);
    case IR_SCALE_FLAG: return select_scale_flag(selector, inst);
    case IR_DIV_FMAS: return select_div_fmas(selector, inst);
    case IR_REFINE_QUOTIENT: return select_refine_quotient(selector, inst);
    default: break;
    }
    if (inst->type == IR_I1)
        return select_mask_logic(selector, inst);
    if (inst->op == IR_SELECT && !is_vector)
        return select_scalar_choice(selector, inst);
    bool is_long_sum = inst->type == IR_I64 && (inst->op == IR_ADD || inst->op == IR_SUB);
    Source result = {0};
    RuleLog *log = selector->function->log;
    if ((!is_vector && log_rule(log, scalar_match(selector, inst, &result))) ||
        ((is_vector || !is_long_sum) && log_rule(log, vector_match(selector, inst, &result))))
        return result.operand;
    if (!is_long_sum)
        diag_fail(
            selector->scratch->diag, inst->location, "%s is not supported for %s on %s",
            ir_op_spelling(inst->op),
            ir_type_name(selector->scratch, &selector->function->ir.module->types, inst->type),
            selector->target->processor->name);
    return add_pairs(selector, inst->op, is_vector ? BANK_VGPR : BANK_SGPR,
                     from_value(inst->args[0]), from_value(inst->args[1]));
}
