// Makes copies vanish by giving both sides one register. A tuple joins another only if it fits
// inside it, so the larger one's units lead both, and no group is wider than an operand.
#include "mir/vopd.h"
#include "regalloc/allocator.h"

enum { LOOP_DEPTHS = 3 }; // copies in deeper loops than this rank alike
enum { LONG_RANGE = 64 }; // in segments

typedef struct Coalescer {
    const MirFunction *function;
    Range *ranges;
    uint32_t *leaders;
    Arena *arena;
    Range merged;
    IndexVector followers; // the units that no longer lead themselves
    Range *tails;          // for each unit, the end of its range, if that is set aside; or null
} Coalescer;

static uint32_t leader_of(uint32_t *leaders, uint32_t unit) {
    while (leaders[unit] != unit)
        unit = leaders[unit] = leaders[leaders[unit]];
    return unit;
}

static bool interfere(Range few, Range many) {
    if (few.count > many.count)
        return interfere(many, few);
    uint32_t at = 0;
    FOR_EACH (Segment, segment, few) {
        at = first_reaching(many, at, segment->start + 1);
        for (uint32_t i = at; i < many.count && many.items[i].start < segment->end; i++)
            if (many.items[i].content != segment->content)
                return true;
    }
    return false;
}

static void append(Arena *arena, Range *range, Segment next) {
    if (range->count && LAST(*range).end >= next.start && LAST(*range).content == next.content)
        LAST(*range).end = MAX(LAST(*range).end, next.end);
    else
        PUSH(arena, *range, next);
}

// Only the part of the longer range that the shorter one spans is merged. The rest moves if
// segments are added.
static Range unite(Coalescer *coalescer, Range few, Range many) {
    if (!few.count || !many.count)
        return few.count ? few : many;
    if (few.count > many.count || (many.count == 1 && few.items->start < many.items->start))
        return unite(coalescer, many, few);
    if (few.items->start >= LAST(many).start) { // as most are, since copies are met in order
        FOR_EACH (const Segment, segment, few)
            append(coalescer->arena, &many, *segment);
        return many;
    }
    uint32_t kept = first_reaching(many, 0, few.items[0].start);
    uint32_t end = first_reaching(many, kept, LAST(few).end + 1);
    end += end < many.count;
    Range *merged = &coalescer->merged;
    merged->count = 0;
    for (uint32_t i = 0, j = kept; i < few.count || j < end;) {
        bool takes_few = j == end || (i < few.count && few.items[i].start < many.items[j].start);
        append(coalescer->arena, merged, takes_few ? few.items[i++] : many.items[j++]);
    }
    uint32_t new_end = kept + merged->count;
    RESERVE(coalescer->arena, many, new_end > end ? new_end - end : 0);
    if (new_end != end)
        memmove(many.items + new_end, many.items + end, (many.count - end) * sizeof(Segment));
    memcpy(many.items + kept, merged->items, merged->count * sizeof(Segment));
    many.count += new_end - end;
    return many;
}

// Moves segments from a unit's tail to its range, until the range reaches past `position`.
static void take_from_tail(Coalescer *coalescer, uint32_t unit, uint32_t position) {
    if (!coalescer->tails)
        return;
    Range *range = &coalescer->ranges[unit], *tail = &coalescer->tails[unit];
    for (; tail->count && LAST(*range).start <= position; tail->items++, tail->count--)
        PUSH(coalescer->arena, *range, *tail->items);
}

