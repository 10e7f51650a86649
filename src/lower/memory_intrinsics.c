// Spells out memcpy, memmove and memset: as straight code if they are small, or else as a loop over
// 16 bytes at a time and then the rest. Legalisation splits an access that is too wide for its
// alignment.
#include "base/bits.h"
#include "ir/edit.h"
#include "lower/passes.h"

enum {
    CHUNK_LOG2 = 4,
    CHUNK = 1 << CHUNK_LOG2,
    LONGEST_STRAIGHT = 256,
    LONGEST_STRAIGHT_PRIVATE = 1024, // straight code lets an alloca live in registers
    COPY_BATCH = 4                   // loads that memcpy has in flight
};

typedef struct Transfer {
    IrCursor *at;
    IrOp op;
    IrAccess access;
    IrValue target, source; // memset's source is its byte in each quarter of an i32
} Transfer;

static const IrTypeInfo *info_of(const IrFunction *function, IrValue value) {
    return ir_type(function, ir_type_of(function, value));
}

static IrValue put_offset(IrCursor *at, IrValue pointer, IrValue offset) {
    offset = ir_put_resize(at, offset, ir_index_type(info_of(at->function, pointer)->space));
    IrValue address = ir_put_binary(at, IR_PTRADD, pointer, offset);
    ir_inst(at->function, address)->flags = IR_NUW | IR_NSW;
    return address;
}

static IrValue put_constant_offset(IrCursor *at, IrValue pointer, uint64_t offset) {
    IrType type = ir_index_type(info_of(at->function, pointer)->space);
    return offset ? put_offset(at, pointer, ir_create_const(at->function, type, offset)) : pointer;
}

static IrAccess access_at(const Transfer *transfer, uint64_t offset) {
    IrAccess access = transfer->access;
    access.align_log2 = MIN(access.align_log2, trailing_zeros(offset));
    return access;
}

// The same transfer, further on by a multiple of `step`.
static Transfer advanced(const Transfer *transfer, IrValue offset, uint64_t step) {
    Transfer rest = *transfer;
    rest.access = access_at(transfer, step);
    rest.target = put_offset(rest.at, rest.target, offset);
    if (rest.op != IR_MEMSET)
        rest.source = put_offset(rest.at, rest.source, offset);
    return rest;
}

static IrType piece_type(uint64_t bytes_left) {
    unsigned words = (unsigned)MIN(bytes_left, CHUNK) / 4;
    return words > 1 ? IR_V2I32 + words - 2 : words ? IR_I32 : bytes_left > 1 ? IR_I16 : IR_I8;
}

static IrValue put_piece(const Transfer *transfer, IrType type, uint64_t offset) {
    IrCursor *at = transfer->at;
    if (transfer->op != IR_MEMSET) {
        IrValue address = put_constant_offset(at, transfer->source, offset);
        return ir_put_access(at, IR_LOAD, access_at(transfer, offset), type, &address, 1);
    }
    IrValue word = transfer->source;
    uint32_t lanes = ir_type(at->function, type)->count;
    if (lanes == 1)
        return ir_put_resize(at, word, type);
    if (ir_inst(at->function, word)->op == IR_CONST)
        return ir_create(at->function, IR_CONST_LIST, type, (IrValue[]){word, word, word, word},
                         lanes);
    IrValue vector = ir_create_undef(at->function, type);
    for (uint32_t lane = 0; lane < lanes; lane++)
        vector = ir_put_with_member(at, vector, lane, word);
    return vector;
}

// memmove loads everything before it stores anything, so its operands may overlap.
static void put_straight(const Transfer *transfer, uint64_t size) {
    IrCursor *at = transfer->at;
    IrValue pieces[LONGEST_STRAIGHT / CHUNK + 3];
    size_t batch = transfer->op == IR_MEMMOVE ? COUNT_OF(pieces) : COPY_BATCH;
    for (uint64_t stored = 0; stored < size;) {
        size_t count = 0;
        for (uint64_t loaded = stored; loaded < size && count < batch; count++) {
            pieces[count] = put_piece(transfer, piece_type(size - loaded), loaded);
            loaded += ir_store_size(info_of(at->function, pieces[count]));
        }
        for (size_t i = 0; i < count; i++) {
            IrValue operands[] = {put_constant_offset(at, transfer->target, stored), pieces[i]};
            ir_put_access(at, IR_STORE, access_at(transfer, stored), IR_VOID, operands, 2);
            stored += ir_store_size(info_of(at->function, pieces[i]));
        }
    }
}

// Moves `step` bytes at each offset from `low` up to `high`. Constant bounds must differ.
static void put_loop(const Transfer *transfer, IrValue low, IrValue high, unsigned step,
                     bool backward) {
    IrCursor *at = transfer->at;
    IrFunction *function = at->function;
    IrBlockId before = at->block, body = ir_create_block(function);
    IrBlockId after = ir_create_block(function);
    if (ir_inst(function, high)->op == IR_CONST)
        ir_put_jump(at, body);
    else
        ir_put_branch(at, ir_put_compare(at, CMP_NE, low, high), body, after);
    at->block = body;
    IrValue offset = ir_put_phi(at, ir_type_of(function, high), 2);
    IrValue next = ir_put_with_const(at, backward ? IR_SUB : IR_ADD, offset, step);
    ir_set_incoming(function, offset, 0, backward ? high : low, before);
    ir_set_incoming(function, offset, 1, next, body);
    Transfer one = advanced(transfer, backward ? next : offset, step);
    put_straight(&one, step);
    ir_put_branch(at, ir_put_compare(at, CMP_NE, next, backward ? low : high), body, after);
    at->block = after;
}

