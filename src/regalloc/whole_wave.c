// Matrix instructions and v_writelane write their result in lanes that exec has turned off.
//
// Vector registers are live along the lanes' edges, so the two sides of a divergent branch share
// them, and such a write would destroy what the other side's lanes hold. So each value that waiting
// lanes still need is made live at the write too. A called function saves the lanes that its
// caller had off (frame.c).
#include "mir/insertions.h"
#include "regalloc/allocator.h"

static bool mentions(String text, String word) {
    for (uint32_t at = 0; at + word.length <= text.length; at++)
        if (!memcmp(text.data + at, word.data, word.length))
            return true;
    return false;
}

// Inline assembly is not assembled until its registers are known, so its text is searched.
static bool asm_ignores_exec(String text) {
    static const char mnemonics[][12] = {"v_mfma", "v_smfmac", "v_wmma", "v_swmmac", "v_writelane"};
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
typedef struct Wait {
    uint32_t first, block;
} Wait;

typedef VECTOR(Wait) Waits;

// Lanes wait at a gate, which is a block that no lane enters. They may be there once its first
// predecessor has run, and so throughout each loop that they left from there.
static Waits find_waits(const MirFunction *function, Arena *scratch) {
    const MirBlock *blocks = function->blocks.items;
    // The header of the innermost loop that starts before the block and holds it, or 0.
    uint32_t *enclosing = NEW_ARRAY(scratch, uint32_t, function->blocks.count);
    Waits waits = {0};
    for (uint32_t block = 2; block < function->blocks.count; block++) {
        uint32_t loop = block - 1;
        while (loop && blocks[loop].loop_end <= block)
            loop = enclosing[loop];
        enclosing[block] = loop;
        if (blocks[block - 1].lane_preds.count)
            continue;
        uint32_t from = block;
        FOR_EACH (uint32_t, pred, blocks[block].lane_preds)
            from = MIN(from, *pred);
        Wait wait = {from + 1, block};
        for (loop = blocks[from].loop_end ? from : enclosing[from];
             loop && blocks[loop].loop_end <= block; loop = enclosing[loop])
            wait.first = loop;
        PUSH(scratch, waits, wait);
    }
    return waits;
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
    int32_t *opened = NEW_ARRAY(scratch, int32_t, function->blocks.count + 1), open_waits = 0;
    Waits waits = find_waits(function, scratch);
    FOR_EACH (Wait, wait, waits) {
        opened[wait->first]++;
        opened[wait->block]--;
    }
    bool has_any = false;
    Insertions copies = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        MirBlock *block = &function->blocks.items[index];
        open_waits += opened[index];
        for (uint32_t at = 0; open_waits > 0 && at < block->insts.count; at++) {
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

// Adds each wanted position that the range lacks, with a content that nothing else has.
static Range with_positions(Range range, uint32_t unit, IndexVector positions, const bool *wanted,
                            Arena *scratch) {
    Range result = {0};
    uint32_t next = 0;
    for (uint32_t i = 0; i < positions.count; i++) {
        uint32_t position = positions.items[i];
        if (!wanted[i] || is_live_at(range, position))
            continue;
        for (; next < range.count && range.items[next].start < position; next++)
            PUSH(scratch, result, range.items[next]);
        PUSH(scratch, result, (Segment){position, position + 1, unit});
    }
    for (; next < range.count; next++)
        PUSH(scratch, result, range.items[next]);
    return result;
}

void keep_waiting_values_live(const MirFunction *function, Liveness *liveness, MirBank bank,
                              Arena *scratch) {
    IndexVector writes = {0}; // their positions
    uint32_t *writes_before = NEW_UNSET(scratch, uint32_t, function->blocks.count + 1);
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        MirInstVector insts = function->blocks.items[index].insts;
        writes_before[index] = writes.count;
        for (uint32_t at = 0; at < insts.count; at++)
            if (ignores_exec(function, insts.items[at]))
                PUSH(scratch, writes, liveness->block_start[index] + at + 1);
    }
    writes_before[function->blocks.count] = writes.count;
    Waits all = find_waits(function, scratch), waits = {0};
    FOR_EACH (Wait, wait, all)
        if (writes_before[wait->first] < writes_before[wait->block])
            PUSH(scratch, waits, *wait);
    bool *wanted = NEW_UNSET(scratch, bool, writes.count);
    FOR_EACH (uint32_t, unit, liveness->order) {
        if (!liveness->is_global[*unit] || function->units.items[*unit].bank != bank)
            continue;
        Range *range = &liveness->ranges[*unit];
        bool is_waiting = false;
        FOR_EACH (Wait, wait, waits) {
            if (!is_live_at(*range, liveness->block_start[wait->block]))
                continue;
            if (!is_waiting)
                memset(wanted, false, writes.count);
            is_waiting = true;
            memset(wanted + writes_before[wait->first], true,
                   writes_before[wait->block] - writes_before[wait->first]);
        }
        if (is_waiting)
            *range = with_positions(*range, *unit, writes, wanted, scratch);
    }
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
