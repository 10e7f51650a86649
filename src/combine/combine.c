// Builds a legal function again, knowing what is needed of each value and how often.
#include "combine/combine.h"
#include "combine/passes.h"

typedef struct Combiner {
    Builder builder;
    const LegalFunction *old;
    const uint64_t *demanded;
    AccessGroup **groups;
    IrValue *made; // of each old value
    Arena *scratch;
    const IrType *negations;
    bool *is_summand;   // of each old value: its one user is an i32 add
    bool *sign_extends; // of each old value: it is a narrow load that is to extend its sign
    bool has_products;  // so far in this block
} Combiner;

// A constant is built at its first use. An operand that nothing is needed of was not built.
static IrValue make_on_demand(Combiner *combiner, IrValue old) {
    const IrInst *inst = legal_inst(combiner->old, old);
    if (inst->op == IR_CONST)
        return combiner->made[old] =
                   build_shaped_const(&combiner->builder, inst->type, ir_const_bits(inst));
    return legal_shape(inst) == IR_VOID ? 0 : build_undef(&combiner->builder, legal_shape(inst));
}

static inline IrValue made(Combiner *combiner, IrValue old) {
    return combiner->made[old] ? combiner->made[old] : make_on_demand(combiner, old);
}

static IrValue combine_phi(Combiner *combiner, const IrInst *phi) {
    const IrFunction *old = &combiner->old->ir;
    const IrBlockId *blocks = ir_phi_blocks(old, phi);
    IrValue *values = NEW_UNSET(combiner->scratch, IrValue, phi->count);
    uint16_t flags = phi->flags & IR_DIVERGENT;
    for (uint32_t i = 0; i < phi->count; i++) {
        IrValue operand = ir_operands(old, phi)[i];
        values[i] = blocks[i] < phi->block ? made(combiner, operand) : 0;
        flags |= values[i] ? 0 : legal_inst(combiner->old, operand)->flags & IR_VECTOR;
    }
    return build_phi(&combiner->builder, phi->type, flags, values, blocks, phi->count);
}

static void close_loop(Combiner *combiner, IrBlockId header) {
    const IrFunction *old = &combiner->old->ir;
    for (IrValue value = ir_block(old, header)->first; ir_inst(old, value)->op == IR_PHI;
         value = ir_inst(old, value)->next) {
        if (!combiner->made[value])
            continue;
        unsigned latch = ir_phi_blocks(old, ir_inst(old, value))[1] >= header;
        IrValue operand = made(combiner, ir_operands(old, ir_inst(old, value))[latch]);
        ir_operands(combiner->builder.ir, built(&combiner->builder, combiner->made[value]))[latch] =
            operand;
    }
}

