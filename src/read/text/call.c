// Calls of functions, of intrinsics and of inline assembly.
#include "read/text/text.h"

typedef struct MetadataArgument {
    Location location;
    String text;
} MetadataArgument;

// Leaves the values on the stack, and their attributes in `reader->params`. Only an intrinsic may
// have metadata among them, and the first of that goes to `metadata`.
static void read_arguments(Reader *reader, MetadataArgument *metadata) {
    reader->params.count = 0;
    expect(reader, '(');
    for (bool more = list_starts(reader, ')'); more; more = list_goes_on(reader, ')')) {
        if (metadata && looking_at(reader, TOKEN_UNSIZED_TYPE) &&
            string_is(token_of(reader)->text, "metadata")) {
            next(reader);
            MetadataArgument argument = {here(reader)};
            argument.text = read_metadata_argument(reader);
            *metadata = metadata->location ? *metadata : argument;
            continue;
        }
        IrParam param = {.type = read_sized_type(reader)};
        read_param_attributes(reader, &param, &(Range){0}, NULL);
        PUSH(reader->scratch, reader->params, param);
        push(reader, read_value(reader, param.type));
    }
}

// A word on a new line is the next instruction, however badly it is spelt.
static IrAttributes read_call_attributes(Reader *reader, IrValue call) {
    while (!(looking_at(reader, TOKEN_WORD) && lexer_starts_line(&reader->lexer)) &&
           read_function_attribute(reader, call)) {
    }
    return take_attributes(reader);
}

static void skip_bundles(Reader *reader, bool is_hint) {
    if (!accept_token(reader, '['))
        return;
    do {
        Location location = here(reader);
        String tag = lexer_take_string(&reader->lexer);
        if (!is_hint && !string_is(tag, "convergencectrl"))
            FAIL(reader, location, "the operand bundle \"%.*s\" is not supported",
                 STRING_ARGS(tag));
        if (!looking_at(reader, '('))
            lexer_fail_expected_mark(&reader->lexer, '(');
        lexer_skip_brackets(&reader->lexer);
    } while (list_goes_on(reader, ']'));
}

static IrValue read_intrinsic_call(Reader *reader, Form form) {
    GlobalName *global = &reader->globals.items[form.aux];
    if (global->intrinsic == UNKNOWN_INTRINSIC)
        global->intrinsic = intrinsic_named(global->name);
    Intrinsic intrinsic = global->intrinsic;
    bool skips_operands = intrinsic == UNKNOWN_INTRINSIC || intrinsic_is_hint(intrinsic);
    uint32_t base = reader->stack.count, count;
    MetadataArgument metadata = {0};
    if (skips_operands && looking_at(reader, '('))
        lexer_skip_brackets(&reader->lexer);
    else
        read_arguments(reader, &metadata);
    IrCall *call = &reader->patterns.call.call;
    call->text = metadata.text;
    call->params = reader->params.items;
    const IrValue *arguments = pop_list(reader, base, &count);
    IrValue value = emit_parsed(reader, form, arguments, count);
    if (intrinsic == IR_READ_REGISTER && metadata.location) {
        add_fixup(reader, FIX_REGISTER_NAME, value, metadata.location);
        rule_out_pattern(reader);
    }
    read_call_attributes(reader, NOT_DEFINED);
    skip_bundles(reader, skips_operands || intrinsic_is_assumption(intrinsic));
    return value;
}

static void read_assembly(Reader *reader, IrCall *call) {
    accept_word(reader, "sideeffect"); // which every statement is taken to have
    accept_word(reader, "alignstack");
    accept_word(reader, "inteldialect");
    accept_word(reader, "unwind");
    call->text = lexer_take_string(&reader->lexer);
    expect(reader, ',');
    call->constraints = lexer_take_string(&reader->lexer);
}

static void gather_extra_arguments(Reader *reader, uint32_t fixed_count) {
    if (reader->params.count < fixed_count)
        EMIT_FAIL(&reader->emitter, "this call has too few arguments");
    uint32_t extra = reader->params.count - fixed_count;
    reader->stack.count -= extra;
    reader->params.count -= extra;
    push(reader,
         emit_variadic_arguments(&reader->emitter, reader->stack.items + reader->stack.count,
                                 reader->params.items + fixed_count, extra));
    PUSH(reader->scratch, reader->params, (IrParam){.type = ir_pointer_type(SPACE_FLAT)});
}

static IrValue read_real_call(Reader *reader, Form form, AddressSpace space) {
    IrCall *call = &reader->patterns.call.call;
    uint32_t base = reader->stack.count, count;
    bool is_variadic = reader->function_is_variadic;
    uint32_t fixed_count = reader->function_param_count;
    IrOp op = accept_token(reader, TOKEN_ASM) ? IR_ASM : IR_CALL;
    if (op == IR_ASM)
        read_assembly(reader, call);
    else
        push(reader, read_value(reader, ir_pointer_type(space)));
    read_arguments(reader, NULL);
    if (is_variadic && (call->must_tail || op == IR_ASM))
        EMIT_FAIL(&reader->emitter, "a musttail call or inline assembly cannot be variadic");
    if (is_variadic)
        gather_extra_arguments(reader, fixed_count);
    call->params =
        arena_copy(reader->arena, reader->params.items, reader->params.count * sizeof(IrParam));
    const IrValue *operands = pop_list(reader, base, &count);
    form.op = op;
    IrValue value = emit_parsed(reader, form, operands, count);
    if (is_variadic)
        rule_out_pattern(reader);
    call->attributes = read_call_attributes(reader, value);
    LAST(reader->emitter.function->calls).attributes = call->attributes;
    skip_bundles(reader, false);
    return value;
}

// The result's type, or the whole function's.
static IrType read_result_type(Reader *reader) {
    reader->function_result = NOT_DEFINED;
    IrType type = read_type(reader);
    if (type_info(reader, type)->kind != KIND_OTHER || reader->function_result == NOT_DEFINED) {
        reader->function_is_variadic = false;
        return type;
    }
    return reader->function_result;
}

IrValue read_call(Reader *reader, unsigned tail) {
    CallForm *spelt = &reader->patterns.call;
    IrCall *call = &spelt->call;
    *spelt = (CallForm){{.tail = tail != TAIL_NEVER, .must_tail = tail == TAIL_MUST}};
    Form form = {FORM_CALL, .flags = read_flags(reader, FAST_MATH_FLAGS), .call = spelt};
    read_param_attributes(reader, &call->result, &spelt->range, &call->convention);
    AddressSpace space = read_address_space(reader);
    form.type = call->result.type = read_result_type(reader);
    const Token *callee = token_of(reader);
    if (callee->kind != TOKEN_GLOBAL || !string_starts_with(callee->text, "llvm."))
        return read_real_call(reader, form, space);
    form.kind = FORM_INTRINSIC;
    form.aux = take_global_name(reader);
    return read_intrinsic_call(reader, form);
}
