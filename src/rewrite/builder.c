#include "rewrite/builder.h"

#include "analysis/alias.h"
#include "isa/isa.h"

// Rules make instructions that rules then see. This bounds a chain of them.
enum { MAX_RULE_DEPTH = 24 };

typedef Builder RuleContext;
typedef IrValue RuleResult;

static bool changes_only_sign(IrOp op) {
    return op == IR_FNEG || op == IR_FABS;
}

// An operation that takes in a negation keeps its own flags. The negation's are about the result
// alone: they don't say that an operand is finite, or that its zeros have no sign. One that takes
// in an absolute value must give +0.
static uint16_t inherited_flags(const Builder *builder, const IrInst *root, IrOp op, IrType type) {
    const IrInst *donor = changes_only_sign(root->op) ? built(builder, root->args[0]) : root;
    unsigned kept = root->op == IR_FABS ? FAST_MATH_FLAGS & ~IR_NSZ : FAST_MATH_FLAGS;
    return changes_only_sign(op) || !legal_is_float(type) ? 0 : (uint16_t)(donor->flags & kept);
}

static IrValue build_nested(Builder *builder, const IrInst *root, IrOp op, IrType type,
                            uint64_t aux, uint32_t count, const IrValue given[3]) {
    // A constant in a rule has the type of its node, which is wrong for a half or a shift amount.
    IrInst inst = {.op = (uint16_t)op,
                   .flags = inherited_flags(builder, root, op, type),
                   .type = type,
                   .aux = (uint32_t)aux,
                   .count = count,
                   .args = {given[0], given[1], given[2]}};
    bool is_shift = op == IR_SHL || op == IR_LSHR || op == IR_ASHR;
    if (type == IR_I64 && (op == IR_TUPLE || is_shift))
        for (unsigned i = is_shift; i < 2; i++)
            if (is_const(builder, given[i]))
                inst.args[i] = build_word(builder, (uint32_t)const_of(builder, given[i]));
    builder->depth++;
    IrValue value = build_inst(builder, &inst);
    builder->depth--;
    return value;
}

static inline IrValue build_for_rule(Builder *builder, const IrInst *root, IrOp op, IrType type,
                                     uint64_t aux, uint32_t count, const IrValue given[3]) {
    if (op == IR_UNDEF)
        return build_undef(builder, type);
    if (op == IR_PART && type == IR_I32)
        return build_dword_of(builder, given[0], (unsigned)aux);
    return build_nested(builder, root, op, type, aux, count, given);
}

#define RULE_NAME(name) fold_##name
#define RULE_FUNCTION (context->function)
#define RULE_VALUE(value) (value)
#define RULE_CONST(type, bits) build_const(context, type, bits)
#define RULE_BUILD(op, type, aux, count, ...)                                                      \
    build_for_rule(context, root, op, type, aux, count, (IrValue[3]){__VA_ARGS__})
#define PICKED(value) (context->negated == (value))
#include "rewrite/guards.h"

#include "rewrite/fold.inc"

static void reserve_values(LegalFunction *function, uint32_t extra, Arena *arena) {
    uint32_t count = function->ir.insts.count;
    RESERVE(arena, function->ir.insts, extra);
    KnownBits *known = NEW_UNSET(arena, KnownBits, function->ir.insts.capacity);
    uint32_t *uses = NEW_UNSET(arena, uint32_t, function->ir.insts.capacity);
    function->known = count ? memcpy(known, function->known, count * sizeof *known) : known;
    function->uses = count ? memcpy(uses, function->uses, count * sizeof *uses) : uses;
}

// The value is in no block yet.
static inline IrValue add_value(Builder *builder, const IrInst *inst, KnownBits known) {
    LegalFunction *function = builder->function;
    if (function->ir.insts.count == function->ir.insts.capacity)
        reserve_values(function, 1, builder->arena);
    IrValue value = function->ir.insts.count++;
    // Field by field, since a wide load of what was just stored in parts stalls the processor.
    *ir_inst(&function->ir, value) =
        (IrInst){inst->op,    inst->flags, inst->type,
                 {inst->aux}, inst->count, {inst->args[0], inst->args[1], inst->args[2]},
                 IR_NO_BLOCK, 0,           builder->location};
    function->known[value] = known;
    function->uses[value] = 0;
    return value;
}

