// Instructions. The verifier checks types, so the checks here are only those that finding a
// result's type needs. Operands become values in the order that text has them, so that both forms
// put constant expressions in the same order.
#include "read/bitcode/bitcode.h"

typedef enum InstructionCode {
    CODE_BINARY = 2,
    CODE_CAST = 3,
    CODE_EXTRACT_ELEMENT = 6,
    CODE_INSERT_ELEMENT = 7,
    CODE_SHUFFLE = 8,
    CODE_RETURN = 10,
    CODE_BRANCH = 11,
    CODE_SWITCH = 12,
    CODE_INVOKE = 13,
    CODE_UNREACHABLE = 15,
    CODE_PHI = 16,
    CODE_ALLOCA = 19,
    CODE_LOAD = 20,
    CODE_EXTRACT_VALUE = 26,
    CODE_INSERT_VALUE = 27,
    CODE_COMPARE = 28,
    CODE_SELECT = 29,
    CODE_CALL = 34,
    CODE_FENCE = 36,
    CODE_RESUME = 39,
    CODE_ATOMIC_LOAD = 41,
    CODE_ELEMENT_ADDRESS = 43,
    CODE_STORE = 44,
    CODE_ATOMIC_STORE = 45,
    CODE_CMPXCHG = 46,
    CODE_LANDING_PAD = 47,
    CODE_UNARY = 56,
    CODE_FREEZE = 58,
    CODE_ATOMIC = 59
} InstructionCode;

static _Noreturn void refuse_instruction(const Bitcode *reader, uint32_t code) {
    static const struct {
        uint8_t code;
        char name[15];
    } names[] = {{23, "va_arg"},   {31, "indirectbr"}, {48, "cleanupret"},  {49, "catchret"},
                 {50, "catchpad"}, {51, "cleanuppad"}, {52, "catchswitch"}, {57, "callbr"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].code == code)
            BITCODE_FAIL(reader, "the instruction '%s' is not supported", names[i].name);
    fail_unknown(reader, "instruction", code);
}

static IrType type_of(const Bitcode *reader, IrValue value) {
    return emit_type_of(&reader->emitter, value);
}

static IrValue take_value_of_type(Bitcode *reader, Fields *fields, IrType type) {
    return value_of(reader, take_use_of_type(reader, fields, type));
}

static IrValue decode_binary(Bitcode *reader, uint32_t code, Fields *fields) {
    IrValue operands[2] = {take_value(reader, fields)};
    operands[1] = take_value_of_type(reader, fields, type_of(reader, operands[0]));
    uint64_t opcode = take(reader, fields), flags = take_optional(reader, fields);
    return code == CODE_COMPARE ? emit_comparison(reader, opcode, flags, operands)
                                : emit_binary(reader, opcode, flags, operands);
}

static IrValue decode_unary(Bitcode *reader, uint32_t code, Fields *fields) {
    IrValue operand = take_value(reader, fields);
    if (code == CODE_FREEZE)
        return emit(&reader->emitter, IR_FREEZE, type_of(reader, operand), &operand, 1);
    IrType type = code == CODE_CAST ? sized_type_numbered(reader, take(reader, fields)) : IR_VOID;
    uint64_t opcode = take(reader, fields), flags = take_optional(reader, fields);
    return code == CODE_CAST ? emit_conversion(reader, opcode, flags, type, operand)
                             : emit_unary(reader, opcode, flags, operand);
}

static IrValue decode_element_address(Bitcode *reader, Fields *fields) {
    unsigned flags = decode_address_flags(take(reader, fields));
    IrType type = sized_type_numbered(reader, take(reader, fields));
    uint32_t base = reader->stack.count, count;
    do {
        push_operand(reader, take_value(reader, fields));
    } while (fields->left);
    const IrValue *operands = pop_operands(reader, base, &count);
    return emit_element_address(&reader->emitter, flags, type, operands, count);
}

