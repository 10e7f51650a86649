// Private memory where the processor has no architected scratch. LLVM's ABI reaches it through the
// swizzled buffer in s[0:3], in which the lanes' dwords alternate. So an instruction moves at most
// a dword, and the stack and frame pointers count the bytes of the whole wave.
#include "select/selector.h"

enum { HELD_OFFSET_MASK = 0xfff };

static MirOperand stack_register(const Selector *selector, IrOp op) {
    bool is_frame = op == IR_FRAME_BASE && selector->mir->has_calls;
    return mir_physical(is_frame ? REG_FRAME_POINTER : REG_STACK_POINTER, 1);
}

MirOperand select_stack_address(Selector *selector, const IrInst *inst) {
    MirOperand pointer = stack_register(selector, inst->op);
    if (!mir_stack_is_buffer(selector->mir))
        return pointer;
    Source sources[] = {from_operand(pointer),
                        from_bits(trailing_zeros(mir_stack_scale(selector->mir)))};
    return emit_alu(selector, S_LSHR_B32, 0, sources);
}

static IsaOpcode buffer_opcode(const IrInst *access, bool from_high_half) {
    static const uint16_t loads[2][3] = {
        {BUFFER_LOAD_UBYTE, BUFFER_LOAD_USHORT, BUFFER_LOAD_DWORD},
        {BUFFER_LOAD_SBYTE, BUFFER_LOAD_SSHORT, BUFFER_LOAD_DWORD}};
    static const uint16_t stores[2][3] = {
        {BUFFER_STORE_BYTE, BUFFER_STORE_SHORT, BUFFER_STORE_DWORD},
        {BUFFER_STORE_BYTE_D16_HI, BUFFER_STORE_SHORT_D16_HI, BUFFER_STORE_DWORD}};
    unsigned size = MIN(legal_bits(access->type) / 16, 2);
    return access->op == IR_LOAD ? loads[(access->flags & IR_NSW) != 0][size]
                                 : stores[from_high_half][size];
}

static MirInst *emit_dword(Selector *selector, IsaOpcode opcode, IrValue base, int64_t offset) {
    const IrInst *start = inst_of(selector, base);
    int32_t held = offset > 0 ? (int32_t)(offset & HELD_OFFSET_MASK) : 0;
    MirOperand address = {0}, wave_offset = mir_const(0);
    if ((start->op == IR_FRAME_BASE || start->op == IR_STACK_TOP) && held == offset) {
        wave_offset = stack_register(selector, start->op);
    } else {
        Source rest = resolved(selector, moved_base(selector, base, offset - held));
        if (!rest.is_constant || rest.bits)
            address = in_register(selector, rest, BANK_VGPR, 1);
    }
    MirInst *inst = emit_inst(selector, opcode, (isa_table[opcode].flags & ISA_LOADS) != 0,
                              isa_source_count(opcode));
    mir_srcs(inst)[0] = address;
    mir_srcs(inst)[2] = wave_offset;
    mir_srcs(inst)[3] = mir_physical(REG_STACK_BUFFER, STACK_BUFFER_SIZE);
    inst->fields.immediate = held;
    inst->fields.flags = address.kind != MIR_NONE ? FIELD_OFFEN : 0;
    return inst;
}

MirOperand select_stack_buffer_access(Selector *selector, const IrInst *access, MirOperand data,
                                      bool from_high_half) {
    mir_require_stack(selector->mir, access->location);
    bool is_load = access->op == IR_LOAD;
    unsigned words = (legal_bits(access->type) + 31) / 32;
    int64_t offset = (int64_t)ir_const_bits(inst_of(selector, access->args[1]));
    if (is_load)
        data = mir_new_register(selector->mir, BANK_VGPR, words);
    order_before(selector, access);
    for (unsigned i = 0; i < words; i++) {
        MirInst *inst = emit_dword(selector, buffer_opcode(access, from_high_half), access->args[0],
                                   offset + INT64_C(4) * i);
        *(is_load ? mir_defs(inst) : mir_srcs(inst) + 1) = mir_part(data, i, 1);
        inst->fields.cache = (uint8_t)cache_controls(selector, access);
    }
    order_after(selector, access, is_load);
    return is_load ? data : (MirOperand){0};
}
