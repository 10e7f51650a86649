// Where values meet fixed registers: a function's entry, calls, returns and inline assembly.
#include "select/selector.h"

// With the bug, a wave starts properly only if this many SGPRs are set up for it.
enum { SGPRS_FOR_INIT16_BUG = 16 };

static MirBank bank_of_place(LegalPlace place) {
    return place.kind == PLACE_VGPR ? BANK_VGPR : place.kind == PLACE_AGPR ? BANK_AGPR : BANK_SGPR;
}

static MirOperand register_at(const Selector *selector, LegalPlace place) {
    static const uint16_t bases[] = {REG_SGPR0, REG_VGPR0, REG_AGPR0};
    MirBank bank = bank_of_place(place);
    unsigned count = bank == BANK_SGPR ? selector->target->processor->sgprs
                     : bank == BANK_VGPR || target_has(selector->target, FEATURE_AGPRS)
                         ? MIR_MAX_REGISTERS
                         : 0;
    if (place.kind != PLACE_SPECIAL &&
        (place.number == ANY_REGISTER ? place.size : place.number + place.size) > (int)count)
        diag_fail(selector->scratch->diag, selector->location, "%s has no such register",
                  selector->target->processor->name);
    // As with llc, a list of clobbers may name them: such lists often name every register.
    if (place.kind == PLACE_SGPR && !place.clobber && place.number <= REG_FRAME_POINTER &&
        place.number + place.size > REG_STACK_POINTER &&
        (!selector->mir->is_entry || selector->mir->has_calls))
        diag_fail(selector->scratch->diag, selector->location,
                  "s32 and s33 hold the stack, so inline assembly cannot have them here");
    if (place.number == ANY_REGISTER)
        return mir_new_register(selector->mir, bank, place.size);
    return mir_physical(bases[bank] + place.number, place.size);
}

static MirOperand copy_out(Selector *selector, MirOperand physical) {
    MirOperand copy = mir_new_register(selector->mir, physical.bank, physical.size);
    emit_copy(selector, copy, from_operand(physical));
    return copy;
}

static bool assembly_names_flat_scratch(const IrFunction *function) {
    FOR_EACH (const IrCall, call, function->calls)
        for (String rest = call->text; rest.length; string_take_bytes(&rest, 1))
            if (string_starts_with(rest, "flat_scratch"))
                return true;
    return false;
}

// A flat address can lie in scratch only if this function or a callee has made it so. Where the
// stack itself is reached that way, any kernel may need it for a spill.
static bool needs_flat_scratch(const LegalFunction *function) {
    if (target_has(function->target, FEATURE_ARCHITECTED_SCRATCH) ||
        function->plan->system != SYSTEM_AMDHSA)
        return false;
    if (target_has(function->target, FEATURE_FLAT_SCRATCH))
        return true;
    for (IrValue value = 1; function->frame_size && value < function->ir.insts.count; value++) {
        const IrInst *inst = legal_inst(function, value);
        if (inst->op == IR_APERTURE && inst->aux == SPACE_PRIVATE && function->uses[value])
            return true;
    }
    return function->has_calls || assembly_names_flat_scratch(&function->ir);
}

