// One walk forwards finds each unit's segments within blocks. Those that reach a block's start are
// then followed back along the edges of their bank, a word's worth of units at a time, and over
// only the blocks that those span.
#include "mir/liveness.h"
#include "mir/phis.h"

enum { BATCH_SIZE = 64 };

// A segment within one block.
typedef struct Piece {
    Segment segment;
    uint32_t block;
    uint32_t next : 31; // of the same unit
    uint32_t is_live_in : 1;
} Piece;

typedef struct Builder {
    const MirFunction *function;
    Arena *arena;
    Liveness *liveness;
    Banks banks;
    VECTOR(Piece) pieces;                               // 0 is none
    uint32_t *first_piece, *last_piece;                 // of each unit
    uint32_t *contents;                                 // of each unit that is written once
    uint32_t last_fixed[BANK_COUNT][MIR_MAX_REGISTERS]; // plus one
    uint32_t block;
} Builder;

static uint32_t content_between_blocks(const Builder *builder, uint32_t unit) {
    return mir_is_variable(builder->function, unit) ? unit : builder->contents[unit];
}

static inline bool is_followed(const Builder *builder, const MirOperand *operand) {
    return builder->banks >> operand->bank & 1;
}

// Adds a piece for each of a run of units. Their contents are left to the caller.
static inline Piece *add_pieces(Builder *builder, uint32_t first, unsigned count, Segment segment) {
    RESERVE(builder->arena, builder->pieces, count);
    Piece *pieces = builder->pieces.items;
    uint32_t *last_piece = builder->last_piece, start = builder->pieces.count;
    builder->pieces.count += count;
    for (uint32_t unit = first, index = start; unit < first + count; unit++, index++) {
        pieces[index] = (Piece){segment, builder->block};
        if (last_piece[unit]) {
            pieces[last_piece[unit]].next = index & INT32_MAX;
        } else {
            builder->first_piece[unit] = index;
            builder->liveness->order.items[builder->liveness->order.count++] = unit;
        }
        last_piece[unit] = index;
    }
    return pieces + start;
}

// Its number within its bank, or MIR_MAX_REGISTERS if it is never allocated.
static unsigned fixed_number(MirOperand operand, unsigned offset) {
    unsigned number = operand.value + offset - bank_base(operand.bank);
    return number < (operand.bank == BANK_SGPR ? REG_TTMP0 : MIR_MAX_REGISTERS) ? number
                                                                                : MIR_MAX_REGISTERS;
}

static void read_fixed(Builder *builder, MirOperand operand, uint32_t position) {
    for (unsigned i = 0; i < operand.size; i++) {
        unsigned number = fixed_number(operand, i);
        uint32_t last = number < MIR_MAX_REGISTERS ? builder->last_fixed[operand.bank][number] : 0;
        Segment *segments = builder->liveness->fixed[operand.bank].items;
        // One that this block didn't write is the stack pointer or its like, which is set aside.
        if (last && segments[last - 1].start >= builder->liveness->block_start[builder->block])
            segments[last - 1].end = position;
    }
}

static void read_live_in(Builder *builder, uint32_t unit, uint32_t position) {
    builder->liveness->is_global[unit] = true;
    uint32_t content = content_between_blocks(builder, unit);
    Segment segment = {builder->liveness->block_start[builder->block], position, content};
    add_pieces(builder, unit, 1, segment)->is_live_in = true;
}

static inline void read_operand(Builder *builder, const MirOperand *operand, uint32_t position) {
    if (!is_followed(builder, operand))
        return;
    if (operand->kind != MIR_VIRTUAL) {
        if (operand->kind == MIR_PHYSICAL)
            read_fixed(builder, *operand, position);
        return;
    }
    for (uint32_t unit = operand->value, end = unit + operand->size; unit < end; unit++) {
        Piece *piece = &builder->pieces.items[builder->last_piece[unit]];
        if (piece->block == builder->block)
            piece->segment.end = MAX(piece->segment.end, position);
        else
            read_live_in(builder, unit, position);
    }
}

static void write_fixed(Builder *builder, MirOperand operand, Segment segment) {
    for (unsigned i = 0; i < operand.size; i++) {
        segment.content = fixed_number(operand, i);
        if (segment.content == MIR_MAX_REGISTERS)
            continue;
        PUSH(builder->arena, builder->liveness->fixed[operand.bank], segment);
        builder->last_fixed[operand.bank][segment.content] =
            builder->liveness->fixed[operand.bank].count;
    }
}

