// Constants. They are kept as records, and become values, or bytes, where they are used.
#include "base/bits.h"
#include "read/bitcode/bitcode.h"
#include "read/initializer.h"

typedef enum ConstantCode {
    CONSTANT_SET_TYPE = 1,
    CONSTANT_NULL = 2,
    CONSTANT_UNDEF = 3,
    CONSTANT_INTEGER = 4,
    CONSTANT_WIDE_INTEGER = 5,
    CONSTANT_FLOAT = 6,
    CONSTANT_AGGREGATE = 7,
    CONSTANT_STRING = 8,
    CONSTANT_C_STRING = 9,
    CONSTANT_BINARY = 10,
    CONSTANT_CAST = 11,
    CONSTANT_PLAIN_ADDRESS = 12,
    CONSTANT_SELECT = 13,
    CONSTANT_EXTRACT_ELEMENT = 14,
    CONSTANT_INSERT_ELEMENT = 15,
    CONSTANT_SHUFFLE = 16,
    CONSTANT_COMPARE = 17,
    CONSTANT_RESIZING_SHUFFLE = 19,
    CONSTANT_INBOUNDS_ADDRESS = 20,
    CONSTANT_BLOCK_ADDRESS = 21,
    CONSTANT_DATA = 22,
    CONSTANT_ADDRESS_WITH_INDEX = 24,
    CONSTANT_UNARY = 25,
    CONSTANT_POISON = 26,
    CONSTANT_UNTYPED_ASSEMBLY = 28,
    CONSTANT_ASSEMBLY = 30,
    CONSTANT_ADDRESS_WITH_RANGE = 31,
    CONSTANT_ADDRESS = 32
} ConstantCode;

#define DEFAULT_TYPE UINT32_MAX // i32, until a block names another

void read_constants(Bitcode *reader, BitBlock *block) {
    uint32_t type = DEFAULT_TYPE;
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        if (record.code == VALUE_LOCAL || record.code == VALUE_SYMBOL)
            fail_unknown(reader, "the kind of constant", record.code);
        if (record.code == CONSTANT_SET_TYPE) {
            type = checked_index(reader, take(reader, &fields), reader->types.count, "a type");
            continue;
        }
        ValueEntry entry = {keep_fields(reader, record.code, fields), type};
        PUSH(reader->arena, reader->values, entry);
    }
}

static ValueEntry *constant_numbered(const Bitcode *reader, uint64_t id) {
    ValueEntry *entry = ITEM_AT(reader, reader->values, id, "a constant");
    if (entry->record.code == VALUE_LOCAL)
        fail_malformed(reader, "a value that must be a constant is not");
    return entry;
}

static IrType type_of_constant(const Bitcode *reader, uint64_t id) {
    const ValueEntry *entry = constant_numbered(reader, id);
    if (entry->record.code == VALUE_SYMBOL)
        return ir_pointer_type(decode_space(reader, reader->module->symbols.items[id].space));
    return entry->type == DEFAULT_TYPE ? IR_I32 : sized_type_numbered(reader, entry->type);
}

static void require_type(const Bitcode *reader, IrType found, IrType wanted) {
    if (found != wanted)
        BITCODE_FAIL(reader, "a constant has type %s, where %s is expected",
                     name_of_type(reader, found), name_of_type(reader, wanted));
}

static void enter_constant(Bitcode *reader) {
    if (++reader->nesting > MAX_NESTING)
        BITCODE_FAIL(reader, "constants nest at most %d deep", MAX_NESTING);
}

static bool is_number(uint32_t code) {
    return code >= CONSTANT_INTEGER && code <= CONSTANT_FLOAT;
}

static bool is_list(uint32_t code) {
    return (code >= CONSTANT_AGGREGATE && code <= CONSTANT_C_STRING) || code == CONSTANT_DATA;
}

typedef struct Number {
    IrType type; // a scalar: with a vector's type, the record stands for each lane
    uint64_t limbs[IR_MAX_LIMBS];
} Number;