// The hardware packs a kernel's enabled inputs into the first SGPRs, in this order.
static void place_kernel_inputs(Selector *selector, unsigned used, MirOperand *places) {
    static const uint8_t inputs[LEGAL_INPUT_COUNT] = {
        [LEGAL_DISPATCH_PTR] = INPUT_DISPATCH_PTR,
        [LEGAL_QUEUE_PTR] = INPUT_QUEUE_PTR,
        [LEGAL_KERNARG_PTR] = INPUT_KERNARG_PTR,
        [LEGAL_DISPATCH_ID] = INPUT_DISPATCH_ID,
        [LEGAL_WORKGROUP_ID_X] = INPUT_WORKGROUP_ID_X,
        [LEGAL_WORKGROUP_ID_Y] = INPUT_WORKGROUP_ID_Y,
        [LEGAL_WORKGROUP_ID_Z] = INPUT_WORKGROUP_ID_Z};
    MirFunction *mir = selector->mir;
    unsigned next = 0;
    if (mir_stack_is_buffer(mir) && selector->function->plan->system == SYSTEM_AMDHSA) {
        mir->inputs |= 1U << INPUT_SEGMENT_BUFFER;
        next = STACK_BUFFER_SIZE;
    }
    uint32_t needs = selector->function->plan->callee_inputs;
    bool ids_in_ttmps = target_has(selector->target, FEATURE_ARCHITECTED_SGPRS);
    used |= 1U << LEGAL_WORKGROUP_ID_X;
    if (ids_in_ttmps) // callees read them there
        used |= (needs / NEEDS_WORKGROUP_ID_X & 7) << LEGAL_WORKGROUP_ID_X;
    for (LegalInput input = 0; input < LEGAL_WORKITEM_IDS; input++) {
        if (input == LEGAL_WORKGROUP_ID_X) {
            unsigned ids = population(used >> input & 7);
            if (needs_flat_scratch(selector->function)) {
                mir->inputs |= 1U << INPUT_FLAT_SCRATCH_INIT;
                next += 2;
            }
            next += mir->preload_dwords;
            if (target_has(selector->target, FEATURE_USER_SGPR_INIT16_BUG) &&
                selector->target->wave_size == 32)
                next = MAX(next, SGPRS_FOR_INIT16_BUG - ids);
            mir->user_sgprs = next;
        }
        if (used >> input & 1) {
            places[input] = mir_physical(next, input < LEGAL_WORKGROUP_ID_X ? 2 : 1);
            next += ids_in_ttmps && input >= LEGAL_WORKGROUP_ID_X ? 0 : places[input].size;
            mir->inputs |= 1U << inputs[input];
        }
    }
    mir->resources.sgprs = next;
    unsigned dimensions = needs & NEEDS_WORKITEM_ID_Z ? 3 : needs & NEEDS_WORKITEM_ID_Y ? 2 : 1;
    mir->inputs |= (uint32_t)low_mask(dimensions) << INPUT_WORKITEM_ID_X;
    places[LEGAL_WORKITEM_IDS] = mir_physical(REG_VGPR0, 1);
    for (unsigned axis = 0; axis < 3; axis++)
        places[LEGAL_WORKITEM_ID_X + axis] = mir_physical(REG_VGPR0 + axis, 1);
}

// Preloaded arguments are the last of the user SGPRs.
static MirOperand arrival(const MirFunction *mir, const IrInst *live_in) {
    if (live_in->op == IR_PRELOADED)
        return mir_physical(mir->user_sgprs - mir->preload_dwords + live_in->aux, 1);
    return mir_physical((live_in->flags & IR_DIVERGENT ? REG_VGPR0 : REG_SGPR0) + live_in->aux, 1);
}

// All that arrives in registers is copied out of them before anything else is done.
void select_entry(Selector *selector) {
    const LegalFunction *function = selector->function;
    unsigned used = 0;
    IndexVector arguments = {0};
    for (IrValue value = 1; value < function->ir.insts.count; value++) {
        const IrInst *inst = inst_of(selector, value);
        if (inst->op == IR_HARDWARE_INPUT && function->uses[value])
            used |= 1U << inst->aux;
        else if ((inst->op == IR_LIVE_IN || inst->op == IR_PRELOADED) && function->uses[value])
            PUSH(selector->scratch, arguments, value);
        if (inst->op == IR_PRELOADED && function->uses[value]) {
            selector->mir->preload_dwords = MAX(selector->mir->preload_dwords, inst->aux + 1);
            used |= 1U << LEGAL_KERNARG_PTR;
        }
    }
    MirOperand places[LEGAL_INPUT_COUNT] = {0};
    if (function->plan->is_kernel)
        place_kernel_inputs(selector, used, places);
    unsigned in_ttmps = target_has(selector->target, FEATURE_ARCHITECTED_SGPRS)
                            ? used & 7U << LEGAL_WORKGROUP_ID_X
                            : 0;
    used &= ~in_ttmps;
    MirInst *entry = emit_inst(selector, MIR_LIVE_IN, population(used) + arguments.count, 0);
    MirOperand *def = mir_defs(entry);
    for (LegalInput input = 0; input < LEGAL_INPUT_COUNT; input++) {
        if (used >> input & 1) {
            *def = function->plan->is_kernel ? places[input]
                                             : register_at(selector, legal_input_place(input));
            selector->inputs[input] = copy_out(selector, *def++);
        }
    }
    FOR_EACH (uint32_t, value, arguments) {
        *def = arrival(selector->mir, inst_of(selector, *value));
        selector->operands[*value] = copy_out(selector, *def++);
    }
    for (LegalInput input = LEGAL_WORKGROUP_ID_X; input <= LEGAL_WORKGROUP_ID_Z; input++)
        if (in_ttmps >> input & 1)
            selector->inputs[input] = read_workgroup_id(selector, input - LEGAL_WORKGROUP_ID_X);
}

