// Turns bytes into steps, the first time that a wave reaches them. Once a step is made, every
// register that it names is known to exist.
#include "emu/check/errata.h"
#include "emu/check/undefined.h"
#include "emu/execute/step_cache.h"
#include "emu/memory/images.h"
#include "emu/timing/sample.h"
#include "isa/codec/image.h"
#include "isa/table/operands.h"

static Unit unit_of(IsaOpcode opcode) {
    switch ((IsaFormat)isa_table[opcode].format) {
    case FORMAT_SOPP: return UNIT_CONTROL;
    case FORMAT_SOP1:
    case FORMAT_SOP2:
    case FORMAT_SOPK:
    case FORMAT_SOPC: return UNIT_SCALAR;
    case FORMAT_SMEM: return UNIT_SCALAR_MEMORY;
    case FORMAT_VOP1:
    case FORMAT_VOP2:
    case FORMAT_VOPC:
    case FORMAT_VOP3:
    case FORMAT_VOP3P: return UNIT_VECTOR;
    case FORMAT_DS: return UNIT_LDS;
    default: return UNIT_VECTOR_MEMORY;
    }
}

static void check_register(Wave *wave, const IsaOperand *operand) {
    const KernelSetup *setup = &wave->machine->setup;
    DecodedKernel *decoded = wave->machine->decoded;
    unsigned first = operand->reg, alignment = 1, base = 0, limit = decoded->sgprs;
    if (first >= REG_VGPR0) {
        base = first >= REG_AGPR0 ? REG_AGPR0 : REG_VGPR0;
        limit = first >= REG_AGPR0 ? setup->agprs : setup->vgprs;
        if (operand->size > 1 && target_has(&wave->machine->target, FEATURE_ALIGNED_TUPLES))
            alignment = 2;
    } else if (first < REG_VCC) {
        alignment = operand->size > 2 ? 4 : operand->size;
    } else {
        if (first < REG_READ_ONLY && first != REG_NULL && operand->size > 1 &&
            (first % 2 || first + operand->size > REG_XNACK_MASK + 2))
            emu_fault(wave, NO_LANE, "an operand is no tuple of registers");
        if ((first & ~1u) == REG_FLAT_SCRATCH)
            decoded->sgprs = setup->sgprs_below_flat_scratch;
        return;
    }
    const char *letter = base == REG_AGPR0 ? "a" : base == REG_VGPR0 ? "v" : "s";
    if (first - base + operand->size > limit)
        emu_fault(wave, NO_LANE, "%s%u is past the %u %cGPRs that the descriptor allows", letter,
                  first - base + operand->size - 1, limit, *letter - 'a' + 'A');
    if (first % alignment)
        emu_fault(wave, NO_LANE, "the tuple at %s%u is not aligned to %u registers", letter,
                  first - base, alignment);
}

// Returns false for an operand that has no state of its own.
static bool span_of(Wave *wave, const IsaOperand *operand, IsaType type, unsigned role,
                    Span *span) {
    if (operand->kind != ISA_REGISTER)
        return false;
    check_register(wave, operand);
    *span = whole_slots(machine_slot(wave->machine, operand->reg), operand->size);
    span->role = (uint8_t)role;
    if (isa_type_is_16_bit(type) && operand_is_vector(operand) &&
        target_has(&wave->machine->target, FEATURE_TRUE16_ENCODING))
        span->halves = operand->modifiers & MOD_HIGH ? HALF_HIGH : HALF_LOW;
    if (operand->reg == REG_SCC)
        span->count = 1;
    return operand_is_vector(operand) || operand->reg == REG_SCC ||
           (operand->reg < REG_READ_ONLY && operand->reg != REG_NULL);
}

// Whether a source is only the old value of a result that is written in part.
static bool is_preserved(const Step *step, const IsaInst *inst, unsigned index) {
    return isa_table[inst->opcode].flags & ISA_TIED && index == isa_tied_source(inst->opcode) &&
           step->unit != UNIT_VECTOR && step->unit != UNIT_SCALAR &&
           step->access.kind == ACCESS_LOAD;
}

static void list_operands(Wave *wave, Step *step, const IsaInst *inst) {
    const IsaInfo *info = &isa_table[inst->opcode];
    Span span;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        const IsaOperand *source = &inst->srcs[i];
        step->has_literal |=
            source->kind == ISA_CONSTANT &&
            (source->modifiers & MOD_LITERAL ||
             !isa_is_inline_constant(&wave->machine->target, info->srcs[i], source->constant));
        if (!span_of(wave, source, info->srcs[i], i, &span) || is_preserved(step, inst, i))
            continue;
        if (info->traits & TRAIT_MIXED && i == isa_tied_source(inst->opcode) && i == 3)
            span.role = ROLE_PRESERVED, span.halves = BOTH_HALVES ^ step->plans[0].result_half;
        step->reads[step->read_count++] = span;
    }
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (span_of(wave, &inst->defs[i], info->defs[i], i, &span))
            step->writes[step->write_count++] = span;
}