static inline void write_operand(Builder *builder, const MirInst *inst, const MirOperand *operand,
                                 uint32_t position) {
    if (!is_followed(builder, operand))
        return;
    Segment segment = {position - ((inst->flags & MIR_EARLY_CLOBBER) != 0), position + 1};
    if (operand->kind != MIR_VIRTUAL) {
        if (operand->kind == MIR_PHYSICAL)
            write_fixed(builder, *operand, segment);
        return;
    }
    const MirOperand *source = mir_srcs(inst);
    bool is_same = inst->opcode == MIR_COPY && source->kind == MIR_VIRTUAL &&
                   source->bank == operand->bank &&
                   !mir_is_variable(builder->function, source->value);
    uint32_t first = operand->value, size = operand->size, *contents = builder->contents;
    Piece *pieces = add_pieces(builder, first, size, segment);
    for (uint32_t i = 0; i < size; i++)
        pieces[i].segment.content = contents[first + i] =
            is_same ? contents[source->value + i] : first + i;
}

static void scan_special_operands(Builder *builder, const MirInst *inst, uint32_t position) {
    // A matrix instruction goes on reading its factors while it writes.
    for (uint32_t i = 0; mir_is(inst, ISA_MATRIX) && i < inst->src_count; i++)
        if (&mir_srcs(inst)[i] != mir_tied_source(inst, 0))
            read_operand(builder, &mir_srcs(inst)[i], position + 1);
    if (mir_is(inst, ISA_READS_VCC))
        read_fixed(builder, mir_physical(REG_VCC, mir_mask_size(builder->function)), position);
    if (inst->opcode == MIR_CALL)
        PUSH(builder->arena, builder->liveness->calls, position);
}

static void scan_block(Builder *builder, PhiInputs handed_on) {
    const MirBlock *block = &builder->function->blocks.items[builder->block];
    uint32_t position = builder->liveness->block_start[builder->block];
    FOR_EACH (MirInst *, phi, block->phis)
        write_operand(builder, *phi, mir_defs(*phi), position);
    FOR_EACH (MirInst *, item, block->insts) {
        const MirInst *inst = *item;
        const MirOperand *sources = mir_srcs(inst), *end = sources + inst->src_count;
        position++;
        for (const MirOperand *source = sources; source != end; source++)
            read_operand(builder, source, position);
        if (mir_is(inst, ISA_MATRIX | ISA_READS_VCC) || inst->opcode == MIR_CALL)
            scan_special_operands(builder, inst, position);
        for (const MirOperand *def = inst->operands; def != sources; def++)
            write_operand(builder, inst, def, position);
        if (inst->opcode == MIR_COPY ? mir_is_register(*sources)
                                     : is_multiply_add(inst) || mir_tied_source(inst, 0))
            PUSH(builder->arena, builder->liveness->links, (Link){inst, builder->block});
    }
    FOR_EACH (const PhiInput, input, handed_on)
        read_operand(builder, input->source, position + 1);
}

// Sets of a batch's units, a bit each.
typedef struct BlockSets {
    uint64_t live_in, live_out;
    uint64_t touched; // those with a piece in the block
    uint64_t unborn;  // those whose first write is further on
} BlockSets;

typedef struct Batch {
    uint32_t units[BATCH_SIZE]; // in the order that they are first met
    unsigned count;
    bool is_vector;
} Batch;

typedef struct Spread {
    BlockSets *sets; // all empty between batches
    Range ranges[BATCH_SIZE];
    uint32_t first_block, last_block;
} Spread;

static void mark_pieces(const Builder *builder, const Batch *batch, Spread *spread) {
    const Piece *pieces = builder->pieces.items;
    uint32_t block = spread->first_block = spread->last_block =
        pieces[builder->first_piece[batch->units[0]]].block;
    for (unsigned i = 0; i < batch->count; i++) {
        uint32_t at = builder->first_piece[batch->units[i]];
        for (; block < pieces[at].block; block++)
            spread->sets[block].unborn = UINT64_MAX << i;
        for (; at; at = pieces[at].next) {
            spread->sets[pieces[at].block].touched |= UINT64_C(1) << i;
            spread->sets[pieces[at].block].live_in |= (uint64_t)pieces[at].is_live_in << i;
            spread->last_block = MAX(spread->last_block, pieces[at].block);
        }
    }
}

