// The registers that the stack frame takes for itself, and those that it has to save.
#include "regalloc/allocator.h"

static bool can_hold_lanes(const MirFunction *function, unsigned number) {
    return !function->has_calls || mir_survives_calls(function, REG_VGPR0 + number);
}

// The highest are set aside, so that there are surely enough. The lowest that stay free are used.
RegisterSet without_lane_registers(const MirFunction *function, const Liveness *liveness,
                                   unsigned count) {
    RegisterSet allowed = first_registers(function->limit[BANK_VGPR]), named = {0};
    FOR_EACH (const Segment, segment, liveness->fixed[BANK_VGPR])
        bitset_add(named.words, segment->content);
    for (unsigned number = function->limit[BANK_VGPR]; count && number-- > 0;) {
        if (can_hold_lanes(function, number) && !bitset_has(named.words, number)) {
            bitset_remove(allowed.words, number);
            count--;
        }
    }
    return allowed;
}

void choose_lane_registers(MirFunction *function, MirFrame *frame, unsigned count,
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

void note_saved(MirFunction *function, IndexVector *saved, MirBank bank, const RegisterSet *used) {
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

uint64_t sgprs_set_aside(const MirFunction *function) {
    uint64_t set = 0;
    for (unsigned reg = REG_RETURN_ADDRESS; reg <= REG_FRAME_POINTER; reg++)
        if (!function->is_entry || function->has_calls || reg == REG_STACK_POINTER)
            set |= UINT64_C(1) << reg;
    if (mir_holds_stack_buffer(function))
        set |= low_mask(STACK_BUFFER_SIZE) << REG_STACK_BUFFER;
    return set;
}
