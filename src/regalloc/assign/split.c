// Splits live ranges where tuples have left gaps that nothing fits in.
//
// A block with a tuple that got no registers is walked from its top, with a map of what each
// register holds. Values keep to the registers that they were given as long as they can. An operand
// that needs a run of registers takes the one that is cheapest to clear, and what is in the way
// moves a dword at a time. As the block ends, all that lives on moves back to its own register, so
// no edge needs code. One free register is enough for any such shuffle.
#include "mir/phis.h"
#include "regalloc/assign/assigner.h"

#define FREE UINT32_MAX
enum { UNUSABLE = 1 << 16 };
// In moves, for each dword.
enum { LOOSE_DWORD_COST = 2, TIED_DWORD_COST = 5, RETURN_COST = 2, LATER_CONFLICT_COST = 2 };

typedef struct Splitter {
    const Assigner *assigner;
    Splits *splits;
    uint16_t *places; // of each leader, while it is live in the block
    uint16_t *bases;  // of each leading tuple: where its next write is to go
    uint32_t owners[MIR_MAX_REGISTERS];
    uint32_t fixed_until[MIR_MAX_REGISTERS]; // the block's last position that names or clobbers it
    RegisterSet locked;                      // the instruction's operands so far
    RegisterSet dying;                       // those of them that its results may take
    uint32_t block, before, position, block_end;
    uint32_t next_fixed, next_call; // cursors
} Splitter;

// A run of leaders.
typedef struct Run {
    uint32_t first;
    unsigned size;
} Run;

static Range range_of(const Splitter *splitter, uint32_t unit) {
    return splitter->assigner->liveness->ranges[unit];
}

static bool is_usable(const Splitter *splitter, unsigned number) {
    return bitset_has(splitter->assigner->pages[0].allowed.words, number) &&
           splitter->fixed_until[number] < splitter->position;
}

static bool lives_on(const Splitter *splitter, uint32_t unit) {
    return is_live_at(range_of(splitter, unit), splitter->block_end - 1);
}

// Of the segment that it is in, or the next, as far as the block goes.
static uint32_t end_of_life(const Splitter *splitter, uint32_t unit, uint32_t position) {
    Range range = range_of(splitter, unit);
    uint32_t at = first_reaching(range, 0, position + 1);
    return at < range.count && range.items[at].start < splitter->block_end
               ? MIN(range.items[at].end, splitter->block_end)
               : position + 1;
}

// The registers that were given to other values between here and `end`.
static RegisterSet promised_until(const Splitter *splitter, uint32_t end) {
    RegisterSet promised = {0};
    if (end > splitter->position)
        interference_find(&splitter->assigner->pages[0].interference,
                          (Segment){splitter->position, end}, &promised);
    return promised;
}

static void occupy(Splitter *splitter, uint32_t unit, unsigned number) {
    splitter->owners[number] = unit;
    splitter->places[unit] = (uint16_t)number;
    bitset_add(splitter->splits->used.words, number);
}

static void release(Splitter *splitter, uint32_t unit) {
    if (splitter->places[unit] != NO_REGISTER)
        splitter->owners[splitter->places[unit]] = FREE;
    splitter->places[unit] = NO_REGISTER;
}

static void move(Splitter *splitter, uint32_t unit, unsigned to) {
    const Assigner *assigner = splitter->assigner;
    DIAG_CHECK(assigner->scratch->diag, splitter->places[unit] != NO_REGISTER);
    PUSH(assigner->scratch, splitter->splits->moves,
         (SplitMove){splitter->block, splitter->before, (uint16_t)to, splitter->places[unit]});
    splitter->splits->cost += block_frequency(&assigner->function->blocks.items[splitter->block]);
    release(splitter, unit);
    occupy(splitter, unit, to);
}

// To the free register that stays free the longest, found by halving.
static bool displace(Splitter *splitter, uint32_t unit) {
    uint32_t length = end_of_life(splitter, unit, splitter->position - 1) - splitter->position;
    unsigned own = splitter->assigner->numbers[unit];
    if (own != NO_REGISTER && splitter->owners[own] == FREE &&
        !bitset_has(splitter->locked.words, own)) {
        move(splitter, unit, own);
        return true;
    }
    for (;; length /= 2) {
        RegisterSet promised = promised_until(splitter, splitter->position + length);
        for (unsigned number = MIR_MAX_REGISTERS; number-- > 0;) {
            if (splitter->owners[number] == FREE && is_usable(splitter, number) &&
                !bitset_has(splitter->locked.words, number) &&
                !bitset_has(promised.words, number)) {
                move(splitter, unit, number);
                return true;
            }
        }
        if (!length)
            return false;
    }
}

