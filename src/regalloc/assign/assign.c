// Priority-based colouring. Each coalesced tuple gets the lowest registers that are free throughout
// its ranges. The hardest to place go first, and the rest in the order that they start. If that
// takes too many registers, it is done again within the limit, and split.c finds room for what is
// left over.
#include "mir/vopd.h"
#include "regalloc/assign/assigner.h"

// The brief ranges, which are assigned as they start, and so are kept out of the tree.
typedef struct Sweep {
    uint32_t position;
    RegisterSet active;
    uint32_t free_from[MIR_MAX_REGISTERS];
    uint16_t
        next_ending[MIR_MAX_REGISTERS]; // lists of the registers that are freed at one position
    uint16_t *first_ending;             // of each position; both have numbers plus one
} Sweep;

static void take_fixed(Assigner *assigner) {
    FOR_EACH (Segment, segment, assigner->liveness->fixed[assigner->bank]) {
        interference_take(&assigner->pages[0].interference, *segment, segment->content, 1);
    }
    FOR_EACH (uint32_t, call, assigner->liveness->calls)
        interference_take_at(&assigner->pages[0].interference, *call, &assigner->clobbered);
}

static void add_hint(Assigner *assigner, MirOperand operand, MirOperand wanted) {
    if (operand.kind != MIR_VIRTUAL || operand.bank != assigner->bank || !mir_is_register(wanted) ||
        wanted.bank != assigner->bank)
        return;
    MirOperand *hint = &assigner->hints[tuple_of(assigner, operand.value)];
    wanted.modifiers = assigner->function->units.items[assigner->leaders[operand.value]].offset;
    if (hint->kind != MIR_PHYSICAL &&
        (wanted.kind == MIR_PHYSICAL ||
         tuple_of(assigner, wanted.value) != tuple_of(assigner, operand.value)))
        *hint = wanted;
}

// A copy that coalescing left may still vanish, and a multiply-add in place has a shorter form.
static void find_hints(Assigner *assigner) {
    FOR_EACH (const Link, link, assigner->liveness->links) {
        const MirInst *inst = link->inst;
        if (mir_defs(inst)[0].bank != assigner->bank)
            continue;
        if (inst->opcode == MIR_COPY) {
            add_hint(assigner, mir_defs(inst)[0], mir_srcs(inst)[0]);
            add_hint(assigner, mir_srcs(inst)[0], mir_defs(inst)[0]);
        } else if (is_multiply_add(inst)) {
            add_hint(assigner, mir_defs(inst)[0], mir_srcs(inst)[2]);
        }
    }
}

// May be past the bank's end.
static unsigned hinted_number(const Assigner *assigner, uint32_t tuple) {
    MirOperand hint = assigner->hints[tuple];
    if (hint.kind == MIR_NONE)
        return NO_REGISTER;
    unsigned number = hint.kind == MIR_PHYSICAL ? hint.value - bank_base(assigner->bank)
                                                : assigner->numbers[assigner->leaders[hint.value]];
    return number - hint.modifiers;
}

static bool can_start_at(const Assigner *assigner, const Page *page, const RegisterSet *blocked,
                         unsigned number, unsigned size) {
    if (number > MIR_MAX_REGISTERS - size || bitset_has(blocked->words, number) ||
        number % mir_alignment(assigner->function->target, assigner->bank, size))
        return false;
    for (unsigned i = 0; i < size; i++)
        if (!bitset_has(page->cheap.words, number + i))
            return false;
    return true;
}

static unsigned first_choice(const Assigner *assigner, unsigned index, uint32_t tuple,
                             const RegisterSet *blocked) {
    const Page *page = &assigner->pages[index];
    MirUnit unit = assigner->function->units.items[tuple];
    // Only vcc lets a compare, a carry or a choice take the short form.
    if ((unit.flags & UNIT_LANE_MASK) && !assigner->is_global[tuple] &&
        !bitset_has(blocked->words, REG_VCC))
        return REG_VCC;
    unsigned number = hinted_number(assigner, tuple) - index * MIR_MAX_REGISTERS,
             alignment = mir_alignment(assigner->function->target, assigner->bank, unit.size);
    if (can_start_at(assigner, page, blocked, number, unit.size))
        return number;
    number = lowest_start(blocked, &page->cheap, unit.size, alignment);
    return number != NO_REGISTER ? number
                                 : lowest_start(blocked, &page->allowed, unit.size, alignment);
}

