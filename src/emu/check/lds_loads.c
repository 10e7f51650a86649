// Each byte of LDS remembers the last load into it, as a register does in waits.c. Only the wave
// that issued the load can wait for it, so any other wave needs that wait and then a barrier.
#include "emu/check/lds_loads.h"
#include "emu/check/races.h"

struct LdsLoad {
    const Wave *wave; // null if there has been none
    const Step *step;
    uint64_t ticket; // in that wave's QUEUE_VECTOR
};

void emu_forget_lds_loads(Machine *machine) {
    if (machine->lds_loads)
        memset(machine->lds_loads, 0, machine->lds_size * sizeof *machine->lds_loads);
}

static void check_byte(Wave *wave, int lane, uint32_t address, const char *verb) {
    Machine *machine = wave->machine;
    const LdsLoad *load = &machine->lds_loads[address];
    if (!load->wave || load->ticket <= emu_loads_known_complete(wave, load->wave))
        return;
    if (load->wave != wave)
        emu_fault(wave, lane,
                  "missing wait: %s LDS at offset %u before %s has completed in wave %u; that wave "
                  "needs to wait on vmcnt, and then a barrier",
                  verb, address, emu_describe(machine, load->step), load->wave->number);
    uint64_t later = wave->queues[QUEUE_VECTOR].issued - load->ticket;
    emu_fault(wave, lane,
              "missing wait: %s LDS at offset %u before %s has completed; it needs vmcnt(%u)", verb,
              address, emu_describe(machine, load->step),
              (unsigned)MIN(later, isa_wait_maximum(&machine->target).vm - 1u));
}

void emu_check_lds_loads(Wave *wave, int lane, uint32_t address, unsigned size, const char *verb) {
    if (!wave->machine->lds_loads)
        return;
    for (unsigned i = 0; i < size; i++)
        check_byte(wave, lane, address + i, verb);
}

// A lane's data is extended to a dword, and three dwords take the room of four.
void emu_load_into_lds(Wave *wave, int lane, const Step *step, const uint32_t *dwords,
                       const uint32_t *undefined) {
    Machine *machine = wave->machine;
    unsigned size = (unsigned)align_up(step->access.bytes, 4), stride = size > 4 ? 16 : 4;
    uint32_t address =
        wave->scalars[REG_M0] + (uint32_t)step->inst[0].fields.immediate + (unsigned)lane * stride;
    bool is_same = memcmp(emu_lds_bytes(wave, lane, address, size), dwords, size) == 0;
    if (machine->launch.unchecked) {
        emu_store_lds(wave, lane, address, dwords, undefined, size);
        return;
    }
    if (!machine->lds_loads)
        machine->lds_loads = NEW_ARRAY(machine->arena, LdsLoad, machine->lds_size);
    // One wave's loads arrive in order, and the order of two that bring one value doesn't matter.
    LdsLoad *loads = &machine->lds_loads[address];
    for (unsigned i = 0; i < size; i++)
        if (loads[i].wave == wave || is_same)
            loads[i].wave = NULL;
    emu_store_lds(wave, lane, address, dwords, undefined, size);
    for (unsigned i = 0; i < size; i++)
        loads[i] = (LdsLoad){wave, step, wave->queues[QUEUE_VECTOR].issued + 1};
}
