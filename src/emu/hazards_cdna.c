// The hazards of gfx9 and CDNA 3. Each is a pair of instructions that must have some wait states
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
    USES_VGPRS = IS_VALU | IS_VECTOR_MEMORY | IS_LDS
};

enum { MATRIX_ACCUMULATOR = 2, HARDWARE_REGISTER_MASK = 0x3f };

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

static const Span *source_span(const Step *step, unsigned index) {
    for (unsigned i = 0; i < step->read_count; i++)
        if (step->reads[i].role == index)
            return &step->reads[i];
    return NULL;
}

static bool writes_source(const Step *writer, const Step *reader, unsigned index) {
    const Span *span = source_span(reader, index);
    return span && step_writes(writer, *span);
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

static unsigned sgpr_to_lane_select(const Step *earlier, const Step *later) {
    return writes_source(earlier, later, 1) ? 4 : 0;
}

static unsigned exec_to_lanes(const Step *earlier, const Step *later) {
    if (!step_writes(earlier, whole_slots(REG_EXEC, 2)))
        return 0;
    return later->inst[0].form == FORM_DPP16 ? 5 : 4;
}

static unsigned vgpr_to_dpp(const Step *earlier, const Step *later) {
    return reads_vector(earlier, later) ? 2 : 0;
}

static unsigned vgpr_to_readlane(const Step *earlier, const Step *later) {
    return step_opcode(later) != V_WRITELANE_B32 && reads_vector(earlier, later);
}

static unsigned transcendental_result(const Step *earlier, const Step *later) {
    return !(later->flags & ISA_TRANSCENDENTAL) && reads_vector(earlier, later);
}

static unsigned partial_result(const Step *earlier, const Step *later) {
    return reads_vector(earlier, later);
}

static unsigned store_data(const Step *earlier, const Step *later) {
    return writes_source(later, earlier, 1) ? 2 : 0;
}

static unsigned store_data_on_gcn(const Step *earlier, const Step *later) {
    return writes_source(later, earlier, 1);
}

// A chain of one kind of dot product may pass its sum along at once.
static unsigned dot_result(const Step *earlier, const Step *later) {
    if (step_opcode(earlier) == step_opcode(later))
        return writes_source(earlier, later, 0) || writes_source(earlier, later, 1) ? 3 : 0;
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
    return !(earlier->flags & ISA_DOT) && reads_vector(earlier, later) ? 2 : 0;
}

static unsigned matrix_result_states(const Step *matrix, bool for_memory) {
    if (matrix->matrix_unit == MATRIX_DOUBLE)
        return matrix->passes == 4 ? (for_memory ? 9 : 6) : (for_memory ? 18 : 11);
    return matrix->passes + (matrix->matrix_unit == MATRIX_XDL ? 3 : 2);
}

static unsigned matrix_result(const Step *earlier, const Step *later) {
    if (reads_vector(earlier, later))
        return matrix_result_states(earlier, later->unit != UNIT_VECTOR);
    if (overwrites(earlier, later))
        return matrix_result_states(earlier, false);
    if (earlier->matrix_unit == MATRIX_XDL && writes_source(later, earlier, MATRIX_ACCUMULATOR))
        return earlier->passes - 1u;
    bool is_double_fma = step_opcode(later) == V_FMA_F64 || step_opcode(later) == V_FMAC_F64;
    return earlier->matrix_unit == MATRIX_DOUBLE && is_double_fma ? 2 : 0;
}

static unsigned matrix_to_matrix(const Step *earlier, const Step *later) {
    if (writes_source(earlier, later, 0) || writes_source(earlier, later, 1))
        return matrix_result_states(earlier, false);
    if (!writes_source(earlier, later, MATRIX_ACCUMULATOR))
        return 0;
    const Span *sum = source_span(later, MATRIX_ACCUMULATOR);
    bool is_double = earlier->matrix_unit == MATRIX_DOUBLE;
    if (sum->slot == earlier->writes[0].slot && sum->count == earlier->writes[0].count) {
        if (is_double && earlier->passes == 4 && step_opcode(earlier) == step_opcode(later))
            return 4;
        return earlier->passes == 2 ? 2 : 0;
    }
    if (later->matrix_unit == MATRIX_XDL && earlier->matrix_unit != MATRIX_XDL)
        return 0;
    return is_double ? (earlier->passes == 4 ? 4 : 9)
                     : earlier->passes + (earlier->matrix_unit == MATRIX_XDL);
}

typedef enum Family { FAMILY_ANY, FAMILY_GCN, FAMILY_CDNA3 } Family;

typedef struct HazardRule {
    uint32_t first, second;
    unsigned longest; // the most that `needs` gives
    unsigned (*needs)(const Step *earlier, const Step *later);
    const char *name;
    Family family;
} HazardRule;

static const HazardRule rules[] = {
    {VALU_WRITES_SCALAR, IS_VECTOR_MEMORY, 5, sgpr_to_memory,
     "vector memory reads an SGPR that the VALU wrote"},
    {VALU_WRITES_SCALAR, IS_DIV_FMAS, 4, vcc_to_div_fmas,
     "v_div_fmas reads a vcc that the VALU wrote"},
    {VALU_WRITES_SCALAR, IS_LANE_MOVE, 4, sgpr_to_lane_select,
     "a lane is selected by an SGPR that the VALU wrote"},
    {VALU_WRITES_SCALAR, IS_DPP, 5, exec_to_lanes, "lanes exchange data after the VALU wrote exec"},
    {VALU_WRITES_SCALAR, IS_LANE_MOVE | IS_MATRIX, 4, exec_to_lanes,
     "lanes exchange data after the VALU wrote exec", FAMILY_CDNA3},
    {VALU_WRITES_SCALAR, IS_VALU, 2, sgpr_to_valu, "the VALU reads an SGPR that it wrote",
     FAMILY_CDNA3},
    {IS_VALU, IS_DPP, 2, vgpr_to_dpp, "DPP reads a VGPR that the VALU wrote"},
    {IS_VALU, IS_LANE_MOVE, 1, vgpr_to_readlane, "a lane is read of a VGPR that the VALU wrote",
     FAMILY_CDNA3},
    {IS_TRANSCENDENTAL, IS_VALU, 1, transcendental_result, "a transcendental result is read",
     FAMILY_CDNA3},
    {VALU_WRITES_PART, IS_VALU, 1, partial_result, "a partly written VGPR is read", FAMILY_CDNA3},
    {IS_WIDE_STORE, IS_VALU | IS_MATRIX, 2, store_data, "the data of a wide store is overwritten",
     FAMILY_CDNA3},
    {IS_WIDE_STORE, IS_VALU, 1, store_data_on_gcn, "the data of a wide store is overwritten",
     FAMILY_GCN},
    {IS_DOT, USES_VGPRS, 3, dot_result, "a dot product's result is used", FAMILY_CDNA3},
    {IS_SETREG, IS_SETREG | IS_GETREG, 2, same_hardware_register,
     "a hardware register is used after s_setreg"},
    {SALU_WRITES_M0, READS_M0_EARLY, 1, one_state, "m0 is read after the SALU wrote it"},
    {IS_VALU, IS_MATRIX, 2, valu_to_matrix, "a matrix instruction reads what the VALU wrote"},
    {IS_MATRIX, USES_VGPRS, 19, matrix_result, "a matrix instruction's registers are used"},
    {IS_MATRIX, IS_MATRIX, 19, matrix_to_matrix, "a matrix instruction reads another's result"},
};
_Static_assert(COUNT_OF(rules) <= MAX_HAZARD_RULES, "a set of rules is one word");

static uint32_t vector_traits(const Step *step) {
    const IsaInst *inst = step->inst;
    IsaOpcode opcode = step_opcode(step);
    if (step->flags & ISA_MATRIX)
        return IS_MATRIX;
    bool moves_lane =
        opcode == V_READLANE_B32 || opcode == V_READFIRSTLANE_B32 || opcode == V_WRITELANE_B32;
    bool writes_part =
        inst->form == FORM_SDWA
            ? operand_is_vector(inst->defs) &&
                  (uint8_t)(inst->fields.control >> SDWA_DST_SHIFT) != SDWA_DWORD
            : step_format(step) != FORMAT_VOP3P && inst->defs[0].modifiers & MOD_HIGH;
    return IS_VALU | (step->flags & ISA_TRANSCENDENTAL ? IS_TRANSCENDENTAL : 0) |
           (step->flags & ISA_DOT ? IS_DOT : 0) | (inst->form == FORM_DPP16 ? IS_DPP : 0) |
           (step->flags & ISA_READS_VCC ? IS_DIV_FMAS : 0) | (moves_lane ? IS_LANE_MOVE : 0) |
           (step_writes(step, whole_slots(0, REG_SCC)) ? VALU_WRITES_SCALAR : 0) |
           (writes_part ? VALU_WRITES_PART : 0);
}

static uint32_t traits_of(const Step *step) {
    const IsaInst *inst = step->inst;
    if (step->unit == UNIT_VECTOR)
        return vector_traits(step);
    uint32_t reads_m0 = step->flags & ISA_READS_M0 || step->access.into_lds ? READS_M0_EARLY : 0;
    if (step->unit == UNIT_LDS)
        return IS_LDS | (step->access.adds_lane ? reads_m0 : 0);
    if (step->unit == UNIT_VECTOR_MEMORY) {
        // A buffer store whose offset is in an SGPR takes long enough to issue.
        bool is_slow = step_format(step) == FORMAT_MUBUF && inst->srcs[2].kind == ISA_REGISTER;
        bool is_wide = step->flags & ISA_STORES && inst->srcs[1].size > 2 && !is_slow;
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
    Family family = target->generation == GEN_GFX9 ? FAMILY_GCN : FAMILY_CDNA3;
    uint32_t traits = traits_of(step);
    step->hazards_begun = step->hazards_ended = 0;
    for (unsigned i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].family != FAMILY_ANY && rules[i].family != family)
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
        if (between < needed)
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

void emu_check_cdna_hazards(Wave *wave, const Step *step) {
    HazardState *state = &wave->hazards;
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
