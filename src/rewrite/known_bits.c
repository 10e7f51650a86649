// The transfer functions of known bits and of sign bits.
#include "ir/evaluate.h"
#include "rewrite/builder.h"

enum { MAX_SIGN_DEPTH = 5 };

bool evaluate_operation(const IrInst *inst, const uint64_t values[IR_INLINE_OPERANDS],
                        uint64_t *bits) {
    return (inst->type == IR_I1 || inst->type == IR_I32 || inst->type == IR_I64) &&
           ir_evaluate_integer(inst->op, inst->aux, legal_bits(inst->type), values, bits);
}

bool evaluate(const LegalFunction *function, const IrInst *inst, uint64_t *bits) {
    uint64_t values[IR_INLINE_OPERANDS] = {0};
    for (uint32_t i = 0; i < inst->count; i++) {
        if (legal_inst(function, inst->args[i])->op != IR_CONST)
            return false;
        values[i] = ir_const_bits(legal_inst(function, inst->args[i]));
    }
    return evaluate_operation(inst, values, bits);
}

static KnownBits at_most(uint64_t maximum) {
    return (KnownBits){~low_mask(bit_length(maximum)), 0};
}

static KnownBits either(KnownBits a, KnownBits b) {
    return (KnownBits){a.zero & b.zero, a.one & b.one};
}

static bool is_exact(KnownBits known) {
    return (known.zero | known.one) == UINT64_MAX;
}

// A bit of a sum is known where both operands' bits are, and the carry into it is the same for
// their least and their greatest values.
static KnownBits sum(KnownBits a, KnownBits b, unsigned carry) {
    uint64_t greatest = ~a.zero + ~b.zero + carry, least = a.one + b.one + carry;
    uint64_t same_carry = ~((greatest ^ a.zero ^ b.zero) ^ (least ^ a.one ^ b.one));
    uint64_t known = (a.zero | a.one) & (b.zero | b.one) & same_carry;
    return (KnownBits){~least & known, least & known};
}

static KnownBits product(KnownBits a, KnownBits b) {
    unsigned length = bit_length(~a.zero) + bit_length(~b.zero);
    unsigned zeros = trailing_zeros(~a.zero) + trailing_zeros(~b.zero);
    return (KnownBits){~low_mask(length) | low_mask(zeros), 0};
}

static KnownBits masked(KnownBits known, uint64_t mask) {
    return (KnownBits){known.zero | ~mask, known.one & mask};
}

static KnownBits product_of_24_bits(KnownBits a, KnownBits b) {
    return product(masked(a, low_mask(24)), masked(b, low_mask(24)));
}

static KnownBits shifted_right(KnownBits known, unsigned amount) {
    return (KnownBits){~(~known.zero >> amount), known.one >> amount};
}

static KnownBits shifted(const IrInst *inst, KnownBits a, KnownBits amount, unsigned width) {
    unsigned by = (unsigned)(amount.one & (width - 1));
    if (!is_exact(amount)) {
        if (inst->op == IR_LSHR)
            return at_most(~a.zero);
        return (KnownBits){inst->op == IR_SHL ? low_mask(trailing_zeros(~a.zero)) : 0, 0};
    }
    if (inst->op == IR_SHL)
        return (KnownBits){~(~a.zero << by), a.one << by};
    if (inst->op == IR_LSHR)
        return shifted_right(a, by);
    return (KnownBits){(uint64_t)(sign_extend(a.zero, width) >> by),
                       (uint64_t)(sign_extend(a.one, width) >> by)};
}

static KnownBits joined(KnownBits low, KnownBits high) {
    return (KnownBits){(uint32_t)low.zero | high.zero << 32, low.one | high.one << 32};
}

static KnownBits permuted(KnownBits bytes, uint64_t selector) {
    KnownBits known = {0};
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned source = selector >> shift & 0xff;
        if (source < 8) {
            known.zero |= (bytes.zero >> 8 * source & 0xff) << shift;
            known.one |= (bytes.one >> 8 * source & 0xff) << shift;
        } else if (source == PERM_ZERO) {
            known.zero |= UINT64_C(0xff) << shift;
        }
    }
    return known;
}

