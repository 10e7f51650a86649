// Turns what is left of machine IR's own instructions into the processor's, once registers are
// allocated: copies, addresses and calls here, and what touches the stack in frame.c.
#include "regalloc/expander.h"

MirInst *emit_real(Expander *expander, IsaOpcode opcode, MirOperand def, MirOperand a,
                   MirOperand b) {
    MirInst *inst =
        mir_create(expander->function, opcode, def.kind != MIR_NONE, isa_source_count(opcode));
    inst->location = expander->location;
    if (inst->def_count)
        mir_defs(inst)[0] = def;
    for (uint32_t i = 0; i < MIN(inst->src_count, 2); i++)
        mir_srcs(inst)[i] = i ? b : a;
    PUSH(expander->function->arena, expander->insts, inst);
    return inst;
}

static IsaOpcode move_opcode(const Expander *expander, MirOperand to, MirOperand from) {
    MirBank source = mir_is_register(from) ? from.bank : BANK_SGPR;
    if (to.bank == BANK_SGPR && source == BANK_AGPR)
        diag_fail(expander->function->arena->diag, expander->location,
                  "bad machine code in %.*s: a copy from an accumulation register to a scalar one",
                  STRING_ARGS(expander->function->name));
    if (to.bank == BANK_SGPR)
        return source == BANK_SGPR ? S_MOV_B32 : V_READFIRSTLANE_B32;
    if (to.bank == BANK_VGPR)
        return source == BANK_AGPR ? V_ACCVGPR_READ_B32 : V_MOV_B32;
    return source == BANK_AGPR ? V_ACCVGPR_MOV_B32 : V_ACCVGPR_WRITE_B32;
}

static MirOperand source_part(MirOperand from, unsigned index) {
    return mir_is_register(from) ? mir_part(from, index, 1)
                                 : mir_const(mir_const_word(from, index));
}

// Whether one instruction moves dwords `index` and `index + 1`.
static bool moves_as_pair(const Expander *expander, MirOperand to, MirOperand from,
                          unsigned index) {
    const Target *target = expander->function->target;
    IsaOpcode single = move_opcode(expander, to, from);
    if (index + 1 >= to.size || (to.value + index) % 2 ||
        (single != S_MOV_B32 && (single != V_MOV_B32 || !isa_available(target, V_MOV_B64))))
        return false;
    if (mir_is_register(from))
        return (from.value + index) % 2 == 0;
    uint64_t bits = mir_const_word(from, 0) | (uint64_t)mir_const_word(from, 1) << 32;
    return isa_is_inline_constant(target, TYPE_I64, bits) ||
           (single == S_MOV_B32 && bits <= INT32_MAX);
}

// gfx908 writes an AGPR only from a VGPR or with an inline constant.
static void move_dword(Expander *expander, MirOperand to, MirOperand from) {
    const Target *target = expander->function->target;
    bool is_direct = mir_is_register(from) ? from.bank == BANK_VGPR
                                           : isa_is_inline_constant(target, TYPE_I32, from.value);
    if (to.bank == BANK_AGPR && !is_direct && !target_has(target, FEATURE_UNIFIED_AGPRS)) {
        MirOperand between = mir_physical(LAST(expander->frame->lane_registers), 1);
        emit_real(expander, move_opcode(expander, between, from), between, from, NO_OPERAND);
        from = between;
    }
    emit_real(expander, move_opcode(expander, to, from), to, from, NO_OPERAND);
}

// Tuples that overlap are copied from the end that is safe.
void expand_copy(Expander *expander, MirOperand to, MirOperand from) {
    if (mir_is_register(from) && from.value == to.value)
        return;
    bool downwards = mir_overlap(to, from) && to.value > from.value;
    for (unsigned done = 0; done < to.size; done++) {
        unsigned index = downwards ? to.size - 1 - done : done;
        if (!downwards && moves_as_pair(expander, to, from, index)) {
            emit_real(
                expander, to.bank == BANK_SGPR ? S_MOV_B64 : V_MOV_B64, mir_part(to, index, 2),
                mir_is_register(from) ? mir_part(from, index, 2)
                                      : (MirOperand){from.value, from.kind, 2, from.modifiers},
                NO_OPERAND);
            done++;
        } else {
            move_dword(expander, mir_part(to, index, 1), source_part(from, index));
        }
    }
}

