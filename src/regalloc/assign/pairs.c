// Places values so that neighbouring instructions can become VOPD pairs (finish/pair.c).
//
// The two results of a pair must be one even and one odd register, and the sources that stand in
// the same place must be in different banks, which different parities ensure. Pairs are picked
// greedily down each block. What they ask is kept in a union-find forest whose edges say whether
// two tuples start at different parities, and a pair that contradicts the forest is passed over.
#include "mir/vopd.h"
#include "regalloc/assign/assigner.h"

// Outside loops, a block has to have this many multiply-adds to be worth the time.
enum { FEWEST_PRODUCTS = 16 };

// Of a tuple's first register, or of any register as the root's plus this.
typedef struct Parity {
    uint32_t root;
    bool differs;
} Parity;

typedef struct Component {
    uint32_t result, sources[2]; // leaders; a source that is no VGPR is NO_UNIT
    bool commutes, may_be_first;
} Component;

#define NO_UNIT UINT32_MAX

// Each node is a tuple, and holds its parent's number plus one, or 0, above a bit for the parity.
static Parity parity_of_tuple(uint32_t *forest, uint32_t tuple) {
    Parity parity = {tuple, false};
    for (uint32_t link; (link = forest[parity.root]); parity.root = link / 2 - 1)
        parity.differs ^= link & 1;
    for (uint32_t at = tuple, differs = parity.differs, link; (link = forest[at]);
         at = link / 2 - 1, differs ^= link & 1)
        forest[at] = 2 * (parity.root + 1) + differs;
    return parity;
}

static Parity parity_of(const Assigner *assigner, uint32_t leader) {
    MirUnit unit = assigner->function->units.items[leader];
    bool is_even = mir_alignment(assigner->function->target, BANK_VGPR, unit.size) > 1;
    Parity parity = parity_of_tuple(assigner->parities, is_even ? assigner->function->units.count
                                                                : leader - unit.offset);
    parity.differs ^= unit.offset & 1;
    return parity;
}

// Asks that the two registers of each couple differ, if all of that can hold.
static bool require_differences(const Assigner *assigner, const uint32_t couples[3][2]) {
    Parity sides[3][2];
    unsigned count = 0;
    for (unsigned i = 0; i < 3; i++) {
        if (couples[i][0] == NO_UNIT || couples[i][1] == NO_UNIT)
            continue;
        Parity *both = sides[count];
        for (unsigned side = 0; side < 2; side++) {
            both[side] = parity_of(assigner, couples[i][side]);
            for (unsigned earlier = 0; earlier < count; earlier++)
                if (both[side].root == sides[earlier][0].root)
                    both[side] = (Parity){sides[earlier][1].root, both[side].differs ^
                                                                      sides[earlier][0].differs ^
                                                                      !sides[earlier][1].differs};
        }
        if (both[0].root != both[1].root)
            count++;
        else if (both[0].differs == both[1].differs)
            return false;
    }
    for (unsigned i = 0; i < count; i++)
        assigner->parities[sides[i][0].root] =
            2 * (sides[i][1].root + 1) + (sides[i][0].differs == sides[i][1].differs);
    return true;
}

static uint32_t leading_vgpr(const Assigner *assigner, MirOperand operand) {
    return operand.kind == MIR_VIRTUAL && operand.bank == BANK_VGPR
               ? assigner->leaders[operand.value]
               : NO_UNIT;
}

// Whether it will have a short form that a pair can hold.
static bool describe_half(const Assigner *assigner, const MirInst *inst, Component *half) {
    const Target *target = assigner->function->target;
    IsaOpcode opcode = inst->opcode == V_FMA_F32 ? V_FMAC_F32 : inst->opcode;
    if (!mir_is_valu(inst) || inst->form > FORM_E64 || inst->fields.clamp || inst->fields.omod ||
        inst->def_count != 1 || !isa_has_form(target, opcode, FORM_DUAL_Y))
        return false;
    *half = (Component){leading_vgpr(assigner, mir_defs(inst)[0]),
                        {NO_UNIT, NO_UNIT},
                        inst->src_count > 1 && isa_commuted(target, opcode) != ISA_OPCODE_COUNT,
                        isa_has_form(target, opcode, FORM_DUAL_X)};
    for (uint32_t i = 0; i < inst->src_count; i++) {
        uint32_t source = leading_vgpr(assigner, mir_srcs(inst)[i]);
        if (mir_srcs(inst)[i].modifiers || (i > 1 && source != half->result))
            return false;
        if (i < 2)
            half->sources[i] = source;
    }
    if (half->commutes && half->sources[1] == NO_UNIT) {
        half->sources[1] = half->sources[0];
        half->sources[0] = NO_UNIT;
    }
    half->commutes &= half->sources[0] != NO_UNIT;
    return half->result != NO_UNIT && (inst->src_count < 2 || half->sources[1] != NO_UNIT);
}