static KnownBits of_phi(const LegalFunction *function, const IrInst *phi) {
    KnownBits known = {UINT64_MAX, UINT64_MAX};
    for (uint32_t i = 0; i < phi->count; i++)
        known = either(known, function->known[ir_operands(&function->ir, phi)[i]]);
    return known;
}

static KnownBits of_input(const LegalFunction *function, LegalInput input) {
    const uint32_t *maximum = function->plan->max_workitem_id;
    switch (input) {
    case LEGAL_KERNARG_PTR: return (KnownBits){15, 0};
    case LEGAL_IMPLICITARG_PTR: return (KnownBits){7, 0};
    case LEGAL_DISPATCH_PTR:
    case LEGAL_QUEUE_PTR: return (KnownBits){3, 0};
    case LEGAL_WORKITEM_ID_X:
    case LEGAL_WORKITEM_ID_Y:
    case LEGAL_WORKITEM_ID_Z: return at_most(maximum[input - LEGAL_WORKITEM_ID_X]);
    case LEGAL_WORKITEM_IDS: // a caller sets only the fields that are asked for
        if (!function->plan->is_kernel)
            return (KnownBits){0};
        if (!(function->plan->callee_inputs & (NEEDS_WORKITEM_ID_Y | NEEDS_WORKITEM_ID_Z)))
            return at_most(maximum[0]);
        return (KnownBits){0x3ff & ~low_mask(bit_length(maximum[0])), 0};
    default: return (KnownBits){0};
    }
}

static KnownBits of_integer(const LegalFunction *function, const IrInst *inst) {
    KnownBits a = function->known[inst->args[0]], b = function->known[inst->args[1]];
    const KnownBits *c = &function->known[inst->args[2]];
    switch (inst->op) {
    case IR_AND: return (KnownBits){a.zero | b.zero, a.one & b.one};
    case IR_OR: return (KnownBits){a.zero & b.zero, a.one | b.one};
    case IR_XOR:
        return (KnownBits){(a.zero & b.zero) | (a.one & b.one),
                           (a.zero & b.one) | (a.one & b.zero)};
    case IR_ADD: return sum(a, b, 0);
    case IR_SUB: return sum(a, (KnownBits){b.one, b.zero}, 1);
    case IR_MUL: return product(a, b);
    case IR_MAD_U64: return sum(product(a, b), *c, 0);
    case IR_MUL_U24: return product_of_24_bits(a, b);
    case IR_MULHI_U: return shifted_right(product(a, b), 32);
    case IR_MULHI_U24: return shifted_right(product_of_24_bits(a, b), 32);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shifted(inst, a, b, legal_bits(inst->type));
    case IR_ALIGNBIT:
        return is_exact(*c) ? shifted_right(joined(b, a), c->one % 32) : (KnownBits){0};
    case IR_PERM: return is_exact(*c) ? permuted(joined(b, a), c->one) : (KnownBits){0};
    case IR_UMIN: return at_most(MIN(~a.zero, ~b.zero));
    case IR_UMAX:
    case IR_SMIN: return either(a, b);
    case IR_SMAX: // it is not negative unless both are
        return (KnownBits){(a.zero & b.zero) |
                               ((a.zero | b.zero) & UINT64_C(1) << (legal_bits(inst->type) - 1)),
                           0};
    case IR_SELECT: return either(b, *c);
    case IR_USUB_SAT: return at_most(~a.zero);
    case IR_CTPOP: return at_most(legal_bits(inst->type));
    case IR_BOUNDED: return (KnownBits){a.zero | ~low_mask(inst->aux), a.one & low_mask(inst->aux)};
    case IR_FREEZE: return inst->aux ? (KnownBits){0} : a;
    case IR_KEEP:
    case IR_TO_SCALAR:
    case IR_READFIRSTLANE: return a;
    case IR_TUPLE: return joined(a, b);
    case IR_PART:
        if (legal_words(legal_inst(function, inst->args[0])) != 2)
            return (KnownBits){0};
        return shifted_right(a, 32 * inst->aux);
    case IR_HARDWARE_INPUT: return of_input(function, (LegalInput)inst->aux);
    case IR_FRAME_BASE:
    case IR_FRAME_END:
    case IR_STACK_TOP: return (KnownBits){~low_mask(24) | 3, 0};
    default: return (KnownBits){0};
    }
}

