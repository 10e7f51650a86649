#include "ir/edit.h"

#include <stdlib.h>

IrValue ir_put(IrCursor *at, IrOp op, IrType type, const IrValue *operands, uint32_t count) {
    IrValue value = ir_create(at->function, op, type, operands, count);
    ir_inst(at->function, value)->location = at->location;
    ir_append(at->function, at->block, value);
    return value;
}

static IrValue with_aux(const IrCursor *at, IrValue value, uint32_t aux) {
    ir_inst(at->function, value)->aux = aux;
    return value;
}

static const IrTypeInfo *info_of(const IrCursor *at, IrValue value) {
    return ir_type(at->function, ir_type_of(at->function, value));
}

IrValue ir_put_access(IrCursor *at, IrOp op, IrAccess access, IrType type, const IrValue *operands,
                      uint32_t count) {
    access.space = info_of(at, operands[0])->space;
    return with_aux(at, ir_put(at, op, type, operands, count), (IrInst){.access = access}.aux);
}

IrValue ir_put_copy(IrCursor *at, const IrInst *inst) {
    IrValue value = ir_put(at, inst->op, inst->type, ir_operands(at->function, inst), inst->count);
    IrInst *copy = ir_inst(at->function, value);
    copy->flags = inst->flags;
    copy->aux = inst->aux;
    copy->location = inst->location;
    return value;
}

IrValue ir_put_binary(IrCursor *at, IrOp op, IrValue a, IrValue b) {
    return ir_put(at, op, ir_type_of(at->function, a), (IrValue[]){a, b}, 2);
}

IrValue ir_put_with_const(IrCursor *at, IrOp op, IrValue a, uint64_t b) {
    return ir_put_binary(at, op, a, ir_create_const(at->function, ir_type_of(at->function, a), b));
}

IrValue ir_put_compare(IrCursor *at, unsigned predicate, IrValue a, IrValue b) {
    return with_aux(at, ir_put(at, IR_ICMP, IR_I1, (IrValue[]){a, b}, 2), predicate);
}

IrValue ir_put_select(IrCursor *at, IrValue condition, IrValue if_true, IrValue if_false) {
    return ir_put(at, IR_SELECT, ir_type_of(at->function, if_true),
                  (IrValue[]){condition, if_true, if_false}, 3);
}

IrValue ir_put_member(IrCursor *at, IrValue aggregate, uint32_t index) {
    IrType type = ir_member_type(info_of(at, aggregate), index);
    if (info_of(at, aggregate)->kind != KIND_VECTOR)
        return with_aux(at, ir_put(at, IR_EXTRACT_VALUE, type, &aggregate, 1), index);
    IrValue operands[] = {aggregate, ir_create_const(at->function, IR_I32, index)};
    return ir_put(at, IR_EXTRACT_ELEMENT, type, operands, 2);
}

IrValue ir_put_with_member(IrCursor *at, IrValue aggregate, uint32_t index, IrValue member) {
    if (info_of(at, aggregate)->kind != KIND_VECTOR)
        return with_aux(at, ir_put_binary(at, IR_INSERT_VALUE, aggregate, member), index);
    IrValue operands[] = {aggregate, member, ir_create_const(at->function, IR_I32, index)};
    return ir_put(at, IR_INSERT_ELEMENT, ir_type_of(at->function, aggregate), operands, 3);
}

IrValue ir_put_cast(IrCursor *at, IrOp op, IrValue value, IrType type) {
    return ir_type_of(at->function, value) == type ? value : ir_put(at, op, type, &value, 1);
}

IrValue ir_put_resize(IrCursor *at, IrValue value, IrType type) {
    bool widens = info_of(at, value)->bits < ir_type(at->function, type)->bits;
    return ir_put_cast(at, widens ? IR_ZEXT : IR_TRUNC, value, type);
}

IrValue ir_put_reinterpret(IrCursor *at, IrValue value, IrType type) {
    bool gives_pointer = ir_type(at->function, type)->kind == KIND_POINTER;
    IrOp op = gives_pointer ? IR_INTTOPTR : IR_BITCAST;
    if (info_of(at, value)->kind == KIND_POINTER)
        op = gives_pointer ? IR_ADDRSPACECAST : IR_PTRTOINT;
    return ir_put_cast(at, op, value, type);
}

IrValue ir_put_phi(IrCursor *at, IrType type, uint32_t count) {
    IrValue phi = ir_create(at->function, IR_PHI, type, NULL, count);
    ir_inst(at->function, phi)->location = at->location;
    ir_insert(at->function, at->block, 0, phi);
    return phi;
}

void ir_set_incoming(IrFunction *function, IrValue phi, uint32_t index, IrValue value,
                     IrBlockId from) {
    ir_operands(function, ir_inst(function, phi))[index] = value;
    ir_phi_blocks(function, ir_inst(function, phi))[index] = from;
}

