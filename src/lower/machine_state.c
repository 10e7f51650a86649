// The intrinsics that read or set the wave's state, which each generation keeps in its own way:
// clocks, the floating-point mode, named registers, its place in a cluster.
#include "base/bits.h"
#include "ir/edit.h"
#include "isa/isa.h"
#include "lower/passes.h"

enum {
    HWREG_TRAP_STATUS = 3,
    HWREG_USER_EXCEPTIONS = 18,
    HWREG_CYCLES = 29,
    HWREG_CYCLES_HIGH = 30
};

IrOp machine_op_of(IsaOpcode opcode) {
    static const uint16_t opcodes[] = {
#define MACHINE_OP(row, ...) row,
#include "ir/machine_ops.def"
    };
    unsigned row = 0;
    while (opcodes[row] != opcode)
        row++;
    return IR_BEFORE_MACHINE_OPS + 1 + row;
}

static IrValue put_machine_op(IrCursor *at, IsaOpcode opcode, IrType type, IrValue a, IrValue b) {
    return ir_put(at, machine_op_of(opcode), type, (IrValue[]){a, b}, b ? 2 : a != 0);
}

static IrValue word(const IrCursor *at, uint32_t bits) {
    return ir_create_const(at->function, IR_I32, bits);
}

static IrValue low_bits_of(const IrCursor *at, unsigned hardware_register, unsigned bits) {
    return word(at, HWREG_BITS(hardware_register, 0, bits));
}

static IrValue put_get(IrCursor *at, unsigned hardware_register, unsigned bits) {
    return put_machine_op(at, S_GETREG_B32, IR_I32, low_bits_of(at, hardware_register, bits), 0);
}

static IrValue put_cycles(IrCursor *at, const Target *target) {
    if (isa_available(target, S_MEMTIME) || isa_available(target, S_GET_SHADER_CYCLES_U64))
        return put_machine_op(at, S_MEMTIME, IR_I64, 0, 0);
    if (target->generation < GEN_GFX12)
        return ir_put_resize(at, put_get(at, HWREG_CYCLES, 20), IR_I64);
    // If the low half wrapped round between the reads, that moment is the answer.
    IrValue before = put_get(at, HWREG_CYCLES_HIGH, 32), low = put_get(at, HWREG_CYCLES, 32),
            high = put_get(at, HWREG_CYCLES_HIGH, 32);
    low = ir_put_select(at, ir_put_compare(at, CMP_EQ, before, high), low, word(at, 0));
    high = ir_put_with_const(at, IR_SHL, ir_put_resize(at, high, IR_I64), 32);
    return ir_put_binary(at, IR_OR, high, ir_put_resize(at, low, IR_I64));
}

static IrValue put_real_time(IrCursor *at, const Target *target) {
    enum { GET_REALTIME = 131 };
    return isa_available(target, S_MEMREALTIME)
               ? put_machine_op(at, S_MEMREALTIME, IR_I64, 0, 0)
               : put_machine_op(at, S_SENDMSG_RTN_B32, IR_I64, word(at, GET_REALTIME), 0);
}

// FLT_ROUNDS is 0 to 3 if f32 rounds as the other types do, and otherwise 8 to 19. An "index" is
// that number without the gap. The hardware has two bits for f32, then two for the others.
enum { ROUNDING_BITS = 4, COMMON_MODES = 4, MODE_GAP = 4 };

static uint64_t rounding_table(bool by_index) {
    uint64_t table = 0;
    for (uint64_t single = 0, mixed = COMMON_MODES; single < 4; single++) {
        for (uint64_t other = 0; other < 4; other++) {
            uint64_t index = single == other ? (single + 1) % 4 : mixed++,
                     bits = other << 2 | single;
            table |= by_index ? bits << 4 * index : index << 4 * bits;
        }
    }
    return table;
}

static IrValue put_look_up(IrCursor *at, uint64_t table, IrValue key) {
    IrValue shift = ir_put_resize(at, ir_put_with_const(at, IR_SHL, key, 2), IR_I64);
    IrValue entry = ir_put_binary(at, IR_LSHR, ir_create_const(at->function, IR_I64, table), shift);
    return ir_put_with_const(at, IR_AND, ir_put_resize(at, entry, IR_I32), 15);
}

