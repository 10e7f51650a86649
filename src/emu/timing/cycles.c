// The cycle model, which docs/emulator.md describes: one wave, alone on its SIMD, issues in order
// and stalls until its operands are ready. The latencies are those of LLVM's SISchedule.td.
#include "emu/machine.h"

typedef struct Cost {
    uint16_t issue, latency;
} Cost;

// LLVM counts CDNA in turns of four clocks, which is how often a wave may issue.
static const Cost cdna_costs[COST_CLASS_COUNT] = {[COST_CONTROL] = {4, 4},
                                                  [COST_SCALAR] = {4, 4},
                                                  [COST_VECTOR] = {4, 4},
                                                  [COST_CONVERT] = {4, 16},
                                                  [COST_WIDE] = {4, 4},
                                                  [COST_MULTIPLY] = {4, 4},
                                                  [COST_DOUBLE] = {4, 4},
                                                  [COST_TRANSCENDENTAL] = {4, 16},
                                                  [COST_DOUBLE_TRANSCENDENTAL] = {4, 16},
                                                  [COST_SCALAR_MEMORY] = {4, 20},
                                                  [COST_VECTOR_MEMORY] = {4, 320},
                                                  [COST_LDS] = {4, 20}};

// What a VALU instruction takes beyond the usual five clocks, it also keeps the VALU busy.
static const Cost rdna_costs[COST_CLASS_COUNT] = {[COST_CONTROL] = {1, 1},
                                                  [COST_SCALAR] = {1, 2},
                                                  [COST_VECTOR] = {1, 5},
                                                  [COST_CONVERT] = {1, 5},
                                                  [COST_WIDE] = {2, 6},
                                                  [COST_MULTIPLY] = {4, 8},
                                                  [COST_DOUBLE] = {34, 38},
                                                  [COST_TRANSCENDENTAL] = {1, 10},
                                                  [COST_DOUBLE_TRANSCENDENTAL] = {36, 40},
                                                  [COST_SCALAR_MEMORY] = {1, 20},
                                                  [COST_VECTOR_MEMORY] = {1, 320},
                                                  [COST_LDS] = {1, 20}};

enum { TAKEN_BRANCH = 32, TRANSCENDENTAL_RATE = 4 };

static CostClass vector_class(const Step *step) {
    const IsaInfo *info = &isa_table[step_opcode(step)];
    bool is_double = info->defs[0] == TYPE_F64 || info->srcs[0] == TYPE_F64;
    if (step->flags & ISA_TRANSCENDENTAL)
        return is_double ? COST_DOUBLE_TRANSCENDENTAL : COST_TRANSCENDENTAL;
    if (is_double)
        return COST_DOUBLE;
    switch (step_opcode(step)) {
    case V_MUL_LO_U32:
    case V_MUL_HI_U32:
    case V_MUL_HI_I32:
    case V_MAD_U64_U32:
    case V_MAD_I64_I32: return COST_MULTIPLY;
    default: break;
    }
    if (info->srcs[1] == TYPE_I64 || info->defs[0] == TYPE_I64)
        return COST_WIDE;
    bool converts = string_starts_with(string_from(isa_name(step_opcode(step))), "V_CVT_");
    return converts && info->format == FORMAT_VOP1 ? COST_CONVERT : COST_VECTOR;
}

CostClass emu_cost_class(const Step *step) {
    static const uint8_t classes[] = {[UNIT_CONTROL] = COST_CONTROL,
                                      [UNIT_SCALAR] = COST_SCALAR,
                                      [UNIT_SCALAR_MEMORY] = COST_SCALAR_MEMORY,
                                      [UNIT_VECTOR_MEMORY] = COST_VECTOR_MEMORY,
                                      [UNIT_LDS] = COST_LDS};
    return step->unit == UNIT_VECTOR ? vector_class(step) : (CostClass)classes[step->unit];
}

