// Instructions that move data between lanes, or between a lane and an SGPR.
#include "emu/execute/integers.h"
#include "emu/execute/vector/vector.h"

enum { ROW = 16 };

static int row_shifted(unsigned lane, int distance) {
    int column = (int)(lane % ROW) + distance;
    return column < 0 || column >= ROW ? NO_LANE : (int)lane + distance;
}

static int dpp16_source(Wave *wave, unsigned pattern, unsigned lane) {
    unsigned amount = pattern % ROW, row = lane / ROW * ROW;
    if (pattern < DPP_ROW_SHL)
        return (int)((lane & ~3u) | (pattern >> 2 * (lane & 3) & 3));
    switch (pattern - amount) {
    case DPP_ROW_SHL: return row_shifted(lane, (int)amount);
    case DPP_ROW_SHR: return row_shifted(lane, -(int)amount);
    case DPP_ROW_ROR: return (int)(row + (lane - amount) % ROW);
    case DPP_ROW_SHARE: return (int)(row + amount);
    case DPP_ROW_XMASK: return (int)(lane ^ amount);
    default: break;
    }
    switch (pattern) {
    case DPP_WAVE_SHL: return lane + 1 < MAX_LANES ? (int)lane + 1 : NO_LANE;
    case DPP_WAVE_SHR: return (int)lane - 1;
    case DPP_WAVE_ROL: return (int)((lane + 1) % MAX_LANES);
    case DPP_WAVE_ROR: return (int)((lane - 1) % MAX_LANES);
    case DPP_ROW_MIRROR: return (int)(lane ^ 15);
    case DPP_ROW_HALF_MIRROR: return (int)(lane ^ 7);
    case DPP_ROW_BCAST15: return (int)row - 1;
    case DPP_ROW_BCAST31: return lane < 32 ? NO_LANE : 31;
    default: emu_fault(wave, NO_LANE, "0x%x is no DPP pattern", pattern);
    }
}

uint64_t emu_dpp_sources(Wave *wave, const IsaInst *inst, int8_t sources[MAX_LANES]) {
    uint32_t control = inst->fields.control;
    bool is_dpp8 = inst->form == FORM_DPP8 || inst->form == FORM_E64_DPP8;
    uint64_t readable = control & (is_dpp8 ? DPP8_FETCH_INACTIVE : DPP_FETCH_INACTIVE)
                            ? UINT64_MAX
                            : wave_exec(wave);
    uint64_t writing = 0;
    for (unsigned lane = 0; lane < wave->size; lane++) {
        int source = is_dpp8 ? (int)((lane & ~7u) | (control >> 3 * (lane & 7) & 7))
                             : dpp16_source(wave, control & DPP_PATTERN_MASK, lane);
        bool is_valid = source != NO_LANE && readable >> source & 1;
        bool is_enabled = control >> (DPP_ROW_MASK_SHIFT + lane / ROW) &
                          control >> (DPP_BANK_MASK_SHIFT + lane % ROW / 4) & 1;
        sources[lane] = (int8_t)(is_valid ? source : NO_LANE);
        writing |= (uint64_t)(is_dpp8 || (is_enabled && (is_valid || control & DPP_BOUND_CTRL)))
                   << lane;
    }
    return writing;
}

static uint32_t lane_value(Wave *wave, const IsaOperand *operand, unsigned lane) {
    return operand_is_vector(operand) ? wave_row(wave, operand, 0)[lane]
                                      : (uint32_t)emu_read_scalar(wave, operand);
}

static unsigned selected_lane(Wave *wave, const IsaInst *inst) {
    if (inst->opcode == V_READFIRSTLANE_B32)
        return trailing_zeros(wave_exec(wave)) % MAX_LANES;
    return lane_value(wave, &inst->srcs[1], 0) % wave->size;
}

static void read_lane(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    emu_write_scalar(wave, inst->defs, lane_value(wave, inst->srcs, selected_lane(wave, inst)));
}

static void write_lane(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    wave_row(wave, inst->defs, 0)[selected_lane(wave, inst)] = lane_value(wave, inst->srcs, 0);
}