static IrValue put_get_rounding(IrCursor *at) {
    IrValue index = put_look_up(at, rounding_table(false), put_get(at, HWREG_MODE, ROUNDING_BITS));
    IrValue is_common = ir_put_compare(at, CMP_LT, index, word(at, COMMON_MODES));
    return ir_put_select(at, is_common, index, ir_put_with_const(at, IR_ADD, index, MODE_GAP));
}

static void put_set_rounding(IrCursor *at, IrValue mode) {
    IrValue index = ir_put_binary(at, IR_UMIN, mode, ir_put_with_const(at, IR_SUB, mode, MODE_GAP));
    IrValue bits = put_look_up(at, rounding_table(true), index);
    put_machine_op(at, S_SETREG_B32, IR_VOID, low_bits_of(at, HWREG_MODE, ROUNDING_BITS), bits);
}

// The environment is the mode in its low dword, and the flags of raised exceptions in its high one.
enum { ENVIRONMENT_MODE_BITS = 23, EXCEPTION_BITS = 5 };

static unsigned exception_register(const Target *target) {
    return target->generation >= GEN_GFX12 ? HWREG_USER_EXCEPTIONS : HWREG_TRAP_STATUS;
}

static IrValue put_get_environment(IrCursor *at, const Target *target) {
    IrValue mode = ir_put_resize(at, put_get(at, HWREG_MODE, ENVIRONMENT_MODE_BITS), IR_I64);
    IrValue flags =
        ir_put_resize(at, put_get(at, exception_register(target), EXCEPTION_BITS), IR_I64);
    return ir_put_binary(at, IR_OR, mode, ir_put_with_const(at, IR_SHL, flags, 32));
}

static void put_set_environment(IrCursor *at, const Target *target, IrValue environment) {
    IrValue mode = ir_put_resize(at, environment, IR_I32);
    IrValue flags = ir_put_resize(at, ir_put_with_const(at, IR_LSHR, environment, 32), IR_I32);
    put_machine_op(at, S_SETREG_B32, IR_VOID, low_bits_of(at, HWREG_MODE, ENVIRONMENT_MODE_BITS),
                   mode);
    put_machine_op(at, S_SETREG_B32, IR_VOID,
                   low_bits_of(at, exception_register(target), EXCEPTION_BITS), flags);
}

// The cluster's barrier counts workgroups. So the waves of each meet first, and one of them
// signals.
static void put_cluster_barrier(IrCursor *at) {
    IrValue is_first = put_machine_op(at, S_BARRIER_SIGNAL_ISFIRST, IR_I1,
                                      word(at, (uint32_t)BARRIER_WORKGROUP), 0);
    put_machine_op(at, S_BARRIER_WAIT, IR_VOID, word(at, (uint32_t)BARRIER_WORKGROUP), 0);
    IrBlockId signals = ir_create_block(at->function), waits = ir_create_block(at->function);
    ir_put_branch(at, is_first, signals, waits);
    at->block = signals;
    put_machine_op(at, S_BARRIER_SIGNAL, IR_VOID, word(at, (uint32_t)BARRIER_CLUSTER), 0);
    ir_put_jump(at, waits);
    at->block = waits;
    put_machine_op(at, S_BARRIER_WAIT, IR_VOID, word(at, (uint32_t)BARRIER_CLUSTER), 0);
}

static IrValue put_cluster_operation(IrCursor *at, const Target *target, const IrInst *inst) {
    enum { FLAT_ID = HWREG_BITS(HWREG_IB_STS2, 21, 4) };
    if (!target_has(target, FEATURE_CLUSTERS))
        diag_fail(at->function->arena->diag, inst->location, "%s is not supported on %s",
                  ir_op_spelling(inst->op), target->processor->name);
    if (inst->op == IR_FLAT_ID_IN_CLUSTER)
        return put_machine_op(at, S_GETREG_B32, IR_I32, word(at, FLAT_ID), 0);
    put_cluster_barrier(at);
    return 0;
}

static IrValue put_mask(IrCursor *at, const Target *target, IrValue condition) {
    return ir_put(at, IR_BALLOT, ir_words_type(target->wave_size / 32), &condition, 1);
}

