// Scalar instructions that act on the wave itself: jumps, waits, barriers, modes and messages.
#include "emu/dispatch/clusters.h"
#include "emu/dispatch/grid.h"
#include "emu/load/printf.h"

#include <inttypes.h>

static void do_nothing(Wave *wave, const Step *step) {
    (void)wave, (void)step;
}

static bool is_taken(const Wave *wave, IsaOpcode opcode) {
    switch (opcode) {
    case S_CBRANCH_SCC0: return !wave->scc;
    case S_CBRANCH_SCC1: return wave->scc;
    case S_CBRANCH_VCCZ: return !wave_mask_at(wave, REG_VCC);
    case S_CBRANCH_VCCNZ: return wave_mask_at(wave, REG_VCC);
    case S_CBRANCH_EXECZ: return !wave_exec(wave);
    case S_CBRANCH_EXECNZ: return wave_exec(wave);
    default: return true;
    }
}

static uint64_t next_address(const Wave *wave) {
    return wave->machine->code->address + wave->next_offset;
}

static void jump(Wave *wave, uint64_t address) {
    uint64_t offset = address - wave->machine->code->address;
    if (offset >= wave->machine->code_end || offset % 4)
        emu_fault(wave, NO_LANE, "jumps to 0x%" PRIx64 ", where there is no instruction", address);
    wave->next_offset = (uint32_t)offset;
    emu_charge_taken_branch(wave);
}

static uint64_t branch_target(const Wave *wave, const Step *step) {
    return next_address(wave) + 4 * (int16_t)step->inst[0].fields.immediate;
}

static void branch(Wave *wave, const Step *step) {
    if (!is_taken(wave, step_opcode(step)))
        return;
    wave->hazards.skipped_jumps += step->precedes_jump && step_opcode(step) != S_BRANCH;
    jump(wave, branch_target(wave, step));
}

static void get_pc(Wave *wave, const Step *step) {
    emu_write_scalar(wave, step->inst[0].defs, next_address(wave));
}

static void call_or_return(Wave *wave, const Step *step) {
    uint64_t target = step_opcode(step) == S_CALL_B64 ? branch_target(wave, step)
                                                      : emu_read_scalar(wave, step->inst[0].srcs);
    get_pc(wave, step);
    jump(wave, target);
    HazardState *hazards = &wave->hazards;
    hazards->live = 0;
    hazards->gfx10 = (Gfx10Hazards){0};
    hazards->mask_reads[0] = hazards->mask_reads[1] = 0;
}

static void change_status(Wave *wave, const Step *step) {
    wave->status = step_opcode(step) == S_ENDPGM    ? WAVE_ENDED
                   : step_opcode(step) == S_BARRIER ? WAVE_AT_BARRIER
                                                    : WAVE_YIELDING;
    if (wave->status == WAVE_YIELDING)
        emu_serve_host_calls(wave->machine);
    if (wave->status == WAVE_ENDED) // s_endpgm waits, which matters to a transfer to or from LDS
        for (Queue queue = QUEUE_VECTOR; queue <= QUEUE_TENSOR; queue++)
            wave->queues[queue].completed = wave->queues[queue].issued;
}

static void set_vgpr_banks(Wave *wave, const Step *step) {
    wave->vgpr_banks = (uint8_t)step->inst[0].fields.immediate; // the high byte is the old setting
}

static void add_to_pc(Wave *wave, const Step *step) {
    jump(wave, next_address(wave) + emu_read_scalar(wave, step->inst[0].srcs));
}

static void stop(Wave *wave, const Step *step) {
    enum { DEBUG_TRAP = 3 }; // which does nothing without a debugger
    IsaOpcode opcode = step_opcode(step);
    int32_t immediate = step->inst[0].fields.immediate;
    if ((opcode == S_TRAP && immediate == DEBUG_TRAP) || (opcode == S_SETHALT && !immediate))
        return;
    emu_fault(wave, NO_LANE, "%s",
              opcode == S_TRAP       ? "the kernel trapped"
              : opcode == S_CODE_END ? "the wave has run out of the code"
                                     : "the wave halts, and nothing will wake it");
}

static void send_message(Wave *wave, const Step *step) {
    enum { MESSAGE_INTERRUPT = 1 };
    const GfxcHost *host = &wave->machine->host;
    if (step->inst[0].fields.immediate == MESSAGE_INTERRUPT && host->interrupt)
        host->interrupt(host->context, wave->scalars[REG_M0]);
}