static IrValue decode_select(Bitcode *reader, Fields *fields) {
    Use chosen = take_use(reader, fields), other = take_use_of_type(reader, fields, IR_VOID);
    IrValue operands[3] = {take_value(reader, fields)};
    operands[1] = value_of(reader, chosen);
    other.type = type_of(reader, operands[1]);
    operands[2] = value_of(reader, other);
    return emit_lane_operation(&reader->emitter, IR_SELECT,
                               decode_fast_math(take_optional(reader, fields)), operands);
}

static IrValue decode_lane_operation(Bitcode *reader, Fields *fields, IrOp op) {
    IrValue operands[3] = {take_value(reader, fields)};
    IrType vector = type_of(reader, operands[0]);
    if (op != IR_EXTRACT_ELEMENT)
        operands[1] = take_value_of_type(
            reader, fields, op == IR_SHUFFLE ? vector : info_at(reader, vector)->element);
    operands[op == IR_EXTRACT_ELEMENT ? 1 : 2] = take_value(reader, fields);
    return emit_lane_operation(&reader->emitter, op, 0, operands);
}

static IrValue decode_member_operation(Bitcode *reader, Fields *fields, bool inserts) {
    IrValue aggregate = take_value(reader, fields);
    IrValue member = inserts ? take_value(reader, fields) : 0;
    IrType type = type_of(reader, aggregate);
    uint32_t path[IR_MAX_TYPE_DEPTH], depth = 0;
    do {
        uint64_t index = take(reader, fields);
        const IrTypeInfo *info = info_at(reader, type);
        if (!info->depth || index >= info->count)
            BITCODE_FAIL(reader, "%s has no member %llu", name_of_type(reader, type),
                         (unsigned long long)index);
        path[depth++] = (uint32_t)index;
        type = ir_member_type(info, (uint32_t)index);
    } while (fields->left);
    return inserts ? emit_insert_value(&reader->emitter, aggregate, member, path, depth)
                   : emit_extract_value(&reader->emitter, aggregate, path, depth);
}

static IrBlockId take_block(Bitcode *reader, Fields *fields) {
    return checked_index(reader, take(reader, fields), reader->emitter.function->blocks.count,
                         "a block");
}

static IrValue decode_phi(Bitcode *reader, Fields *fields) {
    IrType type = sized_type_numbered(reader, take(reader, fields));
    uint32_t base = reader->stack.count, count;
    while (fields->left > 1) {
        uint32_t id = reader->values.count - (uint32_t)take_signed(reader, fields);
        push_operand(reader, value_of(reader, (Use){id, type}));
        push_operand(reader, take_block(reader, fields));
    }
    const uint32_t *pairs = pop_operands(reader, base, &count);
    unsigned flags = decode_fast_math(take_optional(reader, fields));
    return emit_phi(&reader->emitter, flags, type, pairs, count / 2);
}

static IrBlockId *make_successors(Bitcode *reader, uint32_t count) {
    IrBlockId *successors = NEW_UNSET(reader->arena, IrBlockId, count);
    ir_block(reader->emitter.function, reader->emitter.block)->succs =
        (IndexVector){successors, count, count};
    return successors;
}

static IrValue decode_branch(Bitcode *reader, Fields *fields) {
    IrBlockId targets[2] = {take_block(reader, fields)};
    IrValue condition = 0;
    if (fields->left) {
        targets[1] = take_block(reader, fields);
        condition = take_value_of_type(reader, fields, IR_I1);
    }
    uint32_t count = condition && targets[0] != targets[1] ? 2 : 1;
    memcpy(make_successors(reader, count), targets, count * sizeof *targets);
    return emit(&reader->emitter, count == 2 ? IR_BRANCH : IR_JUMP, IR_VOID, &condition, count - 1);
}

