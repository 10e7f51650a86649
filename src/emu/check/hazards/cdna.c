// The hazards of gfx9 and CDNA. Each is a pair of instructions that must have some wait states
// between them. Any instruction is one wait state, and `s_nop N` is N + 1.
//
// The figures are those of LLVM's GCNHazardRecognizer.
#include "emu/machine.h"

// What makes an instruction the first or the second of a pair.
enum {
    IS_VALU = 1 << 0, // but not a matrix instruction
    IS_MATRIX = 1 << 1,
    IS_VECTOR_MEMORY = 1 << 2,
    IS_LDS = 1 << 3,
    IS_TRANSCENDENTAL = 1 << 4,
    IS_DOT = 1 << 5,
    IS_DPP = 1 << 6,
    IS_DIV_FMAS = 1 << 7,
    IS_LANE_MOVE = 1 << 8,
    IS_WIDE_STORE = 1 << 9,
    IS_SETREG = 1 << 10,
    IS_GETREG = 1 << 11,
    VALU_WRITES_SCALAR = 1 << 12,
    VALU_WRITES_PART = 1 << 13,
    SALU_WRITES_M0 = 1 << 14,
    READS_M0_EARLY = 1 << 15,
    IS_LANE_SWAP = 1 << 16,
    IS_AGPR_WRITE = 1 << 17,
    IS_AGPR_READ = 1 << 18,
    READS_ZERO_FLAG = 1 << 19,
    USES_VGPRS = IS_VALU | IS_VECTOR_MEMORY | IS_LDS
};

enum { HARDWARE_REGISTER_MASK = 0x3f };

static bool reads_vector(const Step *earlier, const Step *later) {
    return step_dependence(earlier, later, true);
}

static bool reads_scalar(const Step *earlier, const Step *later) {
    return step_dependence(earlier, later, false);
}

static bool overwrites(const Step *earlier, const Step *later) {
    for (unsigned i = 0; i < later->write_count; i++)
        if (span_is_vector(later->writes[i]) && step_writes(earlier, later->writes[i]))
            return true;
    return false;
}

// Each of these gives the wait states that a pair needs, or 0 if it is harmless.

static unsigned sgpr_to_memory(const Step *earlier, const Step *later) {
    return reads_scalar(earlier, later) || step_writes(earlier, whole_slots(REG_EXEC, 2)) ? 5 : 0;
}

static unsigned sgpr_to_valu(const Step *earlier, const Step *later) {
    return reads_scalar(earlier, later) ? 2 : 0;
}

static unsigned vcc_to_div_fmas(const Step *earlier, const Step *later) {
    (void)later;
    return step_writes(earlier, whole_slots(REG_VCC, 2)) ? 4 : 0;
}

static unsigned mask_to_zero_flag(const Step *earlier, const Step *later) {
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        unsigned reg = later->inst[0].srcs[i].reg;
        if ((reg == REG_VCCZ || reg == REG_EXECZ) &&
            step_writes(earlier, whole_slots(reg == REG_VCCZ ? REG_VCC : REG_EXEC, 2)))
            return 5;
    }
    return 0;
}

static unsigned sgpr_to_lane_select(const Step *earlier, const Step *later) {
    return step_writes_source(earlier, later, 1) ? 4 : 0;
}

static unsigned exec_to_lanes(const Step *earlier, const Step *later) {
    if (!step_writes(earlier, whole_slots(REG_EXEC, 2)))
        return 0;
    return later->inst[0].form == FORM_DPP16 ? 5 : 4;
}

static unsigned two_after_write(const Step *earlier, const Step *later) {
    return reads_vector(earlier, later) ? 2 : 0;
}

static unsigned vgpr_to_readlane(const Step *earlier, const Step *later) {
    return step_opcode(later) != V_WRITELANE_B32 && reads_vector(earlier, later);
}

static unsigned transcendental_result(const Step *earlier, const Step *later) {
    return !(later->flags & ISA_TRANSCENDENTAL) && reads_vector(earlier, later);
}

