// Calls of LLVM's intrinsics become operations.
#ifndef GFXC_READ_INTRINSICS_INTRINSICS_H
#define GFXC_READ_INTRINSICS_INTRINSICS_H

#include "read/emit.h"

// Up to IR_OP_COUNT it is the operation of the same number; past it, one that is spelt out with
// others, or was renamed.
typedef uint32_t Intrinsic;
enum { UNKNOWN_INTRINSIC = IR_NOTHING };

typedef struct IntrinsicCall {
    Intrinsic intrinsic;
    String name;
    IrType type;
    unsigned flags; // IrFlag
    const IrValue *arguments;
    const IrParam *params;
    uint32_t count;  // without those that are metadata
    String metadata; // the first of those, if it is a string or a node that starts with one
} IntrinsicCall;

// A linear search, so keep the answer.
Intrinsic intrinsic_named(String name);
// Each name or family, after "llvm." and without types; null past the last.
const char *intrinsic_name(unsigned index);
// A hint does nothing, so its arguments need not be read.
bool intrinsic_is_hint(Intrinsic intrinsic);
// llvm.assume, whose operand bundles are hints.
bool intrinsic_is_assumption(Intrinsic intrinsic);
// Returns 0 if there is no result.
IrValue emit_intrinsic(Emitter *emitter, const IntrinsicCall *call);
// A call that gfxc can't compile may lie on a path that is for other processors. It becomes a call
// of null whose `text` is the error, which is raised if the call is left when its function is
// compiled.
IrValue emit_unknown_intrinsic(Emitter *emitter, String name, IrType type);
IrValue emit_unsupported_form(Emitter *emitter, const IntrinsicCall *call, const char *why);
void raise_deferred_refusals(const IrFunction *function);
void require_signature(const Emitter *emitter, const IntrinsicCall *call, bool is_right);
uint64_t intrinsic_constant(const Emitter *emitter, const IntrinsicCall *call, uint32_t index);
IrNamedRegister register_named(String name);

// composite.c
IrValue emit_fixed_product(Emitter *emitter, const IntrinsicCall *call, IrOp extension,
                           bool clamps);
IrValue emit_first_set_lane(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_lane_comparison(Emitter *emitter, const IntrinsicCall *call, IrOp op);
IrValue emit_wave_reduction(Emitter *emitter, const IntrinsicCall *call, IrOp op);

// floats.c
#define CONSTRAINED_PREFIX "llvm.experimental.constrained."
bool is_constrained_intrinsic(String name);
IrValue emit_constrained(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_directed_fptrunc(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_clamped_rsq(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_fast_division(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_modf(Emitter *emitter, const IntrinsicCall *call);
IrValue emit_sincos(Emitter *emitter, const IntrinsicCall *call);

// variadic.c
// Makes the parameter that follows a variadic function's own.
IrParam emit_variadic_param(Emitter *emitter, uint32_t index);
// Returns the one argument that stands for a call's extra ones.
IrValue emit_variadic_arguments(Emitter *emitter, const IrValue *values, const IrParam *params,
                                uint32_t count);
// va_start, or va_copy.
IrValue emit_list_start(Emitter *emitter, const IntrinsicCall *call, bool copies);

// buffers.c
IrValue emit_global_load_to_lds(Emitter *emitter, const IntrinsicCall *call, bool is_async);
bool is_buffer_intrinsic(String name);
IrValue emit_buffer_intrinsic(Emitter *emitter, const IntrinsicCall *call);

// images.c
bool is_image_intrinsic(String name);
IrValue emit_image_intrinsic(Emitter *emitter, const IntrinsicCall *call);

#endif
