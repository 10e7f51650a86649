// Rewrites the atomics that the processor lacks, mostly as loops round a cmpxchg of 32 or 64 bits.
#include "base/bits.h"
#include "ir/edit.h"
#include "isa/isa.h"
#include "lower/passes.h"

typedef struct Atomic {
    IrOp op; // IR_ATOMIC or IR_CMPXCHG
    IrAccess access;
    IrType type; // of what is in memory
    IrType result_type;
    IrValue address, operand, replacement; // only cmpxchg has the last
    bool is_unused;
} Atomic;

// The atomics that only some processors have, and their instructions for global memory, flat
// addresses and LDS.
static const struct {
    uint8_t op, type;
    uint16_t opcodes[3];
} optional_atomics[] = {
    {ATOMIC_FADD, IR_F32, {GLOBAL_ATOMIC_ADD_F32, FLAT_ATOMIC_ADD_F32, DS_ADD_F32}},
    {ATOMIC_FADD, IR_F64, {GLOBAL_ATOMIC_ADD_F64, FLAT_ATOMIC_ADD_F64, DS_ADD_F64}},
    {ATOMIC_FADD, IR_V2F16, {GLOBAL_ATOMIC_PK_ADD_F16, FLAT_ATOMIC_PK_ADD_F16, DS_PK_ADD_F16}},
    {ATOMIC_FADD, IR_V2BF16, {GLOBAL_ATOMIC_PK_ADD_BF16, FLAT_ATOMIC_PK_ADD_BF16, DS_PK_ADD_BF16}},
    {ATOMIC_FMIN, IR_F32, {GLOBAL_ATOMIC_FMIN, FLAT_ATOMIC_FMIN, DS_MIN_F32}},
    {ATOMIC_FMAX, IR_F32, {GLOBAL_ATOMIC_FMAX, FLAT_ATOMIC_FMAX, DS_MAX_F32}},
    {ATOMIC_FMIN, IR_F64, {GLOBAL_ATOMIC_MIN_F64, FLAT_ATOMIC_MIN_F64, DS_MIN_F64}},
    {ATOMIC_FMAX, IR_F64, {GLOBAL_ATOMIC_MAX_F64, FLAT_ATOMIC_MAX_F64, DS_MAX_F64}},
    {ATOMIC_USUB_COND,
     IR_I32,
     {GLOBAL_ATOMIC_COND_SUB_U32, FLAT_ATOMIC_COND_SUB_U32, DS_COND_SUB_U32}},
    {ATOMIC_USUB_SAT, IR_I32, {GLOBAL_ATOMIC_CSUB, FLAT_ATOMIC_CSUB_U32, DS_SUB_CLAMP_U32}},
};

static bool is_float_op(unsigned op) {
    return op >= ATOMIC_FADD && op <= ATOMIC_FMINIMUM;
}

static bool is_on_chip(IrAccess access) {
    return access.space == SPACE_LDS || access.space == SPACE_REGION;
}

static bool has_instruction(const Target *target, const Atomic *atomic) {
    unsigned op = atomic->access.atomic_op;
    if (!is_float_op(op) && op < ATOMIC_USUB_COND)
        return op != ATOMIC_NAND && (atomic->type == IR_I32 || atomic->type == IR_I64);
    unsigned column = is_on_chip(atomic->access) ? 2 : atomic->access.space == SPACE_FLAT;
    // gfx908's additions return nothing, and they and gfx90a's of f32 flush denormals.
    if (op == ATOMIC_FADD && column != 2 && target->generation <= GEN_GFX90A &&
        ((target->generation == GEN_GFX9 && !atomic->is_unused) ||
         (atomic->type == IR_F32 && !atomic->access.ignore_denormals)))
        return false;
    for (size_t i = 0; i < COUNT_OF(optional_atomics); i++)
        if (optional_atomics[i].op == op && optional_atomics[i].type == atomic->type)
            return isa_available(target, optional_atomics[i].opcodes[column]);
    return false;
}

