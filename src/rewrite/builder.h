// Builds legal IR, block by block in order. Each instruction is folded as it is built (fold.rules),
// shared with an earlier one that is the same, and given its known bits and its uniformity.
#ifndef GFXC_REWRITE_BUILDER_H
#define GFXC_REWRITE_BUILDER_H

#include "analysis/flow.h"
#include "base/rule_log.h"
#include "ir/legal.h"
#include "ir/value_table.h"
#include "lower/plan/plan.h"

// The bits past a value's width, which is 1, 32 or 64, are known to be zero. Nothing is known of a
// longer tuple. They are worked out as the value is made, and neither ever changes.
typedef struct KnownBits {
    uint64_t zero, one;
} KnownBits;

typedef struct LegalFunction {
    IrFunction ir;
    Flow flow;
    const FunctionPlan *plan;
    const Target *target;
    RuleLog *log;        // or null
    Buffer *rewrites;    // for rewrite/log.h, or null
    KnownBits *known;    // of each value
    uint32_t *uses;      // of each value, once they are counted
    uint32_t frame_size; // stack arguments and objects, in bytes a lane
    bool has_calls, has_carries;
} LegalFunction;

enum { TUPLE_TABLE_BITS = 7, SMALL_CONSTANTS = 64 };
enum { FREEZE_HIDES_BITS = 1 }; // an IR_FREEZE's aux: its operand's known bits may be false

typedef struct Builder {
    LegalFunction *function;
    IrFunction *ir;
    Arena *arena, *scratch;
    IrBlockId block;
    Location location;
    uint16_t flags;     // for the float instructions that are built
    IrValueTable table; // of the instructions that can be shared
    IrValue tuples[1 << TUPLE_TABLE_BITS];
    IrValue small_words[SMALL_CONSTANTS]; // a shorter way to the commonest constants, once built
    // For each address space, the last instruction that may have changed it, or that ended a block.
    IrValue last_writes[SPACE_PRIVATE + 1];
    bool has_bounds; // some value's known bits hold only if it is not poison
    IrValue negated; // the value that a negation may be pushed into
    unsigned depth;  // of rules within rules
    IrValue logged;  // the values before this one are in the log of rewrites
} Builder;

// The new function has the blocks of `model` and no instructions.
Builder builder_start(const LegalFunction *model, uint32_t expected_values, Arena *arena,
                      Arena *scratch);

// `inst` has its op, type, aux, flags and up to three operands; the other `args` are 0. It may be
// changed.
IrValue build_inst(Builder *builder, IrInst *inst);
// The bits must fit the shape.
IrValue build_shaped_const(Builder *builder, IrType shape, uint64_t bits);
IrValue build_undef(Builder *builder, IrType shape);
// For an instruction with any number of operands, which is neither folded nor shared.
IrValue build_list(Builder *builder, IrOp op, IrType type, uint32_t aux, const IrValue *operands,
                   uint32_t count);
// An operand of 0 is filled in later, with what comes round a loop. A phi of one value is that
// value.
IrValue build_phi(Builder *builder, IrType shape, uint16_t flags, const IrValue *values,
                  const IrBlockId *blocks, uint32_t count);
// Returns its place in the pool.
uint32_t build_signature(Builder *builder, const LegalSignature *counts,
                         const LegalPlace *arguments, const LegalPlace *results);
// The same bits, or some one value in place of undefined ones. A flag such as nuw or nnan holds
// only unless its instruction gives poison, so the result's users must not see the flags behind it.
IrValue build_freeze(Builder *builder, IrValue value, bool hides_wrap_flags);
IrValue build_tuple(Builder *builder, const IrValue *words, unsigned count);
IrValue build_part(Builder *builder, IrValue tuple, unsigned first, unsigned words);
// One dword of a value that has more.
IrValue build_dword_of(Builder *builder, IrValue tuple, unsigned index);
// The first `count` dwords of a value, each by itself.
void build_dwords(Builder *builder, IrValue value, unsigned count, IrValue *words);

KnownBits compute_known_bits(const LegalFunction *function, const IrInst *inst);
// How many of the top bits of a dword or an i64 are surely equal.
unsigned known_sign_bits(const LegalFunction *function, IrValue value);
// Whether each bit of one dword is the other's sign.
bool is_sign_of(const LegalFunction *function, IrValue sign, IrValue word);
// The value of an integer operation on constants. False if it is not such an operation.
bool evaluate(const LegalFunction *function, const IrInst *inst, uint64_t *bits);
// The same, for these values of its operands. Bits past the result's width may be set.
bool evaluate_operation(const IrInst *inst, const uint64_t values[IR_INLINE_OPERANDS],
                        uint64_t *bits);

static inline const IrInst *legal_inst(const LegalFunction *function, IrValue value) {
    return &function->ir.insts.items[value];
}

static inline uint64_t known_maximum(const LegalFunction *function, IrValue value) {
    return ~function->known[value].zero;
}

