// Instructions, and the constant expressions that are spelt like them. The verifier checks types,
// so the checks here are only those that finding a result's type needs.
#include "read/text/text.h"

unsigned read_flags(Reader *reader, unsigned allowed) {
    const Token *token = token_of(reader);
    if (token->kind != TOKEN_FLAG)
        return 0;
    Location start = token->location;
    unsigned flags = 0, count = 0;
    if (!(reader->flags.meaning & ~allowed) && lexer_accept_phrase(&reader->lexer, &reader->flags))
        flags = reader->flags.meaning;
    for (; token->kind == TOKEN_FLAG; next(reader), count++) {
        if (token->payload & ~allowed)
            FAIL(reader, token->location, "'%.*s' does not apply to this instruction",
                 STRING_ARGS(token->text));
        flags |= token->payload;
    }
    if (count > 3)
        lexer_note_phrase(&reader->lexer, &reader->flags, start, flags);
    return flags;
}

static unsigned read_predicate(Reader *reader, IrOp op) {
    const Token *token = token_of(reader);
    bool is_constant = op == IR_FCMP && token->kind == TOKEN_BOOLEAN;
    unsigned predicate = is_constant     ? token->payload * (CMP_ORDERED | CMP_UNORDERED)
                         : op == IR_FCMP ? token->payload >> 8
                                         : token->payload & 0xff;
    if (!is_constant && (token->kind != TOKEN_PREDICATE || !predicate))
        lexer_fail_expected(&reader->lexer,
                            op == IR_FCMP ? "a predicate of fcmp" : "a predicate of icmp");
    next(reader);
    return predicate;
}

// What comes before the operands.
typedef struct Opcode {
    unsigned kind; // TokenKind
    IrOp op;
    unsigned flags, predicate;
} Opcode;

static Opcode read_opcode(Reader *reader) {
    Opcode opcode = {token_of(reader)->kind, token_of(reader)->payload};
    next(reader);
    opcode.flags = read_flags(reader, allowed_flags(opcode.op));
    if (opcode.kind == TOKEN_COMPARE)
        opcode.predicate = read_predicate(reader, opcode.op);
    return opcode;
}

static Form form_of(FormKind kind, const Opcode *opcode, IrType type) {
    return (Form){kind, opcode->op, opcode->flags, type, {opcode->predicate}};
}

static IrValue read_binary(Reader *reader, const Opcode *opcode) {
    Emitter *emitter = &reader->emitter;
    IrType type = read_sized_type(reader);
    IrValue operands[2] = {read_value(reader, type)};
    expect(reader, ',');
    operands[1] = emitter->in_constant ? read_operand(reader) : read_value(reader, type);
    if (opcode->kind == TOKEN_COMPARE)
        type = emit_type_like(emitter, type, IR_I1);
    return emit_parsed(reader, form_of(FORM_PLAIN, opcode, type), operands, 2);
}

static IrValue read_cast(Reader *reader, const Opcode *opcode) {
    IrValue operand = read_operand(reader);
    lexer_take(&reader->lexer, TOKEN_TO, "'to'");
    IrType type = read_sized_type(reader);
    return emit_parsed(reader, form_of(FORM_CAST, opcode, type), &operand, 1);
}

static IrValue read_element_address(Reader *reader, const Opcode *opcode) {
    IrType type = read_sized_type(reader);
    uint32_t base = reader->stack.count, count;
    while (accept_more(reader)) {
        accept_word(reader, "inrange");
        push(reader, read_operand(reader));
    }
    const IrValue *operands = pop_list(reader, base, &count);
    if (!count)
        lexer_fail_expected(&reader->lexer, "a pointer");
    return emit_parsed(reader, form_of(FORM_ELEMENT_ADDRESS, opcode, type), operands, count);
}

static IrValue read_lane_operation(Reader *reader, const Opcode *opcode) {
    IrValue operands[3] = {read_operand(reader)};
    uint32_t count = opcode->op == IR_EXTRACT_ELEMENT ? 2 : 3;
    for (uint32_t i = 1; i < count; i++) {
        expect(reader, ',');
        operands[i] = read_operand(reader);
    }
    return emit_parsed(reader, form_of(FORM_LANE_OPERATION, opcode, IR_VOID), operands, count);
}