// A wide integer leaves out its high limbs that are zero.
static void decode_number(const Bitcode *reader, Kept record, IrType type, Number *number) {
    Fields fields = kept_fields(reader, record);
    bool is_float = record.code == CONSTANT_FLOAT;
    if (is_float && info_at(reader, type)->opaque == OPAQUE_FP128) {
        number->type = type;
        for (unsigned i = 0; i < 2; i++)
            number->limbs[i] = take(reader, &fields);
        return;
    }
    number->type = info_at(reader, type)->element;
    if (info_at(reader, type)->kind > KIND_VECTOR ||
        info_at(reader, number->type)->kind != (is_float ? KIND_FLOAT : KIND_INTEGER))
        fail_malformed(reader, "a number has a type of another kind");
    number->limbs[0] = is_float ? take(reader, &fields) : take_signed(reader, &fields);
    uint64_t fill =
        record.code == CONSTANT_INTEGER && (int64_t)number->limbs[0] < 0 ? UINT64_MAX : 0;
    for (unsigned i = 1; i < ir_limb_count(info_at(reader, type)->bits); i++)
        number->limbs[i] = fields.left ? take_signed(reader, &fields) : fill;
}

// Checks a list against its type. A C string's last member is not among the fields.
static Fields list_fields(Bitcode *reader, Kept record, IrType type) {
    const IrTypeInfo *info = info_at(reader, type);
    unsigned member_kind = info_at(reader, info->element)->kind;
    bool has_numbers = (member_kind == KIND_INTEGER || member_kind == KIND_FLOAT) &&
                       info_at(reader, info->element)->bits <= 64;
    if (info->kind < KIND_VECTOR || (record.code != CONSTANT_AGGREGATE && !has_numbers) ||
        info->count != record.count + (record.code == CONSTANT_C_STRING))
        BITCODE_FAIL(reader, "a constant doesn't have the members of its type, %s",
                     name_of_type(reader, type));
    spend(reader, info->count);
    return kept_fields(reader, record);
}

bool integer_numbered(const Bitcode *reader, uint64_t id, uint64_t *bits) {
    Kept record = constant_numbered(reader, id)->record;
    Number number = {0};
    if (is_number(record.code))
        decode_number(reader, record, type_of_constant(reader, id), &number);
    *bits = number.limbs[0];
    return is_number(record.code) || record.code == CONSTANT_NULL;
}

bool decode_assembly(Bitcode *reader, uint64_t id, IrCall *call) {
    Kept record = reader->values.items[id].record;
    if (record.code != CONSTANT_ASSEMBLY && record.code != CONSTANT_UNTYPED_ASSEMBLY)
        return false;
    Fields fields = kept_fields(reader, record);
    if (record.code == CONSTANT_ASSEMBLY)
        take(reader, &fields);
    take(reader, &fields); // sideeffect and the other flags
    call->text = take_text(reader, &fields, take(reader, &fields));
    call->constraints = take_text(reader, &fields, take(reader, &fields));
    return true;
}

static IrValue take_constant(Bitcode *reader, Fields *fields) {
    return emit_constant(reader, take(reader, fields));
}

static IrValue take_typed_constant(Bitcode *reader, Fields *fields) {
    take(reader, fields);
    return take_constant(reader, fields);
}

static IrValue emit_members(Bitcode *reader, Kept record, IrType type) {
    Fields fields = list_fields(reader, record, type);
    uint32_t base = reader->stack.count, count = info_at(reader, type)->count;
    for (uint32_t i = 0; i < count; i++) {
        IrType member_type = ir_member_type(info_at(reader, type), i);
        uint64_t field = take_optional(reader, &fields);
        IrValue member = record.code == CONSTANT_AGGREGATE
                             ? emit_constant(reader, field)
                             : emit_const(&reader->emitter, member_type, field);
        require_type(reader, emit_type_of(&reader->emitter, member), member_type);
        push_operand(reader, member);
    }
    return emit_list(&reader->emitter, type, pop_operands(reader, base, &count));
}

