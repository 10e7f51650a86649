#include "read/intrinsics/intrinsics.h"

#include "base/bits.h"
#include "read/annotations.h"

typedef enum Treatment {
    AS_OPERATION, // the detail is the IrOp
    AS_HINT,
    AS_ASSUMPTION,
    AS_SCOPE_DECLARATION,
    AS_FIRST_ARGUMENT,
    AS_FALSE,
    AS_TRUE,
    AS_OBJECT_SIZE,
    AS_REDUCTION, // the detail is the IrOp that joins two lanes
    AS_ATOMIC,    // the detail is the IrAtomicOp
    AS_TO_HALF,
    AS_FROM_HALF,
    AS_CONSTRAINED,
    AS_DIRECTED_FPTRUNC,
    AS_CLAMPED_RSQ,
    AS_MODF,
    AS_SINCOS,
    AS_FIXED_PRODUCT, // the detail is the IrOp that widens the factors
    AS_CLAMPED_FIXED_PRODUCT,
    AS_FIRST_SET_LANE,
    AS_LANE_COMPARISON, // the detail is the IrOp
    AS_WAVE_REDUCTION,  // the detail is the IrOp that joins two lanes
    AS_LOAD_TO_LDS,     // the detail is whether it is asynchronous
    AS_ASYNC_MARK,      // the detail is the IrOp
    AS_FAST_DIVISION,
    AS_LIST_START // the detail is whether it copies another
} Treatment;

typedef struct Spelling {
    char name[32]; // after "llvm."
    uint16_t treatment, detail;
} Spelling;

