#include "ir/type.h"

#include "base/bits.h"

static const uint8_t pointer_bits[SPACE_COUNT] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};

static IrTypeInfo *info_of(const IrTypes *types, IrType type) {
    return &types->infos.items[type];
}

// Everything but a wide integer is aligned to its size, rounded up to a power of two.
static IrTypeInfo with_natural_layout(IrTypeInfo info) {
    uint64_t bytes = ir_store_size(&info);
    info.align_log2 = (uint8_t)bit_length(bytes ? bytes - 1 : 0);
    if (info.kind == KIND_INTEGER)
        info.align_log2 = MIN(info.align_log2, 3);
    info.size = align_up(bytes, UINT64_C(1) << info.align_log2);
    return info;
}

static IrTypeInfo scalar_info(IrTypeKind kind, unsigned bits) {
    return with_natural_layout((IrTypeInfo){.kind = kind, .bits = bits, .count = 1});
}

static IrTypeInfo vector_info(const IrTypes *types, IrType element, uint32_t lanes) {
    const IrTypeInfo *lane = info_of(types, element);
    return with_natural_layout((IrTypeInfo){.kind = KIND_VECTOR,
                                            .space = lane->space,
                                            .bits = lane->bits,
                                            .element = element,
                                            .count = lanes});
}

static bool has_members(const IrTypeInfo *info) {
    return info->kind == KIND_VECTOR || info->kind == KIND_ARRAY;
}

static IrType add_type(IrTypes *types, IrTypeInfo info) {
    IrType type = types->infos.count;
    if (!has_members(&info))
        info.element = type;
    PUSH(types->arena, types->infos, info);
    return type;
}

void ir_types_init(IrTypes *types, Arena *arena) {
    static const uint8_t integer_bits[] = {1, 8, 16, 32, 64, 128}, float_bits[] = {16, 16, 32, 64};
    static const IrType pair_elements[] = {IR_I16, IR_F16, IR_BF16, IR_F32};
    *types = (IrTypes){.arena = arena};
    RESERVE(arena, types->infos, IR_FIXED_TYPE_COUNT + 16);
    add_type(types, scalar_info(KIND_VOID, 0));
    for (size_t i = 0; i < COUNT_OF(integer_bits); i++)
        add_type(types, scalar_info(KIND_INTEGER, integer_bits[i]));
    for (size_t i = 0; i < COUNT_OF(float_bits); i++)
        add_type(types, scalar_info(KIND_FLOAT, float_bits[i]));
    for (size_t i = 0; i < COUNT_OF(pair_elements); i++)
        add_type(types, vector_info(types, pair_elements[i], 2));
    for (unsigned space = 0; space < SPACE_COUNT; space++) {
        IrTypeInfo info = scalar_info(KIND_POINTER, pointer_bits[space]);
        info.space = (uint8_t)space;
        add_type(types, info);
    }
    for (uint32_t lanes = 2; lanes <= IR_MAX_WORDS; lanes++)
        add_type(types, vector_info(types, IR_I32, lanes));
}

static uint32_t hash_type(const IrTypeInfo *info) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (info->kind + ((uint64_t)info->count << 8)) * golden;
    hash = (hash + (has_members(info) ? info->element : info->bits)) * golden;
    for (uint32_t i = 0; info->kind == KIND_STRUCT && i < info->count; i++)
        hash = (hash + info->fields[i]) * golden;
    return (uint32_t)(hash >> 32);
}

static bool same_type(const IrTypeInfo *a, const IrTypeInfo *b) {
    if (a->kind != b->kind || a->count != b->count || a->bits != b->bits ||
        a->packed != b->packed || a->opaque != b->opaque)
        return false;
    if (a->kind == KIND_STRUCT)
        return !a->count || memcmp(a->fields, b->fields, a->count * sizeof(IrType)) == 0;
    return !has_members(a) || a->element == b->element;
}

// The slot that holds the type, or the empty one where it belongs. Fixed types are never in the
// table.
static uint32_t *find_slot(const IrTypes *types, const IrTypeInfo *info) {
    for (uint32_t index = hash_type(info);; index++) {
        uint32_t *slot = &types->slots[index & (types->slot_count - 1)];
        if (!*slot || same_type(info_of(types, *slot), info))
            return slot;
    }
}