static IrValue decode_switch(Bitcode *reader, Fields *fields) {
    IrType type = sized_type_numbered(reader, take(reader, fields));
    uint32_t base = reader->stack.count, count;
    push_operand(reader, take_value_of_type(reader, fields, type));
    IrBlockId *successor = make_successors(reader, fields->left / 2 + 1);
    *successor++ = take_block(reader, fields);
    while (fields->left) {
        push_operand(reader, emit_constant(reader, take(reader, fields)));
        IrBlockId target = take_block(reader, fields);
        *successor++ = target;
    }
    const IrValue *operands = pop_operands(reader, base, &count);
    return emit(&reader->emitter, IR_SWITCH, IR_VOID, operands, count);
}

static IrValue decode_return(Bitcode *reader, Fields *fields) {
    IrValue value = fields->left ? take_value(reader, fields) : 0;
    return emit(&reader->emitter, IR_RETURN, IR_VOID, &value, value != 0);
}

static IrValue decode_invoke(Bitcode *reader, Fields *fields) {
    enum { CONVENTION_MASK = 0x3ff };
    uint64_t attributes = take(reader, fields), convention = take(reader, fields) & CONVENTION_MASK;
    IrBlockId targets[2];
    for (unsigned i = 0; i < 2; i++)
        targets[i] = take_block(reader, fields);
    if (targets[0] == targets[1])
        fail_malformed(reader, "an invoke goes on at its landing pad");
    IrValue result = decode_invoked_call(reader, fields, attributes, convention);
    memcpy(make_successors(reader, 2), targets, sizeof targets);
    emit_invoke_branch(&reader->emitter);
    return result;
}

IrValue decode_instruction(Bitcode *reader, uint32_t code, Fields *fields) {
    switch (code) {
    case CODE_BINARY:
    case CODE_COMPARE: return decode_binary(reader, code, fields);
    case CODE_CAST:
    case CODE_UNARY:
    case CODE_FREEZE: return decode_unary(reader, code, fields);
    case CODE_ELEMENT_ADDRESS: return decode_element_address(reader, fields);
    case CODE_SELECT: return decode_select(reader, fields);
    case CODE_EXTRACT_ELEMENT: return decode_lane_operation(reader, fields, IR_EXTRACT_ELEMENT);
    case CODE_INSERT_ELEMENT: return decode_lane_operation(reader, fields, IR_INSERT_ELEMENT);
    case CODE_SHUFFLE: return decode_lane_operation(reader, fields, IR_SHUFFLE);
    case CODE_EXTRACT_VALUE: return decode_member_operation(reader, fields, false);
    case CODE_INSERT_VALUE: return decode_member_operation(reader, fields, true);
    case CODE_PHI: return decode_phi(reader, fields);
    case CODE_BRANCH: return decode_branch(reader, fields);
    case CODE_SWITCH: return decode_switch(reader, fields);
    case CODE_RETURN: return decode_return(reader, fields);
    case CODE_INVOKE: return decode_invoke(reader, fields);
    case CODE_LANDING_PAD:
        return emit_undef(&reader->emitter, type_numbered(reader, take(reader, fields)));
    case CODE_RESUME:
    case CODE_UNREACHABLE: return emit(&reader->emitter, IR_UNREACHABLE, IR_VOID, NULL, 0);
    case CODE_CALL: return decode_call(reader, fields);
    case CODE_ALLOCA: return decode_alloca(reader, fields);
    case CODE_LOAD: return decode_load_or_store(reader, fields, IR_LOAD, false);
    case CODE_STORE: return decode_load_or_store(reader, fields, IR_STORE, false);
    case CODE_ATOMIC_LOAD: return decode_load_or_store(reader, fields, IR_LOAD, true);
    case CODE_ATOMIC_STORE: return decode_load_or_store(reader, fields, IR_STORE, true);
    case CODE_ATOMIC: return decode_atomic(reader, fields, IR_ATOMIC);
    case CODE_CMPXCHG: return decode_atomic(reader, fields, IR_CMPXCHG);
    case CODE_FENCE: return decode_fence(reader, fields);
    default: refuse_instruction(reader, code);
    }
}