static void set_successors(const IrCursor *at, const IrBlockId *targets, uint32_t count) {
    IrBlockId *copy = arena_copy(at->function->arena, targets, count * sizeof *targets);
    ir_block(at->function, at->block)->succs = (IndexVector){copy, count, count};
}

void ir_put_jump(IrCursor *at, IrBlockId target) {
    ir_put(at, IR_JUMP, IR_VOID, NULL, 0);
    set_successors(at, &target, 1);
}

void ir_put_branch(IrCursor *at, IrValue condition, IrBlockId if_true, IrBlockId if_false) {
    if (if_true == if_false) {
        ir_put_jump(at, if_true);
        return;
    }
    ir_put(at, IR_BRANCH, IR_VOID, &condition, 1);
    set_successors(at, (IrBlockId[]){if_true, if_false}, 2);
}

IrValue ir_take_terminator(IrFunction *function, IrBlockId block) {
    IrValue before = ir_before_terminator(function, block);
    IrBlock *list = ir_block(function, block);
    IrValue last = list->last;
    list->last = before;
    *(before ? &ir_inst(function, before)->next : &list->first) = 0;
    return last;
}

IrValue ir_take_insts(IrFunction *function, IrBlockId block) {
    IrBlock *list = ir_block(function, block);
    IrValue first = list->first;
    list->first = list->last = 0;
    return first;
}

void ir_discard(IrFunction *function, IrValue value) {
    *ir_inst(function, value) = (IrInst){.op = IR_NOTHING, .block = IR_NO_BLOCK};
}

void ir_retarget(IrFunction *function, IrBlockId block, IrBlockId from, IrBlockId to) {
    FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs)
        if (*successor == from)
            *successor = to;
}

IrValue ir_exit_to_jump(IrFunction *function, IrBlockId block, IrBlockId target) {
    IrInst *last = ir_inst(function, ir_block(function, block)->last);
    IrValue result = last->count ? last->args[0] : 0;
    last->op = IR_JUMP;
    last->count = 0;
    PUSH(function->arena, ir_block(function, block)->succs, target);
    return result;
}

void ir_keep_one_way(IrFunction *function, IrBlockId block, uint32_t way) {
    IrBlock *list = ir_block(function, block);
    IrInst *last = ir_inst(function, list->last);
    *last = (IrInst){.op = IR_JUMP, .block = block, .location = last->location};
    list->succs.items[0] = list->succs.items[way];
    list->succs.count = 1;
}

IrValue ir_before_terminator(const IrFunction *function, IrBlockId block) {
    IrValue before = 0;
    IR_FOR_EACH_INST (value, function, block)
        before = ir_inst(function, value)->next ? value : before;
    return before;
}

IrLoop ir_start_loop(IrCursor *at) {
    IrLoop loop = {at->block, ir_create_block(at->function)};
    ir_put_jump(at, loop.body);
    at->block = loop.body;
    return loop;
}

IrValue ir_put_loop_phi(IrCursor *at, IrLoop loop, IrValue first) {
    IrValue phi = ir_put_phi(at, ir_type_of(at->function, first), 2);
    ir_set_incoming(at->function, phi, 0, first, loop.before);
    return phi;
}

void ir_set_next(IrCursor *at, IrValue phi, IrValue next) {
    ir_set_incoming(at->function, phi, 1, next, at->block);
}

void ir_end_loop(IrCursor *at, IrLoop loop, IrValue goes_on) {
    IrBlockId after = ir_create_block(at->function);
    ir_put_branch(at, goes_on, loop.body, after);
    at->block = after;
}

IrValue ir_put_lane_by_lane(IrCursor *at, const IrInst *inst,
                            IrValue (*put_scalar)(IrCursor *, IrOp, IrValue, IrValue)) {
    IrTypeInfo info = *ir_type(at->function, inst->type);
    if (info.kind != KIND_VECTOR)
        return put_scalar(at, inst->op, inst->args[0], inst->args[1]);
    IrValue result = ir_create_undef(at->function, inst->type);
    for (uint32_t lane = 0; lane < info.count; lane++) {
        IrValue a = ir_put_member(at, inst->args[0], lane);
        IrValue b = ir_put_member(at, inst->args[1], lane);
        result = ir_put_with_member(at, result, lane, put_scalar(at, inst->op, a, b));
    }
    return result;
}

void ir_add_incoming(IrFunction *function, IrValue phi, IrValue value, IrBlockId from) {
    IrInst *inst = ir_inst(function, phi);
    uint32_t count = inst->count;
    RESERVE(function->arena, function->pool, 2 * ((size_t)count + 1));
    const IrValue *old = ir_operands(function, inst);
    inst->args[0] = function->pool.count;
    function->pool.count += 2 * ++inst->count;
    memcpy(ir_operands(function, inst), old, count * sizeof *old);
    memcpy(ir_phi_blocks(function, inst), old + count, count * sizeof *old);
    ir_set_incoming(function, phi, count, value, from);
}

