// Bottom-up SLP vectorisation (Larsen and Amarasinghe), two lanes wide.
//
// Does two scalar operations as one packed one, where their results become neighbouring lanes of a
// vector or neighbours in memory. From there it follows the operands upwards, for as long as the
// two sides are alike and have no other user, and keeps the tree if it saves more than its operands
// cost to pack.
#include "analysis/alias.h"
#include "base/bits.h"
#include "ir/edit.h"
#include "isa/isa.h"
#include "opt/passes.h"

enum { LARGEST_TREE = 256, STORES_COMPARED = 8 };

typedef struct Pair {
    IrValue low, high;
    IrBlockId user;    // the block of the pair that uses it, or IR_NO_BLOCK for a phi
    IrValue insertion; // of a seed's low lane
} Pair;

typedef struct Lane {
    IrValue partner;
    IrValue packed;     // of a low lane, once the pair is made
    IrValue insertion;  // that waits for that
    uint8_t local_uses; // in its own block, by anything but a phi; it saturates
    bool is_high, is_seen, is_followed;
} Lane;

typedef struct Pairer {
    IrFunction *function;
    const ValueFacts *facts;
    Arena *scratch;
    bool has_float_pairs;
    Lane *lanes;
    VECTOR(Pair) seeds, tree;
} Pairer;

static const IrInst *inst_of(const Pairer *pairer, IrValue value) {
    return ir_inst(pairer->function, value);
}

static bool has_packed_form(const Pairer *pairer, const IrInst *inst) {
    switch (inst->op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FMULADD:
        return inst->type == IR_F16 || (inst->type == IR_F32 && pairer->has_float_pairs);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return inst->type == IR_I16;
    default: return false;
    }
}

static bool is_free_to_pair(const Pairer *pairer, IrValue value, IrBlockId user) {
    const Lane *lane = &pairer->lanes[value];
    return !lane->partner && pairer->facts[value].is_divergent &&
           lane->local_uses == (inst_of(pairer, value)->block == user);
}

static bool are_alike(const Pairer *pairer, IrValue a, IrValue b) {
    const IrInst *low = inst_of(pairer, a), *high = inst_of(pairer, b);
    return a != b && low->op == high->op && low->block == high->block;
}

// Whether two accesses are the low and the high half of what the legaliser will make one.
static bool are_adjacent(const Pairer *pairer, const IrInst *low, const IrInst *high) {
    if (!ir_is_plain_access(low) || !ir_is_plain_access(high))
        return false;
    IrPlace first = ir_place_of(pairer->function, low),
            second = ir_place_of(pairer->function, high);
    return first.base && first.size && first.base == second.base && first.size == second.size &&
           first.offset % (2 * (uint64_t)first.size) == 0 &&
           second.offset == first.offset + first.size;
}

// Whether a packed instruction can read the two where they are.
static bool are_together(const Pairer *pairer, IrValue a, IrValue b) {
    const IrInst *low = inst_of(pairer, a), *high = inst_of(pairer, b);
    if (a == b || (low->op == IR_CONST && high->op == IR_CONST))
        return true;
    if (low->op == IR_LOAD && are_alike(pairer, a, b))
        return are_adjacent(pairer, low, high);
    if (low->op != IR_EXTRACT_ELEMENT || high->op != IR_EXTRACT_ELEMENT ||
        low->args[0] != high->args[0])
        return false;
    const IrInst *first = inst_of(pairer, low->args[1]), *second = inst_of(pairer, high->args[1]);
    return first->op == IR_CONST && second->op == IR_CONST && first->args[0] % 2 == 0 &&
           second->args[0] == first->args[0] + 1;
}

static unsigned likeness(const Pairer *pairer, IrValue a, IrValue b) {
    return are_together(pairer, a, b) ? 2 : are_alike(pairer, a, b);
}

static void align_operands(const Pairer *pairer, Pair pair) {
    const IrValue *low = inst_of(pairer, pair.low)->args;
    IrInst *high = ir_inst(pairer->function, pair.high);
    IrValue a = high->args[0], b = high->args[1];
    if (ir_op_has(high->op, OP_COMMUTATIVE) &&
        likeness(pairer, low[0], b) + likeness(pairer, low[1], a) >
            likeness(pairer, low[0], a) + likeness(pairer, low[1], b)) {
        high->args[0] = b;
        high->args[1] = a;
    }
}

// Two dwords that are made for this use alone can be made side by side. Halves must be packed.
static int cost_of_leaf(const Pairer *pairer, Pair pair) {
    if (are_together(pairer, pair.low, pair.high))
        return 0;
    const IrInst *low = inst_of(pairer, pair.low);
    if (low->type != IR_F32)
        return 1;
    if (low->op == IR_LOAD && are_alike(pairer, pair.low, pair.high))
        return 0; // its other users mostly want the same partner
    return are_alike(pairer, pair.low, pair.high) && low->op != IR_EXTRACT_ELEMENT &&
                   pairer->lanes[pair.low].local_uses <= 1 &&
                   pairer->lanes[pair.high].local_uses <= 1
               ? 0
               : 2;
}

