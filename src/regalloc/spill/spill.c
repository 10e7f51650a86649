// The spiller's walk down each block: sources are brought into registers, and results are given
// room. spiller.h describes the algorithm.
#include "regalloc/spill/spiller.h"
#include "schedule/order.h"

static void protect(Spiller *spiller, MirOperand operand) {
    for (unsigned i = 0; i < operand.size; i++)
        spiller->units[operand.value + i].in_use = spiller->stamp;
}

static void protect_sources(Spiller *spiller, const MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (is_managed(spiller, mir_srcs(inst)[i]))
            protect(spiller, mir_srcs(inst)[i]);
}

static void release_dead(Spiller *spiller, const MirInst *inst, bool spares_sources) {
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        MirOperand operand = inst->operands[i];
        if (!is_managed(spiller, operand))
            continue;
        for (uint32_t unit = operand.value; unit < operand.value + operand.size; unit++)
            if (spiller->units[unit].place && !is_live(spiller, unit, spiller->position) &&
                !(spares_sources && spiller->units[unit].in_use == spiller->stamp))
                remove_resident(spiller, unit);
    }
}

static unsigned count_missing(const Spiller *spiller, MirOperand operand) {
    unsigned missing = 0;
    for (unsigned i = 0; i < operand.size; i++)
        missing += !spiller->units[operand.value + i].place;
    return missing;
}

// Neighbours share a web, so that one instruction can load them.
static void reload_run(Spiller *spiller, uint32_t first, uint32_t end) {
    for (uint32_t unit = first, last_web = NEVER; unit < end; unit++) {
        if (spiller->units[unit].place) {
            last_web = NEVER;
            continue;
        }
        uint32_t web = add_reload(spiller, unit, spiller->block);
        if (last_web != NEVER)
            unite_webs(spiller, last_web, web);
        add_resident(spiller, (Resident){unit, last_web = web, true});
    }
}

// Whether its slot holds what the code will read by a position.
static bool is_wanted_by(const Spiller *spiller, uint32_t index, uint32_t position) {
    const SpillUnit *unit = &spiller->units[index];
    uint32_t read = first_from(unit->reads, spiller->position);
    return !unit->place && !unit->constant && read <= position &&
           first_from(unit->writes, spiller->position) >= read &&
           is_live(spiller, index, spiller->position - 1);
}

// The dwords that follow an operand in its quad come with it, if they are read soon.
static uint32_t widened_end(const Spiller *spiller, MirOperand operand, uint32_t position) {
    const MirUnit *units = spiller->function->units.items;
    uint32_t end = operand.value + operand.size;
    while (units[end - 1].offset + 1 < units[end - 1].size && units[end].offset % 4 &&
           is_wanted_by(spiller, end, position))
        end++;
    return end;
}

// A reload starts early, in place of a value that is not needed for twice as long.
static void prefetch(Spiller *spiller, const MirInst *inst, uint32_t position, uint32_t last) {
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand source = mir_srcs(inst)[i];
        if (!is_managed(spiller, source))
            continue;
        unsigned wanted = 0;
        for (unsigned part = 0; part < source.size; part++)
            wanted += !spiller->units[source.value + part].place &&
                      is_wanted_by(spiller, source.value + part, position);
        if (!wanted || wanted != count_missing(spiller, source))
            continue;
        uint32_t end = widened_end(spiller, source, MIN(position + spiller->goal.lead, last));
        wanted += end - (source.value + source.size);
        if (make_room(spiller, wanted, spiller->position - 1, 2 * spiller->goal.lead))
            reload_run(spiller, source.value, end);
    }
}

static void touch(Spiller *spiller, MirOperand *operand, uint32_t web) {
    for (unsigned i = 0; i < operand->size; i++) {
        spiller->units[operand->value + i].last_touch = spiller->position;
        spiller->units[operand->value + i].next_use = 0;
    }
    PUSH(spiller->scratch, spiller->occurrences, (Occurrence){operand, web});
}