// The first stands for a family of names.
static const Spelling spellings[] = {
    {"experimental.constrained.*", AS_CONSTRAINED},
    {"fptrunc.round", AS_DIRECTED_FPTRUNC},
    {"amdgcn.rsq.clamp", AS_CLAMPED_RSQ},
    {"modf", AS_MODF},
    {"sincos", AS_SINCOS},
    {"smul.fix", AS_FIXED_PRODUCT, IR_SEXT},
    {"umul.fix", AS_FIXED_PRODUCT, IR_ZEXT},
    {"smul.fix.sat", AS_CLAMPED_FIXED_PRODUCT, IR_SEXT},
    {"umul.fix.sat", AS_CLAMPED_FIXED_PRODUCT, IR_ZEXT},
    {"experimental.cttz.elts", AS_FIRST_SET_LANE},
    {"amdgcn.icmp", AS_LANE_COMPARISON, IR_ICMP},
    {"amdgcn.fcmp", AS_LANE_COMPARISON, IR_FCMP},
    {"amdgcn.wave.reduce.add", AS_WAVE_REDUCTION, IR_ADD},
    {"amdgcn.wave.reduce.sub", AS_WAVE_REDUCTION, IR_SUB},
    {"amdgcn.wave.reduce.and", AS_WAVE_REDUCTION, IR_AND},
    {"amdgcn.wave.reduce.or", AS_WAVE_REDUCTION, IR_OR},
    {"amdgcn.wave.reduce.xor", AS_WAVE_REDUCTION, IR_XOR},
    {"amdgcn.wave.reduce.min", AS_WAVE_REDUCTION, IR_SMIN},
    {"amdgcn.wave.reduce.max", AS_WAVE_REDUCTION, IR_SMAX},
    {"amdgcn.wave.reduce.umin", AS_WAVE_REDUCTION, IR_UMIN},
    {"amdgcn.wave.reduce.umax", AS_WAVE_REDUCTION, IR_UMAX},
    {"amdgcn.wave.reduce.fadd", AS_WAVE_REDUCTION, IR_FADD},
    {"amdgcn.wave.reduce.fsub", AS_WAVE_REDUCTION, IR_FSUB},
    {"amdgcn.wave.reduce.fmin", AS_WAVE_REDUCTION, IR_MINNUM},
    {"amdgcn.wave.reduce.fmax", AS_WAVE_REDUCTION, IR_MAXNUM},
    {"amdgcn.global.load.lds", AS_LOAD_TO_LDS},
    {"amdgcn.load.to.lds", AS_LOAD_TO_LDS},
    {"amdgcn.global.load.async.lds", AS_LOAD_TO_LDS, true},
    {"amdgcn.load.async.to.lds", AS_LOAD_TO_LDS, true},
    {"amdgcn.asyncmark", AS_ASYNC_MARK, IR_ASYNC_MARK},
    {"amdgcn.wait.asyncmark", AS_ASYNC_MARK, IR_ASYNC_WAIT},
    {"amdgcn.fdiv.fast", AS_FAST_DIVISION},
    {"va_start", AS_LIST_START, false},
    {"va_copy", AS_LIST_START, true},
    {"va_end", AS_HINT},
    {"flt.rounds", AS_OPERATION, IR_GET_ROUNDING},
    {"rint", AS_OPERATION, IR_ROUNDEVEN},
    {"nearbyint", AS_OPERATION, IR_ROUNDEVEN},
    {"llround", AS_OPERATION, IR_LROUND},
    {"llrint", AS_OPERATION, IR_LRINT},
    {"memcpy.inline", AS_OPERATION, IR_MEMCPY},
    {"memset.inline", AS_OPERATION, IR_MEMSET},
    {"amdgcn.ldexp", AS_OPERATION, IR_LDEXP},
    {"amdgcn.alignbit", AS_OPERATION, IR_FSHR},
    {"amdgcn.wwm", AS_OPERATION, IR_WHOLE_WAVE},
    {"amdgcn.addrspacecast.nonnull", AS_OPERATION, IR_ADDRSPACECAST},
    {"amdgcn.unreachable", AS_HINT},
    {"amdgcn.s.prefetch.data", AS_HINT},
    {"amdgcn.s.prefetch.inst", AS_HINT},
    {"amdgcn.s.buffer.prefetch.data", AS_HINT},
    {"assume", AS_ASSUMPTION},
    {"dbg.addr", AS_HINT},
    {"dbg.assign", AS_HINT},
    {"dbg.declare", AS_HINT},
    {"dbg.label", AS_HINT},
    {"dbg.value", AS_HINT},
    {"donothing", AS_HINT},
    {"experimental.convergence.anchor", AS_HINT},
    {"experimental.convergence.entry", AS_HINT},
    {"experimental.convergence.loop", AS_HINT},
    {"experimental.noalias.scope.decl", AS_SCOPE_DECLARATION},
    {"fake.use", AS_HINT},
    {"invariant.end", AS_HINT},
    {"invariant.start", AS_HINT},
    {"prefetch", AS_HINT},
    {"pseudoprobe", AS_HINT},
    {"sideeffect", AS_HINT},
    {"var.annotation", AS_HINT},
    {"annotation", AS_FIRST_ARGUMENT},
    {"expect", AS_FIRST_ARGUMENT},
    {"expect.with.probability", AS_FIRST_ARGUMENT},
    {"launder.invariant.group", AS_FIRST_ARGUMENT},
    {"ptr.annotation", AS_FIRST_ARGUMENT},
    {"ssa.copy", AS_FIRST_ARGUMENT},
    {"strip.invariant.group", AS_FIRST_ARGUMENT},
    {"is.constant", AS_FALSE},
    {"allow.runtime.check", AS_TRUE},
    {"allow.ubsan.check", AS_TRUE},
    {"objectsize", AS_OBJECT_SIZE},
    {"convert.to.fp16", AS_TO_HALF},
    {"convert.from.fp16", AS_FROM_HALF},
    {"vector.reduce.add", AS_REDUCTION, IR_ADD},
    {"vector.reduce.mul", AS_REDUCTION, IR_MUL},
    {"vector.reduce.and", AS_REDUCTION, IR_AND},
    {"vector.reduce.or", AS_REDUCTION, IR_OR},
    {"vector.reduce.xor", AS_REDUCTION, IR_XOR},
    {"vector.reduce.smin", AS_REDUCTION, IR_SMIN},
    {"vector.reduce.smax", AS_REDUCTION, IR_SMAX},
    {"vector.reduce.umin", AS_REDUCTION, IR_UMIN},
    {"vector.reduce.umax", AS_REDUCTION, IR_UMAX},
    {"vector.reduce.fadd", AS_REDUCTION, IR_FADD},
    {"vector.reduce.fmul", AS_REDUCTION, IR_FMUL},
    {"vector.reduce.fmin", AS_REDUCTION, IR_MINNUM},
    {"vector.reduce.fmax", AS_REDUCTION, IR_MAXNUM},
    {"vector.reduce.fminimum", AS_REDUCTION, IR_MINIMUM},
    {"vector.reduce.fmaximum", AS_REDUCTION, IR_MAXIMUM},
    {"amdgcn.atomic.inc", AS_ATOMIC, ATOMIC_UINC_WRAP},
    {"amdgcn.atomic.dec", AS_ATOMIC, ATOMIC_UDEC_WRAP},
    {"amdgcn.atomic.cond.sub.u32", AS_ATOMIC, ATOMIC_USUB_COND},
    {"amdgcn.global.atomic.csub", AS_ATOMIC, ATOMIC_USUB_SAT},
    {"amdgcn.ds.fadd", AS_ATOMIC, ATOMIC_FADD},
    {"amdgcn.ds.fmin", AS_ATOMIC, ATOMIC_FMIN},
    {"amdgcn.ds.fmax", AS_ATOMIC, ATOMIC_FMAX},
    {"amdgcn.flat.atomic.fadd", AS_ATOMIC, ATOMIC_FADD},
    {"amdgcn.flat.atomic.fmin", AS_ATOMIC, ATOMIC_FMIN},
    {"amdgcn.flat.atomic.fmax", AS_ATOMIC, ATOMIC_FMAX},
    {"amdgcn.flat.atomic.fmin.num", AS_ATOMIC, ATOMIC_FMIN},
    {"amdgcn.flat.atomic.fmax.num", AS_ATOMIC, ATOMIC_FMAX},
    {"amdgcn.global.atomic.fmin.num", AS_ATOMIC, ATOMIC_FMIN},
    {"amdgcn.global.atomic.fmax.num", AS_ATOMIC, ATOMIC_FMAX},
    {"amdgcn.global.atomic.fadd", AS_ATOMIC, ATOMIC_FADD},
    {"amdgcn.global.atomic.fmin", AS_ATOMIC, ATOMIC_FMIN},
    {"amdgcn.global.atomic.fmax", AS_ATOMIC, ATOMIC_FMAX},
};