// Nothing before the first write can matter: a wave that comes that way has no lane that reads it.
// What a back edge adds is followed at once, from the loop's end.
static void spread_backwards(const Builder *builder, const Batch *batch, Spread *spread) {
    for (uint32_t next = spread->last_block + 1; next > spread->first_block;) {
        uint32_t index = --next;
        uint64_t live = spread->sets[index].live_in;
        const MirBlock *block = &builder->function->blocks.items[index];
        IndexVector preds = !live              ? (IndexVector){0}
                            : batch->is_vector ? block->lane_preds
                                               : block->wave_preds;
        FOR_EACH (uint32_t, pred, preds) {
            BlockSets *sets = &spread->sets[*pred];
            uint64_t added =
                *pred < spread->first_block ? 0 : live & ~sets->unborn & ~sets->live_out;
            if (!added)
                continue;
            sets->live_out |= added;
            sets->live_in |= added & ~sets->touched;
            spread->last_block = MAX(spread->last_block, *pred);
            next = MAX(next, *pred + 1);
        }
    }
}

static void append_segment(const Builder *builder, Range *range, Segment segment) {
    if (range->count && LAST(*range).end >= segment.start &&
        LAST(*range).content == segment.content)
        LAST(*range).end = segment.end;
    else
        PUSH(builder->arena, *range, segment);
}

// Returns the first piece that is in a later block.
static uint32_t append_pieces(const Builder *builder, Range *range, uint32_t at,
                              uint32_t block_start, bool is_live_out) {
    const Piece *pieces = builder->pieces.items;
    uint32_t block = pieces[at].block;
    for (; pieces[at].block == block; at = pieces[at].next) {
        Segment segment = pieces[at].segment;
        segment.start = pieces[at].is_live_in ? block_start : segment.start;
        append_segment(builder, range, segment);
    }
    if (is_live_out)
        LAST(*range).end = builder->liveness->block_start[block + 1];
    return at;
}

// A unit that only passes through blocks costs nothing until it stops. A gate leaves vector
// registers alone, so it counts as part of the block after it, and parts no segments.
static void collect_ranges(const Builder *builder, const Batch *batch, Spread *spread) {
    uint32_t cursors[BATCH_SIZE], start = builder->liveness->block_start[spread->first_block];
    for (unsigned i = 0; i < batch->count; i++)
        cursors[i] = builder->first_piece[batch->units[i]];
    uint64_t passing = 0;
    for (uint32_t block = spread->first_block; block <= spread->last_block + 1; block++) {
        BlockSets sets = spread->sets[block];
        spread->sets[block] = (BlockSets){0};
        if (batch->is_vector && block && block <= spread->last_block && !sets.touched &&
            !builder->function->blocks.items[block].lane_preds.count)
            continue;
        uint64_t passes = sets.live_out & ~sets.touched;
        for (uint64_t rest = passing & ~passes; rest; rest &= rest - 1)
            LAST(spread->ranges[trailing_zeros(rest)]).end = start;
        for (uint64_t rest = passes & ~passing; rest; rest &= rest - 1) {
            uint32_t unit = batch->units[trailing_zeros(rest)];
            append_segment(builder, &spread->ranges[trailing_zeros(rest)],
                           (Segment){start, start, content_between_blocks(builder, unit)});
        }
        for (uint64_t rest = sets.touched; rest; rest &= rest - 1) {
            unsigned i = trailing_zeros(rest);
            cursors[i] = append_pieces(builder, &spread->ranges[i], cursors[i], start,
                                       sets.live_out >> i & 1);
        }
        passing = passes;
        start = builder->liveness->block_start[MIN(block, spread->last_block) + 1];
    }
}

static void finish_batch(const Builder *builder, Batch *batch, Spread *spread) {
    if (!batch->count)
        return;
    mark_pieces(builder, batch, spread);
    spread_backwards(builder, batch, spread);
    collect_ranges(builder, batch, spread);
    for (unsigned i = 0; i < batch->count; i++) {
        Range *range = &spread->ranges[i];
        builder->liveness->ranges[batch->units[i]] =
            (Range){arena_copy(builder->arena, range->items, range->count * sizeof(Segment)),
                    range->count, range->count};
        range->count = 0;
    }
    batch->count = 0;
}

