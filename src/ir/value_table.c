#include "ir/value_table.h"

void ir_grow_value_table(IrValueTable *table) {
    const IrValue *old = table->slots;
    uint32_t old_size = table->mask + 1;
    table->slots = NEW_ARRAY(table->arena, IrValue, 4 * (size_t)old_size);
    table->mask = 4 * old_size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *ir_value_slot(table, ir_inst(table->function, old[i])) = old[i];
}