// Within the page. No pair is worth a wave.
static unsigned choose_number(const Assigner *assigner, unsigned page, uint32_t tuple,
                              const RegisterSet *blocked) {
    if (!assigner->wants_parity || !assigner->wants_parity[tuple])
        return first_choice(assigner, page, tuple, blocked);
    RegisterSet unwanted = *blocked;
    uint64_t starts = unwanted_starts(assigner, tuple);
    for (unsigned word = 0; word < SET_WORDS; word++)
        unwanted.words[word] |= starts;
    unsigned number = first_choice(assigner, page, tuple, &unwanted);
    if (number + size_of_tuple(assigner, tuple) > assigner->goal)
        number = first_choice(assigner, page, tuple, blocked);
    note_parity(assigner, tuple, number);
    return number;
}

static bool have_same_span(Range a, Range b) {
    bool is_same = a.count == b.count;
    for (uint32_t i = 0; is_same && i < a.count; i++)
        is_same = a.items[i].start == b.items[i].start && a.items[i].end == b.items[i].end;
    return is_same;
}

// Neighbouring dwords that are live at the same positions, as most of a wide tuple's are, go
// through the tree together.
static bool assign_in_page(Assigner *assigner, unsigned page, uint32_t tuple) {
    InterferenceTree *interference = &assigner->pages[page].interference;
    const Range *ranges = assigner->liveness->ranges + tuple;
    unsigned size = size_of_tuple(assigner, tuple);
    uint8_t run_lengths[UINT8_MAX]; // at the first dword of each run
    RegisterSet blocked = {0};
    for (unsigned first = 0, end; first < size; first = end) {
        RegisterSet taken = {0};
        FOR_EACH (const Segment, segment, ranges[first])
            interference_find(interference, *segment, &taken);
        for (end = first;
             end == first || (end < size && have_same_span(ranges[first], ranges[end])); end++) {
            RegisterSet starts = end ? shifted_down(taken, end) : taken;
            include(&blocked, &starts);
        }
        run_lengths[first] = (uint8_t)(end - first);
    }
    unsigned number = choose_number(assigner, page, tuple, &blocked);
    if (number == NO_REGISTER)
        return false;
    for (unsigned i = 0; i < size; i++)
        assigner->numbers[tuple + i] = (uint16_t)(page * MIR_MAX_REGISTERS + number + i);
    for (unsigned first = 0; first < size; first += run_lengths[first])
        FOR_EACH (const Segment, segment, ranges[first])
            interference_take(interference, *segment, number + first, run_lengths[first]);
    return true;
}

static bool assign_tuple(Assigner *assigner, uint32_t tuple) {
    unsigned count = assigner->is_low && !assigner->is_low[tuple] ? assigner->page_count : 1;
    for (unsigned page = 0; page < count; page++)
        if (assign_in_page(assigner, page, tuple))
            return true;
    return false;
}

enum { LASTING = 256 };

// What covers all its dwords, if they have one short segment each. Otherwise it is empty.
static Segment brief_span(const Assigner *assigner, uint32_t tuple) {
    Segment span = {UINT32_MAX, 0};
    for (unsigned i = 0; i < assigner->function->units.items[tuple].size; i++) {
        Range range = assigner->liveness->ranges[tuple + i];
        if (range.count > 1)
            return (Segment){0};
        if (range.count)
            span = (Segment){MIN(span.start, range.items->start), MAX(span.end, range.items->end)};
    }
    return span.end - span.start > LASTING ? (Segment){0} : span;
}

