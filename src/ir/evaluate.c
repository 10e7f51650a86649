// Operations whose operands are all scalar constants. What would be poison is left as it is, and so
// is float arithmetic that meets a denormal or a NaN, whose result depends on the function's mode.
#include "ir/evaluate.h"

#include "base/bits.h"
#include "ir/legal.h"

#include <float.h>
#include <math.h>

typedef struct Result {
    bool known;
    uint64_t bits;
} Result;

static Result known(uint64_t bits) {
    return (Result){true, bits};
}

static bool holds(unsigned predicate, bool is_less, bool is_equal) {
    return predicate & (is_equal ? CMP_EQ : is_less ? CMP_LT : CMP_GT);
}

static Result divide(IrOp op, uint64_t a, uint64_t b, unsigned width) {
    int64_t signed_a = sign_extend(a, width), signed_b = sign_extend(b, width);
    if (!b || (signed_a == INT64_MIN && signed_b == -1))
        return (Result){0};
    if (op == IR_UDIV || op == IR_UREM)
        return known(op == IR_UDIV ? a / b : a % b);
    return known((uint64_t)(op == IR_SDIV ? signed_a / signed_b : signed_a % signed_b));
}

static Result of_integers(const IrInst *inst, uint64_t a, uint64_t b, unsigned width) {
    IrOp op = inst->op == IR_ICMP ? IR_CMP : inst->op;
    if ((op == IR_SHL || op == IR_LSHR || op == IR_ASHR) && b >= width)
        return (Result){0};
    switch (op) {
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divide(op, a, b, width);
    case IR_CTLZ: return known(width - bit_length(a));
    case IR_CTTZ: return known(MIN(trailing_zeros(a), width));
    case IR_TRUNC:
    case IR_ZEXT: return known(a);
    case IR_SEXT: return known((uint64_t)sign_extend(a, width));
    default: break;
    }
    Result result = {0};
    result.known = ir_evaluate_integer(op, inst->aux, width, (uint64_t[3]){a, b}, &result.bits);
    return result;
}

enum { HALF_FRACTION = 10, HALF_BIAS = 15, HALF_SIGN = 1 << 15, LARGEST_HALF = 65504 };

static double number_of_half(uint64_t bits) {
    int exponent = (int)(bits >> HALF_FRACTION & 0x1f);
    double size = ldexp((double)(bits & low_mask(HALF_FRACTION)) + (1 << HALF_FRACTION),
                        exponent - HALF_BIAS - HALF_FRACTION);
    if (!exponent || exponent == 0x1f)
        size = bits & low_mask(HALF_FRACTION) ? NAN : exponent ? INFINITY : 0;
    return bits & HALF_SIGN ? -size : size;
}

// For zero or a normal number. A tie goes to the even one.
static double nearest_half(double number) {
    int scale = number == 0 ? 0 : HALF_FRACTION - ilogb(number);
    return ldexp(nearbyint(ldexp(number, scale)), -scale);
}

// NaN for what is not to be folded.
static double number_of(IrType type, uint64_t bits) {
    if (type == IR_F16)
        return number_of_half(bits);
    union {
        uint32_t bits;
        float number;
    } single = {(uint32_t)bits};
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    if (type == IR_F32)
        return bits >> 23 & 0xff || !(bits << 33) ? single.number : NAN;
    return type == IR_F64 && (bits >> 52 & 0x7ff || !(bits << 1)) ? wide.number : NAN;
}

// A double has room enough that a sum, product or quotient of floats is rounded as if only once.
static Result from_number(IrType type, double number, bool may_be_zero) {
    double size = fabs(number);
    bool is_normal = type == IR_F16   ? size >= 0x1p-14 && size <= LARGEST_HALF
                     : type == IR_F32 ? size >= FLT_MIN && size <= FLT_MAX
                                      : size > DBL_MIN && size <= DBL_MAX;
    if (!ir_is_ieee_float(type) || !(is_normal || (may_be_zero && number == 0)))
        return (Result){0};
    double rounded = type == IR_F16   ? nearest_half(number)
                     : type == IR_F32 ? (float)number
                                      : number;
    return known(legal_real_bits(type, rounded));
}

// The host's functions on doubles have digits enough for a float, whose own are only approximate.
static Result of_function(const IrInst *inst, double a, double b) {
    if (inst->type != IR_F32)
        return (Result){0};
    switch (inst->op) {
    case IR_EXP: return from_number(IR_F32, exp(a), false);
    case IR_EXP2: return from_number(IR_F32, exp2(a), false);
    case IR_EXP10: return from_number(IR_F32, pow(10, a), false);
    case IR_LOG: return from_number(IR_F32, log(a), true);
    case IR_LOG2: return from_number(IR_F32, log2(a), true);
    case IR_LOG10: return from_number(IR_F32, log10(a), true);
    case IR_POW: return from_number(IR_F32, pow(a, b), false);
    default: return (Result){0};
    }
}

// Which of two zeros is the less depends on the operation.
static Result extreme(IrType type, double a, double b, bool takes_a) {
    return a == b && !signbit(a) != !signbit(b) ? (Result){0}
                                                : from_number(type, takes_a ? a : b, true);
}

