#include "read/emit.h"

#include "base/bits.h"

static const IrTypeInfo *info_of(const Emitter *emitter, IrType type) {
    return ir_type(emitter->function, type);
}

IrValue emit_with(Emitter *emitter, IrOp op, unsigned flags, uint32_t aux, IrType type,
                  const IrValue *operands, uint32_t count) {
    IrFunction *function = emitter->function;
    IrValue value = ir_create(function, op, type, operands, count);
    IrInst *inst = ir_inst(function, value);
    inst->flags = (uint16_t)flags;
    inst->aux = aux;
    inst->location = emitter->location;
    if (ir_op_has(op, OP_FLOATING))
        return value;
    if (emitter->in_constant) {
        ir_insert(function, 0, emitter->last_constant, value);
        emitter->last_constant = value;
    } else {
        ir_append(function, emitter->block, value);
    }
    return value;
}

IrValue emit(Emitter *emitter, IrOp op, IrType type, const IrValue *operands, uint32_t count) {
    return emit_with(emitter, op, 0, 0, type, operands, count);
}

IrValue emit_access(Emitter *emitter, IrOp op, IrAccess access, IrType type,
                    const IrValue *operands, uint32_t count) {
    if (count)
        access.space = info_of(emitter, emit_type_of(emitter, operands[0]))->space;
    return emit_with(emitter, op, 0, (IrInst){.access = access}.aux, type, operands, count);
}

IrType emit_type_like(Emitter *emitter, IrType shape, IrType element) {
    const IrTypeInfo *info = info_of(emitter, shape);
    return info->kind == KIND_VECTOR ? ir_vector_type(emit_types(emitter), element, info->count)
                                     : element;
}

static IrValue emit_shared(Emitter *emitter, IrOp op, IrType type, uint64_t bits) {
    IrFunction *function = emitter->function;
    // The numbers of other types depend on the threads, and must not decide what is shared.
    uint64_t tag = type < IR_FIXED_TYPE_COUNT ? type
                                              : info_of(emitter, type)->size + IR_FIXED_TYPE_COUNT +
                                                    info_of(emitter, type)->bits;
    uint64_t hash = (bits + (tag << 24) + ((uint64_t)op << 48)) * 0x9e3779b97f4a7c15;
    IrValue *slot = &emitter->constants[hash >> (64 - SHARED_CONSTANT_BITS)];
    if (*slot < function->insts.count) {
        const IrInst *known = ir_inst(function, *slot);
        if (known->op == op && known->type == type && ir_const_bits(known) == bits)
            return *slot;
    }
    *slot = op == IR_CONST ? ir_create_const(function, type, bits)
                           : ir_create(function, op, type, NULL, 0);
    return *slot;
}

IrValue emit_const(Emitter *emitter, IrType type, uint64_t bits) {
    return emit_shared(emitter, IR_CONST, type, bits & low_mask(info_of(emitter, type)->bits));
}

IrValue emit_limbs(Emitter *emitter, IrType type, const uint64_t *limbs) {
    unsigned width = info_of(emitter, type)->bits;
    if (width <= 64)
        return emit_const(emitter, type, limbs[0]);
    IrValue values[IR_MAX_LIMBS];
    for (unsigned done = 0; done < width; done += 64)
        values[done / 64] = emit_const(emitter, IR_I64, limbs[done / 64] & low_mask(width - done));
    return emit(emitter, IR_CONST_LIST, type, values, ir_limb_count(width));
}

IrValue emit_integer(Emitter *emitter, IrType type, uint64_t low, uint64_t high) {
    uint64_t limbs[IR_MAX_LIMBS];
    limbs[0] = low;
    for (unsigned i = 1; i < ir_limb_count(info_of(emitter, type)->bits); i++)
        limbs[i] = high;
    return emit_limbs(emitter, type, limbs);
}

IrValue emit_zero(Emitter *emitter, IrType type) {
    unsigned kind = info_of(emitter, type)->kind;
    if (kind == KIND_INTEGER)
        return emit_integer(emitter, type, 0, 0);
    return emit_shared(emitter, kind >= KIND_VECTOR ? IR_ZERO : IR_CONST, type, 0);
}

IrValue emit_undef(Emitter *emitter, IrType type) {
    return emit_shared(emitter, IR_UNDEF, type, 0);
}

