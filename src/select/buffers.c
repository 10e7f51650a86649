// Selects the loads, stores and atomics that go through a buffer resource.
#include "select/selector.h"

enum { OFFSET_WINDOW = 0xfff };

// The intrinsics' bit for a swizzled resource, which no instruction has.
enum { POLICY_MASK = 0x1f };
// A scalar load has the scope, but only the low two bits of the temporal hint.
enum { SCALAR_POLICY_GFX12 = 0x1b };

static IsaOpcode plain_opcode(const IrInst *access, bool from_high_half) {
    static const uint16_t loads[] = {BUFFER_LOAD_UBYTE,   BUFFER_LOAD_USHORT,  BUFFER_LOAD_DWORD,
                                     BUFFER_LOAD_DWORDX2, BUFFER_LOAD_DWORDX3, BUFFER_LOAD_DWORDX4};
    static const uint16_t stores[] = {BUFFER_STORE_BYTE,    BUFFER_STORE_SHORT,
                                      BUFFER_STORE_DWORD,   BUFFER_STORE_DWORDX2,
                                      BUFFER_STORE_DWORDX3, BUFFER_STORE_DWORDX4};
    unsigned bytes = legal_bits(access->type) / 8;
    if (from_high_half)
        return bytes == 1 ? BUFFER_STORE_BYTE_D16_HI : BUFFER_STORE_SHORT_D16_HI;
    return (access->op == IR_BUFFER_STORE ? stores : loads)[bytes < 4 ? bytes - 1 : bytes / 4 + 1];
}

// The rows are in this order.
static IsaOpcode formatted_opcode(const IrInst *access) {
    IrBufferAccess buffer = access->buffer;
    return (buffer.is_typed ? TBUFFER_LOAD_FORMAT_X : BUFFER_LOAD_FORMAT_X) +
           8U * buffer.has_halves + 4U * (access->op == IR_BUFFER_STORE) + buffer.last_channel;
}

#define BOTH_WIDTHS(name) {BUFFER_ATOMIC_##name, BUFFER_ATOMIC_##name##_X2}

// 0 where there is no such instruction.
static IsaOpcode atomic_opcode(const IrInst *atomic) {
    static const uint16_t opcodes[ATOMIC_USUB_SAT + 1][2] = {
        [ATOMIC_XCHG] = BOTH_WIDTHS(SWAP),
        [ATOMIC_ADD] = BOTH_WIDTHS(ADD),
        [ATOMIC_SUB] = BOTH_WIDTHS(SUB),
        [ATOMIC_AND] = BOTH_WIDTHS(AND),
        [ATOMIC_OR] = BOTH_WIDTHS(OR),
        [ATOMIC_XOR] = BOTH_WIDTHS(XOR),
        [ATOMIC_MAX] = BOTH_WIDTHS(SMAX),
        [ATOMIC_MIN] = BOTH_WIDTHS(SMIN),
        [ATOMIC_UMAX] = BOTH_WIDTHS(UMAX),
        [ATOMIC_UMIN] = BOTH_WIDTHS(UMIN),
        [ATOMIC_UINC_WRAP] = BOTH_WIDTHS(INC),
        [ATOMIC_UDEC_WRAP] = BOTH_WIDTHS(DEC),
        [ATOMIC_FADD] = {BUFFER_ATOMIC_ADD_F32, BUFFER_ATOMIC_ADD_F64},
        [ATOMIC_FMAX] = {BUFFER_ATOMIC_FMAX, BUFFER_ATOMIC_MAX_F64},
        [ATOMIC_FMIN] = {BUFFER_ATOMIC_FMIN, BUFFER_ATOMIC_MIN_F64},
        [ATOMIC_USUB_COND] = {BUFFER_ATOMIC_COND_SUB_U32},
        [ATOMIC_USUB_SAT] = {BUFFER_ATOMIC_CSUB}};
    bool is_wide = legal_words(atomic) == 2;
    if (atomic->op == IR_BUFFER_CMPSWAP)
        return is_wide ? BUFFER_ATOMIC_CMPSWAP_X2 : BUFFER_ATOMIC_CMPSWAP;
    if (legal_is_packed(atomic->type))
        return atomic->type == IR_V2F16 ? BUFFER_ATOMIC_PK_ADD_F16
               : is_wide                ? 0
                                        : BUFFER_ATOMIC_PK_ADD_BF16;
    return opcodes[atomic->buffer.atomic_op][is_wide];
}

// The policy's bits are the instruction's own, as far as the processor has them.
static uint8_t cache_policy(const Selector *selector, const IrInst *access, bool is_atomic) {
    unsigned generation = selector->target->generation, policy = access->buffer.cache;
    if (generation >= GEN_GFX12)
        policy &= POLICY_MASK;
    else
        policy &= CACHE_GLC | CACHE_SLC |
                  (generation >= GEN_GFX10 ? CACHE_DLC
                   : generation > GEN_GFX9 ? CACHE_SCC
                                           : 0);
    return (uint8_t)(is_atomic ? policy & ~(unsigned)CACHE_GLC : policy);
}

