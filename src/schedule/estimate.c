// Register pressure from one walk down the code, as if a value lived from its write to its last
// read. That is nearly exact, and enough to schedule code that is far from any limit.
#include "mir/phis.h"
#include "schedule/order.h"

typedef struct Span {
    uint32_t start, end; // positions; a start of 0 is no loop
} Span;

typedef struct Estimator {
    const MirFunction *function;
    Life *lives;
    int32_t *changes[2];
    Span outermost, innermost; // the loops around the block in hand
} Estimator;

static void count_life(const Estimator *estimator, uint32_t unit) {
    int32_t *changes = estimator->changes[estimator->function->units.items[unit].bank != BANK_SGPR];
    changes[estimator->lives[unit].start]++;
    changes[estimator->lives[unit].end]--;
}

// What comes from outside a loop lives all through it. A variable is written again instead.
static void note_read(const Estimator *estimator, uint32_t unit, uint32_t position) {
    Life *life = &estimator->lives[unit];
    if (life->start < estimator->innermost.start &&
        !(estimator->function->units.items[unit].flags & UNIT_VARIABLE))
        position = life->start < estimator->outermost.start ? estimator->outermost.end
                                                            : estimator->innermost.end;
    life->end = MAX(life->end, position);
}

static void note_write(const Estimator *estimator, uint32_t unit, uint32_t position) {
    if (estimator->lives[unit].start)
        count_life(estimator, unit);
    estimator->lives[unit] = (Life){position, position + 1};
}

static inline void note_source(const Estimator *estimator, MirOperand source, uint32_t position) {
    for (unsigned i = 0; source.kind == MIR_VIRTUAL && i < source.size; i++)
        note_read(estimator, source.value + i, position);
}

static inline void note_results(const Estimator *estimator, const MirInst *inst,
                                uint32_t position) {
    for (const MirOperand *def = mir_defs(inst); def != mir_srcs(inst); def++)
        for (unsigned i = 0; def->kind == MIR_VIRTUAL && i < def->size; i++)
            note_write(estimator, def->value + i, position);
}

static void scan_block(const Estimator *estimator, const MirBlock *block, PhiInputs handed_on,
                       uint32_t position) {
    FOR_EACH (MirInst *, phi, block->phis)
        note_results(estimator, *phi, position);
    FOR_EACH (MirInst *, inst, block->insts) {
        position++;
        for (uint32_t i = 0; i < (*inst)->src_count; i++)
            note_source(estimator, mir_srcs(*inst)[i], position);
        note_results(estimator, *inst, position);
    }
    FOR_EACH (const PhiInput, input, handed_on)
        note_source(estimator, *input->source, position + 1);
}

Pressure estimate_pressure(const MirFunction *function, const uint32_t *block_start, Life *lives,
                           Arena *scratch) {
    uint32_t positions = block_start[function->blocks.count];
    Estimator estimator = {
        function,
        lives,
        {NEW_ARRAY(scratch, int32_t, positions + 1), NEW_ARRAY(scratch, int32_t, positions + 1)}};
    const PhiInputs *inputs = find_phi_inputs(function, scratch);
    VECTOR(Span) loops = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const MirBlock *block = &function->blocks.items[index];
        while (loops.count && LAST(loops).end <= block_start[index])
            loops.count--;
        if (block->loop_end)
            PUSH(scratch, loops, (Span){block_start[index], block_start[block->loop_end]});
        estimator.outermost = loops.count ? loops.items[0] : (Span){0};
        estimator.innermost = loops.count ? LAST(loops) : (Span){0};
        scan_block(&estimator, block, inputs[index], block_start[index]);
    }
    for (uint32_t unit = 0; unit < function->units.count; unit++)
        count_life(&estimator, unit);
    for (uint32_t position = 1; position <= positions; position++) {
        estimator.changes[0][position] += estimator.changes[0][position - 1];
        estimator.changes[1][position] += estimator.changes[1][position - 1];
    }
    return (Pressure){estimator.changes[0], estimator.changes[1]};
}
