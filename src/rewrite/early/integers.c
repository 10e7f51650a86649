// The matcher of integers.rules, and the words that its guards are written in.
#include "ir/legal.h"
#include "rewrite/early/folder.h"

typedef Folder RuleContext;

// A constant has no value until its user shows what type it needs.
typedef struct RuleResult {
    IrValue value;
    uint64_t bits;
} RuleResult;

static const IrTypeInfo *info_of(const Folder *folder, IrValue value) {
    return ir_type(folder->function, folded(folder, value)->type);
}

// Whether each lane has these bits, cut to its width.
static bool is_splat(const Folder *folder, const IrInst *inst, uint64_t bits) {
    const IrFunction *function = folder->function;
    if (inst->op == IR_CONST)
        return ir_const_bits(inst) == (bits & low_mask(ir_type(function, inst->type)->bits));
    if (inst->op != IR_CONST_LIST || ir_type(function, inst->type)->kind != KIND_VECTOR)
        return inst->op == IR_ZERO && !bits;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_splat(folder, folded(folder, ir_resolve(function, ir_operands(function, inst)[i])),
                      bits))
            return false;
    return true;
}

static IrValue with_type(Folder *folder, RuleResult result, IrType type) {
    if (result.value)
        return result.value;
    IrTypeInfo info = *ir_type(folder->function, type);
    if (info.kind != KIND_VECTOR)
        return fold_const(folder, type, result.bits);
    if (!result.bits)
        return fold_new(folder, IR_ZERO, type, 0, 0);
    IrValue *lanes = NEW_UNSET(folder->scratch, IrValue, info.count);
    for (uint32_t i = 0; i < info.count; i++)
        lanes[i] = fold_const(folder, info.element, result.bits);
    return ir_create(folder->function, IR_CONST_LIST, type, lanes, info.count);
}

static IrValue build(Folder *folder, const IrInst *root, IrOp op, uint64_t aux, uint32_t count,
                     const RuleResult operands[3]) {
    IrType type = root->type;
    for (uint32_t i = op == IR_SELECT; i < count; i++)
        if (operands[i].value)
            type = folded(folder, operands[i].value)->type;
    IrInst inst = {.op = (uint16_t)op,
                   .flags = op == IR_ICMP ? 0 : (uint16_t)aux,
                   .type = op == IR_ICMP || count == 1 ? root->type : type,
                   .aux = op == IR_ICMP ? (uint32_t)aux : 0,
                   .count = count};
    IrType constant_type = op == IR_PTRADD ? folded(folder, root->args[1])->type : type;
    for (uint32_t i = 0; i < count; i++)
        inst.args[i] = with_type(folder, operands[i], constant_type);
    return fold_new_inst(folder, inst);
}

#define RULE_NAME(name) integer_##name
#define RULE_INST(value) folded(context, value)
#define RULE_IS_LITERAL(inst, type, bits) is_splat(context, inst, bits)
#define RULE_VALUE(value) ((RuleResult){value, 0})
#define RULE_CONST(type, bits) ((RuleResult){0, bits})
#define RULE_BUILD(op, type, aux, count, ...)                                                      \
    RULE_VALUE(build(context, root, op, aux, count, (RuleResult[3]){__VA_ARGS__}))

#define WIDTH_OF(value) (info_of(context, value)->bits)
#define IS_INTEGER(value)                                                                          \
    (ir_type(context->function, info_of(context, value)->element)->kind == KIND_INTEGER)
#define RESULT_WIDTH (ir_type(context->function, root->type)->bits)
// Of the root's last operand. Only a null pointer is a constant of more than 64 bits.
#define WIDTH MIN(WIDTH_OF(root->args[root->count - 1]), 64U)
#define FLAGS_OF(value) (RULE_INST(value)->flags)
#define SIGN_BIT (UINT64_C(1) << (WIDTH - 1))
#define SUM_FITS(a, b) (!(((a) ^ ((a) + (b))) & ((b) ^ ((a) + (b))) & SIGN_BIT))
#define IN_ORDER(predicate, bits) ((bits) ^ ((predicate) & CMP_SIGNED ? SIGN_BIT : 0))
#define HOLDS(predicate, a, b)                                                                     \
    (((predicate) & ((a) == (b)                                        ? CMP_EQ                    \
                     : IN_ORDER(predicate, a) < IN_ORDER(predicate, b) ? CMP_LT                    \
                                                                       : CMP_GT)) != 0)

#include "rewrite/early/integers.inc"

IrValue fold_integers(Folder *folder, const IrInst *inst) {
    RuleResult result;
    return integer_match(folder, inst, &result) ? with_type(folder, result, inst->type) : 0;
}
