// Finds two waves that touch a byte of LDS, one of them writing, with nothing to order them.
//
// Time is a count of releases. Each wave has a vector clock: for every wave, the time up to which
// that one's accesses are ordered before its own next one.
#include "emu/check/races.h"

enum { MAX_WAVES = 32, CHANNEL_BITS = 6, CELL_SIZE = 4 };

typedef struct Tickets {
    uint64_t completed[TRANSFER_QUEUES];
} Tickets;

typedef struct Clock {
    uint64_t seen[MAX_WAVES];
    Tickets loads[MAX_WAVES]; // how many of its transfers each wave had waited for by then
} Clock;

typedef struct Visit {
    uint64_t time;
    uint32_t offset; // of the instruction
    uint8_t wave, touch;
} Visit;

// The history of a dword. Two readers suffice, since any writer differs from one of them.
typedef struct Cell {
    Visit write, reads[2];
    uint32_t rewriters; // waves that have written the same value since
    struct Cell *bytes; // in its place, once a part has been touched alone
} Cell;

struct Races {
    unsigned waves;
    uint64_t now, start; // the second is that of the workgroup
    Clock clocks[MAX_WAVES];
    Clock barrier;
    uint32_t signalled; // waves
    // Addresses that share a channel order more than they should, which can only hide a race.
    Clock channels[1 << CHANNEL_BITS];
    Cell *cells;
};

void emu_prepare_races(Machine *machine, unsigned waves) {
    if (waves < 2 || !machine->lds_size)
        return;
    machine->races = NEW(machine->arena, Races);
    machine->races->waves = waves;
    machine->races->cells =
        NEW_ARRAY(machine->arena, Cell, divide_up(machine->lds_size, CELL_SIZE));
}

void emu_start_races(Machine *machine) {
    Races *races = machine->races;
    if (!races)
        return;
    races->start = ++races->now;
    races->signalled = 0;
}

static void join(const Races *races, Clock *into, const Clock *from) {
    for (unsigned i = 0; i < races->waves; i++) {
        if (from->seen[i] > into->seen[i]) {
            into->seen[i] = from->seen[i];
            into->loads[i] = from->loads[i];
        }
    }
}

static void release_into(Races *races, const Wave *wave, Clock *clock) {
    Clock *own = &races->clocks[wave->number];
    own->seen[wave->number] = races->now++;
    for (unsigned i = 0; i < TRANSFER_QUEUES; i++)
        own->loads[wave->number].completed[i] = wave->queues[QUEUE_VECTOR + i].completed;
    join(races, clock, own);
}

static Clock *channel_of(Races *races, uint64_t address) {
    return &races->channels[address / CELL_SIZE * UINT64_C(0x9e3779b97f4a7c15) >>
                            (64 - CHANNEL_BITS)];
}

void emu_release(Wave *wave, uint64_t address) {
    Races *races = wave->machine->races;
    if (races)
        release_into(races, wave, channel_of(races, address));
}

void emu_acquire(Wave *wave, uint64_t address) {
    Races *races = wave->machine->races;
    if (races)
        join(races, &races->clocks[wave->number], channel_of(races, address));
}

void emu_signal_barrier(Wave *wave) {
    Races *races = wave->machine->races;
    if (!races || races->signalled >> wave->number & 1)
        return;
    races->signalled |= 1u << wave->number;
    release_into(races, wave, &races->barrier);
}

void emu_open_barrier(Wave *waves, unsigned count) {
    Races *races = waves->machine->races;
    if (!races)
        return;
    for (unsigned i = 0; i < count; i++)
        emu_signal_barrier(&waves[i]);
    for (unsigned i = 0; i < count; i++)
        join(races, &races->clocks[i], &races->barrier);
    races->signalled = 0;
}

// What is reported as a race may be a flag that does order the waves, so after one the clocks prove
// nothing.
uint64_t emu_loads_known_complete(const Wave *wave, const Wave *loader, Queue queue) {
    const Machine *machine = wave->machine;
    if (wave == loader || machine->has_warned[SUSPECT_RACE])
        return loader->queues[queue].completed;
    const Clock *clock = &machine->races->clocks[wave->number];
    return clock->seen[loader->number] >= machine->races->start
               ? clock->loads[loader->number].completed[queue - QUEUE_VECTOR]
               : 0;
}

static inline bool is_unordered(const Races *races, const Visit *earlier, unsigned wave) {
    return earlier->time > races->clocks[wave].seen[earlier->wave] && earlier->wave != wave &&
           earlier->time >= races->start;
}

static void report(Wave *wave, int lane, uint32_t address, Touch touch, const Visit *earlier) {
    Machine *machine = wave->machine;
    emu_suspect(wave, lane, SUSPECT_RACE,
                "race: %s LDS at offset %u, which wave %u %s with %s, and no barrier is between",
                touch == TOUCH_READ ? "reads" : "writes", address, earlier->wave,
                earlier->touch == TOUCH_READ ? "read" : "wrote",
                emu_describe(machine, machine->steps[earlier->offset / 4]));
}

// An atomic load or store is a plain instruction. So one is taken for atomic where it meets an
// atomic instruction, but for the write that gives such a word its first value.
static inline void visit_cell(Wave *wave, int lane, uint32_t address, Cell *cell, Touch touch) {
    Races *races = wave->machine->races;
    unsigned number = wave->number;
    Visit visit = {races->now, wave->offset, (uint8_t)number, touch};
    if (cell->write.touch == TOUCH_ATOMIC && cell->write.time >= races->start) {
        if (touch != TOUCH_READ && touch != TOUCH_ATOMIC)
            emu_release(wave, address);
        else if (touch == TOUCH_READ)
            emu_acquire(wave, address);
        // After a barrier a store begins the word anew.
        if (touch == TOUCH_WRITE && cell->write.time <= races->barrier.seen[cell->write.wave])
            *cell = (Cell){visit};
        else if (touch == TOUCH_ATOMIC)
            cell->write = visit;
        return;
    }
    if (touch == TOUCH_REWRITE)
        cell->rewriters |= 1u << number;
    else if (is_unordered(races, &cell->write, number) &&
             (touch == TOUCH_WRITE || !(cell->rewriters >> number & 1)))
        report(wave, lane, address, touch, &cell->write);
    if (touch == TOUCH_READ || touch == TOUCH_REWRITE) {
        if (cell->reads[0].wave != number)
            cell->reads[1] = cell->reads[0];
        cell->reads[0] = visit;
        return;
    }
    for (unsigned i = 0; i < COUNT_OF(cell->reads); i++)
        if (touch == TOUCH_WRITE && is_unordered(races, &cell->reads[i], number))
            report(wave, lane, address, touch, &cell->reads[i]);
    *cell = (Cell){visit};
}

void emu_touch_lds(Wave *wave, int lane, uint32_t address, unsigned size, Touch touch) {
    Machine *machine = wave->machine;
    if (!machine->races || machine->has_warned[SUSPECT_RACE])
        return;
    for (uint32_t end = address + size; address < end;) {
        Cell *cell = &machine->races->cells[address / CELL_SIZE];
        if (!cell->bytes && address % CELL_SIZE == 0 && end - address >= CELL_SIZE) {
            visit_cell(wave, lane, address, cell, touch);
            address += CELL_SIZE;
            continue;
        }
        if (!cell->bytes) {
            Cell parts[CELL_SIZE] = {*cell, *cell, *cell, *cell};
            cell->bytes = arena_copy(machine->arena, parts, sizeof parts);
        }
        visit_cell(wave, lane, address, &cell->bytes[address % CELL_SIZE], touch);
        address++;
    }
}
