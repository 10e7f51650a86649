#include "analysis/alias.h"

#include "base/bits.h"

enum { MAX_POINTER_STEPS = 12 };

static IrPlace place_of_object(const IrFunction *function, IrValue pointer) {
    pointer = ir_resolve(function, pointer);
    const IrInst *object = ir_inst(function, pointer);
    return object->op == IR_ALLOCA ? (IrPlace){pointer, pointer, 0, UINT32_MAX, SPACE_PRIVATE}
                                   : (IrPlace){0};
}

IrPlace ir_follow_pointer(const IrFunction *function, IrValue pointer) {
    pointer = ir_resolve(function, pointer);
    IrPlace place = {pointer, pointer};
    for (unsigned step = 0; step < MAX_POINTER_STEPS; step++) {
        const IrInst *link = ir_inst(function, place.object);
        if (link->op != IR_PTRADD && link->op != IR_ADDRSPACECAST)
            break;
        bool is_constant_step = place.base == place.object && link->op == IR_PTRADD &&
                                ir_inst(function, link->args[1])->op == IR_CONST;
        place.object = ir_resolve(function, link->args[0]);
        if (is_constant_step) {
            place.base = place.object;
            place.offset += ir_const_bits(ir_inst(function, link->args[1]));
        }
    }
    return place;
}

IrPlace ir_place_of(const IrFunction *function, const IrInst *inst) {
    if (ir_is_lifetime_marker(inst->op))
        return place_of_object(function, inst->args[0]);
    if (!ir_is_plain_access(inst) || inst->access.space > SPACE_PRIVATE)
        return (IrPlace){0};
    uint64_t size = ir_store_size(ir_type(function, ir_accessed_type(function, inst)));
    if (size > UINT16_MAX)
        return (IrPlace){0};
    IrPlace place = ir_follow_pointer(function, inst->args[0]);
    place.size = (uint32_t)size;
    place.space = (uint8_t)inst->access.space;
    place.type_class = inst->flags & IR_TYPE_CLASS;
    return place;
}

bool ir_spaces_may_alias(unsigned a, unsigned b) {
    return a == b || a == SPACE_FLAT || b == SPACE_FLAT ||
           (MIN(a, b) == SPACE_GLOBAL && MAX(a, b) == SPACE_CONSTANT);
}

static bool has_flags(const IrFunction *function, const IrInst *object, unsigned flags) {
    return object->op == IR_PARAM && (function->params[object->aux].flags & flags) == flags;
}

// No argument of the function can lead to it by another way.
static bool is_own(const IrFunction *function, const IrInst *object) {
    return object->op == IR_ALLOCA || has_flags(function, object, PARAM_NOALIAS);
}

// All dynamic LDS has one address, stated addresses may overlap, and what is defined elsewhere may
// have two names.
static bool is_variable(const IrFunction *function, const IrInst *object) {
    if (object->op != IR_GLOBAL)
        return false;
    const IrSymbol *symbol = &function->module->symbols.items[object->aux];
    return symbol->kind == SYMBOL_VARIABLE && symbol->is_defined && !symbol->is_absolute &&
           ir_type(function, symbol->variable->type)->size;
}

static bool are_apart(const IrFunction *function, const IrInst *a, const IrInst *b) {
    if (is_own(function, a))
        return b->op == IR_ALLOCA || b->op == IR_PARAM || b->op == IR_GLOBAL;
    return is_variable(function, a) && is_variable(function, b) && a->aux != b->aux;
}

IrValue ir_object_of(const IrFunction *function, IrValue pointer) {
    IrValue object = ir_follow_pointer(function, pointer).object;
    unsigned op = ir_inst(function, object)->op;
    return op == IR_GLOBAL || op == IR_ALLOCA || op == IR_PARAM ? object : 0;
}

bool ir_same_object(const IrFunction *function, IrValue a, IrValue b) {
    const IrInst *first = ir_inst(function, a), *second = ir_inst(function, b);
    return a == b ||
           (first->op == IR_GLOBAL && second->op == IR_GLOBAL && first->aux == second->aux);
}

bool ir_objects_are_apart(const IrFunction *function, IrValue a, IrValue b) {
    const IrInst *first = ir_inst(function, a), *second = ir_inst(function, b);
    return a != b && (are_apart(function, first, second) || are_apart(function, second, first));
}

static bool lists_scope(IrScopeList list, uint32_t scope) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i] == scope)
            return true;
    return false;
}

bool ir_scopes_exclude(IrScopeList excluded, IrScopeList scopes) {
    for (uint32_t i = 0; i < scopes.count; i++)
        if (!lists_scope(excluded, scopes.items[i]))
            return false;
    return scopes.count > 0;
}

bool ir_may_alias(const IrFunction *function, const IrPlace *a, const IrPlace *b) {
    if (!a->base || !b->base)
        return true;
    if (a->base == b->base) // the low 32 bits are those that every address space has
        return (uint32_t)(a->offset - b->offset) < b->size ||
               (uint32_t)(b->offset - a->offset) < a->size;
    if (!ir_spaces_may_alias(a->space, b->space))
        return false;
    if (ir_same_object(function, a->object, b->object)) // kernels do read one buffer as two types
        return true;
    return !ir_types_are_apart(a->type_class, b->type_class) &&
           !ir_objects_are_apart(function, a->object, b->object);
}

bool ir_is_invariant(const IrFunction *function, const IrInst *load, const IrPlace *place) {
    return load->access.space == SPACE_CONSTANT ||
           (function->convention == CONVENTION_KERNEL &&
            has_flags(function, ir_inst(function, place->object), PARAM_NOALIAS | PARAM_READONLY));
}
