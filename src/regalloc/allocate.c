// Register allocation, a bank at a time: spill if too much is live, coalesce, assign. Tuples can
// leave gaps that nothing fits in, so a failed assignment spills to a lower limit and tries again.
// Scalar registers go first, because they are spilled to lanes of vector ones.
#include "regalloc/allocator.h"
#include "regalloc/regalloc.h"
#include "schedule/order.h"

typedef struct Allocator {
    MirFunction *function;
    Arena *scratch;
    Liveness liveness;
    bool writes_waiting_lanes; // some instruction ignores exec while lanes wait
} Allocator;

static RegisterSet first_registers(unsigned count) {
    RegisterSet set = {0};
    for (unsigned word = 0; 64 * word < count; word++)
        set.words[word] = low_mask(count - 64 * word);
    return set;
}

static void find_liveness_again(Allocator *allocator) {
    arena_reset(allocator->scratch);
    allocator->liveness = find_liveness(allocator->function, allocator->scratch);
}

// Spilling goes by the lanes' own liveness, and only the choice of registers by this.
static void protect_waiting_lanes(Allocator *allocator, MirBank bank) {
    if (allocator->writes_waiting_lanes && bank != BANK_SGPR)
        keep_waiting_values_live(allocator->function, &allocator->liveness, bank,
                                 allocator->scratch);
}

// 0 if it is known to be of no concern.
static unsigned peak_pressure(const Allocator *allocator, MirBank bank, unsigned limit) {
    if (allocator->function->is_lean)
        return 0;
    return (unsigned)highest(find_pressure(allocator->function, &allocator->liveness, bank, limit,
                                           NULL, allocator->scratch),
                             allocator->liveness.position_count);
}

// Reloads start as early as other loads do.
static void spill(Allocator *allocator, SpillGoal goal, uint32_t *slots) {
    enum { RELOAD_MARGIN = 12 };
    MirFunction *function = allocator->function;
    *slots = spill_registers(function, &allocator->liveness, goal, *slots, allocator->scratch);
    find_liveness_again(allocator);
    if (goal.bank != BANK_VGPR || goal.limit < 4 * RELOAD_MARGIN)
        return;
    hoist_reloads(function, &allocator->liveness,
                  find_pressure(function, &allocator->liveness, goal.bank, goal.limit, NULL,
                                allocator->scratch),
                  (int32_t)goal.limit - RELOAD_MARGIN, *slots, allocator->scratch);
    find_liveness_again(allocator);
}

// The most registers that leave as many waves as the pressure allows.
static unsigned register_goal(const MirFunction *function, MirBank bank, unsigned peak) {
    if (bank != BANK_VGPR || function->has_calls)
        return MIR_MAX_REGISTERS;
    unsigned waves = target_waves_with_vgprs(function->target, MAX(peak, 1));
    return MAX(target_vgprs_for_waves(function->target, waves), function->vgpr_target);
}

static RegisterSet allocate_bank(Allocator *allocator, MirBank bank, RegisterSet allowed,
                                 uint32_t *slots) {
    static const char *const names[] = {"scalar", "vector", "accumulation"};
    MirFunction *function = allocator->function;
    unsigned count = 0;
    for (unsigned word = 0; word < COUNT_OF(allowed.words); word++)
        count += population(allowed.words[word]);
    RegisterSet used;
    for (unsigned margin = 0;; margin += margin / 2 + 4) {
        // A limit that was just met leaves no room for the alignment of reloads.
        unsigned limit = count - MIN(count, margin + 2);
        unsigned peak = peak_pressure(allocator, bank, count - MIN(count, margin));
        if (bank != BANK_AGPR && peak + margin > count)
            spill(allocator,
                  (SpillGoal){bank, limit, margin > count / 16 || mir_chance(function, 2)}, slots);
        protect_waiting_lanes(allocator, bank);
        const uint32_t *leaders = coalesce_registers(
            function, &allocator->liveness, bank,
            margin < count / 4 && mir_chance(function, 4) != 1, allocator->scratch);
        if (assign_registers(function, &allocator->liveness, bank, leaders, allowed,
                             register_goal(function, bank, peak), &used, allocator->scratch))
            return used;
        if (margin >= count)
            diag_fail(function->arena->diag, function->location,
                      "'%.*s' needs more than the %u %s registers that it may use: at least %u",
                      STRING_ARGS(function->name), count, names[bank], MAX(peak, count + 1));
        function->is_lean = false;
        find_liveness_again(allocator);
    }
}