// A parallel copy, of the units in `wanted` to the registers that index them.
static bool settle(Splitter *splitter, const uint32_t *wanted, unsigned first, unsigned count) {
    for (;;) {
        uint32_t blocker = FREE;
        bool has_moved = false;
        for (unsigned i = 0; i < count; i++) {
            uint32_t owner = splitter->owners[first + i];
            if (wanted[i] == FREE || owner == wanted[i])
                continue;
            if (owner == FREE)
                move(splitter, wanted[i], first + i);
            has_moved |= owner == FREE;
            blocker = owner;
        }
        if (!has_moved && (blocker == FREE || !displace(splitter, blocker)))
            return blocker == FREE;
    }
}

// What it costs to take each register for a run's dwords, whichever of them goes there.
static void price_registers(const Splitter *splitter, Run run, uint32_t *prices) {
    uint32_t end = splitter->position;
    for (unsigned i = 0; i < run.size; i++)
        end = MAX(end, end_of_life(splitter, run.first + i, splitter->position));
    RegisterSet late = promised_until(splitter, end),
                soon = promised_until(splitter, (splitter->position + end + 1) / 2);
    for (unsigned number = 0; number < MIR_MAX_REGISTERS; number++) {
        uint32_t owner =
            bitset_has(splitter->dying.words, number) ? FREE : splitter->owners[number];
        prices[number] = (bitset_has(late.words, number) ? LATER_CONFLICT_COST : 0) +
                         bitset_has(soon.words, number);
        if (!is_usable(splitter, number) || bitset_has(splitter->locked.words, number))
            prices[number] = UNUSABLE;
        else if (owner != FREE && owner - run.first >= run.size)
            prices[number] += splitter->assigner->function->units.items[owner].size > 1 ||
                                      lives_on(splitter, owner)
                                  ? TIED_DWORD_COST
                                  : LOOSE_DWORD_COST;
    }
}

static unsigned cheapest_start(const Splitter *splitter, Run run) {
    const Assigner *assigner = splitter->assigner;
    uint32_t prices[MIR_MAX_REGISTERS], lowest = UNUSABLE;
    price_registers(splitter, run, prices);
    unsigned best = NO_REGISTER,
             alignment = mir_alignment(assigner->function->target, assigner->bank, run.size);
    bool returns = lives_on(splitter, run.first);
    for (unsigned start = 0; start + run.size <= MIR_MAX_REGISTERS; start += alignment) {
        uint32_t cost = 0;
        for (unsigned i = 0; i < run.size && cost < lowest; i++) {
            unsigned place = splitter->places[run.first + i];
            bool is_own = assigner->numbers[run.first + i] == start + i;
            cost += prices[start + i] - (is_own && prices[start + i] != UNUSABLE
                                             ? MIN(prices[start + i], LATER_CONFLICT_COST + 1)
                                             : 0);
            cost += (place != NO_REGISTER && place != start + i ? LOOSE_DWORD_COST : 0) +
                    (returns && !is_own ? RETURN_COST : 0);
        }
        if (cost < lowest) {
            lowest = cost;
            best = start;
        }
    }
    return best;
}

static void lock(Splitter *splitter, unsigned start, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        bitset_add(splitter->locked.words, start + i);
}

static bool is_in_place(const Splitter *splitter, Run run, unsigned alignment) {
    unsigned start = splitter->places[run.first];
    for (unsigned i = 1; i < run.size; i++)
        if (splitter->places[run.first + i] != start + i)
            return false;
    return start % alignment == 0;
}

static Run run_of(const Splitter *splitter, MirOperand operand) {
    bool counts = operand.kind == MIR_VIRTUAL && operand.bank == splitter->assigner->bank;
    return counts ? (Run){splitter->assigner->leaders[operand.value], operand.size} : (Run){0};
}

static void place_operand(Splitter *splitter, MirOperand *operand, unsigned start) {
    PUSH(splitter->assigner->scratch, splitter->splits->placements,
         (Placement){operand, (uint16_t)start});
    lock(splitter, start, operand->size);
}

