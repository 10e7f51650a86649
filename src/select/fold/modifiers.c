// Rules match legal IR, so this shows them a machine instruction as an operation on two values.
#include "select/fold/modifiers.h"

#include "ir/legal.h"

typedef struct Meaning {
    IrOp op;
    IrType type;
    IsaType isa_type;
} Meaning;

// bf16 has only packed arithmetic, of which the caller wants one lane.
static Meaning meaning_of(const MirInst *inst) {
    switch (inst->opcode) {
    case V_MAX_F16: return (Meaning){IR_MAXNUM, IR_F16, TYPE_F16};
    case V_MAX_F32: return (Meaning){IR_MAXNUM, IR_F32, TYPE_F32};
    case V_MAX_F64:
    case V_MAX_NUM_F64: return (Meaning){IR_MAXNUM, IR_F64, TYPE_F64};
    case V_PK_MAX_F16: return (Meaning){IR_MAXNUM, IR_V2F16, TYPE_V2F16};
    case V_ADD_F16: return (Meaning){IR_FADD, IR_F16, TYPE_F16};
    case V_ADD_F32: return (Meaning){IR_FADD, IR_F32, TYPE_F32};
    case V_ADD_F64: return (Meaning){IR_FADD, IR_F64, TYPE_F64};
    case V_PK_ADD_BF16: return (Meaning){IR_FADD, IR_BF16, TYPE_BF16};
    case V_MUL_F16: return (Meaning){IR_FMUL, IR_F16, TYPE_F16};
    case V_MUL_F32: return (Meaning){IR_FMUL, IR_F32, TYPE_F32};
    case V_MUL_F64: return (Meaning){IR_FMUL, IR_F64, TYPE_F64};
    case V_PK_MUL_BF16: return (Meaning){IR_FMUL, IR_BF16, TYPE_BF16};
    default: return (Meaning){IR_NOTHING};
    }
}

bool may_be_modifier(const MirFunction *function, const MirInst *inst) {
    if (!inst->fields.clamp && !(inst->flags & MIR_NO_SIGNED_ZEROS && !function->mode.ieee))
        return false; // it is no clamp, and can be no omod
    IrOp op = meaning_of(inst).op;
    return op != IR_NOTHING && (op != IR_MAXNUM || inst->fields.clamp) && !inst->fields.omod &&
           !(inst->flags & MIR_MAY_RAISE);
}

// A source with a modifier is a value that no rule sees into.
static IrInst value_of(MirOperand source, Meaning meaning) {
    bool is_packed = meaning.type == IR_V2F16 || meaning.type == IR_BF16;
    if (mir_is_const(source) && !(source.modifiers & (MOD_NEG | MOD_ABS | MOD_HIGH))) {
        uint64_t bits = mir_constant_bits(source, meaning.isa_type);
        return (IrInst){.op = IR_CONST, .args = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    }
    bool is_plain =
        source.kind == MIR_VIRTUAL && source.modifiers == (is_packed ? MOD_OP_SEL_HI : 0);
    return (IrInst){.op = is_plain ? IR_RESULT : IR_NOTHING};
}

typedef struct RuleContext {
    const MirMode *mode;
    IrInst values[2];
} RuleContext;
typedef Modification RuleResult;

#define RULE_NAME(name) modifier_##name
#define RULE_INST(value) (&context->values[value])
#define RULE_IS_LITERAL legal_const_is
#define RULE_VALUE(value) ((Modification){.source = (uint8_t)(value)})
#define RULE_BUILD(op, type, aux, count, of) ((Modification){.source = (of).source, .omod = (aux)})

#define IS_RESULT(value) (RULE_INST(value)->op == IR_RESULT)
#define MACHINE_MODE (context->mode)
#define TYPE_DENORMALS                                                                             \
    (root->type == IR_F32 ? MACHINE_MODE->denormals_f32 : MACHINE_MODE->denormals_f16_f64)
#define READS_WHAT_IT_WRITES (TYPE_DENORMALS != MODE_KEEPS_OUTPUTS)
// Which mode governs bfloat is in doubt, so both must flush.
#define FLUSHES_OUTPUTS                                                                            \
    (!(TYPE_DENORMALS & MODE_KEEPS_OUTPUTS) &&                                                     \
     (root->type != IR_BF16 || !(MACHINE_MODE->denormals_f32 & MODE_KEEPS_OUTPUTS)))
// omod drops the sign of zero and flushes denormals, and IEEE mode turns it off.
#define CAN_USE_OMOD ((root->flags & IR_NSZ) && !MACHINE_MODE->ieee && FLUSHES_OUTPUTS)

#include "select/fold/modifiers.inc"

Modification match_modifier(const MirFunction *function, const MirInst *inst,
                            const MirOperand sources[2]) {
    Meaning meaning = meaning_of(inst);
    RuleContext context = {&function->mode,
                           {value_of(sources[0], meaning), value_of(sources[1], meaning)}};
    bool are_same = context.values[0].op == IR_RESULT && context.values[1].op == IR_RESULT &&
                    sources[0].value == sources[1].value;
    IrValue left = context.values[0].op == IR_CONST; // rules want a constant on the right
    IrInst root = {.op = (uint16_t)meaning.op,
                   .flags = inst->flags & MIR_NO_SIGNED_ZEROS ? IR_NSZ : 0,
                   .type = meaning.type,
                   .count = 2,
                   .args = {left, are_same ? left : !left}};
    Modification found = {0};
    const char *rule = modifier_match(&context, &root, &found);
    return (Modification){rule, meaning.isa_type, found.source, are_same ? 2 : 1, found.omod};
}
