// Builds a function's instructions as they are read, whatever form they are read from.
#ifndef GFXC_READ_EMIT_H
#define GFXC_READ_EMIT_H

#include "ir/ir.h"

enum { SHARED_CONSTANT_BITS = 8 };
enum { MAX_NESTING = 200 }; // of types and constants together
enum { LONGEST_ALIAS_CHAIN = 256 };

typedef struct Emitter {
    IrFunction *function;
    Location location; // of the construct at hand
    IrBlockId block;
    // A constant expression goes to the start of the entry block, after the one before it.
    bool in_constant;
    IrValue last_constant;
    // A cache. An entry may be left from another function, so it is checked before use.
    IrValue constants[1 << SHARED_CONSTANT_BITS];
    bool has_invoked; // the last instruction was an invoke, which has a result and also ends its
                      // block
} Emitter;

#define EMIT_FAIL(emitter, ...)                                                                    \
    diag_fail((emitter)->function->arena->diag, (emitter)->location, __VA_ARGS__)

static inline IrTypes *emit_types(const Emitter *emitter) {
    return &emitter->function->module->types;
}

static inline IrType emit_type_of(const Emitter *emitter, IrValue value) {
    return ir_inst(emitter->function, value)->type;
}

static inline const char *emit_type_name(const Emitter *emitter, IrType type) {
    return ir_type_name(emitter->function->arena, emit_types(emitter), type);
}

IrValue emit(Emitter *emitter, IrOp op, IrType type, const IrValue *operands, uint32_t count);
IrValue emit_with(Emitter *emitter, IrOp op, unsigned flags, uint32_t aux, IrType type,
                  const IrValue *operands, uint32_t count);
IrValue emit_access(Emitter *emitter, IrOp op, IrAccess access, IrType type,
                    const IrValue *operands, uint32_t count);

// `element` itself, or a vector of it if `shape` is a vector.
IrType emit_type_like(Emitter *emitter, IrType shape, IrType element);

IrValue emit_const(Emitter *emitter, IrType type, uint64_t bits); // of up to 64 bits
IrValue emit_limbs(Emitter *emitter, IrType type, const uint64_t *limbs);
// Each limb but the lowest is `high`.
IrValue emit_integer(Emitter *emitter, IrType type, uint64_t low, uint64_t high);
IrValue emit_fp128(Emitter *emitter, const uint64_t limbs[2]);
IrValue emit_zero(Emitter *emitter, IrType type);
IrValue emit_undef(Emitter *emitter, IrType type);
// A vector, an array or a struct: a constant, unless a member is an instruction.
IrValue emit_list(Emitter *emitter, IrType type, const IrValue *members);
IrValue emit_splat(Emitter *emitter, IrType type, IrValue lane);
// Truncates, or extends by `extension`, to the width of the scalar type `element`.
IrValue emit_resize(Emitter *emitter, IrValue value, IrType element, IrOp extension);

// A getelementptr. `operands` are the pointer, then the indices.
IrValue emit_element_address(Emitter *emitter, unsigned flags, IrType type, const IrValue *operands,
                             uint32_t count);
// `count` is 0 for one element. The result is a pointer to `space`.
IrValue emit_alloca(Emitter *emitter, IrType type, IrValue count, unsigned align_log2,
                    AddressSpace space);

// emit_operations.c
unsigned allowed_flags(IrOp op);
IrValue emit_cast(Emitter *emitter, IrOp op, unsigned flags, IrType type, IrValue operand);
IrValue emit_on_two(Emitter *emitter, IrOp op, IrValue a, IrValue b); // of the type of `a`
IrValue emit_compare(Emitter *emitter, IrOp op, unsigned predicate, IrValue a, IrValue b);
IrValue emit_choice(Emitter *emitter, IrValue condition, IrValue if_true, IrValue if_false);
// Nothing unwinds on a GPU, so an invoke is a call and then this branch, whose second edge is never
// taken.
void emit_invoke_branch(Emitter *emitter);
// A select, an extractelement, an insertelement or a shufflevector.
IrValue emit_lane_operation(Emitter *emitter, IrOp op, unsigned flags, const IrValue *operands);
// The path must name a member.
IrValue emit_extract_value(Emitter *emitter, IrValue value, const uint32_t *path, uint32_t depth);
IrValue emit_insert_value(Emitter *emitter, IrValue aggregate, IrValue value, const uint32_t *path,
                          uint32_t depth);
// An atomicrmw or a cmpxchg.
IrValue emit_atomic(Emitter *emitter, IrOp op, IrAccess access, const IrValue *operands);
// `pairs` has each value and then its block.
IrValue emit_phi(Emitter *emitter, unsigned flags, IrType type, const uint32_t *pairs,
                 uint32_t count);
// LLVM lists a predecessor once for each edge from it, and the IR once in all. `positions` has a
// number, any number, for each block.
void merge_phi_edges(IrFunction *function, IrInst *phi, uint32_t *positions);

#endif
