// Selects loads, stores and atomics, with their addressing modes.
#include "select/selector.h"

enum { OFFSET_WINDOW = 0xfff, DS_PAIR_OFFSET_LIMIT = 255 };

// The columns of the tables below.
typedef enum Segment {
    SEGMENT_FLAT,
    SEGMENT_GLOBAL,
    SEGMENT_SCRATCH,
    SEGMENT_LDS,
    SEGMENT_COUNT
} Segment;

typedef struct Operands {
    MirOperand address, scalar_address;
    int32_t offset;
} Operands;

#define EACH_SEGMENT(name, lds) {FLAT_##name, GLOBAL_##name, SCRATCH_##name, lds}

static IsaOpcode load_opcode(const IrInst *load, Segment segment) {
    static const uint16_t opcodes[][SEGMENT_COUNT] = {
        EACH_SEGMENT(LOAD_UBYTE, DS_READ_U8),    EACH_SEGMENT(LOAD_USHORT, DS_READ_U16),
        EACH_SEGMENT(LOAD_SBYTE, DS_READ_I8),    EACH_SEGMENT(LOAD_SSHORT, DS_READ_I16),
        EACH_SEGMENT(LOAD_DWORD, DS_READ_B32),   EACH_SEGMENT(LOAD_DWORDX2, DS_READ_B64),
        EACH_SEGMENT(LOAD_DWORDX3, DS_READ_B96), EACH_SEGMENT(LOAD_DWORDX4, DS_READ_B128)};
    unsigned bytes = legal_bits(load->type) / 8;
    return opcodes[bytes >= 4 ? 3 + bytes / 4 : bytes - 1 + (load->flags & IR_NSW ? 2 : 0)]
                  [segment];
}

static IsaOpcode store_opcode(unsigned bytes, bool from_high_half, Segment segment) {
    static const uint16_t opcodes[][SEGMENT_COUNT] = {
        EACH_SEGMENT(STORE_BYTE, DS_WRITE_B8),
        EACH_SEGMENT(STORE_SHORT, DS_WRITE_B16),
        EACH_SEGMENT(STORE_BYTE_D16_HI, DS_WRITE_B8_D16_HI),
        EACH_SEGMENT(STORE_SHORT_D16_HI, DS_WRITE_B16_D16_HI),
        EACH_SEGMENT(STORE_DWORD, DS_WRITE_B32),
        EACH_SEGMENT(STORE_DWORDX2, DS_WRITE_B64),
        EACH_SEGMENT(STORE_DWORDX3, DS_WRITE_B96),
        EACH_SEGMENT(STORE_DWORDX4, DS_WRITE_B128)};
    return opcodes[bytes >= 4 ? 3 + bytes / 4 : bytes - 1 + (from_high_half ? 2 : 0)][segment];
}

