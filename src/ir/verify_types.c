// Holds an instruction to its signature in ops.def, and to what a signature can't say.
#include "ir/verify_types.h"

#include <stdlib.h>

typedef struct Check {
    const IrFunction *function;
    const IrInst *inst;
    const IrValue *operands;
    Arena *scratch;
    IrType bound[5]; // what I, F, T, J and G stand for, once they are met
    uint32_t lanes;  // 0 until it is known; a scalar has UINT32_MAX
} Check;

static const IrTypeInfo *info_of(const Check *check, IrType type) {
    return ir_type(check->function, type);
}

static const IrInst *operand(const Check *check, uint32_t index) {
    return ir_inst(check->function, check->operands[index]);
}

static IrType operand_type(const Check *check, uint32_t index) {
    return operand(check, index)->type;
}

static uint32_t lanes_of(const Check *check, IrType type) {
    return info_of(check, type)->kind == KIND_VECTOR ? info_of(check, type)->count : UINT32_MAX;
}

// The kind of a scalar, or of a vector's lanes.
static unsigned lane_kind(const Check *check, IrType type) {
    const IrTypeInfo *info = info_of(check, type);
    return info->kind == KIND_VECTOR ? info_of(check, info->element)->kind : info->kind;
}

static _Noreturn void fail_with(const Check *check, const char *problem) {
    diag_fail(check->scratch->diag, check->inst->location, "%s %s", ir_op_spelling(check->inst->op),
              problem);
}

static _Noreturn void fail_types(const Check *check) {
    const IrTypes *types = &check->function->module->types;
    Buffer text = {.arena = check->scratch};
    buffer_text(&text, "can't take (");
    for (uint32_t i = 0; i < check->inst->count && i < 16; i++) {
        buffer_text(&text, i ? ", " : "");
        ir_print_type(&text, types, operand_type(check, i));
    }
    buffer_format(&text, ") and give %s", ir_type_name(check->scratch, types, check->inst->type));
    fail_with(check, text.items);
}

static bool same_lanes(Check *check, IrType type) {
    check->lanes = check->lanes ? check->lanes : lanes_of(check, type);
    return check->lanes == lanes_of(check, type);
}

static bool bind(Check *check, unsigned variable, IrType type, IrTypeKind kind) {
    if (check->bound[variable])
        return check->bound[variable] == type;
    check->bound[variable] = type;
    if (kind == KIND_OTHER)
        return type != IR_VOID && info_of(check, type)->kind != KIND_OTHER;
    return lane_kind(check, type) == kind && same_lanes(check, type);
}

static bool matches_letter(Check *check, char letter, IrType type) {
    switch (letter) {
    case 'I': return bind(check, 0, type, KIND_INTEGER);
    case 'F': return bind(check, 1, type, KIND_FLOAT);
    case 'T': return bind(check, 2, type, KIND_OTHER);
    case 'J': return bind(check, 3, type, KIND_INTEGER);
    case 'G': return bind(check, 4, type, KIND_FLOAT);
    case 'B':
        return info_of(check, type)->kind <= KIND_VECTOR &&
               info_of(check, type)->element == IR_I1 && same_lanes(check, type);
    case 'b': return type == IR_I1;
    case 'h': return type == IR_I16;
    case 'w': return type == IR_I32;
    case 'd': return type == IR_I64;
    case 'f': return type == IR_F32;
    case 'p': return info_of(check, type)->kind == KIND_POINTER;
    case 'q':
        return info_of(check, type)->kind == KIND_POINTER &&
               ir_store_size(info_of(check, type)) == 8;
    case 'v': return type == IR_VOID;
    default: return false;
    }
}

// Returns the operands' part of the signature, or null.
static const char *match_result(Check *check, const char *signature) {
    if (*signature != '{')
        return matches_letter(check, *signature, check->inst->type) ? signature + 2 : NULL;
    const IrTypeInfo *info = info_of(check, check->inst->type);
    if (info->kind != KIND_STRUCT || info->count != strcspn(++signature, "}"))
        return NULL;
    for (uint32_t i = 0; i < info->count; i++)
        if (!matches_letter(check, signature[i], info->fields[i]))
            return NULL;
    return signature + info->count + 2;
}

