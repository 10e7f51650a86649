// The stack frame: its layout, spills and reloads, and each function's prologue and epilogue.
//
// The stack grows upwards. A frame holds the stack arguments and objects, then the spill slots,
// then the saved vector registers.
#include "regalloc/expander.h"

void lay_out_frame(Expander *expander) {
    MirFunction *function = expander->function;
    const MirFrame *frame = expander->frame;
    expander->spill_start = (uint32_t)align_up(function->resources.scratch_size, 4);
    expander->save_start = expander->spill_start + 4 * frame->vector_slots;
    uint32_t saved = function->is_entry ? 0
                                        : frame->saved_vgprs.count + frame->lane_registers.count +
                                              frame->whole_wave_registers.count;
    expander->frame_size = (uint32_t)align_up(expander->save_start + 4 * saved,
                                              function->has_calls ? STACK_ALIGNMENT : 4);
    function->resources.scratch_size = expander->frame_size;
}

// Adds an even number to an even register, and leaves scc as it was.
static void add_keeping_scc(Expander *expander, MirOperand reg, uint32_t distance) {
    emit_real(expander, S_ADDC_U32, reg, reg, mir_const(distance));
    emit_real(expander, S_BITCMP1_B32, NO_OPERAND, reg, mir_const(0));
    emit_real(expander, S_BITSET0_B32, reg, mir_const(0), reg);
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
    MirInst *inst = emit_real(expander, opcode, is_store ? NO_OPERAND : data, NO_OPERAND,
                              is_store ? data : NO_OPERAND);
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
    const Target *target = expander->function->target;
    bool is_entry = expander->function->is_entry;
    bool needs_register =
        is_entry && format == FORMAT_SCRATCH && !isa_scratch_needs_no_register(target);
    bool is_far = needs_register || !isa_offset_fits(target, format, offset);
    MirOperand distance = stack_distance(expander, offset);
    MirOperand address = mir_physical(base, 1);
    if (is_far && is_entry)
        emit_real(expander, S_MOV_B32, address, distance, NO_OPERAND);
    else if (is_far)
        add_keeping_scc(expander, address, distance.value);
    MirInst *inst =
        emit_stack_access(expander, is_store, data, is_far || !is_entry ? address : NO_OPERAND);
    inst->fields.immediate = is_far ? 0 : (int32_t)offset;
    if (is_far && !is_entry)
        add_keeping_scc(expander, address, -distance.value);
}

static void move_lane(Expander *expander, bool is_store, MirOperand sgpr, uint32_t slot) {
    unsigned lanes = expander->function->target->wave_size;
    MirOperand vgpr = mir_physical(expander->frame->lane_registers.items[slot / lanes], 1),
               lane = mir_const(slot % lanes);
    if (is_store)
        mir_srcs(emit_real(expander, V_WRITELANE_B32, vgpr, sgpr, lane))[2] = vgpr;
    else
        emit_real(expander, V_READLANE_B32, sgpr, vgpr, lane);
}

// No memory instruction of gfx908 can name an AGPR. The last lane register is there to relay one.
static bool needs_relay(const Expander *expander, MirOperand reg) {
    return reg.bank == BANK_AGPR && !target_has(expander->function->target, FEATURE_UNIFIED_AGPRS);
}

static void transfer_register(Expander *expander, bool is_store, MirOperand reg, unsigned base,
                              uint32_t offset) {
    bool is_relayed = needs_relay(expander, reg);
    MirOperand data = is_relayed ? mir_physical(LAST(expander->frame->lane_registers), 1) : reg;
    if (is_relayed && is_store)
        expand_copy(expander, data, reg);
    access_frame(expander, is_store, data, base, offset);
    if (is_relayed && !is_store)
        expand_copy(expander, reg, data);
}

void expand_transfer(Expander *expander, const MirInst *inst) {
    enum { WIDEST_ACCESS = 4 };
    const MirFunction *function = expander->function;
    bool is_store = inst->opcode == MIR_SPILL;
    MirOperand data = inst->operands[0];
    for (unsigned done = 0, step = 1; done < data.size; done += step) {
        uint32_t slot = (uint32_t)inst->fields.immediate + done;
        MirOperand word = mir_part(data, done, 1);
        if (data.bank == BANK_SGPR) {
            move_lane(expander, is_store, word, slot);
            continue;
        }
        bool is_single = mir_stack_is_buffer(function) || needs_relay(expander, word) ||
                         word.value % mir_alignment(function->target, BANK_VGPR, 2);
        step = is_single ? 1 : MIN(data.size - done, WIDEST_ACCESS);
        transfer_register(expander, is_store, mir_part(data, done, step),
                          function->has_calls ? REG_FRAME_POINTER : REG_STACK_POINTER,
                          expander->spill_start + 4 * slot);
    }
}

// The lanes of a register whose values are the caller's.
typedef enum SavedLanes { ACTIVE_LANES, INACTIVE_LANES, ALL_LANES } SavedLanes;

