// Each byte of LDS remembers the last transfer into or out of it, as a register does in waits.c.
// Only the wave that issued the transfer can wait for it, so any other wave needs that wait and
// then a barrier. Or the transfer itself arrives at a barrier in LDS, which any wave may read.
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"

struct LdsLoad {
    Wave *wave; // null if there has been none
    const Step *step;
    uint64_t ticket : 63;      // in the step's queue
    uint64_t has_arrivals : 1; // the byte begins a barrier that is among the machine's `arrivals`
};

struct Arrival {
    uint32_t address;
    QueueState *queue;
    uint64_t ticket;
};

void emu_forget_lds_loads(Machine *machine) {
    if (machine->lds_loads)
        memset(machine->lds_loads, 0, machine->lds_size * sizeof *machine->lds_loads);
    machine->arrivals.count = 0;
}

static LdsLoad *loads_at(Machine *machine, uint32_t address) {
    if (!machine->lds_loads)
        machine->lds_loads = NEW_ARRAY(machine->arena, LdsLoad, machine->lds_size);
    return &machine->lds_loads[address];
}

void emu_note_arrival(Wave *wave, uint32_t address) {
    Machine *machine = wave->machine;
    QueueState *queue = &wave->queues[wave->step->queues[0]];
    if (machine->launch.unchecked)
        return;
    loads_at(machine, address)->has_arrivals = true;
    FOR_EACH (Arrival, arrival, machine->arrivals) {
        if (arrival->address == address && arrival->queue == queue) {
            arrival->ticket = queue->issued + 1;
            return;
        }
    }
    PUSH(machine->arena, machine->arrivals, (Arrival){address, queue, queue->issued + 1});
}

static void observe_arrivals(Machine *machine, uint32_t address) {
    uint32_t kept = 0;
    FOR_EACH (Arrival, arrival, machine->arrivals) {
        if (arrival->address == address)
            arrival->queue->observed = MAX(arrival->queue->observed, arrival->ticket);
        else
            machine->arrivals.items[kept++] = *arrival;
    }
    machine->arrivals.count = kept;
    machine->lds_loads[address].has_arrivals = false;
}

static const char *counter_of(Queue queue) {
    if (queue == QUEUE_VECTOR)
        return "vmcnt";
    return queue == QUEUE_TENSOR ? "tensorcnt" : "asynccnt";
}

static void check_byte(Wave *wave, int lane, uint32_t address, const char *verb) {
    Machine *machine = wave->machine;
    const LdsLoad *load = &machine->lds_loads[address];
    Queue queue = (Queue)load->step->queues[0];
    if (load->ticket <= emu_loads_known_complete(wave, load->wave, queue) ||
        load->ticket <= load->wave->queues[queue].observed)
        return;
    if (load->wave != wave)
        emu_fault(wave, lane,
                  "missing wait: %s LDS at offset %u before %s has completed in wave %u; that wave "
                  "needs to wait on %s, and then a barrier",
                  verb, address, emu_describe(machine, load->step), load->wave->number,
                  counter_of(queue));
    uint64_t later = wave->queues[queue].issued - MIN(load->ticket, wave->queues[queue].issued);
    emu_fault(wave, lane,
              "missing wait: %s LDS at offset %u before %s has completed; it needs %s(%u)", verb,
              address, emu_describe(machine, load->step), counter_of(queue),
              (unsigned)MIN(later, isa_wait_maximum(&machine->target).vm - 1u));
}

// A wave's transfers of one queue reach LDS in order, but for the asynchronous loads, which only
// report their completion in order. The lanes of one instruction need no wait between them.
static bool comes_after(const Wave *wave, const LdsLoad *earlier) {
    Queue queue = (Queue)earlier->step->queues[0];
    if (earlier->wave != wave || wave->step->queues[0] != queue)
        return false;
    if (queue == QUEUE_VECTOR)
        return wave->step->access.into_lds;
    return queue == QUEUE_TENSOR || earlier->ticket > wave->queues[queue].issued;
}

void emu_check_lds_loads(Wave *wave, int lane, uint32_t address, unsigned size, const char *verb) {
    Machine *machine = wave->machine;
    if (!machine->lds_loads)
        return;
    bool only_reads = strcmp(verb, "reads") == 0;
    for (uint32_t end = address + size; address < end; address++) {
        const LdsLoad *load = &machine->lds_loads[address];
        if (load->has_arrivals && wave->step->write_count)
            observe_arrivals(machine, address);
        if (load->wave && (load->step->access.into_lds || !only_reads) && !comes_after(wave, load))
            check_byte(wave, lane, address, verb);
    }
}

static void remember_transfer(Wave *wave, uint32_t address, unsigned size) {
    LdsLoad *loads = loads_at(wave->machine, address);
    uint64_t ticket = wave->queues[wave->step->queues[0]].issued + 1;
    for (unsigned i = 0; i < size; i++)
        loads[i] = (LdsLoad){wave, wave->step, ticket};
}

void emu_transfer_into_lds(Wave *wave, int lane, uint32_t address, const void *data,
                           const void *undefined, unsigned size) {
    bool is_same = memcmp(emu_lds_bytes(wave, lane, address, size), data, size) == 0;
    if (wave->machine->launch.unchecked) {
        emu_store_lds(wave, lane, address, data, undefined, size);
        return;
    }
    if (is_same) // then the order of the two transfers doesn't matter
        memset(loads_at(wave->machine, address), 0, size * sizeof(LdsLoad));
    emu_store_lds(wave, lane, address, data, undefined, size);
    remember_transfer(wave, address, size);
}

const uint8_t *emu_transfer_from_lds(Wave *wave, int lane, uint32_t address, unsigned size) {
    const uint8_t *bytes = emu_lds_bytes(wave, lane, address, size);
    if (wave->machine->launch.unchecked)
        return bytes;
    emu_touch_lds(wave, lane, address, size, TOUCH_READ);
    emu_check_lds_loads(wave, lane, address, size, "reads");
    remember_transfer(wave, address, size);
    return bytes;
}

// A lane's data is extended to a dword, and three dwords take the room of four.
void emu_load_into_lds(Wave *wave, int lane, const Step *step, const uint32_t *dwords,
                       const uint32_t *undefined) {
    unsigned size = (unsigned)align_up(step->access.bytes, 4), stride = size > 4 ? 16 : 4;
    uint32_t address =
        wave->scalars[REG_M0] + (uint32_t)step->inst[0].fields.immediate + (unsigned)lane * stride;
    emu_transfer_into_lds(wave, lane, address, dwords, undefined, size);
}
