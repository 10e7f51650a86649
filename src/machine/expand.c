// Turns what is left of machine IR's own instructions into the processor's, once registers are
// allocated: copies, spills, addresses, calls, and each function's prologue and epilogue. Counts
// the registers that the result uses.
//
// The stack grows upwards. A frame holds the stack arguments and objects, then the spill slots,
// then the saved vector registers.
#include "base/bits.h"
#include "machine/passes.h"

enum { STACK_ALIGNMENT = 16 };

typedef struct Expander {
    MirFunction *function;
    const MirFrame *frame;
    MirInstVector insts;
    Location location;
    uint32_t spill_start, save_start, frame_size;
} Expander;

static const MirOperand none = {0};

static MirInst *emit(Expander *expander, IsaOpcode opcode, MirOperand def, MirOperand a,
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
    DIAG_CHECK(expander->function->arena->diag, to.bank != BANK_SGPR || source != BANK_AGPR);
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

// Tuples that overlap are copied from the end that is safe.
static void expand_copy(Expander *expander, MirOperand to, MirOperand from) {
    if (mir_is_register(from) && from.value == to.value)
        return;
    bool downwards = mir_overlap(to, from) && to.value > from.value;
    for (unsigned done = 0; done < to.size; done++) {
        unsigned index = downwards ? to.size - 1 - done : done;
        if (!downwards && moves_as_pair(expander, to, from, index)) {
            emit(expander, to.bank == BANK_SGPR ? S_MOV_B64 : V_MOV_B64, mir_part(to, index, 2),
                 mir_is_register(from) ? mir_part(from, index, 2) : from, none);
            done++;
        } else {
            emit(expander, move_opcode(expander, to, from), mir_part(to, index, 1),
                 source_part(from, index), none);
        }
    }
}

// Adds an even number to an even register, and leaves scc as it was.
static void add_keeping_scc(Expander *expander, MirOperand reg, uint32_t distance) {
    emit(expander, S_ADDC_U32, reg, reg, mir_const(distance));
    emit(expander, S_BITCMP1_B32, none, reg, mir_const(0));
    emit(expander, S_BITSET0_B32, reg, mir_const(0), reg);
}

// `base` may be absent. A buffer instruction moves one dword.
static MirInst *emit_stack_access(Expander *expander, bool is_store, MirOperand data,
                                  MirOperand base) {
    static const uint16_t opcodes[2][4] = {
        {SCRATCH_LOAD_DWORD, SCRATCH_LOAD_DWORDX2, SCRATCH_LOAD_DWORDX3, SCRATCH_LOAD_DWORDX4},
        {SCRATCH_STORE_DWORD, SCRATCH_STORE_DWORDX2, SCRATCH_STORE_DWORDX3, SCRATCH_STORE_DWORDX4}};
    bool is_buffer = mir_stack_is_buffer(expander->function);
    IsaOpcode opcode = !is_buffer ? opcodes[is_store][data.size - 1]
                       : is_store ? BUFFER_STORE_DWORD
                                  : BUFFER_LOAD_DWORD;
    MirInst *inst = emit(expander, opcode, is_store ? none : data, none, is_store ? data : none);
    mir_srcs(inst)[2] = is_buffer && base.kind == MIR_NONE ? mir_const(0) : base;
    if (is_buffer)
        mir_srcs(inst)[3] = mir_physical(REG_STACK_BUFFER, STACK_BUFFER_SIZE);
    return inst;
}

static MirOperand stack_distance(const Expander *expander, uint32_t bytes) {
    return mir_const(bytes * mir_stack_scale(expander->function));
}

// A kernel's frame is at address 0, and `base` is only a register that it may borrow.
static void access_frame(Expander *expander, bool is_store, MirOperand data, unsigned base,
                         uint32_t offset) {
    IsaFormat format = mir_stack_is_buffer(expander->function) ? FORMAT_MUBUF : FORMAT_SCRATCH;
    bool is_entry = expander->function->is_entry,
         is_far = !isa_offset_fits(expander->function->target, format, offset);
    MirOperand distance = stack_distance(expander, offset);
    MirOperand address = mir_physical(base, 1);
    if (is_far && is_entry)
        emit(expander, S_MOV_B32, address, distance, none);
    else if (is_far)
        add_keeping_scc(expander, address, distance.value);
    MirInst *inst =
        emit_stack_access(expander, is_store, data, is_far || !is_entry ? address : none);
    inst->fields.immediate = is_far ? 0 : (int32_t)offset;
    if (is_far && !is_entry)
        add_keeping_scc(expander, address, -distance.value);
    else if (is_far && expander->function->has_calls)
        emit(expander, S_MOV_B32, address, stack_distance(expander, expander->frame_size), none);
}

static void move_lane(Expander *expander, bool is_store, MirOperand sgpr, uint32_t slot) {
    unsigned lanes = expander->function->target->wave_size;
    MirOperand vgpr = mir_physical(expander->frame->lane_registers.items[slot / lanes], 1),
               lane = mir_const(slot % lanes);
    if (is_store)
        mir_srcs(emit(expander, V_WRITELANE_B32, vgpr, sgpr, lane))[2] = vgpr;
    else
        emit(expander, V_READLANE_B32, sgpr, vgpr, lane);
}

static void expand_transfer(Expander *expander, const MirInst *inst) {
    const MirFunction *function = expander->function;
    bool is_store = inst->opcode == MIR_SPILL;
    MirOperand data = inst->operands[0];
    for (unsigned done = 0, step = 1; done < data.size; done += step) {
        uint32_t slot = (uint32_t)inst->fields.immediate + done;
        MirOperand word = mir_part(data, done, 1), agpr = mir_physical(REG_AGPR0 + slot, 1);
        if (data.bank == BANK_SGPR) {
            move_lane(expander, is_store, word, slot);
        } else if (slot < expander->frame->agpr_slots) {
            expand_copy(expander, is_store ? agpr : word, is_store ? word : agpr);
        } else {
            step = mir_stack_is_buffer(function) ||
                           word.value % mir_alignment(function->target, BANK_VGPR, 2)
                       ? 1
                       : MIN(data.size - done, 4);
            access_frame(expander, is_store, mir_part(data, done, step),
                         function->has_calls && !function->is_entry ? REG_FRAME_POINTER
                                                                    : REG_STACK_POINTER,
                         expander->spill_start + 4 * (slot - expander->frame->agpr_slots));
        }
    }
}

// Returns its bytes. It is put in now because nothing may be added once distances are fixed.
static unsigned await_scalar_writes(Expander *expander) {
    if (!target_has(expander->function->target, FEATURE_SGPR_READ_HAZARD))
        return 0;
    MirInst *wait = emit(expander, S_WAITCNT_DEPCTR, none, none, none);
    wait->fields.immediate = DEPENDENCY_NONE & ~DEPENDENCY_SALU_SGPR;
    wait->flags = MIR_GLUED;
    return 4;
}

static void expand_symbol_address(Expander *expander, const MirInst *inst) {
    MirFunction *function = expander->function;
    MirOperand address = mir_defs(inst)[0];
    emit(expander, S_GETPC_B64, address, none, none);
    unsigned distance = await_scalar_writes(expander); // from the end of s_getpc_b64
    if (target_has(function->target, FEATURE_GETPC_ZERO_EXTENDS)) {
        MirOperand high = mir_part(address, 1, 1);
        emit(expander, S_SEXT_I32_I16, high, high, none)->flags = MIR_GLUED;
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
        emit(expander, half ? S_ADDC_U32 : S_ADD_U32, word, word, symbol)->flags = MIR_GLUED;
    }
}

// Every lane of a register that holds scalars is the caller's, active or not. vcc is free here.
static void transfer_vector_registers(Expander *expander, bool is_store) {
    const MirFrame *frame = expander->frame;
    unsigned size = mir_mask_size(expander->function);
    uint32_t offset = expander->save_start;
    FOR_EACH (uint32_t, reg, frame->saved_vgprs) {
        access_frame(expander, is_store, mir_physical(*reg, 1), REG_STACK_POINTER, offset);
        offset += 4;
    }
    if (!frame->lane_registers.count)
        return;
    MirOperand all = {UINT32_MAX, MIR_CONST, (uint8_t)size};
    emit(expander, size == 2 ? S_OR_SAVEEXEC_B64 : S_OR_SAVEEXEC_B32, mir_physical(REG_VCC, size),
         all, none);
    FOR_EACH (uint32_t, reg, frame->lane_registers) {
        access_frame(expander, is_store, mir_physical(*reg, 1), REG_STACK_POINTER, offset);
        offset += 4;
    }
    expand_copy(expander, mir_physical(REG_EXEC, size), mir_physical(REG_VCC, size));
}

static void transfer_scalar_registers(Expander *expander, bool is_store) {
    const MirFrame *frame = expander->frame;
    for (uint32_t i = 0; i < frame->saved_sgprs.count; i++)
        move_lane(expander, is_store, mir_physical(frame->saved_sgprs.items[i], 1),
                  frame->scalar_slots + i);
}

static void add_to_pair(Expander *expander, unsigned to, unsigned from, MirOperand distance) {
    emit(expander, S_ADD_U32, mir_physical(to, 1), mir_physical(from, 1), distance);
    emit(expander, S_ADDC_U32, mir_physical(to + 1, 1), mir_physical(from + 1, 1), mir_const(0));
}

// Inline assembly can name any register.
static void check_stack_buffer_is_kept(const MirFunction *function) {
    MirOperand resource = mir_physical(REG_STACK_BUFFER, STACK_BUFFER_SIZE);
    FOR_EACH (const MirBlock, block, function->blocks)
        FOR_EACH (MirInst *, inst, block->insts)
            for (unsigned i = 0; i < (*inst)->def_count; i++)
                if (mir_overlap(mir_defs(*inst)[i], resource))
                    diag_fail(function->arena->diag, (*inst)->location,
                              "s[0:3] cannot be written: on %s they lead to the stack",
                              function->target->processor->name);
}

// A kernel is given the scratch of the whole dispatch. The flat address of that is its last user
// SGPRs, and its own wave's offset follows the workgroup's ids.
static void set_up_stack_buffer(Expander *expander) {
    const MirFunction *function = expander->function;
    if (function->is_entry && !expander->frame_size && !function->has_calls)
        return;
    mir_require_stack(function, function->location);
    check_stack_buffer_is_kept(function);
    if (!function->is_entry)
        return;
    unsigned ids = population(function->inputs >> INPUT_WORKGROUP_ID_X & 7);
    MirOperand wave_offset = mir_physical(function->user_sgprs + ids, 1);
    if (function->inputs >> INPUT_FLAT_SCRATCH_INIT & 1)
        add_to_pair(expander, REG_FLAT_SCRATCH, function->user_sgprs - 2, wave_offset);
    add_to_pair(expander, REG_STACK_BUFFER, REG_STACK_BUFFER, wave_offset);
}

static void emit_prologue(Expander *expander) {
    MirOperand stack = mir_physical(REG_STACK_POINTER, 1),
               size = stack_distance(expander, expander->frame_size);
    if (mir_stack_is_buffer(expander->function))
        set_up_stack_buffer(expander);
    if (!expander->function->is_entry) {
        transfer_vector_registers(expander, true);
        transfer_scalar_registers(expander, true);
    }
    if (expander->function->has_calls && expander->function->is_entry) {
        expand_copy(expander, stack, size);
    } else if (expander->function->has_calls) {
        expand_copy(expander, mir_physical(REG_FRAME_POINTER, 1), stack);
        emit(expander, S_ADD_I32, stack, stack, size);
    }
}

static void emit_epilogue(Expander *expander) {
    if (expander->function->has_calls)
        expand_copy(expander, mir_physical(REG_STACK_POINTER, 1),
                    mir_physical(REG_FRAME_POINTER, 1));
    transfer_scalar_registers(expander, false);
    transfer_vector_registers(expander, false);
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
    case MIR_CALL: inst->opcode = S_SWAPPC_B64; break;
    case MIR_RETURN:
        emit_epilogue(expander);
        inst->opcode = S_SETPC_B64;
        break;
    default: break;
    }
    inst->flags &= ~MIR_BLOCK_END;
    PUSH(expander->function->arena, expander->insts, inst);
}

