// The buffer intrinsics. Their many spellings differ in which operands they have, and all become
// the few operations that ops.def describes.
#include "read/intrinsics/intrinsics.h"

// A whole part of the name, between dots.
static bool take_word(String *text, const char *word) {
    String rest = *text;
    if (!string_take(&rest, word) || (rest.length && !string_take(&rest, ".")))
        return false;
    *text = rest;
    return true;
}

static IrOp take_atomic(String *name, IrBufferAccess *access) {
    static const char names[][16] = {[ATOMIC_XCHG] = "swap",
                                     [ATOMIC_ADD] = "add",
                                     [ATOMIC_SUB] = "sub",
                                     [ATOMIC_AND] = "and",
                                     [ATOMIC_OR] = "or",
                                     [ATOMIC_XOR] = "xor",
                                     [ATOMIC_MAX] = "smax",
                                     [ATOMIC_MIN] = "smin",
                                     [ATOMIC_UMAX] = "umax",
                                     [ATOMIC_UMIN] = "umin",
                                     [ATOMIC_FADD] = "fadd",
                                     [ATOMIC_FMAX] = "fmax",
                                     [ATOMIC_FMIN] = "fmin",
                                     [ATOMIC_UINC_WRAP] = "inc",
                                     [ATOMIC_UDEC_WRAP] = "dec",
                                     [ATOMIC_USUB_COND] = "cond.sub.u32",
                                     [ATOMIC_USUB_SAT] = "sub.clamp.u32"};
    for (unsigned op = 0; op < COUNT_OF(names); op++) {
        if (names[op][0] && take_word(name, names[op])) {
            access->atomic_op = op & 31;
            return IR_BUFFER_ATOMIC;
        }
    }
    return take_word(name, "cmpswap") ? IR_BUFFER_CMPSWAP : IR_NOTHING;
}

// Leaves the type suffixes in `name`.
static IrOp take_operation(String *name, IrBufferAccess *access) {
    if (!string_take(name, "llvm.amdgcn."))
        return IR_NOTHING;
    access->is_scalar = take_word(name, "s.buffer.load");
    if (access->is_scalar)
        return IR_BUFFER_LOAD;
    access->has_index = string_take(name, "struct.");
    if (!access->has_index && !string_take(name, "raw."))
        return IR_NOTHING;
    string_take(name, "ptr.");
    if (take_word(name, "atomic.buffer.load"))
        return IR_BUFFER_ORDERED_LOAD;
    access->is_async = take_word(name, "buffer.load.async.lds");
    if (access->is_async || take_word(name, "buffer.load.lds"))
        return IR_BUFFER_TO_LDS;
    access->is_typed = string_take(name, "t");
    bool loads = take_word(name, "buffer.load");
    if (loads || take_word(name, "buffer.store")) {
        access->is_formatted = access->is_typed || take_word(name, "format");
        return loads ? IR_BUFFER_LOAD : IR_BUFFER_STORE;
    }
    return !access->is_typed && string_take(name, "buffer.atomic.") ? take_atomic(name, access)
                                                                    : IR_NOTHING;
}

bool is_buffer_intrinsic(String name) {
    return take_operation(&name, &(IrBufferAccess){0}) && !take_word(&name, "async");
}

static bool is_data(const Emitter *emitter, IrType type) {
    const IrTypeInfo *info = ir_type(emitter->function, type);
    return info->kind != KIND_VOID && info->kind < KIND_ARRAY;
}

static bool is_resource(IrType type) {
    return type == ir_words_type(4) || type == ir_pointer_type(SPACE_BUFFER_RESOURCE);
}

static uint64_t constant_at(const Emitter *emitter, const IntrinsicCall *call, uint32_t index) {
    const IrInst *inst = ir_inst(emitter->function, call->arguments[index]);
    require_signature(emitter, call, inst->op == IR_CONST && inst->type == IR_I32);
    return ir_const_bits(inst);
}

// Such a call starts with the source, the LDS address and the size, and ends with an offset that is
// added to both addresses and the cache policy. Returns the LDS address.
static IrValue read_lds_target(Emitter *emitter, const IntrinsicCall *call,
                               IrBufferAccess *access) {
    uint64_t bytes = constant_at(emitter, call, 2);
    constant_at(emitter, call, call->count - 2);
    require_signature(emitter, call,
                      call->type == IR_VOID &&
                          emit_type_of(emitter, call->arguments[1]) == ir_pointer_type(SPACE_LDS));
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 12 && bytes != 16)
        EMIT_FAIL(emitter, "a load to LDS moves 1, 2, 4, 12 or 16 bytes");
    access->last_lds_byte = (bytes - 1) & 15;
    access->cache = constant_at(emitter, call, call->count - 1) & 0x7f;
    emitter->function->loads_to_lds = true;
    return emit_on_two(emitter, IR_PTRADD, call->arguments[1], call->arguments[call->count - 2]);
}