static int64_t immediate_of(const Selector *selector, const IrValue *operands) {
    return (int64_t)ir_const_bits(inst_of(selector, operands[LEGAL_BUFFER_IMMEDIATE]));
}

static bool is_zero(const Selector *selector, Source source) {
    source = resolved(selector, source);
    return source.is_constant && !(uint32_t)source.bits;
}

static MirOperand select_scalar_buffer_load(Selector *selector, const IrInst *load) {
    static const uint16_t opcodes[] = {S_BUFFER_LOAD_DWORD, S_BUFFER_LOAD_DWORDX2,
                                       S_BUFFER_LOAD_DWORDX4, S_BUFFER_LOAD_DWORDX8,
                                       S_BUFFER_LOAD_DWORDX16};
    const IrValue *operands = ir_operands(&selector->function->ir, load);
    int64_t offset = immediate_of(selector, operands);
    int32_t held = offset % 4 == 0 && isa_offset_fits(selector->target, FORMAT_SMEM, offset)
                       ? (int32_t)offset
                       : 0;
    Source rest = moved_base(selector, operands[BUFFER_OFFSET], offset - held);
    MirOperand sources[2] = {
        in_register(selector, from_value(operands[BUFFER_RESOURCE]), BANK_SGPR, 4)};
    if (!is_zero(selector, rest))
        sources[1] = in_register(selector, rest, BANK_SGPR, 1);
    MirInst *inst = emit_inst(selector, opcodes[trailing_zeros(legal_words(load))], 1, 2);
    memcpy(mir_srcs(inst), sources, sizeof sources);
    inst->fields.immediate = held;
    inst->fields.cache =
        cache_policy(selector, load, false) &
        (selector->target->generation >= GEN_GFX12 ? SCALAR_POLICY_GFX12 : CACHE_GLC | CACHE_DLC);
    inst->flags |= MIR_INVARIANT;
    if (target_has(selector->target, FEATURE_XNACK))
        inst->flags |= MIR_EARLY_CLOBBER;
    return mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_SGPR, legal_words(load));
}

static MirOperand scalar_offset(Selector *selector, IrValue value) {
    Source offset = resolved(selector, from_value(value));
    bool takes_constant = selector->target->generation < GEN_GFX12;
    if (offset.is_constant && takes_constant &&
        isa_is_inline_constant(selector->target, TYPE_I32, offset.bits))
        return mir_const((uint32_t)offset.bits);
    return is_zero(selector, offset) ? mir_physical(REG_NULL, 1)
                                     : in_register(selector, offset, BANK_SGPR, 1);
}

// The index comes before the offset, and an offset of zero is left out.
static MirOperand vector_address(Selector *selector, const IrInst *access, IsaFields *fields) {
    const IrValue *operands = ir_operands(&selector->function->ir, access);
    int64_t offset = access->op == IR_BUFFER_TO_LDS ? 0 : immediate_of(selector, operands);
    fields->immediate = isa_offset_fits(selector->target, FORMAT_MUBUF, offset)
                            ? (int32_t)offset
                            : (int32_t)(offset & OFFSET_WINDOW);
    Source rest = moved_base(selector, operands[BUFFER_OFFSET], offset - fields->immediate),
           index = from_value(operands[BUFFER_INDEX]);
    bool has_offset = !is_zero(selector, rest), has_index = access->buffer.has_index;
    fields->flags = (has_offset ? FIELD_OFFEN : 0) | (has_index ? FIELD_IDXEN : 0);
    if (!has_offset && !has_index)
        return (MirOperand){0};
    if (has_offset != has_index)
        return in_register(selector, has_index ? index : rest, BANK_VGPR, 1);
    MirOperand both = mir_new_register(selector->mir, BANK_VGPR, 2);
    emit_copy(selector, mir_part(both, 0, 1), index);
    emit_copy(selector, mir_part(both, 1, 1), rest);
    return both;
}

// 0 where there is no such instruction. Most are plain loads with a bit set.
static IsaOpcode to_lds_opcode(const Selector *selector, const IrInst *load) {
    static const uint16_t opcodes[][3] = {
        {BUFFER_LOAD_UBYTE, GLOBAL_LOAD_UBYTE, GLOBAL_LOAD_LDS_UBYTE},
        {BUFFER_LOAD_USHORT, GLOBAL_LOAD_USHORT, GLOBAL_LOAD_LDS_USHORT},
        {BUFFER_LOAD_DWORD, GLOBAL_LOAD_DWORD, GLOBAL_LOAD_LDS_DWORD},
        {BUFFER_LOAD_DWORDX3, 0, GLOBAL_LOAD_LDS_DWORDX3},
        {BUFFER_LOAD_DWORDX4, 0, GLOBAL_LOAD_LDS_DWORDX4}};
    unsigned bytes = load->buffer.last_lds_byte + 1u;
    const uint16_t *row = opcodes[bytes > 4 ? bytes / 4 : bytes / 2];
    bool has_own = isa_available(selector->target, row[2]);
    if (selector->target->generation >= GEN_GFX11 || (bytes > 4 && !has_own))
        return 0;
    return row[load->op == IR_BUFFER_TO_LDS ? 0 : 1 + has_own];
}

