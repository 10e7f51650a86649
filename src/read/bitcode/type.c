// The table of types. A typed pointer's pointee is dropped.
#include "read/bitcode/bitcode.h"

typedef enum TypeCode {
    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_FLOAT = 3,
    TYPE_DOUBLE = 4,
    TYPE_LABEL = 5,
    TYPE_OPAQUE = 6,
    TYPE_INTEGER = 7,
    TYPE_TYPED_POINTER = 8,
    TYPE_HALF = 10,
    TYPE_ARRAY = 11,
    TYPE_VECTOR = 12,
    TYPE_X86_FP80 = 13,
    TYPE_FP128 = 14,
    TYPE_PPC_FP128 = 15,
    TYPE_METADATA = 16,
    TYPE_STRUCT = 18,
    TYPE_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21,
    TYPE_TOKEN = 22,
    TYPE_BFLOAT = 23,
    TYPE_POINTER = 25,
    TYPE_TARGET = 26
} TypeCode;

#define SPACE_MESSAGE "address space %llu is not supported"

static TypeEntry refused(Bitcode *reader, const char *format, uint64_t number) {
    Buffer problem = {.arena = reader->arena};
    buffer_format(&problem, format, (unsigned long long)number);
    return (TypeEntry){.problem = problem.items};
}

static TypeEntry too_large(Bitcode *reader) {
    return refused(reader, "a type holds fewer than 2^32 elements and 2^%llu bytes",
                   IR_MAX_TYPE_SIZE_LOG2);
}

static TypeEntry unsized(Bitcode *reader) {
    return (TypeEntry){ir_unsized_type(&reader->module->types)};
}

static bool is_sized(const Bitcode *reader, IrType type) {
    return type != IR_VOID && info_at(reader, type)->kind != KIND_OTHER;
}

static TypeEntry within_limits(Bitcode *reader, IrType type) {
    if (info_at(reader, type)->depth > IR_MAX_TYPE_DEPTH)
        return refused(reader, "arrays and structs nest at most %llu deep", IR_MAX_TYPE_DEPTH);
    return info_at(reader, type)->size >> IR_MAX_TYPE_SIZE_LOG2 ? too_large(reader)
                                                                : (TypeEntry){type};
}

// Only a struct that holds itself can have a member that comes later in the table.
static TypeEntry take_member(Bitcode *reader, Fields *fields) {
    uint64_t id = take(reader, fields);
    if (id >= reader->types.count)
        return unsized(reader);
    const TypeEntry *member = &reader->types.items[id];
    return member->problem                  ? (TypeEntry){.problem = member->problem}
           : is_sized(reader, member->type) ? *member
                                            : unsized(reader);
}

static TypeEntry decode_struct(Bitcode *reader, Fields *fields) {
    bool packed = take(reader, fields);
    uint64_t size = 0;
    reader->stack.count = 0;
    while (fields->left) {
        TypeEntry field = take_member(reader, fields);
        if (!is_sized(reader, field.type))
            return field;
        size += info_at(reader, field.type)->size;
        if (size >> IR_MAX_TYPE_SIZE_LOG2)
            return too_large(reader);
        push_operand(reader, field.type);
    }
    return within_limits(reader, ir_struct_type(&reader->module->types, reader->stack.items,
                                                reader->stack.count, packed));
}

static TypeEntry decode_array(Bitcode *reader, Fields *fields) {
    uint64_t count = take(reader, fields), size;
    TypeEntry element = take_member(reader, fields);
    if (!is_sized(reader, element.type))
        return element;
    if (count > UINT32_MAX ||
        __builtin_mul_overflow(count, info_at(reader, element.type)->size, &size))
        return too_large(reader);
    return within_limits(reader,
                         ir_array_type(&reader->module->types, element.type, (uint32_t)count));
}

static TypeEntry decode_vector(Bitcode *reader, Fields *fields) {
    uint64_t lanes = take(reader, fields);
    TypeEntry element = take_member(reader, fields);
    if (element.problem)
        return element;
    if (take_optional(reader, fields))
        return (TypeEntry){.problem = "scalable vectors are not supported"};
    if (!lanes || lanes > IR_MAX_LANES)
        return refused(reader, "a vector has 1 to %llu lanes", IR_MAX_LANES);
    if (info_at(reader, element.type)->kind >= KIND_VECTOR)
        fail_malformed(reader, "a vector's lanes are not scalars");
    return (TypeEntry){ir_vector_type(&reader->module->types, element.type, (uint32_t)lanes)};
}

