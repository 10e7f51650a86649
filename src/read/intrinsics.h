// Calls of LLVM's intrinsics become operations.
#ifndef GFXC_READ_INTRINSICS_H
#define GFXC_READ_INTRINSICS_H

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
    uint32_t count;
} IntrinsicCall;

// A linear search, so keep the answer.
Intrinsic intrinsic_named(String name);
// Each name or family, after "llvm." and without types; null past the last.
const char *intrinsic_name(unsigned index);
// A hint does nothing, so its arguments need not be read.
bool intrinsic_is_hint(Intrinsic intrinsic);
// Returns 0 if there is no result.
IrValue emit_intrinsic(Emitter *emitter, const IntrinsicCall *call);

// buffer_intrinsics.c
bool is_buffer_intrinsic(String name);
IrValue emit_buffer_intrinsic(Emitter *emitter, const IntrinsicCall *call);

// image_intrinsics.c
bool is_image_intrinsic(String name);
IrValue emit_image_intrinsic(Emitter *emitter, const IntrinsicCall *call);

#endif
