// Selects phis. Legal IR has one for each dword of a vector. Those that take in the dwords of one
// tuple become one phi, so that an accumulator goes round its loop whole.
#include "select/selector.h"

// The legal phis that one machine phi stands for, in the order of its dwords.
struct PhiGroup {
    MirInst *inst;
    IrValue *members;
    uint32_t count;
    // While it is being gathered: the dwords that have been met, and where.
    uint32_t met, search;
};

// What a block hands to a phi.
struct PhiEdge {
    const PhiGroup *group;
    uint32_t index; // of the machine phi's source
    uint32_t next;  // the same block's next edge, plus one
};

typedef struct Planner {
    Selector *selector;
    const IrFunction *ir;
    PhiGroup **by_tuple;  // of each value
    uint32_t search;      // numbers each predecessor of each block
    IndexVector phis;     // of the block in hand
    uint32_t *pred_index; // of each of its predecessors
} Planner;

static MirBank phi_bank(const IrInst *phi) {
    return phi->type != IR_I1 && (phi->flags & IR_VECTOR) ? BANK_VGPR : BANK_SGPR;
}

// Its operands, in the order of its block's predecessors.
static const IrValue *ordered_operands(const Planner *planner, const IrInst *phi) {
    IrValue *operands = NEW_UNSET(planner->selector->scratch, IrValue, phi->count);
    for (uint32_t i = 0; i < phi->count; i++)
        operands[planner->pred_index[ir_phi_blocks(planner->ir, phi)[i]]] =
            ir_operands(planner->ir, phi)[i];
    return operands;
}

static void make_phi(Planner *planner, IrBlockId block, PhiGroup *group) {
    Selector *selector = planner->selector;
    const IrInst *first = inst_of(selector, group->members[0]);
    IndexVector preds = ir_block(planner->ir, block)->preds;
    unsigned size = size_of(selector, first);
    MirOperand result = mir_new_register(selector->mir, phi_bank(first), size * group->count);
    group->inst = mir_create(selector->mir, MIR_PHI, 1, preds.count);
    group->inst->location = first->location;
    mir_defs(group->inst)[0] = result;
    PUSH(selector->mir->arena, machine_block(selector, block)->phis, group->inst);
    for (uint32_t i = 0; i < group->count; i++)
        selector->operands[group->members[i]] = mir_part(result, i * size, size);
    for (uint32_t i = 0; i < preds.count; i++) {
        uint32_t *first_edge = &selector->first_phi_edge[preds.items[i]];
        PUSH(selector->scratch, selector->phi_edges, (PhiEdge){group, i, *first_edge});
        *first_edge = selector->phi_edges.count;
    }
}

// Returns the tuple's group once this phi has completed it.
static PhiGroup *join_group(Planner *planner, IrValue phi, const IrInst *part) {
    Arena *scratch = planner->selector->scratch;
    unsigned words = legal_words(ir_inst(planner->ir, part->args[0]));
    if (!planner->by_tuple)
        planner->by_tuple = NEW_ARRAY(scratch, PhiGroup *, planner->ir->insts.count);
    PhiGroup **group = &planner->by_tuple[part->args[0]];
    if (!*group || (*group)->search != planner->search) {
        *group = NEW(scratch, PhiGroup);
        **group = (PhiGroup){.members = NEW_ARRAY(scratch, IrValue, words),
                             .count = words,
                             .search = planner->search};
    }
    if ((*group)->members[part->aux])
        return NULL;
    (*group)->members[part->aux] = phi;
    return ++(*group)->met == words ? *group : NULL;
}

static void group_by_predecessor(Planner *planner, IrBlockId block, uint32_t index) {
    planner->search++;
    FOR_EACH (const uint32_t, phi, planner->phis) {
        const IrInst *inst = ir_inst(planner->ir, *phi);
        const IrInst *part = ir_inst(planner->ir, planner->selector->phi_operands[*phi][index]);
        if (planner->selector->operands[*phi].kind || part->op != IR_PART ||
            phi_bank(inst) != BANK_VGPR || legal_words(inst) != 1)
            continue;
        PhiGroup *group = join_group(planner, *phi, part);
        if (group)
            make_phi(planner, block, group);
    }
}

