// Finds an earlier instruction that equals a new one. It takes those of up to three operands.
#ifndef GFXC_IR_VALUE_TABLE_H
#define GFXC_IR_VALUE_TABLE_H

#include "base/bits.h"
#include "ir/ir.h"

typedef struct IrValueTable {
    const IrFunction *function;
    Arena *arena;
    IrValue *slots;
    uint32_t mask, count;
} IrValueTable;

static inline IrValueTable ir_value_table(const IrFunction *function, uint32_t expected_values,
                                          Arena *arena) {
    uint32_t size = UINT32_C(2) << bit_length(expected_values | 15);
    return (IrValueTable){function, arena, NEW_ARRAY(arena, IrValue, size), size - 1};
}

// In legal IR, some flags say where a value lives or how it is loaded.
static inline bool ir_can_share(const IrFunction *function, const IrInst *a, const IrInst *b) {
    return a->args[0] == b->args[0] && a->args[1] == b->args[1] && a->args[2] == b->args[2] &&
           a->op == b->op && a->type == b->type && a->aux == b->aux && a->count == b->count &&
           !((a->flags ^ b->flags) & (a->op == IR_LOAD ? IR_NSW : IR_DIVERGENT) &&
             function->is_legal);
}

// The slot that holds an equal instruction, or the empty one where it would go.
//
// A large function's table is far larger than the cache. So the first probes are in a window that
// moves along with the newest operand, and only then does double hashing leave it.
static inline IrValue *ir_value_slot(const IrValueTable *table, const IrInst *inst) {
    enum { WINDOW_BITS = 11, SLOTS_A_VALUE = 2, NEAR_PROBES = 4 };
    // Multiplicative hashing, of which the top bits are the good ones.
    uint32_t hash = inst->args[0] * 0x9e3779b1U + inst->args[1] * 0x85ebca6bU +
                    inst->args[2] * 0xc2b2ae35U + inst->aux * 0x27d4eb2fU +
                    inst->type * 0x165667b1U + inst->op * 0xd6e8feb9U;
    uint32_t at = SLOTS_A_VALUE * MAX(inst->args[0], inst->args[1]) + (hash >> (32 - WINDOW_BITS));
    for (unsigned probes = 1;;
         at += probes++ % NEAR_PROBES ? 1 : (hash ^ hash >> 15) * 2 * NEAR_PROBES + 1) {
        IrValue *slot = &table->slots[at & table->mask];
        if (!*slot || ir_can_share(table->function, ir_inst(table->function, *slot), inst))
            return slot;
    }
}

void ir_grow_value_table(IrValueTable *table);

// Other slots may then move.
static inline void ir_fill_value_slot(IrValueTable *table, IrValue *slot, IrValue value) {
    table->count += !*slot;
    *slot = value;
    if (2 * table->count > table->mask)
        ir_grow_value_table(table);
}

#endif
