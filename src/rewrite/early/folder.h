// Puts instructions at the end of a block, unless they fold or an equal one dominates the place.
// Its user goes through the blocks in `order`. The legaliser folds far more, on the machine's own
// operations. This is for what the optimiser itself must see: constants, addresses and conditions.
#ifndef GFXC_REWRITE_EARLY_FOLDER_H
#define GFXC_REWRITE_EARLY_FOLDER_H

#include "analysis/alias.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "ir/evaluate.h"
#include "ir/value_table.h"

typedef struct Folder {
    IrFunction *function;
    Arena *scratch;
    IrDominators dominators;
    IrBlockId *order; // a preorder of the dominator tree
    IrBlockId block;
    Location location;
    IrValueTable table; // of the values that can be used again
    unsigned depth;     // of folds that make instructions which fold
} Folder;

// Computes predecessors.
Folder folder_start(IrFunction *function, uint32_t expected_values, Arena *scratch);
// For an instruction that is in no block's list. Returns it, or the value that takes its place.
IrValue fold_value(Folder *folder, IrValue value);
// `b` is 0 for an operation with one operand.
IrValue fold_new(Folder *folder, IrOp op, IrType type, IrValue a, IrValue b);
IrValue fold_new_inst(Folder *folder, IrInst inst);
IrValue fold_const(Folder *folder, IrType type, uint64_t bits);

// The folds themselves. Each returns a value to use in the instruction's place, or 0.
IrValue fold_constants(Folder *folder, const IrInst *inst);
IrValue fold_integers(Folder *folder, const IrInst *inst);
IrValue fold_initializer(Folder *folder, const IrPlace *place, IrType type);
IrValue fold_loaded_lane(Folder *folder, const IrInst *load, uint64_t lane, IrType type);
IrValue fold_launch_field(Folder *folder, const IrInst *load);
IrValue fold_launch_test(Folder *folder, const IrInst *test);
IrValue fold_float_truncation(Folder *folder, const IrInst *cast);
IrValue fold_wide_float_use(Folder *folder, const IrInst *user); // which gives no float
// These may also rewrite it.
IrValue fold_identities(Folder *folder, IrInst *inst);
IrValue fold_floats(Folder *folder, IrInst *inst);

static inline const IrInst *folded(const Folder *folder, IrValue value) {
    return ir_inst(folder->function, value);
}

static inline bool is_scalar_const(const Folder *folder, IrValue value) {
    return folded(folder, value)->op == IR_CONST;
}

static inline uint64_t scalar_bits(const Folder *folder, IrValue value) {
    return ir_const_bits(folded(folder, value));
}

static inline bool rounds_to_whole(IrOp op) {
    return op == IR_FLOOR || op == IR_CEIL || op == IR_FTRUNC || op == IR_ROUNDEVEN ||
           op == IR_ROUND;
}

#endif