// Flat, global, LDS, and LDS with a result.
#define INTEGER_ATOMIC(name, lds, type)                                                            \
    {{FLAT_ATOMIC_##name, GLOBAL_ATOMIC_##name, DS_##lds##_##type##32, DS_##lds##_RTN_##type##32}, \
     {FLAT_ATOMIC_##name##_X2, GLOBAL_ATOMIC_##name##_X2, DS_##lds##_##type##64,                   \
      DS_##lds##_RTN_##type##64}}
#define FLOAT_ATOMIC(name, lds, type)                                                              \
    {FLAT_ATOMIC_##name, GLOBAL_ATOMIC_##name, DS_##lds##_##type, DS_##lds##_RTN_##type}

// 0 where there is no such instruction.
static IsaOpcode atomic_opcode(const Selector *selector, const IrInst *atomic, Segment segment,
                               bool returns) {
    static const uint16_t opcodes[ATOMIC_USUB_SAT + 1][2][4] = {
        [ATOMIC_XCHG] = {{FLAT_ATOMIC_SWAP, GLOBAL_ATOMIC_SWAP, DS_WRXCHG_RTN_B32,
                          DS_WRXCHG_RTN_B32},
                         {FLAT_ATOMIC_SWAP_X2, GLOBAL_ATOMIC_SWAP_X2, DS_WRXCHG_RTN_B64,
                          DS_WRXCHG_RTN_B64}},
        [ATOMIC_ADD] = INTEGER_ATOMIC(ADD, ADD, U),
        [ATOMIC_SUB] = INTEGER_ATOMIC(SUB, SUB, U),
        [ATOMIC_AND] = INTEGER_ATOMIC(AND, AND, B),
        [ATOMIC_OR] = INTEGER_ATOMIC(OR, OR, B),
        [ATOMIC_XOR] = INTEGER_ATOMIC(XOR, XOR, B),
        [ATOMIC_MAX] = INTEGER_ATOMIC(SMAX, MAX, I),
        [ATOMIC_MIN] = INTEGER_ATOMIC(SMIN, MIN, I),
        [ATOMIC_UMAX] = INTEGER_ATOMIC(UMAX, MAX, U),
        [ATOMIC_UMIN] = INTEGER_ATOMIC(UMIN, MIN, U),
        [ATOMIC_UINC_WRAP] = INTEGER_ATOMIC(INC, INC, U),
        [ATOMIC_UDEC_WRAP] = INTEGER_ATOMIC(DEC, DEC, U),
        [ATOMIC_FADD] = {FLOAT_ATOMIC(ADD_F32, ADD, F32), FLOAT_ATOMIC(ADD_F64, ADD, F64)},
        [ATOMIC_FMAX] = {FLOAT_ATOMIC(FMAX, MAX, F32), FLOAT_ATOMIC(MAX_F64, MAX, F64)},
        [ATOMIC_FMIN] = {FLOAT_ATOMIC(FMIN, MIN, F32), FLOAT_ATOMIC(MIN_F64, MIN, F64)},
        [ATOMIC_USUB_COND] = {{FLAT_ATOMIC_COND_SUB_U32, GLOBAL_ATOMIC_COND_SUB_U32,
                               DS_COND_SUB_RTN_U32, DS_COND_SUB_RTN_U32}},
        [ATOMIC_USUB_SAT] = {{FLAT_ATOMIC_CSUB_U32, GLOBAL_ATOMIC_CSUB, DS_SUB_CLAMP_RTN_U32,
                              DS_SUB_CLAMP_RTN_U32}}};
    static const uint16_t packed_sums[2][4] = {FLOAT_ATOMIC(PK_ADD_F16, PK_ADD, F16),
                                               FLOAT_ATOMIC(PK_ADD_BF16, PK_ADD, BF16)};
    static const uint16_t swaps[2][2][4] = {INTEGER_ATOMIC(CMPSWAP, CMPST, B),
                                            INTEGER_ATOMIC(CMPSWAP, CMPSTORE, B)};
    unsigned column = segment == SEGMENT_LDS ? 2U + returns : segment,
             is_wide = legal_words(atomic) == 2;
    if (segment == SEGMENT_SCRATCH)
        return 0;
    if (atomic->op == IR_CMPXCHG)
        return swaps[isa_available(selector->target, DS_CMPSTORE_B32)][is_wide][column];
    if (legal_is_packed(atomic->type))
        return atomic->access.atomic_op == ATOMIC_FADD && !is_wide
                   ? packed_sums[atomic->type == IR_V2BF16][column]
                   : 0;
    return opcodes[atomic->access.atomic_op][is_wide][column];
}

static bool is_in_sgprs(const Selector *selector, IrValue value) {
    Source source = resolved(selector, from_value(value));
    return source.is_constant || source.operand.bank == BANK_SGPR;
}

static Remembered *recall_base(Selector *selector, IrValue base, int64_t distance) {
    return recall(selector, RECALL_ADDRESS | (uint64_t)base << 32, (uint64_t)distance, false);
}

bool has_moved_base(Selector *selector, IrValue base, int64_t distance) {
    return recall_base(selector, base, distance)->operand.kind != MIR_NONE;
}

Source moved_base(Selector *selector, IrValue base, int64_t distance) {
    if (!distance)
        return from_value(base);
    Source plain = resolved(selector, from_value(base));
    if (plain.is_constant)
        return from_bits(plain.bits + (uint64_t)distance);
    Remembered *entry = recall_base(selector, base, distance);
    Remembered wanted = *entry;
    if (wanted.operand.kind != MIR_NONE)
        return from_operand(wanted.operand);
    bool is_scalar = is_in_sgprs(selector, base);
    Source sources[] = {from_value(base), from_bits((uint64_t)distance)};
    if (legal_words(inst_of(selector, base)) == 2)
        wanted.operand =
            add_pairs(selector, IR_ADD, is_scalar ? BANK_SGPR : BANK_VGPR, sources[0], sources[1]);
    else
        wanted.operand = emit_alu(selector, is_scalar ? S_ADD_I32 : V_ADD_U32, 0, sources);
    *entry = wanted;
    return from_operand(wanted.operand);
}

// Neighbouring accesses leave the same remainder, and so share one addition.
static int32_t held_offset(const Selector *selector, IsaFormat format, int64_t offset) {
    if (isa_offset_fits(selector->target, format, offset))
        return (int32_t)offset;
    bool is_narrow = !isa_offset_fits(selector->target, format, OFFSET_WINDOW);
    int32_t low = (int32_t)(offset & OFFSET_WINDOW >> is_narrow);
    return format == FORMAT_GLOBAL || (offset > 0 && isa_offset_fits(selector->target, format, low))
               ? low
               : 0;
}

static uint32_t largest_vector_offset(const Selector *selector) {
    return target_has(selector->target, FEATURE_SIGNED_VECTOR_OFFSET) ? INT32_MAX : UINT32_MAX;
}

// An unsigned dword that is added to a scalar address, or 0.
static IrValue offset_from_scalar(const Selector *selector, const IrInst *sum, IrValue *scalar) {
    for (unsigned i = 0; i < 2 && sum->op == IR_ADD; i++) {
        const IrInst *pair = inst_of(selector, sum->args[i]);
        *scalar = sum->args[!i];
        if (pair->op == IR_TUPLE && !known_maximum(selector->function, pair->args[1]) &&
            (uint32_t)known_maximum(selector->function, pair->args[0]) <=
                largest_vector_offset(selector) &&
            is_in_sgprs(selector, *scalar))
            return pair->args[0];
    }
    return 0;
}

static Operands global_operands(Selector *selector, IrValue base, int64_t offset, int32_t held) {
    Operands operands = {.offset = held};
    int64_t rest = offset - operands.offset;
    IrValue scalar = 0, vector = offset_from_scalar(selector, inst_of(selector, base), &scalar);
    if (is_in_sgprs(selector, base)) {
        int64_t unsigned_rest = (uint64_t)rest <= largest_vector_offset(selector) ? rest : 0;
        operands.scalar_address =
            in_register(selector, moved_base(selector, base, rest - unsigned_rest), BANK_SGPR, 2);
        operands.address = in_register(selector, from_bits((uint64_t)unsigned_rest), BANK_VGPR, 1);
    } else if (vector) {
        operands.scalar_address =
            in_register(selector, moved_base(selector, scalar, rest), BANK_SGPR, 2);
        operands.address = in_register(selector, from_value(vector), BANK_VGPR, 1);
    } else {
        operands.address = in_register(selector, moved_base(selector, base, rest), BANK_VGPR, 2);
    }
    return operands;
}

// Never both registers at once: gfx11 swizzles such an address wrongly when its low bits carry.
static Operands scratch_operands(Selector *selector, IrValue base, int64_t offset) {
    Operands operands = {.offset = held_offset(selector, FORMAT_SCRATCH, offset)};
    Source address = resolved(selector, moved_base(selector, base, offset - operands.offset));
    if (address.is_constant && !address.bits && isa_scratch_needs_no_register(selector->target))
        return operands;
    if (is_in_sgprs(selector, base))
        operands.scalar_address = in_register(selector, address, BANK_SGPR, 1);
    else
        operands.address = in_register(selector, address, BANK_VGPR, 1);
    return operands;
}

static Operands address_operands(Selector *selector, IrValue base, int64_t offset,
                                 Segment segment) {
    if (segment == SEGMENT_GLOBAL)
        return global_operands(selector, base, offset,
                               held_offset(selector, FORMAT_GLOBAL, offset));
    if (segment == SEGMENT_SCRATCH)
        return scratch_operands(selector, base, offset);
    Operands operands = {
        .offset = held_offset(selector, segment == SEGMENT_LDS ? FORMAT_DS : FORMAT_FLAT, offset)};
    operands.address = in_register(selector, moved_base(selector, base, offset - operands.offset),
                                   BANK_VGPR, segment == SEGMENT_LDS ? 1 : 2);
    return operands;
}

static MirOperand new_result(Selector *selector, MirInst *inst, MirBank bank, unsigned size) {
    if (!inst->def_count)
        return (MirOperand){0};
    return mir_defs(inst)[0] = mir_new_register(selector->mir, bank, size);
}

static MirOperand select_scalar_load(Selector *selector, const IrInst *load) {
    static const uint16_t opcodes[] = {S_LOAD_DWORD, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_LOAD_DWORDX8,
                                       S_LOAD_DWORDX16};
    IrValue base = load->args[0];
    // The machine drops the low two bits of each part of the address.
    int64_t offset = offset_of(selector, load);
    int32_t held = offset >= 0 && offset % 4 == 0 ? held_offset(selector, FORMAT_SMEM, offset) : 0;
    MirOperand address =
        in_register(selector, moved_base(selector, base, offset - held), BANK_SGPR, 2);
    MirInst *inst = emit_inst(selector, opcodes[trailing_zeros(legal_words(load))], 1, 1);
    mir_srcs(inst)[0] = address;
    inst->fields.immediate = held;
    inst->flags |= load->access.space == SPACE_CONSTANT ? MIR_INVARIANT : MIR_UNCLOBBERED;
    if (target_has(selector->target, FEATURE_XNACK)) // a replay reads the address again
        inst->flags |= MIR_EARLY_CLOBBER;
    return new_result(selector, inst, BANK_SGPR, legal_words(load));
}

// Two halves that are each aligned, though the whole is not.
static MirOperand select_lds_pair(Selector *selector, const IrInst *access, MirOperand data) {
    static const uint16_t opcodes[2][2] = {{DS_READ2_B32, DS_READ2_B64},
                                           {DS_WRITE2_B32, DS_WRITE2_B64}};
    unsigned words = legal_bits(access->type) / 64, bytes = 4 * words;
    int64_t offset = offset_of(selector, access);
    int64_t held =
        offset >= 0 && offset % bytes == 0 ? offset % (bytes * (DS_PAIR_OFFSET_LIMIT + 1) / 2) : 0;
    MirOperand address =
        in_register(selector, moved_base(selector, access->args[0], offset - held), BANK_VGPR, 1);
    bool is_store = access->op == IR_STORE;
    MirInst *inst = emit_inst(selector, opcodes[is_store][words == 2], !is_store, is_store ? 3 : 1);
    mir_srcs(inst)[0] = address;
    for (unsigned i = 0; is_store && i < 2; i++)
        mir_srcs(inst)[1 + i] = mir_part(data, i * words, words);
    inst->fields.immediate = (int32_t)(held / bytes);
    inst->fields.control = (uint32_t)(held / bytes) + 1;
    return new_result(selector, inst, BANK_VGPR, 2 * words);
}

static MirInst *emit_addressed(Selector *selector, IsaOpcode opcode, bool returns,
                               Operands operands) {
    MirInst *inst = emit_inst(selector, opcode, returns, isa_source_count(opcode));
    mir_srcs(inst)[0] = operands.address;
    if (operands.scalar_address.kind != MIR_NONE)
        mir_srcs(inst)[2] = operands.scalar_address;
    inst->fields.immediate = operands.offset;
    return inst;
}

static MirOperand emit_access(Selector *selector, const IrInst *access, IsaOpcode opcode,
                              Segment segment, MirOperand data, bool returns) {
    Operands operands =
        address_operands(selector, access->args[0], offset_of(selector, access), segment);
    order_before(selector, access);
    MirInst *inst = emit_addressed(selector, opcode, returns, operands);
    if (data.kind != MIR_NONE)
        mir_srcs(inst)[1] = data;
    if (segment == SEGMENT_LDS &&
        access->op == IR_CMPXCHG) { // ds_cmpst takes the expected value first
        unsigned half = data.size / 2U,
                 new_first = isa_available(selector->target, DS_CMPSTORE_B32);
        mir_srcs(inst)[new_first ? 1 : 2] = mir_part(data, 0, half);
        mir_srcs(inst)[new_first ? 2 : 1] = mir_part(data, half, half);
    }
    inst->fields.cache = segment == SEGMENT_LDS ? 0 : (uint8_t)cache_controls(selector, access);
    if (access->op == IR_LOAD && access->access.invariant)
        inst->flags |= access->access.space == SPACE_CONSTANT ? MIR_INVARIANT : MIR_UNCLOBBERED;
    MirOperand result = new_result(selector, inst, BANK_VGPR, legal_words(access));
    order_after(selector, access, returns);
    return result;
}

MirInst *emit_special_load(Selector *selector, IsaOpcode opcode, bool returns, IrValue base,
                           int64_t offset) {
    Segment segment = isa_table[opcode].format == FORMAT_DS ? SEGMENT_LDS : SEGMENT_GLOBAL;
    // An asynchronous transfer's offset would move its address in LDS too.
    bool holds_offset = segment == SEGMENT_LDS || !(isa_table[opcode].flags & ISA_ASYNC);
    return emit_addressed(selector, opcode, returns,
                          holds_offset ? address_operands(selector, base, offset, segment)
                                       : global_operands(selector, base, offset, 0));
}

static Segment segment_of(unsigned space) {
    switch (space) {
    case SPACE_FLAT: return SEGMENT_FLAT;
    case SPACE_LDS: return SEGMENT_LDS;
    case SPACE_PRIVATE: return SEGMENT_SCRATCH;
    default: return SEGMENT_GLOBAL;
    }
}

static MirOperand select_atomic(Selector *selector, IrValue value, Segment segment) {
    const IrInst *atomic = inst_of(selector, value);
    bool returns = selector->function->uses[value] != 0;
    IsaOpcode opcode = atomic_opcode(selector, atomic, segment, returns);
    if (!opcode || !isa_available(selector->target, opcode))
        diag_fail(selector->scratch->diag, atomic->location,
                  "this atomic operation is not supported on %s",
                  selector->target->processor->name);
    returns |= (atomic->op == IR_ATOMIC && atomic->access.atomic_op >= ATOMIC_USUB_COND) ||
               opcode == DS_WRXCHG_RTN_B32 || opcode == DS_WRXCHG_RTN_B64;
    MirOperand data = in_register(selector, from_value(atomic->args[2]), BANK_VGPR,
                                  legal_words(inst_of(selector, atomic->args[2])));
    return emit_access(selector, atomic, opcode, segment, data, returns);
}

static MirOperand fill_high_half(Selector *selector, const IrInst *load, IrValue below,
                                 Segment segment) {
    IsaOpcode opcode = segment == SEGMENT_LDS ? DS_READ_U16_D16_HI : GLOBAL_LOAD_SHORT_D16_HI;
    MirOperand low = in_register(selector, from_value(below), BANK_VGPR, 1);
    MirOperand both = emit_access(selector, load, opcode, segment, (MirOperand){0}, true);
    mir_srcs(LAST(selector->insts))[isa_tied_source(opcode)] = low;
    return both;
}

MirOperand select_access(Selector *selector, IrValue value) {
    const IrInst *access = inst_of(selector, value);
    Segment segment = segment_of(access->access.space);
    if (access->access.is_volatile || access->access.ordering)
        selector->flags |= MIR_VOLATILE;
    if (access->op != IR_LOAD && access->op != IR_STORE)
        return select_atomic(selector, value, segment);
    if (segment == SEGMENT_LDS && access->access.is_volatile && !access->access.ordering)
        selector->flags |= MIR_ORDERS_ONLY_LDS;
    if (access->op == IR_LOAD && !(access->flags & IR_VECTOR))
        return select_scalar_load(selector, access);
    if (segment == SEGMENT_LDS && select_with_partner(selector, value))
        return selector->operands[value];
    IrValue below = half_below(selector, value);
    if (below)
        return fill_high_half(selector, access, below, segment);
    unsigned bytes = legal_bits(access->type) / 8;
    MirOperand data = {0};
    IrValue whole =
        access->op == IR_STORE && bytes < 4 ? high_half_source(selector, access->args[2]) : 0;
    if (access->op == IR_STORE)
        data = in_register(selector, from_value(whole ? whole : access->args[2]), BANK_VGPR,
                           (bytes + 3) / 4);
    if (segment == SEGMENT_SCRATCH && mir_stack_is_buffer(selector->mir))
        return select_stack_buffer_access(selector, access, data, whole != 0);
    if (segment == SEGMENT_SCRATCH)
        mir_require_stack(selector->mir, access->location);
    if (segment == SEGMENT_LDS && bytes >= 8 && bytes != 12 &&
        bytes > 1U << access->access.align_log2)
        return select_lds_pair(selector, access, data);
    IsaOpcode opcode = access->op == IR_LOAD ? load_opcode(access, segment)
                                             : store_opcode(bytes, whole != 0, segment);
    return emit_access(selector, access, opcode, segment, data, access->op == IR_LOAD);
}
