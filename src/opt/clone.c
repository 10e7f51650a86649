#include "opt/clone.h"

#include "analysis/induction.h"
#include "ir/variables.h"

Cloner cloner_start(IrFunction *function, Arena *scratch) {
    uint32_t blocks = function->blocks.count;
    return (Cloner){function, scratch, function->insts.count,
                    NEW_ARRAY(scratch, IrValue, function->insts.count),
                    .regions = {NEW_ARRAY(scratch, uint32_t, blocks), blocks, blocks}};
}

static IrBlockId region_of(const Cloner *cloner, IrValue value) {
    IrBlockId block = ir_inst(cloner->function, value)->block;
    return value >= cloner->old_count || block == IR_NO_BLOCK ? 0 : cloner->regions.items[block];
}

IrValue latest_copy(const Cloner *cloner, IrBlockId first, IrValue value) {
    return region_of(cloner, value) == first && cloner->latest[value] ? cloner->latest[value]
                                                                      : value;
}

static void note_copy(Cloner *cloner, IrValue old, IrValue copy) {
    while (cloner->old_count + cloner->origins.count <= copy)
        PUSH(cloner->scratch, cloner->origins, 0);
    LAST(cloner->origins) = old;
    cloner->latest[old] = copy;
}

// All the operands are read before any phi has its new copy, since one phi may feed another.
static void copy_entry_phis(Cloner *cloner, IrBlockId first, IrBlockId made, IrBlockId old_from,
                            IrBlockId from) {
    IrFunction *function = cloner->function;
    IrValue copy = function->insts.count;
    IR_FOR_EACH_PHI (phi, function, first) {
        IrValue edge[] = {latest_copy(cloner, first, *phi_operand(function, phi, old_from)), from};
        ir_append(function, made, ir_create(function, IR_PHI, ir_type_of(function, phi), edge, 1));
    }
    IR_FOR_EACH_PHI (phi, function, first)
        note_copy(cloner, phi, copy++);
}

// Operands come before their users, but for those of phis, which are left as they were.
static void copy_insts(Cloner *cloner, IrBlockId first, IrBlockId block, uint32_t shift) {
    IrFunction *function = cloner->function;
    IR_FOR_EACH_INST (value, function, block) {
        IrInst old = *ir_inst(function, value);
        if (old.op == IR_PHI && block == first)
            continue;
        IrValue copy =
            ir_create(function, old.op, old.type, ir_operands(function, &old), old.count);
        IrInst *inst = ir_inst(function, copy);
        inst->flags = old.flags;
        inst->aux = old.aux;
        inst->location = old.location;
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < old.count && old.op != IR_PHI; i++)
            operands[i] = latest_copy(cloner, first, operands[i]);
        ir_append(function, block + shift, copy);
        note_copy(cloner, value, copy);
    }
}

static void link_phis(const Cloner *cloner, IrBlockId first, IrBlockId copy, uint32_t shift) {
    const IrFunction *function = cloner->function;
    IR_FOR_EACH_PHI (phi, function, copy) {
        const IrInst *inst = ir_inst(function, phi);
        IrValue *operands = ir_operands(function, inst);
        for (uint32_t i = 0; i < inst->count; i++) {
            operands[i] = latest_copy(cloner, first, operands[i]);
            ir_phi_blocks(function, inst)[i] += shift;
        }
    }
}

IrBlockId clone_blocks(Cloner *cloner, IrBlockId first, IrBlockId end, IrBlockId old_from,
                       IrBlockId from) {
    IrFunction *function = cloner->function;
    uint32_t shift = function->blocks.count - first;
    for (IrBlockId block = first; block < end; block++) {
        ir_create_block(function);
        cloner->regions.items[block] = first;
        PUSH(cloner->scratch, cloner->regions, first);
    }
    copy_entry_phis(cloner, first, first + shift, old_from, from);
    for (IrBlockId block = first; block < end; block++) {
        copy_insts(cloner, first, block, shift);
        FOR_EACH (IrBlockId, successor, ir_block(function, block)->succs) {
            bool is_inside = *successor > first && *successor < end;
            PUSH(function->arena, ir_block(function, block + shift)->succs,
                 is_inside ? *successor + shift : *successor);
            if (is_inside || *successor == first)
                continue;
            IR_FOR_EACH_PHI (phi, function, *successor)
                ir_add_incoming(function, phi,
                                latest_copy(cloner, first, *phi_operand(function, phi, block)),
                                block + shift);
        }
    }
    for (IrBlockId block = first + 1; block < end; block++)
        link_phis(cloner, first, block + shift, shift);
    return first + shift;
}

