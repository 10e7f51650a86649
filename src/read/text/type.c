// Types. A pointer's pointee, which older IR spells out, is read and dropped.
#include "read/text/text.h"

static IrTypes *types_of(const Reader *reader) {
    return &reader->module->types;
}

static bool is_sized(const Reader *reader, IrType type) {
    return type != IR_VOID && type_info(reader, type)->kind != KIND_OTHER;
}

AddressSpace read_address_space(Reader *reader) {
    if (!accept_token(reader, TOKEN_ADDRSPACE))
        return SPACE_FLAT;
    expect(reader, '(');
    Location location = here(reader);
    uint64_t space;
    if (looking_at(reader, TOKEN_STRING)) {
        String name = lexer_take_string(&reader->lexer);
        if (name.length != 1 || !strchr("AGP", name.data[0]))
            FAIL(reader, location, "a named address space is \"A\", \"G\" or \"P\"");
        space = *name.data == 'A' ? SPACE_PRIVATE : *name.data == 'G' ? SPACE_GLOBAL : SPACE_FLAT;
    } else {
        space = lexer_take_count(&reader->lexer);
    }
    if (space >= SPACE_COUNT)
        FAIL(reader, location, "address space %llu is not supported", (unsigned long long)space);
    expect(reader, ')');
    return (AddressSpace)space;
}

static _Noreturn void fail_too_large(const Reader *reader, Location location) {
    FAIL(reader, location, "a type holds fewer than 2^32 elements and 2^%d bytes",
         IR_MAX_TYPE_SIZE_LOG2);
}

static IrType within_limits(const Reader *reader, IrType type, Location location) {
    if (type_info(reader, type)->depth > IR_MAX_TYPE_DEPTH)
        FAIL(reader, location, "arrays and structs nest at most %d deep", IR_MAX_TYPE_DEPTH);
    if (type_info(reader, type)->size >> IR_MAX_TYPE_SIZE_LOG2)
        fail_too_large(reader, location);
    return type;
}

static IrType read_struct_type(Reader *reader, bool packed, Location location) {
    uint32_t base = reader->stack.count, count;
    uint64_t size = 0;
    bool sized = true;
    for (bool more = list_starts(reader, '}'); more; more = list_goes_on(reader, '}')) {
        IrType field = read_type(reader);
        sized &= is_sized(reader, field);
        size += type_info(reader, field)->size;
        if (size >> IR_MAX_TYPE_SIZE_LOG2)
            fail_too_large(reader, location);
        push(reader, field);
    }
    if (packed)
        expect(reader, '>');
    const IrType *fields = pop_list(reader, base, &count);
    if (!sized)
        return ir_unsized_type(types_of(reader));
    return within_limits(reader, ir_struct_type(types_of(reader), fields, count, packed), location);
}

static IrType read_array_type(Reader *reader, Location location) {
    uint64_t count = lexer_take_count(&reader->lexer);
    lexer_take(&reader->lexer, TOKEN_X, "'x'");
    IrType element = read_type(reader);
    expect(reader, ']');
    if (!is_sized(reader, element))
        return ir_unsized_type(types_of(reader));
    uint64_t size;
    if (count > UINT32_MAX ||
        __builtin_mul_overflow(count, type_info(reader, element)->size, &size))
        fail_too_large(reader, location);
    return within_limits(reader, ir_array_type(types_of(reader), element, (uint32_t)count),
                         location);
}

static IrType read_vector_type(Reader *reader, Location location) {
    if (accept_word(reader, "vscale"))
        FAIL(reader, location, "scalable vectors are not supported");
    uint64_t lanes = lexer_take_count(&reader->lexer);
    if (!lanes || lanes > IR_MAX_LANES)
        FAIL(reader, location, "a vector has 1 to %d lanes", IR_MAX_LANES);
    lexer_take(&reader->lexer, TOKEN_X, "'x'");
    IrType element = read_type(reader);
    if (element == IR_VOID || type_info(reader, element)->kind >= KIND_VECTOR)
        FAIL(reader, location, "a vector can't hold %s", type_name(reader, element));
    expect(reader, '>');
    return ir_vector_type(types_of(reader), element, (uint32_t)lanes);
}

