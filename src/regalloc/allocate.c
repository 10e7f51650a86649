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
    Banks banks;               // that are in hand, and so need their liveness kept up to date
    bool writes_waiting_lanes; // some instruction ignores exec while lanes wait
    bool is_merged[BANK_COUNT];
    bool has_assigned_vgprs;
    bool has_overflowed;  // the VGPRs
    unsigned spare_agprs; // that VGPRs may overflow into
    MirFrame frame;
} Allocator;

// Tuples never pack perfectly.
enum { ALIGNMENT_MARGIN = 2, AGPR_MARGIN = 4, MOVE_MARGIN = 8 };
// How many instructions a reload should come before its reader.
enum { SCRATCH_LEAD = 48, AGPR_LEAD = 4 };

static void find_liveness_again(Allocator *allocator) {
    arena_reset(allocator->scratch);
    allocator->liveness = find_liveness(allocator->function, allocator->banks, allocator->scratch);
}

// Spilling goes by the lanes' own liveness, and only the choice of registers by this.
// Returns whether any need it.
static bool protect_waiting_lanes(Allocator *allocator, MirBank bank) {
    return allocator->writes_waiting_lanes && bank != BANK_SGPR &&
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

// The SGPRs that calls preserve lie in runs of eight. Once a try has failed, the gaps that the dead
// parts of narrower tuples leave in those runs are the likeliest cause.
static unsigned widest_across_calls(const Allocator *allocator, MirBank bank, bool is_retry) {
    enum { PRESERVED_RUN = 8, POINTER = 2 };
    if (bank != BANK_SGPR || !allocator->function->has_calls)
        return 0;
    return is_retry ? POINTER : PRESERVED_RUN;
}

static SpillGoal spill_goal(const Allocator *allocator, MirBank bank, unsigned limit,
                            unsigned peak) {
    if (bank == BANK_SGPR)
        return (SpillGoal){bank, limit, .first_slot = allocator->frame.scalar_slots};
    SpillGoal goal = {bank, limit, .first_slot = allocator->frame.vector_slots};
    if (bank == BANK_VGPR)
        goal.other_limit = allocator->spare_agprs - MIN(allocator->spare_agprs, AGPR_MARGIN);
    else if (!allocator->has_assigned_vgprs)
        goal.other_limit = UINT16_MAX; // what is too much for the VGPRs is spilled from them
    goal.lead = peak < limit + goal.other_limit ? AGPR_LEAD : MIN(SCRATCH_LEAD, limit / 2);
    return goal;
}

static void merge_once(Allocator *allocator, MirBank bank) {
    if (allocator->is_merged[bank])
        return;
    allocator->is_merged[bank] = true;
    protect_waiting_lanes(allocator, bank);
    merge_copies(allocator->function, &allocator->liveness, bank, allocator->scratch);
    find_liveness_again(allocator);
}

// Values go to the registers beyond the first `room` VGPRs, where the processor has any.
static void overflow_vgprs(Allocator *allocator, unsigned room) {
    MirFunction *function = allocator->function;
    merge_once(allocator, BANK_VGPR);
    allocator->has_overflowed = true;
    bool has_changed = false;
    if (function->high_vgprs)
        has_changed = isolate_low_operands(function, &allocator->liveness, allocator->scratch);
    else if (allocator->spare_agprs > AGPR_MARGIN &&
             target_has(function->target, FEATURE_UNIFIED_AGPRS))
        has_changed =
            move_tuples_to_agprs(function, &allocator->liveness, room - MIN(room, MOVE_MARGIN),
                                 allocator->spare_agprs - AGPR_MARGIN, allocator->scratch);
    if (has_changed)
        find_liveness_again(allocator);
}

// Each remedy is tried only if the cheaper ones have left too much live. Returns the peak.
static unsigned relieve_pressure(Allocator *allocator, MirBank bank, unsigned room, bool is_retry) {
    MirFunction *function = allocator->function;
    unsigned peak = peak_pressure(allocator, bank, room), low = MIN(room, MIR_MAX_REGISTERS);
    unsigned widest_kept = widest_across_calls(allocator, bank, is_retry);
    bool frees_calls = is_retry && widest_kept;
    if ((peak > low || frees_calls) &&
        !(bank == BANK_VGPR ? allocator->has_overflowed : allocator->is_merged[bank])) {
        if (bank == BANK_VGPR)
            overflow_vgprs(allocator, low);
        merge_once(allocator, bank);
        peak = peak_pressure(allocator, bank, room);
    }
    if (peak <= room && !frees_calls)
        return peak;
    SpillGoal goal = spill_goal(allocator, bank, room - MIN(room, ALIGNMENT_MARGIN), peak);
    goal.widest_kept = widest_kept;
    *(bank == BANK_SGPR ? &allocator->frame.scalar_slots : &allocator->frame.vector_slots) =
        spill_registers(function, &allocator->liveness, goal, allocator->scratch);
    find_liveness_again(allocator);
    return peak;
}

static void make_way_for_calls(Allocator *allocator, unsigned margin) {
    merge_once(allocator, BANK_VGPR);
    if (split_around_calls(allocator->function, &allocator->liveness, margin, allocator->scratch))
        find_liveness_again(allocator);
}

static unsigned next_margin(unsigned margin) {
    return margin + margin / 2 + 4;
}

static RegisterSet allocate_bank(Allocator *allocator, MirBank bank, RegisterSet allowed) {
    static const char *const names[] = {"scalar", "vector", "accumulation"};
    MirFunction *function = allocator->function;
    unsigned low = 0, high = bank == BANK_VGPR ? function->high_vgprs : 0;
    for (unsigned word = 0; word < COUNT_OF(allowed.words); word++)
        low += population(allowed.words[word]);
    unsigned count = low + high;
    RegisterSet used;
    for (unsigned margin = 0;; margin = next_margin(margin)) {
        unsigned peak = relieve_pressure(allocator, bank, count - MIN(count, margin), margin > 0);
        if (margin && bank == BANK_VGPR && function->has_calls)
            make_way_for_calls(allocator, margin);
        bool lanes_wait = protect_waiting_lanes(allocator, bank);
        const uint32_t *leaders = coalesce_registers(
            function, &allocator->liveness, bank,
            !allocator->is_merged[bank] && mir_chance(function, 4) != 1, allocator->scratch);
        unsigned goal = bank == BANK_VGPR && !function->has_calls ? mir_vgpr_goal(function, peak)
                                                                  : MIR_MAX_REGISTERS;
        // A move would leave behind what waiting lanes hold.
        RegisterPool pool = {bank, allowed, peak > low || margin ? high : 0,
                             bank != BANK_SGPR && !lanes_wait, margin};
        Assignment assignment = assign_registers(function, &allocator->liveness, leaders, pool,
                                                 goal, &used, allocator->scratch);
        if (assignment == ASSIGNED)
            break;
        if (margin >= count)
            diag_fail(function->arena->diag, function->location,
                      "'%.*s' needs more than the %u %s registers that it may use: at least %u",
                      STRING_ARGS(function->name), count, names[bank], MAX(peak, count + 1));
        // A margin that spills nothing would only repeat the failure.
        while (assignment == NO_ROOM && !function->has_calls && !high && peak &&
               peak + next_margin(margin) <= count)
            margin = next_margin(margin);
        function->is_lean = false;
        find_liveness_again(allocator);
    }
    // Splitting adds moves, and another bank may be still to come.
    if (bank != BANK_SGPR && target_has(function->target, FEATURE_AGPRS) &&
        find_positions(function, allocator->scratch).position_count !=
            allocator->liveness.position_count)
        find_liveness_again(allocator);
    return used;
}

static bool uses_agprs(const Allocator *allocator) {
    FOR_EACH (MirUnit, unit, allocator->function->units) {
        if (unit->bank == BANK_AGPR)
            return true;
    }
    return allocator->liveness.fixed[BANK_AGPR].count;
}

// Returns how many it takes.
static unsigned allocate_agprs(Allocator *allocator, unsigned limit) {
    MirFunction *function = allocator->function;
    RegisterSet used = allocate_bank(allocator, BANK_AGPR, first_registers(limit));
    if (target_has(function->target, FEATURE_UNIFIED_AGPRS)) // gfx908's callers save their own
        note_saved(function, &allocator->frame.saved_vgprs, BANK_AGPR, &used);
    unsigned count = 0;
    for (unsigned word = 0; word < COUNT_OF(used.words); word++)
        count = used.words[word] ? 64 * word + bit_length(used.words[word]) : count;
    return count;
}

// Where the code asks for AGPRs and the two banks share a file, the VGPRs get what is left of it.
static void allocate_agprs_first(Allocator *allocator) {
    enum { AGPR_ALIGNMENT = 4, VGPRS_KEPT = 32 };
    MirFunction *function = allocator->function;
    const Liveness *liveness = &allocator->liveness;
    unsigned file = function->limit[BANK_VGPR] + function->limit[BANK_AGPR];
    unsigned vgprs =
        (unsigned)highest(find_pressure(function, liveness, BANK_VGPR, 0, NULL, allocator->scratch),
                          liveness->position_count);
    unsigned kept = MIN(MIN(vgprs + MOVE_MARGIN, VGPRS_KEPT), file / 2);
    unsigned count = allocate_agprs(allocator, MIN(file - kept, MIR_MAX_REGISTERS));
    if (count < file)
        function->limit[BANK_VGPR] =
            MIN(function->limit[BANK_VGPR], (file - count) / AGPR_ALIGNMENT * AGPR_ALIGNMENT);
}

// Whether the AGPRs that the code asks for fit in the part of the file that VGPRs can't reach.
static bool has_own_agprs(const Allocator *allocator) {
    unsigned limit = allocator->function->limit[BANK_AGPR];
    FOR_EACH (const Segment, segment, allocator->liveness.fixed[BANK_AGPR])
        if (segment->content >= limit)
            return false;
    return !allocator->function->is_lean &&
           peak_pressure(allocator, BANK_AGPR, limit) + AGPR_MARGIN <= limit;
}

// gfx908 has two files of one size, and a move between them is cheaper than scratch.
static void spill_agprs_to_vgprs(Allocator *allocator) {
    relieve_pressure(allocator, BANK_AGPR, allocator->function->limit[BANK_AGPR], false);
}

// Those that a function can use without saving them, and without leaving its callers short.
static unsigned count_spare_agprs(const MirFunction *function) {
    bool calls_keep_some =
        function->is_entry && target_has(function->target, FEATURE_UNIFIED_AGPRS);
    if ((function->has_calls && !calls_keep_some) || function->may_lack_agprs)
        return 0;
    unsigned count = function->is_entry ? function->limit[BANK_AGPR] : 0;
    while (count < function->limit[BANK_AGPR] && !isa_call_preserves(REG_AGPR0 + count))
        count++;
    return count;
}

static void allocate_vector_registers(Allocator *allocator) {
    MirFunction *function = allocator->function;
    MirFrame *frame = &allocator->frame;
    bool has_agprs = target_has(function->target, FEATURE_AGPRS),
         is_unified = target_has(function->target, FEATURE_UNIFIED_AGPRS),
         asks_for_agprs = has_agprs && uses_agprs(allocator);
    bool agprs_go_first = asks_for_agprs && is_unified && !has_own_agprs(allocator);
    if (asks_for_agprs && !is_unified)
        spill_agprs_to_vgprs(allocator);
    if (agprs_go_first)
        allocate_agprs_first(allocator);
    else if (has_agprs && (is_unified || asks_for_agprs ||
                           peak_pressure(allocator, BANK_VGPR, 0) > function->limit[BANK_VGPR]))
        allocator->spare_agprs = count_spare_agprs(function);
    // What waiting lanes hold in gfx908's accumulators is not in the count of pressure.
    if (!is_unified && asks_for_agprs && allocator->writes_waiting_lanes)
        allocator->spare_agprs = 0;
    unsigned lane_registers = (unsigned)divide_up(frame->scalar_slots + frame->saved_sgprs.count,
                                                  function->target->wave_size);
    // One more, which holds no scalars, is the way from one of gfx908's AGPRs to another.
    lane_registers += !is_unified && (asks_for_agprs || allocator->spare_agprs);
    RegisterSet used =
        allocate_bank(allocator, BANK_VGPR,
                      without_lane_registers(function, &allocator->liveness, lane_registers));
    allocator->has_assigned_vgprs = true;
    choose_lane_registers(function, frame, lane_registers, &used);
    note_saved(function, &frame->saved_vgprs, BANK_VGPR, &used);
    if (!agprs_go_first && (asks_for_agprs || (allocator->has_overflowed && uses_agprs(allocator))))
        allocate_agprs(allocator,
                       asks_for_agprs ? function->limit[BANK_AGPR] : allocator->spare_agprs);
    if (!function->is_entry)
        frame->whole_wave_registers = whole_wave_registers(function);
}

// Returns whether it has packed any.
static bool pack_halves_if_crowded(Allocator *allocator) {
    MirFunction *function = allocator->function;
    if ((function->is_lean && !function->chance) || !has_many_halves(function) ||
        (peak_pressure(allocator, BANK_VGPR, 0) <= function->vgpr_target &&
         !mir_chance(function, 2)))
        return false;
    merge_once(allocator, BANK_VGPR);
    if (!pack_halves(function, &allocator->liveness, allocator->scratch))
        return false;
    find_liveness_again(allocator);
    return true;
}

MirFrame machine_allocate_registers(MirFunction *function, AllocationRecord **record,
                                    Arena *scratch) {
    leave_ssa(function, scratch);
    bool writes_waiting_lanes = isolate_whole_wave_results(function, scratch);
    Allocator allocator = {function, scratch, find_liveness(function, ALL_BANKS, scratch),
                           ALL_BANKS, writes_waiting_lanes};
    MirFrame *frame = &allocator.frame;
    if (record)
        *record = machine_record_virtual_code(function);
    if (pack_halves_if_crowded(&allocator) && record) // the checker knows only dwords
        *record = machine_record_virtual_code(function);
    RegisterSet allowed = first_registers(function->limit[BANK_SGPR]);
    allowed.words[0] &= ~sgprs_set_aside(function);
    allocator.banks = SCALAR_BANK;
    RegisterSet used = allocate_bank(&allocator, BANK_SGPR, allowed);
    note_saved(function, &frame->saved_sgprs, BANK_SGPR, &used);
    allocator.banks = VECTOR_BANKS;
    if (allocator.liveness.banks == SCALAR_BANK)
        find_liveness_again(&allocator);
    allocate_vector_registers(&allocator);
    function->resources.sgpr_spills = frame->scalar_slots;
    function->resources.vgpr_spills = frame->vector_slots;
    return *frame;
}
