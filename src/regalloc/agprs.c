// On CDNA 2 and later, matrix and memory instructions can name AGPRs as well as VGPRs. VGPRs are
// better while they last, since every instruction can name them. When they run out, the tuples that
// crowded code reads only in those ways move to AGPRs. Other instructions get a copy.
#include "mir/insertions.h"
#include "regalloc/allocator.h"
#include "schedule/profile.h"

#include <stdlib.h>

enum { MOST_TRIED = 4096 };
#define UNMOVABLE UINT32_MAX

typedef struct Candidate {
    uint32_t tuple;
    uint32_t start, end; // positions
    uint32_t size;
} Candidate;

typedef struct Mover {
    MirFunction *function;
    const Liveness *liveness;
    Arena *scratch;
    uint32_t *copy_frequency; // of each tuple: that of its hottest operand which needs a copy
    uint32_t *use_frequency;  // and of its hottest operand of any kind
    Insertions copies;
} Mover;

// An MFMA's accumulator and result are in one bank.
static bool matrix_takes_agprs(const MirInst *inst, uint32_t index) {
    const MirOperand *operand = &inst->operands[index], *tied = mir_tied_source(inst, 0);
    if (operand == &mir_srcs(inst)[0] || operand == &mir_srcs(inst)[1])
        return true;
    return operand == tied || (!index && (tied || !mir_is_register(mir_srcs(inst)[2])));
}

// No instruction moves an AGPR to an SGPR, or a literal to an AGPR.
static bool copy_takes_agprs(const MirInst *inst) {
    MirOperand from = mir_srcs(inst)[0];
    return mir_defs(inst)[0].bank != BANK_SGPR &&
           (mir_is_register(from) || (from.kind == MIR_CONST && !from.value));
}

// An access has one bit for the bank of all its data, so it must have only one operand of data.
static bool access_takes_agprs(const MirInst *inst, uint32_t index) {
    if (mir_is(inst, ISA_LOADS) == mir_is(inst, ISA_STORES) || mir_format(inst) == FORMAT_IMAGE)
        return false;
    for (uint32_t i = 1; i < inst->src_count; i++)
        if (mir_srcs(inst)[i].bank != BANK_SGPR && inst->def_count + i != index)
            return false;
    bool is_loaded = inst->def_count == 1 && index == 0, is_stored = !inst->def_count && index > 0;
    return is_loaded || is_stored;
}

// `index` counts defs and then sources.
static bool takes_agprs(const MirInst *inst, uint32_t index) {
    if (mir_is(inst, ISA_MATRIX))
        return matrix_takes_agprs(inst, index);
    if (mir_is_pseudo(inst))
        return inst->opcode == MIR_COPY ? copy_takes_agprs(inst) : inst->opcode == MIR_IMPLICIT_DEF;
    return access_takes_agprs(inst, index);
}

static uint32_t tuple_of(const MirFunction *function, MirOperand operand) {
    return operand.value - function->units.items[operand.value].offset;
}

static bool is_virtual_vgpr(MirOperand operand) {
    return operand.kind == MIR_VIRTUAL && operand.bank == BANK_VGPR;
}

static void weigh_operands(const Mover *mover, const MirInst *inst, uint32_t frequency) {
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++) {
        if (!is_virtual_vgpr(inst->operands[i]))
            continue;
        uint32_t tuple = tuple_of(mover->function, inst->operands[i]);
        if (takes_agprs(inst, i)) {
            if (!mir_is_pseudo(inst))
                mover->use_frequency[tuple] = MAX(mover->use_frequency[tuple], frequency);
            continue;
        }
        bool is_fixed = inst->opcode == MIR_INLINE_ASM || mir_is(inst, ISA_MATRIX | ISA_CROSS_LANE);
        mover->copy_frequency[tuple] =
            MAX(mover->copy_frequency[tuple], is_fixed ? UNMOVABLE : frequency);
    }
}

