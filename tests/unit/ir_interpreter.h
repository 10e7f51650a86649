// Runs the IR as it is read, for one work-item, so that a test can compare a function's behaviour
// before and after a pass. Every address space is a window on one small array.
#ifndef GFXC_TESTS_IR_INTERPRETER_H
#define GFXC_TESTS_IR_INTERPRETER_H

#include "base/bits.h"
#include "ir/ir.h"

#include <math.h>

enum { SHARED_SIZE = 4096, MEMORY_SIZE = 8192, MOST_STEPS = 1000000 };

// Laid out as in memory. A scalar is in the first word, with zeros above it.
typedef union Datum {
    uint8_t bytes[128];
    uint64_t bits;
    float single;
    double real;
} Datum;

typedef struct Machine {
    const IrFunction *function;
    Datum *values;
    uint8_t memory[MEMORY_SIZE]; // allocas lie above SHARED_SIZE
    uint64_t stack;
    // Just before the first atomic, as if by another work-item, the byte here changes. 0 for none.
    uint64_t interference;
} Machine;

#define REQUIRE(machine, condition) DIAG_CHECK((machine)->function->arena->diag, condition)

static inline const IrTypeInfo *info_of(const Machine *machine, IrValue value) {
    return ir_type(machine->function, ir_inst(machine->function, value)->type);
}

static inline uint8_t *memory_at(Machine *machine, uint64_t address, uint64_t size,
                                 IrAccess access) {
    REQUIRE(machine, size <= MEMORY_SIZE && address <= MEMORY_SIZE - size);
    REQUIRE(machine, !(address & low_mask(access.align_log2)));
    return machine->memory + address;
}

static inline uint8_t *member_of(const Machine *machine, Datum *whole, IrType type,
                                 uint64_t index) {
    const IrTypeInfo *info = ir_type(machine->function, type);
    REQUIRE(machine, index < info->count);
    return whole->bytes + (info->kind == KIND_STRUCT
                               ? info->offsets[index]
                               : index * ir_type(machine->function, info->element)->size);
}

static inline uint64_t integer_result(const Machine *machine, unsigned op, uint64_t a, uint64_t b,
                                      unsigned width) {
    bool less = sign_extend(a, width) < sign_extend(b, width);
    switch (op) {
    case IR_ADD:
    case IR_PTRADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_AND:
    case IR_PTRMASK: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return a << b;
    case IR_LSHR: return a >> b;
    case IR_UREM: return a % b;
    case IR_UMIN: return MIN(a, b);
    case IR_UMAX: return MAX(a, b);
    case IR_SMIN: return less ? a : b;
    case IR_SMAX: return less ? b : a;
    case IR_USUB_SAT: return a > b ? a - b : 0;
    case IR_SEXT: return (uint64_t)sign_extend(a, width);
    case IR_IS_PRIVATE: return a >= SHARED_SIZE;
    default: REQUIRE(machine, op >= IR_TRUNC && op <= IR_ADDRSPACECAST); return a;
    }
}

static inline uint64_t float_result(unsigned op, Datum a, Datum b, unsigned width) {
    double x = width == 32 ? a.single : a.real, y = width == 32 ? b.single : b.real;
    Datum result = {.real = op == IR_FADD     ? x + y
                            : op == IR_FSUB   ? x - y
                            : op == IR_MINNUM ? fmin(x, y)
                                              : fmax(x, y)};
    return width == 32 ? (Datum){.single = (float)result.real}.bits & UINT32_MAX : result.bits;
}