static void swap(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    uint32_t *a = wave_row(wave, inst->defs, 0), *b = wave_row(wave, inst->srcs, 0);
    uint32_t field = inst->opcode == V_SWAP_B16 ? 0xffff : UINT32_MAX;
    unsigned a_shift = inst->defs[0].modifiers & MOD_HIGH ? 16 : 0;
    unsigned b_shift = inst->srcs[0].modifiers & MOD_HIGH ? 16 : 0;
    FOR_EACH_LANE (lane, wave_exec(wave)) {
        uint32_t difference = (a[lane] >> a_shift ^ b[lane] >> b_shift) & field;
        a[lane] ^= difference << a_shift;
        b[lane] ^= difference << b_shift;
    }
}

// Only some lanes of each register take part: the first's odd rows, or its upper half, change
// places with the second's even rows, or its lower half.
static void swap_lanes(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    unsigned distance = inst->opcode == V_PERMLANE16_SWAP_B32 ? ROW : 2 * ROW;
    uint64_t exec = wave_exec(wave);
    uint32_t old[2][MAX_LANES];
    for (unsigned i = 0; i < 2; i++)
        memcpy(old[i], wave_row(wave, &inst->defs[i], 0), sizeof *old);
    FOR_EACH_LANE (lane, exec) {
        unsigned source = (unsigned)lane ^ distance, changed = !(lane & distance);
        bool is_valid = exec >> source & 1 || inst->fields.control & PERMLANE_FETCH_INACTIVE;
        if (is_valid || inst->fields.control & PERMLANE_BOUND_CTRL)
            wave_row(wave, &inst->defs[changed], 0)[lane] = is_valid ? old[!changed][source] : 0;
    }
}

// The selectors are in two SGPRs, or each lane has its own.
static unsigned row_source(Wave *wave, const IsaInst *inst, unsigned lane) {
    bool crosses = inst->opcode == V_PERMLANEX16_B32 || inst->opcode == V_PERMLANEX16_VAR_B32;
    uint32_t selector = operand_is_vector(&inst->srcs[1])
                            ? lane_value(wave, &inst->srcs[1], lane)
                            : lane_value(wave, &inst->srcs[1 + lane / 8 % 2], 0) >> 4 * (lane % 8);
    return ((lane & ~(ROW - 1u)) ^ (crosses ? ROW : 0)) | selector % ROW;
}

static void permute_rows(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    uint64_t exec = wave_exec(wave), writing = exec;
    uint32_t values[MAX_LANES];
    FOR_EACH_LANE (lane, exec) {
        unsigned source = row_source(wave, inst, (unsigned)lane);
        bool is_valid = exec >> source & 1 || inst->fields.control & PERMLANE_FETCH_INACTIVE;
        values[lane] = is_valid ? lane_value(wave, inst->srcs, source) : 0;
        if (!is_valid && !(inst->fields.control & PERMLANE_BOUND_CTRL))
            writing &= ~(UINT64_C(1) << lane);
    }
    emu_write_lanes(wave_row(wave, inst->defs, 0), values, writing);
}

// Lanes form groups whose width is a power of two. One that would read outside its group reads
// itself.
static unsigned group_source(IsaOpcode opcode, unsigned lane, uint32_t selector, unsigned width) {
    unsigned place = lane % width, first = lane - place;
    switch (opcode) {
    case V_PERMLANE_BCAST_B32: return first + selector % width;
    case V_PERMLANE_UP_B32: return selector <= place ? lane - selector : lane;
    case V_PERMLANE_DOWN_B32: return selector < width - place ? lane + selector : lane;
    default:
        return (lane ^ selector) < first + width ? lane ^ selector : lane; // or in an earlier group
    }
}

// Inactive lanes are read too. v_permlane_idx_gen gives the address with which ds_bpermute would
// broadcast.
static void permute_groups(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    bool gives_address = inst->opcode == V_PERMLANE_IDX_GEN_B32;
    uint32_t values[MAX_LANES], width = lane_value(wave, &inst->srcs[gives_address ? 1 : 2], 0);
    if (!is_power_of_two(width) || width > wave->size)
        emu_fault(wave, NO_LANE, "a group of %u lanes is not a power of two within the wave",
                  width);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        if (gives_address)
            values[lane] = 4 * group_source(V_PERMLANE_BCAST_B32, lane,
                                            lane_value(wave, inst->srcs, lane), width);
        else
            values[lane] = lane_value(
                wave, inst->srcs,
                group_source(inst->opcode, lane, lane_value(wave, &inst->srcs[1], 0), width));
    }
    emu_write_lanes(wave_row(wave, inst->defs, 0), values, wave_exec(wave));
}

