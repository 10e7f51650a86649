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
    Survey survey;
    bool has_products; // so far in this block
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

static IrValue low_half_of(Builder *builder, const IrInst *inst) {
    IrValue a = inst->args[0], b = inst->args[1];
    if (inst->op == IR_MAD_U64 || inst->op == IR_MAD_I64) {
        IrValue product = build2(builder, IR_MUL, IR_I32, a, b);
        return build2(builder, IR_ADD, IR_I32, product, build_low(builder, inst->args[2]));
    }
    if (inst->op == IR_ADD || inst->op == IR_SUB) {
        a = build_low(builder, a);
        return build2(builder, inst->op, IR_I32, a, build_low(builder, b));
    }
    if (inst->op == IR_SELECT) {
        b = build_low(builder, b);
        return build_select(builder, a, b, build_low(builder, inst->args[2]));
    }
    if ((inst->op != IR_SHL && inst->op != IR_LSHR && inst->op != IR_ASHR) ||
        !known_unsigned_bits(builder->function, b, 5))
        return 0;
    IrValue low = build_low(builder, a);
    if (inst->op == IR_SHL)
        return build2(builder, IR_SHL, IR_I32, low, b);
    return is_vector(builder, a)
               ? build3(builder, IR_ALIGNBIT, IR_I32, build_high(builder, a), low, b)
               : 0;
}

static IrValue high_half_of(Builder *builder, const IrInst *inst) {
    if (inst->op == IR_MAD_U64 && !known_maximum(builder->function, inst->args[2]))
        return build2(builder, IR_MULHI_U, IR_I32, inst->args[0], inst->args[1]);
    if (inst->op == IR_MAD_I64 && !known_maximum(builder->function, inst->args[2]))
        return build2(builder, IR_MULHI_I, IR_I32, inst->args[0], inst->args[1]);
    if ((inst->op == IR_LSHR || inst->op == IR_ASHR) &&
        known_unsigned_bits(builder->function, inst->args[1], 5))
        return build2(builder, inst->op, IR_I32, build_high(builder, inst->args[0]), inst->args[1]);
    return 0;
}

