// Follows whole bytes through shifts, masks and permutes, so that packing what was just unpacked
// costs nothing, and any shuffle of two dwords' bytes costs one instruction.
#include "rewrite/log.h"

enum { MAX_TRACE_STEPS = 8 };

static bool is_zero_byte(const Builder *builder, IrValue value, unsigned byte) {
    return !(known_maximum(builder->function, value) >> 8 * byte & 0xff);
}

static ByteSource of_pair(const IrInst *inst, unsigned byte) {
    return (ByteSource){inst->args[byte < 4], byte % 4};
}

// Whether these bytes of a value are sure to come from no further back, and to be no constants.
static bool is_origin(const Builder *builder, IrValue value, uint64_t bytes) {
    switch (built(builder, value)->op) {
    case IR_CONST:
    case IR_UNDEF:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_PERM:
    case IR_ALIGNBIT: return false;
    default: return (known_maximum(builder->function, value) & bytes) == bytes;
    }
}

// One step back, or the same byte if the instruction makes it. The byte is not known to be zero.
static ByteSource step_back(const Builder *builder, ByteSource at) {
    const IrInst *inst = built(builder, at.value);
    if (inst->type != IR_I32 || inst->count < 2 || ir_is_pooled(inst))
        return at;
    IrValue a = inst->args[0], b = inst->args[1], last = inst->args[inst->count - 1];
    if (inst->op == IR_OR || inst->op == IR_XOR) {
        if (is_zero_byte(builder, a, at.byte))
            return (ByteSource){b, at.byte};
        return is_zero_byte(builder, b, at.byte) ? (ByteSource){a, at.byte} : at;
    }
    if (!is_const(builder, last))
        return at;
    unsigned constant = (unsigned)const_of(builder, last), field = constant >> 8 * at.byte & 0xff;
    unsigned distance = constant % 32 / 8;
    bool whole = constant % 8 == 0;
    switch (inst->op) {
    case IR_AND: return field == 0xff ? (ByteSource){a, at.byte} : at;
    case IR_PERM: return field < 8 ? of_pair(inst, field) : at;
    case IR_ALIGNBIT: return whole ? of_pair(inst, at.byte + distance) : at;
    case IR_SHL: return whole ? (ByteSource){a, at.byte - distance} : at;
    case IR_LSHR:
    case IR_ASHR: return whole && at.byte + distance < 4 ? (ByteSource){a, at.byte + distance} : at;
    default: return at;
    }
}

static inline ByteSource trace(const Builder *builder, ByteSource at, unsigned steps) {
    for (; at.value; steps--) {
        if (built(builder, at.value)->op == IR_UNDEF)
            return (ByteSource){0, ANY_BYTE};
        if (is_zero_byte(builder, at.value, at.byte))
            return (ByteSource){0};
        ByteSource before = steps ? step_back(builder, at) : at;
        if (before.value == at.value)
            break;
        at = before;
    }
    return at;
}

ByteSource trace_byte(const Builder *builder, ByteSource byte) {
    return trace(builder, byte, MAX_TRACE_STEPS);
}

typedef struct Shuffle {
    ByteSource bytes[4];
    IrValue sources[4];
    unsigned source_count;
    bool on_vector_unit;
    bool is_traced; // some byte comes from further back than it was given
} Shuffle;

// Constant bytes all come from one constant.
static Shuffle plan_shuffle(Builder *builder, const ByteSource bytes[4], unsigned steps) {
    Shuffle shuffle = {0};
    uint32_t constant = 0;
    for (unsigned i = 0; i < 4; i++) {
        ByteSource byte = shuffle.bytes[i] = trace(builder, bytes[i], steps);
        shuffle.is_traced |= byte.value != bytes[i].value;
        if (byte.value && is_const(builder, byte.value))
            constant |= (uint32_t)(const_of(builder, byte.value) >> 8 * byte.byte & 0xff) << 8 * i;
    }
    for (unsigned i = 0; i < 4; i++) {
        ByteSource *byte = &shuffle.bytes[i];
        if (!byte->value)
            continue;
        if (is_const(builder, byte->value))
            *byte = (ByteSource){build_word(builder, constant), i};
        unsigned known = 0;
        while (known < shuffle.source_count && shuffle.sources[known] != byte->value)
            known++;
        shuffle.sources[known] = byte->value;
        shuffle.source_count = MAX(shuffle.source_count, known + 1);
        shuffle.on_vector_unit |= is_vector(builder, byte->value);
    }
    return shuffle;
}

// The bytes that come from the same place as byte `first`, and move as far.
static uint32_t moving_with(const Shuffle *shuffle, unsigned first) {
    uint32_t mask = 0;
    ByteSource leader = shuffle->bytes[first];
    for (unsigned i = first; i < 4; i++)
        if (shuffle->bytes[i].value == leader.value &&
            shuffle->bytes[i].byte + first == leader.byte + i)
            mask |= UINT32_C(0xff) << 8 * i;
    return mask;
}

static uint32_t unwanted_bytes(const Shuffle *shuffle) {
    uint32_t mask = 0;
    for (unsigned i = 0; i < 4; i++)
        if (!shuffle->bytes[i].value && shuffle->bytes[i].byte == ANY_BYTE)
            mask |= UINT32_C(0xff) << 8 * i;
    return mask;
}

