// Some operands can name only the first 256 of gfx1250's VGPRs, as those of inline assembly do. A
// value that has one keeps to those, unless there are too many such values. Then each of the
// operands gets a copy of its own.
#include "mir/high_vgprs.h"
#include "mir/insertions.h"
#include "regalloc/allocator.h"
#include "schedule/order.h"

enum { MOST_KEPT_LOW = 192 };

static bool must_be_low(const MirInst *inst, uint32_t index) {
    return inst->operands[index].kind == MIR_VIRTUAL && inst->operands[index].bank == BANK_VGPR &&
           !mir_may_be_high_vgpr(inst, index);
}

bool *find_low_units(const MirFunction *function, const uint32_t *leaders, Arena *scratch) {
    bool *is_low = NEW_ARRAY(scratch, bool, function->units.count);
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            for (uint32_t i = 0; i < (*inst)->def_count + (*inst)->src_count; i++) {
                if (!must_be_low(*inst, i))
                    continue;
                uint32_t unit =
                    leaders ? leaders[(*inst)->operands[i].value] : (*inst)->operands[i].value;
                MirUnit info = function->units.items[unit];
                memset(is_low + unit - info.offset, true, info.size);
            }
        }
    }
    return is_low;
}

bool isolate_low_operands(MirFunction *function, const Liveness *liveness, Arena *scratch) {
    const int32_t *pressure = find_pressure(function, liveness, BANK_VGPR, 0,
                                            find_low_units(function, NULL, scratch), scratch);
    if (highest(pressure, liveness->position_count) <= MOST_KEPT_LOW)
        return false;
    Insertions copies = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t at = 0; at < block->insts.count; at++)
            copy_operands(function, block->insts.items[at], at, must_be_low, &copies);
        apply_insertions(function, block, &copies);
    }
    return true;
}