static bool gather_source(Splitter *splitter, const MirInst *inst, MirOperand *source) {
    const Assigner *assigner = splitter->assigner;
    Run run = run_of(splitter, *source);
    unsigned alignment = inst->opcode == MIR_COPY
                             ? 1
                             : mir_alignment(assigner->function->target, assigner->bank, run.size);
    if (!is_in_place(splitter, run, alignment)) {
        uint32_t wanted[UINT8_MAX];
        for (unsigned i = 0; i < run.size; i++) {
            if (bitset_has(splitter->locked.words, splitter->places[run.first + i]))
                return false; // two operands overlap
            wanted[i] = run.first + i;
        }
        unsigned start = cheapest_start(splitter, run);
        if (start == NO_REGISTER || !settle(splitter, wanted, start, run.size))
            return false;
    }
    place_operand(splitter, source, splitter->places[run.first]);
    return true;
}

static bool has_live_dword(const Splitter *splitter, uint32_t tuple) {
    for (unsigned i = 0; i < size_of_tuple(splitter->assigner, tuple); i++)
        if (splitter->places[tuple + i] != NO_REGISTER &&
            !bitset_has(splitter->dying.words, splitter->places[tuple + i]))
            return true;
    return false;
}

// How many of them hold something that has to move, or UNUSABLE.
static unsigned count_in_the_way(const Splitter *splitter, unsigned start, unsigned size) {
    unsigned count = 0;
    for (unsigned number = start; number < start + size; number++) {
        if (bitset_has(splitter->locked.words, number))
            return UNUSABLE;
        count += splitter->owners[number] != FREE && !bitset_has(splitter->dying.words, number);
    }
    return count;
}

// A part goes beside the rest of its tuple. A tuple that starts afresh may go anywhere.
static unsigned choose_for_result(Splitter *splitter, Run run) {
    const Assigner *assigner = splitter->assigner;
    uint32_t tuple = tuple_of(assigner, run.first);
    unsigned offset = run.first - tuple;
    uint16_t *base = &splitter->bases[tuple];
    bool is_fresh = !has_live_dword(splitter, tuple);
    if (is_fresh)
        *base = assigner->numbers[tuple];
    if (is_fresh && (*base == NO_REGISTER || count_in_the_way(splitter, *base + offset, run.size)))
        *base = (uint16_t)cheapest_start(splitter, (Run){tuple, size_of_tuple(assigner, tuple)});
    if (*base != NO_REGISTER && count_in_the_way(splitter, *base + offset, run.size) != UNUSABLE)
        return *base + offset;
    return cheapest_start(splitter, run);
}

// The source in whose registers a result has to be, or null.
static const MirOperand *shared_source(const Splitter *splitter, const MirInst *inst,
                                       unsigned def) {
    if (inst->opcode != MIR_COPY && inst->opcode != MIR_INLINE_ASM)
        return mir_tied_source(inst, def);
    Run result = run_of(splitter, mir_defs(inst)[def]);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        Run source = run_of(splitter, mir_srcs(inst)[i]);
        if (source.size && source.first == result.first)
            return &mir_srcs(inst)[i];
    }
    return NULL;
}

static bool is_overwritten(const Splitter *splitter, const MirInst *inst, uint32_t unit) {
    for (unsigned i = 0; i < inst->def_count; i++) {
        Run run = run_of(splitter, mir_defs(inst)[i]);
        if (unit - run.first < run.size)
            return !shared_source(splitter, inst, i);
    }
    return false;
}

// Their registers are for its results alone, since moves come before the instruction.
static void unlock_dying_sources(Splitter *splitter, const MirInst *inst) {
    for (uint32_t i = 0; !(inst->flags & MIR_EARLY_CLOBBER) && i < inst->src_count; i++) {
        Run run = run_of(splitter, mir_srcs(inst)[i]);
        for (uint32_t unit = run.first; unit < run.first + run.size; unit++) {
            if (is_live_at(range_of(splitter, unit), splitter->position) &&
                (mir_is(inst, ISA_MATRIX) || !is_overwritten(splitter, inst, unit)))
                continue;
            bitset_remove(splitter->locked.words, splitter->places[unit]);
            bitset_add(splitter->dying.words, splitter->places[unit]);
        }
    }
}

static bool make_room_for_result(Splitter *splitter, const MirInst *inst, unsigned index) {
    MirOperand *def = &mir_defs(inst)[index];
    Run run = run_of(splitter, *def);
    unsigned start = shared_source(splitter, inst, index) ? splitter->places[run.first]
                                                          : choose_for_result(splitter, run);
    if (start == NO_REGISTER)
        return false;
    place_operand(splitter, def, start);
    for (unsigned i = 0; i < run.size; i++) {
        uint32_t owner = splitter->owners[start + i];
        if (owner != FREE && owner != run.first + i &&
            !bitset_has(splitter->dying.words, start + i) && !displace(splitter, owner))
            return false;
    }
    return true;
}

