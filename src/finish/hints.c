// Instructions that only make RDNA faster. s_delay_alu lets another wave use the ALU
// while this one would stall in it, s_clause keeps a run of loads together, and a message frees a
// wave's VGPRs while its last stores drain.
#include "base/bits.h"
#include "finish/hazards/hazards.h"
#include "finish/passes.h"

// s_delay_alu names what to wait for: the nth last instruction of a kind, or so many cycles.
enum {
    DELAY_VALU = 0,
    DELAY_TRANSCENDENTAL = 4,
    DELAY_SALU = 8,
    FARTHEST_VALU = 4,
    FARTHEST_TRANSCENDENTAL = 3,
    LONGEST_SKIP = 5
};

// In cycles, from LLVM's scheduling model.
enum { SALU_LATENCY = 2, VALU_LATENCY = 5, TRANSCENDENTAL_LATENCY = 10, DOUBLE_LATENCY = 38 };

enum { LONGEST_CLAUSE = 32, MESSAGE_RELEASE_VGPRS = 3, TRACKED_REGISTERS = REG_AGPR0 };

typedef enum Pipeline {
    PIPELINE_SALU,
    PIPELINE_VALU,
    PIPELINE_TRANSCENDENTAL,
    PIPELINE_COUNT
} Pipeline;

// Numbers wrap, which at worst makes a needless hint.
typedef struct LastWrite {
    uint32_t ready; // the cycle
    uint8_t pipeline;
    uint8_t number; // among its pipeline's instructions
} LastWrite;

typedef struct Hints {
    MirFunction *function;
    Insertions insertions;
    bool has_delays;
    uint32_t cycle;
    uint8_t issued[PIPELINE_COUNT];
    MirInst *open_delay; // which has room for a second instruction's
    uint32_t since_delay;
    LastWrite writes[TRACKED_REGISTERS];
} Hints;

// REG_NULL, whose entry is never written, stands for all that is not followed.
static unsigned tracked_register(MirOperand operand) {
    return operand.kind == MIR_PHYSICAL && operand.value + operand.size <= TRACKED_REGISTERS
               ? operand.value
               : REG_NULL;
}

static inline void read_register(Hints *hints, unsigned reg, uint8_t distances[PIPELINE_COUNT]) {
    LastWrite *write = &hints->writes[reg];
    uint8_t distance = (uint8_t)(hints->issued[write->pipeline] - write->number);
    distance |= write->ready <= hints->cycle ? UINT8_MAX : 0;
    distances[write->pipeline] = MIN(distances[write->pipeline], distance);
    write->ready = 0;
}

// For each pipeline, how far back the nearest unfinished source is.
static inline void find_sources(Hints *hints, const MirInst *inst,
                                uint8_t distances[PIPELINE_COUNT]) {
    for (const MirOperand *source = mir_srcs(inst), *end = source + inst->src_count; source != end;
         source++) {
        unsigned reg = tracked_register(*source);
        read_register(hints, reg, distances);
        for (unsigned part = 1; part < source->size && reg != REG_NULL; part++)
            read_register(hints, reg + part, distances);
    }
}

static void add_delay(Hints *hints, uint32_t before, const uint8_t distances[PIPELINE_COUNT]) {
    unsigned delays[PIPELINE_COUNT], count = 0;
    if (distances[PIPELINE_TRANSCENDENTAL] < FARTHEST_TRANSCENDENTAL)
        delays[count++] = DELAY_TRANSCENDENTAL + distances[PIPELINE_TRANSCENDENTAL] + 1u;
    if (distances[PIPELINE_VALU] < FARTHEST_VALU)
        delays[count++] = DELAY_VALU + distances[PIPELINE_VALU] + 1u;
    if (!distances[PIPELINE_SALU])
        delays[count++] = DELAY_SALU + 1;
    if (!count)
        return;
    if (count == 1 && hints->open_delay && hints->since_delay <= LONGEST_SKIP) {
        hints->open_delay->fields.immediate |=
            (int32_t)(hints->since_delay << DELAY_SKIP_SHIFT | delays[0] << DELAY_SECOND_SHIFT);
        hints->open_delay = NULL;
        return;
    }
    unsigned immediate = delays[0] | (count > 1 ? delays[1] << DELAY_SECOND_SHIFT : 0);
    MirInst *delay =
        insert_control(hints->function, &hints->insertions, before, S_DELAY_ALU, immediate);
    hints->open_delay = count == 1 ? delay : NULL;
    hints->since_delay = 0;
}

static void note_results(Hints *hints, const MirInst *inst) {
    Pipeline pipeline = mir_is_salu(inst)                  ? PIPELINE_SALU
                        : mir_is(inst, ISA_TRANSCENDENTAL) ? PIPELINE_TRANSCENDENTAL
                                                           : PIPELINE_VALU;
    static const uint8_t latencies[] = {SALU_LATENCY, VALU_LATENCY, TRANSCENDENTAL_LATENCY};
    unsigned latency =
        isa_table[inst->opcode].defs[0] == TYPE_F64 ? DOUBLE_LATENCY : latencies[pipeline];
    hints->issued[pipeline] += inst->form != FORM_DUAL_Y;
    LastWrite write = {hints->cycle + latency, (uint8_t)pipeline, hints->issued[pipeline]};
    for (const MirOperand *def = mir_defs(inst), *end = mir_srcs(inst); def != end; def++) {
        unsigned reg = tracked_register(*def), size = reg == REG_NULL ? 0 : def->size;
        for (unsigned part = 0; part < size; part++)
            hints->writes[reg + part] = write;
    }
}

