// Lowers OpenCL's printf, which clang leaves to LLVM's passes. The format goes into the metadata,
// with a number and the sizes of its arguments. The call becomes a record in the runtime's buffer:
// that number, and then the arguments, each at a multiple of four bytes.
#include "analysis/alias.h"
#include "ir/edit.h"
#include "opt/passes.h"

// The buffer starts with two dwords: the bytes of records that it holds, and its own size.
enum { DWORD = 4, HEADER_SIZE = 2 * DWORD };
enum { HIDDEN_BUFFER_OFFSET = 72, HIDDEN_BUFFER_OFFSET_V4 = 24 };

typedef struct PrintfLowering {
    uint32_t symbol; // of printf
    unsigned version;
    Arena *scratch;
} PrintfLowering;

typedef struct Argument {
    IrValue value;
    uint32_t string_size; // with its zero, if the value points to a literal for %s
    uint32_t size;        // in the record
} Argument;

typedef VECTOR(Argument) Arguments;

static _Noreturn void refuse(const IrCursor *at, const char *problem) {
    diag_fail(at->function->arena->diag, at->location, "in a call of OpenCL's printf, %s", problem);
}

static bool calls_printf(const IrFunction *function, const IrInst *inst, const void *context) {
    const PrintfLowering *lowering = context;
    if (inst->op != IR_CALL || inst->type != IR_I32 || inst->count < 2)
        return false;
    const IrValue *operands = ir_operands(function, inst);
    const IrInst *callee = ir_inst(function, ir_resolve(function, operands[0]));
    return callee->op == IR_GLOBAL && callee->aux == lowering->symbol &&
           ir_type_of(function, operands[1]) == ir_pointer_type(SPACE_CONSTANT);
}

// The reader has put the extra arguments in a new alloca, and made only their stores between that
// and the cast which it passes. This makes them the call's operands again.
static IrValue unpack_arguments(IrCursor *at, IrInst call, const void *context) {
    const PrintfLowering *lowering = context;
    IrFunction *function = at->function;
    const IrValue *given = ir_operands(function, &call);
    IrValue cast = given[call.count - 1], area = ir_inst(function, cast)->args[0];
    if (call.count != 3 || ir_inst(function, cast)->op != IR_ADDRSPACECAST ||
        ir_inst(function, area)->op != IR_ALLOCA)
        refuse(at, "the function's type must be variadic");
    IndexVector operands = {0};
    PUSH(lowering->scratch, operands, given[0]);
    PUSH(lowering->scratch, operands, given[1]);
    for (IrValue value = area; value < cast; value++) {
        const IrInst *inst = ir_inst(function, value);
        if (inst->op == IR_MEMCPY)
            refuse(at, "an argument is a struct");
        if (inst->op == IR_STORE)
            PUSH(lowering->scratch, operands, inst->args[1]);
    }
    IrValue unpacked = ir_put(at, IR_CALL, IR_I32, operands.items, operands.count);
    ir_inst(function, unpacked)->aux = call.aux;
    function->calls.items[call.aux].params = NEW_ARRAY(function->arena, IrParam, operands.count);
    return unpacked;
}

// Without its zero.
static String literal_at(const IrCursor *at, IrValue pointer, const char *problem) {
    const IrModule *module = at->function->module;
    IrPlace place = ir_follow_pointer(at->function, pointer);
    const IrInst *base = ir_inst(at->function, place.base);
    base = base->op == IR_ADDRSPACECAST ? ir_inst(at->function, base->args[0]) : base;
    const IrSymbol *symbol = base->op == IR_GLOBAL ? &module->symbols.items[base->aux] : NULL;
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !ir_is_final(symbol) ||
        !symbol->variable->is_constant)
        refuse(at, problem);
    uint64_t size = ir_type(at->function, symbol->variable->type)->size;
    if (place.offset >= size || size > INT32_MAX)
        refuse(at, problem);
    if (!symbol->variable->bytes)
        return STRING("");
    const char *start = (const char *)symbol->variable->bytes + place.offset;
    if (!memchr(start, 0, size - place.offset))
        refuse(at, problem);
    return string_from(start);
}