// These give something simpler that has the same demanded bits, or 0.
static IrValue narrow_pair(Builder *builder, const IrInst *inst, uint64_t demanded) {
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

static IrValue narrow_word(Builder *builder, const IrInst *inst, uint64_t demanded) {
    IrValue a = inst->args[0], b = inst->args[1];
    uint64_t a_bits = known_maximum(builder->function, a),
             b_bits = known_maximum(builder->function, b);
    switch (inst->op) {
    case IR_AND: return demanded & a_bits & ~builder->function->known[b].one ? 0 : a;
    case IR_OR:
    case IR_XOR: return !(demanded & b_bits) ? a : !(demanded & a_bits) ? b : 0;
    case IR_MUL:
        return demanded >> 24 || !(inst->flags & IR_VECTOR)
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

// The old instruction on the new operands. It has no wrap flags, since an operand's other bits may
// have changed, and its uniformity is left to follow theirs.
static inline void copy_with_new_operands(Combiner *combiner, const IrInst *old, IrInst *inst) {
    unsigned stale = (old->count ? IR_DIVERGENT : 0) | (old->op == IR_LOAD ? 0 : WRAP_FLAGS);
    *inst = (IrInst){old->op, (uint16_t)(old->flags & ~stale), old->type, {old->aux}, old->count};
    for (uint32_t i = 0; i < old->count; i++)
        inst->args[i] = made(combiner, old->args[i]);
}

static IrValue combine_integer(Builder *builder, IrInst *inst, uint64_t demanded) {
    IrValue simpler = inst->type == IR_I32 ? narrow_word(builder, inst, demanded)
                                           : narrow_pair(builder, inst, demanded);
    if (simpler) {
        // The claim "narrowing": a value is, in these bits, an operation on these operands.
        LOG_REWRITE(builder, "narrowing", simpler, demanded, inst->op, inst->type, inst->args[0],
                    inst->args[1], inst->args[2]);
        return simpler;
    }
    IrValue result = build_inst(builder, inst);
    if (inst->op == IR_OR && inst->type == IR_I32 && is_vector(builder, result) &&
        built(builder, result)->op == IR_OR)
        simpler = build_byte_shuffle(builder, result, (uint32_t)demanded);
    return simpler ? simpler : result;
}

static IrValue combine_pure(Combiner *combiner, IrValue value) {
    Builder *builder = &combiner->builder;
    const IrInst *old = legal_inst(combiner->old, value);
    if (old->op == IR_PART)
        return build_part(builder, made(combiner, old->args[0]), old->aux, legal_words(old));
    if (old->op == IR_PHI)
        return combine_phi(combiner, old);
    if (old->count > IR_INLINE_OPERANDS || (old->op == IR_TUPLE && old->count > 2))
        return combine_list(combiner, old);
    IrInst inst;
    copy_with_new_operands(combiner, old, &inst);
    uint64_t demanded = combiner->demanded[value];
    if (inst.type == IR_I32 || inst.type == IR_I64) {
        if (inst.op == IR_LOOSE || inst.op == IR_BOUNDED)
            return inst.args[0];
        if (inst.op != IR_FREEZE && inst.op != IR_TUPLE)
            return combine_integer(builder, &inst, demanded);
    }
    if (inst.op == IR_FREEZE) // this pass leaves no wrap flags
        return build_freeze(builder, inst.args[0], false);
    IrValue lane = inst.type == IR_V2F32 && is_lanewise_float(inst.op)
                       ? narrow_float_pair(builder, inst, demanded)
                       : 0;
    return lane ? lane : build_inst(builder, &inst);
}

// Reads only the channels that are used. Each has a dword of the result, in their order.
static IrValue combine_image_read(Combiner *combiner, IrValue value) {
    enum { CHANNELS = 4 };
    Builder *builder = &combiner->builder;
    IrInst read = *legal_inst(combiner->old, value);
    unsigned count = legal_words(&read), channels = 0;
    uint64_t used = combiner->demanded[value];
    if (count == 2) // the demands on a pair are by the bit, and on more by the dword
        used = ((uint32_t)used != 0) | (used >> 32 != 0) << 1;
    if (count == 1 || used == low_mask(count) || read.image.has_halves ||
        read.image.action == IMAGE_GATHERS_FOUR)
        return combine_list(combiner, &read);
    for (unsigned rest = read.image.channels, i = 0; rest; rest &= rest - 1, i++)
        channels |= used >> i & 1 ? rest & -rest : 0;
    read.image.channels = channels;
    read.type = ir_words_type(population(used));
    IrValue narrow = combine_list(combiner, &read), words[CHANNELS];
    for (unsigned i = 0; i < count; i++)
        words[i] = used >> i & 1 ? build_part(builder, narrow, population(used & low_mask(i)), 1)
                                 : build_undef(builder, IR_I32);
    return build_tuple(builder, words, count);
}

// One that is in no group of accesses.
static IrValue combine_lone_effect(Combiner *combiner, IrValue value) {
    const IrInst *old = legal_inst(combiner->old, value);
    if (old->op == IR_IMAGE_READ)
        return combine_image_read(combiner, value);
    if (old->count > IR_INLINE_OPERANDS || old->op == IR_CALL || old->op == IR_ASM ||
        old->op == IR_RETURN)
        return combine_list(combiner, old);
    IrInst inst;
    copy_with_new_operands(combiner, old, &inst);
    if (combiner->survey.sign_extends[value])
        inst.flags |= IR_NSW;
    return build_inst(&combiner->builder, &inst);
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
    if (inst->op != IR_ADD || inst->type != IR_I32 || combiner->survey.is_summand[old] ||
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
    else
        log_rewrite(builder, "barrier", NULL, 0);
}

static void end_block(Combiner *combiner, IrBlockId block) {
    FOR_EACH (uint32_t, successor, ir_block(&combiner->old->ir, block)->succs) {
        if (*successor <= block)
            close_loop(combiner, *successor);
    }
    combiner->builder.block = block + 1;
    combiner->has_products = false;
}

static IrValue combine_effect(Combiner *combiner, IrValue value) {
    Builder *builder = &combiner->builder;
    const IrInst *inst = legal_inst(combiner->old, value);
    AccessGroup *group = combiner->groups[value];
    IrValue first = builder->function->ir.insts.count, result = 0;
    if (!group)
        result = combine_lone_effect(combiner, value);
    else if (ir_op_has(inst->op, OP_BUFFER_ACCESS))
        result = combine_grouped_buffer(combiner, inst, group);
    else if (inst->op == IR_LOAD)
        result = combine_grouped_load(combiner, value, group);
    else
        combine_grouped_store(combiner, inst, group);
    if (inst->flags & IR_LDS_GROUPS)
        mark_lds_groups(builder, first, group ? group->flags : inst->flags);
    return result;
}

static void combine_value(Combiner *combiner, IrValue value) {
    Builder *builder = &combiner->builder;
    const IrInst *inst = legal_inst(combiner->old, value);
    bool is_effect = ir_op_has(inst->op, OP_READS | OP_WRITES | OP_TERMINATOR);
    builder->location = inst->location;
    IrValue result = is_effect ? combine_effect(combiner, value) : combine_pure(combiner, value);
    result = combiner->made[value] = improve(combiner, value, result);
    builder->function->uses[result] += combiner->old->uses[value];
    if (is_effect && builder->function->rewrites)
        log_access(combiner, value);
    if (!inst->next)
        end_block(combiner, inst->block);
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
                function->uses[ir_operand_or_0(inst, i)]++;
        else if (inst->op != IR_PHI)
            for (uint32_t i = 0; i < inst->count; i++)
                function->uses[ir_operands(ir, inst)[i]]++;
    }
}

LegalFunction *combine(LegalFunction *function, Arena *arena, Arena *scratch) {
    const uint64_t *demanded = find_demanded_bits(function, scratch);
    Survey survey = survey_instructions(function, demanded, scratch);
    uint32_t expected = survey.live.count + survey.live.count / 2 + 32; // constants are not listed
    Combiner combiner = {builder_start(function, expected, arena, scratch),
                         function,
                         demanded,
                         group_accesses(function, demanded, &survey, scratch),
                         NEW_ARRAY(scratch, IrValue, function->ir.insts.count),
                         scratch,
                         choose_negations(function, &survey, scratch),
                         survey};
    FOR_EACH (const IrValue, value, survey.live)
        combine_value(&combiner, *value);
    count_legal_uses(combiner.builder.function);
    return combiner.builder.function;
}
