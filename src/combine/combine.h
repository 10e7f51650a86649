// What the files of the combining pass share.
#ifndef GFXC_COMBINE_COMBINE_H
#define GFXC_COMBINE_COMBINE_H

#include "isa/isa.h"
#include "rewrite/access.h"
#include "rewrite/log.h"

// For each value, the bits that anything reads: 0 if it is dead. For a tuple of more than two
// dwords, a bit stands for a dword. Also counts the function's uses.
uint64_t *find_demanded_bits(LegalFunction *function, Arena *arena);

void count_legal_uses(LegalFunction *function);

// The lists have the demanded instructions in the order of their blocks.
typedef struct Survey {
    IndexVector live;      // all of them
    IndexVector effects;   // those that read, write or end a block
    IndexVector negations; // the fnegs
    bool *is_summand;      // of each value: its one user is an i32 add in its block
    bool *sign_extends;    // of each value: it is a narrow load that is to extend its sign
} Survey;

Survey survey_instructions(const LegalFunction *function, const uint64_t *demanded, Arena *arena);

// Loads, or stores, of neighbouring bytes that become one. It takes the place of the first load or
// the last store.
typedef struct AccessGroup {
    int64_t offset;
    uint32_t size;
    IrAccess access;
    uint32_t members_left;
    uint16_t flags;    // those that all its members have
    IrValue *words;    // what was loaded
    ByteSource *bytes; // what is to be stored
    IrValue leader;    // the member with the lowest address, which names it in the log
} AccessGroup;

// For each of the survey's `effects`, by value, its group or null. A lone load has one if it can be
// narrowed.
AccessGroup **group_accesses(const LegalFunction *function, const uint64_t *demanded,
                             const Survey *survey, Arena *arena);

// For each value whose negative is the better one to compute, the type of that negation; otherwise
// void. Null if there is no negation.
IrType *choose_negations(const LegalFunction *function, const Survey *survey, Arena *arena);

// The same sum, in its `demanded` bits, with dot products in it; or 0 if it has none.
IrValue build_dot_products(Builder *builder, IrValue root, uint32_t demanded);

static inline int64_t access_offset(const LegalFunction *function, const IrInst *access) {
    IrValue offset = ir_is_pooled(access)
                         ? ir_operands(&function->ir, access)[LEGAL_BUFFER_IMMEDIATE]
                         : access->args[1];
    return (int64_t)ir_const_bits(legal_inst(function, offset));
}

// Such an access keeps its place among those that are volatile too, or may touch its memory.
static inline bool is_only_volatile(const IrInst *inst) {
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->access.is_volatile &&
           !inst->access.ordering;
}

static inline bool is_lanewise_float(unsigned op) {
    return op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FMA;
}

#endif
