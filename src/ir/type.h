// Types, interned so that equal types have equal numbers. Layout is that of the amdgcn data layout.
#ifndef GFXC_IR_TYPE_H
#define GFXC_IR_TYPE_H

#include "base/text.h"

typedef enum AddressSpace {
    SPACE_FLAT,
    SPACE_GLOBAL,
    SPACE_REGION,
    SPACE_LDS,
    SPACE_CONSTANT,
    SPACE_PRIVATE,
    SPACE_CONSTANT32,
    SPACE_BUFFER_FAT,
    SPACE_BUFFER_RESOURCE,
    SPACE_BUFFER_STRIDED,
    SPACE_COUNT
} AddressSpace;

typedef uint32_t IrType;

enum { IR_MAX_WORDS = 32, IR_MAX_LANES = 1024 };
// A wide integer is a run of 64-bit limbs, the lowest first.
enum { IR_MAX_INTEGER_BITS = 2048, IR_MAX_LIMBS = IR_MAX_INTEGER_BITS / 64 };

// Every module has these. Legal IR has no others.
enum {
    IR_VOID,
    IR_I1,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_I128,
    IR_F16,
    IR_BF16,
    IR_F32,
    IR_F64,
    IR_V2I16,
    IR_V2F16,
    IR_V2BF16,
    IR_V2F32,
    IR_FIRST_POINTER,                          // one for each address space
    IR_V2I32 = IR_FIRST_POINTER + SPACE_COUNT, // then <3 x i32> and so on
    IR_FIXED_TYPE_COUNT = IR_V2I32 + IR_MAX_WORDS - 1
};

typedef enum IrTypeKind {
    KIND_VOID,
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_POINTER,
    KIND_VECTOR,
    KIND_ARRAY,
    KIND_STRUCT,
    KIND_OTHER // metadata, labels, tokens, functions, opaque structs: they have no size
} IrTypeKind;

// Types whose values can only be moved. Each is a struct of one field, with its size and alignment.
typedef enum IrOpaque { OPAQUE_NONE, OPAQUE_FP128, OPAQUE_NAMED_BARRIER } IrOpaque;
#define NAMED_BARRIER_TYPE "amdgcn.named.barrier"
#define TARGET_TYPE_MESSAGE "the type 'target' is not supported, but for " NAMED_BARRIER_TYPE

typedef struct IrTypeInfo {
    uint8_t kind;       // IrTypeKind
    uint8_t space;      // of a pointer, or of a vector's pointers
    uint8_t align_log2; // the ABI alignment
    bool packed;
    uint32_t bits;    // of a scalar, or of a vector's element
    IrType element;   // of a vector or an array; a scalar is its own
    uint32_t count;   // lanes, elements or fields; 1 for a scalar
    uint64_t size;    // bytes from one to the next in an array
    uint32_t members; // of an aggregate, at every depth; it saturates
    const IrType *fields;
    const uint64_t *offsets; // of the fields
    uint32_t depth;          // of nested arrays and structs
    uint8_t opaque;          // IrOpaque
} IrTypeInfo;

// Limits that the readers enforce, so that a pass may recurse over a type and sizes never overflow.
enum { IR_MAX_TYPE_DEPTH = 64, IR_MAX_TYPE_SIZE_LOG2 = 40 };

typedef struct IrTypes {
    Arena *arena;
    VECTOR(IrTypeInfo) infos;
    uint32_t *slots; // a hash table of type numbers
    uint32_t slot_count;
} IrTypes;

void ir_types_init(IrTypes *types, Arena *arena);
IrType ir_integer_type(IrTypes *types, unsigned bits);
IrType ir_vector_type(IrTypes *types, IrType element, uint32_t lanes);
IrType ir_array_type(IrTypes *types, IrType element, uint32_t count);
IrType ir_struct_type(IrTypes *types, const IrType *fields, uint32_t count, bool packed);
IrType ir_unsized_type(IrTypes *types); // the one type of KIND_OTHER
IrType ir_opaque_type(IrTypes *types, IrOpaque which);
// The caller gives the copy an arena to grow in.
IrTypes ir_copy_types(Arena *arena, const IrTypes *types);
// Adds all of another table's types, and returns the number that each has here.
const IrType *ir_import_types(IrTypes *types, const IrTypes *other);
void ir_print_type(Buffer *out, const IrTypes *types, IrType type);

// These share their 64-bit addresses, so a cast between them keeps the bits.
static inline bool ir_is_wide_space(unsigned space) {
    return space == SPACE_FLAT || space == SPACE_GLOBAL || space == SPACE_CONSTANT;
}

static inline IrType ir_pointer_type(AddressSpace space) {
    return IR_FIRST_POINTER + space;
}

// The type of a ptradd's offset.
static inline IrType ir_index_type(AddressSpace space) {
    bool wide = space == SPACE_FLAT || space == SPACE_GLOBAL || space == SPACE_CONSTANT ||
                space == SPACE_BUFFER_RESOURCE;
    return wide ? IR_I64 : IR_I32;
}

// The type of a vector's, an array's or a struct's member.
static inline IrType ir_member_type(const IrTypeInfo *info, uint32_t index) {
    return info->kind == KIND_STRUCT ? info->fields[index] : info->element;
}

// i32, i64, <3 x i32>...
static inline IrType ir_words_type(unsigned words) {
    return words == 1 ? IR_I32 : words == 2 ? IR_I64 : IR_V2I32 + words - 2;
}

static inline unsigned ir_limb_count(unsigned bits) {
    return (bits + 63) / 64;
}

// The bytes that a store writes.
static inline uint64_t ir_store_size(const IrTypeInfo *info) {
    return info->kind >= KIND_ARRAY ? info->size : ((uint64_t)info->bits * info->count + 7) / 8;
}

#endif