// A loop's phis are grouped only by what the latch hands them. If that had to be gathered, one
// dword that could not be written in place would cost a copy of them all on each turn.
static void plan_block(Planner *planner, IrBlockId block) {
    Selector *selector = planner->selector;
    const IrBlock *source = ir_block(planner->ir, block);
    planner->phis.count = 0;
    for (IrValue value = source->first; inst_of(selector, value)->op == IR_PHI;
         value = inst_of(selector, value)->next)
        if (selector->function->uses[value])
            PUSH(selector->scratch, planner->phis, value);
    if (!planner->phis.count)
        return;
    for (uint32_t i = 0; i < source->preds.count; i++)
        planner->pred_index[source->preds.items[i]] = i;
    FOR_EACH (const uint32_t, phi, planner->phis)
        selector->phi_operands[*phi] = ordered_operands(planner, inst_of(selector, *phi));
    for (uint32_t i = 0; planner->phis.count > 1 && i < source->preds.count; i++)
        if (!selector->function->flow.blocks[block].loop_end || source->preds.items[i] >= block)
            group_by_predecessor(planner, block, i);
    FOR_EACH (const uint32_t, phi, planner->phis) {
        if (selector->operands[*phi].kind)
            continue;
        PhiGroup *alone = NEW(selector->scratch, PhiGroup);
        *alone = (PhiGroup){.members = arena_copy(selector->scratch, phi, sizeof *phi), .count = 1};
        make_phi(planner, block, alone);
    }
}

void plan_phis(Selector *selector) {
    Planner planner = {selector, &selector->function->ir};
    uint32_t count = selector->function->flow.count;
    selector->phi_operands = NEW_UNSET(selector->scratch, const IrValue *, planner.ir->insts.count);
    planner.pred_index = NEW_UNSET(selector->scratch, uint32_t, count);
    selector->first_phi_edge = NEW_ARRAY(selector->scratch, uint32_t, count);
    for (IrBlockId block = 0; block < count; block++)
        plan_block(&planner, block);
}

// A source may be of any bank, or a constant, or absent: whatever one copy can read.
static MirOperand single_source(Selector *selector, IrValue value, MirOperand result) {
    Source source = resolved(selector, from_value(value));
    MirOperand operand =
        source.is_constant ? constant_operand(source.bits, result.size) : source.operand;
    bool needs_parts = source.is_constant ? operand.kind == MIR_NONE
                                          : inst_of(selector, value)->op == IR_TUPLE &&
                                                operand.bank != result.bank;
    if (!needs_parts && operand.kind != MIR_PHYSICAL) // such as the stack pointer
        return operand;
    operand = mir_new_register(selector->mir, result.bank, result.size);
    emit_copy(selector, operand, from_value(value));
    return operand;
}

static MirOperand phi_source(Selector *selector, const PhiEdge *edge) {
    const PhiGroup *group = edge->group;
    IrValue words[IR_MAX_WORDS] = {0};
    for (uint32_t i = 0; i < group->count; i++)
        words[i] = selector->phi_operands[group->members[i]][edge->index];
    if (group->count == 1)
        return single_source(selector, words[0], mir_defs(group->inst)[0]);
    MirOperand run = leading_run(selector, words, group->count);
    return run.size == group->count ? run : gather_words(selector, words, group->count, BANK_VGPR);
}

void feed_phis(Selector *selector) {
    for (uint32_t at = selector->first_phi_edge[selector->block]; at;) {
        const PhiEdge *edge = &selector->phi_edges.items[at - 1];
        mir_srcs(edge->group->inst)[edge->index] = phi_source(selector, edge);
        at = edge->next;
    }
}