// PCIe carries only add, exchange and cmpxchg. So the others fail on fine-grained memory of the
// host's or of another device's, unless the processor keeps them in its cache at that scope. Float
// atomics fail on older processors' own fine-grained memory too.
static bool reaches_memory(const Target *target, IrAccess access) {
    if (is_on_chip(access) || access.atomic_op == ATOMIC_ADD || access.atomic_op == ATOMIC_XCHG ||
        access.no_fine_grained || target->generation == GEN_GFX1250)
        return true;
    if (target->generation == GEN_GFX942 || target->generation == GEN_GFX12)
        return access.scope != SCOPE_SYSTEM || access.no_remote;
    return access.no_remote && !is_float_op(access.atomic_op);
}

static uint64_t size_of(const IrFunction *function, const Atomic *atomic) {
    return ir_store_size(ir_type(function, atomic->type));
}

// On a flat address that lies in scratch, a 64-bit atomic does nothing.
static bool needs_private_check(const IrFunction *function, const Atomic *atomic) {
    return atomic->access.space == SPACE_FLAT && !atomic->access.not_private &&
           size_of(function, atomic) == 8;
}

static bool is_native(const Target *target, const Atomic *atomic) {
    if (atomic->op == IR_CMPXCHG)
        return atomic->type == IR_I32 || atomic->type == IR_I64;
    return has_instruction(target, atomic) && reaches_memory(target, atomic->access);
}

static IrType integer_of_size(uint64_t size) {
    return size == 1 ? IR_I8 : size == 2 ? IR_I16 : size == 4 ? IR_I32 : IR_I64;
}

static IrValue put_wrapping_step(IrCursor *at, IrAtomicOp op, IrValue old, IrValue limit) {
    IrValue zero = ir_create_const(at->function, ir_type_of(at->function, old), 0);
    if (op == ATOMIC_UINC_WRAP) {
        IrValue next = ir_put_with_const(at, IR_ADD, old, 1);
        return ir_put_select(at, ir_put_compare(at, CMP_GE, old, limit), zero, next);
    }
    // Zero wraps round to the greatest value, so one comparison covers it too.
    return ir_put_binary(at, IR_UMIN, ir_put_with_const(at, IR_SUB, old, 1), limit);
}

// What an atomicrmw leaves in memory.
static IrValue put_update(IrCursor *at, IrAtomicOp op, IrValue old, IrValue operand) {
    static const uint16_t operations[] = {
        [ATOMIC_ADD] = IR_ADD,          [ATOMIC_SUB] = IR_SUB,
        [ATOMIC_AND] = IR_AND,          [ATOMIC_OR] = IR_OR,
        [ATOMIC_XOR] = IR_XOR,          [ATOMIC_MAX] = IR_SMAX,
        [ATOMIC_MIN] = IR_SMIN,         [ATOMIC_UMAX] = IR_UMAX,
        [ATOMIC_UMIN] = IR_UMIN,        [ATOMIC_FADD] = IR_FADD,
        [ATOMIC_FSUB] = IR_FSUB,        [ATOMIC_FMAX] = IR_MAXNUM,
        [ATOMIC_FMIN] = IR_MINNUM,      [ATOMIC_FMAXIMUM] = IR_MAXIMUM,
        [ATOMIC_FMINIMUM] = IR_MINIMUM, [ATOMIC_USUB_SAT] = IR_USUB_SAT};
    switch (op) {
    case ATOMIC_XCHG: return operand;
    case ATOMIC_NAND:
        return ir_put_with_const(at, IR_XOR, ir_put_binary(at, IR_AND, old, operand), UINT64_MAX);
    case ATOMIC_UINC_WRAP:
    case ATOMIC_UDEC_WRAP: return put_wrapping_step(at, op, old, operand);
    case ATOMIC_USUB_COND: {
        IrValue difference = ir_put_binary(at, IR_SUB, old, operand);
        return ir_put_select(at, ir_put_compare(at, CMP_GE, old, operand), difference, old);
    }
    default: return ir_put_binary(at, operations[op], old, operand);
    }
}

static IrValue put_pair(IrCursor *at, const Atomic *atomic, IrValue old, IrValue success) {
    IrValue pair =
        ir_put_with_member(at, ir_create_undef(at->function, atomic->result_type), 0, old);
    return ir_put_with_member(at, pair, 1, success);
}

