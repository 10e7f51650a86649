// Checks one instruction of legal IR: that it is an operation which legal IR has, at a type that it
// has it for, and that each operand has the shape which the operation reads.
#include "ir/legal.h"
#include "ir/verify_types.h"

#define TYPE(name) (1U << IR_##name)

// Sets of types. TUPLES stands for all that are longer than two dwords.
enum {
    TUPLES = TYPE(FIRST_POINTER),
    WORDS = TYPE(I32) | TYPE(I64),
    VALUES = WORDS | TUPLES,
    SHAPES = VALUES | TYPE(I1),
    INTEGERS = WORDS | TYPE(I16) | TYPE(V2I16),
    SCALAR_FLOATS = TYPE(F16) | TYPE(BF16) | TYPE(F32) | TYPE(F64),
    FLOATS = SCALAR_FLOATS | TYPE(V2F16) | TYPE(V2BF16) | TYPE(V2F32),
    ACCESSED = VALUES | TYPE(I8) | TYPE(I16)
};

// The operands have a letter each. A * comes last, and repeats the letter before it, or not at all.
//   T  the shape of the instruction's type     b  a lane mask     w  a dword     d  two dwords
//   q  four dwords     k  a constant of two dwords     p  an address in the access's space
//   ?  any value       o  any value, or none
typedef struct Form {
    uint32_t types;
    char operands[8];
} Form;

static Form integer_form(IrOp op) {
    switch (op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: return (Form){WORDS | TYPE(I1), "TT"};
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UADD_SAT:
    case IR_SADD_SAT:
    case IR_USUB_SAT:
    case IR_SSUB_SAT: return (Form){INTEGERS, "TT"};
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return (Form){INTEGERS, "Tw"};
    case IR_ABS: return (Form){INTEGERS, "T"};
    case IR_CMP: return (Form){WORDS | TYPE(I16) | SCALAR_FLOATS, "TT"};
    case IR_LOOSE:
    case IR_BOUNDED:
    case IR_CTPOP:
    case IR_BITREVERSE:
    case IR_FFBH:
    case IR_FFBL:
    case IR_FFBH_I32: return (Form){TYPE(I32), "w"};
    case IR_MUL_U24:
    case IR_MUL_I24:
    case IR_MULHI_U24:
    case IR_MULHI_I24:
    case IR_MULHI_U:
    case IR_MULHI_I: return (Form){TYPE(I32), "ww"};
    case IR_ALIGNBIT:
    case IR_ALIGNBYTE:
    case IR_PERM:
    case IR_UBFE:
    case IR_SBFE:
    case IR_DOT2:
    case IR_DOT4:
    case IR_DOT8: return (Form){TYPE(I32), "www"};
    case IR_ADD_CARRY:
    case IR_CARRY: return (Form){TYPE(I32), "wwb"};
    case IR_MAD_U64:
    case IR_MAD_I64: return (Form){TYPE(I64), "wwd"};
    default: return (Form){0};
    }
}

static Form float_form(IrOp op) {
    switch (op) {
    case IR_FNEG:
    case IR_FABS:
    case IR_CANONICALIZE: return (Form){FLOATS, "T"};
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_MINIMUM:
    case IR_MAXIMUM:
    case IR_MINIMUMNUM:
    case IR_MAXIMUMNUM: return (Form){FLOATS, "TT"};
    case IR_FMA:
    case IR_FMULADD: return (Form){FLOATS, "TTT"};
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUNDEVEN:
    case IR_RCP:
    case IR_RSQ:
    case IR_HW_SQRT:
    case IR_HW_EXP2:
    case IR_HW_LOG2:
    case IR_HW_SIN:
    case IR_HW_COS:
    case IR_HW_TANH:
    case IR_FRACT:
    case IR_FREXP_MANT:
    case IR_FREXP_EXP: return (Form){SCALAR_FLOATS, "T"};
    case IR_LDEXP:
    case IR_CLASS:
    case IR_TRIG_PREOP: return (Form){SCALAR_FLOATS, "Tw"};
    case IR_FMED3:
    case IR_DIV_FIXUP: return (Form){SCALAR_FLOATS, "TTT"};
    case IR_DIV_SCALE: return (Form){TYPE(F32) | TYPE(F64), "TTT"};
    case IR_DIV_FMAS: return (Form){TYPE(F32) | TYPE(F64), "TTTb"};
    case IR_SCALE_FLAG: return (Form){TYPE(I1), "?"};
    case IR_REFINE_QUOTIENT: return (Form){TUPLES, "www"};
    case IR_FDOT2: return (Form){TYPE(F32), "www"};
    default: return (Form){0};
    }
}