static bool can_hold_lanes(const MirFunction *function, unsigned number) {
    return !function->has_calls || mir_survives_calls(function, REG_VGPR0 + number);
}

// The highest are set aside, so that there are surely enough. The lowest that stay free are used.
static RegisterSet without_lane_registers(const Allocator *allocator, unsigned count) {
    const MirFunction *function = allocator->function;
    RegisterSet allowed = first_registers(function->limit[BANK_VGPR]);
    for (unsigned number = function->limit[BANK_VGPR]; count && number-- > 0;) {
        if (can_hold_lanes(function, number)) {
            bitset_remove(allowed.words, number);
            count--;
        }
    }
    return allowed;
}

static void choose_lane_registers(MirFunction *function, MirFrame *frame, unsigned count,
                                  const RegisterSet *used) {
    // A caller's arguments and results are in the first ones, whether or not this code names them.
    unsigned first = function->is_entry ? 0 : MIR_ARGUMENT_VGPRS;
    for (unsigned number = first; frame->lane_registers.count < count; number++) {
        if (number >= function->limit[BANK_VGPR])
            diag_fail(function->arena->diag, function->location,
                      "'%.*s' has no vector register left to spill scalar ones to",
                      STRING_ARGS(function->name));
        if (!bitset_has(used->words, number) && can_hold_lanes(function, number))
            PUSH(function->arena, frame->lane_registers, REG_VGPR0 + number);
    }
}

static void note_saved(MirFunction *function, IndexVector *saved, MirBank bank,
                       const RegisterSet *used) {
    for (unsigned number = 0; !function->is_entry && number < MIR_MAX_REGISTERS; number++) {
        unsigned reg = bank_base(bank) + number;
        bool is_frame =
            reg == REG_FRAME_POINTER || reg == REG_RETURN_ADDRESS || reg == REG_RETURN_ADDRESS + 1;
        bool is_written = bitset_has(used->words, number) ||
                          (function->has_calls && (is_frame || !mir_survives_calls(function, reg)));
        if (is_written && (is_frame || mir_must_save(function, reg)))
            PUSH(function->arena, *saved, reg);
    }
}

static bool uses_agprs(const Allocator *allocator) {
    FOR_EACH (MirUnit, unit, allocator->function->units) {
        if (unit->bank == BANK_AGPR)
            return true;
    }
    return allocator->liveness.fixed[BANK_AGPR].count;
}

// They are never spilled, so in a file that both banks share the VGPRs get what is left.
static void allocate_agprs(Allocator *allocator, MirFrame *frame) {
    enum { AGPR_ALIGNMENT = 4 };
    MirFunction *function = allocator->function;
    RegisterSet used = allocate_bank(
        allocator, BANK_AGPR,
        first_registers(frame->accumulator_agprs ? frame->accumulator_agprs : MIR_MAX_REGISTERS),
        &frame->vector_slots);
    if (target_has(function->target, FEATURE_UNIFIED_AGPRS)) // gfx908's callers save their own
        note_saved(function, &frame->saved_vgprs, BANK_AGPR, &used);
    unsigned count = 0, file = function->limit[BANK_VGPR] + function->limit[BANK_AGPR];
    for (unsigned word = 0; word < COUNT_OF(used.words); word++)
        count = used.words[word] ? 64 * word + bit_length(used.words[word]) : count;
    if (target_has(function->target, FEATURE_UNIFIED_AGPRS) && count < file)
        function->limit[BANK_VGPR] =
            MIN(function->limit[BANK_VGPR], (file - count) / AGPR_ALIGNMENT * AGPR_ALIGNMENT);
}