static bool is_digit_at(String text, uint32_t index) {
    return index < text.length && (unsigned)(text.data[index] - '0') < 10;
}

// A mangled type such as v2f16, p1i8 or sl_i32s, or its plain name, which tinygrad writes.
static bool is_type_suffix(String part) {
    if (is_digit_at(part, 1))
        return strchr("vifpa", part.data[0]) != NULL;
    return string_is(part, "bf16") || string_starts_with(part, "sl_") || string_is(part, "half") ||
           string_is(part, "bfloat") || string_is(part, "float") || string_is(part, "double");
}

static uint32_t length_without_suffixes(String name) {
    uint32_t end = name.length;
    for (uint32_t dot = end; dot-- > 0;) {
        if (name.data[dot] != '.')
            continue;
        if (!is_type_suffix((String){name.data + dot + 1, end - dot - 1}))
            break;
        end = dot;
    }
    return end;
}

// An operation's own spelling, with "llvm.", or one of `spellings`.
static Intrinsic intrinsic_spelt(String name) {
    // A byte for each operation, so that memchr finds the few that a name may be.
#define DIGEST(text, length)                                                                       \
    (char)((text)[(length) / 2] * 37 + (text)[(length) - 1] * 11 + (length))
    static const char digests[] = {
#define IR_OP(name, spelling, ...) DIGEST(spelling, sizeof(spelling) - 1),
#include "ir/ops.def"
#undef IR_OP
    };
    const char *end = digests + sizeof digests;
    for (const char *at = digests;
         (at = memchr(at, DIGEST(name.data, name.length), (size_t)(end - at))); at++)
        if (at - digests != IR_REDUCE && string_is(name, ir_op_spelling((IrOp)(at - digests))))
            return (Intrinsic)(at - digests);
    string_take(&name, "llvm.");
    for (uint32_t i = 0;
         name.length && name.length < sizeof spellings->name && i < COUNT_OF(spellings); i++)
        if (spellings[i].name[name.length - 1] == name.data[name.length - 1] &&
            string_is(name, spellings[i].name))
            return IR_OP_COUNT + i;
    return UNKNOWN_INTRINSIC;
}

