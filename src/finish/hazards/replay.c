// Inserts s_wait_xcnt. An access whose address faults is issued again, with those after it, so its
// sources must stay as they are until its address has been translated.
//
// Nothing is left pending at a jump, so the blocks can be read as one run of code.
#include "base/bits.h"
#include "finish/hazards/hazards.h"

// Scalar and vector accesses are never pending together: the hardware waits between the two kinds.
typedef enum Pending { PENDING_NONE, PENDING_SCALAR, PENDING_LOADS, PENDING_STORES } Pending;

typedef struct Replay {
    Pending pending;
    uint64_t sources[REG_COUNT / 64];
} Replay;

static bool overwrites_source(const Replay *replay, const MirInst *inst) {
    for (const MirOperand *def = mir_defs(inst); def < mir_srcs(inst); def++)
        for (unsigned part = 0; def->kind == MIR_PHYSICAL && part < def->size; part++)
            if (def->value != REG_NULL && bitset_has(replay->sources, def->value + part))
                return true;
    return mir_is(inst, ISA_WRITES_EXEC) && replay->pending != PENDING_SCALAR;
}

static bool must_happen_once(const MirInst *inst) {
    return mir_is_vmem(inst) && mir_is(inst, ISA_LOADS | ISA_STORES) &&
           ((inst->flags & (MIR_VOLATILE | MIR_FROM_ASM)) ||
            (mir_is(inst, ISA_LOADS) && mir_is(inst, ISA_STORES) && !mir_is(inst, ISA_ASYNC)));
}

static bool must_wait(const Replay *replay, const MirInst *inst) {
    return mir_is(inst, ISA_BRANCH) || inst->opcode == S_SWAPPC_B64 ||
           inst->opcode == S_SETPC_B64 ||
           (mir_is(inst, ISA_READS_M0) && inst->def_count &&
            !mir_is_vmem(inst)) || // m0 picks its registers
           must_happen_once(inst) ||
           overwrites_source(replay, inst);
}

static bool ends_pending(const Replay *replay, const MirInst *inst) {
    bool for_all = !inst->fields.immediate;
    switch (inst->opcode) {
    case S_ENDPGM:
    case S_WAIT_IDLE: return true;
    case S_WAIT_XCNT: return for_all;
    case S_WAIT_KMCNT: return for_all && replay->pending == PENDING_SCALAR;
    case S_WAIT_LOADCNT:
    case S_WAIT_LOADCNT_DSCNT: return for_all && replay->pending == PENDING_LOADS;
    default: return false;
    }
}

static void execute(Replay *replay, const MirInst *inst) {
    if (ends_pending(replay, inst))
        *replay = (Replay){0};
    bool is_scalar = mir_format(inst) == FORMAT_SMEM;
    if (!mir_is(inst, ISA_LOADS | ISA_STORES) || (!is_scalar && !mir_is_vmem(inst)))
        return;
    if (is_scalar != (replay->pending == PENDING_SCALAR))
        *replay = (Replay){0};
    Pending kind = is_scalar ? PENDING_SCALAR : inst->def_count ? PENDING_LOADS : PENDING_STORES;
    replay->pending = MAX(replay->pending, kind);
    mir_add_registers(replay->sources, mir_srcs(inst), inst->src_count);
    if (!is_scalar)
        mir_add_registers(replay->sources, (MirOperand[]){mir_physical(REG_EXEC, 2)}, 1);
    if (mir_is(inst, ISA_READS_M0))
        bitset_add(replay->sources, REG_M0);
}

void insert_replay_waits(MirFunction *function) {
    Replay replay = {0};
    Insertions insertions = {0};
    FOR_EACH (MirBlock, block, function->blocks) {
        MirInst *const *insts = block->insts.items;
        for (uint32_t i = 0, end; i < block->insts.count; i = end) {
            end = group_end(block, i);
            for (uint32_t member = i; member < end && replay.pending; member++) {
                if (must_wait(&replay, insts[member])) {
                    insert_control(function, &insertions, i, S_WAIT_XCNT, 0);
                    replay = (Replay){0};
                }
            }
            for (uint32_t member = i; member < end; member++)
                execute(&replay, insts[member]);
        }
        apply_insertions(function, block, &insertions);
    }
}