static uint64_t device_clock(const Wave *wave) {
    return wave->machine->grid->start_clock + wave->cycle;
}

static void read_clock(Wave *wave, const Step *step) {
    enum { MESSAGE_GET_REALTIME = 131 };
    if (step_format(step) == FORMAT_SOP1 && step->inst[0].srcs[0].kind &&
        step->inst[0].srcs[0].constant != MESSAGE_GET_REALTIME)
        emu_fault(wave, NO_LANE, "the emulator does not support this message");
    emu_write_scalar(wave, step->inst[0].defs, device_clock(wave));
}

enum {
    HARDWARE_MODE = 1,
    HARDWARE_TRAP_STATUS = 3,
    HARDWARE_ID = 4,
    HARDWARE_MEMORY_BASES = 15,
    HARDWARE_USER_EXCEPTIONS = 18, // which take over from the trap status on gfx12
    HARDWARE_XCC_ID = 20,
    HARDWARE_FLAT_SCRATCH = 20, // and 21, on gfx10
    HARDWARE_ID1 = 23,
    HARDWARE_ID2 = 24,
    HARDWARE_CLUSTER = 28, // IB_STS2
    HARDWARE_SHADER_CYCLES = 29,
    HARDWARE_SHADER_CYCLES_HIGH = 30 // from gfx12 on
};

typedef struct HardwareField {
    unsigned number, shift;
    uint32_t mask;
} HardwareField;

static HardwareField hardware_field(const Step *step) {
    unsigned immediate = (uint16_t)step->inst[0].fields.immediate, shift = immediate >> 6 & 31;
    return (HardwareField){immediate & 63, shift,
                           (uint32_t)(low_mask((immediate >> 11) + 1) << shift)};
}

// gfx12 gives some of the older numbers to other registers.
static bool has_hardware_register(const Target *target, unsigned number) {
    if (number == HARDWARE_CLUSTER)
        return target_has(target, FEATURE_CLUSTERS);
    if (number == HARDWARE_SHADER_CYCLES_HIGH)
        return target->generation >= GEN_GFX12;
    return target->generation < GEN_GFX12 || number == HARDWARE_SHADER_CYCLES ||
           number == HARDWARE_MODE || number == HARDWARE_ID1 || number == HARDWARE_ID2;
}

static bool holds_exceptions(const Target *target, unsigned number) {
    return number ==
           (target->generation < GEN_GFX12 ? HARDWARE_TRAP_STATUS : HARDWARE_USER_EXCEPTIONS);
}

static void get_hardware_register(Wave *wave, const Step *step) {
    HardwareField field = hardware_field(step);
    uint32_t value;
    if (holds_exceptions(&wave->machine->target, field.number))
        field.number = HARDWARE_TRAP_STATUS;
    else if (!has_hardware_register(&wave->machine->target, field.number))
        field.number = 0;
    switch (field.number) {
    case HARDWARE_TRAP_STATUS: value = wave->exceptions; break;
    case HARDWARE_MODE: value = wave->mode; break;
    case HARDWARE_ID:
    case HARDWARE_ID1: value = wave->number; break; // of the one compute unit
    case HARDWARE_CLUSTER: value = emu_cluster_status(wave->machine); break;
    case HARDWARE_ID2:
    case HARDWARE_XCC_ID: value = 0; break;
    case HARDWARE_MEMORY_BASES: value = APERTURE_SHARED | APERTURE_PRIVATE >> 16; break;
    case HARDWARE_SHADER_CYCLES:
        value = (uint32_t)(device_clock(wave) &
                           low_mask(wave->machine->target.generation < GEN_GFX12 ? 20 : 32));
        break;
    case HARDWARE_SHADER_CYCLES_HIGH: value = (uint32_t)(device_clock(wave) >> 32); break;
    default: emu_fault(wave, NO_LANE, "the emulator does not support this hardware register");
    }
    emu_write_scalar(wave, step->inst[0].defs, (value & field.mask) >> field.shift);
}

// Trap handlers use s_setvskip to turn the skipping off.
static void set_vector_skip(Wave *wave, const Step *step) {
    const IsaOperand *srcs = step->inst[0].srcs;
    if (emu_read_scalar(wave, srcs) >> (emu_read_scalar(wave, srcs + 1) & 31) & 1)
        emu_fault(wave, NO_LANE, "the emulator does not support skipping vector instructions");
}

