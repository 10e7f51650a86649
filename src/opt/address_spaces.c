// Address space inference. Finds the flat pointers that always point into one address space, and
// gives them that space. What the host wrote can only name global memory: a kernel's arguments, and
// constant memory.
#include "ir/edit.h"
#include "opt/passes.h"

// After this many, all that comes round a loop stays flat.
enum { MAX_SWEEPS = 6, SPACE_UNKNOWN = SPACE_COUNT };

enum { DEEPEST_MOVE = 8 };

static const IrType flat_pointer = IR_FIRST_POINTER + SPACE_FLAT;

typedef struct Inference {
    IrFunction *function;
    uint8_t *spaces; // for the flat pointers that there were at the start; SPACE_FLAT for all else
    uint32_t count;
    IrValue *narrowed; // for a source: its cast to its space, once there is one
} Inference;

static unsigned space_of(const Inference *inference, IrValue value) {
    return value < inference->count ? inference->spaces[value] : SPACE_FLAT;
}

static unsigned join(unsigned a, unsigned b) {
    return a == SPACE_UNKNOWN ? b : b == SPACE_UNKNOWN || a == b ? a : SPACE_FLAT;
}

static bool passes_pointer_on(const IrInst *inst) {
    return inst->op == IR_PTRADD || inst->op == IR_PHI || inst->op == IR_SELECT ||
           inst->op == IR_COPY;
}

static bool is_kernel_argument(const IrFunction *function, const IrInst *inst) {
    for (unsigned depth = 0; inst->op == IR_EXTRACT_VALUE && depth < IR_MAX_TYPE_DEPTH; depth++)
        inst = ir_inst(function, inst->args[0]);
    return inst->op == IR_PARAM && function->convention == CONVENTION_KERNEL &&
           !(function->params[inst->aux].flags & (PARAM_BYREF | PARAM_BYVAL));
}

// Whether an integer is bits of constant memory that were only moved, as a struct's copy leaves a
// pointer.
static bool comes_from_host(const IrFunction *function, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, ir_resolve(function, value));
    if (inst->op == IR_LOAD)
        return inst->access.space == SPACE_CONSTANT;
    if (inst->op == IR_UNDEF)
        return true;
    bool joins = inst->op == IR_INSERT_ELEMENT;
    bool moves = inst->op == IR_BITCAST || inst->op == IR_EXTRACT_ELEMENT || inst->op == IR_FREEZE;
    return depth < DEEPEST_MOVE && (moves || joins) &&
           comes_from_host(function, inst->args[0], depth + 1) &&
           (!joins || comes_from_host(function, inst->args[1], depth + 1));
}

static unsigned space_of_source(const IrFunction *function, const IrInst *inst) {
    if (inst->op == IR_ADDRSPACECAST) {
        unsigned space = ir_type(function, ir_type_of(function, inst->args[0]))->space;
        return space == SPACE_REGION || space > SPACE_PRIVATE ? SPACE_FLAT : space;
    }
    if (inst->op == IR_UNDEF)
        return SPACE_UNKNOWN;
    bool is_global = is_kernel_argument(function, inst) ||
                     (inst->op == IR_LOAD && inst->access.space == SPACE_CONSTANT) ||
                     (inst->op == IR_INTTOPTR && (inst->flags & IR_WAS_POINTER) &&
                      comes_from_host(function, inst->args[0], 0)) ||
                     (inst->op == IR_CONST && !ir_const_bits(inst));
    return is_global ? SPACE_GLOBAL : SPACE_FLAT;
}

static unsigned infer(const Inference *inference, const IrInst *inst) {
    const IrFunction *function = inference->function;
    if (!passes_pointer_on(inst))
        return space_of_source(function, inst);
    const IrValue *operands = ir_operands(function, inst);
    unsigned space = SPACE_UNKNOWN;
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrInst *operand = ir_inst(function, operands[i]);
        if (operand->type == flat_pointer) // an offset from null may lead anywhere
            space = join(space, inst->op == IR_PTRADD && operand->op == IR_CONST
                                    ? SPACE_FLAT
                                    : inference->spaces[operands[i]]);
    }
    return space == SPACE_UNKNOWN && inst->op != IR_PHI ? SPACE_FLAT : space;
}

// Returns whether a phi has changed, and so what was seen before it might.
static bool sweep(const Inference *inference, bool gives_up) {
    const IrFunction *function = inference->function;
    bool changed = false;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->type != flat_pointer)
                continue;
            unsigned space = join(inference->spaces[value], infer(inference, inst));
            if (inst->op == IR_PHI && (gives_up || space == SPACE_UNKNOWN))
                space = SPACE_FLAT;
            changed |= inst->op == IR_PHI && space != inference->spaces[value];
            inference->spaces[value] = (uint8_t)space;
        }
    }
    return changed;
}

static bool is_retyped(const Inference *inference, IrValue value) {
    return space_of(inference, value) != SPACE_FLAT &&
           passes_pointer_on(ir_inst(inference->function, value));
}

static IrValue insert_cast(IrFunction *function, IrBlockId block, IrValue after, IrValue value,
                           unsigned space) {
    IrValue cast = ir_create(function, IR_ADDRSPACECAST, ir_pointer_type(space), &value, 1);
    while (ir_inst(function, after ? ir_inst(function, after)->next : 0)->op == IR_PHI)
        after = ir_inst(function, after)->next;
    ir_insert(function, block, after, cast);
    return cast;
}

