// Two loads of 16 bits can fill one register, if nothing reads them but to pack them.
#include "select/selector.h"

struct Half {
    IrValue partner;
    uint32_t packs; // the permutes that put it above its partner
};

static bool is_plain_half(const IrInst *load) {
    return load->op == IR_LOAD && load->type == IR_I16 && (load->flags & IR_VECTOR) &&
           !load->access.is_volatile && !load->access.ordering;
}

static bool packs_loaded_halves(const Selector *selector, const IrInst *inst) {
    if (inst->op != IR_PERM)
        return false;
    const IrInst *high = inst_of(selector, inst->args[0]), *low = inst_of(selector, inst->args[1]),
                 *choice = inst_of(selector, inst->args[2]);
    return is_plain_half(high) && is_plain_half(low) && high->block == low->block &&
           inst->args[0] > inst->args[1] && choice->op == IR_CONST &&
           choice->args[0] == PERM_LOW_HALVES;
}

static const Half *find_halves(Selector *selector) {
    const IrFunction *ir = &selector->function->ir;
    if (selector->halves)
        return selector->halves;
    Half *halves = selector->halves = NEW_ARRAY(selector->scratch, Half, ir->insts.count);
    for (IrValue value = 1; value < ir->insts.count; value++) {
        const IrInst *pack = ir_inst(ir, value);
        if (!selector->function->uses[value] || !packs_loaded_halves(selector, pack))
            continue;
        Half *high = &halves[pack->args[0]];
        high->partner = high->partner ? high->partner : pack->args[1];
        high->packs += high->partner == pack->args[1];
    }
    return halves;
}

// With ECC a 16-bit load may clear the other half of its register. A wait between two loads from
// memory would cost more than the permute.
IrValue half_below(Selector *selector, IrValue value) {
    const IrInst *load = inst_of(selector, value);
    if (!is_plain_half(load) || target_has(selector->target, FEATURE_SRAMECC) ||
        (load->access.space != SPACE_LDS &&
         (load->access.space != SPACE_GLOBAL ||
          !isa_fills_half_in_turn(selector->target, GLOBAL_LOAD_SHORT_D16_HI))))
        return 0;
    Half half = find_halves(selector)[value];
    const uint32_t *uses = selector->function->uses;
    return half.packs == uses[value] && half.packs == uses[half.partner] ? half.partner : 0;
}
