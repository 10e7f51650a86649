#include "analysis/clobbers.h"

#include "analysis/alias.h"

enum { TRACKED_PARAMETERS = 63 };

// A set of kernel parameters, by the objects that they point to.
typedef uint64_t Objects;
static const Objects unknown_object = UINT64_C(1) << TRACKED_PARAMETERS;

static Objects object_of(const IrFunction *kernel, IrValue pointer) {
    const IrInst *object = ir_inst(kernel, ir_object_of(kernel, pointer));
    return object->op == IR_PARAM && object->aux < TRACKED_PARAMETERS ? UINT64_C(1) << object->aux
                                                                      : unknown_object;
}

static bool acquires_from_other_waves(IrAccess access) {
    return access.scope > SCOPE_WORKGROUP && access.ordering != ORDER_NONE &&
           access.ordering != ORDER_RELAXED && access.ordering != ORDER_RELEASE;
}

static Objects written_by(const IrFunction *kernel, const IrInst *inst) {
    switch (inst->op) {
    case IR_CALL:
    case IR_ASM: return UINT64_MAX;
    case IR_FENCE:
    case IR_LOAD: return acquires_from_other_waves(inst->access) ? UINT64_MAX : 0;
    case IR_STORE:
    case IR_ATOMIC:
    case IR_CMPXCHG:
        if (inst->op != IR_STORE && acquires_from_other_waves(inst->access))
            return UINT64_MAX;
        if (inst->access.space == SPACE_LDS || inst->access.space == SPACE_PRIVATE)
            return 0;
        return object_of(kernel, inst->args[0]);
    default:
        return ir_op_has(inst->op, OP_WRITES) && !ir_op_has(inst->op, OP_SPARES_MEMORY) ? UINT64_MAX
                                                                                        : 0;
    }
}

static Objects parameters_with(const IrFunction *kernel, unsigned flags) {
    Objects found = 0;
    for (uint32_t i = 0; i < MIN(kernel->param_count, TRACKED_PARAMETERS); i++)
        if ((kernel->params[i].flags & flags) == flags)
            found |= UINT64_C(1) << i;
    return found;
}

// Whether it can show what another wave wrote in any part of the kernel. A barrier on every path
// shows only what was written before it.
static bool hears_from_other_waves(const IrInst *inst, const Flow *flow) {
    if (inst->op == IR_BARRIER)
        return flow->blocks[inst->block].subtree_end < flow->count;
    return inst->op == IR_ATOMIC || inst->op == IR_CMPXCHG ||
           (inst->op == IR_LOAD && (inst->access.ordering || inst->access.is_volatile));
}

// Lists the instructions that touch memory, in block order.
static IndexVector find_accesses(const IrFunction *kernel, const Flow *flow, Arena *arena) {
    IndexVector accesses = {NEW_UNSET(arena, IrValue, kernel->insts.count)};
    for (IrBlockId block = 0; block < flow->count; block++) {
        IR_FOR_EACH_INST (value, kernel, block) {
            accesses.items[accesses.count] = value;
            accesses.count += ir_op_has(ir_inst(kernel, value)->op, OP_READS | OP_WRITES);
        }
    }
    return accesses;
}

// By the accesses from `first` on that come before the block `end`. `anywhere` is all that the
// kernel writes.
static Objects written_in(const IrFunction *kernel, const Flow *flow, IndexVector accesses,
                          uint32_t first, IrBlockId end, Objects anywhere) {
    Objects written = 0;
    for (uint32_t i = first; i < accesses.count; i++) {
        const IrInst *inst = ir_inst(kernel, accesses.items[i]);
        if (inst->block >= end)
            break;
        written |= written_by(kernel, inst) | (hears_from_other_waves(inst, flow) ? anywhere : 0);
    }
    return written;
}

bool *find_unclobbered_loads(const IrFunction *kernel, const Flow *flow, Arena *arena) {
    bool *unclobbered = NEW_ARRAY(arena, bool, kernel->insts.count);
    Objects apart = parameters_with(kernel, PARAM_NOALIAS);
    Objects constant = parameters_with(kernel, PARAM_NOALIAS | PARAM_READONLY), written = 0;
    IndexVector accesses = find_accesses(kernel, flow, arena);
    Objects anywhere = written_in(kernel, flow, accesses, 0, flow->count, 0);
    for (uint32_t block = 0, next = 0; block < flow->count; block++) {
        if (flow->blocks[block].loop_end && flow->blocks[block].loop_depth == 1)
            written |=
                written_in(kernel, flow, accesses, next, flow->blocks[block].loop_end, anywhere);
        for (; next < accesses.count && ir_inst(kernel, accesses.items[next])->block == block;
             next++) {
            IrValue value = accesses.items[next];
            const IrInst *inst = ir_inst(kernel, value);
            if (inst->op == IR_LOAD && inst->access.space == SPACE_GLOBAL) {
                Objects object = object_of(kernel, inst->args[0]);
                Objects may_alias = object & apart             ? object | unknown_object
                                    : object == unknown_object ? UINT64_MAX
                                                               : ~apart;
                unclobbered[value] = (object & constant) || !(written & may_alias);
            }
            written |= hears_from_other_waves(inst, flow) ? anywhere : written_by(kernel, inst);
        }
    }
    return unclobbered;
}
