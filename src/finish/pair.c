// Joins independent vector instructions into VOPD pairs, by moving the later one up a little.
// Needs shrunk code with no waits yet.
#include "finish/passes.h"

#include "base/bits.h"
#include "mir/high_vgprs.h"
#include "mir/vopd.h"

// The loads that nothing has read since. To move their first reader up would move its wait up too.
typedef struct Loading {
    uint32_t loads[REG_COUNT]; // the last into each register; they count from 1
    VECTOR(bool) is_read;      // of each of those
    uint32_t first_of_block;
    Arena *arena;
} Loading;

static uint32_t load_of(const Loading *loading, MirOperand operand, unsigned part) {
    return loading->loads[operand.kind == MIR_PHYSICAL ? operand.value + part : REG_SCC];
}

static void note_loads(Loading *loading, const MirInst *inst) {
    bool *is_read = loading->is_read.items;
    for (const MirOperand *source = mir_srcs(inst), *end = source + inst->src_count; source != end;
         source++) {
        is_read[load_of(loading, *source, 0)] = true;
        for (unsigned part = 1; part < source->size; part++)
            is_read[load_of(loading, *source, part)] = true;
    }
    if (!mir_is(inst, ISA_LOADS) || !inst->def_count || mir_defs(inst)[0].kind != MIR_PHYSICAL)
        return;
    for (unsigned part = 0; part < mir_defs(inst)[0].size; part++)
        loading->loads[mir_defs(inst)[0].value + part] = loading->is_read.count;
    PUSH(loading->arena, loading->is_read, false);
}

// For half of a pair, whose operands are one dword each.
static bool is_first_reader(const MirInst *inst, const Loading *loading) {
    for (uint32_t i = 0; i < inst->src_count; i++) {
        uint32_t load = load_of(loading, mir_srcs(inst)[i], 0);
        if (load >= loading->first_of_block && !loading->is_read.items[load])
            return true;
    }
    return false;
}

static bool can_pair(const Target *target, const MirBlock *block, uint32_t index) {
    const MirInst *inst = block->insts.items[index];
    if (inst->form != FORM_PLAIN || mir_is_pseudo(inst) ||
        !isa_has_form(target, inst->opcode, FORM_DUAL_Y))
        return false;
    return !(inst->flags & (MIR_GLUED | MIR_FROM_ASM | MIR_BLOCK_END | MIR_VOLATILE)) &&
           inst->src_count == isa_source_count(inst->opcode) &&
           mir_srcs(inst)[0].kind != MIR_SYMBOL &&
           !(index + 1 < block->insts.count && (block->insts.items[index + 1]->flags & MIR_GLUED));
}

// Whether no vector instruction may move up past it.
static bool is_fence(const MirInst *inst) {
    if (mir_is_pseudo(inst) || (inst->flags & (MIR_FROM_ASM | MIR_BLOCK_END)) ||
        mir_is(inst, ISA_SIDE_EFFECTS | ISA_BRANCH | ISA_WRITES_EXEC))
        return true;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (mir_overlap(mir_defs(inst)[i], mir_physical(REG_EXEC, 2)))
            return true;
    return false;
}

// A pair shares one literal and the constant bus.
static bool scalars_fit(const Target *target, const MirInst *const pair[2]) {
    MirOperand seen[2];
    unsigned count = 0;
    for (unsigned half = 0; half < 2; half++) {
        const IsaInfo *info = &isa_table[pair[half]->opcode];
        for (unsigned i = 0; i < pair[half]->src_count; i++) {
            MirOperand source = mir_srcs(pair[half])[i];
            bool is_k = info->traits & TRAIT_K_SRC0 << i;
            if (mir_is_physical_vgpr(source) ||
                (source.kind == MIR_CONST && !is_k && !(source.modifiers & MOD_LITERAL) &&
                 isa_is_inline_constant(target, info->srcs[i], source.value)))
                continue;
            source.value +=
                info->srcs[i] == TYPE_MASK ? REG_COUNT : 0; // apart from a vcc_lo that is data
            unsigned at = 0;
            while (at < count && (seen[at].kind != source.kind || seen[at].value != source.value))
                at++;
            if (at < count)
                continue;
            if (count == 2 || (count && seen[0].kind == MIR_CONST && source.kind == MIR_CONST))
                return false;
            seen[count++] = source;
        }
    }
    return true;
}

static bool share_bank(MirOperand a, MirOperand b, unsigned banks) {
    return mir_is_physical_vgpr(a) && mir_is_physical_vgpr(b) && (a.value ^ b.value) % banks == 0;
}

// `crossed` is as if one of the two had its first two sources exchanged.
static bool banks_fit(const Target *target, const MirInst *a, const MirInst *b, bool crossed) {
    bool needs_parity = target_has(target, FEATURE_VOPD_PARITY_BUG);
    for (unsigned i = 0; i < a->src_count; i++) {
        unsigned other = crossed && i < 2 ? 1 - i : i;
        unsigned banks = i == 2 || needs_parity ? 2 : 4;
        if (other < b->src_count && share_bank(mir_srcs(a)[i], mir_srcs(b)[other], banks))
            return false;
    }
    return true;
}

