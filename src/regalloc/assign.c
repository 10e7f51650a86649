// Gives each coalesced tuple the lowest registers that are free throughout its ranges. The hardest
// to place go first, and the rest in the order that they start, which wastes none.
#include "mir/high_vgprs.h"
#include "regalloc/interference.h"

enum { NO_REGISTER = UINT16_MAX };

// The brief ranges, which are assigned as they start, and so are kept out of the tree.
typedef struct Sweep {
    uint32_t position;
    RegisterSet active;
    uint32_t free_from[MIR_MAX_REGISTERS];
    uint16_t
        next_ending[MIR_MAX_REGISTERS]; // lists of the registers that are freed at one position
    uint16_t *first_ending;             // of each position; both have numbers plus one
} Sweep;

// The VGPRs that share the high bits of their numbers. Other banks have one page.
typedef struct Page {
    InterferenceTree interference;
    RegisterSet allowed, cheap; // a cheap register needn't be saved for the caller
} Page;

enum { MAX_PAGES = (REG_AGPR0 - REG_VGPR0) / MIR_MAX_REGISTERS };

typedef struct Assigner {
    const MirFunction *function;
    const Liveness *liveness;
    const uint32_t *leaders;
    MirBank bank;
    Page pages[MAX_PAGES];
    unsigned page_count;
    const bool *is_low; // of each leading tuple, if there are several pages: it needs the first
    uint16_t *numbers;  // of each leader
    MirOperand *hints;  // of each leading tuple: where its first dword had best be
} Assigner;

static void take_fixed(Assigner *assigner, RegisterSet clobbered) {
    FOR_EACH (Segment, segment, assigner->liveness->fixed[assigner->bank]) {
        interference_take(&assigner->pages[0].interference, *segment, segment->content);
    }
    FOR_EACH (uint32_t, call, assigner->liveness->calls)
        interference_take_at(&assigner->pages[0].interference, *call, &clobbered);
}

