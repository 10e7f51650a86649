// Chooses what is in registers as a block starts, and makes its predecessors agree.
#include "regalloc/spill/spiller.h"

// What a loop first reads later than this is not worth a register as it starts.
enum { LOOP_LOOKAHEAD = 2048 };

static bool is_live_out(const Spiller *spiller, uint32_t unit, uint32_t block) {
    return is_live(spiller, unit, start_of(spiller, block + 1) - 1);
}

static bool is_handed_over(const Spiller *spiller, uint32_t unit, uint32_t from, uint32_t to) {
    return is_live(spiller, unit, start_of(spiller, to)) &&
           !was_absent(spiller, unit, start_of(spiller, from + 1));
}

// Makes residents of all that any earlier predecessor has. Returns how many of those there are.
static uint32_t take_from_predecessors(Spiller *spiller) {
    uint32_t count = 0;
    FOR_EACH (const uint32_t, pred, predecessors(spiller, spiller->block)) {
        if (*pred >= spiller->block)
            continue;
        count++;
        FOR_EACH (const Resident, given, spiller->blocks[*pred].at_end) {
            if (!is_handed_over(spiller, given->unit, *pred, spiller->block))
                continue;
            SpillUnit *unit = &spiller->units[given->unit];
            if (!unit->place) {
                add_resident(spiller, (Resident){given->unit, given->web, true});
                unit->holders = unit->branching_holders = 0;
            }
            resident_of(spiller, given->unit)->is_stored &= is_clean(spiller, *given, *pred);
            unit->holders++;
            unit->branching_holders += spiller->blocks[*pred].successor_count > 1;
        }
    }
    return count;
}

// Takes what not every predecessor has out of the residents. Returns those of them that the others
// could reload without cost to another path.
static Residents drop_disputed(Spiller *spiller, uint32_t pred_count) {
    Residents reloadable = {0};
    for (uint32_t at = spiller->residents.count; at-- > 0;) {
        Resident resident = spiller->residents.items[at];
        const SpillUnit *unit = &spiller->units[resident.unit];
        if (unit->holders == pred_count)
            continue;
        uint32_t owners = 0, branching_owners = 0;
        FOR_EACH (const uint32_t, pred, predecessors(spiller, spiller->block)) {
            bool owns = *pred < spiller->block && is_live_out(spiller, resident.unit, *pred);
            owners += owns;
            branching_owners += owns && spiller->blocks[*pred].successor_count > 1;
        }
        if (unit->holders >= owners)
            continue;
        remove_resident(spiller, resident.unit);
        if (unit->branching_holders >= branching_owners && owners == unit->holders + 1)
            PUSH(spiller->scratch, reloadable, resident);
    }
    return reloadable;
}

// Whether it would stay in its register until it is read, or until the loop goes round.
static bool would_stay(Spiller *spiller, uint32_t unit) {
    uint32_t needed = find_next_use(spiller, unit);
    if (spiller->loop && needed - end_of_loop(spiller, spiller->loop) <
                             end_of_loop(spiller, spiller->loop) - start_of(spiller, spiller->loop))
        needed = MIN(needed, end_of_loop(spiller, spiller->loop));
    return needed <= spiller->next_excess[spiller->position] && needed != NEVER;
}

static void couple_forward_edge(Spiller *spiller, uint32_t pred, Residents reloaded) {
    spiller->stamp++;
    FOR_EACH (Resident, given, spiller->blocks[pred].at_end) {
        if (!is_handed_over(spiller, given->unit, pred, spiller->block))
            continue;
        const Resident *kept = resident_of(spiller, given->unit);
        spiller->units[given->unit].in_use = spiller->stamp;
        if (kept) {
            unite_webs(spiller, kept->web, given->web);
        } else {
            store_resident(spiller, *given, pred);
            given->is_stored = true;
        }
    }
    FOR_EACH (const Resident, kept, reloaded)
        if (spiller->units[kept->unit].in_use != spiller->stamp &&
            is_live_out(spiller, kept->unit, pred))
            unite_webs(spiller, kept->web, add_reload(spiller, kept->unit, pred));
}

// A value that one crowded predecessor evicted is reloaded there, so that the others pay nothing.
static void join_predecessors(Spiller *spiller, uint32_t pred_count) {
    Residents reloadable = drop_disputed(spiller, pred_count), reloaded = {reloadable.items};
    int32_t room = (int32_t)spiller->goal.limit - spiller->pinned[spiller->position];
    for (uint32_t i = 0; i < reloadable.count && (int32_t)spiller->residents.count < room; i++) {
        if (would_stay(spiller, reloadable.items[i].unit)) {
            add_resident(spiller, reloadable.items[i]);
            reloaded.items[reloaded.count++] = reloadable.items[i];
        }
    }
    FOR_EACH (const uint32_t, pred, predecessors(spiller, spiller->block))
        if (*pred < spiller->block)
            couple_forward_edge(spiller, *pred, reloaded);
}

