#include "rewrite/access.h"

#include "rewrite/log.h"

enum { MAX_SPLIT_DEPTH = 4, MAX_VECTOR_BYTES = 16, MAX_SCALAR_BYTES = 64 };

// What must hold of a sum for its constant to be moved outside of it.
typedef enum Exactness {
    MAY_WRAP = 0,
    NO_UNSIGNED_WRAP = IR_NUW,
    NO_SIGNED_WRAP = IR_NSW,
    IN_BOUNDS = IR_NUW | IR_EXACT
} Exactness;

static inline Address split(Builder *builder, IrValue value, Exactness exactness, unsigned depth);

static bool is_exact(const Builder *builder, const IrInst *inst, Exactness exactness) {
    if ((inst->flags & exactness) == exactness)
        return true;
    uint64_t a = known_maximum(builder->function, inst->args[0]);
    uint64_t b = known_maximum(builder->function, inst->args[1]);
    if (inst->type != IR_I32 || (inst->op == IR_SHL && b >= 32))
        return false;
    uint64_t most = inst->op == IR_SHL ? a << b : inst->op == IR_MUL ? a * b : a + b;
    return most <= (exactness == NO_SIGNED_WRAP ? INT32_MAX : UINT32_MAX);
}

static Address split_extension(Builder *builder, IrValue value, IrInst pair, unsigned depth) {
    bool is_signed = is_sign_of(builder->function, pair.args[1], pair.args[0]);
    if (!is_signed && known_maximum(builder->function, pair.args[1]))
        return (Address){value, 0};
    Address low =
        split(builder, pair.args[0], is_signed ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP, depth);
    if (!low.offset)
        return (Address){value, 0};
    IrValue rest = is_signed ? build_with(builder, IR_ASHR, IR_I32, low.base, 31) : pair.args[1];
    return (Address){build_pair(builder, low.base, rest), low.offset};
}

static Address split_sum(Builder *builder, IrValue value, IrInst sum, Exactness exactness,
                         unsigned depth) {
    Address a = split(builder, sum.args[0], exactness, depth);
    Address b = split(builder, sum.args[1], exactness, depth);
    if (!a.offset && !b.offset)
        return (Address){value, 0};
    IrValue base =
        is_const(builder, sum.args[1]) ? a.base : build2(builder, IR_ADD, sum.type, a.base, b.base);
    return (Address){base, (int64_t)((uint64_t)a.offset + (uint64_t)b.offset)};
}

static Address split_product(Builder *builder, IrValue value, IrInst product, Exactness exactness,
                             unsigned depth) {
    Address a = split(builder, product.args[0], exactness, depth);
    if (!a.offset)
        return (Address){value, 0};
    uint64_t factor = const_of(builder, product.args[1]);
    if (product.op == IR_SHL)
        factor = UINT64_C(1) << factor % legal_bits(product.type);
    IrValue base = build2(builder, product.op, product.type, a.base, product.args[1]);
    return (Address){base, (int64_t)((uint64_t)a.offset * factor)};
}

static IrBlockId loop_of(const Builder *builder, IrBlockId block) {
    return builder->function->flow.blocks[block].loop;
}

static Address split_constant(Builder *builder, IrValue value, Exactness exactness) {
    IrType type = built(builder, value)->type;
    uint64_t bits = const_of(builder, value);
    int64_t offset =
        exactness == NO_UNSIGNED_WRAP ? (int64_t)bits : sign_extend(bits, type == IR_I64 ? 64 : 32);
    return (Address){build_const(builder, type, 0), offset};
}

static Address split_operation(Builder *builder, IrValue value, Exactness exactness,
                               unsigned depth) {
    IrInst inst = *built(builder, value);
    bool with_constant = is_const(builder, inst.args[1]);
    bool is_sum = (inst.op == IR_ADD && is_exact(builder, &inst, exactness)) ||
                  (inst.op == IR_OR && with_constant &&
                   known_disjoint(builder->function, inst.args[0], inst.args[1]));
    // Going deeper builds anew, which would bring work into a loop. A signed sum's terms may
    // overflow once a constant has gone from one of them.
    bool may_rebuild = loop_of(builder, inst.block) == loop_of(builder, builder->block);
    if (is_sum && with_constant && (!may_rebuild || exactness == NO_SIGNED_WRAP))
        return (Address){inst.args[0], split(builder, inst.args[1], exactness, depth).offset};
    if (!may_rebuild || exactness == NO_SIGNED_WRAP)
        return (Address){value, 0};
    if (is_sum)
        return split_sum(builder, value, inst, exactness, depth + 1);
    if ((inst.op == IR_SHL || inst.op == IR_MUL) && with_constant &&
        is_exact(builder, &inst, exactness))
        return split_product(builder, value, inst, exactness, depth + 1);
    return inst.op == IR_TUPLE ? split_extension(builder, value, inst, depth + 1)
                               : (Address){value, 0};
}

