// Loads, stores, atomics, and the addresses of stack objects and symbols.
#include "legalize/legalizer.h"
#include "rewrite/access.h"

static Address address_in(Legalizer *legalizer, IrValue pointer, int64_t offset, IrAccess *access) {
    Builder *builder = &legalizer->builder;
    if (access->space == SPACE_REGION || access->space > SPACE_CONSTANT32)
        refuse(legalizer, "access to memory", ir_pointer_type(access->space));
    if (access->space == SPACE_CONSTANT32) {
        pointer = cast_address(legalizer, pointer, SPACE_CONSTANT32, SPACE_CONSTANT);
        access->space = SPACE_CONSTANT;
    }
    bool may_be_scalar = access->space == SPACE_GLOBAL && access->invariant &&
                         !target_has(&legalizer->plan->target, FEATURE_NO_SCALAR_GLOBAL_LOADS);
    access->invariant = (access->space == SPACE_CONSTANT || may_be_scalar) &&
                        !access->is_volatile && !access->ordering;
    Address address = split_address(builder, pointer, access->space);
    address.offset += offset;
    return address;
}

static void check_atomic_access(const Legalizer *legalizer, IrType type, IrAccess access) {
    uint64_t size = ir_store_size(info_of(legalizer, type));
    if (access.ordering && (size > 8 || !is_power_of_two(size)))
        refuse(legalizer, "an atomic access", type);
    if (access.ordering && size > UINT64_C(1) << access.align_log2)
        refuse(legalizer, "a misaligned atomic access", type);
}

Parts load_value(Legalizer *legalizer, IrValue address, int64_t offset, IrType type,
                 IrAccess access) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        Parts parts = new_fields(legalizer, type);
        for (uint32_t i = 0; i < info->count; i++) {
            uint64_t at = ir_member_offset(legalizer->source, info, i);
            parts.fields[i] = load_value(legalizer, address, offset + (int64_t)at,
                                         field_type(info, i), access_moved(access, at));
        }
        return parts;
    }
    check_atomic_access(legalizer, type, access);
    Address place = address_in(legalizer, address, offset, &access);
    const IrValue *words =
        build_load_bytes(&legalizer->builder, place, (unsigned)ir_store_size(info), access);
    return parts_from_words(legalizer, words, type);
}

void store_value(Legalizer *legalizer, IrValue address, int64_t offset, IrType type,
                 IrAccess access, Parts parts) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        for (uint32_t i = 0; i < info->count; i++) {
            uint64_t at = ir_member_offset(legalizer->source, info, i);
            store_value(legalizer, address, offset + (int64_t)at, field_type(info, i),
                        access_moved(access, at), parts.fields[i]);
        }
        return;
    }
    check_atomic_access(legalizer, type, access);
    Address place = address_in(legalizer, address, offset, &access);
    access.invariant = false;
    const IrValue *words = words_at(legalizer, parts, type);
    build_store_bytes(&legalizer->builder, place, (unsigned)ir_store_size(info), access, words);
}

// Needs lower_atomics to have left only what the machine has.
static Parts legalize_atomic(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    IrType type = type_of(legalizer, inst->args[1]);
    uint64_t size = ir_store_size(info_of(legalizer, type));
    IrAccess access = inst->access;
    check_atomic_access(legalizer, type, access);
    if (size < 4)
        refuse(legalizer, ir_op_spelling(inst->op), type);
    Address address = address_in(legalizer, scalar_of(legalizer, inst->args[0]), 0, &access);
    IrValue operand = one_value_of(legalizer, inst->args[1]);
    IrType shape = access_type((unsigned)size);
    if (inst->op == IR_ATOMIC) {
        IrType operation = legal_is_float(type) && access.atomic_op != ATOMIC_XCHG ? type : shape;
        return parts_of_one_value(
            legalizer, build_access(builder, IR_ATOMIC, operation, access, address, operand), type);
    }
    IrValue replacement = one_value_of(legalizer, inst->args[2]), words[4];
    unsigned count = (unsigned)size / 4;
    for (unsigned i = 0; i < 2 * count; i++)
        words[i] = build_part(builder, i < count ? replacement : operand, i % count, 1);
    IrValue old = build_access(builder, IR_CMPXCHG, shape, access, address,
                               build_tuple(builder, words, 2 * count));
    Parts result = new_fields(legalizer, inst->type);
    result.fields[0] = parts_of_one_value(legalizer, old, type);
    result.fields[1] = value_parts(build_compare(builder, CMP_EQ, shape, old, operand));
    return result;
}

