// Matrix instructions, v_writelane and code in whole-wave mode write lanes that exec has turned
// off.
//
// Vector registers are live along the lanes' edges, so the two sides of a divergent branch share
// them, and such a write would destroy what the other side's lanes hold. So each value that waiting
// lanes still need is made live at the write too. A called function saves the lanes that its
// caller had off (frame.c).
#include "mir/insertions.h"
#include "mir/loops.h"
#include "regalloc/allocator.h"

static bool mentions(String text, String word) {
    for (uint32_t at = 0; at + word.length <= text.length; at++)
        if (!memcmp(text.data + at, word.data, word.length))
            return true;
    return false;
}

// Inline assembly is not assembled until its registers are known, so its text is searched.
static bool asm_ignores_exec(String text) {
    static const char mnemonics[][16] = {"v_mfma",   "v_smfmac",    "v_wmma",
                                         "v_swmmac", "v_writelane", "s_or_saveexec"};
    for (unsigned i = 0; i < COUNT_OF(mnemonics); i++)
        if (mentions(text, string_from(mnemonics[i])))
            return true;
    return false;
}

static inline bool ignores_exec(const MirFunction *function, const MirInst *inst) {
    if (inst->opcode == MIR_INLINE_ASM)
        return asm_ignores_exec(function->asms.items[inst->fields.control].text);
    return mir_is(inst, ISA_MATRIX) || inst->opcode == V_WRITELANE_B32;
}

// Lanes may be waiting to enter `block` while the wave runs those from `first` up to it.
typedef struct Pause {
    uint32_t first, block;
} Pause;

typedef VECTOR(Pause) Pauses;

// Lanes wait at a gate, which is a block that no lane enters. They may be there once its first
// predecessor has run, and so throughout each loop that they left from there.
static Pauses find_pauses(const MirFunction *function, Arena *scratch) {
    const MirBlock *blocks = function->blocks.items;
    const MirNesting *nesting = find_nesting(function, scratch);
    Pauses pauses = {0};
    for (uint32_t block = 2; block < function->blocks.count; block++) {
        if (blocks[block - 1].lane_preds.count)
            continue;
        uint32_t from = block;
        FOR_EACH (uint32_t, pred, blocks[block].lane_preds)
            from = MIN(from, *pred);
        Pause pause = {from + 1, block};
        for (uint32_t loop = nesting[from].loop; loop && blocks[loop].loop_end <= block;
             loop = nesting[loop].outer_loop)
            pause.first = loop;
        PUSH(scratch, pauses, pause);
    }
    return pauses;
}

static void copy_result_out(MirFunction *function, MirInst *inst, uint32_t at, Insertions *copies) {
    MirOperand *result = mir_defs(inst);
    MirOperand own = mir_new_register(function, result->bank, result->size);
    MirInst *copy =
        mir_create_copy(function, mir_part(*result, 0, result->size), own, inst->location);
    result->value = own.value;
    PUSH(function->arena, *copies, (Insertion){at + 1, copy});
}

bool isolate_whole_wave_results(MirFunction *function, Arena *scratch) {
    int32_t *opened = NEW_ARRAY(scratch, int32_t, function->blocks.count + 1), open_pauses = 0;
    Pauses pauses = find_pauses(function, scratch);
    FOR_EACH (Pause, pause, pauses) {
        opened[pause->first]++;
        opened[pause->block]--;
    }
    bool has_any = false;
    Insertions copies = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        MirBlock *block = &function->blocks.items[index];
        open_pauses += opened[index];
        for (uint32_t at = 0; open_pauses > 0 && at < block->insts.count; at++) {
            MirInst *inst = block->insts.items[at];
            if (!ignores_exec(function, inst))
                continue;
            has_any = true;
            // Inline assembly's results are copied out already.
            if (inst->opcode != MIR_INLINE_ASM && mir_defs(inst)[0].kind == MIR_VIRTUAL)
                copy_result_out(function, inst, at, &copies);
        }
        apply_insertions(function, block, &copies);
    }
    return has_any;
}