static IrValue combine_list(Combiner *combiner, const IrInst *inst) {
    Builder *builder = &combiner->builder;
    IrValue *values = NEW_UNSET(combiner->scratch, IrValue, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        values[i] = made(combiner, ir_operands(&combiner->old->ir, inst)[i]);
    if (inst->op == IR_TUPLE)
        return build_tuple(builder, values, inst->count);
    uint32_t aux = inst->aux;
    if (inst->op == IR_CALL || inst->op == IR_ASM || inst->op == IR_RETURN) {
        const LegalSignature *signature = legal_signature(&combiner->old->ir, inst);
        aux = build_signature(builder, signature, signature->places,
                              signature->places + signature->argument_count);
    }
    return build_list(builder, inst->op, inst->type, aux, values, inst->count);
}

static IrValue combine_grouped_load(Combiner *combiner, IrValue value, AccessGroup *group) {
    Builder *builder = &combiner->builder;
    const IrInst *load = legal_inst(combiner->old, value);
    if (!group->words)
        group->words =
            build_load_bytes(builder, (Address){made(combiner, load->args[0]), group->offset},
                             group->size, group->access);
    int64_t start = access_offset(combiner->old, load) - group->offset;
    unsigned size = legal_bits(load->type) / 8;
    if (size < 4) {
        IrValue field = build_byte_field(builder, group->words, (unsigned)start, size);
        return combiner->demanded[value] >> 8 * size
                   ? build_with(builder, IR_AND, IR_I32, field, low_mask(8 * size))
                   : field;
    }
    IrValue words[IR_MAX_WORDS];
    for (unsigned i = 0; i < size / 4; i++, start += 4)
        words[i] = start >= 0 && start + 4 <= group->size
                       ? build_byte_field(builder, group->words, (unsigned)start, 4)
                       : build_undef(builder, IR_I32);
    return build_tuple(builder, words, size / 4);
}

static void combine_grouped_store(Combiner *combiner, const IrInst *store, AccessGroup *group) {
    Builder *builder = &combiner->builder;
    if (!group->bytes)
        group->bytes = NEW_ARRAY(combiner->scratch, ByteSource, group->size + 3);
    ByteSource *bytes = group->bytes + (access_offset(combiner->old, store) - group->offset);
    IrValue value = made(combiner, store->args[2]), word = 0;
    for (unsigned i = 0; i < legal_bits(store->type) / 8; i++) {
        word = i % 4 ? word : build_part(builder, value, i / 4, 1);
        bytes[i] = (ByteSource){word, i % 4};
    }
    if (--group->members_left)
        return;
    IrValue words[4];
    for (unsigned i = group->size; i % 4; i++)
        group->bytes[i] = (ByteSource){0, ANY_BYTE};
    for (unsigned i = 0; i < group->size; i += 4)
        words[i / 4] = build_bytes(builder, group->bytes + i);
    build_store_bytes(builder, (Address){made(combiner, store->args[0]), group->offset},
                      group->size, group->access, words);
}

// The group's one access, like a member but for its constant offset, its size and its data.
static IrValue build_buffer_group(Combiner *combiner, const IrInst *member,
                                  const AccessGroup *group, IrValue data) {
    IrValue operands[LEGAL_BUFFER_OPERANDS];
    for (unsigned i = 0; i < LEGAL_BUFFER_IMMEDIATE; i++)
        operands[i] = made(combiner, ir_operands(&combiner->old->ir, member)[i]);
    operands[LEGAL_BUFFER_IMMEDIATE] =
        build_const(&combiner->builder, IR_I64, (uint64_t)group->offset);
    operands[LEGAL_BUFFER_DATA] = data;
    return build_list(&combiner->builder, member->op, ir_words_type(group->size / 4), member->aux,
                      operands, member->count);
}

static IrValue combine_grouped_buffer(Combiner *combiner, const IrInst *inst, AccessGroup *group) {
    Builder *builder = &combiner->builder;
    unsigned first = (unsigned)(access_offset(combiner->old, inst) - group->offset) / 4;
    unsigned count = legal_bits(inst->type) / 32;
    if (!group->words)
        group->words = NEW_ARRAY(combiner->scratch, IrValue, 4);
    if (inst->op == IR_BUFFER_LOAD) {
        if (!*group->words)
            *group->words = build_buffer_group(combiner, inst, group, 0);
        return build_part(builder, *group->words, first, count);
    }
    IrValue data = made(combiner, ir_operands(&combiner->old->ir, inst)[LEGAL_BUFFER_DATA]);
    for (unsigned i = 0; i < count; i++)
        group->words[first + i] = build_part(builder, data, i, 1);
    if (!--group->members_left)
        build_buffer_group(combiner, inst, group,
                           build_tuple(builder, group->words, group->size / 4));
    return 0;
}

static IrValue low_half_of(Builder *builder, IrInst inst) {
    IrValue a = inst.args[0], b = inst.args[1];
    if (inst.op == IR_MAD_U64 || inst.op == IR_MAD_I64) {
        IrValue product = build2(builder, IR_MUL, IR_I32, a, b);
        return build2(builder, IR_ADD, IR_I32, product, build_low(builder, inst.args[2]));
    }
    if (inst.op == IR_ADD || inst.op == IR_SUB) {
        a = build_low(builder, a);
        return build2(builder, inst.op, IR_I32, a, build_low(builder, b));
    }
    if (inst.op == IR_SELECT) {
        b = build_low(builder, b);
        return build_select(builder, a, b, build_low(builder, inst.args[2]));
    }
    if ((inst.op != IR_SHL && inst.op != IR_LSHR && inst.op != IR_ASHR) ||
        !known_unsigned_bits(builder->function, b, 5))
        return 0;
    IrValue low = build_low(builder, a);
    if (inst.op == IR_SHL)
        return build2(builder, IR_SHL, IR_I32, low, b);
    return is_vector(builder, a)
               ? build3(builder, IR_ALIGNBIT, IR_I32, build_high(builder, a), low, b)
               : 0;
}

static IrValue high_half_of(Builder *builder, IrInst inst) {
    if (inst.op == IR_MAD_U64 && !known_maximum(builder->function, inst.args[2]))
        return build2(builder, IR_MULHI_U, IR_I32, inst.args[0], inst.args[1]);
    if (inst.op == IR_MAD_I64 && !known_maximum(builder->function, inst.args[2]))
        return build2(builder, IR_MULHI_I, IR_I32, inst.args[0], inst.args[1]);
    if ((inst.op == IR_LSHR || inst.op == IR_ASHR) &&
        known_unsigned_bits(builder->function, inst.args[1], 5))
        return build2(builder, inst.op, IR_I32, build_high(builder, inst.args[0]), inst.args[1]);
    return 0;
}

// These give something simpler that has the same demanded bits, or 0.
static IrValue narrow_pair(Builder *builder, IrInst inst, uint64_t demanded) {
    IrValue low = demanded >> 32 ? 0 : low_half_of(builder, inst);
    IrValue high = (uint32_t)demanded ? 0 : high_half_of(builder, inst);
    if (!low && !high)
        return 0;
    IrValue other = build_undef(builder, IR_I32);
    return build_pair(builder, low ? low : other, high ? high : other);
}

static IrValue narrow_float_pair(Builder *builder, IrInst inst, uint64_t demanded) {
    bool is_high = demanded >> 32;
    if (is_high && (uint32_t)demanded)
        return 0;
    for (uint32_t i = 0; i < inst.count; i++)
        inst.args[i] = build_part(builder, inst.args[i], is_high, 1);
    inst.type = IR_F32;
    IrValue lane = build_inst(builder, &inst), other = build_undef(builder, IR_I32);
    return build_pair(builder, is_high ? other : lane, is_high ? lane : other);
}

static IrValue narrow_word(Builder *builder, IrInst inst, uint64_t demanded) {
    IrValue a = inst.args[0], b = inst.args[1];
    uint64_t a_bits = known_maximum(builder->function, a),
             b_bits = known_maximum(builder->function, b);
    switch (inst.op) {
    case IR_AND: return demanded & a_bits & ~builder->function->known[b].one ? 0 : a;
    case IR_OR:
    case IR_XOR: return !(demanded & b_bits) ? a : !(demanded & a_bits) ? b : 0;
    case IR_MUL:
        return demanded >> 24 || !(inst.flags & IR_VECTOR)
                   ? 0
                   : build2(builder, IR_MUL_U24, IR_I32, a, b);
    case IR_ASHR:
        if (!is_const(builder, b) || demanded > low_mask(32 - b_bits % 32))
            return 0;
        if (built(builder, a)->op == IR_SHL && built(builder, a)->args[1] == b)
            return built(builder, a)->args[0];
        return build2(builder, IR_LSHR, IR_I32, a, b);
    default: return 0;
    }
}

static IrValue combine_plain(Combiner *combiner, IrValue value) {
    Builder *builder = &combiner->builder;
    const IrInst *old = legal_inst(combiner->old, value);
    IrInst inst = {old->op, old->flags, old->type, {old->aux}, old->count};
    if (old->count) // it follows the operands, which may have become uniform
        inst.flags &= ~IR_DIVERGENT;
    for (uint32_t i = 0; i < old->count; i++)
        inst.args[i] = made(combiner, old->args[i]);
    uint64_t demanded = combiner->demanded[value];
    if (inst.op == IR_LOOSE || inst.op == IR_BOUNDED)
        return inst.args[0];
    if (inst.op == IR_FREEZE) // this pass leaves no wrap flags
        return build_freeze(builder, inst.args[0], false);
    if (inst.op == IR_PART)
        return build_part(builder, inst.args[0], inst.aux, legal_words(&inst));
    IrValue simpler = 0;
    if (inst.count >= 2 && legal_shape(&inst) == inst.type && inst.op != IR_LOAD)
        simpler = inst.type == IR_I32   ? narrow_word(builder, inst, demanded)
                  : inst.type == IR_I64 ? narrow_pair(builder, inst, demanded)
                                        : 0;
    if (inst.type == IR_V2F32 && is_lanewise_float(inst.op))
        simpler = narrow_float_pair(builder, inst, demanded);
    if (simpler) {
        // The claim "narrowing": a value is, in these bits, an operation on these operands.
        if (inst.type != IR_V2F32)
            LOG_REWRITE(builder, "narrowing", simpler, demanded, inst.op, inst.type, inst.args[0],
                        inst.args[1], inst.args[2]);
        return simpler;
    }
    if (inst.op != IR_LOAD)
        inst.flags &= ~WRAP_FLAGS; // an operand's other bits may have changed
    else if (combiner->sign_extends[value])
        inst.flags |= IR_NSW;
    IrValue result = build_inst(builder, &inst);
    if (inst.op == IR_OR && inst.type == IR_I32 && is_vector(builder, result) &&
        built(builder, result)->op == IR_OR)
        simpler = build_byte_shuffle(builder, result, (uint32_t)demanded);
    return simpler ? simpler : result;
}

static IrValue combine_inst(Combiner *combiner, IrValue value) {
    const IrInst *inst = legal_inst(combiner->old, value);
    AccessGroup *group = combiner->groups[value];
    if (group && ir_op_has(inst->op, OP_BUFFER_ACCESS))
        return combine_grouped_buffer(combiner, inst, group);
    if (group && inst->op == IR_LOAD)
        return combine_grouped_load(combiner, value, group);
    if (group) {
        combine_grouped_store(combiner, inst, group);
        return 0;
    }
    if (inst->op == IR_PHI)
        return combine_phi(combiner, inst);
    if (inst->count > IR_INLINE_OPERANDS || inst->op == IR_TUPLE || inst->op == IR_CALL ||
        inst->op == IR_ASM || inst->op == IR_RETURN)
        return combine_list(combiner, inst);
    return combine_plain(combiner, value);
}

// Leaves the value as the negation of its negative, which its users take as a modifier or cancel.
static IrValue push_negation(Builder *builder, IrValue value, IrType type) {
    builder->flags = built(builder, value)->flags & FAST_MATH_FLAGS;
    builder->negated = value;
    IrValue negative = build1(builder, IR_FNEG, type, value);
    builder->negated = 0;
    builder->flags = 0;
    return build1(builder, IR_FNEG, type, negative);
}

// What needs the whole of a value's users in view.
static IrValue improve(Combiner *combiner, IrValue old, IrValue result) {
    Builder *builder = &combiner->builder;
    const IrInst *inst = built(builder, result);
    // Nothing may be built between a block's phis.
    if (!(inst->flags & IR_VECTOR) || legal_inst(combiner->old, old)->op == IR_PHI)
        return result;
    if (combiner->negations && combiner->negations[old])
        return push_negation(builder, result, combiner->negations[old]);
    combiner->has_products |=
        inst->op == IR_MUL || inst->op == IR_MUL_U24 || inst->op == IR_MUL_I24;
    if (inst->op != IR_ADD || inst->type != IR_I32 || combiner->is_summand[old] ||
        !combiner->has_products)
        return result;
    IrValue with_dots = build_dot_products(builder, result, (uint32_t)combiner->demanded[old]);
    return with_dots ? with_dots : result;
}

// The claims "load" and "store" say what the old function did, in the new one's values: the group,
// the base, the offset, the size, the IrAccess, the data, and the demanded bits of a load's. The
// accesses that were built meanwhile must do the same. No group may span a "barrier", or a
// "volatile" whose IrAccess may reach its memory.
static void log_access(Combiner *combiner, IrValue value) {
    Builder *builder = &combiner->builder;
    const IrInst *inst = legal_inst(combiner->old, value);
    const AccessGroup *group = combiner->groups[value];
    bool is_load = inst->op == IR_LOAD;
    if ((is_load || inst->op == IR_STORE) && !inst->access.is_volatile && !inst->access.ordering)
        LOG_REWRITE(builder, is_load ? "load" : "store", group ? group->leader : 0,
                    made(combiner, inst->args[0]), (uint64_t)access_offset(combiner->old, inst),
                    legal_bits(inst->type) / 8, inst->aux,
                    made(combiner, is_load ? value : inst->args[2]), combiner->demanded[value]);
    else if (is_only_volatile(inst))
        LOG_REWRITE(builder, "volatile", inst->aux);
    else if (ir_op_has(inst->op, OP_READS | OP_WRITES | OP_TERMINATOR))
        log_rewrite(builder, "barrier", NULL, 0);
}

static void combine_block(Combiner *combiner, IrBlockId block) {
    Builder *builder = &combiner->builder;
    const IrFunction *old = &combiner->old->ir;
    builder->block = block;
    combiner->has_products = false;
    IR_FOR_EACH_INST (value, old, block) {
        if (!combiner->demanded[value])
            continue;
        builder->location = ir_inst(old, value)->location;
        IrValue first = builder->function->ir.insts.count;
        IrValue result = combiner->made[value] =
            improve(combiner, value, combine_inst(combiner, value));
        if (ir_inst(old, value)->flags & IR_LDS_GROUPS) {
            const AccessGroup *group = combiner->groups[value];
            mark_lds_groups(builder, first, group ? group->flags : ir_inst(old, value)->flags);
        }
        builder->function->uses[result] += combiner->old->uses[value];
        if (builder->function->rewrites)
            log_access(combiner, value);
    }
    FOR_EACH (uint32_t, successor, ir_block(old, block)->succs) {
        if (*successor <= block)
            close_loop(combiner, *successor);
    }
}

// As find_demanded_bits counts them, but without the bits.
void count_legal_uses(LegalFunction *function) {
    const IrFunction *ir = &function->ir;
    memset(function->uses, 0, ir->insts.count * sizeof *function->uses);
    for (IrBlockId block = 0; block < ir->blocks.count; block++) {
        for (IrValue value = ir_block(ir, block)->first; ir_inst(ir, value)->op == IR_PHI;
             value = ir_inst(ir, value)->next)
            for (uint32_t i = 0; i < ir_inst(ir, value)->count; i++)
                function->uses[ir_operands(ir, ir_inst(ir, value))[i]]++;
    }
    for (IrValue value = ir->insts.count; --value > 0;) {
        const IrInst *inst = ir_inst(ir, value);
        if (!function->uses[value] && !legal_has_effect(inst))
            continue;
        if (!ir_is_pooled(inst))
            for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++)
                function->uses[legal_operand(inst, i)]++;
        else if (inst->op != IR_PHI)
            for (uint32_t i = 0; i < inst->count; i++)
                function->uses[ir_operands(ir, inst)[i]]++;
    }
}

