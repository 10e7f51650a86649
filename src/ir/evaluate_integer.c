// The integer operations that the machine has, on constants. tests/proofs/check_facts.py proves
// each case.
#include "ir/evaluate.h"
#include "ir/legal.h"

static bool compare(unsigned predicate, uint64_t a, uint64_t b, unsigned width) {
    uint64_t flip = predicate & CMP_SIGNED ? UINT64_C(1) << (width - 1) : 0;
    return predicate & (a == b ? CMP_EQ : (a ^ flip) < (b ^ flip) ? CMP_LT : CMP_GT);
}

bool ir_evaluate_integer(IrOp op, uint32_t aux, unsigned width,
                         const uint64_t values[IR_INLINE_OPERANDS], uint64_t *bits) {
    uint64_t a = values[0], b = values[1], c = values[2];
    int64_t signed_a = sign_extend(a, 32), signed_b = sign_extend(b, 32);
    switch (op) {
    case IR_ADD: *bits = a + b; break;
    case IR_SUB: *bits = a - b; break;
    case IR_MUL: *bits = a * b; break;
    case IR_MULHI_U: *bits = a * b >> 32; break;
    case IR_MULHI_I: *bits = (uint64_t)(signed_a * signed_b) >> 32; break;
    case IR_MAD_U64: *bits = a * b + c; break;
    case IR_MAD_I64: *bits = (uint64_t)(signed_a * signed_b) + c; break;
    case IR_AND: *bits = a & b; break;
    case IR_OR: *bits = a | b; break;
    case IR_XOR: *bits = a ^ b; break;
    case IR_SHL: *bits = a << b % width; break;
    case IR_LSHR: *bits = a >> b % width; break;
    case IR_ASHR: *bits = (uint64_t)(sign_extend(a, width) >> b % width); break;
    case IR_ALIGNBIT: *bits = (a << 32 | b) >> c % 32; break;
    case IR_UMIN: *bits = MIN(a, b); break;
    case IR_UMAX: *bits = MAX(a, b); break;
    case IR_SMIN: *bits = compare(CMP_SLT, a, b, width) ? a : b; break;
    case IR_SMAX: *bits = compare(CMP_SGT, a, b, width) ? a : b; break;
    case IR_ABS: *bits = compare(CMP_SLT, a, 0, width) ? -a : a; break;
    case IR_CTPOP: *bits = population(a); break;
    case IR_FFBH: *bits = a ? 32 - bit_length(a) : UINT32_MAX; break;
    case IR_FFBL: *bits = a ? trailing_zeros(a) : UINT32_MAX; break;
    case IR_CMP: *bits = compare(aux, a, b, width); break;
    case IR_SELECT: *bits = a ? b : c; break;
    case IR_ADD_CARRY: *bits = a + b + c; break;
    case IR_CARRY: *bits = (a + b + c) >> 32; break;
    case IR_BOUNDED:
    case IR_FREEZE: *bits = a; break;
    case IR_MUL_U24: *bits = (a & low_mask(24)) * (b & low_mask(24)); break;
    case IR_TUPLE: *bits = a | b << 32; break;
    case IR_PART: *bits = aux ? a >> 32 : a; break;
    default: return false;
    }
    return true;
}
