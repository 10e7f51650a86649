// The binary form of tensor loads and stores. It is that of gfx12's image instructions, with a
// group of SGPRs in each byte of the address.
#include "isa/codec/tensor.h"

#include "isa/codec/layout.h"
#include "isa/table/index.h"
#include "isa/table/operands.h"

enum { TENSOR_WORDS = 3 };

// The prefix, a dimension and a dmask of 1, and null for the fifth group.
#define TENSOR_FIXED_BITS UINT64_C(0x7c000000d0400001)
#define TENSOR_OPCODE FIELD(14, 8)
#define TENSOR_NON_VOLATILE FIELD(7, 1)
#define TENSOR_SCOPE FIELD(50, 2)
#define TENSOR_HINT FIELD(52, 3)
#define TENSOR_FIFTH_GROUP FIELD(56, 8)
#define TENSOR_GROUP(index) FIELD(8 * (index), 8) // of the third dword

unsigned isa_encode_tensor(const Target *target, const IsaInst *inst, uint32_t *words) {
    unsigned cache = inst->fields.cache;
    uint64_t bits = TENSOR_FIXED_BITS | field_put(TENSOR_OPCODE, isa_cell(target, inst->opcode)) |
                    field_put(TENSOR_NON_VOLATILE, !!(cache & CACHE_NON_VOLATILE)) |
                    field_put(TENSOR_SCOPE, cache >> CACHE_SCOPE_SHIFT) |
                    field_put(TENSOR_HINT, cache);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    words[2] = 0;
    for (unsigned i = 0; i < TENSOR_GROUPS; i++) {
        unsigned reg = inst->srcs[i].kind ? inst->srcs[i].reg : REG_NULL;
        words[2] |= (uint32_t)field_put(TENSOR_GROUP(i), isa_register_code(target, reg));
    }
    return TENSOR_WORDS;
}

bool isa_begins_tensor(const Target *target, uint32_t word) {
    return !((word ^ TENSOR_FIXED_BITS) & PREFIX_MASK) && isa_available(target, TENSOR_LOAD_TO_LDS);
}

unsigned isa_decode_tensor(const IsaIndex *index, const uint32_t *words, size_t count,
                           IsaInst *inst) {
    const Target *target = &index->target;
    unsigned row = index->rows[FORMAT_TENSOR][field_get(TENSOR_OPCODE, words[0])];
    if (!row || count < TENSOR_WORDS)
        return 0;
    uint64_t bits = words[0] | (uint64_t)words[1] << 32;
    inst->opcode = (uint16_t)(row - 1);
    inst->fields.cache = (uint8_t)(field_get(TENSOR_HINT, bits) |
                                   field_get(TENSOR_SCOPE, bits) << CACHE_SCOPE_SHIFT |
                                   field_get(TENSOR_NON_VOLATILE, bits) * CACHE_NON_VOLATILE);
    for (unsigned i = 0; i < TENSOR_GROUPS; i++) {
        unsigned reg = isa_scalar_with_code(target, field_get(TENSOR_GROUP(i), words[2]));
        if (reg == REG_COUNT)
            return 0;
        if (reg != REG_NULL)
            inst->srcs[i] = register_operand(reg, isa_source_dwords(target, inst, i));
    }
    uint32_t again[TENSOR_WORDS];
    isa_encode_tensor(target, inst, again);
    if (!field_get(TENSOR_FIFTH_GROUP, bits)) // as the LLVM in Triton 3.6 leaves it
        again[1] &= ~(uint32_t)(field_put(TENSOR_FIFTH_GROUP, UINT8_MAX) >> 32);
    return memcmp(again, words, sizeof again) == 0 ? TENSOR_WORDS : 0;
}