static void set_mode(Wave *wave, const Step *step) {
    HardwareField field = hardware_field(step);
    uint32_t value = (uint32_t)emu_read_scalar(wave, step->inst[0].srcs);
    if (step_format(step) == FORMAT_SOPP) {
        unsigned shift = step_opcode(step) == S_ROUND_MODE ? MODE_ROUND_SHIFT : MODE_DENORMAL_SHIFT;
        field = (HardwareField){HARDWARE_MODE, shift, 15u << shift};
        value = (uint32_t)step->inst[0].fields.immediate;
    }
    uint32_t *place = &wave->mode;
    if (wave->machine->target.generation == GEN_GFX10 &&
        (field.number & ~1u) == HARDWARE_FLAT_SCRATCH)
        place = &wave->scalars[REG_FLAT_SCRATCH + field.number % 2];
    else if (holds_exceptions(&wave->machine->target, field.number))
        place = &wave->exceptions;
    else if (field.number != HARDWARE_MODE)
        emu_fault(wave, NO_LANE, "the emulator does not support this hardware register");
    *place = (*place & ~field.mask) | (value << field.shift & field.mask);
    // gfx1250 takes the VGPR banks from the constant, whatever the field. The result's comes first.
    if (wave->machine->target.generation == GEN_GFX1250 &&
        step_opcode(step) == S_SETREG_IMM32_B32) {
        enum { BANKS_SHIFT = 12 };
        uint8_t banks = (uint8_t)(value >> BANKS_SHIFT);
        wave->vgpr_banks = (uint8_t)(banks >> 2 | banks << 6);
    }
}

// M0 gets the index in its low byte, and from bit 12 the set of operands that it is added to.
static void set_indexing(Wave *wave, const Step *step) {
    enum { INDEX_MASK = 0xff, OPERANDS_SHIFT = 12, OPERANDS_MASK = 0xf000 };
    const IsaInst *inst = step->inst;
    uint32_t *m0 = &wave->scalars[REG_M0];
    bool turns_on = inst->opcode == S_SET_GPR_IDX_ON;
    if (turns_on || inst->opcode == S_SET_GPR_IDX_IDX)
        *m0 = (*m0 & ~INDEX_MASK) | (emu_read_scalar(wave, inst->srcs) & INDEX_MASK);
    if (turns_on || inst->opcode == S_SET_GPR_IDX_MODE) {
        uint32_t operands =
            turns_on ? (uint32_t)inst->srcs[1].constant : (uint32_t)inst->fields.immediate;
        *m0 = (*m0 & ~OPERANDS_MASK) | (operands << OPERANDS_SHIFT & OPERANDS_MASK);
    }
    if (turns_on || inst->opcode == S_SET_GPR_IDX_OFF)
        wave->mode = (wave->mode & ~MODE_INDEXING) | (turns_on ? MODE_INDEXING : 0);
}

typedef struct Control {
    void (*execute)(Wave *wave, const Step *step);
    bool is_bookkeeping;
} Control;