static bool try_pair(const Assigner *assigner, const Component *a, const Component *b) {
    if (!a->may_be_first && !b->may_be_first)
        return false;
    for (unsigned crossed = 0; crossed <= (a->commutes || b->commutes); crossed++)
        if (require_differences(assigner,
                                (const uint32_t[3][2]){{a->result, b->result},
                                                       {a->sources[0], b->sources[crossed]},
                                                       {a->sources[1], b->sources[!crossed]}}))
            return true;
    return false;
}

// The later instruction of a pair moves up, so it must read nothing that is written on the way.
static void plan_block(const Assigner *assigner, const MirBlock *block, uint32_t start,
                       uint32_t *written_at) {
    Component open[VOPD_WINDOW];
    uint32_t open_at[VOPD_WINDOW], open_count = 0;
    for (uint32_t at = 0, position = start; at < block->insts.count; at++) {
        const MirInst *inst = block->insts.items[at];
        if (inst->opcode == MIR_COPY && mir_defs(inst)[0].kind == MIR_VIRTUAL &&
            leading_vgpr(assigner, mir_defs(inst)[0]) == leading_vgpr(assigner, mir_srcs(inst)[0]))
            continue;
        position++;
        Component half;
        if (describe_half(assigner, inst, &half)) {
            uint32_t ready = MAX(position, VOPD_WINDOW) - VOPD_WINDOW, kept = 0;
            for (uint32_t i = 0; i < inst->src_count; i++)
                if (leading_vgpr(assigner, mir_srcs(inst)[i]) != NO_UNIT)
                    ready = MAX(ready, written_at[leading_vgpr(assigner, mir_srcs(inst)[i])]);
            bool is_paired = false;
            for (uint32_t i = 0; i < open_count; i++) {
                bool takes =
                    !is_paired && open_at[i] > ready && try_pair(assigner, &open[i], &half);
                is_paired |= takes;
                if (!takes && open_at[i] + VOPD_WINDOW > position + 1) {
                    open_at[kept] = open_at[i];
                    open[kept++] = open[i];
                }
            }
            open_at[kept] = position;
            open[kept] = half;
            open_count = kept + !is_paired;
        }
        for (unsigned i = 0; i < inst->def_count; i++)
            for (unsigned part = 0; leading_vgpr(assigner, mir_defs(inst)[i]) != NO_UNIT &&
                                    part < mir_defs(inst)[i].size;
                 part++)
                written_at[assigner->leaders[mir_defs(inst)[i].value + part]] = position;
    }
}

void plan_pairs(Assigner *assigner) {
    const MirFunction *function = assigner->function;
    const Liveness *liveness = assigner->liveness;
    uint32_t *written_at = NULL, next_link = 0;
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const MirBlock *block = &function->blocks.items[index];
        uint32_t products = 0;
        for (; next_link < liveness->links.count && liveness->links.items[next_link].block == index;
             next_link++)
            products += liveness->links.items[next_link].inst->opcode == V_FMA_F32;
        if (!block->loop_depth && products < FEWEST_PRODUCTS)
            continue;
        if (!written_at) {
            written_at = NEW_ARRAY(assigner->scratch, uint32_t, function->units.count);
            assigner->parities = NEW_ARRAY(assigner->scratch, uint32_t, function->units.count + 1);
        }
        plan_block(assigner, block, liveness->block_start[index], written_at);
    }
    if (!written_at)
        return;
    assigner->wants_parity = NEW_ARRAY(assigner->scratch, bool, function->units.count + 1);
    for (uint32_t tuple = 0; tuple <= function->units.count; tuple++)
        if (assigner->parities[tuple])
            assigner->wants_parity[tuple] =
                assigner->wants_parity[assigner->parities[tuple] / 2 - 1] = true;
}

void forget_parities(Assigner *assigner) {
    uint32_t count = assigner->function->units.count;
    assigner->root_parities = NEW_ARRAY(assigner->scratch, uint8_t, count + 1);
    Parity even = parity_of_tuple(assigner->parities, count);
    assigner->root_parities[even.root] = 1 + even.differs;
}

uint64_t unwanted_starts(const Assigner *assigner, uint32_t tuple) {
    const uint64_t even_registers = UINT64_C(0x5555555555555555);
    Parity parity = parity_of_tuple(assigner->parities, tuple);
    unsigned root = assigner->root_parities[parity.root];
    return !root ? 0 : (root - 1) != parity.differs ? even_registers : ~even_registers;
}

void note_parity(const Assigner *assigner, uint32_t tuple, unsigned number) {
    Parity parity = parity_of_tuple(assigner->parities, tuple);
    if (!assigner->root_parities[parity.root])
        assigner->root_parities[parity.root] = 1 + (number % 2 != parity.differs);
}
