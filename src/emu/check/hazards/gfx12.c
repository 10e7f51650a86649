// The hazards that gfx12 and gfx1250 add to those of rdna.c, from LLVM's
// AMDGPUWaitSGPRHazards and GCNHazardRecognizer.
#include "emu/machine.h"

static bool is_vcc(unsigned slot) {
    return slot == REG_VCC || slot == REG_VCC + 1;
}

// The SALU waits for the VALU's writes by itself: for those of vcc, or for all the others.
static void await_valu(HazardState *state, unsigned slot) {
    state->stale_by_valu[0] &= is_vcc(slot) ? UINT64_MAX : 0;
    state->stale_by_valu[1] &= is_vcc(slot) ? ~VCC_SLOTS : VCC_SLOTS;
}

static void check_scalar_source(Wave *wave, const Step *step, unsigned slot) {
    HazardState *state = &wave->hazards;
    if (step->unit != UNIT_VECTOR)
        await_valu(state, slot);
    bool by_salu = bitset_has(state->stale_by_salu, slot);
    if (by_salu || bitset_has(state->stale_by_valu, slot))
        emu_fault(
            wave, NO_LANE,
            "hazard: reads %s, which the %s wrote after the VALU read its pair; it needs s_wait_alu depctr_%s(0)",
            emu_slot_name(wave->machine, slot).text, by_salu ? "SALU" : "VALU",
            by_salu        ? "sa_sdst"
            : is_vcc(slot) ? "va_vcc"
                           : "va_sdst");
}

static void note_scalar_result(HazardState *state, const Step *step, Span write) {
    if (write.slot >= REG_M0 || !(state->read_pairs >> write.slot / 2 & 1))
        return;
    if (is_vcc(write.slot)) { // only its last write counts
        state->stale_by_salu[1] &= ~VCC_SLOTS;
        state->stale_by_valu[1] &= ~VCC_SLOTS;
    }
    for (unsigned slot = write.slot; slot < write.slot + write.count; slot++)
        bitset_add(step->unit == UNIT_VECTOR ? state->stale_by_valu : state->stale_by_salu, slot);
}

static void track_sgprs(Wave *wave, const Step *step) {
    HazardState *state = &wave->hazards;
    if (step->unit == UNIT_SCALAR_MEMORY || step_format(step) == FORMAT_MUBUF ||
        step_format(step) == FORMAT_IMAGE) {
        memset(state->stale_by_salu, 0, sizeof state->stale_by_salu);
        memset(state->stale_by_valu, 0, sizeof state->stale_by_valu);
    }
    if (step->unit > UNIT_VECTOR)
        return;
    for (const Span *read = step->reads; read < step->reads + step->read_count; read++) {
        for (unsigned slot = read->slot; slot < MIN(read->slot + read->count, REG_M0); slot++)
            check_scalar_source(wave, step, slot);
        if (step->unit == UNIT_VECTOR && read->slot < REG_M0)
            state->read_pairs |= UINT64_C(1) << read->slot / 2;
    }
    // The address that a call leaves is not read before the callee has waited for something.
    for (unsigned i = 0; i < step->write_count && step_opcode(step) != S_SWAPPC_B64; i++)
        note_scalar_result(state, step, step->writes[i]);
}

static void check_coexecution(Wave *wave, const Step *step) {
    const Step *last = wave->hazards.last_vector;
    if (step_opcode(step) == S_SWAPPC_B64 || step_opcode(step) == S_SETPC_B64)
        wave->hazards.last_vector = NULL;
    if (step->unit != UNIT_VECTOR)
        return;
    wave->hazards.last_vector = step;
    if (!last || !(last->flags & ISA_TRANSCENDENTAL) || step->flags & ISA_TRANSCENDENTAL)
        return;
    bool reads_result = step_dependence(last, step, true) || step_dependence(last, step, false);
    bool writes_source = step_dependence(step, last, true);
    // LLVM 22 overlooks what a VOPD pair writes, so that is no fault.
    if (writes_source && !reads_result && step->inst[0].form == FORM_DUAL_X)
        emu_caution(wave, SUSPECT_PAIR,
                    "hazard: a VOPD pair overwrites the source of the transcendental beside it");
    else if (reads_result || writes_source)
        emu_fault(
            wave, NO_LANE,
            "hazard: it runs beside the transcendental %s, and one writes what the other reads; it needs a v_nop",
            emu_describe(wave->machine, last));
}

// The base of scratch is forwarded from s102 and s103 by mistake, if they were written of late.
static void check_scratch_base(Wave *wave, const Step *step) {
    enum { MISTAKEN_SGPR = 102, RISKY_WRITES = 10 };
    const IsaInst *inst = step->inst;
    bool writes_sgpr = false;
    for (unsigned i = 0; i < step->write_count && step->unit <= UNIT_VECTOR; i++)
        writes_sgpr |= step->writes[i].slot < REG_FLAT_SCRATCH;
    for (unsigned half = 0; half < 2; half++) {
        uint8_t *risk = &wave->hazards.scratch_base_risks[half];
        for (const IsaOperand *source = inst->srcs; *risk && source < inst->srcs + ISA_MAX_SRCS;
             source++)
            if (source->kind == ISA_REGISTER &&
                REG_SCRATCH_BASE + half - source->reg < source->size)
                emu_fault(
                    wave, NO_LANE,
                    "hazard: reads the base of scratch too soon after a write of s%u; it needs "
                    "s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)",
                    MISTAKEN_SGPR + half);
        if (step_writes(step, whole_slots(MISTAKEN_SGPR + half, 1)))
            *risk = RISKY_WRITES;
        else if (inst->opcode == S_WAITCNT_DEPCTR &&
                 !(inst->fields.immediate & (DEPCTR_SA_SDST | DEPCTR_VA_SDST)))
            *risk = 0;
        else if (*risk && writes_sgpr)
            --*risk;
    }
}

