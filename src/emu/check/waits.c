// Memory operations in flight, and the waits that end them.
//
// A load takes effect as it is issued, but its registers are out of bounds until a wait proves that
// it has completed, whatever order and speed the hardware might choose.
#include "emu/machine.h"
#include "isa/codec/image.h"

static bool is_ordered(Queue queue) {
    return queue != QUEUE_VECTOR_UNORDERED && queue != QUEUE_SCALAR;
}

void emu_choose_queues(const Machine *machine, Step *step) {
    bool has_store_counter = target_has(&machine->target, FEATURE_STORE_COUNTER);
    IsaOpcode opcode = step_opcode(step);
    if (step_format(step) == FORMAT_TENSOR) {
        step->queues[0] = QUEUE_TENSOR;
    } else if (step->flags & ISA_ASYNC) {
        step->queues[0] = step->access.kind == ACCESS_STORE ? QUEUE_ASYNC_STORE : QUEUE_ASYNC_LOAD;
    } else if (step->unit == UNIT_LDS) {
        step->queues[0] = step->inst[0].fields.flags & FIELD_GDS ? QUEUE_SCALAR : QUEUE_LDS;
    } else if (step->unit == UNIT_SCALAR_MEMORY || opcode == S_SENDMSG_RTN_B32 ||
               opcode == S_SENDMSG_RTN_B64 || opcode == S_BARRIER_SIGNAL_ISFIRST ||
               opcode == S_BARRIER_LEAVE || opcode == S_GET_BARRIER_STATE) {
        step->queues[0] = QUEUE_SCALAR;
    } else if (opcode == GLOBAL_INV || opcode == GLOBAL_WB || opcode == GLOBAL_WBINV) {
        step->queues[0] = opcode == GLOBAL_INV ? QUEUE_VECTOR : QUEUE_STORE;
    } else if (isa_uses_sampler(opcode) && target_has(&machine->target, FEATURE_SPLIT_COUNTERS)) {
        step->queues[0] = QUEUE_SAMPLE;
    } else if (step->unit == UNIT_VECTOR_MEMORY && step->access.kind != ACCESS_OTHER) {
        bool returns = step->access.kind == ACCESS_LOAD || step->write_count;
        step->queues[0] = has_store_counter && !returns ? QUEUE_STORE : QUEUE_VECTOR;
        // A flat access may go to either memory, so it counts on both counters.
        if (step_format(step) == FORMAT_FLAT) {
            bool in_order = machine->target.generation >= GEN_GFX10;
            step->queues[0] = in_order ? step->queues[0] : QUEUE_VECTOR_UNORDERED;
            step->queues[1] = in_order ? QUEUE_LDS : QUEUE_SCALAR;
        }
    }
}

// Two loads of one ordered queue write a register in the order of their issue, unless only one
// uses a sampler. From gfx12 on, that holds only for LDS.
static bool follows_in_order(const Wave *wave, const Step *step, const Step *load) {
    if (isa_uses_sampler(step_opcode(step)) != isa_uses_sampler(step_opcode(load)))
        return false;
    if ((step->queues[0] == QUEUE_VECTOR || step->queues[0] == QUEUE_SAMPLE) &&
        target_has(&wave->machine->target, FEATURE_SPLIT_COUNTERS))
        return false;
    return step->queues[0] == load->queues[0] && is_ordered(step->queues[0]) && !step->queues[1] &&
           !load->queues[1];
}

static const char *counter_name(const Wave *wave, Queue queue) {
    if (target_has(&wave->machine->target, FEATURE_SPLIT_COUNTERS))
        return queue == QUEUE_SCALAR   ? "kmcnt"
               : queue == QUEUE_LDS    ? "dscnt"
               : queue == QUEUE_SAMPLE ? "samplecnt"
                                       : "loadcnt";
    return queue >= QUEUE_LDS ? "lgkmcnt" : "vmcnt";
}

static void check_slot(Wave *wave, const Step *step, unsigned slot, bool is_write) {
    SlotState *state = &wave->slots[slot];
    const Step *load = state->load;
    for (unsigned i = 0; i < 2; i++) {
        Queue queue = load->queues[i];
        if (!queue || state->tickets[i] <= wave->queues[queue].completed)
            continue;
        if (is_write && follows_in_order(wave, step, load))
            return;
        uint64_t later = is_ordered(queue) ? wave->queues[queue].issued - state->tickets[i] : 0;
        IsaWaitCounts most = isa_wait_maximum(&wave->machine->target);
        bool is_lgkm = queue >= QUEUE_LDS;
        emu_fault(wave, NO_LANE, "missing wait: %s %s before %s has completed; it needs %s(%u)",
                  is_write ? "writes" : "reads", emu_slot_name(wave->machine, slot).text,
                  emu_describe(wave->machine, load), counter_name(wave, queue),
                  (unsigned)MIN(later, (is_lgkm ? most.lgkm : most.vm) - 1u));
    }
    state->load = NULL;
}

static inline void check_span(Wave *wave, const Step *step, Span span, bool is_write) {
    for (unsigned slot = span.slot; slot < span.slot + span.count; slot++)
        if (wave->slots[slot].load)
            check_slot(wave, step, slot, is_write);
}

void emu_check_loads(Wave *wave, const Step *step) {
    if (!wave->busy_queues)
        return;
    for (unsigned i = 0; i < step->read_count; i++)
        check_span(wave, step, step->reads[i], step->reads[i].role == ROLE_PRESERVED);
    for (unsigned i = 0; i < step->write_count; i++)
        check_span(wave, step, step->writes[i], true);
}

