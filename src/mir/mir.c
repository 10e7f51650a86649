// Making machine instructions and registers, and going to and from physical instructions.
#include "mir/mir.h"

#include "base/bits.h"

MirInst *mir_create(MirFunction *function, unsigned opcode, unsigned def_count,
                    unsigned src_count) {
    DIAG_CHECK(function->arena->diag, def_count <= UINT8_MAX);
    size_t size = sizeof(MirInst) + sizeof(MirOperand) * ((size_t)def_count + src_count);
    MirInst *inst = arena_zeroed(function->arena, size);
    inst->opcode = (uint16_t)opcode;
    inst->def_count = (uint8_t)def_count;
    inst->src_count = src_count;
    return inst;
}

MirOperand mir_new_register(MirFunction *function, MirBank bank, unsigned size) {
    RESERVE(function->arena, function->units, size);
    uint32_t first = function->units.count;
    for (unsigned offset = 0; offset < size; offset++)
        function->units.items[first + offset] =
            (MirUnit){(uint8_t)bank, (uint8_t)offset, (uint8_t)size, 0};
    function->units.count += size;
    return (MirOperand){first, MIR_VIRTUAL, (uint8_t)size, 0, (uint8_t)bank};
}

MirInst *mir_create_copy(MirFunction *function, MirOperand to, MirOperand from, Location location) {
    bool is_defined = from.kind != MIR_NONE;
    MirInst *copy = mir_create(function, is_defined ? MIR_COPY : MIR_IMPLICIT_DEF, 1, is_defined);
    copy->location = location;
    mir_defs(copy)[0] = to;
    if (is_defined)
        mir_srcs(copy)[0] = from;
    return copy;
}

MirOperand mir_new_variable(MirFunction *function, MirBank bank, unsigned size) {
    MirOperand variable = mir_new_register(function, bank, size);
    for (unsigned i = 0; i < size; i++)
        function->units.items[variable.value + i].flags = UNIT_VARIABLE;
    return variable;
}

void mir_drop_removed(MirFunction *function) {
    FOR_EACH (MirBlock, block, function->blocks) {
        uint32_t kept = 0;
        FOR_EACH (MirInst *, inst, block->insts)
            if ((*inst)->opcode != MIR_REMOVED)
                block->insts.items[kept++] = *inst;
        block->insts.count = kept;
    }
}

void mir_add_wave_edge(MirFunction *function, uint32_t from, uint32_t to) {
    IndexVector *succs = &function->blocks.items[from].wave_succs;
    if (succs->count && LAST(*succs) == to)
        return;
    PUSH(function->arena, *succs, to);
    PUSH(function->arena, function->blocks.items[to].wave_preds, from);
}

uint64_t mir_constant_bits(MirOperand constant, IsaType type) {
    if (constant.kind == MIR_CONST_HIGH)
        return (uint64_t)constant.value << 32;
    if (type == TYPE_I16 || type == TYPE_F16 || type == TYPE_BF16)
        return constant.value & UINT16_MAX;
    bool wide = type == TYPE_I64 || type == TYPE_F64 || type == TYPE_V2F32 || constant.size == 2;
    return wide ? (uint64_t)sign_extend(constant.value, 32) : constant.value;
}

static inline IsaOperand operand_to_isa(MirOperand operand, IsaType type) {
    if (operand.kind == MIR_PHYSICAL)
        return (IsaOperand){ISA_REGISTER, operand.size, operand.modifiers, (uint16_t)operand.value};
    if (mir_is_const(operand))
        return (IsaOperand){ISA_CONSTANT, operand.size, operand.modifiers, 0,
                            mir_constant_bits(operand, type)};
    return operand.kind == MIR_SYMBOL ? (IsaOperand){ISA_CONSTANT, 1, MOD_LITERAL}
                                      : (IsaOperand){ISA_NONE};
}

void mir_to_isa(const MirInst *inst, IsaInst *out) {
    const IsaInfo *info = &isa_table[inst->opcode];
    out->opcode = inst->opcode;
    out->form = inst->form;
    out->fields = inst->fields;
    out->fields.control = info->flags & ISA_BRANCH ? 0 : inst->fields.control;
    // Apart, because compilers clear more than this at once with a slow string instruction.
    memset(out->defs, 0, sizeof out->defs);
    memset(out->srcs, 0, sizeof out->srcs);
    // What has no place in the row is a call's argument or result, or a tied operand.
    for (unsigned i = 0; i < MIN(inst->def_count, (unsigned)ISA_MAX_DEFS); i++)
        if (info->defs[i] != TYPE_NONE)
            out->defs[i] = operand_to_isa(mir_defs(inst)[i], info->defs[i]);
    for (unsigned i = 0; i < MIN(inst->src_count, (unsigned)ISA_MAX_SRCS); i++)
        if (info->srcs[i] != TYPE_NONE)
            out->srcs[i] = operand_to_isa(mir_srcs(inst)[i], info->srcs[i]);
}