// A gap buffer. The variable of a phi with thousands of sources has as many segments, and they
// would all move for each source. Copies are met in order, so those further on are set aside.
static void part_range_for(Coalescer *coalescer, uint32_t unit, uint32_t joiner) {
    take_from_tail(coalescer, joiner, UINT32_MAX);
    if (!coalescer->ranges[joiner].count)
        return;
    uint32_t position = LAST(coalescer->ranges[joiner]).end;
    take_from_tail(coalescer, unit, position);
    Range *range = &coalescer->ranges[unit];
    if (range->count < LONG_RANGE || (coalescer->tails && coalescer->tails[unit].count))
        return;
    uint32_t kept = first_reaching(*range, 0, position + 1) + 2;
    if (kept + LONG_RANGE > range->count)
        return;
    if (!coalescer->tails)
        coalescer->tails = NEW_ARRAY(coalescer->arena, Range, coalescer->function->units.count);
    uint32_t count = range->count - kept;
    coalescer->tails[unit] =
        (Range){arena_copy(coalescer->arena, range->items + kept, count * sizeof(Segment)), count};
    range->count = kept;
}

static void try_to_join(Coalescer *coalescer, uint32_t a, uint32_t b) {
    const MirUnit *units = coalescer->function->units.items;
    a = leader_of(coalescer->leaders, a);
    b = leader_of(coalescer->leaders, b);
    uint32_t outer = units[a].size >= units[b].size ? a : b, inner = outer == a ? b : a;
    unsigned size = units[inner].size, place = (unsigned)units[outer].offset - units[inner].offset;
    if (outer - units[outer].offset == inner - units[inner].offset ||
        units[outer].offset < units[inner].offset || place + size > units[outer].size ||
        place % mir_alignment(coalescer->function->target, units[inner].bank, size))
        return;
    outer -= units[inner].offset;
    inner -= units[inner].offset;
    for (unsigned i = 0; i < size; i++) {
        if (coalescer->tails || coalescer->ranges[outer + i].count >= LONG_RANGE)
            part_range_for(coalescer, outer + i, inner + i);
        if (interfere(coalescer->ranges[inner + i], coalescer->ranges[outer + i]))
            return;
    }
    for (unsigned i = 0; i < size; i++) {
        coalescer->ranges[outer + i] =
            unite(coalescer, coalescer->ranges[inner + i], coalescer->ranges[outer + i]);
        coalescer->leaders[inner + i] = outer + i;
        PUSH(coalescer->arena, coalescer->followers, inner + i);
    }
}

static void join_copy(Coalescer *coalescer, const MirInst *inst, MirBank bank) {
    const MirOperand *sides = inst->operands;
    if (inst->opcode == MIR_COPY && sides[0].kind == MIR_VIRTUAL && sides[1].kind == MIR_VIRTUAL &&
        sides[0].bank == bank && sides[1].bank == bank)
        try_to_join(coalescer, sides[0].value, sides[1].value);
}

// These come first, so nothing is in their way.
static void join_tied_operands(Coalescer *coalescer, const MirInst *inst, MirBank bank) {
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand def = mir_defs(inst)[i];
        const MirOperand *tied = def.bank == bank ? mir_tied_source(inst, i) : NULL;
        if (!tied || def.kind != MIR_VIRTUAL)
            continue;
        try_to_join(coalescer, def.value, tied->value);
        DIAG_CHECK(coalescer->arena->diag, leader_of(coalescer->leaders, def.value) ==
                                               leader_of(coalescer->leaders, tied->value));
    }
}

static unsigned depth_of(const MirFunction *function, const Link *link) {
    return MIN(function->blocks.items[link->block].loop_depth, LOOP_DEPTHS);
}

// A dword that joined a tuple would keep a gap in it, long after the rest had gone.
static bool stands_alone(const Coalescer *coalescer, uint32_t result, uint32_t addend) {
    const MirUnit *units = coalescer->function->units.items;
    return units[leader_of(coalescer->leaders, addend)].size == 1 &&
           units[leader_of(coalescer->leaders, result)].size == 1;
}

// Only a multiply-add that works in place can be half of a VOPD pair.
static void join_addends(Coalescer *coalescer, const Liveness *liveness) {
    FOR_EACH (const Link, link, liveness->links) {
        if (link->inst->opcode != V_FMA_F32)
            continue;
        MirOperand result = mir_defs(link->inst)[0], addend = mir_srcs(link->inst)[2];
        if (result.kind == MIR_VIRTUAL && addend.kind == MIR_VIRTUAL && addend.bank == BANK_VGPR &&
            !addend.modifiers && stands_alone(coalescer, result.value, addend.value))
            try_to_join(coalescer, result.value, addend.value);
    }
}

