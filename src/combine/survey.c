// One walk over a function that lists what the combiner's analyses look at, so that none of them
// need walk it again.
#include "combine/combine.h"

// The narrow load whose sign this shift extends, if nothing else reads it; or 0. Once the load does
// that itself, a rule drops the shifts.
static IrValue load_extended_by(const LegalFunction *function, const IrInst *ashr) {
    const IrInst *shl = legal_inst(function, ashr->args[0]);
    const IrInst *amount = legal_inst(function, ashr->args[1]);
    if (shl->op != IR_SHL || shl->args[1] != ashr->args[1] || amount->op != IR_CONST ||
        function->uses[ashr->args[0]] != 1)
        return 0;
    const IrInst *load = legal_inst(function, shl->args[0]);
    bool is_extended = load->op == IR_LOAD && legal_bits(load->type) < 32 &&
                       legal_bits(load->type) + amount->args[0] == 32;
    return is_extended && function->uses[shl->args[0]] == 1 && load->access.space != SPACE_CONSTANT
               ? shl->args[0]
               : 0;
}

static void note_summands(const LegalFunction *function, const IrInst *sum, bool *is_summand) {
    for (unsigned i = 0; i < 2; i++)
        is_summand[sum->args[i]] = function->uses[sum->args[i]] == 1 &&
                                   legal_inst(function, sum->args[i])->block == sum->block;
}

Survey survey_instructions(const LegalFunction *function, const uint64_t *demanded, Arena *arena) {
    const IrFunction *ir = &function->ir;
    Survey survey = {.live = {NEW_UNSET(arena, IrValue, ir->insts.count), 0, ir->insts.count},
                     .is_summand = NEW_ARRAY(arena, bool, ir->insts.count),
                     .sign_extends = NEW_ARRAY(arena, bool, ir->insts.count)};
    for (IrBlockId block = 0; block < ir->blocks.count; block++) {
        IR_FOR_EACH_INST (value, ir, block) {
            const IrInst *inst = ir_inst(ir, value);
            if (!demanded[value])
                continue;
            survey.live.items[survey.live.count++] = value;
            if (ir_op_has(inst->op, OP_READS | OP_WRITES | OP_TERMINATOR))
                PUSH(arena, survey.effects, value);
            else if (inst->op == IR_FNEG)
                PUSH(arena, survey.negations, value);
            else if (inst->op == IR_ASHR && inst->type == IR_I32)
                survey.sign_extends[load_extended_by(function, inst)] = true;
            else if (inst->op == IR_ADD && inst->type == IR_I32)
                note_summands(function, inst, survey.is_summand);
        }
    }
    return survey;
}