// Returns whether there is room for more.
static bool reload_for_loop(Spiller *spiller, MirOperand source, uint32_t header) {
    uint32_t start = start_of(spiller, header);
    unsigned missing = 0;
    for (uint32_t unit = source.value; unit < source.value + source.size; unit++)
        missing += !resident_of(spiller, unit) && is_live(spiller, unit, start);
    if (missing && !make_room(spiller, missing, start, end_of_loop(spiller, header) - start))
        return false;
    for (uint32_t unit = source.value; missing && unit < source.value + source.size; unit++)
        if (!resident_of(spiller, unit) && is_live(spiller, unit, start))
            add_resident(spiller,
                         (Resident){unit, add_reload(spiller, unit, spiller->block), true});
    return true;
}

// In the preheader, what the loop reads takes the place of what only lives through it.
static void fill_registers_for_loop(Spiller *spiller, uint32_t header) {
    const MirBlock *blocks = spiller->function->blocks.items;
    spiller->block = header - 1;
    spiller->before = spiller->blocks[header - 1].handover;
    spiller->stamp++;
    uint32_t seen = 0;
    bool goes_on = true;
    for (uint32_t block = header; goes_on && block < blocks[header].loop_end; block++, seen++) {
        for (uint32_t at = 0; goes_on && at < blocks[block].insts.count; at++) {
            const MirInst *inst = blocks[block].insts.items[at];
            for (uint32_t i = 0; goes_on && i < inst->src_count; i++)
                goes_on = !is_managed(spiller, mir_srcs(inst)[i]) ||
                          reload_for_loop(spiller, mir_srcs(inst)[i], header);
            goes_on &= ++seen < LOOP_LOOKAHEAD;
        }
    }
    spiller->block = header;
    spiller->before = 0;
}

static Residents saved_residents(const Spiller *spiller) {
    Residents saved = spiller->residents;
    saved.items = arena_copy(spiller->scratch, saved.items, saved.count * sizeof(Resident));
    return saved;
}

static bool has_back_edge(const Spiller *spiller, uint32_t block) {
    FOR_EACH (const uint32_t, pred, predecessors(spiller, block))
        if (*pred >= block)
            return true;
    return false;
}

void enter_block(Spiller *spiller, uint32_t block) {
    while (spiller->residents.count)
        spiller->units[spiller->residents.items[--spiller->residents.count].unit].place = 0;
    spiller->block = block;
    spiller->before = 0;
    spiller->position = start_of(spiller, block);
    spiller->loop = spiller->nesting[block].loop;
    uint32_t pred_count = take_from_predecessors(spiller);
    if (pred_count > 1)
        join_predecessors(spiller, pred_count);
    if (block && spiller->loop == block && pred_count) {
        fill_registers_for_loop(spiller, block);
        FOR_EACH (Resident, resident, spiller->residents)
            resident->is_stored &= !is_written_in_loop(spiller, resident->unit, block);
    }
    if (has_back_edge(spiller, block))
        spiller->blocks[block].at_start = saved_residents(spiller);
}

static void couple_back_edge(Spiller *spiller, uint32_t header) {
    Residents wanted = spiller->blocks[header].at_start;
    uint32_t start = start_of(spiller, header), missing = 0, stamp = ++spiller->stamp;
    FOR_EACH (const Resident, kept, wanted) {
        if (was_absent(spiller, kept->unit, start + 1))
            continue;
        spiller->units[kept->unit].in_use = stamp;
        missing += !resident_of(spiller, kept->unit);
    }
    FOR_EACH (Resident, resident, spiller->residents) {
        if (spiller->units[resident->unit].in_use != stamp &&
            is_live(spiller, resident->unit, start)) {
            store_resident(spiller, *resident, spiller->block);
            resident->is_stored = true;
        }
    }
    make_room(spiller, missing, start_of(spiller, spiller->block) + spiller->before, 0);
    FOR_EACH (const Resident, kept, wanted) {
        if (spiller->units[kept->unit].in_use != stamp)
            continue;
        if (!resident_of(spiller, kept->unit))
            add_resident(
                spiller,
                (Resident){kept->unit, add_reload(spiller, kept->unit, spiller->block), true});
        Resident *resident = resident_of(spiller, kept->unit);
        unite_webs(spiller, kept->web, resident->web);
        if (kept->is_stored)
            store_resident(spiller, *resident, spiller->block);
        resident->is_stored |= kept->is_stored;
    }
}

void leave_block(Spiller *spiller) {
    SpillBlock *block = &spiller->blocks[spiller->block];
    spiller->before = block->handover;
    spiller->position = start_of(spiller, spiller->block) + block->handover + 1;
    FOR_EACH (const uint32_t, header, block->back_edges)
        couple_back_edge(spiller, *header);
    if (block->successor_count > block->back_edges.count)
        block->at_end = saved_residents(spiller);
}