static unsigned partial_result(const Step *earlier, const Step *later) {
    return reads_vector(earlier, later) || overwrites(earlier, later);
}

static unsigned store_data(const Step *earlier, const Step *later) {
    return step_writes_source(later, earlier, 1) ? 2 : 0;
}

static unsigned store_data_on_gcn(const Step *earlier, const Step *later) {
    return step_writes_source(later, earlier, 1);
}

// A chain of one kind of dot product may pass its sum along at once.
static unsigned dot_result(const Step *earlier, const Step *later) {
    if (step_opcode(earlier) == step_opcode(later))
        return step_writes_source(earlier, later, 0) || step_writes_source(earlier, later, 1) ? 3
                                                                                              : 0;
    return reads_vector(earlier, later) ||
                   (later->unit == UNIT_VECTOR && overwrites(earlier, later))
               ? 3
               : 0;
}

static unsigned same_hardware_register(const Step *earlier, const Step *later) {
    int32_t difference = earlier->inst[0].fields.immediate ^ later->inst[0].fields.immediate;
    return difference & HARDWARE_REGISTER_MASK ? 0 : 2;
}

static unsigned one_state(const Step *earlier, const Step *later) {
    (void)earlier, (void)later;
    return 1;
}

static unsigned valu_to_matrix(const Step *earlier, const Step *later) {
    bool has_own_rule =
        earlier->cdna == 1 ? step_opcode(earlier) == V_ACCVGPR_WRITE_B32 : earlier->flags & ISA_DOT;
    return !has_own_rule && reads_vector(earlier, later) ? 2 : 0;
}

// Only as an accumulator is it ready sooner.
static unsigned agpr_write_to_read(const Step *earlier, const Step *later) {
    if (step_writes_source(earlier, later, 0) || step_writes_source(earlier, later, 1))
        return 3;
    return reads_vector(earlier, later);
}

// The generations of CDNA, a bit each, and the GCN before them.
enum { GCN = 1, CDNA1 = 2, CDNA2 = 4, CDNA3 = 8, CDNA4 = 16 };
enum { SINCE_CDNA3 = CDNA3 | CDNA4, SINCE_CDNA2 = CDNA2 | SINCE_CDNA3 };

typedef struct HazardRule {
    uint32_t first, second;
    unsigned longest; // the most that `needs` gives
    unsigned (*needs)(const Step *earlier, const Step *later);
    const char *name;
    unsigned generations; // or 0 for all
} HazardRule;