void ir_drop_incoming(IrFunction *function, IrInst *phi) {
    IrValue *values = ir_operands(function, phi);
    IrBlockId *blocks = ir_phi_blocks(function, phi);
    uint32_t count = 0;
    for (uint32_t i = 0; i < phi->count; i++) {
        if (blocks[i] == IR_NO_BLOCK)
            continue;
        values[count] = values[i];
        blocks[count++] = blocks[i];
    }
    memmove(values + count, blocks, count * sizeof *blocks);
    phi->count = count;
}

void ir_rename_incoming(IrFunction *function, IrInst *phi, const IrBlockId *renamed) {
    IrBlockId *blocks = ir_phi_blocks(function, phi);
    for (uint32_t i = 0; i < phi->count; i++)
        blocks[i] = renamed[blocks[i]];
    ir_drop_incoming(function, phi);
}

static int compare_targets(const void *a, const void *b) {
    IrBlockId left = ((const IrEdgeMove *)a)->target, right = ((const IrEdgeMove *)b)->target;
    return (left > right) - (left < right);
}

void ir_move_edges(IrFunction *function, IrEdgeMoves moves, Arena *scratch) {
    if (!moves.count)
        return;
    IrBlockId *renamed = NEW_UNSET(scratch, IrBlockId, function->blocks.count);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        renamed[block] = block;
    qsort(moves.items, moves.count, sizeof *moves.items, compare_targets);
    for (uint32_t start = 0, end = 0; start < moves.count;) {
        IrBlockId target = moves.items[start].target;
        for (; end < moves.count && moves.items[end].target == target; end++)
            renamed[moves.items[end].from] = moves.items[end].to;
        IR_FOR_EACH_INST (value, function, target) {
            if (ir_inst(function, value)->op != IR_PHI)
                break;
            ir_rename_incoming(function, ir_inst(function, value), renamed);
        }
        for (; start < end; start++)
            renamed[moves.items[start].from] = moves.items[start].from;
    }
}

static bool is_static_alloca(const IrFunction *function, const IrInst *inst) {
    return inst->op == IR_ALLOCA && inst->block == 0 &&
           ir_inst(function, inst->args[0])->op == IR_CONST;
}

static bool is_wanted(const IrFunction *function, const IrInst *inst, const IrExpander *expander) {
    return inst->op >= expander->first_op && inst->op <= expander->last_op &&
           inst->block != IR_NO_BLOCK &&
           (!expander->wants || expander->wants(function, inst, expander->context));
}

// Returns the block where the old one now ends.
static IrBlockId expand_block(IrFunction *function, IrBlockId block, const IrExpander *expander) {
    IrCursor at = {function, block};
    IndexVector successors = ir_block(function, block)->succs;
    for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
        IrInst inst = *ir_inst(function, value);
        next = inst.next;
        if (at.block != block && is_static_alloca(function, &inst)) {
            ir_insert(function, 0, 0, value); // anywhere else it would count as dynamic
            continue;
        }
        if (is_wanted(function, &inst, expander)) {
            at.location = inst.location;
            IrValue result = expander->expand(&at, inst, expander->context);
            if (!result) {
                ir_discard(function, value);
                continue;
            }
            ir_replace(function, value, result);
        }
        ir_append(function, at.block, value);
    }
    ir_block(function, at.block)->succs = successors;
    return at.block;
}

void ir_expand(IrFunction *function, const IrExpander *expander, Arena *scratch) {
    uint32_t block_count = function->blocks.count;
    bool *wanted = NULL;
    FOR_EACH (IrInst, inst, function->insts) {
        if (!is_wanted(function, inst, expander))
            continue;
        wanted = wanted ? wanted : NEW_ARRAY(scratch, bool, block_count);
        wanted[inst->block] = true;
    }
    IrEdgeMoves moves = {0};
    for (IrBlockId block = 0; wanted && block < block_count; block++) {
        IrBlockId end = wanted[block] ? expand_block(function, block, expander) : block;
        if (end != block)
            FOR_EACH (IrBlockId, successor, ir_block(function, end)->succs)
                PUSH(scratch, moves, (IrEdgeMove){*successor, block, end});
    }
    ir_move_edges(function, moves, scratch);
}

void ir_put_after_each(IrFunction *function, void (*put)(IrCursor *, IrValue, void *context),
                       void *context, Arena *scratch) {
    IndexVector waiting = {0};
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
            next = ir_inst(function, value)->next;
            if (ir_inst(function, value)->op != IR_PHI) {
                FOR_EACH (IrValue, earlier, waiting)
                    put(&(IrCursor){function, block, ir_inst(function, *earlier)->location},
                        *earlier, context);
                waiting.count = 0;
            }
            ir_append(function, block, value);
            if (next)
                PUSH(scratch, waiting, value);
        }
    }
}

void ir_zero_undefined(IrFunction *function) {
    FOR_EACH (IrInst, inst, function->insts) {
        unsigned kind = ir_type(function, inst->type)->kind;
        if (inst->op == IR_UNDEF && kind != KIND_OTHER)
            inst->op = kind >= KIND_VECTOR ? IR_ZERO : IR_CONST;
    }
}
