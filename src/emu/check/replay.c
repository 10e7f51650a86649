// gfx1250 issues an access again if the translation of its address faults, so its sources must not
// change until s_wait_xcnt, or something that implies it, has proved the translation done.
#include "emu/machine.h"

// A tensor transfer is replayed from a copy of its descriptor.
static bool is_access(const Step *step) {
    return (step->unit == UNIT_SCALAR_MEMORY || step->unit == UNIT_VECTOR_MEMORY) &&
           step->queues[0] && step->queues[0] != QUEUE_TENSOR;
}

// The hardware waits for every translation before these.
static bool drains(const Step *step) {
    switch (step_opcode(step)) {
    case S_SETPC_B64:
    case S_SWAPPC_B64:
    case S_ADD_PC_I64:
    case S_SET_VGPR_MSB:
    case S_GETREG_B32:
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32:
    case S_SENDMSG:
    case S_SENDMSG_RTN_B32:
    case S_SENDMSG_RTN_B64:
    case S_BARRIER_SIGNAL:
    case S_BARRIER_SIGNAL_ISFIRST:
    case S_BARRIER_WAIT:
    case S_WAIT_IDLE: return true;
    default: return step->flags & ISA_BRANCH;
    }
}

static void check_writes(Wave *wave, const Step *step) {
    Translations *translations = &wave->translations;
    for (const Span *write = step->writes; write < step->writes + step->write_count; write++) {
        for (unsigned slot = write->slot; slot < write->slot + write->count; slot++) {
            const SlotState *state = &wave->slots[slot];
            if (state->translation <= translations->completed)
                continue;
            // LLVM 22 never waits for an asynchronous transfer's replay, so that is no fault.
            if (step->unit != UNIT_VECTOR_MEMORY && state->reader->flags & ISA_ASYNC) {
                emu_caution(
                    wave, SUSPECT_TRANSFER_REPLAY,
                    "hazard: writes %s while an asynchronous transfer that reads it may be replayed",
                    emu_slot_name(wave->machine, slot).text);
                continue;
            }
            if (step->unit != UNIT_VECTOR_MEMORY)
                emu_fault(wave, NO_LANE,
                          "missing wait: writes %s while %s may be replayed; it needs s_wait_xcnt",
                          emu_slot_name(wave->machine, slot).text,
                          emu_describe(wave->machine, state->reader));
            translations->completed = state->translation; // its own comes later
        }
    }
}

static void hold(Wave *wave, const Step *step, Span span) {
    for (unsigned slot = span.slot; slot < span.slot + span.count; slot++) {
        wave->slots[slot].reader = step;
        wave->slots[slot].translation = wave->translations.issued;
    }
}

void emu_check_replay(Wave *wave, const Step *step) {
    Translations *translations = &wave->translations;
    bool is_scalar = step->unit == UNIT_SCALAR_MEMORY;
    if (drains(step) || (is_access(step) && is_scalar != translations->are_scalar))
        translations->completed = translations->issued;
    if (translations->completed < translations->issued)
        check_writes(wave, step);
    if (!is_access(step))
        return;
    translations->issued++;
    translations->are_scalar = is_scalar;
    for (unsigned i = 0; i < step->read_count; i++)
        hold(wave, step, step->reads[i]);
    if (!is_scalar && step->access.kind != ACCESS_OTHER)
        hold(wave, step, whole_slots(REG_EXEC, 1));
}

void emu_wait_for_translations(Wave *wave, const Step *step) {
    Translations *translations = &wave->translations;
    unsigned left = (uint16_t)step->inst[0].fields.immediate;
    if (translations->issued - translations->completed > left &&
        !(left && translations->are_scalar))
        translations->completed = translations->issued - left;
}
