// Gets a value into the kind of register that an instruction wants.
#include "select/selector.h"

MirInst *emit_inst(Selector *selector, unsigned opcode, unsigned def_count, unsigned src_count) {
    MirInst *inst = mir_create(selector->mir, opcode, def_count, src_count);
    inst->location = selector->location;
    inst->flags = selector->flags;
    inst->access = selector->access;
    if (mir_is(inst, ISA_WRITES_SCC))
        selector->scc = 0;
    PUSH(selector->scratch, selector->insts, inst);
    return inst;
}

MirOperand new_mask(Selector *selector) {
    MirOperand mask = mir_new_register(selector->mir, BANK_SGPR, mask_size(selector));
    selector->mir->units.items[mask.value].flags = UNIT_LANE_MASK;
    return mask;
}

unsigned size_of(const Selector *selector, const IrInst *inst) {
    return legal_shape(inst) == IR_I1 ? mask_size(selector) : legal_words(inst);
}

Source source_part(const Selector *selector, Source source, unsigned index) {
    const IrInst *inst = inst_of(selector, source.value);
    if (inst->op == IR_TUPLE)
        return from_value(ir_operands(&selector->function->ir, inst)[index]);
    source = resolved(selector, source);
    if (source.is_constant)
        return from_bits(index ? source.bits >> 32 : (uint32_t)source.bits);
    return from_operand(mir_part(source.operand, index, 1));
}

MirOperand constant_operand(uint64_t bits, unsigned size) {
    MirOperand operand = mir_const((uint32_t)bits);
    operand.size = (uint8_t)size;
    if (size == 1 || (int64_t)bits == (int32_t)bits)
        return operand;
    return (uint32_t)bits ? (MirOperand){0}
                          : (MirOperand){(uint32_t)(bits >> 32), MIR_CONST_HIGH, 2};
}

// A tuple is copied from its own parts, so that it need never exist anywhere else.
void emit_copy(Selector *selector, MirOperand to, Source from) {
    Source whole = resolved(selector, from);
    MirOperand operand = whole.is_constant ? constant_operand(whole.bits, to.size) : whole.operand;
    bool is_tuple = inst_of(selector, from.value)->op == IR_TUPLE;
    if ((is_tuple && operand.bank != to.bank) || (whole.is_constant && operand.kind == MIR_NONE)) {
        for (unsigned i = 0; i < to.size; i++)
            emit_copy(selector, mir_part(to, i, 1), source_part(selector, from, i));
        return;
    }
    bool is_literal =
        whole.is_constant &&
        (to.size > 1 ? whole.bits != 0
                     : !isa_is_inline_constant(selector->target, TYPE_I32, whole.bits));
    if (to.bank == BANK_AGPR ? is_literal : to.bank == BANK_SGPR && operand.bank == BANK_AGPR)
        operand = in_register(selector, whole, BANK_VGPR, to.size);
    bool is_defined = operand.kind != MIR_NONE;
    MirInst *copy = emit_inst(selector, is_defined ? MIR_COPY : MIR_IMPLICIT_DEF, 1, is_defined);
    mir_defs(copy)[0] = to;
    if (is_defined)
        mir_srcs(copy)[0] = operand;
}

static MirOperand word_operand(const Selector *selector, IrValue word) {
    Source source = resolved(selector, from_value(word));
    MirOperand operand = source.is_constant ? mir_const((uint32_t)source.bits) : source.operand;
    operand.size = 1;
    return operand;
}

static bool continues_run(const Selector *selector, MirOperand run, MirOperand next) {
    if (next.kind != run.kind)
        return false;
    if (run.kind == MIR_VIRTUAL)
        return next.value == run.value + run.size && selector->mir->units.items[next.value].offset;
    return run.kind == MIR_NONE || (run.kind == MIR_CONST && !run.value && !next.value);
}

MirOperand leading_run(const Selector *selector, const IrValue *words, unsigned count) {
    MirOperand run = word_operand(selector, words[0]);
    while (run.size < count &&
           continues_run(selector, run, word_operand(selector, words[run.size])))
        run.size++;
    return run;
}

MirOperand gather_words(Selector *selector, const IrValue *words, unsigned count, MirBank bank) {
    MirOperand run = leading_run(selector, words, count);
    if (run.size == count && run.kind == MIR_VIRTUAL && run.bank == bank)
        return run;
    MirOperand tuple = mir_new_register(selector->mir, bank, count);
    for (unsigned at = 0; at < count; at += run.size) {
        run = at ? leading_run(selector, words + at, count - at) : run;
        emit_copy(selector, mir_part(tuple, at, run.size),
                  run.kind == MIR_CONST ? from_bits(run.value) : from_operand(run));
    }
    return tuple;
}

// The entry's operand is MIR_NONE if the caller has to make it and fill it in.
Remembered *recall(Selector *selector, uint64_t kind, uint64_t key, bool from_other_blocks) {
    uint64_t hash = (key + kind * UINT64_C(0x632be59bd9b4e019)) * UINT64_C(0x9e3779b97f4a7c15);
    Remembered *entry = &selector->remembered[(hash >> 40) % REMEMBERED_COUNT];
    bool is_at_hand = from_other_blocks
                          ? flow_reaches(&selector->function->flow, entry->block, selector->block)
                          : entry->block == selector->block;
    if (entry->key != key || entry->kind != kind || entry->calls_before != selector->calls ||
        !is_at_hand)
        *entry = (Remembered){key, kind, selector->block, selector->calls};
    return entry;
}

static bool is_aligned(const Selector *selector, MirOperand operand) {
    if (operand.kind != MIR_VIRTUAL)
        return true;
    return selector->mir->units.items[operand.value].offset %
               mir_alignment(selector->target, operand.bank, operand.size) ==
           0;
}

// Scalar registers cost no occupancy, so a constant in one is shared widely and kept out of loops.
MirOperand in_register(Selector *selector, Source source, MirBank bank, unsigned size) {
    Source plain = resolved(selector, source);
    if (!plain.is_constant && mir_is_register(plain.operand) && plain.operand.bank == bank &&
        is_aligned(selector, plain.operand))
        return plain.operand;
    bool is_shared = plain.is_constant && bank == BANK_SGPR;
    uint32_t kind = (plain.is_constant ? RECALL_CONSTANT : RECALL_COPY) | bank << 6 | size;
    uint64_t key = plain.is_constant ? plain.bits & low_mask(32 * size)
                                     : (uint64_t)plain.operand.kind << 32 | plain.operand.value;
    Remembered *entry = recall(selector, kind, key, is_shared);
    if (entry->operand.kind != MIR_NONE)
        return entry->operand;
    uint32_t first = selector->insts.count;
    entry->operand = mir_new_register(selector->mir, bank, size);
    emit_copy(selector, entry->operand, source);
    if (is_shared)
        entry->block = hoist_from_loops(selector, first, size);
    return entry->operand;
}
