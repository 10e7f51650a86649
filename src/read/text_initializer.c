// Initialisers, flattened to bytes and relocations as they are read. An expression is read as
// instructions of a function that exists only for the purpose, and these are then evaluated.
#include "base/bits.h"
#include "read/numbers.h"
#include "read/text.h"

enum { MAX_INITIALIZER_SIZE_LOG2 = 30 };

// A symbol's address plus a number, or only the number.
typedef struct Term {
    uint64_t number;
    uint32_t name; // a GlobalName, or NOT_DEFINED
} Term;

typedef struct Place {
    IrVariable *variable;
    IrType type;  // of the aggregate at hand
    uint64_t bit; // where it starts
} Place;

static bool has_null_of_ones(const Reader *reader, IrType pointer) {
    unsigned space = type_info(reader, pointer)->space;
    return space == SPACE_LDS || space == SPACE_PRIVATE || space == SPACE_REGION;
}

// False if only the running program knows the answer.
static bool evaluate_cast(const Reader *reader, const IrInst *inst, IrType from, Term *term) {
    unsigned from_bits = type_info(reader, from)->bits;
    bool symbolic = term->name != NOT_DEFINED;
    if (inst->op == IR_ADDRSPACECAST &&
        has_null_of_ones(reader, from) != has_null_of_ones(reader, inst->type)) {
        bool is_null = term->number == (has_null_of_ones(reader, from) ? UINT32_MAX : 0);
        term->number = has_null_of_ones(reader, from) ? 0 : UINT32_MAX;
        return is_null && !symbolic;
    }
    if (inst->op == IR_SEXT && !symbolic)
        term->number = (uint64_t)sign_extend(term->number, from_bits);
    return !symbolic || type_info(reader, inst->type)->bits <= from_bits;
}

static bool evaluate_inst(const Reader *reader, const IrInst *inst, const Term *terms, Term *term) {
    const IrTypeInfo *info = type_info(reader, inst->type);
    if (info->kind >= KIND_VECTOR || info->bits > 64)
        return false;
    *term = (Term){0, NOT_DEFINED};
    switch (inst->op) {
    case IR_UNDEF: return true;
    case IR_CONST: term->number = ir_const_bits(inst); return true;
    case IR_GLOBAL: term->name = inst->aux; return true;
    case IR_ADD:
    case IR_SUB:
    case IR_PTRADD: {
        Term left = terms[inst->args[0]], right = terms[inst->args[1]];
        *term =
            (Term){left.number + (inst->op == IR_SUB ? -right.number : right.number), left.name};
        return right.name == NOT_DEFINED;
    }
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST:
        *term = terms[inst->args[0]];
        return evaluate_cast(reader, inst, emit_type_of(&reader->emitter, inst->args[0]), term);
    default: return false;
    }
}

// Reads a scalar constant, or an expression of any type if `type` is void.
static Term read_term(Reader *reader, IrType type) {
    IrFunction function = {.module = reader->module, .arena = reader->arena};
    uint32_t fixup_count = reader->fixups.count;
    Location location = reader->emitter.location = here(reader);
    begin_body(reader, &function);
    ir_create_block(&function);
    reader->emitter.in_constant = true;
    IrValue result = type ? read_value(reader, type) : read_constant_expression(reader);
    reader->emitter.in_constant = false;
    reader->fixups.count = fixup_count;
    Term *terms = NEW_ARRAY(reader->arena, Term, function.insts.count);
    for (IrValue value = 1; value < function.insts.count; value++) {
        const IrInst *inst = ir_inst(&function, value);
        if (!evaluate_inst(reader, inst, terms, &terms[value]))
            FAIL(reader, location, "this %s is not supported in an initialiser",
                 ir_op_spelling(inst->op));
        if (terms[value].name == NOT_DEFINED)
            terms[value].number &= low_mask(type_info(reader, inst->type)->bits);
    }
    reader->emitter.function = NULL;
    return terms[result];
}