IrValue emit_global_load_to_lds(Emitter *emitter, const IntrinsicCall *call, bool is_async) {
    IrInst load = {.buffer.is_async = is_async};
    require_signature(emitter, call, call->count == 5);
    IrValue operands[2] = {call->arguments[0], read_lds_target(emitter, call, &load.buffer)};
    IrType index =
        ir_index_type(ir_type(emitter->function, emit_type_of(emitter, *operands))->space);
    operands[0] = emit_on_two(emitter, IR_PTRADD, operands[0],
                              emit_resize(emitter, call->arguments[3], index, IR_SEXT));
    return emit_with(emitter, IR_GLOBAL_TO_LDS, 0, load.aux, IR_VOID, operands, 2);
}

static IrValue emit_buffer_load_to_lds(Emitter *emitter, const IntrinsicCall *call,
                                       IrBufferAccess access) {
    require_signature(emitter, call,
                      call->count == 7U + access.has_index &&
                          is_resource(emit_type_of(emitter, call->arguments[0])));
    for (uint32_t i = 2; i < call->count; i++)
        require_signature(emitter, call, emit_type_of(emitter, call->arguments[i]) == IR_I32);
    const IrValue *offsets = call->arguments + 3 + access.has_index;
    IrValue operands[BUFFER_DATA + 1] = {call->arguments[0]};
    operands[BUFFER_INDEX] = access.has_index ? call->arguments[3] : emit_const(emitter, IR_I32, 0);
    operands[BUFFER_OFFSET] = emit_on_two(emitter, IR_ADD, offsets[0], offsets[2]);
    operands[BUFFER_SCALAR_OFFSET] = offsets[1];
    operands[BUFFER_DATA] = read_lds_target(emitter, call, &access);
    return emit_with(emitter, IR_BUFFER_TO_LDS, 0, (IrInst){.buffer = access}.aux, IR_VOID,
                     operands, COUNT_OF(operands));
}

static void read_format(const Emitter *emitter, const IntrinsicCall *call, IrType data,
                        IrBufferAccess *access) {
    const IrTypeInfo *info = ir_type(emitter->function, data);
    uint64_t format = access->is_typed ? constant_at(emitter, call, call->count - 2) : 0;
    require_signature(emitter, call,
                      (info->bits == 16 || info->bits == 32) && info->count <= 4 && format <= 127);
    access->last_channel = (info->count - 1) & 3;
    access->has_halves = info->bits == 16;
    access->format = format & 127;
}

IrValue emit_buffer_intrinsic(Emitter *emitter, const IntrinsicCall *call) {
    IrBufferAccess access = {0};
    IrOp op = take_operation(&(String){call->name.data, call->name.length}, &access);
    if (op == IR_BUFFER_TO_LDS)
        return emit_buffer_load_to_lds(emitter, call, access);
    if (op == IR_BUFFER_LOAD && ir_type(emitter->function, call->type)->kind == KIND_STRUCT)
        return emit_unsupported_form(emitter, call, "is not supported with TFE");
    uint32_t data = op == IR_BUFFER_CMPSWAP ? 2 : op == IR_BUFFER_STORE || op == IR_BUFFER_ATOMIC;
    bool fits =
        call->count == data + (access.is_scalar ? 3 : 4U + access.has_index + access.is_typed) &&
        is_resource(emit_type_of(emitter, call->arguments[data])) &&
        ir_inst(emitter->function, call->arguments[call->count - 1])->op == IR_CONST &&
        (op == IR_BUFFER_STORE ? call->type == IR_VOID : is_data(emitter, call->type));
    for (uint32_t i = 0; fits && i < call->count; i++) {
        IrType type = emit_type_of(emitter, call->arguments[i]);
        fits = i >= data               ? i == data || type == IR_I32
               : op == IR_BUFFER_STORE ? is_data(emitter, type)
                                       : type == call->type;
    }
    require_signature(emitter, call, fits);

    const IrValue *rest = call->arguments + data;
    IrValue zero = emit_const(emitter, IR_I32, 0), operands[BUFFER_DATA + 2];
    operands[BUFFER_RESOURCE] = *rest++;
    operands[BUFFER_INDEX] = access.has_index ? *rest++ : zero;
    operands[BUFFER_OFFSET] = *rest++;
    operands[BUFFER_SCALAR_OFFSET] = access.is_scalar ? zero : *rest;
    memcpy(operands + BUFFER_DATA, call->arguments, data * sizeof(IrValue));
    if (access.is_formatted)
        read_format(emitter, call, data ? emit_type_of(emitter, call->arguments[0]) : call->type,
                    &access);
    uint64_t policy = constant_at(emitter, call, call->count - 1);
    access.cache = policy & 0x7f;
    access.is_volatile = policy >> 31 & 1;
    if (op == IR_BUFFER_LOAD && access.is_volatile)
        op = IR_BUFFER_ORDERED_LOAD;
    return emit_with(emitter, op, 0, (IrInst){.buffer = access}.aux, call->type, operands,
                     BUFFER_DATA + data);
}