static IrAccess plain_access(IrAccess access) {
    return (IrAccess){.align_log2 = access.align_log2,
                      .is_volatile = access.is_volatile,
                      .nontemporal = access.nontemporal};
}

// No other work-item can see private memory.
static IrValue put_private(IrCursor *at, const Atomic *atomic) {
    IrAccess access = plain_access(atomic->access);
    IrValue address =
        ir_put_cast(at, IR_ADDRSPACECAST, atomic->address, ir_pointer_type(SPACE_PRIVATE));
    IrValue old = ir_put_access(at, IR_LOAD, access, atomic->type, &address, 1);
    IrValue equal = 0, updated;
    if (atomic->op == IR_CMPXCHG) {
        IrType bits = integer_of_size(size_of(at->function, atomic));
        IrValue old_bits = ir_put_reinterpret(at, old, bits);
        equal = ir_put_compare(at, CMP_EQ, old_bits, ir_put_reinterpret(at, atomic->operand, bits));
        updated = ir_put_select(at, equal, atomic->replacement, old);
    } else {
        updated = put_update(at, atomic->access.atomic_op, old, atomic->operand);
    }
    ir_put_access(at, IR_STORE, access, IR_VOID, (IrValue[]){address, updated}, 2);
    return equal ? put_pair(at, atomic, old, equal) : old;
}

// The aligned i32 or i64 that holds an atomic's bytes.
typedef struct Word {
    IrType type;
    IrType field_type; // an integer as wide as the atomic
    IrValue address;
    IrAccess access;
    IrValue shift, others; // where the field is, and a mask of the rest; 0 if it is the whole word
} Word;

static Word find_word(IrCursor *at, const Atomic *atomic) {
    IrFunction *function = at->function;
    uint64_t size = size_of(function, atomic);
    Word word = {integer_of_size(MAX(size, 4)), integer_of_size(size), atomic->address,
                 atomic->access};
    if (size >= 4)
        return word;
    word.shift = ir_create_const(function, IR_I32, 0);
    if (word.access.align_log2 < 2) {
        IrValue low = ir_put_cast(at, IR_PTRTOINT, word.address, IR_I32);
        word.shift = ir_put_with_const(at, IR_SHL, ir_put_with_const(at, IR_AND, low, 3), 3);
        IrValue mask = ir_create_const(function, ir_index_type(word.access.space), ~UINT64_C(3));
        word.address = ir_put_binary(at, IR_PTRMASK, word.address, mask);
        word.access.align_log2 = 2;
    }
    IrValue ones = ir_create_const(function, IR_I32, low_mask(8 * (unsigned)size));
    word.others =
        ir_put_with_const(at, IR_XOR, ir_put_binary(at, IR_SHL, ones, word.shift), UINT32_MAX);
    return word;
}

static IrValue put_field_of(IrCursor *at, const Word *word, IrValue bits, IrType type) {
    if (word->shift)
        bits = ir_put_resize(at, ir_put_binary(at, IR_LSHR, bits, word->shift), word->field_type);
    return ir_put_reinterpret(at, bits, type);
}

// The value in its place in the word, with `rest` in the other bits if it is given.
static IrValue put_in_word(IrCursor *at, const Word *word, IrValue value, IrValue rest) {
    value = ir_put_reinterpret(at, value, word->field_type);
    if (!word->shift)
        return value;
    value = ir_put_cast(at, IR_ZEXT, ir_put(at, IR_FREEZE, word->field_type, &value, 1), IR_I32);
    value = ir_put_binary(at, IR_SHL, value, word->shift);
    return rest ? ir_put_binary(at, IR_OR, value, rest) : value;
}

static IrValue put_others(IrCursor *at, const Word *word, IrValue bits) {
    return word->shift ? ir_put_binary(at, IR_AND, bits, word->others) : 0;
}

static IrValue put_exchange(IrCursor *at, const Word *word, IrValue expected, IrValue replacement) {
    IrType pair =
        ir_struct_type(&at->function->module->types, (IrType[]){word->type, IR_I1}, 2, false);
    IrAccess access = word->access;
    access.atomic_op = 0;
    return ir_put_access(at, IR_CMPXCHG, access, pair,
                         (IrValue[]){word->address, expected, replacement}, 3);
}

