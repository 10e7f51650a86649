#include "schedule/order.h"

bool stops_all_motion(const MirInst *inst) {
    if (inst->flags & MIR_BLOCK_END)
        return true;
    for (const MirOperand *def = mir_defs(inst); def != mir_srcs(inst); def++)
        if (def->kind == MIR_PHYSICAL && (def->value | 1) == REG_EXEC + 1)
            return true;
    switch (inst->opcode) {
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32:
    case S_DENORM_MODE:
    case S_ROUND_MODE:
    case S_SETPRIO:
    case S_MEMTIME:
    case S_MEMREALTIME:
    case S_GETREG_B32: return true;
    case MIR_SCHED_BARRIER: return (inst->fields.immediate & SCHED_ANY_ALU) != SCHED_ANY_ALU;
    case MIR_COPY:
    case MIR_IMPLICIT_DEF:
    case MIR_SYMBOL_ADDRESS:
    case MIR_SCHED_GROUP:
    case MIR_ASYNC_MARK:
    case MIR_ASYNC_WAIT:
    case MIR_WAIT_FOR: return false;
    default: return mir_is_pseudo(inst) || mir_is(inst, ISA_WRITES_EXEC | ISA_BRANCH);
    }
}

bool is_pure(const MirFunction *function, const MirInst *inst, bool scc_is_read) {
    if (!inst->def_count || (inst->flags & MIR_VOLATILE) || inst->opcode == MIR_SYMBOL_ADDRESS ||
        mir_is(inst, ISA_READS_SCC | ISA_READS_VCC | ISA_STORES | ISA_SIDE_EFFECTS | ISA_READS_M0 |
                         (scc_is_read ? ISA_WRITES_SCC : 0)) ||
        stops_all_motion(inst))
        return false;
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        MirOperand operand = inst->operands[i];
        if (operand.kind == MIR_VIRTUAL ? mir_is_variable(function, operand.value)
                                        : operand.kind == MIR_PHYSICAL && operand.value != REG_NULL)
            return false;
    }
    return true;
}

unsigned memory_resources(const MirInst *inst) {
    if (!mir_is(inst, ISA_LOADS | ISA_STORES) || (inst->flags & MIR_INVARIANT))
        return 0;
    switch (mir_format(inst)) {
    case FORMAT_DS: return 1U << USES_LDS;
    case FORMAT_SCRATCH: return 1U << USES_PRIVATE;
    case FORMAT_FLAT: return ALL_SPACES;
    default: return 1U << USES_GLOBAL;
    }
}
