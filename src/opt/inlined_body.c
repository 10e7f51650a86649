#include "opt/inlined_body.h"

#include "base/bits.h"

typedef struct Copy {
    IrFunction *to;
    const IrFunction *from;
    IrValue *values;
    IrBlockId first_block;
} Copy;

// What an instruction has outside the array of instructions.
static void copy_side_tables(const Copy *copy, const IrInst *old, IrInst *made) {
    IrFunction *to = copy->to;
    if (ir_is_pooled(old)) {
        uint32_t size = old->op == IR_PHI ? 2 * old->count : old->count;
        RESERVE(to->arena, to->pool, size);
        made->args[0] = to->pool.count;
        for (uint32_t i = 0; i < size; i++)
            to->pool.items[to->pool.count++] =
                ir_operands(copy->from, old)[i] + (i < old->count ? 0 : copy->first_block);
    }
    if (old->op == IR_CALL || old->op == IR_ASM) {
        made->aux = to->calls.count;
        PUSH(to->arena, to->calls, copy->from->calls.items[old->aux]);
        LAST(to->calls).tail = LAST(to->calls).must_tail = false;
    }
}

// The callee's instructions keep their order and their links. It has no dead ones.
static void copy_values(const Copy *copy) {
    IrFunction *to = copy->to;
    IrValue first = copy->from->param_count + 1, end = copy->from->insts.count;
    copy->values[0] = 0;
    for (IrValue value = first; value < end; value++)
        copy->values[value] = to->insts.count + value - first;
    RESERVE(to->arena, to->insts, end - first);
    for (IrValue value = first; value < end; value++) {
        const IrInst *old = ir_inst(copy->from, value);
        IrInst *made = ir_inst(to, to->insts.count++);
        *made = *old;
        made->block += old->block == IR_NO_BLOCK ? 0 : copy->first_block;
        made->next = old->block == IR_NO_BLOCK ? 0 : copy->values[old->next];
        copy_side_tables(copy, old, made);
        ir_map_operands(to, made, copy->values);
    }
}

static void copy_block(const Copy *copy, IrBlockId block) {
    const IrBlock *old = ir_block(copy->from, block);
    IrBlockId id = ir_create_block(copy->to);
    IrBlock *made = ir_block(copy->to, id);
    made->first = copy->values[old->first];
    made->last = copy->values[old->last];
    FOR_EACH (const IrBlockId, successor, old->succs)
        PUSH(copy->to->arena, made->succs, *successor + copy->first_block);
}

// From the callee's entry block, which has them all, to the caller's.
static void move_allocas(const Copy *copy) {
    IrFunction *to = copy->to;
    for (IrValue value = ir_take_insts(to, copy->first_block), next; value; value = next) {
        next = ir_inst(to, value)->next;
        if (ir_inst(to, value)->op == IR_ALLOCA)
            ir_insert(to, 0, 0, value);
        else
            ir_append(to, copy->first_block, value);
    }
}

static IrValue pass_by_value(IrCursor *at, const IrParam *param, IrValue pointer) {
    IrFunction *function = at->function;
    const IrTypeInfo *type = ir_type(function, param->pointee);
    IrValue size = ir_create_const(function, IR_I32, type->size);
    IrValue slot = ir_create(function, IR_ALLOCA, ir_pointer_type(SPACE_PRIVATE), &size, 1);
    ir_inst(function, slot)->aux =
        param->alignment ? trailing_zeros(param->alignment) : type->align_log2;
    ir_inst(function, slot)->location = at->location;
    ir_insert(function, 0, 0, slot);
    IrAccess access = {.align_log2 = param->alignment ? trailing_zeros(param->alignment) & 31 : 0};
    ir_put_access(at, IR_MEMCPY, access, IR_VOID, (IrValue[]){slot, pointer, size}, 3);
    return ir_put_cast(at, IR_ADDRSPACECAST, slot, param->type);
}

// Turns the returns into jumps to a new block, where the cursor then is.
static IrValue join_returns(IrCursor *at, const Copy *copy, Arena *scratch) {
    IrFunction *function = copy->to;
    IndexVector exits = {0};
    for (IrBlockId block = copy->first_block; block < function->blocks.count; block++)
        if (ir_inst(function, ir_block(function, block)->last)->op == IR_RETURN)
            PUSH(scratch, exits, block);
    at->block = ir_create_block(function);
    IrType type = copy->from->result.type;
    IrValue result = type == IR_VOID ? 0 : ir_put_phi(at, type, exits.count);
    for (uint32_t i = 0; i < exits.count; i++) {
        IrValue returned = ir_exit_to_jump(function, exits.items[i], at->block);
        if (result)
            ir_set_incoming(function, result, i, returned, exits.items[i]);
    }
    return result;
}

// The caller's new allocas that have no lifetime markers live only as long as the call.
static IndexVector unmarked_allocas(const IrFunction *caller, IrValue first_new, Arena *scratch) {
    bool *is_marked = NEW_ARRAY(scratch, bool, caller->insts.count - first_new);
    for (IrValue value = first_new; value < caller->insts.count; value++) {
        const IrInst *inst = ir_inst(caller, value);
        if (inst->op == IR_LIFETIME_START && inst->args[0] >= first_new)
            is_marked[inst->args[0] - first_new] = true;
    }
    IndexVector allocas = {0};
    for (IrValue value = first_new; value < caller->insts.count; value++) {
        const IrInst *inst = ir_inst(caller, value);
        if (inst->op == IR_ALLOCA && ir_may_share_slot(caller, inst) &&
            !is_marked[value - first_new])
            PUSH(scratch, allocas, value);
    }
    return allocas;
}

IrValue put_inlined_body(IrCursor *at, const IrInst *call, const IrFunction *callee,
                         bool has_allocas, Arena *scratch) {
    IrFunction *caller = at->function;
    Copy copy = {caller, callee, NEW_UNSET(scratch, IrValue, callee->insts.count),
                 caller->blocks.count};
    IrValue first_new = caller->insts.count, before_call = ir_block(caller, at->block)->last;
    IrBlockId start = at->block;
    for (uint32_t i = 0; i < callee->param_count; i++) {
        IrValue argument = ir_operands(caller, call)[i + 1];
        copy.values[i + 1] = callee->params[i].flags & PARAM_BYVAL
                                 ? pass_by_value(at, &callee->params[i], argument)
                                 : argument;
    }
    bool copies_argument = caller->insts.count > first_new;
    ir_put_jump(at, copy.first_block);
    copy_values(&copy);
    for (IrBlockId block = 0; block < callee->blocks.count; block++)
        copy_block(&copy, block);
    if (has_allocas)
        move_allocas(&copy);
    IrValue result = join_returns(at, &copy, scratch);
    IndexVector allocas = {0};
    if (has_allocas || copies_argument)
        allocas = unmarked_allocas(caller, first_new, scratch);
    FOR_EACH (IrValue, slot, allocas) {
        // The allocas have gone to the top of the entry block, which may have been empty.
        ir_insert(caller, start, before_call || start ? before_call : *slot,
                  ir_create(caller, IR_LIFETIME_START, IR_VOID, slot, 1));
        ir_put(at, IR_LIFETIME_END, IR_VOID, slot, 1);
    }
    return result;
}