// Starts a loop, and returns the phi that guesses what the word holds.
static IrValue start_retries(IrCursor *at, const Word *word) {
    IrAccess access = {.align_log2 = word->access.align_log2};
    IrValue first = ir_put_access(at, IR_LOAD, access, word->type, &word->address, 1);
    IrBlockId before = at->block, loop = ir_create_block(at->function);
    ir_put_jump(at, loop);
    at->block = loop;
    IrValue guess = ir_put_phi(at, word->type, 2);
    ir_set_incoming(at->function, guess, 0, first, before);
    return guess;
}

static void end_retries(IrCursor *at, IrValue guess, IrValue found, IrValue done) {
    IrBlockId after = ir_create_block(at->function);
    ir_set_incoming(at->function, guess, 1, found, at->block);
    ir_put_branch(at, done, after, at->block);
    at->block = after;
}

static IrValue put_update_loop(IrCursor *at, const Atomic *atomic, const Word *word) {
    IrValue guess = start_retries(at, word);
    IrValue old = put_field_of(at, word, guess, atomic->type);
    IrValue updated = put_update(at, atomic->access.atomic_op, old, atomic->operand);
    IrValue replacement = put_in_word(at, word, updated, put_others(at, word, guess));
    IrValue pair = put_exchange(at, word, guess, replacement);
    IrValue found = ir_put_member(at, pair, 0);
    end_retries(at, guess, found, ir_put_member(at, pair, 1));
    return put_field_of(at, word, found, atomic->type);
}

// One on part of a word tries again while it fails because of the other parts.
static IrValue put_compare_exchange(IrCursor *at, const Atomic *atomic, const Word *word) {
    IrValue guess = word->shift ? start_retries(at, word) : 0;
    IrValue others = put_others(at, word, guess);
    IrValue expected = put_in_word(at, word, atomic->operand, others);
    IrValue pair =
        put_exchange(at, word, expected, put_in_word(at, word, atomic->replacement, others));
    IrValue found = ir_put_member(at, pair, 0), success = ir_put_member(at, pair, 1);
    if (guess)
        end_retries(at, guess, found,
                    ir_put_compare(at, CMP_EQ, put_others(at, word, found), others));
    return put_pair(at, atomic, put_field_of(at, word, found, atomic->type), success);
}

static IrValue put_as_it_is(IrCursor *at, const Atomic *atomic) {
    IrValue operands[] = {atomic->address, atomic->operand, atomic->replacement};
    return ir_put_access(at, atomic->op, atomic->access, atomic->result_type, operands,
                         atomic->op == IR_CMPXCHG ? 3 : 2);
}

static IrValue put_shared(IrCursor *at, const Target *target, const Atomic *atomic) {
    if (is_native(target, atomic))
        return put_as_it_is(at, atomic);
    Word word = find_word(at, atomic);
    if (atomic->op == IR_CMPXCHG)
        return put_compare_exchange(at, atomic, &word);
    unsigned op = atomic->access.atomic_op;
    bool is_bitwise = op == ATOMIC_AND || op == ATOMIC_OR || op == ATOMIC_XOR;
    Atomic whole = {IR_ATOMIC, word.access, word.type, word.type, word.address};
    if (op == ATOMIC_SUB && !word.shift) {
        whole.access.atomic_op = ATOMIC_ADD; // which works on all memory
        whole.operand =
            ir_put_binary(at, IR_SUB, ir_create_const(at->function, word.type, 0), atomic->operand);
    } else if ((word.shift ? is_bitwise : op == ATOMIC_XCHG) && is_native(target, &whole)) {
        whole.operand = put_in_word(at, &word, atomic->operand, op == ATOMIC_AND ? word.others : 0);
    } else {
        return put_update_loop(at, atomic, &word);
    }
    return put_field_of(at, &word, put_as_it_is(at, &whole), atomic->type);
}