// A phi's operand, which is read as the block that it comes from ends.
typedef struct EdgeUse {
    IrValue phi;
    uint32_t index;
    uint32_t next; // from the same block, plus one
} EdgeUse;

typedef struct Repair {
    const Cloner *cloner;
    IrVariables variables;
    uint32_t *variable_of; // of each old value that is used outside its run, plus one
    uint32_t *first_edge_use;
    bool *has_use; // of each block: whether it reads a variable
    VECTOR(EdgeUse) edge_uses;
} Repair;

static bool is_outside(const Cloner *cloner, IrValue value, IrBlockId user) {
    IrBlockId region = region_of(cloner, value);
    return region && region != cloner->regions.items[user];
}

static bool may_use_copied(const Cloner *cloner, const IrInst *inst) {
    IrValue any = ir_is_pooled(inst);
    for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++) {
        IrValue operand = ir_operand_or_0(inst, i);
        any |= cloner->latest[operand < cloner->old_count ? operand : 0];
    }
    return any;
}

static void find_outside_uses(Repair *repair, IrValue user) {
    const IrFunction *function = repair->cloner->function;
    const IrInst *inst = ir_inst(function, user);
    if (!may_use_copied(repair->cloner, inst))
        return;
    for (uint32_t i = 0; i < inst->count; i++) {
        IrValue value = ir_operands(function, inst)[i];
        IrBlockId place = inst->op == IR_PHI ? ir_phi_blocks(function, inst)[i] : inst->block;
        if (!is_outside(repair->cloner, value, place))
            continue;
        repair->has_use[place] = true;
        if (!repair->variable_of[value])
            repair->variable_of[value] =
                ir_variable_create(&repair->variables, ir_type_of(function, value)) + 1;
        if (inst->op == IR_PHI) {
            PUSH(repair->cloner->scratch, repair->edge_uses,
                 (EdgeUse){user, i, repair->first_edge_use[place]});
            repair->first_edge_use[place] = repair->edge_uses.count;
        }
    }
}

static void read_operand(Repair *repair, IrCursor *at, IrValue user, uint32_t index) {
    IrValue value = ir_operands(at->function, ir_inst(at->function, user))[index];
    if (!is_outside(repair->cloner, value, at->block))
        return;
    value = ir_variable_read(&repair->variables, at, repair->variable_of[value] - 1);
    ir_operands(at->function, ir_inst(at->function, user))[index] = value;
}

static IrValue origin_of(const Cloner *cloner, IrValue value) {
    uint32_t index = value - cloner->old_count;
    return value < cloner->old_count       ? value
           : index < cloner->origins.count ? cloner->origins.items[index]
                                           : 0;
}

// A phi reads its operand at the end of the block that the edge leaves.
static void read_edge_uses(Repair *repair, IrCursor *at) {
    for (uint32_t use = repair->first_edge_use[at->block]; use;) {
        EdgeUse edge = repair->edge_uses.items[use - 1];
        read_operand(repair, at, edge.phi, edge.index);
        use = edge.next;
    }
}

static void repair_block(Repair *repair, IrBlockId block) {
    IrFunction *function = repair->cloner->function;
    IrCursor at = {function, block};
    for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
        IrInst inst = *ir_inst(function, value);
        next = inst.next;
        for (uint32_t i = 0; i < inst.count && inst.op != IR_PHI; i++)
            read_operand(repair, &at, value, i);
        if (!next) // the terminator
            read_edge_uses(repair, &at);
        ir_append(function, block, value);
        uint32_t variable = repair->variable_of[origin_of(repair->cloner, value)];
        if (variable)
            ir_variable_write(&repair->variables, &at, variable - 1, value);
    }
}

void cloner_finish(Cloner *cloner) {
    IrFunction *function = cloner->function;
    Repair repair = {cloner, ir_variables_start(function, cloner->scratch),
                     NEW_ARRAY(cloner->scratch, uint32_t, cloner->old_count),
                     NEW_ARRAY(cloner->scratch, uint32_t, function->blocks.count),
                     NEW_ARRAY(cloner->scratch, bool, function->blocks.count)};
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        IR_FOR_EACH_INST (value, function, block)
            find_outside_uses(&repair, value);
    if (!repair.variables.variables.count)
        return;
    for (uint32_t i = 0; i < repair.variables.dominators.count; i++) {
        IrBlockId block = repair.variables.order[i];
        if (repair.has_use[block] || cloner->regions.items[block])
            repair_block(&repair, block);
    }
    ir_variables_finish(&repair.variables);
}
