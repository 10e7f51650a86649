// The forms that a source value of any type takes in legal IR, and the ways between them.
#include "legalize/legalizer.h"

// Fields of one aggregate value. Real programs keep such things in memory.
enum { MAX_FIELDS = 1 << 12, MAX_AGGREGATE_BYTES = 1 << 16 };

Parts new_elements(Legalizer *legalizer, uint32_t count) {
    return (Parts){PARTS_ELEMENTS, {.elements = NEW_UNSET(legalizer->arena, Scalar, count)}};
}

void check_value_size(const Legalizer *legalizer, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->members > MAX_FIELDS || (info->members && info->size > MAX_AGGREGATE_BYTES))
        refuse(legalizer, "a value of more than 4096 fields or 64 KiB", type);
}

Parts new_fields(Legalizer *legalizer, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    check_value_size(legalizer, type);
    return (Parts){PARTS_FIELDS, {.fields = NEW_ARRAY(legalizer->arena, Parts, info->count)}};
}

static void check_scalar(const Legalizer *legalizer, IrType type) {
    const IrTypeInfo *scalar = info_of(legalizer, info_of(legalizer, type)->element);
    if (scalar->kind == KIND_POINTER && scalar->bits > 128)
        refuse(legalizer, "a pointer of more than 128 bits", type);
}

static Scalar uniform_scalar(Legalizer *legalizer, unsigned bits, bool undefined) {
    IrType shape = bits == 1 ? IR_I1 : bits <= 32 ? IR_I32 : IR_I64;
    IrValue value = undefined ? build_undef(&legalizer->builder, shape)
                              : build_const(&legalizer->builder, shape, 0);
    IrValue limbs[IR_MAX_LIMBS];
    for (unsigned i = 0; i < ir_limb_count(container_of(bits)); i++)
        limbs[i] = value;
    return int_from_limbs(&legalizer->builder, container_of(bits), limbs);
}

Scalar undefined_scalar(Legalizer *legalizer, unsigned bits) {
    return uniform_scalar(legalizer, bits, true);
}

static Parts filled(Legalizer *legalizer, IrType type, bool undefined) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        Parts parts = new_fields(legalizer, type);
        for (uint32_t i = 0; i < info->count; i++)
            parts.fields[i] = i && info->kind == KIND_ARRAY
                                  ? parts.fields[0]
                                  : filled(legalizer, field_type(info, i), undefined);
        return parts;
    }
    check_scalar(legalizer, type);
    Scalar scalar = uniform_scalar(legalizer, info->bits, undefined);
    if (info->count == 1)
        return scalar_parts(scalar);
    Parts parts = new_elements(legalizer, info->count);
    for (uint32_t i = 0; i < info->count; i++)
        parts.elements[i] = scalar;
    return parts;
}

static Parts listed(Legalizer *legalizer, const IrInst *inst) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    const IrValue *operands = ir_operands(legalizer->source, inst);
    if (info->kind < KIND_VECTOR) {
        IrValue limbs[IR_MAX_LIMBS];
        for (uint32_t i = 0; i < ir_limb_count(container_of(info->bits)); i++)
            limbs[i] = i < inst->count ? scalar_of(legalizer, operands[i])
                                       : build_const(&legalizer->builder, IR_I64, 0);
        return scalar_parts(int_from_limbs(&legalizer->builder, container_of(info->bits), limbs));
    }
    bool is_vector = info->kind == KIND_VECTOR;
    Parts parts =
        is_vector ? new_elements(legalizer, info->count) : new_fields(legalizer, inst->type);
    for (uint32_t i = 0; i < info->count; i++) {
        Parts part = parts_of(legalizer, operands[i]);
        if (is_vector)
            parts.elements[i] = element_at(legalizer, part, info->element, 0);
        else
            parts.fields[i] = part;
    }
    return parts;
}