static IrValue put_private_or_shared(IrCursor *at, const Target *target, Atomic atomic) {
    IrFunction *function = at->function;
    IrCursor private_way = *at;
    private_way.block = ir_create_block(function);
    IrBlockId shared = ir_create_block(function), after = ir_create_block(function);
    ir_put_branch(at, ir_put(at, IR_IS_PRIVATE, IR_I1, &atomic.address, 1), private_way.block,
                  shared);
    IrValue private_result = put_private(&private_way, &atomic);
    ir_put_jump(&private_way, after);
    at->block = shared;
    atomic.access.not_private = true;
    IrValue shared_result = put_shared(at, target, &atomic);
    ir_put_jump(at, after);
    shared = at->block;
    at->block = after;
    IrValue result = ir_put_phi(at, atomic.result_type, 2);
    ir_set_incoming(function, result, 0, private_result, private_way.block);
    ir_set_incoming(function, result, 1, shared_result, shared);
    return result;
}

static Atomic describe(const IrFunction *function, const IrInst *inst) {
    IrType type = ir_accessed_type(function, inst);
    return (Atomic){inst->op,      inst->access,  type,          inst->type,
                    inst->args[0], inst->args[1], inst->args[2], inst->flags & IR_RESULT_UNUSED};
}

static bool needs_lowering(const IrFunction *function, const IrInst *inst, const void *target) {
    if (!inst->access.ordering)
        return false;
    Atomic atomic = describe(function, inst);
    uint64_t size = size_of(function, &atomic);
    if (size > 8)
        diag_fail(function->arena->diag, inst->location,
                  "an atomic access of more than 64 bits is not supported");
    if (inst->access.space == SPACE_PRIVATE)
        return true;
    if (size > UINT64_C(1) << inst->access.align_log2)
        diag_fail(function->arena->diag, inst->location,
                  "an atomic access must be aligned to its size");
    return (inst->op == IR_ATOMIC || inst->op == IR_CMPXCHG) &&
           (needs_private_check(function, &atomic) || !is_native(target, &atomic));
}

static IrValue expand_atomic(IrCursor *at, IrInst inst, const void *target) {
    if (inst.op == IR_LOAD || inst.op == IR_STORE) {
        IrValue plain =
            ir_put_access(at, inst.op, plain_access(inst.access), inst.type, inst.args, inst.count);
        return inst.op == IR_LOAD ? plain : 0;
    }
    Atomic atomic = describe(at->function, &inst);
    if (inst.access.space == SPACE_PRIVATE)
        return put_private(at, &atomic);
    if (needs_private_check(at->function, &atomic))
        return put_private_or_shared(at, target, atomic);
    return put_shared(at, target, &atomic);
}

void lower_mark_atomics(IrFunction *function, const FunctionPlan *plan, Arena *scratch) {
    bool *is_used = NEW_ARRAY(scratch, bool, function->insts.count);
    FOR_EACH (const IrInst, inst, function->insts)
        for (uint32_t i = 0; i < inst->count; i++)
            is_used[ir_operands(function, inst)[i]] = true;
    for (IrValue value = 0; value < function->insts.count; value++) {
        IrInst *inst = ir_inst(function, value);
        if (inst->op != IR_ATOMIC)
            continue;
        inst->flags = is_used[value] ? 0 : IR_RESULT_UNUSED;
        inst->access.ignore_denormals |=
            plan->denormals_f32 == DENORMALS_FLUSH && !plan->dynamic_f32;
    }
}

static bool needs_early_lowering(const IrFunction *function, const IrInst *inst,
                                 const void *target) {
    return !(inst->op == IR_ATOMIC && inst->access.space == SPACE_GLOBAL) &&
           needs_lowering(function, inst, target);
}

void lower_atomics_but_global(IrFunction *function, const Target *target, Arena *scratch) {
    ir_expand(function,
              &(IrExpander){IR_LOAD, IR_CMPXCHG, needs_early_lowering, expand_atomic, target},
              scratch);
}

void lower_atomics(IrFunction *function, const Target *target, Arena *scratch) {
    ir_expand(function, &(IrExpander){IR_LOAD, IR_CMPXCHG, needs_lowering, expand_atomic, target},
              scratch);
}
