// The selector's walk over a function, and the operations that are neither arithmetic nor memory.
#include "select/selector.h"

enum { TRAP_ID = 2, DEBUG_TRAP_ID = 3, VGPRS_FOR_CALLS = 48 };

static bool are_made_by(const Selector *selector, const IrValue *values, uint32_t count,
                        IrBlockId last_block) {
    for (uint32_t i = 0; i < count; i++) {
        IrBlockId block = inst_of(selector, values[i])->block;
        if (block != IR_NO_BLOCK && block > last_block)
            return false;
    }
    return true;
}

// A buffer's resource is put together where it is used, which may be in a loop.
static MirOperand select_tuple(Selector *selector, const IrInst *inst) {
    const IrValue *words = ir_operands(&selector->function->ir, inst);
    uint32_t first = selector->insts.count;
    MirOperand tuple =
        gather_words(selector, words, inst->count, inst->flags & IR_VECTOR ? BANK_VGPR : BANK_SGPR);
    if (tuple.bank == BANK_SGPR && tuple.size > 2 && first < selector->insts.count &&
        are_made_by(selector, words, inst->count, outside_loops(selector)))
        hoist_from_loops(selector, first, tuple.size);
    return tuple;
}

static MirOperand select_keep(Selector *selector, const IrInst *inst) {
    MirOperand kept = mir_new_register(selector->mir, BANK_VGPR, legal_words(inst));
    emit_copy(selector, kept, from_value(inst->args[0]));
    return kept;
}

static MirOperand select_symbol(Selector *selector, const IrInst *inst) {
    MirFunction *mir = selector->mir;
    bool via_got = inst->op == IR_SYMBOL_SLOT;
    MirInst *address = emit_inst(selector, MIR_SYMBOL_ADDRESS, 1, 0);
    address->fields.control = inst->aux;
    address->fields.flags = via_got;
    selector->scc = 0;
    return mir_defs(address)[0] = mir_new_register(mir, BANK_SGPR, 2);
}

static MirOperand select_aperture(Selector *selector, const IrInst *inst) {
    MirInst *read = emit_inst(selector, S_MOV_B64, 1, 1);
    mir_srcs(read)[0] =
        mir_physical(inst->aux == SPACE_LDS ? REG_SHARED_BASE : REG_PRIVATE_BASE, 2);
    mir_defs(read)[0] = mir_new_register(selector->mir, BANK_SGPR, 2);
    return mir_part(mir_defs(read)[0], 1, 1);
}

static MirOperand select_scratch_base(Selector *selector, const IrInst *inst) {
    MirInst *read = emit_inst(selector, S_MOV_B32, 1, 1);
    mir_srcs(read)[0] = mir_physical(REG_SCRATCH_BASE + inst->aux, 1);
    return mir_defs(read)[0] = mir_new_register(selector->mir, BANK_SGPR, 1);
}

static int32_t immediate(const Selector *selector, IrValue constant) {
    return (uint16_t)ir_const_bits(inst_of(selector, constant));
}

static MirOperand select_read_lane(Selector *selector, const IrInst *inst) {
    Source source = resolved(selector, from_value(inst->args[0]));
    if (source.is_constant || source.operand.bank == BANK_SGPR)
        return in_register(selector, source, BANK_SGPR, 1);
    MirOperand lane = {0};
    if (inst->op == IR_READLANE && inst_of(selector, inst->args[1])->op == IR_CONST)
        lane =
            mir_const((uint32_t)immediate(selector, inst->args[1]) % selector->target->wave_size);
    else if (inst->op == IR_READLANE)
        lane = in_register(selector, from_value(inst->args[1]), BANK_SGPR, 1);
    MirInst *read = emit_inst(
        selector, inst->op == IR_READLANE ? V_READLANE_B32 : V_READFIRSTLANE_B32, 1, inst->count);
    mir_srcs(read)[0] = source.operand;
    if (inst->count > 1)
        mir_srcs(read)[1] = lane;
    return mir_defs(read)[0] = mir_new_register(selector->mir, BANK_SGPR, 1);
}

