// What the files of the legaliser share. It reads a function as the reader made it and builds the
// same function in legal IR, with the same blocks.
#ifndef GFXC_LEGALIZE_LEGALIZER_H
#define GFXC_LEGALIZE_LEGALIZER_H

#include "rewrite/builder.h"

// A scalar in legal values: a lane mask for i1; a dword up to 32 bits; an i64 up to 64; and beyond
// that the two halves of its container, as tuples. The bits above its width are undefined.
typedef struct Scalar {
    IrValue low, high;
} Scalar;

typedef enum PartsForm {
    PARTS_NONE,
    PARTS_SCALAR,
    PARTS_ELEMENTS,
    PARTS_WORDS,
    PARTS_FIELDS
} PartsForm;

// What a source value has become. A vector stays in the form that it was made in, as elements or as
// the dwords of its memory image, and a user that wants the other form converts it.
typedef struct Parts Parts;
struct Parts {
    PartsForm form;
    union {
        Scalar scalar;
        Scalar *elements;
        IrValue *words;
        Parts *fields;
    };
};

typedef struct Legalizer {
    Builder builder;
    const IrFunction *source;
    const ModulePlan *module;
    const FunctionPlan *plan;
    Arena *arena;
    bool contract_all, contract_none, enforces_bounds;
    Parts *parts;          // of each source value
    const uint8_t *bounds; // of each source value: the bits that its range needs, or 0; or null
    bool *unclobbered;     // of each source load: nothing in the kernel can have written there
    bool has_dynamic_stack;
    IrValue return_address; // of a called function
    IrValue result_address; // where a result too large for registers goes
} Legalizer;

static inline const IrInst *source_inst(const Legalizer *legalizer, IrValue value) {
    return ir_inst(legalizer->source, value);
}

static inline const IrTypeInfo *info_of(const Legalizer *legalizer, IrType type) {
    return ir_type(legalizer->source, type);
}

static inline IrType type_of(const Legalizer *legalizer, IrValue value) {
    return source_inst(legalizer, value)->type;
}

static inline Parts scalar_parts(Scalar scalar) {
    return (Parts){PARTS_SCALAR, {.scalar = scalar}};
}

static inline Parts value_parts(IrValue value) {
    return scalar_parts((Scalar){value, 0});
}

static inline unsigned words_in(const IrTypeInfo *info) {
    return (unsigned)divide_up((uint64_t)info->bits * info->count, 32);
}

static inline IrType field_type(const IrTypeInfo *aggregate, uint32_t index) {
    return aggregate->kind == KIND_ARRAY ? aggregate->element : aggregate->fields[index];
}

_Noreturn void refuse(const Legalizer *legalizer, const char *what, IrType type);

// legalize.c: an IR_KEEP, as it is after its loop
Parts parts_of_kept(Legalizer *legalizer, IrValue value);

// parts.c: values of any type. PARTS_NONE stands for an undefined one.
Parts parts_made_at_use(Legalizer *legalizer, IrValue value);
Scalar element_of_words(Legalizer *legalizer, const IrValue *image, IrType type, uint32_t lane);
const IrValue *words_at(Legalizer *legalizer, Parts parts, IrType type);
Parts parts_from_words(Legalizer *legalizer, const IrValue *words, IrType type);
Scalar undefined_scalar(Legalizer *legalizer, unsigned bits);
Parts new_elements(Legalizer *legalizer, uint32_t count);
void check_value_size(const Legalizer *legalizer, IrType type);
Parts new_fields(Legalizer *legalizer, IrType type);
// Slots are the legal values that carry a source value through a phi or a select.
void append_slots(Legalizer *legalizer, Parts parts, IrType type, IndexVector *slots);
Parts parts_from_slots(Legalizer *legalizer, const IrValue **slots, IrType type);

static inline Parts parts_of(Legalizer *legalizer, IrValue value) {
    Parts parts = legalizer->parts[value];
    return parts.form != PARTS_NONE ? parts : parts_made_at_use(legalizer, value);
}