// Small negative numbers are inline constants only if they are negative as dwords.
static Parts constant(Legalizer *legalizer, const IrInst *inst) {
    const IrTypeInfo *info = info_of(legalizer, inst->type);
    uint64_t bits = ir_const_bits(inst);
    if (info->bits > 64) {
        check_scalar(legalizer, inst->type);
        Scalar low = {build_const(&legalizer->builder, IR_I64, bits), 0};
        return scalar_parts(
            int_extend(&legalizer->builder, low, 64, container_of(info->bits), false));
    }
    if (info->kind == KIND_INTEGER && sign_extend(bits, info->bits) >= -16)
        bits = (uint64_t)sign_extend(bits, info->bits);
    IrType shape = info->bits == 1 ? IR_I1 : info->bits <= 32 ? IR_I32 : IR_I64;
    return value_parts(build_const(&legalizer->builder, shape, bits));
}

Parts parts_made_at_use(Legalizer *legalizer, IrValue value) {
    const IrInst *inst = source_inst(legalizer, value);
    Parts *parts = &legalizer->parts[value];
    switch (inst->op) {
    case IR_CONST: return *parts = constant(legalizer, inst);
    case IR_ZERO: return *parts = filled(legalizer, inst->type, false);
    case IR_UNDEF: return *parts = filled(legalizer, inst->type, true);
    // These may take instructions, which belong where they are used.
    case IR_KEEP: return parts_of_kept(legalizer, value);
    case IR_CONST_LIST: return listed(legalizer, inst);
    case IR_GLOBAL: return value_parts(symbol_address(legalizer, inst->aux));
    default: DIAG_CHECK(legalizer->arena->diag, inst->op == IR_COPY);
    }
    return parts_of(legalizer, inst->args[0]);
}

// Up to 32 bits from anywhere in a run of dwords.
static IrValue bit_field(Builder *builder, const IrValue *words, unsigned first, unsigned count) {
    if (first % 8 == 0 && count % 8 == 0)
        return build_byte_field(builder, words, first / 8, count / 8);
    const IrValue *word = words + first / 32;
    if (first % 32 + count <= 32)
        return build_with(builder, IR_LSHR, IR_I32, word[0], first % 32);
    return build3(builder, IR_ALIGNBIT, IR_I32, word[1], word[0], build_word(builder, first % 32));
}

Scalar element_of_words(Legalizer *legalizer, const IrValue *image, IrType type, uint32_t lane) {
    Builder *builder = &legalizer->builder;
    unsigned bits = info_of(legalizer, type)->bits;
    if (bits > 1 && bits <= 32)
        return (Scalar){bit_field(builder, image, lane * bits, bits), 0};
    check_scalar(legalizer, type);
    IrValue words[MAX_INTEGER_WORDS];
    for (unsigned done = 0; done < container_of(bits); done += 32)
        words[done / 32] = done < bits
                               ? bit_field(builder, image, lane * bits + done, MIN(bits - done, 32))
                               : build_undef(builder, IR_I32);
    return int_narrow(builder, int_join(builder, container_of(bits), words), container_of(bits),
                      bits);
}

static void pack_bytes(Builder *builder, const IrValue *pieces, const IrTypeInfo *info,
                       IrValue *words) {
    unsigned size = info->bits / 8, stride = container_of(info->bits) / 32, lane = 0, byte = 0;
    for (unsigned word = 0; word < words_in(info); word++) {
        if (size == 2 && lane + 1 < info->count) {
            words[word] = build_halves(builder, pieces[lane], pieces[lane + 1]);
            lane += 2;
            continue;
        }
        ByteSource bytes[4];
        for (unsigned i = 0; i < 4; i++) {
            bytes[i] = lane < info->count ? (ByteSource){pieces[lane * stride + byte / 4], byte % 4}
                                          : (ByteSource){0, ANY_BYTE};
            if (++byte == size)
                lane++, byte = 0;
        }
        words[word] = build_bytes(builder, bytes);
    }
}

static void pack_bits(Builder *builder, const IrValue *pieces, const IrTypeInfo *info,
                      IrValue *words) {
    unsigned stride = container_of(info->bits) / 32;
    for (unsigned word = 0; word < words_in(info); word++)
        words[word] = build_word(builder, 0);
    for (unsigned lane = 0; lane < info->count; lane++) {
        for (unsigned done = 0; done < info->bits; done += 32) {
            unsigned count = MIN(info->bits - done, 32), at = lane * info->bits + done;
            IrValue piece = build_with(builder, IR_AND, IR_I32, pieces[lane * stride + done / 32],
                                       low_mask(count));
            IrValue *word = words + at / 32;
            word[0] = build2(builder, IR_OR, IR_I32,
                             build_with(builder, IR_SHL, IR_I32, piece, at % 32), word[0]);
            if (at % 32 + count > 32)
                word[1] = build_with(builder, IR_LSHR, IR_I32, piece, 32 - at % 32);
        }
    }
}