// Without `old`, a lane that the control leaves out keeps whatever its register had.
static MirOperand select_dpp(Selector *selector, const IrInst *inst) {
    bool is_dpp8 = inst->op == IR_MOV_DPP8;
    uint32_t all_rows_and_banks = 0xffU << DPP_BANK_MASK_SHIFT | DPP_BOUND_CTRL;
    bool keeps_old = !is_dpp8 && inst_of(selector, inst->args[0])->op != IR_UNDEF &&
                     (inst->aux & all_rows_and_banks) != all_rows_and_banks;
    MirOperand sources[2] = {in_register(selector, from_value(inst->args[1]), BANK_VGPR, 1)};
    if (keeps_old)
        sources[1] = in_register(selector, from_value(inst->args[0]), BANK_VGPR, 1);
    // An old value that lives on is copied here, so that the scheduler can fill the wait states.
    bool lives_on = inst_of(selector, inst->args[0])->op == IR_PART ||
                    selector->function->uses[inst->args[0]] > 1U + (inst->args[0] == inst->args[1]);
    if (keeps_old && lives_on && sources[1].value == selector->operands[inst->args[0]].value)
        sources[1] = select_keep(selector, inst);
    MirInst *move = emit_inst(selector, V_MOV_B32, 1, 1U + keeps_old);
    memcpy(mir_srcs(move), sources, move->src_count * sizeof *sources);
    move->form = is_dpp8 ? FORM_DPP8 : FORM_DPP16;
    move->fields.control = inst->aux;
    mir_defs(move)[0] = mir_new_register(selector->mir, BANK_VGPR, 1);
    require_encodable(selector, inst, move);
    return mir_defs(move)[0];
}

static MirOperand select_ballot(Selector *selector, IrValue mask) {
    if (!is_within_exec(selector, mask))
        return emit_alu(selector, MASK_OP(selector, S_AND), 0,
                        (Source[]){from_value(mask), from_operand(exec_mask(selector))});
    selector->mir->units.items[selector->operands[mask].value].flags |= UNIT_BALLOT;
    return selector->operands[mask];
}

// A workgroup of one wave has nobody to wait for.
static void select_barrier(Selector *selector) {
    if (selector->function->plan->max_workgroup_size <= selector->target->wave_size) {
        emit_inst(selector, MIR_SCHED_BARRIER, 0, 0);
    } else if (isa_available(selector->target, S_BARRIER)) {
        emit_inst(selector, S_BARRIER, 0, 0);
    } else {
        mir_srcs(emit_inst(selector, S_BARRIER_SIGNAL, 0, 1))[0] =
            mir_const((uint32_t)BARRIER_WORKGROUP);
        emit_inst(selector, S_BARRIER_WAIT, 0, 0)->fields.immediate = (uint16_t)BARRIER_WORKGROUP;
    }
}

// Where s_trap may do nothing, the wave also tells its queue to abort, and halts.
static void select_trap(Selector *selector) {
    enum {
        GET_DOORBELL = 128,
        DOORBELL_MASK = 0x3ff,
        WAVE_ABORT = 0x400,
        INTERRUPT = 1,
        FATAL_HALT = 5
    };
    if (target_has(selector->target, FEATURE_NO_TRAP_HANDLER)) {
        emit_inst(selector, S_ENDPGM, 0, 0)->flags |= MIR_FROM_ASM;
        return;
    }
    emit_inst(selector, S_TRAP, 0, 0)->fields.immediate = TRAP_ID;
    if (!target_has(selector->target, FEATURE_TRAP_NOP_BUG))
        return;
    MirInst *ask = emit_inst(selector, S_SENDMSG_RTN_B32, 1, 1);
    mir_srcs(ask)[0] = mir_const(GET_DOORBELL);
    MirOperand doorbell = mir_defs(ask)[0] = mir_new_register(selector->mir, BANK_SGPR, 1);
    doorbell = emit_alu(selector, S_AND_B32, 0,
                        (Source[]){from_operand(doorbell), from_bits(DOORBELL_MASK)});
    emit_alu_to(selector, mir_physical(REG_M0, 1), S_OR_B32, 0,
                (Source[]){from_operand(doorbell), from_bits(WAVE_ABORT)});
    emit_inst(selector, S_SENDMSG, 0, 0)->fields.immediate = INTERRUPT;
    emit_inst(selector, S_SETHALT, 0, 0)->fields.immediate = FATAL_HALT;
    emit_inst(selector, S_ENDPGM, 0, 0)->flags |= MIR_FROM_ASM; // should anything wake it
}

