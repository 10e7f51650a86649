// One LDS instruction can do two accesses at different offsets from one address.
#include "select/selector.h"

enum { REACH = 24, MAX_PAIR_OFFSET = 255, WIDE_STRIDE = 64 };

static bool is_plain_lds(const IrInst *inst, unsigned op) {
    return inst->op == op && inst->access.space == SPACE_LDS && !inst->access.is_volatile &&
           !inst->access.ordering;
}

static const bool *joined_to_tuples(Selector *selector) {
    const IrFunction *ir = &selector->function->ir;
    if (selector->is_in_tuple)
        return selector->is_in_tuple;
    bool *found = selector->is_in_tuple = NEW_ARRAY(selector->scratch, bool, ir->insts.count);
    for (IrValue value = 1; value < ir->insts.count; value++) {
        const IrInst *inst = ir_inst(ir, value);
        if (inst->op != IR_TUPLE || !selector->function->uses[value])
            continue;
        for (uint32_t i = 0; i < inst->count; i++) {
            IrValue word = ir_operands(ir, inst)[i];
            found[ir_inst(ir, word)->op == IR_PART ? ir_inst(ir, word)->args[0] : word] = true;
        }
    }
    return found;
}

static unsigned bytes_of(const IrInst *access) {
    return legal_bits(access->type) / 8;
}

// Each of the two offsets counts strides from the origin. The stride is 0 if there is no pair.
typedef struct Pairing {
    unsigned stride;
    int64_t origin; // which takes an addition, unless it is 0
} Pairing;

static bool are_alike(const IrInst *a, const IrInst *b) {
    return is_plain_lds(b, a->op) && a->args[0] == b->args[0] && bytes_of(a) == bytes_of(b) &&
           1U << MIN(a->access.align_log2, b->access.align_log2) >= bytes_of(a);
}

static int64_t window_of(const Selector *selector, const IrInst *access) {
    return offset_of(selector, access) & -(int64_t)((MAX_PAIR_OFFSET + 1) * bytes_of(access));
}

// An addition pays if two pairs share it.
static bool shares_window(Selector *selector, const IrInst *access) {
    enum { TWO_PAIRS = 4 };
    int64_t window = window_of(selector, access);
    if (has_moved_base(selector, access->args[0], window))
        return true;
    unsigned count = 0;
    const IrInst *other = access;
    for (unsigned met = 0; other->next && met < 2 * REACH && count < TWO_PAIRS; met++) {
        count += are_alike(access, other) && window_of(selector, other) == window;
        other = inst_of(selector, other->next);
    }
    return count == TWO_PAIRS;
}

static Pairing find_pairing(const Selector *selector, const IrInst *a, const IrInst *b) {
    if (!are_alike(a, b))
        return (Pairing){0};
    unsigned size = bytes_of(a);
    int64_t first = offset_of(selector, a), second = offset_of(selector, b);
    if (first == second || MIN(first, second) < 0)
        return (Pairing){0};
    for (unsigned stride = size; stride <= size * WIDE_STRIDE; stride *= WIDE_STRIDE)
        if ((first | second) % stride == 0 && MAX(first, second) / stride <= MAX_PAIR_OFFSET)
            return (Pairing){stride};
    bool is_far_pair =
        (first | second) % size == 0 && window_of(selector, a) == window_of(selector, b);
    return (Pairing){is_far_pair ? size : 0, window_of(selector, a)};
}

static bool make_good_pair(Selector *selector, const IrInst *a, const IrInst *b) {
    Pairing pairing = find_pairing(selector, a, b);
    return pairing.stride && (!pairing.origin || shares_window(selector, a));
}

static MirInst *emit_pair(Selector *selector, const IrInst *first, const IrInst *second) {
    static const uint16_t opcodes[2][2][2] = {
        {{DS_READ2_B32, DS_READ2ST64_B32}, {DS_READ2_B64, DS_READ2ST64_B64}},
        {{DS_WRITE2_B32, DS_WRITE2ST64_B32}, {DS_WRITE2_B64, DS_WRITE2ST64_B64}}};
    Pairing pairing = find_pairing(selector, first, second);
    unsigned size = bytes_of(first), stride = pairing.stride;
    bool is_store = first->op == IR_STORE;
    MirOperand sources[3] = {
        in_register(selector, moved_base(selector, first->args[0], pairing.origin), BANK_VGPR, 1)};
    for (unsigned i = 0; is_store && i < 2; i++)
        sources[1 + i] =
            in_register(selector, from_value((i ? second : first)->args[2]), BANK_VGPR, size / 4);
    MirInst *inst = emit_inst(selector, opcodes[is_store][size == 8][stride > size], !is_store,
                              is_store ? 3 : 1);
    memcpy(mir_srcs(inst), sources, inst->src_count * sizeof *sources);
    inst->access = add_memory_operand(selector, first, second);
    inst->fields.immediate = (int32_t)((offset_of(selector, first) - pairing.origin) / stride);
    inst->fields.control = (uint32_t)((offset_of(selector, second) - pairing.origin) / stride);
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
        if (!make_good_pair(selector, load, other) || !selector->function->uses[later] ||
            selector->operands[later].kind)
            continue;
        if (joined_to_tuples(selector)[value] || joined_to_tuples(selector)[later])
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
    selector->held_store = make_good_pair(selector, store, next) ? value : 0;
    return selector->held_store;
}

bool select_with_partner(Selector *selector, IrValue value) {
    const IrInst *access = inst_of(selector, value);
    if (!is_plain_lds(access, access->op))
        return false;
    if (bytes_of(access) != 4 && bytes_of(access) != 8)
        return false;
    return access->op == IR_LOAD ? pair_loads(selector, value) : pair_stores(selector, value);
}
