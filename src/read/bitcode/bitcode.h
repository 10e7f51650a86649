// What the parts of the bitcode reader share. Opening a module reads its tables and notes where
// each body is. A type, an attribute or a constant that gfxc lacks is an error only once it is
// used.
#ifndef GFXC_READ_BITCODE_BITCODE_H
#define GFXC_READ_BITCODE_BITCODE_H

#include "read/annotations.h"
#include "read/bitcode/bitstream.h"
#include "read/intrinsics/intrinsics.h"
#include "read/read.h"

typedef enum BlockId {
    BLOCK_SHARED_ABBREVIATIONS = 0,
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTE_LISTS = 9,
    BLOCK_ATTRIBUTE_GROUPS = 10,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_IDENTIFICATION = 13,
    BLOCK_VALUE_NAMES = 14,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    BLOCK_TYPES = 17,
    BLOCK_BUNDLE_TAGS = 21,
    BLOCK_METADATA_KINDS = 22,
    BLOCK_STRING_TABLE = 23,
    BLOCK_SCOPES = 26
} BlockId;

// A record's operands that are still to be taken.
typedef struct Fields {
    const uint64_t *next;
    uint32_t left;
} Fields;

// A record that is kept for later. Its operands are in the pool.
typedef struct Kept {
    uint32_t code, start, count;
} Kept;

typedef struct TypeEntry {
    IrType type;
    const char *problem; // why it is not supported, or null
    bool is_function;
    Kept signature; // of a function: whether it is variadic, its result and its parameters
    bool is_metadata;
} TypeEntry;

enum { VALUE_LOCAL = 0, VALUE_SYMBOL = UINT32_MAX }; // other codes are those of constants

// Values are numbered in this order: symbols, the module's constants, and then, in a function, its
// parameters, constants and results.
typedef struct ValueEntry {
    Kept record;
    uint32_t type;       // of a constant, as the file numbers types
    IrValue value;       // what stands for it in the function at hand,
    uint32_t generation; // if this is the reader's
} ValueEntry;

// A library has thousands that are never used, so a record is read again when it is needed.
typedef struct SymbolEntry {
    uint64_t record, body_start, body_end; // in bits
    Intrinsic intrinsic;
    uint8_t body_width;
    uint8_t convention; // IrConvention
    bool is_intrinsic;
} SymbolEntry;

// The attributes of a function, of its result or of one parameter.
typedef struct AttributeGroup {
    uint32_t owner; // 0 is the result, and 1 the first parameter
    uint16_t flags; // IrParamFlag
    uint32_t alignment;
    uint64_t pointee; // a type's number plus one, or 0
    Range range;
    IrAttributes attributes;
    const char *problem;
} AttributeGroup;

typedef struct ForwardUse {
    IrValue placeholder;
    uint32_t id;
} ForwardUse;

typedef VECTOR(String) Strings;

struct Bitcode {
    Bitstream stream;
    BitBlock module_block;
    Emitter emitter; // its location is that of every error
    IrModule *module;
    Arena *arena;
    String producer, string_table;
    AddressSpace alloca_space;
    uint32_t unnamed_count;
    uint64_t budget; // of steps, which stops a small file from unfolding without end

    VECTOR(uint64_t) pool;
    VECTOR(TypeEntry) types;
    VECTOR(ValueEntry) values;
    VECTOR(SymbolEntry) symbols;
    VECTOR(AttributeGroup) groups;
    VECTOR(Kept) attribute_lists;
    VECTOR(Kept) metadata;
    Strings sections, metadata_kinds, bundle_tags, scopes;

    // Of the function at hand
    uint32_t generation;
    unsigned nesting;
    IndexVector stack;        // operands, while their list is read
    IndexVector instructions; // what each of LLVM's made, or 0 if it made nothing new
    VECTOR(ForwardUse) forward_uses;
    VECTOR(IrParam) params;
    uint32_t first_mark;       // of its source lines
    Location last_instruction; // until it gets a line
    uint64_t bundle;           // the tag, plus one, of one that the next call has and gfxc lacks
};

#define BITCODE_FAIL(reader, ...)                                                                  \
    diag_fail((reader)->arena->diag, (reader)->emitter.location, __VA_ARGS__)

_Noreturn void fail_malformed(const Bitcode *reader, const char *problem);
_Noreturn void fail_unknown(const Bitcode *reader, const char *what, uint64_t code);

static inline Fields fields_of(const BitRecord *record) {
    return (Fields){record->operands, record->count};
}

static inline Fields kept_fields(const Bitcode *reader, Kept record) {
    return (Fields){reader->pool.items + record.start, record.count};
}

static inline uint64_t take(const Bitcode *reader, Fields *fields) {
    if (!fields->left)
        fail_malformed(reader, "a record is too short");
    fields->left--;
    return *fields->next++;
}

// For a field that older writers leave out, or that is left out when it is zero.
static inline uint64_t take_optional(const Bitcode *reader, Fields *fields) {
    return fields->left ? take(reader, fields) : 0;
}

// The sign is in the lowest bit, and minus zero is the least number.
static inline uint64_t take_signed(const Bitcode *reader, Fields *fields) {
    uint64_t field = take(reader, fields);
    return field == 1 ? UINT64_C(1) << 63 : field & 1 ? -(field >> 1) : field >> 1;
}

static inline uint32_t checked_index(const Bitcode *reader, uint64_t index, uint32_t count,
                                     const char *what) {
    if (index >= count)
        BITCODE_FAIL(reader, "the bitcode is malformed: it names %s that it doesn't have", what);
    return (uint32_t)index;
}

#define ITEM_AT(reader, vector, index, what)                                                       \
    (&(vector).items[checked_index(reader, index, (vector).count, what)])