static Form conversion_form(IrOp op) {
    switch (op) {
    case IR_F32_FROM_I32:
    case IR_F32_FROM_U32:
    case IR_F32_FROM_F16: return (Form){TYPE(F32), "w"};
    case IR_F32_FROM_F64: return (Form){TYPE(F32), "d"};
    case IR_F64_FROM_I32:
    case IR_F64_FROM_U32:
    case IR_F64_FROM_F32: return (Form){TYPE(F64), "w"};
    case IR_F16_FROM_F32: return (Form){TYPE(F16), "w"};
    case IR_BF16_FROM_F32: return (Form){TYPE(BF16), "w"};
    case IR_I16_FROM_F16:
    case IR_U16_FROM_F16: return (Form){TYPE(I16), "w"};
    case IR_I32_FROM_F32:
    case IR_U32_FROM_F32: return (Form){TYPE(I32), "w"};
    case IR_I32_FROM_F64:
    case IR_U32_FROM_F64: return (Form){TYPE(I32), "d"};
    case IR_CVT_PKRTZ: return (Form){TYPE(V2F16), "ww"};
    default: return (Form){0};
    }
}

static Form memory_form(IrOp op) {
    switch (op) {
    case IR_LOAD: return (Form){ACCESSED, "pk"};
    case IR_STORE: return (Form){ACCESSED, "pkT"};
    case IR_ATOMIC: return (Form){WORDS | FLOATS, "pkT"};
    case IR_CMPXCHG: return (Form){WORDS, "pk?"};
    case IR_BUFFER_LOAD:
    case IR_BUFFER_ORDERED_LOAD: return (Form){ACCESSED, "qwwwk"};
    case IR_BUFFER_STORE: return (Form){ACCESSED, "qwwwkT"};
    case IR_BUFFER_ATOMIC: return (Form){WORDS | FLOATS, "qwwwkT"};
    case IR_BUFFER_CMPSWAP: return (Form){WORDS, "qwwwk?"};
    case IR_BUFFER_TO_LDS: return (Form){TYPE(VOID), "qwwww"};
    case IR_GLOBAL_TO_LDS: return (Form){TYPE(VOID), "dw"};
    case IR_IMAGE_READ: return (Form){VALUES, "?oo?*"};
    case IR_IMAGE_WRITE: return (Form){TYPE(VOID), "?o??*"};
    default: return (Form){0};
    }
}

// Control flow, copies and tuples, the hardware's inputs, and lanes.
static Form structural_form(IrOp op) {
    switch (op) {
    case IR_CONST: return (Form){WORDS | TYPE(I1), ""};
    case IR_UNDEF: return (Form){VALUES, ""};
    case IR_PHI: return (Form){SHAPES, "TT*"};
    case IR_SELECT: return (Form){SHAPES, "bTT"};
    case IR_FREEZE:
    case IR_OPAQUE:
    case IR_KEEP:
    case IR_TO_SCALAR: return (Form){VALUES, "T"};
    case IR_TUPLE: return (Form){TYPE(I64) | TUPLES, "www*"};
    case IR_PART: return (Form){VALUES, "?"};
    case IR_BRANCH:
    case IR_TRAP_IF: return (Form){TYPE(VOID), "b"};
    case IR_CALL:
    case IR_ASM:
    case IR_RETURN: return (Form){TYPE(VOID), "?*"};
    case IR_RESULT: return (Form){SHAPES, "?"};
    case IR_JUMP:
    case IR_UNREACHABLE:
    case IR_FENCE:
    case IR_TRAP:
    case IR_DEBUGTRAP:
    case IR_END_PROGRAM:
    case IR_ASYNC_MARK:
    case IR_BARRIER:
    case IR_WAVE_BARRIER: return (Form){TYPE(VOID), ""};
    case IR_RAISE_STACK:
    case IR_ASYNC_WAIT:
    case IR_SCHED_BARRIER:
    case IR_IGLP: return (Form){TYPE(VOID), "w"};
    case IR_SCHED_GROUP: return (Form){TYPE(VOID), "ww"};
    case IR_SYMBOL_ADDRESS:
    case IR_SYMBOL_SLOT:
    case IR_RETURN_ADDRESS: return (Form){TYPE(I64), ""};
    case IR_HARDWARE_INPUT: return (Form){WORDS, ""};
    case IR_SCRATCH_BASE:
    case IR_APERTURE:
    case IR_FRAME_BASE:
    case IR_FRAME_END:
    case IR_STACK_TOP:
    case IR_PRELOADED:
    case IR_LIVE_IN: return (Form){TYPE(I32), ""};
    case IR_WHOLE_WAVE:
    case IR_READFIRSTLANE: return (Form){TYPE(I32), "w"};
    case IR_READLANE:
    case IR_UPDATE_DPP:
    case IR_MOV_DPP8:
    case IR_SET_INACTIVE:
    case IR_MBCNT_LO:
    case IR_MBCNT_HI: return (Form){TYPE(I32), "ww"};
    case IR_BALLOT: return (Form){WORDS, "b"};
    case IR_INVERSE_BALLOT: return (Form){TYPE(I1), "?"};
    default: return (Form){0};
    }
}