// Returns its bytes. It is put in now because nothing may be added once distances are fixed.
static unsigned await_scalar_writes(Expander *expander) {
    if (!target_has(expander->function->target, FEATURE_SGPR_READ_HAZARD))
        return 0;
    MirInst *wait = emit_real(expander, S_WAITCNT_DEPCTR, NO_OPERAND, NO_OPERAND, NO_OPERAND);
    wait->fields.immediate = DEPENDENCY_NONE & ~DEPENDENCY_SALU_SGPR;
    wait->flags = MIR_GLUED;
    return 4;
}

static void expand_symbol_address(Expander *expander, const MirInst *inst) {
    MirFunction *function = expander->function;
    MirOperand address = mir_defs(inst)[0];
    emit_real(expander, S_GETPC_B64, address, NO_OPERAND, NO_OPERAND);
    unsigned distance = await_scalar_writes(expander); // from the end of s_getpc_b64
    if (target_has(function->target, FEATURE_GETPC_ZERO_EXTENDS)) {
        MirOperand high = mir_part(address, 1, 1);
        emit_real(expander, S_SEXT_I32_I16, high, high, NO_OPERAND)->flags = MIR_GLUED;
        distance += 4;
    }
    for (unsigned half = 0; half < 2; half++) {
        distance += half ? 8 + await_scalar_writes(expander) : 4; // to this literal
        unsigned kind =
            (inst->fields.flags ? RELOCATION_GOTPCREL32_LO : RELOCATION_REL32_LO) + half;
        PUSH(function->arena, function->symbol_uses,
             (MirSymbolUse){inst->fields.control, (uint8_t)kind, distance});
        MirOperand word = mir_part(address, half, 1),
                   symbol = {function->symbol_uses.count - 1, MIR_SYMBOL, 1};
        emit_real(expander, half ? S_ADDC_U32 : S_ADD_U32, word, word, symbol)->flags = MIR_GLUED;
    }
}

static void expand_inst(Expander *expander, MirInst *inst) {
    expander->location = inst->location;
    switch (inst->opcode) {
    case MIR_COPY: expand_copy(expander, mir_defs(inst)[0], mir_srcs(inst)[0]); return;
    case MIR_IMPLICIT_DEF:
    case MIR_LIVE_IN: return;
    case MIR_SPILL:
    case MIR_RELOAD: expand_transfer(expander, inst); return;
    case MIR_SYMBOL_ADDRESS: expand_symbol_address(expander, inst); return;
    case MIR_CALL:
        if (inst->fields.flags == CALL_NEVER_RETURNS) {
            emit_epilogue(expander);
            emit_real(expander, S_SETPC_B64, NO_OPERAND, mir_srcs(inst)[0], NO_OPERAND)->flags =
                MIR_FROM_ASM; // so that it may stand in the middle of a block
            return;
        }
        inst->opcode = S_SWAPPC_B64;
        break;
    case MIR_RETURN:
        emit_epilogue(expander);
        inst->opcode = S_SETPC_B64;
        break;
    default: break;
    }
    inst->flags &= ~MIR_BLOCK_END;
    PUSH(expander->function->arena, expander->insts, inst);
}

void machine_expand_pseudos(MirFunction *function, const MirFrame *frame) {
    Expander expander = {function, frame, .location = function->location};
    lay_out_frame(&expander);
    FOR_EACH (MirBlock, block, function->blocks) {
        expander.insts = (MirInstVector){0};
        RESERVE(function->arena, expander.insts, block->insts.count);
        if (block == function->blocks.items)
            emit_prologue(&expander);
        FOR_EACH (MirInst *, inst, block->insts) {
            expand_inst(&expander, *inst);
        }
        block->insts = expander.insts;
    }
}
