// The instructions that touch memory.
#include "base/bits.h"
#include "read/text/text.h"

static void read_scope(Reader *reader, IrAccess *access) {
    access->scope = SCOPE_SYSTEM;
    if (!accept_token(reader, TOKEN_SYNCSCOPE))
        return;
    expect(reader, '(');
    Location location = here(reader);
    String name = lexer_take_string(&reader->lexer);
    expect(reader, ')');
    if (!set_scope(access, name))
        FAIL(reader, location, "unknown syncscope \"%.*s\"", STRING_ARGS(name));
}

static void read_ordering(Reader *reader, IrAccess *access) {
    add_ordering(access, lexer_take(&reader->lexer, TOKEN_ORDERING, "an ordering"));
}

static void read_atomicity(Reader *reader, IrAccess *access) {
    read_scope(reader, access);
    read_ordering(reader, access);
}

static unsigned read_align_log2(Reader *reader, IrType type) {
    if (!accept_more(reader))
        return type_info(reader, type)->align_log2;
    if (!looking_at(reader, TOKEN_ALIGN))
        lexer_fail_expected(&reader->lexer, "'align' or metadata");
    return trailing_zeros(read_alignment(reader));
}

static IrValue read_load_or_store(Reader *reader, IrOp op) {
    bool is_atomic = accept_token(reader, TOKEN_ATOMIC);
    IrAccess access = {.is_volatile = accept_token(reader, TOKEN_VOLATILE)};
    IrType type = read_sized_type(reader);
    IrValue operands[2] = {op == IR_STORE ? read_value(reader, type) : 0};
    expect(reader, ',');
    uint32_t count = op == IR_STORE ? 2 : 1;
    operands[count - 1] = read_operand(reader);
    if (is_atomic)
        read_atomicity(reader, &access);
    access.align_log2 = read_align_log2(reader, type);
    Form form = {op == IR_STORE ? FORM_STORE : FORM_LOAD, .type = type, .access = access};
    return emit_parsed(reader, form, operands, count);
}

static IrAtomicOp read_atomic_op(Reader *reader) {
    for (IrAtomicOp op = ATOMIC_XCHG; op <= ATOMIC_USUB_SAT; op++)
        if (accept_word(reader, ir_atomic_spelling(op)))
            return op;
    lexer_fail_expected(&reader->lexer, "an operation of atomicrmw");
}

static IrValue read_atomic(Reader *reader, IrOp op) {
    if (op == IR_CMPXCHG)
        accept_word(reader, "weak");
    IrAccess access = {.is_volatile = accept_token(reader, TOKEN_VOLATILE)};
    if (op == IR_ATOMIC)
        access.atomic_op = read_atomic_op(reader);
    IrValue operands[3] = {read_operand(reader)};
    uint32_t count = op == IR_ATOMIC ? 2 : 3;
    for (uint32_t i = 1; i < count; i++) {
        expect(reader, ',');
        operands[i] = read_operand(reader);
    }
    IrType type = emit_type_of(&reader->emitter, operands[1]);
    read_atomicity(reader, &access);
    if (op == IR_CMPXCHG)
        read_ordering(reader, &access);
    access.align_log2 = read_align_log2(reader, type);
    return emit_atomic(&reader->emitter, op, access, operands);
}

static IrValue read_alloca(Reader *reader) {
    IrType type = read_sized_type(reader);
    unsigned align_log2 = type_info(reader, type)->align_log2;
    AddressSpace space = SPACE_FLAT;
    IrValue count = 0;
    while (accept_more(reader)) {
        if (looking_at(reader, TOKEN_ALIGN))
            align_log2 = trailing_zeros(read_alignment(reader));
        else if (looking_at(reader, TOKEN_ADDRSPACE))
            space = read_address_space(reader);
        else
            count = read_operand(reader);
    }
    Form form = {FORM_ALLOCA, .type = type, .access = {.align_log2 = align_log2, .space = space}};
    return emit_parsed(reader, form, &count, count != 0);
}

IrValue read_memory_instruction(Reader *reader, IrOp op) {
    if (op == IR_LOAD || op == IR_STORE)
        return read_load_or_store(reader, op);
    if (op == IR_ALLOCA)
        return read_alloca(reader);
    if (op != IR_FENCE)
        return read_atomic(reader, op);
    IrAccess access = {0};
    read_atomicity(reader, &access);
    return emit_access(&reader->emitter, op, access, IR_VOID, NULL, 0);
}