// Takes the text up to and with the next conversion. Returns its letter, or 0 if there is none.
static char take_conversion(String *format) {
    for (bool is_in_conversion = false; format->length;) {
        char letter = *string_take_bytes(format, 1).data;
        if (letter == '%')
            is_in_conversion = !is_in_conversion;
        else if (is_in_conversion && strchr("diuoxXcspfFeEgGaA", letter))
            return letter;
    }
    return 0;
}

static Argument prepare_argument(IrCursor *at, IrValue value, char conversion) {
    IrFunction *function = at->function;
    IrTypeInfo type = *ir_type(function, ir_type_of(function, value));
    if (conversion == 's' && type.kind == KIND_POINTER) {
        uint32_t size = literal_at(at, value, "the argument of %s must be a literal").length + 1;
        return (Argument){value, size, (uint32_t)align_up(size, DWORD)};
    }
    if (type.kind == KIND_STRUCT || type.kind == KIND_ARRAY)
        refuse(at, "an argument is a struct");
    if (type.size % DWORD == 0)
        return (Argument){value, .size = (uint32_t)type.size};
    if (ir_type(function, type.element)->kind != KIND_INTEGER)
        refuse(at, "a half must be promoted to float");
    IrType wide = type.kind == KIND_VECTOR
                      ? ir_vector_type(&function->module->types, IR_I32, type.count)
                      : IR_I32;
    return (Argument){ir_put_cast(at, strchr("uoxX", conversion) ? IR_ZEXT : IR_SEXT, value, wide),
                      .size = (uint32_t)ir_type(function, wide)->size};
}

// NUMBER:COUNT:SIZE:...:FORMAT, in which the runtime reads these escapes. Returns the number.
static uint32_t add_format(IrModule *module, String format, Arguments arguments) {
    static const char escaped[] = "\a\b\f\n\r\v:";
    static const char escapes[][4] = {"\\a", "\\b", "\\f", "\\n", "\\r", "\\v", "\\72"};
    uint32_t number = module->printf_formats.count + 1;
    Buffer entry = {.arena = module->arena};
    buffer_format(&entry, "%u:%u:", number, arguments.count);
    FOR_EACH (const Argument, argument, arguments)
        buffer_format(&entry, "%u:", argument->size);
    for (uint32_t i = 0; i < format.length; i++) {
        const char *special = strchr(escaped, format.data[i]);
        if (special)
            buffer_text(&entry, escapes[special - escaped]);
        else
            buffer_char(&entry, format.data[i]);
    }
    PUSH(module->arena, module->printf_formats, buffer_contents(&entry));
    return number;
}

static IrValue put_offset(IrCursor *at, IrValue pointer, uint64_t offset) {
    return ir_put_binary(at, IR_PTRADD, pointer, ir_create_const(at->function, IR_I64, offset));
}

static IrValue put_buffer(IrCursor *at, unsigned version) {
    IrValue hidden = ir_put(at, IR_IMPLICITARG_PTR, ir_pointer_type(SPACE_CONSTANT), NULL, 0);
    IrValue slot =
        put_offset(at, hidden, version == 4 ? HIDDEN_BUFFER_OFFSET_V4 : HIDDEN_BUFFER_OFFSET);
    return ir_put_access(at, IR_LOAD, (IrAccess){.align_log2 = 3}, ir_pointer_type(SPACE_GLOBAL),
                         &slot, 1);
}

typedef struct Reservation {
    IrValue record, fits;
} Reservation;

