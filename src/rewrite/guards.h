// The words that rules' guards and computed constants are written in. `root` is the instruction
// being matched, and RULE_FUNCTION its LegalFunction.
#ifndef GFXC_REWRITE_GUARDS_H
#define GFXC_REWRITE_GUARDS_H

#include "isa/isa.h"
#include "rewrite/builder.h"

#define RULE_INST(value) legal_inst(RULE_FUNCTION, value)
#define RULE_IS_LITERAL legal_const_is
#define RULE_SINGLE_USE(value) (RULE_FUNCTION->uses[value] == 1)

// What a rule needs in order to be right
#define WIDTH legal_bits(root->type)
#define SIGNS legal_sign_bits(root->type)
#define MAYBE_SET(value) known_maximum(RULE_FUNCTION, value)
#define SURELY_SET(value) (RULE_FUNCTION->known[value].one)
#define FITS_UNSIGNED(value, bits) known_unsigned_bits(RULE_FUNCTION, value, (unsigned)(bits))
#define FITS_SIGNED(value, bits) known_signed_bits(RULE_FUNCTION, value, (unsigned)(bits))
#define DISJOINT(a, b) known_disjoint(RULE_FUNCTION, a, b)
#define HAS_FLAG(flag) ((root->flags & (flag)) == (flag))
#define FLAG_OF(value, flag) ((RULE_INST(value)->flags & (flag)) == (flag))
#define IS_LOW_MASK(bits) ((bits) && !((bits) & ((bits) + 1)))
#define MODE (RULE_FUNCTION->plan)
// In and out, for the root's type.
#define KEEPS_DENORMALS                                                                            \
    (root->type == IR_F32 ? MODE->denormals_f32 == DENORMALS_KEEP && !MODE->dynamic_f32            \
                          : MODE->denormals_f16_f64 == DENORMALS_KEEP && !MODE->dynamic_f16_f64)
#define CLAMPS_NAN_TO_ZERO (MODE->dx10_clamp)

// And what it needs only to be worth while
#define VECTOR_UNIT (root->flags & IR_VECTOR)
#define IS_VECTOR(value) (RULE_INST(value)->flags & IR_VECTOR)
#define IS_CONST(value) (RULE_INST(value)->op == IR_CONST)
#define IS_OP(value, name) (RULE_INST(value)->op == (name))
#define NEGATES_FREELY(value) legal_negates_freely(RULE_INST(value), root->type)
#define RULE_AVAILABLE(opcode) isa_available(RULE_FUNCTION->target, opcode)
#define HAS(feature) target_has(RULE_FUNCTION->target, feature)

#endif