static void sweep_to(Sweep *sweep, uint32_t position) {
    for (; sweep->position <= position; sweep->position++)
        for (unsigned at = sweep->first_ending[sweep->position]; at;
             at = sweep->next_ending[at - 1])
            bitset_remove(sweep->active.words, at - 1);
}

// For one dword or a lane mask, which alone have rank 0.
static bool assign_brief(Assigner *assigner, Sweep *sweep, uint32_t tuple) {
    unsigned size = size_of_tuple(assigner, tuple);
    Segment segment = brief_span(assigner, tuple);
    sweep_to(sweep, segment.start);
    RegisterSet blocked = sweep->active;
    // An early clobber may start just before the last range did, and end before the sweep.
    for (unsigned i = 0; segment.start + 1 < sweep->position && i < MIR_MAX_REGISTERS; i++)
        if (sweep->free_from[i] > segment.start)
            bitset_add(blocked.words, i);
    segment.end = MAX(segment.end, sweep->position);
    interference_find(&assigner->pages[0].interference, segment, &blocked);
    if (size > 1) {
        RegisterSet next = shifted_down(blocked, 1);
        include(&blocked, &next);
    }
    unsigned first = choose_number(assigner, 0, tuple, &blocked);
    for (unsigned number = first; first != NO_REGISTER && number < first + size; number++) {
        assigner->numbers[tuple + number - first] = (uint16_t)number;
        bitset_add(sweep->active.words, number);
        sweep->free_from[number] = segment.end;
        sweep->next_ending[number] = sweep->first_ending[segment.end];
        sweep->first_ending[segment.end] = (uint16_t)(number + 1);
    }
    return first != NO_REGISTER;
}

// The first order is the quickest and mostly the tightest. The second is for splitting, and so
// starts with what can't be split.
typedef enum Order { LASTING_FIRST, GLOBAL_FIRST } Order;

enum { RANK_COUNT = 64, LASTING_RANK = 8, NARROW_RANK = 16, GLOBAL_RANK = 32, LEFT_OVER_RANK = 48 };

// Higher ranks go first.
static unsigned rank_of(const Assigner *assigner, uint32_t tuple, Order order) {
    MirUnit unit = assigner->function->units.items[tuple];
    if (assigner->hints[tuple].kind == MIR_PHYSICAL ||
        (assigner->is_low && assigner->is_low[tuple]))
        return RANK_COUNT - 1;
    unsigned width = unit.flags & UNIT_LANE_MASK ? 0 : bit_length(unit.size - 1U);
    if (order == GLOBAL_FIRST && assigner->was_left_over[tuple])
        return LEFT_OVER_RANK + width;
    bool lasts = assigner->lasts[tuple];
    // Plain arithmetic then keeps to the first page, and needs no s_set_vgpr_msb.
    if (assigner->is_low && unit.size <= 2)
        return NARROW_RANK + lasts;
    bool goes_first = order == GLOBAL_FIRST && assigner->is_global[tuple];
    return width + (lasts ? LASTING_RANK : 0) + (goes_first ? GLOBAL_RANK : 0);
}

static void list_tuples(Assigner *assigner) {
    IndexVector *tuples = &assigner->tuples;
    tuples->items = NEW_UNSET(assigner->scratch, uint32_t, assigner->liveness->order.count);
    bool *is_listed = NEW_ARRAY(assigner->scratch, bool, assigner->function->units.count);
    FOR_EACH (uint32_t, unit, assigner->liveness->order) {
        if (assigner->function->units.items[*unit].bank != assigner->bank)
            continue;
        uint32_t tuple = tuple_of(assigner, *unit);
        tuples->items[tuples->count] = tuple;
        tuples->count += !is_listed[tuple];
        is_listed[tuple] = true;
        assigner->is_global[tuple] |= assigner->liveness->is_global[*unit];
    }
    assigner->lasts = NEW_UNSET(assigner->scratch, bool, assigner->function->units.count);
    FOR_EACH (const uint32_t, tuple, *tuples)
        assigner->lasts[*tuple] = !brief_span(assigner, *tuple).end;
}