// A loop of cmpxchg, since the runtime reads as many bytes as the count says: it must not grow for
// a record that doesn't fit.
static Reservation put_reservation(IrCursor *at, IrValue buffer, uint32_t size) {
    IrAccess plain = {.align_log2 = 2};
    IrAccess atomic = {.align_log2 = 2, .ordering = ORDER_RELAXED, .scope = SCOPE_AGENT};
    IrValue size_field = put_offset(at, buffer, DWORD);
    IrValue capacity = ir_put_access(at, IR_LOAD, plain, IR_I32, &size_field, 1);
    IrValue first = ir_put_access(at, IR_LOAD, atomic, IR_I32, &buffer, 1);
    IrLoop loop = ir_start_loop(at);
    IrValue used = ir_put_loop_phi(at, loop, first);
    IrValue end = ir_put_with_const(at, IR_UADD_SAT, used, (uint64_t)HEADER_SIZE + size);
    IrValue fits = ir_put_compare(at, CMP_LE, end, capacity);
    IrValue wanted = ir_put_select(at, fits, ir_put_with_const(at, IR_ADD, used, size), used);
    IrType pair = ir_struct_type(&at->function->module->types, (IrType[]){IR_I32, IR_I1}, 2, false);
    IrValue exchange =
        ir_put_access(at, IR_CMPXCHG, atomic, pair, (IrValue[]){buffer, used, wanted}, 3);
    IrValue found = ir_put_member(at, exchange, 0);
    ir_set_next(at, used, found);
    ir_end_loop(at, loop, ir_put_compare(at, CMP_NE, found, used));
    IrValue records = put_offset(at, buffer, HEADER_SIZE);
    return (Reservation){ir_put_binary(at, IR_PTRADD, records, ir_put_resize(at, used, IR_I64)),
                         fits};
}

static void put_argument(IrCursor *at, IrValue address, Argument argument) {
    IrValue operands[] = {address, argument.value,
                          ir_create_const(at->function, IR_I32, argument.string_size)};
    if (argument.string_size)
        ir_put_access(at, IR_MEMCPY, (IrAccess){0}, IR_VOID, operands, 3);
    else
        ir_put_access(at, IR_STORE, (IrAccess){.align_log2 = 2}, IR_VOID, operands, 2);
}

// The result is 0, or -1 if the buffer is full. Arguments that the format doesn't use are dropped.
static IrValue expand_call(IrCursor *at, IrInst call, const void *context) {
    const PrintfLowering *lowering = context;
    IrFunction *function = at->function;
    String format = literal_at(at, ir_operands(function, &call)[1], "the format must be a literal");
    String rest = format;
    Arguments arguments = {0};
    uint64_t size = DWORD;
    for (uint32_t i = 2; i < call.count; i++) {
        char conversion = take_conversion(&rest);
        if (!conversion)
            break;
        PUSH(lowering->scratch, arguments,
             prepare_argument(at, ir_operands(function, &call)[i], conversion));
        size += LAST(arguments).size;
    }
    if (size > INT32_MAX)
        refuse(at, "the arguments take 2 GiB or more");
    uint32_t number = add_format(function->module, format, arguments);

    Reservation room = put_reservation(at, put_buffer(at, lowering->version), (uint32_t)size);
    IrBlockId writes = ir_create_block(function), after = ir_create_block(function);
    ir_put_branch(at, room.fits, writes, after);
    at->block = writes;
    put_argument(at, room.record, (Argument){ir_create_const(function, IR_I32, number)});
    uint64_t offset = DWORD;
    FOR_EACH (const Argument, argument, arguments) {
        put_argument(at, put_offset(at, room.record, offset), *argument);
        offset += argument->size;
    }
    ir_put_jump(at, after);
    at->block = after;
    return ir_put_select(at, room.fits, ir_create_const(function, IR_I32, 0),
                         ir_create_const(function, IR_I32, UINT32_MAX));
}

static void lower_function(IrFunction *function, const PrintfLowering *lowering) {
    bool has_any = false;
    FOR_EACH (const IrInst, inst, function->insts)
        has_any |= calls_printf(function, inst, lowering);
    if (!has_any)
        return;
    IrExpander expander = {IR_CALL, IR_CALL, calls_printf, unpack_arguments, lowering};
    ir_expand(function, &expander, lowering->scratch);
    simplify_variables(function, lowering->scratch); // a literal may come through a variable
    expander.expand = expand_call;
    ir_expand(function, &expander, lowering->scratch);
    simplify(function, lowering->scratch);
}

void lower_printf_calls(IrModule *module, unsigned version, Arena *scratch) {
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        if (module->symbols.items[i].is_defined ||
            !string_is(module->symbols.items[i].name, "printf"))
            continue;
        FOR_EACH (const IrSymbol, symbol, module->symbols)
            if (ir_has_body(symbol))
                lower_function(symbol->function, &(PrintfLowering){i, version, scratch});
    }
}
