// The floating-point intrinsics that are spelt out with other operations.
#include "read/intrinsics/intrinsics.h"

#include "base/bits.h"
#include "ir/legal.h"

static IrType element_of(const Emitter *emitter, IrType type) {
    return ir_type(emitter->function, type)->element;
}

static bool holds_floats(const Emitter *emitter, IrType type) {
    return ir_type(emitter->function, type)->kind <= KIND_VECTOR &&
           ir_type(emitter->function, element_of(emitter, type))->kind == KIND_FLOAT;
}

static IrValue float_argument(const Emitter *emitter, const IntrinsicCall *call) {
    require_signature(emitter, call,
                      call->count == 1 &&
                          holds_floats(emitter, emit_type_of(emitter, call->arguments[0])));
    return call->arguments[0];
}

static IrValue emit_unary(Emitter *emitter, IrOp op, unsigned flags, IrValue x) {
    return emit_with(emitter, op, flags, 0, emit_type_of(emitter, x), &x, 1);
}

static IrValue emit_both(Emitter *emitter, const IntrinsicCall *call, IrValue a, IrValue b) {
    IrType types[] = {emit_type_of(emitter, a), emit_type_of(emitter, b)};
    require_signature(emitter, call,
                      call->type == ir_struct_type(emit_types(emitter), types, 2, false));
    return emit_list(emitter, call->type, (IrValue[]){a, b});
}

IrValue emit_sincos(Emitter *emitter, const IntrinsicCall *call) {
    IrValue x = float_argument(emitter, call), sine = emit_unary(emitter, IR_SIN, call->flags, x);
    return emit_both(emitter, call, sine, emit_unary(emitter, IR_COS, call->flags, x));
}

IrValue emit_modf(Emitter *emitter, const IntrinsicCall *call) {
    IrValue x = float_argument(emitter, call), whole = emit_unary(emitter, IR_FTRUNC, 0, x);
    IrValue is_whole = emit_compare(emitter, IR_FCMP, CMP_EQ, x, whole); // as infinity is
    IrValue zero = emit_zero(emitter, emit_type_of(emitter, x));
    IrValue rest = emit_choice(emitter, is_whole, zero, emit_on_two(emitter, IR_FSUB, x, whole));
    return emit_both(emitter, call, emit_on_two(emitter, IR_COPYSIGN, rest, x), whole);
}

IrValue emit_clamped_rsq(Emitter *emitter, const IntrinsicCall *call) {
    require_signature(emitter, call, call->type == IR_F32 || call->type == IR_F64);
    uint64_t largest = call->type == IR_F32 ? 0x7f7fffff : UINT64_C(0x7fefffffffffffff);
    IrValue root = emit(emitter, IR_RSQ, call->type, call->arguments, call->count);
    root = emit_on_two(emitter, IR_MINNUM, root, emit_const(emitter, call->type, largest));
    return emit_on_two(emitter, IR_MAXNUM, root,
                       emit_const(emitter, call->type, largest | legal_sign_bits(call->type)));
}

// A product with the reciprocal. That of a huge divisor would be a denormal, which v_rcp_f32
// flushes, so such a divisor is scaled down first.
IrValue emit_fast_division(Emitter *emitter, const IntrinsicCall *call) {
    enum { TWO_TO_96 = 0x6f800000, TWO_TO_MINUS_32 = 0x2f800000, ONE = 0x3f800000 };
    require_signature(emitter, call, call->type == IR_F32 && call->count == 2);
    IrValue divisor = call->arguments[1];
    IrValue is_huge =
        emit_compare(emitter, IR_FCMP, CMP_GT, emit_unary(emitter, IR_FABS, 0, divisor),
                     emit_const(emitter, IR_F32, TWO_TO_96));
    IrValue small = emit_const(emitter, IR_F32, TWO_TO_MINUS_32);
    IrValue scale = emit_choice(emitter, is_huge, small, emit_const(emitter, IR_F32, ONE));
    IrValue reciprocal =
        emit_unary(emitter, IR_RCP, 0, emit_on_two(emitter, IR_FMUL, divisor, scale));
    return emit_on_two(emitter, IR_FMUL, scale,
                       emit_on_two(emitter, IR_FMUL, call->arguments[0], reciprocal));
}

