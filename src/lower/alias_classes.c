// Numbers the objects that plain accesses of global memory and LDS reach, while pointers still show
// where they came from. Objects that are apart are dealt the few numbers that an IrAccess can hold.
#include "analysis/alias.h"
#include "base/bits.h"
#include "lower/passes.h"

enum { MAX_OBJECTS = 32, NUMBERS = 3 };

typedef struct Objects {
    IrValue values[MAX_OBJECTS];
    uint8_t numbers[MAX_OBJECTS];
    unsigned count, dealt;
} Objects;

// It takes the number of the objects that it may overlap, or none if theirs differ.
static unsigned number_object(const IrFunction *function, Objects *objects, IrValue object) {
    for (unsigned i = 0; i < objects->count; i++)
        if (ir_same_object(function, objects->values[i], object))
            return objects->numbers[i];
    if (objects->count == MAX_OBJECTS)
        return 0;
    unsigned overlapped = 0; // a bit for each number
    for (unsigned i = 0; i < objects->count; i++)
        if (objects->numbers[i] && !ir_objects_are_apart(function, objects->values[i], object))
            overlapped |= 1U << objects->numbers[i];
    unsigned number = 0;
    if (!overlapped)
        number = 1 + objects->dealt++ % NUMBERS;
    else if (is_power_of_two(overlapped))
        number = trailing_zeros(overlapped);
    objects->values[objects->count] = object;
    objects->numbers[objects->count++] = (uint8_t)number;
    return number;
}

void lower_number_objects(IrFunction *function) {
    Objects global = {0}, lds = {0};
    for (IrValue value = 1; value < function->insts.count; value++) {
        IrInst *inst = ir_inst(function, value);
        if (!ir_is_plain_access(inst) ||
            (inst->access.space != SPACE_GLOBAL && inst->access.space != SPACE_LDS))
            continue;
        IrValue object = ir_object_of(function, inst->args[0]);
        Objects *objects = inst->access.space == SPACE_LDS ? &lds : &global;
        inst->access.object = object ? number_object(function, objects, object) : 0;
    }
}
