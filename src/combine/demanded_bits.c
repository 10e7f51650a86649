// Demanded bits: a backward data-flow analysis, which finds the bits of each value that can reach
// an instruction with an effect.
#include "combine/combine.h"

typedef struct Demands {
    LegalFunction *function;
    uint64_t *bits;
} Demands;

static void demand(const Demands *demands, IrValue value, uint64_t bits) {
    demands->bits[value] |= bits;
    demands->function->uses[value] += bits != 0;
}

static uint64_t word_bits(unsigned words, unsigned index) {
    return words > 2 ? UINT64_C(1) << index : (uint64_t)UINT32_MAX << 32 * index;
}

static void demand_part(const Demands *demands, const IrInst *part, uint64_t wanted) {
    unsigned words = legal_words(legal_inst(demands->function, part->args[0]));
    uint64_t bits = 0;
    for (unsigned i = 0; i < legal_words(part); i++)
        if (wanted & word_bits(legal_words(part), i))
            bits |= word_bits(words, part->aux + i);
    demand(demands, part->args[0], words == 2 ? (wanted & UINT32_MAX) << 32 * part->aux : bits);
}

static void demand_tuple(const Demands *demands, const IrInst *tuple, uint64_t wanted) {
    const IrValue *operands = ir_operands(&demands->function->ir, tuple);
    for (uint32_t i = 0; i < tuple->count; i++)
        demand(demands, operands[i],
               tuple->count == 2 ? (uint32_t)(wanted >> 32 * i) : (wanted >> i & 1) * UINT32_MAX);
}

static uint64_t of_shifted(const IrInst *shift, const IrInst *amount, uint64_t wanted) {
    unsigned width = legal_bits(shift->type);
    if (amount->op != IR_CONST)
        return shift->op == IR_SHL ? low_mask(bit_length(wanted))
                                   : UINT64_MAX << trailing_zeros(wanted);
    unsigned by = amount->args[0] % width;
    if (shift->op == IR_SHL)
        return wanted >> by;
    bool reads_sign = shift->op == IR_ASHR && by && wanted >> (width - by);
    return wanted << by | (uint64_t)reads_sign << (width - 1);
}

static uint64_t of_permuted(uint32_t selector, uint64_t wanted) {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned source = selector >> shift & 0xff;
        if (source < 8)
            bits |= (wanted >> shift & 0xff) << 8 * source;
        else if (source < PERM_ZERO) // a sign bit
            return UINT64_MAX;
    }
    return bits;
}

// Of operand `index` of an i32 or i64 operation.
static uint64_t of_integer_operand(const LegalFunction *function, const IrInst *inst,
                                   unsigned index, uint64_t wanted) {
    const IrInst *last = legal_inst(function, inst->args[inst->count - 1]);
    uint64_t constant = ir_const_bits(last), below = low_mask(bit_length(wanted));
    bool by_constant = last->op == IR_CONST;
    switch (inst->op) {
    case IR_AND: return by_constant && index == 0 ? wanted & constant : wanted;
    case IR_OR: return by_constant && index == 0 ? wanted & ~constant : wanted;
    case IR_XOR:
    case IR_KEEP:
    case IR_BOUNDED:
    case IR_FREEZE:
    case IR_TO_SCALAR: return wanted;
    case IR_SELECT: return index ? wanted : 1;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MAD_U64:
    case IR_MAD_I64: return below;
    case IR_MUL_U24:
    case IR_MUL_I24: return below & low_mask(24);
    case IR_MULHI_U24:
    case IR_MULHI_I24: return low_mask(24);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return index ? legal_bits(inst->type) - 1 : of_shifted(inst, last, wanted);
    case IR_ALIGNBIT:
        if (index == 2 || !by_constant)
            return index == 2 ? 31 : UINT64_MAX;
        return wanted << constant % 32 >> (index ? 0 : 32);
    case IR_PERM:
        return index == 2 || !by_constant
                   ? UINT64_MAX
                   : of_permuted((uint32_t)constant, wanted) >> (index ? 0 : 32);
    default: return UINT64_MAX;
    }
}

static uint64_t of_operand(const LegalFunction *function, const IrInst *inst, unsigned index,
                           uint64_t wanted) {
    if (inst->op == IR_LOAD || inst->op == IR_STORE)
        return index == 2 && legal_bits(inst->type) < 32 ? low_mask(legal_bits(inst->type))
                                                         : UINT64_MAX;
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS))
        return index == LEGAL_BUFFER_DATA && legal_bits(inst->type) < 32
                   ? low_mask(legal_bits(inst->type))
                   : UINT64_MAX;
    if (inst->op == IR_LOOSE)
        return wanted & low_mask(inst->aux);
    if (inst->op == IR_PHI)
        return wanted;
    if (inst->type == IR_V2F32 && is_lanewise_float(inst->op))
        return ((uint32_t)wanted ? UINT32_MAX : 0) |
               (wanted >> 32 ? (uint64_t)UINT32_MAX << 32 : 0);
    if (inst->op == IR_F32_FROM_F16 || inst->type == IR_I16 ||
        (inst->type == IR_F16 && inst->op != IR_F16_FROM_F32))
        return low_mask(16);
    if ((inst->type == IR_I32 || inst->type == IR_I64) && inst->count <= IR_INLINE_OPERANDS)
        return of_integer_operand(function, inst, index, wanted);
    return UINT64_MAX;
}

static uint64_t all_bits(const IrInst *inst) {
    unsigned words = legal_words(inst);
    return words == 0 ? 1 : low_mask(words > 2 ? words : 32 * words);
}

static void demand_operands(const Demands *demands, const IrInst *inst, uint64_t wanted) {
    if (inst->op == IR_PART) {
        demand_part(demands, inst, wanted);
    } else if (inst->op == IR_TUPLE) {
        demand_tuple(demands, inst, wanted);
    } else {
        const IrValue *operands = ir_operands(&demands->function->ir, inst);
        for (uint32_t i = 0; i < inst->count; i++)
            demand(demands, operands[i], of_operand(demands->function, inst, i, wanted));
    }
}

// What comes round a loop is met before its phi is, so all of it is taken to be needed.
static void demand_loop_values(const Demands *demands) {
    const IrFunction *ir = &demands->function->ir;
    for (IrBlockId block = 0; block < ir->blocks.count; block++) {
        if (!demands->function->flow.blocks[block].loop_end)
            continue;
        for (IrValue value = ir_block(ir, block)->first; ir_inst(ir, value)->op == IR_PHI;
             value = ir_inst(ir, value)->next) {
            const IrInst *phi = ir_inst(ir, value);
            demand(demands, ir_operands(ir, phi)[ir_phi_blocks(ir, phi)[1] >= block], UINT64_MAX);
        }
    }
}

// Values were made in order, so going down through them meets each after its users.
uint64_t *find_demanded_bits(LegalFunction *function, Arena *arena) {
    uint32_t count = function->ir.insts.count;
    Demands demands = {function, NEW_ARRAY(arena, uint64_t, count)};
    memset(function->uses, 0, count * sizeof *function->uses);
    demand_loop_values(&demands);
    for (IrValue value = count; --value > 0;) {
        const IrInst *inst = legal_inst(function, value);
        if (legal_has_effect(inst))
            demands.bits[value] = UINT64_MAX;
        if (!demands.bits[value])
            continue;
        demands.bits[value] &= all_bits(inst);
        if (demands.bits[value])
            demand_operands(&demands, inst, demands.bits[value]);
    }
    return demands.bits;
}