static const HazardRule rules[] = {
    {VALU_WRITES_SCALAR, IS_VECTOR_MEMORY, 5, sgpr_to_memory,
     "vector memory reads an SGPR that the VALU wrote"},
    {VALU_WRITES_SCALAR, IS_DIV_FMAS, 4, vcc_to_div_fmas,
     "v_div_fmas reads a vcc that the VALU wrote"},
    {VALU_WRITES_SCALAR, IS_LANE_MOVE, 4, sgpr_to_lane_select,
     "a lane is selected by an SGPR that the VALU wrote"},
    {VALU_WRITES_SCALAR, READS_ZERO_FLAG, 5, mask_to_zero_flag,
     "vccz or execz is read after the VALU wrote its mask"},
    {VALU_WRITES_SCALAR, IS_DPP, 5, exec_to_lanes, "lanes exchange data after the VALU wrote exec"},
    {VALU_WRITES_SCALAR, IS_MATRIX, 4, exec_to_lanes,
     "a matrix instruction follows a VALU write of exec"},
    {VALU_WRITES_SCALAR, IS_AGPR_WRITE, 4, exec_to_lanes,
     "an AGPR is written after the VALU wrote exec", CDNA1},
    {IS_VALU, IS_LANE_SWAP, 2, two_after_write, "lanes are swapped of a VGPR that the VALU wrote"},
    {IS_VALU, IS_AGPR_WRITE, 2, two_after_write, "an AGPR is written with what the VALU wrote",
     CDNA1},
    {IS_AGPR_WRITE, IS_MATRIX | IS_AGPR_READ, 3, agpr_write_to_read,
     "an AGPR is read after v_accvgpr_write", CDNA1},
    {IS_AGPR_READ, IS_VECTOR_MEMORY | IS_LDS, 2, two_after_write,
     "a memory instruction reads the result of v_accvgpr_read", CDNA1},
    {VALU_WRITES_SCALAR, IS_LANE_MOVE | IS_LANE_SWAP, 4, exec_to_lanes,
     "lanes exchange data after the VALU wrote exec", SINCE_CDNA3},
    {VALU_WRITES_SCALAR, IS_VALU, 2, sgpr_to_valu, "the VALU reads an SGPR that it wrote",
     SINCE_CDNA3},
    {IS_VALU, IS_DPP, 2, two_after_write, "DPP reads a VGPR that the VALU wrote"},
    {IS_VALU, IS_LANE_MOVE, 1, vgpr_to_readlane, "a lane is read of a VGPR that the VALU wrote",
     SINCE_CDNA3},
    {IS_TRANSCENDENTAL, IS_VALU, 1, transcendental_result, "a transcendental result is read",
     SINCE_CDNA3},
    {VALU_WRITES_PART, IS_VALU, 1, partial_result, "a partly written VGPR is read", SINCE_CDNA3},
    {IS_WIDE_STORE, IS_VALU | IS_MATRIX, 2, store_data, "the data of a wide store is overwritten",
     SINCE_CDNA3},
    {IS_WIDE_STORE, IS_VALU, 1, store_data_on_gcn, "the data of a wide store is overwritten",
     GCN | CDNA1 | CDNA2},
    {IS_DOT, USES_VGPRS, 3, dot_result, "a dot product's result is used", SINCE_CDNA2},
    {IS_SETREG, IS_SETREG | IS_GETREG, 2, same_hardware_register,
     "a hardware register is used after s_setreg"},
    {SALU_WRITES_M0, READS_M0_EARLY, 1, one_state, "m0 is read after the SALU wrote it"},
    {IS_VALU, IS_MATRIX, 2, valu_to_matrix, "a matrix instruction reads what the VALU wrote"},
    {IS_MATRIX, USES_VGPRS, 20, emu_states_after_mfma, "a matrix instruction's registers are used"},
    {IS_MATRIX, IS_MATRIX, 20, emu_states_between_mfmas,
     "a matrix instruction reads another's result"},
};
_Static_assert(COUNT_OF(rules) <= MAX_HAZARD_RULES, "a set of rules is one word");

static bool writes_part(const Step *step) {
    const IsaInst *inst = step->inst;
    if (inst->form == FORM_SDWA)
        return operand_is_vector(inst->defs) &&
               (uint8_t)(inst->fields.control >> SDWA_DST_SHIFT) != SDWA_DWORD;
    if (step_format(step) == FORMAT_VOP3P)
        return false;
    bool picks_byte = step->flags & ISA_TIED && inst->srcs[2].modifiers & MOD_HIGH;
    return inst->defs[0].modifiers & MOD_HIGH || picks_byte ||
           (step->conversion.to == ELEMENT_FP4 && step->conversion.is_random);
}