static bool commute(const Target *target, MirInst *inst) {
    IsaOpcode commuted = isa_commuted(target, inst->opcode);
    MirOperand *srcs = mir_srcs(inst), first = srcs[0];
    if (commuted == ISA_OPCODE_COUNT || !isa_has_form(target, commuted, FORM_DUAL_Y) ||
        !mir_is_physical_vgpr(first))
        return false;
    inst->opcode = (uint16_t)commuted;
    srcs[0] = srcs[1];
    srcs[1] = first;
    return true;
}

// Commutes one of them if that is what it takes. `later` doesn't read what `first` writes.
static bool make_compatible(const Target *target, MirInst *first, MirInst *later) {
    // Later passes read a pair as two instructions in a row, so either order must mean the same.
    if (!isa_has_form(target, first->opcode, FORM_DUAL_X)) {
        if (!isa_has_form(target, later->opcode, FORM_DUAL_X))
            return false;
        for (uint32_t i = 0; i < first->src_count; i++)
            if (mir_overlap(mir_srcs(first)[i], mir_defs(later)[0]))
                return false;
    }
    if (!scalars_fit(target, (const MirInst *[]){first, later}))
        return false;
    bool fits = banks_fit(target, first, later, false) ||
                (banks_fit(target, first, later, true) &&
                 (commute(target, later) || commute(target, first)));
    return fits && (!target_has(target, FEATURE_HIGH_VGPRS) ||
                    high_bits_agree(mir_high_bits(first), mir_high_bits(later)));
}

static bool names(const MirOperand *operands, uint32_t count, MirOperand operand) {
    for (uint32_t i = 0; i < count; i++)
        if (mir_overlap(operands[i], operand))
            return true;
    return false;
}

static bool can_move_up(MirInst *const *insts, uint32_t first, uint32_t at) {
    const MirInst *later = insts[at];
    for (uint32_t i = at; i-- > first;) {
        const MirInst *passed = insts[i];
        for (unsigned def = 0; def < passed->def_count; def++)
            if (names(later->operands, later->def_count + later->src_count, mir_defs(passed)[def]))
                return false;
        if (i > first &&
            (is_fence(passed) || names(mir_srcs(passed), passed->src_count, mir_defs(later)[0])))
            return false;
    }
    return true;
}

// Returns the index of a partner for the instruction at `index`, or 0. Bit i of `candidates` is for
// the instruction i places after it.
static uint32_t find_partner(const Target *target, const MirBlock *block, uint32_t index,
                             unsigned candidates, const Loading *loading) {
    MirInst *first = block->insts.items[index];
    for (candidates &= ~1U; candidates; candidates &= candidates - 1) {
        uint32_t at = index + trailing_zeros(candidates);
        MirInst *later = block->insts.items[at];
        if (mir_defs(first)[0].value % 2 != mir_defs(later)[0].value % 2 &&
            can_move_up(block->insts.items, index, at) &&
            (at == index + 1 || !is_first_reader(later, loading)) &&
            make_compatible(target, first, later))
            return at;
    }
    return 0;
}

static void join(const Target *target, MirBlock *block, uint32_t index, uint32_t partner) {
    MirInst **insts = block->insts.items, *first = insts[index], *later = insts[partner];
    memmove(insts + index + 2, insts + index + 1, (partner - index - 1) * sizeof *insts);
    bool in_order = isa_has_form(target, first->opcode, FORM_DUAL_X);
    insts[index] = in_order ? first : later;
    insts[index + 1] = in_order ? later : first;
    insts[index]->form = FORM_DUAL_X;
    insts[index + 1]->form = FORM_DUAL_Y;
    insts[index + 1]->flags |= MIR_GLUED;
}

static void pair_in_block(const Target *target, MirBlock *block, Loading *loading) {
    loading->first_of_block = loading->is_read.count;
    unsigned candidates = 0;
    for (uint32_t i = 0, seen = 0; i < block->insts.count; i++, candidates >>= 1) {
        for (; seen < MIN(block->insts.count, i + VOPD_WINDOW); seen++)
            candidates |= (unsigned)can_pair(target, block, seen) << (seen - i);
        if (loading->is_read.count > loading->first_of_block ||
            mir_is(block->insts.items[i], ISA_LOADS))
            note_loads(loading, block->insts.items[i]);
        uint32_t partner = candidates & 1 ? find_partner(target, block, i, candidates, loading) : 0;
        if (!partner)
            continue;
        join(target, block, i, partner);
        unsigned passed = (1U << (partner - i)) - 2;
        candidates = (candidates & passed) << 1 | (candidates & ~1U << (partner - i));
    }
}

void machine_pair(MirFunction *function) {
    if (!makes_vopd_pairs(function->target))
        return;
    Loading loading = {.arena = function->arena};
    PUSH(loading.arena, loading.is_read, true);
    FOR_EACH (MirBlock, block, function->blocks)
        pair_in_block(function->target, block, &loading);
}
