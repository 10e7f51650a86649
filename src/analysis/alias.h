// Alias analysis: whether two accesses of one work-item can touch the same byte. Each question
// takes bounded time.
#ifndef GFXC_ANALYSIS_ALIAS_H
#define GFXC_ANALYSIS_ALIAS_H

#include "ir/ir.h"

// `size` bytes at `offset` past `base`, which points into `object`. With no base, it is all memory.
typedef struct IrPlace {
    IrValue base, object;
    uint64_t offset;
    uint32_t size;
    uint8_t space;      // AddressSpace
    uint8_t type_class; // IR_TYPE_CLASS
} IrPlace;

// Neither volatile nor atomic.
static inline bool ir_is_plain_access(const IrInst *inst) {
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && !inst->access.is_volatile &&
           !inst->access.ordering;
}

// Whether memory may look different after it: it writes, or it shows what other work-items wrote.
static inline bool ir_changes_memory(const IrInst *inst) {
    return ir_op_has(inst->op, OP_WRITES) || (inst->op == IR_LOAD && !ir_is_plain_access(inst));
}

// Finds the base, the offset and the object.
IrPlace ir_follow_pointer(const IrFunction *function, IrValue pointer);
// For anything but a plain access or a lifetime marker, all memory.
IrPlace ir_place_of(const IrFunction *function, const IrInst *inst);
// Type-based aliasing, for two IR_TYPE_CLASS.
static inline bool ir_types_are_apart(unsigned a, unsigned b) {
    return a && b && a != b && !((a ^ b) & IR_TYPE_IS_CPP);
}
bool ir_spaces_may_alias(unsigned a, unsigned b);
// A base that both have must have the same value for both, as it need not round a loop.
bool ir_may_alias(const IrFunction *function, const IrPlace *a, const IrPlace *b);
// What a pointer points into, if that is a symbol, an alloca or a parameter; otherwise 0.
IrValue ir_object_of(const IrFunction *function, IrValue pointer);
bool ir_same_object(const IrFunction *function, IrValue a, IrValue b);
bool ir_objects_are_apart(const IrFunction *function, IrValue a, IrValue b);
// Whether one access's !noalias lists all of another's !alias.scope. LLVM asks that of just one
// domain, so this never says more than it does.
bool ir_scopes_exclude(IrScopeList excluded, IrScopeList scopes);
// Whether nothing writes what this plain load reads, for as long as the kernel runs.
bool ir_is_invariant(const IrFunction *function, const IrInst *load, const IrPlace *place);

#endif