static inline Scalar element_at(Legalizer *legalizer, Parts parts, IrType type, uint32_t lane) {
    if (parts.form == PARTS_SCALAR)
        return parts.scalar;
    if (parts.form == PARTS_ELEMENTS)
        return parts.elements[lane];
    if (info_of(legalizer, type)->bits == 32)
        return (Scalar){parts.words[lane], 0};
    return element_of_words(legalizer, parts.words, type, lane);
}

static inline IrValue scalar_of(Legalizer *legalizer, IrValue value) {
    return element_at(legalizer, parts_of(legalizer, value), type_of(legalizer, value), 0).low;
}

// vectors.c
Parts legalize_lanewise(Legalizer *legalizer, const IrInst *inst);
Parts legalize_vector_access(Legalizer *legalizer, const IrInst *inst);

// wide.c: integers in a container of 32 bits, or any greater power of two. Shift amounts are
// dwords.
enum { MAX_INTEGER_WORDS = IR_MAX_INTEGER_BITS / 32 };
static inline unsigned container_of(unsigned bits) {
    return bits <= 32 ? 32 : 1U << bit_length(bits - 1);
}
Scalar int_const(Builder *builder, unsigned container, int64_t value);
Scalar int_mask(Builder *builder, unsigned container, unsigned bits);
Scalar int_op(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b);
Scalar int_shift(Builder *builder, IrOp op, unsigned container, Scalar a, IrValue amount);
Scalar int_shift_by(Builder *builder, IrOp op, unsigned container, Scalar a, unsigned amount);
IrValue int_compare(Builder *builder, unsigned predicate, unsigned container, Scalar a, Scalar b);
Scalar int_select(Builder *builder, IrValue condition, Scalar a, Scalar b);
// From an integer of `bits` to one that fills a container, or to the low part of it.
Scalar int_extend(Builder *builder, Scalar a, unsigned bits, unsigned container, bool is_signed);
Scalar int_narrow(Builder *builder, Scalar a, unsigned container, unsigned bits);
Scalar int_multiply_high(Builder *builder, unsigned container, Scalar a, Scalar b, bool is_signed);
// Negates it where `sign` is all ones.
Scalar int_apply_sign(Builder *builder, unsigned container, Scalar a, Scalar sign);
IrValue int_count_zeros(Builder *builder, IrOp op, unsigned container, Scalar a, unsigned most);
void int_split(Builder *builder, unsigned container, Scalar a, IrValue *words);
Scalar int_join(Builder *builder, unsigned container, const IrValue *words);
// The same by limbs of 64 bits. A smaller container is one limb.
IrValue int_limb(Builder *builder, Scalar a, unsigned index);
Scalar int_from_limbs(Builder *builder, unsigned container, const IrValue *limbs);

enum { MAX_LANE_OPERANDS = 4 };

// One lane of an operation. A second result goes to `extra`.
typedef struct Lane {
    const IrInst *inst;
    IrType type, operand_type; // of the (first) result and the first operand, as scalars
    unsigned bits, operand_bits;
    Scalar operands[MAX_LANE_OPERANDS];
    Scalar extra;
} Lane;

bool legalize_integer(Legalizer *legalizer, Lane *lane, Scalar *result);    // integers.c
bool legalize_float(Legalizer *legalizer, Lane *lane, Scalar *result);      // floats.c
bool legalize_conversion(Legalizer *legalizer, Lane *lane, Scalar *result); // conversions.c

// division.c: the operands fill their container, of up to 128 bits
Scalar int_divide(Builder *builder, IrOp op, unsigned container, Scalar a, Scalar b);