static int compare_lengths(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->end - a->start != b->end - b->start)
        return a->end - a->start > b->end - b->start ? -1 : 1;
    return a->tuple < b->tuple ? -1 : a->tuple > b->tuple;
}

typedef VECTOR(Candidate) Candidates;

// What would need as many copies as it has other uses is left to the spiller. The longest lives
// come first.
static Candidates find_candidates(const Mover *mover) {
    const MirFunction *function = mover->function;
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            weigh_operands(mover, *inst, block_frequency(block));
    Candidates candidates = {0};
    for (uint32_t tuple = 0; tuple < function->units.count;
         tuple += function->units.items[tuple].size) {
        if (mover->use_frequency[tuple] <= mover->copy_frequency[tuple])
            continue;
        Candidate candidate = {tuple, UINT32_MAX, 0, function->units.items[tuple].size};
        for (unsigned i = 0; i < candidate.size; i++) {
            Range range = mover->liveness->ranges[tuple + i];
            if (range.count) {
                candidate.start = MIN(candidate.start, range.items[0].start);
                candidate.end = MAX(candidate.end, LAST(range).end);
            }
        }
        PUSH(mover->scratch, candidates, candidate);
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(Candidate), compare_lengths);
    return candidates;
}

static bool choose_tuples(const Mover *mover, unsigned vgprs, unsigned agprs) {
    Candidates candidates = find_candidates(mover);
    Profile in_vgprs =
                pressure_profile(mover->function, mover->liveness, BANK_VGPR, mover->scratch),
            in_agprs =
                pressure_profile(mover->function, mover->liveness, BANK_AGPR, mover->scratch);
    bool has_moved = false;
    for (uint32_t at = 0; at < MIN(candidates.count, MOST_TRIED); at++) {
        Candidate candidate = candidates.items[at];
        if (!profile_exceeds(&in_vgprs, candidate.start, candidate.end - 1, (int32_t)vgprs) ||
            profile_exceeds(&in_agprs, candidate.start, candidate.end - 1,
                            (int32_t)agprs - (int32_t)candidate.size))
            continue;
        profile_add(&in_agprs, candidate.start, candidate.end - 1, (int32_t)candidate.size);
        for (uint32_t unit = candidate.tuple; unit < candidate.tuple + candidate.size; unit++) {
            mover->function->units.items[unit].bank = BANK_AGPR;
            FOR_EACH (const Segment, segment, mover->liveness->ranges[unit])
                profile_add(&in_vgprs, segment->start, segment->end - 1, -1);
        }
        has_moved = true;
    }
    return has_moved;
}

static bool needs_vgprs(const MirInst *inst, uint32_t index) {
    MirOperand operand = inst->operands[index];
    return operand.kind == MIR_VIRTUAL && operand.bank == BANK_AGPR && !takes_agprs(inst, index);
}

static void rewrite_operands(Mover *mover, MirInst *inst, uint32_t at) {
    for (uint32_t i = 0; i < inst->def_count + inst->src_count; i++)
        if (is_virtual_vgpr(inst->operands[i]))
            inst->operands[i].bank = mover->function->units.items[inst->operands[i].value].bank;
    copy_operands(mover->function, inst, at, needs_vgprs, &mover->copies);
}

bool move_tuples_to_agprs(MirFunction *function, const Liveness *liveness, unsigned vgprs,
                          unsigned agprs, Arena *scratch) {
    Mover mover = {function, liveness, scratch, NEW_ARRAY(scratch, uint32_t, function->units.count),
                   NEW_ARRAY(scratch, uint32_t, function->units.count)};
    if (!choose_tuples(&mover, vgprs, agprs))
        return false;
    FOR_EACH (MirBlock, block, function->blocks) {
        for (uint32_t at = 0; at < block->insts.count; at++)
            rewrite_operands(&mover, block->insts.items[at], at);
        apply_insertions(function, block, &mover.copies);
    }
    return true;
}
