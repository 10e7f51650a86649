// Gives operands VGPRs of their own, which frees their values to be in registers that the
// instruction cannot name.
#include "regalloc/allocator.h"

// Inline assembly ties a source to a result by naming one register for both.
bool is_tied_to(const MirInst *inst, unsigned def, const MirOperand *source) {
    return inst->opcode == MIR_INLINE_ASM ? mir_overlap(*source, mir_defs(inst)[def])
                                          : source == mir_tied_source(inst, def);
}

static MirOperand as_it_is_held(const MirFunction *function, MirOperand operand) {
    return (MirOperand){operand.value, MIR_VIRTUAL, operand.size, 0,
                        function->units.items[operand.value].bank};
}

void copy_operands(MirFunction *function, MirInst *inst, uint32_t at, OperandTest *is_chosen,
                   Insertions *copies) {
    MirOperand *own = NEW_ARRAY(function->arena, MirOperand, inst->def_count);
    for (unsigned i = 0; i < inst->def_count; i++)
        if (is_chosen(inst, i))
            own[i] = mir_new_register(function, BANK_VGPR, mir_defs(inst)[i].size);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        MirOperand *source = &mir_srcs(inst)[i];
        if (!is_chosen(inst, inst->def_count + i))
            continue;
        unsigned def = 0;
        while (def < inst->def_count && !(own[def].kind && is_tied_to(inst, def, source)))
            def++;
        MirOperand copy =
            def < inst->def_count ? own[def] : mir_new_register(function, BANK_VGPR, source->size);
        for (unsigned part = 0; def < inst->def_count && part < copy.size; part++)
            function->units.items[copy.value + part].flags = UNIT_VARIABLE;
        PUSH(function->arena, *copies,
             (Insertion){at, mir_create_copy(function, copy, as_it_is_held(function, *source),
                                             inst->location)});
        source->value = copy.value;
        source->bank = BANK_VGPR;
    }
    for (unsigned i = 0; i < inst->def_count; i++) {
        MirOperand *def = &mir_defs(inst)[i];
        if (!own[i].kind)
            continue;
        PUSH(function->arena, *copies,
             (Insertion){at + 1, mir_create_copy(function, as_it_is_held(function, *def), own[i],
                                                 inst->location)});
        def->value = own[i].value;
        def->bank = BANK_VGPR;
    }
}