// What comes into two phis is a seed of its own.
static void follow_phis(Pairer *pairer, Pair pair) {
    const IrFunction *function = pairer->function;
    const IrInst *low = inst_of(pairer, pair.low), *high = inst_of(pairer, pair.high);
    if (low->op != IR_PHI || low->type != IR_F32 || !are_alike(pairer, pair.low, pair.high) ||
        pairer->lanes[pair.low].is_followed)
        return;
    pairer->lanes[pair.low].is_followed = true;
    for (uint32_t i = 0; i < low->count; i++)
        if (ir_phi_blocks(function, low)[i] == ir_phi_blocks(function, high)[i])
            PUSH(
                pairer->scratch, pairer->seeds,
                (Pair){ir_operands(function, low)[i], ir_operands(function, high)[i], IR_NO_BLOCK});
}

static bool grow_tree(Pairer *pairer, Pair seed) {
    int gain = 0;
    pairer->tree.count = 0;
    PUSH(pairer->scratch, pairer->tree, seed);
    for (uint32_t i = 0; i < pairer->tree.count; i++) {
        Pair pair = pairer->tree.items[i];
        const IrInst *low = inst_of(pairer, pair.low), *high = inst_of(pairer, pair.high);
        if (i >= LARGEST_TREE || !are_alike(pairer, pair.low, pair.high) ||
            !has_packed_form(pairer, low) || !is_free_to_pair(pairer, pair.low, pair.user) ||
            !is_free_to_pair(pairer, pair.high, pair.user)) {
            follow_phis(pairer, pair);
            gain -= pairer->lanes[pair.low].partner == pair.high ? 0 : cost_of_leaf(pairer, pair);
            pairer->tree.items[i].low = 0;
            continue;
        }
        pairer->lanes[pair.low].partner = pair.high;
        pairer->lanes[pair.high].partner = pair.low;
        align_operands(pairer, pair);
        for (uint32_t k = 0; k < low->count; k++)
            PUSH(pairer->scratch, pairer->tree, (Pair){low->args[k], high->args[k], low->block});
        bool fuses = i && low->op == IR_FMUL && (low->flags & IR_CONTRACT);
        gain += !fuses + (!i && low->type != IR_F32); // halves need not be packed at the end
    }
    FOR_EACH (Pair, pair, pairer->tree) {
        if (pair->low && gain <= 0)
            pairer->lanes[pair->low].partner = pairer->lanes[pair->high].partner = 0;
        else if (pair->low)
            pairer->lanes[pair->high].is_high = true;
    }
    return gain > 0;
}

static bool can_be_packed(const Pairer *pairer, IrType lane) {
    return lane == IR_F16 || lane == IR_I16 || (lane == IR_F32 && pairer->has_float_pairs);
}

// Only within a run of stores, so that both values are made before either is stored.
static void note_store_seeds(Pairer *pairer, IrBlockId block) {
    IR_FOR_EACH_INST (value, pairer->function, block) {
        const IrInst *store = inst_of(pairer, value), *other = store;
        if (store->op != IR_STORE || !can_be_packed(pairer, inst_of(pairer, store->args[1])->type))
            continue;
        for (unsigned i = 0; i < STORES_COMPARED; i++) {
            other = inst_of(pairer, other->next);
            if (other->op != IR_STORE && other->op != IR_PTRADD)
                break;
            if (other->op != IR_STORE ||
                inst_of(pairer, other->args[1])->type != inst_of(pairer, store->args[1])->type)
                continue;
            if (are_adjacent(pairer, store, other))
                PUSH(pairer->scratch, pairer->seeds, (Pair){store->args[1], other->args[1], block});
            else if (are_adjacent(pairer, other, store))
                PUSH(pairer->scratch, pairer->seeds, (Pair){other->args[1], store->args[1], block});
        }
    }
}

// Neighbouring accumulators of a loop, in either order.
static void note_phi_seeds(Pairer *pairer, IrBlockId block) {
    IR_FOR_EACH_PHI (value, pairer->function, block) {
        const IrInst *first = inst_of(pairer, value), *second = inst_of(pairer, first->next);
        if (first->type != IR_F32 || second->op != IR_PHI || second->type != IR_F32)
            continue;
        for (uint32_t i = 0; i < first->count; i++) {
            IrValue a = ir_operands(pairer->function, first)[i],
                    b = ir_operands(pairer->function, second)[i];
            if (inst_of(pairer, a)->block != block || inst_of(pairer, b)->block != block)
                continue;
            PUSH(pairer->scratch, pairer->seeds, (Pair){a, b, IR_NO_BLOCK});
            PUSH(pairer->scratch, pairer->seeds, (Pair){b, a, IR_NO_BLOCK});
        }
    }
}