static void list_scattered_address(Wave *wave, Step *step) {
    IsaOperand runs[IMAGE_MAX_RUNS];
    unsigned count = isa_image_address_runs(&wave->machine->target, step->inst, runs);
    for (unsigned i = 1; i < count; i++)
        span_of(wave, &runs[i], TYPE_I32, IMAGE_SRC_ADDRESS, &step->reads[step->read_count++]);
}

// exec is left out of what vector instructions read: nothing can be loaded into it.
static void list_registers(Wave *wave, Step *step) {
    const IsaInst *inst = step->inst;
    unsigned mask_size = wave->size / 32;
    step->read_count = step->write_count = 0;
    list_operands(wave, step, inst);
    if (inst->fields.flags & FIELD_SCATTERED)
        list_scattered_address(wave, step);
    if (inst->form == FORM_DUAL_X)
        list_operands(wave, step, inst + 1);
    if (inst->form == FORM_SDWA && operand_is_vector(inst->defs) &&
        (uint8_t)(inst->fields.control >> SDWA_UNUSED_SHIFT) == SDWA_UNUSED_PRESERVE &&
        (uint8_t)(inst->fields.control >> SDWA_DST_SHIFT) != SDWA_DWORD) {
        step->reads[step->read_count] = step->writes[0];
        step->reads[step->read_count++].role = ROLE_PRESERVED;
    }
    if (step->flags & ISA_READS_VCC)
        step->reads[step->read_count++] = whole_slots(REG_VCC, mask_size);
    if (step->flags & ISA_READS_M0)
        step->reads[step->read_count++] = whole_slots(REG_M0, 1);
    if (step->flags & ISA_READS_SCC)
        step->reads[step->read_count++] = whole_slots(REG_SCC, 1);
    if (step->flags & ISA_READS_EXEC)
        step->reads[step->read_count++] = whole_slots(REG_EXEC, mask_size);
    if (step->flags & ISA_WRITES_EXEC && !step_writes(step, whole_slots(REG_EXEC, 1)))
        step->writes[step->write_count++] = whole_slots(REG_EXEC, mask_size);
    if (step->flags & ISA_WRITES_SCC)
        step->writes[step->write_count++] = whole_slots(REG_SCC, 1);
}

bool emu_choose_executor(const Machine *machine, Step *step) {
    step->flags = isa_table[step_opcode(step)].flags;
    step->unit = unit_of(step_opcode(step));
    step->wait_states = 1;
    step->access.kind = ACCESS_OTHER;
    if (emu_prepare_control(step) || emu_prepare_scalar_float(machine, step) ||
        emu_prepare_cross_lane(step) || emu_prepare_scaled_conversion(step) ||
        emu_prepare_transpose(step) || emu_prepare_wave_sync(step) || emu_prepare_barrier(step) ||
        emu_prepare_transfer(step) || emu_prepare_table_lookup(step))
        return true;
    if (step_format(step) == FORMAT_IMAGE)
        return emu_prepare_image(step);
    switch ((Unit)step->unit) {
    case UNIT_CONTROL: return false;
    case UNIT_SCALAR: return emu_prepare_scalar(step);
    case UNIT_VECTOR:
        return step->flags & ISA_MATRIX ? emu_prepare_matrix(machine, step)
                                        : emu_prepare_vector(machine, step);
    default: return emu_prepare_access(step);
    }
}

static bool is_indexed(IsaOpcode opcode) {
    switch (opcode) {
    case S_MOVRELS_B32:
    case S_MOVRELS_B64:
    case S_MOVRELD_B32:
    case S_MOVRELD_B64:
    case S_MOVRELSD_2_B32:
    case V_MOVRELS_B32:
    case V_MOVRELD_B32:
    case V_MOVRELSD_B32:
    case V_MOVRELSD_2_B32:
    case V_SWAPREL_B32: return true;
    default: return false;
    }
}

static bool is_code(const Machine *machine, uint32_t offset) {
    const ImageSegment *segment = emu_segment_at(machine->code, offset, 4);
    return segment && segment->executable;
}