const IrValue *words_at(Legalizer *legalizer, Parts parts, IrType type) {
    if (parts.form == PARTS_WORDS)
        return parts.words;
    Builder *builder = &legalizer->builder;
    const IrTypeInfo *info = info_of(legalizer, type);
    unsigned container = container_of(info->bits), stride = container / 32;
    IrValue *pieces = NEW_UNSET(legalizer->arena, IrValue, (size_t)info->count * stride);
    for (uint32_t lane = 0; lane < info->count; lane++) {
        Scalar element = element_at(legalizer, parts, type, lane);
        if (info->bits == 1)
            pieces[lane] = int_extend(builder, element, 1, 32, false).low;
        else if (container == 32)
            pieces[lane] = element.low;
        else
            int_split(builder, container, element, pieces + (size_t)lane * stride);
    }
    if (info->bits == container || (info->count == 1 && info->bits % 8 == 0))
        return pieces;
    IrValue *words = NEW_UNSET(legalizer->arena, IrValue, words_in(info));
    (info->bits % 8 ? pack_bits : pack_bytes)(builder, pieces, info, words);
    return words;
}

Parts parts_from_words(Legalizer *legalizer, const IrValue *words, IrType type) {
    Parts parts = {PARTS_WORDS, {.words = (IrValue *)words}};
    if (info_of(legalizer, type)->count == 1)
        return scalar_parts(element_at(legalizer, parts, type, 0));
    return parts;
}

static bool travels_packed(const IrTypeInfo *info) {
    return info->count > 1 && (info->bits == 8 || info->bits == 16);
}

void append_slots(Legalizer *legalizer, Parts parts, IrType type, IndexVector *slots) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (parts.form == PARTS_NONE)
        parts = filled(legalizer, type, true);
    if (info->kind >= KIND_ARRAY) {
        for (uint32_t i = 0; i < info->count; i++)
            append_slots(legalizer, parts.fields[i], field_type(info, i), slots);
    } else if (travels_packed(info)) {
        const IrValue *words = words_at(legalizer, parts, type);
        for (unsigned i = 0; i < words_in(info); i++)
            PUSH(legalizer->arena, *slots, words[i]);
    } else {
        for (uint32_t lane = 0; lane < info->count; lane++) {
            Scalar element = element_at(legalizer, parts, type, lane);
            for (unsigned i = 0; i < ir_limb_count(info->bits); i++) {
                IrValue limb = int_limb(&legalizer->builder, element, i);
                PUSH(legalizer->arena, *slots, limb);
            }
        }
    }
}

Parts parts_from_slots(Legalizer *legalizer, const IrValue **slots, IrType type) {
    const IrTypeInfo *info = info_of(legalizer, type);
    if (info->kind >= KIND_ARRAY) {
        Parts parts = new_fields(legalizer, type);
        for (uint32_t i = 0; i < info->count; i++)
            parts.fields[i] = parts_from_slots(legalizer, slots, field_type(info, i));
        return parts;
    }
    if (travels_packed(info)) {
        *slots += words_in(info);
        return parts_from_words(legalizer, *slots - words_in(info), type);
    }
    Parts parts = info->count == 1 ? value_parts(0) : new_elements(legalizer, info->count);
    for (uint32_t lane = 0; lane < info->count; lane++) {
        Scalar *element = info->count == 1 ? &parts.scalar : &parts.elements[lane];
        IrValue limbs[IR_MAX_LIMBS];
        for (unsigned i = 0; i < ir_limb_count(container_of(info->bits)); i++)
            limbs[i] = i < ir_limb_count(info->bits) ? *(*slots)++
                                                     : build_undef(&legalizer->builder, IR_I64);
        *element = int_from_limbs(&legalizer->builder, container_of(info->bits), limbs);
    }
    return parts;
}