enum {
    NUMBER_MASK = 63,
    MODE = 1,
    STATUS = 2,
    PRIVILEGED_STATE = 4,
    EXCEPTIONS = 17,
    USER_EXCEPTIONS = 18
};

static bool writes_mode(const Step *step) {
    return (step_opcode(step) == S_SETREG_B32 || step_opcode(step) == S_SETREG_IMM32_B32) &&
           (step->inst[0].fields.immediate & NUMBER_MASK) == MODE;
}

static void check_hardware_registers(Wave *wave, const Step *step) {
    HazardState *state = &wave->hazards;
    IsaOpcode opcode = step_opcode(step);
    unsigned number = step->inst[0].fields.immediate & NUMBER_MASK;
    bool is_status = number == STATUS || number == PRIVILEGED_STATE || number == EXCEPTIONS ||
                     number == USER_EXCEPTIONS;
    if (opcode == S_GETREG_B32 && is_status &&
        (!state->previous || step_opcode(state->previous) != S_WAITCNT_DEPCTR ||
         state->previous->inst[0].fields.immediate))
        emu_fault(wave, NO_LANE,
                  "hazard: a read of the wave's status needs s_wait_alu 0 just before it");
    if (opcode == S_SET_VGPR_MSB && state->previous && writes_mode(state->previous))
        emu_fault(wave, NO_LANE, "hazard: it is dropped straight after a write of the mode");
    if (writes_mode(step) && state->vector_nops_due) {
        // LLVM 22 cures only a write of the lowest bit alone, so another is no fault.
        if (step->inst[0].fields.immediate == MODE)
            emu_fault(wave, NO_LANE,
                      "hazard: a write of the mode needs two v_nop after other VALU work");
        emu_caution(wave, SUSPECT_MODE_WRITE,
                    "hazard: a write of the mode lacks the two v_nop that gfx1250 needs");
    }
    if (step->unit == UNIT_VECTOR)
        state->vector_nops_due = opcode != V_NOP ? 2 : state->vector_nops_due > 1;
}

// An atomic store needs no wait, and is the same instruction, so only some stores are surely wrong.
static void check_system_store(Wave *wave, const Step *step) {
    if (step->unit != UNIT_VECTOR_MEMORY || step->access.kind != ACCESS_STORE ||
        (step->inst[0].fields.cache & CACHE_SCOPE_SYSTEM) != CACHE_SCOPE_SYSTEM)
        return;
    bool must_wait = false;
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
        must_wait |=
            queue != QUEUE_LDS && wave->queues[queue].completed < wave->queues[queue].issued;
    if (!must_wait)
        return;
    if (step_format(step) == FORMAT_MUBUF || step_format(step) == FORMAT_IMAGE ||
        step->access.bytes > 8)
        emu_caution(wave, SUSPECT_SYSTEM_STORE,
                    "erratum: a store of system scope must wait for all earlier accesses");
    else
        emu_caution(
            wave, SUSPECT_SYSTEM_STORE_UNLESS_ATOMIC,
            "unless it is atomic, a store of system scope must wait for all earlier accesses");
}

static bool waits_for_memory_sources(const Step *step) {
    return step && step_opcode(step) == S_WAITCNT_DEPCTR &&
           !(step->inst[0].fields.immediate & DEPCTR_VM_VSRC);
}

static void check_transfers(Wave *wave, const Step *step) {
    enum { MOST_TENSORS = 10 };
    const Step *previous = wave->hazards.previous;
    const QueueState *tensors = &wave->queues[QUEUE_TENSOR];
    if ((step_opcode(step) == DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 &&
         !waits_for_memory_sources(wave->hazards.before_banks)) ||
        (previous && step_opcode(previous) == DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 &&
         !waits_for_memory_sources(step)))
        emu_fault(
            wave, NO_LANE,
            "hazard: an asynchronous arrival at a barrier needs s_wait_alu depctr_vm_vsrc(0) on each side");
    if (step_opcode(step) != S_SET_VGPR_MSB)
        wave->hazards.before_banks = step;
    // LLVM 22 lacks the cure, so that is no fault.
    if (step_format(step) == FORMAT_TENSOR && tensors->issued - tensors->completed > MOST_TENSORS)
        emu_caution(
            wave, SUSPECT_TENSORS,
            "hazard: too many tensor transfers may be in flight; it needs s_wait_tensorcnt %d",
            MOST_TENSORS);
}

void emu_check_gfx12_hazards(Wave *wave, const Step *step) {
    if (target_has(&wave->machine->target, FEATURE_SYSTEM_STORE_WAITS))
        check_system_store(wave, step);
    if (target_has(&wave->machine->target, FEATURE_SGPR_READ_HAZARD))
        track_sgprs(wave, step);
    if (target_has(&wave->machine->target, FEATURE_GLOBAL_SCRATCH)) {
        check_scratch_base(wave, step);
        check_hardware_registers(wave, step);
    }
    if (wave->machine->target.generation == GEN_GFX1250)
        check_transfers(wave, step);
    if (target_has(&wave->machine->target, FEATURE_COEXECUTION)) {
        check_coexecution(wave, step);
        emu_check_wmma_shadows(wave, step);
    }
}