static bool matches_signature(Check *check, const char *signature) {
    const char *letter = match_result(check, signature);
    for (uint32_t i = 0; letter && i < check->inst->count; i++, letter++) {
        if (*letter == '#' && operand(check, i)->op != IR_CONST)
            diag_fail(check->scratch->diag, check->inst->location,
                      "argument %u of %s must be a constant", i + 1,
                      ir_op_spelling(check->inst->op));
        letter += *letter == '#';
        if (!matches_letter(check, *letter, operand_type(check, i)))
            return false;
    }
    return letter && !*letter;
}

static uint64_t total_bits(const Check *check, IrType type) {
    return (uint64_t)info_of(check, type)->bits * info_of(check, type)->count;
}

static bool is_valid_cast(const Check *check) {
    IrType from = operand_type(check, 0), to = check->inst->type;
    unsigned from_kind = lane_kind(check, from), to_kind = lane_kind(check, to);
    bool same_shape = lanes_of(check, from) == lanes_of(check, to);
    bool same_space = info_of(check, from)->space == info_of(check, to)->space;
    switch (check->inst->op) {
    case IR_PTRTOINT: return from_kind == KIND_POINTER && to_kind == KIND_INTEGER && same_shape;
    case IR_INTTOPTR: return from_kind == KIND_INTEGER && to_kind == KIND_POINTER && same_shape;
    case IR_ADDRSPACECAST:
        return from_kind == KIND_POINTER && to_kind == KIND_POINTER && same_shape && !same_space;
    default:
        return from_kind < KIND_VECTOR && to_kind < KIND_VECTOR && same_space &&
               (from_kind == KIND_POINTER) == (to_kind == KIND_POINTER) &&
               total_bits(check, from) == total_bits(check, to);
    }
}

static bool is_valid_shuffle(const Check *check) {
    const IrInst *mask = operand(check, 2);
    const IrTypeInfo *source = info_of(check, operand_type(check, 0));
    if (source->kind != KIND_VECTOR || operand_type(check, 0) != operand_type(check, 1) ||
        info_of(check, mask->type)->kind != KIND_VECTOR ||
        info_of(check, mask->type)->element != IR_I32 ||
        lanes_of(check, mask->type) != lanes_of(check, check->inst->type) ||
        source->element != info_of(check, check->inst->type)->element)
        return false;
    if (mask->op != IR_CONST_LIST && mask->op != IR_ZERO && mask->op != IR_UNDEF)
        fail_with(check, "needs a constant mask");
    for (uint32_t i = 0; i < mask->count; i++)
        if (ir_inst(check->function, ir_operands(check->function, mask)[i])->args[0] >=
            2 * source->count)
            fail_with(check, "picks a lane that its operands don't have");
    return true;
}

typedef struct Case {
    const IrFunction *function;
    const IrInst *constant;
} Case;

static uint64_t limb_of(const Case *which, uint32_t index) {
    const IrInst *constant = which->constant;
    if (constant->op == IR_CONST)
        return index ? 0 : ir_const_bits(constant);
    return ir_const_bits(ir_inst(which->function, ir_operands(which->function, constant)[index]));
}

static int compare_cases(const void *a, const void *b) {
    const Case *left = a, *right = b;
    for (uint32_t i = 0; i < ir_limb_count(ir_type(left->function, left->constant->type)->bits);
         i++)
        if (limb_of(left, i) != limb_of(right, i))
            return limb_of(left, i) < limb_of(right, i) ? -1 : 1;
    return 0;
}