// The value in its other form: in its own space if it is a source, and flat if it was retyped.
static IrValue cast_of(const Inference *inference, IrValue value, unsigned space) {
    IrBlockId block = ir_inst(inference->function, value)->block;
    if (!inference->narrowed[value])
        inference->narrowed[value] =
            insert_cast(inference->function, block == IR_NO_BLOCK ? 0 : block,
                        block == IR_NO_BLOCK ? 0 : value, value, space);
    return inference->narrowed[value];
}

static IrValue in_space(const Inference *inference, IrValue value, unsigned space) {
    const IrInst *inst = ir_inst(inference->function, value);
    if (inst->op == IR_UNDEF)
        return ir_create_undef(inference->function, ir_pointer_type(space));
    if (inst->op == IR_ADDRSPACECAST)
        return inst->args[0];
    return passes_pointer_on(inst) ? value : cast_of(inference, value, space);
}

static bool is_address(const IrInst *inst, uint32_t index) {
    bool copies = inst->op == IR_MEMCPY || inst->op == IR_MEMMOVE;
    return index <= copies &&
           (copies || inst->op == IR_MEMSET || inst->op == IR_LOAD || inst->op == IR_STORE ||
            inst->op == IR_ATOMIC || inst->op == IR_CMPXCHG || ir_is_lifetime_marker(inst->op));
}

// Whether an instruction that gives no flat pointer can take an operand in its own space.
static bool takes_space(const Inference *inference, const IrInst *inst, uint32_t index,
                        unsigned space) {
    if (inst->op == IR_ADDRSPACECAST)
        return inst->type == ir_pointer_type(space);
    if (inst->op == IR_ICMP) // null is the least flat pointer, and the greatest one in LDS
        return space_of(inference, inst->args[!index]) == space &&
               (space == SPACE_GLOBAL || inst->aux == CMP_EQ || inst->aux == CMP_NE);
    bool writes = inst->op != IR_LOAD && index == 0;
    return is_address(inst, index) && !(writes && space == SPACE_CONSTANT);
}

static bool may_use_space(const Inference *inference, const IrInst *inst) {
    if (ir_is_pooled(inst))
        return true;
    bool found = false;
    for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++)
        found |= space_of(inference, ir_operand_or_0(inst, i)) != SPACE_FLAT;
    return found;
}

static void rewrite_operands(const Inference *inference, IrValue value) {
    IrFunction *function = inference->function;
    const IrInst old = *ir_inst(function, value);
    bool retyped = is_retyped(inference, value);
    for (uint32_t i = 0; i < old.count; i++) {
        IrValue operand = ir_operands(function, ir_inst(function, value))[i];
        unsigned space = space_of(inference, operand);
        if (space == SPACE_FLAT || (space == SPACE_UNKNOWN && !retyped))
            continue;
        bool narrows = retyped || takes_space(inference, &old, i, space);
        if (narrows)
            operand = in_space(inference, operand, retyped ? inference->spaces[value] : space);
        else if (is_retyped(inference, operand))
            operand = cast_of(inference, operand, SPACE_FLAT);
        IrInst *inst = ir_inst(function, value);
        ir_operands(function, inst)[i] = operand;
        if (narrows && i == 0 && is_address(inst, 0))
            inst->access.space = space & 15;
        if (narrows && inst->op == IR_ADDRSPACECAST)
            inst->op = IR_COPY;
    }
}

static void retype(IrFunction *function, IrValue previous, IrValue value, unsigned space) {
    IrInst *inst = ir_inst(function, value);
    inst->type = ir_pointer_type(space);
    if (inst->op != IR_PTRADD || ir_index_type(space) == IR_I64)
        return;
    IrValue offset = ir_create(function, IR_TRUNC, IR_I32, &inst->args[1], 1);
    inst = ir_inst(function, value);
    inst->args[1] = offset;
    if (!(inst->flags & IR_EXACT)) // what doesn't wrap in 64 bits may in 32
        inst->flags = 0;
    while (previous && ir_inst(function, previous)->next != value)
        previous = ir_inst(function, previous)->next;
    if (!previous)
        for (IrValue at = ir_block(function, inst->block)->first; at != value;
             at = ir_inst(function, at)->next)
            previous = at;
    ir_insert(function, inst->block, previous, offset);
}

static void rewrite(const Inference *inference) {
    IrFunction *function = inference->function;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IrValue previous = 0;
        IR_FOR_EACH_INST (value, function, block) {
            if (value < inference->count && may_use_space(inference, ir_inst(function, value)))
                rewrite_operands(inference, value);
            if (is_retyped(inference, value))
                retype(function, previous, value, inference->spaces[value]);
            previous = value;
        }
    }
}

void infer_address_spaces(IrFunction *function, Arena *scratch) {
    uint32_t count = function->insts.count;
    Inference inference = {function, NEW_ARRAY(scratch, uint8_t, count), count};
    bool any = false;
    for (IrValue value = 1; value < count; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->type != flat_pointer)
            continue;
        inference.spaces[value] =
            (uint8_t)(passes_pointer_on(inst) ? SPACE_UNKNOWN : space_of_source(function, inst));
        any |= inference.spaces[value] != SPACE_FLAT && inference.spaces[value] != SPACE_UNKNOWN;
    }
    if (!any)
        return;
    for (unsigned sweeps = 1; sweep(&inference, sweeps >= MAX_SWEEPS); sweeps++)
        continue;
    inference.narrowed = NEW_ARRAY(scratch, IrValue, count);
    rewrite(&inference);
}