static IrValue emit_address(Bitcode *reader, uint32_t code, Fields *fields) {
    IrType type = sized_type_numbered(reader, take(reader, fields));
    uint64_t flags = code < CONSTANT_ADDRESS_WITH_INDEX ? code == CONSTANT_INBOUNDS_ADDRESS
                                                        : take(reader, fields);
    if (code == CONSTANT_ADDRESS_WITH_INDEX)
        flags &= 1;
    if (code == CONSTANT_ADDRESS_WITH_RANGE)
        take_range(reader, fields, take(reader, fields));
    uint32_t base = reader->stack.count, count;
    spend(reader, fields->left);
    do {
        push_operand(reader, take_typed_constant(reader, fields));
    } while (fields->left);
    const IrValue *operands = pop_operands(reader, base, &count);
    return emit_element_address(&reader->emitter, decode_address_flags(flags), type, operands,
                                count);
}

// `typed` has a bit for each operand that follows its type.
static IrValue emit_on_lanes(Bitcode *reader, Fields *fields, IrOp op, unsigned typed) {
    IrValue operands[3];
    unsigned count = op == IR_EXTRACT_ELEMENT ? 2 : 3;
    for (unsigned i = 0; i < count; i++)
        operands[i] =
            typed >> i & 1 ? take_typed_constant(reader, fields) : take_constant(reader, fields);
    return emit_lane_operation(&reader->emitter, op, 0, operands);
}

static IrValue emit_arithmetic(Bitcode *reader, uint32_t code, Fields *fields, IrType type) {
    uint64_t opcode = take(reader, fields);
    if (code == CONSTANT_CAST)
        return emit_conversion(reader, opcode, 0, type, take_typed_constant(reader, fields));
    IrValue operands[2] = {take_constant(reader, fields)};
    if (code == CONSTANT_UNARY)
        return emit_unary(reader, opcode, 0, operands[0]);
    operands[1] = take_constant(reader, fields);
    uint64_t last = take_optional(reader, fields);
    return code == CONSTANT_COMPARE ? emit_comparison(reader, last, 0, operands)
                                    : emit_binary(reader, opcode, last, operands);
}

static IrValue emit_record(Bitcode *reader, Kept record, IrType type) {
    Emitter *emitter = &reader->emitter;
    Fields fields = kept_fields(reader, record);
    if (is_list(record.code))
        return emit_members(reader, record, type);
    if (is_number(record.code)) {
        Number number;
        decode_number(reader, record, type, &number);
        if (info_at(reader, type)->opaque)
            return emit_fp128(emitter, number.limbs);
        return emit_splat(emitter, type, emit_limbs(emitter, number.type, number.limbs));
    }
    switch (record.code) {
    case CONSTANT_NULL: return emit_zero(emitter, type);
    case CONSTANT_UNDEF:
    case CONSTANT_POISON: return emit_undef(emitter, type);
    case CONSTANT_BINARY:
    case CONSTANT_CAST:
    case CONSTANT_COMPARE:
    case CONSTANT_UNARY: return emit_arithmetic(reader, record.code, &fields, type);
    case CONSTANT_PLAIN_ADDRESS:
    case CONSTANT_INBOUNDS_ADDRESS:
    case CONSTANT_ADDRESS_WITH_INDEX:
    case CONSTANT_ADDRESS_WITH_RANGE:
    case CONSTANT_ADDRESS: return emit_address(reader, record.code, &fields);
    case CONSTANT_SELECT: return emit_on_lanes(reader, &fields, IR_SELECT, 0);
    case CONSTANT_EXTRACT_ELEMENT: return emit_on_lanes(reader, &fields, IR_EXTRACT_ELEMENT, 3);
    case CONSTANT_INSERT_ELEMENT: return emit_on_lanes(reader, &fields, IR_INSERT_ELEMENT, 4);
    case CONSTANT_SHUFFLE: return emit_on_lanes(reader, &fields, IR_SHUFFLE, 0);
    case CONSTANT_RESIZING_SHUFFLE: return emit_on_lanes(reader, &fields, IR_SHUFFLE, 1);
    case CONSTANT_BLOCK_ADDRESS: BITCODE_FAIL(reader, "'blockaddress' is not supported");
    default: fail_unknown(reader, "the kind of constant", record.code);
    }
}