static const Control controls[ISA_OPCODE_COUNT] = {
    [S_NOP] = {do_nothing, true},
    [S_CLAUSE] = {do_nothing, true},
    [S_DELAY_ALU] = {do_nothing, true},
    [S_INST_PREFETCH] = {do_nothing, true},
    [S_WAITCNT_DEPCTR] = {do_nothing, true},
    [S_WAITCNT_EXPCNT] = {do_nothing, true},
    [V_NOP] = {do_nothing, true},
    [S_WAITCNT] = {emu_wait, true},
    [S_WAITCNT_VMCNT] = {emu_wait, true},
    [S_WAITCNT_VSCNT] = {emu_wait, true},
    [S_WAITCNT_LGKMCNT] = {emu_wait, true},
    [S_WAIT_IDLE] = {emu_wait, true},
    [S_WAIT_LOADCNT] = {emu_wait_split, true},
    [S_WAIT_STORECNT] = {emu_wait_split, true},
    [S_WAIT_DSCNT] = {emu_wait_split, true},
    [S_WAIT_KMCNT] = {emu_wait_split, true},
    [S_WAIT_LOADCNT_DSCNT] = {emu_wait_split, true},
    [S_WAIT_STORECNT_DSCNT] = {emu_wait_split, true},
    [S_WAIT_XCNT] = {emu_wait_for_translations, true},
    [S_WAIT_EXPCNT] = {do_nothing, true},
    [S_WAIT_SAMPLECNT] = {emu_wait_split, true},
    [S_WAIT_BVHCNT] = {do_nothing, true},
    [S_WAIT_ASYNCCNT] = {emu_wait_split, true},
    [S_WAIT_TENSORCNT] = {emu_wait_split, true},
    [S_SET_VGPR_MSB] = {set_vgpr_banks},
    [S_ADD_PC_I64] = {add_to_pc},
    [S_BRANCH] = {branch},
    [S_CBRANCH_SCC0] = {branch},
    [S_CBRANCH_SCC1] = {branch},
    [S_CBRANCH_VCCZ] = {branch},
    [S_CBRANCH_VCCNZ] = {branch},
    [S_CBRANCH_EXECZ] = {branch},
    [S_CBRANCH_EXECNZ] = {branch},
    [S_GETPC_B64] = {get_pc},
    [S_SETPC_B64] = {call_or_return},
    [S_SWAPPC_B64] = {call_or_return},
    [S_CALL_B64] = {call_or_return},
    [S_ENDPGM] = {change_status},
    [S_BARRIER] = {change_status},
    [S_SLEEP] = {change_status},
    [S_SLEEP_VAR] = {change_status},
    [S_MONITOR_SLEEP] = {change_status},
    [S_SENDMSG] = {send_message},
    [S_TRAP] = {stop},
    [S_SETHALT] = {stop},
    [S_SENDMSGHALT] = {stop},
    [S_CODE_END] = {stop},
    [S_MEMTIME] = {read_clock},
    [S_GET_SHADER_CYCLES_U64] = {read_clock},
    [S_MEMREALTIME] = {read_clock},
    [S_SENDMSG_RTN_B32] = {read_clock},
    [S_SENDMSG_RTN_B64] = {read_clock},
    [S_GETREG_B32] = {get_hardware_register},
    [S_SETREG_B32] = {set_mode},
    [S_SETREG_IMM32_B32] = {set_mode},
    [S_SETVSKIP] = {set_vector_skip},
    [S_ROUND_MODE] = {set_mode},
    [S_DENORM_MODE] = {set_mode},
    [S_SET_GPR_IDX_ON] = {set_indexing},
    [S_SET_GPR_IDX_OFF] = {set_indexing},
    [S_SET_GPR_IDX_IDX] = {set_indexing},
    [S_SET_GPR_IDX_MODE] = {set_indexing},
    // There are no caches, priorities, counters or listeners for these to act on.
    [S_SETPRIO] = {do_nothing},
    [S_SETPRIO_INC_WG] = {do_nothing},
    [S_WAKEUP] = {do_nothing},
    [S_WAKEUP_BARRIER] = {do_nothing},
    [S_VERSION] = {do_nothing},
    [S_INCPERFLEVEL] = {do_nothing},
    [S_DECPERFLEVEL] = {do_nothing},
    [S_TTRACEDATA] = {do_nothing},
    [S_TTRACEDATA_IMM] = {do_nothing},
    [S_ICACHE_INV] = {do_nothing},
    [S_DCACHE_INV] = {do_nothing},
    [S_DCACHE_INV_VOL] = {do_nothing},
    [S_DCACHE_WB] = {do_nothing},
    [S_DCACHE_WB_VOL] = {do_nothing},
    [S_GL1_INV] = {do_nothing},
    [BUFFER_WBINVL1] = {do_nothing},
    [BUFFER_WBINVL1_VOL] = {do_nothing},
    [BUFFER_INV] = {do_nothing},
    [BUFFER_WBL2] = {do_nothing},
    [BUFFER_INVL2] = {do_nothing},
    [BUFFER_GL0_INV] = {do_nothing},
    [BUFFER_GL1_INV] = {do_nothing},
    [GLOBAL_INV] = {do_nothing},
    [GLOBAL_WB] = {do_nothing},
    [GLOBAL_WBINV] = {do_nothing},
    [GLOBAL_PREFETCH_B8] = {do_nothing},
    [FLAT_PREFETCH_B8] = {do_nothing},
    [DS_NOP] = {do_nothing},
    [V_CLREXCP] = {do_nothing},
    [V_PIPEFLUSH] = {do_nothing},
};

bool emu_prepare_control(Step *step) {
    enum { NOP_COUNT_MASK = 15 };
    Control control = controls[step_opcode(step)];
    step->execute = control.execute;
    step->is_counted = !control.is_bookkeeping;
    if (step_opcode(step) == S_NOP)
        step->wait_states = (step->inst[0].fields.immediate & NOP_COUNT_MASK) + 1;
    return control.execute;
}