static inline IrValue add_to_block(Builder *builder, const IrInst *inst, KnownBits known) {
    IrValue value = add_value(builder, inst, known);
    ir_append(&builder->function->ir, builder->block, value);
    return value;
}

static IrValue add_unshared(Builder *builder, const IrInst *inst) {
    IrValue value = add_to_block(builder, inst, compute_known_bits(builder->function, inst));
    if (!legal_has_effect(inst))
        return value;
    bool is_plain = ir_is_plain_access(inst);
    for (unsigned space = 0; space < COUNT_OF(builder->last_writes); space++)
        if (!is_plain || ir_spaces_may_alias(space, inst->access.space))
            builder->last_writes[space] = value;
    return value;
}

// A constant or an undefined value, which belongs to no block.
static inline IrValue build_floating(Builder *builder, const IrInst *inst, KnownBits known) {
    IrValue *slot = ir_value_slot(&builder->table, inst);
    if (*slot)
        return *slot;
    IrValue value = add_value(builder, inst, known);
    ir_fill_value_slot(&builder->table, slot, value);
    return value;
}

Builder builder_start(const LegalFunction *model, uint32_t expected_values, Arena *arena,
                      Arena *scratch) {
    LegalFunction *function = arena_copy(arena, model, sizeof *model);
    IrFunction *ir = &function->ir;
    ir->arena = arena;
    ir->is_legal = true;
    ir->param_count = 0;
    ir->insts.count = ir->insts.capacity = 0;
    ir->pool = (IndexVector){0};
    ir->blocks.items = arena_copy(arena, ir->blocks.items, ir->blocks.count * sizeof(IrBlock));
    FOR_EACH (IrBlock, block, ir->blocks) {
        block->first = block->last = 0;
    }
    reserve_values(function, expected_values + 1, arena);
    Builder builder = {function, ir, arena, scratch,
                       .table = ir_value_table(ir, expected_values, scratch)};
    add_value(&builder, &(IrInst){.op = IR_NOTHING}, (KnownBits){0});
    return builder;
}

static IrValue find_constant(Builder *builder, IrType shape, uint64_t bits) {
    IrInst inst = {.op = IR_CONST, .type = shape, .args = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    IrValue value = build_floating(builder, &inst, (KnownBits){~bits, bits});
    if (shape == IR_I32 && bits < SMALL_CONSTANTS)
        builder->small_words[bits] = value;
    return value;
}

IrValue build_shaped_const(Builder *builder, IrType shape, uint64_t bits) {
    if (shape == IR_I32 && bits < SMALL_CONSTANTS && builder->small_words[bits])
        return builder->small_words[bits];
    return find_constant(builder, shape, bits);
}

IrValue build_undef(Builder *builder, IrType shape) {
    if (shape == IR_I1)
        return build_const(builder, IR_I1, 0);
    IrInst inst = {.op = IR_UNDEF, .type = shape};
    return build_floating(builder, &inst, compute_known_bits(builder->function, &inst));
}

static bool is_scalar_load(const IrInst *load) {
    return load->access.invariant && load->access.align_log2 >= 2 && legal_bits(load->type) >= 32;
}

static bool has_scalar_float_form(const Builder *builder, const IrInst *inst) {
    if (!inst->count || !isa_available(builder->function->target, S_ADD_F32))
        return false;
    switch (inst->op) {
    case IR_CMP:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_MINNUM:
    case IR_MAXNUM: return inst->type == IR_F32 || inst->type == IR_F16;
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUNDEVEN: return inst->type == IR_F32;
    case IR_F32_FROM_F16: return !is_const(builder, inst->args[0]); // its source is a whole dword
    case IR_F16_FROM_F32:
    case IR_F32_FROM_I32:
    case IR_F32_FROM_U32:
    case IR_I32_FROM_F32:
    case IR_U32_FROM_F32: return true;
    default: return false;
    }
}

// What scalar.rules can select. A wrong answer costs a copy between the register files, no more.
static bool has_scalar_form(const IrInst *inst) {
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_MUL:
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return inst->type == IR_I32 || inst->type == IR_I64;
    case IR_CMP:
        return inst->type == IR_I32 ||
               (inst->type == IR_I64 && (inst->aux == CMP_EQ || inst->aux == CMP_NE));
    case IR_LOAD: return is_scalar_load(inst);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SELECT:
    case IR_FNEG:
    case IR_FABS:
    case IR_MULHI_U:
    case IR_MULHI_I:
    case IR_MAD_U64:
    case IR_MAD_I64:
    case IR_ALIGNBIT:
    case IR_ABS:
    case IR_CTPOP:
    case IR_BITREVERSE:
    case IR_FFBH:
    case IR_FFBL:
    case IR_FFBH_I32:
    case IR_TUPLE:
    case IR_PART:
    case IR_PHI:
    case IR_COPY:
    case IR_FREEZE:
    case IR_LOOSE:
    case IR_BOUNDED:
    case IR_TO_SCALAR: return true;
    default: return !inst->count;
    }
}

