// Applies the table of parameters to a target: its occupancy, and the cost of each instruction.
#include "emu/timing/parameters.h"

typedef enum Family { GCN, CDNA2, CDNA3, CDNA4, RDNA2, RDNA3, RDNA4, GFX1250, FAMILY_COUNT } Family;

static Family family_of(const Target *target) {
    static const uint8_t families[GENERATION_COUNT] = {
        [GEN_GFX9] = GCN,    [GEN_GFX90A] = CDNA2, [GEN_GFX942] = CDNA3,   [GEN_GFX10] = RDNA2,
        [GEN_GFX11] = RDNA3, [GEN_GFX12] = RDNA4,  [GEN_GFX1250] = GFX1250};
    return target->subsets >> SUBSET_GFX950 & 1 ? CDNA4 : (Family)families[target->generation];
}

Parameters emu_timing_parameters(const Target *target) {
    Family family = family_of(target);
    Parameters parameters = {
#define PARAMETER(name, ...) .name = (const unsigned[FAMILY_COUNT]){__VA_ARGS__}[family],
#include "emu/timing/parameters.def"
#undef PARAMETER
    };
    if (target_has(target, FEATURE_CU_MODE)) {
        unsigned parts = parameters.memory_units;
        parameters.memory_units = 1;
        parameters.simds /= parts;
        parameters.l2_size /= parts;
        parameters.l2_line_clocks *= parts;
        parameters.memory_line_clocks *= parts;
    }
    return parameters;
}

unsigned emu_resident_workgroups(const Machine *machine, const Parameters *parameters,
                                 unsigned waves) {
    const Target *target = &machine->target;
    const KernelSetup *setup = &machine->setup;
    unsigned agprs = target_has(target, FEATURE_UNIFIED_AGPRS) ? setup->agprs : 0;
    unsigned simd_waves = target_waves_with_vgprs(target, setup->vgprs + agprs);
    if (parameters->sgpr_file)
        simd_waves = MIN(simd_waves, parameters->sgpr_file / setup->allocated_sgprs);
    unsigned groups = simd_waves * parameters->simds / waves;
    if (waves > 1)
        groups = MIN(groups, parameters->barriers * parameters->memory_units);
    if (machine->lds_size) {
        unsigned granules = target->processor->lds_size / parameters->lds_granule;
        groups = MIN(groups, granules * parameters->memory_units /
                                 divide_up(machine->lds_size, parameters->lds_granule));
    }
    return MAX(groups, 1u);
}

// RDNA runs a wave64 as two halves.
static unsigned halves_of_wave(const Target *target) {
    return target->generation >= GEN_GFX10 ? target->wave_size / 32u : 1;
}

static bool suits_second_alu(const Target *target, IsaOpcode opcode) {
    Target paired = *target; // only wave32 has VOPD
    paired.wave_size = 32;
    return opcode == V_FMA_F32 || isa_has_form(&paired, opcode, FORM_DUAL_Y);
}

static unsigned vector_clocks(const Target *target, const Parameters *parameters,
                              const Step *step) {
    unsigned halves = halves_of_wave(target);
    if (step->flags & ISA_MATRIX)
        return step->passes * CLOCKS_PER_PASS;
    switch (emu_cost_class(step)) {
    case COST_WIDE: return halves * parameters->wide_clocks;
    case COST_MULTIPLY: return halves * parameters->multiply_clocks;
    case COST_DOUBLE: return halves * parameters->double_clocks;
    case COST_TRANSCENDENTAL: return halves * parameters->transcendental_clocks;
    case COST_DOUBLE_TRANSCENDENTAL: return halves * parameters->double_transcendental;
    default: break;
    }
    if (parameters->has_second_alu && suits_second_alu(target, step_opcode(step)))
        return parameters->issue_interval;
    return halves * parameters->issue_interval;
}

static bool is_packed_single(IsaOpcode opcode) {
    return opcode == V_PK_ADD_F32 || opcode == V_PK_MUL_F32 || opcode == V_PK_FMA_F32;
}

// An instruction that runs in a side pipe holds the vector pipe only while it issues. Matrix
// products of f32 and f64 have no side pipe.
static IssueCost vector_cost(const Target *target, const Parameters *parameters, const Step *step) {
    unsigned interval = parameters->issue_interval, busy = vector_clocks(target, parameters, step);
    if (step->flags & ISA_MATRIX && parameters->has_matrix_pipe) {
        unsigned issue = step->matrix_unit == MATRIX_XDL ? interval : busy;
        return (IssueCost){{PIPE_VECTOR, PIPE_MATRIX}, {issue, busy}, interval, busy};
    }
    unsigned latency = parameters->vector_latency + busy - interval;
    if (emu_cost_class(step) == COST_TRANSCENDENTAL) {
        unsigned issue = halves_of_wave(target) * interval;
        latency = parameters->transcendental_latency + busy - parameters->transcendental_clocks;
        if (parameters->has_transcendental_pipe)
            return (IssueCost){
                {PIPE_VECTOR, PIPE_TRANSCENDENTAL}, {issue, busy}, interval, latency};
    }
    if (parameters->packed_takes_matrix && is_packed_single(step_opcode(step)))
        return (IssueCost){{PIPE_VECTOR, PIPE_MATRIX}, {busy, busy}, interval, latency};
    return (IssueCost){{PIPE_VECTOR}, {busy}, interval, latency};
}

// The time in the second pipe depends on the addresses, so the replay adds it.
static IssueCost access_cost(const Target *target, const Parameters *parameters, const Step *step) {
    unsigned vgprs = 0;
    for (unsigned i = 0; i < step->read_count; i++)
        if (span_is_vector(step->reads[i]))
            vgprs += step->reads[i].count;
    unsigned busy = MAX(vgprs, 1u) * halves_of_wave(target) * parameters->operand_clocks;
    return (IssueCost){{PIPE_OPERAND_BUS, step->unit == UNIT_LDS ? PIPE_LDS : PIPE_VECTOR_MEMORY},
                       {busy},
                       parameters->issue_interval};
}

static unsigned control_interval(const Parameters *parameters, const Step *step) {
    if (step_opcode(step) == S_DELAY_ALU || step_opcode(step) == S_WAITCNT_DEPCTR)
        return 0;
    if (step->flags & ISA_BRANCH)
        return parameters->untaken_branch;
    return parameters->issue_interval * step->wait_states;
}

IssueCost emu_issue_cost(const Target *target, const Parameters *parameters, const Step *step) {
    unsigned interval = parameters->issue_interval;
    switch ((Unit)step->unit) {
    case UNIT_CONTROL: return (IssueCost){.interval = control_interval(parameters, step)};
    case UNIT_SCALAR:
    case UNIT_SCALAR_MEMORY:
        return (IssueCost){{PIPE_SCALAR}, {interval}, interval, parameters->scalar_latency};
    case UNIT_VECTOR: return vector_cost(target, parameters, step);
    default: return access_cost(target, parameters, step);
    }
}