// As the language reference defines each.
static inline uint64_t atomic_result(const Machine *machine, unsigned op, Datum old, Datum operand,
                                     unsigned width) {
    static const uint16_t plain[] = {
        [ATOMIC_ADD] = IR_ADD,    [ATOMIC_SUB] = IR_SUB,   [ATOMIC_AND] = IR_AND,
        [ATOMIC_OR] = IR_OR,      [ATOMIC_XOR] = IR_XOR,   [ATOMIC_MAX] = IR_SMAX,
        [ATOMIC_MIN] = IR_SMIN,   [ATOMIC_UMAX] = IR_UMAX, [ATOMIC_UMIN] = IR_UMIN,
        [ATOMIC_FADD] = IR_FADD,  [ATOMIC_FSUB] = IR_FSUB, [ATOMIC_FMAX] = IR_MAXNUM,
        [ATOMIC_FMIN] = IR_MINNUM};
    uint64_t a = old.bits, b = operand.bits;
    switch (op) {
    case ATOMIC_XCHG: return b;
    case ATOMIC_NAND: return ~(a & b);
    case ATOMIC_UINC_WRAP: return a >= b ? 0 : a + 1;
    case ATOMIC_UDEC_WRAP: return a == 0 || a > b ? b : a - 1;
    case ATOMIC_USUB_COND: return a >= b ? a - b : a;
    case ATOMIC_USUB_SAT: return a >= b ? a - b : 0;
    default:
        return op >= ATOMIC_FADD ? float_result(plain[op], old, operand, width)
                                 : integer_result(machine, plain[op], a, b, width);
    }
}

static inline Datum run_atomic(Machine *machine, const IrInst *inst, const Datum *in) {
    unsigned size = (unsigned)ir_store_size(info_of(machine, inst->args[1]));
    uint8_t *place = memory_at(machine, in[0].bits, size, inst->access);
    // As on the processors, a wide atomic can't reach scratch through a flat address.
    REQUIRE(machine, !inst->access.not_private || in[0].bits < SHARED_SIZE);
    machine->memory[machine->interference] ^= machine->interference ? 0x21 : 0;
    machine->interference = 0;
    Datum old = {0};
    memcpy(old.bytes, place, size);
    uint64_t updated = in[2].bits;
    if (inst->op == IR_ATOMIC) {
        updated = atomic_result(machine, inst->access.atomic_op, old, in[1], 8 * size);
    } else {
        updated = old.bits == in[1].bits ? updated : old.bits;
        old.bytes[size] = old.bits == in[1].bits;
    }
    memcpy(place, &updated, size);
    return old;
}

static inline Datum run_memory(Machine *machine, const IrInst *inst, const Datum *in) {
    Datum out = {0};
    uint64_t size = inst->op == IR_LOAD    ? ir_store_size(ir_type(machine->function, inst->type))
                    : inst->op == IR_STORE ? ir_store_size(info_of(machine, inst->args[1]))
                                           : in[2].bits;
    uint8_t *place = memory_at(machine, in[0].bits, size, inst->access);
    if (inst->op == IR_LOAD)
        memcpy(out.bytes, place, size);
    else if (inst->op == IR_STORE)
        memcpy(place, in[1].bytes, size);
    else if (inst->op == IR_MEMSET)
        memset(place, in[1].bytes[0], size);
    else
        memmove(place, memory_at(machine, in[1].bits, size, inst->access), size);
    return out;
}

static inline Datum run_member(Machine *machine, const IrInst *inst, Datum *in) {
    bool is_lane = inst->op == IR_EXTRACT_ELEMENT || inst->op == IR_INSERT_ELEMENT;
    uint8_t *member = member_of(machine, in, ir_inst(machine->function, inst->args[0])->type,
                                is_lane ? in[inst->count - 1].bits : inst->aux);
    if (inst->op == IR_INSERT_ELEMENT || inst->op == IR_INSERT_VALUE) {
        memcpy(member, in[1].bytes, ir_store_size(info_of(machine, inst->args[1])));
        return in[0];
    }
    Datum out = {0};
    memcpy(out.bytes, member, ir_store_size(ir_type(machine->function, inst->type)));
    return out;
}

static inline bool compare(unsigned predicate, uint64_t a, uint64_t b, unsigned width) {
    bool less = predicate & CMP_SIGNED ? sign_extend(a, width) < sign_extend(b, width) : a < b;
    return predicate & (a == b ? CMP_EQ : less ? CMP_LT : CMP_GT);
}

