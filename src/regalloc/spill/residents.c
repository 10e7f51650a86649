// The set of dwords that are in registers: which one gives way, and where its store goes.
#include "regalloc/spill/spiller.h"

// Belady's rule evicts what is next read furthest ahead. The distance counts for more where the
// eviction costs less.
enum { NEEDS_STORE_WEIGHT = 1, RELOAD_ONLY_WEIGHT = 2, CONSTANT_WEIGHT = 8 };
enum { WIDEST_TRANSFER = 4 };

uint32_t new_web(Spiller *spiller, uint32_t first, uint32_t end) {
    uint32_t web = spiller->webs.count;
    PUSH(spiller->scratch, spiller->webs, (Web){web, first, end});
    return web;
}

uint32_t root_of_web(const Spiller *spiller, uint32_t web) {
    Web *webs = spiller->webs.items;
    while (webs[web].parent != web)
        web = webs[web].parent = webs[webs[web].parent].parent;
    return web;
}

void unite_webs(const Spiller *spiller, uint32_t a, uint32_t b) {
    if (a == b)
        return;
    Web *root = &spiller->webs.items[root_of_web(spiller, a)],
        *other = &spiller->webs.items[root_of_web(spiller, b)];
    if (root == other)
        return;
    root->has_many_writes |=
        other->has_many_writes || (root->first < other->end && other->first < root->end);
    root->is_read |= other->is_read;
    root->first = MIN(root->first, other->first);
    root->end = MAX(root->end, other->end);
    other->parent = root->parent;
}

void add_resident(Spiller *spiller, Resident resident) {
    PUSH(spiller->scratch, spiller->residents, resident);
    spiller->units[resident.unit].place = spiller->residents.count;
}

void remove_resident(Spiller *spiller, uint32_t unit) {
    Resident *resident = resident_of(spiller, unit);
    if (!resident)
        return;
    *resident = spiller->residents.items[--spiller->residents.count];
    spiller->units[resident->unit].place = spiller->units[unit].place;
    spiller->units[unit].place = 0;
}

// In a block that is finished it goes where the block hands over.
static void add_transfer(Spiller *spiller, TransferKind kind, Resident resident, uint32_t block) {
    SpillBlock *home = &spiller->blocks[block];
    SpillUnit *unit = &spiller->units[resident.unit];
    uint32_t before = block == spiller->block ? spiller->before : home->handover;
    PUSH(spiller->scratch, home->transfers, (Transfer){before, resident.unit, resident.web, kind});
    unit->last_touch = MAX(unit->last_touch, start_of(spiller, block) + before);
    if (kind != TRANSFER_STORE)
        return;
    spiller->webs.items[root_of_web(spiller, resident.web)].is_read = true;
    if (!unit->store_number) {
        unit->store_block = block;
        unit->store_number = home->transfers.count;
    }
}

uint32_t add_reload(Spiller *spiller, uint32_t unit, uint32_t block) {
    uint32_t web = new_web(spiller, unit, unit + 1);
    add_transfer(spiller, TRANSFER_RELOAD, (Resident){unit, web}, block);
    return web;
}

bool is_clean(const Spiller *spiller, Resident resident, uint32_t block) {
    const SpillUnit *unit = &spiller->units[resident.unit];
    uint32_t position = start_of(spiller, block);
    return resident.is_stored || unit->constant ||
           (unit->stored_from <= position && position < unit->stored_until);
}

// The first store of a value goes where it is needed, which may be a rare path. If a second is
// needed, one store as it leaves its own block replaces both.
static bool store_at_definition(Spiller *spiller, Resident resident, uint32_t block) {
    SpillUnit *unit = &spiller->units[resident.unit];
    uint32_t loop = spiller->nesting[unit->write_block].loop;
    if (unit->writes.count != 1 || !unit->store_number || unit->write_block >= block ||
        unit->store_block <= unit->write_block ||
        (loop && spiller->function->blocks.items[loop].loop_end <= block))
        return false;
    spiller->blocks[unit->store_block].transfers.items[unit->store_number - 1].kind =
        TRANSFER_CANCELLED;
    add_transfer(spiller, TRANSFER_STORE, resident, unit->write_block);
    unit->stored_from = 0;
    unit->stored_until = NEVER;
    return true;
}

