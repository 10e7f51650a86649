// -stress=SEED, for tests: few registers, and passes and heuristics that go by chance, and traps
// where a fact that the compiler believes is false. The code is worse, but it must be right.
#include "base/bits.h"
#include "driver/options.h"

// What single instructions and the calling convention may need.
enum { FEWEST_VGPRS = 16, FEWEST_SGPRS = 24, FEWEST_WITH_CALLS = 48 };

// A check is one more use of its value, which changes what later passes make of it. So the seeds
// take turns, and the last facts are also checked alone.
bool checks_at_run_time(const Compilation *compilation, FactCheck facts) {
    static const uint8_t turns[] = {0, CHECK_FINAL_BITS, CHECK_RANGES | CHECK_EARLY_BITS,
                                    CHECK_UNIFORMITY | CHECK_FINAL_BITS};
    return turns[compilation->options->stress % COUNT_OF(turns)] & facts;
}

static void tighten(MirFunction *code, MirBank bank, unsigned fewest) {
    if (!code->is_entry || code->has_calls)
        fewest = MAX(fewest, FEWEST_WITH_CALLS);
    unsigned chosen = fewest + 4 * mir_chance(code, 4);
    code->limit[bank] = MIN(code->limit[bank], chosen);
}

static unsigned widest_instruction(const MirFunction *code, MirBank bank) {
    unsigned widest = 0;
    FOR_EACH (const MirBlock, block, code->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            unsigned width = 0;
            for (uint32_t i = 0; i < (*inst)->def_count + (*inst)->src_count; i++)
                width += (*inst)->operands[i].bank == bank ? (*inst)->operands[i].size : 0;
            widest = MAX(widest, width);
        }
    }
    return widest;
}

// Those that spilled scalars take, if a quarter of them are live at once.
static unsigned likely_lane_registers(const MirFunction *code) {
    unsigned scalars = 0;
    FOR_EACH (const MirUnit, unit, code->units)
        scalars += unit->bank == BANK_SGPR;
    return scalars / 4 / code->target->wave_size;
}

void apply_stress(const Compilation *compilation, MirFunction *code) {
    if (!compilation->options->stress)
        return;
    code->chance = compilation->options->stress;
    for (uint32_t i = 0; i < code->name.length; i++)
        code->chance = (code->chance * 31 + (unsigned char)code->name.data[i]) | UINT64_C(1) << 63;
    tighten(code, BANK_VGPR,
            MAX(FEWEST_VGPRS, widest_instruction(code, BANK_VGPR) + 8) +
                likely_lane_registers(code));
    tighten(code, BANK_SGPR, MAX(FEWEST_SGPRS, widest_instruction(code, BANK_SGPR) + 8));
    if (mir_chance(code, 2)) {
        // gfx908's matrix instructions can write nothing else.
        bool needs_agprs = !target_has(code->target, FEATURE_UNIFIED_AGPRS);
        unsigned agprs = 8 + (needs_agprs ? widest_instruction(code, BANK_AGPR) : 0);
        code->limit[BANK_AGPR] = MIN(code->limit[BANK_AGPR], agprs);
        code->high_vgprs = MIN(code->high_vgprs, 8);
    }
    unsigned target = code->limit[BANK_VGPR] - 4 * mir_chance(code, 3);
    code->vgpr_target = MIN(code->vgpr_target, target);
}
