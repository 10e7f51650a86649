// The instructions that touch memory.
#include "base/bits.h"
#include "read/text.h"

static void read_scope(Reader *reader, IrAccess *access) {
    static const struct {
        char name[20];
        uint8_t scope;
        bool one_space;
    } scopes[] = {{"agent", SCOPE_AGENT},
                  {"agent-one-as", SCOPE_AGENT, true},
                  {"workgroup", SCOPE_WORKGROUP},
                  {"workgroup-one-as", SCOPE_WORKGROUP, true},
                  {"cluster", SCOPE_AGENT},
                  {"cluster-one-as", SCOPE_AGENT, true},
                  {"wavefront", SCOPE_WAVE},
                  {"wavefront-one-as", SCOPE_WAVE, true},
                  {"singlethread", SCOPE_THREAD},
                  {"singlethread-one-as", SCOPE_THREAD, true},
                  {"", SCOPE_SYSTEM},
                  {"one-as", SCOPE_SYSTEM, true}};
    access->scope = SCOPE_SYSTEM;
    if (!accept_token(reader, TOKEN_SYNCSCOPE))
        return;
    expect(reader, '(');
    Location location = here(reader);
    String name = lexer_take_string(&reader->lexer);
    expect(reader, ')');
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        if (string_is(name, scopes[i].name)) {
            access->scope = scopes[i].scope;
            access->one_space = scopes[i].one_space;
            return;
        }
    }
    FAIL(reader, location, "unknown syncscope \"%.*s\"", STRING_ARGS(name));
}

// A second ordering, cmpxchg's for failure, joins the first.
static void read_ordering(Reader *reader, IrAccess *access) {
    unsigned ordering = lexer_take(&reader->lexer, TOKEN_ORDERING, "an ordering");
    bool both = ordering == ORDER_ACQUIRE && access->ordering == ORDER_RELEASE;
    access->ordering = both ? ORDER_ACQ_REL : MAX(access->ordering, ordering);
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
    IrValue operands[2] = {0, op == IR_STORE ? read_value(reader, type) : 0};
    expect(reader, ',');
    operands[0] = read_operand(reader);
    if (is_atomic)
        read_atomicity(reader, &access);
    access.align_log2 = read_align_log2(reader, type);
    return op == IR_STORE ? emit_access(&reader->emitter, op, access, IR_VOID, operands, 2)
                          : emit_access(&reader->emitter, op, access, type, operands, 1);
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
    if (type_info(reader, type)->depth)
        EMIT_FAIL(&reader->emitter, "%s can't work on an array or a struct", ir_op_spelling(op));
    read_atomicity(reader, &access);
    if (op == IR_CMPXCHG)
        read_ordering(reader, &access);
    access.align_log2 = read_align_log2(reader, type);
    if (op == IR_CMPXCHG)
        type = ir_struct_type(&reader->module->types, (IrType[]){type, IR_I1}, 2, false);
    return emit_access(&reader->emitter, op, access, type, operands, count);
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
    return emit_alloca(&reader->emitter, type, count, align_log2, space);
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
