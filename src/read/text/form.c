// Makes an instruction of its form and its operands, whether they come from the parser or from a
// pattern.
#include "read/text/text.h"

void add_successor(Reader *reader, uint32_t label) {
    PUSH(reader->scratch, reader->body.targets, label);
    ir_block(reader->emitter.function, reader->emitter.block)->succs.count++;
}

// A label, or a condition and two labels.
static IrValue emit_branch(Reader *reader, const uint32_t *operands, uint32_t count) {
    bool is_conditional = count > 1 && operands[1] != operands[2];
    if (is_conditional)
        add_successor(reader, operands[1]);
    add_successor(reader, operands[count - 1]);
    return emit(&reader->emitter, is_conditional ? IR_BRANCH : IR_JUMP, IR_VOID, operands,
                is_conditional);
}

static IrValue emit_call(Reader *reader, const Form *form, const IrValue *operands,
                         uint32_t count) {
    Emitter *emitter = &reader->emitter;
    IrFunction *function = emitter->function;
    IrValue first_new = function->insts.count, value;
    if (form->kind == FORM_CALL) {
        value = emit_with(emitter, form->op, form->flags, function->calls.count, form->type,
                          operands, count);
        PUSH(reader->arena, function->calls, form->call->call);
    } else {
        const GlobalName *callee = &reader->globals.items[form->aux];
        IntrinsicCall call = {
            callee->intrinsic,       callee->name, form->type,           form->flags, operands,
            form->call->call.params, count,        form->call->call.text};
        value = call.intrinsic == UNKNOWN_INTRINSIC
                    ? emit_unknown_intrinsic(emitter, call.name, call.type)
                    : emit_intrinsic(emitter, &call);
    }
    if (value >= first_new && ir_inst(function, value)->block != IR_NO_BLOCK)
        add_range(function, value, form->call->range);
    return value;
}

IrValue emit_form(Reader *reader, const Form *form, const uint32_t *operands) {
    Emitter *emitter = &reader->emitter;
    uint32_t count = form->operand_count;
    switch (form->kind) {
    case FORM_CAST: return emit_cast(emitter, form->op, form->flags, form->type, operands[0]);
    case FORM_ELEMENT_ADDRESS:
        return emit_element_address(emitter, form->flags, form->type, operands, count);
    case FORM_LANE_OPERATION: return emit_lane_operation(emitter, form->op, form->flags, operands);
    case FORM_EXTRACT_VALUE: return emit_extract_value(emitter, operands[0], &form->aux, 1);
    case FORM_INSERT_VALUE:
        return emit_insert_value(emitter, operands[0], operands[1], &form->aux, 1);
    case FORM_LOAD: return emit_access(emitter, IR_LOAD, form->access, form->type, operands, 1);
    case FORM_STORE:
        return emit_access(emitter, IR_STORE, form->access, IR_VOID,
                           (IrValue[]){operands[1], operands[0]}, 2);
    case FORM_ALLOCA:
        return emit_alloca(emitter, form->type, count ? operands[0] : 0, form->access.align_log2,
                           form->access.space);
    case FORM_PHI: // its blocks are labels until the function ends
        reader->body.needs_mending = true;
        return emit_phi(emitter, form->flags, form->type, operands, count / 2);
    case FORM_BRANCH: return emit_branch(reader, operands, count);
    case FORM_INTRINSIC:
    case FORM_CALL: return emit_call(reader, form, operands, count);
    default:
        return emit_with(emitter, form->op, form->flags, form->aux, form->type, operands, count);
    }
}

IrValue emit_parsed(Reader *reader, Form form, const uint32_t *operands, uint32_t count) {
    form.operand_count = count;
    if (!reader->emitter.in_constant)
        reader->patterns.form = form;
    return emit_form(reader, &form, operands);
}
