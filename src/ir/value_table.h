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
    return a->op == b->op && ir_const_bits(a) == ir_const_bits(b) && a->args[2] == b->args[2] &&
           a->type == b->type && a->aux == b->aux && a->count == b->count &&
           !((a->flags ^ b->flags) & (a->op == IR_LOAD ? IR_NSW : IR_DIVERGENT) &&
             function->is_legal);
}

// The slot that holds an equal instruction, or the empty one where it would go.
static inline IrValue *ir_value_slot(const IrValueTable *table, const IrInst *inst) {
    uint64_t first = ir_const_bits(inst) * UINT64_C(0x9e3779b97f4a7c15);
    uint64_t second = (uint64_t)inst->args[2] << 32 ^ (uint64_t)inst->aux << 18 ^ inst->type << 10;
    uint64_t hash = (first >> 29 ^ first ^ second ^ inst->op) * UINT64_C(0xd6e8feb86659fd93);
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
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