// float_expansions.c. `half_ulps` is the error allowed, as in IR_FDIV's aux.
IrValue float_divide(Builder *builder, IrType type, IrValue a, IrValue b, unsigned half_ulps);
IrValue float_sqrt(Builder *builder, IrType type, IrValue x, unsigned half_ulps);
IrValue float_transcendental(Builder *builder, IrOp op, IrValue x);
// For a user that can't tell an f32 denormal from zero: a cheaper value, or the same.
IrValue float_without_denormals(Builder *builder, IrValue value);
IrValue float_reciprocal_f64(Builder *builder, IrValue x);

// floats.c
IrValue float_round(Builder *builder, IrType type, IrValue x);
IrValue float_copy_sign(Builder *builder, IrType type, IrValue size, IrValue sign);
IrValue float_test_class(Builder *builder, IrType type, IrValue x, unsigned classes);

// conversions.c
IrValue float_convert(Builder *builder, IrValue x, IrType from, IrType to);
// Rounds towards zero a float that is not negative.
Scalar float_to_words(Builder *builder, IrType type, IrValue x, unsigned container);

// memory.c
Parts legalize_memory(Legalizer *legalizer, IrValue value);
Parts load_value(Legalizer *legalizer, IrValue address, int64_t offset, IrType type,
                 IrAccess access);
void store_value(Legalizer *legalizer, IrValue address, int64_t offset, IrType type,
                 IrAccess access, Parts parts);
// An inbounds ptradd of `sext (x + positive constant)`, with the constant outside; or 0 for any
// other. The sum is taken not to wrap: it would then lead 2^31 elements before the pointer.
IrValue address_of_wrapping_index(Legalizer *legalizer, const IrInst *inst);
IrValue allocate_stack(Legalizer *legalizer, uint64_t size, uint32_t alignment);
IrValue symbol_address(Legalizer *legalizer, uint32_t symbol);
IrValue cast_address(Legalizer *legalizer, IrValue address, unsigned from, unsigned to);

// buffers.c, images.c, lanes.c
Parts legalize_buffer(Legalizer *legalizer, const IrInst *inst);
Parts legalize_image(Legalizer *legalizer, const IrInst *inst);
Parts legalize_lanes(Legalizer *legalizer, const IrInst *inst);

// machine_ops.c. One value is the tuple of a source value's dwords.
Parts legalize_machine_op(Legalizer *legalizer, const IrInst *inst);
IrValue one_value_of(Legalizer *legalizer, IrValue source);
Parts parts_of_one_value(Legalizer *legalizer, IrValue value, IrType type);

// shuffles.c. What does the work of a ds_bpermute, or 0.
IrValue build_constant_shuffle(Builder *builder, IrValue address, IrValue value);

// inputs.c
bool has_hardware_inputs(unsigned convention);
// Whether any function can read it, with no help from its caller.
bool is_everywhere(const Legalizer *legalizer, LegalInput input);
IrValue hardware_input(Legalizer *legalizer, LegalInput input);
void receive_return_address(Legalizer *legalizer); // in the entry block
IrValue return_address(Legalizer *legalizer, const IrInst *inst);
void load_kernel_arguments(Legalizer *legalizer);

// calls.c
// In C's notation; 0 if the function has no such attribute.
uint32_t number_attribute(const IrFunction *function, const char *key);
void legalize_parameters(Legalizer *legalizer);
void legalize_return(Legalizer *legalizer, const IrInst *inst);
Parts legalize_call(Legalizer *legalizer, const IrInst *inst);
typedef struct Signature {
    IndexVector arguments;
    VECTOR(LegalPlace) argument_places, result_places;
} Signature;
IrValue build_with_signature(Legalizer *legalizer, IrOp op, uint32_t call,
                             const Signature *signature);

// global_scratch.c
bool is_global_scratch(const Legalizer *legalizer, unsigned space);
IrValue global_scratch_from_private(Builder *builder, IrValue address);
IrValue private_from_global_scratch(Builder *builder, IrValue low_dword);
IrValue is_in_global_scratch(Builder *builder, IrValue high_dword);

// asm.c
Parts legalize_asm(Legalizer *legalizer, const IrInst *inst);

#endif