// Makes the instruction, with its arguments in their places and its results not yet taken from
// theirs.
static MirInst *emit_with_signature(Selector *selector, const IrInst *inst, unsigned opcode,
                                    unsigned first_def, unsigned first_src) {
    const LegalSignature *signature = legal_signature(&selector->function->ir, inst);
    const IrValue *values = ir_operands(&selector->function->ir, inst);
    MirOperand *sources = NEW_UNSET(selector->scratch, MirOperand, signature->argument_count);
    selector->results = NEW_UNSET(selector->scratch, MirOperand, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count; i++)
        selector->results[i] =
            register_at(selector, signature->places[signature->argument_count + i]);
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        LegalPlace place = signature->places[i];
        if (place.number == ANY_REGISTER && place.kind != PLACE_AGPR) {
            sources[i] =
                in_register(selector, from_value(values[i]), bank_of_place(place), place.size);
        } else {
            sources[i] = place.kind == PLACE_TIED ? selector->results[place.number]
                                                  : register_at(selector, place);
            for (unsigned unit = 0;
                 place.kind == PLACE_TIED && sources[i].kind == MIR_VIRTUAL && unit < place.size;
                 unit++)
                selector->mir->units.items[sources[i].value + unit].flags = UNIT_VARIABLE;
            emit_copy(selector, sources[i], from_value(values[i]));
        }
    }
    MirInst *made = emit_inst(selector, opcode, first_def + signature->result_count,
                              first_src + signature->argument_count);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        mir_srcs(made)[first_src + i] = sources[i];
    for (uint32_t i = 0; i < signature->result_count; i++)
        mir_defs(made)[first_def + i] = selector->results[i];
    selector->scc = 0;
    return made;
}

static void take_results(Selector *selector, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        selector->results[i] = copy_out(selector, selector->results[i]);
}

void select_call(Selector *selector, const IrInst *inst) {
    MirInst *call = emit_with_signature(selector, inst, MIR_CALL, 1, 0);
    mir_defs(call)[0] = mir_physical(REG_RETURN_ADDRESS, 2);
    if (legal_signature(&selector->function->ir, inst)->places[0].number == TAIL_CALLEE_SGPR)
        call->fields.flags = CALL_NEVER_RETURNS;
    take_results(selector, call->def_count - 1U);
    selector->calls++;
}

static Source stack_shift(const Selector *selector) {
    return from_bits(trailing_zeros(mir_stack_scale(selector->mir)));
}

// Even a shift by 0 makes a value of its own, which stays as it is when the stack pointer rises.
MirOperand select_frame_end(Selector *selector) {
    selector->mir->resources.dynamic_stack = true;
    selector->flags |= MIR_VOLATILE;
    Source pointer = from_operand(mir_physical(REG_STACK_POINTER, 1));
    return emit_alu(selector, S_LSHR_B32, 0, (Source[]){pointer, stack_shift(selector)});
}

void select_raise_stack(Selector *selector, const IrInst *inst) {
    MirOperand pointer = mir_physical(REG_STACK_POINTER, 1),
               top = in_register(selector, from_value(inst->args[0]), BANK_SGPR, 1);
    if (mir_stack_is_buffer(selector->mir))
        top =
            emit_alu(selector, S_LSHL_B32, 0, (Source[]){from_operand(top), stack_shift(selector)});
    emit_alu_to(selector, pointer, S_MAX_U32, 0,
                (Source[]){from_operand(pointer), from_operand(top)});
}

void select_asm(Selector *selector, const IrInst *inst) {
    const LegalSignature *signature = legal_signature(&selector->function->ir, inst);
    MirInst *made = emit_with_signature(selector, inst, MIR_INLINE_ASM, 0, 0);
    String text = selector->function->ir.calls.items[signature->call].text;
    MirAsm statement = {{arena_copy(selector->mir->arena, text.data, text.length), text.length},
                        0,
                        signature->argument_count};
    for (uint32_t i = 0; i < signature->result_count; i++) {
        LegalPlace place = signature->places[signature->argument_count + i];
        statement.output_count += !place.clobber;
        if (place.early_clobber)
            made->flags |= MIR_EARLY_CLOBBER;
    }
    made->flags |= MIR_VOLATILE;
    made->fields.control = selector->mir->asms.count;
    PUSH(selector->mir->arena, selector->mir->asms, statement);
    take_results(selector, statement.output_count);
    for (uint32_t i = 0; i < statement.output_count; i++) {
        MirOperand *result = &selector->results[i];
        if (signature->places[signature->argument_count + i].is_per_lane &&
            result->bank == BANK_SGPR)
            *result = in_register(selector, from_operand(*result), BANK_VGPR, result->size);
    }
}

void select_return(Selector *selector, const IrInst *inst) {
    bool is_entry = selector->mir->is_entry;
    unsigned opcode = is_entry ? S_ENDPGM : MIR_RETURN;
    MirInst *made = inst->op == IR_RETURN
                        ? emit_with_signature(selector, inst, opcode, 0, !is_entry)
                        : emit_inst(selector, opcode, 0, !is_entry);
    made->flags |= MIR_BLOCK_END;
    if (!is_entry)
        mir_srcs(made)[0] = mir_physical(REG_RETURN_ADDRESS, 2);
}