static uint32_t vector_traits(const Step *step) {
    const IsaInst *inst = step->inst;
    IsaOpcode opcode = step_opcode(step);
    if (step->flags & ISA_MATRIX)
        return IS_MATRIX;
    bool moves_lane =
        opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32 || opcode == V_WRITELANE_B32;
    bool reads_flag = false;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        reads_flag |= inst->srcs[i].reg == REG_VCCZ || inst->srcs[i].reg == REG_EXECZ;
    bool swaps_lanes = opcode == V_PERMLANE16_SWAP_B32 || opcode == V_PERMLANE32_SWAP_B32;
    return IS_VALU | (step->flags & ISA_TRANSCENDENTAL ? IS_TRANSCENDENTAL : 0) |
           (step->flags & ISA_DOT ? IS_DOT : 0) | (inst->form == FORM_DPP16 ? IS_DPP : 0) |
           (step->flags & ISA_READS_VCC ? IS_DIV_FMAS : 0) | (moves_lane ? IS_LANE_MOVE : 0) |
           (step_writes(step, whole_slots(0, REG_SCC)) ? VALU_WRITES_SCALAR : 0) |
           (writes_part(step) ? VALU_WRITES_PART : 0) | (swaps_lanes ? IS_LANE_SWAP : 0) |
           (reads_flag ? READS_ZERO_FLAG : 0) |
           (opcode == V_ACCVGPR_WRITE_B32 ? IS_AGPR_WRITE : 0) |
           (opcode == V_ACCVGPR_READ_B32 ? IS_AGPR_READ : 0);
}

static uint32_t traits_of(const Step *step) {
    const IsaInst *inst = step->inst;
    if (step->unit == UNIT_VECTOR)
        return vector_traits(step);
    uint32_t reads_m0 = step->flags & ISA_READS_M0 || step->access.into_lds ? READS_M0_EARLY : 0;
    if (step->unit == UNIT_LDS)
        return IS_LDS | (step->access.adds_lane || inst->fields.flags & FIELD_GDS ? reads_m0 : 0);
    if (step->unit == UNIT_VECTOR_MEMORY) {
        // A buffer store whose offset is in an SGPR takes long enough to issue.
        bool is_slow = step_format(step) == FORMAT_MUBUF && inst->srcs[2].kind == ISA_REGISTER;
        bool is_wide = step->flags & ISA_STORES && inst->srcs[1].size > 2 && !is_slow &&
                       step_format(step) != FORMAT_IMAGE;
        return step->access.kind == ACCESS_OTHER
                   ? 0
                   : IS_VECTOR_MEMORY | reads_m0 | (is_wide ? IS_WIDE_STORE : 0);
    }
    if (inst->opcode == S_SETREG_B32 || inst->opcode == S_SETREG_IMM32_B32)
        return IS_SETREG;
    bool writes_m0 = step->unit == UNIT_SCALAR && step_writes(step, whole_slots(REG_M0, 1));
    return reads_m0 | (inst->opcode == S_GETREG_B32 ? IS_GETREG : 0) |
           (writes_m0 ? SALU_WRITES_M0 : 0);
}

void emu_classify_cdna_hazards(const Target *target, Step *step) {
    step->cdna = target->generation == GEN_GFX942   ? 3 + (target->subsets >> SUBSET_GFX950 & 1)
                 : target->generation == GEN_GFX90A ? 2
                                                    : target_has(target, FEATURE_AGPRS);
    uint32_t traits = traits_of(step);
    step->hazards_begun = step->hazards_ended = 0;
    for (unsigned i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].generations && !(rules[i].generations >> step->cdna & 1))
            continue;
        step->hazards_begun |= (uint32_t)((traits & rules[i].first) != 0) << i;
        step->hazards_ended |= (uint32_t)((traits & rules[i].second) != 0) << i;
    }
}

static void check_rule(Wave *wave, const Step *step, unsigned number) {
    HazardState *state = &wave->hazards;
    const HazardRule *rule = &rules[number];
    if (state->clock >= state->deadlines[number])
        state->armed &= ~(1u << number);
    for (unsigned age = 0; age < state->live; age++) {
        const HistoryEntry *entry = history_at(state, age);
        uint64_t between = state->clock - entry->clock;
        if (between >= rule->longest)
            return;
        unsigned needed =
            entry->step->hazards_begun >> number & 1 ? rule->needs(entry->step, step) : 0;
        if (between >= needed)
            continue;
        // LLVM 22 counts all of a block's instructions, even an s_branch that is passed over.
        if (between + (state->skipped_jumps - entry->skipped_jumps) >= needed)
            emu_caution(wave, SUSPECT_SKIPPED_JUMP,
                        "hazard: %s: a wait state before it is an s_branch that did not run",
                        rule->name);
        else
            emu_fault(wave, NO_LANE, "hazard: %s: %s must be %u wait state%s earlier, and is %u",
                      rule->name, emu_describe(wave->machine, entry->step), needed,
                      needed == 1 ? "" : "s", (unsigned)between);
    }
}