// A name is a spelling and type suffixes. Some spellings end in what looks like one, so the longest
// match wins.
Intrinsic intrinsic_named(String name) {
    if (!string_starts_with(name, "llvm."))
        return UNKNOWN_INTRINSIC;
    if (is_buffer_intrinsic(name))
        return IR_BUFFER_LOAD;
    if (is_image_intrinsic(name))
        return IR_IMAGE_READ;
    if (string_starts_with(name, CONSTRAINED_PREFIX))
        return is_constrained_intrinsic(name) ? IR_OP_COUNT : UNKNOWN_INTRINSIC;
    uint32_t shortest = MAX(length_without_suffixes(name), sizeof "llvm." - 1);
    for (uint32_t length = name.length; length >= shortest; length--) {
        if (length < name.length && name.data[length] != '.')
            continue;
        Intrinsic intrinsic = intrinsic_spelt((String){name.data, length});
        if (intrinsic != UNKNOWN_INTRINSIC)
            return intrinsic;
    }
    return UNKNOWN_INTRINSIC;
}

const char *intrinsic_name(unsigned index) {
    static const char families[][40] = {"amdgcn.raw.buffer.*",
                                        "amdgcn.raw.ptr.buffer.*",
                                        "amdgcn.raw.atomic.buffer.load",
                                        "amdgcn.raw.ptr.atomic.buffer.load",
                                        "amdgcn.struct.buffer.*",
                                        "amdgcn.struct.ptr.buffer.*",
                                        "amdgcn.struct.atomic.buffer.load",
                                        "amdgcn.struct.ptr.atomic.buffer.load",
                                        "amdgcn.raw.tbuffer.*",
                                        "amdgcn.raw.ptr.tbuffer.*",
                                        "amdgcn.struct.tbuffer.*",
                                        "amdgcn.struct.ptr.tbuffer.*",
                                        "amdgcn.s.buffer.load",
                                        "amdgcn.image.*"};
    if (index < COUNT_OF(families))
        return families[index];
    index -= COUNT_OF(families);
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (op != IR_REDUCE && string_starts_with(string_from(ir_op_spelling(op)), "llvm.") &&
            !index--)
            return ir_op_spelling(op) + sizeof "llvm." - 1;
    return index < COUNT_OF(spellings) ? spellings[index].name : NULL;
}

bool intrinsic_is_hint(Intrinsic intrinsic) {
    if (intrinsic < IR_OP_COUNT)
        return false;
    Treatment treatment = spellings[intrinsic - IR_OP_COUNT].treatment;
    return treatment == AS_HINT || treatment == AS_SCOPE_DECLARATION;
}

bool intrinsic_is_assumption(Intrinsic intrinsic) {
    return intrinsic >= IR_OP_COUNT &&
           spellings[intrinsic - IR_OP_COUNT].treatment == AS_ASSUMPTION;
}

static IrValue argument(const Emitter *emitter, const IntrinsicCall *call, uint32_t index) {
    if (index >= call->count)
        EMIT_FAIL(emitter, "too few arguments for %.*s", STRING_ARGS(call->name));
    return call->arguments[index];
}