// Inline assembly is the one way to branch within a block.
static void select_trap_if(Selector *selector, IrValue condition) {
    MirOperand lanes =
        emit_alu(selector, MASK_OP(selector, S_AND), 0,
                 (Source[]){from_value(condition), from_operand(exec_mask(selector))});
    MirInst *statement = emit_inst(selector, MIR_INLINE_ASM, 0, 1);
    mir_srcs(statement)[0] = lanes;
    statement->fields.control = selector->mir->asms.count;
    const char *text = mask_size(selector) == 2
                           ? "s_cmp_eq_u64 ${0}, 0\ns_cbranch_scc1 1f\ns_trap 2\n1:"
                           : "s_cmp_eq_u32 ${0}, 0\ns_cbranch_scc1 1f\ns_trap 2\n1:";
    PUSH(selector->mir->arena, selector->mir->asms, (MirAsm){string_from(text), 0, 1});
    selector->scc = 0;
}

// The operands are constants: a mask, and for a group its size.
static void emit_scheduling_hint(Selector *selector, MirPseudo opcode, const IrInst *inst) {
    IsaFields *fields = &emit_inst(selector, opcode, 0, 0)->fields;
    fields->immediate = (int32_t)mir_sched_classes(inst_of(selector, inst->args[0])->args[0]);
    if (opcode == MIR_SCHED_GROUP)
        fields->control = inst_of(selector, inst->args[1])->args[0];
}

// The later strategies overlap transcendental and matrix instructions, as the scheduler always
// does.
static void select_iglp(Selector *selector, const IrInst *inst) {
    enum { LAST_GEMM_STRATEGY = 1 };
    if (ir_const_bits(inst_of(selector, inst->args[0])) <= LAST_GEMM_STRATEGY)
        emit_inst(selector, MIR_SCHED_GROUP, 0, 0)->fields.control = SCHED_INTERLEAVED;
}

static void select_async_mark(Selector *selector, const IrInst *inst) {
    bool waits = inst->op == IR_ASYNC_WAIT;
    IsaFields *fields = &emit_inst(selector, waits ? MIR_ASYNC_WAIT : MIR_ASYNC_MARK, 0, 0)->fields;
    fields->immediate = (int32_t)((inst->aux ? inst->aux : UINT32_MAX) & low_mask(STAGE_COUNT));
    fields->control = waits ? (uint32_t)immediate(selector, inst->args[0]) : 0;
}

static void select_effect(Selector *selector, const IrInst *inst) {
    selector->flags = MIR_VOLATILE;
    switch (inst->op) {
    case IR_FENCE: select_fence(selector, inst); break;
    case IR_BARRIER: select_barrier(selector); break;
    case IR_ASYNC_MARK:
    case IR_ASYNC_WAIT: select_async_mark(selector, inst); break;
    case IR_SCHED_BARRIER: emit_scheduling_hint(selector, MIR_SCHED_BARRIER, inst); break;
    case IR_IGLP: select_iglp(selector, inst); break;
    case IR_SCHED_GROUP: emit_scheduling_hint(selector, MIR_SCHED_GROUP, inst); break;
    case IR_WAVE_BARRIER: emit_inst(selector, MIR_SCHED_BARRIER, 0, 0); break;
    case IR_END_PROGRAM: emit_inst(selector, S_ENDPGM, 0, 0)->flags |= MIR_FROM_ASM; break;
    case IR_RAISE_STACK: select_raise_stack(selector, inst); break;
    case IR_TRAP: select_trap(selector); break;
    case IR_TRAP_IF: select_trap_if(selector, inst->args[0]); break;
    case IR_DEBUGTRAP:
        if (!target_has(selector->target, FEATURE_NO_TRAP_HANDLER))
            emit_inst(selector, S_TRAP, 0, 0)->fields.immediate = DEBUG_TRAP_ID;
        break;
    default:
        diag_fail(selector->scratch->diag, inst->location, "%s is not supported",
                  ir_op_spelling(inst->op));
    }
}