unsigned emu_decode_at(const Machine *machine, uint32_t offset, IsaInst inst[2]) {
    if (!is_code(machine, offset))
        return 0;
    uint32_t words[ISA_MAX_WORDS];
    size_t count = MIN((emu_segment_at(machine->code, offset, 4)->end - offset) / 4, ISA_MAX_WORDS);
    memcpy(words, machine->code->image + offset, count * 4);
    return 4 * isa_decode(machine->decoded->index, words, count, inst);
}

static void decode_bytes(Wave *wave, Step *step) {
    const Machine *machine = wave->machine;
    if (!is_code(machine, wave->offset))
        emu_fault(wave, NO_LANE, "the wave has run out of the code");
    step->size = (uint8_t)emu_decode_at(machine, wave->offset, step->inst);
    uint32_t first;
    memcpy(&first, machine->code->image + wave->offset, sizeof first);
    if (!step->size)
        emu_fault(wave, NO_LANE, "0x%08x begins no instruction of %s", first,
                  machine->target.processor->name);
}

static bool is_followed_by_jump(const Machine *machine, const Step *step) {
    IsaInst next[2];
    uint32_t offset = step->offset + step->size;
    return emu_decode_at(machine, offset, next) && next->opcode == S_BRANCH;
}

static bool may_poll(const Step *step) {
    bool is_global = (step->unit == UNIT_VECTOR_MEMORY || step->unit == UNIT_SCALAR_MEMORY) &&
                     step_format(step) != FORMAT_SCRATCH && step_format(step) != FORMAT_IMAGE;
    return is_global && step->write_count &&
           (step->access.kind == ACCESS_ATOMIC || step->inst[0].fields.cache);
}

static void require_legal(Wave *wave, const char *problem) {
    if (problem)
        emu_fault(wave, NO_LANE, "the instruction is illegal: %s", problem);
}

// A lane read into m0 is illegal too, but LLVM 19 emits it, so it is an erratum.
static void check_encoding(Wave *wave, const Step *step) {
    IsaInst inst[2] = {step->inst[0], step->inst[1]};
    if (emu_reads_lane_into_m0(inst))
        inst->defs[0].reg = 0;
    require_legal(wave, isa_check_encoding(&wave->machine->target, inst, NULL));
}

void emu_check_operands(Wave *wave, Step *step) {
    require_legal(wave, isa_check_conflicts(&wave->machine->target, step->inst, true));
    emu_check_errata(wave, step);
    step->are_operands_checked = true;
}

Step *emu_decode(Wave *wave) {
    Machine *machine = wave->machine;
    Step *step = NEW(machine->decoded->arena, Step);
    wave->step = NULL;
    step->offset = wave->offset;
    decode_bytes(wave, step);
    wave->step = step;
    step->is_indexed = is_indexed(step_opcode(step));
    step->lacks_dimension =
        step_format(step) == FORMAT_IMAGE && machine->target.generation < GEN_GFX10;
    if (!emu_choose_executor(machine, step))
        emu_fault(wave, NO_LANE, "the emulator does not support this instruction");
    list_registers(wave, step);
    check_encoding(wave, step);
    step->precedes_jump = step->flags & ISA_BRANCH && is_followed_by_jump(machine, step);
    step->may_poll = may_poll(step);
    emu_choose_queues(machine, step);
    emu_choose_timing(machine, step);
    if (machine->sample)
        step->cost = emu_issue_cost(&machine->target, &machine->sample->parameters, step);
    emu_choose_tracking(step);
    if (machine->target.generation < GEN_GFX10)
        emu_classify_cdna_hazards(&machine->target, step);
    PUSH(machine->decoded->arena, machine->decoded->steps, step);
    return machine->steps[wave->offset / 4] = step;
}

static void add_banks(IsaInst *inst, unsigned banks) {
    enum { BANK_SIZE = 256, RESULT_SHIFT = 6 };
    // The result's field holds a buffer's data, even if it is only stored, and the address in LDS
    // of an asynchronous load.
    const IsaInfo *info = &isa_table[inst->opcode];
    bool uses_result_field = info->format == FORMAT_MUBUF || info->flags & ISA_TO_LDS;
    for (unsigned i = 0; i < 3; i++)
        if (operand_is_vector(&inst->srcs[i]))
            inst->srcs[i].reg +=
                BANK_SIZE * (banks >> (uses_result_field && i ? RESULT_SHIFT : 2 * i) & 3);
    if (operand_is_vector(inst->defs))
        inst->defs[0].reg += BANK_SIZE * (banks >> RESULT_SHIFT);
    if (operand_is_vector(&inst->defs[1])) // of a swap
        inst->defs[1].reg += BANK_SIZE * (banks & 3);
    isa_fill_implied_sources(inst);
}