static Result of_floats(const IrInst *inst, double a, double b, unsigned result_width) {
    int exponent;
    if (isnan(a) || isnan(b))
        return (Result){0};
    switch (inst->op) {
    case IR_FADD: return from_number(inst->type, a + b, a == -b);
    case IR_FSUB: return from_number(inst->type, a - b, a == b);
    case IR_FMUL: return from_number(inst->type, a * b, a == 0 || b == 0);
    case IR_FDIV: return b == 0 ? (Result){0} : from_number(inst->type, a / b, a == 0);
    case IR_FCMP: return known(holds(inst->aux, a < b, a == b));
    case IR_RCP: return a == 0 ? (Result){0} : from_number(inst->type, 1 / a, false);
    case IR_FREXP_MANT: return from_number(inst->type, frexp(a, &exponent), true);
    case IR_FREXP_EXP: (void)frexp(a, &exponent); return (Result){!isinf(a), (uint64_t)exponent};
    case IR_SQRT: return a < 0 ? (Result){0} : from_number(inst->type, sqrt(a), true);
    case IR_MINNUM:
    case IR_MINIMUM:
    case IR_MINIMUMNUM: return extreme(inst->type, a, b, a < b);
    case IR_MAXNUM:
    case IR_MAXIMUM:
    case IR_MAXIMUMNUM: return extreme(inst->type, a, b, a > b);
    case IR_FLOOR: return from_number(inst->type, floor(a), true);
    case IR_CEIL: return from_number(inst->type, ceil(a), true);
    case IR_FTRUNC: return from_number(inst->type, trunc(a), true);
    case IR_ROUNDEVEN: return from_number(inst->type, nearbyint(a), true);
    case IR_ROUND: return from_number(inst->type, round(a), true);
    case IR_CANONICALIZE:
    case IR_FPEXT:
    case IR_FPTRUNC: return from_number(inst->type, a, a == 0);
    case IR_FPTOSI:
    case IR_FPTOUI:
        return a > INT32_MIN && a < INT32_MAX && result_width >= 32 &&
                       (a >= 0 || inst->op == IR_FPTOSI)
                   ? known((uint64_t)(int64_t)a)
                   : (Result){0};
    default: return of_function(inst, a, b);
    }
}

// Its bit in the mask of llvm.is.fpclass. Those run from the two kinds of NaN, and then from -inf
// to +inf.
static unsigned class_of(IrFloatFields format, uint64_t bits) {
    enum { QUIET_NAN = 1, MINUS_ZERO = 5, PLUS_ZERO = 6 };
    uint64_t fraction = bits & low_mask(format.fraction), top = low_mask(format.exponent);
    uint64_t exponent = bits >> format.fraction & top;
    if (exponent == top && fraction)
        return fraction >> (format.fraction - 1) ? QUIET_NAN : 0;
    unsigned from_zero = exponent == top ? 3 : exponent ? 2 : fraction != 0;
    return bits >> (format.fraction + format.exponent) ? MINUS_ZERO - from_zero
                                                       : PLUS_ZERO + from_zero;
}

static Result evaluate(const IrFunction *function, const IrInst *inst, uint64_t a, uint64_t b) {
    const IrInst *first = ir_inst(function, inst->args[0]);
    const IrTypeInfo *operand = ir_type(function, first->type);
    uint64_t sign = UINT64_C(1) << (operand->bits - 1) % 64;
    int64_t whole = inst->op == IR_SITOFP ? sign_extend(a, operand->bits) : (int64_t)a;
    switch (inst->op) {
    case IR_BITCAST: return (Result){operand->kind != KIND_POINTER, a};
    case IR_FNEG: return known(a ^ sign);
    case IR_FABS: return known(a & ~sign);
    case IR_COPYSIGN: return known((a & ~sign) | (b & sign));
    case IR_CLASS:
    case IR_IS_FPCLASS:
        return ir_is_ieee_float(first->type)
                   ? known(b >> class_of(ir_float_fields(first->type), a) & 1)
                   : (Result){0};
    case IR_LDEXP:
        return ir_inst(function, inst->args[1])->type == IR_I32
                   ? from_number(inst->type, ldexp(number_of(first->type, a), (int32_t)b),
                                 number_of(first->type, a) == 0)
                   : (Result){0};
    case IR_SITOFP:
    case IR_UITOFP:
        return whole == (int32_t)whole && (whole >= 0 || inst->op == IR_SITOFP)
                   ? from_number(inst->type, (double)whole, true)
                   : (Result){0};
    default: break;
    }
    if (operand->kind == KIND_FLOAT)
        return of_floats(inst, number_of(first->type, a), number_of(first->type, b),
                         ir_type(function, inst->type)->bits);
    return operand->kind == KIND_INTEGER || (inst->op == IR_ICMP && operand->bits <= 64)
               ? of_integers(inst, a, b, operand->bits)
               : (Result){0};
}

bool ir_evaluate(const IrFunction *function, const IrInst *inst, uint64_t a, uint64_t b,
                 uint64_t *bits) {
    const IrTypeInfo *type = ir_type(function, inst->type);
    if (inst->count > 2 || inst->op == IR_PHI || type->bits > 64 ||
        (type->kind != KIND_INTEGER && type->kind != KIND_FLOAT) ||
        ir_type(function, ir_inst(function, inst->args[0])->type)->kind >= KIND_VECTOR)
        return false;
    Result result = evaluate(function, inst, a, b);
    *bits = result.bits & low_mask(type->bits);
    return result.known;
}

bool ir_evaluate_fma(IrType type, uint64_t a, uint64_t b, uint64_t c, uint64_t *bits) {
    double x = number_of(type, a), y = number_of(type, b), z = number_of(type, c);
    double sum = type == IR_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    Result result = from_number(type, sum, true);
    *bits = result.bits;
    return result.known;
}