static uint32_t *reserve_slot(IrTypes *types, const IrTypeInfo *info) {
    if (2 * (types->infos.count - IR_FIXED_TYPE_COUNT) >= types->slot_count) {
        types->slot_count = MAX(64, 2 * types->slot_count);
        types->slots = NEW_ARRAY(types->arena, uint32_t, types->slot_count);
        for (IrType type = IR_FIXED_TYPE_COUNT; type < types->infos.count; type++)
            *find_slot(types, info_of(types, type)) = type;
    }
    return find_slot(types, info);
}

static IrType intern(IrTypes *types, IrTypeInfo info) {
    uint32_t *slot = reserve_slot(types, &info);
    if (!*slot)
        *slot = add_type(types, info);
    return *slot;
}

IrType ir_integer_type(IrTypes *types, unsigned bits) {
    for (IrType type = IR_I1; type <= IR_I128; type++)
        if (info_of(types, type)->bits == bits)
            return type;
    return intern(types, scalar_info(KIND_INTEGER, bits));
}

IrType ir_vector_type(IrTypes *types, IrType element, uint32_t lanes) {
    if (element == IR_I32 && lanes >= 2 && lanes <= IR_MAX_WORDS)
        return IR_V2I32 + lanes - 2;
    for (IrType type = IR_V2I16; lanes == 2 && type <= IR_V2F32; type++)
        if (info_of(types, type)->element == element)
            return type;
    return intern(types, vector_info(types, element, lanes));
}

IrType ir_array_type(IrTypes *types, IrType element, uint32_t count) {
    const IrTypeInfo *member = info_of(types, element);
    return intern(types,
                  (IrTypeInfo){.kind = KIND_ARRAY,
                               .align_log2 = member->align_log2,
                               .element = element,
                               .count = count,
                               .size = member->size * count,
                               .depth = member->depth + 1,
                               .members = (uint32_t)MIN(
                                   (uint64_t)count * (member->members + UINT64_C(1)), UINT32_MAX)});
}

IrType ir_struct_type(IrTypes *types, const IrType *fields, uint32_t count, bool packed) {
    IrTypeInfo info = {
        .kind = KIND_STRUCT, .packed = packed, .count = count, .fields = fields, .depth = 1};
    uint32_t *slot = reserve_slot(types, &info);
    if (*slot)
        return *slot;
    uint64_t *offsets = NEW_UNSET(types->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const IrTypeInfo *field = info_of(types, fields[i]);
        uint8_t align_log2 = packed ? 0 : field->align_log2;
        offsets[i] = align_up(info.size, UINT64_C(1) << align_log2);
        info.size = offsets[i] + field->size;
        info.align_log2 = MAX(info.align_log2, align_log2);
        info.depth = MAX(info.depth, field->depth + 1);
        info.members = (uint32_t)MIN((uint64_t)info.members + field->members + 1, UINT32_MAX);
    }
    info.size = align_up(info.size, UINT64_C(1) << info.align_log2);
    info.fields = arena_copy(types->arena, fields, count * sizeof *fields);
    info.offsets = offsets;
    return *slot = add_type(types, info);
}

IrType ir_opaque_type(IrTypes *types, IrOpaque which) {
    IrType field =
        which == OPAQUE_FP128 ? ir_vector_type(types, IR_I64, 2) : ir_array_type(types, IR_I32, 4);
    IrType plain = ir_struct_type(types, &field, 1, false);
    IrTypeInfo info = *info_of(types, plain);
    info.opaque = (uint8_t)which;
    return intern(types, info);
}

IrType ir_unsized_type(IrTypes *types) {
    return intern(types, (IrTypeInfo){.kind = KIND_OTHER});
}

IrTypes ir_copy_types(Arena *arena, const IrTypes *types) {
    IrTypes copy = *types;
    UNSHARE(arena, copy.infos, 1);
    copy.slots = arena_copy(arena, types->slots, types->slot_count * sizeof(uint32_t));
    return copy;
}

const IrType *ir_import_types(IrTypes *types, const IrTypes *other) {
    IrType *numbers = NEW_UNSET(types->arena, IrType, other->infos.count);
    for (IrType type = 0; type < other->infos.count; type++) {
        IrTypeInfo info = *info_of(other, type);
        if (has_members(&info))
            info.element = numbers[info.element];
        if (info.kind == KIND_STRUCT) {
            IrType *fields = NEW_UNSET(types->arena, IrType, info.count);
            for (uint32_t i = 0; i < info.count; i++)
                fields[i] = numbers[info.fields[i]];
            info.fields = fields;
            info.offsets = arena_copy(types->arena, info.offsets, info.count * sizeof(uint64_t));
        }
        numbers[type] = type < IR_FIXED_TYPE_COUNT ? type : intern(types, info);
    }
    return numbers;
}