// The positions of the instructions that ignore exec, and what lanes wait for meanwhile.
typedef struct Writes {
    IndexVector positions;
    IndexVector resumptions; // the position at which each pause with a write ends, in order
    IndexVector starts;      // and at which it starts
} Writes;

static bool writes_bank(const MirInst *inst, MirBank bank) {
    for (unsigned i = 0; i < inst->def_count; i++)
        if (mir_defs(inst)[i].bank == bank)
            return true;
    return false;
}

static Writes find_writes(const MirFunction *function, const Liveness *liveness, MirBank bank,
                          Arena *scratch) {
    Writes writes = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        MirInstVector insts = function->blocks.items[index].insts;
        for (uint32_t at = 0; at < insts.count; at++)
            if (ignores_exec(function, insts.items[at]) && writes_bank(insts.items[at], bank))
                PUSH(scratch, writes.positions, liveness->block_start[index] + at + 1);
    }
    Pauses pauses = find_pauses(function, scratch);
    FOR_EACH (const Pause, pause, pauses) {
        uint32_t start = liveness->block_start[pause->first],
                 end = liveness->block_start[pause->block];
        if (lower_bound(writes.positions.items, writes.positions.count, start) >=
            lower_bound(writes.positions.items, writes.positions.count, end))
            continue;
        PUSH(scratch, writes.starts, start);
        PUSH(scratch, writes.resumptions, end);
    }
    return writes;
}

// Where a value waits without being live, in order and with no overlap.
static void find_gaps(const Writes *writes, Range range, Range *gaps, Arena *scratch) {
    IndexVector ends = writes->resumptions;
    gaps->count = 0;
    FOR_EACH (const Segment, segment, range) {
        for (uint32_t at = lower_bound(ends.items, ends.count, segment->start);
             at < ends.count && ends.items[at] < segment->end; at++) {
            Segment gap = {writes->starts.items[at], segment->start};
            if (gap.start >= gap.end)
                continue;
            for (; gaps->count && LAST(*gaps).end >= gap.start; gaps->count--)
                gap.start = MIN(gap.start, LAST(*gaps).start);
            PUSH(scratch, *gaps, gap);
        }
    }
}

// Adds the writes in the gaps that the range lacks, with a content that nothing else has.
static Range with_writes(Range range, uint32_t unit, IndexVector positions, Range gaps,
                         Arena *scratch) {
    Range result = {0};
    uint32_t next = 0;
    FOR_EACH (const Segment, gap, gaps) {
        for (uint32_t at = lower_bound(positions.items, positions.count, gap->start);
             at < positions.count && positions.items[at] < gap->end; at++) {
            uint32_t position = positions.items[at];
            if (is_live_at(range, position))
                continue;
            for (; next < range.count && range.items[next].start < position; next++)
                PUSH(scratch, result, range.items[next]);
            PUSH(scratch, result, (Segment){position, position + 1, unit});
        }
    }
    for (; next < range.count; next++)
        PUSH(scratch, result, range.items[next]);
    return result;
}

bool keep_waiting_values_live(const MirFunction *function, Liveness *liveness, MirBank bank,
                              Arena *scratch) {
    Writes writes = find_writes(function, liveness, bank, scratch);
    Range gaps = {0};
    FOR_EACH (uint32_t, unit, liveness->order) {
        if (!liveness->is_global[*unit] || function->units.items[*unit].bank != bank)
            continue;
        Range *range = &liveness->ranges[*unit];
        find_gaps(&writes, *range, &gaps, scratch);
        if (gaps.count)
            *range = with_writes(*range, *unit, writes.positions, gaps, scratch);
    }
    return writes.resumptions.count;
}

IndexVector whole_wave_registers(const MirFunction *function) {
    uint64_t written[(REG_AGPR0 + MIR_MAX_REGISTERS + 63) / 64] = {0};
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            if (ignores_exec(function, *inst))
                mir_add_registers(written, mir_defs(*inst), (*inst)->def_count);
    IndexVector registers = {0};
    for (unsigned reg = REG_VGPR0; reg < REG_AGPR0 + MIR_MAX_REGISTERS; reg++)
        if (bitset_has(written, reg))
            PUSH(function->arena, registers, reg);
    return registers;
}