static uint32_t tuple_of(const Assigner *assigner, uint32_t unit) {
    uint32_t leader = assigner->leaders[unit];
    return leader - assigner->function->units.items[leader].offset;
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

static unsigned lowest_start(const RegisterSet *blocked, const RegisterSet *within, unsigned size,
                             unsigned alignment) {
    uint64_t aligned = alignment == 4   ? UINT64_C(0x1111111111111111)
                       : alignment == 2 ? UINT64_C(0x5555555555555555)
                                        : UINT64_MAX;
    for (unsigned word = 0; word < SET_WORDS; word++) {
        uint64_t starts = ~blocked->words[word] & within->words[word] & aligned;
        for (unsigned i = 1; starts && i < size; i++)
            starts &= within->words[word] >> i |
                      (word + 1 < SET_WORDS ? within->words[word + 1] << (64 - i) : 0);
        if (starts)
            return 64 * word + trailing_zeros(starts);
    }
    return NO_REGISTER;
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

// Within the page.
static unsigned choose_number(const Assigner *assigner, unsigned index, uint32_t tuple,
                              const RegisterSet *blocked) {
    const Page *page = &assigner->pages[index];
    MirUnit unit = assigner->function->units.items[tuple];
    // Only vcc lets a compare, a carry or a choice take the short form.
    if ((unit.flags & UNIT_LANE_MASK) && !assigner->liveness->is_global[tuple] &&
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

static bool assign_in_page(Assigner *assigner, unsigned page, uint32_t tuple) {
    InterferenceTree *interference = &assigner->pages[page].interference;
    unsigned size = assigner->function->units.items[tuple].size;
    RegisterSet blocked = {0};
    for (unsigned i = 0; i < size; i++) {
        RegisterSet taken = {0};
        FOR_EACH (Segment, segment, assigner->liveness->ranges[tuple + i])
            interference_find(interference, *segment, &taken);
        if (i)
            taken = shifted_down(taken, i);
        include(&blocked, &taken);
    }
    unsigned number = choose_number(assigner, page, tuple, &blocked);
    for (unsigned i = 0; number != NO_REGISTER && i < size; i++) {
        assigner->numbers[tuple + i] = (uint16_t)(page * MIR_MAX_REGISTERS + number + i);
        FOR_EACH (Segment, segment, assigner->liveness->ranges[tuple + i])
            interference_take(interference, *segment, number + i);
    }
    return number != NO_REGISTER;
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
    unsigned size = assigner->function->units.items[tuple].size;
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

// No one order packs every function tightly.
typedef enum Order {
    LASTING_FIRST,
    LARGEST_AREA_FIRST,
    WIDEST_FIRST,
    AS_THEY_START,
    ORDER_COUNT
} Order;

enum { RANK_COUNT = 64 };

static uint32_t area_of(const Assigner *assigner, uint32_t tuple) {
    uint32_t area = 0;
    for (unsigned i = 0; i < assigner->function->units.items[tuple].size; i++)
        FOR_EACH (const Segment, segment, assigner->liveness->ranges[tuple + i])
            area += segment->end - segment->start;
    return area;
}

// Higher ranks go first.
static unsigned rank_of(const Assigner *assigner, uint32_t tuple, Order order) {
    MirUnit unit = assigner->function->units.items[tuple];
    if (assigner->hints[tuple].kind == MIR_PHYSICAL ||
        (assigner->is_low && assigner->is_low[tuple]))
        return RANK_COUNT - 1;
    unsigned width = unit.flags & UNIT_LANE_MASK ? 0 : bit_length(unit.size - 1U);
    bool lasts = !brief_span(assigner, tuple).end;
    switch (order) {
    case LASTING_FIRST:
        // Plain arithmetic then keeps to the first page, and needs no s_set_vgpr_msb.
        if (assigner->is_low && unit.size <= 2)
            return 16 + lasts;
        return width + (lasts ? 8 : 0);
    case LARGEST_AREA_FIRST: return bit_length(area_of(assigner, tuple));
    case WIDEST_FIRST: return 2 * width + lasts;
    default: return 0;
    }
}

static IndexVector list_tuples(const Assigner *assigner, Arena *scratch) {
    IndexVector tuples = {NEW_UNSET(scratch, uint32_t, assigner->liveness->order.count)};
    bool *is_listed = NEW_ARRAY(scratch, bool, assigner->function->units.count);
    FOR_EACH (uint32_t, unit, assigner->liveness->order) {
        if (assigner->function->units.items[*unit].bank != assigner->bank)
            continue;
        uint32_t tuple = tuple_of(assigner, *unit);
        if (!is_listed[tuple])
            tuples.items[tuples.count++] = tuple;
        is_listed[tuple] = true;
    }
    return tuples;
}

// Returns the end of the registers that it took, or NO_REGISTER if they ran out.
static unsigned assign_all(Assigner *assigner, IndexVector tuples, Order order, Arena *scratch) {
    uint32_t starts[RANK_COUNT + 1] = {0}, *sorted = NEW_UNSET(scratch, uint32_t, tuples.count);
    uint8_t *places = NEW_UNSET(scratch, uint8_t, tuples.count);
    for (uint32_t i = 0; i < tuples.count; i++) {
        places[i] = (uint8_t)(RANK_COUNT - 1 - rank_of(assigner, tuples.items[i], order));
        starts[places[i] + 1]++;
    }
    for (unsigned place = 1; place < RANK_COUNT; place++)
        starts[place] += starts[place - 1];
    for (uint32_t i = 0; i < tuples.count; i++)
        sorted[starts[places[i]]++] = tuples.items[i];
    unsigned end = 0;
    uint32_t positions = assigner->liveness->position_count;
    uint32_t first_brief =
        order == LASTING_FIRST && !assigner->is_low ? starts[RANK_COUNT - 2] : tuples.count;
    Sweep sweep = {.first_ending = NEW_ARRAY(scratch, uint16_t, positions + 1)};
    for (uint32_t i = 0; i < tuples.count; i++) {
        if (i == first_brief)
            interference_flatten(&assigner->pages[0].interference, positions);
        if (!(i < first_brief ? assign_tuple(assigner, sorted[i])
                              : assign_brief(assigner, &sweep, sorted[i])))
            return NO_REGISTER;
        end = MAX(end, (unsigned)assigner->numbers[sorted[i]] +
                           assigner->function->units.items[sorted[i]].size);
    }
    return end;
}

// Leaves the best numbers that it found. Returns whether there are any.
static bool try_orders(Assigner *assigner, RegisterSet clobbered, Order first, unsigned goal,
                       Arena *scratch) {
    size_t size = assigner->function->units.count * sizeof *assigner->numbers;
    IndexVector tuples = list_tuples(assigner, scratch);
    uint16_t *best = NULL;
    unsigned lowest = NO_REGISTER;
    for (unsigned tried = 0; tried < ORDER_COUNT && lowest > goal; tried++) {
        assigner->numbers = memset(arena_allocate(scratch, size), 0xff, size);
        for (unsigned page = 0; page < assigner->page_count; page++)
            interference_clear(&assigner->pages[page].interference,
                               assigner->liveness->position_count, scratch);
        take_fixed(assigner, clobbered);
        unsigned end = assign_all(assigner, tuples, (first + tried) % ORDER_COUNT, scratch);
        if (end < lowest)
            lowest = end, best = assigner->numbers;
    }
    assigner->numbers = best;
    return best != NULL;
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

static const bool *find_low_tuples(const Assigner *assigner, Arena *scratch) {
    bool *is_low = NEW_ARRAY(scratch, bool, assigner->function->units.count);
    FOR_EACH (const MirBlock, block, assigner->function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            const MirInst *inst = *item;
            for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
                if (inst->operands[i].kind == MIR_VIRTUAL && !mir_may_be_high_vgpr(inst, i))
                    is_low[tuple_of(assigner, inst->operands[i].value)] = true;
        }
    }
    return is_low;
}

bool assign_registers(MirFunction *function, const Liveness *liveness, const uint32_t *leaders,
                      RegisterPool pool, unsigned goal, RegisterSet *used, Arena *scratch) {
    uint32_t units = function->units.count;
    MirBank bank = pool.bank;
    Assigner assigner = {function,
                         liveness,
                         leaders,
                         bank,
                         {{.allowed = pool.allowed, .cheap = pool.allowed}},
                         1,
                         .hints = NEW_ARRAY(scratch, MirOperand, units)};
    for (unsigned given = 0; given < pool.high; given += MIR_MAX_REGISTERS) {
        Page *page = &assigner.pages[assigner.page_count++];
        page->allowed = page->cheap = first_registers(pool.high - given);
    }
    if (pool.high)
        assigner.is_low = find_low_tuples(&assigner, scratch);
    RegisterSet clobbered = {0};
    for (unsigned number = 0;
         (function->has_calls || !function->is_entry) && number < MIR_MAX_REGISTERS; number++) {
        if (!mir_survives_calls(function, bank_base(bank) + number))
            bitset_add(clobbered.words, number);
        if (mir_must_save(function, bank_base(bank) + number))
            bitset_remove(assigner.pages[0].cheap.words, number);
    }
    *used = (RegisterSet){0};
    FOR_EACH (Segment, segment, liveness->fixed[bank]) {
        bitset_add(used->words, segment->content);
    }
    find_hints(&assigner);
    if (!try_orders(&assigner, clobbered, mir_chance(function, ORDER_COUNT), goal, scratch))
        return false;
    for (uint32_t unit = 0; unit < units; unit++)
        if (assigner.numbers[unit] < MIR_MAX_REGISTERS)
            bitset_add(used->words, assigner.numbers[unit]);
    rewrite_operands(&assigner);
    return true;
}