static void note_seed(Pairer *pairer, const IrInst *second) {
    const IrInst *first = inst_of(pairer, second->args[0]);
    if (first->op != IR_INSERT_ELEMENT || first->block != second->block ||
        !can_be_packed(pairer, inst_of(pairer, second->args[1])->type))
        return;
    const IrInst *low = inst_of(pairer, first->args[2]), *high = inst_of(pairer, second->args[2]);
    if (low->op == IR_CONST && high->op == IR_CONST && low->args[0] % 2 == 0 &&
        high->args[0] == low->args[0] + 1)
        PUSH(pairer->scratch, pairer->seeds,
             (Pair){first->args[1], second->args[1], second->block, second->args[0]});
}

static IrValue put_operand(const Pairer *pairer, IrCursor *at, IrType type, IrValue low,
                           IrValue high) {
    const Lane *lane = &pairer->lanes[low];
    if (lane->partner == high && !lane->is_high)
        return lane->packed;
    IrValue half = ir_put_with_member(at, ir_create_undef(at->function, type), 0, low);
    return ir_put_with_member(at, half, 1, high);
}

static void put_pair(const Pairer *pairer, IrCursor *at, IrValue a, IrValue b) {
    IrInst low = *inst_of(pairer, a), high = *inst_of(pairer, b);
    IrType type = low.type == IR_F32 ? IR_V2F32 : low.type == IR_F16 ? IR_V2F16 : IR_V2I16;
    IrValue operands[IR_INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < low.count; i++)
        operands[i] = put_operand(pairer, at, type, low.args[i], high.args[i]);
    IrValue packed = pairer->lanes[a].packed = ir_put(at, low.op, type, operands, low.count);
    ir_inst(at->function, packed)->flags = low.flags & high.flags;
    ir_replace(at->function, a, ir_put_member(at, packed, 0));
    ir_replace(at->function, b, ir_put_member(at, packed, 1));
}

static bool is_waiting(const Pairer *pairer, IrValue value) {
    const Lane *lane = &pairer->lanes[value];
    return lane->partner && !pairer->lanes[lane->is_high ? lane->partner : value].packed;
}

// A pair stands where its later member did. All that uses the earlier one before that waits too: it
// is a member of another pair, or puts the low lane in its vector.
static void rewrite_block(const Pairer *pairer, IrBlockId block) {
    IrFunction *function = pairer->function;
    for (IrValue value = ir_take_insts(function, block), next; value; value = next) {
        const IrInst *inst = ir_inst(function, value);
        Lane *lane = &pairer->lanes[value];
        next = inst->next;
        lane->is_seen = true;
        if (inst->op == IR_INSERT_ELEMENT && is_waiting(pairer, inst->args[1])) {
            pairer->lanes[inst->args[1]].insertion = value;
        } else if (!lane->partner) {
            ir_append(function, block, value);
        } else if (pairer->lanes[lane->partner].is_seen) {
            IrValue low = lane->is_high ? lane->partner : value, high = pairer->lanes[low].partner;
            put_pair(pairer, &(IrCursor){function, block, inst->location}, low, high);
            ir_append(function, block, low);
            ir_append(function, block, high);
            if (pairer->lanes[low].insertion)
                ir_append(function, block, pairer->lanes[low].insertion);
        }
    }
}

static void count_local_uses(const Pairer *pairer, IrBlockId block) {
    IR_FOR_EACH_INST (value, pairer->function, block) {
        const IrInst *inst = inst_of(pairer, value);
        for (uint32_t i = 0; i < inst->count && inst->op != IR_PHI; i++) {
            IrValue operand = ir_operands(pairer->function, inst)[i];
            Lane *lane = &pairer->lanes[operand];
            lane->local_uses += inst_of(pairer, operand)->block == block && lane->local_uses < 2;
        }
    }
}

void pair_lanes(IrFunction *function, const Target *target, const ValueFacts *facts,
                Arena *scratch) {
    Pairer pairer = {function, facts, scratch, isa_available(target, V_PK_FMA_F32)};
    FOR_EACH (const IrInst, inst, function->insts)
        if (inst->op == IR_INSERT_ELEMENT)
            note_seed(&pairer, inst);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        note_store_seeds(&pairer, block);
    for (IrBlockId block = 0; pairer.has_float_pairs && block < function->blocks.count; block++)
        note_phi_seeds(&pairer, block);
    if (!pairer.seeds.count)
        return;
    pairer.lanes = NEW_ARRAY(scratch, Lane, function->insts.count);
    for (IrBlockId block = 0; block < function->blocks.count; block++)
        count_local_uses(&pairer, block);
    bool any = false;
    for (uint32_t i = 0; i < pairer.seeds.count; i++)
        if (pairer.lanes[pairer.seeds.items[i].insertion].local_uses <= 1)
            any |= grow_tree(&pairer, pairer.seeds.items[i]);
    for (IrBlockId block = 0; any && block < function->blocks.count; block++)
        rewrite_block(&pairer, block);
}
