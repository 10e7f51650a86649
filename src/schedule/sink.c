// Moves arithmetic to the one later block that reads it, so that its result takes no register on
// the way there. It never enters or leaves a loop.
#include "mir/loops.h"
#include "mir/phis.h"
#include "schedule/order.h"

enum { UNREAD = 0, MANY_BLOCKS = UINT32_MAX };
// A value with this many readers is worth its register wherever they go.
enum { WIDELY_READ = 4 };

typedef struct Reads {
    uint32_t block, last_block; // of the readers that have been met, plus one
    uint32_t count;             // of all its readers
    bool is_cheap;              // it is made from one other register, so it may follow them
} Reads;

typedef struct Sinker {
    MirFunction *function;
    Reads *reads; // of each unit
    const MirNesting *nesting;
    MirInstVector *new; // of each block: what sinks into it, last first
} Sinker;

static unsigned vector_sources(const MirInst *inst) {
    unsigned count = 0;
    for (uint32_t i = 0; i < inst->src_count; i++)
        count += mir_srcs(inst)[i].kind == MIR_VIRTUAL && mir_srcs(inst)[i].bank != BANK_SGPR;
    return count;
}

static void survey(const Sinker *sinker) {
    for (uint32_t index = 0; index < sinker->function->blocks.count; index++) {
        const MirBlock *block = &sinker->function->blocks.items[index];
        FOR_EACH (MirInst *, item, block->insts) {
            const MirInst *inst = *item;
            for (uint32_t i = 0; i < inst->src_count; i++) {
                MirOperand source = mir_srcs(inst)[i];
                for (unsigned part = 0; source.kind == MIR_VIRTUAL && part < source.size; part++)
                    sinker->reads[source.value + part].count++;
            }
            if (mir_is_valu(inst) && inst->def_count && mir_defs(inst)[0].kind == MIR_VIRTUAL)
                sinker->reads[mir_defs(inst)[0].value].is_cheap = vector_sources(inst) <= 1;
        }
    }
}

static uint32_t merged(uint32_t a, uint32_t b) {
    return a == UNREAD || a == b ? b : b == UNREAD ? a : MANY_BLOCKS;
}

static uint32_t reading_block(const Sinker *sinker, const MirInst *inst) {
    uint32_t found = UNREAD;
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand def = mir_defs(inst)[i];
        for (unsigned part = 0; def.kind == MIR_VIRTUAL && part < def.size; part++)
            found = merged(found, sinker->reads[def.value + part].block);
    }
    return found;
}

// Whether its sources would take no more vector registers on the way than its result does.
static bool pays_to_sink(const Sinker *sinker, const MirInst *inst, uint32_t to) {
    unsigned cost = 0, cheap = 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand source = mir_srcs(inst)[i];
        if (source.kind != MIR_VIRTUAL || source.bank == BANK_SGPR)
            continue;
        const Reads *reads = &sinker->reads[source.value];
        if (reads->last_block >= to || (reads->count >= WIDELY_READ && !reads->is_cheap))
            continue;
        *(reads->is_cheap ? &cheap : &cost) += source.size;
    }
    MirOperand def = mir_defs(inst)[0];
    return cost + (cheap > 2) <= (def.bank == BANK_SGPR ? 0U : def.size);
}

static void note_read(const Sinker *sinker, MirOperand source, uint32_t block, bool pins) {
    for (unsigned part = 0; source.kind == MIR_VIRTUAL && part < source.size; part++) {
        Reads *reads = &sinker->reads[source.value + part];
        reads->block = pins ? MANY_BLOCKS : merged(reads->block, block);
        reads->last_block = MAX(reads->last_block, block);
    }
}

// What is read across lanes must be made for all of them, and no lane is in a gate.
static void note_reads(const Sinker *sinker, const MirInst *inst, uint32_t block) {
    bool pins = !sinker->function->blocks.items[block - 1].lane_preds.count ||
                (mir_is(inst, ISA_CROSS_LANE) && !mir_is(inst, ISA_MATRIX));
    for (uint32_t i = 0; i < inst->src_count; i++)
        note_read(sinker, mir_srcs(inst)[i], block, pins);
}

static bool can_change_block(const MirFunction *function, const MirInst *inst, bool scc_is_read) {
    return is_pure(function, inst, scc_is_read) && !mir_is(inst, ISA_LOADS | ISA_CROSS_LANE) &&
           inst->form <= FORM_SDWA && mir_defs(inst)[0].kind == MIR_VIRTUAL &&
           !(function->units.items[mir_defs(inst)[0].value].flags & UNIT_BALLOT) &&
           !(inst->opcode == MIR_COPY && mir_defs(inst)[0].bank == BANK_SGPR &&
             mir_srcs(inst)[0].bank != BANK_SGPR);
}

bool sink_to_later_blocks(MirFunction *function, Arena *scratch) {
    uint32_t count = function->blocks.count, horizon = count;
    Sinker sinker = {function, NEW_ARRAY(scratch, Reads, function->units.count),
                     find_nesting(function, scratch), NEW_ARRAY(scratch, MirInstVector, count)};
    survey(&sinker);
    const PhiInputs *inputs = find_phi_inputs(function, scratch);
    bool moved = false;
    for (uint32_t block = count; block > 0; block--) { // plus one, as in Reads
        MirInstVector *insts = &function->blocks.items[block - 1].insts;
        uint32_t first_kept = insts->count;
        bool scc_is_read = false;
        FOR_EACH (const PhiInput, input, inputs[block - 1])
            note_read(&sinker, *input->source, block, false);
        for (uint32_t at = insts->count; at-- > 0;) {
            MirInst *inst = insts->items[at];
            if (!(inst->flags & MIR_BLOCK_END) && stops_all_motion(inst))
                horizon = block;
            uint32_t to = can_change_block(function, inst, scc_is_read)
                              ? reading_block(&sinker, inst)
                              : UNREAD;
            scc_is_read = scc_is_live_before(inst, scc_is_read);
            if (to > block && to <= horizon &&
                sinker.nesting[to - 1].loop == sinker.nesting[block - 1].loop &&
                pays_to_sink(&sinker, inst, to)) {
                PUSH(scratch, sinker.new[to - 1], inst);
                moved = true;
            } else {
                insts->items[--first_kept] = inst;
                to = block;
            }
            note_reads(&sinker, inst, to);
        }
        insts->count -= first_kept;
        memmove(insts->items, insts->items + first_kept, insts->count * sizeof(MirInst *));
    }
    for (uint32_t block = 0; block < count; block++) {
        MirInstVector *insts = &function->blocks.items[block].insts, sunk = sinker.new[block];
        if (!sunk.count)
            continue;
        RESERVE(function->arena, *insts, sunk.count);
        memmove(insts->items + sunk.count, insts->items, insts->count * sizeof(MirInst *));
        insts->count += sunk.count;
        for (uint32_t i = 0; i < sunk.count; i++)
            insts->items[i] = sunk.items[sunk.count - 1 - i];
    }
    return moved;
}
