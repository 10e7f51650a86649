// Finds two waves that touch a byte of LDS, one of them writing, with nothing to order them.
//
// Time is a count of releases. Each wave has a vector clock: for every wave, the time up to which
// that one's accesses are ordered before its own next one.
#include "emu/check/races.h"
#include "emu/check/spin_reads.h"
#include "emu/execute/vectorized.h"

enum { MAX_WAVES = 32, CHANNEL_BITS = 6, DWORD = 4, LARGEST_CELL_LOG2 = 4 };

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
    uint16_t wave, touch;
} Visit;

// The history of some bytes that have only been touched together. Two readers suffice, since any
// writer differs from one of them.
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
    unsigned cell_log2; // of their size, which shrinks to a dword as accesses demand
};

void emu_prepare_races(Machine *machine, unsigned waves) {
    if (waves < 2 || !machine->lds_size)
        return;
    machine->races = NEW(machine->arena, Races);
    machine->races->waves = waves;
    machine->races->cells =
        NEW_ARRAY(machine->arena, Cell, divide_up(machine->lds_size, DWORD) + DWORD);
    machine->races->cell_log2 = LARGEST_CELL_LOG2;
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
    return &races->channels[address / DWORD * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CHANNEL_BITS)];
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

static inline void note_read(Cell *cell, Visit visit) {
    if (visit.touch == TOUCH_REWRITE)
        cell->rewriters |= 1U << visit.wave;
    if (cell->reads[0].wave != visit.wave)
        cell->reads[1] = cell->reads[0];
    cell->reads[0] = visit;
}

// Whether this access and an earlier one are a spin loop's load and the store that it waits for.
// If so the word is atomic from now on, and what the storing wave has done is released.
static bool becomes_flag(Wave *wave, uint32_t address, Cell *cell, Visit visit, Visit earlier) {
    Machine *machine = wave->machine;
    Visit load = visit.touch == TOUCH_READ ? visit : earlier;
    Visit store = visit.touch == TOUCH_READ ? earlier : visit;
    if (load.touch != TOUCH_READ || !emu_is_spin_read(machine, load.offset))
        return false;
    emu_release(&machine->waves[store.wave], address);
    if (visit.touch == TOUCH_READ)
        emu_acquire(wave, address);
    store.touch = TOUCH_ATOMIC;
    *cell = (Cell){store};
    return true;
}

// An atomic load or store is a plain instruction. So one is taken for atomic where it meets an
// atomic instruction, but for the write that gives such a word its first value.
static inline void visit_cell(Wave *wave, int lane, uint32_t address, Cell *cell, Touch touch) {
    Races *races = wave->machine->races;
    unsigned number = wave->number;
    Visit visit = {races->now, wave->offset, (uint16_t)number, touch};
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
    if (touch != TOUCH_REWRITE && is_unordered(races, &cell->write, number) &&
        (touch == TOUCH_WRITE || !(cell->rewriters >> number & 1))) {
        if (becomes_flag(wave, address, cell, visit, cell->write))
            return;
        report(wave, lane, address, touch, &cell->write);
    }
    if (touch == TOUCH_READ || touch == TOUCH_REWRITE) {
        note_read(cell, visit);
        return;
    }
    for (unsigned i = 0; i < COUNT_OF(cell->reads); i++) {
        if (touch != TOUCH_WRITE || !is_unordered(races, &cell->reads[i], number))
            continue;
        if (becomes_flag(wave, address, cell, visit, cell->reads[i]))
            return;
        report(wave, lane, address, touch, &cell->reads[i]);
    }
    *cell = (Cell){visit};
}

// Halves the cells until they are dwords, or none has a boundary inside it. `boundaries` has the
// bits of all the addresses and sizes.
static void split_cells(const Machine *machine, uint64_t boundaries) {
    Races *races = machine->races;
    for (; races->cell_log2 > MAX(trailing_zeros(boundaries), trailing_zeros(DWORD));
         races->cell_log2--)
        for (size_t i = divide_up(machine->lds_size, 1U << races->cell_log2); i-- > 0;)
            races->cells[2 * i] = races->cells[2 * i + 1] = races->cells[i];
}