MirOperand select_inst(Selector *selector, IrValue value) {
    const IrInst *inst = inst_of(selector, value);
    switch (inst->op) {
    case IR_TUPLE: return select_tuple(selector, inst);
    case IR_PART: return part_of_value(selector, inst);
    case IR_FREEZE: return selector->operands[inst->args[0]];
    case IR_OPAQUE:
    case IR_KEEP: return select_keep(selector, inst);
    case IR_TO_SCALAR: return in_register(selector, from_value(inst->args[0]), BANK_SGPR, 1);
    case IR_HARDWARE_INPUT: return selector->inputs[inst->aux];
    case IR_PRELOADED:
    case IR_LIVE_IN: return selector->operands[value];
    case IR_RESULT: return selector->results[inst->aux];
    case IR_FRAME_BASE:
    case IR_STACK_TOP: return select_stack_address(selector, inst);
    case IR_FRAME_END: return select_frame_end(selector);
    case IR_SYMBOL_ADDRESS:
    case IR_SYMBOL_SLOT: return select_symbol(selector, inst);
    case IR_SCRATCH_BASE: return select_scratch_base(selector, inst);
    case IR_APERTURE: return select_aperture(selector, inst);
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
    case IR_CMPXCHG: return select_access(selector, value);
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE: return select_image_access(selector, inst);
    case IR_READFIRSTLANE:
    case IR_READLANE: return select_read_lane(selector, inst);
    case IR_UPDATE_DPP:
    case IR_MOV_DPP8: return select_dpp(selector, inst);
    case IR_SET_INACTIVE: return select_keep(selector, inst); // as the active lanes see it
    case IR_WHOLE_WAVE: return select_whole_wave(selector, value);
    case IR_BALLOT: return select_ballot(selector, inst->args[0]);
    case IR_INVERSE_BALLOT:
        return in_register(selector, from_value(inst->args[0]), BANK_SGPR, mask_size(selector));
    case IR_BUFFER_TO_LDS:
    case IR_GLOBAL_TO_LDS: select_load_to_lds(selector, inst); return (MirOperand){0};
    case IR_CALL: select_call(selector, inst); return (MirOperand){0};
    case IR_ASM: select_asm(selector, inst); return (MirOperand){0};
    case IR_PERM:
        if (half_below(selector, inst->args[0]))
            return selector->operands[inst->args[0]];
        break;
    default: break;
    }
    if (inst->op > IR_BEFORE_MACHINE_OPS)
        return select_machine_op(selector, inst);
    if (ir_op_has(inst->op, OP_BUFFER_ACCESS))
        return select_buffer_access(selector, value);
    if (ir_op_has(inst->op, OP_LAUNCH_FIELD))
        return select_launch_field(selector, inst);
    if (inst->type != IR_VOID)
        return select_arithmetic(selector, value);
    select_effect(selector, inst);
    return (MirOperand){0};
}

uint16_t machine_flags(const IrInst *inst) {
    return (inst->flags & IR_NNAN ? MIR_NO_NANS : 0) | (inst->flags & IR_NINF ? MIR_NO_INFS : 0) |
           (inst->flags & IR_NSZ ? MIR_NO_SIGNED_ZEROS : 0);
}

static void select_block(Selector *selector) {
    const LegalFunction *function = selector->function;
    IR_FOR_EACH_INST (value, &function->ir, selector->block) {
        const IrInst *inst = inst_of(selector, value);
        selector->location = inst->location;
        selector->flags = machine_flags(inst);
        selector->access = ir_op_has(inst->op, OP_READS | OP_WRITES)
                               ? add_memory_operand(selector, inst, inst)
                               : 0;
        if (!inst->next)
            finish_block(selector, inst);
        else if ((function->uses[value] || legal_has_effect(inst)) &&
                 !selector->operands[value].kind)
            selector->operands[value] = select_inst(selector, value);
        // A packed instruction does bfloat's sums and products, and its high half is of no
        // interest.
        if (inst->type == IR_BF16 && selector->operands[value].kind == MIR_VIRTUAL)
            selector->mir->units.items[selector->operands[value].value].flags |= UNIT_HALF;
    }
}

static bool has_inline_assembly(const IrFunction *function) {
    FOR_EACH (const IrCall, call, function->calls)
        if (call->constraints.length)
            return true;
    return false;
}