void emu_enqueue(Wave *wave, const Step *step, uint64_t done_cycle) {
    uint64_t tickets[2] = {0};
    for (unsigned i = 0; i < 2 && step->queues[i]; i++) {
        QueueState *queue = &wave->queues[step->queues[i]];
        uint64_t earlier = queue->done_cycle[queue->issued % QUEUE_DEPTH];
        tickets[i] = ++queue->issued;
        wave->busy_queues |= (step->write_count != 0) << step->queues[i];
        queue->done_cycle[tickets[i] % QUEUE_DEPTH] = MAX(done_cycle, earlier);
        queue->translations[tickets[i] % QUEUE_DEPTH] = wave->translations.issued;
    }
    if (step_format(step) == FORMAT_SCRATCH && step->queues[0] == QUEUE_STORE)
        wave->scratch_store_ticket = tickets[0];
    for (unsigned i = 0; i < step->write_count; i++) {
        for (unsigned j = 0; j < step->writes[i].count; j++) {
            SlotState *state = &wave->slots[step->writes[i].slot + j];
            state->load = step;
            memcpy(state->tickets, tickets, sizeof tickets);
        }
    }
}

// With a counter at `left` or less, an operation is complete if that many later ones of its queue
// must complete after it. Other queues on the counter prove nothing: they may have finished first.
static void wait_for_queue(Wave *wave, Queue which, unsigned left) {
    QueueState *queue = &wave->queues[which];
    if ((left && !is_ordered(which)) || queue->issued - queue->completed <= left)
        return;
    queue->completed = queue->issued - left;
    wave->busy_queues &= ~(unsigned)(!left << which);
    wave->cycle = MAX(wave->cycle, queue->done_cycle[queue->completed % QUEUE_DEPTH]);
    // Vector addresses are translated in order, and before their accesses complete.
    Translations *translations = &wave->translations;
    if (which != QUEUE_LDS && translations->are_scalar == (which == QUEUE_SCALAR))
        translations->completed =
            MAX(translations->completed, queue->translations[queue->completed % QUEUE_DEPTH]);
}

static Queue counted_queue(IsaOpcode wait) {
    switch (wait) {
    case S_WAIT_KMCNT: return QUEUE_SCALAR;
    case S_WAIT_SAMPLECNT: return QUEUE_SAMPLE;
    case S_WAIT_DSCNT: return QUEUE_LDS;
    case S_WAIT_LOADCNT:
    case S_WAIT_LOADCNT_DSCNT: return QUEUE_VECTOR;
    case S_WAIT_ASYNCCNT: return QUEUE_ASYNC_LOAD;
    case S_WAIT_TENSORCNT: return QUEUE_TENSOR;
    default: return QUEUE_STORE;
    }
}

void emu_wait_split(Wave *wave, const Step *step) {
    enum { MOST = 63, FIRST_COUNT_SHIFT = 8 };
    IsaOpcode opcode = step_opcode(step);
    unsigned count = (uint16_t)step->inst[0].fields.immediate;
    if (opcode == S_WAIT_LOADCNT_DSCNT || opcode == S_WAIT_STORECNT_DSCNT) {
        if ((count & MOST) < MOST)
            wait_for_queue(wave, QUEUE_LDS, count & MOST);
        count = count >> FIRST_COUNT_SHIFT & MOST;
    }
    if (count >= MOST)
        return;
    wait_for_queue(wave, counted_queue(opcode), count);
    if (opcode == S_WAIT_ASYNCCNT)
        wait_for_queue(wave, QUEUE_ASYNC_STORE, count);
}

void emu_wait(Wave *wave, const Step *step) {
    enum { MOST_STORES = 63 };
    const Target *target = &wave->machine->target;
    const IsaInst *inst = step->inst;
    IsaWaitCounts most = isa_wait_maximum(target), counts = most;
    unsigned stores = MOST_STORES;
    // Where counters are split, s_waitcnt waits for them all.
    if (inst->opcode == S_WAITCNT && !target_has(target, FEATURE_SPLIT_COUNTERS)) {
        counts = isa_wait_decode(target, (uint16_t)inst->fields.immediate);
    } else if (inst->opcode == S_WAIT_IDLE || inst->opcode == S_WAITCNT) {
        counts = (IsaWaitCounts){0};
        stores = 0;
    } else {
        uint64_t sum = (uint16_t)inst->fields.immediate + emu_read_scalar(wave, &inst->srcs[0]);
        uint8_t count = (uint8_t)MIN(sum, UINT8_MAX);
        counts.vm = inst->opcode == S_WAITCNT_VMCNT ? count : most.vm;
        counts.lgkm = inst->opcode == S_WAITCNT_LGKMCNT ? count : most.lgkm;
        stores = inst->opcode == S_WAITCNT_VSCNT ? count : stores;
    }
    if (counts.vm < most.vm) {
        wait_for_queue(wave, QUEUE_VECTOR, counts.vm);
        wait_for_queue(wave, QUEUE_VECTOR_UNORDERED, counts.vm);
    }
    if (counts.lgkm < most.lgkm) {
        wait_for_queue(wave, QUEUE_LDS, counts.lgkm);
        wait_for_queue(wave, QUEUE_SCALAR, counts.lgkm);
    }
    if (!counts.vm && target_has(target, FEATURE_SPLIT_COUNTERS))
        wait_for_queue(wave, QUEUE_SAMPLE, 0);
    if (inst->opcode == S_WAIT_IDLE)
        for (Queue queue = QUEUE_ASYNC_LOAD; queue <= QUEUE_TENSOR; queue++)
            wait_for_queue(wave, queue, 0);
    if (stores < MOST_STORES)
        wait_for_queue(wave, QUEUE_STORE, stores);
}
