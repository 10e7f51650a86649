#include "schedule/timing.h"

#include "mir/mfma.h"

enum { CLOCKS_PER_PASS = 4, WIDEST_COPY = 32 };

// The latencies of the ALUs are those of LLVM's SISchedule.td. Those of memory are longer than an
// idle machine's (docs/timing.md), since other waves queue for it too.
static const TimingTable gcn_timing = {.issue = 4,
                                       .scalar_latency = 4,
                                       .vector_latency = 4,
                                       .transcendental_latency = 16,
                                       .conversion_latency = 16,
                                       .packed_float_latency = 8,
                                       .cross_lane_setup = 12,
                                       .lane_mask_latency = 12,
                                       .scalar_memory_latency = 64,
                                       .lds_latency = 160,
                                       .memory_latency = 2000,
                                       .lds_read_busy = 4,
                                       .lds_write_busy = 6,
                                       .matrix_readout = 12,
                                       .lookahead = 128,
                                       .enough_waves = 2};

static const TimingTable rdna_timing = {.issue = 1,
                                        .scalar_latency = 2,
                                        .vector_latency = 5,
                                        .transcendental_latency = 10,
                                        .conversion_latency = 5,
                                        .packed_float_latency = 5,
                                        .lane_mask_latency = 5,
                                        .scalar_memory_latency = 44,
                                        .lds_latency = 40,
                                        .memory_latency = 800,
                                        .lds_read_busy = 1,
                                        .lds_write_busy = 1,
                                        .wmma_busy = 16,
                                        .matrix_readout = 8,
                                        .lookahead = 32,
                                        .wait_slack = 16,
                                        .enough_waves = 4};

const TimingTable *timing_table(const Target *target) {
    return target->generation >= GEN_GFX10 ? &rdna_timing : &gcn_timing;
}

static Timing matrix_timing(const Target *target, const TimingTable *table, const MirInst *inst) {
    unsigned busy = table->wmma_busy
                        ? (unsigned)table->wmma_busy << !target_has_gfx12_matrices(target)
                        : CLOCKS_PER_PASS * mfma_timing(cdna_of(target), inst).passes;
    return (Timing){busy + table->matrix_readout, table->issue, busy, PIPE_MATRIX,
                    table->cross_lane_setup};
}

static unsigned lds_dwords(const MirInst *inst) {
    unsigned dwords = inst->def_count ? mir_defs(inst)[0].size : 0;
    for (uint32_t i = 1; i < inst->src_count; i++)
        dwords += mir_srcs(inst)[i].size;
    return dwords;
}

static unsigned vector_latency(const TimingTable *table, const MirInst *inst) {
    if (mir_is(inst, ISA_TRANSCENDENTAL))
        return table->transcendental_latency;
    const IsaInfo *info = &isa_table[inst->opcode];
    if (info->format == FORMAT_VOP1 && info->defs[0] != info->srcs[0])
        return table->conversion_latency;
    if (info->defs[0] == TYPE_V2F32)
        return table->packed_float_latency;
    bool writes_sgprs = inst->def_count != 1 || mir_defs(inst)[0].bank == BANK_SGPR;
    return writes_sgprs ? table->lane_mask_latency : table->vector_latency;
}

// The allocator removes most copies within a bank, but not those that keep a VGPR's old value.
static bool is_real_copy(const MirFunction *function, const MirInst *copy) {
    MirOperand to = mir_defs(copy)[0], from = mir_srcs(copy)[0];
    return to.kind != MIR_VIRTUAL || from.kind != MIR_VIRTUAL || to.bank != from.bank ||
           (to.bank == BANK_VGPR && function->units.items[to.value].size == 1);
}

Timing timing_of(const MirFunction *function, const TimingTable *table, const MirInst *inst) {
    if (mir_is(inst, ISA_MATRIX))
        return matrix_timing(function->target, table, inst);
    if (mir_is_valu(inst))
        return (Timing){
            vector_latency(table, inst), table->issue, 0, PIPE_ALU,
            inst->form > FORM_SDWA || mir_is(inst, ISA_CROSS_LANE) ? table->cross_lane_setup : 0};
    if (inst->opcode == MIR_WAIT_FOR || inst->opcode == MIR_ASYNC_WAIT || mir_is(inst, ISA_WAIT) ||
        inst->opcode == S_BARRIER || inst->opcode == S_BARRIER_SIGNAL ||
        inst->opcode == S_BARRIER_WAIT)
        return (Timing){.issue = table->issue, .pipe = PIPE_ALU, .blocks = true};
    if (mir_is_salu(inst))
        return (Timing){table->scalar_latency, table->issue, 0, PIPE_ALU};
    if (mir_is_vmem(inst) || mir_format(inst) == FORMAT_TENSOR)
        return (Timing){table->memory_latency, table->issue, 0, PIPE_MEMORY};
    if (mir_format(inst) == FORMAT_DS)
        return (Timing){table->lds_latency, table->issue,
                        (inst->def_count ? table->lds_read_busy : table->lds_write_busy) *
                            lds_dwords(inst),
                        PIPE_LDS};
    if (mir_format(inst) == FORMAT_SMEM)
        return (Timing){table->scalar_memory_latency, table->issue, 0, PIPE_MEMORY};
    if (inst->opcode == MIR_COPY && is_real_copy(function, inst))
        return (Timing){table->vector_latency,
                        table->issue * MIN(mir_defs(inst)[0].size, WIDEST_COPY), 0, PIPE_ALU};
    return (Timing){.pipe = PIPE_ALU};
}
