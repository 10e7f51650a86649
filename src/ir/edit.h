// Editing a function: adding instructions at the end of a block, and moving edges.
#ifndef GFXC_IR_EDIT_H
#define GFXC_IR_EDIT_H

#include "ir/ir.h"

// Where new instructions go. Nothing is folded.
typedef struct IrCursor {
    IrFunction *function;
    IrBlockId block;
    Location location;
} IrCursor;

IrValue ir_put(IrCursor *at, IrOp op, IrType type, const IrValue *operands, uint32_t count);
IrValue ir_put_access(IrCursor *at, IrOp op, IrAccess access, IrType type, const IrValue *operands,
                      uint32_t count);
// One like an instruction of this function, but for a phi or a constant.
IrValue ir_put_copy(IrCursor *at, const IrInst *inst);
// Of the type of `a`.
IrValue ir_put_binary(IrCursor *at, IrOp op, IrValue a, IrValue b);
IrValue ir_put_with_const(IrCursor *at, IrOp op, IrValue a, uint64_t b);
IrValue ir_put_compare(IrCursor *at, unsigned predicate, IrValue a, IrValue b);
IrValue ir_put_select(IrCursor *at, IrValue condition, IrValue if_true, IrValue if_false);
IrValue ir_put_member(IrCursor *at, IrValue aggregate, uint32_t index); // or a lane
IrValue ir_put_with_member(IrCursor *at, IrValue aggregate, uint32_t index, IrValue member);
// The next three return the value itself if it has the type.
IrValue ir_put_cast(IrCursor *at, IrOp op, IrValue value, IrType type);
IrValue ir_put_resize(IrCursor *at, IrValue value, IrType type); // zext or trunc
// The same bits. Where one type is a pointer, the other is an integer, or both are of wide spaces.
IrValue ir_put_reinterpret(IrCursor *at, IrValue value, IrType type);
// Its operands and their blocks are for ir_set_incoming to fill.
IrValue ir_put_phi(IrCursor *at, IrType type, uint32_t count);
void ir_set_incoming(IrFunction *function, IrValue phi, uint32_t index, IrValue value,
                     IrBlockId from);
void ir_put_jump(IrCursor *at, IrBlockId target);
// A jump if the targets are the same.
void ir_put_branch(IrCursor *at, IrValue condition, IrBlockId if_true, IrBlockId if_false);

// A loop of one block. The cursor goes into it at its start, and past it at its end.
typedef struct IrLoop {
    IrBlockId before, body;
} IrLoop;

IrLoop ir_start_loop(IrCursor *at);
IrValue ir_put_loop_phi(IrCursor *at, IrLoop loop, IrValue first);
void ir_set_next(IrCursor *at, IrValue phi, IrValue next);
void ir_end_loop(IrCursor *at, IrLoop loop, IrValue goes_on);

// An operation of two operands, done by `put_scalar` on each lane of a vector or on a scalar.
IrValue ir_put_lane_by_lane(IrCursor *at, const IrInst *inst,
                            IrValue (*put_scalar)(IrCursor *, IrOp, IrValue, IrValue));

static inline IrType ir_type_of(const IrFunction *function, IrValue value) {
    return ir_inst(function, value)->type;
}

static inline IrValue ir_create_undef(IrFunction *function, IrType type) {
    return ir_create(function, IR_UNDEF, type, NULL, 0);
}

#define IR_FOR_EACH_PHI(value, function, block)                                                    \
    for (IrValue value = ir_block(function, block)->first; ir_inst(function, value)->op == IR_PHI; \
         (value) = ir_inst(function, value)->next)

void ir_add_incoming(IrFunction *function, IrValue phi, IrValue value, IrBlockId from);
// Drops the phi's operands whose block has been set to IR_NO_BLOCK.
void ir_drop_incoming(IrFunction *function, IrInst *phi);

// Gives each of the phi's blocks its new number, which is IR_NO_BLOCK for an edge that is gone.
void ir_rename_incoming(IrFunction *function, IrInst *phi, const IrBlockId *renamed);
// The block's edges to `from` lead to `to` instead. Phis stay as they are.
void ir_retarget(IrFunction *function, IrBlockId block, IrBlockId from, IrBlockId to);
// Makes the block's return or `unreachable` a jump. Returns what it returned, or 0.
IrValue ir_exit_to_jump(IrFunction *function, IrBlockId block, IrBlockId target);
// Makes the block's terminator a jump to one of its successors. The others' phis stay as they are.
void ir_keep_one_way(IrFunction *function, IrBlockId block, uint32_t way);
// The instruction before the block's last, or 0. It goes through the block.
IrValue ir_before_terminator(const IrFunction *function, IrBlockId block);
// Takes it out of the block, so that more can be put there before it is appended again.
IrValue ir_take_terminator(IrFunction *function, IrBlockId block);
// Empties a block, and returns its first instruction. The others still follow by `next`.
IrValue ir_take_insts(IrFunction *function, IrBlockId block);
// For an instruction that was taken out of its block and has no users.
void ir_discard(IrFunction *function, IrValue value);

// The edge into `target` now comes from `to`, or is gone if that is IR_NO_BLOCK.
typedef struct IrEdgeMove {
    IrBlockId target, from, to;
} IrEdgeMove;

typedef VECTOR(IrEdgeMove) IrEdgeMoves;

// Brings phis up to date. All the moves are made together, so a phi is searched only once.
void ir_move_edges(IrFunction *function, IrEdgeMoves moves, Arena *scratch);

typedef struct IrExpander {
    IrOp first_op, last_op; // the run of operations that it may want
    bool (*wants)(const IrFunction *, const IrInst *, const void *context); // null for all
    // Puts the replacement, which may go on in new blocks. Returns its result, or 0 if it has none.
    IrValue (*expand)(IrCursor *, IrInst inst, const void *context);
    const void *context;
} IrExpander;

// Replaces each instruction that the expander wants, in one sweep.
void ir_expand(IrFunction *function, const IrExpander *expander, Arena *scratch);

// Lets `put` add instructions after each but the terminators. A phi's go after the block's last
// phi.
void ir_put_after_each(IrFunction *function, void (*put)(IrCursor *, IrValue, void *context),
                       void *context, Arena *scratch);
// Makes each undefined value zero.
void ir_zero_undefined(IrFunction *function);

#endif