static IrValue read_operation(Reader *reader, const Opcode *opcode) {
    switch (opcode->kind) {
    case TOKEN_BINARY:
    case TOKEN_COMPARE: return read_binary(reader, opcode);
    case TOKEN_CAST: return read_cast(reader, opcode);
    case TOKEN_GETELEMENTPTR: return read_element_address(reader, opcode);
    case TOKEN_LANE_OPERATION: return read_lane_operation(reader, opcode);
    default: break;
    }
    IrValue operand = read_operand(reader);
    return emit_parsed(reader, form_of(FORM_PLAIN, opcode, emit_type_of(&reader->emitter, operand)),
                       &operand, 1);
}

IrValue read_constant_expression(Reader *reader) {
    Opcode opcode = read_opcode(reader);
    if (accept_word(reader, "inrange") && looking_at(reader, '('))
        lexer_skip_brackets(&reader->lexer);
    expect(reader, '(');
    IrValue value = read_operation(reader, &opcode);
    expect(reader, ')');
    return value;
}

// The indices of an extractvalue or insertvalue. Returns how many.
static uint32_t read_path(Reader *reader, IrValue aggregate, uint32_t path[IR_MAX_TYPE_DEPTH]) {
    IrType type = emit_type_of(&reader->emitter, aggregate);
    uint32_t depth = 0;
    while (accept_more(reader)) {
        Location location = here(reader);
        uint64_t index = lexer_take_count(&reader->lexer);
        const IrTypeInfo *info = type_info(reader, type);
        if (!info->depth || index >= info->count)
            FAIL(reader, location, "%s has no member %llu", type_name(reader, type),
                 (unsigned long long)index);
        path[depth++] = (uint32_t)index;
        type = ir_member_type(info, (uint32_t)index);
    }
    if (!depth)
        lexer_fail_expected(&reader->lexer, "an index");
    return depth;
}

static IrValue read_extract_value(Reader *reader) {
    IrValue value = read_operand(reader);
    uint32_t path[IR_MAX_TYPE_DEPTH], depth = read_path(reader, value, path);
    if (depth == 1)
        return emit_parsed(reader, (Form){FORM_EXTRACT_VALUE, .aux = path[0]}, &value, 1);
    return emit_extract_value(&reader->emitter, value, path, depth);
}

static IrValue read_insert_value(Reader *reader) {
    IrValue aggregate = read_operand(reader);
    expect(reader, ',');
    IrValue value = read_operand(reader);
    uint32_t path[IR_MAX_TYPE_DEPTH], depth = read_path(reader, aggregate, path);
    if (depth == 1)
        return emit_parsed(reader, (Form){FORM_INSERT_VALUE, .aux = path[0]},
                           (IrValue[]){aggregate, value}, 2);
    return emit_insert_value(&reader->emitter, aggregate, value, path, depth);
}

static IrValue read_phi(Reader *reader) {
    unsigned flags = read_flags(reader, allowed_flags(IR_PHI));
    IrType type = read_sized_type(reader);
    uint32_t base = reader->stack.count, count;
    for (bool more = looking_at(reader, '['); more; more = accept_more(reader)) {
        expect(reader, '[');
        push(reader, read_value(reader, type));
        expect(reader, ',');
        push(reader, read_label(reader));
        expect(reader, ']');
    }
    const uint32_t *pairs = pop_list(reader, base, &count);
    return emit_parsed(reader, (Form){FORM_PHI, IR_PHI, flags, type}, pairs, count);
}

static uint32_t read_target(Reader *reader) {
    lexer_take(&reader->lexer, TOKEN_LABEL_TYPE, "'label'");
    return read_label(reader);
}

static IrValue read_branch(Reader *reader) {
    uint32_t count = looking_at(reader, TOKEN_LABEL_TYPE) ? 1 : 3;
    uint32_t operands[3] = {count == 1 ? read_target(reader) : read_operand(reader)};
    for (uint32_t i = 1; i < count; i++) {
        expect(reader, ',');
        operands[i] = read_target(reader);
    }
    return emit_parsed(reader, (Form){FORM_BRANCH}, operands, count);
}

