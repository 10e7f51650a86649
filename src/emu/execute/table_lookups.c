// v_perm_pk16_*: each lane looks up sixteen 4-bit indices in a table of sixteen entries.
#include "emu/execute/vector/vector.h"

enum { ENTRIES = 16, INDEX_BITS = 4, MAX_DWORDS = 4 };

static uint64_t lane_bits(Wave *wave, const IsaOperand *operand, unsigned lane, unsigned width) {
    return operand_is_vector(operand) ? wave_bits_at(wave, operand, lane, 0, width)
                                      : emu_read_scalar(wave, operand) & low_mask(width);
}

// The second source has the table's low bits, and the first the rest.
static void execute(Wave *wave, const Step *step) {
    const IsaInst *inst = step->inst;
    unsigned width = inst->defs[0].size * 32u / ENTRIES;
    unsigned low_bits = inst->opcode == V_PERM_PK16_B4_U4 ? 32 : 64;
    uint32_t result[MAX_DWORDS][MAX_LANES];
    memcpy(result, wave_row(wave, inst->defs, 0), inst->defs[0].size * sizeof *result);
    FOR_EACH_LANE (lane, wave_exec(wave)) {
        uint64_t high = lane_bits(wave, inst->srcs, lane, ENTRIES * width - low_bits);
        uint64_t low = lane_bits(wave, inst->srcs + 1, lane, low_bits);
        uint64_t indices = lane_bits(wave, inst->srcs + 2, lane, ENTRIES * INDEX_BITS);
        for (unsigned i = 0; i < ENTRIES; i++, indices >>= INDEX_BITS) {
            unsigned first = indices % ENTRIES * width;
            uint64_t entry = first >= low_bits ? high >> (first - low_bits) : low >> first;
            if (first < low_bits && first + width > low_bits)
                entry |= high << (low_bits - first);
            rows_put_bits(result, lane, i * width, width, entry);
        }
    }
    memcpy(wave_row(wave, inst->defs, 0), result, inst->defs[0].size * sizeof *result);
}

bool emu_prepare_table_lookup(Step *step) {
    IsaOpcode opcode = step_opcode(step);
    if (opcode != V_PERM_PK16_B4_U4 && opcode != V_PERM_PK16_B6_U4 && opcode != V_PERM_PK16_B8_U4)
        return false;
    step->execute = execute;
    return true;
}