// The narrow load whose sign this shift extends, if nothing else reads it; or 0. Once the load does
// that itself, a rule drops the shifts.
static IrValue load_extended_by(const LegalFunction *function, const IrInst *ashr) {
    const IrInst *shl = legal_inst(function, ashr->args[0]);
    const IrInst *amount = legal_inst(function, ashr->args[1]);
    if (shl->op != IR_SHL || shl->args[1] != ashr->args[1] || amount->op != IR_CONST ||
        function->uses[ashr->args[0]] != 1)
        return 0;
    const IrInst *load = legal_inst(function, shl->args[0]);
    bool is_extended = load->op == IR_LOAD && legal_bits(load->type) < 32 &&
                       legal_bits(load->type) + amount->args[0] == 32;
    return is_extended && function->uses[shl->args[0]] == 1 && load->access.space != SPACE_CONSTANT
               ? shl->args[0]
               : 0;
}

LegalFunction *combine(LegalFunction *function, Arena *arena, Arena *scratch) {
    uint32_t count = function->ir.insts.count, alive = 0;
    const uint64_t *demanded = find_demanded_bits(function, scratch);
    bool *is_summand = NEW_ARRAY(scratch, bool, count);
    bool *sign_extends = NEW_ARRAY(scratch, bool, count);
    for (IrValue value = 0; value < count; value++) {
        const IrInst *inst = legal_inst(function, value);
        alive += demanded[value] != 0;
        if (inst->op == IR_ASHR && inst->type == IR_I32 && demanded[value])
            sign_extends[load_extended_by(function, inst)] = true;
        for (unsigned i = 0; i < 2 && inst->op == IR_ADD && inst->type == IR_I32 && demanded[value];
             i++)
            is_summand[inst->args[i]] = function->uses[inst->args[i]] == 1 &&
                                        legal_inst(function, inst->args[i])->block == inst->block;
    }
    Combiner combiner = {builder_start(function, alive + alive / 4 + 32, arena, scratch),
                         function,
                         demanded,
                         group_accesses(function, demanded, scratch),
                         NEW_ARRAY(scratch, IrValue, count),
                         scratch,
                         choose_negations(function, demanded, scratch),
                         is_summand,
                         sign_extends};
    for (IrBlockId block = 0; block < function->ir.blocks.count; block++)
        combine_block(&combiner, block);
    count_legal_uses(combiner.builder.function);
    return combiner.builder.function;
}