IrValue emit_constant(Bitcode *reader, uint64_t id) {
    Emitter *emitter = &reader->emitter;
    ValueEntry *entry = constant_numbered(reader, id);
    if (entry->generation == reader->generation)
        return entry->value;
    IrType type = type_of_constant(reader, id);
    bool was_in_constant = emitter->in_constant;
    emitter->in_constant = true;
    enter_constant(reader);
    entry->value = entry->record.code == VALUE_SYMBOL
                       ? emit_with(emitter, IR_GLOBAL, 0, (uint32_t)id, type, NULL, 0)
                       : emit_record(reader, entry->record, type);
    entry->generation = reader->generation;
    reader->nesting--;
    emitter->in_constant = was_in_constant;
    require_type(reader, emit_type_of(emitter, entry->value), type);
    return entry->value;
}

static Term evaluate_constant(Bitcode *reader, uint64_t id) {
    enum { COST_OF_A_FUNCTION = 16 };
    if (constant_numbered(reader, id)->record.code == VALUE_SYMBOL)
        return (Term){0, (uint32_t)id};
    IrFunction function = {.module = reader->module, .arena = reader->arena};
    start_function(reader, &function);
    ir_create_block(&function);
    IrValue result = emit_constant(reader, id);
    reader->emitter.function = NULL;
    spend(reader, COST_OF_A_FUNCTION + function.insts.count);
    return evaluate_term(&function, result, reader->emitter.location);
}

void follow_alias(Bitcode *reader, IrSymbol *alias, uint64_t id) {
    aim_alias(reader->arena->diag, alias, evaluate_constant(reader, id), reader->emitter.location);
}

static void write_constant(Bitcode *reader, const Place *place, uint64_t id);

static void write_members(Bitcode *reader, const Place *place, Kept record) {
    Fields fields = list_fields(reader, record, place->type);
    enter_constant(reader);
    if (record.code != CONSTANT_AGGREGATE)
        place_numbers(place, fields.next, fields.left);
    for (uint32_t i = 0; record.code == CONSTANT_AGGREGATE && fields.left; i++) {
        Place member = place_of_member(place, i);
        write_constant(reader, &member, take(reader, &fields));
    }
    reader->nesting--;
}

static void write_number(Bitcode *reader, const Place *place, Kept record) {
    Number number;
    decode_number(reader, record, place->type, &number);
    uint32_t lanes = info_at(reader, place->type)->count;
    spend(reader, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        Place lane = number.type == place->type ? *place : place_of_member(place, i);
        place_limbs(&lane, number.limbs);
    }
}

static void write_constant(Bitcode *reader, const Place *place, uint64_t id) {
    Kept record = constant_numbered(reader, id)->record;
    require_type(reader, type_of_constant(reader, id), place->type);
    if (is_list(record.code))
        write_members(reader, place, record);
    else if (is_number(record.code))
        write_number(reader, place, record);
    else if (record.code != CONSTANT_NULL && record.code != CONSTANT_UNDEF &&
             record.code != CONSTANT_POISON)
        place_term(place, evaluate_constant(reader, id));
}

void write_initializer(Bitcode *reader, IrVariable *variable, uint32_t symbol, uint64_t id) {
    uint32_t code = constant_numbered(reader, id)->record.code;
    variable->is_undef = code == CONSTANT_UNDEF || code == CONSTANT_POISON;
    write_constant(reader,
                   &(Place){reader->module, variable, variable->type, reader->emitter.location,
                            .symbol = symbol},
                   id);
}
