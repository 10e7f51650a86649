// Legal IR: the same instructions and blocks, cut down to what the machine can do.
//
// A value is a lane mask, a dword or a tuple of dwords, and has no type beyond that, so there are
// no bitcasts. An instruction's type says how it reads and writes those bits. A 16-bit operation
// reads the low halves of its operands, and leaves the high half of its result undefined. Shift
// amounts are dwords, taken modulo the width. Constants are i1, i32 or i64.
//
//   load     base, offset            a load of i8 or i16 zero-extends, or with IR_NSW sign-extends
//   store    base, offset, value     the type is the value's
//   atomic   base, offset, value     cmpxchg's value is the tuple (new, expected), and it gives the
//                                    old value alone
//   call     callee, arguments...    aux is a LegalSignature's place in the pool, as for ret and
//   asm
#ifndef GFXC_IR_LEGAL_H
#define GFXC_IR_LEGAL_H

#include "base/bits.h"
#include "ir/ir.h"

// A buffer access has the constant part of its offset as an operand, before its data.
enum { LEGAL_BUFFER_IMMEDIATE = BUFFER_DATA, LEGAL_BUFFER_DATA, LEGAL_BUFFER_OPERANDS };

typedef enum LegalInput {
    LEGAL_DISPATCH_PTR,
    LEGAL_QUEUE_PTR,
    LEGAL_KERNARG_PTR,
    LEGAL_IMPLICITARG_PTR, // only a called function's: a kernel's follows its arguments
    LEGAL_DISPATCH_ID,
    LEGAL_WORKGROUP_ID_X,
    LEGAL_WORKGROUP_ID_Y,
    LEGAL_WORKGROUP_ID_Z,
    LEGAL_LDS_KERNEL_ID, // only a called function's: a kernel's is a constant
    LEGAL_WORKITEM_IDS,  // ten bits each
    LEGAL_WORKITEM_ID_X, // these three only in a kernel, where the processor doesn't pack them
    LEGAL_WORKITEM_ID_Y,
    LEGAL_WORKITEM_ID_Z,
    LEGAL_INPUT_COUNT
} LegalInput;

// Where an operand or a result of a call, a return or inline assembly must be.
typedef enum LegalPlaceKind {
    PLACE_SGPR,
    PLACE_VGPR,
    PLACE_AGPR,
    PLACE_SPECIAL, // vcc, m0 and the like, in the instruction set's numbering
    PLACE_TIED     // in the register of the result that `number` names
} LegalPlaceKind;

enum { ANY_REGISTER = 0xfff };
// A tail call has its callee here: a pair that holds no argument, and that no epilogue restores.
enum { TAIL_CALLEE_SGPR = 40 };

typedef struct LegalPlace {
    unsigned kind : 4;    // LegalPlaceKind
    unsigned number : 12; // within its bank, or ANY_REGISTER
    unsigned size : 8;    // in dwords
    unsigned early_clobber : 1;
    unsigned clobber : 1;     // a result that nobody reads
    unsigned is_per_lane : 1; // a result that each lane keeps, though it may come in an SGPR
} LegalPlace;

// Where a called function finds an input.
static inline LegalPlace legal_input_place(LegalInput input) {
    static const LegalPlace places[LEGAL_INPUT_COUNT] = {
        [LEGAL_DISPATCH_PTR] = {PLACE_SGPR, 4, 2},    [LEGAL_QUEUE_PTR] = {PLACE_SGPR, 6, 2},
        [LEGAL_IMPLICITARG_PTR] = {PLACE_SGPR, 8, 2}, [LEGAL_DISPATCH_ID] = {PLACE_SGPR, 10, 2},
        [LEGAL_WORKGROUP_ID_X] = {PLACE_SGPR, 12, 1}, [LEGAL_WORKGROUP_ID_Y] = {PLACE_SGPR, 13, 1},
        [LEGAL_WORKGROUP_ID_Z] = {PLACE_SGPR, 14, 1}, [LEGAL_LDS_KERNEL_ID] = {PLACE_SGPR, 15, 1},
        [LEGAL_WORKITEM_IDS] = {PLACE_VGPR, 31, 1}};
    return places[input];
}

typedef struct LegalSignature {
    uint32_t call; // index of the IrCall
    uint32_t argument_count, result_count;
    LegalPlace places[]; // the arguments', then the results'
} LegalSignature;

static inline LegalSignature *legal_signature(const IrFunction *function, const IrInst *inst) {
    return (LegalSignature *)(function->pool.items + inst->aux);
}

static inline bool legal_is_float(IrType type) {
    return (type >= IR_F16 && type <= IR_F64) || (type >= IR_V2F16 && type <= IR_V2F32);
}

static inline bool legal_is_packed(IrType type) {
    return type >= IR_V2I16 && type <= IR_V2F32;
}

// The bits that an operation of this type works on.
static inline unsigned legal_bits(IrType type) {
    static const uint8_t bits[IR_FIRST_POINTER] = {
        [IR_I1] = 1,     [IR_I8] = 8,     [IR_I16] = 16,    [IR_I32] = 32,  [IR_I64] = 64,
        [IR_I128] = 128, [IR_F16] = 16,   [IR_BF16] = 16,   [IR_F32] = 32,  [IR_F64] = 64,
        [IR_V2I16] = 32, [IR_V2F16] = 32, [IR_V2BF16] = 32, [IR_V2F32] = 64};
    return type < IR_FIRST_POINTER ? bits[type] : (type - IR_V2I32 + 2) * 32;
}

