// Workgroup ids where the hardware leaves them in ttmp registers, for any function to read.
#include "select/selector.h"

enum {
    TTMP_CLUSTER =
        REG_TTMP0 + 6, // four bits each: x, y and z within the cluster, then their limits
    TTMP_Y_AND_Z = REG_TTMP0 + 7,
    TTMP_WAVE = REG_TTMP0 + 8,
    TTMP_X = REG_TTMP0 + 9,
    CLUSTER_LIMITS_SHIFT = 12,
    HWREG_CLUSTER_ID = HWREG_BITS(HWREG_IB_STS2, 6, 4) // 0 if there are no clusters
};

static Source field_of(Selector *selector, unsigned reg, unsigned shift, unsigned width) {
    return from_operand(
        emit_alu(selector, S_BFE_U32, 0,
                 (Source[]){from_operand(mir_physical(reg, 1)), from_bits(width << 16 | shift)}));
}

static Source combined(Selector *selector, IsaOpcode opcode, Source a, Source b) {
    return from_operand(emit_alu(selector, opcode, 0, (Source[]){a, b}));
}

// The launch decides whether there are clusters. If there are, `id` is the cluster's.
static MirOperand through_cluster(Selector *selector, Source id, unsigned dimension) {
    Source limit = field_of(selector, TTMP_CLUSTER, CLUSTER_LIMITS_SHIFT + 4 * dimension, 4);
    Source first =
        combined(selector, S_MUL_I32, id, combined(selector, S_ADD_I32, limit, from_bits(1)));
    Source clustered =
        combined(selector, S_ADD_I32, first, field_of(selector, TTMP_CLUSTER, 4 * dimension, 4));
    MirInst *cluster = emit_inst(selector, S_GETREG_B32, 1, 0);
    cluster->fields.immediate = HWREG_CLUSTER_ID;
    mir_defs(cluster)[0] = mir_new_register(selector->mir, BANK_SGPR, 1);
    combined(selector, S_CMP_EQ_U32, from_operand(mir_defs(cluster)[0]), from_bits(0));
    return combined(selector, S_CSELECT_B32, id, clustered).operand;
}

static Source outermost_id(Selector *selector, unsigned dimension) {
    return dimension ? field_of(selector, TTMP_Y_AND_Z, 16 * (dimension - 1), 16)
                     : from_operand(emit_alu(selector, S_MOV_B32, 0,
                                             &(Source){.operand = mir_physical(TTMP_X, 1)}));
}

MirOperand read_workgroup_id(Selector *selector, unsigned dimension) {
    Source id = outermost_id(selector, dimension);
    return target_has(selector->target, FEATURE_CLUSTERS) ? through_cluster(selector, id, dimension)
                                                          : id.operand;
}

MirOperand select_launch_field(Selector *selector, const IrInst *inst) {
    enum { WAVE_ID_SHIFT = 25, WAVE_ID_BITS = 5 };
    if (!target_has(selector->target,
                    inst->op == IR_WAVE_ID ? FEATURE_ARCHITECTED_SGPRS : FEATURE_CLUSTERS))
        diag_fail(selector->scratch->diag, inst->location, "%s is not supported on %s",
                  ir_op_spelling(inst->op), selector->target->processor->name);
    if (inst->op == IR_WAVE_ID)
        return field_of(selector, TTMP_WAVE, WAVE_ID_SHIFT, WAVE_ID_BITS).operand;
    if (inst->op <= IR_CLUSTER_ID_Z)
        return outermost_id(selector, inst->op - IR_CLUSTER_ID_X).operand;
    return field_of(selector, TTMP_CLUSTER, 4U * (inst->op - IR_ID_IN_CLUSTER_X), 4).operand;
}