static void read_source(Spiller *spiller, MirOperand *source) {
    unsigned missing = count_missing(spiller, *source);
    if (missing) {
        make_room(spiller, missing, spiller->position - 1, 0);
        reload_run(spiller, source->value, source->value + source->size);
    }
    uint32_t web = resident_of(spiller, source->value)->web;
    for (unsigned i = 1; i < source->size; i++)
        unite_webs(spiller, web, resident_of(spiller, source->value + i)->web);
    spiller->webs.items[root_of_web(spiller, web)].is_read = true;
    touch(spiller, source, web);
}

// The occurrences from `first_read` on are the instruction's own.
static void write_result(Spiller *spiller, MirInst *inst, unsigned index, uint32_t first_read) {
    MirOperand *def = &mir_defs(inst)[index];
    uint32_t web = new_web(spiller, def->value, def->value + def->size);
    for (uint32_t at = first_read; at < spiller->occurrences.count; at++) {
        Occurrence read = spiller->occurrences.items[at];
        if (read.operand >= mir_srcs(inst) && is_tied_to(inst, index, read.operand))
            unite_webs(spiller, read.web, web);
    }
    for (unsigned i = 0; i < def->size; i++)
        add_resident(spiller, (Resident){def->value + i, web});
    touch(spiller, def, web);
}

// What the instruction overwrites gives up its registers.
static unsigned clear_results(Spiller *spiller, const MirInst *inst) {
    unsigned size = 0;
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand def = mir_defs(inst)[i];
        for (unsigned part = 0; is_managed(spiller, def) && part < def.size; part++, size++)
            remove_resident(spiller, def.value + part);
    }
    return size;
}

static void spill_around(Spiller *spiller, MirInst *inst) {
    uint32_t first_read = spiller->occurrences.count;
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (is_managed(spiller, mir_srcs(inst)[i]))
            read_source(spiller, &mir_srcs(inst)[i]);
    unsigned written = clear_results(spiller, inst);
    if (inst->flags & MIR_EARLY_CLOBBER)
        make_room(spiller, written, spiller->position - 1, 0);
    release_dead(spiller, inst, false);
    // The others have read their sources by the time that they write.
    if (!(inst->flags & MIR_EARLY_CLOBBER) && !mir_is(inst, ISA_MATRIX))
        spiller->stamp++;
    spiller->position++;
    if (inst->opcode == MIR_CALL)
        evict_wide_tuples(spiller);
    make_room(spiller, written, spiller->position - 1, 0);
    spiller->position--;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (is_managed(spiller, mir_defs(inst)[i]))
            write_result(spiller, inst, i, first_read);
}

// No reload moves up past a change of exec.
static uint32_t end_of_stretch(MirInstVector insts, uint32_t at) {
    while (at < insts.count && !stops_all_motion(insts.items[at]))
        at++;
    return at;
}

static void spill_block(Spiller *spiller, uint32_t block) {
    MirInstVector insts = spiller->function->blocks.items[block].insts;
    uint32_t first = start_of(spiller, block) + 1, lead = spiller->goal.lead;
    enter_block(spiller, block);
    for (uint32_t at = 0, ahead = 0, end = 0; at < insts.count; at++) {
        if (at >= spiller->blocks[block].handover && spiller->blocks[block].successor_count)
            break;
        spiller->before = at;
        spiller->position = first + at;
        spiller->stamp++;
        protect_sources(spiller, insts.items[at]);
        if (at)
            release_dead(spiller, insts.items[at - 1], true);
        if (lead && at >= end)
            end = end_of_stretch(insts, ahead = at);
        for (; ahead < MIN(at + lead, end); ahead++)
            prefetch(spiller, insts.items[ahead], first + ahead, first + end - 1);
        spill_around(spiller, insts.items[at]);
    }
    leave_block(spiller);
}

uint32_t spill_registers(MirFunction *function, const Liveness *liveness, SpillGoal goal,
                         Arena *scratch) {
    Spiller spiller = {function, liveness, goal, scratch,
                       .blocks = NEW_ARRAY(scratch, SpillBlock, function->blocks.count)};
    survey_function(&spiller);
    for (uint32_t block = 0; block < function->blocks.count; block++)
        spill_block(&spiller, block);
    return assign_slots(&spiller, rewrite_spilled_code(&spiller));
}