// A counting sort. `first_brief` gets the index of the first that has rank 0.
static const uint32_t *sort_tuples(const Assigner *assigner, Order order, uint32_t *first_brief) {
    IndexVector tuples = assigner->tuples;
    uint32_t starts[RANK_COUNT + 1] = {0},
                                 *sorted = NEW_UNSET(assigner->scratch, uint32_t, tuples.count);
    uint8_t *places = NEW_UNSET(assigner->scratch, uint8_t, tuples.count);
    for (uint32_t i = 0; i < tuples.count; i++) {
        places[i] = (uint8_t)(RANK_COUNT - 1 - rank_of(assigner, tuples.items[i], order));
        starts[places[i] + 1]++;
    }
    for (unsigned place = 1; place < RANK_COUNT; place++)
        starts[place] += starts[place - 1];
    *first_brief = starts[RANK_COUNT - 1];
    for (uint32_t i = 0; i < tuples.count; i++)
        sorted[starts[places[i]]++] = tuples.items[i];
    return sorted;
}

// Gives the tree a leaf for each run of positions in which none of these tuples' segments, and no
// fixed one, starts or ends. With few tuples that is a far smaller tree.
static const uint32_t *find_leaves(const Assigner *assigner, const uint32_t *tuples,
                                   uint32_t count) {
    const Liveness *liveness = assigner->liveness;
    uint32_t *leaves = NEW_ARRAY(assigner->scratch, uint32_t, liveness->position_count + 2);
    FOR_EACH (const Segment, segment, liveness->fixed[assigner->bank])
        leaves[segment->start] = leaves[segment->end] = 1;
    FOR_EACH (const uint32_t, call, liveness->calls)
        leaves[*call] = leaves[*call + 1] = 1;
    for (uint32_t i = 0; i < count; i++)
        for (unsigned part = 0; part < size_of_tuple(assigner, tuples[i]); part++)
            FOR_EACH (const Segment, segment, liveness->ranges[tuples[i] + part])
                leaves[segment->start] = leaves[segment->end] = 1;
    leaves[0] = 0;
    for (uint32_t position = 0, leaf = 0; position <= liveness->position_count; position++)
        leaves[position] = leaf += leaves[position];
    return leaves;
}

// Splitting may start and end a segment anywhere.
static const uint32_t *leaf_for_each_position(const Assigner *assigner) {
    uint32_t count = assigner->liveness->position_count + 1;
    uint32_t *leaves = NEW_UNSET(assigner->scratch, uint32_t, count);
    for (uint32_t position = 0; position < count; position++)
        leaves[position] = position;
    return leaves;
}

static void start_afresh(Assigner *assigner, const uint32_t *leaves) {
    size_t size = assigner->function->units.count * sizeof *assigner->numbers;
    assigner->numbers = memset(arena_allocate(assigner->scratch, size), 0xff, size);
    for (unsigned page = 0; page < assigner->page_count; page++)
        interference_clear(&assigner->pages[page].interference, leaves,
                           assigner->liveness->position_count + 1, assigner->scratch);
    take_fixed(assigner);
    if (assigner->wants_parity)
        forget_parities(assigner);
}

// Returns the end of the registers that it took, or NO_REGISTER if they ran out.
static unsigned assign_whole(Assigner *assigner) {
    uint32_t positions = assigner->liveness->position_count, first_brief;
    const uint32_t *sorted = sort_tuples(assigner, LASTING_FIRST, &first_brief);
    Sweep sweep = {.first_ending = NEW_ARRAY(assigner->scratch, uint16_t, positions + 1)};
    unsigned end = 0;
    start_afresh(assigner, find_leaves(assigner, sorted, first_brief));
    for (uint32_t i = 0; i < assigner->tuples.count; i++) {
        if (i == first_brief)
            interference_flatten(&assigner->pages[0].interference);
        if (!(i < first_brief ? assign_tuple(assigner, sorted[i])
                              : assign_brief(assigner, &sweep, sorted[i])))
            return NO_REGISTER;
        end = MAX(end, assigner->numbers[sorted[i]] + size_of_tuple(assigner, sorted[i]));
    }
    return end;
}