IrValue allocate_stack(Legalizer *legalizer, uint64_t size, uint32_t alignment) {
    Builder *builder = &legalizer->builder;
    LegalFunction *function = builder->function;
    bool is_entry = legalizer->plan->is_entry, realigns = !is_entry && alignment > STACK_ALIGNMENT;
    uint64_t offset = align_up(function->frame_size, realigns ? STACK_ALIGNMENT : alignment);
    uint64_t end = offset + size + (realigns ? alignment - STACK_ALIGNMENT : 0);
    if (end > target_most_scratch(&legalizer->plan->target))
        diag_fail(legalizer->arena->diag, builder->location,
                  "the stack frame needs %llu bytes for each work-item, and the limit is %u",
                  (unsigned long long)end, target_most_scratch(&legalizer->plan->target));
    function->frame_size = (uint32_t)end;
    if (is_entry)
        return build_word(builder, (uint32_t)offset);
    IrValue address =
        build_with(builder, IR_ADD, IR_I32, build1(builder, IR_FRAME_BASE, IR_I32, 0), offset);
    if (!realigns)
        return address;
    return build_with(builder, IR_AND, IR_I32,
                      build_with(builder, IR_ADD, IR_I32, address, alignment - 1),
                      -(uint64_t)alignment);
}

static Parts legalize_alloca(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    IrValue size = scalar_of(legalizer, inst->args[0]);
    if (inst->aux > IR_MAX_STACK_ALIGNMENT_LOG2)
        diag_fail(legalizer->arena->diag, inst->location,
                  "an alloca cannot be aligned to more than 64 KiB");
    DIAG_CHECK(legalizer->arena->diag, is_const(builder, size));
    IrValue address = allocate_stack(legalizer, const_of(builder, size), 1U << MAX(inst->aux, 2));
    unsigned space = info_of(legalizer, inst->type)->space;
    return value_parts(cast_address(legalizer, address, SPACE_PRIVATE, space));
}

static IrValue lds_address(Legalizer *legalizer, uint32_t variable) {
    Builder *builder = &legalizer->builder;
    const ModulePlan *plan = legalizer->module;
    uint32_t address = plan_lds_address(plan, legalizer->plan, variable);
    if (address != NO_LDS_ADDRESS)
        return build_word(builder, address);
    IrValue row =
        build_with(builder, IR_MUL, IR_I32, hardware_input(legalizer, LEGAL_LDS_KERNEL_ID),
                   UINT64_C(4) * plan->lds_columns);
    IrValue start = build2(builder, IR_ADD, IR_I64, symbol_address(legalizer, plan->lds_table),
                           build_pair(builder, row, build_word(builder, 0)));
    IrAccess access = {.align_log2 = 2, .space = SPACE_CONSTANT, .invariant = true};
    return load_value(legalizer, start, INT64_C(4) * plan->symbols[variable].lds_column, IR_I32,
                      access)
        .scalar.low;
}

IrValue symbol_address(Legalizer *legalizer, uint32_t symbol) {
    Builder *builder = &legalizer->builder;
    const IrModule *module = legalizer->module->module;
    unsigned space = module->symbols.items[symbol].space;
    uint32_t object = plan_resolve_alias(module, symbol);
    if (module->symbols.items[object].space == SPACE_LDS) {
        IrValue address = lds_address(legalizer, object);
        if (object != symbol)
            address =
                build_with(builder, IR_ADD, IR_I32, address, module->symbols.items[symbol].offset);
        return cast_address(legalizer, address, SPACE_LDS, space);
    }
    if (space != SPACE_FLAT && space != SPACE_GLOBAL && space != SPACE_CONSTANT)
        refuse(legalizer, "a global variable", ir_pointer_type(space));
    if (!legalizer->module->symbols[symbol].via_got)
        return build_aux(builder, IR_SYMBOL_ADDRESS, IR_I64, symbol, 0, 0, 0);
    Address slot = {build_aux(builder, IR_SYMBOL_SLOT, IR_I64, symbol, 0, 0, 0), 0};
    IrAccess access = {.align_log2 = 3, .space = SPACE_CONSTANT, .invariant = true};
    return build_access(builder, IR_LOAD, IR_I64, access, slot, 0);
}