// A kernel fixes where its AGPRs start, for all that it calls. So a function that may share a
// kernel with another object's code keeps its VGPRs below the AGPRs which that code may use. It
// leaves those to inline assembly, since its other callers may have no room for AGPRs.
static void share_vector_file(const LegalFunction *function, unsigned file, MirFunction *mir) {
    const FunctionPlan *plan = function->plan;
    mir->limit[BANK_AGPR] = file - mir->limit[BANK_VGPR];
    if (!plan->meets_foreign_code || (plan->is_entry && !plan_reserves_agprs(plan)))
        return;
    mir->may_lack_agprs = !plan->is_entry;
    unsigned foreign = plan_foreign_registers(&plan->target);
    mir->limit[BANK_VGPR] = MIN(mir->limit[BANK_VGPR], MAX(file, 2 * foreign) - foreign);
    if (has_inline_assembly(&function->ir))
        mir->limit[BANK_AGPR] = file - mir->limit[BANK_VGPR];
}

static MirFunction *start_function(const LegalFunction *function, Arena *arena) {
    const FunctionPlan *plan = function->plan;
    const Target *target = function->target;
    const IrSymbol *symbol = &function->ir.module->symbols.items[function->ir.symbol];
    MirFunction *mir = NEW(arena, MirFunction);
    *mir = (MirFunction){
        arena, target, symbol->name, symbol->location, plan->is_entry, function->has_calls};
    mir->mode =
        (MirMode){plan->denormals_f32, plan->denormals_f16_f64, plan->ieee, plan->dx10_clamp};
    mir->resources.scratch_size = function->frame_size;
    mir->log = function->log;
    mir->module_asm = buffer_contents(&function->ir.module->assembly);
    mir->is_gfx = function->ir.convention == CONVENTION_GFX;
    mir->resources.lds_size = plan->lds_size;
    unsigned vgprs = target_vgprs_for_waves(target, plan_least_waves(plan));
    if (plan->max_vgprs)
        vgprs = MIN(vgprs, plan->max_vgprs * (target_has(target, FEATURE_UNIFIED_AGPRS) ? 2 : 1));
    if (function->has_calls) // the calling convention preserves none of the first 40
        vgprs = MAX(vgprs, VGPRS_FOR_CALLS);
    mir->limit[BANK_VGPR] = MIN(vgprs, MIR_MAX_REGISTERS);
    if (target_has(target, FEATURE_AGPRS) && target_has(target, FEATURE_UNIFIED_AGPRS))
        share_vector_file(function, vgprs, mir);
    else if (target_has(target, FEATURE_AGPRS))
        mir->limit[BANK_AGPR] = mir->limit[BANK_VGPR];
    if (target_has(target, FEATURE_HIGH_VGPRS) && plan->is_entry && !function->has_calls)
        mir->high_vgprs = vgprs - mir->limit[BANK_VGPR];
    mir->limit[BANK_SGPR] =
        plan->max_sgprs ? MIN(plan->max_sgprs, target->processor->sgprs) : target->processor->sgprs;
    mir->vgpr_target =
        MIN(target_vgprs_for_waves(target, plan_useful_waves(plan)), mir->limit[BANK_VGPR]);
    if (plan->is_kernel && plan->max_workgroup_size < PLAN_LARGEST_WORKGROUP &&
        is_power_of_two(plan->max_workgroup_size))
        mir->group_waves = target_waves_for_workgroup(target, plan->max_workgroup_size);
    // Waves come in whole workgroups, which may leave each some more.
    mir->vgpr_target = MIN(mir_vgpr_goal(mir, 0), mir->limit[BANK_VGPR]);
    RESERVE(arena, mir->units, function->ir.insts.count * 3 / 2);
    return mir;
}

MirFunction *select_instructions(const LegalFunction *function, Arena *arena, Arena *scratch) {
    Selector selector = {.function = function,
                         .target = function->target,
                         .mir = start_function(function, arena),
                         .scratch = scratch,
                         .operands = NEW_ARRAY(scratch, MirOperand, function->ir.insts.count)};
    selector.location = selector.mir->location;
    start_control_flow(&selector);
    plan_phis(&selector);
    select_entry(&selector);
    for (selector.block = 0; selector.block < function->flow.count; selector.block++) {
        start_block(&selector);
        select_block(&selector);
    }
    return selector.mir;
}