static Step *begin_variant(Wave *wave, const Step *plain) {
    Step *variant = arena_copy(wave->machine->decoded->arena, plain, sizeof *plain);
    variant->are_operands_checked = false;
    wave->step = variant;
    return variant;
}

Step *emu_resolve_dimension(Wave *wave, Step *step) {
    ImageDimension dimension = emu_gfx9_image_dimension(wave, step->inst);
    if (isa_image_dimension(step->inst) == dimension)
        return step;
    for (Step *known = step->next_variant; known; known = known->next_variant)
        if (isa_image_dimension(known->inst) == dimension)
            return known;
    Step *variant = begin_variant(wave, step);
    IsaInst *inst = variant->inst;
    inst->fields.control ^= (isa_image_dimension(inst) ^ dimension) << IMAGE_DIMENSION_SHIFT;
    inst->srcs[IMAGE_SRC_ADDRESS].size = (uint8_t)isa_image_address_dwords(inst);
    list_registers(wave, variant);
    return step->next_variant = variant;
}

Step *emu_resolve_banks(Wave *wave) {
    Step *plain = wave->machine->steps[wave->offset / 4];
    for (Step *known = plain->next_variant; known; known = known->next_variant)
        if (known->vgpr_banks == wave->vgpr_banks)
            return known;
    Step *variant = begin_variant(wave, plain);
    variant->vgpr_banks = wave->vgpr_banks;
    add_banks(variant->inst, wave->vgpr_banks);
    if (variant->inst[0].form == FORM_DUAL_X)
        add_banks(variant->inst + 1, wave->vgpr_banks);
    list_registers(wave, variant);
    return plain->next_variant = variant;
}

static void add_index(Wave *wave, IsaOperand *operand, uint32_t index) {
    if (operand->kind != ISA_REGISTER || !index)
        return;
    const KernelSetup *setup = &wave->machine->setup;
    unsigned end = operand->reg >= REG_AGPR0   ? REG_AGPR0 + setup->agprs
                   : operand->reg >= REG_VGPR0 ? REG_VGPR0 + setup->vgprs
                                               : wave->machine->decoded->sgprs;
    if ((uint64_t)operand->reg + index >= end)
        emu_fault(wave, NO_LANE, "the index %u in m0 leads past the wave's registers", index);
    operand->reg += (uint16_t)index;
}

static void add_indices(Wave *wave, IsaInst *inst, uint32_t m0) {
    enum { INDEX_MASK = 0x3ff, GPR_SOURCE0 = 1 << 12, GPR_RESULT = 1 << 15 };
    IsaOpcode opcode = inst->opcode;
    if (!is_indexed(opcode)) { // under s_set_gpr_idx_on
        for (unsigned i = 0; i < 3; i++)
            if (m0 & GPR_SOURCE0 << i && operand_is_vector(&inst->srcs[i]))
                add_index(wave, &inst->srcs[i], (uint8_t)m0);
        if (m0 & GPR_RESULT && operand_is_vector(inst->defs))
            add_index(wave, inst->defs, (uint8_t)m0);
        return;
    }
    bool has_two =
        opcode == S_MOVRELSD_2_B32 || opcode == V_MOVRELSD_2_B32 || opcode == V_SWAPREL_B32;
    if (opcode != S_MOVRELD_B32 && opcode != S_MOVRELD_B64 && opcode != V_MOVRELD_B32)
        add_index(wave, inst->srcs, has_two ? m0 & INDEX_MASK : m0);
    if (opcode != S_MOVRELS_B32 && opcode != S_MOVRELS_B64 && opcode != V_MOVRELS_B32)
        add_index(wave, inst->defs, has_two ? m0 >> 16 & INDEX_MASK : m0);
    if (opcode == V_SWAPREL_B32) {
        inst->defs[1] = inst->srcs[0];
        inst->srcs[1] = inst->defs[0];
    }
}

const Step *emu_resolve_indices(Wave *wave, const Step *step) {
    // The history of hazards points at steps, so a copy must last as long as an entry of that.
    if (!wave->indexed_steps)
        wave->indexed_steps = NEW_UNSET(wave->machine->arena, Step, HISTORY_LENGTH + 1);
    Step *copy = &wave->indexed_steps[wave->indexed_count++ % (HISTORY_LENGTH + 1)];
    *copy = *step;
    add_indices(wave, copy->inst, wave->scalars[REG_M0]);
    list_registers(wave, copy);
    return copy;
}