static inline Datum run_inst(Machine *machine, const IrInst *inst) {
    Datum in[3] = {0}, out = {0};
    for (uint32_t i = 0; i < inst->count; i++)
        in[i] = machine->values[inst->args[i]];
    unsigned width = info_of(machine, inst->args[0])->bits;
    switch (inst->op) {
    case IR_COPY:
    case IR_FREEZE:
    case IR_BITCAST: return in[0];
    case IR_SELECT: return in[in[0].bits ? 1 : 2];
    case IR_ICMP: out.bits = compare(inst->aux, in[0].bits, in[1].bits, width); return out;
    case IR_FADD:
    case IR_FSUB:
    case IR_MINNUM:
    case IR_MAXNUM: out.bits = float_result(inst->op, in[0], in[1], width); return out;
    case IR_EXTRACT_ELEMENT:
    case IR_INSERT_ELEMENT:
    case IR_EXTRACT_VALUE:
    case IR_INSERT_VALUE: return run_member(machine, inst, in);
    case IR_ALLOCA:
        out.bits = machine->stack;
        machine->stack += align_up(in[0].bits, 16);
        return out;
    case IR_ATOMIC:
    case IR_CMPXCHG: return run_atomic(machine, inst, in);
    default: break;
    }
    if (inst->op >= IR_LOAD && inst->op <= IR_MEMSET)
        return run_memory(machine, inst, in);
    out.bits = integer_result(machine, inst->op, in[0].bits, in[1].bits, width) &
               low_mask(ir_type(machine->function, inst->type)->bits);
    return out;
}

static inline void set_floating_values(Machine *machine, const uint64_t *arguments) {
    const IrFunction *function = machine->function;
    for (IrValue value = 1; value < function->insts.count; value++) {
        const IrInst *inst = ir_inst(function, value);
        const IrTypeInfo *info = ir_type(function, inst->type);
        Datum *datum = &machine->values[value];
        if (inst->op == IR_CONST)
            datum->bits = ir_const_bits(inst);
        if (inst->op == IR_PARAM)
            datum->bits = arguments[inst->aux] & low_mask(info->bits);
        if (inst->op == IR_UNDEF && info->kind == KIND_INTEGER)
            datum->bits = 0xa5a5a5a5a5a5a5a5 & low_mask(info->bits);
        for (uint32_t i = 0; inst->op == IR_CONST_LIST && i < inst->count; i++)
            memcpy(member_of(machine, datum, inst->type, i),
                   &machine->values[ir_operands(function, inst)[i]], info->bits / 8);
    }
}

// Phis all read before any of them writes. Returns the first other instruction.
static inline IrValue run_phis(Machine *machine, IrBlockId block, IrBlockId from, Datum *staged) {
    const IrFunction *function = machine->function;
    IrValue end = ir_block(function, block)->first;
    for (const IrInst *phi; (phi = ir_inst(function, end))->op == IR_PHI; end = phi->next)
        for (uint32_t i = 0; i < phi->count; i++)
            if (ir_phi_blocks(function, phi)[i] == from)
                staged[end] = machine->values[ir_operands(function, phi)[i]];
    for (IrValue phi = ir_block(function, block)->first; phi != end;
         phi = ir_inst(function, phi)->next)
        machine->values[phi] = staged[phi];
    return end;
}

static inline uint32_t chosen_successor(const Machine *machine, const IrInst *last) {
    REQUIRE(machine, last->op != IR_UNREACHABLE);
    if (last->op != IR_SWITCH)
        return last->op == IR_BRANCH && !machine->values[last->args[0]].bits;
    const IrValue *operands = ir_operands(machine->function, last);
    for (uint32_t i = 1; i < last->count; i++)
        if (machine->values[operands[i]].bits == machine->values[operands[0]].bits)
            return i;
    return 0;
}

// Returns the function's result, which must be an integer.
static inline uint64_t interpret(Machine *machine, const uint64_t *arguments, Arena *arena) {
    const IrFunction *function = machine->function;
    machine->values = NEW_ARRAY(arena, Datum, function->insts.count);
    machine->stack = SHARED_SIZE;
    Datum *staged = NEW_UNSET(arena, Datum, function->insts.count);
    set_floating_values(machine, arguments);
    IrBlockId block = 0, from = IR_NO_BLOCK;
    for (unsigned steps = 0;; steps++) {
        REQUIRE(machine, steps < MOST_STEPS);
        IrValue value = run_phis(machine, block, from, staged);
        for (; value != ir_block(function, block)->last; value = ir_inst(function, value)->next)
            machine->values[value] = run_inst(machine, ir_inst(function, value));
        const IrInst *last = ir_inst(function, value);
        if (last->op == IR_RETURN)
            return machine->values[last->args[0]].bits;
        from = block;
        block = ir_block(function, block)->succs.items[chosen_successor(machine, last)];
    }
}

#endif
