// Moves a kernel's small arrays to LDS, where lanes index them differently in a loop. In registers
// each such access would be a chain of selects, and in scratch a trip to memory. The LDS may cost
// one wave in eight.
#include "analysis/alias.h"
#include "analysis/flow.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "lower/passes.h"

enum { SMALLEST_ARRAY = 24, LARGEST_ARRAY = 256, DEEPEST_INDEX = 10, WORD = 4 };
enum { PACKET_SIZE_X = 4, PACKET_SIZE_Y = 6 }; // the workgroup's, in the dispatch packet

typedef struct Array {
    IrValue alloca;
    bool escapes, is_scattered, is_moved;
} Array;

typedef struct Mover {
    IrFunction *function;
    FunctionPlan *plan;
    VECTOR(Array) arrays;
    uint32_t *array_of; // for each address in one, its index plus one
} Mover;

static bool is_small_array(const IrFunction *function, const IrInst *inst) {
    const IrInst *size = ir_inst(function, inst->op == IR_ALLOCA ? inst->args[0] : 0);
    return size->op == IR_CONST && inst->block == 0 &&
           inst->type == ir_pointer_type(SPACE_PRIVATE) && ir_const_bits(size) >= SMALLEST_ARRAY &&
           ir_const_bits(size) <= LARGEST_ARRAY;
}

static bool seems_divergent(const IrFunction *function, IrValue value, unsigned depth) {
    const IrInst *inst = ir_inst(function, value);
    if (ir_op_has(inst->op, OP_DIVERGENT))
        return true;
    for (uint32_t i = 0; i < MIN(inst->count, 2) && depth < DEEPEST_INDEX; i++)
        if (seems_divergent(function, ir_operands(function, inst)[i], depth + 1))
            return true;
    return false;
}

static Array *array_at(const Mover *mover, IrValue address) {
    return mover->array_of[address] ? &mover->arrays.items[mover->array_of[address] - 1] : NULL;
}

static void study_uses(const Mover *mover, const IrInst *inst, bool is_in_loop) {
    const IrFunction *function = mover->function;
    for (uint32_t i = 0; i < inst->count; i++) {
        Array *array = array_at(mover, ir_operands(function, inst)[i]);
        if (!array)
            continue;
        array->escapes |= i || !(inst->op == IR_PTRADD || ir_is_plain_access(inst) ||
                                 ir_is_lifetime_marker(inst->op));
        if (inst->op == IR_PTRADD && is_in_loop && !array->is_scattered)
            array->is_scattered = seems_divergent(function, inst->args[1], 0);
    }
}

static void find_arrays(Mover *mover, const Flow *flow, Arena *scratch) {
    const IrFunction *function = mover->function;
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->op == IR_PTRADD)
                mover->array_of[value] = mover->array_of[inst->args[0]];
            if (is_small_array(function, inst)) {
                PUSH(scratch, mover->arrays, (Array){value});
                mover->array_of[value] = mover->arrays.count;
            }
        }
    }
    for (IrBlockId block = 0; block < flow->count; block++)
        IR_FOR_EACH_INST (value, function, block)
            study_uses(mover, ir_inst(function, value), flow->blocks[block].loop_depth);
}

static IrValue put_group_size(IrCursor *at, unsigned offset) {
    IrValue packet = ir_put(at, IR_DISPATCH_PTR, ir_pointer_type(SPACE_CONSTANT), NULL, 0);
    IrValue field =
        ir_put_binary(at, IR_PTRADD, packet, ir_create_const(at->function, IR_I64, offset));
    IrAccess access = {.align_log2 = trailing_zeros(offset) & 31, .space = SPACE_CONSTANT};
    return ir_put_resize(at, ir_put_access(at, IR_LOAD, access, IR_I16, &field, 1), IR_I32);
}

// The work-item's place in its group.
static IrValue put_flat_id(IrCursor *at, FunctionPlan *plan) {
    IrValue x = ir_put(at, IR_WORKITEM_ID_X, IR_I32, NULL, 0);
    if (!plan->max_workitem_id[1] && !plan->max_workitem_id[2])
        return x;
    plan->callee_inputs |= NEEDS_DISPATCH_PTR | NEEDS_WORKITEM_ID_Y | NEEDS_WORKITEM_ID_Z;
    IrValue z = ir_put(at, IR_WORKITEM_ID_Z, IR_I32, NULL, 0);
    IrValue rows = ir_put_binary(at, IR_MUL, z, put_group_size(at, PACKET_SIZE_Y));
    rows = ir_put_binary(at, IR_ADD, rows, ir_put(at, IR_WORKITEM_ID_Y, IR_I32, NULL, 0));
    return ir_put_binary(at, IR_ADD,
                         ir_put_binary(at, IR_MUL, rows, put_group_size(at, PACKET_SIZE_X)), x);
}