static void touch_cells(Wave *wave, int lane, uint32_t address, unsigned size, Touch touch) {
    Machine *machine = wave->machine;
    unsigned log2 = machine->races->cell_log2, cell_size = 1U << log2;
    for (uint32_t end = address + size; address < end;) {
        Cell *cell = &machine->races->cells[address >> log2];
        if (!cell->bytes && !(address & (cell_size - 1)) && end - address >= cell_size) {
            visit_cell(wave, lane, address, cell, touch);
            address += cell_size;
            continue;
        }
        if (!cell->bytes) {
            Cell parts[DWORD] = {*cell, *cell, *cell, *cell};
            cell->bytes = arena_copy(machine->arena, parts, sizeof parts);
        }
        visit_cell(wave, lane, address, &cell->bytes[address % DWORD], touch);
        address++;
    }
}

void emu_touch_lds(Wave *wave, int lane, uint32_t address, unsigned size, Touch touch) {
    if (!wave->machine->races || wave->machine->has_warned[SUSPECT_RACE] || !size)
        return;
    split_cells(wave->machine, address | size);
    touch_cells(wave, lane, address, size, touch);
}

// visit_cell, for a whole cell that no atomic has touched and that is in no race. Otherwise it does
// nothing, and returns false.
static inline bool visit_quietly(Cell *cell, Visit visit, const uint64_t *ordered) {
    if (cell->bytes || cell->write.touch == TOUCH_ATOMIC ||
        (cell->write.time > ordered[cell->write.wave] && visit.touch != TOUCH_REWRITE))
        return false;
    if (visit.touch != TOUCH_WRITE) {
        note_read(cell, visit);
        return true;
    }
    for (unsigned i = 0; i < COUNT_OF(cell->reads); i++)
        if (cell->reads[i].time > ordered[cell->reads[i].wave])
            return false;
    *cell = (Cell){visit};
    return true;
}

// Each lane covers `count` whole cells, or if that is 0, parts of cells.
SPECIALIZED void touch_lanes(Wave *wave, const WavePlaces *places, uint64_t lanes, unsigned size,
                             unsigned count, Touch touch, const uint64_t *restrict ordered) {
    const Races *races = wave->machine->races;
    const Visit visit = {races->now, wave->offset, (uint16_t)wave->number, touch};
    Cell *cells = races->cells;
    unsigned log2 = races->cell_log2;
    uint64_t unfinished = count ? 0 : lanes;
    for (unsigned i = 0; i < count; i++)
        FOR_EACH_LANE (lane, lanes)
            if (!visit_quietly(&cells[(places->addresses[lane] >> log2) + i], visit, ordered))
                unfinished |= UINT64_C(1) << lane;
    FOR_EACH_LANE (lane, unfinished) // a second visit of a cell changes nothing
        touch_cells(wave, (int)lane, (uint32_t)places->addresses[lane], size, touch);
}

void emu_touch_lds_lanes(Wave *wave, const WavePlaces *places, unsigned size, Touch touch,
                         uint64_t rewriting) {
    Machine *machine = wave->machine;
    if (!machine->races || machine->has_warned[SUSPECT_RACE])
        return;
    uint64_t boundaries = size;
    FOR_EACH_LANE (lane, places->lanes)
        boundaries |= places->addresses[lane];
    split_cells(machine, boundaries);
    const Races *races = machine->races;
    uint64_t ordered[MAX_WAVES]; // for each wave, the time up to which it is no threat
    for (unsigned i = 0; i < races->waves; i++)
        ordered[i] = MAX(races->clocks[wave->number].seen[i], races->start - 1);
    ordered[wave->number] = UINT64_MAX;
    unsigned count = boundaries % DWORD ? 0 : size >> races->cell_log2;
    if (touch == TOUCH_READ) {
        touch_lanes(wave, places, places->lanes, size, count, TOUCH_READ, ordered);
        return;
    }
    touch_lanes(wave, places, places->lanes & ~rewriting, size, count, TOUCH_WRITE, ordered);
    touch_lanes(wave, places, rewriting, size, count, TOUCH_REWRITE, ordered);
}