static void release_dead(Splitter *splitter, const MirInst *inst, uint32_t position) {
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        Run run = run_of(splitter, inst->operands[i]);
        for (uint32_t unit = run.first; unit < run.first + run.size; unit++)
            if (!is_live_at(range_of(splitter, unit), position))
                release(splitter, unit);
    }
}

static bool pass_instruction(Splitter *splitter, MirInst *inst) {
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (run_of(splitter, mir_srcs(inst)[i]).size &&
            !gather_source(splitter, inst, &mir_srcs(inst)[i]))
            return false;
    unlock_dying_sources(splitter, inst);
    uint32_t first_result = splitter->splits->placements.count;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (run_of(splitter, mir_defs(inst)[i]).size && !make_room_for_result(splitter, inst, i))
            return false;
    release_dead(splitter, inst, splitter->position);
    const Placement *placements = splitter->splits->placements.items;
    uint32_t end = splitter->splits->placements.count;
    for (uint32_t at = first_result; at < end; at++) {
        Run run = run_of(splitter, *placements[at].operand);
        for (unsigned i = 0; i < run.size; i++)
            release(splitter, run.first + i);
    }
    for (uint32_t at = first_result; at < end; at++) {
        Run run = run_of(splitter, *placements[at].operand);
        for (unsigned i = 0; i < run.size; i++)
            occupy(splitter, run.first + i, placements[at].number + i);
    }
    return true;
}

static bool reads(const Splitter *splitter, const MirInst *inst, uint32_t unit) {
    for (uint32_t i = 0; i < inst->src_count; i++) {
        Run run = run_of(splitter, mir_srcs(inst)[i]);
        if (unit - run.first < run.size)
            return true;
    }
    return false;
}

// A result that nothing reads, and a matrix instruction's factors, are live for one position more.
static void release_leftovers(Splitter *splitter, const MirInst *previous, const MirInst *inst) {
    for (uint32_t i = 0; i < previous->def_count + previous->src_count; i++) {
        Run run = run_of(splitter, previous->operands[i]);
        for (uint32_t unit = run.first; unit < run.first + run.size; unit++)
            if ((!is_live_at(range_of(splitter, unit), splitter->position) ||
                 is_overwritten(splitter, inst, unit)) &&
                !reads(splitter, inst, unit))
                release(splitter, unit);
    }
}

static bool send_home(Splitter *splitter) {
    uint32_t wanted[MIR_MAX_REGISTERS];
    memset(wanted, 0xff, sizeof wanted);
    for (unsigned number = 0; number < MIR_MAX_REGISTERS; number++) {
        uint32_t unit = splitter->owners[number];
        if (unit != FREE && splitter->assigner->numbers[unit] != NO_REGISTER &&
            lives_on(splitter, unit))
            wanted[splitter->assigner->numbers[unit]] = unit;
    }
    return settle(splitter, wanted, 0, MIR_MAX_REGISTERS);
}

static void note_fixed_registers(Splitter *splitter) {
    const Assigner *assigner = splitter->assigner;
    FixedSegments fixed = assigner->liveness->fixed[assigner->bank];
    IndexVector calls = assigner->liveness->calls;
    for (; splitter->next_fixed < fixed.count &&
           fixed.items[splitter->next_fixed].start < splitter->block_end;
         splitter->next_fixed++) {
        Segment segment = fixed.items[splitter->next_fixed];
        splitter->fixed_until[segment.content] =
            MAX(splitter->fixed_until[segment.content], segment.end);
    }
    uint32_t last_call = 0;
    for (; splitter->next_call < calls.count &&
           calls.items[splitter->next_call] < splitter->block_end;
         splitter->next_call++)
        last_call = calls.items[splitter->next_call];
    for (unsigned number = 0; last_call && number < MIR_MAX_REGISTERS; number++)
        if (bitset_has(assigner->clobbered.words, number))
            splitter->fixed_until[number] = MAX(splitter->fixed_until[number], last_call);
}