// In turns of four clocks. From SISchedule.td, and for WMMA from AMD's figures of throughput.
static unsigned mfma_passes(const Target *target, const MatrixShape *shape) {
    bool is_cdna3 = target->generation == GEN_GFX942,
         is_cdna4 = target->subsets >> SUBSET_GFX950 & 1;
    unsigned side = shape->columns;
    if (shape->result == ELEMENT_F64)
        return side == 4 ? 4 : is_cdna4 ? 16 : 8;
    if (side == 4)
        return 2;
    unsigned bits = MAX(emu_element_bits(shape->factors[0]), emu_element_bits(shape->factors[1]));
    bool is_slow = !is_cdna3 || (shape->depth <= 4 && shape->factors[0] != ELEMENT_XF32) ||
                   (!shape->is_sparse && bits == 8 && side * shape->depth > 1024);
    return side / 4 << is_slow;
}

// Each doubling of the factors' width halves the rate, but for gfx11's bytes and gfx1250's
// integers.
static unsigned wmma_passes(const Target *target, const MatrixShape *shape) {
    unsigned bits = MAX(emu_element_bits(shape->factors[0]), emu_element_bits(shape->factors[1]));
    unsigned work = shape->rows / 16u * (shape->depth >> shape->is_sparse) * (bits == 6 ? 8 : bits);
    if (!target_has_gfx12_matrices(target))
        return bits == 4 ? 4 : 8;
    if (target->generation != GEN_GFX1250)
        return MAX(work / 64, 2u);
    if (shape->factors[0] == ELEMENT_F32)
        return 4;
    unsigned passes = shape->result == ELEMENT_I32 || work > 512 ? 4 : 2;
    return passes << target_has(target, FEATURE_SLOW_WMMA);
}

static void choose_matrix_timing(const Target *target, Step *step) {
    const MatrixShape *shape = &step->matrix;
    bool has_own_singles = target->generation == GEN_GFX942 || target->generation == GEN_GFX1250;
    step->passes =
        (uint8_t)(shape->family == FAMILY_MFMA ? mfma_passes : wmma_passes)(target, shape);
    step->matrix_unit = shape->factors[0] == ELEMENT_F64                      ? MATRIX_DOUBLE
                        : shape->factors[0] == ELEMENT_F32 && has_own_singles ? MATRIX_SINGLE
                                                                              : MATRIX_XDL;
}

void emu_choose_timing(const Machine *machine, Step *step) {
    bool is_rdna = machine->target.generation >= GEN_GFX10;
    Cost cost = (is_rdna ? rdna_costs : cdna_costs)[emu_cost_class(step)];
    if (step->flags & ISA_MATRIX) {
        choose_matrix_timing(&machine->target, step);
        cost.latency = step->passes * CLOCKS_PER_PASS;
    }
    if (is_rdna && machine->target.wave_size == 64 && step->unit == UNIT_VECTOR) {
        cost.latency += cost.issue;
        cost.issue *= 2;
    }
    step->issue = step_opcode(step) == S_DELAY_ALU ? 0 : cost.issue * step->wait_states;
    step->latency = cost.latency;
    if (step->flags & ISA_MATRIX)
        step->side_unit_time = step->passes * CLOCKS_PER_PASS;
    else if (step->flags & ISA_TRANSCENDENTAL && cost.latency > cost.issue + TRANSCENDENTAL_RATE)
        step->side_unit_time = cost.issue * TRANSCENDENTAL_RATE;
}

uint64_t emu_issue(Wave *wave, const Step *step) {
    uint64_t start = wave->cycle;
    for (const Span *read = step->reads; read < step->reads + step->read_count; read++)
        for (unsigned i = 0; i < read->count; i++)
            start = MAX(start, wave->slots[read->slot + i].ready_cycle);
    if (step->side_unit_time) {
        uint64_t *free = step->flags & ISA_MATRIX ? &wave->matrix_free : &wave->transcendental_free;
        start = MAX(start, *free);
        *free = start + step->side_unit_time;
    }
    wave->cycle = start + step->issue;
    // The time of a load is charged to the wait for it.
    uint64_t ready = step->queues[0] ? start : start + step->latency;
    for (const Span *write = step->writes; write < step->writes + step->write_count; write++)
        for (unsigned i = 0; i < write->count; i++)
            wave->slots[write->slot + i].ready_cycle = ready;
    return start + step->latency;
}

void emu_charge_taken_branch(Wave *wave) {
    wave->cycle += TAKEN_BRANCH - wave->step->issue;
}