static inline Address split(Builder *builder, IrValue value, Exactness exactness, unsigned depth) {
    const IrInst *inst = built(builder, value);
    if (inst->op == IR_CONST)
        return split_constant(builder, value, exactness);
    if (depth == MAX_SPLIT_DEPTH || inst->count != 2 || inst->op == IR_PHI ||
        (inst->type != IR_I32 && inst->type != IR_I64))
        return (Address){value, 0};
    return split_operation(builder, value, exactness, depth);
}

// The machine judges a flat or private access by its base alone, so the base must be a good address
// too: the sum doesn't wrap, and a flat one stays within its object, and so its aperture.
static Address split_last_step(Builder *builder, IrValue address, Exactness exactness) {
    const IrInst *inst = built(builder, address);
    if (inst->op != IR_ADD || !is_const(builder, inst->args[1]) ||
        const_of(builder, inst->args[1]) > UINT16_MAX || !is_exact(builder, inst, exactness))
        return (Address){address, 0};
    return (Address){inst->args[0], (int64_t)const_of(builder, inst->args[1])};
}

// The claim "address": unless it is poison, an address is a base plus an offset, in a sum that may
// or may not wrap.
static Address logged_split(Builder *builder, IrValue address, Address parts, bool may_wrap) {
    if (builder->function->rewrites && parts.base != address) {
        log_current_flags(builder, address, MAX_SPLIT_DEPTH);
        log_current_flags(builder, parts.base, MAX_SPLIT_DEPTH);
        LOG_REWRITE(builder, "address", address, parts.base, (uint64_t)parts.offset, may_wrap);
    }
    return parts;
}

Address split_address(Builder *builder, IrValue address, AddressSpace space) {
    if (space == SPACE_FLAT || (space == SPACE_PRIVATE && !is_const(builder, address))) {
        Exactness exactness = space == SPACE_FLAT ? IN_BOUNDS : NO_UNSIGNED_WRAP;
        return logged_split(builder, address, split_last_step(builder, address, exactness), false);
    }
    Address parts = split(builder, address, MAY_WRAP, 0);
    if (space == SPACE_LDS)
        parts.offset = sign_extend((uint64_t)parts.offset, 32);
    return logged_split(builder, address, parts, true);
}

Address split_buffer_offset(Builder *builder, IrValue offset, bool may_wrap) {
    Address parts = split(builder, offset, NO_UNSIGNED_WRAP, 0);
    if (parts.offset > INT32_MAX) // it is meant to be out of range
        return (Address){offset, 0};
    if (!parts.offset && may_wrap)
        parts = split_last_step(builder, offset, MAY_WRAP);
    return logged_split(builder, offset, parts, may_wrap);
}

bool is_scalar_access(const LegalFunction *function, IrValue base, IrAccess access) {
    return access.invariant && access.align_log2 >= 2 &&
           !(legal_inst(function, base)->flags & IR_DIVERGENT);
}

// A flat address may lead to any kind of memory.
static bool must_be_aligned(const Target *target, unsigned space) {
    bool in_lds = space == SPACE_LDS, in_scratch = space == SPACE_PRIVATE,
         is_flat = space == SPACE_FLAT;
    return target_has(target, FEATURE_ALIGNED_ACCESSES) ||
           ((in_lds || is_flat) && target_has(target, FEATURE_ALIGNED_LDS)) ||
           ((in_scratch || is_flat) && target_has(target, FEATURE_ALIGNED_SCRATCH)) ||
           (!in_lds && !in_scratch && target_has(target, FEATURE_ALIGNED_GLOBAL));
}

unsigned access_size(const LegalFunction *function, IrAccess access, uint64_t size,
                     bool is_scalar) {
    uint64_t alignment = UINT64_C(1) << access.align_log2;
    if (is_scalar) {
        size = MIN(align_up(size, 4), MAX_SCALAR_BYTES);
        unsigned above = 1U << bit_length(size - 1);
        return above <= alignment || above == size ? above : above / 2;
    }
    if (alignment < 4 && must_be_aligned(function->target, access.space))
        size = MIN(size, alignment);
    if (size < 4)
        return size == 1 ? 1 : 2;
    unsigned bytes = (unsigned)MIN(size, MAX_VECTOR_BYTES) & ~3U;
    if (access.space == SPACE_FLAT && target_needs_aligned_lds(function->target))
        return (unsigned)MIN(bytes, MAX(4, alignment));
    if (access.space != SPACE_LDS)
        return bytes;
    // LDS is slow unless each half of an access is aligned.
    if (bytes == 12 && alignment < 16)
        bytes = 8;
    return (unsigned)MIN(bytes, MAX(4, alignment == 2 ? 4 : 2 * alignment));
}

