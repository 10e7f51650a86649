// One LDS instruction can do two accesses at different offsets from one address, and two loads of
// 16 bits can fill one register.
#include "select/selector.h"

enum { REACH = 24, MAX_PAIR_OFFSET = 255, WIDE_STRIDE = 64 };

// What a load's result goes into.
static const IrValue joined_to_tuple = UINT32_MAX;

static bool is_plain_lds(const IrInst *inst, unsigned op) {
    return inst->op == op && inst->access.space == SPACE_LDS && !inst->access.is_volatile &&
           !inst->access.ordering;
}

static bool is_lone_half(const Selector *selector, IrValue value, IrBlockId block) {
    const IrInst *load = inst_of(selector, value);
    return is_plain_lds(load, IR_LOAD) && load->type == IR_I16 && load->block == block &&
           selector->function->uses[value] == 1;
}

// Of each load: joined_to_tuple, the permute that packs it with another half, or 0.
static const IrValue *destinations(Selector *selector) {
    const IrFunction *ir = &selector->function->ir;
    if (selector->destinations)
        return selector->destinations;
    IrValue *found = selector->destinations =
        NEW_ARRAY(selector->scratch, IrValue, ir->insts.count);
    for (IrValue value = 1; value < ir->insts.count; value++) {
        const IrInst *inst = ir_inst(ir, value);
        if (!selector->function->uses[value])
            continue;
        for (uint32_t i = 0; inst->op == IR_TUPLE && i < inst->count; i++) {
            IrValue word = ir_operands(ir, inst)[i];
            found[ir_inst(ir, word)->op == IR_PART ? ir_inst(ir, word)->args[0] : word] =
                joined_to_tuple;
        }
        if (inst->op == IR_PERM && ir_inst(ir, inst->args[2])->op == IR_CONST &&
            ir_inst(ir, inst->args[2])->args[0] == PERM_LOW_HALVES &&
            is_lone_half(selector, inst->args[0], inst->block) &&
            is_lone_half(selector, inst->args[1], inst->block))
            found[MAX(inst->args[0], inst->args[1])] = value;
    }
    return found;
}

static unsigned bytes_of(const IrInst *access) {
    return legal_bits(access->type) / 8;
}

// The unit of the two offsets, in bytes, or 0 if the accesses make no pair.
static unsigned pair_stride(const Selector *selector, const IrInst *a, const IrInst *b) {
    unsigned size = bytes_of(a);
    int64_t first = offset_of(selector, a), second = offset_of(selector, b);
    if (!is_plain_lds(b, a->op) || a->args[0] != b->args[0] || size != bytes_of(b) ||
        1U << MIN(a->access.align_log2, b->access.align_log2) < size || first == second ||
        MIN(first, second) < 0)
        return 0;
    for (unsigned stride = size; stride <= size * WIDE_STRIDE; stride *= WIDE_STRIDE)
        if ((first | second) % stride == 0 && MAX(first, second) / stride <= MAX_PAIR_OFFSET)
            return stride;
    return 0;
}

static MirInst *emit_pair(Selector *selector, const IrInst *first, const IrInst *second) {
    static const uint16_t opcodes[2][2][2] = {
        {{DS_READ2_B32, DS_READ2ST64_B32}, {DS_READ2_B64, DS_READ2ST64_B64}},
        {{DS_WRITE2_B32, DS_WRITE2ST64_B32}, {DS_WRITE2_B64, DS_WRITE2ST64_B64}}};
    unsigned size = bytes_of(first), stride = pair_stride(selector, first, second);
    bool is_store = first->op == IR_STORE;
    MirOperand sources[3] = {in_register(selector, from_value(first->args[0]), BANK_VGPR, 1)};
    for (unsigned i = 0; is_store && i < 2; i++)
        sources[1 + i] =
            in_register(selector, from_value((i ? second : first)->args[2]), BANK_VGPR, size / 4);
    MirInst *inst = emit_inst(selector, opcodes[is_store][size == 8][stride > size], !is_store,
                              is_store ? 3 : 1);
    memcpy(mir_srcs(inst), sources, inst->src_count * sizeof *sources);
    inst->fields.immediate = (int32_t)(offset_of(selector, first) / stride);
    inst->fields.control = (uint32_t)(offset_of(selector, second) / stride);
    return inst;
}

// The second load moves up to the first. A result that belongs in a longer tuple would be copied.
static bool pair_loads(Selector *selector, IrValue value) {
    const IrInst *load = inst_of(selector, value);
    IrValue later = load->next;
    for (unsigned met = 0; later && met < REACH; later = inst_of(selector, later)->next) {
        const IrInst *other = inst_of(selector, later);
        met += other->op != IR_PART;
        if (legal_has_effect(other))
            return false;
        if (!pair_stride(selector, load, other) || !selector->function->uses[later] ||
            selector->operands[later].kind)
            continue;
        if (destinations(selector)[value] || destinations(selector)[later])
            return false;
        unsigned words = legal_words(load);
        MirInst *inst = emit_pair(selector, load, other);
        mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR, 2 * words);
        selector->operands[value] = mir_part(mir_defs(inst)[0], 0, words);
        selector->operands[later] = mir_part(mir_defs(inst)[0], words, words);
        return true;
    }
    return false;
}

// The first store waits for the second, with no access between them.
static bool pair_stores(Selector *selector, IrValue value) {
    const IrInst *store = inst_of(selector, value);
    if (selector->held_store) {
        emit_pair(selector, inst_of(selector, selector->held_store), store);
        selector->held_store = 0;
        return true;
    }
    const IrInst *next = inst_of(selector, store->next);
    for (unsigned met = 0;
         met < REACH && !ir_op_has(next->op, OP_READS | OP_WRITES | OP_TERMINATOR); met++)
        next = inst_of(selector, next->next);
    selector->held_store = pair_stride(selector, store, next) ? value : 0;
    return selector->held_store;
}

// With ECC a 16-bit load may clear the other half of its register.
static bool fill_other_half(Selector *selector, IrValue value) {
    IrValue pack =
        target_has(selector->target, FEATURE_SRAMECC) ? 0 : destinations(selector)[value];
    if (!pack || pack == joined_to_tuple || inst_of(selector, pack)->args[0] != value)
        return false;
    const IrInst *load = inst_of(selector, value);
    MirOperand low =
        in_register(selector, from_value(inst_of(selector, pack)->args[1]), BANK_VGPR, 1);
    MirInst *inst = emit_special_load(selector, DS_READ_U16_D16_HI, true, load->args[0],
                                      offset_of(selector, load));
    mir_srcs(inst)[isa_tied_source(DS_READ_U16_D16_HI)] = low;
    selector->operands[pack] = mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR, 1);
    return true;
}

bool select_with_partner(Selector *selector, IrValue value) {
    const IrInst *access = inst_of(selector, value);
    if (!is_plain_lds(access, access->op))
        return false;
    if (access->op == IR_LOAD && access->type == IR_I16)
        return fill_other_half(selector, value);
    if (bytes_of(access) != 4 && bytes_of(access) != 8)
        return false;
    return access->op == IR_LOAD ? pair_loads(selector, value) : pair_stores(selector, value);
}