static void count_register(MirResources *resources, MirOperand operand) {
    uint32_t end = operand.value + operand.size;
    if (operand.kind != MIR_PHYSICAL)
        return;
    if (operand.bank == BANK_VGPR)
        resources->vgprs = MAX(resources->vgprs, end - REG_VGPR0);
    else if (operand.bank == BANK_AGPR)
        resources->agprs = MAX(resources->agprs, end - REG_AGPR0);
    else if (end <= REG_VCC)
        resources->sgprs = MAX(resources->sgprs, end);
    else
        resources->uses_vcc |= operand.value < REG_TTMP0;
}

void machine_count_registers(MirFunction *function) {
    FOR_EACH (MirBlock, block, function->blocks) {
        FOR_EACH (MirInst *, item, block->insts) {
            for (uint32_t i = 0; i < (*item)->def_count + (*item)->src_count; i++)
                count_register(&function->resources, (*item)->operands[i]);
        }
    }
}

void machine_expand_pseudos(MirFunction *function, const MirFrame *frame) {
    Expander expander = {function, frame, .location = function->location};
    expander.spill_start = (uint32_t)align_up(function->resources.scratch_size, 4);
    expander.save_start = expander.spill_start + 4 * (frame->vector_slots - frame->agpr_slots);
    uint32_t saved =
        function->is_entry ? 0 : frame->saved_vgprs.count + frame->lane_registers.count;
    expander.frame_size = (uint32_t)align_up(expander.save_start + 4 * saved,
                                             function->has_calls ? STACK_ALIGNMENT : 4);
    function->resources.scratch_size = expander.frame_size;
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
