// Calls of functions, of intrinsics and of inline assembly.
#include "read/bitcode/bitcode.h"

enum {
    CALL_TAIL = 1 << 0,
    CALL_CONVENTION_MASK = 0x3ff, // after a shift by one
    CALL_MUST_TAIL = 1 << 14,
    CALL_EXPLICIT_TYPE = 1 << 15,
    CALL_HAS_FLAGS = 1 << 17
};

typedef struct CallRecord {
    uint64_t attributes, marks;
    unsigned flags; // IrFlag
    Signature signature;
    Use callee;
    IrCall call;
    Range range;
} CallRecord;

void note_bundle(Bitcode *reader, Fields *fields) {
    uint64_t tag = take(reader, fields);
    if (!string_is(*ITEM_AT(reader, reader->bundle_tags, tag, "a bundle"), "convergencectrl"))
        reader->bundle = tag + 1;
}

static void gather_extra_arguments(Bitcode *reader, uint32_t fixed_count) {
    uint32_t extra = reader->params.count - fixed_count;
    reader->stack.count -= extra;
    reader->params.count -= extra;
    push_operand(reader, emit_variadic_arguments(&reader->emitter,
                                                 reader->stack.items + reader->stack.count,
                                                 reader->params.items + fixed_count, extra));
    PUSH(reader->arena, reader->params, (IrParam){.type = ir_pointer_type(SPACE_FLAT)});
}

// Leaves the values on the stack, and their attributes in `reader->params`. Only an intrinsic may
// have metadata among them, and the first of that goes to `metadata`.
static void take_arguments(Bitcode *reader, Fields *fields, CallRecord *record, String *metadata) {
    if (reader->bundle)
        BITCODE_FAIL(reader, "the operand bundle \"%.*s\" is not supported",
                     STRING_ARGS(reader->bundle_tags.items[reader->bundle - 1]));
    reader->params.count = 0;
    for (Fields types = record->signature.params; types.left;) {
        uint64_t type = take(reader, &types);
        if (metadata && ITEM_AT(reader, reader->types, type, "a type")->is_metadata) {
            String text = metadata_argument(reader, take_use_of_type(reader, fields, IR_VOID).id);
            *metadata = metadata->length ? *metadata : text;
            continue;
        }
        IrParam param = {.type = sized_type_numbered(reader, type)};
        PUSH(reader->arena, reader->params, param);
        push_operand(reader, value_of(reader, take_use_of_type(reader, fields, param.type)));
    }
    while (record->signature.is_variadic && fields->left) {
        IrValue extra = take_value(reader, fields);
        PUSH(reader->arena, reader->params, (IrParam){emit_type_of(&reader->emitter, extra)});
        push_operand(reader, extra);
    }
    apply_attributes(reader, record->attributes,
                     (Attributed){&record->call.attributes, &record->call.result,
                                  reader->params.items, reader->params.count, &record->range});
}

static IrValue emit_call(Bitcode *reader, const CallRecord *record, IrOp op, uint32_t base) {
    IrFunction *function = reader->emitter.function;
    IrCall call = record->call;
    call.params =
        arena_copy(reader->arena, reader->params.items, reader->params.count * sizeof(IrParam));
    PUSH(reader->arena, function->calls, call);
    uint32_t count;
    const IrValue *operands = pop_operands(reader, base, &count);
    return emit_with(&reader->emitter, op, record->flags, function->calls.count - 1,
                     call.result.type, operands, count);
}

static IrValue decode_real_call(Bitcode *reader, Fields *fields, CallRecord *record) {
    uint64_t convention = record->marks >> 1 & CALL_CONVENTION_MASK;
    if (!convention_numbered(convention, &record->call.convention))
        fail_unknown(reader, "calling convention", convention);
    uint32_t base = reader->stack.count;
    bool is_assembly = record->callee.id < reader->values.count &&
                       decode_assembly(reader, record->callee.id, &record->call);
    if (!is_assembly) {
        IrValue callee = value_of(reader, record->callee);
        if (info_at(reader, emit_type_of(&reader->emitter, callee))->kind != KIND_POINTER)
            fail_malformed(reader, "what is called is not a pointer");
        push_operand(reader, callee);
    }
    take_arguments(reader, fields, record, NULL);
    if (record->signature.is_variadic && (record->call.must_tail || is_assembly))
        BITCODE_FAIL(reader, "a musttail call or inline assembly cannot be variadic");
    if (record->signature.is_variadic)
        gather_extra_arguments(reader, record->signature.params.left);
    return emit_call(reader, record, is_assembly ? IR_ASM : IR_CALL, base);
}

static IrValue decode_intrinsic(Bitcode *reader, Fields *fields, CallRecord *record) {
    const SymbolEntry *entry = &reader->symbols.items[record->callee.id];
    String name = reader->module->symbols.items[record->callee.id].name;
    if (entry->intrinsic == UNKNOWN_INTRINSIC)
        return emit_unknown_intrinsic(&reader->emitter, name, record->call.result.type);
    IntrinsicCall call = {entry->intrinsic, name, record->call.result.type, record->flags};
    uint32_t base = reader->stack.count;
    if (intrinsic_is_assumption(call.intrinsic))
        reader->bundle = 0;
    if (!intrinsic_is_hint(call.intrinsic))
        take_arguments(reader, fields, record, &call.metadata);
    call.arguments = pop_operands(reader, base, &call.count);
    call.params = reader->params.items;
    return emit_intrinsic(&reader->emitter, &call);
}

static IrValue decode_from_type(Bitcode *reader, Fields *fields, CallRecord record) {
    IrFunction *function = reader->emitter.function;
    record.signature = signature_numbered(reader, take(reader, fields));
    record.callee = take_use(reader, fields);
    record.call.result.type = type_numbered(reader, record.signature.result);
    record.call.tail = record.marks & (CALL_TAIL | CALL_MUST_TAIL);
    record.call.must_tail = record.marks & CALL_MUST_TAIL;
    IrValue first_new = function->insts.count;
    bool is_intrinsic = record.callee.id < reader->symbols.count &&
                        reader->symbols.items[record.callee.id].is_intrinsic;
    IrValue value = is_intrinsic ? decode_intrinsic(reader, fields, &record)
                                 : decode_real_call(reader, fields, &record);
    reader->bundle = 0;
    if (value >= first_new && ir_inst(function, value)->block != IR_NO_BLOCK)
        add_range(function, value, record.range);
    return value;
}

IrValue decode_call(Bitcode *reader, Fields *fields) {
    CallRecord record = {.attributes = take(reader, fields)};
    record.marks = take(reader, fields);
    if (record.marks & CALL_HAS_FLAGS)
        record.flags = decode_fast_math(take(reader, fields));
    if (!(record.marks & CALL_EXPLICIT_TYPE))
        fail_malformed(reader, "a call has no type");
    return decode_from_type(reader, fields, record);
}

IrValue decode_invoked_call(Bitcode *reader, Fields *fields, uint64_t attributes,
                            uint64_t convention) {
    return decode_from_type(reader, fields,
                            (CallRecord){.attributes = attributes, .marks = convention << 1});
}
