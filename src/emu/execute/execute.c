// The life of an instruction: fetch, check, time, execute.
#include "emu/check/undefined.h"
#include "emu/timing/sample.h"

#include <inttypes.h>

static const Step *fetch(Wave *wave) {
    Machine *machine = wave->machine;
    wave->offset = wave->next_offset;
    Step *step = wave->offset < machine->code_end ? machine->steps[wave->offset / 4] : NULL;
    wave->step = step = step ? step : emu_decode(wave);
    if (wave->vgpr_banks)
        wave->step = step = emu_resolve_banks(wave);
    if (step->lacks_dimension)
        wave->step = step = emu_resolve_dimension(wave, step);
    if (!step->are_operands_checked)
        emu_check_operands(wave, step);
    if (step->is_indexed || (wave->mode & MODE_INDEXING && step->unit == UNIT_VECTOR))
        wave->step = emu_resolve_indices(wave, step);
    wave->next_offset = wave->offset + step->size;
    return wave->step;
}

static void check(Wave *wave, const Step *step) {
    const Target *target = &wave->machine->target;
    emu_check_loads(wave, step);
    if (target->generation < GEN_GFX10)
        emu_check_cdna_hazards(wave, step);
    else
        emu_check_rdna_hazards(wave, step);
    if (target_has(target, FEATURE_REPLAY_COUNTER))
        emu_check_replay(wave, step);
}

static uint64_t hash_registers(const Wave *wave, const Span *spans, unsigned count, uint64_t hash) {
    unsigned lane = trailing_zeros(wave_exec(wave)) % wave->size;
    for (const Span *span = spans; span < spans + count; span++)
        for (unsigned slot = span->slot; slot < span->slot + span->count; slot++)
            hash = hash * UINT64_C(0x9e3779b97f4a7c15) +
                   (slot < SLOT_VECTOR0 ? wave->scalars[slot]
                                        : wave->vectors[slot - SLOT_VECTOR0][lane]);
    return hash;
}

// A wave whose first lane gets the same answer twice running is taken to wait for some other wave.
// A wrong guess changes only the order in which they run.
static void notice_polling(Wave *wave, const Step *step) {
    uint64_t hash = hash_registers(wave, step->reads, step->read_count, step->offset);
    hash = hash_registers(wave, step->writes, step->write_count, hash);
    if (hash == wave->last_poll) {
        wave->is_polling = true;
        wave->status = WAVE_YIELDING;
    }
    wave->last_poll = hash;
}

void emu_run_wave(Wave *wave, unsigned quantum) {
    Machine *machine = wave->machine;
    for (; quantum && wave->status == WAVE_RUNNING; quantum--) {
        const Step *step = fetch(wave);
        if (!machine->instructions_left--)
            emu_fault(wave, NO_LANE, "the launch has reached its limit of %" PRIu64 " instructions",
                      machine->launch.instruction_limit);
        if (!machine->launch.unchecked)
            check(wave, step);
        uint64_t done_cycle = emu_issue(wave, step);
        if (step->may_poll) // the host could let it pass an earlier store, which a wait forbids
            __atomic_thread_fence(__ATOMIC_SEQ_CST);
        if (machine->launch.unchecked)
            step->execute(wave, step);
        else
            emu_execute_tracked(wave, step);
        if (step->may_poll)
            notice_polling(wave, step);
        if (step->queues[0])
            emu_enqueue(wave, step, done_cycle);
        machine->stats.instructions += step->is_counted;
        if (emu_is_recording(machine))
            emu_record_step(wave, step);
        if (machine->launch.trace)
            emu_trace(wave, step);
    }
    if (wave->status == WAVE_YIELDING)
        wave->status = WAVE_RUNNING;
}