static TypeEntry decode_integer(Bitcode *reader, uint64_t width) {
    _Static_assert(IR_MAX_INTEGER_BITS == 2048, "the message gives the limit");
    if (!width || width > IR_MAX_INTEGER_BITS)
        return refused(reader, "the type 'i%llu' is not supported: integers have 1 to 2048 bits",
                       width);
    return (TypeEntry){ir_integer_type(&reader->module->types, (unsigned)width)};
}

static TypeEntry decode_pointer(Bitcode *reader, uint64_t space) {
    return space < SPACE_COUNT ? (TypeEntry){ir_pointer_type((AddressSpace)space)}
                               : refused(reader, SPACE_MESSAGE, space);
}

// `name` is that of the record before it, if that gave one.
static TypeEntry decode_type(Bitcode *reader, uint32_t code, Fields *fields, String name) {
    switch (code) {
    case TYPE_VOID: return (TypeEntry){IR_VOID};
    case TYPE_HALF: return (TypeEntry){IR_F16};
    case TYPE_BFLOAT: return (TypeEntry){IR_BF16};
    case TYPE_FLOAT: return (TypeEntry){IR_F32};
    case TYPE_DOUBLE: return (TypeEntry){IR_F64};
    case TYPE_INTEGER: return decode_integer(reader, take(reader, fields));
    case TYPE_TYPED_POINTER:
        take(reader, fields);
        return decode_pointer(reader, take_optional(reader, fields));
    case TYPE_POINTER: return decode_pointer(reader, take(reader, fields));
    case TYPE_ARRAY: return decode_array(reader, fields);
    case TYPE_VECTOR: return decode_vector(reader, fields);
    case TYPE_STRUCT:
    case TYPE_NAMED_STRUCT: return decode_struct(reader, fields);
    case TYPE_FUNCTION:
        return (TypeEntry){unsized(reader).type, NULL, true, keep_fields(reader, code, *fields)};
    case TYPE_LABEL:
    case TYPE_OPAQUE:
    case TYPE_TOKEN: return unsized(reader);
    case TYPE_METADATA: return (TypeEntry){unsized(reader).type, .is_metadata = true};
    case TYPE_FP128: return (TypeEntry){ir_opaque_type(&reader->module->types, OPAQUE_FP128)};
    case TYPE_X86_FP80:
    case TYPE_PPC_FP128:
        return (TypeEntry){.problem = "the types 'x86_fp80' and 'ppc_fp128' are not supported"};
    case TYPE_TARGET:
        return string_is(name, NAMED_BARRIER_TYPE)
                   ? (TypeEntry){ir_opaque_type(&reader->module->types, OPAQUE_NAMED_BARRIER)}
                   : (TypeEntry){.problem = TARGET_TYPE_MESSAGE};
    default: return refused(reader, "the kind of type number %llu is not supported", code);
    }
}

void read_types(Bitcode *reader, BitBlock *block) {
    String name = {0};
    for (BitRecord record; next_record(reader, block, &record);) {
        Fields fields = fields_of(&record);
        if (record.code == TYPE_NAME) // only one name matters
            name = fields.left == strlen(NAMED_BARRIER_TYPE)
                       ? take_text(reader, &fields, fields.left)
                       : (String){0};
        if (record.code == TYPE_COUNT || record.code == TYPE_NAME)
            continue;
        TypeEntry entry = decode_type(reader, record.code, &fields, name);
        PUSH(reader->arena, reader->types, entry);
    }
}

AddressSpace decode_space(const Bitcode *reader, uint64_t space) {
    if (space >= SPACE_COUNT)
        BITCODE_FAIL(reader, SPACE_MESSAGE, (unsigned long long)space);
    return (AddressSpace)space;
}

IrType type_numbered(const Bitcode *reader, uint64_t id) {
    const TypeEntry *entry = ITEM_AT(reader, reader->types, id, "a type");
    if (entry->problem)
        BITCODE_FAIL(reader, "%s", entry->problem);
    return entry->type;
}

IrType sized_type_numbered(const Bitcode *reader, uint64_t id) {
    IrType type = type_numbered(reader, id);
    if (!is_sized(reader, type))
        BITCODE_FAIL(reader, "a type has no size, so there can be no value of it");
    return type;
}

Signature signature_numbered(const Bitcode *reader, uint64_t id) {
    const TypeEntry *entry = ITEM_AT(reader, reader->types, id, "a type");
    if (!entry->is_function)
        fail_malformed(reader, "a function's type is of another kind");
    Signature signature = {.params = kept_fields(reader, entry->signature)};
    signature.is_variadic = take(reader, &signature.params);
    signature.result = take(reader, &signature.params);
    return signature;
}