// `flags` are its own and its operands'.
static uint16_t uniformity_from(const Builder *builder, const IrInst *inst, unsigned flags) {
    if (ir_op_has(inst->op, OP_UNIFORM) || (inst->op == IR_BUFFER_LOAD && inst->buffer.is_scalar))
        return 0;
    bool is_load = inst->op == IR_LOAD;
    if ((flags & IR_DIVERGENT) || ir_op_has(inst->op, OP_DIVERGENT) ||
        (is_load && (inst->access.space == SPACE_PRIVATE || inst->access.space == SPACE_FLAT)))
        return IR_DIVERGENT | IR_VECTOR;
    if (!has_scalar_form(inst) && !has_scalar_float_form(builder, inst))
        return IR_VECTOR;
    return is_load || inst->op == IR_TO_SCALAR ? 0 : flags & IR_VECTOR;
}

static uint16_t uniformity_of_list(const Builder *builder, const IrInst *inst) {
    unsigned flags = inst->flags;
    const IrValue *operands = ir_operands(builder->ir, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        flags |= built(builder, operands[i])->flags;
    return uniformity_from(builder, inst, flags);
}

static void put_constant_on_the_right(IrInst *inst) {
    if (inst->op != IR_CMP && !ir_op_has(inst->op, OP_COMMUTATIVE))
        return;
    IrValue constant = inst->args[0];
    inst->args[0] = inst->args[1];
    inst->args[1] = constant;
    if (inst->op == IR_CMP)
        inst->aux = predicate_swapped(inst->aux);
}

enum { NOT_PURE = OP_PINNED | OP_TERMINATOR | OP_READS | OP_WRITES | OP_CONVERGENT };

// Two loads are equal if they also follow the same write, which stands as a third operand.
static IrValue version_of(const Builder *builder, const IrInst *load) {
    return load->access.space == SPACE_CONSTANT ? 0 : builder->last_writes[load->access.space];
}

// The instruction in the slot, if there is one and it can serve in this block; or 0.
static inline IrValue reuse(Builder *builder, const IrValue *slot, const IrInst *inst) {
    IrInst *earlier = ir_inst(builder->ir, *slot);
    if (!*slot || !flow_reaches(&builder->function->flow, earlier->block, builder->block))
        return 0;
    earlier->flags &= inst->flags | ~(FAST_MATH_FLAGS | WRAP_FLAGS);
    return *slot;
}

static inline IrValue add_shared(Builder *builder, IrValue *slot, const IrInst *inst,
                                 KnownBits known) {
    IrValue value = add_to_block(builder, inst, known);
    ir_fill_value_slot(&builder->table, slot, value);
    return value;
}

static inline IrValue build_shared(Builder *builder, const IrInst *inst) {
    IrValue *slot = ir_value_slot(&builder->table, inst), earlier = reuse(builder, slot, inst);
    if (earlier)
        return earlier;
    KnownBits known = compute_known_bits(builder->function, inst);
    if ((known.zero | known.one) == UINT64_MAX)
        return build_shaped_const(builder, legal_shape(inst), known.one);
    builder->function->has_carries |= inst->op == IR_CARRY;
    return add_shared(builder, slot, inst, known);
}

IrValue build_inst(Builder *builder, IrInst *inst) {
    const IrInst *insts = builder->ir->insts.items;
    unsigned flags = inst->flags | insts[inst->args[0]].flags | insts[inst->args[1]].flags |
                     insts[inst->args[2]].flags;
    if (insts[inst->args[0]].op == IR_CONST) {
        uint64_t bits = 0;
        if (!ir_op_has(inst->op, NOT_PURE) && evaluate(builder->function, inst, &bits))
            return build_const(builder, legal_shape(inst), bits);
        put_constant_on_the_right(inst);
    }
    if (flags & IR_DIVERGENT && !ir_op_has(inst->op, NOT_PURE | OP_UNIFORM)) // the usual case
        inst->flags |= IR_DIVERGENT | IR_VECTOR;
    else
        inst->flags = (inst->flags & ~IR_VECTOR) | uniformity_from(builder, inst, flags);
    if (ir_op_has(inst->op, NOT_PURE)) {
        if (inst->op != IR_LOAD || !ir_is_plain_access(inst))
            return add_unshared(builder, inst);
        inst->args[2] = version_of(builder, inst);
    }
    IrValue folded;
    if (builder->depth < MAX_RULE_DEPTH &&
        log_rule(builder->function->log, fold_match(builder, inst, &folded)))
        return folded;
    return build_shared(builder, inst);
}

static uint32_t add_to_pool(Builder *builder, const void *items, uint32_t count) {
    IndexVector *pool = &builder->ir->pool;
    RESERVE(builder->arena, *pool, count);
    if (count)
        memcpy(pool->items + pool->count, items, count * sizeof *pool->items);
    pool->count += count;
    return pool->count - count;
}

uint32_t build_signature(Builder *builder, const LegalSignature *counts,
                         const LegalPlace *arguments, const LegalPlace *results) {
    uint32_t start = add_to_pool(builder, counts, sizeof *counts / sizeof(uint32_t));
    add_to_pool(builder, arguments, counts->argument_count);
    add_to_pool(builder, results, counts->result_count);
    return start;
}

IrValue build_list(Builder *builder, IrOp op, IrType type, uint32_t aux, const IrValue *operands,
                   uint32_t count) {
    IrInst inst = {.op = (uint16_t)op, .type = type, .aux = aux, .count = count};
    if (count > IR_INLINE_OPERANDS)
        inst.args[0] = add_to_pool(builder, operands, count);
    else if (count)
        memcpy(inst.args, operands, count * sizeof *operands);
    inst.flags = uniformity_of_list(builder, &inst);
    return add_unshared(builder, &inst);
}

IrValue build_phi(Builder *builder, IrType shape, uint16_t flags, const IrValue *values,
                  const IrBlockId *blocks, uint32_t count) {
    uint32_t same = 0;
    while (same < count && values[same] == values[0])
        same++;
    IrBlockId home = built(builder, values[0])->block;
    if (same == count && values[0] &&
        (home == IR_NO_BLOCK || flow_reaches(&builder->function->flow, home, builder->block)))
        return values[0];
    IrValue last = ir_block(builder->ir, builder->block)->last;
    DIAG_CHECK(builder->ir->arena->diag, !last || built(builder, last)->op == IR_PHI);
    IrInst phi = {.op = IR_PHI, .flags = flags, .type = shape, .count = count};
    phi.args[0] = add_to_pool(builder, values, count);
    add_to_pool(builder, blocks, count);
    phi.flags |= uniformity_of_list(builder, &phi);
    return add_unshared(builder, &phi);
}

IrValue build_freeze(Builder *builder, IrValue value, bool hides_wrap_flags) {
    IrInst inst = *built(builder, value);
    IrType shape = legal_shape(&inst);
    if (inst.op == IR_UNDEF)
        return build_const(builder, shape, 0);
    if (inst.op == IR_TUPLE && shape == IR_I64) {
        IrValue low = build_freeze(builder, inst.args[0], hides_wrap_flags);
        return build_pair(builder, low, build_freeze(builder, inst.args[1], hides_wrap_flags));
    }
    if (builder->has_bounds && shape != IR_I1 && inst.count)
        return build_aux(builder, IR_FREEZE, shape, FREEZE_HIDES_BITS, value, 0, 0);
    bool has_flags = inst.count && (hides_wrap_flags || legal_is_float(inst.type));
    return has_flags && shape != IR_I1 ? build1(builder, IR_FREEZE, shape, value) : value;
}

// A load's or a matrix instruction's dwords are the commonest values of all. No rule folds them,
// and nothing is known of their bits.
static bool is_opaque_tuple(const IrInst *inst) {
    return inst->type > IR_V2I32 && inst->op != IR_TUPLE && inst->op != IR_PART &&
           inst->op != IR_UNDEF;
}

static inline IrValue build_opaque_dword(Builder *builder, IrValue tuple, unsigned index) {
    uint16_t flags = built(builder, tuple)->flags & (IR_DIVERGENT | IR_VECTOR);
    IrInst part = {IR_PART, flags, IR_I32, {index}, 1, {tuple}};
    IrValue *slot = ir_value_slot(&builder->table, &part), earlier = reuse(builder, slot, &part);
    return earlier ? earlier : add_shared(builder, slot, &part, (KnownBits){~low_mask(32), 0});
}

IrValue build_dword_of(Builder *builder, IrValue tuple, unsigned index) {
    const IrInst *inst = built(builder, tuple);
    if (inst->op == IR_TUPLE)
        return ir_operands(builder->ir, inst)[index];
    if (is_opaque_tuple(inst))
        return build_opaque_dword(builder, tuple, index);
    return build_aux(builder, IR_PART, IR_I32, index, tuple, 0, 0);
}

void build_dwords(Builder *builder, IrValue value, unsigned count, IrValue *words) {
    bool is_opaque = is_opaque_tuple(built(builder, value));
    for (unsigned i = 0; i < count; i++)
        words[i] =
            is_opaque ? build_opaque_dword(builder, value, i) : build_part(builder, value, i, 1);
}

IrValue build_part(Builder *builder, IrValue tuple, unsigned first, unsigned words) {
    const IrInst *inst = built(builder, tuple);
    if (words == legal_words(inst))
        return tuple;
    if (words == 1)
        return build_dword_of(builder, tuple, first);
    if (inst->op == IR_TUPLE) {
        IrValue parts[IR_MAX_WORDS];
        memcpy(parts, ir_operands(builder->ir, inst) + first, words * sizeof *parts);
        return build_tuple(builder, parts, words);
    }
    return build_aux(builder, IR_PART, ir_words_type(words), first, tuple, 0, 0);
}

// The table has no room for so many operands, so a smaller one remembers the latest of these.
static IrValue build_long_tuple(Builder *builder, const IrValue *words, unsigned count) {
    uint32_t hash = 0;
    for (unsigned i = 0; i < count; i++)
        hash = (hash + words[i]) * 0x9e3779b1U;
    IrValue *slot = &builder->tuples[hash >> (32 - TUPLE_TABLE_BITS)];
    const IrInst *earlier = built(builder, *slot);
    if (earlier->count != count ||
        memcmp(ir_operands(builder->ir, earlier), words, count * sizeof *words) != 0 ||
        !(earlier->flags & IR_VECTOR
              ? earlier->block == builder->block
              : flow_reaches(&builder->function->flow, earlier->block, builder->block)))
        *slot = build_list(builder, IR_TUPLE, ir_words_type(count), 0, words, count);
    return *slot;
}

IrValue build_tuple(Builder *builder, const IrValue *words, unsigned count) {
    if (count <= 2)
        return count == 1 ? words[0] : build_pair(builder, words[0], words[1]);
    const IrInst *first = built(builder, words[0]);
    unsigned in_place = 0;
    for (; in_place < count; in_place++) {
        const IrInst *word = built(builder, words[in_place]);
        if (word->op != IR_PART || word->args[0] != first->args[0] ||
            word->aux != first->aux + in_place)
            break;
    }
    if (in_place == count)
        return build_part(builder, first->args[0], first->aux, count);
    return build_long_tuple(builder, words, count);
}