static void exchange_halves(Wave *wave, const Step *step) {
    if (wave->size == 32)
        return;
    uint32_t values[MAX_LANES];
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        values[lane] = lane_value(wave, step->inst[0].srcs, lane ^ 32);
    emu_write_lanes(wave_row(wave, step->inst[0].defs, 0), values, wave_exec(wave));
}

static unsigned swizzle_source(unsigned pattern, unsigned lane) {
    enum { QUADS = 0x8000, ROTATE = 0xc000, FFT = 0xe000, ROTATE_RIGHT = 1 << 10 };
    unsigned mask = pattern & 31, amount = pattern >> 5 & 31, source;
    if (pattern >= FFT)
        source = (unsigned)reverse_bits(lane, 5) >> population(mask) | (lane & mask);
    else if (pattern >= ROTATE)
        source = (lane & mask) | ((pattern & ROTATE_RIGHT ? lane - amount : lane + amount) & ~mask);
    else if (pattern >= QUADS)
        source = (lane & ~3u) | (pattern >> 2 * (lane & 3) & 3);
    else
        source = ((lane & mask) | amount) ^ pattern >> 10;
    return (lane & 32) | (source & 31);
}

// These pass through the LDS hardware, but touch none of its memory. On gfx10 and gfx11 the two
// halves of a wave64 don't meet.
static void permute_through_lds(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    unsigned offset = (uint16_t)inst->fields.immediate;
    unsigned reach = wave->machine->target.generation == GEN_GFX10 ||
                             wave->machine->target.generation == GEN_GFX11
                         ? 31
                         : wave->size - 1;
    uint64_t exec = wave_exec(wave);
    uint32_t values[MAX_LANES] = {0};
    bool is_swizzle = inst->opcode == DS_SWIZZLE_B32;
    const uint32_t *data = wave_row(wave, &inst->srcs[is_swizzle ? 0 : 1], 0);
    FOR_EACH_LANE (lane, exec) {
        unsigned other =
            is_swizzle
                ? swizzle_source(offset, lane)
                : (lane & ~reach) | ((lane_value(wave, inst->srcs, lane) + offset) / 4 & reach);
        if (inst->opcode == DS_PERMUTE_B32)
            values[other] = data[lane];
        else if (exec >> other & 1 || inst->opcode == DS_BPERMUTE_FI_B32)
            values[lane] = data[other];
    }
    emu_write_lanes(wave_row(wave, inst->defs, 0), values, exec);
}

bool emu_prepare_cross_lane(Step *step) {
    switch (step_opcode(step)) {
    case V_READLANE_B32:
    case V_READFIRSTLANE_B32: step->execute = read_lane; return true;
    case V_WRITELANE_B32: step->execute = write_lane; return true;
    case V_SWAP_B16:
    case V_SWAP_B32:
    case V_SWAPREL_B32: step->execute = swap; return true;
    case V_PERMLANE16_SWAP_B32:
    case V_PERMLANE32_SWAP_B32: step->execute = swap_lanes; return true;
    case V_PERMLANE16_VAR_B32:
    case V_PERMLANEX16_VAR_B32:
    case V_PERMLANE16_B32:
    case V_PERMLANEX16_B32: step->execute = permute_rows; return true;
    case V_PERMLANE_BCAST_B32:
    case V_PERMLANE_UP_B32:
    case V_PERMLANE_DOWN_B32:
    case V_PERMLANE_XOR_B32:
    case V_PERMLANE_IDX_GEN_B32: step->execute = permute_groups; return true;
    case V_PERMLANE64_B32: step->execute = exchange_halves; return true;
    case DS_SWIZZLE_B32:
    case DS_PERMUTE_B32:
    case DS_BPERMUTE_FI_B32:
    case DS_BPERMUTE_B32: step->execute = permute_through_lds; return true;
    default: return false;
    }
}