static void join_pieces(const Builder *builder) {
    Spread spread = {NEW_ARRAY(builder->arena, BlockSets, builder->function->blocks.count + 1)};
    Batch batches[2] = {{.is_vector = false}, {.is_vector = true}};
    FOR_EACH (uint32_t, unit, builder->liveness->order) {
        Piece *piece = &builder->pieces.items[builder->first_piece[*unit]];
        Batch *batch = &batches[builder->function->units.items[*unit].bank != BANK_SGPR];
        if (piece->next || piece->is_live_in)
            batch->units[batch->count++] = *unit;
        else
            builder->liveness->ranges[*unit] = (Range){&piece->segment, 1, 1};
        if (batch->count == BATCH_SIZE)
            finish_batch(builder, batch, &spread);
    }
    finish_batch(builder, &batches[0], &spread);
    finish_batch(builder, &batches[1], &spread);
}

Liveness find_positions(const MirFunction *function, Arena *arena) {
    uint32_t blocks = function->blocks.count;
    Liveness liveness = {.block_start = NEW_UNSET(arena, uint32_t, blocks + 1)};
    for (uint32_t block = 0; block < blocks; block++) {
        liveness.block_start[block] = liveness.position_count;
        liveness.position_count += function->blocks.items[block].insts.count + 1;
    }
    liveness.block_start[blocks] = liveness.position_count;
    return liveness;
}

Liveness find_liveness(const MirFunction *function, Banks banks, Arena *arena) {
    uint32_t units = function->units.count, blocks = function->blocks.count;
    Liveness liveness = find_positions(function, arena);
    liveness.banks = banks;
    liveness.ranges = NEW_ARRAY(arena, Range, units);
    liveness.is_global = NEW_ARRAY(arena, bool, units);
    liveness.order = (IndexVector){NEW_UNSET(arena, uint32_t, units), 0, units};
    Builder builder = {function,
                       arena,
                       &liveness,
                       banks,
                       .first_piece = NEW_UNSET(arena, uint32_t, units),
                       .last_piece = NEW_ARRAY(arena, uint32_t, units),
                       .contents = NEW_UNSET(arena, uint32_t, units)};
    RESERVE(arena, builder.pieces, (size_t)liveness.position_count * 3 / 2);
    PUSH(arena, builder.pieces, (Piece){.block = UINT32_MAX});
    const PhiInputs *inputs = find_phi_inputs(function, arena);
    for (builder.block = 0; builder.block < blocks; builder.block++)
        scan_block(&builder, inputs[builder.block]);
    join_pieces(&builder);
    return liveness;
}

// At the end of a block, the variables of phis hold copies. They will share one register with each
// other and with their source, so only what is beyond `counted_to` needs another.
static Segment unshared_part(const Liveness *liveness, Segment segment, uint32_t *counted_to,
                             bool counts_source) {
    Range range = liveness->ranges[segment.content];
    uint32_t at = first_reaching(range, 0, segment.start), start = segment.start;
    if (counts_source && at < range.count && range.items[at].start <= start)
        start = range.items[at].end;
    segment.start =
        counted_to[segment.content] == segment.end ? segment.end : MIN(start, segment.end);
    counted_to[segment.content] = segment.end;
    return segment;
}

int32_t *find_pressure(const MirFunction *function, const Liveness *liveness, MirBank bank,
                       unsigned limit, const bool *counted, Arena *arena) {
    int32_t *pressure = NEW_ARRAY(arena, int32_t, liveness->position_count + 1), clobbered = 0;
    uint32_t *counted_to = NULL;
    FOR_EACH (uint32_t, unit, liveness->order) {
        if (function->units.items[*unit].bank != bank || (counted && !counted[*unit]))
            continue;
        bool is_variable = function->units.items[*unit].flags & UNIT_VARIABLE;
        FOR_EACH (Segment, item, liveness->ranges[*unit]) {
            Segment segment = *item;
            if (is_variable && segment.content != *unit) {
                if (!counted_to)
                    counted_to = NEW_ARRAY(arena, uint32_t, function->units.count);
                segment = unshared_part(liveness, segment, counted_to,
                                        !counted || counted[segment.content]);
            }
            pressure[segment.start]++;
            pressure[segment.end]--;
        }
    }
    FOR_EACH (Segment, segment, liveness->fixed[bank]) {
        pressure[segment->start]++;
        pressure[segment->end]--;
    }
    for (uint32_t position = 1; position <= liveness->position_count; position++)
        pressure[position] += pressure[position - 1];
    for (unsigned number = 0; liveness->calls.count && number < limit; number++)
        clobbered += !mir_survives_calls(function, bank_base(bank) + number);
    FOR_EACH (uint32_t, call, liveness->calls) {
        pressure[*call] += clobbered;
    }
    return pressure;
}