static inline const IrTypeInfo *info_at(const Bitcode *reader, IrType type) {
    return &reader->module->types.infos.items[type];
}

static inline const char *name_of_type(const Bitcode *reader, IrType type) {
    return ir_type_name(reader->arena, &reader->module->types, type);
}

static inline void push_operand(Bitcode *reader, uint32_t item) {
    PUSH(reader->arena, reader->stack, item);
}

// Pops the stack to `base`. The items are good until the next push.
static inline const uint32_t *pop_operands(Bitcode *reader, uint32_t base, uint32_t *count) {
    *count = reader->stack.count - base;
    reader->stack.count = base;
    return reader->stack.items + base;
}

// record.c
bool next_record(Bitcode *reader, BitBlock *block, BitRecord *record);
Kept keep_fields(Bitcode *reader, uint32_t code, Fields fields);
String take_text(Bitcode *reader, Fields *fields, uint64_t length);
uint32_t decode_alignment(const Bitcode *reader, uint64_t field); // in bytes; 0 if none is given
void spend(Bitcode *reader, uint64_t steps);

// type.c
void read_types(Bitcode *reader, BitBlock *block);
AddressSpace decode_space(const Bitcode *reader, uint64_t space);
IrType type_numbered(const Bitcode *reader, uint64_t id);
IrType sized_type_numbered(const Bitcode *reader, uint64_t id);
typedef struct Signature {
    bool is_variadic;
    uint64_t result;
    Fields params;
} Signature;
Signature signature_numbered(const Bitcode *reader, uint64_t id);

// attribute.c
void read_attribute_groups(Bitcode *reader, BitBlock *block);
void read_attribute_lists(Bitcode *reader, BitBlock *block);
Range take_range(const Bitcode *reader, Fields *fields, uint64_t width);
// What a list of attributes is applied to. `ranges` is for the parameters, and may be null.
typedef struct Attributed {
    IrAttributes *attributes;
    IrParam *result, *params;
    uint32_t param_count;
    Range *result_range, *ranges;
} Attributed;
void apply_attributes(Bitcode *reader, uint64_t list, Attributed target); // list 0 is empty

// constant.c
void read_constants(Bitcode *reader, BitBlock *block);
IrValue emit_constant(Bitcode *reader, uint64_t id);
bool integer_numbered(const Bitcode *reader, uint64_t id, uint64_t *bits); // or a float's bits
bool decode_assembly(Bitcode *reader, uint64_t id, IrCall *call);          // false if it is none
void write_initializer(Bitcode *reader, IrVariable *variable, uint32_t symbol, uint64_t id);
void follow_alias(Bitcode *reader, IrSymbol *alias, uint64_t id); // to the constant `id`

// metadata.c
// The code of a string among the nodes. Its start is a byte of the stream.
enum { METADATA_STRING = 35 };
static inline String metadata_text(const Bitcode *reader, Kept string) {
    return (String){(const char *)reader->stream.data + string.start, string.count};
}
// The text of a string, or of a node that starts with one; otherwise nothing.
String metadata_argument(Bitcode *reader, uint32_t id);
void read_metadata(Bitcode *reader, BitBlock *block);
void read_metadata_kinds(Bitcode *reader, BitBlock *block);
void read_attachments(Bitcode *reader, BitBlock *block);

// lines.c
void begin_body_lines(Bitcode *reader, Location symbol, Location body);
void note_function_line(Bitcode *reader, uint64_t id);
void note_instruction_line(Bitcode *reader, Fields *fields);

// operation.c: what instructions and constant expressions share
IrValue emit_binary(Bitcode *reader, uint64_t opcode, uint64_t flags, const IrValue *operands);
IrValue emit_unary(Bitcode *reader, uint64_t opcode, uint64_t flags, IrValue operand);
IrValue emit_conversion(Bitcode *reader, uint64_t opcode, uint64_t flags, IrType type,
                        IrValue operand);
IrValue emit_comparison(Bitcode *reader, uint64_t number, uint64_t flags, const IrValue *operands);
unsigned decode_fast_math(uint64_t flags);
unsigned decode_address_flags(uint64_t flags);

// instruction.c. Each returns the result, or the instruction; 0 if it vanished.
IrValue decode_instruction(Bitcode *reader, uint32_t code, Fields *fields);
// memory.c
IrValue decode_load_or_store(Bitcode *reader, Fields *fields, IrOp op, bool is_atomic);
IrValue decode_atomic(Bitcode *reader, Fields *fields, IrOp op);
IrValue decode_fence(Bitcode *reader, Fields *fields);
IrValue decode_alloca(Bitcode *reader, Fields *fields);
// call.c
IrValue decode_call(Bitcode *reader, Fields *fields);
// The fields begin at the function's type.
IrValue decode_invoked_call(Bitcode *reader, Fields *fields, uint64_t attributes,
                            uint64_t convention);
void note_bundle(Bitcode *reader, Fields *fields);

// body.c
// A use of a value, which may be defined later if its type is known.
typedef struct Use {
    uint32_t id;
    IrType type; // void if the record doesn't say
} Use;
Use take_use(Bitcode *reader, Fields *fields);
Use take_use_of_type(Bitcode *reader, Fields *fields, IrType type);
IrValue value_of(Bitcode *reader, Use use);
static inline IrValue take_value(Bitcode *reader, Fields *fields) {
    return value_of(reader, take_use(reader, fields));
}
void start_function(Bitcode *reader, IrFunction *function);
void read_function_body(Bitcode *reader, BitBlock block);

// symbol.c
typedef enum ModuleCode { MODULE_VARIABLE = 7, MODULE_FUNCTION = 8, MODULE_ALIAS = 14 } ModuleCode;
void declare_symbol(Bitcode *reader, const BitEntry *found);

#endif