static MirOperand operand_from_isa(IsaOperand operand) {
    MirOperand result = {0};
    if (operand.kind == ISA_REGISTER) {
        result = mir_physical(operand.reg, operand.size);
    } else if (operand.kind == ISA_CONSTANT) {
        bool high = operand.constant && !(uint32_t)operand.constant;
        result = (MirOperand){(uint32_t)(operand.constant >> (high ? 32 : 0)),
                              high ? MIR_CONST_HIGH : MIR_CONST, MAX(operand.size, 1)};
    }
    result.modifiers = operand.modifiers;
    return result;
}

static unsigned count_present(const IsaOperand *operands, unsigned count) {
    while (count && operands[count - 1].kind == ISA_NONE)
        count--;
    return count;
}

MirInst *mir_from_isa(MirFunction *function, const IsaInst *inst) {
    unsigned def_count = count_present(inst->defs, ISA_MAX_DEFS);
    unsigned src_count = count_present(inst->srcs, ISA_MAX_SRCS);
    MirInst *result = mir_create(function, inst->opcode, def_count, src_count);
    result->form = inst->form;
    result->fields = inst->fields;
    for (unsigned i = 0; i < def_count; i++)
        mir_defs(result)[i] = operand_from_isa(inst->defs[i]);
    for (unsigned i = 0; i < src_count; i++) {
        uint64_t bits = inst->srcs[i].constant;
        if (target_has(function->target, FEATURE_LITERAL64) && inst->srcs[i].size == 2 &&
            (uint32_t)bits && (int64_t)bits != (int32_t)bits)
            diag_fail(function->arena->diag, function->location,
                      "'%.*s' has a 64-bit literal, which is not supported",
                      STRING_ARGS(function->name));
        mir_srcs(result)[i] = operand_from_isa(inst->srcs[i]);
    }
    return result;
}

bool mir_survives_calls(const MirFunction *function, unsigned reg) {
    unsigned vgpr = reg - REG_VGPR0;
    if (vgpr >= MIR_MAX_REGISTERS)
        return isa_call_preserves(reg);
    return vgpr >= MIR_MAX_REGISTERS - function->callees.spared ||
           (vgpr >= function->callees.unsaved && isa_call_preserves(reg));
}

bool mir_must_save(const MirFunction *function, unsigned reg) {
    if (function->is_gfx && reg < REG_VCC)
        return reg < function->target->processor->sgprs && isa_gfx_call_preserves(reg);
    return !function->is_entry && reg - REG_VGPR0 >= function->unsaved_vgprs &&
           isa_call_preserves(reg);
}

unsigned mir_waves_with(const MirFunction *function, unsigned vgprs) {
    unsigned waves = target_waves_with_vgprs(function->target, MAX(vgprs, function->vgpr_target));
    return function->group_waves && waves > function->group_waves
               ? waves - waves % function->group_waves
               : waves;
}

unsigned mir_vgpr_goal(const MirFunction *function, unsigned vgprs) {
    return MIN(target_vgprs_for_waves(function->target, mir_waves_with(function, vgprs)),
               mir_vgpr_limit(function));
}

void mir_require_stack(const MirFunction *function, Location location) {
    bool is_set_up = mir_stack_is_buffer(function)
                         ? mir_holds_stack_buffer(function)
                         : !function->is_entry || function->inputs >> INPUT_FLAT_SCRATCH_INIT & 1;
    if (!is_set_up && !target_has(function->target, FEATURE_ARCHITECTED_SCRATCH))
        diag_fail(function->arena->diag, location,
                  "'%.*s' needs a stack, for private memory, spills or calls; on %s that is "
                  "supported only in called functions and in kernels for amdgcn-amd-amdhsa",
                  STRING_ARGS(function->name), function->target->processor->name);
}

// The classes for each bit of a mask, from the lowest.
static const uint8_t sched_mask_bits[] = {SCHED_ANY_ALU,
                                          SCHED_VECTOR,
                                          SCHED_SCALAR,
                                          SCHED_MATRIX,
                                          SCHED_MEMORY_READ | SCHED_MEMORY_WRITE,
                                          SCHED_MEMORY_READ,
                                          SCHED_MEMORY_WRITE,
                                          SCHED_LDS_READ | SCHED_LDS_WRITE,
                                          SCHED_LDS_READ,
                                          SCHED_LDS_WRITE,
                                          SCHED_TRANSCENDENTAL};

unsigned mir_sched_classes(uint32_t mask) {
    unsigned classes = 0;
    for (unsigned bit = 0; bit < COUNT_OF(sched_mask_bits); bit++)
        classes |= mask >> bit & 1 ? sched_mask_bits[bit] : 0;
    return classes;
}

uint32_t mir_sched_mask(unsigned classes) {
    uint32_t mask = 0;
    for (unsigned bit = 0; bit < COUNT_OF(sched_mask_bits); bit++) {
        if ((classes & sched_mask_bits[bit]) == sched_mask_bits[bit]) {
            mask |= 1U << bit;
            classes &= ~(unsigned)sched_mask_bits[bit];
        }
    }
    return mask;
}