// Inline assembly keeps its place among the other statements, which alone give m0 a known value.
static IrValue put_register_move(IrCursor *at, const IrInst *read) {
    IrFunction *function = at->function;
    Buffer text = {.arena = function->arena};
    buffer_format(&text, "s_mov_b%u $0, %s", ir_type(function, read->type)->bits,
                  ir_register_name(read->aux));
    PUSH(function->arena, function->calls,
         (IrCall){.result.type = read->type,
                  .text = buffer_contents(&text),
                  .constraints = STRING("=s")});
    IrValue move = ir_put(at, IR_ASM, read->type, NULL, 0);
    ir_inst(function, move)->aux = function->calls.count - 1;
    return move;
}

static IrValue put_named_register(IrCursor *at, const Target *target, const IrInst *read) {
    Diag *diag = at->function->arena->diag;
    bool is_pair = read->aux == NAMED_EXEC || read->aux == NAMED_FLAT_SCRATCH;
    if (read->aux == NAMED_OTHER || read->type != (is_pair ? IR_I64 : IR_I32))
        diag_fail(
            diag, read->location,
            "llvm.read_register is supported only for exec and flat_scratch as i64, and for their halves and m0 as i32");
    if (read->aux >= NAMED_FLAT_SCRATCH && target->generation >= GEN_GFX10)
        diag_fail(diag, read->location, "%s has no register %s", target->processor->name,
                  ir_register_name(read->aux));
    if (read->aux >= NAMED_M0)
        return put_register_move(at, read);
    IrValue exec =
        ir_put_resize(at, put_mask(at, target, ir_create_const(at->function, IR_I1, 1)), IR_I64);
    exec = ir_put_with_const(at, IR_LSHR, exec, read->aux == NAMED_EXEC_HIGH ? 32 : 0);
    return ir_put_resize(at, exec, read->type);
}

static IrValue put_quad_vote(IrCursor *at, const Target *target, IrValue condition) {
    IrValue mask = put_mask(at, target, condition);
    mask = put_machine_op(at, S_WQM_B32, ir_type_of(at->function, mask), mask, 0);
    return ir_put(at, IR_INVERSE_BALLOT, IR_I1, &mask, 1);
}

static IrValue put_shuffle(IrCursor *at, const Target *target, const IrInst *shuffle) {
    // There ds_bpermute stays within each half of the wave.
    if (target->generation >= GEN_GFX10 && target->wave_size == 64)
        diag_fail(at->function->arena->diag, shuffle->location,
                  "%s is not supported in wave64 on %s", ir_op_spelling(shuffle->op),
                  target->processor->name);
    return put_machine_op(at, DS_BPERMUTE_B32, shuffle->type,
                          ir_put_with_const(at, IR_SHL, shuffle->args[1], 2), shuffle->args[0]);
}

static IrValue expand_state(IrCursor *at, IrInst inst, const void *target) {
    enum { FLOAT_MODE_BITS = 24, FLOAT_MODE_MASK = 0x87f3ff }; // without the bits for debuggers
    switch (inst.op) {
    case IR_CYCLES: return put_cycles(at, target);
    case IR_REAL_TIME: return put_real_time(at, target);
    case IR_GET_ROUNDING: return put_get_rounding(at);
    case IR_SET_ROUNDING: put_set_rounding(at, inst.args[0]); return 0;
    case IR_GET_FLOAT_MODE:
        return ir_put_with_const(at, IR_AND, put_get(at, HWREG_MODE, FLOAT_MODE_BITS),
                                 FLOAT_MODE_MASK);
    case IR_GET_FLOAT_ENVIRONMENT: return put_get_environment(at, target);
    case IR_SET_FLOAT_ENVIRONMENT: put_set_environment(at, target, inst.args[0]); return 0;
    case IR_FLAT_ID_IN_CLUSTER:
    case IR_CLUSTER_BARRIER: return put_cluster_operation(at, target, &inst);
    case IR_READ_REGISTER: return put_named_register(at, target, &inst);
    case IR_QUAD_VOTE: return put_quad_vote(at, target, inst.args[0]);
    default: return put_shuffle(at, target, &inst);
    }
}

void lower_machine_state(IrFunction *function, const Target *target, Arena *scratch) {
    ir_expand(function, &(IrExpander){IR_CYCLES, IR_WAVE_SHUFFLE, NULL, expand_state, target},
              scratch);
}
