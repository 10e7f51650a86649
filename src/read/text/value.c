// Operands: names and constants.
#include "read/text/numbers.h"
#include "read/text/scan.h"
#include "read/text/text.h"

uint32_t take_global_name(Reader *reader) {
    const Token *token = token_of(reader);
    if (token->kind != TOKEN_GLOBAL)
        lexer_fail_expected(&reader->lexer, "a name that starts with '@'");
    uint32_t *meaning = names_find(&reader->global_names, token);
    if (!*meaning) {
        GlobalName global = {token->text, token->location, NOT_DEFINED};
        if (token->numbered) {
            Buffer name = {.arena = reader->arena};
            buffer_text(&name, "__unnamed_");
            buffer_decimal(&name, (int64_t)token->number + 1);
            global.name = buffer_contents(&name);
        }
        if (!global.name.length || memchr(global.name.data, 0, global.name.length))
            FAIL(reader, token->location, "a name can't be empty or hold a null byte");
        PUSH(reader->scratch, reader->globals, global);
        *meaning = reader->globals.count;
    }
    next(reader);
    return *meaning - 1;
}

static _Noreturn void fail_no_value(const Reader *reader, IrType type) {
    Buffer what = {.arena = reader->arena};
    buffer_format(&what, "a value of type %s", type_name(reader, type));
    lexer_fail_expected(&reader->lexer, what.items);
}

static void require_type(const Reader *reader, Location location, IrType found, IrType wanted) {
    if (found != wanted)
        FAIL(reader, location, "this has type %s, where %s is expected", type_name(reader, found),
             type_name(reader, wanted));
}

void read_members(Reader *reader, IrType type, MemberReader *read_member, void *context) {
    IrTypeInfo info = *type_info(reader, type);
    Location start = here(reader);
    const char *brackets = info.kind == KIND_VECTOR ? "<>" : info.kind == KIND_ARRAY ? "[]" : "{}";
    if (info.kind < KIND_VECTOR || info.kind > KIND_STRUCT ||
        (info.packed && !accept_token(reader, '<')) || !accept_token(reader, (uint8_t)brackets[0]))
        fail_no_value(reader, type);
    enter_nesting(reader);
    uint32_t count = 0;
    bool more = list_starts(reader, brackets[1]);
    for (; more && count < info.count; more = list_goes_on(reader, brackets[1])) {
        Location location = here(reader);
        IrType member = read_type(reader);
        require_type(reader, location, member, ir_member_type(&info, count));
        read_member(reader, member, count++, context);
    }
    if (more || count != info.count)
        FAIL(reader, start, "a constant of type %s has %u members", type_name(reader, type),
             info.count);
    if (info.packed)
        expect(reader, '>');
    reader->nesting--;
}

String read_byte_string(Reader *reader, IrType type) {
    Location location = here(reader);
    next(reader);
    String bytes = lexer_take_string(&reader->lexer);
    require_type(reader, location, ir_array_type(&reader->module->types, IR_I8, bytes.length),
                 type);
    return bytes;
}

static void push_member(Reader *reader, IrType type, uint32_t index, void *context) {
    (void)index, (void)context;
    push(reader, read_value(reader, type));
}

static IrValue read_list(Reader *reader, IrType type) {
    uint32_t base = reader->stack.count, count;
    if (looking_at(reader, TOKEN_C)) {
        String bytes = read_byte_string(reader, type);
        for (uint32_t i = 0; i < bytes.length; i++)
            push(reader, emit_const(&reader->emitter, IR_I8, (uint8_t)bytes.data[i]));
    } else {
        read_members(reader, type, push_member, NULL);
    }
    return emit_list(&reader->emitter, type, pop_list(reader, base, &count));
}

static IrValue read_splat(Reader *reader, IrType type) {
    if (type_info(reader, type)->kind != KIND_VECTOR)
        fail_no_value(reader, type);
    next(reader);
    expect(reader, '(');
    Location location = here(reader);
    IrType element = read_type(reader);
    require_type(reader, location, element, type_info(reader, type)->element);
    IrValue lane = read_value(reader, element);
    expect(reader, ')');
    return emit_splat(&reader->emitter, type, lane);
}

static IrValue read_global_address(Reader *reader, IrType type) {
    Location location = here(reader);
    uint32_t name = take_global_name(reader);
    IrValue value = emit_with(&reader->emitter, IR_GLOBAL, 0, name, type, NULL, 0);
    add_fixup(reader, FIX_SYMBOL, value, location);
    return value;
}

