// The initialisers of variables, and what aliases name.
#include "read/initializer.h"
#include "read/text/numbers.h"
#include "read/text/text.h"

// Reads a scalar constant, or if `type` is void, an expression whose type it then becomes. Its
// symbol is a GlobalName.
static Term read_term(Reader *reader, IrType *type) {
    IrFunction function = {.module = reader->module, .arena = reader->arena};
    uint32_t fixup_count = reader->fixups.count;
    Location location = reader->emitter.location = here(reader);
    begin_body(reader, &function);
    ir_create_block(&function);
    reader->emitter.in_constant = true;
    IrValue result = *type ? read_value(reader, *type) : read_constant_expression(reader);
    *type = ir_inst(&function, result)->type;
    reader->emitter.in_constant = false;
    reader->fixups.count = fixup_count;
    reader->emitter.function = NULL;
    return evaluate_term(&function, result, location);
}

void read_aliasee(Reader *reader, IrSymbol *alias) {
    Location location = here(reader);
    bool typed = !looking_at(reader, TOKEN_CAST) && !looking_at(reader, TOKEN_GETELEMENTPTR);
    IrType type = typed ? read_sized_type(reader) : IR_VOID;
    aim_alias(reader->arena->diag, alias, read_term(reader, &type), location);
    if (type_info(reader, type)->kind != KIND_POINTER)
        FAIL(reader, location, "an alias must be a pointer");
    alias->space = (uint8_t)type_info(reader, type)->space;
}

static void write_constant(Reader *reader, Place *place);

static void write_member(Reader *reader, IrType type, uint32_t index, void *context) {
    (void)type;
    Place member = place_of_member(context, index);
    write_constant(reader, &member);
}

static void write_splat(Reader *reader, Place *place) {
    expect(reader, '(');
    Location location = here(reader);
    IrType element = type_info(reader, place->type)->element;
    if (read_type(reader) != element)
        FAIL(reader, location, "expected a value of type %s", type_name(reader, element));
    Location lane = here(reader);
    for (uint32_t i = 0; i < type_info(reader, place->type)->count; i++) {
        lexer_seek(&reader->lexer, lane);
        write_member(reader, element, i, place);
    }
    expect(reader, ')');
}

static void write_constant(Reader *reader, Place *place) {
    unsigned kind = type_info(reader, place->type)->kind;
    place->location = here(reader);
    bool is_number = looking_at(reader, TOKEN_INTEGER) || looking_at(reader, TOKEN_NUMBER);
    if (kind == KIND_INTEGER && (is_number || looking_at_hex_integer(&reader->lexer))) {
        uint64_t limbs[IR_MAX_LIMBS];
        take_limbs(&reader->lexer, type_info(reader, place->type)->bits, limbs);
        place_limbs(place, limbs);
    } else if (kind == KIND_FLOAT && (is_number || looking_at_float(&reader->lexer))) {
        place_number(place, take_float_bits(&reader->lexer, place->type));
    } else if (type_info(reader, place->type)->opaque == OPAQUE_FP128 &&
               looking_at_float(&reader->lexer)) {
        uint64_t limbs[2];
        take_fp128(&reader->lexer, limbs);
        place_limbs(place, limbs);
    } else if (accept_token(reader, TOKEN_ZERO) || accept_token(reader, TOKEN_UNDEF) ||
               (kind == KIND_POINTER && accept_token(reader, TOKEN_NULL))) {
        return;
    } else if (looking_at(reader, TOKEN_C)) {
        place_bytes(place, read_byte_string(reader, place->type));
    } else if (kind == KIND_VECTOR && accept_token(reader, TOKEN_SPLAT)) {
        write_splat(reader, place);
    } else if (kind >= KIND_VECTOR) {
        read_members(reader, place->type, write_member, place);
    } else {
        place_term(place, read_term(reader, &(IrType){place->type}));
    }
}

void read_initializer(Reader *reader, IrVariable *variable, uint32_t name) {
    variable->is_undef = looking_at(reader, TOKEN_UNDEF);
    write_constant(reader, &(Place){reader->module, variable, variable->type, .symbol = name});
}