static uint32_t take_type_name(Reader *reader) {
    uint32_t *meaning = names_find(&reader->type_names, token_of(reader));
    if (!*meaning) {
        PUSH(reader->scratch, reader->types, (TypeName){.type = NOT_DEFINED});
        *meaning = reader->types.count;
    }
    next(reader);
    return *meaning - 1;
}

// Notes where `%name = type` has its body. Returns the name's index, or NOT_DEFINED if it is
// something else.
static uint32_t note_definition(Reader *reader) {
    Location location = here(reader);
    next(reader);
    if (!accept_token(reader, '=') || !accept_word(reader, "type"))
        return NOT_DEFINED;
    Location body = here(reader);
    lexer_seek(&reader->lexer, location);
    String text = token_of(reader)->text;
    uint32_t index = take_type_name(reader);
    TypeName *name = &reader->types.items[index];
    if (name->name && name->name != location)
        FAIL(reader, location, "the type '%%%.*s' is defined twice", STRING_ARGS(text));
    name->name = location;
    name->body = body;
    lexer_seek(&reader->lexer, body);
    return index;
}

// A type may be used above its definition. The first such use finds all that are still to come.
static void find_later_definitions(Reader *reader) {
    const Lexer *lexer = &reader->lexer;
    const char *line = lexer_text_at(lexer, here(reader));
    reader->found_all_types = true;
    while ((line = memchr(line, '\n', (size_t)(lexer->last - line)))) {
        line += 1 + strspn(line + 1, " \t");
        if (*line == '%') {
            lexer_seek(&reader->lexer, (Location)(line - lexer->source) + 1);
            note_definition(reader);
        }
    }
}

// While its body is read, a type has no size, so one that holds itself ends up with none.
static IrType read_named_body(Reader *reader, uint32_t index) {
    reader->types.items[index].type = ir_unsized_type(types_of(reader));
    lexer_seek(&reader->lexer, reader->types.items[index].body);
    IrType type = read_type(reader);
    return reader->types.items[index].type = type;
}

static IrType read_named_type(Reader *reader) {
    Token name = *token_of(reader);
    uint32_t index = take_type_name(reader);
    if (reader->types.items[index].type != NOT_DEFINED)
        return reader->types.items[index].type;
    if (looking_at(reader, '*') || looking_at(reader, TOKEN_ADDRSPACE))
        return ir_unsized_type(types_of(reader));
    Location resume = here(reader);
    if (!reader->found_all_types)
        find_later_definitions(reader);
    if (!reader->types.items[index].body)
        FAIL(reader, name.location, "expected a type, but '%%%.*s' is not defined as one",
             STRING_ARGS(name.text));
    IrType type = read_named_body(reader, index);
    lexer_seek(&reader->lexer, resume);
    return type;
}

void read_type_definition(Reader *reader) {
    uint32_t index = note_definition(reader);
    if (index == NOT_DEFINED)
        lexer_fail_expected(&reader->lexer, "'= type' outside a function");
    read_named_body(reader, index);
}

static IrType read_function_type(Reader *reader, IrType result) {
    bool variadic = false;
    uint32_t count = 0;
    for (bool more = list_starts(reader, ')'); more; more = list_goes_on(reader, ')')) {
        variadic = accept_token(reader, TOKEN_DOTS);
        count += !variadic;
        if (!variadic)
            read_type(reader);
    }
    reader->function_result = result;
    reader->function_is_variadic = variadic;
    reader->function_param_count = count;
    return ir_unsized_type(types_of(reader));
}

static IrType read_target_type(Reader *reader, Location location) {
    next(reader);
    expect(reader, '(');
    String name = lexer_take_string(&reader->lexer);
    if (!string_is(name, NAMED_BARRIER_TYPE))
        FAIL(reader, location, TARGET_TYPE_MESSAGE);
    expect(reader, ',');
    lexer_take_count(&reader->lexer);
    expect(reader, ')');
    return ir_opaque_type(types_of(reader), OPAQUE_NAMED_BARRIER);
}

