// What a function is given besides a caller's arguments: the hardware's inputs, a kernel's
// arguments, the return address.
#include "isa/convention.h"
#include "legalize/legalizer.h"

static IrValue pack_workitem_ids(Legalizer *legalizer) {
    Builder *builder = &legalizer->builder;
    IrValue packed = build_word(builder, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!(legalizer->plan->callee_inputs & NEEDS_WORKITEM_ID_X << axis))
            continue;
        IrValue id = hardware_input(legalizer, LEGAL_WORKITEM_ID_X + axis);
        packed = build2(builder, IR_OR, IR_I32, packed,
                        build_with(builder, IR_SHL, IR_I32, id, UINT64_C(10) * axis));
    }
    return packed;
}

bool is_everywhere(const Legalizer *legalizer, LegalInput input) {
    return input >= LEGAL_WORKGROUP_ID_X && input <= LEGAL_WORKGROUP_ID_Z &&
           target_has(&legalizer->plan->target, FEATURE_ARCHITECTED_SGPRS);
}

bool has_hardware_inputs(unsigned convention) {
    return convention == CONVENTION_C || convention == CONVENTION_KERNEL;
}

// Only the function's own is known.
IrValue return_address(Legalizer *legalizer, const IrInst *inst) {
    Builder *builder = &legalizer->builder;
    if (info_of(legalizer, inst->type)->bits != 64)
        refuse(legalizer, ir_op_spelling(inst->op), inst->type);
    if (legalizer->plan->is_entry || const_of(builder, scalar_of(legalizer, inst->args[0])))
        return build_const(builder, IR_I64, 0);
    return legalizer->return_address;
}

void receive_return_address(Legalizer *legalizer) {
    Builder *builder = &legalizer->builder;
    IrValue low = build_aux(builder, IR_LIVE_IN, IR_I32, REG_RETURN_ADDRESS, 0, 0, 0);
    legalizer->return_address = build_pair(
        builder, low, build_aux(builder, IR_LIVE_IN, IR_I32, REG_RETURN_ADDRESS + 1, 0, 0, 0));
}

IrValue hardware_input(Legalizer *legalizer, LegalInput input) {
    Builder *builder = &legalizer->builder;
    const FunctionPlan *plan = legalizer->plan;
    if (!has_hardware_inputs(legalizer->source->convention) && !is_everywhere(legalizer, input))
        diag_fail(legalizer->arena->diag, builder->location, "%s has no kernel inputs to ask for",
                  plan->is_entry ? "a shader" : "an amdgpu_gfx function");
    if (input == LEGAL_IMPLICITARG_PTR && plan->is_kernel)
        return build_with(builder, IR_ADD, IR_I64, hardware_input(legalizer, LEGAL_KERNARG_PTR),
                          plan->hidden_offset);
    if (input == LEGAL_WORKITEM_IDS && plan_has_separate_ids(plan))
        return pack_workitem_ids(legalizer);
    if (input == LEGAL_LDS_KERNEL_ID && plan->is_kernel)
        return build_word(builder, plan->lds_kernel_id);
    if (input == LEGAL_KERNARG_PTR && !plan->is_kernel)
        return build_const(builder, IR_I64, 0);
    return build_inst(builder, &(IrInst){.op = IR_HARDWARE_INPUT,
                                         .flags = input >= LEGAL_WORKITEM_IDS ? IR_DIVERGENT : 0,
                                         .type = input <= LEGAL_DISPATCH_ID ? IR_I64 : IR_I32,
                                         .aux = input});
}

// The bytes of arguments that the hardware can put in the user SGPRs that other inputs leave free.
static uint32_t preload_room(const FunctionPlan *plan) {
    if (!target_has(&plan->target, FEATURE_KERNARG_PRELOAD))
        return 0;
    unsigned pointers = 1 + population(plan->callee_inputs &
                                       (NEEDS_DISPATCH_PTR | NEEDS_QUEUE_PTR | NEEDS_DISPATCH_ID));
    if (!target_has(&plan->target, FEATURE_ARCHITECTED_SCRATCH))
        pointers += target_stack_is_buffer(&plan->target) ? 3 : 1; // its resource and flat address
    return 4 * ((plan->target.generation >= GEN_GFX1250 ? 32 : 16) - 2 * pointers);
}

static Parts preloaded_argument(Legalizer *legalizer, PlanArgument argument, IrType type) {
    Builder *builder = &legalizer->builder;
    unsigned lead = argument.offset % 4, count = (unsigned)divide_up(lead + argument.size, 4);
    IrValue *words = NEW_UNSET(legalizer->arena, IrValue, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = build_aux(builder, IR_PRELOADED, IR_I32, argument.offset / 4 + i, 0, 0, 0);
    for (unsigned done = 0; lead && done < argument.size; done += 4)
        words[done / 4] =
            build_byte_field(builder, words, lead + done, MIN(argument.size - done, 4));
    return parts_from_words(legalizer, words, type);
}

void load_kernel_arguments(Legalizer *legalizer) {
    IrAccess access = {.space = SPACE_CONSTANT};
    uint32_t room = preload_room(legalizer->plan);
    for (uint32_t i = 0; i < legalizer->source->param_count; i++) {
        const IrParam *param = &legalizer->source->params[i];
        IrValue segment = hardware_input(legalizer, LEGAL_KERNARG_PTR);
        uint32_t offset = legalizer->plan->arguments[i].offset;
        if ((param->flags & (PARAM_INREG | PARAM_BYREF)) != PARAM_INREG ||
            info_of(legalizer, param->type)->kind >= KIND_ARRAY)
            room = 0;
        if (room && offset + legalizer->plan->arguments[i].size <= room) {
            legalizer->parts[i + 1] =
                preloaded_argument(legalizer, legalizer->plan->arguments[i], param->type);
        } else if (param->flags & PARAM_BYREF) {
            IrValue address = build_with(&legalizer->builder, IR_ADD, IR_I64, segment, offset);
            address = cast_address(legalizer, address, SPACE_CONSTANT,
                                   info_of(legalizer, param->type)->space);
            legalizer->parts[i + 1] = value_parts(address);
        } else {
            legalizer->parts[i + 1] = load_value(legalizer, segment, offset, param->type, access);
        }
    }
}