// Stops with 0 at more than `most_fields`.
static IrValue build_with_shifts(Builder *builder, const Shuffle *shuffle, unsigned most_fields) {
    if (shuffle->source_count > most_fields)
        return 0;
    uint32_t masks[4] = {0}, done = 0;
    unsigned fields = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (shuffle->bytes[i].value && !(done >> 8 * i & 1)) {
            done |= masks[i] = moving_with(shuffle, i);
            fields++;
        }
    }
    if (fields > most_fields)
        return 0;
    IrValue result = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (!masks[i])
            continue;
        ByteSource from = shuffle->bytes[i];
        IrValue field = from.value;
        if (from.byte != i)
            field = from.byte > i ? build_with(builder, IR_LSHR, IR_I32, field, 8 * (from.byte - i))
                                  : build_with(builder, IR_SHL, IR_I32, field, 8 * (i - from.byte));
        if (known_maximum(builder->function, field) & ~(masks[i] | unwanted_bytes(shuffle)))
            field = build_with(builder, IR_AND, IR_I32, field, masks[i]);
        result = result ? build2(builder, IR_OR, IR_I32, field, result) : field;
    }
    if (result)
        return result;
    return unwanted_bytes(shuffle) == UINT32_MAX ? build_undef(builder, IR_I32)
                                                 : build_word(builder, 0);
}

// Gathers the bytes of two sources in their final places, with zeros in the others.
static IrValue build_permute(Builder *builder, const Shuffle *shuffle, IrValue low, IrValue high) {
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; i++) {
        ByteSource from = shuffle->bytes[i];
        unsigned code = from.value == low    ? from.byte
                        : from.value == high ? from.byte + 4
                                             : PERM_ZERO;
        selector |= code << 8 * i;
    }
    return build3(builder, IR_PERM, IR_I32, high, low, build_word(builder, selector));
}

static IrValue build_shuffle(Builder *builder, const Shuffle *shuffle) {
    // To move all four bytes of one dword, the scalar unit takes nine instructions.
    unsigned most_fields = shuffle->on_vector_unit ? 1 : shuffle->source_count == 1 ? 3 : 4;
    IrValue result = build_with_shifts(builder, shuffle, most_fields);
    if (result)
        return result;
    const IrValue *sources = shuffle->sources;
    result = build_permute(builder, shuffle, sources[0], sources[shuffle->source_count > 1]);
    if (shuffle->source_count <= 2)
        return result;
    if (shuffle->source_count == 4)
        return build2(builder, IR_OR, IR_I32, result,
                      build_permute(builder, shuffle, sources[2], sources[3]));
    Shuffle rest = *shuffle;
    for (unsigned i = 0; i < 4; i++)
        if (rest.bytes[i].value && rest.bytes[i].value != sources[2])
            rest.bytes[i] = (ByteSource){result, i};
    return build_permute(builder, &rest, result, sources[2]);
}

// The claim "bytes": a dword, and the ByteSource of each of its bytes.
static IrValue logged_bytes(Builder *builder, IrValue word, const ByteSource bytes[4]) {
    LOG_REWRITE(builder, "bytes", word, bytes[0].value, bytes[0].byte, bytes[1].value,
                bytes[1].byte, bytes[2].value, bytes[2].byte, bytes[3].value, bytes[3].byte);
    return word;
}

static IrValue build_shortest(Builder *builder, const ByteSource bytes[4]) {
    Shuffle deep = plan_shuffle(builder, bytes, MAX_TRACE_STEPS);
    IrValue one_field = build_with_shifts(builder, &deep, 1);
    if (one_field)
        return one_field;
    if (!deep.is_traced)
        return build_shuffle(builder, &deep);
    Shuffle shallow = plan_shuffle(builder, bytes, 0);
    one_field = build_with_shifts(builder, &shallow, 1);
    if (one_field)
        return one_field;
    return build_shuffle(builder, deep.source_count <= shallow.source_count ? &deep : &shallow);
}

IrValue build_bytes(Builder *builder, const ByteSource bytes[4]) {
    return logged_bytes(builder, build_shortest(builder, bytes), bytes);
}

IrValue build_halves(Builder *builder, IrValue low, IrValue high) {
    ByteSource bytes[4] = {{low, 0}, {low, 1}, {high, 0}, {high, 1}};
    if (low == high || !is_vector(builder, low) || !is_origin(builder, low, UINT16_MAX) ||
        !is_origin(builder, high, UINT16_MAX))
        return build_bytes(builder, bytes);
    IrValue selector = build_word(builder, PERM_LOW_HALVES);
    return logged_bytes(builder, build3(builder, IR_PERM, IR_I32, high, low, selector), bytes);
}

IrValue build_byte_field(Builder *builder, const IrValue *words, unsigned first, unsigned count) {
    if (first % 4 == 0 && count >= 4)
        return words[first / 4];
    ByteSource bytes[4];
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = i < count ? (ByteSource){words[(first + i) / 4], (first + i) % 4}
                             : (ByteSource){0, ANY_BYTE};
    IrValue word = words[first / 4];
    unsigned shift = first % 4 * 8;
    if (first % 4 + count > 4 || !is_origin(builder, word, low_mask(8 * count) << shift))
        return build_bytes(builder, bytes);
    return logged_bytes(builder, shift ? build_with(builder, IR_LSHR, IR_I32, word, shift) : word,
                        bytes);
}

IrValue build_byte_shuffle(Builder *builder, IrValue value, unsigned demanded) {
    ByteSource bytes[4];
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = demanded >> 8 * i & 0xff ? (ByteSource){value, i} : (ByteSource){0, ANY_BYTE};
    Shuffle shuffle = plan_shuffle(builder, bytes, MAX_TRACE_STEPS);
    if (shuffle.source_count > 2 || shuffle.sources[0] == value || shuffle.sources[1] == value)
        return 0;
    return logged_bytes(builder, build_shuffle(builder, &shuffle), bytes);
}