static void put_loops(const Transfer *transfer, IrValue size, bool backward) {
    IrCursor *at = transfer->at;
    IrInst size_inst = *ir_inst(at->function, size);
    bool is_constant = size_inst.op == IR_CONST;
    uint64_t mask = ~(uint64_t)(CHUNK - 1), rest = ir_const_bits(&size_inst) % CHUNK;
    IrValue zero = ir_create_const(at->function, size_inst.type, 0);
    IrValue bulk = is_constant ? ir_create_const(at->function, size_inst.type,
                                                 ir_const_bits(&size_inst) & mask)
                               : ir_put_with_const(at, IR_AND, size, mask);
    if (!backward)
        put_loop(transfer, zero, bulk, CHUNK, false);
    if (!is_constant) {
        put_loop(transfer, bulk, size, 1, backward);
    } else if (rest) {
        Transfer tail = advanced(transfer, bulk, CHUNK);
        put_straight(&tail, rest);
    }
    if (backward)
        put_loop(transfer, zero, bulk, CHUNK, true);
}

static bool is_narrow_space(unsigned space) {
    return space == SPACE_LDS || space == SPACE_PRIVATE || space == SPACE_REGION;
}

static void put_move(const Transfer *transfer, IrValue size) {
    IrCursor *at = transfer->at;
    IrFunction *function = at->function;
    IrValue target = transfer->target, source = transfer->source;
    unsigned to = info_of(function, target)->space, from = info_of(function, source)->space;
    if (to != from && to != SPACE_FLAT && from != SPACE_FLAT &&
        (is_narrow_space(to) || is_narrow_space(from))) {
        put_loops(transfer, size, false); // they can't overlap
        return;
    }
    if (to != from) {
        target = ir_put_cast(at, IR_ADDRSPACECAST, target, ir_pointer_type(SPACE_FLAT));
        source = ir_put_cast(at, IR_ADDRSPACECAST, source, ir_pointer_type(SPACE_FLAT));
    }
    IrBlockId ways[2] = {ir_create_block(function)};
    ways[1] = ir_create_block(function);
    IrBlockId after = ir_create_block(function);
    ir_put_branch(at, ir_put_compare(at, CMP_LT, target, source), ways[0], ways[1]);
    for (unsigned backward = 0; backward < 2; backward++) {
        at->block = ways[backward];
        put_loops(transfer, size, backward);
        ir_put_jump(at, after);
    }
    at->block = after;
}

static IrValue put_fill_word(IrCursor *at, IrValue byte) {
    const uint32_t in_each_byte = 0x01010101;
    const IrInst *inst = ir_inst(at->function, byte);
    if (inst->op == IR_CONST)
        return ir_create_const(at->function, IR_I32, ir_const_bits(inst) * in_each_byte);
    return ir_put_with_const(at, IR_MUL, ir_put_resize(at, byte, IR_I32), in_each_byte);
}

static bool is_private(const IrFunction *function, IrValue pointer) {
    const IrInst *inst = ir_inst(function, pointer);
    return info_of(function, inst->op == IR_ADDRSPACECAST ? inst->args[0] : pointer)->space ==
           SPACE_PRIVATE;
}

// As narrow as is sure to hold it.
static IrValue put_size(const Transfer *transfer, IrValue size) {
    IrFunction *function = transfer->at->function;
    const IrInst *inst = ir_inst(function, size);
    if (inst->op == IR_CONST)
        return ir_create_const(function, ir_const_bits(inst) >> 32 ? IR_I64 : IR_I32,
                               ir_const_bits(inst));
    bool narrow = info_of(function, size)->bits <= 32 ||
                  is_narrow_space(info_of(function, transfer->target)->space) ||
                  is_narrow_space(info_of(function, transfer->source)->space);
    return ir_put_resize(transfer->at, size, narrow ? IR_I32 : IR_I64);
}

static IrValue expand_intrinsic(IrCursor *at, IrInst inst, const void *context) {
    (void)context;
    IrFunction *function = at->function;
    Transfer transfer = {at, inst.op, inst.access, inst.args[0], inst.args[1]};
    if (inst.op == IR_MEMSET)
        transfer.source = put_fill_word(at, inst.args[1]);
    bool may_be_alloca =
        is_private(function, transfer.target) || is_private(function, transfer.source);
    uint64_t longest =
        may_be_alloca && inst.op != IR_MEMMOVE ? LONGEST_STRAIGHT_PRIVATE : LONGEST_STRAIGHT;
    IrValue size = put_size(&transfer, inst.args[2]);
    const IrInst *size_inst = ir_inst(function, size);
    if (size_inst->op == IR_CONST && ir_const_bits(size_inst) <= longest)
        put_straight(&transfer, ir_const_bits(size_inst));
    else if (inst.op == IR_MEMMOVE)
        put_move(&transfer, size);
    else
        put_loops(&transfer, size, false);
    return 0;
}

void lower_memory_intrinsics(IrFunction *function, Arena *scratch) {
    ir_expand(function, &(IrExpander){IR_MEMCPY, IR_MEMSET, NULL, expand_intrinsic}, scratch);
}
