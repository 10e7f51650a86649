// Gives machine instructions what alias analysis knows of their accesses.
#include "analysis/alias.h"
#include "select/selector.h"

_Static_assert((int)IR_LDS_GROUP_COUNT == (int)MIR_LDS_GROUP_COUNT, "each group needs its bit");

static Footprint footprint_of(const Selector *selector, const IrInst *inst) {
    int64_t start = ir_is_plain_access(inst) ? offset_of(selector, inst) : INT64_MAX;
    if (start != (int32_t)start) // the sum may wrap
        return (Footprint){0};
    return (Footprint){start, start + divide_up(legal_bits(inst->type), 8), inst->args[0],
                       (uint8_t)inst->access.object};
}

uint16_t add_memory_operand(Selector *selector, const IrInst *first, const IrInst *second) {
    MirFunction *mir = selector->mir;
    Footprint a = footprint_of(selector, first), b = footprint_of(selector, second);
    MirAccess access = {
        {MIN(a.start, b.start), MAX(a.end, b.end), a.base, a.object == b.object ? a.object : 0},
        (first->flags & second->flags & IR_LDS_GROUPS) / IR_FIRST_LDS_GROUP};
    if ((!a.base && !access.lds_groups) || mir->accesses.count == UINT16_MAX)
        return 0;
    PUSH(mir->arena, mir->accesses, access);
    return (uint16_t)mir->accesses.count;
}