static bool split_in_block(Splitter *splitter, uint32_t index, IndexVector live_in) {
    const Assigner *assigner = splitter->assigner;
    const MirBlock *block = &assigner->function->blocks.items[index];
    uint32_t first = assigner->liveness->block_start[index] + 1, handover = mir_block_end(block);
    splitter->block = index;
    splitter->block_end = assigner->liveness->block_start[index + 1];
    note_fixed_registers(splitter);
    for (unsigned number = 0; number < MIR_MAX_REGISTERS; number++)
        if (splitter->owners[number] != FREE)
            release(splitter, splitter->owners[number]);
    FOR_EACH (const uint32_t, unit, live_in) {
        uint32_t tuple = tuple_of(assigner, *unit);
        occupy(splitter, *unit, assigner->numbers[*unit]);
        splitter->bases[tuple] = assigner->numbers[tuple];
    }
    uint32_t move_count = 0;
    for (uint32_t at = 0; at <= block->insts.count; at++) {
        splitter->before = at;
        splitter->position = first + at;
        splitter->locked = splitter->dying = (RegisterSet){0};
        if (at && at < block->insts.count)
            release_leftovers(splitter, block->insts.items[at - 1], block->insts.items[at]);
        if (at == handover && block->wave_succs.count && !send_home(splitter))
            return false;
        move_count = at <= handover ? splitter->splits->moves.count : move_count;
        if (at < block->insts.count && !pass_instruction(splitter, block->insts.items[at]))
            return false;
    }
    return move_count == splitter->splits->moves.count;
}

// The index of the first of some blocks that starts at or after a position.
static uint32_t first_starting(const Liveness *liveness, IndexVector blocks, uint32_t position) {
    uint32_t low = 0;
    for (uint32_t high = blocks.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (liveness->block_start[blocks.items[middle]] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static IndexVector find_crowded_blocks(const Assigner *assigner) {
    const Liveness *liveness = assigner->liveness;
    IndexVector blocks = {0};
    for (uint32_t block = 0; block < assigner->function->blocks.count; block++) {
        uint32_t start = liveness->block_start[block];
        if (memchr(assigner->needs_split + start, true, liveness->block_start[block + 1] - start))
            PUSH(assigner->scratch, blocks, block);
    }
    return blocks;
}

static const IndexVector *find_live_in(const Assigner *assigner, IndexVector blocks) {
    const Liveness *liveness = assigner->liveness;
    IndexVector *live_in = NEW_ARRAY(assigner->scratch, IndexVector, blocks.count);
    FOR_EACH (const uint32_t, tuple, assigner->tuples) {
        if (assigner->numbers[*tuple] == NO_REGISTER)
            continue;
        for (uint32_t unit = *tuple; unit < *tuple + size_of_tuple(assigner, *tuple); unit++)
            FOR_EACH (const Segment, segment, liveness->ranges[unit])
                for (uint32_t at = first_starting(liveness, blocks, segment->start);
                     at < blocks.count && liveness->block_start[blocks.items[at]] < segment->end;
                     at++)
                    PUSH(assigner->scratch, live_in[at], unit);
    }
    return live_in;
}

bool split_live_ranges(const Assigner *assigner, Splits *splits) {
    size_t size = assigner->function->units.count * sizeof(uint16_t);
    Splitter splitter = {assigner, splits,
                         memset(arena_allocate(assigner->scratch, size), 0xff, size),
                         memset(arena_allocate(assigner->scratch, size), 0xff, size)};
    memset(splitter.owners, 0xff, sizeof splitter.owners);
    IndexVector blocks = find_crowded_blocks(assigner);
    const IndexVector *live_in = find_live_in(assigner, blocks);
    for (uint32_t i = 0; i < blocks.count; i++)
        if (!split_in_block(&splitter, blocks.items[i], live_in[i]))
            return false;
    return true;
}

void apply_splits(const Assigner *assigner, const Splits *splits) {
    MirFunction *function = assigner->function;
    unsigned base = bank_base(assigner->bank);
    FOR_EACH (const Placement, placement, splits->placements) {
        placement->operand->kind = MIR_PHYSICAL;
        placement->operand->value = base + placement->number;
    }
    Insertions copies = {0};
    for (uint32_t i = 0; i < splits->moves.count; i++) {
        SplitMove split = splits->moves.items[i];
        MirInst *copy = mir_create_copy(function, mir_physical(base + split.to, 1),
                                        mir_physical(base + split.from, 1), function->location);
        PUSH(assigner->scratch, copies, (Insertion){split.before, copy});
        if (i + 1 == splits->moves.count || splits->moves.items[i + 1].block != split.block)
            apply_insertions(function, &function->blocks.items[split.block], &copies);
    }
}