uint32_t read_aliasee(Reader *reader) {
    Location location = here(reader);
    bool typed = !looking_at(reader, TOKEN_CAST) && !looking_at(reader, TOKEN_GETELEMENTPTR);
    Term term = read_term(reader, typed ? read_sized_type(reader) : IR_VOID);
    if (term.name == NOT_DEFINED || term.number)
        FAIL(reader, location, "an alias of anything but the start of a symbol is not supported");
    return term.name;
}

static uint8_t *bytes_of(Reader *reader, Place *place) {
    if (!place->variable->bytes) {
        uint64_t size = type_info(reader, place->variable->type)->size;
        if (size >> MAX_INITIALIZER_SIZE_LOG2)
            FAIL(reader, here(reader),
                 "an initialiser that is not all zeros holds less than 1 GiB");
        place->variable->bytes = arena_zeroed(reader->arena, size);
    }
    // The variable's own pointer is const for everyone after the reader.
    return (uint8_t *)place->variable->bytes;
}

static void write_bits(Reader *reader, Place *place, uint64_t bit, uint64_t bits, unsigned width) {
    bits &= low_mask(width);
    if (!bits)
        return;
    uint8_t *byte = bytes_of(reader, place) + bit / 8;
    *byte |= (uint8_t)(bits << bit % 8);
    for (bits >>= 8 - bit % 8; bits; bits >>= 8)
        *++byte = (uint8_t)bits;
}

static void write_term(Reader *reader, Place *place, unsigned width) {
    Location location = here(reader);
    Term term = read_term(reader, place->type);
    if (term.name == NOT_DEFINED) {
        write_bits(reader, place, place->bit, term.number, width);
        return;
    }
    if (width != 32 && width != 64)
        FAIL(reader, location, "an address in an initialiser has 32 or 64 bits");
    IrRelocation relocation = {place->bit / 8, sign_extend(term.number, width), term.name,
                               (uint8_t)(width / 8)};
    PUSH(reader->arena, place->variable->relocations, relocation);
}

static void write_constant(Reader *reader, Place *place);

static void write_member(Reader *reader, IrType type, uint32_t index, void *context) {
    Place member = *(Place *)context;
    const IrTypeInfo *whole = type_info(reader, member.type);
    member.type = type;
    member.bit += whole->kind == KIND_STRUCT  ? 8 * whole->offsets[index]
                  : whole->kind == KIND_ARRAY ? 8 * type_info(reader, type)->size * index
                                              : (uint64_t)whole->bits * index;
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
    unsigned width = type_info(reader, place->type)->bits;
    bool is_number = looking_at(reader, TOKEN_INTEGER) || looking_at(reader, TOKEN_NUMBER);
    if (kind == KIND_INTEGER && is_number) {
        WideBits bits = take_integer(&reader->lexer);
        write_bits(reader, place, place->bit, bits.low, width);
        if (width > 64)
            write_bits(reader, place, place->bit + 64, bits.high, width - 64);
    } else if (kind == KIND_FLOAT && is_number) {
        write_bits(reader, place, place->bit, take_float_bits(&reader->lexer, place->type), width);
    } else if (accept_token(reader, TOKEN_ZERO) || accept_token(reader, TOKEN_UNDEF) ||
               (kind == KIND_POINTER && accept_token(reader, TOKEN_NULL))) {
        return;
    } else if (looking_at(reader, TOKEN_C)) {
        String text = read_byte_string(reader, place->type);
        if (text.length)
            memcpy(bytes_of(reader, place) + place->bit / 8, text.data, text.length);
    } else if (kind == KIND_VECTOR && accept_token(reader, TOKEN_SPLAT)) {
        write_splat(reader, place);
    } else if (kind >= KIND_VECTOR) {
        read_members(reader, place->type, write_member, place);
    } else {
        write_term(reader, place, width);
    }
}

void read_initializer(Reader *reader, IrVariable *variable) {
    variable->is_undef = looking_at(reader, TOKEN_UNDEF);
    write_constant(reader, &(Place){.variable = variable, .type = variable->type});
}