uint64_t intrinsic_constant(const Emitter *emitter, const IntrinsicCall *call, uint32_t index) {
    const IrInst *inst = ir_inst(emitter->function, argument(emitter, call, index));
    if (inst->op != IR_CONST)
        EMIT_FAIL(emitter, "argument %u of %.*s must be a constant", index + 1,
                  STRING_ARGS(call->name));
    return ir_const_bits(inst);
}

// Before LLVM 7 the alignment was the fourth of five arguments.
static IrValue emit_memory_intrinsic(Emitter *emitter, const IntrinsicCall *call, IrOp op) {
    bool old = call->count == 5;
    IrAccess access = {.is_volatile = intrinsic_constant(emitter, call, old ? 4 : 3) != 0};
    uint32_t alignment = old ? (uint32_t)intrinsic_constant(emitter, call, 3)
                         : op == IR_MEMSET
                             ? call->params[0].alignment
                             : MIN(call->params[0].alignment, call->params[1].alignment);
    access.align_log2 = alignment ? trailing_zeros(alignment) : 0;
    return emit_access(emitter, op, access, call->type, call->arguments, 3);
}

// These became atomicrmw, with the promises that let it be one instruction.
static IrValue emit_old_atomic(Emitter *emitter, const IntrinsicCall *call, IrAtomicOp op) {
    static const uint8_t orderings[] = {ORDER_SEQ_CST, ORDER_SEQ_CST, ORDER_RELAXED, ORDER_SEQ_CST,
                                        ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL};
    uint64_t ordering = call->count > 2 ? intrinsic_constant(emitter, call, 2) : 0;
    IrAccess access = {.align_log2 = ir_type(emitter->function, call->type)->align_log2,
                       .ordering =
                           ordering < COUNT_OF(orderings) ? orderings[ordering] : ORDER_SEQ_CST,
                       .scope = SCOPE_AGENT,
                       .atomic_op = op,
                       .is_volatile = call->count > 4 && intrinsic_constant(emitter, call, 4),
                       .no_fine_grained = true,
                       .ignore_denormals = op == ATOMIC_FADD && call->type == IR_F32,
                       .not_private = true};
    IrValue operands[2] = {argument(emitter, call, 0), argument(emitter, call, 1)};
    if (op != ATOMIC_FADD || call->type != IR_V2I16)
        return emit_access(emitter, IR_ATOMIC, access, call->type, operands, 2);
    operands[1] = emit(emitter, IR_BITCAST, IR_V2BF16, &operands[1], 1);
    IrValue old = emit_access(emitter, IR_ATOMIC, access, IR_V2BF16, operands, 2);
    return emit(emitter, IR_BITCAST, call->type, &old, 1);
}

static IrValue emit_through_half(Emitter *emitter, const IntrinsicCall *call, IrOp first,
                                 IrOp second) {
    IrValue half = emit(emitter, first, IR_F16, call->arguments, call->count);
    return emit(emitter, second, call->type, &half, 1);
}

// For those that would not otherwise reach the verifier.
static void require_result(const Emitter *emitter, const IntrinsicCall *call, bool right) {
    if (!right)
        EMIT_FAIL(emitter, "%.*s does not return %s", STRING_ARGS(call->name),
                  emit_type_name(emitter, call->type));
}

static IrValue emit_unknown_answer(Emitter *emitter, const IntrinsicCall *call, bool all_ones) {
    require_result(emitter, call, ir_type(emitter->function, call->type)->kind == KIND_INTEGER);
    uint64_t bits = all_ones ? UINT64_MAX : 0;
    return emit_integer(emitter, call->type, bits, bits);
}

void require_signature(const Emitter *emitter, const IntrinsicCall *call, bool is_right) {
    if (!is_right)
        EMIT_FAIL(emitter, "%.*s has the wrong arguments or result", STRING_ARGS(call->name));
}