static void pass_alu_group(Hints *hints, const MirBlock *block, uint32_t start, uint32_t end) {
    MirInst *const *insts = block->insts.items;
    uint8_t distances[PIPELINE_COUNT] = {UINT8_MAX, UINT8_MAX, UINT8_MAX};
    find_sources(hints, insts[start], distances);
    if (insts[start]->form == FORM_DUAL_X)
        find_sources(hints, insts[start + 1], distances);
    if (!(insts[start]->flags & MIR_FROM_ASM))
        add_delay(hints, start, distances);
    for (uint32_t i = start; i < end; i++) {
        if (mir_is_salu(insts[i]) || mir_is_valu(insts[i]))
            note_results(hints, insts[i]);
        hints->cycle += insts[i]->form != FORM_DUAL_X;
        hints->since_delay += insts[i]->form != FORM_DUAL_X;
    }
}

// Image instructions are of several kinds that must not mix, and RDNA 1 fails on some in a clause.
static bool is_plain_load(const MirInst *inst) {
    return mir_is(inst, ISA_LOADS) && !mir_is(inst, ISA_STORES) && inst->def_count &&
           mir_format(inst) != FORMAT_DS && mir_format(inst) != FORMAT_IMAGE &&
           !(inst->flags & (MIR_FROM_ASM | MIR_GLUED));
}

// Under xnack a clause may be run again from its start, so it must leave its sources as they were.
static bool spoils_replay(const Hints *hints, MirInst *const *clause, uint32_t last) {
    if (!target_has(hints->function->target, FEATURE_XNACK))
        return false;
    for (uint32_t i = 0; i <= last; i++)
        if (reads_register(clause[i], mir_defs(clause[last])[0]) ||
            reads_register(clause[i], mir_defs(clause[0])[0]))
            return true;
    return false;
}

// Returns the index after the memory instructions that it passed.
static uint32_t pass_memory(Hints *hints, const MirBlock *block, uint32_t start) {
    MirInst *const *insts = block->insts.items;
    uint32_t end = start + 1;
    while (is_plain_load(insts[start]) && end < block->insts.count &&
           end - start < LONGEST_CLAUSE && is_plain_load(insts[end]) &&
           mir_format(insts[end]) == mir_format(insts[start]) &&
           !spoils_replay(hints, insts + start, end - start))
        end++;
    if (end - start > 1) {
        insert_control(hints->function, &hints->insertions, start, S_CLAUSE, end - start - 1);
        hints->since_delay++;
    }
    hints->since_delay += end - start;
    // Vector memory waits for the VALU by itself.
    hints->cycle += mir_format(insts[start]) == FORMAT_SMEM ? end - start : DOUBLE_LATENCY;
    return end;
}

// Freeing the VGPRs frees the wave's scratch too, so no store may be on its way there.
static bool should_release_vgprs(const MirFunction *function) {
    const Target *target = function->target;
    if (target->generation < GEN_GFX11 || !function->is_entry || function->has_calls ||
        target_waves_with_vgprs(target, function->resources.vgprs) >= target->processor->max_waves)
        return false;
    bool stores = false;
    FOR_EACH (const MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, inst, block->insts) {
            if (!mir_is_vmem(*inst) || !mir_is(*inst, ISA_STORES))
                continue;
            if (mir_format(*inst) == FORMAT_SCRATCH || mir_format(*inst) == FORMAT_FLAT)
                return false;
            stores = true;
        }
    }
    return stores;
}

static void hint_block(Hints *hints, MirBlock *block, bool release_vgprs) {
    hints->open_delay = NULL;
    for (uint32_t i = 0, end; i < block->insts.count; i = end) {
        const MirInst *inst = block->insts.items[i];
        end = group_end(block, i);
        if (inst->opcode == S_ENDPGM && release_vgprs && !(inst->flags & MIR_FROM_ASM) &&
            !mir_falls_into_epilogue(inst)) {
            // llc has this no-op for a fault of gfx11's.
            insert_control(hints->function, &hints->insertions, i, S_NOP, 0);
            insert_control(hints->function, &hints->insertions, i, S_SENDMSG,
                           MESSAGE_RELEASE_VGPRS);
        } else if (mir_is_salu(inst) || mir_is_valu(inst)) {
            if (hints->has_delays)
                pass_alu_group(hints, block, i, end);
        } else if (!mir_is_pseudo(inst) && end == i + 1) {
            end = pass_memory(hints, block, i);
        }
        // Whether s_delay_alu's skip counts an s_set_vgpr_msb is not defined.
        if (inst->opcode == S_SWAPPC_B64 || inst->opcode == S_WAITCNT_DEPCTR ||
            inst->opcode == S_SET_VGPR_MSB || mir_is(inst, ISA_BRANCH))
            hints->open_delay = NULL;
        if (inst->opcode == S_SWAPPC_B64 || inst->opcode == S_WAITCNT_DEPCTR ||
            inst->opcode == S_BRANCH)
            hints->cycle += DOUBLE_LATENCY;
    }
    apply_insertions(hints->function, block, &hints->insertions);
}

void machine_insert_hints(MirFunction *function) {
    if (function->target->generation < GEN_GFX10)
        return;
    Hints hints = {.function = function,
                   .has_delays = isa_available(function->target, S_DELAY_ALU) &&
                                 !target_has(function->target, FEATURE_NO_DELAY_HINTS)};
    bool release_vgprs = should_release_vgprs(function);
    FOR_EACH (MirBlock, block, function->blocks)
        hint_block(&hints, block, release_vgprs);
}
