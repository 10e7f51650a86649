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

static void demand_two(const Demands *demands, const IrInst *inst, uint64_t first,
                       uint64_t second) {
    demand(demands, inst->args[0], first);
    demand(demands, inst->args[1], second);
}

// The same bits of every operand, of up to three.
static void demand_each(const Demands *demands, const IrInst *inst, uint64_t bits) {
    for (unsigned i = 0; i < IR_INLINE_OPERANDS; i++)
        demand(demands, ir_operand_or_0(inst, i), bits);
}

static void demand_part(const Demands *demands, const IrInst *part, uint64_t wanted) {
    unsigned words = legal_words(part);
    if (legal_words(legal_inst(demands->function, part->args[0])) == 2)
        demand(demands, part->args[0], (wanted & UINT32_MAX) << 32 * part->aux);
    else if (words <= 2)
        demand(demands, part->args[0],
               (uint64_t)(((uint32_t)wanted != 0) | (wanted >> 32 != 0) << 1) << part->aux);
    else
        demand(demands, part->args[0], wanted << part->aux);
}

static void demand_tuple(const Demands *demands, const IrInst *tuple, uint64_t wanted) {
    if (tuple->count == 2) {
        demand_two(demands, tuple, (uint32_t)wanted, wanted >> 32);
        return;
    }
    const IrValue *operands = ir_operands(&demands->function->ir, tuple);
    for (uint32_t i = 0; i < tuple->count; i++)
        demand(demands, operands[i], (wanted >> i & 1) * UINT32_MAX);
}

// Carries only go upwards, so these are the bits that the wanted ones of a sum depend on.
static uint64_t up_to(uint64_t wanted) {
    return low_mask(bit_length(wanted));
}

static uint64_t of_shifted(const IrInst *shift, const IrInst *amount, uint64_t wanted) {
    unsigned width = legal_bits(shift->type);
    if (amount->op != IR_CONST)
        return shift->op == IR_SHL ? up_to(wanted) : UINT64_MAX << trailing_zeros(wanted);
    unsigned by = amount->args[0] & (width - 1);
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

// The bits of an operand if it is a constant, or else `otherwise`.
static uint64_t constant_or(const Demands *demands, IrValue value, uint64_t otherwise) {
    const IrInst *inst = legal_inst(demands->function, value);
    return inst->op == IR_CONST ? ir_const_bits(inst) : otherwise;
}

// alignbit and perm read their first two operands as one i64, in a way that the third controls.
static void demand_shuffled(const Demands *demands, const IrInst *inst, uint64_t wanted) {
    const IrInst *control = legal_inst(demands->function, inst->args[2]);
    uint64_t bits = control->op != IR_CONST ? UINT64_MAX
                    : inst->op == IR_PERM   ? of_permuted(control->args[0], wanted)
                                            : wanted << control->args[0] % 32;
    demand_two(demands, inst, bits >> 32, bits);
    demand(demands, inst->args[2], inst->op == IR_PERM ? UINT64_MAX : 31);
}

// Of an i32 or i64 operation.
static void demand_integers(const Demands *demands, const IrInst *inst, uint64_t wanted) {
    switch (inst->op) {
    case IR_AND:
        demand_two(demands, inst, wanted & constant_or(demands, inst->args[1], UINT64_MAX), wanted);
        break;
    case IR_OR:
        demand_two(demands, inst, wanted & ~constant_or(demands, inst->args[1], 0), wanted);
        break;
    case IR_XOR: demand_two(demands, inst, wanted, wanted); break;
    case IR_KEEP:
    case IR_BOUNDED:
    case IR_FREEZE:
    case IR_TO_SCALAR: demand(demands, inst->args[0], wanted); break;
    case IR_LOOSE: demand(demands, inst->args[0], wanted & low_mask(inst->aux)); break;
    case IR_SELECT:
        demand_two(demands, inst, 1, wanted);
        demand(demands, inst->args[2], wanted);
        break;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: demand_two(demands, inst, up_to(wanted), up_to(wanted)); break;
    case IR_MAD_U64:
    case IR_MAD_I64: demand_each(demands, inst, up_to(wanted)); break;
    case IR_MUL_U24:
    case IR_MUL_I24: demand_each(demands, inst, up_to(wanted) & low_mask(24)); break;
    case IR_MULHI_U24:
    case IR_MULHI_I24: demand_each(demands, inst, low_mask(24)); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        demand_two(demands, inst,
                   of_shifted(inst, legal_inst(demands->function, inst->args[1]), wanted),
                   legal_bits(inst->type) - 1);
        break;
    case IR_ALIGNBIT:
    case IR_PERM: demand_shuffled(demands, inst, wanted); break;
    default: demand_each(demands, inst, UINT64_MAX);
    }
}

// What an access reads of its data.
static uint64_t of_data(const IrInst *access) {
    return legal_bits(access->type) < 32 ? low_mask(legal_bits(access->type)) : UINT64_MAX;
}

static void demand_list(const Demands *demands, const IrInst *inst, uint64_t wanted) {
    const IrValue *operands = ir_operands(&demands->function->ir, inst);
    uint64_t bits = inst->op == IR_PHI ? wanted : UINT64_MAX;
    uint64_t data = ir_op_has(inst->op, OP_BUFFER_ACCESS) ? of_data(inst) : bits;
    for (uint32_t i = 0; i < inst->count; i++)
        demand(demands, operands[i], i == LEGAL_BUFFER_DATA ? data : bits);
}

// Of an operation on any type but i32 and i64.
static uint64_t of_other_operands(const IrInst *inst, uint64_t wanted) {
    if (inst->type == IR_V2F32 && is_lanewise_float(inst->op))
        return ((uint32_t)wanted ? UINT32_MAX : 0) |
               (wanted >> 32 ? (uint64_t)UINT32_MAX << 32 : 0);
    if (inst->op == IR_F32_FROM_F16 || inst->type == IR_I16 ||
        (inst->type == IR_F16 && inst->op != IR_F16_FROM_F32))
        return low_mask(16);
    return UINT64_MAX;
}

static uint64_t all_bits(const IrInst *inst) {
    static const uint64_t masks[] = {1, UINT32_MAX, UINT64_MAX};
    unsigned words = legal_words(inst);
    return words < COUNT_OF(masks) ? masks[words] : low_mask(words);
}

static void demand_operands(const Demands *demands, const IrInst *inst, uint64_t wanted) {
    if (inst->op == IR_PART) {
        demand_part(demands, inst, wanted);
    } else if (inst->op == IR_TUPLE) {
        demand_tuple(demands, inst, wanted);
    } else if (ir_is_pooled(inst)) {
        demand_list(demands, inst, wanted);
    } else if (inst->op == IR_LOAD || inst->op == IR_STORE) {
        demand_two(demands, inst, UINT64_MAX, UINT64_MAX);
        demand(demands, ir_operand_or_0(inst, 2), of_data(inst));
    } else if (inst->type == IR_I32 || inst->type == IR_I64) {
        demand_integers(demands, inst, wanted);
    } else {
        demand_each(demands, inst, of_other_operands(inst, wanted));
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
    const Demands demands = {function, NEW_ARRAY(arena, uint64_t, count)};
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
    demands.bits[0] = 0; // absent operands have left theirs here
    return demands.bits;
}