static bool is_valid_switch(const Check *check) {
    if (info_of(check, operand_type(check, 0))->kind != KIND_INTEGER)
        return false;
    uint32_t count = check->inst->count - 1;
    Case *cases = NEW_ARRAY(check->scratch, Case, count);
    for (uint32_t i = 0; i < count; i++) {
        const IrInst *constant = operand(check, i + 1);
        if (constant->type != operand_type(check, 0))
            return false;
        if (constant->op != IR_CONST && constant->op != IR_CONST_LIST)
            fail_with(check, "needs constant cases");
        cases[i] = (Case){check->function, constant};
    }
    qsort(cases, count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < count; i++)
        if (compare_cases(&cases[i - 1], &cases[i]) == 0)
            fail_with(check, "has a case twice");
    return true;
}

static bool is_valid_reduction(const Check *check) {
    const IrInst *inst = check->inst;
    bool has_start = inst->aux == IR_FADD || inst->aux == IR_FMUL;
    if (inst->count != 1U + has_start || (has_start && operand_type(check, 0) != inst->type))
        return false;
    const IrTypeInfo *vector = info_of(check, operand_type(check, has_start));
    unsigned kind = *ir_op_signature(inst->aux) == 'F' ? KIND_FLOAT : KIND_INTEGER;
    return vector->kind == KIND_VECTOR && vector->element == inst->type &&
           info_of(check, inst->type)->kind == kind;
}

static bool is_valid_offset(const Check *check) {
    IrType pointer = check->inst->type;
    if (check->inst->count != 2 || operand_type(check, 0) != pointer)
        return false;
    IrType offset = operand_type(check, 1);
    return lane_kind(check, pointer) == KIND_POINTER && lane_kind(check, offset) == KIND_INTEGER &&
           lanes_of(check, pointer) == lanes_of(check, offset) &&
           info_of(check, offset)->element == ir_index_type(info_of(check, pointer)->space);
}

static bool has_member(const Check *check, IrType member) {
    const IrTypeInfo *whole = info_of(check, operand_type(check, 0));
    return whole->depth && check->inst->aux < whole->count &&
           ir_member_type(whole, check->inst->aux) == member;
}

static bool has_lane(const Check *check, IrType lane) {
    const IrTypeInfo *vector = info_of(check, operand_type(check, 0));
    return vector->kind == KIND_VECTOR && vector->element == lane &&
           info_of(check, operand_type(check, check->inst->count - 1))->kind == KIND_INTEGER;
}

static bool is_valid_phi(const Check *check) {
    for (uint32_t i = 0; i < check->inst->count; i++)
        if (operand_type(check, i) != check->inst->type)
            return false;
    return true;
}

static bool is_valid_call(const Check *check) {
    const IrInst *inst = check->inst;
    if (check->function->calls.items[inst->aux].convention == CONVENTION_KERNEL)
        fail_with(check, "can't have a kernel's convention: only the host launches a kernel");
    return info_of(check, inst->type)->kind != KIND_OTHER;
}

static bool is_valid_return(const Check *check) {
    IrType type = check->inst->count ? operand_type(check, 0) : IR_VOID;
    const IrTypes *types = &check->function->module->types;
    if (type != check->function->result.type)
        diag_fail(check->scratch->diag, check->inst->location,
                  "this returns %s from a function that returns %s",
                  ir_type_name(check->scratch, types, type),
                  ir_type_name(check->scratch, types, check->function->result.type));
    return true;
}