static void join_copies(Coalescer *coalescer, const Liveness *liveness, MirBank bank,
                        unsigned deepest) {
    // The copy of a DPP instruction's old value comes first. If that stayed in place of the
    // selector's earlier one, the instruction would need wait states after it.
    for (uint32_t i = 1; i < liveness->links.count; i++)
        if (liveness->links.items[i].inst->form > FORM_SDWA)
            join_copy(coalescer, liveness->links.items[i - 1].inst, bank);
    for (unsigned depth = deepest + 1; depth-- > 0;)
        FOR_EACH (const Link, link, liveness->links)
            if (depth_of(coalescer->function, link) == depth)
                join_copy(coalescer, link->inst, bank);
    if (bank == BANK_VGPR && makes_vopd_pairs(coalescer->function->target))
        join_addends(coalescer, liveness);
}

uint32_t *coalesce_registers(const MirFunction *function, Liveness *liveness, MirBank bank,
                             bool joins, Arena *scratch) {
    Coalescer coalescer = {function, liveness->ranges,
                           NEW_UNSET(scratch, uint32_t, function->units.count), scratch};
    for (uint32_t unit = 0, count = function->units.count; unit < count; unit++)
        coalescer.leaders[unit] = unit;
    unsigned deepest = 0;
    FOR_EACH (const Link, link, liveness->links) {
        deepest = MAX(deepest, depth_of(function, link));
        if (link->inst->opcode != MIR_COPY)
            join_tied_operands(&coalescer, link->inst, bank);
    }
    if (joins)
        join_copies(&coalescer, liveness, bank, deepest);
    for (uint32_t unit = 0; coalescer.tails && unit < function->units.count; unit++)
        take_from_tail(&coalescer, unit, UINT32_MAX);
    FOR_EACH (const uint32_t, unit, coalescer.followers)
        coalescer.leaders[*unit] = leader_of(coalescer.leaders, *unit);
    return coalescer.leaders;
}

static bool is_identity(const MirInst *inst) {
    if (inst->opcode != MIR_COPY)
        return false;
    MirOperand to = mir_defs(inst)[0], from = mir_srcs(inst)[0];
    return to.kind == MIR_VIRTUAL && from.kind == MIR_VIRTUAL && to.value == from.value &&
           !(to.modifiers | from.modifiers);
}

// A tuple becomes a variable once one of its dwords has a second write.
static void note_write(MirFunction *function, MirOperand def, bool *is_written) {
    MirUnit *first = &function->units.items[def.value - function->units.items[def.value].offset];
    bool is_second = false;
    for (uint32_t unit = def.value; unit < def.value + def.size; unit++) {
        is_second |= is_written[unit];
        is_written[unit] = true;
    }
    for (unsigned i = 0; is_second && i < first->size; i++)
        first[i].flags |= UNIT_VARIABLE;
}

void merge_copies(MirFunction *function, Liveness *liveness, MirBank bank, Arena *scratch) {
    const uint32_t *leaders = coalesce_registers(function, liveness, bank, true, scratch);
    bool *is_written = NEW_ARRAY(scratch, bool, function->units.count);
    FOR_EACH (MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            MirInst *inst = *item;
            for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
                if (inst->operands[i].kind == MIR_VIRTUAL)
                    inst->operands[i].value = leaders[inst->operands[i].value];
            if (is_identity(inst)) {
                inst->opcode = MIR_REMOVED;
                continue;
            }
            for (unsigned i = 0; i < inst->def_count; i++)
                if (mir_defs(inst)[i].kind == MIR_VIRTUAL)
                    note_write(function, mir_defs(inst)[i], is_written);
        }
    }
    mir_drop_removed(function);
}