// Spilled values go to registers that no other code uses, while those last, and then to scratch.
static void choose_register_slots(const MirFunction *function, MirFrame *frame) {
    unsigned spare = function->high_vgprs ? function->high_vgprs
                                          : function->limit[BANK_AGPR] - frame->accumulator_agprs;
    frame->slot_register =
        function->high_vgprs ? REG_HIGH_VGPR0 : REG_AGPR0 + frame->accumulator_agprs;
    while (
        frame->register_slots < MIN(frame->vector_slots, spare) &&
        (function->is_entry || !isa_call_preserves(frame->slot_register + frame->register_slots)))
        frame->register_slots++;
}

uint64_t sgprs_set_aside(const MirFunction *function) {
    uint64_t set = 0;
    for (unsigned reg = REG_RETURN_ADDRESS; reg <= REG_FRAME_POINTER; reg++)
        if (!function->is_entry || function->has_calls || reg == REG_STACK_POINTER)
            set |= UINT64_C(1) << reg;
    if (mir_holds_stack_buffer(function))
        set |= low_mask(STACK_BUFFER_SIZE) << REG_STACK_BUFFER;
    return set;
}

MirFrame machine_allocate_registers(MirFunction *function, AllocationRecord **record,
                                    Arena *scratch) {
    leave_ssa(function, scratch);
    bool writes_waiting_lanes = isolate_whole_wave_results(function, scratch);
    Allocator allocator = {function, scratch, find_liveness(function, scratch),
                           writes_waiting_lanes};
    unsigned limit = function->limit[BANK_VGPR];
    unsigned peak = function->units.count > limit ? peak_pressure(&allocator, BANK_VGPR, limit) : 0;
    MirFrame frame = {0};
    if (peak > limit) {
        protect_waiting_lanes(&allocator, BANK_VGPR);
        merge_variables(function, &allocator.liveness, BANK_VGPR, scratch);
        if (target_has(function->target, FEATURE_UNIFIED_AGPRS) && function->is_entry &&
            !function->has_calls && !uses_agprs(&allocator))
            frame.accumulator_agprs =
                move_accumulators_to_agprs(function, peak - limit + limit / 8);
        find_liveness_again(&allocator);
    }
    if (record)
        *record = machine_record_virtual_code(function);
    RegisterSet allowed = first_registers(function->limit[BANK_SGPR]);
    allowed.words[0] &= ~sgprs_set_aside(function);
    RegisterSet used = allocate_bank(&allocator, BANK_SGPR, allowed, &frame.scalar_slots);
    note_saved(function, &frame.saved_sgprs, BANK_SGPR, &used);

    bool has_agprs = target_has(function->target, FEATURE_AGPRS) && uses_agprs(&allocator);
    if (has_agprs)
        allocate_agprs(&allocator, &frame);
    unsigned lane_registers = (unsigned)divide_up(frame.scalar_slots + frame.saved_sgprs.count,
                                                  function->target->wave_size);
    // One more, which holds no scalars, is the way from one of gfx908's AGPRs to another.
    lane_registers += has_agprs && !target_has(function->target, FEATURE_UNIFIED_AGPRS);
    used = allocate_bank(&allocator, BANK_VGPR, without_lane_registers(&allocator, lane_registers),
                         &frame.vector_slots);
    choose_lane_registers(function, &frame, lane_registers, &used);
    note_saved(function, &frame.saved_vgprs, BANK_VGPR, &used);
    if (!function->is_entry)
        frame.whole_wave_registers = whole_wave_registers(function);

    if ((!has_agprs || frame.accumulator_agprs) && !function->has_calls &&
        !function->may_lack_agprs)
        choose_register_slots(function, &frame);
    function->resources.sgpr_spills = frame.scalar_slots;
    function->resources.vgpr_spills = frame.vector_slots;
    return frame;
}