// The type of an instruction's result. For a few operations, its own type is that of the operands.
static inline IrType legal_result_type(const IrInst *inst) {
    enum { FIXED = 0x80 };
    static const uint8_t types[IR_OP_COUNT] = {
        [IR_CMP] = FIXED | IR_I1,     [IR_CARRY] = FIXED | IR_I1,
        [IR_CLASS] = FIXED | IR_I1,   [IR_FREXP_EXP] = FIXED | IR_I32,
        [IR_STORE] = FIXED | IR_VOID, [IR_BUFFER_STORE] = FIXED | IR_VOID};
    IrType own = inst->type, listed = types[inst->op];
    return listed ? listed - FIXED : own;
}

// How a value of this type is held: i1, i32, i64 or a longer tuple; or void.
static inline IrType legal_type_shape(IrType type) {
    static const uint8_t shapes[IR_V2I32 + 1] = {
        [IR_I1] = IR_I1,      [IR_I8] = IR_I32,         [IR_I16] = IR_I32,   [IR_I32] = IR_I32,
        [IR_I64] = IR_I64,    [IR_I128] = IR_V2I32 + 2, [IR_F16] = IR_I32,   [IR_BF16] = IR_I32,
        [IR_F32] = IR_I32,    [IR_F64] = IR_I64,        [IR_V2I16] = IR_I32, [IR_V2F16] = IR_I32,
        [IR_V2BF16] = IR_I32, [IR_V2F32] = IR_I64,      [IR_V2I32] = IR_I64};
    return type <= IR_V2I32 ? shapes[type] : type;
}

static inline IrType legal_shape(const IrInst *inst) {
    return legal_type_shape(legal_result_type(inst));
}

// The dwords of a result; a lane mask counts as one.
static inline unsigned legal_words(const IrInst *inst) {
    return (legal_bits(legal_result_type(inst)) + 31) / 32;
}

static inline bool legal_has_effect(const IrInst *inst) {
    return ir_op_has(inst->op, OP_TERMINATOR | OP_WRITES) ||
           (inst->op == IR_LOAD && (inst->access.is_volatile || inst->access.ordering));
}

static inline bool legal_const_is(const IrInst *inst, IrType type, uint64_t bits) {
    return inst->op == IR_CONST && ((ir_const_bits(inst) ^ bits) & low_mask(legal_bits(type))) == 0;
}

// The sign bit of each element.
static inline uint64_t legal_sign_bits(IrType type) {
    uint64_t top = UINT64_C(1) << ((legal_bits(type) - 1) & 63);
    return legal_is_packed(type) ? top | top >> legal_bits(type) / 2 : top;
}

// A number that the type holds exactly as a normal number or a zero, in each element.
static inline uint64_t legal_real_bits(IrType type, double real) {
    uint64_t wide;
    memcpy(&wide, &real, sizeof wide);
    if (type == IR_F64)
        return wide;
    unsigned bits = type == IR_F32 || type == IR_V2F32 ? 32 : 16;
    unsigned fraction = bits == 32 ? 23 : 10, bias = bits == 32 ? 127 : 15;
    if (type == IR_BF16 || type == IR_V2BF16)
        fraction = 7, bias = 127;
    uint64_t magnitude = wide << 1 >> 1;
    if (magnitude)
        magnitude = (magnitude - ((uint64_t)(1023 - bias) << 52)) >> (52 - fraction);
    uint64_t element = wide >> 63 << (bits - 1) | magnitude;
    return legal_is_packed(type) ? element | element << bits : element;
}

// +0 and 1 / (2 pi) are the inline constants whose negatives are not.
static inline bool legal_negates_freely(const IrInst *inst, IrType type) {
    uint64_t turn = type == IR_F64   ? UINT64_C(0x3fc45f306dc9c882)
                    : type == IR_F32 ? 0x3e22f983
                                     : 0x31183118;
    return !legal_const_is(inst, type, 0) && !legal_const_is(inst, type, turn);
}

enum {
    CMP_SGT = CMP_SIGNED | CMP_GT,
    CMP_SGE = CMP_SIGNED | CMP_GE,
    CMP_SLT = CMP_SIGNED | CMP_LT,
    CMP_SLE = CMP_SIGNED | CMP_LE
};

// v_perm_b32's selector has a byte for each byte of the result: 0 to 3 take from the second
// operand, 4 to 7 from the first.
enum { PERM_ZERO = 0x0c, PERM_LOW_HALVES = 0x05040100 };

typedef enum DotOption { DOT_SIGNED_A = 1, DOT_SIGNED_B = 2, DOT_CLAMP = 4 } DotOption;

// The bits of a class test, which LLVM and the machine number alike.
enum {
    CLASS_NEGATIVE_INFINITY = 0x4,
    CLASS_NEGATIVE_FINITE = 0x18, // but not zero
    CLASS_ZERO = 0x60,
    CLASS_POSITIVE_INFINITY = 0x200,
    CLASS_INFINITY = CLASS_NEGATIVE_INFINITY | CLASS_POSITIVE_INFINITY
};

enum { WRAP_FLAGS = IR_NUW | IR_NSW | IR_EXACT };

#endif