// Plain rounding gives one of the two neighbours. The other is a step of the bits away.
IrValue emit_directed_fptrunc(Emitter *emitter, const IntrinsicCall *call) {
    IrValue x = float_argument(emitter, call);
    require_signature(emitter, call, holds_floats(emitter, call->type));
    IrValue near = emit(emitter, IR_FPTRUNC, call->type, &x, 1);
    if (string_is(call->metadata, "round.tonearest"))
        return near;
    bool up = string_is(call->metadata, "round.upward"),
         inwards = string_is(call->metadata, "round.towardzero");
    if (!up && !inwards && !string_is(call->metadata, "round.downward"))
        EMIT_FAIL(emitter, "%.*s is not supported with the rounding mode \"%.*s\"",
                  STRING_ARGS(call->name), STRING_ARGS(call->metadata));
    IrValue back = emit(emitter, IR_FPEXT, emit_type_of(emitter, x), &near, 1);
    if (inwards) {
        back = emit_unary(emitter, IR_FABS, 0, back);
        x = emit_unary(emitter, IR_FABS, 0, x);
    }
    IrType word =
        ir_integer_type(emit_types(emitter), ir_type(emitter->function, call->type)->bits);
    IrType words = emit_type_like(emitter, call->type, word);
    IrValue bits = emit(emitter, IR_BITCAST, words, &near, 1);
    IrValue step = emit_splat(emitter, words, emit_const(emitter, word, UINT64_MAX));
    if (!inwards) {
        IrValue grows =
            emit_compare(emitter, IR_ICMP, up ? CMP_SGE : CMP_SLT, bits, emit_zero(emitter, words));
        step = emit_choice(emitter, grows, emit_splat(emitter, words, emit_const(emitter, word, 1)),
                           step);
    }
    IrValue is_wrong = emit_compare(emitter, IR_FCMP, up ? CMP_LT : CMP_GT, back, x);
    bits = emit_choice(emitter, is_wrong, emit_on_two(emitter, IR_ADD, bits, step), bits);
    return emit(emitter, IR_BITCAST, call->type, &bits, 1);
}

static IrOp constrained_operation(String name) {
    const char *start = name.data + strlen(CONSTRAINED_PREFIX), *end = name.data + name.length;
    const char *dot = memchr(start, '.', (size_t)(end - start));
    String word = {start, (uint32_t)((dot ? dot : end) - start)};
    if (string_is(word, "fcmps"))
        return IR_FCMP;
    if (string_is(word, "rint") || string_is(word, "nearbyint"))
        return IR_ROUNDEVEN;
    word.data += string_starts_with(word, "ll");
    word.length -= (uint32_t)(word.data - start);
    for (IrOp op = IR_FADD; op <= IR_SITOFP; op++) {
        const char *spelling = ir_op_spelling(op);
        if (string_is(word, spelling + (strncmp(spelling, "llvm.", 5) ? 0 : 5)))
            return op;
    }
    return IR_NOTHING;
}

bool is_constrained_intrinsic(String name) {
    return string_starts_with(name, CONSTRAINED_PREFIX) && constrained_operation(name);
}

// Whether it is exact, or one instruction that rounds as the mode register says.
static bool heeds_rounding_mode(IrOp op, IrType to, IrType from) {
    switch (op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FMULADD:
    case IR_LDEXP: return to != IR_BF16;
    case IR_FPTRUNC: return to == IR_F32 || (to == IR_F16 && from == IR_F32);
    default: return false;
    }
}

static unsigned predicate_named(const Emitter *emitter, const IntrinsicCall *call) {
    static const char names[][4] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                    "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    for (unsigned predicate = 1; predicate < COUNT_OF(names); predicate++)
        if (string_is(call->metadata, names[predicate]))
            return predicate;
    EMIT_FAIL(emitter, "\"%.*s\" is not a predicate", STRING_ARGS(call->metadata));
}

// Fences on both sides keep the operation where it is, and keep it from being folded.
IrValue emit_constrained(Emitter *emitter, const IntrinsicCall *call) {
    IrOp op = constrained_operation(call->name);
    IrValue operands[3];
    require_signature(emitter, call, call->count && call->count <= COUNT_OF(operands));
    IrType from = element_of(emitter, emit_type_of(emitter, call->arguments[0]));
    if (string_starts_with(call->metadata, "round.") &&
        !string_is(call->metadata, "round.tonearest") &&
        !heeds_rounding_mode(op, element_of(emitter, call->type), from))
        return emit_unsupported_form(
            emitter, call, "is supported only with the rounding mode \"round.tonearest\"");
    for (uint32_t i = 0; i < call->count; i++)
        operands[i] = emit_unary(emitter, IR_OPAQUE, 0, call->arguments[i]);
    uint32_t aux = op == IR_FCMP ? predicate_named(emitter, call) : 0;
    return emit_unary(emitter, IR_OPAQUE, 0,
                      emit_with(emitter, op, 0, aux, call->type, operands, call->count));
}