enum { MOST_GLOBALS_SPLIT = 128 };

// Returns whether split.c can find it room. `global_count` counts those that live between blocks.
static bool leave_to_splitting(Assigner *assigner, uint32_t tuple, uint32_t *global_count) {
    if (!assigner->may_split)
        return false;
    if (assigner->is_global[tuple])
        return ++*global_count <= MOST_GLOBALS_SPLIT && assign_between_blocks(assigner, tuple);
    for (unsigned part = 0; part < size_of_tuple(assigner, tuple); part++)
        FOR_EACH (const Segment, segment, assigner->liveness->ranges[tuple + part])
            assigner->needs_split[segment->start] = true;
    return true;
}

// A try that leaves over only what earlier ones did would just be repeated by the next.
typedef enum Outcome { ALL_WHOLE, NEEDS_SPLITS, SAME_LEFT_OVER, MORE_LEFT_OVER } Outcome;

static Outcome assign_globals_first(Assigner *assigner, const uint32_t *leaves) {
    uint32_t first_brief, global_count = 0;
    const uint32_t *sorted = sort_tuples(assigner, GLOBAL_FIRST, &first_brief);
    start_afresh(assigner, leaves);
    assigner->needs_split = NEW_ARRAY(assigner->scratch, bool, assigner->liveness->position_count);
    Outcome outcome = ALL_WHOLE;
    for (uint32_t i = 0; i < assigner->tuples.count; i++) {
        if (outcome >= SAME_LEFT_OVER && assigner->may_split && !assigner->is_global[sorted[i]])
            continue; // it could not be left over, so it has nothing to teach the next try
        if (assign_tuple(assigner, sorted[i]))
            continue;
        if (leave_to_splitting(assigner, sorted[i], &global_count)) {
            outcome = MAX(outcome, NEEDS_SPLITS);
            continue;
        }
        outcome =
            assigner->was_left_over[sorted[i]] ? MAX(outcome, SAME_LEFT_OVER) : MORE_LEFT_OVER;
        assigner->was_left_over[sorted[i]] = true;
    }
    return outcome;
}

// Within the first `limit` registers. What one try leaves over goes first in the next, as in
// "squeaky wheel" optimisation.
static bool assign_and_split(Assigner *assigner, unsigned limit, unsigned tries, Splits *splits) {
    Page *page = &assigner->pages[0];
    RegisterSet within = first_registers(limit), allowed = page->allowed, cheap = page->cheap;
    for (unsigned word = 0; word < SET_WORDS; word++) {
        page->allowed.words[word] &= within.words[word];
        page->cheap.words[word] &= within.words[word];
    }
    assigner->was_left_over = NEW_ARRAY(assigner->scratch, bool, assigner->function->units.count);
    const uint32_t *leaves = leaf_for_each_position(assigner);
    Outcome outcome = MORE_LEFT_OVER;
    while (outcome == MORE_LEFT_OVER && tries--)
        outcome = assign_globals_first(assigner, leaves);
    *splits = (Splits){0};
    bool fits =
        outcome == ALL_WHOLE || (outcome == NEEDS_SPLITS && split_live_ranges(assigner, splits));
    page->allowed = allowed;
    page->cheap = cheap;
    return fits;
}

// The instructions, by how often they run.
static uint64_t weighted_length(const MirFunction *function) {
    uint64_t length = 0;
    FOR_EACH (const MirBlock, block, function->blocks)
        length += (uint64_t)block->insts.count * block_frequency(block);
    return length;
}