static IrValue read_switch(Reader *reader) {
    uint32_t base = reader->stack.count, count;
    push(reader, read_operand(reader));
    expect(reader, ',');
    add_successor(reader, read_target(reader));
    expect(reader, '[');
    while (!accept_token(reader, ']')) {
        push(reader, read_operand(reader));
        expect(reader, ',');
        add_successor(reader, read_target(reader));
    }
    const IrValue *operands = pop_list(reader, base, &count);
    return emit(&reader->emitter, IR_SWITCH, IR_VOID, operands, count);
}

static IrValue read_return(Reader *reader) {
    IrType type = read_type(reader);
    IrValue value = type == IR_VOID ? 0 : read_value(reader, type);
    return emit_parsed(reader, (Form){FORM_PLAIN, IR_RETURN}, &value, value != 0);
}

static void expect_word(Reader *reader, const char *word, const char *quoted) {
    if (!accept_word(reader, word))
        lexer_fail_expected(&reader->lexer, quoted);
}

static IrValue read_invoke(Reader *reader) {
    IrValue result = read_call(reader, TAIL_NEVER);
    rule_out_pattern(reader);
    expect_word(reader, "to", "'to'");
    uint32_t normal = read_target(reader);
    expect_word(reader, "unwind", "'unwind'");
    uint32_t pad = read_target(reader);
    if (normal == pad)
        EMIT_FAIL(&reader->emitter, "an invoke cannot go on at its landing pad");
    add_successor(reader, normal);
    add_successor(reader, pad);
    emit_invoke_branch(&reader->emitter);
    return result;
}

static IrValue read_landing_pad(Reader *reader) {
    IrType type = read_sized_type(reader);
    accept_word(reader, "cleanup");
    while (accept_word(reader, "catch") || accept_word(reader, "filter")) {
        IrType clause = read_type(reader);
        if (!accept_token(reader, TOKEN_GLOBAL)) // the type's description need not be linked in
            read_value(reader, clause);
    }
    return emit_undef(&reader->emitter, type);
}

// These are too rare to be among the keywords.
static IrValue read_exception_handling(Reader *reader) {
    if (accept_word(reader, "invoke"))
        return read_invoke(reader);
    if (accept_word(reader, "landingpad"))
        return read_landing_pad(reader);
    if (!accept_word(reader, "resume"))
        FAIL(reader, here(reader), "unknown or unsupported instruction '%.*s'",
             STRING_ARGS(token_of(reader)->text));
    read_operand(reader);
    return emit(&reader->emitter, IR_UNREACHABLE, IR_VOID, NULL, 0);
}

static IrValue read_statement(Reader *reader, IrOp op) {
    switch (op) {
    case IR_CALL: return read_call(reader, TAIL_NEVER);
    case IR_PHI: return read_phi(reader);
    case IR_BRANCH: return read_branch(reader);
    case IR_SWITCH: return read_switch(reader);
    case IR_RETURN: return read_return(reader);
    case IR_UNREACHABLE: return emit(&reader->emitter, op, IR_VOID, NULL, 0);
    case IR_EXTRACT_VALUE: return read_extract_value(reader);
    case IR_INSERT_VALUE: return read_insert_value(reader);
    default: return read_memory_instruction(reader, op);
    }
}

IrValue read_instruction(Reader *reader) {
    const Token *token = token_of(reader);
    unsigned payload = token->payload;
    if (token->kind >= TOKEN_BINARY && token->kind <= TOKEN_LANE_OPERATION) {
        Opcode opcode = read_opcode(reader);
        return read_operation(reader, &opcode);
    }
    if (accept_token(reader, TOKEN_TAIL)) {
        expect_word(reader, "call", "'call'");
        return read_call(reader, payload);
    }
    if (token->kind == TOKEN_WORD)
        return read_exception_handling(reader);
    return read_statement(reader, lexer_take(&reader->lexer, TOKEN_INSTRUCTION, "an instruction"));
}