static IrType read_base_type(Reader *reader) {
    Token token = *token_of(reader);
    if (token.kind == TOKEN_LOCAL)
        return read_named_type(reader);
    if (token.kind == TOKEN_TARGET)
        return read_target_type(reader, token.location);
    if (token.kind == TOKEN_WIDE_FLOAT_TYPE && token.payload) {
        next(reader);
        return ir_opaque_type(types_of(reader), token.payload);
    }
    if (token.kind == TOKEN_WIDE_FLOAT_TYPE)
        FAIL(reader, token.location, "the type '%.*s' is not supported", STRING_ARGS(token.text));
    if (accept_token(reader, TOKEN_TYPE))
        return token.payload;
    if (accept_token(reader, '['))
        return read_array_type(reader, token.location);
    if (accept_token(reader, '{'))
        return read_struct_type(reader, false, token.location);
    if (accept_token(reader, '<'))
        return accept_token(reader, '{') ? read_struct_type(reader, true, token.location)
                                         : read_vector_type(reader, token.location);
    if (accept_token(reader, TOKEN_UNSIZED_TYPE) || accept_token(reader, TOKEN_LABEL_TYPE))
        return ir_unsized_type(types_of(reader));
    unsigned width = lexer_take(&reader->lexer, TOKEN_ODD_INTEGER_TYPE, "a type");
    if (!width || width > IR_MAX_INTEGER_BITS)
        FAIL(reader, token.location, "the type '%.*s' is not supported: integers have 1 to %d bits",
             STRING_ARGS(token.text), IR_MAX_INTEGER_BITS);
    return ir_integer_type(types_of(reader), width);
}

static bool at_type_suffix(const Reader *reader) {
    return looking_at(reader, '*') || looking_at(reader, '(') ||
           looking_at(reader, TOKEN_ADDRSPACE);
}

static IrType read_type_suffixes(Reader *reader, IrType type) {
    enter_nesting(reader);
    while (at_type_suffix(reader)) {
        if (accept_token(reader, '(')) {
            type = read_function_type(reader, type);
        } else {
            type = ir_pointer_type(read_address_space(reader));
            expect(reader, '*');
        }
    }
    reader->nesting--;
    return type;
}

// The same few vectors and pointers are spelt again and again. Their lengths and spaces tell them
// apart.
static IrType read_compound_type(Reader *reader) {
    enum { SPACE_COLUMN = sizeof "ptr addrspace(" - 1 };
    Lexer *lexer = &reader->lexer;
    Location start = here(reader);
    const char *text = lexer_text_at(lexer, start);
    bool is_pointer = looking_at(reader, TOKEN_PTR);
    unsigned key = lexer->last - text <= SPACE_COLUMN ? 0
                   : is_pointer                       ? (unsigned)text[SPACE_COLUMN] + 8
                                                      : (unsigned)(text[1] + text[5] + text[6]);
    Phrase *phrase = &reader->spelt_types[key % COUNT_OF(reader->spelt_types)];
    if (lexer_accept_phrase(lexer, phrase))
        return phrase->meaning;
    IrType type;
    if (accept_token(reader, TOKEN_PTR)) {
        is_pointer = looking_at(reader, TOKEN_ADDRSPACE);
        type = ir_pointer_type(read_address_space(reader));
    } else {
        enter_nesting(reader);
        type = read_base_type(reader);
        reader->nesting--;
    }
    if (is_pointer || (*text == '<' && type_info(reader, type)->kind == KIND_VECTOR))
        lexer_note_phrase(lexer, phrase, start, type);
    return type;
}

IrType read_type(Reader *reader) {
    IrType type = token_of(reader)->payload;
    if (!accept_token(reader, TOKEN_TYPE))
        type = read_compound_type(reader);
    return at_type_suffix(reader) ? read_type_suffixes(reader, type) : type;
}

IrType read_sized_type(Reader *reader) {
    Location location = here(reader);
    IrType type = read_type(reader);
    if (!is_sized(reader, type))
        FAIL(reader, location, "this type has no size, so there can be no value of it");
    return type;
}