// For the operations whose signature is "?".
static bool is_valid_irregular(Check *check) {
    const IrInst *inst = check->inst;
    switch (inst->op) {
    case IR_PHI: return is_valid_phi(check);
    case IR_SWITCH: return is_valid_switch(check);
    case IR_RETURN: return is_valid_return(check);
    case IR_CALL:
    case IR_ASM: return is_valid_call(check);
    case IR_SELECT:
        return operand_type(check, 1) == inst->type && operand_type(check, 2) == inst->type &&
               (operand_type(check, 0) == IR_I1 ||
                (same_lanes(check, inst->type) &&
                 matches_letter(check, 'B', operand_type(check, 0))));
    case IR_ICMP:
        return operand_type(check, 0) == operand_type(check, 1) &&
               same_lanes(check, operand_type(check, 0)) &&
               matches_letter(check, 'B', inst->type) &&
               (lane_kind(check, operand_type(check, 0)) == KIND_INTEGER ||
                lane_kind(check, operand_type(check, 0)) == KIND_POINTER);
    case IR_BITCAST:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST: return inst->count == 1 && is_valid_cast(check);
    case IR_EXTRACT_ELEMENT: return has_lane(check, inst->type);
    case IR_INSERT_ELEMENT:
        return has_lane(check, operand_type(check, 1)) && operand_type(check, 0) == inst->type;
    case IR_SHUFFLE: return is_valid_shuffle(check);
    case IR_EXTRACT_VALUE: return has_member(check, inst->type);
    case IR_INSERT_VALUE:
        return has_member(check, operand_type(check, 1)) && operand_type(check, 0) == inst->type;
    case IR_REDUCE: return is_valid_reduction(check);
    case IR_ALLOCA: return matches_signature(check, "p:w");
    case IR_PTRADD:
    case IR_PTRMASK: return is_valid_offset(check);
    default: return !ir_op_has(inst->op, OP_FLOATING);
    }
}

static bool is_valid_atomic(const Check *check, IrType type) {
    const IrInst *inst = check->inst;
    unsigned ordering = inst->access.ordering, op = inst->access.atomic_op;
    if ((inst->op == IR_LOAD && (ordering == ORDER_RELEASE || ordering == ORDER_ACQ_REL)) ||
        (inst->op == IR_STORE && (ordering == ORDER_ACQUIRE || ordering == ORDER_ACQ_REL)))
        fail_with(check, "can't have this ordering");
    uint64_t bits = total_bits(check, type);
    if (bits < 8 || bits & (bits - 1))
        return false;
    if (inst->op != IR_ATOMIC || op == ATOMIC_XCHG)
        return true;
    return op >= ATOMIC_FADD && op <= ATOMIC_FMINIMUM ? lane_kind(check, type) == KIND_FLOAT
                                                      : info_of(check, type)->kind == KIND_INTEGER;
}

// What remains once the signature is met.
static bool meets_conditions(const Check *check) {
    const IrInst *inst = check->inst;
    unsigned bits = info_of(check, inst->type)->bits;
    switch (inst->op) {
    case IR_TRUNC:
    case IR_FPTRUNC: return bits < info_of(check, operand_type(check, 0))->bits;
    case IR_ZEXT:
    case IR_SEXT:
    case IR_FPEXT: return bits > info_of(check, operand_type(check, 0))->bits;
    case IR_BSWAP: return bits % 16 == 0;
    case IR_UCMP:
    case IR_SCMP: return bits >= 2;
    case IR_MEMSET: return operand_type(check, 1) == IR_I8;
    case IR_MEMCPY:
    case IR_MEMMOVE: return check->lanes == UINT32_MAX;
    case IR_LOAD: return !inst->access.ordering || is_valid_atomic(check, inst->type);
    case IR_STORE:
    case IR_ATOMIC:
    case IR_CMPXCHG:
        return !inst->access.ordering || is_valid_atomic(check, operand_type(check, 1));
    case IR_FENCE:
        if (inst->access.ordering == ORDER_RELAXED)
            fail_with(check, "must acquire or release");
        return true;
    default: return true;
    }
}

void ir_verify_types(const IrFunction *function, const IrInst *inst, Arena *scratch) {
    Check check = {function, inst, inst->count ? ir_operands(function, inst) : inst->args, scratch};
    const char *signature = ir_op_signature(inst->op);
    if (*signature == '?' ? !is_valid_irregular(&check)
                          : !matches_signature(&check, signature) || !meets_conditions(&check))
        fail_types(&check);
}

bool ir_shape_settles_types(IrOp op) {
    return op != IR_SHUFFLE && op != IR_SWITCH && op != IR_RETURN && op != IR_CALL &&
           op != IR_ASM && !strchr(ir_op_signature(op), '#');
}
