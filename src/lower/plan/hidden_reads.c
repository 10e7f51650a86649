// Finds which hidden arguments a function's own body may read, as LLVM's attributor does. It
// matters because the runtime prepares whatever a kernel's metadata lists: a thread that serves
// host calls, and a heap. ROCm 6.3's own fill kernel even gives wrong results if it lists the heap.
#include "lower/plan/steps.h"

enum { MOST_DEPTH = 6, HIDDEN_BYTES = 32 * PLAN_HIDDEN_SLOT_SIZE };

// Byte offsets from the first hidden argument, with both ends included. It is empty if low > high.
typedef struct Interval {
    uint64_t low, high;
} Interval;

static const Interval none = {UINT64_MAX, 0};

static bool is_empty(Interval interval) {
    return interval.low > interval.high;
}

static Interval hull(Interval a, Interval b) {
    return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

// Of a small constant, or a choice between two. Empty for any other value.
static Interval offset_values(const IrFunction *function, IrValue value, bool may_choose) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CONST && inst->type == IR_I64 && ir_const_bits(inst) < HIDDEN_BYTES)
        return (Interval){ir_const_bits(inst), ir_const_bits(inst)};
    if (inst->op != IR_SELECT || !may_choose)
        return none;
    Interval first = offset_values(function, inst->args[1], false);
    Interval second = offset_values(function, inst->args[2], false);
    return is_empty(first) || is_empty(second) ? none : hull(first, second);
}

// Where a pointer may point among the hidden arguments. Empty if it can't be traced to them.
static Interval trace(const IrFunction *function, const IrInst *inst, unsigned depth) {
    if (inst->op == IR_IMPLICITARG_PTR)
        return (Interval){0, 0};
    if (!depth)
        return none;
    if (inst->op == IR_COPY)
        return trace(function, ir_inst(function, inst->args[0]), depth - 1);
    if (inst->op == IR_SELECT)
        return hull(trace(function, ir_inst(function, inst->args[1]), depth - 1),
                    trace(function, ir_inst(function, inst->args[2]), depth - 1));
    if (inst->op != IR_PTRADD)
        return none;
    Interval offset = offset_values(function, inst->args[1], true);
    Interval base = trace(function, ir_inst(function, inst->args[0]), depth - 1);
    if (is_empty(base) || is_empty(offset))
        return none;
    return (Interval){base.low + offset.low, base.high + offset.high};
}

static uint32_t slots_of(Interval offsets, uint64_t size) {
    uint32_t slots = 0;
    for (uint64_t byte = offsets.low; byte < MIN(offsets.high + size, HIDDEN_BYTES); byte++)
        slots |= 1u << byte / PLAN_HIDDEN_SLOT_SIZE;
    return slots;
}

// A traced pointer may be loaded from, or make another that is traced through it. After any other
// use, anything may be read.
uint32_t plan_hidden_reads(const IrFunction *function) {
    IrType pointer = ir_pointer_type(SPACE_CONSTANT);
    uint32_t slots = 0;
    FOR_EACH (const IrInst, inst, function->insts) {
        if (inst->op == IR_IMPLICITARG_PTR && inst->type != pointer)
            return PLAN_ALL_HIDDEN_SLOTS;
        const IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++) {
            const IrInst *operand = ir_inst(function, operands[i]);
            Interval offsets =
                operand->type == pointer ? trace(function, operand, MOST_DEPTH) : none;
            if (is_empty(offsets))
                continue;
            if (inst->op == IR_LOAD) {
                slots |= slots_of(offsets, ir_type(function, inst->type)->size);
                continue;
            }
            Interval nearer = trace(function, operand, MOST_DEPTH - 1);
            if (nearer.low != offsets.low || nearer.high != offsets.high ||
                is_empty(trace(function, inst, MOST_DEPTH)))
                return PLAN_ALL_HIDDEN_SLOTS;
        }
    }
    return slots;
}