// Null is 0 in flat memory, and all ones in LDS and private memory.
IrValue cast_address(Legalizer *legalizer, IrValue address, unsigned from, unsigned to) {
    Builder *builder = &legalizer->builder;
    if (from == to || (ir_is_wide_space(from) && ir_is_wide_space(to)))
        return address;
    if (from == SPACE_CONSTANT32 && ir_is_wide_space(to))
        return build_pair(builder, address,
                          build_word(builder, number_attribute(legalizer->source,
                                                               "amdgpu-32bit-address-high-bits")));
    if (ir_is_wide_space(from) && to == SPACE_CONSTANT32)
        return build_low(builder, address);
    if (from == SPACE_FLAT && (to == SPACE_LDS || to == SPACE_PRIVATE)) {
        IrValue is_valid = build_compare_with(builder, CMP_NE, IR_I64, address, 0),
                low = build_low(builder, address);
        if (is_global_scratch(legalizer, to))
            low = private_from_global_scratch(builder, low);
        return build_select(builder, is_valid, low, build_word(builder, UINT32_MAX));
    }
    if (to != SPACE_FLAT || (from != SPACE_LDS && from != SPACE_PRIVATE))
        diag_fail(legalizer->arena->diag, builder->location,
                  "addrspacecast from address space %u to %u is not supported", from, to);
    IrValue is_valid = build_compare_with(builder, CMP_NE, IR_I32, address, UINT32_MAX);
    IrValue flat =
        is_global_scratch(legalizer, from)
            ? global_scratch_from_private(builder, address)
            : build_pair(builder, address, build_aux(builder, IR_APERTURE, IR_I32, from, 0, 0, 0));
    return build_select(builder, is_valid, flat, build_const(builder, IR_I64, 0));
}

IrValue address_of_wrapping_index(Legalizer *legalizer, const IrInst *inst) {
    enum { FURTHEST = 1 << 20, SMALLEST_ELEMENT = 4 };
    const IrInst *index = source_inst(legalizer, inst->args[1]), *scale = NULL;
    if (index->op == IR_SHL || index->op == IR_MUL) {
        scale = index;
        index = source_inst(legalizer, scale->args[0]);
    }
    if (index->op != IR_SEXT || !(inst->flags & IR_EXACT) ||
        (inst->type != ir_pointer_type(SPACE_GLOBAL) &&
         inst->type != ir_pointer_type(SPACE_CONSTANT)) ||
        (scale && source_inst(legalizer, scale->args[1])->op != IR_CONST))
        return 0;
    const IrInst *sum = source_inst(legalizer, index->args[0]);
    if (sum->op != IR_ADD || sum->type != IR_I32 || (sum->flags & IR_NSW) ||
        source_inst(legalizer, sum->args[1])->op != IR_CONST)
        return 0;
    int64_t constant = sign_extend(ir_const_bits(source_inst(legalizer, sum->args[1])), 32);
    if (constant < 0 || constant >= FURTHEST)
        return 0;
    Builder *builder = &legalizer->builder;
    uint64_t size = scale ? ir_const_bits(source_inst(legalizer, scale->args[1])) : 1;
    size = scale && scale->op == IR_SHL ? UINT64_C(1) << size % 64 : size;
    if (size < SMALLEST_ELEMENT)
        return 0;
    IrValue rest =
        int_extend(builder, (Scalar){scalar_of(legalizer, sum->args[0])}, 32, 64, true).low;
    IrValue address = build2(builder, IR_ADD, IR_I64, scalar_of(legalizer, inst->args[0]),
                             build_with(builder, IR_MUL, IR_I64, rest, size));
    return build_with(builder, IR_ADD, IR_I64, address, (uint64_t)constant * size);
}

Parts legalize_memory(Legalizer *legalizer, IrValue value) {
    const IrInst *inst = source_inst(legalizer, value);
    if (inst->op == IR_ALLOCA)
        return legalize_alloca(legalizer, inst);
    if (inst->op != IR_LOAD &&
        (inst->access.space == SPACE_CONSTANT || inst->access.space == SPACE_CONSTANT32))
        refuse(legalizer, "a write to memory", ir_pointer_type(inst->access.space));
    if (inst->op == IR_ATOMIC || inst->op == IR_CMPXCHG)
        return legalize_atomic(legalizer, inst);
    IrValue address = scalar_of(legalizer, inst->args[0]);
    IrAccess access = inst->access;
    if (inst->op == IR_LOAD) {
        access.invariant |= legalizer->unclobbered && legalizer->unclobbered[value];
        return load_value(legalizer, address, 0, inst->type, access);
    }
    store_value(legalizer, address, 0, type_of(legalizer, inst->args[1]), access,
                parts_of(legalizer, inst->args[1]));
    return (Parts){PARTS_NONE};
}