static void check_replay(Wave *wave, const Step *writer, const Step *reader) {
    const Span *read = step_dependence(writer, reader, writer->unit == UNIT_VECTOR_MEMORY);
    if (read)
        emu_fault(wave, NO_LANE,
                  "hazard: XNACK may replay this run of memory instructions, in which %s "
                  "overwrites the source %s",
                  emu_describe(wave->machine, writer),
                  emu_slot_name(wave->machine, read->slot).text);
}

// After a page fault, hardware repeats a whole run of memory instructions of one kind.
void emu_check_soft_clause(Wave *wave, const Step *step) {
    HazardState *state = &wave->hazards;
    const Step **clause = state->soft_clause;
    if (state->soft_clause_length && clause[0]->unit != step->unit)
        state->soft_clause_length = 0;
    memmove(clause + 1, clause, (SOFT_CLAUSE_REACH - 1) * sizeof *clause);
    clause[0] = step;
    unsigned length = state->soft_clause_length =
        MIN(state->soft_clause_length + 1, SOFT_CLAUSE_REACH);
    bool follows_load = false;
    for (unsigned i = 1; i < length; i++)
        follows_load |= clause[i]->write_count != 0;
    if (!follows_load)
        return;
    if (step->flags & ISA_STORES)
        emu_fault(wave, NO_LANE,
                  "hazard: a store directly follows loads, which XNACK may replay after it");
    for (unsigned i = 0; i < length; i++)
        for (unsigned j = 0; j < length; j++)
            check_replay(wave, clause[i], clause[j]);
}

// A memory instruction waits by itself for a VGPR that the VALU has just written, unless all that
// lies between them is one of these.
static void check_lost_wait(Wave *wave, const Step *step) {
    const HazardState *state = &wave->hazards;
    if (state->live < 2 || history_at(state, 1)->clock + 1 != state->clock)
        return;
    const Step *between = history_at(state, 0)->step, *writer = history_at(state, 1)->step;
    bool hides = step->cdna == 1
                     ? traits_of(between) & (IS_AGPR_READ | IS_AGPR_WRITE)
                     : between->flags & ISA_MATRIX && between->matrix_unit == MATRIX_DOUBLE;
    if (hides && writer->unit == UNIT_VECTOR && reads_vector(writer, step))
        emu_fault(wave, NO_LANE, "hazard: it reads the result of %s, and only %s lies between",
                  emu_describe(wave->machine, writer), emu_describe(wave->machine, between));
}

void emu_check_cdna_hazards(Wave *wave, const Step *step) {
    HazardState *state = &wave->hazards;
    if ((step->cdna == 1 || step->cdna == 2) && step->unit >= UNIT_VECTOR_MEMORY)
        check_lost_wait(wave, step);
    for (uint32_t left = step->hazards_ended & state->armed; left; left &= left - 1)
        check_rule(wave, step, trailing_zeros(left));
    if ((step->unit == UNIT_SCALAR_MEMORY || step->unit == UNIT_VECTOR_MEMORY) &&
        step->access.kind != ACCESS_OTHER && target_has(&wave->machine->target, FEATURE_XNACK))
        emu_check_soft_clause(wave, step);
    else
        state->soft_clause_length = 0;
    state->clock += step->wait_states;
    if (!step->hazards_begun)
        return;
    history_push(state, step);
    state->armed |= step->hazards_begun;
    for (uint32_t left = step->hazards_begun; left; left &= left - 1)
        state->deadlines[trailing_zeros(left)] = state->clock + rules[trailing_zeros(left)].longest;
}
