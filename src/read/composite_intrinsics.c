// The intrinsics on integers and lanes that are spelt out with other operations.
#include "read/intrinsics.h"

#include "base/bits.h"
#include "ir/legal.h"
#include "read/annotations.h"

static IrValue emit_integers(Emitter *emitter, IrType type, uint64_t low, uint64_t high) {
    IrType element = ir_type(emitter->function, type)->element;
    return emit_splat(emitter, type, emit_integer(emitter, element, low, high));
}

IrValue emit_fixed_product(Emitter *emitter, const IntrinsicCall *call, IrOp extension,
                           bool clamps) {
    IrTypeInfo info = *ir_type(emitter->function, call->type);
    uint64_t scale = intrinsic_constant(emitter, call, 2);
    require_signature(emitter, call,
                      info.kind <= KIND_VECTOR && scale <= info.bits &&
                          ir_type(emitter->function, info.element)->kind == KIND_INTEGER &&
                          emit_type_of(emitter, call->arguments[0]) == call->type &&
                          emit_type_of(emitter, call->arguments[1]) == call->type);
    if (2 * info.bits > IR_MAX_INTEGER_BITS)
        EMIT_FAIL(emitter, "%.*s is supported only up to 64 bits", STRING_ARGS(call->name));
    bool is_signed = extension == IR_SEXT;
    IrType wide =
        emit_type_like(emitter, call->type, ir_integer_type(emit_types(emitter), 2 * info.bits));
    IrValue a = emit(emitter, extension, wide, call->arguments, 1);
    a = emit_on_two(emitter, IR_MUL, a, emit(emitter, extension, wide, call->arguments + 1, 1));
    a = emit_on_two(emitter, is_signed ? IR_ASHR : IR_LSHR, a,
                    emit_integers(emitter, wide, scale, 0));
    uint64_t most = low_mask(info.bits - is_signed);
    if (clamps)
        a = emit_on_two(emitter, is_signed ? IR_SMIN : IR_UMIN, a,
                        emit_integers(emitter, wide, most, 0));
    if (clamps && is_signed)
        a = emit_on_two(emitter, IR_SMAX, a, emit_integers(emitter, wide, ~most, UINT64_MAX));
    return emit(emitter, IR_TRUNC, call->type, &a, 1);
}

// The predicate has LLVM's number. With one of the wrong kind the result is undefined.
IrValue emit_lane_comparison(Emitter *emitter, const IntrinsicCall *call, IrOp op) {
    uint64_t number = intrinsic_constant(emitter, call, 2);
    require_signature(emitter, call, call->type == IR_I32 || call->type == IR_I64);
    IrOp kind;
    unsigned predicate;
    if (!predicate_numbered(number, &kind, &predicate) || kind != op)
        return emit_undef(emitter, call->type);
    IrValue holds = emit_compare(emitter, op, predicate, call->arguments[0], call->arguments[1]);
    return emit(emitter, IR_BALLOT, call->type, &holds, 1);
}

// The second argument only suggests a method.
IrValue emit_wave_reduction(Emitter *emitter, const IntrinsicCall *call, IrOp op) {
    require_signature(emitter, call,
                      call->count == 2 &&
                          (op >= IR_FADD ? call->type == IR_F32 || call->type == IR_F64
                                         : call->type == IR_I32 || call->type == IR_I64));
    return emit_with(emitter, IR_WAVE_REDUCE, 0, op, call->type, call->arguments, 1);
}