// An odd number of words between the lanes' copies spreads them over the banks.
static bool move_array(const Mover *mover, IrCursor *at, IrValue alloca, unsigned waves) {
    IrFunction *function = mover->function;
    FunctionPlan *plan = mover->plan;
    uint32_t size = ir_inst(function, ir_inst(function, alloca)->args[0])->args[0];
    uint32_t stride = WORD * ((uint32_t)divide_up(size, WORD) | 1),
             start = (uint32_t)align_up(plan->lds_size, WORD),
             end = start + stride * plan->max_workgroup_size;
    if (end > plan->target.processor->lds_size ||
        8 * target_waves_with_lds(&plan->target, end + plan->dynamic_lds,
                                  plan->max_workgroup_size) <
            7 * waves)
        return false;
    plan->lds_size = end;
    IrValue own = ir_put_with_const(at, IR_MUL, put_flat_id(at, plan), stride);
    IrValue base = ir_create_const(function, ir_pointer_type(SPACE_LDS), start);
    IrInst *inst = ir_inst(function, alloca);
    *inst = (IrInst){IR_PTRADD, 0, inst->type, {0}, 2, {base, own}, 0, inst->next, inst->location};
    return true;
}

static void retype_uses(const Mover *mover) {
    IrFunction *function = mover->function;
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
            IrInst *inst = ir_inst(function, value);
            next = inst->next;
            bool is_user = ir_is_plain_access(inst) || ir_is_lifetime_marker(inst->op);
            const Array *array = array_at(mover, is_user ? inst->args[0] : value);
            if (array && array->is_moved && ir_is_lifetime_marker(inst->op)) {
                ir_discard(function, value);
                continue;
            }
            if (array && array->is_moved && is_user) {
                inst->access.space = SPACE_LDS;
                inst->access.align_log2 = MIN(inst->access.align_log2, 2U);
            } else if (array && array->is_moved) {
                inst->type = ir_pointer_type(SPACE_LDS);
            }
            ir_append(function, block, value);
        }
    }
}

// Launches may add LDS after the kernel's own, and preloaded arguments leave no room for the
// packet.
static bool owns_its_lds(const FunctionPlan *plan) {
    const IrFunction *function = plan->function;
    for (uint32_t i = 0; i < function->param_count; i++)
        if (function->params[i].type == ir_pointer_type(SPACE_LDS) ||
            (function->params[i].flags & PARAM_INREG))
            return false;
    return plan->is_kernel && !plan->uses_dynamic_lds && !plan->callees.count &&
           !plan->calls_indirectly && plan->system == SYSTEM_AMDHSA &&
           !ir_attribute(function->attributes, "amdgpu-lds-size");
}

bool has_array_for_lds(const FunctionPlan *plan) {
    if (!owns_its_lds(plan))
        return false;
    IR_FOR_EACH_INST (value, plan->function, 0)
        if (is_small_array(plan->function, ir_inst(plan->function, value)))
            return true;
    return false;
}

void lower_allocas_to_lds(FunctionPlan *plan, const Flow *flow, Arena *scratch) {
    IrFunction *function = plan->function;
    Mover mover = {function, plan, {0}, NEW_ARRAY(scratch, uint32_t, function->insts.count)};
    find_arrays(&mover, flow, scratch);
    unsigned waves = plan_useful_waves(plan);
    uint32_t old_count = function->insts.count;
    IrValue first = ir_take_insts(function, 0);
    IrCursor at = {function, 0, ir_inst(function, first)->location};
    FOR_EACH (Array, array, mover.arrays)
        array->is_moved =
            array->is_scattered && !array->escapes && move_array(&mover, &at, array->alloca, waves);
    for (IrValue next; first; first = next) {
        next = ir_inst(function, first)->next;
        ir_append(function, 0, first);
    }
    if (function->insts.count == old_count)
        return;
    uint32_t *array_of = NEW_ARRAY(scratch, uint32_t, function->insts.count);
    mover.array_of = memcpy(array_of, mover.array_of, old_count * sizeof *array_of);
    retype_uses(&mover);
}