void store_resident(Spiller *spiller, Resident resident, uint32_t block) {
    if (is_clean(spiller, resident, block) || store_at_definition(spiller, resident, block))
        return;
    SpillUnit *unit = &spiller->units[resident.unit];
    for (uint32_t loop = spiller->nesting[block].loop;
         loop && !is_written_in_loop(spiller, resident.unit, loop);
         loop = spiller->nesting[loop].outer_loop) {
        unit->stored_from = start_of(spiller, loop);
        unit->stored_until = end_of_loop(spiller, loop);
        block = loop - 1;
    }
    add_transfer(spiller, TRANSFER_STORE, resident, block);
}

bool was_absent(const Spiller *spiller, uint32_t unit, uint32_t position) {
    for (uint32_t at = spiller->units[unit].last_absence; at;) {
        Absence absence = spiller->absences.items[at - 1];
        if (absence.end < position)
            return false;
        if (absence.start < position)
            return true;
        at = absence.earlier;
    }
    return false;
}

// What a loop has not yet touched leaves before the loop, and need not come back for its next turn.
static void evict(Spiller *spiller, uint32_t index) {
    SpillUnit *unit = &spiller->units[index];
    uint32_t block = spiller->block;
    for (uint32_t loop = spiller->nesting[block].loop;
         loop && unit->last_touch < start_of(spiller, loop);
         loop = spiller->nesting[loop].outer_loop)
        block = loop - 1;
    if (block != spiller->block) {
        PUSH(spiller->scratch, spiller->absences,
             (Absence){start_of(spiller, block + 1),
                       start_of(spiller, spiller->block) + spiller->before + 1,
                       unit->last_absence});
        unit->last_absence = spiller->absences.count;
    }
    store_resident(spiller, *resident_of(spiller, index), block);
    remove_resident(spiller, index);
}

// Whether a neighbour in the victim's tuple is to go with it, so that one instruction moves both.
static bool goes_along(Spiller *spiller, uint32_t unit, uint32_t victim, uint32_t distance) {
    if (!resident_of(spiller, unit) || spiller->units[unit].in_use == spiller->stamp)
        return false;
    const MirUnit *units = spiller->function->units.items;
    uint32_t own = find_next_use(spiller, unit) - spiller->position;
    return own == distance ||
           (spiller->goal.bank != BANK_SGPR && own >= distance - distance / 4 &&
            units[unit].offset / WIDEST_TRANSFER == units[victim].offset / WIDEST_TRANSFER);
}

static void evict_with_neighbours(Spiller *spiller, uint32_t victim) {
    MirUnit info = spiller->function->units.items[victim];
    uint32_t distance = find_next_use(spiller, victim) - spiller->position;
    uint32_t tuple = victim - info.offset, first = victim, end = victim + 1;
    while (first > tuple && goes_along(spiller, first - 1, victim, distance))
        first--;
    while (end < tuple + info.size && goes_along(spiller, end, victim, distance))
        end++;
    for (uint32_t unit = first; unit < end; unit++)
        evict(spiller, unit);
}

static uint32_t choose_victim(Spiller *spiller, uint32_t horizon) {
    uint32_t victim = NEVER;
    uint64_t best = 0;
    FOR_EACH (const Resident, resident, spiller->residents) {
        const SpillUnit *unit = &spiller->units[resident->unit];
        uint64_t distance = find_next_use(spiller, resident->unit) - spiller->position + 1ULL;
        if (distance <= horizon || unit->in_use == spiller->stamp)
            continue;
        if (unit->constant)
            distance *= CONSTANT_WEIGHT;
        else
            distance *=
                resident->is_stored || unit->is_invariant ? RELOAD_ONLY_WEIGHT : NEEDS_STORE_WEIGHT;
        if (distance > best) {
            best = distance;
            victim = resident->unit;
        }
    }
    return victim;
}

bool make_room(Spiller *spiller, unsigned size, uint32_t position, uint32_t horizon) {
    int32_t room = (int32_t)spiller->goal.limit - spiller->pinned[position] - (int32_t)size;
    while ((int32_t)spiller->residents.count > room) {
        uint32_t victim = choose_victim(spiller, horizon);
        if (victim == NEVER)
            return false;
        evict_with_neighbours(spiller, victim);
    }
    return true;
}

void evict_wide_tuples(Spiller *spiller) {
    for (uint32_t at = spiller->residents.count; at-- > 0;)
        if (is_too_wide_for_calls(spiller, spiller->residents.items[at].unit))
            evict(spiller, spiller->residents.items[at].unit);
}