IrNamedRegister register_named(String name) {
    for (IrNamedRegister named = NAMED_OTHER + 1; named < NAMED_REGISTER_COUNT; named++)
        if (string_is(name, ir_register_name(named)))
            return named;
    return NAMED_OTHER;
}

// Before LLVM 22 a size came before the pointer. Most markers are those of scalars, and are
// dropped.
static IrValue emit_lifetime_marker(Emitter *emitter, const IntrinsicCall *call, IrOp op) {
    IrValue pointer = argument(emitter, call, call->count > 1);
    const IrInst *object = ir_inst(emitter->function, pointer);
    if (object->op == IR_ADDRSPACECAST)
        object = ir_inst(emitter->function, object->args[0]);
    if (object->op != IR_ALLOCA || ir_may_share_slot(emitter->function, object))
        return emit(emitter, op, call->type, &pointer, 1);
    require_result(emitter, call, call->type == IR_VOID);
    return 0;
}

// The mask of stages, which comes last, is newer than LLVM 23.
static IrValue emit_async_mark(Emitter *emitter, const IntrinsicCall *call, IrOp op) {
    uint32_t count = op == IR_ASYNC_WAIT;
    require_signature(emitter, call, call->count == count || call->count == count + 1);
    uint32_t stages = call->count > count ? (uint32_t)intrinsic_constant(emitter, call, count) : 0;
    return emit_with(emitter, op, 0, stages, call->type, call->arguments, count);
}

static IrValue emit_operation(Emitter *emitter, const IntrinsicCall *call, IrOp op, uint32_t aux) {
    enum { TENSOR_ARGUMENTS = 5 }; // LLVM 23 adds a fifth group, which no processor reads yet
    if (op == IR_BUFFER_LOAD)
        return emit_buffer_intrinsic(emitter, call);
    if (op == IR_IMAGE_READ)
        return emit_image_intrinsic(emitter, call);
    if (ir_is_lifetime_marker(op))
        return emit_lifetime_marker(emitter, call, op);
    if (op == IR_POWI && call->count == 2 && emit_type_of(emitter, call->arguments[1]) == IR_I16) {
        IrValue exponent = emit_resize(emitter, call->arguments[1], IR_I32, IR_SEXT);
        return emit_with(emitter, op, call->flags, 0, call->type,
                         (IrValue[]){call->arguments[0], exponent}, 2);
    }
    if (call->count == TENSOR_ARGUMENTS + 1 &&
        string_starts_with(call->name, "llvm.amdgcn.tensor.")) {
        const IrValue *given = call->arguments;
        IrValue kept[TENSOR_ARGUMENTS] = {given[0], given[1], given[2], given[3], given[5]};
        return emit(emitter, op, call->type, kept, TENSOR_ARGUMENTS);
    }
    if (op == IR_READ_REGISTER)
        aux = register_named(call->metadata);
    if (op == IR_MEMCPY || op == IR_MEMMOVE || op == IR_MEMSET)
        return emit_memory_intrinsic(emitter, call, op);
    return emit_with(emitter, op, call->flags, aux, call->type, call->arguments, call->count);
}

