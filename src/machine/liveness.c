// One walk forwards finds each unit's segments within blocks. Those that reach a block's start are
// then followed back along the edges of their bank, one unit at a time, so the cost is the size of
// the answer.
#include "machine/liveness.h"

// A segment within one block.
typedef struct Piece {
    Segment segment;
    uint32_t block;
    uint32_t previous : 31; // of the same unit
    uint32_t is_live_in : 1;
} Piece;

typedef struct Builder {
    const MirFunction *function;
    Arena *arena;
    Liveness *liveness;
    VECTOR(Piece) pieces;                               // 0 is none
    uint32_t *last_piece;                               // of each unit
    uint32_t *contents;                                 // of each unit that is written once
    uint32_t last_fixed[BANK_COUNT][MIR_MAX_REGISTERS]; // plus one
    uint32_t block;
} Builder;

static bool is_variable(const Builder *builder, uint32_t unit) {
    return builder->function->units.items[unit].flags & UNIT_VARIABLE;
}

static void add_piece(Builder *builder, uint32_t unit, Segment segment) {
    if (!builder->last_piece[unit])
        builder->liveness->order.items[builder->liveness->order.count++] = unit;
    PUSH(builder->arena, builder->pieces,
         (Piece){segment, builder->block, builder->last_piece[unit] & INT32_MAX});
    builder->last_piece[unit] = builder->pieces.count - 1;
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

static void read_operand(Builder *builder, MirOperand operand, uint32_t position) {
    if (operand.kind == MIR_PHYSICAL)
        read_fixed(builder, operand, position);
    for (uint32_t unit = operand.value;
         operand.kind == MIR_VIRTUAL && unit < operand.value + operand.size; unit++) {
        Piece *piece = &builder->pieces.items[builder->last_piece[unit]];
        if (piece->block == builder->block) {
            piece->segment.end = position;
            continue;
        }
        builder->liveness->is_global[unit] = true;
        uint32_t content = is_variable(builder, unit) ? unit : builder->contents[unit];
        add_piece(builder, unit,
                  (Segment){builder->liveness->block_start[builder->block], position, content});
        LAST(builder->pieces).is_live_in = true;
    }
}

static void write_operand(Builder *builder, const MirInst *inst, MirOperand operand,
                          uint32_t position) {
    Segment segment = {position - ((inst->flags & MIR_EARLY_CLOBBER) != 0), position + 1};
    for (unsigned i = 0; operand.kind == MIR_PHYSICAL && i < operand.size; i++) {
        segment.content = fixed_number(operand, i);
        if (segment.content == MIR_MAX_REGISTERS)
            continue;
        PUSH(builder->arena, builder->liveness->fixed[operand.bank], segment);
        builder->last_fixed[operand.bank][segment.content] =
            builder->liveness->fixed[operand.bank].count;
    }
    MirOperand source = inst->opcode == MIR_COPY ? mir_srcs(inst)[0] : (MirOperand){0};
    bool is_same = source.kind == MIR_VIRTUAL && source.bank == operand.bank &&
                   !is_variable(builder, source.value);
    for (unsigned i = 0; operand.kind == MIR_VIRTUAL && i < operand.size; i++) {
        uint32_t unit = operand.value + i;
        segment.content = builder->contents[unit] =
            is_same ? builder->contents[source.value + i] : unit;
        add_piece(builder, unit, segment);
    }
}

static void scan_block(Builder *builder) {
    uint32_t position = builder->liveness->block_start[builder->block];
    FOR_EACH (MirInst *, item, builder->function->blocks.items[builder->block].insts) {
        const MirInst *inst = *item;
        position++;
        for (uint32_t i = 0; i < inst->src_count; i++)
            read_operand(builder, mir_srcs(inst)[i], position);
        if (mir_is(inst, ISA_READS_VCC))
            read_fixed(builder, mir_physical(REG_VCC, mir_mask_size(builder->function)), position);
        for (unsigned i = 0; i < inst->def_count; i++)
            write_operand(builder, inst, mir_defs(inst)[i], position);
        if (inst->opcode == MIR_CALL)
            PUSH(builder->arena, builder->liveness->calls, position);
    }
}

// What is known of each block while one unit is followed.
typedef struct Visit {
    uint32_t unit;  // plus one: the others are stale unless this is the unit in hand
    uint32_t piece; // its last in the block, or 0 if it only passes through
} Visit;

typedef struct Spread {
    Visit *visits;
    IndexVector work, pieces;
    Range range;
} Spread;

// Segments join if nothing lies between them but a gate, where vector registers are left alone.
static void append_segment(const Builder *builder, Range *range, Segment segment, uint32_t block,
                           bool is_vector) {
    const uint32_t *starts = builder->liveness->block_start;
    if (is_vector && block > 1 && segment.start == starts[block] &&
        !builder->function->blocks.items[block - 1].lane_preds.count)
        segment.start = starts[block - 1];
    if (range->count && LAST(*range).end >= segment.start &&
        LAST(*range).content == segment.content)
        LAST(*range).end = segment.end;
    else
        PUSH(builder->arena, *range, segment);
}

// Nothing before the first write can matter: a wave that comes that way has no lane that reads it.
static uint32_t spread_backwards(Builder *builder, Spread *spread, uint32_t unit,
                                 uint32_t first_block) {
    uint32_t last_block = 0;
    bool is_vector = builder->function->units.items[unit].bank != BANK_SGPR;
    while (spread->work.count) {
        const MirBlock *block =
            &builder->function->blocks.items[spread->work.items[--spread->work.count]];
        IndexVector preds = is_vector ? block->lane_preds : block->wave_preds;
        FOR_EACH (uint32_t, pred, preds) {
            Visit *visit = &spread->visits[*pred];
            if (*pred < first_block)
                continue;
            if (visit->unit != unit + 1) {
                *visit = (Visit){unit + 1, 0};
                PUSH(builder->arena, spread->work, *pred);
                last_block = MAX(last_block, *pred);
            } else if (visit->piece) {
                builder->pieces.items[visit->piece].segment.end =
                    builder->liveness->block_start[*pred + 1];
            }
        }
    }
    return last_block;
}

static Range global_range(Builder *builder, Spread *spread, uint32_t unit) {
    const uint32_t *starts = builder->liveness->block_start;
    const Piece *pieces = builder->pieces.items;
    spread->pieces.count = spread->range.count = 0;
    for (uint32_t at = builder->last_piece[unit]; at; at = pieces[at].previous) {
        PUSH(builder->arena, spread->pieces, at);
        if (spread->visits[pieces[at].block].unit != unit + 1)
            spread->visits[pieces[at].block] = (Visit){unit + 1, at};
        if (pieces[at].is_live_in)
            PUSH(builder->arena, spread->work, pieces[at].block);
    }
    uint32_t first_block = pieces[LAST(spread->pieces)].block;
    uint32_t last_block = spread_backwards(builder, spread, unit, first_block);
    last_block = MAX(last_block, pieces[builder->last_piece[unit]].block);
    uint32_t content = is_variable(builder, unit) ? unit : builder->contents[unit];
    bool is_vector = builder->function->units.items[unit].bank != BANK_SGPR;
    for (uint32_t block = first_block; block <= last_block; block++) {
        if (spread->visits[block].unit != unit + 1)
            continue;
        if (!spread->visits[block].piece)
            append_segment(builder, &spread->range,
                           (Segment){starts[block], starts[block + 1], content}, block, is_vector);
        for (; spread->pieces.count && pieces[LAST(spread->pieces)].block == block;
             spread->pieces.count--)
            append_segment(builder, &spread->range, pieces[LAST(spread->pieces)].segment, block,
                           is_vector && pieces[LAST(spread->pieces)].is_live_in);
    }
    uint32_t count = spread->range.count;
    return (Range){arena_copy(builder->arena, spread->range.items, count * sizeof(Segment)), count,
                   count};
}

Liveness find_liveness(const MirFunction *function, Arena *arena) {
    uint32_t units = function->units.count, blocks = function->blocks.count;
    Liveness liveness = {.block_start = NEW_UNSET(arena, uint32_t, blocks + 1),
                         .ranges = NEW_ARRAY(arena, Range, units),
                         .is_global = NEW_ARRAY(arena, bool, units),
                         .order = {NEW_UNSET(arena, uint32_t, units), 0, units}};
    for (uint32_t block = 0; block < blocks; block++) {
        liveness.block_start[block] = liveness.position_count;
        liveness.position_count += function->blocks.items[block].insts.count + 1;
    }
    liveness.block_start[blocks] = liveness.position_count;
    Builder builder = {function, arena, &liveness, .last_piece = NEW_ARRAY(arena, uint32_t, units),
                       .contents = NEW_UNSET(arena, uint32_t, units)};
    RESERVE(arena, builder.pieces, (size_t)liveness.position_count * 3 / 2);
    PUSH(arena, builder.pieces, (Piece){.block = UINT32_MAX});
    for (builder.block = 0; builder.block < blocks; builder.block++)
        scan_block(&builder);
    Spread spread = {NEW_ARRAY(arena, Visit, blocks)};
    FOR_EACH (uint32_t, unit, liveness.order) {
        Piece *piece = &builder.pieces.items[builder.last_piece[*unit]];
        liveness.ranges[*unit] = piece->previous || piece->is_live_in
                                     ? global_range(&builder, &spread, *unit)
                                     : (Range){&piece->segment, 1, 1};
    }
    return liveness;
}

int32_t *find_pressure(const MirFunction *function, const Liveness *liveness, MirBank bank,
                       unsigned limit, const bool *counted, Arena *arena) {
    int32_t *pressure = NEW_ARRAY(arena, int32_t, liveness->position_count + 1), clobbered = 0;
    FOR_EACH (uint32_t, unit, liveness->order) {
        if (function->units.items[*unit].bank != bank || (counted && !counted[*unit]))
            continue;
        FOR_EACH (Segment, segment, liveness->ranges[*unit]) {
            pressure[segment->start]++;
            pressure[segment->end]--;
        }
    }
    FOR_EACH (Segment, segment, liveness->fixed[bank]) {
        pressure[segment->start]++;
        pressure[segment->end]--;
    }
    for (uint32_t position = 1; position <= liveness->position_count; position++)
        pressure[position] += pressure[position - 1];
    for (unsigned number = 0; liveness->calls.count && number < limit; number++)
        clobbered += !mir_call_preserves(bank_base(bank) + number);
    FOR_EACH (uint32_t, call, liveness->calls) {
        pressure[*call] += clobbered;
    }
    return pressure;
}