IrValue emit_list(Emitter *emitter, IrType type, const IrValue *members) {
    uint32_t count = info_of(emitter, type)->count;
    bool constant = true;
    for (uint32_t i = 0; i < count; i++) {
        unsigned op = ir_inst(emitter->function, members[i])->op;
        constant &= ir_op_has(op, OP_CONSTANT);
    }
    if (constant)
        return count ? emit(emitter, IR_CONST_LIST, type, members, count)
                     : emit_zero(emitter, type);
    IrValue list = emit_undef(emitter, type);
    for (uint32_t i = 0; i < count; i++) {
        IrValue operands[3] = {list, members[i], emit_const(emitter, IR_I32, i)};
        list = info_of(emitter, type)->kind == KIND_VECTOR
                   ? emit(emitter, IR_INSERT_ELEMENT, type, operands, 3)
                   : emit_with(emitter, IR_INSERT_VALUE, 0, i, type, operands, 2);
    }
    return list;
}

IrValue emit_splat(Emitter *emitter, IrType type, IrValue lane) {
    if (emit_type_of(emitter, lane) == type)
        return lane;
    IrValue lanes[IR_MAX_LANES];
    for (uint32_t i = 0; i < info_of(emitter, type)->count; i++)
        lanes[i] = lane;
    return emit_list(emitter, type, lanes);
}

IrValue emit_resize(Emitter *emitter, IrValue value, IrType element, IrOp extension) {
    IrType type = emit_type_of(emitter, value);
    unsigned from = info_of(emitter, type)->bits, to = info_of(emitter, element)->bits;
    if (from == to)
        return value;
    return emit(emitter, from > to ? IR_TRUNC : extension, emit_type_like(emitter, type, element),
                &value, 1);
}

// Whether the value is an integer constant, or a vector with the same one in each lane.
static bool is_uniform_constant(const Emitter *emitter, IrValue value, int64_t *number) {
    const IrFunction *function = emitter->function;
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_CONST)
        *number = sign_extend(ir_const_bits(inst), info_of(emitter, inst->type)->bits);
    if (inst->op == IR_ZERO)
        *number = 0;
    if (inst->op != IR_CONST_LIST || info_of(emitter, inst->type)->kind != KIND_VECTOR)
        return inst->op == IR_CONST || inst->op == IR_ZERO;
    const IrValue *lanes = ir_operands(function, inst);
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrInst *lane = ir_inst(function, lanes[i]);
        if (lane->op != IR_CONST || ir_const_bits(lane) != ir_const_bits(ir_inst(function, *lanes)))
            return false;
    }
    return is_uniform_constant(emitter, *lanes, number);
}

typedef struct Address {
    IrValue pointer;
    IrType index_type;  // a scalar
    IrType offset_type; // with as many lanes as the pointer
    unsigned flags;     // of the getelementptr
    uint64_t constant;  // the offset that is still to be added
    bool reordered;     // an index was added before a constant that it followed
} Address;

static IrValue emit_offset(Emitter *emitter, const Address *address, uint64_t offset) {
    return emit_splat(emitter, address->offset_type,
                      emit_const(emitter, address->index_type, offset));
}

static void advance(Emitter *emitter, Address *address, IrValue offset) {
    // Only a sum of parts that are all unsigned stays in range in any order.
    unsigned flags = address->reordered && !(address->flags & IR_NUW) ? 0 : address->flags;
    address->pointer =
        emit_with(emitter, IR_PTRADD, flags, 0, emit_type_of(emitter, address->pointer),
                  (IrValue[]){address->pointer, offset}, 2);
}

static void add_scaled_index(Emitter *emitter, Address *address, IrValue index, uint64_t scale) {
    unsigned width = info_of(emitter, address->index_type)->bits;
    scale &= low_mask(width);
    if (!scale)
        return;
    index = emit_resize(emitter, index, address->index_type, IR_SEXT);
    index = emit_splat(emitter, address->offset_type, index);
    if (scale > 1) {
        bool shifts = is_power_of_two(scale);
        IrValue factor = emit_offset(emitter, address, shifts ? trailing_zeros(scale) : scale);
        index = emit_with(emitter, shifts ? IR_SHL : IR_MUL, address->flags & (IR_NUW | IR_NSW), 0,
                          address->offset_type, (IrValue[]){index, factor}, 2);
    }
    address->reordered |= address->constant != 0;
    advance(emitter, address, index);
}