// Leaves the best numbers that it found.
static Assignment choose_numbers(Assigner *assigner, Splits *splits) {
    // A wave is worth one move for so many instructions, and fewer spills for so many. Each failed
    // try makes moves more welcome.
    enum { LENGTH_FOR_OCCUPANCY = 32, LENGTH_FOR_SPILLS = 8, TRIES_BEFORE_SPILLS = 12 };
    MirFunction *function = assigner->function;
    unsigned goal = assigner->goal,
             end = mir_chance(function, 3) == 1 ? NO_REGISTER : assign_whole(assigner);
    if (end <= goal)
        return ASSIGNED;
    uint16_t *whole = assigner->numbers;
    uint64_t length = weighted_length(function);
    if (goal < MIR_MAX_REGISTERS && goal < function->limit[assigner->bank] &&
        assign_and_split(assigner, goal, 1, splits) &&
        splits->cost * LENGTH_FOR_OCCUPANCY <= length)
        return ASSIGNED;
    if (end == NO_REGISTER) {
        if (!assign_and_split(assigner, MIR_MAX_REGISTERS, TRIES_BEFORE_SPILLS, splits))
            return NO_ROOM;
        bool pays = splits->cost * LENGTH_FOR_SPILLS <= length * (1 + assigner->margin);
        return pays || function->chance ? ASSIGNED : TOO_MANY_MOVES;
    }
    assigner->numbers = whole;
    *splits = (Splits){0};
    return ASSIGNED;
}

static void rewrite_operands(const Assigner *assigner) {
    const uint32_t *leaders = assigner->leaders;
    const uint16_t *numbers = assigner->numbers;
    unsigned bank = assigner->bank, base = bank_base(assigner->bank);
    FOR_EACH (MirBlock, block, assigner->function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            MirOperand *operand = (*item)->operands, *end = mir_srcs(*item) + (*item)->src_count;
            for (; operand != end; operand++) {
                if (operand->bank == bank && operand->kind == MIR_VIRTUAL) {
                    operand->value = base + numbers[leaders[operand->value]];
                    operand->kind = MIR_PHYSICAL;
                }
            }
        }
    }
}

Assignment assign_registers(MirFunction *function, const Liveness *liveness,
                            const uint32_t *leaders, RegisterPool pool, unsigned goal,
                            RegisterSet *used, Arena *scratch) {
    uint32_t units = function->units.count;
    MirBank bank = pool.bank;
    Assigner assigner = {function,
                         liveness,
                         leaders,
                         bank,
                         scratch,
                         {{.allowed = pool.allowed, .cheap = pool.allowed}},
                         1,
                         .goal = goal,
                         .margin = pool.margin,
                         .may_split = pool.may_split && !pool.high,
                         .is_global = NEW_ARRAY(scratch, bool, units),
                         .hints = NEW_ARRAY(scratch, MirOperand, units)};
    for (unsigned given = 0; given < pool.high; given += MIR_MAX_REGISTERS) {
        Page *page = &assigner.pages[assigner.page_count++];
        page->allowed = page->cheap = first_registers(pool.high - given);
    }
    if (pool.high)
        assigner.is_low = find_low_units(function, leaders, scratch);
    for (unsigned number = 0;
         (function->has_calls || !function->is_entry) && number < MIR_MAX_REGISTERS; number++) {
        if (!mir_survives_calls(function, bank_base(bank) + number))
            bitset_add(assigner.clobbered.words, number);
        if (mir_must_save(function, bank_base(bank) + number))
            bitset_remove(assigner.pages[0].cheap.words, number);
    }
    *used = (RegisterSet){0};
    FOR_EACH (Segment, segment, liveness->fixed[bank]) {
        bitset_add(used->words, segment->content);
    }
    find_hints(&assigner);
    list_tuples(&assigner);
    if (bank == BANK_VGPR && makes_vopd_pairs(function->target))
        plan_pairs(&assigner);
    Splits splits = {0};
    Assignment assignment = choose_numbers(&assigner, &splits);
    if (assignment != ASSIGNED)
        return assignment;
    include(used, &splits.used);
    apply_splits(&assigner, &splits);
    FOR_EACH (const uint32_t, tuple, assigner.tuples) {
        unsigned first = assigner.numbers[*tuple];
        for (unsigned i = 0; first < MIR_MAX_REGISTERS && i < size_of_tuple(&assigner, *tuple); i++)
            bitset_add(used->words, first + i);
    }
    rewrite_operands(&assigner);
    return ASSIGNED;
}