static inline bool known_unsigned_bits(const LegalFunction *function, IrValue value,
                                       unsigned bits) {
    return known_maximum(function, value) <= low_mask(bits);
}

static inline bool known_signed_bits(const LegalFunction *function, IrValue value, unsigned bits) {
    return known_sign_bits(function, value) + bits > 32 * legal_words(legal_inst(function, value));
}

static inline bool known_disjoint(const LegalFunction *function, IrValue a, IrValue b) {
    return !(known_maximum(function, a) & known_maximum(function, b));
}

static inline const IrInst *built(const Builder *builder, IrValue value) {
    return ir_inst(builder->ir, value);
}

static inline bool is_const(const Builder *builder, IrValue value) {
    return built(builder, value)->op == IR_CONST;
}

static inline uint64_t const_of(const Builder *builder, IrValue value) {
    return ir_const_bits(built(builder, value));
}

static inline bool is_vector(const Builder *builder, IrValue value) {
    return built(builder, value)->flags & IR_VECTOR;
}

static inline IrValue build_const(Builder *builder, IrType type, uint64_t bits) {
    return build_shaped_const(builder, legal_type_shape(type), bits & low_mask(legal_bits(type)));
}

static inline IrValue build_aux(Builder *builder, IrOp op, IrType type, uint32_t aux, IrValue a,
                                IrValue b, IrValue c) {
    return build_inst(builder, &(IrInst){.op = (uint16_t)op,
                                         .flags = legal_is_float(type) ? builder->flags : 0,
                                         .type = type,
                                         .aux = aux,
                                         .count = c   ? 3
                                                  : b ? 2
                                                      : a != 0,
                                         .args = {a, b, c}});
}

static inline IrValue build1(Builder *builder, IrOp op, IrType type, IrValue a) {
    return build_aux(builder, op, type, 0, a, 0, 0);
}

static inline IrValue build2(Builder *builder, IrOp op, IrType type, IrValue a, IrValue b) {
    return build_aux(builder, op, type, 0, a, b, 0);
}

static inline IrValue build3(Builder *builder, IrOp op, IrType type, IrValue a, IrValue b,
                             IrValue c) {
    return build_aux(builder, op, type, 0, a, b, c);
}

static inline IrValue build_word(Builder *builder, uint32_t bits) {
    return build_const(builder, IR_I32, bits);
}

static inline IrValue build_real(Builder *builder, IrType type, double real) {
    return build_const(builder, type, legal_real_bits(type, real));
}

// An operation on a value and a constant.
static inline IrValue build_with(Builder *builder, IrOp op, IrType type, IrValue a, uint64_t bits) {
    bool is_shift = op == IR_SHL || op == IR_LSHR || op == IR_ASHR;
    IrValue constant = build_const(builder, is_shift && type == IR_I64 ? IR_I32 : type, bits);
    return build2(builder, op, type, a, constant);
}

static inline IrValue build_compare(Builder *builder, unsigned predicate, IrType type, IrValue a,
                                    IrValue b) {
    return build_aux(builder, IR_CMP, type, predicate, a, b, 0);
}

static inline IrValue build_compare_with(Builder *builder, unsigned predicate, IrType type,
                                         IrValue a, uint64_t bits) {
    return build_compare(builder, predicate, type, a, build_const(builder, type, bits));
}

static inline IrValue build_select(Builder *builder, IrValue condition, IrValue a, IrValue b) {
    return build3(builder, IR_SELECT, legal_shape(built(builder, a)), condition, a, b);
}

static inline IrValue build_select_words(Builder *builder, IrValue condition, uint32_t a,
                                         uint32_t b) {
    IrValue if_true = build_word(builder, a);
    return build_select(builder, condition, if_true, build_word(builder, b));
}

static inline IrValue build_pair(Builder *builder, IrValue low, IrValue high) {
    return build2(builder, IR_TUPLE, IR_I64, low, high);
}

static inline IrValue build_low(Builder *builder, IrValue pair) {
    return build_dword_of(builder, pair, 0);
}

static inline IrValue build_high(Builder *builder, IrValue pair) {
    return build_dword_of(builder, pair, 1);
}

// A byte of a dword. With no value, it is zero, or with ANY_BYTE, of no interest.
typedef struct ByteSource {
    IrValue value;
    uint32_t byte;
} ByteSource;
enum { ANY_BYTE = 4 };

// Where a byte first comes from.
ByteSource trace_byte(const Builder *builder, ByteSource byte);
// The dword that has these bytes, made from wherever they first come from if that is shorter.
IrValue build_bytes(Builder *builder, const ByteSource bytes[4]);
// The same, for the low halves of two dwords.
IrValue build_halves(Builder *builder, IrValue low, IrValue high);
// `count` bytes of a run of dwords, from byte `first` on. The bytes above them are undefined.
IrValue build_byte_field(Builder *builder, const IrValue *words, unsigned first, unsigned count);
// One instruction for a value that only moves whole bytes about, or 0.
IrValue build_byte_shuffle(Builder *builder, IrValue value, unsigned demanded);

#endif