// Checks the operands' types, and gives the pointer as many lanes as any index has.
static Address start_address(Emitter *emitter, const IrValue *operands, uint32_t count) {
    IrType shape = emit_type_of(emitter, operands[0]);
    IrType pointer = info_of(emitter, shape)->element;
    for (uint32_t i = 0; i < count; i++) {
        IrType type = emit_type_of(emitter, operands[i]);
        const IrTypeInfo *info = info_of(emitter, type);
        if (info->kind > KIND_VECTOR ||
            info_of(emitter, info->element)->kind != (i ? KIND_INTEGER : KIND_POINTER))
            EMIT_FAIL(emitter, "getelementptr needs %s, not %s",
                      i ? "integer indices" : "a pointer", emit_type_name(emitter, type));
        if (info->kind != KIND_VECTOR)
            continue;
        if (shape != pointer && info_of(emitter, shape)->count != info->count)
            EMIT_FAIL(emitter, "the vectors in this getelementptr differ in length");
        shape = type;
    }
    Address address = {.index_type = ir_index_type(info_of(emitter, pointer)->space)};
    address.offset_type = emit_type_like(emitter, shape, address.index_type);
    address.pointer = emit_splat(emitter, emit_type_like(emitter, shape, pointer), operands[0]);
    return address;
}

IrValue emit_element_address(Emitter *emitter, unsigned flags, IrType type, const IrValue *operands,
                             uint32_t count) {
    Address address = start_address(emitter, operands, count);
    address.flags = flags;
    for (uint32_t i = 1; i < count; i++) {
        const IrTypeInfo *info = info_of(emitter, type);
        int64_t number = 0;
        bool constant = is_uniform_constant(emitter, operands[i], &number);
        if (i > 1 && info->kind == KIND_STRUCT) {
            if (!constant || (uint64_t)number >= info->count)
                EMIT_FAIL(emitter, "index %u of this getelementptr names no field of %s", i,
                          emit_type_name(emitter, type));
            address.constant += info->offsets[number];
            type = info->fields[number];
            continue;
        }
        if (i > 1 && info->kind != KIND_ARRAY && info->kind != KIND_VECTOR)
            EMIT_FAIL(emitter, "getelementptr can't index into %s", emit_type_name(emitter, type));
        type = i > 1 ? info->element : type;
        if (constant)
            address.constant += (uint64_t)number * info_of(emitter, type)->size;
        else
            add_scaled_index(emitter, &address, operands[i], info_of(emitter, type)->size);
    }
    if (address.constant)
        advance(emitter, &address, emit_offset(emitter, &address, address.constant));
    return address.pointer;
}

static IrValue emit_alloca_size(Emitter *emitter, uint64_t size, IrValue count) {
    const IrInst *inst = ir_inst(emitter->function, count);
    if (count && info_of(emitter, inst->type)->kind != KIND_INTEGER)
        EMIT_FAIL(emitter, "the count of an alloca must be an integer");
    uint64_t known_count = inst->op == IR_CONST ? ir_const_bits(inst) : 1;
    if (size && known_count > INT32_MAX / size)
        EMIT_FAIL(emitter, "an alloca holds less than 2 GiB");
    if (!count || inst->op == IR_CONST)
        return emit_const(emitter, IR_I32, size * known_count);
    IrValue factors[2] = {emit_resize(emitter, count, IR_I32, IR_ZEXT)};
    factors[1] = emit_const(emitter, IR_I32, size);
    return emit(emitter, IR_MUL, IR_I32, factors, 2);
}

IrValue emit_alloca(Emitter *emitter, IrType type, IrValue count, unsigned align_log2,
                    AddressSpace space) {
    if (space != SPACE_PRIVATE && space != SPACE_FLAT)
        EMIT_FAIL(emitter, "an alloca belongs in address space 5, not %u", space);
    IrValue size = emit_alloca_size(emitter, info_of(emitter, type)->size, count);
    IrValue slot =
        emit_with(emitter, IR_ALLOCA, 0, align_log2, ir_pointer_type(SPACE_PRIVATE), &size, 1);
    return space == SPACE_FLAT ? emit(emitter, IR_ADDRSPACECAST, ir_pointer_type(space), &slot, 1)
                               : slot;
}