// The instruction's offset would move the LDS address too, so it stays 0.
void select_load_to_lds(Selector *selector, const IrInst *load) {
    const IrValue *operands = ir_operands(&selector->function->ir, load);
    IsaOpcode opcode = to_lds_opcode(selector, load);
    if (!opcode)
        diag_fail(selector->scratch->diag, load->location,
                  "a load of %u bytes to LDS is not supported on %s",
                  load->buffer.last_lds_byte + 1u, selector->target->processor->name);
    selector->flags |= load->buffer.is_volatile ? MIR_VOLATILE : 0;
    set_m0(selector, operands[load->count - 1]);
    MirInst *inst;
    if (load->op == IR_GLOBAL_TO_LDS) {
        inst = emit_special_load(selector, opcode, false, operands[0], 0);
    } else {
        IsaFields fields = {0};
        MirOperand sources[4] = {vector_address(selector, load, &fields)};
        sources[2] = scalar_offset(selector, operands[BUFFER_SCALAR_OFFSET]);
        sources[3] = in_register(selector, from_value(operands[BUFFER_RESOURCE]), BANK_SGPR, 4);
        inst = emit_inst(selector, opcode, 0, COUNT_OF(sources));
        memcpy(mir_srcs(inst), sources, sizeof sources);
        inst->fields = fields;
    }
    inst->fields.flags |= mir_is(inst, ISA_READS_M0) ? 0 : FIELD_LDS;
    inst->flags |= load->buffer.is_async ? MIR_ASYNC : 0;
    inst->fields.cache = cache_policy(selector, load, false);
    require_encodable(selector, load, inst);
}

// What the memory model asks of a volatile access is the same as for global memory.
static IrInst as_global_access(const IrInst *access) {
    return (IrInst){.op = access->op == IR_BUFFER_STORE ? IR_STORE : IR_LOAD,
                    .access = {.space = SPACE_GLOBAL, .is_volatile = true}};
}

MirOperand select_buffer_access(Selector *selector, IrValue value) {
    const IrInst *access = inst_of(selector, value);
    if (access->buffer.is_scalar)
        return select_scalar_buffer_load(selector, access);
    const IrValue *operands = ir_operands(&selector->function->ir, access);
    bool is_atomic = access->op == IR_BUFFER_ATOMIC || access->op == IR_BUFFER_CMPSWAP;
    IrValue data = access->count > LEGAL_BUFFER_DATA ? operands[LEGAL_BUFFER_DATA] : 0;
    IrValue whole = data && legal_bits(access->type) < 32 ? high_half_source(selector, data) : 0;
    IsaOpcode opcode = is_atomic                     ? atomic_opcode(access)
                       : access->buffer.is_formatted ? formatted_opcode(access)
                                                     : plain_opcode(access, whole != 0);
    if (!opcode || !isa_available(selector->target, opcode))
        diag_fail(selector->scratch->diag, access->location, "%s is not supported on %s",
                  is_atomic ? "this buffer atomic" : "a formatted buffer access",
                  selector->target->processor->name);

    IsaFields fields = {.control = access->buffer.format,
                        .cache = cache_policy(selector, access, is_atomic)};
    MirOperand sources[4] = {vector_address(selector, access, &fields)};
    if (data)
        sources[1] = in_register(selector, from_value(whole ? whole : data), BANK_VGPR,
                                 legal_words(inst_of(selector, data)));
    sources[2] = scalar_offset(selector, operands[BUFFER_SCALAR_OFFSET]);
    sources[3] = in_register(selector, from_value(operands[BUFFER_RESOURCE]), BANK_SGPR, 4);

    IrInst global = as_global_access(access);
    bool is_volatile = access->buffer.is_volatile && !is_atomic;
    bool returns = !data || (is_atomic && (selector->function->uses[value] ||
                                           access->buffer.atomic_op >= ATOMIC_USUB_COND));
    if (is_volatile || is_atomic || access->op == IR_BUFFER_ORDERED_LOAD)
        selector->flags |= MIR_VOLATILE;
    if (is_volatile)
        fields.cache |= (uint8_t)cache_controls(selector, &global);
    if (access->op == IR_BUFFER_STORE)
        order_before_store(selector, fields.cache);
    MirInst *inst = emit_inst(selector, opcode, returns, COUNT_OF(sources));
    memcpy(mir_srcs(inst), sources, sizeof sources);
    inst->fields = fields;
    if (returns)
        mir_defs(inst)[0] = mir_new_register(selector->mir, BANK_VGPR,
                                             data ? sources[1].size : legal_words(access));
    if (is_atomic || fields.cache)
        require_encodable(selector, access, inst);
    if (is_volatile)
        order_after(selector, &global, returns);
    return returns ? mir_part(mir_defs(inst)[0], 0, legal_words(access)) : (MirOperand){0};
}