IrValue emit_intrinsic(Emitter *emitter, const IntrinsicCall *call) {
    if (call->intrinsic < IR_OP_COUNT)
        return emit_operation(emitter, call, call->intrinsic, 0);
    const Spelling *spelling = &spellings[call->intrinsic - IR_OP_COUNT];
    switch ((Treatment)spelling->treatment) {
    case AS_OPERATION: return emit_operation(emitter, call, spelling->detail, 0);
    case AS_REDUCTION: return emit_operation(emitter, call, IR_REDUCE, spelling->detail);
    case AS_ATOMIC: return emit_old_atomic(emitter, call, spelling->detail);
    case AS_TO_HALF: return emit_through_half(emitter, call, IR_FPTRUNC, IR_BITCAST);
    case AS_FROM_HALF: return emit_through_half(emitter, call, IR_BITCAST, IR_FPEXT);
    case AS_CONSTRAINED: return emit_constrained(emitter, call);
    case AS_DIRECTED_FPTRUNC: return emit_directed_fptrunc(emitter, call);
    case AS_CLAMPED_RSQ: return emit_clamped_rsq(emitter, call);
    case AS_MODF: return emit_modf(emitter, call);
    case AS_SINCOS: return emit_sincos(emitter, call);
    case AS_FIXED_PRODUCT: return emit_fixed_product(emitter, call, spelling->detail, false);
    case AS_CLAMPED_FIXED_PRODUCT: return emit_fixed_product(emitter, call, spelling->detail, true);
    case AS_FIRST_SET_LANE: return emit_first_set_lane(emitter, call);
    case AS_LANE_COMPARISON: return emit_lane_comparison(emitter, call, spelling->detail);
    case AS_WAVE_REDUCTION: return emit_wave_reduction(emitter, call, spelling->detail);
    case AS_LOAD_TO_LDS: return emit_global_load_to_lds(emitter, call, spelling->detail);
    case AS_ASYNC_MARK: return emit_async_mark(emitter, call, spelling->detail);
    case AS_FAST_DIVISION: return emit_fast_division(emitter, call);
    case AS_LIST_START: return emit_list_start(emitter, call, spelling->detail);
    case AS_FALSE: return emit_unknown_answer(emitter, call, false);
    case AS_TRUE: return emit_unknown_answer(emitter, call, true);
    case AS_OBJECT_SIZE:
        return emit_unknown_answer(emitter, call, !intrinsic_constant(emitter, call, 1));
    case AS_FIRST_ARGUMENT:
        require_result(emitter, call,
                       emit_type_of(emitter, argument(emitter, call, 0)) == call->type);
        return call->arguments[0];
    case AS_SCOPE_DECLARATION: // the entry block runs once, and any other may be in a loop
        emitter->function->redeclares_scopes |= emitter->block != 0;
        break;
    case AS_ASSUMPTION:
        add_assumption(emitter->function, emitter->block, argument(emitter, call, 0));
        break;
    case AS_HINT: break;
    }
    return call->type == IR_VOID ? 0 : emit_undef(emitter, call->type);
}

static IrValue defer_refusal(Emitter *emitter, IrType type, String message) {
    IrFunction *function = emitter->function;
    if (type != IR_VOID && ir_type(function, type)->kind == KIND_OTHER) // no call can return that
        EMIT_FAIL(emitter, "%.*s", STRING_ARGS(message));
    IrValue null = emit_const(emitter, ir_pointer_type(SPACE_FLAT), 0);
    PUSH(function->arena, function->calls, (IrCall){.result.type = type, .text = message});
    return emit_with(emitter, IR_CALL, 0, function->calls.count - 1, type, &null, 1);
}

IrValue emit_unknown_intrinsic(Emitter *emitter, String name, IrType type) {
    Buffer message = {.arena = emitter->function->arena};
    buffer_format(&message, "the intrinsic '%.*s' is not supported", STRING_ARGS(name));
    return defer_refusal(emitter, type, buffer_contents(&message));
}

IrValue emit_unsupported_form(Emitter *emitter, const IntrinsicCall *call, const char *why) {
    Buffer message = {.arena = emitter->function->arena};
    buffer_format(&message, "%.*s %s", STRING_ARGS(call->name), why);
    return defer_refusal(emitter, call->type, buffer_contents(&message));
}

void raise_deferred_refusals(const IrFunction *function) {
    for (IrBlockId block = 0; block < function->blocks.count; block++) {
        IR_FOR_EACH_INST (value, function, block) {
            const IrInst *inst = ir_inst(function, value);
            if (inst->op == IR_CALL && function->calls.items[inst->aux].text.length)
                diag_fail(function->arena->diag, inst->location, "%.*s",
                          STRING_ARGS(function->calls.items[inst->aux].text));
        }
    }
}