// One that is made of others.
static IrValue read_compound(Reader *reader, IrType type) {
    unsigned kind = token_of(reader)->kind;
    if (kind == '<' || kind == '[' || kind == '{' || kind == TOKEN_C)
        return read_list(reader, type);
    if (kind == TOKEN_SPLAT)
        return read_splat(reader, type);
    if (kind < TOKEN_BINARY || kind > TOKEN_LANE_OPERATION)
        fail_no_value(reader, type);
    Location location = here(reader);
    enter_nesting(reader);
    IrValue value = read_constant_expression(reader);
    reader->nesting--;
    require_type(reader, location, emit_type_of(&reader->emitter, value), type);
    return value;
}

static IrValue read_constant(Reader *reader, IrType type) {
    Emitter *emitter = &reader->emitter;
    const Token *token = token_of(reader);
    unsigned kind = type_info(reader, type)->kind, payload = token->payload;
    if (kind == KIND_VOID)
        FAIL(reader, here(reader), "there is no value of type void");
    if (accept_token(reader, TOKEN_UNDEF))
        return emit_undef(emitter, type);
    if (kind == KIND_INTEGER && (token->kind == TOKEN_INTEGER || token->kind == TOKEN_NUMBER ||
                                 token->kind == TOKEN_WORD)) {
        uint64_t limbs[IR_MAX_LIMBS];
        take_limbs(&reader->lexer, type_info(reader, type)->bits, limbs);
        return emit_limbs(emitter, type, limbs);
    }
    if (kind == KIND_FLOAT && looking_at_float(&reader->lexer))
        return emit_const(emitter, type, take_float_bits(&reader->lexer, type));
    if (type_info(reader, type)->opaque == OPAQUE_FP128 && looking_at_float(&reader->lexer)) {
        uint64_t limbs[2];
        take_fp128(&reader->lexer, limbs);
        return emit_fp128(emitter, limbs);
    }
    if (kind == KIND_POINTER && token->kind == TOKEN_GLOBAL)
        return read_global_address(reader, type);
    if (type == IR_I1 && accept_token(reader, TOKEN_BOOLEAN))
        return emit_const(emitter, type, payload);
    if (accept_token(reader, TOKEN_ZERO) ||
        (kind == KIND_POINTER && accept_token(reader, TOKEN_NULL)))
        return emit_zero(emitter, type);
    bool was_in_constant = emitter->in_constant;
    emitter->in_constant = true;
    IrValue value = read_compound(reader, type);
    emitter->in_constant = was_in_constant;
    return value;
}

// Floats and vectors are slow to read, and a function spells the same few again and again.
IrValue read_constant_operand(Reader *reader, IrType type) {
    Lexer *lexer = &reader->lexer;
    unsigned kind = lexer->token.kind;
    if (kind != TOKEN_NUMBER && kind != '<' && kind != TOKEN_SPLAT)
        return read_constant(reader, type);
    const char *start = lexer_text_at(lexer, here(reader));
    signed char stop = kind == '<' ? '>' : kind == TOKEN_SPLAT ? ')' : ',';
    KnownConstant *known =
        &reader->body.constants[hash_up_to(lexer, start, stop, KNOWN_CONSTANT_BITS)];
    uint32_t generation = reader->body.locals.generation;
    if (known->generation == generation && emit_type_of(&reader->emitter, known->value) == type &&
        repeats_text(lexer, start, known->offset, known->length)) {
        lexer_seek(lexer, here(reader) + known->length - 1);
        return known->value;
    }
    IrValue value = read_constant(reader, type);
    if (ir_op_has(ir_inst(reader->emitter.function, value)->op, OP_CONSTANT))
        *known = (KnownConstant){(uint32_t)(start - lexer->source),
                                 (uint32_t)(lexer->previous_end + 1 - start), generation, value};
    return value;
}

IrValue read_value(Reader *reader, IrType type) {
    bool is_local = looking_at(reader, TOKEN_LOCAL);
    if (reader->emitter.in_constant) {
        if (is_local)
            lexer_fail_expected(&reader->lexer, "a constant");
        return read_constant(reader, type);
    }
    Location start = here(reader);
    IrValue value;
    if (take_matched_operand(reader, &value))
        return value;
    value = is_local ? use_local(reader, type) : read_constant_operand(reader, type);
    if (is_local)
        next(reader);
    note_hole(reader, (Hole){HOLE_VALUE, .detail = type}, start);
    return value;
}

uint32_t read_label(Reader *reader) {
    Location start = here(reader);
    uint32_t label;
    if (take_matched_operand(reader, &label))
        return label;
    if (!looking_at(reader, TOKEN_LOCAL))
        lexer_fail_expected(&reader->lexer, "a label");
    label = use_label(reader);
    next(reader);
    note_hole(reader, (Hole){HOLE_LABEL}, start);
    return label;
}

IrValue read_operand(Reader *reader) {
    return read_value(reader, read_sized_type(reader));
}
