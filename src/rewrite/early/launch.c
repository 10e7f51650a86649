// Folds what a kernel reads of its launch, where its attributes settle that. The device library
// finds a workgroup's size as `id < count ? size : remainder`, from the hidden arguments.
#include "rewrite/early/folder.h"

// The first of three fields, one for each axis.
enum { HIDDEN_COUNTS = 0, HIDDEN_SIZES = 12, HIDDEN_REMAINDERS = 18, PACKET_SIZES = 4, AXES = 3 };

// Whether no workgroup at the grid's edge is smaller than the others.
static bool has_uniform_groups(const IrFunction *function) {
    const String *value = ir_attribute(function->attributes, "uniform-work-group-size");
    return value && !string_is(*value, "false");
}

// The axis whose field the load reads, or AXES. Before version 5 the hidden arguments were others.
static unsigned axis_read(const IrFunction *function, const IrInst *load, IrOp base, unsigned first,
                          IrType type) {
    if (load->op != IR_LOAD || load->type != type || function->convention != CONVENTION_KERNEL ||
        (base == IR_IMPLICITARG_PTR && function->module->code_object_version < 5))
        return AXES;
    IrPlace place = ir_place_of(function, load);
    uint64_t distance = place.offset - first;
    bool is_field = ir_inst(function, place.base)->op == base && distance % place.size == 0 &&
                    distance / place.size < AXES;
    return is_field ? (unsigned)(distance / place.size) : AXES;
}

IrValue fold_launch_field(Folder *folder, const IrInst *load) {
    const IrFunction *function = folder->function;
    unsigned axis = axis_read(function, load, IR_IMPLICITARG_PTR, HIDDEN_SIZES, IR_I16);
    if (axis == AXES)
        axis = axis_read(function, load, IR_DISPATCH_PTR, PACKET_SIZES, IR_I16);
    if (axis < AXES && function->required_size[axis])
        return fold_const(folder, IR_I16, function->required_size[axis]);
    axis = axis_read(function, load, IR_IMPLICITARG_PTR, HIDDEN_REMAINDERS, IR_I16);
    return axis < AXES && has_uniform_groups(function) ? fold_const(folder, IR_I16, 0) : 0;
}

IrValue fold_launch_test(Folder *folder, const IrInst *test) {
    unsigned op = folded(folder, test->args[0])->op;
    if (test->aux != CMP_LT || op < IR_WORKGROUP_ID_X || op > IR_WORKGROUP_ID_Z)
        return 0;
    unsigned axis = axis_read(folder->function, folded(folder, test->args[1]), IR_IMPLICITARG_PTR,
                              HIDDEN_COUNTS, IR_I32);
    return axis == op - IR_WORKGROUP_ID_X && has_uniform_groups(folder->function)
               ? fold_const(folder, IR_I1, 1)
               : 0;
}