static bool zero_extends(const IrInst *inst) {
    return legal_bits(inst->type) < 32 &&
           (inst->op == IR_LOAD ? !(inst->flags & IR_NSW)
                                : inst->op == IR_BUFFER_LOAD || inst->op == IR_BUFFER_ORDERED_LOAD);
}

KnownBits compute_known_bits(const LegalFunction *function, const IrInst *inst) {
    static const uint64_t masks[] = {[IR_I1] = 1, [IR_I32] = UINT32_MAX, [IR_I64] = UINT64_MAX};
    IrType shape = legal_shape(inst);
    if (shape == IR_VOID || shape > IR_I64)
        return (KnownBits){0};
    if (inst->type != shape)
        return (KnownBits){zero_extends(inst) ? ~low_mask(legal_bits(inst->type)) : ~masks[shape],
                           0};
    KnownBits known = {0};
    if (!ir_is_pooled(inst))
        known = of_integer(function, inst);
    else if (inst->op == IR_PHI)
        known = of_phi(function, inst);
    return masked(known, masks[shape]);
}

bool is_sign_of(const LegalFunction *function, IrValue sign, IrValue word) {
    const IrInst *shift = legal_inst(function, sign), *inst = legal_inst(function, word);
    if (shift->op != IR_ASHR || shift->type != IR_I32 || function->known[shift->args[1]].one != 31)
        return false;
    return shift->args[0] == word ||
           (inst->op == IR_ASHR && inst->type == IR_I32 && inst->args[0] == shift->args[0]);
}

static unsigned sign_bits(const LegalFunction *function, IrValue value, unsigned depth);

static unsigned fewer_sign_bits(const LegalFunction *function, const IrValue *pair,
                                unsigned depth) {
    unsigned first = sign_bits(function, pair[0], depth);
    unsigned second = first > 1 ? sign_bits(function, pair[1], depth) : 1;
    return MIN(first, second);
}

// May be 0 where nothing is known.
static unsigned sign_bits_by_operation(const LegalFunction *function, const IrInst *inst,
                                       unsigned width, unsigned depth) {
    if (inst->op == IR_LOAD && legal_bits(inst->type) < 32 && (inst->flags & IR_NSW))
        return 33 - legal_bits(inst->type);
    if (inst->op == IR_FREEZE && !inst->aux)
        return sign_bits(function, inst->args[0], depth);
    if ((inst->type != IR_I32 && inst->type != IR_I64) || inst->count < 2 || ir_is_pooled(inst))
        return 1;
    const IrInst *second = legal_inst(function, inst->args[1]);
    unsigned amount = second->op == IR_CONST ? second->args[0] & (width - 1) : 0;
    switch (inst->op) {
    case IR_ASHR: return sign_bits(function, inst->args[0], depth) + amount;
    case IR_SHL: {
        unsigned before = second->op == IR_CONST ? sign_bits(function, inst->args[0], depth) : 0;
        return before > amount ? before - amount : 1;
    }
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX: return fewer_sign_bits(function, inst->args, depth);
    case IR_SELECT: return fewer_sign_bits(function, inst->args + 1, depth);
    case IR_ADD:
    case IR_SUB: return fewer_sign_bits(function, inst->args, depth) - 1;
    case IR_TUPLE:
        if (is_sign_of(function, inst->args[1], inst->args[0]))
            return 32 + sign_bits(function, inst->args[0], depth);
        return sign_bits(function, inst->args[1], depth);
    default: return 1;
    }
}

static unsigned sign_bits(const LegalFunction *function, IrValue value, unsigned depth) {
    const IrInst *inst = legal_inst(function, value);
    unsigned width = legal_shape(inst) == IR_I64 ? 64 : 32;
    KnownBits known = function->known[value];
    unsigned count = width - MIN(bit_length(~known.zero), bit_length(~known.one & low_mask(width)));
    if (depth < MAX_SIGN_DEPTH) {
        unsigned derived = sign_bits_by_operation(function, inst, width, depth + 1);
        count = MAX(count, derived);
    }
    return MIN(MAX(count, 1), width);
}

unsigned known_sign_bits(const LegalFunction *function, IrValue value) {
    return sign_bits(function, value, 0);
}