// vcc is free here.
static void transfer_lanes(Expander *expander, bool is_store, IndexVector registers,
                           SavedLanes lanes, uint32_t offset) {
    static const uint16_t switches[][2] = {
        [INACTIVE_LANES] = {S_XOR_SAVEEXEC_B32, S_XOR_SAVEEXEC_B64},
        [ALL_LANES] = {S_OR_SAVEEXEC_B32, S_OR_SAVEEXEC_B64}};
    unsigned size = mir_mask_size(expander->function);
    bool changes_exec = registers.count && lanes != ACTIVE_LANES;
    if (changes_exec)
        emit_real(expander, switches[lanes][size - 1], mir_physical(REG_VCC, size),
                  (MirOperand){UINT32_MAX, MIR_CONST, (uint8_t)size}, NO_OPERAND);
    FOR_EACH (uint32_t, reg, registers) {
        transfer_register(expander, is_store, mir_physical(*reg, 1), REG_STACK_POINTER, offset);
        offset += 4;
    }
    if (changes_exec)
        expand_copy(expander, mir_physical(REG_EXEC, size), mir_physical(REG_VCC, size));
}

static void transfer_vector_registers(Expander *expander, bool is_store) {
    const MirFrame *frame = expander->frame;
    uint32_t lanes_at = expander->save_start + 4 * frame->saved_vgprs.count;
    uint32_t whole_wave_at = lanes_at + 4 * frame->lane_registers.count;
    transfer_lanes(expander, is_store, frame->saved_vgprs, ACTIVE_LANES, expander->save_start);
    // The relay is among the lane registers, so they are the first saved and the last restored.
    if (is_store)
        transfer_lanes(expander, true, frame->lane_registers, ALL_LANES, lanes_at);
    transfer_lanes(expander, is_store, frame->whole_wave_registers, INACTIVE_LANES, whole_wave_at);
    if (!is_store)
        transfer_lanes(expander, false, frame->lane_registers, ALL_LANES, lanes_at);
}

static void transfer_scalar_registers(Expander *expander, bool is_store) {
    const MirFrame *frame = expander->frame;
    for (uint32_t i = 0; i < frame->saved_sgprs.count; i++)
        move_lane(expander, is_store, mir_physical(frame->saved_sgprs.items[i], 1),
                  frame->scalar_slots + i);
}

static void add_to_pair(Expander *expander, unsigned to, unsigned from, MirOperand distance) {
    emit_real(expander, S_ADD_U32, mir_physical(to, 1), mir_physical(from, 1), distance);
    emit_real(expander, S_ADDC_U32, mir_physical(to + 1, 1), mir_physical(from + 1, 1),
              mir_const(0));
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

// On gfx10 it is a pair of hardware registers, which only s_setreg reaches.
static void set_flat_scratch(Expander *expander, unsigned input, MirOperand wave_offset) {
    enum { HWREG_FLAT_SCRATCH = 20 };
    bool is_operand = expander->function->target->generation < GEN_GFX10;
    add_to_pair(expander, is_operand ? REG_FLAT_SCRATCH : input, input, wave_offset);
    for (unsigned half = 0; half < 2 && !is_operand; half++)
        emit_real(expander, S_SETREG_B32, NO_OPERAND, mir_physical(input + half, 1), NO_OPERAND)
            ->fields.immediate = (int32_t)HWREG_BITS(HWREG_FLAT_SCRATCH + half, 0, 32);
}

// A kernel is given the scratch of the whole dispatch. The flat address of that is its last user
// SGPRs, and its own wave's offset follows the workgroup's ids.
static void set_up_scratch(Expander *expander) {
    const MirFunction *function = expander->function;
    if (function->is_entry && !expander->frame_size && !function->has_calls)
        return;
    mir_require_stack(function, function->location);
    if (mir_stack_is_buffer(function))
        check_stack_buffer_is_kept(function);
    if (!function->is_entry)
        return;
    unsigned ids = population(function->inputs >> INPUT_WORKGROUP_ID_X & 7);
    MirOperand wave_offset = mir_physical(function->user_sgprs + ids, 1);
    if (function->inputs >> INPUT_FLAT_SCRATCH_INIT & 1)
        set_flat_scratch(expander, function->user_sgprs - function->preload_dwords - 2,
                         wave_offset);
    if (mir_stack_is_buffer(function))
        add_to_pair(expander, REG_STACK_BUFFER, REG_STACK_BUFFER, wave_offset);
}

void emit_prologue(Expander *expander) {
    MirOperand stack = mir_physical(REG_STACK_POINTER, 1),
               size = stack_distance(expander, expander->frame_size);
    if (!target_has(expander->function->target, FEATURE_ARCHITECTED_SCRATCH))
        set_up_scratch(expander);
    if (!expander->function->is_entry) {
        transfer_vector_registers(expander, true);
        transfer_scalar_registers(expander, true);
    }
    if (expander->function->has_calls && expander->function->is_entry) {
        expand_copy(expander, stack, size);
    } else if (expander->function->has_calls) {
        expand_copy(expander, mir_physical(REG_FRAME_POINTER, 1), stack);
        emit_real(expander, S_ADD_I32, stack, stack, size);
    }
}

void emit_epilogue(Expander *expander) {
    if (expander->function->has_calls)
        expand_copy(expander, mir_physical(REG_STACK_POINTER, 1),
                    mir_physical(REG_FRAME_POINTER, 1));
    transfer_scalar_registers(expander, false);
    transfer_vector_registers(expander, false);
}