void mark_lds_groups(Builder *builder, IrValue first, unsigned flags) {
    IrFunction *ir = &builder->function->ir;
    for (IrValue value = first; value < ir->insts.count; value++)
        if (ir_op_has(ir_inst(ir, value)->op, OP_READS | OP_WRITES))
            ir_inst(ir, value)->flags |= (uint16_t)(flags & IR_LDS_GROUPS);
}

IrValue build_access(Builder *builder, IrOp op, IrType type, IrAccess access, Address address,
                     IrValue value) {
    IrValue offset = build_const(builder, IR_I64, (uint64_t)address.offset);
    return build_inst(builder, &(IrInst){.op = (uint16_t)op,
                                         .type = type,
                                         .access = access,
                                         .count = value ? 3 : 2,
                                         .args = {address.base, offset, value}});
}

static IrAccess best_aligned(const Builder *builder, Address address, IrAccess access) {
    uint64_t low_bits = known_maximum(builder->function, address.base) | (uint64_t)address.offset;
    access.align_log2 = MAX(access.align_log2, MIN(trailing_zeros(low_bits), 8)) & 31;
    return access;
}

void take_loaded(Builder *builder, IrValue *words, unsigned at, unsigned size, IrValue loaded) {
    unsigned lead = at % 4;
    if (lead) { // a byte or two, after those that the word has already
        ByteSource bytes[4];
        for (unsigned i = 0; i < 4; i++)
            bytes[i] = i < lead          ? (ByteSource){words[at / 4], i}
                       : i < lead + size ? (ByteSource){loaded, i - lead}
                                         : (ByteSource){0, ANY_BYTE};
        loaded = build_bytes(builder, bytes);
    }
    build_dwords(builder, loaded, (size + 3) / 4, words + at / 4);
}

IrValue bytes_to_store(Builder *builder, const IrValue *words, unsigned at, unsigned size) {
    return size < 4 ? build_byte_field(builder, words, at, size)
                    : build_tuple(builder, words + at / 4, size / 4);
}

// No access spans two of the value's words, unless it starts with one.
static unsigned bytes_left(unsigned size, unsigned done) {
    return done % 4 ? MIN(size - done, 4 - done % 4) : size - done;
}

IrValue *build_load_bytes(Builder *builder, Address address, unsigned size, IrAccess access) {
    IrValue *words = NEW_UNSET(builder->scratch, IrValue, size / 4 + MAX_SCALAR_BYTES / 4);
    // A scalar load takes the whole dword that a byte or a short is in.
    unsigned lead = (unsigned)(address.offset & 3);
    Address whole = {address.base, address.offset - lead};
    if (lead && is_scalar_access(builder->function, address.base,
                                 best_aligned(builder, whole, access_moved(access, 1)))) {
        const IrValue *around =
            build_load_bytes(builder, whole, lead + size, access_moved(access, 1));
        for (unsigned done = 0; done < size; done += 4)
            words[done / 4] = build_byte_field(builder, around, lead + done, MIN(size - done, 4));
        return words;
    }
    for (unsigned done = 0, step = 0; done < size; done += step) {
        Address here = {address.base, address.offset + done};
        IrAccess piece = best_aligned(builder, here, access_moved(access, done));
        step = access_size(builder->function, piece, bytes_left(size, done),
                           done % 4 == 0 && is_scalar_access(builder->function, here.base, piece));
        take_loaded(builder, words, done, step,
                    build_access(builder, IR_LOAD, access_type(step), piece, here, 0));
    }
    return words;
}

void build_store_bytes(Builder *builder, Address address, unsigned size, IrAccess access,
                       const IrValue *words) {
    for (unsigned done = 0, step = 0; done < size; done += step) {
        Address here = {address.base, address.offset + done};
        IrAccess piece = best_aligned(builder, here, access_moved(access, done));
        step = access_size(builder->function, piece, bytes_left(size, done), false);
        IrValue value = bytes_to_store(builder, words, done, step);
        if (built(builder, value)->op != IR_UNDEF || access.is_volatile || access.ordering)
            build_access(builder, IR_STORE, access_type(step), piece, here, value);
    }
}