// It has no types if legal IR lacks the operation. The selector checks a machine operation's
// operands against its instruction.
static Form form_of(IrOp op) {
    if (op > IR_BEFORE_MACHINE_OPS)
        return (Form){VALUES | TYPE(VOID), "?*"};
    if (ir_op_has(op, OP_LAUNCH_FIELD))
        return (Form){TYPE(I32), ""};
    Form forms[] = {integer_form(op), float_form(op), conversion_form(op), memory_form(op)};
    for (unsigned i = 0; i < COUNT_OF(forms); i++)
        if (forms[i].types)
            return forms[i];
    return structural_form(op);
}

static bool has_type(Form form, IrType type) {
    if (type < IR_FIRST_POINTER)
        return form.types >> type & 1;
    return type > IR_V2I32 && type < IR_FIXED_TYPE_COUNT && (form.types & TUPLES);
}

static bool has_shape(const IrInst *user, char letter, const IrInst *operand) {
    IrType shape = legal_shape(operand);
    switch (letter) {
    case 'T': return shape == legal_shape(&(IrInst){.type = user->type});
    case 'b': return shape == IR_I1;
    case 'w': return shape == IR_I32;
    case 'd': return shape == IR_I64;
    case 'q': return shape == ir_words_type(4);
    case 'k': return shape == IR_I64 && operand->op == IR_CONST;
    case 'p': {
        unsigned space = user->access.space;
        bool is_short = space == SPACE_LDS || space == SPACE_PRIVATE || space == SPACE_REGION;
        return shape == (is_short ? IR_I32 : IR_I64);
    }
    case 'o': return true;
    default: return shape != IR_VOID || user->op == IR_RESULT;
    }
}

static bool has_operands(const IrFunction *function, const IrInst *inst, const char *letters) {
    size_t listed = strcspn(letters, "*");
    if (letters[listed] ? inst->count < listed - 1 : inst->count != listed)
        return false;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!has_shape(inst, letters[MIN(i, listed - 1)],
                       ir_inst(function, ir_operands(function, inst)[i])))
            return false;
    return true;
}

// What the letters can't say.
static bool has_fitting_sizes(const IrFunction *function, const IrInst *inst) {
    const IrInst *first = ir_inst(function, inst->count ? ir_operands(function, inst)[0] : 0);
    switch (inst->op) {
    case IR_TUPLE: return inst->count == legal_words(inst);
    case IR_PART:
        return legal_words(inst) < legal_words(first) &&
               inst->aux <= legal_words(first) - legal_words(inst);
    case IR_LOOSE:
    case IR_BOUNDED: return inst->aux >= 1 && inst->aux <= 32;
    case IR_CMPXCHG:
    case IR_BUFFER_CMPSWAP:
        return legal_words(ir_inst(function, ir_operands(function, inst)[inst->count - 1])) ==
               2 * legal_words(inst);
    case IR_SCALE_FLAG: return first->op == IR_DIV_SCALE;
    case IR_RESULT:
        return (first->op == IR_CALL || first->op == IR_ASM) &&
               inst->aux < legal_signature(function, first)->result_count;
    default: return true;
    }
}

// Analyses go through the values by number, and must meet each before its users.
static bool follows_its_operands(const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_operands(function, inst)[i] >= value &&
            (inst->op != IR_PHI || ir_phi_blocks(function, inst)[i] < inst->block))
            return false;
    return true;
}

// Null if it has none.
static const char *fault_of(const IrFunction *function, IrValue value) {
    const IrInst *inst = ir_inst(function, value);
    Form form = form_of(inst->op);
    if (!form.types)
        return "is no operation of legal IR";
    if (!has_type(form, inst->type))
        return "has a type that it can't have";
    if (!has_operands(function, inst, form.operands))
        return "has the wrong operands";
    if (!has_fitting_sizes(function, inst))
        return "doesn't fit its operands";
    if (!follows_its_operands(function, value))
        return "was made before an operand";
    if ((inst->flags & IR_DIVERGENT) && !(inst->flags & IR_VECTOR))
        return "is divergent, but not the vector unit's";
    return NULL;
}

static void verify_value(const IrFunction *function, IrValue value, Location location,
                         Arena *scratch) {
    const char *fault = fault_of(function, value);
    if (fault)
        diag_fail(scratch->diag, location, "internal error in legal IR: %%%u, a %s, %s", value,
                  ir_op_spelling(ir_inst(function, value)->op), fault);
}

void ir_verify_legal_inst(const IrFunction *function, IrValue value, Arena *scratch) {
    const IrInst *inst = ir_inst(function, value);
    for (uint32_t i = 0; i < inst->count; i++) {
        IrValue operand = ir_operands(function, inst)[i];
        if (operand && ir_inst(function, operand)->block == IR_NO_BLOCK)
            verify_value(function, operand, inst->location, scratch);
    }
    verify_value(function, value, inst->location, scratch);
}
